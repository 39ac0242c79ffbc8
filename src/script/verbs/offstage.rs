//! What `move_in` and `move_out` share: the way from an object to just beyond a side of the view.

use std::cell::RefCell;

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::boxes::Ruler;
use crate::scene::ObjectId;
use crate::scene::animation::Spot;
use crate::scene::build::Binder;
use crate::scene::property::Style;

/// The least distance past the view's edge at which an object is out of sight.
const OFFSTAGE_MARGIN: f64 = 0.15;
/// How many standard deviations a blur reaches.
const BLUR_REACH: f64 = 3.0;

/// For each target, the others that it carries along, such as its labels. It must take those out of sight too.
type Cargo = FxHashMap<ObjectId, Vec<ObjectId>>;

/// Finds the ways out for the targets of one animation.
#[derive(Debug, Default)]
pub struct Offstage {
    /// With the start of the run that it was found for, since the animation may be played again in a changed scene.
    cargo: RefCell<Option<(f64, Cargo)>>,
}

/// The target that takes this one out of the view. A line that would only be stretched must go by itself.
fn carrier(binder: &Binder<'_>, id: ObjectId) -> Option<ObjectId> {
    binder.carried(id).filter(|_| !binder.is_stretched(id)).map(|carried| carried.by)
}

impl Offstage {
    /// The scene vector that takes a target out on this side; `None` if another target takes it along.
    pub fn way_out(&self, binder: &Binder<'_>, id: ObjectId, side: DVec2) -> Option<DVec3> {
        if carrier(binder, id).is_some() {
            return None;
        }
        let mut leaving = vec![id];
        let mut known = self.cargo.borrow_mut();
        _ = known.take_if(|(start, _)| *start != binder.run_start());
        let (_, carried) = known.get_or_insert_with(|| (binder.run_start(), cargo(binder)));
        leaving.extend(carried.get(&id).into_iter().flatten());
        let scene = binder.scene();
        let ruler = Ruler::by(&scene, id, Spot::Screen);
        let view = ruler.extent(Spot::Screen);
        let distance = |&one: &ObjectId| {
            let own = ruler.extent(Spot::Object(one));
            let inside = binder.model.recorder.tree(one, &|_| true).into_iter();
            let margin = inside.map(|part| overhang(&scene.state(part).style)).fold(OFFSTAGE_MARGIN, f64::max);
            (view.center - own.center) * side + view.half + own.half + margin
        };
        Some(ruler.to_scene_at_least(side * leaving.iter().map(distance).fold(DVec2::ZERO, DVec2::max)))
    }
}

fn cargo(binder: &Binder<'_>) -> Cargo {
    let targets = &binder.animation().targets;
    let mut cargo = Cargo::default();
    for &id in targets {
        let carriers = std::iter::successors(carrier(binder, id), |&next| carrier(binder, next));
        if let Some(outermost) = carriers.take(targets.len()).last() {
            cargo.entry(outermost).or_default().push(id);
        }
    }
    cargo
}

/// How far an object's stroke, blur and shadow can show outside its box.
fn overhang(style: &Style) -> f64 {
    let shadow = style.shadow.as_ref().map_or(0.0, |shadow| shadow.offset.length() + BLUR_REACH * shadow.blur);
    // The point of a corner reaches up to two widths.
    2.0 * style.stroke_units() + BLUR_REACH * style.blur + shadow
}

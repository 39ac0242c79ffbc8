//! Draws the eye to an object, and leaves it as it was.

use glam::DVec2;
use rustc_hash::FxHashSet;

use crate::scene::action::{Action, Tween};
use crate::scene::animation::{Verb, VerbTraits};
use crate::scene::build::{Binder, Blueprint, Target, parts};
use crate::scene::property::Property;
use crate::scene::schema::{Key, ValueType, key, names};
use crate::scene::space::{Destination, Extent};
use crate::scene::value::{PaintSlot, PropertyValue};
use crate::scene::{ObjectId, Outcome};
use crate::script::kinds::{line, rect};
use crate::script::runtime::animation::{Draft, animation};
use crate::script::runtime::call::Call;
use crate::script::runtime::function::{Body, Function};
use crate::shape::Paint;

/// Between an object and the box or line that highlights it.
const GAP: f64 = 0.12;
/// The opacity that `dim_others` takes away.
const DIMMING: f64 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Manner {
    Tint,
    Box,
    Underline,
    DimOthers,
}

const MANNERS: [(&str, Manner); 4] = [
    ("color", Manner::Tint),
    ("box", Manner::Box),
    ("underline", Manner::Underline),
    ("dim_others", Manner::DimOthers),
];

const MANNER: Key = key(
    "style",
    ValueType::Choice(|| names(&MANNERS)),
    "\"color\"",
    "tints it, boxes it, underlines it, or dims all else",
);
const COLOR: Key = key("color", ValueType::Color, "\"#ffd166\"", "of the tint, box or line");

pub const HIGHLIGHT: Function = Function {
    name: "highlight",
    help: "Draws the eye to it, and leaves it as it was.",
    body: Body::Verb { signature: animation(&[MANNER, COLOR]), example: "highlight{ obj, color = \"red\" }", draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    let manner = call.choice(&MANNER, &MANNERS)?;
    call.refuse(&COLOR, manner == Manner::DimOthers, "with `\"dim_others\"`")?;
    let paint = PropertyValue::Paint(PaintSlot::solid(call.color(&COLOR)?));
    Ok(Draft::new(Highlight { manner, paint }, call.targets()?))
}

#[derive(Debug)]
struct Highlight {
    manner: Manner,
    paint: PropertyValue,
}

impl Verb for Highlight {
    fn traits(&self) -> VerbTraits {
        VerbTraits { is_joint: self.manner == Manner::DimOthers, ..VerbTraits::PLAIN }
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        match self.manner {
            Manner::Tint => binder.each(|binder, target| self.tint(binder, target)),
            Manner::Box | Manner::Underline => binder.each(|binder, target| self.draw_outline(binder, target)),
            Manner::DimOthers => dim_others(binder),
        }
    }
}

impl Highlight {
    /// Tints the fill of everything in the target, or its stroke where it has no fill that can be tinted.
    fn tint(&self, binder: &mut Binder<'_>, target: &Target) -> Outcome<()> {
        for id in binder.inheritors_with_own_paints(target.id, Property::Fill)? {
            let scene = binder.scene();
            let is_filled = matches!(
                scene.read(id, Property::Fill),
                PropertyValue::Paint(PaintSlot { paint: Some(Paint::Solid(_) | Paint::Gradient(_)), .. })
            );
            let Destination { property, conversion } =
                scene.destination(id, if is_filled { Property::Fill } else { Property::Stroke });
            let fallback = scene.start_of_tween(id, property);
            let tween =
                Tween { to: self.paint.clone(), conversion, fallback, space: binder.color_space(), pulses: true };
            binder.write_at(id, property, target.when, Action::Tween(Box::new(tween)))?;
        }
        Ok(())
    }

    /// Draws a box or a line on and off again, above all else.
    fn draw_outline(&self, binder: &mut Binder<'_>, target: &Target) -> Outcome<()> {
        let Extent { center, half } = binder.scene().bounds(target.id).into();
        let mut given = vec![(Property::Stroke, self.paint.clone()), (Property::Z, f64::from(f32::MAX).into())];
        let spec = if self.manner == Manner::Box {
            given.push((Property::At, center.into()));
            rect::spec((half + GAP) * 2.0, GAP / 2.0)
        } else {
            let end = |side: f64| center + DVec2::new(side * half.x, -half.y - GAP);
            line::spec(end(-1.0), end(1.0))
        };
        let site = Some(binder.animation().stack.site);
        let mark = binder.model.create(Blueprint {
            maker: "highlight",
            site,
            name: None,
            spec,
            given,
            coordinate_parent: None,
        })?;
        binder.accompany(mark, target)?;
        binder.write_at(mark, Property::Shown, target.when, Action::Flash)
    }
}

/// Dims each largest object that is no target and holds none.
fn dim_others(binder: &mut Binder<'_>) -> Outcome<()> {
    let lit: FxHashSet<ObjectId> =
        binder.targets().iter().flat_map(|target| binder.model.recorder.tree(target.id, &|_| true)).collect();
    let scene = binder.scene();
    let wholes: FxHashSet<ObjectId> = lit.iter().flat_map(|&id| scene.ancestors(id)).collect();
    let mut others = binder.model.stage.roots(&binder.model.recorder);
    while let Some(other) = others.pop() {
        if lit.contains(&other) {
            continue;
        }
        if wholes.contains(&other) {
            others.extend(parts::all(&mut binder.model.recorder, other)?);
        } else {
            binder.write_at(other, Property::Opacity, binder.when(), Action::Dip(1.0 - DIMMING))?;
        }
    }
    Ok(())
}

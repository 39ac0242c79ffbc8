//! Arranges objects in a row or a grid.

use glam::DVec2;
use mlua::Value;

use crate::scene::animation::{Spot, Verb, VerbTraits};
use crate::scene::build::{Binder, Target};
use crate::scene::property::Property;
use crate::scene::schema::{Key, ValueType, key};
use crate::scene::space::Extent;
use crate::scene::{Outcome, Sampler, limits};
use crate::script::runtime::animation::{Draft, movement};
use crate::script::runtime::call::Call;
use crate::script::runtime::convert;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::signature::SPOT;

const SIDE: Key = key(
    "side",
    ValueType::Side,
    "\"right\"",
    "the direction in which the row runs; a grid takes two, such as `\"right_down\"`",
);
const GAP: Key = key("gap", ValueType::Pair, "0.1", "the space between neighbours in units: one number, or `{x, y}`");
const TO: Key = key("to", SPOT, "", "an object beside which the first one goes, or the point for its centre")
    .or("the first one stays where it is");
const COLUMNS: Key = key("columns", ValueType::Count(1, limits::OBJECTS as u32), "", "the number of columns of a grid")
    .or("a single row");

pub const LAYOUT: Function = Function {
    name: "layout",
    help: "Arranges the members of a group, or a list of objects, in a row or a grid.",
    example: &[
        "local obj = group{ square{}, circle{}, star{} }",
        r#"play(layout{ obj, to = {-1, 1}, side = "down" })"#,
    ],
    body: Body::Verb { signature: movement(&[SIDE, GAP, TO, COLUMNS]), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    let side = call.pair(&SIDE)?;
    let starts_across = |word: &Value| Ok(convert::text(SIDE.name, word)?.starts_with(['l', 'r']));
    let layout = Layout {
        to: call.spot(&TO)?,
        side,
        fills_across_first: side == DVec2::ZERO || call.read(&SIDE, starts_across)?,
        gap: call.pair(&GAP)?,
        columns: call.maybe(&COLUMNS, |columns| columns.number() as usize)?,
    };
    Draft::new(layout, call.targets()?).on_parts(call.context)
}

#[derive(Debug)]
struct Layout {
    to: Option<Spot>,
    side: DVec2,
    fills_across_first: bool,
    gap: DVec2,
    columns: Option<usize>,
}

impl Layout {
    /// The centre of a box with this half size, when it lies on a `side` of another.
    fn beside(&self, other: Extent, half: DVec2, side: DVec2) -> DVec2 {
        other.center + side * (other.half + half + self.gap)
    }

    /// Where the centre of the first box goes.
    fn start(&self, scene: &Sampler<'_>, first: Extent) -> DVec2 {
        let first_way = match self.columns {
            None => self.side,
            Some(_) => self.side * if self.fills_across_first { DVec2::X } else { DVec2::Y },
        };
        match self.to {
            None => first.center,
            Some(Spot::Object(other)) => self.beside(scene.bounds(other).into(), first.half, first_way),
            Some(Spot::Point(point)) => point.truncate(),
            Some(Spot::Screen) => scene.position(crate::scene::ObjectId::CAMERA),
        }
    }

    fn row(&self, start: DVec2, boxes: &[Extent]) -> Vec<DVec2> {
        let mut centers = vec![start];
        for pair in boxes.windows(2) {
            let placed = Extent { center: centers[centers.len() - 1], half: pair[0].half };
            centers.push(self.beside(placed, pair[1].half, self.side));
        }
        centers
    }

    fn grid(&self, start: DVec2, boxes: &[Extent], columns: usize) -> Vec<DVec2> {
        let cell = boxes.iter().fold(DVec2::ZERO, |cell, extent| cell.max(extent.half * 2.0)) + self.gap;
        let way = DVec2::select(self.side.cmpeq(DVec2::ZERO), DVec2::new(1.0, -1.0), self.side);
        let rows = boxes.len().div_ceil(columns);
        let cells = |index: usize| {
            if self.fills_across_first { [index % columns, index / columns] } else { [index / rows, index % rows] }
        };
        (0..boxes.len()).map(|index| start + way * cell * DVec2::from(cells(index).map(|count| count as f64))).collect()
    }
}

impl Verb for Layout {
    fn traits(&self) -> VerbTraits {
        VerbTraits { is_joint: true, ..VerbTraits::PLAIN }
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        let scene = binder.scene();
        // What another target carries along takes no place of its own.
        let targets: Vec<&Target> =
            binder.targets().iter().filter(|target| !binder.moves_twice(target.id, Property::At)).collect();
        let boxes: Vec<Extent> = targets.iter().map(|target| scene.bounds(target.id).into()).collect();
        let Some(start) = boxes.first().map(|&first| self.start(&scene, first)) else { return Ok(()) };
        let centers = self.columns.map_or_else(|| self.row(start, &boxes), |columns| self.grid(start, &boxes, columns));
        let mut moves = targets.into_iter().zip(boxes).zip(centers);
        moves.try_for_each(|((target, extent), center)| binder.travel(target, (center - extent.center).extend(0.0)))
    }
}

//! A pair of axes.

use crate::scene::kind::{Built, Kind, Origin, ShapeSpec, Traits};
use crate::scene::property::STROKE_WIDTH;
use crate::scene::schema::{Key, ValueType, key};
use crate::scene::state::PIXEL;
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{make, object};
use crate::script::runtime::convert;
use crate::script::runtime::function::{Body, Function};
use crate::shape::plot::Axes;

const X: Key = key("x", ValueType::Numbers, "{-6, 6}", "`{from, to, step}` across; with no step, a round one");
const Y: Key = key("y", ValueType::Numbers, "{-3, 3}", "`{from, to, step}` upwards; with no step, a round one");
const SIZE: Key = key("size", ValueType::Range, "{12, 6}", "its width and height in units");
const LABELS: Key = key("labels", ValueType::Flag, "true", "whether the ticks have numbers");
const GRID: Key = key("grid", ValueType::Flag, "false", "whether lines cross it at each tick");

pub const AXES: Function = Function {
    name: "axes",
    help: "Axes with ticks and labels. `ax:point(x, y)` gives a scene point.",
    body: Body::Kind {
        signature: object(&[X, Y, SIZE, LABELS, GRID]),
        example: "axes{ x = {-2, 2, 1}, y = {-1, 1, 1}, size = {4, 2} }",
        make: axes,
    },
};

fn axes(call: &Call<'_>) -> Outcome<ObjectId> {
    let range = |key: &Key| {
        call.read(key, |value| match convert::numbers(key.name, value)?[..] {
            [from, to] if from < to => Ok([from, to, Axes::nice_step(from, to)]),
            [from, to, step] if from < to && step > 0.0 => Ok([from, to, step]),
            _ => Err(Fault::new(format!("`{}` must be {{from, to}} or {{from, to, step}}, rising", key.name))),
        })
    };
    make(
        call,
        Axes {
            x: range(&X)?,
            y: range(&Y)?,
            size: call.pair(&SIZE)?,
            labels: call.flag(&LABELS)?,
            grid: call.flag(&GRID)?,
        },
    )
}

impl Kind for Axes {
    fn traits(&self) -> Traits {
        Traits { origin: Origin::ArtZero, ..Traits::SOLID }
    }

    fn build(&self, _: &ShapeSpec, stroke_width: f64) -> Outcome<Built> {
        Ok(self.art(stroke_width / (STROKE_WIDTH * PIXEL))?.into())
    }
}

//! An arrow.

use glam::DVec2;

use super::ends::{BEND, Connector, ConnectorKind, FROM, LOOP_SIDE, TO};
use super::label::{self, LABEL};
use crate::scene::kind::{ShapeSpec, Traits};
use crate::scene::schema::{Key, ValueType, chosen, names, property};
use crate::scene::state::State;
use crate::scene::value::PropertyValue;
use crate::script::runtime::construct::{make, object};
use crate::script::runtime::function::{Body, Function};
use crate::shape::arrow::{self, usual_head};
use crate::shape::{Art, primitive};

const ENDS: [(&str, [bool; 2]); 4] =
    [("end", [false, true]), ("start", [true, false]), ("both", [true; 2]), ("none", [false; 2])];

const HEADS: Key = property("heads", ValueType::Choice(|| names(&ENDS)), "\"end\"", "which of its ends have a head");
const HEAD_SIZE: Key =
    property("head_size", ValueType::Size, "", "the length of a head, in units").or("it grows with `stroke_width`");

pub const ARROW: Function = Function {
    name: "arrow",
    help: "An arrow between two ends. An end that is an object keeps to that object's edge. While the arrow \
           is drawn or grown, its head stays at its tip.",
    example: &["add(arrow{ from = {-1, 0}, to = {2, 1} })"],
    body: Body::Kind {
        signature: object(&[FROM, TO, BEND, HEADS, HEAD_SIZE, LABEL, LOOP_SIDE]),
        make: |call| label::from_call(call, make(call, ConnectorKind(Arrow))?),
    },
};

#[derive(Debug)]
struct Arrow;

impl Connector for Arrow {
    const TRAITS: Traits = Traits { needs_stroke_width: true, ..Traits::LINE };
    const STOPS_AT_EDGE: bool = true;

    fn art(spec: &ShapeSpec, from: DVec2, to: DVec2, stroke_width: f64) -> Art {
        let size = spec.get(&HEAD_SIZE).as_number().unwrap_or(usual_head(stroke_width)).max(0.0);
        let heads = chosen(&ENDS, spec.get(&HEADS).text()).map(|has_head| has_head.then_some(size));
        arrow::Arrow { spine: primitive::way(from, to, spec.get(&BEND).number()), heads, weight: 1.0 }.art(stroke_width)
    }

    fn implied(state: &State<'_>, key: &Key) -> Option<PropertyValue> {
        (key.name == HEAD_SIZE.name).then(|| usual_head(state.style.stroke_units()).into())
    }
}

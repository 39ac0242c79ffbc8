//! A straight line.

use glam::DVec2;

use super::ends::{BEND, Connector, ConnectorKind, FROM, TO};
use super::label::{self, LABEL};
use crate::scene::kind::{ShapeSpec, Traits};
use crate::scene::schema::Key;
use crate::script::runtime::construct::{make, object};
use crate::script::runtime::function::{Body, Function};
use crate::shape::{Art, primitive};

const KEYS: &[Key] = &[FROM, TO, BEND, LABEL];

pub const LINE: Function = Function {
    name: "line",
    help: "A line between two ends. An end that is an object keeps to that object's centre.",
    example: &["add(line{ from = {-1, -1}, to = {2, 1} })"],
    body: Body::Kind { signature: object(KEYS), make: |call| label::from_call(call, make(call, ConnectorKind(Line))?) },
};

#[derive(Debug)]
struct Line;

impl Connector for Line {
    const TRAITS: Traits = Traits::LINE;

    fn art(spec: &ShapeSpec, from: DVec2, to: DVec2, _: f64) -> Art {
        match spec.get(&BEND).number() {
            0.0 => primitive::line(from, to),
            bend => Art::of(primitive::way(from, to, bend)),
        }
    }
}

/// A line that an animation makes for itself.
pub fn spec(from: DVec2, to: DVec2) -> ShapeSpec {
    ShapeSpec::new(ConnectorKind(Line), KEYS).with(&FROM, from).with(&TO, to).with(&BEND, 0.0)
}

//! A straight line.

use glam::DVec2;

use super::ends::{self, Connector, ConnectorKind};
use crate::scene::kind::{ShapeSpec, Traits};
use crate::script::runtime::construct::{make, object};
use crate::script::runtime::function::{Body, Function};
use crate::shape::{Art, primitive};

pub const LINE: Function = Function {
    name: "line",
    help: "A straight line, to the centre of an object.",
    body: Body::Kind {
        signature: object(ends::KEYS),
        example: "line{ from = {-1, -1}, to = {2, 1} }",
        make: |call| make(call, ConnectorKind(Line)),
    },
};

#[derive(Debug)]
struct Line;

impl Connector for Line {
    const TRAITS: Traits = Traits::LINE;

    fn art(from: DVec2, to: DVec2, _: f64) -> Art {
        primitive::line(from, to)
    }
}

/// A line that an animation makes for itself.
pub fn spec(from: DVec2, to: DVec2) -> ShapeSpec {
    ShapeSpec::new(ConnectorKind(Line), ends::KEYS).with(&ends::FROM, from).with(&ends::TO, to)
}

//! An arrow.

use glam::DVec2;

use super::ends::{self, Connector, ConnectorKind};
use crate::scene::kind::Traits;
use crate::script::runtime::construct::{make, object};
use crate::script::runtime::function::{Body, Function};
use crate::shape::{Art, primitive};

pub const ARROW: Function = Function {
    name: "arrow",
    help: "An arrow, to the edge of an object.",
    body: Body::Kind {
        signature: object(ends::KEYS),
        example: "arrow{ from = {-1, 0}, to = {2, 1} }",
        make: |call| make(call, ConnectorKind(Arrow)),
    },
};

#[derive(Debug)]
struct Arrow;

impl Connector for Arrow {
    const TRAITS: Traits = Traits { needs_stroke_width: true, ..Traits::LINE };
    const STOPS_AT_EDGE: bool = true;

    fn art(from: DVec2, to: DVec2, stroke_width: f64) -> Art {
        primitive::arrow(from, to, stroke_width)
    }
}

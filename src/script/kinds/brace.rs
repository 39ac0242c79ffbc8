//! A curly brace.

use glam::DVec2;

use super::ends::{self, Connector, ConnectorKind};
use crate::scene::kind::Traits;
use crate::scene::property::STROKE_WIDTH;
use crate::scene::state::PIXEL;
use crate::script::runtime::construct::{make, object};
use crate::script::runtime::function::{Body, Function};
use crate::shape::{Art, primitive};

pub const BRACE: Function = Function {
    name: "brace",
    help: "A curly brace that bulges to the right of its way.",
    body: Body::Kind {
        signature: object(ends::KEYS),
        example: "brace{ from = {-1.5, 0}, to = {1.5, 0.5} }",
        make: |call| make(call, ConnectorKind(Brace)),
    },
};

#[derive(Debug)]
struct Brace;

impl Connector for Brace {
    const TRAITS: Traits = Traits::SOLID;

    fn art(from: DVec2, to: DVec2, stroke_width: f64) -> Art {
        primitive::brace(from, to, stroke_width / (STROKE_WIDTH * PIXEL))
    }
}

//! A shape from SVG path data.

use super::text;
use crate::scene::Outcome;
use crate::scene::kind::{Built, Kind, Origin, ShapeSpec, Traits};
use crate::scene::schema::{Key, Usage, ValueType, property};
use crate::scene::value::PropertyValue;
use crate::script::runtime::construct::object;
use crate::script::runtime::function::{Body, Function};
use crate::shape::primitive;

const DATA: Key = property("text", ValueType::Text, "", "its path data").used_as(Usage::Entry);

pub const PATH: Function = Function {
    name: "path",
    help: "A shape from SVG path data, in scene units with y up.",
    body: Body::Kind {
        signature: object(&[DATA]).with_entries("string", 1),
        example: "path{ \"M-1 -1 Q0 2 2 0 Z\" }",
        make: |call| text::make_from_string(call, Path, &DATA),
    },
};

#[derive(Debug)]
struct Path;

impl Kind for Path {
    fn traits(&self) -> Traits {
        Traits { origin: Origin::Points, ..Traits::SHAPE }
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(primitive::path(spec.get(&DATA).text())?.into())
    }

    fn may_refuse(&self, value: &PropertyValue) -> bool {
        value.as_text().is_some()
    }
}

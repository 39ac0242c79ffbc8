//! Circles and ellipses.

use glam::DVec2;

use crate::scene::Outcome;
use crate::scene::kind::{Built, Kind, ShapeSpec, Traits};
use crate::scene::schema::{Key, ValueType, property};
use crate::scene::value::PropertyValue;
use crate::script::runtime::construct::{make, object};
use crate::script::runtime::function::{Body, Function};
use crate::shape::primitive;

const RADIUS: Key = property("radius", ValueType::Size, "0.5", "in units");
const RADII: Key = property("radius", ValueType::Pair, "{1, 0.5}", "across and up");

pub const CIRCLE: Function = Function {
    name: "circle",
    help: "A circle.",
    body: Body::Kind {
        signature: object(&[RADIUS]),
        example: "circle{ radius = 1 }",
        make: |call| make(call, Ellipse::<false>),
    },
};

pub const ELLIPSE: Function = Function {
    name: "ellipse",
    help: "An ellipse.",
    body: Body::Kind {
        signature: object(&[RADII]),
        example: "ellipse{ radius = {1.5, 0.75} }",
        make: |call| make(call, Ellipse::<true>),
    },
};

/// A circle does not stretch.
#[derive(Debug)]
struct Ellipse<const STRETCHES: bool>;

impl<const STRETCHES: bool> Kind for Ellipse<STRETCHES> {
    fn stretched(&self, size: DVec2) -> Option<(&'static Key, PropertyValue)> {
        STRETCHES.then(|| (&RADII, (size / 2.0).into()))
    }

    fn traits(&self) -> Traits {
        Traits { is_round: true, ..Traits::SHAPE }
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(primitive::ellipse(spec.get(&RADII).pair()).into())
    }
}

//! Circles and ellipses.

use glam::DVec2;

use crate::scene::Outcome;
use crate::scene::kind::{Built, Kind, ShapeSpec, Traits};
use crate::scene::schema::{Key, ValueType, property};
use crate::scene::value::PropertyValue;
use crate::script::runtime::construct::{make, object};
use crate::script::runtime::function::{Body, Function};
use crate::shape::primitive;

const RADIUS: Key = property("radius", ValueType::Size, "0.5", "the radius of the circle, in units");
const RADII: Key =
    property("radius", ValueType::Pair, "{1, 0.5}", "half its width and half its height, as `{x, y}` in units");

pub const CIRCLE: Function = Function {
    name: "circle",
    help: "A circle.",
    example: &["add(circle{ radius = 1 })"],
    body: Body::Kind { signature: object(&[RADIUS]), make: |call| make(call, Ellipse::<false>) },
};

pub const ELLIPSE: Function = Function {
    name: "ellipse",
    help: "An ellipse.",
    example: &["add(ellipse{ radius = {1.5, 0.75} })"],
    body: Body::Kind { signature: object(&[RADII]), make: |call| make(call, Ellipse::<true>) },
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

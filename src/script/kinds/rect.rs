//! Squares and rectangles.

use glam::DVec2;

use crate::scene::Outcome;
use crate::scene::kind::{Built, Kind, ShapeSpec, Traits};
use crate::scene::schema::{Key, ValueType, property};
use crate::scene::value::PropertyValue;
use crate::script::runtime::construct::{make, object};
use crate::script::runtime::function::{Body, Function};
use crate::shape::primitive;

const SIDE: Key = property("size", ValueType::Pair, "1", "the length of its side, in units");
const SIZE: Key = property("size", ValueType::Pair, "{2, 1}", "its width and height, in units");
const RADIUS: Key = property("radius", ValueType::Size, "0", "the radius of its rounded corners, in units");
const KEYS: &[Key] = &[SIZE, RADIUS];

pub const SQUARE: Function = Function {
    name: "square",
    help: "A square.",
    example: &["add(square{ size = 2 })"],
    body: Body::Kind { signature: object(&[SIDE, RADIUS]), make: |call| make(call, Rectangle::<false>) },
};

pub const RECT: Function = Function {
    name: "rect",
    help: "A rectangle.",
    example: &["add(rect{ size = {3, 1.5}, radius = 0.2 })"],
    body: Body::Kind { signature: object(KEYS), make: |call| make(call, Rectangle::<true>) },
};

/// A square does not stretch.
#[derive(Debug)]
struct Rectangle<const STRETCHES: bool>;

impl<const STRETCHES: bool> Kind for Rectangle<STRETCHES> {
    fn stretched(&self, size: DVec2) -> Option<(&'static Key, PropertyValue)> {
        STRETCHES.then(|| (&SIZE, size.into()))
    }

    fn traits(&self) -> Traits {
        Traits { is_volatile: true, ..Traits::SHAPE }
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(primitive::rect(spec.get(&SIZE).pair(), spec.get(&RADIUS).number()).into())
    }
}

/// A rectangle that an animation makes for itself.
pub fn spec(size: DVec2, radius: f64) -> ShapeSpec {
    ShapeSpec::new(Rectangle::<true>, KEYS).with(&SIZE, size).with(&RADIUS, radius)
}

//! Squares and rectangles.

use glam::DVec2;

use crate::scene::Outcome;
use crate::scene::kind::{Built, Kind, ShapeSpec, Traits};
use crate::scene::schema::{Key, ValueType, property};
use crate::scene::value::PropertyValue;
use crate::script::runtime::construct::{make, object};
use crate::script::runtime::function::{Body, Function};
use crate::shape::primitive;

const SIDE: Key = property("size", ValueType::Pair, "1", "its side");
const SIZE: Key = property("size", ValueType::Pair, "{2, 1}", "its width and height");
const RADIUS: Key = property("radius", ValueType::Size, "0", "the radius of its corners");
const KEYS: &[Key] = &[SIZE, RADIUS];

pub const SQUARE: Function = Function {
    name: "square",
    help: "A square.",
    body: Body::Kind {
        signature: object(&[SIDE, RADIUS]),
        example: "square{ size = 2 }",
        make: |call| make(call, Rectangle::<false>),
    },
};

pub const RECT: Function = Function {
    name: "rect",
    help: "A rectangle.",
    body: Body::Kind {
        signature: object(KEYS),
        example: "rect{ size = {3, 1.5}, radius = 0.2 }",
        make: |call| make(call, Rectangle::<true>),
    },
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

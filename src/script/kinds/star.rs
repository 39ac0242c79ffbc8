//! A star.

use super::polygon::{ROUND, with_round_corners};
use crate::scene::kind::{Built, Kind, Origin, ShapeSpec, Traits};
use crate::scene::schema::{Key, ValueType, property};
use crate::scene::value::PropertyValue;
use crate::scene::{ObjectId, Outcome, Sampler, limits};
use crate::script::runtime::construct::{make, object};
use crate::script::runtime::function::{Body, Function};
use crate::shape::primitive;

/// The radius between the points, as a fraction of `radius`, unless `inner` is given.
const NOTCH: f64 = 0.4;

const POINTS: Key = property("points", ValueType::Count(2, limits::CORNERS), "5", "the number of its points");
const RADIUS: Key =
    property("radius", ValueType::Size, "0.5", "the distance from its centre to the tip of a point, in units");
const INNER: Key =
    property("inner", ValueType::Size, "", "the distance from its centre to the notches between its points, in units")
        .or("0.4 of `radius`");

pub const STAR: Function = Function {
    name: "star",
    help: "A star with its first point up.",
    example: &["add(star{ points = 7, radius = 1.2 })"],
    body: Body::Kind { signature: object(&[POINTS, RADIUS, INNER, ROUND]), make: |call| make(call, Star) },
};

#[derive(Debug)]
struct Star;

fn inner(spec: &ShapeSpec) -> f64 {
    spec.get(&INNER).as_number().unwrap_or_else(|| spec.get(&RADIUS).number() * NOTCH)
}

impl Kind for Star {
    fn traits(&self) -> Traits {
        Traits { origin: Origin::ArtZero, is_volatile: true, ..Traits::SHAPE }
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        let star = primitive::star(spec.get(&POINTS).number().round() as u32, spec.get(&RADIUS).number(), inner(spec));
        Ok(with_round_corners(star, spec).into())
    }

    fn implied(&self, scene: &Sampler<'_>, id: ObjectId, key: &Key) -> Option<PropertyValue> {
        (key.name == INNER.name).then(|| inner(&scene.state(id).spec).into())
    }
}

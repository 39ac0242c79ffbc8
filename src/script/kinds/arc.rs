//! Parts of a circle: arcs and sectors.

use crate::scene::kind::{Built, Kind, Origin, ShapeSpec, Traits};
use crate::scene::schema::{Key, ValueType, property};
use crate::scene::state::State;
use crate::scene::{ObjectId, Outcome, Sampler};
use crate::script::runtime::construct::{make, object};
use crate::script::runtime::function::{Body, Function};
use crate::shape::primitive;

const RADIUS: Key = property("radius", ValueType::Size, "0.5", "the radius of its circle, in units");
const INNER: Key = property("inner", ValueType::Size, "0", "the radius of the hole in its middle, in units");
const FROM: Key = property(
    "from",
    ValueType::Number,
    "0",
    "the angle at which it starts, in radians counter-clockwise from the right",
);
const TO: Key = property(
    "to",
    ValueType::Number,
    "PI / 2",
    "the angle at which it ends, in radians counter-clockwise from the right",
);

pub const ARC: Function = Function {
    name: "arc",
    help: "A part of a circle; `at` is that circle's centre.",
    example: &["add(arc{ radius = 1.5, to = 2 })"],
    body: Body::Kind { signature: object(&[RADIUS, FROM, TO]), make: |call| make(call, CircularArc) },
};

pub const SECTOR: Function = Function {
    name: "sector",
    help: "A slice of a disc, or with `inner` a part of a ring; `at` is its centre.",
    example: &["add(sector{ radius = 1.5, inner = 0.7, to = 2 })"],
    body: Body::Kind { signature: object(&[RADIUS, INNER, FROM, TO]), make: |call| make(call, Sector) },
};

#[derive(Debug)]
struct Sector;

impl Kind for Sector {
    fn traits(&self) -> Traits {
        CircularArc.traits()
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        let radii = [INNER, RADIUS].map(|radius| spec.get(&radius).number().max(0.0));
        Ok(primitive::sector(radii, spec.get(&FROM).number(), spec.get(&TO).number()).into())
    }

    fn keys_to_mix(&self, scene: &Sampler<'_>, id: ObjectId, state: &State<'_>) -> Option<ShapeSpec> {
        CircularArc.keys_to_mix(scene, id, state)
    }
}

#[derive(Debug)]
struct CircularArc;

impl Kind for CircularArc {
    fn traits(&self) -> Traits {
        Traits { origin: Origin::ArtZero, is_volatile: true, ..Traits::SHAPE }
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(primitive::arc(spec.get(&RADIUS).number(), spec.get(&FROM).number(), spec.get(&TO).number()).into())
    }

    fn keys_to_mix(&self, _: &Sampler<'_>, _: ObjectId, state: &State<'_>) -> Option<ShapeSpec> {
        Some(state.spec.clone().into_owned())
    }
}

//! A part of a circle.

use crate::scene::kind::{Built, Kind, Origin, ShapeSpec, Traits};
use crate::scene::schema::{Key, ValueType, property};
use crate::scene::state::State;
use crate::scene::{ObjectId, Outcome, Sampler};
use crate::script::runtime::construct::{make, object};
use crate::script::runtime::function::{Body, Function};
use crate::shape::primitive;

const RADIUS: Key = property("radius", ValueType::Size, "0.5", "in units");
const FROM: Key = property("from", ValueType::Number, "0", "the angle of its start");
const TO: Key = property("to", ValueType::Number, "PI / 2", "the angle of its end");

pub const ARC: Function = Function {
    name: "arc",
    help: "A part of a circle; `at` is that circle's centre.",
    body: Body::Kind {
        signature: object(&[RADIUS, FROM, TO]),
        example: "arc{ radius = 1.5, to = 2 }",
        make: |call| make(call, CircularArc),
    },
};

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

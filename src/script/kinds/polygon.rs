//! Polygons: regular ones, and those through points.

use crate::scene::kind::{Built, Kind, Origin, ShapeSpec, Traits};
use crate::scene::schema::{Key, ValueType, property};
use crate::scene::{ObjectId, Outcome, limits};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{create, object};
use crate::script::runtime::function::{Body, Function};
use crate::shape::primitive;

const SIDES: Key =
    property("sides", ValueType::Count(3, limits::CORNERS), "3", "the number of sides of a regular polygon");
const RADIUS: Key = property("radius", ValueType::Size, "0.5", "from its centre to a corner");
const POINTS: Key = property("points", ValueType::Points, "", "its corners, in place of `sides` and `radius`");

pub const POLYGON: Function = Function {
    name: "polygon",
    help: "A regular polygon with its first corner up, or one through points.",
    body: Body::Kind {
        signature: object(&[SIDES, RADIUS, POINTS]),
        example: "polygon{ points = { {-1, -1}, {2, 0}, {0, 1} } }",
        make: polygon,
    },
};

fn polygon(call: &Call<'_>) -> Outcome<ObjectId> {
    call.either(&POINTS, &SIDES)?;
    call.either(&POINTS, &RADIUS)?;
    create(
        call,
        if call.has(&POINTS) { ShapeSpec::new(Polygon, &[POINTS]) } else { ShapeSpec::new(Regular, &[SIDES, RADIUS]) },
    )
}

#[derive(Debug)]
struct Polygon;

impl Kind for Polygon {
    fn traits(&self) -> Traits {
        Traits { origin: Origin::Points, is_volatile: true, ..Traits::SHAPE }
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(primitive::polygon(spec.get(&POINTS).points()).into())
    }
}

#[derive(Debug)]
struct Regular;

impl Kind for Regular {
    fn traits(&self) -> Traits {
        Traits { origin: Origin::ArtZero, ..Traits::SHAPE }
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(primitive::regular_polygon(spec.get(&SIDES).number().round() as u32, spec.get(&RADIUS).number()).into())
    }
}

//! Polygons: regular ones, and those through points.

use glam::DVec3;

use crate::scene::kind::{Built, Kind, Origin, ShapeSpec, Traits};
use crate::scene::schema::{Key, ValueType, property};
use crate::scene::value::PropertyValue;
use crate::scene::{ObjectId, Outcome, Sampler, limits};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{create, object};
use crate::script::runtime::function::{Body, Function};
use crate::shape::space::Polyline;
use crate::shape::{Art, primitive};

const SIDES: Key =
    property("sides", ValueType::Count(3, limits::CORNERS), "3", "the number of sides of a regular polygon");
const RADIUS: Key = property(
    "radius",
    ValueType::Size,
    "0.5",
    "the distance from the centre of a regular polygon to a corner, in units",
);
const POINTS: Key =
    property("points", ValueType::Points, "", "a list of its corners, in place of `sides` and `radius`")
        .or_at_first("those of a regular polygon");

pub const ROUND: Key = property("round", ValueType::Size, "0", "the radius to which its corners are rounded, in units");

pub const POLYGON: Function = Function {
    name: "polygon",
    help: "A regular polygon with its first corner up, or a polygon through `points`.",
    example: &["add(polygon{ points = { {-1, -1}, {2, 0}, {0, 1} } })"],
    body: Body::Kind { signature: object(&[SIDES, RADIUS, POINTS, ROUND]), make: polygon },
};

fn polygon(call: &Call<'_>) -> Outcome<ObjectId> {
    call.either(&POINTS, &SIDES)?;
    call.either(&POINTS, &RADIUS)?;
    create(
        call,
        if call.has(&POINTS) {
            ShapeSpec::new(Polygon, &[POINTS, ROUND])
        } else {
            ShapeSpec::new(Regular, call.signature.keys)
        },
    )
}

#[derive(Debug)]
struct Polygon;

impl Kind for Polygon {
    fn traits(&self) -> Traits {
        Traits { origin: Origin::Points, is_volatile: true, ..Traits::SHAPE }
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(joined(spec.get(&POINTS).points(), spec.get(&ROUND).number(), true).into())
    }
}

/// Straight lines through points, with corners that are rounded to this radius.
pub fn joined(points: &[DVec3], round: f64, is_closed: bool) -> Art {
    Art::through(
        points,
        |flat| primitive::rounded(flat, round, is_closed),
        || Polyline::rounded(points, round, is_closed),
    )
}

fn regular(spec: &ShapeSpec) -> Art {
    primitive::regular_polygon(spec.get(&SIDES).number().round() as u32, spec.get(&RADIUS).number())
}

/// One closed outline of straight lines, with the spec's `round`.
pub fn with_round_corners(art: Art, spec: &ShapeSpec) -> Art {
    match spec.get(&ROUND).number() {
        ..=0.0 => art,
        round => Art::of(primitive::rounded(&primitive::nodes(&art.pieces[0].path()), round, true)),
    }
}

#[derive(Debug)]
struct Regular;

impl Kind for Regular {
    fn traits(&self) -> Traits {
        Traits { origin: Origin::ArtZero, ..Traits::SHAPE }
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        match spec.get(&POINTS) {
            PropertyValue::Nothing => Ok(with_round_corners(regular(spec), spec).into()),
            _ => Polygon.build(spec, 0.0),
        }
    }

    fn implied(&self, scene: &Sampler<'_>, id: ObjectId, key: &Key) -> Option<PropertyValue> {
        (key.name == POINTS.name)
            .then(|| PropertyValue::flat_points(primitive::nodes(&regular(&scene.state(id).spec).pieces[0].path())))
    }
}

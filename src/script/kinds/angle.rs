//! The mark of an angle between two lines.

use std::f64::consts::{FRAC_PI_2, SQRT_2, TAU};

use glam::{DAffine2, DVec2};

use super::annotation::{OF, annotate};
use super::label::{self, LABEL};
use crate::scene::kind::{Built, Geometry, Kind, ShapeSpec, Traits};
use crate::scene::schema::{Key, ValueType, property};
use crate::scene::space::inverse;
use crate::scene::state::State;
use crate::scene::value::PropertyValue;
use crate::scene::{Dependent, Fault, ObjectId, Outcome, Sampler};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::object;
use crate::script::runtime::convert;
use crate::script::runtime::function::{Body, Function};
use crate::shape::Art;
use crate::shape::primitive::{self, nodes, polyline};

/// An angle this near to a right one is marked as one.
const NEARLY: f64 = 1e-5;

const RADIUS: Key =
    property("radius", ValueType::Size, "0.5", "the radius of the arc, or the side of the square corner, in units");

pub const ANGLE: Function = Function {
    name: "angle",
    help: "The mark of an angle: an arc from the first line counter-clockwise to the second where they \
           cross, or a square corner at 90°. `.value` is the angle in radians.",
    example: &[
        r#"add(path{ points = { {2, 0}, {0, 0}, {-1.4, 1.4} }, stroke = "steelblue" })"#,
        "add(angle{ line{ from = {0, 0}, to = {2, 0} }, line{ from = {0, 0}, to = {-1, 1} }, radius = 1.5 })",
    ],
    body: Body::Kind { signature: object(&[OF, RADIUS, LABEL]).with_entries("Object", 2), make: angle },
};

fn angle(call: &Call<'_>) -> Outcome<ObjectId> {
    let lines = convert::objects("each line of `angle`", &call.entries)?;
    let recorder = call.context.recorder();
    let has_ends = |&line: &ObjectId| matches!(recorder.sampler().way(line).elements(), [_, .., last] if last.end_point().is_some());
    if lines.len() != 2 || !lines.iter().all(has_ends) {
        return Err(Fault::new("`angle` needs two lines or arrows").hint("as in angle{ a, b }"));
    }
    drop(recorder);
    label::from_call(call, annotate(call, Angle, call.signature.keys)?)
}

#[derive(Debug)]
struct Angle;

/// Where the lines cross, in the space that the mark lies in; the direction in which its arc starts; and how far that turns.
fn corner(scene: &Sampler<'_>, id: ObjectId, spec: &ShapeSpec) -> (DVec2, f64, f64) {
    let ends = scene.dependent(Dependent::Geometry(id), || {
        let parent_from_scene = inverse(scene.scene_from_parent(id));
        let ends = spec.attachments().flat_map(|line| {
            let nodes = nodes(&scene.way(scene.successor(line)));
            [nodes.first(), nodes.last()].map(|end| {
                (parent_from_scene * scene.seen_by(id, line)).transform_point2(end.copied().unwrap_or_default())
            })
        });
        PropertyValue::flat_points(ends)
    });
    let Some(&[a, a_end, b, b_end]) = ends.as_ref().map(PropertyValue::points) else { return (DVec2::ZERO, 0.0, 0.0) };
    let [a, a_end, b, b_end] = [a, a_end, b, b_end].map(glam::DVec3::truncate);
    let crossing = a + (a_end - a) * (b - a).perp_dot(b_end - b) / (a_end - a).perp_dot(b_end - b);
    // Parallel lines meet where their ends are nearest.
    let pairs = [[a, b], [a_end, b], [a, b_end], [a_end, b_end]];
    let nearest =
        pairs.into_iter().min_by(|p, q| p[0].distance(p[1]).total_cmp(&q[0].distance(q[1]))).map_or(a, |pair| pair[0]);
    let is_crossed = (a_end - a).normalize_or_zero().perp_dot((b_end - b).normalize_or_zero()).abs() > NEARLY;
    let vertex = if is_crossed { crossing } else { nearest };
    // A line that ends at the corner is measured back along itself, as the side of a triangle is.
    let [first, second] = [[a, a_end], [b, b_end]].map(|[from, to]| {
        if (to - vertex).dot(to - from) < NEARLY * from.distance_squared(to) { from - to } else { to - from }.to_angle()
    });
    (vertex, first, ((second - first + NEARLY).rem_euclid(TAU) - NEARLY).max(0.0))
}

fn is_right(turn: f64) -> bool {
    (turn - FRAC_PI_2).abs() < NEARLY
}

impl Kind for Angle {
    fn traits(&self) -> Traits {
        Traits { is_live: true, ..Traits::LINE }
    }

    fn build(&self, _: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(Art::default().into())
    }

    fn live_geometry(&self, scene: &Sampler<'_>, id: ObjectId, state: &State<'_>) -> Option<Geometry> {
        let (vertex, start, turn) = corner(scene, id, &state.spec);
        let radius = state.spec.get(&RADIUS).number();
        let art = if is_right(turn) {
            Art::of(polyline([DVec2::X, DVec2::ONE, DVec2::Y].map(|corner| corner * radius)))
        } else {
            primitive::arc(radius, 0.0, turn)
        };
        Some(art.transformed(DAffine2::from_angle_translation(start, vertex)).into())
    }

    fn label_spot(&self, scene: &Sampler<'_>, id: ObjectId) -> Option<[DVec2; 2]> {
        let spec = scene.state(id).spec;
        let (vertex, start, turn) = corner(scene, id, &spec);
        let way = DVec2::from_angle(start + turn / 2.0);
        Some([vertex + way * spec.get(&RADIUS).number() * if is_right(turn) { SQRT_2 } else { 1.0 }, way])
    }

    fn measure(&self, scene: &Sampler<'_>, id: ObjectId, name: &str) -> Option<PropertyValue> {
        (name == "value").then(|| corner(scene, id, &scene.state(id).spec).2.into())
    }
}

//! Marks that keep to the box of some objects: a box around them, a line under them and a cross over them.

use glam::{DAffine2, DVec2, DVec3};
use kurbo::Rect;

use crate::scene::kind::{Built, Geometry, Kind, Origin, ShapeSpec, Traits};
use crate::scene::schema::{Key, Usage, ValueType, key, property};
use crate::scene::space::{Extent, inverse};
use crate::scene::state::State;
use crate::scene::value::PropertyValue;
use crate::scene::{Dependent, Fault, ObjectId, Outcome, Sampler};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{create, object};
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::read;
use crate::shape::primitive::{self, polyline};
use crate::shape::space::inverted;
use crate::shape::{Art, to_point, to_vector};

pub const OF: Key = key("of", ValueType::Other(""), "", "").used_as(Usage::Internal);
pub const GAP: Key =
    property("gap", ValueType::Number, "0.1", "the distance that it keeps from what it marks, in units");
const RADIUS: Key = property("radius", ValueType::Size, "0", "the radius of its rounded corners, in units");

pub const BOX: Function = Function {
    name: "box",
    help: "A box around some objects, which follows them. With a `fill` it lies behind them.",
    example: &[r#"local other = text{ "Note", fill = "gold" }"#, "add(other, box{ other, gap = 0.3 })"],
    body: Body::Kind {
        signature: object(&[OF, GAP, RADIUS]).with_entries("Objects", usize::MAX),
        make: |call| annotate(call, Annotation(Frame), call.signature.keys),
    },
};

pub const UNDERLINE: Function = Function {
    name: "underline",
    help: "A line under some objects, which follows them.",
    example: &[r#"local other = text{ "Note", size = 1, fill = "gold" }"#, "add(other, underline{ other, gap = 0.3 })"],
    body: Body::Kind {
        signature: object(&[OF, GAP]).with_entries("Objects", usize::MAX),
        make: |call| annotate(call, Annotation(Underline), call.signature.keys),
    },
};

pub const CROSS: Function = Function {
    name: "cross",
    help: "A cross over some objects, which follows them.",
    example: &["local wrong = cross{ square{ size = 2 } }", r#"add(tex{ "1 = 2", fill = "gold" }, wrong)"#],
    body: Body::Kind {
        signature: object(&[OF]).with_entries("Objects", usize::MAX),
        make: |call| annotate(call, Annotation(Cross), call.signature.keys),
    },
};

/// Makes an object that keeps to the call's entries.
pub fn annotate(call: &Call<'_>, kind: impl Kind, keys: &'static [Key]) -> Outcome<ObjectId> {
    let what = format!("what a `{}` keeps to", call.name);
    let objects = read::placed_objects(call.context, &what, &call.entries)?;
    if objects.is_empty() {
        return Err(Fault::new(format!("`{}` needs an object as its first entry", call.name)));
    }
    create(call, ShapeSpec::new(kind, keys).with(&OF, PropertyValue::Objects(objects.into())))
}

/// The box around what an object keeps to, in the space that it lies in.
pub fn annotated(scene: &Sampler<'_>, id: ObjectId, spec: &ShapeSpec) -> Rect {
    let corners = scene.dependent(Dependent::Geometry(id), || {
        let parent_from_scene = inverse(scene.scene_from_parent(id));
        let current = |object: ObjectId| Some(scene.successor(object)).filter(|&next| next != id).unwrap_or(object);
        let boxes = spec.attachments().map(|object| scene.bounds_seen_by(id, current(object), parent_from_scene));
        let Rect { x0, y0, x1, y1 } = boxes.reduce(|a, b| a.union(b)).unwrap_or_default();
        PropertyValue::flat_points([DVec2::new(x0, y0), DVec2::new(x1, y1)])
    });
    // There are none in a cycle, which the sampler reports.
    corners.map_or(Rect::ZERO, |corners| {
        Rect::from_points(to_point(corners.points()[0].truncate()), to_point(corners.points()[1].truncate()))
    })
}

/// A shape that is made from a box.
trait Mark: std::fmt::Debug + Send + Sync + 'static {
    const TRAITS: Traits;

    fn art(spec: &ShapeSpec, around: Rect) -> Art;
}

#[derive(Debug)]
struct Annotation<M>(M);

impl<M: Mark> Kind for Annotation<M> {
    fn traits(&self) -> Traits {
        Traits { origin: Origin::Points, is_live: true, ..M::TRAITS }
    }

    fn build(&self, _: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(Art::default().into())
    }

    fn live_geometry(&self, scene: &Sampler<'_>, id: ObjectId, state: &State<'_>) -> Option<Geometry> {
        let elevations =
            state.spec.attachments().map(|object| scene.elevations_seen_by(id, object).element_sum() / 2.0);
        let elevation = elevations.reduce(f64::max).unwrap_or(0.0);
        let rise = if elevation == 0.0 {
            0.0
        } else {
            inverted(scene.space_from_parent(id)).transform_point3(DVec3::Z * elevation).z
        };
        Some(M::art(&state.spec, annotated(scene, id, &state.spec)).raised(rise).into())
    }
}

#[derive(Debug)]
struct Frame;

impl Mark for Frame {
    const TRAITS: Traits = Traits { is_backdrop: true, ..Traits::SHAPE };

    fn art(spec: &ShapeSpec, around: Rect) -> Art {
        let Extent { center, half } = around.into();
        let size = (2.0 * (half + spec.get(&GAP).number())).max(DVec2::ZERO);
        primitive::rect(size, spec.get(&RADIUS).number()).transformed(DAffine2::from_translation(center))
    }
}

#[derive(Debug)]
struct Underline;

impl Mark for Underline {
    const TRAITS: Traits = Traits::LINE;

    fn art(spec: &ShapeSpec, around: Rect) -> Art {
        let y = around.y0 - spec.get(&GAP).number();
        primitive::line(DVec2::new(around.x0, y), DVec2::new(around.x1, y))
    }
}

#[derive(Debug)]
struct Cross;

impl Mark for Cross {
    const TRAITS: Traits = Traits::LINE;

    fn art(_: &ShapeSpec, around: Rect) -> Art {
        let half = Extent::from(around).half;
        let strokes = [half * DVec2::new(1.0, -1.0), -half].into_iter().flat_map(|end| polyline([-end, end]));
        Art::of(strokes.collect()).transformed(DAffine2::from_translation(to_vector(around.center())))
    }
}

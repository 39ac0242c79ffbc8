//! Plain solids, and meshes.

use std::sync::Arc;

use glam::{DVec3, Vec2};

use crate::scene::kind::{Built, DefaultPaint, Kind, Origin, ShapeSpec, Traits};
use crate::scene::property::Property;
use crate::scene::schema::{Key, REQUIRED, ValueType, key, property};
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{make, object};
use crate::script::runtime::convert;
use crate::script::runtime::function::{Body, Function};
use crate::shape::Art;
use crate::shape::space::{Faces, Mesh, Solid, solids, triangulate};
use crate::timing::Color;

/// The most triangles of one mesh or surface.
pub const MOST_TRIANGLES: usize = 2_000_000;

pub const TRAITS: Traits = Traits {
    default_paint: DefaultPaint::Fill(Color::from_bytes([0x5b, 0x9b, 0xf0, 0xff])),
    needs_space: true,
    unused: &[Property::Dash, Property::Cap, Property::Join, Property::Halo],
    ..Traits::SHAPE
};

pub const LIT: Key = property("lit", ValueType::Flag, "true", "whether it is shaded by the light of its space");
const RADIUS: Key = property("radius", ValueType::Size, "1", "the radius of the solid, in units");
const LENGTH: Key = property("length", ValueType::Size, "2", "its length along its axis, which is z, in units");
const SIZE: Key =
    property("size", ValueType::Triple, "1", "the side of a cube, or its lengths as `{x, y, z}`, in units");
const RING: Key = Key { help: "the distance from its centre to the middle of its tube, in units", ..RADIUS };
const TUBE: Key = property("tube", ValueType::Size, "0.35", "the radius of its tube, in units");

macro_rules! solid {
    ($name:literal, $form:ident, $keys:expr, $help:literal, $call:literal) => {
        Function {
            name: $name,
            help: $help,
            example: &[concat!("add(space{ ", $call, ", tilt = 1.1, turn = 0.5 })")],
            body: Body::Kind { signature: object($keys), make: |call| make(call, Plain(Form::$form)) },
        }
    };
}

pub const SPHERE: Function = solid!(
    "sphere",
    Sphere,
    &[RADIUS, LIT],
    "A ball, to put in a `space`. With a `stroke` it has a grid.",
    "sphere{ radius = 1.5 }"
);
pub const CUBOID: Function = solid!(
    "cuboid",
    Cuboid,
    &[SIZE, LIT],
    "A box, to put in a `space`. A `stroke` draws its edges.",
    "cuboid{ size = {3, 2, 1} }"
);
pub const CYLINDER: Function = solid!(
    "cylinder",
    Cylinder,
    &[RADIUS, LENGTH, LIT],
    "A cylinder, to put in a `space`.",
    "cylinder{ radius = 1, length = 3 }"
);
pub const CONE: Function = solid!(
    "cone",
    Cone,
    &[RADIUS, LENGTH, LIT],
    "A cone with its point up, to put in a `space`.",
    "cone{ radius = 1.2, length = 3 }"
);
pub const TORUS: Function = solid!(
    "torus",
    Torus,
    &[RING, TUBE, LIT],
    "A ring that lies flat, to put in a `space`.",
    "torus{ radius = 1.5, tube = 0.5 }"
);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Sphere,
    Cuboid,
    Cylinder,
    Cone,
    Torus,
}

#[derive(Debug)]
struct Plain(Form);

/// How much the light shades what has this spec.
pub fn lit(spec: &ShapeSpec) -> f32 {
    spec.get(&LIT).flag().into()
}

impl Kind for Plain {
    fn traits(&self) -> Traits {
        Traits { is_round: self.0 == Form::Sphere, ..TRAITS }
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        let number = |key: Key| spec.get(&key).number().max(0.0);
        let upright = || DVec3::splat(number(RADIUS)).with_z(number(LENGTH));
        let (mesh, scale, cells) = match self.0 {
            Form::Sphere => (solids::sphere(number(RADIUS)), DVec3::splat(number(RADIUS)), [24.0, 12.0]),
            Form::Cuboid => (solids::cube(), spec.get(&SIZE).triple().abs(), [0.0; 2]),
            Form::Cylinder => (solids::cylinder(number(RADIUS)), upright(), [24.0, 3.0]),
            Form::Cone => (solids::cone(number(RADIUS)), upright(), [24.0, 4.0]),
            Form::Torus => {
                (solids::torus(number(RING), number(TUBE)), DVec3::splat(number(RING) + number(TUBE)), [32.0, 12.0])
            }
        };
        Ok(Art::of_solid(Solid { mesh, scale, lit: lit(spec), cells: cells.into(), faint_grid: 0.0 }).into())
    }
}

const POINTS: Key = property(
    "points",
    ValueType::Points,
    REQUIRED,
    "a list of its corners, each `{x, y, z}`; their number cannot change",
);
const FACES: Key = key(
    "faces",
    ValueType::Other("{ { number } }"),
    REQUIRED,
    "a list of faces, each a list of three or more indices into `points`, counted from 1",
);

pub const MESH: Function = Function {
    name: "mesh",
    help: "A solid or a sheet of flat faces, to put in a `space`. Faces that meet at a slight angle are \
           shaded as one.",
    example: &[
        "local pyramid = mesh{ points = { {-1, -1, 0}, {2, -1, 0}, {0, 2, 0}, {0, 0, 2} }, faces = { {1, 3, 2}, {1, 2, 4}, {2, 3, 4}, {3, 1, 4} } }",
        "add(space{ pyramid, tilt = 1.1, turn = 1 })",
    ],
    body: Body::Kind { signature: object(&[POINTS, FACES, LIT]), make: mesh },
};

fn mesh(call: &Call<'_>) -> Outcome<ObjectId> {
    let points = call.value(&POINTS)?;
    let points = points.points();
    let mut triangles = Vec::new();
    call.read(&FACES, |faces| {
        for (face, number) in convert::list(FACES.name, "a list of faces", faces)?.iter().zip(1..) {
            let corners = convert::numbers("each face", face)?;
            let is_wrong = |corner: &&f64| corner.fract() != 0.0 || !(1.0..=points.len() as f64).contains(corner);
            if let Some(wrong) = corners.iter().find(is_wrong) {
                return Err(Fault::new(format!(
                    "face {number} has the point {wrong}, and they are numbered from 1 to {}",
                    points.len()
                )));
            }
            if corners.len() < 3 {
                return Err(Fault::new(format!(
                    "face {number} has {} points, and needs three at least",
                    corners.len()
                )));
            }
            triangles.extend(triangulate(points, &corners.iter().map(|&corner| corner as u32 - 1).collect::<Vec<_>>()));
            if triangles.len() > MOST_TRIANGLES {
                return Err(Fault::new("this mesh has more triangles than the limit of 2 million"));
            }
        }
        Ok(())
    })?;
    call.context.recorder().spend(triangles.len() * 128)?;
    make(call, Faceted { triangles, count: points.len() })
}

#[derive(Debug)]
struct Faceted {
    triangles: Vec<[u32; 3]>,
    /// Of its points.
    count: usize,
}

impl Kind for Faceted {
    fn traits(&self) -> Traits {
        Traits { origin: Origin::Points, ..TRAITS }
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        let points = spec.get(&POINTS).points();
        if points.len() != self.count {
            return Err(Fault::new(format!("this mesh has {} points, and cannot take {}", self.count, points.len()))
                .at_key(POINTS.name));
        }
        // Each triangle has corners of its own, so that an edge can be sharp.
        let corners = self.triangles.as_flattened().iter().map(|&corner| points[corner as usize].as_vec3()).collect();
        let faces = (0..self.triangles.len() as u32).map(|face| [0, 1, 2].map(|corner| 3 * face + corner)).collect();
        let mesh: Arc<Mesh> = Mesh::new(corners, Vec::new(), Faces::Triangles(faces)).shared();
        Ok(Art::of_solid(Solid { mesh, scale: DVec3::ONE, lit: lit(spec), cells: Vec2::ZERO, faint_grid: 0.0 }).into())
    }

    fn may_refuse(&self, _key: &Key, value: &PropertyValue) -> bool {
        matches!(value, PropertyValue::Points(points) if points.len() != self.count)
    }
}

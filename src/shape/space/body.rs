//! What art is in a space, where that is more than its flat pieces.

use std::sync::Arc;

use glam::{DAffine2, DAffine3, DVec2, DVec3, Vec2};
use kurbo::BezPath;
use lyon::tessellation::{BuffersBuilder, FillOptions, FillTessellator, FillVertex, VertexBuffers, VertexSource};

use super::{AxisLabel, Faces, Mesh, Polyline, frame_along, frame_on};
use crate::shape::{Art, Outline, Piece, primitive, to_point};

/// Takes the place of the art's pieces in a space. Those show it from above.
#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    /// Flat art, under a transform that only turns and moves it.
    Plane(Arc<Art>, DAffine3),
    /// A line to stroke, and the skin that a fill stretches over it.
    Curve(Polyline, Option<Arc<Mesh>>),
    /// A surface to fill.
    Solid(Solid),
    /// Writing that faces the eye.
    Labels(Vec<AxisLabel>),
}

/// A mesh, and how it is drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Solid {
    /// Its shape, which solids of any size share.
    pub mesh: Arc<Mesh>,
    /// From the mesh to the art.
    pub scale: DVec3,
    /// From 0 to 1: how much the light shades it.
    pub lit: f32,
    /// The cells of its grid each way, or zero for no grid.
    pub cells: Vec2,
    /// From 0 to 1: how much of that grid shows with no stroke.
    pub faint_grid: f32,
}

/// The eight corners of a box.
pub fn corners(ends: [DVec3; 2]) -> [DVec3; 8] {
    std::array::from_fn(|index| DVec3::new(ends[index & 1].x, ends[index >> 1 & 1].y, ends[index >> 2].z))
}

fn elevations(points: impl Iterator<Item = DVec3>) -> DVec2 {
    let range = points.filter(|point| point.is_finite()).map(|point| DVec2::splat(point.z));
    range.reduce(|a, b| DVec2::new(a.x.min(b.x), a.y.max(b.y))).unwrap_or_default()
}

/// The plane that points lie in, or nearest to.
fn plane_through(points: &[DVec3]) -> DAffine3 {
    let first = points[0];
    let farthest = |measure: &dyn Fn(DVec3) -> DVec3| {
        let all = points.iter().map(|&point| measure(point - first));
        all.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
    };
    let way = farthest(&|arm| arm);
    let normal = farthest(&|arm| way.cross(arm));
    if normal.length() <= way.length_squared() * 1e-6 {
        return frame_along(first, way, DVec3::Z);
    }
    frame_on(first, normal * normal.z.signum())
}

/// Triangles that fill the loop through the points with these indices, as that is seen on its nearest plane.
///
/// They go round as it does. Where it crosses itself, the nearest corner stands for the crossing.
pub fn triangulate(points: &[DVec3], corners: &[u32]) -> Vec<[u32; 3]> {
    if let &[a, b, c] = corners {
        return vec![[a, b, c]];
    }
    let ring: Vec<DVec3> = corners.iter().map(|&corner| points[corner as usize]).collect();
    let edges = ring.iter().zip(ring.iter().cycle().skip(1));
    let normal: DVec3 = edges.map(|(from, to)| (from - ring[0]).cross(to - ring[0])).sum();
    let to_plane = frame_on(ring[0], normal).inverse();
    let flat: Vec<Vec2> = ring.iter().map(|&point| to_plane.transform_point3(point).truncate().as_vec2()).collect();
    let mut found = VertexBuffers::<usize, u32>::new();
    let mut output = BuffersBuilder::new(&mut found, |vertex: FillVertex| match vertex.sources().next() {
        Some(VertexSource::Endpoint { id } | VertexSource::Edge { from: id, .. }) => id.to_usize() % flat.len(),
        None => 0,
    });
    let outline: Vec<lyon::math::Point> = flat.iter().map(|point| point.to_array().into()).collect();
    let polygon = lyon::path::Polygon { points: &outline, closed: true };
    let options = FillOptions::non_zero().with_tolerance(1e-5);
    if FillTessellator::new().tessellate_with_ids(polygon.id_iter(), &polygon, None, &options, &mut output).is_err() {
        return Vec::new();
    }
    let triangle = |indices: &[u32; 3]| {
        let [a, b, c] = indices.map(|index| found.vertices[index as usize]);
        if (flat[b] - flat[a]).perp_dot(flat[c] - flat[a]) < 0.0 { [a, c, b] } else { [a, b, c] }
            .map(|own| corners[own])
    };
    found.indices.as_chunks().0.iter().map(triangle).collect()
}

/// The mesh that fills a loop.
fn skin(line: &Polyline) -> Arc<Mesh> {
    let faces = Faces::Triangles(triangulate(&line.0, &Vec::from_iter(0..line.0.len() as u32 - 1)));
    Arc::new(Mesh::new(line.0.iter().map(|point| point.as_vec3()).collect(), Vec::new(), faces))
}

impl Art {
    /// This art, which is what shows from above of a body between these elevations.
    pub fn with_body(self, body: Body, elevations: DVec2) -> Self {
        Self { body: Some(Arc::new(body)), elevations, ..self }
    }

    /// The same art, at this elevation in a space. Its anchor stays at 0.
    pub fn raised(self, elevation: f64) -> Self {
        if elevation == 0.0 {
            return self;
        }
        let body = Body::Plane(Arc::new(self.clone()), DAffine3::from_translation(DVec3::Z * elevation));
        self.with_body(body, DVec2::ZERO)
    }

    /// What `draw` makes between two ends.
    pub fn between(ends: [DVec3; 2], draw: impl Fn(DVec2, DVec2) -> Self) -> Self {
        let above = draw(ends[0].truncate(), ends[1].truncate());
        if ends[0].z == 0.0 && ends[1].z == 0.0 {
            return above;
        }
        let own = Arc::new(draw(DVec2::ZERO, DVec2::X * ends[0].distance(ends[1])));
        let body = Body::Plane(own, frame_along(ends[0], ends[1] - ends[0], DVec3::Z));
        above.with_body(body, elevations(ends.into_iter()))
    }

    /// What `flat` draws through points that lie in one plane, and otherwise the line that `curved` makes.
    pub fn through(points: &[DVec3], flat: impl Fn(&[DVec2]) -> BezPath, curved: impl FnOnce() -> Polyline) -> Self {
        let draw = |points: &[DVec3]| Self::of(flat(&points.iter().map(|point| point.truncate()).collect::<Vec<_>>()));
        let above = draw(points);
        if points.iter().all(|point| point.z == 0.0) {
            return above;
        }
        let plane = plane_through(points);
        let own = Polyline(points.to_vec()).transformed(plane.inverse()).0;
        let size = own.iter().map(|point| point.length()).fold(0.0, f64::max);
        let body = if own.iter().all(|point| point.z.abs() <= size * 1e-5) {
            Body::Plane(Arc::new(draw(&own)), plane)
        } else {
            let line = curved();
            let skin = Some(&line).filter(|line| line.0.first() == line.0.last()).map(skin);
            Body::Curve(line, skin)
        };
        above.with_body(body, elevations(points.iter().copied()))
    }

    /// This art of a line from above, with the line itself if that leaves the plane.
    pub fn with_curve(self, line: Polyline) -> Self {
        match elevations(line.0.iter().copied()) {
            DVec2::ZERO => self,
            range => self.with_body(Body::Curve(line, None), range),
        }
    }

    /// The art of a solid. Its one piece is its box from above.
    pub fn of_solid(solid: Solid) -> Self {
        let [low, high] = solid.mesh.bounds().map(|corner| corner * solid.scale);
        let area = kurbo::Rect::from_points(to_point(low.truncate()), to_point(high.truncate()));
        let outline = Outline::volatile(primitive::block(area).path());
        Self::new(vec![Piece::new(outline, DAffine2::IDENTITY)])
            .with_body(Body::Solid(solid), DVec2::new(low.z, high.z))
    }

    /// The least and the greatest elevation of its box under `transform`.
    pub fn elevations_under(&self, transform: DAffine3) -> DVec2 {
        let (frame, range) = (self.frame, self.elevations);
        let ends = [DVec3::new(frame.x0, frame.y0, range.x), DVec3::new(frame.x1, frame.y1, range.y)];
        elevations(corners(ends).into_iter().map(|corner| transform.transform_point3(corner)))
    }
}

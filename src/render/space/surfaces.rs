//! Projects and lights the corners of a mesh, and finds the edges that need softening.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine2, Mat3, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::links::{Form, Link};
use super::premultiplied;
use crate::frame::Surface;
use crate::shape::space::{Edge, Eye, NEAREST};
use crate::timing::Color;

/// The fewest corners, triangles or edges that a thread takes.
const LEAST_PER_THREAD: usize = 8192;

/// A corner of a triangle; space_mesh.wgsl agrees.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// Its pixel times `divisor`.
    scaled: [f32; 2],
    divisor: f32,
    near: f32,
    on_grid: [f32; 2],
    line_width: f32,
    /// Of its front, and of its back.
    colors: [[u8; 4]; 2],
    line_color: [u8; 4],
}

impl Vertex {
    pub const ATTRIBUTES: [wgpu::VertexAttribute; 5] =
        wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x3, 2 => Unorm8x4, 3 => Unorm8x4, 4 => Unorm8x4];

    fn homogeneous(&self) -> Vec3 {
        Vec2::from(self.scaled).extend(self.divisor)
    }

    /// Its pixel and its nearness. Behind the eye it is as if it were just before that.
    #[inline]
    fn seen(&self) -> Vec3 {
        (Vec2::from(self.scaled) / self.divisor.max(NEAREST as f32)).extend(self.near)
    }
}

/// A mesh that is ready to draw.
pub struct Shaded {
    pub vertices: Vec<Vertex>,
    /// Those whose back is seen come first.
    pub triangles: Vec<[u32; 3]>,
    /// How many of those there are, if it is convex.
    convex_backs: Option<usize>,
    /// Whether none of it is clear or behind the eye.
    is_whole: bool,
    pub links: Vec<Link>,
    /// Both can hold, for different parts of it.
    pub may_be_opaque: bool,
    pub may_be_translucent: bool,
    /// Whether it has lines on no fill.
    pub has_holes: bool,
    /// The least and the greatest pixel and nearness.
    pub bounds: [Vec3; 2],
}

impl Shaded {
    /// The index of the first triangle of this one's sheet, which is a run of triangles that cover no pixel twice.
    pub fn sheet(&self, triangle: usize) -> usize {
        self.convex_backs.map_or(triangle, |backs| if triangle < backs { 0 } else { backs })
    }

    /// The corners of a triangle, if none of the mesh is clear or behind the eye.
    pub fn covered(&self, triangle: usize) -> Option<[Vec2; 3]> {
        self.is_whole.then(|| self.triangles[triangle].map(|corner| self.vertices[corner as usize].seen().xy()))
    }

    /// The least and the greatest pixel and nearness of a triangle.
    pub fn triangle_bounds(&self, triangle: usize) -> [Vec3; 2] {
        let corners = self.triangles[triangle].map(|corner| &self.vertices[corner as usize]);
        let [a, b, c] = corners.map(Vertex::seen);
        let is_cut = corners.iter().any(|corner| corner.divisor <= NEAREST as f32);
        let margin = Vec2::splat(if is_cut { 1e9 } else { 0.0 }).extend(0.0);
        [a.min(b).min(c) - margin, a.max(b).max(c) + margin]
    }
}

/// Soft light, which never leaves a side black, and a broad, faint gleam.
#[inline]
fn lit(color: Color, normal: Vec3, light: Vec3, amount: f32) -> Color {
    let diffuse = ((normal.dot(light) + 0.3) / 1.3).max(0.0);
    let shade = 1.0 + amount * (0.28 + 0.2 * normal.z.abs() + 0.6 * diffuse - 1.0);
    let gleam = amount * 0.13 * normal.dot((light + Vec3::Z).normalize_or_zero()).max(0.0).powi(16);
    let [r, g, b] = [color.r, color.g, color.b].map(|part| part * shade + gleam);
    Color::new(r, g, b, color.a)
}

/// `pixels_from_scene` has `unit` pixels to a scene unit.
pub fn shade(surface: &Surface, eye: &Eye, pixels_from_scene: DAffine2, unit: f32) -> Shaded {
    let Surface { mesh, color, cells, lines, .. } = surface;
    let topology = mesh.topology();
    let to_eye = surface.eye_from_mesh.as_affine3a();
    let to_pixels = (pixels_from_scene * eye.scene_from_picture).as_affine2();
    let (perspective, depth_unit, light) = (eye.perspective as f32, unit * eye.scale() as f32, eye.light.as_vec3());
    // The cofactors turn normals, even where the mesh is squashed flat.
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = to_eye.matrix3.into();
    let turn_normal = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    // In a mirrored picture, the triangles that look at the eye run the other way round.
    let is_mirrored = to_pixels.matrix2.determinant() > 0.0;
    let grid = mesh.grid().filter(|_| *cells != Vec2::ZERO);
    let line_color = if grid.is_some() { premultiplied(lines.0) } else { [0; 4] };

    let vertex = |(index, point): (usize, &Vec3)| {
        let seen = to_eye.transform_point3(*point);
        let divisor = 1.0 - seen.z * perspective;
        let mut scaled = to_pixels.matrix2 * seen.xy() + to_pixels.translation * divisor;
        if divisor > 0.1 {
            // The GPU rounds to these steps too, so that a fringe begins just where its triangle ends.
            scaled = ((scaled * (256.0 / divisor)).as_ivec2().as_vec2() / 256.0).map(|part| part * divisor);
        }
        let own = mesh.colors().get(index).map_or(*color, |&own| {
            let own = Color::from_bytes(own);
            Color::new(own.r * color.r, own.g * color.g, own.b * color.b, own.a * color.a)
        });
        let normal =
            (turn_normal * topology.normals[index]).normalize_or(Vec3::Z) * if is_mirrored { -1.0 } else { 1.0 };
        Vertex {
            scaled: scaled.into(),
            divisor,
            near: seen.z * depth_unit,
            on_grid: grid.map_or(Vec2::ZERO, |grid| grid.share(index) * *cells).into(),
            line_width: lines.1 * unit,
            colors: [normal, -normal].map(|normal| premultiplied(lit(own, normal, light, surface.lit))),
            line_color,
        }
    };
    let vertices: Vec<Vertex> =
        mesh.points().par_iter().with_min_len(LEAST_PER_THREAD).enumerate().map(vertex).collect();
    let is_front = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| vertices[corner as usize].homogeneous().as_dvec3());
        a.dot(b.cross(c)) < 0.0
    };
    let fronts: Vec<bool> = topology.triangles.par_iter().with_min_len(LEAST_PER_THREAD).map(is_front).collect();

    let used = || vertices.iter().filter(|vertex| vertex.near.is_finite());
    let extremes = |(low, high, least, most, nearest): (Vec3, Vec3, u8, u8, f32), vertex: &Vertex| {
        let (seen, alpha) = (vertex.seen(), vertex.colors[0][3]);
        (low.min(seen), high.max(seen), least.min(alpha), most.max(alpha), nearest.min(vertex.divisor))
    };
    let (low, high, least, most, nearest) = used().fold((Vec3::MAX, Vec3::MIN, u8::MAX, 0, 1.0), extremes);
    let is_opaque = least == u8::MAX;
    // The inside of a closed, opaque mesh is never seen, unless the eye cuts into it.
    let hidden_side = (is_opaque && topology.is_closed && nearest > NEAREST as f32)
        .then_some(is_mirrored != (to_eye.matrix3.determinant() < 0.0));
    let edges = Edges { surface, vertices: &vertices, fronts: &fronts, hidden_side, unit };
    // The fringes of a speck would be larger than itself.
    let outlined = if (high - low).xy().max_element() < 0.5 { &[] } else { &topology.edges[..] };
    let links = outlined.par_iter().with_min_len(LEAST_PER_THREAD).flat_map_iter(|edge| edges.links(edge)).collect();
    let is_drawn = |front: bool| Some(front) != hidden_side && (most > 0 || line_color[3] > 0);
    let side = |front: bool| {
        let faces = topology.triangles.iter().zip(&fronts).take(if is_drawn(front) { usize::MAX } else { 0 });
        faces.filter(move |face| *face.1 == front).map(|face| *face.0)
    };
    let mut triangles: Vec<[u32; 3]> = side(false).collect();
    let convex_backs = topology.is_convex.then_some(triangles.len());
    triangles.extend(side(true));
    let has_holes = least == 0 && line_color[3] > 0;
    let may_be_opaque = most == u8::MAX || (has_holes && line_color[3] == u8::MAX);
    let is_whole = least > 0 && nearest > NEAREST as f32;
    Shaded {
        triangles,
        convex_backs,
        is_whole,
        links,
        may_be_opaque,
        may_be_translucent: !is_opaque,
        has_holes,
        bounds: [low, high],
        vertices,
    }
}

struct Edges<'a> {
    surface: &'a Surface,
    vertices: &'a [Vertex],
    /// For each triangle, whether its front is seen.
    fronts: &'a [bool],
    /// The side that is not drawn.
    hidden_side: Option<bool>,
    unit: f32,
}

impl Edges<'_> {
    /// The fringes of an edge on the outline, the line that softens a sharp one, or its stroke.
    #[inline]
    fn links(&self, edge: &Edge) -> impl Iterator<Item = Link> + use<> {
        let fronts = edge.faces.map(|face| self.fronts[face as usize]);
        let is_outline = edge.is_border() || (fronts[0] != fronts[1]) != edge.is_flipped;
        let links = if is_outline || edge.is_sharp { self.soften(edge, fronts, is_outline) } else { [None; 3] };
        links.into_iter().flatten()
    }

    fn soften(&self, edge: &Edge, fronts: [bool; 2], is_outline: bool) -> [Option<Link>; 3] {
        let [from, to] = edge.ends[0].map(|end| &self.vertices[end as usize]);
        let is_drawn = fronts.map(|front| Some(front) != self.hidden_side);
        if from.divisor.min(to.divisor) <= NEAREST as f32 || is_drawn == [false; 2] {
            return [None; 3];
        }
        let ends = [from.seen(), to.seen()];
        let colors = [0, 1]
            .map(|face| edge.ends[face].map(|end| self.vertices[end as usize].colors[usize::from(!fronts[face])]));
        let way = (ends[1] - ends[0]).xy().normalize_or_zero();
        let (line, width) = self.surface.lines;
        let stroke = self
            .surface
            .has_edges
            .then(|| Link::new(Form::Stroke, ends, width * self.unit / 2.0, [premultiplied(line); 2], [Vec2::ZERO; 2]));
        if !is_outline {
            let mean =
                [0, 1].map(|end| std::array::from_fn(|part| colors[0][end][part].midpoint(colors[1][end][part])));
            return [stroke.or(Some(Link::new(Form::Crease, ends, 0.5, mean, [way; 2]))), None, None];
        }
        // A triangle whose front is seen lies to the left of its edges.
        let fringe = |face: usize| {
            let [a, b] = if fronts[0] { [0, 1] } else { [1, 0] };
            let way = if fronts[0] { way } else { -way };
            let shows = is_drawn[face] && (face == 0 || !edge.is_border()) && way != Vec2::ZERO;
            shows
                .then(|| Link::new(Form::Fringe, [ends[a], ends[b]], 0.5, [colors[face][a], colors[face][b]], [way; 2]))
        };
        // Both faces lie on one side of the edge, and that which rises faster from it is in front.
        let rise = |face: usize| {
            let corners = self.surface.mesh.topology().triangles[edge.faces[face] as usize];
            let arm = corners
                .iter()
                .find(|corner| !edge.ends[face].contains(corner))
                .map_or(Vec3::ZERO, |&far| self.vertices[far as usize].seen() - ends[0]);
            let along = (ends[1].z - ends[0].z) * arm.xy().dot(way) / (ends[1] - ends[0]).xy().length();
            (arm.z - along) / arm.xy().perp_dot(way).abs()
        };
        let near = usize::from(!is_drawn[0] || (is_drawn[1] && rise(1) > rise(0)));
        [fringe(1 - near).filter(|_| colors[near][0][3] < u8::MAX), fringe(near), stroke]
    }
}

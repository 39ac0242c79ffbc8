//! What drawing needs of a mesh beyond its points: triangles, the edges between them, and normals.

use glam::{DVec3, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Faces, Mesh};

/// Faces that meet at a smaller angle than that of this cosine are shaded as one smooth surface.
const SMOOTH: f32 = 0.866;
/// Where more points than this lie in one place, each keeps its own normal.
const MOST_MERGED: usize = 600;
/// Points are in one place if they round alike to this share of the mesh's size.
const WELD: f32 = 4e-6;

/// A side of one triangle or of two.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// The indices of the triangles.
    pub faces: [u32; 2],
    /// For each of them, its points at the two ends. They are in the order in which the first goes round.
    pub ends: [[u32; 2]; 2],
    /// Whether the second goes round the other way from the first, so that its front is the first's back.
    pub is_flipped: bool,
    /// Whether they are shaded apart.
    pub is_sharp: bool,
}

impl Edge {
    /// Whether only one triangle has it.
    pub fn is_border(&self) -> bool {
        self.faces[0] == self.faces[1]
    }
}

/// The connections of a mesh, in which points that lie in one place count as one.
#[derive(Debug)]
pub struct Topology {
    /// Those that have an area.
    pub triangles: Vec<[u32; 3]>,
    /// Each side once.
    pub edges: Vec<Edge>,
    /// One for each point, towards the side from which its triangles run counter-clockwise.
    pub normals: Vec<Vec3>,
    /// Whether it has no border, and its fronts all look out.
    pub is_closed: bool,
    /// Whether it is one closed body with no hollow.
    pub is_convex: bool,
}

impl Topology {
    pub(super) fn of(mesh: &Mesh) -> Self {
        let points = mesh.points();
        let places = places(mesh);
        let mut triangles = match mesh.faces() {
            Faces::Triangles(triangles) => triangles.clone(),
            Faces::Grid(grid) => {
                let [width, height] = grid.0.each_ref().map(|lines| lines.len() as u32);
                let corners = (0..height - 1).flat_map(|row| (0..width - 1).map(move |column| row * width + column));
                corners.flat_map(|at| [[at, at + 1, at + width + 1], [at, at + width + 1, at + width]]).collect()
            }
        };
        triangles.retain(|corners| {
            let [a, b, c] = corners.map(|corner| places[corner as usize]);
            let [p, q, r] = corners.map(|corner| points[corner as usize].as_dvec3());
            a != b && b != c && c != a && (p + q + r).is_finite() && (q - p).cross(r - p) != DVec3::ZERO
        });
        let normals = normals(points, &places, &triangles);
        let edges = edges(&places, &triangles, &normals);
        let volume = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| points[corner as usize].as_dvec3());
            a.dot(b.cross(c))
        };
        let is_closed = !edges.iter().any(|edge| edge.is_border() || edge.is_flipped)
            && triangles.iter().map(volume).sum::<f64>() > 0.0;
        let bulges = |edge: &Edge| {
            let [[a, b, c], other] =
                edge.faces.map(|face| triangles[face as usize].map(|corner| points[corner as usize]));
            let normal = (b - a).cross(c - a).normalize_or_zero();
            other.iter().all(|corner| normal.dot(*corner - a) <= 1e-3 * corner.distance(a) + 1e-6 * a.length())
        };
        // By Euler's formula, a closed mesh with these counts is in one piece and has no hole.
        let is_ball = || {
            triangles.as_flattened().iter().map(|&corner| places[corner as usize]).collect::<FxHashSet<_>>().len()
                + triangles.len()
                == edges.len() + 2
        };
        let is_convex = is_closed && edges.iter().all(bulges) && is_ball();
        Self { triangles, edges, normals, is_closed, is_convex }
    }
}

/// For each point, the first that lies in the same place.
fn places(mesh: &Mesh) -> Vec<u32> {
    let [low, high] = mesh.bounds();
    let scale = (WELD * (high - low).max_element().min(1e3) as f32).max(1e-20).recip();
    let mut first = FxHashMap::with_capacity_and_hasher(mesh.points().len(), Default::default());
    let place = |(point, index): (&Vec3, u32)| match point.is_finite() {
        true => *first.entry((point * scale + 0.371).floor().as_i64vec3().to_array()).or_insert(index),
        false => index,
    };
    mesh.points().iter().zip(0..).map(place).collect()
}

fn normals(points: &[Vec3], places: &[u32], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let mut own = vec![Vec3::ZERO; points.len()];
    for corners in triangles {
        let [a, b, c] = corners.map(|corner| points[corner as usize]);
        let normal = (b - a).cross(c - a);
        corners.iter().for_each(|&corner| own[corner as usize] += normal);
    }
    own.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());

    // Seams and poles are made of points that lie in one place.
    let twins = (0..).zip(places).filter(|(index, place)| index != *place);
    let mut twins: Vec<[u32; 2]> = twins.flat_map(|(index, &place)| [[place, index], [place, place]]).collect();
    twins.sort_unstable();
    twins.dedup();
    let mut merged = own.clone();
    for together in twins.chunk_by(|a, b| a[0] == b[0]).filter(|together| together.len() <= MOST_MERGED) {
        for &[_, index] in together {
            let all = together.iter().map(|twin| own[twin[1] as usize]);
            let alike = all.filter(|other| other.dot(own[index as usize]) > SMOOTH);
            merged[index as usize] = alike.sum::<Vec3>().normalize_or_zero();
        }
    }
    merged
}

fn edges(places: &[u32], triangles: &[[u32; 3]], normals: &[Vec3]) -> Vec<Edge> {
    const NONE: u32 = u32::MAX;
    let place = |point: u32| places[point as usize];
    let mut edges: Vec<Edge> = Vec::with_capacity(triangles.len() * 8 / 5);
    // The borders so far, as a linked list for the lower of the two places that each joins.
    let mut latest = vec![NONE; places.len()];
    let mut earlier: Vec<u32> = Vec::with_capacity(edges.capacity());
    for (&[a, b, c], face) in triangles.iter().zip(0..) {
        for [from, to] in [[a, b], [b, c], [c, a]] {
            let [low, high] = [place(from).min(place(to)), place(from).max(place(to))];
            let list = std::iter::successors(Some(latest[low as usize]), |&index| earlier.get(index as usize).copied());
            let is_same = |edge: &Edge| edge.is_border() && edge.ends[0].iter().any(|&end| place(end) == high);
            let found = list
                .take_while(|&index| index != NONE)
                .take(MOST_MERGED)
                .find(|&index| is_same(&edges[index as usize]));
            let Some(index) = found else {
                earlier.push(std::mem::replace(&mut latest[low as usize], edges.len() as u32));
                edges.push(Edge { faces: [face; 2], ends: [[from, to]; 2], is_flipped: false, is_sharp: false });
                continue;
            };
            let edge = &mut edges[index as usize];
            edge.faces[1] = face;
            edge.is_flipped = place(from) == place(edge.ends[0][0]);
            edge.ends[1] = if edge.is_flipped { [from, to] } else { [to, from] };
            let agreement = |end: usize| normals[edge.ends[0][end] as usize].dot(normals[edge.ends[1][end] as usize]);
            edge.is_sharp = (0..2).all(|end| agreement(end) * if edge.is_flipped { -1.0 } else { 1.0 } < 0.97);
        }
    }
    edges
}

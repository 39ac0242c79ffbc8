//! Surfaces made of triangles.

use std::hash::Hasher;
use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DVec2, DVec3, Vec2, Vec3, Vec4};
use rustc_hash::FxHasher;

use super::Topology;
use crate::cache::Cache;
use crate::timing::Color;

/// How the points of a mesh are joined.
#[derive(Clone, Debug)]
pub enum Faces {
    /// They lie in rows.
    Grid(Grid),
    /// By the indices of their corners.
    Triangles(Vec<[u32; 3]>),
}

/// For the columns of a mesh and for its rows: how far along each lies, from 0 to 1. One that comes twice is a sharp edge.
#[derive(Clone, Debug)]
pub struct Grid(pub [Vec<f32>; 2]);

impl Grid {
    /// So many even steps each way.
    pub fn even(steps: [usize; 2]) -> Self {
        Self(steps.map(|steps| (0..=steps).map(|step| step as f32 / steps as f32).collect()))
    }

    /// The shares of each point, row by row.
    pub fn shares(&self) -> impl Iterator<Item = Vec2> {
        self.0[1].iter().flat_map(|&v| self.0[0].iter().map(move |&u| Vec2::new(u, v)))
    }

    /// The shares of one point.
    #[inline]
    pub fn share(&self, index: usize) -> Vec2 {
        let width = self.0[0].len();
        Vec2::new(self.0[0][index % width], self.0[1][index / width])
    }

    /// One that is as fine as both, and has the sharp edges of both.
    pub fn with(&self, other: &Self) -> Self {
        Self([0, 1].map(|axis| {
            let [own, other] = [self, other].map(|grid| &grid.0[axis]);
            let (fine, coarse) = if own.len() < other.len() { (other, own) } else { (own, other) };
            let edges: Vec<f32> = coarse.array_windows().filter(|[a, b]| a == b).map(|pair| pair[0]).collect();
            let mut all: Vec<f32> = fine.iter().copied().filter(|share| !edges.contains(share)).collect();
            all.extend(edges.iter().chain(&edges));
            all.sort_by(f32::total_cmp);
            all
        }))
    }

    /// The line before a share, and how far that is towards the next.
    fn locate(&self, axis: usize, share: f32) -> (usize, f32) {
        let lines = &self.0[axis];
        let after = lines.partition_point(|&line| line <= share).clamp(1, lines.len() - 1);
        let step = lines[after] - lines[after - 1];
        (after - 1, if step > 0.0 { (share - lines[after - 1]) / step } else { 0.0 })
    }

    /// What lies between the values of its points at these shares.
    pub fn sample(&self, shares: Vec2, value: impl Fn(usize) -> Vec4) -> Vec4 {
        let [(column, across), (row, up)] = [0, 1].map(|axis| self.locate(axis, shares[axis]));
        // A gap does not spread to the points beside it.
        let mix = |a: Vec4, b: Vec4, t: f32| {
            if t == 0.0 {
                a
            } else if t == 1.0 {
                b
            } else {
                a.lerp(b, t)
            }
        };
        let along = |row: usize| [0, 1].map(|step| value(row * self.0[0].len() + column + step));
        let [below, above] = [row, row + 1].map(along).map(|[left, right]| mix(left, right, across));
        mix(below, above, up)
    }
}

/// Points and the triangles between them. One that is not finite leaves a gap.
#[derive(Debug)]
pub struct Mesh {
    points: Vec<Vec3>,
    colors: Vec<[u8; 4]>,
    faces: Faces,
    key: u64,
    bounds: [DVec3; 2],
    topology: OnceLock<Topology>,
}

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Mesh {
    /// `colors` has one for each point, with straight alpha, or none.
    pub fn new(mut points: Vec<Vec3>, colors: Vec<[u8; 4]>, faces: Faces) -> Self {
        /// A height at a pole is as good as none.
        const FARTHEST: f32 = 1e6;
        let (mut low, mut high) = (Vec3::MAX, Vec3::MIN);
        for point in &mut points {
            if point.abs().cmplt(Vec3::splat(FARTHEST)).all() {
                (low, high) = (low.min(*point), high.max(*point));
            } else {
                *point = Vec3::NAN;
            }
        }
        let mut hasher = FxHasher::default();
        points.iter().for_each(|point| hasher.write(bytemuck::cast_slice(&point.to_array())));
        hasher.write(colors.as_flattened());
        match &faces {
            Faces::Grid(grid) => grid.0.iter().for_each(|lines| hasher.write(bytemuck::cast_slice(lines))),
            Faces::Triangles(triangles) => hasher.write(bytemuck::cast_slice(triangles)),
        }
        let bounds = if low.x <= high.x { [low, high].map(Vec3::as_dvec3) } else { [DVec3::ZERO; 2] };
        Self { points, colors, faces, key: hasher.finish(), bounds, topology: OnceLock::new() }
    }

    /// Its corners.
    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    /// The colour of each; empty if it has none of its own.
    pub fn colors(&self) -> &[[u8; 4]] {
        &self.colors
    }

    /// How they are joined.
    pub fn faces(&self) -> &Faces {
        &self.faces
    }

    /// Its rows and columns, if it has any.
    pub fn grid(&self) -> Option<&Grid> {
        if let Faces::Grid(grid) = &self.faces { Some(grid) } else { None }
    }

    /// Equal for equal meshes.
    pub fn key(&self) -> u64 {
        self.key
    }

    /// Its least and its greatest coordinates.
    pub fn bounds(&self) -> [DVec3; 2] {
        self.bounds
    }

    /// Its triangles, edges and normals, which are worked out when it is first drawn.
    pub fn topology(&self) -> &Topology {
        self.topology.get_or_init(|| Topology::of(self))
    }

    /// Roughly the memory that it holds once it has been drawn.
    pub fn bytes(&self) -> usize {
        self.points.len() * 112
    }

    /// The same surface, whose grid is `own`, with other rows and columns.
    fn resampled(&self, own: &Grid, new: Grid) -> Self {
        let point = |shares| own.sample(shares, |index| self.points[index].extend(0.0)).truncate();
        let color = |shares| {
            let color = own.sample(shares, |index| Vec4::from(self.colors[index].map(f32::from)));
            color.to_array().map(|part| (part + 0.5) as u8)
        };
        let colors = new.shares().take_while(|_| !self.colors.is_empty()).map(color).collect();
        Self::new(new.shares().map(point).collect(), colors, Faces::Grid(new))
    }

    /// Both with as many points, which stand for one another; `None` if their faces do not allow that.
    pub fn paired(&self, other: &Self) -> Option<[Self; 2]> {
        match (&self.faces, &other.faces) {
            (Faces::Grid(own), Faces::Grid(others)) => {
                let both = own.with(others);
                Some([self.resampled(own, both.clone()), other.resampled(others, both)])
            }
            (Faces::Triangles(own), Faces::Triangles(others))
                if own == others && self.points.len() == other.points.len() =>
            {
                Some([self, other].map(|mesh| mesh.transformed(DAffine3::IDENTITY)))
            }
            _ => None,
        }
    }

    /// The mesh at `fraction` of the way to one that has as many points.
    pub fn mix(&self, to: &Self, fraction: f64) -> Self {
        let points = self.points.iter().zip(&to.points).map(|(from, to)| from.lerp(*to, fraction as f32)).collect();
        let color =
            |mesh: &Self, index: usize| Vec4::from(mesh.colors.get(index).unwrap_or(&[u8::MAX; 4]).map(f32::from));
        let mixed = |index| {
            color(self, index).lerp(color(to, index), fraction as f32).to_array().map(|part| (part + 0.5) as u8)
        };
        Self::new(points, (0..self.colors.len().max(to.colors.len())).map(mixed).collect(), self.faces.clone())
    }

    /// The same under `transform`.
    pub fn transformed(&self, transform: DAffine3) -> Self {
        let transform = transform.as_affine3a();
        let points = self.points.iter().map(|&point| transform.transform_point3(point)).collect();
        Self::new(points, self.colors.clone(), self.faces.clone())
    }

    /// The same with a colour for each point.
    pub fn colored(&self, color: impl Fn(DVec3) -> Color) -> Self {
        let colors = self.points.iter().map(|point| color(point.as_dvec3()).to_bytes()).collect();
        Self::new(self.points.clone(), colors, self.faces.clone())
    }

    /// This mesh, or an equal one that was made recently, whose topology may have been worked out already.
    pub fn shared(self) -> Arc<Self> {
        static RECENT: Cache<u64, Arc<Mesh>> = Cache::new(64 << 20, |mesh| mesh.bytes());
        RECENT.get(self.key, || Arc::new(self))
    }

    /// The columns, or else the triangles, between two shares of them all.
    pub fn trimmed(&self, span: [f64; 2]) -> Self {
        let [from, to] = span.map(|share| share as f32);
        match &self.faces {
            Faces::Grid(own @ Grid([columns, rows])) => {
                let inner = columns.iter().copied().filter(|&column| from < column && column < to);
                self.resampled(own, Grid([[from].into_iter().chain(inner).chain([to]).collect(), rows.clone()]))
            }
            Faces::Triangles(all) => {
                let [first, end] = span.map(|share| (share * all.len() as f64).round() as usize);
                let kept = all.get(first..end).unwrap_or_default().to_vec();
                Self::new(self.points.clone(), self.colors.clone(), Faces::Triangles(kept))
            }
        }
    }

    /// A convex polygon whose corners are among the points that `flatten` makes of its own, and whose box is theirs.
    pub fn hull(&self, flatten: impl Fn(DVec3) -> DVec2) -> Vec<DVec2> {
        const SIDES: usize = 24;
        let ways: [DVec2; SIDES] =
            std::array::from_fn(|side| DVec2::from_angle(std::f64::consts::TAU * side as f64 / SIDES as f64));
        let mut farthest = [(f64::MIN, DVec2::NAN); SIDES];
        for point in self.points.iter().map(|point| flatten(point.as_dvec3())) {
            for (way, best) in ways.iter().zip(&mut farthest).filter(|(way, best)| way.dot(point) > best.0) {
                *best = (way.dot(point), point);
            }
        }
        let mut corners: Vec<DVec2> = farthest.iter().map(|best| best.1).filter(|point| point.is_finite()).collect();
        corners.dedup();
        corners
    }
}

//! The meshes of plain solids, about their centre. Each is a profile that is turned about the upright axis.

use std::f32::consts::{PI, SQRT_2, TAU};
use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec3};
use kurbo::Line;

use super::{Faces, Grid, Mesh};
use crate::cache::Cache;
use crate::shape::{Art, Piece, to_point, to_vector};

/// Turns a `profile` of radii and heights, each with its share, through these shares of a turn.
///
/// The seam is on the side of +y, away from an eye that has only tilted.
fn lathe(turns: Vec<f32>, start: f32, profile: &[(f32, Vec2)]) -> Arc<Mesh> {
    let ways: Vec<Vec2> = turns.iter().map(|turn| Vec2::from_angle(start + TAU * turn.fract()).perp()).collect();
    let points = profile.iter().flat_map(|&(_, at)| ways.iter().map(move |way| (way * at.x).extend(at.y)));
    let grid = Grid([turns, profile.iter().map(|point| point.0).collect()]);
    Arc::new(Mesh::new(points.collect::<Vec<Vec3>>(), Vec::new(), Faces::Grid(grid)))
}

fn even(steps: usize) -> Vec<f32> {
    let Grid([shares, _]) = Grid::even([steps, 1]);
    shares
}

/// A profile of straight sides, with a sharp edge at each corner.
fn straight(corners: &[(f32, f32)]) -> Vec<(f32, Vec2)> {
    let last = corners.len() - 1;
    let indices = (0..last).flat_map(|side| [side, side + 1]);
    indices.map(|index| (index as f32 / last as f32, corners[index].into())).collect()
}

/// The steps round a solid of this radius, which keep its outline smooth.
fn steps(radius: f64) -> usize {
    [(0.12, 16), (0.4, 32), (1.6, 64)].into_iter().find(|fine| radius <= fine.0).map_or(96, |fine| fine.1)
}

static MESHES: Cache<(&str, usize, u32), Arc<Mesh>> = Cache::new(8 << 20, |mesh| mesh.bytes());

/// A sphere of radius 1, as fine as one of this radius needs.
pub fn sphere(radius: f64) -> Arc<Mesh> {
    let steps = steps(radius);
    MESHES.get(("sphere", steps, 0), || {
        let point = |share: f32| Vec2::new((PI * share.min(1.0 - share)).sin(), -(PI * share).cos());
        lathe(even(steps), 0.0, &even(steps / 2).into_iter().map(|share| (share, point(share))).collect::<Vec<_>>())
    })
}

/// A cylinder of radius 1 and length 1.
pub fn cylinder(radius: f64) -> Arc<Mesh> {
    let profile = || straight(&[(0.0, -0.5), (1.0, -0.5), (1.0, 0.5), (0.0, 0.5)]);
    MESHES.get(("cylinder", steps(radius), 0), || lathe(even(steps(radius)), 0.0, &profile()))
}

/// A cone of radius 1 and length 1, with its point up.
pub fn cone(radius: f64) -> Arc<Mesh> {
    // Rings near the point keep its shading smooth.
    let side = [0.0, 0.5, 0.75, 0.9, 0.97, 1.0].map(|up: f32| (0.25 + 0.75 * up, Vec2::new(1.0 - up, up - 0.5)));
    let profile = || [&[(0.0, Vec2::new(0.0, -0.5)), side[0]][..], &side].concat();
    MESHES.get(("cone", steps(radius), 0), || lathe(even(steps(radius)), 0.0, &profile()))
}

/// A torus whose two radii add up to 1.
pub fn torus(radius: f64, tube: f64) -> Arc<Mesh> {
    let thickness = (tube / (radius + tube)).max(0.0) as f32;
    let steps = steps(radius + tube);
    MESHES.get(("torus", steps, thickness.to_bits()), || {
        let point = |share: f32| Vec2::X * (1.0 - thickness) - Vec2::from_angle(TAU * share.fract()) * thickness;
        lathe(even(steps), 0.0, &even(steps / 2).into_iter().map(|share| (share, point(share))).collect::<Vec<_>>())
    })
}

/// A cube of side 1.
pub fn cube() -> Arc<Mesh> {
    static CUBE: LazyLock<Arc<Mesh>> = LazyLock::new(|| {
        let profile = straight(&[(0.0, -0.5), (SQRT_2 / 2.0, -0.5), (SQRT_2 / 2.0, 0.5), (0.0, 0.5)]);
        lathe(vec![0.0, 0.25, 0.25, 0.5, 0.5, 0.75, 0.75, 1.0], PI / 4.0, &profile)
    });
    CUBE.clone()
}

/// A flat sheet that reaches from the centre of some art to its outline. Its rows and columns go as those of a sphere do.
pub fn web(art: &Art) -> Mesh {
    const STEPS: [usize; 2] = [96, 48];
    let center = art.frame.center();
    let paths: Vec<_> = art.pieces.iter().map(Piece::path).collect();
    let rim = |share: f32| {
        let way =
            to_point(Vec2::from_angle(TAU * share.fract()).perp().as_dvec2() * art.frame.size().max_side()).to_vec2();
        let hits = paths
            .iter()
            .flat_map(|path| path.segments())
            .flat_map(|segment| segment.intersect_line(Line::new(center, center + way)));
        way * hits.map(|hit| hit.line_t).fold(0.0, f64::max)
    };
    let rim: Vec<_> = even(STEPS[0]).into_iter().map(rim).collect();
    let rings =
        even(STEPS[1]).into_iter().flat_map(|share| rim.iter().map(move |&arm| center + arm * f64::from(share)));
    Mesh::new(
        rings.map(|point| to_vector(point).as_vec2().extend(0.0)).collect(),
        Vec::new(),
        Faces::Grid(Grid::even(STEPS)),
    )
}

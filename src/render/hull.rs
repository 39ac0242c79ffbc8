//! A convex polygon around a sprite's ink, so that fewer of its empty pixels are shaded.

use std::f32::consts::TAU;

use glam::Vec2;

use super::polygon::Polygon;

/// The directions that a side can face.
const DIRECTIONS: usize = 40;

/// Below this area, in pixels, a box is always cheapest.
const SMALLEST_AREA: f32 = 900.0;

/// A line with the ink behind it: its outward normal, and its distance from the origin.
type Side = (Vec2, f32);

/// Four to six corners, in order, around every point within `reach` of the polygon along both axes.
pub fn around(polygon: &Polygon, reach: f32) -> Vec<Vec2> {
    let [min, max] = polygon.extent().unwrap_or_default();
    let min = min - reach;
    let max = max + reach;
    let mut best = vec![min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)];
    if area(&best) < SMALLEST_AREA {
        return best;
    }
    let side = |index: usize| {
        let normal = Vec2::from_angle(index as f32 * TAU / DIRECTIONS as f32);
        let furthest = polygon.contours().flatten().map(|point| point.dot(normal)).fold(f32::MIN, f32::max);
        (normal, furthest + reach * normal.abs().element_sum())
    };
    let mut sides: Vec<Side> = (0..DIRECTIONS).map(side).collect();
    while sides.len() > 4 {
        // Drop the side that cuts off the least.
        let cuts = (0..sides.len()).filter_map(|index| {
            let [before, side, after] = [sides.len() - 1, 0, 1].map(|step| sides[(index + step) % sides.len()]);
            let cut = || area(&[meeting(before, side), meeting(before, after), meeting(side, after)]);
            (before.0.perp_dot(after.0) > 0.1).then(|| (index, cut()))
        });
        let Some((index, _)) = cuts.min_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        sides.remove(index);
        if sides.len() <= 6 {
            let corners: Vec<_> =
                sides.iter().zip(sides.iter().cycle().skip(1)).map(|(&a, &b)| meeting(a, b)).collect();
            // Corners far outside the box would waste the atlas.
            let margin = (max - min) * 0.1;
            let is_near = corners.iter().all(|&corner| corner.clamp(min - margin, max + margin) == corner);
            if is_near && cost(&corners) < cost(&best) {
                best = corners;
            }
        }
    }
    best
}

fn meeting((first, near): Side, (second, far): Side) -> Vec2 {
    (first * far - second * near).perp() / first.perp_dot(second)
}

fn area(corners: &[Vec2]) -> f32 {
    let doubled = corners[1..].array_windows().map(|[a, b]| (a - corners[0]).perp_dot(b - corners[0]));
    doubled.sum::<f32>().abs() / 2.0
}

/// In pixels shaded by a software driver, which sets each triangle up and shades its edges in whole blocks.
fn cost(corners: &[Vec2]) -> f32 {
    let area = area(corners);
    area + (corners.len() - 2) as f32 * (150.0 + 6.0 * area.sqrt())
}

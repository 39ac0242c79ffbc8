//! Plain shapes, in scene units with y up. Closed ones run counter-clockwise.
//!
//! Shapes that differ only in size share one outline under a transform, and so one mesh.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, TAU};
use std::sync::LazyLock;

use glam::{DAffine2, DVec2};
use kurbo::{Affine, BezPath, PathEl, Point};

use super::{Art, Outline, Piece, rect_size, to_affine, to_point};
use crate::cache::Cache;
use crate::diagnostic::{Diagnostic, Result};

/// More corners than this look no rounder.
const MOST_CORNERS: u32 = 100_000;

static SQUARE: LazyLock<Outline> = LazyLock::new(|| Outline::new(rounded_box(DVec2::splat(0.5), 0.0)));
static SEGMENT: LazyLock<Outline> = LazyLock::new(|| Outline::new(polyline([DVec2::ZERO, DVec2::X])));
static CIRCLE: LazyLock<Outline> = LazyLock::new(|| {
    let mut path = polyline([DVec2::X]);
    sweep(&mut path, DVec2::ZERO, 1.0, 0.0, TAU);
    Outline::new(closed(path))
});

/// A rectangle whose corners are rounded to the radius `corner`.
pub fn rect(size: DVec2, corner: f64) -> Art {
    let size = size.abs();
    let corner = corner.min(size.min_element() / 2.0).max(0.0);
    if corner == 0.0 && size.x == size.y { scaled(&SQUARE, size.x) } else { Art::of(rounded_box(size / 2.0, corner)) }
}

/// An ellipse, starting on the right.
pub fn ellipse(radii: DVec2) -> Art {
    let radii = radii.abs();
    if radii.x == radii.y {
        return scaled(&CIRCLE, radii.x);
    }
    Art::of(Affine::scale_non_uniform(radii.x, radii.y) * CIRCLE.path())
}

/// The outline that all circles share.
pub fn unit_circle() -> &'static Outline {
    &CIRCLE
}

/// Part of a circle about the origin, between two angles; at most one turn.
pub fn arc(radius: f64, from: f64, to: f64) -> Art {
    let mut path = polyline([DVec2::from_angle(from) * radius.abs()]);
    sweep(&mut path, DVec2::ZERO, radius.abs(), from, (to - from).clamp(-TAU, TAU));
    Art::of(path)
}

/// A regular polygon with its first vertex up.
pub fn regular_polygon(sides: u32, radius: f64) -> Art {
    scaled(&ring(sides.clamp(3, MOST_CORNERS), 1.0), radius.abs())
}

/// A star with its first point up, and its notches at the radius `inner`.
pub fn star(points: u32, radius: f64, inner: f64) -> Art {
    // Rounded to f32, so that stars of one proportion share an outline whatever the division's error.
    let notch = if radius == 0.0 { 0.0 } else { (inner / radius).abs() as f32 };
    scaled(&ring(points.clamp(2, MOST_CORNERS) * 2, notch), radius.abs())
}

/// A straight line.
pub fn line(from: DVec2, to: DVec2) -> Art {
    Art::new(vec![segment(from, to)])
}

/// A piece that goes straight from one point to another. All such share an outline.
pub(super) fn segment(from: DVec2, to: DVec2) -> Piece {
    Piece::new(SEGMENT.clone(), along(from, to - from))
}

/// The way between two points: straight, or an arc of a circle whose middle lies `bend` to its left.
pub fn way(from: DVec2, to: DVec2, bend: f64) -> BezPath {
    let chord = from.distance(to);
    if bend.abs() <= chord * 1e-6 || chord == 0.0 {
        return polyline([from, to]);
    }
    let radius = (chord * chord / 4.0 + bend * bend) / (2.0 * bend);
    let centre = from.midpoint(to) + (to - from).perp() / chord * (bend - radius);
    let mut path = polyline([from]);
    sweep(&mut path, centre, radius.abs(), (from - centre).to_angle(), -4.0 * (2.0 * bend).atan2(chord));
    path
}

/// A slice of a disc about the origin, or of a ring if `inner` is above 0; at most one turn.
pub fn sector([inner, outer]: [f64; 2], from: f64, to: f64) -> Art {
    let angle = (to - from).clamp(-TAU, TAU);
    let mut path = polyline([DVec2::from_angle(from) * outer]);
    sweep(&mut path, DVec2::ZERO, outer, from, angle);
    let turning_point = to_point(DVec2::from_angle(from + angle) * inner);
    if angle.abs() < TAU {
        path.line_to(turning_point);
    } else if inner > 0.0 {
        path.close_path();
        path.move_to(turning_point);
    }
    if inner > 0.0 {
        sweep(&mut path, DVec2::ZERO, inner, from + angle, -angle);
    }
    Art::of(closed(path))
}

/// Straight lines through points, with each corner rounded to the radius `round`, or as far as its sides allow.
pub fn rounded(points: &[DVec2], round: f64, is_closed: bool) -> BezPath {
    let mut points = points.to_vec();
    if round > 0.0 {
        points.dedup();
    }
    let count = points.len();
    let mut path = BezPath::new();
    for (index, &corner) in points.iter().enumerate() {
        let [inward, outward] = [corner - points[(index + count - 1) % count], points[(index + 1) % count] - corner];
        let is_corner =
            round > 0.0 && (is_closed || (1..count - 1).contains(&index)) && inward.perp_dot(outward) != 0.0;
        let turn = if is_corner { inward.angle_to(outward) } else { 0.0 };
        let slope = (turn.abs() / 2.0).tan();
        let cut = (round * slope).min(inward.length().min(outward.length()) / 2.0);
        let start = corner - inward.normalize_or_zero() * cut;
        if index == 0 {
            path.move_to(to_point(start))
        } else {
            path.line_to(to_point(start))
        }
        if cut > 1e-9 {
            let spoke = -inward.normalize().perp() * turn.signum() * cut / slope;
            sweep(&mut path, start - spoke, spoke.length(), spoke.to_angle(), turn);
        }
    }
    if is_closed { closed(path) } else { path }
}

/// A curve with no corner through points.
pub fn smooth(points: &[DVec2], is_closed: bool) -> BezPath {
    let mut points = points.to_vec();
    points.dedup();
    if is_closed && points.len() > 1 && points.first() == points.last() {
        points.pop();
    }
    let count = points.len();
    if count < 3 {
        return rounded(&points, 0.0, is_closed);
    }
    // The direction at each point is that of a parabola through it and its neighbours, with chords for its parameter.
    let chords = |index: usize| {
        [points[index] - points[(index + count - 1) % count], points[(index + 1) % count] - points[index]]
    };
    let through =
        |[a, b]: [DVec2; 2]| a.normalize_or_zero().lerp(b.normalize_or_zero(), a.length() / (a.length() + b.length()));
    let direction = |index: usize| match index {
        0 if !is_closed => 2.0 * chords(1)[0].normalize_or_zero() - through(chords(1)),
        last if !is_closed && last == count - 1 => {
            2.0 * chords(last)[0].normalize_or_zero() - through(chords(last - 1))
        }
        _ => through(chords(index)).normalize_or_zero(),
    };
    let mut path = polyline([points[0]]);
    for (index, next) in (0..count - usize::from(!is_closed)).map(|index| (index, (index + 1) % count)) {
        let [from, to] = [points[index], points[next]];
        let reach = from.distance(to) / 3.0;
        path.curve_to(to_point(from + direction(index) * reach), to_point(to - direction(next) * reach), to_point(to));
    }
    if is_closed { closed(path) } else { path }
}

/// `path` with the ends of its segments at these points, and its handles moved with them; `None` if they are not as many.
pub fn through_nodes(path: &BezPath, points: &[DVec2]) -> Option<BezPath> {
    let nodes = nodes(path);
    let mut moves = (nodes.len() == points.len())
        .then(|| nodes.iter().zip(points).map(|(old, new)| to_point(new - old).to_vec2()))?;
    let mut before = kurbo::Vec2::ZERO;
    let moved = path.iter().map(|element| {
        let by = element.end_point().and_then(|_| moves.next()).unwrap_or_default();
        match (element, std::mem::replace(&mut before, by)) {
            (PathEl::QuadTo(handle, end), before) => PathEl::QuadTo(handle + before.lerp(by, 0.5), end + by),
            (PathEl::CurveTo(first, second, end), before) => PathEl::CurveTo(first + before, second + by, end + by),
            (other, _) => Affine::translate(by) * other,
        }
    });
    Some(moved.collect())
}

/// The ends of a path's segments.
pub fn nodes(path: &BezPath) -> Vec<DVec2> {
    path.iter().filter_map(|element| element.end_point()).map(super::to_vector).collect()
}

/// How far the tip of a brace of this length stands from the line through its ends.
pub fn brace_depth(length: f64) -> f64 {
    0.28 * length.min(1.0)
}

/// A curly brace to fill, with its ends at these points and its tip to the right of travel. `weight` multiplies its thickness.
pub fn brace(from: DVec2, to: DVec2, weight: f64) -> Art {
    let half = from.distance(to) / 2.0;
    let size = (half / 0.5).min(1.0);
    let curl = 0.24 * size;
    let depth = brace_depth(2.0 * half);
    let thick = 0.026 * size * weight;
    let thin = 0.007 * size * weight;
    let mut path = BezPath::new();
    // Each edge runs from one end to the other by way of the tip; the second is the first turned about the middle.
    for side in [1.0, -1.0] {
        let at = |x: f64, y: f64| Point::new(side * x, -y);
        let end = half + side * thin;
        let tip = depth + (side - 1.0) * depth * 0.11;
        let arm = depth / 2.0 + side * thick;
        let gap = (1.0 + side) * thin / 2.0;
        if side > 0.0 {
            path.move_to(at(-end, 0.0))
        } else {
            path.line_to(at(-end, 0.0))
        }
        path.curve_to(at(curl * 0.15 - end, arm * 0.7), at(curl * 0.45 - end, arm), at(curl - end, arm));
        path.line_to(at(-curl, arm));
        let shoulder = arm + (tip - arm) * 0.3;
        path.curve_to(at(-curl * 0.45, arm), at(-curl * 0.15 - gap, shoulder), at(-gap, tip));
        path.line_to(at(gap, tip));
        path.curve_to(at(curl * 0.15 + gap, shoulder), at(curl * 0.45, arm), at(curl, arm));
        path.line_to(at(end - curl, arm));
        path.curve_to(at(end - curl * 0.45, arm), at(end - curl * 0.15, arm * 0.7), at(end, 0.0));
    }
    Art::of(to_affine(along(from.midpoint(to), (to - from).normalize_or(DVec2::X))) * closed(path))
}

/// SVG path data, taken with y up.
pub fn path(data: &str) -> Result<Art> {
    let hint = "write SVG path data, such as \"M0 0 L1 1 Q2 2 3 0 Z\"";
    let refuse = |cause: &str| Diagnostic::error(format!("the path data is not valid: {cause}")).with_hint(hint);
    if !data.trim_start().starts_with(['M', 'm']) && !data.trim().is_empty() {
        return Err(refuse("it must begin with `M`"));
    }
    // Arcs are cut into more curves the larger they are, without end.
    let exceeds = |text: &str, most: f64| text.parse::<f64>().is_ok_and(|number| number > most);
    let mut numbers = data.split(|c: char| !(c.is_ascii_digit() || "eE.".contains(c)));
    let mut exponents = data
        .split(['e', 'E'])
        .skip(1)
        .filter_map(|rest| rest.trim_start_matches('+').split(|c: char| !c.is_ascii_digit()).next());
    if numbers.any(|number| exceeds(number, 1e12)) || exponents.any(|exponent| exceeds(exponent, 12.0)) {
        return Err(refuse("a number is past the limit of 1e12"));
    }
    let path = BezPath::from_svg(data).map_err(|error| refuse(&error.to_string().to_lowercase()))?;
    Ok(Art::of(path))
}

/// An open path through these points.
pub fn polyline(points: impl IntoIterator<Item = DVec2>) -> BezPath {
    let mut path = BezPath::new();
    for (index, point) in points.into_iter().map(to_point).enumerate() {
        if index == 0 { path.move_to(point) } else { path.line_to(point) }
    }
    path
}

/// A piece that fills this box. Boxes of all sizes share an outline.
pub(super) fn block(area: kurbo::Rect) -> Piece {
    let size = rect_size(area).abs();
    let centre = super::to_vector(area.center());
    Piece::new(SQUARE.clone(), DAffine2::from_scale_angle_translation(size, 0.0, centre))
}

/// The same path, back to where it began.
pub fn closed(mut path: BezPath) -> BezPath {
    if !path.elements().is_empty() {
        path.close_path();
    }
    path
}

fn scaled(outline: &Outline, scale: f64) -> Art {
    Art::new(vec![Piece::new(outline.clone(), DAffine2::from_scale(DVec2::splat(scale)))])
}

/// Takes the unit of x to `step`, from `origin`, without distortion.
pub(super) fn along(origin: DVec2, step: DVec2) -> DAffine2 {
    DAffine2::from_cols(step, step.perp(), origin)
}

/// Corners evenly spread around the unit circle, every second one at the radius `notch`.
fn ring(corners: u32, notch: f32) -> Outline {
    static RINGS: Cache<(u32, u32), Outline> = Cache::new(1 << 20, |ring| size_of_val(ring.path().elements()));
    RINGS.get((corners, notch.to_bits()), || {
        Outline::new(closed(polyline((0..corners).map(|index| {
            let radius = if index % 2 == 0 { 1.0 } else { f64::from(notch) };
            DVec2::from_angle(TAU * f64::from(index) / f64::from(corners)).perp() * radius
        }))))
    })
}

fn rounded_box(half: DVec2, corner: f64) -> BezPath {
    let signs = [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].map(DVec2::from);
    if corner == 0.0 {
        return closed(polyline(signs.map(|sign| sign * half)));
    }
    let mut path = polyline([DVec2::new(half.x, half.y - corner)]);
    for (quarter, sign) in signs.into_iter().enumerate() {
        let centre = sign * (half - corner);
        let angle = quarter as f64 * FRAC_PI_2;
        if quarter > 0 {
            path.line_to(to_point(centre + DVec2::from_angle(angle).round() * corner));
        }
        sweep(&mut path, centre, corner, angle, FRAC_PI_2);
    }
    closed(path)
}

/// Goes on along a circle, in eighths of a turn at most, which stay round under a deep zoom.
fn sweep(path: &mut BezPath, centre: DVec2, radius: f64, from: f64, by: f64) {
    let steps = (by.abs() / FRAC_PI_4).ceil().max(1.0);
    let handle = 4.0 / 3.0 * (by / steps / 4.0).tan();
    let spoke = |step: u32| {
        let unit = DVec2::from_angle(from + by * f64::from(step) / steps);
        DVec2::select(unit.abs().cmplt(DVec2::splat(1e-15)), DVec2::ZERO, unit) * radius
    };
    for step in 0..steps as u32 {
        let a = spoke(step);
        let b = spoke(step + 1);
        let [first, second, end] = [a + a.perp() * handle, b - b.perp() * handle, b].map(|p| to_point(centre + p));
        path.curve_to(first, second, end);
    }
}

#[cfg(test)]
mod tests {
    use kurbo::{Rect, Shape};

    use super::*;

    fn assert_frame(art: &Art, want: [f64; 4]) {
        let Rect { x0, y0, x1, y1 } = art.frame;
        assert!([x0, y0, x1, y1].iter().zip(want).all(|(a, b)| (a - b).abs() < 1e-5), "{:?}", art.frame);
    }

    #[test]
    fn shapes_have_the_size_asked_for() {
        assert_frame(&rect(DVec2::new(4.0, 2.0), 9.0), [-2.0, -1.0, 2.0, 1.0]);
        assert_frame(&ellipse(DVec2::new(3.0, 1.0)), [-3.0, -1.0, 3.0, 1.0]);
        assert_frame(&arc(2.0, 0.0, -FRAC_PI_2), [0.0, -2.0, 2.0, 0.0]);
        assert_frame(&regular_polygon(4, 2.0), [-2.0, -2.0, 2.0, 2.0]);
        assert_frame(&line(DVec2::ONE, DVec2::new(3.0, -1.0)), [1.0, -1.0, 3.0, 1.0]);
        assert_frame(&Art::of(way(DVec2::NEG_X, DVec2::X, 1.0)), [-1.0, 0.0, 1.0, 1.0]);
        assert_frame(&Art::of(way(DVec2::NEG_X, DVec2::X, -0.25)), [-1.0, -0.25, 1.0, 0.0]);
        assert_frame(&sector([1.0, 2.0], 0.0, FRAC_PI_2), [0.0, 0.0, 2.0, 2.0]);
        assert_frame(&brace(DVec2::ZERO, DVec2::X * 3.0, 1.0), [-0.007, -0.28, 3.007, 0.0]);
    }

    #[test]
    fn rounding_takes_a_circle_from_the_corners_and_stops_at_the_middle_of_a_side() {
        let corners = [(0.0, 0.0), (2.0, 0.0), (2.0, 2.0), (0.0, 2.0)].map(DVec2::from);
        assert!((rounded(&corners, 0.5, true).area() - (3.0 + TAU / 8.0)).abs() < 1e-4);
        assert!((rounded(&corners, 9.0, true).area() - TAU / 2.0).abs() < 1e-4);
        assert_eq!(rounded(&[], 1.0, false), BezPath::new());
    }

    #[test]
    fn sizes_share_an_outline() {
        let outline = |art: Art| art.pieces[0].outline.key();
        assert_eq!(outline(star(5, 0.3, 0.12)), outline(star(5, 7.0, 2.8)));
        assert_eq!(outline(ellipse(DVec2::ONE)), outline(ellipse(DVec2::splat(5.0))));
        let polygon = |points: [DVec2; 2]| outline(Art::of(rounded(&points, 0.0, true)));
        assert_ne!(polygon([DVec2::ONE, DVec2::NEG_ONE]), polygon([DVec2::NEG_ONE, DVec2::ONE]));
    }

    #[test]
    fn any_finite_numbers_give_finite_paths() {
        for a in [0.0, -1.0, 1e-300, 1e300, f64::MAX] {
            let point = DVec2::new(a, -a);
            let shapes = [rect(point, a), ellipse(point), arc(a, -a, a), star(0, a, 1.0), sector([a, a], a, -a)];
            for art in shapes.into_iter().chain([Art::of(way(point, -point, a)), brace(point, -point, 1.0)]) {
                assert!(art.pieces.iter().all(|piece| piece.outline.path().is_finite()));
            }
        }
    }

    #[test]
    fn path_data_is_read_or_refused() {
        let disc = path("M1 0 A1 1 0 0 1 -1 0 a1 1 0 0 1 2 0z").unwrap();
        assert!((disc.pieces[0].outline.path().area() - TAU / 2.0).abs() < 2e-3);
        for bad in ["L1 1", "M0 0 L1", "M0 0 X", "Z", "M0 0 A1e300 1e300 0 1 1 1 1"] {
            assert!(path(bad).is_err(), "{bad}");
        }
    }
}

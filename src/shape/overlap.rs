//! Resolves overlapping contours into their boundary, keeping their curves.
//!
//! Variable fonts build letters from strokes that overlap. A fill hides that; a drawn outline or a morph shows it.

use std::ops::Range;

use kurbo::{Affine, BezPath, Line, ParamCurve, PathSeg, Point, Rect, Shape, Vec2};

/// Lengths, for a path about one unit across: how near two ends must be to join, and how far beside an edge its inside is looked for.
const NEAR: f64 = 4e-4;
const BESIDE: f64 = 2e-5;
/// Straight steps in which a curve is searched for crossings.
const STEPS: usize = 16;
/// The work is quadratic, and a glyph of more segments is an ornament.
const MOST_SEGMENTS: usize = 400;

/// The boundary of what a glyph fills; `None` if that is the path itself, or cannot be made out.
pub(super) fn merge(path: &BezPath) -> Option<BezPath> {
    boundary(path, Overlap::Union)
}

/// A counter-clockwise outline less its holes, where they stray over its edge; `None` if none does.
pub(super) fn cut_holes(path: &BezPath) -> Option<BezPath> {
    let bounds = path.control_box();
    let to_unit = Affine::scale(bounds.size().max_side().recip()) * Affine::translate(-bounds.origin().to_vec2());
    let unit = Some(to_unit * path).filter(BezPath::is_finite)?;
    Some(to_unit.inverse() * boundary(&unit, Overlap::Difference)?)
}

#[derive(Clone, Copy, PartialEq)]
enum Overlap {
    Union,
    Difference,
}

fn boundary(path: &BezPath, overlap: Overlap) -> Option<BezPath> {
    let each = path
        .subpaths()
        .enumerate()
        .flat_map(|(index, contour)| contour.path_segments(0.0).map(move |segment| (index, segment)));
    let (contours, segments): (Vec<usize>, Vec<PathSeg>) = each.filter(|(_, segment)| size(segment) > 0.0).unzip();
    if segments.len() > MOST_SEGMENTS {
        return None;
    }
    let bounds: Vec<Rect> = segments.iter().map(|segment| segment.bounding_box().inflate(1e-9, 1e-9)).collect();
    let mut cuts = vec![vec![0.0, 1.0]; segments.len()];
    let mut cut = |within_contours: bool| {
        let pairs = (0..segments.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let mut crossed = false;
        for (a, b) in
            pairs.filter(|&(a, b)| (contours[a] == contours[b]) == within_contours && bounds[a].overlaps(bounds[b]))
        {
            for (s, t) in crossings(segments[a], segments[b], bounds[a].intersect(bounds[b])) {
                cuts[a].push(s);
                cuts[b].push(t);
                crossed = true;
            }
        }
        crossed
    };
    if !cut(false) && overlap == Overlap::Difference {
        let outer = contours.partition_point(|&contour| contour == 0);
        let mut holes = (outer.max(1)..segments.len()).filter(|&index| contours[index] != contours[index - 1]);
        if holes.all(|hole| winding(&segments[..outer], &bounds, segments[hole].start()) > 0) {
            return None;
        }
    }
    cut(true);

    let mut edges = Vec::<PathSeg>::new();
    let mut changed = false;
    for (segment, mut cuts) in segments.iter().zip(cuts) {
        cuts.sort_by(f64::total_cmp);
        cuts.dedup_by(|b, a| (*b - *a) * size(segment) < NEAR / 4.0);
        changed |= cuts.len() > 2;
        for part in cuts.windows(2).map(|pair| segment.subsegment(pair[0]..pair[1])) {
            // Off the middle, which in a symmetric glyph is level with a corner.
            let point = part.eval(0.47);
            let left = (part.eval(0.48) - part.eval(0.46)).normalize().turn_90() * BESIDE;
            let is_inked = |side: Vec2| match overlap {
                Overlap::Union => winding(&segments, &bounds, point + side) != 0,
                Overlap::Difference => winding(&segments, &bounds, point + side) > 0,
            };
            let edge = match (is_inked(left), is_inked(-left)) {
                (false, true) => Some(part),
                (true, false) => Some(part.reverse()),
                _ => None,
            };
            let same = |a: &PathSeg, b: &PathSeg| [0.0, 0.5, 1.0].iter().all(|&t| near(a.eval(t), b.eval(t), 0.25));
            match edge.filter(|edge| !edges.iter().any(|known| same(known, edge))) {
                Some(edge) => edges.push(edge),
                None => changed = true,
            }
        }
    }
    if changed { chain(edges) } else { None }
}

/// How many times the segments go counter-clockwise around `point`.
/// By bisection: kurbo's closed form fails on the nearly quadratic cubics that morphs make.
fn winding(segments: &[PathSeg], bounds: &[Rect], point: Point) -> i32 {
    let level =
        segments.iter().zip(bounds).filter(|(_, all)| (all.y0..=all.y1).contains(&point.y) && point.x <= all.x1);
    let crossing = |segment: &PathSeg, Range { mut start, mut end }: Range<f64>| {
        let is_below = |t: f64| segment.eval(t).y <= point.y;
        let rises = is_below(start);
        if rises == is_below(end) {
            return 0;
        }
        for _ in 0..32 {
            let left = segment.eval(start).x > point.x;
            let right = segment.eval(end).x > point.x;
            if left == right {
                break;
            }
            let middle = start.midpoint(end);
            if is_below(middle) == rises { start = middle } else { end = middle }
        }
        i32::from(segment.eval(start).x > point.x) * if rises { 1 } else { -1 }
    };
    level
        .map(|(segment, _)| {
            kurbo::ParamCurveExtrema::extrema_ranges(segment)
                .into_iter()
                .map(|range| crossing(segment, range))
                .sum::<i32>()
        })
        .sum()
}

/// Joins edges end to start into closed contours.
fn chain(mut edges: Vec<PathSeg>) -> Option<BezPath> {
    let mut path = BezPath::new();
    while !edges.is_empty() {
        let mut edge = edges.remove(0);
        let start = edge.start();
        path.move_to(start);
        loop {
            let gap = |index: &usize| edges[*index].start().distance(edge.end());
            let next = (0..edges.len()).min_by(|a, b| gap(a).total_cmp(&gap(b)));
            if near(edge.end(), start, 1.0) && next.is_none_or(|next| gap(&next) >= edge.end().distance(start)) {
                break;
            }
            let next = next.filter(|next| gap(next) < NEAR)?;
            path.push(edge.as_path_el());
            edge = edges.remove(next);
        }
        match edge {
            PathSeg::Line(_) => {}
            PathSeg::Quad(quad) => path.quad_to(quad.p1, start),
            PathSeg::Cubic(cubic) => path.curve_to(cubic.p1, cubic.p2, start),
        }
        path.close_path();
    }
    Some(path)
}

/// The parameters at which two segments cross or touch, all of which lie within `area`.
fn crossings(a: PathSeg, b: PathSeg, area: Rect) -> Vec<(f64, f64)> {
    let chords = |segment: PathSeg| {
        let steps = if matches!(segment, PathSeg::Line(_)) { 1 } else { STEPS };
        let ranges = (0..steps).map(move |step| [step, step + 1].map(|end| end as f64 / steps as f64));
        let chords = ranges.map(move |range| (range, Line::new(segment.eval(range[0]), segment.eval(range[1]))));
        chords.filter(|(_, chord)| chord.bounding_box().overlaps(area)).collect::<Vec<_>>()
    };
    let mut found = Vec::new();
    let others = chords(b);
    for (s, first) in chords(a) {
        for (t, second) in &others {
            let within = |share: f64| (-1e-6..=1.0 + 1e-6).contains(&share);
            if let Some((u, v)) = meeting(first, *second).filter(|&(u, v)| within(u) && within(v)) {
                found.push(refine(a, b, s[0] + u * (s[1] - s[0]), t[0] + v * (t[1] - t[0])));
            }
        }
    }
    found
}

/// Newton's method, from where the chords meet to where the curves do.
fn refine(a: PathSeg, b: PathSeg, mut s: f64, mut t: f64) -> (f64, f64) {
    const STEP: f64 = 1e-5;
    let tangent = |segment: PathSeg, t: f64| Line::new(segment.eval(t), segment.eval(t + STEP));
    for _ in 0..2 {
        let near_by = |&(u, v): &(f64, f64)| u.abs().max(v.abs()) * STEP < 0.05;
        let (u, v) = meeting(tangent(a, s), tangent(b, t)).filter(near_by).unwrap_or_default();
        s = (s + u * STEP).clamp(0.0, 1.0);
        t = (t + v * STEP).clamp(0.0, 1.0);
    }
    (s, t)
}

/// How far along each of two lines they meet, unless they are parallel.
fn meeting(a: Line, b: Line) -> Option<(f64, f64)> {
    let first = a.p1 - a.p0;
    let second = b.p1 - b.p0;
    let apart = b.p0 - a.p0;
    let cross = first.cross(second);
    (cross.abs() > 1e-7 * first.length() * second.length())
        .then(|| (apart.cross(second) / cross, apart.cross(first) / cross))
}

fn size(segment: &PathSeg) -> f64 {
    segment.start().distance(segment.eval(0.5)) + segment.end().distance(segment.eval(0.5))
}

fn near(a: Point, b: Point, share: f64) -> bool {
    a.distance(b) < NEAR * share
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(data: &str) -> Option<(usize, f64)> {
        merge(&BezPath::from_svg(data).unwrap()).map(|path| (path.subpaths().count(), path.area().abs()))
    }

    #[test]
    fn overlaps_become_one_contour() {
        assert_eq!(merged("M0 1 H3 V2 H0 Z M1 0 H2 V3 H1 Z"), Some((1, 5.0)), "a cross");
        assert_eq!(merged("M0 0 H3 V1 H0 Z M0 0 H1 V3 H0 Z"), Some((1, 5.0)), "an L with shared edges");
        assert_eq!(merged("M0 0 H3 V3 H0 Z M1 1 V2 H2 V1 Z"), None, "a hole is no overlap");
    }

    #[test]
    fn a_stray_hole_is_a_notch() {
        let notched = cut_holes(&BezPath::from_svg("M0 0 H40 V40 H0 Z M30 10 V20 H50 V10 Z").unwrap()).unwrap();
        assert!((notched.area().abs() - 1500.0).abs() < 1e-6 && notched.subpaths().count() == 1);
    }

    #[test]
    fn curves_are_cut_where_they_cross() {
        let (contours, area) = merged("M1 0 Q0 2 -1 0 Z M-2 -1 H2 V0.75 H-2 Z").unwrap();
        assert!(contours == 1 && (area - (7.0 + 1.0 / 6.0)).abs() < 1e-6, "{area}");
    }
}

//! Follows a function with parabolas, closely where it bends, and finds where it breaks.

use glam::DVec2;
use kurbo::QuadBez;

use super::graph::Span;
use crate::shape::to_point;

const FIRST_INTERVALS: usize = 48;
/// Halvings after which an interval that still does not fit holds a pole or a jump.
const DEEPEST: usize = 26;
/// Noise never fits, so the work is bounded.
const MOST_CALLS: usize = 30_000;
/// The error allowed, as a share of the graph's size. An interval that fits is kept as two halves, which fit eight times as well.
const TOLERANCE: f64 = 1e-4;

/// The function's values at the start, the middle and the end of a range.
#[derive(Clone, Copy)]
struct Interval {
    from: f64,
    to: f64,
    points: [DVec2; 3],
}

impl Interval {
    fn span(&self) -> Span {
        let [a, middle, b] = self.points;
        let control = 2.0 * middle - a.midpoint(b);
        Span { from: self.from, to: self.to, curve: QuadBez::new(to_point(a), to_point(control), to_point(b)) }
    }
}

/// Spans in order. They fit best within the `window` of y.
pub(super) fn sample<E>(
    [from, to]: [f64; 2],
    [low, high]: [f64; 2],
    mut function: impl FnMut(&[f64]) -> Result<Vec<DVec2>, E>,
) -> Result<Vec<Span>, E> {
    let mut at = |parameters: Vec<f64>| -> Result<Vec<DVec2>, E> {
        let tame =
            |point: DVec2| if point.is_finite() && point.abs().max_element() < 1e100 { point } else { DVec2::NAN };
        Ok(function(&parameters)?.into_iter().map(tame).collect())
    };
    // Uneven steps, so that no periodic function looks flat.
    let knot = |index: usize| match index {
        0 => from,
        FIRST_INTERVALS => to,
        _ => from + (to - from) * (index as f64 + 0.3 * (index as f64 * 2.4).sin()) / FIRST_INTERVALS as f64,
    };
    let points = at((0..=2 * FIRST_INTERVALS).map(|half| knot(half / 2).midpoint(knot(half.div_ceil(2)))).collect())?;
    let interval = |index: usize| Interval {
        from: knot(index),
        to: knot(index + 1),
        points: std::array::from_fn(|step| points[2 * index + step]),
    };
    let mut open: Vec<Interval> = (0..FIRST_INTERVALS).map(interval).collect();

    let usual_x = usual_range(open.iter().map(|interval| interval.points[1].x));
    let width = (usual_x[1] - usual_x[0]).max((high - low) * 1e-6);
    let size = DVec2::new(width, (high - low).max(width * 1e-6)).max(DVec2::splat(1e-100));

    // A window may be far higher than the graph.
    let usual_y = usual_range(open.iter().map(|interval| interval.points[1].y));
    let tolerance = size.with_y(size.y.min(width.max(usual_y[1] - usual_y[0])).max(1e-100)) * TOLERANCE;
    let mut spans = Vec::new();
    let mut calls = 0;
    for depth in 0..=DEEPEST {
        calls += 2 * open.len();
        let mut unfit = Vec::new();
        let quarters = |&Interval { from, to, .. }: &Interval| [from, to].map(|end| end.midpoint(from.midpoint(to)));
        let found = at(open.iter().flat_map(quarters).collect())?;
        for (Interval { from, to, points: [a, middle, b] }, &[left, right]) in open.into_iter().zip(found.as_chunks().0)
        {
            let centre = from.midpoint(to);
            let halves = [
                Interval { from, to: centre, points: [a, left, middle] },
                Interval { from: centre, to, points: [middle, right, b] },
            ];
            let points = [a, left, middle, right, b];
            let defined = points.iter().filter(|point| point.is_finite()).count();
            let miss = |near: DVec2, far: DVec2, found: DVec2| ((3.0 * near + 6.0 * middle - far) / 8.0 - found).abs();
            let error = miss(a, b, left).max(miss(b, a, right));
            // Far outside the window nothing is seen, and three figures will do.
            let beyond = points.iter().map(|point| (low - point.y).max(point.y - high)).fold(f64::MAX, f64::min);
            let allowed = tolerance + DVec2::Y * (beyond - size.y).max(0.0) * 1e-3;
            if defined == points.len() && error.cmple(allowed).all() {
                spans.extend(halves.map(|half| half.span()));
            } else if depth == DEEPEST {
                if defined == points.len() && error.cmple(size * 1e-3).all() {
                    spans.extend(halves.map(|half| half.span()));
                }
            } else if defined > 0 {
                unfit.extend(halves);
            }
        }
        open = unfit;
        if open.is_empty() || calls + 2 * open.len() > MOST_CALLS {
            break;
        }
    }
    // What there was no time for is joined up, but for a leap right across the window.
    for Interval { from, to, points: [a, middle, b] } in open {
        let centre = from.midpoint(to);
        let halves = [([from, centre], a, middle), ([centre, to], middle, b)].into_iter();
        let leaps = |a: DVec2, b: DVec2| a.y.min(b.y) < low - size.y && a.y.max(b.y) > high + size.y;
        let drawn = halves.filter(|&(_, a, b)| (a + b).is_finite() && !leaps(a, b));
        spans.extend(drawn.map(|(range, a, b)| Span::straight(range, a, b)));
    }
    spans.sort_by(|a, b| a.from.total_cmp(&b.from));
    Ok(spans)
}

/// The range of the finite values, without the few most extreme.
fn usual_range(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let mut values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
    values.sort_by(f64::total_cmp);
    let extreme = values.len() / 16;
    if values.is_empty() { [0.0, 1.0] } else { [values[extreme], values[values.len() - 1 - extreme]] }
}

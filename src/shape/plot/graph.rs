//! A sampled function: its points and slopes, its drawn line and the area under it.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use kurbo::common::solve_quadratic;
use kurbo::{BezPath, ParamCurve, ParamCurveDeriv, Point, QuadBez, Rect, Shape};

use super::sampler;
use crate::shape::{Art, Outline, Piece, to_affine, to_point, to_vector};

/// In the art's units.
const BAR_GAP: f64 = 0.02;

/// A curve in its axes' units, as a function of a parameter: x, unless the curve is parametric.
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    spans: Arc<[Span]>,
    range: [f64; 2],
    window: [f64; 2],
}

/// The curve between two values of the parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Span {
    pub from: f64,
    pub to: f64,
    pub curve: QuadBez,
}

impl Span {
    pub fn straight([from, to]: [f64; 2], a: DVec2, b: DVec2) -> Self {
        Self { from, to, curve: QuadBez::new(to_point(a), to_point(a.midpoint(b)), to_point(b)) }
    }

    fn share(&self, x: f64) -> f64 {
        if self.to > self.from { ((x - self.from) / (self.to - self.from)).clamp(0.0, 1.0) } else { 1.0 }
    }
}

const EVERYWHERE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

fn ordered([a, b]: [f64; 2]) -> [f64; 2] {
    [a.min(b), a.max(b)]
}

impl Graph {
    /// Samples `function` over `range`. The line breaks at poles, at jumps and where there is no value,
    /// and is drawn only within `y_window`.
    pub fn sample<E>(
        range: [f64; 2],
        y_window: Option<[f64; 2]>,
        function: impl FnMut(f64) -> Result<DVec2, E>,
    ) -> Result<Self, E> {
        let range = ordered(range);
        let (spans, window) = sampler::sample(range, y_window.map(ordered), function)?;
        Ok(Self { spans: spans.into(), range, window: window.unwrap_or(EVERYWHERE) })
    }

    /// Straight lines through `points`. The parameter is x if that never falls; else it runs from 0 to 1.
    pub fn through(mut points: Vec<DVec2>) -> Self {
        points.retain(|point| point.is_finite());
        if let [only] = points[..] {
            points.push(only);
        }
        let by_x = points.is_sorted_by_key(|point| point.x);
        let parameter = |index: usize| if by_x { points[index].x } else { index as f64 / (points.len() - 1) as f64 };
        let spans: Arc<[Span]> = (1..points.len())
            .map(|i| Span::straight([parameter(i - 1), parameter(i)], points[i - 1], points[i]))
            .collect();
        let range = spans.first().zip(spans.last()).map_or([0.0; 2], |(first, last)| [first.from, last.to]);
        Self { spans, range, window: EVERYWHERE }
    }

    /// The same, drawn only between these values of y.
    pub fn within(self, y_window: [f64; 2]) -> Self {
        Self { window: ordered(y_window), ..self }
    }

    /// The least and the greatest parameter.
    pub fn range(&self) -> [f64; 2] {
        self.range
    }

    /// The point at parameter `x`, or the nearest that there is.
    pub fn point(&self, x: f64) -> DVec2 {
        self.nearest(x).map_or(DVec2::new(x, 0.0), |span| to_vector(span.curve.eval(span.share(x))))
    }

    /// dy/dx at parameter `x`; always finite.
    pub fn slope(&self, x: f64) -> f64 {
        let Some(span) = self.nearest(x) else { return 0.0 };
        let velocity = span.curve.deriv().eval(span.share(x));
        if velocity.y == 0.0 { 0.0 } else { (velocity.y / velocity.x).clamp(-1e12, 1e12) }
    }

    fn nearest(&self, x: f64) -> Option<&Span> {
        let after = self.spans.partition_point(|span| span.from <= x);
        let near = &self.spans[after.saturating_sub(1)..self.spans.len().min(after + 1)];
        let distance = |span: &Span| (span.from - x).max(x - span.to).max(0.0);
        near.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// The line, as one piece to stroke.
    pub fn art(&self, to_art: DAffine2) -> Art {
        let mut path = BezPath::new();
        let mut last_end = None;
        for (curve, _) in self.cut(EVERYWHERE).filter(|&(_, seen)| seen) {
            if last_end != Some(curve.p0) {
                path.move_to(curve.p0);
            }
            extend(&mut path, curve);
            last_end = Some(curve.p2);
        }
        Art::new(vec![piece(path, to_art)])
    }

    /// What lies between the graph and the x axis over `range`: one piece, or one for each of `bars` rectangles,
    /// which meet the graph at their middles.
    pub fn area(&self, range: [f64; 2], bars: Option<u32>, to_art: DAffine2) -> Art {
        let [from, to] = ordered(range).map(|x| x.max(self.range[0]).min(self.range[1]));
        let seen = |y: f64| y.max(self.window[0]).min(self.window[1]);
        let floor = seen(0.0);
        if let Some(bars) = bars {
            let at = |step: f64| self.point(from + (to - from) * step / f64::from(bars));
            // A thin gap tells each bar from the next. The outer edges stay where they are.
            let width = (at(1.0).x - at(0.0).x).abs() * to_art.matrix2.x_axis.length();
            let inset = (BAR_GAP / width).min(0.1) / 2.0;

            let bar = |step: f64| {
                let left = if step == 0.0 { step } else { step + inset };
                let right = if step + 1.0 == f64::from(bars) { step + 1.0 } else { step + 1.0 - inset };
                Rect::new(at(left).x, floor, at(right).x, seen(at(step + 0.5).y))
            };
            return Art::new((0..bars).map(|step| piece(bar(step.into()).to_path(0.0), to_art)).collect());
        }
        let held = |point: Point| Point::new(point.x, seen(point.y));
        let curves = self.cut([from, to]).map(|(curve, seen)| match seen {
            true => curve,
            false => QuadBez::new(held(curve.p0), held(curve.p0).midpoint(held(curve.p2)), held(curve.p2)),
        });
        let curves: Vec<QuadBez> = curves.collect();
        let mut path = BezPath::new();
        for run in curves.chunk_by(|a, b| (a.p2.x - b.p0.x).abs() <= (to - from) * 1e-6) {
            path.move_to((run[0].p0.x, floor));
            for &curve in run {
                if path.current_position() != Some(curve.p0) {
                    path.line_to(curve.p0);
                }
                extend(&mut path, curve);
            }
            path.line_to((run[run.len() - 1].p2.x, floor));
            path.close_path();
        }
        Art::new(vec![piece(path, to_art)])
    }

    /// The curve over a range, cut where it crosses the window's edges, with whether each part is inside.
    fn cut(&self, [from, to]: [f64; 2]) -> impl Iterator<Item = (QuadBez, bool)> {
        let [low, high] = self.window;
        // A graph that only touches the window's edge stays whole.
        let slack = if (high - low).is_finite() { (high - low) * 1e-4 } else { 0.0 };
        self.spans.iter().filter(move |span| span.to > from && span.from < to).flat_map(move |span| {
            let start = if from > span.from { span.share(from) } else { 0.0 };
            let mut cuts = vec![start, span.share(to)];
            let [a, b, c] = [span.curve.p0.y, span.curve.p1.y, span.curve.p2.y];
            for edge in [low, high].into_iter().filter(|edge| (a.min(b).min(c)..a.max(b).max(c)).contains(edge)) {
                let crossings = solve_quadratic(a - edge, 2.0 * (b - a), a - 2.0 * b + c);
                cuts.extend(crossings.into_iter().filter(|&t| t > start && t < span.share(to)));
            }
            cuts.sort_by(f64::total_cmp);
            (1..cuts.len()).map(move |index| {
                let part = span.curve.subsegment(cuts[index - 1]..cuts[index]);
                (part, (low - slack..=high + slack).contains(&part.eval(0.5).y))
            })
        })
    }
}

fn extend(path: &mut BezPath, curve: QuadBez) {
    if curve.p1 == curve.p0.midpoint(curve.p2) { path.line_to(curve.p2) } else { path.quad_to(curve.p1, curve.p2) }
}

/// The transform is applied at once, so that lengths along the outline are those on the screen.
fn piece(mut path: BezPath, to_art: DAffine2) -> Piece {
    path.apply_affine(to_affine(to_art));
    Piece::new(Outline::new(path), DAffine2::IDENTITY)
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;
    use std::f64::consts::{PI, TAU};

    use super::*;

    fn graph(range: [f64; 2], window: Option<[f64; 2]>, function: impl Fn(f64) -> f64) -> Graph {
        Graph::sample(range, window, |x| Ok::<_, Infallible>(DVec2::new(x, function(x)))).unwrap()
    }

    fn strokes(graph: &Graph) -> usize {
        graph.art(DAffine2::IDENTITY).pieces[0].outline.path().subpaths().count()
    }

    #[test]
    fn points_and_slopes_are_the_function_s() {
        let wave = graph([-10.0, 10.0], Some([-0.5, 0.5]), f64::sin);
        for x in (-100..=100).map(|step| f64::from(step) / 10.0) {
            assert!(wave.point(x).distance(DVec2::new(x, x.sin())) < 1e-4, "{x}");
            assert!((wave.slope(x) - x.cos()).abs() < 2e-3, "{x}");
        }
    }

    #[test]
    fn breaks_at_poles_jumps_and_gaps_and_nowhere_else() {
        assert_eq!(strokes(&graph([-4.0, 4.0], Some([-5.0, 5.0]), f64::tan)), 3);
        assert_eq!(strokes(&graph([-2.0, 2.0], None, f64::recip)), 2);
        assert_eq!(strokes(&graph([0.5, 4.5], None, f64::floor)), 5);
        assert_eq!(strokes(&graph([-2.0, 2.0], None, |x| (x * x - 1.0).sqrt())), 2);
        for whole in [f64::abs, f64::cbrt, f64::sin, |x: f64| (x * 500.0).tanh(), |_| 2.0] {
            assert_eq!(strokes(&graph([-2.0, 2.0], Some([-1.0, 2.0]), whole).within([-9.0, 9.0])), 1);
        }
        assert_eq!(strokes(&graph([0.0, 20.0], Some([-1.0, 1.0]), f64::sin)), 1);
        assert_eq!(strokes(&graph([0.0, 1.0], None, |_| f64::NAN)), 0);
    }

    #[test]
    fn poles_are_cut_off_but_steep_growth_is_not() {
        let frame = |graph: Graph| graph.art(DAffine2::IDENTITY).frame;
        assert!((frame(graph([-2.0, 2.0], Some([-3.0, 3.0]), f64::recip)).y1 - 3.0).abs() < 1e-3);
        assert!(frame(graph([-2.0, 2.0], None, f64::recip)).y1 < 30.0);
        assert_eq!(frame(graph([0.0, 30.0], None, f64::exp)).y1, 30f64.exp());
    }

    #[test]
    fn fast_waves_are_not_mistaken_for_flat_and_noise_ends() {
        let fast = graph([0.0, 1.0], None, |x| (x * TAU * 192.0).sin());
        assert!((fast.point(0.25 / 192.0).y - 1.0).abs() < 0.01);
        let mut random = fastrand::Rng::with_seed(1);
        let noise = Graph::sample([0.0, 1.0], None, |x| Ok::<_, Infallible>(DVec2::new(x, random.f64()))).unwrap();
        assert_eq!(strokes(&noise), 1);
    }

    #[test]
    fn areas_are_integrals() {
        let wave = graph([0.0, TAU], None, f64::sin);
        let size = |art: Art| art.pieces.iter().map(|piece| piece.outline.path().area().abs()).sum::<f64>();
        assert!((size(wave.area([0.0, PI], None, DAffine2::IDENTITY)) - 2.0).abs() < 1e-4);
        assert!((size(wave.area([0.0, PI], Some(1), DAffine2::IDENTITY)) - PI).abs() < 1e-3);
        let ramp = Graph::through(vec![DVec2::ZERO, DVec2::splat(2.0)]).within([0.0, 1.0]);
        assert!((size(ramp.area([-5.0, 5.0], None, DAffine2::IDENTITY)) - 1.5).abs() < 1e-9);
    }
}

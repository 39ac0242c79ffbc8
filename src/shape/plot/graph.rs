//! A sampled function: its points and slopes, its drawn line and the area under it.

use std::sync::Arc;

use glam::{DAffine2, DVec2, DVec3};
use kurbo::common::solve_quadratic;
use kurbo::{BezPath, ParamCurve, ParamCurveDeriv, Point, QuadBez, Rect, Shape};

use super::{Chart, sampler};
use crate::shape::space::Polyline;
use crate::shape::{Art, Outline, Piece, to_affine, to_point, to_vector};

/// In the art's units.
const BAR_GAP: f64 = 0.02;

/// A curve in its axes' scaled units, as a function of a parameter: x, unless the curve is parametric.
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    spans: Arc<[Span]>,
    range: [f64; 2],
    /// Where it is drawn.
    window: Rect,
    /// Whether its spans go by the logarithm of the parameter, as they do along a log axis.
    is_log: bool,
    /// For a curve that leaves the plane: a graph of the same parameter, whose y is its z.
    heights: Option<Arc<Graph>>,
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

const EVERYWHERE: Rect = Rect::new(f64::NEG_INFINITY, f64::NEG_INFINITY, f64::INFINITY, f64::INFINITY);

fn ordered([a, b]: [f64; 2]) -> [f64; 2] {
    [a.min(b), a.max(b)]
}

impl Graph {
    /// Samples `function`, which is given many parameters at once, between each two of some rising `knots`. The line
    /// breaks at poles, at jumps and where there is no value. It is finest within `y_window`.
    pub fn sample<E>(
        knots: &[f64],
        y_window: [f64; 2],
        is_log: bool,
        mut function: impl FnMut(&[f64]) -> Result<Vec<DVec2>, E>,
    ) -> Result<Self, E> {
        let is_log = is_log && knots[0] > 0.0;
        let knots: Vec<f64> = knots.iter().map(|&knot| if is_log { knot.log10() } else { knot }).collect();
        let mut unscaled = |parameters: &[f64]| match is_log {
            true => function(&parameters.iter().map(|&power| 10f64.powf(power)).collect::<Vec<_>>()),
            false => function(parameters),
        };
        let mut spans = Vec::new();
        for range in knots.windows(2) {
            spans.extend(sampler::sample([range[0], range[1]], ordered(y_window), &mut unscaled)?);
        }
        Ok(Self {
            spans: spans.into(),
            range: [knots[0], knots[knots.len() - 1]],
            window: EVERYWHERE,
            is_log,
            heights: None,
        })
    }

    /// Straight lines through `points`. The parameter is x if that never falls; else it runs from 0 to 1.
    pub fn through(mut points: Vec<DVec3>, is_log: bool) -> Self {
        points.retain(|point| point.is_finite());
        if let [only] = points[..] {
            points.push(only);
        }
        let is_flat = points.iter().all(|point| point.z == 0.0);
        let by_x = points.is_sorted_by(|a, b| a.x < b.x || (is_flat && a.x == b.x));
        let parameter = |index: usize| if by_x { points[index].x } else { index as f64 / (points.len() - 1) as f64 };
        let graph = |pair: fn(DVec3) -> DVec2, heights| {
            let span =
                |i: usize| Span::straight([parameter(i - 1), parameter(i)], pair(points[i - 1]), pair(points[i]));
            let spans: Arc<[Span]> = (1..points.len()).map(span).collect();
            let range = spans.first().zip(spans.last()).map_or([0.0; 2], |(first, last)| [first.from, last.to]);
            Self { spans, range, window: EVERYWHERE, is_log: is_log && by_x, heights }
        };
        graph(DVec3::truncate, (!is_flat).then(|| Arc::new(graph(|point| DVec2::Y * point.z, None))))
    }

    /// The same curve, whose z is the y of another graph of its parameter.
    pub fn with_heights(self, heights: Self) -> Self {
        Self { heights: Some(Arc::new(heights)), ..self }
    }

    /// The point of a chart's art at parameter `x`.
    pub fn location(&self, x: f64, chart: &Chart) -> DVec3 {
        let z = self.heights.as_ref().map_or(chart.floor(), |heights| heights.point(x).y);
        chart.art_from_scaled().transform_point2(self.point(x)).extend(chart.elevation(z))
    }

    /// Its line on a chart, with its depth.
    pub fn art_on(&self, chart: &Chart) -> Art {
        /// The straight pieces that stand for a span.
        const STEPS: u32 = 4;
        let to_art = chart.art_from_scaled();
        let Some(heights) = &self.heights else { return self.art(to_art) };
        let window = self.window.inflate(self.window.width().min(1e3) * 1e-4, self.window.height() * 1e-4);
        let mut points = Vec::new();
        for (_, curves) in self.beside(heights) {
            let [Some(own), Some(height)] = curves else {
                points.push(DVec3::NAN);
                continue;
            };
            let is_straight = [own, height].iter().all(|curve| curve.p1.distance(curve.p0.midpoint(curve.p2)) < 1e-12);
            let steps = if is_straight { 1 } else { STEPS };
            let first = u32::from(points.last().is_some_and(|last| last.is_finite()));
            points.extend((first..=steps).map(|step| f64::from(step) / f64::from(steps)).map(|t| match own.eval(t) {
                point if window.contains(point) => {
                    to_art.transform_point2(to_vector(point)).extend(chart.elevation(height.eval(t).y))
                }
                _ => DVec3::NAN,
            }));
        }
        self.art(to_art).with_curve(Polyline(points))
    }

    /// The same, drawn only within `window`.
    pub fn within(self, window: Rect) -> Self {
        Self { window, ..self }
    }

    /// The least and the greatest parameter.
    pub fn range(&self) -> [f64; 2] {
        self.range.map(|end| if self.is_log { 10f64.powf(end) } else { end })
    }

    fn scaled(&self, parameter: f64) -> f64 {
        if self.is_log { parameter.max(1e-300).log10() } else { parameter }
    }

    /// The point at parameter `x`, or the nearest that there is.
    pub fn point(&self, x: f64) -> DVec2 {
        self.point_at(self.scaled(x))
    }

    fn point_at(&self, scaled: f64) -> DVec2 {
        self.nearest(scaled).map_or(DVec2::new(scaled, 0.0), |span| to_vector(span.curve.eval(span.share(scaled))))
    }

    /// The points where its spans meet.
    pub fn points(&self) -> impl Iterator<Item = DVec3> {
        let joints = self.spans.iter().map(|span| (span.from, span.curve.p0));
        let joints = joints.chain(self.spans.last().map(|span| (span.to, span.curve.p2)));
        joints.map(|(x, point)| {
            to_vector(point).extend(self.heights.as_ref().map_or(0.0, |heights| heights.point_at(x).y))
        })
    }

    /// dy/dx at parameter `x`; always finite.
    pub fn slope(&self, x: f64) -> f64 {
        let x = self.scaled(x);
        let Some(span) = self.nearest(x) else { return 0.0 };
        let velocity = span.curve.deriv().eval(span.share(x));
        if velocity.y == 0.0 { 0.0 } else { (velocity.y / velocity.x).clamp(-1e12, 1e12) }
    }

    /// Each stretch of the parameter on which neither of two graphs has a joint, with the curve of each that has one there.
    fn beside<'g>(&'g self, other: &'g Self) -> impl Iterator<Item = ([f64; 2], [Option<QuadBez>; 2])> + 'g {
        let mut knots: Vec<f64> =
            self.spans.iter().chain(&*other.spans).flat_map(|span| [span.from, span.to]).collect();
        knots.sort_by(f64::total_cmp);
        knots.dedup();
        (1..knots.len()).map(move |index| {
            let [from, to] = [knots[index - 1], knots[index]];
            let part = |graph: &Self| {
                let span = graph.nearest(from.midpoint(to)).filter(|span| span.from <= from && to <= span.to)?;
                Some(span.curve.subsegment(span.share(from)..span.share(to)))
            };
            ([from, to], [part(self), part(other)])
        })
    }

    /// The graph `fraction` of the way to another. Where only one of them has a value, that stands.
    pub(super) fn mix(&self, to: &Self, fraction: f64) -> Self {
        let (near, far, share) = if fraction < 0.5 { (self, to, fraction) } else { (to, self, 1.0 - fraction) };
        // Between two places of a pole or a jump they would be on different branches, so then the nearer stands.
        let is_whole = [near, far].iter().all(|graph| graph.spans.windows(2).all(|pair| pair[0].to >= pair[1].from));
        let spans = near.beside(far).filter_map(|([from, to], curves)| {
            let curve = match curves {
                [Some(a), Some(b)] if is_whole => {
                    QuadBez::new(a.p0.lerp(b.p0, share), a.p1.lerp(b.p1, share), a.p2.lerp(b.p2, share))
                }
                [Some(own), _] => own,
                [None, other] => other.filter(|_| to <= near.range[0] || from >= near.range[1])?,
            };
            Some(Span { from, to, curve })
        });
        Self {
            spans: spans.collect(),
            range: [near.range[0].min(far.range[0]), near.range[1].max(far.range[1])],
            heights: match (&near.heights, &far.heights) {
                (Some(own), Some(other)) => Some(Arc::new(own.mix(other, share))),
                (own, _) => own.clone(),
            },
            ..*near
        }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.spans) + self.heights.as_ref().map_or(0, |heights| heights.bytes())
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
        for (curve, _) in self.cut([f64::MIN, f64::MAX]).filter(|&(_, seen)| seen) {
            if last_end.is_none_or(|end: Point| (to_affine(to_art) * end).distance(to_affine(to_art) * curve.p0) > 1e-6)
            {
                path.move_to(curve.p0);
            }
            extend(&mut path, curve);
            last_end = Some(curve.p2);
        }
        Art::new(vec![piece(path, to_art)])
    }

    /// What lies between the graph and a `floor`, or else the y of `level`, over `range`: one piece, or one for each of `bars`
    /// rectangles, which meet the graphs at their middles.
    pub fn area(&self, floor: Option<&Self>, range: [f64; 2], bars: Option<u32>, level: f64, to_art: DAffine2) -> Art {
        let limits =
            floor.map_or(self.range, |floor| [self.range[0].max(floor.range[0]), self.range[1].min(floor.range[1])]);
        let [from, to] = ordered(range).map(|x| self.scaled(x).max(limits[0]).min(limits[1]));
        let Rect { x0, y0, x1, y1 } = self.window;
        let held = |point: Point| Point::new(point.x.max(x0).min(x1), point.y.max(y0).min(y1));
        if let Some(bars) = bars {
            let parameter = |step: f64| from + (to - from) * step / f64::from(bars);
            let at = |step: f64| self.point_at(parameter(step));
            // A thin gap tells each bar from the next. The outer edges stay where they are.
            let width = (at(1.0).x - at(0.0).x).abs() * to_art.matrix2.x_axis.length();
            let inset = (BAR_GAP / width).min(0.1) / 2.0;
            let bar = |step: f64| {
                let left = if step == 0.0 { step } else { step + inset };
                let right = if step + 1.0 == f64::from(bars) { step + 1.0 } else { step + 1.0 - inset };
                let foot =
                    held(Point::new(at(left).x, floor.map_or(level, |floor| floor.point_at(parameter(step + 0.5)).y)));
                let top = held(Point::new(at(right).x, at(step + 0.5).y));
                Rect::new(foot.x, foot.y, top.x, top.y)
            };
            return Art::new((0..bars).map(|step| piece(bar(step.into()).to_path(0.0), to_art)).collect());
        }

        let edge = |graph: &Self, range: [f64; 2]| -> Vec<QuadBez> {
            let flattened =
                |curve: QuadBez| QuadBez::new(held(curve.p0), held(curve.p0).midpoint(held(curve.p2)), held(curve.p2));
            graph
                .clone()
                .within(self.window)
                .cut(range)
                .map(|(curve, seen)| if seen { curve } else { flattened(curve) })
                .collect()
        };
        // The stretches on which both have values. A jump does not part two of them.
        let mut runs: Vec<[f64; 2]> = Vec::new();
        for ([start, end], _) in
            self.beside(floor.unwrap_or(self)).filter(|(_, curves)| curves.iter().all(Option::is_some))
        {
            match runs.last_mut() {
                Some(run) if start - run[1] <= (to - from) * 1e-6 => run[1] = end,
                _ => runs.push([start, end]),
            }
        }
        let mut path = BezPath::new();
        for run in runs.into_iter().map(|[start, end]| [start.max(from), end.min(to)]).filter(|run| run[0] < run[1]) {
            let top = edge(self, run);
            let (Some(first), Some(last)) = (top.first(), top.last()) else { continue };
            let on_axis = [first.p0, last.p2].map(|end| held(Point::new(end.x, level)));
            let under = floor.map_or_else(
                || vec![QuadBez::new(on_axis[0], on_axis[0].midpoint(on_axis[1]), on_axis[1])],
                |floor| edge(floor, run),
            );
            path.move_to(under.first().unwrap_or(first).p0);
            for curve in
                top.iter().copied().chain(under.iter().rev().map(|curve| QuadBez::new(curve.p2, curve.p1, curve.p0)))
            {
                if path.current_position() != Some(curve.p0) {
                    path.line_to(curve.p0);
                }
                extend(&mut path, curve);
            }
            path.close_path();
        }
        Art::new(vec![piece(path, to_art)])
    }

    /// The curve over a range, cut where it crosses the window's edges, with whether each part is inside.
    fn cut(&self, [from, to]: [f64; 2]) -> impl Iterator<Item = (QuadBez, bool)> {
        let window = self.window;
        // A graph that only touches the window's edge stays whole.
        let wider = if window.is_finite() {
            window.inflate(window.width().min(1e3) * 1e-9, window.height() * 1e-4)
        } else {
            window
        };
        self.spans.iter().filter(move |span| span.to > from && span.from < to).flat_map(move |span| {
            let start = if from > span.from { span.share(from) } else { 0.0 };
            let mut cuts = vec![start, span.share(to)];
            for (axis, edge) in [(0, window.x0), (0, window.x1), (1, window.y0), (1, window.y1)] {
                let [a, b, c] = [span.curve.p0, span.curve.p1, span.curve.p2].map(|point| to_vector(point)[axis]);
                if (a.min(b).min(c)..a.max(b).max(c)).contains(&edge) {
                    // A straight span has only rounding for its square term.
                    let bend = Some(a - 2.0 * b + c).filter(|bend| bend.abs() > (c - a).abs() * 1e-9);
                    let crossings = solve_quadratic(a - edge, 2.0 * (b - a), bend.unwrap_or(0.0));
                    cuts.extend(crossings.into_iter().filter(|&t| t > start && t < span.share(to)));
                }
            }
            cuts.sort_by(f64::total_cmp);
            (1..cuts.len()).map(move |index| {
                let part = span.curve.subsegment(cuts[index - 1]..cuts[index]);
                (part, wider.contains(part.eval(0.5)))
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
        let window = window.unwrap_or([-1e3, 1e3]);
        let points = |xs: &[f64]| Ok::<_, Infallible>(xs.iter().map(|&x| DVec2::new(x, function(x))).collect());
        Graph::sample(&range, window, false, points).unwrap().within(between(window))
    }

    fn between([low, high]: [f64; 2]) -> Rect {
        Rect::new(-1e3, low, 1e3, high)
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
        assert_eq!(strokes(&graph([0.5, 4.5], Some([0.0, 5.0]), f64::floor)), 5);
        assert_eq!(strokes(&graph([-2.0, 2.0], None, |x| (x * x - 1.0).sqrt())), 2);
        for whole in [f64::abs, f64::cbrt, f64::sin, |x: f64| (x * 500.0).tanh(), |_| 2.0] {
            assert_eq!(strokes(&graph([-2.0, 2.0], Some([-1.0, 2.0]), whole).within(between([-9.0, 9.0]))), 1);
        }
        assert_eq!(strokes(&graph([0.0, 20.0], Some([-1.0, 1.0]), f64::sin)), 1);
        assert_eq!(strokes(&graph([0.0, 1.0], None, |_| f64::NAN)), 0);
    }

    #[test]
    fn poles_are_cut_off_but_steep_growth_is_not() {
        let frame = |graph: Graph| graph.art(DAffine2::IDENTITY).frame;
        assert!((frame(graph([-2.0, 2.0], Some([-3.0, 3.0]), f64::recip)).y1 - 3.0).abs() < 1e-3);
        assert_eq!(frame(graph([0.0, 30.0], Some([0.0, 2e13]), f64::exp)).y1, 30f64.exp());
    }

    #[test]
    fn fast_waves_are_not_mistaken_for_flat_and_noise_ends() {
        let fast = graph([0.0, 1.0], Some([-1.0, 1.0]), |x| (x * TAU * 192.0).sin());
        assert!((fast.point(0.25 / 192.0).y - 1.0).abs() < 0.01);
        let noise = graph([0.0, 1.0], Some([0.0, 1.0]), |x| fastrand::Rng::with_seed(x.to_bits()).f64());
        assert_eq!(strokes(&noise), 1);
    }

    #[test]
    fn areas_are_integrals() {
        let wave = graph([0.0, TAU], Some([-1.0, 1.0]), f64::sin);
        let size = |art: Art| art.pieces.iter().map(|piece| piece.outline.path().area().abs()).sum::<f64>();
        assert!((size(wave.area(None, [0.0, PI], None, 0.0, DAffine2::IDENTITY)) - 2.0).abs() < 1e-4);
        assert!((size(wave.area(None, [0.0, PI], Some(1), 0.0, DAffine2::IDENTITY)) - PI).abs() < 1e-3);
        let ramp = Graph::through(vec![DVec3::ZERO, DVec3::new(2.0, 2.0, 0.0)], false).within(between([0.0, 1.0]));
        assert!((size(ramp.area(None, [-5.0, 5.0], None, 0.0, DAffine2::IDENTITY)) - 1.5).abs() < 1e-9);
        let trough = graph([0.0, TAU], Some([-1.0, 1.0]), |x| -x.sin());
        assert!((size(wave.area(Some(&trough), [0.0, PI], None, 0.0, DAffine2::IDENTITY)) - 4.0).abs() < 2e-4);
    }
}

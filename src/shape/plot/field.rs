//! A vector field on a grid, drawn as arrows or as streamlines.

use std::sync::LazyLock;

use glam::{DAffine2, DVec2, USizeVec2, Vec2};
use kurbo::Rect;

use super::{Chart, Palette};
use crate::shape::primitive::{along, closed, nodes, polyline};
use crate::shape::{
    Art, Outline, Paint, Piece, PieceRole, StrokeStyle, clip, rect_size, to_affine, to_point, to_vector,
};

/// The longest arrow, as a share of the room between two.
const LONGEST_ARROW: f64 = 0.95;
/// The seconds for which a streak's head moves, those by which its tail lags, and the steps in which it is traced.
const LIFE: f64 = 2.0;
const LAG: f64 = 0.8;
const STEPS: u32 = 28;

/// All arrows of a field are this one, at different sizes, so that they share a mesh.
static ARROW: LazyLock<Outline> = LazyLock::new(|| {
    let side = [(0.0, 0.04), (0.68, 0.04), (0.62, 0.17)].map(DVec2::from);
    let other_side = side.map(|corner| corner * DVec2::new(1.0, -1.0));
    Outline::new(closed(polyline(other_side.into_iter().chain([DVec2::X]).chain(side.into_iter().rev()))))
});

/// Marks a streak as a trim of `way`, the whole line that it flows along, on which its tail has come `tail` steps.
/// That line is padded so that it always has the same number of points.
fn as_trim_of_way(streak: Outline, way: &[DVec2], tail: f64, frame: Rect) -> Outline {
    let length = |points: &[DVec2], steps: f64| -> f64 {
        points
            .windows(2)
            .zip(0..)
            .map(|(pair, step)| pair[0].distance(pair[1]) * (steps - f64::from(step)).clamp(0.0, 1.0))
            .sum()
    };
    let mut whole = nodes(&clip(polyline(way.iter().copied()), frame));
    let (Some(&last), total @ 1e-9..) = (whole.last(), length(&whole, f64::INFINITY)) else { return streak };
    let (from, own) = (length(way, tail), length(&nodes(streak.path()), f64::INFINITY));
    whole.resize(STEPS as usize + 1, last);
    streak.as_trim_of(Outline::volatile(polyline(whole)), [from, from + own].map(|length| (length / total).min(1.0)))
}

/// Vectors at even steps of scaled units. Where there is none, it is not finite.
#[derive(Debug)]
pub struct VectorGrid {
    origin: DVec2,
    step: DVec2,
    counts: USizeVec2,
    /// By row, in the axes' units.
    vectors: Vec<Vec2>,
}

/// How the strength of a field is shown.
pub struct ColorScale<'g> {
    /// From weak to strong.
    pub colors: &'g Palette,
    /// The lengths of vector at the two ends of those.
    pub range: DVec2,
}

impl ColorScale<'_> {
    fn paint(&self, strength: f64) -> Paint {
        Paint::Solid(self.colors.at((strength - self.range.x) / (self.range.y - self.range.x)))
    }

    /// In proportion to a weak vector's length, and near 1 for any strong one.
    fn share(&self, strength: f64) -> f64 {
        (1.5 * strength / self.range.y.max(1e-300)).tanh()
    }
}

impl VectorGrid {
    /// Samples `function`, which is given all points at once, from `origin` on.
    pub fn sample<E>(
        origin: DVec2,
        step: DVec2,
        counts: USizeVec2,
        function: impl FnOnce(&[DVec2]) -> Result<Vec<DVec2>, E>,
    ) -> Result<Self, E> {
        let grid = Self { origin, step, counts, vectors: Vec::new() };
        let vectors = function(&grid.points().collect::<Vec<_>>())?;
        Ok(Self { vectors: vectors.into_iter().map(|vector| vector.as_vec2()).collect(), ..grid })
    }

    fn points(&self) -> impl Iterator<Item = DVec2> {
        let place = |index: usize| USizeVec2::new(index % self.counts.x, index / self.counts.x).as_dvec2();
        (0..self.counts.element_product()).map(move |index| self.origin + place(index) * self.step)
    }

    /// The length that all but the longest tenth of its vectors are within, so that a pole does not dwarf the rest.
    pub fn usual_strength(&self) -> f64 {
        let mut lengths: Vec<f32> =
            self.vectors.iter().map(|vector| vector.length()).filter(|length| length.is_normal()).collect();
        lengths.sort_by(f32::total_cmp);
        lengths.get(lengths.len() * 9 / 10).map_or(1.0, |&length| length.into())
    }

    /// The direction in the art of a vector at a point of scaled units.
    fn heading(chart: &Chart, scale: DVec2, point: DVec2, vector: DVec2) -> DVec2 {
        let stretch = DVec2::select(chart.is_log.into(), chart.unscaled(point) * std::f64::consts::LN_10, DVec2::ONE);
        (vector / stretch * scale).normalize_or_zero()
    }

    /// An arrow from each point that the chart shows.
    pub fn arrows(&self, chart: &Chart, color_scale: &ColorScale<'_>) -> Art {
        let art_from_scaled = chart.art_from_scaled();
        let scale = art_from_scaled.transform_vector2(DVec2::ONE);
        let longest = (self.step * scale).abs().min_element() * LONGEST_ARROW;
        let frame = chart.frame().inflate(1e-6, 1e-6);
        let arrow = |(point, vector): (DVec2, &Vec2)| {
            let tail = art_from_scaled.transform_point2(point);
            let strength =
                Some(vector.as_dvec2().length()).filter(|length| length.is_finite() && frame.contains(to_point(tail)));
            let way = Self::heading(chart, scale, point, vector.as_dvec2())
                * longest
                * color_scale.share(strength.unwrap_or(0.0));
            let piece = Piece::new(ARROW.clone(), along(tail, way));
            Piece { fill: Some(color_scale.paint(strength.unwrap_or(0.0))), role: PieceRole::Vector, ..piece }
        };
        Art {
            pieces: self.points().zip(&self.vectors).map(arrow).collect(),
            frame: self.frame(chart),
            ..Art::default()
        }
    }

    /// The part of the art that it covers.
    fn frame(&self, chart: &Chart) -> Rect {
        let far = self.origin + self.step * (self.counts.as_dvec2() - 1.0).max(DVec2::ZERO);
        let area = Rect::from_points(to_point(self.origin), to_point(far)).intersect(chart.window());
        to_affine(chart.art_from_scaled()).transform_rect_bbox(area)
    }

    /// The vector between its points, of which it has two or more each way.
    fn at(&self, point: DVec2) -> DVec2 {
        let place = (point - self.origin) / self.step;
        let cell = place.as_usizevec2().min(self.counts - 2);
        let share = (place - cell.as_dvec2()).as_vec2();
        let row = |row: usize| {
            let index = row * self.counts.x + cell.x;
            self.vectors[index].lerp(self.vectors[index + 1], share.x)
        };
        row(cell.y).lerp(row(cell.y + 1), share.y).as_dvec2()
    }

    /// Streaks that have flowed for `age` seconds, from seeds `spacing` apart in the art. The fastest go `speed` units a second.
    /// With `tells_origins`, each is marked as a trim of the whole line that it flows along, for baking.
    pub fn streaks(
        &self,
        chart: &Chart,
        color_scale: &ColorScale<'_>,
        stroke: &StrokeStyle,
        [spacing, speed, age]: [f64; 3],
        tells_origins: bool,
    ) -> Art {
        let frame = self.frame(chart);
        let art_from_scaled = chart.art_from_scaled();
        let (scale, scaled_from_art) = (art_from_scaled.transform_vector2(DVec2::ONE), art_from_scaled.inverse());
        let strength = |point: DVec2| self.at(scaled_from_art.transform_point2(point)).length();
        let velocity = |point: DVec2| {
            let scaled = scaled_from_art.transform_point2(point);
            let vector = self.at(scaled);
            Self::heading(chart, scale, scaled, vector) * color_scale.share(vector.length()) * speed
        };
        let size = rect_size(frame);
        let counts = (size / spacing).round().clamp(DVec2::ONE, DVec2::splat(200.0));
        let streak = |index: u32| {
            let phase = age / (LIFE + LAG) + fastrand::Rng::with_seed(index.into()).f64();
            // Each pass starts at another place in the seed's own square.
            let mut random = fastrand::Rng::with_seed(u64::from(index) << 32 | phase as u64);
            let square = DVec2::new(f64::from(index) % counts.x, (f64::from(index) / counts.x).floor());
            let mut point =
                to_vector(frame.origin()) + (square + DVec2::new(random.f64(), random.f64())) / counts * size;
            let paint = color_scale.paint(strength(point));
            let [tail, head] =
                [LAG, 0.0].map(|lag| ((phase.fract() * (LIFE + LAG) - lag) / LIFE).clamp(0.0, 1.0) * f64::from(STEPS));
            let (mut points, mut way) = (Vec::new(), Vec::from_iter(tells_origins.then_some(point)));
            for step in (0..if tells_origins { STEPS } else { head.ceil() as u32 }).map(f64::from) {
                let seconds = LIFE / f64::from(STEPS);
                let next = point + velocity(point + velocity(point) * seconds / 2.0) * seconds;
                // It ends where it would overshoot a sink.
                if !next.is_finite() || !frame.contains(to_point(point)) || velocity(next).dot(next - point) <= 0.0 {
                    break;
                }
                if step + 1.0 > tail && step < head {
                    points.extend(points.is_empty().then(|| point.lerp(next, tail - step)));
                    points.push(point.lerp(next, (head - step).min(1.0)));
                }
                point = next;
                way.extend(tells_origins.then_some(point));
            }
            let mut outline = Outline::volatile(clip(polyline(points), frame));
            if tells_origins {
                outline = as_trim_of_way(outline, &way, tail, frame);
            }
            // It swells as it starts, and thins as it ends.
            let weight = ((head - tail) / f64::from(STEPS) * LIFE / LAG * 2.0).min(1.0) as f32;
            Piece { stroke: Some((paint, stroke.clone())), weight, ..Piece::new(outline, DAffine2::IDENTITY) }
        };
        let count =
            if frame.area() > 0.0 && self.counts.min_element() > 1 { counts.element_product() as u32 } else { 0 };
        Art { pieces: (0..count).map(streak).collect(), frame, ..Art::default() }
    }

    /// `None` unless both have the same points.
    pub(super) fn mix(&self, to: &Self, fraction: f64) -> Option<Self> {
        let vectors = self.vectors.iter().zip(&to.vectors).map(|(from, to)| from.lerp(*to, fraction as f32));
        ((self.origin, self.step, self.counts) == (to.origin, to.step, to.counts))
            .then(|| Self { vectors: vectors.collect(), ..*self })
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.vectors[..])
    }
}

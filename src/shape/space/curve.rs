//! Lines through points with three numbers.

use glam::{DAffine3, DVec3};
use kurbo::{BezPath, PathEl};

use crate::shape::{Dash, Measure, to_point, to_vector};

/// The straight pieces that stand for one curved stretch.
const STEPS: u32 = 16;
/// A pattern that would make more dashes than this is drawn as a solid line.
const MOST_DASHES: f64 = 100_000.0;

/// Straight lines through points. A point that is not finite is a gap.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Polyline(pub Vec<DVec3>);

fn shares() -> impl Iterator<Item = f64> {
    (0..STEPS).map(|step| f64::from(step) / f64::from(STEPS))
}

impl Polyline {
    /// A flat path that lies under `transform`.
    pub fn of_path(path: &BezPath, transform: DAffine3) -> Self {
        let mut points = Vec::new();
        let mut start = DVec3::ZERO;
        let lift = |point| transform.transform_point3(to_vector(point).extend(0.0));
        kurbo::flatten(path, (path.control_box().size().max_side() * 5e-5).max(1e-12), |element| match element {
            PathEl::MoveTo(point) => {
                start = lift(point);
                points.extend((!points.is_empty()).then_some(DVec3::NAN).into_iter().chain([start]));
            }
            _ => points.push(element.end_point().map_or(start, lift)),
        });
        Self(points)
    }

    /// Through points, with each corner cut by a curve that starts up to `round` before it.
    pub fn rounded(points: &[DVec3], round: f64, is_closed: bool) -> Self {
        let count = points.len();
        let mut line = Vec::new();
        for (index, &corner) in points.iter().enumerate() {
            let arms = [count - 1, 1].map(|step| points[(index + step) % count] - corner);
            if round <= 0.0 || !(is_closed || (1..count - 1).contains(&index)) {
                line.push(corner);
                continue;
            }
            let cut = round.min(arms[0].length().min(arms[1].length()) / 2.0);
            let [from, to] = arms.map(|arm| corner + arm.normalize_or_zero() * cut);
            line.extend(shares().chain([1.0]).map(|t| from.lerp(corner, t).lerp(corner.lerp(to, t), t)));
        }
        line.extend(line.first().copied().filter(|_| is_closed));
        Self(line)
    }

    /// A curve with no corner through points.
    pub fn smooth(points: &[DVec3], is_closed: bool) -> Self {
        let count = points.len();
        let near = |index: usize, step: isize| match index as isize + step {
            other if is_closed => points[other.rem_euclid(count as isize) as usize],
            other => points[other.clamp(0, count as isize - 1) as usize],
        };
        let direction = |index: usize, step: isize| {
            let [before, at, after] = [-1, 0, 1].map(|own| near(index, step + own));
            ((at - before).normalize_or_zero() + (after - at).normalize_or_zero()).normalize_or_zero()
        };
        let stretches = (0..count - usize::from(!is_closed)).flat_map(|index| {
            let [a, d] = [near(index, 0), near(index, 1)];
            let reach = a.distance(d) / 3.0;
            let [b, c] = [a + direction(index, 0) * reach, d - direction(index, 1) * reach];
            shares().map(move |t| a.lerp(b, t).lerp(b.lerp(c, t), t).lerp(b.lerp(c, t).lerp(c.lerp(d, t), t), t))
        });
        Self(stretches.chain([points[if is_closed { 0 } else { count - 1 }]]).collect())
    }

    /// The stretches between its gaps.
    pub fn runs(&self) -> impl Iterator<Item = &[DVec3]> {
        self.0.split(|point| !point.is_finite()).filter(|run| run.len() > 1)
    }

    /// The flat path through the points that `flatten` makes of its own.
    pub fn path(&self, flatten: impl Fn(DVec3) -> glam::DVec2) -> BezPath {
        let elements = self.runs().flat_map(|run| {
            let points = run.iter().map(|&point| to_point(flatten(point))).enumerate();
            points.map(|(index, point)| if index == 0 { PathEl::MoveTo(point) } else { PathEl::LineTo(point) })
        });
        elements.collect()
    }

    /// The same under `transform`.
    pub fn transformed(&self, transform: DAffine3) -> Self {
        Self(self.0.iter().map(|&point| transform.transform_point3(point)).collect())
    }

    /// The parts on which `measure`, which must be linear, is above 0.
    pub fn where_positive(&self, measure: impl Fn(DVec3) -> f64) -> Self {
        let mut points = Vec::with_capacity(self.0.len());
        let mut last = (DVec3::NAN, f64::NAN);
        for &point in &self.0 {
            let own = measure(point);
            if own * last.1 < 0.0 {
                points.push(last.0.lerp(point, last.1 / (last.1 - own)));
            }
            points.push(if own > 0.0 { point } else { DVec3::NAN });
            last = (point, own);
        }
        Self(points)
    }

    /// The length up to each point. A gap counts for nothing.
    fn lengths(&self) -> Vec<f64> {
        let steps = self.0.array_windows().map(|[a, b]| a.distance(*b).max(0.0));
        [0.0].into_iter().chain(steps).scan(0.0, |sum, step| Some(*sum + step).inspect(|new| *sum = *new)).collect()
    }

    /// The parts between these lengths, which rise.
    fn parts(&self, lengths: &[f64], spans: impl Iterator<Item = [f64; 2]>) -> Self {
        let mut points = Vec::new();
        for [from, to] in spans.filter(|[from, to]| from <= to) {
            let inner =
                lengths.partition_point(|&length| length <= from)..lengths.partition_point(|&length| length < to);
            points.push(self.at(lengths, from).0);
            points.extend(self.0.get(inner).unwrap_or_default());
            points.extend([self.at(lengths, to).0, DVec3::NAN]);
        }
        Self(points)
    }

    /// The part between two shares of its length.
    pub fn trimmed(self, span: [f64; 2]) -> Self {
        if span == [0.0, 1.0] || self.0.len() < 2 {
            return self;
        }
        let lengths = self.lengths();
        let whole = lengths[lengths.len() - 1];
        self.parts(&lengths, [span.map(|share| share * whole)].into_iter().filter(|[from, to]| from < to))
    }

    /// Its dashes.
    pub fn dashed(self, dash: &Dash) -> Self {
        let lengths = self.lengths();
        let (whole, period) = (lengths[lengths.len() - 1], dash.lengths.iter().sum::<f64>());
        if self.0.len() < 2 || !(..MOST_DASHES).contains(&(whole / period)) {
            return self;
        }
        let pairs = dash.lengths.as_chunks().0.iter().cycle();
        let is_fitted = dash.even && self.0.first() == self.0.last() && whole > 0.0;
        let stretch = if is_fitted { whole / period / (whole / period).round().max(1.0) } else { 1.0 };
        let spans = pairs.scan(-dash.offset.rem_euclid(period) * stretch, |start, [ink, gap]| {
            let from = std::mem::replace(start, *start + (ink + gap) * stretch);
            (from <= whole).then(|| [from.max(0.0), (from + ink * stretch).min(whole)])
        });
        self.parts(&lengths, spans)
    }

    /// The point at a length, and the unit direction there. Past its ends it goes straight on.
    fn at(&self, lengths: &[f64], length: f64) -> (DVec3, DVec3) {
        let whole = lengths[lengths.len() - 1];
        let after = lengths.partition_point(|&own| own <= length.max(0.0) && own < whole).max(1);
        let Some(&[from, to]) = self.0.get(after - 1..=after) else {
            return (self.0.first().copied().unwrap_or_default(), DVec3::X);
        };
        let direction = (to - from).normalize_or(DVec3::X);
        (from + direction * (length - lengths[after - 1]), direction)
    }
}

/// Something to go along at an even speed.
#[derive(Clone, Debug)]
pub enum Way {
    /// A path of the scene's own plane.
    Flat(Measure),
    /// A line with depth, and the length up to each of its points.
    Raised(Polyline, Vec<f64>),
}

impl Way {
    /// Measures a line.
    pub fn raised(line: Polyline) -> Self {
        let lengths = line.lengths();
        Self::Raised(line, lengths)
    }

    /// The whole length.
    pub fn length(&self) -> f64 {
        match self {
            Self::Flat(measure) => measure.length(),
            Self::Raised(_, lengths) => lengths[lengths.len() - 1],
        }
    }

    /// As [`Measure::at`].
    pub fn at(&self, share: f64) -> (DVec3, DVec3) {
        match self {
            Self::Flat(measure) => <[_; 2]>::from(measure.at(share)).map(|flat| flat.extend(0.0)).into(),
            Self::Raised(line, lengths) => {
                let wraps = line.0.first() == line.0.last() && !(0.0..=1.0).contains(&share);
                line.at(lengths, if wraps { share.rem_euclid(1.0) } else { share } * self.length())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The x of each dash's start.
    fn starts(points: &[f64], offset: f64) -> Vec<f64> {
        let line = Polyline(points.iter().map(|&x| DVec3::X * x).collect());
        let dashes = line.dashed(&Dash { lengths: vec![1.0, 1.0], offset, even: true }).0;
        dashes.split(|point| point.is_nan()).filter_map(|dash| Some(dash.first()?.x)).collect()
    }

    #[test]
    fn dashes_start_at_their_offset_and_fit_a_closed_line() {
        assert_eq!(starts(&[0.0, 5.0], 0.0), [0.0, 2.0, 4.0]);
        assert_eq!(starts(&[0.0, 5.0], 0.5), [0.0, 1.5, 3.5]);
        assert_eq!(starts(&[0.0, 2.25, 0.0], 0.0)[..2], [0.0, 2.25]);
    }
}

//! Lengths along a path: places at even speed, and the part of an outline that is drawn.

use glam::DVec2;
use kurbo::{BezPath, Line, ParamCurve, ParamCurveArclen, PathEl, PathSeg, Rect, Shape};

use super::{Outline, rect_corners, to_point, to_vector};

/// The error allowed in a segment's length, as a share of its size.
const ACCURACY: f64 = 1e-6;

/// A path with its segments' lengths. The gaps between its contours count for nothing.
#[derive(Clone, Debug)]
pub struct Measure {
    start: DVec2,
    stretches: Vec<MeasuredSegment>,
}

#[derive(Clone, Debug)]
struct MeasuredSegment {
    segment: PathSeg,
    /// The length of the path up to its start and to its end.
    from: f64,
    to: f64,
    /// Its contour's index, and whether that is closed.
    contour: usize,
    closed: bool,
}

impl MeasuredSegment {
    /// The segment's own parameter at this length of the path.
    fn parameter(&self, length: f64) -> f64 {
        match length {
            _ if length <= self.from => 0.0,
            _ if length >= self.to => 1.0,
            _ => self.segment.inv_arclen(length - self.from, (self.to - self.from) * ACCURACY),
        }
    }
}

impl Measure {
    /// Measures `path`.
    pub fn new(path: &BezPath) -> Self {
        let mut stretches = Vec::with_capacity(path.elements().len());
        let mut from = 0.0;
        for (contour, elements) in path.subpaths().enumerate() {
            let closed = elements.last() == Some(&PathEl::ClosePath);
            for segment in elements.path_segments(0.0) {
                let cubic = segment.to_cubic();
                let size = cubic.p0.distance(cubic.p1) + cubic.p1.distance(cubic.p2) + cubic.p2.distance(cubic.p3);
                let to = if size > 0.0 && size.is_finite() { from + segment.arclen(size * ACCURACY) } else { from };
                if to > from && to.is_finite() {
                    stretches.push(MeasuredSegment { segment, from, to, contour, closed });
                    from = to;
                }
            }
        }
        let start = path.elements().first().and_then(PathEl::end_point).map_or(DVec2::ZERO, to_vector);
        Self { start, stretches }
    }

    /// The whole length.
    pub fn length(&self) -> f64 {
        self.stretches.last().map_or(0.0, |last| last.to)
    }

    /// The point at this share of the length, and the unit direction of travel there.
    ///
    /// Past its ends a closed path goes round again, and an open one goes straight on.
    pub fn at(&self, share: f64) -> (DVec2, DVec2) {
        let Some(last) = self.stretches.last() else { return (self.start, DVec2::X) };
        let wraps = last.closed && !(0.0..=1.0).contains(&share);
        let length = if wraps { share.rem_euclid(1.0) } else { share } * last.to;
        let stretch = self.stretches.get(self.stretches.partition_point(|s| s.to < length)).unwrap_or(last);
        let t = stretch.parameter(length);
        // A chord, because the derivative vanishes where a control point lies on an end.
        let chord = stretch.segment.eval((t + 1e-6).min(1.0)) - stretch.segment.eval((t - 1e-6).max(0.0));
        let tangent = DVec2::new(chord.x, chord.y).normalize_or(DVec2::X);
        (to_vector(stretch.segment.eval(t)) + tangent * (length - length.clamp(0.0, last.to)), tangent)
    }
}

/// The part of `outline` between two shares of its length. A closed contour that lies wholly within stays closed.
pub fn trim(outline: &Outline, span @ [from, to]: [f64; 2]) -> Outline {
    // A gap that is smaller than the error of measuring is none.
    if from <= ACCURACY && to >= 1.0 - ACCURACY {
        return outline.clone();
    }
    let measure = Measure::new(outline.path());
    let from = from * measure.length();
    let to = to * measure.length();
    let mut path = BezPath::new();
    for contour in measure.stretches.chunk_by(|a, b| a.contour == b.contour) {
        let within = contour.iter().filter(|stretch| stretch.from.max(from) < stretch.to.min(to));
        for (index, stretch) in within.enumerate() {
            let part = stretch.segment.subsegment(stretch.parameter(from)..stretch.parameter(to));
            if index == 0 {
                path.move_to(part.start());
            }
            path.push(part.as_path_el());
        }
        if contour[0].closed && from <= contour[0].from && contour[contour.len() - 1].to <= to {
            path.close_path();
        }
    }
    Outline::volatile(path).as_trim_of(outline.clone(), span.map(|share| share.clamp(0.0, 1.0)))
}

/// The parts of a line that lie within `area`.
pub fn clip(path: BezPath, area: Rect) -> BezPath {
    let area = area.inflate(1e-6, 1e-6);
    if area.contains_rect(path.control_box()) {
        return path;
    }
    let corners = rect_corners(area).map(to_point);
    let parts = path.segments().flat_map(|segment| {
        let crossings =
            (0..4).flat_map(|side| segment.intersect_line(Line::new(corners[side], corners[(side + 1) % 4])));
        let mut cuts: Vec<f64> =
            crossings.map(|crossing| crossing.segment_t.clamp(0.0, 1.0)).chain([0.0, 1.0]).collect();
        cuts.sort_by(f64::total_cmp);
        (1..cuts.len())
            .map(move |index| if cuts.len() == 2 { segment } else { segment.subsegment(cuts[index - 1]..cuts[index]) })
    });
    BezPath::from_path_segments(parts.filter(|part| area.contains(part.eval(0.5))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(data: &str) -> BezPath {
        BezPath::from_svg(data).unwrap()
    }

    #[test]
    fn speed_is_even_where_the_parameter_is_not() {
        let measure = Measure::new(&path("M0 0 C0 0 0 0 4 0 L4 4"));
        assert!((measure.length() - 8.0).abs() < 1e-5);
        for (share, point, tangent) in
            [(0.0, (0.0, 0.0), DVec2::X), (0.125, (1.0, 0.0), DVec2::X), (1.25, (4.0, 6.0), DVec2::Y)]
        {
            let found = measure.at(share);
            assert!(found.0.distance(point.into()) < 1e-4 && found.1.distance(tangent) < 1e-4, "{share}: {found:?}");
        }
    }

    #[test]
    fn a_path_of_no_length_stays_at_its_point() {
        assert_eq!(Measure::new(&path("M1 2 L1 2")).at(0.5).0, DVec2::new(1.0, 2.0));
        assert_eq!(Measure::new(&BezPath::new()).length(), 0.0);
    }

    #[test]
    fn trim_runs_through_contours_and_keeps_whole_ones_closed() {
        let outline = Outline::new(path("M0 0 H1 V1 H0 Z M5 0 H9"));
        assert_eq!(trim(&outline, [0.0, 0.75]).path(), &path("M0 0 H1 V1 H0 V0 Z M5 0 H7"));
        assert_eq!(trim(&outline, [0.0625, 0.25]).path(), &path("M0.5 0 H1 V1"));
        assert!(trim(&outline, [0.3, 0.3]).path().is_empty() && trim(&outline, [0.9, 0.1]).path().is_empty());
    }
}

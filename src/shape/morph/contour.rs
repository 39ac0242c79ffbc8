//! Contours measured along their length, and two of them cut so that they can be mixed.

use glam::DVec2;
use kurbo::{Affine, BezPath, CubicBez, ParamCurve, PathEl, PathSeg, Point, Rect, Shape, TranslateScale, Vec2};

use super::correspond::{SAME, SAMPLES, align, pins};
use super::pinch::least_pinching;
use crate::shape::{rect_size, to_vector};

/// The least turn that is a corner, in radians.
const CORNER: f64 = 0.5;

/// One connected run of segments.
#[derive(Clone, Debug)]
pub(super) struct Contour {
    segments: Vec<PathSeg>,
    /// The share of its length at each joint, from 0 to 1, measured with its bounds squeezed to a square.
    /// So a shape and a stretched copy of it correspond point for point.
    joints: Vec<f64>,
    pub closed: bool,
    pub bounds: Rect,
    /// Positive if it runs counter-clockwise.
    pub area: f64,
}

impl Contour {
    /// `None` if there are no segments.
    pub fn new(segments: Vec<PathSeg>, closed: bool) -> Option<Self> {
        let bounds = segments.iter().map(Shape::bounding_box).reduce(|a, b| a.union(b)).filter(Rect::is_finite)?;
        let squeeze = squeeze(bounds);
        let mut joints = vec![0.0];
        for cubic in segments.iter().map(PathSeg::to_cubic) {
            let [a, b, c, d] = [cubic.p0, cubic.p1, cubic.p2, cubic.p3].map(|point| to_vector(point) * squeeze);
            let length = (a.distance(d) + a.distance(b) + b.distance(c) + c.distance(d)) / 2.0;
            joints.push(joints[joints.len() - 1] + if length.is_finite() { length.clamp(1e-12, 1e12) } else { 1.0 });
        }
        let length = joints[segments.len()];
        joints.iter_mut().for_each(|joint| *joint /= length);
        let area = if closed { segments.iter().map(kurbo::ParamCurveArea::signed_area).sum() } else { 0.0 };
        Some(Self { segments, joints, closed, bounds, area })
    }

    pub fn reversed(&self) -> Self {
        let segments = self.segments.iter().rev().map(PathSeg::reverse).collect();
        let joints = self.joints.iter().rev().map(|joint| 1.0 - joint).collect();
        Self { segments, joints, area: -self.area, ..*self }
    }

    /// If it is open and never turns back in x, as a graph is: the same, measured along x.
    fn over_x(&self) -> Option<Self> {
        let start = self.segments[0].start().x;
        let end = self.segments[self.segments.len() - 1].end().x;
        let shares = self.segments.iter().map(|segment| (segment.end().x - start) / (end - start));
        let joints: Vec<f64> = std::iter::once(0.0).chain(shares).collect();
        let is_graph = !self.closed && joints.windows(2).all(|pair| pair[1] - pair[0] > SAME / 1e3);
        is_graph.then(|| Self { joints, ..self.clone() })
    }

    /// The same contour moved and evenly scaled.
    pub fn placed(&self, by: TranslateScale) -> Self {
        let segments = self.segments.iter().map(|segment| Affine::from(by) * *segment).collect();
        let bounds = by * self.bounds;
        let area = self.area * by.scale.powi(2);
        Self { segments, joints: self.joints.clone(), closed: self.closed, bounds, area }
    }

    /// The same contour drawn in to a point.
    pub fn collapsed(&self, to: Point) -> Self {
        let segments = vec![PathSeg::Line(kurbo::Line::new(to, to))];
        Self { segments, joints: vec![0.0, 1.0], closed: self.closed, bounds: Rect::from_points(to, to), area: 0.0 }
    }

    pub fn path(&self) -> BezPath {
        BezPath::from_path_segments(self.segments.iter().copied())
    }

    /// The segment at a share of the length, which goes round again past 1, and the share's place within that segment.
    #[inline(always)]
    fn locate(&self, share: f64) -> (usize, impl Fn(f64) -> f64) {
        let lap = if self.closed { share.floor() } else { 0.0 };
        let index = self.joints.partition_point(|&joint| joint <= share - lap).clamp(1, self.segments.len()) - 1;
        let from = self.joints[index] + lap;
        let to = self.joints[index + 1] + lap;
        (index, move |share: f64| if to > from { ((share - from) / (to - from)).clamp(0.0, 1.0) } else { 0.0 })
    }

    pub fn point(&self, share: f64) -> Point {
        let (index, parameter) = self.locate(share);
        self.segments[index].eval(parameter(share))
    }

    /// The stretch between two shares that have no joint between them.
    fn part(&self, from: f64, to: f64) -> PathSeg {
        let (index, parameter) = self.locate(from.midpoint(to));
        self.segments[index].subsegment(parameter(from)..parameter(to))
    }

    /// Evenly spaced points from the share `start` on, about its centre, with its bounds squeezed to a square.
    pub fn samples(&self, start: f64) -> [DVec2; SAMPLES] {
        let centre = to_vector(self.bounds.center());
        let squeeze = squeeze(self.bounds);
        std::array::from_fn(|index| {
            (to_vector(self.point(start + (index as f64 + 0.5) / SAMPLES as f64)) - centre) * squeeze
        })
    }

    /// The share at each corner, and whether it turns left.
    pub fn corners(&self) -> Vec<(f64, bool)> {
        let count = self.segments.len();
        // Of a very jagged contour, no single corner matters.
        if count > 256 {
            return Vec::new();
        }
        let turn = |joint: usize| {
            let before = self.segments[(joint + count - 1) % count];
            let after = self.segments[joint];
            let inward = before.end() - before.eval(0.99);
            let outward = after.eval(0.01) - after.start();
            inward.cross(outward).atan2(inward.dot(outward))
        };
        let turns = (usize::from(!self.closed)..count).map(|joint| (self.joints[joint], turn(joint)));
        turns.filter(|(_, turn)| turn.abs() > CORNER).map(|(share, turn)| (share, turn > 0.0)).collect()
    }

    /// The shares of its joints that lie strictly between two shares, less than a lap apart.
    fn joints_within(&self, from: f64, to: f64) -> impl Iterator<Item = f64> {
        [from.floor(), from.floor() + 1.0].into_iter().flat_map(move |lap| {
            let first = self.joints.partition_point(|joint| joint + lap <= from + SAME);
            self.joints[first..].iter().map(move |joint| joint + lap).take_while(move |joint| *joint < to - SAME)
        })
    }
}

/// The scale that makes `bounds` a unit square, unless it is a sliver.
fn squeeze(bounds: Rect) -> DVec2 {
    let size = rect_size(bounds);
    size.max(DVec2::splat(size.max_element() / 64.0)).max(DVec2::splat(1e-100)).recip()
}

/// Two contours cut into the same number of segments, each of which becomes its partner.
#[derive(Debug)]
pub(super) struct ContourMorph {
    /// Both ends of each segment, and whether both are straight.
    segments: Vec<(CubicBez, CubicBez, bool)>,
    /// The segments that start at a joint where both ends are smooth, and where mixing them would leave a corner.
    kinks: Vec<usize>,
    closed: bool,
    /// Where the source starts, and where the target does.
    own_starts: [Point; 2],
    /// The segment that it is drawn from, in the first half of the morph and in the second.
    first_segments: [usize; 2],
}

impl ContourMorph {
    /// `avoids_pinches` is for two outlines that are large enough to repay a search.
    pub fn new(from: &Contour, to: &Contour, avoids_pinches: bool) -> Self {
        // One graph becomes another by moving up and down only.
        let runs_right = |graph: &Contour| graph.point(0.0).x < graph.point(1.0).x;
        let graphs = from.over_x().zip(to.over_x()).filter(|(from, to)| runs_right(from) == runs_right(to));
        let (from, to) = graphs.as_ref().map_or((from, to), |(from, to)| (from, to));
        // Two open contours go start to start, and two closed ones run the same way round already. An open one that
        // becomes a closed one, or the reverse, may be taken from either end.
        let turned_to = (from.closed && !to.closed).then(|| to.reversed());
        let turned_from = (to.closed && !from.closed).then(|| from.reversed());
        let turned = turned_to.as_ref().map(|to| (from, to)).or(turned_from.as_ref().map(|from| (from, to)));
        let agreement = |(from, to): (&Contour, &Contour)| align(from, to).0;
        let (from, to) =
            turned.filter(|&turned| agreement(turned) > agreement((from, to)) + 1e-9).unwrap_or((from, to));
        let (_, starts) = align(from, to);

        let mut segments = Vec::with_capacity(from.segments.len() + to.segments.len());
        let pins = if graphs.is_some() { vec![[0.0; 2], [1.0; 2]] } else { pins(from, to, starts) };
        let pins = if avoids_pinches && from.closed && to.closed { least_pinching(from, to, pins) } else { pins };
        for pair in pins.windows(2) {
            let [a, b] = pair[0];
            let [c, d] = pair[1];
            let mut cuts = vec![0.0, 1.0];
            cuts.extend(from.joints_within(a, c).map(|joint| (joint - a) / (c - a)));
            cuts.extend(to.joints_within(b, d).map(|joint| (joint - b) / (d - b)));
            cuts.sort_by(f64::total_cmp);
            cuts.dedup_by(|next, last| *next - *last < SAME);
            for cut in cuts.windows(2) {
                let old = from.part(a + (c - a) * cut[0], a + (c - a) * cut[1]);
                let new = to.part(b + (d - b) * cut[0], b + (d - b) * cut[1]);
                segments.push((cubic(old), cubic(new), matches!((old, new), (PathSeg::Line(_), PathSeg::Line(_)))));
            }
        }
        let own_starts = [from, to].map(|contour| contour.segments[0].start());
        let closed = from.closed && to.closed;
        Self { kinks: kinks(&segments, closed), segments, closed, own_starts, first_segments: [0; 2] }
    }

    /// If `is_wanted`, a loop starts where its nearer end does, so that its dashes do not jump when it hands over.
    pub fn keeping_starts(mut self, is_wanted: bool) -> Self {
        for end in (0..2).filter(|_| is_wanted && self.closed) {
            let distances = self.segments.iter().map(|(old, new, _)| [old, new][end].p0.distance(self.own_starts[end]));
            self.first_segments[end] =
                distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0);
        }
        self
    }

    /// Adds the contour at progress `p`, moved by `offset`.
    pub fn add_to(&self, path: &mut BezPath, p: f64, offset: Vec2) {
        let mix = |a: Point, b: Point| a.lerp(b, p) + offset;
        let (tail, head) = self.segments.split_at(self.first_segments[usize::from(p >= 0.5)]);
        let Some(start) = head.first().map(|(old, new, _)| mix(old.p0, new.p0)) else { return };
        path.move_to(start);
        let first = path.elements().len();
        for (index, (old, new, straight)) in head.iter().chain(tail).enumerate() {
            // Exactly closed, or a stroke would join across the rounding error.
            let end = if self.closed && index + 1 == self.segments.len() { start } else { mix(old.p3, new.p3) };
            if *straight { path.line_to(end) } else { path.curve_to(mix(old.p1, new.p1), mix(old.p2, new.p2), end) }
        }
        let count = self.segments.len();
        for after in self.kinks.iter().map(|kink| (kink + count - tail.len()) % count) {
            straighten(&mut path.elements_mut()[first..], [(after + count - 1) % count, after], p);
        }
        if self.closed {
            path.close_path();
        }
    }
}

/// Two curves that are smooth at a joint mix to a corner there, unless their paces change alike.
fn kinks(segments: &[(CubicBez, CubicBez, bool)], closed: bool) -> Vec<usize> {
    /// Turns, in radians, that are not seen.
    const SMOOTH: f64 = 0.02;
    const UNSEEN: f64 = 0.004;
    let is_kink = |&after: &usize| {
        let (before, after) = (&segments[(after + segments.len() - 1) % segments.len()], &segments[after]);
        let turn = |p: f64| {
            let inward = (before.0.p3 - before.0.p2).lerp(before.1.p3 - before.1.p2, p);
            let outward = (after.0.p1 - after.0.p0).lerp(after.1.p1 - after.1.p0, p);
            inward.cross(outward).atan2(inward.dot(outward)).abs()
        };
        turn(0.5) > UNSEEN && turn(0.0) < SMOOTH && turn(1.0) < SMOOTH
    };
    (usize::from(!closed)..segments.len()).filter(is_kink).collect()
}

/// Lines up the handles on both sides of the joint between two elements, if both are curves. At the ends of a morph it does nothing.
fn straighten(elements: &mut [PathEl], pair: [usize; 2], p: f64) {
    if let Ok([PathEl::CurveTo(_, before, joint), PathEl::CurveTo(after, ..)]) = elements.get_disjoint_mut(pair) {
        let (inward, outward) = (*joint - *before, *after - *joint);
        let direction = (inward.normalize() + outward.normalize()).normalize();
        if direction.is_finite() {
            let amount = (50.0 * p * (1.0 - p)).abs().min(1.0);
            *before = before.lerp(*joint - direction * inward.length(), amount);
            *after = after.lerp(*joint + direction * outward.length(), amount);
        }
    }
}

/// As a cubic with the same pace.
fn cubic(segment: PathSeg) -> CubicBez {
    match segment {
        PathSeg::Line(line) => CubicBez::new(line.p0, line.eval(1.0 / 3.0), line.eval(2.0 / 3.0), line.p1),
        curve => curve.to_cubic(),
    }
}

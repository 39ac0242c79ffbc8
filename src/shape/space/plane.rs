//! Flat outlines as an eye sees them. They stay curves, so they are drawn as sharply as any.

use glam::{DAffine2, DAffine3, DMat2, DVec2, DVec3};
use kurbo::{BezPath, ParamCurve, PathEl, PathSeg, Point, Rect};

use super::{Eye, NEAREST};
use crate::shape::{Outline, rect_corners, to_point, to_vector};

/// How far a curve in perspective may stray, in scene units.
const TOLERANCE: f64 = 3e-4;
/// Halvings that find where a segment passes the eye, and those that follow a curve.
const DEEPEST_CUT: u32 = 20;
const DEEPEST_CURVE: u32 = 10;

/// How near a plane is at each point of the scene.
///
/// At `offset` from `origin` it is `near + slope · offset / (1 + bend · offset)`, kept within `range`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Depths {
    pub origin: DVec2,
    pub near: f64,
    pub slope: DVec2,
    pub bend: DVec2,
    pub range: [f64; 2],
}

impl Depths {
    /// The nearness at a scene point.
    pub fn at(&self, point: DVec2) -> f64 {
        let offset = point - self.origin;
        (self.near + self.slope.dot(offset) / (1.0 + self.bend.dot(offset))).max(self.range[0]).min(self.range[1])
    }
}

/// A part of a plane in perspective: a bend within the plane, and then an affine map to the scene.
#[derive(Clone, Copy, Debug)]
pub struct SeenPlane {
    /// It is exact at the centre.
    pub scene_from_bent: DAffine2,
    /// Its nearness in the scene.
    pub depths: Depths,
    /// The cosine of the angle at which the eye sees it: 0 when it is edge-on.
    pub facing: f64,
    center: DVec2,
    /// How perspective's divisor grows from the centre, where it counts as 1.
    growth: DVec2,
    /// The divisor at which the plane is cut off.
    least: f64,
}

impl SeenPlane {
    /// The view of `area`; `None` if all of that is behind the eye.
    pub fn new(eye: &Eye, space_from_plane: DAffine3, area: Rect) -> Option<Self> {
        let to_eye = eye.eye_from_space * space_from_plane;
        let near_at = |point: DVec2| to_eye.transform_point3(point.extend(0.0)).z;
        let corners = rect_corners(area);
        let nears = corners.map(near_at);
        let farthest = (0..4).min_by(|&a, &b| nears[a].total_cmp(&nears[b]))?;
        let middle = to_vector(area.center());
        let is_middle_clear = eye.divisor(near_at(middle)) > 0.3 * eye.divisor(nears[farthest]);
        let center = if is_middle_clear { middle } else { corners[farthest] };
        let seen = to_eye.transform_point3(center.extend(0.0));
        let divisor = Some(eye.divisor(seen.z)).filter(|&divisor| divisor > NEAREST)?;

        let [across, up] = [to_eye.matrix3.x_axis, to_eye.matrix3.y_axis];
        let rise = DVec2::new(across.z, up.z);
        let growth = -rise * eye.perspective / divisor;
        let [x, y] = [(across, growth.x), (up, growth.y)]
            .map(|(axis, growth)| (axis.truncate() - seen.truncate() * growth) / divisor);
        let matrix = eye.scene_from_picture.matrix2 * DMat2::from_cols(x, y);
        let origin = eye.show(seen);
        let per_scene_unit = if matrix.determinant().is_normal() { matrix.inverse().transpose() } else { DMat2::ZERO };
        let scale = eye.scale();
        let to_the_eye = (DVec3::Z - seen * eye.perspective).normalize_or_zero();
        Some(Self {
            scene_from_bent: DAffine2::from_mat2_translation(matrix, origin - matrix * center),
            depths: Depths {
                origin,
                near: seen.z * scale,
                slope: per_scene_unit * rise * scale,
                bend: per_scene_unit * -growth,
                range: [nears[farthest] * scale, nears[(farthest + 2) % 4] * scale],
            },
            facing: across.cross(up).normalize_or_zero().dot(to_the_eye).abs(),
            center,
            growth,
            least: NEAREST / divisor,
        })
    }

    /// An outline of the plane, bent and cut off at the eye.
    pub fn bent(&self, outline: &Outline) -> Outline {
        if self.growth.length() * outline.bounds().size().max_side() < 1e-9 {
            return outline.clone();
        }
        let mut path = BezPath::with_capacity(2 * outline.path().elements().len());
        for contour in outline.path().subpaths() {
            let start = path.elements().len();
            kurbo::segments(contour.iter().copied()).for_each(|segment| self.add(segment, 0, start, &mut path));
            if path.elements().len() > start && contour.last() == Some(&PathEl::ClosePath) {
                path.close_path();
            }
        }
        Outline::volatile(path)
    }

    fn divisor(&self, point: Point) -> f64 {
        1.0 + self.growth.dot(to_vector(point) - self.center)
    }

    /// Adds a segment to the contour that begins with the element `start`.
    fn add(&self, segment: PathSeg, depth: u32, start: usize, path: &mut BezPath) {
        let cubic = segment.to_cubic();
        let controls = [cubic.p0, cubic.p1, cubic.p2, cubic.p3];
        let divisors = controls.map(|point| self.divisor(point));
        let (low, high) = divisors.iter().fold((f64::MAX, f64::MIN), |(low, high), &one| (low.min(one), high.max(one)));
        let is_line = matches!(segment, PathSeg::Line(_));
        let strays = || {
            let [a, b, c, d] = controls.map(to_vector);
            let bulge = [a - 2.0 * b + c, b - 2.0 * c + d].map(|bend| (self.scene_from_bent.matrix2 * bend).length());
            // What comes very near is far outside the picture.
            bulge[0].max(bulge[1]) * (high - low) / low.max(0.2).powi(2) > 2.0 * TOLERANCE
        };
        let is_split =
            if low < self.least { depth < DEEPEST_CUT } else { !is_line && depth < DEEPEST_CURVE && strays() };
        if high >= self.least && is_split {
            [0.0..0.5, 0.5..1.0]
                .into_iter()
                .for_each(|half| self.add(segment.subsegment(half), depth + 1, start, path));
        } else if low >= self.least {
            let [a, b, c, d] =
                controls.map(|point| to_point(self.center + (to_vector(point) - self.center) / self.divisor(point)));
            if path.elements().len() == start {
                path.move_to(a);
            } else if path.current_position().is_some_and(|last| last.distance(a) > 1e-9) {
                path.line_to(a);
            }
            if is_line { path.line_to(d) } else { path.curve_to(b, c, d) }
        }
    }
}

//! A path that is cheap to share and to recognise.

use std::hash::Hasher;
use std::sync::Arc;

use glam::{DAffine2, DMat2, DVec2};
use kurbo::{Affine, BezPath, PathEl, Point, Rect, Shape};
use resvg::tiny_skia;
use rustc_hash::FxHasher;

/// An immutable path with a key made from its content, so that its meshes outlive reloads.
#[derive(Clone, Debug)]
pub struct Outline(Arc<Data>);

#[derive(Clone, Debug)]
struct Data {
    path: BezPath,
    key: u64,
    bounds: Rect,
    volatile: bool,
    trimmed_from: Option<(Outline, [f64; 2])>,
}

impl Outline {
    /// An outline that is likely to be drawn again.
    pub fn new(path: BezPath) -> Self {
        Self::build(path, false)
    }

    /// An outline that lasts one frame (a step of a morph, say), which is not worth caching.
    pub fn volatile(path: BezPath) -> Self {
        Self::build(path, true)
    }

    fn build(path: BezPath, volatile: bool) -> Self {
        let path = if path.is_finite() { path } else { BezPath::new() };
        let mut hasher = FxHasher::default();
        for element in path.elements() {
            let numbers: &[f64] = match *element {
                PathEl::MoveTo(a) => &[a.x, a.y, 0.0],
                PathEl::LineTo(a) => &[a.x, a.y],
                PathEl::QuadTo(a, b) => &[a.x, a.y, b.x, b.y],
                PathEl::CurveTo(a, b, c) => &[a.x, a.y, b.x, b.y, c.x, c.y],
                PathEl::ClosePath => &[],
            };
            // As bytes, which are mixed in full; as integers, mirrored shapes would collide.
            hasher.write(bytemuck::cast_slice(numbers));
        }
        Self(Arc::new(Data { key: hasher.finish(), bounds: path.bounding_box(), path, volatile, trimmed_from: None }))
    }

    /// The same outline, marked as the part of `whole` that lies between two shares of its length.
    pub fn as_trim_of(mut self, whole: Self, span: [f64; 2]) -> Self {
        let (whole, [from, to]) = whole.0.trimmed_from.clone().unwrap_or((whole, [0.0, 1.0]));
        Arc::make_mut(&mut self.0).trimmed_from = Some((whole, span.map(|share| from + (to - from) * share)));
        self
    }

    /// The outline that it is a stretch of, and the shares of that one's length between which it lies.
    pub fn trimmed_from(&self) -> Option<(&Self, [f64; 2])> {
        self.0.trimmed_from.as_ref().map(|(whole, span)| (whole, *span))
    }

    /// An equal outline with a reference count of its own.
    pub fn unshared(&self) -> Self {
        Self(Arc::new((*self.0).clone()))
    }

    /// Its segments; every coordinate is finite.
    pub fn path(&self) -> &BezPath {
        &self.0.path
    }

    /// Equal for equal paths.
    pub fn key(&self) -> u64 {
        self.0.key
    }

    /// Its tight bounds.
    pub fn bounds(&self) -> Rect {
        self.0.bounds
    }

    /// The upright rectangle that it is, if it is one.
    pub fn as_rect(&self) -> Option<Rect> {
        let is_straight = |element: &PathEl| !matches!(element, PathEl::QuadTo(..) | PathEl::CurveTo(..));
        let elements = self.path().elements();
        let fills = || (self.path().area().abs() / self.bounds().area() - 1.0).abs() < 1e-9;
        (elements.len() <= 6 && elements.iter().all(is_straight) && fills()).then(|| self.bounds())
    }

    /// Says that it lasts only one frame, unless it is shared.
    pub fn mark_volatile(&mut self) {
        if let Some(data) = Arc::get_mut(&mut self.0) {
            data.volatile = true;
        }
    }

    /// Whether it lasts only one frame.
    pub fn is_volatile(&self) -> bool {
        self.0.volatile
    }

    /// Its tight bounds under `transform`; `None` when it has no segments.
    pub fn bounds_under(&self, transform: DAffine2) -> Option<Rect> {
        let matrix = transform.matrix2;
        let affine = to_affine(transform);
        let mut segments = self.path().segments().peekable();
        segments.peek()?;
        if matrix.x_axis.y == 0.0 && matrix.y_axis.x == 0.0 {
            return Some(affine.transform_rect_bbox(self.bounds()));
        }
        segments.map(|segment| Shape::bounding_box(&(affine * segment))).reduce(|a, b| a.union(b))
    }
}

impl PartialEq for Outline {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

/// The same transform in kurbo's type.
pub fn to_affine(transform: DAffine2) -> Affine {
    Affine::new(transform.to_cols_array())
}

/// The same point in kurbo's type.
pub fn to_point(point: DVec2) -> Point {
    Point::new(point.x, point.y)
}

/// The same point in glam's type.
pub fn to_vector(point: Point) -> DVec2 {
    DVec2::new(point.x, point.y)
}

/// The same transform in tiny-skia's type.
pub(super) fn to_skia(transform: DAffine2) -> tiny_skia::Transform {
    let [sx, ky, kx, sy, tx, ty] = transform.to_cols_array().map(|number| number as f32);
    tiny_skia::Transform::from_row(sx, ky, kx, sy, tx, ty)
}

/// The width and the height of a rectangle.
#[inline]
pub(crate) fn rect_size(rect: Rect) -> DVec2 {
    DVec2::new(rect.width(), rect.height())
}

/// The corners of a rectangle, in order round it.
#[inline]
pub(crate) fn rect_corners(Rect { x0, y0, x1, y1 }: Rect) -> [DVec2; 4] {
    [[x0, y0], [x1, y0], [x1, y1], [x0, y1]].map(DVec2::from)
}

/// The factors by which a matrix scales lengths along x and along y.
#[inline]
pub(crate) fn axis_scales(matrix: DMat2) -> DVec2 {
    DVec2::new(matrix.x_axis.length(), matrix.y_axis.length())
}

/// The factor by which a matrix scales lengths. If it scales unevenly, this is the geometric mean.
#[inline]
pub(crate) fn mean_scale(matrix: DMat2) -> f64 {
    matrix.determinant().abs().sqrt()
}

//! Cuts a path that is far larger than the picture down to size, while it is still in double precision.

use kurbo::{BezPath, Line, ParamCurve, PathEl, PathSeg, Point, Rect, Shape};

/// Halvings after which a double has no digits left.
const DEEPEST: u32 = 64;

/// Keeps the path as it is inside `window`, and brings the rest near, on the same side, so that windings stay.
/// With `closed`, open contours are closed, as for a fill.
pub fn to_window(path: &mut BezPath, window: Rect, closed: bool) {
    let size = window.size().max_side().max(1024.0);
    let limit = window.inflate(2.0 * size, 2.0 * size);
    if limit.contains_rect(path.control_box()) {
        return;
    }
    let mut culler = Culler { window, size, limit, path: BezPath::new() };
    if path.is_finite() && limit.is_finite() {
        for contour in path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))) {
            let PathEl::MoveTo(start) = contour[0] else { continue };
            culler.path.move_to(culler.near(start));
            let closing = closed.then_some(PathEl::ClosePath);
            kurbo::segments(contour.iter().copied().chain(closing)).for_each(|segment| culler.add(segment, 0));
            if contour.last() == Some(&PathEl::ClosePath) {
                culler.path.close_path();
            }
        }
    }
    *path = culler.path;
}

struct Culler {
    window: Rect,
    /// Segments that meet the window are halved until they are no longer than this.
    size: f64,
    /// Holds the whole result.
    limit: Rect,
    path: BezPath,
}

impl Culler {
    fn near(&self, point: Point) -> Point {
        Point::new(point.x.clamp(self.limit.x0, self.limit.x1), point.y.clamp(self.limit.y0, self.limit.y1))
    }

    fn add(&mut self, segment: PathSeg, depth: u32) {
        let hull = match segment {
            PathSeg::Line(line) => line.bounding_box(),
            PathSeg::Quad(quad) => Rect::from_points(quad.p0, quad.p1).union_pt(quad.p2),
            PathSeg::Cubic(cubic) => Rect::from_points(cubic.p0, cubic.p1).union_pt(cubic.p2).union_pt(cubic.p3),
        };
        if !hull.overlaps(self.window) || depth == DEEPEST {
            self.path.line_to(self.near(segment.end()));
        } else if hull.size().max_side() <= self.size {
            self.path.push(segment.as_path_el());
        } else {
            let (first, second) = match segment {
                PathSeg::Line(Line { p0, p1 }) => {
                    (Line::new(p0, p0.midpoint(p1)).into(), Line::new(p0.midpoint(p1), p1).into())
                }
                curve => {
                    let (first, second) = curve.to_cubic().subdivide();
                    (first.into(), second.into())
                }
            };
            self.add(first, depth + 1);
            self.add(second, depth + 1);
        }
    }
}

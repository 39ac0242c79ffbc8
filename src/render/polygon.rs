//! From a filled or stroked outline to the polygon that it covers.

use glam::{DAffine2, Vec2};
use kurbo::{Affine, BezPath, PathEl, Point, Rect};
use tiny_skia_path::{LineCap, LineJoin, PathBuilder, PathSegment, Stroke};

use super::{cull, dash};
use crate::shape::{Cap, Dash, DrawStyle, FillRule, Join, Outline, StrokeStyle, axis_scales, to_affine};

/// How far a polygon may stray from its curve, in pixels.
const TOLERANCE: f32 = 0.04;

/// The stroker works to a quarter of a pixel divided by this.
const STROKER_RESOLUTION: f32 = 5.0;

/// Closed contours of straight edges.
#[derive(Debug, Default)]
pub struct Polygon {
    points: Vec<Vec2>,
    starts: Vec<usize>,
    pub rule: FillRule,
}

/// All that decides a polygon.
#[derive(Clone, Copy, Debug)]
pub struct PolygonSpec<'a> {
    pub outline: &'a Outline,
    pub style: &'a DrawStyle,
    /// From the outline's space to the polygon's pixels.
    pub transform: DAffine2,
    /// For a stroke that does not scale: its width in the polygon's pixels, and the pixels to a unit of its dashes.
    pub width: f64,
    pub dash_unit: f64,
    /// Whether to draw the stroke's dashes, if it has any.
    pub dashed: bool,
}

/// How far a stroke can reach from its path, in widths.
#[inline]
pub fn reach(stroke_style: &StrokeStyle) -> f64 {
    let cap = if stroke_style.cap == Cap::Square { std::f64::consts::SQRT_2 } else { 1.0 };
    let join = match stroke_style.join {
        Join::Miter => stroke_style.miter_limit.into(),
        Join::MiterClip => f64::from(stroke_style.miter_limit) + 1.0,
        Join::Round | Join::Bevel => 1.0,
    };
    cap.max(join) / 2.0
}

impl PolygonSpec<'_> {
    /// The polygon. With a `window`, it is right only inside that, however large the rest.
    pub fn polygon(&self, window: Option<Rect>) -> Polygon {
        let transform = to_affine(self.transform);
        match self.style {
            DrawStyle::Fill(rule) => {
                let mut path = transform * self.outline.path();
                if let Some(window) = window {
                    cull::to_window(&mut path, window, true);
                }
                Polygon::flatten(path.iter().map(narrow), *rule)
            }
            DrawStyle::Stroke(stroke_style) => self.stroke(stroke_style, transform, window).unwrap_or_default(),
        }
    }

    fn stroke(&self, stroke_style: &StrokeStyle, transform: Affine, window: Option<Rect>) -> Option<Polygon> {
        // The stroke's space is the one in which it is round; its unit is about a pixel.
        let (to_stroke_space, from_stroke_space, width, dash_unit) = if stroke_style.scales {
            let matrix = self.transform.matrix2;
            let scale = axis_scales(matrix).max_element();
            let from_stroke_space = transform.with_translation(kurbo::Vec2::ZERO).pre_scale(scale.recip());
            (from_stroke_space.inverse() * transform, from_stroke_space, stroke_style.width * scale, scale)
        } else {
            (transform, Affine::IDENTITY, self.width, self.dash_unit)
        };
        let mut path = to_stroke_space * self.outline.path();
        if let Some(pattern) = stroke_style.dash.as_deref().filter(|_| self.dashed) {
            let lengths = pattern.lengths.iter().map(|length| length * dash_unit).collect();
            path = dash::cut(&path, &Dash { lengths, offset: pattern.offset * dash_unit, even: pattern.even });
        }
        if let Some(window) = window {
            let margin = width * reach(stroke_style) + 1.0;
            cull::to_window(
                &mut path,
                from_stroke_space.inverse().transform_rect_bbox(window).inflate(margin, margin),
                false,
            );
        }
        let path = straightened(&path, width);
        let stroke = Stroke {
            width: width as f32,
            miter_limit: stroke_style.miter_limit,
            line_cap: match stroke_style.cap {
                Cap::Butt => LineCap::Butt,
                Cap::Round => LineCap::Round,
                Cap::Square => LineCap::Square,
            },
            line_join: match stroke_style.join {
                Join::Miter => LineJoin::Miter,
                Join::MiterClip => LineJoin::MiterClip,
                Join::Round => LineJoin::Round,
                Join::Bevel => LineJoin::Bevel,
            },
            dash: None,
        };
        let mut builder = PathBuilder::with_capacity(path.elements().len(), path.elements().len() * 3);
        for segment in path.iter().map(narrow) {
            match segment {
                PathSegment::MoveTo(a) => builder.move_to(a.x, a.y),
                PathSegment::LineTo(a) => builder.line_to(a.x, a.y),
                PathSegment::QuadTo(a, b) => builder.quad_to(a.x, a.y, b.x, b.y),
                PathSegment::CubicTo(a, b, c) => builder.cubic_to(a.x, a.y, b.x, b.y, c.x, c.y),
                PathSegment::Close => builder.close(),
            }
        }
        let border = builder.finish()?.stroke(&stroke, STROKER_RESOLUTION)?;
        let mut polygon = Polygon::flatten(border.segments(), FillRule::NonZero);
        if stroke_style.scales {
            let matrix = DAffine2::from_cols_array(&from_stroke_space.as_coeffs()).matrix2.as_mat2();
            polygon.map(|point| matrix * point);
        }
        Some(polygon)
    }
}

/// The path with lines in place of the curves that the stroker gets wrong: it leaves holes inside a path that is
/// tighter than the stroke, and takes a long, gentle curve for a straight line.
fn straightened(path: &BezPath, width: f64) -> BezPath {
    let size = path.control_box().size();
    let is_tight = size.min_side() < 2.0 * width;
    let size = size.max_side();
    // So fine that a stroke of this width shows no corners.
    let tolerance = (f64::from(TOLERANCE) * size / (size + width)).max(size * 1e-6).max(1e-9);
    let mut result = BezPath::with_capacity(path.elements().len());
    for element in path {
        let curve = result.current_position().and_then(|start| match element {
            PathEl::QuadTo(a, end) => Some([start, a, a, end]),
            PathEl::CurveTo(a, b, end) => Some([start, a, b, end]),
            _ => None,
        });
        let is_gentle = |[start, a, b, end]: [Point; 4]| {
            [a, b].iter().all(|&control| (control - start).cross(end - start).abs() <= 0.005 * (end - start).hypot2())
        };
        match curve.filter(|&curve| is_tight || is_gentle(curve)) {
            Some([start, ..]) => kurbo::flatten([PathEl::MoveTo(start), element], tolerance, |line| {
                result.extend(matches!(line, PathEl::LineTo(_)).then_some(line));
            }),
            None => result.push(element),
        }
    }
    result
}

fn narrow(element: PathEl) -> PathSegment {
    let narrow = |point: Point| tiny_skia_path::Point::from_xy(point.x as f32, point.y as f32);
    match element {
        PathEl::MoveTo(a) => PathSegment::MoveTo(narrow(a)),
        PathEl::LineTo(a) => PathSegment::LineTo(narrow(a)),
        PathEl::QuadTo(a, b) => PathSegment::QuadTo(narrow(a), narrow(b)),
        PathEl::CurveTo(a, b, c) => PathSegment::CubicTo(narrow(a), narrow(b), narrow(c)),
        PathEl::ClosePath => PathSegment::Close,
    }
}

impl Polygon {
    fn flatten(segments: impl Iterator<Item = PathSegment>, rule: FillRule) -> Self {
        let vector = |point: tiny_skia_path::Point| Vec2::new(point.x, point.y);
        let mut polygon = Self { points: Vec::with_capacity(128), starts: Vec::new(), rule };
        let mut first = Vec2::ZERO;
        let mut last = Vec2::ZERO;
        let mut open = false;
        for segment in segments {
            if !open && !matches!(segment, PathSegment::MoveTo(_) | PathSegment::Close) {
                polygon.starts.push(polygon.points.len());
                polygon.points.push(first);
                last = first;
                open = true;
            }
            last = match segment {
                PathSegment::MoveTo(a) => {
                    first = vector(a);
                    open = false;
                    continue;
                }
                PathSegment::Close => {
                    open = false;
                    continue;
                }
                PathSegment::LineTo(a) => vector(a),
                PathSegment::QuadTo(a, b) => {
                    let a = vector(a);
                    let b = vector(b);
                    polygon.curve([last, last.lerp(a, 2.0 / 3.0), b.lerp(a, 2.0 / 3.0), b])
                }
                PathSegment::CubicTo(a, b, c) => polygon.curve([last, vector(a), vector(b), vector(c)]),
            };
            polygon.points.push(last);
        }
        if polygon.points.iter().all(|point| point.is_finite()) { polygon } else { Self::default() }
    }

    /// Adds the inner points of a cubic, as many as Wang's formula asks for, and gives its end.
    fn curve(&mut self, [a, b, c, d]: [Vec2; 4]) -> Vec2 {
        /// Enough for a curve far wider than any picture.
        const MOST_STEPS: f32 = 1024.0;
        let bend_in = a - 2.0 * b + c;
        let bend_out = b - 2.0 * c + d;
        let bend = bend_in.length_squared().max(bend_out.length_squared()).sqrt();
        let steps = (bend * (0.75 / TOLERANCE)).sqrt().min(MOST_STEPS) as u32 + 1;
        let linear = 3.0 * (b - a);
        let square = 3.0 * bend_in;
        let cube = bend_out - bend_in;
        let step = (steps as f32).recip();
        self.points.extend((1..steps).map(|i| i as f32 * step).map(|t| a + t * (linear + t * (square + t * cube))));
        d
    }

    pub fn map(&mut self, change: impl Fn(Vec2) -> Vec2) {
        self.points.iter_mut().for_each(|point| *point = change(*point));
    }

    /// Each has at least two points.
    pub fn contours(&self) -> impl Iterator<Item = &[Vec2]> {
        let ends = self.starts.iter().skip(1).copied().chain([self.points.len()]);
        self.starts.iter().zip(ends).map(|(&start, end)| &self.points[start..end])
    }

    pub fn edges(&self) -> impl Iterator<Item = [Vec2; 2]> {
        self.contours()
            .flat_map(|points| points.array_windows().copied().chain([[points[points.len() - 1], points[0]]]))
    }

    /// The least and the greatest coordinates.
    pub fn extent(&self) -> Option<[Vec2; 2]> {
        let first = *self.points.first()?;
        Some(self.points.iter().fold([first; 2], |[min, max], &point| [min.min(point), max.max(point)]))
    }
}

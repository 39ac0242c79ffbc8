//! usvg's paths, paints and strokes in our own types.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use kurbo::BezPath;
use usvg::tiny_skia_path::{self, PathSegment};

use crate::shape::{Cap, Dash, Gradient, GradientGeometry, Join, Outline, Paint, Spread, StrokeStyle};
use crate::timing::Color;

pub(super) fn affine(transform: usvg::Transform) -> DAffine2 {
    let usvg::Transform { sx, ky, kx, sy, tx, ty } = transform;
    DAffine2::from_cols_array(&[sx, ky, kx, sy, tx, ty].map(f64::from))
}

pub(super) fn outline(data: &tiny_skia_path::Path) -> Outline {
    let mut path = BezPath::new();
    for segment in data.segments() {
        match segment {
            PathSegment::MoveTo(a) => path.move_to((a.x, a.y)),
            PathSegment::LineTo(a) => path.line_to((a.x, a.y)),
            PathSegment::QuadTo(a, b) => path.quad_to((a.x, a.y), (b.x, b.y)),
            PathSegment::CubicTo(a, b, c) => path.curve_to((a.x, a.y), (b.x, b.y), (c.x, c.y)),
            PathSegment::Close => path.close_path(),
        }
    }
    Outline::new(path)
}

/// `None` for a pattern, which is no paint to us.
pub(super) fn paint(paint: &usvg::Paint, opacity: usvg::Opacity) -> Option<Paint> {
    let color = |color: usvg::Color| Color::from_bytes([color.red, color.green, color.blue, 255]).faded(opacity.get());
    let point = |x: f32, y: f32| DVec2::new(x.into(), y.into());
    let (base, geometry): (&usvg::BaseGradient, _) = match paint {
        usvg::Paint::Color(solid) => return Some(Paint::Solid(color(*solid))),
        usvg::Paint::Pattern(_) => return None,
        usvg::Paint::LinearGradient(line) => {
            (line, GradientGeometry::Linear { from: point(line.x1(), line.y1()), to: point(line.x2(), line.y2()) })
        }
        usvg::Paint::RadialGradient(disc) => {
            let focus = point(disc.fx(), disc.fy());
            let center = point(disc.cx(), disc.cy());
            let focal_radius = disc.fr().get().into();
            let radius = disc.r().get().into();
            (disc, GradientGeometry::Radial { focus, focal_radius, center, radius })
        }
    };
    let stops = base.stops().iter().map(|stop| (stop.offset().get(), color(stop.color()).faded(stop.opacity().get())));
    let spread = match base.spread_method() {
        usvg::SpreadMethod::Pad => Spread::Pad,
        usvg::SpreadMethod::Reflect => Spread::Reflect,
        usvg::SpreadMethod::Repeat => Spread::Repeat,
    };
    let gradient = Gradient { geometry, transform: affine(base.transform()), stops: stops.collect(), spread };
    (!gradient.stops.is_empty()).then(|| Paint::Gradient(Arc::new(gradient)))
}

pub(super) fn stroke_style(stroke: &usvg::Stroke) -> StrokeStyle {
    let dash = |lengths: &[f32]| {
        let lengths = lengths.iter().copied().map(f64::from).collect();
        Arc::new(Dash { lengths, offset: stroke.dashoffset().into(), even: false })
    };
    StrokeStyle {
        width: stroke.width().get().into(),
        scales: true,
        cap: match stroke.linecap() {
            usvg::LineCap::Butt => Cap::Butt,
            usvg::LineCap::Round => Cap::Round,
            usvg::LineCap::Square => Cap::Square,
        },
        join: match stroke.linejoin() {
            usvg::LineJoin::Miter => Join::Miter,
            usvg::LineJoin::MiterClip => Join::MiterClip,
            usvg::LineJoin::Round => Join::Round,
            usvg::LineJoin::Bevel => Join::Bevel,
        },
        miter_limit: stroke.miterlimit().get(),
        dash: stroke.dasharray().map(dash),
    }
}

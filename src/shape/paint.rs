//! What outlines are filled and stroked with.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use kurbo::{BezPath, PathEl, Rect, Shape};

use super::mean_scale;
use crate::diagnostic::Result;
use crate::timing::Color;

/// What covers an area.
#[derive(Clone, Debug, PartialEq)]
pub enum Paint {
    /// One colour.
    Solid(Color),
    /// A gradient.
    Gradient(Arc<Gradient>),
    /// A bitmap that covers the unit square of the outline's space, with its first row at y = 1.
    Image(Arc<Bitmap>),
}

impl Paint {
    /// The opacity of its most opaque colour. A bitmap counts as opaque.
    pub fn alpha(&self) -> f32 {
        match self {
            Self::Solid(color) => color.a,
            Self::Gradient(gradient) => gradient.stops.iter().map(|stop| stop.1.a).fold(0.0, f32::max),
            Self::Image(_) => 1.0,
        }
    }

    /// Its colour at a point of the outline's space, for what is coloured point by point. A gradient is padded, and a
    /// radial one has no focus. A bitmap counts as white.
    pub fn color_at(&self, point: DVec2) -> Color {
        let gradient = match self {
            Self::Solid(color) => return *color,
            Self::Image(_) => return Color::WHITE,
            Self::Gradient(gradient) => gradient,
        };
        let point = gradient.transform.inverse().transform_point2(point);
        let offset = match gradient.geometry {
            GradientGeometry::Linear { from, to } => (point - from).dot(to - from) / from.distance_squared(to),
            GradientGeometry::Radial { center, radius, .. } => point.distance(center) / radius,
        } as f32;
        let stops = &gradient.stops;
        let after = stops.partition_point(|stop| stop.0 <= offset);
        let (from, to) = (stops[after.saturating_sub(1)], stops[after.min(stops.len() - 1)]);
        let share = if to.0 > from.0 { (offset - from.0) / (to.0 - from.0) } else { 0.0 };
        crate::timing::ColorSpace::Srgb.mix(from.1, to.1, share.into())
    }

    /// The same with the opacity of its colours multiplied. A bitmap stays as it is, and needs a layer for that.
    pub fn faded(self, opacity: f32) -> Self {
        match self {
            Self::Solid(color) => Self::Solid(color.faded(opacity)),
            Self::Gradient(gradient) if opacity != 1.0 => {
                let stops = gradient.stops.iter().map(|&(offset, color)| (offset, color.faded(opacity))).collect();
                Self::Gradient(Arc::new(Gradient { stops, ..*gradient }))
            }
            unchanged => unchanged,
        }
    }
}

/// Colours that change across an area. Stops mix in sRGB with straight alpha, as in SVG.
#[derive(Clone, Debug, PartialEq)]
pub struct Gradient {
    /// Where offsets 0 and 1 lie, in the gradient's own space.
    pub geometry: GradientGeometry,
    /// From the gradient's space to that of the outline it paints.
    pub transform: DAffine2,
    /// Offsets from 0 to 1, never falling, with their colours; at least one.
    pub stops: Vec<(f32, Color)>,
    /// What lies beyond the ends.
    pub spread: Spread,
}

/// The layout of a [`Gradient`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GradientGeometry {
    /// Along a line.
    Linear {
        /// Where the offset is 0.
        from: DVec2,
        /// Where it is 1.
        to: DVec2,
    },
    /// From a focal circle to an outer one.
    Radial {
        /// The centre of the circle where the offset is 0.
        focus: DVec2,
        /// That circle's radius.
        focal_radius: f64,
        /// The centre of the circle where it is 1.
        center: DVec2,
        /// That circle's radius.
        radius: f64,
    },
}

/// How a gradient goes on past its ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Spread {
    /// With its end colours.
    #[default]
    Pad,
    /// Back and forth.
    Reflect,
    /// From its start again.
    Repeat,
}

/// A picture made of pixels.
#[derive(Clone, Debug)]
pub struct Bitmap {
    /// Equal for equal pixels.
    pub key: u64,
    /// The picture.
    pub pixels: Pixels,
    /// Whether its pixels are squares when it is enlarged, and do not blend.
    pub pixelated: bool,
}

impl PartialEq for Bitmap {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key && self.pixelated == other.pixelated
    }
}

/// Where the pixels of a [`Bitmap`] come from.
#[derive(Clone, Debug)]
pub enum Pixels {
    /// sRGB bytes with straight alpha, top row first.
    Fixed(Arc<image::RgbaImage>),
    /// They are decoded when they are needed.
    File(Arc<super::Photo>),
    /// They are drawn at the size at which they are seen.
    Drawn(Arc<dyn Drawing>),
}

/// What outlines cannot express, such as an SVG filter or a colour emoji. It lies on the unit square, with y up.
pub trait Drawing: std::fmt::Debug + Send + Sync {
    /// Premultiplied sRGB bytes of this size, with the unit square under `to_pixels`.
    fn draw(&self, size: [u32; 2], to_pixels: DAffine2) -> Result<image::RgbaImage>;

    /// The viewport of the SVG that it is a part of. If that lies on whole pixels of the screen, it is drawn on those pixels.
    fn page(&self) -> Option<Rect>;
}

/// Which areas of a path are inside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum FillRule {
    /// Those that it winds around.
    #[default]
    NonZero,
    /// Those that it winds around an odd number of times.
    EvenOdd,
}

/// The shape of a stroke's ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Cap {
    /// Flat, at the end.
    Butt,
    /// Circular.
    #[default]
    Round,
    /// Flat, half a width past the end.
    Square,
}

/// The shape of a stroke's corners.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Join {
    /// Pointed, or bevelled past the limit.
    #[default]
    Miter,
    /// Pointed, and cut off at the limit.
    MiterClip,
    /// Circular.
    Round,
    /// Cut off straight.
    Bevel,
}

/// Dashes along a stroke, in the units of its width.
#[derive(Clone, Debug, PartialEq)]
pub struct Dash {
    /// Lengths of ink and gap in turn; an even number of them.
    pub lengths: Vec<f64>,
    /// How far into the pattern the stroke starts.
    pub offset: f64,
    /// Stretch the pattern so that it fits each closed contour a whole number of times.
    pub even: bool,
}

impl Dash {
    /// Each contour of `path`, with the factor by which the pattern is stretched along it. `unit` is the length of
    /// one of the pattern's units in the path's.
    pub fn contours<'a>(&self, path: &'a BezPath, unit: f64) -> impl Iterator<Item = (&'a [PathEl], f64)> + use<'a> {
        let period = self.lengths.iter().sum::<f64>() * unit;
        let even = self.even;
        path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))).map(move |contour| {
            let is_fitted = even && contour.last() == Some(&PathEl::ClosePath);
            let periods = if is_fitted { contour.perimeter(period * 1e-5) / period } else { 0.0 };
            (contour, if periods.is_finite() && periods > 1e-4 { periods / periods.round().max(1.0) } else { 1.0 })
        })
    }
}

/// How an outline is stroked.
#[derive(Clone, Debug, PartialEq)]
pub struct StrokeStyle {
    /// In the outline's units if `scales`, else in scene units.
    pub width: f64,
    /// Whether the stroke is transformed with its outline, as in SVG. Either way it follows the camera.
    pub scales: bool,
    /// Its ends.
    pub cap: Cap,
    /// Its corners.
    pub join: Join,
    /// The longest point of a corner, in widths.
    pub miter_limit: f32,
    /// `None` for a solid line.
    pub dash: Option<Arc<Dash>>,
}

impl StrokeStyle {
    /// A plain stroke with round ends and corners, this many scene units wide.
    pub fn round(width: f64) -> Self {
        Self { width, scales: false, cap: Cap::Round, join: Join::Round, miter_limit: 4.0, dash: None }
    }

    /// The stroke after `transform` has magnified its outline. Even a width in scene units is scaled.
    pub fn magnified(&self, transform: DAffine2) -> Self {
        if self.scales { self.clone() } else { Self { scales: true, ..self.clone() }.in_scene(transform) }
    }

    /// The same with its width and its dashes in scene units, for an outline that lies under `transform`.
    pub fn in_scene(&self, transform: DAffine2) -> Self {
        if !self.scales {
            return self.clone();
        }
        let scale = mean_scale(transform.matrix2);
        let dash = self.dash.as_ref().map(|dash| {
            let lengths = dash.lengths.iter().map(|length| length * scale).collect();
            Arc::new(Dash { lengths, offset: dash.offset * scale, even: dash.even })
        });
        Self { width: self.width * scale, scales: false, dash, ..*self }
    }
}

/// The area that an outline marks.
#[derive(Clone, Debug, PartialEq)]
pub enum DrawStyle {
    /// Its inside.
    Fill(FillRule),
    /// A line along it.
    Stroke(StrokeStyle),
}

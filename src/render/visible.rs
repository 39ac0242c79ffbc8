//! Where a path falls in the picture.

use glam::{DAffine2, DVec2};

use super::bounds::Bounds;
use super::dash::{Dashing, dashing};
use super::fit::{Anisotropy, PlacedGeometry};
use super::paint::Shading;
use crate::frame::DrawPath;
use crate::shape::{DrawStyle, axis_scales};

/// The pixels that items are planned in.
#[derive(Clone, Copy, Debug)]
pub struct RenderView {
    /// From scene coordinates.
    pub transform: DAffine2,
    /// Pixels to a scene unit.
    pub unit: f64,
    /// The pixels that matter.
    pub clip: Bounds,
}

impl RenderView {
    pub fn new(transform: DAffine2, clip: Bounds) -> Self {
        Self { transform, unit: transform.matrix2.x_axis.length(), clip }
    }
}

/// A path that can be seen.
pub struct VisibleDraw<'a> {
    pub placed: PlacedGeometry<'a>,
    pub stretch: Anisotropy,
    /// The middle of its outline, in whole 256ths of a pixel.
    pub center: DVec2,
    pub bounds: Bounds,
    pub color: [u16; 4],
}

impl<'a> VisibleDraw<'a> {
    /// `None` if the path is out of the view, transparent or degenerate.
    #[inline(always)]
    pub fn of(draw_path: &'a DrawPath, view: &RenderView, opacity: f32) -> Option<Self> {
        let transform = view.transform * draw_path.transform;
        let mut opacity = opacity * draw_path.opacity;
        let DrawPath { outline, style, .. } = draw_path;
        let mut placed = PlacedGeometry { outline, style, transform, stroke_unit: view.unit, dashes: None };
        let center = transform.transform_point2(placed.center());
        let half_size = placed.half_size(transform.matrix2);
        // A pixel's filter turns with the shape, so it reaches further than half a pixel.
        let bounds = view.clip.touched(center - half_size - 1.0, center + half_size + 1.0);
        if bounds.is_empty() || !(center + half_size).is_finite() {
            return None;
        }
        let stretch = Anisotropy::of(transform.matrix2)?;
        if let DrawStyle::Stroke(stroke_style) = style {
            if stroke_style.width <= 0.0 {
                return None;
            }
            if let Some(pattern) = &stroke_style.dash {
                let outline_unit = axis_scales(transform.matrix2).max_element();
                let stroke_unit = if stroke_style.scales { outline_unit } else { view.unit };
                match dashing(stroke_style, pattern, outline, stroke_unit, outline_unit) {
                    Dashing::Dashes(count) => placed.dashes = Some(count),
                    Dashing::Tone(share) => opacity *= share,
                }
            }
        }
        let center = (center * 256.0).as_ivec2().as_dvec2() / 256.0;
        Some(Self { placed, stretch, center, bounds, color: Shading::color_of(&draw_path.paint, opacity)? })
    }
}

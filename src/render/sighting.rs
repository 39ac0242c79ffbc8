//! Where an ink falls in the picture.

use glam::{DAffine2, DVec2};

use super::bounds::Bounds;
use super::dash::{Dashing, dashing};
use super::fit::{Placed, Stretch};
use super::paint::Shading;
use crate::frame::Ink;
use crate::shape::Marking;

/// The pixels that items are planned in.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// From scene coordinates.
    pub transform: DAffine2,
    /// Pixels to a scene unit.
    pub unit: f64,
    /// The pixels that matter.
    pub clip: Bounds,
}

impl View {
    pub fn new(transform: DAffine2, clip: Bounds) -> Self {
        Self { transform, unit: transform.matrix2.x_axis.length(), clip }
    }
}

/// An ink that can be seen.
pub struct Sighting<'a> {
    pub placed: Placed<'a>,
    pub stretch: Stretch,
    /// The middle of its outline, in whole 256ths of a pixel.
    pub center: DVec2,
    pub bounds: Bounds,
    pub color: [u16; 4],
}

impl<'a> Sighting<'a> {
    /// `None` if the ink is out of the view, transparent or degenerate.
    #[inline(always)]
    pub fn of(ink: &'a Ink, view: &View, opacity: f32) -> Option<Self> {
        let (transform, mut opacity) = (view.transform * ink.transform, opacity * ink.opacity);
        let Ink { outline, marking, .. } = ink;
        let mut placed = Placed { outline, marking, transform, pen_unit: view.unit, dashes: None };
        let (center, half_size) = (transform.transform_point2(placed.center()), placed.half_size(transform.matrix2));
        // A pixel's filter turns with the shape, so it reaches further than half a pixel.
        let bounds = view.clip.touched(center - half_size - 1.0, center + half_size + 1.0);
        if bounds.is_empty() || !(center + half_size).is_finite() {
            return None;
        }
        let stretch = Stretch::of(transform.matrix2)?;
        if let Marking::Stroke(pen) = marking {
            if pen.width <= 0.0 {
                return None;
            }
            if let Some(pattern) = &pen.dash {
                let outline_unit = transform.matrix2.x_axis.length().max(transform.matrix2.y_axis.length());
                let pen_unit = if pen.scales { outline_unit } else { view.unit };
                match dashing(pen, pattern, outline, pen_unit, outline_unit) {
                    Dashing::Dashes(count) => placed.dashes = Some(count),
                    Dashing::Tone(share) => opacity *= share,
                }
            }
        }
        let center = (center * 256.0).as_ivec2().as_dvec2() / 256.0;
        Some(Self { placed, stretch, center, bounds, color: Shading::color_of(&ink.paint, opacity)? })
    }
}

//! A picture of a function or of a table of numbers.

use std::hash::Hasher;
use std::sync::Arc;

use glam::DAffine2;
use image::RgbaImage;
use kurbo::{Rect, Shape};

use super::Chart;
use crate::shape::{Art, Bitmap, Outline, Paint, Piece, Pixels, rect_size, to_affine, to_vector};

/// Pixels over a box of scaled units.
#[derive(Debug)]
pub struct Raster {
    pixels: Arc<RgbaImage>,
    key: u64,
    area: Rect,
}

impl Raster {
    /// The top row comes first.
    pub fn new(pixels: RgbaImage, area: Rect) -> Self {
        let mut hasher = rustc_hash::FxHasher::with_seed(pixels.width() as usize);
        hasher.write(&pixels);
        Self { pixels: Arc::new(pixels), key: hasher.finish(), area }
    }

    /// As much of it as the chart shows.
    pub fn art(&self, chart: &Chart, pixelated: bool) -> Art {
        let size = rect_size(self.area);
        let scaled_from_unit = DAffine2::from_scale_angle_translation(size, 0.0, to_vector(self.area.origin()));
        let shown = to_affine(scaled_from_unit.inverse()).transform_rect_bbox(self.area.intersect(chart.window()));
        let outline = Outline::new(if shown.area() > 0.0 { shown.to_path(0.0) } else { Default::default() });
        let bitmap = Bitmap { key: self.key, pixels: Pixels::Fixed(self.pixels.clone()), pixelated };
        let piece = Piece::new(outline, chart.art_from_scaled() * scaled_from_unit);
        Art::painted(vec![Piece { fill: Some(Paint::Image(Arc::new(bitmap))), ..piece }])
    }

    /// `None` unless both have the same pixels in the same place.
    pub(super) fn mix(&self, to: &Self, fraction: f64) -> Option<Self> {
        (self.area == to.area && self.pixels.dimensions() == to.pixels.dimensions()).then(|| {
            let mut pixels = RgbaImage::clone(&self.pixels);
            for (byte, &goal) in pixels.iter_mut().zip(to.pixels.iter()) {
                *byte = (f64::from(*byte) * (1.0 - fraction) + f64::from(goal) * fraction + 0.5) as u8;
            }
            Self::new(pixels, self.area)
        })
    }

    pub(super) fn bytes(&self) -> usize {
        self.pixels.len()
    }
}

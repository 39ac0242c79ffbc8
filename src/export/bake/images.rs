//! The bitmaps of a baked scene, each encoded once and no larger than it is seen.

use std::sync::Arc;

use base64::Engine;
use glam::{DAffine2, DVec2};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{self, CompressionType, PngEncoder};
use image::imageops::{FilterType, resize};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Abilities;
use crate::diagnostic::Result;
use crate::export::rasterize;
use crate::shape::{Bitmap, Pixels, axis_scales};

/// Bitmaps that hold their own pixels are encoded once this many bytes of them have gathered, to free that memory.
const MOST_WAITING: usize = 32 << 20;
const JPEG_QUALITY: u8 = 88;
/// A pixelated image is enlarged up to this many pixels a side, for players that would blend its pixels.
const LONGEST_SIDE: f64 = 2048.0;

pub struct Image {
    pub size: [u32; 2],
    /// A `data:` URL.
    pub url: String,
    pub is_pixelated: bool,
}

enum Stored {
    /// With the most pixels that its sides have been seen to take.
    Waiting(Arc<Bitmap>, DVec2),
    Encoded(Image),
}

#[derive(Default)]
pub struct Images {
    indices: FxHashMap<(u64, bool), usize>,
    list: Vec<Stored>,
    waiting_bytes: usize,
    /// The size of those that have been encoded.
    pub bytes: usize,
}

impl Images {
    /// The index of a bitmap whose unit square lies under `to_pixels`.
    pub fn add(&mut self, bitmap: &Arc<Bitmap>, to_pixels: DAffine2) -> usize {
        let index = *self.indices.entry((bitmap.key, bitmap.pixelated)).or_insert_with(|| {
            self.waiting_bytes += if let Pixels::Fixed(pixels) = &bitmap.pixels { pixels.len() } else { 0 };
            self.list.push(Stored::Waiting(bitmap.clone(), DVec2::ZERO));
            self.list.len() - 1
        });
        if let Stored::Waiting(_, seen) = &mut self.list[index] {
            *seen = seen.max(axis_scales(to_pixels.matrix2));
        }
        index
    }

    /// Keeps the memory of waiting pixels bounded.
    pub fn settle(&mut self, abilities: Abilities) -> Result<()> {
        if self.waiting_bytes < MOST_WAITING {
            return Ok(());
        }
        self.waiting_bytes = 0;
        // There are many, so they are encoded quickly.
        self.encode(abilities, CompressionType::Fast, |bitmap| matches!(bitmap.pixels, Pixels::Fixed(_)))
    }

    pub fn finish(mut self, abilities: Abilities) -> Result<Vec<Image>> {
        self.encode(abilities, CompressionType::Default, |_| true)?;
        Ok(self
            .list
            .into_iter()
            .filter_map(|it| if let Stored::Encoded(image) = it { Some(image) } else { None })
            .collect())
    }

    fn encode(&mut self, abilities: Abilities, effort: CompressionType, is_due: fn(&Bitmap) -> bool) -> Result<()> {
        let encode = |stored: &mut Stored| match stored {
            Stored::Waiting(bitmap, seen) if is_due(bitmap) => {
                let image = encoded(bitmap, *seen, abilities, effort)?;
                let bytes = image.url.len();
                *stored = Stored::Encoded(image);
                Ok(bytes)
            }
            _ => Ok(0),
        };
        self.bytes += self.list.par_iter_mut().map(encode).sum::<Result<usize>>()?;
        Ok(())
    }
}

fn encoded(bitmap: &Bitmap, seen: DVec2, abilities: Abilities, effort: CompressionType) -> Result<Image> {
    let mut pixels = rasterize::bitmap_pixels(bitmap, seen)?;
    let size = DVec2::new(pixels.width().into(), pixels.height().into());
    let factor = (seen / size).max_element().min(LONGEST_SIDE / size.max_element()).ceil() as u32;
    if bitmap.pixelated && !abilities.pixelated && factor > 1 {
        pixels = resize(&pixels, pixels.width() * factor, pixels.height() * factor, FilterType::Nearest);
    }
    let is_photo = matches!(&bitmap.pixels, Pixels::File(photo) if photo.is_jpeg()) && !bitmap.pixelated;
    let mut file = Vec::new();
    let (kind, written) = if is_photo {
        ("jpeg", JpegEncoder::new_with_quality(&mut file, JPEG_QUALITY).encode_image(&pixels))
    } else {
        ("png", pixels.write_with_encoder(PngEncoder::new_with_quality(&mut file, effort, png::FilterType::Adaptive)))
    };
    written.expect("a picture that is not empty can be written to memory");
    let url = format!("data:image/{kind};base64,{}", base64::prelude::BASE64_STANDARD.encode(file));
    Ok(Image { size: pixels.dimensions().into(), url, is_pixelated: bitmap.pixelated })
}

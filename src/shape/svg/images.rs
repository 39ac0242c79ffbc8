//! The pictures and drawings that an SVG carries within it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use usvg::ImageKind;

use super::{Shortfalls, parse, unpack};
use crate::shape::bitmap::{self, Decoded};

const MOST_BYTES: usize = 1 << 30;

/// How many drawings may lie one within another.
const MOST_NESTED: u32 = 8;

#[derive(Default)]
pub(super) struct Images(Mutex<Known>);

#[derive(Default)]
struct Known {
    /// By the address of the encoded bytes, which are kept so that no others get that address.
    by_address: HashMap<usize, (Arc<Vec<u8>>, Decoded)>,
    by_key: HashMap<u64, Arc<image::RgbaImage>>,
    bytes: usize,
}

impl Images {
    fn lock(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn decoded(&self, data: &Arc<Vec<u8>>) -> Option<Decoded> {
        self.lock().by_address.get(&Arc::as_ptr(data).addr()).map(|image| image.1.clone())
    }

    /// The content of a `data:` URL, or why it is left out. `depth` counts the drawings that it lies in.
    pub fn add(&self, data: Arc<Vec<u8>>, shortfalls: &Shortfalls, depth: u32) -> Result<ImageKind, String> {
        let Ok(format) = image::guess_format(&data) else {
            if depth == MOST_NESTED {
                return Err(format!("it lies past the limit of {MOST_NESTED} drawings deep"));
            }
            let text = String::from_utf8(unpack(data.to_vec())?).map_err(|_| "its format is not known")?;
            return parse(&text, self, shortfalls, depth + 1)
                .map(|(tree, _)| ImageKind::SVG(tree))
                .map_err(|error| error.to_string());
        };
        let mut decoded = bitmap::decode(&data, 0)?;
        if let Some(shortfall) = decoded.shortfall {
            shortfalls.note(shortfall);
        }
        let known = &mut *self.lock();
        known.bytes += if known.by_key.contains_key(&decoded.key) { 0 } else { decoded.pixels.len() };
        if known.bytes > MOST_BYTES {
            return Err("the images are past the limit of 1 GiB".into());
        }
        decoded.pixels = known.by_key.entry(decoded.key).or_insert(decoded.pixels).clone();
        // In a filtered group resvg decodes the bytes again, and it knows neither colour profiles nor Exif.
        let (data, kind): (_, fn(_) -> _) = match format {
            _ if decoded.is_converted => {
                (Arc::new(bitmap::encode_png(&decoded.pixels, decoded.pixels.dimensions().into())), ImageKind::PNG)
            }
            image::ImageFormat::Jpeg => (data, ImageKind::JPEG),
            image::ImageFormat::Gif => (data, ImageKind::GIF),
            image::ImageFormat::WebP => (data, ImageKind::WEBP),
            _ => (data, ImageKind::PNG),
        };
        known.by_address.insert(Arc::as_ptr(&data).addr(), (data.clone(), decoded));
        Ok(kind(data))
    }
}

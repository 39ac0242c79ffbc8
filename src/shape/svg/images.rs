//! The pictures and drawings that an SVG carries within it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use usvg::ImageKind;

use super::{Shortfalls, parse, unpack};
use crate::shape::bitmap::{self, Decoded};

const MOST_BYTES: usize = 1 << 30;

/// What has been decoded, by the address of its encoded bytes, which are kept so that no others get that address.
#[derive(Default)]
pub(super) struct Images(Mutex<HashMap<usize, (Arc<Vec<u8>>, Decoded)>>);

impl Images {
    fn lock(&self) -> MutexGuard<'_, HashMap<usize, (Arc<Vec<u8>>, Decoded)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn decoded(&self, data: &Arc<Vec<u8>>) -> Option<Decoded> {
        self.lock().get(&Arc::as_ptr(data).addr()).map(|image| image.1.clone())
    }

    /// The content of a `data:` URL, or why it is left out. `depth` counts the drawings that it lies in.
    pub fn add(&self, data: Arc<Vec<u8>>, shortfalls: &Shortfalls, depth: u32) -> Result<ImageKind, String> {
        let Ok(format) = image::guess_format(&data) else {
            let text = String::from_utf8(unpack(data.to_vec())?).map_err(|_| "its format is not known")?;
            return parse(&text, self, shortfalls, depth + 1)
                .map(|(tree, _)| ImageKind::SVG(tree))
                .map_err(|error| error.to_string());
        };
        let mut decoded = bitmap::decode(&data)?;
        decoded.shortfall.iter().for_each(|shortfall| shortfalls.note(*shortfall));
        let mut images = self.lock();
        let twin = images.values().find(|image| image.1.key == decoded.key).map(|image| image.1.pixels.clone());
        let counted: HashMap<u64, usize> = images.values().map(|image| (image.1.key, image.1.pixels.len())).collect();
        if twin.is_none() && counted.values().sum::<usize>() + decoded.pixels.len() > MOST_BYTES {
            return Err("the images are past the limit of 1 GiB".into());
        }
        decoded.pixels = twin.unwrap_or(decoded.pixels);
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
        images.insert(Arc::as_ptr(&data).addr(), (data.clone(), decoded));
        Ok(kind(data))
    }
}

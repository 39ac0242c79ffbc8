//! A picture in a file, which is decoded when it is drawn, at the size at which it is seen.

use std::sync::Arc;

use glam::{DAffine2, DVec2, UVec2};
use image::RgbaImage;

use super::bitmap::{self, Header, halved, premultiplied};
use super::{Art, Bitmap, Drawn, Paint, Pixels};
use crate::assets::Asset;
use crate::cache::Cache;
use crate::diagnostic::{Diagnostic, Result};

const FILE_LIMIT_MIB: u64 = 256;
/// A picture of up to so many pixels is decoded when it is loaded, which tells at once if it is damaged.
const FEW_PIXELS: u64 = 1 << 20;

/// By the picture's key and the level.
static LEVELS: Cache<(u64, u32), Arc<RgbaImage>> = Cache::new(10 << 20, |pixels| pixels.len());

/// A PNG, JPEG, GIF or WebP file. It holds no pixels, and decodes them when they are asked for.
#[derive(Debug)]
pub struct Photo {
    file: Asset,
    key: u64,
    size: UVec2,
    is_opaque: bool,
    is_jpeg: bool,
}

/// The picture in a file, one unit high and centred, the way up that its camera recorded.
pub fn image(file: &Asset, pixelated: bool) -> Result<Drawn> {
    let load = || {
        let Header { key, size, is_opaque, is_jpeg, is_whole, shortfall } =
            bitmap::header(&file.bytes(FILE_LIMIT_MIB)?).map_err(|cause| file.unreadable(cause))?;
        let photo = Photo { file: file.clone(), key, size: size.into(), is_opaque, is_jpeg };
        if !is_whole || !photo.is_large() {
            photo.level(0)?;
        }
        Ok((Arc::new(photo), shortfall))
    };
    let (photo, shortfall) = file.cached("", |_| 1024, load)?;
    let size = DVec2::new(f64::from(photo.size.x) / f64::from(photo.size.y), 1.0);
    let bitmap = Bitmap { key: photo.key, pixels: Pixels::File(photo), pixelated };
    let piece = bitmap::picture(bitmap, DAffine2::from_scale_angle_translation(size, 0.0, -size / 2.0));
    let warning =
        shortfall.map(|shortfall| Diagnostic::warning(format!("in `{}`, {shortfall}", file.path().display())));
    Ok(Drawn { art: Arc::new(Art::painted(vec![piece])), warnings: Vec::from_iter(warning) })
}

impl Photo {
    /// The photo that a paint shows, if it shows one.
    pub(crate) fn of(paint: &Paint) -> Option<&Arc<Self>> {
        if let Paint::Image(bitmap) = paint
            && let Pixels::File(photo) = &bitmap.pixels
        {
            Some(photo)
        } else {
            None
        }
    }

    /// Its width and height once it has been halved `level` times.
    pub fn size(&self, level: u32) -> UVec2 {
        (self.size >> level).max(UVec2::ONE)
    }

    /// Whether its file has no transparency.
    pub fn is_opaque(&self) -> bool {
        self.is_opaque
    }

    /// Whether its file is a JPEG, so that it may be written as one again.
    pub fn is_jpeg(&self) -> bool {
        self.is_jpeg
    }

    /// Whether decoding it takes long enough to be noticed.
    pub fn is_large(&self) -> bool {
        self.size.as_u64vec2().element_product() > FEW_PIXELS
    }

    /// The level to draw it from. Only a large photo is halved.
    pub fn level_to_draw(&self, seen: DVec2) -> u32 {
        if self.is_large() { self.level_for(seen) } else { 0 }
    }

    /// How often it can be halved and look the same, if its sides are seen so many pixels long.
    pub fn level_for(&self, seen: DVec2) -> u32 {
        /// The renderer takes its pixels from somewhat finer levels than the screen's, to stay sharp.
        const MARGIN: f64 = 0.75;
        let reduction = (self.size.as_dvec2() / seen).min_element() * MARGIN;
        (reduction.log2() as u32).min(self.size.max_element().ilog2())
    }

    /// Its premultiplied pixels, halved `level` times.
    pub fn level(&self, level: u32) -> Result<Arc<RgbaImage>> {
        LEVELS.try_get((self.key, level), || {
            let mut pixels = if self.is_opaque { self.decode(level)? } else { premultiplied(self.decode(0)?) };
            while UVec2::from(pixels.dimensions()) != self.size(level) {
                pixels = halved::<_, 4>(&pixels);
            }
            Ok(Arc::new(pixels))
        })
    }

    /// Its pixels with straight alpha, halved at most `level` times. It fails if the file is damaged, or has changed since it
    /// was loaded.
    pub fn decode(&self, level: u32) -> Result<RgbaImage> {
        let bytes = self.file.bytes(FILE_LIMIT_MIB)?;
        let decoded = bitmap::decode(&bytes, level);
        // A file that was only touched is still this picture.
        if !decoded.as_ref().is_ok_and(|decoded| decoded.key == self.key) {
            self.file.check_unchanged()?;
        }
        Ok(Arc::unwrap_or_clone(decoded.map_err(|cause| self.file.unreadable(cause))?.pixels))
    }
}

#[cfg(test)]
mod tests {
    use kurbo::Rect;

    use super::*;

    #[test]
    fn a_picture_is_one_unit_high_and_follows_its_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.png");
        let image = |path: &std::path::Path| image(&Asset::open(path)?, false);
        image::RgbaImage::new(4, 2).save(&path).unwrap();
        assert_eq!(image(&path).unwrap().art.frame, Rect::new(-1.0, -0.5, 1.0, 0.5));
        image::RgbaImage::new(16_385, 1).save(&path).unwrap();
        assert!(image(&path).unwrap_err().message.contains("limit"));
        assert!(image(folder.path()).unwrap_err().message.contains("not a file"));
    }

    #[test]
    fn a_large_picture_is_decoded_only_when_it_is_asked_for_and_no_larger_than_it_is_seen() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.png");
        image::RgbImage::from_pixel(1600, 800, [9, 8, 7].into()).save(&path).unwrap();
        let art = image(&Asset::open(&path).unwrap(), false).unwrap().art;
        let photo = Photo::of(art.pieces[0].fill.as_ref().unwrap()).unwrap();
        let levels = [3000.0, 700.0, 590.0, 140.0, 0.0].map(|width| photo.level_for(DVec2::new(width, width / 2.0)));
        assert_eq!(levels, [0, 0, 1, 3, 10]);
        assert_eq!(*photo.level(3).unwrap(), RgbaImage::from_pixel(200, 100, [9, 8, 7, 255].into()));
        image::RgbImage::new(3, 3).save(&path).unwrap();
        assert!(photo.level(0).unwrap_err().message.contains("has changed"));
    }
}

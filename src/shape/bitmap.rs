//! PNG, JPEG, GIF and WebP pictures.

use std::hash::Hasher;
use std::io::Cursor;
use std::sync::Arc;

use glam::{DAffine2, DVec2};
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, ImageResult};
use kurbo::{Rect, Shape};

use super::{Art, Bitmap, Drawn, Outline, Paint, Piece};
use crate::assets::Asset;
use crate::diagnostic::Result;

const FILE_LIMIT_MIB: u64 = 256;
const MOST_PIXELS: u64 = 100_000_000;
const LONGEST_SIDE: u32 = 16_384;

/// The picture in a file, one unit high and centred, the way up that its camera recorded.
pub fn image(file: &Asset) -> Result<Drawn> {
    file.cached("image", Drawn::bytes, || {
        let bitmap = decode(&file.bytes(FILE_LIMIT_MIB)?).map_err(|cause| file.unreadable(cause))?;
        let size = DVec2::new(f64::from(bitmap.pixels.width()) / f64::from(bitmap.pixels.height()), 1.0);
        let piece = picture(Arc::new(bitmap), DAffine2::from_scale_angle_translation(size, 0.0, -size / 2.0));
        Ok(Drawn { art: Arc::new(Art { painted: true, ..Art::new(vec![piece]) }), warnings: Vec::new() })
    })
}

/// A piece that shows `bitmap` on the unit square, under `transform`.
pub(super) fn picture(bitmap: Arc<Bitmap>, transform: DAffine2) -> Piece {
    let square = Outline::new(Rect::new(0.0, 0.0, 1.0, 1.0).to_path(0.0));
    Piece { fill: Some(Paint::Image(bitmap)), ..Piece::new(square, transform) }
}

/// The pixels of an encoded picture, or why not.
pub(super) fn decode(bytes: &[u8]) -> Result<Bitmap, String> {
    let explain = |error: ImageError| match error {
        ImageError::Unsupported(_) => "it is not a PNG, JPEG, GIF or WebP picture that can be decoded".to_owned(),
        other => format!("the picture is damaged ({other})"),
    };
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| error.to_string())?;
    let decoder = reader.into_decoder().map_err(explain)?;
    let (width, height) = decoder.dimensions();
    if width.min(height) == 0 {
        return Err("the picture is empty".into());
    }
    if width.max(height) > LONGEST_SIDE || u64::from(width) * u64::from(height) > MOST_PIXELS {
        let limit = format!("{LONGEST_SIDE} a side and {} million in all", MOST_PIXELS / 1_000_000);
        return Err(format!("{width}×{height} pixels is past the limit of {limit}"));
    }
    let mut hasher = rustc_hash::FxHasher::default();
    hasher.write(bytes);
    Ok(Bitmap { key: hasher.finish(), pixels: upright(decoder).map_err(explain)?.into_rgba8() })
}

fn upright(mut decoder: impl ImageDecoder) -> ImageResult<DynamicImage> {
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_is_one_unit_high_and_follows_its_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.png");
        let image = |path: &std::path::Path| image(&Asset::open(path)?);
        image::RgbaImage::new(4, 2).save(&path).unwrap();
        assert_eq!(image(&path).unwrap().art.frame, Rect::new(-1.0, -0.5, 1.0, 0.5));
        image::RgbaImage::new(LONGEST_SIDE + 1, 1).save(&path).unwrap();
        assert!(image(&path).unwrap_err().message.contains("limit"));
        assert!(image(folder.path()).unwrap_err().message.contains("not a file"));
    }

    #[test]
    fn a_truncated_picture_is_refused() {
        let mut bytes = Cursor::new(Vec::new());
        image::RgbaImage::new(9, 9).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
        let bytes = bytes.into_inner();
        assert!((0..bytes.len() - 20).all(|length| decode(&bytes[..length]).is_err()));
    }
}

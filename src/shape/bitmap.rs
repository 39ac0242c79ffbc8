//! PNG, JPEG, GIF and WebP pictures.

use std::hash::Hasher;
use std::io::Cursor;
use std::sync::Arc;

use glam::{DAffine2, DVec2};
use image::codecs::png::PngEncoder;
use image::{DynamicImage, ImageDecoder, ImageEncoder, ImageError, ImageFormat, ImageReader, RgbaImage};
use kurbo::{Rect, Shape};

use super::{Art, Bitmap, Drawn, Outline, Paint, Piece, Pixels, color_profile};
use crate::assets::Asset;
use crate::diagnostic::{Diagnostic, Result};

const FILE_LIMIT_MIB: u64 = 256;
const MOST_PIXELS: u64 = 100_000_000;
const LONGEST_SIDE: u32 = 16_384;

/// The picture in a file, one unit high and centred, the way up that its camera recorded.
pub fn image(file: &Asset, pixelated: bool) -> Result<Drawn> {
    let decoded = || decode(&file.bytes(FILE_LIMIT_MIB)?).map_err(|cause| file.unreadable(cause));
    let Decoded { key, pixels, shortfall, .. } = file.cached("", |decoded: &Decoded| decoded.pixels.len(), decoded)?;
    let size = DVec2::new(f64::from(pixels.width()) / f64::from(pixels.height()), 1.0);
    let bitmap = Bitmap { key, pixels: Pixels::Fixed(pixels), pixelated };
    let piece = picture(bitmap, DAffine2::from_scale_angle_translation(size, 0.0, -size / 2.0));
    let warning =
        shortfall.map(|shortfall| Diagnostic::warning(format!("in `{}`, {shortfall}", file.path().display())));
    Ok(Drawn { art: Arc::new(Art { painted: true, ..Art::new(vec![piece]) }), warnings: Vec::from_iter(warning) })
}

/// The pixels of a file, in sRGB.
#[derive(Clone)]
pub(super) struct Decoded {
    pub key: u64,
    pub pixels: Arc<RgbaImage>,
    /// Whether the file has them in another colour space, or another way up.
    pub is_converted: bool,
    pub shortfall: Option<&'static str>,
}

/// A piece that shows `bitmap` on the unit square, under `transform`.
pub(super) fn picture(bitmap: Bitmap, transform: DAffine2) -> Piece {
    let square = Outline::new(Rect::new(0.0, 0.0, 1.0, 1.0).to_path(0.0));
    Piece { fill: Some(Paint::Image(Arc::new(bitmap))), ..Piece::new(square, transform) }
}

/// The pixels of an encoded picture, or why not.
pub(super) fn decode(bytes: &[u8]) -> Result<Decoded, String> {
    let explain = |error: ImageError| match error {
        ImageError::Unsupported(_) => "it is not a PNG, JPEG, GIF or WebP picture that can be decoded".to_owned(),
        other => format!("the picture is damaged ({other})"),
    };
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| error.to_string())?;
    if reader.format() == Some(ImageFormat::Jpeg) && !is_whole_jpeg(bytes) {
        return Err("the picture is cut short".into());
    }
    let mut decoder = reader.into_decoder().map_err(explain)?;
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
    let orientation = decoder.orientation().map_err(explain)?;
    let profile = decoder.icc_profile().map_err(explain)?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(explain)?;
    let converted = profile.map_or(Ok(None), |profile| color_profile::to_srgb(&picture, &profile, bytes));
    let shortfall = converted.is_err().then_some("a colour profile cannot be applied, so the picture is taken as sRGB");
    let is_converted = matches!(converted, Ok(Some(_))) || orientation != image::metadata::Orientation::NoTransforms;
    if let Ok(Some(pixels)) = converted {
        picture = pixels.into();
    }
    picture.apply_orientation(orientation);
    Ok(Decoded { key: hasher.finish(), pixels: Arc::new(picture.into_rgba8()), is_converted, shortfall })
}

/// RGBA bytes with straight alpha as a PNG file.
pub(crate) fn encode_png(rgba: &[u8], [width, height]: [u32; 2]) -> Vec<u8> {
    let mut file = Vec::new();
    PngEncoder::new(&mut file)
        .write_image(rgba, width, height, image::ExtendedColorType::Rgba8)
        .expect("a picture that is not empty can be written to memory");
    file
}

/// Whether a JPEG reaches its closing marker. The decoder would fill the rest with grey, and say nothing.
fn is_whole_jpeg(bytes: &[u8]) -> bool {
    let mut rest = bytes;
    loop {
        rest = match rest {
            [0xff, 0xd9, ..] => return true,
            // A segment may hold a whole thumbnail, so it is passed by its length.
            [0xff, 0xc0..=0xcf | 0xda..=0xfe, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([*high, *low]))..).unwrap_or_default()
            }
            [_, later @ ..] => later,
            [] => return false,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_is_one_unit_high_and_follows_its_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.png");
        let image = |path: &std::path::Path| image(&Asset::open(path)?, false);
        image::RgbaImage::new(4, 2).save(&path).unwrap();
        assert_eq!(image(&path).unwrap().art.frame, Rect::new(-1.0, -0.5, 1.0, 0.5));
        image::RgbaImage::new(LONGEST_SIDE + 1, 1).save(&path).unwrap();
        assert!(image(&path).unwrap_err().message.contains("limit"));
        assert!(image(folder.path()).unwrap_err().message.contains("not a file"));
    }

    #[test]
    fn a_truncated_picture_is_refused() {
        let noise = image::RgbImage::from_fn(24, 24, |x, y| image::Rgb([(x * y * 37) as u8, (x * 91) as u8, y as u8]));
        for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP] {
            let mut bytes = Cursor::new(Vec::new());
            noise.write_to(&mut bytes, format).unwrap();
            let bytes = bytes.into_inner();
            assert!(decode(&[&bytes[..], b"more after the end"].concat()).is_ok(), "{format:?}");
            assert_eq!((0..bytes.len() - 20).find(|&length| decode(&bytes[..length]).is_ok()), None, "{format:?}");
        }
    }
}

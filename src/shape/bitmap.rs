//! Decoding PNG, JPEG, GIF and WebP pictures, and preparing their pixels to be drawn.

use std::hash::Hasher;
use std::io::Cursor;
use std::sync::Arc;

use glam::DAffine2;
use image::codecs::png::PngEncoder;
use image::metadata::Orientation;
use image::{
    DynamicImage, ImageBuffer, ImageDecoder, ImageEncoder, ImageError, ImageFormat, ImageReader, Pixel, RgbaImage,
};
use kurbo::{Rect, Shape};
use rayon::prelude::*;

use super::{Bitmap, Outline, Paint, Piece, color_profile};

const MOST_PIXELS: u64 = 100_000_000;
const LONGEST_SIDE: u32 = 16_384;

/// The pixels of a file, in sRGB.
#[derive(Clone)]
pub(super) struct Decoded {
    pub key: u64,
    pub pixels: Arc<RgbaImage>,
    /// Whether the file has them in another colour space, or another way up.
    pub is_converted: bool,
    /// A warning, if it cannot be shown as the file asks.
    pub shortfall: Option<&'static str>,
}

/// A piece that shows `bitmap` on the unit square, under `transform`.
pub(super) fn picture(bitmap: Bitmap, transform: DAffine2) -> Piece {
    let square = Outline::new(Rect::new(0.0, 0.0, 1.0, 1.0).to_path(0.0));
    Piece { fill: Some(Paint::Image(Arc::new(bitmap))), ..Piece::new(square, transform) }
}

/// What a picture's file says of it before it is decoded.
pub(super) struct Header {
    pub key: u64,
    /// The way up that its camera recorded.
    pub size: [u32; 2],
    pub is_opaque: bool,
    pub is_jpeg: bool,
    /// Whether it is known not to be cut short.
    pub is_whole: bool,
    pub shortfall: Option<&'static str>,
}

const UNUSABLE_PROFILE: &str = "a colour profile cannot be applied, so the picture is taken as sRGB";

fn explain(error: ImageError) -> String {
    match error {
        ImageError::Unsupported(_) => "it is not a PNG, JPEG, GIF or WebP picture that can be decoded".to_owned(),
        other => format!("the picture is damaged ({other})"),
    }
}

fn open(bytes: &[u8]) -> Result<impl ImageDecoder, String> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| error.to_string())?;
    if reader.format() == Some(ImageFormat::Jpeg) && !is_whole_jpeg(bytes) {
        return Err("the picture is cut short".into());
    }
    let decoder = reader.into_decoder().map_err(explain)?;
    let (width, height) = decoder.dimensions();
    if width.min(height) == 0 {
        return Err("the picture is empty".into());
    }
    if width.max(height) > LONGEST_SIDE || u64::from(width) * u64::from(height) > MOST_PIXELS {
        let limit = format!("{LONGEST_SIDE} a side and {} million in all", MOST_PIXELS / 1_000_000);
        return Err(format!("{width}×{height} pixels is past the limit of {limit}"));
    }
    Ok(decoder)
}

fn key_of(bytes: &[u8]) -> u64 {
    let mut hasher = rustc_hash::FxHasher::default();
    hasher.write(bytes);
    hasher.finish()
}

pub(super) fn header(bytes: &[u8]) -> Result<Header, String> {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let mut decoder = open(bytes)?;
    let (width, height) = decoder.dimensions();
    let is_turned =
        matches!(decoder.orientation().map_err(explain)?, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
    let colors = decoder.color_type();
    let is_usable =
        |profile: Vec<u8>| color_profile::to_srgb(&DynamicImage::new(1, 1, colors), &profile, bytes).is_ok();
    Ok(Header {
        key: key_of(bytes),
        size: if is_turned { [height, width] } else { [width, height] },
        is_opaque: !colors.has_alpha(),
        is_jpeg: bytes.starts_with(&[0xff, 0xd8]),
        is_whole: match bytes {
            [0xff, 0xd8, ..] => true,
            [b'R', b'I', b'F', b'F', a, b, c, d, rest @ ..] => {
                rest.len() >= u32::from_le_bytes([*a, *b, *c, *d]) as usize
            }
            _ => bytes.ends_with(b"IEND\xae\x42\x60\x82"),
        },
        shortfall: (!decoder.icc_profile().map_err(explain)?.is_none_or(is_usable)).then_some(UNUSABLE_PROFILE),
    })
}

/// The pixels of an encoded picture, or why not. It may be [`halved`] already, up to `level` times.
pub(super) fn decode(bytes: &[u8], level: u32) -> Result<Decoded, String> {
    let mut decoder = open(bytes)?;
    let orientation = decoder.orientation().map_err(explain)?;
    let profile = decoder.icc_profile().map_err(explain)?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(explain)?;
    // A CMYK picture is not halved yet, because converting it decodes the file again at its full size.
    let is_cmyk = profile.as_ref().is_some_and(|profile| profile.get(16..20) == Some(b"CMYK"));
    if !is_cmyk && let DynamicImage::ImageRgb8(pixels) = &mut picture {
        (0..level).for_each(|_| *pixels = halved::<_, 3>(pixels));
    }
    let converted = profile.map_or(Ok(None), |profile| color_profile::to_srgb(&picture, &profile, bytes));
    let shortfall = converted.is_err().then_some(UNUSABLE_PROFILE);
    let is_converted = matches!(converted, Ok(Some(_))) || orientation != Orientation::NoTransforms;
    if let Ok(Some(pixels)) = converted {
        picture = pixels.into();
    }
    picture.apply_orientation(orientation);
    Ok(Decoded { key: key_of(bytes), pixels: Arc::new(picture.into_rgba8()), is_converted, shortfall })
}

/// The same pixels with their colours multiplied by their alpha.
pub(crate) fn premultiplied(mut pixels: RgbaImage) -> RgbaImage {
    for [color @ .., alpha] in pixels.as_chunks_mut::<4>().0.iter_mut().filter(|pixel| pixel[3] < 255) {
        *color = color.map(|part| ((u16::from(part) * u16::from(*alpha) + 127) / 255) as u8);
    }
    pixels
}

/// Each pixel is the mean of the four that lie nearest to its centre. A pixel has `N` bytes.
pub(crate) fn halved<P: Pixel<Subpixel = u8>, const N: usize>(
    level: &ImageBuffer<P, Vec<u8>>,
) -> ImageBuffer<P, Vec<u8>> {
    let width = level.width() as usize;
    let height = level.height() as usize;
    let mut half = ImageBuffer::<P, _>::new((level.width() / 2).max(1), (level.height() / 2).max(1));
    // Along an odd side, the pixel that is left out is the middle one.
    let pair = |index: usize, count: usize| {
        let first = index * 2 + usize::from(count % 2 == 1 && index * 4 + 2 > count);
        [first.min(count - 1), (first + 1).min(count - 1)]
    };
    let pixels = level.as_chunks::<N>().0;
    half.as_chunks_mut::<N>().0.par_chunks_mut((width / 2).max(1)).enumerate().for_each(|(y, row)| {
        let [above, below] = pair(y, height).map(|y| &pixels[y * width..][..width]);
        for (x, pixel) in row.iter_mut().enumerate() {
            let [left, right] = pair(x, width);
            let four = [above[left], above[right], below[left], below[right]];
            *pixel = std::array::from_fn(|part| ((four.iter().map(|p| u16::from(p[part])).sum::<u16>() + 2) / 4) as u8);
        }
    });
    half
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
            [_, later @ ..] => &later[later.iter().position(|&byte| byte == 0xff).unwrap_or(later.len())..],
            [] => return false,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_truncated_picture_is_refused() {
        let noise = image::RgbImage::from_fn(24, 24, |x, y| image::Rgb([(x * y * 37) as u8, (x * 91) as u8, y as u8]));
        for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP] {
            let mut bytes = Cursor::new(Vec::new());
            noise.write_to(&mut bytes, format).unwrap();
            let bytes = bytes.into_inner();
            assert!(decode(&[&bytes[..], b"more after the end"].concat(), 0).is_ok(), "{format:?}");
            let passes = |bytes: &[u8]| decode(bytes, 0).is_ok() || header(bytes).is_ok_and(|header| header.is_whole);
            assert_eq!((0..bytes.len() - 20).find(|&length| passes(&bytes[..length])), None, "{format:?}");
        }
    }
}

//! Converts pictures that have an ICC profile to sRGB.

use image::{DynamicImage, RgbaImage};
use moxcms::{CmsError, ColorProfile, DataColorSpace, Layout};
use rayon::prelude::*;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

/// The pixels that a thread converts at a time.
const BAND: usize = 1 << 16;

/// `picture` in sRGB, or `None` if it is in that already. `file` is what it was decoded from.
pub(super) fn to_srgb(picture: &DynamicImage, profile: &[u8], file: &[u8]) -> Result<Option<RgbaImage>, CmsError> {
    let profile = ColorProfile::new_from_slice(profile)?;
    let converter = |from, to| profile.create_transform_8bit(from, &ColorProfile::new_srgb(), to, Default::default());
    let mut converted = RgbaImage::new(picture.width(), picture.height());
    let (source, layout) = match profile.color_space {
        DataColorSpace::Gray if picture.color().has_color() => return Err(CmsError::InvalidLayout),
        DataColorSpace::Gray => (picture.to_luma_alpha8().into_raw(), Layout::GrayAlpha),
        DataColorSpace::Cmyk => {
            let mut inks = inks(file).ok_or(CmsError::InvalidLayout)?;
            inks.truncate(converted.len());
            (inks, Layout::Rgba)
        }
        _ => {
            let levels = [0, 40, 128, 220, 255];
            let probes: Vec<u8> =
                (0..125).flat_map(|at| [at % 5, at / 5 % 5, at / 25].map(|level| levels[level])).collect();
            let mut results = probes.clone();
            converter(Layout::Rgb, Layout::Rgb)?.transform(&probes, &mut results)?;
            if probes.iter().zip(results).all(|(probe, result)| probe.abs_diff(result) <= 1) {
                return Ok(None);
            }
            (picture.to_rgba8().into_raw(), Layout::Rgba)
        }
    };
    let converter = converter(layout, Layout::Rgba)?;
    let bands = source.par_chunks(BAND * layout.channels()).zip(converted.par_chunks_mut(BAND * 4));
    bands.try_for_each(|(from, to)| converter.transform(from, to))?;
    if profile.color_space == DataColorSpace::Cmyk {
        converted.pixels_mut().for_each(|pixel| pixel[3] = u8::MAX);
    }
    Ok(Some(converted))
}

/// The cyan, magenta, yellow and black of a JPEG, which `image` gives only as a rough RGB.
fn inks(jpeg: &[u8]) -> Option<Vec<u8>> {
    let options = DecoderOptions::default().set_strict_mode(false);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(jpeg), options);
    decoder.decode_headers().ok()?;
    let stored = decoder.input_colorspace().filter(|space| matches!(space, ColorSpace::CMYK | ColorSpace::YCCK))?;
    let mut inks =
        JpegDecoder::new_with_options(ZCursor::new(jpeg), options.jpeg_set_out_colorspace(stored)).decode().ok()?;
    for pixel in inks.as_chunks_mut::<4>().0 {
        // Adobe's files hold the lack of each ink. In YCCK the first three are coded as if they were RGB.
        let [luma, blue, red, _] = pixel.map(f32::from);
        let [blue, red] = [blue - 128.0, red - 128.0];
        *pixel = pixel.map(|lack| !lack);
        if stored == ColorSpace::YCCK {
            let colours = [luma + 1.402 * red, luma - 0.344_136 * blue - 0.714_136 * red, luma + 1.772 * blue];
            pixel[..3].copy_from_slice(&colours.map(|ink| ink.round() as u8));
        }
    }
    Some(inks)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_is_applied_unless_it_is_srgb_and_alpha_is_kept() {
        let picture = RgbaImage::from_pixel(2, 2, image::Rgba([234, 51, 35, 77])).into();
        let convert = |profile: ColorProfile| to_srgb(&picture, &profile.encode().unwrap(), &[]).unwrap();
        let [red, green, blue, alpha] = convert(ColorProfile::new_display_p3()).unwrap()[(1, 1)].0;
        assert!(red >= 254 && green <= 4 && blue <= 4 && alpha == 77, "{red} {green} {blue} {alpha}");
        assert_eq!(convert(ColorProfile::new_srgb()), None);
        assert!(to_srgb(&picture, b"no profile", &[]).is_err());

        let gray = image::GrayAlphaImage::from_pixel(1, 1, image::LumaA([55, 77])).into();
        let linear = ColorProfile::new_gray_with_gamma(1.0).encode().unwrap();
        assert_eq!(to_srgb(&gray, &linear, &[]).unwrap().unwrap()[(0, 0)].0, [128, 128, 128, 77]);
    }
}

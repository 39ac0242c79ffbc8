//! From the renderer's premultiplied pixels to the bytes that an encoder takes.

use yuv::{BufferStoreMut, YuvConversionMode, YuvPlanarImageMut, YuvRange, YuvStandardMatrix};

use crate::render::unpremultiply;

/// The bytes of one picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    /// With straight alpha.
    Rgba,
    /// Planes of BT.709 in the limited range, over black.
    Yuv420,
    /// The same with straight colours, then a plane of alpha.
    Yuva420,
}

impl Layout {
    /// Converts rows that lie `stride` bytes apart.
    pub fn convert(self, premultiplied: &[u8], stride: usize, size: [u32; 2]) -> Vec<u8> {
        let row_bytes = 4 * size[0] as usize;
        let straight = || {
            let mut rgba = premultiplied.chunks(stride).map(|row| &row[..row_bytes]).collect::<Vec<_>>().concat();
            unpremultiply(&mut rgba);
            rgba
        };
        match self {
            Self::Rgba => straight(),
            Self::Yuv420 => to_yuv420(premultiplied, stride, size),
            Self::Yuva420 => {
                let mut rgba = straight();
                let alpha: Vec<u8> = rgba.as_chunks::<4>().0.iter().map(|pixel| pixel[3]).collect();
                bleed(rgba.as_chunks_mut().0, size[0] as usize);
                [to_yuv420(&rgba, row_bytes, size), alpha].concat()
            }
        }
    }
}

fn to_yuv420(rgba: &[u8], stride: usize, [width, height]: [u32; 2]) -> Vec<u8> {
    let half_width = width.div_ceil(2);
    let (luma, chroma) = ((width * height) as usize, (half_width * height.div_ceil(2)) as usize);
    let mut planes = vec![0; luma + 2 * chroma];
    let (y, rest) = planes.split_at_mut(luma);
    let (u, v) = rest.split_at_mut(chroma);
    let mut image = YuvPlanarImageMut {
        y_plane: BufferStoreMut::Borrowed(y),
        y_stride: width,
        u_plane: BufferStoreMut::Borrowed(u),
        u_stride: half_width,
        v_plane: BufferStoreMut::Borrowed(v),
        v_stride: half_width,
        width,
        height,
    };
    let (range, matrix) = (YuvRange::Limited, YuvStandardMatrix::Bt709);
    yuv::rgba_to_yuv420(&mut image, rgba, stride as u32, range, matrix, YuvConversionMode::Balanced)
        .expect("the planes were made for this size");
    planes
}

/// Gives clear pixels the colour of the nearest one that is not. Left black, they would darken edges through
/// shared chroma and lossy coding. Alpha is used up, as the count of how much further a colour may spread.
fn bleed(pixels: &mut [[u8; 4]], width: usize) {
    const REACH: u8 = 12;
    /// A fainter pixel has too few levels to tell its colour.
    const LEAST_ALPHA: u8 = 8;
    pixels.iter_mut().for_each(|pixel| pixel[3] = if pixel[3] >= LEAST_ALPHA { REACH } else { 0 });
    let count = pixels.len();
    let mut spread = |from: usize, to: usize| {
        let [red, green, blue, reach] = pixels[from];
        if reach > pixels[to][3] + 1 {
            pixels[to] = [red, green, blue, reach - 1];
        }
    };
    for row in (0..count).step_by(width) {
        (row + 1..row + width).for_each(|index| spread(index - 1, index));
        (row + 1..row + width).rev().for_each(|index| spread(index, index - 1));
    }
    (width..count).for_each(|index| spread(index - width, index));
    (width..count).rev().for_each(|index| spread(index, index - width));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_pixel_keeps_its_colour_among_clear_ones() {
        let mut lone = [0; 16];
        lone[..4].copy_from_slice(&[128, 0, 0, 128]);
        let red = Layout::Yuv420.convert(&[255, 0, 0, 255].repeat(4), 8, [2, 2]);
        assert_eq!(red, [62, 62, 62, 62, 102, 240]);
        assert_eq!(Layout::Yuva420.convert(&lone, 8, [2, 2]), [&red[..], &[128, 0, 0, 0]].concat());
    }

    #[test]
    fn padding_is_dropped_at_odd_sizes() {
        let rows = [[255; 12].as_slice(), &[7; 4]].concat().repeat(3);
        assert_eq!(Layout::Rgba.convert(&rows, 16, [3, 3]), [255; 36]);
        assert_eq!(Layout::Yuv420.convert(&rows, 16, [3, 3]), [[235; 9].as_slice(), &[128; 8]].concat());
    }
}

//! From the renderer's premultiplied pixels to the bytes that an encoder takes.

use std::ops::Range;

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
    /// The rows to convert again when these have changed.
    pub fn rows_to_convert(self, changed: Range<u32>, [_, height]: [u32; 2]) -> Range<u32> {
        match self {
            Self::Rgba => changed,
            // Pairs of rows share their chroma.
            Self::Yuv420 => changed.start / 2 * 2..changed.end.next_multiple_of(2).min(height),
            // Colours bleed from row to row.
            Self::Yuva420 => 0..height,
        }
    }

    /// The picture `before`, with `rows` converted afresh. In `premultiplied`, rows lie `stride` bytes apart.
    pub fn convert(
        self,
        premultiplied: &[u8],
        stride: usize,
        size: [u32; 2],
        rows: Range<u32>,
        before: &[u8],
    ) -> Vec<u8> {
        let [width, height] = size.map(|side| side as usize);
        let first = rows.start as usize;
        let last = rows.end as usize;
        let band = &premultiplied[first * stride..last * stride];
        let straighten = |rgba: &mut [u8]| {
            for (row, padded) in rgba.chunks_mut(4 * width).zip(band.chunks(stride)) {
                row.copy_from_slice(&padded[..4 * width]);
                unpremultiply(row);
            }
        };
        let yuv_bytes = width * height + 2 * width.div_ceil(2) * height.div_ceil(2);
        let mut picture = if last - first < height { before.to_vec() } else { Vec::new() };
        match self {
            Self::Rgba => {
                picture.resize(4 * width * height, 0);
                straighten(&mut picture[4 * width * first..]);
            }
            Self::Yuv420 => {
                picture.resize(yuv_bytes, 0);
                to_yuv420(band, stride, size, rows, &mut picture);
            }
            Self::Yuva420 => {
                let mut rgba = vec![[0; 4]; width * height];
                straighten(rgba.as_flattened_mut());
                picture.resize(yuv_bytes, 0);
                picture.extend(rgba.iter().map(|pixel| pixel[3]));
                bleed(&mut rgba, width);
                to_yuv420(rgba.as_flattened(), 4 * width, size, rows, &mut picture[..yuv_bytes]);
            }
        }
        picture
    }
}

/// Writes `rgba` into these rows of the three planes.
fn to_yuv420(rgba: &[u8], stride: usize, [width, height]: [u32; 2], rows: Range<u32>, planes: &mut [u8]) {
    let half_width = width.div_ceil(2);
    let (y, chroma) = planes.split_at_mut((width * height) as usize);
    let (u, v) = chroma.split_at_mut(chroma.len() / 2);
    let y = &mut y[(rows.start * width) as usize..(rows.end * width) as usize];
    let [u, v] =
        [u, v].map(|it| &mut it[(rows.start / 2 * half_width) as usize..(rows.end.div_ceil(2) * half_width) as usize]);
    let mut image = YuvPlanarImageMut {
        y_plane: BufferStoreMut::Borrowed(y),
        y_stride: width,
        u_plane: BufferStoreMut::Borrowed(u),
        u_stride: half_width,
        v_plane: BufferStoreMut::Borrowed(v),
        v_stride: half_width,
        width,
        height: rows.end - rows.start,
    };
    let range = YuvRange::Limited;
    let matrix = YuvStandardMatrix::Bt709;
    yuv::rgba_to_yuv420(&mut image, rgba, stride as u32, range, matrix, YuvConversionMode::Balanced)
        .expect("the planes were made for this size");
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
        let red = Layout::Yuv420.convert(&[255, 0, 0, 255].repeat(4), 8, [2, 2], 0..2, &[]);
        assert_eq!(red, [62, 62, 62, 62, 102, 240]);
        assert_eq!(Layout::Yuva420.convert(&lone, 8, [2, 2], 0..2, &[]), [&red[..], &[128, 0, 0, 0]].concat());
    }

    #[test]
    fn padding_is_dropped_at_odd_sizes() {
        let rows = [[255; 12].as_slice(), &[7; 4]].concat().repeat(3);
        assert_eq!(Layout::Rgba.convert(&rows, 16, [3, 3], 0..3, &[]), [255; 36]);
        assert_eq!(Layout::Yuv420.convert(&rows, 16, [3, 3], 0..3, &[]), [[235; 9].as_slice(), &[128; 8]].concat());
    }

    #[test]
    fn converting_the_changed_rows_equals_converting_all() {
        let mut random = fastrand::Rng::with_seed(1);
        for layout in [Layout::Rgba, Layout::Yuv420, Layout::Yuva420].repeat(100) {
            let size @ [width, height] = [random.u32(1..70), random.u32(1..12)];
            let stride = 4 * width as usize + 8;
            let first = random.u32(..height);
            let changed = first..random.u32(first + 1..=height);
            let mut pixels = vec![0; stride * height as usize];
            random.fill(&mut pixels);
            let before = layout.convert(&pixels, stride, size, 0..height, &[]);
            random.fill(&mut pixels[stride * changed.start as usize..stride * changed.end as usize]);
            let patched = layout.convert(&pixels, stride, size, layout.rows_to_convert(changed, size), &before);
            assert_eq!(patched, layout.convert(&pixels, stride, size, 0..height, &[]), "{layout:?} at {size:?}");
        }
    }
}

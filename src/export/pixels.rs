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

    /// The length of a picture.
    pub fn bytes(self, size: [u32; 2]) -> usize {
        self.spans(size, 0..size[1]).map(|span| span.len()).sum()
    }

    /// Where these rows lie in each plane. They must be such as [`Self::rows_to_convert`] gives, or none.
    pub fn spans(self, size: [u32; 2], rows: Range<u32>) -> impl Iterator<Item = Range<usize>> {
        let [width, height] = size.map(|side| side as usize);
        // The bytes in a row of each plane, and the picture's rows that share one.
        let planes = match self {
            Self::Rgba => vec![(4 * width, 1)],
            Self::Yuv420 => vec![(width, 1), (width.div_ceil(2), 2), (width.div_ceil(2), 2)],
            Self::Yuva420 => vec![(width, 1), (width.div_ceil(2), 2), (width.div_ceil(2), 2), (width, 1)],
        };
        let is_empty = rows.is_empty();
        planes.into_iter().filter(move |_| !is_empty).scan(0, move |next, (row_bytes, shared)| {
            let start = std::mem::replace(next, *next + row_bytes * height.div_ceil(shared));
            let [first, end] = [rows.start as usize / shared, (rows.end as usize).div_ceil(shared)];
            Some(start + first * row_bytes..start + end * row_bytes)
        })
    }

    /// Converts these rows of `picture` afresh. In `premultiplied`, rows lie `stride` bytes apart.
    pub fn convert(self, premultiplied: &[u8], stride: usize, size: [u32; 2], rows: Range<u32>, picture: &mut [u8]) {
        let [width, height] = size.map(|side| side as usize);
        let first = rows.start as usize;
        let band = &premultiplied[first * stride..rows.end as usize * stride];
        let straighten = |rgba: &mut [u8]| {
            for (row, padded) in rgba.chunks_mut(4 * width).zip(band.chunks(stride)) {
                row.copy_from_slice(&padded[..4 * width]);
                unpremultiply(row);
            }
        };
        match self {
            Self::Rgba => straighten(&mut picture[4 * width * first..]),
            Self::Yuv420 => to_yuv420(band, stride, size, rows, picture),
            Self::Yuva420 => {
                let mut rgba = vec![[0; 4]; width * height];
                straighten(rgba.as_flattened_mut());
                let (planes, alpha) = picture.split_at_mut(Self::Yuv420.bytes(size));
                alpha.iter_mut().zip(&rgba).for_each(|(alpha, pixel)| *alpha = pixel[3]);
                bleed(&mut rgba, width);
                to_yuv420(rgba.as_flattened(), 4 * width, size, rows, planes);
            }
        }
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

    fn converted(layout: Layout, pixels: &[u8], stride: usize, size: [u32; 2]) -> Vec<u8> {
        let mut picture = vec![0; layout.bytes(size)];
        layout.convert(pixels, stride, size, 0..size[1], &mut picture);
        picture
    }

    #[test]
    fn a_lone_pixel_keeps_its_colour_among_clear_ones() {
        let mut lone = [0; 16];
        lone[..4].copy_from_slice(&[128, 0, 0, 128]);
        let red = converted(Layout::Yuv420, &[255, 0, 0, 255].repeat(4), 8, [2, 2]);
        assert_eq!(red, [62, 62, 62, 62, 102, 240]);
        assert_eq!(converted(Layout::Yuva420, &lone, 8, [2, 2]), [&red[..], &[128, 0, 0, 0]].concat());
    }

    #[test]
    fn padding_is_dropped_at_odd_sizes() {
        let rows = [[255; 12].as_slice(), &[7; 4]].concat().repeat(3);
        assert_eq!(converted(Layout::Rgba, &rows, 16, [3, 3]), [255; 36]);
        assert_eq!(converted(Layout::Yuv420, &rows, 16, [3, 3]), [[235; 9].as_slice(), &[128; 8]].concat());
    }
}

//! Makes each picture in the memory of an earlier one that the sink has finished with.
//!
//! Most frames change a band of rows. A fresh copy of the whole picture would cost more than converting that band.

use std::ops::Range;
use std::sync::Arc;

use super::pipeline::Picture;
use super::pixels::Layout;
use crate::render::row_union;

/// The pictures of one export.
pub(super) struct Recycler {
    layout: Layout,
    size: [u32; 2],
    /// Oldest first, each with the rows in which it may differ from the newest.
    pictures: Vec<(Picture, Range<u32>)>,
}

impl Recycler {
    pub fn new(layout: Layout, size: [u32; 2]) -> Self {
        Self { layout, size, pictures: Vec::new() }
    }

    pub fn newest(&self) -> Picture {
        self.pictures.last().map(|(picture, _)| picture.clone()).unwrap_or_default()
    }

    /// Makes the next picture: the newest, with `rows` converted afresh. In `premultiplied`, rows lie `stride` bytes apart.
    pub fn convert(&mut self, premultiplied: &[u8], stride: usize, rows: Range<u32>) {
        let free = self.pictures.iter().rposition(|(picture, _)| Arc::strong_count(picture) == 1);
        let (picture, stale) = free.map_or((Picture::default(), 0..self.size[1]), |index| self.pictures.remove(index));
        let mut bytes = Arc::unwrap_or_clone(picture);
        bytes.resize(self.layout.bytes(self.size), 0);
        // The stale rows above and below `rows` are copied. If the newest picture itself is reused, it has none.
        if let Some((newest, _)) = self.pictures.last() {
            for band in [stale.start..stale.end.min(rows.start), stale.start.max(rows.end)..stale.end] {
                for span in self.layout.spans(self.size, band) {
                    bytes[span.clone()].copy_from_slice(&newest[span]);
                }
            }
        }
        self.layout.convert(premultiplied, stride, self.size, rows.clone(), &mut bytes);
        for (_, stale) in &mut self.pictures {
            *stale = row_union(stale.clone(), rows.clone());
        }
        self.pictures.push((Arc::new(bytes), 0..0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn converting_the_changed_rows_equals_converting_all_and_spoils_no_picture_in_use() {
        let mut random = fastrand::Rng::with_seed(1);
        for layout in [Layout::Rgba, Layout::Yuv420, Layout::Yuva420].repeat(30) {
            let size @ [width, height] = [random.u32(1..70), random.u32(1..12)];
            let stride = 4 * width as usize + 8;
            let mut pixels = vec![0; stride * height as usize];
            let (mut recycler, mut in_use) = (Recycler::new(layout, size), Vec::new());
            for frame in 0..30 {
                let first = random.u32(..height);
                let changed = if frame == 0 { 0..height } else { first..random.u32(first + 1..=height) };
                random.fill(&mut pixels[stride * changed.start as usize..stride * changed.end as usize]);
                recycler.convert(&pixels, stride, layout.rows_to_convert(changed, size));
                let mut whole = vec![0; layout.bytes(size)];
                layout.convert(&pixels, stride, size, 0..height, &mut whole);
                in_use.push((recycler.newest(), whole));
                assert!(in_use.iter().all(|(picture, whole)| **picture == *whole), "{layout:?} at {size:?}");
                in_use.drain(..in_use.len().saturating_sub(random.usize(..5)));
                assert!(recycler.pictures.len() <= 5);
            }
        }
    }
}

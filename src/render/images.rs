//! The bitmaps that are on the GPU.

use image::RgbaImage;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::gpu::{largest_side, texture, write_texels};
use super::pipelines::Pipelines;
use crate::shape::Bitmap;

/// Bitmaps that the frame does not use are dropped when all of them take more bytes than this.
const MOST_BYTES: usize = 96 << 20;

/// Premultiplied textures with mipmaps, by their bitmap's key.
#[derive(Default)]
pub struct Images {
    known: FxHashMap<u64, (wgpu::BindGroup, usize)>,
}

impl Images {
    pub fn provide(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        pipelines: &Pipelines,
        wanted: &[&Bitmap],
    ) -> Vec<wgpu::BindGroup> {
        let provide = |bitmap: &&Bitmap| {
            let upload = || (pipelines.bind_source(&upload(device, queue, &bitmap.pixels)), bitmap.pixels.len());
            self.known.entry(bitmap.key).or_insert_with(upload).0.clone()
        };
        let groups = wanted.iter().map(provide).collect();
        if self.known.len() > wanted.len() && self.known.values().map(|image| image.1).sum::<usize>() > MOST_BYTES {
            self.known = wanted.iter().filter_map(|bitmap| self.known.remove_entry(&bitmap.key)).collect();
        }
        groups
    }
}

fn upload(device: &wgpu::Device, queue: &wgpu::Queue, pixels: &RgbaImage) -> wgpu::TextureView {
    let mut level = pixels.clone();
    for [color @ .., alpha] in level.as_chunks_mut::<4>().0.iter_mut().filter(|pixel| pixel[3] < 255) {
        *color = color.map(|part| ((u16::from(part) * u16::from(*alpha) + 127) / 255) as u8);
    }
    while level.width().max(level.height()) > largest_side(device) {
        level = halved(&level);
    }
    let count = level.width().max(level.height()).ilog2() + 1;
    let format = wgpu::TextureFormat::Rgba8Unorm;
    let texture = texture(device, level.dimensions().into(), format, count, wgpu::TextureUsages::COPY_DST);
    for index in 0..count {
        write_texels(queue, &texture, index, [0, 0], level.dimensions().into(), &level);
        level = halved(&level);
    }
    texture.create_view(&Default::default())
}

/// Each pixel is the mean of the four that lie nearest to its centre.
fn halved(level: &RgbaImage) -> RgbaImage {
    let width = level.width() as usize;
    let height = level.height() as usize;
    let mut half = RgbaImage::new((level.width() / 2).max(1), (level.height() / 2).max(1));
    // Along an odd side, the pixel that is left out is the middle one.
    let pair = |index: usize, count: usize| {
        let first = index * 2 + usize::from(count % 2 == 1 && index * 4 + 2 > count);
        [first.min(count - 1), (first + 1).min(count - 1)]
    };
    let pixels = level.as_chunks::<4>().0;
    half.as_chunks_mut::<4>().0.par_chunks_mut((width / 2).max(1)).enumerate().for_each(|(y, row)| {
        let [above, below] = pair(y, height).map(|y| &pixels[y * width..][..width]);
        for (x, pixel) in row.iter_mut().enumerate() {
            let [left, right] = pair(x, width);
            let four = [above[left], above[right], below[left], below[right]];
            *pixel = std::array::from_fn(|part| ((four.iter().map(|p| u16::from(p[part])).sum::<u16>() + 2) / 4) as u8);
        }
    });
    half
}

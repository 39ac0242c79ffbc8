//! The bitmaps that are on the GPU.

use image::RgbaImage;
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
    for [color @ .., alpha] in level.as_chunks_mut::<4>().0 {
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

fn halved(level: &RgbaImage) -> RgbaImage {
    image::imageops::thumbnail(level, (level.width() / 2).max(1), (level.height() / 2).max(1))
}

//! A growing array that shaders read.
//!
//! It lives in a texture, row after row: every device can read one from a vertex shader, and software drivers fetch
//! from textures faster than from buffers.

use bytemuck::Pod;

use super::gpu::{largest_side, texture, write_texels};
use crate::diagnostic::{Diagnostic, Result};

/// Texels in a row; `texel_of` in common.wgsl agrees.
const WIDTH: u32 = 2048;

/// An array whose new items are sent to the GPU on request.
pub struct DataTexture<T> {
    items: Vec<T>,
    sent: usize,
    view: wgpu::TextureView,
}

impl<T: Pod> DataTexture<T> {
    /// An item is a whole number of texels of this format.
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        Self { items: Vec::new(), sent: 0, view: Self::allocate(device, format, 1) }
    }

    fn allocate(device: &wgpu::Device, format: wgpu::TextureFormat, rows: u32) -> wgpu::TextureView {
        texture(device, [WIDTH, rows], format, 1, wgpu::TextureUsages::COPY_DST).create_view(&Default::default())
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.items)
    }

    pub fn clear(&mut self) {
        self.items.clear();
        self.sent = 0;
    }

    /// Gives the item's index.
    #[inline]
    pub fn push(&mut self, item: T) -> u32 {
        self.items.push(item);
        self.items.len() as u32 - 1
    }

    /// Gives the first item's index.
    pub fn extend(&mut self, items: impl IntoIterator<Item = T>) -> u32 {
        let first = self.items.len() as u32;
        self.items.extend(items);
        first
    }

    /// Sends the rows that hold new items, and gives the texture.
    pub fn send(&mut self, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<&wgpu::TextureView> {
        let count = self.items.len();
        if self.sent == count {
            return Ok(&self.view);
        }
        let format = self.view.texture().format();
        let row_bytes = (WIDTH * format.block_copy_size(None).unwrap_or(1)) as usize;
        let rows = self.bytes().div_ceil(row_bytes);
        if rows > largest_side(device) as usize {
            return Err(too_complex());
        }
        if rows > self.view.texture().height() as usize {
            self.view = Self::allocate(device, format, (rows as u32).next_power_of_two().min(largest_side(device)));
            self.sent = 0;
        }
        let first = self.sent * size_of::<T>() / row_bytes;
        self.items.resize((rows * row_bytes).div_ceil(size_of::<T>()), T::zeroed());
        let bytes = &bytemuck::cast_slice(&self.items)[first * row_bytes..rows * row_bytes];
        write_texels(queue, self.view.texture(), 0, [0, first as u32], [WIDTH, (rows - first) as u32], bytes);
        self.items.truncate(count);
        self.sent = count;
        Ok(&self.view)
    }
}

pub fn too_complex() -> Diagnostic {
    Diagnostic::error("this frame has more detail than the GPU's limit")
        .with_hint("draw fewer or simpler shapes, or a smaller picture")
}

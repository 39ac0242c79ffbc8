//! Scratch textures, in which many layers are drawn side by side so that they share their passes.

use glam::IVec2;

use super::gpu::{largest_side, texture};
use super::pipelines::Pipelines;
use crate::diagnostic::{Diagnostic, Result};

/// Layers share a scratch texture as long as it stays within this many pixels each way.
const SHARED_SIDE: i32 = 2048;

/// The most bytes in scratch textures.
const MOST_BYTES: i64 = 2 << 30;

/// A scratch texture that no frame has used for this many is dropped.
const IDLE_FRAMES: u32 = 30;

/// Lays rectangles out in rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct ShelfPacker {
    next: IVec2,
    /// Holds all that has been placed.
    pub size: IVec2,
}

impl ShelfPacker {
    /// The corner for a rectangle; `None` if it needs another scratch texture. An empty scratch texture takes any size.
    pub fn place(&mut self, size: IVec2) -> Option<IVec2> {
        let at = if self.next.x + size.x > SHARED_SIDE { IVec2::new(0, self.size.y) } else { self.next };
        if self.size != IVec2::ZERO && (at + size).max_element() > SHARED_SIDE {
            return None;
        }
        (self.next, self.size) = (at + IVec2::new(size.x, 0), self.size.max(at + size));
        Some(at)
    }
}

/// A scratch texture.
pub struct ScratchTexture {
    pub view: wgpu::TextureView,
    pub source: wgpu::BindGroup,
    /// Powers of two, so that sampling gives the same result wherever in the scratch texture a layer lies.
    pub size: IVec2,
    is_taken: bool,
    idle_frames: u32,
}

/// The scratch textures, which are reused within a frame and between frames.
#[derive(Default)]
pub struct ScratchTextures(Vec<ScratchTexture>);

impl ScratchTextures {
    /// Frees every scratch texture, and drops those that have not been used for long.
    pub fn start_frame(&mut self) {
        self.0.retain_mut(|texture| {
            texture.is_taken = false;
            texture.idle_frames += 1;
            texture.idle_frames <= IDLE_FRAMES
        });
    }

    /// The index of a free scratch texture of at least this size.
    pub fn take(&mut self, device: &wgpu::Device, pipelines: &Pipelines, size: IVec2) -> Result<usize> {
        let size = size.map(|side| (side as u32).next_power_of_two().max(128) as i32);
        let index = self.0.iter().position(|texture| !texture.is_taken && texture.size == size).unwrap_or(self.0.len());
        if index == self.0.len() {
            let sizes = self.0.iter().map(|texture| texture.size).chain([size]);
            let bytes: i64 = sizes.map(|size| size.as_i64vec2().element_product() * 4).sum();
            if size.max_element() as u32 > largest_side(device) || bytes > MOST_BYTES {
                self.0.clear();
                return Err(Diagnostic::error("this frame's blurs, shadows, clips and fades are past the GPU's limit")
                    .with_hint("nest fewer of them, or draw a smaller picture"));
            }
            let format = pipelines.format;
            let usage =
                wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST;
            let view = texture(device, size.as_uvec2().into(), format, 1, usage).create_view(&Default::default());
            self.0.push(ScratchTexture {
                source: pipelines.bind_source(&view),
                view,
                size,
                is_taken: true,
                idle_frames: 0,
            });
        }
        self.0[index].is_taken = true;
        self.0[index].idle_frames = 0;
        Ok(index)
    }

    pub fn free(&mut self, index: usize) {
        self.0[index].is_taken = false;
    }

    pub fn get(&self, index: usize) -> &ScratchTexture {
        &self.0[index]
    }
}

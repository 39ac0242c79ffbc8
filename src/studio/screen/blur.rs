//! The paused picture's motion blur, which is built up from one moment at each pass.

use crate::diagnostic::Result;
use crate::frame::Frame;
use crate::render::{Exposure, Gpu, Readback, Renderer};

/// A picture that is being averaged, out of sight.
pub struct Blur {
    target: wgpu::Texture,
    readback: Readback,
    exposure: Exposure,
}

impl Blur {
    pub fn new(gpu: &Gpu, renderer: &Renderer, size: [u32; 2]) -> Result<Self> {
        Ok(Self { target: renderer.target(size)?, readback: Readback::new(gpu, size)?, exposure: Exposure::new(size) })
    }

    pub fn add(&mut self, renderer: &mut Renderer, frame: &Frame) -> Result<()> {
        let rows = renderer.draw(frame, &self.target)?.rows;
        if rows.is_empty() {
            self.exposure.add(&[], 0, rows);
            return Ok(());
        }
        self.readback.request_rows(&self.target, rows.clone())?;
        self.readback.take(|pixels, stride| self.exposure.add(pixels, stride, rows))
    }

    /// Writes the mean of the moments into a texture of their size.
    pub fn finish(mut self, gpu: &Gpu, picture: &wgpu::Texture) {
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * picture.width()), ..Default::default() };
        gpu.queue.write_texture(picture.as_image_copy(), self.exposure.finish().0, layout, picture.size());
    }
}

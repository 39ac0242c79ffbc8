//! Pictures brought back from the GPU.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::mpsc;

use image::RgbaImage;

use super::gpu::{Gpu, failure, guarded};
use super::{Renderer, check_size};
use crate::diagnostic::{Diagnostic, Result};
use crate::frame::Frame;

/// This many copies in flight keep the GPU busy while the oldest is being read.
const DEPTH: u64 = 3;
/// Large pictures get fewer copies, so that those fit in this many bytes.
const MOST_BYTES: u64 = 128 << 20;

/// A queue of pictures on their way to main memory, so that drawing and reading overlap.
#[derive(Debug)]
pub struct Readback {
    gpu: Gpu,
    size: [u32; 2],
    free: Vec<wgpu::Buffer>,
    pending: VecDeque<PendingCopy>,
}

#[derive(Debug)]
struct PendingCopy {
    buffer: wgpu::Buffer,
    submission: wgpu::SubmissionIndex,
    mapped: mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Readback {
    /// A queue for pictures of this size.
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        check_size(&gpu.device, size)?;
        let readback = Self { gpu: gpu.clone(), size, free: Vec::new(), pending: VecDeque::new() };
        let limit = gpu.device.limits().max_buffer_size;
        if readback.bytes() > limit {
            let [width, height] = size;
            let limit = limit >> 20;
            let message = format!("a picture of {width}x{height} is past this GPU's limit of {limit} MiB");
            return Err(Diagnostic::error(message).with_hint("choose a smaller size"));
        }
        Ok(readback)
    }

    fn stride(&self) -> u32 {
        (self.size[0] * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
    }

    fn bytes(&self) -> u64 {
        u64::from(self.stride()) * u64::from(self.size[1])
    }

    /// How many pictures have been requested and not yet taken.
    pub fn pending(&self) -> usize {
        self.pending.len()
    }

    /// Whether another request would cost memory and gain no time.
    pub fn is_full(&self) -> bool {
        self.pending() as u64 >= (MOST_BYTES / self.bytes()).clamp(1, DEPTH)
    }

    /// Starts to copy what `texture` holds now; it can be drawn into again at once.
    pub fn request(&mut self, texture: &wgpu::Texture) -> Result<()> {
        self.request_rows(texture, 0..self.size[1])
    }

    /// Like [`Self::request`], but only these rows of the picture that is taken will be up to date.
    pub fn request_rows(&mut self, texture: &wgpu::Texture, rows: Range<u32>) -> Result<()> {
        let spare = self.free.pop();
        let Gpu { device, queue, .. } = &self.gpu;
        let copy = guarded(device, || {
            let buffer = spare.unwrap_or_else(|| {
                device.create_buffer(&wgpu::BufferDescriptor {
                    label: Some("readback"),
                    size: self.bytes(),
                    usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
                    mapped_at_creation: false,
                })
            });
            let offset = u64::from(rows.start) * u64::from(self.stride());
            let layout =
                wgpu::TexelCopyBufferLayout { offset, bytes_per_row: Some(self.stride()), rows_per_image: None };
            let origin = wgpu::Origin3d { x: 0, y: rows.start, z: 0 };
            let mut encoder = device.create_command_encoder(&Default::default());
            encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                wgpu::Extent3d { width: self.size[0], height: rows.len() as u32, depth_or_array_layers: 1 },
            );
            let submission = queue.submit([encoder.finish()]);
            let (sender, mapped) = mpsc::channel();
            buffer.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
            Ok(PendingCopy { buffer, submission, mapped })
        })?;
        self.pending.push_back(copy);
        Ok(())
    }

    /// Waits for the oldest picture and lends it to `read`: premultiplied RGBA, and the bytes from one row to the next.
    pub fn take<R>(&mut self, read: impl FnOnce(&[u8], usize) -> R) -> Result<R> {
        let PendingCopy { buffer, submission, mapped } =
            self.pending.pop_front().ok_or_else(|| failure("none was requested"))?;
        self.gpu.wait(Some(submission))?;
        mapped.recv().map_err(failure)?.map_err(failure)?;
        let result = read(&buffer.get_mapped_range(..).map_err(failure)?, self.stride() as usize);
        buffer.unmap();
        self.free.push(buffer);
        Ok(result)
    }

    /// Waits for the oldest picture, and gives it with straight alpha.
    pub fn take_image(&mut self) -> Result<RgbaImage> {
        let mut image = RgbaImage::new(self.size[0], self.size[1]);
        let row_bytes = self.size[0] as usize * 4;
        self.take(|pixels, stride| {
            for (row, padded) in image.chunks_exact_mut(row_bytes).zip(pixels.chunks(stride)) {
                row.copy_from_slice(&padded[..row_bytes]);
                unpremultiply(row);
            }
        })?;
        Ok(image)
    }
}

/// Draws frames into pictures of one size, one at a time.
pub(crate) struct Offscreen {
    renderer: Renderer,
    readback: Readback,
    target: wgpu::Texture,
}

impl Offscreen {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        let readback = Readback::new(gpu, size)?;
        let renderer = Renderer::new(&gpu.device, &gpu.queue);
        Ok(Self { target: renderer.target(size)?, readback, renderer })
    }

    /// The picture has straight alpha.
    pub fn draw(&mut self, frame: &Frame) -> Result<RgbaImage> {
        self.renderer.draw(frame, &self.target)?;
        self.readback.request(&self.target)?;
        self.readback.take_image()
    }
}

/// Draws one frame and gives its pixels, with straight alpha.
pub fn still(gpu: &Gpu, frame: &Frame, size: [u32; 2]) -> Result<RgbaImage> {
    Offscreen::new(gpu, size)?.draw(frame)
}

/// Turns premultiplied RGBA bytes into straight ones.
///
/// ```
/// let mut pixel = [64, 0, 128, 128];
/// inbetween::render::unpremultiply(&mut pixel);
/// assert_eq!(pixel, [128, 0, 255, 128]);
/// ```
pub fn unpremultiply(pixels: &mut [u8]) {
    for [color @ .., alpha] in pixels.as_chunks_mut::<4>().0 {
        if !matches!(alpha, 0 | 255) {
            let alpha = u32::from(*alpha);
            *color = color.map(|part| ((u32::from(part) * 255 + alpha / 2) / alpha).min(255) as u8);
        }
    }
}

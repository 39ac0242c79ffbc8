//! The connection to a graphics device.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::diagnostic::{Diagnostic, Result};

/// An open graphics device. Clones share it.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// The library's root.
    pub instance: wgpu::Instance,
    /// The hardware, or the software that stands in for it.
    pub adapter: wgpu::Adapter,
    /// Makes resources.
    pub device: wgpu::Device,
    /// Takes work.
    pub queue: wgpu::Queue,
    lost: Arc<AtomicBool>,
}

impl Gpu {
    /// Opens the best device for drawing without a window. wgpu's environment variables, such as `WGPU_BACKEND`, apply.
    pub fn headless() -> Result<Self> {
        Self::open(wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()), None)
    }

    /// Opens the best device that can draw on `surface`.
    pub fn for_surface(instance: wgpu::Instance, surface: &wgpu::Surface<'_>) -> Result<Self> {
        Self::open(instance, Some(surface))
    }

    fn open(instance: wgpu::Instance, compatible_surface: Option<&wgpu::Surface<'_>>) -> Result<Self> {
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options = wgpu::RequestAdapterOptions { power_preference, compatible_surface, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| {
            Diagnostic::error("there is no GPU adapter to draw with").with_hint(
                "install your graphics card's driver, or a software one: on Debian or Ubuntu, \
                 `sudo apt install mesa-vulkan-drivers libvulkan1`",
            )
        })?;
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: wgpu::Limits {
                max_buffer_size: adapter.limits().max_buffer_size,
                ..wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits())
            },
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| {
            Diagnostic::error(format!("the GPU `{}` could not be opened: {error}", adapter.get_info().name))
                .with_hint("update its driver")
        })?;
        let lost = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&lost);
        device.set_device_lost_callback(move |_, _| flag.store(true, Ordering::Relaxed));
        Ok(Self { instance, adapter, device, queue, lost })
    }

    /// The greatest width or height of a picture, in pixels.
    pub fn largest_picture(&self) -> u32 {
        largest_side(&self.device)
    }

    /// Whether the device has gone (a driver's reset, say), so that a new one must be opened.
    pub fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Relaxed)
    }

    /// Waits until all submitted work is done.
    pub fn finish(&self) -> Result<()> {
        self.wait(None)
    }

    pub(super) fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        if !self.is_lost() {
            self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None }).map_err(failure)?;
        }
        if self.is_lost() {
            return Err(Diagnostic::error("the GPU was lost").with_hint("its driver may have restarted; try again"));
        }
        Ok(())
    }
}

/// The longest side of a texture. Shaders take sizes as 16-bit numbers.
pub(super) fn largest_side(device: &wgpu::Device) -> u32 {
    device.limits().max_texture_dimension_2d.min(1 << 15)
}

/// Runs `work`, and turns the errors that wgpu would panic on into a diagnostic.
pub(super) fn guarded<T>(device: &wgpu::Device, work: impl FnOnce() -> Result<T>) -> Result<T> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let scopes = [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let result = work();
    let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
    errors.first().map_or(result, |error| Err(failure(error)))
}

pub(super) fn failure(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("the GPU could not draw the picture: {error}"))
}

/// A two-dimensional texture that shaders can read.
pub(super) fn texture(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    mip_level_count: u32,
    usage: wgpu::TextureUsages,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    })
}

/// Writes tightly packed rows into one level of a texture.
pub(super) fn write_texels(
    queue: &wgpu::Queue,
    texture: &wgpu::Texture,
    mip_level: u32,
    [x, y]: [u32; 2],
    [width, height]: [u32; 2],
    bytes: &[u8],
) {
    queue.write_texture(
        wgpu::TexelCopyTextureInfo { mip_level, origin: wgpu::Origin3d { x, y, z: 0 }, ..texture.as_image_copy() },
        bytes,
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(bytes.len() as u32 / height), ..Default::default() },
        wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
    );
}

/// A texture as the colour target of a pass, which keeps what is drawn.
pub(super) fn attachment(
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPassColorAttachment<'_> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}

//! The window's pixels: the scene through the real renderer, and the panels around it.

mod background;
mod blur;
mod canvas;
mod damage;
mod textures;
mod underlay;

use std::sync::{Arc, OnceLock};

use egui::epaint::{ClippedShape, ImageDelta};
use egui::{TextureId, TextureOptions};
use glam::UVec2;
use wgpu::util::TextureBlitter;
use wgpu::{CurrentSurfaceTexture, TextureUsages};
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

pub use self::background::{Background, Finished, Gone};
use self::blur::Blur;
use self::canvas::Canvas;
use self::damage::Area;
use super::picture::{RenderRequest, Stage};
use crate::diagnostic::{Diagnostic, Result};
use crate::frame::Frame;
use crate::render::{Gpu, Renderer};

/// What came of an attempt to paint.
pub enum Painted {
    Yes,
    /// The window is hidden or changing; try again soon.
    NotNow,
    /// This screen is of no more use, and a new one must be made.
    Lost(Diagnostic),
}

/// A window's surface, and everything on the GPU that paints it.
pub struct Screen {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    /// Whether the window shows the canvas as it now is.
    is_painted: bool,
    gpu: Gpu,
    /// The first error of the device, on which wgpu would otherwise panic.
    fault: Arc<OnceLock<String>>,
    renderer: Renderer,
    picture: Option<wgpu::Texture>,
    blur: Option<Blur>,
    canvas: Canvas,
    /// The shapes, the scale and the stage that the canvas was drawn from, unless a texture has changed since.
    drawn: Option<(Vec<ClippedShape>, f32, Stage)>,
    /// For a surface that cannot be copied to, as OpenGL's cannot.
    blitter: Option<TextureBlitter>,
}

impl Screen {
    pub fn new(window: Arc<Window>, display: OwnedDisplayHandle) -> Result<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(display)));
        let surface = instance.create_surface(window.clone()).map_err(cannot_draw)?;
        let gpu = Gpu::for_surface(instance, &surface)?;
        let fault = Arc::new(OnceLock::new());
        let noted = fault.clone();
        gpu.device.on_uncaptured_error(Arc::new(move |error| _ = noted.set(error.to_string())));
        let config = surface.get_default_config(&gpu.adapter, 1, 1);
        let mut config = config.ok_or_else(|| cannot_draw("the graphics adapter cannot reach it"))?;
        let wgpu::SurfaceCapabilities { formats, usages, .. } = surface.get_capabilities(&gpu.adapter);
        // The picture is already in sRGB, and must reach the screen byte for byte.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        config.format = formats.into_iter().find(|format| plain.contains(format)).unwrap_or(config.format);
        config.usage |= usages & TextureUsages::COPY_DST;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        config.desired_maximum_frame_latency = 1;
        let same_bytes = Some(config.format.remove_srgb_suffix()).filter(|format| plain.contains(format));
        let format = same_bytes.unwrap_or(wgpu::TextureFormat::Rgba8Unorm);
        Ok(Self {
            renderer: Renderer::with_format(&gpu.device, &gpu.queue, format),
            canvas: Canvas::new(&gpu, format),
            blitter: (same_bytes.is_none() || !usages.contains(TextureUsages::COPY_DST))
                .then(|| TextureBlitter::new(&gpu.device, config.format)),
            picture: None,
            blur: None,
            drawn: None,
            is_configured: false,
            is_painted: false,
            window,
            surface,
            config,
            gpu,
            fault,
        })
    }

    pub fn largest_texture(&self) -> u32 {
        self.gpu.largest_picture()
    }

    /// Gives a new screen the glyphs and pictures that `context` had sent to a lost one.
    pub fn restore_textures(&mut self, context: &egui::Context) {
        let glyphs = ImageDelta::full(context.fonts(|fonts| fonts.image()), TextureOptions::NEAREST);
        self.canvas.write(TextureId::default(), &glyphs);
        // The panels keep their pictures there, and load again any that they do not find.
        context.data_mut(|data| data.remove_by_type::<egui::TextureHandle>());
    }

    fn window_size(&self) -> [u32; 2] {
        <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(self.largest_texture()))
    }

    /// Whether the latest pass, if any, was made for another size of window.
    pub fn is_stale(&self) -> bool {
        !self.is_configured || self.window_size() != [self.config.width, self.config.height]
    }

    /// Gives the surface the window's size; false if it has none, as a minimised window may.
    pub fn fit_window(&mut self) -> bool {
        let size = self.window_size();
        if size.contains(&0) {
            self.is_configured = false;
        } else if !self.is_configured || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.surface.configure(&self.gpu.device, &self.config);
            self.canvas.resize(size.into());
            self.is_configured = true;
            self.drawn = None;
        }
        self.is_configured
    }

    /// Draws the scene into the texture that lies on the stage.
    pub fn draw_picture(&mut self, request: &mut RenderRequest) -> Result<()> {
        let (size, corner, moments_left) = (request.size(), request.corner(), request.moments_left);
        request.with_frame(|frame| self.draw_frame(frame, size, corner, moments_left)).0
    }

    /// The format of the picture.
    pub fn format(&self) -> Option<wgpu::TextureFormat> {
        self.picture.as_ref().map(wgpu::Texture::format)
    }

    /// Whether the picture has this size.
    pub fn has_picture(&self, size: [u32; 2]) -> bool {
        self.picture.as_ref().is_some_and(|picture| size == [picture.width(), picture.height()])
    }

    /// Replaces the picture's pixels.
    pub fn write_picture(&mut self, corner: UVec2, pixels: &[u8], stride: usize) {
        let Some(picture) = &self.picture else { return };
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride as u32), ..Default::default() };
        self.gpu.queue.write_texture(picture.as_image_copy(), pixels, layout, picture.size());
        self.renderer.forget();
        (self.blur, self.drawn) = (None, None);
        self.canvas.damage(Area::at(corner, [picture.width(), picture.height()]));
    }

    fn draw_frame(&mut self, frame: &Frame, size: [u32; 2], corner: UVec2, moments_left: Option<usize>) -> Result<()> {
        let blur = self.blur.take();
        if let Some((left, picture)) = moments_left.zip(self.picture.as_ref()) {
            let mut blur = blur.map_or_else(|| Blur::new(&self.gpu, &self.renderer, size), Ok)?;
            blur.add(&mut self.renderer, frame)?;
            if left > 0 {
                self.blur = Some(blur);
            } else {
                blur.finish(&self.gpu, picture);
                self.drawn = None;
                self.canvas.damage(Area::at(corner, size));
            }
            return Ok(());
        }
        let picture = match self.picture.take().filter(|picture| size == [picture.width(), picture.height()]) {
            Some(picture) => picture,
            None => self.renderer.target(size)?,
        };
        self.drawn = None;
        let rows = self.renderer.draw(frame, self.picture.insert(picture))?.rows;
        self.canvas
            .damage(Area { from: corner + UVec2::new(0, rows.start), to: corner + UVec2::new(size[0], rows.end) });
        Ok(())
    }

    /// Draws a pass of the panels, and says whether the window does not yet look like it.
    pub fn draw_panels(&mut self, context: &egui::Context, mut output: egui::FullOutput, stage: Stage) -> bool {
        let picture = self.picture.as_ref().zip(stage.placement.map(|placement| placement.corner()));
        self.canvas.set_stage(Area::of_rect(stage.rect, output.pixels_per_point), stage.color, picture);
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| self.canvas.write(id, change));
            self.drawn = None;
        }
        let pass = (output.shapes, output.pixels_per_point, stage);
        if self.drawn.as_ref() != Some(&pass) {
            let (shapes, pixels_per_point, _) = self.drawn.insert(pass).clone();
            self.is_painted &= !self.canvas.draw(&context.tessellate(shapes, pixels_per_point), pixels_per_point);
        }
        output.textures_delta.free.drain().for_each(|id| self.canvas.free(id));
        !self.is_painted || self.is_lost()
    }

    /// Whether the device has failed, so that [`Self::paint`] will say so.
    pub fn is_lost(&self) -> bool {
        self.gpu.is_lost() || self.canvas.has_failed() || self.fault.get().is_some()
    }

    /// Shows the latest pass in the window.
    pub fn paint(&mut self) -> Painted {
        if self.is_lost() {
            return Painted::Lost(cannot_draw(self.fault.get().map_or("the GPU was lost", String::as_str)));
        }
        if !self.is_configured {
            return Painted::Yes;
        }
        self.is_painted = false;
        let target = match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(target) | CurrentSurfaceTexture::Suboptimal(target) => target,
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => return Painted::NotNow,
            CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Validation => {
                self.is_configured = false;
                return Painted::NotNow;
            }
            CurrentSurfaceTexture::Lost => return Painted::Lost(cannot_draw("its surface was lost")),
        };
        let Gpu { device, queue, .. } = &self.gpu;
        let canvas = self.canvas.texture();
        let mut encoder = device.create_command_encoder(&Default::default());
        if let Some(blitter) = &self.blitter {
            let [from, to] = [canvas, &target.texture].map(|texture| texture.create_view(&Default::default()));
            blitter.copy(device, &mut encoder, &from, &to);
        } else {
            encoder.copy_texture_to_texture(canvas.as_image_copy(), target.texture.as_image_copy(), canvas.size());
        }
        queue.submit([encoder.finish()]);
        self.window.pre_present_notify();
        queue.present(target);
        self.is_painted = true;
        Painted::Yes
    }
}

fn cannot_draw(why: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot draw in the window: {why}"))
}

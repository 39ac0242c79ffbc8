//! The window's pixels: the scene through the real renderer, and the panels around it.

use std::sync::Arc;

use egui::epaint::{ClippedShape, ImageDelta};
use egui::{ClippedPrimitive, TextureId, TextureOptions};
use egui_wgpu::{RendererOptions, ScreenDescriptor};
use wgpu::CurrentSurfaceTexture;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::picture::{self, Shot};
use super::theme;
use crate::diagnostic::{Diagnostic, Result};
use crate::render::{Gpu, Renderer};

/// What came of an attempt to paint.
pub enum Painted {
    Yes,
    /// The window is hidden or changing; try again soon.
    NotNow,
    /// This screen is of no more use, and a new one must be made.
    DeviceLost,
}

/// A window's surface, and everything on the GPU that paints it.
pub struct Screen {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    gpu: Gpu,
    renderer: Renderer,
    picture: wgpu::Texture,
    painter: egui_wgpu::Renderer,
    panels: Panels,
}

/// The latest pass, kept so that an uncovered window is painted without another, and an equal one not at all.
#[derive(Default)]
struct Panels {
    shapes: Vec<ClippedShape>,
    meshes: Vec<ClippedPrimitive>,
    pixels_per_point: f32,
    /// Textures that the meshes still use, and later passes will not.
    spent: Vec<TextureId>,
    is_painted: bool,
}

impl Screen {
    pub fn new(window: Arc<Window>, display: OwnedDisplayHandle) -> Result<Self> {
        let cannot_draw = |why: &dyn std::fmt::Display| Diagnostic::error(format!("cannot draw in the window: {why}"));
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(display)));
        let surface = instance.create_surface(window.clone()).map_err(|error| cannot_draw(&error))?;
        let gpu = Gpu::for_surface(instance, &surface)?;
        let config = surface.get_default_config(&gpu.adapter, 1, 1);
        let mut config = config.ok_or_else(|| cannot_draw(&"the graphics adapter cannot reach it"))?;
        // The picture is already in sRGB, and must reach the screen byte for byte.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        config.format = formats.into_iter().find(|format| plain.contains(format)).unwrap_or(config.format);
        (config.present_mode, config.desired_maximum_frame_latency) = (wgpu::PresentMode::AutoVsync, 1);

        let renderer = Renderer::new(&gpu.device, &gpu.queue);
        let picture = renderer.target([1, 1])?;
        let options = RendererOptions { dithering: false, ..RendererOptions::default() };
        let mut painter = egui_wgpu::Renderer::new(&gpu.device, config.format, options);
        let view = picture.create_view(&Default::default());
        let id = painter.register_native_texture(&gpu.device, &view, wgpu::FilterMode::Nearest);
        debug_assert_eq!(id, picture::TEXTURE);
        Ok(Self { window, surface, config, is_configured: false, gpu, renderer, picture, painter, panels: Panels::default() })
    }

    pub fn largest_texture(&self) -> u32 {
        self.gpu.largest_picture()
    }

    /// Gives a new screen the glyphs that `context` had sent to a lost one.
    pub fn restore_fonts(&mut self, context: &egui::Context) {
        let glyphs = ImageDelta::full(context.fonts(|fonts| fonts.image()), TextureOptions::LINEAR);
        self.painter.update_texture(&self.gpu.device, &self.gpu.queue, TextureId::default(), &glyphs);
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
            (self.is_configured, self.panels.is_painted) = (true, false);
        }
        self.is_configured
    }

    /// Draws the scene into the texture that the panels show, and says whether it changed.
    pub fn draw_picture(&mut self, Shot { frame, size }: &Shot) -> Result<bool> {
        if *size != [self.picture.width(), self.picture.height()] {
            self.picture = self.renderer.target(*size)?;
            let (view, filter) = (self.picture.create_view(&Default::default()), wgpu::FilterMode::Nearest);
            self.painter.update_egui_texture_from_wgpu_texture(&self.gpu.device, &view, filter, picture::TEXTURE);
        }
        Ok(self.renderer.draw(frame, &self.picture)?.changed)
    }

    /// Takes a pass of the panels, and says whether the window does not yet look like it.
    pub fn set_panels(&mut self, context: &egui::Context, mut output: egui::FullOutput) -> bool {
        let Self { panels, painter, gpu, .. } = self;
        panels.spent.drain(..).for_each(|id| painter.free_texture(&id));
        panels.spent.extend(output.textures_delta.free.drain());
        let is_same = output.textures_delta.set.is_empty()
            && output.pixels_per_point == panels.pixels_per_point
            && output.shapes == panels.shapes;
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| painter.update_texture(&gpu.device, &gpu.queue, id, change));
        }
        if !is_same {
            panels.meshes = context.tessellate(output.shapes.clone(), output.pixels_per_point);
            (panels.shapes, panels.pixels_per_point, panels.is_painted) = (output.shapes, output.pixels_per_point, false);
        }
        !panels.is_painted
    }

    /// Paints the latest pass.
    pub fn paint(&mut self) -> Result<Painted> {
        if self.gpu.is_lost() {
            return Ok(Painted::DeviceLost);
        }
        if !self.is_configured {
            return Ok(Painted::Yes);
        }
        self.panels.is_painted = false;
        let target = match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(target) | CurrentSurfaceTexture::Suboptimal(target) => target,
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => return Ok(Painted::NotNow),
            CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Validation => {
                self.is_configured = false;
                return Ok(Painted::NotNow);
            }
            CurrentSurfaceTexture::Lost => return Ok(Painted::DeviceLost),
        };
        self.paint_panels(&target.texture);
        self.window.pre_present_notify();
        self.gpu.queue.present(target);
        self.panels.is_painted = true;
        Ok(Painted::Yes)
    }

    fn paint_panels(&mut self, target: &wgpu::Texture) {
        let Self { panels, painter, gpu, .. } = self;
        let screen = ScreenDescriptor {
            size_in_pixels: [target.width(), target.height()],
            pixels_per_point: panels.pixels_per_point,
        };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let uploads = painter.update_buffers(&gpu.device, &gpu.queue, &mut encoder, &panels.meshes, &screen);
        let [r, g, b, a] = theme::PANEL.to_normalized_gamma_f32().map(f64::from);
        let attachment = wgpu::RenderPassColorAttachment {
            view: &target.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }), store: wgpu::StoreOp::Store },
        };
        let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
        painter.render(&mut encoder.begin_render_pass(&descriptor).forget_lifetime(), &panels.meshes, &screen);
        gpu.queue.submit(uploads.into_iter().chain([encoder.finish()]));
    }
}

//! The window's contents, kept between passes. egui-wgpu draws them, and is given only the triangles that have changed.
//!
//! On a software driver, drawing the whole window at each pass would cost several times what the scene does.

use std::panic::{AssertUnwindSafe, catch_unwind};

use egui::epaint::{ImageDelta, Mesh, Primitive};
use egui::{ClippedPrimitive, Color32, Rect, TextureId};
use egui_wgpu::{RendererOptions, ScreenDescriptor};
use glam::UVec2;

use super::damage::{Area, Damage, Patch};
use super::textures::{begin_pass, new_texture};
use super::underlay::Underlay;
use crate::render::Gpu;

pub struct Canvas {
    gpu: Gpu,
    renderer: egui_wgpu::Renderer,
    texture: wgpu::Texture,
    underlay: Underlay,
    damage: Damage,
    pixels_per_point: f32,
    has_failed: bool,
}

impl Canvas {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        // The panels have no gradients, and so need no dithering.
        let options = RendererOptions { dithering: false, ..RendererOptions::default() };
        let renderer = egui_wgpu::Renderer::new(&gpu.device, format, options);
        Self {
            gpu: gpu.clone(),
            renderer,
            texture: new_texture(gpu, UVec2::ONE, format),
            underlay: Underlay::new(gpu, UVec2::ONE, format),
            damage: Damage::new(UVec2::ONE),
            pixels_per_point: 1.0,
            has_failed: false,
        }
    }

    /// Starts again at another size.
    pub fn resize(&mut self, size: UVec2) {
        self.texture = new_texture(&self.gpu, size, self.texture.format());
        self.underlay = Underlay::new(&self.gpu, size, self.texture.format());
        self.damage = Damage::new(size);
    }

    /// Puts the stage in an area, and on it an opaque picture whose first pixel is at a corner.
    pub fn set_stage(&mut self, area: Area, color: Color32, picture: Option<(&wgpu::Texture, UVec2)>) {
        self.underlay.set_stage(&self.gpu, area, color, &mut self.damage);
        self.underlay.set_picture(picture, &mut self.damage);
    }

    /// Makes one of egui's own textures, or adds to it.
    pub fn write(&mut self, id: TextureId, change: &ImageDelta) {
        self.renderer.update_texture(&self.gpu.device, &self.gpu.queue, id, change);
        if change.is_whole() {
            self.damage.add_all();
        }
    }

    pub fn free(&mut self, id: TextureId) {
        self.renderer.free_texture(&id);
    }

    /// Says that the picture has changed in this part of the window.
    pub fn damage(&mut self, area: Area) {
        self.damage.add(area);
    }

    pub fn texture(&self) -> &wgpu::Texture {
        &self.texture
    }

    /// Whether a pass could not be drawn, because the device is lost.
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// Makes the canvas show `meshes`, and says whether it did not already.
    pub fn draw(&mut self, meshes: &[ClippedPrimitive], pixels_per_point: f32) -> bool {
        if std::mem::replace(&mut self.pixels_per_point, pixels_per_point) != pixels_per_point {
            self.damage.add_all();
        }
        let triangles = self.damage.triangles(meshes, pixels_per_point);
        let patches = self.damage.patches(&triangles);
        if !patches.is_empty() {
            // egui-wgpu panics on a lost device, where the window must go on and make another.
            self.has_failed |= catch_unwind(AssertUnwindSafe(|| self.draw_patches(&patches))).is_err();
        }
        !patches.is_empty()
    }

    fn draw_patches(&mut self, patches: &[Patch]) {
        let Gpu { device, queue, .. } = &self.gpu;
        let mut encoder = device.create_command_encoder(&Default::default());
        patches.iter().for_each(|patch| self.underlay.copy_to(&mut encoder, &self.texture, patch.area));
        let meshes: Vec<ClippedPrimitive> =
            patches.iter().flat_map(|patch| meshes_of(patch, self.pixels_per_point)).collect();
        let screen = ScreenDescriptor {
            size_in_pixels: [self.texture.width(), self.texture.height()],
            pixels_per_point: self.pixels_per_point,
        };
        let prepared = self.renderer.update_buffers(device, queue, &mut encoder, &meshes, &screen);
        self.renderer.render(
            &mut begin_pass(&mut encoder, &self.texture, wgpu::LoadOp::Load).forget_lifetime(),
            &meshes,
            &screen,
        );
        queue.submit(prepared.into_iter().chain([encoder.finish()]));
    }
}

/// The triangles of a patch, clipped to it.
fn meshes_of(patch: &Patch, pixels_per_point: f32) -> impl Iterator<Item = ClippedPrimitive> {
    let point = move |pixel: UVec2| egui::pos2(pixel.x as f32, pixel.y as f32) / pixels_per_point;
    patch.triangles.chunk_by(|a, b| (a.texture, a.clip) == (b.texture, b.clip)).map(move |batch| {
        let vertices: Vec<_> = batch.iter().flat_map(|triangle| triangle.corners).copied().collect();
        let mesh = Mesh { indices: (0..vertices.len() as u32).collect(), vertices, texture_id: batch[0].texture };
        let clip = batch[0].clip.within(patch.area);
        ClippedPrimitive {
            clip_rect: Rect::from_min_max(point(clip.from), point(clip.to)),
            primitive: Primitive::Mesh(mesh),
        }
    })
}

#[cfg(test)]
mod tests {
    use egui::pos2;

    use super::*;
    use crate::render::Readback;
    use crate::studio::theme;

    #[test]
    fn a_pass_on_a_lost_device_ends_quietly_so_that_the_window_can_make_another() {
        let gpu = Gpu::headless().unwrap();
        let context = egui::Context::default();
        theme::apply(&context);
        let mut canvas = Canvas::new(&gpu, wgpu::TextureFormat::Rgba8Unorm);
        // The window, too, takes the errors that wgpu would panic on.
        gpu.device.on_uncaptured_error(std::sync::Arc::new(|_| {}));
        gpu.device.destroy();
        canvas.resize(UVec2::splat(64));
        let mut output = context.run_ui(Default::default(), |ui| _ = ui.label("lost"));
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| canvas.write(id, change));
        }
        assert!(canvas.draw(&context.tessellate(output.shapes, 1.0), 1.0));
        assert!(gpu.finish().is_err() && gpu.is_lost());
    }

    #[test]
    fn a_patched_canvas_equals_one_drawn_afresh() {
        let gpu = Gpu::headless().unwrap();
        let size = UVec2::new(300, 170);
        let context = egui::Context::default();
        theme::apply(&context);
        let [mut patched, mut fresh] = [(); 2].map(|()| Canvas::new(&gpu, wgpu::TextureFormat::Rgba8Unorm));
        patched.resize(size);
        let mut readback = Readback::new(&gpu, size.into()).unwrap();
        let mut renderer = crate::render::Renderer::new(&gpu.device, &gpu.queue);
        let picture = renderer.target([100, 70]).unwrap();
        let background = crate::timing::Color::WHITE;
        renderer.draw(&crate::frame::Frame { background, ..Default::default() }, &picture).unwrap();
        let mut random = fastrand::Rng::with_seed(3);
        let mut seeds: Vec<u64> = (0..12).collect();
        for _ in 0..20 {
            seeds[random.usize(..12)] = random.u64(..);
            seeds.swap(random.usize(..12), random.usize(..12));
            let mut output = context.run_ui(Default::default(), |ui| {
                for mut random in seeds.iter().map(|&seed| fastrand::Rng::with_seed(seed)) {
                    let color = Color32::from_rgba_unmultiplied(random.u8(..), random.u8(..), 200, 180);
                    let mut point = || pos2(random.f32() * 340.0 - 20.0, random.f32() * 210.0 - 20.0);
                    let clip = Rect::from_two_pos(point(), point()).expand(40.0);
                    let center = point();
                    ui.painter().rect_filled(Rect::from_two_pos(point(), point()), 0, color);
                    ui.painter_at(clip).circle_filled(center, 25.0, color);
                    ui.painter_at(clip).text(center, egui::Align2::LEFT_TOP, center.x, theme::BODY, color);
                }
            });
            for (id, changes) in output.textures_delta.set.drain() {
                changes
                    .iter()
                    .for_each(|change| [&mut patched, &mut fresh].into_iter().for_each(|it| it.write(id, change)));
            }
            let meshes = context.tessellate(output.shapes, 1.0);
            fresh.resize(size);
            let stage = Area { from: UVec2::splat(20), to: UVec2::new(200 + 50 * random.u32(..2), 150) };
            let stage_color = [theme::BACKDROP, Color32::BLACK][random.usize(..2)];
            let corner = UVec2::new(30 + 45 * random.u32(..2), 40);
            let [patched_picture, fresh_picture] = [&mut patched, &mut fresh].map(|canvas| {
                canvas.set_stage(stage, stage_color, Some((&picture, corner)));
                canvas.draw(&meshes, 1.0);
                readback.request(canvas.texture()).unwrap();
                readback.take_image().unwrap()
            });
            assert!(patched_picture == fresh_picture);
            assert!(fresh_picture.pixels().any(|pixel| pixel.0 != theme::PANEL.to_array()));
            assert!(!patched.draw(&meshes, 1.0), "the same pass was drawn twice");
        }
    }
}

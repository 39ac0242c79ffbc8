//! Draws egui's meshes onto a canvas that is kept between passes, and only where they have changed.
//!
//! A software driver runs every branch of a shader for every pixel. egui's own backend draws the whole window each
//! time, with branches for filtering and wrapping, and there that costs several times what the scene does.

use std::collections::HashMap;

use egui::epaint::ImageDelta;
use egui::{ClippedPrimitive, ImageData, TextureId};
use glam::UVec2;
use wgpu::TextureUsages;

use super::damage::{Area, Damage, Patch};
use crate::render::Gpu;
use crate::studio::theme;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Corner {
    position: [f32; 2],
    texel: [f32; 2],
    color: [u8; 4],
}

/// egui's textures, the pipeline that draws with them, and what it has drawn.
pub struct Compositor {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    textures: HashMap<TextureId, (wgpu::Texture, wgpu::BindGroup)>,
    canvas: Canvas,
}

struct Canvas {
    texture: wgpu::Texture,
    /// All in the panels' colour. Copying from it is the cheapest way to clear a part of the canvas.
    blank: wgpu::Texture,
    damage: Damage,
    pixels_per_point: f32,
}

impl Canvas {
    fn new(gpu: &Gpu, size: UVec2, format: wgpu::TextureFormat) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let [texture, blank] = [(); 2].map(|()| new_texture(gpu, size, format, usage));
        let [r, g, b, a] = theme::PANEL.to_normalized_gamma_f32().map(f64::from);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        begin_pass(&mut encoder, &blank, wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }));
        gpu.queue.submit([encoder.finish()]);
        Self { texture, blank, damage: Damage::new(size), pixels_per_point: 1.0 }
    }
}

impl Compositor {
    /// Sets `context` up to give meshes that need no filtering.
    pub fn prepare(context: &egui::Context) {
        context.tessellation_options_mut(|options| options.prerasterized_discs = false);
    }

    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let module = &gpu.device.create_shader_module(wgpu::include_wgsl!("../../../shaders/panels.wgsl"));
        let corners = wgpu::VertexBufferLayout {
            array_stride: size_of::<Corner>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4],
        };
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let targets = &[Some(wgpu::ColorTargetState { blend, ..format.into() })];
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("panels"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(corners)],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets,
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Self { gpu: gpu.clone(), pipeline, textures: HashMap::new(), canvas: Canvas::new(gpu, UVec2::ONE, format) }
    }

    /// Draws with `texture` wherever a mesh names `id`.
    pub fn bind(&mut self, id: TextureId, texture: wgpu::Texture) {
        let view = texture.create_view(&Default::default());
        let texels = self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&view) }],
        });
        self.textures.insert(id, (texture, texels));
        self.canvas.damage.add_all();
    }

    /// Makes one of egui's own textures, or adds to it.
    pub fn write(&mut self, id: TextureId, change: &ImageDelta) {
        let ImageData::Color(image) = &change.image;
        let [size, corner] =
            [image.resolution(), change.pos.unwrap_or_default()].map(|[x, y]| UVec2::new(x as u32, y as u32));
        if change.is_whole() {
            self.bind(id, new_texture(&self.gpu, size, wgpu::TextureFormat::Rgba8Unorm, TextureUsages::empty()));
        }
        if let Some((texture, _)) = self.textures.get(&id) {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * size.x), ..Default::default() };
            self.gpu.queue.write_texture(at(texture, corner), image.as_raw(), layout, extent(size));
        }
    }

    pub fn free(&mut self, id: TextureId) {
        self.textures.remove(&id);
    }

    /// Starts a new canvas.
    pub fn resize(&mut self, size: UVec2) {
        self.canvas = Canvas::new(&self.gpu, size, self.canvas.texture.format());
    }

    /// Says that what a bound texture shows in this part of the window has changed.
    pub fn damage(&mut self, area: Area) {
        self.canvas.damage.add(area);
    }

    pub fn canvas(&self) -> &wgpu::Texture {
        &self.canvas.texture
    }

    /// Makes the canvas show `meshes`, and says whether it did not already.
    pub fn draw(&mut self, meshes: &[ClippedPrimitive], pixels_per_point: f32) -> bool {
        if std::mem::replace(&mut self.canvas.pixels_per_point, pixels_per_point) != pixels_per_point {
            self.canvas.damage.add_all();
        }
        let triangles = self.canvas.damage.triangles(meshes, pixels_per_point);
        let patches = self.canvas.damage.patches(&triangles);
        if !patches.is_empty() {
            self.draw_patches(&patches);
        }
        !patches.is_empty()
    }

    fn draw_patches(&self, patches: &[Patch]) {
        let Gpu { device, queue, .. } = &self.gpu;
        let canvas = &self.canvas;
        let size_of = |texture: &wgpu::Texture| egui::vec2(texture.width() as f32, texture.height() as f32);
        let to_unit = egui::Vec2::splat(2.0 * canvas.pixels_per_point) / size_of(&canvas.texture);
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut corners = Vec::new();
        let mut batches = Vec::new();
        for Patch { area, triangles } in patches {
            encoder.copy_texture_to_texture(
                at(&canvas.blank, area.from),
                at(&canvas.texture, area.from),
                extent(area.size()),
            );
            for batch in triangles.chunk_by(|a, b| (a.texture, a.clip) == (b.texture, b.clip)) {
                let Some((texture, texels)) = self.textures.get(&batch[0].texture) else { continue };
                let first = corners.len() as u32;
                let to_texels = size_of(texture);
                corners.extend(batch.iter().flat_map(|triangle| triangle.corners).map(|vertex| Corner {
                    position: [vertex.pos.x * to_unit.x - 1.0, 1.0 - vertex.pos.y * to_unit.y],
                    texel: (vertex.uv.to_vec2() * to_texels).into(),
                    color: vertex.color.to_array(),
                }));
                batches.push((texels, batch[0].clip.within(*area), first..corners.len() as u32));
            }
        }
        if !corners.is_empty() {
            let size = size_of_val(&corners[..]) as u64;
            let usage = wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST;
            // Mapping it at creation would panic on a lost device.
            let buffer =
                device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
            queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&corners));
            let mut pass = begin_pass(&mut encoder, &canvas.texture, wgpu::LoadOp::Load);
            pass.set_pipeline(&self.pipeline);
            pass.set_vertex_buffer(0, buffer.slice(..));
            for (texels, clip, corners) in batches {
                pass.set_bind_group(0, texels, &[]);
                pass.set_scissor_rect(clip.from.x, clip.from.y, clip.size().x, clip.size().y);
                pass.draw(corners, 0..1);
            }
        }
        queue.submit([encoder.finish()]);
    }
}

fn extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}

fn at(texture: &wgpu::Texture, UVec2 { x, y }: UVec2) -> wgpu::TexelCopyTextureInfo<'_> {
    wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..texture.as_image_copy() }
}

fn new_texture(gpu: &Gpu, size: UVec2, format: wgpu::TextureFormat, usage: TextureUsages) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: extent(size),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
        view_formats: &[],
    })
}

fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    target: &wgpu::Texture,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    let attachment = wgpu::RenderPassColorAttachment {
        view: &target.create_view(&Default::default()),
        depth_slice: None,
        resolve_target: None,
        ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
    };
    encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() })
}

#[cfg(test)]
mod tests {
    use egui::{Color32, Rect, pos2};

    use super::*;
    use crate::render::Readback;

    #[test]
    fn a_pass_on_a_lost_device_ends_quietly_so_that_the_window_can_make_another() {
        let gpu = Gpu::headless().unwrap();
        let context = egui::Context::default();
        theme::apply(&context);
        let mut compositor = Compositor::new(&gpu, wgpu::TextureFormat::Rgba8Unorm);
        // The window, too, takes the errors that wgpu would panic on.
        gpu.device.on_uncaptured_error(std::sync::Arc::new(|_| {}));
        gpu.device.destroy();
        compositor.resize(UVec2::splat(64));
        let mut output = context.run_ui(Default::default(), |ui| _ = ui.label("lost"));
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| compositor.write(id, change));
        }
        assert!(compositor.draw(&context.tessellate(output.shapes, 1.0), 1.0));
        assert!(gpu.finish().is_err() && gpu.is_lost());
    }

    #[test]
    fn a_patched_canvas_equals_one_drawn_afresh() {
        let gpu = Gpu::headless().unwrap();
        let size = UVec2::new(300, 170);
        let context = egui::Context::default();
        Compositor::prepare(&context);
        theme::apply(&context);
        let [mut patched, mut fresh] = [(); 2].map(|()| Compositor::new(&gpu, wgpu::TextureFormat::Rgba8Unorm));
        patched.resize(size);
        let mut readback = Readback::new(&gpu, size.into()).unwrap();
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
            let [patched_picture, fresh_picture] = [&mut patched, &mut fresh].map(|compositor| {
                compositor.draw(&meshes, 1.0);
                readback.request(compositor.canvas()).unwrap();
                readback.take_image().unwrap()
            });
            assert!(patched_picture == fresh_picture);
            assert!(fresh_picture.pixels().any(|pixel| pixel.0 != theme::PANEL.to_array()));
            assert!(!patched.draw(&meshes, 1.0), "the same pass was drawn twice");
        }
    }
}

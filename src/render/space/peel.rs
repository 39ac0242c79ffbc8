//! Runs the draws of a space, level by level.

use std::sync::mpsc;

use glam::{IVec2, Vec2};
use wgpu::util::DeviceExt;

use super::draws::{Draw, Kind, SpacePass};
use super::pipelines::{DEPTH_FORMAT, LevelFormat, Phase, SpacePipelines};
use crate::diagnostic::{Diagnostic, Result};
use crate::render::data_texture::too_complex;
use crate::render::gpu::{attachment, failure, largest_side, texture};
use crate::render::pipelines::Pipelines;

/// The most translucent things that can lie one behind another.
const MOST_LEVELS: u32 = 255;
/// The size of the levels' textures is rounded up to this many pixels, so that a space that moves can reuse them.
const SIZE_STEP: i32 = 64;
/// Stands for no surface at all: behind everything on the first level, and in front of everything on the others.
const BEYOND: f32 = 1e30;

/// What the flat renderer has bound for a pass.
pub struct Bindings<'a> {
    pub target: &'a wgpu::TextureView,
    pub tables: &'a wgpu::BindGroup,
    pub layers: &'a wgpu::BindGroup,
    pub images: &'a [wgpu::BindGroup],
}

/// The two levels that take turns, and the depth buffer that picks each pixel of one.
struct Levels {
    size: IVec2,
    levels: [wgpu::TextureView; 2],
    depth: wgpu::TextureView,
}

impl Levels {
    fn new(device: &wgpu::Device, size: IVec2) -> Self {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
        let make = |format| texture(device, size.as_uvec2().into(), format, 1, usage).create_view(&Default::default());
        Self { size, levels: [LevelFormat::of(device).texture; 2].map(make), depth: make(DEPTH_FORMAT) }
    }
}

/// Draws spaces. Only its speed depends on what it drew before.
pub struct Peeler {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: SpacePipelines,
    levels: Levels,
    /// Bound where a pass has no level to read.
    no_level: wgpu::TextureView,
    /// The vertices and the indices of the meshes.
    buffers: [wgpu::Buffer; 2],
    /// Count the pixels of each level, and take those counts to main memory.
    queries: wgpu::QuerySet,
    counts: [wgpu::Buffer; 2],
    /// How many levels the last space had. That many are drawn before the GPU is asked whether there are more.
    expected: u32,
}

fn buffer(device: &wgpu::Device, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

impl Peeler {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, flat: &Pipelines) -> Self {
        use wgpu::BufferUsages as Usage;
        let count = MOST_LEVELS + 1;
        let counts = [Usage::QUERY_RESOLVE | Usage::COPY_SRC, Usage::COPY_DST | Usage::MAP_READ];
        Self {
            device: device.clone(),
            queue: queue.clone(),
            pipelines: SpacePipelines::new(device, flat),
            levels: Levels::new(device, IVec2::ONE),
            no_level: Levels::new(device, IVec2::ONE).levels[0].clone(),
            buffers: [Usage::VERTEX, Usage::INDEX].map(|usage| buffer(device, 4, usage | Usage::COPY_DST)),
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Occlusion,
                count,
            }),
            counts: counts.map(|usage| buffer(device, u64::from(count) * 8, usage)),
            expected: 0,
        }
    }

    /// Draws a space over what its target holds. It submits the work that is in `encoder`, and leaves more there.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        pass: &SpacePass,
        bindings: &Bindings<'_>,
    ) -> Result<()> {
        if pass.bounds.is_empty() {
            return Ok(());
        }
        // An earlier space still needs what is in the buffers.
        self.submit(encoder);
        self.provide(pass)?;
        self.find(encoder, pass, bindings, 0);
        self.blend(encoder, pass, bindings, 0, true);
        for level in 1..=MOST_LEVELS + 1 {
            if !pass.level(level).on.iter().any(|draw| draw.kind.is_peeled) {
                self.blend(encoder, pass, bindings, level, false);
                self.expected = level - 1;
                return Ok(());
            }
            self.find(encoder, pass, bindings, level);
            let found = if level > self.expected { self.count_levels(encoder, level)? } else { level };
            self.blend(encoder, pass, bindings, level, found == level);
            if found < level {
                self.expected = found;
                return Ok(());
            }
        }
        let message =
            format!("more translucent things lie behind one another in a space than the limit of {MOST_LEVELS}");
        Err(Diagnostic::error(message).with_hint("make some of them opaque; round particles and curves do not count"))
    }

    fn submit(&self, encoder: &mut wgpu::CommandEncoder) -> wgpu::SubmissionIndex {
        self.queue
            .submit([std::mem::replace(encoder, self.device.create_command_encoder(&Default::default())).finish()])
    }

    /// Makes room for the levels of a space, and sends its meshes.
    fn provide(&mut self, pass: &SpacePass) -> Result<()> {
        let largest = largest_side(&self.device) as i32;
        let size = pass.bounds.size().map(|side| ((side / SIZE_STEP + 1) * SIZE_STEP).min(largest));
        let own = self.levels.size;
        // All of a level is cleared each time, so one that is far too large is slow.
        if own.cmplt(pass.bounds.size()).any() || own.cmpgt(size + 2 * SIZE_STEP).any() {
            self.levels = Levels::new(&self.device, size);
        }
        let contents = [bytemuck::cast_slice(&pass.vertices), bytemuck::cast_slice(&pass.indices)];
        for (own, bytes) in self.buffers.iter_mut().zip::<[&[u8]; 2]>(contents) {
            if bytes.len() as u64 > self.device.limits().max_buffer_size {
                return Err(too_complex());
            }
            if bytes.len() as u64 > own.size() {
                *own = buffer(&self.device, bytes.len() as u64, own.usage());
            }
            self.queue.write_buffer(own, 0, bytes);
        }
        Ok(())
    }

    /// Waits for the GPU, and gives how many of the first `peeled` levels hold anything.
    fn count_levels(&self, encoder: &mut wgpu::CommandEncoder, peeled: u32) -> Result<u32> {
        let [resolved, readable] = &self.counts;
        encoder.resolve_query_set(&self.queries, 0..peeled, resolved, 0);
        encoder.copy_buffer_to_buffer(resolved, 0, readable, 0, u64::from(peeled) * 8);
        let submission_index = Some(self.submit(encoder));
        let (sender, mapped) = mpsc::channel();
        readable.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
        self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None }).map_err(failure)?;
        mapped.recv().map_err(failure)?.map_err(failure)?;
        let bytes = readable.get_mapped_range(..).map_err(failure)?;
        let found = bytes.as_chunks::<8>().0.iter().take(peeled as usize).take_while(|count| **count != [0; 8]).count();
        drop(bytes);
        readable.unmap();
        Ok(found as u32)
    }

    fn texture_of(&self, level: u32) -> &wgpu::TextureView {
        &self.levels.levels[level as usize % 2]
    }

    /// Binds the level before this one, and this one if it `is_read`, for drawing into a texture of the size `canvas`.
    fn bind(&self, pass: &SpacePass, level: u32, is_read: bool, offset: IVec2, canvas: IVec2) -> wgpu::BindGroup {
        let view = [
            offset.as_vec2(),
            canvas.as_vec2(),
            pass.bounds.min.as_vec2(),
            self.levels.size.as_vec2().recip(),
            Vec2::new(pass.deepest, pass.slack),
            Vec2::new(is_read.into(), 0.0),
        ];
        let view = [view.map(|pair| pair.to_array()).as_flattened(), pass.dividers.rows().as_flattened()].concat();
        let view = self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(&view),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let [previous, current] = [level.checked_sub(1), is_read.then_some(level)].map(|level| {
            wgpu::BindingResource::TextureView(level.map_or(&self.no_level, |level| self.texture_of(level)))
        });
        let entries = [(0, view.as_entire_binding()), (1, previous), (2, current)];
        let entries = entries.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipelines.levels,
            entries: &entries,
        })
    }

    /// Works out a level.
    fn find(&mut self, encoder: &mut wgpu::CommandEncoder, pass: &SpacePass, bindings: &Bindings<'_>, level: u32) {
        let (phase, nothing, depth) =
            if level == 0 { (Phase::FindOpaque, -BEYOND, 0.0) } else { (Phase::Peel, BEYOND, 1.0) };
        let levels = self.bind(pass, level, false, -pass.bounds.min, self.levels.size);
        let load = wgpu::LoadOp::Clear(wgpu::Color {
            r: (self.pipelines.level_format.stored)(nothing),
            ..wgpu::Color::TRANSPARENT
        });
        let mut commands = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment(self.texture_of(level), load))],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.levels.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(depth), store: wgpu::StoreOp::Discard }),
                stencil_ops: None,
            }),
            occlusion_query_set: Some(&self.queries).filter(|_| level > 0),
            ..Default::default()
        });
        self.begin(&mut commands, pass, bindings, &levels, IVec2::ZERO);
        if level == 0 {
            return self.run(&mut commands, pass, &pass.level(level).on, bindings, phase, |draw| draw.is_opaque);
        }
        commands.begin_occlusion_query(level - 1);
        self.run(&mut commands, pass, &pass.level(level).on, bindings, phase, |draw| draw.is_peeled);
        commands.end_occlusion_query();
    }

    /// Draws what lies between a level and the one before, and then what lies on it, if it `exists`.
    fn blend(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        pass: &SpacePass,
        bindings: &Bindings<'_>,
        level: u32,
        exists: bool,
    ) {
        let texture = bindings.target.texture();
        let canvas = IVec2::new(texture.width() as i32, texture.height() as i32);
        let levels = self.bind(pass, level, exists, pass.offset, canvas);
        let color_attachments = &[Some(attachment(bindings.target, wgpu::LoadOp::Load))];
        let mut commands =
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
        self.begin(&mut commands, pass, bindings, &levels, pass.bounds.min + pass.offset);
        if level == 0 {
            // With nothing opaque, nothing lies on the first level.
            let any = pass.level(level).on.iter().any(|draw| draw.kind.is_opaque);
            return self.run(&mut commands, pass, &pass.level(level).on, bindings, Phase::DrawOpaque, |_| any);
        }
        self.run(&mut commands, pass, &pass.level(level).between, bindings, Phase::DrawBetween, |_| true);
        self.run(&mut commands, pass, &pass.level(level).on, bindings, Phase::DrawLevel, |draw| {
            exists && (draw.is_between || draw.is_peeled)
        });
    }

    fn begin(
        &self,
        commands: &mut wgpu::RenderPass<'_>,
        pass: &SpacePass,
        bindings: &Bindings<'_>,
        levels: &wgpu::BindGroup,
        corner: IVec2,
    ) {
        let (corner, size) = (corner.as_uvec2(), pass.bounds.size().as_uvec2());
        commands.set_scissor_rect(corner.x, corner.y, size.x, size.y);
        commands.set_bind_group(0, bindings.tables, &[]);
        commands.set_bind_group(2, levels, &[]);
        commands.set_vertex_buffer(0, self.buffers[0].slice(..));
        commands.set_index_buffer(self.buffers[1].slice(..), wgpu::IndexFormat::Uint32);
    }

    fn run(
        &mut self,
        commands: &mut wgpu::RenderPass<'_>,
        pass: &SpacePass,
        draws: &[Draw],
        bindings: &Bindings<'_>,
        phase: Phase,
        takes_part: impl Fn(&Kind) -> bool,
    ) {
        for Draw { kind, indices, rank } in draws.iter().filter(|draw| takes_part(&draw.kind)) {
            let (phase, dividers) = rank.map_or((phase, 0), |_| (Phase::DrawRank, pass.dividers.count()));
            commands.set_pipeline(self.pipelines.get(kind.primitive, phase, dividers));
            commands.set_bind_group(
                1,
                kind.bitmap.map_or(bindings.layers, |index| &bindings.images[index as usize]),
                &[],
            );
            let instance = rank.map_or(0, u32::from);
            commands.draw_indexed(indices.clone(), 0, instance..instance + 1);
        }
    }
}

//! Draws a [`Frame`] with wgpu. `docs/rendering.md` tells how.
//!
//! A frame is planned as nodes (`plan`, `fit`, `layer`, `paint`) and compared with the last (`damage`). Coverage
//! comes from `atlas`, `meshes` or `rasters`, and `passes` batches the draws that `occlusion` leaves. `space` draws what has depth.

mod atlas;
mod bounds;
mod cull;
mod damage;
mod dash;
mod data_texture;
mod digest;
mod exposure;
mod fit;
mod gpu;
mod hull;
mod images;
mod layer;
mod mesh;
mod meshes;
mod occlusion;
mod paint;
mod passes;
mod pipelines;
mod plan;
mod polygon;
mod raster;
mod rasters;
mod readback;
mod scratch;
mod space;
#[cfg(test)]
mod translation;
mod visible;

use std::ops::Range;
use std::time::{Duration, Instant};

pub use exposure::Exposure;
use glam::{IVec2, UVec2};
pub use gpu::Gpu;
pub use readback::{Readback, still, unpremultiply};
#[cfg(feature = "studio")]
pub(crate) use {exposure::row_union, readback::Offscreen};

use self::atlas::Atlas;
use self::bounds::Bounds;
use self::damage::DamageTracker;
use self::data_texture::DataTexture;
use self::images::Images;
use self::meshes::Meshes;
use self::paint::{PaintRecord, Shading};
use self::passes::{Backdrop, Batch, Pass, Quad, Recorder, State, TargetArea};
use self::pipelines::{Pipelines, Tables};
use self::plan::{FramePlan, Node};
use self::rasters::Rasters;
use self::scratch::ScratchTextures;
use self::space::{Bindings, Peeler};
use crate::diagnostic::{Diagnostic, Result};
use crate::frame::Frame;

/// What [`Renderer::draw`] did.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    /// Whether the texture may differ from before.
    pub changed: bool,
    /// The rows that hold all the differences.
    pub rows: Range<u32>,
    /// How many pixels were drawn again.
    pub pixels: u64,
    /// Meshes and sprites that were made, to be kept for later frames.
    pub tessellated: usize,
    /// Outlines that were rasterized for this frame alone.
    pub rasterized: usize,
    /// Draw calls.
    pub draws: usize,
    /// The time taken before the work went to the GPU.
    pub preparation: Duration,
}

/// Draws frames, and keeps what they have in common. The pixels depend on the frame alone, not on those before it.
pub struct Renderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: Pipelines,
    atlas: Atlas,
    meshes: Meshes,
    rasters: Rasters,
    images: Images,
    scratch: ScratchTextures,
    /// Made when the first space is drawn.
    peeler: Option<Peeler>,
    damage: DamageTracker,
    /// Kept so that each frame reuses its allocation.
    nodes: Vec<Node>,
    quads: DataTexture<Quad>,
    paints: DataTexture<PaintRecord>,
    ramps: DataTexture<[u8; 4]>,
}

impl Renderer {
    /// A renderer that draws into `Rgba8Unorm` textures, on any device that has the limits of WebGL 2.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self::with_format(device, queue, wgpu::TextureFormat::Rgba8Unorm)
    }

    /// Like [`Self::new`], for textures in `Rgba8Unorm` or `Bgra8Unorm`, whichever a window has.
    pub fn with_format(device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            pipelines: Pipelines::new(device, format),
            atlas: Atlas::new(device),
            meshes: Meshes::new(device),
            rasters: Rasters::new(device),
            images: Images::default(),
            scratch: ScratchTextures::default(),
            peeler: None,
            damage: DamageTracker::default(),
            nodes: Vec::new(),
            quads: DataTexture::new(device, wgpu::TextureFormat::Rgba32Uint),
            paints: DataTexture::new(device, wgpu::TextureFormat::Rgba32Uint),
            ramps: DataTexture::new(device, wgpu::TextureFormat::Rgba8Unorm),
        }
    }

    /// A texture to draw into, which can also be sampled, and copied from and to.
    pub fn target(&self, size: [u32; 2]) -> Result<wgpu::Texture> {
        check_size(&self.device, size)?;
        let usage =
            wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST;
        gpu::guarded(&self.device, || Ok(gpu::texture(&self.device, size, self.pipelines.format, 1, usage)))
    }

    /// Draws the frame into a texture of its format, in premultiplied sRGB, and submits the work.
    ///
    /// The texture needs the usage `COPY_SRC` if anything in the frame blends. If the last frame went into the same texture, only what differs is drawn again.
    pub fn draw(&mut self, frame: &Frame, target: &wgpu::Texture) -> Result<Drawing> {
        check_size(&self.device, [target.width(), target.height()])?;
        let mut nodes = std::mem::take(&mut self.nodes);
        nodes.clear();
        let drawing = gpu::guarded(&self.device.clone(), || self.redraw(frame, target, &mut nodes));
        self.nodes = nodes;
        drawing.inspect_err(|_| self.forget())
    }

    /// Makes the next [`Self::draw`] fill its whole texture. Call it after anything else has written to that.
    pub fn forget(&mut self) {
        self.damage.forget();
    }

    fn redraw(&mut self, frame: &Frame, target: &wgpu::Texture, nodes: &mut Vec<Node>) -> Result<Drawing> {
        let start = Instant::now();
        let picture = Bounds::sized(IVec2::ZERO, UVec2::new(target.width(), target.height()).as_ivec2());
        let plan = FramePlan::new(frame, picture, nodes)?;
        let background = Shading::tint(frame.background, 1.0).unwrap_or_default();
        let background = background.map(|part| ((u32::from(part) + 128) / 257) as u8);
        let damage = self.damage.advance(target, picture, background, nodes, &plan.layers);
        if damage.is_empty() {
            return Ok(Drawing { preparation: start.elapsed(), ..Drawing::default() });
        }
        let is_whole = damage == [picture];

        let Self { device, queue, pipelines, scratch, quads, .. } = self;
        let (sprites, new_sprites) = self.atlas.provide(device, queue, &plan.sprites)?;
        let (meshes, new_meshes) = self.meshes.provide(&plan.meshes);
        let (rasters, rasterized) = self.rasters.provide(&plan, nodes, &damage)?;
        let images = self.images.provide(device, queue, pipelines, &plan.paints.images)?;
        scratch.start_frame();
        quads.clear();
        let plan = &plan;
        let sprites = &sprites;
        let meshes = &meshes;
        let rasters = &rasters;
        let mut recorder =
            Recorder { device, pipelines, plan, sprites, meshes, rasters, scratch, quads, passes: vec![] };
        let mut batch = Batch::new(None, picture.size(), is_whole);
        if !is_whole {
            damage.iter().for_each(|&bounds| recorder.erase(&mut batch, bounds, background));
        }
        let areas: Vec<_> = damage.iter().map(|&bounds| TargetArea { nodes, bounds, offset: IVec2::ZERO }).collect();
        recorder.record(batch, &areas)?;
        let passes = recorder.passes;

        let tables = self.send_tables(plan)?;
        let commands = self.encode(&passes, &tables, &images, target, background)?;
        let preparation = start.elapsed();
        self.queue.submit([commands]);
        let Bounds { min, max } = Bounds::around(&damage);
        Ok(Drawing {
            changed: true,
            rows: min.y as u32..max.y as u32,
            pixels: damage.iter().map(|bounds| bounds.area() as u64).sum(),
            tessellated: new_sprites + new_meshes,
            rasterized,
            draws: passes.iter().map(|pass| pass.draws.len()).sum(),
            preparation,
        })
    }

    fn send_tables(&mut self, plan: &FramePlan) -> Result<wgpu::BindGroup> {
        let device = &self.device;
        let queue = &self.queue;
        self.paints.clear();
        self.paints.extend(plan.paints.records.iter().copied());
        self.ramps.clear();
        self.ramps.extend(plan.paints.ramps.iter().copied());
        Ok(self.pipelines.bind_tables(Tables {
            quads: self.quads.send(device, queue)?,
            paints: self.paints.send(device, queue)?,
            sprites: self.atlas.parts.send(device, queue)?,
            cells: self.meshes.cells.send(device, queue)?,
            edges: self.meshes.edges.send(device, queue)?,
            columns: self.rasters.columns.send(device, queue)?,
            ramps: self.ramps.send(device, queue)?,
            atlas: &self.atlas.view,
        }))
    }

    fn encode(
        &mut self,
        passes: &[Pass],
        tables: &wgpu::BindGroup,
        images: &[wgpu::BindGroup],
        target: &wgpu::Texture,
        background: [u8; 4],
    ) -> Result<wgpu::CommandBuffer> {
        let picture = target.create_view(&Default::default());
        let [r, g, b, a] = background.map(|part| f64::from(part) / 255.0);
        // Something must be bound even when nothing reads it.
        let no_source = self.pipelines.bind_source(&self.atlas.view);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        for pass in passes {
            let (view, color) = match pass.target {
                Some(texture) => (&self.scratch.get(texture).view, wgpu::Color::TRANSPARENT),
                None => (&picture, wgpu::Color { r, g, b, a }),
            };
            for Backdrop { bounds, corner } in &pass.backdrops {
                let source = self.scratch.get(pass.source.expect("a layer has a scratch texture")).view.texture();
                let [from, to] = [(view.texture(), bounds.min), (source, *corner)].map(|(texture, at)| {
                    let origin = wgpu::Origin3d { x: at.x as u32, y: at.y as u32, z: 0 };
                    wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() }
                });
                let size = bounds.size().as_uvec2();
                encoder.copy_texture_to_texture(
                    from,
                    to,
                    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
                );
            }
            let load = if pass.clears { wgpu::LoadOp::Clear(color) } else { wgpu::LoadOp::Load };
            let color_attachments = &[Some(gpu::attachment(view, load))];
            let descriptor = wgpu::RenderPassDescriptor { color_attachments, ..Default::default() };
            let mut commands = encoder.begin_render_pass(&descriptor);
            commands.set_bind_group(0, tables, &[]);
            let layers = pass.source.map_or(&no_source, |texture| &self.scratch.get(texture).source);
            let mut last_scissor = None;
            for draw in &pass.draws {
                // wgpu skips the pipelines and groups that are set already.
                let State { technique, paint, bitmap, scissor } = draw.state;
                commands.set_pipeline(self.pipelines.get(technique, paint));
                commands.set_bind_group(1, bitmap.map_or(layers, |index| &images[index as usize]), &[]);
                if last_scissor.replace(scissor) != Some(scissor) {
                    let at = scissor.min.as_uvec2();
                    let size = scissor.size().as_uvec2();
                    commands.set_scissor_rect(at.x, at.y, size.x, size.y);
                }
                commands.draw(draw.vertices.clone(), draw.instances.clone());
            }
            drop(commands);
            if let Some(space) = &pass.space {
                let peeler = self.peeler.get_or_insert_with(|| Peeler::new(&self.device, &self.queue, &self.pipelines));
                peeler.draw(&mut encoder, space, &Bindings { target: view, tables, layers, images })?;
            }
        }
        Ok(encoder.finish())
    }
}

/// Decodes the large photos that a frame will need at this size, so that drawing it soon afterwards is quick.
pub fn decode_ahead(frame: &Frame, size: [u32; 2]) {
    let picture = Bounds::sized(IVec2::ZERO, UVec2::from(size).as_ivec2());
    if let Ok(plan) = FramePlan::new(frame, picture, &mut Vec::new()) {
        plan.paints.images.iter().for_each(|image| image.decode_ahead());
    }
}

fn check_size(device: &wgpu::Device, [width, height]: [u32; 2]) -> Result<()> {
    let limit = gpu::largest_side(device);
    if width.min(height) == 0 {
        return Err(Diagnostic::error(format!("a picture of {width}x{height} has no pixels")));
    }
    if width.max(height) > limit {
        let message = format!("a picture of {width}x{height} is past this GPU's limit of {limit} pixels a side");
        return Err(Diagnostic::error(message).with_hint("choose a smaller size"));
    }
    Ok(())
}

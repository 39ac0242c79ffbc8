//! Turns planned nodes into quads, batches of draws, and passes.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2};

use super::bounds::Bounds;
use super::data_texture::DataTexture;
use super::layer::{Effect, PlannedLayer};
use super::meshes::MeshPlace;
use super::occlusion::Occlusion;
use super::paint::{PaintKind, Shading};
use super::pipelines::{Pipelines, Technique};
use super::plan::{FramePlan, Node, NodeSource};
use super::rasters::RasterPlace;
use super::scratch::{ScratchTextures, ShelfPacker};
use super::space::SpacePass;
use crate::diagnostic::{Diagnostic, Result};

/// Two triangles.
pub const VERTICES_PER_QUAD: u32 = 6;
/// The most layers that blend in one pass; each is checked against the others.
const MOST_BACKDROPS: usize = 256;

/// One quad, or one instance of a mesh; common.wgsl agrees.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Quad {
    origin: [f32; 2],
    color: [u16; 4],
    /// A matrix, or the sides of a rectangle from the origin.
    form: [f32; 4],
    /// Each technique's shader says what these are.
    details: [u32; 2],
    paint: u32,
    /// The size of the texture that it is drawn into, or in a space the index of its plane.
    canvas: u32,
}

impl Quad {
    #[inline]
    pub fn new(shading: &Shading, origin: Vec2, form: [f32; 4], details: [u32; 2], canvas: u32) -> Self {
        Self { origin: origin.into(), color: shading.color, form, details, paint: shading.record, canvas }
    }
}

/// What must be set for a draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct State {
    pub technique: Technique,
    pub paint: PaintKind,
    /// The index of an image paint's bitmap.
    pub bitmap: Option<u32>,
    pub scissor: Bounds,
}

#[derive(Debug)]
pub struct Draw {
    pub state: State,
    pub vertices: Range<u32>,
    pub instances: Range<u32>,
}

/// Draws into one texture.
#[derive(Debug)]
pub struct Pass {
    /// A scratch texture, or the picture.
    pub target: Option<usize>,
    /// The scratch texture that its layers come from.
    pub source: Option<usize>,
    /// Whether the target is cleared first.
    pub clears: bool,
    pub draws: Vec<Draw>,
    /// What is copied from the target to the source first, for layers that blend with it.
    pub backdrops: Vec<Backdrop>,
    /// What is drawn after its draws.
    pub space: Option<SpacePass>,
}

/// Pixels of a pass's target, and their corner in its source.
#[derive(Clone, Copy, Debug)]
pub struct Backdrop {
    pub bounds: Bounds,
    pub corner: IVec2,
}

/// Nodes, and where in a texture they are drawn.
#[derive(Clone, Copy)]
pub struct TargetArea<'a> {
    pub nodes: &'a [Node],
    /// The pixels that are drawn, in the nodes' own.
    pub bounds: Bounds,
    /// From those to the texture's.
    pub offset: IVec2,
}

/// A pass in the making.
pub struct Batch {
    pass: Pass,
    /// The passes before it that wait for the same layers. A layer that blends begins a new one.
    earlier: Vec<Pass>,
    size: IVec2,
    scissor: Bounds,
}

impl Batch {
    pub fn new(target: Option<usize>, size: IVec2, clears: bool) -> Self {
        let pass = Pass { target, source: None, clears, draws: Vec::new(), backdrops: Vec::new(), space: None };
        Self { pass, earlier: Vec::new(), size, scissor: Bounds::sized(IVec2::ZERO, size) }
    }

    /// Ends the pass, and begins another into the same target.
    fn split(&mut self) {
        let next = Self::new(self.pass.target, self.size, false).pass;
        self.earlier.push(std::mem::replace(&mut self.pass, next));
    }
}

/// Layers that are drawn together in a scratch texture before the pass that composites them.
#[derive(Default)]
struct PassLayout<'a> {
    shelves: ShelfPacker,
    areas: Vec<TargetArea<'a>>,
    /// Parts of the scratch texture, with their standard deviations.
    blurs: Vec<(Bounds, f32)>,
}

impl<'a> PassLayout<'a> {
    /// Makes room for these pixels of a layer. Gives their corner and that of the mask or the backdrop; `None` if the scratch texture is full.
    fn add(&mut self, layer: &'a PlannedLayer, bounds: Bounds) -> Option<[IVec2; 2]> {
        let size = bounds.size();
        let to_mask = match layer.effect {
            Effect::Mask { .. } | Effect::Blend(_) if size.x < size.y => IVec2::new(size.x, 0),
            Effect::Mask { .. } | Effect::Blend(_) => IVec2::new(0, size.y),
            _ => IVec2::ZERO,
        };
        let at = self.shelves.place(size + to_mask)?;
        let area = |nodes, at| TargetArea { nodes, bounds, offset: at - bounds.min };
        self.areas.push(area(&layer.nodes, at));
        match layer.effect {
            Effect::Mask { ref nodes, .. } => self.areas.push(area(nodes, at + to_mask)),
            Effect::Blur { deviation, .. } if deviation > 0.0 => self.blurs.push((Bounds::sized(at, size), deviation)),
            _ => {}
        }
        Some([at, at + to_mask])
    }
}

/// Records the passes of one frame.
pub struct Recorder<'a> {
    pub device: &'a wgpu::Device,
    pub pipelines: &'a Pipelines,
    pub plan: &'a FramePlan<'a>,
    pub sprites: &'a [Range<u32>],
    pub meshes: &'a [MeshPlace],
    pub rasters: &'a [RasterPlace],
    pub scratch: &'a mut ScratchTextures,
    pub quads: &'a mut DataTexture<Quad>,
    pub passes: Vec<Pass>,
}

impl<'a> Recorder<'a> {
    /// Replaces `bounds` with a colour.
    pub fn erase(&mut self, batch: &mut Batch, bounds: Bounds, color: [u8; 4]) {
        let shading = Shading::solid(color.map(|part| u16::from(part) * 257));
        self.add_quad(batch, Technique::Erase, &shading, Vec2::ZERO, sides(bounds), [0; 2]);
    }

    /// Draws the areas, and before them the layers that they hold.
    pub fn record(&mut self, mut batch: Batch, areas: &[TargetArea<'a>]) -> Result<()> {
        let mut layout = PassLayout::default();
        for area in areas {
            batch.scissor = area.bounds.moved(area.offset);
            let mut occlusion = Occlusion::of(area.nodes, area.bounds, self.meshes);
            for (index, node) in area.nodes.iter().enumerate().filter(|(_, node)| node.bounds.meets(area.bounds)) {
                let parts = occlusion.take(index);
                let origin = node.origin + area.offset.as_vec2();
                match node.source {
                    _ if parts.is_some_and(<[_]>::is_empty) => {}
                    NodeSource::Sprite(index) => self.add_sprite(&mut batch, node, origin, index),
                    NodeSource::Mesh(index) => {
                        let shown = parts.map_or(area.bounds, Bounds::around).moved(area.offset);
                        let scissor = std::mem::replace(&mut batch.scissor, shown);
                        self.add_mesh(&mut batch, node, origin, index);
                        batch.scissor = scissor;
                    }
                    NodeSource::Raster(index) => self.add_raster(&mut batch, node, origin, index),
                    NodeSource::Layer(index) => {
                        let whole = [node.bounds.intersection(area.bounds)];
                        self.add_layer(&mut batch, &mut layout, node, area.offset, index, parts.unwrap_or(&whole))?
                    }
                    NodeSource::Space(index) => self.add_space(&mut batch, &mut layout, node, area, index)?,
                }
            }
        }
        self.flush(&mut batch, layout)
    }

    /// Ends a pass, after those that draw its layers. The batch goes on with the same target.
    fn flush(&mut self, batch: &mut Batch, layout: PassLayout<'a>) -> Result<()> {
        batch.split();
        if !layout.areas.is_empty() {
            let texture = self.scratch.take(self.device, self.pipelines, layout.shelves.size)?;
            let size = self.scratch.get(texture).size;
            self.record(Batch::new(Some(texture), size, true), &layout.areas)?;
            if !layout.blurs.is_empty() {
                let spare = self.scratch.take(self.device, self.pipelines, size)?;
                for (direction, source, target) in [(IVec2::X, texture, spare), (IVec2::Y, spare, texture)] {
                    let mut blurring = Batch::new(Some(target), size, false);
                    for &(bounds, deviation) in &layout.blurs {
                        let (shading, details) = (Shading::solid([0; 4]), [deviation.to_bits(), pack(direction)]);
                        self.add_quad(&mut blurring, Technique::Blur, &shading, Vec2::ZERO, sides(bounds), details);
                    }
                    self.passes.push(Pass { source: Some(source), ..blurring.pass });
                }
                self.scratch.free(spare);
            }
            self.scratch.free(texture);
            batch.earlier.iter_mut().for_each(|pass| pass.source = Some(texture));
        }
        self.passes.append(&mut batch.earlier);
        Ok(())
    }

    #[inline]
    fn add_sprite(&mut self, batch: &mut Batch, node: &Node, origin: Vec2, index: u32) {
        for part in self.sprites[index as usize].clone() {
            self.add_quad(batch, Technique::Sprite, &node.shading, origin, node.matrix, [part, 0]);
        }
    }

    fn add_mesh(&mut self, batch: &mut Batch, node: &Node, origin: Vec2, index: u32) {
        let MeshPlace { edged, solid, .. } = &self.meshes[index as usize];
        let instance = self.quads.push(Quad::new(&node.shading, origin, node.matrix, [0; 2], pack(batch.size)));
        for (technique, cells) in [(Technique::EdgedCells, edged), (Technique::SolidCells, solid)] {
            let state = self.state(batch, technique, &node.shading);
            let vertices = cells.start * VERTICES_PER_QUAD..cells.end * VERTICES_PER_QUAD;
            match batch.pass.draws.last_mut() {
                _ if cells.is_empty() => {}
                Some(last) if last.state == state && last.vertices == vertices && last.instances.end == instance => {
                    last.instances.end += 1;
                }
                _ => batch.pass.draws.push(Draw { state, vertices, instances: instance..instance + 1 }),
            }
        }
    }

    fn add_raster(&mut self, batch: &mut Batch, node: &Node, origin: Vec2, index: u32) {
        let Some((spans, first)) = &self.rasters[index as usize] else { return };
        for span in &spans.shaded {
            let details = span.details(*first);
            self.add_quad(batch, Technique::CoverageSpan, &node.shading, origin, sides(span.bounds), details);
        }
        for &bounds in &spans.solid {
            self.add_quad(batch, Technique::Block, &node.shading, origin, sides(bounds), [0; 2]);
        }
    }

    fn add_space(
        &mut self,
        batch: &mut Batch,
        layout: &mut PassLayout<'a>,
        node: &Node,
        area: &TargetArea,
        index: u32,
    ) -> Result<()> {
        let (plan, shown) = (self.plan, node.bounds.intersection(area.bounds));
        let space = &plan.spaces[index as usize];
        let layers =
            space.flats.iter().filter(|flat| flat.node.bounds.meets(shown)).filter_map(|flat| match flat.node.source {
                NodeSource::Layer(index) => Some((&plan.layers[index as usize], flat.node.bounds.intersection(shown))),
                _ => None,
            });
        // All of its layers must be in one scratch texture.
        if layers.clone().next().is_some() {
            self.flush(batch, std::mem::take(layout))?;
        }
        let corners: Option<Vec<IVec2>> = layers.map(|(layer, bounds)| Some(layout.add(layer, bounds)?[0])).collect();
        let corners = corners.ok_or_else(|| {
            Diagnostic::error(
                "the clipped and blurred parts of the drawings in a space are past the limit of their size",
            )
            .with_hint("use fewer such drawings, or images of them")
        })?;
        batch.pass.space = Some(self.space_pass(space, shown, area.offset, &corners));
        batch.split();
        Ok(())
    }

    /// Draws these parts of a layer.
    fn add_layer(
        &mut self,
        batch: &mut Batch,
        layout: &mut PassLayout<'a>,
        node: &Node,
        offset: IVec2,
        index: u32,
        parts: &[Bounds],
    ) -> Result<()> {
        let layer = &self.plan.layers[index as usize];
        let shown = Bounds::around(parts);
        let needed = layer.needed_for(shown);
        let [corner, mask_corner] = loop {
            match layout.add(layer, needed) {
                Some(corners) => break corners,
                None => self.flush(batch, std::mem::take(layout))?,
            }
        };
        let (technique, second, mode) = match layer.effect {
            Effect::None => (Technique::Layer, IVec2::ZERO, 0),
            Effect::Mask { luminance, .. } => (Technique::MaskedLayer, mask_corner, luminance.into()),
            Effect::Recolor(record) => (Technique::RecoloredLayer, IVec2::ZERO, record),
            Effect::Blend(blend) => {
                let bounds = shown.moved(offset);
                let Pass { draws, backdrops, .. } = &batch.pass;
                // Layers that blend side by side can share a pass.
                let is_apart = !backdrops.is_empty()
                    && draws.iter().all(|draw| draw.state.technique == Technique::BlendedLayer)
                    && backdrops.len() < MOST_BACKDROPS
                    && !backdrops.iter().any(|other| other.bounds.meets(bounds));
                if !is_apart {
                    batch.split();
                }
                batch.pass.backdrops.push(Backdrop { bounds, corner: mask_corner });
                (Technique::BlendedLayer, mask_corner, blend as u32)
            }
            Effect::Blur { shift, silhouette, .. } => {
                (Technique::SoftLayer, needed.size(), shift * 2 + u32::from(silhouette))
            }
        };
        let shading = Shading { record: mode, ..node.shading };
        let start = needed.finer(layer.shift()).min;
        let origin = (start + offset).as_vec2();
        let details = [pack(corner), pack(second)];
        parts
            .iter()
            .for_each(|part| self.add_quad(batch, technique, &shading, origin, sides(part.moved(-start)), details));
        Ok(())
    }

    #[inline(always)]
    fn add_quad(
        &mut self,
        batch: &mut Batch,
        technique: Technique,
        shading: &Shading,
        origin: Vec2,
        form: [f32; 4],
        details: [u32; 2],
    ) {
        let state = self.state(batch, technique, shading);
        let first = self.quads.push(Quad::new(shading, origin, form, details, pack(batch.size))) * VERTICES_PER_QUAD;
        match batch.pass.draws.last_mut() {
            Some(last) if last.state == state && last.vertices.end == first => last.vertices.end += VERTICES_PER_QUAD,
            _ => batch.pass.draws.push(Draw { state, vertices: first..first + VERTICES_PER_QUAD, instances: 0..1 }),
        }
    }

    #[inline]
    fn state(&self, batch: &Batch, technique: Technique, shading: &Shading) -> State {
        let bitmap = self.plan.paints.bitmap_of(shading);
        State { technique, paint: shading.kind, bitmap, scissor: batch.scissor }
    }
}

pub fn sides(Bounds { min, max }: Bounds) -> [f32; 4] {
    [min.x, min.y, max.x, max.y].map(|side| side as f32)
}

#[inline]
pub fn pack(pair: IVec2) -> u32 {
    pair.x as u32 | (pair.y as u32) << 16
}

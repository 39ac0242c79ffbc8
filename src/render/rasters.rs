//! The coverage that is worked out on the CPU for one frame.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::IVec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::bounds::Bounds;
use super::data_texture::{DataTexture, too_complex};
use super::digest::Digest;
use super::layer::Effect;
use super::meshes::LARGE_SOLID_AREA;
use super::plan::{FramePlan, Node, NodeSource, Raster};
use super::raster::{Coverage, PixelColumn, Rasterizer, STRIP};
use crate::diagnostic::Result;

/// The most columns in a frame: 128 MiB.
const MOST_COLUMNS: usize = 8 << 20;

thread_local!(static RASTERIZER: Cell<Rasterizer> = Cell::default());

/// A rectangle of one strip that is drawn as a quad.
#[derive(Clone, Copy, Debug)]
pub struct CoverageSpan {
    pub bounds: Bounds,
    /// The index of its first column, among the raster's.
    first: u32,
    /// Whether that column is repeated.
    even: bool,
}

impl CoverageSpan {
    /// The details of its quad, given the index of its raster's first column; columns.wgsl agrees.
    #[inline]
    pub fn details(&self, first_column: u32) -> [u32; 2] {
        [first_column + self.first, u32::from(!self.even)]
    }
}

/// One raster's coverage, ready to draw.
#[derive(Debug, Default)]
pub struct Spans {
    pub shaded: Vec<CoverageSpan>,
    /// Fully covered rectangles, if they are large enough to repay a change of pipeline.
    pub solid: Vec<Bounds>,
    columns: Vec<PixelColumn>,
}

/// This frame's rasters, by their key. Those that the next frame has too are not worked out again.
pub struct Rasters {
    known: FxHashMap<Digest, Arc<Spans>>,
    pub columns: DataTexture<PixelColumn>,
}

/// A raster's spans and the index of its first column; `None` if it need not be drawn.
pub type RasterPlace = Option<(Arc<Spans>, u32)>;

impl Rasters {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { known: FxHashMap::default(), columns: DataTexture::new(device, wgpu::TextureFormat::Rgba8Unorm) }
    }

    /// Gives a place for each raster of the plan that `damage` needs, and how many had to be made.
    pub fn provide(
        &mut self,
        plan: &FramePlan,
        nodes: &[Node],
        damage: &[Bounds],
    ) -> Result<(Vec<RasterPlace>, usize)> {
        let mut old = std::mem::take(&mut self.known);
        self.known.extend(plan.rasters.iter().filter_map(|raster| old.remove_entry(&raster.key)));
        let mut needed = Vec::new();
        if !plan.rasters.is_empty() {
            let damaged = nodes.iter().filter(|node| damage.iter().any(|part| part.meets(node.bounds)));
            damaged.for_each(|node| list(plan, node, &mut needed));
        }
        let rasters = needed.iter().map(|&index| &plan.rasters[index]);
        let missing: Vec<_> = rasters.filter(|raster| !self.known.contains_key(&raster.key)).collect();
        let total = AtomicUsize::new(0);
        let make = |raster: &&Raster| {
            let window = raster.bounds.moved(-raster.bounds.min);
            let polygon = raster.spec.polygon(Some(window.to_rect()));
            // It is taken out, so that a panic cannot leave it half used.
            let mut rasterizer = RASTERIZER.take();
            let spans = Spans::new(rasterizer.cover(&polygon, window.max));
            RASTERIZER.set(rasterizer);
            let fits = total.fetch_add(spans.columns.len(), Ordering::Relaxed) < MOST_COLUMNS;
            fits.then(|| (raster.key, Arc::new(spans)))
        };
        let made: Option<Vec<_>> = missing.par_iter().map(make).collect();
        self.known.extend(made.ok_or_else(too_complex)?);
        self.columns.clear();
        let mut places = vec![None; plan.rasters.len()];
        for index in needed {
            let spans = &self.known[&plan.rasters[index].key];
            let first = self.columns.extend(spans.columns.iter().copied());
            if first as usize > MOST_COLUMNS {
                return Err(too_complex());
            }
            places[index] = Some((Arc::clone(spans), first));
        }
        if !old.is_empty() {
            rayon::spawn(move || drop(old));
        }
        Ok((places, missing.len()))
    }
}

/// Lists the rasters in a node, at any depth.
fn list(plan: &FramePlan, node: &Node, rasters: &mut Vec<usize>) {
    match node.source {
        NodeSource::Raster(index) => rasters.push(index as usize),
        NodeSource::Layer(index) => {
            let layer = &plan.layers[index as usize];
            let mask = if let Effect::Mask { nodes, .. } = &layer.effect { &nodes[..] } else { &[] };
            layer.nodes.iter().chain(mask).for_each(|node| list(plan, node, rasters));
        }
        NodeSource::Space(index) => {
            plan.spaces[index as usize].flats.iter().for_each(|flat| list(plan, &flat.node, rasters))
        }
        NodeSource::Sprite(_) | NodeSource::Mesh(_) => {}
    }
}

impl Spans {
    fn new(coverage: Coverage) -> Self {
        let is_solid = |span: &CoverageSpan| span.even && coverage.columns[span.first as usize] == [255; STRIP];
        let spans = coverage.runs.iter().map(|run| {
            let inked = coverage.columns_of(run).iter().fold(0, |rows, column| rows | u128::from_le_bytes(*column));
            let top = inked.trailing_zeros() / 8;
            let bottom = STRIP as u32 - inked.leading_zeros() / 8;
            let min = IVec2::new(0, top as i32);
            let max = IVec2::new(run.width as i32, bottom as i32);
            CoverageSpan { bounds: Bounds { min, max }.moved(run.at), first: run.first, even: run.even }
        });
        let mut shaded: Vec<_> = spans.collect();
        let solid_area: i64 = shaded.iter().filter(|span| is_solid(span)).map(|span| span.bounds.area()).sum();
        let is_large = solid_area as f32 >= LARGE_SOLID_AREA;
        let solid = shaded.extract_if(.., |span| is_large && is_solid(span)).map(|span| span.bounds).collect();
        Self { shaded, solid, columns: coverage.columns }
    }
}

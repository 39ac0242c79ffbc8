//! A frame worked out in pixels: what is visible, where, and how each thing is drawn. Nothing here touches the GPU.

use glam::{DAffine2, DMat2, DVec2, Vec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::atlas::FRAME_BUDGET;
use super::bounds::Bounds;
use super::digest::Digest;
use super::fit::{CacheKind, QuantizedScale};
use super::images::is_hidden_photo;
use super::layer::PlannedLayer;
use super::paint::{Paints, Shading};
use super::polygon::PolygonSpec;
use super::space::PlannedSpace;
use super::visible::{RenderView, VisibleDraw};
use crate::diagnostic::{Diagnostic, Result};
use crate::frame::{DrawPath, Frame, Instances, Item};
use crate::shape::Paint;

/// The most paths and layers in a frame, counting each time that a shadow repeats one.
const MOST_STEPS: usize = 8_000_000;

/// A list longer than this is planned by several threads.
const LONG_LIST: usize = 4096;
/// This many of its paths are planned first, in order, so that the threads find the common geometry in the plan.
const FIRST_PATHS: usize = 256;

/// The paths that those threads plan at a time.
const BATCH: usize = 32_768;
/// The fewest paths that one thread takes.
const LEAST_PER_THREAD: usize = 1024;

/// One thing to draw.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub source: NodeSource,
    /// The pixels that it may change.
    pub bounds: Bounds,
    /// Where its source's origin lies. It is a multiple of 1/256, so that moving it by whole pixels is exact.
    pub origin: Vec2,
    /// From its source's pixels to the picture's.
    pub matrix: [f32; 4],
    pub shading: Shading,
    /// Stands for its source and its paint.
    pub content: Digest,
}

/// Where a node's coverage comes from, as an index into one of the [`FramePlan`]'s lists.
#[derive(Clone, Copy, Debug)]
pub enum NodeSource {
    Sprite(u32),
    Mesh(u32),
    Raster(u32),
    Layer(u32),
    Space(u32),
}

impl Node {
    /// Equal for nodes that draw the same pixels.
    #[inline]
    pub fn digest(&self) -> Digest {
        self.content.data(&self.origin.to_array()).data(&self.matrix).data(&self.shading.color)
    }
}

/// Geometry that is kept between frames.
#[derive(Debug)]
pub struct Geometry<'a> {
    pub key: Digest,
    pub spec: PolygonSpec<'a>,
}

/// Geometry that is rasterized where it is, in pixels from the corner of its bounds.
#[derive(Debug)]
pub struct Raster<'a> {
    pub key: Digest,
    pub spec: PolygonSpec<'a>,
    pub bounds: Bounds,
}

/// What a frame's nodes refer to.
#[derive(Default)]
pub struct FramePlan<'a> {
    pub sprites: Vec<Geometry<'a>>,
    pub meshes: Vec<Geometry<'a>>,
    pub rasters: Vec<Raster<'a>>,
    pub layers: Vec<PlannedLayer>,
    pub spaces: Vec<PlannedSpace<'a>>,
    pub paints: Paints<'a>,
    /// `None` for a sprite that did not fit the budget.
    sources: FxHashMap<Digest, Option<NodeSource>>,
    sprite_area: f64,
    steps: usize,
}

impl<'a> FramePlan<'a> {
    /// Adds the frame's nodes to `nodes`, bottom first.
    pub fn new(frame: &'a Frame, picture: Bounds, nodes: &mut Vec<Node>) -> Result<Self> {
        let mut plan = Self::default();
        plan.paints.picture_area = picture.area() as f64;
        plan.add_items(
            &frame.items,
            &RenderView::new(frame.to_pixels(picture.size().as_uvec2().into()), picture),
            nodes,
        )?;
        Ok(plan)
    }

    pub(super) fn add_items(&mut self, items: &'a [Item], view: &RenderView, nodes: &mut Vec<Node>) -> Result<()> {
        let is_volatile =
            |index| matches!(items.get(index), Some(Item::Path(draw_path)) if draw_path.outline.is_volatile());
        // Between two rasterized paths, rasterizing costs less than changing pipeline twice.
        let may_keep = |index: usize| !(is_volatile(index.wrapping_sub(1)) && is_volatile(index + 1));
        let recall = |plan: &Self, index: usize| match &items[index] {
            Item::Path(draw_path) if may_keep(index) => plan.recall(draw_path, view, 1.0),
            _ => Recalled::Unknown,
        };
        self.add_each(items.len(), nodes, recall, |plan, index, nodes| match &items[index] {
            Item::Path(draw_path) if is_hidden_photo(draw_path, &items[index + 1..], view) => Ok(()),
            Item::Path(draw_path) => {
                plan.add_path(draw_path, view, 1.0, may_keep(index), nodes);
                Ok(())
            }
            Item::Layer(layer) => plan.add_layer(layer, view, nodes),
            Item::Space(space) => plan.add_space(space, view, nodes),
            Item::Instances(copies) => plan.add_copies(copies, view, nodes),
        })
    }

    fn add_copies(
        &mut self,
        Instances { draw_paths, placements }: &'a Instances,
        view: &RenderView,
        nodes: &mut Vec<Node>,
    ) -> Result<()> {
        let copy = |index: usize| {
            let placement = placements[index / draw_paths.len()];
            let scale = f64::from(placement.scale);
            let place =
                DAffine2::from_mat2_translation(DMat2::from_diagonal(DVec2::splat(scale)), placement.at.as_dvec2());
            let view = RenderView { transform: view.transform * place, unit: view.unit * scale.abs(), ..*view };
            (&draw_paths[index % draw_paths.len()], view, placement.opacity)
        };
        let recall = |plan: &Self, index| {
            let (draw_path, view, opacity) = copy(index);
            plan.recall(draw_path, &view, opacity)
        };
        self.add_each(placements.len().saturating_mul(draw_paths.len()), nodes, recall, |plan, index, nodes| {
            let (draw_path, view, opacity) = copy(index);
            plan.add_path(draw_path, &view, opacity, true, nodes);
            Ok(())
        })
    }

    /// Calls `add` for each index in turn, except where `recall`, which runs in parallel, knows the outcome.
    fn add_each(
        &mut self,
        count: usize,
        nodes: &mut Vec<Node>,
        recall: impl Fn(&Self, usize) -> Recalled + Sync,
        add: impl Fn(&mut Self, usize, &mut Vec<Node>) -> Result<()>,
    ) -> Result<()> {
        self.count(count)?;
        let first = if count > LONG_LIST { FIRST_PATHS } else { count };
        (0..first).try_for_each(|index| add(self, index, nodes))?;
        let mut batch = Vec::new();
        for start in (first..count).step_by(BATCH) {
            let indices = (start..count.min(start + BATCH)).into_par_iter().with_min_len(LEAST_PER_THREAD);
            indices.map(|index| recall(self, index)).collect_into_vec(&mut batch);
            for (index, recalled) in (start..).zip(&batch) {
                match recalled {
                    Recalled::Hidden => {}
                    Recalled::Node(node) => nodes.push(*node),
                    Recalled::Unknown => add(self, index, nodes)?,
                }
            }
        }
        Ok(())
    }

    pub(super) fn count(&mut self, steps: usize) -> Result<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > MOST_STEPS {
            let message = format!("this frame draws more than the limit of {MOST_STEPS} fills, strokes and layers");
            return Err(Diagnostic::error(message).with_hint("each shadow draws what is inside it once more"));
        }
        Ok(())
    }

    /// The node of a path of one colour whose geometry the plan has already.
    #[inline(always)]
    fn recall(&self, draw_path: &DrawPath, view: &RenderView, opacity: f32) -> Recalled {
        let Some(seen) = VisibleDraw::of(draw_path, view, opacity) else { return Recalled::Hidden };
        let node = || {
            let (cache_kind, _) =
                seen.placed.cache_kind(seen.stretch).filter(|_| matches!(draw_path.paint, Paint::Solid(_)))?;
            let (scale, key) = scale_and_key(&seen, cache_kind)?;
            Some(kept_node(&seen, (*self.sources.get(&key)?)?, scale, key))
        };
        node().map_or(Recalled::Unknown, Recalled::Node)
    }

    fn add_path(
        &mut self,
        draw_path: &'a DrawPath,
        view: &RenderView,
        opacity: f32,
        may_keep: bool,
        nodes: &mut Vec<Node>,
    ) {
        let Some(seen) = VisibleDraw::of(draw_path, view, opacity) else { return };
        let node = may_keep.then(|| self.keep(&seen)).flatten().unwrap_or_else(|| self.rasterize(&seen));
        nodes.extend(self.paints.apply(&draw_path.paint, &seen.placed.transform, node));
    }

    /// A node that draws kept geometry.
    #[inline]
    fn keep(&mut self, seen: &VisibleDraw<'a>) -> Option<Node> {
        let (mut cache_kind, area) = seen.placed.cache_kind(seen.stretch)?;
        loop {
            let (scale, key) = scale_and_key(seen, cache_kind)?;
            let source = *self.sources.entry(key).or_insert_with(|| {
                let geometry = Geometry { key, spec: seen.placed.kept_spec(scale) };
                if cache_kind == CacheKind::Mesh {
                    self.meshes.push(geometry);
                    return Some(NodeSource::Mesh(self.meshes.len() as u32 - 1));
                }
                self.sprite_area += area;
                (self.sprite_area <= FRAME_BUDGET).then(|| {
                    self.sprites.push(geometry);
                    NodeSource::Sprite(self.sprites.len() as u32 - 1)
                })
            });
            match source {
                Some(source) => return Some(kept_node(seen, source, scale, key)),
                None if seen.placed.is_tangled() => return None,
                None => cache_kind = CacheKind::Mesh,
            }
        }
    }

    pub(super) fn rasterize(&mut self, &VisibleDraw { placed, bounds, color, .. }: &VisibleDraw<'a>) -> Node {
        let spec = placed.spec_from(bounds.min.as_dvec2());
        let key = placed.identity().data(&spec.transform.to_cols_array());
        let key = key.data(&[spec.width, spec.dash_unit]).data(&bounds.size().to_array());
        self.rasters.push(Raster { key, spec, bounds });
        let source = NodeSource::Raster(self.rasters.len() as u32 - 1);
        let origin = bounds.min.as_vec2();
        Node { source, bounds, origin, matrix: [0.0; 4], shading: Shading::solid(color), content: key }
    }
}

/// What can be told of an item without adding to the plan.
enum Recalled {
    Hidden,
    Node(Node),
    Unknown,
}

#[inline(always)]
fn scale_and_key(seen: &VisibleDraw, cache_kind: CacheKind) -> Option<(QuantizedScale, Digest)> {
    let scale = seen.placed.quantize(seen.stretch, cache_kind)?;
    Some((scale, scale.key(seen.placed.identity().word(cache_kind as u64))))
}

#[inline(always)]
fn kept_node(seen: &VisibleDraw, source: NodeSource, scale: QuantizedScale, content: Digest) -> Node {
    let origin = seen.center.as_vec2();
    let matrix = scale.remainder(seen.placed.transform.matrix2);
    Node { source, bounds: seen.bounds, origin, matrix, shading: Shading::solid(seen.color), content }
}

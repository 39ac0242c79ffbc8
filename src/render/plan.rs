//! A frame worked out in pixels: what is visible, where, and how each thing is drawn. Nothing here touches the GPU.

use glam::{DAffine2, DMat2, DVec2, Vec2};
use rustc_hash::FxHashMap;

use super::atlas::FRAME_BUDGET;
use super::bounds::Bounds;
use super::dash::{Dashing, dashing};
use super::fingerprint::Fingerprint;
use super::fit::{Keeping, Placed, Stretch};
use super::layer::PlannedLayer;
use super::paint::{Paints, Shading};
use super::polygon::Recipe;
use crate::diagnostic::{Diagnostic, Result};
use crate::frame::{Frame, Ink, Item};
use crate::shape::Marking;

/// The most inks and layers in a frame, counting each time that a shadow repeats one.
const MOST_STEPS: usize = 8_000_000;

/// One thing to draw.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub source: Source,
    /// The pixels that it may change.
    pub bounds: Bounds,
    /// Where its source's origin lies. It is a multiple of 1/256, so that moving it by whole pixels is exact.
    pub origin: Vec2,
    /// From its source's pixels to the picture's.
    pub matrix: [f32; 4],
    pub shading: Shading,
    /// Stands for its source and its paint.
    pub content: Fingerprint,
}

/// Where a node's coverage comes from, as an index into one of the [`Plan`]'s lists.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    Sprite(u32),
    Mesh(u32),
    Raster(u32),
    Layer(u32),
}

impl Node {
    /// Equal for nodes that draw the same pixels.
    #[inline]
    pub fn fingerprint(&self) -> Fingerprint {
        self.content.data(&self.origin.to_array()).data(&self.matrix).data(&self.shading.color)
    }
}

/// Geometry that is kept between frames.
#[derive(Debug)]
pub struct Geometry<'a> {
    pub key: Fingerprint,
    pub recipe: Recipe<'a>,
}

/// Geometry that is rasterized where it is, in pixels from the corner of its bounds.
#[derive(Debug)]
pub struct Raster<'a> {
    pub key: Fingerprint,
    pub recipe: Recipe<'a>,
    pub bounds: Bounds,
}

/// The pixels that items are planned in.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// From scene coordinates.
    pub transform: DAffine2,
    /// Pixels to a scene unit.
    pub unit: f64,
    /// The pixels that matter.
    pub clip: Bounds,
}

impl View {
    pub fn new(transform: DAffine2, clip: Bounds) -> Self {
        Self { transform, unit: transform.matrix2.x_axis.length(), clip }
    }
}

/// What a frame's nodes refer to.
#[derive(Default)]
pub struct Plan<'a> {
    pub sprites: Vec<Geometry<'a>>,
    pub meshes: Vec<Geometry<'a>>,
    pub rasters: Vec<Raster<'a>>,
    pub layers: Vec<PlannedLayer>,
    pub paints: Paints<'a>,
    /// `None` for a sprite that did not fit the budget.
    sources: FxHashMap<Fingerprint, Option<Source>>,
    sprite_area: f64,
    steps: usize,
}

impl<'a> Plan<'a> {
    /// Adds the frame's nodes to `nodes`, bottom first.
    pub fn new(frame: &'a Frame, picture: Bounds, nodes: &mut Vec<Node>) -> Result<Self> {
        let mut plan = Self::default();
        plan.add_items(&frame.items, &View::new(frame.to_pixels(picture.size().as_uvec2().into()), picture), nodes)?;
        Ok(plan)
    }

    pub(super) fn add_items(&mut self, items: &'a [Item], view: &View, nodes: &mut Vec<Node>) -> Result<()> {
        self.count(items.len())?;
        let is_volatile = |index| matches!(items.get(index), Some(Item::Ink(ink)) if ink.outline.is_volatile());
        for (index, item) in items.iter().enumerate() {
            match item {
                Item::Ink(ink) => {
                    // Between two rasterized inks, rasterizing costs less than changing pipeline twice.
                    let is_among_volatile = is_volatile(index.wrapping_sub(1)) && is_volatile(index + 1);
                    self.add_ink(ink, view, 1.0, !is_among_volatile, nodes);
                }
                Item::Layer(layer) => self.add_layer(layer, view, nodes)?,
                Item::Copies(copies) => {
                    self.count(copies.placements.len().saturating_mul(copies.inks.len()))?;
                    for placement in &copies.placements {
                        let scale = f64::from(placement.scale);
                        let matrix = DMat2::from_diagonal(DVec2::splat(scale));
                        let place = DAffine2::from_mat2_translation(matrix, placement.at.as_dvec2());
                        let view = View { transform: view.transform * place, unit: view.unit * scale.abs(), ..*view };
                        copies.inks.iter().for_each(|ink| self.add_ink(ink, &view, placement.opacity, true, nodes));
                    }
                }
            }
        }
        Ok(())
    }

    fn count(&mut self, steps: usize) -> Result<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > MOST_STEPS {
            let message = format!("this frame draws more than the limit of {MOST_STEPS} fills, strokes and layers");
            return Err(Diagnostic::error(message).with_hint("each shadow draws what is inside it once more"));
        }
        Ok(())
    }

    fn add_ink(&mut self, ink: &'a Ink, view: &View, opacity: f32, may_keep: bool, nodes: &mut Vec<Node>) {
        nodes.extend(self.node_for(ink, view, opacity * ink.opacity, may_keep));
    }

    #[inline]
    fn node_for(&mut self, ink: &'a Ink, view: &View, mut opacity: f32, may_keep: bool) -> Option<Node> {
        let transform = view.transform * ink.transform;
        let Ink { outline, marking, .. } = ink;
        let mut placed = Placed { outline, marking, transform, pen_unit: view.unit, dashes: None };
        let (center, half_size) = (transform.transform_point2(placed.center()), placed.half_size(transform.matrix2));
        // A pixel's filter turns with the shape, so it reaches further than half a pixel.
        let bounds = view.clip.touched(center - half_size - 0.75, center + half_size + 0.75);
        if bounds.is_empty() || !(center + half_size).is_finite() {
            return None;
        }
        let stretch = Stretch::of(transform.matrix2)?;
        if let Marking::Stroke(pen) = marking {
            if pen.width <= 0.0 {
                return None;
            }
            if let Some(pattern) = &pen.dash {
                let outline_unit = transform.matrix2.x_axis.length().max(transform.matrix2.y_axis.length());
                let pen_unit = if pen.scales { outline_unit } else { view.unit };
                match dashing(pen, pattern, outline, pen_unit, outline_unit) {
                    Dashing::Dashes(count) => placed.dashes = Some(count),
                    Dashing::Tone(share) => opacity *= share,
                }
            }
        }
        let color = Shading::color_of(&ink.paint, opacity)?;
        let (source, key, origin, matrix) = match may_keep.then(|| self.keep(&placed, stretch)).flatten() {
            Some((source, key, matrix)) => (source, key, (center * 256.0).as_ivec2().as_dvec2() / 256.0, matrix),
            None => {
                let origin = bounds.min.as_dvec2();
                let recipe = placed.recipe_from(origin);
                let key = placed.identity().data(&recipe.transform.to_cols_array());
                let key = key.data(&[recipe.width, recipe.dash_unit]).data(&bounds.size().to_array());
                self.rasters.push(Raster { key, recipe, bounds });
                (Source::Raster(self.rasters.len() as u32 - 1), key, origin, [0.0; 4])
            }
        };
        let (shading, content) = self.paints.shading(&ink.paint, color, &transform, origin, key)?;
        Some(Node { source, bounds, origin: origin.as_vec2(), matrix, shading, content })
    }

    /// The kept geometry that draws this ink, its key, and the matrix to draw it with.
    #[inline]
    fn keep(&mut self, placed: &Placed<'a>, stretch: Stretch) -> Option<(Source, Fingerprint, [f32; 4])> {
        let (mut keeping, area) = placed.keeping(stretch)?;
        let identity = placed.identity();
        loop {
            let fit = placed.fit(stretch, keeping)?;
            let key = fit.key(identity.word(keeping as u64));
            let source = *self.sources.entry(key).or_insert_with(|| {
                let geometry = Geometry { key, recipe: placed.kept_recipe(fit) };
                if keeping == Keeping::Mesh {
                    self.meshes.push(geometry);
                    return Some(Source::Mesh(self.meshes.len() as u32 - 1));
                }
                self.sprite_area += area;
                (self.sprite_area <= FRAME_BUDGET).then(|| {
                    self.sprites.push(geometry);
                    Source::Sprite(self.sprites.len() as u32 - 1)
                })
            });
            match source {
                Some(source) => return Some((source, key, fit.remainder(placed.transform.matrix2))),
                None => keeping = Keeping::Mesh,
            }
        }
    }
}

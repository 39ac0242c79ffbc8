//! Plans a frame's layers as simple ones, each of which blurs, recolours, masks or blends.

use glam::{DAffine2, DVec2, Vec2};

use super::bounds::Bounds;
use super::digest::Digest;
use super::paint::Shading;
use super::plan::{FramePlan, Node, NodeSource};
use super::visible::RenderView;
use crate::diagnostic::{Diagnostic, Result};
use crate::frame::{Item, Layer};
use crate::shape::Blend;
use crate::timing::Color;

/// A blur of fewer pixels than this changes nothing.
const FAINTEST_BLUR: f64 = 0.2;

/// A blurred layer is drawn with pixels so large that its standard deviation is under this many of them.
const WIDEST_KERNEL: f64 = 3.2;

/// Further from an edge than this many standard deviations, a blur changes no byte.
const VISIBLE_DEVIATIONS: f64 = 2.9;

/// A blur of more pixels than this is taken as this.
const WIDEST_BLUR: f64 = 65536.0;

/// The most nodes that are checked for overlaps, in the hope of fading them one by one.
const MOST_FADED_APART: usize = 24;

const MOST_LAYERS: usize = 250_000;

/// Nodes that are drawn apart and then composited.
#[derive(Debug)]
pub struct PlannedLayer {
    pub nodes: Vec<Node>,
    /// The pixels that are drawn, in the layer's own.
    pub bounds: Bounds,
    pub effect: Effect,
}

/// What is done to a layer besides fading it.
#[derive(Debug)]
pub enum Effect {
    None,
    Mask {
        nodes: Vec<Node>,
        luminance: bool,
    },
    Blur {
        /// In the layer's pixels, which are `1 << shift` times as wide as its parent's.
        deviation: f32,
        shift: u32,
        /// Whether only its opacity is kept, as for a shadow.
        silhouette: bool,
    },
    /// The index of the paint record that holds its matrix.
    Recolor(u32),
    Blend(Blend),
}

impl PlannedLayer {
    /// The power of two by which its pixels are wider than its parent's.
    pub fn shift(&self) -> u32 {
        if let Effect::Blur { shift, .. } = self.effect { shift } else { 0 }
    }

    /// Whether it needs the pixels that lie under it.
    pub fn blends(&self) -> bool {
        matches!(self.effect, Effect::Blend(_))
    }

    /// Its own pixels that decide those of its parent in `shown`.
    pub fn needed_for(&self, shown: Bounds) -> Bounds {
        let reach = if let Effect::Blur { deviation, .. } = self.effect { reach(deviation) } else { 0 };
        shown.coarser(self.shift()).grown(reach).intersection(self.bounds)
    }
}

/// How far a pixel spreads when it is blurred and enlarged.
fn reach(deviation: f32) -> i32 {
    (3.0 * deviation) as i32 + 3
}

impl<'a> FramePlan<'a> {
    pub(super) fn add_layer(&mut self, layer: &'a Layer, view: &RenderView, parent: &mut Vec<Node>) -> Result<()> {
        if self.layers.len() > MOST_LAYERS {
            let message =
                format!("this frame has more than the limit of {MOST_LAYERS} blurs, shadows, clips and fades");
            return Err(Diagnostic::error(message).with_hint("each shadow draws what is inside it once more"));
        }
        let opacity = layer.effects.opacity * layer.effects.filter.opacity();
        let Some(color) = Shading::tint(Color::WHITE, opacity) else { return Ok(()) };
        let mut view = *view;
        let mut masking = None;
        if let Some(mask) =
            layer.effects.mask.as_ref().filter(|mask| !mask.shows_all(view.transform, view.clip.to_rect()))
        {
            let mut nodes = Vec::new();
            self.add_items(&mask.content, &view, &mut nodes)?;
            view.clip = bounds_of(&nodes);
            masking = Some(Effect::Mask { nodes, luminance: mask.luminance });
        }
        if view.clip.is_empty() {
            return Ok(());
        }
        let mut nodes = Vec::new();
        let blur = layer.effects.blur.max(0.0);
        if let Some(shadow) = layer.effects.shadow {
            let moved = RenderView { transform: view.transform * DAffine2::from_translation(shadow.offset), ..view };
            let blur = blur.hypot(shadow.blur.max(0.0));
            nodes.extend(self.blurred(&layer.items, &moved, blur, Some(shadow.color))?);
        }
        if blur * view.unit < FAINTEST_BLUR {
            self.add_items(&layer.items, &view, &mut nodes)?;
        } else {
            nodes.extend(self.blurred(&layer.items, &view, blur, None)?);
        }
        let mut effects = Vec::new();
        effects.extend(layer.effects.filter.matrices().map(|matrix| Effect::Recolor(self.paints.add_matrix(matrix))));
        effects.extend(masking);
        effects.extend(layer.effects.blend.filter(|&blend| blend != Blend::Normal).map(Effect::Blend));
        // What blends inside a layer sees only that layer, so the layer cannot be left out.
        let blends =
            |node: &Node| matches!(node.source, NodeSource::Layer(index) if self.layers[index as usize].blends());
        let fades_alone = |node: &Node| !matches!(node.source, NodeSource::Space(_));
        let may_fade_each = || are_apart(&nodes) && nodes.iter().all(fades_alone);
        if effects.is_empty() && (opacity >= 1.0 || may_fade_each()) && !nodes.iter().any(blends) {
            nodes.iter_mut().for_each(|node| node.shading.fade(opacity));
            parent.append(&mut nodes);
        } else if !nodes.is_empty() {
            let bounds = bounds_of(&nodes);
            let last = effects.pop().unwrap_or(Effect::None);
            for effect in effects {
                nodes = vec![self.node_of(PlannedLayer { nodes, bounds, effect }, bounds, [u16::MAX; 4])];
            }
            parent.push(self.node_of(PlannedLayer { nodes, bounds, effect: last }, bounds, color));
        }
        Ok(())
    }

    /// The items blurred by `blur` scene units, in their own colours or as a silhouette.
    fn blurred(
        &mut self,
        items: &'a [Item],
        view: &RenderView,
        blur: f64,
        tint: Option<Color>,
    ) -> Result<Option<Node>> {
        let Some(color) = Shading::tint(tint.unwrap_or(Color::WHITE), 1.0) else { return Ok(None) };
        let pixels = (blur * view.unit).min(WIDEST_BLUR);
        // The error of enlarging goes with the opacity and the square of a pixel's width.
        let widest = WIDEST_KERNEL * f64::from(tint.map_or(1.0, |tint| tint.a.clamp(0.4, 1.0))).sqrt();
        let shift = (pixels / widest * 2.0).max(1.0).log2() as u32;
        let scale = f64::from(1 << shift).recip();
        let deviation = match shift {
            0 if pixels < FAINTEST_BLUR => 0.0,
            0 => pixels,
            // Large pixels, and blending between them, blur a little by themselves.
            _ => ((pixels * scale).powi(2) - 0.25).sqrt(),
        } as f32;
        let radius = reach(deviation);
        let clip = view.clip.coarser(shift).grown(radius);
        let mut nodes = Vec::new();
        self.add_items(
            items,
            &RenderView::new(DAffine2::from_scale(DVec2::splat(scale)) * view.transform, clip),
            &mut nodes,
        )?;
        // A node's bounds have a pixel to spare on each side.
        let inked = bounds_of(&nodes).grown(-1).finer(shift).grown((VISIBLE_DEVIATIONS * pixels) as i32 + 1);
        let bounds = inked.coarser(shift).grown(1).intersection(clip);
        let shown = bounds.finer(shift).intersection(inked).intersection(view.clip);
        if nodes.is_empty() || shown.is_empty() {
            return Ok(None);
        }
        let effect = Effect::Blur { deviation, shift, silhouette: tint.is_some() };
        Ok(Some(self.node_of(PlannedLayer { nodes, bounds, effect }, shown, color)))
    }

    pub(super) fn node_of(&mut self, layer: PlannedLayer, bounds: Bounds, color: [u16; 4]) -> Node {
        let digest = |start: Digest, nodes: &[Node]| {
            nodes.iter().fold(start.word(nodes.len() as u64), |digest, node| digest.and(node.digest()))
        };
        let content = digest(Digest::default(), &layer.nodes);
        let content = match &layer.effect {
            Effect::None => content,
            Effect::Recolor(record) => content.data(&[self.paints.records[*record as usize]]),
            Effect::Blend(blend) => content.word(*blend as u64),
            Effect::Mask { nodes, luminance } => digest(content.word((*luminance).into()), nodes),
            Effect::Blur { deviation, shift, silhouette } => {
                content.data(&[deviation.to_bits(), shift * 2 + u32::from(*silhouette)])
            }
        };
        self.layers.push(layer);
        let source = NodeSource::Layer(self.layers.len() as u32 - 1);
        Node { source, bounds, origin: Vec2::ZERO, matrix: [0.0; 4], shading: Shading::solid(color), content }
    }
}

pub(super) fn bounds_of(nodes: &[Node]) -> Bounds {
    nodes.iter().fold(Bounds::default(), |bounds, node| bounds.union(node.bounds))
}

fn are_apart(nodes: &[Node]) -> bool {
    let is_clear = |(index, node): (usize, &Node)| nodes[..index].iter().all(|other| !other.bounds.meets(node.bounds));
    nodes.len() <= MOST_FADED_APART && nodes.iter().enumerate().all(is_clear)
}

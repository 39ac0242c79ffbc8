//! The layers of two pictures during a morph: their opacities, blurs, shadows and masks.
//!
//! A layer that has a partner at the other end mixes into it. One that has none loses its effects by half way, which
//! is when the morph changes from the source's layers to the target's.

use std::sync::Arc;

use glam::DAffine2;
use kurbo::Shape;

use super::step::PieceMorph;
use super::{MorphEvent, MorphPlan, MorphStyle};
use crate::shape::{Art, ArtLayer, LayerEffects, Mask, Outline, Paint, Piece};
use crate::timing::{Color, ColorSpace, Mix};

type Effects = LayerEffects<Arc<Art>>;

/// What one layer does during a morph.
#[derive(Debug)]
pub(super) struct LayerMorph {
    effects: [Effects; 2],
    /// The progress at which it has the first of those, and the second.
    span: [f64; 2],
    mask: Option<MorphPlan>,
}

/// A morph for each layer of each end. Two layers are partners if they are equally deep around each one's first step.
pub(super) fn pair(ends: &[Art; 2], steps: &[PieceMorph], orders: &[Vec<usize>; 2]) -> [Vec<LayerMorph>; 2] {
    if ends.iter().all(|art| art.layers.is_empty()) {
        return Default::default();
    }
    let chains = ends.each_ref().map(chains);
    let counterpart = |end: usize, layer: usize| {
        let start = ends[end].layers[layer].pieces.start;
        let depth = chains[end][start].iter().position(|&open| open == layer)?;
        let first = orders[end].partition_point(|&step| steps[step].origins[end] < Some(start));
        let other_piece = steps[*orders[end].get(first)?].origins[1 - end]?;
        chains[1 - end][other_piece].get(depth).copied()
    };
    // A mask that has no partner opens until it holds all that the morph can draw.
    let reach = ends[0].frame.union(ends[1].frame);
    let reach = reach.inflate(reach.width() / 4.0 + 0.5, reach.height() / 4.0 + 0.5);
    let open = Piece::new(Outline::new(reach.to_path(0.0)), DAffine2::IDENTITY);
    let open = Art::painted(vec![Piece { fill: Some(Paint::Solid(Color::WHITE)), ..open }]);
    let plan = |end: usize, layer: usize| {
        let partner = counterpart(end, layer).filter(|&partner| counterpart(1 - end, partner) == Some(layer));
        let other = partner.map(|partner| ends[1 - end].layers[partner].effects.clone());
        let mut effects = [
            ends[end].layers[layer].effects.clone(),
            other.unwrap_or_else(|| Effects { blend: ends[end].layers[layer].effects.blend, ..Effects::default() }),
        ];
        effects.rotate_left(end);
        let span = if partner.is_some() { [0.0, 1.0] } else { [[0.0, 0.5], [0.5, 1.0]][end] };
        let mask_of = |effects: &Effects| effects.mask.as_ref().map_or(&open, |mask| &*mask.content).clone();
        let mask = (effects[0].mask != effects[1].mask)
            .then(|| MorphPlan::new(mask_of(&effects[0]), mask_of(&effects[1]), MorphStyle::Auto, &[]));
        LayerMorph { effects, span, mask }
    };
    [0, 1].map(|end| (0..ends[end].layers.len()).map(|layer| plan(end, layer)).collect())
}

/// For each piece, the layers that it is in, outermost first.
fn chains(art: &Art) -> Vec<Vec<usize>> {
    let mut chains = vec![Vec::new(); art.pieces.len()];
    for (index, layer) in art.layers.iter().enumerate() {
        chains[layer.pieces.clone()].iter_mut().for_each(|chain| chain.push(index));
    }
    chains
}

impl LayerMorph {
    pub fn at(&self, p: f64, space: ColorSpace) -> Effects {
        let [from, to] = &self.effects;
        let fraction = ((p - self.span[0]) / (self.span[1] - self.span[0])).clamp(0.0, 1.0);
        let shadows = from.shadow.or(to.shadow.map(|shadow| shadow.faded(0.0)));
        let shadows = shadows.zip(to.shadow.or(from.shadow.map(|shadow| shadow.faded(0.0))));
        let luminance = [from, to].iter().any(|effects| effects.mask.as_ref().is_some_and(|mask| mask.luminance));
        let mask = self.mask.as_ref().map(|plan| Mask { content: Arc::new(art_at(plan, fraction)), luminance });
        Effects {
            blur: from.blur.mix(&to.blur, fraction),
            shadow: shadows.map(|(from, to)| from.mix(&to, fraction, space)),
            mask: mask.or_else(|| from.mask.clone()),
            opacity: from.opacity.mix(&to.opacity, fraction),
            filter: from.filter.mix(&to.filter, fraction),
            // Blend modes have no in-betweens, so each end keeps its own for its half.
            blend: if p < 0.5 { from.blend } else { to.blend },
        }
    }
}

/// A moment of a morph as art.
fn art_at(plan: &MorphPlan, p: f64) -> Art {
    let mut art = Art::painted(Vec::new());
    let mut starts = Vec::new();
    plan.at(p, ColorSpace::Srgb, None, &mut |event| match event {
        MorphEvent::Piece { piece, opacity, .. } => art.pieces.push_mut(piece.clone()).fade(opacity),
        MorphEvent::OpenLayer => starts.push(art.pieces.len()),
        MorphEvent::CloseLayer(effects) => {
            let pieces = starts.pop().expect("a layer was opened")..art.pieces.len();
            art.layers.extend((!pieces.is_empty()).then(|| ArtLayer { pieces, effects: effects.clone() }));
        }
    });
    art.sort_closed_layers();
    art
}

/// Opens and closes the layers of some art, while its pieces are visited in order, though not all of them.
pub(super) struct OpenLayers<'a, F> {
    layers: &'a [ArtLayer],
    /// Gives the effects of the layer with an index.
    effects: F,
    open: Vec<usize>,
    next: usize,
}

impl<'a, F: Fn(usize) -> Effects> OpenLayers<'a, F> {
    pub fn new(art: &'a Art, effects: F) -> Self {
        Self { layers: &art.layers, effects, open: Vec::new(), next: 0 }
    }

    /// Leaves open just the layers that hold this piece.
    pub fn move_to(&mut self, piece: usize, visit: &mut dyn FnMut(MorphEvent<'_>)) {
        while let Some(layer) = self.open.pop_if(|layer| self.layers[*layer].pieces.end <= piece) {
            visit(MorphEvent::CloseLayer(&(self.effects)(layer)));
        }
        while let Some(layer) = self.layers.get(self.next).filter(|layer| layer.pieces.start <= piece) {
            if layer.pieces.contains(&piece) {
                self.open.push(self.next);
                visit(MorphEvent::OpenLayer);
            }
            self.next += 1;
        }
    }

    pub fn close_all(mut self, visit: &mut dyn FnMut(MorphEvent<'_>)) {
        self.move_to(usize::MAX, visit);
    }
}

//! One picture turning into another.
//!
//! All the pairing is done once, in a [`MorphPlan`]; a moment of it only mixes points.

mod assign;
mod contour;
mod correspond;
mod layers;
mod matching;
mod paint;
mod pinch;
mod region;
mod step;
mod zones;

use std::f64::consts::PI;
use std::ops::Deref;
use std::sync::Arc;

use glam::{DAffine2, DVec2};
use kurbo::Rect;

use super::{Art, LayerEffects, Piece, rect_size, to_vector};
use crate::timing::ColorSpace;
use layers::{LayerMorph, OpenLayers};
pub use paint::mix_paint;
use step::PieceMorph;

/// How one picture becomes another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum MorphStyle {
    /// Outlines flow into outlines and holes into holes.
    #[default]
    Auto,
    /// It turns over like a card, with the other picture on its back.
    Flip,
    /// Equal glyphs or words travel to their new places, and the rest fade.
    Match,
    /// One picture fades into the other, while its box becomes the other's.
    Fade,
}

/// What a moment of a morph is drawn with, bottom first.
pub enum MorphEvent<'a> {
    /// One piece.
    Piece {
        /// With its paints in full.
        piece: &'a Piece,
        /// Multiplies its paints.
        opacity: f32,
        /// What it comes from.
        origin: PieceOrigin,
    },
    /// The pieces from here to the matching `CloseLayer` are one picture.
    OpenLayer,
    /// Ends a layer, and says what is done to it.
    CloseLayer(&'a LayerEffects<Arc<Art>>),
}

/// A piece of one of a morph's two ends.
#[derive(Clone, Copy, Debug)]
pub struct PieceOrigin {
    /// 0 for the source and 1 for the target.
    pub end: usize,
    /// Among the pieces of that end.
    pub index: usize,
}

/// A morph, worked out. Where an array has two entries, the first is the source's and the second the target's.
#[derive(Debug)]
pub struct MorphPlan {
    ends: [Art; 2],
    style: MorphStyle,
    /// `None` for a flip or a fade, which show their ends whole.
    steps: Option<Vec<PieceMorph>>,
    /// The indices of the steps that come from each end, in that end's drawing order.
    orders: [Vec<usize>; 2],
    /// One for each layer of each end.
    layers: [Vec<LayerMorph>; 2],
}

/// A piece with its index in its art.
#[derive(Clone)]
struct Numbered {
    index: usize,
    piece: Piece,
}

impl Deref for Numbered {
    type Target = Piece;

    fn deref(&self) -> &Piece {
        &self.piece
    }
}

impl MorphPlan {
    /// Pairs up two pictures, which are in scene coordinates and have their paints in full.
    ///
    /// For [`MorphStyle::Match`], each entry of `map` sends a run of source text to another.
    pub fn new(from: Art, to: Art, style: MorphStyle, map: &[(String, String)]) -> Self {
        let number = |(index, piece): (usize, &Piece)| Numbered { index, piece: piece.clone() };
        let [old, new] = [&from, &to].map(|art| art.pieces.iter().enumerate().map(number).collect::<Vec<_>>());
        let steps = match style {
            MorphStyle::Auto => Some(flow(&Vec::from_iter(&old), &Vec::from_iter(&new))),
            MorphStyle::Match => Some(matching::steps(&old, &new, map)),
            MorphStyle::Flip | MorphStyle::Fade => None,
        };
        Self::of_steps([from, to], style, steps)
    }

    /// Pairs each piece with the one of the same index. It mixes only their paints, and [`Self::at`] is given the outlines.
    pub fn paired(from: Art, to: Art) -> Self {
        let pairs = from.pieces.iter().zip(&to.pieces).enumerate();
        let steps = pairs.map(|(index, (old, new))| PieceMorph::given(index, [old, new])).collect();
        Self::of_steps([from, to], MorphStyle::Auto, Some(steps))
    }

    fn of_steps(ends: [Art; 2], style: MorphStyle, steps: Option<Vec<PieceMorph>>) -> Self {
        let all = steps.as_deref().unwrap_or_default();
        let orders = [0, 1].map(|end| {
            let mut order: Vec<usize> = (0..all.len()).filter(|&step| all[step].origins[end].is_some()).collect();
            order.sort_by_key(|&step| all[step].origins[end]);
            order
        });
        Self { layers: layers::pair(&ends, all, &orders), ends, style, steps, orders }
    }

    /// Gives `visit` the picture at progress `p`, which is then moved by [`Self::turn`].
    ///
    /// The first half has the drawing order and the layers of the source, and the second half those of the target.
    pub fn at(&self, p: f64, space: ColorSpace, given: Option<&[Piece]>, visit: &mut dyn FnMut(MorphEvent<'_>)) {
        let nearer = usize::from(p >= 0.5);
        let is_between = p != 0.0 && p != 1.0;
        if self.style == MorphStyle::Fade && is_between {
            return self.cross_fade(p, visit);
        }
        let Some(steps) = self.steps.as_ref().filter(|_| is_between) else {
            return whole(&self.ends[nearer], nearer, visit);
        };
        // What only the farther end has is still fading, and lies beneath the rest.
        for end in [1 - nearer, nearer] {
            let mut open = OpenLayers::new(&self.ends[end], |layer| self.layers[end][layer].at(p, space));
            for step in self.orders[end].iter().map(|&step| &steps[step]) {
                let Some(index) = step.origins[end].filter(|_| end == nearer || step.origins[nearer].is_none()) else {
                    continue;
                };
                open.move_to(index, visit);
                step.at(p, space, given.unwrap_or_default(), &mut |piece, opacity| {
                    visit(MorphEvent::Piece { piece, opacity, origin: PieceOrigin { end, index } });
                });
            }
            open.close_all(visit);
        }
    }

    fn cross_fade(&self, p: f64, visit: &mut dyn FnMut(MorphEvent<'_>)) {
        let [from, to] = self.ends.each_ref().map(|art| art.frame);
        let center = to_vector(from.center().lerp(to.center(), p));
        for (end, art) in self.ends.iter().enumerate() {
            let scale = rect_size(from).lerp(rect_size(to), p) / rect_size(art.frame);
            let scale = DVec2::select(rect_size(art.frame).cmpgt(DVec2::splat(1e-6)), scale, DVec2::ONE);
            let place =
                DAffine2::from_scale_angle_translation(scale, 0.0, center - scale * to_vector(art.frame.center()));
            visit(MorphEvent::OpenLayer);
            whole(&art.transformed(place), end, visit);
            visit(MorphEvent::CloseLayer(&LayerEffects::faded([1.0 - p, p][end].clamp(0.0, 1.0) as f32)));
        }
    }

    /// How a flip has turned the picture at `p`. Other morphs do not turn.
    pub fn turn(&self, p: f64) -> DAffine2 {
        /// The most that a side is enlarged to meet the height of the other.
        const MOST_GROWTH: f64 = 4.0;
        if self.style != MorphStyle::Flip || p == 0.0 || p == 1.0 {
            return DAffine2::IDENTITY;
        }
        let [from, to] = self.ends.each_ref().map(|art| art.frame);
        let own = if p < 0.5 { from } else { to };
        let center = to_vector(from.center().lerp(to.center(), p));
        // The heights meet, so that the edge-on card does not jump.
        let growth = (from.height() + (to.height() - from.height()) * p.clamp(0.0, 1.0)) / own.height();
        let growth = if growth.is_finite() { growth.min(MOST_GROWTH) } else { 1.0 };
        let scale = DVec2::new((PI * p).cos().abs(), 1.0) * growth;
        DAffine2::from_scale_angle_translation(scale, 0.0, center)
            * DAffine2::from_translation(-to_vector(own.center()))
    }
}

/// Gives `visit` one end as it is.
fn whole(art: &Art, end: usize, visit: &mut dyn FnMut(MorphEvent<'_>)) {
    let mut open = OpenLayers::new(art, |layer| art.layers[layer].effects.clone());
    for (index, piece) in art.pieces.iter().enumerate() {
        open.move_to(index, visit);
        visit(MorphEvent::Piece { piece, opacity: 1.0, origin: PieceOrigin { end, index } });
    }
    open.close_all(visit);
}

/// The steps by which outlines flow into outlines. Bitmaps cannot flow: they travel if both ends are one, else fade.
fn flow(from: &[&Numbered], to: &[&Numbered]) -> Vec<PieceMorph> {
    if let ([a], [b]) = (from, to)
        && let Some(step) = PieceMorph::carry(a, b, DVec2::ZERO)
    {
        return vec![step];
    }
    let regions = |pieces: &[&Numbered]| -> Vec<region::Region> {
        pieces.iter().filter(|piece| !piece.is_bitmap()).flat_map(|piece| region::regions(piece)).collect()
    };
    let mut steps = region::steps(&regions(from), &regions(to));
    let fades = |piece: &&&Numbered| piece.is_bitmap() || steps.is_empty();
    let drift = to_vector(bounds(to.iter().copied()).center()) - to_vector(bounds(from.iter().copied()).center());
    let drift = if from.is_empty() || to.is_empty() { DVec2::ZERO } else { drift };
    let leaving = from.iter().filter(fades).map(|piece| PieceMorph::leave(piece, drift));
    let mut all: Vec<PieceMorph> =
        leaving.chain(to.iter().filter(fades).map(|piece| PieceMorph::arrive(piece, drift))).collect();
    all.append(&mut steps);
    all
}

fn bounds<'a>(pieces: impl IntoIterator<Item = &'a Numbered>) -> Rect {
    Piece::bounds_of(pieces.into_iter().map(|numbered| &numbered.piece))
}

#[cfg(test)]
mod tests;

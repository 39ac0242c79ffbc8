//! One picture turning into another.
//!
//! All the pairing is done once, in a [`MorphPlan`]; a moment of it only mixes points.

mod assign;
mod contour;
mod correspond;
mod matching;
mod paint;
mod region;
mod step;

use std::f64::consts::PI;

use glam::{DAffine2, DVec2};
use kurbo::Rect;

use super::{Paint, Piece, to_vector};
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
}

/// A morph, worked out.
#[derive(Debug)]
pub struct MorphPlan {
    from: Vec<Piece>,
    to: Vec<Piece>,
    way: Way,
}

#[derive(Debug)]
enum Way {
    Steps(Vec<PieceMorph>),
    Flip { from: Rect, to: Rect },
}

impl MorphPlan {
    /// Pairs up two sets of pieces, which are in scene coordinates and have their paints in full.
    ///
    /// For [`MorphStyle::Match`], each entry of `map` sends a run of source text to another.
    pub fn new(from: Vec<Piece>, to: Vec<Piece>, style: MorphStyle, map: &[(String, String)]) -> Self {
        let (old, new): (Vec<&Piece>, Vec<&Piece>) = (from.iter().collect(), to.iter().collect());
        let way = match style {
            MorphStyle::Auto => Way::Steps(flow(&old, &new)),
            MorphStyle::Match => Way::Steps(matching::steps(&from, &to, map)),
            MorphStyle::Flip => Way::Flip { from: bounds(old), to: bounds(new) },
        };
        Self { from, to, way }
    }

    /// Gives `draw` each piece of the picture at progress `p`, bottom first, with an opacity to multiply its paints.
    pub fn at(&self, p: f64, oklab: bool, draw: &mut dyn FnMut(&Piece, f32)) {
        match &self.way {
            _ if p == 0.0 => self.from.iter().for_each(|piece| draw(piece, 1.0)),
            _ if p == 1.0 => self.to.iter().for_each(|piece| draw(piece, 1.0)),
            Way::Steps(steps) => steps.iter().for_each(|step| step.at(p, oklab, draw)),
            Way::Flip { from, to } => {
                let (pieces, own) = if p < 0.5 { (&self.from, from) } else { (&self.to, to) };
                let centre = to_vector(from.center().lerp(to.center(), p));
                // The heights meet, so that the edge-on card does not jump.
                let height = (from.height() + (to.height() - from.height()) * p.clamp(0.0, 1.0)) / own.height();
                let height = if height.is_finite() { height.min(4.0) } else { 1.0 };
                let scale = DVec2::new((PI * p).cos().abs(), 1.0) * height;
                let turn = DAffine2::from_scale_angle_translation(scale, 0.0, centre)
                    * DAffine2::from_translation(-to_vector(own.center()));
                pieces
                    .iter()
                    .for_each(|piece| draw(&Piece { transform: turn * piece.transform, ..piece.clone() }, 1.0));
            }
        }
    }
}

/// The steps by which outlines flow into outlines. Bitmaps cannot flow: they travel if both ends are one, else fade.
fn flow(from: &[&Piece], to: &[&Piece]) -> Vec<PieceMorph> {
    if let ([a], [b]) = (from, to)
        && let Some(step) = PieceMorph::carry(a, b, DVec2::ZERO)
    {
        return vec![step];
    }
    let is_bitmap = |piece: &Piece| matches!(piece.fill, Some(Paint::Image(_)));
    let regions = |pieces: &[&Piece]| -> Vec<region::Region> {
        pieces.iter().filter(|piece| !is_bitmap(piece)).flat_map(|piece| region::regions(piece)).collect()
    };
    let mut steps = region::steps(&regions(from), &regions(to));
    let fades = |piece: &&&Piece| is_bitmap(piece) || steps.is_empty();
    let drift = to_vector(bounds(to.iter().copied()).center()) - to_vector(bounds(from.iter().copied()).center());
    let drift = if from.is_empty() || to.is_empty() { DVec2::ZERO } else { drift };
    let leaving = from.iter().filter(fades).map(|piece| PieceMorph::leave(piece, drift));
    let mut all: Vec<PieceMorph> =
        leaving.chain(to.iter().filter(fades).map(|piece| PieceMorph::arrive(piece, drift))).collect();
    all.append(&mut steps);
    all
}

fn bounds<'a>(pieces: impl IntoIterator<Item = &'a Piece>) -> Rect {
    let each = pieces.into_iter().filter_map(|piece| piece.bounds_under(DAffine2::IDENTITY));
    each.reduce(|a, b| a.union(b)).unwrap_or_default()
}

#[cfg(test)]
mod tests;

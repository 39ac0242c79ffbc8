//! What one piece of a morph does.

use std::f64::consts::PI;
use std::sync::Arc;

use glam::{DAffine2, DVec2};
use kurbo::{BezPath, Vec2};

use super::Numbered;
use super::contour::ContourMorph;
use super::paint::PiecePaints;
use crate::shape::{FillRule, Outline, Paint, Piece, PieceRole, overlap};
use crate::timing::ColorSpace;

#[derive(Debug)]
pub(super) struct PieceMorph {
    motion: Motion,
    paints: [Arc<PiecePaints>; 2],
    /// The piece of the source, and that of the target, that it comes from.
    pub origins: [Option<usize>; 2],
    fade: Fade,
    /// How far it swings aside halfway.
    swing: DVec2,
}

#[derive(Debug)]
enum Motion {
    /// One outline, and so one cached mesh, under a changing transform.
    Carry {
        outline: Outline,
        transforms: [DAffine2; 2],
    },
    Flow(Flow),
    /// The caller gives the outline at each moment: that of its piece with this index.
    Given(usize),
}

/// An outline and its holes, changing shape.
#[derive(Debug)]
pub(super) struct Flow {
    pub contours: Vec<ContourMorph>,
    /// Whether a hole that strays over the edge is cut away, which is worth its cost only in a small morph.
    pub cuts_holes: bool,
}

impl Flow {
    fn path(&self, p: f64, aside: DVec2) -> BezPath {
        let mut path = BezPath::new();
        self.contours.iter().for_each(|contour| contour.add_to(&mut path, p, Vec2::new(aside.x, aside.y)));
        self.cuts_holes.then(|| overlap::cut_holes(&path)).flatten().unwrap_or(path)
    }
}

/// When a step is seen.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fade {
    Always,
    Leaves,
    Arrives,
    /// A second copy of its source, which must not darken the first while they still coincide.
    Splits,
    /// A second copy of its target.
    Merges,
}

impl Fade {
    fn opacity(self, p: f64) -> f32 {
        let opacity = match self {
            Self::Always => 1.0,
            // What goes is gone before what comes is there, so that the two are not read as one.
            Self::Leaves => 1.0 - p / 0.6,
            Self::Arrives => (p - 0.4) / 0.6,
            Self::Splits => p * 4.0,
            Self::Merges => (1.0 - p) * 4.0,
        };
        opacity.clamp(0.0, 1.0) as f32
    }
}

impl PieceMorph {
    /// `None` unless the pieces have one outline, and mixing their transforms would neither shrink nor mirror it.
    pub fn carry(from: &Numbered, to: &Numbered, swing: DVec2) -> Option<Self> {
        let old = from.transform.matrix2;
        let new = to.transform.matrix2;
        let agree = |a: DVec2, b: DVec2| {
            a.normalize_or_zero().dot(b.normalize_or_zero()) > 0.9 || a.length() * b.length() == 0.0
        };
        // An arrow's head must turn with its shaft, however far that is.
        let is_upright =
            matches!(from.role, PieceRole::Head(_)) || (agree(old.x_axis, new.x_axis) && agree(old.y_axis, new.y_axis));
        let strokes_agree = from.stroke.as_ref().zip(to.stroke.as_ref()).is_none_or(|(a, b)| a.1.scales == b.1.scales);
        (from.outline == to.outline && is_upright && strokes_agree && from.is_bitmap() == to.is_bitmap()).then(|| {
            Self {
                motion: Motion::Carry { outline: from.outline.clone(), transforms: [from.transform, to.transform] },
                paints: [from, to].map(|piece| Arc::new(PiecePaints::of(piece))),
                origins: [Some(from.index), Some(to.index)],
                fade: Fade::Always,
                swing,
            }
        })
    }

    pub fn flow(flow: Flow, paints: [Arc<PiecePaints>; 2], origins: [usize; 2]) -> Self {
        Self { motion: Motion::Flow(flow), paints, origins: origins.map(Some), fade: Fade::Always, swing: DVec2::ZERO }
    }

    /// Mixes only the paints of the two pieces with this index.
    pub fn given(index: usize, ends: [&Piece; 2]) -> Self {
        let paints = ends.map(|piece| Arc::new(PiecePaints::of(piece)));
        Self { motion: Motion::Given(index), paints, origins: [Some(index); 2], fade: Fade::Always, swing: DVec2::ZERO }
    }

    /// Fades out while it moves by `drift`.
    pub fn leave(piece: &Numbered, drift: DVec2) -> Self {
        Self { origins: [Some(piece.index), None], ..Self::fade(piece, [DVec2::ZERO, drift], Fade::Leaves) }
    }

    /// Fades in while it moves by `drift` into its place.
    pub fn arrive(piece: &Numbered, drift: DVec2) -> Self {
        Self { origins: [None, Some(piece.index)], ..Self::fade(piece, [-drift, DVec2::ZERO], Fade::Arrives) }
    }

    fn fade(piece: &Piece, offsets: [DVec2; 2], fade: Fade) -> Self {
        let transforms = offsets.map(|offset| DAffine2::from_translation(offset) * piece.transform);
        let motion = Motion::Carry { outline: piece.outline.clone(), transforms };
        let paints = Arc::new(PiecePaints::of(piece));
        Self { motion, paints: [paints.clone(), paints], origins: [None; 2], fade, swing: DVec2::ZERO }
    }

    pub fn with_fade(self, fade: Fade) -> Self {
        Self { fade, ..self }
    }

    pub fn with_swing(self, swing: DVec2) -> Self {
        Self { swing, ..self }
    }

    pub fn at(&self, p: f64, space: ColorSpace, given: &[Piece], draw: &mut dyn FnMut(&Piece, f32)) {
        let opacity = self.fade.opacity(p);
        if opacity == 0.0 {
            return;
        }
        let [from, to] = &self.paints;
        let aside = self.swing * (PI * p.clamp(0.0, 1.0)).sin();
        let mut piece = match &self.motion {
            Motion::Carry { outline, transforms: [from, to] } => {
                let matrix = from.matrix2 + (to.matrix2 - from.matrix2) * p;
                let place = from.translation + (to.translation - from.translation) * p + aside;
                Piece::new(outline.clone(), DAffine2::from_mat2_translation(matrix, place))
            }
            Motion::Flow(flow) => Piece::new(Outline::volatile(flow.path(p, aside)), DAffine2::IDENTITY),
            Motion::Given(index) => match given.get(*index) {
                Some(piece) => piece.clone(),
                None => return,
            },
        };
        piece.weight = 1.0;
        from.mix_onto(to, p, space, &mut piece);
        match (&self.motion, &from.fill, &to.fill) {
            // Holes were turned to run against their outline.
            (Motion::Flow(flow), ..) if flow.contours.len() > 1 => piece.rule = FillRule::NonZero,
            // Two bitmaps do not mix, so the new one fades in over the old.
            (_, Some(old @ Paint::Image(_)), Some(new @ Paint::Image(_))) if !PiecePaints::same_bitmap(old, new) => {
                let fraction = p.clamp(0.0, 1.0) as f32;
                draw(&Piece { fill: Some(old.clone()), ..piece.clone() }, opacity * (1.0 - fraction.powi(4)));
                return draw(&Piece { fill: Some(new.clone()), ..piece }, opacity * fraction);
            }
            _ => {}
        }
        draw(&piece, opacity);
    }
}

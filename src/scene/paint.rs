//! A piece in its place, and the paints that it takes from itself and from its object.

use std::sync::Arc;

use glam::{DAffine2, DVec2};

use super::ObjectId;
use super::kind::{Geometry, PaintMode};
use super::presence::{Depth, Shown};
use super::property::Style;
use super::space::{Extent, inverse};
use super::state::PIXEL;
use super::value::PaintSlot;
use crate::shape::{Cap, Dash, Gradient, Join, Paint, Piece, PieceRole, StrokeStyle};
use crate::timing::Color;

/// The longest point of a corner, in stroke widths, as in SVG.
pub const MITER_LIMIT: f32 = 4.0;

/// How far `fraction` has come through `from..to`.
pub fn ramp(fraction: f64, [from, to]: [f64; 2]) -> f64 {
    ((fraction - from) / (to - from)).clamp(0.0, 1.0)
}

/// The stroke of a halo, behind a mark that is filled or has this `stroke`.
pub fn halo_stroke(stroke: Option<&StrokeStyle>, scene_from_outline: DAffine2) -> StrokeStyle {
    const PIXELS: f64 = 14.0;
    let own = stroke.map_or(StrokeStyle::round(0.0), |stroke| stroke.in_scene(scene_from_outline));
    StrokeStyle { dash: own.dash, ..StrokeStyle::round(own.width + PIXELS * PIXEL) }
}

/// A piece in its place.
#[derive(Clone, Copy)]
pub struct PlacedPiece<'p> {
    pub piece: &'p Piece,
    pub scene_from_outline: DAffine2,
    pub style: &'p Style,
    pub shown: Shown,
    /// Multiplies its paints.
    pub opacity: f64,
    pub depth: Depth,
    /// The object that it is picked as.
    pub owner: ObjectId,
    /// `None` for a piece whose own paints are complete, as those of a morph or a mask are.
    pub source: Option<PieceSource<'p>>,
}

/// The art that a piece comes from.
#[derive(Clone, Copy)]
pub struct PieceSource<'p> {
    pub geometry: &'p Geometry,
    pub paint_mode: PaintMode,
}

/// What a piece is drawn with.
pub struct Paints {
    pub fill: Option<Paint>,
    pub stroke: Option<(Paint, StrokeStyle)>,
}

impl<'p> PlacedPiece<'p> {
    /// A piece whose own paints are complete.
    pub fn painted(piece: &'p Piece, scene_from_art: DAffine2, owner: ObjectId) -> Self {
        static PLAIN: Style = Style::DEFAULT;
        Self {
            piece,
            scene_from_outline: scene_from_art * piece.transform,
            style: &PLAIN,
            shown: Shown::FULL,
            opacity: 1.0,
            depth: Depth::default(),
            owner,
            source: None,
        }
    }

    /// Its colour, if all that it draws is one solid fill, as most of a crowd do.
    #[inline]
    pub fn lone_color(&self) -> Option<Color> {
        let source = self.source.filter(|source| source.paint_mode == PaintMode::FillAndStroke)?;
        match (&self.style.fill.paint, &self.style.stroke.paint, &self.piece.fill) {
            (Some(Paint::Solid(color)), None, None) if !source.geometry.art.painted && self.shown.fraction >= 1.0 => {
                Some(*color)
            }
            _ => None,
        }
    }

    /// Whether it is the filled end of a line, such as an arrow's head.
    pub fn is_line_end(&self) -> bool {
        self.source.is_some_and(|source| source.paint_mode == PaintMode::Line)
            && matches!(self.piece.role, PieceRole::Head(_))
    }

    /// The opacity of its fill alone. The end of a line is a part of that line, and no fill.
    #[inline]
    pub fn fill_opacity(&self) -> f64 {
        if self.is_line_end() { 1.0 } else { self.style.fill_opacity }
    }

    #[inline]
    pub fn paints(&self) -> Paints {
        let Self { piece, style, .. } = *self;
        let has_own_paints = self.source.is_none_or(|source| source.geometry.art.painted);
        let mode = self.source.map_or(PaintMode::FillAndStroke, |source| source.paint_mode);
        let one_color = || self.paint_of(&style.stroke).or_else(|| self.paint_of(&style.fill));
        let own_stroke = || piece.stroke.as_ref().map(|(paint, _)| paint.clone());
        // A piece of a one-colour object shows its own paint until the object is given one.
        let is_unpainted = style.stroke.yields && style.fill.yields;
        let (fill, stroke) = match mode {
            PaintMode::FillAndStroke => {
                let fill = match &piece.fill {
                    Some(own) if style.fill.yields || matches!(own, Paint::Image(_)) => Some(own.clone()),
                    None if has_own_paints => None,
                    _ => self.paint_of(&style.fill),
                };
                let is_own = style.stroke.yields && (has_own_paints || piece.stroke.is_some());
                (fill, if is_own { own_stroke() } else { self.paint_of(&style.stroke) })
            }
            PaintMode::Line if !self.is_line_end() => (None, own_stroke().filter(|_| is_unpainted).or_else(one_color)),
            PaintMode::Line | PaintMode::Solid => {
                (piece.fill.clone().filter(|_| is_unpainted).or_else(one_color), None)
            }
            PaintMode::Label if style.fill.yields => {
                (piece.fill.clone().or_else(one_color).or(Some(Paint::Solid(Color::WHITE))), None)
            }
            PaintMode::Label => (piece.fill.clone().or_else(|| self.paint_of(&style.fill)), None),
        };
        Paints { fill, stroke: stroke.map(|paint| (paint, self.stroke_style())) }
    }

    /// The piece's own stroke or the default one, with whatever its object has been given.
    fn stroke_style(&self) -> StrokeStyle {
        let style = self.style;
        let mut stroke = match &self.piece.stroke {
            Some((_, own)) if style.stroke_width.is_none() && style.dash.is_none() => own.clone(),
            Some((_, own)) => own.in_scene(self.scene_from_outline),
            None => StrokeStyle {
                width: style.stroke_units(),
                scales: false,
                cap: Cap::Round,
                join: self.source.map_or(Join::Miter, |source| source.paint_mode.usual_join()),
                miter_limit: MITER_LIMIT,
                dash: None,
            },
        };
        stroke.width = style.stroke_width.map_or(stroke.width, |pixels| pixels * PIXEL) * f64::from(self.piece.weight);
        stroke.cap = style.cap.unwrap_or(stroke.cap);
        stroke.join = style.join.unwrap_or(stroke.join);
        if let Some(lengths) = &style.dash {
            // An odd number of lengths is taken twice, as in SVG.
            let count = lengths.len() * (1 + lengths.len() % 2);
            let lengths = lengths.iter().cycle().take(count).map(|length| length.max(0.0)).collect();
            stroke.dash = Some(Arc::new(Dash { lengths, offset: 0.0, even: true }));
        }
        stroke
    }

    /// A gradient spans the whole object, so each piece sees it from its own space.
    #[inline]
    fn paint_of(&self, slot: &PaintSlot) -> Option<Paint> {
        let (Some(Paint::Gradient(gradient)), Some(PieceSource { geometry, .. })) = (&slot.paint, self.source) else {
            return slot.paint.clone();
        };
        let Extent { center, half } = geometry.bounds().into();
        let scale = if slot.stretches { half.max(DVec2::splat(1e-6)) } else { DVec2::ONE };
        let object_from_gradient = DAffine2::from_scale_angle_translation(scale, 0.0, center);
        let transform =
            inverse(geometry.object_from_art() * self.piece.transform) * object_from_gradient * gradient.transform;
        Some(Paint::Gradient(Arc::new(Gradient { transform, ..(**gradient).clone() })))
    }
}

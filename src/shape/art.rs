//! The geometry of an object: the pieces that it is drawn from.

use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine2, DVec2, Vec2};
use kurbo::{BezPath, Rect};

use super::space::Body;
use super::{FillRule, LayerEffects, Outline, Paint, Pixels, StrokeStyle, to_affine, to_point, to_vector};
use crate::diagnostic::Diagnostic;

/// One shape, glyph or SVG element.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    /// Shared by every piece of the same shape, whatever its size and place, so that they share a mesh.
    pub outline: Outline,
    /// From the outline's space to the art's, where y is up.
    pub transform: DAffine2,
    /// Which areas of the outline are inside.
    pub rule: FillRule,
    /// Its own fill, as highlighted code, coloured maths and SVG have. `None` in art that is not
    /// [`Art::painted`] takes the object's.
    pub fill: Option<Paint>,
    /// Its own stroke.
    pub stroke: Option<(Paint, StrokeStyle)>,
    /// Whether the stroke lies under the fill.
    pub stroke_first: bool,
    /// The source text that it shows (a cluster, a symbol, or the whole word of code), by which morphs match pieces.
    pub token: Option<Arc<str>>,
    /// The bytes of the source text that it shows, for text and code.
    pub source: Range<usize>,
    /// What it is to the art around it.
    pub role: PieceRole,
    /// Multiplies the width of its object's stroke.
    pub weight: f32,
    /// Its cell or its line, which it keeps to in a morph.
    pub slot: Option<Slot>,
}

/// What a piece is to the art around it, which decides what a warp does to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PieceRole {
    /// It bends.
    Plain,
    /// The head at the start (0) or at the end (1) of the art's first piece.
    Head(u8),
    /// It keeps its shape, and goes with this point of its outline's space.
    Pinned(Vec2),
    /// It keeps its shape, and reaches from the origin of its outline's space to the unit of x.
    Vector,
}

/// A place in a matrix or a listing, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Slot {
    Cell { matrix: u16, row: u16, column: u16 },
    Line(u32),
    LineNumber(u32),
}

impl Slot {
    /// The line of a listing that it is on.
    pub fn line(self) -> Option<u32> {
        if let Self::Line(line) | Self::LineNumber(line) = self { Some(line) } else { None }
    }
}

impl Piece {
    /// A piece that takes its object's paints.
    pub fn new(outline: Outline, transform: DAffine2) -> Self {
        Self {
            outline,
            transform,
            rule: FillRule::NonZero,
            fill: None,
            stroke: None,
            stroke_first: false,
            token: None,
            source: 0..0,
            role: PieceRole::Plain,
            weight: 1.0,
            slot: None,
        }
    }

    /// The same after `transform`.
    pub fn transformed(&self, transform: DAffine2) -> Self {
        Self { transform: transform * self.transform, ..self.clone() }
    }

    /// Its path in the art's space.
    pub fn path(&self) -> BezPath {
        to_affine(self.transform) * self.outline.path()
    }

    /// Its tight bounds after `transform`, strokes excluded.
    pub fn bounds_under(&self, transform: DAffine2) -> Option<Rect> {
        self.outline.bounds_under(transform * self.transform)
    }

    /// The tight bounds of several, strokes excluded; [`Rect::ZERO`] if none has a segment.
    pub(super) fn bounds_of<'a>(pieces: impl IntoIterator<Item = &'a Self>) -> Rect {
        let each = pieces.into_iter().filter_map(|piece| piece.bounds_under(DAffine2::IDENTITY));
        each.reduce(|a, b| a.union(b)).unwrap_or_default()
    }

    /// Whether it is filled with a bitmap.
    pub(super) fn is_bitmap(&self) -> bool {
        matches!(self.fill, Some(Paint::Image(_)))
    }

    /// Multiplies the opacity of each of its paints.
    pub fn fade(&mut self, opacity: f32) {
        self.fill = self.fill.take().map(|paint| paint.faded(opacity));
        self.stroke = self.stroke.take().map(|(paint, style)| (paint.faded(opacity), style));
    }

    /// Like [`Self::transformed`], but the stroke is always scaled too, even one whose width is in scene units.
    pub fn scaled_whole(&self, transform: DAffine2) -> Self {
        let mut piece = self.transformed(transform);
        if let Some((_, style)) = &mut piece.stroke {
            *style = style.magnified(transform);
        }
        piece
    }
}

/// A run of pieces that is composited as one picture.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ArtLayer {
    /// Indices into the art's pieces.
    pub pieces: Range<usize>,
    /// In the art's units.
    pub effects: LayerEffects<Arc<Art>>,
}

/// What an object looks like before it is placed and styled.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Art {
    /// In drawing and reading order.
    pub pieces: Vec<Piece>,
    /// Properly nested, sorted by start, outer before inner, none empty.
    pub layers: Vec<ArtLayer>,
    /// The box that anchors refer to: the ink's bounds, or an SVG's viewport.
    pub frame: Rect,
    /// The y of the first line's baseline, in text, maths and code.
    pub baseline: Option<f64>,
    /// Whether the pieces' own paints are complete, so that a missing one means no paint (SVG and images).
    pub painted: bool,
    /// Runs of pieces by their SVG id. The run is empty for an element that is merged into a filtered group's bitmap.
    pub ids: Vec<(String, Range<usize>)>,
    /// What it is in a space, if not its pieces.
    pub body: Option<Arc<Body>>,
    /// The bottom and the top of its box in a space. Its anchor is half way between them.
    pub elevations: DVec2,
}

impl Art {
    /// Art of these pieces, framed by their bounds.
    pub fn new(pieces: Vec<Piece>) -> Self {
        Self { frame: Piece::bounds_of(&pieces), pieces, ..Self::default() }
    }

    /// Art of pieces whose own paints are complete, framed by their bounds.
    pub(crate) fn painted(pieces: Vec<Piece>) -> Self {
        Self { painted: true, ..Self::new(pieces) }
    }

    /// Art of one path.
    pub fn of(path: BezPath) -> Self {
        Self::new(vec![Piece::new(Outline::new(path), DAffine2::IDENTITY)])
    }

    /// Whether it is a shaft with one or two heads.
    #[inline]
    pub fn is_arrow(&self) -> bool {
        matches!(&self.pieces[..], [_, head] | [_, head, _] if matches!(head.role, PieceRole::Head(_)))
    }

    /// Writing on this baseline, or on that of its first glyph, moved so that the centre of its bounds is the origin.
    pub(super) fn centred(pieces: Vec<Piece>, baseline: Option<f64>) -> Self {
        let mut art = Self::new(pieces);
        let centre = to_vector(art.frame.center());
        art.baseline = baseline.or(art.pieces.first().map(|first| first.transform.translation.y)).map(|y| y - centre.y);
        art.pieces.iter_mut().for_each(|piece| piece.transform.translation -= centre);
        art.frame = Rect::from_center_size(to_point(DVec2::ZERO), art.frame.size());
        art
    }

    /// The same picture after `transform`.
    pub fn transformed(&self, transform: DAffine2) -> Self {
        let layer = |layer: &ArtLayer| ArtLayer {
            pieces: layer.pieces.clone(),
            effects: Self::transform_effects(&layer.effects, transform),
        };
        Self {
            layers: self.layers.iter().map(layer).collect(),
            painted: self.painted,
            ..Self::new(self.pieces.iter().map(|piece| piece.transformed(transform)).collect())
        }
    }

    /// The effects of a layer, mask included, after `transform`.
    pub fn transform_effects(effects: &LayerEffects<Arc<Self>>, transform: DAffine2) -> LayerEffects<Arc<Self>> {
        effects.map_mask(|mask| Arc::new(mask.transformed(transform))).transformed(transform.matrix2)
    }

    /// Makes all of it one layer, unless the effects do nothing.
    pub fn wrap(&mut self, effects: LayerEffects<Arc<Self>>) {
        if !self.pieces.is_empty() && effects != LayerEffects::default() {
            self.layers.insert(0, ArtLayer { pieces: 0..self.pieces.len(), effects });
        }
    }

    /// Puts its layers in order, if they were added as each was closed, which is inner before outer.
    pub fn sort_closed_layers(&mut self) {
        self.layers.reverse();
        self.layers.sort_by_key(|layer| layer.pieces.start);
    }

    /// Roughly the memory that it holds, counting shared outlines once per use.
    pub fn bytes(&self) -> usize {
        let own = self.pieces.iter().map(|piece| match &piece.fill {
            Some(Paint::Image(bitmap)) if let Pixels::Fixed(pixels) = &bitmap.pixels => pixels.len(),
            _ if self.painted => size_of::<Piece>() + size_of_val(piece.outline.path().elements()),
            _ => size_of::<Piece>(),
        });
        let masks = self.layers.iter().filter_map(|layer| layer.effects.mask.as_ref()).map(|mask| mask.content.bytes());
        size_of::<Self>() + own.chain(masks).sum::<usize>()
    }
}

/// Art made from text or a file, with what could not be drawn as asked.
#[derive(Clone, Debug)]
pub struct Drawn {
    /// Shared with every other request for the same thing.
    pub art: Arc<Art>,
    /// Missing glyphs, unsupported SVG features and the like.
    pub warnings: Vec<Diagnostic>,
}

impl Drawn {
    /// Roughly the memory that it holds.
    pub(super) fn bytes(&self) -> usize {
        self.art.bytes()
    }
}

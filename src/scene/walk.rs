//! The one walk from objects down to their pieces, which drawing and measuring share.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use kurbo::Rect;

use super::datum::{MorphStep, PaintSlot, Presence, Reveal, Shown};
use super::form::{Crowd, Geometry, Inking, Kind, center_and_half};
use super::sampler::{frame_of_pieces, local, pivot};
use super::state::{Look, PIXEL, Pose, State};
use super::{ObjectId, Sampler};
use crate::shape::{Art, ArtLayer, Dash, Gradient, Paint, Piece, StrokeStyle};
use crate::timing::Color;

/// A piece in its place.
#[derive(Clone, Copy)]
pub struct Stamp<'s> {
    pub piece: &'s Piece,
    /// From its outline's space to the scene's.
    pub transform: DAffine2,
    pub look: &'s Look,
    pub shown: Shown,
    pub opacity: f64,
    pub z: f64,
    pub presence: Option<Presence>,
    pub owner: ObjectId,
    /// The art that it comes from, its index there, and how that takes paint.
    pub source: Option<(&'s Geometry, usize, Inking)>,
}

impl Stamp<'_> {
    /// Its colour, if all that it draws is one solid fill, as most of a crowd do.
    #[inline]
    pub fn lone_color(&self) -> Option<Color> {
        match (self.source, &self.look.fill.paint, &self.look.stroke.paint, &self.piece.fill) {
            (Some((geometry, _, Inking::Plain)), Some(Paint::Solid(color)), None, None)
                if !geometry.art.painted && self.shown.share >= 1.0 =>
            {
                Some(*color)
            }
            _ => None,
        }
    }

    /// Its fill and its stroke, from its own paints and its object's.
    #[inline]
    pub fn paints(&self) -> (Option<Paint>, Option<(Paint, StrokeStyle)>) {
        let piece = self.piece;
        let look = self.look;
        let (painted, index, inking) = self
            .source
            .map_or((true, 0, Inking::Plain), |(geometry, index, inking)| (geometry.art.painted, index, inking));
        let either = |first: &PaintSlot, second: &PaintSlot| self.paint_of(first).or_else(|| self.paint_of(second));
        let stroke = match inking {
            _ if look.stroke.yields && (painted || piece.stroke.is_some()) => piece.stroke.clone(),
            Inking::Plain => self.paint_of(&look.stroke).map(|paint| (paint, self.stroke_style())),
            Inking::Line if index == 0 => either(&look.stroke, &look.fill).map(|paint| (paint, self.stroke_style())),
            Inking::Line | Inking::Solid => None,
        };
        let fill = match (&piece.fill, inking) {
            (Some(own), _) if look.fill.yields || inking == Inking::Solid || matches!(own, Paint::Image(_)) => {
                Some(own.clone())
            }
            (None, _) if painted => None,
            (_, Inking::Plain) => self.paint_of(&look.fill),
            (_, Inking::Line) if index == 0 => None,
            (_, Inking::Line | Inking::Solid) => either(&look.stroke, &look.fill),
        };
        (fill, stroke)
    }

    fn stroke_style(&self) -> StrokeStyle {
        let look = self.look;
        if let Some((_, own)) = &self.piece.stroke {
            return own.clone();
        }
        let dash = look.dash.as_ref().map(|lengths| {
            let count = lengths.len() * (1 + lengths.len() % 2);
            let lengths = lengths.iter().cycle().take(count).map(|length| length.max(0.0)).collect();
            Arc::new(Dash { lengths, offset: 0.0, even: true })
        });
        StrokeStyle {
            width: look.stroke_width * PIXEL,
            scales: false,
            cap: look.cap,
            join: look.join,
            miter_limit: 4.0,
            dash,
        }
    }

    /// A gradient spans the whole object, so each piece sees it from its own space.
    #[inline]
    fn paint_of(&self, coat: &PaintSlot) -> Option<Paint> {
        let (Some(Paint::Gradient(gradient)), Some((geometry, ..))) = (&coat.paint, self.source) else {
            return coat.paint.clone();
        };
        let (center, half) = center_and_half(geometry.frame());
        let scale = if coat.stretches { half.max(DVec2::splat(1e-6)) } else { DVec2::ONE };
        let to_local = DAffine2::from_scale_angle_translation(scale, 0.0, center);
        let transform = super::sampler::inverse(geometry.to_local() * self.piece.transform) * to_local;
        Some(Paint::Gradient(Arc::new(Gradient { transform, ..(**gradient).clone() })))
    }
}

/// Takes what a walk finds.
pub trait Sink {
    /// Whether only what is on screen counts, and only as far as it is shown.
    const ON_SCREEN: bool;

    fn stamp(&mut self, stamp: Stamp<'_>);

    /// A picture's box; gives whether its pieces are wanted too.
    fn viewport(&mut self, _frame: Rect, _world: DAffine2) -> bool {
        true
    }

    /// Where a run of stamps starts, for the calls below.
    fn mark(&self) -> usize {
        0
    }

    /// Makes the stamps since `mark` one picture with this opacity and this look's blur, shadow and clip.
    fn composite(&mut self, _mark: usize, _opacity: f64, _look: &Look) {}

    /// Makes the stamps since `mark` one of their art's layers.
    fn art_layer(&mut self, _mark: usize, _layer: &ArtLayer, _world: DAffine2) {}

    /// Repeats the stamps since `mark` as a crowd that is `age` seconds old.
    fn crowd(&mut self, _mark: usize, _crowd: &Crowd, _age: f64, _world: DAffine2) {}
}

/// What a whole hands down to what is in it.
#[derive(Clone, Copy)]
struct Inherited {
    world: DAffine2,
    opacity: f64,
    z: f64,
}

pub struct Walk<'w, 'a, S> {
    sampler: &'w Sampler<'a>,
    pub sink: S,
    /// An object whose state is given, because it is still being worked out.
    known: Option<(ObjectId, &'w State<'w>)>,
}

impl<'w, 'a, S: Sink> Walk<'w, 'a, S> {
    pub fn new(sampler: &'w Sampler<'a>, sink: S, known: Option<(ObjectId, &'w State<'w>)>) -> Self {
        Self { sampler, sink, known }
    }

    /// Walks any object, wherever it is in its family.
    pub fn from(mut self, id: ObjectId) -> S {
        let object = self.sampler.object(id);
        let (top, only) = object.owner().map_or((id, None), |owner| (owner, Some(&object.family().pieces[..])));
        let world = self.sampler.object(top).parent.map_or(DAffine2::IDENTITY, |parent| self.sampler.world(parent));
        self.object(top, Inherited { world, opacity: 1.0, z: 0.0 }, only);
        self.sink
    }

    /// Walks an object that has no parent.
    #[inline]
    pub fn root(&mut self, id: ObjectId) {
        self.object(id, Inherited { world: DAffine2::IDENTITY, opacity: 1.0, z: 0.0 }, None);
    }

    #[inline]
    fn state(&self, id: ObjectId) -> State<'w> {
        match self.known {
            Some((known, state)) if known == id => state.clone(),
            _ => self.sampler.state(id),
        }
    }

    fn is_hidden(pose: &Pose) -> bool {
        S::ON_SCREEN && (pose.presence.is_none() || pose.shown.share <= 0.0)
    }

    /// Places an object in its whole, grown or faded as far as it is shown.
    #[inline]
    fn enter(id: ObjectId, state: &State<'_>, frame: Rect, outer: Inherited) -> Inherited {
        // At zero it is the parts that hide, so that one of them can be shown again on its own.
        let shown = Some(state.pose.shown).filter(|shown| S::ON_SCREEN && shown.by == Some(id) && shown.share > 0.0);
        let Shown { share, reveal, .. } = shown.unwrap_or(Shown::FULL);
        let growth = if reveal == Reveal::Grow { share } else { 1.0 };
        let fade = if reveal == Reveal::Fade { share.min(1.0) } else { 1.0 };
        let world = outer.world * local(state, frame, growth);
        let opacity = outer.opacity * state.pose.opacity * fade;
        Inherited { world, opacity, z: outer.z + state.pose.z }
    }

    fn object(&mut self, id: ObjectId, outer: Inherited, only: Option<&[usize]>) {
        let object = self.sampler.object(id);
        let state = self.state(id);
        if Self::is_hidden(&state.pose) && object.family.is_none() {
            return;
        }
        let geometry = self.sampler.geometry(id, &state);
        let frame = geometry.frame_for(&state.look.anchor);
        let mut inner =
            Self::enter(id, &state, frame, Inherited { world: self.sampler.carried(id, outer.world), ..outer });
        if S::ON_SCREEN && inner.opacity <= 0.0 {
            return;
        }
        let kind = &state.form.kind;
        let as_one =
            S::ON_SCREEN && inner.opacity < 1.0 && matches!(kind, Kind::Group(_) | Kind::Picture(_) | Kind::Arrow);
        let opacity = if as_one { std::mem::replace(&mut inner.opacity, 1.0) } else { 1.0 };
        let mark = self.sink.mark();
        match (&state.morph, kind) {
            (Some(step), _) if only.is_none() => self.morph(id, &state, step, inner),
            (_, Kind::Group(_)) => object.family().members.iter().for_each(|&member| self.object(member, inner, None)),
            (_, Kind::Picture(_) | Kind::Particles(_))
                if only.is_none() && !self.sink.viewport(geometry.frame(), inner.world) => {}
            (_, Kind::Particles(crowd)) => {
                self.pieces(id, &state, &geometry, Inherited { world: DAffine2::IDENTITY, ..inner }, None);
                let age = state.pose.presence.map_or(0.0, |presence| self.sampler.time - presence.since);
                self.sink.crowd(mark, crowd, age, inner.world);
            }
            _ => self.pieces(id, &state, &geometry, inner, only),
        }
        if as_one || state.look.needs_layer() {
            self.sink.composite(mark, opacity, &state.look);
        }
    }

    #[inline]
    fn pieces(
        &mut self,
        id: ObjectId,
        state: &State<'_>,
        geometry: &Geometry,
        inner: Inherited,
        only: Option<&[usize]>,
    ) {
        let art = &*geometry.art;
        let family = self.sampler.object(id).family();
        let cover = |walk: &Self, part: ObjectId| {
            let pieces = &walk.sampler.object(part).family().pieces[..];
            Cover { id: part, pieces, state: walk.state(part), frame: frame_of_pieces(geometry, pieces) }
        };
        let selections: Vec<_> = family.selections.iter().map(|&selection| cover(self, selection)).collect();
        let inking = state.form.kind.inking();
        through_layers(
            art,
            inner.world * geometry.to_local(),
            self,
            |walk| &mut walk.sink,
            |walk, index| match family.glyphs.get(index) {
                _ if only.is_some_and(|only| only.binary_search(&index).is_err()) => {}
                Some(&Some(glyph)) => {
                    // Pieces keep their order within their whole, whenever each came on screen.
                    let mut own = cover(walk, glyph);
                    own.state.pose.presence = own.state.pose.presence.map(|since| state.pose.presence.unwrap_or(since));
                    walk.glyph(&selections, &own, (geometry, inking), inner);
                }
                _ => walk.stamp(id, state, (geometry, index, inking), inner),
            },
        );
    }

    /// Stamps one glyph through each of the `selections` that picks it, and then through its own part.
    fn glyph(&mut self, selections: &[Cover<'_>], own: &Cover<'_>, art: (&Geometry, Inking), outer: Inherited) {
        let index = own.pieces[0];
        let next = selections.iter().position(|selection| selection.pieces.binary_search(&index).is_ok());
        let cover = next.map_or(own, |next| &selections[next]);
        let inner = Self::enter(cover.id, &cover.state, cover.frame, outer);
        let mark = self.sink.mark();
        match (&cover.state.morph, next) {
            (Some(step), _) if cover.pieces[0] == index => self.morph(cover.id, &cover.state, step, inner),
            (Some(_), _) => {}
            (None, Some(next)) => self.glyph(&selections[next + 1..], own, art, inner),
            (None, None) => self.stamp(own.id, &own.state, (art.0, index, art.1), inner),
        }
        if cover.state.look.needs_layer() {
            self.sink.composite(mark, 1.0, &cover.state.look);
        }
    }

    #[inline]
    fn stamp(&mut self, owner: ObjectId, state: &State<'_>, source: (&Geometry, usize, Inking), inner: Inherited) {
        if !Self::is_hidden(&state.pose) {
            let piece = &source.0.art.pieces[source.1];
            let Pose { shown, presence, .. } = state.pose;
            let transform = inner.world * source.0.to_local() * piece.transform;
            let look = &*state.look;
            let source = Some(source);
            let Inherited { opacity, z, .. } = inner;
            self.sink.stamp(Stamp { piece, transform, look, shown, opacity, z, presence, owner, source });
        }
    }

    fn morph(&mut self, owner: ObjectId, state: &State<'_>, MorphStep(morphing, p): &MorphStep, inner: Inherited) {
        if Self::is_hidden(&state.pose) {
            return;
        }
        let Pose { shown, presence, .. } = state.pose;
        let mut stamp = |piece: &Piece, world: DAffine2, opacity: f64| {
            let transform = world * piece.transform;
            let look = &Look::BARE;
            self.sink.stamp(Stamp {
                piece,
                transform,
                look,
                shown,
                opacity,
                z: inner.z,
                presence,
                owner,
                source: None,
            });
        };
        morphing.kept.iter().for_each(|piece| stamp(piece, DAffine2::IDENTITY, inner.opacity));
        let world = inner.world * morphing.from_scene * DAffine2::from_translation(-morphing.travel * *p);
        morphing
            .plan
            .at(*p, morphing.oklab, &mut |piece, opacity| stamp(piece, world, inner.opacity * f64::from(opacity)));
    }
}

/// Calls `piece` for each of the art's pieces, and closes each of its layers in the sink after their last.
#[inline]
pub fn through_layers<W, S: Sink>(
    art: &Art,
    world: DAffine2,
    walker: &mut W,
    sink: impl Fn(&mut W) -> &mut S,
    piece: impl Fn(&mut W, usize),
) {
    let mut layers = art.layers.iter().peekable();
    let mut open = Vec::new();
    for index in 0..art.pieces.len() {
        while let Some(layer) = layers.next_if(|layer| layer.pieces.start == index) {
            open.push((layer, sink(walker).mark()));
        }
        piece(walker, index);
        while let Some((layer, mark)) = open.pop_if(|(layer, _)| layer.pieces.end == index + 1) {
            sink(walker).art_layer(mark, layer, world);
        }
    }
}

/// A part, as it stands over its pieces.
struct Cover<'c> {
    id: ObjectId,
    pieces: &'c [usize],
    state: State<'c>,
    frame: Rect,
}

impl Sampler<'_> {
    /// Where the anchor of an object with nothing to draw is, as a box.
    pub(super) fn empty_bounds(&self, id: ObjectId, state: &State<'_>) -> Rect {
        let frame = self.frame(id, state);
        let point = (self.space(id) * local(state, frame, 1.0)).transform_point2(pivot(state, frame));
        Rect::new(point.x, point.y, point.x, point.y)
    }
}

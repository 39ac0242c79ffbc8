//! The one walk from objects down to their pieces, which drawing, measuring and taking snapshots share.
//!
//! The walk gives a [`Sink`] each piece at full opacity. Then it tells the sink what is done to the pieces of an object
//! together: its opacity, blur, shadow and clip. So every object fades as one picture.

mod morph;
mod sink;

use glam::{DAffine2, DVec2};
use kurbo::Rect;

pub use self::sink::{Sink, through_layers};
use super::draw::swelling;
use super::kind::{Geometry, PaintMode, Role};
use super::paint::{PieceSource, PlacedPiece};
use super::presence::{Arrival, Depth, DrawOrder, Reveal, Shown};
use super::property::Property;
use super::space::{Extent, parent_from_object};
use super::state::State;
use super::{ObjectId, Sampler, embed};
use crate::frame::to_art;
use crate::shape::arrow::Arrow;
use crate::shape::space::flattened;
use crate::shape::{Art, LayerEffects, axis_scales, warp};

/// What a whole hands down to what is in it.
#[derive(Clone, Copy)]
struct Inherited {
    scene_from_object: DAffine2,
    z: f64,
    is_fixed: bool,
}

impl Inherited {
    const NOTHING: Self = Self { scene_from_object: DAffine2::IDENTITY, z: 0.0, is_fixed: false };
}

/// A part at this moment.
struct PartState<'p> {
    id: ObjectId,
    pieces: &'p [usize],
    state: State<'p>,
    frame: Rect,
}

/// The selections of a whole, largest first.
#[derive(Default)]
struct Selections<'p> {
    states: Vec<PartState<'p>>,
    /// Each piece with the index of each selection that has it, in order.
    by_piece: Vec<(usize, usize)>,
}

/// The shape whose pieces are being walked.
#[derive(Clone, Copy)]
pub struct Shape<'s> {
    pub id: ObjectId,
    pub state: &'s State<'s>,
    pub geometry: &'s Geometry,
}

/// The factors by which an object's size and its opacity are multiplied, as far as it is shown.
#[inline(always)]
pub fn revealed(id: ObjectId, shown: Shown, is_arrow: bool) -> [f64; 2] {
    // A whole that is not shown at all is hidden through its parts, so that one of them can appear again alone.
    let Shown { fraction, reveal, .. } = if shown.by == Some(id) && shown.fraction > 0.0 { shown } else { Shown::FULL };
    let growth = if reveal == Reveal::Grow && !is_arrow { fraction } else { 1.0 };
    [growth, if reveal == Reveal::Fade { fraction.min(1.0) } else { 1.0 }]
}

pub struct Walk<'w, 'a, S> {
    sampler: &'w Sampler<'a>,
    pub sink: S,
    /// An object whose state is given, because the sampler is still working it out.
    known: Option<(ObjectId, &'w State<'w>)>,
    /// The object that [`Self::contents_of`] was asked for.
    subject: Option<ObjectId>,
}

impl<'w, 'a, S: Sink> Walk<'w, 'a, S> {
    pub fn new(sampler: &'w Sampler<'a>, sink: S, known: Option<(ObjectId, &'w State<'w>)>) -> Self {
        Self { sampler, sink, known, subject: None }
    }

    /// Walks an object that has no parent.
    #[inline]
    pub fn root(&mut self, id: ObjectId) {
        self.object(id, Inherited::NOTHING, None);
    }

    /// Walks any object, wherever it is in its family. Its own effects, and those of its wholes, are left out.
    pub fn contents_of(mut self, id: ObjectId) -> S {
        let sampler = self.sampler;
        let object = sampler.object(id);
        let top = object.owner().unwrap_or(id);
        let only = object.owner().map(|_| &object.family().pieces[..]);
        let scene_from_object = flattened(sampler.space_from_whole(top));
        self.subject = Some(id);
        self.object(top, Inherited { scene_from_object, ..Inherited::NOTHING }, only);
        self.sink
    }

    /// Walks the pieces of one shape, or `only` some of them, under `scene_from_object` alone.
    pub fn pieces_of(mut self, shape: Shape<'_>, scene_from_object: DAffine2, z: f64, only: Option<&[usize]>) -> S {
        self.shape(shape, Inherited { scene_from_object, z, is_fixed: true }, only);
        self.sink
    }

    #[inline]
    fn state(&self, id: ObjectId) -> State<'w> {
        match self.known {
            Some((known, state)) if known == id => state.clone(),
            _ => self.sampler.state(id),
        }
    }

    /// Places an object in its whole, and gives its opacity. In a picture it is grown or faded as far as it is shown.
    #[inline(always)]
    fn enter(id: ObjectId, state: &State<'_>, frame: Rect, outer: Inherited, is_arrow: bool) -> (Inherited, f64) {
        let [growth, fade] = if S::IS_PICTURE { revealed(id, state.pose.shown, is_arrow) } else { [1.0; 2] };
        let scene_from_object = outer.scene_from_object * parent_from_object(state, frame, growth);
        (
            Inherited { scene_from_object, z: outer.z + state.pose.z, is_fixed: outer.is_fixed || state.style.fixed },
            state.pose.opacity * fade,
        )
    }

    /// `only` limits a shape to the pieces of one of its parts.
    fn object(&mut self, id: ObjectId, outer: Inherited, only: Option<&[usize]>) {
        let object = self.sampler.object(id);
        let state = self.state(id);
        if object.family.is_none() && !self.sink.wants(object, &state.pose) {
            return;
        }
        let geometry = self.sampler.geometry(id, &state);
        let outer = Inherited {
            scene_from_object: self.sampler.with_flat_coordinate_parent(id, outer.scene_from_object),
            ..outer
        };
        let (inner, opacity) =
            Self::enter(id, &state, geometry.bounds_for(&state.style.anchor), outer, geometry.art.is_arrow());
        if S::IS_PICTURE && opacity <= 0.0 {
            return;
        }
        let traits = &state.spec.traits;
        let shape = Shape { id, state: &state, geometry: &geometry };
        let start = self.sink.item_count();
        if let (Some(step), None) = (&state.style.morph, only) {
            return self.morph(id, &state, step, [outer, inner], opacity);
        }
        // If an object is boxed by its frame, a sink that only measures takes that frame and needs no pieces.
        let warps = traits.is_boxed_by_frame.then(|| self.sampler.warps(id, &state)).flatten();
        if traits.is_boxed_by_frame
            && only.is_none()
            && !self.sink.frame(geometry.bounds(), inner.scene_from_object, warps.as_deref())
        {
            return;
        }
        if let Some(field) = traits.is_boxed_by_frame.then(|| state.spec.kind.particles()).flatten() {
            self.pieces(shape, Inherited { scene_from_object: DAffine2::IDENTITY, ..inner }, None);
            self.sink.particles(start, field, self.sampler.age(&state), inner.scene_from_object, warps.as_deref());
        } else if traits.role != Role::Group {
            self.shape(shape, inner, only);
        }
        if traits.is_space {
            self.sink.space(
                self.sampler,
                id,
                &self.sampler.eye_of(id, state.clone(), inner.scene_from_object),
                inner.z,
            );
        } else if object.family.is_some() && (traits.role == Role::Group || only.is_none()) {
            self.members(shape, inner, only);
        }
        if self.subject != Some(id) && only.is_none() {
            self.finish(start, &state, opacity, outer);
        }
    }

    #[inline]
    fn finish(&mut self, start: usize, state: &State<'_>, opacity: f64, outer: Inherited) {
        let style = &*state.style;
        if style.halo.a > 0.0 {
            self.sink.halo(start, style.halo.faded(swelling(state.pose.shown) as f32));
        }
        if opacity < 1.0 || style.has_effects() {
            self.sink.composite(start, style.effects(opacity));
        }
        if style.fixed && !outer.is_fixed {
            self.sink.fix(start, 1.0);
        }
    }

    /// Walks the members of a group, or the label of a shape.
    fn members(&mut self, whole: Shape<'_>, inner: Inherited, only: Option<&[usize]>) {
        let members = &self.sampler.object(whole.id).family().members;
        let selections = if whole.state.spec.traits.role == Role::Group {
            self.selections(whole, only)
        } else {
            Selections::default()
        };
        let start = self.sink.item_count();
        for (index, &member) in members.iter().enumerate() {
            if self.sampler.parent(member).is_some() && only.is_none_or(|only| only.binary_search(&index).is_ok()) {
                self.through_selections(&selections, index, inner, &|walk, inner| walk.object(member, inner, None));
            }
        }
        // An arrow does not swell as it grows, so its label fades.
        let Shown { fraction, reveal, by } = whole.state.pose.shown;
        if S::IS_PICTURE && whole.geometry.art.is_arrow() && (reveal, by) == (Reveal::Grow, Some(whole.id)) {
            self.sink.composite(start, LayerEffects::faded(fraction.min(1.0) as f32));
        }
    }

    /// An arrow that is drawn in part, with its heads at the ends of that part.
    fn partial_arrow<'s>(shape: Shape<'s>) -> Option<(State<'s>, Geometry)> {
        let Shape { id, state, geometry } = shape;
        let Shown { fraction, reveal, by } = state.pose.shown;
        let is_revealing = S::IS_PICTURE && (reveal == Reveal::Draw || (reveal == Reveal::Grow && by == Some(id)));
        let reach = match reveal {
            _ if !is_revealing => 1.0,
            Reveal::Draw => fraction.min(1.0),
            _ => fraction,
        };
        let [from, to] = state.style.trim.clamp(DVec2::ZERO, DVec2::ONE).to_array();
        ([from, to, reach] != [0.0, 1.0, 1.0]).then(|| {
            let arrow = Arrow::of(&geometry.art.pieces).trimmed([from, from + (to - from) * reach]);
            let mut whole = state.clone();
            whole.style.to_mut().trim = DVec2::Y;
            whole.pose.shown = if is_revealing && fraction > 0.0 { Shown::FULL } else { whole.pose.shown };
            (whole, Art { frame: geometry.art.frame, ..arrow.art(state.style.stroke_units()) }.into())
        })
    }

    /// A line with a filled end is one shape. If its colour is translucent, it is drawn opaque and faded afterwards.
    #[inline]
    fn shape(&mut self, shape: Shape<'_>, inner: Inherited, only: Option<&[usize]>) {
        if shape.state.spec.traits.paint_mode != PaintMode::Line || !shape.geometry.art.is_arrow() {
            return self.pieces(shape, inner, only);
        }
        let partial = self.sink.trims().then(|| Self::partial_arrow(shape)).flatten();
        let shape = partial.as_ref().map_or(shape, |(state, geometry)| Shape { state, geometry, ..shape });
        let style = &shape.state.style;
        let paint = style.stroke.paint.as_ref().or(style.fill.paint.as_ref());
        let Some(alpha) = paint.map(|paint| paint.alpha()).filter(|&alpha| 0.0 < alpha && alpha < 1.0) else {
            return self.pieces(shape, inner, only);
        };
        let mut opaque = shape.state.clone();
        let style = opaque.style.to_mut();
        for slot in [&mut style.stroke, &mut style.fill] {
            slot.paint = slot.paint.take().map(|paint| paint.faded(alpha.recip()));
        }
        let start = self.sink.item_count();
        self.pieces(Shape { state: &opaque, ..shape }, inner, only);
        self.sink.composite(start, LayerEffects::faded(alpha));
    }

    #[inline]
    fn pieces(&mut self, shape: Shape<'_>, inner: Inherited, only: Option<&[usize]>) {
        let family = self.sampler.object(shape.id).family();
        // Most of a crowd are a single piece.
        if family.glyphs.is_empty() && shape.geometry.art.pieces.len() == 1 && shape.geometry.art.layers.is_empty() {
            return self.place(shape, 0, shape.id, shape.state, inner);
        }
        let selections = self.selections(shape, only);
        let scene_from_art = inner.scene_from_object * shape.geometry.object_from_art();
        let visit = |walk: &mut Self, index: usize| match family.glyphs.get(index) {
            _ if only.is_some_and(|only| only.binary_search(&index).is_err()) => {}
            Some(&Some(glyph)) => {
                let glyph = walk.part_state(shape, glyph);
                let place = |walk: &mut Self, inner| walk.place(shape, index, glyph.id, &glyph.state, inner);
                walk.through_selections(&selections, index, inner, &|walk, inner| {
                    walk.through_part(&glyph, index, inner, &place)
                });
            }
            _ => walk.place(shape, index, shape.id, shape.state, inner),
        };
        through_layers(&shape.geometry.art, scene_from_art, self, |walk| &mut walk.sink, visit);
    }

    fn part_state(&self, whole: Shape<'_>, id: ObjectId) -> PartState<'w> {
        let part = self.sampler.object(id);
        let pieces = &part.family().pieces[..];
        let is_of_group = whole.state.spec.traits.role == Role::Group;
        let frame = if is_of_group { part.geometry.bounds() } else { whole.geometry.bounds_of_pieces(pieces) };
        PartState { id, pieces, state: self.state(id), frame }
    }

    fn selections(&self, whole: Shape<'_>, only: Option<&[usize]>) -> Selections<'w> {
        // One selection may follow another, so measuring one must not sample those that it shares no piece with.
        let is_needed = |selection: &&ObjectId| {
            let pieces = &self.sampler.object(**selection).family().pieces;
            only.is_none_or(|only| only.iter().any(|piece| pieces.binary_search(piece).is_ok()))
        };
        let selections = self.sampler.object(whole.id).family().selections.iter().filter(is_needed);
        let states: Vec<PartState<'w>> = selections.map(|&selection| self.part_state(whole, selection)).collect();
        let pairs =
            states.iter().zip(0..).flat_map(|(state, index)| state.pieces.iter().map(move |&piece| (piece, index)));
        let mut by_piece: Vec<(usize, usize)> = pairs.collect();
        by_piece.sort();
        Selections { states, by_piece }
    }

    /// Calls `visit` within each of the `selections` that has the piece or the member at `index`, outermost first.
    fn through_selections(
        &mut self,
        selections: &Selections<'_>,
        index: usize,
        outer: Inherited,
        visit: &dyn Fn(&mut Self, Inherited),
    ) {
        let first = selections.by_piece.partition_point(|pair| pair.0 < index);
        self.through_selections_from(selections, first, index, outer, visit);
    }

    fn through_selections_from(
        &mut self,
        selections: &Selections<'_>,
        first: usize,
        index: usize,
        outer: Inherited,
        visit: &dyn Fn(&mut Self, Inherited),
    ) {
        let Some(&(_, next)) = selections.by_piece.get(first).filter(|pair| pair.0 == index) else {
            return visit(self, outer);
        };
        self.through_part(&selections.states[next], index, outer, &|walk, inner| {
            walk.through_selections_from(selections, first + 1, index, inner, visit)
        });
    }

    fn through_part(
        &mut self,
        part: &PartState<'_>,
        index: usize,
        outer: Inherited,
        visit: &dyn Fn(&mut Self, Inherited),
    ) {
        let (inner, opacity) = Self::enter(part.id, &part.state, part.frame, outer, false);
        let start = self.sink.item_count();
        match &part.state.style.morph {
            // A part that morphs is drawn once, where its first piece would be.
            Some(step) if part.pieces[0] == index => {
                return self.morph(part.id, &part.state, step, [outer, inner], opacity);
            }
            Some(_) => return,
            None => visit(self, inner),
        }
        if self.subject != Some(part.id) {
            self.finish(start, &part.state, opacity, outer);
        }
    }

    /// Gives the sink one piece of a shape, in the `state` of its `owner`: that shape, or the piece's glyph.
    #[inline(always)]
    fn place(&mut self, shape: Shape<'_>, index: usize, owner: ObjectId, state: &State<'_>, inner: Inherited) {
        if !self.sink.wants(self.sampler.object(owner), &state.pose) {
            return;
        }
        let Shape { geometry, .. } = shape;
        let piece = &geometry.art.pieces[index];
        // Pieces keep their order within their shape, whenever each of them came on screen.
        let arrival = shape.state.pose.presence.arrival().or(state.pose.presence.arrival());
        let traits = &shape.state.spec.traits;
        let depth =
            Depth { is_fixed: false, z: inner.z, order: arrival.map_or(DrawOrder::default(), |arrival| arrival.order) };
        let is_backdrop = traits.is_backdrop && state.style.fill.paint.is_some();
        let placed = PlacedPiece {
            piece,
            scene_from_outline: inner.scene_from_object * geometry.object_from_art() * piece.transform,
            style: &state.style,
            shown: state.pose.shown,
            opacity: 1.0,
            depth: is_backdrop.then(|| self.sampler.depth_behind(state)).flatten().unwrap_or(depth),
            owner,
            source: Some(PieceSource { geometry, paint_mode: traits.paint_mode }),
        };
        if traits.is_inset && self.sink.trims() {
            let shown = shape.state.spec.attachments().map(|id| self.sampler.bounds(self.sampler.successor(id)));
            for Extent { center, half } in shown.map(Extent::from) {
                // It turns with its frame, and enlarges evenly however that is stretched.
                let DAffine2 { matrix2, translation } = inner.scene_from_object;
                let room = Extent::from(geometry.bounds()).half * axis_scales(matrix2);
                let scale = DVec2::splat((room / half.max(DVec2::splat(1e-6))).min_element());
                let place = DAffine2::from_scale_angle_translation(scale, matrix2.x_axis.to_angle(), translation);
                self.sink.inset(&placed, place * DAffine2::from_translation(-center));
            }
        }
        if traits.is_embed && self.sink.trims() {
            self.embedded(shape, &placed, inner.scene_from_object);
        }
        self.sink.piece(placed);
    }

    /// Gives the sink what an embed shows within its `frame`.
    fn embedded(
        &mut self,
        Shape { id, state, geometry }: Shape<'_>,
        frame: &PlacedPiece<'_>,
        scene_from_object: DAffine2,
    ) {
        let embedded = state.spec.kind.embedded().expect("it is an embed");
        let Shown { fraction, reveal, .. } = frame.shown;
        let opacity = if S::IS_PICTURE && reveal == Reveal::Draw { fraction.min(1.0) } else { 1.0 };
        let sampler = self.sampler;
        let picture = |is_flat: bool, transform: DAffine2| {
            embedded.picture(
                sampler,
                state.get(embed::TIME).number(),
                is_flat,
                transform * geometry.object_from_art(),
                id,
                opacity,
            )
        };
        let warps = self.sampler.warps(id, state);
        let is_plain = warps.is_none() && self.sampler.space_of(id).is_none();
        if is_plain && self.sink.embed(frame, &|is_flat| picture(is_flat, scene_from_object)) {
            return;
        }
        let art = to_art(&[picture(true, DAffine2::IDENTITY)]);
        let warped = warps.map(|warps| warp::art(&art, 0.0, &|_| warps.of_space()));
        let art = warped.as_ref().unwrap_or(&art);
        let visit = |walk: &mut Self, index: usize| {
            let piece = art.pieces[index].scaled_whole(scene_from_object);
            walk.sink.piece(PlacedPiece { depth: frame.depth, ..PlacedPiece::painted(&piece, DAffine2::IDENTITY, id) });
        };
        through_layers(art, scene_from_object, self, |walk| &mut walk.sink, visit);
    }
}

impl Sampler<'_> {
    /// The seconds for which an object in this state has been on screen.
    pub fn age(&self, state: &State<'_>) -> f64 {
        state.pose.presence.arrival().map_or(0.0, |arrival| self.time - arrival.since)
    }

    /// The place in the drawing order just behind all that an object is attached to; `None` if none of that is on screen.
    fn depth_behind(&self, state: &State<'_>) -> Option<Depth> {
        let mut waiting: Vec<ObjectId> = state.spec.attachments().map(|id| self.successor(id)).collect();
        let mut depths = Vec::new();
        while let Some(id) = waiting.pop() {
            waiting.extend(&self.object(id).family().members);
            let z: f64 = self.ancestors(id).chain([id]).map(|id| self.value(id, Property::Z).number()).sum();
            let arrivals =
                [Some(id), self.object(id).owner()].into_iter().flatten().filter_map(|id| self.presence(id).arrival());
            depths.extend(arrivals.map(|Arrival { order, .. }| Depth {
                is_fixed: false,
                z: z + state.pose.z,
                order: DrawOrder { rank: order.rank - 1, ..order },
            }));
        }
        depths.into_iter().min_by(Depth::compare)
    }
}

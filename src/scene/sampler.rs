//! Objects' states and places at one moment.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use glam::{DAffine2, DVec2};
use kurbo::{BezPath, Rect};
use rustc_hash::FxHashMap;

use super::action::{Action, changed};
use super::channel::{Channel, Step};
use super::clip::Progress;
use super::datum::PropertyValue;
use super::form::{Geometry, Kind, center_and_half};
use super::object::Object;
use super::property::Property;
use super::state::State;
use super::{ObjectId, Timeline, limits};
use crate::shape::{Art, Outline, Piece, to_point};

/// Why objects that depend on one another could not be worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tangle {
    Cycle,
    TooDeep,
}

/// A clip's index, and its progress if it has begun.
type ClipProgress = (u32, Option<Progress>);

/// Reads a timeline at one moment of the script's clock.
pub struct Sampler<'a> {
    pub(super) timeline: &'a Timeline,
    pub(super) time: f64,
    /// The run whose containers go straight forwards, while its animations measure.
    plain: Option<usize>,
    /// The last few clips' progress, since a crowd shares one clip.
    recent: [Cell<Option<ClipProgress>>; 4],
    /// What ties gave, so that a chain of followers is walked once; `None` while one is being worked out.
    tied: RefCell<FxHashMap<(ObjectId, Property), Option<PropertyValue>>>,
    depth: Cell<usize>,
    pub(super) tangle: Cell<Option<Tangle>>,
}

/// How an object's `at` relates to the scene.
#[derive(Clone, Copy, Debug)]
pub struct Placing {
    /// From its parent's space to the scene's.
    pub space: DAffine2,
    /// Where its anchor is when `at` is zero.
    pub home: DVec2,
}

impl Placing {
    pub fn to_scene(self, at: DVec2) -> DVec2 {
        self.space.transform_point2(at + self.home)
    }

    pub fn to_at(self, point: DVec2) -> DVec2 {
        self.to_offset(point - self.space.translation) - self.home
    }

    /// A scene vector as a change of `at`.
    pub fn to_offset(self, vector: DVec2) -> DVec2 {
        inverse(self.space).transform_vector2(vector)
    }

    /// `at` after its scene point, or one coordinate of it, is set to `value`.
    pub fn with_scene_at(self, at: DVec2, value: &PropertyValue, axis: Option<usize>) -> PropertyValue {
        let mut point = self.to_scene(at);
        match axis {
            Some(axis) => point[axis] = value.number(),
            None => point = value.pair(),
        }
        PropertyValue::Vec2(self.to_at(point))
    }
}

/// The inverse; for a transform that flattens everything, the inverse of its translation.
pub fn inverse(transform: DAffine2) -> DAffine2 {
    if transform.matrix2.determinant().is_normal() {
        transform.inverse()
    } else {
        DAffine2::from_translation(-transform.translation)
    }
}

/// The anchor of an object whose box is `frame`, in its own space.
#[inline]
pub fn pivot(state: &State<'_>, frame: Rect) -> DVec2 {
    let (center, half) = center_and_half(frame);
    let anchor = state.look.anchor;
    let from_center = anchor.offset + anchor.side * half;
    if state.form.kind.is_round() { from_center + center * anchor.side.abs() } else { from_center + center }
}

/// From the space of an object whose box is `frame` to its parent's, with its size multiplied by `growth`.
#[inline]
pub fn local(state: &State<'_>, frame: Rect, growth: f64) -> DAffine2 {
    let pivot = pivot(state, frame);
    let matrix = state.matrix() * growth;
    let home = if state.form.kind.lies_at_its_points() { pivot } else { DVec2::ZERO };
    DAffine2::from_mat2_translation(matrix, state.pose.at + (home - matrix * pivot))
}

/// The box around some pieces, in their object's space.
pub fn frame_of_pieces(geometry: &Geometry, pieces: &[usize]) -> Rect {
    let boxes = pieces.iter().filter_map(|&piece| geometry.art.pieces.get(piece)?.bounds_under(geometry.to_local()));
    boxes.reduce(|a, b| a.union(b)).unwrap_or_default()
}

impl<'a> Sampler<'a> {
    pub(super) fn new(timeline: &'a Timeline, time: f64, plain: Option<usize>) -> Self {
        let (recent, tied, depth, tangle) = Default::default();
        Self { timeline, time, plain, recent, tied, depth, tangle }
    }

    #[inline]
    pub(super) fn object(&self, id: ObjectId) -> &'a Object {
        &self.timeline.objects[id.index()]
    }

    #[inline]
    fn progress(&self, clip: u32) -> Option<Progress> {
        let recent = &self.recent[clip as usize % self.recent.len()];
        if let Some((known, progress)) = recent.get()
            && known == clip
        {
            return progress;
        }
        let progress = self.timeline.clips.progress(clip, self.time, self.plain);
        recent.set(Some((clip, progress)));
        progress
    }

    #[inline]
    fn apply(&self, id: ObjectId, channel: &Channel, state: &mut State<'a>) {
        let prop = channel.prop;
        let (settled, moving) = channel.split_at(self.time);
        // A crowd's frame is mostly these few cases, so they change the pose where it lies.
        match (prop, settled) {
            (_, None) => {}
            (Property::Presence, Some(PropertyValue::Presence(presence))) => state.pose.presence = Some(*presence),
            (Property::At, Some(PropertyValue::Vec2(at))) => state.pose.at = *at,
            (_, Some(value)) => state.set(prop, value.clone()),
        }
        // Opacity is clamped when it is set, which must wait for the last step.
        let mut value = settled.filter(|_| prop == Property::Opacity).cloned();
        for step in moving {
            let op = match step {
                Step::Op(op) => op,
                Step::Leap(map) => {
                    value = Some(changed(&value.unwrap_or_else(|| state.get(prop)), |pair| map.transform_point2(pair)));
                    continue;
                }
            };
            let Some(progress) = op.when.clip.map_or(Some(Progress::COMPLETE), |clip| self.progress(clip)) else {
                continue;
            };
            match (prop, &op.action, &value) {
                (Property::At, Action::Add(by), None) => state.pose.at += *by * progress.p,
                (Property::Rotation, Action::Add(by), None) => state.pose.rotation += by.x * progress.p,
                (_, Action::Tie(tie), _) if self.time < op.when.settle => {
                    value.into_iter().for_each(|before| state.set(prop, before));
                    value = Some(self.linked(id, prop, state, &tie.link));
                }
                (_, action, _) => {
                    value = Some(action.apply(value.unwrap_or_else(|| state.get(prop)), progress, self.time))
                }
            }
        }
        if let Some(value) = value {
            state.set(prop, value);
        }
    }

    #[inline]
    pub fn state(&self, id: ObjectId) -> State<'a> {
        let object = self.object(id);
        let mut state = object.first_state();
        object.channels.iter().for_each(|channel| self.apply(id, channel, &mut state));
        state
    }

    /// One property as it is kept; not `at`, which needs the others.
    pub fn value(&self, id: ObjectId, prop: Property) -> PropertyValue {
        let object = self.object(id);
        let mut state = object.first_state();
        object.channel(prop).into_iter().for_each(|channel| self.apply(id, channel, &mut state));
        state.get(prop)
    }

    /// Works out something that depends on other objects, once; `None` if it depends on itself.
    pub(super) fn guarded(
        &self,
        id: ObjectId,
        prop: Property,
        work: impl FnOnce() -> PropertyValue,
    ) -> Option<PropertyValue> {
        if let Some(known) = self.tied.borrow().get(&(id, prop)) {
            if known.is_none() {
                self.tangle.set(Some(Tangle::Cycle));
            }
            return known.clone();
        }
        if self.depth.get() >= limits::NESTING {
            self.tangle.set(Some(Tangle::TooDeep));
            return None;
        }
        self.tied.borrow_mut().insert((id, prop), None);
        self.depth.update(|depth| depth + 1);
        let value = work();
        self.depth.update(|depth| depth - 1);
        self.tied.borrow_mut().insert((id, prop), Some(value.clone()));
        Some(value)
    }

    /// The art of an object that is not a part.
    #[inline]
    pub fn geometry(&self, id: ObjectId, state: &State<'_>) -> Cow<'a, Geometry> {
        let kind = &state.form.kind;
        let ends = match kind {
            Kind::Trace(trail) => return Cow::Owned(self.trail(id, *trail, state)),
            Kind::Line | Kind::Arrow | Kind::Brace => self.ends(id, state),
            _ if matches!(state.form, Cow::Borrowed(_)) => return Cow::Borrowed(&self.object(id).geometry),
            _ => [DVec2::ZERO; 2],
        };
        let unchanged = matches!((&state.form, &state.look), (Cow::Borrowed(_), Cow::Borrowed(_)));
        if unchanged
            && [Property::From, Property::To].iter().all(|&end| matches!(state.form.get(end), PropertyValue::Vec2(_)))
        {
            return Cow::Borrowed(&self.object(id).geometry);
        }
        // What could not be built was reported when it was assigned.
        let built =
            state.form.build(state.look.stroke_width, ends).map_or_else(|_| Art::default().into(), |built| built.0);
        Cow::Owned(if self.is_reshaping(id) { built.volatile() } else { built })
    }

    /// Whether an animation is giving it another outline at every frame, which is then not worth caching.
    fn is_reshaping(&self, id: ObjectId) -> bool {
        let object = self.object(id);
        let changes = |channel: &Channel| channel.prop.is_own() && channel.split_at(self.time).1.next().is_some();
        matches!(object.form.kind, Kind::Rect | Kind::Arc | Kind::Star | Kind::Polygon | Kind::Area(_))
            && object.channels.iter().any(changes)
    }

    /// A line's ends in its parent's space. An arrow stops at the edge of an object, where a line goes to its centre.
    fn ends(&self, id: ObjectId, state: &State<'_>) -> [DVec2; 2] {
        let given = [Property::From, Property::To].map(|end| state.form.get(end));
        if let [PropertyValue::Vec2(from), PropertyValue::Vec2(to)] = given {
            return [*from, *to];
        }
        let ends = self.guarded(id, Property::From, || {
            let space = self.space(id);
            let boxes = given.map(|end| match end {
                PropertyValue::Object(other) => center_and_half(self.bounds(*other)),
                point => (space.transform_point2(point.pair()), DVec2::ZERO),
            });
            let end = |index: usize| {
                let (center, half) = boxes[index];
                let towards = boxes[1 - index].0 - boxes[index].0;
                let reach = match (given[index], towards / half.max(DVec2::splat(1e-9))) {
                    (PropertyValue::Object(_), _) if state.form.kind != Kind::Arrow => 0.0,
                    (PropertyValue::Object(other), steps) if self.object(*other).form.kind == Kind::Ellipse => {
                        steps.length().recip()
                    }
                    (PropertyValue::Object(_), steps) => steps.abs().max_element().recip(),
                    _ => 0.0,
                };
                inverse(space).transform_point2(center + towards * reach.min(0.5))
            };
            PropertyValue::Points([end(0), end(1)].into())
        });
        if let Some(PropertyValue::Points(ends)) = ends { [ends[0], ends[1]] } else { [DVec2::ZERO; 2] }
    }

    fn trail(&self, id: ObjectId, trail: usize, state: &State<'_>) -> Geometry {
        let trail = &self.timeline.trails[trail];
        let since = match state.form.get(Property::Length) {
            PropertyValue::Number(length) => self.time - length,
            _ => 0.0,
        };
        let head = self.guarded(id, Property::Length, || PropertyValue::Vec2(self.position(trail.of)));
        let mut points: Vec<DVec2> = trail.between(since, self.time).chain(head.map(|head| head.pair())).collect();
        points.dedup();
        let mut path = BezPath::new();
        for (index, point) in points.into_iter().map(to_point).enumerate() {
            if index == 0 { path.move_to(point) } else { path.line_to(point) }
        }
        Art::new(vec![Piece::new(Outline::volatile(path), DAffine2::IDENTITY)]).into()
    }

    /// The box that its anchor refers to, in its own space.
    pub fn frame(&self, id: ObjectId, state: &State<'_>) -> Rect {
        let object = self.object(id);
        match object.owner() {
            Some(owner) => frame_of_pieces(&self.geometry(owner, &self.state(owner)), &object.family().pieces),
            None => self.geometry(id, state).frame_for(&state.look.anchor),
        }
    }

    /// From the space that its `at` is in to the scene's.
    pub fn space(&self, id: ObjectId) -> DAffine2 {
        let object = self.object(id);
        let mut space = object.parent.map_or(DAffine2::IDENTITY, |parent| self.world(parent));
        if let Some(owner) = object.owner() {
            let pieces = &object.family().pieces;
            for &selection in self.object(owner).family().selections.iter().take_while(|&&selection| selection != id) {
                let picked = &self.object(selection).family().pieces;
                if pieces.iter().all(|piece| picked.binary_search(piece).is_ok()) {
                    let state = self.state(selection);
                    space *= local(&state, self.frame(selection, &state), 1.0);
                }
            }
        }
        self.carried(id, space)
    }

    /// Its space, given its parent's.
    #[inline]
    pub(super) fn carried(&self, id: ObjectId, parent: DAffine2) -> DAffine2 {
        let Some(carrier) = self.object(id).carrier else { return parent };
        // A group that holds both moves the carrier already.
        let shared =
            self.timeline.ancestors(id).find(|&group| self.timeline.ancestors(carrier).any(|other| other == group));
        parent * shared.map_or(DAffine2::IDENTITY, |group| inverse(self.world(group))) * self.world(carrier)
    }

    /// From its own space to the scene's.
    pub fn world(&self, id: ObjectId) -> DAffine2 {
        let state = self.state(id);
        self.space(id) * local(&state, self.frame(id, &state), 1.0)
    }

    pub fn placing(&self, id: ObjectId, state: &State<'_>) -> Placing {
        let home = if state.form.kind.lies_at_its_points() { pivot(state, self.frame(id, state)) } else { DVec2::ZERO };
        Placing { space: self.space(id), home }
    }

    /// Where its anchor is in the scene.
    pub fn position(&self, id: ObjectId) -> DVec2 {
        let state = self.state(id);
        if self.object(id).is_free() {
            return state.pose.at;
        }
        self.placing(id, &state).to_scene(state.pose.at)
    }

    /// From the scene to the frame.
    pub fn camera(&self) -> DAffine2 {
        let state = self.state(ObjectId::CAMERA);
        let zoom = DVec2::splat(state.form.get(Property::Zoom).number().max(1e-9));
        DAffine2::from_scale_angle_translation(zoom, -state.pose.rotation, DVec2::ZERO)
            * DAffine2::from_translation(-state.pose.at)
    }
}

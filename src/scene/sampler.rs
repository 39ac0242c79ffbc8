//! Objects' states and art at one moment.
//!
//! Other files give the sampler more to answer: `space.rs` where objects are, `measure.rs` their boxes, `read.rs` what a
//! script sees of them, and `draw.rs` the picture.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::action::Action;
use super::channel::{Channel, Pending};
use super::clip::{ClipId, Progress, RunId};
use super::dim::Dims;
use super::kind::Geometry;
use super::object::Object;
use super::presence::Presence;
use super::property::{Flag, Property};
use super::state::State;
use super::timeline::Trail;
use super::value::{PropertyValue, Stored};
use super::{ObjectId, Timeline, limits};
use crate::timing::Value;
use crate::transcript::Line;

/// Why objects that depend on one another could not be worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DependencyError {
    Cycle,
    TooDeep,
}

#[derive(Clone, Copy)]
struct KnownProgress {
    clip: ClipId,
    /// `None` if the clip has not begun.
    progress: Option<Progress>,
}

/// A value that is worked out from other objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dependent {
    /// The art of this object.
    Geometry(ObjectId),
    /// What the constraint with this [`When::script_order`](super::channel::When::script_order) gives this object.
    Constraint(ObjectId, u32),
}

/// Reads a timeline at one moment of the script's clock.
pub struct Sampler<'a> {
    pub(super) timeline: &'a Timeline,
    pub(super) time: f64,
    /// The run whose animations are measuring. Its containers are taken to run straight forwards, so that each child
    /// measures what the children before it leave, even if the container is eased or reversed.
    measuring: Option<RunId>,
    /// The progress of the last few clips, since a crowd shares one clip.
    recent: [Cell<Option<KnownProgress>>; 4],
    /// The results of [`Self::dependent`]. `None` stands for one that is still being worked out.
    dependents: RefCell<FxHashMap<Dependent, Option<PropertyValue>>>,
    dependency_depth: Cell<usize>,
    /// The dims of the last whole that was asked about, which its other parts will need next.
    pub(super) last_dims: RefCell<Option<(ObjectId, Dims)>>,
    /// Whether its pictures are for an export that follows things from frame to frame: see `origin.rs`.
    pub tells_origins: bool,
    pub(super) dependency_error: Cell<Option<DependencyError>>,
}

impl<'a> Sampler<'a> {
    pub(super) fn new(timeline: &'a Timeline, time: f64, measuring: Option<RunId>) -> Self {
        Self {
            timeline,
            time,
            measuring,
            recent: Default::default(),
            dependents: RefCell::default(),
            dependency_depth: Cell::new(0),
            last_dims: RefCell::default(),
            tells_origins: false,
            dependency_error: Cell::new(None),
        }
    }

    pub(super) fn telling_origins(self, tells_origins: bool) -> Self {
        Self { tells_origins, ..self }
    }

    /// Reads the same scene at another moment.
    pub fn at_time(&self, time: f64) -> Self {
        Self::new(self.timeline, time, self.measuring)
    }

    /// The moment that it reads.
    pub fn time(&self) -> f64 {
        self.time
    }

    #[inline]
    pub fn object(&self, id: ObjectId) -> &'a Object {
        &self.timeline.objects[id.index()]
    }

    /// Its [host](Object::host), that one's host, and so on.
    pub fn hosts(&self, id: ObjectId) -> impl Iterator<Item = ObjectId> + Clone + use<'a> {
        let objects = &self.timeline.objects;
        std::iter::successors(objects[id.index()].host(), |host| objects[host.index()].host())
    }

    /// Its parent, that one's parent, and so on.
    pub fn ancestors(&self, id: ObjectId) -> impl Iterator<Item = ObjectId> + use<'a> {
        let (timeline, time) = (self.timeline, self.time);
        let parent = move |id: &ObjectId| {
            let object = &timeline.objects[id.index()];
            object.parent.filter(|_| object.joining.as_ref().is_none_or(|joining| joining.time <= time))
        };
        std::iter::successors(parent(&id), parent)
    }

    #[inline]
    pub fn parent(&self, id: ObjectId) -> Option<ObjectId> {
        self.ancestors(id).next()
    }

    /// Whether `whole` is one of its ancestors.
    pub fn is_within(&self, id: ObjectId, whole: ObjectId) -> bool {
        self.ancestors(id).any(|ancestor| ancestor == whole)
    }

    /// Gives `state` what the body that is being rehearsed has assigned.
    #[cold]
    fn apply_rehearsed(&self, id: ObjectId, state: &mut State<'a>) {
        for (property, value) in self.timeline.rehearsed.get(&id).into_iter().flatten() {
            state.set(*property, value.clone());
        }
    }

    /// The line of the transcript that is being said.
    pub fn line(&self) -> Option<&'a Line> {
        self.timeline.script_transcript.line_at(self.time)
    }

    /// The places that a `trace` has recorded.
    pub fn trail(&self, trace: ObjectId) -> Option<&'a Trail> {
        self.timeline.trail(trace)
    }

    #[inline]
    fn progress(&self, clip: ClipId) -> Option<Progress> {
        let recent = &self.recent[clip.index() % self.recent.len()];
        if let Some(known) = recent.get().filter(|known| known.clip == clip) {
            return known.progress;
        }
        let progress = self.timeline.clips.progress(clip, self.time, self.measuring);
        recent.set(Some(KnownProgress { clip, progress }));
        progress
    }

    /// Brings one property of `state` to this moment.
    #[inline]
    fn apply(&self, id: ObjectId, channel: &Channel, state: &mut State<'a>) {
        let property = channel.property;
        let (settled, pending) = channel.split_at(self.time);
        // A crowd's frame is mostly the cases that are spelled out here and below, so those change the pose in place.
        match (property, settled) {
            (_, None) => {}
            (Property::Presence, Some(PropertyValue::Presence(presence))) => state.pose.presence = *presence,
            (Property::At, Some(PropertyValue::Plain(Value::Vec2(at)))) => state.pose.at = at.extend(0.0),
            (_, Some(value)) => state.set(property, value.clone()),
        }
        // The value so far, where that is not the one in `state`. Setting a fraction clamps it, which must come last.
        let mut value = settled.filter(|_| property.is(Flag::Fraction)).cloned();
        for next in pending {
            let operation = match next {
                Pending::Operation(operation) => operation,
                Pending::AffineSkip(operations, map) => {
                    let before = value.unwrap_or_else(|| state.get(property));
                    value = Some(if before.triple().z == 0.0 {
                        before.map(|own| map.transform_point2(own.truncate()).extend(0.0))
                    } else {
                        operations
                            .iter()
                            .fold(before, |value, operation| operation.settled(value, &self.timeline.clips))
                    });
                    continue;
                }
            };
            let progress = operation.when.clip.map_or(Some(Progress::COMPLETE), |clip| self.progress(clip));
            let Some(progress) = progress else { continue };
            match (property, &operation.action, &value) {
                (Property::At, Action::Add(by), None) => state.pose.at += *by * progress.eased,
                (Property::Rotation, Action::Add(by), None) => state.pose.rotation += by.x * progress.eased,
                (_, Action::Constrain(constrained), _) if self.time < operation.when.settles => {
                    value.into_iter().for_each(|before| state.set(property, before));
                    value = Some(constrained.constraint.value(self, id, property, operation.when, state));
                }
                (_, action, _) => {
                    value = Some(action.apply(value.unwrap_or_else(|| state.get(property)), progress, self.time));
                }
            }
        }
        if let Some(value) = value {
            state.set(property, value);
        }
    }

    #[inline]
    pub fn state(&self, id: ObjectId) -> State<'a> {
        let object = self.object(id);
        let mut state = object.first_state();
        object.channels.iter().for_each(|channel| self.apply(id, channel, &mut state));
        if !self.timeline.rehearsed.is_empty() {
            self.apply_rehearsed(id, &mut state);
        }
        if self.timeline.has_dims {
            self.apply_dims(id, &mut state);
        }
        state
    }

    /// One property as it is kept. For `at`, which needs the others, use [`Self::state`].
    pub fn value(&self, id: ObjectId, property: Property) -> PropertyValue {
        debug_assert!(!property.is(Flag::Position));
        let object = self.object(id);
        let mut state = object.first_state();
        object.channel(property).into_iter().for_each(|channel| self.apply(id, channel, &mut state));
        if !self.timeline.rehearsed.is_empty() {
            self.apply_rehearsed(id, &mut state);
        }
        if self.timeline.has_dims && property == Property::Opacity {
            self.apply_dims(id, &mut state);
        }
        state.get(property)
    }

    pub fn presence(&self, id: ObjectId) -> Presence {
        Presence::from_value(self.value(id, Property::Presence))
    }

    /// The object that stands for `id` now: itself, or what it has morphed into.
    pub fn successor(&self, id: ObjectId) -> ObjectId {
        let next = |&id: &ObjectId| if let Presence::Gone(gone) = self.presence(id) { gone.successor } else { None };
        std::iter::successors(Some(id), next).take(limits::NESTING).last().unwrap_or(id)
    }

    /// Runs `work`, which finds a value from other objects, and remembers its result.
    ///
    /// A chain of followers is therefore walked once. It gives `None`, and notes a [`DependencyError`], if the work
    /// comes back to the same value or goes too deep.
    pub fn dependent(&self, what: Dependent, work: impl FnOnce() -> PropertyValue) -> Option<PropertyValue> {
        if let Some(known) = self.dependents.borrow().get(&what) {
            if known.is_none() {
                self.dependency_error.set(Some(DependencyError::Cycle));
            }
            return known.clone();
        }
        if self.dependency_depth.get() >= limits::NESTING {
            self.dependency_error.set(Some(DependencyError::TooDeep));
            return None;
        }
        self.dependents.borrow_mut().insert(what, None);
        self.dependency_depth.update(|depth| depth + 1);
        let value = work();
        self.dependency_depth.update(|depth| depth - 1);
        self.dependents.borrow_mut().insert(what, Some(value.clone()));
        Some(value)
    }

    /// The art of an object that is not a part.
    #[inline]
    pub fn geometry(&self, id: ObjectId, state: &State<'_>) -> Cow<'a, Geometry> {
        let geometry = self.unwarped_geometry(id, state);
        // The art of particles is one particle. A warp moves their places, and leaves that art alone.
        match self.warps(id, state).filter(|_| state.spec.kind.particles().is_none()) {
            Some(warps) => Cow::Owned(warps.apply(&geometry, state.style.stroke_units())),
            None => geometry,
        }
    }

    /// Its art before any warp. Both have the same frame and as many pieces.
    #[inline]
    pub fn unwarped_geometry(&self, id: ObjectId, state: &State<'_>) -> Cow<'a, Geometry> {
        let traits = &state.spec.traits;
        if traits.is_live
            && let Some(geometry) = state.spec.kind.live_geometry(self, id, state)
        {
            return Cow::Owned(geometry);
        }
        let object = self.object(id);
        let has_new_width = traits.needs_stroke_width && state.style.stroke_width != object.style.stroke_width;
        if matches!(state.spec, Cow::Borrowed(_)) && !has_new_width {
            return Cow::Borrowed(&object.geometry);
        }
        let geometry = state.spec.geometry(state.style.stroke_units());
        Cow::Owned(if traits.is_volatile && self.is_reshaping(object) { geometry.volatile() } else { geometry })
    }

    /// Whether an animation is changing one of its kind's own properties at this moment.
    pub fn is_reshaping(&self, object: &Object) -> bool {
        let mut own = object.channels.iter().filter(|channel| matches!(channel.property, Property::Own(_)));
        own.any(|channel| channel.split_at(self.time).1.next().is_some())
    }
}

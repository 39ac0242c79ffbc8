//! Putting objects on screen and taking them off. `presence.rs` has the rules that say when an attempt succeeds.

use rustc_hash::FxHashSet;

use super::Recorder;
use crate::scene::action::Action;
use crate::scene::channel::When;
use crate::scene::presence::{Arrival, Cause, Departure, DrawOrder, Entrance, Presence, Shown};
use crate::scene::property::Property;
use crate::scene::value::{PropertyValue, Stored};
use crate::scene::{ObjectId, Outcome, RunId};

/// The objects that may be on screen, other than parts.
#[derive(Default)]
pub struct Stage {
    objects: FxHashSet<ObjectId>,
}

/// A call that tries to put an object on screen.
#[derive(Clone, Copy)]
pub struct EntranceRequest {
    /// The object that the call named: the one that enters, or a whole that it is in.
    pub named: ObjectId,
    pub when: When,
    pub run: Option<RunId>,
    /// As in [`Entrance`].
    pub is_deliberate: bool,
}

impl Stage {
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> {
        self.objects.iter().copied()
    }

    /// The outermost group of each object that may be on screen, or the object itself, in the order of making.
    pub fn roots(&self, recorder: &Recorder) -> Vec<ObjectId> {
        let mut roots: Vec<ObjectId> = self.objects().map(|id| recorder.timeline.root_of(id)).collect();
        roots.sort_unstable();
        roots.dedup();
        roots
    }

    /// The largest wholes that show at the cursor, in the order of making.
    pub fn showing(&self, recorder: &Recorder) -> Vec<ObjectId> {
        let scene = recorder.sampler();
        let mut waiting = self.roots(recorder);
        let mut found = Vec::new();
        while let Some(id) = waiting.pop() {
            let members = &recorder.object(id).family().members;
            if !scene.presence(id).is_on() && !members.is_empty() {
                waiting.extend(members);
            } else if scene.is_visible(id) {
                found.push(id);
            }
        }
        found.sort_unstable();
        found
    }

    /// The objects that an entrance of `id` reaches. A clip shape comes on only if it is what a deliberate call named.
    pub fn entering(recorder: &Recorder, id: ObjectId, named: ObjectId, is_deliberate: bool) -> Vec<ObjectId> {
        for whole in recorder.timeline.lineage(id) {
            if whole == named && is_deliberate {
                break;
            }
            if recorder.object(whole).is_clip_shape {
                return Vec::new();
            }
        }
        recorder.tree(id, &|child| !child.is_clip_shape)
    }

    /// An object's place in the drawing order, if it comes on screen at `since` by the operation at `when`.
    pub fn arrival(&mut self, recorder: &Recorder, id: ObjectId, when: When, since: f64) -> Arrival {
        self.objects.insert(recorder.object(id).owner().unwrap_or(id));
        // One call brings on many objects, which the count of writes keeps in order.
        let rank = u64::from(when.script_order) << 32 | (recorder.revision() << 1 & u64::from(u32::MAX));
        Arrival { since, order: DrawOrder { time: since, rank } }
    }

    /// Whether it is on screen at the cursor, and nothing that is scheduled or can be rewound would take it off.
    pub(super) fn is_certainly_on(recorder: &Recorder, id: ObjectId) -> bool {
        let Some(channel) = recorder.object(id).channel(Property::Presence) else { return false };
        let ends_at_once = channel.operations().last().is_some_and(|last| last.when.clip.is_none());
        let (settled, mut pending) = channel.split_at(recorder.cursor);
        ends_at_once && pending.next().is_none() && matches!(settled, Some(PropertyValue::Presence(Presence::On(_))))
    }

    /// Tries to put one object on screen.
    pub(super) fn enter(&mut self, recorder: &mut Recorder, id: ObjectId, request: EntranceRequest) -> Outcome<()> {
        let EntranceRequest { named, when, run, is_deliberate } = request;
        let is_needless = when.opens <= recorder.cursor && Self::is_certainly_on(recorder, id);
        if is_needless || !recorder.object(id).spec.traits.has_picture() {
            return Ok(());
        }
        let level = if is_deliberate { 0 } else { recorder.object(named).level() };
        let entrance = Entrance {
            arrival: self.arrival(recorder, id, when, when.opens),
            cause: Cause { level, script_order: when.script_order, run },
            run_start: run.map_or(when.opens, |run| recorder.run(run).start),
            is_deliberate,
        };
        recorder.write(id, Property::Presence, when, Action::Enter(entrance))
    }

    /// Puts an object on screen at the cursor, shown in full.
    pub fn add(&mut self, recorder: &mut Recorder, id: ObjectId) -> Outcome<()> {
        let when = recorder.instant();
        for entering in Self::entering(recorder, id, id, true) {
            self.enter(recorder, entering, EntranceRequest { named: id, when, run: None, is_deliberate: true })?;
            let object = recorder.object(entering);
            let may_be_hidden = object.channel(Property::Shown).is_some() || object.pose.shown != Shown::FULL;
            let full = Shown::FULL.to_value();
            if may_be_hidden && !recorder.extend_assignments(entering, Property::Shown, &full)? {
                recorder.write(entering, Property::Shown, when, Action::Set(full))?;
            }
        }
        Ok(())
    }

    /// Takes an object off the screen at the cursor.
    pub fn remove(recorder: &mut Recorder, id: ObjectId) -> Outcome<()> {
        let when = recorder.instant();
        let cause = Cause { level: recorder.object(id).level(), script_order: when.script_order, run: None };
        let departure = Departure { time: when.opens, cause, successor: None };
        recorder.write_through(id, Property::Presence, when, &Action::Leave(departure))
    }

    /// Takes everything off the screen at the cursor.
    pub fn clear(&mut self, recorder: &mut Recorder) -> Outcome<()> {
        self.roots(recorder).into_iter().try_for_each(|root| Self::remove(recorder, root))?;
        let is_due_later = |id: ObjectId| {
            let last = recorder.object(id).operations(Property::Presence).last();
            last.is_some_and(|last| last.when.opens > recorder.cursor)
        };
        self.objects.retain(|&id| recorder.inheritors(id, Property::Presence).into_iter().any(is_due_later));
        Ok(())
    }
}

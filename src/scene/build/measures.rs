//! Costly measures that a script may read again after changing little: the box of a large group, and the way along an outline.

use std::cell::RefCell;
use std::sync::Arc;

use glam::DAffine2;
use kurbo::Rect;
use rustc_hash::FxHashMap;

use super::Recorder;
use crate::scene::ObjectId;
use crate::scene::action::Action;
use crate::scene::channel::Channel;
use crate::scene::kind::Role;
use crate::scene::object::Object;
use crate::scene::property::Property;
use crate::shape::space::Way;

/// A smaller group is measured anew each time.
const FEWEST_MEMBERS: usize = 32;
/// After more changes than this, so is any.
const MOST_CHANGES: usize = 1024;

/// The last that was taken of each.
#[derive(Default)]
pub(super) struct Measures {
    boxes: RefCell<Option<MemberBoxes>>,
    course: RefCell<Option<Course>>,
}

struct Course {
    /// The object, and then the wholes that it is in.
    lineage: Vec<ObjectId>,
    cursor: f64,
    way: Option<Arc<Way>>,
}

struct MemberBoxes {
    group: ObjectId,
    cursor: f64,
    boxes: Vec<Option<Rect>>,
    places: FxHashMap<ObjectId, usize>,
    /// The places of the members that may change with another object.
    dependent: Vec<usize>,
    changed: Vec<ObjectId>,
}

impl Measures {
    #[inline]
    pub fn note_change(&mut self, id: ObjectId) {
        self.course.get_mut().take_if(|course| course.lineage.contains(&id));
        self.boxes.get_mut().take_if(|known| {
            known.changed.push(id);
            known.changed.len() > MOST_CHANGES
        });
    }
}

/// Whether what is written to other objects, but for its wholes, leaves it as it is at the cursor.
fn stands_alone(object: &Object, cursor: f64) -> bool {
    let is_plain = |channel: &Channel| {
        let is_tied = |action: &Action| matches!(action, Action::Constrain(_));
        !matches!(channel.property, Property::Morph | Property::Warp)
            && !channel
                .operations()
                .iter()
                .any(|operation| operation.when.settles > cursor && is_tied(&operation.action))
    };
    let traits = &object.spec.traits;
    !traits.is_live
        && !traits.is_space
        && object.host().is_none()
        && object.coordinate_parent.is_none()
        && object.channels.iter().all(is_plain)
}

impl Recorder {
    /// The same as [`Sampler::bounds`](crate::scene::Sampler::bounds) at the cursor.
    pub fn bounds(&self, id: ObjectId) -> Rect {
        self.bounds_of_members(id).unwrap_or_else(|| self.sampler().bounds(id))
    }

    /// The same as [`Sampler::course`](crate::scene::Sampler::course) at the cursor.
    pub fn course(&self, id: ObjectId) -> Option<Arc<Way>> {
        let (scene, object) = (self.sampler(), self.object(id));
        let measure = || scene.course(id).map(Arc::new);
        let is_one_shape =
            object.owner().is_none() && object.family().members.is_empty() && object.family().glyphs.is_empty();
        if !is_one_shape || !self.may_remember(id) {
            return measure();
        }
        let mut known = self.measures.course.borrow_mut();
        known.take_if(|known| (known.lineage[0], known.cursor) != (id, self.cursor));
        let lineage = || [id].into_iter().chain(scene.ancestors(id)).collect();
        known.get_or_insert_with(|| Course { lineage: lineage(), cursor: self.cursor, way: measure() }).way.clone()
    }

    fn is_plain(&self, id: ObjectId) -> bool {
        stands_alone(self.object(id), self.cursor) && self.object(id).family().selections.is_empty()
    }

    /// Whether nothing but a change to it or to its wholes moves it.
    fn may_remember(&self, id: ObjectId) -> bool {
        let scene = self.sampler();
        !self.is_rehearsing()
            && scene.space_of(id).is_none()
            && scene.ancestors(id).chain([id]).all(|id| self.is_plain(id))
    }

    fn bounds_of_members(&self, group: ObjectId) -> Option<Rect> {
        let (scene, object) = (self.sampler(), self.object(group));
        let members = &object.family().members;
        let is_suited =
            members.len() >= FEWEST_MEMBERS && object.role() == Role::Group && !object.spec.traits.is_boxed_by_frame;
        if !is_suited || !self.may_remember(group) {
            return None;
        }
        let mut known = self.measures.boxes.borrow_mut();
        known.take_if(|known| {
            let is_around = |id: &ObjectId| *id == group || scene.ancestors(group).any(|whole| whole == *id);
            (known.group, known.cursor) != (group, self.cursor) || known.changed.iter().any(is_around)
        });
        let known = known.get_or_insert_with(|| {
            let (places, dependent) = (members.iter().copied().zip(0..).collect(), (0..members.len()).collect());
            MemberBoxes {
                group,
                cursor: self.cursor,
                boxes: vec![None; members.len()],
                places,
                dependent,
                changed: Vec::new(),
            }
        });
        let place_of =
            |id: ObjectId| [id].into_iter().chain(scene.ancestors(id)).find_map(|id| known.places.get(&id).copied());
        let mut stale: Vec<usize> =
            known.changed.drain(..).filter_map(place_of).chain(known.dependent.drain(..)).collect();
        stale.sort_unstable();
        stale.dedup();
        for place in stale {
            known.boxes[place] = scene.bounds_through(&members[place..=place], DAffine2::IDENTITY);
            let tree = self.tree(members[place], &|_| true);
            known.dependent.extend((!tree.into_iter().all(|id| self.is_plain(id))).then_some(place));
        }
        known.boxes.iter().flatten().copied().reduce(|a, b| a.union(b))
    }
}

//! Costly measures that a script may read again after changing little: the box of a large group, and the way along an outline.

use std::cell::RefCell;
use std::sync::Arc;

use glam::DAffine2;
use kurbo::Rect;
use rustc_hash::FxHashMap;

use super::Recorder;
use crate::scene::ObjectId;
use crate::scene::action::Action;
use crate::scene::channel::{Channel, Operation};
use crate::scene::kind::Role;
use crate::scene::object::Object;
use crate::scene::property::Property;
use crate::shape::space::Way;

/// A smaller group is measured anew each time.
const FEWEST_MEMBERS: usize = 32;
/// After more changes than this, the boxes of all members are measured anew.
const MOST_CHANGES: usize = 1024;

/// The last measure of each sort.
#[derive(Default)]
pub(super) struct MeasureCache {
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
    /// Of each member, in `boxes`.
    indices: FxHashMap<ObjectId, usize>,
    /// The indices of the members that may change with another object.
    dependent: Vec<usize>,
    changed: Vec<ObjectId>,
}

impl MeasureCache {
    #[inline]
    pub fn note_change(&mut self, id: ObjectId) {
        self.course.get_mut().take_if(|course| course.lineage.contains(&id));
        self.boxes.get_mut().take_if(|known| {
            known.changed.push(id);
            known.changed.len() > MOST_CHANGES
        });
    }
}

/// Whether, at the cursor, it depends on no other object than its wholes.
fn stands_alone(object: &Object, cursor: f64) -> bool {
    let is_plain = |channel: &Channel| {
        let is_live_constraint =
            |operation: &Operation| operation.when.settles > cursor && matches!(operation.action, Action::Constrain(_));
        !matches!(channel.property, Property::Morph | Property::Warp)
            && !channel.operations().iter().any(is_live_constraint)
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
        let mut known = self.measure_cache.course.borrow_mut();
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
        let mut known = self.measure_cache.boxes.borrow_mut();
        known.take_if(|known| {
            let is_around = |id: &ObjectId| *id == group || scene.is_within(group, *id);
            (known.group, known.cursor) != (group, self.cursor) || known.changed.iter().any(is_around)
        });
        let known = known.get_or_insert_with(|| {
            let (indices, dependent) = (members.iter().copied().zip(0..).collect(), (0..members.len()).collect());
            MemberBoxes {
                group,
                cursor: self.cursor,
                boxes: vec![None; members.len()],
                indices,
                dependent,
                changed: Vec::new(),
            }
        });
        let index_of =
            |id: ObjectId| [id].into_iter().chain(scene.ancestors(id)).find_map(|id| known.indices.get(&id).copied());
        let mut stale: Vec<usize> =
            known.changed.drain(..).filter_map(index_of).chain(known.dependent.drain(..)).collect();
        stale.sort_unstable();
        stale.dedup();
        for index in stale {
            known.boxes[index] = scene.bounds_through(&members[index..=index], DAffine2::IDENTITY);
            let tree = self.tree(members[index], &|_| true);
            known.dependent.extend((!tree.into_iter().all(|id| self.is_plain(id))).then_some(index));
        }
        known.boxes.iter().flatten().copied().reduce(|a, b| a.union(b))
    }
}

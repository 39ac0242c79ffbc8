//! Finds the objects that move because another does, so that one animation does not move them twice.

use rustc_hash::FxHashSet;

use super::Model;
use crate::scene::kind::Role;
use crate::scene::{ObjectId, Sampler};

/// How one object is moved by another.
#[derive(Clone, Copy)]
pub struct Carried {
    /// The object that is moved itself.
    pub by: ObjectId,
    /// Whether it is turned and scaled too, as a member is. A follower is only taken along.
    pub is_whole: bool,
}

/// Asks what the objects that `is_mover` picks take along, at the moment that `scene` reads.
pub struct Carrying<'c> {
    pub model: &'c Model,
    pub scene: Sampler<'c>,
    pub is_mover: &'c dyn Fn(ObjectId) -> bool,
}

impl Carrying<'_> {
    pub fn of(&self, id: ObjectId) -> Option<Carried> {
        let carried = |by, is_whole| Carried { by, is_whole };
        (self.mover_among(self.holders(id), id).or_else(|| self.mover_of_members(id)).map(|by| carried(by, true)))
            .or_else(|| self.mover_among(self.leader(id).into_iter().collect(), id).map(|by| carried(by, false)))
    }

    /// Whether it is a line that has a moving object at one end, and at the other something that stays.
    pub fn is_stretched(&self, id: ObjectId) -> bool {
        let moves = |other: ObjectId| self.mover_among(vec![other], id).is_some();
        let spec = self.scene.state(id).spec;
        spec.traits.is_live
            && !spec.traits.is_inset
            && spec.attachments().any(moves)
            && (spec.loose_ends().next().is_some() || !spec.attachments().all(moves))
            && !self.scene.object(id).parent.is_some_and(moves)
    }

    /// The objects that it lies in or is drawn to.
    fn holders(&self, id: ObjectId) -> Vec<ObjectId> {
        let object = self.scene.object(id);
        let mut holders: Vec<ObjectId> = object.parent.into_iter().chain(object.coordinate_parent).collect();
        if object.spec.traits.is_live {
            holders.extend(self.scene.state(id).spec.attachments());
        }
        holders.extend(self.scene.selections_around(id));
        holders
    }

    /// The object that it follows, rides or traces.
    fn leader(&self, id: ObjectId) -> Option<ObjectId> {
        let Model { recorder, constraints, .. } = self.model;
        constraints.leader_of(recorder, id, self.scene.time()).or_else(|| Some(self.scene.trail(id)?.of))
    }

    /// The nearest mover, other than `except`, among these objects and those that take them along.
    fn mover_among(&self, mut waiting: Vec<ObjectId>, except: ObjectId) -> Option<ObjectId> {
        let mut seen = FxHashSet::default();
        while let Some(next) = waiting.pop() {
            if next != except && (self.is_mover)(next) {
                return Some(next);
            }
            if seen.insert(next) {
                waiting.extend(self.holders(next).into_iter().chain(self.leader(next)));
            }
        }
        None
    }

    /// For a group all of whose members are taken along from outside, as plots are by their axes: a mover that does so.
    fn mover_of_members(&self, id: ObjectId) -> Option<ObjectId> {
        let group = Some(self.scene.object(id)).filter(|object| object.role() == Role::Group)?;
        let mut mover = None;
        for &member in &group.family().members {
            let mut outside = self.holders(member);
            outside.extend(self.leader(member));
            outside.retain(|&holder| holder != id);
            mover = Some(self.mover_among(outside, id).filter(|&by| !self.scene.is_within(by, id))?);
        }
        mover
    }
}

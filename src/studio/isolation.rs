//! Solo and hide, which leave objects out of the studio's picture and are never saved or exported.

use crate::frame::Item;
use crate::scene::{ObjectId, ObjectKey, Timeline};

/// Some objects, which are found again after each reload.
#[derive(Clone, Default)]
pub struct ObjectSet(Vec<(ObjectKey, Option<ObjectId>)>);

impl ObjectSet {
    pub fn contains(&self, id: ObjectId) -> bool {
        self.0.iter().any(|(_, own)| *own == Some(id))
    }

    pub fn toggle(&mut self, timeline: &Timeline, id: ObjectId) {
        if self.0.extract_if(.., |(_, own)| *own == Some(id)).count() == 0 {
            self.0.extend(timeline.key_of(id).map(|key| (key, Some(id))));
        }
    }

    fn is_empty(&self) -> bool {
        self.0.iter().all(|(_, id)| id.is_none())
    }
}

#[derive(Clone, Default)]
pub struct Isolation {
    pub solo: ObjectSet,
    pub hidden: ObjectSet,
}

impl Isolation {
    pub fn is_on(&self) -> bool {
        !(self.solo.is_empty() && self.hidden.is_empty())
    }

    /// Finds its objects in a newly loaded scene.
    pub fn carry_over(&mut self, timeline: &Timeline) {
        self.solo.0.iter_mut().chain(&mut self.hidden.0).for_each(|(key, id)| *id = timeline.object_with(*key));
    }

    /// Takes out of a frame's items what is hidden, and what is not soloed while anything is.
    pub fn apply(&self, items: &mut Vec<Item>, timeline: &Timeline) {
        let shows = |owner: u32| {
            let is_in = |set: &ObjectSet| {
                timeline.ancestors(ObjectId(owner)).chain([ObjectId(owner)]).any(|id| set.contains(id))
            };
            !is_in(&self.hidden) && (self.solo.is_empty() || is_in(&self.solo))
        };
        if self.is_on() {
            items.retain_mut(|item| match item {
                Item::Path(path) => shows(path.owner),
                Item::Instances(copies) => copies.draw_paths.iter().any(|path| shows(path.owner)),
                Item::Space(space) => {
                    space.members.retain(|member| member.owner().is_some_and(shows));
                    true
                }
                Item::Layer(layer) => {
                    self.apply(&mut layer.items, timeline);
                    !layer.items.is_empty()
                }
            });
        }
    }
}

//! Which properties of which objects each clip changes.

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::inspect::to_json;
use super::presence::Reveal;
use super::property::{COMMON, Flag, Property};
use super::{ObjectId, Timeline};

/// What one clip does to one object.
pub struct Change {
    /// The clip that gives its progress. That may be a child which a stagger made of the clip in the script.
    pub clip: usize,
    pub object: ObjectId,
    /// Each by the name that scripts know.
    pub properties: Vec<(&'static str, Property)>,
}

impl Timeline {
    /// The changes of each clip in the script, by its index. A part that only goes along with its whole is left out.
    pub(crate) fn changes(&self) -> FxHashMap<usize, Vec<Change>> {
        let mut written: FxHashMap<(usize, ObjectId), Vec<(&'static str, Property)>> = FxHashMap::default();
        for (id, object) in self.objects_with_ids() {
            let common = COMMON.iter().map(|(property, key)| (key.name, *property));
            let own = object.spec.properties().map(|(property, key)| (key.name, property));
            let others = [
                ("shown", Property::Shown),
                ("width", Property::SizeFactor),
                ("morph", Property::Morph),
                ("warp", Property::Warp),
            ];
            let named = common.chain(own).chain(others).filter_map(|named| Some((named, object.channel(named.1)?)));
            for (named, channel) in named {
                for clip in channel.operations().iter().filter_map(|operation| operation.when.clip) {
                    let list = written.entry((clip.index(), id)).or_default();
                    list.extend((!list.contains(&named)).then_some(named));
                }
            }
        }
        let mut changes: FxHashMap<usize, Vec<Change>> = FxHashMap::default();
        for (&(clip, object), properties) in &written {
            let is_own = |named: &&(&str, Property)| {
                !named.1.is(Flag::Inherited)
                    || self
                        .ancestors(object)
                        .all(|whole| written.get(&(clip, whole)).is_none_or(|all| !all.contains(named)))
            };
            let properties: Vec<_> = properties.iter().filter(is_own).copied().collect();
            if !properties.is_empty() {
                changes.entry(self.written_clip(clip)).or_default().push(Change { clip, object, properties });
            }
        }
        changes.values_mut().for_each(|list| list.sort_by_key(|change| (change.clip, change.object)));
        changes
    }

    /// A property as a script would read it at a time; null for one that is no number, point, colour, flag or text.
    pub(crate) fn value_of(&self, object: ObjectId, property: Property, time: f64) -> Json {
        let scene = self.at(time);
        match property {
            Property::At => scene.point_json(object, scene.location(object)),
            Property::SizeFactor => to_json(&scene.read(object, Property::Size(0))),
            _ => to_json(&scene.read_named(object, property)),
        }
    }

    /// How an object is being revealed at a time, or `None` if it is not on screen.
    pub(crate) fn reveal_of(&self, object: ObjectId, time: f64) -> Option<Reveal> {
        let scene = self.at(time);
        scene.is_visible(object).then(|| scene.state(object).pose.shown.reveal)
    }
}

//! Where the things in a frame come from, for exports that follow them from frame to frame.

use super::property::Property;
use super::{ObjectId, Site, Timeline};
use crate::diagnostic::Place;
use crate::frame::Frame;

impl Timeline {
    /// The same picture as [`Self::frame`], with more about where its paths come from. Each object of an embedded scene
    /// has an owner number of its own, and the outline of a trace or a streak is marked as a trim of its whole path.
    pub(crate) fn frame_with_origins(&self, time: f64) -> Frame {
        self.at(time).telling_origins(true).draw(false)
    }

    /// The scene that has the object with this number, and then that object and its wholes.
    pub(super) fn owners(&self, owner: u32) -> (&Self, Vec<ObjectId>) {
        let embeds = &self.numbering().embeds;
        match embeds[..embeds.partition_point(|own| own.1 <= owner)].last() {
            Some(&(embed, first)) => self.embedded(embed).expect("it is an embed").timeline.owners(owner - first),
            None => (self, self.lineage(ObjectId(owner)).collect()),
        }
    }

    /// The `name` of an owner, or of the nearest whole that has one.
    pub(crate) fn name_of_owner(&self, owner: u32) -> Option<&str> {
        let (timeline, family) = self.owners(owner);
        family.into_iter().find_map(|id| timeline.objects[id.index()].name.as_deref())
    }

    /// The call that made the nearest space or filtered object around an owner, or else the owner.
    pub(crate) fn place_of_owner(&self, owner: u32) -> Option<Place> {
        let (timeline, family) = self.owners(owner);
        let mut objects = family.iter().map(|id| &timeline.objects[id.index()]).filter(|object| object.site.is_some());
        let cause = objects.clone().find(|object| {
            object.spec.traits.is_space || !object.style.filter.is_none() || object.channel(Property::Filter).is_some()
        });
        timeline.place_of(cause.or_else(|| objects.next())?.site?)
    }

    /// Where a call of its own script is written.
    pub(super) fn place_of(&self, site: Site) -> Option<Place> {
        let (path, text) = self.scripts.get(site.file as usize)?;
        Some(Place::in_text(path, text, site.offset as usize))
    }

    /// The words with which a text or a formula begins when it is made, to name it by.
    pub(crate) fn first_words(&self, id: ObjectId) -> Option<String> {
        const MOST_CHARACTERS: usize = 24;
        let spec = &self.objects[id.index()].spec;
        let (property, _) = spec.own("text").filter(|_| spec.traits.has_parts)?;
        let text = self.read(id, property, 0.0);
        let line = text.as_text()?.lines().next()?.trim();
        let kept = line.char_indices().nth(MOST_CHARACTERS).map(|(end, _)| format!("{}…", line[..end].trim_end()));
        Some(kept.unwrap_or_else(|| line.to_owned())).filter(|words| !words.is_empty())
    }

    /// Whether it, or a scene in it, has an object that shows the transcript.
    pub(crate) fn has_captions(&self) -> bool {
        self.objects.iter().any(|object| object.maker == "captions")
            || self.embeds().any(|(_, embedded)| embedded.timeline.has_captions())
    }
}

//! The selected clip and object, kept across reloads.

use super::document::Document;
use super::parts::PartPath;
use super::scene::Scene;
use crate::scene::{ClipKey, ObjectId, ObjectKey, Site};

/// What finds a selected thing again after a reload.
#[derive(Clone, Debug, PartialEq)]
struct Bookmark<Key> {
    key: Key,
    /// What a loop makes is told apart by its order alone, so there a new label means that it may be another one.
    label: String,
}

/// What the inspector, the timeline and the picture have in focus.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// The part that all the rest is in. It is empty for the scene that is shown.
    pub part: PartPath,
    clip: Option<usize>,
    object: Option<ObjectId>,
    /// Both are remembered while a save takes them away, so that they are selected again when they come back.
    clip_bookmark: Option<Bookmark<ClipKey>>,
    object_bookmark: Option<Bookmark<ObjectKey>>,
    /// The clips that act on the object.
    object_clips: Vec<usize>,
    /// The clips that are selected with `clip`, and their keys.
    others: Vec<usize>,
    other_keys: Vec<ClipKey>,
    began_with_object: bool,
}

impl Selection {
    /// Nothing, in a part.
    pub fn within(part: PartPath) -> Self {
        Self { part, ..Self::default() }
    }

    /// The scene that it is in, and the time at which that scene's clock is 0.
    pub fn focus<'d>(&self, document: &'d Document) -> Option<(&'d Scene, f64)> {
        document.scene.as_ref().map(|shown| shown.part_at(&self.part).unwrap_or((shown, 0.0)))
    }

    /// An index into the present scene's clips.
    pub fn clip(&self) -> Option<usize> {
        self.clip
    }

    pub fn object(&self) -> Option<ObjectId> {
        self.object
    }

    pub fn object_clips(&self) -> &[usize] {
        &self.object_clips
    }

    /// The clips that are selected with [`Self::clip`].
    pub fn others(&self) -> &[usize] {
        &self.others
    }

    /// Whether the user chose the object, and the clip only came with it.
    pub fn began_with_object(&self) -> bool {
        self.began_with_object
    }

    pub fn has_clip(&self, index: usize) -> bool {
        self.clip == Some(index) || self.others.contains(&index)
    }

    /// Adds a clip to those that are selected, or takes it out of them.
    pub fn toggle_clip(&mut self, scene: &Scene, index: usize) {
        let mut all: Vec<usize> =
            self.clip.into_iter().chain(self.others.iter().copied()).filter(|&other| other != index).collect();
        all.extend((!self.has_clip(index)).then_some(index));
        *self = Self::within(std::mem::take(&mut self.part));
        if let Some((&first, others)) = all.split_first() {
            self.select_clip(scene, first);
            self.set_others(scene, others.into());
        }
    }

    fn set_others(&mut self, scene: &Scene, others: Vec<usize>) {
        self.other_keys = others.iter().map(|&other| scene.timeline.clips()[other].key).collect();
        self.others = others;
    }

    fn set_clip(&mut self, scene: &Scene, index: Option<usize>) {
        let clip = index.map(|index| &scene.timeline.clips()[index]);
        self.clip = index;
        self.clip_bookmark = clip.map(|clip| Bookmark { key: clip.key, label: clip.label.clone() });
    }

    fn set_object(&mut self, scene: &Scene, id: Option<ObjectId>) {
        let timeline = &scene.timeline;
        let bookmark = |id| Some(Bookmark { key: timeline.key_of(id)?, label: timeline.describe(id, 0.0).label });
        self.object = id;
        self.object_bookmark = id.and_then(bookmark);
        self.object_clips = id.map(|id| timeline.clips_of(id)).unwrap_or_default();
        self.object_clips.retain(|&index| !timeline.clips()[index].is_instant);
    }

    /// Selects a clip, and with it what it animates.
    pub fn select_clip(&mut self, scene: &Scene, index: usize) {
        if index >= scene.timeline.clips().len() {
            return;
        }
        self.set_clip(scene, Some(index));
        self.began_with_object = false;
        self.set_others(scene, Vec::new());
        let targets = scene.timeline.targets_of(index);
        let kept = self.object.filter(|id| targets.contains(id));
        self.set_object(scene, kept.or(targets.first().copied()));
    }

    /// Selects an object, and with it the latest of its clips to have begun by `time`.
    pub fn select_object(&mut self, scene: &Scene, id: ObjectId, time: f64) {
        self.set_object(scene, Some(id));
        self.began_with_object = true;
        self.set_others(scene, Vec::new());
        let clips = scene.timeline.clips();
        let begun = self.object_clips.iter().filter(|&&index| clips[index].start <= time);
        let latest = begun.max_by(|&&a, &&b| clips[a].start.total_cmp(&clips[b].start));
        self.set_clip(scene, latest.or(self.object_clips.first()).copied());
    }

    /// Finds the same clip and object in a newly loaded scene. What may be another one is not selected.
    pub fn carry_over(&mut self, shown: &Scene) {
        let Some((scene, _)) = shown.part_at(&self.part) else { return *self = Self::default() };
        let clip = self.clip_bookmark.as_ref().and_then(|bookmark| find_clip(scene, bookmark));
        let object = self.object_bookmark.as_ref().and_then(|bookmark| find_object(scene, bookmark));
        let others = self.other_keys.iter().filter_map(|&key| scene.timeline.clip_with(key)).collect();
        self.clip = None;
        self.object = None;
        self.object_clips.clear();
        if object.is_some() {
            self.set_object(scene, object);
        }
        match clip {
            Some(index) if object.is_none() => self.select_clip(scene, index),
            Some(_) => self.set_clip(scene, clip),
            None => {}
        }
        self.set_others(scene, if clip.is_some() { others } else { Vec::new() });
    }

    /// Where the selected clip is written, or else the selected object.
    pub fn site(&self, scene: &Scene) -> Option<Site> {
        let of_clip = self.clip.map(|index| scene.timeline.clips()[index].site);
        of_clip.or_else(|| scene.timeline.describe(self.object?, 0.0).site)
    }
}

fn find_clip(scene: &Scene, bookmark: &Bookmark<ClipKey>) -> Option<usize> {
    let index = scene.timeline.clip_with(bookmark.key)?;
    let clips = scene.timeline.clips();
    let is_only_one =
        || clips.iter().filter(|other| other.site == clips[index].site && !other.is_stagger_child).count() == 1;
    (!clips[index].is_instant && (clips[index].label == bookmark.label || is_only_one())).then_some(index)
}

fn find_object(scene: &Scene, bookmark: &Bookmark<ObjectKey>) -> Option<ObjectId> {
    let id = scene.timeline.object_with(bookmark.key)?;
    let found = scene.timeline.describe(id, 0.0);
    let is_only_one = || found.site.is_some_and(|site| scene.timeline.count_made_at(site) == 1);
    (found.label == bookmark.label || is_only_one()).then_some(id)
}

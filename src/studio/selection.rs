//! The selected clip and object, kept across reloads.

use super::scene::Scene;
use crate::scene::{ClipKey, ObjectId, Site};

/// What the inspector, the timeline and the picture have in focus.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// Remembered while a save takes the clip away, so that it is selected again when it comes back.
    key: Option<ClipKey>,
    clip: Option<usize>,
    /// With its label, which tells whether that number still means the same object after a reload.
    object: Option<(ObjectId, String)>,
    /// The clips that act on that object.
    object_clips: Vec<usize>,
}

impl Selection {
    /// An index into the present scene's clips.
    pub fn clip(&self) -> Option<usize> {
        self.clip
    }

    pub fn object(&self) -> Option<ObjectId> {
        self.object.as_ref().map(|(id, _)| *id)
    }

    pub fn object_clips(&self) -> &[usize] {
        &self.object_clips
    }

    fn set_object(&mut self, scene: &Scene, id: Option<ObjectId>) {
        self.object = id.and_then(|id| labelled(scene, id));
        self.object_clips = self.object().map(|id| scene.timeline.clips_of(id)).unwrap_or_default();
    }

    /// Selects a clip, and with it what it animates.
    pub fn select_clip(&mut self, scene: &Scene, index: usize) {
        let Some(clip) = scene.timeline.clips().get(index) else { return };
        (self.key, self.clip) = (Some(clip.key), Some(index));
        let targets = scene.timeline.targets_of(index);
        let kept = self.object().filter(|id| targets.contains(id));
        self.set_object(scene, kept.or(targets.first().copied()));
    }

    /// Selects an object, and with it the latest of its clips to have begun by `time`.
    pub fn select_object(&mut self, scene: &Scene, id: ObjectId, time: f64) {
        self.set_object(scene, Some(id));
        let (clips, own) = (scene.timeline.clips(), &self.object_clips);
        let begun = own.iter().filter(|&&index| clips[index].start <= time);
        self.clip = begun.max_by(|&&a, &&b| clips[a].start.total_cmp(&clips[b].start)).or(own.first()).copied();
        self.key = self.clip.map(|index| clips[index].key);
    }

    /// Finds the same clip and object in a newly loaded scene.
    pub fn carry_over(&mut self, scene: &Scene) {
        self.clip = self.key.and_then(|key| scene.timeline.clips().iter().position(|clip| clip.key == key));
        self.set_object(scene, self.object().filter(|&id| labelled(scene, id) == self.object));
        if let (Some(index), None) = (self.clip, &self.object) {
            self.select_clip(scene, index);
        }
    }

    /// Where the selected clip is written, or else the selected object.
    pub fn site(&self, scene: &Scene) -> Option<Site> {
        let of_clip = self.clip.map(|index| scene.timeline.clips()[index].site);
        of_clip.or_else(|| scene.timeline.describe(self.object()?, 0.0).site)
    }
}

fn labelled(scene: &Scene, id: ObjectId) -> Option<(ObjectId, String)> {
    Some((id, scene.timeline.describe(id, 0.0).label)).filter(|(_, label)| !label.is_empty())
}

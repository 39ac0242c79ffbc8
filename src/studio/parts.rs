//! The scenes that a scene runs: finding them, working in one, and playing one alone.

use std::collections::HashSet;
use std::sync::Arc;

use super::isolation::Isolation;
use super::scene::{Scene, SortedTimes};
use super::selection::Selection;
use super::session::Session;
use super::transport::INSTANT;
use crate::diagnostic::{Diagnostic, Result};
use crate::scene::{ClipKey, ObjectId, Timeline};
use crate::script;

/// The way to a part: the key of the clip that runs it, after those of the clips that run the scenes around it.
pub type PartPath = Vec<ClipKey>;

/// An embedded scene under the clip that runs it.
#[derive(Clone)]
pub struct Part {
    pub scene: Scene,
    pub clip: usize,
    pub key: ClipKey,
    pub embed: ObjectId,
    /// The time at which its own clock is 0, if the clip runs it forwards at its own speed. Only then do its bars show.
    pub offset: Option<f64>,
}

/// The parts that a timeline runs. Those that have not been loaded again are taken from `earlier`.
pub fn of(timeline: &Timeline, loaded: &[Arc<script::Part>], earlier: &[Part], folds: &HashSet<ClipKey>) -> Vec<Part> {
    if loaded.is_empty() {
        return Vec::new();
    }
    let mut parts: Vec<Part> = Vec::new();
    for (embed, when, _) in timeline.runs_of_embeds() {
        let (Some(own), Some(clip)) = (timeline.embedded(embed), when.clip) else { continue };
        let Some(source) = loaded.iter().find(|part| part.timeline.iter().any(|it| Arc::ptr_eq(it, &own.timeline)))
        else {
            continue;
        };
        let known = earlier.iter().chain(&parts).find(|part| Arc::ptr_eq(&part.scene.timeline, &own.timeline));
        let scene = known.map(|part| part.scene.clone()).unwrap_or_else(|| {
            let before = earlier.iter().find(|part| part.scene.sources[0].path == own.path);
            let inner = of(&own.timeline, &source.parts, before.map_or(&[], |part| &part.scene.parts), folds);
            Scene::of_part(own.timeline.clone(), source.sources.clone(), inner, folds)
        });
        let bar = &timeline.clips()[clip.index()];
        let passes = timeline.passes.iter().filter(|pass| pass.embed == embed);
        let mut stretches = passes.flat_map(|&pass| timeline.shown_of(pass));
        let fills_bar = |([from, to], later): &([f64; 2], f64)| {
            from + later < bar.start + INSTANT && to + later > bar.end - INSTANT
        };
        parts.push(Part {
            scene,
            clip: clip.index(),
            key: bar.key,
            embed,
            offset: stretches.find(fills_bar).map(|found| found.1),
        });
    }
    parts
}

impl Scene {
    /// The part at the end of a path, and the time at which its clock is 0.
    pub fn part_at(&self, path: &[ClipKey]) -> Option<(&Self, f64)> {
        path.iter().try_fold((self, 0.0), |(scene, offset), &key| {
            let part = scene.parts.iter().find(|part| part.key == key)?;
            Some((&part.scene, offset + part.offset.unwrap_or(scene.timeline.clips()[part.clip].start)))
        })
    }

    /// The parts whose clips are running at a time, in the order in which they began.
    pub fn parts_during(&self, time: f64) -> impl DoubleEndedIterator<Item = &Part> {
        let clips = self.timeline.clips();
        self.parts.iter().filter(move |part| (clips[part.clip].start..=clips[part.clip].end).contains(&time))
    }

    /// The boundary that `find` gives for a time, in it or in a part that is running. `nearer` picks one of two.
    pub fn boundary(
        &self,
        time: f64,
        find: fn(&SortedTimes, f64) -> Option<f64>,
        nearer: fn(f64, f64) -> f64,
    ) -> Option<f64> {
        let of_part = |part: &Part| Some(part.scene.boundary(time - part.offset?, find, nearer)? + part.offset?);
        self.parts_during(time).filter_map(of_part).chain(find(&self.boundaries, time)).reduce(nearer)
    }

    /// Itself, and its parts at any depth.
    pub fn family(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.parts.iter().flat_map(|part| part.scene.family())).collect()
    }
}

impl Session {
    /// The scene that the selection is in: the one that is shown, or a part of it.
    pub fn scene(&self) -> Option<&Scene> {
        self.selection.focus(&self.document).map(|focus| focus.0)
    }

    /// The time at which that scene's clock is 0.
    pub fn offset(&self) -> f64 {
        self.selection.focus(&self.document).map_or(0.0, |focus| focus.1)
    }

    /// The playhead on that scene's clock.
    pub fn time(&self) -> f64 {
        self.transport.time() - self.offset()
    }

    /// Makes selections go to a part from now on.
    pub fn focus(&mut self, path: PartPath) {
        if self.selection.part != path {
            self.selection = Selection::within(path);
            self.document.version += 1;
        }
    }

    /// The part that the selected clip runs, or else the one that the selection is in.
    pub fn selected_part(&self) -> Option<PartPath> {
        let run = self.scene()?.parts.iter().find(|part| Some(part.clip) == self.selection.clip());
        Some(self.selection.part.iter().copied().chain(run.map(|part| part.key)).collect())
            .filter(|path: &PartPath| !path.is_empty())
    }

    /// Shows the selected part, or else the one at the playhead, as if its file were open.
    pub fn play_part_alone(&mut self) -> Result<()> {
        let at_playhead =
            || Some(vec![self.document.scene.as_ref()?.parts_during(self.transport.time()).next_back()?.key]);
        let path = self.selected_part().or_else(at_playhead).ok_or_else(|| {
            Diagnostic::error("there is no part to play")
                .with_hint("select the bar of a scene that `film` or `run` plays")
        })?;
        self.enter_part(path);
        Ok(())
    }

    pub(super) fn enter_part(&mut self, path: PartPath) {
        let kept = (self.selection.part == path).then(|| std::mem::take(&mut self.selection));
        self.show_alone([self.document.alone(), &path].concat());
        self.selection = kept.unwrap_or_default();
        self.selection.part.clear();
    }

    /// Shows a part of the whole scene alone, or with no path that scene. The playhead stays on the same picture.
    pub fn show_alone(&mut self, path: PartPath) {
        if self.document.alone() == path {
            return;
        }
        let (time, rate) = (self.transport.time() + self.document.offset(), self.transport.rate());
        self.drop_look();
        self.document.show_alone(path);
        (self.selection, self.isolation, self.looped) = (Selection::default(), Isolation::default(), None);
        self.transport.set_loop_range(None);
        self.timeline.fit();
        self.adopt_scene().ok();
        self.transport.seek(time - self.document.offset());
        rate.into_iter().for_each(|rate| self.transport.play(rate.signum()));
    }
}

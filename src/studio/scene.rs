//! A loaded scene, with what the panels need of it worked out once, off the window's thread.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use super::names::Names;
use super::parts::Part;
use super::timeline::Arrangement;
use super::transport::INSTANT;
use super::tuning::Script;
use crate::diagnostic::Place;
use crate::scene::steps::StepKind;
use crate::scene::{Clip, ClipKey, ObjectId, Site, Timeline};
use crate::script::Source;
use crate::sound::Sound;
use crate::timing::Timing;

const MOST_VALUES: usize = 32;

/// A timeline and its sources. It is cheap to clone.
#[derive(Clone)]
pub struct Scene {
    pub timeline: Arc<Timeline>,
    /// The same with a space turned, while the user looks round that.
    pub looked_at: Option<Arc<Timeline>>,
    pub sources: Vec<Source>,
    pub parts: Vec<Part>,
    pub arrangement: Arc<Arrangement>,
    by_object: Arc<OnceLock<Arrangement>>,
    pub names: Arc<Names>,
    /// Each file that is heard in it, once.
    pub sound_files: Vec<Arc<Sound>>,
    /// Whether it has read any picture's file.
    pub has_photos: bool,
    /// Indices into the timeline's steps, each list in order of time.
    pub waits: Vec<usize>,
    pub marks: Vec<usize>,
    pub sounds: Vec<usize>,
    /// The first few `value`s that hold a colour or a point, which get controls.
    pub values: Vec<ObjectId>,
    /// For each file, where its lines begin.
    line_starts: Arc<OnceLock<Vec<Vec<usize>>>>,
    /// The clips that the script wrote, without the shares that staggering made of them and those of `now`.
    pub written: Vec<usize>,
    /// Where the scene and those clips start and end, and the marks.
    pub boundaries: SortedTimes,
    /// Where a presentation waits: the start, the marks and the end.
    pub holds: SortedTimes,
}

impl Scene {
    pub fn new(
        mut timeline: Timeline,
        sources: Vec<Source>,
        parts: Vec<Part>,
        toggled_folds: &HashSet<ClipKey>,
    ) -> Self {
        let names = Names::new(&timeline, &sources);
        names.label_clips(&mut timeline, &sources);
        Self::with_names(Arc::new(timeline), sources, names, parts, toggled_folds)
    }

    /// Like [`Self::new`], for a timeline whose clips have their labels.
    pub fn of_part(
        timeline: Arc<Timeline>,
        sources: Vec<Source>,
        parts: Vec<Part>,
        toggled_folds: &HashSet<ClipKey>,
    ) -> Self {
        let names = Names::new(&timeline, &sources);
        Self::with_names(timeline, sources, names, parts, toggled_folds)
    }

    fn with_names(
        timeline: Arc<Timeline>,
        sources: Vec<Source>,
        names: Names,
        parts: Vec<Part>,
        toggled_folds: &HashSet<ClipKey>,
    ) -> Self {
        let mut sound_files: Vec<Arc<Sound>> = timeline.cues().iter().map(|cue| cue.sound.clone()).collect();
        sound_files.sort_by_key(Arc::as_ptr);
        sound_files.dedup_by(|a, b| Arc::ptr_eq(a, b));
        let steps = |kinds: &[StepKind]| {
            (0..timeline.steps().len()).filter(|&index| kinds.contains(&timeline.steps()[index].kind)).collect()
        };
        let clips = timeline.clips();
        let written: Vec<usize> =
            (0..clips.len()).filter(|&index| !clips[index].is_stagger_child && !clips[index].is_instant).collect();
        let holds = timeline.marks().iter().map(|(_, time)| *time).chain([0.0, timeline.duration()]);
        let ends = written.iter().flat_map(|&index| [clips[index].start, clips[index].end]);
        Self {
            boundaries: SortedTimes::new(ends.filter(|&time| time <= timeline.duration()).chain(holds.clone())),
            holds: SortedTimes::new(holds),
            arrangement: Arc::new(Arrangement::new(clips, &parts, toggled_folds)),
            by_object: Arc::default(),
            names: Arc::new(names),
            sound_files,
            has_photos: timeline.inputs().iter().any(|file| image::ImageFormat::from_path(file).is_ok()),
            parts,
            values: timeline.colors_and_points().take(MOST_VALUES).collect(),
            waits: steps(&[StepKind::Wait, StepKind::WaitForClip, StepKind::WaitUntil, StepKind::WaitForWords]),
            marks: steps(&[StepKind::Mark]),
            sounds: steps(&[StepKind::Sound]),
            line_starts: Arc::default(),
            written,
            sources,
            timeline,
            looked_at: None,
        }
    }

    /// Folds and unfolds its bars, and those of its parts.
    pub fn arrange(&mut self, toggled_folds: &HashSet<ClipKey>) {
        let is_stale = |scene: &&Self| scene.arrangement.toggled() != toggled_folds;
        if self.family().iter().any(is_stale) {
            self.parts.iter_mut().for_each(|part| part.scene.arrange(toggled_folds));
            self.arrangement = Arc::new(Arrangement::new(self.timeline.clips(), &self.parts, toggled_folds));
        }
    }

    /// The timeline that the picture shows.
    pub fn seen(&self) -> &Arc<Timeline> {
        self.looked_at.as_ref().unwrap_or(&self.timeline)
    }

    pub fn script(&self) -> Script<'_> {
        Script { timeline: &self.timeline, sources: &self.sources }
    }

    pub fn name_of(&self, id: ObjectId) -> String {
        self.names.of(&self.timeline, id)
    }

    /// The bars with rows for each object.
    pub fn by_object(&self) -> &Arrangement {
        self.by_object.get_or_init(|| Arrangement::by_object(&self.timeline, &self.written))
    }

    /// The offset at which each line of a file begins.
    pub fn line_starts(&self, file: usize) -> &[usize] {
        let starts =
            |source: &Source| [0].into_iter().chain(source.text.match_indices('\n').map(|(end, _)| end + 1)).collect();
        &self.line_starts.get_or_init(|| self.sources.iter().map(starts).collect())[file]
    }

    /// The line of a call, from 0.
    pub fn line_of(&self, site: Site) -> usize {
        self.line_starts(site.file as usize).partition_point(|&start| start <= site.offset as usize) - 1
    }

    /// Where a call is written.
    pub fn place(&self, site: Site) -> Option<Place> {
        Some(self.sources.get(site.file as usize)?.place(site.offset as usize))
    }
}

/// The indices of the clips that a clip is in, innermost first.
pub fn containers(clips: &[Clip], index: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(clips[index].parent, |&child| clips[child].parent)
}

/// The seconds in which a clip moves: its own bar, or that of the outermost container that bends its clock.
pub fn moving_span(clips: &[Clip], index: usize) -> [f64; 2] {
    let bends_clock = |&container: &usize| *clips[container].timing != Timing::default();
    let widest = &clips[containers(clips, index).filter(bends_clock).last().unwrap_or(index)];
    [widest.start, widest.end.max(widest.start + 1e-3)]
}

/// Distinct times, in order.
#[derive(Clone)]
pub struct SortedTimes(Vec<f64>);

impl SortedTimes {
    pub fn new(times: impl Iterator<Item = f64>) -> Self {
        let mut times: Vec<f64> = times.collect();
        times.sort_by(f64::total_cmp);
        times.dedup_by(|later, earlier| *later - *earlier < INSTANT);
        Self(times)
    }

    /// The last one before `time`.
    pub fn before(&self, time: f64) -> Option<f64> {
        self.0[..self.0.partition_point(|&moment| moment < time - INSTANT)].last().copied()
    }

    /// The first one after `time`.
    pub fn after(&self, time: f64) -> Option<f64> {
        self.0.get(self.0.partition_point(|&moment| moment <= time + INSTANT)).copied()
    }

    /// The one within `reach` of `time`, unless they crowd so that snapping would put the frames between out of reach.
    pub fn snap(&self, time: f64, reach: f64) -> Option<f64> {
        let first = self.0.partition_point(|&moment| moment < time - 3.0 * reach);
        let mut near = self.0[first..].iter().take_while(|&&moment| moment <= time + 3.0 * reach);
        near.next().copied().filter(|moment| (moment - time).abs() <= reach && near.next().is_none())
    }
}

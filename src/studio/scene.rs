//! A loaded scene, with what the panels need of it worked out once, off the window's thread.

use std::collections::HashSet;
use std::sync::Arc;

use super::timeline::Arrangement;
use super::transport::INSTANT;
use crate::diagnostic::Place;
use crate::scene::{Clip, ClipKey, Site, Timeline};
use crate::script::Source;
use crate::timing::Timing;

/// A timeline and its sources.
pub struct Scene {
    pub timeline: Arc<Timeline>,
    pub sources: Vec<Source>,
    pub arrangement: Arrangement,
    /// The clips that the script wrote, without the shares that staggering made of them and those of `now`.
    pub written: Vec<usize>,
    /// Where the scene and those clips start and end, and the marks.
    pub boundaries: Moments,
    /// Where a presentation waits: the start, the marks and the end.
    pub holds: Moments,
}

impl Scene {
    pub fn new(timeline: Timeline, sources: Vec<Source>, toggled_folds: &HashSet<ClipKey>) -> Self {
        let clips = timeline.clips();
        let written: Vec<usize> =
            (0..clips.len()).filter(|&index| !clips[index].is_stagger_child && !clips[index].is_instant).collect();
        let holds = timeline.marks().iter().map(|(_, time)| *time).chain([0.0, timeline.duration()]);
        let ends = written.iter().flat_map(|&index| [clips[index].start, clips[index].end]);
        Self {
            boundaries: Moments::new(ends.filter(|&time| time <= timeline.duration()).chain(holds.clone())),
            holds: Moments::new(holds),
            arrangement: Arrangement::new(clips, toggled_folds),
            written,
            sources,
            timeline: Arc::new(timeline),
        }
    }

    /// Where a call is written.
    pub fn place(&self, site: Site) -> Option<Place> {
        let source = self.sources.get(site.file as usize)?;
        Some(Place::in_text(&source.path, &source.text, site.offset as usize))
    }
}

/// The seconds in which a clip moves: its own bar, or that of the outermost container that bends its clock.
pub fn moving_span(clips: &[Clip], index: usize) -> [f64; 2] {
    let containers = std::iter::successors(clips[index].parent, |&child| clips[child].parent);
    let widest =
        &clips[containers.filter(|&container| *clips[container].timing != Timing::default()).last().unwrap_or(index)];
    [widest.start, widest.end.max(widest.start + 1e-3)]
}

/// Distinct times, in order.
pub struct Moments(Vec<f64>);

impl Moments {
    fn new(times: impl Iterator<Item = f64>) -> Self {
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

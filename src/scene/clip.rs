//! Scheduled animations, and the clocks that run them.

use std::sync::Arc;

use super::time::TICK;
use super::{ObjectId, Site};
use crate::timing::{Mute, Timing, Trace, Track, Value};

/// Names a clip in a way that survives reloads: by the calls that made and played it, its first target, and how
/// many such clips came before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClipKey(pub(crate) u64);

/// A track that a clip plays.
#[derive(Clone, Debug)]
pub struct ClipTrack {
    /// The property that it drives.
    pub name: String,
    /// Its key is seconds of the clip's own duration.
    pub track: Arc<Track<Value>>,
    /// The call whose table lists the keys, and the field that holds them if they are not its own entries.
    pub keys_site: Option<(Site, Option<&'static str>)>,
}

/// An animation in its place on the timeline.
#[derive(Clone, Debug)]
pub struct Clip {
    /// The same after a reload that is given the earlier sources, unless an edit has left that in doubt.
    pub key: ClipKey,
    /// Its name, or its verb and target.
    pub label: String,
    /// The `name` that the script gave it.
    pub name: Option<Arc<str>>,
    /// The call that made it.
    pub site: Site,
    /// If `:with` made it: the calls that it takes its other keys from.
    pub copy_of: Vec<Site>,
    /// The index of its container.
    pub parent: Option<usize>,
    /// How many containers it is in.
    pub depth: usize,
    /// Where its bar starts, in seconds; its slot lies within the bar.
    pub start: f64,
    /// Where its bar ends.
    pub end: f64,
    /// Its own duration, before a container stretches it.
    pub duration: f64,
    /// Its layers, as written.
    pub timing: Arc<Timing>,
    /// The layers that pass their input through.
    pub mute: Mute,
    /// The stagger among its children, targets or parts.
    pub stagger: Option<f64>,
    /// The seconds between their starts.
    pub interval: Option<f64>,
    /// Whether it is a `together` or a `sequence`.
    pub is_container: bool,
    /// Whether a stagger made it for one target or part of its parent, whose site and later layers it has.
    pub is_stagger_child: bool,
    /// Whether `now` applied it, so that it takes no time and has no timing to tune.
    pub is_instant: bool,
    /// Whether it runs again and again.
    pub forever: bool,
    /// Its effects' numbers, or `None` if it takes no effects.
    pub effects: Option<Vec<(&'static str, f64)>>,
    /// The tracks that it plays.
    pub tracks: Vec<ClipTrack>,
    /// The calls that led to `site`, innermost first.
    pub(crate) callers: Box<[Site]>,
    /// The function that made it.
    pub(crate) maker: &'static str,
    pub(crate) targets: Vec<ObjectId>,
    pub(crate) clock: Clock,
}

impl Clip {
    /// The call that made it, and then its callers.
    pub(crate) fn sites(&self) -> impl Iterator<Item = Site> {
        std::iter::once(self.site).chain(self.callers.iter().copied())
    }

    /// Whether `film` made it, so that no call has its timing keys.
    pub(crate) fn is_of_film(&self) -> bool {
        self.maker == "film"
    }

    pub(crate) fn stack(&self) -> Vec<Site> {
        self.sites().collect()
    }

    /// The last key of any of its tracks, which is what progress 1 stands for.
    pub(crate) fn last_key(&self) -> f64 {
        self.tracks.iter().map(|track| track.track.to()).fold(0.0, f64::max)
    }
}

/// The index of a clip in its timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ClipId(pub u32);

impl ClipId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The index of a run in its timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RunId(pub u32);

impl RunId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How a clip's clock comes from its container's progress.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    pub run: RunId,
    /// The part of its container's progress, or of its run's, in which its own clock goes from 0 to 1.
    pub window: [f64; 2],
    /// Whether it has not begun before its window, as in a sequence. Otherwise it waits at 0.
    pub is_inactive_before_window: bool,
    /// Whether its children are a stagger's, which go through its later layers themselves.
    pub is_staggered: bool,
}

/// One `play`, `start` or `now`: the clock of the clips that have no container. Scripts call it a clip.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub start: f64,
    /// The end of its first pass.
    pub end: f64,
    pub forever: bool,
    pub stopped: Option<f64>,
    /// The clips that run this clock back.
    pub rewinds: Vec<ClipId>,
}

impl Run {
    /// The seconds that it ran before it ended or was stopped; at most one pass.
    pub fn length(&self) -> f64 {
        (self.finish().min(self.end) - self.start).max(0.0)
    }

    /// Like [`Self::finish`], but no earlier than its start, even if it was stopped before that.
    pub fn finish_or_start(&self) -> f64 {
        self.finish().max(self.start)
    }

    /// When it comes to rest; never, for one that goes on for ever.
    pub fn finish(&self) -> f64 {
        let end = if self.forever { f64::INFINITY } else { self.end };
        self.stopped.map_or(end, |stopped| stopped.min(end))
    }
}

/// Where an animation stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Progress {
    /// What comes out of its five layers, called `p` in formulas.
    pub eased: f64,
    /// The same clock through `effect_ease`, for the effects.
    pub effects: f64,
    /// Whether its clock has run out and left it at 1.
    pub is_done: bool,
}

impl Progress {
    pub const COMPLETE: Self = Self { eased: 1.0, effects: 1.0, is_done: true };
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Clips {
    pub list: Vec<Clip>,
    pub runs: Vec<Run>,
}

impl Clips {
    pub fn run(&self, id: RunId) -> &Run {
        &self.runs[id.index()]
    }

    pub fn run_mut(&mut self, id: RunId) -> &mut Run {
        &mut self.runs[id.index()]
    }

    /// `None` if the clip has not begun. The containers of the run that is `measuring` go straight forwards.
    pub fn progress(&self, clip: ClipId, time: f64, measuring: Option<RunId>) -> Option<Progress> {
        let trace = self.trace(clip.index(), time, measuring)?;
        let is_done = trace.allocation >= 1.0 && trace.easing > 1.0 - 1e-9;
        Some(Progress { eased: trace.easing, effects: trace.effects, is_done })
    }

    /// The number that comes out of each of a clip's layers.
    pub fn trace(&self, index: usize, time: f64, measuring: Option<RunId>) -> Option<Trace> {
        let clip = &self.list[index];
        let run = self.run(clip.clock.run);
        let outer = match clip.parent {
            None => self.run_clock(run, time)?,
            Some(parent) => {
                let trace = self.trace(parent, time, measuring)?;
                let is_straight = self.list[parent].clock.is_staggered || measuring == Some(clip.clock.run);
                if is_straight { trace.allocation } else { trace.easing.clamp(0.0, 1.0) }
            }
        };
        // Times lie on a grid, so an edge may be missed by a tick.
        let slack = (TICK / (run.end - run.start)).min(1e-6);
        let [from, to] = clip.clock.window;
        let clock = match outer {
            _ if clip.clock.is_inactive_before_window && outer < from - slack => return None,
            _ if outer >= to - slack => 1.0,
            _ if outer <= from + slack => 0.0,
            _ => (outer - from) / (to - from),
        };
        Some(clip.timing.trace(clock, clip.mute))
    }

    fn run_clock(&self, run: &Run, time: f64) -> Option<f64> {
        let now = run.stopped.map_or(time, |stopped| stopped.min(time));
        let passes = (now - run.start) / (run.end - run.start);
        let clock = match now {
            _ if now < run.start => return None,
            _ if run.forever => fraction_of_current_pass(passes),
            _ if now >= run.end => 1.0,
            _ => passes,
        };
        let rewind = run.rewinds.iter().rev().find_map(|&rewind| self.progress(rewind, time, None));
        Some(rewind.map_or(clock, |rewind| (clock * (1.0 - rewind.eased)).clamp(0.0, 1.0)))
    }
}

/// How far an endless run has come through the pass that it is in. The moment between two passes is the end of the first.
fn fraction_of_current_pass(passes: f64) -> f64 {
    /// Rounding may put that moment this far into the second.
    const SLACK: f64 = 1e-8;
    let finished = ((passes - SLACK).ceil() - 1.0).max(0.0);
    (passes - finished).min(1.0)
}

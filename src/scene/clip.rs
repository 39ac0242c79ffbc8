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
    pub written: Option<(Site, Option<&'static str>)>,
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
    /// Whether it is one target's or part's share of its parent, whose site and later layers it has.
    pub is_share: bool,
    /// Whether `now` applied it, so that it takes no time and has no timing to tune.
    pub is_instant: bool,
    /// Whether it runs again and again.
    pub forever: bool,
    /// Its effects' numbers, or `None` if it takes no effects.
    pub effects: Option<Vec<(&'static str, f64)>>,
    /// The tracks that it plays.
    pub tracks: Vec<ClipTrack>,
    pub(crate) targets: Vec<ObjectId>,
    pub(crate) clock: Clock,
}

/// How a clip's clock comes from its container's progress.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    pub run: usize,
    pub window: [f64; 2],
    /// Whether it has not begun before its window, as in a sequence.
    pub gated: bool,
    /// Whether its children are shares, which go through its later layers themselves.
    pub shared: bool,
}

/// One `play`, `start` or `now`: the clock of the clips that have no container.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub start: f64,
    /// The end of its first pass.
    pub end: f64,
    pub forever: bool,
    pub stopped: Option<f64>,
    /// The clips that run this clock back.
    pub rewinds: Vec<u32>,
}

impl Run {
    /// When it comes to rest; never, for one that goes on for ever.
    pub fn finish(&self) -> f64 {
        let end = if self.forever { f64::INFINITY } else { self.end };
        self.stopped.map_or(end, |stopped| stopped.min(end))
    }
}

/// Where an animation stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Progress {
    pub p: f64,
    /// The effects' progress.
    pub e: f64,
    /// Whether its clock has run out and left it at 1.
    pub done: bool,
}

impl Progress {
    pub const COMPLETE: Self = Self { p: 1.0, e: 1.0, done: true };
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Clips {
    pub list: Vec<Clip>,
    pub runs: Vec<Run>,
}

impl Clips {
    /// `None` if the clip has not begun. The containers of the `plain` run go straight forwards.
    pub fn progress(&self, index: u32, time: f64, plain: Option<usize>) -> Option<Progress> {
        let trace = self.trace(index as usize, time, plain)?;
        let done = trace.allocation >= 1.0 && trace.easing > 1.0 - 1e-9;
        Some(Progress { p: trace.easing, e: trace.effects, done })
    }

    /// The number that comes out of each of its layers.
    pub fn trace(&self, index: usize, time: f64, plain: Option<usize>) -> Option<Trace> {
        let clip = &self.list[index];
        let run = &self.runs[clip.clock.run];
        let outer = match clip.parent {
            None => self.run_clock(run, time)?,
            Some(parent) => {
                let trace = self.trace(parent, time, plain)?;
                let straight = self.list[parent].clock.shared || plain == Some(clip.clock.run);
                if straight { trace.allocation } else { trace.easing.clamp(0.0, 1.0) }
            }
        };
        // Times lie on a grid, so an edge may be missed by a tick.
        let slack = (TICK / (run.end - run.start)).min(1e-6);
        let [from, to] = clip.clock.window;
        let clock = match outer {
            _ if clip.clock.gated && outer < from - slack => return None,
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
            _ if run.forever => (passes - ((passes - 1e-8).ceil() - 1.0).max(0.0)).min(1.0),
            _ if now >= run.end => 1.0,
            _ => passes,
        };
        let rewind = run.rewinds.iter().rev().find_map(|&rewind| self.progress(rewind, time, None));
        Some(rewind.map_or(clock, |rewind| (clock * (1.0 - rewind.p)).clamp(0.0, 1.0)))
    }
}

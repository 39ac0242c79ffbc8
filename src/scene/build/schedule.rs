//! Putting clips on the timeline, and stopping and rewinding them.

use std::rc::Rc;
use std::sync::Arc;

use super::bind::{Leaf, Share};
use super::expand::{Tree, windows};
use super::{Builder, Pending, Reach, within_limit};
use crate::scene::animation::{Animation, Verb};
use crate::scene::channel::When;
use crate::scene::clip::{Clock, Run};
use crate::scene::time::{TICK, snap};
use crate::scene::{CallStack, Clip, Fault};
use crate::timing::{Layer, Mix, Timing};

/// How animations are put on the timeline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scheduling {
    /// From the cursor, which must then be moved to their end.
    Play,
    /// From this time of the script's clock.
    Start(f64),
    /// At the cursor, with no length.
    Now,
}

/// What a clip takes from its containers.
#[derive(Clone)]
struct Setting {
    run: usize,
    is_instant: bool,
    parent: Option<usize>,
    depth: usize,
    /// The times between which the container's progress goes from 0 to 1, if it runs straight.
    span: [f64; 2],
    /// The clip has not begun before this.
    begin: f64,
    /// When it begins, if its containers run straight.
    since: f64,
    /// When the outermost container that does not run straight comes to rest.
    bent_until: Option<f64>,
    /// Whether the container is a sequence, and whether any is.
    in_sequence: bool,
    gated: bool,
    /// The layers of the container's shares.
    share_timing: Option<Arc<Timing>>,
}

fn within([from, to]: [f64; 2], window: [f64; 2]) -> [f64; 2] {
    window.map(|share| from.mix(&to, share))
}

impl Builder {
    /// A run's start and finish, on the script's clock.
    pub fn run(&self, run: usize) -> (f64, f64) {
        let run = &self.timeline.clips.runs[run];
        (run.start, run.finish().max(run.start))
    }

    /// The seconds that its clock has run through, in its last pass.
    pub fn run_length(&self, run: usize) -> f64 {
        let run = &self.timeline.clips.runs[run];
        (run.finish().min(run.end) - run.start).max(0.0)
    }

    pub(super) fn add_run(&mut self, start: f64, end: f64, forever: bool) -> usize {
        self.timeline.clips.runs.push(Run { start, end, forever, stopped: None, rewinds: Vec::new() });
        self.reaches.push(Reach::default());
        self.reaches.len() - 1
    }

    /// Plays animations together, for the call at `stack`, and gives their run.
    pub fn schedule(
        &mut self,
        animations: &[Rc<Animation>],
        scheduling: Scheduling,
        stack: &CallStack,
    ) -> Result<usize, Fault> {
        let trees = animations.iter().map(|animation| self.expand(animation, stack)).collect::<Result<Vec<_>, _>>()?;
        let lengths: Vec<f64> = trees.iter().map(|tree| tree.length).collect();
        let (windows, length) = windows(lengths.iter().map(|&length| [0.0, length]));
        let (start, end) = match scheduling {
            Scheduling::Play => (self.cursor, self.step(length)?),
            Scheduling::Start(start) => (snap(start), within_limit(snap(start + length))?),
            Scheduling::Now => (self.cursor, self.cursor),
        };
        let forever = animations.iter().any(|animation| animation.forever);
        if start < self.cursor {
            let start = self.to_shown(start).min(start);
            let cursor = self.to_shown(self.cursor);
            return Err(Fault::new(format!("this would start at {start} s, before the cursor at {cursor} s"))
                .hint("what lies before the cursor is final: start it earlier in the script"));
        }
        if forever && end <= start {
            return Err(Fault::new("`forever` needs an animation that takes some time"));
        }
        let run = self.add_run(start, end, forever);
        let span = [start, end];
        let bent_until = forever.then_some(f64::INFINITY);
        let setting = Setting {
            run,
            is_instant: scheduling == Scheduling::Now,
            parent: None,
            depth: 0,
            span,
            begin: start,
            since: start,
            bent_until,
            in_sequence: false,
            gated: false,
            share_timing: None,
        };
        let mut leaves = Vec::new();
        for (window, tree) in windows.zip(trees) {
            self.place(tree, window, &setting, &mut leaves);
        }
        if start > self.cursor && !leaves.is_empty() {
            self.pending.insert((start.to_bits(), self.written), Pending::Run(leaves));
        } else {
            self.bind_run(leaves, scheduling == Scheduling::Now)?;
        }
        Ok(run)
    }

    pub(super) fn bind_run(&mut self, mut leaves: Vec<Leaf>, is_now: bool) -> Result<(), Fault> {
        leaves.retain(|leaf| self.timeline.clips.runs[leaf.run].stopped.is_none());
        leaves.sort_by(|a, b| a.when.order.total_cmp(&b.when.order));
        leaves.iter_mut().try_for_each(|leaf| self.bind_first(leaf, is_now))?;
        for leaf in leaves.into_iter().filter(|leaf| leaf.when.order > self.cursor && leaf.animation.verb.measures()) {
            let key = (leaf.when.order.to_bits(), leaf.when.written);
            self.pending.insert(key, Pending::Leaf(Leaf { writes_seen: self.writes, ..leaf }));
        }
        Ok(())
    }

    /// Adds a tree's clips, and gathers those that act on objects.
    fn place(&mut self, mut tree: Tree, window: [f64; 2], outer: &Setting, leaves: &mut Vec<Leaf>) {
        let animation = &tree.animation;
        let mute = tree.mute;
        let is_share = tree.is_share;
        let index = self.timeline.clips.list.len();
        let timing = outer.share_timing.clone().unwrap_or_else(|| animation.timing.clone());
        let is_container = animation.verb.children().is_some();
        let shared = !is_container && !tree.children.is_empty();
        let bar = within(outer.span, window);
        let span = if mute.contains(Layer::Allocation) { bar } else { within(bar, timing.slot) };

        // Times are rounded to the grid, so the shortcuts keep a margin.
        let opens_late = outer.in_sequence && window[0] > 0.0 && outer.bent_until.is_none();
        let begin = if opens_late { outer.begin.max(snap(bar[0]) - 2.0 * TICK) } else { outer.begin };
        let settle =
            outer.bent_until.unwrap_or((snap(span[1]) + 2.0 * TICK).min(self.timeline.clips.runs[outer.run].end));
        let when = When { order: snap(span[0]), begin, settle, written: self.next_written(), clip: Some(index as u32) };
        let gated = outer.gated || outer.in_sequence;
        let since = if outer.in_sequence && window[0] > 0.0 { snap(bar[0]) } else { outer.since };

        let is_straight = shared
            || (!timing.reverse && timing.times == 1.0 && timing.behavior.is_linear() && timing.ease.is_linear());
        let inner = Setting {
            parent: Some(index),
            depth: outer.depth + 1,
            span,
            begin,
            since,
            bent_until: outer.bent_until.or((!is_straight).then_some(settle)),
            in_sequence: matches!(animation.verb, Verb::Sequence { .. }),
            gated,
            share_timing: shared.then(|| Arc::new(Timing { slot: [0.0, 1.0], ..(*timing).clone() })),
            ..*outer
        };
        self.timeline.clips.list.push(Clip {
            key: tree.key,
            label: std::mem::take(&mut tree.label),
            name: animation.name.clone().filter(|_| !is_share),
            site: animation.stack.site,
            copy_of: animation.copy_of.clone(),
            is_instant: outer.is_instant,
            parent: outer.parent,
            depth: outer.depth,
            start: snap(bar[0]),
            end: snap(bar[1]),
            duration: animation.duration.unwrap_or(tree.length),
            timing,
            mute,
            stagger: tree.stagger,
            interval: animation.interval.filter(|_| !is_share),
            is_container,
            is_share,
            forever: animation.forever && !is_share,
            effects: animation.effects.as_ref().map(|effects| effects.numbers()),
            tracks: match &animation.verb {
                Verb::Keys { bindings, .. } if !is_share => {
                    bindings.iter().map(|binding| binding.track.clone()).collect()
                }
                _ => Vec::new(),
            },
            targets: if is_share {
                tree.targets.iter().map(|target| target.1).collect()
            } else {
                animation.targets.clone()
            },
            clock: Clock { run: outer.run, window, gated: outer.in_sequence, shared },
        });

        let shares =
            tree.targets.iter().map(|&(index, target)| Share { index, target, when, since, gated, is_whole: shared });
        match leaves.last_mut() {
            Some(joint) if is_share && animation.verb.is_joint() => joint.shares.extend(shares),
            _ if is_container => {}
            _ => {
                let animation = animation.clone();
                let shares = shares.collect();
                let end = snap(span[1]);
                leaves.push(Leaf {
                    animation,
                    run: outer.run,
                    mute,
                    when,
                    end,
                    shares,
                    touched: Vec::new(),
                    writes_seen: 0,
                });
            }
        }
        for (window, child) in tree.children {
            self.place(child, window, &inner, leaves);
        }
    }

    /// Freezes a run at the cursor.
    pub fn stop(&mut self, run: usize) {
        let cursor = self.cursor;
        let stopping = &mut self.timeline.clips.runs[run];
        if cursor < stopping.finish() {
            stopping.stopped = Some(cursor);
            let is_rewound = !stopping.rewinds.is_empty();
            self.resettle(run, &|settle| if is_rewound { settle } else { settle.min(cursor) });
        }
    }

    /// Makes the leaf's clip run another run's clock back.
    pub(super) fn rewind(&mut self, leaf: &Leaf, run: usize) -> Result<(), Fault> {
        if self.timeline.clips.runs[run].finish() > leaf.when.order {
            return Err(
                Fault::new("only a clip that has finished can be rewound").hint("`wait(clip)` or `clip:stop()` first")
            );
        }
        let depth = std::iter::successors(Some(run), |&run| self.reaches[run].runs.last().copied()).count();
        if depth > crate::scene::limits::NESTING {
            return Err(crate::scene::limits::too_deep("rewinds of rewinds"));
        }
        // Its operations must be there to be kept running.
        let start = self.timeline.clips.runs[run].start.to_bits();
        let is_rewound = |_: &_, waiting: &mut Pending| matches!(waiting, Pending::Run(leaves) if leaves[0].run == run);
        let waiting = self.pending.extract_if((start, 0)..=(start, u32::MAX), is_rewound).next();
        if let Some((_, Pending::Run(leaves))) = waiting {
            self.bind_run(leaves, false)?;
        }
        self.timeline.clips.runs[run].rewinds.extend(leaf.when.clip);
        self.reaches[leaf.run].runs.push(run);
        self.resettle(run, &|settle| settle.max(leaf.when.settle));
        Ok(())
    }

    /// Changes when a run's operations come to rest, and those of the runs that it rewinds.
    fn resettle(&mut self, run: usize, settle: &dyn Fn(f64) -> f64) {
        let Reach { mut objects, runs, rewound_until } = std::mem::take(&mut self.reaches[run]);
        objects.sort_unstable();
        objects.dedup();
        let clips = &self.timeline.clips;
        let first = clips.list.partition_point(|clip| clip.clock.run < run) as u32;
        let own = first..clips.list.partition_point(|clip| clip.clock.run <= run) as u32;
        self.revise(&objects, [clips.runs[run].start, clips.runs[run].end], |op| {
            let is_own = op.when.clip.is_some_and(|clip| own.contains(&clip));
            if is_own {
                op.when.settle = settle(op.when.settle);
            }
            is_own
        });
        runs.iter().for_each(|&rewound| self.resettle(rewound, settle));
        self.reaches[run] = Reach { objects, runs, rewound_until: settle(rewound_until) };
    }
}

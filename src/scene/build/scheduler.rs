//! Puts runs on the timeline, decides when each of their clips is bound, and stops and rewinds them.
//!
//! A clip is bound when its run starts, so that the script can read on past it. But in `start(sequence{ a, b })` the
//! script goes on, and may move things before `b` starts. So `b` waits in `pending` until the cursor reaches it. If the
//! scene has changed by then, its operations are withdrawn and it is measured and bound again.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::binder::{Binder, LeafClip, ProgressCallback, Target};
use super::expand::{Expander, Mutes, windows};
use super::place::{Container, place};
use super::stage::{EntranceRequest, Stage};
use super::{Model, Recorder};
use crate::diagnostic::{Diagnostic, Seconds};
use crate::scene::action::Action;
use crate::scene::animation::{Animation, Content, EntranceRule, Targets};
use crate::scene::channel::When;
use crate::scene::clip::{ClipId, Run};
use crate::scene::presence::{Departure, Presence};
use crate::scene::property::Property;
use crate::scene::time::snap;
use crate::scene::{CallStack, Fault, ObjectId, Outcome, RunId, Sampler, limits};

/// How animations are put on the timeline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scheduling {
    /// From the cursor, which must then be moved to their end.
    Play,
    /// From this time.
    Start(f64),
    /// At the cursor, with no length.
    Now,
}

/// What a run has touched, so that stopping or rewinding it can find its operations.
#[derive(Default)]
struct RunFootprint {
    objects: Vec<ObjectId>,
    /// The runs that it rewinds.
    rewound: Vec<RunId>,
    /// How long rewinds keep its operations from settling; 0 with none.
    rewound_until: f64,
}

/// What waits for the cursor.
enum Waiting {
    /// A run that starts later. Binding runs in the order of time keeps every write near the end of its channel.
    Run(Vec<LeafClip>),
    /// A clip of a run that has started, which may have to measure again.
    Clip(LeafClip),
}

pub(super) struct Scheduler {
    mutes: Mutes,
    on_progress: ProgressCallback,
    /// One for each run.
    footprints: Vec<RunFootprint>,
    /// By the bits of their time, which order as times do, and then as they were written.
    pending: BTreeMap<(u64, u32), Waiting>,
}

fn pending_key(time: f64, script_order: u32) -> (u64, u32) {
    (time.to_bits(), script_order)
}

impl Scheduler {
    pub fn new(mutes: Mutes, on_progress: ProgressCallback) -> Self {
        Self { mutes, on_progress, footprints: Vec::new(), pending: BTreeMap::new() }
    }

    pub fn add_run(&mut self, recorder: &mut Recorder, [start, end]: [f64; 2], forever: bool) -> RunId {
        recorder.timeline.clips.runs.push(Run { start, end, forever, stopped: None, rewinds: Vec::new() });
        self.footprints.push(RunFootprint::default());
        RunId(self.footprints.len() as u32 - 1)
    }

    pub fn schedule(
        &mut self,
        model: &mut Model,
        animations: &[Rc<Animation>],
        how: Scheduling,
        played_at: &CallStack,
    ) -> Outcome<RunId> {
        let recorder = &mut model.recorder;
        let cursor = recorder.cursor;
        let mut expander = Expander { recorder, mutes: &self.mutes, played_at };
        let trees = animations.iter().map(|animation| expander.expand(animation)).collect::<Outcome<Vec<_>>>()?;
        let spans: Vec<[f64; 2]> = trees.iter().map(|tree| [0.0, tree.length]).collect();
        let (windows, length) = windows(spans.into_iter());
        let [start, end] = match how {
            Scheduling::Play => [cursor, recorder.step(length)?],
            Scheduling::Start(start) => [snap(start), limits::within_length(snap(start + length))?],
            Scheduling::Now => [cursor, cursor],
        };
        let forever = animations.iter().any(|animation| animation.forever);
        if start < cursor {
            let [start, cursor] = [start, cursor].map(Seconds);
            return Err(Fault::new(format!("this would start at {start}, before the cursor at {cursor}"))
                .hint("what lies before the cursor is final: start it earlier in the script"));
        }
        if forever && end <= start {
            return Err(Fault::new("`forever` needs an animation that takes some time"));
        }

        let run = self.add_run(recorder, [start, end], forever);
        let container = Container::of_run(recorder, run, how == Scheduling::Now);
        let mut leaves = Vec::new();
        for (window, tree) in windows.zip(trees) {
            place(recorder, tree, window, &container, &mut leaves);
        }
        match leaves.last().filter(|_| start > cursor).map(|last| last.when.script_order) {
            Some(script_order) => _ = self.pending.insert(pending_key(start, script_order), Waiting::Run(leaves)),
            None => self.bind_run(model, leaves, how == Scheduling::Now)?,
        }
        Ok(run)
    }

    /// The time of the first thing that waits for the cursor.
    pub fn next_time(&self) -> Option<f64> {
        self.pending.first_key_value().map(|(key, _)| f64::from_bits(key.0))
    }

    /// Takes the cursor to each thing that waits for `time` or less, and binds it.
    pub fn bind_until(&mut self, model: &mut Model, time: f64) -> Outcome<()> {
        while let Some(next) = self.pending.first_entry().filter(|next| *next.key() <= pending_key(time, u32::MAX)) {
            model.recorder.cursor = f64::from_bits(next.key().0);
            match next.remove() {
                Waiting::Run(leaves) => self.bind_run(model, leaves, false)?,
                Waiting::Clip(leaf) => self.measure_again(model, leaf)?,
            }
        }
        Ok(())
    }

    fn bind_run(&mut self, model: &mut Model, mut leaves: Vec<LeafClip>, is_instant: bool) -> Outcome<()> {
        leaves.retain(|leaf| model.recorder.run(leaf.run).stopped.is_none());
        leaves.sort_by(|a, b| a.when.opens.total_cmp(&b.when.opens));
        for leaf in &mut leaves {
            leaf.targets.iter().try_for_each(|target| bring_on(model, leaf, target, is_instant))?;
            self.bind(model, leaf)?;
        }
        let measures =
            |leaf: &LeafClip| leaf.animation.content.verb().is_some_and(|verb| verb.traits().reveal.is_none());
        for leaf in leaves.into_iter().filter(|leaf| leaf.when.opens > model.recorder.cursor && measures(leaf)) {
            let key = pending_key(leaf.when.opens, leaf.when.script_order);
            self.pending.insert(key, Waiting::Clip(LeafClip { revision_seen: model.recorder.revision(), ..leaf }));
        }
        Ok(())
    }

    /// Binds a clip afresh, if the scene has changed since it was scheduled. Its targets' entrances stay as they are.
    fn measure_again(&mut self, model: &mut Model, mut leaf: LeafClip) -> Outcome<()> {
        let recorder = &mut model.recorder;
        if leaf.revision_seen == recorder.revision() || recorder.run(leaf.run).stopped.is_some() {
            return Ok(());
        }
        let own =
            leaf.when.script_order..=leaf.targets.last().map_or(leaf.when.script_order, |last| last.when.script_order);
        recorder.revise(&leaf.touched, [leaf.when.opens, leaf.end], |operation| {
            let When { clip, script_order, .. } = operation.when;
            let is_withdrawn =
                clip.is_some() && own.contains(&script_order) && !matches!(operation.action, Action::Enter(_));
            if is_withdrawn {
                operation.action = Action::Withdrawn;
            }
            is_withdrawn
        });
        let rewound_until = self.footprints[leaf.run.index()].rewound_until;
        for when in leaf.targets.iter_mut().map(|target| &mut target.when).chain([&mut leaf.when]) {
            when.settles = when.settles.max(rewound_until);
        }
        self.bind(model, &mut leaf)
    }

    fn bind(&mut self, model: &mut Model, leaf: &mut LeafClip) -> Outcome<()> {
        let bound = match &leaf.animation.content {
            Content::Rewind(run) => self.rewind(model, leaf, *run),
            Content::Verb(verb) if !leaf.targets.is_empty() || verb.traits().targets == Targets::Unnamed => {
                verb.bind(&mut Binder { model, leaf, on_progress: &mut self.on_progress })
            }
            _ => Ok(()),
        };
        leaf.touched = std::mem::take(&mut model.recorder.touched);
        self.footprints[leaf.run.index()].objects.extend(&leaf.touched);
        bound.map_err(|fault| fault.at_call(&leaf.animation.stack))
    }

    pub fn stop(&mut self, recorder: &mut Recorder, id: RunId) {
        let cursor = recorder.cursor;
        let run = recorder.timeline.clips.run_mut(id);
        if cursor < run.finish() {
            run.stopped = Some(cursor);
            let is_rewound = !run.rewinds.is_empty();
            self.resettle(recorder, id, &|settles| if is_rewound { settles } else { settles.min(cursor) });
        }
    }

    /// Makes the leaf's clip run another run's clock back. That run's operations then move again, until the leaf ends.
    fn rewind(&mut self, model: &mut Model, leaf: &LeafClip, run: RunId) -> Outcome<()> {
        if model.recorder.run(run).finish() > leaf.when.opens {
            return Err(
                Fault::new("only a clip that has finished can be rewound").hint("`wait(clip)` or `clip:stop()` first")
            );
        }
        let chain = std::iter::successors(Some(run), |run| self.footprints[run.index()].rewound.last().copied());
        if chain.count() > limits::NESTING {
            return Err(limits::too_deep("rewinds of rewinds"));
        }
        // A run that has not started has no operations yet.
        let start = model.recorder.run(run).start;
        let is_rewound = |_: &_, waiting: &mut Waiting| matches!(waiting, Waiting::Run(leaves) if leaves[0].run == run);
        let waiting = self.pending.extract_if(pending_key(start, 0)..=pending_key(start, u32::MAX), is_rewound).next();
        if let Some((_, Waiting::Run(leaves))) = waiting {
            self.bind_run(model, leaves, false)?;
        }
        model.recorder.timeline.clips.run_mut(run).rewinds.extend(leaf.when.clip);
        self.footprints[leaf.run.index()].rewound.push(run);
        self.resettle(&mut model.recorder, run, &|settles| settles.max(leaf.when.settles));
        Ok(())
    }

    /// Changes when a run's operations settle, and those of the runs that it rewinds.
    fn resettle(&mut self, recorder: &mut Recorder, run: RunId, change: &dyn Fn(f64) -> f64) {
        let RunFootprint { mut objects, rewound, rewound_until } = std::mem::take(&mut self.footprints[run.index()]);
        objects.sort_unstable();
        objects.dedup();
        let clips = &recorder.timeline.clips.list;
        let first = ClipId(clips.partition_point(|clip| clip.clock.run < run) as u32);
        let end = ClipId(clips.partition_point(|clip| clip.clock.run <= run) as u32);
        recorder.revise(&objects, [recorder.run(run).start, recorder.run(run).end], |operation| {
            let is_own = operation.when.clip.is_some_and(|clip| (first..end).contains(&clip));
            if is_own {
                operation.when.settles = change(operation.when.settles);
            }
            is_own
        });
        rewound.iter().for_each(|&other| self.resettle(recorder, other, change));
        self.footprints[run.index()] = RunFootprint { objects, rewound, rewound_until: change(rewound_until) };
    }
}

/// Puts a target on screen, as far as its verb does that.
fn bring_on(model: &mut Model, leaf: &LeafClip, target: &Target, is_instant: bool) -> Outcome<()> {
    let Model { recorder, stage, .. } = model;
    let animation = &leaf.animation;
    let rule = animation.content.verb().expect("only a verb has targets").traits().entrance;
    if animation.names_screen || (is_instant && rule == EntranceRule::Incidental) {
        return Ok(());
    }
    let named = animation.whole.unwrap_or(animation.targets[target.index]);
    let is_deliberate = rule == EntranceRule::Deliberate;
    // A target comes on when its clip begins, wherever its slot opens. If that is now and no sequence can hold it back,
    // the entrance needs no clock. Later animations can then tell that it is on screen, and write no entrance.
    let is_certain = !target.is_in_sequence && target.enters <= recorder.cursor;
    let when = if is_certain {
        When::instant(target.enters, target.when.script_order)
    } else {
        When { opens: target.enters, ..target.when }
    };

    let presence =
        |recorder: &Recorder| Sampler::new(&recorder.timeline, leaf.when.opens, Some(leaf.run)).presence(target.id);
    let has_history = recorder.object(target.id).channel(Property::Presence).is_some();
    let has_morphed = named == target.id
        && has_history
        && !Stage::is_certainly_on(recorder, target.id)
        && matches!(presence(recorder), Presence::Gone(Departure { successor: Some(_), .. }));

    let mut entering = Stage::entering(recorder, target.id, named, is_deliberate);
    if target.has_staggered_parts {
        // Its parts enter by their own clips.
        entering.truncate(1);
    }
    for id in entering {
        stage.enter(recorder, id, EntranceRequest { named, when, run: Some(leaf.run), is_deliberate })?;
    }
    if has_morphed && presence(recorder).is_on() {
        let label = recorder.object(target.id).label();
        let warning =
            Diagnostic::warning(format!("`{label}` left the screen when it morphed, and this brings it back"))
                .with_hint("animate the object that it became, or morph with `keep = true`");
        recorder.warnings.push(Fault::from(warning).at_call(&animation.stack));
    }
    Ok(())
}

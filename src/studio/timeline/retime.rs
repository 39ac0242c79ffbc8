//! The edits that make something start or end at another time, written as a person would write them.

use super::stretch;
use crate::scene::steps::{Step, StepKind};
use crate::scene::{Clip, Site};
use crate::script::edit::{Action, Change, Literal, PathStep};
use crate::studio::transport::INSTANT;
use crate::studio::tuning::{LEAST_SLOT, Request, Script, duration_path, key, slot_change};

const FIRST: [PathStep; 1] = [PathStep::Index(1)];

/// Seconds as they are written.
pub fn tidy(seconds: f64) -> f64 {
    (seconds * 1000.0).round() / 1000.0 + 0.0
}

fn request(stack: impl IntoIterator<Item = Site>, action: impl Into<Action>) -> Request {
    Request { stack: stack.into_iter().collect(), action: action.into() }
}

/// Plans changes of time in one loaded scene. In each plan, the first request is the one that the user is told of.
#[derive(Clone, Copy)]
pub struct Retimer<'a> {
    pub script: Script<'a>,
    /// Whether what follows stays where it is, and is not pushed along.
    pub keeps_rest: bool,
}

impl<'a> Retimer<'a> {
    fn steps(self) -> &'a [Step] {
        self.script.timeline.steps()
    }

    fn clips(self) -> &'a [Clip] {
        self.script.timeline.clips()
    }

    /// The `play` or `start` of a clip.
    fn step_of(self, clip: usize) -> Option<usize> {
        self.steps().iter().position(|step| step.run() == Some(self.clips()[clip].clock.run))
    }

    /// A clip and the others of its container, or of its `play` or `start`.
    fn siblings(self, index: usize) -> Vec<usize> {
        let clip = &self.clips()[index];
        let is_sibling = |other: &Clip| (other.parent, other.clock.run) == (clip.parent, clip.clock.run);
        (0..self.clips().len()).filter(|&other| is_sibling(&self.clips()[other])).collect()
    }

    /// The steps that the same written call made as this one, by way of its caller at `frame`.
    fn alike(self, step: usize, frame: usize) -> impl Iterator<Item = usize> {
        let own = &self.steps()[step].stack;
        let through = own.sites().nth(frame);
        (0..self.steps().len()).filter(move |&other| {
            let other = &self.steps()[other].stack;
            other.site == own.site && other.sites().any(|site| Some(site) == through)
        })
    }

    /// How many times a call has run, up to and with this step. A change of it moves the step that many times as far.
    fn runs_so_far(self, step: usize, frame: usize) -> f64 {
        self.alike(step, frame).take_while(|&other| other <= step).count().max(1) as f64
    }

    /// Whether two steps have the same call and the same callers, as in a loop.
    fn is_repeat(self, one: usize, other: usize) -> bool {
        self.steps()[one].stack.sites().eq(self.steps()[other].stack.sites())
    }

    fn repeats(self, step: usize) -> usize {
        (0..self.steps().len()).filter(|&other| self.is_repeat(other, step)).count()
    }

    /// Whether `wait` is a `wait` or `wait_until` that runs just as often as `step`, so that it belongs to that step.
    fn is_own_wait(self, wait: usize, step: usize) -> bool {
        let [waits, steps] = [wait, step].map(|index| &self.steps()[index].stack);
        matches!(self.steps()[wait].kind, StepKind::Wait | StepKind::WaitUntil)
            && steps.callers.ends_with(&waits.callers)
            && self.alike(wait, 0).count() == self.repeats(step)
    }

    fn wait_before(self, step: usize) -> Option<usize> {
        (0..step).rfind(|&before| self.steps()[before].moves_the_cursor()).filter(|&wait| self.is_own_wait(wait, step))
    }

    fn wait_after(self, step: usize) -> Option<usize> {
        // A mark or a start between the two would move, though the wait made up for the change.
        Some(step + 1).filter(|&wait| wait < self.steps().len() && self.is_own_wait(wait, step))
    }

    fn length(self, step: usize) -> f64 {
        self.steps()[step].end - self.steps()[step].start
    }

    /// Makes each run of a wait this much longer. A plain `wait` that comes to nothing is taken out.
    fn lengthen_wait(self, wait: usize, seconds: f64) -> Request {
        let step = &self.steps()[wait];
        let was = if step.kind == StepKind::WaitUntil { step.script_end } else { self.length(wait) };
        let action = match tidy(was + seconds) {
            new if new <= 0.0 && step.kind == StepKind::Wait && self.alike(wait, 0).count() == 1 => {
                Action::RemoveStatement
            }
            new => Change::seconds(&FIRST, (was * 1e6).round() / 1e6, new.max(0.0)).into(),
        };
        request(step.stack.sites(), action)
    }

    /// Moves the end of a wait.
    pub fn move_wait_end(self, wait: usize, seconds: f64) -> Vec<Request> {
        let seconds = (seconds / self.runs_so_far(wait, 0)).max(-self.length(wait));
        let Some(next) = (wait + 1..self.steps().len())
            .find(|&next| self.steps()[next].moves_the_cursor())
            .filter(|_| self.keeps_rest)
        else {
            return vec![self.lengthen_wait(wait, seconds)];
        };
        [self.lengthen_wait(wait, seconds)].into_iter().chain(self.make_up(next, seconds).unwrap_or_default()).collect()
    }

    /// Keeps what follows a step in place, though the step ends `seconds` later. `None` if no wait can give that time.
    fn make_up(self, step: usize, seconds: f64) -> Option<Vec<Request>> {
        match self.wait_after(step).filter(|&wait| self.length(wait) >= seconds - INSTANT) {
            _ if !self.keeps_rest || tidy(seconds) == 0.0 || step + 1 == self.steps().len() => Some(Vec::new()),
            Some(wait) if self.steps()[wait].kind == StepKind::WaitUntil => Some(Vec::new()),
            Some(wait) => Some(vec![self.lengthen_wait(wait, -seconds)]),
            None if seconds < 0.0 => {
                // After the innermost call that has this step alone, if that call ends with it.
                let stack: Vec<Site> = self.steps()[step].stack.sites().collect();
                let frame = (0..stack.len()).find(|&frame| self.alike(step, frame).count() == self.repeats(step))?;
                let goes_on =
                    self.steps()[step + 1].stack.callers.ends_with(&stack[frame..]) && !self.is_repeat(step + 1, step);
                (!goes_on).then(|| vec![request(stack[frame..].iter().copied(), Action::WaitAfter(tidy(-seconds)))])
            }
            None => None,
        }
    }

    /// How many animations a `play` or `start` was given.
    fn count(self, step: usize) -> usize {
        self.clips()
            .iter()
            .filter(|clip| clip.parent.is_none() && Some(clip.clock.run) == self.steps()[step].run())
            .count()
    }

    /// Turns a `play` into a `start`, so that it may overlap what follows. `None` if that would change its other uses.
    fn overlap(self, step: usize, offset: f64) -> Option<Request> {
        let is_same =
            |other: usize| self.is_repeat(other, step) && (self.length(other) - self.length(step)).abs() < INSTANT;
        let action =
            Action::StartInstead { offset: tidy(offset), wait: tidy(self.length(step)), count: self.count(step) };
        (offset >= 0.0 && self.alike(step, 0).all(is_same)).then(|| request(self.steps()[step].stack.sites(), action))
    }

    /// Moves a `play`, `start`, `mark` or `audio`, but no earlier than what it follows.
    pub fn move_step(self, index: usize, seconds: f64) -> Vec<Request> {
        let step = &self.steps()[index];
        let offset = tidy(step.start - step.cursor);
        let later = tidy(seconds.max(-offset));
        match step.kind {
            StepKind::Start(_) | StepKind::Sound if later == 0.0 => return Vec::new(),
            StepKind::Start(_) => {
                return vec![request(
                    step.stack.sites(),
                    Action::StartLater { seconds: later, count: self.count(index) },
                )];
            }
            StepKind::Sound if tidy(offset + later) == 0.0 => {
                return vec![request(step.stack.sites(), Action::RemoveEntry(key("offset").into()))];
            }
            StepKind::Sound => {
                return vec![request(
                    step.stack.sites(),
                    Change::seconds(&key("offset"), offset, tidy(offset + later)),
                )];
            }
            _ => {}
        }
        let is_passed = |between: usize| {
            self.steps()[between].kind == StepKind::Mark && step.kind != StepKind::Mark && !self.keeps_rest
        };
        let wait = self.wait_before(index).filter(|&wait| seconds < 0.0 || (wait + 1..index).all(is_passed));
        // A new wait goes before the outermost call that begins with this step, and so outside any shared helper.
        let begins = |frame: &usize| {
            let outer: Vec<Site> = step.stack.sites().skip(*frame).collect();
            self.steps()
                .iter()
                .position(|other| other.stack.callers.ends_with(&outer))
                .is_some_and(|first| self.is_repeat(first, index))
        };
        let frame = (1..=step.stack.callers.len()).rfind(begins).unwrap_or(0);
        let mut seconds = seconds
            / if self.keeps_rest {
                1.0
            } else {
                wait.map_or_else(|| self.runs_so_far(index, frame), |wait| self.runs_so_far(wait, 0))
            };
        seconds = seconds.max(-wait.map_or(0.0, |wait| self.length(wait)));
        if step.kind == StepKind::Mark && self.make_up(index, seconds).is_none() {
            seconds = self.wait_after(index).map_or(0.0, |wait| self.length(wait));
        }
        let making_up = self.make_up(index, seconds);
        if let Some(overlap) = self.overlap(index, seconds).filter(|_| making_up.is_none()) {
            return vec![overlap];
        }
        let moving = match wait {
            Some(wait) => self.lengthen_wait(wait, seconds),
            None if tidy(seconds) <= 0.0 => return Vec::new(),
            None => request(step.stack.sites().skip(frame), Action::WaitBefore(tidy(seconds))),
        };
        [moving].into_iter().chain(making_up.unwrap_or_default()).collect()
    }

    /// Moves a clip among its siblings, by a `pause` before it. Gives nothing where that is not the way.
    pub fn delay_clip(self, index: usize, seconds: f64) -> Vec<Request> {
        let clip = &self.clips()[index];
        let container = clip.parent.map(|parent| &self.clips()[parent]);
        let siblings = self.siblings(index);
        let position = siblings.iter().position(|&sibling| sibling == index).unwrap_or(0);
        let is_in_sequence = container.is_some_and(|container| container.maker == "sequence");
        let before = position.checked_sub(1).map(|before| &self.clips()[siblings[before]]);
        let pause = before.filter(|before| before.maker == "pause" && is_in_sequence);
        let seconds = seconds.max(pause.map_or(0.0, |pause| pause.start - pause.end));
        let own = seconds * stretch::gain(clip);
        let holder =
            container.map(Clip::stack).or_else(|| Some(self.steps()[self.step_of(index)?].stack.sites().collect()));
        let moving = match pause {
            Some(pause) => {
                request(pause.stack(), Change::seconds(&FIRST, pause.duration, tidy(pause.duration + own).max(0.0)))
            }
            _ if tidy(own) <= 0.0 || siblings.len() == 1 || is_in_sequence && position == 0 => return Vec::new(),
            None => request(
                holder.unwrap_or_else(|| clip.stack()),
                Action::Delay { index: position, count: siblings.len(), seconds: tidy(own) },
            ),
        };
        [moving].into_iter().chain(self.keep_after(index, seconds)).collect()
    }

    /// Moves the `play` or `start` that a clip is in.
    pub fn move_run(self, clip: usize, seconds: f64) -> Vec<Request> {
        self.step_of(clip).map_or_else(Vec::new, |step| self.move_step(step, seconds))
    }

    /// Gives a clip a new duration.
    pub fn set_duration(self, index: usize, duration: f64) -> Vec<Request> {
        let clip = &self.clips()[index];
        let setting =
            request(clip.stack(), Change::seconds(&duration_path(clip, self.script), clip.duration, duration));
        [setting].into_iter().chain(self.keep_after(index, (duration - clip.duration) / stretch::gain(clip))).collect()
    }

    /// Keeps what follows a clip's `play` in place, though the clip ends `seconds` later.
    fn keep_after(self, index: usize, mut seconds: f64) -> Vec<Request> {
        let is_played = |&step: &usize| self.keeps_rest && self.steps()[step].moves_the_cursor();
        let Some(step) = self.step_of(index).filter(is_played) else { return Vec::new() };
        for index in std::iter::successors(Some(index), |&inner| self.clips()[inner].parent) {
            let container = self.clips()[index].parent.map(|parent| &self.clips()[parent]);
            if container.is_some_and(|container| self.script.has_entry(container.site, &key("duration"))) {
                return Vec::new();
            }
            if container.is_none_or(|container| container.maker != "sequence") {
                let siblings = self.siblings(index);
                let end = |later: f64| {
                    siblings
                        .iter()
                        .map(|&other| self.clips()[other].end + if other == index { later } else { 0.0 })
                        .fold(0.0, f64::max)
                };
                seconds = end(seconds) - end(0.0);
            }
        }
        self.make_up(step, seconds).unwrap_or_else(|| Vec::from_iter(self.overlap(step, 0.0).filter(|_| seconds > 0.0)))
    }

    /// Moves the start (side 0) or the end (side 1) of a clip's slot to a share of its bar.
    pub fn set_slot(self, index: usize, side: usize, share: f64) -> Vec<Request> {
        let clip = &self.clips()[index];
        let mut slot = clip.timing.slot;
        let was = slot[side];
        slot[side] = tidy(if side == 0 {
            share.min(slot[1] - LEAST_SLOT).max(0.0)
        } else {
            share.max(slot[0] + LEAST_SLOT).min(1.0)
        });
        let change = slot_change(slot, side);
        Vec::from_iter(
            (slot[side] != was).then(|| request(clip.stack(), Change { was: Some(Literal::Number(was)), ..change })),
        )
    }
}

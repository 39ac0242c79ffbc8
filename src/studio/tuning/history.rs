//! Undo and redo. A step knows which entries it rewrote, so it still applies after an editor has changed other text.

use crate::script::Source;
use crate::script::edit::Rewrite;

use super::version::Version;

const MOST_STEPS: usize = 500;

/// One undo step.
pub struct Transition {
    pub before: Version,
    pub after: Version,
    /// What it wrote into the file; nothing, if it changed unsaved previews alone.
    pub rewrites: Vec<Rewrite>,
}

impl Transition {
    /// The step that takes this one back.
    pub fn reversed(&self) -> Self {
        let rewrites = self.rewrites.iter().rev().map(Rewrite::reversed).collect();
        Self { before: self.after.clone(), after: self.before.clone(), rewrites }
    }

    /// The same step, taken from the file as it is `now`. `None` if an entry that it rewrites is no longer there.
    pub fn rebased(&self, now: &Version) -> Option<Self> {
        let source = now.source.revised(&self.text_after(&now.source.text)?.text);
        let is_ended = |unsaved| self.before.unsaved.contains(unsaved) && !self.after.unsaved.contains(unsaved);
        let mut after = Version { source, unsaved: now.unsaved.iter().filter(|old| !is_ended(old)).cloned().collect() };
        for begun in self.after.unsaved.iter().filter(|unsaved| !self.before.unsaved.contains(unsaved)) {
            after.unsaved.retain(|old| !begun.edit.replaces(&old.edit));
            after.unsaved.extend(after.source.offset_of(begun.edit.call).map(|_| begun.clone()));
        }
        Some(Self { before: now.clone(), after, rewrites: self.rewrites.clone() })
    }

    fn text_after(&self, text: &str) -> Option<Source> {
        if *self.before.source.text == *text {
            return Some(self.after.source.clone());
        }
        self.rewrites.iter().try_fold(self.before.source.revised(text), |source, rewrite| rewrite.apply(&source))
    }
}

/// Which way to go through the history.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Undo,
    Redo,
}

/// The steps that were done, and those that were undone since.
#[derive(Default)]
pub struct History {
    done: Vec<Transition>,
    undone: Vec<Transition>,
}

impl History {
    pub fn record(&mut self, step: Transition) {
        self.done.drain(..self.done.len().saturating_sub(MOST_STEPS - 1));
        self.done.push(step);
        self.undone.clear();
    }

    /// The step that was done or redone last.
    pub fn latest(&self) -> Option<&Transition> {
        self.done.last()
    }

    /// What going in `direction` would do.
    pub fn next(&self, direction: Direction) -> Option<Transition> {
        let steps = if direction == Direction::Undo { &self.done } else { &self.undone };
        steps.last().map(Transition::reversed)
    }

    pub fn can_go(&self, direction: Direction) -> bool {
        !(if direction == Direction::Undo { &self.done } else { &self.undone }).is_empty()
    }

    /// Passes the next step in `direction`. `taken` is that step as it was made, or `None` if it no longer applies.
    pub fn go(&mut self, direction: Direction, taken: Option<Transition>) {
        let (from, to) = match direction {
            Direction::Undo => (&mut self.done, &mut self.undone),
            Direction::Redo => (&mut self.undone, &mut self.done),
        };
        from.pop();
        to.extend(taken);
    }
}

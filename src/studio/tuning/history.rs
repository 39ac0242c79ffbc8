//! Undo and redo. A step knows which bytes it rewrote, so it still applies after an editor has changed other text.

use crate::script::CallId;
use crate::script::edit::{Edit, Rewrite};

const MOST_STEPS: usize = 500;

/// An edit that shows in the picture but could not go into its file.
#[derive(Clone, Debug, PartialEq)]
pub struct Unsaved {
    pub edit: Edit,
    pub reason: String,
}

/// One undo step.
#[derive(Clone, Default)]
pub struct UndoStep {
    /// One for each file that it wrote.
    pub rewrites: Vec<Rewrite>,
    /// What it wrote, for messages, such as "`duration = 2`".
    pub words: String,
    /// The calls that it edited.
    pub calls: Vec<CallId>,
    pub begun: Vec<Unsaved>,
    pub ended: Vec<Unsaved>,
}

impl UndoStep {
    /// The step that takes this one back.
    pub fn reversed(&self) -> Self {
        let rewrites = self.rewrites.iter().map(Rewrite::reversed).collect();
        Self { rewrites, begun: self.ended.clone(), ended: self.begun.clone(), ..self.clone() }
    }

    pub fn changes_nothing(&self) -> bool {
        self.rewrites.is_empty() && self.begun == self.ended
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
    done: Vec<UndoStep>,
    undone: Vec<UndoStep>,
}

impl History {
    pub fn record(&mut self, step: UndoStep) {
        self.done.drain(..self.done.len().saturating_sub(MOST_STEPS - 1));
        self.done.push(step);
        self.undone.clear();
    }

    /// The step that was done or redone last.
    pub fn latest(&self) -> Option<&UndoStep> {
        self.done.last()
    }

    /// What going in `direction` would do.
    pub fn next(&self, direction: Direction) -> Option<UndoStep> {
        self.steps(direction).last().map(UndoStep::reversed)
    }

    pub fn can_go(&self, direction: Direction) -> bool {
        !self.steps(direction).is_empty()
    }

    fn steps(&self, direction: Direction) -> &[UndoStep] {
        if direction == Direction::Undo { &self.done } else { &self.undone }
    }

    /// Passes the next step in `direction`. `taken` is that step as it was made, or `None` if it no longer applies.
    pub fn go(&mut self, direction: Direction, taken: Option<UndoStep>) {
        let (from, to) = match direction {
            Direction::Undo => (&mut self.done, &mut self.undone),
            Direction::Redo => (&mut self.undone, &mut self.done),
        };
        from.pop();
        to.extend(taken);
    }
}

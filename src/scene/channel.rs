//! Everything that happens to one property of one object, in the order in which it is applied.

use super::action::{Action, Assignments};
use super::clip::{Clips, Progress};
use super::datum::Datum;
use super::property::Prop;

/// An operation's place in time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct When {
    /// Where its slot opens, which orders it.
    pub order: f64,
    /// It does nothing before this.
    pub begin: f64,
    /// It does the same at every moment from this on.
    pub settle: f64,
    /// Orders ties, as they were written.
    pub written: u32,
    /// The clip that gives its progress; with none it is complete at once.
    pub clip: Option<u32>,
}

impl When {
    pub fn instant(time: f64, written: u32) -> Self {
        Self { order: time, begin: time, settle: time, written, clip: None }
    }

    pub fn rank(&self) -> (f64, u32) {
        (self.order, self.written)
    }
}

#[derive(Clone, Debug)]
pub struct Op {
    pub when: When,
    pub action: Action,
    /// The earliest `begin` of this and all later operations.
    earliest: f64,
    /// The latest `settle` of this and all earlier operations, and their result from then on.
    settled_by: f64,
    folded: Datum,
}

#[derive(Clone, Debug)]
pub struct Channel {
    pub prop: Prop,
    ops: Vec<Op>,
    /// How many operations have a valid `folded`.
    folded: u32,
}

impl Channel {
    pub fn new(prop: Prop) -> Self {
        Self { prop, ops: Vec::with_capacity(1), folded: 0 }
    }

    pub fn ops(&self) -> &[Op] {
        &self.ops
    }

    /// The result of all that has settled by `time`, and the operations after it that may have begun.
    #[inline]
    pub fn split_at(&self, time: f64) -> (Option<&Datum>, impl Iterator<Item = &Op>) {
        let settled = self.ops[..self.folded as usize].partition_point(|op| op.settled_by <= time);
        let moving = self.ops[settled..].iter().take_while(move |op| op.earliest <= time);
        (settled.checked_sub(1).map(|last| &self.ops[last].folded), moving.filter(move |op| op.when.begin <= time))
    }

    /// Puts an operation in its place.
    pub fn insert(&mut self, when: When, action: Action) {
        let first = self.ops.partition_point(|op| op.when.rank() < when.rank());
        let end = self.ops.partition_point(|op| op.when.rank() <= when.rank());
        // Taking the place of a withdrawn twin saves moving all that is scheduled after it.
        let live = self.ops[first..end].iter().rposition(|op| !matches!(op.action, Action::Nothing));
        let index = live.map_or(first, |last| first + last + 1);
        let earliest = self.ops.get(index).map_or(when.begin, |next| next.earliest.min(when.begin));
        let op = Op { when, action, earliest, settled_by: f64::INFINITY, folded: Datum::Nothing };
        if index < end {
            self.ops[index] = op;
        } else {
            self.ops.insert(index, op);
        }
        for earlier in self.ops[..index].iter_mut().rev().take_while(|op| op.earliest > earliest) {
            earlier.earliest = earliest;
        }
        self.folded = self.folded.min(index as u32);
    }

    /// Joins an assignment to the one before it, if nothing lies between them. Gives the memory that it takes.
    pub fn extend_assignments(&mut self, time: f64, datum: &Datum) -> Option<usize> {
        let index = self.ops.partition_point(|op| op.when.order <= time).checked_sub(1)?;
        let op = &mut self.ops[index];
        let bytes = match &mut op.action {
            _ if op.when.clip.is_some() => return None,
            Action::Set(first) if op.when.order == time => {
                *first = datum.clone();
                0
            }
            Action::Set(first) => {
                let mut assignments = Assignments::new(op.when.order, first.clone());
                let bytes = assignments.push(time, datum.clone());
                op.action = Action::Assigned(Box::new(assignments));
                bytes
            }
            Action::Assigned(assignments) => assignments.push(time, datum.clone()),
            _ => return None,
        };
        op.when.settle = time;
        op.settled_by = op.settled_by.max(time);
        op.folded = datum.clone();
        self.folded = self.folded.min(index as u32 + 1);
        Some(bytes)
    }

    /// Lets `change` alter the action or the `settle` of the operations that open within `from..=to`; it says whether it did.
    pub fn revise(&mut self, from: f64, to: f64, mut change: impl FnMut(&mut Op) -> bool) {
        let first = self.ops.partition_point(|op| op.when.order < from);
        for (index, op) in self.ops.iter_mut().enumerate().skip(first).take_while(|(_, op)| op.when.order <= to) {
            if change(op) {
                self.folded = self.folded.min(index as u32);
            }
        }
    }

    /// Folds the operations that open by `time`, from the property's `first` value.
    pub fn fold(&mut self, time: f64, first: &Datum, clips: &Clips) {
        for index in self.folded as usize..self.ops.partition_point(|op| op.when.order <= time) {
            let before = index.checked_sub(1).map(|last| &self.ops[last]);
            let When { settle, clip, .. } = self.ops[index].when;
            let settled_by = before.map_or(settle, |before| before.settled_by.max(settle));
            let mut value = before.map_or(first, |before| &before.folded).clone();
            if settle.is_finite()
                && let Some(progress) = clip.map_or(Some(Progress::COMPLETE), |clip| clips.progress(clip, settle, None))
            {
                value = self.ops[index].action.apply(value, progress, settle);
            }
            (self.ops[index].settled_by, self.ops[index].folded) = (settled_by, value);
            self.folded += 1;
        }
    }
}

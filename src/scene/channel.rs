//! Everything that happens to one property of one object, in the order in which it is applied.
//!
//! Take `play(shift{ a, by = {2, 0} })` and then `play(move{ a, to = {0, 3} })`. The channel of `a.at` holds:
//!
//! | Operation | Opens | Settles | `folded` |
//! |---|---|---|---|
//! | `Add((2, 0))` | 0 s | 1 s | (2, 0) |
//! | `Mix { to: (0, 3) }` | 1 s | 2 s | (0, 3) |
//!
//! At 1.5 s a binary search finds that the first has settled. The sample starts from its `folded` value and applies
//! only the second. So a sample costs what still moves, however long the list is.

use glam::DAffine2;

use super::action::Action;
use super::assignments::Assignments;
use super::clip::{ClipId, Clips, Progress};
use super::property::{Flag, Property};
use super::recorded::{Take, Takes};
use super::summary::{BLOCK, Summaries, Summary};
use super::value::PropertyValue;

/// An operation's place in time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct When {
    /// Where its slot opens. Operations are applied in this order.
    pub opens: f64,
    /// It does nothing before this. That may be earlier than `opens`: a staggered `appear` hides its target meanwhile.
    pub begins: f64,
    /// It does the same at every moment from this on.
    pub settles: f64,
    /// Orders the operations that open together, as the script wrote them.
    pub script_order: u32,
    /// The clip that gives its progress. With none it is complete at once.
    pub clip: Option<ClipId>,
}

impl When {
    pub fn instant(time: f64, script_order: u32) -> Self {
        Self { opens: time, begins: time, settles: time, script_order, clip: None }
    }

    pub fn rank(&self) -> (f64, u32) {
        (self.opens, self.script_order)
    }
}

#[derive(Clone, Debug)]
pub struct Operation {
    pub when: When,
    pub action: Action,
    /// The earliest `begins` of this and all later operations. A sample stops at the first for which that is yet to come.
    earliest: f64,
    /// The latest `settles` of this and all earlier operations.
    settled_by: f64,
    /// The result of this and all earlier operations from then on.
    folded: PropertyValue,
}

#[derive(Clone, Debug)]
pub struct Channel {
    pub property: Property,
    operations: Vec<Operation>,
    /// How many operations have a valid `settled_by` and `folded`.
    folded_count: u32,
    summaries: Option<Box<Summaries>>,
}

/// What is left to apply after the settled operations.
pub enum Pending<'c> {
    Operation(&'c Operation),
    /// Many settled operations, and what they do together to a value that has no third number.
    AffineSkip(&'c [Operation], DAffine2),
}

impl Channel {
    pub fn new(property: Property) -> Self {
        Self { property, operations: Vec::with_capacity(1), folded_count: 0, summaries: None }
    }

    pub fn operations(&self) -> &[Operation] {
        &self.operations
    }

    /// How many operations come before the first that fails `test`. Most are written at the end, so that is tried first.
    fn count(&self, test: impl Fn(&Operation) -> bool) -> usize {
        let operations = &self.operations;
        if operations.last().is_none_or(&test) { operations.len() } else { operations.partition_point(test) }
    }

    /// The result of all that has settled by `time`, and what may have begun after it.
    #[inline]
    pub fn split_at(&self, time: f64) -> (Option<&PropertyValue>, impl Iterator<Item = Pending<'_>>) {
        let folded = self.folded_count as usize;
        let settled = self.operations[..folded].partition_point(|operation| operation.settled_by <= time);
        let mut next = settled;
        let pending = std::iter::from_fn(move || {
            loop {
                let operation = self.operations.get(next).filter(|operation| operation.earliest <= time)?;
                if let Some((length, map)) = self.summaries.as_ref().and_then(|all| all.skip(next, folded, time)) {
                    next += length;
                    return Some(Pending::AffineSkip(&self.operations[next - length..next], map));
                }
                next += 1;
                if operation.when.begins <= time {
                    return Some(Pending::Operation(operation));
                }
            }
        });
        (settled.checked_sub(1).map(|last| &self.operations[last].folded), pending)
    }

    /// Puts an operation in its place, after any others of the same rank.
    pub fn insert(&mut self, when: When, action: Action) {
        let first = self.count(|other| other.when.rank() < when.rank());
        let end = self.count(|other| other.when.rank() <= when.rank());
        // An animation that is measured again has left withdrawn operations of this rank. Writing over one of those
        // avoids shifting the whole rest of the list, which would make a long sequence quadratic.
        let live = self.operations[first..end].iter().rposition(|other| !matches!(other.action, Action::Withdrawn));
        let index = live.map_or(first, |last| first + last + 1);
        let earliest = self.operations.get(index).map_or(when.begins, |next| next.earliest.min(when.begins));
        let operation = Operation { when, action, earliest, settled_by: f64::INFINITY, folded: PropertyValue::Nothing };
        if index < end {
            self.operations[index] = operation;
        } else {
            self.operations.insert(index, operation);
        }
        for earlier in self.operations[..index].iter_mut().rev().take_while(|earlier| earlier.earliest > earliest) {
            earlier.earliest = earliest;
        }
        self.unfold_from(index);
    }

    /// Joins an assignment to the one before it, and gives the bytes that this takes. `None` if the operation before
    /// it is no assignment.
    pub fn extend_assignments(&mut self, time: f64, value: &PropertyValue) -> Option<usize> {
        let index = self.count(|operation| operation.when.opens <= time).checked_sub(1)?;
        let operation = &mut self.operations[index];
        let bytes = match &mut operation.action {
            _ if operation.when.clip.is_some() => return None,
            Action::Set(first) if operation.when.opens == time => {
                *first = value.clone();
                0
            }
            Action::Set(first) => {
                let mut assignments = Assignments::new(operation.when.opens, first.clone());
                let bytes = assignments.push(time, value);
                operation.action = Action::Assigned(Box::new(assignments));
                bytes
            }
            Action::Assigned(assignments) => assignments.push(time, value),
            _ => return None,
        };
        operation.when.settles = time;
        operation.settled_by = operation.settled_by.max(time);
        operation.folded.set_to(value);
        // Its own fold is up to date. But if it ends a block, it is folded again, since that is when a summary is made.
        let ends_a_summary = self.summaries.is_some() && (index + 1).is_multiple_of(BLOCK);
        self.unfold_from(if ends_a_summary { index } else { index + 1 });
        Some(bytes)
    }

    /// Adds what a live function gave, which is all that its channel holds.
    pub fn record(&mut self, take: Take) {
        let opens = take.since;
        let (time, samples) = (take.time, PropertyValue::Samples(take.samples.clone()));
        match self.operations.first_mut() {
            Some(Operation { action: Action::Recorded(takes), .. }) => takes.push(take),
            _ => self.insert(When::instant(opens, 0), Action::Recorded(Box::new(Takes::new(take)))),
        }
        let only = &mut self.operations[0];
        (only.when.settles, only.settled_by, only.folded) = (time, time, samples);
        self.folded_count = 1;
    }

    /// Whether nothing that it holds so far changes its value after `time`.
    pub fn rests_from(&self, time: f64) -> bool {
        self.folded_count as usize == self.operations.len()
            && self.operations.last().is_none_or(|last| last.settled_by <= time)
    }

    /// Lets `change` alter the action or the `settles` of the operations that open within `from..=to`. It says whether it did.
    pub fn revise(&mut self, from: f64, to: f64, mut change: impl FnMut(&mut Operation) -> bool) {
        let first = self.operations.partition_point(|operation| operation.when.opens < from);
        for index in first..self.operations.partition_point(|operation| operation.when.opens <= to) {
            if change(&mut self.operations[index]) {
                self.unfold_from(index);
            }
        }
    }

    fn unfold_from(&mut self, index: usize) {
        self.folded_count = self.folded_count.min(index as u32);
    }

    /// Folds the operations that open by `time`, from the property's `first` value.
    pub fn fold(&mut self, time: f64, first: &PropertyValue, clips: &Clips) {
        for index in self.folded_count as usize..self.count(|operation| operation.when.opens <= time) {
            let before = index.checked_sub(1).map(|last| &self.operations[last]);
            let settles = self.operations[index].when.settles;
            let settled_by = before.map_or(settles, |before| before.settled_by.max(settles));
            let value = self.operations[index].settled(before.map_or(first, |before| &before.folded).clone(), clips);
            self.operations[index].settled_by = settled_by;
            self.operations[index].folded = value;
            self.folded_count += 1;
            if (index + 1).is_multiple_of(BLOCK) {
                self.summarise(index + 1, first, clips);
            }
        }
    }

    /// Sums up the block that ends before `end`. That is of use only if an earlier operation outlasts the block.
    fn summarise(&mut self, end: usize, first: &PropertyValue, clips: &Clips) {
        let (earlier, block) = self.operations[..end].split_at(end - BLOCK);
        let settled_by = block.iter().map(|operation| operation.when.settles).fold(0.0, f64::max);
        let is_of_use = self.property.is(Flag::Summable)
            && earlier.last().is_some_and(|last| last.settled_by > settled_by)
            && block.iter().all(|operation| operation.action.is_affine());
        if is_of_use || self.summaries.is_some() {
            let apply = |value| block.iter().fold(value, |value, operation| operation.settled(value, clips));
            let summary = is_of_use.then(|| Summary::probe(settled_by, first, apply)).flatten();
            self.summaries.get_or_insert_default().record(end, summary);
        }
    }
}

impl Operation {
    /// What it makes of a value once it has settled.
    pub fn settled(&self, value: PropertyValue, clips: &Clips) -> PropertyValue {
        let When { settles, clip, .. } = self.when;
        let progress = match clip {
            Some(clip) if settles.is_finite() => clips.progress(clip, settles, None),
            _ => Some(Progress::COMPLETE),
        };
        match progress {
            Some(progress) => self.action.apply(value, progress, settles),
            None => value,
        }
    }
}

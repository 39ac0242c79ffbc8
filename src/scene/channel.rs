//! Everything that happens to one property of one object, in the order in which it is applied.

use glam::DAffine2;

use super::action::{Action, Assignments};
use super::clip::{Clips, Progress};
use super::datum::PropertyValue;
use super::property::Property;
use super::summary::{BLOCK, Summaries, Summary};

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
    folded: PropertyValue,
}

#[derive(Clone, Debug)]
pub struct Channel {
    pub prop: Property,
    ops: Vec<Op>,
    /// How many operations have a valid `folded`.
    folded: u32,
    summaries: Option<Box<Summaries>>,
}

/// What is left to apply after the settled operations.
pub enum Step<'c> {
    Op(&'c Op),
    /// Many settled operations at once.
    Leap(DAffine2),
}

impl Channel {
    pub fn new(prop: Property) -> Self {
        Self { prop, ops: Vec::with_capacity(1), folded: 0, summaries: None }
    }

    pub fn ops(&self) -> &[Op] {
        &self.ops
    }

    /// How many operations come before the first that fails `test`. Most are written at the end, so that is tried first.
    fn count(&self, test: impl Fn(&Op) -> bool) -> usize {
        if self.ops.last().is_none_or(&test) { self.ops.len() } else { self.ops.partition_point(test) }
    }

    /// The result of all that has settled by `time`, and what may have begun after it.
    #[inline]
    pub fn split_at(&self, time: f64) -> (Option<&PropertyValue>, impl Iterator<Item = Step<'_>>) {
        let folded = self.folded as usize;
        let settled = self.ops[..folded].partition_point(|op| op.settled_by <= time);
        let mut next = settled;
        let steps = std::iter::from_fn(move || {
            loop {
                let op = self.ops.get(next).filter(|op| op.earliest <= time)?;
                if let Some((length, map)) = self.summaries.as_ref().and_then(|all| all.leap(next, folded, time)) {
                    next += length;
                    return Some(Step::Leap(map));
                }
                next += 1;
                if op.when.begin <= time {
                    return Some(Step::Op(op));
                }
            }
        });
        (settled.checked_sub(1).map(|last| &self.ops[last].folded), steps)
    }

    /// Puts an operation in its place.
    pub fn insert(&mut self, when: When, action: Action) {
        let first = self.count(|op| op.when.rank() < when.rank());
        let end = self.count(|op| op.when.rank() <= when.rank());
        // Taking the place of a withdrawn twin saves moving all that is scheduled after it.
        let live = self.ops[first..end].iter().rposition(|op| !matches!(op.action, Action::Nothing));
        let index = live.map_or(first, |last| first + last + 1);
        let earliest = self.ops.get(index).map_or(when.begin, |next| next.earliest.min(when.begin));
        let op = Op { when, action, earliest, settled_by: f64::INFINITY, folded: PropertyValue::Nothing };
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
    pub fn extend_assignments(&mut self, time: f64, datum: &PropertyValue) -> Option<usize> {
        let index = self.count(|op| op.when.order <= time).checked_sub(1)?;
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
        // The summary of a block that it closes is out of date, so that operation is folded again later.
        self.folded =
            self.folded.min(index as u32 + u32::from(self.summaries.is_none() || !(index + 1).is_multiple_of(BLOCK)));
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
    pub fn fold(&mut self, time: f64, first: &PropertyValue, clips: &Clips) {
        for index in self.folded as usize..self.count(|op| op.when.order <= time) {
            let before = index.checked_sub(1).map(|last| &self.ops[last]);
            let op = &self.ops[index];
            let settled_by = before.map_or(op.when.settle, |before| before.settled_by.max(op.when.settle));
            let value = op.settled(before.map_or(first, |before| &before.folded).clone(), clips);
            self.ops[index].settled_by = settled_by;
            self.ops[index].folded = value;
            self.folded += 1;
            if (index + 1).is_multiple_of(BLOCK) {
                self.summarise(index + 1, clips);
            }
        }
    }

    /// Sums up the block that ends before `end`, if an earlier operation outlasts it.
    fn summarise(&mut self, end: usize, clips: &Clips) {
        let (earlier, block) = self.ops[..end].split_at(end - BLOCK);
        let settled_by = block.iter().map(|op| op.when.settle).fold(0.0, f64::max);
        let is_affine = matches!(self.prop, Property::At | Property::Rotation | Property::Scale | Property::Opacity);
        let is_of_use = is_affine && earlier.last().is_some_and(|last| last.settled_by > settled_by);
        if is_of_use || self.summaries.is_some() {
            let apply =
                |pair| block.iter().fold(PropertyValue::Vec2(pair), |value, op| op.settled(value, clips)).pair();
            let summary = is_of_use.then(|| Summary::probe(settled_by, apply));
            self.summaries.get_or_insert_default().record(end, summary);
        }
    }
}

impl Op {
    /// What it makes of a value once it has settled.
    fn settled(&self, value: PropertyValue, clips: &Clips) -> PropertyValue {
        let When { settle, clip, .. } = self.when;
        match clip
            .filter(|_| settle.is_finite())
            .map_or(Some(Progress::COMPLETE), |clip| clips.progress(clip, settle, None))
        {
            Some(progress) => self.action.apply(value, progress, settle),
            None => value,
        }
    }
}

//! What one operation does to one property.

use std::sync::Arc;

use glam::DVec2;

use super::clip::Progress;
use super::datum::{Presence, PropertyValue};
use super::tie::Tie;

type Formula = dyn Fn(PropertyValue, Progress) -> PropertyValue + Send + Sync;

/// The common actions are spelled out so that crowds sample quickly; the rest are formulas.
#[derive(Clone, Default)]
pub enum Action {
    /// What is left of an action that was measured again.
    #[default]
    Nothing,
    Set(PropertyValue),
    /// Assignments one after another, as a frame loop makes them.
    Assigned(Box<Assignments>),
    Add(DVec2),
    Multiply(DVec2),
    Mix {
        to: PropertyValue,
        oklab: bool,
    },
    ComeOn(Presence),
    Formula(Arc<Formula>),
    Tie(Box<Tie>),
}

impl std::fmt::Debug for Action {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::mem::discriminant(self).fmt(f)
    }
}

impl Action {
    pub fn formula(formula: impl Fn(PropertyValue, Progress) -> PropertyValue + Send + Sync + 'static) -> Self {
        Self::Formula(Arc::new(formula))
    }

    /// Adds to a number or a pair what `amount` gives.
    pub fn adding(amount: impl Fn(Progress) -> DVec2 + Send + Sync + 'static) -> Self {
        Self::formula(move |value, progress| changed(&value, |pair| pair + amount(progress)))
    }

    /// Multiplies a number or a pair by what `factor` gives.
    pub fn multiplying(factor: impl Fn(Progress) -> f64 + Send + Sync + 'static) -> Self {
        Self::formula(move |value, progress| changed(&value, |pair| pair * factor(progress)))
    }

    /// The same while a morph runs, and nothing once it has handed over.
    pub fn until_done(self) -> Self {
        Self::formula(move |value, progress| if progress.done { value } else { self.apply(value, progress, 0.0) })
    }

    /// The value after it. A tie that still holds is the sampler's to apply.
    #[inline]
    pub fn apply(&self, value: PropertyValue, progress: Progress, time: f64) -> PropertyValue {
        match self {
            Self::Nothing => value,
            Self::Set(datum) => datum.clone(),
            Self::Assigned(assignments) => assignments.at(time),
            Self::Add(by) => changed(&value, |pair| pair + *by * progress.p),
            Self::Multiply(by) => changed(&value, |pair| pair * factor_at(*by, progress.p)),
            Self::Mix { to, oklab } => value.mix(to, progress.p, *oklab),
            Self::ComeOn(_) if matches!(value, PropertyValue::Presence(_)) => value,
            Self::ComeOn(presence) => PropertyValue::Presence(*presence),
            Self::Formula(formula) => formula(value, progress),
            Self::Tie(tie) => tie.held.clone().unwrap_or(value),
        }
    }
}

/// `1 + p·(by − 1)`, exact at both ends.
pub fn factor_at(by: DVec2, p: f64) -> DVec2 {
    by * p + (1.0 - p)
}

/// A number counts for both axes, and stays a number while they agree.
#[inline]
pub fn changed(value: &PropertyValue, change: impl Fn(DVec2) -> DVec2) -> PropertyValue {
    let pair = change(value.pair());
    if matches!(value, PropertyValue::Number(_)) && pair.x == pair.y {
        PropertyValue::Number(pair.x)
    } else {
        PropertyValue::Vec2(pair)
    }
}

/// Assigned values by time, in columns as narrow as their type allows.
#[derive(Clone, Debug)]
pub struct Assignments {
    times: Vec<f64>,
    values: Column,
}

#[derive(Clone, Debug)]
enum Column {
    Numbers(Vec<f64>),
    Pairs(Vec<DVec2>),
    Any(Vec<PropertyValue>),
}

impl Assignments {
    pub fn new(time: f64, first: PropertyValue) -> Self {
        let values = match first {
            PropertyValue::Number(number) => Column::Numbers(vec![number]),
            PropertyValue::Vec2(pair) => Column::Pairs(vec![pair]),
            other => Column::Any(vec![other]),
        };
        Self { times: vec![time], values }
    }

    /// Adds one that is no earlier than the last, and gives the memory that it takes.
    pub fn push(&mut self, time: f64, datum: PropertyValue) -> usize {
        let index = self.times.len() - usize::from(self.times.last() == Some(&time));
        put(&mut self.times, index, time)
            + match (&mut self.values, datum) {
                (Column::Numbers(numbers), PropertyValue::Number(number)) => put(numbers, index, number),
                (Column::Pairs(pairs), PropertyValue::Vec2(pair)) => put(pairs, index, pair),
                (Column::Any(data), datum) => datum.heap_bytes() + put(data, index, datum),
                (_, datum) => {
                    self.values = Column::Any((0..index).map(|earlier| self.value(earlier)).chain([datum]).collect());
                    index * size_of::<PropertyValue>()
                }
            }
    }

    fn at(&self, time: f64) -> PropertyValue {
        self.value(self.times.partition_point(|&assigned| assigned <= time).saturating_sub(1))
    }

    fn value(&self, index: usize) -> PropertyValue {
        match &self.values {
            Column::Numbers(numbers) => PropertyValue::Number(numbers[index]),
            Column::Pairs(pairs) => PropertyValue::Vec2(pairs[index]),
            Column::Any(data) => data[index].clone(),
        }
    }
}

/// Makes `value` the last entry, at `index`, and gives the bytes that the column grew by.
fn put<T>(column: &mut Vec<T>, index: usize, value: T) -> usize {
    column.truncate(index);
    let capacity = column.capacity();
    if index == capacity {
        // Doubling would leave a long recording half empty.
        column.reserve_exact(8 + index / 4);
    }
    column.push(value);
    (column.capacity() - capacity) * size_of::<T>()
}

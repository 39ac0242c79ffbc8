//! The values that a frame loop assigns to one property, packed so that a long loop stays small.

use glam::DVec2;

use super::value::PropertyValue;
use crate::timing::Value;

/// Assigned values by time.
#[derive(Clone, Debug)]
pub struct Assignments {
    times: Vec<f64>,
    values: Column,
}

/// The values, in a type as narrow as they allow.
#[derive(Clone, Debug)]
enum Column {
    Numbers(Vec<f64>),
    Pairs(Vec<DVec2>),
    Any(Vec<PropertyValue>),
}

impl Assignments {
    pub fn new(time: f64, first: PropertyValue) -> Self {
        let values = match first {
            PropertyValue::Plain(Value::Number(number)) => Column::Numbers(vec![number]),
            PropertyValue::Plain(Value::Vec2(pair)) => Column::Pairs(vec![pair]),
            other => Column::Any(vec![other]),
        };
        Self { times: vec![time], values }
    }

    /// Adds one that is no earlier than the last, or replaces the last if it is at the same time. Gives the bytes added.
    pub fn push(&mut self, time: f64, value: &PropertyValue) -> usize {
        let index = self.times.len() - usize::from(self.times.last() == Some(&time));
        let value_bytes = match (&mut self.values, value) {
            (Column::Numbers(numbers), PropertyValue::Plain(Value::Number(number))) => put(numbers, index, *number),
            (Column::Pairs(pairs), PropertyValue::Plain(Value::Vec2(pair))) => put(pairs, index, *pair),
            (Column::Any(values), value) => value.heap_bytes() + put(values, index, value.clone()),
            (_, value) => {
                self.values =
                    Column::Any((0..index).map(|earlier| self.value(earlier)).chain([value.clone()]).collect());
                index * size_of::<PropertyValue>()
            }
        };
        value_bytes + put(&mut self.times, index, time)
    }

    /// The value that was assigned last by `time`.
    pub fn at(&self, time: f64) -> PropertyValue {
        self.value(self.index_at(time))
    }

    /// The time of the last assignment by `time`.
    pub fn last_time(&self, time: f64) -> f64 {
        self.times[self.index_at(time)]
    }

    fn index_at(&self, time: f64) -> usize {
        self.times.partition_point(|&assigned| assigned <= time).saturating_sub(1)
    }

    fn value(&self, index: usize) -> PropertyValue {
        match &self.values {
            Column::Numbers(numbers) => numbers[index].into(),
            Column::Pairs(pairs) => pairs[index].into(),
            Column::Any(values) => values[index].clone(),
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

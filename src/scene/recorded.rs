//! What a script's own functions gave, kept so that no Luau need run once the scene has loaded.

use std::sync::{Arc, Mutex};

use glam::DVec3;

use super::value::PropertyValue;
use crate::shape::plot::Samples;
use crate::timing::ColorSpace;

/// What a live function gave at one frame.
#[derive(Clone, Debug)]
pub struct Take {
    /// The last time at which the take before it was known to hold. From then on the two are mixed.
    pub since: f64,
    pub time: f64,
    pub samples: Arc<Samples>,
}

type Timed = (f64, Arc<Samples>);

/// The takes of a live function, in order.
#[derive(Clone, Debug)]
pub struct Takes {
    list: Vec<Take>,
    /// The last mix and its time, since a frame asks for it many times.
    mixed: Arc<Mutex<Option<Timed>>>,
}

impl Takes {
    pub fn new(first: Take) -> Self {
        Self { list: vec![first], mixed: Arc::default() }
    }

    pub fn push(&mut self, take: Take) {
        // A take that never held is of no use.
        self.list.pop_if(|last| last.since == take.time);
        self.list.push(take);
    }

    /// The samples at `time`, where `first` were taken when the object was made.
    pub fn at(&self, first: PropertyValue, time: f64) -> PropertyValue {
        /// A time that is this near to a take's is that take's.
        const SLACK: f64 = 1e-7;
        let count = self.list.partition_point(|take| take.time <= time + SLACK);
        let held = count.checked_sub(1).map_or(first.samples(), |last| &self.list[last].samples);
        let Some(next) = self.list.get(count).filter(|next| next.since + SLACK < time) else {
            return PropertyValue::Samples(held.clone());
        };
        let mut mixed = self.mixed.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        mixed.take_if(|(then, _)| *then != time);
        let mix = || (time, held.mix(&next.samples, (time - next.since) / (next.time - next.since)));
        PropertyValue::Samples(mixed.get_or_insert_with(mix).1.clone())
    }
}

/// What the body of an `animate` assigned to one property, at even steps of its progress.
#[derive(Clone, Debug)]
pub struct Rehearsed {
    /// `None` until it is first assigned.
    pub values: Vec<Option<PropertyValue>>,
    pub space: ColorSpace,
}

impl Rehearsed {
    pub fn apply(&self, value: PropertyValue, p: f64) -> PropertyValue {
        let last = self.values.len() - 1;
        let place = (p.clamp(0.0, 1.0) * last as f64 + 1e-9).min(last as f64);
        let at = |step: isize| &self.values[(place as usize).saturating_add_signed(step).min(last)];
        let share = |jumps: bool| if jumps { 0.0 } else { place.fract() };
        // A value that rests on both sides of a step has jumped, and gets no in-betweens. Each axis is judged by itself.
        if let [Some(a), Some(b), Some(c), Some(d)] = [-1, 0, 1, 2].map(|step| at(step).as_ref()?.as_triple()) {
            let shares = [0, 1, 2].map(|axis| share(a[axis] == b[axis] && c[axis] == d[axis]));
            return PropertyValue::point(b + (c - b) * DVec3::from(shares));
        }
        match (at(0), at(1)) {
            (Some(from), Some(to)) if place.fract() > 1e-6 => {
                from.mix(to, share(at(-1) == at(0) && at(1) == at(2)), self.space)
            }
            (held, _) => held.clone().unwrap_or(value),
        }
    }
}

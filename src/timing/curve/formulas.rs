//! The closed forms of the named curves, for t from 0 to 1.

use std::f64::consts::TAU;

use super::families::Arguments;
use crate::timing::layers::ROUNDING;

#[inline]
pub fn ease_out(ease_in: impl Fn(f64, &Arguments) -> f64, t: f64, arguments: &Arguments) -> f64 {
    1.0 - ease_in(1.0 - t, arguments)
}

#[inline]
pub fn ease_in_out(ease_in: impl Fn(f64, &Arguments) -> f64, t: f64, arguments: &Arguments) -> f64 {
    if t < 0.5 { ease_in(2.0 * t, arguments) / 2.0 } else { 1.0 - ease_in(2.0 - 2.0 * t, arguments) / 2.0 }
}

pub fn smooth(t: f64, strength: f64) -> f64 {
    // h(t) / (h(t) + h(1 - t)) with h(t) = exp(-1/t), in one exponential.
    let step = 1.0 / (1.0 + ((1.0 - 2.0 * t) / (t * (1.0 - t))).exp());
    t + strength * (step - t)
}

pub fn back(t: f64, overshoot: f64) -> f64 {
    t * t * ((overshoot + 1.0) * t - overshoot)
}

pub fn elastic(t: f64, period: f64) -> f64 {
    if t == 0.0 { 0.0 } else { (10.0 * (t - 1.0)).exp2() * ((t - 1.0) * TAU / period).cos() }
}

pub fn bounce_out(t: f64) -> f64 {
    let x = t * 2.75;
    let (apex, height) = match x {
        ..1.0 => (0.0, 0.0),
        ..2.0 => (1.5, 0.75),
        ..2.5 => (2.25, 0.9375),
        _ => (2.625, 0.984375),
    };
    (x - apex) * (x - apex) + height
}

pub fn accelerate(t: f64, speeding: f64, slowing: f64) -> f64 {
    let rate = 1.0 / (1.0 - speeding / 2.0 - slowing / 2.0);
    if t < speeding {
        rate * t * t / (2.0 * speeding)
    } else if t <= 1.0 - slowing {
        rate * (t - speeding / 2.0)
    } else {
        1.0 - rate * (1.0 - t) * (1.0 - t) / (2.0 * slowing)
    }
}

/// How many of `count` equal steps are complete.
pub fn step(t: f64, count: f64) -> f64 {
    (t * count + ROUNDING).floor()
}

/// Parabolas of one curvature that rise from 0 between each of `landings` and the next.
fn arches(t: f64, start: f64, landings: &[f64]) -> f64 {
    let done = landings[..landings.len() - 1].partition_point(|&landing| landing < t);
    let from = if done == 0 { start } else { landings[done - 1] };
    (t - from) * (landings[done] - t)
}

pub fn bounce1(t: f64) -> f64 {
    let first = 1.0 / 2.2_f64.sqrt();
    if t < first { 2.2 * t * t } else { 1.0 - 4.0 * arches(t, first, &[1.0]) }
}

pub fn bounce2(t: f64) -> f64 {
    let first = 1.0 / 2.5_f64.sqrt();
    if t < first { 2.5 * t * t } else { 1.0 - 8.0 * arches(t, first, &[(2.0 - first) * first, 1.0]) }
}

/// Up to 1 and back, and then lower hops.
pub fn hops(t: f64, landings: &[f64]) -> f64 {
    4.0 / (landings[0] * landings[0]) * arches(t, 0.0, landings)
}

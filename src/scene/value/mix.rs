//! The values between two values of a property.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::{Anchor, Between, PaintSlot, PropertyValue, Stored};
use crate::scene::warp::Warps;
use crate::shape::{Paint, Shadow, mix_paint};
use crate::timing::{ColorSpace, Mix, Value};

impl PropertyValue {
    /// The value at `fraction` of the way to `to`. What has no in-betweens switches at 1.
    pub fn mix(&self, to: &Self, fraction: f64, space: ColorSpace) -> Self {
        let is_end = |value: &Self| matches!(value, Self::Object(_) | Self::Between(_)) || value.as_triple().is_some();
        let clear = |shadow: &Shadow| Self::Shadow(Arc::new(shadow.faded(0.0)));
        match (self, to) {
            _ if fraction == 0.0 => self.clone(),
            _ if fraction == 1.0 => to.clone(),
            (Self::Plain(from), Self::Plain(to)) => Self::Plain(mix_plain(from, to, fraction, space)),
            (Self::Paint(from), Self::Paint(to)) => Self::Paint(from.mix(to, fraction, space)),
            (Self::Points(from), Self::Points(to)) if !from.is_empty() && !to.is_empty() => {
                Self::Points(mix_points(from, to, fraction))
            }
            (Self::Values(from), Self::Values(to)) if from.len() == to.len() => {
                Self::Values(from.iter().zip(&**to).map(|(from, to)| from.mix(to, fraction)).collect())
            }
            (Self::Warp(_), _) | (_, Self::Warp(_)) => {
                let [from, to] = [self, to].map(|value| Option::<Arc<Warps>>::from_value(value.clone()));
                Warps::mix(from.as_deref(), to.as_deref(), fraction).to_value()
            }
            (Self::Skew(_), _) | (_, Self::Skew(_)) => {
                Self::Skew(Arc::new(self.skew() * (1.0 - fraction) + to.skew() * fraction))
            }
            (Self::Numbers(from), Self::Numbers(to)) => Self::Numbers(mix_dashes(from, to, fraction)),
            (Self::Nothing, Self::Numbers(to)) => Self::Numbers(mix_dashes(&[], to, fraction)),
            (Self::Numbers(from), Self::Nothing) => Self::Numbers(mix_dashes(from, &[], fraction)),
            (Self::Anchor(from), Self::Anchor(to)) => Self::Anchor(Anchor {
                side: from.side.lerp(to.side, fraction),
                offset: from.offset.lerp(to.offset, fraction),
                baseline: from.baseline.mix(&to.baseline, fraction),
            }),
            (Self::Shadow(from), Self::Shadow(to)) => Self::Shadow(Arc::new(from.mix(to, fraction, space))),
            (Self::Nothing, Self::Shadow(shadow)) => clear(shadow).mix(to, fraction, space),
            (Self::Shadow(shadow), Self::Nothing) => self.mix(&clear(shadow), fraction, space),
            (Self::Filter(from), Self::Filter(to)) => Self::Filter(from.mix(to, fraction)),
            _ if is_end(self) && is_end(to) => {
                Self::Between(Arc::new(Between { from: self.clone(), to: to.clone(), fraction }))
            }
            _ if fraction > 1.0 => to.clone(),
            _ => self.clone(),
        }
    }
}

impl PaintSlot {
    fn mix(&self, to: &Self, fraction: f64, space: ColorSpace) -> Self {
        // Between two gradients, the layout is the nearer one's.
        let is_gradient = |slot: &Self| matches!(slot.paint, Some(Paint::Gradient(_)));
        let gradient = if is_gradient(to) && (fraction >= 0.5 || !is_gradient(self)) { to } else { self };
        let paint = mix_paint(self.paint.as_ref(), to.paint.as_ref(), fraction, space);
        Self { paint, yields: false, stretches: gradient.stretches }
    }
}

/// Mixes as tracks do, after widening a number to a pair, or a pair to a triple, to suit the other.
fn mix_plain(from: &Value, to: &Value, fraction: f64, space: ColorSpace) -> Value {
    let widened = |value: &Value, other: &Value| match (value, other) {
        (Value::Number(number), Value::Vec2(_)) => Value::Vec2(DVec2::splat(*number)),
        (Value::Number(number), Value::Vec3(_)) => Value::Vec3(DVec3::new(*number, *number, 0.0)),
        (Value::Vec2(pair), Value::Vec3(_)) => Value::Vec3(pair.extend(0.0)),
        _ => value.clone(),
    };
    widened(from, to).mix_in(&widened(to, from), fraction, space)
}

/// The shorter list repeats some of its points, evenly spread, so that both have as many.
fn mix_points(from: &[DVec3], to: &[DVec3], fraction: f64) -> Arc<[DVec3]> {
    let count = from.len().max(to.len());
    let point = |points: &[DVec3], index: usize| points[index * points.len() / count];
    (0..count).map(|index| Mix::mix(&point(from, index), &point(to, index), fraction)).collect()
}

/// Mixes dash patterns. An empty one is a solid line, which is taken as the other pattern with its gaps closed.
fn mix_dashes(from: &[f64], to: &[f64], fraction: f64) -> Arc<[f64]> {
    const LONGEST: usize = 64;
    let repeats_in = |count: usize, pattern: &[f64]| pattern.is_empty() || count.is_multiple_of(pattern.len());
    let even = (2..=LONGEST).step_by(2).find(|&count| repeats_in(count, from) && repeats_in(count, to));
    let length = |pattern: &[f64], other: &[f64], index: usize| match (pattern, other) {
        ([], []) => 0.0,
        ([], _) if index % 2 == 1 => 0.0,
        ([], _) => other[index % other.len()] + other[(index + 1) % other.len()],
        _ => pattern[index % pattern.len()],
    };
    let count = even.unwrap_or(from.len().max(to.len()));
    (0..count).map(|index| length(from, to, index).mix(&length(to, from, index), fraction)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dashes_open_from_a_solid_line_and_lists_of_points_need_not_be_equally_long() {
        assert_eq!(*mix_dashes(&[], &[3.0, 1.0], 0.5), [3.5, 0.5]);
        assert_eq!(*mix_dashes(&[2.0], &[4.0, 0.0], 0.5), [3.0, 1.0]);
        let halfway = mix_points(&[DVec3::ZERO], &[DVec3::X, DVec3::Y], 0.5);
        assert_eq!(*halfway, [DVec3::X / 2.0, DVec3::Y / 2.0]);
    }
}

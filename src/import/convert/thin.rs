//! The same track, within a tolerance, in fewer keys.

use std::convert::Infallible;

use glam::DVec4;

use crate::diagnostic::{Diagnostic, Result};
use crate::import::check_key_count;
use crate::timing::simplify::{MOST_SAMPLES, corners, trace};
use crate::timing::{Curve, Interpolation, Key, Mix, Track, Value};

/// Easings are followed to this share of a track's range, at best.
const FINEST_SHARE: f64 = 1e-4;
/// The cells in which the tracing of an eased interval begins.
const CELLS: u32 = 32;
/// The most keys that one turn may stand for. It keeps the work linear.
const LONGEST_TURN: usize = 128;

/// The numbers in which a value's error is measured. All but a quaternion's mix in a straight line.
fn coordinates(value: &Value) -> DVec4 {
    match value {
        Value::Number(number) => DVec4::X * *number,
        Value::Vec2(vector) => vector.extend(0.0).extend(0.0),
        Value::Vec3(vector) => vector.extend(0.0),
        Value::Color(color) => color.premultiplied().into(),
        Value::Quat(turn) => DVec4::from(*turn).normalize_or(DVec4::W),
        Value::Text(_) | Value::Bool(_) => DVec4::ZERO,
    }
}

pub fn distance(a: &Value, b: &Value) -> f64 {
    let from = coordinates(a);
    let to = coordinates(b);
    match a {
        Value::Text(_) | Value::Bool(_) if a != b => f64::INFINITY,
        Value::Quat(_) => from.distance(to).min(from.distance(-to)),
        _ => (from - to).abs().max_element(),
    }
}

fn holds(track: &Track<Value>) -> bool {
    track.interpolation() == Interpolation::Gated || track.values()[0].is_discrete()
}

fn is_straight(track: &Track<Value>) -> bool {
    let is_eased = !track.ease().is_linear() || track.keys().any(|key| key.ease.is_some_and(|ease| !ease.is_linear()));
    track.interpolation() == Interpolation::Linear && !is_eased
}

/// With its easings, and its first and last keys.
pub fn thinned(track: &Track<Value>, tolerance: f64) -> Result<Track<Value>> {
    let at = track.places();
    let values = track.values();
    let is_end = |index: usize| index == 0 || index + 1 == values.len();
    let kept: Vec<usize> = if holds(track) {
        let mut shown = &values[0];
        let mut changes = |value| {
            distance(shown, value) > tolerance && {
                shown = value;
                true
            }
        };
        (0..values.len()).filter(|&index| changes(&values[index]) || is_end(index)).collect()
    } else if !is_straight(track) {
        // An easing spans its interval, so only a key amid equal ones can go.
        let is_flat_after = |index: usize| values[index] == values[index + 1] && at[index] < at[index + 1];
        (0..values.len())
            .filter(|&index| is_end(index) || !(is_flat_after(index - 1) && is_flat_after(index)))
            .collect()
    } else {
        // Decimal keys such as 0.1, 0.2 and 0.3 lie on a line only to within rounding.
        let rounding =
            16.0 * f64::EPSILON * values.iter().map(|value| coordinates(value).abs().max_element()).fold(0.0, f64::max);
        match values[0] {
            Value::Quat(_) => turns(at, values, tolerance.max(rounding)),
            _ => {
                corners(at.len(), |index| (at[index], coordinates(&values[index]).to_array()), tolerance.max(rounding))
            }
        }
    };
    let mut kept = kept.into_iter().peekable();
    let keys = track.keys().enumerate().filter(|(index, _)| kept.next_if_eq(index).is_some()).map(|(_, key)| key);
    Ok(Track::new(keys.collect())?.with_ease(track.ease().clone()).with_interpolation(track.interpolation()))
}

/// The indices to keep of quaternions, which no straight line describes.
fn turns(at: &[f64], values: &[Value], tolerance: f64) -> Vec<usize> {
    let mut kept = vec![0];
    let mut start = 0;
    while start + 1 < at.len() {
        let spans = |&end: &usize| {
            let turn = |index: usize| values[start].mix(&values[end], (at[index] - at[start]) / (at[end] - at[start]));
            // On a sphere two arcs lie further apart between their ends than at them, by up to √2 over a half turn.
            (start + 1..end).all(|index| distance(&turn(index), &values[index]) <= tolerance.min(0.1) / 2.0)
        };
        start = (start + 2..at.len()).take(LONGEST_TURN).take_while(spans).last().unwrap_or(start + 1);
        kept.push(start);
    }
    kept
}

/// With no easing and no interpolation but the plain one.
pub fn straightened(track: &Track<Value>, tolerance: f64) -> Result<Track<Value>> {
    let at = track.places();
    let values = track.values();
    if values[0].is_discrete() || is_straight(track) {
        return thinned(track, tolerance);
    }
    if holds(track) {
        let held = thinned(track, tolerance)?;
        let befores = held.values()[..1].iter().chain(held.values());
        let jumps = held
            .keys()
            .zip(befores)
            .flat_map(|(key, before)| [Key::new(key.at, before.clone()), Key::new(key.at, key.value)]);
        let mut keys: Vec<_> = jumps.collect();
        keys.dedup();
        return Track::new(keys);
    }
    let range = values.iter().map(|value| distance(value, &values[0])).fold(0.0, f64::max);
    let tolerance = tolerance
        .max(range * FINEST_SHARE)
        .max(1e-6 * f64::from(u8::from(matches!(values[0], Value::Color(_) | Value::Quat(_)))));
    let mut keys = Vec::new();
    for (index, key) in track.keys().enumerate() {
        if index > 0 && at[index - 1] < key.at {
            let start = at[index - 1];
            let end = key.at;
            let value = |place| Ok::<_, Infallible>(if place < end { track.at(place) } else { key.value.clone() });
            // A jump is narrowed to neighbouring floats, except near 0, where there is no end of those.
            let snap = |place: f64| if place.abs() < (end - start) * 1e-18 { 0.0 } else { place };
            let Ok(points) = trace([start, end], CELLS, value, snap, |a, b| distance(a, b) <= tolerance / 8.0);
            if points.len() >= MOST_SAMPLES {
                let ease = key.ease.as_ref().map_or_else(|| track.ease().to_string(), Curve::to_string);
                return Err(Diagnostic::error(format!("`{ease}` needs more keys than the limit of {MOST_SAMPLES}")));
            }
            keys.extend(points.into_iter().map(|(at, value)| Key::new(at, value)));
            check_key_count(keys.len())?;
        }
        keys.push(Key::new(key.at, key.value));
    }
    keys.dedup();
    thinned(&Track::new(keys)?, tolerance / 2.0)
}

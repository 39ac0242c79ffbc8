//! Keyframes on any key: time, speed, or whatever else drives a value.

use super::{ColorSpace, Curve, Mix, Neighbours, Value};
use crate::diagnostic::{Diagnostic, Result};

/// One keyframe.
#[derive(Clone, Debug, PartialEq)]
pub struct Key<T> {
    /// Where it is.
    pub at: f64,
    /// The value there.
    pub value: T,
    /// Shapes the interval that arrives at it, in place of the track's own easing.
    pub ease: Option<Curve>,
}

impl<T> Key<T> {
    /// A key with no easing of its own.
    pub fn new(at: f64, value: T) -> Self {
        Self { at, value, ease: None }
    }

    /// The same, arrived at along `ease`.
    pub fn eased(self, ease: Curve) -> Self {
        Self { ease: Some(ease), ..self }
    }
}

/// How a track gets from one key to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Interpolation {
    /// Each component in a straight line; quaternions by the shortest turn.
    #[default]
    Linear,
    /// It holds each value until the next key.
    Gated,
    /// Vectors turn.
    Slerp,
    /// Smoothly through the keys, without overshoot.
    Spline,
}

/// A function given by keyframes. It holds its first and last values outside them; two keys at one place make a jump.
///
/// ```
/// use inbetween::timing::{Key, Track};
///
/// let needle = Track::new(vec![Key::new(0.0, 42.0), Key::new(10.0, 43.0), Key::new(30.0, 48.0)])?;
/// assert_eq!([-1.0, 5.0, 20.0, 50.0].map(|speed| needle.at(speed)), [42.0, 42.5, 45.5, 48.0]);
/// # Ok::<(), inbetween::diagnostic::Diagnostic>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Track<T> {
    places: Places,
    values: Vec<T>,
    /// Each key's own easing, up to the last key that has one.
    eases: Vec<Option<Curve>>,
    ease: Curve,
    interpolation: Interpolation,
}

/// Sorted keys, with an index that finds an interval in a step or two however many there are.
#[derive(Clone, Debug, PartialEq)]
struct Places {
    at: Vec<f64>,
    buckets_per_unit: f64,
    /// How many keys lie in the buckets before each one.
    before: Vec<u32>,
}

impl Places {
    fn new(at: Vec<f64>) -> Self {
        // Twice as many buckets as keys, so that few hold more than one.
        let buckets = 2 * at.len();
        let first = at[0];
        let last = at[at.len() - 1];
        let mut places =
            Self { at, buckets_per_unit: buckets as f64 / (last - first), before: Vec::with_capacity(buckets + 1) };
        for index in 0..places.at.len() {
            let bucket = places.bucket(places.at[index]).min(buckets);
            places.before.resize(bucket + 1, index as u32);
        }
        places
    }

    #[inline]
    fn bucket(&self, key: f64) -> usize {
        ((key - self.at[0]) * self.buckets_per_unit) as u32 as usize
    }

    /// The index of the key that ends the interval around `key`, and that interval. `None` outside the keys.
    #[inline(always)]
    fn around(&self, key: f64) -> Option<(usize, [f64; 2])> {
        let interval = |next: usize| {
            let &[from, to] = self.at.get(next.wrapping_sub(1)..)?.first_chunk()?;
            (from <= key && key < to).then_some((next, [from, to]))
        };
        let guess = self.before.get(self.bucket(key)).map_or(0, |&before| before as usize);
        interval(guess + usize::from(self.at[guess] <= key)).or_else(|| interval(self.reached(key)))
    }

    /// How many keys are at or before `key`.
    #[inline(never)]
    fn reached(&self, key: f64) -> usize {
        if key >= self.at[self.at.len() - 1] { self.at.len() } else { self.at.partition_point(|&at| at <= key) }
    }
}

impl<T: Mix> Track<T> {
    /// From keys in any order. Fails when there is none, when one is not at a finite place, or when their kinds differ.
    pub fn new(keys: Vec<Key<T>>) -> Result<Self> {
        let mut eases = Vec::new();
        let split = |(index, key): (usize, Key<T>)| {
            if key.ease.is_some() {
                eases.resize(index, None);
                eases.push(key.ease);
            }
            (key.at, key.value)
        };
        let (at, values) = keys.into_iter().enumerate().map(split).unzip();
        Self::build(at, values, eases)
    }

    /// From a column of places and a column of values, as [`new`](Self::new). Fails too when their lengths differ.
    pub fn from_columns(at: Vec<f64>, values: Vec<T>) -> Result<Self> {
        if at.len() != values.len() {
            return Err(Diagnostic::error(format!("a track has {} keys but {} values", at.len(), values.len())));
        }
        Self::build(at, values, Vec::new())
    }

    /// From `values` spaced evenly from key 0 to key `length`.
    pub fn evenly(values: Vec<T>, length: f64) -> Result<Self> {
        let last = values.len().saturating_sub(1).max(1) as f64;
        Self::from_columns((0..values.len()).map(|index| length * (index as f64 / last)).collect(), values)
    }

    fn build(mut at: Vec<f64>, mut values: Vec<T>, mut eases: Vec<Option<Curve>>) -> Result<Self> {
        let first = values.first().ok_or_else(|| Diagnostic::error("a track needs at least one key"))?;
        values.iter().try_for_each(|value| first.check_mixes_with(value))?;
        if let Some(bad) = at.iter().find(|at| !at.is_finite()) {
            return Err(Diagnostic::error(format!("a key must be at a finite number, not {bad}")));
        }
        if !at.is_sorted() {
            let mut order: Vec<_> = (0..at.len()).collect();
            // Adding zero makes the two zeros one place.
            order.sort_by(|&a, &b| (at[a] + 0.0).total_cmp(&(at[b] + 0.0)));
            at = order.iter().map(|&index| at[index]).collect();
            values = order.iter().map(|&index| values[index].clone()).collect();
            eases = order.iter().map(|&index| eases.get(index).cloned().flatten()).collect();
            eases.truncate(eases.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        }
        Ok(Self { places: Places::new(at), values, eases, ease: Curve::linear(), interpolation: Interpolation::Linear })
    }

    /// Its value at `key`.
    #[inline]
    pub fn at(&self, key: f64) -> T {
        match self.interval(key) {
            Some(interval) => interval.at(key),
            None => self.held(key),
        }
    }

    /// A reader that remembers its interval, and so is quicker than [`at`](Self::at) when keys come in order.
    pub fn cursor(&self) -> Cursor<'_, T> {
        Cursor { track: self, interval: None }
    }

    #[inline(always)]
    fn interval(&self, key: f64) -> Option<Interval<'_, T>> {
        let (next, [start, end]) = self.places.around(key)?;
        let ease = self.eases.get(next).and_then(Option::as_ref).unwrap_or(&self.ease);
        let is_straight = |[from, _]: &&[T; 2]| self.interpolation == Interpolation::Linear && !from.is_discrete();
        let line = self.values[next - 1..].first_chunk().filter(is_straight);
        Some(Interval { track: self, next, start, end, ease, line })
    }

    /// The value outside the keys.
    fn held(&self, key: f64) -> T {
        self.values[if key >= self.to() { self.len() - 1 } else { 0 }].clone()
    }

    /// The value at `t` of the interval that ends at key `next`, when that is no straight line.
    #[inline(never)]
    fn bent(&self, next: usize, t: f64) -> T {
        let from = &self.values[next - 1];
        match self.interpolation {
            Interpolation::Slerp if !from.is_discrete() => from.turn(&self.values[next], t),
            Interpolation::Spline if !from.is_discrete() => T::spline(self.neighbours(next), t),
            _ => from.clone(),
        }
    }

    /// The four keys around the interval that ends at key `next`.
    fn neighbours(&self, next: usize) -> Neighbours<&T> {
        let indices = [next.saturating_sub(2), next - 1, next, (next + 1).min(self.len() - 1)];
        let [a, b, c, d] = indices.map(|index| self.places.at[index]);
        Neighbours { values: indices.map(|index| &self.values[index]), gaps: [b - a, c - b, d - c] }
    }
}

impl Track<Value> {
    /// Its value at `key`, with colours mixed in `space`.
    pub fn at_in(&self, key: f64, space: ColorSpace) -> Value {
        let mixes_colors = matches!(self.values[0], Value::Color(_)) && self.interpolation != Interpolation::Gated;
        let is_default = space == ColorSpace::Srgb || !mixes_colors;
        let Some(Interval { next, start, end, ease, .. }) = self.interval(key).filter(|_| !is_default) else {
            return self.at(key);
        };
        let t = ease.at((key - start) / (end - start));
        match self.neighbours(next) {
            Neighbours { values: [Value::Color(a), Value::Color(b), Value::Color(c), Value::Color(d)], gaps }
                if self.interpolation == Interpolation::Spline =>
            {
                super::Color::spline_oklab(Neighbours { values: [a, b, c, d], gaps }, t).into()
            }
            _ => self.values[next - 1].mix_in(&self.values[next], t, space),
        }
    }
}

/// What lies between two keys of a track.
#[derive(Clone, Debug)]
struct Interval<'a, T> {
    track: &'a Track<T>,
    next: usize,
    start: f64,
    end: f64,
    ease: &'a Curve,
    /// Its two values, if it is a straight line between them.
    line: Option<&'a [T; 2]>,
}

impl<T: Mix> Interval<'_, T> {
    #[inline(always)]
    fn at(&self, key: f64) -> T {
        let t = self.ease.at((key - self.start) / (self.end - self.start));
        self.line.map_or_else(|| self.track.bent(self.next, t), |[from, to]| from.mix(to, t))
    }
}

/// See [`Track::cursor`].
#[derive(Clone, Debug)]
pub struct Cursor<'a, T> {
    track: &'a Track<T>,
    interval: Option<Interval<'a, T>>,
}

impl<T: Mix> Cursor<'_, T> {
    /// The track's value at `key`, which may be anywhere.
    #[inline]
    pub fn at(&mut self, key: f64) -> T {
        if !self.interval.as_ref().is_some_and(|interval| (interval.start..interval.end).contains(&key)) {
            self.interval = self.track.interval(key);
        }
        self.interval.as_ref().map_or_else(|| self.track.held(key), |interval| interval.at(key))
    }
}

impl<T> Track<T> {
    /// The same with `ease` on every interval whose key has none.
    pub fn with_ease(self, ease: Curve) -> Self {
        Self { ease, ..self }
    }

    /// The same with another way between keys.
    pub fn with_interpolation(self, interpolation: Interpolation) -> Self {
        Self { interpolation, ..self }
    }

    /// The easing of every interval whose key has none.
    pub fn ease(&self) -> &Curve {
        &self.ease
    }

    /// How it gets from one key to the next.
    pub fn interpolation(&self) -> Interpolation {
        self.interpolation
    }

    /// Where its first key is.
    pub fn from(&self) -> f64 {
        self.places.at[0]
    }

    /// Where its last key is.
    pub fn to(&self) -> f64 {
        self.places.at[self.len() - 1]
    }

    /// How many keys it has: at least one.
    #[expect(clippy::len_without_is_empty, reason = "a track is never empty")]
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Where its keys are, in order.
    pub fn places(&self) -> &[f64] {
        &self.places.at
    }

    /// Its keys' values, in order.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// Its keys, in order.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = Key<T>> + DoubleEndedIterator
    where
        T: Clone,
    {
        (0..self.len()).map(|index| Key {
            at: self.places.at[index],
            value: self.values[index].clone(),
            ease: self.eases.get(index).cloned().flatten(),
        })
    }

    /// The same keys, easings and interpolation with other values.
    pub fn map<U>(&self, mut convert: impl FnMut(&T) -> U) -> Track<U> {
        let Ok(track) = self.try_map(|value| Ok::<_, std::convert::Infallible>(convert(value)));
        track
    }

    /// As [`map`](Self::map), stopping at the first value that fails.
    pub fn try_map<U, E>(&self, convert: impl FnMut(&T) -> Result<U, E>) -> Result<Track<U>, E> {
        Ok(Track {
            values: self.values.iter().map(convert).collect::<Result<_, E>>()?,
            places: self.places.clone(),
            eases: self.eases.clone(),
            ease: self.ease.clone(),
            interpolation: self.interpolation,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::timing::Color;

    fn track<T: Mix>(keys: impl IntoIterator<Item = (f64, T)>) -> Track<T> {
        Track::new(keys.into_iter().map(|(at, value)| Key::new(at, value)).collect()).unwrap()
    }

    #[test]
    fn the_index_agrees_with_a_plain_search() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..300 {
            let mut place = || (f64::from(random.i32(-20..20)) / 7.0).powi(5);
            let count = 1 + place().abs() as usize % 40;
            let mut at: Vec<_> = std::iter::repeat_with(&mut place).take(count).collect();
            at.sort_by(f64::total_cmp);
            let places = Places::new(at.clone());
            for key in at.iter().copied().chain([place(), place() + 0.1, f64::INFINITY, f64::NEG_INFINITY, f64::NAN]) {
                let expected = (1..at.len()).find(|&next| (at[next - 1]..at[next]).contains(&key));
                assert_eq!(places.around(key).map(|(next, _)| next), expected, "{key} in {at:?}");
            }
        }
    }

    #[test]
    fn a_gated_track_holds_its_colors_in_any_space() {
        let [white, black] = [Color::WHITE, Color::new(0.0, 0.0, 0.0, 1.0)].map(Value::Color);
        let gated = track([(0.0, white.clone()), (1.0, black)]).with_interpolation(Interpolation::Gated);
        assert_eq!(gated.at_in(0.5, ColorSpace::Oklab), white);
    }

    #[test]
    fn a_spline_of_colors_bends_in_oklab() {
        let [white, black] = [Color::WHITE, Color::new(0.0, 0.0, 0.0, 1.0)];
        let lightness = track([(0.0, 0.0), (1.0, 1.0), (2.0, 0.0)]).with_interpolation(Interpolation::Spline).at(0.75);
        let keys = [(0.0, black), (1.0, white), (2.0, black)].map(|(at, color)| (at, Value::Color(color)));
        let found = track(keys).with_interpolation(Interpolation::Spline).at_in(0.75, ColorSpace::Oklab);
        assert!(lightness > 0.8);
        assert!(matches!(found, Value::Color(grey) if (grey.g - black.mix_oklab(white, lightness).g).abs() < 1e-5));
    }

    #[test]
    fn two_keys_at_one_place_jump_in_the_order_given() {
        let jump = track([(2.0, 9.0), (1.0, 1.0), (1.0, 5.0), (0.0, 0.0)]);
        let keys = [0.5, 1.0, 1.5, 3.0, 0.25, -1.0];
        let expected = [0.5, 5.0, 7.0, 9.0, 0.25, 0.0];
        let mut cursor = jump.cursor();
        assert_eq!((keys.map(|key| jump.at(key)), keys.map(|key| cursor.at(key))), (expected, expected));
    }

    #[test]
    fn a_keys_ease_shapes_the_interval_that_arrives_at_it() {
        let keys = vec![Key::new(1.0, 1.0).eased("quad_in".parse().unwrap()), Key::new(0.0, 0.0), Key::new(2.0, 2.0)];
        let eased = Track::new(keys).unwrap().with_ease("quad_out".parse().unwrap());
        assert_eq!([eased.at(0.5), eased.at(1.5)], [0.25, 1.75]);
    }

    #[test]
    fn strings_hold_even_under_an_overshooting_ease() {
        let words = track([(0.0, "idle"), (1.0, "busy")]).with_ease("back_out".parse().unwrap());
        assert_eq!([words.at(0.9), words.at(1.0)], ["idle", "busy"]);
    }

    #[test]
    fn a_spline_is_smooth_and_never_overshoots() {
        let mut random = fastrand::Rng::with_seed(3);
        let keys: Vec<_> = (0..50).map(|index| (f64::from(index) + random.f64() * 0.8, random.f64())).collect();
        let spline = track(keys.clone()).with_interpolation(Interpolation::Spline);
        for pair in keys[1..].windows(2) {
            let (start, from) = pair[0];
            let (end, to) = pair[1];
            assert_eq!(spline.at(start), from);
            assert!(
                (spline.at(start + 1e-6) + spline.at(start - 1e-6) - 2.0 * from).abs() < 1e-9,
                "a corner at {start}"
            );
            let inside = (from.min(to) - 1e-12)..=(from.max(to) + 1e-12);
            assert!((0..20).all(|step| inside.contains(&spline.at(start.mix(&end, f64::from(step) / 20.0)))));
        }
    }

    #[test]
    fn bad_keys_are_refused() {
        let refusal = |keys| Track::<Value>::new(keys).unwrap_err().message;
        assert!(refusal(vec![]).contains("at least one key"));
        assert!(refusal(vec![Key::new(f64::NAN, 1.0.into())]).contains("finite"));
        assert!(
            refusal(vec![Key::new(0.0, 1.0.into()), Key::new(1.0, true.into())]).contains("a boolean follows a number")
        );
    }
}

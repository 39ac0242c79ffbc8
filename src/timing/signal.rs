//! Values as functions of a key, and the ways to change their domain and range.

use std::sync::Arc;

use super::layers::repeat;
use super::{Animation, Curve, Driven, Mix, Timing, Track};

/// Something that is set by a key: seconds, or a speed, or a scroll position.
pub trait Keyed {
    /// The first and last keys at which it changes.
    fn domain(&self) -> [f64; 2];

    /// The same stretched over another domain, and holding its ends outside that.
    ///
    /// ```
    /// use inbetween::timing::{Curve, Keyed, Signal};
    ///
    /// let degrees_by_speed = Curve::linear().with_domain([0.0, 240.0]).with_range(-120.0, 120.0);
    /// assert_eq!([60.0, 300.0].map(|speed| degrees_by_speed.at(speed)), [-60.0, 120.0]);
    /// ```
    fn with_domain(self, domain: [f64; 2]) -> Rekeyed<Self>
    where
        Self: Sized,
    {
        Rekeyed { inner: self, domain, pace: Pace::Even }
    }

    /// The same with its key taken through the five layers.
    ///
    /// ```
    /// use inbetween::timing::{Keyed, Signal, Timing, Track};
    ///
    /// let there_and_back = Timing { times: 2.0, alternate: true, ..Timing::default() };
    /// let nod = Track::evenly(vec![0.0, 30.0], 4.0)?.with_timing(there_and_back);
    /// assert_eq!([1.0, 2.0, 4.0].map(|seconds| nod.at(seconds)), [15.0, 30.0, 0.0]);
    /// # Ok::<(), inbetween::diagnostic::Diagnostic>(())
    /// ```
    fn with_timing(self, timing: Timing) -> Rekeyed<Self>
    where
        Self: Sized,
    {
        Rekeyed { domain: self.domain(), inner: self, pace: Pace::Layered(Box::new(timing)) }
    }

    /// The same again and again, with no end.
    ///
    /// ```
    /// use inbetween::timing::{Curve, Keyed, Signal};
    ///
    /// assert_eq!(Curve::linear().with_domain([0.0, 2.0]).forever().at(100.5), 0.25);
    /// ```
    fn forever(self) -> Rekeyed<Self>
    where
        Self: Sized,
    {
        Rekeyed { domain: self.domain(), inner: self, pace: Pace::Forever }
    }
}

/// A value as a function of a key.
pub trait Signal: Keyed {
    /// What it gives.
    type Output;

    /// Its value at `key`.
    fn at(&self, key: f64) -> Self::Output;

    /// Gives `from` where this gives 0 and `to` where it gives 1.
    fn with_range<T: Mix>(self, from: T, to: T) -> Ranged<Self, T>
    where
        Self: Signal<Output = f64> + Sized,
    {
        Ranged { inner: self, from, to }
    }

    /// Gives what `convert` makes of its values.
    fn then<T, F: Fn(Self::Output) -> T>(self, convert: F) -> Mapped<Self, F>
    where
        Self: Sized,
    {
        Mapped { inner: self, convert }
    }

    /// An [`Animation`] that hands its values to `set`.
    fn drive<Target, F: Fn(&mut Target, Self::Output)>(self, set: F) -> Driven<Self, F>
    where
        Self: Sized,
    {
        Driven { signal: self, set }
    }
}

impl Keyed for Curve {
    fn domain(&self) -> [f64; 2] {
        [0.0, 1.0]
    }
}

impl Signal for Curve {
    type Output = f64;

    #[inline]
    fn at(&self, key: f64) -> f64 {
        Curve::at(self, key)
    }
}

impl<T> Keyed for Track<T> {
    fn domain(&self) -> [f64; 2] {
        [self.from(), self.to()]
    }
}

impl<T: Mix> Signal for Track<T> {
    type Output = T;

    #[inline]
    fn at(&self, key: f64) -> T {
        Track::at(self, key)
    }
}

impl<K: Keyed + ?Sized> Keyed for Arc<K> {
    fn domain(&self) -> [f64; 2] {
        K::domain(self)
    }
}

/// Shared, so that one track can drive many things.
impl<S: Signal + ?Sized> Signal for Arc<S> {
    type Output = S::Output;

    #[inline]
    fn at(&self, key: f64) -> S::Output {
        S::at(self, key)
    }
}

/// A signal or an animation on another key; see [`Keyed`].
#[derive(Clone, Debug)]
pub struct Rekeyed<K> {
    inner: K,
    /// The keys of one pass.
    domain: [f64; 2],
    pace: Pace,
}

#[derive(Clone, Debug)]
enum Pace {
    Even,
    Layered(Box<Timing>),
    Forever,
}

impl<K: Keyed> Rekeyed<K> {
    #[inline]
    fn inner_key(&self, key: f64) -> f64 {
        let [from, to] = self.domain;
        let [first, last] = self.inner.domain();
        if last.is_infinite() {
            // What has no end cannot be stretched, only moved.
            return first + (key - from);
        }
        let passes = if from == to { f64::from(key >= to) } else { (key - from) / (to - from) };
        let progress = match &self.pace {
            Pace::Even => passes.clamp(0.0, 1.0),
            Pace::Layered(timing) => timing.progress(passes),
            Pace::Forever => repeat(passes.max(0.0), 1.0, false),
        };
        first.mix(&last, progress)
    }
}

impl<K: Keyed> Keyed for Rekeyed<K> {
    #[inline]
    fn domain(&self) -> [f64; 2] {
        let [from, to] = self.domain;
        let is_endless = matches!(self.pace, Pace::Forever) || self.inner.domain()[1].is_infinite();
        [from.min(to), if is_endless { f64::INFINITY } else { from.max(to) }]
    }
}

impl<S: Signal> Signal for Rekeyed<S> {
    type Output = S::Output;

    #[inline]
    fn at(&self, key: f64) -> S::Output {
        self.inner.at(self.inner_key(key))
    }
}

impl<Target, A: Animation<Target>> Animation<Target> for Rekeyed<A> {
    #[inline]
    fn set_key(&self, target: &mut Target, key: f64) {
        self.inner.set_key(target, self.inner_key(key));
    }
}

/// See [`Signal::with_range`].
#[derive(Clone, Debug)]
pub struct Ranged<S, T> {
    inner: S,
    from: T,
    to: T,
}

impl<S: Keyed, T> Keyed for Ranged<S, T> {
    fn domain(&self) -> [f64; 2] {
        self.inner.domain()
    }
}

impl<S: Signal<Output = f64>, T: Mix> Signal for Ranged<S, T> {
    type Output = T;

    #[inline]
    fn at(&self, key: f64) -> T {
        self.from.mix(&self.to, self.inner.at(key))
    }
}

/// See [`Signal::then`].
#[derive(Clone)]
pub struct Mapped<S, F> {
    inner: S,
    convert: F,
}

impl<S: Keyed, F> Keyed for Mapped<S, F> {
    fn domain(&self) -> [f64; 2] {
        self.inner.domain()
    }
}

impl<S: Signal, T, F: Fn(S::Output) -> T> Signal for Mapped<S, F> {
    type Output = T;

    #[inline]
    fn at(&self, key: f64) -> T {
        (self.convert)(self.inner.at(key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_domain_may_run_backwards_or_have_no_length() {
        let falling = Curve::linear().with_domain([10.0, 0.0]);
        assert_eq!((falling.domain(), falling.at(2.5), falling.at(-5.0)), ([0.0, 10.0], 0.75, 1.0));
        let switch = Curve::linear().with_domain([3.0, 3.0]).then(|on| on > 0.5);
        assert_eq!([2.9, 3.0].map(|key| switch.at(key)), [false, true]);
    }

    #[test]
    fn what_has_no_end_is_moved_and_not_stretched() {
        let late = Curve::linear().forever().with_domain([5.0, 6.0]);
        assert_eq!((late.at(7.25), late.domain()), (0.25, [5.0, f64::INFINITY]));
    }

    #[test]
    fn overshoot_reaches_past_the_range() {
        let eased = Curve::linear().with_range(0.0, 10.0_f64).with_timing(Timing::eased("back_out".parse().unwrap()));
        assert!((eased.at(0.45) - 10.6525).abs() < 1e-3);
    }
}

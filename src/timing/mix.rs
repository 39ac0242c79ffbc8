//! What it takes for a type to be animated.

use std::sync::Arc;

use glam::{DQuat, DVec2, DVec3, Quat, Vec2, Vec3};

use crate::diagnostic::Result;

/// A value that has in-betweens. For a type made of numbers, implement [`Components`] and get this with it.
pub trait Mix: Clone {
    /// The value at `t` of the way to `to`: exactly `self` at 0 and `to` at 1. `t` may overshoot.
    fn mix(&self, to: &Self, t: f64) -> Self;

    /// Like [`mix`](Self::mix), but a vector turns instead of cutting across.
    fn turn(&self, to: &Self, t: f64) -> Self {
        self.mix(to, t)
    }

    /// The value at `t` between the middle two of four keys, on a curve that is smooth at the keys and never overshoots.
    fn spline(keys: Neighbours<&Self>, t: f64) -> Self {
        keys.values[1].mix(keys.values[2], t)
    }

    /// Whether it has no in-betweens, like text, so that a track holds it until the next key.
    fn is_discrete(&self) -> bool {
        false
    }

    /// Fails when the two cannot be keys of one track.
    fn check_mixes_with(&self, _other: &Self) -> Result<()> {
        Ok(())
    }
}

/// Four keys in a row, for [`Mix::spline`].
#[derive(Clone, Copy, Debug)]
pub struct Neighbours<T> {
    /// Their values.
    pub values: [T; 4],
    /// The three gaps between them. The first or last is 0 where the track ends or jumps.
    pub gaps: [f64; 3],
}

impl<T> Neighbours<T> {
    /// The same keys with other values.
    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Neighbours<U> {
        Neighbours { values: self.values.map(convert), gaps: self.gaps }
    }
}

/// A type that is a fixed list of numbers, each of which is animated on its own.
///
/// ```
/// use inbetween::timing::{Components, Mix};
///
/// #[derive(Clone, Debug, PartialEq)]
/// struct Lamp { brightness: f64, warmth: f64 }
///
/// impl Components for Lamp {
///     type Array = [f64; 2];
///     fn components(&self) -> [f64; 2] { [self.brightness, self.warmth] }
///     fn from_components([brightness, warmth]: [f64; 2]) -> Self { Self { brightness, warmth } }
/// }
///
/// let (dim, full) = (Lamp { brightness: 0.0, warmth: 2700.0 }, Lamp { brightness: 1.0, warmth: 4100.0 });
/// assert_eq!(dim.mix(&full, 0.5), Lamp { brightness: 0.5, warmth: 3400.0 });
/// ```
pub trait Components: Clone {
    /// Usually `[f64; N]`.
    type Array: AsRef<[f64]> + AsMut<[f64]>;

    /// Its numbers.
    fn components(&self) -> Self::Array;

    /// The value that has these numbers.
    fn from_components(components: Self::Array) -> Self;
}

impl<T: Components> Mix for T {
    #[inline]
    fn mix(&self, to: &Self, t: f64) -> Self {
        let mut mixed = self.components();
        for (part, goal) in mixed.as_mut().iter_mut().zip(to.components().as_ref()) {
            *part = part.mix(goal, t);
        }
        Self::from_components(mixed)
    }

    fn spline(keys: Neighbours<&Self>, t: f64) -> Self {
        let mut mixed = keys.values[1].components();
        let Neighbours { values, gaps } = keys.map(Self::components);
        for (index, part) in mixed.as_mut().iter_mut().enumerate() {
            *part = f64::spline(Neighbours { values: values.each_ref().map(|parts| &parts.as_ref()[index]), gaps }, t);
        }
        Self::from_components(mixed)
    }
}

impl Mix for f64 {
    #[inline]
    fn mix(&self, to: &Self, t: f64) -> Self {
        if t == 1.0 { *to } else { self + (to * t - self * t) }
    }

    /// Fritsch and Butland's monotone cubic.
    fn spline(Neighbours { values, gaps }: Neighbours<&Self>, t: f64) -> Self {
        let from = *values[1];
        let to = *values[2];
        let gap = gaps[1];
        if !(0.0..1.0).contains(&t) {
            return from.mix(&to, t);
        }
        let rise = to - from;
        // The slope at a key as a share of this interval's: a weighted harmonic mean, and flat at a peak.
        let pace = |outer_rise: f64, outer_gap: f64| {
            if outer_gap == 0.0 {
                1.0
            } else if outer_rise * rise > 0.0 {
                let ratio = (rise / gap) / (outer_rise / outer_gap);
                3.0 * (gap + outer_gap) / ((2.0 * gap + outer_gap) * ratio + gap + 2.0 * outer_gap)
            } else {
                0.0
            }
        };
        let leaving = pace(from - values[0], gaps[0]);
        let arriving = pace(values[3] - to, gaps[2]);
        from.mix(&to, t * t * (3.0 - 2.0 * t) + t * (1.0 - t) * (leaving * (1.0 - t) - arriving * t))
    }
}

impl<const N: usize> Components for [f64; N] {
    type Array = Self;

    fn components(&self) -> Self {
        *self
    }

    fn from_components(components: Self) -> Self {
        components
    }
}

/// Runs `between`, except at the ends, which rounding must not touch.
#[inline]
pub(super) fn exact_at_ends<T: Copy>(from: T, to: T, t: f64, between: impl FnOnce() -> T) -> T {
    match t {
        0.0 => from,
        1.0 => to,
        _ => between(),
    }
}

macro_rules! vector {
    ($vector:ty, $turn:expr) => {
        impl Mix for $vector {
            #[inline]
            fn mix(&self, to: &Self, t: f64) -> Self {
                self.to_array().mix(&to.to_array(), t).into()
            }

            fn turn(&self, to: &Self, t: f64) -> Self {
                exact_at_ends(*self, *to, t, || match (self.try_normalize(), to.try_normalize()) {
                    (Some(start), Some(end)) => $turn(start, end, t) * self.length().mix(&to.length(), t),
                    _ => self.mix(to, t),
                })
            }

            fn spline(keys: Neighbours<&Self>, t: f64) -> Self {
                spline_as(keys, t, |vector| vector.to_array()).into()
            }
        }
    };
}

vector!(DVec2, |start: DVec2, end, t: f64| DVec2::from_angle(start.perp_dot(end).atan2(start.dot(end)) * t)
    .rotate(start));
vector!(DVec3, DVec3::slerp);

/// The spline through what `convert` makes of the keys.
pub(super) fn spline_as<T, U: Mix>(keys: Neighbours<&T>, t: f64, convert: impl FnMut(&T) -> U) -> U {
    let Neighbours { values, gaps } = keys.map(convert);
    U::spline(Neighbours { values: values.each_ref(), gaps }, t)
}

/// The shortest way round, at even speed.
impl Mix for DQuat {
    fn mix(&self, to: &Self, t: f64) -> Self {
        let unit = |turn: Self| glam::DVec4::from(turn).try_normalize().map_or(Self::IDENTITY, Self::from_vec4);
        exact_at_ends(*self, *to, t, || unit(*self).slerp(unit(*to), t))
    }
}

/// Single-precision types mix as their double-precision twins.
macro_rules! widened {
    ($($narrow:ty: $widen:expr, $round:expr;)*) => {$(
        impl Mix for $narrow {
            #[inline]
            fn mix(&self, to: &Self, t: f64) -> Self {
                $round($widen(*self).mix(&$widen(*to), t))
            }

            fn turn(&self, to: &Self, t: f64) -> Self {
                $round($widen(*self).turn(&$widen(*to), t))
            }

            fn spline(keys: Neighbours<&Self>, t: f64) -> Self {
                $round(spline_as(keys, t, |value| $widen(*value)))
            }
        }
    )*};
}

widened! {
    f32: f64::from, |wide: f64| wide as f32;
    Vec2: DVec2::from, |wide: DVec2| wide.as_vec2();
    Vec3: DVec3::from, |wide: DVec3| wide.as_vec3();
    Quat: |turn: Quat| turn.as_dquat(), |wide: DQuat| wide.as_quat();
}

/// Values with no in-betweens switch on arrival.
macro_rules! discrete {
    ($($held:ty),*) => {$(
        impl Mix for $held {
            fn mix(&self, to: &Self, t: f64) -> Self {
                Clone::clone(if t >= 1.0 { to } else { self })
            }

            fn is_discrete(&self) -> bool {
                true
            }
        }
    )*};
}

discrete!(bool, String, Arc<str>, &'static str);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ends_are_exact_and_a_constant_stays_put() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let from = random.f64() * 1e3;
            let to = random.f64() - 0.5;
            assert_eq!((from.mix(&to, 0.0), from.mix(&to, 1.0), from.mix(&from, random.f64())), (from, to, from));
        }
        assert_eq!(f64::MAX.mix(&f64::MIN, 0.0), f64::MAX);
    }

    #[test]
    fn quaternions_take_the_short_way() {
        let quarter_turn = -DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2);
        let mixed = DQuat::IDENTITY.mix(&quarter_turn, 0.25);
        assert!(mixed.abs_diff_eq(DQuat::from_rotation_z(std::f64::consts::FRAC_PI_8), 1e-9), "{mixed}");
    }

    #[test]
    fn turning_vectors_keep_their_length() {
        assert!(DVec2::X.turn(&(DVec2::Y * 3.0), 0.5).abs_diff_eq(DVec2::splat(2_f64.sqrt()), 1e-9));
        assert!((DVec3::X.turn(&DVec3::NEG_X, 0.5).length() - 1.0).abs() < 1e-9);
        assert_eq!(DVec3::ZERO.turn(&DVec3::X, 0.5), DVec3::X / 2.0);
    }
}

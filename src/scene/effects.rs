//! Flourishes on a movement: jumps, swelling, fading and turns.

use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

use glam::DVec2;

use super::animation::Each;
use crate::timing::Curve;

/// The way that a jump takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JumpPath {
    Parabola,
    Semicircle,
    Ellipse,
    Triangle,
    Sine,
    Sine2,
    Folium,
    Crane,
    Bounce1,
    Bounce2,
}

impl JumpPath {
    pub const NAMES: [(&str, Self); 10] = [
        ("parabola", Self::Parabola),
        ("semicircle", Self::Semicircle),
        ("ellipse", Self::Ellipse),
        ("triangle", Self::Triangle),
        ("sine", Self::Sine),
        ("sine2", Self::Sine2),
        ("folium", Self::Folium),
        ("crane", Self::Crane),
        ("bounce1", Self::Bounce1),
        ("bounce2", Self::Bounce2),
    ];

    /// How far a jump of `height` is from a straight way of `length` at progress `e`: ahead, and to the left.
    pub fn offset(self, e: f64, length: f64, height: f64) -> DVec2 {
        static BOUNCES: LazyLock<[Curve; 2]> = LazyLock::new(|| {
            ["back_and_forth_bounce1", "back_and_forth_bounce2"].map(|name| name.parse().expect("a built-in curve"))
        });
        if e <= 0.0 || e >= 1.0 || height == 0.0 {
            return DVec2::ZERO;
        }
        let (along, up) = match self {
            Self::Parabola => (e, 4.0 * e * (1.0 - e)),
            Self::Triangle => (e, 1.0 - (2.0 * e - 1.0).abs()),
            Self::Sine => (e, (PI * e).sin()),
            Self::Sine2 => (e, (TAU * e).sin()),
            Self::Ellipse => ((1.0 - (PI * e).cos()) / 2.0, (PI * e).sin()),
            Self::Folium => (e + 0.5 * (TAU * e).sin() * (PI * e).sin(), (PI * e).sin().powi(2)),
            Self::Crane => ((2.0 * e - 0.5).clamp(0.0, 1.0), (4.0 * e.min(1.0 - e)).min(1.0)),
            Self::Bounce1 => (e, BOUNCES[0].at(e)),
            Self::Bounce2 => (e, BOUNCES[1].at(e)),
            Self::Semicircle => {
                // The circle through both ends and the peak: a half circle when the height is half the way.
                let half_angle = 2.0 * (2.0 * height.abs()).atan2(length);
                let radius = (length * length / 4.0 + height * height) / (2.0 * height.abs());
                let (sin, cos) = (half_angle * (2.0 * e - 1.0)).sin_cos();
                return DVec2::new(
                    length * (0.5 - e) + radius * sin,
                    radius * (cos - half_angle.cos()) * height.signum(),
                );
            }
        };
        DVec2::new((along - e) * length, up * height)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Jump,
    Scale,
    Alpha,
    Turns,
    Angle,
}

impl Effect {
    pub const NAMES: [(&str, Self); 5] = [
        ("jump", Self::Jump),
        ("scale", Self::Scale),
        ("alpha", Self::Alpha),
        ("turns", Self::Turns),
        ("angle", Self::Angle),
    ];
}

/// An animation's `effects`.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    pub amounts: Vec<EffectAmount>,
    pub path: Option<JumpPath>,
}

#[derive(Clone, Debug)]
pub struct EffectAmount {
    /// Its key in `effects`.
    pub name: &'static str,
    pub effect: Effect,
    pub amount: Each<f64>,
}

impl Effects {
    /// The amounts, as the first target has them.
    pub fn numbers(&self) -> Vec<(&'static str, f64)> {
        let first = |amount: &Each<f64>| match amount {
            Each::All(amount) => Some(*amount),
            Each::PerTarget(amounts) => amounts.first().copied(),
        };
        self.amounts.iter().filter_map(|given| Some((given.name, first(&given.amount)?))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_path_leaves_and_rejoins_the_way_and_peaks_at_its_height() {
        for (name, path) in JumpPath::NAMES {
            let offsets: Vec<DVec2> = (0..=1000).map(|step| path.offset(f64::from(step) / 1000.0, 4.0, 1.5)).collect();
            assert!(offsets.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.03), "{name} jumps");
            assert_eq!([offsets[0], offsets[1000]], [DVec2::ZERO; 2], "{name}");
            let peak = offsets.iter().map(|offset| offset.y).fold(0.0, f64::max);
            assert!((peak - 1.5).abs() < 1e-3, "{name} peaks at {peak}");
        }
    }
}

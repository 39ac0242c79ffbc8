//! The five layers that turn an animation's clock into its progress.

use std::fmt;
use std::ops::BitOr;
use std::str::FromStr;

use super::Curve;
use crate::diagnostic::{Diagnostic, Result};

/// Progress this near a boundary is on it: 0.1 + 0.2 seconds must end what lasts 0.3.
pub(super) const ROUNDING: f64 = 1e-9;

pub(super) fn snap_to_whole(x: f64) -> f64 {
    if (x - x.round()).abs() < ROUNDING { x.round() } else { x }
}

/// Layer 1. A slot of no length is done as soon as it opens.
#[inline]
pub(super) fn allocate(x: f64, [from, to]: [f64; 2]) -> f64 {
    let done = x - from;
    let length = to - from;
    if done >= length * (1.0 - ROUNDING) {
        1.0
    } else if done > length * ROUNDING {
        done / length
    } else {
        0.0
    }
}

/// Layer 3. A boundary shows the end of a pass.
pub(super) fn repeat(x: f64, times: f64, alternate: bool) -> f64 {
    let passes = snap_to_whole(x * times);
    let pass = (passes.ceil() - 1.0).max(0.0);
    if alternate && pass as u64 % 2 == 1 { 1.0 - (passes - pass) } else { passes - pass }
}

/// One step from clock to progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layer {
    /// When it runs: its slot and its stagger.
    Allocation,
    /// Forwards or in reverse.
    Direction,
    /// How many passes.
    Repeat,
    /// What a pass does, such as there and back.
    Behavior,
    /// How it speeds up and slows down.
    Easing,
    /// The easing of its effects, and the effects themselves.
    Effects,
}

impl Layer {
    /// In the order in which they apply.
    pub const ALL: [Self; 6] =
        [Self::Allocation, Self::Direction, Self::Repeat, Self::Behavior, Self::Easing, Self::Effects];

    /// As it is written on the command line.
    pub fn name(self) -> &'static str {
        ["allocation", "direction", "repeat", "behavior", "easing", "effects"][self as usize]
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Layer {
    type Err = Diagnostic;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|layer| layer.name() == name);
        found.ok_or_else(|| Diagnostic::unknown("layer", name, Self::ALL.map(Self::name)))
    }
}

/// A set of layers that pass their input through unchanged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mute(u8);

impl Mute {
    /// Every layer does its work.
    pub const NONE: Self = Self(0);

    /// Whether `layer` is muted.
    #[inline]
    pub fn contains(self, layer: Layer) -> bool {
        self.with(layer) == self
    }

    /// The same with `layer` muted.
    #[inline]
    pub fn with(self, layer: Layer) -> Self {
        Self(self.0 | 1 << layer as u8)
    }

    /// The same with `layer` switched over.
    pub fn toggled(self, layer: Layer) -> Self {
        Self(self.0 ^ 1 << layer as u8)
    }
}

impl BitOr for Mute {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromIterator<Layer> for Mute {
    fn from_iter<I: IntoIterator<Item = Layer>>(layers: I) -> Self {
        layers.into_iter().fold(Self::NONE, Self::with)
    }
}

/// The settings of the five layers. The default passes the clock through.
///
/// ```
/// use inbetween::timing::Timing;
///
/// // In the second half of its time, out and back.
/// let timing = Timing { slot: [0.5, 1.0], times: 2.0, alternate: true, ..Timing::default() };
/// assert_eq!([0.25, 0.625, 0.75, 1.0].map(|clock| timing.progress(clock)), [0.0, 0.5, 1.0, 0.0]);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Timing {
    /// The part of the clock in which it runs.
    pub slot: [f64; 2],
    /// Whether it runs from 1 to 0.
    pub reverse: bool,
    /// Passes within the slot; may be fractional.
    pub times: f64,
    /// Whether every second pass is mirrored.
    pub alternate: bool,
    /// What a pass does.
    pub behavior: Curve,
    /// How it speeds up and slows down.
    pub ease: Curve,
    /// The easing of its effects, when that is not `ease`.
    pub effect_ease: Option<Curve>,
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            slot: [0.0, 1.0],
            reverse: false,
            times: 1.0,
            alternate: false,
            behavior: Curve::linear(),
            ease: Curve::linear(),
            effect_ease: None,
        }
    }
}

/// What comes out of each layer at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Trace {
    /// The clock, clamped to 0..=1.
    pub clock: f64,
    /// After the slot.
    pub allocation: f64,
    /// After reversing.
    pub direction: f64,
    /// Within the present pass.
    pub repeat: f64,
    /// After the behaviour.
    pub behavior: f64,
    /// The animation's progress.
    pub easing: f64,
    /// The progress of its effects.
    pub effects: f64,
}

impl Trace {
    /// What comes out of `layer`.
    pub fn after(&self, layer: Layer) -> f64 {
        [self.allocation, self.direction, self.repeat, self.behavior, self.easing, self.effects][layer as usize]
    }
}

impl Timing {
    /// Only an easing.
    pub fn eased(ease: Curve) -> Self {
        Self { ease, ..Self::default() }
    }

    /// Whether layers 2 to 4 pass their input through, so that only its slot and its easing count.
    pub fn only_eases(&self) -> bool {
        !self.reverse && self.times == 1.0 && self.behavior.is_linear()
    }

    /// Whether, within its slot, its progress is its clock.
    pub fn is_straight(&self) -> bool {
        self.only_eases() && self.ease.is_linear()
    }

    /// The progress at `clock`.
    #[inline]
    pub fn progress(&self, clock: f64) -> f64 {
        self.trace(clock, Mute::NONE).easing
    }

    /// Takes `clock` through the layers that are not in `mute`.
    #[inline]
    pub fn trace(&self, clock: f64, mute: Mute) -> Trace {
        let is_on = |layer| !mute.contains(layer);
        let clock = allocate(clock, [0.0, 1.0]);
        let is_slotted = self.slot != [0.0, 1.0] && is_on(Layer::Allocation);
        let allocation = if is_slotted { allocate(clock, self.slot) } else { clock };
        let direction = if self.reverse && is_on(Layer::Direction) { 1.0 - allocation } else { allocation };
        let repeats = self.times != 1.0 && is_on(Layer::Repeat);
        let repeat = if repeats { repeat(direction, self.times, self.alternate) } else { direction };
        let behavior = if is_on(Layer::Behavior) { self.behavior.at(repeat) } else { repeat };
        let easing = if is_on(Layer::Easing) { self.ease.at(behavior) } else { behavior };
        let effects = match &self.effect_ease {
            _ if !is_on(Layer::Effects) => behavior,
            Some(own) => own.at(behavior),
            None => easing,
        };
        Trace { clock, allocation, direction, repeat, behavior, easing, effects }
    }
}

/// The share of a group's time over which its items' starts are spread.
///
/// ```
/// let half = inbetween::timing::Stagger::new(0.5).unwrap();
/// assert_eq!(half.slot(0, 3), [0.0, 0.5]);
/// assert_eq!(half.slot(2, 3), [0.5, 1.0]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stagger(f64);

impl Stagger {
    /// `None` outside `0.0..1.0`: each item needs some time to move.
    pub fn new(spread: f64) -> Option<Self> {
        (0.0..1.0).contains(&spread).then_some(Self(spread))
    }

    /// The slot of item `index` of `count`. A lone item has nothing to wait for and takes all the time.
    #[inline]
    pub fn slot(self, index: usize, count: usize) -> [f64; 2] {
        if count < 2 {
            return [0.0, 1.0];
        }
        let rank = index as f64 / (count - 1) as f64;
        [self.0 * rank, 1.0 - self.0 * (1.0 - rank)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_boundary_shows_the_end_of_the_pass_despite_rounding() {
        for times in 1..200 {
            let timing = Timing { times: f64::from(times), ..Timing::default() };
            let mirrored = Timing { alternate: true, ..timing.clone() };
            for pass in 1..=times {
                let clock = f64::from(pass) * (1.0 / f64::from(times));
                assert_eq!(timing.progress(clock), 1.0);
                assert_eq!(mirrored.progress(clock), f64::from(pass % 2));
            }
        }
        assert_eq!(Timing { times: 2.5, ..Timing::default() }.progress(1.0), 0.5);
    }

    #[test]
    fn each_muted_layer_passes_its_input_through() {
        let timing = Timing {
            slot: [0.2, 0.6],
            reverse: true,
            times: 3.0,
            alternate: true,
            behavior: "back_and_forth".parse().unwrap(),
            ease: "quad_in".parse().unwrap(),
            effect_ease: Some("cubic_out".parse().unwrap()),
        };
        for (index, layer) in Layer::ALL.into_iter().enumerate() {
            let input =
                |trace: Trace| index.min(4).checked_sub(1).map_or(trace.clock, |at| trace.after(Layer::ALL[at]));
            let heard = timing.trace(0.33, Mute::NONE);
            let muted = timing.trace(0.33, Mute::NONE.with(layer));
            assert_ne!(heard.after(layer), input(heard), "{layer}");
            assert_eq!(muted.after(layer), input(muted), "{layer}");
        }
    }

    #[test]
    fn a_slot_of_no_length_is_a_jump() {
        let timing = Timing { slot: [0.5, 0.5], ..Timing::default() };
        assert_eq!([0.49, 0.5, f64::NAN].map(|clock| timing.progress(clock)), [0.0, 1.0, 0.0]);
    }
}

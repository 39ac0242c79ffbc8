//! Curves: functions of progress, written in one small grammar so that they can be stored, edited and exported.

mod bezier;
mod css;
mod families;
mod foreign;
mod formulas;
mod parse;
mod polyline;
mod spring;
mod stage;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use crate::diagnostic::{Diagnostic, Result};
use polyline::Polyline;
use stage::{Formula, Stage};

/// A function of progress: an easing, or a behaviour such as there-and-back. Cheap to clone.
///
/// `"a | b"` feeds `a` into `b`. Outside 0 to 1 a curve goes on from its end value with slope 1.
///
/// ```
/// use inbetween::timing::Curve;
///
/// let late: Curve = "allocate(0.5, 1) | quad_in".parse()?;
/// assert_eq!(late.at(0.25), 0.0);
/// assert_eq!(late.at(0.75), 0.25);
/// assert_eq!(late.to_string(), "allocate(0.5, 1) | quad_in");
/// # Ok::<(), inbetween::diagnostic::Diagnostic>(())
/// ```
#[derive(Clone, Default, PartialEq)]
pub struct Curve(Option<Arc<[Stage]>>);

/// One number of a [`Curve`], as an editor offers it.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// Its name in the grammar, such as `stiffness`.
    pub name: &'static str,
    /// What it is now.
    pub value: f64,
    /// A useful range for a slider. The grammar may allow more.
    pub range: RangeInclusive<f64>,
    /// Whether it takes whole numbers only.
    pub integer: bool,
}

impl Curve {
    /// The curve that changes nothing.
    pub const fn linear() -> Self {
        Self(None)
    }

    /// The default easing of scenes.
    pub fn smooth() -> Self {
        static SMOOTH: LazyLock<Curve> = LazyLock::new(|| "smooth".parse().expect("a built-in curve"));
        SMOOTH.clone()
    }

    /// CSS's `cubic-bezier(x1, y1, x2, y2)`. Fails unless both x are from 0 to 1.
    pub fn cubic_bezier(handles: [f64; 4]) -> Result<Self> {
        Ok(Self::of(vec![Stage::new(&families::CUBIC_BEZIER, handles)?]))
    }

    /// Samples `function` from 0 to 1, to within 0.0001 and with its jumps kept.
    ///
    /// Fails when `function` does, when it gives a number that is not finite, or when it is too rough to follow.
    ///
    /// ```
    /// use inbetween::{diagnostic::Diagnostic, timing::Curve};
    ///
    /// let root = Curve::sampled(|t| Ok::<_, Diagnostic>(t.sqrt()))?;
    /// assert!((root.at(0.25) - 0.5).abs() < 1e-4);
    /// # Ok::<(), Diagnostic>(())
    /// ```
    pub fn sampled<E: From<Diagnostic>>(function: impl FnMut(f64) -> Result<f64, E>) -> Result<Self, E> {
        Ok(Self::of(vec![Stage::polyline(Polyline::sampled(function)?)]))
    }

    /// The curves that a picker offers, as text that parses.
    pub fn presets() -> &'static [&'static str] {
        static PRESETS: LazyLock<Vec<&str>> = LazyLock::new(families::presets);
        &PRESETS
    }

    fn of(stages: Vec<Stage>) -> Self {
        Self((!stages.is_empty()).then(|| stages.into()))
    }

    #[inline]
    fn stages(&self) -> &[Stage] {
        self.0.as_deref().unwrap_or_default()
    }

    /// Its value at progress `t`.
    #[inline]
    pub fn at(&self, t: f64) -> f64 {
        match self.stages() {
            [] => t,
            [only] => only.at(t),
            stages => Self::piped(stages, t),
        }
    }

    #[inline(never)]
    fn piped(stages: &[Stage], t: f64) -> f64 {
        let inside = t.clamp(0.0, 1.0);
        stages.iter().fold(inside, |t, stage| stage.at(t)) + (t - inside)
    }

    /// Whether it is `linear`.
    pub fn is_linear(&self) -> bool {
        self.0.is_none()
    }

    /// The seconds that its spring takes to settle, if it has one.
    pub fn natural_duration(&self) -> Option<f64> {
        self.stages().iter().find_map(|stage| match &stage.formula {
            Formula::Spring(spring) => Some(spring.duration),
            _ => None,
        })
    }

    /// A short CSS easing that is within 0.002 of it from 0 to 1. Jumps are placed to within a millionth.
    ///
    /// ```
    /// let there_and_back: inbetween::timing::Curve = "back_and_forth_linear".parse().unwrap();
    /// assert_eq!(there_and_back.to_css(), "linear(0, 1 50%, 0)");
    /// ```
    pub fn to_css(&self) -> String {
        css::easing(self)
    }

    /// The handles `[x1, y1, x2, y2]`, when it is one CSS Bézier.
    pub fn bezier(&self) -> Option<[f64; 4]> {
        match self.stages() {
            [Stage { formula: Formula::Bezier(_), arguments, .. }] => Some(*arguments),
            _ => None,
        }
    }

    /// `[stiffness, damping, mass, velocity]`, when it is one spring.
    pub fn spring(&self) -> Option<[f64; 4]> {
        match self.stages() {
            [Stage { formula: Formula::Spring(_), arguments, .. }] => Some(*arguments),
            _ => None,
        }
    }

    /// The numbers of all its stages, in order.
    pub fn parameters(&self) -> Vec<Parameter> {
        let slots = self.stages().iter().flat_map(|stage| stage.family.slots.iter().zip(stage.arguments));
        slots
            .map(|(slot, value)| Parameter {
                name: slot.name,
                value,
                range: slot.slider[0].min(value)..=slot.slider[1].max(value),
                integer: slot.integer,
            })
            .collect()
    }

    /// The same with entry `index` of [`parameters`](Self::parameters) changed. Fails when the curve cannot take `value`.
    pub fn with_parameter(&self, index: usize, value: f64) -> Result<Self> {
        let mut stages = self.stages().to_vec();
        let mut slot = index;
        for stage in &mut stages {
            if slot < stage.family.slots.len() {
                let mut arguments = stage.arguments;
                arguments[slot] = value;
                *stage = Stage::new(stage.family, arguments)?;
                return Ok(Self::of(stages));
            }
            slot -= stage.family.slots.len();
        }
        Err(Diagnostic::error(format!("`{self}` has no parameter {index}")))
    }
}

impl FromStr for Curve {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self> {
        parse::stages(text).map(Self::of)
    }
}

/// As text that parses back.
impl fmt::Display for Curve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, rest)) = self.stages().split_first() else { return f.write_str("linear") };
        write!(f, "{first}")?;
        rest.iter().try_for_each(|stage| write!(f, " | {stage}"))
    }
}

impl fmt::Debug for Curve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Curve({self})")
    }
}

//! CSS's colour filters, such as `grayscale(1) contrast(1.2)`.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use cssparser::{ParseError, Parser, Token};
use glam::{Affine3A, Mat3, Vec3};

use crate::diagnostic::{Diagnostic, Result};

const MOST_STEPS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Function {
    Brightness,
    Contrast,
    Grayscale,
    HueRotate,
    Invert,
    Opacity,
    Saturate,
    Sepia,
}

const FUNCTIONS: [(&str, Function); 8] = [
    ("brightness", Function::Brightness),
    ("contrast", Function::Contrast),
    ("grayscale", Function::Grayscale),
    ("hue-rotate", Function::HueRotate),
    ("invert", Function::Invert),
    ("opacity", Function::Opacity),
    ("saturate", Function::Saturate),
    ("sepia", Function::Sepia),
];

impl Function {
    /// The amount at which it changes nothing.
    fn neutral(self) -> f32 {
        if matches!(self, Self::Brightness | Self::Contrast | Self::Opacity | Self::Saturate) { 1.0 } else { 0.0 }
    }

    /// The nearest amount that it takes.
    fn limited(self, amount: f32) -> f32 {
        match self {
            Self::HueRotate => amount,
            Self::Brightness | Self::Contrast | Self::Saturate => amount.clamp(0.0, 1e4),
            Self::Grayscale | Self::Invert | Self::Opacity | Self::Sepia => amount.clamp(0.0, 1.0),
        }
    }

    /// What it does to red, green and blue, by the Filter Effects standard.
    fn matrix(self, amount: f32) -> Affine3A {
        let rows = |rows: [[f32; 3]; 3]| Mat3::from_cols_array_2d(&rows).transpose();
        let gray = rows([[0.213, 0.715, 0.072]; 3]);
        let towards = |target: Mat3, share: f32| Affine3A::from_mat3(Mat3::IDENTITY * (1.0 - share) + target * share);
        let line =
            |slope: f32, offset: f32| Affine3A::from_mat3_translation(Mat3::IDENTITY * slope, Vec3::splat(offset));
        match self {
            Self::Brightness => line(amount, 0.0),
            Self::Contrast => line(amount, 0.5 - 0.5 * amount),
            Self::Invert => line(1.0 - 2.0 * amount, amount),
            Self::Opacity => Affine3A::IDENTITY,
            Self::Grayscale => towards(gray, amount),
            Self::Saturate => towards(gray, 1.0 - amount),
            Self::Sepia => towards(rows([[0.393, 0.769, 0.189], [0.349, 0.686, 0.168], [0.272, 0.534, 0.131]]), amount),
            Self::HueRotate => {
                let (sin, cos) = amount.to_radians().sin_cos();
                let across = rows([[-0.213, -0.715, 0.928], [0.143, 0.140, -0.283], [-0.787, 0.715, 0.072]]);
                Affine3A::from_mat3(gray + (Mat3::IDENTITY - gray) * cos + across * sin)
            }
        }
    }
}

/// Some functions, each with its amount, which are applied in order. An angle is in degrees.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ColorFilter(Option<Arc<Vec<(Function, f32)>>>);

impl ColorFilter {
    /// It changes nothing.
    pub const NONE: Self = Self(None);

    fn new(steps: Vec<(Function, f32)>) -> Self {
        Self((!steps.is_empty()).then(|| Arc::new(steps)))
    }

    fn steps(&self) -> &[(Function, f32)] {
        self.0.as_ref().map_or(&[], |steps| steps)
    }

    /// Whether it has no function.
    #[inline]
    pub fn is_none(&self) -> bool {
        self.0.is_none()
    }

    /// What is done to each colour, in order. The result of each is held between 0 and 1.
    pub fn matrices(&self) -> impl Iterator<Item = Affine3A> {
        let changes_colors = |step: &&(Function, f32)| step.0 != Function::Opacity && step.1 != step.0.neutral();
        self.steps().iter().filter(changes_colors).map(|&(function, amount)| function.matrix(amount))
    }

    /// What the opacity is multiplied by.
    pub fn opacity(&self) -> f32 {
        self.steps().iter().filter(|step| step.0 == Function::Opacity).map(|step| step.1).product()
    }

    /// The filter at `t` of the way to another. Amounts mix where the two have a function in the same order, and any
    /// other function fades in or out.
    pub fn mix(&self, to: &Self, t: f64) -> Self {
        let mixed =
            |function: Function, from: f32, to: f32| (function, function.limited(from + (to - from) * t as f32));
        let coming = |&(function, amount): &(Function, f32)| mixed(function, function.neutral(), amount);
        let mut steps = Vec::new();
        let mut rest = to.steps();
        for &(function, amount) in self.steps() {
            let partner = rest.iter().position(|step| step.0 == function);
            steps.extend(rest[..partner.unwrap_or(0)].iter().map(coming));
            steps.push(mixed(function, amount, partner.map_or(function.neutral(), |at| rest[at].1)));
            rest = &rest[partner.map_or(0, |at| at + 1)..];
        }
        steps.extend(rest.iter().map(coming));
        Self::new(steps)
    }
}

impl FromStr for ColorFilter {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self> {
        let mut input = Parser::new(text);
        let mut steps = Vec::new();
        while let Ok(token) = input.next().cloned() {
            let name = match token {
                Token::Ident(word) if word.eq_ignore_ascii_case("none") => continue,
                Token::Function(name) => name.to_ascii_lowercase(),
                _ => {
                    let error = Diagnostic::error(format!("`{text}` is not a CSS filter"));
                    return Err(error.with_hint("write one or more functions, such as \"grayscale(1) contrast(120%)\""));
                }
            };
            let Some(&(_, function)) = FUNCTIONS.iter().find(|known| known.0 == name) else {
                let unknown = Diagnostic::unknown("colour filter", &name, FUNCTIONS.map(|known| known.0));
                return Err(match name.as_str() {
                    "blur" => unknown.with_hint("give the object `blur`, in units"),
                    "drop-shadow" => unknown.with_hint("give the object `shadow`"),
                    _ => unknown,
                });
            };
            let read = |input: &mut Parser<'_>| amount(function, input).ok_or_else(ParseError::<()>::unexpected_token);
            let amount = input.parse_nested_block(read).map_err(|_| {
                let wanted = if function == Function::HueRotate {
                    "an angle, such as 90deg"
                } else {
                    "0 or more, such as 0.5 or 50%"
                };
                Diagnostic::error(format!("`{name}` takes {wanted}"))
            })?;
            steps.push((function, function.limited(amount)));
        }
        if steps.len() > MOST_STEPS {
            return Err(Diagnostic::error(format!("a filter has more than the limit of {MOST_STEPS} functions")));
        }
        Ok(Self::new(steps))
    }
}

fn amount(function: Function, input: &mut Parser<'_>) -> Option<f32> {
    let is_angle = function == Function::HueRotate;
    let amount = match input.next() {
        Err(_) => f32::from(!is_angle),
        Ok(Token::Number { value, .. }) if !is_angle || *value == 0.0 => *value,
        Ok(Token::Percentage { unit_value, .. }) if !is_angle => *unit_value,
        Ok(Token::Dimension { value, unit, .. }) if is_angle => degrees(*value, unit)?,
        Ok(_) => return None,
    };
    (amount.is_finite() && (is_angle || amount >= 0.0)).then_some(amount)
}

/// A CSS angle in degrees; `None` if `unit` is not one of angles.
pub(super) fn degrees(value: f32, unit: &str) -> Option<f32> {
    let units = [("deg", 1.0), ("grad", 0.9), ("rad", 1f32.to_degrees()), ("turn", 360.0)];
    units.into_iter().find(|known| known.0.eq_ignore_ascii_case(unit)).map(|known| value * known.1)
}

/// As CSS.
impl fmt::Display for ColorFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let written = |&(function, amount): &(Function, f32)| {
            let unit = if function == Function::HueRotate { "deg" } else { "" };
            format!("{}({amount}{unit})", FUNCTIONS[function as usize].0)
        };
        let functions: Vec<String> = self.steps().iter().map(written).collect();
        f.write_str(&if self.is_none() { "none".to_owned() } else { functions.join(" ") })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filter(text: &str) -> ColorFilter {
        text.parse().unwrap()
    }

    #[test]
    fn it_is_read_as_css_and_written_back() {
        assert_eq!(
            filter("Grayscale() hue-rotate(.5turn) invert(300%)").to_string(),
            "grayscale(1) hue-rotate(180deg) invert(1)"
        );
        assert_eq!(filter("none"), ColorFilter::NONE);
        for bad in ["gray", "sepia(-1)", "sepia(1 2)", "hue-rotate(90)", "blur(2px)", "contrast(1e99)", "url(#a)"] {
            assert!(bad.parse::<ColorFilter>().is_err(), "{bad}");
        }
    }

    #[test]
    fn shared_functions_mix_and_the_others_fade() {
        let halfway = |from, to| filter(from).mix(&filter(to), 0.5).to_string();
        assert_eq!(halfway("none", "brightness(3)"), "brightness(2)");
        assert_eq!(halfway("sepia(1) contrast(2)", "invert(1) contrast(4)"), "sepia(0.5) invert(0.5) contrast(3)");
        assert_eq!(filter("none").mix(&filter("invert(1)"), 1.4).to_string(), "invert(1)");
    }
}

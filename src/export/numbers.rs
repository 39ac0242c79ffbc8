//! Numbers as short text.

use std::fmt::{self, Display, Write};

/// Writes a value of a track.
pub type WriteValue = dyn Fn(&[f64]) -> String;

/// Shown in single precision, which is all that players have, with no exponent and no negative zero.
#[derive(Clone, Copy)]
pub struct Number(pub f64);

impl Number {
    pub fn rounded(number: f64, decimals: i32) -> Self {
        Self((number * 10f64.powi(decimals)).round() / 10f64.powi(decimals))
    }
}

impl Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Most numbers are whole, and are much quicker to write as such.
        let whole = self.0 as i32;
        if f64::from(whole) == self.0 || self.0.is_nan() {
            whole.fmt(f)
        } else {
            (self.0 as f32 + 0.0).clamp(f32::MIN, f32::MAX).fmt(f)
        }
    }
}

pub fn joined(parts: impl IntoIterator<Item = impl Display>, between: &str) -> String {
    let mut text = String::new();
    for (index, part) in parts.into_iter().enumerate() {
        _ = write!(text, "{}{part}", if index == 0 { "" } else { between });
    }
    text
}

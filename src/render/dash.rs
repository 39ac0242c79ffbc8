//! Dashes cut out of a path.

use kurbo::{BezPath, Shape};

use crate::shape::{Cap, Dash, Outline, StrokeStyle};

/// A pattern that repeats within this many pixels looks like an even tone.
const FINEST_PERIOD: f64 = 0.5;

/// The most dashes on one outline.
const MOST_DASHES: f64 = 100_000.0;

/// How a stroke's dashes are drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dashing {
    /// One by one; there are at most about this many.
    Dashes(usize),
    /// As an unbroken stroke of this opacity.
    Tone(f32),
}

/// Chooses by the pixels to one of the stroke's units, and to one of the outline's.
pub fn dashing(
    stroke_style: &StrokeStyle,
    pattern: &Dash,
    outline: &Outline,
    stroke_unit: f64,
    outline_unit: f64,
) -> Dashing {
    let period: f64 = pattern.lengths.iter().sum();
    let sound = pattern.lengths.iter().all(|&length| length >= 0.0) && (period + pattern.offset).is_finite();
    if !sound || period == 0.0 {
        return Dashing::Tone(1.0);
    }
    let length = outline.path().perimeter(outline.bounds().size().max_side() * 0.01) * outline_unit;
    let count = length / (period * stroke_unit) * pattern.lengths.len() as f64 / 2.0;
    if period * stroke_unit >= FINEST_PERIOD && count <= MOST_DASHES {
        return Dashing::Dashes(count as usize);
    }
    let caps = if stroke_style.cap == Cap::Butt { 0.0 } else { stroke_style.width };
    let gaps: f64 = pattern.lengths.iter().skip(1).step_by(2).map(|gap| (gap - caps).max(0.0)).sum();
    Dashing::Tone((1.0 - gaps / period) as f32)
}

/// The dashes of each contour, as open contours. The pattern is one for which [`dashing`] gave dashes.
pub fn cut(path: &BezPath, pattern: &Dash) -> BezPath {
    let period: f64 = pattern.lengths.iter().sum();
    let mut dashes = BezPath::new();
    for (contour, stretch) in pattern.contours(path, 1.0) {
        let mut lengths: Vec<f64> = pattern.lengths.iter().map(|length| length * stretch).collect();
        // A dot needs a little length, or its cap has no direction.
        for [dash, gap] in lengths.as_chunks_mut().0 {
            let borrowed = (0.06 - *dash).clamp(0.0, *gap / 2.0);
            *dash += borrowed;
            *gap -= borrowed;
        }
        dashes.extend(kurbo::dash(contour.iter().copied(), pattern.offset.rem_euclid(period) * stretch, &lengths));
    }
    dashes
}

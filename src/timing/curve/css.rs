//! Any curve as a short CSS easing.

use std::convert::Infallible;

use super::Curve;
use super::polyline::{Point, Stop, sample, thinned, write_stops};

/// The promised 0.002, less what sampling can miss.
const TOLERANCE: f64 = 0.0018;
const OUTPUT_DECIMALS: i32 = 3;
const OUTPUT_ROUNDING: f64 = 0.0005;

pub fn easing(curve: &Curve) -> String {
    if matches!(curve.stages(), [only] if only.is_css()) {
        return curve.to_string();
    }
    let Ok(points) = sample(|t| Ok::<_, Infallible>(curve.at(t)), |t| rounded(t, 6));
    let fits = |other: &Curve| points.iter().all(|&[t, value]| (other.at(t) - value).abs() <= TOLERANCE);
    match [Some(Curve::linear()), polynomial(curve)].into_iter().flatten().find(fits) {
        Some(short) => short.to_string(),
        None => lines(&thinned(&points, TOLERANCE - OUTPUT_ROUNDING)),
    }
}

/// The cubic polynomial that meets `curve` at the thirds, which is a Bézier with its handles there.
fn polynomial(curve: &Curve) -> Option<Curve> {
    let first = curve.at(1.0 / 3.0);
    let second = curve.at(2.0 / 3.0);
    let y1 = 3.0 * first - 1.5 * second + 1.0 / 3.0;
    let y2 = 3.0 * second - 1.5 * first - 5.0 / 6.0;
    Curve::cubic_bezier([1.0 / 3.0, y1, 2.0 / 3.0, y2].map(|number| rounded(number, OUTPUT_DECIMALS))).ok()
}

fn lines(points: &[Point]) -> String {
    let stop = |&[input, output]: &Point| Stop {
        output: rounded(output, OUTPUT_DECIMALS),
        percentages: if input == 0.0 || input == 1.0 { Vec::new() } else { vec![rounded(input * 100.0, 4)] },
    };
    write_stops(&points.iter().map(stop).collect::<Vec<_>>())
}

fn rounded(number: f64, decimals: i32) -> f64 {
    let scale = 10_f64.powi(decimals);
    // Adding zero turns a negative zero into the plain one.
    (number * scale).round() / scale + 0.0
}

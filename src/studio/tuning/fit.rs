//! Finds the cubic Bézier easing nearest to a curve, so that any curve can be given handles.

use super::controls::round;
use crate::timing::Curve;

const SAMPLES: usize = 32;
const GRID: usize = 10;

/// The handles of a cubic Bézier easing, and how far it is from the curve that it was fitted to.
#[derive(Clone, Copy, Debug)]
pub struct BezierFit {
    /// As in `cubic-bezier(x1, y1, x2, y2)`.
    pub handles: [f64; 4],
    /// The root mean square of the difference.
    pub error: f64,
}

/// Searches for the handles' x, on a coarse grid and then on a fine one about the best.
pub fn bezier(curve: &Curve) -> BezierFit {
    let search = |center: [f64; 2], reach: f64| {
        let across = |center: f64| {
            (0..=GRID).map(move |step| (center + reach * (2.0 * step as f64 / GRID as f64 - 1.0)).clamp(0.0, 1.0))
        };
        let fits = across(center[0]).flat_map(|x1| across(center[1]).map(move |x2| with_best_heights(curve, x1, x2)));
        // Many handles give one straight line: prefer those that are easy to grab.
        let cost = |fit: &BezierFit| fit.error + 1e-3 * (fit.handles[0] - 1.0 / 3.0).hypot(fit.handles[2] - 2.0 / 3.0);
        fits.min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("the grid is not empty")
    };
    let coarse = search([0.5, 0.5], 0.5).handles;
    let fine = search([coarse[0], coarse[2]], 0.1);
    BezierFit { handles: fine.handles.map(|number| round(number, 0.01)), ..fine }
}

/// With the handles' x fixed, their y are a linear least-squares problem.
fn with_best_heights(curve: &Curve, x1: f64, x2: f64) -> BezierFit {
    let samples: [[f64; 4]; SAMPLES] = std::array::from_fn(|index| {
        let s = (index as f64 + 0.5) / SAMPLES as f64;
        let r = 1.0 - s;
        let end = s * s * s;
        let first = 3.0 * r * r * s;
        let second = 3.0 * r * s * s;
        let width = 3.0 * (r * r * x1 + 2.0 * r * s * (x2 - x1) + s * s * (1.0 - x2)) / SAMPLES as f64;
        [first, second, curve.at(first * x1 + second * x2 + end) - end, width]
    });
    let dot = |i: usize, j: usize| samples.iter().map(|sample| sample[i] * sample[j] * sample[3]).sum::<f64>();
    let aa = dot(0, 0);
    let ab = dot(0, 1);
    let bb = dot(1, 1);
    let ay = dot(0, 2);
    let by = dot(1, 2);
    let determinant = aa * bb - ab * ab;
    let y1 = (ay * bb - by * ab) / determinant;
    let y2 = (by * aa - ay * ab) / determinant;
    BezierFit { handles: [x1, y1, x2, y2], error: (dot(2, 2) - y1 * ay - y2 * by).max(0.0).sqrt() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn smooth_curves_are_matched_and_others_are_known_not_to_be() {
        for name in ["linear", "smooth", "quad_in", "sine_in_out", "back_out", "ease"] {
            let curve: Curve = name.parse().unwrap();
            let fit = bezier(&curve);
            let fitted = Curve::cubic_bezier(fit.handles).unwrap();
            let worst = (0..=50).map(|step| step as f64 / 50.0).map(|t| (fitted.at(t) - curve.at(t)).abs());
            assert!(worst.fold(0.0, f64::max) < 0.025 && fit.error < 0.015, "{name}: {fit:?}");
        }
        assert!(bezier(&"bounce_out".parse().unwrap()).error > 0.04);
    }
}

//! Straight lines through points: CSS's `linear(…)`, and any function once it is sampled.

use std::fmt;

use crate::diagnostic::{Diagnostic, Result};
use crate::timing::Mix;
use crate::timing::simplify::{MOST_SAMPLES, corners, trace};

/// Equal cells that sampling begins with. A feature much narrower than one of them can go unseen.
const CELLS: u32 = 500;
/// A cell is straight enough when its probes are this near its chord.
const STRAIGHT: f64 = 2e-5;

/// `[input, output]`.
pub type Point = [f64; 2];

pub struct Polyline {
    /// Two or more, in order of input.
    points: Vec<Point>,
    /// The stops as CSS, when it was given that way.
    written: Option<String>,
}

/// One entry of `linear(…)`: an output, at none, one or two percentages.
pub struct Stop {
    pub output: f64,
    pub percentages: Vec<f64>,
}

impl Polyline {
    /// From two or more stops, whose missing and backward inputs are settled as CSS says.
    pub fn from_stops(stops: &[Stop]) -> Self {
        let mut points: Vec<Point> = Vec::new();
        let mut waiting = 0;
        let mut largest = f64::NEG_INFINITY;
        for (index, stop) in stops.iter().enumerate() {
            let percentages: &[f64] = match &stop.percentages[..] {
                [] if index == 0 => &[0.0],
                [] if index + 1 == stops.len() => &[100.0],
                given => given,
            };
            if percentages.is_empty() {
                points.push([largest, stop.output]);
                waiting += 1;
            }
            for percentage in percentages {
                let input = largest.max(percentage / 100.0);
                let first_waiting = points.len() - waiting;
                for (rank, point) in points[first_waiting..].iter_mut().enumerate() {
                    point[0] = largest.mix(&input, (rank + 1) as f64 / (waiting + 1) as f64);
                }
                points.push([input, stop.output]);
                largest = input;
                waiting = 0;
            }
        }
        Self { points, written: Some(write_stops(stops)) }
    }

    pub fn sampled<E: From<Diagnostic>>(mut function: impl FnMut(f64) -> Result<f64, E>) -> Result<Self, E> {
        let finite = |t| match function(t)? {
            value if value.is_finite() => Ok(value),
            value => Err(E::from(Diagnostic::error(format!("the curve gives {value} at {t}, not a finite number")))),
        };
        // Jumps are narrowed to neighbouring floats, except near 0, where there is no end of those.
        let points = sample(finite, |t| if t < 1e-18 { 0.0 } else { t })?;
        if points.len() >= MOST_SAMPLES {
            let message = format!("the curve is too rough to follow within the limit of {MOST_SAMPLES} samples");
            return Err(Diagnostic::error(message)
                .with_hint("it must give the same value whenever t is the same")
                .into());
        }
        Ok(Self { points: thinned(&points, 4e-5), written: None })
    }

    pub fn points(&self) -> &[Point] {
        &self.points
    }

    pub fn is_written(&self) -> bool {
        self.written.is_some()
    }

    pub fn at(&self, t: f64) -> f64 {
        let next = self.points.partition_point(|point| point[0] <= t).clamp(1, self.points.len() - 1);
        let [from_t, from] = self.points[next - 1];
        let [to_t, to] = self.points[next];
        if from_t < to_t {
            from.mix(&to, (t - from_t) / (to_t - from_t))
        } else if t < from_t {
            from
        } else {
            to
        }
    }
}

impl fmt::Display for Polyline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stop = |&[input, output]: &Point| Stop { output, percentages: vec![input * 100.0] };
        match &self.written {
            Some(text) => f.write_str(text),
            None => f.write_str(&write_stops(&self.points.iter().map(stop).collect::<Vec<_>>())),
        }
    }
}

/// As `linear(…)`.
pub fn write_stops(stops: &[Stop]) -> String {
    let write = |stop: &Stop| {
        stop.percentages.iter().fold(stop.output.to_string(), |text, percentage| format!("{text} {percentage}%"))
    };
    format!("linear({})", stops.iter().map(write).collect::<Vec<_>>().join(", "))
}

/// Points of `function` from 0 to 1, denser where it bends. `snap` moves an input to the nearest one that may be used.
pub fn sample<E>(function: impl FnMut(f64) -> Result<f64, E>, snap: fn(f64) -> f64) -> Result<Vec<Point>, E> {
    let points = trace([0.0, 1.0], CELLS, function, snap, |a: &f64, b| (a - b).abs() <= STRAIGHT)?;
    Ok(points.into_iter().map(Point::from).collect())
}

/// Few of `points`, whose lines pass within `tolerance` of the rest.
pub fn thinned(points: &[Point], tolerance: f64) -> Vec<Point> {
    let kept = corners(points.len(), |index| (points[index][0], [points[index][1]]), tolerance);
    kept.into_iter().map(|index| points[index]).collect()
}

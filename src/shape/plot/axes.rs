//! A pair of axes with ticks, labels and a grid.

use std::f64::consts::PI;

use glam::{DAffine2, DVec2};
use kurbo::Rect;

use crate::diagnostic::{Diagnostic, Result};
use crate::shape::primitive::block;
use crate::shape::{Art, Paint, Piece, TextStyle, text, to_point};
use crate::timing::Color;

const MOST_TICKS: f64 = 2000.0;
/// Sizes in scene units.
const LINE: f64 = 0.025;
const GRID_LINE: f64 = 0.0125;
const TICK: f64 = 0.16;
const LABEL: f64 = 0.28;
const LABEL_GAP: f64 = 0.2;
/// Faint on dark and light backgrounds alike.
const GRID_COLOR: Color = Color::new(0.5, 0.55, 0.62, 0.3);

/// Axes that cross at zero, or at the edge that is nearest to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Axes {
    /// From, to, and the step between ticks.
    pub x: [f64; 3],
    /// From, to, and the step between ticks.
    pub y: [f64; 3],
    /// The plot's box in scene units, without its labels.
    pub size: DVec2,
    /// Whether ticks are numbered.
    pub labels: bool,
    /// Whether faint lines cross the plot at each tick.
    pub grid: bool,
}

impl Axes {
    /// A step of 1, 2 or 5 times a power of ten that gives about ten ticks.
    pub fn nice_step(from: f64, to: f64) -> f64 {
        let least = (to - from).abs() / 12.0;
        let power = 10f64.powf(least.log10().floor());
        let mut steps = [1.0, 2.0, 5.0, 10.0].into_iter().map(|digit| digit * power);
        steps.find(|step| *step >= least && step.is_normal()).unwrap_or(1.0)
    }

    /// From the axes' units to the art's, where the plot's box is centred on the origin.
    pub fn to_art(&self) -> DAffine2 {
        let from = DVec2::new(self.x[0], self.y[0]);
        let to = DVec2::new(self.x[1], self.y[1]);
        let scale = DVec2::select(from.cmpeq(to), DVec2::ONE, self.size / (to - from));
        DAffine2::from_scale(scale) * DAffine2::from_translation(-from.midpoint(to))
    }

    /// The grid, then each axis with its ticks and labels, all as pieces to fill. `weight` multiplies the lines' width.
    pub fn art(&self, weight: f64) -> Result<Art> {
        let thickness = LINE * weight;
        let ranges = [self.x, self.y];
        let crossing = DVec2::from(ranges.map(|[from, to, _]| 0f64.max(from.min(to)).min(from.max(to))));
        let origin = self.to_art().transform_point2(crossing);
        let mut grid = Vec::new();
        let mut pieces = Vec::new();
        for (axis, name) in ["x", "y"].into_iter().enumerate() {
            let along = DVec2::AXES[axis];
            let across = DVec2::AXES[1 - axis];
            let bar = |centre: DVec2, length: f64, breadth: f64| {
                let size = along * length + across * breadth;
                block(Rect::from_center_size(to_point(centre), (size.x, size.y)))
            };
            let place = |value: f64| self.to_art().transform_point2(along * value + across * crossing);
            pieces.push(bar(origin * across, self.size[axis].abs() + thickness, thickness));

            let step = ranges[axis][2].abs();
            let ticks = ticks(name, ranges[axis])?;
            let set = |tick: f64, step: f64| text(&label(tick, step), &TextStyle::default()).art;
            let extent = |art: &Art| DVec2::new(art.frame.width(), art.frame.height()) * LABEL;
            let labelled = ticks.iter().filter(|_| self.labels);
            let room = labelled.map(|&tick| extent(&set(tick, step))[axis]).fold(0.0, f64::max) + LABEL * 0.6;
            let spacing = place(step).distance(place(0.0));
            let strides = [1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0];
            let stride = strides.into_iter().find(|stride| stride * spacing >= room).unwrap_or(MOST_TICKS);
            // Where the other axis runs on past this one, it would strike through the label.
            let is_crossed = origin.dot(across) > LABEL_GAP - self.size.dot(across).abs() / 2.0;

            for tick in ticks {
                let at = place(tick * step);
                let on_other_axis = at.distance(origin) < LINE;
                if self.grid && !on_other_axis {
                    let line = bar(at * along, GRID_LINE * weight, self.size.dot(across));
                    grid.push(Piece { fill: Some(Paint::Solid(GRID_COLOR)), ..line });
                }
                if !(on_other_axis && is_crossed) {
                    pieces.push(bar(at, thickness, TICK));
                    if self.labels && tick % stride == 0.0 {
                        pieces.extend(beside(&set(tick / stride, step * stride), at, across));
                    }
                }
            }
        }
        grid.append(&mut pieces);
        Ok(Art::new(grid))
    }
}

/// A label's pieces, below or to the left of `tick`.
fn beside(label: &Art, tick: DVec2, across: DVec2) -> impl Iterator<Item = Piece> {
    /// The height of a digit, in ems.
    const DIGIT: f64 = 0.73;
    // Labels stand on one baseline, whatever rises above it or hangs below.
    let baseline = label.pieces.first().map_or(0.0, |glyph| glyph.transform.translation.y);
    let half = DVec2::new(label.frame.width(), DIGIT) * LABEL / 2.0;
    let centre = tick - across * (half + LABEL_GAP) - DVec2::Y * (baseline + DIGIT / 2.0) * LABEL;
    let place = DAffine2::from_scale_angle_translation(DVec2::splat(LABEL), 0.0, centre);
    label.pieces.iter().map(move |glyph| Piece { transform: place * glyph.transform, ..glyph.clone() })
}

/// The whole numbers of steps that lie in the range.
fn ticks(axis: &str, [from, to, step]: [f64; 3]) -> Result<Vec<f64>> {
    if from == to {
        return Err(Diagnostic::error(format!("the {axis} axis has no length: it runs from {from} to {to}")));
    }
    let first = (from.min(to) / step.abs() - 1e-9).ceil();
    let last = (from.max(to) / step.abs() + 1e-9).floor();
    if (last - first).is_nan() || last - first > MOST_TICKS {
        let message = format!("a step of {step} takes the {axis} axis past the limit of {MOST_TICKS} ticks");
        return Err(Diagnostic::error(message).with_hint(format!("try a step of {}", Axes::nice_step(from, to))));
    }
    Ok((0..(last - first + 1.0) as usize).map(|index| first + index as f64).collect())
}

/// The number at `tick` steps: in fractions of π if the step is one, else with as many decimals as the step has.
fn label(tick: f64, step: f64) -> String {
    let is_whole = |number: f64| number.round() != 0.0 && (number - number.round()).abs() < 1e-9;
    let size = (tick * step).abs();
    let over = |size: f64| (1..=12).map(f64::from).find(|&below| size < 1e3 && is_whole(size / PI * below));
    let digits = match over(step).and(over(size)) {
        _ if tick == 0.0 => return "0".into(),
        Some(below) => {
            let above = (size / PI * below).round();
            let above = if above == 1.0 { String::new() } else { above.to_string() };
            if below == 1.0 { format!("{above}π") } else { format!("{above}π/{below}") }
        }
        None if !(1e-5..1e7).contains(&step) => format!("{:e}", size as f32).replace('-', "−"),
        None => {
            let most = (2.0 - step.log10().floor()).max(0.0) as usize;
            let decimals = (0..most).find(|&places| is_whole(step * 10f64.powi(places as i32))).unwrap_or(most);
            format!("{size:.decimals$}")
        }
    };
    if tick < 0.0 { format!("−{digits}") } else { digits }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn axes(x: [f64; 3]) -> Axes {
        Axes { x, y: [0.0, 4.0, 1.0], size: DVec2::new(10.0, 4.0), labels: true, grid: true }
    }

    #[test]
    fn labels_are_written_as_a_person_would() {
        let labels =
            [(3.0, 0.1), (-2.0, 0.25), (2.0, 500.0), (3.0, PI / 2.0), (-2.0, PI / 2.0), (0.0, 0.5), (2.0, 1e9)];
        assert_eq!(labels.map(|(tick, step)| label(tick, step)), ["0.3", "−0.50", "1000", "3π/2", "−π", "0", "2e9"]);
        assert_eq!([(0.0, 10.0), (-1.0, 1.0), (3.0, 3.0)].map(|(a, b)| Axes::nice_step(a, b)), [1.0, 0.2, 1.0]);
    }

    #[test]
    fn the_plot_s_box_is_centred() {
        let corner = axes([-1.0, 4.0, 1.0]).to_art().transform_point2(DVec2::new(4.0, 0.0));
        assert_eq!(corner, DVec2::new(5.0, -2.0));
    }

    #[test]
    fn crowded_labels_are_thinned() {
        let art = axes([0.0, 100.0, 1.0]).art(1.0).unwrap();
        let glyphs = art.pieces.iter().filter(|piece| piece.token.is_some()).count();
        assert_eq!(glyphs, "0 10 20 30 40 50 60 70 80 90 100 0 1 2 3 4".replace(' ', "").len());
    }

    #[test]
    fn thinned_labels_have_no_needless_decimals() {
        let art = axes([0.0, 10.0, 0.5]).art(1.0).unwrap();
        assert!(art.pieces.iter().all(|piece| piece.token.as_deref() != Some(".")));
    }

    #[test]
    fn impossible_ticks_are_refused() {
        for x in [[0.0, 1.0, 0.0], [0.0, 1e9, 1.0]] {
            assert!(axes(x).art(1.0).unwrap_err().message.contains("limit"));
        }
        assert!(axes([2.0, 2.0, 1.0]).art(1.0).is_err());
    }
}

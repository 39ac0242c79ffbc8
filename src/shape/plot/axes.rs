//! The lines, ticks, labels and grid of a pair of axes.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DAffine2, DVec2};
use kurbo::{BezPath, Rect};

use super::Chart;
use super::ticks::{MOST_TICKS, Ticks, nice_step};
use crate::diagnostic::{Diagnostic, Result};
use crate::shape::primitive::{ellipse, polyline, segment};
use crate::shape::{Art, Outline, Piece, PieceRole, TextStyle, clip, rect_size, text, to_affine, to_vector};
use crate::timing::Color;

/// Shares of the stroke's width.
const LINE: f32 = 0.75;
const GRID_LINE: f32 = 0.375;
/// Sizes in scene units.
const TICK: f64 = 0.16;
/// The em of a tick's label.
pub const LABEL_SIZE: f64 = 0.28;
pub(super) const TITLE_SIZE: f64 = 0.36;
const LABEL_GAP: f64 = 0.2;
/// The least room between ticks that are not given a step, and how far past its end an axis may have one.
const LEAST_SPACING: f64 = 0.44;
const SLACK: f64 = 0.002;
/// The most ticks that an axis is given when it has no step. It is not whole, so that none changes as a tween starts.
const USUAL_TICKS: f64 = 12.25;
const RAYS: u32 = 12;
/// Faint on dark and light backgrounds alike.
pub const GRID_COLOR: Color = Color::new(0.5, 0.55, 0.62, 0.3);

/// What is fixed about one axis.
#[derive(Clone, Debug, Default)]
pub struct Axis {
    /// Between ticks; `None` for a round one.
    pub step: Option<f64>,
    /// At one unit to the em.
    pub title: Option<Arc<Art>>,
}

/// Axes that cross at zero, or at the edge that is nearest to it. Each method takes the chart that they show.
#[derive(Clone, Debug)]
pub struct Axes {
    /// The chart that they were made with.
    pub first: Chart,
    /// One for a number line, else two.
    pub axes: Vec<Axis>,
    /// The third, if its chart has one.
    pub upright: Axis,
    /// Whether ticks are numbered.
    pub is_numbered: bool,
    /// Whether the grid is rings and rays.
    pub is_polar: bool,
    /// Whether ticks are marked on the lines.
    pub has_ticks: bool,
}

/// For each axis that has labels of the author's own: the art for each tick's value, at one unit to the em.
#[derive(Clone, Debug, Default)]
pub struct TickLabels(pub [Option<Vec<TickLabel>>; 3]);

type TickLabel = (f64, Arc<Art>);

impl TickLabels {
    pub(super) fn with(&self, other: &Self) -> Self {
        Self([0, 1, 2].map(|axis| Some([self.0[axis].as_deref()?, other.0[axis].as_deref()?].concat())))
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.iter().flatten().map(|labels| size_of_val(&labels[..])).sum()
    }
}

impl Axes {
    /// Fails unless they can be drawn as they were made.
    pub fn check(&self) -> Result<()> {
        self.first.check()?;
        if let Some(line) = self.upright_line() {
            line.check()
                .map_err(|error| Diagnostic { message: error.message.replace("the x axis", "the z axis"), ..error })?;
        }
        for ((axis, range), name) in self.axes.iter().zip(self.first.ranges).zip(["x", "y"]) {
            if let Some(step) = axis.step.filter(|step| (range.y - range.x) / step > MOST_TICKS) {
                let message = format!("a step of {step} takes the {name} axis past the limit of {MOST_TICKS} ticks");
                let hint = format!("try a step of {}", nice_step((range.y - range.x) / USUAL_TICKS));
                return Err(Diagnostic::error(message).with_hint(hint));
            }
        }
        Ok(())
    }

    fn step(&self, chart: &Chart, axis: usize) -> f64 {
        let unit =
            |chart: &Chart, axis: usize| chart.size[axis].abs() / (chart.ranges[axis].y - chart.ranges[axis].x).abs();
        let round =
            |axis: usize| nice_step((chart.size[axis].abs() / USUAL_TICKS).max(LEAST_SPACING) / unit(chart, axis));
        let other = self
            .axes
            .get(1 - axis)
            .filter(|_| chart.is_log == [false; 2] && (unit(chart, 0) / unit(chart, 1) - 1.0).abs() < 1e-3);
        match (self.axes[axis].step, other) {
            // A range that has grown does not crowd its ticks.
            (Some(step), _) => {
                let least = (step * unit(&self.first, axis)).min(LEAST_SPACING) / 3.0;
                step * nice_step(least / (step * unit(chart, axis))).max(1.0)
            }
            (None, Some(Axis { step: None, .. })) => round(0).max(round(1)),
            (None, _) => round(axis),
        }
    }

    fn ticks(&self, chart: &Chart, axis: usize) -> Ticks {
        let window = chart.window();
        let range = [DVec2::new(window.x0, window.x1), DVec2::new(window.y0, window.y1)][axis];
        let unit = chart.size[axis].abs() / (range.y - range.x);
        let range = range + DVec2::new(-1.0, 1.0) * SLACK / unit.max(1e-300);
        if chart.is_log[axis] { Ticks::logarithmic(range, unit) } else { Ticks::even(range, self.step(chart, axis)) }
    }

    /// The values of the ticks along an axis.
    pub fn values(&self, chart: &Chart, axis: usize) -> Vec<f64> {
        if let Some(line) = self.upright_line().filter(|_| axis == 2) {
            return line.values(&line.first, 0);
        }
        self.ticks(chart, axis).values().into_iter().map(|tick| tick.0).collect()
    }

    /// The point of the art where an axis has this value.
    pub(super) fn place(chart: &Chart, axis: usize, value: f64) -> DVec2 {
        let mut point = chart.crossing();
        point[axis] = value;
        chart.to_art(point)
    }

    /// The point of the art at each tick of an axis, and whether that tick is a main one.
    fn tick_places(&self, chart: &Chart, axis: usize) -> impl Iterator<Item = (DVec2, bool)> {
        let ticks = self.ticks(chart, axis).values();
        ticks.into_iter().map(move |(value, is_main)| (Self::place(chart, axis, value), is_main))
    }

    /// Whether the other axis runs through this point of an axis, and on past its labels.
    fn is_struck(&self, chart: &Chart, axis: usize, at: DVec2) -> bool {
        let origin = chart.to_art(chart.crossing());
        self.axes.len() == 2 && at.distance(origin) < 0.025 && !Self::is_on_edge(chart, axis)
    }

    /// Whether an axis lies along the bottom or the left of the box.
    fn is_on_edge(chart: &Chart, axis: usize) -> bool {
        chart.to_art(chart.crossing())[1 - axis] <= LABEL_GAP - chart.size[1 - axis].abs() / 2.0
    }

    /// One axis and its ticks, to stroke.
    pub fn line(&self, chart: &Chart, axis: usize) -> Art {
        let across = DVec2::AXES[1 - axis] * TICK / 2.0;
        let ticks = self.tick_places(chart, axis);
        let marks =
            ticks.filter(|&(at, _)| self.has_ticks && !self.is_struck(chart, axis, at)).flat_map(|(at, is_main)| {
                let half = across * if is_main { 0.85 } else { 0.4 };
                polyline([at - half, at + half])
            });
        let [from, to] = chart.ranges[axis].to_array().map(|end| Self::place(chart, axis, end));
        let pieces = [segment(from, to), Piece::new(Outline::new(marks.collect()), DAffine2::IDENTITY)];
        Art::new(pieces.map(|piece| Piece { weight: LINE, ..piece }).into())
    }

    /// The lines that cross the box at each tick, or the rings and rays, to stroke.
    pub fn grid(&self, chart: &Chart) -> Art {
        let origin = chart.to_art(chart.crossing());
        let lines = (0..self.axes.len()).flat_map(|axis| {
            let half = DVec2::AXES[1 - axis] * chart.size / 2.0;
            let places = self.tick_places(chart, axis);
            places.filter(move |(at, _)| at.distance(origin) > 0.0125).map(move |(at, is_main)| {
                let middle = at * DVec2::AXES[axis];
                Piece {
                    weight: if is_main { GRID_LINE } else { GRID_LINE / 2.0 },
                    ..segment(middle - half, middle + half)
                }
            })
        });
        Art::new(if self.is_polar { self.rings_and_rays(chart) } else { lines.collect() })
    }

    fn rings_and_rays(&self, chart: &Chart) -> Vec<Piece> {
        let radius = chart.ranges[0].abs().max(chart.ranges[1].abs()).max_element();
        let step = self.step(chart, 0);
        let radii = Ticks::even(DVec2::new(step / 2.0, radius * (1.0 + 1e-9)), step).values();
        let rings = radii.into_iter().map(|(radius, _)| ellipse(DVec2::splat(radius)).pieces[0].path());
        let rays = (0..RAYS).filter(|ray| ray % (RAYS / 4) != 0);
        let rays =
            rays.map(|ray| polyline([DVec2::ZERO, DVec2::from_angle(TAU * f64::from(ray) / f64::from(RAYS)) * radius]));
        let shown = |path: BezPath| {
            Outline::new(clip(to_affine(chart.art_from_scaled()) * path, chart.frame().inflate(1e-4, 1e-4)))
        };
        rings.chain(rays).map(|path| Piece { weight: LINE, ..Piece::new(shown(path), DAffine2::IDENTITY) }).collect()
    }

    /// The numbers and the titles, to fill. No two of them touch.
    pub fn labels(&self, chart: &Chart, own: &TickLabels) -> Art {
        let mut labels: Vec<Art> = Vec::new();
        for (index, axis) in self.axes.iter().enumerate() {
            let is_numbered = self.is_numbered || own.0[index].is_some();
            let mut numbers =
                if is_numbered { self.numbers(chart, index, own.0[index].as_deref()) } else { Vec::new() };
            let is_clear = |new: &Art| !labels.iter().any(|known| known.frame.inflate(0.06, 0.03).overlaps(new.frame));
            numbers.retain(is_clear);
            let reach = numbers
                .iter()
                .fold(chart.frame().inflate(TICK / 2.0, TICK / 2.0), |reach, number| reach.union(number.frame));
            labels.append(&mut numbers);
            labels.extend(axis.title.as_ref().map(|title| self.title(chart, index, title, reach)));
        }
        self.with_standing_labels(Art::new(labels.into_iter().flat_map(|label| label.pieces).collect()), chart, own)
    }

    /// The most labels of one axis that keep apart.
    pub(super) fn numbers(&self, chart: &Chart, axis: usize, own: Option<&[TickLabel]>) -> Vec<Art> {
        let across = DVec2::AXES[1 - axis];
        let set = |(value, number): (f64, String)| {
            let at = Some(Self::place(chart, axis, value)).filter(|&at| !self.is_struck(chart, axis, at))?;
            let art = match own {
                Some(own) => own.iter().find(|label| label.0 == value)?.1.clone(),
                None => text(&number, &TextStyle::default()).art,
            };
            (!art.pieces.is_empty()).then(|| label_beside(&art, LABEL_SIZE, at, -across * LABEL_GAP))
        };
        let room = [LABEL_SIZE * 0.3, LABEL_SIZE * 0.25][axis];
        // In a space the y axis may come to lie across the picture, as x does.
        let may_turn = axis == 1 && chart.upright.is_some();
        let reach = |label: &Art| match may_turn {
            true => Rect::from_center_size(label.frame.center(), (1.0, label.frame.width() + 0.1 * LABEL_SIZE)),
            false => label.frame,
        };
        let keep_apart = |labelling: Vec<(f64, String)>| {
            let mut labels: Vec<Art> = Vec::new();
            for label in labelling.into_iter().filter_map(set) {
                if labels.last().is_some_and(|last| reach(last).inflate(2.0 * room, 2.0 * room).overlaps(reach(&label)))
                {
                    return None;
                }
                labels.push(label);
            }
            Some(labels)
        };
        self.ticks(chart, axis).labellings().find_map(keep_apart).unwrap_or_default()
    }

    /// Beside the middle of an axis that lies on the edge, beyond the `reach` of its labels; otherwise past its end.
    fn title(&self, chart: &Chart, axis: usize, title: &Art, reach: Rect) -> Art {
        if self.axes.len() == 1 || !Self::is_on_edge(chart, axis) {
            return label_beside(
                title,
                TITLE_SIZE,
                Self::place(chart, axis, chart.ranges[axis].y),
                DVec2::AXES[axis] * LABEL_GAP,
            );
        }
        let across = DVec2::AXES[1 - axis];
        let edge = to_vector(reach.origin()) * across;
        let upright = axis == 0 || title.frame.width() < 1.5;
        let turned = (!upright).then(|| title.transformed(DAffine2::from_angle(TAU / 4.0)));
        label_beside(turned.as_ref().unwrap_or(title), TITLE_SIZE, edge, -across * LABEL_GAP)
    }
}

/// Writing of this size that stands off from a point by `gap`, along one axis, and keeps to that point in a warp.
pub fn label_beside(label: &Art, size: f64, point: DVec2, gap: DVec2) -> Art {
    /// The height of a digit, in ems.
    const DIGIT: f64 = 0.73;
    // Labels stand on one baseline, whatever hangs below it, unless they rise far above it.
    let frame = match label.baseline.filter(|baseline| label.frame.y1 < baseline + 1.0) {
        Some(baseline) => Rect { y0: baseline, y1: baseline + DIGIT, ..label.frame },
        None => label.frame,
    };
    let half = rect_size(frame) * size / 2.0;
    let centre = point + gap + gap.normalize_or_zero() * half - to_vector(frame.center()) * size;
    let mut art = label.transformed(DAffine2::from_scale_angle_translation(DVec2::splat(size), 0.0, centre));
    for piece in &mut art.pieces {
        piece.role = PieceRole::Pinned(piece.transform.inverse().transform_point2(point).as_vec2());
    }
    art
}

#[cfg(test)]
mod tests {
    use super::*;

    fn axes(ranges: [(f64, f64); 2], steps: [Option<f64>; 2], size: (f64, f64)) -> Axes {
        let first = Chart { ranges: ranges.map(DVec2::from), is_log: [false; 2], size: size.into(), upright: None };
        Axes {
            first,
            axes: steps.map(|step| Axis { step, title: None }).into(),
            is_numbered: true,
            is_polar: false,
            has_ticks: true,
            upright: Axis::default(),
        }
    }

    fn across(to: f64, step: f64) -> Axes {
        axes([(0.0, to), (0.0, 4.0)], [Some(step), Some(1.0)], (10.0, 4.0))
    }

    fn writing(axes: &Axes) -> String {
        axes.labels(&axes.first, &TickLabels::default())
            .pieces
            .iter()
            .filter_map(|piece| piece.token.as_deref())
            .collect()
    }

    #[test]
    fn crowded_labels_are_thinned_and_have_no_needless_decimals() {
        assert_eq!(writing(&across(100.0, 1.0)), "0 10 20 30 40 50 60 70 80 90 100 0 1 2 3 4".replace(' ', ""));
        assert!(!writing(&across(10.0, 0.5)).contains('.'));
    }

    #[test]
    fn a_log_axis_is_labelled_by_decades() {
        let log = |from: f64, to: f64| {
            let mut axes = axes([(from, to), (-1.0, 1.0)], [None; 2], (12.0, 6.0));
            axes.first.is_log[0] = true;
            axes.axes.pop();
            writing(&axes)
        };
        assert_eq!(log(0.1, 1000.0), "0.1 1 10 100 1000".replace(' ', ""));
        assert_eq!(log(1e-6, 1e-3), "10⁻⁶10⁻⁵10⁻⁴10⁻³");
    }

    #[test]
    fn equal_scales_have_equal_steps() {
        let axes = axes([(-6.0, 6.0), (-3.0, 3.0)], [None; 2], (12.0, 6.0));
        assert_eq!([0, 1].map(|axis| axes.step(&axes.first, axis)), [1.0; 2]);
    }

    #[test]
    fn no_two_glyphs_of_any_axes_touch() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..150 {
            let mut range = || {
                let size = 10f64.powf(random.f64() * 8.0 - 3.0);
                let from = (random.f64() * 1.5 - 1.2) * size;
                (from, from + size)
            };
            let axes = axes([range(), range()], [None; 2], (1.0 + 12.0 * random.f64(), 1.0 + 7.0 * random.f64()));
            let art = axes.labels(&axes.first, &TickLabels::default());
            let boxes: Vec<Rect> =
                art.pieces.iter().map(|piece| piece.bounds_under(DAffine2::IDENTITY).unwrap().inset(-0.004)).collect();
            assert!((0..boxes.len()).all(|a| (0..a).all(|b| !boxes[a].overlaps(boxes[b]))), "{:?}", axes.first);
        }
    }

    #[test]
    fn impossible_ticks_are_refused() {
        assert!(across(1e9, 1.0).check().unwrap_err().message.contains("limit"));
        assert!(across(0.0, 1.0).check().is_err());
    }
}

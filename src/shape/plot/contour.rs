//! Where a function of the plane has some values: marching squares, on a grid that is refined only along the lines.

use glam::{DAffine2, DVec2, I64Vec2, Vec2};
use kurbo::Rect;
use rustc_hash::FxHashMap;

use super::Chart;
use crate::shape::primitive::{closed, polyline};
use crate::shape::{Art, Outline, Piece, clip, rect_size, to_vector};

/// The side of the first cells, in the art, and the most of them along an axis.
const FIRST_SIDE: f64 = 0.5;
const MOST_ACROSS: f64 = 64.0;
/// How far from straight the line may be across a cell. It is drawn through the cell's quarters, four times as well.
const TOLERANCE: f64 = 0.006;
const DEEPEST: u32 = 6;
/// Noise never fits, so the work is bounded.
const MOST_CALLS: usize = 400_000;
/// Ends that are this near are joined. They differ where cells of two sizes meet.
const SEAM: f64 = 0.012;

/// The lines of each level, in the art of the chart that they were traced on.
#[derive(Debug)]
pub struct Contours {
    chart: Chart,
    levels: Vec<Vec<Vec<Vec2>>>,
}

/// The function at the corners, the middles of the sides and the centre of a box, by row.
struct Cell {
    origin: DVec2,
    values: [f64; 9],
    /// The usual size of the function in the first cell that this lies in.
    usual: f64,
}

const CORNERS: [usize; 4] = [0, 2, 6, 8];
const MIDDLES: [usize; 5] = [1, 3, 4, 5, 7];

fn share_of(node: usize) -> DVec2 {
    DVec2::new((node % 3) as f64, (node / 3) as f64) / 2.0
}

impl Cell {
    /// How far the function is from a plane.
    fn warping(&self) -> f64 {
        let [a, b, c, d] = CORNERS.map(|node| self.values[node]);
        let flat = [(a + b) / 2.0, (a + c) / 2.0, (a + b + c + d) / 4.0, (b + d) / 2.0, (c + d) / 2.0];
        let bulge = MIDDLES.into_iter().zip(flat).map(|(node, flat)| (self.values[node] - flat).abs());
        bulge.fold(0.0, f64::max) + (a + d - b - c).abs() / 4.0
    }

    fn is_flat(&self, size: DVec2) -> bool {
        let [a, b, c, d] = CORNERS.map(|node| self.values[node]);
        let slope = (DVec2::new(b + d - a - c, c + d - a - b) / (2.0 * size)).length();
        self.values.iter().all(|value| value.is_finite()) && self.warping() <= TOLERANCE * slope
    }

    /// The corner and the four values of each of its quarters.
    fn quarters(&self, size: DVec2) -> [(DVec2, [f64; 4]); 4] {
        [0, 1, 3, 4]
            .map(|first| (self.origin + share_of(first) * size, [0, 1, 3, 4].map(|node| self.values[first + node])))
    }
}

/// Whether a level may be met between these values, which miss the function by up to `margin`.
fn may_cross(values: &[f64], margin: f64, levels: &[f64]) -> bool {
    let finite = values.iter().filter(|value| value.is_finite());
    let (low, high) =
        finite.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &value| (low.min(value), high.max(value)));
    let margin = if margin.is_finite() { margin } else { high - low };
    levels.iter().any(|level| (low - margin..=high + margin).contains(level))
}

/// Adds the segments of a level within a box, each with the higher values on its left.
fn march(origin: DVec2, size: DVec2, values: [f64; 4], level: f64, segments: &mut Vec<[DVec2; 2]>) {
    let ring = [(DVec2::ZERO, 0), (DVec2::X, 1), (DVec2::ONE, 3), (DVec2::Y, 2)]
        .map(|(share, node)| (origin + share * size, values[node] - level));
    let is_high = |corner: usize| ring[corner % 4].1 >= 0.0;
    let crossing = |side: usize| {
        let [(from, a), (to, b)] = [ring[side % 4], ring[(side + 1) % 4]];
        from.lerp(to, a / (a - b))
    };
    let highs_join = ring.iter().map(|corner| corner.1).sum::<f64>() >= 0.0;
    for start in (0..4).filter(|&side| is_high(side) && !is_high(side + 1)) {
        let mut ends = if highs_join { [1, 2, 3] } else { [3, 2, 1] }.into_iter().map(|ahead| start + ahead);
        let segment =
            ends.find(|&side| !is_high(side) && is_high(side + 1)).map(|end| [crossing(start), crossing(end)]);
        segments.extend(segment.filter(|[from, to]| from.distance(*to) > 1e-9));
    }
}

/// Joins segments into lines. One that is closed ends on its first point.
fn chain(segments: &[[DVec2; 2]]) -> Vec<Vec<Vec2>> {
    let square = |point: DVec2| (point / (2.0 * SEAM)).floor().as_i64vec2();
    // The segments that start in a square are a linked list.
    let mut starts: FxHashMap<I64Vec2, usize> = FxHashMap::default();
    let earlier: Vec<Option<usize>> =
        segments.iter().enumerate().map(|(index, segment)| starts.insert(square(segment[0]), index)).collect();
    let mut next = vec![None; segments.len()];
    let mut is_led_to = vec![false; segments.len()];
    for reach in [1e-9, SEAM] {
        for (index, &[_, end]) in segments.iter().enumerate() {
            if next[index].is_some() {
                continue;
            }
            let [low, high] = [end - reach, end + reach].map(square);
            let squares = (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| I64Vec2::new(x, y)));
            let near =
                squares.flat_map(|square| std::iter::successors(starts.get(&square).copied(), |&other| earlier[other]));
            let gaps = near
                .filter(|&other| other != index && !is_led_to[other])
                .map(|other| (segments[other][0].distance(end), other));
            if let Some((_, other)) = gaps.filter(|gap| gap.0 <= reach).min_by(|a, b| a.0.total_cmp(&b.0)) {
                next[index] = Some(other);
                is_led_to[other] = true;
            }
        }
    }
    let mut is_taken = vec![false; segments.len()];
    let mut lines = Vec::new();
    for first in (0..segments.len()).filter(|&index| !is_led_to[index]).chain(0..segments.len()) {
        let mut line = Vec::new();
        let mut index = Some(first);
        while let Some(own) = index.filter(|&own| !std::mem::replace(&mut is_taken[own], true)) {
            line.push(segments[own][0].as_vec2());
            index = next[own];
            if index.is_none_or(|next| next == first) {
                line.push(index.map_or(segments[own][1], |_| segments[first][0]).as_vec2());
            }
        }
        lines.extend((!line.is_empty()).then_some(line));
    }
    lines
}

impl Contours {
    /// Traces the `levels` of `function` over an `area` of the chart's art. It is given many points of that at once.
    pub fn trace<E>(
        chart: Chart,
        area: Rect,
        levels: &[f64],
        mut function: impl FnMut(&[DVec2]) -> Result<Vec<f64>, E>,
    ) -> Result<Self, E> {
        let whole = rect_size(area);
        let counts = (whole / FIRST_SIDE).ceil().clamp(DVec2::splat(4.0), DVec2::splat(MOST_ACROSS));
        let mut size = whole / counts;
        let [columns, rows] = counts.to_array().map(|count| 2 * count as usize + 1);
        let point =
            |column: usize, row: usize| to_vector(area.origin()) + DVec2::new(column as f64, row as f64) * size / 2.0;
        let values = function(
            &(0..rows).flat_map(|row| (0..columns).map(move |column| point(column, row))).collect::<Vec<_>>(),
        )?;
        let mut calls = values.len();
        let mut open = Vec::new();
        for (column, row) in
            (0..rows - 1).step_by(2).flat_map(|row| (0..columns - 1).step_by(2).map(move |column| (column, row)))
        {
            let cell = Cell {
                origin: point(column, row),
                values: std::array::from_fn(|node| values[(row + node / 3) * columns + column + node % 3]),
                usual: 0.0,
            };
            if may_cross(&cell.values, cell.warping(), levels) {
                let mut sizes = cell.values.map(f64::abs);
                sizes.sort_by(f64::total_cmp);
                open.push(Cell { usual: sizes[4], ..cell });
            }
        }

        let mut segments = vec![Vec::new(); levels.len()];
        for depth in 0..=DEEPEST {
            let is_last = depth == DEEPEST || calls + 10 * open.len() > MOST_CALLS;
            let mut finer = Vec::new();
            for cell in open {
                let is_flat = cell.is_flat(size);
                let margin = cell.warping() / 2.0;
                for (origin, corners) in cell.quarters(size) {
                    if is_flat || is_last {
                        for (&level, segments) in levels.iter().zip(&mut segments) {
                            // At a pole the sign changes too, but far from the level.
                            let is_pole = !is_flat
                                && corners.iter().all(|value| (value - level).abs() > 4.0 * (cell.usual + level.abs()));
                            if !is_pole && corners.iter().all(|value| value.is_finite()) {
                                march(origin, size / 2.0, corners, level, segments);
                            }
                        }
                    } else if may_cross(&corners, margin, levels) {
                        let mut values = [0.0; 9];
                        CORNERS.into_iter().zip(corners).for_each(|(node, value)| values[node] = value);
                        finer.push(Cell { origin, values, usual: cell.usual });
                    }
                }
            }
            if finer.is_empty() {
                break;
            }
            size /= 2.0;
            let values = function(
                &finer
                    .iter()
                    .flat_map(|cell| MIDDLES.map(|node| cell.origin + share_of(node) * size))
                    .collect::<Vec<_>>(),
            )?;
            calls += values.len();
            for (cell, values) in finer.iter_mut().zip(values.chunks(MIDDLES.len())) {
                MIDDLES.into_iter().zip(values).for_each(|(node, &value)| cell.values[node] = value);
            }
            open = finer;
        }
        Ok(Self { chart, levels: segments.iter().map(|segments| chain(segments)).collect() })
    }

    /// A piece to stroke for each level.
    pub fn art(&self, chart: &Chart) -> Art {
        let new_from_old = chart.art_from_scaled() * self.chart.art_from_scaled().inverse();
        let path = |line: &Vec<Vec2>| {
            let is_closed = line.first() == line.last();
            let open = polyline(
                line[..line.len() - usize::from(is_closed)]
                    .iter()
                    .map(|point| new_from_old.transform_point2(point.as_dvec2())),
            );
            clip(if is_closed { closed(open) } else { open }, chart.frame().inflate(1e-4, 1e-4))
        };
        Art::new(
            self.levels
                .iter()
                .map(|lines| Piece::new(Outline::new(lines.iter().flat_map(path).collect()), DAffine2::IDENTITY))
                .collect(),
        )
    }

    /// The lines of the nearer, with each point moved towards the nearest of the other's.
    pub(super) fn mix(&self, to: &Self, fraction: f64) -> Self {
        /// Lines that are farther apart than this are not the same line.
        const REACH: f32 = 0.5;
        const RUN: usize = 16;
        let (near, far, share) = if fraction < 0.5 { (self, to, fraction) } else { (to, self, 1.0 - fraction) };
        let near_from_far = (near.chart.art_from_scaled() * far.chart.art_from_scaled().inverse()).as_affine2();
        let level = |(index, lines): (usize, &Vec<Vec<Vec2>>)| {
            let others = far.levels.get(index).into_iter().flatten().flat_map(|line| line.windows(2));
            let others: Vec<[Vec2; 2]> =
                others.map(|ends| [ends[0], ends[1]].map(|end| near_from_far.transform_point2(end))).collect();
            let radius =
                |run: &[[Vec2; 2]]| run.as_flattened().iter().map(|end| end.distance(run[0][0])).fold(0.0, f32::max);
            let runs: Vec<(&[[Vec2; 2]], f32)> = others.chunks(RUN).map(|run| (run, radius(run) + REACH)).collect();
            let moved = |&point: &Vec2| {
                let segments = runs
                    .iter()
                    .filter(|(run, reach)| run[0][0].distance_squared(point) < reach * reach)
                    .flat_map(|run| run.0);
                let ways = segments
                    .map(|&[a, b]| a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)) - point);
                let way = ways
                    .filter(|way| way.length() < REACH)
                    .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
                point + way.unwrap_or_default() * share as f32
            };
            lines.iter().map(|line| line.iter().map(moved).collect()).collect()
        };
        Self { chart: near.chart, levels: near.levels.iter().enumerate().map(level).collect() }
    }

    pub(super) fn bytes(&self) -> usize {
        self.levels.iter().flatten().map(|line| size_of::<Vec<Vec2>>() + size_of_val(&line[..])).sum()
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use kurbo::{BezPath, ParamCurve, Shape};

    use super::*;

    fn traced(function: impl Fn(f64, f64) -> f64) -> Contours {
        let values =
            |points: &[DVec2]| Ok::<_, Infallible>(points.iter().map(|point| function(point.x, point.y)).collect());
        Contours::trace(Chart::PLAIN, Rect::new(-8.0, -4.5, 8.0, 4.5), &[0.0], values).unwrap()
    }

    fn path(contours: &Contours) -> BezPath {
        contours.art(&Chart::PLAIN).pieces[0].path()
    }

    fn circle(radius: f64) -> Contours {
        traced(|x, y| (x - 0.13).powi(2) + (y - 0.11).powi(2) - radius * radius)
    }

    fn assert_circle(path: &BezPath, radius: f64) {
        let points = path.segments().flat_map(|segment| [segment.start(), segment.eval(0.5)]);
        let miss = points.map(|point| (point.distance((0.13, 0.11).into()) - radius).abs()).fold(0.0, f64::max);
        assert!(miss < 0.004 && path.subpaths().count() == 1, "{radius}: {miss}, {} lines", path.subpaths().count());
    }

    #[test]
    fn circles_of_any_size_are_one_line_and_true_to_half_a_pixel() {
        [0.05, 0.3, 1.0, 2.0, 4.0].into_iter().for_each(|radius| assert_circle(&path(&circle(radius)), radius));
        assert_circle(&path(&circle(1.0).mix(&circle(1.1), 0.3)), 1.03);
    }

    #[test]
    fn lines_cross_at_a_saddle_and_none_is_drawn_at_a_pole() {
        let cross = path(&traced(|x, y| (x - 0.1).powi(2) - (y - 0.2).powi(2)));
        let miss = |point: kurbo::Point| ((point.x - 0.1).abs() - (point.y - 0.2).abs()).abs() / 2f64.sqrt();
        assert!(cross.segments().all(|segment| miss(segment.eval(0.5)) < 0.004));
        assert!((cross.perimeter(1e-6) - 18.0 * 2f64.sqrt()).abs() < 0.03);
        assert!(path(&traced(|x, _| 1.0 / (x - 0.3))).is_empty());
        assert!(path(&traced(|_, _| f64::NAN)).is_empty());
    }
}

//! Coverage worked out on the CPU, in strips, at a cost that follows a polygon's edges and not its area.

use glam::{IVec2, Vec2};

use super::polygon::Polygon;
use crate::shape::FillRule;

/// The height of a strip, in pixels.
pub const STRIP: usize = 16;

/// Equal columns are stored once, as a run of their own, when there are this many.
const SHORTEST_EVEN_RUN: usize = 48;

/// A run ends at this many empty columns.
const SHORTEST_GAP: usize = 12;

/// The coverage of one column of a strip, top first.
pub type PixelColumn = [u8; STRIP];

/// Neighbouring columns of a strip.
#[derive(Clone, Copy, Debug)]
pub struct PixelRun {
    pub at: IVec2,
    pub width: u32,
    /// The index of its first column.
    pub first: u32,
    /// Whether that column is repeated for the whole width.
    pub even: bool,
}

/// How much of each pixel a polygon covers; nothing, outside the runs.
#[derive(Debug, Default)]
pub struct Coverage {
    pub runs: Vec<PixelRun>,
    pub columns: Vec<PixelColumn>,
}

impl Coverage {
    pub fn columns_of(&self, run: &PixelRun) -> &[PixelColumn] {
        &self.columns[run.first as usize..][..if run.even { 1 } else { run.width as usize }]
    }

    /// Adds `count` equal columns at `at`, next to the last ones.
    fn add(&mut self, at: IVec2, column: PixelColumn, count: usize) {
        if column == [0; STRIP] && count >= SHORTEST_GAP {
            return;
        }
        let even = count >= SHORTEST_EVEN_RUN;
        let width = count as u32;
        match self.runs.last_mut() {
            Some(run) if !even && !run.even && run.at + IVec2::X * run.width as i32 == at => run.width += width,
            _ if column == [0; STRIP] => return,
            _ => self.runs.push(PixelRun { at, width, first: self.columns.len() as u32, even }),
        }
        self.columns.extend(std::iter::repeat_n(column, if even { 1 } else { count }));
    }
}

/// Working memory, which is all zero between polygons.
#[derive(Debug, Default)]
pub struct Rasterizer {
    /// For each strip, the edges that cross it, downwards, with their directions.
    strips: Vec<Vec<([Vec2; 2], f32)>>,
    /// For each column, how the winding differs from that of the column before.
    changes: Vec<[f32; STRIP]>,
    /// A bit for each column with changes.
    touched: Vec<u64>,
}

impl Rasterizer {
    /// The coverage of the pixels from the origin to `size`. Windings are summed over each pixel before the fill rule
    /// is applied, so a pixel in which overlapping edges cross can come out a little strong.
    pub fn cover(&mut self, polygon: &Polygon, size: IVec2) -> Coverage {
        let width = size.x as usize;
        let strips = (size.y as usize).div_ceil(STRIP);
        self.strips.resize_with(strips.max(self.strips.len()), Vec::new);
        self.changes.resize((width + 2).max(self.changes.len()), [0.0; STRIP]);
        self.touched.resize((width + 2).div_ceil(64), 0);
        polygon.edges().for_each(|edge| self.bin(edge, size.as_vec2()));
        let mut coverage = Coverage::default();
        for index in 0..strips {
            let mut edges = std::mem::take(&mut self.strips[index]);
            let top = index * STRIP;
            edges.drain(..).for_each(|(edge, sign)| self.accumulate(edge, sign, top as f32));
            self.strips[index] = edges;
            self.sweep(top as i32, width, polygon.rule, &mut coverage);
        }
        coverage
    }

    /// Clips an edge and files it under the strips that it crosses.
    fn bin(&mut self, [from, to]: [Vec2; 2], size: Vec2) {
        let (mut a, mut b, sign) = if from.y < to.y { (from, to, 1.0) } else { (to, from, -1.0) };
        if a.y == b.y || b.y <= 0.0 || a.y >= size.y {
            return;
        }
        if a.min(b).cmpge(Vec2::ZERO).all() && a.max(b).cmple(size).all() {
            return self.file([a, b], sign);
        }
        let start = a.as_dvec2();
        let delta = b.as_dvec2() - a.as_dvec2();
        let at_y = |y: f32| Vec2::new((start.x + (f64::from(y) - start.y) / delta.y * delta.x) as f32, y);
        a = if a.y < 0.0 { at_y(0.0) } else { a };
        b = if b.y > size.y { at_y(size.y) } else { b };
        // What lies beyond a side is pressed flat against it, where it still counts towards the winding.
        let inside = |point: Vec2| Vec2::new(point.x.clamp(0.0, size.x), point.y);
        let at_x = |x: f32| {
            let y = (start.y + (f64::from(x) - start.x) / delta.x * delta.y) as f32;
            Vec2::new(x, y.max(a.y).min(b.y))
        };
        let corners = [inside(a), at_x(inside(a).x), at_x(inside(b).x), inside(b)];
        corners.array_windows().for_each(|&edge| self.file(edge, sign));
    }

    fn file(&mut self, [a, b]: [Vec2; 2], sign: f32) {
        if a.y < b.y {
            let last = (b.y as usize / STRIP).min(self.strips.len() - 1);
            let strips = self.strips[..=last].iter_mut().enumerate().skip(a.y as usize / STRIP);
            strips
                .filter(|(index, _)| ((index * STRIP) as f32) < b.y)
                .for_each(|(_, edges)| edges.push(([a, b], sign)));
        }
    }

    /// Adds the signed areas to the right of an edge, in the strip that starts at `top`.
    fn accumulate(&mut self, [a, b]: [Vec2; 2], sign: f32, top: f32) {
        let least = a.x.min(b.x);
        let most = a.x.max(b.x);
        let slope = (b.x - a.x) / (b.y - a.y).max(1e-12);
        let x_at = |y: f32| (a.x + (y + top - a.y) * slope).clamp(least, most);
        let mut y = (a.y - top).max(0.0);
        let bottom = (b.y - top).min(STRIP as f32);
        let mut x = x_at(y);
        let mut row = y as i32;
        let entry = x;
        while y < bottom {
            let next_y = bottom.min((row + 1) as f32);
            let next_x = x_at(next_y);
            let height = (next_y - y) * sign;
            let lane = row as usize % STRIP;
            let (mut left, right) = if x < next_x { (x, next_x) } else { (next_x, x) };
            let mut column = left as i32;
            let mut rest = height;
            let mut add = |column: i32, height: f32, middle: f32| {
                let beyond = height * (middle - column as f32);
                self.changes[column as usize][lane] += height - beyond;
                self.changes[column as usize + 1][lane] += beyond;
            };
            if right > (column + 1) as f32 {
                let rise = height / (right - left);
                while right > (column + 1) as f32 {
                    let side = (column + 1) as f32;
                    let part = rise * (side - left);
                    add(column, part, (left + side) * 0.5);
                    left = side;
                    column += 1;
                    rest -= part;
                }
            }
            add(column, rest, (left + right) * 0.5);
            x = next_x;
            y = next_y;
            row += 1;
        }
        let first = entry.min(x) as usize;
        let last = entry.max(x) as usize + 1;
        for word in first / 64..=last / 64 {
            let from = first.max(word * 64) % 64;
            let to = last.min(word * 64 + 63) % 64;
            self.touched[word] |= (u64::MAX << from) & (u64::MAX >> (63 - to));
        }
    }

    /// Sums a strip's changes from left to right, and clears them.
    fn sweep(&mut self, top: i32, width: usize, rule: FillRule, coverage: &mut Coverage) {
        let mut winding = [0.0; STRIP];
        let mut since = None;
        for (word, bits) in self.touched.iter_mut().enumerate() {
            while *bits != 0 {
                let x = word * 64 + bits.trailing_zeros() as usize;
                *bits &= *bits - 1;
                if let Some(since) = since.filter(|&since| since < width) {
                    coverage.add(IVec2::new(since as i32, top), shades(&winding, rule), x.min(width) - since);
                }
                let change = std::mem::take(&mut self.changes[x]);
                winding = std::array::from_fn(|row| winding[row] + change[row]);
                since = Some(x);
            }
        }
    }
}

#[inline]
fn shades(winding: &[f32; STRIP], rule: FillRule) -> PixelColumn {
    /// Adding this rounds a small number to an integer and leaves that in the low bits, in a way that vectorises.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    let shares = match rule {
        FillRule::NonZero => winding.map(|turns| if turns.abs() < 1.0 { turns.abs() } else { 1.0 }),
        FillRule::EvenOdd => winding.map(|turns| (turns - 2.0 * (turns * 0.5 + ROUNDER - ROUNDER)).abs()),
    };
    shares.map(|share| (share * 255.0 + ROUNDER).to_bits() as u8)
}

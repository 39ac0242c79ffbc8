//! Few keys that stay near a value for every frame.

use std::ops::Range;

use glam::DVec2;

use super::easing::{self, Handles};
use super::series::{Series, distance};

/// How a value goes from one key to the next. All its numbers share the progress.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ease {
    Hold,
    Linear,
    Bezier(Handles),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub frame: u32,
    pub value: Box<[f64]>,
    pub ease: Ease,
}

/// One key or more, in order. The value holds before the first and after the last.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    pub keys: Vec<Key>,
}

impl Track {
    /// Keys that stay within `tolerance` of every number of every frame. Rounding may add a third to that error.
    pub fn fit(series: &Series, tolerance: f64) -> Self {
        let grid = 10f64.powi(Self::decimals(tolerance));
        let mut fitter = Fitter { tolerance, grid, keys: Vec::new() };
        fitter.key(series.frames()[0], series.row(0));
        // A run is the rows of consecutive frames that each differ from the last, after the row that they start from.
        let (mut first, mut run) = (series.frames()[0], vec![series.row(0)]);
        for (frame, row) in series.rows().skip(1) {
            let last = run[run.len() - 1];
            if distance(row, last) <= tolerance * 1e-5 {
                continue;
            }
            if frame != first + run.len() as u32 {
                fitter.run(first, &run);
                (first, run) = (frame - 1, vec![last]);
            }
            run.push(row);
        }
        fitter.run(first, &run);
        let mut keys = fitter.keys;
        if keys.len() > 1 && keys[0].value == keys[1].value {
            keys.remove(0);
        }
        Self { keys }
    }

    /// The decimals to which it rounds at a tolerance.
    pub fn decimals(tolerance: f64) -> i32 {
        (-(0.67 * tolerance).log10()).ceil().clamp(0.0, 12.0) as i32
    }

    pub fn first(&self) -> &[f64] {
        &self.keys[0].value
    }

    pub fn is_still(&self) -> bool {
        self.keys.len() == 1
    }

    /// Only the keys that count within `life`.
    pub fn during(&self, life: &Range<u32>) -> Self {
        let first = self.keys.partition_point(|key| key.frame <= life.start).saturating_sub(1);
        let last = self.keys.partition_point(|key| key.frame < life.end).min(self.keys.len() - 1);
        Self { keys: self.keys[first..=last.max(first)].to_vec() }
    }
}

/// Fewer frames than this are left to a cubic, which is found at once.
const WORTH_A_SEARCH: usize = 12;

struct Fitter {
    tolerance: f64,
    /// Values are rounded to multiples of `1 / grid`.
    grid: f64,
    keys: Vec<Key>,
}

impl Fitter {
    /// Adds a key that holds, unless the frame has one.
    fn key(&mut self, frame: u32, row: &[f64]) {
        if self.keys.last().is_none_or(|last| last.frame < frame) {
            let value = row.iter().map(|number| (number * self.grid).round() / self.grid + 0.0).collect();
            self.keys.push(Key { frame, value, ease: Ease::Hold });
        }
    }

    fn is_held(&self, rows: &[&[f64]]) -> bool {
        let held = &self.keys[self.keys.len() - 1].value;
        rows.iter().all(|row| distance(row, held) <= self.tolerance)
    }

    /// Splits a run where it jumps, and where it all but stops, as between two animations or at the end of a swing.
    fn run(&mut self, first: u32, rows: &[&[f64]]) {
        let steps: Vec<f64> = rows.windows(2).map(|pair| distance(pair[0], pair[1])).collect();
        let step = |index: usize| steps.get(index).copied().unwrap_or(0.0);
        let (mut start, mut fastest, mut way) = (0, 0.0, 0.0);
        for (index, &own) in steps.iter().enumerate() {
            let (before, after) = (step(index.wrapping_sub(1)), step(index + 1));
            (fastest, way) = (own.max(fastest), way + own);
            let is_jump = own > 4.0 * before.max(after) && own > self.tolerance;
            let is_stop = own <= before && own < after && own < 0.5 * fastest && way > 4.0 * self.tolerance;
            if is_jump || is_stop {
                let end = index + usize::from(!is_jump && (after < before || after > 4.0 * before));
                self.piece(first + start as u32, &rows[start..=end]);
                (start, fastest, way) = (end, 0.0, 0.0);
            }
            if is_jump {
                start += 1;
                self.key(first + start as u32, rows[start]);
            }
        }
        self.piece(first + start as u32, &rows[start..]);
    }

    /// Tries one easing, then one on each side of the fastest moment, and then takes as much at a time as will fit.
    fn piece(&mut self, first: u32, rows: &[&[f64]]) {
        if self.is_held(rows) {
            return;
        }
        let last = rows.len() - 1;
        if let Some(ease) = self.ease(rows, true) {
            return self.segment(first, rows, ease);
        }
        let speed = |&index: &usize| distance(rows[index - 1], rows[index + 1]);
        let middle = (1..last).max_by(|a, b| speed(a).total_cmp(&speed(b))).expect("two rows lie on a line");
        if let Some(early) = self.ease(&rows[..=middle], true)
            && let Some(late) = self.ease(&rows[middle..], true)
        {
            self.segment(first, &rows[..=middle], early);
            return self.segment(first + middle as u32, &rows[middle..], late);
        }
        let mut start = 0;
        while start < last {
            // The longest that is known to fit, and the shortest that is known not to.
            let (mut fits, mut ease, mut fails) = (1, Ease::Linear, None);
            while fits + 1 < fails.unwrap_or(last - start + 1) {
                let length = fails.map_or((2 * fits).min(last - start), |fails: usize| fits.midpoint(fails));
                match self.ease(&rows[start..=start + length], length >= WORTH_A_SEARCH) {
                    Some(found) => (fits, ease) = (length, found),
                    None => fails = Some(length),
                }
            }
            self.segment(first + start as u32, &rows[start..=start + fits], ease);
            start += fits;
        }
    }

    fn segment(&mut self, first: u32, rows: &[&[f64]], ease: Ease) {
        self.key(first, rows[0]);
        let count = self.keys.len();
        // What is left of a motion that was too small for keys of its own.
        if count > 1 && self.keys[count - 2].ease == Ease::Hold && self.keys[count - 1].frame == first {
            let left = distance(&self.keys[count - 2].value, &self.keys[count - 1].value);
            if 0.0 < left && left <= self.tolerance {
                self.keys[count - 2].ease = Ease::Linear;
            }
        }
        self.keys[count - 1].ease = ease;
        self.key(first + rows.len() as u32 - 1, rows[rows.len() - 1]);
    }

    /// An easing from the first row to the last that passes all the others. `tries_hard` allows any Bézier.
    fn ease(&self, rows: &[&[f64]], tries_hard: bool) -> Option<Ease> {
        let last = rows.len() - 1;
        let (from, to) = (rows[0], rows[last]);
        let way = || from.iter().zip(to).map(|(from, to)| to - from);
        let (length, squared) = (distance(from, to), way().map(|part| part * part).sum::<f64>().max(f64::MIN_POSITIVE));
        let (mut points, mut rooms) = (Vec::with_capacity(last), Vec::with_capacity(last));
        for (index, row) in rows.iter().enumerate().take(last).skip(1) {
            let parts = || row.iter().zip(from).map(|(own, from)| own - from).zip(way());
            let progress = parts().map(|(own, way)| own * way).sum::<f64>() / squared;
            let aside = parts().fold(0.0, |most, (own, way)| (own - progress * way).abs().max(most));
            rooms.push(Some(self.tolerance - aside).filter(|&room| room >= 0.0)?);
            points.push(DVec2::new(index as f64 / last as f64, progress));
        }
        let passes = |curve: &dyn Fn(f64) -> f64| {
            points.iter().zip(&rooms).all(|(point, &room)| (curve(point.x) - point.y).abs() * length <= room)
        };
        if passes(&|x| x) {
            return Some(Ease::Linear);
        }
        let checked = |handles: Handles| {
            let rounded = [1e2, 1e3, 1e4].map(|grid| handles.map(|number| (number * grid).round() / grid));
            let rounded = if passes(&|x| easing::at(rounded[2], x)) { rounded } else { return None };
            rounded.into_iter().find(|&handles| passes(&|x| easing::at(handles, x))).map(Ease::Bezier)
        };
        let cubic = easing::polynomial(&points);
        checked(cubic).or_else(|| tries_hard.then(|| checked(easing::refined(cubic, &points)))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::timing::Curve;

    fn value_at(track: &Track, frame: f64) -> Vec<f64> {
        let index = track.keys.partition_point(|key| f64::from(key.frame) <= frame).saturating_sub(1);
        let (key, next) = (&track.keys[index], track.keys.get(index + 1).unwrap_or(&track.keys[index]));
        let share = ((frame - f64::from(key.frame)) / f64::from(next.frame - key.frame)).clamp(0.0, 1.0);
        let progress = match key.ease {
            Ease::Hold => 0.0,
            Ease::Linear => share,
            Ease::Bezier(handles) => Curve::cubic_bezier(handles).unwrap().at(share),
        };
        key.value.iter().zip(&next.value).map(|(from, to)| from + (to - from) * progress).collect()
    }

    fn fitted(frames: u32, value: impl Fn(f64) -> Vec<f64>) -> Track {
        let track = Track::fit(&(0..frames).map(|frame| (frame, value(frame.into()))).collect(), 0.15);
        for frame in (0..frames).map(f64::from) {
            assert!(distance(&value_at(&track, frame), &value(frame)) < 0.21, "at {frame} of {track:?}");
        }
        track
    }

    fn eased(curve: &str) -> Track {
        let curve: Curve = curve.parse().unwrap();
        fitted(100, |frame| vec![500.0 * curve.at(((frame - 10.0) / 60.0).clamp(0.0, 1.0))])
    }

    #[test]
    fn a_bezier_is_found_again_and_other_easings_take_few_keys() {
        for handles in [[0.2, 0.0, 0.0, 1.0], [0.25, 0.1, 0.25, 1.0], [0.42, 0.0, 0.58, 1.0], [0.7, 0.0, 0.84, 0.0]] {
            let keys = eased(&Curve::cubic_bezier(handles).unwrap().to_string()).keys;
            assert_eq!(keys.iter().map(|key| key.frame).collect::<Vec<_>>(), [10, 70], "{handles:?}");
            assert_eq!(keys[0].ease, Ease::Bezier(handles));
        }
        for (curve, most) in [("linear", 2), ("quad_out", 2), ("smooth", 4), ("back_out", 4), ("spring(260, 22)", 8)] {
            assert!(eased(curve).keys.len() <= most, "{curve}: {:?}", eased(curve));
        }
    }

    #[test]
    fn a_jump_holds_until_its_frame_even_in_the_midst_of_motion() {
        let track = fitted(40, |frame| vec![frame % 20.0 * 3.0]);
        assert_eq!([19.9, 20.0, 20.5].map(|frame| value_at(&track, frame)[0]), [57.0, 0.0, 1.5]);
        assert!(fitted(50, |frame| vec![0.01 * frame.sin()]).is_still());
    }

    #[test]
    fn any_motion_stays_within_the_tolerance() {
        let mut random = fastrand::Rng::with_seed(21);
        for _ in 0..200 {
            let moves: Vec<(Curve, [f64; 4])> = (0..4)
                .map(|_| {
                    let curve = random.choice(Curve::presets()).unwrap().parse().unwrap();
                    let size = 10f64.powf(random.f64() * 4.0 - 1.0);
                    (curve, [random.f64() * 100.0, random.f64() * 60.0, size, (random.f64() - 0.5) * size])
                })
                .collect();
            let width = random.usize(1..=2);
            fitted(150, |frame| {
                let moved = |(curve, it): &(Curve, [f64; 4]), axis: usize| {
                    it[2 + axis] * curve.at(((frame - it[0]) / it[1]).clamp(0.0, 1.0))
                };
                (0..width).map(|axis| moves.iter().map(|one| moved(one, axis)).sum()).collect()
            });
        }
    }
}

//! The mean of several pictures, for motion blur. It costs only the rows that differ between them.

use std::ops::Range;

/// Takes pictures one after another, each by the rows in which it differs from the one before.
pub struct Exposure {
    row_bytes: usize,
    last: Vec<u8>,
    /// The sum of this exposure's pictures is their number times the last, less this. Each change counts once for
    /// every picture that came before it.
    excess: Vec<i16>,
    count: i16,
    mean: Vec<u8>,
    /// The rows in which `excess` may not be 0, and those in which `mean` may differ from `last`.
    moved: Range<u32>,
    stale: Range<u32>,
}

/// The smallest range that holds the rows of both. An empty range adds nothing.
pub fn row_union(a: Range<u32>, b: Range<u32>) -> Range<u32> {
    match (a.is_empty(), b.is_empty()) {
        (true, _) => b,
        (_, true) => a,
        _ => a.start.min(b.start)..a.end.max(b.end),
    }
}

impl Exposure {
    /// For pictures of this size, and at most 128 of them to a mean.
    pub fn new([width, height]: [u32; 2]) -> Self {
        let row_bytes = 4 * width as usize;
        let bytes = row_bytes * height as usize;
        Self {
            row_bytes,
            last: vec![0; bytes],
            excess: vec![0; bytes],
            count: 0,
            mean: vec![0; bytes],
            moved: 0..0,
            stale: 0..0,
        }
    }

    /// Adds a picture that is the one before but for these rows of `pixels`, whose rows lie `stride` bytes apart.
    pub fn add(&mut self, pixels: &[u8], stride: usize, rows: Range<u32>) {
        let weight = self.count;
        for row in rows.clone().map(|row| row as usize) {
            let bytes = row * self.row_bytes..(row + 1) * self.row_bytes;
            let new = &pixels[row * stride..][..self.row_bytes];
            if weight > 0 {
                for ((excess, old), new) in
                    self.excess[bytes.clone()].iter_mut().zip(&self.last[bytes.clone()]).zip(new)
                {
                    *excess = excess.wrapping_add(weight.wrapping_mul(i16::from(*new) - i16::from(*old)));
                }
            }
            self.last[bytes].copy_from_slice(new);
        }
        let changed = if weight > 0 { &mut self.moved } else { &mut self.stale };
        *changed = row_union(changed.clone(), rows);
        self.count += 1;
    }

    /// The mean of the pictures since the last call, with no gap between its rows, and the rows in which it may differ
    /// from the last mean.
    pub fn finish(&mut self) -> (&[u8], Range<u32>) {
        let moved = std::mem::take(&mut self.moved);
        let rows = row_union(std::mem::replace(&mut self.stale, moved.clone()), moved);
        let bytes = rows.start as usize * self.row_bytes..rows.end as usize * self.row_bytes;
        let share = f32::from(std::mem::take(&mut self.count).max(1)).recip();
        let sums = self.last[bytes.clone()].iter().zip(&mut self.excess[bytes.clone()]);
        for (mean, (last, excess)) in self.mean[bytes].iter_mut().zip(sums) {
            *mean = (f32::from(*last) - f32::from(std::mem::take(excess)) * share + 0.5) as u8;
        }
        (&self.mean, rows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_from_changed_rows_is_that_of_the_whole_pictures() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut exposure = Exposure::new([2, 9]);
        let (mut picture, mut shown) = ([0; 72], [0; 72]);
        for _ in 0..200 {
            let count = [1, 2, 7, 32][random.usize(..4)];
            let mut sum = [0.0; 72];
            for _ in 0..count {
                let first = random.u32(..9);
                let rows = first..random.u32(first..=9.min(first + 2));
                random.fill(&mut picture[8 * rows.start as usize..8 * rows.end as usize]);
                exposure.add(&picture, 8, rows);
                sum.iter_mut().zip(picture).for_each(|(sum, byte)| *sum += f64::from(byte));
            }
            let (mean, rows) = exposure.finish();
            let bytes = 8 * rows.start as usize..8 * rows.end as usize;
            shown[bytes.clone()].copy_from_slice(&mean[bytes]);
            assert!(
                shown.iter().zip(sum).all(|(&shown, sum)| (f64::from(shown) - sum / f64::from(count)).abs() < 0.501)
            );
        }
    }
}

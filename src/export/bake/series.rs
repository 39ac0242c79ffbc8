//! Some numbers at every frame, kept only where they change.

use std::ops::Range;

/// Each row holds from its frame until the next row's. The first holds before its frame too.
#[derive(Clone, Debug, Default)]
pub struct Series {
    frames: Vec<u32>,
    values: Vec<f64>,
}

impl Series {
    /// Sets the numbers from a frame on, and gives the bytes that this takes. Frames come in order.
    pub fn push(&mut self, frame: u32, row: &[f64]) -> usize {
        let last = self.values.len().saturating_sub(row.len());
        if !self.frames.is_empty() && self.values[last..] == *row {
            return 0;
        }
        if self.frames.pop_if(|last| *last == frame).is_some() {
            self.values.truncate(last);
        }
        self.frames.push(frame);
        self.values.extend(row);
        size_of_val(row) + size_of_val(&frame)
    }

    pub fn frames(&self) -> &[u32] {
        &self.frames
    }

    pub fn row(&self, index: usize) -> &[f64] {
        let width = self.values.len() / self.frames.len();
        &self.values[index * width..][..width]
    }

    pub fn rows(&self) -> impl Iterator<Item = (u32, &[f64])> + Clone {
        self.frames.iter().enumerate().map(|(index, &frame)| (frame, self.row(index)))
    }

    pub fn at(&self, frame: u32) -> &[f64] {
        self.row(self.frames.partition_point(|&own| own <= frame).saturating_sub(1))
    }

    /// The first frame of `life`, and each later one in it at which this changes.
    pub fn changes(&self, life: &Range<u32>) -> impl Iterator<Item = u32> + Clone {
        let [first, end] = [life.start + 1, life.end].map(|frame| self.frames.partition_point(|&own| own < frame));
        [life.start].into_iter().chain(self.frames[first..end.max(first)].iter().copied())
    }

    pub fn map<R: AsRef<[f64]>>(&self, mut convert: impl FnMut(&[f64]) -> R) -> Self {
        self.rows().map(|(frame, row)| (frame, convert(row))).collect()
    }
}

impl<R: AsRef<[f64]>> FromIterator<(u32, R)> for Series {
    fn from_iter<T: IntoIterator<Item = (u32, R)>>(rows: T) -> Self {
        let mut series = Self::default();
        rows.into_iter().for_each(|(frame, row)| _ = series.push(frame, row.as_ref()));
        series
    }
}

/// The largest difference between two rows.
pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |most, (a, b)| (a - b).abs().max(most))
}

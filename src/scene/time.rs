//! Time on a fine grid, so that equal moments compare equal however they were added up.

/// Ticks in a second; every usual frame rate divides it.
const TICKS: f64 = 705_600_000.0;

/// The length of one tick.
pub const TICK: f64 = 1.0 / TICKS;

/// The nearest moment on the grid.
pub fn snap(seconds: f64) -> f64 {
    (seconds * TICKS).round() / TICKS
}

/// The spans that `skip` cut out: they map the script's clock to the viewer's and back.
#[derive(Clone, Debug, Default)]
pub struct Cuts {
    /// Where each cut lies on the viewer's clock, and the seconds cut so far, itself included.
    cuts: Vec<(f64, f64)>,
}

impl Cuts {
    /// Cuts `from..to` of the script's clock, which lies after every earlier cut.
    pub fn add(&mut self, from: f64, to: f64) {
        let total = self.cuts.last().map_or(0.0, |cut| cut.1);
        self.cuts.push((snap(from - total), snap(total + to - from)));
    }

    fn total_of(&self, count: usize) -> f64 {
        count.checked_sub(1).map_or(0.0, |last| self.cuts[last].1)
    }

    pub fn to_script_time(&self, shown: f64) -> f64 {
        let shown = snap(shown);
        snap(shown + self.total_of(self.cuts.partition_point(|cut| cut.0 <= shown)))
    }

    /// A moment inside a cut lands on the cut.
    pub fn to_viewer_time(&self, script: f64) -> f64 {
        let passed = self.cuts.partition_point(|cut| snap(cut.0 + cut.1) <= script);
        let shown = snap(script - self.total_of(passed));
        self.cuts.get(passed).map_or(shown, |next| shown.min(next.0))
    }

    /// The stretches of `from..to` on the script's clock that are not cut, each with the seconds that are cut before it.
    pub fn shown(&self, [from, to]: [f64; 2]) -> impl Iterator<Item = ([f64; 2], f64)> {
        (0..=self.cuts.len()).filter_map(move |index| {
            let total = self.total_of(index);
            let start = index.checked_sub(1).map_or(0.0, |last| snap(self.cuts[last].0 + total)).max(from);
            let end = self.cuts.get(index).map_or(to, |cut| snap(cut.0 + total).min(to));
            (start < end).then_some(([start, end], total))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_map_both_ways() {
        let mut cuts = Cuts::default();
        cuts.add(1.0, 3.0);
        cuts.add(4.0, 5.0);
        assert_eq!([0.5, 1.0, 1.5, 2.0, 3.0].map(|t| cuts.to_script_time(t)), [0.5, 3.0, 3.5, 5.0, 6.0]);
        assert_eq!([0.5, 2.0, 3.5, 4.5, 6.0].map(|t| cuts.to_viewer_time(t)), [0.5, 1.0, 1.5, 2.0, 3.0]);
        assert_eq!(cuts.shown([0.5, 4.5]).collect::<Vec<_>>(), [([0.5, 1.0], 0.0), ([3.0, 4.0], 2.0)]);
    }
}

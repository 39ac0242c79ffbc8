//! Finds the duration that puts a bar's end where it is being dragged.

use crate::scene::Clip;
use crate::studio::transport::INSTANT;

/// A drag never asks for more than this many times the duration that a plain bar would need. In a container of a fixed
/// length, no duration is enough to take the end past the container's.
const MOST_GROWTH: f64 = 20.0;

/// Where a bar ended when its clip had some duration.
#[derive(Clone, Copy)]
struct Measured {
    duration: f64,
    end: f64,
}

/// A line that makes several clips, or a container that stretches its children, moves a bar's end by more or less than
/// its duration changes. So each preview that loads is measured.
pub struct Stretch {
    /// The first is from before the drag.
    measured: Vec<Measured>,
    /// Seconds of its own duration for each second of the bar.
    pub gain: f64,
}

/// Whether a bar's length is its clip's own to change.
pub fn is_stretchable(clip: &Clip) -> bool {
    !clip.is_stagger_child && !clip.forever && clip.end > clip.start && clip.duration > 0.0
}

/// The seconds of a clip's own duration for each second of its bar.
pub fn gain(clip: &Clip) -> f64 {
    // With an interval the bar is longer than the duration by a fixed time; otherwise they are in proportion.
    if clip.interval.is_some() || !is_stretchable(clip) { 1.0 } else { clip.duration / (clip.end - clip.start) }
}

impl Stretch {
    pub fn new(clip: &Clip) -> Self {
        Self { measured: vec![Measured { duration: clip.duration, end: clip.end }], gain: gain(clip) }
    }

    /// Takes note of the clip as a preview has it.
    pub fn measure(&mut self, &Clip { duration, end, .. }: &Clip) {
        if self.measured.iter().all(|known| known.duration != duration) {
            self.measured.push(Measured { duration, end });
        }
    }

    /// The duration for this end, on the secant through the two nearest measures, and the secant's slope.
    pub fn duration_for(&self, end: f64) -> (f64, f64) {
        let first = self.measured[0];
        let by_distance = |a: &Measured, b: &Measured| (a.end - end).abs().total_cmp(&(b.end - end).abs());
        let measured = || self.measured.iter().copied();
        let nearest = measured().min_by(by_distance).unwrap_or(first);
        let next = measured().filter(|other| (other.end - nearest.end).abs() > INSTANT).min_by(by_distance);
        let slope = next.map(|next| (next.duration - nearest.duration) / (next.end - nearest.end));
        let slope = slope.filter(|&slope| slope > 0.0).unwrap_or(self.gain);
        let plain = first.duration + (end - first.end).max(0.0) * self.gain;
        ((nearest.duration + (end - nearest.end) * slope).min(plain * MOST_GROWTH), slope.min(self.gain))
    }
}

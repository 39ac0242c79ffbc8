//! The moments over which a picture is averaged for motion blur.

use super::Timeline;
use crate::frame::{FRAME_HEIGHT, Frame};

/// The pixels that a thing may move from one moment to the next, unless that takes more than [`MOST_MOMENTS`].
const STEP: f64 = 1.5;
const MOST_MOMENTS: f64 = 32.0;
/// The fewest moments if some change cannot be measured as a movement, as when an outline changes.
const UNMEASURED_MOMENTS: f64 = 12.0;

impl Timeline {
    /// The times whose mean is the picture at `time`, in a film of this rate and this many pixels high. `frame` is
    /// that of `time`. There are none if the scene has no motion blur, or if nothing moves while the shutter is open.
    pub fn shutter(&self, frame: &Frame, time: f64, fps: f64, height: u32) -> Vec<f64> {
        let open = self.settings.motion_blur / fps;
        if open <= 0.0 {
            return Vec::new();
        }
        let ends = [-0.5, 0.5].map(|side| self.frame(time + side * open));
        if ends.iter().all(|end| (&end.items, end.camera) == (&frame.items, frame.camera)) {
            return Vec::new();
        }
        let [before, after] = ends.map(|end| end.travel_to(frame));
        let pixels = 2.0 * before.distance.max(after.distance) * f64::from(height) / FRAME_HEIGHT;
        let least = if before.is_all && after.is_all { 2.0 } else { UNMEASURED_MOMENTS };
        // With an even number, a change at `time` itself counts half.
        let count = ((pixels / STEP / 2.0).ceil() * 2.0).min(MOST_MOMENTS).max(least);
        (0..count as u32).map(|index| time + open * ((f64::from(index) + 0.5) / count - 0.5)).collect()
    }
}

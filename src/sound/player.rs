//! Sound for a playhead that moves at any speed, or is dragged.
//!
//! It plays short grains at their own pitch, each from where the playhead is, and fades each into the next. A grain's
//! start is shifted a little, so that its waves are in step with those of the last. This is known as WSOLA.

use glam::Vec2;

use super::{Cue, RATE, mix};

/// The frames of one grain.
pub const GRAIN: usize = 1024;
pub const GRAIN_SECONDS: f64 = GRAIN as f64 / RATE as f64;
/// A grain is shifted by up to this many frames either way, which is half a wave of the lowest voice.
const SHIFT: usize = 384;

#[derive(Default)]
pub struct Player {
    /// The scene time at which the last grain ended, and the frames that follow it there. `None` after silence.
    continuation: Option<(f64, Vec<Vec2>)>,
}

impl Player {
    /// The next [`GRAIN`] frames: those that come after `time`, or before it if the `direction` is negative.
    pub fn play(&mut self, cues: &[Cue<'_>], time: f64, direction: f64) -> Vec<Vec2> {
        let mut heard = vec![[0.0; 2]; 2 * (GRAIN + SHIFT)];
        let frame = direction.signum() / f64::from(RATE);
        let ends = [-(SHIFT as f64), (2 * GRAIN + SHIFT) as f64].map(|frames| time + frames * frame);
        // A file that has changed is silent until the scene has been loaded again.
        mix(cues, ends[0].min(ends[1]), heard.as_flattened_mut()).ok();
        if direction < 0.0 {
            heard.reverse();
        }
        let heard: Vec<Vec2> = heard.into_iter().map(Vec2::from).collect();
        let start = match &self.continuation {
            Some((next, continuation)) if (next - time).abs() > frame.abs() / 2.0 => best_match(continuation, &heard),
            _ => SHIFT,
        };
        let next = time + ((start + GRAIN) as f64 - SHIFT as f64) * frame;
        let last = self.continuation.replace((next, heard[start + GRAIN..][..GRAIN].to_vec()));
        cross_fade(last.map(|last| last.1).unwrap_or_default(), &heard[start..][..GRAIN])
    }

    /// The next [`GRAIN`] frames, in which what was playing dies away.
    pub fn rest(&mut self) -> Vec<Vec2> {
        cross_fade(self.continuation.take().map(|last| last.1).unwrap_or_default(), &[Vec2::ZERO; GRAIN])
    }
}

/// Where in `heard` the frames that are most like `continuation` begin.
fn best_match(continuation: &[Vec2], heard: &[Vec2]) -> usize {
    let likeness = |start: usize| {
        let pairs = continuation.iter().zip(&heard[start..]).step_by(4);
        let (product, energy) = pairs.fold((0.0, 1e-9), |sums, (a, b)| (sums.0 + a.dot(*b), sums.1 + b.dot(*b)));
        (start, product / f32::sqrt(energy))
    };
    let best = |best: (usize, f32), other: (usize, f32)| if other.1 > best.1 + 1e-6 { other } else { best };
    (0..=2 * SHIFT).step_by(2).map(likeness).fold(likeness(SHIFT), best).0
}

fn cross_fade(from: Vec<Vec2>, to: &[Vec2]) -> Vec<Vec2> {
    let from = from.into_iter().chain(std::iter::repeat(Vec2::ZERO));
    from.zip(to).enumerate().map(|(index, (from, to))| from + (to - from) * (index as f32 / GRAIN as f32)).collect()
}

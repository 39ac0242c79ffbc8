//! Sounds in their places, and their sum.

use std::sync::Arc;

use glam::Vec2;

use super::{RATE, Sound};
use crate::diagnostic::Result;

/// Volumes are read once in this many frames, and go straight from each reading to the next.
const STEP: i64 = 64;
/// The limiter eases its gain down over twice this many steps before a peak, and up over as many after it.
const REACH: usize = 12;

/// A stretch of a sound, placed in a scene.
pub struct Cue<'a> {
    /// What plays.
    pub sound: &'a Arc<Sound>,
    /// The scene times between which it is heard.
    pub span: [f64; 2],
    /// The seconds of the sound that play, again and again if the span has room for that.
    pub excerpt: [f64; 2],
    /// The scene time at which the excerpt first begins. A `skip` may have put that before the span.
    pub origin: f64,
    /// What its samples are multiplied by at a scene time.
    pub volume: Box<dyn Fn(f64) -> f64 + 'a>,
}

fn to_frames(seconds: f64) -> i64 {
    (seconds * f64::from(RATE)).round() as i64
}

impl<'a> Cue<'a> {
    /// All of a sound, once, from a scene time on.
    pub fn new(sound: &'a Arc<Sound>, start: f64) -> Self {
        let length = sound.duration();
        Self { sound, span: [start, start + length], excerpt: [0.0, length], origin: start, volume: Box::new(|_| 1.0) }
    }

    fn period(&self) -> f64 {
        (self.excerpt[1] - self.excerpt[0]).max(1.0 / f64::from(RATE))
    }

    fn volume_at(&self, time: f64) -> f32 {
        let volume = (self.volume)(time.min(self.span[1]).max(self.span[0])) as f32;
        // Far past any use, and where sums are still finite.
        if volume.is_nan() { 0.0 } else { volume.clamp(0.0, 1e6) }
    }

    /// The scene times at which it suddenly gets louder, as far as [`Sound::trace`] has come.
    pub fn onsets(&self) -> Vec<f64> {
        /// More than a drag could tell apart.
        const MOST: usize = 100_000;
        let mut onsets = self.sound.waveform().onsets.clone();
        onsets.retain(|onset| (self.excerpt[0]..self.excerpt[1]).contains(onset));
        let [first, last] = self.span.map(|time| ((time - self.origin) / self.period()) as usize);
        let passes = (first..=last).take(MOST).map(|pass| self.origin + pass as f64 * self.period() - self.excerpt[0]);
        let times = passes.flat_map(|start| onsets.iter().map(move |onset| start + onset)).take(MOST);
        times.filter(|time| (self.span[0]..self.span[1]).contains(time)).collect()
    }

    /// Its loudest sample between two scene times, volume included, as far as [`Sound::trace`] has come. The cost does
    /// not depend on the span.
    pub fn peak(&self, from: f64, to: f64) -> f32 {
        let (from, to) = (from.max(self.span[0]), to.min(self.span[1]));
        if from > to {
            return 0.0;
        }
        let [start, end] = self.excerpt;
        let first = start + (from - self.origin).rem_euclid(self.period());
        let last = first + to - from;
        let waveform = self.sound.waveform();
        let wrapped = if last > end + 1e-6 { waveform.peak(start, (start + last - end).min(end)) } else { 0.0 };
        waveform.peak(first, last.min(end)).max(wrapped) * self.volume_at(from.midpoint(to))
    }

    /// Adds it to `frames`, which begin at the frame `first` of the scene.
    fn add_to(&self, first: i64, frames: &mut [Vec2]) -> Result<()> {
        let [start, end] = self.excerpt.map(to_frames);
        let last = to_frames(self.span[1]).min(first + frames.len() as i64);
        let origin = to_frames(self.origin);
        // Rounding must not bring in the first frame of another pass.
        let passes = ((self.span[1] - self.origin) / self.period() - 1e-6).ceil() as i64;
        let last = last.min(origin + passes * (end - start));
        let mut frame = to_frames(self.span[0]).max(first).max(origin);
        let rate = i64::from(RATE);
        while frame < last {
            let at = start + (frame - origin) % (end - start);
            let second = self.sound.second((at / rate) as u64)?;
            let count = (last - frame).min(end - at).min(rate - at % rate);
            let samples = second.get((at % rate) as usize..).unwrap_or_default();
            let mut volumes = None;
            for (index, sample) in (frame..frame + count).zip(samples) {
                let within = index.rem_euclid(STEP);
                let read = || [0, STEP].map(|step| self.volume_at((index - within + step) as f64 / rate as f64));
                let [before, after] =
                    *if within == 0 { volumes.insert(read()) } else { volumes.get_or_insert_with(read) };
                let volume = before + (after - before) * within as f32 / STEP as f32;
                frames[(index - first) as usize] +=
                    Vec2::from(sample.map(f32::from)) * (volume * self.sound.sample_scale());
            }
            frame += count;
        }
        Ok(())
    }
}

/// Fills `samples`, which are interleaved stereo at [`RATE`], with the mix of the cues from `from_seconds` on.
///
/// Where the sum would pass full scale, it is turned down smoothly. Each sample depends on its time alone, so a mix
/// can be made in pieces and in any order. It fails if a file has changed since it was loaded.
pub fn mix(cues: &[Cue<'_>], from_seconds: f64, samples: &mut [f32]) -> Result<()> {
    let (output, _) = samples.as_chunks_mut::<2>();
    let margin = 2 * REACH + 2;
    let wanted = to_frames(from_seconds);
    let first = (wanted.div_euclid(STEP) - margin as i64) * STEP;
    let step = STEP as usize;
    let mut frames = vec![Vec2::ZERO; (output.len() / step + 2 + 2 * margin) * step];
    cues.iter().try_for_each(|cue| cue.add_to(first, &mut frames))?;

    // The limiter takes a moving minimum of the gains that the steps allow, and then a moving mean of that.
    // The result is smooth, and never above what any step allows.
    let needed = |step: &[Vec2]| step.iter().fold(1.0, |peak, frame| frame.abs().max_element().max(peak)).recip();
    let needs: Vec<f32> = frames.chunks(step).map(needed).collect();
    let least: Vec<f32> = needs.windows(2 * REACH + 2).map(|near| near.iter().copied().fold(1.0, f32::min)).collect();
    let gains: Vec<f32> =
        least.windows(2 * REACH + 1).map(|near| near.iter().sum::<f32>() / near.len() as f32).collect();
    for (index, output) in ((wanted - first) as usize..).zip(output) {
        let gain = &gains[index / step - (2 * REACH + 1)..];
        let gain = gain[0] + (gain[1] - gain[0]) * (index % step) as f32 / step as f32;
        *output = (frames[index] * gain).clamp(-Vec2::ONE, Vec2::ONE).into();
    }
    Ok(())
}

//! How loud a sound is along its length, and where it suddenly gets louder.

use super::RATE;

/// Frames under each of the peaks in which onsets are looked for. Those that are kept stand for two of these.
const BLOCK: usize = 64;
const BLOCK_SECONDS: f64 = BLOCK as f64 / RATE as f64;

/// The seconds that an onset looks back on, which are longer than one wave of the lowest note.
const MEMORY: f64 = 0.04;
const LEAST_GAP: f64 = 0.08;
const LEAST_RISE: f32 = 1.8;
const QUIETEST: f32 = 0.03;

/// It grows as the sound is read.
#[derive(Default)]
pub(super) struct Waveform {
    /// The loudest sample of each block, in 255ths. Each level's blocks are twice as long as those of the one before.
    levels: Vec<Vec<u8>>,
    /// The seconds at which it suddenly gets louder, as at a beat or a word.
    pub onsets: Vec<f64>,
    /// The last few peaks, and how many there have been.
    recent: Vec<f32>,
    count: usize,
}

impl Waveform {
    /// Takes the next frames, whose samples are multiplied by `scale`. Unless they are the last, they are a whole second.
    pub fn extend(&mut self, frames: &[[i16; 2]], scale: f32) {
        let loudest = |block: &[[i16; 2]]| block.as_flattened().iter().fold(0, |a, b| b.unsigned_abs().max(a));
        let peaks: Vec<f32> = frames.chunks(BLOCK).map(|block| f32::from(loudest(block)) * scale).collect();
        peaks.iter().for_each(|&peak| self.look_for_onset(peak));
        peaks.chunks(2).for_each(|pair| self.keep((pair[0].max(pair[pair.len() - 1]) * 255.0).round() as u8));
    }

    fn keep(&mut self, peak: u8) {
        /// The last level's blocks are minutes long.
        const LEVELS: usize = 16;
        self.levels.resize(LEVELS, Vec::new());
        let index = self.levels[0].len();
        for (shift, level) in self.levels.iter_mut().enumerate() {
            level.resize((index >> shift) + 1, 0);
            level[index >> shift] = level[index >> shift].max(peak);
        }
    }

    /// An onset is a peak that rises well above all that came just before.
    fn look_for_onset(&mut self, peak: f32) {
        let memory = (MEMORY / BLOCK_SECONDS).ceil() as usize;
        // An attack may take a few blocks, so the last ones do not count as what came before.
        let attack = memory / 4;
        let time = self.count as f64 * BLOCK_SECONDS;
        let before = &self.recent[..self.recent.len().saturating_sub(attack)];
        let stands_out = || before.iter().all(|&earlier| earlier * LEAST_RISE < peak);
        if peak > QUIETEST && self.onsets.last().is_none_or(|last| time - last >= LEAST_GAP) && stands_out() {
            self.onsets.push(time);
        }
        self.recent.push(peak);
        self.recent.drain(..self.recent.len().saturating_sub(memory + attack));
        self.count += 1;
    }

    /// The loudest sample in about this span, from the level at which the span covers a few blocks.
    pub fn peak(&self, from: f64, to: f64) -> f32 {
        let Some(top) = self.levels.len().checked_sub(1) else { return 0.0 };
        let [first, last] = [from, to].map(|seconds| (seconds / (2.0 * BLOCK_SECONDS)) as usize);
        let level = ((last.saturating_sub(first) / 4).max(1).ilog2() as usize).min(top);
        let blocks = self.levels[level].iter().take((last >> level) + 1).skip(first >> level);
        blocks.max().map_or(0.0, |&peak| f32::from(peak) / 255.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn onsets(peaks: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut waveform = Waveform::default();
        peaks.for_each(|peak| waveform.look_for_onset(peak as f32));
        waveform.onsets.iter().map(|onset| (onset * 1e6).round() / 1e6).collect()
    }

    #[test]
    fn onsets_are_where_beats_begin_and_not_within_a_held_note() {
        let beat = |block: u32| if block < 375 { 0.0 } else { 0.6 * (-f64::from(block % 375) / 60.0).exp() };
        assert_eq!(onsets((0..1300).map(beat)), [0.5, 1.0, 1.5]);
        assert_eq!(onsets((0..800).map(|block| 0.3 * (f64::from(block) * 0.3).cos().abs())), [0.0]);
    }
}

//! Brings a sound to [`RATE`], through a filter that leaves out what that rate cannot hold.

use glam::Vec2;
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _, WindowFunction};

use super::{FULL_SCALE, RATE};

/// The least number of frames that are filtered at a time. More give a steeper filter.
const BLOCK: usize = 1024;

/// Takes frames at one rate, and gives them at [`RATE`].
pub(super) struct Resampler {
    /// `None` if the two rates are the same.
    filter: Option<Fft<f32>>,
    waiting: Vec<[f32; 2]>,
    /// How many of the frames that come out next are only the filter's delay.
    delay: usize,
    frames: Vec<[i16; 2]>,
}

impl Resampler {
    pub fn new(rate: u32) -> Self {
        // The filter delays by half a block, which must be whole frames at both rates.
        let is_whole = |&frames: &usize| (frames as u64 * u64::from(RATE)).is_multiple_of(rate.into());
        let block = BLOCK.next_multiple_of(2 * (1..).find(is_whole).expect("a second is whole"));
        let window = WindowFunction::BlackmanHarris2;
        let filter = (rate != RATE).then(|| {
            Fft::new_custom(rate as usize, RATE as usize, block, 1, 2, window, FixedSync::Both)
                .expect("neither rate is 0")
        });
        let delay = filter.as_ref().map_or(0, |filter| filter.output_delay());
        Self { filter, waiting: Vec::new(), delay, frames: Vec::new() }
    }

    pub fn extend(&mut self, frames: impl Iterator<Item = Vec2>) {
        self.waiting.extend(frames.map(|frame| frame.to_array()));
        let quantized = |frame: &[f32; 2]| frame.map(|sample| (sample * FULL_SCALE).round() as i16);
        let Some(filter) = &mut self.filter else {
            self.frames.extend(self.waiting.iter().map(quantized));
            return self.waiting.clear();
        };
        let [taken, given] = [filter.input_frames_next(), filter.output_frames_next()];
        for block in self.waiting.chunks_exact(taken) {
            let mut filtered = vec![[0.0; 2]; given];
            let input = InterleavedSlice::new(block.as_flattened(), 2, taken).expect("it has this size");
            let mut output =
                InterleavedSlice::new_mut(filtered.as_flattened_mut(), 2, given).expect("it has this size");
            filter.process_into_buffer(&input, &mut output, None).expect("the filter asked for these sizes");
            self.frames.extend(filtered.iter().map(quantized));
        }
        self.waiting.drain(..self.waiting.len() / taken * taken);
    }

    /// The next `count` frames, if it has been given enough for those.
    pub fn take(&mut self, count: usize) -> Option<Vec<[i16; 2]>> {
        let end = self.delay + count;
        (self.frames.len() >= end).then(|| self.frames.drain(..end).skip(std::mem::take(&mut self.delay)).collect())
    }
}

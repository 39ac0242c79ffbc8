//! Brings a sound to [`RATE`], through a filter that leaves out what that rate cannot hold.

use glam::Vec2;
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _, WindowFunction};

use super::{FULL_SCALE, RATE};

/// The least number of frames that are filtered at a time. More give a steeper filter.
const BLOCK: usize = 1024;

/// Takes frames at one rate, and keeps them at [`RATE`].
pub(super) struct Resampler {
    pub rate: u32,
    /// `None` if the two rates are the same.
    filter: Option<Fft<f32>>,
    waiting: Vec<[f32; 2]>,
    taken: usize,
    frames: Vec<[i16; 2]>,
}

impl Resampler {
    /// `None` for a rate that no sound has.
    pub fn new(rate: u32) -> Option<Self> {
        if !(1000..=768_000).contains(&rate) {
            return None;
        }
        // The filter delays by half a block, which must be whole frames at both rates.
        let step = (1..=rate as usize).find(|&frames| (frames as u64 * u64::from(RATE)).is_multiple_of(rate.into()))?;
        let block = BLOCK.next_multiple_of(2 * step);
        let window = WindowFunction::BlackmanHarris2;
        let filter = || Fft::new_custom(rate as usize, RATE as usize, block, 1, 2, window, FixedSync::Both).ok();
        let filter = if rate == RATE { None } else { Some(filter()?) };
        Some(Self { rate, filter, waiting: Vec::new(), taken: 0, frames: Vec::new() })
    }

    /// How many frames the sound has so far.
    pub fn len(&self) -> usize {
        (self.taken as u64 * u64::from(RATE)).div_ceil(self.rate.into()) as usize
    }

    pub fn extend(&mut self, frames: impl Iterator<Item = Vec2>) {
        let before = self.waiting.len();
        self.waiting.extend(frames.map(|frame| frame.to_array()));
        self.taken += self.waiting.len() - before;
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

    pub fn finish(mut self) -> Vec<[i16; 2]> {
        let length = self.len();
        let delay = self.filter.as_ref().map_or(0, |filter| filter.output_delay());
        while self.frames.len() < delay + length {
            self.extend(std::iter::repeat_n(Vec2::ZERO, BLOCK));
        }
        self.frames.truncate(delay + length);
        self.frames.drain(..delay);
        self.frames.shrink_to_fit();
        self.frames
    }
}

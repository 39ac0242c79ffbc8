//! Sound files, decoded once, and their mix at any moment of a scene.

mod decode;
mod mp4;
mod resample;

use std::fmt;
use std::sync::Arc;

use glam::Vec2;

use self::decode::Decoded;
use crate::assets::Asset;
use crate::diagnostic::{Diagnostic, Result, Seconds};

/// Frames a second of every sound and every mix.
pub const RATE: u32 = 48_000;

/// The longest sound; it takes about 1 GB.
const MOST_MINUTES: usize = 90;
const MOST_FRAMES: usize = MOST_MINUTES * 60 * RATE as usize;
/// Frames under each of the finest peaks.
const PEAK_BLOCK: usize = 64;
const FULL_SCALE: f32 = i16::MAX as f32;

/// A decoded sound, in stereo.
pub struct Sound {
    frames: Vec<[i16; 2]>,
    /// What a sample of 1 stands for.
    step: f32,
    /// The loudest sample of each block; each level's blocks are twice as long as those of the one before.
    peaks: Vec<Vec<u16>>,
    /// The seconds at which it suddenly gets louder, as at a beat or a word.
    onsets: Vec<f64>,
    /// Says that its file is cut short or damaged, if it is.
    pub warning: Option<Diagnostic>,
}

impl Sound {
    /// Decodes a file, unless that has been done.
    pub fn load(file: &Asset) -> Result<Arc<Self>> {
        let load = || {
            let decoded = decode::decode(file, MOST_FRAMES)?;
            let warning = decoded.is_damaged.then(|| {
                let (name, seconds) = (file.path().display(), Seconds(decoded.frames.len() as f64 / f64::from(RATE)));
                Diagnostic::warning(format!("the sound `{name}` is cut short or damaged: {seconds} of it play"))
                    .with_hint("save or download it again")
            });
            Ok(Arc::new(Self { warning, ..Self::new(decoded) }))
        };
        file.cached("", |sound: &Arc<Self>| size_of_val(&*sound.frames), load)
    }

    fn new(Decoded { frames, gain, .. }: Decoded) -> Self {
        let loudest = |block: &[[i16; 2]]| block.as_flattened().iter().fold(0, |a, b| b.unsigned_abs().max(a));
        let finest: Vec<u16> = frames.chunks(PEAK_BLOCK).map(loudest).collect();
        let halve = |level: &Vec<u16>| {
            (level.len() > 1).then(|| level.chunks(2).map(|pair| pair.iter().fold(0, |a, &b| b.max(a))).collect())
        };
        let onsets = onsets(&finest, PEAK_BLOCK as f64 / f64::from(RATE));
        // A sum of channels is as loud as it can be without clipping.
        let step = (gain / FULL_SCALE).min(f32::from(finest.iter().copied().max().unwrap_or(0)).recip());
        Self { frames, step, onsets, peaks: std::iter::successors(Some(finest), halve).collect(), warning: None }
    }

    /// Its length in seconds.
    pub fn duration(&self) -> f64 {
        self.frames.len() as f64 / f64::from(RATE)
    }

    /// Left and right at this frame; silence outside the sound.
    fn frame(&self, index: f64) -> Vec2 {
        let frame = self.frames.get(index as usize).filter(|_| index >= 0.0);
        frame.map_or(Vec2::ZERO, |frame| Vec2::from(frame.map(f32::from)) * self.step)
    }

    /// The loudest sample in about this span, from the level at which the span covers a few blocks.
    fn peak(&self, from: f64, to: f64) -> f32 {
        let [first, last] = [from, to].map(|seconds| (seconds * f64::from(RATE)) as usize / PEAK_BLOCK);
        let level = (((last - first) / 4).max(1).ilog2() as usize).min(self.peaks.len() - 1);
        let blocks = self.peaks[level].iter().take((last >> level) + 1).skip(first >> level);
        blocks.max().map_or(0.0, |&peak| f32::from(peak) * self.step)
    }
}

impl fmt::Debug for Sound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Sound({} s)", self.duration())
    }
}

/// The times at which `peaks`, which are `step` seconds apart, rise well above all that came just before.
fn onsets(peaks: &[u16], step: f64) -> Vec<f64> {
    /// The seconds that are looked back on, which are longer than one wave of the lowest note.
    const MEMORY: f64 = 0.04;
    const LEAST_GAP: f64 = 0.08;
    const LEAST_RISE: f32 = 1.8;
    const QUIETEST: f32 = 0.03 * FULL_SCALE;
    let memory = (MEMORY / step).ceil() as usize;
    // An attack may take a few blocks, so the last ones do not count as what came before.
    let attack = memory / 4;
    let mut onsets: Vec<f64> = Vec::new();
    for (index, &peak) in peaks.iter().enumerate().filter(|(_, peak)| f32::from(**peak) > QUIETEST) {
        let time = index as f64 * step;
        let before = &peaks[index.saturating_sub(memory + attack)..index.saturating_sub(attack)];
        let stands_out = || before.iter().all(|&earlier| f32::from(earlier) * LEAST_RISE < f32::from(peak));
        if onsets.last().is_none_or(|last| time - last >= LEAST_GAP) && stands_out() {
            onsets.push(time);
        }
    }
    onsets
}

/// A stretch of a sound, placed in a scene.
#[derive(Clone, Debug)]
pub struct Cue {
    /// What plays.
    pub sound: Arc<Sound>,
    /// When it begins, in scene seconds.
    pub start: f64,
    /// How far into the sound it begins.
    pub offset: f64,
    /// How long it plays.
    pub length: f64,
    /// Multiplies its samples.
    pub volume: f64,
}

impl Cue {
    /// The scene times at which it suddenly gets louder.
    pub fn onsets(&self) -> impl Iterator<Item = f64> {
        let heard =
            self.sound.onsets.iter().map(|onset| onset - self.offset).filter(|time| (0.0..self.length).contains(time));
        heard.map(|time| self.start + time)
    }

    /// Its loudest sample between two scene times, volume included. The cost does not depend on the span.
    pub fn peak(&self, from: f64, to: f64) -> f32 {
        let from = (from - self.start).max(0.0);
        let to = (to - self.start).min(self.length);
        if from <= to { self.sound.peak(self.offset + from, self.offset + to) * self.volume.abs() as f32 } else { 0.0 }
    }
}

/// Fills `samples`, which are interleaved stereo at [`RATE`], with the mix of the cues from `from_seconds` on.
pub fn mix(cues: &[Cue], from_seconds: f64, samples: &mut [f32]) {
    let rate = f64::from(RATE);
    samples.fill(0.0);
    let (frames, _) = samples.as_chunks_mut::<2>();
    for cue in cues {
        let begins = ((cue.start - from_seconds) * rate).round();
        let ends = begins + (cue.length * rate).round();
        for (index, frame) in frames.iter_mut().enumerate().take(ends as usize).skip(begins as usize) {
            let heard = cue.sound.frame((cue.offset * rate).round() + index as f64 - begins) * cue.volume as f32;
            *frame = (Vec2::from(*frame) + heard).into();
        }
    }
    samples.iter_mut().for_each(|sample| *sample = sample.clamp(-1.0, 1.0));
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    #[test]
    fn onsets_are_where_beats_begin_and_not_within_a_held_note() {
        let beat = |block: usize| (20_000.0 * (-((block % 400) as f64) / 60.0).exp()) as u16;
        let drums: Vec<u16> = (0..1300).map(|block| if block < 400 { 0 } else { beat(block) }).collect();
        assert_eq!(onsets(&drums, 0.00125), [0.5, 1.0, 1.5]);
        let low_note: Vec<u16> = (0..800).map(|block| (9000.0 * (f64::from(block) * 0.3).cos().abs()) as u16).collect();
        assert_eq!(onsets(&low_note, 0.00125), [0.0]);
    }

    fn load(path: &std::path::Path) -> Result<Arc<Sound>> {
        Sound::load(&Asset::open(path)?)
    }

    fn mono(rate: u32, samples: Vec<f32>) -> Decoded {
        let mut resampler = resample::Resampler::new(rate).unwrap();
        resampler.extend(samples.into_iter().map(Vec2::splat));
        Decoded { frames: resampler.finish(), gain: 1.0, is_damaged: false }
    }

    fn cue(source: Decoded, start: f64) -> Cue {
        let sound = Arc::new(Sound::new(source));
        Cue { start, offset: 0.0, length: sound.duration(), volume: 1.0, sound }
    }

    fn wav(samples: &[i16]) -> Vec<u8> {
        let bytes = 2 * samples.len() as u32;
        let tag = |name: &[u8; 4]| u32::from_le_bytes(*name);
        let format = [tag(b"fmt "), 16, 0x0001_0001, 8000, 16_000, 0x0010_0002];
        let header = [&[tag(b"RIFF"), 36 + bytes, tag(b"WAVE")][..], &format, &[tag(b"data"), bytes]].concat();
        let samples = samples.iter().flat_map(|sample| sample.to_le_bytes());
        header.into_iter().flat_map(u32::to_le_bytes).chain(samples).collect()
    }

    #[test]
    fn a_tone_at_another_rate_keeps_its_pitch_and_time() {
        let tone = |t: f64| (0.5 * (TAU * 440.0 * t).sin()) as f32;
        let cue = cue(mono(44_100, (0..88_200).map(|i| tone(f64::from(i) / 44_100.0)).collect()), 1.0);
        let mut samples = [1.0; 960];
        mix(&[cue], 2.9, &mut samples);
        for (index, frame) in samples.chunks(2).enumerate() {
            let want = tone(1.9 + index as f64 / f64::from(RATE));
            assert!((frame[0] - want).abs() < 2e-4 && frame[0] == frame[1], "{index}: {frame:?}, not {want}");
        }
    }

    #[test]
    fn cues_add_within_their_spans_and_clip() {
        let frame = 1.0 / f64::from(RATE);
        let steady = |start: f64| cue(mono(RATE, vec![0.5; 100]), start * frame);
        let cues = [
            Cue { length: 3.0 * frame, ..steady(1.0) },
            Cue { length: 3.0 * frame, volume: 0.5, ..steady(2.0) },
            Cue { length: frame, volume: 9.0, ..steady(6.0) },
        ];
        let mut samples = [0.0; 16];
        mix(&cues, 0.0, &mut samples);
        let left: Vec<f32> = samples.iter().step_by(2).map(|sample| (sample * 100.0).round()).collect();
        assert_eq!(left, [0.0, 50.0, 75.0, 75.0, 25.0, 0.0, 100.0, 0.0]);
    }

    #[test]
    fn a_click_shows_in_the_peaks_only_around_its_time() {
        let mut samples = vec![0.0; 10 * RATE as usize];
        samples[5 * RATE as usize] = -1.0;
        let cue = Cue { volume: 0.5, offset: 1.0, ..cue(mono(RATE, samples), 2.0) };
        for (from, to, want) in
            [(5.99, 6.01, 0.5), (-1e9, 1e9, 0.5), (0.0, 5.0, 0.0), (6.1, 6.2, 0.0), (20.0, 30.0, 0.0)]
        {
            assert_eq!(cue.peak(from, to), want, "from {from} to {to}");
        }
    }

    #[test]
    fn decoding_stops_at_the_limit() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.wav"), wav(&[0; 10])).unwrap();
        let file = Asset::open(&folder.path().join("a.wav")).unwrap();
        assert!(decode::decode(&file, 60).is_ok());
        assert!(decode::decode(&file, 59).is_err_and(|error| error.message.contains("limit")));
    }

    #[test]
    fn a_file_is_decoded_again_only_when_it_changes() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.wav");
        std::fs::write(&path, wav(&[1000; 4000])).unwrap();
        let first = load(&path).unwrap();
        assert_eq!(first.duration(), 0.5);
        assert!(Arc::ptr_eq(&first, &load(&path).unwrap()));
        std::fs::write(&path, wav(&[1000; 8000])).unwrap();
        assert_eq!(load(&path).unwrap().duration(), 1.0);
    }

    #[test]
    fn a_truncated_file_is_reported_wherever_it_is_cut() {
        let folder = tempfile::tempdir().unwrap();
        let whole = wav(&[1000; 20]);
        for length in 0..whole.len() {
            let path = folder.path().join(format!("{length}.wav"));
            std::fs::write(&path, &whole[..length]).unwrap();
            match load(&path) {
                Ok(sound) => assert!(sound.warning.as_ref().unwrap().message.contains("cut short")),
                Err(error) => assert!(error.message.contains(&format!("{length}.wav"))),
            }
        }
    }
}

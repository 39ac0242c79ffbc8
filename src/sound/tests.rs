use std::f64::consts::TAU;
use std::path::Path;

use super::*;

/// A mono WAV file.
pub fn wav(rate: u32, samples: impl IntoIterator<Item = f64>) -> Vec<u8> {
    let samples: Vec<u8> =
        samples.into_iter().flat_map(|sample| ((sample * 32768.0).round() as i16).to_le_bytes()).collect();
    let bytes = samples.len() as u32;
    let tag = |name: &[u8; 4]| u32::from_le_bytes(*name);
    let format = [tag(b"fmt "), 16, 0x0001_0001, rate, 2 * rate, 0x0010_0002];
    let header = [&[tag(b"RIFF"), 36 + bytes, tag(b"WAVE")][..], &format, &[tag(b"data"), bytes]].concat();
    header.into_iter().flat_map(u32::to_le_bytes).chain(samples).collect()
}

fn load(path: &Path) -> Result<Arc<Sound>> {
    Sound::load(&Asset::open(path)?)
}

/// A sound of so many seconds, and the folder that holds its file.
fn sound(rate: u32, seconds: f64, wave: impl Fn(f64) -> f64) -> (Arc<Sound>, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let times = (0..(seconds * f64::from(rate)).round() as u32).map(|index| f64::from(index) / f64::from(rate));
    std::fs::write(folder.path().join("a.wav"), wav(rate, times.map(wave))).unwrap();
    (load(&folder.path().join("a.wav")).unwrap(), folder)
}

fn tone(time: f64) -> f64 {
    0.5 * (TAU * 440.0 * time).sin()
}

fn left(cues: &[Cue<'_>], from: f64, count: usize) -> Vec<f32> {
    let mut samples = vec![1.0; 2 * count];
    mix(cues, from, &mut samples).unwrap();
    samples.into_iter().step_by(2).collect()
}

#[test]
fn a_tone_at_another_rate_keeps_its_pitch_and_time_wherever_it_is_read() {
    let (sound, _folder) = sound(11_025, 40.0, tone);
    assert_eq!(sound.duration(), 40.0);
    for from in [37.995, 2.9, 20.995, 19.995] {
        for (index, sample) in left(&[Cue::new(&sound, 1.0)], from, 480).into_iter().enumerate() {
            let want = tone(from - 1.0 + index as f64 / f64::from(RATE));
            assert!((f64::from(sample) - want).abs() < 2e-4, "{from} s and {index}: {sample}, not {want}");
        }
    }
}

#[test]
fn cues_add_within_their_spans_and_an_excerpt_loops() {
    let frame = 1.0 / f64::from(RATE);
    let (ramp, _folder) = sound(RATE, 10.0 * frame, |time| time / frame / 100.0);
    let span = |from: f64, to: f64| [from * frame, to * frame];
    let cues = [
        Cue { span: span(1.0, 8.0), excerpt: span(2.0, 5.0), ..Cue::new(&ramp, frame) },
        Cue { span: span(7.0, 9.0), volume: Box::new(|_| 10.0), ..Cue::new(&ramp, 2.0 * frame) },
    ];
    let heard: Vec<f32> = left(&cues, 0.0, 10).iter().map(|sample| (sample * 100.0).round()).collect();
    assert_eq!(heard, [0.0, 2.0, 3.0, 4.0, 2.0, 3.0, 4.0, 52.0, 60.0, 0.0]);
}

#[test]
fn a_sum_past_full_scale_is_turned_down_and_keeps_its_shape() {
    let (sound, _folder) = sound(RATE, 2.0, tone);
    let cues = [Cue::new(&sound, 0.0), Cue { span: [0.5, 1.0], volume: Box::new(|_| 5.0), ..Cue::new(&sound, 0.0) }];
    let whole = left(&cues, 0.0, 72_000);
    let error = |frames: std::ops::Range<usize>, gain: f64| {
        frames.map(|index| (f64::from(whole[index]) - gain * tone(index as f64 / 48e3)).abs()).fold(0.0, f64::max)
    };
    assert!(error(0..22_000, 1.0) < 1e-4 && error(50_000..72_000, 1.0) < 1e-4);
    assert!(error(24_000..48_000, 2.0) < 0.01, "the loud part is not the same tone at full scale");
    let pieces: Vec<f32> = (0..72).flat_map(|piece| left(&cues, f64::from(piece) / 48.0, 1000)).collect();
    assert_eq!(pieces, whole);
}

#[test]
fn a_click_shows_in_the_peaks_only_around_its_times() {
    let (click, _folder) = sound(RATE, 10.0, |time| if time == 5.0 { -1.0 } else { 0.0 });
    click.trace(&mut |_| {});
    let cue = Cue { span: [2.0, 19.0], excerpt: [1.0, 10.0], volume: Box::new(|_| 0.5), ..Cue::new(&click, 2.0) };
    let spans = [(5.99, 6.01), (-1e9, 1e9), (10.0, 15.5), (0.0, 5.0), (6.1, 6.2), (20.0, 30.0)];
    assert_eq!(spans.map(|(from, to)| cue.peak(from, to)), [0.5, 0.5, 0.5, 0.0, 0.0, 0.0]);
    assert_eq!(cue.onsets(), [6.0, 15.0]);
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let (sound, _folder) = sound(8000, 1.0, tone);
    assert!(survey::survey(&sound.file, 1.0).is_ok());
    assert!(matches!(survey::survey(&sound.file, 0.99), Err(stream::Failure::TooLong)));
}

#[test]
fn a_file_is_loaded_again_only_when_it_changes_and_the_old_sound_then_says_so() {
    let (first, folder) = sound(8000, 0.5, tone);
    let path = folder.path().join("a.wav");
    assert!(Arc::ptr_eq(&first, &load(&path).unwrap()));
    std::fs::write(&path, wav(8000, [0.1; 8000])).unwrap();
    assert_eq!(load(&path).unwrap().duration(), 1.0);
    assert!(mix(&[Cue::new(&first, 0.0)], 0.0, &mut [0.0; 2]).unwrap_err().message.contains("has changed"));
}

#[test]
fn a_truncated_file_is_reported_wherever_it_is_cut() {
    let folder = tempfile::tempdir().unwrap();
    let whole = wav(8000, [0.1; 20]);
    for length in 0..whole.len() {
        let path = folder.path().join(format!("{length}.wav"));
        std::fs::write(&path, &whole[..length]).unwrap();
        match load(&path) {
            Ok(sound) => assert!(sound.warning().unwrap().message.contains("cut short")),
            Err(error) => assert!(error.message.contains(&format!("{length}.wav"))),
        }
    }
}

#[cfg(feature = "playback")]
#[test]
fn at_any_speed_a_tone_keeps_its_pitch_and_its_level_and_at_its_own_it_is_untouched() {
    use player::{GRAIN, GRAIN_SECONDS, Player};

    let (sound, _folder) = sound(RATE, 4.0, tone);
    let cues = [Cue::new(&sound, 0.0)];
    for speed in [1.0, 0.1, 0.5, 2.0, 4.0, -1.0, -2.0] {
        let mut player = Player::default();
        let grains =
            (0..20).flat_map(|grain| player.play(&cues, 2.0 + f64::from(grain) * GRAIN_SECONDS * speed, speed));
        let heard: Vec<f32> = grains.map(|frame| frame.x).skip(GRAIN).collect();
        let waves = heard.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
        assert!((waves as f64 / (19.0 * GRAIN_SECONDS) - 440.0).abs() < 4.0, "{waves} waves at {speed}");
        assert!(heard.chunks_exact(120).all(|wave| wave.iter().any(|sample| *sample > 0.49)), "at {speed}");
        assert!(speed != 1.0 || heard == left(&cues, 2.0 + GRAIN_SECONDS, 19 * GRAIN));
    }
}

//! Plays the scene's sound in step with the playhead. With no sound device, it stays silent.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rodio::cpal::traits::{DeviceTrait, HostTrait};
use rodio::{ChannelCount, DeviceSinkBuilder, MixerDeviceSink, SampleRate, Source, cpal};

use super::transport::Transport;
use crate::sound::{self, Cue};

/// Interleaved stereo samples mixed at a time.
const BLOCK: usize = 512;
/// Seconds that the mix may stray from the playhead before it jumps back. The device takes samples in bursts,
/// so it is never exactly there.
const SLACK: f64 = 0.08;

/// How often the system is asked which device it plays on.
const DEVICE_PERIOD: Duration = Duration::from_millis(500);

/// A device that does not open is tried again after this many of those periods.
const RETRY_PERIODS: usize = 10;

/// The sound device, opened when a scene first has something to play.
#[derive(Default)]
pub struct Speaker {
    source: Arc<Mutex<SampleSource>>,
    /// Dropping it closes the device.
    device: Option<Sender<()>>,
}

/// What the device's thread plays.
#[derive(Default)]
struct SampleSource {
    cues: Vec<Cue>,
    /// The scene times from the next block to where play turns or stops; `None` in silence.
    ahead: Option<[f64; 2]>,
}

impl Speaker {
    /// Takes the sounds of a newly loaded scene.
    pub fn set_cues(&mut self, cues: &[Cue]) {
        if let Ok(mut source) = self.source.lock() {
            source.cues = cues.to_vec();
        }
        if self.device.is_none() && !cues.is_empty() {
            let (device, closed) = mpsc::channel();
            let source = self.source.clone();
            // Opening a device can take longer than a frame.
            std::thread::spawn(move || {
                let is_wanted = || closed.recv_timeout(DEVICE_PERIOD) == Err(RecvTimeoutError::Timeout);
                keep_open(default_device, |device, broken| open(device, Feed::new(source.clone()), broken), is_wanted);
            });
            self.device = Some(device);
        }
    }

    /// Keeps the sound with the playhead. Only play forwards at full speed is heard.
    pub fn follow(&self, transport: &Transport) {
        let Ok(mut source) = self.source.lock() else { return };
        let playhead = transport.position();
        let in_step = source.ahead.map(|[next, _]| next).filter(|next| (next - playhead).abs() <= SLACK);
        source.ahead =
            (transport.rate() == Some(1.0)).then(|| [in_step.unwrap_or(playhead), transport.played_range()[1]]);
    }
}

fn default_device() -> Option<(Option<cpal::DeviceId>, cpal::Device)> {
    cpal::default_host().default_output_device().map(|device| (device.id().ok(), device))
}

fn open(device: cpal::Device, feed: Feed, broken: Arc<AtomicBool>) -> Option<MixerDeviceSink> {
    let report = move |error: cpal::Error| {
        broken.fetch_or(
            !matches!(error.kind(), cpal::ErrorKind::Xrun | cpal::ErrorKind::RealtimeDenied),
            Ordering::Relaxed,
        );
    };
    let mut sink =
        DeviceSinkBuilder::from_device(device).ok()?.with_error_callback(report).open_sink_or_fallback().ok()?;
    sink.log_on_drop(false);
    sink.mixer().add(feed);
    Some(sink)
}

/// Keeps a stream open on the `default` device, whichever that is, for as long as it `is_wanted`, which waits a period.
/// A stream that fails sets the flag that it was opened with.
fn keep_open<Id: PartialEq, Device, Stream>(
    mut default: impl FnMut() -> Option<(Id, Device)>,
    mut open: impl FnMut(Device, Arc<AtomicBool>) -> Option<Stream>,
    mut is_wanted: impl FnMut() -> bool,
) {
    let mut chosen = None;
    let mut stream = None;
    let mut broken = Arc::new(AtomicBool::new(false));
    for period in 0.. {
        let (id, device) = default().unzip();
        if id != chosen || broken.load(Ordering::Relaxed) || (stream.is_none() && period % RETRY_PERIODS == 0) {
            // Some devices take one stream at a time.
            drop(stream);
            broken = Arc::default();
            stream = device.and_then(|device| open(device, broken.clone()));
            chosen = id;
        }
        if !is_wanted() {
            break;
        }
    }
}

/// The source as an endless stream of samples.
struct Feed {
    source: Arc<Mutex<SampleSource>>,
    block: [f32; BLOCK],
    taken: usize,
}

impl Feed {
    fn new(source: Arc<Mutex<SampleSource>>) -> Self {
        Self { source, block: [0.0; BLOCK], taken: BLOCK }
    }
}

impl Iterator for Feed {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        if self.taken == BLOCK {
            (self.block, self.taken) = ([0.0; BLOCK], 0);
            let SampleSource { cues, ahead } = &mut *self.source.lock().ok()?;
            if let Some([next, _]) = ahead.as_mut().filter(|[next, end]| next < end) {
                sound::mix(cues, *next, &mut self.block);
                *next += (BLOCK / 2) as f64 / f64::from(sound::RATE);
            }
        }
        self.taken += 1;
        Some(self.block[self.taken - 1])
    }
}

impl Source for Feed {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        const { ChannelCount::new(2).unwrap() }
    }

    fn sample_rate(&self) -> SampleRate {
        const { SampleRate::new(sound::RATE).unwrap() }
    }

    fn total_duration(&self) -> Option<Duration> {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sound::Sound;
    use crate::studio::tests::steady_wav;

    #[test]
    fn the_stream_follows_the_default_device_and_is_opened_again_when_it_fails() {
        let period = std::cell::Cell::new(0);
        let default = || ["desk", "desk", "phones", "", "busy"][period.get().min(4)];
        let mut opened = Vec::new();
        let open = |device, broken: Arc<AtomicBool>| {
            opened.push((period.get(), device));
            broken.store(period.get() == 0, Ordering::Relaxed);
            (period.get() != 4).then_some(())
        };
        let is_wanted = || period.replace(period.get() + 1) < 25;
        keep_open(|| Some((default(), default())).filter(|device| !device.0.is_empty()), open, is_wanted);
        assert_eq!(opened, [(0, "desk"), (1, "desk"), (2, "phones"), (4, "busy"), (RETRY_PERIODS, "busy")]);
    }

    #[test]
    fn the_sound_is_heard_where_the_playhead_is_and_only_in_plain_play() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("tone.wav"), steady_wav()).unwrap();
        let sound = Sound::load(&crate::assets::Asset::open(&folder.path().join("tone.wav")).unwrap()).unwrap();
        let speaker = Speaker::default();
        speaker.source.lock().unwrap().cues = vec![Cue { sound, start: 2.0, offset: 0.0, length: 1.0, volume: 1.0 }];
        let mut feed = Feed::new(speaker.source.clone());
        let mut is_heard = |transport: &Transport| {
            speaker.follow(transport);
            feed.by_ref().take(BLOCK).sum::<f32>() > 1.0
        };
        let mut transport = Transport::default();
        transport.set_scene(5.0, 60.0);
        transport.play(1.0);
        assert!(!is_heard(&transport));
        transport.advance(2.5);
        assert!(is_heard(&transport));
        transport.play(-1.0);
        assert!(!is_heard(&transport));
        transport.play(1.0);
        assert!(is_heard(&transport));
        transport.pause();
        assert!(!is_heard(&transport));
    }
}

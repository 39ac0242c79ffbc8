//! Plays the scene's sound in step with the playhead. With no sound device, it stays silent.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rodio::cpal::traits::{DeviceTrait, HostTrait};
use rodio::{ChannelCount, DeviceSinkBuilder, MixerDeviceSink, SampleRate, Source, cpal};

use super::scene::Scene;
use super::transport::Transport;
use crate::scene::Timeline;
use crate::sound;
use crate::sound::player::{GRAIN_SECONDS, Player};

/// Seconds that the mix may stray from the playhead before it jumps back. The device takes samples in bursts,
/// so it is never exactly there.
const SLACK: f64 = 0.08;

/// How often the system is asked which device it plays on.
const DEVICE_PERIOD: Duration = Duration::from_millis(500);

/// A device that does not open is tried again after this many of those periods.
const RETRY_PERIODS: usize = 10;

/// The seconds that are heard from where a paused playhead has been moved to.
const SCRUB: f64 = 0.085;

/// The sound device, opened when a scene first has something to play.
#[derive(Default)]
pub struct Speaker {
    source: Arc<Mutex<SampleSource>>,
    /// Dropping it closes the device.
    device: Option<Sender<()>>,
    /// Where the playhead stood at the last pass, if it was paused.
    rested_at: Option<f64>,
}

/// What the device's thread plays.
#[derive(Default)]
struct SampleSource {
    timeline: Option<Arc<Timeline>>,
    /// `None` in silence.
    course: Option<Course>,
}

#[derive(Clone, Copy)]
struct Course {
    /// The scene time of the next grain, and the one at which play turns or stops.
    next: f64,
    end: f64,
    /// Scene seconds a second, negative backwards.
    rate: f64,
}

impl Speaker {
    /// Keeps the sound with the playhead. If it `scrubs`, a paused playhead that is moved is heard too.
    pub fn follow(&mut self, scene: Option<&Scene>, transport: &Transport, scrubs: bool) {
        let timeline = scene.filter(|scene| !scene.sound_files.is_empty()).map(|scene| &scene.timeline);
        if timeline.is_some() && self.device.is_none() {
            self.open_device();
        }
        self.steer(timeline, transport, scrubs);
    }

    fn steer(&mut self, timeline: Option<&Arc<Timeline>>, transport: &Transport, scrubs: bool) {
        let Ok(mut source) = self.source.lock() else { return };
        let is_same = source.timeline.as_ref().map(Arc::as_ptr) == timeline.map(Arc::as_ptr);
        if !is_same {
            let old = std::mem::replace(&mut source.timeline, timeline.cloned());
            rayon::spawn(move || drop(old));
        }
        let playhead = transport.position();
        let rested_at = std::mem::replace(&mut self.rested_at, transport.rate().is_none().then_some(playhead));
        source.course = match transport.rate() {
            Some(rate) => {
                let is_in_step =
                    |course: &Course| course.rate == rate && (course.next - playhead).abs() <= SLACK * rate.abs();
                let next = source.course.filter(is_in_step).map_or(playhead, |course| course.next);
                Some(Course { next, end: transport.played_range()[usize::from(rate > 0.0)], rate })
            }
            None if rested_at == Some(playhead) => source.course,
            None if rested_at.is_some() && scrubs && is_same => {
                Some(Course { next: playhead, end: playhead + SCRUB, rate: 1.0 })
            }
            None => None,
        };
    }

    fn open_device(&mut self) {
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
    player: Player,
    grain: std::vec::IntoIter<f32>,
}

impl Feed {
    fn new(source: Arc<Mutex<SampleSource>>) -> Self {
        Self { source, player: Player::default(), grain: Default::default() }
    }
}

impl Iterator for Feed {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        if self.grain.len() == 0 {
            // Mixing may have to read a file, so the window must not be kept waiting for the lock meanwhile.
            let playing = {
                let SampleSource { timeline, course } = &mut *self.source.lock().ok()?;
                let course = course.as_mut().filter(|course| (course.end - course.next) * course.rate > 0.0);
                timeline.clone().zip(course.map(|course| {
                    std::mem::replace(course, Course { next: course.next + GRAIN_SECONDS * course.rate, ..*course })
                }))
            };
            let frames = match playing {
                Some((timeline, course)) => self.player.play(&timeline.cues(), course.next, course.rate),
                None => self.player.rest(),
            };
            self.grain = frames.iter().flat_map(|frame| frame.to_array()).collect::<Vec<_>>().into_iter();
        }
        self.grain.next()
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
    use crate::sound::player::GRAIN;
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
    fn the_sound_is_heard_where_the_playhead_is_at_any_speed_and_briefly_when_it_is_dragged() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("tone.wav"), steady_wav()).unwrap();
        std::fs::write(folder.path().join("a.luau"), "wait(2) audio{ 'tone.wav' } wait(3)").unwrap();
        let timeline =
            Arc::new(crate::script::load(&folder.path().join("a.luau"), Default::default()).timeline.unwrap());
        let mut speaker = Speaker::default();
        let mut feed = Feed::new(speaker.source.clone());
        let mut is_heard = |transport: &Transport| {
            speaker.steer(Some(&timeline), transport, true);
            // The first grain fades from the last.
            let samples: Vec<f32> = feed.by_ref().take(4 * GRAIN).collect();
            samples[2 * GRAIN..].iter().all(|sample| (sample - 0.5).abs() < 0.01)
        };
        let mut transport = Transport::default();
        transport.set_scene(5.0, 60.0);
        transport.play(1.0);
        assert!(!is_heard(&transport));
        transport.advance(2.5);
        for direction in [1.0, -1.0, -1.0, 1.0] {
            transport.play(direction);
            assert!(is_heard(&transport), "at {:?}", transport.rate());
        }
        transport.pause();
        assert!(!is_heard(&transport));
        transport.seek(2.2);
        assert_eq!([(); 4].map(|()| is_heard(&transport)), [true, true, false, false]);
    }
}

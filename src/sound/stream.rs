//! A sound file that is open: its packets, and their stereo frames at the file's own rate.
//!
//! Symphonia decodes the usual files. ffmpeg turns the others, such as Opus and surround AAC, into WAV for it.

use std::f32::consts::FRAC_1_SQRT_2;
use std::io::{self, ErrorKind};
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;

use glam::Vec2;
use symphonia::core::audio::{Channels, Position};
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, Track, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};
use symphonia::core::packet::Packet;
use symphonia::core::units::Timestamp;

use super::{MOST_HOURS, RATE};
use crate::assets::Asset;
use crate::diagnostic::Diagnostic;

const FORMATS: &str = "a sound is a WAV, AIFF, MP3, FLAC, Ogg Vorbis, Opus or M4A file";

/// The containers that ffmpeg may open. A playlist is not among them, since it would lead to other files.
const CONTAINERS: &str = "wav,w64,aiff,caf,mp3,aac,ac3,eac3,flac,ogg,mov,matroska,asf";

pub(super) enum Failure {
    Unsupported,
    TooLong,
    Other(String),
}

impl Failure {
    pub fn of(self, file: &Asset) -> Diagnostic {
        let fault = |why: &str| Diagnostic::error(format!("cannot read the sound `{}`: {why}", file.path().display()));
        match self {
            Self::Unsupported => fault("its format is not known, or it is cut short").with_hint(FORMATS),
            Self::TooLong => fault(&format!("it is past the limit of {MOST_HOURS} hours")),
            Self::Other(why) => fault(&why),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => Self::Other("it is cut short".into()),
            _ => Self::Unsupported,
        }
    }
}

/// What the first packet that decodes tells of a sound.
#[derive(Clone)]
pub(super) struct Layout {
    pub rate: u32,
    /// See [`stereo_weights`].
    weights: Vec<Vec2>,
}

impl Layout {
    /// The loudest that a side can be. Frames are divided by this, so that the sum of surround channels fits.
    pub fn headroom(&self) -> f32 {
        self.weights.iter().sum::<Vec2>().max_element().max(1.0)
    }
}

pub(super) struct Stream {
    container: Box<dyn FormatReader>,
    decoder: Box<dyn AudioDecoder>,
    track: Track,
    ffmpeg: Option<Ffmpeg>,
    samples: Vec<f32>,
    frames: Vec<Vec2>,
    pub layout: Option<Layout>,
    /// Whether a part of the file was missing or could not be decoded.
    pub is_damaged: bool,
}

impl Stream {
    pub fn open(file: &Asset) -> Result<Self, Failure> {
        Self::of(Box::new(file.stream().map_err(|error| Failure::Other(error.message))?), None)
    }

    /// The file as ffmpeg decodes it, from this second on.
    pub fn through_ffmpeg(file: &Asset, second: u64) -> Result<Self, Failure> {
        let path = std::path::absolute(file.path()).map_err(|why| Failure::Other(why.to_string()))?;
        let mut child = Command::new("ffmpeg")
            .args(["-v", "error", "-xerror", "-protocol_whitelist", "file", "-format_whitelist", CONTAINERS])
            .args((second > 0).then(|| ["-ss".to_owned(), second.to_string()]).into_iter().flatten())
            .arg("-i")
            .arg(path)
            .args(["-map", "0:a:0", "-c:a", "pcm_f32le", "-f", "wav", "-"])
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|_| Failure::Other("only `ffmpeg` might decode its format, and that is not installed".into()))?;
        let wav = child.stdout.take().expect("its output is a pipe");
        // Its log may quote the file, which a script must not learn of, so only its length counts.
        let mut log = child.stderr.take().expect("its errors go to a pipe");
        let complaints = Some(std::thread::spawn(move || io::copy(&mut log, &mut io::sink())));
        Self::of(Box::new(ReadOnlySource::new(wav)), Some(Ffmpeg { child, complaints }))
            .map_err(|_| Failure::Unsupported)
    }

    fn of(source: Box<dyn MediaSource>, ffmpeg: Option<Ffmpeg>) -> Result<Self, Failure> {
        let container = container(source)?;
        let track = container.default_track(TrackType::Audio);
        let track = track.ok_or(Failure::Other("it has no sound track".into()))?.clone();
        let codec = track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or(Failure::Unsupported)?;
        let decoder = symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default())?;
        let (samples, frames) = Default::default();
        Ok(Self { container, decoder, track, ffmpeg, samples, frames, layout: None, is_damaged: false })
    }

    /// Symphonia's short name for its container.
    pub fn format(&self) -> &'static str {
        self.container.format_info().short_name
    }

    /// Whether it is a run of packets with no header, as an MP3 is.
    pub fn is_headerless(&self) -> bool {
        ["mp1", "mp2", "mp3", "aac"].contains(&self.format())
    }

    /// A WAV that was written to a pipe says that it is as long as can be.
    fn has_open_end(&self) -> bool {
        let codec = self.decoder.codec_params();
        let channels = codec.channels.as_ref().map_or(0, Channels::count) as u64;
        let frame_bytes = channels * u64::from(codec.bits_per_sample.unwrap_or(0) / 8);
        let is_endless = |frames: u64| frames.saturating_mul(frame_bytes) >= 0x7fff_0000;
        self.format() == "wave" && self.track.num_frames.is_none_or(is_endless)
    }

    /// How many frames the file says that it has. With no header that is a guess, unless an encoder's tag has given it
    /// along with the delay.
    pub fn stated_length(&self) -> Option<u64> {
        self.track.num_frames.filter(|_| !self.has_open_end() && (!self.is_headerless() || self.track.delay.is_some()))
    }

    pub fn next_packet(&mut self) -> Result<Option<Packet>, Failure> {
        loop {
            match self.container.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track.id => {}
                // Files that were joined go on past the length that the first gives, and the decoder would drop the rest.
                Ok(Some(mut packet)) if self.is_headerless() => {
                    packet.dur = (packet.dur.get() + std::mem::take(&mut packet.trim_end).get()).into();
                    return Ok(Some(packet));
                }
                Ok(packet) => return Ok(packet),
                // Another stream follows, with settings of its own.
                Err(Error::ResetRequired) => return Err(Failure::Unsupported),
                Err(_) => {
                    self.is_damaged |= !self.has_open_end();
                    return Ok(None);
                }
            }
        }
    }

    pub fn decode(&mut self, packet: &Packet) -> Result<&[Vec2], Failure> {
        self.frames.clear();
        let block = match self.decoder.decode(packet) {
            Ok(block) => block,
            Err(Error::Unsupported(_)) => return Err(Failure::Unsupported),
            // Silence of the same length keeps the rest on time.
            Err(_) => {
                self.is_damaged = true;
                let length = if self.layout.is_some() { packet.dur.get().min(RATE.into()) } else { 0 };
                self.frames.resize(length as usize, Vec2::ZERO);
                return Ok(&self.frames);
            }
        };
        let (rate, channels) = (block.spec().rate(), block.spec().channels());
        let layout = self.layout.get_or_insert_with(|| Layout { rate, weights: stereo_weights(channels) });
        // No sound has a rate outside these.
        if rate != layout.rate || channels.count() != layout.weights.len() || !(1000..=768_000).contains(&rate) {
            return Err(Failure::Unsupported);
        }
        self.samples.resize(block.samples_interleaved(), 0.0);
        block.copy_to_slice_interleaved(&mut self.samples);
        let (weights, headroom) = (&layout.weights, layout.headroom());
        let stereo = |frame: &[f32]| frame.iter().zip(weights).map(|(sample, weight)| sample * weight).sum::<Vec2>();
        self.frames.extend(self.samples.chunks(weights.len()).map(|frame| stereo(frame) / headroom));
        Ok(&self.frames)
    }

    /// Goes to the packet of this time or to one before it, and says whether it could.
    pub fn seek(&mut self, ts: Timestamp) -> bool {
        self.decoder.reset();
        self.container.seek(SeekMode::Accurate, SeekTo::Timestamp { ts, track_id: self.track.id }).is_ok()
    }

    /// Once all has been read: whether ffmpeg, if it was at work, had anything to complain of.
    pub fn ffmpeg_failed(&mut self) -> bool {
        self.ffmpeg.as_mut().is_some_and(|Ffmpeg { child, complaints }| {
            let is_quiet = complaints.take().is_some_and(|log| matches!(log.join(), Ok(Ok(0))));
            !(child.wait().is_ok_and(|status| status.success()) && is_quiet)
        })
    }
}

struct Ffmpeg {
    child: Child,
    /// Gives the length of its log.
    complaints: Option<JoinHandle<io::Result<u64>>>,
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

/// What each channel adds to the left and to the right, as in ITU-R BS.775. The subwoofer's adds nothing.
fn stereo_weights(channels: &Channels) -> Vec<Vec2> {
    let weight = |position: Position| {
        let name = position.iter_names().next().map_or("", |named| named.0);
        match name {
            "FRONT_LEFT" => Vec2::X,
            "FRONT_RIGHT" => Vec2::Y,
            _ if name.starts_with("LFE") => Vec2::ZERO,
            _ if name.contains("LEFT") => Vec2::X * FRAC_1_SQRT_2,
            _ if name.contains("RIGHT") => Vec2::Y * FRAC_1_SQRT_2,
            _ => Vec2::splat(FRAC_1_SQRT_2),
        }
    };
    match channels {
        _ if channels.count() <= 1 => vec![Vec2::ONE],
        Channels::Positioned(positions) if channels.count() > 2 => positions.iter().map(weight).collect(),
        _ => [Vec2::X, Vec2::Y].into_iter().cycle().take(channels.count()).collect(),
    }
}

/// Whether a file stops in the middle of its container, which ffmpeg does not always mind.
pub(super) fn ends_early(file: &Asset) -> bool {
    let Some(mut container) = file.stream().ok().and_then(|stream| container(Box::new(stream)).ok()) else {
        return false;
    };
    let end = std::iter::repeat_with(|| container.next_packet()).find(|packet| !matches!(packet, Ok(Some(_))));
    matches!(end, Some(Err(Error::IoError(_))))
}

fn container(source: Box<dyn MediaSource>) -> Result<Box<dyn FormatReader>, Error> {
    let stream = MediaSourceStream::new(source, Default::default());
    symphonia::default::get_probe().probe(&Default::default(), stream, Default::default(), Default::default())
}

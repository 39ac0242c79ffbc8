//! From a sound file to stereo frames at [`RATE`].
//!
//! Symphonia decodes the usual files. ffmpeg turns the others, such as Opus and surround AAC, into WAV for it.

use std::f32::consts::FRAC_1_SQRT_2;
use std::io::{self, ErrorKind};
use std::process::{Command, Stdio};

use glam::Vec2;
use symphonia::core::audio::{Channels, Position};
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};

use super::resample::Resampler;
use super::{MOST_MINUTES, RATE, mp4};
use crate::assets::Asset;
use crate::diagnostic::{Diagnostic, Result};

const FORMATS: &str = "a sound is a WAV, AIFF, MP3, FLAC, Ogg Vorbis, Opus or M4A file";

/// The containers that ffmpeg may open. A playlist is not among them, since it would lead to other files.
const CONTAINERS: &str = "wav,w64,aiff,caf,mp3,aac,ac3,eac3,flac,ogg,mov,matroska,asf";

/// A compressed file may hold this many seconds less than it says: encoders count their padding in different ways.
const SLACK: f64 = 0.095;

pub(super) struct Decoded {
    pub frames: Vec<[i16; 2]>,
    /// What the frames must be multiplied by. Surround sound is stored more quietly, so that its sum fits.
    pub gain: f32,
    /// Whether a part of the file is missing or could not be decoded.
    pub is_damaged: bool,
}

enum Failure {
    Unsupported,
    TooLong,
    Other(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => Self::Other("it is cut short".into()),
            _ => Self::Unsupported,
        }
    }
}

pub(super) fn decode(file: &Asset, most_frames: usize) -> Result<Decoded> {
    let lead_in = mp4::lead_in(&mut file.stream()?).unwrap_or(0.0);
    let decoded = match read(Box::new(file.stream()?), lead_in, most_frames) {
        Err(Failure::Unsupported) => through_ffmpeg(file, most_frames),
        decoded => decoded,
    };
    let fault = |why: &str| Diagnostic::error(format!("cannot read the sound `{}`: {why}", file.path().display()));
    decoded.map_err(|failure| match failure {
        Failure::Unsupported => fault("its format is not known, or it is cut short").with_hint(FORMATS),
        Failure::TooLong => fault(&format!("it is past the limit of {MOST_MINUTES} minutes")),
        Failure::Other(why) => fault(&why),
    })
}

/// `lead_in` is the seconds that an encoder put before the sound, where the decoder does not know of them.
fn read(source: Box<dyn MediaSource>, lead_in: f64, most_frames: usize) -> Result<Decoded, Failure> {
    let mut container = open(source)?;
    let track =
        container.default_track(TrackType::Audio).ok_or(Failure::Other("it has no sound track".into()))?.clone();
    let codec = track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or(Failure::Unsupported)?;
    let mut decoder = symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default())?;

    let format = container.format_info().short_name;
    // These have no header, so their length is a guess, unless an encoder's tag has given it along with the delay.
    let is_stream = ["mp1", "mp2", "mp3", "aac"].contains(&format);
    // A WAV that was written to a pipe says that it is as long as can be.
    let frame_bytes =
        codec.channels.as_ref().map_or(0, Channels::count) as u64 * u64::from(codec.bits_per_sample.unwrap_or(0) / 8);
    let has_open_end =
        format == "wave" && track.num_frames.is_none_or(|frames| frames.saturating_mul(frame_bytes) >= 0x7fff_0000);
    let length = track.num_frames.filter(|_| !has_open_end && (!is_stream || track.delay.is_some()));

    let mut output: Option<(Resampler, Vec<Vec2>)> = None;
    let mut samples: Vec<f32> = Vec::new();
    let mut count = 0;
    let mut is_damaged = false;
    loop {
        let packet = match container.next_packet() {
            Ok(Some(packet)) if packet.track_id != track.id => continue,
            // Files that were joined go on past the length that the first gives, and the decoder would drop the rest.
            Ok(Some(mut packet)) if is_stream => {
                packet.trim_end = Default::default();
                packet
            }
            Ok(Some(packet)) => packet,
            Ok(None) => break,
            // Another stream follows, with settings of its own.
            Err(Error::ResetRequired) => return Err(Failure::Unsupported),
            Err(_) => {
                is_damaged |= !has_open_end;
                break;
            }
        };
        let block = match decoder.decode(&packet) {
            Ok(block) => block,
            Err(Error::Unsupported(_)) => return Err(Failure::Unsupported),
            // Silence of the same length keeps the rest on time.
            Err(_) => {
                is_damaged = true;
                if let Some((resampler, _)) = &mut output {
                    let frames = packet.dur.get().min(RATE.into()) as usize;
                    resampler.extend(std::iter::repeat_n(Vec2::ZERO, frames));
                    count += frames;
                }
                continue;
            }
        };
        let rate = block.spec().rate();
        if output.is_none() {
            let mut resampler = Resampler::new(rate).ok_or(Failure::Unsupported)?;
            if -lead_in * f64::from(RATE) > most_frames as f64 {
                return Err(Failure::TooLong);
            }
            (0..(-lead_in * f64::from(rate)).round() as usize).for_each(|_| resampler.extend([Vec2::ZERO].into_iter()));
            output = Some((resampler, stereo_weights(block.spec().channels())));
        }
        let Some((resampler, weights)) = &mut output else { continue };
        if rate != resampler.rate || block.spec().channels().count() != weights.len() {
            return Err(Failure::Unsupported);
        }
        let gain = headroom(weights);
        samples.resize(block.samples_interleaved(), 0.0);
        block.copy_to_slice_interleaved(&mut samples);
        let stereo = |frame: &[f32]| frame.iter().zip(&*weights).map(|(sample, weight)| sample * weight).sum::<Vec2>();
        let skipped = ((lead_in * f64::from(rate)).round() as usize).saturating_sub(count);
        resampler.extend(samples.chunks(weights.len()).skip(skipped).map(|frame| stereo(frame) / gain));
        count += block.frames();
        if resampler.len() > most_frames {
            return Err(Failure::TooLong);
        }
    }

    let Some((resampler, weights)) = output else {
        let is_empty = !is_damaged && length.is_none_or(|frames| frames == 0);
        let silence = Decoded { frames: Vec::new(), gain: 1.0, is_damaged };
        return if is_empty { Ok(silence) } else { Err(Failure::Other("it is cut short or damaged".into())) };
    };
    let slack = if is_stream || ["ogg", "caf"].contains(&format) { SLACK * f64::from(resampler.rate) } else { 0.0 };
    is_damaged |= length.is_some_and(|length| length as f64 > count as f64 + slack);
    let rate = f64::from(resampler.rate);
    let mut frames = resampler.finish();
    // A little more than the stated length is the encoder's padding.
    if let Some(length) = length.filter(|&length| is_stream && count as f64 <= length as f64 + rate / 8.0) {
        frames.truncate((length as f64 * f64::from(RATE) / rate).ceil() as usize);
    }
    Ok(Decoded { frames, gain: headroom(&weights), is_damaged })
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

/// The loudest that a side can be.
fn headroom(weights: &[Vec2]) -> f32 {
    weights.iter().sum::<Vec2>().max_element().max(1.0)
}

fn through_ffmpeg(file: &Asset, most_frames: usize) -> Result<Decoded, Failure> {
    let path = std::path::absolute(file.path()).map_err(|why| Failure::Other(why.to_string()))?;
    let mut ffmpeg = Command::new("ffmpeg")
        .args(["-v", "error", "-xerror", "-protocol_whitelist", "file", "-format_whitelist", CONTAINERS, "-i"])
        .arg(path)
        .args(["-map", "0:a:0", "-c:a", "pcm_f32le", "-f", "wav", "-"])
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(|_| Failure::Other("only `ffmpeg` might decode its format, and that is not installed".into()))?;
    let wav = ffmpeg.stdout.take().expect("its output is a pipe");
    // Its log may quote the file, which a script must not learn of, so only its length counts.
    let mut log = ffmpeg.stderr.take().expect("its errors go to a pipe");
    let complaints = std::thread::spawn(move || io::copy(&mut log, &mut io::sink()));
    let decoded = read(Box::new(ReadOnlySource::new(wav)), 0.0, most_frames);
    let succeeded = ffmpeg.wait().is_ok_and(|status| status.success()) && matches!(complaints.join(), Ok(Ok(0)));
    match decoded {
        Ok(decoded) if succeeded || !decoded.frames.is_empty() => {
            Ok(Decoded { is_damaged: !succeeded || ends_early(file), ..decoded })
        }
        Err(Failure::TooLong) => Err(Failure::TooLong),
        _ => Err(Failure::Unsupported),
    }
}

/// Whether a file stops in the middle of its container, which ffmpeg does not always mind.
fn ends_early(file: &Asset) -> bool {
    let Some(mut container) = file.stream().ok().and_then(|stream| open(Box::new(stream)).ok()) else { return false };
    let end = std::iter::repeat_with(|| container.next_packet()).find(|packet| !matches!(packet, Ok(Some(_))));
    matches!(end, Some(Err(Error::IoError(_))))
}

fn open(source: Box<dyn MediaSource>) -> Result<Box<dyn FormatReader>, Error> {
    let stream = MediaSourceStream::new(source, Default::default());
    symphonia::default::get_probe().probe(&Default::default(), stream, Default::default(), Default::default())
}

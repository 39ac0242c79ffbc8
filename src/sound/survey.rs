//! One pass over a sound file, which finds its length and the places from which it can be read.
//!
//! Only the start of a long file is decoded, if its packets turn out to say how many frames they hold.

use symphonia::core::units::Timestamp;

use super::stream::{Failure, Stream, ends_early};
use super::{RATE, mp4};
use crate::assets::Asset;

/// So many seconds of every file are decoded.
const DECODED_SECONDS: u64 = 30;

/// A compressed file may hold this many seconds less than it says: encoders count their padding in different ways.
const SLACK: f64 = 0.095;

/// A packet from which reading can go on. There is one for about every second.
#[derive(Clone, Copy)]
pub(super) struct SeekPoint {
    pub time: Timestamp,
    /// How many packets, and how many of the file's frames, lie before it.
    pub packets: usize,
    pub frames: u64,
}

#[derive(Default)]
pub(super) struct Survey {
    pub needs_ffmpeg: bool,
    /// The file's own.
    pub rate: u32,
    /// The frames that an encoder put before the sound. If it is negative, silence comes first.
    pub lead_in: i64,
    /// In frames at [`RATE`].
    pub length: u64,
    /// What its decoded frames must be multiplied by.
    pub gain: f32,
    pub points: Vec<SeekPoint>,
    pub is_damaged: bool,
}

pub(super) fn survey(file: &Asset, most_seconds: f64) -> Result<Survey, Failure> {
    let lead_in = file.stream().ok().and_then(|mut stream| mp4::lead_in(&mut stream)).unwrap_or(0.0);
    match Stream::open(file).and_then(|mut stream| pass(&mut stream, lead_in, most_seconds, true)) {
        Err(Failure::Unsupported) => {}
        outcome => return outcome,
    }
    let mut stream = Stream::through_ffmpeg(file, 0)?;
    let survey = pass(&mut stream, 0.0, most_seconds, false)
        .map_err(|failure| if matches!(failure, Failure::TooLong) { failure } else { Failure::Unsupported })?;
    match stream.ffmpeg_failed() {
        true if survey.length == 0 => Err(Failure::Unsupported),
        failed => Ok(Survey { needs_ffmpeg: true, is_damaged: failed || ends_early(file), ..survey }),
    }
}

/// `lead_in` is the seconds that an encoder put before the sound, where the decoder does not know of them.
fn pass(stream: &mut Stream, lead_in: f64, most_seconds: f64, keeps_points: bool) -> Result<Survey, Failure> {
    let mut points: Vec<SeekPoint> = Vec::new();
    let (mut packets, mut frames) = (0, 0);
    let mut peak = 0.0f32;
    // Whether every packet so far held as many frames as it said, and how many the last that was decoded held.
    let (mut are_exact, mut usual) = (true, 0);
    let mut padding = 0;
    while let Some(packet) = stream.next_packet()? {
        let rate = u64::from(stream.layout.as_ref().map_or(RATE, |layout| layout.rate));
        if keeps_points && points.last().is_none_or(|last| frames >= last.frames + rate) {
            points.push(SeekPoint { time: packet.pts, packets, frames });
        }
        // Surround sound is turned down by as much as its peak needs, so all of it must be heard.
        let is_stereo = stream.layout.as_ref().is_some_and(|layout| layout.headroom() == 1.0);
        let stated = packet.dur.get();
        if !(are_exact && is_stereo && frames >= DECODED_SECONDS * rate) {
            let decoded = stream.decode(&packet)?;
            peak = decoded.iter().fold(peak, |peak, frame| peak.max(frame.abs().max_element()));
            usual = decoded.len() as u64;
            are_exact &= usual == stated || packets < 2;
            frames += usual;
        } else if stream.format() == "isomp4" {
            // Its packets all hold the same, though a recorder's clock may make them seem to differ.
            frames += usual;
            padding = usual.saturating_sub(stated);
        } else {
            frames += stated;
        }
        packets += 1;
        if frames as f64 / rate as f64 - lead_in > most_seconds {
            return Err(Failure::TooLong);
        }
    }

    let stated = stream.stated_length();
    let Some(layout) = &stream.layout else {
        let is_empty = !stream.is_damaged && stated.is_none_or(|frames| frames == 0);
        return if is_empty { Ok(Survey::default()) } else { Err(Failure::Other("it is cut short or damaged".into())) };
    };
    let rate = f64::from(layout.rate);
    let is_padded = stream.is_headerless() || ["ogg", "caf"].contains(&stream.format());
    let slack = if is_padded { SLACK * rate } else { 0.0 };
    let is_damaged = stream.is_damaged || stated.is_some_and(|stated| stated as f64 > frames as f64 + slack);
    // A little more than the stated length is the encoder's padding.
    let trimmed = stated.filter(|&stated| stream.is_headerless() && frames as f64 <= stated as f64 + rate / 8.0);
    let lead_in = (lead_in * rate).round() as i64;
    let heard = trimmed.map_or(frames - padding, |stated| stated.min(frames)).saturating_add_signed(-lead_in);
    Ok(Survey {
        needs_ffmpeg: false,
        rate: layout.rate,
        lead_in,
        length: (heard * u64::from(RATE)).div_ceil(layout.rate.into()),
        // A sum of channels is as loud as it can be without clipping.
        gain: layout.headroom().min(peak.recip()).max(1.0),
        points,
        is_damaged,
    })
}

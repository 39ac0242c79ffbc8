//! Reads a sound a second at a time, from any second on.

use glam::Vec2;

use super::RATE;
use super::resample::Resampler;
use super::stream::{Failure, Stream};
use super::survey::{SeekPoint, Survey};
use crate::assets::Asset;

/// The frames of silence that are fed at a time, before a sound that starts late and after any has ended.
const SILENCE: i64 = 4096;

pub(super) struct Reader {
    stream: Stream,
    resampler: Resampler,
    /// The frame of the sound, at the file's rate, with which the stream goes on, and the one that the resampler needs.
    position: i64,
    needed: i64,
    /// A packet that has been decoded to find the place, and not yet used.
    held: Option<Vec<Vec2>>,
    has_ended: bool,
    /// The second that [`Self::read`] gives next.
    pub second: u64,
}

impl Reader {
    /// A reader that is at `second`, or just before it. Filters and decoders need that run-up.
    pub fn open(file: &Asset, survey: &Survey, second: u64) -> Result<Self, Failure> {
        let second = second.saturating_sub(1);
        let needed = second as i64 * i64::from(survey.rate);
        let (stream, position, held) = if survey.needs_ffmpeg {
            (Stream::through_ffmpeg(file, second)?, needed, None)
        } else {
            let passed = survey.points.partition_point(|point| point.frames as i64 - survey.lead_in <= needed);
            match survey.points[..passed] {
                [_, .., before, point] => {
                    let (stream, held) = open_at(file, before, point)?;
                    (stream, point.frames as i64 - survey.lead_in, Some(held))
                }
                _ => (Stream::open(file)?, -survey.lead_in, None),
            }
        };
        Ok(Self { stream, resampler: Resampler::new(survey.rate), position, needed, held, has_ended: false, second })
    }

    /// Whether what it has read was damaged.
    pub fn is_damaged(&self) -> bool {
        self.stream.is_damaged
    }

    /// The frames of the next second. After the sound's end they are silent.
    pub fn read(&mut self) -> Result<Vec<[i16; 2]>, Failure> {
        loop {
            if let Some(frames) = self.resampler.take(RATE as usize) {
                self.second += 1;
                return Ok(frames);
            }
            let silence = if self.has_ended { SILENCE } else { (self.position - self.needed).min(SILENCE) };
            if silence > 0 {
                self.resampler.extend((0..silence).map(|_| Vec2::ZERO));
                self.needed += silence;
                continue;
            }
            let held = self.held.take();
            let frames = match &held {
                Some(frames) => frames,
                None => match self.stream.next_packet()? {
                    Some(packet) => self.stream.decode(&packet)?,
                    None => {
                        self.has_ended = true;
                        continue;
                    }
                },
            };
            self.resampler.extend(frames.iter().copied().skip((self.needed - self.position) as usize));
            self.position += frames.len() as i64;
            self.needed = self.needed.max(self.position);
        }
    }
}

/// The stream just after `point`, with the frames of that packet. Decoding begins at `before`.
fn open_at(file: &Asset, before: SeekPoint, point: SeekPoint) -> Result<(Stream, Vec<Vec2>), Failure> {
    let run_up = |mut stream: Stream| loop {
        let packet = stream.next_packet().ok()?.filter(|packet| packet.pts <= point.time)?;
        // A packet may depend on those before it, so the first ones can fail.
        stream.is_damaged = false;
        let frames = stream.decode(&packet).ok()?.to_vec();
        if packet.pts == point.time {
            return Some((stream, frames));
        }
    };
    let mut stream = Stream::open(file)?;
    if let Some(found) = stream.seek(before.time).then(|| run_up(stream)).flatten() {
        return Ok(found);
    }
    // Files that were joined cannot be sought past the end of the first.
    let mut stream = Stream::open(file)?;
    (0..before.packets).try_for_each(|_| stream.next_packet().map(drop))?;
    run_up(stream).ok_or(Failure::Other("it is damaged".into()))
}

//! Animated GIF. Each frame holds only what has changed, in a palette of its own.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::sync::Arc;

use gif::{DisposalMethod, Encoder, Repeat};
use rayon::prelude::*;

use super::job::Job;
use super::palette::Indexed;
use super::pipeline::{Picture, Sink};
use super::staging::Staging;
use crate::diagnostic::Result;

/// In hundredths of a second. Browsers show a shorter frame for ten.
const SHORTEST_DELAY: u64 = 2;

pub(super) struct Gif<'a> {
    staging: &'a Staging,
    job: &'a Job,
    /// Whether the picture has clear parts, so that a frame cannot be laid over the one before.
    alpha: bool,
    encoder: Encoder<BufWriter<File>>,
    written: usize,
    last: Option<Picture>,
}

impl<'a> Gif<'a> {
    pub fn new(staging: &'a Staging, job: &'a Job, alpha: bool) -> Result<Self> {
        let open = || -> Result<_, gif::EncodingError> {
            let file = BufWriter::new(File::create(staging.path(0))?);
            let mut encoder = Encoder::new(file, job.size[0] as u16, job.size[1] as u16, &[])?;
            encoder.set_repeat(Repeat::Infinite)?;
            Ok(encoder)
        };
        Ok(Self { staging, job, alpha, encoder: open().map_err(|why| staging.fault(0, why))?, written: 0, last: None })
    }

    /// The frame that turns `before` into `picture`, compressed.
    fn encode(&self, picture: &Picture, before: Option<&Picture>) -> gif::Frame<'static> {
        let [width, height] = self.job.size.map(|side| side as usize);
        let pixels = picture.as_chunks::<4>().0;
        let under = before.filter(|_| !self.alpha).map(|before| before.as_chunks::<4>().0);
        let drawn = |x: usize, y: usize| {
            let index = y * width + x;
            let [red, green, blue, alpha] = pixels[index];
            (alpha >= 128 && under.is_none_or(|under| under[index] != pixels[index])).then_some([red, green, blue])
        };
        let (columns, rows) = match before {
            // Some viewers take the picture's size from its first frame.
            None => (0..width, 0..height),
            Some(before) if !self.alpha && Arc::ptr_eq(before, picture) => (0..1, 0..1),
            Some(_) => {
                let rows = span(0..height, |y| (0..width).any(|x| drawn(x, y).is_some()));
                (span(0..width, |x| rows.clone().any(|y| drawn(x, y).is_some())), rows)
            }
        };
        let patch: Vec<_> = rows.clone().flat_map(|y| columns.clone().map(move |x| drawn(x, y))).collect();
        let Indexed { palette, indices } = Indexed::fit(&patch);
        let mut frame = gif::Frame {
            dispose: if self.alpha { DisposalMethod::Background } else { DisposalMethod::Keep },
            transparent: Some(Indexed::CLEAR),
            left: columns.start as u16,
            top: rows.start as u16,
            width: columns.len() as u16,
            height: rows.len() as u16,
            palette: Some(palette),
            buffer: indices.into(),
            ..Default::default()
        };
        frame.make_lzw_pre_encoded();
        frame
    }
}

/// From the first to the last place that is `wanted`; one place if none is, since a frame cannot be empty.
fn span(places: Range<usize>, wanted: impl Fn(usize) -> bool) -> Range<usize> {
    let mut found = places.filter(|&place| wanted(place));
    let first = found.next().unwrap_or(0);
    first..found.next_back().unwrap_or(first) + 1
}

/// How long frame `index` shows, in hundredths of a second. Times are rounded, not delays, so no error builds up.
fn delay(job: &Job, index: usize) -> u64 {
    let hundredths = |seconds: f64| (seconds * 100.0).round() as u64;
    let length = if job.looped { job.to - job.from } else { job.frames() as f64 / job.fps };
    let end = hundredths(length).max(SHORTEST_DELAY);
    // The end of a loop may cut its last frame too short to show; the frame before then takes its time.
    let start = |index: usize| Some(hundredths(index as f64 / job.fps)).filter(|start| start + SHORTEST_DELAY <= end);
    start(index + 1).unwrap_or(end) - start(index).unwrap_or(end)
}

impl Sink for Gif<'_> {
    fn write(&mut self, pictures: &[Picture]) -> Result<()> {
        let before = |index: usize| index.checked_sub(1).map(|index| &pictures[index]).or(self.last.as_ref());
        let encode = |(index, picture)| self.encode(picture, before(index));
        let frames: Vec<_> = pictures.par_iter().enumerate().map(encode).collect();
        for frame in frames {
            let frame = gif::Frame { delay: delay(self.job, self.written) as u16, ..frame };
            if frame.delay > 0 {
                self.encoder.write_lzw_pre_encoded_frame(&frame).map_err(|why| self.staging.fault(0, why))?;
            }
            self.written += 1;
        }
        self.last = pictures.last().cloned();
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<()> {
        let flushed = self.encoder.into_inner().and_then(|mut file| Ok(file.flush()?));
        flushed.map_err(|why| self.staging.fault(0, why))
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Format, Output};
    use super::*;

    #[test]
    fn a_loop_keeps_its_length_at_any_rate() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let hundredths = random.u64(2..300);
            let fps = 0.5 + 130.0 * random.f64();
            let output = Output::Stdout;
            let to = hundredths as f64 / 100.0;
            let job = Job { output, size: [2, 2], fps, from: 0.0, to, at: None, transparent: false, looped: true };
            let job = job.fitted_to(Format::Gif, &mut Vec::new()).unwrap();
            let delays: Vec<_> = (0..job.frames()).map(|index| delay(&job, index)).collect();
            assert_eq!(delays.iter().sum::<u64>(), hundredths, "at {fps} fps");
            let shown = delays.strip_suffix(&[0]).unwrap_or(&delays);
            assert!(shown.iter().all(|&delay| delay >= SHORTEST_DELAY), "{delays:?}");
        }
    }
}

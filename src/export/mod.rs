//! Frames to files: video through ffmpeg, GIF, PNG, SVG and raw frames.
//!
//! Every file is written out of sight and moved into place when the whole export has succeeded, so a failure
//! leaves what was there before.

mod gif;
mod job;
mod palette;
mod pictures;
mod pipeline;
mod pixels;
mod staging;
mod svg;
mod video;

use std::sync::atomic::{AtomicBool, Ordering};

pub use job::{Codec, Format, Job, Output};
pub(crate) use pictures::stdout_fault;
pub(crate) use staging::write_whole;

use crate::diagnostic::{Diagnostic, Result};
use crate::scene::Timeline;
use pipeline::Sink;
use staging::Staging;

/// Does the job, telling `progress` how many frames of how many are done. Gives the notes that the user should see.
///
/// Setting `cancel` ends it with an error, within a few frames.
pub fn run(
    timeline: &Timeline,
    job: &Job,
    cancel: &AtomicBool,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<Vec<Diagnostic>> {
    let format = job.format()?;
    let mut notes = Vec::new();
    let job = &job.fitted_to(format, &mut notes)?;
    let mut pump = |sink: Box<dyn Sink + '_>| pipeline::run(timeline, job, sink, cancel, progress);
    let unless_cancelled = |outcome: Result<()>| {
        // Ctrl-C reaches ffmpeg too, and its complaint would hide the cause.
        if cancel.load(Ordering::Relaxed) { Err(Diagnostic::error("the export was cancelled")) } else { outcome }
    };

    let Output::File(path) = &job.output else {
        return unless_cancelled(pump(Box::new(pictures::Raw))).map(|()| notes);
    };
    let staging = match job::Pattern::of(path).filter(|_| format == Format::Sequence) {
        Some(pattern) => {
            if pattern.path(job.frames()).exists() {
                let message = format!("`{}` is left from before", pattern.path(job.frames()).display());
                notes.push(Diagnostic::warning(message).with_hint("it lies past this sequence's last frame"));
            }
            Staging::new(job.frames(), move |index| pattern.path(index))?
        }
        None => Staging::single(path)?,
    };
    let alpha = job.transparent || timeline.settings().background.a < 1.0;
    unless_cancelled(match format {
        Format::Svg => staging.write(0, svg::document(&job.frame(timeline, 0), job.size).as_bytes()),
        Format::Gif => pump(Box::new(gif::Gif::new(&staging, job, alpha)?)),
        Format::Video(codec) => pump(Box::new(video::Video::new(&staging, job, codec, alpha, timeline.cues())?)),
        Format::Png | Format::Sequence | Format::Raw => pump(Box::new(pictures::Pngs::new(&staging, job.size))),
    })?;
    staging.commit()?;
    Ok(notes)
}

//! Frames to files: video through ffmpeg, GIF, PNG, SVG, Lottie, a page and raw frames; and the transcript as subtitles.
//!
//! Every file is written out of sight and moved into place when the whole export has succeeded, so a failure
//! leaves what was there before. A read-only file is never replaced, nor is a file that the scene read.

mod animated_svg;
mod bake;
mod destination;
mod ffmpeg;
mod frame_rate;
mod gif;
pub(crate) mod handoff;
mod job;
mod lottie;
mod numbers;
mod page;
mod palette;
mod pictures;
mod pipeline;
mod pixels;
mod rasterize;
mod recycling;
pub(crate) mod sheet;
mod smil;
mod soundtrack;
mod staging;
mod svg;
mod video;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) use destination::cannot_write;
pub use job::{Codec, Format, Job, Output};
pub(crate) use pictures::stdout_fault;

use crate::diagnostic::{Diagnostic, Result};
use crate::scene::Timeline;
use destination::Destination;
use pipeline::Sink;
use staging::Staging;

/// A job that may go ahead.
struct CheckedJob {
    format: Format,
    /// The job, fitted to the format.
    job: Job,
    /// `None` for standard output.
    destination: Option<Destination>,
    notes: Vec<Diagnostic>,
}

impl CheckedJob {
    fn new(timeline: &Timeline, job: &Job) -> Result<Self> {
        let format = job.format()?;
        let mut notes = Vec::new();
        let job = job.fitted_to(format, &mut notes)?;
        let Output::File(path) = &job.output else { return Ok(Self { format, job, destination: None, notes }) };
        let destination = match job::Pattern::of(path).filter(|_| format == Format::Sequence) {
            Some(pattern) => Destination::sequence(path, pattern, job.frames())?,
            None => Destination::single(path)?,
        };
        destination.check(timeline.inputs())?;
        if destination.is_sequence() && destination.path(job.frames()).exists() {
            let message = format!("`{}` is left from before", destination.name(job.frames()).display());
            notes.push(Diagnostic::warning(message).with_hint("it lies past this sequence's last frame"));
        }
        Ok(Self { format, job, destination: Some(destination), notes })
    }
}

/// Fails if [`run`] would refuse the job, and otherwise says whether it would replace a file. Nothing is written.
pub(crate) fn check(timeline: &Timeline, job: &Job) -> Result<bool> {
    let destination = CheckedJob::new(timeline, job)?.destination;
    Ok(destination.is_some_and(|files| (0..files.count).any(|index| files.path(index).exists())))
}

/// Does the job, telling `progress` how many frames of how many are done. Gives the notes that the user should see.
///
/// It is refused before any work if it would replace a read-only file or one of [`Timeline::inputs`].
/// Setting `cancel` ends it with an error within a few frames, even if ffmpeg has stalled.
pub fn run(
    timeline: &Timeline,
    job: &Job,
    cancel: &AtomicBool,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<Vec<Diagnostic>> {
    let CheckedJob { format, ref job, destination, mut notes } = CheckedJob::new(timeline, job)?;
    let mut pump = |sink: Box<dyn Sink + '_>| pipeline::run(timeline, job, sink, cancel, progress);
    // Ctrl-C reaches ffmpeg too, and its complaint would hide the cause.
    let unless_cancelled = |outcome: Result<()>| check_cancel(cancel).and(outcome);

    let Some(destination) = destination else {
        return unless_cancelled(pump(Box::new(pictures::Raw))).map(|()| notes);
    };
    let staging = Staging::new(destination)?;
    let alpha = job.transparent || timeline.settings().background.a < 1.0;
    unless_cancelled(match format {
        Format::Svg => {
            let frame = rasterize::with_spaces_as_pictures(job.frame(timeline, job.time(0)), job.size)?;
            staging.write(0, svg::document(&frame, job.size)?.as_bytes())
        }
        Format::AnimatedSvg | Format::Lottie | Format::DotLottie | Format::Html => {
            staging.write(0, &for_the_web(timeline, job, &staging, cancel, progress, &mut notes)?)
        }
        Format::Gif => pump(Box::new(gif::Gif::new(&staging, job, alpha)?)),
        Format::Video(codec) => {
            let cues = timeline.cues();
            let video = video::Video::new(&staging, job, codec, alpha, &cues, cancel)?;
            notes.extend(soundtrack::warnings(&cues));
            pump(Box::new(video))
        }
        Format::Srt => staging.write(0, job.transcript(timeline)?.to_srt().as_bytes()),
        Format::Vtt => staging.write(0, job.transcript(timeline)?.to_vtt().as_bytes()),
        Format::Png | Format::Sequence | Format::Raw => pump(Box::new(pictures::Pngs::new(&staging, job.size))),
    })?;
    staging.commit()?;
    Ok(notes)
}

/// The file of a format that is written from keys.
fn for_the_web(
    timeline: &Timeline,
    job: &Job,
    staging: &Staging,
    cancel: &AtomicBool,
    progress: &mut dyn FnMut(usize, usize),
    notes: &mut Vec<Diagnostic>,
) -> Result<Vec<u8>> {
    let (format, cues) = (job.format()?, timeline.cues());
    let has_sound = format == Format::Html && soundtrack::is_audible(job, &cues);
    let sound = has_sound.then(|| page::sound(staging, job, &cues, cancel)).transpose()?;
    notes.extend(soundtrack::warnings(&cues));
    let is_lottie = matches!(format, Format::Lottie | Format::DotLottie);
    let abilities = if is_lottie { lottie::ABILITIES } else { animated_svg::ABILITIES };
    let baked = bake::bake(timeline, job, abilities, cancel, progress, notes)?;
    let Output::File(path) = &job.output else { unreachable!("standard output takes raw frames") };
    let title = path.file_stem().unwrap_or_default().to_string_lossy();
    let text = match format {
        Format::AnimatedSvg => animated_svg::document(&baked, job.looped),
        Format::Html => page::document(timeline, job, &baked, sound, &title),
        _ => lottie::document(&baked, &title),
    };
    bake::check_size(text.len())?;
    if format == Format::DotLottie {
        lottie::archive(&text).map_err(|why| staging.fault(0, why))
    } else {
        Ok(text.into())
    }
}

/// Writes a file that was made from `inputs`, and the folders that lead to it, with the same care as an export.
pub(crate) fn write_whole(path: &Path, content: &[u8], inputs: &[PathBuf]) -> Result<()> {
    let destination = Destination::single(path)?;
    destination.check(inputs)?;
    let staging = Staging::new(destination)?;
    staging.write(0, content)?;
    staging.commit()
}

/// The error of an export that was cancelled.
pub(crate) fn cancelled() -> Diagnostic {
    Diagnostic::error("the export was cancelled")
}

fn check_cancel(cancel: &AtomicBool) -> Result<()> {
    if cancel.load(Ordering::Relaxed) { Err(cancelled()) } else { Ok(()) }
}

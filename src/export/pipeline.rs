//! Sampling, drawing, reading back and encoding, all at once. Short queues join them, so memory stays flat.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use super::job::Job;
use super::pixels::Layout;
use super::recycling::Recycler;
use crate::diagnostic::Result;
use crate::frame::Frame;
use crate::render::{Exposure, Gpu, Readback, Renderer};
use crate::scene::Timeline;

/// The most pictures that may wait for the sink.
const MOST_WAITING: usize = 8;
/// Fewer large pictures may wait, so that they fit in this many bytes.
const MOST_WAITING_BYTES: usize = 48 << 20;

/// One frame's bytes. A frame that repeats the one before shares its bytes.
pub(super) type Picture = Arc<Vec<u8>>;

/// Where pictures go. One that is dropped unfinished has been given up.
pub(super) trait Sink: Send {
    fn layout(&self) -> Layout {
        Layout::Rgba
    }

    /// Takes the next pictures: all that were waiting, so that a slow sink can encode them in parallel.
    fn write(&mut self, pictures: &[Picture]) -> Result<()>;

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}

/// Puts the job's frames into the sink and finishes it, unless `cancel` is set first.
pub(super) fn run(
    timeline: &Timeline,
    job: &Job,
    mut sink: Box<dyn Sink + '_>,
    cancel: &AtomicBool,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<()> {
    let total = job.frames();
    let layout = sink.layout();
    let waiting = (MOST_WAITING_BYTES / (4 * job.size[0] as usize * job.size[1] as usize)).clamp(1, MOST_WAITING);
    let (to_renderer, frames) = mpsc::sync_channel(2);
    let (to_sink, pictures) = mpsc::sync_channel(waiting);
    let mut done = 0;
    progress(done, total);

    // Each stage ends when a neighbour hangs up.
    thread::scope(|scope| {
        scope.spawn(move || sample(timeline, job, &|moment| to_renderer.send(moment).ok()));
        let sink = &mut sink;
        let writer = scope.spawn(move || {
            let batch = |first| [first].into_iter().chain(pictures.try_iter().take(waiting - 1)).collect::<Vec<_>>();
            pictures.iter().try_for_each(|first| sink.write(&batch(first)))
        });
        let exposure = (timeline.settings().motion_blur > 0.0).then(|| Exposure::new(job.size));
        let drawn = draw(frames, job.size, layout, exposure, &mut |picture| {
            let goes_on = !cancel.load(Ordering::Relaxed) && to_sink.send(picture).is_ok();
            done += usize::from(goes_on);
            progress(done, total);
            goes_on
        });
        drop(to_sink);
        drawn.and(writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })?;
    if done == total { sink.finish() } else { Ok(()) }
}

/// A frame to draw. With motion blur, a picture is the mean of several.
struct Moment {
    frame: Arc<Frame>,
    ends_picture: bool,
}

/// Gives the job's moments to `send`, for as long as that takes them.
fn sample(timeline: &Timeline, job: &Job, send: &dyn Fn(Moment) -> Option<()>) -> Option<()> {
    let is_blurred = timeline.settings().motion_blur > 0.0;
    let at = |time: f64| Arc::new(job.frame(timeline, time));
    let mut frames = (0..job.frames()).map(|index| (job.time(index), at(job.time(index)))).peekable();
    let mut is_as_before = false;
    while let Some((time, frame)) = frames.next() {
        // A frame that is like both its neighbours stands still, so its shutter needs no sampling.
        let is_as_next = is_blurred && frames.peek().is_some_and(|next| next.1 == frame);
        let is_still = std::mem::replace(&mut is_as_before, is_as_next) && is_as_next;
        let times = if is_still { Vec::new() } else { timeline.shutter(&frame, time, job.fps, job.size[1]) };
        match times.split_last() {
            None => send(Moment { frame, ends_picture: true })?,
            Some((last, _)) => {
                times.iter().try_for_each(|time| send(Moment { frame: at(*time), ends_picture: time == last }))?
            }
        }
    }
    Some(())
}

/// Draws frames for as long as `deliver` asks for more. The GPU works on later ones while one is converted.
fn draw(
    moments: Receiver<Moment>,
    size: [u32; 2],
    layout: Layout,
    mut exposure: Option<Exposure>,
    deliver: &mut dyn FnMut(Picture) -> bool,
) -> Result<()> {
    let gpu = Gpu::headless()?;
    let mut readback = Readback::new(&gpu, size)?;
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue);
    let target = renderer.target(size)?;
    let mut pictures = Recycler::new(layout, size);
    // For each moment that is drawn and not yet taken, the rows to read, and whether it ends a picture.
    let mut changes: VecDeque<(Range<u32>, bool)> = VecDeque::new();
    loop {
        let moment = moments.recv().ok();
        if let Some(Moment { frame, ends_picture }) = &moment {
            let drawing = renderer.draw(frame, &target)?;
            let rows = if drawing.changed { layout.rows_to_convert(drawing.rows, size) } else { 0..0 };
            if !rows.is_empty() {
                readback.request_rows(&target, rows.clone())?;
            }
            changes.push_back((rows, *ends_picture));
        }
        // When a frame changes nothing, and after the last one, the GPU has nothing more to work on.
        let is_idle = moment.is_none() || changes.back().is_some_and(|last| last.0.is_empty());
        while let Some((rows, ends_picture)) = changes.pop_front_if(|_| is_idle || readback.is_full()) {
            match &mut exposure {
                None if rows.is_empty() => {}
                None => readback.take(|pixels, stride| pictures.convert(pixels, stride, rows))?,
                Some(exposure) if rows.is_empty() => exposure.add(&[], 0, rows),
                Some(exposure) => readback.take(|pixels, stride| exposure.add(pixels, stride, rows))?,
            }
            let mean = exposure.as_mut().filter(|_| ends_picture).map(Exposure::finish);
            if let Some((pixels, rows)) = mean.filter(|mean| !mean.1.is_empty()) {
                pictures.convert(pixels, 4 * size[0] as usize, layout.rows_to_convert(rows, size));
            }
            if ends_picture && !deliver(pictures.newest()) {
                return Ok(());
            }
        }
        if moment.is_none() {
            return Ok(());
        }
    }
}

//! Sampling, drawing, reading back and encoding, all at once. Short queues join them, so memory stays flat.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use super::job::Job;
use super::pixels::Layout;
use crate::diagnostic::Result;
use crate::frame::Frame;
use crate::render::{Gpu, Readback, Renderer};
use crate::scene::Timeline;

/// Pictures that may wait for the sink: this many, or as many as fit in these bytes.
const MOST_WAITING: usize = 8;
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
        scope.spawn(move || (0..total).try_for_each(|index| to_renderer.send(job.frame(timeline, index)).ok()));
        let sink = &mut sink;
        let writer = scope.spawn(move || {
            let batch = |first| [first].into_iter().chain(pictures.try_iter().take(waiting - 1)).collect::<Vec<_>>();
            pictures.iter().try_for_each(|first| sink.write(&batch(first)))
        });
        let drawn = draw(frames, job.size, layout, &mut |picture| {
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

/// Draws frames for as long as `deliver` asks for more. The GPU works on later ones while one is converted.
fn draw(
    frames: Receiver<Frame>,
    size: [u32; 2],
    layout: Layout,
    deliver: &mut dyn FnMut(Picture) -> bool,
) -> Result<()> {
    let gpu = Gpu::headless()?;
    let mut readback = Readback::new(&gpu, size)?;
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue);
    let target = renderer.target(size)?;
    let mut newest = Picture::default();
    // For each frame that is drawn and not yet delivered, the rows to read; `None` if it repeats the one before.
    let mut changes = VecDeque::new();
    loop {
        let frame = frames.recv().ok();
        if let Some(frame) = &frame {
            let drawing = renderer.draw(frame, &target)?;
            let rows = drawing.changed.then(|| layout.rows_to_convert(drawing.rows, size));
            if let Some(rows) = &rows {
                readback.request_rows(&target, rows.clone())?;
            }
            changes.push_back(rows);
        }
        // In a rest, as at the end, the GPU has nothing more to work on.
        let is_idle = frame.is_none() || changes.back() == Some(&None);
        while let Some(rows) = changes.pop_front_if(|_| is_idle || readback.is_full()) {
            if let Some(rows) = rows {
                newest = Arc::new(readback.take(|pixels, stride| layout.convert(pixels, stride, size, rows, &newest))?);
            }
            if !deliver(newest.clone()) {
                return Ok(());
            }
        }
        if frame.is_none() {
            return Ok(());
        }
    }
}

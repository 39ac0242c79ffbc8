//! Samples and draws a heavy scene on a thread and a device of its own, so that the window goes on answering.

use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::{Duration, Instant};

use crate::diagnostic::Result;
use crate::frame::Frame;
use crate::render::{Gpu, Readback, Renderer};
use crate::studio::Wake;
use crate::studio::joined::Joined;
use crate::studio::picture::RenderRequest;

/// A picture that has been drawn in the background.
pub struct Finished {
    pub request: RenderRequest,
    /// Rows that lie so many bytes apart.
    pub pixels: Result<(Vec<u8>, usize)>,
    pub frame: Option<Frame>,
    pub began: Instant,
    pub took: Duration,
}

/// It draws one picture at a time.
pub struct Background {
    requests: Sender<RenderRequest>,
    finished: Receiver<Finished>,
    pub is_busy: bool,
    /// It is dropped after `requests`, whose end ends the thread.
    _thread: Joined,
}

/// Its thread has ended, as it does if there is no second device to be had.
pub struct Gone;

impl Background {
    pub fn start(format: wgpu::TextureFormat, wake: Wake) -> Self {
        let ((requests, waiting), (sender, finished)) = (mpsc::channel(), mpsc::channel());
        let work = move || {
            _ = serve(format, waiting, &|picture| _ = sender.send(picture).map(|()| wake()));
            drop(sender);
            wake();
        };
        let thread =
            std::thread::Builder::new().name("picture".into()).stack_size(crate::script::STACK_BYTES).spawn(work);
        Self { requests, finished, is_busy: false, _thread: Joined(thread.ok()) }
    }

    pub fn draw(&mut self, request: RenderRequest) {
        self.is_busy = true;
        _ = self.requests.send(request);
    }

    pub fn take(&mut self) -> Result<Option<Finished>, Gone> {
        match self.finished.try_recv() {
            Ok(picture) => {
                self.is_busy = false;
                Ok(Some(picture))
            }
            Err(TryRecvError::Empty) => Ok(None),
            Err(TryRecvError::Disconnected) => Err(Gone),
        }
    }
}

fn serve(format: wgpu::TextureFormat, requests: Receiver<RenderRequest>, deliver: &dyn Fn(Finished)) -> Result<()> {
    let gpu = Gpu::headless()?;
    let mut renderer = Renderer::with_format(&gpu.device, &gpu.queue, format);
    let mut canvas: Option<(wgpu::Texture, Readback)> = None;
    for mut request in requests.iter().take_while(|_| !gpu.is_lost()) {
        let (began, size) = (Instant::now(), request.size());
        let (target, readback) = match canvas.take().filter(|(target, _)| size == [target.width(), target.height()]) {
            Some(same) => canvas.insert(same),
            None => canvas.insert((renderer.target(size)?, Readback::new(&gpu, size)?)),
        };
        let (pixels, frame) = request.with_frame(|frame| {
            renderer.draw(frame, target)?;
            readback.request(target)?;
            readback.take(|pixels, stride| (pixels.to_vec(), stride))
        });
        deliver(Finished { request, pixels, frame, began, took: began.elapsed() });
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn its_thread_has_ended_once_it_is_dropped() {
        let wake: Wake = Arc::new(|| std::thread::sleep(Duration::from_millis(50)));
        drop(Background::start(wgpu::TextureFormat::Rgba8Unorm, wake.clone()));
        assert_eq!(Arc::strong_count(&wake), 1);
    }
}

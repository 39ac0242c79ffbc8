//! Decides where each picture is drawn: in the window's own pass, or in the background while they are slow.

use std::time::{Duration, Instant};

use super::Wake;
use super::app::Studio;
use super::picture::RenderRequest;
use super::screen::{Background, Finished, Gone, Screen};
use crate::diagnostic::Result;

/// After two pictures in a row that took this long, they are drawn in the background.
const SLOW: Duration = Duration::from_millis(45);
/// After one that took less than this there, they come back.
const QUICK: Duration = Duration::from_millis(20);

pub struct Painter {
    wake: Wake,
    /// How many pictures in a row have been slow.
    slow_count: u32,
    background: Result<Option<Background>, Gone>,
    /// The newest picture that is wanted while the background is busy.
    waiting: Option<RenderRequest>,
    /// Whether a newer picture than the one in the background has been drawn in the window's pass.
    is_overtaken: bool,
    /// When the picture of the latest pass was begun, if it was drawn in that pass.
    began: Option<Instant>,
}

impl Painter {
    pub fn new(wake: Wake) -> Self {
        Self { wake, slow_count: 0, background: Ok(None), waiting: None, is_overtaken: false, began: None }
    }

    /// Whether a picture is being drawn in the background, which will wake the window.
    pub fn is_busy(&self) -> bool {
        matches!(&self.background, Ok(Some(background)) if background.is_busy)
    }

    /// Brings the screen's picture up to date, or nearer to that, in a pass that began at `began`.
    pub fn update(&mut self, studio: &mut Studio, screen: &mut Screen, began: Instant) -> Result<()> {
        let collected = self.collect(studio, screen);
        let is_slow = self.slow_count >= 2 && self.background.is_ok();
        studio.picture.lags = is_slow;
        if self.is_busy() || self.waiting.is_some() {
            studio.picture.put_off_blur();
        }
        let Some(mut request) = studio.picture.next_request(&studio.session).or(self.waiting.take()) else {
            return collected;
        };
        self.waiting = None;
        // A picture of another size must fit the stage at once.
        let may_lag = is_slow && request.moments_left.is_none() && screen.has_picture(request.size());
        match (&mut self.background, screen.format().filter(|_| may_lag)) {
            (Ok(background), Some(format)) => {
                let background = background.get_or_insert_with(|| Background::start(format, self.wake.clone()));
                if background.is_busy {
                    self.waiting = Some(request);
                } else {
                    self.is_overtaken = false;
                    background.draw(request);
                }
            }
            _ => {
                self.is_overtaken = true;
                self.began = Some(began).filter(|_| request.moments_left.is_none());
                studio.picture.set_shown(request.key, None);
                screen.draw_picture(&mut request)?;
            }
        }
        collected
    }

    /// Shows the picture that the background has finished.
    fn collect(&mut self, studio: &mut Studio, screen: &mut Screen) -> Result<()> {
        let Ok(Some(background)) = &mut self.background else { return Ok(()) };
        let Ok(finished) = background.take() else {
            self.background = Err(Gone);
            studio.picture.redraw();
            return Ok(());
        };
        let Some(Finished { request, pixels, frame, began, took }) = finished else { return Ok(()) };
        if took < QUICK {
            self.slow_count = 0;
        }
        if self.is_overtaken || !screen.has_picture(request.size()) {
            return Ok(());
        }
        let (pixels, stride) = pixels?;
        let corner = studio.picture.stage().placement.map_or(request.corner(), |placement| placement.corner());
        screen.write_picture(corner, &pixels, stride);
        studio.frame_time.record(began);
        studio.picture.set_shown(request.key, frame);
        Ok(())
    }

    /// The latest pass is on its way to the screen.
    pub fn note_painted(&mut self, studio: &mut Studio) {
        if let Some(began) = self.began.take() {
            studio.frame_time.record(began);
            self.slow_count = if began.elapsed() > SLOW { self.slow_count.saturating_add(1) } else { 0 };
        }
    }

    /// The latest pass changed nothing in the window.
    pub fn note_unchanged(&mut self) {
        self.began = None;
    }
}

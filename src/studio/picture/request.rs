//! A picture that the window wants, in a form that any thread can turn into a frame.

use std::sync::Arc;

use egui::Color32;
use glam::UVec2;

use super::onion;
use super::viewport::ViewportRect;
use crate::frame::Frame;
use crate::scene::Timeline;
use crate::studio::isolation::Isolation;
use crate::timing::Color;

/// What the renderer is to draw.
pub struct RenderRequest {
    /// For one of the moments whose mean is to replace the picture: how many more there are.
    pub moments_left: Option<usize>,
    /// The document's version, and the time.
    pub key: (u64, f64),
    pub(super) timeline: Arc<Timeline>,
    /// The scene at that time, if it is at hand.
    pub(super) sampled: Option<Frame>,
    /// Whether that is of a scene which is still loading, and has other objects.
    pub(super) is_early: bool,
    pub(super) isolation: Isolation,
    pub(super) onion_skin: bool,
    pub(super) stage_color: Color32,
    pub(super) placement: ViewportRect,
}

impl RenderRequest {
    pub fn size(&self) -> [u32; 2] {
        self.placement.size()
    }

    /// Where its first pixel lies in the window.
    pub fn corner(&self) -> UVec2 {
        self.placement.corner()
    }

    /// Lends `draw` the frame as the stage shows it. Also gives the scene's own frame, if objects can be picked in it.
    pub fn with_frame<R>(&mut self, draw: impl FnOnce(&Frame) -> R) -> (R, Option<Frame>) {
        let (timeline, time) = (&self.timeline, self.key.1);
        let mut frame = self.sampled.take().unwrap_or_else(|| sample(timeline, time, &self.isolation));
        if self.onion_skin {
            onion::add(&mut frame, timeline, time);
            self.isolation.apply(&mut frame.items, timeline);
        }
        let (background, camera) = (frame.background, frame.camera);
        (frame.background, frame.camera) = (over(background, self.stage_color), self.placement.reframe(camera));
        let drawn = draw(&frame);
        (frame.background, frame.camera) = (background, camera);
        (drawn, (!self.onion_skin && !self.is_early).then_some(frame))
    }
}

/// The scene at a time, without what is hidden.
pub(super) fn sample(timeline: &Timeline, time: f64, isolation: &Isolation) -> Frame {
    let mut frame = timeline.frame(time);
    isolation.apply(&mut frame.items, timeline);
    frame
}

/// The opaque colour that a scene's background has on the stage.
fn over(background: Color, stage: Color32) -> Color {
    let under = Color::from_bytes(stage.to_array());
    let channel = |own: f32, under: f32| own * background.a + under * (1.0 - background.a);
    Color::new(channel(background.r, under.r), channel(background.g, under.g), channel(background.b, under.b), 1.0)
}

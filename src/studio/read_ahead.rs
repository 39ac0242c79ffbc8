//! Decodes the photos and the sound that play is about to reach, so that it does not have to wait for them.

use std::sync::Arc;
use std::thread::JoinHandle;

use super::scene::Scene;
use super::transport::Transport;
use crate::{render, sound};

/// It looks this many real seconds ahead, twice in that time.
const LEAD: f64 = 1.0;

#[derive(Default)]
pub struct ReadAhead {
    /// The time that was last looked at.
    seen: Option<f64>,
    worker: Option<JoinHandle<()>>,
}

impl ReadAhead {
    /// `size` is that of the picture.
    pub fn follow(&mut self, scene: &Scene, transport: &Transport, size: [u32; 2]) {
        let Some(rate) = transport.rate().filter(|_| scene.has_photos || !scene.sound_files.is_empty()) else { return };
        let (now, ahead) = (transport.position(), transport.position() + LEAD * rate);
        let is_due = self.seen.is_none_or(|seen| (seen - ahead).abs() >= LEAD * rate.abs() / 2.0);
        if !is_due || self.worker.as_ref().is_some_and(|worker| !worker.is_finished()) {
            return;
        }
        let (timeline, has_photos) = (Arc::clone(&scene.timeline), scene.has_photos);
        let read = move || {
            if cfg!(feature = "playback") {
                let mut samples = vec![0.0; 2 * ((ahead - now).abs() * f64::from(sound::RATE)) as usize];
                sound::mix(&timeline.cues(), now.min(ahead), &mut samples).ok();
            }
            if has_photos {
                render::decode_ahead(&timeline.frame(ahead), size);
            }
        };
        self.seen = Some(ahead);
        self.worker = std::thread::Builder::new().name("read ahead".into()).spawn(read).ok();
    }
}

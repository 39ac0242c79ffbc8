//! Dragging a bar's end to change its duration.

use egui::{CursorIcon, Popup, Ui};

use super::SNAP_REACH;
use super::axis::Axis;
use crate::scene::{Clip, ClipKey};
use crate::studio::command::Command;
use crate::studio::scene::{Moments, Scene};
use crate::studio::widgets::{round_step, time_text};

/// A drag in progress. Each step reloads the scene, so it keeps its own measures of how things stood at the start.
pub struct Stretch {
    key: ClipKey,
    grabbed_at: f32,
    end: f64,
    duration: f64,
    /// Seconds of its own duration for each second of the bar.
    gain: f64,
    /// The duration last previewed.
    seconds: f64,
    /// What was in view. A view fitted to the scene would slide under the pointer as the scene grows.
    span: [f64; 2],
}

impl Stretch {
    /// Whether its bar's length is its own to change.
    pub fn suits(clip: &Clip) -> bool {
        !clip.is_share && !clip.forever && clip.end > clip.start && clip.duration > 0.0
    }

    pub fn new(clip: &Clip, grabbed_at: f32, span: [f64; 2]) -> Self {
        // With an interval the bar is longer than the duration by a fixed time; otherwise they are in proportion.
        let gain = if clip.interval.is_some() { 1.0 } else { clip.duration / (clip.end - clip.start) };
        Self { key: clip.key, grabbed_at, end: clip.end, duration: clip.duration, gain, seconds: clip.duration, span }
    }

    pub fn span(&self) -> [f64; 2] {
        self.span
    }

    /// Follows the pointer, snapping to `targets`: marks and the playhead. Returns itself until the button is let go.
    pub fn drag(
        mut self,
        ui: &Ui,
        axis: &Axis,
        scene: &Scene,
        targets: Option<(&Moments, f64)>,
        commands: &mut Vec<Command>,
    ) -> Option<Self> {
        let (pointer, is_down) = ui.input(|input| (input.pointer.interact_pos(), input.pointer.primary_down()));
        let clip = scene.timeline.clips().iter().position(|clip| clip.key == self.key);
        if let (Some(pointer), Some(clip)) = (pointer, clip) {
            let seconds = self.duration_at(pointer.x, axis, targets);
            if seconds != self.seconds {
                self.seconds = seconds;
                commands.push(Command::PreviewDuration { clip, seconds });
            }
            ui.ctx().set_cursor_icon(CursorIcon::ResizeColumn);
            let note = Popup::new(ui.scope_id().with("stretch"), ui.ctx().clone(), pointer, ui.layer_id());
            note.align(egui::RectAlign::TOP).gap(16.0).interactable(false).kind(egui::PopupKind::Tooltip).show(|ui| {
                ui.add(egui::Label::new(egui::RichText::new(time_text(seconds)).monospace()).extend());
            });
        }
        commands.extend((!is_down).then_some(Command::CommitEdit));
        is_down.then_some(self)
    }

    /// The duration that puts the end at `x`, as round a number as the zoom allows.
    fn duration_at(&self, x: f32, axis: &Axis, targets: Option<(&Moments, f64)>) -> f64 {
        if (x - self.grabbed_at).abs() < 2.0 {
            return self.duration;
        }
        let (end, reach) = (self.end + axis.seconds(x - self.grabbed_at), axis.seconds(SNAP_REACH));
        // The scene's own end, which is the last hold, may be moving with this very drag.
        let mark = |holds: &Moments| holds.snap(end, reach).filter(|&hold| holds.after(hold).is_some());
        let target =
            targets.and_then(|(holds, playhead)| mark(holds).or(((playhead - end).abs() <= reach).then_some(playhead)));
        let step = target.map_or_else(|| round_step(axis.seconds(3.0) * self.gain).max(0.001), |_| 0.001);
        let steps = ((self.duration + (target.unwrap_or(end) - self.end) * self.gain) / step).round().max(1.0);
        (steps * step * 1000.0).round() / 1000.0
    }
}

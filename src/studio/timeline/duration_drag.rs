//! Dragging a bar's end to change its duration.

use egui::{CursorIcon, Popup, Ui};

use super::SNAP_REACH;
use super::axis::Axis;
use crate::scene::{Clip, ClipKey};
use crate::studio::command::Command;
use crate::studio::scene::{Moments, Scene};
use crate::studio::transport::INSTANT;
use crate::studio::widgets::{round_step, time_text};

/// A drag never asks for more than this many times the duration that a plain bar would need. In a container of a fixed
/// length, no duration is enough to take the end past the container's.
const MOST_GROWTH: f64 = 20.0;

/// Where a bar ended when its clip had some duration.
#[derive(Clone, Copy)]
struct Measured {
    duration: f64,
    end: f64,
}

/// A drag in progress. Each step reloads the scene, so it keeps its own measures of how things stood at the start.
pub struct DurationDrag {
    key: ClipKey,
    grabbed_at: f32,
    end: f64,
    duration: f64,
    /// Seconds of its own duration for each second of the bar, as far as could be told before the drag.
    gain: f64,
    /// Where the end has been found at each duration that has loaded. A line that makes several clips, or a container
    /// that stretches its children, moves the end by more or less than `gain` says.
    measured: Vec<Measured>,
    /// The row that the bar was in.
    row: usize,
    /// The duration last previewed.
    seconds: f64,
    /// What was in view. A view fitted to the scene would slide under the pointer as the scene grows.
    span: [f64; 2],
}

impl DurationDrag {
    /// Whether its bar's length is its own to change.
    pub fn suits(clip: &Clip) -> bool {
        !clip.is_stagger_child && !clip.forever && clip.end > clip.start && clip.duration > 0.0
    }

    pub fn new(clip: &Clip, row: usize, grabbed_at: f32, span: [f64; 2]) -> Self {
        // With an interval the bar is longer than the duration by a fixed time; otherwise they are in proportion.
        let gain = if clip.interval.is_some() { 1.0 } else { clip.duration / (clip.end - clip.start) };
        let Clip { key, end, duration, .. } = *clip;
        let measured = vec![Measured { duration, end }];
        Self { key, grabbed_at, end, duration, gain, measured, row, seconds: duration, span }
    }

    /// The row that the bar has now and the row that it was taken hold of in, which trade places during the drag.
    pub fn swapped_rows(&self, scene: &Scene) -> Option<[usize; 2]> {
        Some([scene.arrangement.row_of(scene.timeline.clip_with(self.key)?)?, self.row])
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
        let clip = scene.timeline.clip_with(self.key);
        if let (Some(pointer), Some(clip)) = (pointer, clip) {
            let Clip { duration, end, .. } = scene.timeline.clips()[clip];
            if self.measured.iter().all(|known| known.duration != duration) {
                self.measured.push(Measured { duration, end });
            }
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
        let end = self.end + axis.seconds(x - self.grabbed_at);
        let reach = axis.seconds(SNAP_REACH);
        // The scene's own end, which is the last hold, may be moving with this very drag.
        let mark = |holds: &Moments| holds.snap(end, reach).filter(|&hold| holds.after(hold).is_some());
        let target =
            targets.and_then(|(holds, playhead)| mark(holds).or(((playhead - end).abs() <= reach).then_some(playhead)));
        let end = target.unwrap_or(end);
        let (nearest, gain) = self.line_near(end);
        let plain = self.duration + (end - self.end).max(0.0) * self.gain;
        let duration = (nearest.duration + (end - nearest.end) * gain).min(plain * MOST_GROWTH);
        let step = target.map_or_else(|| round_step(axis.seconds(3.0) * gain.min(self.gain)).max(0.001), |_| 0.001);
        ((duration / step).round().max(1.0) * step * 1000.0).round() / 1000.0
    }

    /// The secant through the two measures that are nearest to `end`: the nearer one, and the duration for each second
    /// that the end moves.
    fn line_near(&self, end: f64) -> (Measured, f64) {
        let by_distance = |a: &Measured, b: &Measured| (a.end - end).abs().total_cmp(&(b.end - end).abs());
        let measured = || self.measured.iter().copied();
        let nearest = measured().min_by(by_distance).unwrap_or(self.measured[0]);
        let next = measured().filter(|other| (other.end - nearest.end).abs() > INSTANT).min_by(by_distance);
        let gain = next.map(|next| (next.duration - nearest.duration) / (next.end - nearest.end));
        (nearest, gain.filter(|&gain| gain > 0.0).unwrap_or(self.gain))
    }
}

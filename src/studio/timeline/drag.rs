//! Dragging what the timeline shows: bars and their ends, slots, keys, waits, marks and sounds.

use std::collections::HashMap;
use std::sync::Arc;

use egui::{Color32, CursorIcon, Id, PointerButton, Rect, RectAlign, Response, Role, Sense, Ui, WidgetInfo};
use rustc_hash::FxHashMap;

use super::SNAP_REACH;
use super::axis::Axis;
use super::bar;
use super::retime::{Retimer, tidy};
use super::stretch::Stretch;
use crate::scene::steps::StepKind;
use crate::scene::{Clip, ClipKey, Timeline};
use crate::script::Source;
use crate::script::edit::{Action, PathStep};
use crate::shape::plot::nice_step;
use crate::studio::parts::PartPath;
use crate::studio::scene::{Scene, SortedTimes};
use crate::studio::theme;
use crate::studio::transport::INSTANT;
use crate::studio::tuning::{Request, Script, Tuner, View};
use crate::studio::widgets::{self, time_text};
use crate::timing::Mute;
use crate::transcript::Line;

/// The change by which a grip is tried, to say beforehand what dragging it would write.
const TRIAL: f64 = 0.1;

/// What can be dragged, by its index among the clips or the steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grip {
    Bar(usize),
    End(usize),
    /// The start (0) or the end (1) of a slot.
    Slot(usize, usize),
    /// The keys that a clip's tracks have at this time of their own.
    Key(usize, f64),
    /// A mark or a sound.
    Step(usize),
    WaitEnd(usize),
}

impl Grip {
    pub fn clip(self) -> Option<usize> {
        match self {
            Self::Bar(clip) | Self::End(clip) | Self::Slot(clip, _) | Self::Key(clip, _) => Some(clip),
            Self::Step(_) | Self::WaitEnd(_) => None,
        }
    }

    fn time(self, timeline: &Timeline) -> f64 {
        let (clips, steps) = (timeline.clips(), timeline.steps());
        match self {
            Self::Bar(clip) => clips[clip].start,
            Self::End(clip) => clips[clip].end,
            Self::Slot(clip, side) => bar::slot(&clips[clip])[side],
            Self::Key(clip, key) => bar::time_of_key(&clips[clip], key),
            Self::Step(step) => steps[step].start,
            Self::WaitEnd(step) => steps[step].end,
        }
    }

    /// The requests that move it by `seconds`.
    pub fn requests(self, retimer: Retimer<'_>, tuner: &mut Tuner, seconds: f64) -> Vec<Request> {
        let Script { timeline, sources } = retimer.script;
        let clips = timeline.clips();
        match self {
            Self::Bar(clip) => {
                let delay = retimer.delay_clip(clip, seconds);
                let works =
                    delay.first().is_some_and(|first| !tuner.explain(retimer.script, first, false).is_impossible);
                // A bar that cannot be moved alone takes along those that start with it.
                match clips[clip].parent {
                    _ if works => delay,
                    None => retimer.move_run(clip, seconds),
                    Some(parent) if clips[clip].start - clips[parent].start < INSTANT => {
                        Self::Bar(parent).requests(retimer, tuner, seconds)
                    }
                    Some(_) => delay,
                }
            }
            Self::End(clip) => {
                let duration = clips[clip].duration + seconds * super::stretch::gain(&clips[clip]);
                retimer.set_duration(clip, tidy(duration).max(0.001))
            }
            Self::Slot(clip, side) => {
                let share = (self.time(timeline) + seconds - clips[clip].start) / (clips[clip].end - clips[clip].start);
                retimer.set_slot(clip, side, share)
            }
            Self::Key(clip, key) => {
                let pace = bar::time_of_key(&clips[clip], 1.0) - bar::time_of_key(&clips[clip], 0.0);
                let clip_mutes = &HashMap::new();
                let view = View {
                    timeline,
                    sources,
                    time: 0.0,
                    selected: None,
                    also_selected: &[],
                    shows_keys: false,
                    mute: Mute::NONE,
                    clip_mutes,
                };
                tuner.move_keys(&view, clip, key, tidy(key + seconds / pace))
            }
            Self::Step(step) => retimer.move_step(step, seconds),
            Self::WaitEnd(step) => retimer.move_wait_end(step, seconds),
        }
    }

    /// What dragging it does, and where that is written.
    pub fn hover_lines(self, retimer: Retimer<'_>, tuner: &mut Tuner) -> Vec<(String, Color32)> {
        let what = match self {
            Self::Bar(_) | Self::Step(_) => "Drag to start it later or earlier",
            Self::End(_) | Self::WaitEnd(_) => "Drag to change its length",
            Self::Slot(..) => "Drag to change its slot",
            Self::Key(..) => "Drag to move this key",
        };
        match self.requests(retimer, tuner, TRIAL).first() {
            Some(request) => widgets::explained(what.into(), &tuner.explain(retimer.script, request, false)),
            None => vec![(self.why_fixed().into(), theme::PLAYHEAD)],
        }
    }

    fn why_fixed(self) -> &'static str {
        match self {
            Self::Key(..) => "This key is not written out in the script",
            Self::Slot(..) => "A slot stays within its bar",
            _ => "It cannot go further: there is no wait to take the time from",
        }
    }
}

/// What the pointer does to the grips of one pass.
#[derive(Default)]
pub struct Grips {
    /// The part that the grips which are added now are in.
    pub part: PartPath,
    /// One that was taken hold of, its part, and at which x.
    pub grabbed: Option<(Grip, PartPath, f32)>,
    /// One that the pointer is on, its part, and its title.
    pub pointed: Option<(Grip, PartPath, Response, String)>,
}

impl Grips {
    /// Makes `rect` a grip that screen readers know by `label`.
    pub fn add(&mut self, ui: &Ui, rect: Rect, id: Id, label: impl Fn() -> String, grip: Grip) -> Response {
        let response = ui.interact(rect, id, Sense::DRAG).on_hover_cursor(CursorIcon::ResizeColumn);
        response.widget_info(|| WidgetInfo::labeled(Role::Splitter, true, label()));
        self.watch(ui, &response, label, grip);
        response
    }

    pub fn watch(&mut self, ui: &Ui, response: &Response, title: impl Fn() -> String, grip: Grip) {
        if response.drag_started_by(PointerButton::Primary) {
            self.grabbed =
                ui.input(|input| input.pointer.press_origin()).map(|origin| (grip, self.part.clone(), origin.x));
        }
        if response.hovered() {
            self.pointed = Some((grip, self.part.clone(), response.clone(), title()));
        }
    }
}

/// How a drag is to behave, apart from the keys that are held.
#[derive(Clone, Copy)]
pub struct DragOptions {
    pub snaps: bool,
    pub keeps_rest: bool,
    pub playhead: f64,
}

/// A drag in progress. Each step reloads the scene, so it plans from the scene that it began in.
pub struct TimeDrag {
    timeline: Arc<Timeline>,
    sources: Vec<Source>,
    grip: Grip,
    grabbed_at: f32,
    /// What it snaps to: marks first, then words, the ends of clips, and the onsets of sounds to a hundredth of a second.
    targets: [SortedTimes; 4],
    /// The part that it is in, and the time at which that part's clock is 0. Its other times are on that clock.
    pub part: PartPath,
    offset: f64,
    /// Where each written clip started.
    starts: FxHashMap<ClipKey, f64>,
    /// For a bar's end, with whether the rest was being kept while it was measured.
    stretch: Option<(Stretch, bool)>,
    /// The row that the bar was in.
    pub row: Option<usize>,
    /// What was in view. A view fitted to the scene would slide under the pointer as the scene grows.
    pub span: [f64; 2],
}

/// The round number of seconds by which a drag moves at this zoom, which is a whole number of frames.
fn step(least: f64, fps: f64) -> f64 {
    /// Frames are told apart once each is this many times as wide as the least step.
    const DISTINCT: f64 = 2.0;
    let rounds = std::iter::successors(Some(nice_step(least)), |step| Some(nice_step(step * 1.5)));
    let mut whole = rounds.take(3).filter(|step| (step * fps - (step * fps).round().max(1.0)).abs() < 1e-6);
    whole.next().filter(|_| least * DISTINCT > 1.0 / fps).unwrap_or((least * fps).ceil() / fps)
}

impl TimeDrag {
    /// `keeps_row` is whether a bar is to stay in its row.
    pub fn new(
        whole: &Scene,
        (grip, part, grabbed_at): (Grip, PartPath, f32),
        keeps_row: bool,
        span: [f64; 2],
    ) -> Option<Self> {
        let (scene, offset) = whole.part_at(&part)?;
        let row = grip.clip().and_then(|clip| scene.arrangement.row_of(clip)).filter(|_| keeps_row);
        let timeline = &scene.timeline;
        let written = || scene.written.iter().map(|&index| &timeline.clips()[index]);
        let is_sound = matches!(grip, Grip::Step(step) if timeline.steps()[step].kind == StepKind::Sound);
        let own = grip.clip().map(|clip| timeline.clips()[clip].clock.run);
        let others = written().filter(|clip| grip.clip().is_none_or(|own| timeline.clips()[own].key != clip.key));
        // What the drag pushes along cannot be met.
        let is_started = timeline.steps().iter().any(|step| Some(step.kind) == own.map(StepKind::Start));
        let pushes = !(is_sound || is_started || matches!(grip, Grip::Key(..) | Grip::Slot(..)));
        let stays = |time: f64| !pushes || time < grip.time(timeline) - INSTANT;
        let targets = [
            SortedTimes::new(timeline.marks().iter().map(|(_, time)| *time)),
            SortedTimes::new(
                whole.timeline.transcript().lines().iter().flat_map(Line::words).map(|word| word.0 - offset),
            ),
            SortedTimes::new(others.filter(|clip| stays(clip.start)).flat_map(|clip| [clip.start, clip.end])),
            SortedTimes::new(
                whole
                    .timeline
                    .cues()
                    .iter()
                    .filter(|_| !is_sound)
                    .flat_map(|cue| cue.onsets())
                    .map(|onset| ((onset - offset) * 100.0).round() / 100.0),
            ),
        ];
        let starts = written().map(|clip| (clip.key, clip.start)).collect();
        Some(Self {
            part,
            offset,
            timeline: timeline.clone(),
            sources: scene.sources.clone(),
            grip,
            grabbed_at,
            targets,
            starts,
            stretch: None,
            row,
            span,
        })
    }

    /// The dragged clip's index in the loaded scene.
    pub fn clip_in(&self, scene: &Scene) -> Option<usize> {
        let index = self.grip.clip()?;
        // A `play` that has become a `start` gives its clips new keys.
        let is_same_list = scene.timeline.clips().len() == self.timeline.clips().len();
        scene.timeline.clip_with(self.timeline.clips()[index].key).or(is_same_list.then_some(index))
    }

    /// How far the drag has moved a clip of the loaded scene, if at all.
    pub fn shift_of(&self, clip: &Clip) -> Option<f64> {
        Some(clip.start - self.starts.get(&clip.key)?).filter(|shift| shift.abs() > 1e-4)
    }

    /// Follows the pointer. Returns itself until the button is let go.
    pub fn follow(
        mut self,
        ui: &Ui,
        (axis, area): (&Axis, Rect),
        whole: &Scene,
        options: DragOptions,
        tuner: &mut Tuner,
    ) -> Option<Self> {
        let Some((scene, _)) = whole.part_at(&self.part) else {
            tuner.cancel();
            return None;
        };
        let (axis, options) =
            (&axis.shifted(self.offset), DragOptions { playhead: options.playhead - self.offset, ..options });
        let (pointer, is_down, held) =
            ui.input(|input| (input.pointer.interact_pos(), input.pointer.primary_down(), input.modifiers));
        if let Some(pointer) = pointer {
            let options = DragOptions {
                snaps: options.snaps != held.command,
                keeps_rest: options.keeps_rest != held.shift,
                ..options
            };
            let has_moved = (pointer.x - self.grabbed_at).abs() >= 2.0;
            let (seconds, target) = if has_moved {
                self.movement(pointer.x, axis, Some(scene).filter(|_| is_down), options)
            } else {
                (0.0, None)
            };
            let script = Script { timeline: &self.timeline, sources: &self.sources };
            let retimer = Retimer { script, keeps_rest: options.keeps_rest };
            let requests = if tidy(seconds) == 0.0 { Vec::new() } else { self.grip.requests(retimer, tuner, seconds) };
            let explanations: Vec<_> = requests
                .iter()
                .enumerate()
                .map(|(index, request)| tuner.explain(script, request, held.alt && index == 0))
                .collect();
            let refusal = explanations.iter().find(|explanation| explanation.is_impossible);
            let mut lines = match refusal.or(explanations.first()) {
                Some(explanation) => widgets::explained(self.state(scene, &requests[0]), explanation),
                None if tidy(seconds) == 0.0 => Vec::new(),
                None => vec![(self.grip.why_fixed().into(), theme::PLAYHEAD)],
            };
            lines.extend(self.consequence(scene, options));
            tuner.propose(script, if refusal.is_some() { Vec::new() } else { requests }, held.alt);
            if !lines.is_empty() {
                widgets::note(ui, egui::pos2(pointer.x, area.top()), RectAlign::TOP, &lines);
            }
            target.into_iter().for_each(|time| _ = ui.painter().vline(axis.x(time), area.y_range(), (1.0, theme::OK)));
            ui.ctx().set_cursor_icon(if matches!(self.grip, Grip::Bar(_)) {
                CursorIcon::Grabbing
            } else {
                CursorIcon::ResizeColumn
            });
        }
        if !is_down {
            tuner.commit();
        }
        is_down.then_some(self)
    }

    /// The seconds by which the pointer at `x` moves the grip, and the time that it has snapped to. It learns from
    /// `scene` where the last preview put a bar's end; the release has none, so that it saves what was previewed.
    fn movement(&mut self, x: f32, axis: &Axis, scene: Option<&Scene>, options: DragOptions) -> (f64, Option<f64>) {
        let origin = self.grip.time(&self.timeline);
        let free = axis.seconds(x - self.grabbed_at);
        let reach = axis.seconds(SNAP_REACH);
        let end = if let Grip::Bar(clip) = self.grip { Some(self.timeline.clips()[clip].end) } else { None };
        let snap = |edge: f64| {
            let playhead = Some(options.playhead).filter(|playhead| (playhead - edge - free).abs() <= reach);
            let target = self.targets.iter().find_map(|targets| targets.snap(edge + free, reach)).or(playhead)?;
            Some((target - edge, target))
        };
        let snapped = [origin].into_iter().chain(end).find_map(snap).filter(|_| options.snaps);
        let fps = self.timeline.settings().fps;
        let rounded = |value: f64, least: f64| (value / step(least, fps)).round() * step(least, fps);
        let seconds = match (self.grip, snapped) {
            (Grip::End(index), _) => {
                let clip = &self.timeline.clips()[index];
                let loaded = scene.and_then(|scene| Some(&scene.timeline.clips()[self.clip_in(scene)?]));
                let is_new = self.stretch.take_if(|(_, kept)| *kept != options.keeps_rest).is_some();
                let (stretch, _) = self.stretch.get_or_insert_with(|| (Stretch::new(clip), options.keeps_rest));
                loaded
                    .into_iter()
                    .filter(|_| !is_new && !options.keeps_rest)
                    .for_each(|loaded| stretch.measure(loaded));
                let (duration, slope) = stretch.duration_for(origin + snapped.map_or(free, |(seconds, _)| seconds));
                let least = axis.seconds(3.0) * slope;
                let duration =
                    if snapped.is_some() { duration } else { rounded(duration, least).max(step(least, fps)) };
                (duration - clip.duration) / stretch.gain
            }
            (_, Some((seconds, _))) => seconds,
            (_, None) => rounded(free, axis.seconds(3.0)),
        };
        (seconds, snapped.map(|(_, target)| target))
    }

    /// What the drag has made of the thing, in a few words.
    fn state(&self, scene: &Scene, request: &Request) -> String {
        let loaded = self.clip_in(scene).map(|index| &scene.timeline.clips()[index]);
        let written = match &request.action {
            Action::Set(change) if change.path == [PathStep::Index(1)] => {
                let script = Script { timeline: &self.timeline, sources: &self.sources };
                format!("{}({})", script.name_at(request.stack[0]), change.to_luau())
            }
            action => action.to_luau(),
        };
        match (self.grip, loaded) {
            (Grip::Bar(_), Some(clip)) => format!("Starts at {} · {written}", time_text(clip.start + self.offset)),
            (Grip::End(_), Some(clip)) => format!("Ends at {} · {written}", time_text(clip.end + self.offset)),
            (Grip::Key(..), _) => format!("Key at {written} s"),
            _ => written,
        }
    }

    /// What else the drag moves, and how to have it otherwise.
    fn consequence(&self, scene: &Scene, options: DragOptions) -> Option<(String, Color32)> {
        let clips = scene.timeline.clips();
        let own = self.clip_in(scene).map_or(0..0, |own| {
            let inside = clips[own + 1..].iter().take_while(|clip| clip.depth > clips[own].depth).count();
            own..own + inside + 1
        });
        let others = scene.written.iter().filter(|index| !own.contains(index)).map(|&index| &clips[index]);
        let moved = others.filter(|clip| !clip.is_container && self.shift_of(clip).is_some()).count();
        let pushes = format!("Moves {} too", widgets::count(moved, "other clip"));
        match (moved, options.keeps_rest) {
            (0, true) => Some(("The rest stays in place".into(), theme::OK)),
            (0, false) => None,
            (_, true) => Some((pushes, theme::PLAYHEAD)),
            (_, false) => Some((format!("{pushes} · Shift keeps the rest in place"), theme::PLAYHEAD)),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_step_is_a_round_number_of_whole_frames_until_single_frames_show() {
        assert_eq!([0.3, 0.04, 0.015, 0.005].map(|least| super::step(least, 60.0)), [0.5, 0.05, 0.05, 1.0 / 60.0]);
        assert_eq!(super::step(0.04, 24.0), 1.0 / 24.0);
        assert_eq!(super::step(0.04, 29.97), 2.0 / 29.97);
    }
}

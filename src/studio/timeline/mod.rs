//! The timeline: a ruler to scrub on, the marks, the sound, and every clip as a bar.
//!
//! Only what is in view is visited, and bars narrower than a few points are merged, so its cost follows its size on
//! screen and not the number of clips.

mod arrangement;
mod axis;
pub mod bar;
mod drag;
mod lanes;
mod retime;
mod rows;
mod stretch;

pub use arrangement::Arrangement;
use egui::{CursorIcon, Pos2, Rangef, Rect, Response, Role, Sense, Ui, UiBuilder, WidgetInfo, vec2};
#[cfg(test)]
pub(super) use {drag::Grip, retime::Retimer};

use self::axis::Axis;
use self::drag::{DragOptions, Grips, TimeDrag};
use self::rows::Rows;
use super::command::Command;
use super::document::Document;
use super::scene::Scene;
use super::selection::Selection;
use super::session::Session;
use super::theme::{self, ROW};
use super::transport::{INSTANT, Transport};
use super::tuning::Tuner;
use super::widgets;

/// The deepest zoom shows this many frames.
const FEWEST_FRAMES: f64 = 4.0;
/// Points within which a drag snaps.
const SNAP_REACH: f32 = 5.0;
/// The height of the bar that shows, when zoomed, which part is in view.
const OVERVIEW_HEIGHT: f32 = 10.0;

/// A newly selected bar that is narrower than the first, in points, is zoomed to the second, so that it can be dragged.
const TOO_NARROW: f32 = 6.0;
const ROOMY: f32 = 64.0;
/// The width of the objects' names, when each has a row.
const GUTTER: f32 = 132.0;

/// What the panel shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Bars, each container's children under it.
    #[default]
    Clips,
    /// Bars, in rows for each object.
    Objects,
    /// The selected clip's tracks.
    Keys,
}

pub fn show(ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
    let Session { timeline, document, transport, selection, tuner, .. } = session;
    if timeline.mode != Mode::Keys {
        return timeline.show(ui, document, transport, selection, tuner, commands);
    }
    if timeline.abandon_drag() {
        tuner.cancel();
    }
    let (focus, offset) = selection.focus(document).unzip();
    let seek = |time: f64| Command::Seek(time + offset.unwrap_or(0.0));
    let has_keys = focus
        .zip(selection.clip())
        .is_some_and(|(scene, clip)| !scene.timeline.clips()[scene.timeline.written_clip(clip)].tracks.is_empty());
    egui::Frame::NONE.inner_margin(8).show(ui, |ui| match has_keys {
        true => commands.extend(session.tune(|tuner, view| tuner.key_plot(ui, view)).flatten().map(seek)),
        false => _ = ui.weak("Select an animation that has tracks, as a `keys` does, to plot them here."),
    });
}

/// The timeline's own state: what is in view, and the drag in progress.
pub struct TimelinePanel {
    /// Whether drags snap to marks and to the ends of clips, as well as to frames.
    pub snaps: bool,
    /// Whether a drag leaves what follows where it is.
    pub keeps_rest: bool,
    pub mode: Mode,
    /// `None` while the whole scene is fitted.
    zoomed: Option<[f64; 2]>,
    drag: Option<TimeDrag>,
    /// Of the marks, the words, the sound and the waits.
    lane_heights: [f32; 4],
    /// Where a drag that sets the loop range began.
    loop_anchor: Option<f64>,
    /// The playhead and the selection at the last pass. The view follows them when something else moves them.
    seen: (f64, Option<usize>),
}

impl Default for TimelinePanel {
    fn default() -> Self {
        Self {
            snaps: true,
            keeps_rest: false,
            mode: Mode::default(),
            zoomed: None,
            drag: None,
            lane_heights: [0.0; 4],
            loop_anchor: None,
            seen: (0.0, None),
        }
    }
}

fn whole(transport: &Transport) -> f64 {
    if transport.duration() > 0.0 { transport.duration().max(1.0 / transport.fps()) } else { 1.0 }
}

impl TimelinePanel {
    pub fn fit(&mut self) {
        self.zoomed = None;
    }

    /// Zooms about the playhead, or the nearest time in view.
    pub fn zoom(&mut self, factor: f64, transport: &Transport) {
        let [from, to] = self.span(transport);
        self.zoom_about(transport.time().clamp(from, to), factor, transport);
    }

    /// Ends a drag without saving it, and says whether there was one.
    pub fn abandon_drag(&mut self) -> bool {
        self.drag.take().is_some()
    }

    fn span(&self, transport: &Transport) -> [f64; 2] {
        self.zoomed.unwrap_or([0.0, whole(transport)])
    }

    fn zoom_about(&mut self, pivot: f64, factor: f64, transport: &Transport) {
        let [from, to] = self.span(transport);
        let length = ((to - from) / factor).max(FEWEST_FRAMES / transport.fps());
        self.look_at(pivot - (pivot - from) * length / (to - from), length, transport);
    }

    fn pan(&mut self, seconds: f64, transport: &Transport) {
        if let Some([from, to]) = self.zoomed {
            self.look_at(from + seconds, to - from, transport);
        }
    }

    fn look_at(&mut self, from: f64, length: f64, transport: &Transport) {
        let room = whole(transport) - length;
        self.zoomed = (room > length * 1e-6).then(|| from.clamp(0.0, room)).map(|from| [from, from + length]);
    }

    fn show(
        &mut self,
        ui: &mut Ui,
        document: &Document,
        transport: &Transport,
        selection: &Selection,
        tuner: &mut Tuner,
        commands: &mut Vec<Command>,
    ) {
        let whole = ui.available_rect_before_wrap();
        let area = whole.with_min_x(whole.left() + if self.mode == Mode::Objects { GUTTER } else { 0.0 });
        let Some(scene) = document.scene.as_ref().filter(|_| area.is_positive()) else { return };
        let arrangement = if self.mode == Mode::Objects { scene.by_object() } else { &*scene.arrangement };
        let selected = selection.clip().filter(|_| selection.part.is_empty());
        let background = ui.interact(area, ui.scope_id().with("timeline"), Sense::CLICK | Sense::DRAG);
        background.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Timeline"));
        let (ruler, rest) = area.split_top_bottom_at_y(area.top() + ROW);
        // A lane that came or went during a drag would move the bars from under the pointer.
        if self.drag.is_none() {
            self.lane_heights = [
                lanes::marks_height(scene),
                lanes::words_height(scene),
                lanes::sound_height(scene),
                lanes::waits_height(scene),
            ];
        }
        let (marks, rest) = rest.split_top_bottom_at_y(rest.top() + self.lane_heights[0]);
        let (words, rest) = rest.split_top_bottom_at_y(rest.top() + self.lane_heights[1]);
        let (sound, rest) = rest.split_top_bottom_at_y(rest.top() + self.lane_heights[2]);
        let (waits, rest) = rest.split_top_bottom_at_y(rest.top() + self.lane_heights[3]);
        let reveals = selected.filter(|_| selected != self.seen.1 && self.drag.is_none());
        self.steer(ui, area, scene, transport, reveals);
        let axis =
            Axis { span: self.drag.as_ref().map_or(self.span(transport), |drag| drag.span), across: area.x_range() };

        let painter = ui.painter_at(area);
        let mut grips = Grips::default();
        lanes::ruler(&painter, ruler, rest.bottom(), &axis, transport);
        lanes::loop_range(&painter, ruler, &axis, transport);
        lanes::sound(&painter, sound, &axis, &scene.timeline.cues());
        lanes::words(&painter, words, sound.bottom(), &axis, scene.timeline.transcript());
        let ruler_response = ui.interact(ruler, ui.scope_id().with("ruler"), Sense::DRAG);
        ruler_response.widget_info(|| WidgetInfo::slider(true, transport.time(), "Ruler"));
        lanes::marks(ui, marks, &axis, scene, &mut grips, commands);
        lanes::sound_tabs(ui, sound, &axis, scene, &mut grips);
        lanes::waits(ui, waits, &axis, scene, &mut grips);
        let overview_height = if self.zoomed.is_some() { OVERVIEW_HEIGHT } else { 0.0 };
        let (rows, overview) = rest.split_top_bottom_at_y(rest.bottom() - overview_height);
        if rows.is_positive() {
            let mut shown = Rows {
                scene,
                arrangement,
                path: &[],
                axis,
                selection,
                drag: self.drag.as_ref(),
                grips: &mut grips,
                commands,
            };
            shown.show(&mut ui.new_child(UiBuilder::new().max_rect(rows.with_min_x(whole.left()))), reveals);
        }
        self.overview(ui, overview, transport);

        let pointer = scrubbing_pointer(ui, &ruler_response, &background);
        let time = self.scrub(ui, pointer.map(|at| self.snapped(at.x, &axis, scene, transport)), transport, commands);
        if let Some(grabbed) = grips.grabbed.filter(|_| self.drag.is_none()) {
            let select = grabbed.0.clip().map(|clip| [Command::FocusPart(grabbed.1.clone()), Command::GrabClip(clip)]);
            commands.extend(select.into_iter().flatten());
            self.drag = TimeDrag::new(scene, grabbed, self.mode == Mode::Clips, axis.span);
        }
        if let Some((grip, part, response, title)) = grips.pointed.filter(|_| self.drag.is_none())
            && let Some((scene, _)) = scene.part_at(&part)
        {
            tuner.prepare(scene.script());
            response.on_hover_ui_at_pointer(|ui| {
                ui.label(title);
                widgets::note_lines(
                    ui,
                    &grip.hover_lines(retime::Retimer { script: scene.script(), keeps_rest: self.keeps_rest }, tuner),
                );
            });
        }
        let options = DragOptions { snaps: self.snaps, keeps_rest: self.keeps_rest, playhead: time };
        self.drag = self.drag.take().and_then(|drag| drag.follow(ui, (&axis, area), scene, options, tuner));

        if let Some(simulated) = document.simulated {
            let unready = Rect::from_x_y_ranges(axis.range(simulated.ready_until, f64::MAX), area.y_range());
            painter.rect_filled(unready, 0, theme::BACKDROP.gamma_multiply(0.6));
        }
        if let Some(pointer) = ruler_response.hover_pos().filter(|_| !ruler_response.dragged()) {
            lanes::playhead(&painter, area, axis.x(self.snapped(pointer.x, &axis, scene, transport)), 0.3);
        }
        lanes::playhead(&painter, area, axis.x(time), 1.0);
        self.seen = (time, selected);
    }

    /// Zooms and pans by the wheel and the middle button, and keeps a moving playhead or a new selection in view.
    fn steer(&mut self, ui: &Ui, area: Rect, scene: &Scene, transport: &Transport, reveals: Option<usize>) {
        // A reload may have shortened the scene.
        self.pan(0.0, transport);
        let fitted = Axis { span: self.span(transport), across: area.x_range() };
        if let Some(clip) = reveals.map(|index| &scene.timeline.clips()[index])
            && (INSTANT..fitted.seconds(TOO_NARROW)).contains(&(clip.end - clip.start))
        {
            self.zoom_about(clip.start, fitted.seconds(ROOMY) / (clip.end - clip.start), transport);
        }
        let axis = Axis { span: self.span(transport), across: area.x_range() };
        let [from, to] = axis.span;
        let clip =
            reveals.map(|index| &scene.timeline.clips()[index]).filter(|clip| clip.end < from || clip.start > to);
        let time = Some(transport.time()).filter(|time| *time != self.seen.0 && !(from..=to).contains(time));
        if let Some(time) = clip.map(|clip| clip.start).or(time) {
            let lead = if transport.rate().is_some_and(|rate| rate < 0.0) { 0.9 } else { 0.1 };
            self.pan(time - lead * (to - from) - from, transport);
        }
        let is_over = ui.rect_contains_pointer(area);
        ui.input(|input| {
            if input.pointer.middle_down() && input.pointer.press_origin().is_some_and(|origin| area.contains(origin)) {
                self.pan(-axis.seconds(input.pointer.delta().x), transport);
            } else if let Some(pointer) = input.pointer.hover_pos().filter(|_| is_over) {
                self.pan(-axis.seconds(input.smooth_scroll_delta().x), transport);
                if input.zoom_delta() != 1.0 {
                    self.zoom_about(axis.time(pointer.x), input.zoom_delta().into(), transport);
                }
            }
        });
    }

    fn overview(&mut self, ui: &Ui, rect: Rect, transport: &Transport) {
        let Some([from, to]) = self.zoomed else { return };
        let axis = Axis { span: [0.0, whole(transport)], across: rect.x_range() };
        let response = ui.interact(rect, ui.scope_id().with("overview"), Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::ScrollBar, true, "Part in view"));
        let thumb = axis.range(from, to);
        let thumb = Rangef::point(thumb.center()).expand(thumb.span().max(ROW) / 2.0);
        match response.interact_pointer_pos() {
            Some(at) if response.drag_started() && !thumb.contains(at.x) => {
                self.pan(axis.time(at.x) - (from + to) / 2.0, transport)
            }
            _ => self.pan(axis.seconds(response.drag_delta().x), transport),
        }
        let color = if response.hovered() || response.dragged() { theme::MUTED } else { theme::LINE };
        ui.painter().rect_filled(Rect::from_x_y_ranges(thumb, rect.y_range()).shrink2(vec2(0.0, 3.0)), 2, color);
    }

    fn snapped(&self, x: f32, axis: &Axis, scene: &Scene, transport: &Transport) -> f64 {
        let time = axis.time(axis.across.clamp(x)).clamp(0.0, transport.duration());
        let boundary = self.snaps.then(|| scene.boundaries.snap(time, axis.seconds(SNAP_REACH))).flatten();
        boundary.unwrap_or_else(|| transport.nearest_frame(time))
    }

    /// Seeks to the time under a scrubbing pointer, or with Shift sets the loop range. Returns the playhead.
    fn scrub(&mut self, ui: &Ui, pointed: Option<f64>, transport: &Transport, commands: &mut Vec<Command>) -> f64 {
        let Some(time) = pointed else {
            self.loop_anchor = None;
            return transport.time();
        };
        ui.ctx().set_cursor_icon(CursorIcon::ResizeHorizontal);
        if ui.input(|input| input.modifiers.shift) || self.loop_anchor.is_some() {
            let anchor = *self.loop_anchor.get_or_insert(time);
            let range = [anchor.min(time), anchor.max(time)];
            commands.extend(
                (transport.loop_range() != Some(range) && anchor != time).then_some(Command::SetLoopRange(range)),
            );
            return transport.time();
        }
        commands.extend((time != transport.time() || transport.rate().is_some()).then_some(Command::Seek(time)));
        time
    }
}

/// The pointer, while it presses on the ruler, or clicks or drags between the bars.
fn scrubbing_pointer(ui: &Ui, ruler: &Response, background: &Response) -> Option<Pos2> {
    let (pointer, is_held) = ui.input(|input| {
        (input.pointer.interact_pos(), input.pointer.primary_down() || input.pointer.primary_released())
    });
    let is_on_surface = ruler.interact_pointer_pos().is_some() || background.dragged() || background.clicked();
    pointer.filter(|_| is_held && is_on_surface)
}

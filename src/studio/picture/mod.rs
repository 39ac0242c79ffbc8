//! The picture: the scene at the playhead, drawn at exactly the screen's pixels, and the aids over it.

mod gizmo;
mod onion;
mod overlay;
mod pick;
mod request;
mod scope;
mod viewport;

use std::time::{Duration, Instant};

use egui::{Align2, Color32, CursorIcon, PointerButton, Pos2, Rect, Response, Role, Sense, Ui, WidgetInfo};
use glam::DVec2;

use self::gizmo::{Handle, ObjectDrag};
use self::overlay::{MotionPath, Overlay};
pub use self::request::RenderRequest;
use self::viewport::{Viewport, ViewportRect};
use super::command::Command;
use super::session::Session;
use super::{theme, widgets};
use crate::frame::Frame;
use crate::scene::ObjectId;

/// Points between the fitted picture and the panels.
const MARGIN: f32 = 12.0;
/// Points by which a click may miss.
const REACH: f64 = 4.0;
/// Points by which it may miss a glyph, within the box of that glyph's text.
const REACH_IN_TEXT: f64 = 48.0;

/// The radians by which a space turns for each point that it is dragged.
const ORBIT_RATE: f64 = 0.007;

/// Motion blur waits until the picture has stood this long, so that it does not slow a drag.
const REST: Duration = Duration::from_millis(120);

/// What is drawn over the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aids {
    pub grid: bool,
    pub guides: bool,
    pub onion_skin: bool,
    pub motion_path: bool,
}

impl Default for Aids {
    fn default() -> Self {
        Self { grid: false, guides: false, onion_skin: false, motion_path: true }
    }
}

/// How far the motion blur of a paused picture has come.
#[derive(Default)]
enum Blurring {
    #[default]
    Done,
    /// It begins then, unless the picture has changed.
    Due(Instant),
    /// These times are still to be drawn.
    Drawing(Vec<f64>),
}

/// The part of the window that the picture lies in.
#[derive(Clone, Copy, PartialEq)]
pub struct Stage {
    pub rect: Rect,
    /// Around the picture, and under one that shows through.
    pub color: Color32,
    /// `None` while no picture is in view.
    pub placement: Option<ViewportRect>,
    onion_skin: bool,
}

impl Default for Stage {
    fn default() -> Self {
        Self { rect: Rect::ZERO, color: theme::BACKDROP, placement: None, onion_skin: false }
    }
}

/// Everything that a [`RenderRequest`] depends on.
#[derive(Clone, Copy, PartialEq)]
struct PictureInputs {
    version: u64,
    time: f64,
    stage: Stage,
    is_blurred: bool,
}

/// The central panel.
#[derive(Default)]
pub struct Picture {
    pub aids: Aids,
    /// The scene point under the pointer.
    pub pointer: Option<DVec2>,
    /// Whether pictures are drawn in the background. The pointer then picks in the one that shows, whatever its time.
    pub lags: bool,

    viewport: Viewport,
    /// As the latest pass laid it out.
    stage: Stage,
    /// The scene as last sampled, by the document's version and the time. A pass may need it several times.
    sampled: Option<((u64, f64), Frame)>,
    /// The same for the part that the selection is in.
    part_sampled: Option<((u64, f64), Option<Frame>)>,
    request: Option<PictureInputs>,
    blurring: Blurring,
    path: MotionPath,
    drag: Option<ObjectDrag>,
    /// The space that the pointer is turning.
    orbited: Option<ObjectId>,
}

impl Picture {
    /// How many times its fitted size it is, unless it is fitted.
    pub fn zoom(&self) -> Option<f64> {
        (self.viewport != Viewport::default()).then_some(self.viewport.zoom())
    }

    pub fn stage(&self) -> Stage {
        self.stage
    }

    pub fn fit(&mut self) {
        self.viewport = Viewport::default();
    }

    /// Forgets all that it knew of the previous file.
    pub fn forget(&mut self) {
        *self = Self { aids: self.aids, ..Self::default() };
    }

    /// Ends a drag without saving it, and says whether there was one.
    pub fn abandon_drag(&mut self) -> bool {
        self.drag.take().is_some()
    }

    /// Makes [`Self::next_request`] give the picture again.
    pub fn redraw(&mut self) {
        self.request = None;
    }

    /// The picture that the latest pass needs, unless it is the one that was last given.
    pub fn next_request(&mut self, session: &Session) -> Option<RenderRequest> {
        let stage = self.stage;
        let placement = stage.placement?;
        let time = session.transport.time();
        let timeline = session.document.scene.as_ref()?.seen();
        let is_blurred =
            timeline.settings().motion_blur > 0.0 && session.transport.rate().is_none() && !stage.onion_skin;
        let inputs = Some(PictureInputs { version: session.document.version, time, stage, is_blurred });
        let version = session.document.version;
        let early = session.document.early.as_ref().filter(|early| early.0 == time && !stage.onion_skin);
        let (time, sampled, moments_left) = if std::mem::replace(&mut self.request, inputs) == inputs {
            let (time, left) = self.next_moment(session, placement)?;
            (time, None, Some(left))
        } else {
            self.blurring = if is_blurred { Blurring::Due(Instant::now() + REST) } else { Blurring::Done };
            let own = || self.sampled.take_if(|(key, _)| *key == (version, time)).map(|(_, frame)| frame);
            (time, early.map(|early| early.1.clone()).or_else(own), None)
        };
        Some(RenderRequest {
            moments_left,
            key: (version, time),
            timeline: timeline.clone(),
            sampled,
            is_early: early.is_some(),
            isolation: session.isolation.clone(),
            onion_skin: stage.onion_skin,
            stage_color: stage.color,
            placement,
        })
    }

    /// Keeps motion blur from beginning for a while.
    pub fn put_off_blur(&mut self) {
        if let Blurring::Due(then) = &mut self.blurring {
            *then = Instant::now() + REST;
        }
    }

    /// Notes the frame of the picture that now shows, if that is at hand.
    pub fn set_shown(&mut self, key: (u64, f64), frame: Option<Frame>) {
        self.sampled = frame.map(|frame| (key, frame));
    }

    /// When [`Self::next_request`] will have more to give, though nothing changes.
    pub fn due(&self) -> Option<Instant> {
        match self.blurring {
            Blurring::Due(then) if self.stage.placement.is_some() => Some(then),
            Blurring::Drawing(_) if self.stage.placement.is_some() => Some(Instant::now()),
            _ => None,
        }
    }

    /// The next time to draw for motion blur, and how many come after it.
    fn next_moment(&mut self, session: &Session, placement: ViewportRect) -> Option<(f64, usize)> {
        if matches!(self.blurring, Blurring::Due(then) if then <= Instant::now()) {
            let (timeline, time) = (session.document.scene.as_ref()?.seen(), session.transport.time());
            let height = placement.whole_height();
            self.blurring =
                Blurring::Drawing(timeline.shutter(&timeline.frame(time), time, session.transport.fps(), height));
        }
        let Blurring::Drawing(times) = &mut self.blurring else { return None };
        let next = times.pop().map(|time| (time, times.len()));
        if times.is_empty() {
            self.blurring = Blurring::Done;
        }
        next
    }

    /// The picture of the scene that the selection is in. `None` if that is a part which is not running.
    fn sample_focus(&mut self, session: &Session) -> Option<&Frame> {
        if session.selection.part.is_empty() {
            return self.sample(session);
        }
        let (key, shown) = ((session.document.version, session.transport.time()), session.document.scene.as_ref()?);
        self.part_sampled.take_if(|(known, _)| *known != key);
        self.part_sampled
            .get_or_insert_with(|| (key, scope::frame_of(shown, &session.selection.part, key.1)))
            .1
            .as_ref()
    }

    fn sample(&mut self, session: &Session) -> Option<&Frame> {
        let key = (session.document.version, session.transport.time());
        let will_do = |known: (u64, f64)| known == key || (self.lags && known.0 == key.0);
        if !self.sampled.as_ref().is_some_and(|(known, _)| will_do(*known)) {
            let timeline = session.document.scene.as_ref()?.seen();
            self.sampled = Some((key, request::sample(timeline, key.1, &session.isolation)));
        }
        self.sampled.as_ref().map(|(_, frame)| frame)
    }

    /// Fills `stage` with the picture alone.
    pub fn present(&mut self, ui: &Ui, stage: Rect, session: &Session) {
        let placement =
            aspect(session).and_then(|aspect| Viewport::default().placement(stage, 0.0, aspect, ui.pixels_per_point()));
        self.stage = Stage { rect: stage, color: Color32::BLACK, placement, onion_skin: false };
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
        let response = ui.allocate_rect(ui.available_rect_before_wrap(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Picture"));
        let stage = response.rect;
        let painter = ui.painter_at(response.rect);
        self.steer(ui, &response);
        let placement =
            aspect(session).and_then(|aspect| self.viewport.placement(stage, MARGIN, aspect, ui.pixels_per_point()));
        self.stage = Stage { rect: stage, color: theme::BACKDROP, placement, onion_skin: self.aids.onion_skin };
        self.pointer = None;
        if let Some(placement) = placement {
            painter.rect_stroke(placement.shown(), 0, (1.0, theme::RAISED), egui::StrokeKind::Outside);
            if let Some(scene) = session.document.scene.as_ref().filter(|_| self.aids.guides) {
                Overlay::guides(&painter, placement.whole(), scene.timeline.settings().background);
            }
            focus_pressed(ui, &response, placement, session);
            self.inspect(ui, &response, placement, session, commands);
        } else if session.document.scene.is_none() && session.document.error().is_some() {
            let text = "The picture will appear when the scene is saved without this error.";
            painter.text(stage.center(), Align2::CENTER_CENTER, text, theme::BODY, theme::MUTED);
        }
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            painter.rect_filled(stage, 0, theme::BACKDROP.gamma_multiply(0.8));
            painter.text(
                stage.center(),
                Align2::CENTER_CENTER,
                "Drop a scene to open it",
                theme::strong(15.0),
                theme::ACCENT,
            );
        }
    }

    fn steer(&mut self, ui: &Ui, response: &Response) {
        let room = response.rect.shrink(MARGIN);
        if let Some(pointer) = response.hover_pos() {
            let (zoom, scroll) = ui.input(|input| (input.zoom_delta(), input.smooth_scroll_delta()));
            self.viewport.zoom_about(pointer - room.center(), zoom);
            if self.zoom().is_some() {
                self.viewport.pan(scroll, room);
            }
        }
        if response.dragged_by(PointerButton::Middle)
            || response.dragged()
                && self.zoom().is_some()
                && self.drag.is_none()
                && self.orbited.is_none()
                && !response.drag_started()
        {
            self.viewport.pan(response.drag_delta(), room);
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
        }
    }

    /// Reads the pointer and paints the aids: all that needs to know where the scene's points are on screen.
    fn inspect(
        &mut self,
        ui: &Ui,
        response: &Response,
        placement: ViewportRect,
        session: &mut Session,
        commands: &mut Vec<Command>,
    ) {
        let pointer = response.hover_pos();
        let selected = session.selection.object();
        let time = session.time();
        let Some((scene, _)) = session.selection.focus(&session.document) else { return };
        let is_in_part = !session.selection.part.is_empty();
        if pointer.is_none() && selected.is_none() && !self.aids.grid && self.drag.is_none() && self.orbited.is_none() {
            return;
        }
        let viewport_is_zoomed = self.zoom().is_some();
        let Some(frame) = self.sample_focus(session) else { return };
        let overlay = Overlay { painter: &ui.painter_at(response.rect), to_screen: placement.to_screen(frame) };
        let pressed = ui.input(|input| input.pointer.press_origin());
        let whole_of = |id| scene.timeline.written_object(id);
        let component_of = |id| scene.timeline.component_of(whole_of(id));
        let is_in_box = |id, at: Pos2| {
            scene.seen().corners(id, time).is_some_and(|corners| pick::is_in(corners, overlay.in_scene(at)))
        };
        let object_at = |at: Pos2| {
            let within = |reach: f64, counts: &dyn Fn(u32) -> bool| {
                pick::owner_at(frame, overlay.in_scene(at), reach / overlay.to_screen.x_axis.length(), counts)
                    .map(ObjectId)
            };
            let has_gap_there = |owner: u32| {
                let whole = whole_of(ObjectId(owner));
                scene.timeline.objects()[whole.index()].spec.traits.has_parts && is_in_box(whole, at)
            };
            let text = || within(REACH_IN_TEXT, &has_gap_there).map(whole_of);
            placement.shown().contains(at).then(|| within(REACH, &|_| true).or_else(text)).flatten()
        };
        if let Some(at) = pointer.filter(|_| response.clicked()) {
            // Each click goes one step in: from what a helper made to its member, and from a text to its glyph.
            let meant = |id| match selected {
                Some(selected) if whole_of(selected) == whole_of(id) => id,
                Some(selected) if component_of(selected) == component_of(id) => whole_of(id),
                _ => component_of(id),
            };
            commands.push(Command::SelectObject(object_at(at).map(meant)));
        }
        let is_within =
            |inner: ObjectId, outer: ObjectId| inner == outer || scene.timeline.ancestors(inner).any(|id| id == outer);
        let is_on_selected = |at: Pos2| selected.is_some_and(|id| is_in_box(id, at));
        // A drag turns the space under it, unless it begins on what is selected, or on something flat.
        let is_forced = response.drag_started_by(PointerButton::Secondary);
        let orbited =
            pressed.filter(|_| is_forced || response.drag_started_by(PointerButton::Primary)).and_then(|at| {
                let hit = object_at(at);
                let holds = |id: ObjectId| hit.is_some_and(|hit| is_within(hit, id));
                let space = hit.and_then(|hit| scene.timeline.space_of(hit, time));
                let is_flat = |id: ObjectId| scene.timeline.space_of(id, time).is_none();
                let is_taken = selected.is_some_and(|id| holds(id) || (is_flat(id) && is_on_selected(at)))
                    || (hit.is_some() && space.is_none());
                let apart = |id: &ObjectId| scene.timeline.position(*id, time).distance(overlay.in_scene(at));
                let nearest = || scene.timeline.spaces(time).min_by(|a, b| apart(a).total_cmp(&apart(b)));
                let pans = viewport_is_zoomed && hit.is_none();
                space.or_else(nearest).filter(|_| !is_in_part && (is_forced || !(is_taken || pans)))
            });
        let mut grabbed =
            pressed.filter(|_| orbited.is_none() && response.drag_started_by(PointerButton::Primary)).and_then(|at| {
                let hit = object_at(at);
                // The selected object is taken by any of its members, and through what lies behind it.
                let is_kept = |id: &ObjectId| match hit {
                    Some(hit) => is_within(hit, *id) || (hit < *id && is_on_selected(at)),
                    None => is_on_selected(at),
                };
                Some((selected.filter(is_kept).or(hit.map(component_of))?, Handle::Move))
            });
        self.pointer = pointer.map(|at| overlay.in_scene(at)).filter(|point| point.is_finite());
        if self.aids.grid {
            overlay.grid(placement.shown(), scene.timeline.settings().background);
        }
        let mut pointed = pointer.filter(|&at| is_on_selected(at)).map(|_| (Handle::Move, response.clone()));
        if let Some(id) = selected {
            if self.aids.motion_path {
                overlay.motion_path(self.path.of(session, scene, id), scene.seen().position(id, time));
            }
            for (handle, response) in gizmo::handles(ui, &overlay, session, scene, id, self.aids.motion_path) {
                grabbed = grabbed.or(response.drag_started_by(PointerButton::Primary).then_some((id, handle)));
                pointed = response.hovered().then_some((handle, response)).or(pointed);
            }
        }
        if pointed.is_some() {
            session.tuner.prepare(scene.script());
        }
        if let Some(((id, handle), at)) = grabbed.zip(pressed) {
            self.drag = ObjectDrag::new(session, id, handle, overlay.in_scene(at));
            commands.push(Command::Pause);
            commands.extend((selected != Some(id)).then_some(Command::SelectObject(Some(id))));
        }
        if let Some(((handle, response), id)) = pointed.zip(selected).filter(|_| self.drag.is_none()) {
            response.on_hover_ui_at_pointer(|ui| widgets::note_lines(ui, &handle.hover_lines(session, id)));
        }
        self.drag = self.drag.take().and_then(|drag| drag.follow(ui, &overlay, session));
        self.orbited = orbited.or(self.orbited).filter(|_| response.dragged());
        if let Some(space) = self.orbited {
            // The pointer has come some way by the time that a press counts as a drag.
            let by = orbited
                .and(pressed.zip(response.interact_pointer_pos()))
                .map_or(response.drag_delta(), |(from, to)| to - from);
            if by != egui::Vec2::ZERO {
                session.look_round(space, DVec2::new(by.y.into(), by.x.into()) * -ORBIT_RATE);
            }
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
        }
    }
}

/// Makes the part under a press the one that is picked in.
fn focus_pressed(ui: &Ui, response: &Response, placement: ViewportRect, session: &mut Session) {
    let is_pressed = ui.input(|input| input.pointer.primary_pressed()) && response.hovered();
    let scene = session.document.scene.as_ref().filter(|scene| is_pressed && !scene.parts.is_empty());
    if let Some((scene, at)) = scene.zip(response.hover_pos()) {
        let point =
            placement.to_screen(&Frame::default()).inverse().transform_point2(DVec2::new(at.x.into(), at.y.into()));
        session.focus(scope::part_under(scene, &session.selection.part, session.transport.time(), point));
    }
}

fn aspect(session: &Session) -> Option<f64> {
    let [width, height] = session.document.scene.as_ref()?.timeline.settings().size;
    Some(f64::from(width) / f64::from(height))
}

//! The picture: the scene at the playhead, drawn at exactly the screen's pixels, and the aids over it.

mod onion;
mod overlay;
mod pick;
mod viewport;

use egui::{Align2, Color32, CursorIcon, Painter, PointerButton, Rect, Response, Role, Sense, Ui, WidgetInfo};
use glam::{DAffine2, DVec2, UVec2};

use self::overlay::{MotionPath, Overlay};
use self::viewport::{Viewport, ViewportRect};
use super::app::Session;
use super::command::Command;
use super::theme;
use crate::frame::Frame;
use crate::scene::ObjectId;
use crate::timing::Color;

/// Points between the fitted picture and the panels.
const MARGIN: f32 = 12.0;
/// Points by which a click may miss.
const REACH: f64 = 4.0;

/// What is drawn over the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aids {
    pub grid: bool,
    pub onion_skin: bool,
    pub motion_path: bool,
}

impl Default for Aids {
    fn default() -> Self {
        Self { grid: false, onion_skin: false, motion_path: true }
    }
}

/// What the renderer is to draw.
pub struct RenderRequest {
    pub frame: Frame,
    pub size: [u32; 2],
    /// Where its first pixel lies in the window.
    pub corner: UVec2,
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
}

/// The central panel.
#[derive(Default)]
pub struct Picture {
    pub aids: Aids,
    /// The scene point under the pointer.
    pub pointer: Option<DVec2>,

    viewport: Viewport,
    /// As the latest pass laid it out.
    stage: Stage,
    /// The scene as last sampled, by the document's version and the time. A pass may need it several times.
    sampled: Option<((u64, f64), Frame)>,
    request: Option<PictureInputs>,
    path: MotionPath,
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

    /// Makes [`Self::next_request`] give the picture again.
    pub fn redraw(&mut self) {
        self.request = None;
    }

    /// The picture that the latest pass needs, unless it is the one that was last given.
    pub fn next_request(&mut self, session: &Session) -> Option<RenderRequest> {
        let stage = self.stage;
        let placement = stage.placement?;
        let time = session.transport.time();
        let inputs = Some(PictureInputs { version: session.document.version, time, stage });
        if std::mem::replace(&mut self.request, inputs) == inputs {
            return None;
        }
        self.sample(session)?;
        let (_, mut frame) = self.sampled.take()?;
        if stage.onion_skin {
            onion::add(&mut frame, &session.document.scene.as_ref()?.timeline, time);
        }
        frame.background = over(frame.background, stage.color);
        frame.camera = placement.reframe(frame.camera);
        Some(RenderRequest { frame, size: placement.size(), corner: placement.corner() })
    }

    fn sample(&mut self, session: &Session) -> Option<&Frame> {
        let key = (session.document.version, session.transport.time());
        if self.sampled.as_ref().is_none_or(|(known, _)| *known != key) {
            self.sampled = Some((key, session.document.scene.as_ref()?.timeline.frame(key.1)));
        }
        self.sampled.as_ref().map(|(_, frame)| frame)
    }

    /// Fills `stage` with the picture alone.
    pub fn present(&mut self, ui: &Ui, stage: Rect, session: &Session) {
        let placement =
            aspect(session).and_then(|aspect| Viewport::default().placement(stage, 0.0, aspect, ui.pixels_per_point()));
        self.stage = Stage { rect: stage, color: Color32::BLACK, placement, onion_skin: false };
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session, commands: &mut Vec<Command>) {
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
            self.inspect(&painter, &response, placement, session, commands);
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
        if response.dragged_by(PointerButton::Middle) || response.dragged() && self.zoom().is_some() {
            self.viewport.pan(response.drag_delta(), room);
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
        }
    }

    /// Reads the pointer and paints the aids: all that needs to know where the scene's points are on screen.
    fn inspect(
        &mut self,
        painter: &Painter,
        response: &Response,
        placement: ViewportRect,
        session: &Session,
        commands: &mut Vec<Command>,
    ) {
        let pointer = response.hover_pos();
        let selected = session.selection.object();
        let Some(scene) = &session.document.scene else { return };
        if pointer.is_none() && selected.is_none() && !self.aids.grid {
            return;
        }
        let Some(frame) = self.sample(session) else { return };
        let to_screen: DAffine2 = placement.to_screen(frame);
        let point = pointer.map(|at| to_screen.inverse().transform_point2(DVec2::new(at.x.into(), at.y.into())));
        if let Some(point) = point.filter(|_| response.clicked()) {
            let is_inside = pointer.is_some_and(|at| placement.shown().contains(at));
            let owner = is_inside.then(|| pick::owner_at(frame, point, REACH / to_screen.x_axis.length())).flatten();
            // A glyph stands for its whole text, until that or one of its parts is selected.
            let whole_of = |id| scene.timeline.whole_of(id).unwrap_or(id);
            let meant = |id| if selected.map(whole_of) == Some(whole_of(id)) { id } else { whole_of(id) };
            commands.push(Command::SelectObject(owner.map(ObjectId).map(meant)));
        }
        self.pointer = point.filter(|point| point.is_finite());

        let overlay = Overlay { painter, to_screen };
        if self.aids.grid {
            overlay.grid(placement.shown(), scene.timeline.settings().background);
        }
        if let Some(id) = selected {
            let time = session.transport.time();
            scene.timeline.describe(id, time).bounds.into_iter().for_each(|bounds| overlay.bounds(bounds));
            if self.aids.motion_path {
                overlay.motion_path(self.path.of(session, scene, id), scene.timeline.position(id, time));
            }
        }
    }
}

fn aspect(session: &Session) -> Option<f64> {
    let [width, height] = session.document.scene.as_ref()?.timeline.settings().size;
    Some(f64::from(width) / f64::from(height))
}

/// The opaque colour that a scene's background has on the stage.
fn over(background: Color, stage: Color32) -> Color {
    let under = Color::from_bytes(stage.to_array());
    let channel = |own: f32, under: f32| own * background.a + under * (1.0 - background.a);
    Color::new(channel(background.r, under.r), channel(background.g, under.g), channel(background.b, under.b), 1.0)
}

//! The small controls that the inspector is made of.

use egui::{
    Align, CursorIcon, Id, Layout, Pos2, Rect, Response, RichText, Role, Sense, Stroke, StrokeKind, Ui, UiBuilder,
    Vec2, WidgetInfo, pos2, vec2,
};

use super::plot::Plot;
use crate::studio::theme::{self, ROW};

/// `value` without the decimals that a change of `step` would not move: what a user would have typed.
pub fn round(value: f64, step: f64) -> f64 {
    egui::emath::round_to_decimals(value, (-step.abs().log10() - 1e-9).ceil().clamp(0.0, 12.0) as usize)
}

/// Small text of less weight.
pub fn caption(text: impl Into<String>) -> RichText {
    RichText::new(text).font(theme::SMALL).color(theme::MUTED)
}

/// Lays `contents` out from left to right in `rect`, which has been allocated.
pub fn within<R>(ui: &mut Ui, rect: Rect, contents: impl FnOnce(&mut Ui) -> R) -> R {
    contents(&mut ui.new_child(UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center))))
}

/// A row with `right` at its right end, and `left` in what remains.
pub fn row(ui: &mut Ui, right: impl FnOnce(&mut Ui), left: impl FnOnce(&mut Ui)) {
    ui.allocate_ui_with_layout(vec2(ui.available_width(), ROW), Layout::right_to_left(Align::Center), |ui| {
        right(ui);
        ui.with_layout(Layout::left_to_right(Align::Center), left);
    });
}

/// A button that stays lit while `on`.
pub fn chip(ui: &mut Ui, text: &str, on: bool) -> Response {
    let padding = std::mem::replace(&mut ui.spacing_mut().button_padding.x, 6.0);
    let response = ui.add(egui::Button::new(RichText::new(text).font(theme::SMALL)).selected(on).truncate());
    ui.spacing_mut().button_padding.x = padding;
    response
}

/// A switch in `rect`: filled when on, hollow when off.
pub fn switch(ui: &mut Ui, rect: Rect, name: &str, on: bool) -> Response {
    let response = ui.interact(rect, Id::unique(("switch", name)), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Switch, true, on, name));
    let pill = Rect::from_center_size(rect.center(), vec2(20.0, 12.0));
    let is_lit = response.hovered() || response.has_focus();
    let painter = ui.painter();
    if on {
        painter.rect_filled(pill, 6.0, if is_lit { theme::TEXT } else { theme::MUTED.gamma_multiply(0.7) });
        painter.circle_filled(pos2(pill.right() - 6.0, pill.center().y), 4.0, theme::BACKDROP);
    } else {
        let outline = Stroke::new(1.0, if is_lit { theme::TEXT } else { theme::PLAYHEAD });
        painter.rect_stroke(pill, 6.0, outline, StrokeKind::Inside);
        painter.circle_stroke(pos2(pill.left() + 6.0, pill.center().y), 2.5, outline);
    }
    response.on_hover_text(format!("Switch {} {name}. This is never saved.", if on { "off" } else { "on" }))
}

/// How a [`Handle`] was taken hold of.
#[derive(Clone, Copy)]
struct Grab {
    origin: [f64; 2],
    pressed: Pos2,
    has_moved: bool,
}

/// A point of a plot to drag.
pub struct Handle {
    pub response: Response,
    /// Where it is being dragged to, once the pointer has moved, with no more decimals than the pointer can tell apart.
    pub dragged_to: Option<[f64; 2]>,
}

impl Handle {
    /// Takes the input for a handle at `at`. Shift keeps a drag level or upright.
    pub fn new(ui: &mut Ui, plot: &Plot, name: &str, at: [f64; 2]) -> Self {
        let center: Pos2 = plot.point(at[0], at[1]);
        let response =
            ui.interact(Rect::from_center_size(center, vec2(ROW, ROW)), ui.scope_id().with(name), Sense::drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Slider, true, name));
        let pressed = ui.input(|input| input.pointer.press_origin()).filter(|_| response.drag_started());
        // Known in the pass of the release too, which may bring the last movement with it.
        let pointer = response.interact_pointer_pos();
        let grab = ui.data_mut(|data| {
            let grab = data.get_temp_mut_or_default::<Option<Grab>>(response.id);
            *grab = pressed
                .map(|pressed| Grab { origin: at, pressed, has_moved: false })
                .or(*grab)
                .zip(pointer)
                .map(|(grab, pointer)| Grab { has_moved: grab.has_moved || pointer != grab.pressed, ..grab });
            grab.filter(|grab| grab.has_moved)
        });
        let dragged_to = grab.zip(pointer).map(|(Grab { origin, pressed, .. }, pointer)| {
            let mut delta = pointer - pressed;
            if ui.input(|input| input.modifiers.shift) {
                delta = delta * if delta.x.abs() > delta.y.abs() { Vec2::X } else { Vec2::Y };
            }
            std::array::from_fn(|axis| match plot.per_point()[axis] {
                _ if delta[axis] == 0.0 => origin[axis],
                step => round(origin[axis] + delta[axis] as f64 * step, step * 2.5),
            })
        });
        let cursor = if response.dragged() { CursorIcon::Grabbing } else { CursorIcon::Grab };
        Self { response: response.on_hover_and_drag_cursor(cursor), dragged_to }
    }

    /// Whether to draw it large.
    pub fn is_lit(&self) -> bool {
        self.response.hovered() || self.response.dragged()
    }
}

#[cfg(test)]
mod tests {
    use super::round;

    #[test]
    fn rounding_keeps_the_decimals_of_the_step() {
        assert_eq!(
            [0.01, 0.012, -0.009, 1.0, 40.0].map(|step| round(12.3456, step)),
            [12.35, 12.35, 12.346, 12.0, 12.0]
        );
    }
}

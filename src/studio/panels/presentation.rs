//! The picture alone, for an audience.

use egui::{CursorIcon, Sense, Ui};

use super::console;
use crate::studio::app::Studio;
use crate::studio::command::Command;

/// Seconds after which a pointer that has not moved is hidden.
const POINTER_REST: f32 = 2.0;

pub fn show(ui: &mut Ui, studio: &mut Studio, commands: &mut Vec<Command>) {
    console::strip(ui, &studio.session.document, &studio.notices, commands);
    let response = ui.allocate_rect(ui.available_rect_before_wrap(), Sense::CLICK);
    commands.extend(response.clicked().then_some(Command::NextHold));
    commands.extend(response.secondary_clicked().then_some(Command::PreviousHold));
    match POINTER_REST - ui.input(|input| input.pointer.time_since_last_movement()) {
        left if left > 0.0 => ui.ctx().request_repaint_after_secs(left),
        _ => ui.ctx().set_cursor_icon(CursorIcon::None),
    }
    studio.picture.present(ui, response.rect, &studio.session);
}

//! The small controls that the panels share.

use egui::{
    Align, Align2, Button, Color32, FontId, Layout, Painter, Rect, Response, RichText, Role, Sense, Ui, Vec2,
    WidgetInfo,
    text::{LayoutJob, TextWrapping},
};

use super::command::Command;
use super::icons::Icon;
use super::theme::{self, ACCENT, BACKDROP, MUTED, RADIUS, RAISED, ROW, TEXT};
use super::tuning::Explanation;
use crate::diagnostic::{Place, Severity};

/// Makes buttons that send commands, named and keyed from the command table.
pub struct Controls<'a>(pub &'a mut Vec<Command>);

impl Controls<'_> {
    pub fn icon(&mut self, ui: &mut Ui, icon: Icon, command: Command) -> Response {
        let response = icon_button(ui, icon, command.label(), None);
        self.send(response, command)
    }

    /// An icon that is lit while `on`.
    pub fn switch(&mut self, ui: &mut Ui, icon: Icon, on: bool, command: Command) -> Response {
        let response = icon_button(ui, icon, command.label(), Some(on));
        self.send(response, command)
    }

    /// Text that looks like a button only under the pointer.
    pub fn quiet(&mut self, ui: &mut Ui, text: impl Into<RichText>, command: Command) -> Response {
        self.send(ui.add(Button::new(text.into()).frame_when_inactive(false)), command)
    }

    /// A line of a menu.
    pub fn item(&mut self, ui: &mut Ui, command: Command) {
        if ui.add(Button::new(command.label()).shortcut_text(command.key_text(ui.ctx()))).clicked() {
            self.0.push(command);
        }
    }

    /// `file:line`, which opens there in the user's editor.
    pub fn source_link(&mut self, ui: &mut Ui, place: &Place) {
        if ui.link(short_place(place)).on_hover_text(Command::EditSelection.label()).clicked() {
            self.0.push(Command::Edit(place.clone()));
        }
    }

    /// Sends `command` when `response` is clicked, and names it and its key on hover.
    pub fn send(&mut self, mut response: Response, command: Command) -> Response {
        if !command.label().is_empty() {
            response = response.on_hover_ui(|ui| {
                ui.horizontal(|ui| {
                    ui.label(command.label());
                    ui.weak(command.key_text(ui.ctx()));
                });
            });
        }
        if response.clicked() {
            self.0.push(command);
        }
        response
    }
}

/// A square button that is known to screen readers and tests by `label`.
pub fn icon_button(ui: &mut Ui, icon: Icon, label: &str, on: Option<bool>) -> Response {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(ROW), Sense::click());
    response.widget_info(|| match on {
        Some(on) => WidgetInfo::selected(Role::Button, ui.is_enabled(), on, label),
        None => WidgetInfo::labeled(Role::Button, ui.is_enabled(), label),
    });
    let is_pointed_at = response.hovered() || response.has_focus();
    if on == Some(true) || is_pointed_at {
        ui.painter().rect_filled(rect, RADIUS, if is_pointed_at { theme::LINE } else { RAISED });
    }
    let color = match on {
        Some(true) => ACCENT,
        _ if is_pointed_at || matches!(icon, Icon::Play | Icon::Pause) => TEXT,
        _ => MUTED,
    };
    icon.paint(ui.painter(), rect.center(), color);
    response
}

/// What a click on a clip means: with Shift or Ctrl, it joins or leaves the selection.
pub fn select_command(ui: &Ui, clip: usize) -> Command {
    if ui.input(|input| input.modifiers.shift || input.modifiers.command) {
        Command::ToggleClip(clip)
    } else {
        Command::SelectClip(clip)
    }
}

/// An icon among text.
pub fn inline_icon(ui: &mut Ui, icon: Icon, color: Color32) {
    let (rect, _) = ui.allocate_exact_size(Vec2::splat(16.0), Sense::hover());
    icon.paint(ui.painter(), rect.center(), color);
}

/// The icon and colour of a severity.
pub fn severity_style(severity: Severity) -> (Icon, Color32) {
    match severity {
        Severity::Error => (Icon::Error, theme::ERROR),
        Severity::Warning => (Icon::Warning, theme::PLAYHEAD),
    }
}

/// The one button that a panel is for.
pub fn primary(text: &str) -> Button<'static> {
    Button::new(RichText::new(text).font(theme::strong(13.0)).color(BACKDROP)).fill(ACCENT).min_size([72.0, ROW].into())
}

/// The title of a part of a panel.
pub fn heading(ui: &mut Ui, text: &str) {
    ui.add(egui::Label::new(RichText::new(text).font(theme::strong(13.0))).truncate());
}

/// A row that is filled from its right end.
pub fn from_right<R>(ui: &mut Ui, add: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::right_to_left(Align::Center), add).inner
}

/// A full-width row of a list, lit when selected or pointed at, for the caller to paint in.
pub fn list_row(ui: &mut Ui, height: f32, selected: bool, label: &str) -> Response {
    let (rect, response) = ui.allocate_exact_size([ui.available_width(), height].into(), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::ListItem, true, selected, label));
    if selected || response.hovered() || response.has_focus() {
        ui.painter().rect_filled(rect, RADIUS, RAISED);
    }
    response
}

/// Paints one line from the left of `room`, cut short with an ellipsis, and returns where it ends.
pub fn fit_text(painter: &Painter, room: Rect, text: &str, font: FontId, color: Color32) -> f32 {
    let mut job = LayoutJob::simple_singleline(text.to_owned(), font, color);
    job.wrap = TextWrapping::truncate_at_width(room.width().floor());
    let galley = painter.layout_job(job);
    let rect = Align2::LEFT_CENTER.anchor_size(room.left_center(), galley.size());
    painter.galley(rect.min, galley, color);
    rect.right()
}

/// A count with its noun, such as `1 warning` or `2 warnings`.
pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A place as `scene.luau:3`.
pub fn short_place(place: &Place) -> String {
    format!("{}:{}", file_name(&place.file), place.line)
}

/// A file's name without its folder.
pub fn file_name(file: &std::path::Path) -> String {
    file.file_name().unwrap_or(file.as_os_str()).display().to_string()
}

/// What a drag does and where that is written, as lines for [`note`].
pub fn explained(what: String, explanation: &Explanation) -> Vec<(String, Color32)> {
    let route = match &explanation.obstacle {
        Some(why) if explanation.is_impossible => {
            (format!("Cannot be edited at {}: {why}", explanation.route), theme::ERROR)
        }
        Some(why) => (format!("Preview only at {}: {why}", explanation.route), theme::PLAYHEAD),
        None => (format!("Writes {}", explanation.route), MUTED),
    };
    let other = explanation.other.as_ref().map(|other| (format!("Alt: {other}"), MUTED));
    [(what, TEXT), route].into_iter().chain(other).collect()
}

/// A few lines in a box above `at`, which take no input.
pub fn note(ui: &Ui, at: egui::Pos2, align: egui::RectAlign, lines: &[(String, Color32)]) {
    let popup = egui::Popup::new(egui::Id::unique("note"), ui.ctx().clone(), at, ui.layer_id());
    let frame = egui::Frame::popup(ui.style()).shadow(egui::Shadow::NONE).inner_margin(6);
    popup.align(align).gap(8.0).frame(frame).interactable(false).kind(egui::PopupKind::Tooltip).show(|ui| {
        note_lines(ui, lines);
    });
}

/// The inside of a [`note`].
pub fn note_lines(ui: &mut Ui, lines: &[(String, Color32)]) {
    ui.spacing_mut().item_spacing.y = 2.0;
    for (text, color) in lines {
        ui.add(egui::Label::new(RichText::new(text).font(theme::SMALL).color(*color)).extend());
    }
}

/// A time as `2.5 s` or `1:02.5`, with at most three decimals and none that are not needed.
pub fn time_text(seconds: f64) -> String {
    let clock = clock_text(seconds, 3);
    let clock = clock.trim_end_matches('0').trim_end_matches('.');
    format!("{clock}{}", if clock.contains(':') { "" } else { " s" })
}

/// A time as `2.50`, `1:02.50` or `1:00:02.50`.
pub fn clock_text(seconds: f64, decimals: u32) -> String {
    let scale = 10u64.pow(decimals);
    let ticks = (seconds * scale as f64).round() as u64;
    let whole = ticks / scale;
    let fraction = format!(".{:01$}", ticks % scale, decimals as usize);
    match (whole / 3600, whole / 60 % 60, whole % 60) {
        (0, 0, seconds) => format!("{seconds}{fraction}"),
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}{fraction}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}{fraction}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_short_and_carry_into_minutes() {
        let texts = [0.0, 10.0, 2.5, 1.0 / 3.0, 59.9999, 62.5, 3600.0].map(time_text);
        assert_eq!(texts, ["0 s", "10 s", "2.5 s", "0.333 s", "1:00", "1:02.5", "1:00:00"]);
        assert_eq!(clock_text(1.05, 2), "1.05");
    }
}

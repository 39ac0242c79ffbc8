//! The strip under the picture that offers to write again what an editor's save has overwritten.

use egui::{Frame, Label, Margin, Panel, RichText, Ui};

use crate::studio::command::Command;
use crate::studio::icons::Icon;
use crate::studio::theme::{self, ROW};
use crate::studio::tuning::MissingEdit;
use crate::studio::widgets::{self, Controls, short_place};

/// Shows nothing when nothing is `overwritten`.
pub fn strip(ui: &mut Ui, overwritten: &[MissingEdit], commands: &mut Vec<Command>) {
    let describe = |edit: &MissingEdit| format!("{} at {}", edit.text, short_place(&edit.place));
    let lost = match overwritten {
        [] => return,
        [only] => describe(only),
        several => widgets::count(several.len(), "edit"),
    };
    let frame =
        Frame::NONE.fill(theme::PANEL.lerp_to_gamma(theme::PLAYHEAD, 0.1)).inner_margin(Margin::symmetric(12, 6));
    let height = ROW + frame.total_margin().sum().y;
    Panel::bottom("overwritten").frame(frame).show_separator_line(false).exact_size(height).show(ui, |ui| {
        let mut controls = Controls(commands);
        widgets::from_right(ui, |ui| {
            controls.send(ui.button("Keep the editor's"), Command::DismissOverwritten);
            controls.send(ui.add(widgets::primary("Apply again")), Command::ApplyAgain);
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                widgets::inline_icon(ui, Icon::Warning, theme::PLAYHEAD);
                let text = RichText::new(format!("Your editor saved older text over {lost}")).color(theme::PLAYHEAD);
                let all: Vec<String> = overwritten.iter().map(describe).collect();
                ui.add(Label::new(text).truncate().show_tooltip_when_elided(false)).on_hover_text(all.join("\n"));
            });
        });
    });
}

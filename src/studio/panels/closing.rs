//! Asks before the studio quits, or opens another scene, while there are unsaved previews.

use egui::{Grid, Label, Modal, RichText, ScrollArea};

use crate::studio::command::Command;
use crate::studio::theme;
use crate::studio::tuning::MissingEdit;
use crate::studio::widgets::{self, Controls, short_place};

/// `closing` is the command that waits for the answer.
pub fn show(context: &egui::Context, closing: &Command, unsaved: &[MissingEdit], commands: &mut Vec<Command>) {
    let frame = egui::Frame::window(&context.global_style());
    let modal = Modal::new(egui::Id::unique("closing")).frame(frame).show(context, |ui| {
        ui.set_width(420.0);
        ui.label(RichText::new(widgets::count(unsaved.len(), "unsaved preview")).font(theme::strong(15.0)));
        ui.weak("The picture shows these edits, but the scene's files do not have them.");
        ui.add_space(8.0);
        ScrollArea::vertical().max_height(200.0).show(ui, |ui| {
            Grid::new("unsaved").num_columns(2).show(ui, |ui| {
                for MissingEdit { place, text } in unsaved {
                    Controls(commands).source_link(ui, place);
                    ui.add(Label::new(RichText::new(text).monospace()).truncate().selectable(true));
                    ui.end_row();
                }
            });
        });
        ui.separator();
        ui.horizontal(|ui| {
            if ui.button("Copy all").clicked() {
                let lines = unsaved.iter().map(|edit| format!("{} -- {}\n", edit.text, short_place(&edit.place)));
                ui.ctx().copy_text(lines.collect());
            }
            widgets::from_right(ui, |ui| {
                if ui.add(widgets::primary("Keep working")).clicked() {
                    ui.close();
                }
                let discard = if *closing == Command::Quit { "Discard and quit" } else { "Discard and open" };
                commands.extend(ui.button(discard).clicked().then_some(Command::AnswerClosing { discard: true }));
            });
        });
    });
    commands.extend(modal.should_close().then_some(Command::AnswerClosing { discard: false }));
}

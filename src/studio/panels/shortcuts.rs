//! The list of shortcuts, straight from the command table.

use egui::{Key, Modal, RichText, ScrollArea, Ui};

use crate::studio::command::{BINDINGS, Command, Group};
use crate::studio::theme;
use crate::studio::widgets;

const COLUMNS: [&[Group]; 3] =
    [&[Group::Playing, Group::Presenting], &[Group::Timeline, Group::Picture], &[Group::Studio]];

/// What is held or dragged, and so is no command.
const GESTURES: [(&str, &str); 10] = [
    ("Compare with the saved easing", "Hold C"),
    ("Zoom", "Ctrl+wheel or pinch"),
    ("Pan", "Middle-drag"),
    ("Retime", "Drag a bar or its end"),
    ("Keep the rest, or one axis", "Shift+drag"),
    ("Snap or not", "Ctrl+drag"),
    ("Change a name, or only here", "Alt+drag"),
    ("Select several", "Shift+click"),
    ("Loop an animation", "Double-click its bar"),
    ("Set a loop range", "Shift+drag the ruler"),
];

pub fn show(context: &egui::Context, commands: &mut Vec<Command>) {
    let room = context.content_rect().size() - egui::Vec2::splat(64.0);
    let frame = egui::Frame::window(&context.global_style());
    let modal = Modal::new(egui::Id::unique("shortcuts")).frame(frame).show(context, |ui| {
        ui.set_width(room.x.clamp(120.0, 960.0));
        let spacing = ui.spacing_mut();
        spacing.interact_size.y = 18.0;
        spacing.item_spacing = egui::vec2(32.0, 1.0);
        ScrollArea::vertical()
            .content_margin(egui::Margin { right: 12, ..Default::default() })
            .max_height(room.y)
            .min_scrolled_height(room.y)
            .show(ui, |ui| {
                ui.columns_const(|columns: &mut [Ui; 3]| {
                    for (ui, groups) in columns.iter_mut().zip(COLUMNS) {
                        for &group in groups {
                            let bindings = BINDINGS.iter().filter(|binding| binding.group == group);
                            section(
                                ui,
                                &format!("{group:?}"),
                                bindings.map(|binding| (binding.label, binding.key_text(context))),
                            );
                        }
                    }
                    section(
                        &mut columns[2],
                        "Gestures",
                        GESTURES.into_iter().map(|(what, how)| (what, how.to_owned())),
                    );
                });
            });
    });
    if modal.should_close()
        || context.input(|input| input.key_pressed(Key::Questionmark) || input.key_pressed(Key::F1))
            && modal.is_top_modal
    {
        commands.push(Command::ToggleShortcuts);
    }
}

fn section(ui: &mut Ui, title: &str, rows: impl Iterator<Item = (&'static str, String)>) {
    widgets::heading(ui, title);
    ui.add_space(4.0);
    for (what, how) in rows {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 8.0;
            ui.weak(what);
            widgets::from_right(ui, |ui| ui.label(RichText::new(how).font(theme::SMALL_MONO)));
        });
    }
    ui.add_space(16.0);
}

//! The top row: the file, undo, the aids over the picture, and the ways out to an audience.

use egui::{AtomExt, Button, Popup, RichText, Ui, vec2};

use crate::studio::app::Studio;
use crate::studio::command::Command;
use crate::studio::icons::Icon;
use crate::studio::theme;
use crate::studio::widgets::{self, Controls};

pub fn show(ui: &mut Ui, studio: &Studio, commands: &mut Vec<Command>) {
    let mut controls = Controls(commands);
    let session = &studio.session;
    let aids = studio.picture.aids;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        file_menu(ui, studio, &mut controls);
        if let Some(part) = session.document.scene.as_ref().filter(|_| !session.document.alone().is_empty()) {
            widgets::inline_icon(ui, Icon::Next, theme::MUTED);
            ui.label(
                RichText::new(widgets::file_name(&part.sources[0].path))
                    .font(theme::strong(13.0))
                    .color(theme::PLAYHEAD),
            );
            controls.icon(ui, Icon::Close, Command::LeavePart);
        }
        ui.add_space(12.0);
        controls.icon(ui, Icon::Search, Command::ToggleSearch);
        ui.add_enabled_ui(session.tuner.can_undo(), |ui| controls.icon(ui, Icon::Undo, Command::Undo));
        ui.add_enabled_ui(session.tuner.can_redo(), |ui| controls.icon(ui, Icon::Redo, Command::Redo));
        ui.add_space(12.0);
        controls.switch(ui, Icon::Grid, aids.grid, Command::ToggleGrid);
        controls.switch(ui, Icon::Guides, aids.guides, Command::ToggleGuides);
        controls.switch(ui, Icon::OnionSkin, aids.onion_skin, Command::ToggleOnionSkin);
        controls.switch(ui, Icon::MotionPath, aids.motion_path, Command::ToggleMotionPath);
        if let Some(zoom) = studio.picture.zoom() {
            ui.add_space(12.0);
            controls.icon(ui, Icon::Fit, Command::FitPicture);
            ui.label(RichText::new(format!("{:.0}%", zoom * 100.0)).font(theme::SMALL_MONO).weak());
        }
        widgets::from_right(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 8.0;
            let has_scene = session.document.scene.is_some();
            controls.send(ui.add_enabled(has_scene, Button::new("Export…")), Command::ShowExport);
            controls.send(ui.add_enabled(has_scene, Button::new("Present")), Command::Present);
            let unsaved = session.tuner.unsaved().len();
            if unsaved > 0 {
                let text = RichText::new(widgets::count(unsaved, "unsaved preview")).color(theme::PLAYHEAD);
                controls.quiet(ui, text, Command::ShowUnsaved).on_hover_text("List the edits that are not in the file");
            }
            if let Some([tilt, turn]) =
                session.looked_from().map(|angles| angles.map(|angle| angle.to_degrees().round() + 0.0))
            {
                controls.send(ui.button("Write view"), Command::WriteView);
                let text = RichText::new(format!("Tilt {tilt}°, turn {turn}°")).color(theme::PLAYHEAD);
                controls.quiet(ui, text, Command::ResetView);
            }
            if session.isolation.is_on() {
                controls.quiet(ui, RichText::new("Objects are hidden").color(theme::PLAYHEAD), Command::ShowAllObjects);
            }
            if session.is_muted() {
                let text = RichText::new("Layers are muted").color(theme::PLAYHEAD);
                controls.quiet(ui, text, Command::UnmuteAll).on_hover_text("Switch every timing layer on again");
            }
        });
    });
}

fn file_menu(ui: &mut Ui, studio: &Studio, controls: &mut Controls) {
    let path = studio.session.document.path();
    let name = RichText::new(widgets::file_name(path)).font(theme::strong(13.0));
    let arrow_room = egui::Atom::default().atom_size(vec2(12.0, 0.0));
    let button = ui.add(Button::new((name, arrow_room)).frame_when_inactive(false));
    Icon::Down.paint(ui.painter(), button.rect.right_center() - vec2(12.0, 0.0), theme::MUTED);
    Popup::menu(&button).show(|ui| {
        ui.set_min_width(240.0);
        [Command::ChooseNew, Command::ChooseFile].into_iter().for_each(|command| controls.item(ui, command));
        ui.add_enabled_ui(!studio.memory.recent.is_empty(), |ui| {
            ui.menu_button("Recent", |ui| {
                for file in studio.memory.recent.iter().map(|recent| &recent.file).filter(|file| file.is_file()) {
                    let folder = file.parent().map(widgets::file_name).unwrap_or_default();
                    let button = ui.add(Button::new(widgets::file_name(file)).shortcut_text(folder));
                    controls.send(button.on_hover_text(file.to_string_lossy()), Command::Open(file.clone()));
                }
            })
        });
        [Command::ToggleExamples, Command::ChooseCopy].into_iter().for_each(|command| controls.item(ui, command));
        ui.separator();
        [Command::EditSelection, Command::Reload].into_iter().for_each(|command| controls.item(ui, command));
        ui.separator();
        let rest = [Command::ToggleFullscreen, Command::ToggleShortcuts, Command::Quit];
        rest.into_iter().for_each(|command| controls.item(ui, command));
    });
    button.on_hover_text(path.to_string_lossy());
}

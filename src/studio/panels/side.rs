//! The side panel: the list of animations, the selected one's timing, the selected object, the source, and the
//! scene's values.

use std::ops::Range;

use egui::{Align2, Frame, Label, Margin, Panel, Rect, RichText, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use crate::scene::{Clip, ObjectId};
use crate::studio::command::Command;
use crate::studio::scene::Scene;
use crate::studio::session::Session;
use crate::studio::theme::{self, ROW};
use crate::studio::tuning::InspectorRequest;
use crate::studio::widgets::{self, Controls, time_text};

/// The panel's width in points, until the user widens it.
pub const WIDTH: f32 = 364.0;
const MARGIN: Margin = Margin::symmetric(12, 8);

/// A page of the side panel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Animations,
    Timing,
    Object,
    Source,
}

pub fn show(ui: &mut Ui, session: &mut Session, tab: Tab, commands: &mut Vec<Command>) {
    Panel::top("tabs").frame(Frame::NONE.inner_margin(Margin::symmetric(4, 0))).show(ui, |ui| tabs(ui, tab, commands));
    part_strip(ui, session, commands);
    let values =
        session.scene().map_or(Vec::new(), |scene| scene.values.iter().map(|&id| (id, scene.name_of(id))).collect());
    if !values.is_empty() || session.scene().is_some_and(|scene| !scene.timeline.sliders().is_empty()) {
        let tallest = ui.available_height() / 4.0;
        Panel::bottom("values").frame(Frame::NONE).show(ui, |ui| {
            let area = ScrollArea::vertical().content_margin(MARGIN).auto_shrink([false, true]);
            area.max_height(tallest).min_scrolled_height(tallest).show(ui, |ui| {
                session.tune(|tuner, view| {
                    tuner.sliders(ui, view);
                    values.iter().for_each(|(id, name)| tuner.value_control(ui, view, *id, name));
                });
            });
        });
    }
    let Some(scene) = session.scene() else { return };
    let area = ScrollArea::vertical().id_salt(tab as u8).content_margin(MARGIN).auto_shrink(false);
    match (tab, session.selection.object()) {
        (Tab::Animations, _) if scene.written.is_empty() => hint(ui, "This scene plays no animations yet."),
        (Tab::Animations, _) => clip_list(ui, area, session, &scene.written, true, commands),
        (Tab::Object, Some(id)) => object(ui, area, session, id, commands),
        (Tab::Source, _) => super::source::show(ui, session, scene, commands),
        (Tab::Object, None) => {
            hint(ui, "Click something in the picture to edit its properties and see its animations.")
        }
        (Tab::Timing, _) if session.selection.clip().is_some_and(|clip| scene.timeline.clips()[clip].is_of_film()) => {
            hint(
                ui,
                "`film` plays this. A part lasts as long as its own file does, and the transitions go by `transition` and `overlap`.",
            )
        }
        (Tab::Timing, _) => {
            let requests = area.show(ui, |ui| session.tune(|tuner, view| tuner.inspector(ui, view))).inner;
            commands.extend(requests.into_iter().flatten().map(|request| match request {
                InspectorRequest::ToggleMute(layer) => Command::ToggleMute(layer),
                InspectorRequest::ToggleClipMute(key, layer) => Command::ToggleClipMute(key, layer),
                InspectorRequest::Select(index) => Command::SelectClip(index),
                InspectorRequest::Loop => Command::LoopSelection,
            }));
        }
    }
}

/// The file of the part that the selection is in or runs, and the way to play that alone.
fn part_strip(ui: &mut Ui, session: &Session, commands: &mut Vec<Command>) {
    let Some((part, _)) = session.selected_part().and_then(|path| session.document.scene.as_ref()?.part_at(&path))
    else {
        return;
    };
    Panel::top("part").frame(Frame::NONE.inner_margin(Margin::symmetric(12, 4))).show(ui, |ui| {
        ui.horizontal(|ui| {
            widgets::from_right(ui, |ui| {
                Controls(commands).send(ui.button("Play alone"), Command::PlayPartAlone);
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    ui.weak("Part");
                    ui.add(Label::new(widgets::file_name(&part.sources[0].path)).truncate());
                });
            });
        });
    });
}

fn tabs(ui: &mut Ui, current: Tab, commands: &mut Vec<Command>) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for (tab, name) in
            [(Tab::Animations, "Animations"), (Tab::Timing, "Timing"), (Tab::Object, "Object"), (Tab::Source, "Source")]
        {
            let text = ui.painter().layout_no_wrap(name.into(), theme::BODY, egui::Color32::PLACEHOLDER);
            let (rect, response) = ui.allocate_exact_size(vec2(text.size().x + 24.0, 32.0), Sense::click());
            response.widget_info(|| WidgetInfo::selected(Role::Tab, true, tab == current, name));
            commands.extend(response.clicked().then_some(Command::ShowTab(tab)));
            let is_lit = tab == current || response.hovered() || response.has_focus();
            ui.painter().galley(
                rect.center() - text.size() / 2.0,
                text,
                if is_lit { theme::TEXT } else { theme::MUTED },
            );
            if tab == current {
                ui.painter().rect_filled(
                    rect.shrink2(vec2(12.0, 0.0)).with_min_y(rect.bottom() - 2.0),
                    0,
                    theme::ACCENT,
                );
            }
        }
    });
}

fn hint(ui: &mut Ui, text: &str) {
    Frame::NONE.inner_margin(16).show(ui, |ui| ui.weak(text));
}

/// Only the rows in view are laid out, so a list of any length costs the same.
fn clip_list(
    ui: &mut Ui,
    area: ScrollArea,
    session: &Session,
    indices: &[usize],
    nested: bool,
    commands: &mut Vec<Command>,
) {
    let Some(scene) = session.scene() else { return };
    ui.spacing_mut().item_spacing.y = 0.0;
    let area = match row_to_reveal(ui, session, scene, indices, nested) {
        Some(row) => area.vertical_scroll_offset(row.saturating_sub(2) as f32 * ROW),
        None => area,
    };
    area.content_margin(8).show_rows(ui, ROW, indices.len(), |ui, rows| {
        ui.data_mut(|data| {
            data.insert_temp(list_id(nested), (session.time(), session.selection.object(), rows.clone()))
        });
        for &index in &indices[rows] {
            let clip = &scene.timeline.clips()[index];
            let selected = session.selection.has_clip(index);
            let row = widgets::list_row(ui, ROW, selected, &clip.label);
            let indent = if nested { 12.0 * clip.depth.min(8) as f32 } else { 0.0 };
            paint_clip_row(ui, row.rect, clip, indent, selected, session);
            commands.extend(row.clicked().then(|| widgets::select_command(ui, index)));
        }
    });
}

fn list_id(nested: bool) -> egui::Id {
    egui::Id::unique(("clip list", nested))
}

/// The row at the playhead, if that has just left the rows in view and the user is not reading them.
fn row_to_reveal(ui: &Ui, session: &Session, scene: &Scene, indices: &[usize], nested: bool) -> Option<usize> {
    let now = (session.time(), session.selection.object());
    let row = indices.partition_point(|&index| scene.timeline.clips()[index].start <= now.0).saturating_sub(1);
    let seen: Option<(f64, Option<ObjectId>, Range<usize>)> = ui.data(|data| data.get_temp(list_id(nested)));
    let stays = seen.is_some_and(|(time, object, rows)| (time, object) == now || rows.contains(&row));
    (!stays && !ui.rect_contains_pointer(ui.max_rect())).then_some(row)
}

fn paint_clip_row(ui: &Ui, rect: Rect, clip: &Clip, indent: f32, selected: bool, session: &Session) {
    let painter = ui.painter();
    if (clip.start..clip.end).contains(&session.time()) {
        painter.circle_filled(rect.left_center() + vec2(8.0, 0.0), 2.5, theme::PLAYHEAD);
    }
    let start = painter.text(
        rect.right_center() - vec2(8.0, 0.0),
        Align2::RIGHT_CENTER,
        widgets::clock_text(clip.start + session.offset(), 2),
        theme::SMALL_MONO,
        theme::MUTED,
    );
    let room = rect.with_min_x(rect.left() + 16.0 + indent).with_max_x(start.left() - 8.0);
    let end =
        widgets::fit_text(painter, room, &clip.label, theme::BODY, if selected { theme::ACCENT } else { theme::TEXT });
    if room.right() - end > 48.0 {
        let length = if clip.forever { "forever".to_owned() } else { time_text(clip.end - clip.start) };
        let ease = if clip.timing.ease.is_linear() { String::new() } else { format!(" · {}", clip.timing.ease) };
        widgets::fit_text(painter, room.with_min_x(end + 8.0), &(length + &ease), theme::SMALL, theme::MUTED);
    }
}

fn object(ui: &mut Ui, area: ScrollArea, session: &mut Session, id: ObjectId, commands: &mut Vec<Command>) {
    let upper = ScrollArea::vertical().id_salt("properties").content_margin(MARGIN);
    upper.max_height(ui.available_height() - 3.0 * ROW).auto_shrink([false, true]).show(ui, |ui| {
        session.scene().into_iter().for_each(|scene| object_heading(ui, session, scene, id, commands));
        let more = egui::Id::unique("more properties");
        let mut shows_all = ui.data(|data| data.get_temp(more)).unwrap_or(false);
        session.tune(|tuner, view| tuner.properties(ui, view, id, shows_all));
        shows_all ^= ui
            .link(RichText::new(if shows_all { "Fewer properties" } else { "More properties" }).font(theme::SMALL))
            .clicked();
        ui.data_mut(|data| data.insert_temp(more, shows_all));
    });
    ui.separator();
    match session.selection.object_clips() {
        [] => hint(ui, "No animation is played on it."),
        clips => clip_list(ui, area, session, clips, false, commands),
    }
}

/// An object's name, where it is made and what it is in, and its switches.
fn object_heading(ui: &mut Ui, session: &Session, scene: &Scene, id: ObjectId, commands: &mut Vec<Command>) {
    let mut controls = Controls(commands);
    ui.horizontal(|ui| {
        widgets::from_right(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            let isolation = &session.isolation;
            for (name, set, command) in
                [("Hide", &isolation.hidden, Command::HideObject), ("Solo", &isolation.solo, Command::SoloObject)]
            {
                controls.send(
                    ui.add(
                        egui::Button::new(RichText::new(name).font(theme::SMALL))
                            .selected(set.contains(id) && session.selection.part.is_empty()),
                    ),
                    command,
                );
            }
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                ui.add(Label::new(RichText::new(scene.name_of(id)).font(theme::strong(15.0))).truncate());
            });
        });
    });
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let object = &scene.timeline.objects()[scene.timeline.written_object(id).index()];
        if let Some(place) = object.site.and_then(|site| scene.place(site)) {
            ui.weak(format!("{} at", object.maker));
            controls.source_link(ui, &place);
        }
        for whole in scene.timeline.ancestors(id) {
            ui.weak("in");
            controls.send(ui.link(scene.name_of(whole)), Command::SelectObject(Some(whole)));
        }
    });
}

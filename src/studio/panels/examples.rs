//! The list of built-in examples.

use std::sync::LazyLock;

use egui::text::LayoutJob;
use egui::{ColorImage, Rect, ScrollArea, TextureHandle, Ui, vec2};

use super::side::Tab;
use crate::studio::app::Studio;
use crate::studio::command::Command;
use crate::studio::gallery::{self, Example};
use crate::studio::icons::Icon;
use crate::studio::theme;
use crate::studio::widgets::{self, Controls};

/// In points.
pub const WIDTH: f32 = 264.0;
const THUMBNAIL: egui::Vec2 = vec2(96.0, 54.0);

static EXAMPLES: LazyLock<Vec<Example>> = LazyLock::new(gallery::examples);

pub fn show(ui: &mut Ui, studio: &Studio, commands: &mut Vec<Command>) {
    let mut controls = Controls(commands);
    ui.horizontal(|ui| {
        ui.add_space(8.0);
        widgets::heading(ui, "Examples");
        if widgets::from_right(ui, |ui| widgets::icon_button(ui, Icon::Close, "Close the examples", None)).clicked() {
            controls.0.push(Command::ToggleExamples);
        }
    });
    egui::Panel::bottom("own scene")
        .frame(egui::Frame::NONE.inner_margin(egui::Margin { top: 8, ..Default::default() }))
        .show_separator_line(false)
        .show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                controls.send(ui.button("Source"), Command::ShowTab(Tab::Source));
                controls.send(ui.button("Copy…"), Command::ChooseCopy);
                controls.send(ui.button("New…"), Command::ChooseNew);
                controls.send(ui.button("Open…"), Command::ChooseFile);
            });
        });
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for example in EXAMPLES.iter() {
            let is_open = studio.shows_example() && studio.session.document.path().ends_with(example.file);
            let mut job = LayoutJob::simple(
                example.summary.clone(),
                theme::SMALL,
                theme::MUTED,
                ui.available_width() - THUMBNAIL.x - 20.0,
            );
            job.wrap.max_rows = 3;
            let summary = ui.painter().layout_job(job);
            let row = widgets::list_row(ui, THUMBNAIL.y + 14.0, is_open, &example.title);
            let picture = Rect::from_min_size(row.rect.min + vec2(6.0, 7.0), THUMBNAIL);
            if let Some(texture) = ui.is_rect_visible(picture).then(|| thumbnail(ui, example)).flatten() {
                egui::Image::new(&texture).corner_radius(theme::RADIUS).paint_at(ui, picture);
            }
            let corner = picture.right_top() + vec2(8.0, -2.0);
            let color = if is_open { theme::ACCENT } else { theme::TEXT };
            ui.painter().text(corner, egui::Align2::LEFT_TOP, &example.title, theme::BODY, color);
            ui.painter().galley(corner + vec2(0.0, 17.0), summary, theme::MUTED);
            controls.send(row.on_hover_text(&example.summary), Command::OpenExample(example.file));
        }
    });
}

/// It is decoded when it first comes into view.
fn thumbnail(ui: &Ui, example: &Example) -> Option<TextureHandle> {
    let id = egui::Id::unique(("thumbnail", example.file));
    ui.data(|data| data.get_temp(id)).or_else(|| {
        let picture = image::load_from_memory(example.thumbnail?).ok()?.into_rgba8();
        let pixels =
            ColorImage::from_rgba_unmultiplied([picture.width() as usize, picture.height() as usize], &picture);
        let texture = ui.ctx().load_texture(example.file, pixels, egui::TextureOptions::LINEAR);
        ui.data_mut(|data| data.insert_temp(id, texture.clone()));
        Some(texture)
    })
}

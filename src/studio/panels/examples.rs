//! The list of built-in examples.

use std::sync::LazyLock;

use egui::text::LayoutJob;
use egui::{ScrollArea, Ui, vec2};

use crate::studio::app::Studio;
use crate::studio::command::Command;
use crate::studio::gallery::{self, Example};
use crate::studio::icons::Icon;
use crate::studio::theme;
use crate::studio::widgets::{self, Controls};

/// In points.
pub const WIDTH: f32 = 216.0;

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
            ui.vertical_centered_justified(|ui| controls.send(ui.button("Open your own scene…"), Command::ChooseFile));
        });
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for example in EXAMPLES.iter() {
            let is_open = studio.shows_example() && studio.session.document.path().ends_with(example.file);
            let mut job =
                LayoutJob::simple(example.summary.clone(), theme::SMALL, theme::MUTED, ui.available_width() - 16.0);
            job.wrap.max_rows = 2;
            let summary = ui.painter().layout_job(job);
            let row = widgets::list_row(ui, summary.size().y + 32.0, is_open, &example.title);
            let corner = row.rect.min + vec2(8.0, 6.0);
            let color = if is_open { theme::ACCENT } else { theme::TEXT };
            ui.painter().text(corner, egui::Align2::LEFT_TOP, &example.title, theme::BODY, color);
            ui.painter().galley(corner + vec2(0.0, 18.0), summary, theme::MUTED);
            controls.send(row.on_hover_text(&example.summary), Command::OpenExample(example.file));
        }
    });
}

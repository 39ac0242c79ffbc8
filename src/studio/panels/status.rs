//! The bottom line: whether the picture is up to date, what that cost, and the way to the console.

use std::time::{Duration, Instant};

use egui::{Color32, Label, RichText, Ui};

use crate::diagnostic::Severity;
use crate::studio::app::Studio;
use crate::studio::command::Command;
use crate::studio::document::Document;
use crate::studio::icons::Icon;
use crate::studio::theme;
use crate::studio::widgets::{self, Controls};

/// A load is announced only when it has taken this long, so that quick ones do not flicker.
pub const NOTICEABLE: Duration = Duration::from_millis(250);

/// The frame time changes no more often than this, so that it can be read.
const READABLE: Duration = Duration::from_millis(500);

/// What a recent picture took to reach the screen, and when that was.
#[derive(Default)]
pub struct FrameTime(Option<(Duration, Instant)>);

impl FrameTime {
    /// Notes that a picture that was begun at `began` is now on its way to the screen.
    pub fn record(&mut self, began: Instant) {
        if self.0.is_none_or(|(_, noted)| noted.elapsed() >= READABLE) {
            self.0 = Some((began.elapsed(), Instant::now()));
        }
    }
}

pub fn show(ui: &mut Ui, studio: &Studio, commands: &mut Vec<Command>) {
    let mut controls = Controls(commands);
    let document = &studio.session.document;
    let small = |text: String| RichText::new(text).font(theme::SMALL).weak();
    ui.horizontal_centered(|ui| {
        widgets::from_right(ui, |ui| {
            controls.quiet(ui, small("Shortcuts".into()), Command::ToggleShortcuts);
            controls.quiet(ui, console_text(studio), Command::ToggleConsole);
            ui.spacing_mut().item_spacing.x = 20.0;
            ui.add_space(4.0);
            // Each figure is left out when it would crowd what matters more.
            if let Some(scene) = document.scene.as_ref().filter(|_| ui.available_width() > 720.0) {
                let settings = scene.timeline.settings();
                ui.label(small(format!("{} × {} · {} fps", settings.size[0], settings.size[1], settings.fps)));
            }
            if let Some((took, _)) = studio.frame_time.0.filter(|_| ui.available_width() > 400.0) {
                ui.label(small(format!("{:4.1} ms a frame", took.as_secs_f64() * 1e3)).font(theme::SMALL_MONO))
                    .on_hover_text("What a recent picture took, from sampling the scene to handing it to the screen");
            }
            if let Some(point) = studio.picture.pointer.filter(|_| ui.available_width() > 280.0) {
                ui.label(small(format!("{:6.2}, {:5.2}", point.x, point.y)).font(theme::SMALL_MONO));
            }
            if let Some(share) = studio.export.progress() {
                let text = small(format!("Exporting {:.0}%", share * 100.0)).color(theme::ACCENT);
                controls.quiet(ui, text, Command::ShowExport);
            }
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 8.0;
                let (icon, color, text) = state(ui, document);
                widgets::inline_icon(ui, icon, color);
                ui.label(small(text));
                if let Some((color, notice)) = studio.notices.for_status_line() {
                    ui.add(Label::new(small(notice).color(color)).truncate());
                }
            });
        });
    });
}

fn state(ui: &Ui, document: &Document) -> (Icon, Color32, String) {
    let loading_for = document.loading_for();
    if let Some(wait) = loading_for.and_then(|elapsed| NOTICEABLE.checked_sub(elapsed)) {
        ui.ctx().request_repaint_after(wait);
    }
    match (document.simulated, document.load_time) {
        (Some(simulated), _) => (Icon::Loop, theme::ACCENT, format!("Simulating {:.0}%", simulated.share * 100.0)),
        (_, Some(took)) if loading_for.is_none_or(|elapsed| elapsed < NOTICEABLE) => match document.error() {
            Some(_) if document.scene.is_some() => (Icon::Error, theme::ERROR, "Showing the last good save".into()),
            Some(_) => (Icon::Error, theme::ERROR, "Waiting for a save".into()),
            None => (Icon::Done, theme::OK, format!("Loaded in {:.0} ms", (took.as_secs_f64() * 1e3).ceil())),
        },
        _ => (Icon::Loop, theme::ACCENT, "Loading…".into()),
    }
}

fn console_text(studio: &Studio) -> RichText {
    let document = &studio.session.document;
    let warnings = document.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Warning).count();
    let count = |count, noun| format!("Console · {}", widgets::count(count, noun));
    let (text, color) = match (warnings, document.printed.len()) {
        (0, 0) => ("Console".to_owned(), theme::MUTED),
        (0, lines) => (count(lines, "line"), theme::TEXT),
        (warnings, _) => (count(warnings, "warning"), theme::PLAYHEAD),
    };
    RichText::new(text).font(theme::SMALL).color(color)
}

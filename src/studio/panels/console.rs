//! What the scene and the studio have to say: the console, and the strip under the picture for an error.

use std::collections::VecDeque;

use egui::text::LayoutJob;
use egui::{Color32, Frame, Label, Margin, Panel, RichText, ScrollArea, Stroke, TextFormat, Ui};

use crate::diagnostic::{Diagnostic, Place, Result, Severity};
use crate::studio::command::Command;
use crate::studio::document::Document;
use crate::studio::icons::Icon;
use crate::studio::theme::{self, ROW};
use crate::studio::widgets::{self, Controls};

const KEPT_NOTICES: usize = 100;
const LINE_HEIGHT: f32 = 20.0;

/// Something that the studio, and not the scene, tells the user.
enum Notice {
    Problem(Diagnostic),
    Success(String),
}

/// The studio's notices, oldest first. The newest is also shown outside the console until it is dismissed.
#[derive(Default)]
pub struct Notices {
    log: VecDeque<Notice>,
    is_fresh: bool,
}

impl Notices {
    pub fn push(&mut self, problem: Diagnostic) {
        if !matches!(self.log.back(), Some(Notice::Problem(last)) if *last == problem) {
            self.add(Notice::Problem(problem));
        }
        self.is_fresh = true;
    }

    /// Pushes the error, if there is one.
    pub fn report(&mut self, outcome: Result<()>) {
        outcome.unwrap_or_else(|problem| self.push(problem));
    }

    pub fn succeed(&mut self, text: String) {
        self.add(Notice::Success(text));
    }

    fn add(&mut self, notice: Notice) {
        self.log.drain(..self.log.len().saturating_sub(KEPT_NOTICES - 1));
        self.log.push_back(notice);
        self.is_fresh = true;
    }

    /// Leaves the newest to the console alone, and says whether it was showing.
    pub fn dismiss(&mut self) -> bool {
        std::mem::take(&mut self.is_fresh)
    }

    /// Whether a problem in the console has this text.
    #[cfg(test)]
    pub fn mention(&self, text: &str) -> bool {
        self.log.iter().any(|notice| matches!(notice, Notice::Problem(problem) if problem.message.contains(text)))
    }

    fn fresh(&self) -> Option<&Notice> {
        self.log.back().filter(|_| self.is_fresh)
    }

    fn error(&self) -> Option<&Diagnostic> {
        match self.fresh()? {
            Notice::Problem(problem) if problem.severity == Severity::Error => Some(problem),
            _ => None,
        }
    }

    /// The colour and text of a fresh notice that is no error, for the status line.
    pub fn for_status_line(&self) -> Option<(Color32, String)> {
        match self.fresh().filter(|_| self.error().is_none())? {
            Notice::Problem(warning) => Some((theme::PLAYHEAD, warning.message.clone())),
            Notice::Success(text) => Some((theme::OK, text.clone())),
        }
    }
}

/// The console: the studio's notices, then what the latest run printed, then its diagnostics.
pub fn show(ui: &mut Ui, document: &Document, notices: &Notices, commands: &mut Vec<Command>) {
    let mut controls = Controls(commands);
    let logged = notices.log.len();
    let printed = document.printed.len();
    let count = logged + printed + document.diagnostics.len();
    ui.take_available_space();
    if count == 0 {
        ui.weak("What the scene prints, and its warnings, will show here.");
        return;
    }
    let spacing = ui.spacing_mut();
    spacing.item_spacing.y = 0.0;
    spacing.interact_size.y = LINE_HEIGHT;
    let area = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).stick_to_bottom(true);
    area.show_rows(ui, LINE_HEIGHT, count, |ui, rows| {
        for row in rows {
            ui.horizontal(|ui| match (notices.log.get(row), row.checked_sub(logged + printed)) {
                (Some(Notice::Problem(problem)), _) => line(ui, problem, &mut controls),
                (Some(Notice::Success(text)), _) => {
                    widgets::inline_icon(ui, Icon::Done, theme::OK);
                    ui.add(Label::new(text).truncate().selectable(true));
                }
                (None, Some(index)) => line(ui, &document.diagnostics[index], &mut controls),
                (None, None) => {
                    ui.add(
                        Label::new(RichText::new(&document.printed[row - logged]).monospace())
                            .truncate()
                            .selectable(true),
                    );
                }
            });
        }
    });
}

/// More would crowd out the message. The terminal has them all.
const MOST_CALLS_SHOWN: usize = 2;

fn line(ui: &mut Ui, diagnostic: &Diagnostic, controls: &mut Controls) {
    let (icon, color) = widgets::severity_style(diagnostic.severity);
    widgets::inline_icon(ui, icon, color);
    diagnostic.place.iter().for_each(|place| controls.source_link(ui, place));
    for call in diagnostic.trace.iter().take(MOST_CALLS_SHOWN) {
        ui.weak("through");
        controls.source_link(ui, call);
    }
    ui.add(Label::new(message(diagnostic, color)).truncate().selectable(true));
}

fn message(diagnostic: &Diagnostic, color: Color32) -> LayoutJob {
    let mut job = LayoutJob::default();
    job.append(&diagnostic.message, 0.0, TextFormat::simple(theme::BODY, color));
    diagnostic.hint.iter().for_each(|hint| job.append(hint, 12.0, TextFormat::simple(theme::BODY, theme::TEXT)));
    job
}

/// The strip under the picture, if there is an error to show in it.
pub fn strip(ui: &mut Ui, document: &Document, notices: &Notices, commands: &mut Vec<Command>) {
    let Some(error) = notices.error().or(document.error()) else { return };
    let mut controls = Controls(commands);
    let frame = Frame::NONE.fill(theme::PANEL.lerp_to_gamma(theme::ERROR, 0.1)).inner_margin(Margin::symmetric(12, 6));
    let dismissible = notices.error().is_some();
    let mut job = message(error, theme::ERROR);
    job.wrap.max_width = ui.available_width() - if dismissible { 80.0 } else { 48.0 };
    job.wrap.max_rows = 3;
    let text = ui.painter().layout_job(job);
    let height = text.size().y.max(ROW) + if error.place.is_some() { ROW } else { 0.0 } + frame.total_margin().sum().y;
    Panel::bottom("error").frame(frame).show_separator_line(false).exact_size(height).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.horizontal(|ui| {
            widgets::inline_icon(ui, Icon::Error, theme::ERROR);
            ui.add(Label::new(text).selectable(true));
            if dismissible {
                widgets::from_right(ui, |ui| controls.icon(ui, Icon::Close, Command::Cancel));
            }
        });
        if let Some(place) = &error.place {
            ui.horizontal(|ui| {
                ui.add_space(24.0);
                controls.source_link(ui, place);
                ui.add(Label::new(excerpt(place)).truncate());
            });
        }
    });
}

/// The line of source about a place, with the word there underlined.
fn excerpt(place: &Place) -> LayoutJob {
    /// Characters shown before the place.
    const LEAD: usize = 48;
    let line = place.excerpt.chars().map(|character| if character.is_control() { ' ' } else { character });
    let column = place.column.saturating_sub(1);
    let before: String = line.clone().take(column).skip(column.saturating_sub(LEAD)).collect();
    let rest: String = line.skip(column).take(4 * LEAD).collect();
    let word_end = rest.find(|character: char| !character.is_alphanumeric() && character != '_').unwrap_or(rest.len());
    let (word, after) = rest.split_at(rest.ceil_char_boundary(word_end.max(1)));
    let plain = TextFormat::simple(theme::MONO, theme::MUTED);
    let mut job = LayoutJob::default();
    job.append(before.trim_start(), 0.0, plain.clone());
    job.append(
        word,
        0.0,
        TextFormat { color: theme::TEXT, underline: Stroke::new(1.5, theme::ERROR), ..plain.clone() },
    );
    job.append(after, 0.0, plain);
    job
}

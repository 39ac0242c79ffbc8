//! One pass of the window: where each panel goes, and the order in which their commands are carried out.
//!
//! The window is cleared to the panels' colour and no panel fills itself, so that most pixels are painted once:
//! on a software driver, that is what a frame costs.

use std::time::Duration;

use egui::{CentralPanel, Frame, Margin, Panel, Ui};

use super::app::Studio;
use super::command::{self, Command};
use super::memory::Layout;
use super::panels::{
    closing, console, examples, overwritten, presentation, search, shortcuts, side, status, toolbar, transport_bar,
};
use super::timeline::{self, Mode};

/// A window narrower than this, in points, keeps its room for the picture and the timeline.
const NARROWEST_WITH_SIDES: f32 = 720.0;

/// One smaller than this shows the picture alone, and so leaves the panels at the sizes that the user gave them.
const SMALLEST_WITH_PANELS: egui::Vec2 = egui::vec2(400.0, 400.0);

impl Studio {
    /// Takes this pass's input and lays out the window.
    pub fn show(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        let now = context.input(|input| input.time);
        self.session.transport.advance(self.panes.played_at.map_or(0.0, |then| now - then));
        self.session.tuner.begin_pass(ui);
        self.run_panel(ui, |studio, ui, commands| studio.read_input(ui.ctx(), commands));
        if self.panes.presenting {
            self.run_panel(ui, |studio, ui, commands| presentation::show(ui, studio, commands));
        } else if ui.max_rect().size().x < SMALLEST_WITH_PANELS.x || ui.max_rect().size().y < SMALLEST_WITH_PANELS.y {
            self.show_stage(ui);
            self.show_dialogs(ui);
        } else {
            self.show_panels(ui);
            self.show_dialogs(ui);
        }
        if let Some(closing) = self.panes.closing.clone() {
            self.run_panel(ui, |studio, ui, commands| {
                closing::show(ui.ctx(), &closing, &studio.session.tuner.unsaved(), commands)
            });
        }
        self.session.tuner.end_pass(ui);
        self.panes.keys_are_taken = context.text_edit_focused() || context.any_popup_open();

        if self.end_pass() {
            context.request_repaint();
        }
        let wait = self.session.transport.until_next_frame();
        self.panes.played_at = wait.map(|_| now);
        wait.into_iter().for_each(|seconds| context.request_repaint_after(Duration::from_secs_f64(seconds)));
    }

    /// Shows a panel and carries out its commands at once, so that the panels after it show their effect.
    fn run_panel(&mut self, ui: &mut Ui, show: impl FnOnce(&mut Self, &mut Ui, &mut Vec<Command>)) {
        let mut commands = Vec::new();
        show(self, ui, &mut commands);
        if !commands.is_empty() {
            ui.ctx().request_repaint();
        }
        commands.into_iter().for_each(|command| self.apply(command, ui.ctx()));
    }

    fn read_input(&mut self, context: &egui::Context, commands: &mut Vec<Command>) {
        let has_dialog = self.panes.shortcuts
            || self.panes.search.is_some()
            || self.panes.closing.is_some()
            || self.export.is_open();
        if !(self.panes.keys_are_taken || has_dialog) {
            commands.extend(command::take_pressed(context, self.panes.presenting));
        }
        let dropped = context.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()));
        commands.extend(dropped.map(Command::Open).or(self.panes.chosen.take()));
    }

    fn show_panels(&mut self, ui: &mut Ui) {
        let padded = |x, y| Frame::NONE.inner_margin(Margin::symmetric(x, y));
        let whole = ui.max_rect().size();
        let Layout { side_width, timeline_height, console_height, .. } = self.memory.layout;
        let has_sides = whole.x >= NARROWEST_WITH_SIDES;

        Panel::top("toolbar").frame(padded(8, 8)).show(ui, |ui| {
            self.run_panel(ui, |studio, ui, commands| toolbar::show(ui, studio, commands));
        });
        // These are placed now and filled in last, when the timeline has moved the playhead.
        let mut status = reserve(ui, Panel::bottom("status").frame(padded(8, 0)).exact_size(25.0));
        let side = has_sides.then(|| {
            let widest = (whole.x / 2.0).max(side::WIDTH);
            reserve(
                ui,
                Panel::right("side")
                    .frame(Frame::NONE)
                    .default_size(side_width.unwrap_or(side::WIDTH))
                    .size_range(side::WIDTH..=widest),
            )
        });
        self.memory.layout.side_width = has_sides.then(|| whole.x - ui.available_width()).or(side_width);
        // The plots of keys need more room than bars do, so they have a height of their own.
        let shows_keys = self.session.timeline.mode == Mode::Keys;
        let timeline = Panel::bottom(if shows_keys { "keys" } else { "timeline" }).frame(Frame::NONE).resizable(true);
        let height = if shows_keys { whole.y * 0.45 } else { timeline_height.unwrap_or((whole.y * 0.3).min(300.0)) };
        let timeline = timeline.default_size(height.round()).size_range(96.0..=whole.y * 0.6).show(ui, |ui| {
            ui.take_available_space();
            let mut bar = reserve(ui, Panel::top("transport").frame(padded(8, 6)).exact_size(37.0));
            self.run_panel(ui, |studio, ui, commands| timeline::show(ui, &mut studio.session, commands));
            self.run_panel(&mut bar, |studio, ui, commands| transport_bar::show(ui, &studio.session, commands));
        });
        self.memory.layout.timeline_height = (!shows_keys).then(|| timeline.response.rect.height()).or(timeline_height);
        if self.panes.examples && has_sides {
            Panel::left("examples").frame(padded(8, 8)).resizable(false).exact_size(examples::WIDTH).show(ui, |ui| {
                self.run_panel(ui, |studio, ui, commands| examples::show(ui, studio, commands));
            });
        }
        if self.panes.console {
            let console = Panel::bottom("console").frame(padded(12, 8)).resizable(true);
            let console =
                console.default_size(console_height.unwrap_or(120.0)).size_range(48.0..=whole.y * 0.4).show(ui, |ui| {
                    self.run_panel(ui, |studio, ui, commands| {
                        console::show(ui, &studio.session.document, &studio.notices, commands)
                    });
                });
            self.memory.layout.console_height = Some(console.response.rect.height().round());
        }
        self.show_stage(ui);
        if let Some(mut side) = side {
            self.run_panel(&mut side, |studio, ui, commands| {
                side::show(ui, &mut studio.session, studio.panes.tab, commands)
            });
        }
        self.run_panel(&mut status, |studio, ui, commands| status::show(ui, studio, commands));
    }

    fn show_stage(&mut self, ui: &mut Ui) {
        self.run_panel(ui, |studio, ui, commands| {
            console::strip(ui, &studio.session.document, &studio.notices, commands)
        });
        self.run_panel(ui, |studio, ui, commands| {
            overwritten::strip(ui, &studio.session.tuner.overwritten(), commands)
        });
        CentralPanel::no_frame().show(ui, |ui| {
            self.run_panel(ui, |studio, ui, commands| studio.picture.show(ui, &mut studio.session, commands));
        });
    }

    fn show_dialogs(&mut self, ui: &mut Ui) {
        if self.panes.shortcuts {
            self.run_panel(ui, |_, ui, commands| shortcuts::show(ui.ctx(), commands));
        }
        self.run_panel(ui, |studio, ui, commands| {
            if let Some(search) = &mut studio.panes.search {
                search::show(ui.ctx(), search, &studio.session.document, commands);
            }
        });
        self.export.show(ui.ctx(), &self.session);
    }
}

/// Places a panel, and returns its inside to be filled later.
fn reserve(ui: &mut Ui, panel: Panel) -> Ui {
    let place = |ui: &mut Ui| {
        let inside = ui.new_child(egui::UiBuilder::new().max_rect(ui.max_rect()));
        ui.take_available_space();
        inside
    };
    panel.show(ui, place).inner
}

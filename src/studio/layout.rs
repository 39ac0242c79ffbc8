//! One pass of the window: where each panel goes, and in which order they are heard.
//!
//! The window is cleared to the panels' colour and no panel fills itself, so that most pixels are painted once:
//! on a software driver, that is what a frame costs.

use std::time::Duration;

use egui::{CentralPanel, Frame, Margin, Panel, Ui};

use super::app::Studio;
use super::command::{self, Command};
use super::panels::{
    closing, console, examples, overwritten, presentation, shortcuts, side, status, toolbar, transport_bar,
};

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
        self.hear(ui, |studio, ui, commands| studio.read_input(ui.ctx(), commands));
        if self.panes.presenting {
            self.hear(ui, |studio, ui, commands| presentation::show(ui, studio, commands));
        } else if ui.max_rect().size().x < SMALLEST_WITH_PANELS.x || ui.max_rect().size().y < SMALLEST_WITH_PANELS.y {
            self.show_stage(ui);
            self.show_dialogs(ui);
        } else {
            self.show_panels(ui);
            self.show_dialogs(ui);
        }
        if let Some(closing) = self.panes.closing.clone() {
            self.hear(ui, |studio, ui, commands| {
                closing::show(ui.ctx(), &closing, &studio.session.tuner.unsaved(), commands)
            });
        }
        self.session.tuner.end_pass(ui);
        self.panes.keys_are_taken = context.text_edit_focused() || context.any_popup_open();

        if self.settle() {
            context.request_repaint();
        }
        let wait = self.session.transport.until_next_frame();
        self.panes.played_at = wait.map(|_| now);
        wait.into_iter().for_each(|seconds| context.request_repaint_after(Duration::from_secs_f64(seconds)));
    }

    /// Shows a panel and carries out its commands at once, so that the panels after it show their effect.
    fn hear(&mut self, ui: &mut Ui, show: impl FnOnce(&mut Self, &mut Ui, &mut Vec<Command>)) {
        let mut commands = Vec::new();
        show(self, ui, &mut commands);
        if !commands.is_empty() {
            ui.ctx().request_repaint();
        }
        commands.into_iter().for_each(|command| self.apply(command, ui.ctx()));
    }

    fn read_input(&mut self, context: &egui::Context, commands: &mut Vec<Command>) {
        let has_dialog = self.panes.shortcuts || self.panes.closing.is_some() || self.export.is_open();
        if !(self.panes.keys_are_taken || has_dialog) {
            commands.extend(command::take_pressed(context, self.panes.presenting));
        }
        let dropped = context.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()));
        commands.extend(dropped.or(self.panes.chosen.take()).map(Command::Open));
    }

    fn show_panels(&mut self, ui: &mut Ui) {
        let padded = |x, y| Frame::NONE.inner_margin(Margin::symmetric(x, y));
        let whole = ui.max_rect().size();
        let has_sides = whole.x >= NARROWEST_WITH_SIDES;

        Panel::top("toolbar").frame(padded(8, 8)).show(ui, |ui| {
            self.hear(ui, |studio, ui, commands| toolbar::show(ui, studio, commands));
        });
        // These are placed now and filled in last, when the timeline has moved the playhead.
        let status = reserve(ui, Panel::bottom("status").frame(padded(8, 0)).exact_size(25.0));
        let side = has_sides.then(|| {
            let widest = (whole.x / 2.0).max(side::WIDTH);
            reserve(
                ui,
                Panel::right("side").frame(Frame::NONE).default_size(side::WIDTH).size_range(side::WIDTH..=widest),
            )
        });
        let timeline = Panel::bottom("timeline").frame(Frame::NONE).resizable(true);
        timeline.default_size((whole.y * 0.27).round().min(280.0)).size_range(96.0..=whole.y * 0.6).show(ui, |ui| {
            ui.take_available_space();
            let bar = reserve(ui, Panel::top("transport").frame(padded(8, 6)).exact_size(37.0));
            self.hear(ui, |studio, ui, commands| {
                let session = &mut studio.session;
                session.timeline.show(ui, &session.document, &session.transport, &session.selection, commands);
            });
            self.fill(bar, |studio, ui, commands| transport_bar::show(ui, &studio.session, commands));
        });
        if self.panes.examples && has_sides {
            Panel::left("examples").frame(padded(8, 8)).resizable(false).exact_size(examples::WIDTH).show(ui, |ui| {
                self.hear(ui, |studio, ui, commands| examples::show(ui, studio, commands));
            });
        }
        if self.panes.console {
            let console = Panel::bottom("console").frame(padded(12, 8)).resizable(true);
            console.default_size(120.0).size_range(48.0..=whole.y * 0.4).show(ui, |ui| {
                self.hear(ui, |studio, ui, commands| {
                    console::show(ui, &studio.session.document, &studio.notices, commands)
                });
            });
        }
        self.show_stage(ui);
        if let Some(side) = side {
            self.fill(side, |studio, ui, commands| side::show(ui, &mut studio.session, studio.panes.tab, commands));
        }
        self.fill(status, |studio, ui, commands| status::show(ui, studio, commands));
    }

    fn show_stage(&mut self, ui: &mut Ui) {
        self.hear(ui, |studio, ui, commands| console::strip(ui, &studio.session.document, &studio.notices, commands));
        self.hear(ui, |studio, ui, commands| overwritten::strip(ui, &studio.session.tuner.overwritten(), commands));
        CentralPanel::no_frame().show(ui, |ui| {
            self.hear(ui, |studio, ui, commands| studio.picture.show(ui, &studio.session, commands));
        });
    }

    fn show_dialogs(&mut self, ui: &mut Ui) {
        if self.panes.shortcuts {
            self.hear(ui, |_, ui, commands| shortcuts::show(ui.ctx(), commands));
        }
        self.export.show(ui.ctx(), &self.session);
    }

    fn fill(&mut self, mut reserved: Ui, show: impl FnOnce(&mut Self, &mut Ui, &mut Vec<Command>)) {
        self.hear(&mut reserved, show);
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

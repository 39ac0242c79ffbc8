//! The row above the timeline: play, the time, speed, looping and zoom.

use egui::{Button, Popup, RichText, Ui};

use crate::studio::command::Command;
use crate::studio::icons::Icon;
use crate::studio::session::Session;
use crate::studio::theme;
use crate::studio::timeline::Mode;
use crate::studio::transport::{SPEEDS, Transport};
use crate::studio::widgets::{self, Controls, clock_text, time_text};

/// In fewer points than this, the bar leaves out what the timeline shows or does anyway.
const ROOMY: f32 = 780.0;
/// In fewer than this, it leaves out the choice of rows too.
const CRAMPED: f32 = 560.0;

pub fn show(ui: &mut Ui, session: &Session, commands: &mut Vec<Command>) {
    let mut controls = Controls(commands);
    let transport = &session.transport;
    let is_roomy = ui.available_width() >= ROOMY;
    let is_cramped = ui.available_width() < CRAMPED;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        controls.icon(ui, Icon::Start, Command::GoToStart);
        controls.icon(ui, Icon::Previous, Command::StepFrames(-1));
        controls.icon(ui, if transport.rate().is_some() { Icon::Pause } else { Icon::Play }, Command::TogglePlay);
        controls.icon(ui, Icon::Next, Command::StepFrames(1));
        controls.icon(ui, Icon::End, Command::GoToEnd);
        ui.add_space(12.0);
        readout(ui, transport, is_roomy, &mut controls);
        widgets::from_right(ui, |ui| {
            if is_roomy {
                controls.icon(ui, Icon::Fit, Command::FitTimeline);
                controls.icon(ui, Icon::Plus, Command::ZoomTimelineIn);
                controls.icon(ui, Icon::Minus, Command::ZoomTimelineOut);
                ui.add_space(12.0);
            }
            controls.switch(ui, Icon::Pin, session.timeline.keeps_rest, Command::ToggleKeepRest);
            controls.switch(ui, Icon::Magnet, session.timeline.snaps, Command::ToggleSnap);
            controls.switch(ui, Icon::Loop, transport.is_looping(), Command::ToggleLooping);
            speed_menu(ui, transport, &mut controls);
            for (mode, name) in [(Mode::Keys, "Tracks"), (Mode::Objects, "Objects"), (Mode::Clips, "Clips")]
                .into_iter()
                .filter(|_| !is_cramped)
            {
                let is_on = session.timeline.mode == mode;
                let text =
                    RichText::new(name).font(theme::SMALL).color(if is_on { theme::ACCENT } else { theme::MUTED });
                controls.send(ui.add(Button::new(text).frame_when_inactive(is_on)), Command::ShowRows(mode));
            }
            if let Some([from, to]) = transport.loop_range() {
                controls.icon(ui, Icon::Close, Command::ClearLoopRange);
                let range = RichText::new(format!("{} to {}", time_text(from), time_text(to))).color(theme::ACCENT);
                if ui.available_width() >= 48.0 {
                    ui.add(egui::Label::new(range).truncate());
                }
            }
        });
    });
}

/// The time and the frame, padded to the width of the last ones so that nothing beside them moves.
fn readout(ui: &mut Ui, transport: &Transport, is_roomy: bool, controls: &mut Controls) {
    let time = transport.time();
    let duration = transport.duration();
    let end = clock_text(duration, 2);
    let last_frame = transport.frame_at(duration).to_string();
    let now = RichText::new(format!("{:>1$}", clock_text(time, 2), end.len())).monospace().color(theme::PLAYHEAD);
    controls.send(ui.add(egui::Label::new(now).sense(egui::Sense::CLICK)), Command::ToggleSearch);
    if !is_roomy {
        return;
    }
    ui.add_space(4.0);
    ui.label(RichText::new(format!("/ {end}")).monospace().weak());
    ui.add_space(12.0);
    ui.label(RichText::new(format!("frame {:<1$}", transport.frame_at(time), last_frame.len())).monospace().weak());
}

fn speed_menu(ui: &mut Ui, transport: &Transport, controls: &mut Controls) {
    let rate = transport.rate().unwrap_or(transport.speed());
    let color = if rate == 1.0 { theme::MUTED } else { theme::ACCENT };
    let text = RichText::new(format!("{rate}×").replace('-', "−")).monospace().color(color);
    let button = ui.add(Button::new(text).frame_when_inactive(false)).accessible_name("Speed").on_hover_text("Speed");
    Popup::menu(&button).show(|ui| {
        for speed in SPEEDS {
            controls
                .send(ui.selectable_label(speed == transport.speed(), format!("{speed}×")), Command::SetSpeed(speed));
        }
    });
}

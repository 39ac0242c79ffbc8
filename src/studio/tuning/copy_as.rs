//! Copies the selected clip for a developer's own code.

use egui::{Popup, Ui};

use super::controls;
use super::selected_clip::SelectedClip;
use crate::export::handoff::{Handoff, Spring};
use crate::studio::names::Names;

type Writer<'a> = &'a dyn Fn(&Handoff<'_>) -> String;

pub fn menu(ui: &mut Ui, &SelectedClip { view, index, clip, .. }: &SelectedClip) {
    let button =
        controls::chip(ui, "Copy as", false).on_hover_text("Its targets, values and timing, to build it again in code");
    let written = |write: Writer<'_>| {
        let names = Names::new(view.timeline, view.sources);
        write(&Handoff::new(view.timeline, &|id| names.of(view.timeline, id)))
    };
    let spring = |handoff: &Handoff<'_>| {
        let numbers = |Spring { stiffness, damping, mass, velocity }| {
            format!("{{ stiffness: {stiffness}, damping: {damping}, mass: {mass}, velocity: {velocity} }}")
        };
        handoff.spring(index).map(numbers).unwrap_or_default()
    };
    let choices: [(&str, bool, Writer<'_>); 3] = [
        ("CSS keyframes", true, &|handoff| handoff.css(index)),
        ("Spring, at this duration", clip.timing.ease.spring().is_some(), &spring),
        ("JSON", true, &|handoff| {
            format!("{:#}", handoff.family(index).map(|clip| handoff.json(clip)).collect::<serde_json::Value>())
        }),
    ];
    Popup::menu(&button).show(|ui| {
        for (name, _, write) in choices.into_iter().filter(|choice| choice.1) {
            if ui.button(name).clicked() {
                let text = written(write);
                ui.ctx().copy_text(if text.is_empty() {
                    "/* This clip cannot be written in this form. */".into()
                } else {
                    text
                });
            }
        }
    });
}

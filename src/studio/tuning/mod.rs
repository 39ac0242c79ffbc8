//! The clip inspector, the easing editor and the write-back of their edits into the scene's files.
//!
//! Nothing here changes a timeline. An edit changes the script's text, and the window loads that text: see
//! [`Tuner::overrides`]. So what is previewed is what is saved.

mod controls;
mod curve_editor;
mod edits;
mod fit;
mod form;
mod inspector;
mod keys;
mod layers;
mod motion;
mod plot;
mod presets;
mod save;
mod subject;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::path::PathBuf;

use egui::Ui;

use crate::diagnostic::Diagnostic;
use crate::scene::{ClipKey, Timeline};
use crate::script::Source;
use crate::script::edit::{Literal, Step};
use crate::timing::{Layer, Mute};
use edits::{Edits, Gesture};
use form::Forms;
use inspector::Inspector;

/// What the window is showing.
#[derive(Clone, Copy)]
pub struct View<'a> {
    /// The loaded scene.
    pub timeline: &'a Timeline,
    /// The texts that it was loaded from.
    pub sources: &'a [Source],
    /// The playhead, in seconds.
    pub time: f64,
    /// The selected clip's index.
    pub selected: Option<usize>,
    /// The layers that are off for the whole scene.
    pub mute: Mute,
    /// The layers that are off for single clips.
    pub clip_mutes: &'a HashMap<ClipKey, Mute>,
}

/// What the inspector asks of the window. None of it is saved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    /// Switch a layer for the whole scene.
    ToggleMute(Layer),
    /// Switch a layer for one clip.
    ToggleClipMute(ClipKey, Layer),
    /// Select the clip with this index.
    Select(usize),
    /// Play the selected clip again and again.
    Loop,
}

/// The edits in progress, the unsaved previews, the undo history and the inspector's state.
#[derive(Default)]
pub struct Tuner {
    forms: Forms,
    inspector: Inspector,
}

impl Tuner {
    /// Shows the selected clip's curves and layers, or the scene's layer switches when nothing is selected.
    pub fn inspector(&mut self, ui: &mut Ui, view: &View) -> Vec<Request> {
        self.panel(ui, view, |tuner, ui| {
            let requests = tuner.inspector.show(ui, view, &mut tuner.forms);
            tuner.forms.end_hover();
            requests
        })
    }

    /// Shows a slider for each `value` that has a range.
    pub fn sliders(&mut self, ui: &mut Ui, view: &View) {
        self.panel(ui, view, |tuner, ui| {
            for (index, slider) in view.timeline.sliders().iter().enumerate() {
                let Some(mut form) = tuner.forms.open(view, slider.site) else { continue };
                let path = [Step::Index(1)];
                let value = form.number(&path, slider.value);
                let [low, high] = slider.range;
                let row = ui.push_id(index, |ui| controls::slider(ui, &slider.label, value, low..=high, false));
                if let Some(value) = row.inner {
                    form.set(&path, Literal::Number(value.min(high.max(low)).max(low.min(high))), None);
                }
            }
        });
    }

    /// Draws a panel, then ends the edit that its controls were making if the pointer is up .
    fn panel<R>(&mut self, ui: &mut Ui, view: &View, contents: impl FnOnce(&mut Self, &mut Ui) -> R) -> R {
        let revision = self.revision();
        self.forms.edits.loaded(view.sources);

        let result = contents(self, ui);
        if !ui.input(|input| input.pointer.any_down()) {
            self.forms.release();
        }
        if self.revision() != revision {
            ui.ctx().request_repaint();
        }
        result
    }

    /// Previews `seconds` as the `duration` of the clip with this index. End with [`Self::commit`] or [`Self::cancel`].
    pub fn preview_duration(&mut self, view: &View, clip: usize, seconds: f64) {
        if let Some(mut form) = view.timeline.clips().get(clip).and_then(|clip| self.forms.open(view, clip.site)) {
            form.gesture = Gesture::Outside;
            form.set_duration(seconds);
        }
    }

    /// Saves the edit in progress as one undo step.
    pub fn commit(&mut self) {
        self.forms.edits.commit();
    }

    /// Drops the edit in progress.
    pub fn cancel(&mut self) {
        self.forms.interrupt(Edits::cancel);
    }

    /// Takes back the last edit, unless an editor has saved its file since.
    pub fn undo(&mut self) {
        self.forms.interrupt(Edits::undo);
    }

    /// Makes the last undone edit again, unless an editor has saved its file since.
    pub fn redo(&mut self) {
        self.forms.interrupt(Edits::redo);
    }

    /// Whether there is an edit to take back.
    pub fn can_undo(&self) -> bool {
        self.forms.edits.can_undo()
    }

    /// Whether there is an edit to make again.
    pub fn can_redo(&self) -> bool {
        self.forms.edits.can_redo()
    }

    /// Whether a drag or a hover is being previewed.
    pub fn is_editing(&self) -> bool {
        self.forms.edits.gesture().is_some()
    }

    /// Changes whenever the scene must be loaded again.
    pub fn revision(&self) -> u64 {
        self.forms.edits.revision()
    }

    /// The texts to load in place of the files.
    pub fn overrides(&self) -> HashMap<PathBuf, String> {
        self.forms.edits.overrides().clone()
    }

    /// Call when a file of the scene has been saved, by anyone.
    pub fn files_changed(&mut self) {
        self.forms.interrupt(Edits::files_changed);
    }

    /// What the user has not been told yet: edits that were refused or dropped.
    pub fn take_messages(&mut self) -> Vec<Diagnostic> {
        self.forms.edits.take_messages()
    }
}

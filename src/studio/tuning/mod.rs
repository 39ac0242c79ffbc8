//! The clip inspector, the easing editor and the write-back of their edits into the scene's files.
//!
//! Nothing here changes a timeline. An edit changes the script's text, and the window loads that text: see
//! [`Tuner::overrides`]. So what is previewed is what is saved.

mod controls;
mod curve_editor;
mod editor;
mod edits;
mod fields;
mod fit;
mod history;
mod inspector;
mod keys;
mod layers;
mod motion;
mod overwrites;
mod plot;
mod presets;
mod quantity;
mod save;
mod selected_clip;
#[cfg(test)]
mod tests;
mod version;

use std::collections::HashMap;
use std::path::PathBuf;

use egui::Ui;

use crate::diagnostic::{Diagnostic, Place};
use crate::scene::{ClipKey, Timeline};
use crate::script::Source;
use crate::script::edit::{Change, PathStep};
use crate::timing::{Layer, Mute};
use editor::Editors;
use edits::{Edits, Gesture};
use fields::Number;
use history::Direction;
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
pub enum InspectorRequest {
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
    editors: Editors,
    inspector: Inspector,
    /// The revision at the end of the last pass.
    painted_revision: u64,
}

/// An edit that is not in its file, for the user to read.
pub struct MissingEdit {
    /// Where its call is written.
    pub place: Place,
    /// The edit, such as `duration = 2`.
    pub text: String,
}

impl Tuner {
    /// Shows the selected clip's curves and layers, or the scene's layer switches when nothing is selected.
    pub fn inspector(&mut self, ui: &mut Ui, view: &View) -> Vec<InspectorRequest> {
        self.editors.edits.loaded(view.sources);
        self.inspector.show(ui, view, &mut self.editors)
    }

    /// Shows a slider for each `value` that has a range.
    pub fn sliders(&mut self, ui: &mut Ui, view: &View) {
        self.editors.edits.loaded(view.sources);
        for (index, slider) in view.timeline.sliders().iter().enumerate() {
            let Some(mut editor) = self.editors.open(view, slider.site) else { continue };
            let path = [PathStep::Index(1)];
            let range = slider.range[0]..=slider.range[1];
            let number = Number::new(&slider.label, editor.number(&path, slider.value)).within(range.clone());
            ui.push_id(index, |ui| editor.slider(ui, number, range, |value| Ok(Change::number(&path, value))));
        }
    }

    /// Call before any panel of a pass.
    pub fn begin_pass(&mut self, ui: &Ui) {
        self.editors.typing.begin_pass(ui);
    }

    /// Call after every pass, whether or not it showed the tuner: ends the drags, hovers and typing that are over.
    pub fn end_pass(&mut self, ui: &Ui) {
        self.editors.end_pass(ui.input(|input| input.pointer.any_down()));
        let revision = self.revision();
        if std::mem::replace(&mut self.painted_revision, revision) != revision {
            ui.ctx().request_repaint();
        }
    }

    /// Saves what has been typed into a field so far, as leaving that field would.
    pub fn finish_typing(&mut self) {
        self.editors.typing.finish(&mut self.editors.edits);
    }

    /// Previews `seconds` as the `duration` of the clip with this index. End with [`Self::commit`] or [`Self::cancel`].
    pub fn preview_duration(&mut self, view: &View, clip: usize, seconds: f64) {
        if let Some(mut editor) = view.timeline.clips().get(clip).and_then(|clip| self.editors.open(view, clip.site)) {
            editor.gesture = Gesture::Outside;
            editor.set(Change::number(&editor.duration_path(), seconds));
        }
    }

    /// Saves the edit in progress as one undo step.
    pub fn commit(&mut self) {
        self.editors.edits.commit();
    }

    /// Drops the edit in progress.
    pub fn cancel(&mut self) {
        self.editors.interrupt(Edits::cancel);
    }

    /// Takes back the last edit, unless an editor has changed that entry since.
    pub fn undo(&mut self) {
        self.editors.interrupt(|edits| edits.travel(Direction::Undo));
    }

    /// Makes the last undone edit again, unless an editor has changed that entry since.
    pub fn redo(&mut self) {
        self.editors.interrupt(|edits| edits.travel(Direction::Redo));
    }

    /// Whether there is an edit to take back.
    pub fn can_undo(&self) -> bool {
        self.editors.edits.can_travel(Direction::Undo)
    }

    /// Whether there is an edit to make again.
    pub fn can_redo(&self) -> bool {
        self.editors.edits.can_travel(Direction::Redo)
    }

    /// The edits that show in the picture but could not be saved.
    pub fn unsaved(&self) -> Vec<MissingEdit> {
        let previews = self.editors.edits.unsaved().map(|(version, unsaved)| MissingEdit {
            place: version.place_of(unsaved.edit.call),
            text: unsaved.edit.change.to_luau(),
        });
        previews.collect()
    }

    /// The edits that were saved, and that an editor has since saved its older text over.
    pub fn overwritten(&self) -> Vec<MissingEdit> {
        self.editors
            .edits
            .overwritten()
            .map(|(place, rewrite)| MissingEdit { place, text: rewrite.describe() })
            .collect()
    }

    /// Writes the [`overwritten`](Self::overwritten) edits again.
    pub fn apply_again(&mut self) {
        self.editors.interrupt(Edits::apply_again);
    }

    /// Lets the editor's text stand in place of the [`overwritten`](Self::overwritten) edits.
    pub fn dismiss_overwritten(&mut self) {
        self.editors.edits.dismiss_overwritten();
    }

    /// Whether a drag or a hover is being previewed.
    pub fn is_editing(&self) -> bool {
        self.editors.edits.gesture().is_some()
    }

    /// Changes whenever the scene must be loaded again.
    pub fn revision(&self) -> u64 {
        self.editors.edits.revision()
    }

    /// The texts to load in place of the files.
    pub fn overrides(&self) -> HashMap<PathBuf, String> {
        self.editors.edits.overrides().clone()
    }

    /// Call when a file of the scene has been saved, by anyone.
    pub fn files_changed(&mut self) {
        self.editors.interrupt(Edits::files_changed);
    }

    /// What the user has not been told yet: edits that were refused or dropped.
    pub fn take_messages(&mut self) -> Vec<Diagnostic> {
        self.editors.edits.take_messages()
    }
}

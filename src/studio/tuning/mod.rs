//! The clip inspector, the easing editor and the write-back of their edits into the scene's files.
//!
//! Nothing here changes a timeline. An edit changes the script's text, and the window loads that text: see
//! [`Tuner::overrides`]. So what is previewed is what is saved.

mod color_picker;
mod controls;
mod copy_as;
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
mod object;
mod overwrites;
mod plot;
mod presets;
mod property;
mod quantity;
mod reach;
mod save;
mod selected_clip;
#[cfg(test)]
mod tests;
mod written_keys;

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use egui::Ui;

use crate::diagnostic::{Diagnostic, Place};
use crate::scene::property::Property;
use crate::scene::{ClipKey, ObjectId, Site, Timeline};
use crate::script::edit::{Action, Change, Files, PathStep, locate, word_at};
use crate::script::{CallId, Source};
use crate::studio::widgets::short_place;
use crate::timing::{Layer, Mute};
use editor::Editors;
use edits::{Edits, Gesture};
use fields::Number;
use history::Direction;
use inspector::Inspector;
use selected_clip::SelectedClip;
use written_keys::WrittenKeys;

pub(super) use editor::{duration_path, key};
pub(super) use layers::{LEAST_SLOT, slot_change};
pub(super) use property::{PropertyEdit, Tool};
pub(super) use quantity::{TimeScale, evaluate};

/// How soon the panels look again whether the files are parsed.
const PARSER_POLL: Duration = Duration::from_millis(30);

/// A timeline, with the texts that it was loaded from.
#[derive(Clone, Copy)]
pub struct Script<'a> {
    pub timeline: &'a Timeline,
    pub sources: &'a [Source],
}

impl<'a> Script<'a> {
    fn call_at(self, site: Site) -> Option<CallId> {
        self.sources.get(site.file as usize)?.call_at(site.offset as usize)
    }

    /// The ids of these calls, up to the first that has none.
    fn calls(self, stack: &[Site]) -> Vec<CallId> {
        stack.iter().map_while(|&site| self.call_at(site)).collect()
    }

    pub fn name_at(self, site: Site) -> &'a str {
        word_at(&self.sources[site.file as usize].text, site.offset as usize)
    }

    /// Whether the call at `site` has the entry at `path` written out.
    pub fn has_entry(self, site: Site, path: &[PathStep]) -> bool {
        locate(&self.sources[site.file as usize].text, site.offset as usize, path).is_some()
    }

    /// Such as `scene.luau:3`.
    pub fn short_place(self, site: Site) -> String {
        short_place(&self.sources[site.file as usize].place(site.offset as usize))
    }
}

/// Something that a gesture wants done at a call of a loaded scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// The call, and then its callers.
    pub stack: Vec<Site>,
    pub action: Action,
}

/// Where a [`Request`] would be written, for the user to read before letting go.
pub struct Explanation {
    /// Such as "scene.luau:3, only here".
    pub route: String,
    /// The route that Alt takes instead.
    pub other: Option<String>,
    /// Why it would not be saved.
    pub obstacle: Option<String>,
    pub is_impossible: bool,
}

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
    /// The clips that are selected with that one.
    pub also_selected: &'a [usize],
    /// Whether the selected clip's keys fill the timeline's panel.
    pub shows_keys: bool,
    /// The layers that are off for the whole scene.
    pub mute: Mute,
    /// The layers that are off for single clips.
    pub clip_mutes: &'a HashMap<ClipKey, Mute>,
}

impl<'a> View<'a> {
    pub fn script(&self) -> Script<'a> {
        Script { timeline: self.timeline, sources: self.sources }
    }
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
        self.editors.loaded(view.script());
        self.inspector.show(ui, view, &mut self.editors)
    }

    /// Fills `ui` with the selected clip's tracks. Gives the time that the pointer scrubs to.
    pub fn key_plot(&mut self, ui: &mut Ui, view: &View) -> Option<f64> {
        self.editors.loaded(view.script());
        let index = view.selected?;
        let selected = SelectedClip::new(view, index, &self.editors.open(view, view.timeline.clips()[index].stack())?);
        self.inspector.keys.show_all(ui, &selected, &mut self.editors).map(|key| selected.time_of_key(key))
    }

    /// Shows controls for an object's properties; with `shows_all`, for the seldom used ones too.
    pub fn properties(&mut self, ui: &mut Ui, view: &View, id: ObjectId, shows_all: bool) {
        self.editors.loaded(view.script());
        object::show(ui, view, &mut self.editors, id, shows_all);
        inspector::unsaved(ui, &mut self.editors.edits, |_| true);
    }

    /// Shows the control of a `value` that holds a colour or a point.
    pub fn value_control(&mut self, ui: &mut Ui, view: &View, id: ObjectId, title: &str) {
        let (property, key) = view.timeline.named_properties(id)[0];
        object::row(ui, view, &mut self.editors, (id, property, key), title);
    }

    /// Shows a slider for each `value` that has a range.
    pub fn sliders(&mut self, ui: &mut Ui, view: &View) {
        self.editors.loaded(view.script());
        for (index, slider) in view.timeline.sliders().iter().enumerate() {
            let Some(mut editor) = self.editors.open(view, vec![slider.site]) else { continue };
            let path = [PathStep::Index(1)];
            let range = slider.range[0]..=slider.range[1];
            let number = Number::new(&slider.label, editor.number(&path, slider.value)).within(range.clone());
            ui.push_id(index, |ui| editor.slider(ui, number, range, |value| Ok(Change::number(&path, value))));
            editor.show_routes(ui);
        }
    }

    /// Call before any panel of a pass.
    pub fn begin_pass(&mut self, ui: &Ui) {
        self.editors.typing.begin_pass(ui);
        self.editors.is_parsing = false;
    }

    /// Call after every pass, whether or not it showed the tuner: ends the drags, hovers and typing that are over.
    pub fn end_pass(&mut self, ui: &Ui) {
        self.editors.end_pass(ui.input(|input| input.pointer.any_down()));
        let revision = self.revision();
        if std::mem::replace(&mut self.painted_revision, revision) != revision {
            ui.ctx().request_repaint();
        } else if self.is_parsing() {
            ui.ctx().request_repaint_after(PARSER_POLL);
        }
    }

    /// Saves what has been typed into a field so far, as leaving that field would.
    pub fn finish_typing(&mut self) {
        self.editors.typing.finish(&mut self.editors.edits);
    }

    /// Whether the last pass left something unsaid because a file is still being parsed.
    pub fn is_parsing(&self) -> bool {
        self.editors.is_parsing
    }

    /// How a new value of a property would be written at the playhead, or why it cannot be.
    pub(super) fn property_edit(
        &mut self,
        view: &View,
        id: ObjectId,
        property: Property,
        tool: Tool,
    ) -> Result<Vec<PropertyEdit>, String> {
        PropertyEdit::all(view, &mut self.editors, id, property, tool)
    }

    /// The requests that move a clip's written keys from the time `from` towards `to`, as far as their neighbours allow.
    pub fn move_keys(&mut self, view: &View, clip: usize, from: f64, to: f64) -> Vec<Request> {
        let clip = &view.timeline.clips()[clip];
        let mut found = Vec::new();
        let mut to = to;
        for track in &clip.tracks {
            let Some(written) = WrittenKeys::new(view, &mut self.editors, clip, track) else { continue };
            let Some(index) = written.index_at(from, 1e-6) else { continue };
            to = to.clamp(*written.room(index).start(), *written.room(index).end());
            found.push(written.request(Change::seconds(&written.path(index, PathStep::Index(1)), from, from)));
        }
        for request in &mut found {
            if let Action::Set(change) = &mut request.action {
                *change = Change::seconds(&change.path, from, to);
            }
        }
        found
    }

    /// Starts to parse the scene's files, since a gesture may be about to need them.
    pub fn prepare(&self, script: Script<'_>) {
        if !self.is_editing() {
            Files::new(script.sources.to_vec(), &self.editors.edits.programs).start_parsing();
        }
    }

    /// Says where a request would be written. `takes_other` picks the route that is not the usual one.
    pub fn explain(&mut self, script: Script<'_>, request: &Request, takes_other: bool) -> Explanation {
        self.editors.loaded(script);
        let Editors { reach, edits, .. } = &mut self.editors;
        let options = reach.options(script, &edits.programs, &request.stack, &request.action);
        let [chosen, other] = [takes_other, !takes_other].map(|takes_other| reach.chosen(&options, takes_other));
        let route = chosen.map_or_else(
            || script.short_place(request.stack[0]),
            |chosen| match options.choices.len() > 1 || chosen.is_shared() || chosen.name.is_some() {
                true => format!("{}, {}", chosen.place, chosen.label()),
                false => chosen.place.clone(),
            },
        );
        let other =
            other.filter(|other| chosen.is_some_and(|chosen| chosen.name != other.name)).map(|other| other.label());
        Explanation { route, other, obstacle: options.obstacle.clone(), is_impossible: options.is_impossible }
    }

    /// Previews these requests in place of the last ones. End with [`Self::commit`] or [`Self::cancel`].
    /// Only the first takes its other route if `takes_other`.
    pub fn propose(&mut self, script: Script<'_>, requests: Vec<Request>, takes_other: bool) {
        self.finish_typing();
        let Editors { reach, edits, .. } = &mut self.editors;
        let edit = |(index, Request { stack, action })| {
            reach.edit(script, &edits.programs, &stack, action, takes_other && index == 0)
        };
        let all = requests.into_iter().enumerate().filter_map(edit).collect();
        edits.preview(script.sources, all, Gesture::Outside);
    }

    /// Call with the scene's error, if any, whenever the newest [`overrides`](Self::overrides) have loaded.
    pub fn note_outcome(&mut self, error: Option<&Diagnostic>) {
        self.editors.edits.note_outcome(error);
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
        let edits = &self.editors.edits;
        let previews = edits.unsaved().iter().filter_map(|unsaved| {
            Some(MissingEdit { place: edits.place_of(unsaved.edit.call())?, text: unsaved.edit.to_luau() })
        });
        previews.collect()
    }

    /// The edits that were saved, and that an editor has since saved its older text over.
    pub fn overwritten(&self) -> Vec<MissingEdit> {
        self.editors
            .edits
            .overwritten()
            .map(|(place, words)| MissingEdit { place: place.clone(), text: words.to_owned() })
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

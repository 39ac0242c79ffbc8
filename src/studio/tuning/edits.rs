//! Edits on their way to the scene's files: previewed, saved or kept unsaved, and undone.
//!
//! A preview is a file's text with the edits made in memory. Saving writes that same text. An edit names its call by
//! a [`CallId`], so it reaches that call or none, whatever else has happened to the file.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use super::history::{Direction, History, Transition};
use super::overwrites::Overwrites;
use super::save::{self, Refusal};
use super::version::{Edit, Unsaved, Version};
use crate::diagnostic::{Diagnostic, Place};
use crate::script::edit::{self, Literal, PathStep, Rewrite};
use crate::script::{CallId, Source};

/// What is making a preview, which decides how it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    /// Dropped when the pointer leaves.
    Hover,
    /// A control of the tuner's: saved when the pointer is up.
    Control,
    /// A drag elsewhere in the window, which says when it ends.
    Outside,
}

/// What one gesture has done so far, all of it to the call that it began on.
struct Draft {
    file: PathBuf,
    call: CallId,
    gesture: Gesture,
    edits: Vec<Edit>,
}

/// Every edit in progress, unsaved or done.
#[derive(Default)]
pub struct Edits {
    /// The files that have been edited.
    files: BTreeMap<PathBuf, Version>,
    draft: Option<Draft>,
    /// Finished edits that the loaded scene does not show yet.
    arriving: Vec<(PathBuf, Edit)>,
    history: History,
    overwrites: Overwrites,
    comparing: bool,
    overrides: HashMap<PathBuf, String>,
    revision: u64,
    messages: Vec<Diagnostic>,
}

impl Edits {
    /// Adds `edit`, whose call is one of `loaded`, to the preview that `gesture` is making.
    /// Gives false when the file has changed so much that the call cannot be known in it.
    pub fn preview(&mut self, loaded: &Source, edit: Edit, gesture: Gesture) -> bool {
        match &self.draft {
            Some(draft) if draft.call == edit.call && draft.gesture == gesture => {}
            Some(Draft { gesture: Gesture::Hover, .. }) | None => self.begin(loaded, &edit, gesture),
            Some(_) => {
                self.commit();
                self.begin(loaded, &edit, gesture);
            }
        }
        if let Some(draft) = &mut self.draft {
            match draft.edits.iter_mut().find(|old| edit.replaces(old)) {
                Some(old) if *old == edit => return true,
                Some(old) => *old = edit,
                None => draft.edits.push(edit),
            }
        }
        self.refresh();
        self.draft.is_some()
    }

    /// Starts a draft on the call of `edit`, if the file still has that call.
    fn begin(&mut self, loaded: &Source, edit: &Edit, gesture: Gesture) {
        let file = &loaded.path;
        self.draft = None;
        self.files.entry(file.clone()).or_insert_with(|| Version { source: loaded.clone(), unsaved: Vec::new() });
        self.read_again(file);
        // Calls that were written since the last edit get the ids that the loaded scene knows them by.
        let source = loaded.revised(&self.files[file].source.text);
        if source.offset_of(edit.call).is_some() {
            self.files.entry(file.clone()).and_modify(|version| version.source = source);
            self.draft = Some(Draft { file: file.clone(), call: edit.call, gesture, edits: Vec::new() });
        } else if gesture != Gesture::Hover {
            let value = edit.change.to_luau();
            let message = format!("`{value}` was not written: its call has changed in {}", name_of(file));
            self.tell(Diagnostic::warning(message).with_hint("select the clip again once the file has loaded"));
        }
    }

    /// Saves the preview as one undo step. What cannot be saved stays as an unsaved preview.
    pub fn commit(&mut self) {
        let Some(Draft { file, edits, .. }) = self.draft.take() else { return };
        let before = self.files[&file].clone();
        let mut after = before.clone();
        after.unsaved.retain(|old| !edits.iter().any(|new| new.replaces(&old.edit)));
        let mut written = Vec::new();
        for edit in edits {
            match edit.apply(&after.source) {
                Some((patched, false)) => {
                    after.source = patched;
                    written.push(edit.clone());
                }
                Some(_) => {
                    after.unsaved.push(Unsaved { reason: why_computed(&after.source, &edit), edit: edit.clone() })
                }
                None => {
                    let name = after.source.name_of(edit.call).unwrap_or_default();
                    self.tell(Diagnostic::warning(format!("`{name}` has no place for `{}`", edit.change.to_luau())));
                    continue;
                }
            }
            self.arriving.push((file.clone(), edit));
        }
        let mut step = transition(before, after, written.iter().map(|edit| (edit.call, &edit.change.path[..])));
        match self.take_step(&step) {
            Ok(()) => {}
            Err(refusal @ Refusal::Changed) => {
                self.report_dropped(&written, &explain(&refusal, &file));
                return self.files_changed();
            }
            Err(refusal) => {
                let reason = explain(&refusal, &file);
                step.after.source = step.before.source.clone();
                step.after.unsaved.extend(written.into_iter().map(|edit| Unsaved { edit, reason: reason.clone() }));
                step.rewrites.clear();
                self.files.insert(file, step.after.clone());
            }
        }
        self.record(step);
    }

    /// Drops the preview.
    pub fn cancel(&mut self) {
        self.draft = None;
        self.refresh();
    }

    /// Drops an unsaved edit, as one undo step.
    pub fn discard(&mut self, file: &Path, edit: &Edit) {
        let before = self.files[file].clone();
        let mut after = before.clone();
        after.unsaved.retain(|unsaved| unsaved.edit != *edit);
        self.arriving.clear();
        self.files.insert(file.to_owned(), after.clone());
        self.record(Transition { before, after, rewrites: Vec::new() });
    }

    /// Undoes or redoes one step. A step whose entries an editor has changed since is passed over, with a message.
    pub fn travel(&mut self, direction: Direction) {
        let Some(step) = self.history.next(direction) else { return };
        let file = step.before.source.path.clone();
        self.draft = None;
        self.arriving.clear();
        self.read_again(&file);
        let verb = if direction == Direction::Undo { "undo" } else { "redo" };
        match step.rebased(&self.files[&file]) {
            Some(rebased) => match self.take_step(&rebased) {
                Ok(()) => self.history.go(direction, Some(rebased)),
                Err(refusal) => self.tell(Diagnostic::warning(format!("cannot {verb}: {}", explain(&refusal, &file)))),
            },
            None => {
                let as_made = if direction == Direction::Undo { step.reversed() } else { step };
                let entries: Vec<String> = as_made.rewrites.iter().map(Rewrite::describe).collect();
                let name = name_of(&file);
                let message = format!("cannot {verb} {}: another program has changed it in {name}", entries.join(", "));
                self.tell(Diagnostic::warning(message));
                self.history.go(direction, None);
            }
        }
        self.refresh();
    }

    pub fn can_travel(&self, direction: Direction) -> bool {
        self.history.can_go(direction)
    }

    /// Takes in what editors have saved.
    pub fn files_changed(&mut self) {
        for file in self.files.keys().cloned().collect::<Vec<_>>() {
            self.read_again(&file);
        }
        self.refresh();
    }

    /// The edits that an editor has saved older text over, each with the place of its call.
    pub fn overwritten(&self) -> impl Iterator<Item = (Place, &Rewrite)> {
        self.overwrites.iter().map(|(file, rewrite)| (self.files[file].place_of(rewrite.call), rewrite))
    }

    /// Writes the overwritten edits again, as one undo step for each file.
    pub fn apply_again(&mut self) {
        self.draft = None;
        self.files_changed();
        for (file, before) in self.files.clone() {
            let lost: Vec<Rewrite> =
                self.overwrites.iter().filter(|(other, _)| *other == file).map(|(_, lost)| lost.clone()).collect();
            let source = lost.iter().fold(before.source.clone(), |text, lost| lost.overwrite(&text).unwrap_or(text));
            let after = Version { source, ..before.clone() };
            let step = transition(before, after, lost.iter().map(|lost| (lost.call, &lost.path[..])));
            match self.take_step(&step) {
                Ok(()) => self.record(step),
                Err(refusal) => self.tell(Diagnostic::warning(explain(&refusal, &file))),
            }
        }
    }

    pub fn dismiss_overwritten(&mut self) {
        self.overwrites.dismiss();
    }

    /// While on, the scene is as saved; or, when that is what shows anyway, as it was before the last edit.
    pub fn compare(&mut self, on: bool) {
        if std::mem::replace(&mut self.comparing, on) != on {
            self.refresh();
        }
    }

    pub fn is_comparing(&self) -> bool {
        self.comparing
    }

    pub fn can_compare(&self) -> bool {
        self.draft.is_some() || self.unsaved().next().is_some() || self.last_save().is_some()
    }

    pub fn gesture(&self) -> Option<Gesture> {
        self.draft.as_ref().map(|draft| draft.gesture)
    }

    /// Each unsaved edit, with the file that it is previewed in.
    pub fn unsaved(&self) -> impl Iterator<Item = (&Version, &Unsaved)> {
        self.files.values().flat_map(|version| version.unsaved.iter().map(move |unsaved| (version, unsaved)))
    }

    /// Whether the last thing done was to save an edit of `call`.
    pub fn has_saved(&self, call: CallId) -> bool {
        let is_of_call = |step: &Transition| step.rewrites.iter().any(|rewrite| rewrite.call == call);
        !self.history.can_go(Direction::Redo) && self.last_save().is_some_and(is_of_call)
    }

    /// The value that an entry has been given, while the loaded scene may not have it yet.
    pub fn pending(&self, call: CallId, path: &[PathStep]) -> Option<&Literal> {
        let arriving = self.arriving.iter().map(|(_, edit)| edit);
        let drafted = self.draft.iter().flat_map(|draft| &draft.edits);
        arriving.chain(drafted).rfind(|edit| edit.is_of(call, path)).map(|edit| &edit.change.value)
    }

    /// Whether the loaded scene shows the value that the file has for this entry.
    pub fn shows_saved(&self, source: &Source, call: CallId, path: &[PathStep]) -> bool {
        let is_unsaved = self.unsaved().any(|(_, unsaved)| unsaved.edit.is_of(call, path));
        self.draft.is_none() && !self.comparing && !is_unsaved && self.is_loaded(source)
    }

    /// Takes note of the texts that the loaded scene was made from.
    pub fn loaded(&mut self, sources: &[Source]) {
        for source in sources {
            if self.arriving.iter().any(|(file, _)| *file == source.path) && self.is_loaded(source) {
                self.arriving.retain(|(file, _)| *file != source.path);
            }
        }
    }

    pub fn overrides(&self) -> &HashMap<PathBuf, String> {
        &self.overrides
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Passes a message on to the console and the status line.
    pub fn tell(&mut self, message: Diagnostic) {
        if self.messages.last() != Some(&message) {
            self.messages.push(message);
        }
    }

    pub fn take_messages(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.messages)
    }

    fn is_loaded(&self, source: &Source) -> bool {
        let Some(version) = self.files.get(&source.path) else { return true };
        self.overrides.get(&source.path).map_or(&*version.source.text, String::as_str) == &*source.text
    }

    /// The latest step, if it wrote into a file and nothing has happened to that file since.
    fn last_save(&self) -> Option<&Transition> {
        let is_current = |step: &Transition| self.files[&step.after.source.path].is_same_as(&step.after);
        self.history.latest().filter(|step| !step.rewrites.is_empty() && is_current(step))
    }

    /// Takes a file from the version before a step to the one after it.
    fn take_step(&mut self, step: &Transition) -> Result<(), Refusal> {
        let [before, after] = [&step.before.source, &step.after.source];
        if before.text != after.text {
            save::replace(&after.path, &before.text, &after.text)?;
            self.overwrites.studio_saved(before, after, &step.rewrites);
            self.revision += 1;
        }
        self.files.insert(after.path.clone(), step.after.clone());
        Ok(())
    }

    fn record(&mut self, step: Transition) {
        if !step.before.is_same_as(&step.after) {
            self.history.record(step);
        }
        self.refresh();
    }

    /// Takes in an editor's save of `file`, if there was one. That ends a drag in the file, and any unsaved preview that
    /// would hide what was typed.
    fn read_again(&mut self, file: &Path) {
        let old = self.files[file].clone();
        // A file that cannot be read is between two steps of a save, or the reload is about to report it.
        let Some(text) = fs::read_to_string(file).ok().filter(|text| **text != *old.source.text) else { return };
        let source = old.source.revised(&text);
        self.overwrites.editor_saved(&source);
        let is_affected = |edit: &Edit| edit::is_affected(&old.source, &source, edit.call, &edit.change.path[0]);
        let (ended, unsaved): (Vec<_>, Vec<_>) =
            old.unsaved.into_iter().partition(|unsaved| is_affected(&unsaved.edit));
        self.files.insert(file.to_owned(), Version { source, unsaved });

        let draft = self.draft.take_if(|draft| draft.file == file).filter(|draft| draft.gesture != Gesture::Hover);
        let dragged = draft.into_iter().flat_map(|draft| draft.edits);
        let dropped: Vec<Edit> = ended.into_iter().map(|unsaved| unsaved.edit).chain(dragged).collect();
        self.report_dropped(&dropped, &explain(&Refusal::Changed, file));
        self.arriving.clear();
        self.revision += 1;
    }

    fn report_dropped(&mut self, edits: &[Edit], reason: &str) {
        for edit in edits {
            let message = format!("the preview of `{}` has ended: {reason}", edit.change.to_luau());
            self.tell(Diagnostic::warning(message));
        }
    }

    /// Works out again which texts are loaded in place of the files.
    fn refresh(&mut self) {
        let preview = |(file, version): (&PathBuf, &Version)| {
            let draft = self.draft.as_ref().filter(|draft| draft.file == *file);
            let text = version.preview(draft.map_or(&[], |draft| &draft.edits)).text;
            (text != version.source.text).then(|| (file.clone(), text.to_string()))
        };
        let mut overrides: HashMap<_, _> = self.files.iter().filter_map(preview).collect();
        if self.comparing {
            let earlier = self.last_save().filter(|_| overrides.is_empty()).map(|step| &step.before.source);
            overrides = earlier.map(|source| (source.path.clone(), source.text.to_string())).into_iter().collect();
        }
        if overrides != self.overrides {
            self.overrides = overrides;
            self.revision += 1;
        }
    }
}

/// The step from one version to another, in which these entries of these calls were written.
fn transition<'a>(
    before: Version,
    after: Version,
    entries: impl Iterator<Item = (CallId, &'a [PathStep])>,
) -> Transition {
    let mut rewrites = Vec::new();
    for (call, path) in entries {
        rewrites
            .extend(Rewrite::between(&before.source, &after.source, call, path).filter(|new| !rewrites.contains(new)));
    }
    Transition { before, after, rewrites }
}

/// Why an edit that can be previewed in `source` cannot be saved there.
fn why_computed(source: &Source, edit: &Edit) -> String {
    let entry =
        source.offset_of(edit.call).and_then(|offset| edit::locate(&source.text, offset, &edit.change.path[..1]));
    if entry.is_some() { "the script computes it" } else { "the call has no table to add it to" }.into()
}

/// A file's name without its folder.
fn name_of(file: &Path) -> impl std::fmt::Display {
    file.file_name().unwrap_or(file.as_os_str()).display()
}

fn explain(refusal: &Refusal, file: &Path) -> String {
    let name = name_of(file);
    match refusal {
        Refusal::Changed => format!("{name} was saved by another program"),
        Refusal::ReadOnly => format!("{name} is read-only"),
        Refusal::Failed(error) => format!("{name} cannot be written: {error}"),
    }
}

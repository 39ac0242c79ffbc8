//! Edits on their way to the scene's files: previewed, saved or kept unsaved, and undone.
//!
//! A preview is a file's text with the edits made in memory. Saving writes that same text.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::save::{self, Refusal};
use crate::diagnostic::Diagnostic;
use crate::script::Source;
use crate::script::edit::{self, Call, Change, Literal, Patched, Step};

const UNDO_STEPS: usize = 500;

/// A change to one call of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub call: Call,
    pub change: Change,
}

impl Edit {
    fn is_of(&self, call: &Call, path: &[Step]) -> bool {
        self.call == *call && self.change.path == path
    }

    fn replaces(&self, other: &Self) -> bool {
        self.is_of(&other.call, &other.change.path)
    }

    fn apply(&self, text: &str) -> Option<Patched> {
        edit::patch(text, self.call.offset(text)?, &self.change)
    }
}

/// An edit that shows in the picture but could not go into its file.
#[derive(Clone, Debug, PartialEq)]
pub struct Unsaved {
    pub edit: Edit,
    pub reason: String,
}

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

struct Draft {
    file: PathBuf,
    gesture: Gesture,
    edits: Vec<Edit>,
}

#[derive(Clone, PartialEq)]
struct Version {
    /// What the file holds.
    text: Arc<str>,
    unsaved: Vec<Unsaved>,
}

impl Version {
    fn preview(&self, draft: &[Edit]) -> String {
        let unsaved = self.unsaved.iter().map(|unsaved| &unsaved.edit);
        let edits = unsaved.filter(|old| !draft.iter().any(|new| new.replaces(old))).chain(draft);
        edits.fold(self.text.to_string(), |text, edit| edit.apply(&text).map_or(text, |patched| patched.text))
    }
}

/// One undo step.
struct Transition {
    file: PathBuf,
    before: Version,
    after: Version,
}

/// Every edit in progress, unsaved or done.
#[derive(Default)]
pub struct Edits {
    /// The files that have been edited.
    files: HashMap<PathBuf, Version>,
    draft: Option<Draft>,
    /// Finished edits that the loaded scene does not show yet.
    arriving: Vec<(PathBuf, Edit)>,
    done: Vec<Transition>,
    undone: Vec<Transition>,
    comparing: bool,
    overrides: HashMap<PathBuf, String>,
    revision: u64,
    messages: Vec<Diagnostic>,
}

impl Edits {
    /// Adds `edit`, whose call was found in `source`, to the preview that `gesture` is making.
    /// Gives false when the file has changed so much that the call cannot be known in it.
    pub fn preview(&mut self, source: &Source, edit: Edit, gesture: Gesture) -> bool {
        let file = &source.path;
        let continued = self.draft.take().filter(|draft| draft.file == *file && draft.gesture == gesture);
        if continued.is_none() {
            self.files.entry(file.clone()).or_insert_with(|| Version { text: source.text.clone(), unsaved: vec![] });
            self.read_again(file);
        }
        if continued.is_some() || edit::has_same_calls(&source.text, &self.files[file].text) {
            let mut draft = continued.unwrap_or_else(|| Draft { file: file.clone(), gesture, edits: Vec::new() });
            match draft.edits.iter_mut().find(|old| edit.replaces(old)) {
                Some(old) => *old = edit,
                None => draft.edits.push(edit),
            }
            self.draft = Some(draft);
        } else if gesture != Gesture::Hover {
            let message = format!("{} has changed since this picture was made", name_of(file));
            self.tell(Diagnostic::warning(message).with_hint("it can be tuned again once it loads"));
        }
        self.refresh();
        self.draft.is_some()
    }

    /// Saves the preview as one undo step. What cannot be saved stays as an unsaved preview.
    pub fn commit(&mut self) {
        let Some(Draft { file, edits, .. }) = self.draft.take() else { return };
        let before = self.files[&file].clone();
        let mut after = before.clone();
        after.unsaved.retain(|old| !edits.iter().any(|new| new.replaces(&old.edit)));
        let mut written = Vec::new();
        for edit in edits {
            match edit.apply(&after.text) {
                Some(Patched { text, computed: false }) => {
                    after.text = text.into();
                    written.push(edit.clone());
                }
                Some(_) => {
                    let offset = edit.call.offset(&after.text);
                    let entry = offset.and_then(|offset| edit::locate(&after.text, offset, &edit.change.path[..1]));
                    let reason =
                        if entry.is_some() { "the script computes it" } else { "the call has no table to add it to" };
                    after.unsaved.push(Unsaved { edit: edit.clone(), reason: reason.into() });
                }
                None => {
                    let message = format!("`{}` has no place for `{}`", edit.call.name, edit.change.to_luau());
                    self.tell(Diagnostic::warning(message));
                    continue;
                }
            }
            self.arriving.push((file.clone(), edit));
        }
        if let Err(refusal) = self.write(&file, &before.text, &after.text) {
            let reason = explain(&refusal, &file);
            if matches!(refusal, Refusal::Changed) {
                self.report_dropped(&written, &reason);
                return self.files_changed();
            }
            after.text = before.text.clone();
            after.unsaved.extend(written.into_iter().map(|edit| Unsaved { edit, reason: reason.clone() }));
        }
        self.record(file, after);
    }

    /// Drops the preview.
    pub fn cancel(&mut self) {
        self.draft = None;
        self.refresh();
    }

    /// Drops an unsaved edit, as one undo step.
    pub fn discard(&mut self, file: &Path, edit: &Edit) {
        let mut after = self.files[file].clone();
        after.unsaved.retain(|unsaved| unsaved.edit != *edit);
        self.arriving.clear();
        self.record(file.to_owned(), after);
    }

    pub fn undo(&mut self) {
        if let Some(step) = self.done.pop().filter(|step| self.travel("undo", &step.file, &step.after, &step.before)) {
            self.undone.push(step);
        }
        self.refresh();
    }

    pub fn redo(&mut self) {
        if let Some(step) = self.undone.pop().filter(|step| self.travel("redo", &step.file, &step.before, &step.after))
        {
            self.done.push(step);
        }
        self.refresh();
    }

    pub fn can_undo(&self) -> bool {
        !self.done.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    /// Takes in what editors have saved.
    pub fn files_changed(&mut self) {
        for file in self.files.keys().cloned().collect::<Vec<_>>() {
            self.read_again(&file);
        }
        self.refresh();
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

    pub fn unsaved(&self) -> impl Iterator<Item = (&Path, &Unsaved)> {
        self.files.iter().flat_map(|(file, version)| version.unsaved.iter().map(|unsaved| (file.as_path(), unsaved)))
    }

    /// Whether the last thing done to `file` was to save an edit in it.
    pub fn has_saved(&self, file: &Path) -> bool {
        self.undone.is_empty() && self.last_save().is_some_and(|step| step.file == file)
    }

    /// The value that an entry has been given, while the loaded scene may not have it yet.
    pub fn pending(&self, file: &Path, call: &Call, path: &[Step]) -> Option<&Literal> {
        let arriving = self.arriving.iter().filter(|(edited, _)| edited == file).map(|(_, edit)| edit);
        let drafted = self.draft.iter().filter(|draft| draft.file == file).flat_map(|draft| &draft.edits);
        arriving.chain(drafted).rfind(|edit| edit.is_of(call, path)).map(|edit| &edit.change.value)
    }

    /// Whether the loaded scene shows the value that the file has for this entry.
    pub fn shows_saved(&self, source: &Source, call: &Call, path: &[Step]) -> bool {
        let is_unsaved = self.unsaved().any(|(file, unsaved)| file == source.path && unsaved.edit.is_of(call, path));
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

    pub fn take_messages(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.messages)
    }

    fn is_loaded(&self, source: &Source) -> bool {
        let Some(version) = self.files.get(&source.path) else { return true };
        self.overrides.get(&source.path).map_or(&*version.text, String::as_str) == &*source.text
    }

    fn last_save(&self) -> Option<&Transition> {
        self.done.last().filter(|step| step.before.text != step.after.text && self.files[&step.file] == step.after)
    }

    fn record(&mut self, file: PathBuf, after: Version) {
        if let Some(before) = self.files.insert(file.clone(), after.clone()).filter(|before| *before != after) {
            self.done.drain(..self.done.len().saturating_sub(UNDO_STEPS - 1));
            self.done.push(Transition { file, before, after });
            self.undone.clear();
        }
        self.refresh();
    }

    /// Takes `file` from one version to another, unless an editor has saved it since.
    fn travel(&mut self, verb: &str, file: &Path, from: &Version, to: &Version) -> bool {
        self.draft = None;
        self.arriving.clear();
        self.read_again(file);
        let is_intact = self.files[file].text == from.text;
        match if is_intact { self.write(file, &from.text, &to.text) } else { Err(Refusal::Changed) } {
            Ok(()) => {
                self.files.insert(file.to_owned(), to.clone());
                true
            }
            Err(refusal) => {
                self.tell(Diagnostic::warning(format!("cannot {verb}: {}", explain(&refusal, file))));
                self.done.retain(|step| step.file != file);
                self.undone.retain(|step| step.file != file);
                false
            }
        }
    }

    fn write(&mut self, file: &Path, old: &str, new: &str) -> Result<(), Refusal> {
        if old != new {
            save::replace(file, old, new)?;
            self.revision += 1;
        }
        Ok(())
    }

    /// An editor's save ends the previews of that file: they would hide what was typed.
    fn read_again(&mut self, file: &Path) {
        // A file that cannot be read is between two steps of a save, or the reload is about to report it.
        let Some(text) = fs::read_to_string(file).ok().filter(|text| **text != *self.files[file].text) else { return };
        let old = self.files.insert(file.to_owned(), Version { text: text.into(), unsaved: Vec::new() });
        let unsaved = old.into_iter().flat_map(|version| version.unsaved).map(|unsaved| unsaved.edit);
        let draft = self.draft.take_if(|draft| draft.file == file).filter(|draft| draft.gesture != Gesture::Hover);
        let dropped: Vec<_> = unsaved.chain(draft.into_iter().flat_map(|draft| draft.edits)).collect();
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

    fn tell(&mut self, message: Diagnostic) {
        if self.messages.last() != Some(&message) {
            self.messages.push(message);
        }
    }

    fn refresh(&mut self) {
        let preview = |(file, version): (&PathBuf, &Version)| {
            let draft = self.draft.as_ref().filter(|draft| draft.file == *file);
            let text = version.preview(draft.map_or(&[], |draft| &draft.edits));
            (*text != *version.text).then(|| (file.clone(), text))
        };
        let mut overrides: HashMap<_, _> = self.files.iter().filter_map(preview).collect();
        if self.comparing {
            let earlier = self.last_save().filter(|_| overrides.is_empty());
            overrides = earlier.map(|step| (step.file.clone(), step.before.text.to_string())).into_iter().collect();
        }
        if overrides != self.overrides {
            self.overrides = overrides;
            self.revision += 1;
        }
    }
}

/// A file's name without its folder.
pub fn name_of(file: &Path) -> impl std::fmt::Display {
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

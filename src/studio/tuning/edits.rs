//! Edits on their way to the scene's files: previewed, saved or kept unsaved, and undone.
//!
//! A preview is the files' text with the edits made in memory. Saving writes that same text. An edit names its call by
//! a [`CallId`], so it reaches that call or none, whatever else has happened to the file.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::history::{Direction, History, UndoStep, Unsaved};
use super::overwrites::Overwrites;
use super::save::{self, Refusal};
use crate::diagnostic::{Diagnostic, Place};
use crate::script::edit::{self, Action, Edit, Files, Literal, PathStep, Plan, Planner, Programs, Rewrite, Splice};
use crate::script::{CallId, Source};
use crate::studio::widgets::file_name;

/// What is making a preview, which decides how it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    /// Dropped when the pointer leaves.
    Hover,
    /// A control of the tuner's: saved when the pointer is up.
    Control,
    /// A drag elsewhere in the window, which says when it ends, and gives all its edits anew at each step.
    Outside,
}

/// What one gesture has done so far.
struct Draft {
    /// The call that it began on.
    call: CallId,
    gesture: Gesture,
    edits: Vec<Edit>,
    /// The error that these edits gave a scene that had none.
    error: Option<String>,
}

/// Every edit in progress, unsaved or done.
#[derive(Default)]
pub struct Edits {
    /// What the scene's files hold, from the first edit on.
    saved: Vec<Source>,
    pub programs: Programs,
    unsaved: Vec<Unsaved>,
    draft: Option<Draft>,
    /// Finished edits that the loaded scene does not show yet.
    arriving: Vec<Edit>,
    history: History,
    overwrites: Overwrites,
    comparing: bool,
    /// Whether the scene had an error before the draft began.
    had_error: bool,
    overrides: HashMap<PathBuf, String>,
    revision: u64,
    messages: Vec<Diagnostic>,
}

fn plan(files: &Files<'_>, edit: &Edit) -> Plan {
    Planner::new(files, &edit.stack).map_or(Plan::Impossible("its call has gone"), |planner| planner.plan(&edit.action))
}

/// A change goes on from the value that the gesture, or the unsaved preview under it, began with.
fn continue_from(new: &mut Edit, old: &Edit) {
    if let (Action::Set(new), Action::Set(old)) = (&mut new.action, &old.action) {
        new.was = old.was.clone();
        new.relation = old.relation;
    }
}

impl Edits {
    /// Adds `edits`, whose calls are in `loaded`, to the preview that `gesture` is making.
    /// Gives false when a file has changed so much that one of those calls cannot be known in it.
    pub fn preview(&mut self, loaded: &[Source], edits: Vec<Edit>, gesture: Gesture) -> bool {
        let goes_on = |draft: &Draft| {
            draft.gesture == gesture
                && (gesture == Gesture::Outside || edits.first().is_some_and(|edit| edit.call() == draft.call))
        };
        match &self.draft {
            Some(draft) if goes_on(draft) => {}
            _ if edits.is_empty() => return true,
            Some(Draft { gesture: Gesture::Hover, .. }) | None => self.begin(loaded, &edits, gesture),
            Some(_) => {
                self.commit();
                self.begin(loaded, &edits, gesture);
            }
        }
        if let Some(draft) = &mut self.draft {
            let before = draft.edits.clone();
            draft.edits.retain(|_| gesture != Gesture::Outside);
            for mut edit in edits {
                let unsaved = self.unsaved.iter().map(|unsaved| &unsaved.edit);
                if let Some(old) = before.iter().chain(unsaved).find(|old| edit.replaces(old)) {
                    continue_from(&mut edit, old);
                }
                match draft.edits.iter_mut().find(|old| edit.replaces(old)) {
                    Some(old) => *old = edit,
                    None => draft.edits.push(edit),
                }
            }
            if draft.edits == before {
                return true;
            }
            draft.error = None;
        }
        self.refresh();
        self.draft.is_some()
    }

    /// Starts a draft, if the files still have the calls of `edits`.
    fn begin(&mut self, loaded: &[Source], edits: &[Edit], gesture: Gesture) {
        self.draft = None;
        for source in loaded {
            let index = self.index_of(&source.path).unwrap_or_else(|| {
                self.saved.push(source.clone());
                self.saved.len() - 1
            });
            self.read_again(index);
            // Calls that were written since the last edit get the ids that the loaded scene knows them by.
            self.saved[index] = source.revised(&self.saved[index].text);
        }
        match edits.iter().find(|edit| self.place_of(edit.call()).is_none()) {
            None => self.draft = Some(Draft { call: edits[0].call(), gesture, edits: Vec::new(), error: None }),
            Some(_) if gesture == Gesture::Hover => {}
            Some(edit) => {
                let message = format!("`{}` was not written: its call has changed in the file", edit.to_luau());
                self.tell(Diagnostic::warning(message).with_hint("select the clip again once the file has loaded"));
            }
        }
    }

    /// Saves the preview as one undo step. What cannot be saved stays as an unsaved preview.
    pub fn commit(&mut self) {
        let Some(Draft { edits, error, .. }) = self.draft.take() else { return };
        let mut step = UndoStep { calls: edits.iter().map(Edit::call).collect(), ..UndoStep::default() };
        step.ended =
            self.unsaved.iter().filter(|old| edits.iter().any(|new| new.replaces(&old.edit))).cloned().collect();
        let files = Files::new(self.saved.clone(), &self.programs);
        let mut splices = Vec::new();
        let mut written = Vec::new();
        let mut refusals = Vec::new();
        for edit in &edits {
            match plan(&files, edit) {
                Plan::PreviewOnly(_, why) => step.begun.push(Unsaved { edit: edit.clone(), reason: why.into() }),
                Plan::Impossible(why) => refusals.push(format!("`{}` was not written: {why}", edit.to_luau())),
                plan if plan.splices(edit.through.as_ref()).is_empty() => {
                    let is_blocked =
                        matches!(&plan, Plan::Routes(routes) if routes.iter().all(|route| route.name.is_some()));
                    refusals.extend(is_blocked.then(|| {
                        format!("`{}` was not written: it would change a constant that others use", edit.to_luau())
                    }));
                }
                plan => {
                    edit::merge(&mut splices, plan.splices(edit.through.as_ref()));
                    written.push(edit.clone());
                }
            }
        }
        step.rewrites =
            self.saved.iter().enumerate().filter_map(|(file, source)| Rewrite::new(source, file, &splices)).collect();
        step.words = written.first().map(|edit| format!("`{}`", edit.to_luau())).unwrap_or_default();
        if let Some(error) =
            error.or(step.rewrites.iter().any(Rewrite::breaks_the_script).then(|| "it would not compile".into()))
        {
            self.tell(Diagnostic::warning(format!(
                "{} was not written, since the scene would fail: {error}",
                step.words
            )));
            return self.refresh();
        }
        refusals.into_iter().for_each(|refusal| self.tell(Diagnostic::warning(refusal)));
        self.arriving.extend(written.iter().chain(step.begun.iter().map(|unsaved| &unsaved.edit)).cloned());
        match self.write(&step) {
            Ok(()) => {}
            Err((Refusal::Changed, reason)) => {
                self.report_dropped(&written, &reason);
                return self.files_changed();
            }
            Err((_, reason)) => {
                step.rewrites.clear();
                step.begun.extend(written.into_iter().map(|edit| Unsaved { edit, reason: reason.clone() }));
            }
        }
        self.record(step);
    }

    /// Takes note of how the newest texts loaded. A draft that breaks the scene is not saved.
    pub fn note_outcome(&mut self, error: Option<&Diagnostic>) {
        match &mut self.draft {
            Some(draft) => draft.error = error.filter(|_| !self.had_error).map(|error| error.message.clone()),
            None => self.had_error = error.is_some(),
        }
    }

    /// Drops the preview.
    pub fn cancel(&mut self) {
        self.draft = None;
        self.refresh();
    }

    /// Drops an unsaved edit, as one undo step.
    pub fn discard(&mut self, unsaved: Unsaved) {
        self.arriving.clear();
        self.record(UndoStep { ended: vec![unsaved], ..UndoStep::default() });
    }

    /// Undoes or redoes one step. A step whose text an editor has changed since is passed over, with a message.
    pub fn travel(&mut self, direction: Direction) {
        let Some(mut step) = self.history.next(direction) else { return };
        self.draft = None;
        self.arriving.clear();
        (0..self.saved.len()).for_each(|index| self.read_again(index));
        let verb = if direction == Direction::Undo { "undo" } else { "redo" };
        let rebase = |rewrite: &Rewrite| {
            let path = &rewrite.before.path;
            self.index_of(path).and_then(|index| rewrite.rebased(&self.saved[index])).ok_or_else(|| file_name(path))
        };
        match step.rewrites.iter().map(rebase).collect() {
            Ok(rewrites) => {
                step.rewrites = rewrites;
                match self.write(&step) {
                    Ok(()) => {
                        self.take_previews(&step);
                        self.history.go(direction, Some(step));
                    }
                    Err((_, reason)) => self.tell(Diagnostic::warning(format!("cannot {verb}: {reason}"))),
                }
            }
            Err(name) => {
                let message = format!("cannot {verb} {}: another program has changed it in {name}", step.words);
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
        (0..self.saved.len()).for_each(|index| self.read_again(index));
        self.refresh();
    }

    /// The edits that an editor has saved older text over, each with its place.
    pub fn overwritten(&self) -> impl Iterator<Item = (&Place, &str)> {
        self.overwrites.iter()
    }

    /// Writes the overwritten edits again, each as an undo step.
    pub fn apply_again(&mut self) {
        self.draft = None;
        self.files_changed();
        for (lost, words) in self.overwrites.take_lost() {
            let again = self.index_of(&lost.before.path).and_then(|index| lost.rebased(&self.saved[index]));
            let step = UndoStep { rewrites: Vec::from_iter(again), words, ..UndoStep::default() };
            match self.write(&step) {
                Ok(()) if step.rewrites.is_empty() => {
                    self.tell(Diagnostic::warning(format!("{} no longer fits the file", step.words)));
                }
                Ok(()) => self.record(step),
                Err((_, reason)) => self.tell(Diagnostic::warning(format!("{} was not written: {reason}", step.words))),
            }
        }
    }

    pub fn dismiss_overwritten(&mut self) {
        self.overwrites.take_lost();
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
        self.draft.is_some() || !self.unsaved.is_empty() || self.last_save().is_some()
    }

    pub fn gesture(&self) -> Option<Gesture> {
        self.draft.as_ref().map(|draft| draft.gesture)
    }

    pub fn unsaved(&self) -> &[Unsaved] {
        &self.unsaved
    }

    /// Where a call is in the saved files.
    pub fn place_of(&self, call: CallId) -> Option<Place> {
        self.saved.iter().find_map(|source| Some(source.place(source.offset_of(call)?)))
    }

    /// Whether the last thing done was to save an edit of `call`.
    pub fn has_saved(&self, call: CallId) -> bool {
        !self.history.can_go(Direction::Redo) && self.last_save().is_some_and(|step| step.calls.contains(&call))
    }

    /// Whether the gesture is adding a key, which the loaded scene has and the file has not.
    pub fn is_adding_key(&self) -> bool {
        self.draft.iter().flat_map(|draft| &draft.edits).any(|edit| matches!(edit.action, Action::AddKey { .. }))
    }

    /// The value that an entry has been given, while the loaded scene may not have it yet.
    pub fn pending(&self, stack: &[CallId], path: &[PathStep]) -> Option<&Literal> {
        let drafted =
            self.draft.iter().filter(|draft| draft.gesture != Gesture::Outside).flat_map(|draft| &draft.edits);
        let changes = self
            .arriving
            .iter()
            .chain(drafted)
            .filter(|edit| edit.stack == stack)
            .filter_map(|edit| edit.action.change());
        changes.rev().find(|change| change.path == path).map(|change| &change.value)
    }

    /// Whether the loaded scene shows the value that the file has for this entry.
    pub fn shows_saved(&self, loaded: &[Source], call: CallId, path: &[PathStep]) -> bool {
        let sets_it =
            |edit: &Edit| edit.call() == call && edit.action.change().is_some_and(|change| change.path == path);
        self.draft.is_none()
            && !self.comparing
            && !self.unsaved.iter().any(|it| sets_it(&it.edit))
            && self.is_loaded(loaded)
    }

    /// Takes note of the texts that the loaded scene was made from.
    pub fn loaded(&mut self, sources: &[Source]) {
        if !self.arriving.is_empty() && self.is_loaded(sources) {
            self.arriving.clear();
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

    fn index_of(&self, file: &Path) -> Option<usize> {
        self.saved.iter().position(|source| source.path == file)
    }

    fn is_loaded(&self, loaded: &[Source]) -> bool {
        loaded.iter().all(|source| {
            let saved = self.index_of(&source.path).map(|index| &*self.saved[index].text);
            self.overrides.get(&source.path).map(String::as_str).or(saved).is_none_or(|text| *text == *source.text)
        })
    }

    /// The latest step, if it wrote into files and nothing has happened to those since.
    fn last_save(&self) -> Option<&UndoStep> {
        let is_current = |rewrite: &Rewrite| {
            self.saved.iter().any(|it| it.path == rewrite.after.path && it.text == rewrite.after.text)
        };
        self.history.latest().filter(|step| !step.rewrites.is_empty() && step.rewrites.iter().all(is_current))
    }

    /// Writes all of a step's files or none. A refusal comes with its reason in words.
    fn write(&mut self, step: &UndoStep) -> Result<(), (Refusal, String)> {
        for (count, Rewrite { before, after, .. }) in step.rewrites.iter().enumerate() {
            if let Err(refusal) = save::replace(&after.path, &before.text, &after.text) {
                for done in &step.rewrites[..count] {
                    save::replace(&done.after.path, &done.after.text, &done.before.text).ok();
                }
                let reason = explain(&refusal, &after.path);
                return Err((refusal, reason));
            }
        }
        for rewrite in &step.rewrites {
            self.overwrites.studio_saved(rewrite, &step.words);
            self.index_of(&rewrite.after.path).into_iter().for_each(|index| self.saved[index] = rewrite.after.clone());
            self.revision += 1;
        }
        Ok(())
    }

    /// Ends and begins the unsaved previews of a step.
    fn take_previews(&mut self, step: &UndoStep) {
        let is_replaced = |old: &Unsaved| step.begun.iter().any(|new| new.edit.replaces(&old.edit));
        self.unsaved.retain(|old| !step.ended.contains(old) && !is_replaced(old));
        let begun: Vec<Unsaved> =
            step.begun.iter().filter(|new| self.place_of(new.edit.call()).is_some()).cloned().collect();
        self.unsaved.extend(begun);
    }

    fn record(&mut self, step: UndoStep) {
        if !step.changes_nothing() {
            self.take_previews(&step);
            self.history.record(step);
        }
        self.refresh();
    }

    /// Takes in an editor's save of a file, if there was one. That ends a drag, and any unsaved preview that would hide
    /// what was typed.
    fn read_again(&mut self, index: usize) {
        let old = self.saved[index].clone();
        // A file that cannot be read is between two steps of a save, or the reload is about to report it.
        let Some(text) = fs::read_to_string(&old.path).ok().filter(|text| **text != *old.text) else { return };
        let new = old.revised(&text);
        self.overwrites.editor_saved(&new);
        let is_affected = |Unsaved { edit, .. }: &mut Unsaved| {
            let entry = edit.action.change().map_or(&[][..], |change| &change.path[..1]);
            old.offset_of(edit.call()).is_some() && edit::is_affected(&old, &new, edit.call(), entry)
        };
        let mut dropped: Vec<Edit> = self.unsaved.extract_if(.., is_affected).map(|unsaved| unsaved.edit).collect();
        self.saved[index] = new;
        dropped.extend(
            self.draft.take().filter(|draft| draft.gesture != Gesture::Hover).into_iter().flat_map(|draft| draft.edits),
        );
        self.report_dropped(&dropped, &explain(&Refusal::Changed, &old.path));
        self.arriving.clear();
        self.revision += 1;
    }

    fn report_dropped(&mut self, edits: &[Edit], reason: &str) {
        for edit in edits {
            self.tell(Diagnostic::warning(format!("the preview of `{}` has ended: {reason}", edit.to_luau())));
        }
    }

    /// The splices that make all of `edits` in `sources` at once.
    fn splices(&self, sources: &[Source], edits: &[Edit]) -> Vec<Splice> {
        let files = Files::new(sources.to_vec(), &self.programs);
        let mut splices = Vec::new();
        edits.iter().for_each(|edit| edit::merge(&mut splices, plan(&files, edit).splices(edit.through.as_ref())));
        splices
    }

    /// Works out again which texts are loaded in place of the files.
    fn refresh(&mut self) {
        let drafted = self.draft.as_ref().map_or(&[][..], |draft| &draft.edits);
        let mut sources = self.saved.clone();
        for Unsaved { edit, .. } in self.unsaved.iter().filter(|old| !drafted.iter().any(|new| new.replaces(&old.edit)))
        {
            let splices = self.splices(&sources, std::slice::from_ref(edit));
            for (file, source) in sources.iter_mut().enumerate() {
                *source = source.revised(&edit::apply(&source.text, file, &splices));
            }
        }
        let splices = self.splices(&sources, drafted);
        let texts = sources.iter().enumerate().map(|(file, source)| edit::apply(&source.text, file, &splices));
        let changed = self.saved.iter().zip(texts).filter(|(saved, text)| *saved.text != **text);
        let mut overrides: HashMap<PathBuf, String> = changed.map(|(saved, text)| (saved.path.clone(), text)).collect();
        if self.comparing {
            let earlier = self.last_save().filter(|_| overrides.is_empty()).into_iter().flat_map(|step| &step.rewrites);
            overrides = earlier.map(|rewrite| (rewrite.before.path.clone(), rewrite.before.text.to_string())).collect();
        }
        if overrides != self.overrides {
            self.overrides = overrides;
            self.revision += 1;
        }
    }
}

fn explain(refusal: &Refusal, file: &Path) -> String {
    let name = file_name(file);
    match refusal {
        Refusal::Changed => format!("{name} was saved by another program"),
        Refusal::ReadOnly => format!("{name} is read-only"),
        Refusal::Failed(error) => format!("{name} cannot be written: {error}"),
    }
}

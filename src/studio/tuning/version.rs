//! A file as the tuner has it: its saved text, and the edits that are only previewed on top of that.

use crate::diagnostic::Place;
use crate::script::edit::{self, Change, PathStep};
use crate::script::{CallId, Source};

/// A change to one call of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub call: CallId,
    pub change: Change,
}

impl Edit {
    pub fn is_of(&self, call: CallId, path: &[PathStep]) -> bool {
        self.call == call && self.change.path == path
    }

    /// Whether both set the same entry.
    pub fn replaces(&self, other: &Self) -> bool {
        self.is_of(other.call, &other.change.path)
    }

    /// `source` with the change made, and whether the old value was computed. `None` if the call has no place for it.
    pub fn apply(&self, source: &Source) -> Option<(Source, bool)> {
        let patched = edit::patch(&source.text, source.offset_of(self.call)?, &self.change)?;
        Some((source.revised(&patched.text), patched.computed))
    }
}

/// An edit that shows in the picture but could not go into its file.
#[derive(Clone, Debug, PartialEq)]
pub struct Unsaved {
    pub edit: Edit,
    pub reason: String,
}

#[derive(Clone)]
pub struct Version {
    /// What the file holds.
    pub source: Source,
    pub unsaved: Vec<Unsaved>,
}

impl Version {
    /// The text with the unsaved edits made, and then those of `draft`.
    pub fn preview(&self, draft: &[Edit]) -> Source {
        let unsaved = self.unsaved.iter().map(|unsaved| &unsaved.edit);
        let edits = unsaved.filter(|old| !draft.iter().any(|new| new.replaces(old))).chain(draft);
        edits.fold(self.source.clone(), |source, edit| edit.apply(&source).map_or(source, |(patched, _)| patched))
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.source.text == other.source.text && self.unsaved == other.unsaved
    }

    /// Where a call is written.
    pub fn place_of(&self, call: CallId) -> Place {
        Place::in_text(&self.source.path, &self.source.text, self.source.offset_of(call).unwrap_or_default())
    }
}

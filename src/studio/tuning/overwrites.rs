//! Notices when an editor that has not reloaded a file saves its older text over what the studio wrote there.

use std::path::{Path, PathBuf};

use crate::script::Source;
use crate::script::edit::Rewrite;

/// An entry that the studio wrote, and that no save by an editor has held yet.
struct WrittenEntry {
    file: PathBuf,
    latest: Rewrite,
    /// Every text that the entry had before, any of which an editor's buffer may still hold.
    earlier: Vec<Option<String>>,
    is_overwritten: bool,
}

#[derive(Default)]
pub struct Overwrites {
    written: Vec<WrittenEntry>,
}

impl Overwrites {
    /// Takes note that the studio has made these `rewrites`, which turned `before` into `after`.
    pub fn studio_saved(&mut self, before: &Source, after: &Source, rewrites: &[Rewrite]) {
        // Whole entries of the call are compared, so that several edits within one add up.
        let entries = rewrites.iter().filter_map(|part| Rewrite::between(before, after, part.call, &part.path[..1]));
        for latest in entries {
            let is_same = |old: &mut WrittenEntry| old.latest.call == latest.call && old.latest.path == latest.path;
            let mut earlier: Vec<_> = self.written.extract_if(.., is_same).flat_map(|old| old.earlier).collect();
            earlier.push(latest.before.clone());
            self.written.push(WrittenEntry { file: after.path.clone(), latest, earlier, is_overwritten: false });
        }
    }

    /// Compares what another program has saved with what the studio wrote.
    pub fn editor_saved(&mut self, saved: &Source) {
        self.written.retain_mut(|written| {
            if written.file != saved.path {
                return true;
            }
            let has = |value: &Option<String>| written.latest.finds(saved, value.as_deref());
            written.is_overwritten = !has(&written.latest.after) && written.earlier.iter().any(has);
            // A call that is missing may be back in the next save.
            written.is_overwritten || saved.offset_of(written.latest.call).is_none()
        });
    }

    /// The edits that an editor has put back to an earlier text, with their files.
    pub fn iter(&self) -> impl Iterator<Item = (&Path, &Rewrite)> {
        self.written.iter().filter(|written| written.is_overwritten).map(|written| (&*written.file, &written.latest))
    }

    /// Lets the editor's text stand.
    pub fn dismiss(&mut self) {
        self.written.retain(|written| !written.is_overwritten);
    }
}

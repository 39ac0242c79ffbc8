//! Notices when an editor that has not reloaded a file saves its older text over what the studio wrote there.

use crate::diagnostic::Place;
use crate::script::Source;
use crate::script::edit::Rewrite;

/// An editor's buffer is taken to be no further behind than this many edits.
const MOST_WRITTEN: usize = 200;

/// What the studio wrote, with its words for a message.
#[derive(Clone)]
struct Written {
    rewrite: Rewrite,
    words: String,
    /// Once an editor has saved older text over it: where it belongs, unless a later edit has replaced it.
    lost_at: Option<Place>,
    /// Whether an editor has saved older text over it, even if a later edit has replaced it.
    is_lost: bool,
}

/// The writes that no save by an editor has held yet, oldest first.
#[derive(Default)]
pub struct Overwrites {
    written: Vec<Written>,
}

impl Overwrites {
    pub fn studio_saved(&mut self, rewrite: &Rewrite, words: &str) {
        self.written.drain(..self.written.len().saturating_sub(MOST_WRITTEN));
        self.written.push(Written { rewrite: rewrite.clone(), words: words.to_owned(), lost_at: None, is_lost: false });
    }

    /// Compares what another program has saved with what the studio wrote, by writing all that into it again.
    pub fn editor_saved(&mut self, saved: &Source) {
        let mut replayed = saved.clone();
        self.written.retain_mut(|written| {
            if written.rewrite.after.path != saved.path {
                return true;
            }
            let Some(again) = written.rewrite.rebased(&replayed) else { return false };
            let offset = again.offset();
            replayed = again.after;
            // An edit that was undone again leaves the text as the editor has it.
            let is_missed = !written.rewrite.is_in(saved);
            written.lost_at = is_missed.then(|| replayed.place(offset));
            written.is_lost = true;
            true
        });
        let is_in_file = |written: &Written| written.rewrite.after.path == saved.path;
        if replayed.text == saved.text {
            self.written.retain(|written| !is_in_file(written));
        }
        for written in self.written.iter_mut().filter(|written| is_in_file(written)) {
            written.lost_at.take_if(|_| !written.rewrite.is_in(&replayed));
        }
    }

    /// The edits that an editor has put back to an earlier text, each with its place.
    pub fn iter(&self) -> impl Iterator<Item = (&Place, &str)> {
        self.written.iter().filter_map(|written| Some((written.lost_at.as_ref()?, written.words.as_str())))
    }

    /// Forgets them, so that the editor's text stands, and gives each with its words.
    pub fn take_lost(&mut self) -> Vec<(Rewrite, String)> {
        self.written.extract_if(.., |written| written.is_lost).map(|written| (written.rewrite, written.words)).collect()
    }
}

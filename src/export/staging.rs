//! Files that appear whole or not at all.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use super::destination::Destination;
use crate::diagnostic::{Diagnostic, Result};
use crate::files;

/// A hidden folder in which numbered files grow until they are committed. Dropping it removes them.
pub(super) struct Staging {
    folder: TempDir,
    destination: Destination,
}

/// Renames the first path to the second.
type Rename<'a> = &'a dyn Fn(&Path, &Path) -> io::Result<()>;

/// A rename that a commit has made, and may have to undo.
struct Move {
    from: PathBuf,
    to: PathBuf,
}

impl Staging {
    pub fn new(destination: Destination) -> Result<Self> {
        // On the destination's own disk, so that committing is a rename.
        let nearest = destination.folder().ancestors().find(|folder| folder.exists()).unwrap_or(destination.folder());
        let folder = TempDir::with_prefix_in(".inbetween-", nearest).map_err(|why| destination.fault(0, why.kind()))?;
        Ok(Self { folder, destination })
    }

    /// The hidden folder. File `index` is called by that number in it, and other names are free for scratch files.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Where file `index` grows.
    pub fn path(&self, index: usize) -> PathBuf {
        self.folder().join(index.to_string())
    }

    pub fn write(&self, index: usize, content: &[u8]) -> Result<()> {
        fs::write(self.path(index), content).map_err(|why| self.fault(index, why))
    }

    /// The error for a failure to write file `index`, under the name that the user knows.
    pub fn fault(&self, index: usize, why: impl Display) -> Diagnostic {
        self.destination.fault(index, why)
    }

    /// Moves every file into place, or none. If that fails, the finished files are kept and the error says where.
    pub fn commit(self) -> Result<()> {
        self.commit_with(&|from, to| files::retry_while_locked(|| fs::rename(from, to)))
    }

    fn commit_with(self, rename: Rename) -> Result<()> {
        let mut moves = Vec::new();
        let Err(error) = self.move_into_place(rename, &mut moves) else { return Ok(()) };
        // Undoing stops at the first failure, because the next step would replace the file that could not be moved.
        let is_undone = moves.iter().rev().all(|done| rename(&done.to, &done.from).is_ok());
        let rest = if !is_undone {
            let folder = self.folder.keep();
            format!(
                "only the first frames were replaced, and the old and the remaining ones are in `{}`",
                folder.display()
            )
        } else {
            let kept = self.keep_in_sight(rename).unwrap_or_else(|_| self.folder.keep());
            format!("the finished export is kept in `{}`", kept.display())
        };
        Err(Diagnostic::error(format!("{}; {rest}", error.message)))
    }

    fn move_into_place(&self, rename: Rename, moves: &mut Vec<Move>) -> Result<()> {
        // An export takes time, in which a file may have been made read-only.
        self.destination.check(&[])?;
        fs::create_dir_all(self.destination.folder()).map_err(|why| self.fault(0, why))?;
        for index in 0..self.destination.count {
            let mut record_move = |from: PathBuf, to: PathBuf| {
                rename(&from, &to).map(|()| moves.push(Move { from, to })).map_err(|why| self.fault(index, why))
            };
            let target = self.destination.path(index);
            if let Ok(existing) = target.metadata() {
                // A private file stays private, on the disks that have permissions.
                fs::set_permissions(self.path(index), existing.permissions()).ok();
                // One file is replaced in one step. A sequence's old files must be at hand in case a later one fails.
                if self.destination.is_sequence() {
                    record_move(target.clone(), self.folder().join(format!("old-{index}")))?;
                }
            }
            record_move(self.path(index), target)?;
        }
        Ok(())
    }

    /// Moves the files to a new name beside the hidden folder, such as `intro-kept-a8Xq.mp4` or `frames-kept-a8Xq/`.
    fn keep_in_sight(&self, rename: Rename) -> io::Result<PathBuf> {
        const RANDOM_LETTERS: usize = 4;
        let beside = self.folder().with_file_name("");
        let mut builder = tempfile::Builder::new();
        builder.rand_bytes(RANDOM_LETTERS);
        if !self.destination.is_sequence() {
            let target = self.destination.path(0);
            let prefix = format!("{}-kept-", target.file_stem().unwrap_or_default().display());
            let suffix = format!(".{}", target.extension().unwrap_or_default().display());
            let reserved = builder.prefix(&prefix).suffix(&suffix).tempfile_in(beside)?.into_temp_path();
            rename(&self.path(0), &reserved)?;
            return Ok(reserved.keep()?);
        }
        for index in 0..self.destination.count {
            let target = self.destination.path(index);
            rename(&self.path(index), &self.folder().join(target.file_name().unwrap_or_default()))?;
        }
        // Not every system renames a folder onto an empty one, so only the free name is kept.
        let free = builder.prefix("frames-kept-").tempdir_in(beside)?.path().to_owned();
        rename(self.folder(), &free)?;
        Ok(free)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::export::job::Pattern;

    /// Commits three new frames over the old `0.png` and `2.png`, while the files that are locked cannot be moved.
    fn commit_three(folder: &Path, is_locked: impl Fn(&Path) -> bool) -> String {
        let path = folder.join("%d.png");
        fs::write(folder.join("0.png"), "old 0").unwrap();
        fs::write(folder.join("2.png"), "old 2").unwrap();
        let staging = Staging::new(Destination::sequence(&path, Pattern::of(&path).unwrap(), 3).unwrap()).unwrap();
        (0..3).for_each(|index| staging.write(index, format!("new {index}").as_bytes()).unwrap());
        let rename = |from: &Path, to: &Path| {
            if is_locked(from) { Err(io::Error::other("locked")) } else { fs::rename(from, to) }
        };
        staging.commit_with(&rename).unwrap_err().message
    }

    /// The sorted contents of the files in a folder.
    fn contents(folder: &Path) -> Vec<String> {
        let files = fs::read_dir(folder).unwrap().filter_map(|entry| fs::read_to_string(entry.unwrap().path()).ok());
        let mut contents: Vec<_> = files.collect();
        contents.sort();
        contents
    }

    fn last_quoted(message: &str) -> &Path {
        message.rsplit('`').nth(1).unwrap().as_ref()
    }

    #[test]
    fn a_sequence_whose_last_frame_is_locked_is_put_back_and_the_new_one_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let message = commit_three(folder.path(), |from| from.ends_with("2.png"));
        assert_eq!(contents(folder.path()), ["old 0", "old 2"]);
        assert_eq!(contents(last_quoted(&message)), ["new 0", "new 1", "new 2"]);
        assert_eq!(fs::read_to_string(last_quoted(&message).join("1.png")).unwrap(), "new 1");
    }

    #[test]
    fn no_frame_is_deleted_when_even_putting_them_back_fails() {
        let folder = tempfile::tempdir().unwrap();
        let is_new_first_frame = |path: &Path| path.ends_with("0.png") && fs::read(path).unwrap() == b"new 0";
        let message = commit_three(folder.path(), |from| from.ends_with("2.png") || is_new_first_frame(from));
        assert_eq!(contents(folder.path()), ["new 0", "old 2"]);
        assert_eq!(contents(last_quoted(&message)), ["new 1", "new 2", "old 0"]);
    }
}

//! The files that an export is to write, and the reasons to refuse them.

use std::collections::HashMap;
use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use file_id::get_file_id;

use super::job::Pattern;
use crate::diagnostic::{Diagnostic, Result};
use crate::files;

/// One file, or the numbered files of a sequence. Their folder need not exist yet.
pub(super) struct Destination {
    /// As the user wrote it.
    named: PathBuf,
    /// The same with its links and `..` resolved, so a symbolic link is written through.
    resolved: PathBuf,
    pattern: Option<Pattern>,
    pub count: usize,
}

impl Destination {
    pub fn single(path: &Path) -> Result<Self> {
        let resolved = files::resolve(path).map_err(|why| cannot_write(path, why))?;
        Ok(Self { named: path.to_owned(), resolved, pattern: None, count: 1 })
    }

    /// The first `count` files of `path`, whose file name is `pattern`.
    pub fn sequence(path: &Path, pattern: Pattern, count: usize) -> Result<Self> {
        Ok(Self { pattern: Some(pattern), count, ..Self::single(path)? })
    }

    pub fn is_sequence(&self) -> bool {
        self.pattern.is_some()
    }

    pub fn folder(&self) -> &Path {
        self.resolved.parent().unwrap_or(&self.resolved)
    }

    /// Where file `index` goes.
    pub fn path(&self, index: usize) -> PathBuf {
        self.numbered(&self.resolved, index)
    }

    /// File `index` under the name that the user knows.
    pub fn name(&self, index: usize) -> PathBuf {
        self.numbered(&self.named, index)
    }

    fn numbered(&self, path: &Path, index: usize) -> PathBuf {
        self.pattern.as_ref().map_or_else(|| path.to_owned(), |pattern| path.with_file_name(pattern.file_name(index)))
    }

    /// The error for a failure to write file `index`.
    pub fn fault(&self, index: usize, why: impl Display) -> Diagnostic {
        cannot_write(&self.name(index), why)
    }

    /// Fails if a file that would be replaced is read-only, is not an ordinary file, or is one of `inputs`.
    ///
    /// Files are compared by identity, which sees through links and through differences of letter case.
    pub fn check(&self, inputs: &[PathBuf]) -> Result<()> {
        let inputs: HashMap<_, _> = inputs.iter().filter_map(|input| Some((get_file_id(input).ok()?, input))).collect();
        for index in 0..self.count {
            let path = self.path(index);
            match path.metadata() {
                Ok(existing) if existing.is_file() => {}
                Ok(_) => return Err(self.fault(index, "it is not an ordinary file")),
                Err(why) if why.kind() == io::ErrorKind::NotFound => continue,
                Err(why) => return Err(self.fault(index, why)),
            }
            if let Some(input) = get_file_id(&path).ok().and_then(|id| inputs.get(&id)) {
                let refusal = self.fault(index, format_args!("that would replace the input `{}`", input.display()));
                return Err(refusal.with_hint("choose another name for the output"));
            }
            if files::is_read_only(&path) {
                let refusal = self.fault(index, "it is read-only");
                return Err(refusal.with_hint("choose another name for the output, or make the file writable"));
            }
        }
        Ok(())
    }
}

/// The error for a failure to write a file.
pub fn cannot_write(path: &Path, why: impl Display) -> Diagnostic {
    Diagnostic::error(format!("cannot write `{}`: {why}", path.display()))
}

//! Files that appear whole or not at all.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::diagnostic::{Diagnostic, Result};

/// Writes a file, and the folders that lead to it. On failure, whatever was there is as it was.
pub fn write_whole(path: &Path, content: &[u8]) -> Result<()> {
    let staging = Staging::single(path)?;
    staging.write(0, content)?;
    staging.commit()
}

/// A hidden folder in which numbered files grow until they are committed. Dropping it removes them.
pub(super) struct Staging {
    folder: TempDir,
    count: usize,
    destination: Box<dyn Fn(usize) -> PathBuf + Send + Sync>,
}

impl Staging {
    /// For one file. A symbolic link is written through.
    pub fn single(path: &Path) -> Result<Self> {
        let target = if path.is_symlink() { path.canonicalize().ok() } else { None };
        let path = target.unwrap_or_else(|| path.to_owned());
        Self::new(1, move |_| path.clone())
    }

    /// For `count` files of one folder, which need not exist yet.
    pub fn new(count: usize, destination: impl Fn(usize) -> PathBuf + Send + Sync + 'static) -> Result<Self> {
        for path in (0..count).map(&destination) {
            match path.metadata() {
                Ok(existing) if !existing.is_file() => return Err(cannot_write(&path, "it is not an ordinary file")),
                Err(why) if why.kind() != std::io::ErrorKind::NotFound => return Err(cannot_write(&path, why)),
                _ => {}
            }
        }
        let first = destination(0);
        let absolute = std::path::absolute(&first).map_err(|why| cannot_write(&first, why))?;
        // On the destination's own disk, so that committing is a rename.
        let nearest = absolute.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(&absolute);
        let folder = TempDir::with_prefix_in(".inbetween-", nearest).map_err(|why| cannot_write(&first, why.kind()))?;
        Ok(Self { folder, count, destination: Box::new(destination) })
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
        cannot_write(&(self.destination)(index), why)
    }

    /// Moves every file into place.
    pub fn commit(self) -> Result<()> {
        if let Some(folder) = (self.destination)(0).parent() {
            fs::create_dir_all(folder).map_err(|why| self.fault(0, why))?;
        }
        (0..self.count).try_for_each(|index| {
            let (staged, destination) = (self.path(index), (self.destination)(index));
            if let Ok(existing) = destination.metadata() {
                // A private file stays private, on the disks that have permissions.
                fs::set_permissions(&staged, existing.permissions()).ok();
            }
            fs::rename(staged, destination).map_err(|why| self.fault(index, why))
        })
    }
}

fn cannot_write(path: &Path, why: impl Display) -> Diagnostic {
    Diagnostic::error(format!("cannot write `{}`: {why}", path.display()))
}

//! Reading the files that a scene names.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::diagnostic::{Diagnostic, Result};

/// One version of a file: the key under which what is made from it is cached.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Asset {
    path: PathBuf,
    length: u64,
    modified: Option<SystemTime>,
}

impl Asset {
    pub fn open(path: &Path) -> Result<Self> {
        let metadata = std::fs::metadata(path).map_err(|error| unreadable(path, error))?;
        // A pipe or a device might never end.
        if !metadata.is_file() {
            return Err(unreadable(path, "it is not a file"));
        }
        Ok(Self { path: path.to_owned(), length: metadata.len(), modified: metadata.modified().ok() })
    }

    pub fn read(&self, limit_mib: u64) -> Result<Vec<u8>> {
        let file = std::fs::File::open(&self.path).map_err(|error| unreadable(&self.path, error))?;
        read_within(file, limit_mib).map_err(|cause| unreadable(&self.path, cause))
    }
}

/// All of `source`, or why not.
pub(super) fn read_within(source: impl Read, limit_mib: u64) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    source.take((limit_mib << 20) + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    if bytes.len() as u64 > limit_mib << 20 {
        Err(format!("it is past the limit of {limit_mib} MiB"))
    } else {
        Ok(bytes)
    }
}

pub(super) fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot read `{}`: {cause}", path.display()))
}

//! What a file's metadata says of its content, for noticing the saves that send no event.

use std::fs;
use std::hash::BuildHasher;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use file_id::{FileId, get_file_id};
use rustc_hash::FxBuildHasher;

/// A larger file is not read just to see whether it has changed.
const LARGEST_HASHED_BYTES: u64 = 256 << 10;

/// One saved state of a file. A later save gives a different one.
#[derive(PartialEq)]
pub struct Stamp {
    id: Option<FileId>,
    pub length: u64,
    pub modified: SystemTime,
    /// Of the content, where the file system counts whole seconds and so gives two quick saves the same time.
    hash: Option<u64>,
}

impl Stamp {
    /// `None` if there is no such file.
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        let modified = metadata.modified().unwrap_or(UNIX_EPOCH);
        let is_coarse = modified.duration_since(UNIX_EPOCH).unwrap_or_default().subsec_nanos() == 0;
        let content = (is_coarse && metadata.len() <= LARGEST_HASHED_BYTES).then(|| fs::read(path).ok()).flatten();
        let hash = content.map(|content| FxBuildHasher.hash_one(content));
        Some(Self { id: get_file_id(path).ok(), length: metadata.len(), modified, hash })
    }
}

//! A zip of keyframe files, read in memory.

use std::collections::HashMap;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::{Format, LARGEST_BYTES, TableOptions, Tracks, after_effects, check_key_count, unreadable};
use crate::diagnostic::Result;

pub fn parse(path: &Path, bytes: &[u8], options: &TableOptions) -> Result<Vec<(String, Tracks)>> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(|error| unreadable(path, error))?;
    let mut files = Vec::new();
    let mut names = HashMap::new();
    let mut room = LARGEST_BYTES;
    let mut keys = 0;
    for index in 0..zip.len() {
        let Some(Ok(name)) = zip.name_for_index(index) else { continue };
        let member = PathBuf::from(name.replace('\\', "/").trim_start_matches('/'));
        let stem = member.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        // macOS packs a hidden `._name` beside each file.
        let Some(format) = Format::of(&member).filter(|_| !stem.starts_with('.')) else { continue };
        let entry = zip.by_index(index).map_err(|error| unreadable(&path.join(&member), error))?;
        let content = read_at_most(entry, room).map_err(|error| unreadable(path, error))?;
        room -= content.len() as u64;
        if format == Format::AfterEffects && !after_effects::is_signed(&encoding_rs::UTF_8.decode(&content).0) {
            continue;
        }
        if let Some(other) = names.insert(stem.clone(), member.clone()) {
            let clash = format!("`{}` and `{}` would both be called `{stem}`", other.display(), member.display());
            return Err(unreadable(path, clash).with_hint("rename one of them"));
        }
        let tracks = super::parse(format, &path.join(member), &content, options)?;
        keys += tracks.iter().map(|(_, track)| track.len()).sum::<usize>();
        check_key_count(keys)?;
        files.push((stem, tracks));
    }
    if files.is_empty() {
        return Err(unreadable(path, "there is no .csv, .tsv, .xml or After Effects .txt file in it"));
    }
    Ok(files)
}

/// `room` is what is left of the limit.
fn read_at_most(reader: impl Read, room: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if reader.take(room + 1).read_to_end(&mut bytes)? as u64 > room {
        return Err(io::Error::other(format!("it holds more than the limit of {} MiB", LARGEST_BYTES >> 20)));
    }
    Ok(bytes)
}

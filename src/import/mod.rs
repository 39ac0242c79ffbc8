//! Keyframe files: tables, After Effects keyframe text, our XML, and zips of them.
//!
//! ```
//! use inbetween::import::{Format, TableOptions, parse};
//! use inbetween::timing::Value;
//!
//! let table = "time;speed\n0;42\n00:10;43,5\n";
//! let tracks = parse(Format::Table, "speed.csv".as_ref(), table.as_bytes(), &TableOptions::default())?;
//! let (name, speed) = &tracks[0];
//! assert_eq!((name.as_str(), speed.at(5.0)), ("speed", Value::Number(42.75)));
//! # Ok::<(), inbetween::diagnostic::Diagnostic>(())
//! ```

mod after_effects;
mod archive;
mod components;
mod convert;
mod number;
mod table;
#[cfg(test)]
mod tests;
mod xml;

use std::path::Path;
use std::sync::Arc;

use crate::assets::{Asset, decode, unreadable};
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::timing::{Track, Value};
pub use convert::{Converted, convert};
pub use table::TableOptions;
pub use table::records::Records;

/// Of a file, and of all that a zip unpacks to.
const LARGEST_BYTES: u64 = 256 << 20;
/// In a file or a zip: about a gibibyte in memory.
const MOST_KEYS: usize = 16_000_000;

/// Named tracks, in the file's order.
pub type Tracks = Vec<(String, Arc<Track<Value>>)>;

/// What a file holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Imported {
    /// The tracks of one file.
    Tracks(Tracks),
    /// The files of a zip, by name without folder or extension.
    Archive(Vec<(String, Tracks)>),
}

impl Imported {
    /// Roughly the memory that its keys take.
    pub(crate) fn bytes(&self) -> usize {
        let of_tracks = |tracks: &Tracks| -> usize {
            tracks.iter().map(|(_, track)| size_of_val(track.places()) + size_of_val(track.values())).sum()
        };
        match self {
            Self::Tracks(tracks) => of_tracks(tracks),
            Self::Archive(files) => files.iter().map(|(_, tracks)| of_tracks(tracks)).sum(),
        }
    }
}

/// The kinds of keyframe text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `.csv` and `.tsv`.
    Table,
    /// `.txt`.
    AfterEffects,
    /// `.xml`.
    Xml,
}

impl Format {
    /// The format that goes with the extension of `path`.
    pub fn of(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            "csv" | "tsv" => Some(Self::Table),
            "txt" => Some(Self::AfterEffects),
            "xml" => Some(Self::Xml),
            _ => None,
        }
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Reads the keyframe file or zip at `path`, by its extension. `options` are for tables, those in a zip too.
pub fn load(path: &Path, options: &TableOptions) -> Result<Imported> {
    let format = Format::of(path);
    if format.is_none() && extension(path) != "zip" {
        return Err(Diagnostic::error(format!("`{}` is not a keyframe file", path.display()))
            .with_hint("its name must end in .csv, .tsv, .txt (After Effects), .xml or .zip"));
    }
    if format.is_some_and(|format| format != Format::Table) && *options != TableOptions::default() {
        let message = format!("`key`, `scale` and `zero` are for tables, and `{}` is not one", path.display());
        return Err(Diagnostic::error(message));
    }
    let file = open(path)?;
    file.cached(&format!("{options:?}"), Imported::bytes, || {
        let bytes = file.bytes(LARGEST_BYTES >> 20)?;
        match format {
            Some(format) => parse(format, path, &bytes, options).map(Imported::Tracks),
            None => archive::parse(path, &bytes, options).map(Imported::Archive),
        }
    })
}

/// Reads the `.csv` or `.tsv` file at `path` as rows of named cells.
pub fn load_records(path: &Path) -> Result<Arc<Records>> {
    if Format::of(path) != Some(Format::Table) {
        return Err(Diagnostic::error(format!("`{}` is not a table", path.display()))
            .with_hint("its name must end in .csv or .tsv"));
    }
    let file = open(path)?;
    let bytes = |records: &Arc<Records>| records.rows.len() * records.columns.len() * size_of::<Value>();
    file.cached("records", bytes, || {
        table::records::parse(InputText { path, text: &decode(path, &file.bytes(LARGEST_BYTES >> 20)?)? }).map(Arc::new)
    })
}

fn open(path: &Path) -> Result<Asset> {
    let format = Format::of(path);
    // Almost any text parses as a table, so a link called `a.csv` would otherwise open any file to a scene.
    let is_other_kind = |target: &Path| Format::of(target) != format || format.is_none() && extension(target) != "zip";
    if is_other_kind(&path.canonicalize().map_err(|error| unreadable(path, error))?) {
        return Err(unreadable(path, "it is a link to a file of another kind")
            .with_hint("the file that it leads to must have the same extension"));
    }
    Asset::open(path)
}

/// Reads keyframe text that is already in memory: UTF-8, or UTF-16 with its byte order mark. `path` names it in messages.
pub fn parse(format: Format, path: &Path, bytes: &[u8], options: &TableOptions) -> Result<Tracks> {
    let text = decode(path, bytes)?;
    let source = InputText { path, text: &text };
    let tracks = match format {
        Format::Table => table::parse(source, options),
        Format::AfterEffects => after_effects::parse(source),
        Format::Xml => xml::parse(source),
    }?;
    if tracks.is_empty() {
        return Err(source.error(0, "there are no keyframes in this file"));
    }
    Ok(tracks)
}

fn check_key_count(count: usize) -> Result<()> {
    if count > MOST_KEYS {
        return Err(Diagnostic::error(format!("there are more keys than the limit of {MOST_KEYS}")));
    }
    Ok(())
}

/// A text being parsed, for placing its faults.
#[derive(Clone, Copy)]
struct InputText<'a> {
    path: &'a Path,
    text: &'a str,
}

impl InputText<'_> {
    fn place(self, offset: usize) -> Place {
        Place::in_text(self.path, self.text, offset)
    }

    fn error(self, offset: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.place(offset))
    }
}

/// The user's text in backticks, cut to a length that a message can carry.
fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(40).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(40).is_some() { "…" } else { "" })
}

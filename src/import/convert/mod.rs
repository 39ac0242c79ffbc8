//! A keyframe file as XML or a table, without the keys that it can do without.

#[cfg(test)]
mod tests;
mod thin;

use std::path::Path;

use super::{Imported, TableOptions, Tracks, check_key_count, load, table, xml};
use crate::diagnostic::{Diagnostic, Result};

/// What [`convert`] made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Converted {
    /// The new file.
    pub text: String,
    /// The keys in it.
    pub kept: usize,
    /// How many fewer that is, over the tracks that have fewer.
    pub dropped: usize,
}

/// The keyframe file at `input` as `xml`, `csv` or `tsv`.
///
/// Every component of every track stays within `tolerance` at every key, between keyframes too; colours are measured
/// premultiplied, from 0 to 1. With no tolerance, only keys that change nothing are dropped. A table cannot hold
/// easings, so there they become straight pieces: within `tolerance`, but no closer than 0.0001 of the track's range.
pub fn convert(input: &Path, output_extension: &str, tolerance: Option<f64>) -> Result<Converted> {
    let delimiter = match output_extension.to_ascii_lowercase().as_str() {
        "xml" => None,
        "csv" => Some(b','),
        "tsv" => Some(b'\t'),
        other => {
            return Err(Diagnostic::error(format!(
                "keyframes can be written as .xml, .csv or .tsv, not as `.{other}`"
            )));
        }
    };
    let tolerance = tolerance.unwrap_or(0.0);
    if !(0.0..f64::INFINITY).contains(&tolerance) {
        return Err(Diagnostic::error(format!("the tolerance must be a finite number, 0 or more, not {tolerance}")));
    }
    match load(input, &TableOptions::default())? {
        Imported::Tracks(tracks) => rewrite(&tracks, delimiter, tolerance),
        Imported::Archive(_) => {
            Err(Diagnostic::error(format!("`{}` is an archive, not one keyframe file", input.display()))
                .with_hint("unpack it, and convert its files one at a time"))
        }
    }
}

/// As a table with this `delimiter`, or else as XML.
fn rewrite(tracks: &Tracks, delimiter: Option<u8>, tolerance: f64) -> Result<Converted> {
    let mut thinned = Vec::new();
    let mut kept = 0;
    let mut dropped = 0;
    for (name, track) in tracks {
        let fewer =
            if delimiter.is_some() { thin::straightened(track, tolerance) } else { thin::thinned(track, tolerance) }?;
        kept += fewer.len();
        dropped += track.len().saturating_sub(fewer.len());
        check_key_count(kept)?;
        thinned.push((name.as_str(), fewer));
    }
    let text = delimiter.map_or_else(|| xml::write(&thinned), |delimiter| table::write(&thinned, delimiter))?;
    Ok(Converted { text, kept, dropped })
}

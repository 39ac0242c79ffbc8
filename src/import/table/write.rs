//! Tracks as a table that reads back the same.

use super::cell;
use crate::diagnostic::{Diagnostic, Result};
use crate::import::{LARGEST_BYTES, components};
use crate::timing::{Track, Value};

/// A key of one track. `rank` tells apart the two sides of a jump, which take a row each.
struct Entry<'a> {
    at: f64,
    rank: usize,
    column: usize,
    value: &'a Value,
}

/// The tracks' keys and values; a table has no place for easings.
pub fn write(tracks: &[(&str, Track<Value>)], delimiter: u8) -> Result<String> {
    let mut header = vec!["time".to_owned()];
    let mut entries = Vec::new();
    for (name, track) in tracks {
        let mut rank = 0;
        for (index, (&at, value)) in track.places().iter().zip(track.values()).enumerate() {
            rank = if index > 0 && track.places()[index - 1] == at { rank + 1 } else { 0 };
            entries.push(Entry { at: at + 0.0, rank, column: header.len(), value });
        }
        match components::split(&track.values()[0]).0 {
            [] if name.bytes().all(|byte| byte.is_ascii_digit()) => header.push(name.to_string()),
            [] => header.push(cell::marked(name)),
            labels => header.extend(labels.iter().map(|label| cell::marked(&format!("{name}[{label}]")))),
        }
    }
    entries.sort_by(|a, b| a.at.total_cmp(&b.at).then(a.rank.cmp(&b.rank)));
    let rows = entries.chunk_by(|a, b| (a.at, a.rank) == (b.at, b.rank));
    if (rows.clone().count() * header.len()) as u64 > LARGEST_BYTES {
        let message = format!("the table would be larger than the limit of {} MiB", LARGEST_BYTES >> 20);
        return Err(Diagnostic::error(message).with_hint("convert to .xml, which has no empty cells"));
    }
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    let mut write = |cells: &[String]| writer.write_record(cells).expect("memory takes rows of one length");
    write(&header);
    for row in rows {
        let mut cells = vec![String::new(); header.len()];
        cells[0] = row[0].at.to_string();
        for Entry { column, value, .. } in row {
            cells[*column..].iter_mut().zip(spell(value)).for_each(|(cell, text)| *cell = text);
        }
        write(&cells);
    }
    let bytes = writer.into_inner().expect("memory needs no flushing");
    Ok(String::from_utf8(bytes).expect("only text was written"))
}

fn spell(value: &Value) -> Vec<String> {
    let numbers = components::split(value).1.into_iter();
    match value {
        Value::Text(text) => vec![cell::marked(text)],
        Value::Bool(on) => vec![on.to_string()],
        Value::Color(_) => numbers.map(|part| (part as f32).to_string()).collect(),
        _ => numbers.map(|number| number.to_string()).collect(),
    }
}

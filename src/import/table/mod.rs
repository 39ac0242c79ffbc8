//! Tables as people save them. What could be read in two ways is an error that names the row, never a guess.

mod cell;
mod column;
mod layout;
pub(super) mod records;
mod rows;
mod write;

use std::collections::HashSet;

use super::number::{self, Mark};
use super::{InputText, Tracks, check_key_count, quoted};
use crate::diagnostic::{Diagnostic, Result};
use column::Column;
use layout::Layout;
use rows::{Row, Rows};
pub(super) use write::write;

/// How a table's keys are read.
#[derive(Clone, Debug, PartialEq)]
pub struct TableOptions {
    /// The header of the key column, or its number from 1. By default the first column.
    pub key: Option<String>,
    /// Multiplies every key: 0.001 turns milliseconds into seconds.
    pub scale: f64,
    /// Moves the keys so that the first is at 0.
    pub zero: bool,
}

impl Default for TableOptions {
    fn default() -> Self {
        Self { key: None, scale: 1.0, zero: false }
    }
}

pub(super) fn parse(source: InputText, options: &TableOptions) -> Result<Tracks> {
    if !(options.scale.is_finite() && options.scale != 0.0) {
        return Err(Diagnostic::error(format!("a table's `scale` must be finite and not 0, but is {}", options.scale)));
    }
    let layout = Layout::of(source, options.key.as_deref())?;
    let (columns, least_key) = read_columns(source, &layout)?;
    let origin = if options.zero { least_key } else { 0.0 };
    let mut names = HashSet::new();
    let mut filled = Vec::new();
    for column in columns.into_iter().filter(|column| !column.is_empty()) {
        if !names.insert(column.name.clone()) {
            let fault = format!("two columns are called {}", quoted(&column.name));
            return Err(row_error(source, layout.header_offset, fault).with_hint("rename one of them"));
        }
        filled.push(column.finish(source, |key| (key - origin) * options.scale)?);
    }
    column::into_tracks(filled).map_err(|error| error.at(source.place(layout.header_offset)))
}

/// The columns' cells, and the least key.
fn read_columns(source: InputText, layout: &Layout) -> Result<(Vec<Column>, f64)> {
    let mut columns: Vec<_> = (0..layout.width).map(|index| Column::new(layout.name(index))).collect();
    let mut least_key = f64::INFINITY;
    let mut count = 0;
    let mut rows = Rows::new(source.text, layout.body_offset, layout.delimiter);
    while let Some(row) = rows.next() {
        let text = row.cell(layout.key);
        let Some(key) = number::key(text, layout.mark) else {
            if row.is_comment() {
                continue;
            }
            return Err(bad_key(source, row, text, layout.mark));
        };
        least_key = least_key.min(key);
        for (index, cell) in row.cells().enumerate().filter(|&(index, _)| index != layout.key) {
            match columns.get_mut(index) {
                Some(column) => {
                    count += column
                        .push(key, cell, layout.mark, row.offset)
                        .map_err(|error| in_row(source, row.offset, error))?
                }
                None if cell.trim().is_empty() => {}
                None => return Err(too_wide(source, row, layout.width, layout.delimiter)),
            }
        }
        check_key_count(count)?;
    }
    if let Some(offset) = rows.unclosed_quote() {
        return Err(row_error(source, offset, "a quotation mark is never closed"));
    }
    Ok((columns, least_key))
}

fn in_row(source: InputText, offset: usize, error: Diagnostic) -> Diagnostic {
    let place = source.place(offset);
    Diagnostic { message: format!("in row {}, {}", place.line, error.message), ..error }.at(place)
}

fn row_error(source: InputText, offset: usize, fault: impl Into<String>) -> Diagnostic {
    in_row(source, offset, Diagnostic::error(fault))
}

fn bad_key(source: InputText, row: &Row, text: &str, mark: Mark) -> Diagnostic {
    let error = match text {
        "" => Diagnostic::error("there are values but no key"),
        _ => cell::wrong_mark(text, mark).unwrap_or_else(|| {
            Diagnostic::error(format!("the key {} is not a number or a time", quoted(text))).with_hint(
                "write 1.5, 00:01.5 or 2024-12-31 23:59:01.5; choose another column with `key`; or begin the row with # to skip it",
            )
        }),
    };
    in_row(source, row.offset, error)
}

fn too_wide(source: InputText, row: &Row, width: usize, delimiter: u8) -> Diagnostic {
    let fault = format!("there are {} cells, but the table has {width} columns", row.width());
    let error = row_error(source, row.offset, fault);
    match delimiter {
        b',' => error.with_hint(
            "with decimal commas, separate the columns with semicolons; put text that has a comma in quotes",
        ),
        _ => error,
    }
}

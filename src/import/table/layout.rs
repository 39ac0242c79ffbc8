//! Working out how a table is laid out: its separator, its header, where its body begins, and its decimal mark.

use super::rows::{Row, Rows};
use super::{bad_key, cell, row_error};
use crate::diagnostic::{Diagnostic, Result};
use crate::import::number::{self, Mark};
use crate::import::{Source, quoted};

/// In order of preference: a comma or a space may well stand inside a cell.
const DELIMITERS: [u8; 5] = *b"\t;|, ";
/// The rows that are looked at for the separator and the header.
const HEAD_ROWS: usize = 500;
const MOST_COLUMNS: usize = 100_000;
/// A row of nothing but these, or of bracketed words, gives the units of the header above it.
const UNITS: [&str; 20] = [
    "s", "sec", "ms", "us", "m", "cm", "mm", "km", "px", "deg", "°", "rad", "m/s", "km/h", "mph", "rpm", "%", "-", "V",
    "N",
];

pub struct Layout {
    pub delimiter: u8,
    pub mark: Mark,
    /// The index of the key column.
    pub key: usize,
    pub width: usize,
    pub header_offset: usize,
    pub body_offset: usize,
    names: Vec<String>,
}

impl Layout {
    pub fn of(source: Source, key_name: Option<&str>) -> Result<Self> {
        let (delimiter, head) = split_head(source.text, key_name.is_some());
        let Some(last) = head.last() else { return Err(source.error(0, "the table is empty")) };
        let key = key_column(source, &head, key_name)?;
        let is_wide = |row: &Row| {
            row.filled().any(|(index, _)| index != key)
                && (row.filled().count() > 1 || row.cell(key).is_empty() && row.width() == last.width())
        };
        let Some(mut body) = head.iter().position(|row| is_key(row.cell(key)) && is_wide(row)) else {
            return Err(match head.iter().filter(|row| is_wide(row)).last() {
                Some(_) if head.iter().filter(|row| is_wide(row)).count() == 1 => {
                    source.error(last.offset, "the table has a header but no rows with a key and a value")
                }
                Some(row) => bad_key(source, row, row.cell(key), Mark::Point),
                None => source.error(last.offset, "a table needs a column of keys and at least one of values"),
            });
        };
        let mut above: Vec<_> = (0..body).filter(|&index| is_wide(&head[index])).collect();
        while let [.., before, nearest] = above[..] {
            let (earlier, row) = (&head[before], &head[nearest]);
            let has_numbers = row.filled().any(|(index, cell)| index != key && is_key(cell));
            let is_remark = row.is_comment() && !earlier.is_comment() && row.width() < earlier.width();
            if earlier.width() < row.width() || !(has_numbers || is_remark || is_units(row)) {
                break;
            }
            // Numbers under a header are the body, whose faulty key is to be reported rather than taken for a name.
            body = if has_numbers { nearest } else { body };
            above.pop();
        }
        let header = above.last().map(|&index| &head[index]);
        // Rows with a key and no value count towards `zero`.
        while body > 0
            && is_key(head[body - 1].cell(key))
            && header.is_some_and(|header| header.offset < head[body - 1].offset)
        {
            body -= 1;
        }
        let names: Vec<_> =
            header.into_iter().flat_map(Row::cells).map(|name| cell::unmarked(name).to_owned()).collect();
        let mut width = header.map_or(0, |header| header.cells().count());
        if header.is_none() {
            width = head[body..].iter().map(|row| row.cells().count()).max().unwrap_or(0);
        }
        if width > MOST_COLUMNS {
            return Err(source.error(last.offset, format!("there are more columns than the limit of {MOST_COLUMNS}")));
        }
        let body_offset = head[body].offset;
        let mark = decimal_mark(source, body_offset, delimiter)?;
        Ok(Self {
            delimiter,
            mark,
            key,
            width,
            header_offset: header.map_or(body_offset, |row| row.offset),
            body_offset,
            names,
        })
    }

    /// A column's header, or its number from 1.
    pub fn name(&self, index: usize) -> String {
        self.names.get(index).filter(|name| !name.is_empty()).cloned().unwrap_or_else(|| (index + 1).to_string())
    }
}

fn is_key(text: &str) -> bool {
    [Mark::Point, Mark::Comma].into_iter().any(|mark| number::key(text, mark).is_some())
}

fn is_units(row: &Row) -> bool {
    row.filled().all(|(_, cell)| UNITS.contains(&cell) || (cell.starts_with(['[', '(']) && cell.ends_with([']', ')'])))
}

/// The separator under which most rows look like data, and the first rows.
fn split_head(text: &str, is_key_named: bool) -> (u8, Vec<Row>) {
    let split = |delimiter| {
        let mut rows = Rows::new(text, 0, delimiter);
        let head = std::iter::from_fn(|| rows.next().cloned()).take(HEAD_ROWS);
        // Excel's note of the separator is no row.
        (delimiter, head.filter(|row| row.offset > 0 || !row.cell(0).starts_with("sep=")).collect::<Vec<_>>())
    };
    let score = |(delimiter, head): &(u8, Vec<Row>)| {
        let wide = || head.iter().filter(|row| row.cells().count() > 1);
        let candidates = if is_key_named { usize::MAX } else { 1 };
        let data = wide().filter(|row| row.filled().take(candidates).any(|(_, cell)| is_key(cell))).count();
        // A date and its time are apart by a space, so spaces count only where nothing else separates.
        let is_alone = *delimiter != b' '
            || !head.iter().rev().take(3).flat_map(Row::cells).any(|cell| cell.contains(['\t', ';', ',']));
        (is_alone, data, data == 0 && wide().count() * 2 > head.len())
    };
    DELIMITERS.into_iter().rev().map(split).max_by_key(score).unwrap_or_default()
}

fn key_column(source: Source, head: &[Row], name: Option<&str>) -> Result<usize> {
    let Some(name) = name else {
        // A table may stand to the right of empty columns.
        let starts = head.iter().filter(|row| row.filled().count() > 1).filter_map(|row| row.filled().next());
        return Ok(starts.map(|(index, _)| index).min().unwrap_or(0));
    };
    let words = || head.iter().flat_map(Row::filled).filter(|(_, cell)| !is_key(cell));
    let words = || words().map(|(index, cell)| (index, cell::unmarked(cell).trim_start_matches(['#', ' '])));
    let numbered =
        || name.parse::<usize>().ok()?.checked_sub(1).filter(|&index| head.iter().any(|row| row.width() > index));
    let in_header = |row: &Row| {
        row.filled().count() > 1
            && row.filled().any(|(_, cell)| cell.trim_start_matches(['#', ' ']) == name && !is_key(cell))
    };
    let named = head
        .iter()
        .find(|row| in_header(row))
        .and_then(|row| row.filled().find(|(_, cell)| cell.trim_start_matches(['#', ' ']) == name));
    named
        .map(|(index, _)| index)
        .or_else(numbered)
        .ok_or_else(|| Diagnostic::unknown("column", name, words().map(|(_, word)| word)).at(source.place(0)))
}

/// The mark of the first number that can be read in one way only.
fn decimal_mark(source: Source, body_offset: usize, delimiter: u8) -> Result<Mark> {
    let body = &source.text[body_offset..];
    if !body.contains(if delimiter == b',' { '"' } else { ',' }) {
        return Ok(Mark::Point);
    }
    let mut doubt = None;
    let mut rows = Rows::new(source.text, body_offset, delimiter);
    while let Some(row) = rows.next() {
        for (_, cell) in row.filled().filter(|(_, cell)| cell.contains(['.', ',']) && !row.is_comment()) {
            match [Mark::Point, Mark::Comma].map(|mark| number::number(cell, mark)) {
                [Some(_), None] => return Ok(Mark::Point),
                [None, Some(_)] => return Ok(Mark::Comma),
                [Some(_), Some(_)] if cell.contains(',') && doubt.is_none() => doubt = Some((row.offset, quoted(cell))),
                _ => {}
            }
        }
    }
    match doubt {
        None => Ok(Mark::Point),
        Some(_) if delimiter == b';' => Ok(Mark::Comma),
        Some((offset, cell)) => {
            Err(row_error(source, offset, format!("the comma in {cell} may mark decimals or thousands"))
                .with_hint("save the numbers with a decimal point and no thousands separator"))
        }
    }
}

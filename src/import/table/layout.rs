//! Working out how a table is laid out: its separator, its header, where its body begins, and its decimal mark.

use super::rows::{Row, Rows};
use super::{bad_key, cell, row_error};
use crate::diagnostic::{Diagnostic, Result};
use crate::import::number::{self, Mark};
use crate::import::{InputText, quoted};

/// In order of preference: a comma or a space may well stand inside a cell.
pub const DELIMITERS: [u8; 5] = *b"\t;|, ";
/// The rows that are looked at for the separator and the header.
pub const HEAD_ROWS: usize = 500;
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
    pub fn of(source: InputText, key_name: Option<&str>) -> Result<Self> {
        let (delimiter, head) = split_head(source.text, key_name.is_some());
        if head.is_empty() {
            return Err(source.error(0, "the table is empty"));
        }
        let key = key_name.map_or_else(|| Ok(first_column(&head)), |name| named_column(source, &head, name))?;
        let (header, body) = split_header(source, &head, key)?;
        let names: Vec<_> = header.into_iter().flat_map(Row::cells).map(|name| cell::unmarked(name).into()).collect();
        let widest = || body.iter().map(|row| row.cells().count()).max().unwrap_or(0);
        let width = if header.is_some() { names.len() } else { widest() };
        let header_offset = header.unwrap_or(&body[0]).offset;
        let body_offset = body[0].offset;
        if width > MOST_COLUMNS {
            return Err(source.error(header_offset, format!("there are more columns than the limit of {MOST_COLUMNS}")));
        }
        let mark = decimal_mark(source, body_offset, delimiter)?;
        Ok(Self { delimiter, mark, key, width, header_offset, body_offset, names })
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

/// A table may stand to the right of empty columns.
fn first_column(head: &[Row]) -> usize {
    let starts = head.iter().filter(|row| row.filled().count() > 1).filter_map(|row| row.filled().next());
    starts.map(|(index, _)| index).min().unwrap_or(0)
}

/// The column with this header, or else with this number.
fn named_column(source: InputText, head: &[Row], name: &str) -> Result<usize> {
    let cells = head.iter().filter(|row| row.filled().count() > 1).flat_map(Row::filled);
    let words = cells.filter(|(_, cell)| !is_key(cell));
    let words: Vec<_> =
        words.map(|(index, cell)| (index, cell::unmarked(cell).trim_start_matches(['#', ' ']))).collect();
    let named = words.iter().find(|(_, word)| *word == name).map(|(index, _)| *index);
    let numbered = name.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    named
        .or(numbered.filter(|&index| head.iter().any(|row| row.width() > index)))
        .ok_or_else(|| Diagnostic::unknown("column", name, words.iter().map(|(_, word)| word)).at(source.place(0)))
}

/// The header, if there is one, and the rows from the first of the body on. All else above the body is a title.
fn split_header<'a>(source: InputText, head: &'a [Row], key: usize) -> Result<(Option<&'a Row>, &'a [Row])> {
    let last = &head[head.len() - 1];
    // One cell is a title, unless it heads the only values and the key has no name.
    let spans = |row: &Row| row.filled().count() > 1 || (row.cell(key).is_empty() && row.width() == last.width());
    let mut above: Vec<_> = (0..head.len()).filter(|&index| spans(&head[index])).collect();
    let Some(first_keyed) = above.iter().position(|&index| is_key(head[index].cell(key))) else {
        return Err(match above[..] {
            [] => source.error(last.offset, "a table needs a column of keys and at least one of values"),
            [_] => source.error(last.offset, "the table has a header but no rows with a key and a value"),
            [.., index] => bad_key(source, &head[index], head[index].cell(key), Mark::Point),
        });
    };
    let mut body = above[first_keyed];
    above.truncate(first_keyed);
    while let [.., before, nearest] = above[..] {
        let earlier = &head[before];
        let row = &head[nearest];
        let has_numbers = row.filled().any(|(index, cell)| index != key && is_key(cell));
        let is_remark = row.is_comment() && !earlier.is_comment() && row.width() < earlier.width();
        if earlier.width() < row.width() || !(has_numbers || is_remark || is_units(row)) {
            break;
        }
        // Numbers under a header are the body, whose faulty key is to be reported rather than taken for a name.
        body = if has_numbers { nearest } else { body };
        above.pop();
    }
    let Some(&header) = above.last() else { return Ok((None, &head[body..])) };
    // Rows with a key and no value belong to the body too: they count towards `zero`.
    body -= head[header + 1..body].iter().rev().take_while(|row| is_key(row.cell(key))).count();
    Ok((Some(&head[header]), &head[body..]))
}

/// The mark of the first number that can be read in one way only.
pub fn decimal_mark(source: InputText, body_offset: usize, delimiter: u8) -> Result<Mark> {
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

//! A table as rows of named cells, for `load_table`.

use super::layout::{DELIMITERS, HEAD_ROWS, decimal_mark};
use super::rows::{Row, Rows};
use super::{cell, row_error};
use crate::diagnostic::Result;
use crate::import::number;
use crate::import::{InputText, quoted};
use crate::timing::Value;

const MOST_CELLS: usize = 4_000_000;

/// The rows of a table under its header.
#[derive(Clone, Debug, PartialEq)]
pub struct Records {
    /// The headers, from left to right. A column that has none has its number from 1.
    pub columns: Vec<String>,
    /// A number or text for each column, or nothing where the cell is empty.
    pub rows: Vec<Vec<Option<Value>>>,
}

/// The first rows under a separator, and the width that most of them have.
fn head(text: &str, delimiter: u8) -> (Vec<Row>, usize) {
    let mut rows = Rows::new(text, 0, delimiter);
    let head = std::iter::from_fn(|| rows.next().cloned()).take(HEAD_ROWS);
    // Excel's note of the separator is no row.
    let head: Vec<Row> = head.filter(|row| row.offset > 0 || !row.cell(0).starts_with("sep=")).collect();
    let mut widths: Vec<usize> = head.iter().filter(|row| !row.is_comment()).map(|row| row.cells().count()).collect();
    widths.sort_unstable();
    let usual = widths
        .chunk_by(|a, b| a == b)
        .max_by_key(|run| (run[0] > 1 && run.len() > 1, run.len()))
        .map_or(1, |run| run[0]);
    (head, usual)
}

pub(in crate::import) fn parse(source: InputText) -> Result<Records> {
    // A space separates nothing here, since names have them.
    let splits = DELIMITERS
        .into_iter()
        .filter(|&delimiter| delimiter != b' ')
        .map(|delimiter| (delimiter, head(source.text, delimiter)));
    let score = |(_, (rows, usual)): &(u8, (Vec<Row>, usize))| {
        (*usual > 1, rows.iter().filter(|row| row.cells().count() == *usual).count())
    };
    let (delimiter, (head, usual)) = splits.rev().max_by_key(score).unwrap_or_default();

    // A title has one cell, where the header names at least half of the columns.
    let widest =
        head.iter().filter(|row| row.cells().count() == usual).map(|row| row.filled().count()).max().unwrap_or(0);
    let is_header = |row: &&Row| {
        let is_remark = row.is_comment() && row.cells().count() != usual;
        let has_corner = row.cell(0).is_empty() && row.width() == widest;
        !is_remark && (has_corner || (row.filled().count() >= widest.min(2) && 2 * row.filled().count() >= widest))
    };
    let Some(header) = head.iter().find(is_header) else { return Err(source.error(0, "the table is empty")) };
    if header.filled().all(|(_, name)| cell::is_number(name)) && !header.cell(0).is_empty() {
        return Err(row_error(source, header.offset, "there are numbers where the header should be")
            .with_hint("add a first row that names the columns"));
    }
    let mut rows = Rows::new(source.text, header.offset, delimiter);
    rows.next();
    let mut body: Vec<Row> = Vec::new();
    let width = header.cells().count();
    while let Some(row) = rows.next() {
        if row.is_comment() && row.cells().count() < width {
            continue;
        }
        if row.width() > width {
            return Err(super::too_wide(source, row, width, delimiter));
        }
        if body.len() * width > MOST_CELLS {
            return Err(row_error(source, row.offset, format!("the table goes past the limit of {MOST_CELLS} cells")));
        }
        body.push(row.clone());
    }
    if let Some(offset) = rows.unclosed_quote() {
        return Err(row_error(source, offset, "a quotation mark is never closed"));
    }

    let mark = decimal_mark(source, body.first().map_or(source.text.len(), |row| row.offset), delimiter)?;
    let mut records = Records { columns: Vec::new(), rows: vec![Vec::new(); body.len()] };
    let mut names = std::collections::HashSet::new();
    let cells: Vec<Vec<&str>> =
        body.iter().map(|row| row.cells().chain(std::iter::repeat("")).take(width).collect()).collect();
    for (index, name) in header.cells().map(cell::unmarked).enumerate() {
        let column = || cells.iter().map(|row| row[index].trim());
        if name.is_empty() && column().all(str::is_empty) {
            continue;
        }
        let name = if name.is_empty() { (index + 1).to_string() } else { name.to_owned() };
        if !names.insert(name.clone()) {
            return Err(row_error(source, header.offset, format!("two columns are called {}", quoted(&name)))
                .with_hint("rename one of them"));
        }
        // Codes such as 007 keep their zeros.
        let are_whole = column().all(|text| text.bytes().all(|byte| byte.is_ascii_digit()));
        let are_codes = are_whole && column().any(|text| text.len() > 1 && text.starts_with('0'));
        let has_numbers = !are_codes && column().any(cell::is_number);
        for ((text, row), record) in column().zip(&body).zip(&mut records.rows) {
            record.push(match number::number(text, mark).filter(|_| has_numbers) {
                Some(number) => Some(Value::Number(number)),
                None if text.is_empty() || (has_numbers && cell::is_gap(text)) => None,
                None if let Some(error) = cell::wrong_mark(text, mark).filter(|_| has_numbers) => {
                    return Err(super::in_row(source, row.offset, error));
                }
                None => Some(Value::Text(cell::unmarked(text).into())),
            });
        }
        records.columns.push(name);
    }
    Ok(records)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Records> {
        parse(InputText { path: "a.csv".as_ref(), text })
    }

    #[test]
    fn a_table_as_people_save_it_reads_like_a_clean_one() {
        let clean = read("name,score\nAda L,2.5\nBo,\n").unwrap();
        assert_eq!(
            clean.rows,
            [
                vec![Some(Value::Text("Ada L".into())), Some(Value::Number(2.5))],
                vec![Some(Value::Text("Bo".into())), None]
            ]
        );
        for text in [
            "name;score\r\nAda L;2,5\r\nBo;NA\r\n;\r\n",
            "Scores, 2024\n\nname\tscore\nAda L\t2.5\n\nBo\t\n",
            "Scores,,\n,,\nname , score,\n\"Ada L\", 2.5,\nBo,,\n",
            "sep=;\nname;score\nAda L;2,5\nBo;\n",
            "# a remark\nname|score\nAda L|2.5\n# another\nBo\n",
            "Scores\nname,score\nAda L,\"2,5\"\nBo,-",
        ] {
            assert_eq!(read(text).as_ref(), Ok(&clean), "{text}");
        }
        assert_eq!(read("zip\n007\n12").unwrap().rows[1], [Some(Value::Text("12".into()))]);
        assert_eq!(read(",2020,2021\na,1,2").unwrap().columns, ["1", "2020", "2021"]);
    }

    #[test]
    fn what_is_in_doubt_is_refused() {
        for (text, words) in [
            ("", "empty"),
            ("1,2\n3,4", "header"),
            ("a,a\n1,2", "two columns"),
            ("a,b\n1,2\n1,2,3\n4,5", "row 3"),
            ("a;b\n1.5;2,5", "decimal"),
        ] {
            assert!(read(text).unwrap_err().message.contains(words), "{text}");
        }
    }
}

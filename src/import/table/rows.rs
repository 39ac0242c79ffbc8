//! A table's rows, each with its place in the text.

use csv::{Reader, ReaderBuilder, StringRecord};

#[derive(Clone, Default)]
pub struct Row {
    record: StringRecord,
    /// Columns that are lined up with spaces have any number between them.
    is_spaced: bool,
    pub offset: usize,
}

impl Row {
    /// As they are written, with their spaces.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().filter(|cell| !(self.is_spaced && cell.is_empty()))
    }

    /// Without spaces; empty past the row's end.
    pub fn cell(&self, index: usize) -> &str {
        self.cells().nth(index).unwrap_or("").trim()
    }

    /// The cells that hold something, without spaces, each with its index.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells().map(str::trim).enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    /// Up to its last filled cell.
    pub fn width(&self) -> usize {
        self.filled().last().map_or(0, |(index, _)| index + 1)
    }

    pub fn is_comment(&self) -> bool {
        // A spreadsheet's failed formula, such as #REF!, is a fault and no comment.
        self.filled().next().is_some_and(|(_, cell)| {
            cell.strip_prefix('#')
                .is_some_and(|rest| !(rest == "N/A" || (rest.ends_with(['!', '?']) && !rest.contains(' '))))
        })
    }
}

/// The rows that are not empty.
pub struct Rows<'a> {
    text: &'a str,
    start: usize,
    reader: Reader<&'a [u8]>,
    row: Row,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str, start: usize, delimiter: u8) -> Self {
        let bytes = &text.as_bytes()[start..];
        let reader = ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(bytes);
        Self { text, start, reader, row: Row { is_spaced: delimiter == b' ', ..Row::default() } }
    }

    /// Lends each row in turn, so that a long table allocates nothing for them.
    pub fn next(&mut self) -> Option<&Row> {
        loop {
            let before = self.start + self.reader.position().byte() as usize;
            // Valid text in memory, with rows of any length, cannot fail to read.
            self.reader.read_record(&mut self.row.record).ok().filter(|&is_read| is_read)?;
            if self.row.filled().next().is_some() {
                let line_ends = self.text.as_bytes()[before..].iter().take_while(|byte| b"\r\n".contains(byte));
                self.row.offset = before + line_ends.count();
                return Some(&self.row);
            }
        }
    }

    /// After the last row: its place, if an open quote made it swallow the lines below.
    pub fn unclosed_quote(&self) -> Option<usize> {
        let last = &self.text[self.row.offset..];
        (last.matches('"').count() % 2 == 1 && last.trim_end().contains(['\n', '\r'])).then_some(self.row.offset)
    }
}

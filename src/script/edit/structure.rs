//! Edits that add or remove whole statements and entries, in the layout of their neighbours.

use std::ops::Range;

use super::files::{CallSite, Files};
use super::program::NodeKind;
use super::splice::Splice;
use crate::script::syntax::lexer::Tokens;
use crate::script::syntax::table::{Field, FieldKey, Table};

/// The line end and the indent before the byte `at`, if only those precede it on its line.
fn line_break_before(text: &str, at: usize) -> Option<String> {
    let above = text[..at].trim_end_matches([' ', '\t']);
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    (above.ends_with('\n') || above.trim_start_matches('\u{feff}').is_empty())
        .then(|| format!("{line_end}{}", &text[above.len()..at]))
}

/// The statement that a call is in.
pub struct Statement<'t> {
    file: usize,
    text: &'t str,
    range: Range<usize>,
    is_returned: bool,
    /// Whether it is that call and nothing else.
    is_bare: bool,
}

impl<'t> Statement<'t> {
    pub fn of(files: &'t Files<'_>, CallSite { file, offset }: CallSite) -> Option<Self> {
        let program = files.program(file);
        let written = program.written.get(&offset)?;
        let node = &program.nodes[written.node];
        let is_bare = node.range == written.statement && matches!(node.kind, NodeKind::Call(_));
        Some(Self {
            file,
            text: files.text(file),
            range: written.statement.clone(),
            is_returned: written.is_returned,
            is_bare,
        })
    }

    pub fn put_before(&self, code: &str) -> Splice {
        let gap = line_break_before(self.text, self.range.start).unwrap_or_else(|| " ".into());
        Splice::insert(self.file, self.range.start, format!("{code}{gap}"))
    }

    /// `None` after a `return`. A comment at the end of the line stays with the statement.
    pub fn put_after(&self, code: &str) -> Option<Splice> {
        let mut rest = Tokens::new(self.text, self.range.end);
        let line_end = rest.skip_blanks().or_else(|| rest.next().is_none().then_some(self.text.len()));
        let splice = match line_break_before(self.text, self.range.start).zip(line_end) {
            Some((gap, line_end)) => Splice::insert(self.file, line_end, format!("{gap}{code}")),
            None => Splice::insert(self.file, self.range.end, format!(" {code}")),
        };
        (!self.is_returned).then_some(splice)
    }

    /// Takes it out, with its line if nothing else is on that. `None` unless it is a bare call.
    pub fn remove(&self) -> Option<Splice> {
        let Range { start, end } = self.range;
        let after = &self.text[end..];
        let is_alone = line_break_before(self.text, start).is_some()
            && after.trim_start_matches([' ', '\t']).starts_with(['\r', '\n']);
        let blank = if is_alone {
            after.find('\n').map_or(0, |line_end| line_end + 1)
        } else {
            after.len() - after.trim_start_matches(' ').len()
        };
        let start = if is_alone { self.text[..start].trim_end_matches([' ', '\t']).len() } else { start };
        (self.is_bare && !after.trim_start().starts_with(';'))
            .then(|| Splice::new(self.file, start..end + blank, String::new()))
    }
}

/// The entries of a table that have no key.
pub fn positional<'t, 'a>(table: &'t Table<'a>) -> Vec<&'t Field<'a>> {
    table.fields.iter().filter(|field| field.key == FieldKey::Positional).collect()
}

/// Adds an entry before the one at `index` among those without a key, or after the last of them.
pub fn insert_entry(file: usize, text: &str, table: &Table<'_>, index: usize, code: &str) -> Splice {
    let entries = positional(table);
    let gap = |field: &Field<'_>| line_break_before(text, field.start).unwrap_or_else(|| " ".into());
    match (entries.get(index), entries.last()) {
        (Some(next), _) => Splice::insert(file, next.start, format!("{code},{}", gap(next))),
        (None, Some(last)) => Splice::insert(file, last.range().end, format!(",{}{code}", gap(last))),
        (None, None) => Splice::insert(
            file,
            table.open.end(),
            format!(" {code}{}", if table.fields.is_empty() { " " } else { "," }),
        ),
    }
}

/// Takes out the field at `index`, with one separator.
pub fn remove_field(file: usize, text: &str, table: &Table<'_>, index: usize) -> Splice {
    let field = &table.fields[index];
    let blanks_end = |at: usize| text.len() - text[at..].trim_start().len();
    let previous = index.checked_sub(1).and_then(|previous| table.fields[previous].separator);
    let range = match (field.separator, previous) {
        (Some(separator), _) if index + 1 < table.fields.len() => field.start..blanks_end(separator.end()),
        (Some(separator), _) if text[separator.end()..].starts_with(['\r', '\n']) => {
            text[..field.start].trim_end().len()..separator.end()
        }
        (Some(separator), _) => field.start..separator.end(),
        (None, Some(previous)) if blanks_end(previous.end()) == field.start => previous.start..field.range().end,
        (None, _) => field.start..field.range().end,
    };
    Splice::new(file, range, String::new())
}

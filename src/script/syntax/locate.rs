//! Finds where an entry of a call's table is written.

use std::ops::Range;

use super::table::{Field, PathStep, Table};

/// Where an entry of a table is written, in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Where its key begins, or its value if it has no key.
    pub start: usize,
    /// Its value.
    pub value: Range<usize>,
}

/// The table that the call at `offset` takes last, or else its argument list.
pub fn call_table(text: &str, offset: usize) -> Option<Table<'_>> {
    let arguments = Table::of_call(text, offset)?;
    if arguments.takes_keys() {
        return Some(arguments);
    }
    let last = arguments.fields.last().and_then(|field| field.table(text)).filter(Table::takes_keys);
    Some(last.unwrap_or(arguments))
}

/// Goes down `path` as far as it is written out. Gives the last table reached, and the one or more steps left.
pub fn descend<'a, 'p>(
    text: &'a str,
    call_offset: usize,
    mut path: &'p [PathStep],
) -> Option<(Table<'a>, &'p [PathStep])> {
    let mut table = call_table(text, call_offset)?;
    while let [step, rest @ ..] = path {
        let inner = table.find(step).filter(|_| !rest.is_empty()).and_then(|index| table.fields[index].table(text));
        let Some(inner) = inner else { return Some((table, path)) };
        table = inner;
        path = rest;
    }
    None
}

pub fn field_at<'a>(text: &'a str, call_offset: usize, path: &[PathStep]) -> Option<Field<'a>> {
    let (mut table, [step]) = descend(text, call_offset, path)? else { return None };
    table.find(step).map(|index| table.fields.swap_remove(index))
}

/// The entry at `path` in the table of the call whose name begins at `call_offset`: `f{ … }` or `f(…, { … })`.
/// The arguments of a call with no table are its entries.
pub fn locate(text: &str, call_offset: usize, path: &[PathStep]) -> Option<Entry> {
    field_at(text, call_offset, path).map(|field| Entry { start: field.start, value: field.range() })
}

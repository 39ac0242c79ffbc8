//! Finds and changes literals in a script's text, leaving every other byte as it was.

mod add_key;
mod literal;
mod rewrite;
#[cfg(test)]
mod tests;

use super::syntax::lexer::Tokens;
pub use super::syntax::locate::locate;
use super::syntax::locate::{call_table, descend, field_at};
use super::syntax::source::APPENDED;
pub use super::syntax::table::PathStep;
use super::syntax::table::{Field, FieldKey, Table};
use add_key::add_key;
pub use literal::Literal;
pub use rewrite::{Rewrite, is_affected};

/// Where each `with{ … }` that was appended to the call at `offset` begins and ends.
fn appended_tables(text: &str, offset: usize) -> impl Iterator<Item = (usize, usize)> {
    let span = |start| Some((start, call_table(text, start)?.close.end()));
    let next = move |&(_, end): &(usize, usize)| {
        text[end..].strip_prefix(':').filter(|rest| rest.starts_with(APPENDED)).and_then(|_| span(end + 1))
    };
    std::iter::successors(span(offset), next).skip(1)
}

/// For each positional entry of the table at `path`, the number that it begins with, if that is written out.
pub fn leading_numbers(text: &str, call_offset: usize, path: &[PathStep]) -> Option<Vec<Option<f64>>> {
    let table = match path {
        [] => call_table(text, call_offset).filter(Table::takes_keys),
        _ => field_at(text, call_offset, path)?.table(text),
    }?;
    let leading_number = |field: &Field| {
        let entries = field.table(text)?;
        match Literal::read(&entries.fields[entries.find(&PathStep::Index(1))?].value)? {
            Literal::Number(number) => Some(number),
            _ => None,
        }
    };
    Some(table.fields.iter().filter(|field| field.key == FieldKey::Positional).map(leading_number).collect())
}

/// A new value for one entry of a call's table.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// The way from the call's table to the entry.
    pub path: Vec<PathStep>,
    /// Its new value.
    pub value: Literal,
    /// The new value of the table that holds the entry, for when that table is absent or computed.
    pub holder: Option<Literal>,
}

impl Change {
    /// Sets the entry at `path`, with no holder.
    pub fn new(path: &[PathStep], value: Literal) -> Self {
        Self { path: path.into(), value, holder: None }
    }

    /// Sets the entry at `path` to a number.
    pub fn number(path: &[PathStep], number: f64) -> Self {
        Self::new(path, Literal::Number(number))
    }

    /// The same, writing `holder` where the table that holds the entry is absent or computed.
    pub fn or_whole(self, holder: Literal) -> Self {
        Self { holder: Some(holder), ..self }
    }

    /// The same change, made by writing the table that holds the entry.
    fn of_holder(&self) -> Option<Self> {
        Some(Self { path: self.path.split_last()?.1.to_vec(), value: self.holder.clone()?, holder: None })
    }

    /// The change as a user would type it, such as `ease = "back_out"`.
    pub fn to_luau(&self) -> String {
        let whole = self.of_holder().unwrap_or_else(|| self.clone());
        match whole.path.last() {
            Some(PathStep::Key(key)) => format!("{key} = {}", whole.value.to_luau('"')),
            _ => whole.value.to_luau('"'),
        }
    }
}

/// A script with a [`Change`] made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Patched {
    /// The whole script.
    pub text: String,
    /// The old value was computed, so `text` shows the change but is not fit to save.
    pub computed: bool,
}

/// Makes `change` in the call whose name begins at `call_offset`: replaces the literal, or adds the key in the table's
/// own style. `None` when the call has no place for it.
pub fn patch(text: &str, call_offset: usize, change: &Change) -> Option<Patched> {
    let (table, steps) = descend(text, call_offset, &change.path)?;
    let [step] = steps else { return patch(text, call_offset, &change.of_holder()?) };
    let field = table.find(step).map(|index| &table.fields[index]);
    let value = change.value.to_luau(quote_for(text, &table, field));
    let mut patched = text.to_owned();
    let computed = match (field, step) {
        (Some(field), _) if literal::is_scalar(&field.value) => {
            if Literal::read(&field.value).as_ref() != Some(&change.value) {
                patched.replace_range(field.range(), &value);
            }
            false
        }
        (Some(field), _) => {
            // The old expression still runs: it may draw a random number that the rest of the scene counts on.
            patched.replace_range(field.range(), &format!("({{ {}, {value} }})[2]", &text[field.range()]));
            true
        }
        (None, PathStep::Key(key)) if table.takes_keys() => {
            add_key(&mut patched, text, &table, key, &value);
            false
        }
        (None, PathStep::Key(key)) if change.path.len() == 1 => {
            // After those appended before, so that the newest value wins.
            let end = appended_tables(text, call_offset).last().map_or(table.close.end(), |(_, end)| end);
            patched.insert_str(end, &format!(":{APPENDED}{{ {key} = {value} }}"));
            true
        }
        (None, _) => return None,
    };
    Some(Patched { text: patched, computed })
}

/// The quote of the string being replaced, or else of the table's first string, or else of the script's.
fn quote_for(text: &str, table: &Table, field: Option<&Field>) -> char {
    let nearby = field.into_iter().chain(&table.fields).flat_map(|field| field.value.iter().copied());
    let mut first_characters = nearby.chain(Tokens::new(text, 0)).filter_map(|token| token.text.chars().next());
    first_characters.find(|first| matches!(first, '"' | '\'')).unwrap_or('"')
}

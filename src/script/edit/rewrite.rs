//! What an edit did to one entry of a call, kept so that it can be undone or done again in a file that has changed since.

use std::collections::HashSet;

use super::add_key::add_key;
use crate::script::syntax::lexer::{TokenKind, Tokens};
use crate::script::syntax::locate::{descend, field_at};
use crate::script::syntax::source::{CallId, Source};
use crate::script::syntax::table::{PathStep, Table};

/// An entry's text before and after an edit. `None` is an entry that is not written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rewrite {
    pub call: CallId,
    /// The way from the call's table to the entry.
    pub path: Vec<PathStep>,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Rewrite {
    /// What became of the entry at `path` from one version to the next; `None` if nothing did.
    ///
    /// The entry is taken no deeper than its first position, such as a whole key of a track, since a position alone may
    /// come to mean another entry. A table that the edit added is taken whole too.
    pub fn between(before: &Source, after: &Source, call: CallId, path: &[PathStep]) -> Option<Self> {
        let is_taken_whole = |length: &usize| {
            matches!(path[length - 1], PathStep::Index(_)) || entry_text(before, call, &path[..*length]).is_none()
        };
        let path = &path[..(1..path.len()).find(is_taken_whole).unwrap_or(path.len())];
        let [before, after] = [before, after].map(|source| entry_text(source, call, path).map(str::to_owned));
        (before != after).then(|| Self { call, path: path.into(), before, after })
    }

    /// The rewrite that takes this one back.
    pub fn reversed(&self) -> Self {
        Self { before: self.after.clone(), after: self.before.clone(), ..self.clone() }
    }

    /// Whether `source` has the call, with `value` as this entry. Layout, comments and the kind of quote do not count.
    pub fn finds(&self, source: &Source, value: Option<&str>) -> bool {
        source.offset_of(self.call).is_some()
            && entry_text(source, self.call, &self.path).map(words) == value.map(words)
    }

    /// `source` with the entry as it was after the edit; `None` unless it is there as it was before.
    pub fn apply(&self, source: &Source) -> Option<Source> {
        self.finds(source, self.before.as_deref()).then(|| self.overwrite(source))?
    }

    /// `source` with the entry as it was after the edit, whatever it is now.
    pub fn overwrite(&self, source: &Source) -> Option<Source> {
        let text = &*source.text;
        let (table, [step]) = descend(text, source.offset_of(self.call)?, &self.path)? else { return None };
        let mut changed = text.to_owned();
        match (table.find(step), &self.after, step) {
            (Some(index), Some(value), _) => changed.replace_range(table.fields[index].range(), value),
            (Some(index), None, _) => remove_field(&mut changed, text, &table, index),
            (None, Some(value), PathStep::Key(key)) if table.takes_keys() => {
                add_key(&mut changed, text, &table, key, value)
            }
            (None, Some(_), _) => return None,
            (None, None, _) => {}
        }
        Some(source.revised(&changed))
    }

    /// The edit in words for a message, such as "`duration = 2`".
    pub fn describe(&self) -> String {
        match (self.path.last(), &self.after) {
            (Some(PathStep::Key(key)), Some(value)) => format!("`{key} = {value}`"),
            (Some(PathStep::Key(key)), None) => format!("the removal of `{key}`"),
            (_, value) => format!("`{}`", value.as_deref().unwrap_or_default()),
        }
    }
}

fn entry_text<'a>(source: &'a Source, call: CallId, path: &[PathStep]) -> Option<&'a str> {
    field_at(&source.text, source.offset_of(call)?, path).map(|field| &source.text[field.range()])
}

fn words(text: &str) -> Vec<&str> {
    Tokens::new(text, 0).map(|token| token.text.trim_matches(['"', '\''])).collect()
}

/// Whether the change from `old` to `new` may have changed the value of an entry: its own text, or a line that has
/// one of the names that it is computed from.
pub fn is_affected(old: &Source, new: &Source, call: CallId, entry: &PathStep) -> bool {
    let [before, after] = [old, new].map(|source| entry_text(source, call, std::slice::from_ref(entry)));
    if new.offset_of(call).is_none() || before.map(words) != after.map(words) {
        return true;
    }
    let names_in = |text| Tokens::new(text, 0).filter(|token| token.kind == TokenKind::Name).map(|token| token.text);
    let names: HashSet<&str> = names_in(before.unwrap_or_default()).collect();
    let kept: HashSet<&str> = new.text.lines().collect();
    old.text.lines().filter(|line| !kept.contains(line)).flat_map(names_in).any(|name| names.contains(name))
}

/// Takes a field out of `table` in `changed`, which is a copy of `text`, with its separator and the space before it.
fn remove_field(changed: &mut String, text: &str, table: &Table, index: usize) {
    let field = &table.fields[index];
    let end = field.separator.map_or(field.range().end, |separator| separator.end());
    let start = text[..field.start].trim_end().len();
    // The line before may end in a comment, which would swallow whatever came up from this one.
    let joins_lines = text[start..field.start].contains('\n') && !text[end..].starts_with(['\r', '\n']);
    changed.replace_range(if joins_lines { field.start } else { start }..end, "");
    let previous = index.checked_sub(1).and_then(|previous| table.fields[previous].separator);
    if let (None, Some(separator)) = (field.separator, previous) {
        changed.replace_range(separator.start..separator.end(), "");
    }
}

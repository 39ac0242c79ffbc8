//! Adds a key to a table, in the layout that the table has.

use super::splice::Splice;
use crate::script::catalog;
use crate::script::methods::METHODS;
use crate::script::syntax::lexer::{Token, TokenKind, Tokens};
use crate::script::syntax::table::{Field, FieldKey, Table};

/// Adds `key = value` to a table in `text`, which is that of the file with this index.
pub fn add_key(file: usize, text: &str, table: &Table, key: &str, value: &str) -> Splice {
    let Some(last) = table.fields.last() else {
        let padding = if table.open.end() == table.close.start { " " } else { "" };
        return Splice::insert(file, table.open.end(), format!(" {key} = {value}{padding}"));
    };
    let is_tight = |field: &Field| text[..field.range().start].ends_with('=');
    let named = table.fields.iter().rfind(|field| field.key != FieldKey::Positional);
    let entry = format!("{key}{}{value}", if named.is_some_and(is_tight) { "=" } else { " = " });
    let separator = table.fields.iter().rev().find_map(|field| field.separator).map_or(",", |token| token.text);

    let before_last = &text[..last.start];
    let (above, indent) = before_last.split_at(before_last.trim_end_matches([' ', '\t']).len());
    let line_end = ["\r\n", "\n"].into_iter().find(|end| above.ends_with(end));
    let gap = match line_end {
        Some(line_end) => format!("{line_end}{indent}"),
        None if indent.is_empty() && table.fields.len() > 1 => String::new(),
        None => " ".into(),
    };
    if may_give_many(last) {
        return Splice::insert(file, last.start, format!("{entry}{separator}{gap}"));
    }
    let end = last.separator.map_or(last.range().end, |token| token.end());
    // A comment at the end of the last entry's line stays with that entry.
    let at = line_end.and_then(|_| Tokens::new(text, end).skip_blanks()).unwrap_or(end);
    if last.separator.is_some() {
        Splice::insert(file, at, format!("{gap}{entry}{separator}"))
    } else {
        Splice::new(file, end..at, format!("{separator}{}{gap}{entry}", &text[end..at]))
    }
}

/// Whether a table's last entry may give several values, as `table.unpack(list)` does. A key after it would cut them to one.
pub fn may_give_many(last: &Field) -> bool {
    let mut depth = 0;
    let mut before_last_brackets = last.value.iter().rev().skip_while(|token| {
        depth += i32::from(matches!(token.text, ")" | "}")) - i32::from(matches!(token.text, "(" | "{"));
        depth > 0
    });
    let is_ours = |name: &str| {
        name == "with"
            || catalog::functions().any(|ours| ours.name == name)
            || METHODS.iter().any(|ours| ours.name == name)
    };
    last.key == FieldKey::Positional
        && match (before_last_brackets.next(), before_last_brackets.next()) {
            (Some(Token { text: "(" | "{", .. }), Some(called)) => !is_ours(called.text),
            (token, before) => {
                token.is_some_and(|token| token.text == "..." || (token.kind == TokenKind::String && before.is_some()))
            }
        }
}

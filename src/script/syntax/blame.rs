//! Finds the text that a mistake is about: a byte within a string, or the argument that a helper was called with.

use super::lexer::{Token, TokenKind, Tokens};
use super::locate::locate;
use super::table::{Field, FieldKey, PathStep, Table};

/// Where the byte `within` of the string that is a call's first entry is written.
pub fn within_string(text: &str, call: usize, within: usize) -> Option<usize> {
    let value = locate(text, call, &[PathStep::Index(1)])?.value;
    let literal = &text[value.clone()];
    if let Some(long) = literal.strip_prefix('[') {
        let opening = long.find('[')? + 2;
        // Luau drops the `\r` of each `\r\n`, and a line end that follows the opening bracket.
        let mut kept = (opening..literal.len()).filter(|&at| !literal.as_bytes()[at..].starts_with(b"\r\n")).peekable();
        kept.next_if(|&at| literal.as_bytes()[at] == b'\n');
        return Some(kept.nth(within).map_or(value.end, |at| value.start + at));
    }
    if !literal.starts_with(['"', '\'']) {
        return Some(value.start);
    }
    let mut is_escape = false;
    let mut characters = literal.bytes().enumerate().skip(1).filter(|&(_, byte)| {
        is_escape = !is_escape && byte == b'\\';
        !is_escape
    });
    Some(value.start + characters.nth(within)?.0)
}

/// A place in one file.
#[derive(Clone, Copy)]
pub struct InFile<'a> {
    pub text: &'a str,
    pub offset: usize,
}

/// The values that a call is given without a key.
pub fn positional_values(call: InFile<'_>) -> Vec<Field<'_>> {
    let fields = Table::of_call(call.text, call.offset).map_or(Vec::new(), |table| table.fields);
    fields.into_iter().filter(|field| field.key == FieldKey::Positional).collect()
}

/// The argument of `caller` that a value comes from, if the value uses a parameter of the function that `caller` calls.
///
/// In `function pop(obj, size) return scale{ obj, by = size } end`, the value of `by` comes from the second argument of
/// `pop(badge, "big")`. `inside` is the call that the value is given to.
pub fn argument_for<'c>(value: &[Token<'_>], inside: InFile<'_>, caller: InFile<'c>) -> Option<Field<'c>> {
    let called = Tokens::new(caller.text, caller.offset).next()?;
    let parameters = parameters(inside, called.text)?;
    let is_field_name = |at: usize| at > 0 && matches!(value[at - 1].text, "." | ":");
    let (at, parameter) = (0..value.len())
        .filter(|&at| !is_field_name(at))
        .find_map(|at| Some((at, parameters.iter().position(|name| *name == value[at].text)?)))?;
    let mut arguments = Table::of_call(caller.text, caller.offset)?;
    let index = if arguments.takes_keys() {
        // The one parameter is this table, so the value is `parameter.key`.
        let key = value.get(at + 2).filter(|_| is_field_name(at + 2))?;
        arguments.find(&PathStep::Key(key.text.to_owned()))?
    } else {
        parameter
    };
    (index < arguments.fields.len()).then(|| arguments.fields.swap_remove(index))
}

/// The parameters of the last function called `name` that starts before `inside`, other than `self`.
fn parameters<'t>(inside: InFile<'t>, name: &str) -> Option<Vec<&'t str>> {
    let tokens: Vec<Token<'t>> = Tokens::new(&inside.text[..inside.offset], 0).collect();
    let opening = (0..tokens.len()).rev().filter(|&at| tokens[at].text == "function").find_map(|keyword| {
        let opening = keyword + tokens[keyword..].iter().position(|token| token.text == "(")?;
        // It is `function name(` or `name = function(`.
        let named = if opening == keyword + 1 { keyword.checked_sub(2)? } else { opening - 1 };
        (tokens[named].text == name).then_some(opening)
    })?;
    let mut depth = 0;
    let mut names = Vec::new();
    for pair in tokens[opening..].windows(2) {
        depth += i32::from(matches!(pair[0].text, "(" | "{")) - i32::from(matches!(pair[0].text, ")" | "}"));
        if depth == 0 {
            break;
        }
        if depth == 1 && matches!(pair[0].text, "(" | ",") && pair[1].kind == TokenKind::Name && pair[1].text != "self"
        {
            names.push(pair[1].text);
        }
    }
    Some(names)
}

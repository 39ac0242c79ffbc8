//! Finds the entries of a table constructor or an argument list, without parsing the expressions in them.

use std::ops::Range;

use super::lexer::{Token, TokenKind, Tokens};

/// One step from a table to an entry of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PathStep {
    /// The entry with this key.
    Key(String),
    /// The entry at this position, from 1.
    Index(usize),
}

/// One entry of a [`Table`].
pub struct Field<'a> {
    /// Where its key begins, or its value if it has no key.
    pub start: usize,
    pub key: FieldKey<'a>,
    /// The tokens of its value: at least one.
    pub value: Vec<Token<'a>>,
    /// The `,` or `;` after it.
    pub separator: Option<Token<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FieldKey<'a> {
    Positional,
    Named(&'a str),
    Computed,
}

impl<'a> Field<'a> {
    fn new(mut tokens: Vec<Token<'a>>, equals: Option<usize>, separator: Option<Token<'a>>) -> Option<Self> {
        let start = tokens.first()?.start;
        let value = tokens.split_off(equals.map_or(0, |index| index + 1));
        let key = match tokens[..] {
            [] => FieldKey::Positional,
            [name, _] => FieldKey::Named(name.text),
            [_, string, _, _] if string.kind == TokenKind::String => FieldKey::Named(string.unquoted()),
            _ => FieldKey::Computed,
        };
        (!value.is_empty()).then_some(Self { start, key, value, separator })
    }

    /// The bytes of its value.
    pub fn range(&self) -> Range<usize> {
        self.value[0].start..self.value[self.value.len() - 1].end()
    }

    /// Its value's entries, when that is just `{ … }` or `vec(…)`.
    pub fn table(&self, text: &'a str) -> Option<Table<'a>> {
        let open = match self.value[..] {
            [open @ Token { text: "{", .. }, ..] | [Token { text: "vec", .. }, open, ..] => open,
            _ => return None,
        };
        Table::at(text, open.start).filter(|table| table.close.end() == self.range().end)
    }
}

/// `{ … }`, or the `( … )` of a call.
pub struct Table<'a> {
    pub open: Token<'a>,
    pub fields: Vec<Field<'a>>,
    pub close: Token<'a>,
}

impl<'a> Table<'a> {
    /// The one that opens at the first token from `offset`; `None` when it is malformed.
    pub fn at(text: &'a str, offset: usize) -> Option<Self> {
        let mut tokens = Tokens::new(text, offset);
        let open = tokens.next().filter(|token| matches!(token.text, "{" | "("))?;
        let mut nesting = Nesting::default();
        let mut fields = Vec::new();
        let mut entry = Vec::new();
        let mut equals = None;
        for token in tokens {
            match token.text {
                "," | ";" if nesting.open.is_empty() => {
                    fields.push(Field::new(std::mem::take(&mut entry), equals.take(), Some(token))?);
                    continue;
                }
                "}" | ")" if nesting.open.is_empty() => {
                    if !entry.is_empty() {
                        fields.push(Field::new(entry, equals, None)?);
                    }
                    return Some(Self { open, fields, close: token });
                }
                "=" if nesting.open.is_empty() => equals = Some(entry.len()),
                _ => nesting.pass(token, &entry)?,
            }
            entry.push(token);
        }
        None
    }

    /// The table or the argument list that follows the name at `offset`.
    pub fn of_call(text: &'a str, offset: usize) -> Option<Self> {
        let name = Tokens::new(text, offset).next().filter(|token| token.kind == TokenKind::Name)?;
        Self::at(text, name.end())
    }

    /// Whether it is a table rather than an argument list.
    pub fn takes_keys(&self) -> bool {
        self.open.text == "{"
    }

    /// The index of the field that `step` reads. Of two equal keys the last counts, as in Luau.
    pub fn find(&self, step: &PathStep) -> Option<usize> {
        let with_key = |key| (0..self.fields.len()).filter(move |&index| self.fields[index].key == key);
        match step {
            PathStep::Key(name) => with_key(FieldKey::Named(name)).next_back(),
            PathStep::Index(position) => with_key(FieldKey::Positional).nth(position.checked_sub(1)?),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Opened {
    Bracket,
    /// A function or a statement that `end` or `until` closes.
    Block,
    /// An `if` expression before its `else`. It has no `end`.
    Choice,
    TypeArguments,
}

/// What is open within an entry: a comma ends the entry only when nothing is.
#[derive(Default)]
struct Nesting {
    open: Vec<Opened>,
    /// Whether the last token was the `then` or `else` of an `if` expression.
    after_choice: bool,
}

impl Nesting {
    /// Takes in `token`, which follows `before`; `None` when it closes what was never opened.
    fn pass(&mut self, token: Token, before: &[Token]) -> Option<()> {
        let innermost = self.open.last().copied();
        let after_choice = std::mem::take(&mut self.after_choice);
        match (token.kind, token.text) {
            (TokenKind::StringHead, _) | (_, "(" | "[" | "{") => self.open.push(Opened::Bracket),
            (TokenKind::StringTail, _) | (_, ")" | "]" | "}" | "end" | "until") => _ = self.open.pop()?,
            (_, "function" | "do" | "repeat") => self.open.push(Opened::Block),
            (_, "if") => {
                let is_statement =
                    innermost == Some(Opened::Block) && !after_choice && !before.last().is_some_and(awaits_value);
                self.open.push(if is_statement { Opened::Block } else { Opened::Choice });
            }
            (_, "then" | "else") if innermost == Some(Opened::Choice) => {
                self.after_choice = true;
                self.open.pop_if(|_| token.text == "else");
            }
            (_, "<") if innermost == Some(Opened::TypeArguments) || (innermost.is_none() && ends_in_cast(before)) => {
                self.open.push(Opened::TypeArguments);
            }
            (_, ">") => _ = self.open.pop_if(|innermost| *innermost == Opened::TypeArguments),
            _ => {}
        }
        Some(())
    }
}

/// Whether an expression must come after `token`. A statement may follow the `>` or `?` that ends a type.
fn awaits_value(token: &Token) -> bool {
    match token.kind {
        TokenKind::Symbol => !matches!(token.text, ")" | "]" | "}" | ";" | "..." | ">" | "?"),
        _ => matches!(token.text, "return" | "and" | "or" | "not" | "in" | "while" | "until" | "if" | "elseif"),
    }
}

fn ends_in_cast(tokens: &[Token]) -> bool {
    let mut before_type = tokens.iter().rev().skip_while(|token| token.kind == TokenKind::Name || token.text == ".");
    before_type.next().is_some_and(|token| token.text == "::")
}

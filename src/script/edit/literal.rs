//! Values as they are written in Luau.

use std::fmt::Write;
use std::ops::Range;

use glam::DVec2;

use crate::script::syntax::lexer::{Token, TokenKind, Tokens};

/// A value that can be written into a script.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    /// A finite number.
    Number(f64),
    /// An angle, written as `30 * DEG`.
    Degrees(f64),
    /// `vec(1, 2)`.
    Vector(Box<[Literal; 2]>),
    /// `true` or `false`.
    Bool(bool),
    /// A string; any text stays text.
    Text(String),
    /// `{0.4, 0.6}`.
    List(Vec<Literal>),
    /// `{ jump = 1.5 }`, whose keys are identifiers.
    Record(Vec<(&'static str, Literal)>),
}

impl Literal {
    /// A list of two numbers.
    pub fn pair(pair: DVec2) -> Self {
        Self::List(pair.to_array().map(Self::Number).into())
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// A number counts for both coordinates, and a third is left out.
    pub fn as_pair(&self) -> Option<DVec2> {
        match self {
            Self::List(items) if let [x, y] | [x, y, _] = &items[..] => {
                Some(DVec2::new(x.as_number()?, y.as_number()?))
            }
            _ => self.as_number().map(DVec2::splat),
        }
    }

    /// Its Luau text, with strings between `quote`s.
    pub fn to_luau(&self, quote: char) -> String {
        match self {
            // Adding zero turns -0 into 0.
            Self::Number(number) => (number + 0.0).to_string(),
            Self::Degrees(degrees) => format!("{degrees} * DEG"),
            Self::Vector(pair) => format!("vec({}, {})", pair[0].to_luau(quote), pair[1].to_luau(quote)),
            Self::Bool(truth) => truth.to_string(),
            Self::Text(text) => quoted(text, quote),
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(|item| item.to_luau(quote)).collect();
                format!("{{{}}}", items.join(", "))
            }
            Self::Record(fields) => {
                let fields: Vec<_> =
                    fields.iter().map(|(key, value)| format!("{key} = {}", value.to_luau(quote))).collect();
                format!("{{ {} }}", fields.join(", "))
            }
        }
    }

    /// The number, boolean or plain quoted string that `tokens` spell.
    pub(super) fn read(tokens: &[Token]) -> Option<Self> {
        let number = |token: &Token| {
            (token.kind == TokenKind::Number).then(|| token.text.replace('_', "").parse::<f64>().ok()).flatten()
        };
        match tokens {
            [Token { text: "-", .. }, digits] => number(digits).map(|size| Self::Number(-size)),
            [Token { kind: TokenKind::String, text, .. }] => {
                let plain = text.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
                (!plain.contains('\\')).then(|| Self::Text(plain.into()))
            }
            [word] => word.text.parse().ok().map(Self::Bool).or_else(|| number(word).map(Self::Number)),
            _ => None,
        }
    }
}

/// Whether `tokens` are one written value, with nothing to compute.
pub(super) fn is_scalar(tokens: &[Token]) -> bool {
    matches!(
        tokens,
        [Token { kind: TokenKind::Number | TokenKind::String, .. } | Token { text: "true" | "false" | "nil", .. }]
            | [Token { text: "-", .. }, Token { kind: TokenKind::Number, .. }]
    )
}

/// The quote of the first string in these bytes, or else of the first in the whole text.
pub(super) fn quote_for(text: &str, near: Range<usize>) -> char {
    let nearby = Tokens::new(text, near.start).take_while(|token| token.start < near.end);
    let mut first_characters = nearby.chain(Tokens::new(text, 0)).filter_map(|token| token.text.chars().next());
    first_characters.find(|first| matches!(first, '"' | '\'')).unwrap_or('"')
}

fn quoted(text: &str, quote: char) -> String {
    let mut written = String::from(quote);
    for character in text.chars() {
        if character.is_control() {
            write!(written, "\\u{{{:x}}}", u32::from(character)).expect("writing to a string cannot fail");
            continue;
        }
        if character == quote || character == '\\' {
            written.push('\\');
        }
        written.push(character);
    }
    written.push(quote);
    written
}

//! Gives RaTeX the commands of LaTeX and its packages, from the table in `macros.txt`.
//!
//! A macro has one or more forms, each a pattern and a body. The first form whose pattern matches what follows the macro
//! is used. With none, the command is RaTeX's own.

use std::collections::HashMap;
use std::sync::LazyLock;

use ratex_lexer::token::Token;
use ratex_parser::macro_expander::{FnMacroHandler, MacroDefinition, MacroExpander};
use ratex_parser::{Mode, ParseError, ParseResult};

use super::source::{is_end, lex, token, with_last_cells};
use super::{colors, define, tables, units};

/// A macro of ours expands to this command, its name, its forms, and an end. These tokens mark those parts.
const CHOOSE: &str = "\\@choose";
const BODY: &str = "then the body";
const FORM: &str = "then a form";
const END: &str = "then the end";

/// RaTeX's own macro of a name that we define is kept under this prefix.
const ORIGINAL: &str = "\\original ";
const WARNINGS: &str = "\\warnings so far";

/// The commands that a pattern cannot express.
const HANDLERS: [(&str, FnMacroHandler); 13] = [
    (CHOOSE, choose),
    ("\\@warn", warn_of_argument),
    ("\\@command", define::command),
    ("\\@environment", define::environment),
    ("\\def", define::def),
    ("\\@color", colors::color),
    ("\\@definecolor", colors::define),
    ("\\@number", units::number),
    ("\\@unit", units::unit),
    ("\\@angle", units::angle),
    ("\\@table", tables::table),
    ("\\@last", tables::last_in_row),
    ("\\@diagonal", tables::diagonal),
];

static TABLE: LazyLock<HashMap<String, Vec<Token>>> = LazyLock::new(|| {
    let mut table: HashMap<String, Vec<Token>> = HashMap::new();
    let lines = include_str!("macros.txt").lines().filter(|line| !line.starts_with('%'));
    for (patterns, body) in lines.flat_map(|line| line.split(" ;; ")).filter_map(|form| form.split_once(" ->")) {
        for pattern in patterns.split(" , ").map(lex) {
            let (name, pattern) = pattern.split_first().expect("a form starts with a name");
            let own_name =
                |own: Token| if own.text == name.text { token(&format!("{ORIGINAL}{}", own.text)) } else { own };
            let body = lex(&body.trim().replace("\\@do{", "\\htmlStyle{do "));
            let pattern: Vec<Token> = pattern.iter().filter(|token| !token.is_space()).cloned().collect();
            table
                .entry(name.text.clone())
                .or_default()
                .extend(form(&pattern, &Vec::from_iter(body.into_iter().map(own_name))));
        }
    }
    table
});

/// The names in the table.
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    TABLE.keys().map(String::as_str).filter(|name| name.starts_with('\\') && !name.contains(['@', '{']))
}

pub(super) fn form(pattern: &[Token], body: &[Token]) -> Vec<Token> {
    [&[token(FORM)], pattern, &[token(BODY)], body].concat()
}

/// The macro that has these forms.
pub(super) fn with_forms(name: &str, forms: &[Token]) -> MacroDefinition {
    expanding_to([&[token(CHOOSE), token(name)], forms, &[token(END)]].concat(), 0)
}

pub(super) fn expanding_to(mut tokens: Vec<Token>, num_args: usize) -> MacroDefinition {
    tokens.reverse();
    MacroDefinition::Tokens { tokens, num_args }
}

/// Defines what `tokens` use, and what that uses in turn.
pub(super) fn install(expander: &mut MacroExpander<'_>, tokens: &[Token]) {
    let mut waiting: Vec<&str> = tokens.iter().map(|token| token.text.as_str()).chain([CHOOSE]).collect();
    while let Some(name) = waiting.pop() {
        let original = format!("{ORIGINAL}{name}");
        if name.len() == 1 || expander.get_macro(&original).is_some() {
            continue;
        }
        let definition = if let Some((_, handler)) = HANDLERS.iter().find(|handler| handler.0 == name) {
            MacroDefinition::Function(*handler)
        } else if let Some(forms) = TABLE.get(name) {
            waiting.extend(forms.iter().map(|token| token.text.as_str()));
            with_forms(name, forms)
        } else if name.ends_with('}') && name.len() > 2 {
            as_ratex_has_it(expander, name)
        } else if let Some(letter) = vietnamese(name) {
            expanding_to(lex(&format!("\\text{{\\@char{{{}}}}}", u32::from(letter))), 0)
        } else if !name.is_ascii() && expander.get_macro(name).is_some() {
            // RaTeX builds some characters from maths symbols, which text cannot hold.
            let code = name.chars().next().map_or(0, u32::from);
            with_forms(name, &form(&[token("\\@text")], &lex(&format!("\\@char{{{code}}}"))))
        } else {
            continue;
        };
        expander.set_macro_global(original, as_ratex_has_it(expander, name));
        expander.set_macro_global(name.to_owned(), definition);
    }
}

/// The one character for a letter that may have two accents, of which RaTeX would keep one.
fn vietnamese(text: &str) -> Option<char> {
    let composed = icu_normalizer::ComposingNormalizer::new_nfc().normalize(text);
    composed.parse().ok().filter(|c| ('\u{1ea0}'..='\u{1ef9}').contains(c))
}

fn as_ratex_has_it(expander: &MacroExpander<'_>, name: &str) -> MacroDefinition {
    expander.get_macro(name).cloned().unwrap_or_else(|| match name.split_once('{') {
        Some((command, rest)) if !rest.is_empty() => {
            expanding_to([lex(command), lex(&format!("{{{rest}"))].concat(), 0)
        }
        _ => expanding_to(vec![Token { noexpand: true, ..token(name) }], 0),
    })
}

/// The token for RaTeX's own meaning of a name that has been installed.
pub(super) fn original(name: &str) -> Token {
    token(&format!("{ORIGINAL}{name}"))
}

/// What a handler gives back: RaTeX keeps tokens last first.
pub(super) fn expansion(mut tokens: Vec<Token>) -> ParseResult<Vec<Token>> {
    tokens.reverse();
    Ok(tokens)
}

pub(super) fn arguments<const N: usize>(expander: &mut MacroExpander<'_>) -> ParseResult<[Vec<Token>; N]> {
    let mut arguments = std::array::from_fn(|_| Vec::new());
    for argument in &mut arguments {
        *argument = expansion(expander.consume_arg(None)?.tokens)?;
    }
    Ok(arguments)
}

pub(super) fn warn(expander: &mut MacroExpander<'_>, message: &str) {
    let all = warnings(expander).chain([message]).flat_map(|line| [line, "\n"]).collect();
    expander.set_macro_global(WARNINGS.into(), MacroDefinition::Text(all));
}

pub(super) fn warnings<'e>(expander: &'e MacroExpander<'_>) -> std::str::Lines<'e> {
    if let Some(MacroDefinition::Text(all)) = expander.get_macro(WARNINGS) { all.lines() } else { "".lines() }
}

fn warn_of_argument(expander: &mut MacroExpander<'_>) -> ParseResult<Vec<Token>> {
    let [message] = arguments(expander)?;
    warn(expander, &super::source::spelled(&message));
    Ok(Vec::new())
}

fn choose(expander: &mut MacroExpander<'_>) -> ParseResult<Vec<Token>> {
    let name = expander.pop_token().text;
    let forms: Vec<Token> =
        std::iter::repeat_with(|| expander.pop_token()).take_while(|it| it.text != END && !it.is_eof()).collect();
    for form in forms.split(|token| token.text == FORM).skip(1) {
        let Some(middle) = form.iter().position(|token| token.text == BODY) else { continue };
        let mut reader = Reader { expander, taken: Vec::new() };
        if let Some(arguments) = reader.read(&name, &form[..middle]) {
            return expansion(with_last_cells(substituted(&form[middle + 1..], &arguments)));
        }
        let taken = expansion(reader.taken)?;
        expander.push_tokens(taken);
    }
    let mode = if expander.mode == Mode::Text { ratex_font::Mode::Text } else { ratex_font::Mode::Math };
    let is_ratex_macro = match expander.get_macro(&original(&name).text) {
        Some(MacroDefinition::Tokens { tokens, .. }) => !tokens[0].noexpand,
        other => other.is_some(),
    };
    let is_function = ratex_parser::functions::FUNCTIONS.contains_key(name.as_str());
    if is_ratex_macro || is_function || ratex_font::get_symbol(&name, mode).is_some() || !name.is_ascii() {
        return Ok(vec![original(&name)]);
    }
    Err(ParseError::new(format!("'{name}' is not followed by the arguments that it takes"), Some(expander.future())))
}

/// `body` with the arguments in place of `#1` to `#9`.
pub(super) fn substituted(body: &[Token], arguments: &[Vec<Token>]) -> Vec<Token> {
    let mut result = Vec::new();
    let mut rest = body;
    while let [first, later @ ..] = rest {
        let next = later.first().filter(|_| first.text == "#");
        let argument = next.and_then(|next| arguments.get(next.text.parse::<usize>().ok()?.checked_sub(1)?));
        result.extend_from_slice(argument.map_or(std::slice::from_ref(first), Vec::as_slice));
        rest = if argument.is_some() || next.is_some_and(|next| next.text == "#") { &later[1..] } else { later };
    }
    result
}

/// Takes tokens, and keeps them so that they can be put back.
struct Reader<'r, 'e> {
    expander: &'r mut MacroExpander<'e>,
    taken: Vec<Token>,
}

impl Reader<'_, '_> {
    fn next(&mut self) -> Option<Token> {
        Some(self.taken.push_mut(self.expander.pop_token()).clone()).filter(|token| !token.is_eof())
    }

    fn next_after_spaces(&mut self) -> Option<Token> {
        std::iter::from_fn(|| self.next()).find(|token| !token.is_space())
    }

    /// The tokens up to the `closing` one that answers an `opening` one, which has been taken.
    fn until(&mut self, opening: &str, closing: &str) -> Option<Vec<Token>> {
        let mut tokens = Vec::new();
        let [mut braces, mut pairs] = [0u32, 0u32];
        loop {
            let token = self.next()?;
            match token.text.as_str() {
                text if text == closing && braces == 0 && pairs == 0 => return Some(tokens),
                "{" => braces += 1,
                "}" => braces = braces.checked_sub(1)?,
                text if text == closing && braces == 0 => pairs -= 1,
                text if text == opening && braces == 0 => pairs += 1,
                _ => {}
            }
            tokens.push(token);
        }
    }

    /// The arguments, if what comes next matches the pattern of the macro `name`.
    fn read(&mut self, name: &str, pattern: &[Token]) -> Option<Vec<Vec<Token>>> {
        let pattern: Vec<&str> = pattern.iter().map(|token| token.text.as_str()).collect();
        let mut arguments = Vec::new();
        let mut opening = name;
        let mut rest = &pattern[..];
        loop {
            rest = match rest {
                [] => return Some(arguments),
                [mode @ ("\\@text" | "\\@math"), later @ ..] => {
                    ((*mode == "\\@text") == (self.expander.mode == Mode::Text)).then_some(later)?
                }
                ["\\@numeral", later @ ..] => {
                    let mut numeral = vec![self.next()?];
                    while self.expander.future().text.chars().all(|c| c.is_ascii_digit() || c == '.') {
                        numeral.extend(self.next());
                    }
                    arguments.push(super::source::spelled(&numeral).parse::<f64>().is_ok().then_some(numeral)?);
                    later
                }
                ["#", _, closing, later @ ..] if !["#", "{", "[", "(", "*"].contains(closing) => {
                    arguments.push(self.until(opening, closing)?);
                    later
                }
                ["#", _, later @ ..] => {
                    let first = self.next_after_spaces()?;
                    let ends = ["}", "&", "$", "\\\\", "\\right"].contains(&first.text.as_str()) || is_end(&first);
                    arguments.push(if first.text == "{" {
                        self.until("{", "}")?
                    } else {
                        (!ends).then(|| vec![first])?
                    });
                    later
                }
                [literal, later @ ..] => {
                    // After a line break a bracket starts the next line unless it follows at once.
                    let next = if name == "\\\\" { self.next() } else { self.next_after_spaces() };
                    opening = literal;
                    (next?.text == *literal).then_some(later)?
                }
            };
        }
    }
}

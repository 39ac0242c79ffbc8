//! The commands that define others.

use ratex_lexer::token::Token;
use ratex_parser::macro_expander::{MacroDefinition, MacroExpander};
use ratex_parser::{ParseError, ParseResult};

use super::macros::{arguments, expanding_to, expansion, form, original, substituted, with_forms};
use super::source::{lex, spelled};

/// The argument in square brackets, if one comes next.
fn optional(expander: &mut MacroExpander<'_>) -> ParseResult<Option<Vec<Token>>> {
    expander.consume_spaces();
    if expander.future().text != "[" {
        return Ok(None);
    }
    expander.pop_token();
    expansion(expander.consume_arg(Some(&["]"]))?.tokens).map(Some)
}

/// Reads `[count][default]{body}`.
fn definition(expander: &mut MacroExpander<'_>, name: &str) -> ParseResult<MacroDefinition> {
    let count = optional(expander)?.map_or(Ok(0), |count| spelled(&count).trim().parse::<usize>());
    let count = count
        .ok()
        .filter(|&count| count <= 9)
        .ok_or_else(|| ParseError::msg(format!("'{name}' can take 0 to 9 arguments")))?;
    let default = optional(expander)?;
    let [body] = arguments(expander)?;
    let Some(default) = default.filter(|_| count > 0) else { return Ok(expanding_to(body, count)) };
    let parameters = |count: usize| (1..=count).map(|number| lex(&format!("#{number}"))).collect::<Vec<_>>();
    let with_option = form(&[lex("[#1]"), parameters(count)[1..].concat()].concat(), &body);
    let without =
        form(&parameters(count - 1).concat(), &substituted(&body, &[vec![default], parameters(count - 1)].concat()));
    Ok(with_forms(name, &[with_option, without].concat()))
}

/// `\@command{new|renew|provide}{\name}[count][default]{body}`. A name that is taken is no error, since RaTeX and the
/// table have many that LaTeX lacks.
pub(super) fn command(expander: &mut MacroExpander<'_>) -> ParseResult<Vec<Token>> {
    let [how, name] = arguments(expander)?.map(|argument| spelled(&argument).trim().to_owned());
    let definition = definition(expander, &name)?;
    match how.as_str() {
        "provide" if expander.is_defined(&name) => {}
        "renew" => expander.set_macro(name, definition),
        _ => expander.set_macro_global(name, definition),
    }
    Ok(Vec::new())
}

/// `\@environment{name}[count][default]{start}{end}`.
pub(super) fn environment(expander: &mut MacroExpander<'_>) -> ParseResult<Vec<Token>> {
    let [name] = arguments(expander)?.map(|name| spelled(&name));
    let start = definition(expander, &name)?;
    let [end] = arguments(expander)?;
    expander.set_macro_global(format!("\\begin{{{name}}}"), start);
    expander.set_macro_global(format!("\\end{{{name}}}"), expanding_to(end, 0));
    Ok(Vec::new())
}

/// `\def`, whose parameters may have delimiters. RaTeX would leave those out.
pub(super) fn def(expander: &mut MacroExpander<'_>) -> ParseResult<Vec<Token>> {
    let name = expander.pop_token();
    let mut pattern = Vec::new();
    while !["{", "EOF"].contains(&expander.future().text.as_str()) {
        pattern.push(expander.pop_token());
    }
    if pattern.chunks(2).all(|parameter| parameter[0].text == "#") {
        return expansion([vec![original("\\def"), name], pattern].concat());
    }
    let [body] = arguments(expander)?;
    expander.set_macro(name.text.clone(), with_forms(&name.text, &form(&pattern, &body)));
    Ok(Vec::new())
}

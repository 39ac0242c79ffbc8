//! A formula's text as tokens, and whether it is maths, lines of maths or a sentence.

use ratex_lexer::Lexer;
use ratex_lexer::token::Token;

/// The place of a token that is not in the formula itself.
const NOWHERE: usize = usize::MAX;

/// Environments that hold text, and environments that LaTeX starts from text.
const OF_TEXT: [&str; 10] = [
    "itemize",
    "enumerate",
    "description",
    "center",
    "flushleft",
    "flushright",
    "minipage",
    "quote",
    "quotation",
    "justify",
];
const OF_DISPLAYS: [&str; 9] =
    ["equation", "align", "alignat", "flalign", "gather", "multline", "eqnarray", "displaymath", "subequations"];

/// Environments whose end RaTeX looks for without expanding anything.
const READ_RAW: [&str; 2] = ["CD", "prooftree"];

/// The tokens of a text. `\begin{name}` and `\end{name}` are one token each, so that macros can have them as names.
fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    for token in Lexer::new(text) {
        let is_closing = token.text == "}";
        tokens.push(token);
        let is_in_name = |token: &&Token| token.text.chars().all(|c| c.is_ascii_alphanumeric() || c == '*');
        let letters = if is_closing { tokens.iter().rev().skip(1).take_while(is_in_name).count() } else { 0 };
        if let Some(start) = tokens.len().checked_sub(letters + 3).filter(|_| letters > 0)
            && matches!([&*tokens[start].text, &*tokens[start + 1].text], ["\\begin" | "\\end", "{"])
            && !READ_RAW.contains(&spelled(&tokens[start + 2..]).trim_end_matches('}'))
        {
            let fused = tokens.split_off(start);
            tokens.push(fused[0].range(&fused[fused.len() - 1], spelled(&fused)));
        }
    }
    tokens
}

/// The tokens of a text that is not the formula's own.
pub(super) fn lex(text: &str) -> Vec<Token> {
    tokens(text).into_iter().map(|token| Token::new(token.text, NOWHERE, NOWHERE)).collect()
}

/// One token of any text.
pub(super) fn token(text: &str) -> Token {
    Token::new(text, NOWHERE, NOWHERE)
}

pub(super) fn spelled(tokens: &[Token]) -> String {
    tokens.iter().map(|token| token.text.as_str()).collect()
}

/// The name in a `\begin{name}`, without its star.
fn environment(token: &Token) -> Option<&str> {
    token.text.strip_prefix("\\begin{").map(|rest| rest.trim_end_matches(['*', '}']))
}

/// How much deeper in groups and environments it is after this token.
pub(super) fn nesting(token: &Token) -> i32 {
    match token.text.as_str() {
        "{" => 1,
        "}" => -1,
        text => i32::from(text.starts_with("\\begin{")) - i32::from(text.starts_with("\\end{")),
    }
}

/// The parts between the tokens `separator` that are in no group and no environment.
pub(super) fn split<'t>(tokens: &'t [Token], separator: &'t str) -> impl Iterator<Item = &'t [Token]> {
    let mut depth = 0;
    tokens.split(move |token| {
        depth += nesting(token);
        depth == 0 && token.text == separator
    })
}

/// The ways in which a formula may be meant, the likeliest first. Each is tokens that are maths.
pub(super) fn readings(formula: &str) -> Vec<Vec<Token>> {
    let tokens = with_displays(tokens(formula));
    let mut depth = 0;
    let mut outermost: Vec<&Token> = Vec::new();
    for token in &tokens {
        outermost.extend((depth == 0).then_some(token));
        depth += nesting(token);
    }
    let has = |texts: &[&str]| outermost.iter().any(|token| texts.contains(&token.text.as_str()));
    let count_of = |names: &[&str]| {
        outermost.iter().filter(|token| environment(token).is_some_and(|name| names.contains(&name))).count()
    };
    let has_word =
        outermost.windows(2).any(|pair| pair.iter().all(|token| token.text.chars().all(char::is_alphabetic)));
    let openings = ["$", "\\(", "\\[", "\\begin{math}"];
    let has_maths = tokens.iter().any(|token| openings.contains(&token.text.as_str()));

    let has_symbol = outermost.iter().any(|token| token.text.chars().all(char::is_alphanumeric));
    let is_styled_text = (has_word || !has_symbol) && !has(&["\\text", "\\mbox", "\\hbox"]);

    let sentence = || [lex("\\text{\\htmlStyle{do sentence}{"), with_paragraphs(formula, &tokens), lex("}}")].concat();
    let maths = || {
        if has(&["&", "\\intertext"]) {
            [lex("\\begin{align*}"), tokens.clone(), lex("\\end{align*}")].concat()
        } else {
            tokens.clone()
        }
    };
    if has(&openings) || has(&["\\item"]) || count_of(&OF_TEXT) > 0 || count_of(&OF_DISPLAYS) > 1 {
        vec![sentence()]
    } else if is_prose(&outermost) || (has_word && count_of(&OF_DISPLAYS) > 0) || (has_maths && is_styled_text) {
        vec![sentence(), maths()]
    } else if has_maths {
        vec![maths(), sentence()]
    } else {
        vec![maths()]
    }
}

/// Whether it is plainly words: two at least, one of them too long to be a product, and no sign of an equation.
fn is_prose(outermost: &[&Token]) -> bool {
    let runs = outermost.split(|token| !token.text.chars().all(char::is_alphabetic));
    let words: Vec<String> =
        runs.filter(|run| run.len() > 1).map(|run| run.iter().map(|token| token.text.as_str()).collect()).collect();
    let is_long =
        |word: &String| word.chars().count() > 3 && word.contains(|c: char| "aeiouy".contains(c) || !c.is_ascii());
    let has_space = outermost.iter().any(|token| token.is_space());
    let has_sign = outermost.iter().any(|token| ["=", "+", "<", ">", "\\text"].contains(&token.text.as_str()));
    words.len() > 1 && words.iter().any(is_long) && has_space && !has_sign
}

/// With `\[` and `\]` for each pair of `$$`. In `$a$$b$` there is none.
fn with_displays(tokens: Vec<Token>) -> Vec<Token> {
    let mut result = Vec::with_capacity(tokens.len());
    // For each group, what will close the maths that is open in it.
    let mut open = vec![None];
    let mut tokens = tokens.into_iter().peekable();
    while let Some(mut token) = tokens.next() {
        let last = open.len() - 1;
        match token.text.as_str() {
            "{" => open.push(None),
            "}" if last > 0 => drop(open.pop()),
            "$" if open[last] == Some("$") => open[last] = None,
            "$" if tokens.next_if(|next| next.text == "$").is_some() => {
                token.text = open[last].unwrap_or("\\[").to_owned();
                open[last] = open[last].xor(Some("\\]"));
            }
            "$" => open[last] = Some("$"),
            _ => {}
        }
        result.push(token);
    }
    result
}

/// With `\par` for each empty line.
fn with_paragraphs(formula: &str, tokens: &[Token]) -> Vec<Token> {
    let ends_paragraph = |before: &Token| {
        let start = if before.is_space() { before.loc.start } else { before.loc.end };
        let blank = formula[start..].split(|c: char| !c.is_ascii_whitespace()).next().unwrap_or_default();
        (before.is_space() || before.is_command()) && blank.matches('\n').count() > 1
    };
    tokens
        .iter()
        .flat_map(|own| std::iter::once(own.clone()).chain(ends_paragraph(own).then(|| token("\\par"))))
        .collect()
}

/// Whether a `%` follows a number, where it is meant as a per cent sign and starts a comment.
pub(super) fn has_stray_comment(formula: &str) -> bool {
    let is_stray = |(at, _): (usize, &str)| {
        let rest = &formula[at + 1..];
        formula[..at].ends_with(|c: char| c.is_ascii_digit()) && !rest.starts_with(['\n', '\r'])
    };
    formula.match_indices('%').any(is_stray)
}

/// With `{}` in the last cell of a table if that is empty, since RaTeX would then leave out the whole of its row.
pub(super) fn with_last_cells(tokens: Vec<Token>) -> Vec<Token> {
    let mut result: Vec<Token> = Vec::with_capacity(tokens.len());
    for token in tokens {
        if is_end(&token) && result.iter().rfind(|before| !before.is_space()).is_some_and(|before| before.text == "&") {
            result.extend(lex("{}"));
        }
        result.push(token);
    }
    result
}

/// Whether it ends an environment, as written or as RaTeX has it.
pub(super) fn is_end(token: &Token) -> bool {
    token.text == "\\end" || token.text.contains("\\end{")
}

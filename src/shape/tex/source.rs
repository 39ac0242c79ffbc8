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

/// LaTeX's lengths, in points.
const LENGTHS: [(&str, f64); 11] = [
    ("\\textwidth", 345.0),
    ("\\linewidth", 345.0),
    ("\\columnwidth", 345.0),
    ("\\hsize", 345.0),
    ("\\baselineskip", 12.0),
    ("\\parindent", 15.0),
    ("\\arraycolsep", 5.0),
    ("\\tabcolsep", 6.0),
    ("\\jot", 3.0),
    ("\\fboxsep", 3.0),
    ("\\nulldelimiterspace", 1.2),
];

/// The combining marks that RaTeX does not know.
const ARROWS: [(&str, &str); 4] = [
    ("\u{20d7}", "\\vec"),
    ("\u{20d6}", "\\overleftarrow"),
    ("\u{20e1}", "\\overleftrightarrow"),
    ("\u{20db}", "\\dddot"),
];

/// The tokens of a text. `\begin{name}` and `\end{name}` are one token each, so that macros can have them as names.
fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut lexer = Lexer::new(text).peekable();
    while let Some(token) = lexer.next() {
        let is_closing = token.text == "}";
        tokens.push(token);
        rewrite_end(&mut tokens, lexer.peek());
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

/// Makes the last token and those before it into what RaTeX reads: a multiple of one of LaTeX's lengths into a plain length,
/// and a letter with a combining arrow into an accent.
fn rewrite_end(tokens: &mut Vec<Token>, next: Option<&Token>) {
    let Some(last) = tokens.last().map(|last| last.text.as_str()) else { return };
    if let Some(&(_, accent)) = ARROWS.iter().find(|arrow| arrow.0 == last).filter(|_| tokens.len() > 1) {
        tokens.pop();
        tokens.insert(tokens.len() - 1, token(accent));
    } else if let Some(&(_, points)) =
        LENGTHS.iter().find(|length| length.0 == last).filter(|_| next.is_none_or(|next| next.text != "="))
    {
        tokens.pop();
        let digits =
            tokens.iter().rev().take_while(|token| token.text.chars().all(|c| c.is_ascii_digit() || c == '.')).count();
        let factor: f64 = spelled(&tokens.split_off(tokens.len() - digits)).parse().unwrap_or(1.0);
        tokens.extend(lex(&format!("{}pt", factor * points)));
    }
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

/// Whether it is plainly words, which nobody means as a product of letters.
fn is_prose(outermost: &[&Token]) -> bool {
    let text: String = outermost.iter().map(|token| if token.is_command() { "\\" } else { &token.text }).collect();
    let is_word = |run: &&str| {
        run.chars().count() > 1
            && run.chars().all(char::is_alphabetic)
            && run.contains(|c: char| "aeiouAEIOU".contains(c) || !c.is_ascii())
    };
    let is_long = |word: &&str| is_word(word) && word.chars().count() > 3;
    let runs: Vec<&str> =
        text.split(' ').map(|run| run.trim_matches(|c: char| ".,:;!?'`\"()\\{".contains(c))).collect();
    let is_phrase = runs.windows(2).any(|pair| pair.iter().all(is_word) && pair.iter().any(is_long))
        || runs.windows(3).any(|three| three.iter().all(is_word));
    let has_style = outermost
        .iter()
        .any(|token| ["\\textbf", "\\textit", "\\textsc", "\\emph", "\\underline"].contains(&token.text.as_str()));
    let is_title = runs.len() > 1 && runs.iter().any(|run| is_long(run) && run.starts_with(char::is_uppercase));
    is_phrase
        || (!text.contains(['=', '+', '<', '>'])
            && (is_title || (has_style && runs.iter().any(|run| is_word(run) && run.len() > 2))))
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
        let blank = formula
            .get(start..)
            .unwrap_or_default()
            .split(|c: char| !c.is_ascii_whitespace())
            .next()
            .unwrap_or_default();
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

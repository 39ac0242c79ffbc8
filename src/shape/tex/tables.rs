//! LaTeX's tables as the arrays that RaTeX knows, whose columns are only `l`, `c` and `r`.

use ratex_lexer::token::Token;
use ratex_parser::macro_expander::MacroExpander;
use ratex_parser::{ParseError, ParseResult};

use super::macros::{arguments, expansion, install, warn};
use super::source::{is_end, lex, nesting, spelled, split, token, with_last_cells};

const MOST_COLUMNS: usize = 256;

/// What may stand between two rows.
const RULES: [&str; 6] = ["\\hline", "\\hdashline", "\\toprule", "\\midrule", "\\bottomrule", "\\addlinespace"];

#[derive(Default)]
struct Column {
    /// What goes before and after each cell's content, within its mode.
    before: Vec<Token>,
    after: Vec<Token>,
    /// The width at which its text wraps.
    width: Option<Vec<Token>>,
    /// Whether it touches its neighbour on the left, and on the right.
    touches: [bool; 2],
    /// What it holds in every row, if it stands for an `@{…}`.
    fixed: Option<Vec<Token>>,
}

/// Takes one token, or the tokens of a group, from the start.
fn take_argument<'t>(tokens: &mut &'t [Token]) -> &'t [Token] {
    *tokens = trim_start(tokens);
    let mut depth = 0;
    let closes = |token: &Token| {
        depth += nesting(token);
        depth <= 0
    };
    let (argument, rest) = tokens.split_at(tokens.iter().position(closes).map_or(tokens.len(), |last| last + 1));
    *tokens = rest;
    if let [_, inside @ .., _] = argument { inside } else { argument }
}

fn trim_start(tokens: &[Token]) -> &[Token] {
    &tokens[tokens.iter().take_while(|token| token.is_space()).count()..]
}

/// The columns, and their letters and rules for RaTeX.
fn columns(written: &[Token]) -> ParseResult<(Vec<Column>, String)> {
    let mut waiting = written.to_vec();
    let mut columns: Vec<Column> = Vec::new();
    let mut letters = String::new();
    let mut next = Column::default();
    for _ in 0..8 * MOST_COLUMNS {
        let mut rest = &waiting[..];
        let part = take_argument(&mut rest);
        let mut inserted = Vec::new();
        match spelled(part).as_str() {
            "" if rest.is_empty() => return Ok((columns, letters)),
            // RaTeX draws one rule between two columns, so a second gets a narrow column before it.
            "|" if letters.ends_with('|') => {
                columns.push(Column { fixed: Some(lex("\\kern2pt")), touches: [true; 2], ..Column::default() });
                letters += "c|";
            }
            rule @ ("|" | ":") => letters += rule,
            "*" => {
                let count = spelled(take_argument(&mut rest)).trim().parse().unwrap_or(0).min(MOST_COLUMNS + 1);
                let repeated = take_argument(&mut rest);
                inserted = repeated.iter().cycle().take(count * repeated.len()).cloned().collect();
            }
            ">" => next.before = take_argument(&mut rest).to_vec(),
            "<" => columns.last_mut().unwrap_or(&mut next).after = take_argument(&mut rest).to_vec(),
            mark @ ("@" | "!") => {
                let (fixed, touches) = (take_argument(&mut rest).to_vec(), mark == "@");
                if let Some(last) = columns.last_mut() {
                    last.touches[1] = touches;
                }
                next.touches[0] = touches;
                if !fixed.is_empty() {
                    columns.push(Column { fixed: Some(fixed), touches: [true; 2], ..Column::default() });
                    letters.push('c');
                }
            }
            letter @ ("l" | "c" | "r" | "S" | "X" | "p" | "m" | "b") => {
                next.width = "pmb".contains(letter).then(|| take_argument(&mut rest).to_vec());
                columns.push(std::mem::take(&mut next));
                letters += match letter {
                    "c" | "S" => "c",
                    "r" => "r",
                    _ => "l",
                };
            }
            _ if part.len() != 1 => inserted = part.to_vec(),
            other => return Err(ParseError::new(format!("there is no kind of column called '{other}'"), part.first())),
        }
        waiting = [&inserted, rest].concat();
        if columns.len() > MOST_COLUMNS || waiting.len() > 64 * MOST_COLUMNS {
            break;
        }
    }
    Err(ParseError::msg(format!("a table is past the limit of {MOST_COLUMNS} columns")))
}

/// `\@table{array|darray|tabular}{columns}{rows}`.
pub(super) fn table(expander: &mut MacroExpander<'_>) -> ParseResult<Vec<Token>> {
    let [kind, written_columns, rows] = arguments(expander)?;
    let kind = spelled(&kind);
    let (columns, letters) = columns(&written_columns)?;
    let (is_text, environment) = if kind == "tabular" { (true, "array") } else { (false, kind.as_str()) };
    let in_mode = |content: &[Token]| {
        if is_text { [&lex("\\text{\\htmlStyle{do cell}{"), content, &lex("}}")].concat() } else { content.to_vec() }
    };

    let gaps: String =
        columns.iter().flat_map(|column| column.touches).map(|touches| if touches { '0' } else { '1' }).collect();
    // `\begin` stands apart from its name, since the one token for both would lead here again.
    let mut result = [
        lex(&format!("\\htmlStyle{{do gaps {gaps}}}{{")),
        vec![token("\\begin")],
        lex(&format!("{{{environment}}}{{{letters}}}")),
    ]
    .concat();
    for (index, mut row) in split(&rows, "\\\\").enumerate() {
        if index > 0 {
            result.push(token("\\\\"));
            let gap = row.first().filter(|first| first.text == "[").and(row.iter().position(|token| token.text == "]"));
            result.extend_from_slice(row.split_off(..gap.map_or(0, |last| last + 1)).unwrap_or_default());
            result.push(token(" "));
        }
        let mut partial_rules = Vec::new();
        while let [first, rest @ ..] = trim_start(row) {
            let mut rest = rest;
            match first.text.as_str() {
                rule if RULES.contains(&rule) => result.push(first.clone()),
                "\\cline" | "\\cmidrule" => {
                    let trims = rest
                        .first()
                        .filter(|next| next.text == "(")
                        .and(rest.iter().position(|token| token.text == ")"));
                    rest = &rest[trims.map_or(0, |last| last + 1)..];
                    partial_rules.extend(lex(&format!(
                        "\\htmlStyle{{do rule {}}}{{}}",
                        spelled(take_argument(&mut rest)).replace('-', " ")
                    )));
                }
                _ => break,
            }
            row = rest;
        }
        if trim_start(row).is_empty() && partial_rules.is_empty() {
            continue;
        }
        result.extend(partial_rules);
        let mut cells = split(row, "&").peekable();
        let mut covered = 0;
        for (place, column) in columns.iter().enumerate() {
            if cells.peek().is_none() && covered == 0 && column.fixed.is_none() {
                break;
            }
            let is_covered = covered > 0;
            covered -= usize::from(is_covered && column.fixed.is_none());
            let cell =
                if is_covered { &[] } else { column.fixed.as_deref().or_else(|| cells.next()).unwrap_or_default() };
            let mut content = in_mode(&[&column.before, cell, &column.after].concat());
            if let [first, rest @ ..] = trim_start(cell)
                && let (mut rest, "\\multicolumn" | "\\hdotsfor") = (rest, first.text.as_str())
            {
                let count: usize = spelled(take_argument(&mut rest)).trim().parse().unwrap_or(1);
                covered = count.saturating_sub(1);
                let alignment = spelled(take_argument(&mut rest)).chars().find(|c| "lcr".contains(*c)).unwrap_or('c');
                let inner = if first.text == "\\hdotsfor" {
                    lex(&"\\ldots".repeat(count.min(MOST_COLUMNS)))
                } else {
                    in_mode(rest)
                };
                content = [lex(&format!("\\htmlStyle{{do span {count} {alignment}}}{{")), inner, lex("}")].concat();
            } else if let Some(width) = &column.width {
                content = [&lex("\\parbox[t]{"), &width[..], &lex("}{"), cell, &lex("}")].concat();
            }
            result.extend([lex(if place > 0 { "&" } else { "" }), content].concat());
        }
        // RaTeX reports the cells that are too many.
        result.extend(cells.flat_map(|cell| [&lex("&"), cell].concat()));
    }
    result.extend([vec![token("\\end")], lex(&format!("{{{environment}}}}}"))].concat());
    if written_columns.iter().any(|token| token.text == "S") {
        warn(expander, "an `S` column is centred, and not aligned on its decimal points");
    }
    install(expander, &result);
    expansion(with_last_cells(result))
}

/// `\@diagonal{what is off it}{entries with commas, or a count of ones}`: the rows of a diagonal matrix.
pub(super) fn diagonal(expander: &mut MacroExpander<'_>) -> ParseResult<Vec<Token>> {
    let [off, written] = arguments(expander)?;
    let one = lex("1");
    let count = spelled(&written).strip_prefix('*').and_then(|count| count.trim().parse::<usize>().ok());
    let entries: Vec<&[Token]> =
        count.map_or_else(|| split(&written, ",").take(64).collect(), |count| vec![&one[..]; count.min(64)]);
    let row = |row: usize| {
        (0..entries.len())
            .map(|column| if column == row { entries[row] } else { &off })
            .collect::<Vec<_>>()
            .join(&token("&"))
    };
    expansion((0..entries.len()).map(row).collect::<Vec<_>>().join(&token("\\\\")))
}

/// `\@last{tokens}` moves them to the end of their row, which is the only place where RaTeX takes a `\tag`.
pub(super) fn last_in_row(expander: &mut MacroExpander<'_>) -> ParseResult<Vec<Token>> {
    let [moved] = arguments(expander)?;
    let mut rest = Vec::new();
    let mut depth = 0;
    loop {
        let next = expander.future();
        depth += nesting(next) + i32::from(next.text == "\\left") - i32::from(next.text == "\\right");
        let ends_row = ["\\\\", "\\cr", "$"].contains(&next.text.as_str()) || is_end(next);
        if next.is_eof() || depth < 0 || (depth == 0 && ends_row) {
            return expansion([rest, moved].concat());
        }
        rest.push(expander.pop_token());
    }
}

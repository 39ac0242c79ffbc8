//! LaTeX, parsed and laid out by RaTeX.
//!
//! `source` makes tokens, and `macros` teaches RaTeX what it lacks. `repair` rewrites the tree that RaTeX parses, with the words
//! set by `paragraphs`. `draw` turns the layout into pieces.

mod alphabets;
mod colors;
mod define;
mod draw;
mod index;
mod macros;
mod nodes;
mod paragraphs;
mod part;
mod radical;
mod repair;
mod source;
mod spans;
mod tables;
mod units;
mod words;

use std::sync::Arc;

use ratex_parser::{ParseError, ParseNode, Parser};
use serde_json::Value;

use super::{Art, Drawn, Piece};
use crate::cache::Cache;
use crate::diagnostic::{Diagnostic, Result};

const MOST_BYTES: usize = 64 << 10;

const IN_DOLLARS: &str = "in a sentence or in `\\text`, maths goes between `$` signs";

/// Usual commands, for hints. RaTeX does not list its symbols and its macros.
const COMMANDS: &str = "frac dfrac tfrac binom sqrt sum prod int iint oint lim log ln exp sin cos tan max min det \
    left right begin end text textbf textit textcolor color mathbb mathbf mathcal mathrm mathfrak boldsymbol \
    operatorname vec hat bar dot ddot tilde overline underline overbrace underbrace boxed cancel cdot cdots ldots \
    times div pm leq geq neq approx equiv sim propto in subset subseteq cup cap forall exists partial nabla infty to \
    rightarrow leftarrow Rightarrow Leftrightarrow mapsto implies iff langle rangle quad qquad alpha beta gamma delta \
    epsilon varepsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi varphi chi psi omega Gamma Delta \
    Theta Lambda Pi Sigma Phi Psi Omega";

/// Why a formula cannot be set.
#[derive(Clone, Debug, PartialEq)]
pub struct TexError {
    /// What is wrong; its hint shows the place in the formula.
    pub diagnostic: Diagnostic,
    /// The byte of the formula at which it is.
    pub offset: Option<usize>,
}

impl From<Diagnostic> for TexError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic, offset: None }
    }
}

/// Some LaTeX: maths, or a sentence with maths between `$` signs.
#[derive(Clone, Copy, Debug)]
pub struct Formula<'a> {
    /// What is to be shown.
    pub source: &'a str,
    /// Definitions that come before it, as in a preamble.
    pub macros: &'a str,
}

/// [`Formula::draw`], with no macros.
pub fn tex(source: &str) -> Result<Drawn, TexError> {
    Formula { source, macros: "" }.draw()
}

impl Formula<'_> {
    /// In display style at one unit to the em, centred: a piece for each glyph and rule, in reading order.
    pub fn draw(self) -> Result<Drawn, TexError> {
        static FORMULAS: Cache<[String; 2], Drawn> = Cache::new(16 << 20, Drawn::bytes);
        FORMULAS.try_get([self.source, self.macros].map(str::to_owned), || {
            let (tree, mut warnings) = self.parse()?;
            let mut cells = if has_array(&tree) { part::cells(&tree)? } else { Vec::new() }.into_iter();
            let (marks, inserts) = draw::lay_out(tree)?;
            let pieces = draw::pieces(&marks, &inserts)
                .into_iter()
                .map(|(_, piece)| Piece { slot: cells.next().flatten(), ..piece });
            let art = Art::centred(pieces.collect(), Some(-marks.baseline));
            if source::has_stray_comment(self.source) {
                warnings.push(
                    Diagnostic::warning("a `%` in a formula hides the rest of its line")
                        .with_hint("a per cent sign is `\\%`"),
                );
            }
            if self.has_doubled_backslashes() {
                warnings.push(
                    Diagnostic::warning("`\\\\` before a command's name is a line break")
                        .with_hint("between [[ and ]], write one backslash"),
                );
            }
            warnings.extend(inserts.warnings);
            warnings.sort_by(|a, b| a.message.cmp(&b.message));
            warnings.dedup();
            Ok(Drawn { art: Arc::new(art), warnings })
        })
    }

    /// For each occurrence of the source text `part`, the indices of its pieces.
    pub fn part(self, part: &str) -> Result<Vec<Vec<usize>>> {
        part::find(self, part)
    }

    /// Whether a name, with its backslash, is that of a command.
    pub fn knows(self, command: &str) -> bool {
        let is_defined = self
            .macros
            .match_indices(command)
            .any(|(at, _)| !self.macros[at + command.len()..].starts_with(char::is_alphabetic));
        is_defined || Parser::new("").gullet.is_defined(command) || macros::names().any(|name| name == command)
    }

    /// Whether its commands are written as in a Python string, where each backslash is two.
    fn has_doubled_backslashes(self) -> bool {
        let mut names =
            self.source.split("\\\\").skip(1).filter_map(|rest| rest.split(|c: char| !c.is_ascii_alphabetic()).next());
        !self.source.replace("\\\\", "").contains('\\')
            && names.any(|name| name.len() > 2 && self.knows(&format!("\\{name}")))
    }

    fn parse(self) -> Result<(Value, Vec<Diagnostic>), TexError> {
        let formula = self.source;
        if formula.len().max(self.macros.len()) > MOST_BYTES {
            return Err(Diagnostic::error(format!("the formula is past the limit of {} KiB", MOST_BYTES >> 10)).into());
        }
        // `"\frac"` in a quoted string is a form feed and `rac`.
        let escapes = [('\u{7}', 'a'), ('\u{8}', 'b'), ('\u{b}', 'v'), ('\u{c}', 'f')];
        if let Some((offset, letter)) =
            escapes.iter().find_map(|&(escape, letter)| Some((formula.find(escape)?, letter)))
        {
            let message = format!("the formula has a control character where `\\{letter}` was written");
            let diagnostic =
                Diagnostic::error(message).with_hint("write formulas between [[ and ]], which keep backslashes");
            return Err(TexError { diagnostic, offset: Some(offset) });
        }
        let mut furthest: Option<ParseError> = None;
        for reading in source::readings(formula) {
            let mut tokens = [source::lex(self.macros), source::with_last_cells(reading)].concat();
            let mut parser = Parser::new("");
            macros::install(&mut parser.gullet, &tokens);
            tokens.reverse();
            parser.gullet.push_tokens(tokens);
            match parser.parse() {
                Ok(nodes) => {
                    return Ok((to_tree(&nodes)?, macros::warnings(&parser.gullet).map(Diagnostic::warning).collect()));
                }
                Err(error) => {
                    let reach = |error: &ParseError| error.loc.as_ref().map(|place| place.start);
                    furthest = Some(furthest.filter(|known| reach(known) >= reach(&error)).unwrap_or(error));
                }
            }
        }
        Err(explain(formula, &furthest.expect("there is a reading")))
    }
}

/// The nodes as plain data, which can be searched and rewritten without a case for each of RaTeX's sixty kinds.
fn to_tree(nodes: &[ParseNode]) -> Result<Value> {
    serde_json::to_value(nodes).map_err(unsettable)
}

fn from_tree(tree: Value) -> Result<Vec<ParseNode>> {
    serde_json::from_value(tree).map_err(unsettable)
}

fn unsettable(error: serde_json::Error) -> Diagnostic {
    Diagnostic::error(format!("the formula cannot be set: {error}"))
}

/// The kind of a node in a tree; empty for any other value.
fn kind(node: &Value) -> &str {
    if node["mode"].is_string() { node["type"].as_str().unwrap_or_default() } else { "" }
}

fn has_array(node: &Value) -> bool {
    match node {
        Value::Array(nodes) => nodes.iter().any(has_array),
        Value::Object(fields) => kind(node) == "array" || fields.values().any(has_array),
        _ => false,
    }
}

fn explain(formula: &str, error: &ParseError) -> TexError {
    // A place inside a macro's own text means nothing here, so an unknown command is looked for by name.
    let place = error.loc.as_ref().map(|place| place.start).filter(|&offset| formula.is_char_boundary(offset));
    if let Some(name) = error.message.strip_prefix("Undefined control sequence: ") {
        let offset = place.filter(|&offset| formula[offset..].starts_with(name)).or_else(|| formula.find(name));
        let diagnostic = if ratex_font::get_math_symbol(name).is_some() {
            Diagnostic::error(format!("`{name}` is maths, and this is text")).with_hint(IN_DOLLARS)
        } else if ratex_font::get_text_symbol(name).is_some() {
            Diagnostic::error(format!("`{name}` is text, and this is maths")).with_hint("put it in `\\text{…}`")
        } else {
            let usual: Vec<String> = COMMANDS.split_whitespace().map(|command| format!("\\{command}")).collect();
            let mut others: Vec<&str> =
                ratex_parser::functions::FUNCTIONS.keys().copied().chain(macros::names()).collect();
            others.sort_unstable();
            let unknown = Diagnostic::unknown("LaTeX command", name, usual.iter().map(String::as_str).chain(others));
            let hint = unknown
                .hint
                .clone()
                .unwrap_or_else(|| "define it with `\\newcommand`, here or in scene{ macros = … }".into());
            unknown.with_hint(hint)
        };
        return TexError { diagnostic, offset };
    }
    if error.message.starts_with("Too many expansions") {
        let diagnostic = Diagnostic::error("the formula is past the limit of 1,000 expansions of macros");
        return diagnostic.with_hint("does a macro use itself?").into();
    }
    let cause = error.message.replace("'EOF'", "the end of the formula").replace('\'', "`");
    let mut diagnostic = Diagnostic::error(format!("the formula is not valid: {cause}"));
    if let Some(offset) = place {
        let before = formula[formula.ceil_char_boundary(offset.saturating_sub(24))..offset].trim();
        diagnostic.hint = (!before.is_empty()).then(|| format!("it goes wrong after `{before}`"));
    }
    if cause.contains("Expected `$`") {
        diagnostic = diagnostic.with_hint("a `$` is not closed; a dollar sign is `\\$`");
    } else if cause.contains("in text mode") || cause.ends_with("got `^`") || cause.ends_with("got `_`") {
        diagnostic = diagnostic.with_hint(IN_DOLLARS);
    }
    TexError { diagnostic, offset: place }
}

#[cfg(test)]
mod tests;

//! LaTeX maths, parsed and laid out by RaTeX.

mod draw;
mod part;
mod radical;
mod repair;

use std::sync::Arc;

use ratex_parser::{ParseError, ParseNode};
use serde_json::Value;

use super::{Art, Drawn};
use crate::cache::Cache;
use crate::diagnostic::{Diagnostic, Result};
pub use part::tex_part;

const MOST_BYTES: usize = 64 << 10;

/// The usual commands, for hints. RaTeX does not list the many more that it knows.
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

/// `formula` in display style at one unit to the em, centred: a piece for each glyph and rule, in reading order.
pub fn tex(formula: &str) -> Result<Drawn, TexError> {
    static FORMULAS: Cache<String, Drawn> = Cache::new(16 << 20, |drawn| drawn.art.bytes());
    FORMULAS.try_get(formula.to_owned(), || {
        let marks = draw::lay_out(&parse(formula)?)?;
        let (pieces, warnings) = draw::pieces(&marks);
        let art = Art::centred(pieces.into_iter().map(|(_, piece)| piece).collect(), Some(-marks.baseline));
        Ok(Drawn { art: Arc::new(art), warnings })
    })
}

fn parse(formula: &str) -> Result<Vec<ParseNode>, TexError> {
    if formula.len() > MOST_BYTES {
        return Err(Diagnostic::error(format!("the formula is past the limit of {} KiB", MOST_BYTES >> 10)).into());
    }
    // `"\frac"` in a quoted string is a form feed and `rac`, and `"\theta"` a tab and `heta`.
    let escapes = [('\u{7}', 'a'), ('\u{8}', 'b'), ('\u{b}', 'v'), ('\u{c}', 'f')];
    if let Some((offset, letter)) = escapes.iter().find_map(|&(escape, letter)| Some((formula.find(escape)?, letter))) {
        let message = format!("the formula has a control character where `\\{letter}` was written");
        let diagnostic =
            Diagnostic::error(message).with_hint("write formulas between [[ and ]], which keep backslashes");
        return Err(TexError { diagnostic, offset: Some(offset) });
    }
    ratex_parser::parse(formula).map_err(|error| explain(formula, &error))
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

fn explain(formula: &str, error: &ParseError) -> TexError {
    // A place inside a macro's own text means nothing here, so an unknown command is looked for by name.
    let place = error.loc.as_ref().map(|place| place.start).filter(|&offset| formula.is_char_boundary(offset));
    if let Some(name) = error.message.strip_prefix("Undefined control sequence: ") {
        let offset = place.filter(|&offset| formula[offset..].starts_with(name)).or_else(|| formula.find(name));
        let known = COMMANDS.split_whitespace().map(|command| format!("\\{command}"));
        return TexError { diagnostic: Diagnostic::unknown("LaTeX command", name, known), offset };
    }
    let cause = error.message.replace("'EOF'", "the end of the formula").replace('\'', "`");
    let mut diagnostic = Diagnostic::error(format!("the formula is not valid: {cause}"));
    if let Some(offset) = place {
        let before = formula[formula.ceil_char_boundary(offset.saturating_sub(24))..offset].trim();
        diagnostic.hint = (!before.is_empty()).then(|| format!("it goes wrong after `{before}`"));
    }
    if formula.contains('$') && cause.contains('$') {
        diagnostic = diagnostic.with_hint("a formula is maths already: leave out the `$` signs");
    }
    TexError { diagnostic, offset: place }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shape::Paint;

    fn tokens(formula: &str) -> String {
        tex(formula).unwrap().art.pieces.iter().filter_map(|piece| piece.token.as_deref()).collect()
    }

    #[test]
    fn pieces_are_in_reading_order() {
        assert_eq!(tokens(r"e^{i\pi} + 1"), "eiπ+1");
        assert_eq!(tokens(r"\frac{a+1}{\frac{b}{c}} d"), "a+1―b―cd");
        assert_eq!(tokens(""), "");
    }

    #[test]
    fn only_coloured_maths_has_its_own_fill() {
        let art = tex(r"\boxed{\sqrt{a}} \textcolor{red}{b}").unwrap().art;
        let (last, rest) = art.pieces.split_last().unwrap();
        assert!(matches!(last.fill, Some(Paint::Solid(color)) if color.to_bytes() == [255, 0, 0, 255]));
        assert!(rest.iter().all(|piece| piece.fill.is_none()));
    }

    #[test]
    fn a_font_reaches_under_accents_and_keeps_operators_spaced() {
        let art = |formula: &str| tex(formula).unwrap().art;
        assert_eq!(art(r"\mathbf{\hat{n}}").pieces[0].outline, art(r"\mathbf{n}").pieces[0].outline);
        assert_eq!(art(r"\mathrm{a = b}").frame, art(r"\mathrm{a} = \mathrm{b}").frame);
        assert_eq!(tokens(r"\tag{1} \operatorname{\Gamma}"), "Γ(1)");
    }

    #[test]
    fn a_short_index_takes_no_room() {
        let width = |formula: &str| tex(formula).unwrap().art.frame.width();
        assert!((width(r"1 + \sqrt[3]{x}") - width(r"1 + \sqrt{x}")).abs() < 0.05);
    }

    #[test]
    fn a_tall_root_reaches_the_foot_of_its_body() {
        let art = tex(r"\sqrt{\rule{1em}{6em}}").unwrap().art;
        let foot = |index: usize| art.pieces[index].bounds_under(glam::DAffine2::IDENTITY).unwrap().y0;
        assert!(foot(0) < foot(art.pieces.len() - 1) + 0.05);
    }

    #[test]
    fn errors_name_the_command_and_its_place() {
        let error = tex(r"é + \frca{1}{2}").unwrap_err();
        assert_eq!(error.diagnostic.message, r"there is no LaTeX command called `\frca`");
        assert_eq!((error.diagnostic.hint.unwrap().as_str(), error.offset), (r"did you mean `\frac`?", Some(5)));
        assert!(tex("\u{c}rac{1}{2}").unwrap_err().diagnostic.hint.unwrap().contains("[["));
        assert!(tex(&"{".repeat(5000)).unwrap_err().diagnostic.message.contains("limit"));
    }

    #[test]
    fn every_prefix_of_a_formula_is_drawn_or_refused() {
        let formula =
            r"\left(\begin{array}{c|c} \sqrt[3]{α} & \text{é} \\ \hline \def\a{\a} \hat{x}_1^2 & \a \end{array}\right)";
        let refused =
            formula.char_indices().filter_map(|(end, _)| tex(&formula[..end]).err().map(|error| (end, error)));
        for (end, error) in refused {
            assert!(error.offset.is_none_or(|offset| offset <= end), "{error:?}");
        }
    }
}

//! The words of a formula: shaped as `text` shapes them, in TeX's faces.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use icu_normalizer::ComposingNormalizer;
use serde_json::Value;

use super::kind;
use super::nodes::{Inserts, kern, row, styled};
use crate::diagnostic::Result;
use crate::shape::fonts::bundled;
use crate::shape::text::typeset;
use crate::shape::{Font, Piece, TextStyle};

/// The combining mark of each accent command.
const ACCENTS: [(&str, char); 12] = [
    ("\\`", '\u{300}'),
    ("\\'", '\u{301}'),
    ("\\^", '\u{302}'),
    ("\\~", '\u{303}'),
    ("\\=", '\u{304}'),
    ("\\u", '\u{306}'),
    ("\\.", '\u{307}'),
    ("\\\"", '\u{308}'),
    ("\\r", '\u{30a}'),
    ("\\H", '\u{30b}'),
    ("\\v", '\u{30c}'),
    ("\\c", '\u{327}'),
];

/// The width and the height of small capitals, as shares of those of capitals.
const SMALL_CAPITAL: DVec2 = DVec2::new(0.82, 0.76);
const SLANT: f64 = 1.0 / 6.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Case {
    #[default]
    AsTyped,
    SmallCapitals,
    Upper,
    Lower,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Face {
    family: &'static str,
    bold: bool,
    italic: bool,
    slanted: bool,
    case: Case,
    /// Whether the maths among the words is bold.
    pub bold_maths: bool,
    /// Relative to the size around the text.
    pub size: f64,
}

impl Default for Face {
    fn default() -> Self {
        Self {
            family: bundled::SERIF,
            bold: false,
            italic: false,
            slanted: false,
            case: Case::AsTyped,
            bold_maths: false,
            size: 1.0,
        }
    }
}

impl Face {
    /// The face after a command such as `\textbf`, an old one such as `\bf`, or an instruction of the table.
    pub fn changed(self, change: &str) -> Self {
        let upright = Self { italic: false, slanted: false, ..self };
        let normal = Self { bold_maths: self.bold_maths, size: self.size, ..Self::default() };
        match change {
            "bold" | "\\textbf" => Self { bold: true, ..self },
            "medium" | "\\textmd" => Self { bold: false, ..self },
            "italic" | "\\textit" => Self { italic: true, ..upright },
            "emph" | "\\emph" => Self { italic: !self.italic && !self.slanted, ..upright },
            "slanted" | "\\textsl" => Self { slanted: true, ..upright },
            "caps" | "\\textsc" => Self { case: Case::SmallCapitals, ..self },
            "upright" | "\\textup" => Self { case: Case::AsTyped, ..upright },
            "roman" | "\\textrm" => Self { family: bundled::SERIF, ..self },
            "sans" | "\\textsf" => Self { family: bundled::TEX_SANS, ..self },
            "mono" | "\\texttt" => Self { family: bundled::TEX_MONO, ..self },
            "upper" => Self { case: Case::Upper, ..self },
            "lower" => Self { case: Case::Lower, ..self },
            "boldmath" | "unboldmath" => Self { bold_maths: change == "boldmath", ..self },
            "normal" | "\\textnormal" | "mathrm" => normal,
            "mathbf" => normal.changed("bold"),
            "mathit" => normal.changed("italic"),
            "mathsf" => normal.changed("sans"),
            "mathtt" => normal.changed("mono"),
            _ => self,
        }
    }

    pub fn at_usual_size(self) -> Self {
        Self { size: 1.0, ..self }
    }

    fn style(self) -> TextStyle {
        let weight = if self.bold { 700.0 } else { 400.0 };
        TextStyle { font: Some(Font(self.family.into())), weight, italic: self.italic, ..TextStyle::default() }
    }
}

/// One thing in a line of text.
#[derive(Clone)]
pub(super) struct Atom {
    pub content: Content,
    pub face: Face,
    pub color: Option<Arc<str>>,
}

#[derive(Clone)]
pub(super) enum Content {
    /// A letter with its accents.
    Letter(String),
    /// Whether a line may end at it.
    Space(bool),
    /// Maths, a box or the like, which is ready to be laid out.
    Node(Value),
}

/// The letter that a node of text stands for, if it is one.
pub(super) fn letter(node: &Value, face: Face) -> Option<String> {
    match kind(node) {
        "textord" | "mathord" | "atom" | "accent-token" => {
            let text = node["text"].as_str()?;
            // A typewriter has no ligatures for dashes and quotes.
            let is_literal = face.family == bundled::TEX_MONO && text.starts_with('-');
            let symbol = ratex_font::get_text_symbol(text)
                .and_then(|symbol| symbol.codepoint)
                .filter(|_| text.is_ascii() && !is_literal);
            Some(symbol.map_or_else(|| text.to_owned(), String::from))
        }
        "ordgroup" => node["body"].as_array().filter(|body| body.len() == 1).and_then(|body| letter(&body[0], face)),
        "accent" => {
            Some(accented(&letter(&node["base"], face)?, ACCENTS.iter().find(|accent| node["label"] == accent.0)?.1))
        }
        _ => None,
    }
}

pub(super) fn accented(letter: &str, mark: char) -> String {
    let letter = letter.replace('ı', "i").replace('ȷ', "j");
    ComposingNormalizer::new_nfc().normalize(&format!("{letter}{mark}")).into_owned()
}

impl Atom {
    fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Letter(letter) => Some(letter),
            Content::Space(_) => Some(" "),
            Content::Node(_) => None,
        }
    }

    fn is_small_capital(&self) -> bool {
        self.face.case == Case::SmallCapitals && self.text().is_some_and(|text| text.starts_with(char::is_lowercase))
    }

    fn colored(&self, node: Value) -> Value {
        match &self.color {
            Some(color) => styled(format!("color:{color}"), node),
            None => node,
        }
    }
}

/// The runs of atoms that are shaped together, across any change of colour.
fn runs(atoms: &[Atom]) -> impl Iterator<Item = &[Atom]> {
    let are_alike = |a: &Atom, b: &Atom| {
        a.text().is_some() && b.text().is_some() && a.face == b.face && a.is_small_capital() == b.is_small_capital()
    };
    // A space at an end is set apart, since a script that runs from the right would take it to the other.
    atoms.chunk_by(are_alike).flat_map(|run| {
        let is_space = |atom: &&Atom| atom.text() == Some(" ");
        let (before, rest) = run.split_at(run.iter().take_while(is_space).count());
        let (middle, after) = rest.split_at(rest.len() - rest.iter().rev().take_while(is_space).count());
        [before, middle, after].into_iter().filter(|run| !run.is_empty())
    })
}

impl Inserts {
    /// A run of letters as its pieces, atom by atom, and its width.
    fn shape(&mut self, run: &[Atom]) -> (Vec<Vec<Piece>>, f64) {
        let face = run[0].face;
        let cased = |atom: &Atom| match (face.case, atom.text().unwrap_or_default()) {
            (Case::SmallCapitals | Case::Upper, text) => text.to_uppercase(),
            (Case::Lower, text) => text.to_lowercase(),
            (Case::AsTyped, text) => text.to_owned(),
        };
        let mut text = String::new();
        let ends: Vec<usize> = run
            .iter()
            .map(cased)
            .map(|letter| {
                text += &letter;
                text.len()
            })
            .collect();
        let set = typeset(&text, &face.style());
        self.warnings.extend(set.warnings.into_iter().map(|warning| warning.with_hint("install a font that has it")));
        let scale = face.size * if run[0].is_small_capital() { SMALL_CAPITAL } else { DVec2::ONE };
        let slant = DAffine2::from_cols(DVec2::X, DVec2::new(if face.slanted { SLANT } else { 0.0 }, 1.0), DVec2::ZERO);
        let mut pieces = vec![Vec::new(); run.len()];
        for piece in set.pieces {
            let index = ends.partition_point(|&end| end <= piece.source.start).min(run.len() - 1);
            let token = if run[0].is_small_capital() { run[index].text().map(Arc::from) } else { piece.token.clone() };
            pieces[index].push(Piece {
                transform: slant * DAffine2::from_scale(scale) * piece.transform,
                token,
                source: 0..0,
                ..piece
            });
        }
        (pieces, set.width * scale.x)
    }

    /// One line. Each letter is a node of its own, which draws from the start of its run, so that it can be found as a part.
    pub fn line(&mut self, atoms: &[Atom]) -> Result<Value> {
        let mut nodes = Vec::new();
        for run in runs(atoms) {
            if let Content::Node(node) = &run[0].content {
                nodes.push(run[0].colored(sized(node, run[0].face)));
                continue;
            }
            let (pieces, width) = self.shape(run);
            for (atom, pieces) in run.iter().zip(pieces).filter(|(_, pieces)| !pieces.is_empty()) {
                nodes.push(atom.colored(self.add(pieces, 0.0)?));
            }
            nodes.push(kern(width));
        }
        Ok(row(nodes))
    }

    /// How wide [`Self::line`] would be.
    pub fn width(&mut self, atoms: &[Atom]) -> Result<f64> {
        let width = |run: &[Atom]| match &run[0].content {
            Content::Node(node) => Ok(self.measure(&sized(node, run[0].face))?.width),
            _ => Ok(self.shape(run).1),
        };
        runs(atoms).map(width).sum()
    }

    /// A node for a character that the maths fonts lack, set in another font.
    pub fn fallback_glyph(&mut self, c: char, font: &'static str, bold: bool) -> Result<Value> {
        let face = Face { family: font, bold, ..Face::default() };
        let (mut pieces, width) = self.shape(&[Atom { content: Content::Letter(c.into()), face, color: None }]);
        self.add(pieces.swap_remove(0), width)
    }
}

fn sized(node: &Value, face: Face) -> Value {
    if face.size == 1.0 { node.clone() } else { styled(format!("font-size:{}em", face.size), node.clone()) }
}

//! Builds nodes of a tree, and measures them.

use std::collections::HashMap;
use std::sync::Arc;

use kurbo::Rect;
use ratex_layout::{FallbackGlyphMetrics, LayoutBox, LayoutOptions};
use serde_json::{Value, json};

use super::from_tree;
use crate::diagnostic::{Diagnostic, Result};
use crate::shape::Piece;

/// Stands for the object's own fill; no formula can name it.
pub(super) const UNCOLORED: ratex_types::Color = ratex_types::Color { r: -1.0, g: 0.0, b: 0.0, a: 1.0 };

/// The first of the characters for private use, and how many there are.
const FIRST_CODE: u32 = 0xf0000;
const MOST_CODES: usize = 0x1fffe;

/// What RaTeX cannot set itself. Each thing is given to it as a character of the right size.
#[derive(Default)]
pub(super) struct Inserts {
    pieces: Vec<Vec<Piece>>,
    metrics: Arc<HashMap<char, FallbackGlyphMetrics>>,
    pub warnings: Vec<Diagnostic>,
}

impl Inserts {
    /// A node that draws these pieces, and is so wide.
    pub fn add(&mut self, pieces: Vec<Piece>, width: f64) -> Result<Value> {
        let code = char::from_u32(FIRST_CODE + self.pieces.len() as u32).filter(|_| self.pieces.len() < MOST_CODES);
        let code =
            code.ok_or_else(|| Diagnostic::error(format!("the formula is past the limit of {MOST_CODES} letters")))?;
        let ink = Piece::bounds_of(&pieces).union(Rect::ZERO);
        Arc::make_mut(&mut self.metrics).insert(code, FallbackGlyphMetrics { width, height: ink.y1, depth: -ink.y0 });
        self.pieces.push(pieces);
        Ok(json!({ "type": "textord", "mode": "text", "text": code }))
    }

    pub fn pieces(&self, code: u32) -> Option<&[Piece]> {
        self.pieces.get(code.checked_sub(FIRST_CODE)? as usize).map(Vec::as_slice)
    }

    pub fn lay_out(&self, nodes: Vec<Value>) -> Result<LayoutBox> {
        let options = LayoutOptions { color: UNCOLORED, ..LayoutOptions::default() };
        let root =
            ratex_layout::layout_with_fallback_metrics(&from_tree(nodes.into())?, &options, self.metrics.clone());
        ratex_layout::validate_layout(&root)
            .map_err(|cause| Diagnostic::error(format!("the formula is past a limit of size: {cause}")))?;
        Ok(root)
    }

    pub fn measure(&self, node: &Value) -> Result<LayoutBox> {
        self.lay_out(vec![node.clone()])
    }
}

/// The words of an instruction that the table of macros has left, such as `face bold`.
pub(super) fn instruction(node: &Value) -> Option<Vec<String>> {
    Some(node["attributes"]["style"].as_str()?.strip_prefix("do ")?.split_whitespace().map(str::to_owned).collect())
}

/// The nodes of a list, or one node as a list.
pub(super) fn into_list(tree: Value) -> Vec<Value> {
    if let Value::Array(nodes) = tree { nodes } else { vec![tree] }
}

/// Takes the nodes in the `body` of a node.
pub(super) fn take_body(node: &mut Value) -> Vec<Value> {
    match node["body"].take() {
        Value::Null => Vec::new(),
        body => into_list(body),
    }
}

/// A length such as `3pt` in ems.
pub(super) fn ems(written: &[String]) -> Result<f64> {
    let written = written.concat();
    let (number, unit) = written.split_at(written.trim_end_matches(char::is_alphabetic).len());
    let length = number.parse().ok().and_then(|number| in_ems(number, unit));
    length.ok_or_else(|| {
        Diagnostic::error(format!("the formula is not valid: `{written}` is no length"))
            .with_hint("write one such as `2em` or `1cm`")
    })
}

pub(super) fn in_ems(number: f64, unit: &str) -> Option<f64> {
    let points = [
        ("em", 10.0),
        ("ex", 4.31),
        ("pt", 1.0),
        ("bp", 1.004),
        ("px", 1.004),
        ("pc", 12.0),
        ("mm", 2.845),
        ("cm", 28.453),
        ("in", 72.27),
        ("mu", 10.0 / 18.0),
    ];
    Some(number * points.into_iter().find(|known| known.0 == unit)?.1 / 10.0).filter(|ems| ems.abs() < 1e4)
}

pub(super) fn kern(ems: f64) -> Value {
    json!({ "type": "kern", "mode": "math", "dimension": { "number": ems, "unit": "em" } })
}

pub(super) fn group(nodes: Vec<Value>) -> Value {
    let mut group = json!({ "type": "ordgroup", "mode": "math" });
    group["body"] = nodes.into();
    group
}

/// Nodes side by side, with none of the spaces that maths puts between them.
pub(super) fn row(nodes: Vec<Value>) -> Value {
    let mut row = json!({ "type": "text", "mode": "text" });
    row["body"] = nodes.into();
    row
}

/// A node with a CSS style, which is spaced as it would be without.
pub(super) fn styled(style: String, node: Value) -> Value {
    let mut styled = json!({ "type": "html", "mode": "math", "attributes": { "style": style } });
    styled["body"] = vec![node].into();
    styled
}

/// A node that is spaced as a relation, an operator or the like.
pub(super) fn classed(class: &str, node: Value) -> Value {
    let mut classed = json!({ "type": "mclass", "mode": "math", "mclass": class, "isCharacterBox": true });
    classed["body"] = vec![node].into();
    classed
}

pub(super) fn raised(ems: f64, node: Value) -> Value {
    let mut raised = json!({ "type": "raisebox", "mode": "math", "dy": { "number": ems, "unit": "em" } });
    raised["body"] = node;
    raised
}

/// A node that takes no height and no depth.
pub(super) fn smashed(node: Value) -> Value {
    let mut smashed = json!({ "type": "smash", "mode": "math", "smashHeight": true, "smashDepth": true });
    smashed["body"] = node;
    smashed
}

/// A node at an offset, which takes no width.
pub(super) fn placed(x: f64, y: f64, node: Value) -> Value {
    let mut placed = json!({ "type": "lap", "mode": "math", "alignment": "rlap" });
    placed["body"] = raised(y, row(vec![kern(x), node]));
    placed
}

/// The share of the spare room that lies to the left, for `l`, `c` or `r`.
pub(super) fn alignment(letter: &str) -> f64 {
    match letter {
        "l" => 0.0,
        "r" => 1.0,
        _ => 0.5,
    }
}

/// One of some lines that are set under one another.
pub(super) struct Line {
    pub node: Value,
    pub alignment: f64,
    /// Of its letters, which its distance from the line above is in proportion to.
    pub size: f64,
    /// More room above it, in ems.
    pub gap: f64,
}

impl Inserts {
    /// The lines as TeX stacks them, on the baseline of the first. They are aligned within `width`, or within the widest.
    pub fn stack(&self, lines: Vec<Line>, width: Option<f64>) -> Result<Value> {
        const BASELINE_SKIP: f64 = 1.2;
        const LEAST_GAP: f64 = 0.1;

        let boxes = lines.iter().map(|line| self.measure(&line.node)).collect::<Result<Vec<_>>>()?;
        let width = width.unwrap_or_else(|| boxes.iter().map(|line| line.width).fold(0.0, f64::max));
        let mut nodes = Vec::new();
        let mut y = 0.0;
        for (index, (line, size)) in lines.into_iter().zip(&boxes).enumerate() {
            if let Some(above) = index.checked_sub(1).map(|above| &boxes[above]) {
                y -= (BASELINE_SKIP * line.size).max(above.depth + LEAST_GAP + size.height) + line.gap;
            }
            nodes.push(placed((width - size.width) * line.alignment, y, line.node));
        }
        nodes.push(kern(width));
        Ok(row(nodes))
    }

    /// The node with its middle on the axis of the maths.
    pub fn centred(&self, node: Value) -> Result<Value> {
        let size = self.measure(&node)?;
        Ok(raised(0.25 - (size.height - size.depth) / 2.0, node))
    }
}

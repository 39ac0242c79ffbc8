//! Rewrites the parse tree where RaTeX's layout departs from TeX's.

use ratex_parser::ParseNode;
use serde_json::{Value, json};

use super::{from_tree, kind, to_tree};
use crate::diagnostic::Result;

/// `nodes` as they must be to look as in TeX.
pub(super) fn repaired(nodes: &[ParseNode]) -> Result<Vec<ParseNode>> {
    let mut tree = to_tree(nodes)?;
    repair(&mut tree, None);
    from_tree(tree)
}

/// Within a font command RaTeX spaces no operators, and the font reaches no accent or fraction.
/// So each font is taken off its group and put on the symbols in it.
fn repair(node: &mut Value, font: Option<&Value>) {
    let mode = node.get("mode").cloned().unwrap_or_default();
    match kind(node) {
        "font" if mode == "math" => {
            let font = node["font"].take();
            let mut body = node["body"].take();
            repair(&mut body, Some(&font));
            *node = body;
        }
        "mathord" | "textord" | "atom" => {
            let Some(font) = font.filter(|_| mode == "math") else { return };
            let class = node["family"].as_str().map(|family| format!("m{family}"));
            *node = json!({ "type": "font", "mode": mode, "font": font, "body": node.take() });
            if let Some(class) = class {
                *node = json!({ "type": "mclass", "mode": mode, "mclass": class, "body": [node.take()], "isCharacterBox": true });
            }
        }
        "operatorname" => spell_out(&mut node["body"]),
        // An index tucks in over the root sign, but RaTeX leaves room for all of it.
        "sqrt" if !node["index"].is_null() => {
            ["index", "body"].into_iter().for_each(|field| repair(&mut node[field], font));
            *node = json!({ "type": "ordgroup", "mode": mode, "body": [kern(-1.0 / 3.0), node.take()] });
        }
        own => {
            let font = font.filter(|_| own != "text");
            match node {
                Value::Array(nodes) => {
                    put_tag_last(nodes);
                    nodes.iter_mut().for_each(|node| repair(node, font));
                }
                Value::Object(fields) => fields.values_mut().for_each(|field| repair(field, font)),
                _ => {}
            }
        }
    }
}

/// In an operator's name RaTeX would set the backslash of `\Gamma`.
fn spell_out(body: &mut Value) {
    for node in body.as_array_mut().into_iter().flatten() {
        let command = node["text"].as_str().filter(|text| text.starts_with('\\') && kind(node) != "spacing");
        if let Some(symbol) = command.and_then(ratex_font::get_math_symbol).and_then(|symbol| symbol.codepoint) {
            node["text"] = symbol.to_string().into();
        }
    }
}

/// A `\tag` stands at the right, wherever it is written.
fn put_tag_last(nodes: &mut Vec<Value>) {
    if let Some(place) = nodes.iter().position(|node| kind(node) == "tag") {
        let tag = nodes.remove(place);
        nodes.extend([kern(2.0), tag]);
    }
}

fn kern(ems: f64) -> Value {
    json!({ "type": "kern", "mode": "math", "dimension": { "number": ems, "unit": "em" } })
}

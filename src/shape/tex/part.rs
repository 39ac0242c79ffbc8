//! Finds the pieces that a part of a formula's source drew.
//!
//! RaTeX keeps no source places, so the part is matched in the parse tree, its nodes are coloured, and the formula is
//! laid out again. Colour moves glyphs but keeps their order, which ties each coloured mark to the plain layout's.

use ratex_types::display_item::DisplayItem;
use serde_json::{Value, json};
use similar::{Algorithm, DiffTag, capture_diff_slices_by_key};

use super::index::Index;
use super::nodes::{instruction, into_list};
use super::{Formula, draw, kind, spans};
use crate::cache::Cache;
use crate::diagnostic::{Diagnostic, Result};
use crate::shape::Slot;

/// The red byte of a tag's colour; green and blue hold the occurrence.
const TAG: u8 = 0x01;

/// For each occurrence of the source text `part` in a formula, the indices of its pieces in the formula's art.
pub(super) fn find(formula: Formula<'_>, part: &str) -> Result<Vec<Vec<usize>>> {
    static PARTS: Cache<[String; 3], Vec<Vec<usize>>> = Cache::new(2 << 20, |found| 256 + 64 * found.len());
    PARTS.try_get([formula.source, formula.macros, part].map(str::to_owned), || {
        let index = Index::of(formula)?;
        // A part is read as maths, and then as text.
        let readings = [part.to_owned(), format!("\\text{{{part}}}")];
        let mut found = Vec::new();
        for (reading, source) in readings.iter().enumerate() {
            if found.is_empty()
                && let Ok((mut wanted, _)) = (Formula { source, ..formula }).parse()
            {
                found = index.find(&if reading == 0 { wanted } else { wanted[0]["body"].take() })?;
            }
        }
        if found.is_empty() {
            found = by_glyphs(formula, part);
        }
        if found.is_empty() {
            let hint = "a part is written as in the formula, with whole commands and balanced braces";
            return Err(Diagnostic::error(format!("the formula has no part `{part}`")).with_hint(hint));
        }
        found.sort();
        Ok(found)
    })
}

pub(super) fn by_subtree(original: &Value, wanted: &Value) -> Result<Vec<Vec<usize>>> {
    let mut tagger = Tagger { wanted: into_list(essence(wanted)), count: 0 };
    let mut tree = original.clone();
    if !tagger.wanted.is_empty() {
        tagger.search(&mut tree);
    }
    let mut found = vec![Vec::new(); tagger.count];
    if found.is_empty() {
        return Ok(found);
    }
    for (index, tag) in tags(original, tree)?.into_iter().enumerate() {
        if let Some(pieces) = tag.and_then(|tag| found.get_mut(tag)) {
            pieces.push(index);
        }
    }
    found.retain(|pieces| !pieces.is_empty());
    Ok(found)
}

/// For each piece of a formula, the cell of the outermost matrix that it is in. It is empty if there is no matrix.
pub(super) fn cells(original: &Value) -> Result<Vec<Option<Slot>>> {
    fn tag_cells(node: &mut Value, slots: &mut Vec<Slot>) {
        // Aligned equations are an array too.
        if kind(node) != "array" || !["small", ""].contains(&node["colSeparationType"].as_str().unwrap_or_default()) {
            match node {
                Value::Array(nodes) => nodes.iter_mut().for_each(|node| tag_cells(node, slots)),
                Value::Object(fields) => fields.values_mut().for_each(|field| tag_cells(field, slots)),
                _ => {}
            }
            return;
        }
        let matrix = if let Some(Slot::Cell { matrix, .. }) = slots.last() { matrix + 1 } else { 0 };
        for (cells, row) in node["body"].as_array_mut().into_iter().flatten().zip(0..u16::MAX) {
            for (cell, column) in cells.as_array_mut().into_iter().flatten().zip(0..u16::MAX) {
                tag_cell(cell, slots.len());
                slots.push(Slot::Cell { matrix, row, column });
            }
        }
    }
    let mut tree = original.clone();
    let mut slots = Vec::new();
    tag_cells(&mut tree, &mut slots);
    if slots.is_empty() {
        return Ok(Vec::new());
    }
    Ok(tags(original, tree)?.into_iter().map(|tag| slots.get(tag?).copied()).collect())
}

pub(super) fn tag_cell(cell: &mut Value, number: usize) {
    let color = tag_color(number);
    spans::content(cell)
        .into_iter()
        .flatten()
        .filter(|node| instruction(node).is_none())
        .for_each(|node| tag(node, &color));
}

fn tag_color(number: usize) -> String {
    format!("#{TAG:02x}{:04x}", number as u16)
}

/// For each piece of a formula, the number that it has in a copy of its tree that has been tagged.
pub(super) fn tags(original: &Value, tree: Value) -> Result<Vec<Option<usize>>> {
    let (plain, inserts) = draw::lay_out(original.clone())?;
    let (tagged, _) = draw::lay_out(tree)?;

    let shape = |item: &DisplayItem| {
        let glyph = if let DisplayItem::GlyphPath { char_code, .. } = item { *char_code } else { 0 };
        (std::mem::discriminant(item), glyph)
    };
    let mut occurrences = vec![None; plain.items.len()];
    for change in capture_diff_slices_by_key(Algorithm::Myers, &plain.items, &tagged.items, shape) {
        if let (DiffTag::Equal | DiffTag::Replace, old, new) = change.as_tag_tuple() {
            old.zip(new).for_each(|(old, new)| occurrences[old] = occurrence(&tagged.items[new]));
        }
    }
    Ok(draw::pieces(&plain, &inserts).into_iter().map(|(mark, _)| occurrences[mark]).collect())
}

fn occurrence(item: &DisplayItem) -> Option<usize> {
    let color = draw::color(item);
    let [tag, high, low] = [color.r, color.g, color.b].map(|part| (part * 255.0).round() as u8);
    (tag == TAG).then(|| u16::from_be_bytes([high, low]).into())
}

/// For source text that is no subtree, such as `\left(`, a bare `\sqrt` or a run across cells: the runs of its glyphs.
fn by_glyphs(formula: Formula<'_>, part: &str) -> Vec<Vec<usize>> {
    let bare = |source: &str| {
        let words = source.split_inclusive(|c: char| !c.is_ascii_alphabetic());
        let sizes = ["left", "right", "middle", "big", "Big", "bigl", "bigr", "Bigl", "Bigr"];
        let mut bare = String::new();
        for word in words {
            let name = word.trim_end_matches(|c: char| !c.is_ascii_alphabetic());
            let is_size = bare.ends_with('\\') && sizes.contains(&name);
            bare.truncate(bare.len() - usize::from(is_size));
            bare.push_str(if is_size { &word[name.len()..] } else { word });
        }
        bare.replace('&', "")
    };
    let part = bare(part);
    let squeezed = |source: &str| source.split_whitespace().collect::<String>();
    // Letters alone are always a subtree; here they could only be the inside of a command's name.
    if part.trim().chars().all(char::is_alphabetic) || !squeezed(&bare(formula.source)).contains(&squeezed(&part)) {
        return Vec::new();
    }
    let tokens = |source: &str| {
        Some(Formula { source, ..formula }.draw().ok()?.art.pieces.iter().map(|piece| piece.token.clone()).collect())
    };
    let wanted =
        ["", "{\\kern1em}", "{\\kern1em}{}"].iter().find_map(|arguments| tokens(&format!("{part}{arguments}")));
    let (all, wanted): (Vec<_>, Vec<_>) = (tokens(formula.source).unwrap_or_default(), wanted.unwrap_or_default());
    let starts = (0..all.len()).filter(|&start| !wanted.is_empty() && all[start..].starts_with(&wanted));
    starts.map(|start| (start..start + wanted.len()).collect()).collect()
}

/// A tree without what makes no difference to a match: places, modes, spaces, needless braces and spelling.
pub(super) fn essence(node: &Value) -> Value {
    match node {
        Value::Array(nodes) => {
            let mut nodes: Vec<Value> = nodes.iter().filter(|node| !is_space(node)).map(essence).collect();
            if nodes.len() == 1 { nodes.remove(0) } else { nodes.into() }
        }
        Value::Object(fields) => match (kind(node), node["text"].as_str()) {
            ("ordgroup", _) => essence(&node["body"]),
            (_, Some(text)) => {
                let symbol = ratex_font::get_math_symbol(text).and_then(|symbol| symbol.codepoint);
                symbol.map_or_else(|| text.to_owned(), String::from).into()
            }
            _ => {
                let ignored = ["loc", "mode", "limits", "parentIsSupSub", "alwaysHandleSupSub"];
                let kept = fields.iter().filter(|(key, value)| !ignored.contains(&key.as_str()) && !value.is_null());
                Value::Object(kept.map(|(key, value)| (key.clone(), essence(value))).collect())
            }
        },
        other => other.clone(),
    }
}

fn is_space(node: &Value) -> bool {
    matches!(kind(node), "spacing" | "kern")
}

/// Colours each occurrence of a run of nodes with its number.
struct Tagger {
    wanted: Vec<Value>,
    count: usize,
}

/// How much of a node a wanted one is.
enum Match {
    Whole,
    /// Some of a base and its scripts, as `x^2` is of `x_i^2`.
    Fields(Vec<&'static str>),
}

impl Tagger {
    fn search(&mut self, tree: &mut Value) {
        match tree {
            Value::Array(nodes) => self.search_run(nodes),
            Value::Object(_) => self.search_run(std::slice::from_mut(tree)),
            _ => {}
        }
    }

    fn search_run(&mut self, nodes: &mut [Value]) {
        let places: Vec<usize> = (0..nodes.len()).filter(|&place| !is_space(&nodes[place])).collect();
        let mut next = 0;
        while let Some(&place) = places.get(next) {
            let run = places[next..].get(..self.wanted.len());
            let matches = run.and_then(|run| {
                let each = run
                    .iter()
                    .zip(&self.wanted)
                    .map(|(&place, wanted)| Some((place, matching(&nodes[place], wanted)?)));
                each.collect::<Option<Vec<_>>>()
            });
            let Some(matches) = matches else {
                self.search_within(&mut nodes[place], &[]);
                next += 1;
                continue;
            };
            next += matches.len();
            let color = tag_color(self.count);
            self.count += 1;
            for (place, found) in matches {
                match found {
                    Match::Whole => tag(&mut nodes[place], &color),
                    Match::Fields(fields) => {
                        fields.iter().for_each(|field| tag(&mut nodes[place][field], &color));
                        self.search_within(&mut nodes[place], &fields);
                    }
                }
            }
        }
    }

    fn search_within(&mut self, node: &mut Value, except: &[&str]) {
        // The pieces that a symbol such as `\neq` is built from are not in the source.
        if kind(node) == "htmlmathml" {
            return;
        }
        match node {
            Value::Object(fields) => {
                let others = fields.iter_mut().filter(|(key, _)| !except.contains(&key.as_str()));
                others.for_each(|(_, field)| self.search(field));
            }
            Value::Array(nodes) => self.search_run(nodes),
            _ => {}
        }
    }
}

fn matching(node: &Value, wanted: &Value) -> Option<Match> {
    if kind(node).is_empty() {
        return None;
    }
    if essence(node) == *wanted {
        return Some(Match::Whole);
    }
    if kind(node) != "supsub" {
        return None;
    }
    if wanted["type"] != "supsub" {
        return (essence(&node["base"]) == *wanted).then(|| Match::Fields(vec!["base"]));
    }
    let fields: Vec<_> = ["base", "sup", "sub"].into_iter().filter(|field| !wanted[field].is_null()).collect();
    fields.iter().all(|field| essence(&node[field]) == wanted[field]).then_some(Match::Fields(fields))
}

fn tag(node: &mut Value, color: &str) {
    recolor(node, color);
    *node = json!({ "type": "color", "mode": node["mode"].clone(), "color": color, "body": [node.take()] });
}

/// Colours that the author gave would hide the tag.
fn recolor(node: &mut Value, color: &str) {
    match node {
        Value::Array(nodes) => nodes.iter_mut().for_each(|node| recolor(node, color)),
        Value::Object(fields) => {
            for (key, field) in fields {
                let is_color = field.is_string() && (key == "color" || key.ends_with("Color"));
                if is_color { *field = color.into() } else { recolor(field, color) }
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shape::tex;

    fn tex_part(source: &str, part: &str) -> Result<Vec<Vec<usize>>> {
        find(Formula { source, macros: "" }, part)
    }

    /// The formula's tokens, with each occurrence of the part in brackets.
    fn marked(formula: &str, part: &str) -> String {
        let art = tex(formula).unwrap().art;
        let mut tokens: Vec<String> =
            art.pieces.iter().map(|piece| piece.token.as_deref().unwrap_or("?").into()).collect();
        for pieces in tex_part(formula, part).unwrap() {
            for run in pieces.chunk_by(|a, b| a + 1 == *b) {
                tokens[run[0]].insert(0, '[');
                tokens[run[run.len() - 1]].push(']');
            }
        }
        tokens.concat()
    }

    #[test]
    fn a_part_is_exactly_the_glyphs_of_its_source() {
        for (formula, part, want) in [
            (r"\frac{x^2}{x} + x^{2}", "x^2", "[x2]―x+[x2]"),
            (r"\frac{x^2}{x} + e^x", "x", "[x]2―[x]+e[x]"),
            (r"\frac{-b \pm \sqrt{b^2-4ac}}{2a}", "b^2 - 4ac", "−b±√―[b2−4ac]―2a"),
            (r"\frac{-b}{2a} - 1", "-", "[−]b―2a[−]1"),
            (r"1 + \frac{a}{b}", r"\frac ab", "1+[a―b]"),
            (r"\sqrt[3]{x} + 3", r"\sqrt[3]{x}", "[3√―x]+3"),
            (r"x_i^2 + x_j", "x^2", "[x2]i+xj"),
            (r"x^x", "x", "[x][x]"),
            (r"a + b^2", "a+b", "[a+b]2"),
            (r"\sum_{i=1}^n i", r"\sum", "[∑]ni=1i"),
            (r"\sum_{i=1}^n i", "i", "∑n[i]=1[i]"),
            (r"\max x \exp", "x", "max[x]exp"),
            (r"\lim_{x \to 0} \sin x", r"\sin x", "limx→0[sinx]"),
            (r"\mathbf{F} = m\vec{a}", "F", "[F]=ma?"),
            (r"\mathbf{ab + c}", "b", "a[b]+c"),
            (r"m\vec{a}", "a", "m[a]?"),
            (r"\text{if so} x", "if so", "[ifso]x"),
            (r"\operatorname{rank} A", "rank", "[rank]A"),
            (r"\textcolor{red}{a} + b \le c", r"\textcolor{red}{a} + b \leq", "[a+b≤]c"),
            (r"\left( \frac{a}{b} \right)^2", r"\left(", "[(]a―b)2"),
            (r"\left( a \right)^2", "(a)", "[(a)]2"),
            (r"\sqrt{x}", r"\sqrt", "[√―]x"),
            (r"\begin{aligned} a &= b \\ c &= a \end{aligned}", "a", "[a]=bc=[a]"),
            (r"\begin{aligned} a &= b \\ c &= a \end{aligned}", "c &= a", "a=b[c=a]"),
            (r"\underbrace{a+b}_{n}", "n", "a+b?[n]"),
            (r"Let $n$ be \\ an odd one", "odd", "Letnbean[odd]one"),
            (r"Let $n^2$ be odd", "n^2", "Let[n2]beodd"),
            (r"Let $n$ be odd, $n$", "$n$ be", "Let[nbe]odd,n"),
            (r"\textbf{Café} au $x$", "fé", "Ca[fé]aux"),
            (r"\text{a-b: 5\%}", "-b:", "a[-b:]5%"),
            (r"\dv{y}{t} + \mathbb{1}", r"\dv{y}{t}", "[dy―dt]+𝟙"),
            (r"a &= b \\ c &= a", "a", "[a]=bc=[a]"),
        ] {
            assert_eq!(marked(formula, part), want, "{part} in {formula}");
        }
    }

    #[test]
    fn what_is_not_in_the_source_is_no_part() {
        for (formula, part) in
            [(r"\frac{a}{b}", "ab"), (r"\exp y", "x"), (r"a \neq b", "="), ("x", ""), ("x", r"\frca")]
        {
            assert!(tex_part(formula, part).is_err(), "{part} in {formula}");
        }
    }
}

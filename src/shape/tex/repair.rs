//! Rewrites the parse tree where RaTeX's layout departs from TeX's, or lacks something.

use glam::{DAffine2, DVec2};
use kurbo::Rect;
use serde_json::{Value, json};
use unicode_math_class::MathClass;

use super::alphabets::{self, GlyphSource};
use super::nodes::{
    Inserts, Line, classed, ems, group, in_ems, instruction, kern, raised, row, smashed, styled, take_body,
};
use super::paragraphs::LineOptions;
use super::words::{Atom, Content, Face};
use super::{draw, kind};
use crate::diagnostic::Result;
use crate::shape::fonts::bundled;
use crate::shape::{Piece, to_affine, to_vector};

/// The fonts that commands around a node have chosen.
#[derive(Clone, Copy, Default)]
pub(super) struct Context<'a> {
    alphabet: &'a str,
    bold: bool,
    /// For any text within the maths.
    face: Face,
}

impl Context<'_> {
    /// For maths within text.
    pub fn within(face: Face) -> Self {
        Self { alphabet: "", bold: face.bold_maths, face }
    }
}

/// Whether RaTeX has taken a character in maths for text, as it does with any that it does not know.
fn is_foreign(node: &Value) -> bool {
    kind(node) == "textord" && node["mode"] == "text"
}

fn class_of(c: char) -> Option<&'static str> {
    Some(match unicode_math_class::class(c)? {
        MathClass::Relation => "mrel",
        MathClass::Binary | MathClass::Vary => "mbin",
        MathClass::Large => "mop",
        MathClass::Opening => "mopen",
        MathClass::Closing => "mclose",
        MathClass::Punctuation => "mpunct",
        _ => return None,
    })
}

fn character(node: &Value) -> Option<char> {
    let text = node["text"].as_str()?;
    let is_letter = text.starts_with(|c| ('\u{1d400}'..='\u{1d7ff}').contains(&c));
    ratex_font::get_math_symbol(text).filter(|_| !is_letter).and_then(|symbol| symbol.codepoint).or(text.chars().next())
}

impl Inserts {
    /// Makes `node` what it must be to look as in TeX.
    pub fn repair(&mut self, node: &mut Value, context: Context<'_>) -> Result<()> {
        if let Some(words) = instruction(node) {
            return self.obey(&words, node, context);
        }
        let is_text = node.get("mode").is_some_and(|mode| mode == "text");
        match kind(node) {
            "textord" if is_text && let Some(class) = character(node).and_then(class_of) => {
                *node = classed(class, self.text(vec![node.take()], Face::default(), LineOptions::INLINE)?);
            }
            "text" | "textord" | "ordgroup" | "color" | "sizing" | "font" if is_text || kind(node) == "text" => {
                let is_bold = context.bold || (context.alphabet == "mathbf" && is_foreign(node));
                node["mode"] = "text".into();
                *node = self.text(
                    vec![node.take()],
                    if is_bold { context.face.changed("bold") } else { context.face },
                    LineOptions::INLINE,
                )?;
            }
            // Within a font command RaTeX spaces no operators, and the font reaches no accent or fraction.
            // So each font is taken off its group and put on the symbols in it.
            "font" => {
                let alphabet = node["font"].as_str().unwrap_or_default().to_owned();
                *node = node["body"].take();
                self.repair(node, Context { alphabet: &alphabet, ..context })?;
            }
            "mathord" | "textord" | "atom" => self.choose_glyph(node, context)?,
            "operatorname" => spell_out(&mut node["body"]),
            // Only the first of its two forms is shown.
            "htmlmathml" => self.repair_field(node, "html", context)?,
            own => {
                let own = own.to_owned();
                match node {
                    Value::Array(nodes) => self.repair_list(nodes, context)?,
                    Value::Object(fields) => {
                        let names: Vec<String> = fields
                            .iter()
                            .filter(|(_, field)| field.is_array() || field.is_object())
                            .map(|(name, _)| name.clone())
                            .collect();
                        names.iter().try_for_each(|name| self.repair_field(node, name, context))?;
                    }
                    _ => {}
                }
                match own.as_str() {
                    // An index tucks in over the root sign, but RaTeX leaves room for all of it.
                    "sqrt" if !node["index"].is_null() => *node = group(vec![kern(-1.0 / 3.0), node.take()]),
                    // `\mathop` has limits unless it is told otherwise.
                    "op" if node["body"].is_array() && node["alwaysHandleSupSub"].is_null() => {
                        node["limits"] = true.into()
                    }
                    "array" => self.place_spans(node)?,
                    "vcenter" => *node = self.centred(node["body"].take())?,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn repair_field(&mut self, node: &mut Value, name: &str, context: Context<'_>) -> Result<()> {
        let holds_text = node["mode"] == "text" && kind(node) != "styling";
        match &mut node[name] {
            Value::Array(nodes)
                if !nodes.is_empty()
                    && (holds_text || nodes.iter().all(is_word_part))
                    && name != "cols"
                    && !kind(&nodes[0]).is_empty() =>
            {
                *nodes = vec![self.text(std::mem::take(nodes), context.face, LineOptions::INLINE)?];
                Ok(())
            }
            field => self.repair(field, context),
        }
    }

    fn repair_list(&mut self, nodes: &mut Vec<Value>, mut context: Context<'_>) -> Result<()> {
        put_tag_last(nodes);
        let is_letter = |node: &Value| is_foreign(node) && character(node).and_then(class_of).is_none();
        let mut waiting = std::mem::take(nodes).into_iter().peekable();
        while let Some(mut node) = waiting.next() {
            if is_letter(&node) {
                node = row(std::iter::once(node).chain(std::iter::from_fn(|| waiting.next_if(is_letter))).collect());
                node["font"] = (context.alphabet == "mathbf").then_some("\\textbf").into();
            }
            if let Some([word, change]) = instruction(&node).as_deref()
                && word == "face"
            {
                context.face = context.face.changed(change);
                context.bold |= context.face.bold_maths;
                continue;
            }
            let Some(color) = node.get("color").filter(|_| kind(&node) == "color" && node["mode"] == "math").cloned()
            else {
                self.repair(&mut node, context)?;
                nodes.push(node);
                continue;
            };
            // RaTeX would space what is coloured as one letter.
            let mut body = take_body(&mut node);
            self.repair_list(&mut body, context)?;
            let colored = |node: Value| {
                if kind(&node) == "cr" {
                    node
                } else {
                    styled(format!("color:{}", color.as_str().unwrap_or_default()), node)
                }
            };
            nodes.extend(body.into_iter().map(colored));
        }
        // RaTeX leaves out the gaps of `\\[1em]` outside an array.
        if nodes.iter().any(|node| kind(node) == "cr" && !node["size"].is_null()) {
            let mut gap = 0.0;
            let lines = nodes.split_inclusive(|node| kind(node) == "cr").map(|line| {
                let (line, size) = line
                    .split_last()
                    .filter(|(last, _)| kind(last) == "cr")
                    .map_or((line, &Value::Null), |(last, rest)| (rest, &last["size"]));
                let below =
                    size["number"].as_f64().zip(size["unit"].as_str()).and_then(|(number, unit)| in_ems(number, unit));
                Line {
                    node: group(line.to_vec()),
                    alignment: 0.0,
                    size: 1.0,
                    gap: std::mem::replace(&mut gap, below.unwrap_or(0.0)),
                }
            });
            *nodes = vec![self.stack(lines.collect(), None)?];
        }
        Ok(())
    }

    fn choose_glyph(&mut self, node: &mut Value, context: Context<'_>) -> Result<()> {
        let Some(c) = character(node) else { return Ok(()) };
        let class = node["family"].as_str().map(|family| format!("m{family}"));
        let glyph = match alphabets::source(c, context.alphabet, context.bold) {
            GlyphSource::Usual | GlyphSource::Overprinted if !draw::is_in_maths_fonts(c) => {
                self.fallback_glyph(c, bundled::SERIF, context.bold)?
            }
            GlyphSource::Usual => return Ok(()),
            // As text, italic letters have no room added after each.
            GlyphSource::Command("textit") => self.line(&[Atom {
                content: Content::Letter(c.into()),
                face: Face::default().changed("italic"),
                color: None,
            }])?,
            GlyphSource::Command(font) => json!({ "type": "font", "mode": "math", "font": font, "body": node.take() }),
            GlyphSource::Unicode(c) => self.fallback_glyph(c, bundled::MATHS, false)?,
            GlyphSource::Overprinted => {
                json!({ "type": "pmb", "mode": "math", "mclass": "mord", "body": [node.take()] })
            }
        };
        *node = match class {
            Some(class) => classed(&class, glyph),
            None => glyph,
        };
        Ok(())
    }

    /// Carries out an instruction of the table. Those about cells are left for their array.
    fn obey(&mut self, words: &[String], node: &mut Value, context: Context<'_>) -> Result<()> {
        let word = |index: usize| words.get(index).map_or("", String::as_str);
        let number = |index: usize| word(index).parse::<f64>().ok().filter(|number| number.abs() < 1e3);
        let context = match (word(0), word(1)) {
            ("alphabet", "bold") => Context { bold: true, ..context },
            ("alphabet", alphabet) => Context { alphabet, ..context },
            // A digit for each side of each column says whether it has room there.
            ("gaps", digits) => {
                let columns = node["body"][0]["cols"]
                    .as_array_mut()
                    .into_iter()
                    .flatten()
                    .filter(|column| column["type"] == "align");
                for (column, sides) in columns.zip(digits.as_bytes().chunks(2)) {
                    ["pregap", "postgap"]
                        .iter()
                        .zip(sides)
                        .filter(|side| *side.1 == b'0')
                        .for_each(|side| column[side.0] = 0.0.into());
                }
                context
            }
            ("accent", _) => {
                *node = self.text(vec![node.take()], context.face, LineOptions::INLINE)?;
                return Ok(());
            }
            _ => context,
        };
        self.repair_field(node, "body", context)?;
        if matches!(word(0), "span" | "rule") {
            return Ok(());
        }
        let mut body = take_body(node);
        if word(0) == "spaced" {
            body.iter_mut().filter(|node| kind(node) == "array").for_each(|array| array["addJot"] = true.into());
        }
        let content = if body.len() == 1 { body.remove(0) } else { group(body) };
        *node = match word(0) {
            // An array stands on its middle, or on the baseline of its top or its bottom row.
            "stand" if matches!(word(1), "t" | "b") => {
                let size = self.measure(&content)?;
                let rows = content["body"].as_array().map_or(&[][..], Vec::as_slice);
                let cells = if word(1) == "t" { rows.first() } else { rows.last() }.and_then(Value::as_array);
                let own = self.measure(&row(cells.cloned().unwrap_or_default()))?;
                raised(
                    if word(1) == "t" { own.height.max(0.84) - size.height } else { size.depth - own.depth.max(0.36) },
                    content,
                )
            }
            "rows" => smashed(raised(-0.6 * (number(1).unwrap_or(1.0) - 1.0), content)),
            "scale" => self.transformed(content, |_| {
                Ok(DAffine2::from_scale([1, 2].map(|at| number(at).unwrap_or(1.0)).into()))
            })?,
            "turn" => self.transformed(content, |area| {
                let pivot =
                    DAffine2::from_translation(if word(2) == "c" { to_vector(area.center()) } else { DVec2::ZERO });
                Ok(pivot * DAffine2::from_angle(number(1).unwrap_or(0.0).to_radians()) * pivot.inverse())
            })?,
            "resize" => self.transformed(content, |area| {
                let factor = |at: usize, side: f64| {
                    (word(at) != "!").then(|| ems(&[word(at).to_owned()]).map(|ems| ems / side.max(1e-3))).transpose()
                };
                let (across, up) = (factor(1, area.width())?, factor(2, area.y1)?);
                Ok(DAffine2::from_scale([across.or(up), up.or(across)].map(|factor| factor.unwrap_or(1.0)).into()))
            })?,
            _ => content,
        };
        Ok(())
    }

    /// A node for `content` under the transform that `make` gives for its box.
    fn transformed(&mut self, content: Value, make: impl FnOnce(Rect) -> Result<DAffine2>) -> Result<Value> {
        let laid = self.measure(&content)?;
        let area = Rect::new(0.0, -laid.depth, laid.width, laid.height);
        let transform = make(area)?;
        let moved = to_affine(transform).transform_rect_bbox(area);
        let marks = draw::marks(laid);
        let transform = DAffine2::from_translation(DVec2::X * -moved.x0)
            * transform
            * DAffine2::from_translation(DVec2::Y * marks.baseline);
        let pieces = draw::pieces(&marks, self)
            .into_iter()
            .map(|(_, piece)| Piece { transform: transform * piece.transform, ..piece });
        self.add(pieces.collect(), moved.width())
    }
}

/// Whether a node is text that lies directly in a node of maths, as in `\tag{a b}` or `\hbox{a b}`.
fn is_word_part(node: &Value) -> bool {
    node.get("mode").is_some_and(|mode| mode == "text")
        && !(is_foreign(node) && node["text"].as_str().is_some_and(|text| !text.is_ascii()))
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

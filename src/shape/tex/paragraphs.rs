//! Text in a formula as lines: breaks, wrapping, alignment and lists.

use std::sync::Arc;

use serde_json::Value;

use super::kind;
use super::nodes::{Inserts, Line, alignment, ems, instruction, kern, placed, raised, row, take_body};
use super::repair::Context;
use super::words::{Atom, Content, Face, accented, letter};
use crate::diagnostic::Result;
use crate::shape::scripts;

/// The width at which a sentence wraps, in ems. It is that of LaTeX's page, as in Manim.
const PAGE: f64 = 34.5;
/// What each of `\tiny` to `\Huge` multiplies the size by.
const SIZES: [f64; 11] = [0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.2, 1.44, 1.728, 2.074, 2.488];
const INDENT: f64 = 1.6;
const LABEL_GAP: f64 = 0.5;
/// The room around maths on a line of its own, and above an item of a list.
const DISPLAY_GAP: f64 = 0.5;
const ITEM_GAP: f64 = 0.3;

/// What holds from a command to the end of its group.
#[derive(Clone)]
struct State {
    face: Face,
    color: Option<Arc<str>>,
    alignment: f64,
    /// The kind of each list that the text is in, and how many items it has had.
    lists: Vec<(String, usize)>,
}

/// The text up to a line break.
#[derive(Default)]
struct Paragraph {
    atoms: Vec<Atom>,
    alignment: f64,
    indent: f64,
    gap: f64,
    label: Option<Value>,
    /// The atom before which `\hfill` takes up the rest of the line.
    fill: Option<usize>,
}

struct Flow<'i> {
    inserts: &'i mut Inserts,
    done: Vec<Paragraph>,
    open: Paragraph,
    /// The room that the next paragraph is to have above it.
    gap_below: f64,
}

/// How some text is to be set.
#[derive(Clone, Copy)]
pub(super) struct LineOptions {
    pub alignment: f64,
    pub wrap: Option<f64>,
    /// Whether spaces at its ends are left out.
    pub trims: bool,
}

impl LineOptions {
    pub const INLINE: Self = Self { alignment: 0.5, wrap: None, trims: false };
}

impl Inserts {
    /// Nodes of text as one node.
    pub fn text(&mut self, nodes: Vec<Value>, face: Face, options: LineOptions) -> Result<Value> {
        let mut flow = Flow { inserts: self, done: Vec::new(), open: Paragraph::default(), gap_below: 0.0 };
        let state = State { face, color: None, alignment: options.alignment, lists: Vec::new() };
        flow.add_all(nodes, state.clone())?;
        if flow.done.is_empty() && !options.trims {
            let atoms = flow.open.atoms;
            return self.line(&atoms);
        }
        flow.end_paragraph(&state);
        let mut lines = Vec::new();
        for paragraph in flow.done {
            self.add_lines(paragraph, options.wrap, &mut lines)?;
        }
        match lines.len() {
            1 => Ok(lines.remove(0).node),
            _ => self.stack(lines, None),
        }
    }

    fn add_lines(&mut self, paragraph: Paragraph, wrap: Option<f64>, lines: &mut Vec<Line>) -> Result<()> {
        let Paragraph { mut atoms, alignment, indent, mut gap, mut label, fill } = paragraph;
        let room = wrap.map_or(f64::INFINITY, |wrap| wrap - indent);
        if let Some(place) = fill {
            let spare = if wrap.is_some() { room - self.width(&atoms)? - 0.01 } else { 0.0 };
            atoms.insert(
                place,
                Atom { content: Content::Node(kern(spare.max(1.0))), face: Face::default(), color: None },
            );
        }
        let mut ends = Vec::new();
        if room.is_finite() && self.width(&atoms)? > room {
            let may_end = |atom: &Atom| match &atom.content {
                Content::Letter(letter) => letter.chars().all(scripts::is_han),
                content => matches!(content, Content::Space(true)),
            };
            let (mut used, mut end) = (0.0, 0);
            for word in atoms.split_inclusive(may_end) {
                if used > 0.0 && used + self.width(trimmed(word))? > room {
                    ends.push(end);
                    used = 0.0;
                }
                used += self.width(word)?;
                end += word.len();
            }
        }
        let mut start = 0;
        for end in ends.into_iter().chain([atoms.len()]) {
            let mut nodes = vec![kern(indent)];
            if let Some(label) = label.take() {
                let width = self.measure(&label)?.width + LABEL_GAP;
                nodes.extend([placed(-width.min(indent), 0.0, label), kern((width - indent).max(0.0))]);
            }
            nodes.push(self.line(trimmed(&atoms[start..end]))?);
            let size = atoms[start..end].iter().map(|atom| atom.face.size).reduce(f64::max).unwrap_or(1.0);
            lines.push(Line { node: row(nodes), alignment, size, gap: std::mem::take(&mut gap) });
            start = end;
        }
        Ok(())
    }

    /// The node for an instruction that makes a box of text.
    fn text_box(&mut self, words: &[String], body: Vec<Value>, face: Face) -> Result<Value> {
        let left = LineOptions { alignment: 0.0, wrap: None, trims: true };
        let word = |index: usize| words.get(index).map_or("", String::as_str);
        match word(0) {
            "sentence" => self.text(body, face, LineOptions { alignment: 0.5, wrap: Some(PAGE), trims: true }),
            "stack" => {
                let lines = self.text(body, face, LineOptions { alignment: alignment(word(1)), ..left })?;
                Ok(raised(self.measure(&lines)?.depth, lines))
            }
            "width" | "box" => {
                let width = ems(words.get(2..).unwrap_or_default())?;
                let is_box = word(0) == "box";
                let node = self.text(body, face, LineOptions { wrap: is_box.then_some(width), ..left })?;
                let line = Line { node, alignment: if is_box { 0.0 } else { alignment(word(1)) }, size: 1.0, gap: 0.0 };
                let node = self.stack(vec![line], Some(width))?;
                if is_box && word(1) != "t" { self.centred(node) } else { Ok(node) }
            }
            _ => self.text(body, face, left),
        }
    }
}

fn trimmed(atoms: &[Atom]) -> &[Atom] {
    let is_ink = |atom: &Atom| !matches!(atom.content, Content::Space(true));
    let start = atoms.iter().position(is_ink).unwrap_or(atoms.len());
    &atoms[start..atoms.iter().rposition(is_ink).map_or(start, |last| last + 1)]
}

impl Flow<'_> {
    fn push(&mut self, content: Content, state: &State) {
        self.open.atoms.push(Atom { content, face: state.face, color: state.color.clone() });
    }

    fn end_line(&mut self, state: &State) {
        let ended = Paragraph {
            alignment: state.alignment,
            indent: INDENT * state.lists.len() as f64,
            ..std::mem::take(&mut self.open)
        };
        self.done.push(ended);
        self.open.gap = std::mem::take(&mut self.gap_below);
    }

    /// Like [`Self::end_line`], but it makes no empty line.
    fn end_paragraph(&mut self, state: &State) {
        if !trimmed(&self.open.atoms).is_empty() || self.open.label.is_some() {
            self.end_line(state);
        }
    }

    fn add_all(&mut self, nodes: Vec<Value>, mut state: State) -> Result<()> {
        let outer = state.alignment;
        nodes.into_iter().try_for_each(|node| self.add(node, &mut state))?;
        // An alignment holds for the line in which its group ends.
        if state.alignment != outer {
            self.end_paragraph(&state);
        }
        Ok(())
    }

    fn add(&mut self, mut node: Value, state: &mut State) -> Result<()> {
        if let Some(words) = instruction(&node) {
            return self.obey(&words, node, state);
        }
        let mut inner = state.clone();
        match kind(&node) {
            _ if node["mode"] == "math" => return self.add_maths(node, state),
            _ if let Some(letter) = letter(&node, state.face) => {
                self.push(Content::Letter(letter), state);
                return Ok(());
            }
            "spacing" if [" ", "\\ ", "\\space", "~", "\\nobreakspace"].iter().any(|space| node["text"] == *space) => {
                self.push(Content::Space(node["text"] == " " || node["text"] == "\\ "), state);
                return Ok(());
            }
            "ordgroup" => {}
            "text" | "font" => inner.face = state.face.changed(node["font"].as_str().unwrap_or_default()),
            "color" => {
                inner.color =
                    node["color"].as_str().filter(|color| color.starts_with('#')).map(Arc::from).or(inner.color)
            }
            "sizing" => {
                inner.face.size =
                    node["size"].as_u64().and_then(|size| SIZES.get(size as usize - 1).copied()).unwrap_or(1.0)
            }
            _ => return self.add_maths(node, state),
        }
        let body = match take_body(&mut node) {
            // An old font command holds the rest of its group as a group of its own.
            mut body if kind(&node) == "font" && body.len() == 1 && kind(&body[0]) == "ordgroup" => {
                take_body(&mut body[0])
            }
            body => body,
        };
        if matches!(kind(&node), "ordgroup" | "text") {
            return self.add_all(body, inner);
        }
        // These run to the end of their group, so what is set within them lasts to its end too.
        body.into_iter().try_for_each(|node| self.add(node, &mut inner))?;
        (state.alignment, state.lists) = (inner.alignment, inner.lists);
        Ok(())
    }

    fn add_maths(&mut self, mut node: Value, state: &State) -> Result<()> {
        self.inserts.repair(&mut node, Context::within(state.face.at_usual_size()))?;
        self.push(Content::Node(node), state);
        Ok(())
    }

    fn obey(&mut self, words: &[String], mut node: Value, state: &mut State) -> Result<()> {
        let word = |index: usize| words.get(index).map_or("", String::as_str);
        match word(0) {
            "face" => state.face = state.face.changed(word(1)),
            "size" => state.face.size = ems(&[words[1..].concat().trim_end_matches("pt").to_owned() + "pt"])?,
            "align" => state.alignment = alignment(word(1)),
            "paragraph" => self.end_paragraph(state),
            "fill" => self.open.fill = Some(self.open.atoms.len()),
            "break" => {
                self.gap_below += if words.len() > 1 { ems(&words[1..])? } else { 0.0 };
                self.end_line(state);
            }
            "below" if trimmed(&self.open.atoms).is_empty() => self.open.gap += ems(&words[1..])?,
            "below" => self.gap_below += ems(&words[1..])?,
            "display" => {
                self.gap_below += DISPLAY_GAP;
                self.end_paragraph(state);
                take_body(&mut node).into_iter().try_for_each(|node| self.add(node, state))?;
                self.gap_below = DISPLAY_GAP;
                self.end_line(&State { alignment: 0.5, ..state.clone() });
            }
            "list" => {
                self.end_paragraph(state);
                state.lists.push((word(1).to_owned(), 0));
                state.alignment = 0.0;
            }
            "item" => self.add_item(take_body(&mut node), state)?,
            "accent" => {
                let base = take_body(&mut node).first().and_then(|base| letter(base, state.face)).unwrap_or_default();
                self.push(
                    Content::Letter(accented(&base, word(1).parse().ok().and_then(char::from_u32).unwrap_or(' '))),
                    state,
                );
            }
            "sentence" | "cell" | "stack" | "width" | "box" => {
                let node = self.inserts.text_box(words, take_body(&mut node), state.face.at_usual_size())?;
                self.push(Content::Node(node), state);
            }
            _ => self.add_maths(node, state)?,
        }
        Ok(())
    }

    fn add_item(&mut self, label: Vec<Value>, state: &mut State) -> Result<()> {
        if state.lists.is_empty() {
            (state.lists, state.alignment) = (vec![("bullets".into(), 0)], 0.0);
        }
        self.end_paragraph(state);
        self.open.gap += ITEM_GAP;
        let last = state.lists.len() - 1;
        let level = state.lists[..last].iter().filter(|outer| outer.0 == state.lists[last].0).count();
        let (list, count) = &mut state.lists[last];
        *count += usize::from(label.is_empty());
        let text = match (list.as_str(), level) {
            ("numbers", 0) => format!("{count}."),
            ("numbers", _) => format!("({})", char::from(b'a' + ((count.saturating_sub(1)) % 26) as u8)),
            (_, 0) => "•".to_owned(),
            _ => "–".to_owned(),
        };
        let face = if list == "terms" { state.face.changed("bold") } else { state.face };
        self.open.label = Some(match label.is_empty() {
            true => self.inserts.line(&[Atom { content: Content::Letter(text), face, color: state.color.clone() }])?,
            false => self.inserts.text(label, face, LineOptions::INLINE)?,
        });
        Ok(())
    }
}

//! The HTML in a `foreignObject` as SVG text and rectangles: the labels of draw.io and Mermaid, and Figma's angular gradients.
//!
//! It knows blocks, flex boxes of one line, rows of cells, lists, and words that wrap.

mod conic;
mod lines;
mod look;

use std::fmt::Write;

use usvg::roxmltree::Node;

use self::lines::Word;
pub(super) use self::look::Look;
use self::look::length;
use super::css::{HTML, Style};
use super::normalize::{Normalizer, escaped};

const DEEPEST: usize = 48;
/// The room that a label has when it names none.
const WIDEST: f64 = 1e5;
/// A label's box was made for its author's font. Letters are made smaller by the first of these that fits them in.
const SHRINKING: [f64; 6] = [1.0, 0.96, 0.92, 0.88, 0.84, 0.8];

/// An element that makes a box, with what flows in it.
struct Block {
    style: Style,
    look: Look,
    content: Vec<Flow>,
}

enum Flow {
    Words(Vec<Word>),
    Block(Box<Block>),
}

/// Something that has been laid out, with its top left corner at the origin.
#[derive(Default)]
struct Laid {
    svg: String,
    width: f64,
    height: f64,
    /// The least width that it could have with the same lines.
    needs: f64,
}

impl Laid {
    fn put(&mut self, other: &Self, x: f64, y: f64) {
        let _ = write!(self.svg, "<g transform=\"translate({x} {y})\">{}</g>", other.svg);
    }
}

pub(super) fn write_label(normalizer: &mut Normalizer<'_>, element: Node<'_, '_>, style: &Style, look: &Look) {
    let attribute =
        |name| element.attribute(name).or(style.get(name)).and_then(|value| length(value, look.size, WIDEST));
    let [x, y, width, height] = ["x", "y", "width", "height"].map(|name| attribute(name).unwrap_or(0.0));
    let clips = style.get("overflow").is_none_or(|overflow| overflow != "visible");
    if clips && width.min(height) <= 0.0 {
        return;
    }
    let mut content = Vec::new();
    gather(normalizer, element, style, look, &mut content, 0);
    let root = Block { style: Style::default(), look: look.clone(), content };
    let lay_out = |scale| root.flow(Room { width, height, scale, is_final: true }, true);
    let fits = |laid: &Laid| !clips || (laid.needs <= width + 1.0 && laid.height <= height + 1.0);
    let (laid, overflow) = SHRINKING
        .into_iter()
        .map(lay_out)
        .find(fits)
        .map_or_else(|| (lay_out(1.0), "hidden"), |laid| (laid, "visible"));
    // With a narrower font than its author's, a table has fewer lines than its box was made for.
    let is_table = |flow: &Flow| matches!(flow, Flow::Block(block) if block.style.get("display").is_some_and(|it| it.starts_with("table")));
    let y = y + if clips && root.content.iter().any(is_table) { (height - laid.height).max(0.0) / 2.0 } else { 0.0 };
    let _ = write!(
        normalizer.written,
        "<svg x=\"{x}\" y=\"{y}\" width=\"{}\" height=\"{}\" overflow=\"{overflow}\" stroke=\"none\" stroke-dasharray=\"none\" \
         fill-opacity=\"1\" dominant-baseline=\"auto\">{}</svg>",
        width.max(1.0),
        height.max(1.0),
        laid.svg
    );
}

/// Adds what is in an element to the content of the block around it.
fn gather(
    normalizer: &mut Normalizer<'_>,
    element: Node<'_, '_>,
    style: &Style,
    look: &Look,
    content: &mut Vec<Flow>,
    depth: usize,
) {
    fn words(content: &mut Vec<Flow>) -> &mut Vec<Word> {
        if !matches!(content.last(), Some(Flow::Words(_))) {
            content.push(Flow::Words(Vec::new()));
        }
        match content.last_mut() {
            Some(Flow::Words(words)) => words,
            _ => unreachable!("it was added if it was not there"),
        }
    }
    let mut items = 0;
    for child in element.children() {
        if child.is_text() {
            lines::add_words(words(content), child.text().unwrap_or_default(), look, normalizer.typefaces);
        }
        if !child.is_element() {
            continue;
        }
        let tag = child.tag_name().name();
        let style = normalizer.sheet.style(child, &style.variables);
        let look = look.under_attributes(child).under(&style);
        let is_html = child.tag_name().namespace() == Some(HTML);
        if style.get("backdrop-filter").is_some_and(|filter| filter != "none") {
            normalizer.shortfalls.note("a blur of the background (`backdrop-filter`) is not applied");
        }
        if style.get("background-image").is_some_and(|image| image != "none" && !image.starts_with("conic-gradient(")) {
            normalizer.shortfalls.note("the background image of an HTML label is left out");
        }
        for (name, usual) in [
            ("position", "relative static"),
            ("transform", "none"),
            ("writing-mode", "horizontal-tb"),
            ("text-transform", "none"),
        ] {
            if let Some(value) = style.get(name).filter(|value| !usual.contains(value) && *value != "inherit") {
                normalizer.shortfalls.note(format!("`{name}: {value}` is not applied in an HTML label"));
            }
        }
        match style.get("display").unwrap_or("inline") {
            "none" => {}
            _ if !is_html || depth == DEEPEST || ["img", "video", "canvas", "iframe", "input"].contains(&tag) => {
                normalizer.shortfalls.note(format!("a `<{tag}>` in an HTML label is left out"));
            }
            _ if tag == "br" => words(content).push(Word::line_break(&look)),
            "inline" | "contents" => gather(normalizer, child, &style, &look.behind_words(&style), content, depth + 1),
            display => {
                let mut inner = Vec::new();
                let look = look.without_background();
                if display == "list-item" {
                    items += 1;
                    let marker =
                        if element.tag_name().name() == "ol" { format!("{items}. ") } else { "• ".to_owned() };
                    lines::add_words(words(&mut inner), &marker, &look, normalizer.typefaces);
                }
                gather(normalizer, child, &style, &look, &mut inner, depth + 1);
                content.push(Flow::Block(Box::new(Block { style, look, content: inner })));
            }
        }
    }
}

/// What a box is laid out in.
#[derive(Clone, Copy)]
struct Room {
    width: f64,
    height: f64,
    /// Of the letters.
    scale: f64,
    /// Otherwise only the width that is needed matters.
    is_final: bool,
}

/// How much of the spare room goes before something that is aligned so.
fn share_before(alignment: Option<&str>) -> f64 {
    match alignment.unwrap_or_default() {
        word if word.contains("center") => 0.5,
        word if word.contains("end") || word.contains("right") => 1.0,
        _ => 0.0,
    }
}

impl Block {
    fn length(&self, name: &str, whole: f64) -> Option<f64> {
        length(self.style.get(name)?, self.look.size, whole)
    }

    /// Top, right, bottom and left.
    fn sides(&self, name: &str, whole: f64) -> [f64; 4] {
        ["top", "right", "bottom", "left"].map(|side| self.length(&format!("{name}-{side}"), whole).unwrap_or(0.0))
    }

    /// Its box and its left and right margins. Unless it `fills` its room, it is as narrow as its content.
    fn lay_out(&self, room: Room, fills: bool) -> Laid {
        let [_, right_margin, _, left_margin] = self.sides("margin", room.width);
        let [top, right, bottom, left] = self.sides("padding", room.width);
        let around = left_margin + left + right + right_margin;
        let counts_padding = f64::from(self.style.get("box-sizing") == Some("border-box"));
        let given_width = self.length("width", room.width).map(|width| width - counts_padding * (left + right));
        let height = self.length("height", room.height).map(|height| height - counts_padding * (top + bottom));
        let most = self.length("max-width", room.width).unwrap_or(WIDEST);
        let mut inner =
            Room { width: given_width.unwrap_or(room.width - around).min(most), height: height.unwrap_or(0.0), ..room };
        let content = |inner| match self.style.get("display") {
            Some("flex" | "inline-flex" | "table-row") => self.flex(inner, height),
            _ => self.flow(inner, false),
        };
        if !fills && given_width.is_none() && room.is_final {
            inner.width = content(Room { is_final: false, ..inner }).needs;
        }
        let mut content = content(inner);
        let tallest = self.length("max-height", room.height).or(height).filter(|&most| content.height > most);
        if let Some(most) = tallest.filter(|_| self.style.get("overflow") == Some("hidden")) {
            content.svg =
                format!("<svg width=\"{}\" height=\"{most}\" overflow=\"hidden\">{}</svg>", inner.width, content.svg);
            content.height = most;
        }
        let size = [left + inner.width + right, top + height.unwrap_or(content.height) + bottom];
        let needs =
            around + given_width.map_or(content.needs, |width| if fills { width.max(content.needs) } else { width });
        let mut laid =
            Laid { svg: self.background(left_margin, size), width: around + inner.width, height: size[1], needs };
        laid.put(&content, left_margin + left, top);
        if let Some(opacity) = self.style.get("opacity") {
            laid.svg = format!("<g opacity=\"{}\">{}</g>", escaped(opacity), laid.svg);
        }
        laid
    }

    fn background(&self, x: f64, [width, height]: [f64; 2]) -> String {
        let area = format!("x=\"{x}\" width=\"{width}\" height=\"{}\"", height.max(0.01));
        let border = self.style.get("border").and_then(|border| {
            let (thickness, rest) = border.split_once(' ')?;
            let color = escaped(rest.split_once(' ').map_or(&self.look.color, |(_, color)| color));
            Some(format!(" stroke=\"{color}\" stroke-width=\"{}\"", length(thickness, self.look.size, 0.0)?))
        });
        let mut svg = String::new();
        if self.look.is_visible && (border.is_some() || self.style.get("background-color").is_some()) {
            let fill =
                escaped(self.style.get("background-color").filter(|color| *color != "inherit").unwrap_or("none"));
            let radius = self.length("border-radius", width).unwrap_or(0.0);
            svg = format!("<rect {area} rx=\"{radius}\" fill=\"{fill}\"{}/>", border.unwrap_or_default());
        }
        if let Some(png) = self.style.get("background-image").and_then(|image| conic::png(image, width / height)) {
            let _ = write!(svg, "<image {area} preserveAspectRatio=\"none\" href=\"data:image/png;base64,{png}\"/>");
        }
        svg
    }

    /// Its content from top to bottom. At the root, a table fills the label's box, which was made to fit it.
    fn flow(&self, room: Room, is_root: bool) -> Laid {
        let mut laid = Laid::default();
        let mut margin = 0.0f64;
        for flow in &self.content {
            let (part, share, [top, _, bottom, _]) = match flow {
                Flow::Words(words) => (lines::lay_out(words, &self.look, room.width, room.scale), 0.0, [0.0; 4]),
                Flow::Block(block) => {
                    let display = block.style.get("display").unwrap_or_default();
                    let is_inline = display.starts_with("inline");
                    let fills = !is_inline && (is_root || !matches!(display, "table" | "table-cell"));
                    let share = if is_inline { self.look.alignment } else { 0.0 };
                    (block.lay_out(room, fills), share, block.sides("margin", room.width))
                }
            };
            if matches!(flow, Flow::Words(_)) && part.height == 0.0 {
                continue;
            }
            // Margins that meet collapse into the larger.
            laid.height += margin.max(top);
            laid.put(&part, ((room.width - part.width) * share).max(0.0), laid.height);
            laid.height += part.height;
            laid.needs = laid.needs.max(part.needs);
            margin = bottom;
        }
        laid.height += margin;
        laid
    }

    /// Its content side by side, or in a column, and aligned even where it overflows.
    fn flex(&self, room: Room, height: Option<f64>) -> Laid {
        let is_row_of_cells = self.style.get("display") == Some("table-row");
        let cells = self.content.iter().filter(|flow| matches!(flow, Flow::Block(_))).count().max(1);
        let width = if is_row_of_cells { room.width / cells as f64 } else { room.width };
        let item = |flow: &Flow| match flow {
            Flow::Block(block) => Some(block.lay_out(Room { width, ..room }, is_row_of_cells)),
            Flow::Words(words) => {
                let needs = lines::lay_out(words, &self.look, width, room.scale).needs;
                (needs > 0.0).then(|| lines::lay_out(words, &self.look, needs, room.scale))
            }
        };
        let items: Vec<Laid> = self.content.iter().filter_map(item).collect();
        let [along, across] = ["justify-content", "align-items"].map(|name| share_before(self.style.get(name)));
        let sum = |of: fn(&Laid) -> f64| items.iter().map(of).sum::<f64>();
        let most = |of: fn(&Laid) -> f64| items.iter().map(of).fold(0.0, f64::max);
        let mut laid = Laid::default();
        if self.style.get("flex-direction") == Some("column") {
            (laid.height, laid.needs) = (height.unwrap_or(sum(|item| item.height)), most(|item| item.needs));
            items.iter().fold((laid.height - sum(|item| item.height)) * along, |y, item| {
                laid.put(item, (room.width - item.width) * across, y);
                y + item.height
            });
        } else {
            laid.height = height.unwrap_or(most(|item| item.height));
            laid.needs = if is_row_of_cells { most(|item| item.needs) * cells as f64 } else { sum(|item| item.needs) };
            items.iter().fold((room.width - sum(|item| item.width)) * along, |x, item| {
                laid.put(item, x, (laid.height - item.height) * across);
                x + item.width
            });
        }
        laid
    }
}

//! Breaks the words of a label into lines.

use std::fmt::Write;
use std::rc::Rc;

use super::{Laid, Look};
use crate::shape::svg::normalize::escaped;
use crate::shape::svg::typefaces::Typefaces;
use crate::shape::text::typeset;
use crate::shape::{TextStyle, scripts};

/// How far the baseline lies under the middle of a line, in ems. It differs little between fonts.
const BASELINE: f64 = 0.35;
const ASCENT: f64 = 0.92;
const DESCENT: f64 = 0.23;

/// A word, a part of one, a space or a line break.
pub(super) struct Word {
    text: String,
    look: Rc<Look>,
    width: f64,
    may_end_line: bool,
}

impl Word {
    pub fn line_break(look: &Look) -> Self {
        Self { text: "\n".into(), look: Rc::new(look.clone()), width: 0.0, may_end_line: true }
    }

    fn is_blank(&self) -> bool {
        self.text == " " || self.text == "\n"
    }
}

pub(super) fn add_words(words: &mut Vec<Word>, text: &str, look: &Look, typefaces: &Typefaces<'_>) {
    let keeps_spaces = matches!(look.white_space.as_str(), "pre" | "pre-wrap" | "break-spaces");
    let wraps = !matches!(look.white_space.as_str(), "pre" | "nowrap");
    let is_space = |c: char| c.is_ascii_whitespace();
    let ends_word = |c: char| is_space(c) || c == '-' || scripts::is_han(c);
    let shared = Rc::new(look.clone());
    let mut style = None;
    for piece in text
        .split_inclusive(ends_word)
        .flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.trim_end_matches(is_space).len())))
    {
        let text = match piece {
            "" => continue,
            "\n" if keeps_spaces || look.white_space == "pre-line" => "\n",
            _ if !piece.starts_with(is_space) => piece,
            _ if keeps_spaces || words.last().is_some_and(|last| !last.is_blank()) => " ",
            _ => continue,
        };
        let style = style.get_or_insert_with(|| {
            let font = typefaces.family(
                &svgtypes::parse_font_families(&look.families).unwrap_or_default(),
                look.weight,
                look.italic,
            );
            TextStyle { font: Some(font), weight: look.weight, italic: look.italic, ..TextStyle::default() }
        });
        let width = if text == "\n" { 0.0 } else { typeset(text, style).width * look.size };
        words.push(Word {
            text: text.to_owned(),
            look: shared.clone(),
            width,
            may_end_line: wraps && text.ends_with(ends_word),
        });
    }
}

/// Lines of at most `width`, if the words allow. `scale` multiplies the letters and not the lines.
pub(super) fn lay_out(words: &[Word], look: &Look, width: f64, scale: f64) -> Laid {
    let width_of = |words: &[Word]| visible(words).iter().map(|word| word.width * scale).sum::<f64>();
    let mut lines = Vec::new();
    for paragraph in words.split_inclusive(|word| word.text == "\n") {
        let [mut start, mut end] = [0, 0];
        let mut used = 0.0;
        for unbroken in paragraph.split_inclusive(|word| word.may_end_line) {
            if end > start && used + width_of(unbroken) > width + 0.01 && !visible(unbroken).is_empty() {
                lines.push(&paragraph[start..end]);
                (start, used) = (end, 0.0);
            }
            used += unbroken.iter().map(|word| word.width * scale).sum::<f64>();
            end += unbroken.len();
        }
        lines.push(&paragraph[start..]);
    }

    let mut laid = Laid { width, ..Laid::default() };
    for line in lines {
        let looks = || line.iter().map(|word| &*word.look).chain([look]);
        let height = looks().map(|look| look.line_height[0] * look.size + look.line_height[1]).fold(0.0, f64::max);
        let baseline =
            laid.height + height / 2.0 + BASELINE * scale * looks().map(|look| look.size).fold(0.0, f64::max);
        let line_width = width_of(line);
        let left = ((width - line_width) * look.alignment).max(0.0);
        let mut spans = String::new();
        let mut x = left;
        for run in visible(line).chunk_by(|a, b| Rc::ptr_eq(&a.look, &b.look)) {
            let Look { families, weight, color, decoration, background, rise, .. } = &*run[0].look;
            let [size, run_width] =
                [run[0].look.size, run.iter().map(|word| word.width).sum()].map(|length| length * scale);
            if let Some(fill) = background.as_deref().map(escaped) {
                let [y, height] = [baseline - ASCENT * size, (ASCENT + DESCENT) * size];
                let _ = write!(
                    laid.svg,
                    "<rect x=\"{x}\" y=\"{y}\" width=\"{run_width}\" height=\"{height}\" fill=\"{fill}\"/>"
                );
            }
            let [families, color, decoration] = [families, color, decoration].map(|value| escaped(value));
            let slant = if run[0].look.italic { "italic" } else { "normal" };
            let visibility = if run[0].look.is_visible { "visible" } else { "hidden" };
            let text = escaped(&run.iter().map(|word| word.text.as_str()).collect::<String>());
            let _ = write!(
                spans,
                "<tspan font-family=\"{families}\" font-size=\"{size}\" font-weight=\"{weight}\" font-style=\"{slant}\" fill=\"{color}\" \
                 text-decoration=\"{decoration}\" baseline-shift=\"{rise}\" visibility=\"{visibility}\">{text}</tspan>"
            );
            x += run_width;
        }
        let anchor = ["start", "middle", "end"][(look.alignment * 2.0) as usize];
        let x = left + line_width * look.alignment;
        let _ = write!(
            laid.svg,
            "<text x=\"{x}\" y=\"{baseline}\" text-anchor=\"{anchor}\" xml:space=\"preserve\">{spans}</text>"
        );
        laid.height += height;
        laid.needs = laid.needs.max(line_width);
    }
    laid
}

/// Without the spaces at its end.
fn visible(words: &[Word]) -> &[Word] {
    &words[..words.iter().rposition(|word| !word.is_blank()).map_or(0, |last| last + 1)]
}

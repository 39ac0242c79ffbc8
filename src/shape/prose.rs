//! CommonMark with maths, parsed by pulldown-cmark and set block by block.

use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine2, DVec2};
use kurbo::Rect;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::primitive::block;
use super::text::{Emphasis, LEADING, Span, typeset, typeset_spans};
use super::{Art, Drawn, Formula, Piece, TexError, TextStyle, code};
use crate::cache::Cache;
use crate::diagnostic::Diagnostic;

/// The sizes of the first three levels of heading, in ems.
const HEADINGS: [f64; 3] = [1.7, 1.35, 1.15];
/// Maths is set larger, so that its small letters are as high as the words'.
const MATHS_SIZE: f64 = 1.2;
const INDENT: f64 = 1.4;
/// The room above a paragraph, and above an item of a list.
const PARAGRAPH_GAP: f64 = 0.55;
const ITEM_GAP: f64 = 0.2;
/// How far a line reaches above its baseline, unless it holds something taller.
const ASCENT: f64 = 0.97;

/// Markdown that has been set.
#[derive(Debug)]
pub struct Prose {
    /// At one unit to the em, centred.
    pub drawn: Drawn,
    /// Its words without their marks, and the bytes of those that each piece shows.
    words: String,
    shown: Vec<Range<usize>>,
    /// Each formula as it was set, with the index of its first piece.
    formulas: Vec<(String, usize)>,
}

/// A paragraph, a heading or an item while it is gathered.
#[derive(Default)]
struct Block {
    text: String,
    spans: Vec<Span>,
    /// By the byte of the letter that holds its place.
    formulas: Vec<(usize, String, Arc<Art>)>,
    /// The bullet or the number that goes before it.
    marker: Option<String>,
}

struct Setter<'s> {
    style: &'s TextStyle,
    macros: &'s str,
    block: Block,
    /// The emphases that are open, each with the byte at which it began.
    open: Vec<(usize, Emphasis)>,
    /// The lists and quotations that are open; for a numbered list, its next number.
    nesting: Vec<Option<u64>>,
    /// The foot of what has been set, and the room that is wanted below it.
    bottom: f64,
    gap: f64,
    pieces: Vec<Piece>,
    /// The pieces of each displayed formula, which are centred last.
    displays: Vec<Range<usize>>,
    warnings: Vec<Diagnostic>,
    words: String,
    shown: Vec<Range<usize>>,
    formulas: Vec<(String, usize)>,
}

/// Sets Markdown. `macros` are for its formulas.
pub fn prose(source: &str, style: &TextStyle, macros: &str) -> Result<Arc<Prose>, TexError> {
    static SET: Cache<[String; 3], Arc<Prose>> = Cache::new(16 << 20, |prose| prose.drawn.art.bytes());
    SET.try_get([source.to_owned(), format!("{style:?}"), macros.to_owned()], || {
        let mut setter = Setter {
            style,
            macros,
            block: Block::default(),
            open: Vec::new(),
            nesting: Vec::new(),
            bottom: 0.0,
            gap: 0.0,
            pieces: Vec::new(),
            displays: Vec::new(),
            warnings: Vec::new(),
            words: String::new(),
            shown: Vec::new(),
            formulas: Vec::new(),
        };
        let unindented = unindented(source);
        let mut events = Parser::new_ext(&unindented, Options::ENABLE_MATH);
        while let Some(event) = events.next() {
            if let Event::Start(Tag::CodeBlock(kind)) = event {
                let lines = events
                    .by_ref()
                    .map_while(|event| if let Event::Text(text) = event { Some(text.into_string()) } else { None });
                let language = if let pulldown_cmark::CodeBlockKind::Fenced(name) = &kind { name } else { "" };
                setter.listing(&lines.collect::<String>(), language)?;
            } else {
                setter.take(event).map_err(|error| TexError { offset: None, ..error })?;
            }
        }
        Ok(Arc::new(setter.finish()))
    })
}

/// Whether Markdown would find maths in this text.
pub fn has_maths(text: &str) -> bool {
    text.contains('$') && Parser::new_ext(text, Options::ENABLE_MATH).any(|event| matches!(event, Event::InlineMath(_)))
}

/// A long string is indented with the script around it, which Markdown would take for code.
fn unindented(source: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let skipped = usize::from(
        indent(source) == 0 && !source.starts_with(['-', '*', '+']) && !source.starts_with(char::is_numeric),
    );
    let least = source.lines().skip(skipped).filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    source.lines().map(|line| &line[least.min(indent(line))..]).collect::<Vec<_>>().join("\n")
}

impl Setter<'_> {
    fn take(&mut self, event: Event<'_>) -> Result<(), TexError> {
        let end = self.block.text.len();
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.block.text += &text,
            Event::Code(text) => {
                self.block.text += &text;
                self.block.spans.push((end..self.block.text.len(), Emphasis::Code));
            }
            Event::InlineMath(maths) => {
                let source = format!("\\textstyle {maths}");
                let art = self.formula(&source)?;
                self.block.text.push('x');
                self.block.spans.push((end..end + 1, Emphasis::Room(art.frame.width() * MATHS_SIZE + 0.08)));
                self.block.formulas.push((end, source, art));
            }
            Event::DisplayMath(maths) => {
                self.set_block(1.0);
                let source = format!("\\displaystyle {maths}");
                let art = self.formula(&source)?;
                self.formulas.push((source, self.pieces.len()));
                let pieces = self.set_apart(&art, MATHS_SIZE);
                self.displays.push(pieces);
            }
            Event::SoftBreak if end > 0 => self.block.text.push(' '),
            Event::HardBreak => self.block.text.push('\n'),
            Event::Rule => {
                _ = self
                    .set_apart(&Art::new(vec![block(Rect::new(0.0, 0.0, self.style.wrap.unwrap_or(12.0), 0.04))]), 1.0)
            }
            Event::Start(Tag::Strong) => self.open.push((end, Emphasis::Bold)),
            Event::Start(Tag::Emphasis) => self.open.push((end, Emphasis::Italic)),
            Event::End(TagEnd::Strong | TagEnd::Emphasis) => {
                self.block.spans.extend(self.open.pop().map(|(start, emphasis)| (start..end, emphasis)))
            }
            Event::Start(Tag::Image { .. }) => {
                return Err(Diagnostic::error("prose cannot hold a picture")
                    .with_hint("place an `image` beside it")
                    .into());
            }
            Event::Start(Tag::List(first)) => {
                self.set_block(1.0);
                self.nesting.push(first);
            }
            Event::Start(Tag::BlockQuote(_)) => self.nesting.push(None),
            Event::Start(Tag::Item) => {
                let number =
                    self.nesting.last_mut().and_then(Option::as_mut).map(|next| std::mem::replace(next, *next + 1));
                self.block.marker = Some(number.map_or("•".into(), |number| format!("{number}.")));
            }
            Event::End(TagEnd::Item) => self.set_block(1.0),
            Event::End(TagEnd::List(_) | TagEnd::BlockQuote(_)) => {
                self.nesting.pop();
                self.gap = if self.nesting.is_empty() { PARAGRAPH_GAP } else { self.gap };
            }
            Event::End(TagEnd::Paragraph | TagEnd::HtmlBlock) => {
                self.set_block(1.0);
                self.gap = PARAGRAPH_GAP;
            }
            Event::End(TagEnd::Heading(level)) => {
                self.block.spans.push((0..end, Emphasis::Bold));
                self.gap *= 1.5;
                self.set_block(HEADINGS.get(level as usize - 1).copied().unwrap_or(1.0));
            }
            _ => {}
        }
        Ok(())
    }

    fn formula(&mut self, source: &str) -> Result<Arc<Art>, TexError> {
        let Drawn { art, warnings } = Formula { source, macros: self.macros }.draw()?;
        self.warnings.extend(warnings);
        Ok(art)
    }

    fn listing(&mut self, source: &str, language: &str) -> Result<(), TexError> {
        self.set_block(1.0);
        let art = code(source, language.split_whitespace().next().unwrap_or_default(), false)?.art;
        let first = self.set_apart(&art, 0.9).start;
        let start = self.words.len();
        self.shown.splice(first.., art.pieces.iter().map(|piece| start + piece.source.start..start + piece.source.end));
        self.words += source;
        Ok(())
    }

    fn indent(&self) -> f64 {
        self.nesting.len() as f64 * INDENT
    }

    /// Adds art on lines of its own, and gives its pieces.
    fn set_apart(&mut self, art: &Art, size: f64) -> Range<usize> {
        let corner = DVec2::new(self.indent(), self.bottom - self.gap.max(PARAGRAPH_GAP));
        let place = DAffine2::from_scale_angle_translation(
            DVec2::splat(size),
            0.0,
            corner - DVec2::new(art.frame.x0, art.frame.y1) * size,
        );
        let first = self.pieces.len();
        self.pieces.extend(art.pieces.iter().map(|piece| piece.transformed(place)));
        self.shown.resize(self.pieces.len(), 0..0);
        (self.bottom, self.gap) = (corner.y - art.frame.height() * size, PARAGRAPH_GAP);
        first..self.pieces.len()
    }

    /// Sets the words that have been gathered, at this size.
    fn set_block(&mut self, size: f64) {
        let Block { text, mut spans, formulas, mut marker } = std::mem::take(&mut self.block);
        spans.extend(self.open.iter_mut().map(|(start, emphasis)| (std::mem::take(start)..text.len(), *emphasis)));
        if text.trim().is_empty() && marker.is_none() {
            return;
        }
        let wrap = self.style.wrap.map(|wrap| (wrap - self.indent()).max(1.0) / size);
        let set = typeset_spans(text.trim_end(), &TextStyle { wrap, ..self.style.clone() }, &spans);
        self.warnings.extend(set.warnings);
        let row_of = |piece: &Piece| (-piece.transform.translation.y / f64::from(LEADING)).round();
        let mut rows: Vec<&[Piece]> = set.pieces.chunk_by(|a, b| row_of(a) == row_of(b)).collect();
        rows.resize(rows.len().max(1), &[]);
        let start = self.words.len();
        self.bottom -= self.gap;
        for row in rows {
            let first = self.pieces.len();
            if let Some(marker) =
                marker.take().map(|marker| typeset(&marker, &TextStyle { wrap: None, ..self.style.clone() }))
            {
                let before = DAffine2::from_translation(DVec2::X * -(marker.width + 0.45));
                self.pieces.extend(marker.pieces.iter().map(|piece| piece.transformed(before)));
                self.shown.resize(self.pieces.len(), 0..0);
            }
            for piece in row {
                let piece =
                    piece.transformed(DAffine2::from_translation(DVec2::Y * row_of(piece) * f64::from(LEADING)));
                if let Some((_, source, art)) = formulas.iter().find(|formula| formula.0 == piece.source.start) {
                    let origin = DVec2::new(art.frame.x0, art.baseline.unwrap_or(0.0)) * MATHS_SIZE;
                    let at = piece.transform.translation + DVec2::X * 0.04 - origin;
                    self.formulas.push((source.clone(), self.pieces.len()));
                    self.pieces.extend(art.pieces.iter().map(|piece| {
                        piece.transformed(DAffine2::from_scale_angle_translation(DVec2::splat(MATHS_SIZE), 0.0, at))
                    }));
                    self.shown.resize(self.pieces.len(), start + piece.source.start..start + piece.source.end);
                } else {
                    self.shown.push(start + piece.source.start..start + piece.source.end);
                    self.pieces.push(piece);
                }
            }
            // Tall maths pushes the lines apart.
            let ink = Piece::bounds_of(&self.pieces[first..]).union(Rect::ZERO);
            let baseline = self.bottom - ASCENT.max(ink.y1 + 0.05) * size;
            let place =
                DAffine2::from_scale_angle_translation(DVec2::splat(size), 0.0, DVec2::new(self.indent(), baseline));
            self.pieces[first..].iter_mut().for_each(|piece| piece.transform = place * piece.transform);
            self.bottom = baseline - (f64::from(LEADING) - ASCENT).max(0.05 - ink.y0) * size;
        }
        // No search for words finds the letter that held a formula's place.
        let is_formula = |at: usize| formulas.iter().any(|formula| formula.0 == at);
        self.words.extend(text.char_indices().map(|(at, c)| if is_formula(at) { '\0' } else { c }).chain(['\n']));
        self.gap = ITEM_GAP;
    }

    fn finish(mut self) -> Prose {
        let middle = Piece::bounds_of(&self.pieces).center().x;
        for display in self.displays {
            let by = middle - Piece::bounds_of(&self.pieces[display.clone()]).center().x;
            self.pieces[display].iter_mut().for_each(|piece| piece.transform.translation.x += by);
        }
        self.pieces.iter_mut().for_each(|piece| (piece.source, piece.slot) = (0..0, None));
        let drawn = Drawn { art: Arc::new(Art::centred(self.pieces, None)), warnings: self.warnings };
        Prose { drawn, words: self.words, shown: self.shown, formulas: self.formulas }
    }
}

impl Prose {
    /// The pieces of each occurrence of some maths, or of some words. Between `$` signs it can only be maths.
    pub fn part(&self, what: &str, macros: &str) -> Vec<Vec<usize>> {
        let maths = what.strip_prefix('$').and_then(|rest| rest.strip_suffix('$'));
        let shows = |bytes: Range<usize>| {
            (0..self.shown.len())
                .filter(|&index| self.shown[index].start < bytes.end && bytes.start < self.shown[index].end)
                .collect()
        };
        let mut found: Vec<Vec<usize>> =
            self.words.match_indices(what).map(|(at, _)| shows(at..at + what.len())).collect();
        for (source, first) in &self.formulas {
            let parts = Formula { source, macros }.part(maths.unwrap_or(what)).unwrap_or_default();
            found.extend(parts.into_iter().map(|pieces| pieces.into_iter().map(|piece| first + piece).collect()));
        }
        found.sort();
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(source: &str) -> Arc<Prose> {
        prose(source, &TextStyle { wrap: Some(12.0), ..TextStyle::default() }, "").unwrap()
    }

    fn tokens(prose: &Prose) -> String {
        prose.drawn.art.pieces.iter().filter_map(|piece| piece.token.as_deref()).collect()
    }

    fn box_of(prose: &Prose, what: &str) -> Rect {
        Art::new(prose.part(what, "")[0].iter().map(|&index| prose.drawn.art.pieces[index].clone()).collect()).frame
    }

    #[test]
    fn marks_are_taken_away_and_all_else_stays() {
        assert_eq!(
            tokens(&set("    # A\n\n    *b* `c` $5 or $6 <i>\n\n    3. d\n       - e\n    4. f")),
            "Abc$5or$6<i>3.d•e4.f"
        );
        assert_eq!(tokens(&set("")), "");
    }

    #[test]
    fn maths_stands_on_the_baseline_and_pushes_lines_apart() {
        let prose = set(r"H $L$ I\
$\dfrac{\dfrac{p}{q}}{r}$ Z");
        assert!((box_of(&prose, "H").y0 - box_of(&prose, "$L$").y0).abs() < 0.01);
        assert!(box_of(&prose, "H").x1 < box_of(&prose, "L").x0 && box_of(&prose, "L").x1 < box_of(&prose, "I").x0);
        assert!(box_of(&prose, "p").y1 < box_of(&prose, "H").y0);
        assert!(prose.part("x", "").is_empty());
    }
}

//! Source code, highlighted by syntect with two-face's grammars.

use std::sync::{Arc, LazyLock};

use glam::{DAffine2, DVec2};
use syntect::highlighting::{self, HighlightIterator, HighlightState, Highlighter, StyleModifier, Theme, ThemeItem};
use syntect::parsing::{ParseState, ScopeStack, SyntaxReference, SyntaxSet};

use super::text::{Typeset, typeset};
use super::{Art, Drawn, Font, Paint, Piece, Slot, TextStyle};
use crate::cache::Cache;
use crate::diagnostic::{Diagnostic, Result};
use crate::timing::Color;

pub(crate) const MOST_CODE_BYTES: usize = 256 << 10;
/// Grammars take very long over minified lines, so a longer one stays plain.
const LONGEST_HIGHLIGHTED_LINE: usize = 2000;
const TAB_COLUMNS: usize = 4;
/// The advance of every glyph of JetBrains Mono, in ems.
const COLUMN: f64 = 0.6;
const NUMBER_COLOR: Color = Color::from_bytes([0x66, 0x70, 0x80, 0xff]);

/// Colours for a dark background, by TextMate scope. The rest takes the object's fill.
const PALETTE: [(&str, u32); 8] = [
    ("comment, punctuation.definition.comment", 0x7f8a9b),
    ("string, markup.raw, markup.inserted", 0x9ed68a),
    ("constant, support.constant", 0xffab70),
    ("keyword, storage, markup.heading", 0xc79bf2),
    ("keyword.operator, constant.character.escape", 0x7fd8e0),
    ("entity.name.function, support.function, variable.function, support.macro, markup.underline.link", 0x7db4ff),
    ("entity.name, support.type, support.class, entity.other, meta.annotation", 0xf0d083),
    ("entity.name.tag, variable.language, markup.deleted", 0xff8f87),
];

static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);
static THEME: LazyLock<Theme> = LazyLock::new(|| {
    let item = |&(scopes, color): &(&str, u32)| {
        let [_, r, g, b] = color.to_be_bytes();
        let style = StyleModifier { foreground: Some(highlighting::Color { r, g, b, a: 255 }), ..Default::default() };
        Some(ThemeItem { scope: scopes.parse().ok()?, style })
    };
    Theme { scopes: PALETTE.iter().filter_map(item).collect(), ..Theme::default() }
});

/// `source` in the monospaced font at one unit to the em, centred. `language` is a name or a file extension.
pub fn code(source: &str, language: &str, is_numbered: bool) -> Result<Drawn> {
    static LISTINGS: Cache<(String, String, bool), Drawn> = Cache::new(16 << 20, Drawn::bytes);
    if source.len() > MOST_CODE_BYTES {
        return Err(Diagnostic::error(format!("the code is past the limit of {} KiB", MOST_CODE_BYTES >> 10)));
    }
    LISTINGS.try_get((source.to_owned(), language.to_owned(), is_numbered), || {
        let colors = grammar(language)?.map(|grammar| highlight(source, grammar)).unwrap_or_default();
        let style = TextStyle { font: Some(Font::mono()), ..TextStyle::default() };
        let Typeset { mut pieces, warnings, .. } = typeset(source, &style);
        for piece in pieces.iter_mut().filter(|piece| piece.fill.is_none()) {
            let color = colors.get(colors.partition_point(|&(end, _)| end <= piece.source.start));
            piece.fill = color.and_then(|&(_, color)| color).map(Paint::Solid);
        }
        widen_tabs(source, &mut pieces);
        name_words(source, &mut pieces);
        let starts: Vec<usize> = source.match_indices('\n').map(|(at, _)| at + 1).collect();
        for piece in &mut pieces {
            piece.slot = Some(Slot::Line(starts.partition_point(|&start| start <= piece.source.start) as u32));
        }
        if is_numbered {
            pieces.splice(0..0, line_numbers(source.lines().count(), &style));
            pieces.sort_by_key(|piece| piece.slot.and_then(Slot::line));
        }
        Ok(Drawn { art: Arc::new(Art::centred(pieces, None)), warnings })
    })
}

/// The numbers of so many lines, to the left of the first column.
fn line_numbers(count: usize, style: &TextStyle) -> Vec<Piece> {
    let width = count.to_string().len();
    let numbers: String = (1..=count).map(|line| format!("{line:>width$}\n")).collect();
    let place = DAffine2::from_translation(DVec2::X * -COLUMN * (width + 2) as f64);
    let number = |piece: &Piece| Piece {
        fill: Some(Paint::Solid(NUMBER_COLOR)),
        slot: Some(Slot::LineNumber((piece.source.start / (width + 1)) as u32)),
        source: 0..0,
        ..piece.transformed(place)
    };
    typeset(&numbers, style).pieces.iter().map(number).collect()
}

/// `None` for plain text.
fn grammar(language: &str) -> Result<Option<&'static SyntaxReference>> {
    let name = match language.to_lowercase().as_str() {
        "" | "text" | "txt" | "plain" => return Ok(None),
        "luau" => "lua",
        "shell" => "bash",
        "csharp" => "cs",
        "golang" => "go",
        _ => language,
    };
    GRAMMARS.find_syntax_by_token(name).map(Some).ok_or_else(|| {
        let names = GRAMMARS.syntaxes().iter().filter(|grammar| !grammar.hidden);
        Diagnostic::unknown("language", language, names.map(|grammar| grammar.name.to_lowercase()))
    })
}

/// The byte at which each run of one colour ends.
fn highlight(source: &str, grammar: &SyntaxReference) -> Vec<(usize, Option<Color>)> {
    let highlighter = Highlighter::new(&THEME);
    let plain = highlighter.get_default().foreground;
    let mut parser = ParseState::new(grammar);
    let mut state = HighlightState::new(&highlighter, ScopeStack::new());
    let mut runs = Vec::new();
    let mut end = 0;
    for line in source.split_inclusive('\n') {
        let changes = (line.len() <= LONGEST_HIGHLIGHTED_LINE).then(|| parser.parse_line(line, &GRAMMARS).ok());
        for (style, run) in
            HighlightIterator::new(&mut state, &changes.flatten().unwrap_or_default(), line, &highlighter)
        {
            let highlighting::Color { r, g, b, a } = style.foreground;
            end += run.len();
            runs.push((end, (style.foreground != plain).then(|| Color::from_bytes([r, g, b, a]))));
        }
    }
    runs
}

/// A tab was set as one space; this moves what follows it to the next tab stop.
fn widen_tabs(source: &str, pieces: &mut [Piece]) {
    let mut read = 0;
    let mut column = 0;
    let mut added = 0;
    for piece in pieces {
        for c in source[read..piece.source.start].chars() {
            let width = if c == '\t' { TAB_COLUMNS - column % TAB_COLUMNS } else { 1 };
            (column, added) = if c == '\n' { (0, 0) } else { (column + width, added + width - 1) };
        }
        read = piece.source.start;
        piece.transform.translation.x += added as f64 * COLUMN;
    }
}

/// Gives each glyph of a word the whole word as its token, so that a morph moves words and not letters.
fn name_words(source: &str, pieces: &mut [Piece]) {
    let is_wordy = |piece: &Piece| source[piece.source.clone()].starts_with(|c: char| c.is_alphanumeric() || c == '_');
    for word in pieces.chunk_by_mut(|a, b| a.source.end == b.source.start && is_wordy(a) && is_wordy(b)) {
        let token: Arc<str> = source[word[0].source.start..word[word.len() - 1].source.end].into();
        word.iter_mut().for_each(|piece| piece.token = Some(token.clone()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keywords_strings_and_comments_differ_and_names_take_the_fill() {
        let art = code("let x = \"s\"; // c", "rust", false).unwrap().art;
        let fill = |token: &str| &art.pieces.iter().find(|piece| piece.token.as_deref() == Some(token)).unwrap().fill;
        assert!(fill("let").is_some() && fill("let") != fill("s") && fill("s") != fill("c"));
        assert_eq!(fill("x"), &None);
        assert_eq!(THEME.scopes.len(), PALETTE.len());
    }

    #[test]
    fn tabs_reach_their_stops() {
        let art = code("a\tb\n\tc\n    d", "text", false).unwrap().art;
        let columns =
            art.pieces.iter().map(|piece| piece.transform.translation.x - art.pieces[0].transform.translation.x);
        assert_eq!(columns.map(|x| (x / COLUMN).round()).collect::<Vec<_>>(), [0.0, 4.0, 4.0, 4.0]);
    }

    #[test]
    fn an_unknown_language_names_the_nearest() {
        assert_eq!(code("x", "pyton", false).unwrap_err().hint.unwrap(), "did you mean `python`?");
    }
}

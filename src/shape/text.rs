//! Text, shaped and broken into lines by parley.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

pub use fontique::Language;
use glam::{DAffine2, DVec2};
use parley::{
    Alignment, FontFamily, FontFamilyName, FontStyle, FontWeight, Layout, LineHeight, OverflowWrap, Run, StyleProperty,
};
use rustc_hash::FxHashMap;
use skrifa::instance::NormalizedCoord;

use super::fallback::{self, Preference};
use super::fonts::{Fonts, Library, bundled, is_bundled, library};
use super::glyph::{self, Face, Glyph};
use super::{Art, Drawn, Font, Piece, scripts};
use crate::cache::Cache;
use crate::diagnostic::Diagnostic;

/// The size at which text is laid out; parley's tolerances are meant for pixels.
const EM: f32 = 64.0;
/// From one baseline to the next, in ems.
pub(super) const LEADING: f32 = 1.3;
/// Text past this is left out, with a warning.
const MOST_BYTES: usize = 1 << 20;

/// How the lines of a text line up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Align {
    /// On the side where reading starts: the right for Arabic or Hebrew.
    #[default]
    Left,
    /// On their middles.
    Center,
    /// On the right.
    Right,
}

/// How a text is set.
#[derive(Clone, Debug, PartialEq)]
pub struct TextStyle {
    /// `None` is Inter.
    pub font: Option<Font>,
    /// As in CSS: 400 is regular, 700 bold.
    pub weight: f32,
    /// Slanted if the family has no italic face.
    pub italic: bool,
    /// How its lines line up.
    pub align: Align,
    /// The longest line, in ems.
    pub wrap: Option<f64>,
    /// Added after each letter, in ems.
    pub letter_spacing: f64,
    /// Whether digits are all of one width.
    pub tabular: bool,
    /// It decides between forms of a character, as of Han ones. Without it, the text's scripts do.
    pub language: Option<Language>,
}

impl Default for TextStyle {
    fn default() -> Self {
        Self {
            font: None,
            weight: 400.0,
            italic: false,
            align: Align::Left,
            wrap: None,
            letter_spacing: 0.0,
            tabular: true,
            language: None,
        }
    }
}

/// `source` at one unit to the em, centred: a piece for each inked glyph, in reading order.
pub fn text(source: &str, style: &TextStyle) -> Drawn {
    type Key = (String, Option<Font>, [bool; 2], Align, [u64; 3], Option<Language>);
    static TEXTS: Cache<Key, Drawn> = Cache::new(24 << 20, Drawn::bytes);
    let numbers = [style.weight.into(), style.wrap.unwrap_or(f64::INFINITY), style.letter_spacing].map(f64::to_bits);
    TEXTS.get(
        (source.to_owned(), style.font.clone(), [style.italic, style.tabular], style.align, numbers, style.language),
        || {
            let Typeset { pieces, warnings, .. } = typeset(source, style);
            Drawn { art: Arc::new(Art::centred(pieces, None)), warnings }
        },
    )
}

/// Text with the start of its first baseline at the origin.
pub(super) struct Typeset {
    pub pieces: Vec<Piece>,
    pub width: f64,
    pub warnings: Vec<Diagnostic>,
}

/// What sets a stretch of a text apart.
#[derive(Clone, Copy, Debug)]
pub(super) enum Emphasis {
    Bold,
    Italic,
    Code,
    /// Its one letter shrinks to nothing, and holds so many ems free.
    Room(f64),
}

pub(super) type Span = (Range<usize>, Emphasis);

pub(super) fn typeset(source: &str, style: &TextStyle) -> Typeset {
    typeset_spans(source, style, &[])
}

pub(super) fn typeset_spans(whole: &str, style: &TextStyle, spans: &[Span]) -> Typeset {
    let source = &whole[..whole.floor_char_boundary(MOST_BYTES)];
    let fonts = if style.font.as_ref().is_none_or(Font::is_own) { Fonts::Own } else { Fonts::Installed };
    let language = style.language.or_else(|| if source.is_ascii() { None } else { scripts::likely_language(source) });
    let style = &TextStyle { language, ..style.clone() };
    // A font that the author chose may have emoji of its own.
    let chosen = style.font.iter().filter(|font| !is_bundled(&font.0)).cloned();
    let for_emoji: Vec<Font> = chosen.chain([Font(bundled::EMOJI.into())]).collect();
    let mut preferences: Vec<Preference> =
        scripts::emoji_runs(source).into_iter().map(|run| (run, for_emoji.clone())).collect();
    let layout = lay_out(&mut library(fonts), source, style, &preferences, spans);
    let (mut set, mut missing) = place(&layout, source);
    // The library of installed fonts falls back by itself, so its layout does not show what the chosen ones lack.
    if fonts == Fonts::Installed && !source.is_ascii() {
        missing = lacking(&mut library(fonts), source, style);
    }
    if !missing.is_empty() {
        preferences.extend(fallback::preferences(&mut library(Fonts::Installed), source, &missing, language));
        let layout = lay_out(&mut library(Fonts::Installed), source, style, &preferences, spans);
        (set, missing) = place(&layout, source);
    }
    if !missing.is_empty() {
        let missing: BTreeSet<char> =
            missing.into_iter().filter_map(|cluster| source[cluster].chars().next()).collect();
        let names: Vec<String> = missing.iter().take(8).map(|&c| format!("`{c}` (U+{:04X})", u32::from(c))).collect();
        let more = if missing.len() > names.len() { " and others" } else { "" };
        let warning = Diagnostic::warning(format!("no font has a glyph for {}{more}", names.join(", ")));
        set.warnings.push(warning.with_hint("install a font that has it, or give `font` its file"));
    }
    if source.len() < whole.len() {
        set.warnings.push(Diagnostic::warning("the text is cut short at the limit of 1 MiB"));
    }
    set
}

/// The characters that neither the style's font nor a bundled one has.
fn lacking(library: &mut Library, source: &str, style: &TextStyle) -> Vec<Range<usize>> {
    let families = Font::with_stand_ins(style.font.as_ref());
    let emoji = scripts::emoji_runs(source);
    let is_emoji =
        |at: usize| emoji.get(emoji.partition_point(|run| run.end <= at)).is_some_and(|run| run.contains(&at));
    let mut known = FxHashMap::default();
    let mut lacks = |c: char| *known.entry(c).or_insert_with(|| !families.iter().any(|family| library.has(family, c)));
    source
        .char_indices()
        .filter(|&(at, c)| !c.is_control() && !is_emoji(at) && lacks(c))
        .map(|(at, c)| at..at + c.len_utf8())
        .collect()
}

fn lay_out(
    library: &mut Library,
    source: &str,
    style: &TextStyle,
    preferences: &[Preference],
    spans: &[Span],
) -> Layout<()> {
    let families = Font::with_stand_ins(style.font.as_ref());
    fn list<'a>(first: &'a [Font], rest: &'a [Font]) -> StyleProperty<'a, ()> {
        let names: Vec<_> = first.iter().chain(rest).map(|font| FontFamilyName::Named((*font.0).into())).collect();
        StyleProperty::FontFamily(FontFamily::List(names.into()))
    }
    let mut builder = library.layouts.ranged_builder(&mut library.fonts, source, 1.0, false);
    builder.push_default(list(&[], &families));
    builder.push_default(StyleProperty::Locale(style.language));
    builder.push_default(StyleProperty::FontSize(EM));
    builder.push_default(StyleProperty::LineHeight(LineHeight::Absolute(EM * LEADING)));
    builder.push_default(StyleProperty::FontWeight(FontWeight::new(style.weight.clamp(1.0, 1000.0))));
    builder.push_default(StyleProperty::FontStyle(if style.italic { FontStyle::Italic } else { FontStyle::Normal }));
    builder.push_default(StyleProperty::LetterSpacing(style.letter_spacing.clamp(-1e4, 1e4) as f32 * EM));
    builder.push_default(StyleProperty::OverflowWrap(OverflowWrap::BreakWord));
    // The bundled fonts' ligatures would turn `->` into one arrow; each character should be a part of its own.
    if style.font.as_ref().is_none_or(|font| is_bundled(&font.0)) {
        builder.push_default(StyleProperty::FontFeatures(r#""calt" 0, "liga" 0"#.into()));
    }
    if style.letter_spacing != 0.0 {
        scripts::joined_runs(source).into_iter().for_each(|word| builder.push(StyleProperty::LetterSpacing(0.0), word));
    }
    let mono = [Font::mono()];
    for (range, emphasis) in spans.iter().cloned() {
        match emphasis {
            Emphasis::Bold => builder.push(StyleProperty::FontWeight(FontWeight::BOLD), range),
            Emphasis::Italic => builder.push(StyleProperty::FontStyle(FontStyle::Italic), range),
            Emphasis::Code => builder.push(list(&mono, &families), range),
            Emphasis::Room(width) => {
                builder.push(StyleProperty::FontSize(0.01), range.clone());
                builder.push(StyleProperty::LetterSpacing(width as f32 * EM), range);
            }
        }
    }
    for (range, first) in preferences {
        builder.push(list(first, &families), range.clone());
        builder.push(StyleProperty::FontFeatures(r#""calt" 1, "liga" 1"#.into()), range.clone());
    }
    // Digits of one width keep a counting label steady. Only the digits: fonts widen punctuation to match.
    for digits in digit_runs(source).take(if style.tabular { 10_000 } else { 0 }) {
        builder.push(StyleProperty::FontFeatures(r#""calt" 0, "tnum" 1"#.into()), digits);
    }
    // A tab has no glyph; a space in its place keeps every offset.
    let mut layout = builder.build(source.replace('\t', " "));
    let alignment = match style.align {
        Align::Left => Alignment::Start,
        Align::Center => Alignment::Center,
        Align::Right => Alignment::Right,
    };
    layout.set_alignment(alignment, Default::default());
    layout.break_all_lines(style.wrap.map(|wrap| wrap.clamp(0.0, 1e6) as f32 * EM));
    layout
}

fn digit_runs(source: &str) -> impl Iterator<Item = Range<usize>> {
    let runs = source.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let ranges = runs.scan(0, |end, run| Some(std::mem::replace(end, *end + run.len())..*end));
    // The digit of a keycap emoji must stay in one run with its marks.
    ranges.filter(|range| {
        source.as_bytes()[range.start].is_ascii_digit()
            && !source[range.end..].starts_with([scripts::AS_EMOJI, scripts::KEYCAP])
    })
}

/// The glyphs of a layout, and the bytes of the clusters that it has none for.
fn place(layout: &Layout<()>, source: &str) -> (Typeset, Vec<Range<usize>>) {
    let mut pieces = Vec::new();
    let mut missing = Vec::new();
    for (row, line) in layout.lines().enumerate() {
        let mut pen = DVec2::new(line.metrics().offset.into(), -(row as f64) * f64::from(EM * LEADING));
        for run in line.runs() {
            let mut glyph = glyph_template(&run);
            let data = run.font().data.data();
            let has_colors = glyph::has_colors(run.font());
            let slant = f64::from(run.synthesis().skew().unwrap_or(0.0)).to_radians().tan();
            for cluster in run.visual_clusters() {
                let shown = source.get(cluster.text_range()).unwrap_or_default();
                let is_blank = shown.chars().all(|c| c.is_whitespace() || c.is_control());
                let token: Arc<str> = shown.into();
                for placed in cluster.glyphs() {
                    glyph.id = placed.id;
                    if !is_blank && placed.id == 0 {
                        missing.push(cluster.text_range());
                    }
                    let at = (pen + DVec2::new(placed.x.into(), (-placed.y).into())) / f64::from(EM);
                    let in_color = (has_colors && !is_blank).then(|| glyph.in_color(run.font(), shown));
                    let piece = in_color.flatten().or_else(|| {
                        let outline = if is_blank { None } else { glyph.outline(data) }?;
                        Some(Piece::new(outline, DAffine2::from_cols(DVec2::X, DVec2::new(slant, 1.0), DVec2::ZERO)))
                    });
                    if piece.is_none() && has_colors && placed.advance > 0.0 && !is_blank {
                        missing.push(cluster.text_range());
                    }
                    pieces.extend(piece.map(|piece| Piece {
                        token: Some(token.clone()),
                        source: cluster.text_range(),
                        transform: DAffine2::from_translation(at) * piece.transform,
                        ..piece
                    }));
                    pen.x += f64::from(placed.advance);
                }
            }
        }
    }
    pieces.sort_by_key(|piece| piece.source.start);
    missing.sort_unstable_by_key(|cluster| cluster.start);
    missing.dedup();
    (Typeset { pieces, width: f64::from(layout.full_width() / EM), warnings: Vec::new() }, missing)
}

/// What all the glyphs of a run share. The caller sets `id`.
fn glyph_template(run: &Run<'_, ()>) -> Glyph {
    Glyph {
        face: Face::Text { data: run.font().data.id(), index: run.font().index },
        id: 0,
        coordinates: run.normalized_coords().iter().map(|axis| NormalizedCoord::from_bits(axis.to_bits())).collect(),
        embolden: run.synthesis().embolden(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(source: &str) -> Drawn {
        text(source, &TextStyle::default())
    }

    #[test]
    fn listing_the_systems_fonts_changes_no_text_that_does_not_need_them() {
        // Each of these is in a bundled font, and may have another form in an installed one.
        let set = || typeset("→ ∑ ☀ ✓ ♥ 1\u{fe0f} é", &TextStyle::default()).pieces;
        let before = set();
        assert!(Font::family("no such family").is_err());
        assert_eq!(set(), before);
        assert!(library(Fonts::Own).fonts.collection.family_names().all(|name| Font(name.into()).is_own()));
    }

    fn tokens(drawn: &Drawn) -> String {
        drawn.art.pieces.iter().filter_map(|piece| piece.token.as_deref()).collect()
    }

    #[test]
    fn each_inked_character_is_a_piece_and_equal_ones_share_an_outline() {
        let drawn = plain("a fi\t->\r\né a");
        assert_eq!((tokens(&drawn).as_str(), drawn.warnings.len()), ("afi->éa", 0));
        assert_eq!(drawn.art.pieces[0].outline, drawn.art.pieces[6].outline);
        assert_eq!(drawn.art.pieces[5].source, 9..11);
        assert!(drawn.art.frame.center().to_vec2().length() < 1e-9);
        assert!(plain("").art.pieces.is_empty() && plain(" \n").art.pieces.is_empty());
    }

    #[test]
    fn the_glyphs_of_a_cluster_share_its_text() {
        let art = plain(&format!("x{}", "\u{301}".repeat(50))).art;
        let [first, last] = [&art.pieces[0], &art.pieces[50]].map(|piece| piece.token.clone().unwrap());
        assert!(Arc::ptr_eq(&first, &last));
    }

    #[test]
    fn an_emoji_is_one_piece_in_its_own_colours() {
        for emoji in ["😀", "👍🏽", "👩\u{200d}🚀", "🇫🇷", "❤\u{fe0f}", "1\u{fe0f}\u{20e3}"] {
            let drawn = plain(&format!("a{emoji}b"));
            assert_eq!((tokens(&drawn), drawn.warnings.len()), (format!("a{emoji}b"), 0));
            let [before, piece, after] = [0, 1, 2].map(|index| &drawn.art.pieces[index]);
            assert!(matches!(piece.fill, Some(crate::shape::Paint::Image(_))), "{emoji}");
            let [before, own, after] =
                [before, piece, after].map(|piece| piece.bounds_under(DAffine2::IDENTITY).unwrap());
            assert!(before.x1 < own.x0 && own.x1 < after.x0 && own.width() > 0.8, "{emoji}: {own:?}");
        }
        assert_eq!(plain("❤ 1 ©").art.pieces.iter().find(|piece| piece.fill.is_some()), None);
    }

    #[test]
    fn accents_keep_to_the_serif_in_each_of_its_faces() {
        for (weight, italic) in [(400.0, false), (700.0, false), (400.0, true), (700.0, true)] {
            let style = TextStyle { font: Font::family("serif").ok(), weight, italic, ..TextStyle::default() };
            let [accented, bare] = ["éöñçệŠ", "eonceS"].map(|word| typeset(word, &style).width);
            assert!((accented / bare - 1.0).abs() < 0.02, "{weight} {italic}: {accented} and {bare}");
        }
    }

    #[test]
    fn spacing_leaves_joined_letters_joined() {
        let width = |letter_spacing| typeset("سلسلة", &TextStyle { letter_spacing, ..TextStyle::default() }).width;
        assert_eq!(width(0.3), width(0.0));
    }

    #[test]
    fn digits_are_of_one_width() {
        assert_eq!(plain("x = 111 m").art.frame.width(), plain("x = 408 m").art.frame.width());
    }

    #[test]
    fn right_to_left_text_is_in_reading_order() {
        let drawn = plain("\u{202e}abc");
        let places: Vec<f64> = drawn.art.pieces.iter().map(|piece| piece.transform.translation.x).collect();
        assert_eq!(tokens(&drawn), "abc");
        assert!(places[0] > places[1] && places[1] > places[2], "{places:?}");
    }

    #[test]
    fn styles_take_effect() {
        let frame = |style: TextStyle| text("one two three four", &style).art.frame;
        let base = frame(TextStyle::default());
        let wrapped = frame(TextStyle { wrap: Some(4.0), ..TextStyle::default() });
        assert!(wrapped.width() <= 4.0 && wrapped.height() > 2.0);
        assert!(frame(TextStyle { weight: 800.0, ..TextStyle::default() }).width() > base.width() + 0.1);
        let spaced = frame(TextStyle { letter_spacing: 0.5, ..TextStyle::default() });
        assert!((spaced.width() - base.width() - 8.5).abs() < 0.01);
        let right = text("llll\nl", &TextStyle { align: Align::Right, ..TextStyle::default() }).art;
        assert!((right.pieces[3].transform.translation.x - right.pieces[4].transform.translation.x).abs() < 1e-4);
    }

    #[test]
    fn missing_glyphs_and_fonts_are_reported() {
        assert!(plain("a\u{10FFF0}").warnings[0].message.contains("U+10FFF0"));
        assert_eq!(Font::family("JetBrains Monno").unwrap_err().hint.unwrap(), "did you mean `JetBrains Mono`?");
        assert!(
            Font::file(&crate::assets::Asset::open("Cargo.toml".as_ref()).unwrap())
                .unwrap_err()
                .message
                .contains("not a TrueType")
        );
    }

    #[test]
    fn a_font_file_is_used() {
        let font =
            Font::file(&crate::assets::Asset::open("assets/fonts/JetBrainsMono-Regular.ttf".as_ref()).unwrap()).ok();
        let art = text("iW", &TextStyle { font, ..TextStyle::default() }).art;
        assert!((art.pieces[1].transform.translation.x - art.pieces[0].transform.translation.x - 0.6).abs() < 1e-4);
    }

    #[test]
    fn no_letter_has_overlapping_contours() {
        let letters: String = ('!'..='~').chain("çøÅß".chars()).collect();
        for (weight, italic) in [(100.0, false), (400.0, false), (400.0, true), (700.0, false), (900.0, true)] {
            for piece in &text(&letters, &TextStyle { weight, italic, ..TextStyle::default() }).art.pieces {
                let path = piece.outline.path();
                let bounds = piece.outline.bounds();
                let mut random = fastrand::Rng::with_seed(1);
                let mut probe =
                    || (bounds.x0 + random.f64() * bounds.width(), bounds.y0 + random.f64() * bounds.height());
                let is_simple = (0..200).all(|_| kurbo::Shape::winding(path, probe().into()).abs() <= 1);
                assert!(is_simple, "{:?} at {weight}, italic {italic}", piece.token);
            }
        }
    }
}

//! Gives usvg the fonts that an SVG carries, and the same others that text has.

use std::sync::{Arc, Mutex, PoisonError};

use base64::Engine;
use fontique::{Attributes, Blob, FontStyle, FontWeight};
use usvg::{FontData, FontFamily, FontKey, FontResolver};

use super::Shortfalls;
use super::css::Declaration;
use crate::shape::Font;
use crate::shape::fonts::{Fonts, bundled, library};
use crate::shape::scripts;

/// Families whose letters are equally wide, so that any of them keeps a diagram's labels in their boxes.
const ALIKE: [&[&str]; 3] = [
    &["Arial", "Helvetica", "Liberation Sans", "Arimo", "Nimbus Sans"],
    &["Times New Roman", "Times", "Liberation Serif", "Tinos", "Nimbus Roman"],
    &["Courier New", "Courier", "Liberation Mono", "Cousine", "Nimbus Mono PS"],
];

/// A font of an `@font-face` rule. Several may share a family, each with some of its characters.
struct Embedded {
    family: String,
    weight: f32,
    italic: bool,
    font: Font,
}

impl Embedded {
    fn of(rule: &[Declaration]) -> Option<Self> {
        let get = |name: &str| rule.iter().rfind(|declaration| declaration.name == name).map(|it| it.value.as_str());
        let font = get("src")?.split("base64,").skip(1).find_map(|data| {
            let data: String = data.split([')', '"', '\'']).next()?.split_ascii_whitespace().collect();
            Font::from_bytes(base64::prelude::BASE64_STANDARD.decode(data).ok()?)
        })?;
        let weight = get("font-weight")
            .map_or(400.0, |weight| if weight == "bold" { 700.0 } else { weight.parse().unwrap_or(400.0) });
        let italic = get("font-style").is_some_and(|style| style != "normal");
        Some(Self { family: get("font-family")?.trim_matches(['"', '\'']).to_owned(), weight, italic, font })
    }
}

pub(super) struct Typefaces<'a> {
    /// A key is an index in this.
    faces: Mutex<Vec<(Blob<u8>, u32)>>,
    embedded: Vec<Embedded>,
    shortfalls: &'a Shortfalls,
}

impl<'a> Typefaces<'a> {
    /// `rules` are the file's `@font-face` rules.
    pub fn new(rules: &[Vec<Declaration>], shortfalls: &'a Shortfalls) -> Self {
        Self {
            faces: Mutex::default(),
            embedded: rules.iter().filter_map(|rule| Embedded::of(rule)).collect(),
            shortfalls,
        }
    }

    /// The embedded fonts of a family, the one nearest to this weight and slant first.
    fn embedded(&self, family: &str, weight: f32, italic: bool) -> Vec<Font> {
        let mut faces: Vec<&Embedded> =
            self.embedded.iter().filter(|face| face.family.eq_ignore_ascii_case(family)).collect();
        faces.sort_by_key(|face| (face.italic != italic, (face.weight - weight).abs() as u32));
        faces.into_iter().map(|face| face.font.clone()).collect()
    }

    /// The first of these families that can be had.
    pub fn family(&self, families: &[FontFamily], weight: f32, italic: bool) -> Font {
        let found = families.iter().map(name_of).find_map(|name| {
            let alike = ALIKE.into_iter().find(|names| names.iter().any(|other| other.eq_ignore_ascii_case(name)));
            let mut names = std::iter::once(name).chain(alike.into_iter().flatten().copied());
            self.embedded(name, weight, italic).into_iter().next().or_else(|| names.find_map(Font::find))
        });
        found.unwrap_or_else(|| {
            let name = families.first().map_or("", name_of);
            self.shortfalls.note(format!("the font `{name}` is not installed, and Inter stands in for it"));
            Font(bundled::SANS.into())
        })
    }

    fn key(&self, families: &[Font], font: &usvg::Font, needed: Option<char>) -> Option<FontKey> {
        let style = if font.style() == usvg::FontStyle::Normal { FontStyle::Normal } else { FontStyle::Italic };
        let attributes = Attributes { weight: FontWeight::new(font.weight().into()), style, ..Attributes::default() };
        let fonts = if families.iter().all(Font::is_own) { Fonts::Own } else { Fonts::Installed };
        let names: Vec<&str> = families.iter().map(|family| &*family.0).collect();
        let found = library(fonts).face(&names, attributes, needed)?;
        let mut faces = self.faces.lock().unwrap_or_else(PoisonError::into_inner);
        let known = faces.iter().position(|(data, index)| data.id() == found.blob.id() && *index == found.index);
        let key = known.unwrap_or_else(|| {
            faces.push((found.blob, found.index));
            faces.len() - 1
        });
        Some(FontKey(key as u64))
    }
}

fn name_of(family: &FontFamily) -> &str {
    match family {
        FontFamily::Named(name) if name == "ui-monospace" => "monospace",
        FontFamily::Named(name) if name == "system-ui" || name == "ui-sans-serif" => "sans-serif",
        FontFamily::Named(name) => name,
        FontFamily::Serif => "serif",
        FontFamily::Monospace => "monospace",
        _ => "sans-serif",
    }
}

fn weight_and_slant(font: &usvg::Font) -> (f32, bool) {
    (font.weight().into(), font.style() != usvg::FontStyle::Normal)
}

impl FontResolver for Typefaces<'_> {
    fn select_font(&self, font: &usvg::Font) -> Option<FontKey> {
        let (weight, italic) = weight_and_slant(font);
        self.key(&[self.family(font.families(), weight, italic)], font, None)
    }

    fn select_fallback(&self, c: char, font: &usvg::Font, used: &[FontKey]) -> Option<FontKey> {
        let (weight, italic) = weight_and_slant(font);
        let mut families: Vec<Font> =
            font.families().iter().flat_map(|family| self.embedded(name_of(family), weight, italic)).collect();
        let text = c.to_string();
        families.extend(scripts::emoji_runs(&text).first().map(|_| Font(bundled::EMOJI.into())));
        families.extend(Font::with_stand_ins(Some(&self.family(font.families(), weight, italic))));
        let key = self.key(&families, font, Some(c)).or_else(|| {
            let provider = library(Fonts::Installed).provider(c, scripts::likely_language(&text))?;
            self.key(&[provider], font, Some(c))
        });
        if key.is_none() {
            self.shortfalls.note(format!("no font has a glyph for `{c}` (U+{:04X})", u32::from(c)));
        }
        key.filter(|key| !used.contains(key))
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        let (data, index) = self.faces.lock().unwrap_or_else(PoisonError::into_inner).get(key.0 as usize)?.clone();
        Some(FontData { data: Arc::new(data), index })
    }
}

/// Gives usvg one font, whatever it asks for.
pub(super) struct OneFont<'a>(pub &'a parley::FontData);

impl FontResolver for OneFont<'_> {
    fn select_font(&self, _: &usvg::Font) -> Option<FontKey> {
        Some(FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &usvg::Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, _: FontKey) -> Option<FontData> {
        Some(FontData::new(self.0.data.clone(), self.0.index))
    }
}

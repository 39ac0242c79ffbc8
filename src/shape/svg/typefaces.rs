//! Gives usvg the same fonts that text has.

use std::sync::{Arc, Mutex, PoisonError};

use fontique::{Attributes, Blob, FontStyle, FontWeight};
use usvg::{FontData, FontFamily, FontKey, FontResolver};

use super::Shortfalls;
use crate::shape::Font;
use crate::shape::fonts::{BUNDLED, Fonts, library};

pub(super) struct Typefaces<'a> {
    /// A key is an index in this.
    faces: Mutex<Vec<(Blob<u8>, u32)>>,
    shortfalls: &'a Shortfalls,
}

impl<'a> Typefaces<'a> {
    pub fn new(shortfalls: &'a Shortfalls) -> Self {
        Self { faces: Mutex::default(), shortfalls }
    }

    fn key(&self, families: &[&str], font: &usvg::Font, needed: Option<char>) -> Option<FontKey> {
        let style = if font.style() == usvg::FontStyle::Normal { FontStyle::Normal } else { FontStyle::Italic };
        let attributes = Attributes { weight: FontWeight::new(font.weight().into()), style, ..Attributes::default() };
        let is_own = families.iter().all(|family| BUNDLED.contains(family));
        let found = library(if is_own { Fonts::Own } else { Fonts::Installed }).face(families, attributes, needed)?;
        let mut faces = self.faces.lock().unwrap_or_else(PoisonError::into_inner);
        let known = faces.iter().position(|(data, index)| data.id() == found.blob.id() && *index == found.index);
        let key = known.unwrap_or_else(|| {
            faces.push((found.blob, found.index));
            faces.len() - 1
        });
        Some(FontKey(key as u64))
    }
}

impl FontResolver for Typefaces<'_> {
    fn select_font(&self, font: &usvg::Font) -> Option<FontKey> {
        let names = font.families().iter().map(|family| match family {
            FontFamily::Named(name) => name.as_str(),
            FontFamily::Serif => "serif",
            FontFamily::Monospace => "monospace",
            _ => "sans-serif",
        });
        let family = names.clone().find_map(|name| Font::family(name).ok());
        if family.is_none() {
            let name = names.into_iter().next().unwrap_or_default();
            self.shortfalls.note(format!("the font `{name}` is not installed, and Inter stands in for it"));
        }
        self.key(&[family.as_ref().map_or(BUNDLED[0], |family| &family.0)], font, None)
    }

    fn select_fallback(&self, c: char, font: &usvg::Font, used: &[FontKey]) -> Option<FontKey> {
        let key = self.key(&BUNDLED, font, Some(c)).or_else(|| {
            let provider = library(Fonts::Installed).provider(c)?;
            self.key(&[&provider.0], font, Some(c))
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

//! Glyph outlines at one unit to the em, each made once.

use kurbo::{Affine, BezPath};
use parley::FontData;
use skrifa::instance::{LocationRef, NormalizedCoord, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, GlyphId, MetadataProvider, Tag};

use super::{Outline, Piece, overlap, svg};
use crate::cache::Cache;

/// One glyph of one face.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Glyph {
    pub face: Face,
    pub id: u32,
    /// Its place on a variable font's axes.
    pub coordinates: Vec<NormalizedCoord>,
    /// Thickened, for a family that has no bold face.
    pub embolden: bool,
}

/// What tells one face from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Face {
    Text { data: u64, index: u32 },
    Maths(ratex_font::FontId),
}

impl Glyph {
    /// Its outline, read from `data` unless it is cached; `None` if it has no ink.
    pub fn outline(&self, data: &[u8]) -> Option<Outline> {
        static GLYPHS: Cache<Glyph, Option<Outline>> =
            Cache::new(16 << 20, |glyph| glyph.as_ref().map_or(0, |glyph| size_of_val(glyph.path().elements())));
        GLYPHS.get(self.clone(), || self.read(data).map(Outline::new))
    }

    /// Its picture, if the font has it in colour. `text` is what it stands for.
    pub fn in_color(&self, font: &FontData, text: &str) -> Option<Piece> {
        static PICTURES: Cache<Glyph, Option<Piece>> = Cache::new(16 << 20, |_| 16 << 10);
        PICTURES.get(self.clone(), || {
            let face = FontRef::from_index(font.data.data(), font.index).ok()?;
            let is_layered = face.color_glyphs().get(GlyphId::new(self.id)).is_some();
            let is_plain = face.table_data(Tag::new(b"SVG ")).is_none() && face.table_data(Tag::new(b"sbix")).is_none();
            (is_layered || !is_plain || self.outline(font.data.data()).is_none()).then(|| svg::glyph(font, text))?
        })
    }

    fn read(&self, data: &[u8]) -> Option<BezPath> {
        let font = FontRef::from_index(data, if let Face::Text { index, .. } = self.face { index } else { 0 }).ok()?;
        let location = LocationRef::new(&self.coordinates);
        let mut pen = PathPen(BezPath::new());
        let glyph = font.outline_glyphs().get(GlyphId::new(self.id))?;
        glyph.draw(DrawSettings::unhinted(Size::unscaled(), location), &mut pen).ok()?;
        let em = f64::from(font.metrics(Size::unscaled(), location).units_per_em);
        let mut path = Affine::scale(em.recip()) * pen.0;
        path.segments().next()?;
        if self.embolden {
            path = kurbo::expand_path(&path, kurbo::Diagonal2::new(0.015, 0.015), kurbo::Join::Miter, 4.0, 1e-4);
        }
        Some(overlap::merge(&path).unwrap_or(path))
    }
}

/// Whether a font has glyphs in colour, in any of the four formats.
pub(super) fn has_colors(font: &FontData) -> bool {
    let has = |face: FontRef<'_>| {
        [b"COLR", b"CBDT", b"sbix", b"SVG "].iter().any(|tag| face.table_data(Tag::new(tag)).is_some())
    };
    FontRef::from_index(font.data.data(), font.index).is_ok_and(has)
}

struct PathPen(BezPath);

impl OutlinePen for PathPen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to((x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to((x, y));
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        self.0.quad_to((cx, cy), (x, y));
    }

    fn curve_to(&mut self, ax: f32, ay: f32, bx: f32, by: f32, x: f32, y: f32) {
        self.0.curve_to((ax, ay), (bx, by), (x, y));
    }

    fn close(&mut self) {
        self.0.close_path();
    }
}

//! From a parsed formula to pieces.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use kurbo::{Affine, BezPath, Rect, Shape, Stroke};
use ratex_font::FontId;
use ratex_layout::LayoutBox;
use ratex_types::display_item::DisplayItem;
use ratex_types::path_command::PathCommand;
use serde_json::Value;
use skrifa::{FontRef, MetadataProvider};

use super::nodes::{Inserts, UNCOLORED, into_list};
use super::radical;
use super::repair::Context;
use crate::diagnostic::Result;
use crate::shape::glyph::{Face, Glyph};
use crate::shape::primitive::block;
use crate::shape::text::typeset;
use crate::shape::{Font, Outline, Paint, Piece, TextStyle, fonts, overlap};
use crate::timing::Color;

/// TeX's rule thickness, in ems.
pub(super) const RULE: f64 = 0.04;
/// The token of fraction bars and other level rules.
const BAR: &str = "―";

/// A formula's marks, with y down.
pub(super) struct Marks {
    pub items: Vec<DisplayItem>,
    pub baseline: f64,
    root_stretches: Vec<f64>,
}

/// Lays out a tree, with what has been inserted into it.
pub(super) fn lay_out(mut tree: Value) -> Result<(Marks, Inserts)> {
    let mut inserts = Inserts::default();
    inserts.repair(&mut tree, Context::default())?;
    let root = inserts.lay_out(into_list(tree))?;
    Ok((marks(root), inserts))
}

pub(super) fn marks(mut root: LayoutBox) -> Marks {
    let mut root_stretches = Vec::new();
    radical::mend(&mut root, &mut root_stretches);
    let list = ratex_layout::to_display_list(&root);
    Marks { items: list.items, baseline: list.height, root_stretches }
}

/// Whether RaTeX can draw a character by itself.
pub(super) fn is_in_maths_fonts(c: char) -> bool {
    let (font, code) =
        ratex_font::font_and_metric_for_mathematical_alphanumeric(c.into()).unwrap_or((FontId::MainRegular, c.into()));
    let fonts = [font, FontId::MathItalic, FontId::AmsRegular];
    // It draws the characters for private use, and a few others, from paths.
    matches!(c, '\u{e000}'..='\u{f8ff}' | '⊶' | '⊷')
        || fonts.into_iter().any(|font| ratex_font::get_char_metrics(font, code).is_some())
}

/// The pieces in reading order, each with the index of its mark.
pub(super) fn pieces(marks: &Marks, inserts: &Inserts) -> Vec<(usize, Piece)> {
    let mut stretches = marks.root_stretches.iter();
    let mut pieces: Vec<(usize, Piece)> = Vec::new();
    for (index, item) in marks.items.iter().enumerate() {
        let mut place = pieces.len();
        let made = match *item {
            DisplayItem::GlyphPath { x, y, scale, ref font, char_code, .. } => {
                let c = char::from_u32(char_code).unwrap_or_default();
                let mut transform = DAffine2::from_scale_angle_translation(DVec2::splat(scale), 0.0, DVec2::new(x, -y));
                let token = Some(Arc::from(c.to_string()));
                let glyphs = match inserts.pieces(char_code) {
                    Some(pieces) => pieces.to_vec(),
                    None if let Some(ink) = maths_glyph(font, char_code) => {
                        Vec::from_iter(ink.map(|outline| Piece { token, ..Piece::new(outline, DAffine2::IDENTITY) }))
                    }
                    // RaTeX has set it within something that it keeps whole, such as the name of an operator.
                    None => {
                        typeset(&c.to_string(), &TextStyle { font: Font::find("serif"), ..TextStyle::default() }).pieces
                    }
                };
                if let ([sign], '√', "Size4-Regular") = (&glyphs[..], c, font.as_str()) {
                    let stretch = stretches.next().unwrap_or(&1.0);
                    let top = sign.outline.bounds().y1;
                    transform *= DAffine2::from_cols(DVec2::X, DVec2::Y * stretch, DVec2::Y * top * (1.0 - stretch));
                }
                glyphs
                    .into_iter()
                    .map(|glyph| Piece { transform: transform * glyph.transform, source: 0..0, ..glyph })
                    .collect()
            }
            DisplayItem::Line { x, y, width, thickness, dashed, .. } => {
                let bar = Rect::new(x, -y - thickness / 2.0, x + width, -y + thickness / 2.0);
                // A fraction's bar comes after its denominator, but is read before it.
                let is_under = |(_, piece): &&(usize, Piece)| {
                    let centre = piece.bounds_under(DAffine2::IDENTITY).unwrap_or_default().center();
                    centre.y < bar.y0 && (bar.x0..bar.x1).contains(&centre.x)
                };
                place -= pieces.iter().rev().take_while(is_under).count();
                let inked = width > 0.0 && thickness > 0.0;
                Vec::from_iter(
                    inked.then(|| Piece { token: Some(BAR.into()), ..if dashed { dashes(bar) } else { block(bar) } }),
                )
            }
            DisplayItem::Rect { x, y, width, height, .. } => vec![block(Rect::new(x, -y - height, x + width, -y))],
            DisplayItem::Path { x, y, ref commands, fill, .. } => {
                vec![Piece::new(drawn(commands, fill), DAffine2::from_translation(DVec2::new(x, -y)))]
            }
        };
        let ratex_types::Color { r, g, b, a } = color(item);
        let fill = (color(item) != UNCOLORED).then_some(Paint::Solid(Color::new(r, g, b, a)));
        pieces.splice(
            place..place,
            made.into_iter().map(|piece| (index, Piece { fill: piece.fill.clone().or(fill.clone()), ..piece })),
        );
    }
    pieces
}

pub(super) fn color(item: &DisplayItem) -> ratex_types::Color {
    use DisplayItem::*;
    let (GlyphPath { color, .. } | Line { color, .. } | Rect { color, .. } | Path { color, .. }) = item;
    *color
}

/// `None` if the font lacks the character, `Some(None)` if it has no ink.
fn maths_glyph(font: &str, code: u32) -> Option<Option<Outline>> {
    let in_font = |font: FontId| {
        let data = fonts::katex(font.as_str())?;
        let id = FontRef::new(&data).ok()?.charmap().map(ratex_font::katex_ttf_glyph_char(font, code))?.to_u32();
        Some(Glyph { face: Face::Maths(font), id, coordinates: Vec::new(), embolden: false }.outline(&data))
    };
    FontId::parse(font).and_then(in_font).or_else(|| in_font(FontId::MainRegular))
}

fn dashes(bar: Rect) -> Piece {
    let count = (bar.width() / (8.0 * bar.height())).round().clamp(1.0, 1000.0);
    let length = bar.width() / (2.0 * count - 1.0);
    let dash =
        |index: u32| Rect::new(0.0, 0.0, length, bar.height()) + kurbo::Vec2::new(f64::from(2 * index) * length, 0.0);
    let path = (0..count as u32).flat_map(|index| dash(index).path_elements(0.0)).collect();
    Piece::new(Outline::new(path), DAffine2::from_translation(DVec2::new(bar.x0, bar.y0)))
}

/// A stretchy arrow, brace or strike, as an outline to fill.
fn drawn(commands: &[PathCommand], fill: bool) -> Outline {
    let mut path = BezPath::new();
    for command in commands.iter().skip_while(|command| !matches!(command, PathCommand::MoveTo { .. })) {
        match *command {
            PathCommand::MoveTo { x, y } => path.move_to((x, y)),
            PathCommand::LineTo { x, y } => path.line_to((x, y)),
            PathCommand::QuadTo { x1, y1, x, y } => path.quad_to((x1, y1), (x, y)),
            PathCommand::CubicTo { x1, y1, x2, y2, x, y } => path.curve_to((x1, y1), (x2, y2), (x, y)),
            PathCommand::Close => path.close_path(),
        }
    }
    let is_sane = path.is_finite() && path.control_box().size().max_side() < 1e4;
    if !fill && is_sane {
        path = kurbo::stroke(&path, &Stroke::new(RULE).with_caps(kurbo::Cap::Butt), &Default::default(), 1e-4);
    }
    let contours = path.subpaths().flat_map(|contour| {
        let is_open = contour.last() != Some(&kurbo::PathEl::ClosePath);
        contour.iter().copied().chain(is_open.then_some(kurbo::PathEl::ClosePath))
    });
    let path = Affine::FLIP_Y * contours.collect::<BezPath>();
    Outline::new(overlap::merge(&path).unwrap_or(path))
}

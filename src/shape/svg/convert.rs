//! Flattens usvg's tree into pieces, with layers for its groups' opacities, clips, masks and blend modes.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use kurbo::{Affine, Rect, Size};
use usvg::filtra_types::Input;
use usvg::{BlendMode, ClipPath, Group, ImageKind, ImageRendering, Node, Tree};

use super::Effects;
use super::raster::{self, Content};
use super::style::{affine, outline, paint, stroke_style};
use super::{Images, filter};
use crate::shape::primitive::block;
use crate::shape::{
    Art, ArtLayer, Bitmap, Blend, FillRule, Mask, Outline, Paint, Piece, Pixels, StrokeStyle, bitmap, rect_size,
    to_affine, to_vector,
};
use crate::timing::Color;

/// Counting each use of a clip or a mask, which multiply.
const MOST_NODES: usize = 1_000_000;
/// A pattern of more tiles is drawn as pixels.
const MOST_TILES: f64 = 1000.0;

type Converted<T = ()> = Result<T, String>;

/// The art of `tree`, with its viewport one unit high and centred.
pub(super) fn art(tree: &Tree, has_size: bool, images: &Images) -> Converted<Art> {
    let size = DVec2::new(f64::from(tree.size().width()) / f64::from(tree.size().height()), 1.0);
    let scale = DVec2::new(1.0, -1.0) / f64::from(tree.size().height());
    let to_art = DAffine2::from_scale_angle_translation(scale, 0.0, size * DVec2::new(-0.5, 0.5));
    let mut art = Art { frame: Rect::from_center_size((0.0, 0.0), (size.x, size.y)), painted: true, ..Art::default() };
    Converter { images, page: art.frame, has_size, nodes: 0, clipping: false }.tree(tree, to_art, &mut art)?;
    Ok(art)
}

struct Converter<'a> {
    images: &'a Images,
    page: Rect,
    /// Whether the file gives its own size. If not, lighting filters measure slopes per pixel, and not per unit.
    has_size: bool,
    nodes: usize,
    /// Within a clip, where only the filled area counts.
    clipping: bool,
}

impl Converter<'_> {
    fn tree(&mut self, tree: &Tree, transform: DAffine2, art: &mut Art) -> Converted {
        self.viewport(tree.root(), Size::new(tree.size().width().into(), tree.size().height().into()), transform, art)
    }

    fn viewport(&mut self, root: &Group, size: Size, transform: DAffine2, art: &mut Art) -> Converted {
        let viewport = size.to_rect();
        // A clip costs a layer at every frame, so there is one only if something sticks out.
        let slack = viewport.height() * 1e-4;
        let ink = root.layer_bounding_box().and_then(|ink| ink.transform(root.transform())).map(rect);
        let sticks_out = ink.is_some_and(|ink| !viewport.inflate(slack, slack).contains_rect(ink));
        // What blends in a drawing sees only that drawing.
        let isolated = || blends_within(root).then(isolation);
        let layers = Vec::from_iter(sticks_out.then(|| window(viewport, transform)).or_else(isolated));
        layered(art, layers, |art| self.group(root, transform, art))
    }

    fn group(&mut self, group: &Group, outer: DAffine2, art: &mut Art) -> Converted {
        let transform = outer * affine(group.transform());
        let mut layers = Vec::new();
        if !self.clipping && (group.blend_mode() != BlendMode::Normal || (group.isolate() && blends_within(group))) {
            let name = group.blend_mode().to_string();
            let blend = Blend::NAMES.into_iter().find(|known| known.0 == name).map(|known| known.1);
            layers.push(Effects { blend, ..Effects::default() });
        }
        let region = |filter: &usvg::filter::Filter| window(rect(filter.rect()), transform);
        let filters =
            group.filters().iter().rev().map(|filter| filter::as_layer(group, filter, transform, region(filter)));
        let filters: Option<Vec<Effects>> = if self.clipping { Some(Vec::new()) } else { filters.collect() };
        let stack = if filters.is_some() { Some(vec![Input::SourceGraphic]) } else { filter::as_stack(group) };
        let Some(stack) = stack else {
            name_as_merged(group, art);
            return layered(art, layers, |art| {
                self.rasterize(Node::Group(Box::new(group.clone())), outer, art);
                Ok(())
            });
        };
        for clip in std::iter::successors(group.clip_path(), |clip| clip.clip_path()) {
            layers.push(masked(self.clip(clip, transform)?, false));
        }
        for mask in std::iter::successors(group.mask(), |mask| mask.mask()) {
            let mut picture = Art::painted(Vec::new());
            let region = window(rect(mask.rect()), transform);
            layered(&mut picture, vec![region], |picture| self.group(mask.root(), transform, picture))?;
            layers.push(masked(picture, mask.kind() == usvg::MaskType::Luminance));
        }
        let opacity = group.opacity().get();
        match layers.first_mut() {
            _ if self.clipping || opacity == 1.0 => {}
            Some(layer) => layer.opacity = opacity,
            None => layers.push(Effects::faded(opacity)),
        }
        layers.extend(filters.unwrap_or_else(|| vec![region(&group.filters()[0])]));
        if !stack.contains(&Input::SourceGraphic) {
            name_as_merged(group, art);
        }
        let shared = std::cell::LazyCell::new(|| Arc::new(group.clone()));
        layered(art, layers, |art| {
            stack.into_iter().try_for_each(|input| {
                let Input::Result(step) = input else {
                    return group.children().iter().try_for_each(|child| self.node(child, transform, art));
                };
                let content = Content::FilterStep { group: Arc::clone(&shared), step, has_size: self.has_size };
                art.pieces.extend(self.picture(content, rect(group.filters()[0].rect()), transform));
                Ok(())
            })
        })
    }

    /// Adds a node as one picture. `transform` is its parent's.
    fn rasterize(&self, node: Node, transform: DAffine2, art: &mut Art) {
        let area = match &node {
            Node::Group(group) => group.layer_bounding_box().and_then(|area| area.transform(group.transform())),
            other => other.stroke_bounding_box().and_then(|area| area.to_non_zero_rect()),
        };
        art.pieces.extend(area.and_then(|area| self.picture(Content::Whole(node), rect(area), transform)));
    }

    /// A filter may bring in what lies off the page, so `area` is cut down only if it is far larger than that.
    fn picture(&self, content: Content, area: Rect, transform: DAffine2) -> Option<Piece> {
        let near = self.page.inflate(self.page.width() / 2.0, self.page.height() / 2.0);
        let is_vast = to_affine(transform).transform_rect_bbox(area).area() > 4.0 * near.area();
        let area =
            if is_vast { area.intersect(to_affine(transform.inverse()).transform_rect_bbox(near)) } else { area };
        (area.area() > 0.0).then(|| raster::piece(content, area, transform, Some(self.page)))
    }

    fn clip(&mut self, clip: &ClipPath, transform: DAffine2) -> Converted<Art> {
        let mut art = Art::painted(Vec::new());
        let was_clipping = std::mem::replace(&mut self.clipping, true);
        self.group(clip.root(), transform * affine(clip.transform()), &mut art)?;
        self.clipping = was_clipping;
        Ok(art)
    }

    fn node(&mut self, node: &Node, transform: DAffine2, art: &mut Art) -> Converted {
        self.nodes += 1;
        if self.nodes > MOST_NODES {
            return Err("it is past the limit of a million shapes".into());
        }
        let start = art.pieces.len();
        match node {
            Node::Group(group) => self.group(group, transform, art)?,
            Node::Text(text) => self.group(text.flattened(), transform, art)?,
            Node::Path(path) if path.is_visible() => self.path(path, transform, art)?,
            Node::Image(image) if image.is_visible() => self.image(image, transform, art)?,
            Node::Path(_) | Node::Image(_) => {}
        }
        let named = (node.id().to_owned(), start..art.pieces.len());
        if !named.0.is_empty() && !named.1.is_empty() && art.ids.last() != Some(&named) {
            art.ids.push(named);
        }
        Ok(())
    }

    fn path(&mut self, path: &usvg::Path, transform: DAffine2, art: &mut Art) -> Converted {
        let is_even_odd = path.fill().is_some_and(|fill| fill.rule() == usvg::FillRule::EvenOdd);
        let area = Piece {
            rule: if is_even_odd { FillRule::EvenOdd } else { FillRule::NonZero },
            fill: path.fill().map(|_| Paint::Solid(Color::WHITE)),
            ..Piece::new(outline(path.data()), transform)
        };
        if self.clipping {
            art.pieces.push(area);
            return Ok(());
        }
        let fill = path.fill().and_then(|fill| paint(fill.paint(), fill.opacity()));
        let stroke =
            path.stroke().and_then(|stroke| Some((paint(stroke.paint(), stroke.opacity())?, stroke_style(stroke))));
        let stroke_first = path.paint_order() == usvg::PaintOrder::StrokeAndFill;
        // A pattern is a piece of its own, under or over the one that has the plain paints.
        let mut plain = Some(Piece { fill, stroke, stroke_first, ..area.clone() });
        for is_stroke in [stroke_first, !stroke_first] {
            match (path.fill().filter(|_| !is_stroke), path.stroke().filter(|_| is_stroke)) {
                (Some(fill), _) if let usvg::Paint::Pattern(pattern) = fill.paint() => {
                    self.pattern_fill(pattern, &area, fill.opacity().get(), art)?;
                }
                (_, Some(stroke)) if let usvg::Paint::Pattern(pattern) = stroke.paint() => {
                    art.pieces.extend(self.pattern_stroke(pattern, &area, stroke, path.stroke_bounding_box()));
                }
                _ => art.pieces.extend(plain.take()),
            }
        }
        Ok(())
    }

    fn pattern_fill(&mut self, pattern: &Arc<usvg::Pattern>, area: &Piece, opacity: f32, art: &mut Art) -> Converted {
        if !self.tiles(pattern, area.clone(), opacity, art)? {
            let picture =
                self.picture(Content::Pattern(pattern.clone(), opacity), area.outline.bounds(), area.transform);
            art.pieces.extend(picture.map(|picture| in_shape_of(picture, area)));
        }
        Ok(())
    }

    fn pattern_stroke(
        &self,
        pattern: &Arc<usvg::Pattern>,
        area: &Piece,
        stroke: &usvg::Stroke,
        bounds: Option<usvg::Rect>,
    ) -> Option<Piece> {
        // A stroke is even only in a space that is scaled evenly.
        let bounds = rect(bounds?.to_non_zero_rect()?);
        let side = bounds.size().max_side();
        let square = Rect::from_center_size(bounds.center(), (side, side));
        let content = Content::Pattern(pattern.clone(), stroke.opacity().get());
        let mut piece = in_shape_of(raster::piece(content, square, area.transform, Some(self.page)), area);
        let style =
            StrokeStyle { scales: true, ..stroke_style(stroke).in_scene(piece.transform.inverse() * area.transform) };
        piece.stroke = Some((piece.fill.take()?, style));
        Some(piece)
    }

    /// Fills `area` with copies of a pattern's content, unless they would be too many or would touch.
    fn tiles(&mut self, pattern: &usvg::Pattern, area: Piece, opacity: f32, art: &mut Art) -> Converted<bool> {
        let tile = rect(pattern.rect());
        let to_area = affine(pattern.transform());
        let needed = area.outline.bounds_under(to_area.inverse()).unwrap_or_default() - tile.origin().to_vec2();
        let cells = Affine::scale_non_uniform(tile.width().recip(), tile.height().recip()).transform_rect_bbox(needed);
        let cells = cells.inset(-1e-4).expand();
        let ink = pattern.root().layer_bounding_box().and_then(|ink| ink.transform(pattern.root().transform()));
        let touches =
            ink.is_some_and(|ink| !tile.size().to_rect().inset(-tile.width() * 1e-3).contains_rect(rect(ink)));
        if !(0.0..=if touches { 1.0 } else { MOST_TILES }).contains(&cells.area()) {
            return Ok(false);
        }
        let to_art = area.transform * to_area;
        let within = Effects { opacity, ..masked(Art::painted(vec![area]), false) };
        layered(art, vec![within], |art| {
            (0..cells.area() as usize).try_for_each(|index| {
                let columns = cells.width() as usize;
                let cell = to_vector(cells.origin()) + DVec2::new((index % columns) as f64, (index / columns) as f64);
                let corner = to_vector(tile.origin()) + cell * rect_size(tile);
                self.viewport(pattern.root(), tile.size(), to_art * DAffine2::from_translation(corner), art)
            })
        })?;
        Ok(true)
    }

    fn image(&mut self, image: &usvg::Image, transform: DAffine2, art: &mut Art) -> Converted {
        let data = match image.kind() {
            ImageKind::SVG(tree) => return self.tree(tree, transform, art),
            ImageKind::JPEG(data) | ImageKind::PNG(data) | ImageKind::GIF(data) | ImageKind::WEBP(data) => data,
        };
        if let Some(decoded) = self.images.decoded(data) {
            use ImageRendering::{CrispEdges, OptimizeSpeed, Pixelated};
            let pixelated = matches!(image.rendering_mode(), OptimizeSpeed | CrispEdges | Pixelated);
            let (width, height): (f64, f64) = (image.size().width().into(), image.size().height().into());
            let upright = DAffine2::from_cols_array(&[width, 0.0, 0.0, -height, 0.0, height]);
            let bitmap = Bitmap { key: decoded.key, pixels: Pixels::Fixed(decoded.pixels), pixelated };
            art.pieces.push(bitmap::picture(bitmap, transform * upright));
        } else {
            // It is a glyph of a bitmap font.
            self.rasterize(Node::Image(Box::new(image.clone())), transform, art);
        }
        Ok(())
    }
}

/// A picture that shows only within the outline of `area`.
fn in_shape_of(picture: Piece, area: &Piece) -> Piece {
    let outline = Outline::new(to_affine(picture.transform.inverse() * area.transform) * area.outline.path());
    Piece { outline, rule: area.rule, ..picture }
}

/// Whether something in a group blends with what is under it there.
fn blends_within(group: &Group) -> bool {
    let blends =
        |inner: &Group| inner.blend_mode() != BlendMode::Normal || (!inner.should_isolate() && blends_within(inner));
    group.children().iter().any(|child| matches!(child, Node::Group(inner) if blends(inner)))
}

fn isolation() -> Effects {
    Effects { blend: Some(Blend::Normal), ..Effects::default() }
}

/// Notes the ids within a group that is drawn as one picture.
fn name_as_merged(group: &Group, art: &mut Art) {
    for child in group.children() {
        art.ids.extend((!child.id().is_empty()).then(|| (child.id().to_owned(), 0..0)));
        if let Node::Group(inner) = child {
            name_as_merged(inner, art);
        }
    }
}

/// Puts what `draw` adds into `layers`, outermost first.
fn layered(art: &mut Art, layers: Vec<Effects>, draw: impl FnOnce(&mut Art) -> Converted) -> Converted {
    let start = art.pieces.len();
    let added = art.layers.len()..art.layers.len() + layers.len();
    art.layers.extend(layers.into_iter().map(|effects| ArtLayer { pieces: 0..0, effects }));
    draw(art)?;
    if art.pieces.len() == start {
        art.layers.truncate(added.start);
    } else {
        art.layers[added].iter_mut().for_each(|layer| layer.pieces = start..art.pieces.len());
    }
    Ok(())
}

fn masked(mask: Art, luminance: bool) -> Effects {
    Effects { mask: Some(Mask { content: Arc::new(mask), luminance }), ..Effects::default() }
}

/// A layer that shows only `area`.
fn window(area: Rect, transform: DAffine2) -> Effects {
    let block = block(area);
    let piece = Piece { fill: Some(Paint::Solid(Color::WHITE)), transform: transform * block.transform, ..block };
    masked(Art::painted(vec![piece]), false)
}

pub(super) fn rect(area: usvg::NonZeroRect) -> Rect {
    Rect::new(area.left().into(), area.top().into(), area.right().into(), area.bottom().into())
}

//! Flattens usvg's tree into pieces, with layers for its group opacities, clips and masks.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine2, DVec2};
use kurbo::{Affine, Rect, Size};
use usvg::{BlendMode, ClipPath, Group, ImageKind, Node, Tree};

use super::Effects;
use super::style::{affine, outline, paint, stroke_style};
use super::{Shortfalls, filter};
use crate::shape::primitive::block;
use crate::shape::{Art, ArtLayer, Bitmap, FillRule, Mask, Paint, Piece, bitmap, to_vector};
use crate::timing::Color;

/// Counting each use of a clip or a mask, which multiply.
const MOST_NODES: usize = 1_000_000;
const MOST_TILES: f64 = 1000.0;
const MOST_BITMAP_BYTES: usize = 1 << 30;

type Converted<T = ()> = Result<T, String>;

/// The art of `tree`, with its viewport one unit high and centred.
pub(super) fn art(tree: &Tree, shortfalls: &Shortfalls) -> Converted<Art> {
    let size = DVec2::new(f64::from(tree.size().width()) / f64::from(tree.size().height()), 1.0);
    let scale = DVec2::new(1.0, -1.0) / f64::from(tree.size().height());
    let to_art = DAffine2::from_scale_angle_translation(scale, 0.0, size * DVec2::new(-0.5, 0.5));
    let mut art = Art { frame: Rect::from_center_size((0.0, 0.0), (size.x, size.y)), painted: true, ..Art::default() };
    Converter { shortfalls, nodes: 0, bitmaps: HashMap::new(), bitmap_bytes: 0, clipping: false }
        .tree(tree, to_art, &mut art)?;
    Ok(art)
}

struct Converter<'a> {
    shortfalls: &'a Shortfalls,
    nodes: usize,
    /// By the address of their encoded bytes, as a pattern uses one many times.
    bitmaps: HashMap<*const Vec<u8>, Converted<Arc<Bitmap>>>,
    bitmap_bytes: usize,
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
        let layers = Vec::from_iter(sticks_out.then(|| window(viewport, transform)));
        layered(art, layers, |art| self.group(root, transform, art))
    }

    fn group(&mut self, group: &Group, outer: DAffine2, art: &mut Art) -> Converted {
        let transform = outer * affine(group.transform());
        if group.blend_mode() != BlendMode::Normal {
            self.shortfalls.note(format!("the blend mode `{}` is drawn as `normal`", group.blend_mode()));
        }
        let mut layers = Vec::new();
        for clip in std::iter::successors(group.clip_path(), |clip| clip.clip_path()) {
            layers.push(masked(self.clip(clip, transform)?, false));
        }
        for mask in std::iter::successors(group.mask(), |mask| mask.mask()) {
            let mut picture = Art { painted: true, ..Art::default() };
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
        for effect in group.filters().iter().rev() {
            match filter::apply(effect, transform, window(rect(effect.rect()), transform)) {
                Ok(layer) => layers.push(layer),
                Err(elements) => self.shortfalls.note(format!(
                    "the filter `{}` ({elements}) is not applied: only a plain blur or drop shadow is",
                    effect.id()
                )),
            }
        }
        layered(art, layers, |art| group.children().iter().try_for_each(|child| self.node(child, transform, art)))
    }

    fn clip(&mut self, clip: &ClipPath, transform: DAffine2) -> Converted<Art> {
        let mut art = Art { painted: true, ..Art::default() };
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
        if let Some(fill) = path.fill()
            && let usvg::Paint::Pattern(pattern) = fill.paint()
        {
            self.tiles(pattern, area.clone(), fill.opacity().get(), art)?;
        }
        if let Some(usvg::Paint::Pattern(pattern)) = path.stroke().map(usvg::Stroke::paint) {
            self.shortfalls.note(format!("a stroke with the pattern `{}` is left out", pattern.id()));
        }
        art.pieces.push(Piece {
            fill: path.fill().and_then(|fill| paint(fill.paint(), fill.opacity())),
            stroke: path
                .stroke()
                .and_then(|stroke| Some((paint(stroke.paint(), stroke.opacity())?, stroke_style(stroke)))),
            stroke_first: path.paint_order() == usvg::PaintOrder::StrokeAndFill,
            ..area
        });
        Ok(())
    }

    /// Fills `area` with copies of a pattern's content.
    fn tiles(&mut self, pattern: &usvg::Pattern, area: Piece, opacity: f32, art: &mut Art) -> Converted {
        let tile = rect(pattern.rect());
        let to_area = affine(pattern.transform());
        let needed = area.outline.bounds_under(to_area.inverse()).unwrap_or_default() - tile.origin().to_vec2();
        let cells = Affine::scale_non_uniform(tile.width().recip(), tile.height().recip()).transform_rect_bbox(needed);
        let cells = cells.inset(-1e-4).expand();
        if !(0.0..=MOST_TILES).contains(&cells.area()) {
            let name = pattern.id();
            self.shortfalls
                .note(format!("the pattern `{name}` is left out: it is past the limit of {MOST_TILES} tiles"));
            return Ok(());
        }
        let to_art = area.transform * to_area;
        let within = Effects { opacity, ..masked(Art { painted: true, ..Art::new(vec![area]) }, false) };
        layered(art, vec![within], |art| {
            (0..cells.area() as usize).try_for_each(|index| {
                let columns = cells.width() as usize;
                let cell = to_vector(cells.origin()) + DVec2::new((index % columns) as f64, (index / columns) as f64);
                let corner = to_vector(tile.origin()) + cell * DVec2::new(tile.width(), tile.height());
                self.viewport(pattern.root(), tile.size(), to_art * DAffine2::from_translation(corner), art)
            })
        })
    }

    fn image(&mut self, image: &usvg::Image, transform: DAffine2, art: &mut Art) -> Converted {
        let data = match image.kind() {
            ImageKind::SVG(tree) => return self.tree(tree, transform, art),
            ImageKind::JPEG(data) | ImageKind::PNG(data) | ImageKind::GIF(data) | ImageKind::WEBP(data) => data,
        };
        let decoded = self.bitmaps.entry(Arc::as_ptr(data)).or_insert_with(|| {
            bitmap::decode(data).map(Arc::new).inspect(|bitmap| self.bitmap_bytes += bitmap.pixels.len())
        });
        match decoded.clone() {
            Ok(bitmap) => {
                let (width, height): (f64, f64) = (image.size().width().into(), image.size().height().into());
                let upright = DAffine2::from_cols_array(&[width, 0.0, 0.0, -height, 0.0, height]);
                art.pieces.push(bitmap::picture(bitmap, transform * upright));
            }
            Err(cause) => self.shortfalls.note(format!("an embedded image is left out: {cause}")),
        }
        if self.bitmap_bytes > MOST_BITMAP_BYTES {
            Err("its images are past the limit of 1 GiB".into())
        } else {
            Ok(())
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
    masked(Art { painted: true, ..Art::new(vec![piece]) }, false)
}

fn rect(area: usvg::NonZeroRect) -> Rect {
    Rect::new(area.left().into(), area.top().into(), area.right().into(), area.bottom().into())
}

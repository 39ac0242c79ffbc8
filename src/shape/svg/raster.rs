//! The parts of an SVG that outlines cannot express, which resvg draws at the size at which they are seen.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DAffine2, DVec2};
use image::RgbaImage;
use kurbo::Rect;
use resvg::tiny_skia::{self, Pixmap, Transform};
use usvg::{Group, Node};

use super::convert::rect;
use super::filter;
use super::style::affine;
use crate::shape::outline::to_skia;
use crate::shape::{Bitmap, Drawing, Piece, Pixels, axis_scales, bitmap, rect_size, to_affine, to_vector};

/// A picture has a clear border of this share of its size, so that its own edge cuts nothing off.
const BORDER: f64 = 0.01;
const LARGEST_TILE: f64 = 4096.0;

#[derive(Debug)]
pub(super) enum Content {
    /// With all its effects.
    Whole(Node),
    /// The result of one step of a group's only filter.
    FilterStep { group: Arc<Group>, step: usize, has_size: bool },
    /// A pattern that repeats without end, at an opacity.
    Pattern(Arc<usvg::Pattern>, f32),
}

#[derive(Debug)]
struct Raster {
    content: Content,
    /// From the space that the content is drawn in.
    square_from_content: DAffine2,
    page: Option<Rect>,
}

/// A piece that shows `content`, which lies within `area` of a space that is under `transform`. `page` is in the art's space.
pub(super) fn piece(content: Content, area: Rect, transform: DAffine2, page: Option<Rect>) -> Piece {
    static COUNT: AtomicU64 = AtomicU64::new(0);

    let border = area.size().max_side() * BORDER;
    let area = area.inflate(border, border);
    let scale = DVec2::new(area.width(), -area.height());
    let content_from_square = DAffine2::from_scale_angle_translation(scale, 0.0, to_vector((area.x0, area.y1).into()));
    let transform = transform * content_from_square;
    let page = page.map(|page| to_affine(transform.inverse()).transform_rect_bbox(page));
    let raster = Raster { content, square_from_content: content_from_square.inverse(), page };
    let key = COUNT.fetch_add(1, Ordering::Relaxed);
    bitmap::picture(Bitmap { key, pixels: Pixels::Drawn(Arc::new(raster)), pixelated: false }, transform)
}

impl Raster {
    fn pixels(&self, [width, height]: [u32; 2], to_pixels: DAffine2) -> RgbaImage {
        let Some(mut pixmap) = Pixmap::new(width, height) else { return RgbaImage::new(width, height) };
        // Without float error, an edge that lies between two pixels is not rounded into the next.
        let tidied = |number: f64, step: f64| {
            Some((number / step).round() * step).filter(|tidy| (tidy - number).abs() < step / 16.0)
        };
        let [a, b, c, d, x, y] = (to_pixels * self.square_from_content).to_cols_array();
        let [a, d] = [a, d].map(|scale| tidied(scale, 1.0 / 1024.0).filter(|_| scale.abs() > 0.5).unwrap_or(scale));
        let [x, y] = [x, y].map(|offset| tidied(offset, 0.25).unwrap_or(offset));
        let transform = DAffine2::from_cols_array(&[a, b, c, d, x, y]);
        match &self.content {
            Content::Whole(node) => draw_node(node, transform, &mut pixmap),
            Content::Pattern(pattern, opacity) => fill(pattern, *opacity, transform, &mut pixmap).unwrap_or_default(),
            Content::FilterStep { group, step, has_size } => {
                group.children().iter().for_each(|child| draw_node(child, transform, &mut pixmap));
                let scale = to_skia(transform);
                let scale = filtra::Transform::new(scale.sx, scale.sy, scale.tx, scale.ty);
                let pixels = filtra::cpu::PixmapMut::from_data(pixmap.data_mut(), width, height);
                let steps =
                    filter::up_to(&group.filters()[0], *step, if *has_size { 1.0 } else { scale.sx.abs().recip() });
                filtra::apply(&steps, pixels, &mut filtra::cpu::BufferPool::new(0), scale, |_, _, _, _| {});
            }
        }
        RgbaImage::from_raw(width, height, pixmap.take()).expect("it has this size")
    }
}

impl Drawing for Raster {
    fn draw(&self, size: [u32; 2], to_pixels: DAffine2) -> crate::diagnostic::Result<RgbaImage> {
        Ok(self.pixels(size, to_pixels))
    }

    fn page(&self) -> Option<Rect> {
        self.page
    }
}

/// Fills the whole of `pixmap`. Tiles that are drawn apart as outlines would show seams.
fn fill(pattern: &usvg::Pattern, opacity: f32, transform: DAffine2, pixmap: &mut Pixmap) -> Option<()> {
    let area = rect(pattern.rect());
    let transform = transform * affine(pattern.transform()) * DAffine2::from_translation(to_vector(area.origin()));
    let size = rect_size(area);
    let pixels = (size * axis_scales(transform.matrix2)).round();
    let pixels = pixels.max(DVec2::ONE).min(DVec2::splat(LARGEST_TILE));
    let mut tile = Pixmap::new(pixels.x as u32, pixels.y as u32)?;
    let root = Node::Group(Box::new(pattern.root().clone()));
    draw_node(&root, DAffine2::from_scale(pixels / size), &mut tile);
    let (repeat, quality) = (tiny_skia::SpreadMode::Repeat, tiny_skia::FilterQuality::Bicubic);
    let shader = tiny_skia::Pattern::new(
        tile.as_ref(),
        repeat,
        quality,
        opacity,
        to_skia(transform * DAffine2::from_scale(size / pixels)),
    );
    let whole = tiny_skia::Rect::from_xywh(0.0, 0.0, pixmap.width() as f32, pixmap.height() as f32)?;
    pixmap.fill_rect(whole, &tiny_skia::Paint { shader, ..Default::default() }, Transform::identity(), None);
    Some(())
}

/// `transform` is that of the node's parent.
fn draw_node(node: &Node, transform: DAffine2, pixmap: &mut Pixmap) {
    // resvg moves the corner of the node's box to the origin.
    let Some(bounds) = node.abs_layer_bounding_box() else { return };
    let restored = transform * affine(Transform::from_translate(bounds.x(), bounds.y()));
    resvg::render_node(node, to_skia(restored), &mut pixmap.as_mut());
}

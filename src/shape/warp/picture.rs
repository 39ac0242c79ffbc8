//! A bitmap under a map that bends it: a mesh of small triangles, drawn at the size at which it is seen.

use std::hash::Hasher;
use std::sync::Arc;

use glam::{DAffine2, DVec2};
use image::RgbaImage;
use kurbo::{Rect, Shape};
use resvg::tiny_skia::{self, FilterQuality, Pattern, Pixmap, PixmapRef, SpreadMode, Transform};

use super::Mapping;
use crate::diagnostic::Result;
use crate::shape::outline::to_skia;
use crate::shape::{
    Bitmap, Drawing, Outline, Paint, Piece, Pixels, premultiplied, rect_size, to_affine, to_point, to_vector,
};

/// Squares along each side of the mesh.
const STEPS: usize = 48;
/// The pixels along each side at which a source that has none of its own is drawn.
const DRAWN_SIZE: u32 = 1024;
/// How far from the origin, in the art's units, a bent picture is drawn.
const FARTHEST: f64 = 100.0;

#[derive(Debug)]
struct BentBitmap {
    source: Arc<Bitmap>,
    /// By row: a point of the source's unit square, and where it goes on ours.
    nodes: Vec<[DVec2; 2]>,
}

pub(super) fn bent(piece: &Piece, source: &Arc<Bitmap>, mapping: &Mapping<'_>) -> Piece {
    let shown = piece.outline.bounds();
    let node = |index: usize| {
        let share = DVec2::new((index % (STEPS + 1)) as f64, (index / (STEPS + 1)) as f64) / STEPS as f64;
        let point = to_vector(shown.origin()) + share * rect_size(shown);
        [point, mapping.point(piece.transform.transform_point2(point))]
    };
    let mut nodes: Vec<[DVec2; 2]> = (0..(STEPS + 1).pow(2)).map(node).collect();
    let places = nodes.iter().map(|node| to_point(node[1])).filter(|place| place.to_vec2().length() < FARTHEST);
    let area = places
        .map(|place| Rect::from_points(place, place))
        .reduce(|a, b| a.union(b))
        .unwrap_or_default()
        .inflate(1e-6, 1e-6);
    let transform = DAffine2::from_scale_angle_translation(rect_size(area), 0.0, to_vector(area.origin()));
    let inverse = transform.inverse();
    let mut hasher = rustc_hash::FxHasher::with_seed(source.key as usize);
    for node in &mut nodes {
        node[1] = inverse.transform_point2(node[1]);
        hasher.write(bytemuck::cast_slice(&node[1].to_array()));
    }
    // A map that folds takes the inside beyond the edge, and then the whole box is drawn.
    let turn = |[a, b, c]: [usize; 3]| (nodes[b][1] - nodes[a][1]).perp_dot(nodes[c][1] - nodes[a][1]);
    let folds = !(triangles().all(|triangle| turn(triangle) > 0.0) || triangles().all(|triangle| turn(triangle) < 0.0));
    let pixels = Pixels::Drawn(Arc::new(BentBitmap { source: source.clone(), nodes }));
    let fill = Some(Paint::Image(Arc::new(Bitmap { key: hasher.finish(), pixels, pixelated: false })));
    let outline = if folds {
        Rect::new(0.0, 0.0, 1.0, 1.0).to_path(0.0)
    } else {
        to_affine(inverse) * mapping.path(&piece.path(), true)
    };
    Piece { outline: Outline::volatile(outline), transform, fill, ..piece.clone() }
}

/// The nodes of each triangle, counter-clockwise.
fn triangles() -> impl Iterator<Item = [usize; 3]> {
    let corners = (0..STEPS).flat_map(|row| (0..STEPS).map(move |column| row * (STEPS + 1) + column));
    corners.flat_map(|first| [[first, first + 1, first + STEPS + 1], [first + STEPS + 2, first + STEPS + 1, first + 1]])
}

impl BentBitmap {
    /// Its source, premultiplied, for a picture of this size.
    fn texture(&self, size: [u32; 2]) -> Result<Arc<RgbaImage>> {
        match &self.source.pixels {
            Pixels::Fixed(pixels) => Ok(Arc::new(premultiplied(RgbaImage::clone(pixels)))),
            Pixels::File(photo) => photo.level(photo.level_for(DVec2::splat(size[0].max(size[1]).into()))),
            Pixels::Drawn(drawing) => {
                drawing.draw([DRAWN_SIZE; 2], pixels_from_unit(DVec2::splat(DRAWN_SIZE.into()))).map(Arc::new)
            }
        }
    }
}

fn pixels_from_unit(size: DVec2) -> DAffine2 {
    DAffine2::from_scale_angle_translation(size * DVec2::new(1.0, -1.0), 0.0, DVec2::Y * size)
}

impl Drawing for BentBitmap {
    fn draw(&self, [width, height]: [u32; 2], to_pixels: DAffine2) -> Result<RgbaImage> {
        let texture = self.texture([width, height])?;
        let (Some(mut target), Some(source)) =
            (Pixmap::new(width, height), PixmapRef::from_bytes(&texture, texture.width(), texture.height()))
        else {
            return Ok(RgbaImage::new(width, height));
        };
        let spaces = [pixels_from_unit(DVec2::new(texture.width().into(), texture.height().into())), to_pixels];
        let quality = if self.source.pixelated { FilterQuality::Nearest } else { FilterQuality::Bilinear };
        for triangle in triangles() {
            let [from, to] =
                [0, 1].map(|side| triangle.map(|node| spaces[side].transform_point2(self.nodes[node][side])));
            let basis = |[a, b, c]: [DVec2; 3]| DAffine2::from_cols(b - a, c - a, a);
            let shader =
                Pattern::new(source, SpreadMode::Pad, quality, 1.0, to_skia(basis(to) * basis(from).inverse()));
            let mut path = tiny_skia::PathBuilder::new();
            path.move_to(to[0].x as f32, to[0].y as f32);
            to[1..].iter().for_each(|corner| path.line_to(corner.x as f32, corner.y as f32));
            if let Some(path) = path.finish() {
                // With no antialiasing, neighbours meet with no seam.
                let paint = tiny_skia::Paint { shader, anti_alias: false, ..Default::default() };
                target.fill_path(&path, &paint, tiny_skia::FillRule::Winding, Transform::identity(), None);
            }
        }
        Ok(RgbaImage::from_raw(width, height, target.take()).expect("a pixmap has four bytes to a pixel"))
    }

    fn page(&self) -> Option<Rect> {
        None
    }
}

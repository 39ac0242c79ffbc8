//! From a moment of the timeline to a display list.

use glam::{DAffine2, DVec2};
use rayon::prelude::*;

use super::datum::{Presence, Reveal};
use super::form::{Crowd, Inking};
use super::state::{Look, PIXEL};
use super::walk::{Sink, Stamp, Walk};
use super::{ObjectId, Sampler};
use crate::frame::{DrawPath, Frame, Instances, Item, Layer, Mask, Placement, Shadow};
use crate::shape::{self, Art, ArtLayer, Cap, DrawStyle, Join, Outline, Paint, Piece, StrokeStyle};
use crate::timing::Color;

/// Objects in one thread's share of a crowded frame.
const CHUNK: usize = 2048;

/// An item's place in the drawing order.
type Depth = (f64, Presence);

struct Canvas<'w, 'a> {
    sampler: &'w Sampler<'a>,
    items: Vec<Item>,
    depths: Vec<Depth>,
    /// This thread's own copies of a crowd's outlines: threads that count references to one would wait on each other.
    own_outlines: Vec<Outline>,
}

impl Sampler<'_> {
    pub(super) fn draw(&self) -> Frame {
        let timeline = self.timeline;
        let time = self.time;
        let roots: Vec<ObjectId> =
            timeline.roots.iter().filter(|root| root.span.contains(&time)).map(|root| root.id).collect();
        let draw = |roots: &[ObjectId]| {
            let sampler = Sampler::new(timeline, time, None);
            let mut walk = Walk::new(&sampler, Canvas::new(&sampler, roots.len()), None);
            roots.iter().for_each(|&root| walk.root(root));
            let Canvas { items, depths, .. } = walk.sink;
            (items, is_in_order(&depths), depths)
        };
        let chunks: Vec<_> =
            if roots.len() <= CHUNK { vec![draw(&roots)] } else { roots.par_chunks(CHUNK).map(draw).collect() };
        let ends: Vec<Depth> =
            chunks.iter().flat_map(|(_, _, depths)| [depths.first(), depths.last()]).flatten().copied().collect();
        let is_sorted = chunks.iter().all(|chunk| chunk.1) && is_in_order(&ends);
        let depths: Vec<Depth> = chunks.iter().filter(|_| !is_sorted).flat_map(|chunk| &chunk.2).copied().collect();
        let mut items = Vec::with_capacity(chunks.iter().map(|chunk| chunk.0.len()).sum());
        chunks.into_iter().for_each(|mut chunk| items.append(&mut chunk.0));
        Frame { background: timeline.settings.background, camera: self.camera(), items: in_order(items, &depths) }
    }
}

fn compare(a: &Depth, b: &Depth) -> std::cmp::Ordering {
    (a.0 + 0.0).total_cmp(&(b.0 + 0.0)).then(a.1.since.total_cmp(&b.1.since)).then(a.1.rank.cmp(&b.1.rank))
}

fn is_in_order(depths: &[Depth]) -> bool {
    depths.is_sorted_by(|a, b| compare(a, b).is_le())
}

/// Sorts items by their depths; with none given, they are in order already.
fn in_order(items: Vec<Item>, depths: &[Depth]) -> Vec<Item> {
    if is_in_order(depths) {
        return items;
    }
    let mut order: Vec<usize> = (0..items.len()).collect();
    order.sort_by(|&a, &b| compare(&depths[a], &depths[b]));
    let mut items: Vec<Option<Item>> = items.into_iter().map(Some).collect();
    order.into_iter().filter_map(|index| items[index].take()).collect()
}

impl<'w, 'a> Canvas<'w, 'a> {
    fn new(sampler: &'w Sampler<'a>, room: usize) -> Self {
        Self { sampler, items: Vec::with_capacity(room), depths: Vec::with_capacity(room), own_outlines: Vec::new() }
    }

    #[inline]
    fn share(&mut self, outline: &Outline) -> Outline {
        match self.own_outlines.iter().find(|own| *own == outline) {
            Some(own) => own.clone(),
            None if self.depths.capacity() >= CHUNK && self.own_outlines.len() < 8 => {
                self.own_outlines.push_mut(outline.unshared()).clone()
            }
            None => outline.clone(),
        }
    }

    #[inline(always)]
    fn draw_path(&mut self, stamp: &Stamp<'_>, outline: Outline, style: DrawStyle, paint: Paint, opacity: f64) {
        let transform = stamp.transform;
        let owner = stamp.owner.0;
        let opacity = (stamp.opacity * opacity).min(1.0) as f32;
        if opacity > 0.0 {
            self.items.push(Item::Path(DrawPath { outline, transform, style, paint, opacity, owner }));
            self.depths.push((stamp.z, stamp.presence.unwrap_or_default()));
        }
    }

    /// Strokes the share `span` of its outline.
    fn stroke(&mut self, stamp: &Stamp<'_>, span: DVec2, (paint, stroke_style): (Paint, StrokeStyle), opacity: f64) {
        if span.x < span.y && stroke_style.width > 0.0 {
            let whole = &stamp.piece.outline;
            let outline = if span == DVec2::Y { self.share(whole) } else { shape::trim(whole, span.to_array()) };
            self.draw_path(stamp, outline, DrawStyle::Stroke(stroke_style), paint, opacity);
        }
    }

    /// Replaces the items since `mark` with the one that `wrap` makes of them.
    fn wrap(&mut self, mark: usize, wrap: impl FnOnce(Vec<Item>) -> Item) {
        let depths = self.depths.split_off(mark);
        if let Some(&depth) = depths.iter().min_by(|a, b| compare(a, b)) {
            let items = in_order(self.items.split_off(mark), &depths);
            self.items.push(wrap(items));
            self.depths.push(depth);
        }
    }

    /// The items of art that has its own paints.
    fn art_items(&self, art: &Art, world: DAffine2) -> Vec<Item> {
        let mut canvas = Canvas::new(self.sampler, art.pieces.len());
        super::walk::through_layers(
            art,
            world,
            &mut canvas,
            |canvas| canvas,
            |canvas, index| {
                let piece = &art.pieces[index];
                let look = &Look::BARE;
                let shown = super::datum::Shown::FULL;
                let owner = ObjectId::CAMERA;
                let transform = world * piece.transform;
                canvas.stamp(Stamp {
                    piece,
                    transform,
                    look,
                    shown,
                    opacity: 1.0,
                    z: 0.0,
                    presence: None,
                    owner,
                    source: None,
                });
            },
        );
        canvas.items
    }
}

/// The thin line that draws a shape which has only a fill.
fn sketch_pen(stamp: &Stamp<'_>) -> StrokeStyle {
    let size = stamp.piece.outline.bounds().size().max_side() * stamp.transform.matrix2.determinant().abs().sqrt();
    let width = (size * 0.03).min(3.0 * PIXEL);
    StrokeStyle { width, scales: false, cap: Cap::Round, join: Join::Round, miter_limit: 4.0, dash: None }
}

/// How far `share` has come through `from..to`.
fn ramp(share: f64, from: f64, to: f64) -> f64 {
    ((share - from) / (to - from)).clamp(0.0, 1.0)
}

impl Sink for Canvas<'_, '_> {
    const ON_SCREEN: bool = true;

    #[inline]
    fn stamp(&mut self, stamp: Stamp<'_>) {
        if let Some(color) = stamp.lone_color() {
            let outline = self.share(&stamp.piece.outline);
            return self.draw_path(
                &stamp,
                outline,
                DrawStyle::Fill(stamp.piece.rule),
                Paint::Solid(color),
                stamp.look.fill_opacity,
            );
        }
        let (fill, mut stroke) = stamp.paints();
        let mut span = stamp.look.trim.clamp(DVec2::ZERO, DVec2::ONE);
        let mut filled = 1.0;
        let is_arrowhead = matches!(stamp.source, Some((_, 1, Inking::Line)));
        if is_arrowhead {
            filled = ramp(span.y, 0.85, 1.0);
        }
        let share = stamp.shown.share;
        let mut sketch = None;
        if stamp.shown.reveal == Reveal::Draw && share < 1.0 {
            let (outlined, faded_in) = match &fill {
                None => (share, 0.0),
                Some(Paint::Image(_)) => (0.0, share),
                Some(_) if is_arrowhead => (0.0, ramp(share, 0.85, 1.0)),
                Some(_) => (ramp(share, 0.0, 0.6), ramp(share, 0.5, 1.0)),
            };
            span.y = span.x + (span.y - span.x) * outlined;
            filled *= faded_in;
            sketch = fill.clone().filter(|_| stroke.is_none());
        }
        if let Some(under) = stroke.take_if(|_| stamp.piece.stroke_first) {
            self.stroke(&stamp, span, under, 1.0);
        }
        if let Some(paint) = fill {
            let Piece { outline, rule, .. } = stamp.piece;
            let outline = self.share(outline);
            self.draw_path(&stamp, outline, DrawStyle::Fill(*rule), paint, filled * stamp.look.fill_opacity);
        }
        if let Some(over) = stroke {
            self.stroke(&stamp, span, over, 1.0);
        }
        if let Some(paint) = sketch {
            self.stroke(&stamp, span, (paint, sketch_pen(&stamp)), 1.0 - filled);
        }
    }

    fn mark(&self) -> usize {
        self.items.len()
    }

    fn composite(&mut self, mark: usize, opacity: f64, look: &Look) {
        let mask = look.clip.map(|clip| {
            let draw_path = |piece: Piece| {
                let style = DrawStyle::Fill(piece.rule);
                let paint = Paint::Solid(Color::WHITE);
                Item::Path(DrawPath {
                    outline: piece.outline,
                    transform: piece.transform,
                    style,
                    paint,
                    opacity: 1.0,
                    owner: clip.0,
                })
            };
            Mask { items: self.sampler.pieces(clip).into_iter().map(draw_path).collect(), luminance: false }
        });
        let blur = look.blur.max(0.0);
        let shadow = look.shadow.as_deref().copied();
        let opacity = opacity as f32;
        self.wrap(mark, |items| Item::Layer(Box::new(Layer { items, blur, shadow, mask, opacity })));
    }

    fn art_layer(&mut self, mark: usize, layer: &ArtLayer, world: DAffine2) {
        let mask =
            layer.mask.as_ref().map(|art| Mask { items: self.art_items(art, world), luminance: layer.luminance });
        let unit = world.matrix2.determinant().abs().sqrt();
        let shadow = (layer.shadow.as_ref()).map(|cast| Shadow {
            color: cast.color,
            blur: cast.blur * unit,
            offset: world.matrix2 * cast.offset,
        });
        let blur = layer.blur * unit;
        let opacity = layer.opacity;
        self.wrap(mark, |items| Item::Layer(Box::new(Layer { items, blur, shadow, mask, opacity })));
    }

    fn crowd(&mut self, mark: usize, crowd: &Crowd, age: f64, world: DAffine2) {
        self.wrap(mark, |items| {
            let draw_paths = items
                .into_iter()
                .filter_map(|item| if let Item::Path(draw_path) = item { Some(draw_path) } else { None });
            let world = world.as_affine2();
            let mut placements = Vec::with_capacity(crowd.field.len());
            let size = world.matrix2.determinant().abs().sqrt();
            crowd.field.each(age, |at, scale, opacity| {
                placements.push(Placement { at: world.transform_point2(at), scale: scale * size, opacity });
            });
            Item::Instances(Box::new(Instances { draw_paths: draw_paths.collect(), placements }))
        });
    }
}

//! From a moment of the timeline to a display list.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use rayon::prelude::*;

use super::morph::mix_transforms;
use super::object::Object;
use super::paint::{Paints, PlacedPiece, halo_stroke, ramp};
use super::presence::{Depth, Reveal, Shown};
use super::property::Pose;
use super::state::PIXEL;
use super::walk::{Sink, Walk, through_layers};
use super::warp::Warps;
use super::{ObjectId, Sampler};
use crate::frame::{DrawPath, Frame, Instances, Item, Layer, Placement};
use crate::shape::space::Eye;
use crate::shape::{self, Art, DrawStyle, LayerEffects, Mask, Outline, Paint, StrokeStyle, mean_scale};
use crate::simulate::ParticleField;
use crate::timing::Color;

/// A crowded frame is drawn by several threads, each taking this many objects.
const CHUNK: usize = 2048;
/// How many outlines such a thread keeps copies of.
const MOST_OWN_OUTLINES: usize = 8;

/// In `"draw"`, the parts of the progress in which a filled shape is outlined and in which its fill fades in.
const OUTLINING: [f64; 2] = [0.0, 0.6];
const FILLING: [f64; 2] = [0.5, 1.0];

/// Items, each with its place in the drawing order.
pub(super) struct Canvas<'w, 'a> {
    sampler: &'w Sampler<'a>,
    items: Vec<Item>,
    depths: Vec<Depth>,
    /// In a crowd, this thread's copies of outlines, so that threads do not contend on one reference count.
    own_outlines: Vec<Outline>,
    is_crowd: bool,
    /// Whether this is what an inset shows, which holds no insets.
    is_inset: bool,
    /// Whether spaces are drawn as the plain paths that their members are seen as.
    is_flat: bool,
}

/// What one thread has drawn.
struct Chunk {
    items: Vec<Item>,
    depths: Vec<Depth>,
    is_sorted: bool,
}

impl Sampler<'_> {
    /// The objects with no parent of which something may be on screen.
    fn roots(&self) -> impl Iterator<Item = ObjectId> {
        let roots = self.timeline.roots.iter().filter(|root| root.span.contains(&self.time));
        roots.map(|root| root.id)
    }

    /// What an inset shows of these objects, under `transform`: all that is on screen, but for insets and what is fixed.
    pub(super) fn inset_items(
        &self,
        roots: impl Iterator<Item = ObjectId>,
        transform: DAffine2,
        is_flat: bool,
    ) -> Vec<Item> {
        let mut walk = Walk::new(self, Canvas { is_inset: true, is_flat, ..Canvas::new(self, 0) }, None);
        roots.for_each(|root| walk.root(root));
        let Canvas { items, depths, .. } = walk.sink;
        let mut items = in_order(items, &depths);
        items.truncate(depths.iter().filter(|depth| !depth.is_fixed).count());
        items.iter_mut().for_each(|item| item.magnify(transform));
        items
    }

    /// See [`Embedded::picture`](super::embed::Embedded::picture) for `is_flat`.
    pub(super) fn draw(&self, is_flat: bool) -> Frame {
        let Self { timeline, time, tells_origins, .. } = *self;
        let roots: Vec<ObjectId> = self.roots().collect();
        let draw = |roots: &[ObjectId]| {
            let sampler = Sampler::new(timeline, time, None).telling_origins(tells_origins);
            let mut walk = Walk::new(&sampler, Canvas { is_flat, ..Canvas::new(&sampler, roots.len()) }, None);
            roots.iter().for_each(|&root| walk.root(root));
            let Canvas { items, depths, .. } = walk.sink;
            Chunk { is_sorted: is_in_order(&depths), items, depths }
        };
        let chunks: Vec<Chunk> =
            if roots.len() <= CHUNK { vec![draw(&roots)] } else { roots.par_chunks(CHUNK).map(draw).collect() };

        // A crowd is nearly always in order already, and then its depths need not be gathered.
        let ends = chunks.iter().flat_map(|chunk| [chunk.depths.first(), chunk.depths.last()]);
        let ends: Vec<Depth> = ends.flatten().copied().collect();
        let is_sorted = chunks.iter().all(|chunk| chunk.is_sorted) && is_in_order(&ends);
        let depths: Vec<Depth> =
            chunks.iter().filter(|_| !is_sorted).flat_map(|chunk| &chunk.depths).copied().collect();
        let mut items = Vec::with_capacity(chunks.iter().map(|chunk| chunk.items.len()).sum());
        chunks.into_iter().for_each(|mut chunk| items.append(&mut chunk.items));
        Frame { background: timeline.settings.background, camera: self.camera(), items: in_order(items, &depths) }
    }
}

fn is_in_order(depths: &[Depth]) -> bool {
    depths.is_sorted_by(|a, b| a.compare(b).is_le())
}

/// Sorts items by their depths. With no depths given, they are in order already.
fn in_order(items: Vec<Item>, depths: &[Depth]) -> Vec<Item> {
    if is_in_order(depths) {
        return items;
    }
    let mut order: Vec<usize> = (0..items.len()).collect();
    order.sort_by(|&a, &b| depths[a].compare(&depths[b]));
    let mut items: Vec<Option<Item>> = items.into_iter().map(Some).collect();
    order.into_iter().filter_map(|index| items[index].take()).collect()
}

impl<'w, 'a> Canvas<'w, 'a> {
    pub fn new(sampler: &'w Sampler<'a>, capacity: usize) -> Self {
        Self {
            sampler,
            items: Vec::with_capacity(capacity),
            depths: Vec::with_capacity(capacity),
            own_outlines: Vec::new(),
            is_crowd: capacity >= CHUNK,
            is_inset: false,
            is_flat: false,
        }
    }

    /// What it has drawn, in that order.
    pub fn into_items(self) -> impl Iterator<Item = (Item, Depth)> {
        self.items.into_iter().zip(self.depths)
    }

    /// Another reference to `outline`, or in a crowd to this thread's copy of it.
    #[inline]
    fn clone_outline(&mut self, outline: &Outline) -> Outline {
        match self.own_outlines.iter().find(|own| *own == outline) {
            Some(own) => own.clone(),
            None if self.is_crowd && self.own_outlines.len() < MOST_OWN_OUTLINES => {
                self.own_outlines.push_mut(outline.unshared()).clone()
            }
            None => outline.clone(),
        }
    }

    #[inline(always)]
    fn push(&mut self, placed: &PlacedPiece<'_>, outline: Outline, style: DrawStyle, paint: Paint, opacity: f64) {
        let opacity = (placed.opacity * opacity).min(1.0) as f32;
        if opacity > 0.0 {
            let transform = placed.scene_from_outline;
            self.items.push(Item::Path(DrawPath { outline, transform, style, paint, opacity, owner: placed.owner.0 }));
            self.depths.push(placed.depth);
        }
    }

    #[inline(always)]
    fn fill(&mut self, placed: &PlacedPiece<'_>, paint: Paint, opacity: f64) {
        let outline = self.clone_outline(&placed.piece.outline);
        self.push(placed, outline, DrawStyle::Fill(placed.piece.rule), paint, opacity);
    }

    /// Strokes the part `span` of a piece's outline.
    fn stroke(
        &mut self,
        placed: &PlacedPiece<'_>,
        span: DVec2,
        (paint, mut style): (Paint, StrokeStyle),
        opacity: f64,
    ) {
        style.width *= swelling(placed.shown);
        if span.x < span.y && style.width > 0.0 {
            let whole = &placed.piece.outline;
            let outline =
                if span == DVec2::Y { self.clone_outline(whole) } else { shape::trim(whole, span.to_array()) };
            self.push(placed, outline, DrawStyle::Stroke(style), paint, opacity);
        }
    }

    /// Replaces the items since `start` with the one that `wrap` makes of them, at the depth of the lowest.
    fn wrap(&mut self, start: usize, wrap: impl FnOnce(Vec<Item>) -> Item) {
        let depths = self.depths.split_off(start);
        if let Some(&depth) = depths.iter().min_by(|a, b| a.compare(b)) {
            let items = in_order(self.items.split_off(start), &depths);
            self.items.push(wrap(items));
            self.depths.push(depth);
        }
    }

    /// Makes the items since `start` a layer, unless the effects do nothing or only fade a single path.
    #[inline]
    fn layer(&mut self, start: usize, effects: LayerEffects<Vec<Item>>) {
        match &mut self.items[start..] {
            _ if effects.only_fades() && effects.opacity >= 1.0 => {}
            [Item::Path(only)] if effects.only_fades() => only.opacity *= effects.opacity,
            _ => self.wrap(start, |items| Item::Layer(Box::new(Layer { items, effects }))),
        }
    }

    /// The items of art that has its own paints.
    fn items_of(&self, art: &Art, scene_from_art: DAffine2, owner: ObjectId) -> Vec<Item> {
        let mut canvas = Canvas::new(self.sampler, art.pieces.len());
        canvas.art(art, scene_from_art, owner);
        canvas.items
    }

    /// Draws art that has its own paints.
    pub fn art(&mut self, art: &Art, scene_from_art: DAffine2, owner: ObjectId) {
        let draw = |canvas: &mut Canvas<'_, '_>, index: usize| {
            canvas.piece(PlacedPiece::painted(&art.pieces[index], scene_from_art, owner));
        };
        through_layers(art, scene_from_art, self, |canvas| canvas, draw);
    }
}

/// The fraction of its width that a stroke has. It swells from nothing, or it would come on as a dot of its full width.
#[inline]
pub(super) fn swelling(shown: Shown) -> f64 {
    match shown.reveal {
        Reveal::Draw => ramp(shown.fraction, [0.0, 0.01]),
        Reveal::Grow => ramp(shown.fraction, [0.0, 0.1]),
        Reveal::Fade => 1.0,
    }
}

/// The part of a piece's outline that is stroked, and the opacity of its fill, as far as it has been drawn on.
#[inline]
pub(super) fn drawn_so_far(placed: &PlacedPiece<'_>, fill: Option<&Paint>) -> (DVec2, f64) {
    /// Ends that all but meet would show a seam, and no corner.
    const AS_GOOD_AS_WHOLE: f64 = 1.0 - 1e-4;
    let span = placed.style.trim.clamp(DVec2::ZERO, DVec2::ONE);
    let shown = if placed.shown.reveal == Reveal::Draw { placed.shown.fraction.min(1.0) } else { 1.0 };
    let (outlined, filled) = match fill {
        None | Some(Paint::Image(_)) => (shown, shown),
        Some(_) => (ramp(shown, OUTLINING), ramp(shown, FILLING)),
    };
    (if outlined > AS_GOOD_AS_WHOLE { span } else { span.with_y(span.x + (span.y - span.x) * outlined) }, filled)
}

/// The thin line that draws a shape which has only a fill.
fn sketch_stroke(placed: &PlacedPiece<'_>) -> StrokeStyle {
    /// Its width is this part of the shape's size, up to so many pixels.
    const THINNESS: f64 = 0.03;
    const MOST_PIXELS: f64 = 3.0;
    let scale = mean_scale(placed.scene_from_outline.matrix2);
    let width = (placed.piece.outline.bounds().size().max_side() * scale * THINNESS).min(MOST_PIXELS * PIXEL);
    StrokeStyle::round(width)
}

impl Sink for Canvas<'_, '_> {
    const IS_PICTURE: bool = true;

    #[inline]
    fn wants(&self, object: &Object, pose: &Pose) -> bool {
        pose.is_showing() && !(self.is_inset && object.spec.traits.is_inset)
    }

    #[inline]
    fn piece(&mut self, placed: PlacedPiece<'_>) {
        if let Some(color) = placed.lone_color() {
            return self.fill(&placed, Paint::Solid(color), placed.style.fill_opacity);
        }
        let Paints { fill, mut stroke } = placed.paints();
        let (span, filled) = drawn_so_far(&placed, fill.as_ref());
        let is_drawing = placed.shown.reveal == Reveal::Draw && placed.shown.fraction < 1.0;
        let sketch =
            fill.as_ref().filter(|fill| is_drawing && stroke.is_none() && !matches!(fill, Paint::Image(_))).cloned();
        if let Some(under) = stroke.take_if(|_| placed.piece.stroke_first) {
            self.stroke(&placed, span, under, 1.0);
        }
        if let Some(paint) = fill {
            self.fill(&placed, paint, filled * placed.fill_opacity());
        }
        if let Some(over) = stroke {
            self.stroke(&placed, span, over, 1.0);
        }
        if let Some(paint) = sketch {
            self.stroke(&placed, span, (paint, sketch_stroke(&placed)), 1.0 - filled);
        }
    }

    fn item_count(&self) -> usize {
        self.items.len()
    }

    #[inline]
    fn composite(&mut self, start: usize, effects: LayerEffects<ObjectId>) {
        let mask = |&shape: &ObjectId| self.items_of(&self.sampler.silhouette(shape), DAffine2::IDENTITY, shape);
        self.layer(start, effects.map_mask(mask));
    }

    fn art_layer(&mut self, start: usize, effects: &LayerEffects<Arc<Art>>, scene_from_art: DAffine2) {
        // Nothing is picked in a mask, so any owner will do.
        let mask = |art: &Arc<Art>| self.items_of(art, scene_from_art, ObjectId::CAMERA);
        self.layer(start, effects.map_mask(mask).transformed(scene_from_art.matrix2));
    }

    fn halo(&mut self, start: usize, color: Color) {
        let Some(&depth) = self.depths[start..].iter().min_by(|a, b| a.compare(b)) else { return };
        let halos: Vec<Item> = self.items[start..].iter().map(|item| halo_of(item, color)).collect();
        self.depths.splice(start..start, std::iter::repeat_n(depth, halos.len()));
        self.items.splice(start..start, halos);
    }

    fn fix(&mut self, start: usize, amount: f64) {
        let scene_from_frame = self.sampler.camera().inverse();
        let transform =
            if amount == 1.0 { scene_from_frame } else { mix_transforms(DAffine2::IDENTITY, scene_from_frame, amount) };
        self.items[start..].iter_mut().for_each(|item| item.magnify(transform));
        self.depths[start..].iter_mut().for_each(|depth| depth.is_fixed = amount >= 0.5);
    }

    fn inset(&mut self, frame: &PlacedPiece<'_>, transform: DAffine2) {
        let items = self.sampler.inset_items(self.sampler.roots(), transform, self.is_flat);
        let start = self.items.len();
        self.fill(frame, Paint::Solid(Color::WHITE), 1.0);
        let mask = Some(Mask { content: self.items.split_off(start), luminance: false });
        self.depths.truncate(start);
        self.fill(frame, Paint::Solid(self.sampler.timeline.settings.background), 1.0);
        let opacity = if frame.shown.reveal == Reveal::Draw { ramp(frame.shown.fraction, FILLING) } else { 1.0 };
        let effects = LayerEffects { mask, ..LayerEffects::faded(opacity as f32) };
        self.wrap(start, |backdrop| Item::Layer(Box::new(Layer { items: [backdrop, items].concat(), effects })));
    }

    fn embed(&mut self, frame: &PlacedPiece<'_>, picture: &dyn Fn(bool) -> Item) -> bool {
        self.items.push(picture(self.is_flat));
        self.depths.push(frame.depth);
        true
    }

    fn space(&mut self, sampler: &Sampler<'_>, id: ObjectId, eye: &Eye, z: f64) {
        if self.is_flat {
            sampler.project_members(id, eye, self);
        } else if let Some((space, order)) = sampler.draw_space(id, eye) {
            self.items.push(Item::Space(Box::new(space)));
            self.depths.push(Depth { is_fixed: false, z, order });
        }
    }

    fn particles(
        &mut self,
        start: usize,
        field: &ParticleField,
        age: f64,
        scene_from_object: DAffine2,
        warps: Option<&Warps>,
    ) {
        let mapping = warps.map(Warps::of_space);
        self.wrap(start, |items| {
            let mut paths = Vec::new();
            flatten(items, 1.0, &mut paths);
            let transform = scene_from_object.as_affine2();
            let size = transform.matrix2.determinant().abs().sqrt();
            let mut placements = Vec::with_capacity(field.len());
            field.each(age, |at, scale, opacity| {
                let at = mapping.as_ref().map_or(at, |mapping| mapping.point(at.as_dvec2()).as_vec2());
                placements.push(Placement { at: transform.transform_point2(at), scale: scale * size, opacity });
            });
            Item::Instances(Box::new(Instances { draw_paths: paths, placements }))
        });
    }
}

/// The same marks, as a wider outline in one colour.
fn halo_of(item: &Item, color: Color) -> Item {
    let of_path = |path: &DrawPath| {
        let own = if let DrawStyle::Stroke(stroke) = &path.style { Some(stroke) } else { None };
        DrawPath {
            style: DrawStyle::Stroke(halo_stroke(own, path.transform)),
            paint: Paint::Solid(color.faded(ramp(path.paint.alpha().into(), [0.0, 0.1]) as f32)),
            ..path.clone()
        }
    };
    match item {
        Item::Path(path) => Item::Path(of_path(path)),
        // Its members have drawn their own.
        Item::Space(_) => Item::Layer(Box::new(Layer::of(Vec::new()))),
        Item::Instances(copies) => Item::Instances(Box::new(Instances {
            draw_paths: copies.draw_paths.iter().map(of_path).collect(),
            placements: copies.placements.clone(),
        })),
        Item::Layer(layer) => {
            let effects = LayerEffects {
                mask: layer.effects.mask.clone(),
                blur: layer.effects.blur,
                ..LayerEffects::faded(layer.effects.opacity)
            };
            Item::Layer(Box::new(Layer {
                items: layer.items.iter().map(|item| halo_of(item, color)).collect(),
                effects,
            }))
        }
    }
}

/// Takes the paths out of their layers, since instances have none. Only the layers' opacity is kept.
pub(super) fn flatten(items: Vec<Item>, opacity: f32, paths: &mut Vec<DrawPath>) {
    for item in items {
        match item {
            Item::Path(path) => paths.push(DrawPath { opacity: path.opacity * opacity, ..path }),
            Item::Layer(layer) => flatten(layer.items, opacity * layer.effects.opacity, paths),
            Item::Instances(_) | Item::Space(_) => {}
        }
    }
}

//! An object's picture at one moment as plain art: in scene coordinates, and with complete paints.
//!
//! Morphs, copies of parts, particles' shapes, clips, paths to go along and rigid bodies all start from one.

use std::sync::Arc;

use glam::{DAffine2, DVec2};

use super::object::Object;
use super::paint::{Paints, PlacedPiece, halo_stroke};
use super::presence::{Depth, Presence};
use super::property::Pose;
use super::walk::{Sink, Walk};
use super::warp::Warps;
use super::{ObjectId, Sampler};
use crate::frame::to_art;
use crate::shape::space::Eye;
use crate::shape::{self, Art, ArtLayer, LayerEffects, Mask, Paint, Piece, mean_scale};
use crate::simulate::ParticleField;
use crate::timing::Color;

/// A snapshot has a piece for each particle, up to this many.
pub const MOST_PARTICLES: usize = 10_000;

#[derive(Default)]
pub struct Snapshot {
    pub art: Art,
    /// For each piece. Its `z` counts from the object's parent.
    pub depths: Vec<Depth>,
    /// Whether some parts show, although the object itself is hidden.
    pub is_partly_hidden: bool,
    /// Whether particles were left out because there are too many.
    pub is_cut_short: bool,
}

/// Which pieces a snapshot takes.
#[derive(Clone, Copy)]
enum Wanted {
    /// Every outline, whole.
    Outlines,
    /// Those that would be on screen after an animation of an object of this `level`, with their paints and effects.
    Picture { level: u16, is_clip_shape: bool, skips_hidden: bool },
}

struct ArtRecorder<'r, 'a> {
    sampler: &'r Sampler<'a>,
    wanted: Wanted,
    snapshot: Snapshot,
}

impl Sampler<'_> {
    /// With an `eye`, it is taken as that sees it.
    fn record(&self, id: ObjectId, wanted: Wanted, eye: Option<&Eye>) -> Snapshot {
        let recorder = ArtRecorder { sampler: self, wanted, snapshot: Snapshot::default() };
        let mut snapshot = match eye {
            Some(eye) => self.project(id, eye, recorder).snapshot,
            None => Walk::new(self, recorder, None).contents_of(id).snapshot,
        };
        snapshot.art.sort_closed_layers();
        snapshot.art = Art { layers: snapshot.art.layers, painted: true, ..Art::new(snapshot.art.pieces) };
        snapshot
    }

    /// How an object looks, or would if it were put on screen, without its own opacity, blur, shadow and clip.
    ///
    /// Members that are gone are left out. So are parts that are hidden, unless all of them are.
    pub fn snapshot(&self, id: ObjectId) -> Snapshot {
        self.snapshot_at_level(id, self.object(id).level(), None)
    }

    /// Like [`Self::snapshot`], with the members that an entrance of this level would bring back.
    pub(super) fn snapshot_at_level(&self, id: ObjectId, level: u16, eye: Option<&Eye>) -> Snapshot {
        let object = self.object(id);
        let wanted = |skips_hidden| Wanted::Picture { level, is_clip_shape: object.is_clip_shape, skips_hidden };
        let shown = self.record(id, wanted(true), eye);
        if shown.art.pieces.is_empty() {
            return self.record(id, wanted(false), eye);
        }
        Snapshot { is_partly_hidden: self.state(id).pose.shown.fraction <= 0.0, ..shown }
    }

    /// All of an object's pieces, whether or not they are on screen.
    pub fn outlines(&self, id: ObjectId) -> Vec<Piece> {
        self.record(id, Wanted::Outlines, None).art.pieces
    }

    /// The same, where they are seen if the object is in a space.
    pub fn seen_outlines(&self, id: ObjectId) -> Vec<Piece> {
        self.record(id, Wanted::Outlines, self.space_of(id).map(|space| self.eye(space)).as_ref()).art.pieces
    }

    /// The area inside a clip shape, as white art.
    pub(super) fn silhouette(&self, shape: ObjectId) -> Art {
        let white = |piece: Piece| Piece { fill: Some(Paint::Solid(Color::WHITE)), stroke: None, ..piece };
        let pieces = self.seen_outlines(self.successor(shape)).into_iter().map(white).collect();
        Art { pieces, painted: true, ..Art::default() }
    }

    /// An object's effects with the clip shape as art, which no longer moves.
    pub fn frozen_effects(&self, effects: &LayerEffects<ObjectId>) -> LayerEffects<Arc<Art>> {
        effects.map_mask(|&shape| Arc::new(self.silhouette(shape)))
    }
}

impl ArtRecorder<'_, '_> {
    fn wants_outlines(&self) -> bool {
        matches!(self.wanted, Wanted::Outlines)
    }

    fn push(&mut self, piece: Piece, depth: Depth) {
        self.snapshot.art.pieces.push(piece);
        self.snapshot.depths.push(depth);
    }

    /// Makes the pieces since `start` a layer. A single paint that only fades takes the opacity itself.
    fn layer(&mut self, start: usize, effects: LayerEffects<Arc<Art>>) {
        let art = &mut self.snapshot.art;
        let is_one_paint =
            |piece: &Piece| !matches!((&piece.fill, &piece.stroke), (Some(Paint::Image(_)), _) | (Some(_), Some(_)));
        match &mut art.pieces[start..] {
            [] => {}
            _ if effects.only_fades() && effects.opacity >= 1.0 => {}
            [only] if effects.only_fades() && is_one_paint(only) => only.fade(effects.opacity),
            pieces => art.layers.push(ArtLayer { pieces: start..start + pieces.len(), effects }),
        }
    }
}

impl Sink for ArtRecorder<'_, '_> {
    fn wants(&self, object: &Object, pose: &Pose) -> bool {
        let Wanted::Picture { level, is_clip_shape, skips_hidden } = self.wanted else { return true };
        let may_come_on = is_clip_shape || !object.is_clip_shape;
        let is_there = match pose.presence {
            Presence::On(_) => true,
            Presence::Never => may_come_on,
            Presence::Gone(departure) => may_come_on && departure.cause.level >= level,
        };
        is_there && !(skips_hidden && pose.shown.fraction <= 0.0)
    }

    fn piece(&mut self, placed: PlacedPiece<'_>) {
        let Paints { fill, stroke } = placed.paints();
        let start = self.item_count();
        let mut piece =
            Piece { transform: placed.scene_from_outline, fill, stroke, weight: 1.0, ..placed.piece.clone() };
        let trim = placed.style.trim.clamp(DVec2::ZERO, DVec2::ONE);
        if self.wants_outlines() {
            return self.push(piece, placed.depth);
        }

        let fill_opacity = placed.fill_opacity();
        let is_bitmap = matches!(piece.fill, Some(Paint::Image(_)));
        // A trimmed stroke has another outline than the fill, and a bitmap cannot be faded apart from its stroke.
        let stroke = piece.stroke.take_if(|_| trim != DVec2::Y || (is_bitmap && fill_opacity < 1.0));
        let stroke_piece = stroke.filter(|_| trim.x < trim.y).map(|stroke| {
            let outline = shape::trim(&piece.outline, trim.to_array());
            Piece { outline, fill: None, stroke: Some(stroke), ..piece.clone() }
        });
        piece.fill = piece.fill.map(|paint| paint.faded(fill_opacity as f32));
        if piece.fill.is_some() || piece.stroke.is_some() {
            self.push(piece, placed.depth);
        }
        if is_bitmap {
            self.layer(start, LayerEffects::faded(fill_opacity as f32));
        }
        stroke_piece.into_iter().for_each(|stroke| self.push(stroke, placed.depth));
        self.layer(start, LayerEffects::faded(placed.opacity as f32));
    }

    fn item_count(&self) -> usize {
        self.snapshot.art.pieces.len()
    }

    fn composite(&mut self, start: usize, effects: LayerEffects<ObjectId>) {
        // Outlines need no effects, and a clip shape's own clip could lead back to it.
        if !self.wants_outlines() {
            self.layer(start, self.sampler.frozen_effects(&effects));
        }
    }

    fn art_layer(&mut self, start: usize, effects: &LayerEffects<Arc<Art>>, scene_from_art: DAffine2) {
        if !self.wants_outlines() {
            self.layer(start, Art::transform_effects(effects, scene_from_art));
        }
    }

    fn trims(&self) -> bool {
        !self.wants_outlines()
    }

    fn halo(&mut self, start: usize, color: Color) {
        if self.wants_outlines() {
            return;
        }
        let Snapshot { art, depths, .. } = &mut self.snapshot;
        let Some(&depth) = depths[start..].iter().min_by(|a, b| a.compare(b)) else { return };
        let halo = |piece: &Piece| {
            let stroke = halo_stroke(piece.stroke.as_ref().map(|stroke| &stroke.1), piece.transform);
            Piece { stroke: Some((Paint::Solid(color), stroke)), ..Piece::new(piece.outline.clone(), piece.transform) }
        };
        let halos: Vec<Piece> = art.pieces[start..].iter().map(halo).collect();
        for layer in art.layers.iter_mut().filter(|layer| layer.pieces.start >= start) {
            layer.pieces = layer.pieces.start + halos.len()..layer.pieces.end + halos.len();
        }
        depths.splice(start..start, std::iter::repeat_n(depth, halos.len()));
        art.pieces.splice(start..start, halos);
    }

    fn inset(&mut self, frame: &PlacedPiece<'_>, transform: DAffine2) {
        let sampler = self.sampler;
        // The timeline may not be sealed yet, and then has no list of its roots.
        let roots = (0..sampler.timeline.objects.len() as u32).map(ObjectId).filter(|&id| sampler.parent(id).is_none());
        let shown = to_art(&sampler.inset_items(roots, transform, true));

        let start = self.item_count();
        let area = |color| Piece {
            fill: Some(Paint::Solid(color)),
            ..Piece::new(frame.piece.outline.clone(), frame.scene_from_outline)
        };
        self.push(area(sampler.timeline.settings.background), frame.depth);
        shown.pieces.into_iter().for_each(|piece| self.push(piece, frame.depth));
        // Layers are added as they are closed, which is inner before outer.
        self.snapshot.art.layers.extend(shown.layers.into_iter().rev().map(|layer| ArtLayer {
            pieces: start + 1 + layer.pieces.start..start + 1 + layer.pieces.end,
            effects: layer.effects,
        }));
        let content = Arc::new(Art { painted: true, ..Art::new(vec![area(Color::WHITE)]) });
        self.layer(start, LayerEffects { mask: Some(Mask { content, luminance: false }), ..LayerEffects::default() });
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
        let Snapshot { art, depths, .. } = &mut self.snapshot;
        let particle: Vec<(Piece, Depth)> = art.pieces.drain(start..).zip(depths.drain(start..)).collect();
        art.layers.retain(|layer| layer.pieces.start < start);
        let size = mean_scale(scene_from_object.matrix2);
        let mut count = 0;
        field.each(age, |at, scale, opacity| {
            count += 1;
            let scale = f64::from(scale) * size;
            let place = scene_from_object
                .transform_point2(mapping.as_ref().map_or(at.as_dvec2(), |mapping| mapping.point(at.as_dvec2())));
            let scene_from_particle = DAffine2::from_scale_angle_translation(DVec2::splat(scale), 0.0, place);
            for (piece, depth) in particle.iter().filter(|_| count <= MOST_PARTICLES) {
                let mut piece = piece.scaled_whole(scene_from_particle);
                piece.fade(opacity);
                self.push(piece, *depth);
            }
        });
        self.snapshot.is_cut_short |= count > MOST_PARTICLES;
    }
}

//! The outlines of a space's members as an eye sees them, for boxes and snapshots.

use std::sync::Arc;

use glam::{DAffine2, DAffine3, DVec3};
use kurbo::Rect;

use super::leaves::{Leaf, LeafContext, Leaves};
use crate::scene::object::Object;
use crate::scene::paint::PlacedPiece;
use crate::scene::property::Pose;
use crate::scene::walk::{Sink, Walk};
use crate::scene::{ObjectId, Sampler};
use crate::shape::primitive::{closed, polyline};
use crate::shape::space::{Body, Eye, SeenPlane, lifted};
use crate::shape::{Art, LayerEffects, Outline, Piece};

/// Hands on the pieces of a plane as an eye sees them.
struct Projecting<'p, S> {
    sink: &'p mut S,
    eye: &'p Eye,
    plane: DAffine3,
}

impl<S: Sink> Sink for Projecting<'_, S> {
    fn wants(&self, object: &Object, pose: &Pose) -> bool {
        self.sink.wants(object, pose)
    }

    fn piece(&mut self, placed: PlacedPiece<'_>) {
        let outline = &placed.piece.outline;
        if let Some(seen) = SeenPlane::new(self.eye, self.plane * lifted(placed.scene_from_outline), outline.bounds()) {
            let piece = &Piece { outline: seen.bent(outline), ..placed.piece.clone() };
            self.sink.piece(PlacedPiece { piece, scene_from_outline: seen.scene_from_bent, ..placed });
        }
    }

    fn trims(&self) -> bool {
        self.sink.trims()
    }

    fn item_count(&self) -> usize {
        self.sink.item_count()
    }

    fn composite(&mut self, start: usize, effects: LayerEffects<ObjectId>) {
        self.sink.composite(start, effects);
    }

    fn art_layer(&mut self, start: usize, effects: &LayerEffects<Arc<Art>>, plane_from_art: DAffine2) {
        if let Some(seen) = SeenPlane::new(self.eye, self.plane * lifted(plane_from_art), Rect::ZERO) {
            self.sink.art_layer(start, effects, seen.scene_from_bent);
        }
    }
}

impl Sampler<'_> {
    /// Gives a sink the pieces of an object as an eye sees them. A solid is the polygon around it.
    pub(in crate::scene) fn project<S: Sink>(&self, id: ObjectId, eye: &Eye, mut sink: S) -> S {
        self.leaves(id, eye, &mut |leaf| self.project_leaf(leaf, eye, &mut sink));
        sink
    }

    /// The same for all the members of a space.
    pub(in crate::scene) fn project_members(&self, space: ObjectId, eye: &Eye, sink: &mut impl Sink) {
        let visit = &mut |leaf: Leaf<'_>| self.project_leaf(leaf, eye, sink);
        Leaves { scene: self, eye, is_picture: false, visit }.members(space, LeafContext::NONE, None);
    }

    fn project_leaf(&self, leaf: Leaf<'_>, eye: &Eye, sink: &mut impl Sink) {
        let (state, art, place) = (leaf.shape.state, &leaf.shape.geometry.art, leaf.space_from_art());
        let start = sink.item_count();
        if let Some(step) = state.style.morph.as_ref().filter(|_| leaf.only.is_none()) {
            if let Some(morph) = &step.morph.in_space {
                sink.frame(morph.bounds(step.p, eye), DAffine2::IDENTITY, None);
            }
            return;
        }
        if state.spec.traits.is_boxed_by_frame && leaf.only.is_none() {
            let Rect { x0, y0, x1, y1 } = art.frame;
            let corners = [DVec3::new(x0, y0, art.elevations.x), DVec3::new(x1, y1, art.elevations.y)];
            if !sink.frame(eye.bounds(corners, place), DAffine2::IDENTITY, None)
                || state.spec.kind.particles().is_some()
            {
                return;
            }
        }
        let show = |point: DVec3| eye.project(place.transform_point3(point));
        let path = match art.body.as_deref() {
            Some(Body::Curve(line, _)) => line.path(show),
            Some(Body::Solid(solid)) => closed(polyline(solid.mesh.hull(|point| show(point * solid.scale)))),
            _ => {
                let (plane, plane_from_object) = leaf.plane();
                Walk::new(self, Projecting { sink, eye, plane }, None).pieces_of(
                    leaf.shape,
                    plane_from_object,
                    leaf.context.z,
                    leaf.only,
                );
                return sink.composite(start, LayerEffects::faded(leaf.context.opacity as f32));
            }
        };
        if sink.wants(self.object(leaf.shape.id), &state.pose) {
            sink.piece(super::draw::placed(&leaf, &Piece::new(Outline::volatile(path), DAffine2::IDENTITY)));
        }
    }
}

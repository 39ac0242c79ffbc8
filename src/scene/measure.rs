//! The boxes of objects, whether or not they are on screen, and of the view.

use glam::{DAffine2, DVec2};
use kurbo::{BezPath, Rect};

use super::kind::PaintMode;
use super::paint::PlacedPiece;
use super::property::Property;
use super::space::Extent;
use super::state::State;
use super::walk::{Sink, Walk};
use super::warp::Warps;
use super::{ObjectId, Sampler};
use crate::shape::arrow::Arrow;
use crate::shape::space::Eye;
use crate::shape::{Piece, to_affine, to_point};

/// The box around all that it is given, in the space that `box_from_scene` leads to.
struct Bounds {
    box_from_scene: DAffine2,
    bounds: Option<Rect>,
}

impl Bounds {
    fn add(&mut self, rect: Option<Rect>) {
        self.bounds = [self.bounds, rect].into_iter().flatten().reduce(|a, b| a.union(b));
    }
}

impl Sink for Bounds {
    fn piece(&mut self, placed: PlacedPiece<'_>) {
        self.add(placed.piece.outline.bounds_under(self.box_from_scene * placed.scene_from_outline));
    }

    fn frame(&mut self, frame: Rect, scene_from_object: DAffine2, warps: Option<&Warps>) -> bool {
        let transform = self.box_from_scene * scene_from_object;
        self.add(Some(
            warps.map_or_else(
                || to_affine(transform).transform_rect_bbox(frame),
                |warps| warps.bounds(frame, transform),
            ),
        ));
        false
    }
}

impl Sampler<'_> {
    /// Its box in the scene, strokes excluded. That of a member of a space is its box there from above.
    pub fn bounds(&self, id: ObjectId) -> Rect {
        let in_space = self.space_of(id).and_then(|_| self.bounds_through(&[id], DAffine2::IDENTITY));
        in_space.unwrap_or_else(|| self.bounds_in(id, &self.state(id)))
    }

    /// Like [`Self::bounds`], for an object whose state is given. One with nothing to draw is a point at its anchor.
    pub(super) fn bounds_in(&self, id: ObjectId, state: &State<'_>) -> Rect {
        if id == ObjectId::CAMERA {
            return self.view();
        }
        let sink = Bounds { box_from_scene: DAffine2::IDENTITY, bounds: None };
        Walk::new(self, sink, Some((id, state))).contents_of(id).bounds.unwrap_or_else(|| {
            let anchor = to_point(self.placement(id, state).point_of(state.pose.at).truncate());
            Rect::from_points(anchor, anchor)
        })
    }

    /// The box around all of these in another space; `None` if they have nothing to draw.
    pub fn bounds_through(&self, ids: &[ObjectId], box_from_scene: DAffine2) -> Option<Rect> {
        let add = |sink, &id: &ObjectId| match self.space_of(id) {
            Some(_) => self.project(id, &Eye::ABOVE, sink),
            None => Walk::new(self, sink, None).contents_of(id),
        };
        ids.iter().fold(Bounds { box_from_scene, bounds: None }, add).bounds
    }

    /// The box of an object where the `viewer` sees it, in the space that `box_from_scene` leads to.
    pub fn bounds_seen_by(&self, viewer: ObjectId, id: ObjectId, box_from_scene: DAffine2) -> Rect {
        if let Some(eye) = self.eye_between(viewer, id)
            && let Some(bounds) = self.project(id, &eye, Bounds { box_from_scene, bounds: None }).bounds
        {
            return bounds;
        }
        let transform = box_from_scene * self.seen_by(viewer, id);
        let is_measured = transform != DAffine2::IDENTITY && id != ObjectId::CAMERA;
        let measured = is_measured.then(|| self.bounds_through(&[id], transform)).flatten();
        measured.unwrap_or_else(|| to_affine(transform).transform_rect_bbox(self.bounds(id)))
    }

    /// The size that its box would have, had it never been given a `width` or a `height`. Rounding counts as none.
    pub fn natural_size(&self, id: ObjectId) -> DVec2 {
        self.natural_size_in(id, self.state(id))
    }

    /// Like [`Self::natural_size`], for an object whose state is given.
    pub fn natural_size_in(&self, id: ObjectId, mut state: State<'_>) -> DVec2 {
        state.set(Property::SizeFactor, 1.0.into());
        let size = Extent::from(self.bounds_in(id, &state)).half * 2.0;
        DVec2::select(size.cmpgt(DVec2::splat(size.max_element() * 1e-9)), size, DVec2::ZERO)
    }

    /// An object's outline in the scene, as a way to go along. That of an arrow runs from its tail to its tip.
    pub fn way(&self, id: ObjectId) -> BezPath {
        let state = self.state(id);
        let traits = &state.spec.traits;
        if traits.paint_mode != PaintMode::Line || state.style.morph.is_some() {
            return self.outlines(id).iter().flat_map(Piece::path).collect();
        }
        let geometry = self.geometry(id, &state);
        let pieces = &geometry.art.pieces;
        let path = if geometry.art.is_arrow() {
            Arrow::of(pieces).spine
        } else {
            pieces.first().map(Piece::path).unwrap_or_default()
        };
        to_affine(self.scene_from_object(id) * geometry.object_from_art()) * path
    }

    /// The width and height of the frame at zoom 1.
    pub fn frame_size(&self) -> DVec2 {
        self.timeline.settings.frame_size()
    }

    /// The box around what the camera sees.
    pub fn view(&self) -> Rect {
        self.view_through(DAffine2::IDENTITY)
    }

    /// Like [`Self::view`], in another space.
    pub fn view_through(&self, box_from_scene: DAffine2) -> Rect {
        let half = self.frame_size() / 2.0;
        let frame = Rect::new(-half.x, -half.y, half.x, half.y);
        to_affine(box_from_scene * self.camera().inverse()).transform_rect_bbox(frame)
    }
}

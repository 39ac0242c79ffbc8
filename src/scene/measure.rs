//! The boxes of objects, whether or not they are on screen, and of the view.

use glam::{DAffine2, DVec2};
use kurbo::Rect;

use super::paint::PlacedPiece;
use super::space::{parent_from_object, pivot};
use super::state::State;
use super::walk::{Sink, Walk};
use super::{ObjectId, Sampler};
use crate::frame::FRAME_HEIGHT;
use crate::shape::{to_affine, to_point};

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

    fn frame(&mut self, frame: Rect, scene_from_object: DAffine2) -> bool {
        self.add(Some(to_affine(self.box_from_scene * scene_from_object).transform_rect_bbox(frame)));
        false
    }
}

impl Sampler<'_> {
    /// Its box in the scene, strokes excluded.
    pub fn bounds(&self, id: ObjectId) -> Rect {
        self.bounds_in(id, &self.state(id))
    }

    /// Like [`Self::bounds`], for an object whose state is given. One with nothing to draw is a point at its anchor.
    pub(super) fn bounds_in(&self, id: ObjectId, state: &State<'_>) -> Rect {
        if id == ObjectId::CAMERA {
            return self.view();
        }
        let sink = Bounds { box_from_scene: DAffine2::IDENTITY, bounds: None };
        Walk::new(self, sink, Some((id, state))).contents_of(id).bounds.unwrap_or_else(|| {
            let frame = self.local_bounds(id, state);
            let scene_from_object = self.scene_from_parent(id) * parent_from_object(state, frame, 1.0);
            let anchor = to_point(scene_from_object.transform_point2(pivot(state, frame)));
            Rect::from_points(anchor, anchor)
        })
    }

    /// The box around all of these in another space; `None` if they have nothing to draw.
    pub fn bounds_through(&self, ids: &[ObjectId], box_from_scene: DAffine2) -> Option<Rect> {
        let add = |sink, &id: &ObjectId| Walk::new(self, sink, None).contents_of(id);
        ids.iter().fold(Bounds { box_from_scene, bounds: None }, add).bounds
    }

    /// The width and height of the frame at zoom 1.
    pub fn frame_size(&self) -> DVec2 {
        let [width, height] = self.timeline.settings.size.map(f64::from);
        DVec2::new(FRAME_HEIGHT * width / height, FRAME_HEIGHT)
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

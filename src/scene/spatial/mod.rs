//! The members of a space: which they are, and where they are seen.
//!
//! `leaves` goes down a family to its shapes, and puts each in its place. `draw` makes the display list of those, and
//! `project` gives their outlines as an eye sees them. Both walk a flat shape in its own plane, as any other is walked.

mod draw;
mod leaves;
mod morph;
mod project;

use glam::{DAffine2, DAffine3, DVec2, DVec3};

pub use morph::SpaceMorph;

use super::kind::{PaintMode, Role};
use super::state::State;
use super::{ObjectId, Sampler, limits};
use crate::shape::arrow::Arrow;
use crate::shape::space::{Body, Eye, Polyline, Way};
use crate::shape::{Measure, Piece};

impl Sampler<'_> {
    /// The space that an object is a member or a guest of.
    #[inline]
    pub fn space_of(&self, id: ObjectId) -> Option<ObjectId> {
        if !self.timeline.has_spaces {
            return None;
        }
        let mut own = id;
        for _ in 0..2 * limits::NESTING {
            let guest = self.object(own).guest.as_ref().filter(|guest| guest.since <= self.time);
            own = match self.parent(own) {
                Some(parent) if self.object(parent).spec.traits.is_space => return Some(parent),
                Some(parent) => parent,
                None => guest?.of,
            };
        }
        None
    }

    /// What sees the members of a space.
    pub fn eye(&self, space: ObjectId) -> Eye {
        self.eye_of(space, self.state(space), self.scene_from_object(space))
    }

    /// The same for a space whose state and place are given.
    pub(super) fn eye_of(&self, space: ObjectId, mut state: State<'_>, scene_from_picture: DAffine2) -> Eye {
        for &(_, property, by) in self.timeline.look.iter().filter(|offset| offset.0 == space) {
            state.set(property, (state.get(property).number() + by).into());
        }
        Eye { scene_from_picture, ..state.spec.kind.eye(&state.spec).expect("only a space has an eye") }
    }

    /// The eye through which the `viewer` sees an object, if that is in a space and the viewer is not in the same.
    pub fn eye_between(&self, viewer: ObjectId, id: ObjectId) -> Option<Eye> {
        let space = self.space_of(id).filter(|&space| self.space_of(viewer) != Some(space))?;
        let eye = self.eye(space);
        Some(Eye { scene_from_picture: self.seen_by(viewer, space) * eye.scene_from_picture, ..eye })
    }

    /// Where the `viewer` has an object's anchor.
    pub fn location_seen_by(&self, viewer: ObjectId, id: ObjectId) -> DVec3 {
        let location = self.location(id);
        match self.eye_between(viewer, id) {
            Some(eye) => eye.project(location).extend(0.0),
            None => self.seen_by(viewer, id).transform_point2(location.truncate()).extend(location.z),
        }
    }

    /// The bottom and the top of the box around some objects.
    pub fn elevations(&self, ids: &[ObjectId]) -> DVec2 {
        let of_one = |&id: &ObjectId| {
            let (object, state) = (self.object(id), self.state(id));
            match object.role() {
                Role::Group if !object.spec.traits.is_space => self.elevations(&object.family().members),
                Role::Shape if !object.spec.traits.keeps_shape => {
                    let geometry = self.unwarped_geometry(id, &state);
                    geometry.art.elevations_under(
                        self.space_from_object(id) * DAffine3::from_scale(DVec3::splat(geometry.unit)),
                    )
                }
                _ => DVec2::splat(self.location(id).z),
            }
        };
        ids.iter().map(of_one).reduce(|a, b| DVec2::new(a.x.min(b.x), a.y.max(b.y))).unwrap_or_default()
    }

    /// The [elevations](Self::elevations) of one object, or zeros unless the `viewer` is in the same space.
    pub fn elevations_seen_by(&self, viewer: ObjectId, id: ObjectId) -> DVec2 {
        let is_shared = self.space_of(id).is_some_and(|space| self.space_of(viewer) == Some(space));
        if is_shared { self.elevations(&[id]) } else { DVec2::ZERO }
    }

    /// Like [`Self::way`], with depth if it has any; `None` if there is nothing to go along.
    pub fn course(&self, id: ObjectId) -> Option<Way> {
        let mut points = Vec::new();
        if self.timeline.has_spaces && self.object(id).owner().is_none() {
            self.leaves(id, &Eye::ABOVE, &mut |leaf| {
                let (art, place) = (&leaf.shape.geometry.art, leaf.space_from_art());
                let is_line = leaf.shape.state.spec.traits.paint_mode == PaintMode::Line;
                let line = match art.body.as_deref() {
                    Some(Body::Curve(line, _)) => line.transformed(place),
                    _ if art.is_arrow() => Polyline::of_path(&Arrow::of(&art.pieces).spine, place),
                    _ => {
                        let pieces = art.pieces.iter().take(if is_line { 1 } else { usize::MAX });
                        Polyline::of_path(&pieces.flat_map(Piece::path).collect(), place)
                    }
                };
                points.extend(line.runs().flatten());
            });
        }
        if points.iter().any(|point: &DVec3| point.z.abs() > 1e-9) {
            return Some(Way::raised(Polyline(points)));
        }
        Some(self.way(id)).filter(|way| way.segments().next().is_some()).map(|way| Way::Flat(Measure::new(&way)))
    }
}

//! The boxes by which `stack`, `align`, `move_in` and `move_out` place objects.

use glam::{DAffine2, DVec2, DVec3};

use crate::scene::animation::Spot;
use crate::scene::space::Extent;
use crate::scene::{ObjectId, Sampler};
use crate::shape::space::corners;

/// Measures boxes along the scene's axes, or along the screen's.
pub struct Ruler<'r, 'a> {
    scene: &'r Sampler<'a>,
    /// The object that is being placed, which may be fixed to the screen.
    viewer: ObjectId,
    /// The member of a space that is being placed, if the camera is the viewer for it.
    member: Option<ObjectId>,
    ruler_from_scene: DAffine2,
}

impl<'r, 'a> Ruler<'r, 'a> {
    /// The ruler for placing an object by `spot`. The sides of `"screen"` turn with the camera.
    pub fn by(scene: &'r Sampler<'a>, viewer: ObjectId, spot: Spot) -> Self {
        // A member of a space is placed by the screen as it is seen there.
        let is_seen = spot == Spot::Screen && scene.space_of(viewer).is_some();
        let (member, viewer) = if is_seen { (Some(viewer), ObjectId::CAMERA) } else { (None, viewer) };
        Self {
            scene,
            viewer,
            member,
            ruler_from_scene: if spot == Spot::Screen && !scene.is_fixed(viewer) {
                scene.upright_from_scene()
            } else {
                DAffine2::IDENTITY
            },
        }
    }

    pub fn extent(&self, spot: Spot) -> Extent {
        let Self { scene, viewer, .. } = *self;
        match spot {
            Spot::Screen | Spot::Object(ObjectId::CAMERA) => {
                scene.view_through(self.ruler_from_scene * scene.seen_by(viewer, ObjectId::CAMERA)).into()
            }
            Spot::Object(id) => scene.bounds_seen_by(viewer, id, self.ruler_from_scene).into(),
            Spot::Point(point) => Extent::point(self.ruler_from_scene.transform_point2(point.truncate())),
        }
    }

    /// A vector between two extents, as a scene vector.
    pub fn to_scene(&self, vector: DVec2) -> DVec3 {
        self.to_scene_for(vector, |id| self.scene.location(id))
    }

    /// The same, and so long that in a space even the farthest part of the object is seen to go that far.
    pub fn to_scene_at_least(&self, vector: DVec2) -> DVec3 {
        let corner = |index: usize, id: ObjectId| {
            let (flat, z) = (self.scene.bounds(id), self.scene.elevations(&[id]));
            corners([DVec3::new(flat.x0, flat.y0, z.x), DVec3::new(flat.x1, flat.y1, z.y)])[index]
        };
        let ways = (0..8).map(|index| self.to_scene_for(vector, |id| corner(index, id)));
        ways.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default()
    }

    /// `point` gives the point of a space's member that is to be seen moving by the vector.
    fn to_scene_for(&self, vector: DVec2, point: impl Fn(ObjectId) -> DVec3) -> DVec3 {
        let seen = self.ruler_from_scene.matrix2.transpose() * vector;
        let through =
            self.member.and_then(|id| Some(self.scene.eye_between(self.viewer, id)?.way_for(point(id), seen)));
        through.unwrap_or(seen.extend(0.0))
    }
}

//! The boxes by which `stack`, `align`, `move_in` and `move_out` place objects.

use glam::{DAffine2, DVec2};

use crate::scene::animation::Spot;
use crate::scene::space::Extent;
use crate::scene::{ObjectId, Sampler};

/// Measures boxes along the scene's axes, or along the screen's.
pub struct Ruler<'r, 'a> {
    scene: &'r Sampler<'a>,
    /// The object that is being placed, which may be fixed to the screen.
    viewer: ObjectId,
    ruler_from_scene: DAffine2,
}

impl<'r, 'a> Ruler<'r, 'a> {
    /// The ruler for placing an object by `spot`. The sides of `"screen"` turn with the camera.
    pub fn by(scene: &'r Sampler<'a>, viewer: ObjectId, spot: Spot) -> Self {
        Self {
            scene,
            viewer,
            ruler_from_scene: if spot == Spot::Screen && !scene.is_fixed(viewer) {
                scene.upright_from_scene()
            } else {
                DAffine2::IDENTITY
            },
        }
    }

    pub fn extent(&self, spot: Spot) -> Extent {
        let Self { scene, viewer, .. } = *self;
        let seen = if let Spot::Point(_) = spot {
            DAffine2::IDENTITY
        } else {
            scene.seen_by(viewer, if let Spot::Object(id) = spot { id } else { ObjectId::CAMERA })
        };
        let ruler_from_scene = self.ruler_from_scene * seen;
        match spot {
            Spot::Screen | Spot::Object(ObjectId::CAMERA) => scene.view_through(ruler_from_scene).into(),
            Spot::Object(id) if let Some(bounds) = scene.bounds_through(&[id], ruler_from_scene) => bounds.into(),
            _ => Extent::point(ruler_from_scene.transform_point2(spot.point(scene))),
        }
    }

    /// A vector between two extents, as a scene vector.
    pub fn to_scene(&self, vector: DVec2) -> DVec2 {
        self.ruler_from_scene.matrix2.transpose() * vector
    }
}

//! The boxes by which `stack`, `align`, `move_in` and `move_out` place objects.

use glam::{DAffine2, DVec2};

use crate::scene::animation::Spot;
use crate::scene::space::Extent;
use crate::scene::{ObjectId, Sampler};

/// Measures boxes along the scene's axes, or along the screen's.
pub struct Ruler<'r, 'a> {
    scene: &'r Sampler<'a>,
    ruler_from_scene: DAffine2,
}

impl<'r, 'a> Ruler<'r, 'a> {
    /// The ruler for placing objects by `spot`. The sides of `"screen"` turn with the camera.
    pub fn by(scene: &'r Sampler<'a>, spot: Spot) -> Self {
        Self {
            scene,
            ruler_from_scene: if spot == Spot::Screen { scene.upright_from_scene() } else { DAffine2::IDENTITY },
        }
    }

    pub fn extent(&self, spot: Spot) -> Extent {
        let Self { scene, ruler_from_scene } = *self;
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

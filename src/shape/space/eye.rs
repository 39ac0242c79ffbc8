//! How a space is seen.

use glam::{DAffine2, DAffine3, DMat3, DVec2, DVec3};

use crate::shape::{mean_scale, to_point};

/// What is nearer to the eye than this share of its distance is cut off.
pub const NEAREST: f64 = 1e-3;

/// The way from the points of a space to those of the scene.
///
/// The eye's own coordinates are right, up and near, counted from the point that it looks at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eye {
    /// It only turns and moves.
    pub eye_from_space: DAffine3,
    /// One over its distance, or 0 for no perspective.
    pub perspective: f64,
    /// Places the picture in the scene.
    pub scene_from_picture: DAffine2,
    /// The unit direction to the light, in the eye's coordinates.
    pub light: DVec3,
}

impl Eye {
    /// Straight down, with no perspective. Its light is over the left shoulder.
    pub const ABOVE: Self = Self {
        eye_from_space: DAffine3::IDENTITY,
        perspective: 0.0,
        scene_from_picture: DAffine2::IDENTITY,
        light: DVec3::new(-0.48, 0.6, 0.64),
    };

    /// One that has tilted from straight down, and turned about the upright axis.
    pub fn new(tilt: f64, turn: f64, look_at: DVec3, perspective: f64) -> Self {
        let turned = DAffine3::from_mat3(DMat3::from_rotation_x(-tilt) * DMat3::from_rotation_z(-turn));
        Self { eye_from_space: turned * DAffine3::from_translation(-look_at), perspective, ..Self::ABOVE }
    }

    /// One that looks straight at the xy plane of a frame, with no perspective.
    pub fn facing(space_from_frame: DAffine3) -> Self {
        Self { eye_from_space: space_from_frame.inverse(), ..Self::ABOVE }
    }

    /// Its right, up and near, as directions of the space.
    pub fn axes(&self) -> DMat3 {
        self.eye_from_space.matrix3.transpose()
    }

    /// What perspective divides by at this nearness.
    #[inline]
    pub fn divisor(&self, near: f64) -> f64 {
        1.0 - near * self.perspective
    }

    /// The scene units to one of the picture's.
    pub fn scale(&self) -> f64 {
        mean_scale(self.scene_from_picture.matrix2)
    }

    /// The scene point of a point in the eye's coordinates.
    #[inline]
    pub fn show(&self, seen: DVec3) -> DVec2 {
        self.scene_from_picture.transform_point2(seen.truncate() / self.divisor(seen.z).max(NEAREST))
    }

    /// The scene point of a point of the space.
    pub fn project(&self, point: DVec3) -> DVec2 {
        self.show(self.eye_from_space.transform_point3(point))
    }

    /// How it shows the level plane through a point, near that point.
    pub fn around(&self, point: DVec3) -> DAffine2 {
        const STEP: f64 = 1e-4;
        let [x, y] =
            [DVec3::X, DVec3::Y].map(|axis| self.project(point + axis * STEP) - self.project(point - axis * STEP));
        let matrix = glam::DMat2::from_cols(x, y) / (2.0 * STEP);
        DAffine2::from_mat2_translation(matrix, self.project(point) - matrix * point.truncate())
    }

    /// The vector across its view that moves a point of the space by this scene vector.
    pub fn way_for(&self, point: DVec3, seen: DVec2) -> DVec3 {
        let divisor = self.divisor(self.eye_from_space.transform_point3(point).z).max(NEAREST);
        let across = super::inverted(super::lifted(self.scene_from_picture)).transform_vector3(seen.extend(0.0));
        self.axes() * across * divisor
    }

    /// The scene's box around a box that lies under `space_from_box`.
    pub fn bounds(&self, corners: [DVec3; 2], space_from_box: DAffine3) -> kurbo::Rect {
        let seen = super::body::corners(corners).map(|corner| self.project(space_from_box.transform_point3(corner)));
        let [first, rest @ ..] = seen.map(to_point);
        rest.into_iter().fold(kurbo::Rect::from_points(first, first), |all, point| all.union_pt(point))
    }
}

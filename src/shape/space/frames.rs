//! Transforms with three dimensions, and the ways between those and flat ones.

use glam::{DAffine2, DAffine3, DMat2, DMat3, DQuat, DVec3};

/// A flat transform that leaves elevations as they are.
#[inline]
pub fn lifted(flat: DAffine2) -> DAffine3 {
    DAffine3::from_mat3_translation(DMat3::from_mat2(flat.matrix2), flat.translation.extend(0.0))
}

/// What a transform does to the plane at elevation 0, seen from above.
#[inline]
pub fn flattened(transform: DAffine3) -> DAffine2 {
    DAffine2::from_mat2_translation(DMat2::from_mat3(transform.matrix3), transform.translation.truncate())
}

/// The inverse; for a transform that flattens everything, the inverse of its translation.
pub fn inverted(transform: DAffine3) -> DAffine3 {
    if transform.matrix3.determinant().is_normal() {
        transform.inverse()
    } else {
        DAffine3::from_translation(-transform.translation)
    }
}

/// Axes at `origin` whose z is this normal, and which have turned as little as they can.
pub fn frame_on(origin: DVec3, normal: DVec3) -> DAffine3 {
    DAffine3::from_rotation_translation(DQuat::from_rotation_arc(DVec3::Z, normal.normalize_or(DVec3::Z)), origin)
}

/// Axes at `origin` whose x runs this way, and whose z is as near to `up` as it can be.
pub fn frame_along(origin: DVec3, way: DVec3, up: DVec3) -> DAffine3 {
    let x = way.normalize_or(DVec3::X);
    let y = Some(up.cross(x)).filter(|y| y.length() > 1e-9).unwrap_or(x.any_orthonormal_vector()).normalize();
    DAffine3::from_mat3_translation(DMat3::from_cols(x, y, x.cross(y)), origin)
}

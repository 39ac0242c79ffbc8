//! The labels of axes in a space, which stand beside their axis wherever the eye is.

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3};
use kurbo::Rect;

use super::Eye;
use crate::shape::{Art, rect_size, to_point};

/// Between an axis and its labels, in the axes' own units.
const GAP: f64 = 0.17;
/// A label fades out as its gap to one of more importance closes from the second of these to the first.
const FADING: [f64; 2] = [0.03, 0.07];

/// One number or title.
#[derive(Clone, Debug, PartialEq)]
pub struct AxisLabel {
    /// Centred on the origin.
    pub art: Arc<Art>,
    /// The point of its axis.
    pub at: DVec3,
    /// The index of that axis.
    pub axis: usize,
    /// Whether it stands past the end of the axis, and not beside it.
    pub is_title: bool,
}

/// For each label: its offset from its point, to the eye's right and up, and its opacity.
///
/// Earlier labels hide later ones. All of it changes smoothly as the eye moves. `size` is the scale of the writing.
pub fn arrange(labels: &[AxisLabel], eye: &Eye, space_from_axes: DAffine3, size: f64) -> Vec<(DVec2, f64)> {
    let to_eye = eye.eye_from_space * space_from_axes;
    let seen = |point: DVec3| point.truncate() / eye.divisor(point.z).max(super::NEAREST);
    let direction = |way: DVec3| to_eye.transform_vector3(way).normalize_or_zero();
    let mut boxes: Vec<(Rect, f64)> = Vec::new();
    let place = |label: &AxisLabel| {
        let at = to_eye.transform_point3(label.at);
        let along = (seen(at + direction(DVec3::AXES[label.axis]) * 1e-3) - seen(at)) * 1e3;
        // From above, numbers stand below x and left of y, as on flat axes. From the side they hang under both.
        let upright = direction(DVec3::Z).truncate();
        let wanted = match label.axis {
            2 => DVec2::NEG_X,
            axis => -direction(DVec3::AXES[1 - axis]).truncate() * 0.5 - upright * upright.length(),
        };
        let across = along.perp().normalize_or(DVec2::NEG_Y);
        let way = if label.is_title { along } else { across * across.dot(wanted) };
        let way = (way * 12.0).clamp_length_max(1.0);
        let half = rect_size(label.art.frame) / 2.0;
        let offset = way * (GAP + half.dot(way.abs()));

        let scale = size / eye.divisor(at.z).max(super::NEAREST);
        let area = Rect::from_center_size(to_point(seen(at) + offset * scale), label.art.frame.size() * scale);
        let clearance = |(other, opacity): &(Rect, f64)| {
            let gap = (area.x0 - other.x1).max(other.x0 - area.x1).max(area.y0 - other.y1).max(other.y0 - area.y1);
            1.0 - opacity * (1.0 - ((gap / scale - FADING[0]) / (FADING[1] - FADING[0])).clamp(0.0, 1.0))
        };
        // An axis that points at the eye has no room for any.
        let room = ((along.length() - 0.12) / 0.08).clamp(0.0, 1.0);
        let opacity = boxes.iter().map(clearance).fold(room, f64::min);
        boxes.push((area, opacity));
        (offset, opacity)
    };
    labels.iter().map(place).collect()
}

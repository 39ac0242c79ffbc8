//! A changing transform as tracks of place, rotation, skew and scale.

use std::f64::consts::PI;
use std::ops::Range;

use glam::{DAffine2, DMat2, DVec2};
use kurbo::Rect;

use super::series::Series;
use super::track::Track;
use crate::shape::{axis_scales, to_vector};

/// A linear map that scales, then slants along x, then turns. Angles are in degrees.
#[derive(Clone, Copy)]
pub struct Parts {
    pub rotation: f64,
    pub skew: f64,
    pub scale: DVec2,
}

impl Parts {
    /// Of the ways to write it, this is the one whose rotation is nearest to `near`. The map must be invertible.
    pub fn of(matrix: DMat2, near: Option<f64>) -> Self {
        let mut angle = matrix.x_axis.to_angle();
        // Half a turn more is the same as both factors negated, which is how a flip passes through zero.
        angle += near.map_or(0.0, |near| ((near.to_radians() - angle) / PI).round() * PI);
        let upright = DMat2::from_angle(-angle) * matrix;
        let skew = (upright.y_axis.x / upright.y_axis.y).atan().to_degrees();
        Self { rotation: angle.to_degrees(), skew, scale: DVec2::new(upright.x_axis.x, upright.y_axis.y) }
    }
}

/// It applies the [`Parts`] about the anchor, and puts that at `x` and `y`.
#[derive(Clone, Debug)]
pub struct Motion {
    pub anchor: DVec2,
    pub x: Track,
    pub y: Track,
    pub rotation: Track,
    pub skew: Track,
    pub scale: Track,
}

pub fn transform(row: &[f64]) -> DAffine2 {
    DAffine2::from_cols_slice(row)
}

/// About the most that a transform lengthens anything.
pub fn enlargement(transform: DAffine2) -> f64 {
    axis_scales(transform.matrix2).max_element()
}

pub fn is_invertible(transform: DAffine2) -> bool {
    transform.is_finite() && transform.matrix2.determinant().is_normal()
}

impl Motion {
    /// Each track keeps any point of `bounds` within `tolerance` of its place.
    pub fn fit(transforms: &Series, bounds: Rect, tolerance: f64) -> Self {
        let anchor = (anchor(transforms, bounds) * 100.0).round() / 100.0;
        let reach = (to_vector(bounds.center()) - anchor).length() + bounds.size().to_vec2().length() / 2.0 + 1e-9;
        let mut last = None;
        let parts = transforms.map(|row| {
            let Parts { rotation, skew, scale } = Parts::of(transform(row).matrix2, last);
            last = Some(rotation);
            [rotation, skew, scale.x, scale.y]
        });
        let most = |of: &dyn Fn(&[f64]) -> f64| parts.rows().map(|(_, row)| of(row).abs()).fold(1e-9, f64::max);
        let slant = |row: &[f64]| row[1].to_radians().cos().recip();
        let height = most(&|row| row[3] * slant(row));
        let place = |axis: usize| transforms.map(|row| [transform(row).transform_point2(anchor)[axis]]);
        let angle = |column: usize, lever: f64| {
            Track::fit(&parts.map(|row| [row[column]]), (tolerance / (reach * lever)).to_degrees().min(1.0))
        };
        Self {
            anchor,
            x: Track::fit(&place(0), tolerance),
            y: Track::fit(&place(1), tolerance),
            rotation: angle(0, most(&|row| row[2]).max(height)),
            skew: angle(1, most(&|row| row[3] * slant(row).powi(2))),
            scale: Track::fit(
                &parts.map(|row| [row[2], row[3]]),
                (tolerance / (reach * most(&slant))).min(0.01 * height),
            ),
        }
    }

    /// Only the keys that count within `life`.
    pub fn during(&self, life: &Range<u32>) -> Self {
        let [x, y, rotation, skew, scale] =
            [&self.x, &self.y, &self.rotation, &self.skew, &self.scale].map(|track| track.during(life));
        Self { anchor: self.anchor, x, y, rotation, skew, scale }
    }
}

/// The point whose path is the smoothest, of the origin, the centre, and the point that moves least.
fn anchor(transforms: &Series, bounds: Rect) -> DVec2 {
    let all: Vec<DAffine2> = transforms.rows().map(|(_, row)| transform(row)).collect();
    let (mut normal, mut pull) = (DMat2::ZERO, DVec2::ZERO);
    for pair in all.windows(2) {
        let change = (pair[1].matrix2 - pair[0].matrix2).transpose();
        normal += change * change.transpose();
        pull -= change * (pair[1].translation - pair[0].translation);
    }
    let pivot = normal.try_inverse().map(|inverse| inverse * pull).filter(|pivot| pivot.length() < 1e5);
    let roughness = |point: DVec2| {
        let path: Vec<DVec2> = all.iter().map(|transform| transform.transform_point2(point)).collect();
        path.windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).length()).sum::<f64>()
    };
    let others = [to_vector(bounds.center())].into_iter().chain(pivot).map(|point| (point, roughness(point)));
    others
        .fold(
            (DVec2::ZERO, roughness(DVec2::ZERO)),
            |best, other| if other.1 < 0.7 * best.1 - 1e-6 { other } else { best },
        )
        .0
}

//! The third number of a `scale`.
//!
//! A script often gives only x and y. `{2, 2}` must then enlarge a solid evenly, and `{2, 1}` must stretch it along x
//! alone. So the usual z factor is the median of x, y and 1, and a scale keeps the difference from that as its third number.

use glam::{DVec2, DVec3};

use super::value::PropertyValue;
use crate::timing::Value;

/// The z factor that goes with these x and y factors.
#[inline]
pub fn usual(scale: DVec2) -> f64 {
    scale.max_element().min(1.0).max(scale.min_element())
}

/// The three factors of a scale as it is kept.
#[inline]
pub fn factors(kept: DVec3) -> DVec3 {
    kept + DVec3::Z * usual(kept.truncate())
}

/// The inverse of [`factors`].
pub fn kept(factors: DVec3) -> DVec3 {
    factors - DVec3::Z * usual(factors.truncate())
}

/// The three factors of a scale as a script gives it.
pub fn given_factors(given: &PropertyValue) -> DVec3 {
    if let PropertyValue::Plain(Value::Vec3(all)) = given { *all } else { factors(given.triple()) }
}

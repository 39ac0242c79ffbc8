//! The third number of a `scale`.
//!
//! A scale with no third number must still enlarge a solid evenly if its two agree, and stretch it one way if one of them is 1.
//! So the usual factor upwards is the median of the two and 1, and a scale keeps only what it has beyond that.

use glam::{DVec2, DVec3};

use super::value::PropertyValue;
use crate::timing::Value;

/// The factor upwards that goes with two others.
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

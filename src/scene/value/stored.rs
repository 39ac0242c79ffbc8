//! Converts between a [`PropertyValue`] and the Rust type that a property is stored as.

use std::sync::Arc;

use glam::{DMat3, DQuat, DVec2, DVec3};

use super::{Anchor, PaintSlot, PropertyValue};
use crate::scene::ObjectId;
use crate::scene::dim::Dim;
use crate::scene::morph::MorphStep;
use crate::scene::presence::{Exit, Presence, Shown};
use crate::scene::schema::chosen;
use crate::scene::warp::Warps;
use crate::shape::{Blend, Cap, ColorFilter, Join, Shadow};
use crate::timing::{Color, Value};

pub const CAPS: [(&str, Cap); 3] = [("round", Cap::Round), ("butt", Cap::Butt), ("square", Cap::Square)];
pub const JOINS: [(&str, Join); 3] = [("miter", Join::Miter), ("round", Join::Round), ("bevel", Join::Bevel)];

/// The Rust type of a property in the table.
pub trait Stored: Sized {
    fn to_value(&self) -> PropertyValue;

    /// Panics if `value` is of another type.
    fn from_value(value: PropertyValue) -> Self;
}

impl Stored for f64 {
    fn to_value(&self) -> PropertyValue {
        (*self).into()
    }

    #[inline]
    fn from_value(value: PropertyValue) -> Self {
        value.number()
    }
}

impl Stored for bool {
    fn to_value(&self) -> PropertyValue {
        (*self).into()
    }

    fn from_value(value: PropertyValue) -> Self {
        value.flag()
    }
}

impl Stored for Color {
    fn to_value(&self) -> PropertyValue {
        (*self).into()
    }

    fn from_value(value: PropertyValue) -> Self {
        if let PropertyValue::Plain(Value::Color(color)) = value { color } else { value.mismatch("a colour") }
    }
}

impl Stored for DVec2 {
    fn to_value(&self) -> PropertyValue {
        (*self).into()
    }

    #[inline]
    fn from_value(value: PropertyValue) -> Self {
        value.pair()
    }
}

impl Stored for DVec3 {
    #[inline]
    fn to_value(&self) -> PropertyValue {
        PropertyValue::point(*self)
    }

    #[inline]
    fn from_value(value: PropertyValue) -> Self {
        value.triple()
    }
}

impl Stored for DQuat {
    fn to_value(&self) -> PropertyValue {
        (*self).into()
    }

    fn from_value(value: PropertyValue) -> Self {
        if let PropertyValue::Plain(Value::Quat(turn)) = value { turn } else { value.mismatch("a quaternion") }
    }
}

impl<T: Stored> Stored for Option<T> {
    fn to_value(&self) -> PropertyValue {
        self.as_ref().map_or(PropertyValue::Nothing, T::to_value)
    }

    fn from_value(value: PropertyValue) -> Self {
        (!matches!(value, PropertyValue::Nothing)).then(|| T::from_value(value))
    }
}

/// Types that have a variant of their own.
macro_rules! stored_as_variant {
    ($($variant:ident($type:ty)),*) => {$(
        impl Stored for $type {
            fn to_value(&self) -> PropertyValue {
                PropertyValue::$variant(Clone::clone(self))
            }

            #[inline]
            fn from_value(value: PropertyValue) -> Self {
                if let PropertyValue::$variant(inner) = value { inner } else { value.mismatch(stringify!($variant)) }
            }
        }
    )*};
}

stored_as_variant! {
    Numbers(Arc<[f64]>), Paint(PaintSlot), Shadow(Arc<Shadow>), Filter(ColorFilter), Anchor(Anchor), Skew(Arc<DMat3>), Presence(Presence),
    Shown(Shown), Morph(MorphStep), Exit(Arc<Exit>), Dims(Arc<[Dim]>), Warp(Arc<Warps>)
}

/// A clip shape has no in-betweens, so the first holds until the second arrives.
impl Stored for ObjectId {
    fn to_value(&self) -> PropertyValue {
        PropertyValue::Object(*self)
    }

    fn from_value(value: PropertyValue) -> Self {
        match value {
            PropertyValue::Between(between) => Self::from_value(between.from.clone()),
            other => other.object(),
        }
    }
}

/// Types that scripts choose by name.
macro_rules! stored_as_name {
    ($($type:ty: $choices:expr),*) => {$(
        impl Stored for $type {
            fn to_value(&self) -> PropertyValue {
                let name = $choices.iter().find(|choice| choice.1 == *self).map(|choice| choice.0);
                name.map_or(PropertyValue::Nothing, |name| Arc::<str>::from(name).into())
            }

            fn from_value(value: PropertyValue) -> Self {
                chosen(&$choices, value.text())
            }
        }
    )*};
}

stored_as_name!(Cap: CAPS, Join: JOINS, Blend: Blend::NAMES);

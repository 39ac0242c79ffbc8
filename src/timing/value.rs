//! A value whose type is known only at run time, as in scripts and keyframe files.

use std::sync::Arc;

use glam::{DQuat, DVec2, DVec3};

use super::{Color, ColorSpace, Mix, Neighbours};
use crate::diagnostic::{Diagnostic, Result};

/// Any of the things that a track can hold. Two of different kinds do not mix: the first holds until the second arrives.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A number.
    Number(f64),
    /// A point or vector in the plane.
    Vec2(DVec2),
    /// A point or vector in space.
    Vec3(DVec3),
    /// A colour.
    Color(Color),
    /// An orientation.
    Quat(DQuat),
    /// A string.
    Text(Arc<str>),
    /// On or off.
    Bool(bool),
}

impl Value {
    /// Its kind, for messages: "number", "colour" and so on.
    pub fn kind_name(&self) -> &'static str {
        match self {
            Self::Number(_) => "number",
            Self::Vec2(_) => "vector",
            Self::Vec3(_) => "3D vector",
            Self::Color(_) => "colour",
            Self::Quat(_) => "quaternion",
            Self::Text(_) => "string",
            Self::Bool(_) => "boolean",
        }
    }

    /// Like [`Mix::mix`], with colours mixed in `space`.
    #[inline]
    pub fn mix_in(&self, to: &Self, t: f64, space: ColorSpace) -> Self {
        match (self, to) {
            (Self::Color(from), Self::Color(to)) => space.mix(*from, *to, t).into(),
            _ => self.mix(to, t),
        }
    }
}

macro_rules! conversions {
    ($($variant:ident($inner:ty)),*) => {$(
        impl From<$inner> for Value {
            fn from(inner: $inner) -> Self {
                Self::$variant(inner)
            }
        }

        /// Gives the value back when it is of another kind.
        impl TryFrom<Value> for $inner {
            type Error = Value;

            fn try_from(value: Value) -> Result<Self, Value> {
                if let Value::$variant(inner) = value { Ok(inner) } else { Err(value) }
            }
        }
    )*};
}

conversions!(Number(f64), Vec2(DVec2), Vec3(DVec3), Color(Color), Quat(DQuat), Text(Arc<str>), Bool(bool));

impl Mix for Value {
    #[inline]
    fn mix(&self, to: &Self, t: f64) -> Self {
        match (self, to) {
            (Self::Number(from), Self::Number(to)) => from.mix(to, t).into(),
            (Self::Vec2(from), Self::Vec2(to)) => from.mix(to, t).into(),
            (Self::Vec3(from), Self::Vec3(to)) => from.mix(to, t).into(),
            (Self::Color(from), Self::Color(to)) => from.mix(to, t).into(),
            (Self::Quat(from), Self::Quat(to)) => from.mix(to, t).into(),
            _ => (if t >= 1.0 { to } else { self }).clone(),
        }
    }

    fn turn(&self, to: &Self, t: f64) -> Self {
        match (self, to) {
            (Self::Vec2(from), Self::Vec2(to)) => from.turn(to, t).into(),
            (Self::Vec3(from), Self::Vec3(to)) => from.turn(to, t).into(),
            _ => self.mix(to, t),
        }
    }

    fn spline(Neighbours { values, gaps }: Neighbours<&Self>, t: f64) -> Self {
        macro_rules! by_component {
            ($($kind:ident),*) => {
                match values {
                    $([Self::$kind(a), Self::$kind(b), Self::$kind(c), Self::$kind(d)] => {
                        Self::$kind(Mix::spline(Neighbours { values: [a, b, c, d], gaps }, t))
                    })*
                    [_, from, to, _] => from.mix(to, t),
                }
            };
        }
        by_component!(Number, Vec2, Vec3, Color)
    }

    fn is_discrete(&self) -> bool {
        matches!(self, Self::Text(_) | Self::Bool(_))
    }

    #[inline]
    fn check_mixes_with(&self, other: &Self) -> Result<()> {
        if std::mem::discriminant(self) == std::mem::discriminant(other) {
            return Ok(());
        }
        let ours = self.kind_name();
        let theirs = other.kind_name();
        Err(Diagnostic::error(format!("a track's values must be of one kind, but a {theirs} follows a {ours}")))
    }
}

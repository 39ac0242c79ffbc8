//! What a property holds.
//!
//! A script's values are checked against their key's type when they are read. So a value of the wrong type here is a
//! fault of ours, and the accessors panic on one: a zero in its place would be a wrong picture that nobody hears of.

mod mix;
mod stored;

use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3};

pub use self::stored::{CAPS, JOINS, Stored};
use super::ObjectId;
use super::dim::Dim;
use super::morph::MorphStep;
use super::presence::{Exit, Presence, Shown};
use super::warp::Warps;
use crate::shape::plot::Samples;
use crate::shape::{ColorFilter, Font, Paint, Shadow};
use crate::timing::{Color, Value};

/// The value of any property.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum PropertyValue {
    /// Not given.
    #[default]
    Nothing,
    /// Anything that a track can hold too.
    Plain(Value),
    Numbers(Arc<[f64]>),
    /// Numbers that mix one by one, where [`Self::Numbers`] mix as dashes do.
    Values(Arc<[f64]>),
    Points(Arc<[DVec3]>),
    Object(ObjectId),
    Objects(Arc<[ObjectId]>),
    Samples(Arc<Samples>),
    Warp(Arc<Warps>),
    /// The end of a line on its way to or from an object.
    Between(Arc<Between>),
    Font(Arc<NamedFont>),
    Paint(PaintSlot),
    Shadow(Arc<Shadow>),
    Filter(ColorFilter),
    Anchor(Anchor),
    Skew(Arc<DMat3>),
    Presence(Presence),
    Shown(Shown),
    Morph(MorphStep),
    Exit(Arc<Exit>),
    Dims(Arc<[Dim]>),
}

/// A mix of two values that can only be worked out in a sampled scene.
#[derive(Debug, PartialEq)]
pub struct Between {
    pub from: PropertyValue,
    pub to: PropertyValue,
    pub fraction: f64,
}

/// A font, with the name that the script gave it.
#[derive(Debug, PartialEq)]
pub struct NamedFont {
    pub font: Font,
    pub name: Arc<str>,
}

/// An object's fill or stroke.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PaintSlot {
    /// A gradient is laid out about the object's centre.
    pub paint: Option<Paint>,
    /// Whether a piece's own paint, such as a keyword's colour or an SVG's fill, shows in place of this one.
    pub yields: bool,
    /// Whether a gradient's units are half the object's width and height.
    pub stretches: bool,
}

impl PaintSlot {
    /// Paints nothing, and lets pieces show their own paints.
    pub const UNSET: Self = Self { paint: None, yields: true, stretches: false };

    /// A colour. One with no opacity at all is no paint.
    pub fn solid(color: Color) -> Self {
        Self::of((color != Color::TRANSPARENT).then_some(Paint::Solid(color)))
    }

    pub fn of(paint: Option<Paint>) -> Self {
        Self { paint, ..Self::default() }
    }
}

/// The point of an object that `at` places.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchor {
    /// From −1 to 1 across the object's box.
    pub side: DVec2,
    pub offset: DVec2,
    /// 1 if it lies on the baseline of writing, whatever the height of the letters. It is between 0 and 1 in a tween.
    pub baseline: f64,
}

impl Anchor {
    pub const CENTER: Self = Self { side: DVec2::ZERO, offset: DVec2::ZERO, baseline: 0.0 };
}

impl<T: Into<Value>> From<T> for PropertyValue {
    #[inline]
    fn from(value: T) -> Self {
        Self::Plain(value.into())
    }
}

impl PropertyValue {
    #[cold]
    #[track_caller]
    fn mismatch(&self, wanted: &str) -> ! {
        unreachable!("expected {wanted}, found {self:?}")
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Self::Plain(Value::Number(number)) = self { Some(*number) } else { None }
    }

    /// A point, which has a third number only if that is not 0.
    #[inline]
    pub fn point(point: DVec3) -> Self {
        if point.z == 0.0 { point.truncate().into() } else { point.into() }
    }

    /// Points at elevation 0.
    pub fn flat_points(points: impl IntoIterator<Item = DVec2>) -> Self {
        Self::Points(points.into_iter().map(|point| point.extend(0.0)).collect())
    }

    /// The x and y of a point.
    pub fn as_point(&self) -> Option<DVec2> {
        self.as_triple().map(DVec3::truncate)
    }

    #[inline]
    pub fn as_triple(&self) -> Option<DVec3> {
        match self {
            Self::Plain(Value::Vec2(pair)) => Some(pair.extend(0.0)),
            Self::Plain(Value::Vec3(triple)) => Some(*triple),
            _ => None,
        }
    }

    /// Like [`Self::pair`], with the third number if it has one.
    #[inline]
    #[track_caller]
    pub fn triple(&self) -> DVec3 {
        self.as_triple().unwrap_or_else(|| self.pair().extend(0.0))
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Plain(Value::Text(text)) = self { Some(text) } else { None }
    }

    pub fn as_object(&self) -> Option<ObjectId> {
        if let Self::Object(id) = self { Some(*id) } else { None }
    }

    #[inline]
    #[track_caller]
    pub fn number(&self) -> f64 {
        self.as_number().unwrap_or_else(|| self.mismatch("a number"))
    }

    /// A number counts for both axes.
    #[inline]
    #[track_caller]
    pub fn pair(&self) -> DVec2 {
        match self {
            Self::Plain(Value::Vec2(pair)) => *pair,
            Self::Plain(Value::Vec3(triple)) => triple.truncate(),
            Self::Plain(Value::Number(number)) => DVec2::splat(*number),
            _ => self.mismatch("a pair"),
        }
    }

    #[track_caller]
    pub fn text(&self) -> &str {
        self.as_text().unwrap_or_else(|| self.mismatch("text"))
    }

    #[track_caller]
    pub fn flag(&self) -> bool {
        if let Self::Plain(Value::Bool(flag)) = self { *flag } else { self.mismatch("true or false") }
    }

    #[track_caller]
    pub fn points(&self) -> &[DVec3] {
        if let Self::Points(points) = self { points } else { self.mismatch("points") }
    }

    #[track_caller]
    pub fn object(&self) -> ObjectId {
        self.as_object().unwrap_or_else(|| self.mismatch("an object"))
    }

    /// The objects that it names, if any.
    pub fn objects(&self) -> &[ObjectId] {
        match self {
            Self::Object(id) => std::slice::from_ref(id),
            Self::Objects(ids) => ids,
            _ => &[],
        }
    }

    #[track_caller]
    pub fn values(&self) -> &[f64] {
        if let Self::Values(values) = self { values } else { self.mismatch("values") }
    }

    #[track_caller]
    pub fn samples(&self) -> &Arc<Samples> {
        if let Self::Samples(samples) = self { samples } else { self.mismatch("samples") }
    }

    /// Whether something else decides what shows, such as a piece's own paint or a kind's default.
    pub fn is_unset(&self) -> bool {
        matches!(self, Self::Nothing | Self::Paint(PaintSlot { yields: true, .. }))
    }

    /// A number or a point, changed as a point. A number stays one while both axes agree.
    #[inline]
    pub fn map(&self, change: impl Fn(DVec3) -> DVec3) -> Self {
        let new = change(self.triple());
        let is_number = self.as_number().is_some() && new.x.to_bits() == new.y.to_bits() && new.z == 0.0;
        if is_number { new.x.into() } else { Self::point(new) }
    }

    /// A number or a point, with `by` added. A number takes its x. The end of a line that is held by an object stays.
    #[inline]
    pub fn plus(&self, by: DVec3) -> Self {
        match self {
            Self::Plain(Value::Number(number)) => (number + by.x).into(),
            Self::Object(_) | Self::Between(_) => self.clone(),
            _ => Self::point(self.triple() + by),
        }
    }

    /// The skew that it holds, or one that does nothing.
    pub fn skew(&self) -> DMat3 {
        if let Self::Skew(skew) = self { **skew } else { DMat3::IDENTITY }
    }

    /// Becomes a copy of `other`. A frame loop does this at every assignment, mostly with one number or pair after another.
    #[inline]
    pub fn set_to(&mut self, other: &Self) {
        match (self, other) {
            (Self::Plain(Value::Number(own)), Self::Plain(Value::Number(new))) => *own = *new,
            (Self::Plain(Value::Vec2(own)), Self::Plain(Value::Vec2(new))) => *own = *new,
            (own, new) => *own = new.clone(),
        }
    }

    /// The memory that it holds beyond its own size.
    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Plain(Value::Text(text)) => text.len(),
            Self::Numbers(numbers) | Self::Values(numbers) => size_of_val(&**numbers),
            Self::Points(points) => size_of_val(&**points),
            _ => 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "expected a number")]
    fn a_value_of_the_wrong_type_is_loud() {
        PropertyValue::from(true).number();
    }
}

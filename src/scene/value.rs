//! What a property holds, and how two such values mix.
//!
//! A script's values are checked against their key's type when they are read. So a value of the wrong type here is a
//! fault of ours, and the accessors panic on one: a zero in its place would be a wrong picture that nobody hears of.

use std::sync::Arc;

use glam::{DMat3, DQuat, DVec2, DVec3};

use super::ObjectId;
use super::dim::Dim;
use super::morph::MorphStep;
use super::presence::{Exit, Presence, Shown};
use super::schema::chosen;
use super::warp::Warps;
use crate::shape::plot::Samples;
use crate::shape::{Blend, Cap, ColorFilter, Font, Join, Paint, Shadow, mix_paint};
use crate::timing::{Color, ColorSpace, Mix, Value};

pub const CAPS: [(&str, Cap); 3] = [("round", Cap::Round), ("butt", Cap::Butt), ("square", Cap::Square)];
const BLENDS: [(&str, Blend); 17] = Blend::NAMES;
pub const JOINS: [(&str, Join); 3] = [("miter", Join::Miter), ("round", Join::Round), ("bevel", Join::Bevel)];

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

    fn mix(&self, to: &Self, fraction: f64, space: ColorSpace) -> Self {
        // Between two gradients, the layout is the nearer one's.
        let is_gradient = |slot: &Self| matches!(slot.paint, Some(Paint::Gradient(_)));
        let gradient = if is_gradient(to) && (fraction >= 0.5 || !is_gradient(self)) { to } else { self };
        let paint = mix_paint(self.paint.as_ref(), to.paint.as_ref(), fraction, space);
        Self { paint, yields: false, stretches: gradient.stretches }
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

    /// A point from above.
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

    /// The value at `fraction` of the way to `to`. What has no in-betweens switches at 1.
    pub fn mix(&self, to: &Self, fraction: f64, space: ColorSpace) -> Self {
        let is_end = |value: &Self| matches!(value, Self::Object(_) | Self::Between(_)) || value.as_triple().is_some();
        let clear = |shadow: &Shadow| Self::Shadow(Arc::new(shadow.faded(0.0)));
        match (self, to) {
            _ if fraction == 0.0 => self.clone(),
            _ if fraction == 1.0 => to.clone(),
            (Self::Plain(from), Self::Plain(to)) => Self::Plain(mix_plain(from, to, fraction, space)),
            (Self::Paint(from), Self::Paint(to)) => Self::Paint(from.mix(to, fraction, space)),
            (Self::Points(from), Self::Points(to)) if !from.is_empty() && !to.is_empty() => {
                Self::Points(mix_points(from, to, fraction))
            }
            (Self::Values(from), Self::Values(to)) if from.len() == to.len() => {
                Self::Values(from.iter().zip(&**to).map(|(from, to)| from.mix(to, fraction)).collect())
            }
            (Self::Warp(_), _) | (_, Self::Warp(_)) => {
                let [from, to] = [self, to].map(|value| Option::<Arc<Warps>>::from_value(value.clone()));
                Warps::mix(from.as_deref(), to.as_deref(), fraction).to_value()
            }
            (Self::Skew(_), _) | (_, Self::Skew(_)) => {
                Self::Skew(Arc::new(self.skew() * (1.0 - fraction) + to.skew() * fraction))
            }
            (Self::Numbers(from), Self::Numbers(to)) => Self::Numbers(mix_dashes(from, to, fraction)),
            (Self::Nothing, Self::Numbers(to)) => Self::Numbers(mix_dashes(&[], to, fraction)),
            (Self::Numbers(from), Self::Nothing) => Self::Numbers(mix_dashes(from, &[], fraction)),
            (Self::Anchor(from), Self::Anchor(to)) => Self::Anchor(Anchor {
                side: from.side.lerp(to.side, fraction),
                offset: from.offset.lerp(to.offset, fraction),
                baseline: from.baseline.mix(&to.baseline, fraction),
            }),
            (Self::Shadow(from), Self::Shadow(to)) => Self::Shadow(Arc::new(from.mix(to, fraction, space))),
            (Self::Nothing, Self::Shadow(shadow)) => clear(shadow).mix(to, fraction, space),
            (Self::Shadow(shadow), Self::Nothing) => self.mix(&clear(shadow), fraction, space),
            (Self::Filter(from), Self::Filter(to)) => Self::Filter(from.mix(to, fraction)),
            _ if is_end(self) && is_end(to) => {
                Self::Between(Arc::new(Between { from: self.clone(), to: to.clone(), fraction }))
            }
            _ if fraction > 1.0 => to.clone(),
            _ => self.clone(),
        }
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

/// Mixes as tracks do, after widening a number to a pair, or a pair to a triple, to suit the other.
fn mix_plain(from: &Value, to: &Value, fraction: f64, space: ColorSpace) -> Value {
    let widened = |value: &Value, other: &Value| match (value, other) {
        (Value::Number(number), Value::Vec2(_)) => Value::Vec2(DVec2::splat(*number)),
        (Value::Number(number), Value::Vec3(_)) => Value::Vec3(DVec3::new(*number, *number, 0.0)),
        (Value::Vec2(pair), Value::Vec3(_)) => Value::Vec3(pair.extend(0.0)),
        _ => value.clone(),
    };
    widened(from, to).mix_in(&widened(to, from), fraction, space)
}

/// The shorter list repeats some of its points, evenly spread, so that both have as many.
fn mix_points(from: &[DVec3], to: &[DVec3], fraction: f64) -> Arc<[DVec3]> {
    let count = from.len().max(to.len());
    let point = |points: &[DVec3], index: usize| points[index * points.len() / count];
    (0..count).map(|index| Mix::mix(&point(from, index), &point(to, index), fraction)).collect()
}

/// Mixes dash patterns. An empty one is a solid line, which is taken as the other pattern with its gaps closed.
fn mix_dashes(from: &[f64], to: &[f64], fraction: f64) -> Arc<[f64]> {
    const LONGEST: usize = 64;
    let repeats_in = |count: usize, pattern: &[f64]| pattern.is_empty() || count.is_multiple_of(pattern.len());
    let even = (2..=LONGEST).step_by(2).find(|&count| repeats_in(count, from) && repeats_in(count, to));
    let length = |pattern: &[f64], other: &[f64], index: usize| match (pattern, other) {
        ([], []) => 0.0,
        ([], _) if index % 2 == 1 => 0.0,
        ([], _) => other[index % other.len()] + other[(index + 1) % other.len()],
        _ => pattern[index % pattern.len()],
    };
    let count = even.unwrap_or(from.len().max(to.len()));
    (0..count).map(|index| length(from, to, index).mix(&length(to, from, index), fraction)).collect()
}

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
    ($($type:ty: $choices:ident),*) => {$(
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

stored_as_name!(Cap: CAPS, Join: JOINS, Blend: BLENDS);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "expected a number")]
    fn a_value_of_the_wrong_type_is_loud() {
        PropertyValue::from(true).number();
    }

    #[test]
    fn dashes_open_from_a_solid_line_and_lists_of_points_need_not_be_equally_long() {
        assert_eq!(*mix_dashes(&[], &[3.0, 1.0], 0.5), [3.5, 0.5]);
        assert_eq!(*mix_dashes(&[2.0], &[4.0, 0.0], 0.5), [3.0, 1.0]);
        let halfway = mix_points(&[DVec3::ZERO], &[DVec3::X, DVec3::Y], 0.5);
        assert_eq!(*halfway, [DVec3::X / 2.0, DVec3::Y / 2.0]);
    }
}

//! What a property holds.

use std::sync::Arc;

use glam::{DAffine2, DQuat, DVec2, DVec3};

use super::ObjectId;
use super::property::Property;
use crate::frame::Shadow;
use crate::shape::{Font, Paint, Piece, morph};
use crate::timing::{Color, Mix, Value};

/// The value of any property.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum PropertyValue {
    #[default]
    Nothing,
    Number(f64),
    Vec2(DVec2),
    Vec3(DVec3),
    Color(Color),
    Quat(DQuat),
    Text(Arc<str>),
    Bool(bool),
    Numbers(Arc<[f64]>),
    Points(Arc<[DVec2]>),
    Object(ObjectId),
    /// With the name that the script gave.
    Font(Arc<Font>, Arc<str>),
    PaintSlot(PaintSlot),
    Shadow(Arc<Shadow>),
    Anchor(Anchor),
    Presence(Presence),
    Shown(Shown),
    Morph(MorphStep),
}

/// An object's fill or stroke.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PaintSlot {
    /// A gradient is laid out about the object's centre.
    pub paint: Option<Paint>,
    /// Whether a piece's own paint (a keyword's colour, an SVG's fill) shows instead.
    pub yields: bool,
    /// Whether a gradient's units are half the object's width and height.
    pub stretches: bool,
}

impl PaintSlot {
    /// A colour; one with no opacity at all is no paint.
    pub fn solid(color: Color) -> Self {
        Self { paint: (color != Color::TRANSPARENT).then_some(Paint::Solid(color)), ..Self::default() }
    }

    pub fn mix(&self, to: &Self, share: f64, oklab: bool) -> Self {
        let leader = if matches!(to.paint, Some(Paint::Gradient(_))) { to } else { self };
        let paint = morph::mix_paint(self.paint.as_ref(), to.paint.as_ref(), share, oklab);
        Self { paint, yields: false, stretches: leader.stretches }
    }
}

/// The point of an object that `at` places.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Anchor {
    /// From −1 to 1 across the object's box.
    pub side: DVec2,
    pub offset: DVec2,
    /// Whether it lies on the baseline of writing, whatever the height of the letters.
    pub on_baseline: bool,
}

/// When an object came on screen, which orders the drawing.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Presence {
    pub since: f64,
    pub rank: u64,
}

/// How an object looks while it is partly shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reveal {
    Draw,
    Fade,
    Grow,
}

/// How much of an object is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shown {
    pub share: f64,
    pub reveal: Reveal,
    /// The object that grows or fades as one picture: this one, or a whole that it is in.
    pub by: Option<ObjectId>,
}

impl Shown {
    pub const FULL: Self = Self { share: 1.0, reveal: Reveal::Draw, by: None };
}

/// A morph as it was planned at its start.
#[derive(Debug)]
pub struct Morphing {
    pub plan: morph::MorphPlan,
    /// Undoes the source's transform at the start, so that other animations of it move the picture.
    pub from_scene: DAffine2,
    /// The way that the source's anchor travels, which the plan's pictures include already.
    pub travel: DVec2,
    /// The source as it was, when it stays behind.
    pub kept: Vec<Piece>,
    pub oklab: bool,
}

/// A morph at some progress.
#[derive(Clone, Debug)]
pub struct MorphStep(pub Arc<Morphing>, pub f64);

impl PartialEq for MorphStep {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) && self.1 == other.1
    }
}

impl PropertyValue {
    /// A keyframe value as `prop` keeps it.
    pub fn of(prop: Property, value: Value) -> Self {
        match (prop, value) {
            (Property::Fill | Property::Stroke, Value::Color(color)) => Self::PaintSlot(PaintSlot::solid(color)),
            (_, value) => value.into(),
        }
    }

    /// A pair's x, and zero if it is no number at all.
    pub fn number(&self) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Vec2(pair) => pair.x,
            _ => 0.0,
        }
    }

    /// A number counts for both axes.
    pub fn pair(&self) -> DVec2 {
        match self {
            Self::Vec2(pair) => *pair,
            Self::Vec3(triple) => triple.truncate(),
            other => DVec2::splat(other.number()),
        }
    }

    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    /// `share` of the way to `to`. What cannot be mixed switches at 1.
    pub fn mix(&self, to: &Self, share: f64, oklab: bool) -> Self {
        let unseen = |shadow: &Shadow| Self::Shadow(Arc::new(Shadow { color: shadow.color.faded(0.0), ..*shadow }));
        match (self, to) {
            _ if share == 0.0 => self.clone(),
            _ if share == 1.0 => to.clone(),
            (Self::Number(a), Self::Number(b)) => Self::Number(a.mix(b, share)),
            (Self::Vec2(_) | Self::Number(_), Self::Vec2(_) | Self::Number(_)) => {
                Self::Vec2(Mix::mix(&self.pair(), &to.pair(), share))
            }
            (Self::Vec3(a), Self::Vec3(b)) => Self::Vec3(Mix::mix(a, b, share)),
            (Self::Vec2(a), Self::Vec3(_)) => Self::Vec3(a.extend(0.0)).mix(to, share, oklab),
            (Self::Vec3(_), Self::Vec2(b)) => self.mix(&Self::Vec3(b.extend(0.0)), share, oklab),
            (Self::Quat(a), Self::Quat(b)) => Self::Quat(Mix::mix(a, b, share)),
            (Self::Color(a), Self::Color(b)) if oklab => Self::Color(a.mix_oklab(*b, share)),
            (Self::Color(a), Self::Color(b)) => Self::Color(a.mix(b, share)),
            (Self::PaintSlot(a), Self::PaintSlot(b)) => Self::PaintSlot(a.mix(b, share, oklab)),
            (Self::Numbers(a), Self::Numbers(b)) if a.len() == b.len() => Self::Numbers(mix_each(a, b, share)),
            (Self::Points(a), Self::Points(b)) if a.len() == b.len() => Self::Points(mix_each(a, b, share)),
            (Self::Anchor(a), Self::Anchor(b)) => {
                Self::Anchor(Anchor { side: a.side.lerp(b.side, share), offset: a.offset.lerp(b.offset, share), ..*a })
            }
            (Self::Shadow(a), Self::Shadow(b)) => Self::Shadow(Arc::new(Shadow {
                color: a.color.mix(&b.color, share),
                blur: a.blur.mix(&b.blur, share),
                offset: a.offset.lerp(b.offset, share),
            })),
            (Self::Nothing, Self::Shadow(shadow)) => unseen(shadow).mix(to, share, oklab),
            (Self::Shadow(shadow), Self::Nothing) => self.mix(&unseen(shadow), share, oklab),
            _ if share > 1.0 => to.clone(),
            _ => self.clone(),
        }
    }

    /// The memory that it holds beyond its own size.
    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Numbers(numbers) => size_of_val(&**numbers),
            Self::Points(points) => size_of_val(&**points),
            _ => 0,
        }
    }
}

fn mix_each<T: Mix>(from: &[T], to: &[T], share: f64) -> Arc<[T]> {
    from.iter().zip(to).map(|(a, b)| a.mix(b, share)).collect()
}

impl From<Value> for PropertyValue {
    fn from(value: Value) -> Self {
        match value {
            Value::Number(number) => Self::Number(number),
            Value::Vec2(pair) => Self::Vec2(pair),
            Value::Vec3(triple) => Self::Vec3(triple),
            Value::Color(color) => Self::Color(color),
            Value::Quat(turn) => Self::Quat(turn),
            Value::Text(text) => Self::Text(text),
            Value::Bool(flag) => Self::Bool(flag),
        }
    }
}

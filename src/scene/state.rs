//! All of an object's properties at one moment.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{DMat2, DMat3, DQuat, DVec2};

use super::ObjectId;
use super::datum::{Anchor, MorphStep, PaintSlot, Presence, PropertyValue, Shown};
use super::form::Form;
use super::property::Property;
use crate::frame::{FRAME_HEIGHT, Shadow};
use crate::shape::{Cap, Join};

/// Scene units in one pixel of `stroke_width`: a pixel of a 1080-line frame.
pub const PIXEL: f64 = FRAME_HEIGHT / 1080.0;

pub const CAPS: [(&str, Cap); 3] = [("round", Cap::Round), ("butt", Cap::Butt), ("square", Cap::Square)];
pub const JOINS: [(&str, Join); 3] = [("miter", Join::Miter), ("round", Join::Round), ("bevel", Join::Bevel)];

/// The properties that most animations change.
#[derive(Clone, Copy, Debug)]
pub struct Pose {
    pub presence: Option<Presence>,
    pub shown: Shown,
    /// In the parent's space, from the object's home.
    pub at: DVec2,
    pub rotation: f64,
    pub scale: DVec2,
    pub opacity: f64,
    pub z: f64,
}

impl Default for Pose {
    fn default() -> Self {
        let at = DVec2::ZERO;
        let scale = DVec2::ONE;
        Self { presence: None, shown: Shown::FULL, at, rotation: 0.0, scale, opacity: 1.0, z: 0.0 }
    }
}

/// The properties that change seldom, which objects that look alike share.
#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    pub anchor: Anchor,
    pub orientation: DQuat,
    pub fill: PaintSlot,
    pub fill_opacity: f64,
    pub stroke: PaintSlot,
    pub stroke_width: f64,
    pub dash: Option<Arc<[f64]>>,
    pub cap: Cap,
    pub join: Join,
    pub trim: DVec2,
    pub blur: f64,
    pub shadow: Option<Arc<Shadow>>,
    pub clip: Option<ObjectId>,
}

impl Look {
    /// Paints nothing, and lets pieces show their own paints.
    pub const BARE: Self = Self {
        anchor: Anchor { side: DVec2::ZERO, offset: DVec2::ZERO, on_baseline: false },
        orientation: DQuat::IDENTITY,
        fill: PaintSlot { paint: None, yields: true, stretches: false },
        fill_opacity: 1.0,
        stroke: PaintSlot { paint: None, yields: true, stretches: false },
        stroke_width: 4.0,
        dash: None,
        cap: Cap::Round,
        join: Join::Miter,
        trim: DVec2::Y,
        blur: 0.0,
        shadow: None,
        clip: None,
    };

    /// Whether its object must be drawn apart and composited.
    pub fn needs_layer(&self) -> bool {
        self.blur > 0.0 || self.shadow.is_some() || self.clip.is_some()
    }
}

/// An object's properties; what no animation touches is borrowed from its first state.
#[derive(Clone, Debug)]
pub struct State<'a> {
    pub pose: Pose,
    pub look: Cow<'a, Look>,
    pub form: Cow<'a, Form>,
    pub morph: Option<MorphStep>,
}

impl State<'_> {
    pub fn get(&self, prop: Property) -> PropertyValue {
        let pose = &self.pose;
        let look = &*self.look;
        match prop {
            Property::Presence => pose.presence.map_or(PropertyValue::Nothing, PropertyValue::Presence),
            Property::Shown => PropertyValue::Shown(pose.shown),
            Property::Morph => self.morph.clone().map_or(PropertyValue::Nothing, PropertyValue::Morph),
            Property::At => PropertyValue::Vec2(pose.at),
            Property::Rotation => PropertyValue::Number(pose.rotation),
            Property::Scale => PropertyValue::Vec2(pose.scale),
            Property::Opacity => PropertyValue::Number(pose.opacity),
            Property::Z => PropertyValue::Number(pose.z),
            Property::Anchor => PropertyValue::Anchor(look.anchor),
            Property::Orientation => PropertyValue::Quat(look.orientation),
            Property::Fill => PropertyValue::PaintSlot(look.fill.clone()),
            Property::FillOpacity => PropertyValue::Number(look.fill_opacity),
            Property::Stroke => PropertyValue::PaintSlot(look.stroke.clone()),
            Property::StrokeWidth => PropertyValue::Number(look.stroke_width),
            Property::Dash => look.dash.clone().map_or(PropertyValue::Nothing, PropertyValue::Numbers),
            Property::Cap => name_of(&CAPS, look.cap),
            Property::Join => name_of(&JOINS, look.join),
            Property::Trim => PropertyValue::Vec2(look.trim),
            Property::Blur => PropertyValue::Number(look.blur),
            Property::Shadow => look.shadow.clone().map_or(PropertyValue::Nothing, PropertyValue::Shadow),
            Property::Clip => look.clip.map_or(PropertyValue::Nothing, PropertyValue::Object),
            own => self.form.get(own).clone(),
        }
    }

    #[inline]
    pub fn set(&mut self, prop: Property, datum: PropertyValue) {
        let pose = &mut self.pose;
        match (prop, datum) {
            (Property::Presence, PropertyValue::Presence(presence)) => pose.presence = Some(presence),
            (Property::Presence, _) => pose.presence = None,
            (Property::Shown, PropertyValue::Shown(shown)) => pose.shown = shown,
            (Property::Morph, PropertyValue::Morph(step)) => self.morph = Some(step),
            (Property::Morph, _) => self.morph = None,
            (Property::At, datum) => pose.at = datum.pair(),
            (Property::Rotation, datum) => pose.rotation = datum.number(),
            (Property::Scale, datum) => pose.scale = datum.pair(),
            (Property::Opacity, datum) => pose.opacity = datum.number().clamp(0.0, 1.0),
            (Property::Z, datum) => pose.z = datum.number(),
            (own, datum) if own.is_own() => {
                if *self.form.get(own) != datum {
                    self.form.to_mut().set(own, datum);
                }
            }
            (prop, datum) => self.set_look(prop, datum),
        }
    }

    fn set_look(&mut self, prop: Property, datum: PropertyValue) {
        let look = self.look.to_mut();
        match (prop, datum) {
            (Property::Anchor, PropertyValue::Anchor(anchor)) => look.anchor = anchor,
            (Property::Orientation, PropertyValue::Quat(turn)) => look.orientation = turn,
            (Property::Fill, PropertyValue::PaintSlot(coat)) => look.fill = coat,
            (Property::Stroke, PropertyValue::PaintSlot(coat)) => look.stroke = coat,
            (Property::FillOpacity, datum) => look.fill_opacity = datum.number().clamp(0.0, 1.0),
            (Property::StrokeWidth, datum) => look.stroke_width = datum.number(),
            (Property::Dash, PropertyValue::Numbers(lengths)) => look.dash = Some(lengths),
            (Property::Dash, _) => look.dash = None,
            (Property::Cap, datum) => look.cap = named(&CAPS, datum.text()),
            (Property::Join, datum) => look.join = named(&JOINS, datum.text()),
            (Property::Trim, datum) => look.trim = datum.pair(),
            (Property::Blur, datum) => look.blur = datum.number(),
            (Property::Shadow, PropertyValue::Shadow(shadow)) => look.shadow = Some(shadow),
            (Property::Shadow, _) => look.shadow = None,
            (Property::Clip, PropertyValue::Object(clip)) => look.clip = Some(clip),
            (Property::Clip, _) => look.clip = None,
            _ => {}
        }
    }

    /// Its scale, tilt and turn, in that order.
    #[inline]
    pub fn matrix(&self) -> DMat2 {
        let mut matrix = DMat2::from_diagonal(self.pose.scale);
        if self.look.orientation != DQuat::IDENTITY {
            matrix = DMat2::from_mat3(DMat3::from_quat(self.look.orientation)) * matrix;
        }
        if self.pose.rotation == 0.0 { matrix } else { DMat2::from_angle(self.pose.rotation) * matrix }
    }
}

fn name_of<T: PartialEq>(names: &[(&str, T)], choice: T) -> PropertyValue {
    names
        .iter()
        .find(|entry| entry.1 == choice)
        .map_or(PropertyValue::Nothing, |entry| PropertyValue::Text(entry.0.into()))
}

/// The choice of that name, or the first.
pub fn named<T: Copy>(names: &[(&str, T)], name: &str) -> T {
    names.iter().find(|entry| entry.0 == name).unwrap_or(&names[0]).1
}

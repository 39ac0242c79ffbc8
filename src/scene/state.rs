//! All of an object's properties at one moment.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{DMat2, DMat3, DQuat, DVec2};

use super::ObjectId;
use super::datum::{Anchor, Coat, Datum, MorphStep, Presence, Shown};
use super::form::Form;
use super::property::Prop;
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
        let (at, scale) = (DVec2::ZERO, DVec2::ONE);
        Self { presence: None, shown: Shown::FULL, at, rotation: 0.0, scale, opacity: 1.0, z: 0.0 }
    }
}

/// The properties that change seldom, which objects that look alike share.
#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    pub anchor: Anchor,
    pub orientation: DQuat,
    pub fill: Coat,
    pub fill_opacity: f64,
    pub stroke: Coat,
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
        fill: Coat { paint: None, yields: true, stretches: false },
        fill_opacity: 1.0,
        stroke: Coat { paint: None, yields: true, stretches: false },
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
    pub fn get(&self, prop: Prop) -> Datum {
        let (pose, look) = (&self.pose, &*self.look);
        match prop {
            Prop::Presence => pose.presence.map_or(Datum::Nothing, Datum::Presence),
            Prop::Shown => Datum::Shown(pose.shown),
            Prop::Morph => self.morph.clone().map_or(Datum::Nothing, Datum::Morph),
            Prop::At => Datum::Vec2(pose.at),
            Prop::Rotation => Datum::Number(pose.rotation),
            Prop::Scale => Datum::Vec2(pose.scale),
            Prop::Opacity => Datum::Number(pose.opacity),
            Prop::Z => Datum::Number(pose.z),
            Prop::Anchor => Datum::Anchor(look.anchor),
            Prop::Orientation => Datum::Quat(look.orientation),
            Prop::Fill => Datum::Coat(look.fill.clone()),
            Prop::FillOpacity => Datum::Number(look.fill_opacity),
            Prop::Stroke => Datum::Coat(look.stroke.clone()),
            Prop::StrokeWidth => Datum::Number(look.stroke_width),
            Prop::Dash => look.dash.clone().map_or(Datum::Nothing, Datum::Numbers),
            Prop::Cap => name_of(&CAPS, look.cap),
            Prop::Join => name_of(&JOINS, look.join),
            Prop::Trim => Datum::Vec2(look.trim),
            Prop::Blur => Datum::Number(look.blur),
            Prop::Shadow => look.shadow.clone().map_or(Datum::Nothing, Datum::Shadow),
            Prop::Clip => look.clip.map_or(Datum::Nothing, Datum::Object),
            own => self.form.get(own).clone(),
        }
    }

    #[inline]
    pub fn set(&mut self, prop: Prop, datum: Datum) {
        let pose = &mut self.pose;
        match (prop, datum) {
            (Prop::Presence, Datum::Presence(presence)) => pose.presence = Some(presence),
            (Prop::Presence, _) => pose.presence = None,
            (Prop::Shown, Datum::Shown(shown)) => pose.shown = shown,
            (Prop::Morph, Datum::Morph(step)) => self.morph = Some(step),
            (Prop::Morph, _) => self.morph = None,
            (Prop::At, datum) => pose.at = datum.pair(),
            (Prop::Rotation, datum) => pose.rotation = datum.number(),
            (Prop::Scale, datum) => pose.scale = datum.pair(),
            (Prop::Opacity, datum) => pose.opacity = datum.number().clamp(0.0, 1.0),
            (Prop::Z, datum) => pose.z = datum.number(),
            (own, datum) if own.is_own() => {
                if *self.form.get(own) != datum {
                    self.form.to_mut().set(own, datum);
                }
            }
            (prop, datum) => self.set_look(prop, datum),
        }
    }

    fn set_look(&mut self, prop: Prop, datum: Datum) {
        let look = self.look.to_mut();
        match (prop, datum) {
            (Prop::Anchor, Datum::Anchor(anchor)) => look.anchor = anchor,
            (Prop::Orientation, Datum::Quat(turn)) => look.orientation = turn,
            (Prop::Fill, Datum::Coat(coat)) => look.fill = coat,
            (Prop::Stroke, Datum::Coat(coat)) => look.stroke = coat,
            (Prop::FillOpacity, datum) => look.fill_opacity = datum.number().clamp(0.0, 1.0),
            (Prop::StrokeWidth, datum) => look.stroke_width = datum.number(),
            (Prop::Dash, Datum::Numbers(lengths)) => look.dash = Some(lengths),
            (Prop::Dash, _) => look.dash = None,
            (Prop::Cap, datum) => look.cap = named(&CAPS, datum.text()),
            (Prop::Join, datum) => look.join = named(&JOINS, datum.text()),
            (Prop::Trim, datum) => look.trim = datum.pair(),
            (Prop::Blur, datum) => look.blur = datum.number(),
            (Prop::Shadow, Datum::Shadow(shadow)) => look.shadow = Some(shadow),
            (Prop::Shadow, _) => look.shadow = None,
            (Prop::Clip, Datum::Object(clip)) => look.clip = Some(clip),
            (Prop::Clip, _) => look.clip = None,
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

fn name_of<T: PartialEq>(names: &[(&str, T)], choice: T) -> Datum {
    names.iter().find(|entry| entry.1 == choice).map_or(Datum::Nothing, |entry| Datum::Text(entry.0.into()))
}

/// The choice of that name, or the first.
pub fn named<T: Copy>(names: &[(&str, T)], name: &str) -> T {
    names.iter().find(|entry| entry.0 == name).unwrap_or(&names[0]).1
}

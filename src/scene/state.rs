//! All of an object's properties at one moment.

use std::borrow::Cow;

use glam::{DMat2, DMat3, DQuat, DVec3};

use super::ObjectId;
use super::kind::ShapeSpec;
use super::property::{Pose, STROKE_WIDTH, Style};
use super::scaling;
use super::value::PropertyValue;
use crate::frame::FRAME_HEIGHT;
use crate::shape::{Blend, LayerEffects, Mask};

/// Scene units in one pixel of `stroke_width`: a pixel of a 1080-line frame.
pub const PIXEL: f64 = FRAME_HEIGHT / 1080.0;

/// An object's properties. What no animation touches is borrowed from its first state.
///
/// `get` and `set`, which reach any of them by its [`Property`](super::property::Property), come from the table in
/// `property.rs`.
#[derive(Clone, Debug)]
pub struct State<'a> {
    pub pose: Pose,
    pub style: Cow<'a, Style>,
    pub spec: Cow<'a, ShapeSpec>,
}

impl State<'_> {
    #[inline]
    pub(super) fn pose(&mut self) -> &mut Pose {
        &mut self.pose
    }

    pub(super) fn style(&mut self) -> &mut Style {
        self.style.to_mut()
    }

    /// An unchanged value leaves the spec borrowed, which tells the sampler that the first geometry still holds.
    pub(super) fn set_own(&mut self, index: u8, value: PropertyValue) {
        let index = usize::from(index);
        if self.spec.values[index] != value {
            self.spec.to_mut().values[index] = value;
        }
    }

    /// Its scale, tilt, skew and rotation, applied in that order.
    #[inline(always)]
    pub fn matrix(&self) -> DMat2 {
        let mut matrix = DMat2::from_diagonal(self.pose.scale.truncate() * self.style.size_factor);
        if self.style.orientation != DQuat::IDENTITY {
            matrix = DMat2::from_mat3(DMat3::from_quat(self.style.orientation)) * matrix;
        }
        if let Some(skew) = &self.style.skew {
            matrix = DMat2::from_mat3(**skew) * matrix;
        }
        if self.pose.rotation == 0.0 { matrix } else { DMat2::from_angle(self.pose.rotation) * matrix }
    }

    /// Its scale along each axis. The z is never quite 0, so that what lies in a flattened group can still be placed.
    pub fn factors(&self) -> DVec3 {
        let factors = scaling::factors(self.pose.scale) * self.style.size_factor;
        factors.with_z(factors.z.abs().max(1e-6).copysign(factors.z))
    }

    /// Like [`Self::matrix`], in a space.
    pub fn solid_matrix(&self) -> DMat3 {
        self.outer_matrix() * DMat3::from_quat(self.style.orientation) * DMat3::from_diagonal(self.factors())
    }

    /// What is applied after its tilt.
    pub fn outer_matrix(&self) -> DMat3 {
        DMat3::from_rotation_z(self.pose.rotation) * self.style.skew.as_deref().copied().unwrap_or(DMat3::IDENTITY)
    }

    /// How much it enlarges what keeps its shape, such as a dot in it.
    pub fn size(&self) -> f64 {
        self.factors().truncate().element_product().abs().sqrt()
    }
}

impl Pose {
    /// Whether it is on screen, and has begun to appear.
    #[inline]
    pub fn is_showing(&self) -> bool {
        self.presence.is_on() && self.shown.fraction > 0.0
    }
}

impl Style {
    /// The width of its stroke, in pixels of a 1080-line frame.
    pub fn stroke_pixels(&self) -> f64 {
        self.stroke_width.unwrap_or(STROKE_WIDTH)
    }

    /// The width of its stroke, in scene units.
    #[inline]
    pub fn stroke_units(&self) -> f64 {
        self.stroke_pixels() * PIXEL
    }

    /// Whether it has a blur, a shadow, a filter, a clip or a blend mode.
    #[inline]
    pub fn has_effects(&self) -> bool {
        self.blur > 0.0
            || self.shadow.is_some()
            || self.clip.is_some()
            || !self.filter.is_none()
            || self.blend != Blend::Normal
    }

    /// What is done to the picture of an object that has this style and this opacity.
    pub fn effects(&self, opacity: f64) -> LayerEffects<ObjectId> {
        LayerEffects {
            blur: self.blur.max(0.0),
            shadow: self.shadow.as_deref().copied(),
            mask: self.clip.map(|shape| Mask { content: shape, luminance: false }),
            opacity: opacity as f32,
            filter: self.filter.clone(),
            blend: Some(self.blend).filter(|&blend| blend != Blend::Normal),
        }
    }
}

//! What is done to a layer: some pieces, or some items of a frame, that are composited as one picture.

use glam::{DMat2, DVec2};

use super::{ColorFilter, mean_scale};
use crate::timing::{Color, ColorSpace, Mix};

/// A layer is blurred, given a shadow, filtered, masked, faded and blended, in that order. Lengths are in the units of its content.
///
/// `M` is the content of the mask: an object in a scene, art in other art, and items in a frame.
#[derive(Clone, Debug, PartialEq)]
pub struct LayerEffects<M> {
    /// A Gaussian's standard deviation.
    pub blur: f64,
    /// What it casts.
    pub shadow: Option<Shadow>,
    /// What is done to its colours.
    pub filter: ColorFilter,
    /// Where it shows.
    pub mask: Option<Mask<M>>,
    /// From 0 to 1.
    pub opacity: f32,
    /// How it mixes with what lies under it in the layer around it. With a mode, even `Normal`, it is always a layer.
    pub blend: Option<Blend>,
}

/// CSS's blend modes; blend.wgsl agrees with their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Blend {
    Normal,
    Multiply,
    Screen,
    Overlay,
    Darken,
    Lighten,
    ColorDodge,
    ColorBurn,
    HardLight,
    SoftLight,
    Difference,
    Exclusion,
    Hue,
    Saturation,
    Color,
    Luminosity,
    PlusLighter,
}

impl Blend {
    /// Each by its name in CSS.
    pub const NAMES: [(&str, Self); 17] = [
        ("normal", Self::Normal),
        ("multiply", Self::Multiply),
        ("screen", Self::Screen),
        ("overlay", Self::Overlay),
        ("darken", Self::Darken),
        ("lighten", Self::Lighten),
        ("color-dodge", Self::ColorDodge),
        ("color-burn", Self::ColorBurn),
        ("hard-light", Self::HardLight),
        ("soft-light", Self::SoftLight),
        ("difference", Self::Difference),
        ("exclusion", Self::Exclusion),
        ("hue", Self::Hue),
        ("saturation", Self::Saturation),
        ("color", Self::Color),
        ("luminosity", Self::Luminosity),
        ("plus-lighter", Self::PlusLighter),
    ];

    /// Its name in CSS.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

/// A layer shows only where its mask is opaque.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask<M> {
    /// In the same space as the layer.
    pub content: M,
    /// Whether brightness counts as well as opacity.
    pub luminance: bool,
}

/// A tinted, blurred copy of a layer, beneath it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shadow {
    /// Its colour where the layer is opaque.
    pub color: Color,
    /// A Gaussian's standard deviation.
    pub blur: f64,
    /// From the layer to the shadow.
    pub offset: DVec2,
}

impl<M> Default for LayerEffects<M> {
    fn default() -> Self {
        Self::faded(1.0)
    }
}

impl<M> LayerEffects<M> {
    /// An opacity, and nothing else.
    pub fn faded(opacity: f32) -> Self {
        Self { blur: 0.0, shadow: None, filter: ColorFilter::NONE, mask: None, opacity, blend: None }
    }

    /// Whether it does nothing but fade.
    #[inline]
    pub fn only_fades(&self) -> bool {
        self.blur <= 0.0
            && self.shadow.is_none()
            && self.mask.is_none()
            && self.filter.is_none()
            && self.blend.is_none()
    }

    /// The same with the mask's content in another form.
    #[inline]
    pub fn map_mask<N>(&self, convert: impl FnOnce(&M) -> N) -> LayerEffects<N> {
        let mask = self.mask.as_ref().map(|mask| Mask { content: convert(&mask.content), luminance: mask.luminance });
        let Self { blur, shadow, opacity, blend, .. } = *self;
        LayerEffects { blur, shadow, filter: self.filter.clone(), mask, opacity, blend }
    }

    /// Its blur and its shadow in another space. The caller moves the mask's content.
    pub fn transformed(self, matrix: DMat2) -> Self {
        let scale = mean_scale(matrix);
        let shadow = self.shadow.map(|own| Shadow { blur: own.blur * scale, offset: matrix * own.offset, ..own });
        Self { blur: self.blur * scale, shadow, ..self }
    }
}

impl Shadow {
    /// The same with its colour's opacity multiplied.
    pub fn faded(self, opacity: f32) -> Self {
        Self { color: self.color.faded(opacity), ..self }
    }

    /// The shadow at `t` of the way to another.
    pub fn mix(&self, to: &Self, t: f64, space: ColorSpace) -> Self {
        let color = space.mix(self.color, to.color, t);
        Self { color, blur: self.blur.mix(&to.blur, t).max(0.0), offset: Mix::mix(&self.offset, &to.offset, t) }
    }
}

//! What is done to a layer: some pieces, or some items of a frame, that are composited as one picture.

use glam::{DMat2, DVec2};

use crate::timing::{Color, ColorSpace, Mix};

/// A layer is blurred, given a shadow, masked and faded, in that order. Lengths are in the units of its content.
///
/// `M` is the content of the mask: an object in a scene, art in other art, and items in a frame.
#[derive(Clone, Debug, PartialEq)]
pub struct LayerEffects<M> {
    /// A Gaussian's standard deviation.
    pub blur: f64,
    /// What it casts.
    pub shadow: Option<Shadow>,
    /// Where it shows.
    pub mask: Option<Mask<M>>,
    /// From 0 to 1.
    pub opacity: f32,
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
        Self { blur: 0.0, shadow: None, mask: None, opacity }
    }

    /// Whether it has no blur, no shadow and no mask.
    #[inline]
    pub fn only_fades(&self) -> bool {
        self.blur <= 0.0 && self.shadow.is_none() && self.mask.is_none()
    }

    /// The same with the mask's content in another form.
    #[inline]
    pub fn map_mask<N>(&self, convert: impl FnOnce(&M) -> N) -> LayerEffects<N> {
        let mask = self.mask.as_ref().map(|mask| Mask { content: convert(&mask.content), luminance: mask.luminance });
        LayerEffects { blur: self.blur, shadow: self.shadow, mask, opacity: self.opacity }
    }

    /// Its blur and its shadow in another space. The caller moves the mask's content.
    pub fn transformed(self, matrix: DMat2) -> Self {
        let scale = matrix.determinant().abs().sqrt();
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

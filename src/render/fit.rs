//! Chooses how a filled or stroked outline is drawn, and the scale at which its geometry is kept.
//!
//! The choice depends on nothing but the frame, so a picture never depends on the pictures before it.

use glam::{DAffine2, DMat2, DVec2};
use kurbo::Shape;

use super::digest::Digest;
use super::polygon::{PolygonSpec, reach};
use crate::shape::{DrawStyle, Outline};

/// The longest side of a sprite, in pixels.
const LARGEST_SPRITE: f64 = 80.0;

/// The longest side of a mesh, in pixels; most of a larger shape is out of sight.
const LARGEST_MESH: f64 = 8192.0;

/// The most segments and dashes in a mesh. Resolving overlaps can take time that grows with their square.
const MOST_MESH_SEGMENTS: usize = 1024;

/// A path of more segments than this is measured. If it is longer than `MOST_DIAGONALS` of its diagonals, it is likely to cross
/// itself too often for a mesh.
const FEW_SEGMENTS: usize = 64;
const MOST_DIAGONALS: f64 = 32.0;

const MOST_SPRITE_SKEW: f64 = 0.05;
const MOST_MESH_SKEW: f64 = 2.0;

/// A way to keep geometry between frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CacheKind {
    Sprite,
    Mesh,
}

/// A filled or stroked outline, placed in pixels.
#[derive(Clone, Copy, Debug)]
pub struct PlacedGeometry<'a> {
    pub outline: &'a Outline,
    pub style: &'a DrawStyle,
    /// From the outline's space to pixels.
    pub transform: DAffine2,
    /// Pixels to one unit of a stroke that does not scale.
    pub stroke_unit: f64,
    /// About how many dashes are drawn, if any are.
    pub dashes: Option<usize>,
}

/// A matrix as a rotation after `[across shear; 0 down]`, with `across` and `down` positive and any mirroring left
/// to the rotation.
#[derive(Clone, Copy, Debug)]
pub struct Anisotropy {
    across: f64,
    shear: f64,
    down: f64,
}

impl Anisotropy {
    /// `None` if the matrix is singular or not finite.
    #[inline]
    pub fn of(matrix: DMat2) -> Option<Self> {
        let across = matrix.x_axis.length();
        let inverse = across.recip();
        let shear = matrix.x_axis.dot(matrix.y_axis) * inverse;
        let down = matrix.determinant().abs() * inverse;
        (down > 0.0 && (across + shear + down).is_finite()).then_some(Self { across, shear, down })
    }
}

/// The form in which geometry is kept, which nearby scales and all rotations and places share.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct QuantizedScale {
    /// From the outline's space, about its centre, to the geometry's pixels.
    stretch: [f32; 3],
    width: f32,
    dash_unit: f64,
}

impl<'a> PlacedGeometry<'a> {
    /// The middle of the outline, in its own space.
    #[inline]
    pub fn center(&self) -> DVec2 {
        let center = self.outline.bounds().center();
        DVec2::new(center.x, center.y)
    }

    /// Half the size of a box about [`Self::center`] that holds all the ink under `matrix`.
    #[inline(always)]
    pub fn half_size(&self, matrix: DMat2) -> DVec2 {
        let bounds = self.outline.bounds();
        let (own, fixed) = self.margins();
        matrix.x_axis.abs() * (bounds.width() / 2.0 + own) + matrix.y_axis.abs() * (bounds.height() / 2.0 + own) + fixed
    }

    /// How far ink reaches beyond the outline: in its own units, plus in pixels.
    #[inline]
    fn margins(&self) -> (f64, f64) {
        match self.style {
            DrawStyle::Fill(_) => (0.0, 0.0),
            DrawStyle::Stroke(stroke_style) if stroke_style.scales => (stroke_style.width * reach(stroke_style), 0.0),
            DrawStyle::Stroke(stroke_style) => (0.0, stroke_style.width * reach(stroke_style) * self.stroke_unit),
        }
    }

    /// The best way to keep it, and an upper bound on the area of its sprite; `None` if it is best rasterized for each frame.
    #[inline]
    pub fn cache_kind(&self, stretch: Anisotropy) -> Option<(CacheKind, f64)> {
        let segments = self.outline.path().elements().len() + self.dashes.unwrap_or(0);
        let skew = if self.has_fixed_stroke() { 0.0 } else { stretch.shear.abs() };
        if self.outline.is_volatile() || segments > MOST_MESH_SEGMENTS || skew > MOST_MESH_SKEW * stretch.down {
            return None;
        }
        let matrix = DMat2::from_cols_array(&[stretch.across, 0.0, stretch.shear, stretch.down]);
        let size = 2.0 * self.half_size(matrix);
        // Mitres seldom reach as far as they may, so they count for less.
        let (own, fixed) = self.margins();
        let likely = size - (DVec2::new(stretch.across, stretch.down) * own + fixed);
        if likely.max_element() <= LARGEST_SPRITE && skew <= MOST_SPRITE_SKEW * stretch.down {
            return Some((CacheKind::Sprite, (size + 2.0).element_product()));
        }
        (size.max_element() <= LARGEST_MESH && !self.is_tangled()).then_some((CacheKind::Mesh, 0.0))
    }

    /// Whether it may cross itself too often for a mesh.
    pub fn is_tangled(&self) -> bool {
        let path = self.outline.path();
        let diagonal = self.outline.bounds().size().to_vec2().length();
        path.elements().len() > FEW_SEGMENTS && path.perimeter(diagonal) > MOST_DIAGONALS * diagonal
    }

    #[inline]
    fn has_fixed_stroke(&self) -> bool {
        matches!(self.style, DrawStyle::Stroke(stroke_style) if !stroke_style.scales)
    }

    /// Rounds its scale to one at which geometry is kept; `None` if its numbers are beyond single precision.
    #[inline]
    pub fn quantize(
        &self,
        Anisotropy { across, shear, down }: Anisotropy,
        cache_kind: CacheKind,
    ) -> Option<QuantizedScale> {
        // Each doubling of size has 8 steps for a sprite, and 2 for a mesh.
        let bits = if cache_kind == CacheKind::Sprite { 3 } else { 1 };
        let scale = match self.style {
            // Such a stroke is round in pixels, so the geometry must keep the outline's proportions.
            DrawStyle::Stroke(stroke_style) if !stroke_style.scales => {
                let kept = rounded(across, bits);
                let ratio = f64::from(kept) / across;
                let kept_down = rounded(down * ratio, 7);
                let kept_shear = (shear / down * 128.0).round() as f32 / 128.0 * kept_down + 0.0;
                let width = stroke_style.width * self.stroke_unit * ratio;
                let width = if width < 2.0 { rounded(width, 6) } else { (width * 32.0 + 0.47) as u32 as f32 / 32.0 };
                let dash_unit = if self.dashes.is_some() { rounded(self.stroke_unit * ratio, 16).into() } else { 0.0 };
                QuantizedScale { stretch: [kept, kept_shear, kept_down], width, dash_unit }
            }
            _ => {
                let across = if cache_kind == CacheKind::Mesh { across * down / (down + shear.abs()) } else { across };
                QuantizedScale {
                    stretch: [rounded(across, bits), 0.0, rounded(down, bits)],
                    width: 0.0,
                    dash_unit: 0.0,
                }
            }
        };
        let [across, shear, down] = scale.stretch;
        (across.is_normal() && down.is_normal() && shear.is_finite()).then_some(scale)
    }

    /// Stands for the outline and its fill rule or stroke style, wherever they are.
    #[inline]
    pub fn identity(&self) -> Digest {
        let digest = Digest::default().word(self.outline.key());
        let stroke_style = match self.style {
            DrawStyle::Fill(rule) => return digest.word(*rule as u64),
            DrawStyle::Stroke(stroke_style) => stroke_style,
        };
        let style =
            u32::from_le_bytes([2, stroke_style.scales.into(), stroke_style.cap as u8, stroke_style.join as u8]);
        let mut digest = digest.data(&[style, stroke_style.miter_limit.to_bits()]);
        if stroke_style.scales {
            digest = digest.data(&[stroke_style.width]);
        }
        match stroke_style.dash.as_ref().filter(|_| self.dashes.is_some()) {
            Some(dash) => digest.data(&dash.lengths).data(&[dash.offset]).word(dash.even.into()),
            None => digest,
        }
    }

    /// The spec for the path exactly where it is, in pixels from `origin`.
    pub fn spec_from(&self, origin: DVec2) -> PolygonSpec<'a> {
        let width =
            if let DrawStyle::Stroke(stroke_style) = self.style { stroke_style.width * self.stroke_unit } else { 0.0 };
        self.spec(DAffine2::from_translation(-origin) * self.transform, width, self.stroke_unit)
    }

    /// The spec for the geometry that is kept.
    pub fn kept_spec(&self, scale: QuantizedScale) -> PolygonSpec<'a> {
        let [across, shear, down] = scale.stretch.map(f64::from);
        let stretch = DAffine2::from_mat2(DMat2::from_cols_array(&[across, 0.0, shear, down]));
        self.spec(stretch * DAffine2::from_translation(-self.center()), scale.width.into(), scale.dash_unit)
    }

    fn spec(&self, transform: DAffine2, width: f64, dash_unit: f64) -> PolygonSpec<'a> {
        let Self { outline, style, .. } = *self;
        PolygonSpec { outline, style, transform, width, dash_unit, dashed: self.dashes.is_some() }
    }
}

impl QuantizedScale {
    /// The key of the geometry of `identity` in this form.
    #[inline]
    pub fn key(&self, identity: Digest) -> Digest {
        let [across, shear, down] = self.stretch;
        identity.data(&[across, shear, down, self.width]).data(&[self.dash_unit])
    }

    /// From the geometry's pixels to the picture's, for an outline drawn under `matrix`.
    #[inline]
    pub fn remainder(&self, matrix: DMat2) -> [f32; 4] {
        let [across, shear, down] = self.stretch.map(f64::from);
        let inverse = DVec2::new(across, down).recip();
        let x_axis = matrix.x_axis * inverse.x;
        DMat2::from_cols(x_axis, (matrix.y_axis - x_axis * shear) * inverse.y).as_mat2().to_cols_array()
    }
}

/// A positive number to `bits` binary places after its first digit. The point at which it rounds up is a little off
/// the half, where round sizes would sit and flicker between two results.
#[inline]
fn rounded(value: f64, bits: u32) -> f32 {
    let step = 1u32 << (f32::MANTISSA_DIGITS - 1 - bits);
    f32::from_bits((value as f32).to_bits().wrapping_add(step / 64 * 31 + step / 300) & !(step - 1))
}

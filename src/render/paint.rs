//! Paints in the form that shaders take.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, DAffine2, DMat2, DVec2, Mat4, Vec4};
use rustc_hash::FxHashMap;

use super::digest::Digest;
use super::images::Image;
use super::plan::Node;
use crate::shape::{Bitmap, Gradient, GradientGeometry, Paint};
use crate::timing::Color;

/// The colours in the ramp of a gradient whose stops are not evenly spaced.
const RAMP_LENGTH: usize = 2048;

/// What a pipeline paints with; paint.wgsl agrees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PaintKind {
    Solid,
    Linear,
    Radial,
    Image,
}

/// How a node is coloured.
#[derive(Clone, Copy, Debug)]
pub struct Shading {
    /// Premultiplied. It multiplies a gradient, an image or a layer.
    pub color: [u16; 4],
    pub kind: PaintKind,
    /// The index of its [`PaintRecord`], unless it is solid.
    pub record: u32,
}

impl Shading {
    pub fn solid(color: [u16; 4]) -> Self {
        Self { color, kind: PaintKind::Solid, record: 0 }
    }

    /// A colour, faded and premultiplied; `None` if it cannot be seen.
    #[inline]
    pub fn tint(color: Color, opacity: f32) -> Option<[u16; 4]> {
        let alpha = color.a * opacity;
        let color = Vec4::new(color.r, color.g, color.b, 1.0).max(Vec4::ZERO).min(Vec4::ONE);
        (alpha > 1e-4).then(|| (color * (alpha.min(1.0) * 65535.0) + 0.5).to_array().map(|part| part as u16))
    }

    #[inline]
    pub fn color_of(paint: &Paint, opacity: f32) -> Option<[u16; 4]> {
        Self::tint(if let Paint::Solid(color) = paint { *color } else { Color::WHITE }, opacity)
    }

    pub fn fade(&mut self, opacity: f32) {
        self.color = self.color.map(|part| (f32::from(part) * opacity.min(1.0) + 0.5) as u16);
    }
}

/// A gradient or an image, placed; paint.wgsl agrees.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct PaintRecord {
    /// From pixels, counted from the node's origin, to the paint's space.
    transform: [f32; 6],
    /// The length of a gradient's ramp.
    length: f32,
    /// A gradient's [`Spread`](crate::shape::Spread), or 1 for an image that is pixelated.
    spread: f32,
    /// A radial gradient's outer centre, from its focus, and its two radii.
    circles: [f32; 4],
    /// The index of a gradient's first colour, or of an image's bitmap.
    source: u32,
    padding: [u32; 3],
}

/// A paint ready to draw, and a digest of its ramp or bitmap.
type PlacedPaint = (PaintKind, PaintRecord, Digest);

/// The gradients and images of one frame.
#[derive(Default)]
pub struct Paints<'a> {
    pub records: Vec<PaintRecord>,
    /// Colours with straight alpha, evenly spaced along each gradient.
    pub ramps: Vec<[u8; 4]>,
    pub images: Vec<Image<'a>>,
    /// The pixels of the whole picture.
    pub picture_area: f64,
    /// The source and length of each ramp and bitmap.
    known: FxHashMap<Digest, (u32, f32)>,
}

impl<'a> Paints<'a> {
    /// Gives a node, whose outline is under `transform`, its gradient or image; `None` if that is empty.
    #[inline]
    pub fn apply(&mut self, paint: &'a Paint, transform: &DAffine2, node: Node) -> Option<Node> {
        let to_outline = || (DAffine2::from_translation(-node.origin.as_dvec2()) * *transform).inverse();
        let (kind, record, key) = match paint {
            Paint::Solid(_) => return Some(node),
            Paint::Gradient(gradient) => self.gradient(gradient, to_outline())?,
            Paint::Image(bitmap) => self.image(bitmap, to_outline(), node.origin.as_dvec2())?,
        };
        let content = node.content.and(key).word(kind as u64).data(&[PaintRecord { source: 0, ..record }]);
        self.records.push(record);
        Some(Node { shading: Shading { kind, record: self.records.len() as u32 - 1, ..node.shading }, content, ..node })
    }

    fn gradient(&mut self, gradient: &Gradient, to_outline: DAffine2) -> Option<PlacedPaint> {
        gradient.stops.first()?;
        let key = gradient
            .stops
            .iter()
            .fold(Digest::default(), |digest, &(offset, Color { r, g, b, a })| digest.data(&[r, g, b, a, offset, 0.0]));
        let (source, length) = *self.known.entry(key).or_insert_with(|| {
            let start = self.ramps.len();
            add_ramp(&gradient.stops, &mut self.ramps);
            (start as u32, (self.ramps.len() - start) as f32)
        });
        let (to_unit, kind, circles) = match gradient.geometry {
            GradientGeometry::Linear { from, to } => {
                let axes = DMat2::from_cols(to - from, (to - from).perp());
                (DAffine2::from_mat2_translation(axes, from).inverse(), PaintKind::Linear, [0.0; 4])
            }
            GradientGeometry::Radial { focus, focal_radius, center, radius } => {
                let unit = radius.max(focal_radius);
                let scale = DAffine2::from_scale(DVec2::splat(unit.recip()));
                let circles = [center.x - focus.x, center.y - focus.y, focal_radius, radius];
                (
                    scale * DAffine2::from_translation(-focus),
                    PaintKind::Radial,
                    circles.map(|length| (length / unit) as f32),
                )
            }
        };
        let transform = (to_unit * gradient.transform.inverse() * to_outline).to_cols_array().map(|part| part as f32);
        let record = PaintRecord { source, length, ..Default::default() };
        if !transform.iter().chain(&circles).all(|part| part.is_finite()) {
            // A gradient with no extent is its last colour, as in SVG.
            return Some((PaintKind::Linear, PaintRecord { transform: [0.0, 0.0, 0.0, 0.0, 1.0, 0.0], ..record }, key));
        }
        Some((kind, PaintRecord { transform, spread: f32::from(gradient.spread as u8), circles, ..record }, key))
    }

    fn image(&mut self, bitmap: &'a Bitmap, to_outline: DAffine2, origin: DVec2) -> Option<PlacedPaint> {
        let image = Image::seen(bitmap, DAffine2::from_translation(origin) * to_outline.inverse(), self.picture_area)?;
        let (source, _) = *self.known.entry(image.key).or_insert_with(|| {
            self.images.push(image);
            (self.images.len() as u32 - 1, 0.0)
        });
        let transform = (image.texture_from_outline() * to_outline).to_cols_array().map(|part| part as f32);
        let record = PaintRecord { transform, source, spread: bitmap.pixelated.into(), ..Default::default() };
        Some((PaintKind::Image, record, image.key))
    }

    /// The index of the bitmap that a shading paints with, if it has one.
    #[inline]
    pub fn bitmap_of(&self, shading: &Shading) -> Option<u32> {
        (shading.kind == PaintKind::Image).then(|| self.records[shading.record as usize].source)
    }

    /// Keeps a colour matrix in a record, row after row, and gives its index.
    pub fn add_matrix(&mut self, matrix: Affine3A) -> u32 {
        let [red, green, blue, _] = Mat4::from(matrix).transpose().to_cols_array_2d();
        self.add_rows([red, green, blue])
    }

    /// Keeps any numbers in a record, and gives its index.
    pub fn add_rows(&mut self, [first, second, third]: [[f32; 4]; 3]) -> u32 {
        self.records.push(bytemuck::cast([first, second, third, [0.0; 4]]));
        self.records.len() as u32 - 1
    }
}

/// Adds at least two colours, between which the shader mixes.
fn add_ramp(stops: &[(f32, Color)], ramps: &mut Vec<[u8; 4]>) {
    let last = stops.len() - 1;
    if last > 0 && stops.iter().enumerate().all(|(index, stop)| (stop.0 - index as f32 / last as f32).abs() < 1e-5) {
        return ramps.extend(stops.iter().map(|stop| stop.1.to_bytes()));
    }
    let vector = |Color { r, g, b, a }: Color| Vec4::new(r, g, b, a);
    let mut passed = 0;
    ramps.extend((0..RAMP_LENGTH).map(|index| {
        let offset = index as f32 / (RAMP_LENGTH - 1) as f32;
        // The first colour is the first stop's even if others share its offset: it is what pads the start.
        while index > 0 && passed <= last && stops[passed].0 <= offset {
            passed += 1;
        }
        let from = stops[passed.saturating_sub(1)];
        let to = stops[passed.min(last)];
        let share = if to.0 > from.0 { (offset - from.0) / (to.0 - from.0) } else { 0.0 };
        (vector(from.1).lerp(vector(to.1), share) * 255.0 + 0.5).to_array().map(|part| part as u8)
    }));
}

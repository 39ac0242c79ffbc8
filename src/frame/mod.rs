//! The display list: one moment of a scene as plain data, with no GPU types.

mod art;
mod space;
mod travel;

pub(crate) use art::to_art;
use glam::{DAffine2, DVec2, Vec2};
pub use space::{Bead, Beads, Flat, Member, Space, Surface};

use crate::shape::{DrawStyle, LayerEffects, Mask, Outline, Paint, mean_scale, to_affine};
use crate::timing::Color;

/// The height of the frame in scene units.
pub const FRAME_HEIGHT: f64 = 9.0;

/// Everything that is drawn at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// Under everything; [`Color::TRANSPARENT`] for none.
    pub background: Color,
    /// From scene coordinates to the frame's, which is [`FRAME_HEIGHT`] high with its origin at the centre and y up.
    /// It only moves, turns and scales evenly.
    pub camera: DAffine2,
    /// Bottom first.
    pub items: Vec<Item>,
}

impl Frame {
    /// From scene coordinates to the pixels of a picture of this size, whose height the frame fills.
    pub fn to_pixels(&self, [width, height]: [u32; 2]) -> DAffine2 {
        let size = DVec2::new(width.into(), height.into());
        let unit = size.y / FRAME_HEIGHT;
        DAffine2::from_scale_angle_translation(DVec2::new(unit, -unit), 0.0, size / 2.0) * self.camera
    }
}

/// One entry of the display list.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// One fill or stroke.
    Path(DrawPath),
    /// Many copies of a few.
    Instances(Box<Instances>),
    /// Items composited as one picture.
    Layer(Box<Layer>),
    /// Things that hide and tint one another by their depth.
    Space(Box<Space>),
}

impl Item {
    /// The index of the object that drew the lowest of it.
    pub(crate) fn owner(&self) -> Option<u32> {
        match self {
            Self::Path(path) => Some(path.owner),
            Self::Instances(copies) => copies.draw_paths.first().map(|path| path.owner),
            Self::Layer(layer) => layer.items.iter().find_map(Self::owner),
            Self::Space(space) => space.members.iter().find_map(Member::owner),
        }
    }

    /// Gives all of it other owners.
    pub(crate) fn map_owners(&mut self, map: &impl Fn(u32) -> u32) {
        match self {
            Self::Path(path) => path.owner = map(path.owner),
            Self::Instances(copies) => copies.draw_paths.iter_mut().for_each(|path| path.owner = map(path.owner)),
            Self::Layer(layer) => {
                let masks = layer.effects.mask.iter_mut().flat_map(|mask| &mut mask.content);
                layer.items.iter_mut().chain(masks).for_each(|item| item.map_owners(map));
            }
            Self::Space(space) => space.members.iter_mut().for_each(|member| match member {
                Member::Flat(flat) => flat.item.map_owners(map),
                Member::Beads(beads) => beads.owner = map(beads.owner),
                Member::Surface(surface) => surface.owner = map(surface.owner),
            }),
        }
    }

    /// Moves, turns and evenly scales it as a camera would, with its strokes, blurs and shadows.
    pub(crate) fn magnify(&mut self, transform: DAffine2) {
        match self {
            Self::Path(path) => path.magnify(transform),
            Self::Instances(copies) => {
                let scale = mean_scale(transform.matrix2);
                let turn = DAffine2::from_mat2(transform.matrix2 / scale);
                copies.draw_paths.iter_mut().for_each(|path| path.transform = turn * path.transform);
                for placement in &mut copies.placements {
                    placement.at = transform.transform_point2(placement.at.as_dvec2()).as_vec2();
                    placement.scale *= scale as f32;
                }
            }
            Self::Space(space) => space.transform = transform * space.transform,
            Self::Layer(layer) => {
                layer.effects = std::mem::take(&mut layer.effects).transformed(transform.matrix2);
                let masks = layer.effects.mask.iter_mut().flat_map(|mask| &mut mask.content);
                layer.items.iter_mut().chain(masks).for_each(|item| item.magnify(transform));
            }
        }
    }
}

/// An outline, filled or stroked.
#[derive(Clone, Debug, PartialEq)]
pub struct DrawPath {
    /// Its path.
    pub outline: Outline,
    /// From the outline's space to the scene's. It may be singular or not finite, which draws nothing.
    pub transform: DAffine2,
    /// Whether it is filled or stroked, and how.
    pub style: DrawStyle,
    /// What covers the marked area.
    pub paint: Paint,
    /// Multiplies the paint's own; from 0 to 1.
    pub opacity: f32,
    /// The index of the object that drew it, for picking.
    pub owner: u32,
}

impl DrawPath {
    /// As [`Item::magnify`].
    pub(crate) fn magnify(&mut self, transform: DAffine2) {
        self.transform = transform * self.transform;
        if let DrawStyle::Stroke(stroke) = &mut self.style {
            *stroke = stroke.magnified(transform);
        }
    }
}

/// The same paths many times over, as particles are.
#[derive(Clone, Debug, PartialEq)]
pub struct Instances {
    /// One copy, about the scene's origin.
    pub draw_paths: Vec<DrawPath>,
    /// Bottom first.
    pub placements: Vec<Placement>,
}

/// Where one copy goes: it is scaled about the origin, then moved. Its strokes scale with it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// Where its origin goes in the scene.
    pub at: Vec2,
    /// The same on both axes.
    pub scale: f32,
    /// From 0 to 1.
    pub opacity: f32,
}

/// Items composited as one picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    /// Bottom first.
    pub items: Vec<Item>,
    /// In scene units.
    pub effects: LayerEffects<Vec<Item>>,
}

impl Layer {
    /// A layer that changes nothing yet.
    pub fn of(items: Vec<Item>) -> Self {
        Self { items, effects: LayerEffects::default() }
    }
}

impl Mask<Vec<Item>> {
    /// Whether it is an opaque rectangle around all of an area of pixels, as the frame of an embedded scene mostly is.
    pub(crate) fn shows_all(&self, to_pixels: DAffine2, area: kurbo::Rect) -> bool {
        /// In pixels. A gap this small does not show, since coverage has only 256 levels.
        const SLACK: f64 = 1.0 / 1024.0;
        let [Item::Path(path)] = &self.content[..] else { return false };
        let is_opaque = path.opacity >= 1.0 && path.paint == Paint::Solid(Color::WHITE);
        let needed =
            to_affine((to_pixels * path.transform).inverse()).transform_rect_bbox(area.inflate(-SLACK, -SLACK));
        is_opaque
            && matches!(path.style, DrawStyle::Fill(_))
            && path.outline.as_rect().is_some_and(|rect| rect.contains_rect(needed))
    }
}

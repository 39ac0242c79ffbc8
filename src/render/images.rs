//! The bitmaps that are on the GPU.

use std::sync::Arc;

use glam::{DAffine2, DVec2, UVec2};
use image::RgbaImage;
use kurbo::Rect;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::digest::Digest;
use super::gpu::{largest_side, texture, write_texels};
use super::pipelines::Pipelines;
use super::visible::RenderView;
use crate::diagnostic::Result;
use crate::frame::{DrawPath, Item};
use crate::shape::{
    Bitmap, DrawStyle, Photo, Pixels, axis_scales, halved, premultiplied, rect_size, to_affine, to_vector,
};

/// Bitmaps that the frame does not use are dropped when all of them take more bytes than this, with their mipmaps.
const MOST_BYTES: usize = 32 << 20;

/// A drawing gets at most this many times the pixels of the whole picture.
const MOST_PICTURES: f64 = 4.0;
/// The longest side of a drawing's texture, in pixels.
const LONGEST_SIDE: f64 = 8192.0;
/// A drawing that is not aligned with the picture's pixels gets at least this many times their resolution.
const LEAST_DENSITY: f64 = 1.2;

/// A bitmap as a frame needs it.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    pub key: Digest,
    bitmap: &'a Bitmap,
    size: UVec2,
    /// How often a photo is halved to have that size.
    level: u32,
    pixels_from_outline: DAffine2,
}

impl<'a> Image<'a> {
    /// `seen` takes its unit square to the pixels of a picture of this area. `None` if it is empty.
    pub fn seen(bitmap: &'a Bitmap, seen: DAffine2, picture_area: f64) -> Option<Self> {
        let filling = |size: DVec2| (size, DAffine2::from_cols_array(&[size.x, 0.0, 0.0, -size.y, 0.0, size.y]));
        let wanted = axis_scales(seen.matrix2);
        let mut level = 0;
        let (size, pixels_from_outline) = match &bitmap.pixels {
            Pixels::Fixed(pixels) => filling(UVec2::from(pixels.dimensions()).as_dvec2()),
            Pixels::File(photo) => {
                level = photo.level_to_draw(wanted);
                filling(photo.size(level).as_dvec2())
            }
            Pixels::Drawn(drawing) => {
                let room = (MOST_PICTURES * picture_area / wanted.element_product()).sqrt();
                let room = room.min(LONGEST_SIDE / wanted.max_element());
                let on_pixels = drawing.page().filter(|_| room >= 1.0).and_then(|page| on_own_pixels(page, seen));
                // Sizes go in steps, so that a drawing that grows or turns is not drawn anew for each frame.
                let stepped = |side: f64| ((side.log2() * 3.0).ceil() / 3.0).exp2().ceil().min(LONGEST_SIDE);
                on_pixels.unwrap_or_else(|| filling((wanted * room.min(LEAST_DENSITY)).map(stepped)))
            }
        };
        let key = Digest::default().word(bitmap.key).data(&size.to_array()).data(&pixels_from_outline.to_cols_array());
        (size.is_finite() && size.min_element() >= 1.0).then(|| Self {
            key,
            bitmap,
            size: size.as_uvec2(),
            level,
            pixels_from_outline,
        })
    }

    /// To the unit square of its texture.
    pub fn texture_from_outline(&self) -> DAffine2 {
        DAffine2::from_scale(self.size.as_dvec2().recip()) * self.pixels_from_outline
    }

    /// What its texture takes. The mipmaps add a third.
    fn bytes(&self) -> usize {
        4 * self.size.as_usizevec2().element_product() * 4 / 3
    }

    fn premultiplied(&self) -> Result<Arc<RgbaImage>> {
        match &self.bitmap.pixels {
            Pixels::Drawn(drawing) => drawing.draw(self.size.into(), self.pixels_from_outline).map(Arc::new),
            Pixels::File(photo) => photo.level(self.level),
            Pixels::Fixed(pixels) => Ok(Arc::new(premultiplied(RgbaImage::clone(pixels)))),
        }
    }

    /// Decodes it now if it is a large photo, so that drawing it will not have to.
    pub fn decode_ahead(&self) {
        if matches!(&self.bitmap.pixels, Pixels::File(photo) if photo.is_large()) {
            self.premultiplied().ok();
        }
    }
}

/// Whether `path` is a large photo that an opaque one among the `later` items hides. A slideshow that never removes
/// its photos then needs only the top ones.
pub fn is_hidden_photo(path: &DrawPath, later: &[Item], view: &RenderView) -> bool {
    /// So many of the later items are looked at.
    const REACH: usize = 256;
    /// Photos of one size hide each other, though their corners differ by rounding.
    const SLACK: f64 = 1e-6;
    if !Photo::of(&path.paint).is_some_and(|photo| photo.is_large()) {
        return false;
    }
    let seen = to_affine(view.transform * path.transform).transform_rect_bbox(path.outline.bounds());
    let seen = seen.intersect(view.clip.to_rect());
    let hides = |over: &DrawPath| {
        let is_opaque = over.opacity >= 1.0 && Photo::of(&over.paint).is_some_and(|photo| photo.is_opaque());
        is_opaque
            && matches!(over.style, DrawStyle::Fill(_))
            && over.outline.as_rect().is_some_and(|rect| {
                let seen = to_affine((view.transform * over.transform).inverse()).transform_rect_bbox(seen);
                rect.inflate(SLACK, SLACK).contains_rect(seen)
            })
    };
    later.iter().take(REACH).any(|item| matches!(item, Item::Path(over) if hides(over)))
}

/// The picture's pixels that a drawing touches, and the way to them, if its page is upright and lies on whole pixels.
fn on_own_pixels(page: Rect, seen: DAffine2) -> Option<(DVec2, DAffine2)> {
    let exact = |number: f64| (number * 256.0).round() / 256.0 + 0.0;
    let page = to_affine(seen).transform_rect_bbox(page);
    let is_whole = |ends: [f64; 4]| ends.iter().all(|&end| exact(end).fract() == 0.0);
    let seen = DAffine2::from_cols_array(&seen.to_cols_array().map(exact));
    if seen.x_axis.y != 0.0 || seen.y_axis.x != 0.0 || !is_whole([page.x0, page.y0, page.x1, page.y1]) {
        return None;
    }
    let touched = to_affine(seen).transform_rect_bbox(Rect::new(0.0, 0.0, 1.0, 1.0)).expand();
    Some((rect_size(touched), DAffine2::from_translation(-to_vector(touched.origin())) * seen))
}

/// Premultiplied textures with mipmaps, by their image's key.
#[derive(Default)]
pub struct Images {
    known: FxHashMap<Digest, (wgpu::BindGroup, usize)>,
}

impl Images {
    pub fn provide(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        pipelines: &Pipelines,
        wanted: &[Image<'_>],
    ) -> Result<Vec<wgpu::BindGroup>> {
        let is_new = |image: &&Image<'_>| !self.known.contains_key(&image.key);
        let total = self.known.values().map(|image| image.1).chain(wanted.iter().filter(is_new).map(Image::bytes));
        if total.sum::<usize>() > MOST_BYTES {
            self.known = wanted.iter().filter_map(|image| self.known.remove_entry(&image.key)).collect();
        }
        let new: Vec<&Image<'_>> = wanted.iter().filter(|image| !self.known.contains_key(&image.key)).collect();
        for some in new.chunks(rayon::current_num_threads()) {
            for (image, pixels) in some.par_iter().map(|image| (image, image.premultiplied())).collect::<Vec<_>>() {
                self.known.insert(image.key, (pipelines.bind_source(&upload(device, queue, pixels?)), image.bytes()));
            }
        }
        Ok(wanted.iter().map(|image| self.known[&image.key].0.clone()).collect())
    }
}

fn upload(device: &wgpu::Device, queue: &wgpu::Queue, mut level: Arc<RgbaImage>) -> wgpu::TextureView {
    while level.width().max(level.height()) > largest_side(device) {
        level = Arc::new(halved::<_, 4>(&level));
    }
    let count = level.width().max(level.height()).ilog2() + 1;
    let format = wgpu::TextureFormat::Rgba8Unorm;
    let texture = texture(device, level.dimensions().into(), format, count, wgpu::TextureUsages::COPY_DST);
    for index in 0..count {
        write_texels(queue, &texture, index, [0, 0], level.dimensions().into(), &level);
        level = Arc::new(halved::<_, 4>(&level));
    }
    texture.create_view(&Default::default())
}

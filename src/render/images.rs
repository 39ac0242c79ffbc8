//! The bitmaps that are on the GPU.

use glam::{DAffine2, DVec2, UVec2};
use image::RgbaImage;
use kurbo::Rect;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::digest::Digest;
use super::gpu::{largest_side, texture, write_texels};
use super::pipelines::Pipelines;
use crate::shape::{Bitmap, Pixels, to_affine, to_vector};

/// Bitmaps that the frame does not use are dropped when all of them take more bytes than this.
const MOST_BYTES: usize = 96 << 20;

/// A drawing gets at most this many times the pixels of the whole picture, and no side longer than the next.
const MOST_PICTURES: f64 = 4.0;
const LONGEST_SIDE: f64 = 8192.0;
/// Unless it lies on the picture's own pixels, it gets at least this many across each of those.
const LEAST_DENSITY: f64 = 1.2;

/// A bitmap as a frame needs it.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    pub key: Digest,
    bitmap: &'a Bitmap,
    size: UVec2,
    pixels_from_outline: DAffine2,
}

impl<'a> Image<'a> {
    /// `seen` takes its unit square to the pixels of a picture of this area. `None` if it is empty.
    pub fn seen(bitmap: &'a Bitmap, seen: DAffine2, picture_area: f64) -> Option<Self> {
        let filling = |size: DVec2| (size, DAffine2::from_cols_array(&[size.x, 0.0, 0.0, -size.y, 0.0, size.y]));
        let (size, pixels_from_outline) = match &bitmap.pixels {
            Pixels::Fixed(pixels) => filling(UVec2::from(pixels.dimensions()).as_dvec2()),
            Pixels::Drawn(drawing) => {
                let wanted = DVec2::new(seen.x_axis.length(), seen.y_axis.length());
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
            pixels_from_outline,
        })
    }

    /// To the unit square of its texture.
    pub fn texture_from_outline(&self) -> DAffine2 {
        DAffine2::from_scale(self.size.as_dvec2().recip()) * self.pixels_from_outline
    }

    fn premultiplied(&self) -> RgbaImage {
        match &self.bitmap.pixels {
            Pixels::Drawn(drawing) => drawing.draw(self.size.into(), self.pixels_from_outline),
            Pixels::Fixed(pixels) => {
                let mut pixels = RgbaImage::clone(pixels);
                for [color @ .., alpha] in pixels.as_chunks_mut::<4>().0.iter_mut().filter(|pixel| pixel[3] < 255) {
                    *color = color.map(|part| ((u16::from(part) * u16::from(*alpha) + 127) / 255) as u8);
                }
                pixels
            }
        }
    }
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
    Some((
        DVec2::new(touched.width(), touched.height()),
        DAffine2::from_translation(-to_vector(touched.origin())) * seen,
    ))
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
    ) -> Vec<wgpu::BindGroup> {
        let new: Vec<&Image<'_>> = wanted.iter().filter(|image| !self.known.contains_key(&image.key)).collect();
        for some in new.chunks(rayon::current_num_threads()) {
            for (key, pixels) in some.par_iter().map(|image| (image.key, image.premultiplied())).collect::<Vec<_>>() {
                let bytes = pixels.len();
                self.known.insert(key, (pipelines.bind_source(&upload(device, queue, pixels)), bytes));
            }
        }
        let groups = wanted.iter().map(|image| self.known[&image.key].0.clone()).collect();
        if self.known.len() > wanted.len() && self.known.values().map(|image| image.1).sum::<usize>() > MOST_BYTES {
            self.known = wanted.iter().filter_map(|image| self.known.remove_entry(&image.key)).collect();
        }
        groups
    }
}

fn upload(device: &wgpu::Device, queue: &wgpu::Queue, mut level: RgbaImage) -> wgpu::TextureView {
    while level.width().max(level.height()) > largest_side(device) {
        level = halved(&level);
    }
    let count = level.width().max(level.height()).ilog2() + 1;
    let format = wgpu::TextureFormat::Rgba8Unorm;
    let texture = texture(device, level.dimensions().into(), format, count, wgpu::TextureUsages::COPY_DST);
    for index in 0..count {
        write_texels(queue, &texture, index, [0, 0], level.dimensions().into(), &level);
        level = halved(&level);
    }
    texture.create_view(&Default::default())
}

/// Each pixel is the mean of the four that lie nearest to its centre.
fn halved(level: &RgbaImage) -> RgbaImage {
    let width = level.width() as usize;
    let height = level.height() as usize;
    let mut half = RgbaImage::new((level.width() / 2).max(1), (level.height() / 2).max(1));
    // Along an odd side, the pixel that is left out is the middle one.
    let pair = |index: usize, count: usize| {
        let first = index * 2 + usize::from(count % 2 == 1 && index * 4 + 2 > count);
        [first.min(count - 1), (first + 1).min(count - 1)]
    };
    let pixels = level.as_chunks::<4>().0;
    half.as_chunks_mut::<4>().0.par_chunks_mut((width / 2).max(1)).enumerate().for_each(|(y, row)| {
        let [above, below] = pair(y, height).map(|y| &pixels[y * width..][..width]);
        for (x, pixel) in row.iter_mut().enumerate() {
            let [left, right] = pair(x, width);
            let four = [above[left], above[right], below[left], below[right]];
            *pixel = std::array::from_fn(|part| ((four.iter().map(|p| u16::from(p[part])).sum::<u16>() + 2) / 4) as u8);
        }
    });
    half
}

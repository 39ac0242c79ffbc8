//! Pictures for the vector formats: of items that those cannot express, and of bitmaps.

use glam::{DAffine2, DVec2};
use image::RgbaImage;

use crate::diagnostic::Result;
use crate::frame::{DrawPath, Frame, Item, Layer};
use crate::render::{Gpu, Offscreen, unpremultiply};
use crate::shape::plot::{Chart, Raster};
use crate::shape::{Bitmap, DrawStyle, Pixels};
use crate::timing::Color;

/// Pictures are made at this many times the export's resolution, so that they can be enlarged a little.
const DENSITY: u32 = 2;
/// In pixels. A picture that would be longer gets a lower resolution.
const LONGEST_SIDE: u32 = 4096;

/// Draws items alone. It needs no GPU until it is asked for a picture.
pub(super) struct Rasterizer {
    size: [u32; 2],
    offscreen: Option<Offscreen>,
}

impl Rasterizer {
    pub fn new(size: [u32; 2]) -> Self {
        Self { size, offscreen: None }
    }

    /// What a camera sees of an item, as a path that is painted with that. `None` if it sees nothing.
    pub fn picture(&mut self, item: Item, camera: DAffine2) -> Result<Option<DrawPath>> {
        let offscreen = match &mut self.offscreen {
            Some(offscreen) => offscreen,
            none => none.insert(Offscreen::new(&Gpu::headless()?, self.size)?),
        };
        let frame = Frame { background: Color::TRANSPARENT, camera, items: vec![item] };
        Ok(cropped_to_ink(&offscreen.draw(&frame)?, frame.to_pixels(self.size).inverse()))
    }
}

/// Replaces each space of a frame with its picture.
pub(super) fn with_spaces_as_pictures(mut frame: Frame, size: [u32; 2]) -> Result<Frame> {
    fn replace(items: &mut [Item], camera: DAffine2, rasterizer: &mut Rasterizer) -> Result<()> {
        for item in items {
            match item {
                Item::Space(_) => {
                    let picture = rasterizer.picture(item.clone(), camera)?;
                    *item = picture.map_or_else(|| Item::Layer(Box::new(Layer::of(Vec::new()))), Item::Path);
                }
                Item::Layer(layer) => replace(&mut layer.items, camera, rasterizer)?,
                Item::Path(_) | Item::Instances(_) => {}
            }
        }
        Ok(())
    }
    let size = size.map(|side| side * (LONGEST_SIDE / size[0].max(size[1])).clamp(1, DENSITY));
    replace(&mut frame.items, frame.camera, &mut Rasterizer::new(size))?;
    Ok(frame)
}

/// The part of an image that is not clear, in its place.
fn cropped_to_ink(image: &RgbaImage, scene_from_pixels: DAffine2) -> Option<DrawPath> {
    let is_inked = |pixel: &[u8; 4]| pixel[3] > 0;
    let rows = image.as_chunks().0.chunks(image.width() as usize).zip(0..).filter_map(|(row, y): (_, u32)| {
        Some([row.iter().position(is_inked)? as u32, y, row.iter().rposition(is_inked)? as u32 + 1, y + 1])
    });
    let [left, top, right, bottom] = rows.reduce(|a, b| [a[0].min(b[0]), a[1], a[2].max(b[2]), b[3]])?;
    let cropped = image::imageops::crop_imm(image, left, top, right - left, bottom - top).to_image();
    let area = kurbo::Rect::new(left.into(), -f64::from(bottom), right.into(), -f64::from(top));
    let whole = Chart { ranges: [DVec2::new(-1e6, 1e6); 2], size: DVec2::splat(2e6), ..Chart::PLAIN };
    let piece = Raster::new(cropped, area).art(&whole, false).pieces.remove(0);
    Some(DrawPath {
        transform: scene_from_pixels * DAffine2::from_scale(DVec2::new(1.0, -1.0)) * piece.transform,
        outline: piece.outline,
        style: DrawStyle::Fill(piece.rule),
        paint: piece.fill.expect("a raster is filled"),
        opacity: 1.0,
        owner: 0,
    })
}

/// The size at which to keep a bitmap. `seen` is the length of its sides in the export, in pixels.
pub(super) fn bitmap_size(bitmap: &Bitmap, seen: DVec2) -> [u32; 2] {
    match &bitmap.pixels {
        Pixels::Fixed(pixels) => pixels.dimensions().into(),
        Pixels::File(photo) => photo.size(photo.level_to_draw(seen)).into(),
        Pixels::Drawn(_) => {
            seen.to_array().map(|side| ((side * f64::from(DENSITY)).ceil() as u32).clamp(1, LONGEST_SIDE))
        }
    }
}

/// The pixels of a bitmap at its [`bitmap_size`], with straight alpha.
pub(super) fn bitmap_pixels(bitmap: &Bitmap, seen: DVec2) -> Result<RgbaImage> {
    let size = bitmap_size(bitmap, seen);
    let mut pixels = match &bitmap.pixels {
        Pixels::Fixed(pixels) => return Ok(RgbaImage::clone(pixels)),
        Pixels::File(photo) if size == photo.size(0).to_array() => return photo.decode(0),
        Pixels::File(photo) => RgbaImage::clone(&*photo.level(photo.level_for(seen))?),
        Pixels::Drawn(drawing) => {
            let [across, down] = size.map(f64::from);
            drawing.draw(size, DAffine2::from_cols_array(&[across, 0.0, 0.0, -down, 0.0, down]))?
        }
    };
    unpremultiply(&mut pixels);
    Ok(pixels)
}

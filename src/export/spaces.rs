//! Spaces as pictures, for formats that have no depth.

use glam::{DAffine2, DVec2};
use image::RgbaImage;

use crate::diagnostic::Result;
use crate::frame::{DrawPath, Frame, Item, Layer};
use crate::render::{Gpu, Readback, Renderer};
use crate::shape::DrawStyle;
use crate::shape::plot::{Chart, Raster};
use crate::timing::Color;

/// A picture has this many pixels across each of the frame's, so that it can be enlarged a little, up to so many a side.
const DENSITY: u32 = 2;
const LONGEST_SIDE: u32 = 4096;

/// Replaces each space of a frame with its picture. No GPU is needed if there is none.
pub(super) fn with_spaces_as_pictures(mut frame: Frame, size: [u32; 2]) -> Result<Frame> {
    let size = size.map(|side| side * (LONGEST_SIDE / size[0].max(size[1])).clamp(1, DENSITY));
    let blank = Frame { background: Color::TRANSPARENT, camera: frame.camera, items: Vec::new() };
    let mut gpu = None;
    replace(&mut frame.items, &mut |space| {
        let gpu = if let Some(gpu) = &gpu { gpu } else { &*gpu.insert(Gpu::headless()?) };
        let (mut renderer, mut readback) = (Renderer::new(&gpu.device, &gpu.queue), Readback::new(gpu, size)?);
        let target = renderer.target(size)?;
        renderer.draw(&Frame { items: vec![space], ..blank.clone() }, &target)?;
        readback.request(&target)?;
        Ok(picture(&readback.take_image()?, blank.to_pixels(size).inverse()))
    })?;
    Ok(frame)
}

fn replace(items: &mut [Item], draw: &mut dyn FnMut(Item) -> Result<Item>) -> Result<()> {
    for item in items {
        match item {
            Item::Space(_) => *item = draw(item.clone())?,
            Item::Layer(layer) => replace(&mut layer.items, draw)?,
            Item::Path(_) | Item::Instances(_) => {}
        }
    }
    Ok(())
}

/// The part of an image that is not clear, in its place.
fn picture(image: &RgbaImage, scene_from_pixels: DAffine2) -> Item {
    let inked = image.enumerate_pixels().filter(|pixel| pixel.2[3] > 0).map(|(x, y, _)| [x, y, x + 1, y + 1]);
    let around = inked.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]);
    let Some([left, top, right, bottom]) = around else { return Item::Layer(Box::new(Layer::of(Vec::new()))) };
    let cropped = image::imageops::crop_imm(image, left, top, right - left, bottom - top).to_image();
    let area = kurbo::Rect::new(left.into(), -f64::from(bottom), right.into(), -f64::from(top));
    let whole = Chart { ranges: [DVec2::new(-1e6, 1e6); 2], size: DVec2::splat(2e6), ..Chart::PLAIN };
    let piece = Raster::new(cropped, area).art(&whole, false).pieces.remove(0);
    Item::Path(DrawPath {
        transform: scene_from_pixels * DAffine2::from_scale(DVec2::new(1.0, -1.0)) * piece.transform,
        outline: piece.outline,
        style: DrawStyle::Fill(piece.rule),
        paint: piece.fill.expect("a raster is filled"),
        opacity: 1.0,
        owner: 0,
    })
}

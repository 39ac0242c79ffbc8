//! Small shapes kept as finely sampled coverage, so that each is drawn as one textured quad.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use etagere::{BucketedAtlasAllocator, size2};
use glam::{IVec2, Vec2, Vec2Swizzles};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::data_texture::{DataTexture, too_complex};
use super::digest::Digest;
use super::gpu::{largest_side, texture, write_texels};
use super::hull;
use super::plan::Geometry;
use super::raster::{Rasterizer, STRIP};
use crate::diagnostic::Result;

/// Texels across a pixel; sprite.wgsl agrees.
const SAMPLES: usize = 4;

const SMALLEST_SIDE: u32 = 256;

/// The side up to which the atlas grows whenever it is full; past it, only one frame's needs make it grow.
const USUAL_SIDE: u32 = 2048;

/// The area, in pixels, of the sprites that one frame may use: half of an atlas of 64 MiB.
pub const FRAME_BUDGET: f64 = (4096 * 4096 / 2 / (SAMPLES * SAMPLES)) as f64;

/// A quadrilateral of a sprite; sprite.wgsl agrees.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct AtlasRegion {
    /// In the geometry's pixels, in the order of a rectangle's rows.
    corners: [[f32; 2]; 4],
    /// Where the geometry's origin is in the atlas.
    origin: [f32; 2],
    padding: [f32; 2],
}

/// Sprites by their geometry's key.
pub struct Atlas {
    known: FxHashMap<Digest, Range<u32>>,
    allocator: BucketedAtlasAllocator,
    pub parts: DataTexture<AtlasRegion>,
    pub view: wgpu::TextureView,
}

impl Atlas {
    pub fn new(device: &wgpu::Device) -> Self {
        Self::with_side(device, SMALLEST_SIDE)
    }

    fn with_side(device: &wgpu::Device, side: u32) -> Self {
        let texture = texture(device, [side; 2], wgpu::TextureFormat::Rgba8Unorm, 1, wgpu::TextureUsages::COPY_DST);
        let allocator = BucketedAtlasAllocator::new(size2(side as i32, side as i32));
        let parts = DataTexture::new(device, wgpu::TextureFormat::Rgba32Uint);
        Self { known: FxHashMap::default(), allocator, parts, view: texture.create_view(&Default::default()) }
    }

    /// Gives the parts of each geometry's sprite, and how many had to be made.
    pub fn provide(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        wanted: &[Geometry],
    ) -> Result<(Vec<Range<u32>>, usize)> {
        let (known, missing): (Vec<_>, Vec<_>) = wanted.iter().partition(|wanted| self.known.contains_key(&wanted.key));
        let mut made = make_all(&missing);
        if !self.place(&mut made) {
            // Start again with what this frame needs.
            made.extend(make_all(&known));
            let old_side = self.view.texture().width();
            let needed = made.iter().map(|made| made.texels.len()).sum::<usize>() as u32;
            let roomy = (needed * 3 / 2).isqrt().next_power_of_two();
            let mut side = roomy.max(USUAL_SIDE.min(old_side * 2)).min(largest_side(device));
            loop {
                self.allocator = BucketedAtlasAllocator::new(size2(side as i32, side as i32));
                if self.place(&mut made) {
                    break;
                }
                side *= 2;
                if side > largest_side(device) {
                    *self = Self::new(device);
                    return Err(too_complex());
                }
            }
            self.known.clear();
            self.parts.clear();
            if side != old_side {
                self.view = Self::with_side(device, side).view;
            }
        }
        for NewSprite { key, at, size, corner, texels, hull } in &made {
            write_texels(
                queue,
                self.view.texture(),
                0,
                at.as_uvec2().into(),
                size.as_uvec2().into(),
                texels.as_flattened(),
            );
            let parts = (1..hull.len() - 1).step_by(2).map(|first| {
                let corners = [first, first + 1, 0, first + 2].map(|index| hull[index % hull.len()].into());
                AtlasRegion { corners, origin: (at.as_vec2() - corner).into(), padding: [0.0; 2] }
            });
            let count = parts.len() as u32;
            let first = self.parts.extend(parts);
            self.known.insert(*key, first..first + count);
        }
        Ok((wanted.iter().map(|wanted| self.known[&wanted.key].clone()).collect(), made.len()))
    }

    /// Finds room for all of them, tallest first, or fails.
    fn place(&mut self, made: &mut [NewSprite]) -> bool {
        made.sort_by_key(|made| -made.size.y);
        made.iter_mut().all(|NewSprite { at, size, .. }| {
            let room = self.allocator.allocate(size2(size.x, size.y));
            room.map(|room| *at = room.rectangle.min.to_array().into()).is_some()
        })
    }
}

struct NewSprite {
    key: Digest,
    at: IVec2,
    size: IVec2,
    /// Its top left, in texels from the geometry's origin.
    corner: Vec2,
    texels: Vec<[u8; 4]>,
    hull: Vec<Vec2>,
}

fn make_all(wanted: &[&Geometry]) -> Vec<NewSprite> {
    wanted.par_iter().map_init(Rasterizer::default, |rasterizer, wanted| make(wanted, rasterizer)).collect()
}

/// Each texel holds, for each of its corners, the coverage of a whole pixel centred there.
fn make(geometry: &Geometry, rasterizer: &mut Rasterizer) -> NewSprite {
    /// Half a pixel, and room for the rounding of vertices.
    const MARGIN: f32 = SAMPLES as f32 / 2.0 + 1.0;
    let mut polygon = geometry.spec.polygon(None);
    // Coverage reaches half a pixel past the ink, and mixing takes it a texel further.
    let hull = hull::around(&polygon, 0.5 + 1.05 / SAMPLES as f32);
    let extreme = |pick: fn(Vec2, Vec2) -> Vec2| hull.iter().copied().fold(hull[0], pick) * SAMPLES as f32;
    let min = extreme(Vec2::min);
    let max = extreme(Vec2::max);
    let start = min.floor() - MARGIN;
    let fine_size = (max.ceil() + MARGIN - start).as_ivec2();
    // Transposed, the rasterizer's columns are pieces of rows.
    polygon.map(|point| (point * SAMPLES as f32 - start).yx());
    let coverage = rasterizer.cover(&polygon, fine_size.yx());
    let stride = (fine_size.x as usize).next_multiple_of(STRIP);
    let mut fine = vec![0; stride * fine_size.y as usize];
    for run in &coverage.runs {
        let rows = fine.chunks_exact_mut(stride).skip(run.at.x as usize).take(run.width as usize);
        for (row, column) in rows.zip(coverage.columns_of(run).iter().cycle()) {
            row[run.at.y as usize..][..STRIP].copy_from_slice(column);
        }
    }
    let size = fine_size - (SAMPLES as i32 - 1);
    let mut shares = Vec::with_capacity(size.element_product() as usize);
    let mut sums = vec![0u16; stride];
    for y in 0..size.y as usize {
        let rows: [&[u8]; SAMPLES] = std::array::from_fn(|row| &fine[(y + row) * stride..][..stride]);
        sums.iter_mut().enumerate().for_each(|(x, sum)| *sum = rows.iter().map(|row| u16::from(row[x])).sum());
        let count = (SAMPLES * SAMPLES) as u16;
        let boxes = sums[..fine_size.x as usize].array_windows::<SAMPLES>();
        shares.extend(boxes.map(|sums| ((sums.iter().sum::<u16>() + count / 2) / count) as u8));
    }
    let lines = shares.chunks_exact(size.x as usize);
    let mut texels = Vec::with_capacity(shares.len());
    for (above, below) in lines.clone().zip(lines.skip(1)) {
        texels.extend(above.array_windows().zip(below.array_windows()).map(|(&[a, b], &[c, d])| [a, b, c, d]));
    }
    let corner = start + (SAMPLES / 2) as f32;
    NewSprite { key: geometry.key, at: IVec2::ZERO, size: size - 1, corner, texels, hull }
}

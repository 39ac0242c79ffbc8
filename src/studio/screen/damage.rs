//! Which parts of the window differ from the last pass. Each tile keeps a hash of the triangles that touch it.

use std::hash::BuildHasher;

use egui::epaint::{Mesh, Primitive, Vertex};
use egui::{ClippedPrimitive, Rect, TextureId};
use glam::UVec2;
use rustc_hash::FxBuildHasher;

/// The side of a tile, in pixels.
const TILE: u32 = 32;

/// A rectangle of whole pixels, or of tiles. `to` is just outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Area {
    pub from: UVec2,
    pub to: UVec2,
}

impl Area {
    pub fn within(self, other: Self) -> Self {
        Self { from: self.from.max(other.from), to: self.to.min(other.to) }
    }

    pub fn size(self) -> UVec2 {
        self.to.saturating_sub(self.from)
    }

    /// The indices of the tiles that it touches, among rows of this many.
    fn tiles(self, columns: u32) -> impl Iterator<Item = usize> {
        let to = if self.size().min_element() == 0 { UVec2::ZERO } else { self.to.map(|side| side.div_ceil(TILE)) };
        let from = self.from / TILE;
        (from.y..to.y).flat_map(move |row| (from.x..to.x).map(move |column| (row * columns + column) as usize))
    }
}

/// One triangle of a pass.
pub struct Triangle<'a> {
    pub corners: [&'a Vertex; 3],
    pub texture: TextureId,
    pub clip: Area,
    /// The pixels that it may touch.
    reach: Area,
}

/// An area to draw again, and the triangles that touch it, in order.
pub struct Patch<'a> {
    pub area: Area,
    pub triangles: Vec<&'a Triangle<'a>>,
}

/// What a window of one size showed at the last pass.
pub struct Damage {
    window: Area,
    columns: u32,
    /// `None` where what is shown is not known.
    hashes: Vec<Option<u64>>,
}

impl Damage {
    pub fn new(size: UVec2) -> Self {
        let tiles = size.map(|side| side.div_ceil(TILE));
        let hashes = vec![None; tiles.element_product() as usize];
        Self { window: Area { from: UVec2::ZERO, to: size }, columns: tiles.x, hashes }
    }

    /// Has an area drawn again, because a texture that it shows has changed.
    pub fn add(&mut self, area: Area) {
        area.within(self.window).tiles(self.columns).for_each(|tile| self.hashes[tile] = None);
    }

    pub fn add_all(&mut self) {
        self.hashes.fill(None);
    }

    /// The triangles of a pass.
    pub fn triangles<'a>(&self, meshes: &'a [ClippedPrimitive], pixels_per_point: f32) -> Vec<Triangle<'a>> {
        let pixels = |at: egui::Pos2| glam::vec2(at.x, at.y) * pixels_per_point;
        let mut triangles = Vec::new();
        for ClippedPrimitive { clip_rect: Rect { min, max }, primitive } in meshes {
            let Primitive::Mesh(Mesh { indices, vertices, texture_id }) = primitive else { continue };
            let [from, to] = [min, max].map(|&corner| pixels(corner).round().as_uvec2());
            let clip = Area { from, to }.within(self.window);
            triangles.extend(indices.as_chunks().0.iter().map(|indices: &[u32; 3]| {
                let corners = indices.map(|index| &vertices[index as usize]);
                let [a, b, c] = corners.map(|corner| pixels(corner.pos));
                let reach = Area { from: a.min(b).min(c).as_uvec2(), to: (a.max(b).max(c) + 0.99).as_uvec2() };
                Triangle { corners, texture: *texture_id, clip, reach: reach.within(clip) }
            }));
        }
        triangles
    }

    /// Takes these triangles as what the window now shows, and returns what must be drawn to make that so.
    pub fn patches<'a>(&mut self, triangles: &'a [Triangle<'a>]) -> Vec<Patch<'a>> {
        let mut hashes = vec![0; self.hashes.len()];
        for Triangle { corners, texture, reach, .. } in triangles {
            let corners = corners.map(|at| ([at.pos.x, at.pos.y, at.uv.x, at.uv.y].map(f32::to_bits), at.color));
            let hash = FxBuildHasher.hash_one((corners, texture, reach));
            reach.tiles(self.columns).for_each(|tile| hashes[tile] = FxBuildHasher.hash_one((hashes[tile], hash)));
        }
        let differs: Vec<bool> =
            self.hashes.iter_mut().zip(hashes).map(|(old, new)| old.replace(new) != Some(new)).collect();
        let mut patches: Vec<Patch> =
            self.areas(&differs).into_iter().map(|area| Patch { area, triangles: Vec::new() }).collect();
        if patches.is_empty() {
            return patches;
        }
        let mut patch_of = vec![None; differs.len()];
        for (index, patch) in patches.iter().enumerate() {
            patch.area.tiles(self.columns).for_each(|tile| patch_of[tile] = Some(index));
        }
        for triangle in triangles {
            triangle.reach.tiles(self.columns).filter_map(|tile| patch_of[tile]).for_each(|index| {
                let listed = &mut patches[index].triangles;
                if listed.last().is_none_or(|&last| !std::ptr::eq(last, triangle)) {
                    listed.push(triangle);
                }
            });
        }
        patches
    }

    /// Rectangles that cover exactly the chosen tiles: runs along each row, joined to equal runs above.
    fn areas(&self, chosen: &[bool]) -> Vec<Area> {
        let mut areas: Vec<Area> = Vec::new();
        for (row, tiles) in (0..).zip(chosen.chunks(self.columns as usize)) {
            let mut column = 0;
            for run in tiles.chunk_by(|a, b| a == b) {
                let from = UVec2::new(column, row) * TILE;
                column += run.len() as u32;
                let to = (UVec2::new(column, row + 1) * TILE).min(self.window.to);
                let is_above = |area: &&mut Area| (area.from.x, area.to.x, area.to.y) == (from.x, to.x, from.y);
                match areas.iter_mut().rev().find(is_above) {
                    _ if !run[0] => {}
                    Some(above) => above.to = to,
                    None => areas.push(Area { from, to }),
                }
            }
        }
        areas
    }
}

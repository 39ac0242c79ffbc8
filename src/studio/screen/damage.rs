//! Which parts of the window differ from the last pass. Each tile keeps a hash of the triangles that touch it.

use std::hash::BuildHasher;

use egui::epaint::{Mesh, Primitive, Vertex};
use egui::{ClippedPrimitive, Rect, TextureId};
use glam::{UVec2, Vec2};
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
    pub fn at(corner: UVec2, size: [u32; 2]) -> Self {
        Self { from: corner, to: corner + UVec2::from(size) }
    }

    pub fn within(self, other: Self) -> Self {
        Self { from: self.from.max(other.from), to: self.to.min(other.to) }
    }

    pub fn size(self) -> UVec2 {
        self.to.saturating_sub(self.from)
    }

    pub fn is_empty(self) -> bool {
        self.size().min_element() == 0
    }

    /// The pixels of a rectangle that is given in points.
    pub fn of_rect(rect: Rect, pixels_per_point: f32) -> Self {
        let [from, to] = [rect.min, rect.max].map(|at| (Vec2::new(at.x, at.y) * pixels_per_point).round().as_uvec2());
        Self { from, to }
    }

    fn of_tile(tile: usize, columns: u32) -> Self {
        let from = UVec2::new(tile as u32 % columns, tile as u32 / columns) * TILE;
        Self { from, to: from + TILE }
    }

    /// The indices of the tiles that it touches, among rows of this many.
    fn tiles(self, columns: u32) -> impl Iterator<Item = usize> {
        let to = if self.is_empty() { UVec2::ZERO } else { self.to.map(|side| side.div_ceil(TILE)) };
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
    /// Its corners in pixels.
    points: [Vec2; 3],
}

/// How much of a tile a triangle covers.
enum Cover {
    Nothing,
    Part,
    /// All of it that is not clipped, in one colour.
    Flat,
}

impl Triangle<'_> {
    /// Only large triangles are worth the test. A shape that grows then changes only the tiles along its edges.
    fn cover(&self, tile: Area) -> Cover {
        let [a, b, c] = self.points;
        if self.reach.size().max_element() <= 2 * TILE {
            return Cover::Part;
        }
        let Area { from, to } = tile.within(self.clip);
        let corners = [from, from.with_x(to.x), to, from.with_y(to.y)].map(|corner| corner.as_vec2());
        let winding = (b - a).perp_dot(c - a).signum();
        let depths = [(a, b), (b, c), (c, a)]
            .map(|(start, end)| corners.map(|corner| (end - start).perp_dot(corner - start) * winding));
        let is_flat = self.corners.iter().all(|at| (at.color, at.uv) == (self.corners[0].color, self.corners[0].uv));
        if depths.iter().any(|edge| edge.iter().all(|&depth| depth < 0.0)) {
            Cover::Nothing
        } else if is_flat && depths.as_flattened().iter().all(|&depth| depth > 0.0) {
            Cover::Flat
        } else {
            Cover::Part
        }
    }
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
        for ClippedPrimitive { clip_rect, primitive } in meshes {
            let Primitive::Mesh(Mesh { indices, vertices, texture_id }) = primitive else { continue };
            let clip = Area::of_rect(*clip_rect, pixels_per_point).within(self.window);
            triangles.extend(indices.as_chunks().0.iter().map(|indices: &[u32; 3]| {
                let corners = indices.map(|index| &vertices[index as usize]);
                let [a, b, c] = corners.map(|corner| pixels(corner.pos));
                let reach = Area { from: a.min(b).min(c).as_uvec2(), to: (a.max(b).max(c) + 0.99).as_uvec2() };
                Triangle { corners, texture: *texture_id, clip, reach: reach.within(clip), points: [a, b, c] }
            }));
        }
        triangles
    }

    /// Takes these triangles as what the window now shows, and returns what must be drawn to make that so.
    pub fn patches<'a>(&mut self, triangles: &'a [Triangle<'a>]) -> Vec<Patch<'a>> {
        let mut hashes = vec![0; self.hashes.len()];
        for triangle @ Triangle { corners, texture, clip, reach, .. } in triangles {
            let corners = corners.map(|at| ([at.pos.x, at.pos.y, at.uv.x, at.uv.y].map(f32::to_bits), at.color));
            let ([_, _, u, v], color) = corners[0];
            let whole = FxBuildHasher.hash_one((corners, texture, reach));
            for tile in reach.tiles(self.columns) {
                let area = Area::of_tile(tile, self.columns);
                let hash = match triangle.cover(area) {
                    Cover::Nothing => continue,
                    Cover::Part => whole,
                    Cover::Flat => FxBuildHasher.hash_one((u, v, color, texture, area.within(*clip))),
                };
                hashes[tile] = FxBuildHasher.hash_one((hashes[tile], hash));
            }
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

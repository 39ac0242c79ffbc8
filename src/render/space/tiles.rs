//! Finds the deepest level that each piece of a space can reach, so that the passes after it can leave the piece out.

use glam::IVec2;

use crate::render::bounds::Bounds;

/// A tile is `1 << SHIFT` pixels wide.
const SHIFT: u32 = 4;
/// Allows for rounding in the depths that the GPU works out, in pixels.
const ROUNDING: f32 = 0.5;

/// Where a triangle or a quad lies.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub pixels: Bounds,
    /// Its least and its greatest nearness.
    pub depths: [f32; 2],
}

#[derive(Clone, Default)]
struct Tile {
    /// The least nearness of each translucent sheet here. A sheet is whatever covers no pixel twice.
    sheets: Vec<f32>,
    /// The number of the last of them.
    latest: Option<usize>,
    has_opaque: bool,
}

/// What lies in each small square of the picture.
pub struct Tiles {
    area: Bounds,
    tiles: Vec<Tile>,
}

impl Tiles {
    pub fn new(pixels: Bounds) -> Self {
        let area = pixels.coarser(SHIFT);
        Self { area, tiles: vec![Tile::default(); area.area() as usize] }
    }

    fn under(&self, pixels: Bounds) -> impl Iterator<Item = usize> + use<> {
        let Bounds { min, max } = pixels.coarser(SHIFT).intersection(self.area).moved(-self.area.min);
        let IVec2 { x: width, .. } = self.area.size();
        (min.y..max.y).flat_map(move |y| (min.x..max.x).map(move |x| (y * width + x) as usize))
    }

    pub fn add_opaque(&mut self, pixels: Bounds) {
        self.under(pixels).for_each(|index| self.tiles[index].has_opaque = true);
    }

    /// The pieces of a sheet must come one after another.
    pub fn add_translucent(&mut self, sheet: usize, Extent { pixels, depths: [farthest, _] }: Extent) {
        for index in self.under(pixels) {
            let tile = &mut self.tiles[index];
            let is_known = tile.latest.replace(sheet) == Some(sheet);
            match tile.sheets.last_mut() {
                Some(known) if is_known => *known = known.min(farthest),
                _ => tile.sheets.push(farthest),
            }
        }
    }

    /// To be called once everything has been added.
    pub fn sort(&mut self) {
        self.tiles.iter_mut().for_each(|tile| tile.sheets.sort_unstable_by(f32::total_cmp));
    }

    pub fn has_opaque(&self, pixels: Bounds) -> bool {
        self.under(pixels).any(|index| self.tiles[index].has_opaque)
    }

    /// The most sheets that can lie at or behind a pixel of a piece.
    pub fn sheets_behind(&self, Extent { pixels, depths: [_, nearest] }: Extent) -> usize {
        let count = |index: usize| self.tiles[index].sheets.partition_point(|far| *far <= nearest + ROUNDING);
        self.under(pixels).map(count).max().unwrap_or(0)
    }
}

//! Finds which levels each piece of a space can reach and touch, so that the other passes can leave the piece out.

use glam::{IVec2, Vec2};

use crate::render::bounds::Bounds;

/// A tile is `1 << SHIFT` pixels wide.
const SHIFT: u32 = 4;
/// Allows for rounding in the depths that the GPU works out, in pixels.
const ROUNDING: f32 = 0.5;
/// The most by which the depth of a fragment can change within its pixel, so that it crosses another there.
pub const CROSSING: f32 = 12.0;
/// Where there are more sheets than this, a piece is taken to touch one.
const MOST_SEARCHED: usize = 24;

/// Where a triangle or a quad lies.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub pixels: Bounds,
    /// Its least and its greatest nearness.
    pub depths: [f32; 2],
    /// How far beyond those it may count as lying on something.
    pub margin: f32,
}

impl Extent {
    pub fn touching(&self) -> [f32; 2] {
        [self.depths[0] - self.margin, self.depths[1] + self.margin]
    }
}

fn hull(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

fn overlap(a: [f32; 2], b: [f32; 2]) -> bool {
    a[0] <= b[1] && b[0] <= a[1]
}

/// Something translucent that covers no pixel twice, as far as it is in one tile.
#[derive(Clone, Copy)]
struct Sheet {
    number: usize,
    farthest: f32,
    touching: [f32; 2],
    /// A bit for each corner of the tile that it covers. It is convex if any is set, so with all four it covers the tile.
    corners: u8,
}

#[derive(Clone, Default)]
struct Tile {
    sheets: Vec<Sheet>,
    /// The depths at which something may touch what is opaque.
    opaque: Option<[f32; 2]>,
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

    fn under(&self, extent: Extent) -> impl Iterator<Item = usize> + use<> {
        let Bounds { min, max } = extent.pixels.coarser(SHIFT).intersection(self.area).moved(-self.area.min);
        let width = self.area.size().x;
        (min.y..max.y).flat_map(move |y| (min.x..max.x).map(move |x| (y * width + x) as usize))
    }

    pub fn add_opaque(&mut self, extent: Extent) {
        for index in self.under(extent) {
            let known = self.tiles[index].opaque.get_or_insert(extent.touching());
            *known = hull(*known, extent.touching());
        }
    }

    /// The pieces of a sheet have one `number`, and must come one after another. `triangle` is all that a piece covers, if its sheet
    /// is convex and has no clear part.
    pub fn add_translucent(&mut self, number: usize, extent: Extent, triangle: Option<[Vec2; 3]>) {
        let width = self.area.size().x;
        for index in self.under(extent) {
            let tile = self.area.min + IVec2::new(index as i32 % width, index as i32 / width);
            let covers = |bit: &i32| {
                let corner = ((tile + IVec2::new(bit & 1, bit >> 1)) << SHIFT).as_vec2();
                triangle.is_some_and(|triangle| {
                    let [a, b, c] = triangle.map(|own| own - corner);
                    let sides = [a.perp_dot(b), b.perp_dot(c), c.perp_dot(a)];
                    sides.iter().all(|side| *side > 0.0) || sides.iter().all(|side| *side < 0.0)
                })
            };
            let corners = (0..4).filter(covers).map(|bit| 1 << bit).sum();
            let own = Sheet { number, farthest: extent.depths[0], touching: extent.touching(), corners };
            let sheets = &mut self.tiles[index].sheets;
            match sheets.last_mut() {
                Some(known) if known.number == number => {
                    known.farthest = known.farthest.min(own.farthest);
                    known.touching = hull(known.touching, own.touching);
                    known.corners |= own.corners;
                }
                _ => sheets.push(own),
            }
        }
    }

    /// To be called once everything has been added.
    pub fn sort(&mut self) {
        self.tiles.iter_mut().for_each(|tile| tile.sheets.sort_unstable_by(|a, b| a.farthest.total_cmp(&b.farthest)));
    }

    pub fn touches_opaque(&self, extent: Extent) -> bool {
        self.under(extent).filter_map(|index| self.tiles[index].opaque).any(|all| overlap(all, extent.touching()))
    }

    pub fn touches_sheet(&self, extent: Extent) -> bool {
        let is_touched = |sheet: &Sheet| overlap(sheet.touching, extent.touching());
        let mut all = self.under(extent).map(|index| &self.tiles[index].sheets);
        all.any(|sheets| sheets.len() > MOST_SEARCHED || sheets.iter().any(is_touched))
    }

    /// The fewest levels that lie clear behind a pixel of a piece.
    pub fn levels_behind(&self, extent: Extent) -> usize {
        let [farthest, nearest] = extent.touching();
        let count = |index: usize| {
            let Tile { sheets, opaque } = &self.tiles[index];
            // What is opaque hides the sheets behind it, and so does not leave them a level.
            let mut floor = opaque.filter(|all| all[0] <= nearest).map_or(f32::MIN, |all| all[1]);
            let is_next = |sheet: &&Sheet| {
                let is_next = sheet.corners == 0b1111 && floor < sheet.touching[0] && sheet.touching[1] < farthest;
                floor = if is_next { sheet.touching[1] } else { floor };
                is_next
            };
            sheets.iter().take(MOST_SEARCHED).filter(is_next).count()
        };
        self.under(extent).map(count).min().unwrap_or(0)
    }

    /// The most sheets that can lie at or behind a pixel of a piece.
    pub fn sheets_behind(&self, extent: Extent) -> usize {
        let is_behind = |sheet: &Sheet| sheet.farthest <= extent.depths[1] + ROUNDING;
        self.under(extent).map(|index| self.tiles[index].sheets.partition_point(is_behind)).max().unwrap_or(0)
    }
}

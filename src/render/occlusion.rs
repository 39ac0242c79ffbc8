//! Finds what opaque shapes hide, so that it need not be drawn.

use std::ops::Range;

use glam::{IVec2, Mat2, Vec2};

use super::bounds::Bounds;
use super::meshes::MeshPlace;
use super::paint::PaintKind;
use super::plan::{Node, NodeSource};

/// The side of a tile, in pixels.
const TILE: i32 = 8;

/// One bit for each tile in a row of a slab.
type Row = u128;

/// An area is cut into upright slabs that are this wide.
const SLAB: i32 = Row::BITS as i32 * TILE;

/// Which pixels of a list of nodes show. A node that it does not name shows whole.
#[derive(Default)]
pub struct Occlusion {
    /// The index of a node, and where its rectangles are. The last node comes first.
    nodes: Vec<(usize, Range<usize>)>,
    rectangles: Vec<Bounds>,
}

impl Occlusion {
    /// For nodes that are drawn within `area`.
    pub fn of(nodes: &[Node], area: Bounds, meshes: &[MeshPlace]) -> Self {
        let mut occlusion = Self::default();
        let occluders_of = |node: &Node| match node.source {
            NodeSource::Mesh(index) if node.shading.kind == PaintKind::Solid && node.shading.color[3] == u16::MAX => {
                meshes[index as usize].occluders
            }
            _ => None,
        };
        let has_occluders = meshes.iter().any(|mesh| mesh.occluders.is_some());
        let Some(top) = has_occluders.then(|| nodes.iter().rposition(|node| occluders_of(node).is_some())).flatten()
        else {
            return occlusion;
        };
        let mut slabs: Vec<Slab> =
            (area.min.x..area.max.x).step_by(SLAB as usize).map(|left| Slab::new(area, left)).collect();
        for (index, node) in nodes[..=top].iter().enumerate().rev() {
            let met = || slabs.iter().filter(|slab| slab.area.meets(node.bounds));
            let is_worth_cutting = match node.source {
                NodeSource::Layer(_) => true,
                NodeSource::Mesh(index) => !meshes[index as usize].solid.is_empty(),
                _ => false,
            };
            let start = occlusion.rectangles.len();
            if !node.bounds.meets(area) {
                continue;
            } else if met().all(|slab| slab.rows_under(node.bounds).all(|(covered, all)| covered == all)) {
                occlusion.nodes.push((index, start..start));
                continue;
            } else if is_worth_cutting && met().any(|slab| slab.rows_under(node.bounds).any(|row| row.0 != 0)) {
                met().for_each(|slab| slab.add_uncovered(node.bounds, &mut occlusion.rectangles));
                occlusion.nodes.push((index, start..occlusion.rectangles.len()));
            }
            for occluder in occluders_of(node).into_iter().flatten() {
                slabs
                    .iter_mut()
                    .filter(|slab| slab.area.meets(node.bounds))
                    .for_each(|slab| slab.cover(node, occluder));
            }
        }
        occlusion
    }

    /// The rectangles in which a node shows; `None` if it is to be drawn whole. Ask for nodes in their order.
    #[inline]
    pub fn take(&mut self, index: usize) -> Option<&[Bounds]> {
        self.nodes.pop_if(|last| last.0 == index).map(|(_, range)| &self.rectangles[range])
    }
}

/// The tiles of a slab that are covered so far.
struct Slab {
    area: Bounds,
    rows: Vec<Row>,
}

impl Slab {
    fn new(whole: Bounds, left: i32) -> Self {
        let area = Bounds { min: whole.min.with_x(left), max: whole.max.with_x(whole.max.x.min(left + SLAB)) };
        Self { area, rows: vec![0; (area.size().y as usize).div_ceil(TILE as usize)] }
    }

    /// The rows and the columns that these pixels touch.
    #[inline]
    fn under(&self, bounds: Bounds) -> (Range<usize>, Row) {
        let Bounds { min, max } = bounds.intersection(self.area).moved(-self.area.min).coarser(TILE.ilog2());
        (min.y as usize..max.y as usize, columns(min.x..max.x))
    }

    /// For each row of tiles that these pixels touch, the covered ones and all.
    #[inline]
    fn rows_under(&self, bounds: Bounds) -> impl Iterator<Item = (Row, Row)> {
        let (rows, all) = self.under(bounds);
        self.rows[rows].iter().map(move |row| (row & all, all))
    }

    fn add_uncovered(&self, bounds: Bounds, parts: &mut Vec<Bounds>) {
        let (rows, all) = self.under(bounds);
        let mut top = rows.start as i32;
        for band in self.rows[rows].chunk_by(|a, b| a & all == b & all) {
            let (mut open, bottom) = (all & !band[0], top + band.len() as i32);
            while open != 0 {
                let left = open.trailing_zeros() as i32;
                let right = left + (open >> left).trailing_ones() as i32;
                let part = Bounds { min: IVec2::new(left, top) * TILE, max: IVec2::new(right, bottom) * TILE };
                parts.push(part.moved(self.area.min).intersection(bounds).intersection(self.area));
                open &= !columns(left..right);
            }
            top = bottom;
        }
    }

    /// Covers the tiles that lie wholly in `occluder`, a rectangle of the node's mesh.
    fn cover(&mut self, node: &Node, occluder: [Vec2; 2]) {
        let to_mesh = Mat2::from_cols_array(&node.matrix).inverse();
        let (corner, tile) = (self.area.min.as_vec2() - node.origin, TILE as f32);
        // The stretch of the line above a row that is in the occluder, in tiles.
        let stretch = |row: usize| {
            let start = to_mesh * (corner + Vec2::new(0.0, row as f32 * tile));
            let [a, b] = occluder.map(|side| (side - start) / (to_mesh.x_axis * tile));
            let is_sure = !a.is_nan() && !b.is_nan();
            if is_sure { (a.min(b).max_element(), a.max(b).min_element()) } else { (f32::INFINITY, 0.0) }
        };
        for row in self.under(node.bounds).0 {
            let (above, below) = (stretch(row), stretch(row + 1));
            self.rows[row] |= columns(above.0.max(below.0).ceil() as i32..above.1.min(below.1) as i32);
        }
    }
}

/// The bits of these columns, as far as a row goes.
#[inline]
fn columns(range: Range<i32>) -> Row {
    let from = |column: i32| Row::MAX.unbounded_shl(column.max(0) as u32);
    from(range.start) & !from(range.end)
}

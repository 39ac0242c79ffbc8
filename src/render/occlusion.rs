//! Finds what opaque shapes hide, so that it need not be drawn.

use std::ops::Range;

use glam::{IVec2, Mat2, Vec2};

use super::bounds::Bounds;
use super::meshes::MeshPlace;
use super::paint::PaintKind;
use super::plan::{Node, NodeSource};

/// A tile's height, and its least width.
const TILE: i32 = 8;

/// One bit for each tile of a row.
type Row = u128;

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
        let core_of = |node: &Node| match node.source {
            NodeSource::Mesh(index) if node.shading.kind == PaintKind::Solid && node.shading.color[3] == u16::MAX => {
                meshes[index as usize].core
            }
            _ => None,
        };
        let has_cores = meshes.iter().any(|mesh| mesh.core.is_some());
        let Some(top) = has_cores.then(|| nodes.iter().rposition(|node| core_of(node).is_some())).flatten() else {
            return occlusion;
        };
        let mut tiles = Tiles::new(area);
        for (index, node) in nodes[..=top].iter().enumerate().rev().filter(|(_, node)| node.bounds.meets(area)) {
            let (bounds, start) = (node.bounds.intersection(area), occlusion.rectangles.len());
            let is_cut = match node.source {
                NodeSource::Layer(_) => true,
                NodeSource::Mesh(index) => !meshes[index as usize].solid.is_empty(),
                _ => false,
            } && tiles.uncovered(bounds, &mut occlusion.rectangles);
            if is_cut || tiles.hide(bounds) {
                occlusion.nodes.push((index, start..occlusion.rectangles.len()));
            }
            if let Some(core) = core_of(node) {
                tiles.cover(node, core, bounds);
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

/// The tiles of an area that are covered so far.
struct Tiles {
    area: Bounds,
    size: IVec2,
    rows: Vec<Row>,
}

impl Tiles {
    fn new(area: Bounds) -> Self {
        let [width, height] = area.size().as_uvec2().to_array();
        let size = IVec2::new(width.div_ceil(Row::BITS).next_multiple_of(TILE as u32) as i32, TILE);
        Self { area, size, rows: vec![0; height.div_ceil(TILE as u32) as usize] }
    }

    /// The rows and the columns that these pixels touch.
    #[inline]
    fn under(&self, bounds: Bounds) -> (Range<usize>, Row) {
        let [first, last] = [bounds.min, bounds.max - 1].map(|pixel| (pixel - self.area.min) / self.size);
        (first.y as usize..last.y as usize + 1, columns(first.x..last.x + 1))
    }

    #[inline]
    fn hide(&self, bounds: Bounds) -> bool {
        let (rows, wanted) = self.under(bounds);
        self.rows[rows].iter().all(|row| row & wanted == wanted)
    }

    /// Adds the parts of `bounds` that show, if some do not, and says whether it did.
    fn uncovered(&self, bounds: Bounds, parts: &mut Vec<Bounds>) -> bool {
        let (rows, wanted) = self.under(bounds);
        let (mut top, rows) = (rows.start as i32, &self.rows[rows]);
        if rows.iter().all(|row| row & wanted == 0) {
            return false;
        }
        for band in rows.chunk_by(|a, b| a & wanted == b & wanted) {
            let (mut open, bottom) = (wanted & !band[0], top + band.len() as i32);
            while open != 0 {
                let left = open.trailing_zeros() as i32;
                let right = left + (open >> left).trailing_ones() as i32;
                let part =
                    Bounds { min: IVec2::new(left, top) * self.size, max: IVec2::new(right, bottom) * self.size };
                parts.push(part.moved(self.area.min).intersection(bounds));
                open &= !columns(left..right);
            }
            top = bottom;
        }
        true
    }

    /// Covers the tiles that lie wholly in `core`, a rectangle of the node's mesh.
    fn cover(&mut self, node: &Node, core: [Vec2; 2], bounds: Bounds) {
        let to_mesh = Mat2::from_cols_array(&node.matrix).inverse();
        let corner = self.area.min.as_vec2() - node.origin;
        let (size, width) = (self.size.as_vec2(), self.area.size().x as f32);
        // The stretch of a level line that is in the core, in pixels from the area's left side.
        let stretch = |y: f32| {
            let start = to_mesh * (corner + Vec2::new(0.0, y));
            let [a, b] = core.map(|side| (side - start) / to_mesh.x_axis);
            let is_sure = !a.is_nan() && !b.is_nan();
            if is_sure { (a.min(b).max_element(), a.max(b).min_element()) } else { (f32::INFINITY, 0.0) }
        };
        for row in self.under(bounds).0 {
            let (above, below) = (stretch(row as f32 * size.y), stretch((row + 1) as f32 * size.y));
            let (left, right) = (above.0.max(below.0), above.1.min(below.1));
            let end = if right >= width { f32::INFINITY } else { right / size.x };
            self.rows[row] |= columns((left / size.x).ceil() as i32..end as i32);
        }
    }
}

/// The bits of these columns, as far as a row goes.
#[inline]
fn columns(range: Range<i32>) -> Row {
    let from = |column: i32| Row::MAX.unbounded_shl(column.max(0) as u32);
    from(range.start) & !from(range.end)
}

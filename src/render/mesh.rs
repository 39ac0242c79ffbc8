//! A polygon as cells that each know the few edges near them, from which a shader finds exact coverage.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use lyon::tessellation::{self, BuffersBuilder, FillOptions, FillTessellator, FillVertex, VertexBuffers};
use rustc_hash::FxHashSet;

use super::polygon::Polygon;
use crate::shape::FillRule;

/// The furthest that a pixel reaches from its centre, in the mesh's units, at any scale at which the mesh is used.
const PIXEL_REACH: f32 = 0.7;

/// A cell is ended once this many edges start in it.
const EDGES_PER_CELL: usize = 4;

/// Longer edges are cut, so that cells can follow a shallow slope.
const WIDEST_EDGE: f32 = 24.0;

/// A stretch without edges gets a cell of its own from this width.
const NARROWEST_GAP: f32 = 6.0;

/// A smaller rectangle hides too little to be looked for.
const SMALLEST_OCCLUDER: f32 = 24.0;

/// The x at which it starts, how far x moves as y grows by one, and the y at which it starts and ends.
pub type Edge = [f32; 4];

/// A rectangle that is drawn as one quad.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Cell {
    /// Left, top, right and bottom.
    pub sides: [f32; 4],
    pub first_edge: u32,
    pub edge_count: u32,
    /// What the edges that it does not list add to the winding.
    pub winding: f32,
    padding: u32,
}

/// Cells that do not overlap and that hold every pixel centre whose pixel the polygon touches.
#[derive(Debug, Default)]
pub struct Mesh {
    /// Those with edges first.
    pub cells: Vec<Cell>,
    pub edges: Vec<Edge>,
    /// How many cells have edges.
    pub edged: u32,
    /// The area of the rest.
    pub solid_area: f32,
    /// The corners of a wide and a tall rectangle that it covers, if it has large ones.
    pub occluders: Option<[[Vec2; 2]; 2]>,
}

impl Mesh {
    pub fn new(polygon: &Polygon) -> Self {
        let mut mesh = Self::default();
        let Some([min, max]) = polygon.extent() else { return mesh };
        let top = min.y - PIXEL_REACH;
        let height = max.y - min.y + 2.0 * PIXEL_REACH;
        let count = (height / height.sqrt().clamp(4.0, 32.0)).ceil() as usize;
        let band_height = height / count as f32;
        let border = |index: usize| top + index as f32 * band_height;
        let mut bands = vec![Vec::new(); count];
        for edge in boundary(polygon) {
            let band_at = |y: f32| (((y - top) / band_height) as usize).min(count - 1);
            let [a, b] = edge;
            let first = band_at(a.y.min(b.y) - 1.0);
            let last = band_at(a.y.max(b.y) + 1.0);
            for (index, band) in (first..).zip(&mut bands[first..=last]) {
                add_clipped(edge, border(index) - PIXEL_REACH, border(index + 1) + PIXEL_REACH, band);
            }
        }
        for (index, edges) in bands.iter_mut().enumerate() {
            mesh.add_band(edges, border(index), border(index + 1));
        }
        mesh.cells.sort_by_key(|cell| cell.edge_count == 0);
        mesh.edged = mesh.cells.partition_point(|cell| cell.edge_count > 0) as u32;
        let area = |Cell { sides: [left, top, right, bottom], .. }: &Cell| (right - left) * (bottom - top);
        mesh.solid_area = mesh.cells[mesh.edged as usize..].iter().map(area).sum();
        mesh.occluders = occluders(&mesh.cells[mesh.edged as usize..]);
        mesh
    }

    /// Sweeps a band from left to right.
    fn add_band(&mut self, edges: &mut [[Vec2; 2]], top: f32, bottom: f32) {
        let starts = |[a, b]: &[Vec2; 2]| a.x.min(b.x) - PIXEL_REACH;
        let ends = |[a, b]: &[Vec2; 2]| a.x.max(b.x) + PIXEL_REACH;
        edges.sort_by(|a, b| starts(a).total_cmp(&starts(b)));
        let Some(mut left) = edges.first().map(starts) else { return };
        let mut waiting = edges.iter().copied().peekable();
        let mut near: Vec<[Vec2; 2]> = Vec::new();
        // The heights at which the winding due to the edges already passed changes, and by how much.
        let mut steps: Vec<(f32, i32)> = Vec::new();
        loop {
            let mut right = near.iter().map(ends).fold(left, f32::max);
            let mut fresh = 0;
            while let Some(&edge) = waiting.peek() {
                let start = starts(&edge);
                if start > right + NARROWEST_GAP {
                    right = if near.is_empty() { start } else { right };
                    break;
                }
                if fresh >= EDGES_PER_CELL.max(near.len() - fresh) && start >= left + 2.0 {
                    right = start;
                    break;
                }
                near.extend(waiting.next());
                right = right.max(ends(&edge));
                fresh += 1;
            }
            if right <= left {
                return;
            }
            self.add_cells([left, top, right, bottom], &near, &steps);
            for [from, to] in near.extract_if(.., |edge| ends(edge) <= right) {
                for (y, change) in [(from.y, 1), (to.y, -1)] {
                    match steps.iter_mut().find(|step| step.0 == y) {
                        Some(step) => step.1 += change,
                        None => steps.push((y, change)),
                    }
                }
                steps.retain(|step| step.1 != 0);
            }
            left = right;
        }
    }

    /// Adds a cell for the heights at which coverage varies, and solid ones above and below it.
    fn add_cells(&mut self, [left, top, right, bottom]: [f32; 4], near: &[[Vec2; 2]], steps: &[(f32, i32)]) {
        let above = top - PIXEL_REACH;
        let below = bottom + PIXEL_REACH;
        let first = self.edges.len();
        self.edges
            .extend(near.iter().filter(|[a, b]| a.y != b.y).map(|[a, b]| [a.x, (b.x - a.x) / (b.y - a.y), a.y, b.y]));
        let heights = near.iter().flatten().map(|point| point.y);
        let inner = steps.iter().filter(|step| step.0 > above && step.0 < below);
        // A step is an upright edge on the left, from its height to the bottom.
        for &(y, change) in inner.clone() {
            let x = left - 2.0 * PIXEL_REACH;
            let edge = if change > 0 { [x, 0.0, y, below] } else { [x, 0.0, below, y] };
            self.edges.extend(std::iter::repeat_n(edge, change.unsigned_abs() as usize));
        }
        // The shader takes two at a time.
        self.edges.resize(self.edges.len().next_multiple_of(2), [0.0; 4]);
        let winding: i32 = steps.iter().filter(|step| step.0 <= above).map(|step| step.1).sum();
        let winding_below = winding + inner.clone().map(|step| step.1).sum::<i32>();
        let mut add = |top: f32, bottom: f32, winding: i32, edge_count: u32| {
            if top < bottom && (winding != 0 || edge_count > 0) {
                let sides = [left, top, right, bottom];
                let first_edge = first as u32;
                self.cells.push(Cell { sides, first_edge, edge_count, winding: winding as f32, padding: 0 });
            }
        };
        let (highest, lowest) =
            heights.chain(inner.map(|step| step.0)).fold((below, above), |(min, max), y| (y.min(min), y.max(max)));
        if self.edges.len() == first {
            return add(top, bottom, winding, 0);
        }
        // A solid cell must save more than its quad costs.
        let worth = |height: f32, winding: i32| height > 0.0 && (winding == 0 || height * (right - left) > 200.0);
        let from = highest - PIXEL_REACH;
        let to = lowest + PIXEL_REACH;
        let from = if worth(from - top, winding) { from } else { top };
        let to = if worth(bottom - to, winding_below) { to } else { bottom };
        add(top, from, winding, 0);
        add(from, to, winding, (self.edges.len() - first) as u32);
        add(to, bottom, winding_below, 0);
    }
}

/// Finds [`Mesh::occluders`] in stacks of solid cells.
fn occluders(solid: &[Cell]) -> Option<[[Vec2; 2]; 2]> {
    let size = |[min, max]: &[Vec2; 2]| *max - *min;
    let cells = solid
        .iter()
        .map(|&Cell { sides: [left, top, right, bottom], .. }| [Vec2::new(left, top), Vec2::new(right, bottom)]);
    let mut wide: Vec<[Vec2; 2]> = cells.filter(|cell| size(cell).x >= SMALLEST_OCCLUDER).collect();
    // Of those that begin at one height, the widest.
    wide.sort_by(|a, b| a[0].y.total_cmp(&b[0].y).then(size(b).x.total_cmp(&size(a).x)));
    wide.dedup_by_key(|cell| cell[0].y);
    let stacks = (0..wide.len()).flat_map(|first| {
        wide[first + 1..].iter().scan(wide[first], |[min, max], [from, to]| {
            let is_joined = from.y == max.y;
            (*min, *max) = (min.with_x(min.x.max(from.x)), to.with_x(to.x.min(max.x)));
            is_joined.then_some([*min, *max])
        })
    });
    let large = stacks.filter(|stack| size(stack).min_element() >= SMALLEST_OCCLUDER);
    let best = |side: usize| {
        let worth = |stack: &[Vec2; 2]| size(stack).element_product() * size(stack)[side];
        large.clone().max_by(|a, b| worth(a).total_cmp(&worth(b)))
    };
    Some([best(0)?, best(1)?])
}

/// Adds the part of an edge between two heights, in pieces. Pieces that meet share their ends exactly.
fn add_clipped([a, b]: [Vec2; 2], top: f32, bottom: f32, pieces: &mut Vec<[Vec2; 2]>) {
    if a.y.max(b.y) <= top || a.y.min(b.y) >= bottom {
        return;
    }
    let clip = |end: Vec2| match end.y.clamp(top, bottom) {
        y if y == end.y => end,
        y => Vec2::new(a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x), y),
    };
    let mut from = clip(a);
    let to = clip(b);
    // A level edge adds no area: the steps that its neighbours leave stand for it.
    if from.y != to.y {
        let start = from;
        let count = ((to.x - from.x).abs() / WIDEST_EDGE) as u32 + 1;
        for index in 1..count {
            let next = start.lerp(to, index as f32 / count as f32);
            let next = next.with_y(next.y.clamp(top, bottom));
            pieces.push([std::mem::replace(&mut from, next), next]);
        }
        pieces.push([from, to]);
    }
}

/// The edges between inside and outside, with overlaps and the fill rule resolved: those that only one triangle has.
fn boundary(polygon: &Polygon) -> Vec<[Vec2; 2]> {
    let rule = match polygon.rule {
        FillRule::NonZero => tessellation::FillRule::NonZero,
        FillRule::EvenOdd => tessellation::FillRule::EvenOdd,
    };
    let options = FillOptions::tolerance(0.01).with_fill_rule(rule);
    let mut triangles = VertexBuffers::<Vec2, u32>::new();
    let mut output = BuffersBuilder::new(&mut triangles, |vertex: FillVertex| vertex.position().to_array().into());
    let mut tessellator = FillTessellator::new();
    let mut builder = tessellator.builder(&options, &mut output);
    for contour in polygon.contours() {
        builder.begin(contour[0].to_array().into());
        contour[1..].iter().for_each(|point| _ = builder.line_to(point.to_array().into()));
        builder.end(true);
    }
    if builder.build().is_err() {
        // The shader clamps windings, so the unresolved edges are right but for pixels in which they overlap.
        return polygon.edges().collect();
    }
    let mut unmatched = FxHashSet::default();
    let mut repeated = Vec::new();
    for &[a, b, c] in triangles.indices.as_chunks().0 {
        for [from, to] in [[a, b], [b, c], [c, a]] {
            if !unmatched.remove(&[to, from]) && !unmatched.insert([from, to]) {
                repeated.push([from, to]);
            }
        }
    }
    unmatched.into_iter().chain(repeated).map(|ends| ends.map(|index| triangles.vertices[index as usize])).collect()
}

//! A function of the plane, kept as bicubic patches, which are finest under the outlines that it will bend.

use glam::{DVec2, DVec4};
use kurbo::{PathSeg, Rect, Shape};

use super::allowance;
use crate::shape::{rect_size, to_vector};

const TOLERANCE: f64 = 2e-4;
/// Where a patch has its nodes, and where it is tested between them, as shares of a side.
const NODES: [f64; 4] = [0.0, 0.25, 0.75, 1.0];
const TESTS: [f64; 4] = [0.5, 0.11, 0.88, 0.43];
/// Under an outline no patch is wider than this, so that a narrow feature is not missed.
const WIDEST: f64 = 1.0;
const NARROWEST: f64 = 2e-5;
/// The most patches in all, and how many may be made before those that lie under no outline stop being refined.
const MOST: usize = 60_000;
const MOST_ELSEWHERE: usize = 3000;
/// A value beyond this is taken as a pole.
const FARTHEST: f64 = 1e5;

/// A sampled map of the plane.
#[derive(Debug)]
pub struct MapTable {
    area: Rect,
    /// A k-d tree, root first.
    nodes: Vec<Node>,
}

#[derive(Debug)]
enum Node {
    /// Its halves are the node with this index and the next.
    Split {
        axis: usize,
        halves: usize,
    },
    Patch(Box<Patch>),
}

#[derive(Debug)]
struct Patch {
    /// By row.
    values: [DVec2; 16],
    /// Along an axis on which it is not smooth, the nearest node stands for a point.
    is_smooth: [bool; 2],
}

struct Cell {
    node: usize,
    area: Rect,
    /// The boxes of the stretches of outline that touch it.
    touching: Vec<Rect>,
}

/// Lagrange's weights of the four nodes.
fn weights(share: f64) -> DVec4 {
    let [a, b, c, d] = NODES.map(|node| share - node);
    DVec4::new(b * c * d / -0.1875, a * c * d / 0.09375, a * b * d / -0.09375, a * b * c / 0.1875)
}

fn blend(values: [DVec2; 4], share: f64, is_smooth: bool) -> DVec2 {
    if is_smooth {
        return values.into_iter().zip(weights(share).to_array()).map(|(value, weight)| value * weight).sum();
    }
    let finite = values.into_iter().zip(NODES).filter(|(value, _)| value.is_finite());
    finite.min_by(|a, b| (a.1 - share).abs().total_cmp(&(b.1 - share).abs())).map_or(DVec2::NAN, |nearest| nearest.0)
}

impl Patch {
    /// The nodes of a row or a column.
    fn line(&self, axis: usize, index: usize) -> [DVec2; 4] {
        std::array::from_fn(|step| self.values[[index * 4 + step, step * 4 + index][axis]])
    }

    fn at(&self, share: DVec2) -> DVec2 {
        blend(
            std::array::from_fn(|row| blend(self.line(0, row), share.x, self.is_smooth[0])),
            share.y,
            self.is_smooth[1],
        )
    }
}

fn halves(area: Rect, axis: usize) -> [Rect; 2] {
    let middle = area.center();
    match axis {
        0 => [Rect { x1: middle.x, ..area }, Rect { x0: middle.x, ..area }],
        _ => [Rect { y1: middle.y, ..area }, Rect { y0: middle.y, ..area }],
    }
}

impl MapTable {
    /// Samples `function`, which is given many points at once, over `area` and around the `outlines`.
    pub fn sample<E>(
        area: Rect,
        outlines: impl Iterator<Item = PathSeg>,
        mut function: impl FnMut(&[DVec2]) -> Result<Vec<DVec2>, E>,
    ) -> Result<Self, E> {
        let touching: Vec<Rect> = outlines.flat_map(covering_boxes).filter(Rect::is_finite).collect();
        let area = touching.iter().fold(area, |area, bit| area.union(*bit));
        // Uneven margins keep round numbers, where poles and cuts lie, off the edges of patches.
        let area = Rect::new(area.x0 - 0.5317, area.y0 - 0.4713, area.x1 + 0.6853, area.y1 + 0.5772);
        let mut nodes = vec![None];
        let mut open = vec![Cell { node: 0, area, touching }];
        while !open.is_empty() {
            let on_nodes = (0..16).map(|index| DVec2::new(NODES[index % 4], NODES[index / 4]));
            let between = (0..4).map(|line| DVec2::new(TESTS[line], NODES[line]));
            let shares: Vec<DVec2> =
                on_nodes.chain(between.clone()).chain(between.map(|test| DVec2::new(test.y, test.x))).collect();
            let points = open.iter().flat_map(|cell| {
                shares.iter().map(|share| to_vector(cell.area.origin()) + share * rect_size(cell.area))
            });
            let mut values = function(&points.collect::<Vec<_>>())?;
            values
                .iter_mut()
                .filter(|value| !value.is_finite() || value.length() > FARTHEST)
                .for_each(|value| *value = DVec2::NAN);

            for (cell, values) in std::mem::take(&mut open).into_iter().zip(values.chunks(shares.len())) {
                let mut patch = Patch { values: std::array::from_fn(|index| values[index]), is_smooth: [true; 2] };
                // How far it misses along each axis, in allowances.
                let misses = DVec2::from([0, 1].map(|axis| {
                    let miss = |line: usize| {
                        let (nodes, found) = (patch.line(axis, line), values[16 + 4 * axis + line]);
                        let miss = blend(nodes, TESTS[line], true).distance(found) / allowance(TOLERANCE, found);
                        let is_void = !found.is_finite() && !nodes.iter().any(|node| node.is_finite());
                        if is_void { 0.0 } else { miss.min(f64::MAX) }
                    };
                    (0..4).map(miss).fold(0.0, f64::max)
                }));
                let size = rect_size(cell.area);
                let widest = if cell.touching.is_empty() { 4.0 * WIDEST } else { WIDEST };
                let most = if cell.touching.is_empty() { MOST_ELSEWHERE } else { MOST };
                let is_coarse = |&axis: &usize| {
                    size[axis] > NARROWEST
                        && (misses[axis] > 1.0 || (size[axis] > widest && nodes.len() < MOST_ELSEWHERE))
                };
                let axis = (0..2).filter(is_coarse).max_by(|&a, &b| size[a].total_cmp(&size[b]));
                let Some(axis) = axis.filter(|_| nodes.len() < most) else {
                    patch.is_smooth =
                        [0, 1].map(|axis| misses[axis] < if size[axis] > NARROWEST { f64::MAX } else { 100.0 });
                    nodes[cell.node] = Some(Node::Patch(Box::new(patch)));
                    continue;
                };
                nodes[cell.node] = Some(Node::Split { axis, halves: nodes.len() });
                for area in halves(cell.area, axis) {
                    let touching = cell.touching.iter().copied().filter(|bit| bit.overlaps(area)).collect();
                    open.push(Cell { node: nodes.len(), area, touching });
                    nodes.push(None);
                }
            }
        }
        Ok(Self { area, nodes: nodes.into_iter().flatten().collect() })
    }

    /// The function's value. Outside the sampled area, the nearest patch goes on.
    pub fn at(&self, point: DVec2) -> DVec2 {
        let mut share = (point - to_vector(self.area.origin())) / rect_size(self.area);
        let mut node = 0;
        loop {
            match &self.nodes[node] {
                Node::Patch(patch) => return patch.at(share),
                &Node::Split { axis, halves } => {
                    let half = usize::from(share[axis] >= 0.5);
                    share[axis] = 2.0 * share[axis] - half as f64;
                    node = halves + half;
                }
            }
        }
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.nodes.len() * size_of::<Patch>() / 2
    }
}

/// Small boxes that cover a segment.
fn covering_boxes(segment: PathSeg) -> impl Iterator<Item = Rect> {
    const SIZE: f64 = 0.05;
    let count = (segment.bounding_box().size().max_side() / SIZE).ceil().clamp(1.0, 512.0);
    let shares = (0..count as u32).map(move |index| f64::from(index) / count..f64::from(index + 1) / count);
    shares.map(move |range| kurbo::ParamCurve::subsegment(&segment, range).bounding_box())
}

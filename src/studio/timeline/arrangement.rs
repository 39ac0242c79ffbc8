//! Which row each clip's bar lies in. A container's children lie under it, as do the bars of a part, and whatever does not overlap shares rows.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet};

use crate::scene::{Clip, ClipKey, ObjectId, Timeline};
use crate::studio::parts::Part;
use crate::studio::transport::INSTANT;

/// A container whose children need more rows than this starts folded, as a staggered clip always does.
const TALLEST_UNFOLDED: usize = 8;
/// Free rows that are tried for a tall block before it goes under all the rest.
const ROWS_TRIED: usize = 64;

/// A clip with more targets than this has one row for all of them.
const MOST_ROWS_OF_A_CLIP: usize = 12;

/// The bars of a scene, by row.
#[derive(Default)]
pub struct Arrangement {
    rows: Vec<Vec<usize>>,
    places: Vec<BarPlace>,
    toggled: HashSet<ClipKey>,
    /// When the rows are those of objects: for each row, the objects whose first row it is.
    titles: Vec<Vec<ObjectId>>,
}

#[derive(Clone, Default)]
struct BarPlace {
    children: Vec<usize>,
    /// Whether the bars of a part can show under it.
    has_part: bool,
    is_folded: bool,
    /// `None` inside something folded.
    row: Option<usize>,
}

/// A bar with the bars that show under it.
#[derive(Clone, Copy, Default)]
struct Block {
    span: [f64; 2],
    height: usize,
    /// Rows from the top of its siblings' space.
    offset: usize,
}

impl Arrangement {
    /// Arranges `clips`, folding or unfolding those in `toggled` against their default. What `now` applied has no bar.
    pub fn new(clips: &[Clip], parts: &[Part], toggled: &HashSet<ClipKey>) -> Self {
        let (mut places, mut roots) = (vec![BarPlace::default(); clips.len()], Vec::new());
        let timed = || clips.iter().enumerate().filter(|(_, clip)| !clip.is_instant);
        for (index, clip) in timed() {
            clip.parent.map_or(&mut roots, |parent| &mut places[parent].children).push(index);
        }
        let mut part_heights = HashMap::new();
        part_heights.extend(
            parts
                .iter()
                .filter(|part| part.offset.is_some())
                .map(|part| (part.clip, part.scene.arrangement.rows.len())),
        );
        // Children follow their parents, so going backwards meets every block complete.
        let mut blocks = vec![Block::default(); clips.len()];
        for (index, (clip, place)) in clips.iter().zip(&mut places).enumerate().rev() {
            blocks[index] = Block { span: [clip.start, clip.end], height: 1, offset: 0 };
            if let Some(&height) = part_heights.get(&index).filter(|&&height| height > 0) {
                place.has_part = true;
                place.is_folded = (height > TALLEST_UNFOLDED) != toggled.contains(&clip.key);
                blocks[index].height += if place.is_folded { 0 } else { height };
            }
            let Some(&first) = place.children.first() else { continue };
            let inner = (!clips[first].is_stagger_child).then(|| pack(&place.children, &mut blocks));
            place.is_folded = inner.is_none_or(|height| height > TALLEST_UNFOLDED) != toggled.contains(&clip.key);
            if !place.is_folded {
                let height = 1 + inner.unwrap_or_else(|| pack(&place.children, &mut blocks));
                let spans = place.children.iter().map(|&child| blocks[child].span);
                let span = spans.fold(blocks[index].span, |[from, to], [start, end]| [from.min(start), to.max(end)]);
                blocks[index] = Block { span, height, offset: 0 };
            }
        }
        let mut rows = vec![Vec::new(); pack(&roots, &mut blocks)];
        for (index, clip) in timed() {
            let under = |parent: usize| places[parent].row.filter(|_| !places[parent].is_folded).map(|row| row + 1);
            places[index].row = clip.parent.map_or(Some(0), under).map(|top| top + blocks[index].offset);
            places[index].row.into_iter().for_each(|row| rows[row].push(index));
        }
        rows.iter_mut().for_each(|row| sort_by_span(row, |index| [clips[index].start, clips[index].end]));
        Self { rows, places, toggled: toggled.clone(), titles: Vec::new() }
    }

    /// Gives each object as many rows as its `written` clips need. Containers have no bars.
    pub fn by_object(timeline: &Timeline, written: &[usize]) -> Self {
        let clips = timeline.clips();
        let mut groups: BTreeMap<Vec<ObjectId>, Vec<usize>> = BTreeMap::new();
        for &index in written.iter().filter(|&&index| !clips[index].is_container) {
            let mut wholes: Vec<ObjectId> =
                clips[index].targets.iter().map(|&id| timeline.written_object(id)).collect();
            wholes.dedup();
            let together = if wholes.len() > MOST_ROWS_OF_A_CLIP { wholes.len() } else { 1 };
            wholes.chunks(together).for_each(|objects| groups.entry(objects.into()).or_default().push(index));
        }
        let mut arranged = Self { places: vec![BarPlace::default(); clips.len()], ..Self::default() };
        let mut blocks: Vec<Block> =
            clips.iter().map(|clip| Block { span: [clip.start, clip.end], height: 1, offset: 0 }).collect();
        for (objects, mut group) in groups {
            let top = arranged.rows.len();
            sort_by_span(&mut group, |index| blocks[index].span);
            arranged.rows.resize(top + pack(&group, &mut blocks), Vec::new());
            arranged.titles.push(objects);
            arranged.titles.resize(arranged.rows.len(), Vec::new());
            for index in group {
                arranged.rows[top + blocks[index].offset].push(index);
                arranged.places[index].row.get_or_insert(top + blocks[index].offset);
            }
        }
        arranged
    }

    /// The object that a row belongs to.
    pub fn owner(&self, row: usize) -> Option<ObjectId> {
        self.titles.get(..=row)?.iter().rev().find_map(|objects| objects.first().copied())
    }

    /// The objects whose rows begin with this one.
    pub fn title(&self, row: usize) -> &[ObjectId] {
        self.titles.get(row).map_or(&[], Vec::as_slice)
    }

    /// The clips of each row, in order of time; those of one row do not overlap.
    pub fn rows(&self) -> &[Vec<usize>] {
        &self.rows
    }

    pub fn row_of(&self, clip: usize) -> Option<usize> {
        self.places[clip].row
    }

    pub fn children(&self, clip: usize) -> &[usize] {
        &self.places[clip].children
    }

    /// Whether there are bars to show under a clip's: its children's, or those of the part that it runs.
    pub fn can_fold(&self, clip: usize) -> bool {
        self.places[clip].has_part || !self.places[clip].children.is_empty()
    }

    /// The first row of the bars of the part that a clip runs, if those show.
    pub fn row_of_part(&self, clip: usize) -> Option<usize> {
        let place = &self.places[clip];
        place.row.filter(|_| place.has_part && !place.is_folded).map(|row| row + 1)
    }

    pub fn is_folded(&self, clip: usize) -> bool {
        self.places[clip].is_folded
    }

    /// What it was arranged with.
    pub fn toggled(&self) -> &HashSet<ClipKey> {
        &self.toggled
    }
}

fn sort_by_span(indices: &mut [usize], span: impl Fn(usize) -> [f64; 2]) {
    // One that takes no time goes before those that start with it; otherwise the script's order stands.
    let key = |index| (span(index)[0], span(index)[1] > span(index)[0]);
    indices.sort_by(|&a, &b| key(a).0.total_cmp(&key(b).0).then(key(a).1.cmp(&key(b).1)));
}

/// Gives each of `siblings` the highest rows that are free when it starts, and returns how many rows they take.
fn pack(siblings: &[usize], blocks: &mut [Block]) -> usize {
    let mut siblings = siblings.to_vec();
    sort_by_span(&mut siblings, |index| blocks[index].span);
    let ticks = |time: f64| (time / INSTANT) as i64;
    let mut height = 0;
    let mut free = BTreeSet::new();
    // The soonest to end is on top.
    let mut busy: BinaryHeap<(i64, usize)> = BinaryHeap::new();
    for index in siblings {
        let Block { span: [start, end], height: needed, .. } = blocks[index];
        while let Some(&(_, over)) = busy.peek().filter(|(minus_end, _)| -minus_end <= ticks(start) + 1) {
            free.extend((0..blocks[over].height).map(|row| blocks[over].offset + row));
            busy.pop();
        }
        let fits = |&top: &usize| (top..height.min(top + needed)).all(|row| free.contains(&row));
        let top = free.iter().copied().take(ROWS_TRIED).find(fits).unwrap_or(height);
        (top..top + needed).for_each(|row| _ = free.remove(&row));
        blocks[index].offset = top;
        height = height.max(top + needed);
        busy.push((-ticks(end), index));
    }
    height
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packed_blocks_never_overlap_and_single_bars_take_the_fewest_rows() {
        let mut random = fastrand::Rng::with_seed(5);
        for tallest in [1, 1, 1, 4, 4, 4] {
            let block = |_| {
                let start = f64::from(random.u8(..40)) / 4.0;
                Block {
                    span: [start, start + f64::from(random.u8(1..8)) / 4.0],
                    height: random.usize(1..=tallest),
                    offset: 0,
                }
            };
            let mut blocks: Vec<Block> = (0..60).map(block).collect();
            let height = pack(&(0..60).collect::<Vec<_>>(), &mut blocks);
            let mut most_at_once = 0;
            for moment in blocks.iter().map(|block| block.span[0]) {
                let running = blocks.iter().filter(|block| (block.span[0]..block.span[1]).contains(&moment));
                let rows: Vec<usize> = running.flat_map(|block| block.offset..block.offset + block.height).collect();
                assert_eq!(rows.len(), rows.iter().filter(|&&row| row < height).collect::<HashSet<_>>().len());
                most_at_once = most_at_once.max(rows.len());
            }
            assert!(tallest > 1 || height == most_at_once);
        }
    }
}

//! Tells which of a frame's entries are things that earlier frames had.

use std::hash::{Hash, Hasher};

use glam::DVec2;
use rustc_hash::{FxHashMap, FxHasher};

use super::entry::Entry;
use super::recording::Node;
use crate::shape::{Outline, to_vector};

/// So many things in a row may come or go among others that are like them.
const REACH: usize = 12;

/// Equal for entries that could be one node: those of one owner and form, whose outlines have the same kinds of segments.
pub fn likeness(entry: &Entry) -> u64 {
    let mut hasher = FxHasher::default();
    (entry.owner, entry.copy, entry.form).hash(&mut hasher);
    let elements = entry.outline.iter().flat_map(|outline| outline.path().elements());
    elements.for_each(|element| std::mem::discriminant(element).hash(&mut hasher));
    hasher.finish()
}

/// Where on the stage an entry's outline begins.
pub fn spot(entry: &Entry) -> DVec2 {
    let first = entry.outline.as_ref().and_then(|outline| outline.path().elements().first()?.end_point());
    entry.transform.transform_point2(first.map_or(DVec2::ZERO, to_vector))
}

/// Whether a node can go on as an entry that is like it. A 6 does not turn into a 9, nor a streak into its neighbour.
pub fn continues(node: &Node, entry: &Entry) -> bool {
    /// In pixels: how far a changing outline may go in a frame from rest.
    const START: f64 = 8.0;
    let Some((last, next)) = node.outline().zip(entry.outline.as_ref()) else { return true };
    let ends =
        |outline: &'_ Outline| outline.path().iter().filter_map(|element| element.end_point()).collect::<Vec<_>>();
    let is_near = || {
        let near = 0.2 * last.bounds().size().max_side();
        ends(last).into_iter().zip(ends(next)).all(|(last, next)| last.distance(next) < near)
    };
    let keeps_pace = || node.spot.distance(spot(entry)) <= 4.0 * node.step + START;
    last == next || if last.is_volatile() || next.is_volatile() { keeps_pace() } else { is_near() }
}

/// Gives entries the `known` nodes that they are, in such a way that both stay in their order.
/// The nodes that were shown last ended at `since`.
pub fn assign(entries: &mut [&mut Entry], known: &[usize], nodes: &[Node], since: u32) {
    // For each likeness, the places of the nodes that were shown last, and of the entries.
    let mut alike: FxHashMap<u64, [Vec<usize>; 2]> = FxHashMap::default();
    let node = |place: usize| &nodes[known[place]];
    for place in (0..known.len()).filter(|&place| node(place).life.end == since) {
        alike.entry(node(place).likeness).or_default()[0].push(place);
    }
    let likenesses: Vec<u64> = entries.iter().map(|entry| likeness(entry)).collect();
    for (index, likeness) in likenesses.iter().enumerate() {
        alike.entry(*likeness).and_modify(|lists| lists[1].push(index));
    }
    let mut places: Vec<Option<usize>> = vec![None; entries.len()];
    let gap = |place: usize, index: usize| node(place).spot.distance(spot(entries[index]));
    for [old, new] in alike.values() {
        let (mut old, mut new) = (&old[..], &new[..]);
        while let ([place, older @ ..], [index, newer @ ..]) = (old, new) {
            // One is passed over if the other has a far better partner further on.
            let better = gap(*place, *index) / 4.0;
            let gone = older.iter().take(REACH).position(|&other| gap(other, *index) < better);
            let come = newer.iter().take(REACH).position(|&other| gap(*place, other) < better);
            if gone.is_some_and(|gone| come.is_none_or(|come| gone <= come)) {
                old = older;
            } else if come.is_some() {
                new = newer;
            } else {
                places[*index] = Some(*place).filter(|&place| continues(node(place), entries[*index]));
                (old, new) = (older, newer);
            }
        }
    }
    keep_rising(&mut places);

    // Any other takes a node with its very outline, if one lies between those of its neighbours.
    let mut equal: FxHashMap<(u64, Option<u64>), Vec<usize>> = FxHashMap::default();
    if places.contains(&None) {
        let key = |place| (node(place).likeness, node(place).outline().map(Outline::key));
        (0..known.len()).for_each(|place| equal.entry(key(place)).or_default().push(place));
    }
    let mut limits: Vec<usize> = places.iter().flatten().copied().chain([known.len()]).rev().collect();
    let mut free = 0;
    for ((entry, place), likeness) in entries.iter_mut().zip(places).zip(likenesses) {
        let place = place.and_then(|_| limits.pop()).or_else(|| {
            let places = equal.get(&(likeness, entry.outline.as_ref().map(Outline::key)))?;
            places
                .get(places.partition_point(|&place| place < free))
                .copied()
                .filter(|place| Some(place) < limits.last())
        });
        free = place.map_or(free, |place| place + 1);
        entry.node = place.map(|place| known[place]);
    }
}

/// Clears all but a longest rising subsequence.
fn keep_rising(places: &mut [Option<usize>]) {
    // For each length, the index at which the lowest subsequence of that length ends.
    let mut ends: Vec<usize> = Vec::new();
    let mut before = vec![None; places.len()];
    for index in (0..places.len()).filter(|&index| places[index].is_some()) {
        let length = ends.partition_point(|&end| places[end] < places[index]);
        before[index] = length.checked_sub(1).map(|shorter| ends[shorter]);
        if length < ends.len() { ends[length] = index } else { ends.push(index) }
    }
    let mut kept = ends.last().copied();
    for index in (0..places.len()).rev() {
        if kept == Some(index) { kept = before[index] } else { places[index] = None }
    }
}

//! All frames as one tree, in which a thing is one node for as long as it can be.
//!
//! The order of nodes never changes, so a thing that passes over another goes on as a new node. A group that only fades
//! changes nothing while it is opaque, so it is put around nodes that are there already, and it stays around them.

use std::ops::Range;

use glam::{DAffine2, DVec2};

use super::entry::{Entry, Form};
use super::matching;
use super::series::Series;
use crate::shape::Outline;

/// A node that has been hidden for so many frames is not looked at again, so a long film costs no more for each frame.
const PATIENCE: u32 = 300;

pub struct Node {
    pub owner: u32,
    pub form: Form,
    /// As in [`matching::likeness`].
    pub likeness: u64,
    /// From the first frame that shows it to the last. For a fade, only from the first in which it fades.
    pub life: Range<u32>,
    /// Its last [`matching::spot`], and how far that had come from the one before. That is infinite for a new node.
    pub spot: DVec2,
    pub step: f64,
    pub transform: Series,
    /// It is 0 where the node is hidden within its life.
    pub opacity: Series,
    pub numbers: Series,
    pub outlines: Vec<(u32, Outline)>,
    pub children: List,
    pub mask: List,
    /// The nodes that lay just over it and are gone for good.
    retired: Vec<usize>,
    /// The fade that it is in, and its place among its siblings when those were last merged.
    fade: Option<usize>,
    place: usize,
}

impl Node {
    pub fn outline(&self) -> Option<&Outline> {
        self.outlines.last().map(|last| &last.1)
    }
}

/// Nodes, bottom first.
#[derive(Default)]
pub struct List {
    /// Those under all the others that are gone for good.
    retired: Vec<usize>,
    active: Vec<usize>,
    /// The likeness, the number of children and the node of each entry that was shown last, with those within fades.
    last: Vec<(u64, usize, usize)>,
    /// The end of the frames that showed those.
    since: u32,
}

#[derive(Default)]
pub struct Recording {
    pub nodes: Vec<Node>,
    pub top: List,
    pub camera: Series,
    /// Roughly its memory.
    pub bytes: usize,
    /// The frames that are being recorded.
    frames: Range<u32>,
}

/// Visits entries, each fade before what is in it.
fn each(entries: &mut [Entry], visit: &mut dyn FnMut(&mut Entry)) {
    for entry in entries {
        visit(entry);
        if entry.form == Form::Fade {
            each(&mut entry.children, visit);
        }
    }
}

/// The entries that are no fades, with those within fades.
fn unfaded<'e>(entries: &'e mut [Entry], found: &mut Vec<&'e mut Entry>) {
    for entry in entries {
        if entry.form == Form::Fade { unfaded(&mut entry.children, found) } else { found.push(entry) }
    }
}

impl Recording {
    /// Adds the next frames, which are all alike.
    pub fn add(&mut self, frames: Range<u32>, mut entries: Vec<Entry>, camera: DAffine2) {
        self.camera.push(frames.start, &camera.to_cols_array());
        self.frames = frames;
        let mut top = std::mem::take(&mut self.top);
        self.record(&mut top, &mut entries);
        self.top = top;
    }

    /// All the nodes that a list has had.
    pub fn all(&self, list: &List) -> Vec<&Node> {
        let active = list.active.iter().flat_map(|id| [id].into_iter().chain(&self.nodes[*id].retired));
        list.retired.iter().chain(active).map(|&id| &self.nodes[id]).collect()
    }

    fn record(&mut self, list: &mut List, entries: &mut [Entry]) {
        let mut last = list.last.iter();
        let mut is_as_before = true;
        each(entries, &mut |entry| {
            let own = (matching::likeness(entry), faded_count(entry));
            let same =
                last.next().filter(|last| (last.0, last.1) == own && matching::continues(&self.nodes[last.2], entry));
            entry.node = same.map(|same| same.2);
            is_as_before &= same.is_some();
        });
        if !is_as_before || last.next().is_some() {
            each(entries, &mut |entry| entry.node = None);
            let (mut known, mut found) = (Vec::new(), Vec::new());
            self.retire(list, &mut known);
            unfaded(entries, &mut found);
            matching::assign(&mut found, &known, &self.nodes, list.since);
            list.active = self.merge(std::mem::take(&mut list.active), None, entries);
            list.last.clear();
            each(entries, &mut |entry| {
                list.last.push((matching::likeness(entry), faded_count(entry), entry.node.expect("it has been merged")))
            });
        }
        list.since = self.frames.end;
        each(entries, &mut |entry| self.show(entry));
    }

    fn show(&mut self, entry: &mut Entry) {
        let (id, frame) = (entry.node.expect("it has been merged"), self.frames.start);
        let node = &mut self.nodes[id];
        if node.life.end < frame && node.form != Form::Fade {
            node.opacity.push(node.life.end, &[0.0]);
        }
        node.life.end = self.frames.end;
        let spot = matching::spot(entry);
        node.step = std::mem::replace(&mut node.spot, spot).distance(spot);
        self.bytes += node.opacity.push(frame, &[entry.opacity])
            + node.transform.push(frame, &entry.transform.to_cols_array())
            + node.numbers.push(frame, &entry.numbers);
        if let Some(outline) = entry.outline.take().filter(|outline| node.outline() != Some(outline)) {
            // An outline that lasts is shared with the scene.
            self.bytes += if outline.is_volatile() { size_of_val(outline.path().elements()) } else { 0 };
            node.outlines.push((frame, outline));
        }
        if let Form::Group(_) = entry.form {
            let (mut children, mut mask) = (std::mem::take(&mut node.children), std::mem::take(&mut node.mask));
            self.record(&mut children, &mut entry.children);
            self.record(&mut mask, &mut entry.mask);
            (self.nodes[id].children, self.nodes[id].mask) = (children, mask);
        }
    }

    /// Sets aside the nodes that have been hidden for long, and gathers the others that are no fades.
    fn retire(&mut self, list: &mut List, known: &mut Vec<usize>) {
        for id in std::mem::take(&mut list.active) {
            let count = known.len();
            if self.nodes[id].form == Form::Fade {
                let mut children = List { since: list.since, ..std::mem::take(&mut self.nodes[id].children) };
                self.retire(&mut children, known);
                self.nodes[id].children = children;
            } else if self.nodes[id].life.end + PATIENCE >= list.since {
                known.push(id);
            }
            if known.len() > count {
                list.active.push(id);
            } else {
                let over = std::mem::take(&mut self.nodes[id].retired);
                let under = list.active.last().map_or(&mut list.retired, |&under| &mut self.nodes[under].retired);
                under.extend([id].into_iter().chain(over));
            }
        }
    }

    /// Gives each entry a node among or within the `siblings`, which are in a `fade` or in none. Gives them as they then are.
    fn merge(&mut self, siblings: Vec<usize>, fade: Option<usize>, entries: &mut [Entry]) -> Vec<usize> {
        siblings
            .iter()
            .enumerate()
            .for_each(|(place, &id)| (self.nodes[id].place, self.nodes[id].fade) = (place, fade));
        let spans: Vec<_> = entries.iter().map(|entry| self.span(entry, fade)).collect();
        let mut merged = Vec::with_capacity(siblings.len());
        let (mut next, mut index) = (0, 0);
        while index < entries.len() {
            let is_fade = entries[index].form == Form::Fade;
            let can_be_wrapped = |span: &[usize]| !is_fade || span.iter().all(|&id| !self.nodes[id].form.blends());
            let span = spans[index].filter(|&[low, high]| low >= next && can_be_wrapped(&siblings[low..=high]));
            let Some([low, high]) = span else {
                merged.push(self.create(&mut entries[index], fade));
                index += 1;
                continue;
            };
            merged.extend(&siblings[next..low]);
            let mut id = siblings[low];
            let mut end = index + 1;
            if low == high && self.nodes[id].form == Form::Fade {
                let is_within =
                    |&other: &usize| !entries[other].form.blends() && spans[other].is_none_or(|it| it == [low; 2]);
                end = (index..entries.len())
                    .take_while(is_within)
                    .filter(|&it| spans[it].is_some())
                    .last()
                    .unwrap_or(index)
                    + 1;
                if is_fade && end == index + 1 {
                    entries[index].node = Some(id);
                    self.merge_into(id, &mut entries[index].children);
                } else {
                    self.nodes[id].opacity.push(self.frames.start, &[1.0]);
                    self.merge_into(id, &mut entries[index..end]);
                }
            } else if is_fade {
                id = self.add_node(&mut entries[index], fade);
                self.nodes[id].opacity.push(0, &[1.0]);
                self.nodes[id].retired = std::mem::take(&mut self.nodes[siblings[high]].retired);
                self.nodes[id].children.active = siblings[low..=high].to_vec();
                self.merge_into(id, &mut entries[index].children);
            }
            merged.push(id);
            (next, index) = (high + 1, end);
        }
        merged.extend(&siblings[next..]);
        merged
    }

    fn merge_into(&mut self, fade: usize, entries: &mut [Entry]) {
        let children = std::mem::take(&mut self.nodes[fade].children.active);
        self.nodes[fade].children.active = self.merge(children, Some(fade), entries);
    }

    /// The places, among the children of a `fade`, of the first and the last that hold a node of this entry.
    fn span(&self, entry: &Entry, fade: Option<usize>) -> Option<[usize; 2]> {
        if entry.form == Form::Fade {
            let mut spans = entry.children.iter().filter_map(|child| self.span(child, fade));
            return spans.next().map(|first| [first[0], spans.next_back().unwrap_or(first)[1]]);
        }
        let mut outwards = std::iter::successors(entry.node, |&id| self.nodes[id].fade).map(|id| &self.nodes[id]);
        outwards.find(|node| node.fade == fade).map(|node| [node.place; 2])
    }

    /// Gives an entry a new node, and so all that fades in it.
    fn create(&mut self, entry: &mut Entry, fade: Option<usize>) -> usize {
        let id = self.add_node(entry, fade);
        if entry.form == Form::Fade {
            self.nodes[id].children.active =
                entry.children.iter_mut().map(|child| self.create(child, Some(id))).collect();
        }
        id
    }

    fn add_node(&mut self, entry: &mut Entry, fade: Option<usize>) -> usize {
        let (transform, opacity, numbers, outlines, children, mask, retired) = Default::default();
        let (owner, form, likeness, life) = (entry.owner, entry.form, matching::likeness(entry), self.frames.clone());
        let node = Node {
            owner,
            form,
            likeness,
            life,
            transform,
            opacity,
            numbers,
            outlines,
            children,
            mask,
            retired,
            fade,
            place: 0,
            spot: DVec2::INFINITY,
            step: 0.0,
        };
        self.bytes += 2 * size_of::<Node>();
        self.nodes.push(node);
        *entry.node.insert(self.nodes.len() - 1)
    }
}

fn faded_count(entry: &Entry) -> usize {
    if entry.form == Form::Fade { entry.children.len() } else { 0 }
}

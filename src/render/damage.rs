//! Finds the parts of a picture that a new frame changes.

use super::bounds::Bounds;
use super::digest::Digest;
use super::layer::{Effect, PlannedLayer};
use super::plan::{Node, NodeSource};

/// The most separate parts; each costs a walk through the frame's nodes.
const MOST_PARTS: usize = 6;

/// What was last drawn, and into which texture.
#[derive(Default)]
pub struct DamageTracker {
    canvas: Option<(wgpu::Texture, [u8; 4])>,
    drawn: Vec<DrawnNode>,
    /// The list before that one, which is compared with it and then reused.
    previous: Vec<DrawnNode>,
}

/// Something drawn, and the pixels that it may change.
type DrawnNode = (Digest, Bounds);

impl DamageTracker {
    pub fn forget(&mut self) {
        self.canvas = None;
    }

    /// Notes that `nodes` are drawn, and gives the rectangles that must be drawn again. They do not overlap.
    pub fn advance(
        &mut self,
        target: &wgpu::Texture,
        picture: Bounds,
        background: [u8; 4],
        nodes: &[Node],
        layers: &[PlannedLayer],
    ) -> Vec<Bounds> {
        std::mem::swap(&mut self.drawn, &mut self.previous);
        self.drawn.clear();
        list_drawn(nodes, layers, Digest::default(), &mut self.drawn);
        let canvas = (target.clone(), background);
        let is_same = self.canvas.as_ref() == Some(&canvas);
        self.canvas = Some(canvas);
        is_same.then(|| difference(&self.previous, &self.drawn, picture)).flatten().unwrap_or_else(|| vec![picture])
    }
}

/// Layers that only fade or mask are listed by what is in them, so that a small change there stays small.
fn list_drawn(nodes: &[Node], layers: &[PlannedLayer], context: Digest, drawn: &mut Vec<DrawnNode>) {
    let mut opened = 0;
    for node in nodes {
        let layer = if let NodeSource::Layer(index) = node.source { Some(&layers[index as usize]) } else { None };
        let Some(layer) = layer.filter(|layer| matches!(layer.effect, Effect::None | Effect::Mask { .. })) else {
            drawn.push((node.digest().and(context), node.bounds));
            continue;
        };
        opened += 1;
        let mut inner = context.word(opened).data(&node.shading.color);
        if let Effect::Mask { nodes, luminance } = &layer.effect {
            inner = inner.word((*luminance).into());
            list_drawn(nodes, layers, inner.word(0), drawn);
        }
        list_drawn(&layer.nodes, layers, inner, drawn);
    }
}

/// Rectangles outside which both lists draw the same nodes in the same order; `None` if they take so much of the
/// picture that clearing it all is quicker than erasing them.
fn difference(old: &[DrawnNode], new: &[DrawnNode], picture: Bounds) -> Option<Vec<Bounds>> {
    // With the common end set aside, nodes that come or go in one place do not put the others out of step.
    let common = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let old = &old[..old.len() - common];
    let new = &new[..new.len() - common];
    let paired = old.len().min(new.len());
    let changed = old.iter().zip(new).filter(|(old, new)| old != new).flat_map(|(old, new)| [old, new]);
    let mut parts: Vec<Bounds> = Vec::new();
    for &(_, bounds) in changed.chain(&old[paired..]).chain(&new[paired..]) {
        if !parts.iter().any(|part| part.intersection(bounds) == bounds) {
            add_part(&mut parts, bounds);
            if parts.iter().map(|part| part.area()).sum::<i64>() > picture.area() / 2 {
                return None;
            }
        }
    }
    Some(parts)
}

/// Merges `bounds` with the parts that it meets, and with the nearest if there are too many.
fn add_part(parts: &mut Vec<Bounds>, mut bounds: Bounds) {
    loop {
        let growth = |&index: &usize| parts[index].union(bounds).area() - parts[index].area();
        let nearest = || (0..parts.len()).min_by_key(growth).filter(|_| parts.len() >= MOST_PARTS);
        match parts.iter().position(|part| part.meets(bounds)).or_else(nearest) {
            Some(index) => bounds = bounds.union(parts.swap_remove(index)),
            None => return parts.push(bounds),
        }
    }
}

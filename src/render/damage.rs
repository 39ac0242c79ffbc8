//! Finds the part of a picture that a new frame changes.

use super::bounds::Bounds;
use super::fingerprint::Fingerprint;
use super::plan::Node;

/// What was last drawn, and into which texture.
#[derive(Default)]
pub struct History {
    canvas: Option<(wgpu::Texture, [u8; 4])>,
    marks: Vec<Mark>,
    /// The memory of the marks before those.
    spare: Vec<Mark>,
}

type Mark = (Fingerprint, Bounds);

impl History {
    pub fn forget(&mut self) {
        self.canvas = None;
    }

    /// Notes that `nodes` are drawn, and gives the pixels of `picture` that may differ from before.
    pub fn advance(&mut self, target: &wgpu::Texture, picture: Bounds, background: [u8; 4], nodes: &[Node]) -> Bounds {
        std::mem::swap(&mut self.marks, &mut self.spare);
        self.marks.clear();
        self.marks.extend(nodes.iter().map(|node| (node.fingerprint(), node.bounds)));
        let canvas = (target.clone(), background);
        let is_same = self.canvas.as_ref() == Some(&canvas);
        self.canvas = Some(canvas);
        if is_same { difference(&self.spare, &self.marks) } else { picture }
    }
}

/// Bounds outside which both lists draw the same marks in the same order.
fn difference(old: &[Mark], new: &[Mark]) -> Bounds {
    // With the common end set aside, marks that come or go in one place do not put the others out of step.
    let common = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[..old.len() - common], &new[..new.len() - common]);
    let paired = old.len().min(new.len());
    let changed = old.iter().zip(new).filter(|(old, new)| old != new).map(|(old, new)| old.1.union(new.1));
    let unpaired = old[paired..].iter().chain(&new[paired..]).map(|mark| mark.1);
    changed.chain(unpaired).fold(Bounds::default(), Bounds::union)
}

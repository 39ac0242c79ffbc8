//! Onion skin: ghosts of what moves, a little before and after the playhead.

use rustc_hash::FxHashSet;

use crate::frame::{Frame, Ink, Item};
use crate::scene::Timeline;

/// Seconds between ghosts.
const SPACING: f64 = 0.1;
/// The ghosts' opacities on each side, farthest first.
const OPACITIES: [f32; 3] = [0.08, 0.16, 0.28];

/// An ink's owner, shape and place. A ghost with the same as one in the frame would only thicken its edges.
type Pose = (u32, u64, [u64; 6]);

fn pose(ink: &Ink) -> Pose {
    (ink.owner, ink.outline.key(), ink.transform.to_cols_array().map(f64::to_bits))
}

/// Calls `visit` with each ink and the opacity of the layers that it is in.
fn each_ink(items: &[Item], opacity: f32, visit: &mut impl FnMut(&Ink, f32)) {
    for item in items {
        match item {
            Item::Ink(ink) => visit(ink, opacity),
            Item::Layer(layer) => each_ink(&layer.items, opacity * layer.opacity, visit),
            Item::Copies(_) => {}
        }
    }
}

/// Puts the ghosts into `frame`, which is the scene at `time`, just under the lowest thing that moves.
pub fn add(frame: &mut Frame, timeline: &Timeline, time: f64) {
    let mut seen = FxHashSet::default();
    each_ink(&frame.items, 1.0, &mut |ink, _| _ = seen.insert(pose(ink)));
    let (mut ghosts, mut movers) = (Vec::new(), FxHashSet::default());
    for (rank, opacity) in OPACITIES.into_iter().enumerate() {
        let gap = (OPACITIES.len() - rank) as f64 * SPACING;
        for moment in [time - gap, time + gap].into_iter().filter(|moment| (0.0..=timeline.duration()).contains(moment))
        {
            each_ink(&timeline.frame(moment).items, opacity, &mut |ink, opacity| {
                if !seen.contains(&pose(ink)) {
                    movers.insert(ink.owner);
                    ghosts.push(Item::Ink(Ink { opacity: ink.opacity * opacity, ..ink.clone() }));
                }
            });
        }
    }
    let holds_mover = |item: &Item| {
        let mut found = false;
        each_ink(std::slice::from_ref(item), 1.0, &mut |ink, _| found |= movers.contains(&ink.owner));
        found
    };
    let lowest = frame.items.iter().position(holds_mover).unwrap_or(frame.items.len());
    frame.items.splice(lowest..lowest, ghosts);
}

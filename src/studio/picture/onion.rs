//! Onion skin: ghosts of what moves, a little before and after the playhead.

use rustc_hash::FxHashSet;

use crate::frame::{DrawPath, Frame, Item};
use crate::scene::Timeline;

/// Seconds between ghosts.
const SPACING: f64 = 0.1;
/// The ghosts' opacities on each side, farthest first.
const OPACITIES: [f32; 3] = [0.08, 0.16, 0.28];

/// A path's owner, shape and place. A ghost with the same as one in the frame would only thicken its edges.
type PathKey = (u32, u64, [u64; 6]);

fn path_key(draw_path: &DrawPath) -> PathKey {
    (draw_path.owner, draw_path.outline.key(), draw_path.transform.to_cols_array().map(f64::to_bits))
}

/// Calls `visit` with each path and the opacity of the layers that it is in.
fn each_path(items: &[Item], opacity: f32, visit: &mut impl FnMut(&DrawPath, f32)) {
    for item in items {
        match item {
            Item::Path(draw_path) => visit(draw_path, opacity),
            Item::Layer(layer) => each_path(&layer.items, opacity * layer.effects.opacity, visit),
            Item::Instances(_) | Item::Space(_) => {}
        }
    }
}

/// Puts the ghosts into `frame`, which is the scene at `time`, just under the lowest thing that moves.
pub fn add(frame: &mut Frame, timeline: &Timeline, time: f64) {
    let mut seen = FxHashSet::default();
    each_path(&frame.items, 1.0, &mut |draw_path, _| _ = seen.insert(path_key(draw_path)));
    let mut ghosts = Vec::new();
    let mut movers = FxHashSet::default();
    for (rank, opacity) in OPACITIES.into_iter().enumerate() {
        let gap = (OPACITIES.len() - rank) as f64 * SPACING;
        for moment in [time - gap, time + gap].into_iter().filter(|moment| (0.0..=timeline.duration()).contains(moment))
        {
            each_path(&timeline.frame(moment).items, opacity, &mut |draw_path, opacity| {
                if !seen.contains(&path_key(draw_path)) {
                    movers.insert(draw_path.owner);
                    ghosts.push(Item::Path(DrawPath { opacity: draw_path.opacity * opacity, ..draw_path.clone() }));
                }
            });
        }
    }
    let holds_mover = |item: &Item| {
        let mut found = false;
        each_path(std::slice::from_ref(item), 1.0, &mut |draw_path, _| found |= movers.contains(&draw_path.owner));
        found
    };
    let lowest = frame.items.iter().position(holds_mover).unwrap_or(frame.items.len());
    frame.items.splice(lowest..lowest, ghosts);
}

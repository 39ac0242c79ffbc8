//! Lets a sample leap over settled operations that lie behind one that still runs.
//!
//! A channel's fold stops at its first unsettled operation, so an endless bobbing would make every later step cost for
//! good. On `at`, `rotation`, `scale` and `opacity` each settled operation is an affine map, and maps compose.

use glam::{DAffine2, DVec2};

/// Each level's blocks hold this many of the level below.
pub const BLOCK: usize = 16;

/// What a run of operations does from the time that they have all settled.
#[derive(Clone, Copy, Debug)]
pub struct Summary {
    pub settled_by: f64,
    pub map: DAffine2,
}

impl Summary {
    /// Of operations that together do this to a value.
    pub fn probe(settled_by: f64, apply: impl Fn(DVec2) -> DVec2) -> Self {
        let origin = apply(DVec2::ZERO);
        Self { settled_by, map: DAffine2::from_cols(apply(DVec2::X) - origin, apply(DVec2::Y) - origin, origin) }
    }
}

/// Summaries of aligned blocks of operations, where they are of use.
#[derive(Clone, Debug, Default)]
pub struct Summaries(Vec<Vec<Option<Summary>>>);

impl Summaries {
    /// Records the block of operations that ends before index `end`, and forgets the later ones.
    pub fn record(&mut self, end: usize, mut summary: Option<Summary>) {
        let mut count = end / BLOCK;
        for level in 0.. {
            if level == self.0.len() {
                self.0.push(Vec::new());
            }
            let blocks = &mut self.0[level];
            blocks.resize(count - 1, None);
            blocks.push(summary);
            if !count.is_multiple_of(BLOCK) {
                return;
            }
            let compose = |a: Option<Summary>, b: Option<Summary>| {
                a.zip(b).map(|(a, b)| Summary { settled_by: a.settled_by.max(b.settled_by), map: b.map * a.map })
            };
            summary = blocks[count - BLOCK..].iter().copied().reduce(compose).flatten();
            count /= BLOCK;
        }
    }

    /// The largest block that starts at `index`, ends by `valid` and has settled by `time`: its length and its map.
    pub fn leap(&self, index: usize, valid: usize, time: f64) -> Option<(usize, DAffine2)> {
        let sizes = std::iter::successors(Some(BLOCK), |size| Some(size * BLOCK));
        let blocks = sizes.zip(&self.0).map_while(|(size, blocks)| {
            let summary = (*blocks.get(index / size)?)?;
            (index.is_multiple_of(size) && index + size <= valid && summary.settled_by <= time)
                .then_some((size, summary.map))
        });
        blocks.last()
    }
}

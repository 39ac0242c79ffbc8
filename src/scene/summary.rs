//! Lets a sample skip settled operations that lie behind one that still runs.
//!
//! A channel's fold stops at its first unsettled operation, so under an endless bobbing every later operation would
//! have to be applied at every sample. But most settled operations are affine maps, and maps compose. So blocks of them
//! are summed up, and blocks of those blocks, as in a segment tree.

use glam::{DAffine2, DMat2, DVec2, DVec3};

use super::value::PropertyValue;

/// Each level's blocks hold this many of the level below.
pub const BLOCK: usize = 16;

/// What a run of operations does from the time that they have all settled.
#[derive(Clone, Copy, Debug)]
pub struct Summary {
    pub settled_by: f64,
    pub map: DAffine2,
}

impl Summary {
    /// Finds the affine map that `apply` is, by trying it on three values. `example` says whether it takes numbers or pairs.
    ///
    /// `None` if it leaves the plane.
    pub fn probe(
        settled_by: f64,
        example: &PropertyValue,
        apply: impl Fn(PropertyValue) -> PropertyValue,
    ) -> Option<Self> {
        if example.as_number().is_some() {
            let [zero, one] = [0.0, 1.0].map(|number| DVec2::splat(apply(number.into()).number()));
            return Some(Self {
                settled_by,
                map: DAffine2::from_mat2_translation(DMat2::from_diagonal(one - zero), zero),
            });
        }
        let images = [DVec2::X, DVec2::Y, DVec2::ZERO].map(|pair| apply(pair.into()).triple());
        let [x, y, origin] = images.map(DVec3::truncate);
        let map = DAffine2::from_cols(x - origin, y - origin, origin);
        images.iter().all(|image| image.z == 0.0).then_some(Self { settled_by, map })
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
    pub fn skip(&self, index: usize, valid: usize, time: f64) -> Option<(usize, DAffine2)> {
        let sizes = std::iter::successors(Some(BLOCK), |size| Some(size * BLOCK));
        let blocks = sizes.zip(&self.0).map_while(|(size, blocks)| {
            let summary = (*blocks.get(index / size)?)?;
            (index.is_multiple_of(size) && index + size <= valid && summary.settled_by <= time)
                .then_some((size, summary.map))
        });
        blocks.last()
    }
}

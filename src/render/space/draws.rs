//! The draws of a space, for each of its levels.

use std::ops::Range;

use glam::{IVec2, Vec3};

use super::pipelines::Stuff;
use super::surfaces::Vertex;
use super::tiles::{Extent, Tiles};
use crate::render::bounds::Bounds;

/// So many levels get draws of their own, and the last of these serve all deeper ones.
const THINNED_LEVELS: usize = 10;

/// What the things of a draw have in common.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Kind {
    pub stuff: Stuff,
    /// The index of an image paint's bitmap.
    pub bitmap: Option<u32>,
    /// Whether any of it hides what lies behind it.
    pub is_opaque: bool,
    /// Whether any of it needs a level of its own.
    pub is_peeled: bool,
    /// Whether it has soft rims, which are on no level.
    pub has_rims: bool,
}

/// Things of one kind that follow one another, and their place among the indices.
pub(super) type Draw = (Kind, Range<u32>);

fn push(draws: &mut Vec<Draw>, kind: Kind, range: Range<u32>) {
    match draws.last_mut() {
        _ if range.is_empty() => {}
        Some(last) if last.0 == kind && last.1.end == range.start => last.1.end = range.end,
        _ => draws.push((kind, range)),
    }
}

/// A triangle or a quad.
pub(super) struct Piece {
    pub kind: Kind,
    pub indices: Range<u32>,
    pub extent: Extent,
    /// Pieces with one number cover no pixel twice.
    pub sheet: usize,
}

/// All that draws a part of a space into one texture.
#[derive(Debug)]
pub struct SpacePass {
    /// For each level: meshes, flat members in their order, and then links from the back to the front.
    pub(super) levels: Vec<Vec<Draw>>,
    pub(super) vertices: Vec<Vertex>,
    /// Into `vertices` for a mesh, and otherwise into the vertices of quads.
    pub(super) indices: Vec<u32>,
    /// The pixels that are drawn, and the way from those to the texture's.
    pub(super) bounds: Bounds,
    pub(super) offset: IVec2,
    /// In pixels.
    pub(super) deepest: f32,
    pub(super) slack: f32,
}

impl SpacePass {
    /// What may have a part in a level.
    pub(super) fn draws(&self, level: u32) -> &[Draw] {
        &self.levels[(level as usize).min(self.levels.len() - 1)]
    }

    /// Adds to the first level.
    pub(super) fn add(&mut self, kind: Kind, indices: impl IntoIterator<Item = u32>) -> Range<u32> {
        let start = self.indices.len() as u32;
        self.indices.extend(indices);
        let range = start..self.indices.len() as u32;
        push(&mut self.levels[0], kind, range.clone());
        range
    }

    /// Widens it to a box of pixels and depths, as far as that is within `shown`.
    pub(super) fn cover(&mut self, [low, high]: [Vec3; 2], shown: Bounds) {
        if low.x <= high.x {
            self.bounds = self.bounds.union(extent([low, high], shown).pixels);
            self.deepest = self.deepest.max(-low.z).max(high.z);
        }
    }

    /// Gives each level only the pieces that can reach it.
    pub(super) fn thin(&mut self, pieces: &[Piece]) {
        let mut tiles = Tiles::new(self.bounds);
        for piece in pieces {
            if piece.kind.is_opaque {
                tiles.add_opaque(piece.extent.pixels);
            }
            if piece.kind.is_peeled {
                tiles.add_translucent(piece.sheet, piece.extent);
            }
        }
        tiles.sort();
        let reach = |piece: &Piece| {
            let Kind { is_peeled, has_rims, .. } = piece.kind;
            let last =
                if is_peeled || has_rims { tiles.sheets_behind(piece.extent) + usize::from(has_rims) } else { 0 };
            usize::from(!tiles.has_opaque(piece.extent.pixels))..=last
        };
        let reaches: Vec<_> = pieces.iter().map(reach).collect();
        let mut draws = |level: usize| {
            let mut draws = Vec::new();
            for (Piece { kind, indices, .. }, _) in pieces.iter().zip(&reaches).filter(|own| own.1.contains(&level)) {
                if !(kind.is_peeled || kind.has_rims) {
                    push(&mut draws, *kind, indices.clone());
                    continue;
                }
                let start = self.indices.len() as u32;
                self.indices.extend_from_within(indices.start as usize..indices.end as usize);
                push(&mut draws, *kind, start..self.indices.len() as u32);
            }
            draws
        };
        self.levels = (0..=THINNED_LEVELS).map(&mut draws).collect();
    }
}

pub(super) fn extent([low, high]: [Vec3; 2], shown: Bounds) -> Extent {
    Extent { pixels: shown.touched(low.truncate().as_dvec2(), high.truncate().as_dvec2()), depths: [low.z, high.z] }
}

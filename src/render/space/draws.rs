//! The draws of a space, for each of its levels.

use std::ops::Range;

use glam::{IVec2, Vec2, Vec3};

use super::dividers::{Dividers, MOST_DIVIDERS};
use super::pipelines::Primitive;
use super::surfaces::Vertex;
use super::tiles::{Extent, Tiles};
use crate::render::bounds::Bounds;

/// So many levels get draws of their own, and the last of these serve all deeper ones.
const CULLED_LEVELS: usize = 10;

/// What the things of a draw have in common.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Kind {
    pub primitive: Primitive,
    /// The index of an image paint's bitmap.
    pub bitmap: Option<u32>,
    /// Whether any of it hides what lies behind it.
    pub is_opaque: bool,
    /// Whether any of it needs a level of its own.
    pub is_peeled: bool,
    /// Whether any of it is on no level, as a soft rim is.
    pub is_between: bool,
}

/// Things of one kind that follow one another.
#[derive(Clone, Debug)]
pub(super) struct Draw {
    pub kind: Kind,
    pub indices: Range<u32>,
    /// If only the fragments of one rank are meant: that rank, plus 8 times the divider that they lie in; space.wgsl agrees.
    pub rank: Option<u8>,
}

fn push(draws: &mut Vec<Draw>, draw: Draw) {
    match draws.last_mut() {
        _ if draw.indices.is_empty() => {}
        Some(last) if (last.kind, last.rank, last.indices.end) == (draw.kind, draw.rank, draw.indices.start) => {
            last.indices.end = draw.indices.end;
        }
        _ => draws.push(draw),
    }
}

/// A triangle, a quad, or a whole opaque mesh.
pub(super) struct Piece {
    pub kind: Kind,
    pub indices: Range<u32>,
    pub extent: Extent,
    /// Rises in the order of drawing. Pieces with one number cover no pixel twice, unless they are links.
    pub sheet: usize,
    /// The divider that it lies in.
    pub divider: Option<usize>,
    /// As [`Tiles::add_translucent`] takes it.
    pub triangle: Option<[Vec2; 3]>,
}

/// What may have a part in one level.
#[derive(Debug, Default)]
pub(super) struct Level {
    /// Meshes, flat members in their order, and then links from the back to the front.
    pub on: Vec<Draw>,
    /// The same for what lies behind it, rank by rank.
    pub between: Vec<Draw>,
}

/// All that draws a part of a space into one texture.
#[derive(Debug)]
pub struct SpacePass {
    pub(super) levels: Vec<Level>,
    pub(super) dividers: Dividers,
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
    pub(super) fn level(&self, level: u32) -> &Level {
        &self.levels[(level as usize).min(self.levels.len() - 1)]
    }

    /// Adds to every level.
    pub(super) fn add(&mut self, kind: Kind, indices: impl IntoIterator<Item = u32>) -> Range<u32> {
        let start = self.indices.len() as u32;
        self.indices.extend(indices);
        let indices = start..self.indices.len() as u32;
        let (Level { on, between }, draw) = (&mut self.levels[0], Draw { kind, indices: indices.clone(), rank: None });
        if kind.is_between {
            push(between, draw.clone());
        }
        push(on, draw);
        indices
    }

    /// Widens it to a box of pixels and depths, as far as that is within `shown`.
    pub(super) fn cover(&mut self, [low, high]: [Vec3; 2], shown: Bounds) {
        if low.x <= high.x {
            self.bounds = self.bounds.union(shown.touched(low.truncate().as_dvec2(), high.truncate().as_dvec2()));
            self.deepest = self.deepest.max(-low.z).max(high.z);
        }
    }

    /// Draws for some pieces, whose indices are copied so that they follow one another.
    fn gather<'p>(&mut self, pieces: impl Iterator<Item = (&'p Piece, Option<u8>)>) -> Vec<Draw> {
        let mut draws = Vec::new();
        for (&Piece { kind, ref indices, .. }, rank) in pieces {
            let start = self.indices.len() as u32;
            let mut indices = indices.clone();
            if kind.is_peeled || !matches!(kind.primitive, Primitive::Mesh { .. }) {
                self.indices.extend_from_within(indices.start as usize..indices.end as usize);
                indices = start..self.indices.len() as u32;
            }
            push(&mut draws, Draw { kind, indices, rank });
        }
        draws
    }

    /// The pieces that lie between levels, by their index, in the order of their ranks. One with several ranks comes in each.
    fn ranked(&self, pieces: &[Piece]) -> Vec<(usize, Option<u8>)> {
        let mut all = Vec::new();
        for (index, piece) in pieces.iter().enumerate().filter(|piece| piece.1.kind.is_between) {
            let ranks = self.dividers.ranks(piece.extent, piece.divider);
            // Translucent links must keep their order, so they are all drawn in one way.
            let keeps_order =
                piece.kind.primitive == Primitive::Link && !piece.kind.is_opaque && self.dividers.count() > 0;
            let is_cut = ranks.len() > 1 || keeps_order;
            let divider = piece.divider.unwrap_or(MOST_DIVIDERS) as u8;
            all.extend(ranks.map(|rank| {
                let order = (rank, piece.divider.is_some(), piece.sheet, is_cut, !piece.kind.is_opaque);
                (order, index, is_cut.then_some(rank + 8 * divider))
            }));
        }
        all.sort_by_key(|entry| entry.0);
        all.into_iter().map(|(_, index, rank)| (index, rank)).collect()
    }

    /// Gives each level only the pieces that can have a part in it.
    pub(super) fn cull_per_level(&mut self, pieces: &[Piece]) {
        let mut tiles = Tiles::new(self.bounds);
        for piece in pieces {
            if piece.kind.is_opaque {
                tiles.add_opaque(piece.extent);
            }
            if piece.kind.is_peeled {
                tiles.add_translucent(piece.sheet, piece.extent, piece.triangle);
            }
        }
        tiles.sort();
        // For each piece, the levels that it may be on or just behind, and whether it may be on the first and on those.
        let reach = |&Piece { kind, extent, .. }: &Piece| {
            let first = (tiles.levels_behind(extent) + 1).min(CULLED_LEVELS);
            let last = tiles.sheets_behind(extent) + usize::from(!kind.is_peeled);
            (
                first..=last,
                [tiles.touches_opaque(extent), kind.is_peeled || (kind.is_between && tiles.touches_sheet(extent))],
            )
        };
        let reaches: Vec<_> = pieces.iter().map(reach).collect();
        let ranked = self.ranked(pieces);
        let deepest = reaches.iter().map(|reach| *reach.0.end()).max().unwrap_or(0);
        let level = |level: usize| {
            let on = pieces
                .iter()
                .zip(&reaches)
                .filter(|(_, (levels, is_on))| is_on[level.min(1)] && (level == 0 || levels.contains(&level)));
            let between = ranked.iter().filter(|(index, _)| reaches[*index].0.contains(&level));
            Level {
                on: self.gather(on.map(|(piece, _)| (piece, None))),
                between: self.gather(between.map(|&(index, rank)| (&pieces[index], rank))),
            }
        };
        self.levels = (0..=CULLED_LEVELS.min(deepest + 1)).map(level).collect();
    }
}

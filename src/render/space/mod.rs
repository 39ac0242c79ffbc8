//! Draws a space by depth peeling, from the back to the front. `docs/rendering.md` tells how.
//!
//! `plan` finds where a space lies. If it must be drawn, `record` makes its `draws`, with the triangles of `surfaces` and the
//! `links` of its lines. `tiles` says which levels need each of them, `dividers` orders those between two levels, and `peel` runs the draws.

mod dividers;
mod draws;
mod links;
mod peel;
mod pipelines;
mod plan;
mod record;
mod surfaces;
mod tiles;

pub use draws::SpacePass;
pub use peel::{Bindings, Peeler};
#[cfg(test)]
pub use pipelines::every_source;
pub use plan::PlannedSpace;

use crate::timing::Color;

/// A colour as premultiplied bytes.
#[inline]
fn premultiplied(Color { r, g, b, a }: Color) -> [u8; 4] {
    let color = glam::Vec4::new(r, g, b, 1.0).clamp(glam::Vec4::ZERO, glam::Vec4::ONE) * a.clamp(0.0, 1.0);
    (color * 255.0 + 0.5).to_array().map(|part| part as u8)
}

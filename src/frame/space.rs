//! A space in the display list. Its flat members and its lines are projected already, and keep how near they are.

use std::sync::Arc;

use glam::{DAffine2, DAffine3, Vec2, Vec3};

use super::Item;
use crate::shape::space::{Depths, Eye, Mesh};
use crate::timing::Color;

/// Things that hide and tint one another by their depth.
#[derive(Clone, Debug, PartialEq)]
pub struct Space {
    /// What sees its surfaces.
    pub eye: Eye,
    /// Moves, turns and evenly scales all of it afterwards, as a camera would.
    pub transform: DAffine2,
    /// Of two flat ones in one plane, the later is on top.
    pub members: Vec<Member>,
}

/// One thing in a space.
#[derive(Clone, Debug, PartialEq)]
pub enum Member {
    /// A path or a layer.
    Flat(Flat),
    /// A line with depth, or dots.
    Beads(Beads),
    /// A mesh.
    Surface(Box<Surface>),
}

/// A path or a layer that lies in a plane.
#[derive(Clone, Debug, PartialEq)]
pub struct Flat {
    /// As it is seen. Its paints are as they are at the origin of `depths`, and bend as the plane does.
    pub item: Item,
    /// How near its plane is.
    pub depths: Depths,
    /// How far its ink reaches from the line or the point that it marks, in scene units. A surface on which that line
    /// or point lies hides none of the ink.
    pub reach: f64,
}

/// Round marks that face the eye.
#[derive(Clone, Debug, PartialEq)]
pub struct Beads {
    /// In the order of the line, if they make one.
    pub beads: Vec<Bead>,
    /// Whether each is joined to the next, as wide as they are.
    pub is_line: bool,
    /// As in [`DrawPath`](super::DrawPath).
    pub owner: u32,
}

/// A dot, or a corner of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bead {
    /// Its scene point, and how near it is.
    pub at: Vec3,
    /// In scene units.
    pub radius: f32,
    /// With its opacity.
    pub color: Color,
}

/// A mesh in its place.
#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    /// Its shape.
    pub mesh: Arc<Mesh>,
    /// To the coordinates of the space's eye.
    pub eye_from_mesh: DAffine3,
    /// Multiplies the mesh's own colours, if it has any.
    pub color: Color,
    /// From 0 to 1: how much the light shades it.
    pub lit: f32,
    /// The cells of its grid each way, or zero.
    pub cells: Vec2,
    /// The colour of that grid, and the width of its lines in scene units.
    pub lines: (Color, f32),
    /// Whether its outline and its sharp edges are drawn as such lines too.
    pub has_edges: bool,
    /// As in [`DrawPath`](super::DrawPath).
    pub owner: u32,
}

impl Member {
    /// The index of the object that drew it.
    pub fn owner(&self) -> Option<u32> {
        match self {
            Self::Flat(flat) => flat.item.owner(),
            Self::Beads(beads) => Some(beads.owner),
            Self::Surface(surface) => Some(surface.owner),
        }
    }

    /// Multiplies its opacity.
    pub fn fade(&mut self, opacity: f32) {
        match self {
            Self::Flat(Flat { item: Item::Path(path), .. }) => path.opacity *= opacity,
            Self::Flat(Flat { item: Item::Layer(layer), .. }) => layer.effects.opacity *= opacity,
            Self::Flat(_) => {}
            Self::Beads(beads) => beads.beads.iter_mut().for_each(|bead| bead.color.a *= opacity),
            Self::Surface(surface) => {
                surface.color.a *= opacity;
                surface.lines.0.a *= opacity;
            }
        }
    }
}

//! Shapes with depth: the eye that sees them, meshes, curves, and flat art that lies in any plane.

mod body;
mod curve;
mod eye;
mod frames;
mod labels;
mod mesh;
mod plane;
pub mod solids;
mod topology;

pub use body::{Body, Solid, corners, triangulate};
pub use curve::{Polyline, Way};
pub use eye::{Eye, NEAREST};
pub use frames::{flattened, frame_along, frame_on, inverted, lifted};
pub use labels::{AxisLabel, arrange};
pub use mesh::{Faces, Grid, Mesh};
pub use plane::{Depths, SeenPlane};
pub use topology::{Edge, Topology};

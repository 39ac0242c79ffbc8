//! Paths, and everything that becomes paths: plain shapes, text, maths, SVG, plots and morphs.

mod art;
mod outline;
mod paint;

pub use art::{Art, ArtLayer, Piece};
pub use outline::{Outline, to_affine, to_point, to_vector};
pub use paint::{Bitmap, Cap, Dash, FillRule, Gradient, GradientGeometry, Join, Marking, Paint, Pen, Spread};

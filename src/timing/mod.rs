//! Curves, layers, tracks and the juggler.

mod color;

pub use color::Color;

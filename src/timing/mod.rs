//! Curves, layers, tracks and the juggler.

mod color;
mod curve;
mod layers;
mod mix;
pub(crate) mod simplify;
mod track;
mod value;

pub use color::Color;
pub use curve::{Curve, Parameter};
pub use layers::{Layer, Mute, Stagger, Timing, Trace};
pub use mix::{Components, Mix, Neighbours};
pub use track::{Interpolation, Key, Track};
pub use value::Value;

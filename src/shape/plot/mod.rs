//! Axes, the graphs of functions, and the areas under them.

mod axes;
mod graph;
mod sampler;

pub use axes::Axes;
pub use graph::Graph;

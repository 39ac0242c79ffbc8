//! The scene functions, each beside its description.

pub mod animations;
pub mod containers;
pub mod frames;
mod graphs;
pub mod helpers;
pub mod keyframes;
pub mod motion;
pub mod objects;
pub mod scheduling;
pub mod setup;

//! The scene functions that are neither kinds nor verbs, each beside its description.

pub mod containers;
pub mod frames;
pub mod helpers;
pub mod keyframes;
pub mod scheduling;
pub mod setup;

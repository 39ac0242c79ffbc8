//! The scene functions that are neither kinds nor verbs, each beside its description.

pub mod containers;
mod film;
pub mod frames;
pub mod helpers;
pub mod keyframes;
pub mod narration;
pub mod scheduling;
pub mod setup;

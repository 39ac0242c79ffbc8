//! The window: a live picture of the scene, its timeline, and the tools that tune it.

pub mod theme;

//! How large a scene may be. Each is far above real use; docs/limits.md lists them.

use super::Fault;

pub const SECONDS: f64 = 4.0 * 3600.0;
pub const OBJECTS: usize = 1_000_000;
/// Animations in one tree, each repeated use counted.
pub const TREE: usize = 5_000_000;
pub const NESTING: usize = 200;
pub const MEMORY: usize = 2 << 30;
/// Scenes that one load runs, and also embeds in a scene and all its parts.
pub const PARTS: usize = 2000;
/// How deeply scenes may embed one another.
pub const PART_NESTING: usize = 16;
/// Corners of a polygon or star, and bars of an area.
pub const CORNERS: u32 = 100_000;
/// Bytes in one text, formula or listing.
pub const TEXT: usize = 100_000;

pub fn too_deep(what: &str) -> Fault {
    Fault::new(format!("{what} go past the nesting limit of {NESTING}"))
}

pub fn too_many_parts() -> Fault {
    Fault::new(format!("the scene embeds more than the limit of {PARTS} scenes"))
}

pub fn too_much_memory() -> Fault {
    Fault::new("the scene needs more than the memory limit of 2 GiB")
}

/// `time`, if a scene may be so long.
pub fn within_length(time: f64) -> Result<f64, Fault> {
    if time <= SECONDS { Ok(time) } else { Err(Fault::new("the scene is longer than the limit of 4 hours")) }
}

//! `inbetween new`: a starter scene, and what an editor needs to complete and check it.

use std::path::PathBuf;

use super::{CommandResult, tell};
use crate::new_scene;

pub(super) fn run(scene: PathBuf) -> CommandResult {
    let scene = new_scene::start(scene, tell)?;
    tell(format_args!("open it with: inbetween {}", scene.display()));
    Ok(())
}

//! The scenes in `benches/scenes`, which are found from the repository's root.

use std::path::{Path, PathBuf};

use inbetween::scene::Timeline;
use inbetween::script;

/// The size of the picture in every benchmark of frames.
pub const SIZE: [u32; 2] = [1920, 1080];

/// The most frames that are timed in one scene.
const FRAMES: usize = 120;

/// Loads the scene of this name.
pub fn load(name: &str) -> Timeline {
    load_file(Path::new("benches/scenes").join(name).with_extension("luau"))
}

pub fn load_file(path: PathBuf) -> Timeline {
    let load = move || {
        let loaded = script::load(&path, Default::default());
        loaded.timeline.unwrap_or_else(|| panic!("{:?}", loaded.diagnostics))
    };
    std::thread::Builder::new().stack_size(script::STACK_BYTES).spawn(load).unwrap().join().unwrap()
}

/// The times of consecutive frames from the middle of a scene.
pub fn times(timeline: &Timeline) -> Vec<f64> {
    let fps = timeline.settings().fps;
    let count = (timeline.duration() * fps) as usize;
    (count.saturating_sub(FRAMES) / 2..count).take(FRAMES).map(|frame| frame as f64 / fps).collect()
}

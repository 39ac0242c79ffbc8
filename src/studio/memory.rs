//! What the studio remembers between runs: the window, the panels, and the recent scenes with their playheads.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::timeline::Mode;

/// The version of the file's format. A file of any other is neither read nor replaced.
const VERSION: u32 = 1;
const MOST_RECENT: usize = 12;

/// Where the system keeps such state for this user.
pub fn usual_memory_file() -> Option<PathBuf> {
    Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("inbetween").join("studio.json"))
}

/// The sizes of the window and its panels, in points. `None` is the usual size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    pub window: Option<[f32; 2]>,
    pub maximized: bool,
    pub side_width: Option<f32>,
    pub timeline_height: Option<f32>,
    pub console_height: Option<f32>,
    pub shows_console: bool,
    pub timeline_mode: Mode,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recent {
    pub file: PathBuf,
    pub playhead: f64,
    pub paused: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    version: u32,
    layout: Layout,
    /// The latest first.
    recent: Vec<Recent>,
}

impl Stored {
    /// A file that is missing or damaged reads as an empty one.
    fn read(file: &Path) -> Option<Self> {
        let json: serde_json::Value =
            fs::read(file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        let is_ours = json["version"].as_u64().is_none_or(|version| version == u64::from(VERSION));
        is_ours.then(|| serde_json::from_value(json).unwrap_or_default())
    }

    fn write(&self, file: &Path) -> io::Result<()> {
        let folder = file.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let draft = tempfile::NamedTempFile::new_in(folder)?;
        fs::write(&draft, serde_json::to_vec_pretty(self)?)?;
        draft.persist(file).map(drop).map_err(io::Error::from)
    }
}

pub struct Memory {
    file: Option<PathBuf>,
    pub layout: Layout,
    /// The latest first.
    pub recent: Vec<Recent>,
}

impl Memory {
    /// With no file, it lasts as long as the window.
    pub fn open(file: Option<PathBuf>) -> Self {
        let Stored { layout, recent, .. } = file.as_deref().and_then(Stored::read).unwrap_or_default();
        Self { file, layout, recent }
    }

    /// How a scene was left.
    pub fn of(&self, scene: &Path) -> Option<&Recent> {
        let scene = scene.canonicalize().ok()?;
        self.recent.iter().find(|recent| recent.file == scene)
    }

    /// Stores the layout, and how a scene is being left. The scenes of other windows are kept.
    pub fn store(&mut self, left: Option<Recent>) -> io::Result<()> {
        let stored = self.file.as_deref().and_then(|file| Some((file, Stored::read(file)?)));
        let mut recent = stored.as_ref().map_or(&self.recent, |(_, stored)| &stored.recent).clone();
        let absolute = |left: Recent| {
            Some(Recent { file: left.file.canonicalize().ok().filter(|file| file.to_str().is_some())?, ..left })
        };
        if let Some(left) = left.and_then(absolute) {
            recent.retain(|other| other.file != left.file);
            recent.insert(0, left);
            recent.truncate(MOST_RECENT);
        }
        self.recent = recent.clone();
        stored.map_or(Ok(()), |(file, _)| Stored { version: VERSION, layout: self.layout, recent }.write(file))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_format_opens_whole() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("studio.json");
        let layout = r#"{"window": [900, 700], "maximized": true, "side_width": 400, "timeline_height": 200,
            "console_height": 90, "shows_console": true, "timeline_mode": "objects"}"#;
        let recent = r#"[{"file": "/a.luau", "playhead": 1.5, "paused": true}]"#;
        fs::write(&file, format!(r#"{{"version": 1, "layout": {layout}, "recent": {recent}}}"#)).unwrap();
        let memory = Memory::open(Some(file));
        let expected = Layout {
            window: Some([900.0, 700.0]),
            maximized: true,
            side_width: Some(400.0),
            timeline_height: Some(200.0),
            console_height: Some(90.0),
            shows_console: true,
            timeline_mode: Mode::Objects,
        };
        assert_eq!(memory.layout, expected);
        assert_eq!(memory.recent, [Recent { file: "/a.luau".into(), playhead: 1.5, paused: true }]);
    }

    #[test]
    fn two_windows_keep_each_others_scenes_and_a_newer_format_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("state/studio.json");
        let mut windows = [(); 2].map(|()| Memory::open(Some(file.clone())));
        for (memory, name) in windows.iter_mut().zip(["a.luau", "b.luau"]) {
            fs::write(folder.path().join(name), "").unwrap();
            memory.store(Some(Recent { file: folder.path().join(name), playhead: 2.0, paused: true })).unwrap();
        }
        assert_eq!(Memory::open(Some(file.clone())).recent.len(), 2);
        fs::write(&file, r#"{"version": 2}"#).unwrap();
        Memory::open(Some(file.clone())).store(None).unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), r#"{"version": 2}"#);
    }
}

//! An embedded scene as one load leaves it for the next, and what the scenes of one load share.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, PoisonError};

use super::args::Arg;
use super::options::Overrun;
use super::syntax::source::Source;
use crate::assets::{Asset, Assets};
use crate::diagnostic::{Diagnostic, Result};
use crate::scene::build::Mutes;
use crate::scene::{ClipKey, Settings, Timeline};

const SOURCE_LIMIT_MIB: u64 = 64;

/// A scene file, and all that it is told.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Request {
    pub path: PathBuf,
    pub args: Arg,
    /// What it has unless it gives its own.
    pub settings: Settings,
}

/// A scene that another has embedded.
#[derive(Debug, Default)]
pub struct Part {
    /// `None` if it has an error. With [`LoadOptions::keeps_broken_parts`](super::LoadOptions), it is then the last good one.
    pub timeline: Option<Arc<Timeline>>,
    /// The Luau files of that timeline, which its sites index.
    pub sources: Vec<Source>,
    /// The scenes that it embeds.
    pub parts: Vec<Arc<Part>>,
    pub(crate) request: Request,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// What it printed, until that has been passed on.
    pub(crate) printed: Mutex<Vec<String>>,
    pub(crate) inputs: Inputs,
    pub(crate) mutes: Mutes,
    /// Roughly the memory of its timeline.
    pub(crate) bytes: usize,
}

/// All that a scene and its parts have read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inputs {
    pub assets: Assets,
    /// The Luau files among them, as they ran.
    pub scripts: Vec<Source>,
}

impl Part {
    /// Whether loading it again would give the same.
    pub(crate) fn is_current(&self, shared: &Shared) -> bool {
        let Inputs { assets, scripts } = &self.inputs;
        let (own, now) = (&self.mutes, &shared.mutes);
        let mut toggled =
            own.by_clip.keys().chain(now.by_clip.keys()).filter(|key| own.by_clip.get(key) != now.by_clip.get(key));
        own.everywhere == now.everywhere
            && !toggled.any(|&key| self.has_clip(key))
            && scripts.iter().all(|script| shared.text(&script.path).is_ok_and(|text| text == *script.text))
            && assets.changed().all(|path| scripts.iter().any(|script| script.path == path))
    }

    fn has_clip(&self, key: ClipKey) -> bool {
        self.timeline.iter().any(|timeline| timeline.clip_with(key).is_some())
            || self.parts.iter().any(|part| part.has_clip(key))
    }

    /// Whether it is the same file as another part, told the same.
    pub fn stands_for(&self, other: &Self) -> bool {
        self.request == other.request
    }
}

/// What the scene of a load and all its parts have in common. See [`LoadOptions`](super::LoadOptions).
#[derive(Default)]
pub(crate) struct Shared {
    pub overrides: HashMap<PathBuf, String>,
    pub previous: Vec<Source>,
    pub allowed_folders: Vec<PathBuf>,
    pub mutes: Mutes,
    pub keeps_broken_parts: bool,
    pub prepare_part: Option<fn(&mut Timeline, &[Source])>,
    pub on_overrun: Option<Overrun>,
    /// The files that have been read, so that a module's calls have the same ids in every part.
    pub read: Mutex<HashMap<PathBuf, Source>>,
    /// How many parts have been begun.
    pub part_count: AtomicUsize,
}

impl Shared {
    fn text(&self, path: &Path) -> Result<String> {
        self.overrides.get(path).cloned().map_or_else(|| Asset::open(path)?.source(SOURCE_LIMIT_MIB), Ok)
    }

    /// Reads a Luau file.
    pub fn source(&self, path: &Path) -> Result<Source> {
        let text = self.text(path)?;
        let read = || self.read.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier = read().get(path).or_else(|| self.previous.iter().find(|source| source.path == path)).cloned();
        let source = earlier.map_or_else(|| Source::new(path.to_owned(), &text), |earlier| earlier.revised(&text));
        // Another part may have read it meanwhile.
        Ok(read().entry(path.to_owned()).or_insert(source).revised(&text))
    }
}

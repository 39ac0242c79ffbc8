//! The system's change events, which tell of most saves within a millisecond.
//!
//! Editors replace a file as often as they write into it, so a watch on the file itself is lost at the first save.
//! We watch the folders instead, for the names that lead to the file: its own, its folder's and its links' targets.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use notify::event::ModifyKind;
use notify::{Config, EventHandler, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

/// A longer chain of symbolic links is taken for a cycle.
const MOST_LINKS: usize = 16;

/// A subscription to the events in the folders that lead to some files.
pub struct Events {
    system: RecommendedWatcher,
    pub names: Names,
}

impl Events {
    /// A subscription to no folder yet.
    pub fn new(handler: impl EventHandler) -> notify::Result<Self> {
        let system = RecommendedWatcher::new(handler, Config::default().with_event_kinds(EventKindMask::CORE))?;
        Ok(Self { system, names: Names::default() })
    }

    /// Watches the folders that now lead to the files; `afresh`, even those whose paths were watched before.
    pub fn arm(&mut self, files: &[PathBuf], afresh: bool) -> notify::Result<()> {
        let old_names = std::mem::replace(&mut self.names, Names::of(files));
        let old = old_names.containers();
        let new = self.names.containers();
        for folder in old.iter().filter(|folder| afresh || !new.contains(*folder)) {
            // The watch on a folder that was removed has gone with it.
            self.system.unwatch(folder).ok();
        }
        let mut outcome = Ok(());
        for folder in new.iter().filter(|folder| afresh || !old.contains(*folder)) {
            let holds_file = || folder.exists() && self.names.files.iter().any(|file| file.parent() == Some(folder));
            match self.system.watch(folder, RecursiveMode::NonRecursive) {
                Err(error) if holds_file() => outcome = Err(error),
                _ => {}
            }
        }
        outcome
    }
}

/// The directory entries that lead to the watched files, each under its folder's canonical path.
#[derive(Default)]
pub struct Names {
    files: HashSet<PathBuf>,
    folders: HashSet<PathBuf>,
}

impl Names {
    fn of(files: &[PathBuf]) -> Self {
        let entry = |path: &Path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
        let mut names = Self::default();
        for file in files {
            for path in std::iter::successors(std::path::absolute(file).ok(), follow).take(MOST_LINKS) {
                names.files.extend(entry(&path));
                // Events carry the name on disk, which may differ from the typed one in letter case or Unicode form.
                names.files.extend(path.canonicalize());
                names.folders.extend(path.ancestors().skip(1).find_map(entry));
            }
        }
        names
    }

    fn containers(&self) -> HashSet<&Path> {
        self.files.iter().chain(&self.folders).filter_map(|name| name.parent()).collect()
    }

    pub fn is_folder_replaced(&self, event: &notify::Event) -> bool {
        let replaces =
            matches!(event.kind, EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
        event.need_rescan() || replaces && event.paths.iter().any(|path| self.folders.contains(path))
    }

    pub fn is_file_touched(&self, event: &notify::Event) -> bool {
        event.paths.iter().any(|path| self.files.contains(path))
    }
}

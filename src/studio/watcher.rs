//! Notices saves, however an editor makes them.
//!
//! Editors replace a file as often as they write into it, so a watch on the file itself is lost at the first save.
//! We watch the folders instead, for the names that lead to the file: its own, its folder's and its links' targets.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant, SystemTime};

use notify::event::ModifyKind;
use notify::{EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::diagnostic::{Diagnostic, Result};

/// The events of one save come closer together than this.
const SETTLING: Duration = Duration::from_millis(2);
/// A file that has just vanished or been emptied gets this long to come back.
const PATIENCE: Duration = Duration::from_millis(300);
/// File systems stamp files from a clock that lags by up to this much.
const STAMP_LAG: Duration = Duration::from_millis(10);
/// A longer chain of symbolic links is taken for a cycle.
const MOST_LINKS: usize = 16;

/// Watches a set of files, from a thread of its own, until it is dropped.
pub struct Watcher(Sender<Message>);

enum Message {
    Watch { files: Vec<PathBuf>, read_at: SystemTime },
    Event(notify::Event),
    Stop,
}

impl Watcher {
    /// Calls `on_change` after each save, or with an error when saves will go unnoticed.
    pub fn new(on_change: impl Fn(Result<()>) + Send + 'static) -> Self {
        let (sender, messages) = mpsc::channel();
        let events = sender.clone();
        let forward = move |event: notify::Result<notify::Event>| {
            event.into_iter().for_each(|event| drop(events.send(Message::Event(event))));
        };
        std::thread::spawn(move || {
            match RecommendedWatcher::new(forward, notify::Config::default().with_event_kinds(EventKindMask::CORE)) {
                Ok(system) => Watch { system, files: Vec::new(), names: Names::default() }.run(&messages, on_change),
                Err(error) => on_change(Err(cannot_watch(&error))),
            }
        });
        Self(sender)
    }

    /// Watches these files from now on, missing ones too. A new one that was written since `read_at` counts as saved.
    pub fn watch(&self, files: Vec<PathBuf>, read_at: SystemTime) {
        self.0.send(Message::Watch { files, read_at }).ok();
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.0.send(Message::Stop).ok();
    }
}

fn cannot_watch(error: &notify::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot watch for saves: {error}")).with_hint("press Ctrl+R to load the scene again")
}

/// The directory entries that lead to the watched files, each under its folder's canonical path.
#[derive(Default)]
struct Names {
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
                names.folders.extend(path.ancestors().skip(1).find_map(entry));
            }
        }
        names
    }

    fn containers(&self) -> HashSet<&Path> {
        self.files.iter().chain(&self.folders).filter_map(|name| name.parent()).collect()
    }

    fn is_folder_replaced(&self, event: &notify::Event) -> bool {
        let replaces =
            matches!(event.kind, EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
        event.need_rescan() || replaces && event.paths.iter().any(|path| self.folders.contains(path))
    }

    fn is_file_touched(&self, event: &notify::Event) -> bool {
        event.paths.iter().any(|path| self.files.contains(path))
    }
}

struct Watch {
    system: RecommendedWatcher,
    files: Vec<PathBuf>,
    names: Names,
}

impl Watch {
    fn run(mut self, messages: &Receiver<Message>, on_change: impl Fn(Result<()>)) {
        let mut blanks = 0;
        // When the save in progress was first seen, and when it is next looked at.
        let mut save: Option<(Instant, Instant)> = None;
        loop {
            let wait = save.map_or(Duration::MAX, |(_, due)| due.saturating_duration_since(Instant::now()));
            let (saved, replaced) = match messages.recv_timeout(wait) {
                Ok(Message::Watch { files, .. }) if files == self.files => continue,
                Ok(Message::Watch { files, read_at }) => {
                    let known: HashSet<_> = std::mem::replace(&mut self.files, files).into_iter().collect();
                    self.arm(false).unwrap_or_else(|error| on_change(Err(error)));
                    blanks = self.count_blanks();
                    let written = |file: &PathBuf| fs::metadata(file).and_then(|file| file.modified());
                    let mut new = self.files.iter().filter(|file| !known.contains(*file));
                    (new.any(|file| written(file).is_ok_and(|time| time + STAMP_LAG > read_at)), false)
                }
                Ok(Message::Event(event)) => {
                    (self.names.is_file_touched(&event), self.names.is_folder_replaced(&event))
                }
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {
                    let armed = self.arm(false);
                    let now_blank = self.count_blanks();
                    save = save.filter(|(seen, _)| now_blank > blanks && seen.elapsed() < PATIENCE);
                    if let Some((seen, due)) = &mut save {
                        *due = *seen + PATIENCE;
                    } else {
                        blanks = now_blank;
                        on_change(Ok(()));
                        armed.unwrap_or_else(|error| on_change(Err(error)));
                    }
                    continue;
                }
            };
            if replaced {
                self.arm(true).unwrap_or_else(|error| on_change(Err(error)));
            }
            if saved || replaced {
                let now = Instant::now();
                let seen = save.map_or(now, |(seen, _)| seen);
                save = Some((seen, (now + SETTLING).min(seen + PATIENCE)));
            }
        }
    }

    fn count_blanks(&self) -> usize {
        self.files.iter().filter(|file| !fs::metadata(file).is_ok_and(|file| file.len() > 0)).count()
    }

    /// Watches the folders that now lead to the files; `afresh`, even those whose paths were watched before.
    fn arm(&mut self, afresh: bool) -> Result<()> {
        let old = std::mem::replace(&mut self.names, Names::of(&self.files));
        let (old, new) = (old.containers(), self.names.containers());
        for folder in old.iter().filter(|folder| afresh || !new.contains(*folder)) {
            // The watch on a folder that was removed has gone with it.
            self.system.unwatch(folder).ok();
        }
        let mut outcome = Ok(());
        for folder in new.iter().filter(|folder| afresh || !old.contains(*folder)) {
            let holds_file = || folder.exists() && self.names.files.iter().any(|file| file.parent() == Some(folder));
            match self.system.watch(folder, RecursiveMode::NonRecursive) {
                Err(error) if holds_file() => outcome = Err(cannot_watch(&error)),
                _ => {}
            }
        }
        outcome
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A watched `my scènes/a.luau`, and what it held at each reported save.
    struct Desk {
        root: tempfile::TempDir,
        file: PathBuf,
        saves: Receiver<Option<String>>,
        watcher: Watcher,
    }

    impl Desk {
        fn new(make: impl FnOnce(&Path, &Path)) -> Self {
            let root = tempfile::tempdir().unwrap();
            let file = root.path().join("my scènes/a.luau");
            fs::create_dir(file.parent().unwrap()).unwrap();
            make(root.path(), &file);
            let (sender, saves) = mpsc::channel();
            let read = file.clone();
            let watcher = Watcher::new(move |outcome| {
                outcome.unwrap();
                sender.send(fs::read_to_string(&read).ok()).ok();
            });
            // The file is newer than this, so the first report says that the watch is up.
            watcher.watch(vec![file.clone()], SystemTime::UNIX_EPOCH);
            let desk = Self { root, file, saves, watcher };
            desk.expect(Some("first"));
            desk
        }

        fn plain() -> Self {
            Self::new(|_, file| fs::write(file, "first").unwrap())
        }

        /// Waits for a report of `text`, and returns those before it.
        fn expect(&self, text: Option<&str>) -> Vec<Option<String>> {
            let next = || self.saves.recv_timeout(Duration::from_secs(20)).expect("the save was not noticed");
            std::iter::repeat_with(next).take_while(|seen| seen.as_deref() != text).collect()
        }

        fn notices_twice(&self, save: impl Fn(&str)) {
            for text in ["second", "third"] {
                save(text);
                self.expect(Some(text));
            }
        }
    }

    #[test]
    fn a_save_in_place_or_by_rename_is_noticed() {
        let desk = Desk::plain();
        desk.notices_twice(|text| fs::write(&desk.file, text).unwrap());
        desk.notices_twice(|text| {
            fs::write(desk.file.with_extension("tmp"), text).unwrap();
            fs::rename(desk.file.with_extension("tmp"), &desk.file).unwrap();
        });
    }

    #[test]
    fn a_moment_of_emptiness_or_absence_is_not_reported() {
        let desk = Desk::plain();
        let blanks: [fn(&Path) -> std::io::Result<()>; 3] = [
            |file| fs::write(file, ""),
            |file| fs::remove_file(file),
            |file| fs::rename(file, file.with_extension("luau~")),
        ];
        for (round, blank) in blanks.into_iter().enumerate() {
            blank(&desk.file).unwrap();
            std::thread::sleep(5 * SETTLING);
            fs::write(&desk.file, round.to_string()).unwrap();
            let before = desk.expect(Some(&round.to_string()));
            assert!(before.iter().all(|seen| seen.as_ref().is_some_and(|text| !text.is_empty())), "{before:?}");
        }
    }

    #[test]
    fn a_file_that_stays_away_is_reported_and_so_is_its_return() {
        let desk = Desk::plain();
        fs::remove_dir_all(desk.file.parent().unwrap()).unwrap();
        desk.expect(None);
        fs::create_dir(desk.file.parent().unwrap()).unwrap();
        desk.notices_twice(|text| fs::write(&desk.file, text).unwrap());
    }

    #[test]
    fn a_replaced_folder_is_followed() {
        let desk = Desk::plain();
        let (folder, new) = (desk.file.parent().unwrap(), desk.root.path().join("new"));
        desk.notices_twice(|text| {
            fs::create_dir(&new).unwrap();
            fs::write(new.join("a.luau"), text).unwrap();
            fs::rename(folder, desk.root.path().join(text)).unwrap();
            fs::rename(&new, folder).unwrap();
        });
        desk.notices_twice(|text| fs::write(&desk.file, text).unwrap());
    }

    #[cfg(unix)]
    #[test]
    fn a_link_is_followed_to_its_target_and_to_a_new_one() {
        let link_to = |root: &Path, link: &Path, folder: &str, text: &str| {
            fs::create_dir(root.join(folder)).unwrap();
            fs::write(root.join(folder).join("real.luau"), text).unwrap();
            std::os::unix::fs::symlink(format!("../{folder}/real.luau"), link).unwrap();
        };
        let desk = Desk::new(|root, file| link_to(root, file, "one", "first"));
        desk.notices_twice(|text| fs::write(desk.root.path().join("one/real.luau"), text).unwrap());
        fs::remove_file(&desk.file).unwrap();
        link_to(desk.root.path(), &desk.file, "two", "moved");
        desk.expect(Some("moved"));
        desk.notices_twice(|text| fs::write(desk.root.path().join("two/real.luau"), text).unwrap());
    }

    #[test]
    fn a_missing_file_in_missing_folders_is_noticed_when_it_comes() {
        let desk = Desk::plain();
        let module = desk.root.path().join("lib/deep/module.luau");
        desk.watcher.watch(vec![desk.file.clone(), module.clone()], SystemTime::now());
        fs::create_dir_all(module.parent().unwrap()).unwrap();
        fs::write(module, "return 1").unwrap();
        desk.expect(Some("first"));
    }

    #[test]
    fn reading_and_other_files_are_ignored() {
        let desk = Desk::plain();
        fs::read(&desk.file).unwrap();
        fs::write(desk.file.with_extension("mp4"), "an export").unwrap();
        assert!(desk.saves.recv_timeout(50 * SETTLING).is_err());
    }
}

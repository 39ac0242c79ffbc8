use std::fs;
use std::io::Write;
use std::path::Path;

use super::*;

/// A watched `talk/my scènes/a.luau`, and what it held at each reported save.
struct Desk {
    root: tempfile::TempDir,
    file: PathBuf,
    saves: Receiver<Option<String>>,
    warnings: Receiver<Diagnostic>,
    watcher: Watcher,
}

impl Desk {
    fn new(make: impl FnOnce(&Path, &Path)) -> Self {
        let root = tempfile::tempdir().unwrap();
        let file = root.path().join("talk/my scènes/a.luau");
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        make(root.path(), &file);
        let (sender, saves) = mpsc::channel();
        let read = file.clone();
        let (warn, warnings) = mpsc::channel();
        let watcher = Watcher::new(move |outcome| match outcome {
            Ok(()) => _ = sender.send(fs::read_to_string(&read).ok()),
            Err(warning) => _ = warn.send(warning),
        });
        // The file is newer than this, so the first report says that the watch is up.
        watcher.watch(vec![file.clone()], SystemTime::UNIX_EPOCH);
        let desk = Self { root, file, saves, warnings, watcher };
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

    /// A second name for the file in a folder that is not watched. A save under it sends the watcher no event.
    fn silent_name(&self) -> PathBuf {
        let name = self.root.path().join("elsewhere/A.LUAU");
        fs::create_dir(name.parent().unwrap()).unwrap();
        fs::hard_link(&self.file, &name).unwrap();
        name
    }

    fn assert_quiet_over_two_polls(&self) {
        assert_eq!(self.saves.recv_timeout(2 * POLL_PERIOD + 2 * EVENT_DELAY).ok(), None);
    }
}

/// Saves text as long as the old in place, and sets the file's time back, so that only an event tells of it.
fn save_unstamped(path: &Path, text: &str) {
    let mut file = fs::File::options().write(true).open(path).unwrap();
    let before = file.metadata().unwrap();
    assert_eq!(before.len(), text.len() as u64);
    file.write_all(text.as_bytes()).unwrap();
    file.set_modified(before.modified().unwrap()).unwrap();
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
    let folder = desk.file.parent().unwrap();
    let new = desk.root.path().join("new");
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
        std::os::unix::fs::symlink(format!("../../{folder}/real.luau"), link).unwrap();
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
    desk.assert_quiet_over_two_polls();
    assert_eq!(desk.warnings.try_recv().ok(), None);
}

#[test]
fn polling_does_not_report_again_what_an_event_has_reported() {
    let desk = Desk::plain();
    fs::write(desk.root.path().join("new"), "second").unwrap();
    fs::rename(desk.root.path().join("new"), &desk.file).unwrap();
    desk.expect(Some("second"));
    desk.assert_quiet_over_two_polls();
}

#[test]
fn a_folder_further_up_that_is_renamed_and_made_again_is_followed_and_watched() {
    let desk = Desk::plain();
    fs::rename(desk.root.path().join("talk"), desk.root.path().join("old")).unwrap();
    fs::create_dir_all(desk.file.parent().unwrap()).unwrap();
    fs::write(&desk.file, "again").unwrap();
    desk.expect(Some("again"));
    save_unstamped(&desk.file, "event");
    desk.expect(Some("event"));
}

#[test]
fn a_save_that_sends_no_event_is_noticed() {
    let desk = Desk::plain();
    let silent = desk.silent_name();
    desk.notices_twice(|text| fs::write(&silent, text).unwrap());
}

#[test]
fn two_silent_saves_in_one_second_of_a_coarse_clock_are_told_apart() {
    let desk = Desk::new(|_, file| {
        fs::write(file, "first").unwrap();
        let whole_second = SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_000_000);
        fs::File::options().write(true).open(file).unwrap().set_modified(whole_second).unwrap();
    });
    save_unstamped(&desk.silent_name(), "other");
    desk.expect(Some("other"));
}

#[test]
fn a_failure_of_the_events_is_told_once_and_they_are_subscribed_to_again() {
    let (warn, warnings) = mpsc::channel();
    let (sender, messages) = mpsc::channel();
    let mut watch = Watch::new(move |outcome| _ = warn.send(outcome), sender);
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.luau");
    fs::write(&file, "first").unwrap();
    watch.set_files(vec![file.clone()], SystemTime::now());
    for text in ["again", "third"] {
        watch.events = None;
        watch.take_event(Err(notify::Error::generic("the drive went away")));
        watch.poll();
        watch.save = None;
        save_unstamped(&file, text);
        while watch.save.is_none() {
            let Ok(Message::Event(event)) = messages.recv_timeout(Duration::from_secs(20)) else {
                panic!("no event came")
            };
            watch.take_event(event);
        }
    }
    let warnings: Vec<_> = warnings.try_iter().filter_map(Result::err).collect();
    assert!(matches!(&warnings[..], [only] if only.message.contains("the drive went away")), "{warnings:?}");
}

//! Notices saves, however an editor makes them and whatever disk they are on.
//!
//! The system's events tell of most saves at once. Some saves send none: those on a network share or from Windows into
//! WSL, and those after a folder further up was replaced. So the files' metadata is polled as well.

mod events;
mod stamp;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant, SystemTime};

use file_id::get_file_id;

use crate::diagnostic::{Diagnostic, Result};
use events::Events;
use stamp::Stamp;

/// The events of one save come closer together than this.
const SETTLING: Duration = Duration::from_millis(2);
/// A save that polling has found waits this long for its event, which would otherwise report it a second time.
const EVENT_DELAY: Duration = Duration::from_millis(50);
/// A file that has just vanished or been emptied gets this long to come back.
const PATIENCE: Duration = Duration::from_millis(300);
/// File systems stamp files from a clock that lags by up to this much.
const STAMP_LAG: Duration = Duration::from_millis(10);
const POLL_PERIOD: Duration = Duration::from_millis(500);
/// With many files or a slow disk, the rest after a poll is this many times as long as the poll, up to the longest.
const REST_PER_POLL: u32 = 200;
const LONGEST_POLL_PERIOD: Duration = Duration::from_secs(5);

/// Watches a set of files, from a thread of its own, until it is dropped.
pub struct Watcher(Sender<Message>);

enum Message {
    Watch { files: Vec<PathBuf>, read_at: SystemTime },
    Event(notify::Result<notify::Event>),
    Stop,
}

impl Watcher {
    /// Calls `on_change` after each save, and once with a warning if the system's events fail.
    pub fn new(on_change: impl Fn(Result<()>) + Send + 'static) -> Self {
        let (sender, messages) = mpsc::channel();
        let watch = Watch::new(on_change, sender.clone());
        std::thread::spawn(move || watch.run(&messages));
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

/// A save that has been seen and not yet reported.
#[derive(Clone, Copy)]
struct Save {
    seen: Instant,
    /// When the files are next looked at.
    due: Instant,
}

/// The state of the watcher's thread.
struct Watch {
    on_change: Box<dyn Fn(Result<()>) + Send>,
    sender: Sender<Message>,
    /// Each file as it was at the last report.
    files: HashMap<PathBuf, Option<Stamp>>,
    /// The path that the working folder had at the start.
    working_folder: Option<PathBuf>,
    events: Option<Events>,
    /// `None` while the events work.
    polls_since_failure: Option<u32>,
    has_warned: bool,
    save: Option<Save>,
}

impl Watch {
    fn new(on_change: impl Fn(Result<()>) + Send + 'static, sender: Sender<Message>) -> Self {
        Self {
            on_change: Box::new(on_change),
            sender,
            files: HashMap::new(),
            working_folder: std::env::current_dir().ok(),
            events: None,
            polls_since_failure: None,
            has_warned: false,
            save: None,
        }
    }

    fn run(mut self, messages: &Receiver<Message>) {
        self.subscribe();
        let mut next_poll = Instant::now() + POLL_PERIOD;
        loop {
            let due = self.save.map_or(next_poll, |save| save.due);
            match messages.recv_timeout(due.saturating_duration_since(Instant::now())) {
                Ok(Message::Watch { files, read_at }) => self.set_files(files, read_at),
                Ok(Message::Event(event)) => self.take_event(event),
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => match self.save.take() {
                    Some(save) => self.report(save),
                    None => {
                        let began = Instant::now();
                        self.poll();
                        let rest = (began.elapsed() * REST_PER_POLL).clamp(POLL_PERIOD, LONGEST_POLL_PERIOD);
                        next_poll = Instant::now() + rest;
                    }
                },
            }
        }
    }

    fn set_files(&mut self, files: Vec<PathBuf>, read_at: SystemTime) {
        let mut known = std::mem::take(&mut self.files);
        let mut added = Vec::new();
        for file in files {
            self.files.entry(file).or_insert_with_key(|file| {
                known.remove(file).unwrap_or_else(|| {
                    added.push(file.clone());
                    None
                })
            });
        }
        if !(added.is_empty() && known.is_empty()) {
            self.arm(false);
        }
        // They are stamped once they are watched, so that no save falls between the two.
        for file in added {
            let stamp = Stamp::of(&file);
            if stamp.as_ref().is_some_and(|stamp| stamp.modified + STAMP_LAG > read_at) {
                self.report_after(SETTLING);
            }
            self.files.insert(file, stamp);
        }
    }

    fn take_event(&mut self, event: notify::Result<notify::Event>) {
        let Ok(event) = event.inspect_err(|error| self.fail(error)) else { return };
        let Some(Events { names, .. }) = &self.events else { return };
        if names.is_folder_replaced(&event) {
            self.arm(true);
            self.report_after(SETTLING);
        } else if names.is_file_touched(&event) {
            self.report_after(SETTLING);
        }
    }

    fn poll(&mut self) {
        if let Some(polls) = &mut self.polls_since_failure {
            *polls += 1;
            // Each try waits twice as long as the one before.
            if polls.is_power_of_two() {
                self.subscribe();
            }
        }
        self.enter_working_folder_again();
        if self.files.iter().any(|(file, stamp)| Stamp::of(file) != *stamp) {
            // No event told of this, so the watches may be on folders that have been moved away.
            self.arm(true);
            self.report_after(EVENT_DELAY);
        }
    }

    /// A process stays in its working folder when that is renamed or removed. Once another folder has taken its
    /// path, that is where the user saves, and where relative paths must lead.
    fn enter_working_folder_again(&self) {
        if let Some(folder) = &self.working_folder
            && get_file_id(folder).is_ok_and(|id| get_file_id(".").ok() != Some(id))
        {
            std::env::set_current_dir(folder).ok();
        }
    }

    /// Notes a save, to be reported when nothing more has happened for `quiet`.
    fn report_after(&mut self, quiet: Duration) {
        let now = Instant::now();
        let seen = self.save.map_or(now, |save| save.seen);
        self.save = Some(Save { seen, due: (now + quiet).min(seen + PATIENCE) });
    }

    /// Reports the save, unless a file has just gone blank and may yet come back.
    fn report(&mut self, save: Save) {
        self.arm(false);
        let now: HashMap<_, _> = self.files.keys().map(|file| (file.clone(), Stamp::of(file))).collect();
        let is_blank = |stamp: &Option<Stamp>| stamp.as_ref().is_none_or(|stamp| stamp.length == 0);
        let has_gone_blank = now.iter().any(|(file, stamp)| is_blank(stamp) && !is_blank(&self.files[file]));
        if has_gone_blank && save.seen.elapsed() < PATIENCE {
            self.save = Some(Save { due: save.seen + PATIENCE, ..save });
        } else {
            self.files = now;
            (self.on_change)(Ok(()));
        }
    }

    /// Asks the system for events, in place of any earlier subscription.
    fn subscribe(&mut self) {
        let sender = self.sender.clone();
        match Events::new(move |event| _ = sender.send(Message::Event(event))) {
            Ok(events) => {
                self.events = Some(events);
                if self.arm(false) {
                    self.polls_since_failure = None;
                }
            }
            Err(error) => self.fail(&error),
        }
    }

    /// Calls [`Events::arm`], and says whether every folder is watched.
    fn arm(&mut self, afresh: bool) -> bool {
        let Some(events) = &mut self.events else { return false };
        let files: Vec<_> = self.files.keys().cloned().collect();
        events.arm(&files, afresh).inspect_err(|error| self.fail(error)).is_ok()
    }

    fn fail(&mut self, error: &notify::Error) {
        self.polls_since_failure.get_or_insert(0);
        if !std::mem::replace(&mut self.has_warned, true) {
            let warning = Diagnostic::warning(format!("the system cannot report saves: {error}"));
            (self.on_change)(Err(warning.with_hint("they are still noticed, but can take a second to show")));
        }
    }
}

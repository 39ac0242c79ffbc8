//! The system's dialogs for opening and saving a file.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::sync::{Mutex, PoisonError};

use crate::diagnostic::{Diagnostic, Result};
use crate::studio::Wake;

/// A system file dialog, awaited off the window's thread.
#[derive(Default)]
pub struct FileChooser(Option<Receiver<Result<PathBuf>>>);

impl FileChooser {
    /// Shows the dialog that `show` makes, unless one is already up.
    pub fn ask<F>(&mut self, wake: &Wake, show: impl FnOnce(rfd::AsyncFileDialog) -> F)
    where
        F: Future<Output = Option<rfd::FileHandle>> + Send + 'static,
    {
        if self.0.is_some() {
            return;
        }
        FAILURES.listen();
        let (sender, answer) = mpsc::channel();
        let dialog = show(rfd::AsyncFileDialog::new());
        let wake = wake.clone();
        std::thread::spawn(move || {
            let chosen = pollster::block_on(dialog).map(|file| Ok(file.path().to_owned()));
            if let Some(outcome) = chosen.or_else(|| FAILURES.take().map(Err)) {
                sender.send(outcome).ok();
            }
            drop(sender);
            wake();
        });
        self.0 = Some(answer);
    }

    pub fn is_open(&self) -> bool {
        self.0.is_some()
    }

    /// The chosen file, or why no dialog could be shown; once.
    pub fn answer(&mut self) -> Option<Result<PathBuf>> {
        let answer = self.0.as_ref()?.try_recv();
        if answer != Err(TryRecvError::Empty) {
            self.0 = None;
        }
        answer.ok()
    }
}

/// rfd answers a dialog that could not be shown as it does one that was cancelled. Only its log tells them apart.
struct FailureLog(Mutex<Option<String>>);

static FAILURES: FailureLog = FailureLog(Mutex::new(None));

/// The module of rfd that logs an error when there is no desktop portal and `zenity` has failed too.
const LAST_RESORT_MODULE: &str = "rfd::backend::xdg_desktop_portal";

impl FailureLog {
    fn listen(&'static self) {
        if log::set_logger(self).is_ok() {
            log::set_max_level(log::LevelFilter::Error);
        }
    }

    fn take(&self) -> Option<Diagnostic> {
        let cause = self.0.lock().unwrap_or_else(PoisonError::into_inner).take()?;
        let error = Diagnostic::error(format!("cannot show a file dialog: no desktop portal answered. {cause}"));
        Some(error.with_hint("install `xdg-desktop-portal` or `zenity`; a scene can also be named on the command line"))
    }
}

impl log::Log for FailureLog {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.level() == log::Level::Error && metadata.target() == LAST_RESORT_MODULE
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(record.args().to_string());
        }
    }

    fn flush(&self) {}
}

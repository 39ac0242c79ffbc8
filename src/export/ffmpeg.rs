//! Feeds the `ffmpeg` program.
//!
//! It runs inside the staging folder and sees only our own file names, so a user's name is never an option or a URL.
//! A pipe to a stalled program blocks for ever, so each pipe has a thread of its own, which the export can abandon.

use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use super::check_cancel;
use super::staging::Staging;
use crate::diagnostic::{Diagnostic, Result};

/// How often a wait for ffmpeg looks for a cancellation.
const CANCEL_PERIOD: Duration = Duration::from_millis(20);
/// How often ffmpeg is asked for its status once it has closed its pipes, which is just before it exits.
const EXIT_PERIOD: Duration = Duration::from_millis(1);

type Bytes = Arc<Vec<u8>>;

pub(super) struct Ffmpeg<'a> {
    staging: &'a Staging,
    cancel: &'a AtomicBool,
    /// What it was started with.
    arguments: String,
    ffmpeg: Child,
    /// To the thread that feeds it. Dropping this closes its input.
    batches: Option<Sender<Vec<Bytes>>>,
    /// A message for each batch that it has taken whole.
    taken: Receiver<()>,
    /// All that it said, once it has finished speaking.
    complaints: Receiver<Vec<u8>>,
}

impl<'a> Ffmpeg<'a> {
    /// No word of the `arguments` has a space. The `purpose` is for the message if there is no ffmpeg.
    pub fn start(purpose: &str, arguments: String, staging: &'a Staging, cancel: &'a AtomicBool) -> Result<Self> {
        let mut ffmpeg = Command::new("ffmpeg")
            .args(arguments.split_whitespace())
            .current_dir(staging.folder())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|why| {
                let why = if why.kind() == io::ErrorKind::NotFound { "it is not installed".into() } else { why.to_string() };
                Diagnostic::error(format!("{purpose} needs the program `ffmpeg`, which did not start: {why}")).with_hint(
                    "`apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`; GIF, PNG, SVG and Lottie do without it",
                )
            })?;
        let mut stdin = ffmpeg.stdin.take().expect("its input is a pipe");
        let mut stderr = ffmpeg.stderr.take().expect("its errors go to a pipe");
        // Under half the time for each frame. The usual pipe works too, so a refusal is no fault.
        #[cfg(target_os = "linux")]
        rustix::pipe::fcntl_setpipe_size(&stdin, 1 << 20).ok();

        let (batches, waiting) = mpsc::channel::<Vec<Bytes>>();
        let (report_taken, taken) = mpsc::channel();
        thread::spawn(move || {
            waiting.iter().try_for_each(|batch| {
                batch.into_iter().try_for_each(|bytes| stdin.write_all(&bytes)).ok()?;
                report_taken.send(()).ok()
            })
        });
        let (report_complaints, complaints) = mpsc::channel();
        thread::spawn(move || {
            let mut said = Vec::new();
            stderr.read_to_end(&mut said).ok();
            report_complaints.send(said).ok();
        });
        Ok(Self { staging, cancel, arguments, ffmpeg, batches: Some(batches), taken, complaints })
    }

    /// Waits until it has taken these.
    pub fn write(&mut self, batch: &[Bytes]) -> Result<()> {
        let is_sent = self.batches.as_ref().is_some_and(|batches| batches.send(batch.to_vec()).is_ok());
        if is_sent && self.wait_for(&self.taken)?.is_some() { Ok(()) } else { self.close(false) }
    }

    pub fn finish(mut self) -> Result<()> {
        self.close(true)
    }

    /// The next message from a pipe's thread, or `None` if that thread has ended. Fails on a cancellation.
    fn wait_for<T>(&self, messages: &Receiver<T>) -> Result<Option<T>> {
        loop {
            match messages.recv_timeout(CANCEL_PERIOD) {
                Err(RecvTimeoutError::Timeout) => check_cancel(self.cancel)?,
                message => return Ok(message.ok()),
            }
        }
    }

    /// Closes the pipe and waits for ffmpeg, which must have taken everything and succeeded.
    fn close(&mut self, took_everything: bool) -> Result<()> {
        self.batches = None;
        let said = self.wait_for(&self.complaints)?.unwrap_or_default();
        let status = loop {
            if let Some(status) = self.ffmpeg.try_wait().map_err(|why| self.staging.fault(0, why))? {
                break status;
            }
            check_cancel(self.cancel)?;
            thread::sleep(EXIT_PERIOD);
        };
        if status.success() && took_everything {
            return Ok(());
        }
        // A status of its own means that ffmpeg gave up, and was not killed.
        if let Some(encoder) = status.code().and_then(|_| missing_encoder(&self.arguments)) {
            let fault = self.staging.fault(0, format_args!("this `ffmpeg` was built without the encoder `{encoder}`"));
            return Err(fault.with_hint("install a full build of ffmpeg, or export to another format"));
        }
        let said = String::from_utf8_lossy(&said);
        let said: String = said.lines().take(4).flat_map(|line| ["\n  ", line]).collect();
        Err(self.staging.fault(0, format_args!("ffmpeg stopped ({status}){said}")))
    }
}

/// ffmpeg must be gone before its folder is removed.
impl Drop for Ffmpeg<'_> {
    fn drop(&mut self) {
        self.ffmpeg.kill().and_then(|()| self.ffmpeg.wait()).ok();
    }
}

/// An encoder that the arguments name and ffmpeg does not list. Its own complaint would be about some option.
fn missing_encoder(arguments: &str) -> Option<&str> {
    let listing = Command::new("ffmpeg").args(["-v", "error", "-encoders"]).stdin(Stdio::null()).output().ok()?;
    let listing = String::from_utf8(listing.stdout).ok().filter(|listing| listing.contains("Encoders"))?;
    let mut wanted = arguments.split(" -c:").skip(1).filter_map(|option| option.split_whitespace().nth(1));
    wanted.find(|&name| !listing.lines().any(|line| line.split_whitespace().nth(1) == Some(name)))
}

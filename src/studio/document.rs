//! The open file: its last good scene, and what its latest run had to say.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};

use super::Wake;
use super::loader::{Cause, LoadOutcome, Loader, Overrides, Report, Simulated};
use super::scene::Scene;
use super::watcher::Watcher;
use crate::diagnostic::{Diagnostic, Result, Severity};

enum Message {
    Loader(Box<Report>),
    Watcher(Result<()>),
}

/// What happened since the document was last asked.
#[derive(Default)]
pub struct DocumentEvents {
    /// One of its files was saved.
    pub saved: bool,
    /// It has a new scene.
    pub replaced: bool,
    /// Something that the window shows has changed.
    pub visible: bool,
    pub trouble: Option<Diagnostic>,
}

/// A scene file that is kept loaded.
pub struct Document {
    path: PathBuf,
    loader: Loader,
    watcher: Watcher,
    messages: Receiver<Message>,
    /// The newest request, and since when we have been waiting for any.
    awaited: Option<(u64, Instant)>,
    /// The last scene that loaded; an error leaves it up.
    pub scene: Option<Scene>,
    /// The last whole scene, while `scene` is only the start of a newer one that may yet fail.
    set_aside: Option<Scene>,
    /// Changes whenever the picture at a given time may have.
    pub version: u64,
    pub simulated: Option<Simulated>,
    pub diagnostics: Vec<Diagnostic>,
    pub printed: Vec<String>,
    pub load_time: Option<Duration>,
}

impl Document {
    /// Starts to load and watch `path`; `wake` is called whenever [`Self::news`] has some.
    pub fn open(path: PathBuf, overrides: Overrides, wake: &Wake) -> Result<Self> {
        let (sender, messages) = mpsc::channel();
        let wake = wake.clone();
        let post = move |message| {
            if sender.send(message).is_ok() {
                wake();
            }
        };
        let post_too = post.clone();
        let mut document = Self {
            loader: Loader::new(path.clone(), move |report| post(Message::Loader(Box::new(report))))?,
            watcher: Watcher::new(move |outcome| post_too(Message::Watcher(outcome))),
            path,
            messages,
            awaited: None,
            scene: None,
            set_aside: None,
            version: 0,
            simulated: None,
            diagnostics: Vec::new(),
            printed: Vec::new(),
            load_time: None,
        };
        document.watcher.watch(vec![document.path.clone()], SystemTime::now());
        document.load(overrides, Cause::Save);
        Ok(document)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn load(&mut self, overrides: Overrides, cause: Cause) {
        let since = self.awaited.map_or_else(Instant::now, |(_, since)| since);
        self.awaited = Some((self.loader.load(overrides, cause), since));
    }

    /// How long it has been loading, if it is.
    pub fn loading_for(&self) -> Option<Duration> {
        self.awaited.map(|(_, since)| since.elapsed())
    }

    /// What stopped the latest run.
    pub fn error(&self) -> Option<&Diagnostic> {
        self.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// Takes in what the loader and the watcher have sent, waiting up to `patience` for the first of it.
    pub fn news(&mut self, patience: Duration) -> DocumentEvents {
        let mut news = DocumentEvents::default();
        let mut next = self.messages.recv_timeout(patience).ok();
        while let Some(message) = next {
            match message {
                Message::Watcher(Ok(())) => news.saved = true,
                Message::Watcher(Err(trouble)) => news.trouble = Some(trouble),
                Message::Loader(report) => self.take(*report, &mut news),
            }
            next = self.messages.try_recv().ok();
        }
        news
    }

    fn take(&mut self, report: Report, news: &mut DocumentEvents) {
        let scene = match report {
            Report::Simulating { scene, progress } => {
                self.diagnostics.clear();
                if scene.is_some() && self.set_aside.is_none() {
                    self.set_aside = self.scene.take();
                }
                self.simulated = Some(progress);
                scene
            }
            Report::Finished(LoadOutcome { scene, diagnostics, printed, mut files, began, took, number }) => {
                files.push(self.path.clone());
                self.watcher.watch(files, began);
                self.awaited =
                    self.awaited.filter(|&(newest, _)| newest != number).map(|(newest, _)| (newest, Instant::now()));
                self.diagnostics = diagnostics;
                self.printed = printed;
                self.load_time = Some(took);
                self.simulated = None;
                let scene = scene.or_else(|| self.set_aside.take());
                discard(self.set_aside.take());
                scene
            }
        };
        self.version += 1;
        news.visible = true;
        if scene.is_some() {
            news.replaced = true;
            discard(std::mem::replace(&mut self.scene, scene));
        }
    }
}

impl Drop for Document {
    fn drop(&mut self) {
        discard(self.scene.take());
        discard(self.set_aside.take());
    }
}

/// Freeing a large timeline takes longer than a frame.
fn discard(scene: Option<Scene>) {
    if let Some(scene) = scene {
        rayon::spawn(move || drop(scene));
    }
}

//! The open file: its last good scene, and what its latest run had to say.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};

use super::Wake;
use super::loader::{Cause, LoadOutcome, Loader, Overrides, Report, Simulated};
use super::parts::PartPath;
use super::scene::Scene;
use super::watcher::Watcher;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::frame::Frame;
use crate::scene::ClipKey;

enum Message {
    Loader(Box<Report>),
    Watcher(Result<()>),
    /// More of a long sound has been traced.
    Waveform,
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
    /// The last scene that loaded, or the part of it that plays alone. An error leaves it up.
    pub scene: Option<Scene>,
    /// While a part plays alone: the way to it, and the scene that it is a part of.
    alone: Option<(PartPath, Scene)>,
    /// Tells the window that more of a waveform is ready.
    wake: Wake,
    /// The last whole scene, while `scene` is only the start of a newer one that may yet fail.
    set_aside: Option<Scene>,
    /// One picture of a scene that is still loading, with its time.
    pub early: Option<(f64, Frame)>,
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
        let (post_too, post_waveform) = (post.clone(), post.clone());
        let wake_for_waveform = Arc::new(move || post_waveform(Message::Waveform));
        let mut document = Self {
            loader: Loader::new(path.clone(), move |report| post(Message::Loader(Box::new(report))))?,
            watcher: Watcher::new(move |outcome| post_too(Message::Watcher(outcome))),
            path,
            messages,
            awaited: None,
            scene: None,
            alone: None,
            wake: wake_for_waveform,
            set_aside: None,
            early: None,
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

    /// The scene of its file, whichever part is shown.
    pub fn whole(&self) -> Option<&Scene> {
        self.alone.as_ref().map(|alone| &alone.1).or(self.scene.as_ref())
    }

    /// The way to the part that plays alone; empty if none does.
    pub fn alone(&self) -> &[ClipKey] {
        self.alone.as_ref().map_or(&[], |alone| &alone.0)
    }

    /// The time of the whole scene at which the clock of the one that is shown is 0.
    pub fn offset(&self) -> f64 {
        self.whole().and_then(|whole| whole.part_at(self.alone())).map_or(0.0, |part| part.1)
    }

    /// Shows a part alone, or the whole scene if that has no such part.
    pub fn show_alone(&mut self, path: PartPath) {
        self.scene = self.alone.take().map(|alone| alone.1).or(self.scene.take());
        let part = self.scene.as_ref().filter(|_| !path.is_empty()).and_then(|whole| whole.part_at(&path));
        if let Some(part) = part.map(|part| part.0.clone()) {
            self.alone = self.scene.replace(part).map(|whole| (path, whole));
        }
        self.version += 1;
    }

    /// Traces the waveforms that the loader has left, which takes seconds for an hour of sound.
    fn trace_sounds(&self, scene: &Scene) {
        /// The window is told after each so many seconds of sound.
        const STRETCH: u64 = 60;
        let sounds: Vec<_> = scene.sound_files.iter().filter(|sound| !sound.is_traced()).cloned().collect();
        if sounds.is_empty() {
            return;
        }
        let wake = self.wake.clone();
        let trace = move || {
            for sound in sounds {
                sound.trace(&mut |second| {
                    if second.is_multiple_of(STRETCH) {
                        wake();
                    }
                });
                wake();
            }
        };
        std::thread::Builder::new().name("waveform".into()).spawn(trace).ok();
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
                Message::Waveform => news.visible = true,
                Message::Loader(report) => self.take(*report, &mut news),
            }
            next = self.messages.try_recv().ok();
        }
        news
    }

    fn take(&mut self, report: Report, news: &mut DocumentEvents) {
        self.early = None;
        if let Report::Early(time, frame) = report {
            (self.early, news.visible) = (Some((time, frame)), true);
            self.version += 1;
            return;
        }
        let alone = self.alone().to_vec();
        // A part that plays alone stays as it is until there is a whole scene to take its place.
        if !alone.is_empty() && matches!(report, Report::Simulating { .. }) {
            return;
        }
        let shown = self.scene.clone().filter(|_| !alone.is_empty());
        self.show_alone(PartPath::new());
        let scene = match report {
            Report::Early(..) => None,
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
        news.visible = true;
        if let Some(scene) = scene {
            news.replaced = true;
            self.trace_sounds(&scene);
            discard(self.scene.replace(scene));
        }
        self.show_alone(alone);
        self.scene = shown.filter(|_| !news.replaced).or(self.scene.take());
    }
}

impl Drop for Document {
    fn drop(&mut self) {
        discard(self.scene.take());
        discard(self.alone.take().map(|alone| alone.1));
        discard(self.set_aside.take());
    }
}

/// Freeing a large timeline takes longer than a frame.
fn discard(scene: Option<Scene>) {
    if let Some(scene) = scene {
        rayon::spawn(move || drop(scene));
    }
}

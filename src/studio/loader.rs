//! Runs the scene's script on a thread of its own, so that the window never waits for it.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet, VecDeque};
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use super::names::Names;
use super::parts::{self, Part};
use super::scene::Scene;
use crate::diagnostic::{Diagnostic, Result};
use crate::frame::Frame;
use crate::scene::ClipKey;
use crate::script::{self, Arg, EarlyFrame, LoadOptions, Loaded, Progress, Source};
use crate::timing::Mute;

/// The console keeps this many of a run's last printed lines.
const KEPT_LINES: usize = 5000;
/// And this many characters of each.
const KEPT_CHARACTERS: usize = 500;

/// The waveform of a sound of fewer seconds than this comes with its scene.
const SHORT_SOUND: f64 = 10.0;

/// How the studio wants the scene loaded, beyond what its files say.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// Unsaved text to use in place of files.
    pub sources: HashMap<PathBuf, String>,
    pub args: Arg,
    pub allowed_folders: Vec<PathBuf>,
    pub mute: Mute,
    pub clip_mutes: HashMap<ClipKey, Mute>,
    /// The bars that the user has folded or unfolded.
    pub toggled_folds: HashSet<ClipKey>,
    /// The time whose picture is wanted before the rest.
    pub early_time: Option<f64>,
}

/// Why the scene is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Its files changed, so a run in flight is out of date and is cancelled.
    Save,
    /// Its overrides changed. A run in flight finishes first, or a slow scene would never follow a drag.
    Preview,
}

/// News from a run.
pub enum Report {
    /// The picture at a time, while the script runs on.
    Early(f64, Frame),
    /// The script waits for a slow simulation. The first such report has the scene as far as it goes.
    Simulating {
        scene: Option<Scene>,
        progress: Simulated,
    },
    Finished(LoadOutcome),
}

/// How far the simulations have come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Simulated {
    pub share: f64,
    /// The scene is right up to this time.
    pub ready_until: f64,
}

/// The end of a run that was not cancelled.
pub struct LoadOutcome {
    /// `None` after an error.
    pub scene: Option<Scene>,
    pub diagnostics: Vec<Diagnostic>,
    pub printed: Vec<String>,
    /// What the run read, or looked for.
    pub files: Vec<PathBuf>,
    pub began: SystemTime,
    pub took: Duration,
    /// Which call of [`Loader::load`] it answers.
    pub number: u64,
}

/// What one run leaves to the next.
#[derive(Default)]
struct Kept {
    /// The parts that were loaded, which the next run takes over if they have not changed.
    loaded: Vec<Arc<script::Part>>,
    /// The same parts as the panels show them.
    shown: Vec<Part>,
    /// Each file as it was in the last reported scene that had it. The next scene inherits its keys from these.
    sources: Vec<Source>,
    /// What the last run that ended read.
    files: Vec<PathBuf>,
}

struct LoadRequest {
    overrides: Overrides,
    cause: Cause,
    cancel: Arc<AtomicBool>,
    number: u64,
}

/// What all runs of one file share.
struct Runs {
    file: PathBuf,
    kept: Mutex<Kept>,
    report: Box<dyn Fn(Report) + Send + Sync>,
}

/// A thread that does runs. Of the requests that wait, it takes only the newest.
struct Worker {
    requests: Sender<LoadRequest>,
    is_busy: Arc<AtomicBool>,
}

/// Loads one file, again and again.
pub struct Loader {
    runs: Arc<Runs>,
    worker: Worker,
    /// Shared by every request since the last save.
    cancel: Arc<AtomicBool>,
    count: u64,
}

impl Loader {
    /// A loader that calls `report` from its threads.
    pub fn new(file: PathBuf, report: impl Fn(Report) + Send + Sync + 'static) -> Result<Self> {
        let runs = Arc::new(Runs { file, kept: Mutex::default(), report: Box::new(report) });
        Ok(Self { worker: Worker::start(runs.clone())?, runs, cancel: Arc::default(), count: 0 })
    }

    /// Asks for a run, and returns the number that its outcome will carry.
    pub fn load(&mut self, overrides: Overrides, cause: Cause) -> u64 {
        if cause == Cause::Save {
            std::mem::take(&mut self.cancel).store(true, Ordering::Relaxed);
            // A script notices that only between calls, and one call may be long. Its thread is left to end by itself.
            if self.worker.is_busy.load(Ordering::Relaxed)
                && let Ok(fresh) = Worker::start(self.runs.clone())
            {
                self.worker = fresh;
            }
        }
        self.count += 1;
        self.worker
            .requests
            .send(LoadRequest { overrides, cause, cancel: self.cancel.clone(), number: self.count })
            .ok();
        self.count
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        self.cancel.store(true, Ordering::Relaxed);
    }
}

impl Worker {
    fn start(runs: Arc<Runs>) -> Result<Self> {
        let (requests, waiting) = mpsc::channel();
        let worker = Self { requests, is_busy: Arc::default() };
        let is_busy = worker.is_busy.clone();
        let work = move || {
            while let Ok(request) = waiting.recv() {
                is_busy.store(true, Ordering::Relaxed);
                run(&runs, waiting.try_iter().last().unwrap_or(request));
                is_busy.store(false, Ordering::Relaxed);
            }
        };
        let thread = std::thread::Builder::new().name("loader".into()).stack_size(script::STACK_BYTES).spawn(work);
        thread.map_err(|error| Diagnostic::error(format!("cannot start a thread to load the scene: {error}")))?;
        Ok(worker)
    }
}

impl Runs {
    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Passes on the news of a run that has not been cancelled. The lock keeps it from overtaking that of a later one.
    fn tell(&self, cancel: &AtomicBool, news: Report) {
        let mut kept = self.kept();
        if cancel.load(Ordering::Relaxed) {
            return;
        }
        if let Report::Simulating { scene: Some(scene), .. }
        | Report::Finished(LoadOutcome { scene: Some(scene), .. }) = &news
        {
            for source in scene.family().into_iter().flat_map(|scene| &scene.sources) {
                kept.sources.retain(|old| old.path != source.path);
                kept.sources.push(source.clone());
            }
        }
        (self.report)(news);
    }
}

fn run(runs: &Arc<Runs>, request: LoadRequest) {
    let LoadRequest { overrides, cause, cancel, number } = request;
    let began = SystemTime::now();
    let stopwatch = Instant::now();
    let Overrides { sources, args, allowed_folders, mute, clip_mutes, toggled_folds, early_time } = overrides;
    // A drag runs the script many times a second, which would flood the terminal.
    let echo = move |text: &dyn std::fmt::Display| {
        if cause == Cause::Save {
            writeln!(std::io::stderr(), "{text}").ok();
        }
    };
    let report = {
        let (runs, cancel) = (runs.clone(), cancel.clone());
        move |news| runs.tell(&cancel, news)
    };
    let finish = {
        let (report, cancel) = (report.clone(), cancel.clone());
        move |scene, diagnostics: Vec<Diagnostic>, printed, files| {
            diagnostics.iter().filter(|_| !cancel.load(Ordering::Relaxed)).for_each(|diagnostic| echo(diagnostic));
            let took = stopwatch.elapsed();
            report(Report::Finished(LoadOutcome { scene, diagnostics, printed, files, began, took, number }));
        }
    };
    let on_overrun = {
        let (runs, finish) = (runs.clone(), finish.clone());
        move |error: Diagnostic| {
            let files =
                runs.kept().files.iter().chain(error.place.as_ref().map(|place| &place.file)).cloned().collect();
            finish(None, vec![error], Vec::new(), files)
        }
    };
    let printed = Rc::new(RefCell::new(VecDeque::new()));
    let on_print = {
        let printed = printed.clone();
        move |text: &str| {
            echo(&text);
            let mut printed = printed.borrow_mut();
            printed.extend(text.split('\n').map(|line| line.chars().take(KEPT_CHARACTERS).collect::<String>()));
            let excess = printed.len().saturating_sub(KEPT_LINES);
            printed.drain(..excess);
        }
    };
    let on_progress = {
        let report = report.clone();
        let toggled_folds = toggled_folds.clone();
        move |Progress { share, ready_until, timeline, sources }| {
            let scene = timeline.map(|timeline| Scene::new(timeline, sources, Vec::new(), &toggled_folds));
            report(Report::Simulating { scene, progress: Simulated { share, ready_until } });
        }
    };
    let previous = runs.kept().sources.clone();
    let earlier_parts = runs.kept().loaded.clone();
    let options = LoadOptions {
        args,
        sources,
        previous,
        parts: earlier_parts,
        keeps_broken_parts: true,
        prepare_part: Some(|timeline, sources| Names::new(timeline, sources).label_clips(timeline, sources)),
        allowed_folders,
        mute,
        clip_mutes,
        cancel: cancel.clone(),
        on_print: Some(Box::new(on_print)),
        on_progress: Some(Box::new(on_progress)),
        on_overrun: Some(Arc::new(on_overrun)),
        early_frame: early_time.map(|time| {
            let report = report.clone();
            EarlyFrame(time, Box::new(move |frame| report(Report::Early(time, frame))))
        }),
    };
    let load = || {
        let loaded = script::load(&runs.file, options);
        let mut kept = runs.kept();
        kept.files.clone_from(&loaded.files);
        let loaded = Loaded { timeline: loaded.timeline.filter(|_| !cancel.load(Ordering::Relaxed)), ..loaded };
        // A run that failed has not come to all its parts.
        let is_unreached =
            |old: &Arc<script::Part>| loaded.timeline.is_none() && !loaded.parts.iter().any(|new| new.stands_for(old));
        let (unreached, old): (Vec<_>, Vec<_>) = kept.loaded.drain(..).partition(is_unreached);
        kept.loaded = loaded.parts.iter().cloned().chain(unreached).collect();
        let timeline_and_parts = loaded.timeline.map(|timeline| {
            let parts = parts::of(&timeline, &loaded.parts, &kept.shown, &toggled_folds);
            let old = (old, std::mem::replace(&mut kept.shown, parts.clone()));
            rayon::spawn(move || drop(old));
            (timeline, parts)
        });
        drop(kept);
        let scene =
            timeline_and_parts.map(|(timeline, parts)| Scene::new(timeline, loaded.sources, parts, &toggled_folds));
        let sounds = scene.iter().flat_map(|scene| &scene.sound_files);
        sounds.filter(|sound| sound.duration() < SHORT_SOUND).for_each(|sound| sound.trace(&mut |_| {}));
        (scene, loaded.diagnostics, loaded.files)
    };
    // A fault of ours in one run must not cost the user the window, or their unsaved previews.
    let (scene, diagnostics, files) =
        catch_unwind(AssertUnwindSafe(load)).unwrap_or_else(|_| (None, vec![Diagnostic::bug()], Vec::new()));
    finish(scene, diagnostics, printed.take().into(), files);
}

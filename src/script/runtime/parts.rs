//! Loads the scenes that a script embeds: each on another thread, and only if it has changed.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::{self, Thread};
use std::time::Duration;

use crate::diagnostic::Diagnostic;
use crate::scene::{Fault, Outcome, limits};
use crate::script::STACK_BYTES;
use crate::script::module_path::is_luau;
use crate::script::part::{Part, Request, Shared};

/// How often a wait for a part looks for a cancellation.
const CANCEL_PERIOD: Duration = Duration::from_millis(5);

/// Runs a scene file. It is handed in, since it is built on this module.
pub type Runner = fn(Launch) -> Part;

/// All that goes into the run of one scene file.
pub struct Launch {
    pub request: Request,
    pub shared: Arc<Shared>,
    /// The files that embed it, outermost first.
    pub outer: Vec<PathBuf>,
    /// Its parts in an earlier load.
    pub earlier: Vec<Arc<Part>>,
    pub cancel: Arc<AtomicBool>,
    pub run_part: Runner,
}

/// A part that is loaded, or is to be.
struct Job {
    request: Request,
    /// The same file in an earlier load.
    earlier: Option<Arc<Part>>,
    is_taken: AtomicBool,
    part: OnceLock<Arc<Part>>,
}

/// What the threads that load one script's parts need.
struct PartLoader {
    shared: Arc<Shared>,
    /// The script's file, after those that embed it.
    chain: Vec<PathBuf>,
    cancel: Arc<AtomicBool>,
    run_part: Runner,
    script: Thread,
}

/// The parts of one script.
pub struct Parts {
    loader: Arc<PartLoader>,
    earlier: Vec<Arc<Part>>,
    jobs: RefCell<Vec<Arc<Job>>>,
    /// Those that the script has asked for.
    pub used: RefCell<Vec<Arc<Part>>>,
}

impl Parts {
    /// For the script that runs on this thread.
    pub fn new(launch: &Launch) -> Self {
        let loader = PartLoader {
            shared: launch.shared.clone(),
            chain: launch.outer.iter().chain([&launch.request.path]).cloned().collect(),
            cancel: Arc::default(),
            run_part: launch.run_part,
            script: thread::current(),
        };
        Self {
            loader: Arc::new(loader),
            earlier: launch.earlier.clone(),
            jobs: RefCell::default(),
            used: RefCell::default(),
        }
    }

    /// The scene that was opened.
    pub fn outermost(&self) -> &Path {
        &self.loader.chain[0]
    }

    /// Whether this is the first part to be asked for, and no earlier load has left any.
    pub fn are_new(&self) -> bool {
        self.earlier.is_empty() && self.jobs.borrow().is_empty()
    }

    /// Starts to load parts that will probably be asked for. Their mistakes are told only then.
    pub fn begin(&self, requests: impl IntoIterator<Item = Request>) {
        let mut jobs: Vec<Arc<Job>> = requests.into_iter().filter_map(|request| self.job(request).ok()).collect();
        jobs.retain(|job| !job.is_taken.load(Ordering::Relaxed));
        let cores = thread::available_parallelism().map_or(1, usize::from);
        (0..jobs.len().min(cores)).for_each(|_| _ = self.spawn(jobs.clone()));
    }

    /// Waits for a part, and says whether this is its first use in the script.
    pub fn get(&self, request: Request, cancel: &AtomicBool) -> Outcome<(Arc<Part>, bool)> {
        let job = self.job(request)?;
        if !job.is_taken.load(Ordering::Relaxed) {
            self.spawn(vec![job.clone()])?;
        }
        let part = loop {
            match job.part.get() {
                Some(part) => break part.clone(),
                None if cancel.load(Ordering::Relaxed) => return Err(Fault::new("the script was cancelled")),
                None => thread::park_timeout(CANCEL_PERIOD),
            }
        };
        let mut used = self.used.borrow_mut();
        let is_first = !used.iter().any(|known| Arc::ptr_eq(known, &part));
        used.extend(is_first.then(|| part.clone()));
        Ok((part, is_first))
    }

    /// Stops the parts that are still loading, which nothing waits for.
    pub fn cancel(&self) {
        self.loader.cancel.store(true, Ordering::Relaxed);
    }

    fn job(&self, request: Request) -> Outcome<Arc<Job>> {
        if let Some(job) = self.jobs.borrow().iter().find(|job| job.request == request) {
            return Ok(job.clone());
        }
        self.check(&request.path)?;
        let same = self.earlier.iter().find(|part| part.request == request);
        let current = same.filter(|part| part.is_current(&self.loader.shared)).cloned();
        if current.is_none() && self.loader.shared.part_count.fetch_add(1, Ordering::Relaxed) >= limits::PARTS {
            return Err(limits::too_many_parts());
        }
        let earlier = same.or_else(|| self.earlier.iter().find(|part| part.request.path == request.path)).cloned();
        let is_taken = AtomicBool::new(current.is_some());
        let job = Job { request, earlier, is_taken, part: current.map_or_else(OnceLock::new, OnceLock::from) };
        Ok(self.jobs.borrow_mut().push_mut(Arc::new(job)).clone())
    }

    fn check(&self, path: &Path) -> Outcome<()> {
        let name = path.display();
        let real = path.canonicalize().map_err(|why| crate::assets::unreadable(path, why))?;
        let chain = &self.loader.chain;
        if !is_luau(&real) || !real.is_file() {
            Err(Fault::new(format!("`{name}` is not a scene")).hint("scenes are `.luau` files"))
        } else if chain.iter().any(|outer| outer.canonicalize().is_ok_and(|outer| outer == real)) {
            Err(Fault::new(format!("`{name}` embeds itself")))
        } else if chain.len() > limits::PART_NESTING {
            Err(Fault::new(format!("scenes within scenes go past the nesting limit of {}", limits::PART_NESTING)))
        } else {
            Ok(())
        }
    }

    /// Starts a thread that does each of these jobs that no other has taken.
    fn spawn(&self, jobs: Vec<Arc<Job>>) -> Outcome<()> {
        let loader = self.loader.clone();
        let work = move || {
            let is_free =
                |job: &&Arc<Job>| !loader.cancel.load(Ordering::Relaxed) && !job.is_taken.swap(true, Ordering::Relaxed);
            for job in jobs.iter().filter(is_free) {
                _ = job.part.set(Arc::new(loader.load(job)));
                loader.script.unpark();
            }
        };
        let thread = thread::Builder::new().name("part".into()).stack_size(STACK_BYTES).spawn(work);
        thread.map(drop).map_err(|error| Fault::new(format!("cannot start a thread to load this scene: {error}")))
    }
}

impl PartLoader {
    fn load(&self, Job { request, earlier, .. }: &Job) -> Part {
        let launch = Launch {
            request: request.clone(),
            shared: self.shared.clone(),
            outer: self.chain.clone(),
            earlier: earlier.iter().flat_map(|part| part.parts.clone()).collect(),
            cancel: self.cancel.clone(),
            run_part: self.run_part,
        };
        let part = catch_unwind(AssertUnwindSafe(|| (self.run_part)(launch))).unwrap_or_else(|_| {
            let mut part = Part { request: request.clone(), diagnostics: vec![Diagnostic::bug()], ..Part::default() };
            part.inputs.assets.watch(&request.path);
            part
        });
        match earlier.as_ref().filter(|_| part.timeline.is_none() && self.shared.keeps_broken_parts) {
            Some(good) => Part {
                timeline: good.timeline.clone(),
                sources: good.sources.clone(),
                parts: good.parts.clone(),
                ..part
            },
            None => part,
        }
    }
}

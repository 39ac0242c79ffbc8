//! What the scene functions share while a script runs.

use std::cell::{Cell, OnceCell, RefCell, RefMut};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use mlua::{Lua, Value, WeakLua};
use rustc_hash::{FxHashMap, FxHashSet};

use super::batch::Batcher;
use super::diagnose::diagnose;
use super::formulas::Formulas;
use super::hooks::Hooks;
use super::live::LiveObjects;
use super::parts::{Launch, Parts};
use super::sources::Sources;
use super::time_limit::{TimeLimit, out_of_time};
use crate::assets::{Asset, Assets};
use crate::diagnostic::{Diagnostic, Severity};
use crate::scene::animation::Animation;
use crate::scene::build::{Builder, Model, Moment, Mutes, ProgressCallback, Recorder};
use crate::scene::property::Property;
use crate::scene::{CallStack, Fault, ObjectId, Outcome, Site, limits};
use crate::script::options::{EarlyFrame, Loaded, Printer, Progress};
use crate::script::part::{Request, Shared};
use crate::timing::{Color, Curve};
use crate::transcript::Bookmark;

const MOST_WARNINGS: usize = 200;

/// The values that the script has read from objects since the scene last changed: see `properties::is_unchanged`.
#[derive(Default)]
pub struct Readings {
    pub moment: Moment,
    pub values: FxHashMap<(ObjectId, Property), Value>,
}

pub struct Host {
    builder: RefCell<Builder>,
    /// The builder's model, while the builder has [lent](lend) it.
    lent: RefCell<Option<Model>>,
    is_lent: Cell<bool>,
    pub batcher: OnceCell<Batcher>,
    /// Luau's `table.clone`.
    pub clone_table: OnceCell<mlua::Function>,
    pub lives: RefCell<LiveObjects>,
    /// The `data` of each object that has any.
    pub data: RefCell<FxHashMap<ObjectId, Value>>,
    /// What each animation that names `"screen"` was made from, by its address.
    pub screen_calls: RefCell<FxHashMap<*const Animation, Value>>,
    pub sources: Rc<RefCell<Sources>>,
    pub assets: RefCell<Assets>,
    /// Lists the keys of all kinds, which a `style` may hold. It is handed in, since the kinds are built on this module.
    pub object_key_names: fn() -> Vec<&'static str>,
    pub readings: RefCell<Readings>,
    /// The file that runs, and what it is told.
    pub request: Request,
    pub shared: Arc<Shared>,
    pub parts: Parts,
    /// The place in the transcript after the last words that were waited for.
    pub waited_for: Cell<Bookmark>,
    pub hooks: RefCell<Hooks>,
    /// The scene's default easing.
    pub ease: RefCell<Curve>,
    pub formulas: RefCell<Formulas>,
    pub random: RefCell<fastrand::Rng>,
    /// Every animation that was built, to find those that are never played.
    pub animations: RefCell<Vec<Rc<Animation>>>,
    /// What has been parsed, by its text.
    pub colors: RefCell<FxHashMap<String, Color>>,
    pub curves: RefCell<FxHashMap<String, Curve>>,
    /// The values of keys' defaults, by their Luau text.
    pub defaults: RefCell<FxHashMap<&'static str, Value>>,
    /// What each required file gave; `None` while it runs.
    pub modules: RefCell<FxHashMap<PathBuf, Option<Value>>>,
    pub print: Printer,
    pub early_frame: RefCell<Option<EarlyFrame>>,
    warnings: RefCell<Vec<Fault>>,
    /// The warnings so far, without their callers.
    warned: RefCell<FxHashSet<Fault>>,
    pub cancel: Arc<AtomicBool>,
    pub time_limit: Rc<TimeLimit>,
    /// A limit that was passed; it is raised again and again, so that `pcall` cannot swallow it.
    exceeded: RefCell<Option<Fault>>,
}

impl Host {
    pub fn new(
        launch: Launch,
        on_print: Option<Printer>,
        on_progress: Option<Box<dyn Fn(Progress)>>,
        object_key_names: fn() -> Vec<&'static str>,
    ) -> Rc<Self> {
        let parts = Parts::new(&launch);
        let Launch { request, shared, cancel, .. } = launch;
        let sources = Rc::new(RefCell::new(Sources::new(shared.clone())));
        let time_limit = Rc::new(TimeLimit::new(shared.on_overrun.clone()));
        let report_progress: ProgressCallback = {
            let (sources, cancel, time_limit) = (sources.clone(), cancel.clone(), time_limit.clone());
            Box::new(move |share, ready_until, timeline| {
                time_limit.restart();
                if let Some(report) = &on_progress {
                    report(Progress { share, ready_until, timeline, sources: sources.borrow().list.clone() });
                }
                !cancel.load(Ordering::Relaxed)
            })
        };
        let mut builder = Builder::new(shared.mutes.clone(), report_progress);
        *builder.model.recorder.settings() = request.settings.clone();
        Rc::new(Self {
            builder: RefCell::new(builder),
            lent: RefCell::default(),
            is_lent: Cell::new(false),
            batcher: OnceCell::new(),
            clone_table: OnceCell::new(),
            lives: RefCell::default(),
            data: RefCell::default(),
            screen_calls: RefCell::default(),
            sources,
            assets: RefCell::default(),
            object_key_names,
            readings: RefCell::default(),
            request,
            shared,
            parts,
            early_frame: RefCell::default(),
            waited_for: Cell::default(),
            hooks: RefCell::default(),
            ease: RefCell::new(Curve::smooth()),
            formulas: RefCell::default(),
            random: RefCell::new(fastrand::Rng::with_seed(0)),
            animations: RefCell::default(),
            colors: RefCell::default(),
            curves: RefCell::default(),
            defaults: RefCell::default(),
            modules: RefCell::default(),
            print: on_print.unwrap_or_else(|| Box::new(print_to_standard_error)),
            warnings: RefCell::default(),
            warned: RefCell::default(),
            cancel,
            time_limit,
            exceeded: RefCell::default(),
        })
    }

    /// Each warning is given once, however often its line runs.
    pub fn warn(&self, warning: Fault) {
        let mut warnings = self.warnings.borrow_mut();
        let stack =
            warning.stack.as_ref().map(|stack| Box::new(CallStack { site: stack.site, ..CallStack::default() }));
        let has_room = warnings.len() < MOST_WARNINGS || warning.diagnostic.severity == Severity::Error;
        if has_room && self.warned.borrow_mut().insert(Fault { stack, ..warning.clone() }) {
            warnings.push(warning);
        }
    }

    /// Roughly the memory of the timeline so far; 0 while the builder is busy.
    pub fn recorded_bytes(&self) -> usize {
        self.builder.try_borrow().map_or(0, |builder| builder.model.recorder.bytes())
    }

    /// Whether [`Self::check_limits`] may fail, while Luau's values take so many bytes. It is asked at every loop and call.
    #[inline]
    pub fn needs_check(&self, luau_bytes: usize) -> bool {
        // Luau's pages take more memory than the values in them, so the exact count is taken from well below the limit.
        self.time_limit.is_asked()
            || self.cancel.load(Ordering::Relaxed)
            || luau_bytes + self.recorded_bytes() > limits::MEMORY / 4
            || self.exceeded.borrow().is_some()
    }

    /// Fails if the script has been cancelled, or has passed its limit of memory or time.
    pub fn check_limits(&self, lua: &Lua) -> Outcome<()> {
        if let Some(fault) = &*self.exceeded.borrow() {
            return Err(fault.clone());
        }
        let fault = if self.cancel.load(Ordering::Relaxed) {
            Fault::new("the script was cancelled")
        } else if lua.used_memory() + self.recorded_bytes() > limits::MEMORY {
            limits::too_much_memory()
        } else if self.time_limit.is_passed() {
            out_of_time("is there a loop that never ends?").into()
        } else {
            return Ok(());
        };
        Err(self.exceeded.borrow_mut().insert(fault.at_call(&self.sources.borrow().call_stack(lua))).clone())
    }

    pub fn conclude(&self, outcome: Outcome<()>) -> Loaded {
        self.parts.cancel();
        self.time_limit.end();
        let outcome = self.exceeded.take().map_or(outcome, Err);
        let blank = Builder::new(Mutes::default(), Box::new(|_, _, _| true));
        let mut builder = self.builder.replace(blank);
        builder.model.recorder.warnings.drain(..).for_each(|warning| self.warn(warning));
        for unplayed in self.animations.take().iter().filter(|animation| outcome.is_ok() && !animation.is_used.get()) {
            let warning = Diagnostic::warning(format!("this `{}` is built but never played", unplayed.maker));
            self.warn(Fault::from(warning.with_hint("pass it to `play`, `start` or `now`")).at_call(&unplayed.stack));
        }
        let sources = self.sources.take();
        let files = self.assets.borrow().paths().to_vec();
        let scripts = sources.list.iter().map(|source| (source.path.clone(), source.text.clone())).collect();
        let faults = self.warnings.take().into_iter().chain(outcome.clone().err());
        Loaded {
            timeline: outcome.is_ok().then(|| builder.finish(files.clone(), scripts)),
            diagnostics: faults.map(|fault| diagnose(&sources, &fault)).collect(),
            sources: sources.list,
            parts: self.parts.used.take(),
            files,
        }
    }
}

/// Unlike `eprintln!`, this does not panic on a closed pipe.
fn print_to_standard_error(line: &str) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// The host, with the Luau that is calling it.
#[derive(Clone, Copy)]
pub struct Context<'c> {
    pub lua: &'c Lua,
    pub host: &'c Host,
}

impl<'c> Context<'c> {
    /// Never hold this, or either of the next two, while Luau runs.
    pub fn builder(&self) -> Outcome<RefMut<'c, Builder>> {
        let is_free = self.host.hooks.borrow().reads.is_none() && !self.host.is_lent.get();
        let refusal = || Fault::new("nothing can be played in the function of an `animate`, a `warp` or a chart");
        is_free.then(|| self.host.builder.borrow_mut()).ok_or_else(refusal)
    }

    #[inline]
    pub fn model(&self) -> RefMut<'c, Model> {
        if self.host.is_lent.get() {
            return RefMut::map(self.host.lent.borrow_mut(), |lent| lent.as_mut().expect("it has been lent"));
        }
        RefMut::map(self.host.builder.borrow_mut(), |builder| &mut builder.model)
    }

    pub fn recorder(&self) -> RefMut<'c, Recorder> {
        RefMut::map(self.model(), |model| &mut model.recorder)
    }

    /// What to call an object in a message.
    pub fn label(&self, id: ObjectId) -> String {
        self.recorder().object(id).label().to_owned()
    }

    /// The call that is running.
    pub fn site(&self) -> Site {
        self.host.sources.borrow().running(self.lua).unwrap_or_default()
    }

    /// The call that is running, and the calls that led to it.
    pub fn call_stack(&self) -> CallStack {
        let stack = self.host.sources.borrow().call_stack(self.lua);
        self.host.time_limit.note_call(stack.site);
        stack
    }

    pub fn warn(&self, warning: impl Into<Fault>) {
        self.host.warn(warning.into().at_call(&self.call_stack()));
    }

    /// See [`called`].
    #[inline]
    pub fn run<T>(self, body: impl FnOnce(Self) -> Outcome<T>) -> mlua::Result<T> {
        let outcome = body(self);
        if !self.recorder().warnings.is_empty() {
            let warnings = std::mem::take(&mut self.recorder().warnings);
            warnings.into_iter().for_each(|warning| self.warn(warning));
        }
        outcome.map_err(|fault| mlua::Error::external(fault.at_call(&self.call_stack())))
    }

    /// A path as the running file names it.
    pub fn locate(&self, name: &str) -> PathBuf {
        let site = self.site();
        let sources = self.host.sources.borrow();
        let named_by = &sources.list[site.file as usize].path;
        named_by.parent().unwrap_or(named_by).join(name.strip_prefix("./").unwrap_or(name))
    }

    /// The same, and it is watched from now on.
    pub fn path(&self, name: &str) -> PathBuf {
        let path = self.locate(name);
        self.host.assets.borrow_mut().watch(&path);
        path
    }

    /// The file at that path.
    pub fn asset(&self, name: &str) -> Outcome<Asset> {
        Asset::open(&self.path(name)).map_err(|error| Fault::from(error).bad_value())
    }
}

/// Lets `body` run Luau while an animation is bound. The builder is busy then, so the script is lent its model.
pub fn lend<T>(lua: &WeakLua, model: &mut Model, body: impl FnOnce(Context<'_>) -> Outcome<T>) -> Outcome<T> {
    let lua = lua.upgrade();
    let host = lua.app_data_ref::<Rc<Host>>().map(|host| host.clone()).expect("the script is running");
    host.lent.replace(Some(std::mem::take(model)));
    host.is_lent.set(true);
    let outcome = body(Context { lua: &lua, host: &host });
    host.is_lent.set(false);
    *model = host.lent.take().expect("it has been lent");
    outcome
}

/// Runs the body of a function that Luau calls, and gives its warnings and its error the place of that call.
pub fn called<T>(lua: &Lua, body: impl FnOnce(Context<'_>) -> Outcome<T>) -> mlua::Result<T> {
    let host = lua.app_data_ref::<Rc<Host>>().map(|host| host.clone()).ok_or(mlua::Error::CallbackDestructed)?;
    Context { lua, host: &host }.run(body)
}

//! How long a script may run while its cursor stands still.
//!
//! A watchdog thread asks at intervals, and the script answers at its next loop or call by reading its own clock. A script
//! that does not answer is inside one long call, so the watchdog tells of the limit in its place.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use cpu_time::{ProcessTime, ThreadTime};

use crate::diagnostic::Diagnostic;
use crate::scene::Site;
use crate::script::options::Overrun;
use crate::script::syntax::source::Source;

/// In processor time, which a busy machine does not stretch.
const LIMIT: Duration = Duration::from_secs(10);
/// A cursor that creeps by less than this counts as standing still.
const LEAST_STEP: f64 = 1e-3;
/// The time between the watchdog's questions.
const PERIOD: Duration = Duration::from_millis(100);
/// A call may end this long after the limit, and then get the error that knows its callers.
const GRACE: Duration = Duration::from_secs(1);

/// The time limit of the script that runs on this thread.
pub struct TimeLimit {
    /// The work that this thread had done when the count began. `None` if that is at the next answer.
    began: Cell<Option<Duration>>,
    /// Where the cursor was then.
    cursor: Cell<f64>,
    watch: Arc<Watch>,
    /// The watchdog ends when this is dropped.
    keep_alive: Cell<Option<Sender<()>>>,
}

/// What the script and its watchdog share.
#[derive(Default)]
struct Watch {
    is_asked: AtomicBool,
    status: Mutex<Status>,
}

#[derive(Default)]
struct Status {
    /// The time that counted at the last answer.
    used: Duration,
    is_excused: bool,
    /// The latest call that may take long, and the files that it indexes.
    site: Site,
    sources: Vec<Source>,
}

impl TimeLimit {
    pub fn new(on_overrun: Option<Overrun>) -> Self {
        let (watch, (keep_alive, end)) = (Arc::<Watch>::default(), mpsc::channel());
        let watched = watch.clone();
        let watchdog = move || {
            let (mut silence, mut clock) = (Duration::ZERO, ProcessTime::now());
            while end.recv_timeout(PERIOD) == Err(RecvTimeoutError::Timeout) {
                let worked = std::mem::replace(&mut clock, ProcessTime::now()).elapsed().min(PERIOD);
                let status = watched.status();
                let is_silent = watched.is_asked.swap(true, Ordering::Relaxed) && !status.is_excused;
                silence = if is_silent { silence + worked } else { Duration::ZERO };
                if let Some(tell) = on_overrun.as_ref().filter(|_| is_silent && status.used + silence > LIMIT + GRACE) {
                    return tell(status.overrun());
                }
            }
        };
        std::thread::Builder::new().name("watchdog".into()).spawn(watchdog).expect("a thread can be started");
        Self {
            began: Cell::new(Some(work_done())),
            cursor: Cell::new(0.0),
            watch,
            keep_alive: Cell::new(Some(keep_alive)),
        }
    }

    pub fn note_source(&self, source: &Source) {
        self.watch.status().sources.push(source.clone());
    }

    pub fn note_call(&self, site: Site) {
        self.watch.status().site = site;
    }

    pub fn cursor_moved(&self, to: f64) {
        if to - self.cursor.get() >= LEAST_STEP {
            self.cursor.set(to);
            self.restart();
        }
    }

    /// Forgets the time so far.
    pub fn restart(&self) {
        if self.began.take().is_some() {
            self.watch.status().used = Duration::ZERO;
        }
        self.watch.is_asked.store(false, Ordering::Relaxed);
    }

    /// Does work that is not the script's own, such as reading a sound.
    pub fn excuse<T>(&self, work: impl FnOnce() -> T) -> T {
        let before = work_done();
        self.watch.status().is_excused = true;
        let result = work();
        self.watch.status().is_excused = false;
        // A loop of many short ones must still come to an end.
        let taken = Some(work_done() - before).filter(|&taken| taken > PERIOD).unwrap_or_default();
        self.began.update(|began| began.map(|began| began + taken));
        result
    }

    /// Whether the watchdog waits for an answer, which [`Self::is_passed`] gives.
    #[inline]
    pub fn is_asked(&self) -> bool {
        self.watch.is_asked.load(Ordering::Relaxed)
    }

    pub fn is_passed(&self) -> bool {
        self.is_asked() && self.answer() > LIMIT
    }

    #[cold]
    fn answer(&self) -> Duration {
        let now = work_done();
        let began = self.began.get().unwrap_or(now);
        self.began.set(Some(began));
        self.watch.status().used = now - began;
        self.watch.is_asked.store(false, Ordering::Relaxed);
        now - began
    }

    /// The script has ended.
    pub fn end(&self) {
        self.keep_alive.take();
    }
}

impl Watch {
    fn status(&self) -> MutexGuard<'_, Status> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Status {
    fn overrun(&self) -> Diagnostic {
        let source = self.sources.get(self.site.file as usize);
        let place = source.map(|source| Box::new(source.place(self.site.offset as usize)));
        Diagnostic { place, ..out_of_time("one call, here or soon after, has too much to do") }
    }
}

pub fn out_of_time(hint: &str) -> Diagnostic {
    let seconds = LIMIT.as_secs();
    Diagnostic::error(format!("the script ran for the limit of {seconds} s without moving the cursor")).with_hint(hint)
}

fn work_done() -> Duration {
    ThreadTime::now().as_duration()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A limit whose last answer left it no time, and what its watchdog tells.
    fn used_up() -> (TimeLimit, mpsc::Receiver<Diagnostic>) {
        let (tell, told) = mpsc::channel();
        let limit = TimeLimit::new(Some(Arc::new(move |error| _ = tell.send(error))));
        limit.note_source(&Source::new("scene.luau".into(), "wait(1)\nunion{ all }"));
        limit.note_call(Site { file: 0, offset: 8 });
        limit.watch.status().used = LIMIT + GRACE;
        (limit, told)
    }

    fn work(duration: Duration) {
        let until = work_done() + duration;
        while work_done() < until {}
    }

    #[test]
    fn a_call_that_does_not_return_is_told_of_with_its_line() {
        let (_limit, told) = used_up();
        let error = std::iter::repeat_with(|| told.try_recv().ok()).flatten().next().unwrap();
        assert!(error.message.contains("limit of 10 s"));
        assert_eq!(error.place.unwrap().line, 2);
    }

    #[test]
    fn excused_work_and_sleep_do_not_count() {
        let (limit, told) = used_up();
        limit.excuse(|| work(4 * PERIOD));
        assert!(told.try_recv().is_err());
        std::thread::sleep(4 * PERIOD);
        assert!(limit.answer() < PERIOD);
        work(2 * PERIOD);
        assert!(limit.answer() >= 2 * PERIOD);
    }
}

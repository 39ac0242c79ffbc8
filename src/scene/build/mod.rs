//! Records a timeline. It only grows at the cursor, so whatever a script reads is right when it is read.
//!
//! Each job has a file, and each uses only those above it:
//!
//! | File | Job |
//! |---|---|
//! | `recorder`, `measure_cache` | The timeline so far, the cursor, and the writing of operations; what is costly to measure again |
//! | `parts`, `stage`, `constraints`, `store`, `spaces` | Families; what is on screen; what depends on what; new objects; what a space may hold |
//! | `assign` | Assignments |
//! | `model` | Holds all those together |
//! | `copy`, `carry`, `seal` | Copies; what moves with what; making the timeline ready to be sampled |
//! | `binder` | What a verb writes its operations with |
//! | `expand`, `place`, `scheduler` | From animations to clips, and when each is bound |

pub mod assign;
mod binder;
mod carry;
mod constraints;
pub mod copy;
mod expand;
mod measure_cache;
mod model;
pub mod parts;
mod place;
mod recorder;
mod scheduler;
mod seal;
mod spaces;
mod stage;
mod store;

use std::path::PathBuf;
use std::rc::Rc;

pub use binder::{Binder, ProgressCallback, Target};
pub use constraints::ConstraintId;
pub use expand::Mutes;
pub use model::Model;
pub use recorder::{Moment, Recorder};
pub use scheduler::Scheduling;
pub use stage::Stage;
pub use store::Blueprint;

use self::scheduler::Scheduler;
use super::animation::Animation;
use super::soundtrack::PlacedSound;
pub use super::soundtrack::Playback;
use super::time::snap;
use super::{CallStack, Outcome, RunId, Timeline, limits};
use crate::frame::Frame;

/// A scene while its script runs.
pub struct Builder {
    pub model: Model,
    scheduler: Scheduler,
    /// Where each `skip` that is open began, outermost first.
    open_skips: Vec<f64>,
}

impl Builder {
    pub fn new(mutes: Mutes, on_progress: ProgressCallback) -> Self {
        Self { model: Model::default(), scheduler: Scheduler::new(mutes, on_progress), open_skips: Vec::new() }
    }

    /// Plays animations together, for the call at `stack`.
    pub fn schedule(&mut self, animations: &[Rc<Animation>], how: Scheduling, stack: &CallStack) -> Outcome<RunId> {
        self.scheduler.schedule(&mut self.model, animations, how, stack)
    }

    /// Freezes a run at the cursor.
    pub fn stop(&mut self, run: RunId) {
        self.scheduler.stop(&mut self.model.recorder, run);
    }

    /// Moves the cursor forwards to `time`. What lies before it is then final.
    pub fn advance_to(&mut self, time: f64) -> Outcome<()> {
        self.approach(time)?;
        let time = self.model.recorder.cursor;
        self.scheduler.bind_until(&mut self.model, time)
    }

    /// The next time at which an animation that has been scheduled measures the scene.
    pub fn next_binding(&self) -> Option<f64> {
        self.scheduler.next_time()
    }

    /// Like [`Self::advance_to`], but the animations that start just then do not measure the scene yet.
    pub fn approach(&mut self, time: f64) -> Outcome<()> {
        let time = limits::within_length(snap(time))?.max(self.model.recorder.cursor);
        self.scheduler.bind_until(&mut self.model, time.next_down().max(0.0))?;
        self.model.recorder.extend_trails(time)?;
        self.model.recorder.cursor = time;
        Ok(())
    }

    /// Starts a sound so many seconds after the cursor.
    pub fn play_sound(&mut self, playback: Playback, offset: f64, repeats: bool) -> Outcome<RunId> {
        let recorder = &mut self.model.recorder;
        let start = snap(recorder.cursor + offset);
        let span = [start, limits::within_length(snap(start + playback.excerpt[1] - playback.excerpt[0]))?];
        let run = self.scheduler.add_run(recorder, span, repeats);
        recorder.timeline.sounds.push(PlacedSound { run, playback });
        Ok(run)
    }

    pub fn begin_skip(&mut self) {
        self.open_skips.push(self.model.recorder.cursor);
    }

    pub fn end_skip(&mut self) {
        let recorder = &mut self.model.recorder;
        if let Some(from) = self.open_skips.pop().filter(|_| self.open_skips.is_empty()) {
            recorder.timeline.cuts.add(from, recorder.cursor);
        }
    }

    /// Whether a time of the viewer's clock lies before the cursor.
    pub fn has_passed(&self, time: f64) -> bool {
        let recorder = &self.model.recorder;
        self.open_skips.is_empty() && recorder.to_viewer_time(recorder.cursor) > time
    }

    /// The picture at a time that it [has passed](Self::has_passed). `None` if that needs what only the finished scene knows.
    pub fn frame(&mut self, time: f64) -> Option<Frame> {
        let timeline = &mut self.model.recorder.timeline;
        if timeline.has_spaces || timeline.embed_count > 0 {
            return None;
        }
        timeline.roots = seal::roots(timeline);
        Some(super::Sampler::new(timeline, timeline.cuts.to_script_time(time), None).draw(false))
    }

    /// Fails if the scene holds what cannot be drawn, which may be told only once its script has ended.
    pub fn check(&self) -> Outcome<()> {
        spaces::check_all(&self.model.recorder)
    }

    /// The finished scene, which ends at the cursor and was made from the files in `inputs`, of which `scripts` ran.
    pub fn finish(self, inputs: Vec<PathBuf>, scripts: Vec<(PathBuf, std::sync::Arc<str>)>) -> Timeline {
        let Recorder { timeline, cursor, .. } = self.model.recorder;
        seal::seal(Timeline { inputs, scripts, ..timeline }, cursor)
    }
}

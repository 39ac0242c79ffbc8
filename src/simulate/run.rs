//! Recording a simulation, once: runs are kept by their inputs, so a reload finds the result or takes up the work.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

use super::flock::{Flock, Flying};
use super::physics::{Colliding, World};
use super::recording::{Recording, Sample};
use crate::cache::Cache;
use crate::diagnostic::{Diagnostic, Result};

const LONGEST_SECONDS: f64 = 4.0 * 3600.0;
const LARGEST_BYTES: usize = 1 << 30;
/// Simulations work in single precision, which means nothing much further out.
const LARGEST_NUMBER: f64 = 1e6;

static RUNS: Cache<u64, SimulationRun> = Cache::new(64 << 20, |run| run.recording.bytes());

/// What is to be simulated.
#[derive(Clone, Debug)]
pub enum Simulation {
    /// Boids.
    Flock(Flock),
    /// Rigid bodies.
    Physics(World),
}

/// A simulation under way.
pub(super) trait Stepper: Send {
    /// Appends the present pose of each body that moves.
    fn record(&self, row: &mut Vec<Sample>);

    fn step(&mut self);
}

/// Checks a simulation's inputs while it takes their fingerprint, so that none is left out of either.
#[derive(Default)]
pub(super) struct Inputs(DefaultHasher);

impl Inputs {
    pub fn exact(&mut self, input: impl Hash) {
        input.hash(&mut self.0);
    }

    pub fn numbers(&mut self, name: &str, numbers: &[f64]) -> Result<()> {
        numbers.iter().try_for_each(|&number| {
            self.exact(number.to_bits());
            if number.abs() <= LARGEST_NUMBER {
                return Ok(());
            }
            Err(Diagnostic::error(format!("{name} is {number:e}, past a simulation's limit of {LARGEST_NUMBER}")))
        })
    }

    pub fn not_negative(&mut self, name: &str, number: f64) -> Result<()> {
        if number < 0.0 {
            return Err(Diagnostic::error(format!("{name} must not be negative, but is {number}")));
        }
        self.numbers(name, &[number])
    }
}

impl Simulation {
    /// Checks it and makes room for `seconds` of it. Nothing is stepped until [`SimulationRun::finish`].
    pub fn prepare(self, seconds: f64) -> Result<SimulationRun> {
        if seconds > LONGEST_SECONDS {
            return Err(Diagnostic::error("the simulation is longer than the limit of 4 hours"));
        }
        let mut inputs = Inputs::default();
        inputs.exact(std::mem::discriminant(&self));
        inputs.not_negative("`duration`", seconds)?;
        match &self {
            Self::Flock(flock) => flock.describe(&mut inputs),
            Self::Physics(world) => world.describe(&mut inputs),
        }?;
        RUNS.try_get(inputs.0.finish(), || {
            let recording = match &self {
                Self::Flock(flock) => Recording::new(flock.boids.iter().map(|_| true), seconds),
                Self::Physics(world) => Recording::new(world.bodies.iter().map(|body| body.dynamic), seconds),
            };
            if recording.bytes() > LARGEST_BYTES {
                let gibibytes = recording.bytes() as f64 / f64::from(1 << 30);
                let message = format!("recording this would take {gibibytes:.1} GiB, past the limit of 1 GiB");
                return Err(Diagnostic::error(message).with_hint("simulate fewer objects, or for a shorter time"));
            }
            let stepper: Box<dyn Stepper> = match &self {
                Self::Flock(flock) => Box::new(Flying::new(flock)),
                Self::Physics(world) => Box::new(Colliding::new(world)?),
            };
            let work = Some(Unfinished { stepper, pending: Vec::new() });
            Ok(SimulationRun { recording: Arc::new(recording), work: Arc::new(Mutex::new(work)) })
        })
    }
}

/// A simulation and its recording, which may be empty, partial or complete.
#[derive(Clone)]
pub struct SimulationRun {
    recording: Arc<Recording>,
    /// `None` once the recording is complete.
    work: Arc<Mutex<Option<Unfinished>>>,
}

struct Unfinished {
    stepper: Box<dyn Stepper>,
    pending: Vec<Sample>,
}

impl SimulationRun {
    /// The recording, which other threads may read while it fills.
    pub fn recording(&self) -> Arc<Recording> {
        Arc::clone(&self.recording)
    }

    /// Records what is missing, telling `go_on` the share that is ready after each step, until that says no.
    /// Returns whether the recording is complete.
    pub fn finish(self, go_on: &mut dyn FnMut(f64) -> bool) -> bool {
        while self.step() {
            if !go_on(self.recording.share_ready()) {
                return false;
            }
        }
        true
    }

    /// Records one more step, and returns whether any remain.
    fn step(&self) -> bool {
        let mut work = self.work.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(Unfinished { stepper, pending }) = &mut *work else { return false };
        stepper.record(pending);
        self.recording.publish(pending);
        if self.recording.share_ready() < 1.0 {
            stepper.step();
        } else {
            *work = None;
        }
        work.is_some()
    }
}

#[cfg(test)]
impl Simulation {
    pub(super) fn recorded(self, seconds: f64) -> Arc<Recording> {
        let run = self.prepare(seconds).unwrap();
        let recording = run.recording();
        assert!(run.finish(&mut |_| true));
        recording
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec2;
    use kurbo::Rect;

    use super::*;
    use crate::simulate::{Boid, STEP};

    fn flock(count: usize, seed: u64) -> Flock {
        let boids = vec![Boid { at: DVec2::ZERO, heading: None }; count];
        let area = Rect::new(-8.0, -4.5, 8.0, 4.5);
        Flock { boids, separation: 1.0, alignment: 1.0, cohesion: 1.0, speed: 2.0, area, seed }
    }

    #[test]
    fn equal_inputs_are_not_run_again() {
        let first = Simulation::Flock(flock(5, 100)).recorded(1.0);
        let again = Simulation::Flock(flock(5, 100)).prepare(1.0).unwrap();
        assert!(Arc::ptr_eq(&first, &again.recording()));
        assert!(again.finish(&mut |_| panic!("stepped again")));
        let faster = Simulation::Flock(Flock { speed: 3.0, ..flock(5, 100) }).recorded(1.0);
        assert_ne!(faster.pose(0, 1.0), first.pose(0, 1.0));
    }

    #[test]
    fn a_cancelled_run_can_be_read_and_is_taken_up_again() {
        let prepare = || Simulation::Flock(flock(5, 101)).prepare(2.0).unwrap();
        let partial = prepare().recording();
        assert!(!prepare().finish(&mut |share| share < 0.5));
        assert_eq!(partial.pose(0, 2.0), partial.pose(0, 1.5));
        assert!(prepare().finish(&mut |share| share >= 0.5));
        let unbroken = Simulation::Flock(flock(5, 101)).recorded(3.0);
        assert_eq!(partial.pose(4, 1.9), unbroken.pose(4, 1.9));
    }

    #[test]
    fn poses_lie_between_steps_and_hold_outside_them() {
        let recording = Simulation::Flock(flock(1, 102)).recorded(1.0);
        let at = |seconds| recording.pose(0, seconds).at;
        assert!(at(10.5 * STEP).abs_diff_eq(at(10.0 * STEP).midpoint(at(11.0 * STEP)), 1e-12));
        assert_eq!((at(-1.0), at(9.0)), (DVec2::ZERO, at(1.0)));
        assert!(recording.bytes() < 32 * 60);
    }

    #[test]
    fn excess_is_refused() {
        let refusal = |flock, seconds| Simulation::Flock(flock).prepare(seconds).err().unwrap().message;
        assert!(refusal(flock(10_000, 0), 3600.0).contains("limit"));
        assert!(refusal(flock(1, 0), 1e300).contains("limit"));
        assert!(refusal(Flock { speed: 1e30, ..flock(1, 0) }, 1.0).contains("limit"));
        assert!(refusal(flock(1, 0), -1.0).contains("negative"));
    }
}

//! The poses of a simulation's bodies at every step.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{DVec2, Vec3};

use crate::timing::Mix;

/// Seconds from one step of a simulation to the next, whatever the scene's frame rate.
pub const STEP: f64 = 1.0 / 120.0;
/// Steps are published this many at a time, so that readers need no lock.
const STEPS_PER_CHUNK: usize = 16;

/// x, y and angle.
pub(super) type Sample = [f32; 3];

/// How a body has moved since the start.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BodyPose {
    /// The displacement of its pivot.
    pub at: DVec2,
    /// Its turn, or a boid's heading. It counts whole turns, so it never jumps.
    pub angle: f64,
}

/// A simulation's result, which may be read while it is still being filled.
#[derive(Debug)]
pub struct Recording {
    /// Each body's place in a step's row; bodies that never move have none.
    columns: Vec<Option<u32>>,
    width: usize,
    seconds: f64,
    rows: usize,
    chunks: Box<[OnceLock<Box<[Sample]>>]>,
    ready_rows: AtomicUsize,
}

impl Recording {
    /// Empty, for bodies that each move or do not.
    pub(super) fn new(moves: impl Iterator<Item = bool>, seconds: f64) -> Self {
        let mut width = 0;
        let column = |moves: bool| {
            width += u32::from(moves);
            moves.then(|| width - 1)
        };
        let columns = moves.map(column).collect();
        let rows = (seconds / STEP).ceil() as usize + 1;
        let chunks = std::iter::repeat_with(OnceLock::new).take(rows.div_ceil(STEPS_PER_CHUNK)).collect();
        Self { columns, width: width as usize, seconds, rows, chunks, ready_rows: AtomicUsize::new(0) }
    }

    /// The pose of `body` at `seconds`, or at the last step that is ready.
    #[inline]
    pub fn pose(&self, body: usize, seconds: f64) -> BodyPose {
        let last = self.ready_rows.load(Ordering::Acquire).checked_sub(1);
        let (Some(&Some(column)), Some(last)) = (self.columns.get(body), last) else { return BodyPose::default() };
        let sample = |row: usize| {
            let chunk = self.chunks[row / STEPS_PER_CHUNK].get().expect("rows are counted after their chunk is set");
            Vec3::from(chunk[row % STEPS_PER_CHUNK * self.width + column as usize]).as_dvec3()
        };
        let steps = (seconds.min(self.seconds) / STEP).clamp(0.0, last as f64);
        let row = steps as usize;
        let mixed = sample(row).mix(&sample(last.min(row + 1)), steps - row as f64);
        BodyPose { at: mixed.truncate(), angle: mixed.z }
    }

    /// Its length in seconds, once it is complete.
    pub fn duration(&self) -> f64 {
        self.seconds
    }

    /// The memory that it takes, once it is complete.
    pub fn bytes(&self) -> usize {
        self.rows * self.width * size_of::<Sample>() + size_of_val(&*self.chunks) + size_of_val(&*self.columns)
    }

    /// The share of it that can be read, from 0 to 1.
    pub fn share_ready(&self) -> f64 {
        self.ready_rows.load(Ordering::Acquire) as f64 / self.rows as f64
    }

    /// Publishes `pending`, whole rows that follow the ready ones, once they fill a chunk or end the recording.
    pub(super) fn publish(&self, pending: &mut Vec<Sample>) {
        let ready = self.ready_rows.load(Ordering::Acquire);
        let rows = STEPS_PER_CHUNK.min(self.rows - ready);
        if pending.len() == rows * self.width {
            self.chunks[ready / STEPS_PER_CHUNK].get_or_init(|| pending.as_slice().into());
            pending.clear();
            self.ready_rows.store(ready + rows, Ordering::Release);
        }
    }
}

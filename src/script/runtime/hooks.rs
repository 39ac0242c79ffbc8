//! The state of the bodies that run as the cursor moves. `cursor.rs` runs them.

use std::collections::BTreeMap;

use mlua::Function;

use crate::scene::ObjectId;
use crate::scene::property::Property;

/// One `always`.
#[derive(Clone)]
pub struct Always {
    pub body: Function,
    /// The time of its last call, or of its making.
    pub called_at: f64,
}

/// Whether a body is running.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum BodyState {
    #[default]
    Outside,
    Running,
    /// It has called `stop()`.
    Stopping,
}

/// Something that a live function has read.
#[derive(Clone, Copy, PartialEq)]
pub enum Read {
    Time,
    Property(ObjectId, Property),
    /// Anything that is worked out from an object, such as its box or a point on it.
    Shape(ObjectId),
}

#[derive(Default)]
pub struct Hooks {
    /// While a live function is being called: what it has read so far.
    pub reads: Option<Vec<Read>>,
    /// Those that have not been stopped, by their number.
    pub always: BTreeMap<usize, Always>,
    /// How many have been made.
    pub always_count: usize,
    /// Where they last ran, unless the script has changed the scene there since.
    pub ran_at: Option<f64>,
    pub body: BodyState,
}

impl Hooks {
    #[inline]
    pub fn note_read(&mut self, read: Read) {
        if let Some(reads) = self.reads.as_mut().filter(|reads| !reads.contains(&read)) {
            reads.push(read);
        }
    }

    /// The scene was changed at the cursor, so the bodies must see it again.
    pub fn note_change(&mut self) {
        self.ran_at = None;
    }
}

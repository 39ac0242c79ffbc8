//! Whether an object is on screen, how much of it is shown, and the rules by which it comes and goes.

use std::cmp::Ordering;

use glam::DVec3;

use super::time::TICK;
use super::{ObjectId, RunId};

/// Whether an object is on screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    /// It has not been shown yet. Any animation of it, or of its group, brings it on.
    Never,
    On(Arrival),
    /// It was removed, moved out or morphed away. Only some entrances bring it back: see [`Entrance::apply`].
    Gone(Departure),
}

impl Presence {
    #[inline]
    pub fn is_on(&self) -> bool {
        matches!(self, Self::On(_))
    }

    #[inline]
    pub fn arrival(&self) -> Option<Arrival> {
        if let Self::On(arrival) = self { Some(*arrival) } else { None }
    }
}

/// How an object came on screen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Arrival {
    /// When it did.
    pub since: f64,
    /// Its place among the objects of equal `z`. The target of a morph takes that of the source.
    pub order: DrawOrder,
}

/// Later ones are drawn on top.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DrawOrder {
    pub time: f64,
    /// Orders those that came on at the same time, as the script wrote them. It is even, so that a backdrop fits between two.
    pub rank: u64,
}

/// An item's place in the drawing order.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Depth {
    /// What is fixed to the screen lies above all else.
    pub is_fixed: bool,
    pub z: f64,
    pub order: DrawOrder,
}

impl Depth {
    #[inline]
    pub fn compare(&self, other: &Self) -> Ordering {
        // Adding zero turns −0 into 0, which `total_cmp` would tell apart.
        let by_z = self.is_fixed.cmp(&other.is_fixed).then((self.z + 0.0).total_cmp(&(other.z + 0.0)));
        by_z.then(self.order.time.total_cmp(&other.order.time)).then(self.order.rank.cmp(&other.order.rank))
    }
}

/// The call that put an object on screen or took it off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cause {
    /// The [`level`](super::object::Object::level) of the object that the call named: this one, or a whole that it is in.
    /// It is 0 for `add`, `appear` and `move_in`, which bring back whatever is in that whole.
    pub level: u16,
    /// Its place among all that the script wrote.
    pub script_order: u32,
    /// The run that it is a part of; `None` for `add`, `remove` and `clear`.
    pub run: Option<RunId>,
}

/// How an object left the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Departure {
    pub time: f64,
    pub cause: Cause,
    /// What it morphed into. Whatever follows it, points at it or is clipped by it keeps to that from then on.
    pub successor: Option<ObjectId>,
}

impl Departure {
    /// A member that had left already still needs a call of its own to come back, though its group leaves too.
    pub fn apply(mut self, presence: Presence) -> Presence {
        if let Presence::Gone(earlier) = presence {
            self.cause.level = self.cause.level.min(earlier.cause.level);
            self.successor = self.successor.or(earlier.successor);
        }
        Presence::Gone(self)
    }
}

/// An attempt to put an object on screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entrance {
    pub arrival: Arrival,
    pub cause: Cause,
    /// When its run starts.
    pub run_start: f64,
    /// Whether bringing things on is what the call is for, as with `add` and `appear`, and not a side effect.
    pub is_deliberate: bool,
}

impl Entrance {
    /// What is gone comes back only by a later call, which names it or the whole that it left with.
    pub fn apply(&self, presence: Presence) -> Presence {
        match presence {
            Presence::On(_) => presence,
            Presence::Gone(departure) if departure.cause.level < self.cause.level => presence,
            Presence::Gone(departure) if !self.is_later_than(&departure) => presence,
            Presence::Never | Presence::Gone(_) => Presence::On(self.arrival),
        }
    }

    fn is_later_than(&self, departure: &Departure) -> bool {
        let is_written_later = self.cause.script_order > departure.cause.script_order;
        if self.cause.run.is_none() {
            // `remove(a) add(a)`.
            true
        } else if self.cause.run == departure.cause.run {
            // `sequence{ move_out{ a }, shift{ a, … } }`. In one run, the order of writing decides.
            is_written_later || self.is_deliberate
        } else if self.run_start < departure.time - 2.0 * TICK {
            // `start(sequence{ pause(1), appear{ a } }) wait(0.5) remove(a)`. Its run was under way when the object left.
            false
        } else {
            // `remove(a) play(shift{ a, … })`; or an `appear` that was scheduled, before the removal, to start after it.
            is_written_later || (self.is_deliberate && self.run_start > departure.time)
        }
    }
}

/// How an object looks while it is partly shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reveal {
    Draw,
    Fade,
    Grow,
}

/// How much of an object is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shown {
    pub fraction: f64,
    pub reveal: Reveal,
    /// The object that grows or fades as one picture: this one, or a whole that it is in.
    pub by: Option<ObjectId>,
}

impl Shown {
    pub const FULL: Self = Self { fraction: 1.0, reveal: Reveal::Draw, by: None };
}

/// How `move_out` changed an object's `at`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exit {
    pub from: DVec3,
    pub by: DVec3,
}

impl Exit {
    /// Whether an object at `at` is still out there. One that has been placed since stays where it was placed.
    pub fn is_still_outside(&self, at: DVec3) -> bool {
        const ALMOST: f64 = 0.999;
        (at - self.from).dot(self.by) >= ALMOST * self.by.length_squared()
    }
}

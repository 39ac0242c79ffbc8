//! Fire and forget: clips that are scheduled once and then played by the program's own loop.
//!
//! Each clip knows when its next event is due. An advance handles the events that it passes in order of time, and
//! then sets what is still running, so its outcome does not depend on how time is cut into steps.

mod clip;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::layers::ROUNDING;
use clip::Follower;
pub use clip::{Clip, ClipId, Start};

/// Plays [`Clip`]s on a `Target`. Where running clips set the same property, the one scheduled last wins.
///
/// ```
/// use inbetween::timing::{Clip, Curve, Juggler, Signal, Start};
///
/// let mut juggler = Juggler::new();
/// let clip = Clip::new(Curve::smooth().drive(|log: &mut Vec<String>, value| log.push(format!("set {value}"))))
///     .on_start(|log| log.push("started".into()))
///     .on_complete(|log| log.push("completed".into()));
/// juggler.schedule(clip, Start::In(5.0));
///
/// let mut log = Vec::new();
/// juggler.advance(60.0, &mut log); // one leap over the whole clip
/// assert_eq!(log, ["started", "set 1", "completed"]);
/// assert!(juggler.is_empty());
/// ```
pub struct Juggler<Target> {
    now: f64,
    /// In order of id. Ended ones stay until they are worth sweeping out.
    entries: Vec<Entry<Target>>,
    /// When each entry's next event is due, apart from it so that the search for them is quick.
    due: Vec<f64>,
    /// The bits of a time, which order as it does, and an index. It has room for every entry.
    events: BinaryHeap<Reverse<(u64, usize)>>,
    ended: usize,
    next_id: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// Waiting for another clip.
    Held,
    /// Counting down.
    Delayed,
    Running,
}

struct Entry<Target> {
    id: ClipId,
    /// `None` once it has ended.
    clip: Option<Clip<Target>>,
    phase: Phase,
    is_paused: bool,
    /// At the time `since`: its key if it is running, and before that minus the delay that is left.
    position: f64,
    since: f64,
}

impl<Target> Entry<Target> {
    #[inline]
    fn rate(&self) -> f64 {
        match (&self.clip, self.phase) {
            (Some(clip), Phase::Running) if !self.is_paused => clip.speed,
            (Some(_), Phase::Delayed) if !self.is_paused => 1.0,
            _ => 0.0,
        }
    }

    #[inline]
    fn position_at(&self, time: f64) -> f64 {
        // Unlike `max`, this also makes nothing of an endless speed for no time.
        let travel = (time - self.since) * self.rate();
        self.position + if travel > 0.0 { travel } else { 0.0 }
    }

    /// The position of its next event.
    fn goal(&self) -> f64 {
        let Some(clip) = self.clip.as_ref().filter(|_| self.phase == Phase::Running) else { return 0.0 };
        let follower = clip.extras.as_ref().and_then(|extras| extras.followers.last());
        follower.map_or_else(|| clip.animation.domain()[1], |follower| follower.key)
    }

    fn due(&self) -> f64 {
        if self.clip.is_none() || self.is_paused || self.phase == Phase::Held {
            return f64::INFINITY;
        }
        let distance = self.goal() - self.position;
        self.since + if distance > 0.0 { distance / self.rate() } else { 0.0 }
    }
}

impl<Target> Default for Juggler<Target> {
    fn default() -> Self {
        Self { now: 0.0, entries: Vec::new(), due: Vec::new(), events: BinaryHeap::new(), ended: 0, next_id: 0 }
    }
}

impl<Target> Juggler<Target> {
    /// With no clips.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many clips are running, paused or yet to start.
    pub fn len(&self) -> usize {
        self.entries.len() - self.ended
    }

    /// Whether every clip has ended, so that the program need not draw again.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the clip has neither completed nor been cancelled.
    pub fn contains(&self, id: ClipId) -> bool {
        self.find(id).is_some()
    }

    /// Adds a clip. Nothing is set or called until the next [`advance`](Self::advance).
    pub fn schedule(&mut self, clip: Clip<Target>, start: Start) -> ClipId {
        let id = ClipId(self.next_id);
        self.next_id += 1;
        let (is_held, delay) = match start {
            Start::Now => (false, 0.0),
            Start::In(delay) => (false, delay),
            Start::With(leader, delay) => (self.follow(leader, id, |[first, _]| first), delay),
            Start::After(leader, delay) => {
                (self.follow(leader, id, |[first, last]| first.max(last + delay.min(0.0))), delay)
            }
        };
        let phase = if is_held { Phase::Held } else { Phase::Delayed };
        let entry = Entry { id, clip: Some(clip), phase, is_paused: false, position: -delay.max(0.0), since: self.now };
        self.due.push(entry.due());
        self.entries.push(entry);
        self.events.reserve(self.entries.len());
        id
    }

    /// Holds `id` until `leader` reaches the `key` that its domain gives. False if it is past that already.
    fn follow(&mut self, leader: ClipId, id: ClipId, key: impl Fn([f64; 2]) -> f64) -> bool {
        let Some(index) = self.find(leader) else { return false };
        let entry = &mut self.entries[index];
        let reached = (entry.phase == Phase::Running).then(|| entry.position_at(self.now));
        let Some(clip) = &mut entry.clip else { return false };
        let key = key(clip.animation.domain());
        if reached.is_some_and(|reached| reached >= key) {
            return false;
        }
        let followers = &mut clip.extras.get_or_insert_default().followers;
        followers.insert(followers.partition_point(|other| other.key >= key), Follower { key, id });
        self.due[index] = entry.due();
        true
    }

    /// Stops a clip, or its countdown, where it is. Returns false if it has ended, as do the methods below.
    pub fn pause(&mut self, id: ClipId) -> bool {
        self.change(id, |entry| entry.is_paused = true)
    }

    /// Lets a paused clip go on.
    pub fn resume(&mut self, id: ClipId) -> bool {
        self.change(id, |entry| entry.is_paused = false)
    }

    /// Changes a clip's speed from now on; see [`Clip::with_speed`].
    pub fn set_speed(&mut self, id: ClipId, speed: f64) -> bool {
        self.change(id, |entry| entry.clip = entry.clip.take().map(|clip| clip.with_speed(speed)))
    }

    /// Drops a clip, and those that still wait for it, with no more callbacks. Its target stays as it is.
    pub fn cancel(&mut self, id: ClipId) -> bool {
        let was_live = self.contains(id);
        let mut doomed = vec![id];
        while let Some(id) = doomed.pop() {
            let extras = self.find(id).and_then(|index| self.end(index)?.extras);
            doomed.extend(extras.iter().flat_map(|extras| &extras.followers).map(|follower| follower.id));
        }
        was_live
    }

    fn find(&self, id: ClipId) -> Option<usize> {
        self.entries
            .binary_search_by_key(&id, |entry| entry.id)
            .ok()
            .filter(|&index| self.entries[index].clip.is_some())
    }

    fn change(&mut self, id: ClipId, change: impl FnOnce(&mut Entry<Target>)) -> bool {
        let Some(index) = self.find(id) else { return false };
        let entry = &mut self.entries[index];
        entry.position = entry.position_at(self.now);
        entry.since = self.now;
        change(entry);
        self.due[index] = entry.due();
        true
    }

    fn end(&mut self, index: usize) -> Option<Clip<Target>> {
        self.ended += 1;
        self.due[index] = f64::INFINITY;
        self.entries[index].clip.take()
    }

    /// Moves on by `seconds`, setting `target` and calling callbacks. It allocates nothing.
    /// A step that is negative or not finite counts as 0.
    pub fn advance(&mut self, seconds: f64, target: &mut Target) {
        self.now += if seconds.is_finite() { seconds.max(0.0) } else { 0.0 };
        let now = self.now;
        let horizon = self.now + ROUNDING;
        let due = self.due.iter().enumerate().filter(|&(_, &time)| time <= horizon);
        due.for_each(|(index, time)| self.events.push(Reverse((time.to_bits(), index))));
        while let Some(Reverse((time, index))) = self.events.pop() {
            self.handle(index, f64::from_bits(time), target);
        }
        if self.ended * 4 > self.entries.len() {
            let mut kept = self.entries.iter().map(|entry| entry.clip.is_some());
            self.due.retain(|_| kept.next() == Some(true));
            self.entries.retain(|entry| entry.clip.is_some());
            self.ended = 0;
        }
        for entry in self.entries.iter_mut().filter(|entry| entry.phase == Phase::Running && !entry.is_paused) {
            let key = entry.position_at(now);
            if let Some(clip) = &mut entry.clip {
                clip.show(target, key);
            }
        }
    }

    /// Carries out the event of entry `index` that is due at `time`: it starts, releases a follower, or completes.
    fn handle(&mut self, index: usize, time: f64, target: &mut Target) {
        let entry = &mut self.entries[index];
        let Some(clip) = &mut entry.clip else { return };
        let [first, last] = clip.animation.domain();
        if entry.phase == Phase::Delayed {
            entry.phase = Phase::Running;
            entry.position = first;
            entry.since = time;
            if let Some(on_start) = clip.extras.as_mut().and_then(|extras| extras.on_start.take()) {
                on_start(target);
            }
        } else if let Some(follower) = clip.extras.as_mut().and_then(|extras| extras.followers.pop()) {
            if let Some(released) = self.find(follower.id) {
                self.entries[released].phase = Phase::Delayed;
                self.entries[released].since = time;
                self.plan(released);
            }
        } else {
            clip.show(target, last);
            if let Some(on_complete) = self.end(index).and_then(|clip| clip.extras?.on_complete) {
                on_complete(target);
            }
        }
        self.plan(index);
    }

    /// Notes when the next event of entry `index` is due, and queues it if that is within this advance.
    fn plan(&mut self, index: usize) {
        self.due[index] = self.entries[index].due();
        if self.due[index] <= self.now + ROUNDING {
            self.events.push(Reverse((self.due[index].to_bits(), index)));
        }
    }
}

//! An animation with its speed and callbacks, before and after it is scheduled.

use crate::timing::Animation;

/// Names a clip in the [`Juggler`](super::Juggler) that gave it out. It is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClipId(pub(super) u64);

/// When a clip starts. If the moment that it would count from has passed, it counts from now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Start {
    /// At once.
    Now,
    /// In this many seconds.
    In(f64),
    /// This many seconds after another clip starts.
    With(ClipId, f64),
    /// This many seconds after another clip ends; or, if negative, when that many of the other's own seconds are left.
    After(ClipId, f64),
}

type Once<Target> = Option<Box<dyn FnOnce(&mut Target)>>;
type OnUpdate<Target> = Option<Box<dyn FnMut(&mut Target, f64)>>;

/// What few clips have, kept apart so that the rest stay small.
pub(super) struct Extras<Target> {
    pub on_start: Once<Target>,
    pub on_update: OnUpdate<Target>,
    pub on_complete: Once<Target>,
    /// The next to be released is last.
    pub followers: Vec<Follower>,
}

impl<Target> Default for Extras<Target> {
    fn default() -> Self {
        Self { on_start: None, on_update: None, on_complete: None, followers: Vec::new() }
    }
}

/// A clip that waits for another to reach a key.
#[derive(Clone, Copy)]
pub(super) struct Follower {
    pub key: f64,
    pub id: ClipId,
}

/// An animation to be played through its domain, with seconds as the key.
pub struct Clip<Target> {
    pub(super) animation: Box<dyn Animation<Target>>,
    pub(super) speed: f64,
    pub(super) extras: Option<Box<Extras<Target>>>,
}

impl<Target> Clip<Target> {
    /// At its natural speed, with no callbacks.
    pub fn new(animation: impl Animation<Target> + 'static) -> Self {
        Self { animation: Box::new(animation), speed: 1.0, extras: None }
    }

    /// The same at this many keys a second. Below 0 counts as 0; to play backwards, use a [`Timing`](crate::timing::Timing).
    pub fn with_speed(self, speed: f64) -> Self {
        Self { speed: speed.max(0.0), ..self }
    }

    /// Calls `callback` once, before the clip first sets its target.
    pub fn on_start(mut self, callback: impl FnOnce(&mut Target) + 'static) -> Self {
        self.extras.get_or_insert_default().on_start = Some(Box::new(callback));
        self
    }

    /// Calls `callback` with the key each time that the clip has set its target.
    pub fn on_update(mut self, callback: impl FnMut(&mut Target, f64) + 'static) -> Self {
        self.extras.get_or_insert_default().on_update = Some(Box::new(callback));
        self
    }

    /// Calls `callback` once, after the clip has set its target to its exact end. A cancelled clip does not complete.
    pub fn on_complete(mut self, callback: impl FnOnce(&mut Target) + 'static) -> Self {
        self.extras.get_or_insert_default().on_complete = Some(Box::new(callback));
        self
    }

    #[inline]
    pub(super) fn show(&mut self, target: &mut Target, key: f64) {
        self.animation.set_key(target, key);
        if let Some(on_update) = self.extras.as_mut().and_then(|extras| extras.on_update.as_mut()) {
            on_update(target, key);
        }
    }
}

//! Animations as values: what a script builds, before it is played.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use glam::DVec2;

use super::datum::{PropertyValue, Reveal};
use super::effects::Effects;
use super::property::Property;
use super::{CallStack, ClipTrack, ObjectId, Site};
use crate::shape::morph::MorphStyle;
use crate::timing::{Color, Timing};

/// One value for all targets, or one for each.
#[derive(Clone, Debug)]
pub enum Each<T> {
    All(T),
    PerTarget(Vec<T>),
}

impl<T: Copy> Each<T> {
    pub fn of(&self, target: usize) -> T {
        match self {
            Self::All(value) => *value,
            Self::PerTarget(values) => values[target],
        }
    }
}

/// Something to place an object by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spot {
    Point(DVec2),
    Object(ObjectId),
    Screen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Highlight {
    Color,
    Box,
    Underline,
    DimOthers,
}

/// A track on a property; `axis` picks one coordinate of `at`.
#[derive(Clone, Debug)]
pub struct Binding {
    pub object: ObjectId,
    pub prop: Property,
    pub axis: Option<usize>,
    pub track: ClipTrack,
}

/// An object's own figures in a physics world.
#[derive(Clone, Debug)]
pub struct BodySpec {
    pub object: ObjectId,
    pub density: f64,
    pub friction: f64,
    pub bounce: f64,
    pub velocity: DVec2,
    pub figure: Option<Arc<str>>,
}

/// A hinge between two bodies, or between one and the world.
#[derive(Clone, Debug)]
pub struct PinSpec {
    pub a: ObjectId,
    pub b: Option<ObjectId>,
    pub at: DVec2,
    pub limits: Option<[f64; 2]>,
}

/// What an animation does.
#[derive(Clone, Debug)]
pub enum Verb {
    Together(Vec<Rc<Animation>>),
    Sequence {
        children: Vec<Rc<Animation>>,
        gap: f64,
    },
    Pause,
    /// Of the run with this index.
    Rewind(usize),
    Shift(Each<DVec2>),
    Rotate {
        by: Each<f64>,
        around: Option<Spot>,
    },
    Scale {
        by: Each<DVec2>,
        around: Option<Spot>,
    },
    Move(Each<Spot>),
    /// The properties to reach, for each target.
    Tween(Vec<Vec<(Property, PropertyValue)>>),
    Stack {
        to: Each<Spot>,
        side: DVec2,
        gap: f64,
    },
    Align {
        to: Each<Spot>,
        edge: DVec2,
    },
    /// `across_first` says which way a grid fills first.
    Layout {
        to: Option<Spot>,
        side: DVec2,
        across_first: bool,
        gap: DVec2,
        columns: Option<usize>,
    },
    Appear(Reveal),
    Disappear(Reveal),
    Highlight {
        style: Highlight,
        color: Color,
    },
    MoveIn(Each<DVec2>),
    MoveOut(Each<DVec2>),
    Morph {
        to: Each<ObjectId>,
        style: Option<MorphStyle>,
        keep: bool,
        map: Vec<(String, String)>,
    },
    Along {
        path: ObjectId,
        turn: bool,
    },
    Fit {
        objects: Vec<ObjectId>,
        x: Option<DVec2>,
        y: Option<DVec2>,
        margin: f64,
    },
    Keys {
        bindings: Vec<Binding>,
        seconds: f64,
    },
    Flick {
        velocity: Each<DVec2>,
        friction: f64,
    },
    Orbit {
        around: Spot,
        by: Each<f64>,
        radius: Option<f64>,
    },
    Drop {
        velocity: Each<DVec2>,
        gravity: f64,
        bounce: f64,
        drag: f64,
        floor: Option<f64>,
    },
    Flock {
        separation: f64,
        alignment: f64,
        cohesion: f64,
        speed: f64,
    },
    /// The first `dynamic` bodies move.
    Physics {
        bodies: Vec<BodySpec>,
        dynamic: usize,
        pins: Vec<PinSpec>,
        gravity: DVec2,
    },
}

impl Verb {
    pub fn children(&self) -> Option<&[Rc<Animation>]> {
        match self {
            Self::Together(children) | Self::Sequence { children, .. } => Some(children),
            _ => None,
        }
    }

    /// Whether its targets are measured together, once, however they are staggered.
    pub fn is_joint(&self) -> bool {
        matches!(
            self,
            Self::Layout { .. }
                | Self::Flock { .. }
                | Self::Physics { .. }
                | Self::Highlight { style: Highlight::DimOthers, .. }
        )
    }

    /// Whether what it does can depend on where things are at its start.
    pub fn measures(&self) -> bool {
        !matches!(self, Self::Pause | Self::Rewind(_) | Self::Appear(_) | Self::Disappear(_))
    }

    /// Whether it puts its target on screen even under `now`.
    pub fn introduces(&self) -> bool {
        matches!(self, Self::Appear(_) | Self::MoveIn(_) | Self::Morph { .. })
    }
}

#[derive(Clone, Debug)]
pub struct Animation {
    /// The function that made it.
    pub maker: &'static str,
    pub name: Option<Arc<str>>,
    pub stack: CallStack,
    /// If `:with` made it: the calls that made the animations that it takes its other keys from, nearest first.
    pub copy_of: Vec<Site>,
    pub verb: Verb,
    pub targets: Vec<ObjectId>,
    /// `None` only for a container that takes its length from its children.
    pub duration: Option<f64>,
    pub timing: Arc<Timing>,
    pub stagger: Option<f64>,
    pub interval: Option<f64>,
    /// `None` if it takes none.
    pub effects: Option<Effects>,
    pub oklab: bool,
    pub forever: bool,
    /// How deep its tree is, and how many animations that holds.
    pub depth: usize,
    pub size: usize,
    /// Whether it was played, copied or put in a container.
    pub used: Cell<bool>,
}

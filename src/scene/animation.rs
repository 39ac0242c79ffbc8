//! Animations as values: what a script builds, before it is played. Each verb is one file in `script/verbs`.

use std::cell::{Cell, OnceCell};
use std::fmt::Debug;
use std::rc::Rc;
use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::build::Binder;
use super::effects::Effects;
use super::presence::Reveal;
use super::{CallStack, ClipTrack, ObjectId, Outcome, RunId, Sampler, Site};
use crate::timing::{ColorSpace, Timing};

/// What an animation does to its targets.
pub trait Verb: Debug {
    fn traits(&self) -> VerbTraits {
        VerbTraits::PLAIN
    }

    /// Measures the scene at the animation's start, and writes its operations.
    ///
    /// If the scene has changed by the time that the cursor gets there, those are withdrawn and this is called again.
    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()>;

    /// The objects other than its targets that it leaves on screen.
    fn brings_on(&self) -> Vec<ObjectId> {
        Vec::new()
    }

    /// The tracks that it plays, for the studio.
    fn tracks(&self) -> Vec<ClipTrack> {
        Vec::new()
    }
}

/// The rules of a verb. Write them as changes to [`VerbTraits::PLAIN`].
#[derive(Clone, Copy, Debug)]
pub struct VerbTraits {
    pub targets: Targets,
    pub entrance: EntranceRule,
    /// Whether it is bound once for all its targets, however they are staggered, as a layout is.
    pub is_joint: bool,
    /// How it reveals or hides its target, if it does. It can then do so part by part, and it measures nothing.
    pub reveal: Option<Reveal>,
}

impl VerbTraits {
    /// It acts on each of some objects that have pictures, and puts them on screen as a side effect.
    pub const PLAIN: Self =
        Self { targets: Targets::Pictures, entrance: EntranceRule::Incidental, is_joint: false, reveal: None };

    /// Like [`Self::PLAIN`], for a verb that can move the camera too.
    pub const MOVEMENT: Self = Self { targets: Targets::PicturesAndCamera, ..Self::PLAIN };
}

/// Which objects a verb can act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Targets {
    Pictures,
    PicturesAndCamera,
    Any,
    /// It names none, and finds out what it acts on when it is bound.
    Unnamed,
}

/// How a verb puts its targets on screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntranceRule {
    /// Only when it is played, and not under `now`. Clip shapes, and members that are gone, stay off.
    Incidental,
    /// Like `Incidental`, but under `now` too.
    Always,
    /// As `add` does.
    Deliberate,
}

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
    Point(DVec3),
    Object(ObjectId),
    Screen,
}

impl Spot {
    /// Its point as the `viewer` has that: an object's anchor, or the centre of the view.
    pub fn point_for(self, viewer: ObjectId, scene: &Sampler<'_>) -> DVec3 {
        match self {
            Self::Point(point) => point,
            Self::Object(id) => scene.location_seen_by(viewer, id),
            Self::Screen => scene.location_seen_by(viewer, ObjectId::CAMERA),
        }
    }
}

/// What an animation is made of.
#[derive(Clone, Debug)]
pub enum Content {
    Verb(Rc<dyn Verb>),
    Together(Vec<Rc<Animation>>),
    Sequence { children: Vec<Rc<Animation>>, gap: f64 },
    Pause,
    Rewind(RunId),
}

impl Content {
    /// `None` unless it is a container.
    pub fn children(&self) -> Option<&[Rc<Animation>]> {
        match self {
            Self::Together(children) | Self::Sequence { children, .. } => Some(children),
            Self::Verb(_) | Self::Pause | Self::Rewind(_) => None,
        }
    }

    pub fn verb(&self) -> Option<&dyn Verb> {
        if let Self::Verb(verb) = self { Some(&**verb) } else { None }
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
    pub content: Content,
    pub targets: Vec<ObjectId>,
    /// Whether it, or an animation inside it, names `"screen"`. Its targets are then not put on screen.
    pub names_screen: bool,
    /// The object that the script named, if the targets are its parts, as a layout's are.
    pub whole: Option<ObjectId>,
    /// The index of each target, made when it is first needed.
    pub target_indices: OnceCell<FxHashMap<ObjectId, usize>>,
    /// `None` only for a container that takes its length from its children.
    pub duration: Option<f64>,
    pub timing: Arc<Timing>,
    pub stagger: Option<f64>,
    pub interval: Option<f64>,
    /// `None` if it takes none.
    pub effects: Option<Effects>,
    /// `None` takes its container's.
    pub color_space: Option<ColorSpace>,
    pub forever: bool,
    /// How deep its tree is.
    pub depth: usize,
    /// How many animations its tree holds.
    pub size: usize,
    /// Whether it was played, copied or put in a container.
    pub is_used: Cell<bool>,
}

impl Animation {
    /// `None` if the object is no target.
    pub fn index_of(&self, id: ObjectId) -> Option<usize> {
        self.target_indices.get_or_init(|| self.targets.iter().copied().zip(0..).collect()).get(&id).copied()
    }
}

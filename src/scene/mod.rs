//! Objects, animations and the timeline that they are recorded on.
//!
//! Each property of each object is a list of operations, and its value at a time is their fold. Nothing is mutated or
//! replayed to seek: what has settled is folded once, and a sample applies only what still moves.
//!
//! This module knows no particular shape and no particular animation. Those implement `Kind` and `Verb`, in
//! `script/kinds` and `script/verbs`. `docs/architecture.md` has a tour and a glossary.

pub(crate) mod action;
pub(crate) mod animation;
mod assignments;
#[cfg(feature = "studio")]
pub(crate) mod beats;
pub(crate) mod build;
#[cfg(feature = "studio")]
pub(crate) mod changes;
pub(crate) mod channel;
mod charts;
mod clip;
pub(crate) mod constraint;
#[cfg(feature = "studio")]
pub(crate) mod decider;
pub(crate) mod dim;
mod draw;
pub(crate) mod effects;
pub(crate) mod embed;
mod fault;
mod inspect;
pub(crate) mod kind;
#[cfg(feature = "studio")]
mod legibility;
pub(crate) mod limits;
mod measure;
pub(crate) mod morph;
pub(crate) mod morph_ends;
pub(crate) mod motion;
pub(crate) mod number_format;
pub(crate) mod object;
#[cfg(feature = "studio")]
mod origin;
mod paint;
pub(crate) mod presence;
pub(crate) mod property;
mod read;
pub(crate) mod recorded;
mod sampler;
pub(crate) mod scaling;
pub(crate) mod schema;
mod shutter;
pub(crate) mod snapshot;
mod soundtrack;
pub(crate) mod space;
pub(crate) mod spatial;
pub(crate) mod state;
pub(crate) mod steps;
mod summary;
mod time;
mod timeline;
pub(crate) mod value;
mod walk;
pub(crate) mod warp;

pub(crate) use clip::RunId;
pub use clip::{Clip, ClipKey, ClipTrack};
pub use fault::Site;
pub(crate) use fault::{CallStack, Fault, Outcome};
pub use inspect::Description;
pub use object::{ObjectId, ObjectKey};
pub(crate) use sampler::{Dependent, Sampler};
pub use timeline::{Settings, Slider, Timeline};

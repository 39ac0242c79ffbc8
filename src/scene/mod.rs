//! Objects, animations and the timeline that they are recorded on.
//!
//! Each property of each object is a list of operations, and its value at a time is their fold. Nothing is mutated or
//! replayed to seek: what has settled is folded once, and a sample applies only what still moves.

mod action;
pub(crate) mod animation;
pub(crate) mod build;
mod channel;
mod clip;
pub(crate) mod datum;
mod draw;
pub(crate) mod effects;
mod fault;
pub(crate) mod form;
mod inspect;
pub(crate) mod limits;
mod measure;
pub(crate) mod number_format;
mod object;
pub(crate) mod property;
mod sampler;
pub(crate) mod state;
mod summary;
mod tie;
mod time;
mod timeline;
mod walk;

pub use clip::{Clip, ClipKey, ClipTrack};
pub use fault::Site;
pub(crate) use fault::{CallStack, Fault};
pub use inspect::Description;
pub use object::{ObjectId, ObjectKey};
pub(crate) use sampler::Sampler;
pub(crate) use tie::Link;
pub use timeline::{Settings, Slider, Timeline};

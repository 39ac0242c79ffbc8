//! Runs scene files, and edits their source. The only module that knows Luau.
//!
//! ```no_run
//! use inbetween::script::{LoadOptions, load};
//!
//! let loaded = load("scene.luau".as_ref(), LoadOptions::default());
//! loaded.diagnostics.iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
//! if let Some(timeline) = loaded.timeline {
//!     println!("{} things to draw", timeline.frame(1.5).items.len());
//! }
//! ```

mod animation;
mod call;
mod call_diff;
mod catalog;
mod documents;
pub(crate) mod edit;
mod functions;
mod hints;
mod host;
mod lexer;
mod members;
#[cfg(test)]
mod random_scenes;
mod read;
mod sandbox;
mod source;
mod sources;
mod values;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use documents::{definitions, reference};
pub(crate) use source::CallId;
pub use source::Source;

use crate::diagnostic::Diagnostic;
use crate::scene::{ClipKey, Timeline};
use crate::timing::Mute;

/// The stack that [`load`] may need for a scene at the nesting limits.
pub const STACK_BYTES: usize = 64 << 20;

/// How far a slow simulation has come.
#[derive(Debug)]
pub struct Progress {
    /// The share of it that is recorded.
    pub share: f64,
    /// The time up to which the scene can be shown.
    pub ready_until: f64,
    /// With the first report, the scene so far; it fills in as the simulation runs.
    pub timeline: Option<Timeline>,
    /// The files of that scene.
    pub sources: Vec<Source>,
}

/// Takes a line that the script prints.
pub type Printer = Box<dyn Fn(&str)>;

/// How to load a scene.
#[derive(Default)]
pub struct LoadOptions {
    /// Text to run in place of the file at that [`Source::path`].
    pub sources: HashMap<PathBuf, String>,
    /// The [`Loaded::sources`] of an earlier load. Clips and objects whose calls are still there keep their keys.
    pub previous: Vec<Source>,
    /// Folders outside the scene's project whose files `code{ file = … }` may show.
    pub allowed_folders: Vec<PathBuf>,
    /// The layers to mute in every clip.
    pub mute: Mute,
    /// The layers to mute in single clips.
    pub clip_mutes: HashMap<ClipKey, Mute>,
    /// Set it to stop the script at once.
    pub cancel: Arc<AtomicBool>,
    /// Where `print` goes; standard error if `None`.
    pub on_print: Option<Printer>,
    /// Told about slow simulations.
    pub on_progress: Option<Box<dyn Fn(Progress)>>,
}

/// What came of loading a scene.
#[derive(Debug)]
pub struct Loaded {
    /// `None` if there was an error.
    pub timeline: Option<Timeline>,
    /// The warnings, and then the error.
    pub diagnostics: Vec<Diagnostic>,
    /// The Luau files that ran, which a [`Site`](crate::scene::Site) indexes.
    pub sources: Vec<Source>,
    /// Every file that it read or tried to: a change to one can change the scene.
    pub files: Vec<PathBuf>,
}

/// Runs a scene file and records its timeline.
pub fn load(path: &Path, options: LoadOptions) -> Loaded {
    let host = host::Host::new(options);
    let outcome = sandbox::run(&host, path);
    host.conclude(outcome)
}

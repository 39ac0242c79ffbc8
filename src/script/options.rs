//! What goes into a load, and what comes out.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::args::Arg;
use super::part::Part;
use super::syntax::source::Source;
use crate::diagnostic::Diagnostic;
use crate::scene::{ClipKey, Timeline};
use crate::timing::Mute;

/// How far a slow simulation has come.
#[derive(Debug)]
pub struct Progress {
    /// The fraction of it that is recorded.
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

/// Takes the error of a script that has passed its time limit inside one call, from another thread.
pub type Overrun = Arc<dyn Fn(Diagnostic) + Send + Sync>;

/// How to load a scene.
#[derive(Default)]
pub struct LoadOptions {
    /// What the scene finds in `scene.args`.
    pub args: Arg,
    /// Text to run in place of the file at that [`Source::path`].
    pub sources: HashMap<PathBuf, String>,
    /// The [`Loaded::sources`] of an earlier load. Clips and objects whose calls are still there keep their keys.
    pub previous: Vec<Source>,
    /// The [`Loaded::parts`] of an earlier load. Those that nothing has changed for are not run again.
    pub parts: Vec<Arc<Part>>,
    /// Whether the scene goes on when a part has an error. That part is then as it was in `parts`, or blank.
    pub keeps_broken_parts: bool,
    /// Is given the timeline and the sources of each part that has run, before the timeline is shared.
    pub prepare_part: Option<fn(&mut Timeline, &[Source])>,
    /// Folders outside the scene's project whose files `code{ file = … }` may show.
    pub allowed_folders: Vec<PathBuf>,
    /// The layers to mute in every clip.
    pub mute: Mute,
    /// The layers to mute in single clips.
    pub clip_mutes: HashMap<ClipKey, Mute>,
    /// Set it to stop the script at its next loop or call.
    pub cancel: Arc<AtomicBool>,
    /// Where `print` goes; standard error if `None`.
    pub on_print: Option<Printer>,
    /// Told about slow simulations.
    pub on_progress: Option<Box<dyn Fn(Progress)>>,
    /// No call can be stopped halfway, so a program that must not wait for [`load`](super::load) gives up here.
    pub on_overrun: Option<Overrun>,
    /// Asks for one picture as soon as the script has passed its time. A scene with a space gives none.
    pub early_frame: Option<EarlyFrame>,
}

/// A time, and what takes its picture. The rest of the script may yet fail, and may change that picture a little.
pub struct EarlyFrame(pub f64, pub Box<dyn FnOnce(crate::frame::Frame)>);

/// What came of loading a scene.
#[derive(Debug)]
pub struct Loaded {
    /// `None` if there was an error, other than that of a part that is kept.
    pub timeline: Option<Timeline>,
    /// The warnings, and then the error.
    pub diagnostics: Vec<Diagnostic>,
    /// The Luau files that ran, which a [`Site`](crate::scene::Site) indexes.
    pub sources: Vec<Source>,
    /// The scenes that it embeds.
    pub parts: Vec<Arc<Part>>,
    /// Every file that it read or tried to: a change to one can change the scene.
    pub files: Vec<PathBuf>,
}

//! Runs scene files, and edits their source. The only module that knows Luau.
//!
//! | Module | Holds |
//! |---|---|
//! | `syntax` | Reading Luau text without running it |
//! | `module_path` | Which file a `require` means |
//! | `args`, `part`, `options` | What goes into a load, and what comes out |
//! | `runtime` | What all scene functions are built on |
//! | `kinds`, `verbs`, `functions` | The scene functions: a file for each kind of object, one for each animation, and the rest |
//! | `methods`, `objects` | What Luau does with an object: its methods, and its properties and parts |
//! | `catalog` | The list of all those, from which `sandbox` makes the globals and `documents` the reference |
//! | `edit` | Changing a script's text, for the studio |
//!
//! Each uses only those above it.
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

mod args;
mod catalog;
mod documents;
#[cfg(feature = "studio")]
pub(crate) mod edit;
mod functions;
pub(crate) mod kinds;
mod methods;
mod module_path;
mod objects;
mod options;
mod part;
mod runtime;
mod sandbox;
mod syntax;
#[cfg(test)]
mod tests;
mod verbs;

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

pub use args::Arg;
pub(crate) use catalog::{hint_for_guess, shared_keys_of};
pub use documents::{ExampleCall, definitions, example_calls, reference};
pub use options::{EarlyFrame, LoadOptions, Loaded, Overrun, Printer, Progress};
pub use part::Part;
pub(crate) use syntax::source::CallId;
pub use syntax::source::Source;

use self::part::{Request, Shared};
use self::runtime::host::Host;
use self::runtime::parts::Launch;
use crate::scene::build::Mutes;

/// The stack that [`load`] may need for a scene at the nesting limits.
pub const STACK_BYTES: usize = 64 << 20;

/// Runs a scene file and records its timeline. For scenes that you have not written, call it on a thread with a stack
/// of [`STACK_BYTES`].
pub fn load(path: &Path, options: LoadOptions) -> Loaded {
    let shared = Arc::new(Shared {
        overrides: options.sources,
        previous: options.previous,
        allowed_folders: options.allowed_folders,
        mutes: Mutes { everywhere: options.mute, by_clip: options.clip_mutes },
        keeps_broken_parts: options.keeps_broken_parts,
        prepare_part: options.prepare_part,
        on_overrun: options.on_overrun,
        ..Shared::default()
    });
    let request = Request { path: path.to_owned(), args: options.args, ..Request::default() };
    let launch =
        Launch { request, shared, outer: Vec::new(), earlier: options.parts, cancel: options.cancel, run_part };
    let host = Host::new(launch, options.on_print, options.on_progress, catalog::object_key_names);
    host.early_frame.replace(options.early_frame);
    let outcome = sandbox::run(&host, path);
    host.conclude(outcome)
}

/// Runs the file of an embedded scene.
fn run_part(launch: Launch) -> Part {
    /// A part keeps so many of its last printed lines.
    const MOST_PRINTED: usize = 10_000;
    let printed = Rc::new(RefCell::new(std::collections::VecDeque::new()));
    let lines = printed.clone();
    let print = move |line: &str| {
        let mut lines = lines.borrow_mut();
        lines.push_back(line.to_owned());
        if lines.len() > MOST_PRINTED {
            lines.pop_front();
        }
    };
    let host = Host::new(launch, Some(Box::new(print)), None, catalog::object_key_names);
    let outcome = sandbox::run(&host, &host.request.path);
    let bytes = host.recorded_bytes();
    let Loaded { mut timeline, diagnostics, sources, parts, .. } = host.conclude(outcome);
    timeline.iter_mut().zip(host.shared.prepare_part).for_each(|(timeline, prepare)| prepare(timeline, &sources));
    let scripts = sources.iter().chain(parts.iter().flat_map(|part| &part.inputs.scripts)).cloned().collect();
    Part {
        timeline: timeline.map(Arc::new),
        sources,
        parts,
        request: host.request.clone(),
        diagnostics,
        printed: Vec::from(printed.take()).into(),
        inputs: part::Inputs { assets: host.assets.take(), scripts },
        mutes: host.shared.mutes.clone(),
        bytes,
    }
}

//! Runs scene files, and edits their source. The only module that knows Luau.
//!
//! | Module | Holds |
//! |---|---|
//! | `syntax` | Reading Luau text without running it |
//! | `module_path` | Which file a `require` means |
//! | `options` | What goes into a load, and what comes out |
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
mod runtime;
mod sandbox;
mod syntax;
#[cfg(test)]
mod tests;
mod verbs;

use std::path::Path;

pub use documents::{definitions, reference};
pub use options::{LoadOptions, Loaded, Printer, Progress};
pub(crate) use syntax::source::CallId;
pub use syntax::source::Source;

/// The stack that [`load`] may need for a scene at the nesting limits.
pub const STACK_BYTES: usize = 64 << 20;

/// Runs a scene file and records its timeline. For scenes that you have not written, call it on a thread with a stack
/// of [`STACK_BYTES`].
pub fn load(path: &Path, options: LoadOptions) -> Loaded {
    let host = runtime::host::Host::new(options, catalog::object_key_names);
    let outcome = sandbox::run(&host, path);
    host.conclude(outcome)
}

//! The window: a live picture of the scene, its timeline, and the tools that tune it.
//!
//! `app` holds the state and changes it only by commands. The panels read it and return commands, so all of that
//! runs in tests with no window or GPU; only `window`, `identity`, `painter` and `screen` need either.

mod app;
mod command;
mod desktop;
mod document;
mod export_dialog;
mod gallery;
mod icons;
mod identity;
mod isolation;
mod joined;
mod layout;
mod loader;
mod look;
mod memory;
pub(crate) mod names;
mod opening;
mod painter;
mod panels;
mod parts;
mod picture;
mod read_ahead;
mod scene;
mod screen;
mod selection;
mod session;
#[cfg(feature = "playback")]
mod speaker;
#[cfg(test)]
mod tests;
mod theme;
mod timeline;
mod transport;
mod tuning;
mod watcher;
mod widgets;
mod window;

use std::path::PathBuf;
use std::sync::Arc;

pub use memory::usual_memory_file;
pub use window::run;

/// What the studio opens with.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// The scene; with none, the built-in examples.
    pub file: Option<PathBuf>,
    /// Opens paused at this time: seconds, a mark's name or `end`.
    pub at: Option<String>,
    /// Shows the picture alone, and waits at each mark.
    pub present: bool,
    /// Fills the screen.
    pub fullscreen: bool,
    /// What the scene finds in `scene.args`.
    pub args: crate::script::Arg,
    /// Folders outside a scene's project whose files it may list.
    pub allowed_folders: Vec<PathBuf>,
    /// The file in which the window, the panels and each scene's playhead are remembered.
    pub memory_file: Option<PathBuf>,
}

/// Lets a worker tell the window's thread that there is news.
type Wake = Arc<dyn Fn() + Send + Sync>;

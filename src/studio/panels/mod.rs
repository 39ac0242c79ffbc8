//! The panels around the picture and the timeline. Each reads the studio's state and returns commands.

pub mod closing;
pub mod console;
pub mod examples;
pub mod overwritten;
pub mod presentation;
pub mod shortcuts;
pub mod side;
pub mod status;
pub mod toolbar;
pub mod transport_bar;

use std::path::PathBuf;

use super::command::Command;

/// Which panels are showing, and what one pass of them leaves for the next.
#[derive(Default)]
pub struct Panes {
    pub tab: side::Tab,
    pub console: bool,
    pub examples: bool,
    pub shortcuts: bool,
    pub presenting: bool,
    /// A command that would lose unsaved previews, while the user is asked about it.
    pub closing: Option<Command>,
    /// The file dialog's answer, which the next pass opens.
    pub chosen: Option<PathBuf>,
    /// A text field or a menu has the keyboard.
    pub keys_are_taken: bool,
    /// egui's time at the last pass, if the scene was playing.
    pub played_at: Option<f64>,
}

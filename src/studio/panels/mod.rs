//! The panels around the picture and the timeline. Each reads the studio's state and returns commands.

pub mod closing;
pub mod console;
pub mod examples;
pub mod overwritten;
pub mod presentation;
pub mod search;
pub mod shortcuts;
pub mod side;
mod source;
pub mod status;
pub mod toolbar;
pub mod transport_bar;

use super::command::Command;

/// Which panels are showing, and what one pass of them leaves for the next.
#[derive(Default)]
pub struct Panes {
    pub tab: side::Tab,
    pub console: bool,
    pub examples: bool,
    pub shortcuts: bool,
    pub search: Option<search::Search>,
    pub presenting: bool,
    /// A command that would lose unsaved previews, while the user is asked about it.
    pub closing: Option<Command>,
    /// What the file dialog's answer asks of the next pass.
    pub chosen: Option<Command>,
    /// A text field or a menu has the keyboard.
    pub keys_are_taken: bool,
    /// egui's time at the last pass, if the scene was playing.
    pub played_at: Option<f64>,
}

impl Panes {
    /// Turns to the page for a new selection. The source shows every selection, so it stays.
    pub fn turn_to(&mut self, tab: side::Tab) {
        if self.tab != side::Tab::Source {
            self.tab = tab;
        }
    }
}

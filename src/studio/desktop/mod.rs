//! What the studio asks of the rest of the desktop: the user's editor, and file dialogs.

mod editor;
mod file_chooser;

pub use editor::edit;
pub use file_chooser::FileChooser;

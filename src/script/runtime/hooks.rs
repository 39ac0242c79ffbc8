//! The state of the bodies that run as the cursor moves. `cursor.rs` runs them.

use mlua::Function;

/// One `always`.
#[derive(Clone)]
pub struct Always {
    pub body: Function,
    /// The time of its last call, or of its making.
    pub called_at: f64,
}

#[derive(Default)]
pub struct Hooks {
    /// `None` once stopped.
    pub always: Vec<Option<Always>>,
    /// Where they last ran, unless the script has changed the scene there since.
    pub ran_at: Option<f64>,
    /// While a body runs, whether it has called `stop()`.
    pub is_stopping: Option<bool>,
}

impl Hooks {
    /// The scene was changed at the cursor, so the bodies must see it again.
    pub fn note_change(&mut self) {
        self.ran_at = None;
    }
}

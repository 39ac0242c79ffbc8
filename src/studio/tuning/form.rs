//! A call of the script as controls see it: entries to read and to set.

use egui::Id;

use super::View;
use super::edits::{Edits, Gesture};
use super::fields::Typing;
use super::version::Edit;
use crate::scene::Site;
use crate::script::edit::{Change, Literal, Step};
use crate::script::{CallId, Source};
use crate::timing::Curve;

/// The path to the entry with this key.
pub fn key(name: &str) -> [Step; 1] {
    [Step::Key(name.into())]
}

/// Opens [`Form`]s, and ends the gestures that they begin.
#[derive(Default)]
pub struct Forms {
    pub edits: Edits,
    pub typing: Typing,
    /// Whether the inspector asked in this pass to compare with the saved scene.
    pub compares: bool,
    /// Whether a hover was previewed in this pass.
    hovered: bool,
    /// The drag was cancelled, and the pointer is still down.
    cancelled: bool,
}

impl Forms {
    /// The form of the call at `site`.
    pub fn open<'a>(&'a mut self, view: &View<'a>, site: Site) -> Option<Form<'a>> {
        let source = view.sources.get(site.file as usize)?;
        let offset = site.offset as usize;
        let fps = view.timeline.settings().fps;
        Some(Form { call: source.call_at(offset)?, forms: self, source, offset, fps, gesture: Gesture::Control })
    }

    /// Ends whatever no control has kept going in this pass, whether or not the controls are still in view.
    pub fn end_pass(&mut self, is_pointer_down: bool) {
        if !std::mem::take(&mut self.hovered) && self.edits.gesture() == Some(Gesture::Hover) {
            self.edits.cancel();
        }
        self.typing.end_pass(&mut self.edits);
        self.edits.compare(std::mem::take(&mut self.compares));
        if !is_pointer_down {
            self.cancelled = false;
            if self.edits.gesture() == Some(Gesture::Control) {
                self.edits.commit();
            }
        }
    }

    /// Does `action`. If that ends a drag, controls are ignored until the pointer is up.
    pub fn interrupt(&mut self, action: impl FnOnce(&mut Edits)) {
        let was_dragging = self.edits.gesture() == Some(Gesture::Control);
        action(&mut self.edits);
        self.cancelled |= was_dragging && self.edits.gesture().is_none();
    }
}

/// One call. Its readers take the loaded scene's value and give the newest, so controls never wait for a reload.
pub struct Form<'a> {
    pub forms: &'a mut Forms,
    pub source: &'a Source,
    /// The byte of the called name in `source`.
    pub offset: usize,
    pub call: CallId,
    /// The scene's frame rate, for times that are typed in frames.
    pub fps: f64,
    /// What [`Self::set`] does its previews as.
    pub gesture: Gesture,
}

impl Form<'_> {
    /// Every control of this call has an id made from this one, so that a drag or typed text never passes to another call.
    pub fn id(&self) -> Id {
        Id::unique(self.call)
    }

    /// The called name.
    pub fn name(&self) -> &str {
        self.source.name_of(self.call).unwrap_or_default()
    }

    fn pending(&self, path: &[Step]) -> Option<&Literal> {
        self.forms.edits.pending(self.call, path)
    }

    pub fn number(&self, path: &[Step], loaded: f64) -> f64 {
        if let Some(Literal::Number(number)) = self.pending(path) { *number } else { loaded }
    }

    pub fn truth(&self, path: &[Step], loaded: bool) -> bool {
        if let Some(Literal::Bool(truth)) = self.pending(path) { *truth } else { loaded }
    }

    pub fn curve(&self, path: &[Step], loaded: &Curve) -> Curve {
        self.pending_curve(path).unwrap_or_else(|| loaded.clone())
    }

    pub fn pending_curve(&self, path: &[Step]) -> Option<Curve> {
        if let Some(Literal::Text(text)) = self.pending(path) { text.parse().ok() } else { None }
    }

    /// Whether the loaded scene shows the value that the file has at `path`.
    pub fn shows_saved(&self, path: &[Step]) -> bool {
        self.forms.edits.shows_saved(self.source, self.call, path)
    }

    /// Previews a change, to be saved when the gesture ends.
    pub fn set(&mut self, change: Change) {
        self.forms.typing.finish(&mut self.forms.edits);
        if !(self.forms.cancelled && self.gesture == Gesture::Control) {
            self.preview(change, self.gesture);
        }
    }

    /// Previews a change for as long as this is called in every pass.
    pub fn hover(&mut self, change: Change) {
        if self.forms.edits.gesture().is_none_or(|gesture| gesture == Gesture::Hover) {
            self.forms.hovered = true;
            self.preview(change, Gesture::Hover);
        }
    }

    fn preview(&mut self, change: Change, gesture: Gesture) {
        let is_taken = self.forms.edits.preview(self.source, Edit { call: self.call, change }, gesture);
        self.forms.cancelled |= !is_taken && gesture == Gesture::Control;
    }

    /// The entry that holds the call's duration.
    pub fn duration_path(&self) -> [Step; 1] {
        if self.name() == "pause" { [Step::Index(1)] } else { key("duration") }
    }
}

//! A call of the script as controls see it: entries to read and to set.

use egui::Id;

use super::View;
use super::edits::{Edits, Gesture};
use super::fields::Typing;
use super::version::Edit;
use crate::scene::Site;
use crate::script::edit::{Change, Literal, PathStep};
use crate::script::{CallId, Source};
use crate::timing::Curve;

/// The path to the entry with this key.
pub fn key(name: &str) -> [PathStep; 1] {
    [PathStep::Key(name.into())]
}

/// Opens [`CallEditor`]s, and ends the gestures that they begin.
#[derive(Default)]
pub struct Editors {
    pub edits: Edits,
    pub typing: Typing,
    /// Whether the inspector asked in this pass to compare with the saved scene.
    pub compares: bool,
    /// Whether a hover was previewed in this pass.
    hovered: bool,
    /// The drag was cancelled, and the pointer is still down.
    cancelled: bool,
}

impl Editors {
    /// The editor of the call at `site`.
    pub fn open<'a>(&'a mut self, view: &View<'a>, site: Site) -> Option<CallEditor<'a>> {
        let source = view.sources.get(site.file as usize)?;
        let offset = site.offset as usize;
        let fps = view.timeline.settings().fps;
        Some(CallEditor {
            call: source.call_at(offset)?,
            editors: self,
            source,
            offset,
            fps,
            gesture: Gesture::Control,
        })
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
pub struct CallEditor<'a> {
    pub editors: &'a mut Editors,
    pub source: &'a Source,
    /// The byte of the called name in `source`.
    pub offset: usize,
    pub call: CallId,
    /// The scene's frame rate, for times that are typed in frames.
    pub fps: f64,
    /// What [`Self::set`] does its previews as.
    pub gesture: Gesture,
}

impl CallEditor<'_> {
    /// Every control of this call has an id made from this one, so that a drag or typed text never passes to another call.
    pub fn id(&self) -> Id {
        Id::unique(self.call)
    }

    /// The called name.
    pub fn name(&self) -> &str {
        self.source.name_of(self.call).unwrap_or_default()
    }

    fn pending(&self, path: &[PathStep]) -> Option<&Literal> {
        self.editors.edits.pending(self.call, path)
    }

    pub fn number(&self, path: &[PathStep], loaded: f64) -> f64 {
        if let Some(Literal::Number(number)) = self.pending(path) { *number } else { loaded }
    }

    pub fn truth(&self, path: &[PathStep], loaded: bool) -> bool {
        if let Some(Literal::Bool(truth)) = self.pending(path) { *truth } else { loaded }
    }

    pub fn curve(&self, path: &[PathStep], loaded: &Curve) -> Curve {
        self.pending_curve(path).unwrap_or_else(|| loaded.clone())
    }

    pub fn pending_curve(&self, path: &[PathStep]) -> Option<Curve> {
        if let Some(Literal::Text(text)) = self.pending(path) { text.parse().ok() } else { None }
    }

    /// Whether the loaded scene shows the value that the file has at `path`.
    pub fn shows_saved(&self, path: &[PathStep]) -> bool {
        self.editors.edits.shows_saved(self.source, self.call, path)
    }

    /// Previews a change, to be saved when the gesture ends.
    pub fn set(&mut self, change: Change) {
        self.editors.typing.finish(&mut self.editors.edits);
        if !(self.editors.cancelled && self.gesture == Gesture::Control) {
            self.preview(change, self.gesture);
        }
    }

    /// Previews a change for as long as this is called in every pass.
    pub fn hover(&mut self, change: Change) {
        if self.editors.edits.gesture().is_none_or(|gesture| gesture == Gesture::Hover) {
            self.editors.hovered = true;
            self.preview(change, Gesture::Hover);
        }
    }

    fn preview(&mut self, change: Change, gesture: Gesture) {
        let is_taken = self.editors.edits.preview(self.source, Edit { call: self.call, change }, gesture);
        self.editors.cancelled |= !is_taken && gesture == Gesture::Control;
    }

    /// The entry that holds the call's duration.
    pub fn duration_path(&self) -> [PathStep; 1] {
        if self.name() == "pause" { [PathStep::Index(1)] } else { key("duration") }
    }
}

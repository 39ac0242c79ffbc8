//! A call of the script as controls see it: entries to read and to set.

use std::collections::HashMap;
use std::sync::Arc;

use super::View;
use super::edits::{Edit, Edits, Gesture};
use crate::scene::Site;
use crate::script::Source;
use crate::script::edit::{Call, Change, Literal, Step};
use crate::timing::Curve;

/// The path to the entry with this key.
pub fn key(name: &str) -> [Step; 1] {
    [Step::Key(name.into())]
}

/// Opens [`Form`]s, and ends the gestures that they begin.
#[derive(Default)]
pub struct Forms {
    pub edits: Edits,
    /// The call at each site of the text that it was last sought in; finding one reads the whole text.
    calls: HashMap<Site, (Arc<str>, Option<Call>)>,
    /// Whether a hover was previewed in this pass.
    hovered: bool,
    /// The drag was cancelled, and the pointer is still down.
    cancelled: bool,
}

impl Forms {
    /// The form of the call at `site`.
    pub fn open<'a>(&'a mut self, view: &View<'a>, site: Site) -> Option<Form<'a>> {
        let source = view.sources.get(site.file as usize)?;
        let is_current = |text: &Arc<str>| view.sources.iter().any(|source| Arc::ptr_eq(text, &source.text));
        self.calls.retain(|_, (text, _)| is_current(text));
        let offset = site.offset as usize;
        let (_, call) = self.calls.entry(site).or_insert_with(|| (source.text.clone(), Call::at(&source.text, offset)));
        Some(Form { call: call.clone()?, forms: self, source, offset, gesture: Gesture::Control })
    }

    /// Drops a hover's preview unless it was renewed since the last call.
    pub fn end_hover(&mut self) {
        if !std::mem::take(&mut self.hovered) && self.edits.gesture() == Some(Gesture::Hover) {
            self.edits.cancel();
        }
    }

    /// The pointer is up: saves what a control has set.
    pub fn release(&mut self) {
        self.cancelled = false;
        if self.edits.gesture() == Some(Gesture::Control) {
            self.edits.commit();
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
    pub call: Call,
    /// What [`Self::set`] does its previews as.
    pub gesture: Gesture,
}

impl Form<'_> {
    fn pending(&self, path: &[Step]) -> Option<&Literal> {
        self.forms.edits.pending(&self.source.path, &self.call, path)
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
        self.forms.edits.shows_saved(self.source, &self.call, path)
    }

    /// Previews a value, to be saved when the gesture ends. `holder` is as in [`Change`].
    pub fn set(&mut self, path: &[Step], value: Literal, holder: Option<Literal>) {
        if !(self.forms.cancelled && self.gesture == Gesture::Control) {
            self.preview(Change { path: path.into(), value, holder }, self.gesture);
        }
    }

    /// Previews a value for as long as this is called in every pass.
    pub fn hover(&mut self, path: &[Step], value: Literal) {
        if self.forms.edits.gesture().is_none_or(|gesture| gesture == Gesture::Hover) {
            self.forms.hovered = true;
            self.preview(Change { path: path.into(), value, holder: None }, Gesture::Hover);
        }
    }

    fn preview(&mut self, change: Change, gesture: Gesture) {
        let is_taken = self.forms.edits.preview(self.source, Edit { call: self.call.clone(), change }, gesture);
        self.forms.cancelled |= !is_taken && gesture == Gesture::Control;
    }

    pub fn duration(&self, loaded: f64) -> f64 {
        self.number(&self.duration_path(), loaded)
    }

    pub fn set_duration(&mut self, seconds: f64) {
        self.set(&self.duration_path(), Literal::Number(seconds), None);
    }

    fn duration_path(&self) -> [Step; 1] {
        if self.call.name == "pause" { [Step::Index(1)] } else { key("duration") }
    }
}

//! A call of the script as controls see it: entries to read and to set.

use std::rc::Rc;

use egui::{Id, Label, RichText, Ui};

use super::View;
use super::controls::{self, caption};
use super::edits::{Edits, Gesture};
use super::fields::Typing;
use super::reach::{Options, Reach};
use crate::scene::{Clip, Site};
use crate::script::CallId;
use crate::script::edit::{Action, Change, Edit, Files, Literal, PathStep, Planner};
use crate::studio::theme;
use crate::timing::Curve;

/// The path to the entry with this key.
pub fn key(name: &str) -> [PathStep; 1] {
    [PathStep::Key(name.into())]
}

/// The entry that holds a clip's duration.
pub fn duration_path(clip: &Clip, view: super::Script<'_>) -> [PathStep; 1] {
    let is_pause = view.sources[clip.site.file as usize].text[clip.site.offset as usize..].starts_with("pause");
    if is_pause { [PathStep::Index(1)] } else { key("duration") }
}

/// Opens [`CallEditor`]s, and ends the gestures that they begin.
#[derive(Default)]
pub struct Editors {
    pub edits: Edits,
    pub typing: Typing,
    pub reach: Reach,
    /// Whether a control had to go without its options in this pass, because a file is still being parsed.
    pub is_parsing: bool,
    /// Whether the inspector asked in this pass to compare with the saved scene.
    pub compares: bool,
    /// Whether a hover was previewed in this pass.
    hovered: bool,
    /// The drag was cancelled, and the pointer is still down.
    cancelled: bool,
}

impl Editors {
    /// The editor of the call on top of `sites`.
    pub fn open<'a>(&'a mut self, view: &View<'a>, sites: Vec<Site>) -> Option<CallEditor<'a>> {
        let stack = view.script().calls(&sites);
        Some(CallEditor {
            call: *stack.first()?,
            stack,
            sites,
            editors: self,
            view: *view,
            others: &[],
            notes: Vec::new(),
        })
    }

    /// Takes note of the loaded scene.
    pub fn loaded(&mut self, script: super::Script<'_>) {
        self.edits.loaded(script.sources);
        // A gesture keeps the routes that it began with, and so has no preview parsed.
        if self.edits.gesture().is_none() {
            self.reach.follow(script);
        }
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
    pub view: View<'a>,
    /// The call and its callers, by their places in the loaded scene and by their ids.
    sites: Vec<Site>,
    stack: Vec<CallId>,
    pub call: CallId,
    /// The other selected clips, which take the same duration and curves.
    pub others: &'a [usize],
    /// The entries shown so far that come from a name or cannot be saved, for [`Self::show_routes`].
    notes: Vec<(String, Rc<Options>)>,
}

impl CallEditor<'_> {
    /// Every control of this call has an id made from this one, so that a drag or typed text never passes to another call.
    pub fn id(&self) -> Id {
        Id::unique(&self.stack)
    }

    pub fn pending(&self, path: &[PathStep]) -> Option<&Literal> {
        self.editors.edits.pending(&self.stack, path)
    }

    /// See [`Planner::leading_numbers`].
    pub fn leading_numbers(&self, path: &[PathStep]) -> Option<Vec<Option<f64>>> {
        let files = Files::new(self.view.sources.to_vec(), &self.editors.edits.programs);
        Planner::new(&files, &self.stack)?.leading_numbers(path)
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
        self.editors.edits.shows_saved(self.view.sources, self.call, path)
    }

    /// What can be said of an action before it is made, once the files are parsed. `title` names it in [`Self::show_routes`].
    pub fn options(&mut self, title: &str, action: &Action) -> Option<Rc<Options>> {
        let Editors { edits, reach, is_parsing, .. } = self.editors;
        let is_ready =
            edits.gesture().is_some() || Files::new(self.view.sources.to_vec(), &edits.programs).are_parsed();
        *is_parsing |= !is_ready;
        let options = match is_ready {
            true => reach.options(self.view.script(), &edits.programs, &self.sites, action),
            false => reach.earlier(&self.stack, action)?,
        };
        let is_worth_a_note = options.obstacle.is_some() || options.choices.iter().any(|choice| choice.name.is_some());
        let is_noted =
            self.notes.iter().any(|note| (&note.1.text, &note.1.obstacle) == (&options.text, &options.obstacle));
        if is_worth_a_note && !is_noted {
            self.notes.push((title.to_owned(), options.clone()));
        }
        Some(options)
    }

    /// Offers the routes of the entries that were shown since the last call, and says which of them cannot be saved.
    pub fn show_routes(&mut self, ui: &mut Ui) {
        for (title, options) in std::mem::take(&mut self.notes) {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                let text = options.text.as_deref().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
                let text =
                    text.char_indices().nth(28).map_or_else(|| text.clone(), |(end, _)| format!("{}…", &text[..end]));
                let entry = if text.is_empty() { format!("{title}:") } else { format!("{title} = {text}") };
                ui.add(Label::new(RichText::new(entry).font(theme::SMALL_MONO).color(theme::MUTED)).extend());
                if let Some(obstacle) = &options.obstacle {
                    let effect = if options.is_impossible { "cannot be edited" } else { "preview only" };
                    ui.label(caption(format!("{effect}: {obstacle}")).color(theme::PLAYHEAD));
                    return;
                }
                let reach = &mut self.editors.reach;
                let chosen = reach.chosen(&options, false).and_then(|chosen| chosen.name.clone());
                let is_only_way = chosen.is_some()
                    && options.choices.iter().all(|choice| !choice.is_shared())
                    && options.text == chosen;
                for choice in options.choices.iter().filter(|choice| !is_only_way || choice.name == chosen) {
                    let chip = controls::chip(ui, &choice.label(), choice.name == chosen);
                    if chip.accessible_name(format!("{title}: {}", choice.label())).clicked() {
                        options
                            .choices
                            .iter()
                            .filter_map(|other| other.name.as_ref())
                            .for_each(|name| _ = reach.shared.remove(name));
                        reach.shared.extend(choice.name.clone());
                    }
                }
            });
        }
    }

    /// The edits that do `action` to this call, and to the other selected clips if it is one that they share.
    pub fn edits(&mut self, action: Action) -> Vec<Edit> {
        let script = self.view.script();
        let mut actions = vec![(self.sites.clone(), action.clone())];
        if let Action::Set(change) = action {
            let clips = script.timeline.clips();
            let is_duration = self
                .view
                .selected
                .and_then(|own| clips.get(own))
                .is_some_and(|own| change.path == duration_path(own, script));
            let is_curve = ["ease", "behavior"].into_iter().any(|curve| change.path == key(curve));
            for other in self.others.iter().map(|&other| &clips[script.timeline.written_clip(other)]) {
                let change = match change.value.as_number() {
                    Some(seconds) if is_duration => {
                        Change::seconds(&duration_path(other, script), other.duration, seconds)
                    }
                    _ if is_curve => change.clone(),
                    _ => break,
                };
                actions.push((other.stack(), Action::Set(change)));
            }
        }
        let Editors { edits, reach, .. } = self.editors;
        actions
            .into_iter()
            .filter_map(|(stack, action)| reach.edit(script, &edits.programs, &stack, action, false))
            .collect()
    }

    /// Previews an action, to be saved when the pointer is up.
    pub fn act(&mut self, action: impl Into<Action>) {
        self.editors.typing.finish(&mut self.editors.edits);
        if !self.editors.cancelled {
            let edits = self.edits(action.into());
            self.editors.cancelled |= !self.editors.edits.preview(self.view.sources, edits, Gesture::Control);
        }
    }

    /// Previews a change for as long as this is called in every pass.
    pub fn hover(&mut self, change: Change) {
        if self.editors.edits.gesture().is_none_or(|gesture| gesture == Gesture::Hover) {
            self.editors.hovered = true;
            let edits = self.edits(change.into());
            self.editors.edits.preview(self.view.sources, edits, Gesture::Hover);
        }
    }
}

//! The panel for the selected clip: the most used things first.

use std::collections::BTreeSet;

use egui::{Frame, Key, Label, Response, RichText, Stroke, Ui, UiBuilder};

use super::controls::{self, caption};
use super::curve_editor::CurveEditor;
use super::editor::{CallEditor, Editors, duration_path, key};
use super::edits::{Edits, Gesture};
use super::fields::Number;
use super::keys::KeyEditor;
use super::selected_clip::SelectedClip;
use super::{InspectorRequest, View, copy_as, layers, motion};
use crate::scene::{Clip, ClipKey, limits};
use crate::script::CallId;
use crate::script::edit::{Change, Literal, PathStep};
use crate::studio::theme;
use crate::studio::widgets::short_place;
use crate::timing::Layer;

const COMPARE_KEY: Key = Key::C;
const SHORTEST_DURATION: f64 = 0.001;

/// What the editor at the top is editing.
#[derive(Clone, Copy, PartialEq)]
pub enum EditorTab {
    Curve(Layer),
    Keys,
}

/// The panel's state.
pub struct Inspector {
    tab: EditorTab,
    /// The clip that the tab was chosen for.
    shown: Option<ClipKey>,
    /// How many edits were unsaved in the last pass. A new one is scrolled into view.
    unsaved_count: usize,
    curves: CurveEditor,
    pub keys: KeyEditor,
}

impl Default for Inspector {
    fn default() -> Self {
        Self {
            tab: EditorTab::Curve(Layer::Easing),
            shown: None,
            unsaved_count: 0,
            curves: CurveEditor::default(),
            keys: KeyEditor::default(),
        }
    }
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, view: &View, editors: &mut Editors) -> Vec<InspectorRequest> {
        let mut requests = Vec::new();
        let mut compare =
            !ui.ctx().text_edit_focused() && ui.input(|input| input.key_down(COMPARE_KEY) && !input.modifiers.command);
        let selected = view.selected.and_then(|index| Some((index, view.timeline.clips().get(index)?)));
        if let Some((index, clip)) = selected
            && let Some(mut editor) = editors.open(view, clip.stack())
        {
            editor.others = view.also_selected;
            let selected_clip = SelectedClip::new(view, index, &editor);
            compare |= header(ui, &selected_clip, &editor, &mut requests);
            let scope = UiBuilder::new().scope_id(editor.id());
            ui.scope_builder(scope, |ui| self.clip(ui, &selected_clip, &mut editor, &mut requests));
        } else {
            ui.label(RichText::new("No clip is selected").font(theme::strong(15.0)));
            ui.weak("Click a bar in the timeline, or an object in the picture, to see its timing and tune its easing.");
            unsaved(ui, &mut editors.edits, |_| true);
            ui.add_space(12.0);
            layers::scene_switches(ui, view, &mut requests);
        }
        editors.compares = compare;
        requests
    }

    fn clip(
        &mut self,
        ui: &mut Ui,
        selected_clip: &SelectedClip,
        editor: &mut CallEditor,
        requests: &mut Vec<InspectorRequest>,
    ) {
        let SelectedClip { view, clip, trace, .. } = *selected_clip;
        if self.shown.replace(clip.key) != Some(clip.key) {
            self.tab = if clip.tracks.is_empty() { EditorTab::Curve(Layer::Easing) } else { EditorTab::Keys };
        }
        let tabs = self.tabs(ui, clip);
        let tab = self.tab;
        match tab {
            EditorTab::Curve(layer) => {
                let (path, loaded) = layers::curve_of(&clip.timing, layer);
                self.curves.show(ui, editor, &path, loaded, Some(layers::flow(&trace, layer)[0]));
            }
            EditorTab::Keys => self.keys.show(ui, selected_clip, editor.editors, &mut self.curves),
        }
        let own = calls_of(view, clip);
        let cards = ui.scope(|ui| unsaved(ui, &mut editor.editors.edits, |call| own.contains(&call))).response;
        let count = editor.editors.edits.unsaved().len();
        if std::mem::replace(&mut self.unsaved_count, count) < count {
            cards.scroll_to_me(None);
        }
        // Ids that do not depend on how many sliders the curve has.
        ui.scope_builder(UiBuilder::new().scope_id(editor.id().with("timing")), |ui| {
            ui.separator();
            lengths(ui, clip, editor);
            editor.show_routes(ui);
            selected_clip.show_layers(ui, editor, &mut self.tab, requests);
            editor.show_routes(ui);
            motion::show(ui, selected_clip);
            effects(ui, clip, editor);
            editor.show_routes(ui);
        });
        if self.tab != tab {
            tabs.scroll_to_me(None);
        }
    }

    fn tabs(&mut self, ui: &mut Ui, clip: &Clip) -> Response {
        let tabs = [
            (!clip.tracks.is_empty()).then_some((EditorTab::Keys, "Keys")),
            Some((EditorTab::Curve(Layer::Easing), "Ease")),
            Some((EditorTab::Curve(Layer::Behavior), "Behavior")),
            clip.effects.is_some().then_some((EditorTab::Curve(Layer::Effects), "Effect ease")),
        ];
        if !tabs.iter().flatten().any(|(tab, _)| *tab == self.tab) {
            self.tab = EditorTab::Curve(Layer::Easing);
        }
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            for (tab, name) in tabs.into_iter().flatten() {
                let is_open = self.tab == tab;
                let text = RichText::new(name).color(if is_open { theme::TEXT } else { theme::MUTED });
                let button = ui.add(egui::Button::new(text).frame_when_inactive(false));
                if is_open {
                    let underline = button.rect.shrink2(egui::vec2(8.0, 0.0));
                    ui.painter().hline(underline.x_range(), underline.bottom(), Stroke::new(2.0, theme::ACCENT));
                }
                if button.clicked() {
                    self.tab = tab;
                }
            }
        })
        .response
    }
}

/// The clip's name and place, and what has become of the edits. Tells whether the compare button is held.
fn header(
    ui: &mut Ui,
    selected_clip: &SelectedClip,
    editor: &CallEditor,
    requests: &mut Vec<InspectorRequest>,
) -> bool {
    let SelectedClip { view, clip, .. } = *selected_clip;
    let edits = &editor.editors.edits;
    let mut compare = false;

    let button = |ui: &mut Ui| {
        let button = ui.add_enabled_ui(edits.can_compare(), |ui| controls::chip(ui, "Compare", edits.is_comparing()));
        let help = "Hold this, or the C key, to see the saved scene; after an edit, to see it as it was before";
        compare = button
            .inner
            .interact(egui::Sense::drag())
            .on_hover_text(help)
            .on_disabled_hover_text(help)
            .is_pointer_button_down_on();
        let button =
            controls::chip(ui, "Loop", false).on_hover_text("Play this clip again and again while you tune it (X)");
        requests.extend(button.clicked().then_some(InspectorRequest::Loop));
        copy_as::menu(ui, selected_clip);
    };
    controls::row(ui, button, |ui| {
        _ = ui.add(Label::new(RichText::new(&clip.label).font(theme::strong(15.0))).truncate())
    });

    let own = calls_of(view, clip);
    let (state, color) = match edits.gesture() {
        _ if edits.is_comparing() && edits.can_compare() => ("Comparing", theme::ACCENT),
        Some(Gesture::Hover) => ("Click to save", theme::PLAYHEAD),
        Some(_) => ("Release to save", theme::PLAYHEAD),
        None if edits.unsaved().iter().any(|unsaved| own.contains(&unsaved.edit.call())) => {
            ("Unsaved", theme::PLAYHEAD)
        }
        None if own.iter().any(|&call| edits.has_saved(call)) => ("Saved", theme::OK),
        None if !selected_clip.is_at_playhead() => ("Not at the playhead", theme::MUTED),
        None => ("", theme::MUTED),
    };
    let mut place = view.script().short_place(clip.site);
    if let Some(&caller) = clip.callers.last() {
        place += &format!(" from {}", view.script().short_place(caller));
    }
    let makes = view.timeline.clips().iter().filter(|other| other.site == clip.site && !other.is_stagger_child).count();
    if makes > 1 {
        place += &format!(" · this line makes {makes} clips");
    }
    egui::Sides::new().height(14.0).shrink_left().truncate().show(
        ui,
        |ui| ui.label(caption(place)),
        |ui| (!state.is_empty()).then(|| ui.label(caption(state).color(color))),
    );
    if !view.also_selected.is_empty() {
        let note = format!("The ease and the duration are set on all {} selected clips.", view.also_selected.len() + 1);
        ui.label(caption(note).color(theme::ACCENT));
    }
    if let Some(note) = other_lines_note(view, clip) {
        ui.label(caption(note).color(theme::PLAYHEAD));
    }
    compare
}

/// The calls that the inspector edits for a clip: its own, and those that list the keys of its tracks.
fn calls_of(view: &View, clip: &Clip) -> Vec<CallId> {
    let sites = clip.tracks.iter().filter_map(|track| Some(track.keys_site?.0)).chain([clip.site]);
    sites.filter_map(|site| view.script().call_at(site)).collect()
}

/// Says which clips on other lines an edit of this one changes too: its `:with` copies, and those that share a track.
fn other_lines_note(view: &View, clip: &Clip) -> Option<String> {
    /// How many lines are named.
    const MOST_LINES: usize = 3;
    let tracks: Vec<_> = clip.tracks.iter().filter_map(|track| track.keys_site).collect();
    let is_copy = |other: &Clip| other.copy_of.contains(&clip.site);
    let shares_a_track =
        |other: &Clip| other.tracks.iter().any(|track| track.keys_site.is_some_and(|keys| tracks.contains(&keys)));
    let others = || view.timeline.clips().iter().filter(|other| other.site != clip.site);
    let lines = |is_reached: &dyn Fn(&Clip) -> bool| {
        let sites: BTreeSet<_> = others().filter(|other| is_reached(other)).map(|other| other.site).collect();
        let mut lines: Vec<String> =
            sites.iter().take(MOST_LINES).map(|&site| view.script().short_place(site)).collect();
        lines.dedup();
        lines.extend((sites.len() > MOST_LINES).then(|| format!("and {} more", sites.len() - MOST_LINES)));
        (!lines.is_empty()).then(|| lines.join(", "))
    };
    let copies =
        lines(&is_copy).map(|lines| format!("Edits also reach :with at {lines}, for the keys that it does not set."));
    copies.or_else(|| lines(&shares_a_track).map(|lines| format!("Edits of its keys also reach {lines}.")))
}

/// A card for each edit of a `wanted` call that could not be saved, with its line and its text to copy.
pub fn unsaved(ui: &mut Ui, edits: &mut Edits, wanted: impl Fn(CallId) -> bool) {
    let mut discarded = None;
    for unsaved in edits.unsaved().iter().filter(|unsaved| wanted(unsaved.edit.call())) {
        let card = Frame::new().stroke(Stroke::new(1.0, theme::PLAYHEAD.gamma_multiply(0.5))).inner_margin(6.0);
        card.corner_radius(theme::RADIUS).show(ui, |ui| {
            let text = unsaved.edit.to_luau();
            let place = edits.place_of(unsaved.edit.call()).as_ref().map(short_place).unwrap_or_default();
            let why = format!("Unsaved at {place}: {}", unsaved.reason);
            ui.label(caption(why).color(theme::PLAYHEAD));
            let buttons = |ui: &mut Ui| {
                if controls::chip(ui, "Discard", false).clicked() {
                    discarded = Some(unsaved.clone());
                }
                if controls::chip(ui, "Copy", false).on_hover_text("Copy it, to paste into the script").clicked() {
                    ui.ctx().copy_text(text.clone());
                }
            };
            controls::row(ui, buttons, |ui| {
                _ = ui.add(Label::new(RichText::new(&text).font(theme::SMALL_MONO)).truncate())
            });
        });
    }
    discarded.into_iter().for_each(|unsaved| edits.discard(unsaved));
}

/// The duration, and the stagger or interval of a clip that has parts.
fn lengths(ui: &mut Ui, clip: &Clip, editor: &mut CallEditor) {
    ui.horizontal(|ui| {
        ui.weak("Duration");
        let path = duration_path(clip, editor.view.script());
        let duration = Number::new("duration", editor.number(&path, clip.duration));
        let duration = duration.within(SHORTEST_DURATION..=limits::SECONDS).timed(1.0);
        editor.number_field(ui, &duration, |seconds| Ok(Change::number(&path, seconds)));

        let can_stagger = clip.stagger.is_some() || clip.maker == "together" || clip.targets.len() > 1;
        let (title, spread) = match clip.interval {
            Some(interval) => ("Interval", Number::new("interval", interval).within(0.0..=limits::SECONDS).timed(1.0)),
            None if can_stagger => {
                let stagger = Number::new("stagger", clip.stagger.unwrap_or(0.0));
                ("Stagger", stagger.within(0.0..=0.99).timed(duration.value))
            }
            None => return,
        };
        ui.add_space(8.0);
        ui.weak(title);
        let path = key(spread.name);
        let spread = Number { value: editor.number(&path, spread.value), ..spread };
        editor.number_field(ui, &spread, |value| Ok(Change::number(&path, value)));
    });
}

/// Each effect, the value at which it does nothing, and its slider's range.
const EFFECTS: [(&str, f64, [f64; 2]); 5] = [
    ("jump", 0.0, [-4.0, 4.0]),
    ("scale", 1.0, [0.0, 3.0]),
    ("alpha", 1.0, [0.0, 1.0]),
    ("turns", 0.0, [-3.0, 3.0]),
    ("angle", 0.0, [-3.2, 3.2]),
];

fn effects(ui: &mut Ui, clip: &Clip, editor: &mut CallEditor) {
    let Some(loaded) = &clip.effects else { return };
    ui.add_space(4.0);
    ui.label(RichText::new("Effects").font(theme::strong(13.0)));
    let path = |name: &str| [PathStep::Key("effects".into()), PathStep::Key(name.into())];
    let values = EFFECTS.map(|(name, idle, _)| {
        editor.number(&path(name), loaded.iter().find(|(other, _)| *other == name).map_or(idle, |&(_, value)| value))
    });
    for (index, (name, _, [low, high])) in EFFECTS.into_iter().enumerate() {
        editor.slider(ui, Number::new(name, values[index]), low..=high, |new| {
            let mut values = values;
            values[index] = new;
            let active = EFFECTS.iter().zip(values).filter(|((other, idle, _), value)| value != idle || *other == name);
            let whole = Literal::Record(active.map(|((name, ..), value)| (*name, Literal::Number(value))).collect());
            Ok(Change::number(&path(name), new).or_whole(whole))
        });
    }
}

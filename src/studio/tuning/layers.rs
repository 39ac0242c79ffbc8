//! The timing layers as rows: what each does to the clock, its keys, and its switches.

use egui::{Align2, Rect, Role, Sense, Stroke, StrokeKind, Ui, WidgetInfo, pos2, vec2};

use super::controls;
use super::editor::{CallEditor, key};
use super::fields::Number;
use super::inspector::EditorTab;
use super::plot::{self, Plot};
use super::selected_clip::SelectedClip;
use super::{InspectorRequest, View};

use crate::script::edit::{Change, Literal, PathStep};
use crate::studio::theme::{self, ROW};
use crate::timing::{Curve, Layer, Mix, Timing, Trace};

const ROW_HEIGHT: f32 = 30.0;
const FOLDED_HEIGHT: f32 = ROW - 2.0;
const GRAPH_WIDTH: f32 = 36.0;
const TEXT_WIDTH: f32 = 80.0;
const SWITCH_WIDTH: f32 = 28.0;
/// The least share of its bar that a drag leaves to a slot.
pub const LEAST_SLOT: f64 = 0.01;

/// The layer's title, and what it does.
fn describe(layer: Layer) -> (&'static str, &'static str) {
    match layer {
        Layer::Allocation => ("Allocation", "The part of its time that it moves in: slot and stagger"),
        Layer::Direction => ("Direction", "Forwards or in reverse"),
        Layer::Repeat => ("Repeat", "How many passes it makes, and whether they alternate"),
        Layer::Behavior => ("Behavior", "The shape of one pass, such as there and back"),
        Layer::Easing => ("Easing", "How it speeds up and slows down"),
        Layer::Effects => ("Effects", "The easing of jumps, turns and other effects"),
    }
}

/// The numbers that go into `layer` and come out of it.
pub fn flow(trace: &Trace, layer: Layer) -> [f64; 2] {
    [before(layer).last().map_or(trace.clock, |earlier| trace.after(earlier)), trace.after(layer)]
}

/// The layers that the clock goes through before `layer`. The two easings lie side by side.
fn before(layer: Layer) -> impl Iterator<Item = Layer> {
    Layer::ALL.into_iter().take_while(move |&other| other != layer && other != Layer::Easing)
}

/// The key of a layer that is a curve, and that curve.
pub fn curve_of(timing: &Timing, layer: Layer) -> ([PathStep; 1], &Curve) {
    match layer {
        Layer::Behavior => (key("behavior"), &timing.behavior),
        Layer::Effects => (key("effect_ease"), timing.effect_ease.as_ref().unwrap_or(&timing.ease)),
        _ => (key("ease"), &timing.ease),
    }
}

fn slot_path(end: usize) -> [PathStep; 2] {
    [PathStep::Key("slot".into()), PathStep::Index(end + 1)]
}

/// Sets the start (0) or the end (1) of a slot to that of `slot`.
pub fn slot_change(slot: [f64; 2], end: usize) -> Change {
    Change::number(&slot_path(end), slot[end]).or_whole(Literal::List(slot.map(Literal::Number).into()))
}

/// `loaded` with the edits that the loaded scene does not have yet.
pub fn newest(editor: &CallEditor, loaded: &Timing) -> Timing {
    Timing {
        slot: [0, 1].map(|end| editor.number(&slot_path(end), loaded.slot[end])),
        reverse: editor.truth(&key("reverse"), loaded.reverse),
        times: editor.number(&key("times"), loaded.times),
        alternate: editor.truth(&key("alternate"), loaded.alternate),
        behavior: editor.curve(&key("behavior"), &loaded.behavior),
        effect_ease: editor.pending_curve(&key("effect_ease")).or_else(|| loaded.effect_ease.clone()),
        ease: editor.curve(&key("ease"), &loaded.ease),
    }
}

/// The places in a row.
struct Row {
    graph: Rect,
    text: Rect,
    controls: Rect,
    clip_switch: Rect,
    scene_switch: Rect,
}

impl Row {
    fn new(rect: Rect) -> Self {
        let (graph, rest) = rect.split_left_right_at_x(rect.left() + GRAPH_WIDTH);
        let (text, rest) = rest.with_min_x(rest.left() + 8.0).split_left_right_at_x(rest.left() + 8.0 + TEXT_WIDTH);
        let (controls, switches) = rest.split_left_right_at_x(rest.right() - 2.0 * SWITCH_WIDTH);
        let (clip_switch, scene_switch) = switches.split_left_right_at_fraction(0.5);
        Self { graph, text, controls: controls.shrink2(vec2(4.0, 0.0)), clip_switch, scene_switch }
    }

    fn allocate(ui: &mut Ui, height: f32) -> Self {
        Self::new(ui.allocate_space(vec2(ui.available_width(), height)).1)
    }

    /// Paints the graph of `mapping` and the numbers at the playhead. A layer that is off is hollow.
    fn paint(
        &self,
        ui: &mut Ui,
        title: &str,
        mapping: impl Fn(f64) -> f64,
        flow: [f64; 2],
        on: bool,
    ) -> egui::Response {
        let values = plot::sample(64, mapping);
        let painter = ui.painter_at(self.graph.union(self.text));
        let plot = Plot::around(&painter, self.graph.shrink(5.0), values.iter().copied());
        let passes_through = values.iter().enumerate().all(|(step, y)| (y - step as f64 / 64.0).abs() < 1e-9);
        if on {
            painter.rect_filled(self.graph, theme::RADIUS, theme::BACKDROP);
            plot.line(&values, 1.25, if passes_through { theme::LINE } else { theme::ACCENT });
        } else {
            painter.rect_stroke(self.graph, theme::RADIUS, Stroke::new(1.0, theme::LINE), StrokeKind::Inside);
            plot.dashes(&values, theme::MUTED);
        }
        let [input, output] = flow;
        plot.dot(input.clamp(0.0, 1.0), output.clamp(plot.y[0], plot.y[1]), 2.0);
        let numbers = format!("{input:.2} → {output:.2}");
        let color = if on && !passes_through { theme::TEXT } else { theme::MUTED };
        painter.text(self.text.left_center() + vec2(0.0, 1.0), Align2::LEFT_BOTTOM, title, theme::BODY, color);
        painter.text(
            self.text.left_center() + vec2(0.0, 1.0),
            Align2::LEFT_TOP,
            &numbers,
            theme::SMALL_MONO,
            theme::MUTED,
        );
        let response = ui.interact(self.graph.union(self.text), ui.next_auto_id().with("layer"), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("{title}: {numbers}")));
        response
    }

    /// Paints the title alone, for a layer that changes nothing.
    fn paint_folded(&self, ui: &mut Ui, title: &str) -> egui::Response {
        ui.painter().hline(self.graph.x_range().shrink(12.0), self.graph.center().y, Stroke::new(1.0, theme::LINE));
        ui.painter().text(self.text.left_center(), Align2::LEFT_CENTER, title, theme::SMALL, theme::MUTED);
        let response = ui.interact(self.graph.union(self.text), ui.next_auto_id().with("layer"), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("{title} changes nothing")));
        response
    }

    fn scene_switch(&self, ui: &mut Ui, view: &View, layer: Layer) -> Option<InspectorRequest> {
        let name = format!("{} for the scene", layer.name());
        let switch = controls::switch(ui, self.scene_switch, &name, !view.mute.contains(layer));
        switch.clicked().then_some(InspectorRequest::ToggleMute(layer))
    }
}

fn heading(ui: &mut Ui, has_clip: bool) {
    let row = Row::allocate(ui, 18.0);
    let painter = ui.painter();
    painter.text(row.graph.left_bottom(), Align2::LEFT_BOTTOM, "Layers", theme::strong(13.0), theme::TEXT);
    painter.text(row.scene_switch.center_bottom(), Align2::CENTER_BOTTOM, "scene", theme::SMALL, theme::MUTED);
    if has_clip {
        let place = row.clip_switch.center_bottom() - vec2(2.0, 0.0);
        painter.text(place, Align2::CENTER_BOTTOM, "clip", theme::SMALL, theme::MUTED);
    }
}

/// The layers with no clip selected: what each is for, and its switch for the whole scene.
pub fn scene_switches(ui: &mut Ui, view: &View, requests: &mut Vec<InspectorRequest>) {
    heading(ui, false);
    for layer in Layer::ALL {
        let row = Row::allocate(ui, ROW + 8.0);
        let (title, purpose) = describe(layer);
        let left = pos2(row.graph.left(), row.graph.center().y + 1.0);
        let color = if view.mute.contains(layer) { theme::MUTED } else { theme::TEXT };
        let painter = ui.painter_at(row.graph.union(row.clip_switch));
        painter.text(left, Align2::LEFT_BOTTOM, title, theme::BODY, color);
        painter.text(left, Align2::LEFT_TOP, purpose, theme::SMALL, theme::MUTED);
        requests.extend(row.scene_switch(ui, view, layer));
    }
}

impl SelectedClip<'_> {
    /// Shows its containers' clocks, outermost first, and then its own layers.
    pub fn show_layers(
        &self,
        ui: &mut Ui,
        editor: &mut CallEditor,
        tab: &mut EditorTab,
        requests: &mut Vec<InspectorRequest>,
    ) {
        heading(ui, true);
        let containers: Vec<_> = self.containers().collect();
        requests.extend(containers.into_iter().rev().filter_map(|container| self.container(ui, container)));

        let own_mute = self.view.clip_mutes.get(&self.clip.key).copied().unwrap_or_default();
        for layer in Layer::ALL.into_iter().filter(|&layer| layer != Layer::Effects || self.clip.effects.is_some()) {
            let is_idle = self.is_idle(layer);
            let row = Row::allocate(ui, if is_idle { FOLDED_HEIGHT } else { ROW_HEIGHT });
            let (title, purpose) = describe(layer);
            let mapping = |x| self.timing.trace(x, before(layer).collect()).after(layer);
            let trace = if layer == Layer::Allocation { &self.own_trace } else { &self.trace };
            let label = match is_idle {
                true => row.paint_folded(ui, title),
                false => row.paint(ui, title, mapping, flow(trace, layer), !self.mute.contains(layer)),
            };
            label.on_hover_text(purpose);
            controls::within(ui, row.controls, |ui| self.keys(ui, editor, layer, tab));
            let name = format!("{} for this clip", layer.name());
            if controls::switch(ui, row.clip_switch, &name, !own_mute.contains(layer)).clicked() {
                requests.push(InspectorRequest::ToggleClipMute(self.clip.key, layer));
            }
            requests.extend(row.scene_switch(ui, self.view, layer));
            if layer == Layer::Allocation && self.mover != self.index {
                self.stagger(ui);
            }
        }
    }

    /// Whether a layer is on and changes nothing.
    fn is_idle(&self, layer: Layer) -> bool {
        let timing = &self.timing;
        !self.mute.contains(layer)
            && match layer {
                Layer::Allocation => timing.slot == [0.0, 1.0] && self.mover == self.index,
                Layer::Direction => !timing.reverse,
                Layer::Repeat => timing.times == 1.0,
                Layer::Behavior => timing.behavior.is_linear(),
                Layer::Easing => timing.ease.is_linear(),
                Layer::Effects => self.clip.effects.as_ref().is_none_or(Vec::is_empty),
            }
    }

    /// The window of the share that the later layers are shown for.
    fn stagger(&self, ui: &mut Ui) {
        let row = Row::allocate(ui, ROW_HEIGHT);
        let clip = self.clip;
        let share = &self.view.timeline.clips()[self.mover];
        let [from, to] = clip.timing.slot.map(|part| clip.start.mix(&clip.end, part));
        let window =
            Timing { slot: [share.start, share.end].map(|time| (time - from) / (to - from)), ..Timing::default() };
        let flow = [self.own_trace.allocation, self.trace.clock];
        row.paint(ui, "Stagger", |x| window.progress(x), flow, !self.mute.contains(Layer::Allocation)).on_hover_text(
            "Each target or part goes through the layers below on its own. Select its bar to follow it.",
        );
        let name = egui::Label::new(controls::caption(format!("for {}", share.label))).truncate();
        controls::within(ui, row.controls.union(row.scene_switch), |ui| ui.add(name));
    }

    fn container(&self, ui: &mut Ui, index: usize) -> Option<InspectorRequest> {
        let timeline = self.view.timeline;
        let row = Row::allocate(ui, ROW_HEIGHT);
        let trace = timeline.trace(index, self.view.time);
        row.paint(ui, "Container", |x| timeline.progress_at(index, x), [trace.clock, trace.easing], true)
            .on_hover_text("A container's progress is the clock of what it holds");
        let name = &timeline.clips()[index].label;
        let button = controls::within(ui, row.controls.union(row.scene_switch), |ui| controls::chip(ui, name, false));
        let button = button.accessible_name(format!("Select the container {name}"));
        button.on_hover_text("Select this container").clicked().then_some(InspectorRequest::Select(index))
    }

    /// The controls for the keys of `layer`.
    fn keys(&self, ui: &mut Ui, editor: &mut CallEditor, layer: Layer, tab: &mut EditorTab) {
        ui.spacing_mut().item_spacing.x = 4.0;
        let timing = &self.timing;
        let toggle = |ui: &mut Ui, editor: &mut CallEditor, name, on: bool| {
            if controls::chip(ui, name, on).clicked() {
                editor.act(Change::new(&key(name), Literal::Bool(!on)));
            }
        };
        match layer {
            Layer::Allocation => {
                ui.label(controls::caption("Slot"));
                let slot = timing.slot;
                let ranges = [0.0..=(slot[1] - LEAST_SLOT).max(0.0), (slot[0] + LEAST_SLOT).min(1.0)..=1.0];
                for (end, (name, range)) in ["slot start", "slot end"].into_iter().zip(ranges).enumerate() {
                    let number = Number::new(name, slot[end]).within(range).timed(self.clip.duration);
                    editor.number_field(ui, &number, |share| {
                        let mut slot = slot;
                        slot[end] = controls::round(share, 1e-6);
                        Ok(slot_change(slot, end))
                    });
                }
            }
            Layer::Direction => toggle(ui, editor, "reverse", timing.reverse),
            Layer::Repeat => {
                ui.label(controls::caption("Times"));
                let times = Number { step: 0.1, ..Number::new("times", timing.times).within(0.1..=1e6) };
                editor.number_field(ui, &times, |times| Ok(Change::number(&key("times"), times)));
                toggle(ui, editor, "alternate", timing.alternate);
            }
            Layer::Behavior | Layer::Easing | Layer::Effects => {
                let text = curve_of(timing, layer).1.to_string();
                let name = text.split('(').next().unwrap_or_default();
                let button = controls::chip(ui, name, false).accessible_name(format!("Edit the {}", layer.name()));
                if button.on_hover_text("Edit this curve above").clicked() {
                    *tab = EditorTab::Curve(layer);
                }
            }
        }
    }
}

//! A clip's tracks as keys and curves. A key that is written in the script is dragged and eased like any other literal.

use std::sync::Arc;

use egui::{Align2, Color32, ComboBox, Pos2, Rect, Role, ScrollArea, Sense, Shape, Stroke, Ui, WidgetInfo, vec2};

use super::color_picker::painted;
use super::controls::{self, Handle, caption};
use super::curve_editor::CurveEditor;
use super::editor::Editors;
use super::fields::Number;
use super::plot::{self, Plot};
use super::selected_clip::SelectedClip;
use super::written_keys::{MOST_KEYS, WrittenKeys, editable, literal_of, value_change};
use crate::scene::{ClipKey, ClipTrack};
use crate::script::edit::{Change, Literal, PathStep};
use crate::shape::plot::nice_step;
use crate::studio::theme;
use crate::timing::{Track, Value};

/// The least height of a track in the large plot.
const LANE_HEIGHT: f32 = 84.0;
const COMPONENTS: [(&str, Color32); 4] =
    [("x", theme::ACCENT), ("y", theme::OK), ("z", theme::ERROR), ("w", theme::MUTED)];

/// The numbers that `value` is plotted by.
fn components(value: &Value) -> Vec<f64> {
    match value {
        Value::Number(number) => vec![*number],
        Value::Vec2(vector) => vector.to_array().into(),
        Value::Vec3(vector) => vector.to_array().into(),
        Value::Quat(turn) => turn.to_array().into(),
        Value::Color(_) | Value::Text(_) | Value::Bool(_) => Vec::new(),
    }
}

/// The editor's state, which the inspector and the large plot share.
#[derive(Default)]
pub struct KeyEditor {
    clip: Option<ClipKey>,
    track: usize,
    /// The selected key's position in its table.
    entry: Option<usize>,
    /// The ranges of the plot that is being dragged in, which hold still.
    held_ranges: Option<(egui::Id, [[f64; 2]; 2])>,
}

impl KeyEditor {
    /// Starts afresh if another clip has been selected, and gives the playhead in the tracks' own time.
    fn follow(&mut self, selected: &SelectedClip) -> f64 {
        if self.clip != Some(selected.clip.key) {
            *self = Self { clip: Some(selected.clip.key), ..Self::default() };
        }
        self.track = self.track.min(selected.clip.tracks.len() - 1);
        selected.trace.easing * selected.clip.last_key()
    }

    /// Shows one of the clip's tracks, and the selected key's numbers and easing.
    pub fn show(&mut self, ui: &mut Ui, selected: &SelectedClip, editors: &mut Editors, curves: &mut CurveEditor) {
        let now = self.follow(selected);
        let clip = selected.clip;
        if clip.tracks.len() > 1 {
            let name = |index: usize| clip.tracks[index].name.as_str();
            let list = ComboBox::from_id_salt("track").width(ui.available_width());
            if list.show_index(ui, &mut self.track, clip.tracks.len(), name).accessible_name("Track").changed() {
                self.entry = None;
            }
        }
        let loaded = &clip.tracks[self.track];
        let mut written = WrittenKeys::new(selected.view, editors, clip, loaded);
        if !selected.view.shows_keys {
            let height = plot::height(ui, 112.0);
            self.graph(ui, height, selected, self.track, written.as_mut(), now);
        }

        let Some(mut written) = written else {
            ui.label(caption("These keys are not written out in the script, so they cannot be dragged."));
            return;
        };
        let chosen = written.index_of_entry(self.entry);
        let index = chosen.unwrap_or(written.keys.len().min(2) - 1);
        self.entry = written.entries[index];
        ui.push_id((self.track, self.entry), |ui| key_numbers(ui, &mut written, index));
        written.editor.show_routes(ui);
        ui.horizontal(|ui| {
            let is_free = written.index_at(now, 0.001).is_none();
            let add = ui.add_enabled_ui(is_free, |ui| controls::chip(ui, "Add a key", false)).inner;
            if add.on_hover_text("At the playhead. A double-click in the plot adds one there").clicked() {
                self.add(&mut written, loaded, now);
            }
            let deletion = written.delete(index);
            let delete = ui.add_enabled_ui(deletion.is_some(), |ui| controls::chip(ui, "Delete this key", false)).inner;
            deletion.filter(|_| delete.clicked()).into_iter().for_each(|action| written.editor.act(action));
        });
        if let Some(previous) = index.checked_sub(1) {
            ui.label(caption("The easing into this key"));
            let from = written.keys[previous].at;
            let key = &written.keys[index];
            let input = Some((now - from) / (key.at - from)).filter(|share| (0.0..=1.0).contains(share));
            let path = written.path(index, PathStep::Key("ease".into()));
            curves.show(ui, &mut written.editor, &path, key.ease.as_ref().unwrap_or(loaded.track.ease()), input);
        }
    }

    /// Fills `ui` with all of the clip's tracks, one above the other. Gives the tracks' time that is scrubbed to.
    pub fn show_all(&mut self, ui: &mut Ui, selected: &SelectedClip, editors: &mut Editors) -> Option<f64> {
        let now = self.follow(selected);
        let tracks = &selected.clip.tracks;
        ui.spacing_mut().item_spacing.y = 2.0;
        let height = (ui.available_height() / tracks.len() as f32 - 2.0).max(LANE_HEIGHT);
        let mut scrubbed = None;
        ScrollArea::vertical().id_salt("tracks").auto_shrink(false).show_rows(ui, height, tracks.len(), |ui, rows| {
            for track in rows {
                let mut written = WrittenKeys::new(selected.view, editors, selected.clip, &tracks[track]);
                scrubbed = scrubbed
                    .or(ui.push_id(track, |ui| self.graph(ui, height, selected, track, written.as_mut(), now)).inner);
            }
        });
        scrubbed
    }

    /// Adds a key that leaves the track's value at that time as it is, and selects it.
    fn add(&mut self, written: &mut WrittenKeys, loaded: &ClipTrack, at: f64) {
        if let Some(value) = literal_of(&loaded.track.at(at)).filter(|_| written.index_at(at, 0.001).is_none()) {
            let earlier =
                written.keys.iter().zip(&written.entries).filter(|(key, entry)| entry.is_some() && key.at < at);
            self.entry = Some(earlier.count() + 1);
            written.editor.act(written.add(at, value));
        }
    }

    /// Plots one track. Gives the track's time that the pointer presses on, away from any diamond.
    fn graph(
        &mut self,
        ui: &mut Ui,
        height: f32,
        selected: &SelectedClip,
        number: usize,
        mut written: Option<&mut WrittenKeys>,
        now: f64,
    ) -> Option<f64> {
        let loaded = &selected.clip.tracks[number];
        let (frame, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, format!("Plot of {}", loaded.name)));
        let painter = ui.painter_at(frame);
        let track = newest_track(loaded, written.as_deref());
        let held = self.held_ranges.take_if(|(id, _)| *id == ui.scope_id()).map(|(_, ranges)| ranges);
        let [x, y] = held.unwrap_or_else(|| ranges(&track, selected.clip.last_key()));
        let plot = Plot { painter: &painter, rect: frame.shrink2(vec2(12.0, 18.0)), x, y };
        let step = nice_step(plot.per_point()[0] * 4.0);
        let pointed = response
            .interact_pointer_pos()
            .map(|pointer| x[0] + f64::from(pointer.x - plot.rect.left()) * plot.per_point()[0]);
        let pointed = pointed.map(|at| ((at / step).round() * step).max(0.0));
        if let Some(written) = &mut written {
            self.drag(ui, &plot, number, written);
            if let Some(at) = pointed.filter(|_| response.double_clicked()) {
                self.track = number;
                self.add(written, loaded, at);
            }
            let chosen = written.index_of_entry(self.entry);
            let is_deleted = !ui.ctx().text_edit_focused() && ui.input(|input| input.key_pressed(egui::Key::Delete));
            let deletion =
                chosen.filter(|_| is_deleted && number == self.track).and_then(|index| written.delete(index));
            deletion.into_iter().for_each(|action| written.editor.act(action));
        }
        let track = newest_track(loaded, written.as_deref());

        painter.rect_filled(frame, theme::RADIUS, theme::BACKDROP);
        let inner = frame.shrink2(vec2(6.0, 3.0));
        let label_step = nice_step(plot.per_point()[0] * 72.0);
        for at in (0..).map(|count| f64::from(count) * label_step).take_while(|&at| at <= x[1]) {
            plot.vline(at, theme::PANEL);
            let under = egui::pos2(plot.point(at, 0.0).x, inner.bottom());
            painter.text(
                under,
                Align2::CENTER_BOTTOM,
                format!("{} s", controls::round(at, label_step)),
                theme::SMALL,
                theme::MUTED,
            );
        }
        let title = format!("{}  {}", loaded.name, describe(&track.at(now)));
        painter.text(
            inner.left_top(),
            Align2::LEFT_TOP,
            title,
            theme::SMALL_MONO,
            if number == self.track { theme::TEXT } else { theme::MUTED },
        );
        paint_track(&plot, &track);
        plot.vline(now, theme::PLAYHEAD);
        for (index, key) in track.keys().enumerate().take_while(|_| track.len() <= MOST_KEYS) {
            let entry = written.as_ref().and_then(|written| written.entries[index]);
            let is_chosen = entry.is_some() && entry == self.entry && number == self.track;
            let fill = entry.map_or(theme::BACKDROP, |_| if is_chosen { theme::TEXT } else { theme::MUTED });
            for height in heights(&key.value) {
                diamond(&plot, plot.point(key.at, height), if is_chosen { 6.0 } else { 4.5 }, fill);
            }
        }
        pointed
    }

    fn drag(&mut self, ui: &mut Ui, plot: &Plot, track: usize, written: &mut WrittenKeys) {
        for index in 0..written.keys.len() {
            let Some(entry) = written.entries[index] else { continue };
            for (component, height) in heights(&written.keys[index].value).into_iter().enumerate() {
                let name = format!("Key {entry} {}", COMPONENTS[component].0);
                let handle = Handle::new(ui, plot, &name, [written.keys[index].at, height]);
                if handle.response.dragged() {
                    self.entry = Some(entry);
                    self.track = track;
                    self.held_ranges = Some((ui.scope_id(), [plot.x, plot.y]));
                }
                if let Some([at, number]) = handle.dragged_to {
                    let step = nice_step(plot.per_point()[0] * 4.0);
                    let is_level = at == written.keys[index].at;
                    written
                        .set_time(index, if is_level { at } else { controls::round((at / step).round() * step, step) });
                    written.set_value(index, component, number);
                }
                handle.response.on_hover_text("Drag this key; with Shift, in time alone or in value alone");
            }
        }
    }
}

fn newest_track(loaded: &ClipTrack, written: Option<&WrittenKeys>) -> Arc<Track<Value>> {
    let rebuilt = written.and_then(|written| Track::new(written.keys.clone()).ok());
    rebuilt.map_or_else(
        || loaded.track.clone(),
        |track| Arc::new(track.with_ease(loaded.track.ease().clone()).with_interpolation(loaded.track.interpolation())),
    )
}

/// Where a key's marks go. A value that is not plotted has one, at the level of its strip.
fn heights(value: &Value) -> Vec<f64> {
    Some(components(value)).filter(|numbers| !numbers.is_empty()).unwrap_or_else(|| vec![0.0])
}

/// The ranges of time and value that hold a track and the others of its clip, with room to drag its last key later.
fn ranges(track: &Track<Value>, last_key: f64) -> [[f64; 2]; 2] {
    let [from, to] = plot::range_of([0.0, track.from(), track.to(), last_key]);
    let between = (0..=MOST_KEYS).map(|step| from + (to - from) * step as f64 / MOST_KEYS as f64);
    let keys = track.values().iter().take(MOST_KEYS).flat_map(heights);
    [[from, to + (to - from) * 0.1], plot::range_of(keys.chain(between.flat_map(|at| heights(&track.at(at)))))]
}

fn paint_track(plot: &Plot, track: &Track<Value>) {
    let columns = plot.rect.width().max(1.0) as usize;
    let place = |column: usize| plot.x[0] + (plot.x[1] - plot.x[0]) * column as f64 / columns as f64;
    let values: Vec<_> = (0..=columns).map(|column| track.at(place(column))).collect();
    let numbers: Vec<_> = values.iter().map(components).collect();
    if (plot.y[0]..=plot.y[1]).contains(&0.0) {
        plot.hline(0.0, theme::LINE);
    }
    for (component, (_, color)) in COMPONENTS.into_iter().enumerate().take(numbers[0].len()) {
        plot.line(&numbers.iter().map(|numbers| numbers[component]).collect::<Vec<_>>(), 1.5, color);
    }
    let mut label_end = f32::NEG_INFINITY;
    for (column, value) in values.iter().enumerate() {
        let point = plot.point(place(column), 0.0);
        match value {
            Value::Color(color) => {
                let strip = Rect::from_min_size(point + vec2(0.0, 10.0), vec2(1.5, 16.0));
                plot.painter.rect_filled(strip, 0.0, painted(*color));
            }
            Value::Text(_) | Value::Bool(_) if point.x > label_end && (column == 0 || values[column - 1] != *value) => {
                let below = point + vec2(0.0, 10.0);
                label_end =
                    plot.painter.text(below, Align2::LEFT_TOP, describe(value), theme::SMALL, theme::TEXT).right();
            }
            _ => {}
        }
    }
}

fn diamond(plot: &Plot, center: Pos2, radius: f32, fill: Color32) {
    let corners = [vec2(0.0, -radius), vec2(radius, 0.0), vec2(0.0, radius), vec2(-radius, 0.0)];
    let corners = corners.map(|corner| center + corner).into();
    plot.painter.add(Shape::convex_polygon(corners, fill, Stroke::new(1.0, theme::MUTED)));
}

fn describe(value: &Value) -> String {
    match value {
        Value::Text(text) => text.chars().take(40).collect(),
        Value::Bool(truth) => truth.to_string(),
        Value::Color(color) => format!("#{:08x}", u32::from_be_bytes(color.to_bytes())),
        _ => components(value).iter().map(|number| format!("{number:.2}")).collect::<Vec<_>>().join(", "),
    }
}

/// The selected key's time and value, to type.
fn key_numbers(ui: &mut Ui, written: &mut WrittenKeys, index: usize) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.weak("Time");
        let time = Number::new("key time", written.keys[index].at).within(written.room(index)).timed(1.0);
        let path = written.path(index, PathStep::Index(1));
        written.editor.number_field(ui, &time, |at| Ok(Change::number(&path, at)));
        let numbers = editable(&mut written.keys[index].value).to_vec();
        ui.add_space(4.0);
        ui.weak("Value");
        let path = written.path(index, PathStep::Index(2));
        let set = |literal: Literal| Change::new(&path, literal).into();
        match written.keys[index].value.clone() {
            Value::Color(color) => written.editor.color_field(ui, "key value", Some(color), set),
            Value::Text(text) => written.editor.string_field(ui, "key value", &text, set),
            _ => {}
        }
        for (component, &number) in numbers.iter().enumerate() {
            let name = format!("key value {}", COMPONENTS[component].0);
            let path = written.value_path(index, component);
            let change = |new| Ok(value_change(&path, &numbers, component, new));
            written.editor.number_field(ui, &Number::new(&name, number), change);
        }
    });
}

//! A clip's tracks as keys and curves. A key that is written in the script is dragged and eased like any other literal.

use std::ops::RangeInclusive;
use std::sync::Arc;

use egui::{Align2, Color32, ComboBox, Pos2, Rect, Sense, Shape, Stroke, Ui, vec2};

use super::View;
use super::controls::{self, Handle, caption};
use super::curve_editor::CurveEditor;
use super::editor::{CallEditor, Editors};
use super::fields::Number;
use super::plot::{self, Plot};
use crate::scene::{Clip, ClipTrack};
use crate::script::edit::{self, Change, Literal, PathStep};
use crate::studio::theme;
use crate::timing::{Key, Track, Value};

/// A track with more keys than this is drawn as a curve alone.
const MOST_KEYS: usize = 256;
/// The least time that a drag leaves between two keys, which keeps them in order.
const LEAST_GAP: f64 = 0.01;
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

/// The numbers of `value` that can be edited one by one.
fn editable(value: &mut Value) -> &mut [f64] {
    match value {
        Value::Number(number) => std::slice::from_mut(number),
        Value::Vec2(vector) => vector.as_mut(),
        Value::Vec3(vector) => vector.as_mut(),
        _ => &mut [],
    }
}

/// The keys of a track that are entries of a table in the script.
struct WrittenKeys<'a> {
    editor: CallEditor<'a>,
    table: Vec<PathStep>,
    /// The track's keys, with the edits that the loaded scene does not have yet.
    keys: Vec<Key<Value>>,
    /// Each key's position in the table. The key that a track starts from may have none.
    entries: Vec<Option<usize>>,
}

impl<'a> WrittenKeys<'a> {
    fn new(view: &View<'a>, editors: &'a mut Editors, track: &ClipTrack) -> Option<Self> {
        let (site, field) = track.keys_site.filter(|_| track.track.len() <= MOST_KEYS)?;
        let editor = editors.open(view, site)?;
        let table: Vec<_> = field.map(|name| PathStep::Key(name.into())).into_iter().collect();
        let places = edit::leading_numbers(&editor.source.text, editor.offset, &table)?;
        let entries = match_entries(track.track.places(), &places)?;
        let mut written = Self { editor, table, keys: track.track.keys().collect(), entries };
        for index in 0..written.keys.len() {
            written.keys[index] = written.newest(index);
        }
        Some(written)
    }

    fn newest(&self, index: usize) -> Key<Value> {
        let mut key = self.keys[index].clone();
        key.at = self.editor.number(&self.path(index, PathStep::Index(1)), key.at);
        for (component, number) in editable(&mut key.value).iter_mut().enumerate() {
            *number = self.editor.number(&self.value_path(index, component), *number);
        }
        key
    }

    fn path(&self, index: usize, last: PathStep) -> Vec<PathStep> {
        [&self.table[..], &[PathStep::Index(self.entries[index].unwrap_or(0)), last]].concat()
    }

    fn value_path(&self, index: usize, component: usize) -> Vec<PathStep> {
        let mut path = self.path(index, PathStep::Index(2));
        path.extend((!matches!(self.keys[index].value, Value::Number(_))).then_some(PathStep::Index(component + 1)));
        path
    }

    /// The times that a key may have between its neighbours.
    fn room(&self, index: usize) -> RangeInclusive<f64> {
        let at = self.keys[index].at;
        let earliest = index.checked_sub(1).map_or(0.0, |previous| self.keys[previous].at + LEAST_GAP);
        let latest = self.keys.get(index + 1).map_or(f64::MAX, |next| next.at - LEAST_GAP);
        controls::round(earliest, 1e-9).min(at)..=controls::round(latest, 1e-9).max(at)
    }

    fn set_time(&mut self, index: usize, at: f64) {
        let (earliest, latest) = self.room(index).into_inner();
        let at = at.clamp(earliest, latest);
        if std::mem::replace(&mut self.keys[index].at, at) != at {
            self.editor.set(Change::number(&self.path(index, PathStep::Index(1)), at));
        }
    }

    fn set_value(&mut self, index: usize, component: usize, number: f64) {
        let numbers = editable(&mut self.keys[index].value);
        if numbers.get_mut(component).is_some_and(|old| std::mem::replace(old, number) != number) {
            let numbers = numbers.to_vec();
            self.editor.set(value_change(&self.value_path(index, component), &numbers, component, number));
        }
    }
}

/// Sets one `component` of a key's value, which is at `path` and has these `numbers` now.
fn value_change(path: &[PathStep], numbers: &[f64], component: usize, number: f64) -> Change {
    let mut whole: Vec<Literal> = numbers.iter().copied().map(Literal::Number).collect();
    whole[component] = Literal::Number(number);
    Change { holder: (whole.len() > 1).then_some(Literal::List(whole)), ..Change::number(path, number) }
}

/// For each of a track's sorted `places`, its position from 1 among the `written` ones, which are `None` where computed.
fn match_entries(places: &[f64], written: &[Option<f64>]) -> Option<Vec<Option<usize>>> {
    let unwritten = places.len().checked_sub(written.len()).filter(|&count| count <= 1)?;
    let mut order: Vec<_> = (0..written.len()).collect();
    if let Some(numbers) = written.iter().copied().collect::<Option<Vec<_>>>() {
        order.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b]));
    }
    let agree = |(&entry, place): (&usize, &f64)| written[entry].is_none_or(|number| (number - place).abs() < 1e-6);
    let entries = std::iter::repeat_n(None, unwritten).chain(order.iter().map(|entry| Some(entry + 1)));
    order.iter().zip(&places[unwritten..]).all(agree).then(|| entries.collect())
}

/// The editor's state.
#[derive(Default)]
pub struct KeyEditor {
    track: usize,
    /// The selected key's position in its table.
    entry: Option<usize>,
    /// The plot's ranges, which hold still during a drag.
    held_ranges: Option<[[f64; 2]; 2]>,
}

impl KeyEditor {
    /// Shows one of the tracks of `clip`, which is at `progress`, and the selected key's numbers and easing.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        view: &View,
        clip: &Clip,
        progress: f64,
        editors: &mut Editors,
        curves: &mut CurveEditor,
    ) {
        self.track = self.track.min(clip.tracks.len() - 1);
        if clip.tracks.len() > 1 {
            let name = |index: usize| clip.tracks[index].name.as_str();
            let list = ComboBox::from_id_salt("track").width(ui.available_width());
            if list.show_index(ui, &mut self.track, clip.tracks.len(), name).accessible_name("Track").changed() {
                self.entry = None;
            }
        }
        let loaded = &clip.tracks[self.track];
        let now = progress * clip.tracks.iter().map(|track| track.track.to()).fold(0.0, f64::max);
        let mut written = WrittenKeys::new(view, editors, loaded);
        self.graph(ui, loaded, written.as_mut(), now);
        let Some(mut written) = written else {
            ui.label(caption("These keys are not written out in the script, so they cannot be dragged."));
            return;
        };

        let chosen = written.entries.iter().position(|entry| entry.is_some() && *entry == self.entry);
        let index = chosen.unwrap_or(written.keys.len().min(2) - 1);
        self.entry = written.entries[index];
        ui.push_id((self.track, self.entry), |ui| key_numbers(ui, &mut written, index));
        if let Some(previous) = index.checked_sub(1) {
            ui.label(caption("The easing into this key"));
            let from = written.keys[previous].at;
            let key = &written.keys[index];
            let input = Some((now - from) / (key.at - from)).filter(|share| (0.0..=1.0).contains(share));
            let path = written.path(index, PathStep::Key("ease".into()));
            curves.show(ui, &mut written.editor, &path, key.ease.as_ref().unwrap_or(loaded.track.ease()), input);
        }
    }

    fn graph(&mut self, ui: &mut Ui, loaded: &ClipTrack, mut written: Option<&mut WrittenKeys>, now: f64) {
        let (frame, _) = ui.allocate_exact_size(vec2(ui.available_width(), plot::height(ui, 112.0)), Sense::hover());
        let painter = ui.painter_at(frame);
        let track = newest_track(loaded, written.as_deref());
        let [x, y] = self.held_ranges.take().unwrap_or_else(|| ranges(&track));
        let plot = Plot { painter: &painter, rect: frame.shrink2(vec2(12.0, 18.0)), x, y };
        if let Some(written) = &mut written {
            self.drag(ui, &plot, written);
        }

        let track = newest_track(loaded, written.as_deref());
        painter.rect_filled(frame, theme::RADIUS, theme::BACKDROP);
        let inner = frame.shrink2(vec2(6.0, 3.0));
        let title = format!("{}  {}", loaded.name, describe(&track.at(now)));
        painter.text(inner.left_top(), Align2::LEFT_TOP, title, theme::SMALL_MONO, theme::MUTED);
        let end = format!("{} s", controls::round(track.to(), 0.01));
        let under_end = egui::pos2(plot.point(track.to(), 0.0).x, inner.bottom());
        painter.text(under_end, Align2::CENTER_BOTTOM, end, theme::SMALL, theme::MUTED);
        paint_track(&plot, &track);
        plot.upright(now, theme::PLAYHEAD);
        for (index, key) in track.keys().enumerate().take_while(|_| track.len() <= MOST_KEYS) {
            let entry = written.as_ref().and_then(|written| written.entries[index]);
            let fill = entry.map_or(theme::BACKDROP, |_| if entry == self.entry { theme::TEXT } else { theme::MUTED });
            for height in heights(&key.value) {
                diamond(
                    &plot,
                    plot.point(key.at, height),
                    if entry.is_some() && entry == self.entry { 6.0 } else { 4.5 },
                    fill,
                );
            }
        }
    }

    fn drag(&mut self, ui: &mut Ui, plot: &Plot, written: &mut WrittenKeys) {
        for index in 0..written.keys.len() {
            let Some(entry) = written.entries[index] else { continue };
            for (component, height) in heights(&written.keys[index].value).into_iter().enumerate() {
                let name = format!("Key {entry} {}", COMPONENTS[component].0);
                let handle = Handle::new(ui, plot, &name, [written.keys[index].at, height]);
                if handle.response.dragged() {
                    self.entry = Some(entry);
                    self.held_ranges = Some([plot.x, plot.y]);
                }
                if let Some([at, number]) = handle.dragged_to {
                    written.set_time(index, at);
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

/// The ranges of time and value that hold a track, with room to drag its last key later.
fn ranges(track: &Track<Value>) -> [[f64; 2]; 2] {
    let [from, to] = plot::range_of([0.0, track.from(), track.to()]);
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
        plot.level(0.0, theme::LINE);
    }
    for (component, (_, color)) in COMPONENTS.into_iter().enumerate().take(numbers[0].len()) {
        plot.line(&numbers.iter().map(|numbers| numbers[component]).collect::<Vec<_>>(), 1.5, color);
    }
    let mut label_end = f32::NEG_INFINITY;
    for (column, value) in values.iter().enumerate() {
        let point = plot.point(place(column), 0.0);
        match value {
            Value::Color(color) => {
                let [red, green, blue, alpha] = color.to_bytes();
                let strip = Rect::from_min_size(point + vec2(0.0, 10.0), vec2(1.5, 16.0));
                plot.painter.rect_filled(strip, 0.0, Color32::from_rgba_unmultiplied(red, green, blue, alpha));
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
        if !numbers.is_empty() {
            ui.add_space(4.0);
            ui.weak("Value");
        }
        for (component, &number) in numbers.iter().enumerate() {
            let name = format!("key value {}", COMPONENTS[component].0);
            let path = written.value_path(index, component);
            let change = |new| Ok(value_change(&path, &numbers, component, new));
            written.editor.number_field(ui, &Number::new(&name, number), change);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::match_entries;

    #[test]
    fn keys_are_matched_to_their_entries_or_not_at_all() {
        assert_eq!(match_entries(&[0.0, 1.0, 2.0], &[Some(2.0), Some(1.0)]), Some(vec![None, Some(2), Some(1)]));
        assert_eq!(match_entries(&[0.0, 1.0], &[Some(0.0), None]), Some(vec![Some(1), Some(2)]));
        assert_eq!(match_entries(&[0.0, 1.0], &[Some(1.0), None]), None);
    }
}

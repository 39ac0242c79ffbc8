//! The keys of a track that are entries of a table in the script, and the edits that move, add and delete them.

use std::ops::RangeInclusive;

use super::controls;
use super::editor::{CallEditor, Editors};
use super::{Request, View};
use crate::scene::{Clip, ClipTrack, Site};
use crate::script::edit::{Action, Change, Literal, PathStep};
use crate::timing::{Key, Value};

/// A track with more keys than this is drawn as a curve alone.
pub const MOST_KEYS: usize = 256;
/// The least time that a drag leaves between two keys, which keeps them in order.
const LEAST_GAP: f64 = 0.01;

/// The numbers of `value` that can be edited one by one.
pub fn editable(value: &mut Value) -> &mut [f64] {
    match value {
        Value::Number(number) => std::slice::from_mut(number),
        Value::Vec2(vector) => vector.as_mut(),
        Value::Vec3(vector) => vector.as_mut(),
        _ => &mut [],
    }
}

/// A value as a script would have it, to three decimals. `None` for a quaternion, which has no literal.
pub fn literal_of(value: &Value) -> Option<Literal> {
    let number = |number: f64| Literal::Number(controls::round(number, 0.001));
    Some(match value {
        Value::Number(only) => number(*only),
        Value::Vec2(pair) => Literal::List(pair.to_array().map(number).into()),
        Value::Vec3(triple) => Literal::List(triple.to_array().map(number).into()),
        Value::Color(color) => {
            Literal::Text(color.to_string().strip_suffix("ff").map_or(color.to_string(), str::to_owned))
        }
        Value::Text(text) => Literal::Text(text.to_string()),
        Value::Bool(truth) => Literal::Bool(*truth),
        Value::Quat(_) => return None,
    })
}

pub struct WrittenKeys<'a> {
    pub editor: CallEditor<'a>,
    /// The call that lists them, and its callers.
    stack: Vec<Site>,
    table: Vec<PathStep>,
    /// The track's keys, with the edits that the loaded scene does not have yet.
    pub keys: Vec<Key<Value>>,
    /// Each key's position in the table. The key that a track starts from may have none.
    pub entries: Vec<Option<usize>>,
}

impl<'a> WrittenKeys<'a> {
    pub fn new(view: &View<'a>, editors: &'a mut Editors, clip: &Clip, track: &ClipTrack) -> Option<Self> {
        let (site, field) = track.keys_site.filter(|_| track.track.len() <= MOST_KEYS)?;
        let stack = if site == clip.site { clip.stack() } else { vec![site] };
        let editor = editors.open(view, stack.clone())?;
        let table: Vec<_> = field.map(|name| PathStep::Key(name.into())).into_iter().collect();
        let places = editor.leading_numbers(&table)?;
        let entries = match_entries(track.track.places(), &places)?;
        let mut written = Self { editor, stack, table, keys: track.track.keys().collect(), entries };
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

    pub fn path(&self, index: usize, last: PathStep) -> Vec<PathStep> {
        [&self.table[..], &[PathStep::Index(self.entries[index].unwrap_or(0)), last]].concat()
    }

    pub fn value_path(&self, index: usize, component: usize) -> Vec<PathStep> {
        let mut path = self.path(index, PathStep::Index(2));
        path.extend((!matches!(self.keys[index].value, Value::Number(_))).then_some(PathStep::Index(component + 1)));
        path
    }

    /// The times that a key may have between its neighbours.
    pub fn room(&self, index: usize) -> RangeInclusive<f64> {
        let at = self.keys[index].at;
        let earliest = index.checked_sub(1).map_or(0.0, |previous| self.keys[previous].at + LEAST_GAP);
        let latest = self.keys.get(index + 1).map_or(f64::MAX, |next| next.at - LEAST_GAP);
        controls::round(earliest, 1e-9).min(at)..=controls::round(latest, 1e-9).max(at)
    }

    pub fn set_time(&mut self, index: usize, at: f64) {
        let (earliest, latest) = self.room(index).into_inner();
        let at = at.clamp(earliest, latest);
        let was = std::mem::replace(&mut self.keys[index].at, at);
        if was != at {
            self.editor.act(Change::seconds(&self.path(index, PathStep::Index(1)), was, at));
        }
    }

    /// The index of the key that has this position in the table.
    pub fn index_of_entry(&self, entry: Option<usize>) -> Option<usize> {
        self.entries.iter().position(|own| own.is_some() && *own == entry)
    }

    /// The index of the written key that is within `reach` of `at`.
    pub fn index_at(&self, at: f64, reach: f64) -> Option<usize> {
        (0..self.keys.len()).find(|&index| self.entries[index].is_some() && (self.keys[index].at - at).abs() <= reach)
    }

    pub fn request(&self, action: impl Into<Action>) -> Request {
        Request { stack: self.stack.clone(), action: action.into() }
    }

    pub fn add(&self, at: f64, value: Literal) -> Action {
        Action::AddKey { table: self.table.clone(), at: controls::round(at, 0.001), value }
    }

    /// `None` for the only key, since a track needs one.
    pub fn delete(&self, index: usize) -> Option<Action> {
        let entry = self.entries[index].filter(|_| self.entries.iter().flatten().count() > 1)?;
        Some(Action::RemoveEntry([&self.table[..], &[PathStep::Index(entry)]].concat()))
    }

    pub fn set_value(&mut self, index: usize, component: usize, number: f64) {
        let numbers = editable(&mut self.keys[index].value);
        let before = numbers.to_vec();
        if numbers.get_mut(component).is_some_and(|old| std::mem::replace(old, number) != number) {
            self.editor.act(value_change(&self.value_path(index, component), &before, component, number));
        }
    }
}

/// Sets one `component` of a key's value, which is at `path` and has these `numbers` now.
pub fn value_change(path: &[PathStep], numbers: &[f64], component: usize, number: f64) -> Change {
    let mut whole: Vec<Literal> = numbers.iter().copied().map(Literal::Number).collect();
    whole[component] = Literal::Number(number);
    Change {
        was: Some(Literal::Number(numbers[component])),
        holder: (whole.len() > 1).then_some(Literal::List(whole)),
        ..Change::number(path, number)
    }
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

//! From a new value of an object's property to an edit of the call that decides it at the playhead.

use glam::{DMat2, DVec2};

use super::editor::{Editors, key};
use super::written_keys::{WrittenKeys, literal_of};
use super::{Request, View};
use crate::scene::decider::{Decider, Decision, Passing};
use crate::scene::property::{ELEVATION, Property};
use crate::scene::schema::{Key, ValueType};
use crate::scene::value::{PaintSlot, PropertyValue};
use crate::scene::{ObjectId, Site};
use crate::script::edit::{Action, Change, Literal, PathStep, Relation, Unit};
use crate::script::kinds::space::{TILT, TURN};
use crate::shape::{Paint, mean_scale};
use crate::timing::Value;

pub const AXES: [&str; 2] = ["x", "y"];

/// What a property is being changed with.
#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Field,
    /// Its edits keep names: `SIZE` becomes `SIZE * 1.2`.
    Handle,
    /// The same, for the animation that leads there, however many objects that moves.
    PathEnd,
}

/// One property of one object at one moment, and where a new value of it is written.
#[derive(Clone)]
pub struct PropertyEdit {
    /// The call and its callers.
    pub stack: Vec<Site>,
    /// Which entry of which call, such as "`by` of shift title".
    pub words: String,
    /// The value now; `None` for one that has no literal, such as a gradient.
    pub value: Option<Literal>,
    /// The edit for the value as it is now.
    action: Action,
    /// The coordinate that the entry holds, if it is `x` or `y`.
    entry_axis: Option<usize>,
    /// The one coordinate that this edit changes, where two calls decide a place between them.
    pub axis: Option<usize>,
}

/// A property's value as a script would write it, with all its decimals.
pub fn literal(value: &PropertyValue) -> Option<Literal> {
    match value {
        PropertyValue::Plain(Value::Number(number)) => Some(Literal::Number(*number)),
        PropertyValue::Plain(Value::Vec2(pair)) => Some(Literal::pair(*pair)),
        PropertyValue::Plain(Value::Vec3(triple)) => Some(Literal::List(triple.to_array().map(Literal::Number).into())),
        PropertyValue::Plain(plain) => literal_of(plain),
        PropertyValue::Paint(PaintSlot { paint: Some(Paint::Solid(color)), .. }) => literal_of(&Value::Color(*color)),
        PropertyValue::Paint(PaintSlot { paint: None, .. }) => Some(Literal::Text("none".into())),
        PropertyValue::Filter(filter) => Some(Literal::Text(filter.to_string())),
        _ => None,
    }
}

/// Whether a property is in radians.
pub fn is_angle(property: Property, key: &Key) -> bool {
    property == Property::Rotation || [TILT.name, TURN.name].contains(&key.name)
}

fn axis_of(entry: &str) -> Option<usize> {
    AXES.iter().position(|axis| *axis == entry)
}

impl PropertyEdit {
    /// One edit; or one for each coordinate, or each end of a line, where different entries decide them. Fails with the
    /// reason why no call decides the property.
    pub fn all(
        view: &View,
        editors: &mut Editors,
        id: ObjectId,
        property: Property,
        tool: Tool,
    ) -> Result<Vec<Self>, String> {
        let first = Self::new(view, editors, id, property, tool, None)?;
        let spec = &view.timeline.objects()[id.index()].spec;
        let ends: Vec<_> = spec
            .properties()
            .filter(|(_, key)| property == Property::At && matches!(key.takes, ValueType::End))
            .collect();
        if let Action::Set(change) = &first.action
            && !ends.is_empty()
            && change.path == key("at")
            && !view.script().has_entry(first.stack[0], &key("at"))
        {
            // The ends have fields of their own.
            let ends = ends.into_iter().filter(|_| tool != Tool::Field);
            return ends
                .map(|(end, named)| {
                    literal(&view.timeline.read(id, end, view.time)).ok_or("its ends follow other objects")?;
                    let relation = if let Relation::Offset { gain, .. } = change.relation {
                        Relation::Offset { gain, unwritten: None }
                    } else {
                        change.relation
                    };
                    let action = Action::Set(Change { path: key(named.name).into(), relation, ..change.clone() });
                    Ok(Self {
                        action,
                        words: first.words.replace("`at`", &format!("`{}`", named.name)),
                        ..first.clone()
                    })
                })
                .collect();
        }
        let Some(axis) = first.axis else { return Ok(vec![first]) };
        let other = Self::new(view, editors, id, property, tool, Some(AXES[axis]))
            .map(|other| Self { axis: Some(1 - axis), ..other });
        let mut both: Vec<Self> = [first].into_iter().chain(other).collect();
        both.sort_by_key(|edit| edit.axis);
        Ok(both)
    }

    fn new(
        view: &View,
        editors: &mut Editors,
        id: ObjectId,
        property: Property,
        tool: Tool,
        beside: Option<&str>,
    ) -> Result<Self, String> {
        let timeline = view.timeline;
        let relative = tool != Tool::Field;
        // An elevation is decided by the calls that decide the place, and is their third number.
        let is_elevation = property == Property::Coordinate(2);
        let beside = &if is_elevation { AXES.to_vec() } else { beside.into_iter().chain([ELEVATION.name]).collect() };
        let Decider { mut stack, decision, then_from_now } = timeline
            .decider(
                id,
                if is_elevation { Property::At } else { property },
                view.time,
                Passing { beside, shared: tool != Tool::PathEnd },
            )
            .map_err(|undecided| {
                let place = undecided.site.map(|site| format!(", at {}", view.script().short_place(site)));
                undecided.cause + &place.unwrap_or_default()
            })?;
        let object = &timeline.objects()[id.index()];
        let named = object.spec.key_of(property).ok_or("scripts cannot name it")?;
        let value = literal(&timeline.read(id, property, view.time));
        let now = value.as_ref().and_then(Literal::as_pair);
        let is_size = property == Property::Scale
            || relative && matches!(named.takes, ValueType::Size | ValueType::Pair | ValueType::BoxHeight);
        let offset = |progress: f64, unwritten| {
            let gain = match property {
                Property::At if relative => then_from_now * timeline.own_from_seen(id, view.time),
                Property::At => then_from_now,
                _ => DMat2::IDENTITY,
            };
            Relation::Offset { gain: gain / progress, unwritten }
        };
        // `given` is what the call itself gave, where that is known.
        let relation = |progress: f64, given: Option<DVec2>| match now {
            None => Relation::Same,
            Some(_) if property == Property::At || is_elevation || is_angle(property, named) => offset(progress, given),
            Some(now) if is_size && now.min_element() != 0.0 && (relative || given != Some(now)) => {
                Relation::Factor { unwritten: given }
            }
            Some(now) if progress == 1.0 && given.is_none_or(|given| given == now) => Relation::Same,
            Some(_) => offset(progress, given),
        };
        let unit = if is_angle(property, named) { Unit::Radians } else { Unit::Plain };
        let third = if let Some(Literal::List(all)) = &value { all.get(2).and_then(Literal::as_number) } else { None };
        let third_of = |path: &[PathStep], entry: &str| -> Vec<PathStep> {
            path.iter()
                .cloned()
                .chain((is_elevation && entry != ELEVATION.name).then_some(PathStep::Index(3)))
                .collect()
        };
        let set = |path: &[PathStep], relation| {
            Action::Set(Change { relation, unit, third, ..Change::new(path, Literal::Bool(false)) })
        };
        let first_entry = [PathStep::Index(1)];
        let (action, entry, words) = match decision {
            Decision::Constructor { first } => {
                let first = if is_elevation { first.triple().z.into() } else { first };
                let first = literal(&first).as_ref().and_then(Literal::as_pair);
                let relation =
                    relation(1.0, first.filter(|_| property != Property::At || timeline.starts_with_its_like(id)));
                let path = if timeline.is_first_entry(id, property) { first_entry } else { key(named.name) };
                let is_written = |path: &[PathStep]| view.script().has_entry(stack[0], path);
                let in_place = Some(third_of(&key("at"), ""))
                    .filter(|third| is_elevation && is_written(third) && !is_written(&path));
                let path = in_place.unwrap_or(path.into());
                let maker = view.script().name_at(stack[0]);
                (set(&path, relation), "", format!("`{}` of its `{maker}`", named.name))
            }
            Decision::Assignment(entry) => (
                set(&third_of(&first_entry, entry), relation(1.0, None)),
                entry,
                format!("the assignment of `{entry}`"),
            ),
            Decision::Clip { index, entry, progress } => {
                let relation = if entry == "by" && is_size {
                    Relation::Factor { unwritten: None }
                } else {
                    relation(progress, None)
                };
                (
                    set(&third_of(&key(entry), entry), relation),
                    entry,
                    format!("`{entry}` of {}", timeline.clips()[index].label),
                )
            }
            Decision::Track { clip, track, at } => {
                let clip = &timeline.clips()[clip];
                let track = &clip.tracks[track];
                let is_adding = editors.edits.is_adding_key();
                let written =
                    WrittenKeys::new(view, editors, clip, track).ok_or("its keys are not written out in the script")?;
                let at = at.min(track.track.to());
                let (action, which) = match written.index_at(at, 0.5 / timeline.settings().fps).filter(|_| !is_adding) {
                    Some(index) => (
                        set(&third_of(&written.path(index, PathStep::Index(2)), &track.name), relation(1.0, None)),
                        "the key",
                    ),
                    None if is_elevation && track.name != ELEVATION.name => return Err("it has no key here".into()),
                    None => (written.add(at, Literal::Bool(false)), "a new key"),
                };
                stack = written.request(action.clone()).stack;
                (action, track.name.as_str(), format!("{which} at {at:.2} s of {}", clip.label))
            }
        };
        let axis = axis_of(entry).filter(|_| property == Property::At);
        Ok(Self { stack, words, value, action, entry_axis: axis, axis })
    }

    /// The entry that it sets, unless it adds a key.
    pub fn path(&self) -> Option<&[PathStep]> {
        self.action.change().map(|change| &change.path[..])
    }

    /// Lets the numbers that are written miss by so much, so that they can be short.
    pub fn allow(&mut self, tolerance: f64) {
        if let Action::Set(change) = &mut self.action {
            change.tolerance = tolerance;
        }
    }

    /// `new`, with the coordinate that is not this edit's left as it is.
    pub fn own_share(&self, new: Literal) -> Literal {
        match (self.axis, new.as_pair(), self.value.as_ref().and_then(Literal::as_pair)) {
            (Some(axis), Some(new), Some(old)) => {
                Literal::pair(if axis == 0 { old.with_x(new.x) } else { old.with_y(new.y) })
            }
            _ => new,
        }
    }

    /// The edit that gives the property this value.
    pub fn action(&self, new: Literal) -> Action {
        let new = self.own_share(new);
        let part = |whole: Literal| {
            self.entry_axis.zip(whole.as_pair()).map_or(whole, |(axis, pair)| Literal::Number(pair[axis]))
        };
        match self.action.clone() {
            Action::Set(mut change) => {
                if let (Some(_), Relation::Offset { gain, .. }) = (self.entry_axis, &mut change.relation) {
                    *gain = DMat2::IDENTITY * mean_scale(*gain);
                }
                Action::Set(Change { value: part(new), was: self.value.clone().map(part), ..change })
            }
            Action::AddKey { table, at, .. } => {
                let mut value = part(new);
                if let (Literal::List(new), Some(Literal::List(old))) = (&mut value, &self.value) {
                    new.extend(old.iter().skip(new.len()).cloned());
                }
                Action::AddKey { table, at, value: shortened(value) }
            }
            other => other,
        }
    }

    /// The edit that sets the third number of its point or its size, if its entry is that.
    pub fn third(&self, new: f64) -> Option<Action> {
        let Action::Set(change @ Change { third: Some(was), .. }) = &self.action else { return None };
        let path: Vec<PathStep> = change.path.iter().cloned().chain([PathStep::Index(3)]).collect();
        let relation = Relation::Offset { gain: DMat2::IDENTITY, unwritten: None };
        Some(Action::Set(Change { was: Some(Literal::Number(*was)), relation, ..Change::number(&path, new) }))
    }

    pub fn request(&self, new: Literal) -> Request {
        Request { stack: self.stack.clone(), action: self.action(new) }
    }
}

fn shortened(literal: Literal) -> Literal {
    match literal {
        Literal::Number(number) => Literal::Number(super::controls::round(number, 0.01)),
        Literal::List(items) => Literal::List(items.into_iter().map(shortened).collect()),
        other => other,
    }
}

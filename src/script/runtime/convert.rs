//! Luau's plain values as ours, with errors in the author's words.
//!
//! `name` is always what to call the value in such an error.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use mlua::{LightUserData, Value, Vector};

use crate::diagnostic::Diagnostic;
use crate::scene::{Fault, ObjectId, Outcome, limits};

pub const SIDES: [(&str, [f64; 2]); 13] = [
    ("center", [0.0, 0.0]),
    ("left", [-1.0, 0.0]),
    ("right", [1.0, 0.0]),
    ("up", [0.0, 1.0]),
    ("down", [0.0, -1.0]),
    ("up_left", [-1.0, 1.0]),
    ("up_right", [1.0, 1.0]),
    ("down_left", [-1.0, -1.0]),
    ("down_right", [1.0, -1.0]),
    ("left_up", [-1.0, 1.0]),
    ("right_up", [1.0, 1.0]),
    ("left_down", [-1.0, -1.0]),
    ("right_down", [1.0, -1.0]),
];

pub const BASELINES: [(&str, [f64; 2]); 3] =
    [("baseline", [0.0, 0.0]), ("baseline_left", [-1.0, 0.0]), ("baseline_right", [1.0, 0.0])];

/// An object is its number, not an address, so a table keyed by objects iterates alike on every run.
pub fn from_object(id: ObjectId) -> Value {
    Value::LightUserData(LightUserData(std::ptr::without_provenance_mut(id.index() + 1)))
}

pub fn as_object(value: &Value) -> Option<ObjectId> {
    Some(ObjectId(value.as_light_userdata()?.0.addr().checked_sub(1)? as u32))
}

pub fn from_vector(triple: DVec3) -> Value {
    Value::Vector(Vector::new(triple.x as f32, triple.y as f32, triple.z as f32))
}

pub fn from_point(pair: DVec2) -> Value {
    from_vector(pair.extend(0.0))
}

/// What `take` gets from a value that is a `T`.
pub fn with_userdata<T: 'static, R>(value: &Value, take: impl FnOnce(&T) -> R) -> Option<R> {
    value.as_userdata()?.borrow::<T>().ok().map(|held| take(&held))
}

/// The argument at `index`, which is nil if there are fewer.
pub fn argument(arguments: &[Value], index: usize) -> &Value {
    arguments.get(index).unwrap_or(&mlua::Nil)
}

/// The argument at `index`, unless it is nil or left out.
pub fn optional_argument(arguments: &[Value], index: usize) -> Option<&Value> {
    arguments.get(index).filter(|value| !value.is_nil())
}

/// A key's name in backticks. A name with a space in it is a phrase, and stays as it is.
pub fn quoted(name: &str) -> String {
    if name.contains(' ') { name.to_owned() } else { format!("`{name}`") }
}

/// "`name` must be `wanted`, not …".
#[cold]
pub fn mismatch(name: &str, wanted: &str, value: &Value) -> Fault {
    let found = match value {
        Value::Nil => "nil".to_owned(),
        Value::Integer(number) => number.to_string(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => {
            format!("the string \"{}\"", text.to_string_lossy().chars().take(40).collect::<String>())
        }
        Value::Table(table) if let Some(name) = type_name(table) => format!("`{name}`"),
        Value::Table(table) => format!("a table of {} entries", table.raw_len()),
        Value::LightUserData(_) => "an object".to_owned(),
        Value::UserData(data) => {
            data.type_name().map_or("something else".to_owned(), |name| format!("this {}", name.to_string_lossy()))
        }
        other => format!("a {}", other.type_name()),
    };
    Fault::new(format!("{} must be {wanted}, not {found}", quoted(name))).bad_value()
}

/// A number that may not be finite.
pub fn any_number(value: &Value) -> Option<f64> {
    value.as_number().or(value.as_integer().map(|whole| whole as f64))
}

#[inline]
pub fn number(name: &str, value: &Value) -> Outcome<f64> {
    any_number(value).filter(|number| number.is_finite()).ok_or_else(|| mismatch(name, "a finite number", value))
}

/// A number for which `fits` holds.
pub fn number_that(name: &str, wanted: &str, value: &Value, fits: impl Fn(f64) -> bool) -> Outcome<f64> {
    Some(number(name, value)?).filter(|&number| fits(number)).ok_or_else(|| mismatch(name, wanted, value))
}

pub fn size(name: &str, value: &Value) -> Outcome<f64> {
    number_that(name, "0 or more", value, |number| number >= 0.0)
}

pub fn fraction(name: &str, value: &Value) -> Outcome<f64> {
    number_that(name, "from 0 to 1", value, |number| (0.0..=1.0).contains(&number))
}

/// The entries of a list.
pub fn list(name: &str, wanted: &str, value: &Value) -> Outcome<Vec<Value>> {
    let table = value.as_table().ok_or_else(|| mismatch(name, wanted, value))?;
    Ok((1..=table.raw_len()).map(|index| table.raw_get(index)).collect::<Result<_, _>>()?)
}

pub fn numbers(name: &str, value: &Value) -> Outcome<Vec<f64>> {
    list(name, "a list of numbers", value)?.iter().map(|entry| number(name, entry)).collect()
}

/// A vector, or a table of two or three numbers; and whether it has a third.
pub fn vector(name: &str, wanted: &str, value: &Value) -> Outcome<(DVec3, bool)> {
    match value {
        Value::Vector(vector) => match DVec3::new(vector.x().into(), vector.y().into(), vector.z().into()) {
            triple if triple.is_finite() => Ok((triple, triple.z != 0.0)),
            triple => Err(mismatch(name, "finite", &Value::Number(triple.element_sum()))),
        },
        Value::Table(table) if let count @ (2 | 3) = table.raw_len() => {
            let part = |index: usize| if index > count { Ok(0.0) } else { number(name, &table.raw_get(index)?) };
            Ok((DVec3::new(part(1)?, part(2)?, part(3)?), count == 3))
        }
        _ => Err(mismatch(name, wanted, value)),
    }
}

pub fn point(name: &str, value: &Value) -> Outcome<DVec2> {
    Ok(triple(name, value)?.truncate())
}

/// A point, whose third number is 0 if it has none.
pub fn triple(name: &str, value: &Value) -> Outcome<DVec3> {
    Ok(vector(name, "a point, such as {1, 2}", value)?.0)
}

pub fn text(name: &str, value: &Value) -> Outcome<Arc<str>> {
    match value {
        Value::String(text) if text.as_bytes().len() > limits::TEXT => {
            Err(Fault::new(format!("this text is longer than the limit of {} bytes", limits::TEXT)))
        }
        Value::String(text) => Ok(text.to_str().map_err(|_| mismatch(name, "UTF-8 text", value))?.as_ref().into()),
        Value::Integer(_) | Value::Number(_) => Ok(number(name, value)?.to_string().into()),
        _ => Err(mismatch(name, "a string", value)),
    }
}

pub fn function(name: &str, value: &Value) -> Outcome<mlua::Function> {
    value.as_function().cloned().ok_or_else(|| mismatch(name, "a function", value))
}

/// The name in a table's `__type`, which ours have.
fn type_name(table: &mlua::Table) -> Option<String> {
    table.metatable()?.raw_get("__type").ok()
}

pub fn object(name: &str, value: &Value) -> Outcome<ObjectId> {
    as_object(value).ok_or_else(|| mismatch(name, "an object", value))
}

/// What `one` makes of each value, with lists opened to any depth.
pub fn flattened<T>(values: &[Value], one: &impl Fn(&Value) -> Outcome<T>) -> Outcome<Vec<T>> {
    let mut flattening = Flattening { found: Vec::new(), visited: 0 };
    values.iter().try_for_each(|value| flattening.add(value, 0, one))?;
    Ok(flattening.found)
}

struct Flattening<T> {
    found: Vec<T>,
    /// Counts lists too, since a few nested ones can stand for very many values.
    visited: usize,
}

impl<T> Flattening<T> {
    fn add(&mut self, value: &Value, depth: usize, one: &impl Fn(&Value) -> Outcome<T>) -> Outcome<()> {
        self.visited += 1;
        match value {
            _ if depth > limits::NESTING => Err(limits::too_deep("lists within lists")),
            _ if self.visited > limits::TREE => {
                Err(Fault::new(format!("this list is longer than the limit of {}", limits::TREE)))
            }
            // A table that has only keys, or only a metatable, is a mistake and no empty list.
            Value::Table(table) if table.raw_len() > 0 || (table.is_empty() && table.metatable().is_none()) => {
                (1..=table.raw_len()).try_for_each(|index| self.add(&table.raw_get(index)?, depth + 1, one))
            }
            _ => one(value).map(|found| self.found.push(found)),
        }
    }
}

/// The objects among these values, each once, in the order in which they are first named.
pub fn objects(name: &str, values: &[Value]) -> Outcome<Vec<ObjectId>> {
    flattened(values, &|value| object(name, value)).map(distinct)
}

/// Each of these objects once, in the order in which they first come.
pub fn distinct(mut objects: Vec<ObjectId>) -> Vec<ObjectId> {
    if !objects.is_sorted_by(|a, b| a < b) {
        let mut seen = rustc_hash::FxHashSet::default();
        objects.retain(|&id| seen.insert(id));
    }
    objects
}

pub fn side(name: &str, value: &Value) -> Outcome<DVec2> {
    let text = value.as_string().ok_or_else(|| mismatch(name, "a side, such as \"left\"", value))?.to_string_lossy();
    let found = SIDES.iter().find(|side| side.0 == text).map(|side| DVec2::from_array(side.1));
    found.ok_or_else(|| {
        let usual = text.replace("top", "up").replace("bottom", "down").replace("above", "up").replace("below", "down");
        let hint = Diagnostic::unknown("side", &usual, SIDES.map(|side| side.0)).hint;
        Diagnostic { hint, ..Diagnostic::error(format!("there is no side called `{text}`")) }.into()
    })
}

//! A column's cells, gathered into a track. Its first cell decides whether it holds numbers.

use std::sync::Arc;

use super::{cell, in_row};
use crate::diagnostic::{Diagnostic, Result};
use crate::import::number::{self, Mark};
use crate::import::{InputText, Tracks, components, quoted};
use crate::timing::{Track, Value};

pub struct Column {
    pub name: String,
    keys: Vec<f64>,
    values: Vec<Value>,
    /// Of a column that began with a word.
    words: Option<Words>,
}

struct Words {
    first: String,
    first_offset: usize,
    numbers: usize,
    booleans: usize,
}

impl Column {
    pub fn new(name: String) -> Self {
        Self { name, keys: Vec::new(), values: Vec::new(), words: None }
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// Takes the cell of the row at `offset`, and returns how many keys that made: 1, or 0 for an empty one.
    #[inline]
    pub fn push(&mut self, key: f64, cell: &str, mark: Mark, offset: usize) -> Result<usize> {
        let text = cell.trim();
        let value = match self.words.is_none().then(|| number::number(text, mark)) {
            _ if text.is_empty() => return Ok(0),
            Some(Some(number)) => Value::Number(number),
            Some(None) if cell::is_gap(text) => return Ok(0),
            Some(None) if !self.is_empty() || cell::is_number(text) => return Err(self.not_a_number(text, mark)),
            _ => {
                let words = self.words.get_or_insert_with(|| Words {
                    first: text.into(),
                    first_offset: offset,
                    numbers: 0,
                    booleans: 0,
                });
                words.numbers += usize::from(cell::is_number(text));
                words.booleans += usize::from(cell::boolean(text).is_some());
                Value::Text(cell::unmarked(cell).into())
            }
        };
        self.keys.push(key);
        self.values.push(value);
        Ok(1)
    }

    fn not_a_number(&self, text: &str, mark: Mark) -> Diagnostic {
        cell::wrong_mark(text, mark).unwrap_or_else(|| {
            Diagnostic::error(format!(
                "{} is not a finite number, unlike the rest of column {}",
                quoted(text),
                quoted(&self.name)
            ))
            .with_hint("leave a cell empty for no key; to make the column text, put ' before each number")
        })
    }

    /// Settles what kind of words it holds, and moves its keys to their `place`.
    pub fn finish(mut self, source: InputText, place: impl Fn(f64) -> f64) -> Result<Self> {
        if let Some(words) = &self.words {
            // Numbers that begin with a slip of the finger must not pass for text.
            if words.numbers * 2 >= self.values.len() {
                return Err(in_row(source, words.first_offset, self.not_a_number(&words.first, Mark::Point)));
            }
            if words.booleans == self.values.len() {
                let is_true = |value: &Value| matches!(value, Value::Text(text) if cell::boolean(text) == Some(true));
                self.values.iter_mut().for_each(|value| *value = Value::Bool(is_true(value)));
            }
        }
        self.keys.iter_mut().for_each(|key| *key = place(*key));
        Ok(self)
    }
}

/// A track for each column, or for each run of columns such as `at[x]`, `at[y]` that have the same keys.
pub fn into_tracks(mut columns: Vec<Column>) -> Result<Tracks> {
    let mut tracks = Tracks::new();
    let mut rest = &mut columns[..];
    while !rest.is_empty() {
        let (name, values, width) =
            joined(rest).unwrap_or_else(|| (rest[0].name.clone(), std::mem::take(&mut rest[0].values), 1));
        tracks.push((name, Arc::new(Track::from_columns(std::mem::take(&mut rest[0].keys), values)?)));
        rest = &mut rest[width..];
    }
    Ok(tracks)
}

/// The name, the values and the number of columns of the vector, quaternion or colour that `columns` begin with.
fn joined(columns: &[Column]) -> Option<(String, Vec<Value>, usize)> {
    let first = &columns[0];
    let name = first.name.rsplit_once('[')?.0;
    let is_part = |(column, label): (&Column, &&str)| {
        column.name == format!("{name}[{label}]") && column.words.is_none() && column.keys == first.keys
    };
    let labels = components::LABELS
        .into_iter()
        .find(|labels| labels.len() <= columns.len() && columns.iter().zip(*labels).all(is_part))?;
    let value = |row: usize| {
        let numbers = columns[..labels.len()].iter().map(|column| f64::try_from(column.values[row].clone()).ok());
        let numbers: Vec<_> = numbers.collect::<Option<_>>()?;
        if labels[0] == "r" { Some(components::color(numbers.try_into().ok()?)) } else { components::join(&numbers) }
    };
    Some((name.to_owned(), (0..first.keys.len()).map(value).collect::<Option<_>>()?, labels.len()))
}

//! The table of a call, checked against its description.

use glam::DVec2;
use mlua::{Table, Value};

use super::catalog::{Key, REQUIRED, Shape, Type};
use super::host::{Context, Outcome};
use super::read::{self, mismatch};
use crate::diagnostic::Diagnostic;
use crate::scene::animation::Each;
use crate::scene::datum::PropertyValue;
use crate::scene::{Fault, ObjectId};

pub struct Call<'c> {
    pub context: Context<'c>,
    pub name: &'static str,
    pub shape: Shape,
    /// The entries without a key.
    pub entries: Vec<Value>,
    /// The keys that are described.
    pub given: Vec<(&'static Key, Value)>,
    /// The other keys, in order, if the function takes its target's properties.
    pub properties: Vec<(String, Value)>,
}

impl<'c> Call<'c> {
    pub fn from_arguments(
        context: Context<'c>,
        name: &'static str,
        shape: &Shape,
        arguments: &[Value],
    ) -> Outcome<Self> {
        let call = Self::empty(context, name, shape);
        match arguments {
            [] => Ok(call),
            [Value::Table(table)] => call.with(table),
            // `text "hello"` and `appear(sq)` leave no doubt.
            [entry] if shape.entries.1 > 0 => Ok(Self { entries: vec![entry.clone()], ..call }),
            _ => {
                Err(Fault::new(format!("`{name}` takes one table"))
                    .hint(format!("write it with braces: {name}{{ … }}")))
            }
        }
    }

    pub fn empty(context: Context<'c>, name: &'static str, shape: &Shape) -> Self {
        Self { context, name, shape: *shape, entries: Vec::new(), given: Vec::new(), properties: Vec::new() }
    }

    /// A table that is the value of a key, or an argument.
    pub fn nested(context: Context<'c>, name: &'static str, shape: &Shape, value: &Value) -> Outcome<Self> {
        Self::empty(context, name, shape).with(value.as_table().ok_or_else(|| mismatch(name, "a table", value))?)
    }

    /// The same with this table's keys, and with its entries if it has any.
    pub fn with(mut self, table: &Table) -> Outcome<Self> {
        let name = self.name;
        let mut entries = Vec::new();
        let mut others = Vec::new();
        table.for_each(|key: Value, value: Value| {
            match &key {
                Value::Integer(index) if *index == entries.len() as i64 + 1 => entries.push(value),
                Value::String(text) if let Some(key) = self.shape.key(&text.to_str()?) => self.set(key, value),
                _ => others.push((key, value)),
            }
            Ok(())
        })?;
        others.sort_by_key(|other| other.0.as_integer());
        for (key, value) in others {
            match key {
                Value::Integer(index) if index == entries.len() as i64 + 1 => entries.push(value),
                Value::String(key) if self.shape.properties.is_some() => {
                    let key = key.to_string_lossy();
                    self.properties.retain(|known| known.0 != key);
                    self.properties.push((key, value));
                }
                Value::String(key) => return Err(self.unknown_key(&key.to_string_lossy(), [])),
                _ => {
                    let fault = Fault::new(format!("entry {} of `{name}` is nil", entries.len() + 1));
                    return Err(if self.shape.entries.0 == "Animations" {
                        fault.hint("`wait` moves the cursor; a gap here is `pause(1)`")
                    } else {
                        fault
                    });
                }
            }
        }
        self.properties.sort_by(|a, b| a.0.cmp(&b.0));
        if entries.len() > self.shape.entries.1 {
            let most = self.shape.entries.1;
            let count = entries.len();
            return Err(Fault::new(format!("`{name}` takes {most} entries without a key, and this has {count}")).hint(
                "give each other value its key, as in `by = {1, 0}`; several targets go in a list, as in { {a, b}, … }",
            ));
        }
        if !entries.is_empty() {
            self.entries = entries;
        }
        Ok(self)
    }

    pub fn set(&mut self, key: &'static Key, value: Value) {
        self.given.retain(|given| given.0.name != key.name);
        self.given.push((key, value));
    }

    pub fn unknown_key(&self, key: &str, others: impl IntoIterator<Item = &'static str>) -> Fault {
        let known = self.shape.all_keys().map(|key| key.name).chain(others);
        let unknown = Diagnostic::unknown(&format!("key of `{}`", self.name), key, known);
        // The guesses are about objects and animations, which share keys.
        if self.shape.shared.is_empty() { unknown.into() } else { super::hints::for_guess(unknown, key) }.at_key(key)
    }

    pub fn given(&self, name: &str) -> Option<&Value> {
        self.given.iter().find(|given| given.0.name == name).map(|given| &given.1)
    }

    fn key(&self, name: &str) -> Outcome<&'static Key> {
        self.shape.key(name).ok_or_else(|| self.unknown_key(name, []))
    }

    /// What `read` makes of a key's value or its default; `None` if it has neither.
    pub fn optional<T>(&self, name: &str, read: impl FnOnce(Type, &Value) -> Outcome<T>) -> Outcome<Option<T>> {
        let key = self.key(name)?;
        let value = match (self.given(name), key.default) {
            (Some(value), _) => value.clone(),
            (None, "") => return Ok(None),
            (None, REQUIRED) => return Err(self.missing(key)),
            (None, default) => self.default(default)?,
        };
        read(key.kind, &value).map(Some).map_err(|fault| fault.at_key(name))
    }

    /// What `read` makes of a key's value or its default.
    pub fn read<T>(&self, name: &str, read: impl FnOnce(Type, &Value) -> Outcome<T>) -> Outcome<T> {
        self.optional(name, read)?.map_or_else(|| Err(self.missing(self.key(name)?)), Ok)
    }

    fn missing(&self, key: &Key) -> Fault {
        Fault::new(format!("`{}` needs `{}`", self.name, key.name)).hint(format!("`{}` is {}", key.name, key.help))
    }

    fn default(&self, text: &'static str) -> Outcome<Value> {
        if let Ok(number) = text.parse() {
            return Ok(Value::Number(number));
        }
        let defaults = &self.context.host.defaults;
        if let Some(known) = defaults.borrow().get(text) {
            return Ok(known.clone());
        }
        let value: Value = self.context.lua.load(format!("return {text}")).call(())?;
        defaults.borrow_mut().insert(text, value.clone());
        Ok(value)
    }

    /// A key's value as its type says; [`PropertyValue::Nothing`] if it has none.
    pub fn datum(&self, name: &str) -> Outcome<PropertyValue> {
        Ok(self.optional(name, |kind, value| read::datum(self.context, name, kind, value))?.unwrap_or_default())
    }

    /// A key's value through `convert`, if it has one.
    pub fn maybe<T>(&self, name: &str, convert: impl FnOnce(&PropertyValue) -> T) -> Outcome<Option<T>> {
        Ok(Some(self.datum(name)?).filter(|datum| *datum != PropertyValue::Nothing).map(|datum| convert(&datum)))
    }

    pub fn number(&self, name: &str) -> Outcome<f64> {
        Ok(self.datum(name)?.number())
    }

    pub fn pair(&self, name: &str) -> Outcome<DVec2> {
        Ok(self.datum(name)?.pair())
    }

    pub fn flag(&self, name: &str) -> Outcome<bool> {
        Ok(self.datum(name)? == PropertyValue::Bool(true))
    }

    pub fn object(&self, name: &str) -> Outcome<Option<ObjectId>> {
        self.optional(name, |_, value| read::object(name, value))
    }

    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Outcome<Option<T>> {
        self.maybe(name, |datum| crate::scene::state::named(choices, datum.text()))
    }

    /// A key that may be a function of each target's number and the target.
    pub fn each<T>(
        &self,
        name: &str,
        targets: &[ObjectId],
        read: impl Fn(Type, &Value) -> Outcome<T>,
    ) -> Outcome<Each<T>> {
        self.read(name, |kind, value| match value {
            Value::Function(function) => {
                let values = targets.iter().zip(1..).map(|(&target, number): (_, usize)| {
                    read(kind, &function.call((number, super::values::object(target)))?)
                });
                values.collect::<Outcome<_>>().map(Each::PerTarget)
            }
            value => read(kind, value).map(Each::All),
        })
    }

    /// A number, or a point as a pair, for each target.
    pub fn each_as<T>(&self, name: &str, targets: &[ObjectId], convert: fn(&PropertyValue) -> T) -> Outcome<Each<T>> {
        self.each(name, targets, |kind, value| Ok(convert(&read::datum(self.context, name, kind, value)?)))
    }

    /// Its first entry, which is `what`.
    pub fn first(&self, what: &str) -> Outcome<&Value> {
        self.entries.first().ok_or_else(|| Fault::new(format!("`{}` needs {what} as its first entry", self.name)))
    }

    /// The objects among its entries, of which there must be one at least.
    pub fn targets(&self) -> Outcome<Vec<ObjectId>> {
        self.first("an object, or a list of objects,")?;
        read::objects(&format!("the target of `{}`", self.name), &self.entries)
    }
}

//! The table of a call, checked against its signature. `read.rs` gives its keys' values their types.

use mlua::{Table, Value};

use super::convert::{self, mismatch};
use super::hints::{self, Among};
use super::host::Context;
use super::signature::Signature;
use super::values::RunHandle;
use crate::assets::Asset;
use crate::diagnostic::Diagnostic;
use crate::scene::schema::{Key, REQUIRED};
use crate::scene::{Fault, ObjectId, Outcome};

pub struct Call<'c> {
    pub context: Context<'c>,
    /// Of the function.
    pub name: &'static str,
    pub signature: Signature,
    /// The entries without a key.
    pub entries: Vec<Value>,
    /// The keys that the signature describes.
    pub given: Vec<(&'static Key, Value)>,
    /// The other keys, by name, if the signature is open.
    pub others: Vec<(String, Value)>,
    /// The script's own table, if that holds all of these and nothing else.
    pub table: Option<Table>,
}

impl<'c> Call<'c> {
    pub fn from_arguments(
        context: Context<'c>,
        name: &'static str,
        signature: &Signature,
        arguments: &[Value],
    ) -> Outcome<Self> {
        let call = Self::empty(context, name, signature);
        match arguments {
            [] => Ok(call),
            [Value::Table(table)] if table.metatable().is_none() => {
                Ok(Self { table: Some(table.clone()), ..call.with(table)? })
            }
            [Value::Table(table)] if !table.is_empty() => call.with(table),
            // `text "hello"` and `appear(sq)` leave no doubt.
            [entry] if signature.most_entries > 0 => Ok(Self { entries: vec![entry.clone()], ..call }),
            _ => {
                Err(Fault::new(format!("`{name}` takes one table"))
                    .hint(format!("write it with braces: {name}{{ … }}")))
            }
        }
    }

    /// The same for a table of keys that may be nil.
    pub fn from_optional(
        context: Context<'c>,
        name: &'static str,
        signature: &Signature,
        arguments: &[Value],
    ) -> Outcome<Self> {
        Self::from_arguments(context, name, signature, arguments.strip_suffix(&[Value::Nil]).unwrap_or(arguments))
    }

    pub fn empty(context: Context<'c>, name: &'static str, signature: &Signature) -> Self {
        let (entries, given, others) = Default::default();
        Self { context, name, signature: *signature, entries, given, others, table: None }
    }

    /// A call that no script wrote, with keys that the signature has.
    pub fn made_up(
        context: Context<'c>,
        name: &'static str,
        signature: &Signature,
        entries: &[Value],
        keys: &[(&str, Value)],
    ) -> Self {
        let given = keys.iter().filter(|(_, value)| !value.is_nil());
        let given = given.map(|(name, value)| (signature.key(name).expect("it has that key"), value.clone())).collect();
        Self { entries: entries.to_vec(), given, ..Self::empty(context, name, signature) }
    }

    /// A table that is the value of a key, or an argument.
    pub fn nested(context: Context<'c>, name: &'static str, signature: &Signature, value: &Value) -> Outcome<Self> {
        Self::empty(context, name, signature).with(value.as_table().ok_or_else(|| mismatch(name, "a table", value))?)
    }

    /// This call with the table's keys added, and with the table's entries if it has any.
    pub fn with(mut self, table: &Table) -> Outcome<Self> {
        let mut entries = Vec::new();
        let mut rest = Vec::new();
        table.for_each(|key: Value, value: Value| {
            match &key {
                Value::Integer(index) if *index == entries.len() as i64 + 1 => entries.push(value),
                Value::String(text) if let Some(key) = self.signature.key(&text.to_str()?) => self.set(key, value),
                _ => rest.push((key, value)),
            }
            Ok(())
        })?;
        // Luau may give entries out of order.
        rest.sort_by_key(|(key, _)| key.as_integer());
        for (key, value) in rest {
            match key {
                Value::Integer(index) if index == entries.len() as i64 + 1 => entries.push(value),
                Value::String(key) if self.signature.open_type.is_some() => {
                    let key = key.to_string_lossy();
                    self.others.retain(|known| known.0 != key);
                    self.others.push((key, value));
                }
                Value::String(key) => return Err(self.unknown_key(&key.to_string_lossy(), [])),
                _ => return Err(self.nil_entry(entries.len() + 1)),
            }
        }
        self.others.sort_by(|a, b| a.0.cmp(&b.0));
        if entries.len() > self.signature.most_entries {
            return Err(self.too_many_entries(entries.len()));
        }
        if !entries.is_empty() {
            self.entries = entries;
        }
        Ok(Self { table: None, ..self })
    }

    /// A new table with its entries and keys.
    pub fn to_table(&self) -> Outcome<Table> {
        // Luau's own copy is several times as fast as setting each key from here.
        if let Some(table) = &self.table {
            return Ok(self.context.host.clone_table.get().expect("the sandbox has been installed").call(table)?);
        }
        let table = self.context.lua.create_sequence_from(&self.entries)?;
        self.given.iter().try_for_each(|(key, value)| table.raw_set(key.name, value))?;
        self.others.iter().try_for_each(|(name, value)| table.raw_set(name.as_str(), value))?;
        Ok(table)
    }

    fn set(&mut self, key: &'static Key, value: Value) {
        self.given.retain(|given| given.0.name != key.name);
        self.given.push((key, value));
    }

    fn nil_entry(&self, number: usize) -> Fault {
        let fault = Fault::new(format!("entry {number} of `{}` is nil", self.name));
        let takes_animations = self.signature.entry_type == "Animations";
        if takes_animations { fault.hint("`wait` moves the cursor; a gap here is `pause(1)`") } else { fault }
    }

    fn too_many_entries(&self, count: usize) -> Fault {
        let most = self.signature.most_entries;
        if self.name == "tex" {
            return Fault::new("`tex` takes one string").hint("join them; `:part` finds any piece of a formula");
        }
        Fault::new(format!("`{}` takes {most} entries without a key, and this has {count}", self.name)).hint(
            "give each other value its key, as in `by = {1, 0}`; several targets go in a list, as in { {a, b}, … }",
        )
    }

    /// The error for a key that is neither in the signature nor among `others`.
    pub fn unknown_key(&self, key: &str, others: impl IntoIterator<Item = &'static str>) -> Fault {
        let known = self.signature.all_keys().map(|key| key.name).chain(others);
        let unknown = Diagnostic::unknown(&format!("key of `{}`", self.name), key, known);
        // Only calls of kinds and verbs, which have shared keys, get the hints for common guesses.
        if self.signature.shared.is_empty() { unknown.into() } else { hints::for_guess(unknown, key, Among::Keys) }
            .at_key(key)
    }

    /// The value that the script wrote for a key.
    pub fn given(&self, key: &Key) -> Option<&Value> {
        self.given.iter().find(|given| given.0.name == key.name).map(|given| &given.1)
    }

    pub fn has(&self, key: &Key) -> bool {
        self.given(key).is_some()
    }

    /// Fails if both keys are given, since one of them would then do nothing.
    pub fn either(&self, first: &Key, second: &Key) -> Outcome<()> {
        if self.has(first) && self.has(second) {
            return Err(Fault::new(format!("give `{}` or `{}`, not both", first.name, second.name)).at_key(second.name));
        }
        Ok(())
    }

    /// Fails if `key` is given while `is_dead`. `why` completes the message "`key` does nothing …".
    pub fn refuse(&self, key: &Key, is_dead: bool, why: &str) -> Outcome<()> {
        if is_dead && self.has(key) {
            return Err(Fault::new(format!("`{}` does nothing {why}", key.name)).at_key(key.name));
        }
        Ok(())
    }

    /// What `read` makes of a key's value or its default; `None` if it has neither.
    pub fn optional<T>(&self, key: &Key, read: impl FnOnce(&Value) -> Outcome<T>) -> Outcome<Option<T>> {
        let value = match (self.given(key), key.default) {
            (Some(value), _) => value.clone(),
            (None, "") => return Ok(None),
            (None, REQUIRED) => return Err(self.missing(key)),
            (None, default) => self.default(default)?,
        };
        read(&value).map(Some).map_err(|fault| fault.at_key(key.name).bad_value())
    }

    /// What `read` makes of the value of a key that has a default or is required.
    pub fn read<T>(&self, key: &Key, read: impl FnOnce(&Value) -> Outcome<T>) -> Outcome<T> {
        Ok(self.optional(key, read)?.unwrap_or_else(|| unreachable!("`{}` is optional", key.name)))
    }

    fn missing(&self, key: &Key) -> Fault {
        Fault::new(format!("`{}` needs `{}`", self.name, key.name)).hint(format!("`{}` is {}", key.name, key.help))
    }

    /// The value of a default, which is Luau text.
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

    /// Its first entry, which is `what`.
    pub fn first(&self, what: &str) -> Outcome<&Value> {
        self.entries.first().ok_or_else(|| Fault::new(format!("`{}` needs {what} as its first entry", self.name)))
    }

    /// The file that its first entry names.
    pub fn file(&self) -> Outcome<Asset> {
        self.context.asset(&convert::text("its file", self.first("a file's name")?)?)
    }

    /// The objects among its entries, of which there must be one at least.
    pub fn targets(&self) -> Outcome<Vec<ObjectId>> {
        self.first("an object, or a list of objects,")?;
        if !self.names_screen() {
            return self.objects();
        }
        let name = format!("the target of `{}`", self.name);
        let model = self.context.model();
        let showing = model.stage.showing(&model.recorder).into_iter().map(convert::from_object);
        convert::objects(
            &name,
            &showing.chain(self.entries.iter().filter(|entry| !is_screen(entry)).cloned()).collect::<Vec<_>>(),
        )
    }

    /// The objects among its entries. The clip of a sound stands for the object that holds its volume.
    pub fn objects(&self) -> Outcome<Vec<ObjectId>> {
        let name = format!("the target of `{}`", self.name);
        let fader =
            |value: &Value| convert::with_userdata(value, |clip: &RunHandle| self.context.recorder().fader_of(clip.0))?;
        convert::flattened(&self.entries, &|value| fader(value).map_or_else(|| convert::object(&name, value), Ok))
            .map(convert::distinct)
    }

    /// Whether one of its entries is `"screen"`, which stands for all that is on it.
    pub fn names_screen(&self) -> bool {
        self.signature.entry_type == "Objects" && self.entries.iter().any(is_screen)
    }
}

fn is_screen(entry: &Value) -> bool {
    entry.as_string().is_some_and(|word| *word == "screen")
}

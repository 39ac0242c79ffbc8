//! A scene's arguments as Luau has them. A part runs in a Luau of its own, so they are copied.

use mlua::{Lua, Value};

use super::convert::mismatch;
use super::{read, values};
use crate::scene::{Fault, Outcome, limits};
use crate::script::args::Arg;

const MOST_VALUES: usize = 1_000_000;

pub fn to_lua(lua: &Lua, arg: &Arg) -> Outcome<Value> {
    let entries = match arg {
        Arg::Plain(value) => return values::to_lua(lua, value.clone().into()),
        Arg::Table(entries) => entries,
    };
    let table = lua.create_table()?;
    entries.iter().try_for_each(|(key, value)| Outcome::Ok(table.raw_set(to_lua(lua, key)?, to_lua(lua, value)?)?))?;
    Ok(Value::Table(table))
}

pub fn from_lua(name: &str, table: &Value) -> Outcome<Arg> {
    table.as_table().ok_or_else(|| mismatch(name, "a table", table))?;
    copy(table, 0, &mut 0)
}

fn copy(value: &Value, depth: usize, count: &mut usize) -> Outcome<Arg> {
    *count += 1;
    match value {
        _ if depth > limits::NESTING => Err(limits::too_deep("tables within tables")),
        _ if *count > MOST_VALUES => {
            Err(Fault::new(format!("these arguments are past the limit of {MOST_VALUES} values")))
        }
        Value::Table(table) => {
            let pair = |pair: mlua::Result<(Value, Value)>| {
                let (key, value) = pair?;
                Ok((copy(&key, depth + 1, count)?, copy(&value, depth + 1, count)?))
            };
            table.pairs().map(pair).collect::<Outcome<_>>().map(Arg::Table)
        }
        _ => read::plain("an argument", value).map(Arg::Plain).map_err(|_| {
            mismatch("an argument", "a finite number, a string, a flag, a vector, a colour or a table of those", value)
                .hint("a part runs apart, so objects and functions cannot go in; `require` a module in both")
        }),
    }
}

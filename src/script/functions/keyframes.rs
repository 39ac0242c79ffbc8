//! Making tracks, loading them, and driving them by a value.

use mlua::{IntoLua, Value};

use crate::import::{self, Imported, TableOptions, Tracks};
use crate::scene::constraint::Constraint;
use crate::scene::kind::Role;
use crate::scene::kind::builtin::HELD_VALUE;
use crate::scene::number_format::NumberFormat;
use crate::scene::schema::{Key, REQUIRED, ValueType, key};
use crate::scene::space::Destination;
use crate::scene::{Fault, Outcome};
use crate::script::runtime::call::Call;
use crate::script::runtime::convert::argument;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::host::Context;
use crate::script::runtime::signature::Signature;
use crate::script::runtime::tracks::{Binding, TRACK, TRACKS};
use crate::script::runtime::values::{Handle, TrackValue, to_lua};
use crate::script::runtime::{convert, properties, tracks};

const BY: Key =
    key("by", ValueType::Other("Object"), REQUIRED, "the `value` object at whose number the tracks are read");

const COLUMN: Key =
    key("key", ValueType::Text, "", "the header of the column that gives the keys' places, such as a column of times")
        .or("the first column");
const SCALE: Key = key(
    "scale",
    ValueType::Positive,
    "1",
    "the factor by which the keys' places are multiplied, such as 0.001 for milliseconds",
);
const ZERO: Key = key("zero", ValueType::Flag, "false", "whether the keys are shifted so that the first lies at 0");
pub const TABLE_OPTIONS: Signature = Signature::of(&[COLUMN, SCALE, ZERO]);

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "track",
        help: "Keyframes, each `{place, value}`, which can be called as a function of any number. A keyframe's \
               `ease` shapes the stretch that leads up to it. `keys` plays a track, and `drive` reads one.",
        example: &[
            r#"local height = track{ {0, 0}, {1, 3}, {2, 0, ease = "quad_in"} }"#,
            "assert(height(0.5) == 1.5)",
            "play(keys{ circle{}, y = height })",
        ],
        body: Body::Table {
            signature: TRACK,
            result: "Track",
            run: |call| Ok(tracks::of_call(call)?.into_lua(call.context.lua)?),
        },
    },
    Function {
        name: "drive",
        help: "Ties properties of objects to a `value` from the cursor on. Any property can be a key, with a \
               track that is read at that value; `text` also takes a format, such as `\"%.0f km/h\"`. It gives a \
               handle with `:stop()`.",
        example: &[
            r#"local speed, needle = value{ 0 }, rect{ size = {0.1, 2}, anchor = "down" }"#,
            "drive{ needle, by = speed, rotation = { {0, 1}, {200, -1} } }",
            "add(needle)",
            "play(tween{ speed, value = 180 })",
        ],
        body: Body::Table {
            signature: Signature::of(&[BY, TRACKS])
                .with_entries("Objects", usize::MAX)
                .open_to("Track | { [any]: any } | string"),
            result: "Handle",
            run: drive,
        },
    },
    Function {
        name: "load_tracks",
        help: "Reads a CSV, TSV, After Effects or XML file, and gives its tracks by name. For a zip, it gives a \
               table of such tables by file.",
        example: &[
            r#"local run = load_tracks("run.csv", { key = "ms", scale = 0.001, zero = true })"#,
            "play(keys{ polygon{}, rotation = run.heading })",
        ],
        body: Body::Plain { luau_type: "(file: string, options: TableKeys?): { [string]: any }", run: load_tracks },
    },
    Function {
        name: "load_table",
        help: "Reads a CSV or TSV file, and gives a list of its rows, each a table by header. Numbers come as \
               numbers, and `rows.columns` lists the headers.",
        example: &[
            r#"local rows = load_table("run.csv")"#,
            "assert(rows[2].heading == 1.5)",
            "add(cells{ rows, header = true })",
        ],
        body: Body::Plain { luau_type: "(file: string): { any } & { columns: { string } }", run: load_table },
    },
];

fn drive(call: &Call<'_>) -> Outcome<Value> {
    let context = call.context;
    let targets = call.objects()?;
    let by = call.read(&BY, |by| convert::object(BY.name, by))?;
    if call.others.is_empty() && !call.has(&TRACKS) {
        return Err(
            Fault::new("`drive` needs a property to drive").hint("as in drive{ sq, by = v, x = { {0, 0}, {1, 2} } }")
        );
    }
    let is_format = |name: &str, value: &Value| name == "text" && value.is_string();
    let bindings = tracks::bindings(call, &targets, is_format)?;
    let is_value = context.recorder().object(by).role() == Role::Value;
    let key = is_value.then(|| context.recorder().sampler().value(by, HELD_VALUE));
    if !key.is_some_and(|key| key.as_number().is_some() || (key.as_text().is_some() && bindings.is_empty())) {
        return Err(Fault::new("`by` must be a `value` that holds a number").at_key(BY.name));
    }

    let mut constraints = Vec::new();
    for Binding { object, property, track, .. } in bindings {
        let Destination { property, conversion } = context.recorder().sampler().destination(object, property);
        constraints.push(context.model().constrain(
            object,
            property,
            Constraint::Drive { by, track: track.track, conversion },
        )?);
    }
    for (name, format) in call.others.iter().filter(|(name, value)| is_format(name, value)) {
        let format = NumberFormat::parse(&convert::text(name, format)?).map_err(|fault| fault.at_key(name))?;
        for &object in &targets {
            let (property, _) = properties::find_for_call(call, object, name)?;
            constraints.push(context.model().constrain(
                object,
                property,
                Constraint::Print { by, format: format.clone() },
            )?);
        }
    }
    Ok(Handle::Constraints(constraints).into_lua(context.lua)?)
}

fn load_table(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    let lua = context.lua;
    let path = context.path(&convert::text("the file", argument(arguments, 0))?);
    let records = context.host.time_limit.excuse(|| import::load_records(&path))?;
    // A header is found in any letter case.
    let columns = records.columns.clone();
    let by_any_case = lua.create_function(move |_, (row, name): (mlua::Table, Value)| {
        let name = name.to_string()?.to_lowercase();
        columns
            .iter()
            .find(|column| column.to_lowercase() == name)
            .map_or(Ok(Value::Nil), |column| row.raw_get(column.as_str()))
    })?;
    let of_rows = lua.create_table_from([("__index", by_any_case)])?;
    let rows = lua.create_table()?;
    for cells in &records.rows {
        let row = lua.create_table()?;
        for (column, cell) in records.columns.iter().zip(cells) {
            row.raw_set(column.as_str(), to_lua(lua, cell.clone().map(Into::into).unwrap_or_default())?)?;
        }
        row.set_metatable(Some(of_rows.clone()))?;
        rows.raw_push(row)?;
    }
    // The headers are not among its own entries, so that a loop over it meets only rows.
    rows.set_metatable(Some(
        lua.create_table_from([("__index", lua.create_table_from([("columns", records.columns.clone())])?)])?,
    ))?;
    Ok(Value::Table(rows))
}

fn load_tracks(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    let path = context.path(&convert::text("the file", argument(arguments, 0))?);
    let call = Call::from_optional(context, "load_tracks", &TABLE_OPTIONS, arguments.get(1..).unwrap_or_default())?;
    let options = TableOptions {
        key: call.maybe(&COLUMN, |key| key.text().to_owned())?,
        scale: call.number(&SCALE)?,
        zero: call.flag(&ZERO)?,
    };
    let imported = context.host.time_limit.excuse(|| import::load(&path, &options))?;
    context.recorder().spend(imported.bytes())?;
    let table = |tracks: Tracks| {
        context
            .lua
            .create_table_from(tracks.into_iter().map(|(name, track)| (name, TrackValue { track, keys_site: None })))
    };
    Ok(Value::Table(match imported {
        Imported::Tracks(tracks) => table(tracks)?,
        Imported::Archive(files) => {
            let files = files.into_iter().map(|(name, tracks)| Ok((name, table(tracks)?)));
            context.lua.create_table_from(files.collect::<Outcome<Vec<_>>>()?)?
        }
    }))
}

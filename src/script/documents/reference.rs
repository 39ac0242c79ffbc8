//! The reference page.

use std::fmt::Write;

use super::keys::{SHARED, default_in_words, luau_type};
use crate::scene::kind::builtin::CAMERA_KEYS;
use crate::scene::property::COORDINATES;
use crate::scene::schema::{Key, Usage, ValueType, property};
use crate::script::catalog::{SECTIONS, functions};
use crate::script::methods::METHODS;
use crate::script::objects::MEASURES;
use crate::script::runtime::convert::SIDES;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::signature::Signature;

const INTRODUCTION: &str = "\
# Reference

Every function of the scene language. Each example is a whole scene, and the picture of an object is its example's last
frame, seen from close up. `UPDATE=1 scripts/test documents` writes this page and its pictures.

Lengths are in *units*: the frame is 9 units high, with the origin in the middle and y upwards. Angles are in radians,
and `PI`, `TAU` and `DEG` are given. The *cursor* is the moment that the script has reached.

A call such as `shift{ ball, by = {1, 0} }` has *entries*, which have no name and whose type is in the heading, and *keys*.
Beside the keys in its own table, an object takes the [keys of every object](#keys-of-every-object), and an animation the
[keys of every animation](#keys-of-every-animation). The column *Default* says what happens when a key is left out.
The column *Later* says what you can do with a key once its object is made:

| Later | Means |
|---|---|
| animate | It is a property: read it, assign it as in `obj.radius = 2`, or animate it with `tween`, `keys` or `drive` |
| assign | It can be assigned, but is not animated itself |
| fixed | It can be given only when the object is made. If its name is `x`, `y` or `z`, that name then means what it does on any object |

| Type | Is |
|---|---|
| `Point` | `{x, y}`, `{x, y, z}` or a vector. A range is written in the same way, as `{from, to}` |
| `Objects`, `Animations` | One, or a list of them |
| `Curve` | [The name of a curve](curves.md), or a function of the progress |
| A function of `i, obj` | It is called with the number of each target and that target, and gives the value for it |
";

const OTHER_VALUES: &str = "
## Other values

| Value | Comes from | Has |
|---|---|---|
| `Animation` | `shift`, `sequence` and the like | `:with{ … }`, which gives a copy with other keys |
| `Clip` | `play`, `start`, `audio` | `start` and `finish` in seconds, and `:stop()`; that of an `audio` has `volume` too |
| `Handle` | `follow`, `drive`, `always` | `:stop()`, which ends it at the cursor |
| `Track` | `track`, `load_tracks` | `from` and `to`, which are the places of its first and last key, and the list `keys` |

```luau
local step = shift{ square{}, by = {2, 0} }
local clip = start(step:with{ duration = 4 })
wait(1)
clip:stop()
```
";

/// The properties that the camera shares with objects, and what they mean for it.
const CAMERA_POSE: [Key; 4] = [
    property("at", ValueType::Point, "", "the scene point in the middle of the view, whose halves are `x` and `y`"),
    property(
        "rotation",
        ValueType::Number,
        "",
        "the angle by which the camera is turned, in radians counter-clockwise",
    ),
    property("width", ValueType::Size, "", "the width of the view, in units; setting it zooms").or("that of the frame"),
    property("height", ValueType::Size, "9", "the height of the view, in units; setting it zooms"),
];

/// A column of a table of keys: its heading, and what it says of a key.
type Column = (&'static str, fn(&Key) -> String);

const KEY: Column = ("Key", |key| format!("`{}`", key.name));
const TYPE: Column = ("Type", |key| match key.takes {
    ValueType::Each(each) => format!("`{}`, or a function of `i, obj`", luau_type(*each)),
    takes => format!("`{}`", luau_type(takes)),
});
const DEFAULT: Column = ("Default", default_in_words);
const LATER: Column = ("Later", |key| {
    match key.usage {
        Usage::Property | Usage::Entry => "animate",
        Usage::Assignable => "assign",
        Usage::Setting | Usage::Fixed | Usage::Internal => "fixed",
    }
    .to_owned()
});
const MEANING: Column = ("Meaning", |key| key.help.to_owned());

const OF_AN_OBJECT: &[Column] = &[KEY, TYPE, DEFAULT, LATER, MEANING];
const OF_A_CALL: &[Column] = &[KEY, TYPE, DEFAULT, MEANING];

fn key_table<'k>(columns: &[Column], keys: impl IntoIterator<Item = &'k Key>) -> String {
    let row = |cell: &dyn Fn(&Column) -> String| {
        columns.iter().map(|column| format!("| {} ", cell(column).replace('|', "\\|"))).collect::<String>() + "|\n"
    };
    let keys = keys.into_iter().filter(|key| key.usage != Usage::Internal);
    let rows: String = keys.map(|key| row(&|column| column.1(key))).collect();
    if rows.is_empty() {
        return rows;
    }
    format!("\n{}{}|\n{rows}", row(&|column| column.0.to_owned()), "|---".repeat(columns.len()))
}

/// Only what leaves an object behind has keys that could change later.
fn columns_for(signature: &Signature) -> &'static [Column] {
    if signature.keys.iter().chain(signature.all_keys()).any(Key::is_property) { OF_AN_OBJECT } else { OF_A_CALL }
}

/// The start of the entry of a function or a method.
fn entry(heading: &str, help: &str, example: &[&str]) -> String {
    format!("\n### `{heading}`\n\n{help}\n\n```luau\n{}\n```\n", example.join("\n"))
}

/// A sentence that leads to the shared keys that this function takes, if it takes any that most do not.
fn further_keys(function: &Function) -> Option<&'static str> {
    match function.name {
        "axes" | "plane" => Some("Each axis takes the [keys of an axis](#keys-of-an-axis)."),
        "start" => Some("`when` takes the [keys of `start`](#keys-of-start)."),
        "load_tracks" => Some("`options` takes [these keys](#options-of-load_tracks)."),
        _ => function.signature()?.key("effects").map(|_| "It takes [`effects`](#keys-of-effects)."),
    }
}

fn function_entry(function: &Function) -> String {
    let Function { name, help, example, body } = *function;
    let usage = match (body, function.signature()) {
        (Body::Plain { luau_type, .. }, _) => luau_type.trim_end_matches(": ()").to_owned(),
        (_, Some(Signature { entry_type, most_entries: 1.., .. })) => format!("{{ {entry_type}, … }}"),
        _ => "{ … }".to_owned(),
    };
    let mut text = entry(&format!("{name}{usage}"), help, example);
    if matches!(body, Body::Kind { .. }) {
        let _ = writeln!(text, "\n![The example of {name}](pictures/reference/{name}.png)");
    }
    text.extend(function.signature().map(|signature| key_table(columns_for(signature), signature.keys)));
    text.extend(further_keys(function).map(|sentence| format!("\n{sentence}\n")));
    text
}

fn shared_keys() -> String {
    let taken = SHARED.iter().map(|shared| {
        (shared.heading, shared.help, key_table(columns_for(&shared.signature), shared.signature.all_keys()))
    });
    let kept = [
        (
            "What can be read from every object",
            "These are measured at the cursor, and cannot be assigned.",
            key_table(&[KEY, TYPE, MEANING], MEASURES),
        ),
        (
            "Coordinates",
            "Each is one number of `at`, unless the object's kind has a property of that name.",
            key_table(&[KEY, TYPE, LATER, MEANING], COORDINATES.iter().map(|(_, key)| key)),
        ),
        (
            "Keys of `camera`",
            "`camera` is an object that is always there, and is animated like any other.",
            key_table(OF_AN_OBJECT, CAMERA_KEYS.iter().chain(&CAMERA_POSE)),
        ),
    ];
    taken.chain(kept).map(|(heading, help, table)| format!("\n### {heading}\n\n{help}\n{table}")).collect()
}

/// The reference page, in Markdown.
pub fn reference() -> String {
    let sides = SIDES.map(|side| format!("`\"{}\"`", side.0)).join(", ");
    let mut text = format!("{INTRODUCTION}| `Side` | One of {sides} |\n");
    for (heading, functions) in SECTIONS {
        let _ = writeln!(text, "\n## {heading}");
        text.extend(functions.iter().map(function_entry));
    }
    text += "\n## Methods of objects\n";
    for method in &METHODS {
        text += &entry(&format!("obj:{}({}", method.name, method.signature), method.help, method.example);
    }
    text + OTHER_VALUES + "\n## Shared keys\n" + &shared_keys()
}

/// The call of a kind or a verb in its example in the reference.
pub struct ExampleCall {
    /// The function's name.
    pub name: &'static str,
    /// Such as `shift{ obj, by = {1, 0.5} }`. `obj` is an animation's target, and `other` is another object.
    pub call: &'static str,
    /// Whether it makes an object, and not an animation.
    pub makes_object: bool,
}

/// A call of every kind and every verb, in the order of the reference.
pub fn example_calls() -> impl Iterator<Item = ExampleCall> {
    functions().filter(|function| matches!(function.body, Body::Kind { .. } | Body::Verb { .. })).map(|function| {
        let call = function.example_call().expect("an example calls its function");
        ExampleCall { name: function.name, call, makes_object: matches!(function.body, Body::Kind { .. }) }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::kind::builtin;
    use crate::scene::property::Property;
    use crate::script::runtime::properties;

    #[test]
    fn every_example_calls_what_it_is_an_example_of() {
        for function in functions() {
            assert!(function.example_call().is_some(), "{}", function.name);
        }
        for method in &METHODS {
            assert!(method.example.concat().contains(&format!(":{}", method.name)), "{}", method.name);
        }
    }

    #[test]
    fn every_key_says_what_happens_without_it() {
        let own = functions().filter_map(Function::signature).flat_map(|signature| signature.keys);
        let keys = own.chain(SHARED.iter().flat_map(|shared| shared.signature.all_keys()));
        let silent = keys.filter(|key| key.usage != Usage::Internal && default_in_words(key).is_empty());
        assert_eq!(silent.map(|key| (key.name, key.help)).collect::<Vec<_>>(), []);
    }

    #[test]
    fn the_table_of_the_camera_has_its_properties() {
        let has =
            properties::all(&builtin::camera()).filter(|(property, _)| !matches!(property, Property::Coordinate(_)));
        let listed = CAMERA_KEYS.iter().chain(&CAMERA_POSE);
        assert_eq!(has.map(|(_, key)| key.name).collect::<Vec<_>>(), listed.map(|key| key.name).collect::<Vec<_>>());
    }
}

//! The type definitions and the reference page, made from the catalog.

use std::fmt::Write;

use super::catalog::{CONSTANTS, SECTIONS, functions};
use super::functions::keyframes::TABLE_OPTIONS;
use super::functions::scheduling::START;
use super::kinds::KINDS;
use super::kinds::axes::AXIS;
use super::methods::METHODS;
use super::objects::MEASURES;
use super::runtime::animation::{EFFECTS, TIMING};
use super::runtime::construct::object;
use super::runtime::convert::SIDES;
use super::runtime::function::{Body, Function};
use super::runtime::properties::{self, DATA, ID, NAME, STYLE};
use super::runtime::read::SHADOW;
use super::runtime::signature::Signature;
use crate::scene::kind::builtin::{self, CAMERA_KEYS};
use crate::scene::object::Object;
use crate::scene::property::{COMMON_KEYS, COORDINATES, Property, SIZE_KEYS};
use crate::scene::schema::{Key, REQUIRED, Usage, ValueType};

/// Tables of keys that several functions take: their type's name, their heading, and the keys.
const SHARED: [(&str, &str, Signature); 7] = [
    ("ObjectKeys", "Keys of every object", object(&[])),
    ("TimingKeys", "Keys of every animation", Signature::of(TIMING)),
    ("Effects", "Keys of `effects`", EFFECTS),
    ("Shadow", "Keys of `shadow`", SHADOW),
    ("AxisKeys", "Keys of an axis", AXIS),
    ("StartKeys", "Keys of `start`", START),
    ("TableKeys", "Options of `load_tracks`", TABLE_OPTIONS),
];

/// Our values are extern types, because a table type would let an animation pass for a list of objects.
const BASIC_TYPES: &str = "\
declare extern type Color with
    r: number
    g: number
    b: number
    a: number
end
declare extern type Quat with
    x: number
    y: number
    z: number
    w: number
    function __mul(self, other: Quat): Quat
end
declare extern type Track with
    from: number
    to: number
    keys: { { [any]: any } }
    function __call(self, key: number): any
end
declare extern type Animation with
    function with(self, keys: { [any]: any }): Animation
end
declare extern type Clip with
    start: number
    finish: number
    volume: number
    function stop(self): ()
end
declare extern type Handle with
    function stop(self): ()
end
declare extern type Gradient with end
declare extern type Body with end
declare extern type Pin with end

export type Point = { number } | vector
export type Curve = string | (number) -> number
export type Animations = Animation | { any }
export type Objects = Object | Clip | \"screen\" | { any }
";

fn quoted(names: impl IntoIterator<Item = &'static str>) -> String {
    names.into_iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(" | ")
}

fn luau_type(takes: ValueType) -> String {
    match takes {
        ValueType::Number | ValueType::Size | ValueType::BoxHeight | ValueType::Positive | ValueType::Count(..) => {
            "number"
        }
        ValueType::Flag => "boolean",
        ValueType::Text | ValueType::Font => "string",
        ValueType::Point | ValueType::Range => "Point",
        ValueType::Pair | ValueType::Triple => "number | Point",
        ValueType::Halo => "string | Color | boolean",
        ValueType::Numbers | ValueType::Values => "number | { number }",
        ValueType::Points => "{ Point }",
        ValueType::Color => "string | Color",
        ValueType::Paint => "string | Color | Gradient",
        ValueType::Object => "Object",
        ValueType::End => "Point | Object",
        ValueType::Side => "Side",
        ValueType::Anchor => "Side | Point | \"baseline\" | \"baseline_left\" | \"baseline_right\"",
        ValueType::Quat => "Quat",
        ValueType::Filter | ValueType::Formula => "string",
        ValueType::Shadow => "Shadow | boolean",
        ValueType::Weight => "number | \"normal\" | \"bold\"",
        ValueType::Any => "any",
        ValueType::Other(luau) => luau,
        ValueType::Choice(choices) => return quoted(choices()),
        ValueType::Each(kind) => return format!("{0} | ((number, Object) -> ({0}))", luau_type(*kind)),
    }
    .to_owned()
}

fn member(help: &str, declaration: &str) -> String {
    format!("    --- {help}\n    {declaration}\n")
}

fn fields<'k>(keys: impl IntoIterator<Item = &'k Key>, kind: impl Fn(&Key) -> String) -> String {
    let mut seen = std::collections::HashSet::new();
    keys.into_iter()
        .filter(|key| seen.insert(key.name))
        .map(|key| member(key.help, &format!("{}: {},", key.name, kind(key))))
        .collect()
}

fn argument_type(key: &Key) -> String {
    if key.default == REQUIRED { luau_type(key.takes) } else { format!("({})?", luau_type(key.takes)) }
}

/// Every property that some object has, once.
fn all_properties() -> Vec<&'static Key> {
    let own = KINDS.iter().filter_map(Function::signature).flat_map(|signature| signature.keys);
    let coordinates = COORDINATES.iter().map(|(_, key)| key);
    let mut keys: Vec<&Key> = COMMON_KEYS
        .iter()
        .chain(CAMERA_KEYS)
        .chain(coordinates)
        .chain(&SIZE_KEYS)
        .chain(own)
        .filter(|key| key.is_property())
        .collect();
    keys.sort_by_key(|key| key.name);
    keys.dedup_by_key(|key| key.name);
    keys
}

fn table_type(signature: &Signature) -> String {
    let entries =
        if signature.most_entries > 0 { format!("    [number]: {},\n", signature.entry_type) } else { String::new() };
    let properties = signature.open_type.map_or(String::new(), |luau| {
        fields(all_properties().into_iter().filter(|key| signature.key(key.name).is_none()), |_| format!("({luau})?"))
    });
    format!("{{\n{entries}{}{properties}}}", fields(signature.all_keys(), argument_type))
}

fn object_type() -> String {
    let is_among = |keys: &[Key], key: &Key| keys.iter().any(|known| known.name == key.name);
    let is_common = |key: &Key| {
        is_among(COMMON_KEYS, key)
            || is_among(&SIZE_KEYS, key)
            || COORDINATES.iter().any(|(_, known)| known.name == key.name)
    };
    // Most properties are read as one type and assigned as several, which Luau's older solver cannot say.
    let read_as = |key: &Key| match key.takes {
        ValueType::Point if is_among(MEASURES, key) => "vector".to_owned(),
        _ if is_among(MEASURES, key) => luau_type(key.takes),
        ValueType::Number | ValueType::Size if is_common(key) => luau_type(key.takes),
        _ => "any".to_owned(),
    };
    let properties = (all_properties().into_iter().filter(|key| !is_among(MEASURES, key)))
        .chain(MEASURES)
        .chain([&NAME, &ID, &DATA, &STYLE])
        .map(|key| member(key.help, &format!("{}: {}", key.name, read_as(key))));
    let methods = METHODS
        .iter()
        .map(|method| member(method.help, &format!("function {}(self, {}", method.name, method.signature)));
    let members: String = properties.chain(methods).collect();
    format!("declare extern type Object with\n    [number]: Object\n    function __len(self): number\n{members}end\n")
}

fn declaration(function: &Function) -> String {
    let Function { name, help, .. } = *function;
    let (signature, result) = match &function.body {
        Body::Plain { luau_type, .. } => return format!("--- {help}\ndeclare function {name}{luau_type}\n"),
        Body::Table { signature, result, .. } => (signature, *result),
        Body::Kind { signature, .. } => (signature, "Object"),
        Body::Verb { signature, .. } => (signature, "Animation"),
    };
    // With a name, its table is one word in an error rather than a page.
    let words = name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]);
    let keys = words.collect::<String>() + "Keys";
    let declared = match name {
        "scene" => format!(
            "scene: ((keys: {keys}) -> ()) & {{ time: number, dt: number, fps: number, size: vector, args: {{ [any]: any }}, \
             left: number, right: number, top: number, bottom: number, width: number, height: number }}"
        ),
        // Others take a bare entry too, but in a union with `string` the older solver completes no keys.
        "pause" => format!("function pause(seconds: number | {keys}): {result}"),
        _ => format!("function {name}(keys: {keys}): {result}"),
    };
    format!("export type {keys} = {}\n--- {help}\ndeclare {declared}\n", table_type(signature))
}

/// Type definitions with which luau-lsp completes and checks scenes.
pub fn definitions() -> String {
    let mut text = format!("-- The scene language of inbetween, for luau-lsp.\n\n{BASIC_TYPES}");
    let _ = writeln!(text, "export type Side = {}", quoted(SIDES.map(|side| side.0)));
    for (name, _, signature) in SHARED {
        let _ = writeln!(text, "export type {name} = {{\n{}}}", fields(signature.all_keys(), argument_type));
    }
    let _ = writeln!(text, "{}\ndeclare camera: Object", object_type());
    CONSTANTS.iter().for_each(|(name, _)| text += &format!("declare {name}: number\n"));
    for function in functions().filter(|function| !["require", "print"].contains(&function.name)) {
        let _ = write!(text, "\n{}", declaration(function));
    }
    text
}

/// A key's default for the reference. That of a common property is its value in the table of properties.
fn default_in_words(key: &Key) -> String {
    // No kind has a property of its own with a common one's name.
    let common = Property::common(key.name).filter(|_| key.is_property());
    let value = common
        .map(|(property, _)| Object::plain("", builtin::camera()).first_state().get(property))
        .unwrap_or_default();
    match (key.default, value.as_number(), value.as_point()) {
        _ if !key.implied.is_empty() => key.implied.to_owned(),
        (_, Some(number), _) => format!("`{number}`"),
        (_, _, Some(pair)) => format!("`{{{}, {}}}`", pair.x, pair.y),
        (plain @ ("" | REQUIRED), ..) => plain.to_owned(),
        (luau, ..) => format!("`{luau}`"),
    }
}

fn key_table<'k>(keys: impl IntoIterator<Item = &'k Key>) -> String {
    let row = |key: &Key| {
        let takes = match key.takes {
            ValueType::Each(each) => format!("`{}`, or a function of `i, obj`", luau_type(*each)),
            takes => format!("`{}`", luau_type(takes)),
        };
        let default = if key.usage == Usage::Entry { "(its first entry)".to_owned() } else { default_in_words(key) };
        format!("| `{}` | {} | {default} | {} |\n", key.name, takes.replace('|', "\\|"), key.help)
    };
    let rows: String = keys.into_iter().filter(|key| key.usage != Usage::Internal).map(row).collect();
    if rows.is_empty() { rows } else { format!("\n| Key | Type | Default | Meaning |\n|---|---|---|---|\n{rows}") }
}

fn reference_entry(function: &Function) -> String {
    let usage = match (function.body, function.signature()) {
        (Body::Plain { luau_type, .. }, _) => luau_type.trim_end_matches(": ()").to_owned(),
        (_, Some(Signature { entry_type, most_entries: 1.., .. })) => format!("{{ {entry_type}, … }}"),
        _ => "{ … }".to_owned(),
    };
    let mut entry = format!("\n### `{}{usage}`\n\n{}\n", function.name, function.help);
    if let Body::Kind { example, .. } | Body::Verb { example, .. } = function.body {
        let _ = writeln!(entry, "For example, `{example}`.");
    }
    if let Some(signature) = function.signature() {
        entry += &key_table(signature.keys);
        entry += signature.key("effects").map_or("", |_| "\nIt takes [`effects`](#keys-of-effects).\n");
    }
    entry
}

/// The reference page, in Markdown.
pub fn reference() -> String {
    let mut text = format!(
        "# Reference\n\nEvery function of the scene language. `UPDATE=1 scripts/test documents` writes this page from the table that \
         scenes are checked against. In the example of an animation, `obj` is its target and `other` is another object.\n\n\
         A `Point` is `{{x, y}}` or a vector. `Objects` and `Animations` are one, or a list. A `Curve` is [a string](curves.md) or a \
         function. A `Side` is one of {}. `PI`, `TAU` and `DEG` are given.\n",
        SIDES.map(|side| format!("`{}`", side.0)).join(", ")
    );
    for (heading, functions) in SECTIONS {
        let _ = writeln!(text, "\n## {heading}");
        text.extend(functions.iter().map(reference_entry));
    }
    text += "\n## Shared keys\n";
    let camera =
        properties::all(&builtin::camera()).filter(|(property, _)| !matches!(property, Property::Coordinate(_)));
    let readable = [
        ("What can be read from every object", key_table(MEASURES)),
        ("Coordinates", key_table(COORDINATES.iter().map(|(_, key)| key))),
        ("Keys of `camera`", key_table(camera.map(|(_, key)| key))),
    ];
    for (heading, table) in
        SHARED.map(|(_, heading, signature)| (heading, key_table(signature.all_keys()))).into_iter().chain(readable)
    {
        let _ = write!(text, "\n### {heading}\n{table}");
    }
    text += "\n### Methods of objects\n\n";
    METHODS
        .iter()
        .for_each(|method| text += &format!("- `obj:{}({}`: {}.\n", method.name, method.signature, method.help));
    text + "\nAn animation has `:with{ … }`, a copy with other keys. A clip has `start`, `finish` and `:stop()`, and that of an `audio` has `volume`. A handle has `:stop()`. \
            A track has `from`, `to` and `keys`.\n"
}

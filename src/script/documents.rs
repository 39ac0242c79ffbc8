//! The type definitions and the reference page, made from the catalog.

use std::fmt::Write;

use super::catalog::{Body, CONSTANTS, Function, Key, REQUIRED, SECTIONS, Shape, Type, functions};
use super::functions::animations::{EFFECTS, TIMING};
use super::functions::keyframes::TABLE_OPTIONS;
use super::functions::objects::{self, COMMON};
use super::functions::scheduling::START;
use super::members::{CAMERA, COORDINATES, ENTRIES, MEASURES, METHODS};
use super::read::{SHADOW, SIDES};
use crate::scene::property::Prop;

/// Tables of keys that several functions take: their type's name, their heading, and the keys.
const SHARED: [(&str, &str, &[Key]); 6] = [
    ("ObjectKeys", "Keys of every object", COMMON),
    ("TimingKeys", "Keys of every animation", TIMING),
    ("Effects", "Keys of `effects`", EFFECTS.keys),
    ("Shadow", "Keys of `shadow`", SHADOW.keys),
    ("StartKeys", "Keys of `start`", START.keys),
    ("TableKeys", "Options of `load_tracks`", TABLE_OPTIONS.keys),
];

const BASIC_TYPES: &str = "\
export type Point = { number } | vector
export type Color = { r: number, g: number, b: number, a: number }
export type Gradient = { __gradient: true }
export type Quat = { x: number, y: number, z: number, w: number }
export type Curve = string | (number) -> number
export type Track = ((number) -> any) & { from: number, to: number, keys: { { [any]: any } } }
export type Body = { __body: true }
export type Pin = { __pin: true }
export type Handle = { stop: (self: Handle) -> () }
export type Clip = { start: number, finish: number, stop: (self: Clip) -> () }
export type Animation = { with: (self: Animation, keys: { [any]: any }) -> Animation }
export type Animations = Animation | { any }
export type Objects = Object | { any }
";

fn quoted(names: impl IntoIterator<Item = &'static str>) -> String {
    names.into_iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(" | ")
}

fn luau_type(kind: Type) -> String {
    match kind {
        Type::Number | Type::Size | Type::Positive | Type::Count(..) => "number",
        Type::Flag => "boolean",
        Type::Text | Type::Font => "string",
        Type::Point | Type::Range => "Point",
        Type::Pair => "number | Point",
        Type::Numbers => "number | { number }",
        Type::Points => "{ Point }",
        Type::Color => "string | Color",
        Type::Paint => "string | Color | Gradient",
        Type::Object => "Object",
        Type::End => "Point | Object",
        Type::Side => "Side",
        Type::Anchor => "Side | Point | \"baseline\" | \"baseline_left\" | \"baseline_right\"",
        Type::Quat => "Quat",
        Type::Shadow => "Shadow",
        Type::Weight => "number | \"normal\" | \"bold\"",
        Type::Any => "any",
        Type::Other(luau) => luau,
        Type::Choice(choices) => return quoted(choices()),
        Type::Each(kind) => return format!("{0} | ((number, Object) -> ({0}))", luau_type(*kind)),
    }
    .to_owned()
}

fn fields<'k>(keys: impl IntoIterator<Item = &'k Key>, kind: impl Fn(&Key) -> String) -> String {
    keys.into_iter()
        .fold(String::new(), |text, key| format!("{text}    --- {}\n    {}: {},\n", key.help, key.name, kind(key)))
}

fn argument_type(key: &Key) -> String {
    if key.default == REQUIRED { luau_type(key.kind) } else { format!("({})?", luau_type(key.kind)) }
}

/// Every property that some object has, once.
fn all_properties() -> Vec<&'static Key> {
    let own = objects::FUNCTIONS.iter().filter_map(Function::shape).flat_map(|shape| shape.keys);
    let mut keys: Vec<&Key> = COMMON
        .iter()
        .chain(CAMERA)
        .chain(COORDINATES)
        .chain(ENTRIES)
        .chain(own)
        .filter(|key| Prop::named(key.name).is_some())
        .collect();
    keys.sort_by_key(|key| key.name);
    keys.dedup_by_key(|key| key.name);
    keys
}

fn table_type(shape: &Shape) -> String {
    let entries = if shape.entries.1 > 0 { format!("    [number]: {},\n", shape.entries.0) } else { String::new() };
    let properties = shape.properties.map_or(String::new(), |kind| {
        fields(all_properties().into_iter().filter(|key| shape.key(key.name).is_none()), |_| format!("({kind})?"))
    });
    format!("{{\n{entries}{}{properties}}}", fields(shape.all_keys(), argument_type))
}

fn result_type(function: &Function) -> &'static str {
    match function.body {
        Body::Plain(..) => "",
        Body::Table(_, result, _) => result,
        Body::Object(..) => "Object",
        Body::Animation(..) => "Animation",
    }
}

/// Type definitions with which luau-lsp completes and checks scenes.
pub fn definitions() -> String {
    let mut text = format!("-- The scene language of inbetween, for luau-lsp.\n\n{BASIC_TYPES}");
    let _ = writeln!(text, "export type Side = {}", quoted(SIDES.map(|side| side.0)));
    for (name, _, keys) in SHARED {
        let _ = writeln!(text, "export type {name} = {{\n{}}}", fields(keys, argument_type));
    }
    // A property is read as one type and assigned as several, which a field cannot say.
    let read_as = |key: &Key| match key.kind {
        Type::Number | Type::Size | Type::Flag if COMMON.iter().chain(MEASURES).any(|known| known.name == key.name) => {
            luau_type(key.kind)
        }
        _ => "any".to_owned(),
    };
    let properties = all_properties().into_iter().filter(|key| MEASURES.iter().all(|measure| measure.name != key.name));
    let _ = write!(
        text,
        "export type Object = {{\n    [number]: Object,\n{}",
        fields(properties.chain(MEASURES).chain([&objects::NAME, &objects::STYLE]), read_as)
    );
    for method in &METHODS {
        let _ = writeln!(
            text,
            "    --- {}\n    {}: (self: Object, {},",
            method.help,
            method.name,
            method.signature.replace("): ", ") -> ")
        );
    }
    text += "}\n\ndeclare camera: Object\n";
    CONSTANTS.iter().for_each(|(name, _)| text += &format!("declare {name}: number\n"));
    for function in functions().filter(|function| !["require", "print"].contains(&function.name)) {
        let (name, result) = (function.name, result_type(function));
        let _ = match (function.body, function.shape()) {
            (_, Some(shape)) if name == "scene" => writeln!(
                text,
                "\n--- {}\ndeclare scene: ((keys: {}) -> ()) & {{ time: number, dt: number, fps: number, size: vector }}",
                function.help,
                table_type(shape)
            ),
            (_, Some(shape)) => {
                let bare = if shape.entries.1 == 1 && shape.keys.iter().all(|key| key.default != REQUIRED) {
                    format!(" | ({})", shape.entries.0)
                } else {
                    String::new()
                };
                writeln!(
                    text,
                    "\n--- {}\ndeclare function {name}(keys: {}{bare}): {result}",
                    function.help,
                    table_type(shape)
                )
            }
            (Body::Plain(signature, _), _) => {
                writeln!(text, "\n--- {}\ndeclare function {name}{signature}", function.help)
            }
            _ => Ok(()),
        };
    }
    text
}

fn key_table(keys: &[Key]) -> String {
    let rows = keys.iter().map(|key| {
        let default =
            if ["", REQUIRED].contains(&key.default) { key.default.to_owned() } else { format!("`{}`", key.default) };
        let kind = match key.kind {
            Type::Each(kind) => format!("`{}`, or a function of `i, obj`", luau_type(*kind)),
            kind => format!("`{}`", luau_type(kind)),
        };
        format!("| `{}` | {} | {default} | {} |\n", key.name, kind.replace('|', "\\|"), key.help)
    });
    if keys.is_empty() {
        String::new()
    } else {
        format!("\n| Key | Type | Default | Meaning |\n|---|---|---|---|\n{}", rows.collect::<String>())
    }
}

/// The reference page, in Markdown.
pub fn reference() -> String {
    let mut text = format!(
        "# Reference\n\nEvery function of the scene language. `UPDATE=1 scripts/test documents` writes this page from the table that \
         scenes are checked against. Where a key has no default, what follows the semicolon stands in.\n\n\
         A `Point` is `{{x, y}}` or a vector. `Objects` and `Animations` are one, or a list. A `Curve` is [a string](curves.md) or a \
         function. A `Side` is one of {}. `PI`, `TAU` and `DEG` are given.\n",
        SIDES.map(|side| format!("`{}`", side.0)).join(", ")
    );
    for (heading, functions) in SECTIONS {
        let _ = writeln!(text, "\n## {heading}");
        for function in functions {
            let usage = match (function.body, function.shape()) {
                (Body::Plain(signature, _), _) => signature.trim_end_matches(": ()").to_owned(),
                (_, Some(Shape { entries: (kind, 1..), .. })) => format!("{{ {kind}, … }}"),
                _ => "{ … }".to_owned(),
            };
            let _ = writeln!(text, "\n### `{}{usage}`\n\n{}", function.name, function.help);
            if let Some(shape) = function.shape() {
                let effects = shape.key("effects").map_or("", |_| "\nIt takes [`effects`](#keys-of-effects).\n");
                let _ = write!(text, "{}{effects}", key_table(shape.keys));
            }
        }
    }
    text += "\n## Shared keys\n";
    let readable = [
        ("What can be read from every object", MEASURES),
        ("Keys that are a first entry", ENTRIES),
        ("Coordinates", COORDINATES),
        ("Keys of `camera`", CAMERA),
    ];
    for (heading, keys) in SHARED.map(|(_, heading, keys)| (heading, keys)).into_iter().chain(readable) {
        let _ = write!(text, "\n### {heading}\n{}", key_table(keys));
    }
    text += "\n### Methods of objects\n\n";
    METHODS
        .iter()
        .for_each(|method| text += &format!("- `obj:{}({}`: {}.\n", method.name, method.signature, method.help));
    text + "\nAn animation has `:with{ … }`, a copy with other keys. A clip has `start`, `finish` and `:stop()`. A handle has `:stop()`. \
            A track has `from`, `to` and `keys`.\n"
}

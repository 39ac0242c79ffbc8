//! The type definitions and the reference page, made from the catalog.

use std::fmt::Write;

use super::animation::{EFFECTS, TIMING};
use super::catalog::{Body, CONSTANTS, Function, Key, REQUIRED, SECTIONS, Shape, Type, functions};
use super::functions::keyframes::TABLE_OPTIONS;
use super::functions::objects::{self, COMMON};
use super::functions::scheduling::START;
use super::members::{CAMERA, COORDINATES, ENTRIES, MEASURES, METHODS};
use super::read::{SHADOW, SIDES};
use crate::scene::property::Property;

/// Tables of keys that several functions take: their type's name, their heading, and the keys.
const SHARED: [(&str, &str, &[Key]); 6] = [
    ("ObjectKeys", "Keys of every object", COMMON),
    ("TimingKeys", "Keys of every animation", TIMING),
    ("Effects", "Keys of `effects`", EFFECTS.keys),
    ("Shadow", "Keys of `shadow`", SHADOW.keys),
    ("StartKeys", "Keys of `start`", START.keys),
    ("TableKeys", "Options of `load_tracks`", TABLE_OPTIONS.keys),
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
        Type::Shadow => "Shadow | boolean",
        Type::Weight => "number | \"normal\" | \"bold\"",
        Type::Any => "any",
        Type::Other(luau) => luau,
        Type::Choice(choices) => return quoted(choices()),
        Type::Each(kind) => return format!("{0} | ((number, Object) -> ({0}))", luau_type(*kind)),
    }
    .to_owned()
}

fn member(help: &str, declaration: &str) -> String {
    format!("    --- {help}\n    {declaration}\n")
}

fn fields<'k>(keys: impl IntoIterator<Item = &'k Key>, kind: impl Fn(&Key) -> String) -> String {
    keys.into_iter().map(|key| member(key.help, &format!("{}: {},", key.name, kind(key)))).collect()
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
        .filter(|key| Property::named(key.name).is_some())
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

fn object_type() -> String {
    let is_among = |keys: &[Key], key: &Key| keys.iter().any(|known| known.name == key.name);
    // Most properties are read as one type and assigned as several, which Luau's older solver cannot say.
    let read_as = |key: &Key| match key.kind {
        Type::Point if is_among(MEASURES, key) => "vector".to_owned(),
        _ if is_among(MEASURES, key) => luau_type(key.kind),
        Type::Number | Type::Size if is_among(COMMON, key) || is_among(COORDINATES, key) => luau_type(key.kind),
        _ => "any".to_owned(),
    };
    let properties = (all_properties().into_iter().filter(|key| !is_among(MEASURES, key)))
        .chain(MEASURES)
        .chain([&objects::NAME, &objects::STYLE])
        .map(|key| member(key.help, &format!("{}: {}", key.name, read_as(key))));
    let methods = METHODS
        .iter()
        .map(|method| member(method.help, &format!("function {}(self, {}", method.name, method.signature)));
    let members: String = properties.chain(methods).collect();
    format!("declare extern type Object with\n    [number]: Object\n    function __len(self): number\n{members}end\n")
}

fn declaration(function: &Function) -> String {
    let Function { name, help, .. } = *function;
    let (shape, result) = match &function.body {
        Body::Plain(signature, _) => return format!("--- {help}\ndeclare function {name}{signature}\n"),
        Body::Table(shape, result, _) => (shape, *result),
        Body::Object(shape, _) => (shape, "Object"),
        Body::Animation(shape, _) => (shape, "Animation"),
    };
    // With a name, its table is one word in an error rather than a page.
    let words = name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]);
    let keys = words.collect::<String>() + "Keys";
    let declared = match name {
        "scene" => format!("scene: ((keys: {keys}) -> ()) & {{ time: number, dt: number, fps: number, size: vector }}"),
        // Others take a bare entry too, but in a union with `string` the older solver completes no keys.
        "pause" => format!("function pause(seconds: number | {keys}): {result}"),
        _ => format!("function {name}(keys: {keys}): {result}"),
    };
    format!("export type {keys} = {}\n--- {help}\ndeclare {declared}\n", table_type(shape))
}

/// Type definitions with which luau-lsp completes and checks scenes.
pub fn definitions() -> String {
    let mut text = format!("-- The scene language of inbetween, for luau-lsp.\n\n{BASIC_TYPES}");
    let _ = writeln!(text, "export type Side = {}", quoted(SIDES.map(|side| side.0)));
    for (name, _, keys) in SHARED {
        let _ = writeln!(text, "export type {name} = {{\n{}}}", fields(keys, argument_type));
    }
    let _ = writeln!(text, "{}\ndeclare camera: Object", object_type());
    CONSTANTS.iter().for_each(|(name, _)| text += &format!("declare {name}: number\n"));
    for function in functions().filter(|function| !["require", "print"].contains(&function.name)) {
        let _ = write!(text, "\n{}", declaration(function));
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
         scenes are checked against. A default that is no plain value ends the key's meaning, after a semicolon.\n\n\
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

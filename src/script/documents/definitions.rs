//! The type definitions with which editors complete and check scenes.

use std::fmt::Write;

use super::keys::{SHARED, SharedKeys, default_in_words, luau_type, quoted};
use crate::scene::kind::builtin::CAMERA_KEYS;
use crate::scene::property::{COMMON_KEYS, COORDINATES, SIZE_KEYS};
use crate::scene::schema::{Key, REQUIRED, Usage, ValueType};
use crate::script::catalog::{CONSTANTS, functions};
use crate::script::kinds::KINDS;
use crate::script::methods::METHODS;
use crate::script::objects::MEASURES;
use crate::script::runtime::convert::SIDES;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::properties::{DATA, ID, NAME, STYLE};
use crate::script::runtime::signature::Signature;

/// Our values are extern types, because a table type would let an animation pass for a list of objects.
/// Luau's newer solver lets it pass even so.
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

/// To Luau a `{ vector }` is no `{ Point }`, since the callee might put a table in it. So each such list is spelt out.
const LISTS: [(&str, &str); 5] = [
    ("{ Point }", "{ Point } | { vector } | { { number } }"),
    ("{ string | Color }", "{ string | Color } | { string } | { Color }"),
    ("{ string | number }", "{ string | number } | { string } | { number }"),
    ("{ string | number | Object }", "{ string | number | Object } | { string } | { number } | { Object }"),
    ("{ Objects | Body }", "{ any }"),
];

/// Help as a comment that an editor shows for what follows it.
fn comment(indent: &str, help: &str) -> String {
    help.lines().map(|line| format!("{indent}--- {line}\n")).collect()
}

fn member(help: &str, declaration: &str) -> String {
    format!("{}    {declaration}\n", comment("    ", help))
}

/// The keys of a signature as the fields of a table. A kind's own key hides a shared one of its name.
fn fields(signature: &Signature) -> String {
    let field = |key: &Key| {
        let takes = LISTS.iter().fold(luau_type(key.takes), |takes, (list, lists)| takes.replace(list, lists));
        match key.default {
            REQUIRED => member(key.help, &format!("{}: {takes},", key.name)),
            _ => member(
                &format!("{} (default: {})", key.help, default_in_words(key)),
                &format!("{}: ({takes})?,", key.name),
            ),
        }
    };
    let mut seen = std::collections::HashSet::new();
    signature.all_keys().filter(|key| seen.insert(key.name)).map(field).collect()
}

/// The keys that every object can be assigned, or the camera.
fn common_keys() -> impl Iterator<Item = &'static Key> {
    let coordinates = COORDINATES.iter().map(|(_, key)| key);
    COMMON_KEYS.iter().chain(CAMERA_KEYS).chain(coordinates).chain(&SIZE_KEYS).chain([&NAME, &ID, &DATA, &STYLE])
}

/// The properties that the kinds have of their own, each with its kind's name.
fn own_properties() -> impl Iterator<Item = (&'static str, &'static Key)> {
    let of_kind = |kind: &'static Function| {
        kind.signature().into_iter().flat_map(|signature| signature.keys).map(|key| (kind.name, key))
    };
    KINDS.iter().flat_map(of_kind).filter(|(_, key)| key.is_property())
}

/// Every key that some object can be assigned, once.
fn all_properties() -> Vec<&'static Key> {
    let mut keys: Vec<&Key> = common_keys().chain(own_properties().map(|(_, key)| key)).collect();
    keys.sort_by_key(|key| key.name);
    keys.dedup_by_key(|key| key.name);
    keys
}

/// The types do not know an object's kind, so this lists what the name means on each kind that has it.
fn meanings(name: &str) -> String {
    let mut by_help: Vec<(&str, Vec<&str>)> = Vec::new();
    for (kind, key) in own_properties().filter(|(_, key)| key.name == name) {
        match by_help.iter_mut().find(|(help, _)| *help == key.help) {
            Some((_, kinds)) => kinds.push(kind),
            None => by_help.push((key.help, vec![kind])),
        }
    }
    let common = common_keys().chain(MEASURES).find(|key| key.name == name).map(|key| key.help.to_owned());
    let own = by_help.iter().map(|(help, kinds)| format!("- `{}`: {help}", kinds.join("`, `")));
    common.into_iter().chain(own).collect::<Vec<_>>().join("\n")
}

fn table_type(signature: &Signature) -> String {
    let entries =
        if signature.most_entries > 0 { format!("    [number]: {},\n", signature.entry_type) } else { String::new() };
    let properties: String = signature.open_type.map_or(String::new(), |luau| {
        let is_open = |key: &&Key| key.usage != Usage::Assignable && signature.key(key.name).is_none();
        let field = |key: &Key| member(&meanings(key.name), &format!("{}: ({luau})?,", key.name));
        all_properties().into_iter().filter(is_open).map(field).collect()
    });
    format!("{{\n{entries}{}{properties}}}", fields(signature))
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
        .map(|key| member(&meanings(key.name), &format!("{}: {}", key.name, read_as(key))));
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
    for SharedKeys { type_name, signature, .. } in SHARED {
        let _ = writeln!(text, "export type {type_name} = {{\n{}}}", fields(&signature));
    }
    let _ = writeln!(text, "{}\ndeclare camera: Object", object_type());
    CONSTANTS.iter().for_each(|(name, _)| text += &format!("declare {name}: number\n"));
    for function in functions().filter(|function| !["require", "print"].contains(&function.name)) {
        let _ = write!(text, "\n{}", declaration(function));
    }
    text
}

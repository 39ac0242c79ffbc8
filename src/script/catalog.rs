//! Every scene function. The globals, the type definitions, the reference page and the tests of the laws come from here.

use std::f64::consts::{PI, TAU};

use super::functions::{containers, frames, helpers, keyframes, narration, scheduling, setup};
use super::runtime::function::{Body, Function};
use super::runtime::hints::{Among, habit};
use super::{kinds, verbs};

pub const CONSTANTS: [(&str, f64); 3] = [("PI", PI), ("TAU", TAU), ("DEG", PI / 180.0)];

/// The functions, under the headings of the reference page.
pub const SECTIONS: [(&str, &[Function]); 10] = [
    ("The scene", setup::FUNCTIONS),
    ("Objects", kinds::KINDS),
    ("Animations", verbs::VERBS),
    ("Containers", containers::FUNCTIONS),
    ("Playing", scheduling::FUNCTIONS),
    ("Films and sound", narration::FUNCTIONS),
    ("Frame by frame", frames::FUNCTIONS),
    ("Keyframes", keyframes::FUNCTIONS),
    ("Motion and simulation", verbs::MOTION),
    ("Values", helpers::FUNCTIONS),
];

pub fn functions() -> impl Iterator<Item = &'static Function> {
    SECTIONS.into_iter().flat_map(|section| section.1)
}

/// The keys that any constructor takes.
pub fn object_key_names() -> Vec<&'static str> {
    kinds::KINDS
        .iter()
        .filter_map(Function::signature)
        .flat_map(|signature| signature.all_keys())
        .map(|key| key.name)
        .collect()
}

/// What to write in place of a function or a key that people know from another tool.
pub fn hint_for_guess(name: &str) -> Option<&'static str> {
    [Among::Globals, Among::Keys].into_iter().find_map(|among| habit(name, among))
}

/// The heading, in the reference, of the keys that a function shares with others.
pub fn shared_keys_of(name: &str) -> Option<&'static str> {
    match functions().find(|function| function.name == name)?.body {
        Body::Kind { signature, .. } => signature.key("fill").and(Some("Keys of every object")),
        Body::Verb { .. } => Some("Keys of every animation"),
        Body::Plain { .. } | Body::Table { .. } => None,
    }
}

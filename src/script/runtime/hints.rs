//! Hints for the mistakes that are habits from other tools, where the nearest spelling would mislead.

use crate::scene::Fault;

/// Names that people bring from Manim, Motion Canvas, CSS and GSAP, and what to write instead.
const HABITS: &str = include_str!("habits.txt");

/// Where a name was not found.
#[derive(Clone, Copy)]
pub enum Among {
    Globals,
    /// The keys of a call, and the properties and methods of an object.
    Keys,
}

/// Words of Luau's own errors, which come as text alone, and what they tend to mean in a scene.
const SYMPTOMS: [(&str, &str); 7] = [
    ("malformed escape sequence", "a formula goes between [[ and ]], which keep its backslashes"),
    ("iterate over a userdata", "an object's parts are the list `obj.parts`"),
    ("(table expected, got userdata)", "an object's parts are the list `obj.parts`"),
    ("index vector", "a vector has `.x` and `.y` and never changes: assign `obj.x`, or use `vector.magnitude(v)`"),
    ("on vector and table", "for arithmetic, write a point as `vec(x, y)`"),
    ("on table and", "for arithmetic, write a point as `vec(x, y)`"),
    ("call a userdata", "does a local of the same name hide this function?"),
];

/// A fault about an unknown `name`, with a better hint if that is a common guess.
pub fn for_guess(fault: impl Into<Fault>, name: &str, among: Among) -> Fault {
    let fault = fault.into();
    match habit(name, among) {
        Some(hint) => fault.hint(hint),
        None => fault,
    }
}

/// What to write in place of a name that is a common guess.
pub fn habit(name: &str, among: Among) -> Option<&'static str> {
    let spelling = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    let is_named = |names: &str| names.split_whitespace().any(|known| spelling(known) == spelling(name));
    habits(among).find(|(names, _)| is_named(names)).map(|(_, hint)| hint)
}

/// The names and the hint of each line that applies.
fn habits(among: Among) -> impl Iterator<Item = (&'static str, &'static str)> {
    let section = if matches!(among, Among::Globals) { "[globals]" } else { "[keys]" };
    let sections = HABITS.split("\n\n").filter(move |lines| lines.starts_with(section) || lines.starts_with("[both]"));
    sections.flat_map(str::lines).filter_map(|line| line.split_once(" -> "))
}

/// An error that Luau raised itself.
pub fn for_luau(message: &str) -> Fault {
    let too_large = ["string length overflow", "string too large", "table overflow", "block too big"];
    if let Some(words) = too_large.into_iter().find(|words| message.contains(words)) {
        return Fault::new(message.replacen(words, &format!("{words}: past Luau's limit of size"), 1));
    }
    let message = message.replacen("stack overflow", "stack overflow: calls go past the nesting limit", 1);
    let fault = Fault::new(message.replacen("allowed recursion depth", "the nesting limit", 1));
    match SYMPTOMS.iter().find(|symptom| message.contains(symptom.0)) {
        Some(symptom) => fault.hint(symptom.1),
        None => fault,
    }
}

//! Hints for the mistakes that are habits from other tools, where the nearest spelling would mislead.

use crate::scene::Fault;

/// Names that people guess, and what to write instead.
const GUESSES: [(&[&str], &str); 14] = [
    (&["color", "colour", "fill_color"], "a colour is `fill` or `stroke`"),
    (&["width", "height", "side_length", "font_size"], "its size is `size` or `radius`; a stroke's is `stroke_width`"),
    (&["position", "pos", "center", "x", "y"], "its place is `at`"),
    (&["alpha"], "did you mean `opacity`?"),
    (&["delay"], "delay it with `slot`, with `pause` in a `sequence`, or with `start`'s `offset`"),
    (&["run_time", "runtime", "time", "seconds"], "did you mean `duration`?"),
    (&["easing", "rate_func", "lambda"], "did you mean `ease`?"),
    (&["to"], "this one takes `by`; `move` and `tween` go to a value, as in tween{ obj, rotation = PI }"),
    (&["angle", "factor", "vector"], "the amount is `by`, and an object's angle is `rotation`"),
    (&["loop", "loops", "repeats"], "did you mean `times`? `forever` has no end"),
    (&["fade_in", "fadein", "fade_out", "fadeout", "fade"], "`appear` and `disappear` take `style = \"fade\"`"),
    (
        &["sin", "cos", "tan", "sqrt", "exp", "log", "abs", "min", "max", "floor", "random"],
        "it is in `math`, as in `math.sin`",
    ),
    (
        &["shift", "move", "move_to", "rotate", "animate", "tween"],
        "animations are functions, as in play(shift{ obj, by = {1, 0} })",
    ),
    (&["latex", "math_tex", "formula"], "did you mean `tex`?"),
];

/// Words of Luau's own errors, which come as text alone, and what they tend to mean in a scene.
const SYMPTOMS: [(&str, &str); 6] = [
    ("iterate over a userdata", "an object's parts are the list `obj.parts`"),
    ("(table expected, got userdata)", "an object's parts are the list `obj.parts`"),
    ("index vector", "a vector has `.x` and `.y` and never changes: assign `obj.x`, or use `vector.magnitude(v)`"),
    ("on vector and table", "for arithmetic, write a point as `vec(x, y)`"),
    ("on table and", "for arithmetic, write a point as `vec(x, y)`"),
    ("call a userdata", "does a local of the same name hide this function?"),
];

/// A fault about an unknown `name`, with a better hint if that is a common guess.
pub fn for_guess(fault: impl Into<Fault>, name: &str) -> Fault {
    let fault = fault.into();
    let name = name.to_lowercase();
    match GUESSES.iter().find(|guess| guess.0.contains(&name.as_str())) {
        Some(guess) => fault.hint(guess.1),
        None => fault,
    }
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

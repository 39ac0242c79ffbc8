//! What other tools call our curves, for the hint when one of their names is used.

use super::families;

/// Names, in lower case and with no separators, that do not follow from ours.
const NAMES: [(&str, &str); 10] = [
    ("none", "linear"),
    ("power0", "linear"),
    ("swing", "sine_in_out"),
    ("smoothstep", "smooth"),
    ("smootherstep", "smooth"),
    ("thereandback", "back_and_forth"),
    ("rushinto", "quad_in"),
    ("rushfrom", "quad_out"),
    ("slowinto", "circ_out"),
    ("overshoot", "back_out"),
];

/// GSAP's names for the families.
const FAMILIES: [(&str, &str); 6] = [
    ("power1", "quad"),
    ("power2", "cubic"),
    ("power3", "quart"),
    ("power4", "quint"),
    ("strong", "quint"),
    ("exponential", "expo"),
];

/// Our name for a curve of Manim, GSAP or easings.net: `ease_out_back`, `back.out` or `easeOutBack`.
pub(super) fn our_name(theirs: &str) -> Option<&'static str> {
    let letters: String = theirs.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    if let Some((_, ours)) = NAMES.iter().find(|name| name.0 == letters) {
        return Some(ours);
    }
    let letters = letters.replace("ease", "");
    let without = |way: &str| letters.strip_prefix(way).or_else(|| letters.strip_suffix(way));
    let readings = [("inout", "in_out"), ("out", "out"), ("in", "in"), ("", "out")];
    readings.into_iter().find_map(|(way, ending)| {
        let family = without(way)?;
        let family = FAMILIES.iter().find(|known| known.0 == family).map_or(family, |known| known.1);
        families::names().find(|ours| *ours == format!("{family}_{ending}"))
    })
}

//! Every named curve, described once: parsing, checking, printing and the editor all read this table.

use super::formulas::{self as f, ease_in_out, ease_out};
use crate::timing::layers::{allocate, repeat};

/// A curve's numbers; those that it does not take are 0.
pub type Arguments = [f64; 4];
type Function = fn(f64, &Arguments) -> f64;
/// A condition on several arguments, and how it is told to the user.
type Rule = (fn(&Arguments) -> bool, &'static str);
/// A name that stands for a family with fixed arguments.
pub type Keyword = (&'static str, &'static Family, Arguments);

pub struct Family {
    pub name: &'static str,
    pub slots: &'static [Slot],
    pub kind: FamilyKind,
    pub rule: Option<Rule>,
}

pub enum FamilyKind {
    Plain(Function),
    /// With its CSS step position.
    Steps(&'static str, Function),
    Bezier,
    Spring,
}

/// One argument of a family.
pub struct Slot {
    pub name: &'static str,
    pub default: Option<f64>,
    pub allowed: [f64; 2],
    pub slider: [f64; 2],
    pub integer: bool,
}

/// Far beyond any use, and small enough that no formula overflows.
pub const LARGEST: f64 = 1e6;
const ANY: [f64; 2] = [-LARGEST, LARGEST];
const POSITIVE: [f64; 2] = [0.001, LARGEST];
const UNIT: [f64; 2] = [0.0, 1.0];

const fn slot(name: &'static str, default: Option<f64>, allowed: [f64; 2], slider: [f64; 2]) -> Slot {
    Slot { name, default, allowed, slider, integer: false }
}

const fn plain(name: &'static str, slots: &'static [Slot], function: Function) -> Family {
    Family { name, slots, kind: FamilyKind::Plain(function), rule: None }
}

const fn steps(position: &'static str, slots: &'static [Slot], function: Function) -> Family {
    Family { name: "steps", slots, kind: FamilyKind::Steps(position, function), rule: None }
}

const OVERSHOOT: &[Slot] = &[slot("s", Some(1.70158), ANY, [0.0, 6.0])];
const EXPONENT: &[Slot] = &[slot("n", None, POSITIVE, [0.25, 8.0])];
const STEP_COUNT: &[Slot] = &[Slot { integer: true, ..slot("n", None, [1.0, LARGEST], [1.0, 24.0]) }];
const TWO_OR_MORE: &[Slot] = &[Slot { integer: true, ..slot("n", None, [2.0, LARGEST], [2.0, 24.0]) }];

pub static LINEAR: Family = plain("linear", &[], |t, _| t);

pub static CUBIC_BEZIER: Family = Family {
    name: "cubic-bezier",
    slots: &[
        slot("x1", None, UNIT, UNIT),
        slot("y1", None, ANY, [-1.0, 2.0]),
        slot("x2", None, UNIT, UNIT),
        slot("y2", None, ANY, [-1.0, 2.0]),
    ],
    kind: FamilyKind::Bezier,
    rule: None,
};

pub static STEPS: [Family; 4] = [
    steps("jump-end", STEP_COUNT, |t, &[n, ..]| f::step(t, n) / n),
    steps("jump-start", STEP_COUNT, |t, &[n, ..]| (f::step(t, n) + 1.0).min(n) / n),
    steps("jump-both", STEP_COUNT, |t, &[n, ..]| (f::step(t, n) + 1.0) / (n + 1.0)),
    steps("jump-none", TWO_OR_MORE, |t, &[n, ..]| (f::step(t, n) / (n - 1.0)).min(1.0)),
];

pub static KEYWORDS: [Keyword; 6] = [
    ("ease", &CUBIC_BEZIER, [0.25, 0.1, 0.25, 1.0]),
    ("ease-in", &CUBIC_BEZIER, [0.42, 0.0, 1.0, 1.0]),
    ("ease-out", &CUBIC_BEZIER, [0.0, 0.0, 0.58, 1.0]),
    ("ease-in-out", &CUBIC_BEZIER, [0.42, 0.0, 0.58, 1.0]),
    ("step-start", &STEPS[1], [1.0, 0.0, 0.0, 0.0]),
    ("step-end", &STEPS[0], [1.0, 0.0, 0.0, 0.0]),
];

/// The `_in`, `_out` and `_in_out` forms of one of Penner's easings. Two of them alter the last form's constant.
macro_rules! penner {
    ($name:literal, $slots:expr, $function:expr) => {
        penner!($name, $slots, $function, $function)
    };
    ($name:literal, $slots:expr, $function:expr, $halved:expr) => {
        [
            plain(concat!($name, "_in"), $slots, $function),
            plain(concat!($name, "_out"), $slots, |t, arguments| ease_out($function, t, arguments)),
            plain(concat!($name, "_in_out"), $slots, |t, arguments| ease_in_out($halved, t, arguments)),
        ]
    };
}

static PENNER: [[Family; 3]; 11] = [
    penner!("sine", &[], |t, _| 1.0 - (t * std::f64::consts::FRAC_PI_2).cos()),
    penner!("quad", &[], |t, _| t * t),
    penner!("cubic", &[], |t, _| t * t * t),
    penner!("quart", &[], |t, _| (t * t) * (t * t)),
    penner!("quint", &[], |t, _| (t * t) * (t * t) * t),
    penner!("expo", &[], |t, _| ((10.0 * t).exp2() - 1.0) / 1023.0),
    penner!("circ", &[], |t, _| 1.0 - (1.0 - t * t).sqrt()),
    penner!("back", OVERSHOOT, |t, &[s, ..]| f::back(t, s), |t, &[s, ..]| f::back(t, s * 1.525)),
    penner!("elastic", &[], |t, _| f::elastic(t, 0.3), |t, _| f::elastic(t, 0.45)),
    penner!("bounce", &[], |t, _| 1.0 - f::bounce_out(1.0 - t)),
    penner!("power", EXPONENT, |t, &[n, ..]| t.powf(n)),
];

static EASINGS: [Family; 3] = [
    plain("smooth", &[slot("s", Some(0.7), ANY, UNIT)], |t, &[s, ..]| f::smooth(t, s)),
    Family {
        name: "spring",
        slots: &[
            slot("stiffness", Some(100.0), POSITIVE, [10.0, 1000.0]),
            slot("damping", Some(10.0), POSITIVE, [1.0, 100.0]),
            slot("mass", Some(1.0), POSITIVE, [0.1, 10.0]),
            slot("velocity", Some(0.0), ANY, [-20.0, 20.0]),
        ],
        kind: FamilyKind::Spring,
        rule: None,
    },
    Family {
        rule: Some((|&[a, d, ..]| a + d <= 1.0 + f64::EPSILON, "`a` and `d` must add up to 1 at most")),
        ..plain(
            "accelerate",
            &[slot("a", Some(0.2), UNIT, UNIT), slot("d", Some(0.2), UNIT, UNIT)],
            |t, &[a, d, ..]| f::accelerate(t, a, d),
        )
    },
];

const SPAN: &[Slot] = &[slot("a", None, ANY, UNIT), slot("b", None, ANY, UNIT)];

static BEHAVIORS: [Family; 11] = [
    plain("bounce1", &[], |t, _| f::bounce1(t)),
    plain("bounce2", &[], |t, _| f::bounce2(t)),
    plain("back_and_forth", &[], |t, _| 4.0 * t * (1.0 - t)),
    plain("back_and_forth_linear", &[], |t, _| 1.0 - (2.0 * t - 1.0).abs()),
    plain("back_and_forth_bounce1", &[], |t, _| f::hops(t, &[0.7, 1.0])),
    plain("back_and_forth_bounce2", &[], |t, _| f::hops(t, &[0.7, 0.7 * (2.0 - 0.7), 1.0])),
    plain("hold", &[], |t, _| f::step(t, 1.0)),
    plain("reverse", &[], |t, _| 1.0 - t),
    Family {
        rule: Some((|&[a, b, ..]| a <= b, "`a` must not be after `b`")),
        ..plain("allocate", SPAN, |t, &[a, b, ..]| allocate(t, [a, b]))
    },
    plain("restrict", SPAN, |t, &[a, b, ..]| if t == 1.0 { b } else { a + t * (b - a) }),
    plain("repeat", &[slot("n", None, [0.001, 10_000.0], [1.0, 10.0])], |t, &[n, ..]| repeat(t, n, false)),
];

/// The families whose arguments are plain numbers.
pub fn all() -> impl Iterator<Item = &'static Family> {
    EASINGS.iter().chain(PENNER.as_flattened()).chain(&BEHAVIORS).chain([&CUBIC_BEZIER])
}

/// Every name that can begin a stage.
pub fn names() -> impl Iterator<Item = &'static str> {
    all().map(|family| family.name).chain(KEYWORDS.iter().map(|keyword| keyword.0)).chain(["linear", "steps"])
}

pub fn presets() -> Vec<&'static str> {
    let is_complete = |family: &&Family| family.slots.iter().all(|slot| slot.default.is_some());
    let named = |families: &'static [Family]| families.iter().filter(is_complete).map(|family| family.name);
    let beziers =
        KEYWORDS.iter().filter(|keyword| matches!(keyword.1.kind, FamilyKind::Bezier)).map(|keyword| keyword.0);
    let easings = named(&EASINGS).chain(beziers).chain(named(PENNER.as_flattened()));
    ["linear"].into_iter().chain(easings).chain(["steps(5)"]).chain(named(&BEHAVIORS)).collect()
}

//! Animations that are made of others, or of time alone.

use std::rc::Rc;

use mlua::Value;

use crate::scene::Fault;
use crate::scene::animation::{Animation, Verb};
use crate::script::animation::{Draft, animation, build, forever};
use crate::script::call::Call;
use crate::script::catalog::{Body, Function, Type, function, key};
use crate::script::host::{Context, Outcome};
use crate::script::members::argument;
use crate::script::read;
use crate::script::values::{self, AnimationValue, ClipValue};

pub const FUNCTIONS: &[Function] = &[
    function(
        "together",
        "Runs animations at once, for as long as the longest. With a `duration` it stretches them in proportion.",
        Body::Animation(animation(&[]).with_entries("Animations", usize::MAX), |call| {
            Ok(Draft::new(Verb::Together(finite("together", &call.entries)?), Vec::new()).linear(None))
        }),
    ),
    function(
        "sequence",
        "Runs animations one after another. With a `duration` it stretches them, and the gaps, in proportion.",
        Body::Animation(
            animation(&[key("gap", Type::Size, "0", "seconds between them")]).with_entries("Animations", usize::MAX),
            |call| {
                Ok(Draft::new(
                    Verb::Sequence { children: finite("sequence", &call.entries)?, gap: call.number("gap")? },
                    Vec::new(),
                )
                .linear(None))
            },
        ),
    ),
    function(
        "pause",
        "Nothing, for so many seconds: `pause(0.5)`.",
        Body::Animation(animation(&[]).with_entries("number", 1), |call| {
            let seconds = call.entries.first().map(|seconds| read::size("a pause's duration", seconds)).transpose()?;
            Ok(Draft::new(Verb::Pause, Vec::new()).linear(seconds))
        }),
    ),
    function(
        "forever",
        "An animation again and again, until the scene ends or its clip is stopped; for `start` only.",
        Body::Plain("(animation: Animation): Animation", forever),
    ),
    function(
        "rewind",
        "An animation that runs a finished clip's own clock back, and so undoes it. It takes the timing keys.",
        Body::Plain("(clip: Clip, keys: TimingKeys?): Animation", rewind),
    ),
];

/// What `rewind` makes, and `:with` makes again.
static REWIND: Function = function(
    "rewind",
    "",
    Body::Animation(animation(&[]), |call| {
        let run = clip("what is rewound", call.first("a clip")?)?;
        let length = call.context.builder().run_length(run);
        Ok(Draft::new(Verb::Rewind(run), Vec::new()).linear(Some(length)))
    }),
);

pub fn clip(name: &str, value: &Value) -> Outcome<usize> {
    values::held(value, |clip: &ClipValue| clip.0)
        .ok_or_else(|| read::mismatch(name, "a clip, which `play` and `start` give", value))
}

/// The animations among these values, which count as used from now on.
pub fn gather(function: &str, values: &[Value]) -> Outcome<Vec<Rc<Animation>>> {
    read::flattened(values, &|value| {
        let animation = values::held(value, |held: &AnimationValue| held.animation.clone()).ok_or_else(|| {
            let fault = read::mismatch(&format!("what `{function}` takes"), "an animation", value);
            if value.is_light_userdata() {
                fault.hint("`appear{ obj }` animates an object, and `add(obj)` shows it at once")
            } else {
                fault
            }
        })?;
        animation.used.set(true);
        Ok(animation)
    })
}

/// The same, for a function that needs them to end.
pub fn finite(function: &str, values: &[Value]) -> Outcome<Vec<Rc<Animation>>> {
    let animations = gather(function, values)?;
    if animations.iter().any(|animation| animation.forever) {
        return Err(Fault::new(format!("`{function}` cannot take `forever`, which never ends"))
            .hint("write `start(forever(…))`"));
    }
    Ok(animations)
}

fn rewind(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    let keys = arguments.get(1..).unwrap_or_default();
    let call = Call::from_arguments(context, REWIND.name, &animation(&[]).with_entries("", 0), keys)?;
    build(&REWIND, &Call { entries: vec![argument(arguments, 0).clone()], ..call }, Vec::new())
}

//! What all animations share: the timing keys, effects, and becoming a value that can be played or copied.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use mlua::Value;

use super::call::Call;
use super::catalog::{Body, CURVE, Function, Key, Shape, Type, key, names};
use super::host::{Context, Outcome};
use super::read;
use super::values::{self, AnimationValue};
use crate::scene::animation::{Animation, Verb};
use crate::scene::datum::PropertyValue;
use crate::scene::effects::{Effect, Effects, JumpPath};
use crate::scene::{Fault, ObjectId, Site, limits};
use crate::timing::{Curve, Stagger, Timing};

pub const COLOR_SPACE: Type = Type::Choice(|| vec!["srgb", "oklab"]);

pub const TIMING: &[Key] = &[
    key("duration", Type::Size, "", "seconds; 1, or the time that a spring, track, flick or container's children take"),
    key("ease", CURVE, "", "layer 5; the scene's, or `\"linear\"` for containers, keys, rewinds and simulations"),
    key("slot", Type::Range, "{0, 1}", "layer 1: the share of its time in which it runs"),
    key("stagger", Type::Size, "", "layer 1: the share of the time over which its children, targets or parts start"),
    key(
        "interval",
        Type::Size,
        "",
        "layer 1: the seconds between those starts; each keeps its length, so the whole grows",
    ),
    key("reverse", Type::Flag, "false", "layer 2: runs it backwards"),
    key("times", Type::Positive, "1", "layer 3: passes within the duration; may be fractional"),
    key("alternate", Type::Flag, "false", "layer 3: mirrors every other pass"),
    key("behavior", CURVE, "", "layer 4: a curve applied before the easing"),
    key("effect_ease", CURVE, "", "layer 5 for the effects alone; `ease`"),
    key("color_space", COLOR_SPACE, "", "how colours mix; `\"srgb\"`"),
    key("name", Type::Text, "", "its label in the studio and in `check --json`"),
];

pub const AMOUNT: Type = Type::Each(&Type::Number);
pub const EFFECTS: Shape = Shape::of(&[
    key("jump", AMOUNT, "", "units to the left of travel, at the peak"),
    key(
        "path",
        Type::Choice(|| names(&JumpPath::NAMES)),
        "",
        "the way that the jump takes; `\"parabola\"`, or `\"semicircle\"` in a morph that matches",
    ),
    key("scale", AMOUNT, "", "its scale half way"),
    key("alpha", AMOUNT, "", "its opacity half way"),
    key("turns", AMOUNT, "", "whole turns on the way"),
    key("angle", AMOUNT, "", "radians on the way, which stay"),
]);
const WITH_EFFECTS: &[Key] = &[key("effects", Type::Other("Effects"), "", "flourishes on the way")];

pub const fn animation(keys: &'static [Key]) -> Shape {
    Shape { shared: &[("TimingKeys", TIMING)], ..Shape::of(keys) }.with_entries("Objects", usize::MAX)
}

pub const fn movement(keys: &'static [Key]) -> Shape {
    Shape { shared: &[("TimingKeys", TIMING), ("EffectKeys", WITH_EFFECTS)], ..animation(keys) }
}

/// What an animation's own keys say.
pub struct Draft {
    pub verb: Verb,
    pub targets: Vec<ObjectId>,
    /// The duration that it has by its nature.
    pub seconds: Option<f64>,
    /// Whether its default easing is linear, not the scene's.
    pub is_linear: bool,
}

impl Draft {
    pub fn new(verb: Verb, targets: Vec<ObjectId>) -> Self {
        Self { verb, targets, seconds: None, is_linear: false }
    }

    pub fn linear(self, seconds: Option<f64>) -> Self {
        Self { seconds, is_linear: true, ..self }
    }
}

pub fn on_targets(call: &Call<'_>, verb: impl FnOnce(&[ObjectId]) -> Outcome<Verb>) -> Outcome<Draft> {
    let targets = call.targets()?;
    let verb = verb(&targets)?;
    let moves_camera =
        matches!(verb, Verb::Shift(_) | Verb::Rotate { .. } | Verb::Scale { .. } | Verb::Move(_) | Verb::Along { .. })
            || matches!(verb, Verb::Flick { .. } | Verb::Orbit { .. });
    let builder = call.context.builder();
    let fits = |&&id: &&ObjectId| {
        builder.form(id).kind.has_picture()
            || matches!(verb, Verb::Tween(_))
            || (moves_camera && id == ObjectId::CAMERA)
    };
    match targets.iter().find(|id| !fits(id)) {
        Some(&id) => {
            Err(Fault::new(format!("`{}` cannot act on a `{}`", call.name, builder.maker(id))).hint("use `tween`"))
        }
        None => Ok(Draft::new(verb, targets)),
    }
}

/// The same on the parts of its target, if it has one target and that has parts.
pub fn on_parts(call: &Call<'_>, mut draft: Draft) -> Outcome<Draft> {
    if let [whole] = draft.targets[..] {
        let parts = call.context.builder().parts(whole)?;
        draft.targets = if parts.is_empty() { draft.targets } else { parts };
    }
    Ok(draft)
}

fn effects(call: &Call<'_>, targets: &[ObjectId]) -> Outcome<Effects> {
    let Some(table) = call.given("effects") else { return Ok(Effects::default()) };
    let call = Call::nested(call.context, "effects", &EFFECTS, table)?;
    let given = Effect::NAMES.into_iter().filter(|(name, _)| call.given(name).is_some());
    let amounts = given
        .map(|(name, effect)| Ok((name, effect, call.each_as(name, targets, PropertyValue::number)?)))
        .collect::<Outcome<_>>()?;
    Ok(Effects { amounts, path: call.choice("path", &JumpPath::NAMES)? })
}

fn timing(call: &Call<'_>, is_linear: bool) -> Outcome<Timing> {
    let curve = |name: &str| call.optional(name, |_, value| read::curve(call.context, name, value));
    let slot = call.pair("slot")?.to_array();
    if !(0.0 <= slot[0] && slot[0] <= slot[1] && slot[1] <= 1.0) {
        return Err(Fault::new("`slot` must be {a, b} with 0 ≤ a ≤ b ≤ 1")
            .hint("it is a share of the duration, not seconds")
            .at_key("slot"));
    }
    Ok(Timing {
        slot,
        reverse: call.flag("reverse")?,
        times: call.number("times")?,
        alternate: call.flag("alternate")?,
        behavior: curve("behavior")?.unwrap_or_else(Curve::linear),
        ease: curve("ease")?
            .unwrap_or_else(|| if is_linear { Curve::linear() } else { call.context.host.ease.borrow().clone() }),
        effect_ease: curve("effect_ease")?,
    })
}

/// The animation that a call describes. `copy_of` is as in [`Animation`].
pub fn build(maker: &'static Function, call: &Call<'_>, copy_of: Vec<Site>) -> Outcome<Value> {
    let Body::Animation(_, draft) = maker.body else { return Ok(Value::Nil) };
    let Draft { verb, targets, seconds, is_linear } = draft(call)?;
    let timing = timing(call, is_linear)?;
    let children = verb.children();
    let stagger = call.maybe("stagger", PropertyValue::number)?;
    let interval = call.maybe("interval", PropertyValue::number)?;
    if stagger.is_some_and(|stagger| Stagger::new(stagger).is_none()) {
        return Err(Fault::new("`stagger` must be less than 1")
            .hint("it is a share of the duration; `interval` is in seconds")
            .at_key("stagger"));
    }
    if stagger.is_some_and(|stagger| stagger > 0.0) && interval.is_some() {
        return Err(Fault::new("give `stagger` or `interval`, not both").at_key("interval"));
    }
    let by_default = children.is_none().then(|| seconds.or(timing.ease.natural_duration()).unwrap_or(1.0));
    let children = children.unwrap_or_default();
    let animation = Animation {
        maker: maker.name,
        name: call.maybe("name", |name| name.text().into())?,
        stack: call.context.call_stack(),
        copy_of,
        duration: call.maybe("duration", PropertyValue::number)?.or(by_default),
        timing: Arc::new(timing),
        stagger,
        interval,
        effects: call
            .shape
            .key("effects")
            .map(|_| effects(call, &targets))
            .transpose()
            .map_err(|fault| fault.inside("effects"))?,
        oklab: call.datum("color_space")?.text() == "oklab",
        forever: false,
        depth: 1 + children.iter().map(|child| child.depth).max().unwrap_or(0),
        size: 1 + children.iter().map(|child| child.size).sum::<usize>(),
        used: Cell::new(false),
        targets,
        verb,
    };
    if animation.depth > limits::NESTING + 1 {
        return Err(limits::too_deep("containers within containers"));
    }
    if animation.size > limits::TREE {
        return Err(Fault::new(format!("this holds more than the limit of {} animations", limits::TREE)));
    }
    let lua = call.context.lua;
    let keys = lua.create_sequence_from(&call.entries)?;
    call.given.iter().try_for_each(|(key, value)| keys.raw_set(key.name, value))?;
    call.properties.iter().try_for_each(|(name, value)| keys.raw_set(name.as_str(), value))?;
    register(call.context, maker, animation, Value::Table(keys))
}

/// Hands an animation to Luau, with the keys that it was made from.
fn register(context: Context<'_>, maker: &'static Function, animation: Animation, keys: Value) -> Outcome<Value> {
    let held = animation.targets.len() * if matches!(animation.verb, Verb::Tween(_)) { 256 } else { 32 };
    context.builder().spend(2 * size_of::<Animation>() + held + animation.verb.children().map_or(0, size_of_val))?;
    let animation = Rc::new(animation);
    context.host.animations.borrow_mut().push(animation.clone());
    let value = context.lua.create_userdata(AnimationValue { animation, maker })?;
    value.set_user_value(keys)?;
    Ok(Value::UserData(value))
}

/// An animation, which counts as used from now on, with its maker and the keys that it was made from.
fn opened(name: &str, value: &Value) -> Outcome<(Rc<Animation>, &'static Function, Value)> {
    let held =
        values::held(value, |held: &AnimationValue| (held.animation.clone(), held.maker)).zip(value.as_userdata());
    let ((animation, maker), data) = held.ok_or_else(|| read::mismatch(name, "an animation", value))?;
    animation.used.set(true);
    Ok((animation, maker, data.user_value()?))
}

/// `a:with{ … }`.
pub fn with(context: Context<'_>, this: &Value, keys: &Value) -> Outcome<Value> {
    let (original, maker, earlier) = opened("what `:with` is called on", this)?;
    let Body::Animation(shape, _) = &maker.body else { return Ok(Value::Nil) };
    let keys = keys.as_table().ok_or_else(|| read::mismatch("the argument of `with`", "a table of keys", keys))?;
    let mut copy_of = original.copy_of.clone();
    if !copy_of.contains(&original.stack.site) {
        copy_of.insert(0, original.stack.site);
    }
    let copy = build(maker, &Call::nested(context, maker.name, shape, &earlier)?.with(keys)?, copy_of)?;
    if original.forever { forever(context, &[copy]) } else { Ok(copy) }
}

/// `forever(a)`.
pub fn forever(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    let (once, maker, keys) = opened("what `forever` takes", super::members::argument(arguments, 0))?;
    register(context, maker, Animation { forever: true, used: Cell::new(false), ..(*once).clone() }, keys)
}

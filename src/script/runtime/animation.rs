//! What all animations share: the timing keys, effects, and becoming a value that can be played or copied.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::Arc;

use mlua::{UserData, UserDataFields, UserDataMethods, Value};

use super::call::Call;
use super::convert::{self, mismatch, with_userdata};
use super::host::{Context, called};
use super::signature::{CURVE, Signature};
use super::values::declare;
use crate::scene::animation::{Animation, Content, Targets, Verb};
use crate::scene::build::parts;
use crate::scene::effects::{Effect, EffectAmount, Effects, JumpPath};
use crate::scene::kind::Role;
use crate::scene::schema::{Key, ValueType, key, names};
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome, Site, limits};
use crate::timing::{ColorSpace, Curve, Stagger, Timing};

pub const COLOR_SPACES: [(&str, ColorSpace); 2] = [("srgb", ColorSpace::Srgb), ("oklab", ColorSpace::Oklab)];

const DURATION: Key = key("duration", ValueType::Size, "", "how long the animation lasts, in seconds")
    .or("`1`, or as long as its spring, track, flick, embed or children take");
const EASE: Key = key("ease", CURVE, "", "the curve by which it speeds up and slows down (timing layer 5)")
    .or("the scene's `ease`, or `\"linear\"` for containers, `keys`, `run`, `rewind` and simulations");
const SLOT: Key = key(
    "slot",
    ValueType::Range,
    "{0, 1}",
    "the part of its duration in which it runs, as `{from, to}` between 0 and 1 (timing layer 1)",
);
const STAGGER: Key = key(
    "stagger",
    ValueType::Size,
    "",
    "the fraction of its duration over which its children, targets or parts start in turn (timing layer 1)",
)
.or("all start at once, except parts that are drawn");
const INTERVAL: Key = key(
    "interval",
    ValueType::Size,
    "",
    "the seconds between the starts of its children, targets or parts, which lengthen it (timing layer 1)",
)
.or("`stagger` spreads the starts");
const REVERSE: Key = key("reverse", ValueType::Flag, "false", "whether it runs backwards (timing layer 2)");
const TIMES: Key = key(
    "times",
    ValueType::Positive,
    "1",
    "how many times it runs within its duration, which may be a fraction (timing layer 3)",
);
const ALTERNATE: Key = key(
    "alternate",
    ValueType::Flag,
    "false",
    "whether every second one of its `times` runs backwards (timing layer 3)",
);
const BEHAVIOR: Key = key(
    "behavior",
    CURVE,
    "",
    "a curve for the route of each pass, such as out and back, applied before `ease` (timing layer 4)",
)
.or("straight from start to end");
const EFFECT_EASE: Key =
    key("effect_ease", CURVE, "", "the easing of its `effects` alone (timing layer 5)").or("the same as `ease`");
pub const COLOR_SPACE: Key =
    key("color_space", ValueType::Choice(|| names(&COLOR_SPACES)), "", "the colour space in which it mixes colours")
        .or("its container's, or `\"srgb\"`");
const LABEL: Key = key("name", ValueType::Text, "", "its label in the studio and in `check --json`")
    .or("made from its function and its target");

pub const TIMING: &[Key] =
    &[DURATION, EASE, SLOT, STAGGER, INTERVAL, REVERSE, TIMES, ALTERNATE, BEHAVIOR, EFFECT_EASE, COLOR_SPACE, LABEL];

/// A number, or a function that gives one for each target.
pub const AMOUNT: ValueType = ValueType::Each(&ValueType::Number);

const JUMP: Key = key(
    "jump",
    AMOUNT,
    "",
    "how far it swings out to the left of its way, in units; that is upwards when it heads right",
)
.or("no jump");
const JUMP_PATH: Key = key("path", ValueType::Choice(|| names(&JumpPath::NAMES)), "", "the shape of the jump")
    .or("`\"parabola\"`, or `\"semicircle\"` in a morph that matches");
const ALPHA: Key = key("alpha", AMOUNT, "", "the factor on its opacity half way, from which it recovers by the end")
    .or("it keeps its opacity");
pub const EFFECTS: Signature = Signature::of(&[
    JUMP,
    JUMP_PATH,
    key("scale", AMOUNT, "", "the factor on its size half way, from which it recovers by the end")
        .or("it keeps its size"),
    ALPHA,
    key("turns", AMOUNT, "", "how many full turns it spins on the way, counter-clockwise").or("no spin"),
    key("angle", AMOUNT, "", "an angle that it turns by on the way and then keeps, in radians counter-clockwise")
        .or("no turn"),
]);
const WITH_EFFECTS: Key =
    key("effects", ValueType::Other("Effects"), "", "flourishes on the way, such as `{ jump = 1, turns = 2 }`")
        .or("none");

/// The signature of a verb that has these keys beside the timing keys.
pub const fn animation(keys: &'static [Key]) -> Signature {
    Signature { shared: &[TIMING], ..Signature::of(keys) }.with_entries("Objects", usize::MAX)
}

/// Like [`animation`], with `effects`.
pub const fn movement(keys: &'static [Key]) -> Signature {
    Signature { shared: &[TIMING, &[WITH_EFFECTS]], ..animation(keys) }
}

/// What an animation's own keys say.
pub struct Draft {
    content: Content,
    targets: Vec<ObjectId>,
    whole: Option<ObjectId>,
    /// The duration that it has by its nature.
    seconds: Option<f64>,
    /// Whether its default easing is linear, and not the scene's.
    is_linear: bool,
}

impl Draft {
    pub fn new(verb: impl Verb + 'static, targets: Vec<ObjectId>) -> Self {
        Self { targets, is_linear: false, ..Self::without_targets(Content::Verb(Rc::new(verb))) }
    }

    /// A container, a pause or a rewind.
    pub fn without_targets(content: Content) -> Self {
        Self { content, targets: Vec::new(), whole: None, seconds: None, is_linear: true }
    }

    /// This draft, with time that runs evenly unless the script gives an easing.
    pub fn linear(self) -> Self {
        Self { is_linear: true, ..self }
    }

    /// This draft, taking this long unless the script gives a duration.
    pub fn lasting(self, seconds: f64) -> Self {
        Self { seconds: Some(seconds), ..self }
    }

    /// This draft on the parts of its target, if it has one target and that has parts.
    pub fn on_parts(self, context: Context<'_>) -> Outcome<Self> {
        let [whole] = self.targets[..] else { return Ok(self) };
        let parts = parts::all(&mut context.recorder(), whole)?;
        let traits = context.recorder().object(whole).spec.traits;
        let is_labelled = traits.role == Role::Shape && !traits.has_parts;
        Ok(if parts.is_empty() || is_labelled { self } else { Self { targets: parts, whole: Some(whole), ..self } })
    }
}

/// The draft of a verb on the objects among the call's entries.
pub fn on_targets<V: Verb + 'static>(call: &Call<'_>, verb: impl FnOnce(&[ObjectId]) -> Outcome<V>) -> Outcome<Draft> {
    let targets = call.targets()?;
    Ok(Draft::new(verb(&targets)?, targets))
}

/// A function that makes animations.
#[derive(Clone, Copy)]
pub struct Maker {
    pub name: &'static str,
    pub signature: Signature,
    pub draft: fn(&Call<'_>) -> Outcome<Draft>,
}

impl Maker {
    /// The animation that a call describes. `copy_of` is as in [`Animation`].
    pub fn build(self, call: &Call<'_>, copy_of: Vec<Site>) -> Outcome<Value> {
        let Draft { content, targets, whole, seconds, is_linear } = (self.draft)(call)?;
        content.verb().into_iter().try_for_each(|verb| check_targets(call, verb, &targets))?;
        let timing = timing(call, is_linear)?;
        let stagger = call.maybe(&STAGGER, PropertyValue::number)?;
        let interval = call.maybe(&INTERVAL, PropertyValue::number)?;
        if stagger.is_some_and(|stagger| Stagger::new(stagger).is_none()) {
            return Err(Fault::new("`stagger` must be less than 1")
                .hint("it is a fraction of the duration; `interval` is in seconds")
                .at_key(STAGGER.name));
        }
        if stagger.is_some_and(|stagger| stagger > 0.0) {
            call.either(&STAGGER, &INTERVAL)?;
        }
        let natural = content.children().is_none().then(|| seconds.or(timing.ease.natural_duration()).unwrap_or(1.0));
        let children = content.children().unwrap_or_default();
        let effects = call.signature.key(WITH_EFFECTS.name).map(|_| effects(call, &targets));
        let animation = Animation {
            maker: self.name,
            name: call.maybe(&LABEL, |name| name.text().into())?,
            stack: call.context.call_stack(),
            copy_of,
            duration: call.maybe(&DURATION, PropertyValue::number)?.or(natural),
            timing: Arc::new(timing),
            stagger,
            interval,
            effects: effects.transpose().map_err(|fault| fault.inside(WITH_EFFECTS.name))?,
            color_space: call.maybe_choice(&COLOR_SPACE, &COLOR_SPACES)?,
            forever: false,
            depth: 1 + children.iter().map(|child| child.depth).max().unwrap_or(0),
            size: 1 + children.iter().map(|child| child.size).sum::<usize>(),
            is_used: Cell::new(false),
            names_screen: call.names_screen() || children.iter().any(|child| child.names_screen),
            targets,
            whole,
            target_indices: OnceCell::new(),
            content,
        };
        if animation.depth > limits::NESTING + 1 {
            return Err(limits::too_deep("containers within containers"));
        }
        if animation.size > limits::TREE {
            return Err(Fault::new(format!("this holds more than the limit of {} animations", limits::TREE)));
        }
        // The script may go on to change its own table, so `:with` needs a copy.
        self.register(call.context, animation, Value::Table(call.to_table()?))
    }

    /// Hands an animation to Luau, with the keys that it was made from.
    fn register(self, context: Context<'_>, animation: Animation, keys: Value) -> Outcome<Value> {
        // A verb that takes properties keeps values for each of its targets.
        let bytes_per_target = if self.signature.open_type.is_some() { 256 } else { 32 };
        let held = animation.targets.len() * bytes_per_target + animation.content.children().map_or(0, size_of_val);
        context.recorder().spend(2 * size_of::<Animation>() + held)?;
        let animation = Rc::new(animation);
        context.host.animations.borrow_mut().push(animation.clone());
        let value = context.lua.create_userdata(AnimationValue { animation: animation.clone(), maker: self })?;
        value.set_user_value(keys)?;
        if animation.names_screen {
            context.host.screen_calls.borrow_mut().insert(Rc::as_ptr(&animation), Value::UserData(value.clone()));
        }
        Ok(Value::UserData(value))
    }
}

fn check_targets(call: &Call<'_>, verb: &dyn Verb, targets: &[ObjectId]) -> Outcome<()> {
    let recorder = call.context.recorder();
    let takes = verb.traits().targets;
    let fits = |id: ObjectId| match takes {
        Targets::Any | Targets::Unnamed => true,
        Targets::PicturesAndCamera if id == ObjectId::CAMERA => true,
        Targets::Pictures | Targets::PicturesAndCamera => recorder.object(id).spec.traits.has_picture(),
    };
    match targets.iter().find(|&&id| !fits(id)) {
        Some(&id) => {
            Err(Fault::new(format!("`{}` cannot act on a `{}`", call.name, recorder.object(id).maker))
                .hint("use `tween`"))
        }
        None => Ok(()),
    }
}

fn effects(call: &Call<'_>, targets: &[ObjectId]) -> Outcome<Effects> {
    let Some(table) = call.given(&WITH_EFFECTS) else { return Ok(Effects::default()) };
    let call = Call::nested(call.context, WITH_EFFECTS.name, &EFFECTS, table)?;
    call.refuse(&JUMP_PATH, !call.has(&JUMP), "without `jump`")?;
    call.refuse(&ALPHA, targets == [ObjectId::CAMERA], "on the camera")?;
    let given = Effect::NAMES
        .into_iter()
        .filter_map(|(name, effect)| Some((EFFECTS.key(name).filter(|key| call.has(key))?, effect)));
    let amount = |(key, effect): (&'static Key, Effect)| {
        Ok(EffectAmount { name: key.name, effect, amount: call.each(key, targets, PropertyValue::number)? })
    };
    Ok(Effects {
        amounts: given.map(amount).collect::<Outcome<_>>()?,
        path: call.maybe_choice(&JUMP_PATH, &JumpPath::NAMES)?,
    })
}

fn timing(call: &Call<'_>, is_linear: bool) -> Outcome<Timing> {
    let slot = call.pair(&SLOT)?.to_array();
    if !(0.0 <= slot[0] && slot[0] <= slot[1] && slot[1] <= 1.0) {
        return Err(Fault::new("`slot` must be {a, b} with 0 ≤ a ≤ b ≤ 1")
            .hint("it is a fraction of the duration, not seconds")
            .at_key(SLOT.name));
    }
    let usual_ease = || if is_linear { Curve::linear() } else { call.context.host.ease.borrow().clone() };
    Ok(Timing {
        slot,
        reverse: call.flag(&REVERSE)?,
        times: call.number(&TIMES)?,
        alternate: call.flag(&ALTERNATE)?,
        behavior: call.curve(&BEHAVIOR)?.unwrap_or_else(Curve::linear),
        ease: call.curve(&EASE)?.unwrap_or_else(usual_ease),
        effect_ease: call.curve(&EFFECT_EASE)?,
    })
}

/// An animation in Luau's hands. Its user value is the table that it was made from, which `:with` builds on.
#[derive(Clone)]
struct AnimationValue {
    animation: Rc<Animation>,
    maker: Maker,
}

impl UserData for AnimationValue {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        declare(fields, "animation", &["with"]);
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_function("with", |lua, (this, keys): (Value, Value)| {
            called(lua, |context| with(context, &this, &keys))
        });
    }
}

/// An animation, which counts as used from now on, and the keys that it was made from.
fn open(name: &str, value: &Value) -> Outcome<(AnimationValue, Value)> {
    let found = with_userdata(value, AnimationValue::clone).zip(value.as_userdata());
    let (opened, data) = found.ok_or_else(|| mismatch(name, "an animation", value))?;
    opened.animation.is_used.set(true);
    Ok((opened, data.user_value()?))
}

/// `a:with{ … }`.
fn with(context: Context<'_>, this: &Value, keys: &Value) -> Outcome<Value> {
    let (AnimationValue { animation: original, maker }, earlier) = open("what `:with` is called on", this)?;
    let keys = keys.as_table().ok_or_else(|| mismatch("the argument of `with`", "a table of keys", keys))?;
    let mut copy_of = original.copy_of.clone();
    if !copy_of.contains(&original.stack.site) {
        copy_of.insert(0, original.stack.site);
    }
    let copy = maker.build(&Call::nested(context, maker.name, &maker.signature, &earlier)?.with(keys)?, copy_of)?;
    if original.forever { forever(context, &copy) } else { Ok(copy) }
}

/// An animation that names `"screen"`, made again for what is on that now and for these other objects.
pub(super) fn remade(context: Context<'_>, original: &Value, others: &[ObjectId]) -> Outcome<Animation> {
    let (AnimationValue { animation: original, maker }, keys) = open("it", original)?;
    let mut call = Call::nested(context, maker.name, &maker.signature, &keys)?;
    call.entries.extend(others.iter().copied().map(convert::from_object));
    let remade = maker.build(&call, Vec::new()).map_err(|fault| fault.at_call(&original.stack))?;
    let new = open("it", &remade)?.0.animation;
    Ok(Animation {
        stack: original.stack.clone(),
        copy_of: original.copy_of.clone(),
        forever: original.forever,
        ..(*new).clone()
    })
}

/// `forever(a)`.
pub fn forever(context: Context<'_>, once: &Value) -> Outcome<Value> {
    let (AnimationValue { animation: once, maker }, keys) = open("what `forever` takes", once)?;
    maker.register(context, Animation { forever: true, is_used: Cell::new(false), ..(*once).clone() }, keys)
}

/// The animations among these values, which count as used from now on. A value that is nil is passed over.
pub fn gather(function: &str, values: &[Value]) -> Outcome<Vec<Rc<Animation>>> {
    let values: Vec<Value> = values.iter().filter(|value| !value.is_nil()).cloned().collect();
    convert::flattened(&values, &|value| {
        let animation = with_userdata(value, |held: &AnimationValue| held.animation.clone()).ok_or_else(|| {
            let fault = mismatch(&format!("what `{function}` takes"), "an animation", value);
            let hint = "`appear{ obj }` animates an object, and `add(obj)` shows it at once";
            if value.is_light_userdata() { fault.hint(hint) } else { fault }
        })?;
        animation.is_used.set(true);
        Ok(animation)
    })
}

/// Like [`gather`], for a function that needs them to end.
pub fn finite(function: &str, values: &[Value]) -> Outcome<Vec<Rc<Animation>>> {
    let animations = gather(function, values)?;
    if animations.iter().any(|animation| animation.forever) {
        return Err(Fault::new(format!("`{function}` cannot take `forever`, which never ends"))
            .hint("write `start(forever(…))`"));
    }
    Ok(animations)
}

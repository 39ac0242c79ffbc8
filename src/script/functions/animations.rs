//! The animations that act on objects, and the keys that all animations share.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use glam::DVec2;
use mlua::Value;

use super::objects::STYLE;
use crate::scene::animation::{Animation, Each, Highlight, Spot, Verb};
use crate::scene::datum::{Datum, Reveal};
use crate::scene::effects::{Effect, Effects, JumpPath};
use crate::scene::{Fault, ObjectId, limits};
use crate::script::call::Call;
use crate::script::catalog::{Body, CURVE, Function, Key, REQUIRED, SPOT, Shape, Type, function, key, names};
use crate::script::host::{Context, Outcome};
use crate::script::values::{self, AnimationValue};
use crate::script::{members, read};
use crate::shape::MorphStyle;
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

const AMOUNT: Type = Type::Each(&Type::Number);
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

const fn movement(keys: &'static [Key]) -> Shape {
    Shape { shared: &[("TimingKeys", TIMING), ("EffectKeys", WITH_EFFECTS)], ..animation(keys) }
}

const REVEALS: [(&str, Reveal); 3] = [("draw", Reveal::Draw), ("fade", Reveal::Fade), ("grow", Reveal::Grow)];
const HIGHLIGHTS: [(&str, Highlight); 4] = [
    ("color", Highlight::Color),
    ("box", Highlight::Box),
    ("underline", Highlight::Underline),
    ("dim_others", Highlight::DimOthers),
];
const MORPHS: [(&str, MorphStyle); 3] =
    [("auto", MorphStyle::Auto), ("flip", MorphStyle::Flip), ("match", MorphStyle::Match)];

const AROUND: Key = key("around", SPOT, "", "the fixed point; its own `at`");
const GAP: Key = key("gap", Type::Number, "0.1", "the room between them");
const REVEAL: Shape = animation(&[key(
    "style",
    Type::Choice(|| names(&REVEALS)),
    "\"draw\"",
    "`\"draw\"` goes outline then fill, part by part",
)]);

pub const FUNCTIONS: &[Function] = &[
    function(
        "shift",
        "Moves by a vector.",
        Body::Animation(
            movement(&[key("by", Type::Each(&Type::Point), REQUIRED, "the vector, such as {1, 0}")]),
            |call| on_targets(call, |targets| Ok(Verb::Shift(call.each_as("by", targets, Datum::pair)?))),
        ),
    ),
    function(
        "rotate",
        "Turns by an angle.",
        Body::Animation(animation(&[key("by", AMOUNT, REQUIRED, "radians, counter-clockwise"), AROUND]), |call| {
            on_targets(call, |targets| {
                Ok(Verb::Rotate { by: call.each_as("by", targets, Datum::number)?, around: spot(call, "around")? })
            })
        }),
    ),
    function(
        "scale",
        "Scales by a factor; on the camera, zooms.",
        Body::Animation(
            animation(&[key("by", Type::Each(&Type::Pair), REQUIRED, "the factor, or one for each axis"), AROUND]),
            |call| {
                on_targets(call, |targets| {
                    Ok(Verb::Scale { by: call.each_as("by", targets, Datum::pair)?, around: spot(call, "around")? })
                })
            },
        ),
    ),
    function(
        "move",
        "Moves its anchor to a place, from wherever it would otherwise be.",
        Body::Animation(movement(&[key("to", Type::Each(&SPOT), REQUIRED, "the point or object to go to")]), |call| {
            on_targets(call, |targets| Ok(Verb::Move(each_spot(call, targets)?)))
        }),
    ),
    function(
        "tween",
        "Mixes any of its target's properties to new values. Strings switch at the end.",
        Body::Animation(animation(&[STYLE]).with_properties("any"), tween),
    ),
    function(
        "stack",
        "Moves beside an object, or inside an edge of the screen.",
        Body::Animation(
            movement(&[
                key("to", Type::Each(&SPOT), REQUIRED, "the object or point to go beside, or \"screen\""),
                key("side", Type::Side, "\"right\"", "on which side or corner"),
                GAP,
            ]),
            |call| {
                on_targets(call, |targets| {
                    Ok(Verb::Stack {
                        to: each_spot(call, targets)?,
                        side: call.pair("side")?,
                        gap: call.number("gap")?,
                    })
                })
            },
        ),
    ),
    function(
        "align",
        "Lines one edge up with another object's.",
        Body::Animation(
            movement(&[
                key("to", Type::Each(&SPOT), REQUIRED, "the object or point to line up with, or \"screen\""),
                key("edge", Type::Side, REQUIRED, "the edge or corner, such as \"left\""),
            ]),
            |call| {
                on_targets(call, |targets| Ok(Verb::Align { to: each_spot(call, targets)?, edge: call.pair("edge")? }))
            },
        ),
    ),
    function(
        "layout",
        "Arranges a group's members, or a list, in a row or a grid.",
        Body::Animation(
            movement(&[
                key("side", Type::Side, "\"right\"", "the way that it goes; a grid has two, such as `\"right_down\"`"),
                key("gap", Type::Pair, "0.1", "the room between them, or `{x, y}`"),
                key("to", SPOT, "", "the object to start beside, or the point to start at; the first member"),
                key("columns", Type::Count(1, limits::OBJECTS as u32), "", "makes a grid"),
            ]),
            layout,
        ),
    ),
    function(
        "appear",
        "Reveals it: `shown` becomes the progress.",
        Body::Animation(REVEAL, |call| {
            on_targets(call, |_| Ok(Verb::Appear(call.choice("style", &REVEALS)?.unwrap_or(Reveal::Draw))))
        }),
    ),
    function(
        "disappear",
        "Hides it: `shown` is multiplied by what is left of the progress.",
        Body::Animation(REVEAL, |call| {
            on_targets(call, |_| Ok(Verb::Disappear(call.choice("style", &REVEALS)?.unwrap_or(Reveal::Draw))))
        }),
    ),
    function(
        "highlight",
        "Draws the eye to it, and leaves it as it was.",
        Body::Animation(
            animation(&[
                key("style", Type::Choice(|| names(&HIGHLIGHTS)), "\"color\"", "how"),
                key("color", Type::Color, "\"#ffd166\"", "of the object, box or line"),
            ]),
            |call| {
                let color = call.read("color", |_, color| read::color(call.context, "color", color))?;
                on_targets(call, |_| {
                    Ok(Verb::Highlight { style: call.choice("style", &HIGHLIGHTS)?.unwrap_or(Highlight::Color), color })
                })
            },
        ),
    ),
    function(
        "move_in",
        "Brings it from beyond a side of the view.",
        Body::Animation(movement(&[key("from", Type::Each(&Type::Side), "\"left\"", "the side")]), |call| {
            on_targets(call, |targets| Ok(Verb::MoveIn(call.each_as("from", targets, Datum::pair)?)))
        }),
    ),
    function(
        "move_out",
        "Takes it beyond a side of the view, and then off the screen.",
        Body::Animation(movement(&[key("to", Type::Each(&Type::Side), "\"right\"", "the side")]), |call| {
            on_targets(call, |targets| Ok(Verb::MoveOut(call.each_as("to", targets, Datum::pair)?)))
        }),
    ),
    function(
        "morph",
        "Turns it into another object. At the end it leaves the screen and the other comes on.",
        Body::Animation(
            movement(&[
                key("to", Type::Each(&Type::Object), REQUIRED, "the object that it becomes"),
                key(
                    "style",
                    Type::Choice(|| names(&MORPHS)),
                    "",
                    "`\"match\"` between formulas, text and code, else `\"auto\"`",
                ),
                key("keep", Type::Flag, "false", "leaves the first object where it is"),
                key("map", Type::Other("{ [string]: string }"), "", "for `\"match\"`: which symbols become which"),
            ]),
            morph,
        ),
    ),
    function(
        "along",
        "Moves along a shape at even speed.",
        Body::Animation(
            animation(&[
                key("path", Type::Object, REQUIRED, "the shape to go along"),
                key("turn", Type::Flag, "false", "turns it with the way"),
            ]),
            |call| {
                on_targets(call, |_| {
                    Ok(Verb::Along {
                        path: call.read("path", |_, path| read::object("path", path))?,
                        turn: call.flag("turn")?,
                    })
                })
            },
        ),
    ),
    function(
        "fit",
        "Makes the camera frame these objects, these ranges, or everything on screen.",
        Body::Animation(
            animation(&[
                key("margin", Type::Number, "0.5", "units of room around them"),
                key("x", Type::Range, "", "a range to frame"),
                key("y", Type::Range, "", "a range to frame"),
            ]),
            |call| {
                let (objects, x, y) = (
                    read::objects("what `fit` frames", &call.entries)?,
                    call.maybe("x", Datum::pair)?,
                    call.maybe("y", Datum::pair)?,
                );
                let margin = call.number("margin")?;
                Ok(Draft::new(Verb::Fit { objects, x, y, margin }, vec![ObjectId::CAMERA]))
            },
        ),
    ),
];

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

pub fn spot(call: &Call<'_>, name: &str) -> Outcome<Option<Spot>> {
    call.optional(name, |_, value| read::spot(name, value))
}

fn each_spot(call: &Call<'_>, targets: &[ObjectId]) -> Outcome<Each<Spot>> {
    call.each("to", targets, |_, value| read::spot("to", value))
}

fn tween(call: &Call<'_>) -> Outcome<Draft> {
    if call.properties.is_empty() && call.given("style").is_none() {
        return Err(Fault::new("`tween` needs a property to change").hint("as in tween{ sq, fill = \"red\" }"));
    }
    on_targets(call, |targets| {
        let goals = targets.iter().zip(1..).map(|(&target, number): (_, usize)| {
            members::given_properties(call, target, |key, value| match value {
                Value::Function(each) => {
                    read::datum(call.context, key.name, key.kind, &each.call((number, values::object(target)))?)
                }
                value => read::datum(call.context, key.name, key.kind, value),
            })
        });
        goals.collect::<Outcome<_>>().map(Verb::Tween)
    })
}

fn layout(call: &Call<'_>) -> Outcome<Draft> {
    let across_first = call.read("side", |_, side| {
        Ok(side.as_string().is_some_and(|side| matches!(side.as_bytes().first(), Some(b'l' | b'r'))))
    })?;
    let columns = call.maybe("columns", |columns| columns.number() as usize)?;
    let (to, side, gap) = (spot(call, "to")?, call.pair("side")?, call.pair("gap")?);
    on_parts(
        call,
        on_targets(call, |_| {
            Ok(Verb::Layout { to, side, across_first: across_first || side == DVec2::ZERO, gap, columns })
        })?,
    )
}

/// The same on the parts of its target, if it has one target and that has parts.
pub fn on_parts(call: &Call<'_>, mut draft: Draft) -> Outcome<Draft> {
    if let [whole] = draft.targets[..] {
        let parts = call.context.builder().parts(whole)?;
        draft.targets = if parts.is_empty() { draft.targets } else { parts };
    }
    Ok(draft)
}

fn morph(call: &Call<'_>) -> Outcome<Draft> {
    const MAP: Shape = Shape::of(&[]).with_properties("string");
    let map = call.optional("map", |_, map| {
        let pairs = Call::nested(call.context, "map", &MAP, map)?.properties.into_iter();
        pairs
            .map(|(from, to)| Ok((from, read::text("each value of `map`", &to)?.to_string())))
            .collect::<Outcome<Vec<_>>>()
    })?;
    on_targets(call, |targets| {
        let to = call.each("to", targets, |_, to| read::object("to", to))?;
        let is_other = |(index, &target): (usize, &ObjectId)| {
            to.of(index) != target && call.context.builder().form(to.of(index)).kind.has_picture()
        };
        if !targets.iter().enumerate().all(is_other) {
            return Err(Fault::new("`to` must be another object, with a picture").at_key("to"));
        }
        Ok(Verb::Morph {
            to,
            style: call.choice("style", &MORPHS)?,
            keep: call.flag("keep")?,
            map: map.unwrap_or_default(),
        })
    })
}

fn effects(call: &Call<'_>, targets: &[ObjectId]) -> Outcome<Effects> {
    let Some(table) = call.given("effects") else { return Ok(Effects::default()) };
    let call = Call::nested(call.context, "effects", &EFFECTS, table)?;
    let given = Effect::NAMES.into_iter().filter(|(name, _)| call.given(name).is_some());
    let amounts = given
        .map(|(name, effect)| Ok((name, effect, call.each_as(name, targets, Datum::number)?)))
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

/// The animation that a call describes.
pub fn build(maker: &'static Function, call: &Call<'_>) -> Outcome<Value> {
    let Body::Animation(_, draft) = maker.body else { return Ok(Value::Nil) };
    let Draft { verb, targets, seconds, is_linear } = draft(call)?;
    let (timing, children) = (timing(call, is_linear)?, verb.children());
    let (stagger, interval) = (call.maybe("stagger", Datum::number)?, call.maybe("interval", Datum::number)?);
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
        site: call.context.site(),
        duration: call.maybe("duration", Datum::number)?.or(by_default),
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
pub fn register(context: Context<'_>, maker: &'static Function, animation: Animation, keys: Value) -> Outcome<Value> {
    let held = animation.targets.len() * if matches!(animation.verb, Verb::Tween(_)) { 256 } else { 32 };
    context.builder().spend(2 * size_of::<Animation>() + held + animation.verb.children().map_or(0, size_of_val))?;
    let animation = Rc::new(animation);
    context.host.animations.borrow_mut().push(animation.clone());
    let value = context.lua.create_userdata(AnimationValue { animation, maker })?;
    value.set_user_value(keys)?;
    Ok(Value::UserData(value))
}

/// An animation, which counts as used from now on, with its maker and the keys that it was made from.
pub fn opened(name: &str, value: &Value) -> Outcome<(Rc<Animation>, &'static Function, Value)> {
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
    let copy = build(maker, &Call::nested(context, maker.name, shape, &earlier)?.with(keys)?)?;
    if original.forever { super::containers::forever(context, &[copy]) } else { Ok(copy) }
}

//! The animations that act on objects.

use glam::DVec2;
use mlua::Value;

use super::objects::STYLE;
use crate::scene::animation::{Each, Highlight, Spot, Verb};
use crate::scene::datum::{PropertyValue, Reveal};
use crate::scene::{Fault, ObjectId, limits};
use crate::script::animation::{AMOUNT, Draft, animation, movement, on_parts, on_targets};
use crate::script::call::Call;
use crate::script::catalog::{Body, Function, Key, REQUIRED, SPOT, Shape, Type, function, key, names};
use crate::script::host::Outcome;
use crate::script::{members, read, values};
use crate::shape::MorphStyle;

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
            |call| on_targets(call, |targets| Ok(Verb::Shift(call.each_as("by", targets, PropertyValue::pair)?))),
        ),
    ),
    function(
        "rotate",
        "Turns by an angle.",
        Body::Animation(animation(&[key("by", AMOUNT, REQUIRED, "radians, counter-clockwise"), AROUND]), |call| {
            on_targets(call, |targets| {
                Ok(Verb::Rotate {
                    by: call.each_as("by", targets, PropertyValue::number)?,
                    around: spot(call, "around")?,
                })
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
                    Ok(Verb::Scale {
                        by: call.each_as("by", targets, PropertyValue::pair)?,
                        around: spot(call, "around")?,
                    })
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
            on_targets(call, |targets| Ok(Verb::MoveIn(call.each_as("from", targets, PropertyValue::pair)?)))
        }),
    ),
    function(
        "move_out",
        "Takes it beyond a side of the view, and then off the screen.",
        Body::Animation(movement(&[key("to", Type::Each(&Type::Side), "\"right\"", "the side")]), |call| {
            on_targets(call, |targets| Ok(Verb::MoveOut(call.each_as("to", targets, PropertyValue::pair)?)))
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
                let objects = read::objects("what `fit` frames", &call.entries)?;
                let x = call.maybe("x", PropertyValue::pair)?;
                let y = call.maybe("y", PropertyValue::pair)?;
                let margin = call.number("margin")?;
                Ok(Draft::new(Verb::Fit { objects, x, y, margin }, vec![ObjectId::CAMERA]))
            },
        ),
    ),
];

fn spot(call: &Call<'_>, name: &str) -> Outcome<Option<Spot>> {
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
    let to = spot(call, "to")?;
    let side = call.pair("side")?;
    let gap = call.pair("gap")?;
    on_parts(
        call,
        on_targets(call, |_| {
            Ok(Verb::Layout { to, side, across_first: across_first || side == DVec2::ZERO, gap, columns })
        })?,
    )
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

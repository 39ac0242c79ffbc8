//! Motion with a closed form, simulations and particles.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use kurbo::Rect;
use mlua::{IntoLua, Value};

use super::objects::{make, object};
use crate::scene::animation::{BodySpec, PinSpec, Verb};
use crate::scene::datum::PropertyValue;
use crate::scene::form::{Crowd, Kind, center_and_half};
use crate::scene::{Fault, ObjectId};
use crate::script::animation::{Draft, animation, on_parts, on_targets};
use crate::script::call::Call;
use crate::script::catalog::{Body, Function, Key, REQUIRED, SPOT, Shape, Type, function, key};
use crate::script::host::{Context, Outcome};
use crate::script::read;
use crate::script::values::{self, BodyValue, PinValue};
use crate::shape::{Art, Piece, primitive};
use crate::simulate::{Particles, flick_rest_time};

const VELOCITY: Type = Type::Each(&Type::Point);
const BODIES: Type = Type::Other("{ Objects | Body }");

const HELD: Type = Type::Other("Object | Body");

const BODY: Shape = Shape::of(&[
    key("density", Type::Positive, "1", "mass for each square unit"),
    key("friction", Type::Size, "0.5", "against other bodies"),
    key("bounce", Type::Size, "0", "the share of its speed that it keeps"),
    key("velocity", Type::Point, "{0, 0}", "at the start"),
    key("figure", Type::Text, "", "a name or number; bodies of one figure do not collide"),
])
.with_entries("Object", 1);

const fn weight(name: &'static str, help: &'static str) -> Key {
    key(name, Type::Size, "1", help)
}

pub const FUNCTIONS: &[Function] = &[
    function(
        "flick",
        "Slides and slows down; by default until it rests.",
        Body::Animation(
            animation(&[
                key("velocity", VELOCITY, REQUIRED, "units a second, such as {8, 0}"),
                key("friction", Type::Positive, "4", "how soon it slows"),
            ]),
            |call| {
                let friction = call.number("friction")?;
                let mut fastest = 0.0;
                let draft = on_targets(call, |targets| {
                    let velocity = call.each_as("velocity", targets, PropertyValue::pair)?;
                    fastest = (0..targets.len()).map(|index| velocity.of(index).length()).fold(0.0, f64::max);
                    Ok(Verb::Flick { velocity, friction })
                })?;
                Ok(draft.linear(Some(flick_rest_time(fastest, friction))))
            },
        ),
    ),
    function(
        "orbit",
        "Circles a point without turning.",
        Body::Animation(
            animation(&[
                key("around", SPOT, "{0, 0}", "the point or object to circle"),
                key("by", Type::Each(&Type::Number), "TAU", "radians, counter-clockwise"),
                key("radius", Type::Size, "", "a distance to spiral to"),
            ]),
            |call| {
                let around = call.read("around", |_, around| read::spot("around", around))?;
                let radius = call.maybe("radius", PropertyValue::number)?;
                simulated(call, |targets| {
                    Ok(Verb::Orbit { around, by: call.each_as("by", targets, PropertyValue::number)?, radius })
                })
            },
        ),
    ),
    function(
        "drop",
        "Falls, and bounces with its bottom on a floor.",
        Body::Animation(
            animation(&[
                key("velocity", VELOCITY, "{0, 0}", "at the start"),
                key("gravity", Type::Size, "9.8", "downwards"),
                key("bounce", Type::Size, "0.9", "the share of its speed that it keeps"),
                key("drag", Type::Size, "0", "how much the air slows it"),
                key("floor", Type::Number, "", "the y of the floor; the view's lower edge"),
            ]),
            |call| {
                let bounce = call.read("bounce", |_, bounce| {
                    read::number_that("bounce", "from 0 to 1", bounce, |bounce| (0.0..=1.0).contains(&bounce))
                })?;
                let gravity = call.number("gravity")?;
                let drag = call.number("drag")?;
                let floor = call.maybe("floor", PropertyValue::number)?;
                simulated(call, |targets| {
                    Ok(Verb::Drop {
                        velocity: call.each_as("velocity", targets, PropertyValue::pair)?,
                        gravity,
                        bounce,
                        drag,
                        floor,
                    })
                })
            },
        ),
    ),
    function(
        "flock",
        "Flies objects, or a group's members, as boids within the view. Each points its right side where it flies.",
        Body::Animation(
            animation(&[
                weight("separation", "how much they avoid one another"),
                weight("alignment", "how much they match their neighbours' heading"),
                weight("cohesion", "how much they keep together"),
                key("speed", Type::Positive, "2", "units a second"),
            ]),
            |call| {
                let [separation, alignment, cohesion, speed] =
                    ["separation", "alignment", "cohesion", "speed"].map(|name| call.number(name));
                let verb =
                    Verb::Flock { separation: separation?, alignment: alignment?, cohesion: cohesion?, speed: speed? };
                on_parts(call, simulated(call, |_| Ok(verb))?)
            },
        ),
    ),
    function(
        "physics",
        "Simulates rigid bodies with the objects' outlines.",
        Body::Animation(
            animation(&[
                key("dynamic", BODIES, REQUIRED, "the objects or bodies that move"),
                key("static", BODIES, "{}", "those that stay"),
                key("joints", Type::Other("{ Pin }"), "{}", "pins between them"),
                key("gravity", Type::Point, "{0, -9.8}", "units a second, each second"),
            ])
            .with_entries("", 0),
            physics,
        ),
    ),
    function(
        "body",
        "An object with figures of its own, for `physics`.",
        Body::Table(BODY, "Body", |call| Ok(BodyValue(body(call)?).into_lua(call.context.lua)?)),
    ),
    function(
        "pin",
        "A hinge between two bodies, or between one and the world, for `physics`.",
        Body::Table(
            Shape::of(&[
                key("a", HELD, "", "the first body, in place of the first entry"),
                key("b", HELD, "", "the second body, in place of the second entry; the world"),
                key("at", Type::Point, REQUIRED, "the scene point of the hinge"),
                key("limits", Type::Range, "", "the least and the most that the second may turn against the first"),
            ])
            .with_entries("Object | Body", 2),
            "Pin",
            |call| {
                let held = |value: &Value| {
                    values::held(value, |body: &BodyValue| Ok(body.0.object))
                        .unwrap_or_else(|| read::object("what a pin holds", value))
                };
                let a = held(call.given("a").map_or_else(|| call.first("a body"), Ok)?)?;
                let b = call.given("b").or(call.entries.get(1)).map(held).transpose()?;
                let pin = PinSpec {
                    a,
                    b,
                    at: call.pair("at")?,
                    limits: call.maybe("limits", |limits| limits.pair().to_array())?,
                };
                Ok(PinValue(pin).into_lua(call.context.lua)?)
            },
        ),
    ),
];

pub const PARTICLES: Function = function(
    "particles",
    "A crowd of small copies that moves by itself while it is on screen.",
    Body::Object(
        object(&[
            key("count", Type::Count(0, 2_000_000), "200", "how many"),
            key(
                "shape",
                Type::Other("Object | \"circle\" | \"square\" | \"star\""),
                "\"circle\"",
                "what each looks like",
            ),
            key(
                "area",
                Type::Other("Point | Object"),
                "",
                "a width and height, or an object whose box they start in; the view",
            ),
            key("velocity", Type::Point, "{0, 0}", "units a second"),
            key("spread", Type::Size, "0", "the most extra speed, in any direction"),
            key("size", Type::Pair, "", "its width in units, or the least and the most; 0.06, or the shape's own"),
            key(
                "depth",
                Type::Other("number | boolean"),
                "0",
                "from 0 to 1: how much smaller and slower the far ones are",
            ),
            key("wrap", Type::Flag, "true", "whether those that leave the area come back on its other side"),
            key("gravity", Type::Other("number | Point"), "{0, 0}", "a vector, or a pull downwards"),
            key("life", Type::Positive, "", "the seconds after which each fades and starts again"),
        ]),
        particles,
    ),
);

fn simulated(call: &Call<'_>, verb: impl FnOnce(&[ObjectId]) -> Outcome<Verb>) -> Outcome<Draft> {
    Ok(on_targets(call, verb)?.linear(None))
}

fn body(call: &Call<'_>) -> Outcome<BodySpec> {
    Ok(BodySpec {
        object: read::object("a body", call.first("an object")?)?,
        density: call.number("density")?,
        friction: call.number("friction")?,
        bounce: call.number("bounce")?,
        velocity: call.pair("velocity")?,
        figure: call.maybe("figure", |figure| figure.text().into())?,
    })
}

fn bodies(context: Context<'_>, list: &Value) -> Outcome<Vec<BodySpec>> {
    read::flattened(std::slice::from_ref(list), &|value| {
        let plain = || body(&Call { entries: vec![value.clone()], ..Call::empty(context, "body", &BODY) });
        values::held(value, |body: &BodyValue| body.0.clone()).map_or_else(plain, Ok)
    })
}

fn physics(call: &Call<'_>) -> Outcome<Draft> {
    let mut all = call.read("dynamic", |_, list| bodies(call.context, list))?;
    let dynamic = all.len();
    all.extend(call.read("static", |_, list| bodies(call.context, list))?);
    let pin = |value: &Value| {
        values::held(value, |pin: &PinValue| pin.0.clone())
            .ok_or_else(|| read::mismatch("each joint", "a `pin{}`", value))
    };
    let pins = call.read("joints", |_, joints| read::flattened(std::slice::from_ref(joints), &pin))?;
    let targets = all.iter().map(|body| body.object).collect::<Vec<_>>();
    let mut seen = rustc_hash::FxHashSet::default();
    if let Some(&twice) = targets.iter().find(|&&object| !seen.insert(object)) {
        return Err(Fault::new(format!("`{}` is a body twice over", call.context.builder().label(twice))));
    }
    Ok(Draft::new(Verb::Physics { bodies: all, dynamic, pins, gravity: call.pair("gravity")? }, targets).linear(None))
}

/// One particle, a unit wide about the origin, and the width that it had.
fn particle(context: Context<'_>, shape: &Value) -> Outcome<(Art, f64)> {
    const SPECK: f64 = 0.06;
    let Some(id) = values::as_object(shape) else {
        let art = match read::datum(context, "shape", Type::Choice(|| vec!["circle", "square", "star"]), shape)?.text()
        {
            "square" => primitive::rect(DVec2::ONE, 0.0),
            "star" => primitive::star(5, 0.5, 0.2),
            _ => primitive::ellipse(DVec2::splat(0.5)),
        };
        return Ok((art, SPECK));
    };
    let art = Art::new(context.builder().sampler().pieces(id));
    let (center, half) = center_and_half(art.frame);
    let width = (2.0 * half.max_element()).max(1e-6);
    let to_unit = DAffine2::from_scale(DVec2::splat(width.recip())) * DAffine2::from_translation(-center);
    let shrink = |mut piece: Piece| {
        piece.transform = to_unit * piece.transform;
        piece
            .stroke
            .iter_mut()
            .filter(|(_, stroke_style)| !stroke_style.scales)
            .for_each(|(_, stroke_style)| stroke_style.width /= width);
        piece
    };
    Ok((Art { painted: true, ..Art::new(art.pieces.into_iter().map(shrink).collect()) }, width))
}

fn particles(call: &Call<'_>) -> Outcome<ObjectId> {
    let context = call.context;
    let (art, width) = call.read("shape", |_, shape| particle(context, shape))?;
    let area = call.optional("area", |_, area| match values::as_object(area) {
        Some(id) => Ok(context.builder().sampler().bounds(id)),
        None => read::point("area", area).map(|size| Rect::from_center_size((0.0, 0.0), (size.x.abs(), size.y.abs()))),
    })?;
    let area = area.unwrap_or_else(|| context.builder().sampler().view());
    let depth = call.read("depth", |_, depth| match depth {
        Value::Boolean(deep) => Ok(if *deep { 0.8 } else { 0.0 }),
        _ => read::number_that("depth", "from 0 to 1", depth, |depth| (0.0..=1.0).contains(&depth)),
    })?;
    let gravity = call.read("gravity", |_, gravity| match read::any_number(gravity) {
        Some(_) => Ok(DVec2::NEG_Y * read::number("gravity", gravity)?),
        None => read::point("gravity", gravity),
    })?;
    let particles = Particles {
        count: call.number("count")? as usize,
        area,
        velocity: call.pair("velocity")?,
        spread: call.number("spread")?,
        size: call.maybe("size", |size| size.pair().to_array())?.unwrap_or([width; 2]),
        depth,
        wrap: call.flag("wrap")?,
        gravity,
        life: call.maybe("life", PropertyValue::number)?,
        seed: context.host.random.borrow_mut().u64(..),
    };
    context.builder().spend(particles.count * 64)?;
    make(call, Kind::Particles(Arc::new(Crowd { field: particles.field(), art: Arc::new(Art { frame: area, ..art }) })))
}

//! Points, colours, gradients, quaternions and curves.

use std::sync::Arc;

use glam::{DAffine2, DQuat, DVec2};
use mlua::{IntoLua, Value};

use crate::frame::FRAME_HEIGHT;
use crate::scene::Fault;
use crate::scene::datum::{PaintSlot, PropertyValue};
use crate::script::animation::COLOR_SPACE;
use crate::script::call::Call;
use crate::script::catalog::{Body, Function, Shape, Type, function, key};
use crate::script::host::{Context, Outcome};
use crate::script::members::argument;
use crate::script::read;
use crate::script::values::{self, ColorValue, CurveValue, GradientValue, QuatValue};
use crate::shape::{Gradient, GradientGeometry, Paint, Spread};
use crate::timing::Value as Keyed;

pub const FUNCTIONS: &[Function] = &[
    function(
        "vec",
        "A vector, with `+`, `*`, `.x` and `.y`.",
        Body::Plain("(x: number, y: number, z: number?): vector", |_, arguments| {
            let z = arguments.get(2).map(|z| read::number("z", z)).transpose()?;
            Ok(values::vector(DVec2::from_array(named_numbers(["x", "y"], arguments)?).extend(z.unwrap_or(0.0))))
        }),
    ),
    function(
        "rel",
        "A point as a share of the camera's view, from its lower left.",
        Body::Plain("(x: number, y: number): vector", |context, arguments| {
            let share = DVec2::from_array(named_numbers(["x", "y"], arguments)?);
            let builder = context.builder();
            let sampler = builder.sampler();
            Ok(values::point(sampler.camera().inverse().transform_point2((share - 0.5) * sampler.frame_size())))
        }),
    ),
    function(
        "px",
        "So many pixels of the scene's size, in units.",
        Body::Plain("(pixels: number): number", |context, arguments| {
            let [pixels] = named_numbers(["pixels"], arguments)?;
            Ok(Value::Number(pixels * FRAME_HEIGHT / f64::from(context.builder().settings().size[1])))
        }),
    ),
    function("mix", "The value `t` of the way from `a` to `b`. Two strings that name colours mix as colours.", Body::Plain("(a: any, b: any, t: number, color_space: (\"srgb\" | \"oklab\")?): any", mix)),
    function(
        "color",
        "A colour from a CSS colour string, with `.r`, `.g`, `.b` and `.a`.",
        Body::Plain("(css: string): Color", |context, arguments| {
            Ok(ColorValue(read::color(context, "the colour", argument(arguments, 0))?).into_lua(context.lua)?)
        }),
    ),
    function(
        "gradient",
        "A fill or stroke that goes through these colours; `{0.25, \"red\"}` places one. It moves with its object.",
        Body::Table(
            Shape::of(&[
                key("from", Type::Other("Side | Point"), "", "where it starts: a side of the object, or a point from its centre; the left, or with `radius` the centre"),
                key("to", Type::Other("Side | Point"), "", "where it ends; opposite `from`"),
                key("radius", Type::Positive, "", "makes it radial, this many units across from its centre"),
            ])
            .with_entries("Color | string | { any }", 256),
            "Gradient",
            gradient,
        ),
    ),
    function("quat", "A quaternion, for `orientation`; `*` combines two.", Body::Plain("(x: number, y: number, z: number, w: number): Quat", quat)),
    function(
        "curve",
        "A curve that can be called with a number.",
        Body::Plain("(curve: Curve): (number) -> number", |context, arguments| {
            Ok(CurveValue(read::curve(context, "the curve", argument(arguments, 0))?).into_lua(context.lua)?)
        }),
    ),
];

fn named_numbers<const N: usize>(names: [&str; N], arguments: &[Value]) -> Outcome<[f64; N]> {
    let mut numbers = [0.0; N];
    for (index, name) in names.into_iter().enumerate() {
        numbers[index] = read::number(name, argument(arguments, index))?;
    }
    Ok(numbers)
}

fn mix(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    let mut ends = [read::keyed("a", argument(arguments, 0))?, read::keyed("b", argument(arguments, 1))?];
    if let [Ok(a), Ok(b)] = [0, 1].map(|index| match &ends[index] {
        Keyed::Text(_) | Keyed::Color(_) => read::color(context, "a colour", &arguments[index]).map_err(drop),
        _ => Err(()),
    }) {
        ends = [Keyed::Color(a), Keyed::Color(b)];
    }
    let is_vector = |end: &Keyed| matches!(end, Keyed::Vec2(_) | Keyed::Vec3(_));
    if ends[0].kind_name() != ends[1].kind_name() && !ends.iter().all(is_vector) {
        return Err(Fault::new(format!("`mix` cannot mix {} with {}", ends[0].kind_name(), ends[1].kind_name())));
    }
    let [a, b] = ends.map(PropertyValue::from);
    let space = arguments.get(3).map(|space| read::datum(context, "color_space", COLOR_SPACE, space)).transpose()?;
    values::to_lua(
        context.lua,
        a.mix(&b, read::number("t", argument(arguments, 2))?, space.is_some_and(|space| space.text() == "oklab")),
    )
}

fn quat(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    let turn = DQuat::from_array(named_numbers(["x", "y", "z", "w"], arguments)?);
    if !turn.length().is_normal() {
        return Err(Fault::new("a quaternion needs a length above 0").hint("quat(0, 0, 0, 1) is no turn"));
    }
    Ok(QuatValue(turn.normalize()).into_lua(context.lua)?)
}

fn gradient(call: &Call<'_>) -> Outcome<Value> {
    call.first("a colour")?;
    let last = (call.entries.len() - 1).max(1) as f32;
    let mut stops = Vec::new();
    for (index, entry) in call.entries.iter().enumerate() {
        let (offset, color) = match entry {
            Value::Table(placed) => (read::number("a colour's place", &placed.raw_get(1)?)? as f32, placed.raw_get(2)?),
            color => (index as f32 / last, color.clone()),
        };
        let earliest = stops.last().map_or(0.0, |&(earlier, _)| earlier);
        stops.push((offset.clamp(earliest, 1.0), read::color(call.context, "each entry of `gradient`", &color)?));
    }
    let end = |name: &str| {
        call.optional(name, |_, end| if end.is_string() { read::side(name, end) } else { read::point(name, end) })
    };
    let from = end("from")?;
    let to = end("to")?;
    let radius = call.maybe("radius", PropertyValue::number)?;
    let is_point = ["from", "to"].map(|name| call.given(name).map(|end| !end.is_string()));
    if is_point.contains(&Some(false)) && (is_point.contains(&Some(true)) || radius.is_some()) {
        return Err(Fault::new(
            "a gradient goes between two sides, or between two points; a radial one starts at a point",
        )
        .at_key("from"));
    }
    let geometry = match radius {
        Some(radius) => {
            let center = from.unwrap_or_default();
            GradientGeometry::Radial { focus: center, focal_radius: 0.0, center, radius }
        }
        None => {
            let from = from.or(to.map(|to| -to)).unwrap_or(DVec2::NEG_X);
            GradientGeometry::Linear { from, to: to.unwrap_or(-from) }
        }
    };
    let gradient = Gradient { geometry, transform: DAffine2::IDENTITY, stops, spread: Spread::Pad };
    let stretches = radius.is_none() && !is_point.contains(&Some(true));
    Ok(GradientValue(PaintSlot { paint: Some(Paint::Gradient(Arc::new(gradient))), yields: false, stretches })
        .into_lua(call.context.lua)?)
}

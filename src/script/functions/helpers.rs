//! Points, colours, gradients, quaternions and curves.

use std::sync::Arc;

use glam::{DAffine2, DQuat, DVec2};
use mlua::{IntoLua, Value};

use crate::frame::FRAME_HEIGHT;
use crate::scene::schema::{Key, ValueType, chosen, key};
use crate::scene::value::{PaintSlot, PropertyValue};
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::runtime::animation::{COLOR_SPACE, COLOR_SPACES};
use crate::script::runtime::call::Call;
use crate::script::runtime::convert::{argument, optional_argument};
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::hooks::Read;
use crate::script::runtime::host::Context;
use crate::script::runtime::signature::Signature;
use crate::script::runtime::values::{ColorValue, CurveValue, GradientValue, QuatValue, to_lua};
use crate::script::runtime::{convert, read};
use crate::shape::{Gradient, GradientGeometry, Paint, Spread};
use crate::timing;

const FROM: Key = key(
    "from",
    ValueType::Other("Side | Point"),
    "",
    "where the first colour lies: a side of the object, or a point from its centre in units",
)
.or("the left, or with `radius` the centre");
const TO: Key = key(
    "to",
    ValueType::Other("Side | Point"),
    "",
    "where the last colour lies: a side of the object, or a point from its centre in units",
)
.or("opposite `from`");
const RADIUS: Key = key("radius", ValueType::Positive, "", "the radius of a radial gradient around `from`, in units")
    .or("the gradient is linear");

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "vec",
        help: "A vector, which has `.x`, `.y` and `.z`, and can be added, subtracted and multiplied.",
        example: &["add(dot{ at = vec(1, 2) * 2 + vec(0, -1) })"],
        body: Body::Plain { luau_type: "(x: number, y: number, z: number?): vector", run: vec },
    },
    Function {
        name: "rel",
        help: "The scene point at these fractions of the camera's view, counted from its lower left corner.",
        example: &[r#"add(text{ "top left", at = rel(0.1, 0.9) })"#],
        body: Body::Plain { luau_type: "(x: number, y: number): vector", run: rel },
    },
    Function {
        name: "px",
        help: "The length in units of so many of the scene's pixels.",
        example: &["add(square{ size = px(200) })"],
        body: Body::Plain { luau_type: "(pixels: number): number", run: px },
    },
    Function {
        name: "mix",
        help: "The value that lies the fraction `t` of the way from `a` to `b`. Two strings that name colours \
               mix as colours.",
        example: &["assert(mix(10, 20, 0.25) == 12.5)", r#"add(circle{ fill = mix("red", "blue", 0.5, "oklab") })"#],
        body: Body::Plain {
            luau_type: "(a: any, b: any, t: number, color_space: (\"srgb\" | \"oklab\")?): any",
            run: mix,
        },
    },
    Function {
        name: "color",
        help: "A colour from a CSS colour string, with `.r`, `.g`, `.b` and `.a`.",
        example: &[r#"local gold = color("gold")"#, "add(circle{ fill = rgb(gold.r, gold.g, gold.b, 0.5) })"],
        body: Body::Plain { luau_type: "(css: string): Color", run: color },
    },
    Function {
        name: "rgb",
        help: "A colour from its red, green, blue and opacity, each from 0 to 1.",
        example: &["add(circle{ fill = rgb(1, 0.4, 0.2) })"],
        body: Body::Plain {
            luau_type: "(r: number, g: number, b: number, a: number?): Color",
            run: |context, arguments| color_from(context, arguments, |rgb| rgb),
        },
    },
    Function {
        name: "hsl",
        help: "A colour from its hue in radians, and its saturation, lightness and opacity, each from 0 to 1.",
        example: &["add(circle{ fill = hsl(200 * DEG, 0.8, 0.6) })"],
        body: Body::Plain { luau_type: "(hue: number, s: number, l: number, a: number?): Color", run: hsl },
    },
    Function {
        name: "gradient",
        help: "A gradient through these colours, for `fill` or `stroke`. They are spread evenly, unless an entry \
               such as `{0.25, \"red\"}` places one. It moves with its object.",
        example: &[r#"add(rect{ fill = gradient{ "gold", "tomato", "purple", from = "up" } })"#],
        body: Body::Table {
            signature: Signature::of(&[FROM, TO, RADIUS]).with_entries("Color | string | { any }", 256),
            result: "Gradient",
            run: gradient,
        },
    },
    Function {
        name: "quat",
        help: "A quaternion: a turn in three dimensions, for `orientation`. `*` combines two.",
        example: &["play(tween{ square{}, orientation = quat(math.sin(0.5), 0, 0, math.cos(0.5)) })"],
        body: Body::Plain { luau_type: "(x: number, y: number, z: number, w: number): Quat", run: quat },
    },
    Function {
        name: "curve",
        help: "Makes a function of an easing curve, so that you can read its value at any progress.",
        example: &[r#"local ease = curve("quad_in")"#, "assert(ease(0.5) == 0.25)"],
        body: Body::Plain { luau_type: "(curve: Curve): (number) -> number", run: curve },
    },
];

fn named_numbers<const N: usize>(names: [&str; N], arguments: &[Value]) -> Outcome<[f64; N]> {
    let mut numbers = [0.0; N];
    for (index, name) in names.into_iter().enumerate() {
        numbers[index] = convert::number(name, argument(arguments, index))?;
    }
    Ok(numbers)
}

fn vec(_: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    let z = optional_argument(arguments, 2).map(|z| convert::number("z", z)).transpose()?;
    Ok(convert::from_vector(DVec2::from_array(named_numbers(["x", "y"], arguments)?).extend(z.unwrap_or(0.0))))
}

fn rel(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    let fraction = DVec2::from_array(named_numbers(["x", "y"], arguments)?);
    context.host.hooks.borrow_mut().note_read(Read::Shape(ObjectId::CAMERA));
    let recorder = context.recorder();
    let scene = recorder.sampler();
    Ok(convert::from_point(scene.camera().inverse().transform_point2((fraction - 0.5) * scene.frame_size())))
}

fn px(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    let [pixels] = named_numbers(["pixels"], arguments)?;
    Ok(Value::Number(pixels * FRAME_HEIGHT / f64::from(context.recorder().settings().size[1])))
}

fn color(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    Ok(ColorValue(read::color(context, "the colour", argument(arguments, 0))?).into_lua(context.lua)?)
}

fn hsl(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    let in_degrees = |hue: &f64| (20.0..=360.0).contains(hue) && hue.fract() == 0.0;
    if convert::any_number(argument(arguments, 0)).filter(in_degrees).is_some() {
        let warning = crate::diagnostic::Diagnostic::warning("this hue looks like degrees, and `hsl` takes radians");
        context.warn(warning.with_hint("multiply it by `DEG`; if it is in radians, take it `% TAU`"));
    }
    color_from(context, arguments, from_hsl)
}

fn from_hsl([hue, saturation, lightness]: [f32; 3]) -> [f32; 3] {
    let [saturation, lightness] = [saturation, lightness].map(|share| share.clamp(0.0, 1.0) * 100.0);
    ::color::OpaqueColor::<::color::Hsl>::new([hue.to_degrees().rem_euclid(360.0), saturation, lightness])
        .convert::<::color::Srgb>()
        .components
}

/// A NaN, as at the pole of a function, makes the colour clear.
fn color_from(context: Context<'_>, arguments: &[Value], to_rgb: fn([f32; 3]) -> [f32; 3]) -> Outcome<Value> {
    let mut numbers = [1.0; 4];
    let count = if optional_argument(arguments, 3).is_some() { 4 } else { 3 };
    for (index, number) in numbers.iter_mut().enumerate().take(count) {
        let given = argument(arguments, index);
        *number = convert::any_number(given)
            .ok_or_else(|| convert::mismatch("each part of a colour", "a number", given))? as f32;
    }
    let [r, g, b] = to_rgb([numbers[0], numbers[1], numbers[2]]).map(|share| share.clamp(0.0, 1.0));
    let color = if (r + g + b + numbers[3]).is_nan() {
        timing::Color::TRANSPARENT
    } else {
        timing::Color::new(r, g, b, numbers[3].clamp(0.0, 1.0))
    };
    Ok(ColorValue(color).into_lua(context.lua)?)
}

fn curve(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    Ok(CurveValue(read::curve(context, "the curve", argument(arguments, 0))?).into_lua(context.lua)?)
}

fn mix(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    let mut ends = [read::plain("a", argument(arguments, 0))?, read::plain("b", argument(arguments, 1))?];
    let as_color = |index: usize| {
        let may_be_one = matches!(ends[index], timing::Value::Text(_) | timing::Value::Color(_));
        may_be_one.then(|| read::color(context, "a colour", &arguments[index]).ok()).flatten()
    };
    if let [Some(a), Some(b)] = [0, 1].map(as_color) {
        ends = [a.into(), b.into()];
    }
    let is_vector = |end: &timing::Value| matches!(end, timing::Value::Vec2(_) | timing::Value::Vec3(_));
    if ends[0].kind_name() != ends[1].kind_name() && !ends.iter().all(is_vector) {
        return Err(Fault::new(format!("`mix` cannot mix {} with {}", ends[0].kind_name(), ends[1].kind_name())));
    }
    let [a, b] = ends.map(PropertyValue::from);
    let space = optional_argument(arguments, 3)
        .map(|space| read::typed(context, COLOR_SPACE.name, COLOR_SPACE.takes, space))
        .transpose()?;
    let space = space.map(|space| chosen(&COLOR_SPACES, space.text())).unwrap_or_default();
    to_lua(context.lua, PropertyValue::mix(&a, &b, convert::number("t", argument(arguments, 2))?, space))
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
    call.either(&RADIUS, &TO)?;
    let last = (call.entries.len() - 1).max(1) as f32;
    let mut stops = Vec::new();
    for (index, entry) in call.entries.iter().enumerate() {
        let (offset, color) = match entry {
            Value::Table(placed) => {
                (convert::number("a colour's place", &placed.raw_get(1)?)? as f32, placed.raw_get(2)?)
            }
            color => (index as f32 / last, color.clone()),
        };
        let earliest = stops.last().map_or(0.0, |&(earlier, _)| earlier);
        stops.push((offset.clamp(earliest, 1.0), read::color(call.context, "each entry of `gradient`", &color)?));
    }
    let end = |key: &Key| {
        call.optional(
            key,
            |end| if end.is_string() { convert::side(key.name, end) } else { convert::point(key.name, end) },
        )
    };
    let from = end(&FROM)?;
    let to = end(&TO)?;
    let radius = call.maybe(&RADIUS, PropertyValue::number)?;
    let is_point = [FROM, TO].map(|key| call.given(&key).map(|end| !end.is_string()));
    if is_point.contains(&Some(false)) && (is_point.contains(&Some(true)) || radius.is_some()) {
        return Err(Fault::new(
            "a gradient goes between two sides, or between two points; a radial one starts at a point",
        )
        .at_key(FROM.name));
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

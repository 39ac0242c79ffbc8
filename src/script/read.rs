//! From Luau's values to ours, with errors in the author's words.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use mlua::Value;

use super::call::Call;
use super::catalog::{Shape, Type, key};
use super::host::{Context, Outcome};
use super::values::{self, ColorValue, CurveValue, GradientValue, QuatValue};
use crate::diagnostic::Diagnostic;
use crate::frame::Shadow;
use crate::scene::animation::Spot;
use crate::scene::datum::{Anchor, PaintSlot, PropertyValue};
use crate::scene::{Fault, ObjectId, limits};
use crate::shape::Font;
use crate::timing::{Color, Curve, Value as Keyed};

pub const SIDES: [(&str, [f64; 2]); 13] = [
    ("center", [0.0, 0.0]),
    ("left", [-1.0, 0.0]),
    ("right", [1.0, 0.0]),
    ("up", [0.0, 1.0]),
    ("down", [0.0, -1.0]),
    ("up_left", [-1.0, 1.0]),
    ("up_right", [1.0, 1.0]),
    ("down_left", [-1.0, -1.0]),
    ("down_right", [1.0, -1.0]),
    ("left_up", [-1.0, 1.0]),
    ("right_up", [1.0, 1.0]),
    ("left_down", [-1.0, -1.0]),
    ("right_down", [1.0, -1.0]),
];

pub const BASELINES: [(&str, [f64; 2]); 3] =
    [("baseline", [0.0, 0.0]), ("baseline_left", [-1.0, 0.0]), ("baseline_right", [1.0, 0.0])];

pub const SHADOW: Shape = Shape::of(&[
    key("color", Type::Color, "\"#00000080\"", "its colour"),
    key("blur", Type::Size, "0.1", "how far it spreads, in units"),
    key("offset", Type::Point, "{0.05, -0.08}", "where it falls"),
]);

/// "`name` must be `wanted`, not …". A name with a space in it is a phrase, and is not quoted.
#[cold]
pub fn mismatch(name: &str, wanted: &str, value: &Value) -> Fault {
    let found = match value {
        Value::Nil => "nil".to_owned(),
        Value::Integer(number) => number.to_string(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => {
            format!("the string \"{}\"", text.to_string_lossy().chars().take(40).collect::<String>())
        }
        Value::Table(table) => format!("a table of {} entries", table.raw_len()),
        Value::LightUserData(_) => "an object".to_owned(),
        Value::UserData(data) => {
            data.type_name().map_or("something else".to_owned(), |name| format!("this {}", name.to_string_lossy()))
        }
        other => format!("a {}", other.type_name()),
    };
    let quote = if name.contains(' ') { "" } else { "`" };
    Fault::new(format!("{quote}{name}{quote} must be {wanted}, not {found}"))
}

/// A number that may not be finite.
pub fn any_number(value: &Value) -> Option<f64> {
    value.as_number().or(value.as_integer().map(|whole| whole as f64))
}

#[inline]
pub fn number(name: &str, value: &Value) -> Outcome<f64> {
    any_number(value).filter(|number| number.is_finite()).ok_or_else(|| mismatch(name, "a finite number", value))
}

/// A number for which `fits` holds.
pub fn number_that(name: &str, wanted: &str, value: &Value, fits: impl Fn(f64) -> bool) -> Outcome<f64> {
    Some(number(name, value)?).filter(|&number| fits(number)).ok_or_else(|| mismatch(name, wanted, value))
}

pub fn size(name: &str, value: &Value) -> Outcome<f64> {
    number_that(name, "0 or more", value, |number| number >= 0.0)
}

/// The entries of a list.
pub fn list(name: &str, wanted: &str, value: &Value) -> Outcome<Vec<Value>> {
    let table = value.as_table().ok_or_else(|| mismatch(name, wanted, value))?;
    Ok((1..=table.raw_len()).map(|index| table.raw_get(index)).collect::<Result<_, _>>()?)
}

pub fn numbers(name: &str, value: &Value) -> Outcome<Vec<f64>> {
    list(name, "a list of numbers", value)?.iter().map(|entry| number(name, entry)).collect()
}

/// A vector, or a table of two or three numbers; and whether it has a third.
fn vector(name: &str, wanted: &str, value: &Value) -> Outcome<(DVec3, bool)> {
    match value {
        Value::Vector(vector) => match DVec3::new(vector.x().into(), vector.y().into(), vector.z().into()) {
            triple if triple.is_finite() => Ok((triple, triple.z != 0.0)),
            triple => Err(mismatch(name, "finite", &Value::Number(triple.element_sum()))),
        },
        Value::Table(table) if let count @ (2 | 3) = table.raw_len() => {
            let part = |index: usize| if index > count { Ok(0.0) } else { number(name, &table.raw_get(index)?) };
            Ok((DVec3::new(part(1)?, part(2)?, part(3)?), count == 3))
        }
        _ => Err(mismatch(name, wanted, value)),
    }
}

pub fn point(name: &str, value: &Value) -> Outcome<DVec2> {
    Ok(vector(name, "a point, such as {1, 2}", value)?.0.truncate())
}

pub fn text(name: &str, value: &Value) -> Outcome<Arc<str>> {
    match value {
        Value::String(text) if text.as_bytes().len() > limits::TEXT => {
            Err(Fault::new(format!("this text is longer than the limit of {} bytes", limits::TEXT)))
        }
        Value::String(text) => Ok(text.to_str().map_err(|_| mismatch(name, "UTF-8 text", value))?.as_ref().into()),
        Value::Integer(_) | Value::Number(_) => Ok(number(name, value)?.to_string().into()),
        _ => Err(mismatch(name, "a string", value)),
    }
}

pub fn color_named(context: Context<'_>, name: &str) -> Outcome<Color> {
    if name == "random" {
        let hue = context.host.random.borrow_mut().u32(0..360);
        return Ok(Color::parse(&format!("oklch(0.75 0.12 {hue})"))?);
    }
    Ok(Color::parse(name)?)
}

pub fn color(context: Context<'_>, name: &str, value: &Value) -> Outcome<Color> {
    match value {
        Value::String(text) => color_named(context, &text.to_string_lossy()),
        _ => values::held(value, |color: &ColorValue| color.0).ok_or_else(|| mismatch(name, "a colour", value)),
    }
}

pub fn curve(context: Context<'_>, name: &str, value: &Value) -> Outcome<Curve> {
    match value {
        Value::String(text) => {
            let text = text.to_string_lossy();
            if let Some(known) = context.host.curves.borrow().get(&text) {
                return Ok(known.clone());
            }
            let curve: Curve = text.parse()?;
            context.builder().spend(text.len() * 16)?;
            context.host.curves.borrow_mut().insert(text, curve.clone());
            Ok(curve)
        }
        Value::Function(function) => {
            Curve::sampled(|t| number(&format!("the value of `{name}` at {t}"), &function.call(t)?))
        }
        _ => values::held(value, |curve: &CurveValue| curve.0.clone())
            .ok_or_else(|| mismatch(name, "a curve, such as \"smooth\", or a function", value)),
    }
}

pub fn object(name: &str, value: &Value) -> Outcome<ObjectId> {
    values::as_object(value).ok_or_else(|| mismatch(name, "an object", value))
}

/// What `one` makes of each value, with lists opened to any depth.
pub fn flattened<T>(values: &[Value], one: &impl Fn(&Value) -> Outcome<T>) -> Outcome<Vec<T>> {
    fn gather<T>(
        value: &Value,
        depth: usize,
        found: &mut (Vec<T>, usize),
        one: &impl Fn(&Value) -> Outcome<T>,
    ) -> Outcome<()> {
        found.1 += 1;
        match value {
            _ if depth > limits::NESTING => return Err(limits::too_deep("lists within lists")),
            _ if found.1 > limits::TREE => {
                return Err(Fault::new(format!("this list is longer than the limit of {}", limits::TREE)));
            }
            // A table with keys alone is a mistake, not an empty list.
            Value::Table(table) if table.raw_len() > 0 || table.is_empty() => {
                (1..=table.raw_len()).try_for_each(|index| gather(&table.raw_get(index)?, depth + 1, found, one))?;
            }
            _ => found.0.push(one(value)?),
        }
        Ok(())
    }
    let mut found = (Vec::new(), 0);
    values.iter().try_for_each(|value| gather(value, 0, &mut found, one))?;
    Ok(found.0)
}

pub fn objects(name: &str, values: &[Value]) -> Outcome<Vec<ObjectId>> {
    flattened(values, &|value| object(name, value))
}

pub fn spot(name: &str, value: &Value) -> Outcome<Spot> {
    match (values::as_object(value), value) {
        (Some(object), _) => Ok(Spot::Object(object)),
        (_, Value::String(text)) if *text == "screen" => Ok(Spot::Screen),
        _ => Ok(Spot::Point(vector(name, "a point, an object or \"screen\"", value)?.0.truncate())),
    }
}

pub fn side(name: &str, value: &Value) -> Outcome<DVec2> {
    let text = value.as_string().ok_or_else(|| mismatch(name, "a side, such as \"left\"", value))?.to_string_lossy();
    let found = SIDES.iter().find(|side| side.0 == text).map(|side| DVec2::from_array(side.1));
    found.ok_or_else(|| {
        let usual = text.replace("top", "up").replace("bottom", "down").replace("above", "up").replace("below", "down");
        let hint = Diagnostic::unknown("side", &usual, SIDES.map(|side| side.0)).hint;
        Diagnostic { hint, ..Diagnostic::error(format!("there is no side called `{text}`")) }.into()
    })
}

/// Anything that a track or a `value` can hold.
pub fn keyed(name: &str, value: &Value) -> Outcome<Keyed> {
    const WANTED: &str = "a number, vector, colour, quaternion, string or boolean";
    Ok(match value {
        Value::Integer(_) | Value::Number(_) => Keyed::Number(number(name, value)?),
        Value::Boolean(flag) => Keyed::Bool(*flag),
        Value::String(_) => Keyed::Text(text(name, value)?),
        Value::UserData(_) => (values::held(value, |color: &ColorValue| Keyed::Color(color.0)))
            .or_else(|| values::held(value, |turn: &QuatValue| Keyed::Quat(turn.0)))
            .ok_or_else(|| mismatch(name, WANTED, value))?,
        _ => match vector(name, WANTED, value)? {
            (triple, true) => Keyed::Vec3(triple),
            (pair, false) => Keyed::Vec2(pair.truncate()),
        },
    })
}

fn font(context: Context<'_>, name: &str) -> Outcome<Font> {
    let is_file = [".ttf", ".otf", ".ttc", ".otc"].iter().any(|ending| name.to_ascii_lowercase().ends_with(ending));
    Ok(if is_file { Font::file(&context.asset(name)) } else { Font::family(name) }?)
}

/// A value as its type says.
pub fn datum(context: Context<'_>, name: &str, kind: Type, value: &Value) -> Outcome<PropertyValue> {
    let is_off = matches!(value, Value::Nil | Value::Boolean(false));
    Ok(match kind {
        Type::Numbers | Type::Object | Type::Shadow | Type::Font if is_off => PropertyValue::Nothing,
        Type::Number => PropertyValue::Number(number(name, value)?),
        Type::Size => PropertyValue::Number(size(name, value)?),
        Type::Positive => PropertyValue::Number(number_that(name, "above 0", value, |number| number > 0.0)?),
        Type::Count(least, most) => {
            let fits = |number: f64| number.fract() == 0.0 && (least.into()..=most.into()).contains(&number);
            PropertyValue::Number(number_that(
                name,
                &format!("a whole number from {least} to the limit of {most}"),
                value,
                fits,
            )?)
        }
        Type::Flag => PropertyValue::Bool(value.as_boolean().ok_or_else(|| mismatch(name, "true or false", value))?),
        Type::Text => PropertyValue::Text(text(name, value)?),
        Type::Pair if any_number(value).is_some() => PropertyValue::Number(number(name, value)?),
        Type::Pair => PropertyValue::Vec2(vector(name, "a number or two, such as {2, 1}", value)?.0.truncate()),
        Type::Range => PropertyValue::Vec2(vector(name, "two numbers, such as {0, 1}", value)?.0.truncate()),
        Type::End if let Some(object) = values::as_object(value) => PropertyValue::Object(object),
        Type::Point | Type::End => PropertyValue::Vec2(point(name, value)?),
        Type::Numbers if any_number(value).is_some() => PropertyValue::Numbers([number(name, value)?].into()),
        Type::Numbers => PropertyValue::Numbers(numbers(name, value)?.into()),
        Type::Points => PropertyValue::Points(
            list(name, "a list of points", value)?.iter().map(|entry| point(name, entry)).collect::<Outcome<_>>()?,
        ),
        Type::Color => PropertyValue::Color(color(context, name, value)?),
        Type::Paint if is_off => PropertyValue::PaintSlot(PaintSlot::default()),
        Type::Paint if let Some(coat) = values::held(value, |gradient: &GradientValue| gradient.0.clone()) => {
            PropertyValue::PaintSlot(coat)
        }
        Type::Paint => PropertyValue::PaintSlot(PaintSlot::solid(color(context, name, value)?)),
        Type::Object => PropertyValue::Object(object(name, value)?),
        Type::Side => PropertyValue::Vec2(side(name, value)?),
        Type::Anchor if let Some(word) = value.as_string() => {
            PropertyValue::Anchor(match BASELINES.iter().find(|known| *word == known.0) {
                Some(&(_, side)) => Anchor { side: side.into(), on_baseline: true, ..Anchor::default() },
                None => Anchor { side: side(name, value)?, ..Anchor::default() },
            })
        }
        Type::Anchor => PropertyValue::Anchor(Anchor { offset: point(name, value)?, ..Anchor::default() }),
        Type::Quat => PropertyValue::Quat(
            values::held(value, |turn: &QuatValue| turn.0)
                .ok_or_else(|| mismatch(name, "a quat(x, y, z, w)", value))?,
        ),
        Type::Shadow => {
            let call = if value.is_boolean() {
                Ok(Call::empty(context, "shadow", &SHADOW))
            } else {
                Call::nested(context, "shadow", &SHADOW, value)
            };
            let shadow = call.and_then(|call| {
                let color = call.read("color", |_, value| color(context, "color", value))?;
                Ok(Shadow { color, blur: call.number("blur")?, offset: call.pair("offset")? })
            });
            PropertyValue::Shadow(Arc::new(shadow.map_err(|fault| fault.inside(name))?))
        }
        Type::Font => {
            let family = text(name, value)?;
            PropertyValue::Font(Arc::new(font(context, &family)?), family)
        }
        Type::Weight => PropertyValue::Number(match value {
            Value::String(word) if *word == "normal" => 400.0,
            Value::String(word) if *word == "bold" => 700.0,
            _ => any_number(value)
                .filter(|weight| (1.0..=1000.0).contains(weight))
                .ok_or_else(|| mismatch(name, "from 100 to 900, or \"bold\"", value))?,
        }),
        Type::Choice(choices) => {
            let chosen = text(name, value)?;
            let choices = choices();
            if !choices.contains(&&*chosen) {
                return Err(Diagnostic::unknown(&format!("`{name}`"), &chosen, choices).into());
            }
            PropertyValue::Text(chosen)
        }
        Type::Each(kind) => datum(context, name, *kind, value)?,
        Type::Any | Type::Other(_) => keyed(name, value)?.into(),
    })
}

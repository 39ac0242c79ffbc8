//! Reads a Luau value as the type that its key takes.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use mlua::Value;

use super::call::Call;
use super::convert::{self, BASELINES, any_number, mismatch, number, number_that, point, text, vector, with_userdata};
use super::host::Context;
use super::signature::Signature;
use super::values::{ColorValue, CurveValue, GradientValue, QuatValue};
use crate::diagnostic::Diagnostic;
use crate::scene::animation::{Each, Spot};
use crate::scene::kind::Role;
use crate::scene::schema::{Key, ValueType, chosen, key};
use crate::scene::value::{Anchor, NamedFont, PaintSlot, PropertyValue};
use crate::scene::{Fault, ObjectId, Outcome};
use crate::shape::{ColorFilter, Font, Shadow};
use crate::timing::{self, Color, Curve};

const SHADOW_COLOR: Key = key("color", ValueType::Color, "\"#00000080\"", "the colour of the shadow");
const SHADOW_BLUR: Key = key("blur", ValueType::Size, "0.1", "how far the shadow is blurred, in units");
const SHADOW_OFFSET: Key =
    key("offset", ValueType::Point, "{0.05, -0.08}", "the vector from the object to its shadow, in units");
pub const SHADOW: Signature = Signature::of(&[SHADOW_COLOR, SHADOW_BLUR, SHADOW_OFFSET]);

/// A crowd names a few colours many times over, so this many are kept once they are parsed.
const MOST_COLORS: usize = 256;

pub fn color_named(context: Context<'_>, name: &str) -> Outcome<Color> {
    if name == "random" {
        let hue = context.host.random.borrow_mut().u32(0..360);
        return Ok(Color::parse(&format!("oklch(0.75 0.12 {hue})"))?);
    }
    let mut colors = context.host.colors.borrow_mut();
    if let Some(&known) = colors.get(name) {
        return Ok(known);
    }
    let color = Color::parse(name)?;
    if colors.len() < MOST_COLORS {
        colors.insert(name.to_owned(), color);
    }
    Ok(color)
}

pub fn color(context: Context<'_>, name: &str, value: &Value) -> Outcome<Color> {
    match value {
        Value::String(text) => color_named(context, &String::from_utf8_lossy(&text.as_bytes())),
        _ => with_userdata(value, |color: &ColorValue| color.0).ok_or_else(|| mismatch(name, "a colour", value)),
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
            context.recorder().spend(text.len() * 16)?;
            context.host.curves.borrow_mut().insert(text, curve.clone());
            Ok(curve)
        }
        Value::Function(function) => {
            Curve::sampled(|t| number(&format!("the value of `{name}` at {t}"), &function.call(t)?))
        }
        _ => with_userdata(value, |curve: &CurveValue| curve.0.clone())
            .ok_or_else(|| mismatch(name, "a curve, such as \"smooth\", or a function", value)),
    }
}

/// An object that has a place, which a `value` has not.
pub fn placed_object(context: Context<'_>, name: &str, value: &Value) -> Outcome<ObjectId> {
    let id = convert::object(name, value)?;
    if context.recorder().object(id).role() == Role::Value {
        return Err(Fault::new(format!("{} must have a place, and a `value` has none", convert::quoted(name)))
            .hint("`.value` is what it holds")
            .bad_value());
    }
    Ok(id)
}

/// The [`placed_object`]s among these values, with lists opened.
pub fn placed_objects(context: Context<'_>, name: &str, values: &[Value]) -> Outcome<Vec<ObjectId>> {
    convert::flattened(values, &|value| placed_object(context, name, value))
}

pub fn spot(context: Context<'_>, name: &str, value: &Value) -> Outcome<Spot> {
    match value {
        Value::LightUserData(_) => placed_object(context, name, value).map(Spot::Object),
        Value::String(text) if *text == "screen" => Ok(Spot::Screen),
        _ => Ok(Spot::Point(vector(name, "a point, an object or \"screen\"", value)?.0)),
    }
}

/// Anything that a track or a `value` can hold.
pub fn plain(name: &str, value: &Value) -> Outcome<timing::Value> {
    const WANTED: &str = "a number, vector, colour, quaternion, string or boolean";
    Ok(match value {
        Value::Integer(_) | Value::Number(_) => timing::Value::Number(number(name, value)?),
        Value::Boolean(flag) => timing::Value::Bool(*flag),
        Value::String(_) => timing::Value::Text(text(name, value)?),
        Value::UserData(_) => (with_userdata(value, |color: &ColorValue| timing::Value::Color(color.0)))
            .or_else(|| with_userdata(value, |turn: &QuatValue| timing::Value::Quat(turn.0)))
            .ok_or_else(|| mismatch(name, WANTED, value))?,
        _ => match vector(name, WANTED, value)? {
            (triple, true) => timing::Value::Vec3(triple),
            (pair, false) => timing::Value::Vec2(pair.truncate()),
        },
    })
}

fn font(context: Context<'_>, name: Arc<str>) -> Outcome<NamedFont> {
    let is_file = [".ttf", ".otf", ".ttc", ".otc", ".woff", ".woff2"]
        .iter()
        .any(|ending| name.to_ascii_lowercase().ends_with(ending));
    let font = if is_file { Font::file(&context.asset(&name)?) } else { Font::family(&name) }?;
    Ok(NamedFont { font, name })
}

fn anchor(name: &str, value: &Value) -> Outcome<Anchor> {
    let Some(word) = value.as_string() else { return Ok(Anchor { offset: point(name, value)?, ..Anchor::CENTER }) };
    Ok(match BASELINES.iter().find(|known| *word == known.0) {
        Some(&(_, side)) => Anchor { side: side.into(), baseline: 1.0, ..Anchor::CENTER },
        None => Anchor { side: convert::side(name, value)?, ..Anchor::CENTER },
    })
}

fn shadow(context: Context<'_>, value: &Value) -> Outcome<Shadow> {
    let call = if value.is_boolean() {
        Call::empty(context, "shadow", &SHADOW)
    } else {
        Call::nested(context, "shadow", &SHADOW, value)?
    };
    Ok(Shadow {
        color: call.color(&SHADOW_COLOR)?,
        blur: call.number(&SHADOW_BLUR)?,
        offset: call.pair(&SHADOW_OFFSET)?,
    })
}

fn weight(name: &str, value: &Value) -> Outcome<f64> {
    match value {
        Value::String(word) if *word == "normal" => Ok(400.0),
        Value::String(word) if *word == "bold" => Ok(700.0),
        _ => (any_number(value).filter(|weight| (1.0..=1000.0).contains(weight)))
            .ok_or_else(|| mismatch(name, "from 100 to 900, or \"bold\"", value)),
    }
}

/// What [`vector`] gave, for a key that takes a pair or a point.
#[inline]
pub fn from_vector(takes: ValueType, (triple, has_third): (DVec3, bool)) -> PropertyValue {
    match takes {
        ValueType::Pair if has_third => triple.into(),
        ValueType::Pair => triple.truncate().into(),
        _ => PropertyValue::point(triple),
    }
}

/// A value as its type says.
pub fn typed(context: Context<'_>, name: &str, takes: ValueType, value: &Value) -> Outcome<PropertyValue> {
    use ValueType as Takes;
    let is_off = matches!(value, Value::Nil | Value::Boolean(false));
    Ok(match takes {
        Takes::Numbers | Takes::Object | Takes::Shadow | Takes::Font if is_off => PropertyValue::Nothing,
        Takes::Number => number(name, value)?.into(),
        Takes::Size | Takes::BoxHeight => convert::size(name, value)?.into(),
        Takes::Positive => number_that(name, "above 0", value, |number| number > 0.0)?.into(),
        Takes::Count(least, most) => {
            let fits = |number: f64| number.fract() == 0.0 && (least.into()..=most.into()).contains(&number);
            number_that(name, &format!("a whole number from {least} to the limit of {most}"), value, fits)?.into()
        }
        Takes::Flag => value.as_boolean().ok_or_else(|| mismatch(name, "true or false", value))?.into(),
        Takes::Text => text(name, value)?.into(),
        Takes::Formula => super::formulas::text(context, name, value)?.into(),
        Takes::Pair if any_number(value).is_some() => number(name, value)?.into(),
        Takes::Pair => from_vector(takes, vector(name, "a number or two, such as {2, 1}", value)?),
        Takes::Triple if any_number(value).is_some() => DVec3::splat(number(name, value)?).into(),
        Takes::Triple => match vector(name, "a number or three, such as {2, 1, 1}", value)? {
            (_, false) if value.is_table() => {
                return Err(mismatch(name, "a number or three, such as {2, 1, 1}", value));
            }
            (triple, _) => triple.into(),
        },
        Takes::Range => vector(name, "two numbers, such as {0, 1}", value)?.0.truncate().into(),
        Takes::End if value.is_light_userdata() => PropertyValue::Object(placed_object(context, name, value)?),
        Takes::Point | Takes::End => PropertyValue::point(convert::triple(name, value)?),
        Takes::Numbers if any_number(value).is_some() => PropertyValue::Numbers([number(name, value)?].into()),
        Takes::Numbers => PropertyValue::Numbers(convert::numbers(name, value)?.into()),
        Takes::Values if any_number(value).is_some() => PropertyValue::Values([number(name, value)?].into()),
        Takes::Values => PropertyValue::Values(convert::numbers(name, value)?.into()),
        Takes::Halo if is_off => Color::TRANSPARENT.into(),
        Takes::Halo if value.is_boolean() => context.recorder().settings().background.into(),
        Takes::Points => {
            let entries = convert::list(name, "a list of points", value)?;
            PropertyValue::Points(entries.iter().map(|entry| convert::triple(name, entry)).collect::<Outcome<_>>()?)
        }
        Takes::Color | Takes::Halo => color(context, name, value)?.into(),
        Takes::Paint if is_off => PropertyValue::Paint(PaintSlot::default()),
        Takes::Paint if let Some(slot) = with_userdata(value, |gradient: &GradientValue| gradient.0.clone()) => {
            PropertyValue::Paint(slot)
        }
        Takes::Paint => PropertyValue::Paint(PaintSlot::solid(color(context, name, value)?)),
        Takes::Object => PropertyValue::Object(placed_object(context, name, value)?),
        Takes::Side => convert::side(name, value)?.into(),
        Takes::Anchor => PropertyValue::Anchor(anchor(name, value)?),
        Takes::Quat => with_userdata(value, |turn: &QuatValue| turn.0)
            .ok_or_else(|| mismatch(name, "a quat(x, y, z, w)", value))?
            .into(),
        Takes::Shadow => PropertyValue::Shadow(Arc::new(shadow(context, value).map_err(|fault| fault.inside(name))?)),
        Takes::Filter if is_off => PropertyValue::Filter(ColorFilter::NONE),
        Takes::Filter => PropertyValue::Filter(text(name, value)?.parse()?),
        Takes::Font => PropertyValue::Font(Arc::new(font(context, text(name, value)?)?)),
        Takes::Weight => weight(name, value)?.into(),
        Takes::Choice(choices) => {
            let word = text(name, value)?;
            if !choices().contains(&&*word) {
                return Err(Diagnostic::unknown(&format!("`{name}`"), &word, choices()).into());
            }
            word.into()
        }
        Takes::Each(each) => typed(context, name, *each, value)?,
        Takes::Any => plain(name, value)?.into(),
        Takes::Other(_) => unreachable!("the function reads `{name}` itself"),
    })
}

/// Each of these gives a key's value, or its default.
impl Call<'_> {
    /// [`PropertyValue::Nothing`] if it has neither.
    pub fn value(&self, key: &Key) -> Outcome<PropertyValue> {
        Ok(self.optional(key, |value| typed(self.context, key.name, key.takes, value))?.unwrap_or_default())
    }

    /// For a key that may have neither.
    pub fn maybe<T>(&self, key: &Key, convert: impl FnOnce(&PropertyValue) -> T) -> Outcome<Option<T>> {
        Ok(Some(self.value(key)?).filter(|value| *value != PropertyValue::Nothing).map(|value| convert(&value)))
    }

    pub fn number(&self, key: &Key) -> Outcome<f64> {
        Ok(self.value(key)?.number())
    }

    pub fn pair(&self, key: &Key) -> Outcome<DVec2> {
        Ok(self.value(key)?.pair())
    }

    pub fn triple(&self, key: &Key) -> Outcome<DVec3> {
        Ok(self.value(key)?.triple())
    }

    pub fn flag(&self, key: &Key) -> Outcome<bool> {
        Ok(self.value(key)?.flag())
    }

    pub fn color(&self, key: &Key) -> Outcome<Color> {
        self.read(key, |value| color(self.context, key.name, value))
    }

    /// For a key that is required.
    pub fn object(&self, key: &Key) -> Outcome<ObjectId> {
        self.read(key, |value| placed_object(self.context, key.name, value))
    }

    pub fn curve(&self, key: &Key) -> Outcome<Option<Curve>> {
        self.optional(key, |value| curve(self.context, key.name, value))
    }

    pub fn spot(&self, key: &Key) -> Outcome<Option<Spot>> {
        self.optional(key, |value| spot(self.context, key.name, value))
    }

    pub fn maybe_choice<T: Copy>(&self, key: &Key, choices: &[(&str, T)]) -> Outcome<Option<T>> {
        self.maybe(key, |word| chosen(choices, word.text()))
    }

    pub fn choice<T: Copy>(&self, key: &Key, choices: &[(&str, T)]) -> Outcome<T> {
        Ok(chosen(choices, self.value(key)?.text()))
    }

    /// For a key that may be a function of each target's number and the target.
    pub fn each_with<T>(
        &self,
        key: &Key,
        targets: &[ObjectId],
        read: impl Fn(&Value) -> Outcome<T>,
    ) -> Outcome<Each<T>> {
        self.read(key, |value| match value {
            Value::Function(function) => {
                let of_target =
                    |(&target, number): (_, usize)| read(&function.call((number, convert::from_object(target)))?);
                targets.iter().zip(1..).map(of_target).collect::<Outcome<_>>().map(Each::PerTarget)
            }
            value => read(value).map(Each::All),
        })
    }

    /// Like [`Self::each_with`], for a key whose type says how to read it.
    pub fn each<T>(&self, key: &Key, targets: &[ObjectId], convert: fn(&PropertyValue) -> T) -> Outcome<Each<T>> {
        self.each_with(key, targets, |value| Ok(convert(&typed(self.context, key.name, key.takes, value)?)))
    }

    pub fn each_spot(&self, key: &Key, targets: &[ObjectId]) -> Outcome<Each<Spot>> {
        self.each_with(key, targets, |value| spot(self.context, key.name, value))
    }
}

//! The labels that other kinds take: text, maths between `$` signs, or an object.

use std::sync::Arc;

use mlua::{IntoLua, Value};

use super::{prose, tex, text};
use crate::scene::constraint::Constraint;
use crate::scene::property::Property;
use crate::scene::schema::{Key, ValueType, key};
use crate::scene::{ObjectId, Outcome};
use crate::script::runtime::call::Call;
use crate::script::runtime::host::Context;
use crate::script::runtime::{convert, formulas};
use crate::shape::plot::written;
use crate::shape::{self, Art, Formula, TextStyle};

pub const LABEL: Key = key(
    "label",
    ValueType::Other("string | number | Object"),
    "",
    "text, maths between `$` signs, or an object, which stays beside it and is its `:part(\"label\")`",
)
.or("no label");
/// A label keeps its own look when its whole is restyled.
pub const OWN_LOOK: &[Property] =
    &[Property::Fill, Property::Stroke, Property::StrokeWidth, Property::Dash, Property::Trim, Property::FillOpacity];
pub const SIZE: f64 = 0.42;
/// Maths is set larger, so that it looks as large as text.
const MATHS_SIZE: f64 = 1.25;

/// A string, or a number as a person would write it.
pub fn words(name: &str, value: &Value) -> Outcome<Arc<str>> {
    match convert::any_number(value) {
        Some(_) => Ok(written(convert::number(name, value)?).into()),
        None => convert::text(name, value),
    }
}

fn maths_in(words: &str) -> Option<&str> {
    words.strip_prefix('$')?.strip_suffix('$').filter(|maths| !maths.is_empty() && !maths.contains('$'))
}

/// A label as art, at one unit to the em.
pub fn art(context: Context<'_>, name: &str, value: &Value) -> Outcome<Arc<Art>> {
    let words = words(name, value)?;
    let (drawn, size) = match maths_in(&words) {
        Some(source) => {
            formulas::check_quotes(context, &words)?;
            let macros = formulas::macros(context);
            (Formula { source, macros: &macros }.draw().map_err(|error| error.diagnostic)?, MATHS_SIZE)
        }
        None if shape::has_maths(&words) => {
            formulas::check_quotes(context, &words)?;
            let macros = formulas::macros(context);
            (shape::prose(&words, &TextStyle::default(), &macros).map_err(|error| error.diagnostic)?.drawn.clone(), 1.0)
        }
        None => (shape::text(&words, &TextStyle::default()), 1.0),
    };
    drawn.warnings.into_iter().for_each(|warning| context.warn(warning));
    let scaled = drawn.art.transformed(glam::DAffine2::from_scale(glam::DVec2::splat(size)));
    Ok(Arc::new(Art { baseline: drawn.art.baseline.map(|baseline| baseline * size), ..scaled }))
}

/// A label as an object, which has these `keys` unless it is an object already.
pub fn object(context: Context<'_>, name: &str, value: &Value, size: f64, keys: &[(&str, Value)]) -> Outcome<ObjectId> {
    if let Some(id) = convert::as_object(value) {
        return Ok(id);
    }
    let words = words(name, value)?;
    let (function, source, size) = match maths_in(&words) {
        Some(maths) => {
            formulas::check_quotes(context, &words)?;
            (tex::TEX, maths, size * MATHS_SIZE)
        }
        None if shape::has_maths(&words) => (prose::PROSE, &*words, size),
        None => (text::TEXT, &*words, size),
    };
    let takes = |key: &&(&str, Value)| function.signature().is_some_and(|signature| signature.key(key.0).is_some());
    let keys: Vec<_> = keys.iter().filter(takes).cloned().chain([("size", Value::Number(size))]).collect();
    function
        .make_member(context, &[source.into_lua(context.lua)?], &keys)
        .map_err(|fault| crate::scene::Fault { within: None, ..fault })
}

/// Makes `label` a member of a shape, beside the spot that the shape has for one, if it has.
pub fn attach(context: Context<'_>, shape: ObjectId, label: ObjectId) -> Outcome<()> {
    let mut model = context.model();
    model.add_members(shape, &[label])?;
    model.recorder.set_independent(label, OWN_LOOK);
    model.recorder.set_tag(label, Some(LABEL.name.into()));
    if model.recorder.object(shape).spec.kind.label_spot(&model.recorder.sampler(), shape).is_some() {
        model.constrain(label, Property::At, Constraint::Label(shape))?;
    }
    Ok(())
}

/// Gives a shape the `label` of its call.
pub fn from_call(call: &Call<'_>, shape: ObjectId) -> Outcome<ObjectId> {
    call.optional(&LABEL, |label| attach(call.context, shape, object(call.context, LABEL.name, label, SIZE, &[])?))?;
    Ok(shape)
}

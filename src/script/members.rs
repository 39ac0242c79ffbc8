//! Reading and assigning objects' properties, and their methods.

use std::rc::Rc;

use glam::DVec2;
use mlua::{IntoLua, LightUserData, Lua, MultiValue, Value};

use super::call::Call;
use super::catalog::{Key, Shape, Type, key};
use super::functions::objects::{self, COMMON};
use super::host::{Context, Host, Outcome, called};
use super::{read, values};
use crate::diagnostic::Diagnostic;
use crate::scene::datum::PropertyValue;
use crate::scene::form::Kind;
use crate::scene::property::Property;
use crate::scene::{Fault, ObjectId};
use crate::shape::{self, to_vector};

/// What can be read but not assigned.
pub const MEASURES: &[Key] = &[
    key("center", Type::Point, "", "the centre of its box in the scene, strokes excluded"),
    key("left", Type::Number, "", "the left edge of that box"),
    key("right", Type::Number, "", "its right edge"),
    key("top", Type::Number, "", "its top edge"),
    key("bottom", Type::Number, "", "its bottom edge"),
    key("width", Type::Number, "", "its width"),
    key("height", Type::Number, "", "its height"),
    key("shown", Type::Number, "", "how much of it has appeared; for a whole, the mean of its parts'"),
    key("visible", Type::Flag, "", "whether it is on screen and shown"),
    key("parts", Type::Other("{ Object }"), "", "its parts as a list; `obj[1]` is the first and `#obj` their number"),
];

pub const CAMERA: &[Key] = &[
    key("at", Type::Point, "", "the point at the centre of the view"),
    key("zoom", Type::Positive, "1", "how much it magnifies"),
    key("rotation", Type::Number, "0", "how far it is turned"),
];

/// Keys that objects get as their first entry, and so are in no constructor's list.
pub const ENTRIES: &[Key] = &[
    key("text", Type::Text, "", "the text of a `text`, `tex` or `code`"),
    key("value", Type::Any, "", "what a `value` holds"),
];

/// What an object with an `at` has too, unless it has an `x` of its own.
pub const COORDINATES: &[Key] =
    &[key("x", Type::Number, "", "the x of `at`"), key("y", Type::Number, "", "the y of `at`")];

pub struct Method {
    pub name: &'static str,
    /// Its Luau type, after `self`.
    pub signature: &'static str,
    pub help: &'static str,
    run: fn(Context<'_>, ObjectId, &[Value]) -> Outcome<Value>,
}

pub const METHODS: [Method; 5] = [
    Method {
        name: "copy",
        signature: "keys: { [string]: any }?): Object",
        help: "a new object in its present state, with these keys",
        run: copy,
    },
    Method {
        name: "part",
        signature: "what: string, which: number?): Object",
        help: "every occurrence of this source text, or the one with that number; in an SVG, the shapes with this id",
        run: part,
    },
    Method {
        name: "lines",
        signature: "first: number, last: number?): Object",
        help: "these lines of a text or listing",
        run: lines,
    },
    Method {
        name: "point",
        signature: "x: number, y: number?): vector",
        help: "the scene point of `x, y` on axes, or of a plot at `x`",
        run: point,
    },
    Method {
        name: "slope",
        signature: "x: number): number",
        help: "a plot's slope at `x`, in its axes' units",
        run: slope,
    },
];

pub fn install(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
    let methods = lua.create_table()?;
    for method in &METHODS {
        let run = lua.create_function(move |lua, (this, mut arguments): (Value, MultiValue)| {
            called(lua, |context| {
                let id = read::object("its object", &this)
                    .map_err(|fault| fault.hint(format!("call it with a colon: `obj:{}(…)`", method.name)))?;
                (method.run)(context, id, arguments.make_contiguous())
            })
        })?;
        methods.raw_set(method.name, run)?;
    }
    let this = |value: &Value| read::object("self", value);
    let metatable = lua.create_table()?;
    // Frame loops call these two very often, so they hold the host rather than look it up.
    let reader = host.clone();
    let writer = host.clone();
    let index = move |lua: &Lua, (object, member): (Value, Value)| {
        Context { lua, host: &reader }.run(|context| match &member {
            Value::String(name) => match &*name.to_str()? {
                method if METHODS.iter().any(|known| known.name == method) => Ok(methods.raw_get(name)?),
                name => get(context, this(&object)?, name),
            },
            _ => {
                let index =
                    read::number_that("a part's number", "a whole number", &member, |number| number.fract() == 0.0)?;
                let part =
                    if index < 1.0 { None } else { context.builder().part(this(&object)?, index as usize - 1)? };
                Ok(part.map_or(Value::Nil, values::object))
            }
        })
    };
    metatable.raw_set("__index", lua.create_function(index)?)?;
    let assign = move |lua: &Lua, (object, name, value): (Value, mlua::LuaString, Value)| {
        Context { lua, host: &writer }.run(|context| set(context, this(&object)?, &name.to_str()?, &value))
    };
    metatable.raw_set("__newindex", lua.create_function(assign)?)?;
    let length =
        move |lua: &Lua, object: Value| called(lua, |context| Ok(context.builder().part_count(this(&object)?)));
    metatable.raw_set("__len", lua.create_function(length)?)?;
    let label = move |lua: &Lua, object: Value| called(lua, |context| Ok(label(context, this(&object)?)));
    metatable.raw_set("__tostring", lua.create_function(label)?)?;
    metatable.set_readonly(true);
    lua.set_type_metatable::<LightUserData>(Some(metatable));
    Ok(())
}

fn label(context: Context<'_>, id: ObjectId) -> String {
    context.builder().label(id).to_owned()
}

/// The properties of this object that can be assigned and animated.
pub fn properties(context: Context<'_>, id: ObjectId) -> Vec<&'static Key> {
    let builder = context.builder();
    let form = builder.form(id);
    let own = objects::own_keys(builder.maker(id), &form.kind).iter().chain(ENTRIES);
    let own = own.filter(|key| Property::named(key.name).is_some_and(|prop| form.has(prop)));
    common_keys(&form.kind)
        .iter()
        .filter(|key| Property::named(key.name).is_some())
        .chain(own)
        .chain(coordinates(&form.kind))
        .collect()
}

fn coordinates(kind: &Kind) -> &'static [Key] {
    if *kind == Kind::Value { &[] } else { COORDINATES }
}

fn common_keys(kind: &Kind) -> &'static [Key] {
    match kind {
        Kind::Camera => CAMERA,
        Kind::Value => &[],
        _ => COMMON,
    }
}

/// The property of this object that has that name.
pub fn property(context: Context<'_>, id: ObjectId, name: &str) -> Option<(Property, &'static Key)> {
    let prop = Property::named(name)?;
    let builder = context.builder();
    let form = builder.form(id);
    let own = if form.has(prop) { [objects::own_keys(builder.maker(id), &form.kind), ENTRIES] } else { [&[][..]; 2] };
    own.into_iter()
        .flatten()
        .chain(common_keys(&form.kind))
        .chain(coordinates(&form.kind))
        .find(|key| key.name == name)
        .map(|key| (prop, key))
}

fn unknown_property(context: Context<'_>, id: ObjectId, name: &str) -> Fault {
    let known = properties(context, id)
        .into_iter()
        .chain(MEASURES)
        .map(|key| key.name)
        .chain(METHODS.iter().map(|method| method.name));
    super::hints::for_guess(Diagnostic::unknown(&format!("property of `{}`", label(context, id)), name, known), name)
}

fn get(context: Context<'_>, id: ObjectId, name: &str) -> Outcome<Value> {
    let bounds = || context.builder().sampler().bounds(id);
    let read = |prop| context.builder().sampler().read(id, prop);
    let datum = match name {
        "at" if context.builder().form(id).kind.has_picture() => {
            PropertyValue::Vec2(context.builder().sampler().position(id))
        }
        "name" => context.builder().name(id).map_or(PropertyValue::Nothing, |name| PropertyValue::Text(name.into())),
        "center" => PropertyValue::Vec2(to_vector(bounds().center())),
        "left" => PropertyValue::Number(bounds().x0),
        "right" => PropertyValue::Number(bounds().x1),
        "bottom" => PropertyValue::Number(bounds().y0),
        "top" => PropertyValue::Number(bounds().y1),
        "width" => PropertyValue::Number(bounds().width()),
        "height" => PropertyValue::Number(bounds().height()),
        "shown" => read(Property::Shown),
        "visible" => PropertyValue::Bool(context.builder().sampler().is_visible(id)),
        "text" if context.builder().form(id).kind == Kind::Part => read(Property::Text),
        "parts" => {
            let parts = context.builder().parts(id)?;
            return Ok(parts.into_iter().map(values::object).collect::<Vec<_>>().into_lua(context.lua)?);
        }
        _ => read(property(context, id, name).ok_or_else(|| unknown_property(context, id, name))?.0),
    };
    values::to_lua(context.lua, datum)
}

fn set(context: Context<'_>, id: ObjectId, name: &str, value: &Value) -> Outcome<()> {
    context.host.hooks.borrow_mut().note_change();
    let Some((prop, key)) = property(context, id, name) else {
        let maker = context.builder().maker(id);
        let is_fixed = objects::own_keys(maker, &context.builder().form(id).kind).iter().any(|key| key.name == name);
        return match name {
            "name" => context.builder().set_name(id, Some(read::text(name, value)?)),
            "style" => {
                let given = objects::style(context, value, |name| property(context, id, name))?;
                context.builder().assign_all(id, given)
            }
            _ if is_fixed => Err(Fault::new(format!("the `{name}` of this `{maker}` is fixed when it is made"))),
            _ if MEASURES.iter().any(|key| key.name == name) => {
                Err(Fault::new(format!("`{name}` can be read but not assigned"))
                    .hint("assign `at`, `scale` or one of its own keys, or use `now` with `stack` or `align`"))
            }
            _ => Err(unknown_property(context, id, name)),
        };
    };
    let datum = read::datum(context, name, key.kind, value)?;
    context.builder().assign(id, prop, datum).map_err(|fault| Fault { within: None, ..fault })
}

/// The properties that a call gives for this object, by key or in `style`.
pub fn given_properties(
    call: &Call<'_>,
    id: ObjectId,
    read: impl Fn(&Key, &Value) -> Outcome<PropertyValue>,
) -> Outcome<Vec<(Property, PropertyValue)>> {
    let context = call.context;
    let mut given = call
        .optional("style", |_, style| objects::style(context, style, |name| property(context, id, name)))?
        .unwrap_or_default();
    for (name, value) in &call.properties {
        let (prop, key) = named_property(call, id, name)?;
        given.retain(|given| given.0 != prop);
        given.push((prop, read(key, value).map_err(|fault| fault.at_key(name))?));
    }
    Ok(given)
}

/// The property that a key of this call names.
pub fn named_property(call: &Call<'_>, id: ObjectId, name: &str) -> Outcome<(Property, &'static Key)> {
    property(call.context, id, name)
        .ok_or_else(|| call.unknown_key(name, properties(call.context, id).into_iter().map(|key| key.name)))
}

fn copy(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Outcome<Value> {
    const SHAPE: Shape = Shape::of(&[objects::NAME, objects::STYLE]).with_properties("any");
    let call = Call::from_arguments(context, "copy", &SHAPE, arguments)?;
    let stack = context.call_stack();
    let copy = context.builder().copy(id, stack.site)?;
    context.builder().identify(copy, &stack);
    let given = given_properties(&call, copy, |key, value| read::datum(context, key.name, key.kind, value))?;
    let name = call.maybe("name", |name| name.text().into())?;
    context.builder().set_name(copy, name)?;
    context.builder().assign_all(copy, given)?;
    Ok(values::object(copy))
}

pub fn argument(arguments: &[Value], index: usize) -> &Value {
    arguments.get(index).unwrap_or(&mlua::Nil)
}

/// The whole number from 1 at `index`, if it is given.
fn ordinal(name: &str, arguments: &[Value], index: usize) -> Outcome<Option<usize>> {
    let read = |value| {
        read::number_that(name, "a whole number from 1", value, |number| number >= 1.0 && number.fract() == 0.0)
    };
    Ok(arguments.get(index).filter(|value| !value.is_nil()).map(read).transpose()?.map(|number| number as usize))
}

/// The pieces of `owner` that show these bytes of its text.
fn pieces_showing(context: Context<'_>, owner: ObjectId, bytes: std::ops::Range<usize>) -> Vec<usize> {
    let builder = context.builder();
    let sampler = builder.sampler();
    let geometry = sampler.geometry(owner, &sampler.state(owner));
    let pieces = geometry.art.pieces.iter().enumerate();
    pieces
        .filter(|(_, piece)| piece.source.start < bytes.end && bytes.start < piece.source.end)
        .map(|(index, _)| index)
        .collect()
}

/// The part of this object that has that text or id.
pub fn find_part(context: Context<'_>, id: ObjectId, what: &str, which: Option<usize>) -> Outcome<ObjectId> {
    let (owner, within) = {
        let builder = context.builder();
        let (owner, within) = builder.whole_of(id);
        (owner, within.map(<[usize]>::to_vec))
    };
    let kind = context.builder().form(owner).kind.clone();
    let text = text_of(context, owner);
    let mut found: Vec<Vec<usize>> = match &kind {
        Kind::Tex => shape::tex_part(text.text(), what)?,
        Kind::Text | Kind::Code => {
            text.text().match_indices(what).map(|(at, _)| pieces_showing(context, owner, at..at + what.len())).collect()
        }
        Kind::Picture(art) if !art.ids.iter().any(|id| id.0 == what) => {
            return Err(Diagnostic::unknown("id in this picture", what, art.ids.iter().map(|id| &id.0)).into());
        }
        Kind::Picture(art) => art.ids.iter().filter(|id| id.0 == what).map(|id| id.1.clone().collect()).collect(),
        _ => {
            let members = context.builder().parts(id)?;
            let builder = context.builder();
            let names = members.iter().filter_map(|&member| builder.name(member));
            let found = members.iter().find(|&&member| builder.name(member) == Some(what));
            return found.copied().ok_or_else(|| Diagnostic::unknown("part", what, names).into());
        }
    };
    found.retain(|pieces| {
        !pieces.is_empty() && within.as_ref().is_none_or(|within| pieces.iter().all(|piece| within.contains(piece)))
    });
    let pieces = match which {
        _ if found.is_empty() => return Err(Fault::new(format!("there is no `{what}` in `{}`", label(context, id)))),
        Some(which) if which > found.len() => {
            return Err(Fault::new(format!("there is no occurrence {which} of `{what}`, only {}", found.len())));
        }
        Some(which) => found.swap_remove(which - 1),
        None => found.concat(),
    };
    context.builder().select(owner, pieces)
}

fn text_of(context: Context<'_>, id: ObjectId) -> PropertyValue {
    context.builder().sampler().value(id, Property::Text)
}

fn part(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Outcome<Value> {
    let what = read::text("the part", argument(arguments, 0))?;
    find_part(context, id, &what, ordinal("the occurrence", arguments, 1)?).map(values::object)
}

fn lines(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Outcome<Value> {
    let first =
        ordinal("the first line", arguments, 0)?.ok_or_else(|| Fault::new("`lines` needs the number of a line"))?;
    let last = ordinal("the last line", arguments, 1)?.unwrap_or(first);
    let text = text_of(context, id);
    let bytes_in = |count: usize| text.text().split_inclusive('\n').take(count).map(str::len).sum();
    let pieces = pieces_showing(context, id, bytes_in(first - 1)..bytes_in(last));
    if pieces.is_empty() {
        let count = text.text().lines().count();
        return Err(Fault::new(format!(
            "there is nothing on lines {first} to {last}: `{}` has {count} lines",
            label(context, id)
        )));
    }
    context.builder().select(id, pieces).map(values::object)
}

fn point(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Outcome<Value> {
    let x = read::number("x", argument(arguments, 0))?;
    let builder = context.builder();
    Ok(values::point(match &builder.form(id).kind {
        Kind::Axes(axes) => (builder.sampler().world(id) * axes.to_art())
            .transform_point2(DVec2::new(x, read::number("y", argument(arguments, 1))?)),
        Kind::Plot(_) => builder.sampler().point_on(id, x),
        _ => return Err(Fault::new("only axes and plots have `:point`")),
    }))
}

fn slope(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Outcome<Value> {
    match &context.builder().form(id).kind {
        Kind::Plot(plot) => Ok(Value::Number(plot.graph.slope(read::number("x", argument(arguments, 0))?))),
        _ => Err(Fault::new("only plots have `:slope`")),
    }
}

//! What Luau does with an object: `obj.key`, `obj.key = value`, `obj[1]`, `#obj` and `obj:method()`.

use std::rc::Rc;

use glam::DVec2;
use mlua::{IntoLua, Value};
use mlua::{LightUserData, Lua, MultiValue};

use crate::diagnostic::Diagnostic;
use crate::scene::build::copy;
use crate::scene::build::{assign, parts};
use crate::scene::kind::Role;
use crate::scene::property::{Flag, Property};
use crate::scene::schema::{Key, ValueType, key};
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome, Sampler};
use crate::script::kinds::text;
use crate::script::runtime::call::Call;
use crate::script::runtime::convert::argument;
use crate::script::runtime::host::Host;
use crate::script::runtime::host::{Context, called};
use crate::script::runtime::properties::{NAME, STYLE};
use crate::script::runtime::signature::Signature;
use crate::script::runtime::values::to_lua;
use crate::script::runtime::{convert, cursor, hints, properties};
use crate::shape::plot::Axes;
use crate::shape::to_vector;

/// What can be read but not assigned.
pub const MEASURES: &[Key] = &[
    key("center", ValueType::Point, "", "the centre of its box in the scene, strokes excluded"),
    key("left", ValueType::Number, "", "the left edge of that box"),
    key("right", ValueType::Number, "", "its right edge"),
    key("top", ValueType::Number, "", "its top edge"),
    key("bottom", ValueType::Number, "", "its bottom edge"),
    key("width", ValueType::Number, "", "its width"),
    key("height", ValueType::Number, "", "its height; on an SVG or an image, it can be assigned too"),
    key("shown", ValueType::Number, "", "how much of it has appeared; for a whole, the mean of its parts'"),
    key("visible", ValueType::Flag, "", "whether it is on screen and shown"),
    key(
        "parts",
        ValueType::Other("{ Object }"),
        "",
        "its parts as a list; `obj[1]` is the first and `#obj` their number",
    ),
];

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

/// Gives objects their metatable.
pub fn install(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
    let methods = lua.create_table()?;
    for method in &METHODS {
        let run = lua.create_function(move |lua, (this, mut arguments): (Value, MultiValue)| {
            called(lua, |context| {
                let id = convert::object("its object", &this)
                    .map_err(|fault| fault.hint(format!("call it with a colon: `obj:{}(…)`", method.name)))?;
                (method.run)(context, id, arguments.make_contiguous())
            })
        })?;
        methods.raw_set(method.name, run)?;
    }
    let this = |value: &Value| convert::object("self", value);
    // Frame loops call these two very often, so they hold the host rather than look it up.
    let reader = host.clone();
    let index = move |lua: &Lua, (object, member): (Value, Value)| {
        Context { lua, host: &reader }.run(|context| match &member {
            Value::String(name) => match &*name.to_str()? {
                method if METHODS.iter().any(|known| known.name == method) => Ok(methods.raw_get(name)?),
                name => get(context, this(&object)?, name),
            },
            number => numbered_part(context, this(&object)?, number),
        })
    };
    let writer = host.clone();
    let new_index = move |lua: &Lua, (object, name, value): (Value, mlua::LuaString, Value)| {
        Context { lua, host: &writer }.run(|context| set(context, this(&object)?, &name.to_str()?, &value))
    };
    let length =
        move |lua: &Lua, object: Value| called(lua, |context| Ok(parts::count(&context.recorder(), this(&object)?)));
    let label = move |lua: &Lua, object: Value| called(lua, |context| Ok(context.label(this(&object)?)));

    let metatable = lua.create_table()?;
    metatable.raw_set("__index", lua.create_function(index)?)?;
    metatable.raw_set("__newindex", lua.create_function(new_index)?)?;
    metatable.raw_set("__len", lua.create_function(length)?)?;
    metatable.raw_set("__tostring", lua.create_function(label)?)?;
    metatable.set_readonly(true);
    lua.set_type_metatable::<LightUserData>(Some(metatable));
    Ok(())
}

fn numbered_part(context: Context<'_>, id: ObjectId, number: &Value) -> Outcome<Value> {
    let number = convert::number_that("a part's number", "a whole number", number, |number| number.fract() == 0.0)?;
    let part = if number < 1.0 { None } else { parts::nth(&mut context.recorder(), id, number as usize - 1)? };
    Ok(part.map_or(Value::Nil, convert::from_object))
}

fn unknown_property(context: Context<'_>, id: ObjectId, name: &str) -> Fault {
    let others = MEASURES.iter().map(|key| key.name).chain(METHODS.iter().map(|method| method.name));
    let known = properties::names(context, id).into_iter().chain(others);
    hints::for_guess(
        Diagnostic::unknown(&format!("property of `{}`", context.label(id)), name, known),
        name,
        hints::Among::Keys,
    )
}

fn get(context: Context<'_>, id: ObjectId, name: &str) -> Outcome<Value> {
    // An image's own `height` reads as the measure of that name.
    if let Some((property, _)) =
        properties::find(context, id, name).filter(|(_, key)| !matches!(key.takes, ValueType::BoxHeight))
    {
        let value = context.recorder().sampler().read_named(id, property);
        let value = to_lua(context.lua, value)?;
        properties::note_reading(context, id, property, &value);
        return Ok(value);
    }
    if name == "parts" {
        let all = parts::all(&mut context.recorder(), id)?;
        return Ok(all.into_iter().map(convert::from_object).collect::<Vec<_>>().into_lua(context.lua)?);
    }
    let measured = measure(&context.recorder().sampler(), id, name);
    to_lua(context.lua, measured.ok_or_else(|| unknown_property(context, id, name))?)
}

fn measure(scene: &Sampler<'_>, id: ObjectId, name: &str) -> Option<PropertyValue> {
    Some(match name {
        "name" => scene.object(id).name.clone().map(PropertyValue::from).unwrap_or_default(),
        "center" => to_vector(scene.bounds(id).center()).into(),
        "left" => scene.bounds(id).x0.into(),
        "right" => scene.bounds(id).x1.into(),
        "bottom" => scene.bounds(id).y0.into(),
        "top" => scene.bounds(id).y1.into(),
        "width" => scene.bounds(id).width().into(),
        "height" => scene.bounds(id).height().into(),
        "shown" => scene.shown(id).into(),
        "visible" => scene.is_visible(id).into(),
        "text" if scene.object(id).role() == Role::Part => scene.text_of_part(id),
        _ => return None,
    })
}

fn set(context: Context<'_>, id: ObjectId, name: &str, value: &Value) -> Outcome<()> {
    context.host.hooks.borrow_mut().note_change();
    if let Some(named @ (property, key)) = properties::find(context, id, name) {
        if properties::is_unchanged(context, id, named, value) {
            return Ok(());
        }
        let value = properties::read_value(context, id, named, value)?;
        if !cursor::is_in_body(context) {
            context.recorder().note_assignment(id, key.name, || context.call_stack());
        }
        // Drop any offset into a formula: an assignment has no first entry to point into.
        return assign::assign(&mut context.recorder(), id, property, value)
            .map_err(|fault| Fault { within: None, ..fault });
    }
    let spec = context.recorder().object(id).spec.clone();
    let maker = context.recorder().object(id).maker;
    match name {
        "name" => {
            let name = (!value.is_nil()).then(|| convert::text(name, value)).transpose()?;
            context.model().set_name(id, name)
        }
        "style" => {
            let given = properties::style(context, value, &spec)?;
            assign::assign_all(&mut context.recorder(), id, given)
        }
        _ if spec.keys.iter().any(|key| key.name == name) => {
            Err(Fault::new(format!("the `{name}` of this `{maker}` is fixed when it is made")))
        }
        _ if MEASURES.iter().any(|key| key.name == name) => {
            Err(Fault::new(format!("`{name}` can be read but not assigned"))
                .hint("assign `at`, `scale` or one of its own keys, or use `now` with `stack` or `align`"))
        }
        _ => Err(unknown_property(context, id, name)),
    }
}

fn copy(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Outcome<Value> {
    const SIGNATURE: Signature = Signature::of(&[NAME, STYLE]).open_to("any");
    let call = Call::from_arguments(context, "copy", &SIGNATURE, arguments)?;
    let named = call.others.iter().filter_map(|(name, _)| properties::find(context, id, name));
    let overridden: Vec<Property> =
        named.map(|(property, _)| if property.is(Flag::Position) { Property::At } else { property }).collect();
    let stack = context.call_stack();
    let new = copy::copy(&mut context.model(), id, stack.site, &overridden)?;
    context.recorder().identify(new, &stack);
    let given = properties::given_by(&call, new, |value| Ok(value.clone()))?;
    let name = call.maybe(&NAME, |name| name.text().into())?;
    context.model().set_name(new, name)?;
    assign::assign_all(&mut context.recorder(), new, given)?;
    Ok(convert::from_object(new))
}

fn part(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Outcome<Value> {
    let what = convert::text("the part", argument(arguments, 0))?;
    properties::find_part(context, id, &what, properties::ordinal("the occurrence", arguments, 1)?)
        .map_err(|fault| super::runtime::formulas::check_quotes(context, &what).err().unwrap_or(fault))
        .map(convert::from_object)
}

fn lines(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Outcome<Value> {
    let first = properties::ordinal("the first line", arguments, 0)?
        .ok_or_else(|| Fault::new("`lines` needs the number of a line"))?;
    let last = properties::ordinal("the last line", arguments, 1)?.unwrap_or(first);
    let mut recorder = context.recorder();
    let scene = recorder.sampler();
    let state = scene.state(id);
    let source = state
        .spec
        .own("text")
        .map(|(text, _)| state.get(text))
        .ok_or_else(|| Fault::new("only text and code have `:lines`"))?;
    let bytes_in = |count: usize| source.text().split_inclusive('\n').take(count).map(str::len).sum();
    let pieces = text::pieces_showing(&scene.geometry(id, &state).art, bytes_in(first - 1)..bytes_in(last));
    if pieces.is_empty() {
        let count = source.text().lines().count();
        let label = scene.object(id).label();
        return Err(Fault::new(format!("there is nothing on lines {first} to {last}: `{label}` has {count} lines")));
    }
    parts::select(&mut recorder, id, pieces).map(convert::from_object)
}

fn point(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Outcome<Value> {
    let x = convert::number("x", argument(arguments, 0))?;
    let recorder = context.recorder();
    let spec = &recorder.object(id).spec;
    let point = if let Some(axes) = spec.downcast::<Axes>() {
        let y = convert::number("y", argument(arguments, 1))?;
        (recorder.sampler().scene_from_object(id) * axes.to_art()).transform_point2(DVec2::new(x, y))
    } else if spec.kind.plot().is_some() {
        recorder.sampler().point_on(id, x)
    } else {
        return Err(Fault::new("only axes and plots have `:point`"));
    };
    Ok(convert::from_point(point))
}

fn slope(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Outcome<Value> {
    let plot = context
        .recorder()
        .object(id)
        .spec
        .kind
        .plot()
        .cloned()
        .ok_or_else(|| Fault::new("only plots have `:slope`"))?;
    Ok(Value::Number(plot.graph.slope(convert::number("x", argument(arguments, 0))?)))
}

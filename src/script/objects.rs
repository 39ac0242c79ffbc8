//! What Luau does with an object: `obj.key`, `obj.key = value`, `obj[1]` and `#obj`.

use std::rc::Rc;

use mlua::{IntoLua, LightUserData, Lua, MultiValue, Value};

use super::methods::METHODS;
use crate::diagnostic::Diagnostic;
use crate::scene::build::Recorder;
use crate::scene::build::{assign, parts};
use crate::scene::kind::Role;
use crate::scene::property::Property;
use crate::scene::schema::{Key, Usage, ValueType, key};
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::runtime::batch::Batcher;
use crate::script::runtime::hooks::Read;
use crate::script::runtime::host::{Context, Host, called};
use crate::script::runtime::live::{self, LIVE};
use crate::script::runtime::properties::{DATA, ID};
use crate::script::runtime::stack::{Assigned, Assignment, Member};
use crate::script::runtime::values::to_lua;
use crate::script::runtime::{convert, cursor, hints, properties, read};
use crate::shape::to_vector;

/// What can be read but not assigned.
pub const MEASURES: &[Key] = &[
    key("center", ValueType::Point, "", "the centre of its box in the scene; the box leaves out strokes"),
    key("left", ValueType::Number, "", "the x of the left edge of its box in the scene"),
    key("right", ValueType::Number, "", "the x of the right edge of its box in the scene"),
    key("top", ValueType::Number, "", "the y of the top edge of its box in the scene"),
    key("bottom", ValueType::Number, "", "the y of the bottom edge of its box in the scene"),
    key("length", ValueType::Number, "", "the length of its outline in units, unless its kind has a key of that name"),
    key("tip", ValueType::Point, "", "the place of the point of a `brace`"),
    key("duration", ValueType::Number, "", "the seconds that an `embed` lasts"),
    key(
        "shown",
        ValueType::Number,
        "",
        "how much of it has appeared, from 0 to 1; for an object with parts, the mean of theirs",
    ),
    key("visible", ValueType::Flag, "", "whether it is on screen and shown"),
    key(
        "parts",
        ValueType::Other("{ Object }"),
        "",
        "its parts as a list; `obj[1]` is the first and `#obj` their number",
    ),
];

/// Gives objects their metatable.
pub fn install(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
    let methods = lua.create_table()?;
    for method in &METHODS {
        let run = lua.create_function(move |lua, (this, mut arguments): (Value, MultiValue)| {
            called(lua, |context| {
                let id = convert::object("its object", &this)
                    .map_err(|fault| fault.hint(format!("call it with a colon: `obj:{}(…)`", method.name)))?;
                live::refresh(context)?;
                context.host.hooks.borrow_mut().note_read(Read::Shape(id));
                (method.run)(context, id, arguments.make_contiguous())
            })
        })?;
        methods.raw_set(method.name, run)?;
    }
    let this = |value: &Value| convert::object("self", value);
    // Frame loops call these two very often, so they hold the host rather than look it up.
    let reader = host.clone();
    let index = move |lua: &Lua, (object, member): (Value, Member)| {
        Context { lua, host: &reader }.run(|context| match &member {
            Member::Name(name) => match name.as_str() {
                method if METHODS.iter().any(|known| known.name == method) => Ok(methods.raw_get(method)?),
                name => get(context, this(&object)?, name),
            },
            Member::Other(Value::String(name)) => get(context, this(&object)?, &name.to_string_lossy()),
            Member::Other(number) => numbered_part(context, this(&object)?, number),
        })
    };
    let writer = host.clone();
    let new_index = move |lua: &Lua, Assignment { object, member, value }| {
        Context { lua, host: &writer }.run(|context| match &member {
            Member::Name(name) => set(context, this(&object)?, name.as_str(), &value),
            Member::Other(Value::String(name)) => set(context, this(&object)?, &name.to_string_lossy(), &value),
            Member::Other(other) => Err(convert::mismatch("the key that is assigned", "a property's name", other)
                .hint("parts cannot be replaced, and values of your own go in `obj.data`")),
        })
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
    lua.set_type_metatable::<LightUserData>(Some(metatable.clone()));
    _ = host.batcher.set(Batcher::new(lua, metatable)?);
    Ok(())
}

fn numbered_part(context: Context<'_>, id: ObjectId, number: &Value) -> Outcome<Value> {
    let number = convert::number_that("a part's number", "a whole number", number, |number| number.fract() == 0.0)?;
    let part = if number < 1.0 { None } else { parts::nth(&mut context.recorder(), id, number as usize - 1)? };
    Ok(part.map_or(Value::Nil, convert::from_object))
}

fn unknown_property(context: Context<'_>, id: ObjectId, name: &str) -> Fault {
    let others =
        MEASURES.iter().chain([&ID, &DATA]).map(|key| key.name).chain(METHODS.iter().map(|method| method.name));
    let known = properties::names(context, id).into_iter().chain(others);
    hints::for_guess(
        Diagnostic::unknown(&format!("property of `{}`", context.label(id)), name, known),
        name,
        hints::Among::Keys,
    )
}

fn get(context: Context<'_>, id: ObjectId, name: &str) -> Outcome<Value> {
    if let Some((property, key)) = properties::find(context, id, name) {
        // An image's own `height` reads as that of its box.
        let property = if matches!(key.takes, ValueType::BoxHeight) { Property::Size(1) } else { property };
        if live::are_any(context) && !live::stands_alone(&context.recorder(), id, property) {
            live::refresh(context)?;
        }
        context.host.hooks.borrow_mut().note_read(Read::Property(id, property));
        let value = context.recorder().sampler().read_named(id, property);
        let value = to_lua(context.lua, value)?;
        properties::note_reading(context, id, property, &value);
        return Ok(value);
    }
    if name == DATA.name {
        let mut data = context.host.data.borrow_mut();
        return Ok(data.entry(id).or_insert(Value::Table(context.lua.create_table()?)).clone());
    }
    live::refresh(context)?;
    context.host.hooks.borrow_mut().note_read(Read::Shape(id));
    if name == "parts" {
        let all = parts::all(&mut context.recorder(), id)?;
        return Ok(all.into_iter().map(convert::from_object).collect::<Vec<_>>().into_lua(context.lua)?);
    }
    let measured = measure(&context.recorder(), id, name);
    to_lua(context.lua, measured.ok_or_else(|| unknown_property(context, id, name))?)
}

fn measure(recorder: &Recorder, id: ObjectId, name: &str) -> Option<PropertyValue> {
    let scene = &recorder.sampler();
    Some(match name {
        "name" => scene.object(id).name.clone().map(PropertyValue::from).unwrap_or_default(),
        "center" => {
            let middle = scene.elevations_seen_by(id, id).element_sum() / 2.0;
            PropertyValue::point(to_vector(recorder.bounds(id).center()).extend(middle))
        }
        "left" => recorder.bounds(id).x0.into(),
        "right" => recorder.bounds(id).x1.into(),
        "bottom" => recorder.bounds(id).y0.into(),
        "top" => recorder.bounds(id).y1.into(),
        "id" => scene.object(id).tag.clone().map(PropertyValue::from).unwrap_or_default(),
        "length" => recorder.course(id).map_or(0.0, |way| way.length()).into(),
        "shown" => scene.shown(id).into(),
        "visible" => scene.is_visible(id).into(),
        "text" if scene.object(id).role() == Role::Part => scene.text_of_part(id),
        _ => return scene.object(id).spec.kind.measure(scene, id, name),
    })
}

fn set(context: Context<'_>, id: ObjectId, name: &str, value: &Assigned) -> Outcome<()> {
    let mut hooks = context.host.hooks.borrow_mut();
    if hooks.reads.is_some() {
        return Err(Fault::new("a function that is drawn or warped by may read objects, but not change them"));
    }
    hooks.note_change();
    drop(hooks);
    if let Some(named @ (property, key)) = properties::find(context, id, name) {
        let value = match value {
            &Assigned::Point(point, has_third) => read::from_vector(key.takes, (point, has_third)),
            Assigned::Other(value) if properties::is_unchanged(context, id, named, value) => return Ok(()),
            Assigned::Other(value) => properties::read_value(context, id, named, value)?,
        };
        if !cursor::is_in_body(context) {
            context.recorder().note_assignment(id, key.name, || context.call_stack());
        }
        // Drop any offset into a formula: an assignment has no first entry to point into.
        assign::assign(&mut context.recorder(), id, property, value)
            .map_err(|fault| Fault { within: None, ..fault })?;
        // It stops following as it is now, whatever is assigned next.
        return if matches!(property, Property::Own(_)) && key.name == LIVE.name {
            live::refresh(context)
        } else {
            Ok(())
        };
    }
    let Assigned::Other(value) = value else { return Err(unknown_property(context, id, name)) };
    let spec = context.recorder().object(id).spec.clone();
    let maker = context.recorder().object(id).maker;
    match name {
        "name" => {
            let name = (!value.is_nil()).then(|| convert::text(name, value)).transpose()?;
            context.model().set_name(id, name)
        }
        "id" => {
            let tag = (!value.is_nil()).then(|| convert::text(name, value)).transpose()?;
            context.recorder().set_tag(id, tag);
            Ok(())
        }
        "data" => properties::set_data(context, id, value),
        "style" => {
            let given = properties::style(context, value, &spec)?;
            assign::assign_all(&mut context.recorder(), id, given)
        }
        _ if spec.keys.iter().any(|key| key.name == name && key.usage != Usage::Internal) => {
            Err(Fault::new(format!("the `{name}` of this `{maker}` is fixed when it is made")))
        }
        _ if MEASURES.iter().any(|key| key.name == name)
            || spec.kind.measure(&context.recorder().sampler(), id, name).is_some() =>
        {
            Err(Fault::new(format!("`{name}` can be read but not assigned"))
                .hint("assign `at`, `scale` or one of its own keys, or use `now` with `stack` or `align`"))
        }
        _ => Err(unknown_property(context, id, name)),
    }
}

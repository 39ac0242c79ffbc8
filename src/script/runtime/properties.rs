//! Which properties an object has for a script, and the values that a call gives them.

use mlua::Value;

use super::call::Call;
use super::convert;
use super::host::Context;
use super::read;
use super::signature::Signature;
use crate::diagnostic::Diagnostic;
use crate::scene::build::{Recorder, parts};
use crate::scene::kind::{Origin, Role, ShapeSpec};
use crate::scene::property::{COMMON, COORDINATES, Flag, Property, SIZES};
use crate::scene::schema::{Key, Usage, ValueType, key};
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome};

pub const NAME: Key =
    key("name", ValueType::Text, "", "a unique name, by which the studio, `sample` and keyframe files know it")
        .or("no name")
        .used_as(Usage::Assignable);
pub const ID: Key =
    key("id", ValueType::Text, "", "a name by which `:part` of its group finds it; it need not be unique")
        .or("no id")
        .used_as(Usage::Assignable);
pub const DATA: Key =
    key("data", ValueType::Other("{ [any]: any }"), "", "a table for your own values, which the object carries along")
        .or("`{}`")
        .used_as(Usage::Assignable);
pub const STYLE: Key = key(
    "style",
    ValueType::Other("{ [string]: any }"),
    "",
    "a table that sets several properties at once; those that the object lacks are passed over",
)
.or("none")
.used_as(Usage::Assignable);

/// A property, and the key that a script knows it by.
pub type Named = (Property, &'static Key);
/// Values for some properties.
pub type Given = Vec<(Property, PropertyValue)>;

/// Every property of an object with this spec. An `x` of its own hides the coordinate.
pub fn all(spec: &ShapeSpec) -> impl Iterator<Item = Named> + use<> {
    let role = spec.traits.role;
    let common =
        COMMON.iter().chain(&COORDINATES).chain(&SIZES).filter(move |(property, _)| has_common(role, *property));
    spec.properties().chain(common.map(|(property, key)| (*property, key)))
}

fn has_common(role: Role, property: Property) -> bool {
    match role {
        Role::Value => false,
        Role::Camera => {
            matches!(property, Property::At | Property::Rotation | Property::Coordinate(..2) | Property::Size(_))
        }
        Role::Shape | Role::Group | Role::Part => true,
    }
}

/// The one among [`all`] that has this name.
#[inline]
pub fn find(context: Context<'_>, id: ObjectId, name: &str) -> Option<Named> {
    let recorder = context.recorder();
    let spec = &recorder.object(id).spec;
    let is_named = |(property, key): &&(Property, Key)| key.name == name && has_common(spec.traits.role, *property);
    let among = |table: &'static [(Property, Key)]| table.iter().find(is_named).map(|(property, key)| (*property, key));
    among(COMMON).or_else(|| spec.own(name)).or_else(|| among(&COORDINATES)).or_else(|| among(&SIZES))
}

pub fn names(context: Context<'_>, id: ObjectId) -> Vec<&'static str> {
    all(&context.recorder().object(id).spec).map(|(_, key)| key.name).collect()
}

/// The property that a key of this call names.
pub fn find_for_call(call: &Call<'_>, id: ObjectId, name: &str) -> Outcome<Named> {
    find(call.context, id, name).ok_or_else(|| call.unknown_key(name, names(call.context, id)))
}

/// Whether a new value of this property could change nothing on such an object.
pub fn is_dead(spec: &ShapeSpec, property: Property) -> bool {
    spec.traits.unused.contains(&property)
        || (spec.traits.origin == Origin::OnPlot && matches!(property, Property::Coordinate(1..)))
}

/// Fails if a property [`is_dead`] on an object that `maker` made.
pub fn check_alive(spec: &ShapeSpec, maker: &str, (property, key): Named) -> Outcome<()> {
    if is_dead(spec, property) {
        return Err(Fault::new(format!("`{}` does nothing on this `{maker}`", key.name)).at_key(key.name));
    }
    Ok(())
}

/// Like [`check_alive`], for an object that has been made.
pub fn check_alive_on(context: Context<'_>, id: ObjectId, named: Named) -> Outcome<()> {
    let recorder = context.recorder();
    check_alive(&recorder.object(id).spec, recorder.object(id).maker, named)
}

/// Reads a new value for a property of an object. A key of its kind that may be left out takes nil too.
#[inline]
pub fn read_value(context: Context<'_>, id: ObjectId, (property, key): Named, value: &Value) -> Outcome<PropertyValue> {
    if !property.is(Flag::Plain) && property != Property::At {
        check_alive_on(context, id, (property, key))?;
    }
    if value.is_nil() && matches!(property, Property::Own(_)) && key.may_be_unset {
        return Ok(PropertyValue::Nothing);
    }
    read::typed(context, key.name, key.takes, value).map_err(Fault::bad_value)
}

/// Notes what the script has read, for [`is_unchanged`].
#[inline]
pub fn note_reading(context: Context<'_>, id: ObjectId, property: Property, value: &Value) {
    let recorder = context.recorder();
    let object = recorder.object(id);
    // Frame loops read these all the time, and they mean the same when they are assigned.
    let is_place_plain = || object.spec.traits.origin != Origin::OnPlot && object.channel(Property::Morph).is_none();
    if property.is(Flag::Plain) || (property.is(Flag::Position) && is_place_plain()) {
        return;
    }
    let mut readings = context.host.readings.borrow_mut();
    if readings.moment != recorder.moment() {
        readings.moment = recorder.moment();
        readings.values.clear();
    }
    readings.values.insert((id, property), value.clone());
}

/// Whether this is the very value that the script read from this property, with nothing changed since.
///
/// Assigning it then does nothing. A whole has one `fill` to read though its parts may differ, and writing that back
/// must not paint them all alike.
#[inline]
pub fn is_unchanged(context: Context<'_>, id: ObjectId, (property, key): Named, value: &Value) -> bool {
    let readings = context.host.readings.borrow();
    if property.is(Flag::Plain) || readings.values.is_empty() {
        return false;
    }
    let was_read =
        readings.values.get(&(id, property)) == Some(value) && readings.moment == context.recorder().moment();
    // A table may have been edited since.
    let is_intact = || {
        let current = context.recorder().sampler().read_named(id, property);
        read::typed(context, key.name, key.takes, value).is_ok_and(|given| match (&given, &current) {
            // Luau has points in single precision.
            (PropertyValue::Points(given), PropertyValue::Points(current)) => {
                given.iter().map(|point| point.as_vec3()).eq(current.iter().map(|point| point.as_vec3()))
            }
            _ => given == current,
        })
    };
    was_read && (!value.is_table() || is_intact())
}

/// The values in a `style` table for the properties of this spec. A key that no object has is an error.
pub fn style(context: Context<'_>, style: &Value, spec: &ShapeSpec) -> Outcome<Given> {
    const ANY: Signature = Signature::of(&[]).open_to("any");
    let mut given = Vec::new();
    for (name, value) in Call::nested(context, "style", &ANY, style)?.others {
        let in_style = |fault: Fault| fault.at_key(&name).inside("style");
        match all(spec).find(|(_, key)| key.name == name) {
            Some((property, _)) if is_dead(spec, property) => {}
            Some((property, key)) => {
                given.push((property, read::typed(context, &name, key.takes, &value).map_err(in_style)?))
            }
            None if (context.host.object_key_names)().contains(&&*name) => {}
            None => {
                return Err(in_style(
                    Diagnostic::unknown("key of a style", &name, (context.host.object_key_names)()).into(),
                ));
            }
        }
    }
    Ok(given)
}

/// The values that a call gives this object's properties, by key or in `style`. `resolve` is given each key's value first.
pub fn given_by(call: &Call<'_>, id: ObjectId, resolve: impl Fn(&Value) -> Outcome<Value>) -> Outcome<Given> {
    let context = call.context;
    let spec = context.recorder().object(id).spec.clone();
    let mut given = call.optional(&STYLE, |table| style(context, table, &spec))?.unwrap_or_default();
    for (name, value) in &call.others {
        let named = find_for_call(call, id, name)?;
        given.retain(|given| given.0 != named.0);
        let value = resolve(value).map_err(|fault| fault.at_key(name))?;
        given.push((named.0, read_value(context, id, named, &value).map_err(|fault| fault.at_key(name))?));
    }
    Ok(given)
}

/// Gives an object the `id` and the `data` of the call that made it.
pub fn set_id_and_data(call: &Call<'_>, id: ObjectId) -> Outcome<()> {
    if call.has(&ID) {
        let tag = call.maybe(&ID, |tag| tag.text().into())?;
        call.context.recorder().set_tag(id, tag);
    }
    call.optional(&DATA, |data| set_data(call.context, id, data)).map(drop)
}

pub fn set_data(context: Context<'_>, id: ObjectId, data: &Value) -> Outcome<()> {
    data.as_table().ok_or_else(|| convert::mismatch(DATA.name, "a table", data))?;
    context.host.data.borrow_mut().insert(id, data.clone());
    Ok(())
}

/// The member of a whole, at any depth and nearest first, that has this `id` or name.
fn find_member(recorder: &Recorder, whole: ObjectId, what: &str, which: usize) -> Outcome<ObjectId> {
    let inside = |wholes: &Vec<ObjectId>| {
        Some(wholes.iter().flat_map(|&id| recorder.object(id).family().members.clone()).collect())
            .filter(|all: &Vec<_>| !all.is_empty())
    };
    let members = || std::iter::successors(Some(vec![whole]), inside).skip(1).flatten();
    let names =
        |id: ObjectId| [&recorder.object(id).tag, &recorder.object(id).name].into_iter().flatten().map(|name| &**name);
    let mut found = members().filter(|&id| names(id).any(|name| name == what)).peekable();
    if found.peek().is_none() {
        return Err(Diagnostic::unknown("part", what, members().flat_map(names)).into());
    }
    found.nth(which - 1).ok_or_else(|| Fault::new(format!("there is no occurrence {which} of `{what}`")))
}

/// The part of this object that has that text, id or name. `which` picks one occurrence, from 1.
pub fn find_part(context: Context<'_>, id: ObjectId, what: &str, which: Option<usize>) -> Outcome<ObjectId> {
    let mut recorder = context.recorder();
    let object = recorder.object(id);
    let owner = object.owner().unwrap_or(id);
    let scene = recorder.sampler();
    let state = scene.state(owner);
    let Some(found) = state.spec.kind.find_parts(&state.spec, &scene.geometry(owner, &state).art, what) else {
        return find_member(&recorder, id, what, which.unwrap_or(1));
    };
    let mut found = found?;
    let is_within = |piece: &usize| owner == id || object.family().pieces.contains(piece);
    found.retain(|pieces| !pieces.is_empty() && pieces.iter().all(is_within));
    let pieces = match which {
        _ if found.is_empty() => return Err(Fault::new(format!("there is no `{what}` in `{}`", object.label()))),
        Some(which) if which > found.len() => {
            return Err(Fault::new(format!("there is no occurrence {which} of `{what}`, only {}", found.len())));
        }
        Some(which) => found.swap_remove(which - 1),
        None => found.concat(),
    };
    drop(state);
    drop(scene);
    parts::select(&mut recorder, owner, pieces)
}

/// A whole number from 1 among the arguments, if it is given.
pub fn ordinal(name: &str, arguments: &[Value], index: usize) -> Outcome<Option<usize>> {
    let is_ordinal = |number: f64| number >= 1.0 && number.fract() == 0.0;
    let read = |value| convert::number_that(name, "a whole number from 1", value, is_ordinal);
    Ok(convert::optional_argument(arguments, index).map(read).transpose()?.map(|number| number as usize))
}

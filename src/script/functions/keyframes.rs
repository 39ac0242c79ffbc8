//! Tracks: making and loading them, playing them in time, and driving them by a value.

use std::sync::Arc;

use glam::DVec2;
use mlua::{IntoLua, Value};

use crate::diagnostic::Diagnostic;
use crate::frame::FRAME_HEIGHT;
use crate::import::{self, Imported, TableOptions, Tracks};
use crate::scene::animation::{Binding, Verb};
use crate::scene::datum::PropertyValue;
use crate::scene::number_format::NumberFormat;
use crate::scene::property::Property;
use crate::scene::{ClipTrack, Fault, Link, ObjectId};
use crate::script::animation::{Draft, animation};
use crate::script::call::Call;
use crate::script::catalog::{Body, CURVE, Function, Key, REQUIRED, Shape, Type, function, key};
use crate::script::host::{Context, Outcome};
use crate::script::members::{self, argument};
use crate::script::read;
use crate::script::values::{self, Handle, TrackValue};
use crate::timing::{Interpolation, Key as Keyframe, Track, Value as Keyed};

const TRACK: Shape = Shape::of(&[
    key("ease", CURVE, "", "shapes every interval whose key names no curve"),
    key("spline", Type::Flag, "false", "passes smoothly through the keys, without overshoot"),
    key("slerp", Type::Flag, "false", "turns vectors rather than mixing them"),
    key("values", Type::Other("{ any }"), "", "values to space evenly, in place of keys"),
    key("duration", Type::Positive, "1", "the place of the last of those"),
])
.with_entries("{ [any]: any }", usize::MAX);

pub const TABLE_OPTIONS: Shape = Shape::of(&[
    key("key", Type::Text, "", "the column that is the key; the first"),
    key("scale", Type::Positive, "1", "multiplies the key, such as 0.001 for milliseconds"),
    key("zero", Type::Flag, "false", "moves the first key to 0"),
]);

const TRACKS: Key = key(
    "tracks",
    Type::Other("{ [string]: Track }"),
    "",
    "tracks by names such as `\"needle.rotation\"`, or by its object's properties and parts",
);

pub const FUNCTIONS: &[Function] = &[
    function(
        "track",
        "Keys such as `{10, 43, ease = \"quad_in\"}`, as a function of any number. A key's `ease` shapes the interval that arrives at it.",
        Body::Table(TRACK, "Track", |call| {
            let written =
                (call.given("values").is_none() && listed_keys(call)?.is_none()).then(|| (call.context.site(), None));
            Ok(TrackValue { track: Arc::new(track(call)?), written }.into_lua(call.context.lua)?)
        }),
    ),
    function(
        "keys",
        "Plays tracks, or lists of keys, on properties, with seconds as the key. With no key at 0 it starts from the property's value.",
        Body::Animation(
            animation(&[
                TRACKS,
                key(
                    "after_effects",
                    Type::Other("{ [string]: Track }"),
                    "",
                    "After Effects tracks, mapped onto the object and the frame",
                ),
            ])
            .with_properties("Track | { [any]: any }"),
            keys,
        ),
    ),
    function(
        "drive",
        "Ties properties to a `value` through tracks from the cursor on. `text` also takes a format, such as `\"%.0f km/h\"`.",
        Body::Table(
            Shape::of(&[key("by", Type::Object, REQUIRED, "the `value` that is the key"), TRACKS])
                .with_entries("Objects", usize::MAX)
                .with_properties("Track | { [any]: any } | string"),
            "Handle",
            drive,
        ),
    ),
    function(
        "load_tracks",
        "The tracks of a CSV, TSV, After Effects or XML file by name; for a zip, a table of such tables by file.",
        Body::Plain("(file: string, options: TableKeys?): { [string]: any }", load_tracks),
    ),
];

/// The keys, if they are given as one list.
fn listed_keys(call: &Call<'_>) -> Outcome<Option<Vec<Value>>> {
    match &call.entries[..] {
        [list @ Value::Table(table)] if table.raw_get::<Value>(1)?.is_table() => {
            read::list("keys", "a list", list).map(Some)
        }
        _ => Ok(None),
    }
}

fn track(call: &Call<'_>) -> Outcome<Track<Keyed>> {
    const KEY: Shape = Shape::of(&[key("ease", CURVE, "", "")]).with_entries("any", 2);
    let context = call.context;
    let ease = |call: &Call<'_>| call.optional("ease", |_, ease| read::curve(context, "ease", ease));
    let mut keys = Vec::new();
    let listed = listed_keys(call)?;
    for entry in listed.as_ref().unwrap_or(&call.entries) {
        let key = Call::nested(context, "keyframe", &KEY, entry)
            .map_err(|fault| fault.hint("a key is {place, value}, such as {0, 42}"))?;
        let at = read::number("a key's place", argument(&key.entries, 0))?;
        let value = read::keyed("a key's value", argument(&key.entries, 1))?;
        keys.push(Keyframe { at, value, ease: ease(&key)? });
    }
    if let Some(values) = call.optional("values", |_, values| read::list("values", "a list", values))? {
        let duration = call.number("duration")?;
        let last = values.len().saturating_sub(1).max(1) as f64;
        for (index, value) in values.iter().enumerate() {
            keys.push(Keyframe::new(duration * (index as f64 / last), read::keyed("values", value)?));
        }
    }
    // Luau's vectors do not say whether a z of 0 was meant, and a colour makes the strings beside it colours.
    let has = |is_kind: fn(&Keyed) -> bool| keys.iter().any(|key| is_kind(&key.value));
    let has_triple = has(|value| matches!(value, Keyed::Vec3(_)));
    let has_color = has(|value| matches!(value, Keyed::Color(_)));
    for key in &mut keys {
        match &key.value {
            Keyed::Vec2(pair) if has_triple => key.value = Keyed::Vec3(pair.extend(0.0)),
            Keyed::Text(name) if has_color => key.value = Keyed::Color(read::color_named(context, name)?),
            _ => {}
        }
    }
    context.builder().spend(size_of_val(&*keys))?;
    let mut track = Track::new(keys)?;
    if let Some(ease) = ease(call)? {
        track = track.with_ease(ease);
    }
    Ok(match (call.flag("spline")?, call.flag("slerp")?) {
        (true, true) => return Err(Fault::new("give `spline` or `slerp`, not both").at_key("slerp")),
        (true, false) => track.with_interpolation(Interpolation::Spline),
        (false, true) => track.with_interpolation(Interpolation::Slerp),
        (false, false) => track,
    })
}

/// A track, or a list of keys that is written as the `field` of this call.
fn track_of(context: Context<'_>, name: &str, field: Option<&'static str>, value: &Value) -> Outcome<TrackValue> {
    match value {
        Value::Table(_) => {
            let track = Arc::new(
                track(&Call::nested(context, "track", &TRACK, value)?).map_err(|fault| Fault { key: None, ..fault })?,
            );
            Ok(TrackValue { track, written: field.map(|field| (context.site(), Some(field))) })
        }
        _ => values::held(value, TrackValue::clone)
            .ok_or_else(|| read::mismatch(name, "a track, or a list of keys such as { {0, 1}, {2, 3} }", value)),
    }
}

/// Fits a track to a property: strings become colours where that takes colours, and any other misfit is an error.
fn bind(
    context: Context<'_>,
    object: ObjectId,
    name: &str,
    found: (Property, &Key),
    held: TrackValue,
) -> Outcome<Binding> {
    let (prop, key) = found;
    let TrackValue { mut track, written } = held;
    let axis = context.builder().form(object).axis(prop);
    let prop = if axis.is_some() { Property::At } else { prop };
    let fits = match (key.kind, &track.values()[0]) {
        (Type::Paint, Keyed::Text(_)) => {
            track = Arc::new(track.try_map(|value| {
                read::color_named(context, PropertyValue::from(value.clone()).text()).map(Keyed::Color)
            })?);
            true
        }
        (Type::Choice(_), Keyed::Text(_)) => {
            for value in track.values() {
                read::datum(context, name, key.kind, &values::to_lua(context.lua, value.clone().into())?)?;
            }
            true
        }
        (
            Type::Number | Type::Size | Type::Positive | Type::Count(..) | Type::Weight | Type::Pair,
            Keyed::Number(_),
        )
        | (Type::Point | Type::Pair | Type::Range | Type::End, Keyed::Vec2(_) | Keyed::Vec3(_))
        | (Type::Paint, Keyed::Color(_))
        | (Type::Quat, Keyed::Quat(_))
        | (Type::Text, Keyed::Text(_))
        | (Type::Flag, Keyed::Bool(_))
        | (Type::Any, _) => true,
        _ => false,
    };
    if !fits {
        return Err(Fault::new(format!(
            "`{name}` cannot take a track whose keys are each {}",
            track.values()[0].kind_name()
        )));
    }
    Ok(Binding { object, prop, axis, track: ClipTrack { name: name.to_owned(), track, written } })
}

/// The tracks of a table, by name.
fn named_tracks(call: &Call<'_>, key: &'static str) -> Outcome<Vec<(String, TrackValue)>> {
    const ANY: Shape = Shape::of(&[]).with_properties("Track");
    let tracks = call.optional(key, |_, table| {
        let tracks = Call::nested(call.context, key, &ANY, table)?.properties.into_iter();
        tracks
            .map(|(name, track)| Ok((name.clone(), track_of(call.context, &name, None, &track)?)))
            .collect::<Outcome<Vec<_>>>()
    });
    Ok(tracks?.unwrap_or_default())
}

/// The object and property that a path such as `gauge.needle.rotation` names, from `start` or from the named objects.
fn resolve(context: Context<'_>, start: Option<ObjectId>, path: &str) -> Outcome<(ObjectId, (Property, &'static Key))> {
    let named = |name: &str| {
        let builder = context.builder();
        let all = || builder.named().chain([("camera", ObjectId::CAMERA)]);
        let found = all().find(|named| named.0 == name).map(|named| named.1);
        found.ok_or_else(|| Fault::from(Diagnostic::unknown("object", name, all().map(|named| named.0))))
    };
    let (owner, property) = path.rsplit_once('.').unwrap_or(if start.is_some() { ("", path) } else { (path, "value") });
    let mut steps = owner.split('.').filter(|step| !step.is_empty()).peekable();
    let mut object = match start {
        Some(start) => {
            steps.next_if(|step| context.builder().name(start) == Some(step));
            start
        }
        // A name may have dots of its own.
        None if let Ok(whole) = named(owner) => steps.by_ref().fold(whole, |whole, _| whole),
        None => named(steps.next().unwrap_or_default())?,
    };
    for step in steps {
        let numbered = step.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let numbered = numbered.map(|index| context.builder().part(object, index)).transpose()?.flatten();
        object = numbered.map_or_else(|| members::find_part(context, object, step, None), Ok)?;
    }
    let known = || members::properties(context, object).into_iter().map(|key| key.name);
    Ok((
        object,
        members::property(context, object, property)
            .ok_or_else(|| Diagnostic::unknown("property", property, known()))?,
    ))
}

/// What a call ties to tracks, by key and through `tracks`. Formats for `text` are left out.
fn bindings(call: &Call<'_>, targets: &[ObjectId], is_format: impl Fn(&str, &Value) -> bool) -> Outcome<Vec<Binding>> {
    let context = call.context;
    let mut bindings = Vec::new();
    if !call.properties.is_empty() || call.given("tracks").is_none() {
        call.targets()?;
    }
    for (name, value) in call.properties.iter().filter(|(name, value)| !is_format(name, value)) {
        for &object in targets {
            let found = members::named_property(call, object, name)?;

            let bound = track_of(context, name, Some(found.1.name), value)
                .and_then(|track| bind(context, object, name, found, track));
            bindings.push(bound.map_err(|fault| fault.at_key(name))?);
        }
    }
    let starts: Vec<Option<ObjectId>> =
        if call.entries.is_empty() { vec![None] } else { targets.iter().copied().map(Some).collect() };
    for (path, track) in named_tracks(call, "tracks")? {
        for &start in &starts {
            match resolve(context, start, &path) {
                Ok((object, found)) => bindings
                    .push(bind(context, object, &path, found, track.clone()).map_err(|fault| fault.at_key("tracks"))?),
                Err(Fault { diagnostic: why, .. }) => {
                    let warning = Diagnostic::warning(format!("the track `{path}` is not used: {}", why.message));
                    context.warn(Fault::from(Diagnostic { hint: why.hint, ..warning }).at_key("tracks"));
                }
            }
        }
    }
    Ok(bindings)
}

/// After Effects counts pixels from the top left, percent, and degrees clockwise.
fn from_after_effects(call: &Call<'_>, targets: &[ObjectId]) -> Outcome<Vec<Binding>> {
    let context = call.context;
    let mut bindings = Vec::new();
    let size = DVec2::from_array(context.builder().settings().size.map(f64::from));
    let to_scene = |pixels: DVec2| (pixels - size / 2.0) * DVec2::new(1.0, -1.0) * FRAME_HEIGHT / size.y;
    for (name, TrackValue { track, .. }) in named_tracks(call, "after_effects")? {
        let mapped =
            |convert: &dyn Fn(DVec2) -> Keyed| track.map(|value| convert(PropertyValue::from(value.clone()).pair()));
        let (property, track) = match name.as_str() {
            "Position" => ("at", mapped(&|pixels| Keyed::Vec2(to_scene(pixels)))),
            "X Position" => ("x", mapped(&|pixels| Keyed::Number(to_scene(pixels).x))),
            "Y Position" => ("y", mapped(&|pixels| Keyed::Number(to_scene(pixels).y))),
            "Scale" => ("scale", mapped(&|percent| Keyed::Vec2(percent / 100.0))),
            "Opacity" => ("opacity", mapped(&|percent| Keyed::Number(percent.x / 100.0))),
            "Rotation" | "Z Rotation" => ("rotation", mapped(&|degrees| Keyed::Number(-degrees.x.to_radians()))),
            _ if name.contains("Fill") && matches!(track.values()[0], Keyed::Color(_)) => ("fill", (*track).clone()),
            _ => {
                let warning = Diagnostic::warning(format!(
                    "the After Effects track `{name}` is not used: objects have no such property"
                ));
                context.warn(Fault::from(warning).at_key("after_effects"));
                continue;
            }
        };
        let track = TrackValue { track: Arc::new(track), written: None };
        for (object, found) in
            targets.iter().filter_map(|&object| Some((object, members::property(context, object, property)?)))
        {
            bindings.push(bind(context, object, property, found, track.clone())?);
        }
    }
    Ok(bindings)
}

fn keys(call: &Call<'_>) -> Outcome<Draft> {
    let targets = read::objects("the target of `keys`", &call.entries)?;
    let mut bindings = bindings(call, &targets, |_, _| false)?;
    bindings.extend(from_after_effects(call, &targets)?);
    let mut objects = targets;
    let mut seen = rustc_hash::FxHashSet::default();
    objects.extend(bindings.iter().map(|binding| binding.object));
    objects.retain(|&object| seen.insert(object));
    let seconds = bindings.iter().map(|binding| binding.track.track.to()).fold(0.0, f64::max);
    Ok(Draft::new(Verb::Keys { bindings, seconds }, objects).linear(Some(seconds)))
}

fn drive(call: &Call<'_>) -> Outcome<Value> {
    let context = call.context;
    let targets = read::objects("the target of `drive`", &call.entries)?;
    let by = call.read("by", |_, by| read::object("by", by))?;
    let is_format = |name: &str, value: &Value| name == Property::Text.name() && value.is_string();
    let bindings = bindings(call, &targets, is_format)?;
    match context.builder().sampler().value(by, Property::Value) {
        PropertyValue::Number(_) => {}
        PropertyValue::Text(_) if bindings.is_empty() => {}
        _ => return Err(Fault::new("`by` must be a `value` that holds a number").at_key("by")),
    }
    let mut links: Vec<_> = (bindings.into_iter())
        .map(|Binding { object, prop, axis, track }| (object, prop, Link::Drive { by, track: track.track, axis }))
        .collect();
    for (name, format) in call.properties.iter().filter(|(name, value)| is_format(name, value)) {
        let format = NumberFormat::parse(&read::text(name, format)?).map_err(|fault| fault.at_key(name))?;
        for &object in &targets {
            links.push((
                object,
                members::named_property(call, object, name)?.0,
                Link::Print { by, format: format.clone() },
            ));
        }
    }
    let knots = links.into_iter().map(|(object, prop, link)| context.builder().tie(object, prop, link));
    Ok(Handle::Ties(knots.collect::<Outcome<_>>()?).into_lua(context.lua)?)
}

fn load_tracks(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    let path = context.asset(&read::text("the file", argument(arguments, 0))?);
    let call = Call::from_arguments(context, "load_tracks", &TABLE_OPTIONS, arguments.get(1..).unwrap_or_default())?;
    let options = TableOptions {
        key: call.maybe("key", |key| key.text().to_owned())?,
        scale: call.number("scale")?,
        zero: call.flag("zero")?,
    };
    let table = |tracks: Tracks| -> Outcome<mlua::Table> {
        context
            .builder()
            .spend(tracks.iter().map(|(_, track)| size_of_val(track.places()) + size_of_val(track.values())).sum())?;
        Ok(context
            .lua
            .create_table_from(tracks.into_iter().map(|(name, track)| (name, TrackValue { track, written: None })))?)
    };
    Ok(Value::Table(match context.host.unhurried(|| import::load(&path, &options))? {
        Imported::Tracks(tracks) => table(tracks)?,
        Imported::Archive(files) => {
            let files =
                files.into_iter().map(|(name, tracks)| Ok((name, table(tracks)?))).collect::<Outcome<Vec<_>>>()?;
            context.lua.create_table_from(files)?
        }
    }))
}

//! Reading tracks, and fitting them to properties. `keys` and `drive` share this.

use std::sync::Arc;

use mlua::Value;

use super::call::Call;
use super::convert::{self, argument, mismatch, with_userdata};
use super::host::Context;
use super::properties::{self, Named};
use super::read;
use super::signature::{CURVE, Signature};
use super::values::{TrackValue, to_lua};
use crate::diagnostic::Diagnostic;
use crate::scene::build::{assign, parts};
use crate::scene::property::Property;
use crate::scene::schema::{Key, ValueType, key};
use crate::scene::value::PropertyValue;
use crate::scene::{ClipTrack, Fault, ObjectId, Outcome};
use crate::timing::{self, Interpolation, Track};

const EASE: Key = key("ease", CURVE, "", "the curve between two keys, wherever the later key has no `ease` of its own")
    .or("`\"linear\"`");
const SPLINE: Key = key(
    "spline",
    ValueType::Flag,
    "false",
    "whether it passes through the keys in one smooth curve, which never overshoots them",
);
const SLERP: Key = key(
    "slerp",
    ValueType::Flag,
    "false",
    "whether vectors swing round from one direction to the next, and do not mix in a straight line",
);
const VALUES: Key = key(
    "values",
    ValueType::Other("{ any }"),
    "",
    "a list of values to space evenly from 0 to `duration`, in place of keys",
)
.or("the entries are its keys");
const DURATION: Key = key(
    "duration",
    ValueType::Positive,
    "1",
    "the place of the last of `values`, which is in seconds when `keys` plays the track",
);
pub const TRACK: Signature =
    Signature::of(&[EASE, SPLINE, SLERP, VALUES, DURATION]).with_entries("{ [any]: any }", usize::MAX);

pub const TRACKS: Key = key(
    "tracks",
    ValueType::Other("{ [string]: Track }"),
    "",
    "a table of tracks by path, such as `\"needle.rotation\"`, as `load_tracks` gives",
)
.or("only the tracks given by property");

/// A track on a property of an object.
#[derive(Clone, Debug)]
pub struct Binding {
    pub object: ObjectId,
    pub property: Property,
    pub track: ClipTrack,
    /// Whether it comes from `tracks`, where each track's name says what it is for.
    pub is_by_path: bool,
}

/// The keys, if they are given as one list.
fn listed_keys(call: &Call<'_>) -> Outcome<Option<Vec<Value>>> {
    match &call.entries[..] {
        [list @ Value::Table(table)] if table.raw_get::<Value>(1)?.is_table() => {
            convert::list("keys", "a list", list).map(Some)
        }
        _ => Ok(None),
    }
}

/// The track that a call of `track` describes.
pub fn of_call(call: &Call<'_>) -> Outcome<TrackValue> {
    let is_written_out = !call.has(&VALUES) && listed_keys(call)?.is_none();
    Ok(TrackValue { track: Arc::new(track(call)?), keys_site: is_written_out.then(|| (call.context.site(), None)) })
}

fn keys(call: &Call<'_>) -> Outcome<Vec<timing::Key<timing::Value>>> {
    const KEY: Signature = Signature::of(&[EASE]).with_entries("any", 2);
    call.refuse(&DURATION, !call.has(&VALUES), "without `values`")?;
    let mut keys = Vec::new();
    for entry in listed_keys(call)?.as_ref().unwrap_or(&call.entries) {
        let key = Call::nested(call.context, "keyframe", &KEY, entry)
            .map_err(|fault| fault.hint("a key is {place, value}, such as {0, 42}"))?;
        let at = convert::number("a key's place", argument(&key.entries, 0))?;
        let value = read::plain("a key's value", argument(&key.entries, 1))?;
        keys.push(timing::Key { at, value, ease: key.curve(&EASE)? });
    }
    if let Some(values) = call.optional(&VALUES, |values| convert::list("values", "a list", values))? {
        let duration = call.number(&DURATION)?;
        let last = values.len().saturating_sub(1).max(1) as f64;
        for (index, value) in values.iter().enumerate() {
            keys.push(timing::Key::new(duration * (index as f64 / last), read::plain("values", value)?));
        }
    }
    Ok(keys)
}

fn track(call: &Call<'_>) -> Outcome<Track<timing::Value>> {
    use timing::Value::{Color, Text, Vec2, Vec3};
    let mut keys = keys(call)?;
    // Luau's vectors do not say whether a z of 0 was meant, and a colour makes the strings beside it colours.
    let has_triple = keys.iter().any(|key| matches!(key.value, Vec3(_)));
    let has_color = keys.iter().any(|key| matches!(key.value, Color(_)));
    for key in &mut keys {
        match &key.value {
            Vec2(pair) if has_triple => key.value = Vec3(pair.extend(0.0)),
            Text(name) if has_color => key.value = Color(read::color_named(call.context, name)?),
            _ => {}
        }
    }
    call.context.recorder().spend(size_of_val(&*keys))?;
    let mut track = Track::new(keys)?;
    if let Some(ease) = call.curve(&EASE)? {
        track = track.with_ease(ease);
    }
    Ok(match (call.flag(&SPLINE)?, call.flag(&SLERP)?) {
        (true, true) => return Err(Fault::new("give `spline` or `slerp`, not both").at_key(SLERP.name)),
        (true, false) => track.with_interpolation(Interpolation::Spline),
        (false, true) => track.with_interpolation(Interpolation::Slerp),
        (false, false) => track,
    })
}

/// A track, or a list of keys that is written as the `field` of the running call.
fn track_of(context: Context<'_>, name: &str, field: Option<&'static str>, value: &Value) -> Outcome<TrackValue> {
    if !value.is_table() {
        return with_userdata(value, TrackValue::clone)
            .ok_or_else(|| mismatch(name, "a track, or a list of keys such as { {0, 1}, {2, 3} }", value));
    }
    let track = track(&Call::nested(context, "track", &TRACK, value)?).map_err(|fault| Fault { key: None, ..fault })?;
    Ok(TrackValue { track: Arc::new(track), keys_site: field.map(|field| (context.site(), Some(field))) })
}

/// Fits a track called `name` to a property. Strings become colours where that takes colours, and any misfit is an error.
pub fn bind(context: Context<'_>, object: ObjectId, name: &str, named: Named, given: TrackValue) -> Outcome<Binding> {
    use ValueType as Takes;
    use timing::Value::{Bool, Color, Number, Quat, Text, Vec2, Vec3};
    properties::check_alive_on(context, object, named)?;
    let (property, key) = named;
    let TrackValue { mut track, keys_site } = given;
    match (key.takes, &track.values()[0]) {
        (Takes::Paint | Takes::Halo, Text(_)) => {
            let color =
                |name: &timing::Value| read::color_named(context, PropertyValue::from(name.clone()).text()).map(Color);
            track = Arc::new(track.try_map(color)?);
        }
        (Takes::Choice(_) | Takes::Text, Text(_)) => {
            for word in track.values() {
                let word = read::typed(context, name, key.takes, &to_lua(context.lua, word.clone().into())?)?;
                assign::prepare(&mut context.recorder(), object, property, &word)?;
            }
        }
        (
            Takes::Number
            | Takes::Size
            | Takes::BoxHeight
            | Takes::Positive
            | Takes::Count(..)
            | Takes::Weight
            | Takes::Pair,
            Number(_),
        )
        | (Takes::Point | Takes::Pair | Takes::Range | Takes::End, Vec2(_) | Vec3(_))
        | (Takes::Triple, Vec3(_))
        | (Takes::Paint | Takes::Halo, Color(_))
        | (Takes::Quat, Quat(_))
        | (Takes::Flag, Bool(_))
        | (Takes::Any, _) => {}
        (_, first) => {
            return Err(Fault::new(format!("`{name}` cannot take a track whose keys are each {}", first.kind_name())));
        }
    }
    Ok(Binding { object, property, track: ClipTrack { name: name.to_owned(), track, keys_site }, is_by_path: false })
}

/// The tracks in the table that is a key's value, by name.
pub fn named_tracks(call: &Call<'_>, key: &'static Key) -> Outcome<Vec<(String, TrackValue)>> {
    const ANY: Signature = Signature::of(&[]).open_to("Track");
    let tracks = call.optional(key, |table| {
        let tracks = Call::nested(call.context, key.name, &ANY, table)?.others.into_iter();
        tracks.map(|(name, track)| Ok((name.clone(), track_of(call.context, &name, None, &track)?))).collect()
    });
    Ok(tracks?.unwrap_or_default())
}

fn named_object(context: Context<'_>, name: &str) -> Outcome<ObjectId> {
    let recorder = context.recorder();
    let all = || recorder.named().chain([("camera", ObjectId::CAMERA)]);
    let found = all().find(|named| named.0 == name).map(|named| named.1);
    found.ok_or_else(|| Diagnostic::unknown("object", name, all().map(|named| named.0)).into())
}

/// The object and property that a path such as `gauge.needle.rotation` names, from `start` or from the named objects.
fn resolve(context: Context<'_>, start: Option<ObjectId>, path: &str) -> Outcome<(ObjectId, Named)> {
    let (owner, property) = path.rsplit_once('.').unwrap_or(if start.is_some() { ("", path) } else { (path, "value") });
    let steps: Vec<&str> = owner.split('.').filter(|step| !step.is_empty()).collect();
    let (mut object, taken) = match start {
        Some(start) => (
            start,
            usize::from(
                steps.first().is_some_and(|first| context.recorder().object(start).name.as_deref() == Some(first)),
            ),
        ),
        // A name may have dots of its own.
        None if let Ok(whole) = named_object(context, owner) => (whole, steps.len()),
        None => (named_object(context, steps.first().unwrap_or(&""))?, 1),
    };
    for step in steps.into_iter().skip(taken) {
        let index = step.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let numbered = index.map(|index| parts::nth(&mut context.recorder(), object, index)).transpose()?.flatten();
        object = numbered.map_or_else(|| properties::find_part(context, object, step, None), Ok)?;
    }
    let unknown = || Diagnostic::unknown("property", property, properties::names(context, object));
    Ok((object, properties::find(context, object, property).ok_or_else(unknown)?))
}

/// What a call gives tracks to, by key and through `tracks`. The keys for which `is_left_out` holds are left out.
pub fn bindings(
    call: &Call<'_>,
    targets: &[ObjectId],
    is_left_out: impl Fn(&str, &Value) -> bool,
) -> Outcome<Vec<Binding>> {
    let context = call.context;
    let mut bindings = Vec::new();
    if !call.others.is_empty() || !call.has(&TRACKS) {
        call.targets()?;
    }
    for (name, value) in call.others.iter().filter(|(name, value)| !is_left_out(name, value)) {
        for &object in targets {
            let named = properties::find_for_call(call, object, name)?;
            let bound = track_of(context, name, Some(named.1.name), value)
                .and_then(|track| bind(context, object, name, named, track));
            bindings.push(bound.map_err(|fault| fault.at_key(name))?);
        }
    }
    let starts: Vec<Option<ObjectId>> =
        if call.entries.is_empty() { vec![None] } else { targets.iter().copied().map(Some).collect() };
    for (path, track) in named_tracks(call, &TRACKS)? {
        for &start in &starts {
            match resolve(context, start, &path) {
                Ok((object, named)) => {
                    let bound = bind(context, object, &path, named, track.clone());
                    let bound = bound.map_err(|fault| Fault { key: Some(TRACKS.name.into()), ..fault })?;
                    bindings.push(Binding { is_by_path: true, ..bound });
                }
                Err(Fault { diagnostic: why, .. }) => {
                    let warning = Diagnostic::warning(format!("the track `{path}` is not used: {}", why.message));
                    context.warn(Fault::from(Diagnostic { hint: why.hint, ..warning }).at_key(TRACKS.name));
                }
            }
        }
    }
    Ok(bindings)
}

//! Assignments, which change a property from the cursor on.

use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3};

use super::Recorder;
use super::constraints::check_dependencies;
use crate::diagnostic::Diagnostic;
use crate::scene::action::Action;
use crate::scene::channel::{Operation, Pending};
use crate::scene::kind::Origin;
use crate::scene::property::{Flag, Property, SIZE_KEYS};
use crate::scene::space::Destination;
use crate::scene::time::TICK;
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome, Sampler};
use crate::shape::axis_scales;

/// Assigns a value as a script gives it.
#[inline]
pub fn assign(recorder: &mut Recorder, id: ObjectId, property: Property, given: PropertyValue) -> Outcome<()> {
    // What frame loops assign most needs no conversion and no check.
    let has_three_factors =
        property == Property::Scale && matches!(given, PropertyValue::Plain(crate::timing::Value::Vec3(_)));
    if (property.is(Flag::Plain) && !has_three_factors) || (property == Property::At && recorder.object(id).is_free()) {
        return set(recorder, id, property, given);
    }
    convert_and_set(recorder, id, property, given)
}

fn convert_and_set(recorder: &mut Recorder, id: ObjectId, property: Property, given: PropertyValue) -> Outcome<()> {
    prepare(recorder, id, property, &given)?;
    let scene = recorder.sampler();
    let Destination { property: kept, conversion } = scene.destination(id, property);
    let current = if kept == Property::At { scene.state(id).get(kept) } else { PropertyValue::Nothing };
    let value = unwarped_end(&scene, id, kept, conversion.apply(given, &current));
    let correction = match kept {
        Property::Anchor => Some(scene.anchor_correction(id, kept, value.clone())),
        _ => pivot_correction(&scene, id, kept, &value),
    };
    let names_an_object = matches!(kept, Property::Own(_)) && value.as_object().is_some();
    if kept.is(Flag::Inherited) && recorder.object(id).family.is_some() {
        let inheritors = recorder.inheritors(id, kept);
        inheritors.into_iter().try_for_each(|inheritor| set(recorder, inheritor, kept, value.clone()))?;
    } else {
        set(recorder, id, kept, value)?;
    }
    if let Some(correction) = correction {
        let when = recorder.instant();
        if recorder.is_rehearsing() {
            let at = recorder.sampler().state(id).pose.at;
            recorder.rehearse(id, Property::At, PropertyValue::point(at + correction));
        } else {
            recorder.write(id, Property::At, when, Action::Add(correction))?;
        }
    }
    if names_an_object { check_dependencies(recorder, id) } else { Ok(()) }
}

/// Assigns the shape first, then the anchor, and the position last, so that `at` places the new anchor.
pub fn assign_all(recorder: &mut Recorder, id: ObjectId, given: Vec<(Property, PropertyValue)>) -> Outcome<()> {
    let mut given = with_one_size(&recorder.sampler(), id, given);
    given.sort_by_key(|(property, _)| match property {
        Property::Own(_) => 0,
        Property::Anchor => 1,
        Property::Size(_) => 3,
        Property::At => 4,
        Property::Coordinate(_) => 5,
        _ => 2,
    });
    given.into_iter().try_for_each(|(property, value)| {
        assign(recorder, id, property, value).map_err(|fault| fault.at_key(name_of(recorder, id, property)))
    })
}

/// Leaves one value in place of a `width` and a `height` that are both given. A kind that stretches gets both as its
/// new size. Any other keeps the one that makes it fit inside both.
pub fn with_one_size(
    scene: &Sampler<'_>,
    id: ObjectId,
    mut given: Vec<(Property, PropertyValue)>,
) -> Vec<(Property, PropertyValue)> {
    let spec = &scene.object(id).spec;
    let index_of = |name| given.iter().position(|given| spec.key_of(given.0).is_some_and(|key| key.name == name));
    let width = given.iter().position(|given| given.0 == Property::Size(0));
    let Some(indices) = width.and_then(|width| Some([width, index_of("height")?])) else { return given };
    let wanted = DVec2::from(indices.map(|index| given[index].1.number()));
    let matrix = scene.scene_from_object(id).matrix2;
    let own = wanted / axis_scales(matrix);
    if let Some((key, value)) = spec.kind.stretched(own).filter(|_| own.is_finite()) {
        given[indices[0]] = (spec.property_of(key), value);
        given.remove(indices[1]);
    } else {
        let factors = wanted / if id == ObjectId::CAMERA { scene.frame_size() } else { scene.natural_size(id) };
        given.remove(indices[usize::from(factors.x <= factors.y || factors.y.is_nan())]);
    }
    given
}

/// For the end of a warped line, the point that the warps take to `value`, which is what is kept. Otherwise `value`.
pub(super) fn unwarped_end(
    scene: &Sampler<'_>,
    id: ObjectId,
    property: Property,
    value: PropertyValue,
) -> PropertyValue {
    if !scene.object(id).spec.is_end(property) {
        return value;
    }
    let state = scene.state(id);
    match (&state.style.warp, state.get(property).as_point(), value.as_point()) {
        (Some(warps), Some(start), Some(goal)) => {
            PropertyValue::point(warps.source_of(goal, start).extend(value.triple().z))
        }
        _ => value,
    }
}

/// What scripts call a property of this object. `SizeFactor`, which has no key, is called `width`.
pub fn name_of(recorder: &Recorder, id: ObjectId, property: Property) -> &'static str {
    recorder.object(id).spec.key_of(property).map_or("width", |key| key.name)
}

/// Gets ready for a value that a property will have: notes a clip shape, and reports art that cannot be made.
pub fn prepare(recorder: &mut Recorder, id: ObjectId, property: Property, value: &PropertyValue) -> Outcome<()> {
    super::spaces::check_property(recorder, id, property, value)?;
    match (property, value) {
        (Property::Clip, PropertyValue::Object(ObjectId::CAMERA)) => {
            return Err(Fault::new("the camera has no shape to clip with"));
        }
        (Property::Clip, PropertyValue::Object(shape)) => recorder.mark_clip_shape(*shape),
        (Property::Size(axis), _)
            if id != ObjectId::CAMERA
                && value.number() > 0.0
                && recorder.sampler().natural_size(id)[usize::from(axis)] == 0.0 =>
        {
            let (name, label) = (SIZE_KEYS[usize::from(axis)].name, recorder.object(id).label());
            return Err(Fault::new(format!("the `{name}` of `{label}` is 0, and no scale can change that")));
        }
        (Property::Own(index), _)
            if let spec = &recorder.object(id).spec
                && spec.kind.may_refuse(&spec.keys[usize::from(index)], value) =>
        {
            let mut state = recorder.sampler().state(id);
            let is_typed = spec.kind.is_typed(&spec.keys[usize::from(index)]);
            let end = is_typed.then(|| typed_end(&state.get(property), value)).flatten();
            state.set(property, end.unwrap_or_else(|| value.clone()));
            let warnings = state.spec.build(0.0)?.warnings;
            recorder.warnings.extend(warnings.into_iter().map(Fault::from));
        }
        _ => {}
    }
    Ok(())
}

/// What a text adds to an earlier one, with enough before it that no character is parted from its marks.
fn typed_end(earlier: &PropertyValue, text: &PropertyValue) -> Option<PropertyValue> {
    /// In bytes. A longer text may be past a limit of its kind, which only the whole shows.
    const LONGEST: usize = 64 << 10;
    const CONTEXT: usize = 64;
    let (earlier, text) = (earlier.as_text()?, text.as_text().filter(|text| text.len() <= LONGEST)?);
    let start = text.floor_char_boundary(earlier.len().saturating_sub(CONTEXT));
    text.starts_with(earlier).then(|| Arc::<str>::from(&text[start..]).into())
}

/// A turned or scaled line turns about its middle, which moves with its ends. This change of `at` undoes that.
pub(super) fn pivot_correction(
    scene: &Sampler<'_>,
    id: ObjectId,
    property: Property,
    value: &PropertyValue,
) -> Option<DVec3> {
    let spec = &scene.object(id).spec;
    let moves_an_end = spec.loose_ends().any(|(end, _)| end == property) && value.as_point().is_some();
    let is_needed =
        moves_an_end && spec.traits.origin == Origin::Points && scene.matrix(id, &scene.state(id)) != DMat3::IDENTITY;
    is_needed.then(|| scene.anchor_correction(id, property, value.clone()))
}

/// Sets one property of one object, as it is kept.
fn set(recorder: &mut Recorder, id: ObjectId, property: Property, value: PropertyValue) -> Outcome<()> {
    if recorder.is_rehearsing() {
        recorder.rehearse(id, property, value);
        return Ok(());
    }
    if recorder.extend_assignments(id, property, &value)? {
        return Ok(());
    }
    let cursor = recorder.cursor;
    let is_running = |Operation { when, action, .. }: &Operation| {
        when.opens <= cursor && when.settles > cursor + 3.0 * TICK && !matches!(action, Action::Withdrawn)
    };
    let mut pending = recorder.object(id).channel(property).into_iter().flat_map(|channel| channel.split_at(cursor).1);
    let is_overriding = pending.any(|next| matches!(next, Pending::Operation(operation) if is_running(operation)));
    drop(pending);
    if is_overriding {
        let name = name_of(recorder, id, property);
        let message = format!("this overrides an animation, `follow` or `drive` of `{name}` that is still running");
        let hint = "`now(shift{…})` adds to it instead, and `:stop()` ends it first";
        recorder.warnings.push(Diagnostic::warning(message).with_hint(hint).into());
    }
    let when = recorder.instant();
    recorder.spend(value.heap_bytes())?;
    recorder.write(id, property, when, Action::Set(value))
}

//! Assignments, which change a property from the cursor on.

use glam::{DMat2, DVec2};

use super::Recorder;
use super::constraints::check_dependencies;
use crate::diagnostic::Diagnostic;
use crate::scene::action::Action;
use crate::scene::channel::{Operation, Pending};
use crate::scene::kind::Origin;
use crate::scene::property::{Flag, Property};
use crate::scene::space::Destination;
use crate::scene::time::TICK;
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome, Sampler};

/// Assigns a value as a script gives it.
#[inline]
pub fn assign(recorder: &mut Recorder, id: ObjectId, property: Property, given: PropertyValue) -> Outcome<()> {
    // What frame loops assign most needs no conversion and no check.
    if property.is(Flag::Plain) || (property == Property::At && recorder.object(id).is_free()) {
        return set(recorder, id, property, given);
    }
    convert_and_set(recorder, id, property, given)
}

fn convert_and_set(recorder: &mut Recorder, id: ObjectId, property: Property, given: PropertyValue) -> Outcome<()> {
    prepare(recorder, id, property, &given)?;
    let scene = recorder.sampler();
    let Destination { property: kept, conversion } = scene.destination(id, property);
    let current = if kept == Property::At { scene.state(id).get(kept) } else { PropertyValue::Nothing };
    let value = conversion.apply(given, &current);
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
        recorder.write(id, Property::At, when, Action::Add(correction))?;
    }
    if names_an_object { check_dependencies(recorder, id) } else { Ok(()) }
}

/// Assigns the shape first, then the anchor, and the position last, so that `at` places the new anchor.
pub fn assign_all(recorder: &mut Recorder, id: ObjectId, mut given: Vec<(Property, PropertyValue)>) -> Outcome<()> {
    given.sort_by_key(|(property, _)| match property {
        Property::Own(_) => 0,
        Property::Anchor => 1,
        Property::At => 3,
        Property::Coordinate(_) => 4,
        _ => 2,
    });
    given.into_iter().try_for_each(|(property, value)| {
        assign(recorder, id, property, value).map_err(|fault| fault.at_key(name_of(recorder, id, property)))
    })
}

/// What scripts call a property of this object.
pub fn name_of(recorder: &Recorder, id: ObjectId, property: Property) -> &'static str {
    recorder.object(id).spec.key_of(property).expect("scripts change only what has a name").name
}

/// Gets ready for a value that a property will have: notes a clip shape, and reports art that cannot be made.
pub fn prepare(recorder: &mut Recorder, id: ObjectId, property: Property, value: &PropertyValue) -> Outcome<()> {
    match (property, value) {
        (Property::Clip, PropertyValue::Object(ObjectId::CAMERA)) => {
            return Err(Fault::new("the camera has no shape to clip with"));
        }
        (Property::Clip, PropertyValue::Object(shape)) => recorder.mark_clip_shape(*shape),
        (Property::Own(_), _) if recorder.object(id).spec.kind.may_refuse(value) => {
            let mut state = recorder.sampler().state(id);
            state.set(property, value.clone());
            let warnings = state.spec.build(0.0)?.warnings;
            recorder.warnings.extend(warnings.into_iter().map(Fault::from));
        }
        _ => {}
    }
    Ok(())
}

/// A turned or scaled line turns about its middle, which moves with its ends. This change of `at` undoes that.
pub(super) fn pivot_correction(
    scene: &Sampler<'_>,
    id: ObjectId,
    property: Property,
    value: &PropertyValue,
) -> Option<DVec2> {
    let spec = &scene.object(id).spec;
    let moves_an_end = spec.loose_ends().any(|(end, _)| end == property) && value.as_point().is_some();
    let is_needed = moves_an_end && spec.traits.origin == Origin::Points && scene.state(id).matrix() != DMat2::IDENTITY;
    is_needed.then(|| scene.anchor_correction(id, property, value.clone()))
}

/// Sets one property of one object, as it is kept.
fn set(recorder: &mut Recorder, id: ObjectId, property: Property, value: PropertyValue) -> Outcome<()> {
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

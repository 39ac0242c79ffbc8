//! What a space may hold, and what can be drawn only in one.

use super::Recorder;
use crate::scene::object::Object;
use crate::scene::property::{Property, Style};
use crate::scene::state::State;
use crate::scene::value::PropertyValue;
use crate::scene::{CallStack, Fault, ObjectId, Outcome};

/// The properties that act on a flat picture, and so cannot be given to a member of a space.
const PICTURE_EFFECTS: [Property; 6] =
    [Property::Blur, Property::Shadow, Property::Clip, Property::Blend, Property::Filter, Property::Fixed];

fn is_set(object: &Object, property: Property, value: &PropertyValue) -> bool {
    let plain = State { style: std::borrow::Cow::Owned(Style::DEFAULT), ..object.first_state() };
    *value != plain.get(property)
}

fn refusal(object: &Object, property: Property) -> Fault {
    let name = object.spec.key_of(property).map_or("", |key| key.name);
    Fault::new(format!("`{}` is in a space, so it cannot have `{name}`", object.label()))
        .hint(format!("give `{name}` to the space itself, or take the object out of it"))
}

/// Fails if an object that is in a space cannot have this value.
pub fn check_property(recorder: &Recorder, id: ObjectId, property: Property, value: &PropertyValue) -> Outcome<()> {
    let object = recorder.object(id);
    if PICTURE_EFFECTS.contains(&property)
        && recorder.sampler().space_of(id).is_some()
        && is_set(object, property, value)
    {
        return Err(refusal(object, property));
    }
    Ok(())
}

/// Fails unless an object can be in a space from `since` on.
fn check_member(recorder: &Recorder, id: ObjectId, since: f64) -> Outcome<()> {
    let object = recorder.object(id);
    if object.spec.traits.is_space || object.spec.traits.is_inset {
        return Err(Fault::new(format!("a `{}` cannot be in a space", object.maker)).hint("put it beside the space"));
    }
    let scene = recorder.sampler_at(since);
    let is_ever_set = |&property: &Property| {
        let later = object.operations(property).iter();
        let mut times =
            later.flat_map(|operation| [operation.when.opens, operation.when.settles]).filter(|time| *time > since);
        is_set(object, property, &scene.value(id, property))
            || times.any(|time| {
                is_set(object, property, &recorder.sampler_at(time.min(recorder.end())).value(id, property))
            })
    };
    // What is on fixed axes is fixed with them, which in a space leaves it as it is.
    let mut refused =
        PICTURE_EFFECTS.into_iter().filter(|&property| property != Property::Fixed || object.guest.is_none());
    refused.find(is_ever_set).map_or(Ok(()), |property| Err(refusal(object, property)))
}

/// Fails unless these can become members of a whole, which may be a space or be in one.
pub fn check_members(recorder: &Recorder, whole: ObjectId, members: &[ObjectId]) -> Outcome<()> {
    if !recorder.object(whole).spec.traits.is_space && recorder.sampler().space_of(whole).is_none() {
        return Ok(());
    }
    let mut all = members.iter().flat_map(|&member| recorder.tree(member, &|_| true));
    all.try_for_each(|id| check_member(recorder, id, recorder.cursor))
}

/// Fails if a solid comes on screen outside a space, or an object has come to be in one that cannot hold it.
pub fn check_all(recorder: &Recorder) -> Outcome<()> {
    let check = |id: ObjectId| {
        let object = recorder.object(id);
        let entrance = object.operations(Property::Presence).first();
        let Some(since) = entrance.map(|first| first.when.opens) else { return Ok(()) };
        let is_in_space = |time: f64| recorder.sampler_at(time).space_of(id).is_some();
        if object.spec.traits.needs_space && !is_in_space(since) {
            return Err(Fault::new(format!("a `{}` can be drawn only in a space", object.maker))
                .hint(format!("as in add(space{{ {}{{ … }}, tilt = 1 }})", object.maker)));
        }
        if is_in_space(since) { check_member(recorder, id, since) } else { Ok(()) }
    };
    let needs_check = |&id: &ObjectId| recorder.timeline.has_spaces || recorder.object(id).spec.traits.needs_space;
    recorder.ids().filter(needs_check).try_for_each(|id| {
        let Object { site, callers, .. } = recorder.object(id);
        check(id).map_err(|fault| match site {
            Some(site) => fault.at_call(&CallStack { site: *site, callers: callers.clone(), identity: 0 }),
            None => fault,
        })
    })
}

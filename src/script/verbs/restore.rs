//! Takes objects back to an earlier state.

use mlua::Value;

use crate::diagnostic::Seconds;
use crate::scene::action::{Action, Tween};
use crate::scene::animation::{Targets, Verb, VerbTraits};
use crate::scene::build::{Binder, Target};
use crate::scene::presence::{Reveal, Shown};
use crate::scene::property::Property;
use crate::scene::schema::{Key, REQUIRED, Usage, ValueType, key};
use crate::scene::space::Conversion;
use crate::scene::value::{PropertyValue, Stored};
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::runtime::animation::{Draft, animation, on_targets};
use crate::script::runtime::call::Call;
use crate::script::runtime::convert::{self, with_userdata};
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::values::RunHandle;

const TO: Key = key(
    "to",
    ValueType::Other("number | string | Clip"),
    REQUIRED,
    "the moment to go back to: a time in seconds, the name of a mark, or a clip for its start",
);

pub const RESTORE: Function = Function {
    name: "restore",
    help: "Tweens every property of objects, and of their parts, back to what it was at an earlier time.",
    example: &[
        r#"local obj = square{ fill = "teal" }"#,
        r#"play(tween{ obj, at = {3, 1}, fill = "gold" })"#,
        "play(restore{ obj, to = 0 })",
    ],
    body: Body::Verb { signature: animation(&[TO]), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    let time = call.read(&TO, |to| match to {
        Value::String(mark) => call.context.recorder().time_of_mark(&mark.to_string_lossy()),
        _ if let Some(run) = with_userdata(to, |clip: &RunHandle| clip.0) => Ok(call.context.recorder().run(run).start),
        _ => convert::number_that(TO.name, "a time from 0, a mark or a clip", to, |time| time >= 0.0),
    })?;
    on_targets(call, |_| Ok(Restore { time }))
}

#[derive(Debug)]
struct Restore {
    time: f64,
}

impl Verb for Restore {
    fn traits(&self) -> VerbTraits {
        VerbTraits { targets: Targets::Any, ..VerbTraits::PLAIN }
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        if self.time > binder.when().opens + 1e-6 {
            let [time, start] = [self.time, binder.when().opens].map(Seconds);
            return Err(Fault::new(format!("{time} is yet to come: this `restore` starts at {start}")).at_key(TO.name));
        }
        binder.each(|binder, target| {
            // A whole that is a target too restores it already.
            if binder.scene().ancestors(target.id).any(|whole| binder.animation().index_of(whole).is_some()) {
                return Ok(());
            }
            let recorder = &binder.model.recorder;
            let mut family = recorder.tree(target.id, &|_| true);
            family.extend(
                family.iter().flat_map(|&id| recorder.object(id).family().selections.clone()).collect::<Vec<_>>(),
            );
            // An object that was made later is restored to how it began.
            let time = self.time.max(recorder.object(target.id).made_at);
            let warped = warped_with(binder, &family);
            let own = family.into_iter().flat_map(|id| actions(binder, target, id, time));
            let unwarping = warped
                .into_iter()
                .flat_map(|id| actions(binder, target, id, time))
                .filter(|write| matches!(write.1, Property::Warp | Property::At));
            let writes: Vec<_> = own.chain(unwarping).collect();
            writes.into_iter().try_for_each(|(id, property, action)| binder.write_at(id, property, target.when, action))
        })
    }
}

/// What is on the axes or plots among these objects, has been warped with them, and is no target itself.
fn warped_with(binder: &Binder<'_>, family: &[ObjectId]) -> Vec<ObjectId> {
    let recorder = &binder.model.recorder;
    let is_warped = |id: ObjectId| recorder.object(id).channel(Property::Warp).is_some();
    let hosts: Vec<ObjectId> = family.iter().copied().filter(|&id| is_warped(id)).collect();
    let is_on_one = |id: ObjectId| recorder.sampler().hosts(id).any(|host| hosts.contains(&host));
    let is_wanted = |&id: &ObjectId| {
        is_warped(id) && is_on_one(id) && !family.contains(&id) && binder.animation().index_of(id).is_none()
    };
    if hosts.is_empty() { Vec::new() } else { recorder.ids().filter(is_wanted).collect() }
}

/// What takes one object back to its state at `time`.
fn actions(binder: &Binder<'_>, target: &Target, id: ObjectId, time: f64) -> Vec<(ObjectId, Property, Action)> {
    let (now, then) = (binder.scene(), binder.model.recorder.sampler_at(time.max(binder.scene().object(id).made_at)));
    let (state, earlier) = (now.state(id), then.state(id));
    let mut actions = Vec::new();
    for property in now.object(id).channels.iter().map(|channel| channel.property) {
        let (from, to) = (state.get(property), earlier.get(property));
        let is_recorded = state.spec.key_of(property).is_some_and(|key| key.usage == Usage::Internal);
        match property {
            Property::Presence | Property::Morph | Property::Swing | Property::Exit => {}
            _ if from == to || is_recorded || (property == Property::At && binder.is_following(id)) => {}
            Property::Shown => {
                let by = if now.shown(target.id) == 0.0 || then.shown(target.id) == 0.0 { target.id } else { id };
                let manner = Shown { reveal: Reveal::Fade, by: Some(by), ..Shown::FULL };
                match [from, to].map(|shown| Shown::from_value(shown).fraction > 0.0) {
                    [false, true] => actions.push((property, Action::Appear(manner))),
                    [true, false] => actions.push((property, Action::Disappear(manner))),
                    _ => {}
                }
            }
            _ => {
                // What was not given then is mixed to as it showed, and taken away at the end.
                let shown: Option<PropertyValue> = to.is_unset().then(|| then.start_of_tween(id, property)).flatten();
                let tween = Tween {
                    to: shown.unwrap_or(to.clone()),
                    conversion: Conversion::None,
                    fallback: now.start_of_tween(id, property),
                    space: binder.color_space(),
                    pulses: false,
                };
                actions.extend([(property, Action::Tween(Box::new(tween))), (property, Action::Set(to).when_done())]);
            }
        }
    }
    actions.into_iter().map(|(property, action)| (id, property, action)).collect()
}

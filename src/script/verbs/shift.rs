//! Moves by a vector.

use glam::DVec3;

use crate::scene::Outcome;
use crate::scene::action::Action;
use crate::scene::animation::{Each, Verb, VerbTraits};
use crate::scene::build::Binder;
use crate::scene::property::Property;
use crate::scene::schema::{Key, REQUIRED, ValueType, key};
use crate::scene::value::PropertyValue;
use crate::script::runtime::animation::{Draft, movement, on_targets};
use crate::script::runtime::call::Call;
use crate::script::runtime::function::{Body, Function};

const BY: Key =
    key("by", ValueType::Each(&ValueType::Point), REQUIRED, "the vector to move by, in units, such as `{1, 0}`");

pub const SHIFT: Function = Function {
    name: "shift",
    help: "Moves objects by a vector.",
    example: &[r#"local obj = square{ fill = "teal" }"#, "play(shift{ obj, by = {1, 0.5} })"],
    body: Body::Verb { signature: movement(&[BY]), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    on_targets(call, |targets| Ok(Shift { by: call.each(&BY, targets, PropertyValue::triple)? }))
}

#[derive(Debug)]
struct Shift {
    by: Each<DVec3>,
}

impl Verb for Shift {
    fn traits(&self) -> VerbTraits {
        VerbTraits::MOVEMENT
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        binder.each(|binder, target| {
            let by = self.by.of(target.index);
            // What is carried along needs only the rest of its own vector.
            let carrier = binder.carried(target.id).and_then(|carried| binder.animation().index_of(carried.by));
            if let Some(rest) = carrier.map(|carrier| by - self.by.of(carrier)).filter(|&rest| rest != DVec3::ZERO) {
                binder.write_at(
                    target.id,
                    Property::At,
                    target.when,
                    Action::Add(binder.parent_from_scene(target.id) * rest),
                )?;
            }
            binder.travel(target, by)
        })
    }
}

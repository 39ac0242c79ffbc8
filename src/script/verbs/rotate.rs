//! Turns by an angle.

use glam::DVec2;

use super::around::{AROUND, move_anchor};
use crate::scene::Outcome;
use crate::scene::action::Action;
use crate::scene::animation::{Each, Spot, Verb, VerbTraits};
use crate::scene::build::Binder;
use crate::scene::motion::ArmChange;
use crate::scene::property::Property;
use crate::scene::schema::{Key, REQUIRED, key};
use crate::scene::value::PropertyValue;
use crate::script::runtime::animation::{AMOUNT, Draft, animation, on_targets};
use crate::script::runtime::call::Call;
use crate::script::runtime::function::{Body, Function};

const BY: Key = key("by", AMOUNT, REQUIRED, "radians, counter-clockwise");

pub const ROTATE: Function = Function {
    name: "rotate",
    help: "Turns by an angle.",
    body: Body::Verb {
        signature: animation(&[BY, AROUND]),
        example: "rotate{ obj, by = PI / 3, around = {1, 0} }",
        draft,
    },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    on_targets(call, |targets| {
        Ok(Rotate { by: call.each(&BY, targets, PropertyValue::number)?, around: call.spot(&AROUND)? })
    })
}

#[derive(Debug)]
struct Rotate {
    by: Each<f64>,
    around: Option<Spot>,
}

impl Verb for Rotate {
    fn traits(&self) -> VerbTraits {
        VerbTraits::MOVEMENT
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        binder.each(|binder, target| {
            let by = self.by.of(target.index);
            let own = by * binder.turn_sense(target.id);
            binder.write(target, Property::Rotation, Action::Add(DVec2::splat(own)))?;
            move_anchor(binder, target, self.around, ArmChange::Rotate(by))
        })
    }
}

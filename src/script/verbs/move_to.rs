//! `move`, which takes an anchor to a place.

use crate::scene::Outcome;
use crate::scene::animation::{Each, Spot, Verb, VerbTraits};
use crate::scene::build::Binder;
use crate::scene::property::Property;
use crate::scene::schema::{Key, REQUIRED, ValueType, key};
use crate::scene::value::PropertyValue;
use crate::script::runtime::animation::{Draft, movement, on_targets};
use crate::script::runtime::call::Call;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::signature::SPOT;

const TO: Key = key(
    "to",
    ValueType::Each(&SPOT),
    REQUIRED,
    "the point or object to go to, or `\"screen\"` for the middle of the view",
);

pub const MOVE: Function = Function {
    name: "move",
    help: "Moves objects from wherever they would otherwise be, until their anchor is at a place.",
    example: &[r#"local obj = square{ fill = "teal" }"#, "play(move{ obj, to = {2, 1} })"],
    body: Body::Verb { signature: movement(&[TO]), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    on_targets(call, |targets| Ok(Move { to: call.each_spot(&TO, targets)? }))
}

#[derive(Debug)]
struct Move {
    to: Each<Spot>,
}

impl Verb for Move {
    fn traits(&self) -> VerbTraits {
        VerbTraits::MOVEMENT
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        binder.each(|binder, target| {
            let scene = binder.scene();
            let to = self.to.of(target.index).point_for(target.id, &scene);
            let travel = to - scene.location(target.id);
            binder.tween(target, Property::At, PropertyValue::point(to))?;
            binder.add_effects(target, travel)
        })
    }
}

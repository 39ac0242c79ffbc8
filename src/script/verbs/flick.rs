//! Slides and slows down.

use glam::DVec3;

use crate::scene::Outcome;
use crate::scene::animation::{Each, Verb, VerbTraits};
use crate::scene::build::Binder;
use crate::scene::motion::Displacement;
use crate::scene::schema::{Key, REQUIRED, ValueType, key};
use crate::scene::value::PropertyValue;
use crate::script::runtime::animation::{Draft, animation};
use crate::script::runtime::call::Call;
use crate::script::runtime::function::{Body, Function};
use crate::simulate::flick_rest_time;

const VELOCITY: Key = key(
    "velocity",
    ValueType::Each(&ValueType::Point),
    REQUIRED,
    "the velocity that it starts with, in units a second, such as `{8, 0}`",
);
const FRICTION: Key = key(
    "friction",
    ValueType::Positive,
    "4",
    "the rate at which its speed decays, per second; it comes to rest `velocity / friction` away",
);

pub const FLICK: Function = Function {
    name: "flick",
    help: "Sends objects sliding, and friction slows them down. With no `duration`, it lasts until they \
           rest.",
    example: &[r#"local obj = square{ fill = "teal" }"#, "play(flick{ obj, velocity = {4, 2} })"],
    body: Body::Verb { signature: animation(&[VELOCITY, FRICTION]), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    let targets = call.targets()?;
    let velocity = call.each(&VELOCITY, &targets, PropertyValue::triple)?;
    let friction = call.number(&FRICTION)?;
    let fastest = (0..targets.len()).map(|index| velocity.of(index).length()).fold(0.0, f64::max);
    Ok(Draft::new(Flick { velocity, friction }, targets).linear().lasting(flick_rest_time(fastest, friction)))
}

#[derive(Debug)]
struct Flick {
    velocity: Each<DVec3>,
    friction: f64,
}

impl Verb for Flick {
    fn traits(&self) -> VerbTraits {
        VerbTraits::MOVEMENT
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        binder.each(|binder, target| {
            let velocity = self.velocity.of(target.index);
            binder
                .displace(target, Displacement::Flick { velocity, friction: self.friction, seconds: binder.seconds() })
        })
    }
}

//! Falls and bounces.

use glam::DVec2;

use crate::scene::Outcome;
use crate::scene::animation::{Each, Verb};
use crate::scene::build::Binder;
use crate::scene::motion::Displacement;
use crate::scene::schema::{Key, ValueType, key};
use crate::scene::value::PropertyValue;
use crate::script::runtime::animation::{Draft, animation};
use crate::script::runtime::call::Call;
use crate::script::runtime::convert;
use crate::script::runtime::function::{Body, Function};
use crate::simulate::Fall;

const VELOCITY: Key = key(
    "velocity",
    ValueType::Each(&ValueType::Point),
    "{0, 0}",
    "the velocity that it starts with, in units a second",
);
const GRAVITY: Key = key("gravity", ValueType::Size, "9.8", "the downward acceleration, in units a second squared");
const BOUNCE: Key =
    key("bounce", ValueType::Size, "0.9", "the fraction of its speed that it keeps at each bounce, from 0 to 1");
const DRAG: Key = key("drag", ValueType::Size, "0", "air resistance: the rate at which its speed decays, per second");
const FLOOR: Key =
    key("floor", ValueType::Number, "", "the y of the floor that it bounces on, in units").or("the view's lower edge");

pub const DROP: Function = Function {
    name: "drop",
    help: "Lets objects fall, and bounce on a floor.",
    example: &[r#"local obj = circle{ fill = "tomato" }"#, "play(drop{ obj, floor = -4, bounce = 0.5 })"],
    body: Body::Verb { signature: animation(&[VELOCITY, GRAVITY, BOUNCE, DRAG, FLOOR]), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    let targets = call.targets()?;
    let falling = Falling {
        velocity: call.each(&VELOCITY, &targets, PropertyValue::pair)?,
        gravity: call.number(&GRAVITY)?,
        bounce: call.read(&BOUNCE, |bounce| convert::fraction(BOUNCE.name, bounce))?,
        drag: call.number(&DRAG)?,
        floor: call.maybe(&FLOOR, PropertyValue::number)?,
    };
    Ok(Draft::new(falling, targets).linear())
}

#[derive(Debug)]
struct Falling {
    velocity: Each<DVec2>,
    gravity: f64,
    bounce: f64,
    drag: f64,
    floor: Option<f64>,
}

impl Verb for Falling {
    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        binder.each(|binder, target| {
            let scene = binder.scene();
            let height = scene.bounds(target.id).y0 - self.floor.unwrap_or_else(|| scene.view().y0);
            let fall = Fall::new(self.velocity.of(target.index), self.gravity, self.bounce, self.drag, height);
            binder.displace(target, Displacement::Fall { fall, seconds: binder.seconds() })
        })
    }
}

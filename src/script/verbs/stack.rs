//! Moves beside an object, or inside an edge of the screen.

use glam::DVec2;

use super::boxes::Ruler;
use crate::scene::Outcome;
use crate::scene::animation::{Each, Spot, Verb};
use crate::scene::build::Binder;
use crate::scene::schema::{Key, REQUIRED, ValueType, key};
use crate::script::runtime::animation::{Draft, movement, on_targets};
use crate::script::runtime::call::Call;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::signature::SPOT;

const TO: Key = key(
    "to",
    ValueType::Each(&SPOT),
    REQUIRED,
    "the object or point to go beside, or `\"screen\"` to go just inside an edge of the view",
);
const SIDE: Key = key("side", ValueType::Side, "\"right\"", "the side or corner of `to` at which it ends up");
const GAP: Key = key("gap", ValueType::Number, "0.1", "the space that is left between the two, in units");

pub const STACK: Function = Function {
    name: "stack",
    help: "Moves objects beside another, or just inside an edge of the screen.",
    example: &[
        "local obj, other = square{}, circle{ radius = 1, at = {3, 1} }",
        "add(other)",
        r#"play(stack{ obj, to = other, side = "left" })"#,
    ],
    body: Body::Verb { signature: movement(&[TO, SIDE, GAP]), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    on_targets(call, |targets| {
        Ok(Stack { to: call.each_spot(&TO, targets)?, side: call.pair(&SIDE)?, gap: call.number(&GAP)? })
    })
}

#[derive(Debug)]
struct Stack {
    to: Each<Spot>,
    side: DVec2,
    gap: f64,
}

impl Verb for Stack {
    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        binder.each(|binder, target| {
            let to = self.to.of(target.index);
            let scene = binder.scene();
            let ruler = Ruler::by(&scene, target.id, to);
            let own = ruler.extent(Spot::Object(target.id));
            let other = ruler.extent(to);
            let clearance = (own.half + self.gap) * if to == Spot::Screen { -1.0 } else { 1.0 };
            let by = ruler.to_scene(other.center + self.side * (other.half + clearance) - own.center);
            binder.travel(target, by)
        })
    }
}

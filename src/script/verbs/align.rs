//! Lines up edges.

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

const TO: Key =
    key("to", ValueType::Each(&SPOT), REQUIRED, "the object or point to line up with, or `\"screen\"` for the view");
const EDGE: Key = key("edge", ValueType::Side, REQUIRED, "the edge or corner that is lined up, such as `\"left\"`");

pub const ALIGN: Function = Function {
    name: "align",
    help: "Moves objects until an edge or a corner lines up with that of another.",
    example: &[
        "local obj, other = square{}, circle{ radius = 1, at = {3, 1} }",
        "add(other)",
        r#"play(align{ obj, to = other, edge = "up_right" })"#,
    ],
    body: Body::Verb { signature: movement(&[TO, EDGE]), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    on_targets(call, |targets| Ok(Align { to: call.each_spot(&TO, targets)?, edge: call.pair(&EDGE)? }))
}

#[derive(Debug)]
struct Align {
    to: Each<Spot>,
    edge: DVec2,
}

impl Verb for Align {
    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        // An edge moves it along one axis, and a corner or the centre along both.
        let axes = if self.edge == DVec2::ZERO { DVec2::ONE } else { self.edge.abs() };
        binder.each(|binder, target| {
            let to = self.to.of(target.index);
            let scene = binder.scene();
            let ruler = Ruler::by(&scene, target.id, to);
            let own = ruler.extent(Spot::Object(target.id));
            let other = ruler.extent(to);
            let by = ruler.to_scene((other.center + self.edge * (other.half - own.half) - own.center) * axes);
            binder.travel(target, by)
        })
    }
}

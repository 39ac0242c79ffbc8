//! Circles a point without turning.

use glam::DVec3;

use super::around::{AXIS, axis};
use crate::scene::Outcome;
use crate::scene::animation::{Each, Spot, Verb, VerbTraits};
use crate::scene::build::Binder;
use crate::scene::motion::Displacement;
use crate::scene::schema::{Key, ValueType, key};
use crate::scene::value::PropertyValue;
use crate::script::runtime::animation::{AMOUNT, Draft, animation, on_targets};
use crate::script::runtime::call::Call;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::read;
use crate::script::runtime::signature::SPOT;

const AROUND: Key = key("around", SPOT, "{0, 0}", "the point or object to circle");
const BY: Key = key("by", AMOUNT, "TAU", "the angle that it goes round, in radians counter-clockwise");
const RADIUS: Key = key(
    "radius",
    ValueType::Size,
    "",
    "the distance from the centre at which it ends, in units, so that it spirals in or out",
)
.or("it keeps its distance");

pub const ORBIT: Function = Function {
    name: "orbit",
    help: "Moves objects round a point, without turning them.",
    example: &[r#"local obj = square{ fill = "teal" }"#, "play(orbit{ obj, around = {1, 1}, by = PI / 2 })"],
    body: Body::Verb { signature: animation(&[AROUND, BY, RADIUS, AXIS]), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    let around = call.read(&AROUND, |around| read::spot(call.context, AROUND.name, around))?;
    let radius = call.maybe(&RADIUS, PropertyValue::number)?;
    on_targets(call, |targets| {
        Ok(Orbit { around, by: call.each(&BY, targets, PropertyValue::number)?, radius, axis: axis(call)? })
    })
    .map(Draft::linear)
}

#[derive(Debug)]
struct Orbit {
    around: Spot,
    by: Each<f64>,
    radius: Option<f64>,
    axis: DVec3,
}

impl Verb for Orbit {
    fn traits(&self) -> VerbTraits {
        VerbTraits::MOVEMENT
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        binder.each(|binder, target| {
            let scene = binder.scene();
            let arm = scene.location(target.id) - self.around.point_for(target.id, &scene);
            let arm = arm.reject_from_normalized(self.axis);
            let outwards = arm.normalize_or(DVec3::X.reject_from_normalized(self.axis).normalize_or(DVec3::Y));
            let final_arm = self.radius.map_or(arm, |radius| outwards * radius);
            binder.displace(target, Displacement::Orbit { arm, final_arm, turn: self.axis * self.by.of(target.index) })
        })
    }
}

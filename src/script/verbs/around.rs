//! What `rotate`, `orbit` and `scale` share: a fixed point other than the target's anchor, and an axis.

use glam::DVec3;

use crate::scene::action::Action;
use crate::scene::animation::Spot;
use crate::scene::build::{Binder, Target};
use crate::scene::motion::{ArmChange, Movement};
use crate::scene::property::Property;
use crate::scene::schema::{Key, ValueType, key};
use crate::scene::{Fault, Outcome};
use crate::script::runtime::call::Call;
use crate::script::runtime::signature::SPOT;

pub const AROUND: Key = key(
    "around",
    SPOT,
    "",
    "the point that stays still: a point, an object, or `\"screen\"` for the middle of the view",
)
.or("its own anchor");

pub const AXIS: Key = key(
    "axis",
    ValueType::Point,
    "{0, 0, 1}",
    "the direction of the axis that it turns about; it goes counter-clockwise as seen from the axis's tip",
);

/// The unit vector of a call's axis.
pub fn axis(call: &Call<'_>) -> Outcome<DVec3> {
    call.triple(&AXIS)?
        .try_normalize()
        .ok_or_else(|| Fault::new("`axis` must be a direction, and this is 0").at_key(AXIS.name))
}

/// Changes the scene vector from `around` to the target's anchor.
pub fn move_anchor(binder: &mut Binder<'_>, target: &Target, around: Option<Spot>, change: ArmChange) -> Outcome<()> {
    let Some(around) = around else { return Ok(()) };
    let scene = binder.scene();
    let placement = scene.placement(target.id, &scene.state(target.id));
    let movement = Movement::Around {
        center: placement.at_of(around.point_for(target.id, &scene)),
        change,
        scene_from_parent: placement.space_from_parent.matrix3,
        parent_from_scene: placement.parent_from_scene(),
    };
    binder.write(target, Property::At, Action::Move(Box::new(movement)))
}

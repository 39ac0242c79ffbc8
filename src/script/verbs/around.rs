//! What `rotate` and `scale` share: a fixed point other than the target's anchor.

use crate::scene::Outcome;
use crate::scene::action::Action;
use crate::scene::animation::Spot;
use crate::scene::build::{Binder, Target};
use crate::scene::motion::{ArmChange, Movement};
use crate::scene::property::Property;
use crate::scene::schema::{Key, key};
use crate::script::runtime::signature::SPOT;

pub const AROUND: Key = key("around", SPOT, "", "the fixed point").or("its own `at`");

/// Changes the scene vector from `around` to the target's anchor.
pub fn move_anchor(binder: &mut Binder<'_>, target: &Target, around: Option<Spot>, change: ArmChange) -> Outcome<()> {
    let Some(around) = around else { return Ok(()) };
    let scene = binder.scene();
    let placement = scene.placement(target.id, &scene.state(target.id));
    let movement = Movement::Around {
        center: placement.at_of(around.point_for(target.id, &scene)),
        change,
        scene_from_parent: placement.scene_from_parent.matrix2,
        parent_from_scene: placement.parent_from_scene(),
    };
    binder.write(target, Property::At, Action::Move(Box::new(movement)))
}

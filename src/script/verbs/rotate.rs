//! Turns by an angle.

use glam::DVec3;

use super::around::{AROUND, AXIS, axis, move_anchor};
use crate::scene::action::Action;
use crate::scene::animation::{Each, Spot, Verb, VerbTraits};
use crate::scene::build::Binder;
use crate::scene::motion::ArmChange;
use crate::scene::property::Property;
use crate::scene::schema::{Key, REQUIRED, key};
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::runtime::animation::{AMOUNT, Draft, animation, on_targets};
use crate::script::runtime::call::Call;
use crate::script::runtime::function::{Body, Function};

const BY: Key = key("by", AMOUNT, REQUIRED, "the angle to turn by, in radians counter-clockwise");

pub const ROTATE: Function = Function {
    name: "rotate",
    help: "Turns objects by an angle.",
    example: &[r#"local obj = square{ fill = "teal" }"#, "play(rotate{ obj, by = PI / 3, around = {1, 0} })"],
    body: Body::Verb { signature: animation(&[BY, AROUND, AXIS]), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    on_targets(call, |targets| {
        Ok(Rotate {
            by: call.each(&BY, targets, PropertyValue::number)?,
            around: call.spot(&AROUND)?,
            axis: axis(call)?,
        })
    })
}

#[derive(Debug)]
struct Rotate {
    by: Each<f64>,
    around: Option<Spot>,
    axis: DVec3,
}

impl Verb for Rotate {
    fn traits(&self) -> VerbTraits {
        VerbTraits::MOVEMENT
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        binder.each(|binder, target| {
            let by = self.by.of(target.index);
            let scene = binder.scene();
            let parent = scene.space_from_parent(target.id).matrix3;
            let is_upright = |axis: DVec3| axis.truncate().length() <= axis.z.abs() * 1e-9;
            let state = scene.state(target.id);
            if is_upright(self.axis) && (is_upright(parent.z_axis) || state.style.face_eye) {
                let own = by * self.axis.z * if state.style.face_eye { 1.0 } else { binder.turn_sense(target.id) };
                binder.write(target, Property::Rotation, Action::add(own))?;
            } else if target.id == ObjectId::CAMERA {
                return Err(Fault::new("the camera turns only in the picture")
                    .hint("tween the `tilt` of a `space`")
                    .at_key(AXIS.name));
            } else {
                let outer = parent * state.outer_matrix();
                let axis = Some(outer.inverse() * self.axis).and_then(DVec3::try_normalize).unwrap_or(self.axis);
                binder.write(target, Property::Orientation, Action::Tilt(axis * by * outer.determinant().signum()))?;
            }
            move_anchor(binder, target, self.around, ArmChange::Rotate(self.axis * by))
        })
    }
}

//! Scales by a factor, or zooms the camera.

use glam::DVec3;

use super::around::{AROUND, move_anchor};
use crate::scene::action::Action;
use crate::scene::animation::{Each, Spot, Verb, VerbTraits};
use crate::scene::build::Binder;
use crate::scene::kind::builtin::ZOOM;
use crate::scene::motion::ArmChange;
use crate::scene::property::Property;
use crate::scene::scaling::given_factors;
use crate::scene::schema::{Key, REQUIRED, ValueType, key};
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::runtime::animation::{Draft, animation, on_targets};
use crate::script::runtime::call::Call;
use crate::script::runtime::function::{Body, Function};

const BY: Key = key(
    "by",
    ValueType::Each(&ValueType::Pair),
    REQUIRED,
    "the factor to multiply its size by: one number, or `{x, y}`",
);

pub const SCALE: Function = Function {
    name: "scale",
    help: "Scales objects by a factor. On the camera, it zooms.",
    example: &[r#"local obj = square{ fill = "teal" }"#, "play(scale{ obj, by = 1.5 })"],
    body: Body::Verb { signature: animation(&[BY, AROUND]), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    on_targets(call, |targets| {
        let by = call.each(&BY, targets, given_factors)?;
        let zoom = targets.iter().position(|&id| id == ObjectId::CAMERA).map(|camera| by.of(camera));
        if zoom.is_some_and(|zoom| zoom.x != zoom.y) {
            return Err(Fault::new("the camera zooms by one factor, not one for each axis").at_key(BY.name));
        }
        Ok(Scale { by, around: call.spot(&AROUND)? })
    })
}

#[derive(Debug)]
struct Scale {
    by: Each<DVec3>,
    around: Option<Spot>,
}

impl Verb for Scale {
    fn traits(&self) -> VerbTraits {
        VerbTraits::MOVEMENT
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        binder.each(|binder, target| {
            let by = self.by.of(target.index);
            let is_zoom = target.id == ObjectId::CAMERA;
            let (property, action) =
                if is_zoom { (ZOOM, Action::Multiply(by.truncate())) } else { (Property::Scale, Action::scaling(by)) };
            binder.write(target, property, action)?;
            move_anchor(binder, target, self.around, if is_zoom { ArmChange::Zoom(by.x) } else { ArmChange::Scale(by) })
        })
    }
}

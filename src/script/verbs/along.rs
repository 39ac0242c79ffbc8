//! Moves along a shape.

use std::sync::Arc;

use crate::scene::action::Action;
use crate::scene::animation::{Verb, VerbTraits};
use crate::scene::build::Binder;
use crate::scene::motion::{Movement, Turning};
use crate::scene::property::Property;
use crate::scene::schema::{Key, REQUIRED, ValueType, key};
use crate::scene::{Fault, ObjectId, Outcome, Sampler};
use crate::script::runtime::animation::{Draft, animation, on_targets};
use crate::script::runtime::call::Call;
use crate::script::runtime::function::{Body, Function};
use crate::shape::space::Way;

const PATH: Key = key("path", ValueType::Object, REQUIRED, "the shape whose outline it travels along");
const TURN: Key = key("turn", ValueType::Flag, "false", "whether it also turns as the path does");

pub const ALONG: Function = Function {
    name: "along",
    help: "Moves objects along the outline of a shape, covering equal lengths in equal progress.",
    example: &[
        r#"local obj, other = polygon{ fill = "teal" }, ellipse{ radius = {4, 2} }"#,
        "play(along{ obj, path = other, turn = true })",
    ],
    body: Body::Verb { signature: animation(&[PATH, TURN]), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    on_targets(call, |_| Ok(Along { path: call.object(&PATH)?, turns: call.flag(&TURN)? }))
}

#[derive(Debug)]
struct Along {
    path: ObjectId,
    turns: bool,
}

impl Verb for Along {
    fn traits(&self) -> VerbTraits {
        VerbTraits::MOVEMENT
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        let path = Arc::new(way(&binder.scene(), self.path)?);
        binder.each(|binder, target| {
            let scene = binder.scene();
            let placement = scene.placement(target.id, &scene.state(target.id));
            if self.turns {
                let turning =
                    Turning::WithPath { path: path.clone(), parent_from_scene: placement.parent_from_scene() };
                binder.write(target, Property::Rotation, Action::Turn(Box::new(turning)))?;
            }
            binder.write(
                target,
                Property::At,
                Action::Move(Box::new(Movement::Along { path: path.clone(), placement })),
            )
        })
    }
}

fn way(scene: &Sampler<'_>, id: ObjectId) -> Outcome<Way> {
    scene.course(id).ok_or_else(|| {
        Fault::new(format!("`{}` has no outline to go along", scene.object(id).label())).at_key(PATH.name)
    })
}

//! Objects that move as one.

use glam::DAffine2;
use kurbo::Rect;

use crate::scene::kind::{Built, Kind, Role, ShapeSpec, Traits};
use crate::scene::{ObjectId, Outcome};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{blueprint, object};
use crate::script::runtime::convert;
use crate::script::runtime::function::{Body, Function};
use crate::shape::Art;

pub const GROUP: Function = Function {
    name: "group",
    help: "Objects that move as one. They stay where they are, and its pivot is fixed when it is made.",
    body: Body::Kind {
        signature: object(&[]).with_entries("Objects", usize::MAX),
        example: "group{ square{ fill = \"teal\" }, circle{ at = {0.7, 0.4}, fill = \"gold\" } }",
        make: group,
    },
};

fn group(call: &Call<'_>) -> Outcome<ObjectId> {
    let members = convert::flattened(&call.entries, &|member| convert::object("a member of a group", member))?;
    let frame = call.context.recorder().sampler().bounds_through(&members, DAffine2::IDENTITY).unwrap_or_default();
    let described = blueprint(call, ShapeSpec::new(Group { frame }, &[]))?;
    call.context.model().create_group(described, members)
}

#[derive(Debug)]
struct Group {
    /// The box around its members when it was made, which its anchor refers to.
    frame: Rect,
}

impl Kind for Group {
    fn traits(&self) -> Traits {
        Traits::structural(Role::Group)
    }

    fn build(&self, _: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(Art { frame: self.frame, ..Art::default() }.into())
    }
}

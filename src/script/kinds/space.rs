//! A group with depth and an eye of its own.

use crate::scene::kind::{Built, Kind, Origin, Role, ShapeSpec, Traits};
use crate::scene::property::Property;
use crate::scene::schema::{Key, ValueType, property};
use crate::scene::value::PropertyValue;
use crate::scene::{ObjectId, Outcome, Sampler};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{blueprint, object};
use crate::script::runtime::convert;
use crate::script::runtime::function::{Body, Function};
use crate::shape::Art;
use crate::shape::space::Eye;

pub const TILT: Key = property(
    "tilt",
    ValueType::Number,
    "0",
    "how far the eye has come down from straight above, in radians; `PI / 2` looks from the side",
);
pub const TURN: Key =
    property("turn", ValueType::Number, "0", "how far the eye has gone round the z axis, in radians counter-clockwise");
const DISTANCE: Key = property(
    "distance",
    ValueType::Positive,
    "20",
    "the distance from the eye to `look_at`, in units; less gives a stronger perspective",
);
const LOOK_AT: Key = property(
    "look_at",
    ValueType::Point,
    "{0, 0, 0}",
    "the point in the space that the eye looks at, which is drawn at the space's `at`",
);
const PERSPECTIVE: Key = property("perspective", ValueType::Flag, "true", "whether what is nearer looks larger");
const LIGHT: Key = property(
    "light",
    ValueType::Point,
    "",
    "the direction towards the light, as `{x, y, z}` in the space's coordinates",
)
.or("over the eye's left shoulder");

pub const SPACE: Function = Function {
    name: "space",
    help: "A group in three dimensions, which is seen by an eye of its own. To the rest of the scene it is \
           one flat object.",
    example: &[r#"add(space{ cuboid{ size = 2 }, circle{ radius = 2, fill = "teal" }, tilt = 1, turn = 0.5 })"#],
    body: Body::Kind {
        signature: object(&[TILT, TURN, DISTANCE, LOOK_AT, PERSPECTIVE, LIGHT]).with_entries("Objects", usize::MAX),
        make: space,
    },
};

fn space(call: &Call<'_>) -> Outcome<ObjectId> {
    let members = convert::flattened(&call.entries, &|member| convert::object("a member of a space", member))?;
    let described = blueprint(call, ShapeSpec::new(Space, call.signature.keys))?;
    call.context.model().create_group(described, members)
}

#[derive(Debug)]
struct Space;

impl Kind for Space {
    fn traits(&self) -> Traits {
        Traits {
            origin: Origin::ArtZero,
            is_space: true,
            unused: &[Property::Anchor],
            ..Traits::structural(Role::Group)
        }
    }

    fn build(&self, _: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(Art::default().into())
    }

    fn eye(&self, spec: &ShapeSpec) -> Option<Eye> {
        let [tilt, turn, distance] = [TILT, TURN, DISTANCE].map(|key| spec.get(&key).number());
        let perspective = if spec.get(&PERSPECTIVE).flag() { distance.max(1e-6).recip() } else { 0.0 };
        let eye = Eye::new(tilt, turn, spec.get(&LOOK_AT).triple(), perspective);
        let light =
            spec.get(&LIGHT).as_triple().and_then(|light| eye.eye_from_space.transform_vector3(light).try_normalize());
        Some(Eye { light: light.unwrap_or(eye.light), ..eye })
    }

    fn implied(&self, scene: &Sampler<'_>, id: ObjectId, _: &Key) -> Option<PropertyValue> {
        let eye = scene.eye(id);
        Some((eye.axes() * eye.light).into())
    }
}

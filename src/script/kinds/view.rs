//! An inset that enlarges a part of the scene.

use glam::DVec2;

use crate::scene::kind::{Built, Kind, ShapeSpec, Traits};
use crate::scene::property::Property;
use crate::scene::schema::{Key, REQUIRED, Usage, ValueType, key, property};
use crate::scene::space::Extent;
use crate::scene::{ObjectId, Outcome};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{create, object};
use crate::script::runtime::function::{Body, Function};
use crate::shape::primitive;

/// The longer side of an inset that is given no size.
const USUAL_SIDE: f64 = 4.0;

const OF: Key =
    key("of", ValueType::Object, REQUIRED, "the object whose box marks the region to show; it need not be on screen")
        .used_as(Usage::Fixed);
const SIZE: Key = property("size", ValueType::Pair, "", "the width and height of the inset, in units")
    .or("the shape of the region, 4 units on its longer side");
const RADIUS: Key = property("radius", ValueType::Size, "0", "the radius of its rounded corners, in units");

pub const VIEW: Function = Function {
    name: "view",
    help: "An inset that shows what lies in another object's box, like a magnifying glass.",
    example: &[
        r#"add(star{ at = {-3, 2}, radius = 1.5, fill = "gold" })"#,
        "local inset = view{ of = square{ at = {-3, 2}, size = 4 }, size = {3, 2} }",
        "play(tween{ inset, at = {4, 0}, size = 8 })",
    ],
    body: Body::Kind { signature: object(&[OF, SIZE, RADIUS]), make: view },
};

fn view(call: &Call<'_>) -> Outcome<ObjectId> {
    let of = call.object(&OF)?;
    let half = Extent::from(call.context.recorder().sampler().bounds(of)).half;
    let usual = if half.min_element() > 0.0 { half / half.max_element() } else { DVec2::ONE } * USUAL_SIDE;
    let size = call.maybe(&SIZE, Clone::clone)?.unwrap_or(usual.into());
    create(call, ShapeSpec::new(View, call.signature.keys).with(&SIZE, size))
}

#[derive(Debug)]
struct View;

impl Kind for View {
    fn traits(&self) -> Traits {
        Traits { is_inset: true, is_volatile: true, unused: &[Property::Fill, Property::FillOpacity], ..Traits::SHAPE }
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        let size =
            Some(spec.get(&SIZE)).filter(|size| !size.is_unset()).map_or(DVec2::splat(USUAL_SIDE), |size| size.pair());
        Ok(primitive::rect(size, spec.get(&RADIUS).number()).into())
    }
}

//! Makes the camera frame something.

use glam::DVec2;

use crate::scene::action::Action;
use crate::scene::animation::{Verb, VerbTraits};
use crate::scene::build::Binder;
use crate::scene::kind::Role;
use crate::scene::kind::builtin::ZOOM;
use crate::scene::property::Property;
use crate::scene::schema::{Key, ValueType, key};
use crate::scene::space::Extent;
use crate::scene::value::PropertyValue;
use crate::scene::{ObjectId, Outcome};
use crate::script::runtime::animation::{Draft, animation};
use crate::script::runtime::call::Call;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::read;

const MARGIN: Key = key("margin", ValueType::Number, "0.5", "the space that is left around what is framed, in units");
const X: Key =
    key("x", ValueType::Range, "", "a range of x to frame, as `{from, to}` in units").or("that of the objects");
const Y: Key =
    key("y", ValueType::Range, "", "a range of y to frame, as `{from, to}` in units").or("that of the objects");

pub const FIT: Function = Function {
    name: "fit",
    help: "Moves and zooms the camera to frame some objects or ranges, or with neither, everything on \
           screen.",
    example: &[r#"local obj = square{ fill = "teal" }"#, "add(obj)", "play(fit{ obj, margin = 1 })"],
    body: Body::Verb { signature: animation(&[MARGIN, X, Y]), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    let objects = read::placed_objects(call.context, "what `fit` frames", &call.entries)?;
    let ranges = [call.maybe(&X, PropertyValue::pair)?, call.maybe(&Y, PropertyValue::pair)?];
    Ok(Draft::new(Fit { objects, ranges, margin: call.number(&MARGIN)? }, vec![ObjectId::CAMERA]))
}

#[derive(Debug)]
struct Fit {
    objects: Vec<ObjectId>,
    /// For each axis.
    ranges: [Option<DVec2>; 2],
    margin: f64,
}

impl Verb for Fit {
    fn traits(&self) -> VerbTraits {
        VerbTraits::MOVEMENT
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        let scene = binder.scene();
        let upright = scene.upright_from_scene();
        let mut framed = self.objects.clone();
        if framed.is_empty() && self.ranges == [None; 2] {
            framed.extend(
                binder.model.stage.objects().filter(|&id| {
                    scene.object(id).role() != Role::Group && scene.is_visible(id) && !scene.is_fixed(id)
                }),
            );
        }
        let boxes = framed.iter().filter_map(|&id| match scene.space_of(id) {
            Some(_) => Some(scene.bounds_seen_by(ObjectId::CAMERA, id, upright)),
            None => scene.bounds_through(&[id], upright),
        });
        let Extent { mut center, mut half } = match boxes.reduce(|a, b| a.union(b)).map(Extent::from) {
            Some(extent) => Extent { half: extent.half + self.margin, ..extent },
            None => Extent::point(upright.transform_point2(scene.position(ObjectId::CAMERA))),
        };
        for (axis, range) in self.ranges.into_iter().enumerate() {
            if let Some(range) = range {
                center[axis] = range.element_sum() / 2.0;
                half[axis] = (range.y - range.x).abs() / 2.0 + self.margin;
            }
        }
        let view = (half * 2.0 / scene.frame_size()).max_element();
        binder.each(|binder, camera| {
            binder.tween(camera, Property::At, upright.inverse().transform_point2(center).into())?;
            binder.write(camera, ZOOM, Action::FitZoom(view))
        })
    }
}

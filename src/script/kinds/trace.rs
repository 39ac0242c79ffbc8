//! The trail that an object leaves.

use glam::{DAffine2, DVec3};

use crate::scene::kind::{Built, Geometry, Kind, ShapeSpec, Traits};
use crate::scene::schema::{Key, ValueType, property};
use crate::scene::state::State;
use crate::scene::value::PropertyValue;
use crate::scene::{Dependent, ObjectId, Outcome, Sampler};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{make, object};
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::read;
use crate::shape::space::Polyline;
use crate::shape::{Art, Outline, Piece, primitive};

const LENGTH: Key =
    property("length", ValueType::Size, "", "how many seconds of the object's latest movement the trail shows")
        .or("the whole trail stays");

pub const TRACE: Function = Function {
    name: "trace",
    help: "The trail that an object leaves from the cursor on.",
    example: &[
        r#"local other = dot{ at = {0.3, 0}, fill = "gold" }"#,
        "add(trace{ other, length = 20 })",
        "play(orbit{ other, by = 2 * TAU, radius = 1.5, duration = 3 })",
    ],
    body: Body::Kind { signature: object(&[LENGTH]).with_entries("Object", 1), make: trace },
};

fn trace(call: &Call<'_>) -> Outcome<ObjectId> {
    let of = read::placed_object(call.context, "what `trace` follows", call.first("an object")?)?;
    let id = make(call, Trace)?;
    call.context.recorder().add_trail(id, of);
    Ok(id)
}

#[derive(Debug)]
struct Trace;

impl Kind for Trace {
    fn traits(&self) -> Traits {
        Traits { is_live: true, ..Traits::LINE }
    }

    fn build(&self, _: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(Art::default().into())
    }

    fn live_geometry(&self, scene: &Sampler<'_>, id: ObjectId, state: &State<'_>) -> Option<Geometry> {
        let trail = scene.trail(id)?;
        let since = state.spec.get(&LENGTH).as_number().map_or(0.0, |length| scene.time() - length);
        let head = scene.dependent(Dependent::Geometry(id), || trail.head(scene).into()).map(|head| head.triple());
        let mut points: Vec<DVec3> = trail.between(since, scene.time()).chain(head).collect();
        points.dedup();
        let mut above = Outline::volatile(primitive::polyline(points.iter().map(|point| point.truncate())));
        if let Some(head) = head.filter(|_| scene.tells_origins) {
            above = trail.as_trim(above, [since, scene.time()], head);
        }
        Some(Art::new(vec![Piece::new(above, DAffine2::IDENTITY)]).with_curve(Polyline(points)).into())
    }

    fn implied(&self, scene: &Sampler<'_>, id: ObjectId, _: &Key) -> Option<PropertyValue> {
        Some((scene.time() - scene.trail(id)?.start).into())
    }
}

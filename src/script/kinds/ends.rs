//! What lines, arrows and braces share: two ends, each of which is a point or an object.

use std::fmt::Debug;

use glam::{DAffine2, DAffine3, DVec2, DVec3};

use crate::scene::kind::{Built, Geometry, Kind, Origin, PaintMode, ShapeSpec, Traits};
use crate::scene::schema::{Key, REQUIRED, Usage, ValueType, key, property};
use crate::scene::space::Extent;
use crate::scene::state::State;
use crate::scene::value::PropertyValue;
use crate::scene::{Dependent, ObjectId, Outcome, Sampler};
use crate::shape::Art;
use crate::shape::space::inverted;

pub const FROM: Key =
    property("from", ValueType::End, REQUIRED, "where it starts: a point, or an object that this end then follows");
pub const TO: Key =
    property("to", ValueType::End, REQUIRED, "where it ends: a point, or an object that this end then follows");
pub const BEND: Key = property(
    "bend",
    ValueType::Number,
    "0",
    "how far its middle bows out, in units: to the left as seen from its start, or if negative to the right",
);
/// The direction in which an arrow from an object to itself loops, if not upwards.
pub const LOOP_SIDE: Key = key("loop_side", ValueType::Point, "", "").used_as(Usage::Internal);

/// A shape between two points.
pub trait Connector: Debug + Send + Sync + 'static {
    const TRAITS: Traits;
    /// Whether it stops at the edge of an object. Otherwise it goes to the centre.
    const STOPS_AT_EDGE: bool = false;

    /// `stroke_width` is in scene units.
    fn art(spec: &ShapeSpec, from: DVec2, to: DVec2, stroke_width: f64) -> Art;

    /// How far its middle lies to the left of its way, if it is so long.
    fn bulge(spec: &ShapeSpec, _length: f64) -> f64 {
        spec.get(&BEND).number()
    }

    /// See [`Kind::implied`].
    fn implied(_state: &State<'_>, _key: &Key) -> Option<PropertyValue> {
        None
    }
}

/// The kind that a [`Connector`] is.
#[derive(Debug)]
pub struct ConnectorKind<C>(pub C);

impl<C: Connector> Kind for ConnectorKind<C> {
    fn traits(&self) -> Traits {
        Traits { origin: Origin::Points, is_live: true, ..C::TRAITS }
    }

    /// An end that is an object has a place only in a sampled scene, so here it counts as the origin.
    fn build(&self, spec: &ShapeSpec, stroke_width: f64) -> Outcome<Built> {
        let ends = [FROM, TO].map(|end| spec.get(&end).as_triple().unwrap_or_default());
        Ok(Art::between(ends, |from, to| C::art(spec, from, to, stroke_width)).into())
    }

    fn live_geometry(&self, scene: &Sampler<'_>, id: ObjectId, state: &State<'_>) -> Option<Geometry> {
        let ends = attached_ends(scene, id, &state.spec, C::STOPS_AT_EDGE)?;
        Some(Art::between(ends, |from, to| C::art(&state.spec, from, to, state.style.stroke_units())).into())
    }

    fn keys_to_mix(&self, scene: &Sampler<'_>, id: ObjectId, state: &State<'_>) -> Option<ShapeSpec> {
        let mut spec = state.spec.clone().into_owned();
        for (value, key) in spec.values.iter_mut().zip(spec.keys).filter(|(value, _)| value.is_unset()) {
            *value = C::implied(state, key).unwrap_or_default();
        }
        Some(match attached_ends(scene, id, &spec, C::STOPS_AT_EDGE) {
            Some([from, to]) => spec.with(&FROM, PropertyValue::point(from)).with(&TO, PropertyValue::point(to)),
            None => spec,
        })
    }

    fn implied(&self, scene: &Sampler<'_>, id: ObjectId, key: &Key) -> Option<PropertyValue> {
        C::implied(&scene.state(id), key)
    }

    fn label_spot(&self, scene: &Sampler<'_>, id: ObjectId) -> Option<[DVec2; 2]> {
        let spec = scene.state(id).spec;
        let ends = attached_ends(scene, id, &spec, C::STOPS_AT_EDGE)
            .map_or_else(|| [FROM, TO].map(|end| spec.get(&end).pair()), |ends| ends.map(DVec3::truncate));
        Some(middle(ends, C::bulge(&spec, ends[0].distance(ends[1]))))
    }

    fn measure(&self, scene: &Sampler<'_>, id: ObjectId, name: &str) -> Option<PropertyValue> {
        let spot =
            (name == "tip" && C::TRAITS.paint_mode == PaintMode::Solid).then(|| self.label_spot(scene, id))??;
        Some(scene.scene_point(id, spot[0]).into())
    }
}

/// The point that lies `bulge` to the left of the middle between two ends, and the direction that leads away from them.
pub fn middle([from, to]: [DVec2; 2], bulge: f64) -> [DVec2; 2] {
    let left = (to - from).perp().normalize_or(DVec2::Y);
    [from.midpoint(to) + left * bulge, if bulge < 0.0 { -left } else { left }]
}

/// The ends in the parent's space; `None` if both are points already.
fn attached_ends(scene: &Sampler<'_>, id: ObjectId, spec: &ShapeSpec, stops_at_edge: bool) -> Option<[DVec3; 2]> {
    let given = [FROM, TO].map(|end| spec.get(&end));
    if given.iter().all(|end| end.as_point().is_some()) {
        return None;
    }
    let ends = scene.dependent(Dependent::Geometry(id), || {
        let resolver = Resolver { scene, id, space_from_parent: scene.space_from_parent(id) };
        let centers = given.map(|end| resolver.point(end, None));
        let end = |index: usize| {
            if !stops_at_edge {
                return centers[index];
            }
            // It leaves an object in the direction of its arc. From an object to itself it is a loop.
            let bend = spec.get(&BEND).number();
            let chord = centers[1] - centers[0];
            let way = match chord.length() {
                0.0 if given[0] == given[1] => {
                    let side = spec.get(&LOOP_SIDE).as_point().unwrap_or(DVec2::Y);
                    side.rotate(DVec2::new(bend.signum(), [0.5, -0.5][index])).extend(0.0) * 1e3
                }
                length => (chord * [1.0, -1.0][index]).rotate_z([2.0, -2.0][index] * (2.0 * bend).atan2(length)),
            };
            resolver.point(given[index], Some(centers[index] + way))
        };
        PropertyValue::Points(
            [0, 1].map(|index| inverted(resolver.space_from_parent).transform_point3(end(index))).into(),
        )
    });
    // There are none in a cycle, which the sampler reports.
    Some(ends.map_or([DVec3::ZERO; 2], |ends| [ends.points()[0], ends.points()[1]]))
}

struct Resolver<'r, 'a> {
    scene: &'r Sampler<'a>,
    id: ObjectId,
    space_from_parent: DAffine3,
}

impl Resolver<'_, '_> {
    /// The scene point of an end. An object's is its centre or, with `facing`, its edge on the way to that point.
    fn point(&self, end: &PropertyValue, facing: Option<DVec3>) -> DVec3 {
        let object = match end {
            PropertyValue::Object(object) => {
                Some(self.scene.successor(*object)).filter(|&next| next != self.id).unwrap_or(*object)
            }
            PropertyValue::Between(mix) => {
                return self.point(&mix.from, facing).lerp(self.point(&mix.to, facing), mix.fraction);
            }
            point => return self.space_from_parent.transform_point3(point.triple()),
        };
        let Extent { center, half } = self.scene.bounds_seen_by(self.id, object, DAffine2::IDENTITY).into();
        let [bottom, top] = self.scene.elevations_seen_by(self.id, object).to_array();
        // What has no depth is met as a ball would be.
        let (center, half) = (
            center.extend(bottom.midpoint(top)),
            half.extend(if top > bottom { (top - bottom) / 2.0 } else { half.min_element() }),
        );
        let Some(way) = facing.map(|other| {
            (other - center)
                * if self.scene.space_of(self.id).is_some() { DVec3::ONE } else { DVec3::new(1.0, 1.0, 0.0) }
        }) else {
            return center;
        };
        let in_halves = way / half.max(DVec3::splat(1e-9));
        let is_round = self.scene.object(object).spec.traits.is_round;
        let to_edge = if is_round { in_halves.length() } else { in_halves.abs().max_element() }.recip();
        // Objects that overlap would turn the arrow round.
        center + way * to_edge.min(0.5)
    }
}

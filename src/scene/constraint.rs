//! Properties that depend on other objects, and so are worked out at every sample.

use std::sync::Arc;

use glam::{DAffine2, DVec2, DVec3};

use super::channel::When;
use super::kind::Ride;
use super::kind::builtin::HELD_VALUE;
use super::number_format::NumberFormat;
use super::property::Property;
use super::space::{Conversion, Extent};
use super::state::State;
use super::value::PropertyValue;
use super::{Dependent, ObjectId, Sampler};
use crate::timing::{Track, Value};

/// What a property depends on.
#[derive(Clone, Debug)]
pub enum Constraint {
    /// Keeps its box beside that of another object.
    Follow { to: ObjectId, side: DVec2, gap: f64 },
    /// Keeps its box beside the [`label_spot`](super::kind::Kind::label_spot) of this object.
    Label(ObjectId),
    /// Keeps its anchor on a plot.
    Ride(Ride),
    /// Takes its value from a track, whose key is the number that a `value` holds.
    Drive { by: ObjectId, track: Arc<Track<Value>>, conversion: Conversion },
    /// Writes out what a `value` holds.
    Print { by: ObjectId, format: NumberFormat },
}

impl Constraint {
    /// The object that it depends on.
    pub fn source_mut(&mut self) -> &mut ObjectId {
        match self {
            Self::Follow { to, .. } | Self::Label(to) => to,
            Self::Ride(ride) => &mut ride.plot,
            Self::Drive { by, .. } | Self::Print { by, .. } => by,
        }
    }

    /// Whether it sets only one coordinate, and so leaves an earlier constraint to set the other.
    pub fn is_partial(&self) -> bool {
        matches!(self, Self::Drive { conversion: Conversion::Coordinate(..), .. })
    }

    /// The object whose movements it passes on, if any.
    pub fn leader(&self) -> Option<ObjectId> {
        match self {
            Self::Follow { to, .. } | Self::Label(to) => Some(*to),
            Self::Ride(ride) => Some(ride.plot),
            Self::Drive { .. } | Self::Print { .. } => None,
        }
    }

    /// The value that it gives `property` of the object `id`, whose `state` is complete up to this constraint.
    pub fn value(
        &self,
        scene: &Sampler<'_>,
        id: ObjectId,
        property: Property,
        when: When,
        state: &State<'_>,
    ) -> PropertyValue {
        let value = scene.dependent(Dependent::Constraint(id, when.script_order), || match self {
            Self::Follow { to, side, gap } => {
                let leader = Some(scene.successor(*to)).filter(|&leader| leader != id).unwrap_or(*to);
                let other = Extent::from(scene.bounds_seen_by(id, leader, DAffine2::IDENTITY));
                let spot = other.center.extend(scene.elevations_seen_by(id, leader).element_sum() / 2.0);
                beside(scene, id, state, spot, |half| *side * (other.half + half + *gap))
            }
            Self::Label(of) => {
                const GAP: f64 = 0.14;
                let Some([point, way]) = scene.object(*of).spec.kind.label_spot(scene, *of) else {
                    return state.get(property);
                };
                let middle = scene.unwarped_geometry(*of, &scene.state(*of)).middle();
                let way = scene.scene_from_object(*of).transform_vector2(way).normalize_or_zero();
                let spot = scene.space_point(*of, point.extend(middle));
                beside(scene, id, state, spot, |half| way * (GAP + half.dot(way.abs())))
            }
            Self::Ride(ride) => {
                // A plot that is morphing has no graph to ride, so the rider moves from one graph to the other.
                let x = state.get(ride.x).number();
                let is_plot = |plot: &ObjectId| scene.object(*plot).spec.traits.is_plot;
                let plot = scene.current_plot(ride.plot);
                let mut point = scene.point_on(plot, x);
                if let Some(step) = scene.state(plot).style.morph.as_ref().filter(|step| is_plot(&step.morph.target)) {
                    point = point.lerp(scene.point_on(step.morph.target, x), step.p);
                }
                PropertyValue::point(scene.placement(id, state).at_of(point))
            }
            Self::Drive { by, track, conversion } => {
                // The object's group may have moved since the constraint was made.
                let conversion = match *conversion {
                    Conversion::Coordinate(_, axis) => Conversion::Coordinate(scene.placement(id, state), axis),
                    _ if property == Property::At => Conversion::Position(scene.placement(id, state)),
                    fixed => fixed,
                };
                // A `value` can be assigned anything. While it holds no number, it drives nothing.
                let key = scene.value(*by, HELD_VALUE).as_number();
                let current = state.get(property);
                key.map(|key| conversion.apply(PropertyValue::Plain(track.at(key)), &current)).unwrap_or(current)
            }
            Self::Print { by, format } => match format.print(&scene.value(*by, HELD_VALUE)) {
                Some(text) => Arc::<str>::from(text).into(),
                None => state.get(property),
            },
        });
        value.unwrap_or_else(|| state.get(property))
    }
}

/// The `at` that puts the centre of an object's box at an `offset` from a spot. That is given half the size of the box.
///
/// The offset of an object that faces the eye is across the eye's view.
fn beside(
    scene: &Sampler<'_>,
    id: ObjectId,
    state: &State<'_>,
    spot: DVec3,
    offset: impl Fn(DVec2) -> DVec2,
) -> PropertyValue {
    let placement = scene.placement(id, state);
    let anchor = placement.point_of(state.pose.at);
    // The camera follows as the point at the centre of its view.
    let own = if id == ObjectId::CAMERA { Extent::point(anchor.truncate()) } else { scene.bounds_in(id, state).into() };
    let arm = (offset(own.half) - own.center + anchor.truncate()).extend(0.0);
    let space = scene.space_of(id).filter(|_| state.style.face_eye);
    let goal = spot + space.map_or(arm, |space| scene.eye(space).axes() * arm);
    let by = Some(goal - anchor).filter(|by| by.is_finite()).unwrap_or_default();
    PropertyValue::point(state.pose.at + placement.parent_from_scene() * by)
}

//! Properties that are tied to other objects, and so are worked out at every sample.

use std::sync::Arc;

use glam::{DAffine2, DVec2};

use super::datum::PropertyValue;
use super::form::{Kind, center_and_half};
use super::number_format::NumberFormat;
use super::property::Property;
use super::state::State;
use super::{ObjectId, Sampler};
use crate::timing::{Track, Value};

/// What a property is tied to.
#[derive(Clone, Debug)]
pub enum Link {
    Follow {
        to: ObjectId,
        side: DVec2,
        gap: f64,
    },
    /// The point of this plot at the object's `x`.
    Ride(ObjectId),
    /// A track, keyed by a value; `axis` picks one coordinate of `at`.
    Drive {
        by: ObjectId,
        track: Arc<Track<Value>>,
        axis: Option<usize>,
    },
    Print {
        by: ObjectId,
        format: NumberFormat,
    },
}

#[derive(Clone, Debug)]
pub struct Tie {
    pub link: Link,
    /// The value that it left when it was stopped.
    pub held: Option<PropertyValue>,
}

impl Sampler<'_> {
    /// What `link` makes of `prop`, for an object whose `state` is complete up to that property.
    pub(super) fn linked(&self, id: ObjectId, prop: Property, state: &State<'_>, link: &Link) -> PropertyValue {
        let placed = |point: DVec2| PropertyValue::Vec2(self.placing(id, state).to_at(point));
        let linked = self.guarded(id, prop, || match link {
            Link::Follow { to, side, gap } => {
                // The camera follows as the point at the centre of its view.
                let (own, own_half) = if id == ObjectId::CAMERA {
                    (state.pose.at, DVec2::ZERO)
                } else {
                    center_and_half(self.bounds_in_state(id, state))
                };
                let (other, half) = center_and_half(self.bounds(*to));
                let by = other + *side * (half + own_half + *gap) - own;
                PropertyValue::Vec2(state.pose.at + self.placing(id, state).to_offset(by))
            }
            Link::Ride(plot) => placed(self.point_on(*plot, state.form.get(Property::X).number())),
            Link::Drive { by, track, axis } => {
                let value = PropertyValue::of(prop, track.at(self.value(*by, Property::Value).number()));
                if prop == Property::At {
                    self.placing(id, state).with_scene_at(state.pose.at, &value, *axis)
                } else {
                    value
                }
            }
            Link::Print { by, format } => PropertyValue::Text(format.print(&self.value(*by, Property::Value)).into()),
        });
        linked.unwrap_or_else(|| state.get(prop))
    }

    /// From the scene to a plot's units.
    pub fn to_plot(&self, plot: ObjectId) -> DAffine2 {
        let Kind::Plot(drawn) = &self.object(plot).form.kind else { return DAffine2::IDENTITY };
        super::sampler::inverse(self.world(plot) * drawn.to_art)
    }

    /// The scene point of a plot at `x`.
    pub fn point_on(&self, plot: ObjectId, x: f64) -> DVec2 {
        let Kind::Plot(drawn) = &self.object(plot).form.kind else { return DVec2::ZERO };
        (self.world(plot) * drawn.to_art).transform_point2(drawn.graph.point(x))
    }
}

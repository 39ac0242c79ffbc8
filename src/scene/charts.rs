//! The axes that objects are on, and the plots that dots ride.

use glam::DVec3;

use super::kind::{Plot, Ride};
use super::space::{Conversion, inverse};
use super::{ObjectId, Sampler};
use crate::shape::plot::Chart;

impl Sampler<'_> {
    /// The axes that an object is, or that it is on.
    pub fn axes_of(&self, id: ObjectId) -> Option<ObjectId> {
        std::iter::once(id).chain(self.hosts(id)).find(|&id| self.object(id).spec.traits.has_chart)
    }

    /// What those axes show.
    pub fn chart(&self, id: ObjectId) -> Option<Chart> {
        let spec = self.state(self.axes_of(id)?).spec;
        spec.kind.chart(&spec)
    }

    /// The graph of a plot, cut to its axes.
    pub fn plot(&self, id: ObjectId) -> Option<Plot> {
        let spec = self.state(id).spec;
        spec.kind.plot(&spec, self.chart(id))
    }

    /// The plot that the riders of this one are on: itself, or the plot that it has morphed into.
    pub fn current_plot(&self, plot: ObjectId) -> ObjectId {
        Some(self.successor(plot)).filter(|&next| self.object(next).spec.traits.is_plot).unwrap_or(plot)
    }

    /// From a scene point to the x of the plot that an object rides.
    pub fn ride_conversion(&self, ride: Ride) -> Conversion {
        let id = self.current_plot(ride.plot);
        let chart = self.plot(id).expect("only a plot is ridden").chart;
        Conversion::PlotX {
            scaled_from_scene: inverse(self.scene_from_object(id) * chart.art_from_scaled()),
            is_log: chart.is_log[0],
        }
    }

    /// The scene point of a plot at `x`.
    pub fn point_on(&self, plot: ObjectId, x: f64) -> DVec3 {
        let Plot { graph, chart } = self.plot(plot).expect("only a plot is ridden");
        self.space_point(plot, graph.location(x, &chart))
    }
}

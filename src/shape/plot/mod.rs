//! Axes, and what is drawn from functions: graphs, areas, contours, fields, pictures and surfaces.

mod axes;
mod chart;
mod contour;
mod field;
mod graph;
mod palette;
mod raster;
mod sampler;
mod surface;
mod ticks;
mod upright;

use std::sync::Arc;

pub use axes::{Axes, Axis, GRID_COLOR, LABEL_SIZE, TickLabels, label_beside};
pub use chart::Chart;
pub use contour::Contours;
pub use field::{ColorScale, VectorGrid};
pub use graph::Graph;
pub use palette::Palette;
pub use raster::Raster;
pub use surface::Patch;
pub use ticks::{nice_step, written};

/// What a function gave at one moment.
#[derive(Debug)]
#[allow(missing_docs)]
pub enum Samples {
    Graph(Graph),
    Contours(Contours),
    Vectors(VectorGrid),
    Raster(Raster),
    Labels(TickLabels),
    Surface(Patch),
}

/// Only the very same samples are equal, since they are compared at every frame.
impl PartialEq for Samples {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Samples {
    /// What lies `fraction` of the way to others of the same function; where they do not mix, the nearer.
    pub fn mix(self: &Arc<Self>, to: &Arc<Self>, fraction: f64) -> Arc<Self> {
        let mixed = match (&**self, &**to) {
            (Self::Graph(from), Self::Graph(to)) => Some(Self::Graph(from.mix(to, fraction))),
            (Self::Contours(from), Self::Contours(to)) => Some(Self::Contours(from.mix(to, fraction))),
            (Self::Vectors(from), Self::Vectors(to)) => from.mix(to, fraction).map(Self::Vectors),
            (Self::Raster(from), Self::Raster(to)) => from.mix(to, fraction).map(Self::Raster),
            (Self::Labels(from), Self::Labels(to)) => Some(Self::Labels(from.with(to))),
            (Self::Surface(from), Self::Surface(to)) => Some(Self::Surface(from.mix(to, fraction))),
            _ => None,
        };
        mixed.map_or_else(|| if fraction < 0.5 { self } else { to }.clone(), Arc::new)
    }

    /// Roughly the memory that they hold.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Graph(graph) => graph.bytes(),
                Self::Contours(contours) => contours.bytes(),
                Self::Vectors(grid) => grid.bytes(),
                Self::Raster(raster) => raster.bytes(),
                Self::Labels(labels) => labels.bytes(),
                Self::Surface(patch) => patch.bytes(),
            }
    }
}

//! The planes of a space's largest translucent flat members. What lies in those needs no level, since the number of them that
//! are behind a fragment, which is its rank, can be worked out.

use std::ops::RangeInclusive;

use glam::DVec2;

use super::plan::{PlannedFlat, depths_in};
use super::tiles::{CROSSING, Extent};
use crate::shape::space::Depths;

/// space.wgsl agrees.
pub const MOST_DIVIDERS: usize = 4;
/// A plane with a steeper slope than this is all but edge-on.
const STEEPEST: f64 = 5.0;

#[derive(Debug, Default)]
pub struct Dividers(Vec<Depths>);

fn endless(flat: &PlannedFlat) -> Depths {
    Depths { range: [f64::NEG_INFINITY, f64::INFINITY], ..flat.depths }
}

impl Dividers {
    pub fn of(flats: &[PlannedFlat]) -> Self {
        let is_fit = |flat: &&PlannedFlat| flat.may_be_translucent && flat.depths.slope.length() < STEEPEST;
        let mut translucent: Vec<_> = flats.iter().filter(is_fit).collect();
        translucent.sort_by_key(|flat| -flat.node.bounds.area());
        let mut dividers = Self::default();
        for flat in translucent {
            if dividers.0.len() < MOST_DIVIDERS && dividers.holding(flat).is_none() {
                dividers.0.push(endless(flat));
            }
        }
        dividers
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The divider that a member lies in.
    pub fn holding(&self, flat: &PlannedFlat) -> Option<usize> {
        let own = endless(flat);
        let points = [DVec2::ZERO, DVec2::X, DVec2::Y].map(|way| own.origin + way * 8.0);
        self.0.iter().position(|plane| points.iter().all(|&point| (plane.at(point) - own.at(point)).abs() < 1e-3))
    }

    /// The ranks that a piece can have. The divider that it lies in does not count.
    pub fn ranks(&self, extent: Extent, own: Option<usize>) -> RangeInclusive<u8> {
        let (mut least, mut most) = (0, 0);
        let pixels = extent.pixels.grown(2);
        for (_, plane) in self.0.iter().enumerate().filter(|plane| Some(plane.0) != own) {
            let ([farthest, nearest], [low, high]) = (extent.touching(), depths_in(plane, pixels));
            let (mut is_in_front, mut is_behind) = (high < farthest, nearest < low);
            // Two planes cross along a straight line, so the corners tell more.
            if let Some(own) = own.map(|own| &self.0[own]).filter(|own| (depths_in(own, pixels)[0] + low).is_finite()) {
                let leads = pixels.corners().map(|corner| (own.at(corner) - plane.at(corner)) as f32);
                let margin = extent.margin - CROSSING + 0.5;
                is_in_front = leads.iter().all(|lead| *lead > margin);
                is_behind = leads.iter().all(|lead| *lead < -margin);
            }
            least += u8::from(is_in_front);
            most += u8::from(!is_behind);
        }
        least..=most
    }

    /// Each one's origin and bend, and its nearness there and its slope.
    pub fn rows(&self) -> [[f32; 8]; MOST_DIVIDERS] {
        std::array::from_fn(|index| match self.0.get(index) {
            Some(&Depths { origin, near, slope, bend, .. }) => {
                [origin.x, origin.y, bend.x, bend.y, near, slope.x, slope.y, 0.0].map(|number| number as f32)
            }
            None => [0.0; 8],
        })
    }
}

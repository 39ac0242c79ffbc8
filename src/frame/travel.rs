//! How far things move between two frames.

use glam::{DAffine2, DVec2};

use super::{DrawPath, Frame, Item};
use crate::shape::rect_corners;

#[derive(Clone, Copy)]
pub(crate) struct Travel {
    /// The furthest that any corner goes, in the frame's units.
    pub distance: f64,
    /// Whether that measures all that moves. It does not where things come, go or change their outlines.
    pub is_all: bool,
}

impl Frame {
    pub(crate) fn travel_to(&self, other: &Self) -> Travel {
        let mut travel = Travel { distance: 0.0, is_all: true };
        travel.add([&self.items, &other.items], [self.camera, other.camera]);
        travel
    }
}

impl Travel {
    fn add(&mut self, [from, to]: [&[Item]; 2], cameras: [DAffine2; 2]) {
        self.is_all &= from.len() == to.len();
        for pair in from.iter().zip(to) {
            match pair {
                (Item::Path(from), Item::Path(to)) => {
                    self.is_all &= from.outline == to.outline;
                    corners(from).into_iter().zip(corners(to)).for_each(|(from, to)| self.note([from, to], cameras));
                }
                (Item::Layer(from), Item::Layer(to)) => {
                    self.add([&from.items, &to.items], cameras);
                    if let Some((from, to)) = from.effects.mask.as_ref().zip(to.effects.mask.as_ref()) {
                        self.add([&from.content, &to.content], cameras);
                    }
                }
                (from, to) => self.is_all &= from == to && cameras[0] == cameras[1],
            }
        }
    }

    fn note(&mut self, [from, to]: [DVec2; 2], cameras: [DAffine2; 2]) {
        self.distance = self.distance.max(cameras[0].transform_point2(from).distance(cameras[1].transform_point2(to)));
    }
}

fn corners(path: &DrawPath) -> [DVec2; 4] {
    rect_corners(path.outline.bounds()).map(|corner| path.transform.transform_point2(corner))
}

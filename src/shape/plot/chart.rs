//! The units of a pair of axes.
//!
//! A point is in three spaces: the axes' *units*, which scripts speak in; *scaled* units, which are their logarithms along
//! a log axis; and the *art*, where the axes' box is centred on the origin.

use glam::{DAffine2, DVec2, DVec3};
use kurbo::Rect;

use crate::diagnostic::{Diagnostic, Result};
use crate::shape::{Art, rect_size, to_point, to_vector};

/// What a pair of axes shows at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chart {
    /// From and to, for each axis.
    pub ranges: [DVec2; 2],
    /// Which axes are logarithmic.
    pub is_log: [bool; 2],
    /// Its box in scene units, without its labels.
    pub size: DVec2,
    /// The from and to of a third axis, and its length in scene units.
    pub upright: Option<(DVec2, f64)>,
}

impl Chart {
    /// The chart of what is on no axes. Its units are the scene's, and its ranges are finite but reach far past the frame.
    pub const PLAIN: Self = Self {
        ranges: [DVec2::new(-1e12, 1e12), DVec2::new(-1e3, 1e3)],
        is_log: [false; 2],
        size: DVec2::new(2e12, 2e3),
        upright: None,
    };

    /// Fails unless it can be drawn.
    pub fn check(&self) -> Result<()> {
        for (axis, name) in ["x", "y"].into_iter().enumerate() {
            let [from, to] = self.ranges[axis].to_array();
            if !(from < to && (to - from).is_normal()) {
                return Err(Diagnostic::error(format!("the {name} axis must rise, and runs from {from} to {to}")));
            }
            if self.is_log[axis] && from <= 0.0 {
                let message = format!("a log axis cannot reach 0, and the {name} axis runs from {from} to {to}");
                return Err(Diagnostic::error(message).with_hint("start it above 0, as in {0.1, 100, log = true}"));
            }
        }
        Ok(())
    }

    /// A point of its units in scaled ones. What a log axis cannot show is not finite.
    pub fn scaled(&self, point: DVec2) -> DVec2 {
        self.along_log_axes(point, f64::log10)
    }

    /// The inverse of [`Self::scaled`].
    pub fn unscaled(&self, point: DVec2) -> DVec2 {
        self.along_log_axes(point, |power| 10f64.powf(power))
    }

    #[inline]
    fn along_log_axes(&self, point: DVec2, change: fn(f64) -> f64) -> DVec2 {
        // Without the hint, the compiler works out both sides of the choice at every point.
        let change = |value: f64| change(std::hint::black_box(value));
        DVec2::from([0, 1].map(|axis| if self.is_log[axis] { change(point[axis]) } else { point[axis] }))
    }

    /// The box between these ranges of its units, in scaled ones.
    pub fn scaled_box(&self, [x, y]: [DVec2; 2]) -> Rect {
        // An easing that overshoots may take a log axis past 0.
        let least = DVec2::from(self.is_log.map(|is_log| if is_log { 1e-300 } else { f64::MIN }));
        let [from, to] = [0, 1].map(|end| to_point(self.scaled(DVec2::new(x[end], y[end]).max(least))));
        Rect::from_points(from, to)
    }

    /// What it shows, in scaled units.
    pub fn window(&self) -> Rect {
        self.scaled_box(self.ranges)
    }

    /// Its box in the art.
    pub fn frame(&self) -> Rect {
        Rect::from_center_size((0.0, 0.0), (self.size.x, self.size.y))
    }

    /// From scaled units to the art's.
    pub fn art_from_scaled(&self) -> DAffine2 {
        let window = self.window();
        let scale = self.size / rect_size(window).max(DVec2::splat(1e-300));
        DAffine2::from_scale(scale) * DAffine2::from_translation(-to_vector(window.center()))
    }

    /// A point of its units in the art.
    pub fn to_art(&self, point: DVec2) -> DVec2 {
        self.art_from_scaled().transform_point2(self.scaled(point))
    }

    /// The inverse of [`Self::to_art`].
    pub fn to_units(&self, point: DVec2) -> DVec2 {
        self.unscaled(self.art_from_scaled().inverse().transform_point2(point))
    }

    /// The z of the middle of its box, and the elevation that a unit of z has. With no third axis that is as long as one of y.
    fn rise(&self) -> (f64, f64) {
        match self.upright {
            Some((range, length)) => (range.element_sum() / 2.0, length / (range.y - range.x)),
            None if self.is_log[1] => (0.0, 1.0),
            None => (0.0, self.size.y / (self.ranges[1].y - self.ranges[1].x)),
        }
    }

    /// The elevation in the art of this z.
    pub fn elevation(&self, z: f64) -> f64 {
        let (middle, unit) = self.rise();
        (z - middle) * unit
    }

    /// The z at which its other two axes lie, and all that is flat on it.
    pub fn floor(&self) -> f64 {
        self.upright.map_or(0.0, |(range, _)| 0f64.clamp(range.x, range.y))
    }

    /// Art that has no depth of its own, on that floor.
    pub fn lay(&self, art: Art) -> Art {
        if art.body.is_some() { art } else { art.raised(self.elevation(self.floor())) }
    }

    /// Like [`Self::to_art`], with a third number.
    pub fn to_space(&self, point: DVec3) -> DVec3 {
        self.to_art(point.truncate()).extend(self.elevation(point.z))
    }

    /// The inverse of [`Self::to_space`].
    pub fn units_of(&self, point: DVec3) -> DVec3 {
        let (middle, unit) = self.rise();
        self.to_units(point.truncate()).extend(middle + point.z / unit)
    }

    /// Where the axes cross, in its units: at zero, or at the edge that is nearest to it.
    pub fn crossing(&self) -> DVec2 {
        DVec2::from(self.ranges.map(|range| 0f64.max(range.min_element()).min(range.max_element())))
    }
}

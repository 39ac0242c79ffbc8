//! Between times and places across the timeline.

use egui::Rangef;

/// Points left free before the start and after the end, so that both can be reached and seen.
const PADDING: f32 = 16.0;

/// The span of time that lies across the panel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    pub span: [f64; 2],
    pub across: Rangef,
}

impl Axis {
    /// The same axis on a clock that is 0 at `offset`.
    pub fn shifted(self, offset: f64) -> Self {
        Self { span: self.span.map(|time| time - offset), ..self }
    }

    /// Points a second.
    pub fn scale(&self) -> f64 {
        f64::from((self.across.span() - 2.0 * PADDING).max(1.0)) / (self.span[1] - self.span[0])
    }

    pub fn x(&self, time: f64) -> f32 {
        self.across.min + PADDING + ((time - self.span[0]) * self.scale()) as f32
    }

    pub fn time(&self, x: f32) -> f64 {
        self.span[0] + self.seconds(x - self.across.min - PADDING)
    }

    pub fn seconds(&self, points: f32) -> f64 {
        f64::from(points) / self.scale()
    }

    /// The times at the panel's very edges.
    pub fn visible(&self) -> [f64; 2] {
        [self.time(self.across.min), self.time(self.across.max)]
    }

    /// Where `from` to `to` lies, cut off just outside the panel.
    pub fn range(&self, from: f64, to: f64) -> Rangef {
        let reach = self.across.expand(PADDING);
        Rangef::new(reach.clamp(self.x(from)), reach.clamp(self.x(to)))
    }
}

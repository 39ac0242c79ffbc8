//! Which object is under the pointer.

use glam::{DAffine2, DVec2};
use kurbo::{ParamCurveNearest, Shape};

use crate::frame::{Frame, Ink, Item};
use crate::shape::{FillRule, Marking, Paint, to_affine, to_point};

/// Fainter than this, a mark is not seen and so not picked.
const FAINTEST: f32 = 0.02;

/// The owner of the topmost ink within `reach` of `point`, or else of the topmost outline that encloses it.
pub fn owner_at(frame: &Frame, point: DVec2, reach: f64) -> Option<u32> {
    let topmost = |hollow| topmost(&frame.items, Probe { point, reach, hollow });
    topmost(false).or_else(|| topmost(true))
}

#[derive(Clone, Copy)]
struct Probe {
    point: DVec2,
    reach: f64,
    /// Whether the inside of a stroke counts.
    hollow: bool,
}

fn topmost(items: &[Item], probe: Probe) -> Option<u32> {
    items.iter().rev().find_map(|item| match item {
        Item::Ink(ink) => probe.hits(ink).then_some(ink.owner),
        Item::Copies(copies) => copies.placements.iter().filter(|copy| copy.opacity >= FAINTEST).find_map(|copy| {
            let scale = f64::from(copy.scale);
            let probe =
                Probe { point: (probe.point - copy.at.as_dvec2()) / scale, reach: probe.reach / scale, ..probe };
            copies.inks.iter().find(|ink| probe.hits(ink)).map(|ink| ink.owner)
        }),
        Item::Layer(layer) => {
            let is_masked = || layer.mask.as_ref().is_some_and(|mask| topmost(&mask.items, probe).is_none());
            topmost(&layer.items, probe).filter(|_| layer.opacity >= FAINTEST && !is_masked())
        }
    })
}

impl Probe {
    fn hits(self, ink: &Ink) -> bool {
        let alpha = if let Paint::Solid(color) = &ink.paint { color.a } else { 1.0 };
        let (reach, rule) = match &ink.marking {
            Marking::Fill(rule) => (self.reach, Some(*rule)),
            Marking::Stroke(pen) => {
                let scale = if pen.scales { mean_scale(ink.transform) } else { 1.0 };
                (self.reach + pen.width * scale / 2.0, self.hollow.then_some(FillRule::NonZero))
            }
        };
        let (point, to_scene) = (to_point(self.point), to_affine(ink.transform));
        let is_near = to_scene.transform_rect_bbox(ink.outline.bounds()).inflate(reach, reach).contains(point);
        if !is_near || alpha * ink.opacity < FAINTEST || !ink.transform.is_finite() {
            return false;
        }
        let path = to_scene * ink.outline.path();
        let is_inside = match rule {
            Some(FillRule::NonZero) => path.winding(point) != 0,
            Some(FillRule::EvenOdd) => path.winding(point) % 2 != 0,
            None => false,
        };
        is_inside || path.segments().any(|segment| segment.nearest(point, reach / 8.0).distance_sq <= reach * reach)
    }
}

fn mean_scale(transform: DAffine2) -> f64 {
    transform.matrix2.determinant().abs().sqrt()
}

//! Mixing the fills and strokes of two pieces.

use std::sync::Arc;

use glam::DAffine2;

use crate::shape::{FillRule, Gradient, GradientGeometry, Paint, Piece, StrokeStyle};
use crate::timing::{Color, ColorSpace, Mix};

/// All of a piece but its geometry.
#[derive(Debug)]
pub(super) struct PiecePaints {
    pub fill: Option<Paint>,
    stroke: Option<(Paint, StrokeStyle)>,
    stroke_first: bool,
    rule: FillRule,
}

impl PiecePaints {
    pub fn of(piece: &Piece) -> Self {
        Self {
            fill: piece.fill.clone(),
            stroke: piece.stroke.clone(),
            stroke_first: piece.stroke_first,
            rule: piece.rule,
        }
    }

    /// The paints that give the same picture once the piece's transform has been applied to its outline.
    pub fn in_scene(piece: &Piece) -> Self {
        let moved = |paint: &Paint| match paint {
            Paint::Gradient(gradient) => Paint::Gradient(Arc::new(Gradient {
                transform: piece.transform * gradient.transform,
                ..(**gradient).clone()
            })),
            other => other.clone(),
        };
        let stroke = piece.stroke.as_ref().map(|(paint, style)| (moved(paint), style.in_scene(piece.transform)));
        Self { fill: piece.fill.as_ref().map(moved), stroke, ..Self::of(piece) }
    }

    pub fn mix_onto(&self, to: &Self, p: f64, space: ColorSpace, piece: &mut Piece) {
        let nearer = if p < 0.5 { self } else { to };
        let old = self.stroke.as_ref();
        let new = to.stroke.as_ref();
        let stroke_style = match (old, new) {
            (Some((_, old)), Some((_, new))) => Some(StrokeStyle {
                width: old.width.mix(&new.width, p).max(0.0),
                ..if p < 0.5 { old } else { new }.clone()
            }),
            _ => old.or(new).map(|(_, stroke_style)| stroke_style.clone()),
        };
        piece.fill = mix_paint(self.fill.as_ref(), to.fill.as_ref(), p, space);
        piece.stroke = mix_paint(old.map(|stroke| &stroke.0), new.map(|stroke| &stroke.0), p, space).zip(stroke_style);
        piece.stroke_first = nearer.stroke_first;
        piece.rule = nearer.rule;
    }

    pub fn is_dashed(&self) -> bool {
        self.stroke.as_ref().is_some_and(|(_, style)| style.dash.is_some())
    }

    pub fn same_bitmap(a: &Paint, b: &Paint) -> bool {
        matches!((a, b), (Paint::Image(a), Paint::Image(b)) if a.key == b.key)
    }
}

/// The paint `p` of the way from one to another. No paint is a transparent one; bitmaps switch halfway.
pub fn mix_paint(from: Option<&Paint>, to: Option<&Paint>, p: f64, space: ColorSpace) -> Option<Paint> {
    let color = |a: Color, b: Color| space.mix(a, b, p);
    let clear = Paint::Solid(Color::TRANSPARENT);
    let (old, new) = match (from.unwrap_or(&clear), to.unwrap_or(&clear)) {
        _ if p == 0.0 || from.is_none() && to.is_none() => return from.cloned(),
        _ if p == 1.0 => return to.cloned(),
        (Paint::Image(_), _) | (_, Paint::Image(_)) => return if p < 0.5 { from } else { to }.cloned(),
        (Paint::Solid(a), Paint::Solid(b)) => return Some(Paint::Solid(color(*a, *b))),
        (Paint::Gradient(a), Paint::Gradient(b)) if a == b => return from.cloned(),
        (Paint::Gradient(a), Paint::Gradient(b)) => (&**a, &**b),
        (Paint::Gradient(a), Paint::Solid(b)) => (&**a, &flat(a, *b)),
        (Paint::Solid(a), Paint::Gradient(b)) => (&flat(b, *a), &**b),
    };
    let stops = if old.stops.len() == new.stops.len() {
        let share = p.clamp(0.0, 1.0) as f32;
        old.stops.iter().zip(&new.stops).map(|(a, b)| (a.0 + (b.0 - a.0) * share, color(a.1, b.1))).collect()
    } else {
        let mut offsets: Vec<f32> = old.stops.iter().chain(&new.stops).map(|stop| stop.0).collect();
        offsets.sort_by(f32::total_cmp);
        // An offset that comes again is the far side of a hard edge.
        let stop = |(index, &offset): (usize, &f32)| {
            let is_far_side = index > 0 && offsets[index - 1] == offset;
            (offset, color(color_at(old, offset, is_far_side), color_at(new, offset, is_far_side)))
        };
        offsets.iter().enumerate().map(stop).collect()
    };
    let nearer = if p < 0.5 { old } else { new };
    let (geometry, transform) = mix_layout(old, new, p).unwrap_or((nearer.geometry, nearer.transform));
    Some(Paint::Gradient(Arc::new(Gradient { geometry, transform, stops, spread: nearer.spread })))
}

/// A gradient laid out like `model`, all of one colour.
fn flat(model: &Gradient, color: Color) -> Gradient {
    Gradient { stops: model.stops.iter().map(|stop| (stop.0, color)).collect(), ..*model }
}

fn color_at(gradient: &Gradient, offset: f32, is_far_side: bool) -> Color {
    let after = gradient.stops.partition_point(|stop| stop.0 < offset || (is_far_side && stop.0 == offset));
    match (gradient.stops.get(after.wrapping_sub(1)), gradient.stops.get(after)) {
        (Some(a), Some(b)) => a.1.mix(&b.1, ((offset - a.0) / (b.0 - a.0)).into()),
        (a, b) => a.or(b).map_or(Color::TRANSPARENT, |stop| stop.1),
    }
}

/// `None` between a linear and a radial gradient. Each is first put in a space of its own size, so that units agree.
fn mix_layout(from: &Gradient, to: &Gradient, p: f64) -> Option<(GradientGeometry, DAffine2)> {
    use GradientGeometry::{Linear, Radial};
    let unit = |gradient: &Gradient| match gradient.geometry {
        Linear { from, to } => gradient.transform * DAffine2::from_cols(to - from, (to - from).perp(), from),
        Radial { center, radius, .. } => {
            gradient.transform * DAffine2::from_scale_angle_translation(glam::DVec2::splat(radius), 0.0, center)
        }
    };
    let mut old = unit(from);
    let new = unit(to);
    // The same picture mirrored across its axis, so that the mix is never flat.
    if old.matrix2.determinant() * new.matrix2.determinant() < 0.0 {
        old.matrix2.y_axis *= -1.0;
    }
    let geometry = match (from.geometry, to.geometry) {
        (Linear { .. }, Linear { .. }) => Linear { from: glam::DVec2::ZERO, to: glam::DVec2::X },
        (Radial { .. }, Radial { .. }) => {
            let focal = |gradient: &Gradient, unit: DAffine2| match gradient.geometry {
                Radial { focus, focal_radius, radius, .. } => {
                    (unit.inverse() * gradient.transform).transform_point2(focus).extend(focal_radius / radius)
                }
                Linear { .. } => glam::DVec3::ZERO,
            };
            let focal = focal(from, old).lerp(focal(to, new), p.clamp(0.0, 1.0));
            let focal = if focal.is_finite() { focal } else { glam::DVec3::ZERO };
            Radial { focus: focal.truncate(), focal_radius: focal.z, center: glam::DVec2::ZERO, radius: 1.0 }
        }
        _ => return None,
    };
    let matrix = old.matrix2 + (new.matrix2 - old.matrix2) * p;
    Some((geometry, DAffine2::from_mat2_translation(matrix, old.translation.lerp(new.translation, p))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shape::Spread;

    #[test]
    fn a_hard_edge_stays_hard_on_the_way_to_other_stops() {
        let [white, black] = [Color::WHITE, Color::new(0.0, 0.0, 0.0, 1.0)];
        let geometry = GradientGeometry::Linear { from: glam::DVec2::ZERO, to: glam::DVec2::X };
        let paint = |stops| {
            Paint::Gradient(Arc::new(Gradient { geometry, transform: DAffine2::IDENTITY, stops, spread: Spread::Pad }))
        };
        let hard = paint(vec![(0.0, black), (0.5, black), (0.5, white), (1.0, white)]);
        let soft = paint(vec![(0.0, black), (1.0, white)]);
        let mixed = mix_paint(Some(&hard), Some(&soft), 0.01, ColorSpace::Srgb).unwrap();
        let [before, after] = [0.49, 0.51].map(|x| mixed.color_at(glam::DVec2::X * x).r);
        assert!(before < 0.01 && after > 0.99, "{before}, {after}");
    }
}

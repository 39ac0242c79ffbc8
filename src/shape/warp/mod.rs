//! Art under a map of the plane.

mod picture;
mod table;

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use kurbo::{BezPath, CubicBez, ParamCurve, PathEl, PathSeg, Shape};

use super::arrow::Arrow;
use super::primitive::along;
use super::{Art, ArtLayer, Outline, Paint, Piece, PieceRole, to_affine, to_point, to_vector};
pub use table::MapTable;

/// How far a bent line may stray, in scene units: an eighth of a pixel at 1080p.
const TOLERANCE: f64 = 1e-3;
/// The longest stretch, in scene units, that is tried as one curve.
const LONGEST: f64 = 1.0;
/// Halvings after which a stretch that still does not fit is torn.
const DEEPEST: u32 = 10;
/// The most curves that one segment becomes.
const MOST_CURVES: usize = 4096;

/// A map from the space of some art to itself.
pub enum Mapping<'m> {
    /// Straight lines stay straight.
    Affine(DAffine2),
    /// `unit` is the length in the scene of one unit of the art. Where `map` is not finite, lines have a gap.
    #[allow(missing_docs)]
    Bent { map: Box<dyn Fn(DVec2) -> DVec2 + 'm>, unit: f64 },
}

/// Art with each piece under the mapping that it is given. Masks go as the first piece of their layer does.
pub fn art<'m>(art: &Art, stroke_width: f64, mapping: &dyn Fn(usize) -> Mapping<'m>) -> Art {
    let pieces = if art.is_arrow() {
        let arrow = Arrow::of(&art.pieces);
        Arrow { spine: mapping(0).path(&arrow.spine, false), ..arrow }.art(stroke_width).pieces
    } else {
        art.pieces.iter().enumerate().map(|(index, piece)| mapping(index).piece(piece)).collect()
    };
    let layer = |layer: &ArtLayer| ArtLayer {
        pieces: layer.pieces.clone(),
        effects: layer.effects.map_mask(|mask| Arc::new(self::art(mask, 0.0, &|_| mapping(layer.pieces.start)))),
    };
    Art { pieces, layers: art.layers.iter().map(layer).collect(), ids: art.ids.clone(), body: art.body.clone(), ..*art }
}

impl Mapping<'_> {
    /// Where a point goes.
    pub fn point(&self, point: DVec2) -> DVec2 {
        match self {
            Self::Affine(transform) => transform.transform_point2(point),
            Self::Bent { map, .. } => map(point),
        }
    }

    fn piece(&self, piece: &Piece) -> Piece {
        let placed = |point: DVec2| piece.transform.transform_point2(point);
        match (piece.role, self, &piece.fill) {
            (PieceRole::Pinned(pin), ..) => {
                let pin = placed(pin.as_dvec2());
                piece.transformed(finite(DAffine2::from_translation(self.point(pin) - pin)))
            }
            (PieceRole::Vector, ..) => {
                let [tail, tip] = [DVec2::ZERO, DVec2::X].map(|end| self.point(placed(end)));
                Piece { transform: finite(along(tail, tip - tail)), ..piece.clone() }
            }
            // A stroke that is transformed with its outline would lose its width.
            (_, Self::Affine(transform), fill) if piece.stroke.is_none() || matches!(fill, Some(Paint::Image(_))) => {
                piece.transformed(*transform)
            }
            (_, _, Some(Paint::Image(bitmap))) => picture::bent(piece, bitmap, self),
            _ if !piece.transform.matrix2.determinant().is_normal() => piece.clone(),
            _ => {
                let path = to_affine(piece.transform.inverse()) * self.path(&piece.path(), piece.fill.is_some());
                Piece { outline: Outline::volatile(path), ..piece.clone() }
            }
        }
    }

    /// A path under it. Where the map tears, an open line has a gap, and what is closed or `is_filled` is joined up.
    pub fn path(&self, path: &BezPath, is_filled: bool) -> BezPath {
        let (map, unit) = match self {
            Self::Affine(transform) => return to_affine(*transform) * path,
            Self::Bent { map, unit } => (map, *unit),
        };
        let mut bent = BezPath::new();
        for contour in path.subpaths() {
            let is_closed = contour.last() == Some(&PathEl::ClosePath);
            let mut curves = Vec::new();
            contour.path_segments(0.0).for_each(|segment| bend(segment, map, unit, &mut curves));
            let mut pen = None;
            for curve in curves {
                match pen.replace(curve.p3) {
                    Some(pen) if pen.distance(curve.p0) * unit < TOLERANCE => {}
                    Some(_) if is_closed || is_filled => bent.line_to(curve.p0),
                    _ => bent.move_to(curve.p0),
                }
                bent.curve_to(curve.p1, curve.p2, curve.p3);
            }
            if is_closed && pen.is_some() {
                bent.close_path();
            }
        }
        bent
    }
}

/// What has no place is drawn with no size.
fn finite(transform: DAffine2) -> DAffine2 {
    if transform.is_finite() { transform } else { DAffine2::ZERO }
}

/// The error allowed at a point. Far outside any view, three figures will do.
fn allowance(tolerance: f64, point: DVec2) -> f64 {
    tolerance + (point.length() - 50.0).max(0.0) * 1e-3
}

/// Adds the cubics that follow a segment under a map.
fn bend(segment: PathSeg, map: &dyn Fn(DVec2) -> DVec2, unit: f64, curves: &mut Vec<CubicBez>) {
    let at = |t: f64| map(to_vector(segment.eval(t)));
    let count = (segment.bounding_box().size().max_side() * unit / LONGEST).ceil().clamp(1.0, 256.0);
    let most = curves.len() + MOST_CURVES;
    let mut waiting: Vec<_> =
        (0..count as u32).rev().map(|index| (f64::from(index) / count, count.recip(), 0)).collect();
    while let Some((from, length, depth)) = waiting.pop() {
        let points = [0, 1, 2, 3, 4, 5, 6].map(|sixth| at(from + length * f64::from(sixth) / 6.0));
        let [a, _, b, _, c, _, d] = points;
        let handles = [(-5.0 * a + 18.0 * b - 9.0 * c + 2.0 * d) / 6.0, (2.0 * a - 9.0 * b + 18.0 * c - 5.0 * d) / 6.0];
        let curve = CubicBez::new(to_point(a), to_point(handles[0]), to_point(handles[1]), to_point(d));
        let is_near = |sixth: usize| {
            let miss = to_vector(curve.eval(sixth as f64 / 6.0)).distance(points[sixth]);
            miss * unit <= allowance(TOLERANCE, points[sixth] * unit)
        };
        if [1, 3, 5].into_iter().all(is_near) || (curves.len() >= most && curve.is_finite()) {
            curves.push(curve);
        } else if depth < DEEPEST && points.iter().any(|point| point.is_finite()) {
            waiting.extend([(from + length / 2.0, length / 2.0, depth + 1), (from, length / 2.0, depth + 1)]);
        } else if a.distance(d) * unit < 50.0 * TOLERANCE {
            curves.push(PathSeg::Line(kurbo::Line::new(curve.p0, curve.p3)).to_cubic());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use kurbo::{ParamCurveNearest, Rect};

    use super::*;
    use crate::shape::primitive::polyline;

    /// A line under a function, by way of a table.
    fn warped(ends: [DVec2; 2], function: fn(DVec2) -> DVec2) -> BezPath {
        let line = polyline(ends);
        let sample = |points: &[DVec2]| Ok::<_, Infallible>(points.iter().map(|&point| function(point)).collect());
        let table = MapTable::sample(Rect::new(-8.0, -4.5, 8.0, 4.5), line.segments(), sample).unwrap();
        Mapping::Bent { map: Box::new(|point| table.at(point)), unit: 1.0 }.path(&line, false)
    }

    #[test]
    fn lines_bend_true_to_half_a_pixel() {
        let functions: [fn(DVec2) -> DVec2; 6] = [
            |p| p.rotate(p),
            |p| DVec2::from_angle(p.y) * p.x.exp(),
            |p| DVec2::new(p.x, -p.y) / p.length_squared(),
            |p| p + DVec2::Y * (20.0 * p.x).sin(),
            |p| p.abs(),
            |p| DVec2::new(p.x.sqrt(), p.y),
        ];
        let lines = [[(-3.0, 0.1), (3.0, 0.4)], [(0.0, 0.5), (0.0, 4.0)], [(-4.0, -4.0), (4.0, 3.0)]];
        for (index, function) in functions.into_iter().enumerate() {
            for ends in lines.map(|ends| ends.map(DVec2::from)) {
                let path = warped(ends, function);
                let points = (0..=200).map(|step| function(ends[0].lerp(ends[1], f64::from(step) / 200.3)));
                for point in points.filter(|point| point.length() < 12.0) {
                    let miss = |segment: PathSeg| segment.nearest(to_point(point), 1e-6).distance_sq.sqrt();
                    let miss = path.segments().map(miss).fold(f64::MAX, f64::min);
                    assert!(miss < 0.004, "function {index} on {ends:?} misses {point} by {miss}");
                }
            }
        }
    }

    #[test]
    fn a_line_has_a_gap_where_the_map_tears() {
        let torn = warped([DVec2::new(-2.0, 0.0), DVec2::new(2.3, 0.0)], |p| p + DVec2::Y * p.x.signum());
        assert_eq!(torn.subpaths().count(), 2);
        assert!(torn.segments().all(|segment| segment.bounding_box().height() < 0.01));
    }
}

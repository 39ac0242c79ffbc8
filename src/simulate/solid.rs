//! Outlines as things that collide: discs, convex parts, and edges.

use kurbo::{BezPath, PathEl, Point, Rect, Shape};
use lyon::tessellation::{BuffersBuilder, FillOptions, FillTessellator, FillVertex, VertexBuffers};
use rapier2d::math::{Pose, Vector};
use rapier2d::parry::shape::{ConvexPolygon, SharedShape};
use rapier2d::parry::transformation::hertel_mehlhorn;

use crate::diagnostic::{Diagnostic, Result};
use crate::shape::FillRule;

/// Curves are followed to this share of their outline's size, and to the distance below at worst.
const FIDELITY: f64 = 0.008;
const COARSEST: f64 = 0.01;
/// Half the width that an open path gets when it must have a mass.
pub const WIRE_RADIUS: f32 = 0.02;
/// Merging triangles takes cubic time at worst, so more than this are left as they are.
const MOST_TO_MERGE: usize = 600;

pub type ConvexPart = (Pose, SharedShape);

/// An outline as straight lines, relative to its body's pivot.
pub struct Flat {
    /// Closed subpaths, without the repeated point.
    loops: Vec<Vec<Vector>>,
    chains: Vec<Vec<Vector>>,
    rule: FillRule,
    bounds: Rect,
    tolerance: f32,
}

impl Flat {
    pub fn new(path: &BezPath, rule: FillRule, pivot: Point) -> Self {
        let bounds = path.bounding_box();
        let size = bounds.size().max_side();
        let tolerance = (size * FIDELITY).min(COARSEST).max(size * 1e-5).max(1e-5);
        let mut subpaths: Vec<(Vec<Vector>, bool)> = Vec::new();
        let local = |point: Point| Vector::new((point.x - pivot.x) as f32, (point.y - pivot.y) as f32);
        kurbo::flatten(path, tolerance, |element| match (element, subpaths.last_mut()) {
            (PathEl::MoveTo(point), _) => subpaths.push((vec![local(point)], false)),
            (PathEl::LineTo(point), Some((points, _))) => points.push(local(point)),
            (PathEl::ClosePath, Some((_, is_closed))) => *is_closed = true,
            _ => {}
        });
        let tolerance = tolerance as f32;
        let mut flat =
            Self { loops: Vec::new(), chains: Vec::new(), rule, bounds: bounds - pivot.to_vec2(), tolerance };
        let coincide = |a: Vector, b: Vector| a.distance(b) < tolerance / 4.0;
        for (mut points, is_closed) in subpaths {
            points.dedup_by(|a, b| coincide(*a, *b));
            let comes_back = points.len() > 3 && coincide(points[0], points[points.len() - 1]);
            points.truncate(points.len() - usize::from(comes_back));
            match points.len() {
                3.. if is_closed || comes_back => flat.loops.push(points),
                2.. => flat.chains.push(points),
                _ => {}
            }
        }
        flat
    }

    /// What its closed subpaths enclose, in convex parts.
    pub fn filled(&self) -> Result<Vec<ConvexPart>> {
        let polygons = match &self.loops[..] {
            [] => Vec::new(),
            [only] if let Some(disc) = self.as_disc(only) => return Ok(vec![disc]),
            [only] if is_convex(only) => vec![only.clone()],
            _ => self.convex_parts()?,
        };
        let solid = |mut points: Vec<Vector>| {
            let area = signed_area(&points);
            if area < 0.0 {
                points.reverse();
            }
            let polygon = ConvexPolygon::from_convex_polyline_unmodified(points);
            let polygon = polygon.filter(|_| area.abs() > self.tolerance * self.tolerance / 4.0)?;
            Some((Pose::IDENTITY, SharedShape::new(polygon)))
        };
        Ok(polygons.into_iter().filter_map(solid).collect())
    }

    /// A true disc rolls, where a polygon would rattle and stop.
    fn as_disc(&self, points: &[Vector]) -> Option<ConvexPart> {
        let centre = Vector::new(self.bounds.center().x as f32, self.bounds.center().y as f32);
        let radius = self.bounds.width() as f32 / 2.0;
        let is_near = |point: Vector, slack: f32| (point.distance(centre) - radius).abs() <= slack;
        let is_round =
            sides(points).all(|[a, b]| is_near(a, radius * 0.003) && is_near(a.midpoint(b), 1.5 * self.tolerance));
        is_round.then(|| (Pose::from_translation(centre), SharedShape::ball(radius)))
    }

    fn convex_parts(&self) -> Result<Vec<Vec<Vector>>> {
        let mut path = lyon::path::Path::builder();
        for points in &self.loops {
            let points: Vec<_> = points.iter().map(|point| point.to_array().into()).collect();
            path.add_polygon(lyon::path::Polygon { points: &points, closed: true });
        }
        let options = match self.rule {
            FillRule::NonZero => FillOptions::non_zero(),
            FillRule::EvenOdd => FillOptions::even_odd(),
        };
        // Narrow indices make it give up early on a scribble, whose crossings grow with the square of its points.
        let mut mesh = VertexBuffers::<Vector, u16>::new();
        let mut output = BuffersBuilder::new(&mut mesh, |vertex: FillVertex| vertex.position().to_array().into());
        let options = options.with_tolerance(self.tolerance / 4.0);
        FillTessellator::new().tessellate_path(&path.build(), &options, &mut output).map_err(|_| {
            Diagnostic::error(format!("a body's outline is past the limit of {} corners and crossings", u16::MAX))
        })?;
        let corners = |triangle: &[u32; 3]| triangle.map(|index| mesh.vertices[index as usize]);
        let anticlockwise = |triangle: &[u16; 3]| {
            let [a, b, c] = triangle.map(u32::from);
            if signed_area(&corners(&[a, b, c])) < 0.0 { [a, c, b] } else { [a, b, c] }
        };
        let triangles: Vec<_> = mesh.indices.as_chunks().0.iter().map(anticlockwise).collect();
        if triangles.len() > MOST_TO_MERGE {
            return Ok(triangles.iter().map(|triangle| corners(triangle).to_vec()).collect());
        }
        Ok(hertel_mehlhorn(&mesh.vertices, &triangles))
    }

    /// The lines of its open subpaths.
    pub fn open_edges(&self) -> impl Iterator<Item = [Vector; 2]> {
        self.chains.iter().flat_map(|points| points.array_windows().copied())
    }

    /// The lines of its closed subpaths.
    pub fn closed_edges(&self) -> impl Iterator<Item = [Vector; 2]> {
        self.loops.iter().flat_map(|points| sides(points))
    }
}

fn sides(points: &[Vector]) -> impl Iterator<Item = [Vector; 2]> {
    points.iter().zip(points.iter().cycle().skip(1)).map(|(&a, &b)| [a, b])
}

fn signed_area(points: &[Vector]) -> f32 {
    sides(points).map(|[a, b]| (a - points[0]).perp_dot(b - points[0])).sum::<f32>() / 2.0
}

/// Whether it turns one way only, once round. A pentagram turns one way, twice.
fn is_convex(points: &[Vector]) -> bool {
    let directions: Vec<_> = sides(points).map(|[a, b]| b - a).collect();
    let turning: f32 = sides(&directions).map(|[a, b]| a.perp_dot(b).atan2(a.dot(b)).abs()).sum();
    turning < std::f32::consts::TAU + 1e-3
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(path: &BezPath, rule: FillRule) -> Vec<ConvexPart> {
        Flat::new(path, rule, Point::new(1.0, 2.0)).filled().unwrap()
    }

    #[test]
    fn parts_add_up_to_the_area_under_either_rule() {
        let frame = "M0 0H3V3H0Z M1 1H2V2H1Z";
        for (data, rule, area) in [
            (frame, FillRule::EvenOdd, 8.0),
            (frame, FillRule::NonZero, 9.0),
            ("M0 0V2H1V1H2V0Z", FillRule::NonZero, 3.0),
            ("M0 0L2 2V0L0 2Z", FillRule::NonZero, 2.0),
            ("M0 0V1H1V0H0", FillRule::NonZero, 1.0),
            ("M0 0L1 1L2 2Z M5 5", FillRule::NonZero, 0.0),
        ] {
            let parts = parts(&BezPath::from_svg(data).unwrap(), rule);
            let total: f32 = parts.iter().map(|(_, shape)| shape.mass_properties(1.0).mass()).sum();
            assert!((total - area).abs() < 1e-4, "{data} has {total}");
        }
    }

    #[test]
    fn only_circles_become_discs() {
        let is_disc = |path: BezPath| parts(&path, FillRule::NonZero)[0].1.as_ball().is_some();
        for radius in [0.01, 0.5, 40.0] {
            assert!(is_disc(kurbo::Circle::new((3.0, 4.0), radius).to_path(1e-3)), "{radius}");
            assert!(!is_disc(kurbo::Ellipse::new((3.0, 4.0), (radius, radius * 0.9), 0.0).to_path(1e-3)));
        }
        assert!(!is_disc(BezPath::from_svg("M1 0L0 1L-1 0L0 -1Z").unwrap()));
    }
}

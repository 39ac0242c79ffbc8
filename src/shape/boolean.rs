//! Unions, intersections and differences of what outlines fill, by iOverlay.

use glam::DVec2;
use i_overlay::core::fill_rule::FillRule as Rule;
pub use i_overlay::core::overlay_rule::OverlayRule as Operation;
use i_overlay::float::simplify::SimplifyShape;
use i_overlay::float::single::SingleFloatOverlay;
use kurbo::{BezPath, PathEl};

use super::primitive::{closed, polyline};
use super::{FillRule, Piece};
use crate::diagnostic::{Diagnostic, Result};

/// How far a flattened curve may stray, as a share of its size.
const TOLERANCE: f64 = 2e-5;
const MOST_POINTS: usize = 1_000_000;
const FARTHEST: f64 = 1e9;

type Contours = Vec<Vec<[f64; 2]>>;

/// The first operand, combined with each of the others in turn. An operand is all that its pieces fill.
pub fn combine(operands: &[Vec<Piece>], operation: Operation) -> Result<BezPath> {
    let mut count = 0;
    let mut areas = Vec::new();
    for pieces in operands {
        let mut area = Contours::new();
        for piece in pieces {
            let contours = flattened(&piece.path())?;
            count += contours.iter().map(Vec::len).sum::<usize>();
            if count > MOST_POINTS {
                return Err(Diagnostic::error("these outlines are past the limit of a million points"));
            }
            let rule = if piece.rule == FillRule::EvenOdd { Rule::EvenOdd } else { Rule::NonZero };
            area.extend(contours.simplify_shape(rule).into_iter().flatten());
        }
        areas.push(if pieces.len() > 1 { area.simplify_shape(Rule::NonZero).concat() } else { area });
    }
    let result = match (operation, areas.split_first()) {
        (Operation::Difference, Some((first, rest))) => {
            first.overlay(&in_halves(rest, Operation::Union), operation, Rule::NonZero).concat()
        }
        _ => in_halves(&areas, operation),
    };
    Ok(result.into_iter().flat_map(|contour| closed(polyline(contour.into_iter().map(DVec2::from)))).collect())
}

/// For an operation whose order does not matter. One area after another would go over the whole result each time.
fn in_halves(areas: &[Contours], operation: Operation) -> Contours {
    if areas.len() < 2 {
        return areas.concat();
    }
    let (first, second) = areas.split_at(areas.len() / 2);
    let (first, second) = rayon::join(|| in_halves(first, operation), || in_halves(second, operation));
    first.overlay(&second, operation, Rule::NonZero).concat()
}

fn flattened(path: &BezPath) -> Result<Contours> {
    let area = path.control_box();
    if ![area.x0, area.y0, area.x1, area.y1].iter().all(|edge| edge.abs() < FARTHEST) {
        return Err(Diagnostic::error("an outline reaches past the limit of 1e9 units"));
    }
    let mut contours = Contours::new();
    kurbo::flatten(path, (area.size().max_side() * TOLERANCE).max(1e-9), |element| {
        match (element, contours.last_mut()) {
            (PathEl::MoveTo(point), _) => contours.push(vec![[point.x, point.y]]),
            (PathEl::LineTo(point), Some(contour)) => contour.push([point.x, point.y]),
            _ => {}
        }
    });
    Ok(contours)
}

//! Finds a way of matching two loops under which their strokes stay as thick on the way as they are at the ends.

use glam::DVec2;

use super::contour::Contour;
use super::correspond::{Correspondence, pins};
use crate::shape::to_vector;

/// Points at which a loop's thickness is measured.
const POINTS: usize = 72;
/// The places round the second loop at which the match may start.
const STARTS: u32 = 24;
/// A loss of thickness that is not seen.
const SLIGHT: f64 = 0.03;
/// The weight of squared travel, as a share of the loops' size, against lost thickness.
const TRAVEL: f64 = 0.12;

type Loop = [DVec2; POINTS];

/// The `usual` pins, unless they pinch; then those of the start that pinches and travels least.
pub(super) fn least_pinching(from: &Contour, to: &Contour, usual: Vec<Correspondence>) -> Vec<Correspondence> {
    if is_convex(from) && is_convex(to) {
        return usual;
    }
    let (loss, travel) = rate(from, to, &usual);
    if loss < SLIGHT {
        return usual;
    }
    let [start, other_start] = usual[0];
    let others = (1..STARTS).map(|step| pins(from, to, [start, other_start + f64::from(step) / f64::from(STARTS)]));
    let rated = others.map(|pins| (rate(from, to, &pins), pins)).chain([((loss, travel), usual)]);
    let cost = |(loss, travel): (f64, f64)| loss + TRAVEL * travel;
    rated.min_by(|a, b| cost(a.0).total_cmp(&cost(b.0))).expect("the usual pins are among them").1
}

/// Such a loop has no stroke that could pinch.
fn is_convex(contour: &Contour) -> bool {
    let points: Loop = std::array::from_fn(|index| to_vector(contour.point(index as f64 / POINTS as f64)));
    let edge = |index: usize| (points[(index + 1) % POINTS] - points[index % POINTS]).normalize_or_zero();
    (0..POINTS).all(|index| edge(index).perp_dot(edge(index + 1)) > -1e-6)
}

/// The mean squared share of its thickness that a point loses on the way, and its mean squared travel.
fn rate(from: &Contour, to: &Contour, pins: &[Correspondence]) -> (f64, f64) {
    let sum = |pin: &Correspondence| pin[0] + pin[1];
    let shares: [Correspondence; POINTS] = std::array::from_fn(|index| {
        let wanted = sum(&pins[0]) + 2.0 * index as f64 / POINTS as f64;
        let after = pins.partition_point(|pin| sum(pin) <= wanted).clamp(1, pins.len() - 1);
        let [a, b] = [pins[after - 1], pins[after]];
        DVec2::from(a).lerp(b.into(), (wanted - sum(&a)) / (sum(&b) - sum(&a))).into()
    });
    let [old, new]: [Loop; 2] = [(from, 0), (to, 1)].map(|(contour, end)| {
        let (centre, size) = (to_vector(contour.bounds.center()), contour.bounds.size().max_side());
        shares.map(|share| (to_vector(contour.point(share[end])) - centre) / size)
    });
    let ends = [&old, &new].map(thicknesses);
    let loss_at = |p: f64| {
        let between = thicknesses(&std::array::from_fn(|index| old[index].lerp(new[index], p)));
        let loss = |index: usize| (1.0 - between[index] / ends[0][index].min(ends[1][index]).max(1e-9)).max(0.0);
        (0..POINTS).map(|index| loss(index).powi(2)).sum::<f64>()
    };
    let travel: f64 = old.iter().zip(&new).map(|(a, b)| a.distance_squared(*b)).sum();
    ((loss_at(0.35) + loss_at(0.65)) / (2 * POINTS) as f64, travel / POINTS as f64)
}

/// How far it is from the middle of each edge straight across the inside; 0 where the loop is inside out.
fn thicknesses(points: &Loop) -> [f64; POINTS] {
    let edge = |index: usize| (points[index], points[(index + 1) % POINTS] - points[index]);
    std::array::from_fn(|own| {
        let (start, way) = edge(own);
        let (middle, inward) = (start + way / 2.0, way.perp().normalize_or_zero());
        let hits = (0..POINTS).filter(|&other| other != own).map(edge).filter_map(|(start, way)| {
            let facing = inward.perp_dot(way);
            let (distance, share) =
                ((start - middle).perp_dot(way) / facing, (start - middle).perp_dot(inward) / facing);
            (distance > 0.0 && (0.0..=1.0).contains(&share)).then_some((distance, facing > 0.0))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|&(_, leaves)| leaves).map_or(0.0, |hit| hit.0)
    })
}

//! Which point of one contour becomes which point of another.

use std::f64::consts::TAU;

use glam::DVec2;

use super::contour::Contour;

/// Points at which two contours are compared.
pub(super) const SAMPLES: usize = 48;
/// Shares of a contour nearer than this are one place.
pub(super) const SAME: f64 = 1e-7;
/// How far apart along their contours two corners may be, and still become each other.
const CORNER_REACH: f64 = 0.09;

/// A share of each of two contours.
pub(super) type Correspondence = [f64; 2];

/// How well two contours agree at best, and the share at which each then starts. Only a closed one starts past 0.
pub(super) fn align(from: &Contour, to: &Contour) -> (f64, Correspondence) {
    if from.closed && !to.closed {
        let (agreement, [_, start]) = align(to, from);
        return (agreement, [start, 0.0]);
    }
    let old = from.samples(0.0);
    let new = to.samples(0.0);
    let agreement = |shift: usize| {
        let (head, tail) = new.split_at(shift % SAMPLES);
        old.iter().zip(tail.iter().chain(head)).map(|(a, b)| a.dot(*b)).sum::<f64>()
    };
    if !to.closed {
        return (agreement(0), [0.0; 2]);
    }
    let all: [f64; SAMPLES] = std::array::from_fn(agreement);
    let best = (0..SAMPLES).fold(0, |best, shift| if all[shift] > all[best] { shift } else { best });
    // The top of a parabola through the best three.
    let before = all[(best + SAMPLES - 1) % SAMPLES];
    let after = all[(best + 1) % SAMPLES];
    let bend = 2.0 * all[best] - before - after;
    let between = if bend > 0.0 { (after - before) / (2.0 * bend) } else { 0.0 };
    (all[best], [0.0, ((best as f64 + between) / SAMPLES as f64).rem_euclid(1.0)])
}

/// Shares that become each other, rising through one lap. Between pins, points correspond evenly.
pub(super) fn pins(from: &Contour, to: &Contour, starts: Correspondence) -> Vec<Correspondence> {
    let is_loop = from.closed && to.closed;
    let warped = is_loop.then(|| time_warp(from, to, starts)).flatten();
    let reach = if warped.is_some() { 1.5 / SAMPLES as f64 } else { CORNER_REACH };
    let (starts, guides) = warped.unwrap_or((starts, vec![[0.0; 2], [1.0; 2]]));
    let guided = |share: f64| {
        let after = guides.partition_point(|guide| guide[0] <= share).clamp(1, guides.len() - 1);
        let [a, b] = guides[after - 1];
        let [c, d] = guides[after];
        b + (d - b) * (share - a) / (c - a)
    };

    // Corners that turn the same way, and are each other's nearest, stay corners throughout.
    let [old, new] = [(from, starts[0]), (to, starts[1])].map(|(contour, start)| {
        contour.corners().into_iter().map(|(share, left)| ((share - start).rem_euclid(1.0), left)).collect::<Vec<_>>()
    });
    let apart = |a: f64, b: f64| if is_loop { b - a - (b - a).round() } else { b - a };
    let nearest = |(share, left): (f64, bool), others: &[(f64, bool)]| {
        let distance = |index: &usize| apart(share, others[*index].0).abs();
        let alike = (0..others.len()).filter(|index| others[*index].1 == left && distance(index) < reach);
        alike.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    };
    let carried: Vec<_> = old.iter().map(|&(share, left)| (guided(share), left)).collect();
    let pinned = carried.iter().enumerate().filter_map(|(index, &corner)| {
        let partner = nearest(corner, &new).filter(|&partner| nearest(new[partner], &carried) == Some(index))?;
        Some([old[index].0, corner.0 + apart(corner.0, new[partner].0)])
    });
    let mut pins: Vec<Correspondence> = pinned.collect();
    let is_clear =
        |guide: &&Correspondence| pins.iter().all(|pin| (0..2).all(|side| apart(pin[side], guide[side]).abs() > reach));
    pins.extend(guides[1..guides.len() - 1].iter().filter(is_clear).copied().collect::<Vec<_>>());
    pins.sort_by(|a, b| a[0].total_cmp(&b[0]));

    let first = pins.first().copied().filter(|_| is_loop).unwrap_or([0.0; 2]);
    let last = first.map(|share| share + 1.0);
    let is_before = |a: Correspondence, b: Correspondence| a[0] + SAME < b[0] && a[1] + SAME < b[1];
    let mut rising = vec![first];
    for pin in pins {
        if is_before(rising[rising.len() - 1], pin) && is_before(pin, last) {
            rising.push(pin);
        }
    }
    rising.into_iter().chain([last]).map(|[a, b]| [a + starts[0], b + starts[1]]).collect()
}

/// For two loops that both have bays, as letters do: new starts, and the pins from there that match stem with stem
/// and bay with bay, by dynamic time warping. Evenly matched, their strokes would pinch or cross.
fn time_warp(from: &Contour, to: &Contour, starts: Correspondence) -> Option<(Correspondence, Vec<Correspondence>)> {
    /// Samples by which one contour may run ahead of the other.
    const BAND: usize = SAMPLES / 5;
    const MOVES: [(usize, usize); 7] = [(1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (1, 5), (5, 1)];
    /// The weights, against squared travel, of an edge's change of direction and of uneven pace.
    const TURNING: f64 = 0.04;
    const STRETCH: f64 = 0.004;
    let old = edges(from, starts[0])?;
    let new = edges(to, starts[1])?;
    let unlike = |a: usize, b: usize| {
        let a = old[a % SAMPLES];
        let b = new[b % SAMPLES];
        a.0.distance_squared(b.0) + TURNING * a.1.distance_squared(b.1)
    };
    // The ends are fixed, so they go where the loops agree best.
    let agreement = |at: usize| (0..3).map(|step| unlike(at + step, at + step)).sum::<f64>();
    let origin = (0..SAMPLES).min_by(|&a, &b| agreement(a).total_cmp(&agreement(b)))? + 1;

    let mut best = [[(f64::INFINITY, MOVES[0]); SAMPLES + 1]; SAMPLES + 1];
    let mut costs = [[1.0; SAMPLES + 1]; SAMPLES + 1];
    best[0][0].0 = 0.0;
    for a in 1..=SAMPLES {
        for b in a.saturating_sub(BAND).max(1)..=(a + BAND).min(SAMPLES) {
            costs[a][b] = unlike(origin + a - 1, origin + b - 1);
            for (across, down) in MOVES.into_iter().filter(|&(across, down)| across <= a && down <= b) {
                let count = across.max(down);
                let passed: f64 = (0..count).map(|back| costs[a - back.min(across - 1)][b - back.min(down - 1)]).sum();
                let weighted = passed * (across + down) as f64 / count as f64 + STRETCH * (count - 1).pow(2) as f64;
                let total = best[a - across][b - down].0 + weighted;
                if total < best[a][b].0 {
                    best[a][b] = (total, (across, down));
                }
            }
        }
    }
    let mut a = SAMPLES;
    let mut b = SAMPLES;
    let mut pace = None;
    let mut pins = Vec::new();
    while a > 0 && b > 0 {
        let (across, down) = best[a][b].1;
        if pace.replace((across, down)) != Some((across, down)) {
            pins.push([a, b].map(|sample| sample as f64 / SAMPLES as f64));
        }
        a -= across;
        b -= down;
    }
    pins.push([0.0; 2]);
    pins.reverse();
    Some((starts.map(|start| start + origin as f64 / SAMPLES as f64), pins))
}

/// The place and direction at each sample of a loop; `None` if it is convex.
fn edges(contour: &Contour, start: f64) -> Option<[(DVec2, DVec2); SAMPLES]> {
    let points = contour.samples(start);
    let after = |index: usize, by: usize| points[(index + by) % SAMPLES];
    let edges = std::array::from_fn(|index| {
        (points[index], (after(index, 1) - after(index, SAMPLES - 1)).normalize_or(DVec2::X))
    });
    let turns = (0..SAMPLES).map(|index| edges[index].1.perp_dot(edges[(index + 1) % SAMPLES].1));
    let (left, right) =
        turns.fold((0.0, 0.0), |(left, right), turn: f64| (left + turn.max(0.0), right - turn.min(0.0)));
    (f64::min(left, right) > TAU / 12.0).then_some(edges)
}

//! Functions as straight lines: tracing one closely, and then dropping the points that are redundant.

use super::Mix;

/// Where a cell is probed: unevenly, so that no wave can hide between the probes.
const PROBES: [f64; 2] = [0.37, 0.69];
/// Tracing stops refining at this many points.
pub const MOST_SAMPLES: usize = 1 << 20;
/// How many points in a row may fail as the end of a line before the search stops. It keeps the work linear.
const PATIENCE: usize = 32;

/// Points of `function`, from `cells` equal cells that are split until their probes are near their chords.
/// `snap` moves an input to the nearest one that may be used.
pub fn trace<T: Mix, E>(
    [from, to]: [f64; 2],
    cells: u32,
    mut function: impl FnMut(f64) -> Result<T, E>,
    snap: impl Fn(f64) -> f64,
    is_near: impl Fn(&T, &T) -> bool,
) -> Result<Vec<(f64, T)>, E> {
    let mut points = vec![(from, function(from)?)];
    // Points not yet reached, the nearest last.
    let mut ahead = Vec::new();
    for cell in 1..=cells {
        let input = from.mix(&to, f64::from(cell) / f64::from(cells));
        ahead.push((input, function(input)?));
        while let Some(next) = ahead.len().checked_sub(1) {
            let (start, first) = &points[points.len() - 1];
            let width = ahead[next].0 - start;
            let mut is_straight = true;
            for share in PROBES.into_iter().rev() {
                let input = snap(start + share * width);
                if *start < input && input < ahead[ahead.len() - 1].0 && points.len() < MOST_SAMPLES {
                    let value = function(input)?;
                    is_straight &= is_near(&value, &first.mix(&ahead[next].1, (input - start) / width));
                    ahead.push((input, value));
                }
            }
            if is_straight {
                points.extend(ahead.drain(next..).rev());
            }
        }
    }
    Ok(points)
}

/// The indices to keep of `count` points in order of input, so that lines between them pass within `tolerance`
/// of every dropped point, in each component. Both sides of a jump are kept.
pub fn corners<const N: usize>(count: usize, point: impl Fn(usize) -> (f64, [f64; N]), tolerance: f64) -> Vec<usize> {
    let mut kept = Vec::from_iter((count > 0).then_some(0));
    let mut anchor = 0;
    while anchor + 1 < count {
        let (from, origin) = point(anchor);
        // The slopes from the anchor that pass near enough to every point so far.
        let mut slopes = [[f64::NEG_INFINITY, f64::INFINITY]; N];
        let mut end = anchor + 1;
        for index in anchor + 1..count {
            let (input, values) = point(index);
            let run = input - from;
            if run <= 0.0 || index > end + PATIENCE {
                break;
            }
            let mut can_end = true;
            let mut can_pass = true;
            for (([low, high], value), origin) in slopes.iter_mut().zip(values).zip(origin) {
                let rise = value - origin;
                can_end &= (*low..=*high).contains(&(rise / run));
                *low = low.max((rise - tolerance) / run);
                *high = high.min((rise + tolerance) / run);
                can_pass &= low <= high;
            }
            if can_end {
                end = index;
            }
            if !can_pass {
                break;
            }
        }
        kept.push(end);
        anchor = end;
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::corners;

    #[test]
    fn keeps_corners_and_jumps_only() {
        let points = [(0.0, 0.0), (1.0, 1.01), (2.0, 2.0), (3.0, 2.0), (4.0, 2.0), (4.0, 7.0), (5.0, 7.0), (6.0, 7.0)];
        let point = |index: usize| (points[index].0, [points[index].1]);
        assert_eq!(corners(points.len(), point, 0.02), [0, 2, 4, 5, 7]);
        assert_eq!(corners(points.len(), point, 0.0), [0, 1, 2, 4, 5, 7]);
        assert_eq!(corners(1, point, 0.0), [0]);
    }
}

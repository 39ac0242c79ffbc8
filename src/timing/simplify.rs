//! Dropping the points of a polyline that straight lines make redundant.

/// How many points in a row may fail as the end of a line before the search stops. It keeps the work linear.
const PATIENCE: usize = 32;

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
            let (mut can_end, mut can_pass) = (true, true);
            for (([low, high], value), origin) in slopes.iter_mut().zip(values).zip(origin) {
                let rise = value - origin;
                can_end &= (*low..=*high).contains(&(rise / run));
                (*low, *high) = (low.max((rise - tolerance) / run), high.min((rise + tolerance) / run));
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

//! Finds the cubic Bézier easing that goes through some points.

use glam::{DMat2, DMat4, DVec2, DVec4};

/// `x1, y1, x2, y2`, all from 0 to 1, since SVG allows no overshoot.
pub type Handles = [f64; 4];

/// What the two handles weigh at `u`.
fn weights(u: f64) -> DVec2 {
    3.0 * u * (1.0 - u) * DVec2::new(1.0 - u, u)
}

fn value(handles: DVec2, u: f64) -> f64 {
    weights(u).dot(handles) + u * u * u
}

fn slope(handles: DVec2, u: f64) -> f64 {
    3.0 * ((1.0 - u) * ((1.0 - u) * handles.x + 2.0 * u * (handles.y - handles.x)) + u * u * (1.0 - handles.y))
}

/// The `u` at which the value is `x`: Newton's method, with bisection where that strays.
fn solve(handles: DVec2, x: f64) -> f64 {
    let (mut u, mut low, mut high) = (x, 0.0, 1.0);
    for _ in 0..40 {
        let error = value(handles, u) - x;
        if error.abs() < 1e-7 {
            break;
        }
        *if error < 0.0 { &mut low } else { &mut high } = u;
        u = Some(u - error / slope(handles, u))
            .filter(|next| low < *next && *next < high)
            .unwrap_or(low.midpoint(high));
    }
    u
}

/// The progress at a share of the time.
pub fn at([x1, y1, x2, y2]: Handles, x: f64) -> f64 {
    value(DVec2::new(y1, y2), solve(DVec2::new(x1, x2), x))
}

/// The best easing that is a cubic of time, by least squares. A point is a share of the time and a progress.
pub fn polynomial(points: &[DVec2]) -> Handles {
    let straight = DVec2::new(1.0, 2.0) / 3.0;
    let (mut normal, mut pull) = (DMat2::IDENTITY * 1e-9, DVec2::ZERO);
    for point in points {
        let weights = weights(point.x);
        normal += DMat2::from_cols(weights * weights.x, weights * weights.y);
        pull += weights * (point.y - point.x);
    }
    let DVec2 { x: y1, y: y2 } = (straight + normal.inverse() * pull).clamp(DVec2::ZERO, DVec2::ONE);
    [straight.x, y1, straight.y, y2]
}

/// Improves an easing with all four of its numbers free, by the Levenberg–Marquardt method.
pub fn refined(start: Handles, points: &[DVec2]) -> Handles {
    const MOST_POINTS: usize = 20;
    const STEPS: usize = 40;
    let measure = |handles: DVec4| {
        let (xs, ys) = (DVec2::new(handles.x, handles.z), DVec2::new(handles.y, handles.w));
        let (mut cost, mut normal, mut pull) = (0.0, DMat4::ZERO, DVec4::ZERO);
        for point in points.iter().step_by(points.len().div_ceil(MOST_POINTS).max(1)) {
            let u = solve(xs, point.x);
            let (by_y, error) = (weights(u), point.y - value(ys, u));
            let by_x = -by_y * slope(ys, u) / slope(xs, u).max(1e-6);
            let by = DVec4::new(by_x.x, by_y.x, by_x.y, by_y.y);
            cost += error * error;
            normal += DMat4::from_cols(by * by.x, by * by.y, by * by.z, by * by.w);
            pull += by * error;
        }
        (cost, normal, pull)
    };
    let mut handles = DVec4::from(start);
    let (mut known, mut damping) = (measure(handles), 1e-2);
    for _ in 0..STEPS {
        let (cost, normal, pull) = known;
        // A number that is pulled against its limit is held there.
        let is_held =
            handles.cmple(DVec4::ZERO) & pull.cmplt(DVec4::ZERO) | handles.cmpge(DVec4::ONE) & pull.cmpgt(DVec4::ZERO);
        let stiffness = DVec4::select(is_held, DVec4::splat(1e9), DVec4::splat(damping));
        let tried =
            (handles + (normal + DMat4::from_diagonal(stiffness)).inverse() * pull).clamp(DVec4::ZERO, DVec4::ONE);
        if !tried.is_finite() || tried.abs_diff_eq(handles, 1e-6) {
            break;
        }
        let found = measure(tried);
        if found.0 < cost {
            (handles, known, damping) = (tried, found, (damping / 5.0).max(1e-10));
        } else {
            damping *= 8.0;
        }
    }
    handles.to_array()
}

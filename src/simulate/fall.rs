//! Sliding to a stop, and falling and bouncing, in closed form.

use glam::DVec2;

/// Less travel than this is no motion to the eye.
const UNSEEN: f64 = 0.001;
/// After this many hops the last one repeats.
const MOST_HOPS: usize = 10_000;
/// Longer than any scene, in seconds.
const NEVER: f64 = 1e6;

/// How far something that starts at unit speed has slid after `t` seconds: `(1 − exp(−friction·t)) / friction`.
pub fn flick_travel(friction: f64, t: f64) -> f64 {
    if friction == 0.0 { t } else { -(-friction * t).exp_m1() / friction }
}

/// The seconds until a flick has less than 0.001 units left to go; infinite with no friction.
pub fn flick_rest_time(speed: f64, friction: f64) -> f64 {
    match (speed.abs(), friction) {
        (0.0, _) => 0.0,
        (_, ..=0.0) => f64::INFINITY,
        (speed, _) => ((speed / (friction * UNSEEN)).ln() / friction).max(0.0),
    }
}

/// Gravity, and a drag in proportion to speed.
#[derive(Clone, Copy, Debug)]
struct Air {
    gravity: f64,
    drag: f64,
}

/// A stretch of free flight.
#[derive(Clone, Copy, Debug)]
struct Hop {
    start: f64,
    /// Upwards.
    speed: f64,
}

impl Air {
    fn rise(self, speed: f64, t: f64) -> f64 {
        let travel = flick_travel(self.drag, t);
        let slowing = self.drag * t;
        // The exact form cancels to nothing under a slight drag.
        let sag = if slowing < 1e-5 { t * t / 2.0 * (1.0 - slowing / 3.0) } else { (t - travel) / self.drag };
        speed * travel - self.gravity * sag
    }

    fn speed(self, speed: f64, t: f64) -> f64 {
        speed * (-self.drag * t).exp() - self.gravity * flick_travel(self.drag, t)
    }

    /// How long until something `height` above the floor comes down on it, if it ever does.
    fn landing(self, speed: f64, height: f64) -> Option<f64> {
        // Under an upward gravity it can touch the floor and leave again, so the search also stops where it turns.
        let has_turned = |t| self.gravity < 0.0 && self.speed(speed, t) > 0.0;
        let has_landed = |t| self.rise(speed, t) < -height;
        let mut late = std::iter::successors(Some(0.01), |t| (*t < NEVER).then(|| t * 2.0))
            .find(|&t| has_landed(t) || has_turned(t))?;
        let mut early = 0.0_f64;
        for _ in 0..52 {
            let middle = early.midpoint(late);
            *(if has_landed(middle) || has_turned(middle) { &mut late } else { &mut early }) = middle;
        }
        has_landed(late).then_some(late)
    }
}

/// Something thrown, which bounces on a level floor.
///
/// ```
/// use inbetween::simulate::Fall;
///
/// let fall = Fall::new(glam::DVec2::ZERO, 9.8, 0.5, 0.0, 4.9);
/// assert!((fall.offset(1.0).y + 4.9).abs() < 1e-9); // on the floor
/// assert!((fall.offset(1.5).y + 3.675).abs() < 1e-9); // a quarter as high again
/// ```
#[derive(Clone, Debug)]
pub struct Fall {
    velocity: DVec2,
    air: Air,
    height: f64,
    /// From each landing on.
    hops: Vec<Hop>,
    ending: Ending,
}

#[derive(Clone, Copy, Debug)]
enum Ending {
    FliesOff,
    RestsFrom(f64),
    RepeatsEvery(f64),
}

impl Fall {
    /// `gravity` pulls down; `bounce`, from 0 to 1, is the share of its speed that it keeps; `drag` slows it along both axes.
    /// What starts under the floor bounces at the height where it starts.
    pub fn new(velocity: DVec2, gravity: f64, bounce: f64, drag: f64, height_above_floor: f64) -> Self {
        let air = Air { gravity, drag: drag.max(0.0) };
        let height = height_above_floor.max(0.0);
        let mut hops = Vec::new();
        let mut hop = Hop { start: 0.0, speed: velocity.y };
        let ending = loop {
            let Some(flight) = air.landing(hop.speed, if hops.is_empty() { height } else { 0.0 }) else {
                break Ending::FliesOff;
            };
            let speed = -air.speed(hop.speed, flight) * bounce.clamp(0.0, 1.0);
            if speed * speed <= 2.0 * gravity.max(0.0) * UNSEEN / 10.0 && gravity >= 0.0 {
                break Ending::RestsFrom(hop.start + flight);
            }
            if !hops.is_empty() && (speed > hop.speed * (1.0 - 1e-9) || hops.len() == MOST_HOPS) {
                break Ending::RepeatsEvery(flight);
            }
            hop = Hop { start: hop.start + flight, speed };
            hops.push(hop);
        };
        Self { velocity, air, height, hops, ending }
    }

    /// Its displacement after `t` seconds.
    pub fn offset(&self, t: f64) -> DVec2 {
        let t = t.max(0.0);
        let landings = self.hops.partition_point(|hop| hop.start <= t);
        let y = match (self.ending, self.hops[..landings].last()) {
            (Ending::RestsFrom(rest), _) if t >= rest => -self.height,
            (_, None) => self.air.rise(self.velocity.y, t),
            (Ending::RepeatsEvery(period), Some(hop)) if landings == self.hops.len() => {
                self.air.rise(hop.speed, (t - hop.start) % period) - self.height
            }
            (_, Some(hop)) => self.air.rise(hop.speed, t - hop.start) - self.height,
        };
        DVec2::new(self.velocity.x * flick_travel(self.air.drag, t), y)
    }

    /// When it has stopped bouncing, and also sliding if there is drag to stop that. `None` if it never lies still.
    pub fn rest_time(&self) -> Option<f64> {
        let Ending::RestsFrom(landed) = self.ending else { return None };
        let slid = flick_rest_time(self.velocity.x, self.air.drag);
        Some(if slid.is_finite() { landed.max(slid) } else { landed })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flick_rests_where_friction_says() {
        assert!((8.0 * flick_travel(4.0, 0.25) - 1.26424).abs() < 1e-5);
        assert!((8.0 * flick_travel(4.0, flick_rest_time(8.0, 4.0)) - 1.999).abs() < 1e-9);
        assert_eq!(
            (flick_travel(0.0, 3.0), flick_rest_time(1.0, 0.0), flick_rest_time(0.0, 0.0)),
            (3.0, f64::INFINITY, 0.0)
        );
    }

    #[test]
    fn bounces_form_a_geometric_series() {
        let fall = Fall::new(DVec2::ZERO, 9.8, 0.9, 0.0, 4.9);
        assert!((fall.offset(1.9).y - 4.9 * (0.81 - 1.0)).abs() < 1e-9);
        assert!((fall.rest_time().unwrap() - 19.0).abs() < 0.1);
        assert_eq!(fall.offset(20.0).y, -4.9);
    }

    #[test]
    fn a_perfect_ball_never_rests() {
        let fall = Fall::new(DVec2::ZERO, 9.8, 1.0, 0.0, 4.9);
        assert!(fall.rest_time().is_none() && fall.offset(10_000.0).y.abs() < 1e-6);
    }

    #[test]
    fn any_throw_agrees_with_small_steps() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..60 {
            let mut pick = |choices: [f64; 3]| choices[random.usize(..3)];
            let mut velocity = DVec2::new(2.0, pick([-9.0, 0.0, 5.0]));
            let gravity = pick([9.8, 0.0, -3.0]);
            let bounce = pick([0.0, 0.7, 1.0]);
            let drag = pick([0.0, 1e-9, 1.5]);
            let height = pick([0.0, 0.5, 3.0]);
            let fall = Fall::new(velocity, gravity, bounce, drag, height);
            let mut at = DVec2::ZERO;
            let step = 1e-4;
            for _ in 0..20_000 {
                velocity -= (DVec2::Y * gravity + velocity * drag) * step;
                at += velocity * step;
                if at.y < -height {
                    (at.y, velocity.y) = (-height, -velocity.y * bounce);
                }
            }
            assert!(fall.offset(2.0).abs_diff_eq(at, 0.02), "{fall:?} is at {}, not {at}", fall.offset(2.0));
        }
    }
}

//! The damped oscillator in closed form, stretched over the time that it takes to settle.

use std::f64::consts::PI;

/// A spring has settled once it stays this near its goal.
const SETTLED: f64 = 0.001;

#[derive(Clone, Copy)]
pub struct Spring {
    /// Damping over twice the mass.
    decay: f64,
    /// Stiffness over mass: the undamped frequency, squared.
    tension: f64,
    velocity: f64,
    /// The frequency of its swings, or the matching rate of a spring that is too damped to swing.
    frequency: f64,
    swings: bool,
    pub duration: f64,
    /// The offset that is left at the end.
    residue: f64,
}

impl Spring {
    pub fn new([stiffness, damping, mass, velocity]: [f64; 4]) -> Self {
        let decay = damping / (2.0 * mass);
        let tension = stiffness / mass;
        let excess = tension - decay * decay;
        // At this floor both formulas equal the critically damped one to rounding, so it needs no third.
        let frequency = excess.abs().sqrt().max(decay * 1e-9);
        let mut spring =
            Self { decay, tension, velocity, frequency, swings: excess > 0.0, duration: 0.0, residue: 0.0 };
        spring.duration = spring.settling_time();
        spring.residue = spring.offset(spring.duration);
        spring
    }

    pub fn at(&self, t: f64) -> f64 {
        // The residue is taken out over the last moments, so that it lands on 1 with no jump.
        1.0 + self.offset(t * self.duration) - self.residue * t.powi(32)
    }

    /// Its position less its goal: -1 at first.
    fn offset(&self, seconds: f64) -> f64 {
        let Self { decay, frequency, .. } = *self;
        let push = (self.velocity - decay) / frequency;
        if self.swings {
            let (sin, cos) = (frequency * seconds).sin_cos();
            (-decay * seconds).exp() * (push * sin - cos)
        } else {
            // The same with sinh and cosh, arranged so that nothing overflows or cancels.
            let slow = (-self.tension / (decay + frequency) * seconds).exp();
            let sinh = -(-2.0 * frequency * seconds).exp_m1() / 2.0;
            slow * (push * sinh - (1.0 - sinh))
        }
    }

    /// The last moment at which it turns round while not yet settled, or 0.
    fn last_wide_turn(&self) -> f64 {
        let rise = -self.velocity * self.frequency;
        let run = self.tension - self.decay * self.velocity;
        let phase = if self.swings { rise.atan2(run).rem_euclid(PI) } else { (rise / run).atanh() };
        let first = phase / self.frequency;
        let reach = self.offset(first).abs();
        if !(first >= 0.0 && reach > SETTLED) {
            return 0.0;
        }
        let half_period = PI / self.frequency;
        let later_turns = if self.swings { ((reach / SETTLED).ln() / (self.decay * half_period)).floor() } else { 0.0 };
        first + later_turns * half_period
    }

    fn settling_time(&self) -> f64 {
        let mut early = self.last_wide_turn();
        let side = self.offset(early).signum();
        let is_wide = |seconds: f64| side * self.offset(seconds) > SETTLED;
        // Under a quarter of a period, so that doubling cannot leap a whole swing.
        let mut span = 1.0 / (self.decay + self.frequency);
        while is_wide(early + span) {
            span *= 2.0;
        }
        let mut late = early + span;
        for _ in 0..60 {
            let middle = early.midpoint(late);
            *(if is_wide(middle) { &mut early } else { &mut late }) = middle;
        }
        late
    }
}

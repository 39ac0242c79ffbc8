//! Particles that ignore each other, so that each one's place is a function of time and nothing is recorded.

use glam::{DVec2, DVec3, Vec2};
use kurbo::Rect;

use crate::shape::rect_size;
use crate::timing::Mix;

/// The shares of its life in which a particle fades in and out.
const FADE_IN: f64 = 0.05;
const FADE_OUT: f64 = 0.3;
/// Moves a particle's birthplace from one life to the next, filling the area evenly: the R2 sequence.
const REBIRTH: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);

/// The rules of a field of particles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Particles {
    /// How many there are at any time.
    pub count: usize,
    /// Where they are born.
    pub area: Rect,
    /// Units a second, for the nearest.
    pub velocity: DVec2,
    /// The most random speed, in any direction, that is added to that.
    pub spread: f64,
    /// The least and the greatest scale, for the nearest.
    pub size: [f64; 2],
    /// From 0 to 1: how much smaller and slower the farthest are.
    pub depth: f64,
    /// Whether one that leaves the area comes back on its other side.
    pub wrap: bool,
    /// Units a second, each second.
    pub gravity: DVec2,
    /// Seconds until each is born again. Their ages are spread evenly from the first moment.
    pub life: Option<f64>,
    /// How they move along z, which counts only in a space.
    pub rise: Rise,
    /// For all that is random.
    pub seed: u64,
}

/// The z parts of the area, the velocity and the gravity of [`Particles`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rise {
    /// The bottom and the top of where they are born.
    pub range: DVec2,
    /// Units a second, upwards.
    pub velocity: f64,
    /// Units a second, each second, upwards.
    pub gravity: f64,
}

impl Rise {
    /// For particles that keep to their plane.
    pub const NONE: Self = Self { range: DVec2::ZERO, velocity: 0.0, gravity: 0.0 };
}

#[derive(Clone, Copy, Debug)]
struct Particle {
    /// As shares of the area.
    birthplace: Vec2,
    velocity: Vec2,
    /// 1 for the nearest; it scales size and motion alike, as perspective does.
    nearness: f32,
    scale: f32,
    /// The share of its life that it has lived at time 0.
    age: f32,
}

/// Particles whose random traits are drawn.
#[derive(Clone, Debug)]
pub struct ParticleField {
    rules: Particles,
    particles: Vec<Particle>,
    /// For each, the elevation of its birthplace and its speed upwards; empty if all keep to their plane.
    rises: Vec<Vec2>,
    /// Whether each is born again where it first was.
    keeps_birthplaces: bool,
}

impl Particles {
    /// Draws each particle's traits.
    pub fn field(self) -> ParticleField {
        let mut random = fastrand::Rng::with_seed(self.seed);
        let draw = |index: usize| {
            let nearness = 1.0 - self.depth.clamp(0.0, 1.0) * (1.0 - (index + 1) as f64 / self.count as f64);
            let scatter = DVec2::from_angle(random.f64() * std::f64::consts::TAU) * random.f64().sqrt() * self.spread;
            Particle {
                birthplace: Vec2::new(random.f32(), random.f32()),
                velocity: (self.velocity + scatter).as_vec2(),
                nearness: nearness as f32,
                scale: (self.size[0].mix(&self.size[1], random.f64()) * nearness) as f32,
                age: random.f32(),
            }
        };
        let particles = (0..self.count).map(draw).collect();
        let Rise { range, velocity, .. } = self.rise;
        let rise = |_| {
            DVec2::new(range.x.mix(&range.y, random.f64()), velocity + (2.0 * random.f64() - 1.0) * self.spread)
                .as_vec2()
        };
        let rises = (0..if self.rise == Rise::NONE { 0 } else { self.count }).map(rise).collect();
        ParticleField { particles, rises, keeps_birthplaces: false, rules: self }
    }

    /// Like [`Self::field`], with one particle born at each of these points, which lie in its area.
    pub fn field_at(self, points: &[DVec3]) -> ParticleField {
        let mut field = Self { count: points.len(), wrap: false, ..self }.field();
        let extent = rect_size(self.area).max(DVec2::splat(1e-12));
        for (index, point) in points.iter().enumerate() {
            let share = (point.truncate() - DVec2::new(self.area.x0, self.area.y0)) / extent;
            field.particles[index].birthplace = share.as_vec2();
            field.rises.get_mut(index).into_iter().for_each(|rise| rise.x = point.z as f32);
        }
        ParticleField { keeps_birthplaces: true, ..field }
    }
}

impl ParticleField {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.particles.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.particles.is_empty()
    }

    /// Gives `visit` each particle's position, scale and opacity at `t` seconds, far ones first.
    #[inline]
    pub fn each(&self, t: f64, mut visit: impl FnMut(Vec2, f32, f32)) {
        self.each_with_age(t, |at, particle, _, opacity| visit(at.as_vec2(), particle.scale, opacity));
    }

    /// The same with their elevations.
    #[inline]
    pub fn each_in_space(&self, t: f64, mut visit: impl FnMut(DVec3, f32, f32)) {
        let Rise { range, gravity, .. } = self.rules.rise;
        let (mut rises, height) = (self.rises.iter(), range.y - range.x);
        self.each_with_age(t, |at, particle, age, opacity| {
            let rise = rises.next().copied().unwrap_or_default().as_dvec2();
            let z = rise.x + (rise.y + gravity * age / 2.0) * age * f64::from(particle.nearness);
            let laps = if self.rules.wrap && height > 0.0 { floor((z - range.x) / height) } else { 0.0 };
            visit(at.extend(z - laps * height), particle.scale, opacity);
        });
    }

    #[inline]
    fn each_with_age(&self, t: f64, mut visit: impl FnMut(DVec2, &Particle, f64, f32)) {
        let Particles { area, wrap, gravity, life, .. } = self.rules;
        let origin = DVec2::new(area.x0, area.y0);
        let extent = rect_size(area);
        // An area with no extent along an axis has nothing to wrap round there.
        let laps_per_unit = extent.map(|length| if wrap && length != 0.0 { 1.0 / length } else { 0.0 });
        let life = life.filter(|&life| life > 0.0).map(|life| (life, t / life));
        for particle in &self.particles {
            let mut birthplace = particle.birthplace.as_dvec2();
            let mut age = t;
            let mut opacity = 1.0;
            if let Some((life, lives_since_start)) = life {
                let lives = lives_since_start + f64::from(particle.age);
                let past = floor(lives);
                let lived = lives - floor(lives);
                if !self.keeps_birthplaces {
                    birthplace = (birthplace + REBIRTH * past).map(|share| share - floor(share));
                }
                age = lived * life;
                opacity = (lived * (1.0 / FADE_IN)).min((1.0 - lived) * (1.0 / FADE_OUT)).min(1.0);
            }
            let travel = (particle.velocity.as_dvec2() + gravity * (age / 2.0)) * (age * f64::from(particle.nearness));
            let offset = birthplace * extent + travel;
            let at = origin + offset - (offset * laps_per_unit).map(floor) * extent;
            visit(at, particle, age, opacity as f32);
        }
    }
}

/// `f64::floor` is a library call on baseline x86-64, and this loop needs five a particle.
#[inline]
fn floor(x: f64) -> f64 {
    let whole = x as i64 as f64;
    whole - f64::from(u8::from(whole > x))
}

#[cfg(test)]
mod tests {
    use super::*;

    const STARS: Particles = Particles {
        rise: Rise::NONE,
        count: 200,
        area: Rect::new(-8.0, -4.0, 8.0, 4.0),
        velocity: DVec2::new(-2.0, 0.0),
        spread: 0.0,
        size: [1.0, 1.0],
        depth: 0.8,
        wrap: false,
        gravity: DVec2::ZERO,
        life: None,
        seed: 1,
    };

    fn at(rules: Particles, t: f64) -> Vec<(Vec2, f32, f32)> {
        let mut all = Vec::new();
        rules.field().each(t, |position, scale, opacity| all.push((position, scale, opacity)));
        all
    }

    #[test]
    fn nearer_ones_come_later_larger_and_faster() {
        let before = at(STARS, 0.0);
        let after = at(STARS, 1.0);
        assert!(before.is_sorted_by_key(|particle| particle.1));
        for ((from, scale, _), (to, ..)) in before.into_iter().zip(after) {
            assert!((to - from).abs_diff_eq(Vec2::new(-2.0 * scale, 0.0), 1e-5));
        }
    }

    #[test]
    fn wrapping_moves_them_by_whole_areas_back_inside() {
        let free = Particles { spread: 3.0, ..STARS };
        for ((wrapped, ..), (unwrapped, ..)) in
            at(Particles { wrap: true, ..free }, 100.0).into_iter().zip(at(free, 100.0))
        {
            let laps = (wrapped - unwrapped) / Vec2::new(16.0, 8.0);
            assert!(wrapped.abs().cmple(Vec2::new(8.0, 4.0)).all() && laps.abs_diff_eq(laps.round(), 1e-4));
        }
    }

    #[test]
    fn a_fountain_keeps_to_its_parabola_and_fades_at_the_end() {
        let velocity = DVec2::new(1.0, 5.0);
        let gravity = DVec2::new(0.0, -10.0);
        let fountain =
            Particles { area: Rect::ZERO, velocity, gravity, depth: 0.0, life: Some(1.0), wrap: true, ..STARS };
        for (position, _, opacity) in at(fountain, 1234.5) {
            let age = position.x;
            assert!((0.0..=1.0).contains(&age) && (position.y - 5.0 * age * (1.0 - age)).abs() < 1e-5);
            assert_eq!(opacity == 1.0, (0.05..0.7).contains(&age));
        }
    }
}

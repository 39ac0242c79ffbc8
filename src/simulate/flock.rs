//! Boids. Each flies at one speed and only steers; a grid finds its neighbours.

use std::f32::consts::TAU;

use glam::{DVec2, UVec2, Vec2};
use kurbo::Rect;

use super::recording::{STEP, Sample};
use super::run::{Inputs, Stepper};
use crate::diagnostic::Result;
use crate::shape::rect_size;

/// How far a boid sees, in mean distances between boids, and at most, in units.
const SIGHT_IN_SPACINGS: f32 = 2.0;
const LONGEST_SIGHT: f32 = 1.6;
/// The share of its sight within which others are too near.
const PERSONAL_SPACE: f32 = 0.45;
/// In a crowd a boid heeds about this many of each row of cells, so that a step stays linear.
const MOST_PER_ROW: usize = 32;
/// The pull of each rule at a weight of 1, in radians for each length of sight flown.
const SEPARATION: f32 = 5.0;
const ALIGNMENT: f32 = 2.0;
const COHESION: f32 = 3.0;
const WANDER: f32 = 1.5;
/// The tightest turn, in the same measure.
const AGILITY: f32 = 5.0;

/// One member of a [`Flock`] at the start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Boid {
    /// Where it is.
    pub at: DVec2,
    /// The angle that it flies at; `None` for a random one.
    pub heading: Option<f64>,
}

/// Boids and their rules. A recorded [`BodyPose`](super::BodyPose)'s angle is the heading.
#[derive(Clone, Debug, PartialEq)]
pub struct Flock {
    /// The members.
    pub boids: Vec<Boid>,
    /// The weight of keeping apart.
    pub separation: f64,
    /// The weight of flying the neighbours' way.
    pub alignment: f64,
    /// The weight of making for the neighbours' centre.
    pub cohesion: f64,
    /// Units a second.
    pub speed: f64,
    /// They steer to stay in it.
    pub area: Rect,
    /// For random headings and wandering.
    pub seed: u64,
}

impl Flock {
    pub(super) fn describe(&self, inputs: &mut Inputs) -> Result<()> {
        let Self { boids, separation, alignment, cohesion, speed, area, seed } = self;
        inputs.exact((seed, boids.len()));
        inputs.numbers("a flock's weight", &[*separation, *alignment, *cohesion])?;
        inputs.not_negative("`speed`", *speed)?;
        inputs.numbers("an edge of the flock's area", &[area.x0, area.y0, area.x1, area.y1])?;
        boids.iter().try_for_each(|Boid { at, heading }| {
            inputs.exact(heading.is_some());
            inputs.numbers("a boid's heading", heading.as_slice())?;
            inputs.numbers("a boid's position", &at.to_array())
        })
    }
}

#[derive(Clone, Copy, Default)]
struct Motion {
    at: Vec2,
    direction: Vec2,
}

struct Flier {
    start: Vec2,
    motion: Motion,
    heading: f64,
}

/// Everyone's motion, sorted by square cell. Those outside the area count as in its edge cells.
struct Grid {
    origin: Vec2,
    cell_size: f32,
    size: UVec2,
    /// Where each cell's boids begin in `sorted`.
    starts: Vec<u32>,
    sorted: Vec<Motion>,
}

impl Grid {
    fn cell(&self, at: Vec2) -> UVec2 {
        ((at - self.origin) / self.cell_size).as_uvec2().min(self.size - 1)
    }

    fn index(&self, cell: UVec2) -> usize {
        (cell.y * self.size.x + cell.x) as usize
    }

    fn fill(&mut self, fliers: &[Flier]) {
        self.starts.fill(0);
        for flier in fliers {
            let index = self.index(self.cell(flier.motion.at));
            self.starts[index] += 1;
        }
        for index in 1..self.starts.len() {
            self.starts[index] += self.starts[index - 1];
        }
        for flier in fliers {
            let index = self.index(self.cell(flier.motion.at));
            self.starts[index] -= 1;
            self.sorted[self.starts[index] as usize] = flier.motion;
        }
    }

    /// The boids of the nine cells around `at`, a row of cells at a time.
    fn rows_around(&self, at: Vec2) -> impl Iterator<Item = &[Motion]> {
        let cell = self.cell(at);
        let low = cell.saturating_sub(UVec2::ONE);
        let high = (cell + 1).min(self.size - 1);
        (low.y..=high.y).map(move |y| {
            let [start, end] = [low.x, high.x + 1].map(|x| self.starts[self.index(UVec2::new(x, y))] as usize);
            &self.sorted[start..end]
        })
    }
}

pub(super) struct Flying {
    fliers: Vec<Flier>,
    grid: Grid,
    rules: Rules,
    random: fastrand::Rng,
}

struct Rules {
    separation: f32,
    alignment: f32,
    cohesion: f32,
    /// The distance flown in a step.
    stride: f32,
    sight: f32,
    /// The corners of the part of the area in which no edge is felt.
    calm: [Vec2; 2],
    margin: f32,
}

impl Flying {
    pub fn new(flock: &Flock) -> Self {
        let mut random = fastrand::Rng::with_seed(flock.seed);
        let launch = |boid: &Boid| {
            let heading = boid.heading.unwrap_or_else(|| f64::from(random.f32() * TAU));
            let start = boid.at.as_vec2();
            Flier { start, motion: Motion { at: start, direction: Vec2::from_angle(heading as f32) }, heading }
        };
        let fliers: Vec<_> = flock.boids.iter().map(launch).collect();
        let area = flock.area.abs();
        let origin = DVec2::new(area.x0, area.y0).as_vec2();
        let extent = rect_size(area).as_vec2().max(Vec2::splat(0.01));
        let spacing = (extent.element_product() / fliers.len().max(1) as f32).sqrt();
        let sight = (SIGHT_IN_SPACINGS * spacing).min(LONGEST_SIGHT);
        // No more cells than boids, however wide or thin the area.
        let cell_size = sight.max(spacing).max(extent.max_element() / fliers.len().max(1) as f32);
        let size = (extent / cell_size).as_uvec2() + 1;
        let starts = vec![0; size.element_product() as usize + 1];
        let margin = extent.min_element() / 6.0;
        let rules = Rules {
            separation: SEPARATION * flock.separation as f32,
            alignment: ALIGNMENT * flock.alignment as f32,
            cohesion: COHESION * flock.cohesion as f32,
            stride: (flock.speed * STEP) as f32,
            sight,
            calm: [origin + margin, origin + extent - margin],
            margin,
        };
        let grid = Grid { origin, cell_size, size, starts, sorted: vec![Motion::default(); fliers.len()] };
        Self { fliers, grid, rules, random }
    }
}

impl Rules {
    /// Where its neighbours make a boid want to go.
    fn urge(&self, grid: &Grid, own: Motion) -> Vec2 {
        let mut away = Vec2::ZERO;
        let mut flow = Vec2::ZERO;
        let mut centre = Vec2::ZERO;
        let mut count = 0.0;
        let sight_squared = self.sight * self.sight;
        let space = self.sight * PERSONAL_SPACE;
        for row in grid.rows_around(own.at) {
            for other in row.iter().step_by(row.len() / MOST_PER_ROW + 1) {
                let offset = other.at - own.at;
                let squared = offset.length_squared();
                // Weighted rather than skipped: a branch here is guessed wrong half the time.
                let seen = f32::from(u8::from((squared < sight_squared) & (squared > 0.0)));
                away -= offset * (1.0 / (squared + 1e-12).sqrt() - 1.0 / space).max(0.0);
                flow += other.direction * seen;
                centre += offset * seen;
                count += seen;
            }
        }
        away * self.separation + (flow * self.alignment + centre * (self.cohesion / self.sight)) / f32::max(count, 1.0)
    }

    /// The angle that a boid turns through in this step.
    fn turn(&self, grid: &Grid, own: Motion, whim: f32) -> f32 {
        let sociable = (own.direction.perp_dot(self.urge(grid, own)) + WANDER * whim).clamp(-AGILITY, AGILITY);
        let home = own.at.clamp(self.calm[0], self.calm[1]) - own.at;
        let (homewards, distance) = home.normalize_and_length();
        // Flying straight out, it must still pick a side.
        let side = own.direction.perp_dot(homewards);
        let homing = if own.direction.dot(homewards) < 0.0 { side.signum() } else { side };
        let alarm = (distance / self.margin).min(1.0);
        let curvature = sociable / self.sight * (1.0 - alarm).powi(2) + homing * alarm * AGILITY / self.margin;
        (curvature * self.stride).clamp(-0.5, 0.5)
    }
}

impl Stepper for Flying {
    fn record(&self, row: &mut Vec<Sample>) {
        row.extend(
            self.fliers.iter().map(|flier| (flier.motion.at - flier.start).extend(flier.heading as f32).to_array()),
        );
    }

    fn step(&mut self) {
        self.grid.fill(&self.fliers);
        for Flier { motion, heading, .. } in &mut self.fliers {
            *heading += f64::from(self.rules.turn(&self.grid, *motion, self.random.f32() * 2.0 - 1.0));
            motion.direction = Vec2::from_angle(*heading as f32);
            motion.at += motion.direction * self.rules.stride;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulate::Simulation;

    const AREA: Rect = Rect::new(-8.0, -4.5, 8.0, 4.5);

    fn scattered(count: usize, [separation, alignment, cohesion]: [f64; 3]) -> Flock {
        let mut random = fastrand::Rng::with_seed(7);
        let boid = || Boid { at: DVec2::new(random.f64() * 12.0 - 6.0, random.f64() * 6.0 - 3.0), heading: None };
        let boids = std::iter::repeat_with(boid).take(count).collect();
        Flock { boids, separation, alignment, cohesion, speed: 2.0, area: AREA, seed: 1 }
    }

    /// Once it has settled: the mean distance to the nearest neighbour, and the mean cosine to its heading.
    fn spacing_and_order(weights: [f64; 3]) -> (f64, f64) {
        let flock = scattered(60, weights);
        let recording = Simulation::Flock(flock.clone()).recorded(12.0);
        let mut sum = DVec2::ZERO;
        for seconds in 3..13 {
            let state = |index: usize| {
                let pose = recording.pose(index, f64::from(seconds));
                (flock.boids[index].at + pose.at, pose.angle)
            };
            for index in 0..60 {
                let (at, heading) = state(index);
                let others = (0..60).filter(|&other| other != index).map(state);
                let (nearest, its) = others.min_by(|a, b| a.0.distance(at).total_cmp(&b.0.distance(at))).unwrap();
                sum += DVec2::new(nearest.distance(at), (heading - its).cos());
            }
        }
        (sum / 600.0).into()
    }

    #[test]
    fn each_rule_does_what_it_says() {
        let (spacing, order) = spacing_and_order([0.0; 3]);
        assert!(spacing_and_order([1.0, 0.0, 0.0]).0 > spacing);
        assert!(spacing_and_order([0.0, 1.0, 0.0]).1 > order.max(0.85));
        assert!(spacing_and_order([0.0, 0.0, 1.0]).0 < spacing);
        assert!(spacing_and_order([1.0; 3]).0 > 2.0 * spacing_and_order([0.0, 1.0, 1.0]).0);
    }

    #[test]
    fn they_keep_their_speed_and_stay_in_the_area() {
        let flock = scattered(80, [1.0; 3]);
        let recording = Simulation::Flock(flock.clone()).recorded(10.0);
        for (index, boid) in flock.boids.iter().enumerate() {
            for seconds in (0..100).map(|tenth| f64::from(tenth) / 10.0) {
                let now = recording.pose(index, seconds);
                let next = recording.pose(index, seconds + STEP);
                assert!(AREA.contains(<(f64, f64)>::from(boid.at + now.at)), "{index} at {seconds}");
                assert!(((next.at - now.at) / STEP).abs_diff_eq(DVec2::from_angle(next.angle) * 2.0, 0.01));
            }
        }
    }

    #[test]
    fn twins_part_and_odd_areas_do_no_harm() {
        for area in [AREA, Rect::ZERO, Rect::new(1e6, 0.0, -1e6, 0.0)] {
            let boids = vec![Boid { at: DVec2::ZERO, heading: Some(0.0) }; 2];
            let recording = Simulation::Flock(Flock { boids, area, ..scattered(0, [1.0; 3]) }).recorded(2.0);
            let apart = recording.pose(0, 2.0).at.distance(recording.pose(1, 2.0).at);
            assert!(if area == AREA { apart > 0.1 } else { apart.is_finite() }, "{area:?}");
        }
        assert_eq!(Simulation::Flock(scattered(0, [1.0; 3])).recorded(1.0).share_ready(), 1.0);
    }
}

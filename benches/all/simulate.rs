//! Recording flocks and rigid bodies, finding them again, and sampling particles.

use glam::DVec2;
use inbetween::shape::{self, FillRule};
use inbetween::simulate::{Body, Boid, Flock, Particles, Simulation, World};
use kurbo::{Affine, BezPath, Circle, Rect, Shape};

use crate::measure::{median, timed};

const SECONDS: f64 = 10.0;
const VIEW: Rect = Rect::new(-8.0, -4.5, 8.0, 4.5);

pub fn run() {
    for count in [1000, 10_000] {
        record(&format!("{count} boids"), count, &flock(count));
    }
    let letters = shape::text("abcdefghijklmnopqrstuvwxyz", &Default::default()).art;
    let letter = |index: usize| {
        let piece = &letters.pieces[index % letters.pieces.len()];
        Affine::scale(0.45) * Affine::new(piece.transform.to_cols_array()) * piece.outline.path()
    };
    record("500 discs", 500, &pile(|_| Circle::new((0.0, 0.0), 0.18).to_path(1e-4)));
    record("500 boxes", 500, &pile(|_| Rect::new(0.0, 0.0, 0.35, 0.3).to_path(1e-4)));
    record("500 letters", 500, &pile(letter));
    particles();
}

fn record(label: &str, count: usize, simulation: &Simulation) {
    let finish = || {
        let run = simulation.clone().prepare(SECONDS).expect("a valid simulation");
        let recording = run.recording();
        run.finish(&mut |_| true);
        recording
    };
    let (recording, first) = timed(finish);
    let (_, again) = timed(finish);
    let bytes = recording.bytes() as f64 / count as f64 / (SECONDS * 60.0);
    println!(
        "{SECONDS} s of {label}: {first:.0} ms, {again:.2} ms again, {bytes:.1} bytes an object a frame at 60 fps"
    );
}

fn flock(count: usize) -> Simulation {
    let mut random = fastrand::Rng::with_seed(1);
    let boid = || Boid { at: DVec2::new(random.f64() * 14.0 - 7.0, random.f64() * 7.0 - 3.5), heading: None };
    let boids = std::iter::repeat_with(boid).take(count).collect();
    Simulation::Flock(Flock { boids, separation: 1.0, alignment: 1.0, cohesion: 1.0, speed: 2.0, area: VIEW, seed: 1 })
}

/// 500 bodies that fall into a tub.
fn pile(outline: impl Fn(usize) -> BezPath) -> Simulation {
    let body = |path: BezPath, pivot, dynamic| Body {
        outlines: vec![(path, FillRule::NonZero)],
        pivot,
        dynamic,
        density: 1.0,
        friction: 0.5,
        bounce: 0.0,
        velocity: DVec2::ZERO,
        figure: None,
    };
    let mut random = fastrand::Rng::with_seed(2);
    let falling = (0..500).map(|index| {
        let at = DVec2::new((index % 25) as f64 * 0.6 - 7.3 + random.f64() * 0.15, (index / 25) as f64 * 0.6 - 3.0);
        let path = outline(index);
        let centred = Affine::translate(-path.bounding_box().center().to_vec2()) * path;
        body(Affine::rotate(random.f64() * 6.0).then_translate((at.x, at.y).into()) * centred, at, true)
    });
    let tub = BezPath::from_svg("M-9 20V-5H9V20H8V-4H-8V20Z").expect("valid path data");
    let bodies = falling.chain([body(tub, DVec2::ZERO, false)]).collect();
    Simulation::Physics(World { bodies, pins: Vec::new(), gravity: DVec2::new(0.0, -9.8) })
}

fn particles() {
    let rules = Particles {
        rise: inbetween::simulate::Rise::NONE,
        count: 100_000,
        area: VIEW,
        velocity: DVec2::new(-2.0, 0.0),
        spread: 1.0,
        size: [0.5, 1.0],
        depth: 0.8,
        wrap: true,
        gravity: DVec2::new(0.0, -1.0),
        life: Some(3.0),
        seed: 1,
    };
    let field = rules.field();
    let mut drawn = Vec::with_capacity(rules.count);
    let sample = |frame: u32| {
        drawn.clear();
        timed(|| field.each(f64::from(frame) / 60.0, |at, scale, opacity| drawn.push((at, scale, opacity)))).1
    };
    println!("{} particles with depth, wrap, gravity and life: {:.2} ms", rules.count, median((0..60).map(sample)));
}

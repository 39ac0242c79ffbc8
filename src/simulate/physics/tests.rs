use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DVec2, dvec2};
use kurbo::{BezPath, Circle, Rect, Shape};

use super::{Body, Pin, World};
use crate::shape::FillRule;
use crate::simulate::{Recording, STEP, Simulation};

const G: f64 = 9.8;

fn body(shape: impl Shape) -> Body {
    let centre = shape.bounding_box().center();
    Body {
        outlines: vec![(shape.to_path(1e-4), FillRule::EvenOdd)],
        pivot: dvec2(centre.x, centre.y),
        dynamic: true,
        density: 1.0,
        friction: 0.5,
        bounce: 0.0,
        velocity: DVec2::ZERO,
        figure: None,
    }
}

fn fixed(data: &str) -> Body {
    Body { dynamic: false, ..body(BezPath::from_svg(data).unwrap()) }
}

/// Its top is at y = 0.
fn floor() -> Body {
    fixed("M-50 0H50V-1H-50Z")
}

fn ball(x: f64, y: f64, radius: f64) -> Body {
    body(Circle::new((x, y), radius))
}

fn world(bodies: Vec<Body>, pins: Vec<Pin>) -> Simulation {
    Simulation::Physics(World { bodies, pins, gravity: dvec2(0.0, -G) })
}

fn record(bodies: Vec<Body>, seconds: f64) -> Arc<Recording> {
    world(bodies, Vec::new()).recorded(seconds)
}

fn steps(from: f64, to: f64) -> impl Iterator<Item = f64> {
    ((from / STEP) as u32..(to / STEP) as u32).map(|step| f64::from(step) * STEP)
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

#[test]
fn a_thrown_body_follows_the_parabola() {
    let recording = record(vec![Body { velocity: dvec2(2.0, 3.0), ..ball(0.0, 0.0, 0.5) }], 1.0);
    for t in [0.25, 0.5, 1.0] {
        assert_near(recording.pose(0, t).at.x, 2.0 * t, 1e-3);
        assert_near(recording.pose(0, t).at.y, 3.0 * t - G * t * t / 2.0, 0.012);
    }
}

#[test]
fn a_pendulum_has_its_period() {
    let length = 2.0;
    let radius = 0.1;
    let swing = 0.1_f64;
    let bob = ball(length * swing.sin(), -length * swing.cos(), radius);
    let recording = world(vec![bob], vec![Pin { a: 0, b: None, at: DVec2::ZERO, limits: None }]).recorded(10.0);
    let is_right = |t: f64| recording.pose(0, t).angle > -swing;
    let crossings: Vec<_> = steps(0.0, 9.9).filter(|&t| is_right(t) && !is_right(t + STEP)).collect();
    let period = TAU * ((length + radius * radius / 2.0 / length) / G).sqrt() * (1.0 + swing * swing / 16.0);
    assert_near((crossings[3] - crossings[0]) / 3.0, period, 0.01);
}

#[test]
fn bounces_lose_height_by_the_square() {
    let height = 4.0;
    let bounce = 0.8;
    let recording = record(vec![floor(), Body { bounce, ..ball(0.0, height + 0.5, 0.5) }], 4.0);
    let above_floor = |t: f64| height + recording.pose(1, t).at.y;
    let is_peak = |&t: &f64| above_floor(t) > above_floor(t - STEP) && above_floor(t) >= above_floor(t + STEP);
    let peaks: Vec<_> = steps(0.1, 3.9).filter(is_peak).map(above_floor).collect();
    assert_near(peaks[0], height * bounce.powi(2), 0.08);
    assert_near(peaks[1], height * bounce.powi(4), 0.08);
    assert_eq!(recording.pose(0, 2.0), Default::default());
}

#[test]
fn friction_stops_a_box_where_it_should() {
    let slide = |friction| {
        let sliding = Body { friction, velocity: dvec2(4.0, 0.0), ..body(Rect::new(0.0, 0.0, 1.0, 0.4)) };
        record(vec![floor(), sliding], 2.0).pose(1, 2.0).at.x
    };
    assert_near(slide(0.5), 16.0 / (2.0 * 0.5 * G), 0.03);
    assert_near(slide(0.0), 8.0, 0.01);
}

#[test]
fn a_disc_rolls_down_an_open_path_and_its_turns_add_up() {
    let slope = 0.2_f64.atan();
    let radius = 0.25;
    let disc = ball(radius * slope.sin(), radius * slope.cos(), radius);
    let pose = record(vec![fixed("M-5 1L20 -4"), disc], 3.0).pose(1, 3.0);
    let distance = 2.0 / 3.0 * G * slope.sin() * 9.0 / 2.0;
    assert_near(pose.at.length(), distance, 0.06);
    assert_near(pose.angle, -distance / radius, 0.3);
}

#[test]
fn hollows_holes_and_containers_hold_a_ball() {
    let cup = "M-2 3V-1H2V3H1V0H-1V3Z";
    let ring = "M-2 -1H2V4H-2Z M-1 0H1V3H-1Z";
    for data in [cup, ring, "M-1 0H1V3H-1Z", "M-1 3V0H1V3"] {
        assert_near(record(vec![fixed(data), ball(0.0, 2.25, 0.25)], 2.0).pose(1, 2.0).at.y, -2.0, 0.01);
    }
}

#[test]
fn a_concave_body_lands_astride_a_ball() {
    let arch = body(BezPath::from_svg("M-1 2H-0.6V3H0.6V2H1V3.5H-1Z").unwrap());
    let under = Body { dynamic: false, ..ball(0.0, 0.4, 0.4) };
    assert_near(record(vec![floor(), under, arch], 2.0).pose(2, 2.0).at.y, -2.0, 0.01);
}

#[test]
fn a_fast_body_does_not_pass_through_a_line() {
    let bullet = Body { velocity: dvec2(0.0, -150.0), ..ball(0.0, 3.1, 0.1) };
    assert_near(record(vec![fixed("M-5 0H5"), bullet], 1.0).pose(1, 1.0).at.y, -3.0, 0.02);
}

#[test]
fn a_pin_stops_at_its_limits() {
    for (limits, rest) in [([-0.5, 0.1], -0.5), ([-0.1, 4.0], -0.1)] {
        let pin = Pin { a: 0, b: None, at: DVec2::ZERO, limits: Some(limits) };
        let arm = world(vec![body(Rect::new(0.0, -0.1, 2.0, 0.1))], vec![pin]).recorded(2.0);
        assert_near(arm.pose(0, 2.0).angle, rest, 0.02);
        let on_a_post = vec![fixed("M-1 -1H0.5V1H-1Z"), body(Rect::new(0.0, -0.1, 2.0, 0.1))];
        assert_near(world(on_a_post, vec![Pin { b: Some(1), ..pin }]).recorded(2.0).pose(1, 2.0).angle, rest, 0.02);
    }
    let wide = Pin { a: 0, b: None, at: DVec2::ZERO, limits: Some([-10.0, 10.0]) };
    let arm = world(vec![body(Rect::new(0.0, -0.1, 2.0, 0.1))], vec![wide]).recorded(2.0);
    assert_near(steps(0.0, 2.0).map(|t| arm.pose(0, t).angle).fold(0.0, f64::min), -PI, 0.1);
}

#[test]
fn only_bodies_of_one_figure_pass_through_each_other() {
    let fall = |lower, upper| {
        let block = |bottom, figure| Body { figure, ..body(Rect::new(0.0, bottom, 1.0, bottom + 1.0)) };
        record(vec![floor(), block(0.0, lower), block(2.0, upper)], 2.0).pose(2, 2.0).at.y
    };
    assert_near(fall(Some(40), Some(40)), -2.0, 0.01);
    assert_near(fall(Some(40), Some(8)), -1.0, 0.01);
    assert_near(fall(Some(0), None), -1.0, 0.01);
}

#[test]
fn random_and_degenerate_bodies_stay_finite() {
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..60 {
        let mut scribble = || {
            let scale = [0.0, 1e-30, 1e-4, 1.0, 1.0, 1e5][random.usize(..6)];
            let mut path = BezPath::new();
            path.move_to((0.0, 0.0));
            for _ in 0..random.usize(..8) {
                path.line_to((f64::from(random.i8(-3..3)) * scale, f64::from(random.i8(-3..3)) * scale));
            }
            path.extend(random.bool().then_some(kurbo::PathEl::ClosePath));
            Body { dynamic: random.bool(), bounce: [0.0, 1.0, 1e6][random.usize(..3)], ..body(path) }
        };
        let bodies = vec![scribble(), scribble(), scribble(), Body { outlines: Vec::new(), ..ball(0.0, 0.0, 1.0) }];
        let recording = world(bodies, vec![Pin { a: 0, b: Some(1), at: DVec2::ONE, limits: None }]).recorded(0.5);
        assert!(
            (0..4).map(|index| recording.pose(index, 0.5)).all(|pose| pose.at.is_finite() && pose.angle.is_finite())
        );
    }
}

#[test]
fn impossible_worlds_are_refused() {
    let refusal = |bodies, pins| world(bodies, pins).prepare(1.0).err().unwrap().message;
    let unit = || ball(0.0, 0.0, 1.0);
    assert!(refusal(vec![Body { density: 0.0, ..unit() }], vec![]).contains("`density`"));
    assert!(refusal(vec![body(Rect::new(0.0, 0.0, 1e20, 1.0))], vec![]).contains("limit"));
    let crowd = (0..2000).map(|index| ball(f64::from(index) * 1e-4, 0.0, 1.0));
    assert!(refusal(crowd.collect(), vec![]).contains("limit"));
    let mut random = fastrand::Rng::with_seed(9);
    let corners: String = (0..2000).map(|_| format!("L{} {}", random.f64(), random.f64())).collect();
    assert!(refusal(vec![fixed(&format!("M0 0{corners}Z"))], vec![]).contains("limit"));
    assert!(refusal(vec![unit()], vec![Pin { a: 0, b: Some(0), at: DVec2::ZERO, limits: None }]).contains("different"));
}

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use super::*;
use crate::timing::{Curve, Keyed, Signal};

#[derive(Debug, Default, PartialEq)]
struct Stage {
    values: [f64; 12],
    log: Vec<String>,
}

/// Takes value `slot` from 0 to 1, and logs as `name`.
fn clip(name: impl ToString, slot: usize, seconds: f64) -> Clip<Stage> {
    let started = format!("+{}", name.to_string());
    let completed = format!("-{}", name.to_string());
    Clip::new(
        Curve::linear().with_domain([0.0, seconds]).drive(move |stage: &mut Stage, value| stage.values[slot] = value),
    )
    .on_start(|stage| stage.log.push(started))
    .on_complete(|stage| stage.log.push(completed))
}

#[test]
fn one_leap_runs_a_chain_in_order_of_time() {
    let mut juggler = Juggler::new();
    let mut stage = Stage::default();
    juggler.schedule(clip("late", 0, 1.0), Start::In(7.0));
    let a = juggler.schedule(clip("a", 1, 2.0), Start::In(1.0));
    let b = juggler.schedule(clip("b", 2, 0.0), Start::After(a, 0.0));
    juggler.schedule(clip("with", 3, 0.25), Start::With(a, 0.5));
    juggler.schedule(clip("overlap", 4, 1.0), Start::After(a, -0.5));
    juggler.schedule(clip("last", 5, 8.0), Start::After(b, 5.5));
    juggler.advance(10.5, &mut stage);
    assert_eq!(stage.log.join(" "), "+a +with -with +overlap -a +b -b -overlap +late -late +last");
    assert_eq!((&stage.values[..6], juggler.len()), (&[1.0, 1.0, 1.0, 1.0, 1.0, 0.25][..], 1));
}

#[test]
fn the_outcome_does_not_depend_on_the_steps() {
    for seed in 0..200 {
        let run = |steps: u32| {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut juggler = Juggler::new();
            let mut stage = Stage::default();
            let mut ids = Vec::new();
            for index in 0..12 {
                let offset = f64::from(random.i8(-4..8)) / 8.0;
                let start = match (random.choice(&ids), random.u8(..3)) {
                    (Some(&leader), 0) => Start::With(leader, offset),
                    (Some(&leader), 1) => Start::After(leader, offset),
                    _ => Start::In(offset),
                };
                let speed = [0.5, 1.0, 4.0][random.usize(..3)];
                ids.push(
                    juggler.schedule(clip(index, index, f64::from(random.u8(..9)) / 8.0).with_speed(speed), start),
                );
            }
            (0..steps).for_each(|_| juggler.advance(2.0 / f64::from(steps), &mut stage));
            let halfway = stage.values;
            juggler.advance(1e3, &mut stage);
            assert!(juggler.is_empty() && stage.log.len() == 24);
            (halfway, stage)
        };
        assert_eq!(run(1), run(64));
    }
}

#[test]
fn many_short_steps_end_a_clip_on_time() {
    let mut juggler = Juggler::new();
    let mut stage = Stage::default();
    juggler.schedule(clip("a", 0, 1.0), Start::Now);
    (0..10).for_each(|_| juggler.advance(0.1, &mut stage));
    assert_eq!((stage.values[0], juggler.is_empty()), (1.0, true));
}

#[test]
fn pausing_and_speed_hold_up_what_follows() {
    let mut juggler = Juggler::new();
    let mut stage = Stage::default();
    let a = juggler.schedule(clip("a", 0, 4.0).on_update(|stage, key| stage.values[2] += key), Start::Now);
    juggler.schedule(clip("b", 1, 4.0), Start::After(a, 0.0));
    juggler.advance(1.0, &mut stage);
    assert!(juggler.pause(a));
    juggler.advance(100.0, &mut stage);
    assert_eq!(stage.values[..3], [0.25, 0.0, 1.0]);
    assert!(juggler.resume(a) && juggler.set_speed(a, 3.0));
    juggler.advance(2.0, &mut stage);
    assert_eq!(stage.values[..3], [1.0, 0.25, 5.0]);
    assert!(!juggler.pause(a));
}

#[test]
fn cancelling_drops_those_that_still_wait() {
    let mut juggler = Juggler::new();
    let mut stage = Stage::default();
    let a = juggler.schedule(clip("a", 0, 4.0), Start::Now);
    juggler.schedule(clip("begun", 1, 4.0), Start::With(a, 0.0));
    let b = juggler.schedule(clip("b", 2, 1.0), Start::After(a, 0.0));
    juggler.schedule(clip("c", 3, 1.0), Start::With(b, 0.0));
    juggler.advance(1.0, &mut stage);
    assert!(juggler.cancel(a) && !juggler.cancel(a));
    juggler.schedule(clip("d", 4, 1.0), Start::After(a, 0.0));
    juggler.advance(100.0, &mut stage);
    assert_eq!((stage.log.join(" ").as_str(), stage.values[0]), ("+a +begun +d -d -begun", 0.25));
}

#[test]
fn odd_numbers_do_no_harm() {
    let mut juggler = Juggler::new();
    let mut stage = Stage::default();
    juggler.schedule(clip("stuck", 0, 1.0).with_speed(f64::NAN), Start::In(f64::NAN));
    juggler.schedule(clip("instant", 1, 1.0).with_speed(f64::INFINITY), Start::Now);
    juggler
        .schedule(Clip::new(Curve::linear().forever().drive(|stage: &mut Stage, x| stage.values[2] = x)), Start::Now);
    [f64::NAN, -1.0, f64::INFINITY, 9.5].into_iter().for_each(|step| juggler.advance(step, &mut stage));
    assert_eq!((&stage.values[..3], juggler.len()), (&[0.0, 1.0, 0.5][..], 2));
}

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn advancing_allocates_nothing() {
    let mut juggler = Juggler::new();
    let mut completed = 0;
    let mut leader = None;
    for index in 0..3000 {
        let clip = Clip::new(Curve::smooth().drive(|_: &mut u32, _| ())).on_complete(|completed| *completed += 1);
        let start = leader.filter(|_| index % 3 > 0).map_or(Start::Now, |leader| Start::After(leader, 0.0));
        leader = Some(juggler.schedule(clip, start));
    }
    let before = ALLOCATIONS.get();
    (0..8).for_each(|_| juggler.advance(0.4, &mut completed));
    assert_eq!((ALLOCATIONS.get() - before, completed), (0, 3000));
}

//! Loading and sampling scenes, with no drawing.

use std::collections::HashMap;
use std::path::Path;

use inbetween::scene::Timeline;
use inbetween::script::{self, LoadOptions};

use crate::measure::{median, timed};

fn load(source: &str) -> Timeline {
    let path = Path::new("bench.luau");
    let sources = HashMap::from([(path.to_owned(), source.to_owned())]);
    let loaded = script::load(path, LoadOptions { sources, ..Default::default() });
    loaded.timeline.unwrap_or_else(|| panic!("{:?}", loaded.diagnostics))
}

fn load_time(source: &str) -> f64 {
    median((0..5).map(|_| timed(|| load(source)).1))
}

/// Microseconds for a frame in the tenth of a second before `end`.
fn sample_time(timeline: &Timeline, end: f64) -> f64 {
    let frames =
        |_| timed(|| (0..50).map(|step| timeline.frame(end - f64::from(step) / 500.0).items.len()).sum::<usize>()).1;
    median((0..21).map(frames)) * 1000.0 / 50.0
}

pub fn run() {
    const TEN: &str = "local o = {} for i = 1, 10 do o[i] = square{ fill = 'red' } end";
    const STEP: &str = "shift{ o[i % 10 + 1], by = {0.01, 0}, duration = 0.125 }";
    for (name, body) in [
        ("played one by one", format!("for i = 1, N do play({STEP}) end")),
        ("in one sequence", format!("local s = {{}} for i = 1, N do s[i] = {STEP} end play(sequence(s))")),
        ("started ahead, last first", format!("for i = N, 1, -1 do start({STEP}, {{ at = i / 8 }}) end")),
        (
            "over an endless clip",
            format!("start(forever(shift{{ o, by = {{0, 1}} }})) for i = 1, N do play({STEP}) end"),
        ),
    ] {
        let [few, some, many] = [100, 10_000, 100_000].map(|count| format!("local N = {count} {TEN} {body}"));
        let [early, late] =
            [&few, &many].map(|source| load(source)).map(|timeline| sample_time(&timeline, timeline.duration()));
        println!(
            "animations {name}: the last frame of 100 takes {early:.1} µs, of 100,000 {late:.1} µs; 10,000 load in {:.0} ms, 100,000 in {:.0} ms",
            load_time(&some),
            load_time(&many)
        );
    }

    let label = "local t = text{ '' } add(t) for i = 1, 10000 do t.text = 10000 + i wait(0.02) end";
    let timeline = load(label);
    let [first, last] = [1.0, timeline.duration()].map(|end| sample_time(&timeline, end));
    println!(
        "a label assigned 10,000 times: loads in {:.1} ms; a frame takes {first:.1} µs at the start, {last:.1} µs at the end",
        load_time(label)
    );

    let frame_loop = "local o = {} for i = 1, 100 do o[i] = dot{} end add(o)
        each_frame{ duration = 10, function(t, dt) for i, d in o do d.at += vec(math.cos(i + t), math.sin(i)) * dt end end }";
    println!("10 s of a frame loop that moves 100 objects: loads in {:.1} ms", load_time(frame_loop));

    for (name, objects, animation) in [
        (
            "1,000 boids",
            "for i = 1, 1000 do o[i] = dot{ fill = COLOR, at = rel(math.random(), math.random()) } end",
            "flock{ o, duration = 10 }",
        ),
        (
            "500 bodies",
            "for i = 1, 500 do o[i] = square{ size = 0.25, fill = COLOR, rotation = i, at = {i % 25 * 0.4 - 5, i // 25 * 0.4 - 3} } end",
            "physics{ dynamic = o, static = { rect{ size = {40, 1}, at = {0, -4} } }, duration = 10 }",
        ),
    ] {
        let source = |color: &str| format!("local COLOR, o = '{color}', {{}} {objects} play({animation})");
        let first = timed(|| load(&source("red"))).1;
        println!(
            "10 s of {name}: recorded in {first:.0} ms, reloaded with another colour in {:.1} ms",
            load_time(&source("blue"))
        );
    }

    let timeline = load("add(particles{ count = 100000, depth = 0.8, velocity = {1, 0}, life = 3 }) wait(10)");
    println!(
        "100,000 particles: sampled in {:.2} ms",
        median((0..50).map(|step| timed(|| timeline.frame(f64::from(step) / 5.0)).1))
    );

    for name in ["long", "lecture", "live-plot", "live-contour", "crowd-10k", "crowd-100k"] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("benches/scenes/{name}.luau"));
        let load = || script::load(&path, LoadOptions::default()).timeline.expect("the scene loads");
        let (timeline, first) = timed(load);
        let frames =
            (0..31).map(|step| timed(|| timeline.frame(timeline.duration() * f64::from(step) / 31.0).items.len()).1);
        println!(
            "{name}.luau: loads in {first:.1} ms, again in {:.1} ms; a frame is sampled in {:.3} ms",
            median((0..5).map(|_| timed(load).1)),
            median(frames)
        );
    }
}

//! The library: curves and tracks beside the `keyframe` crate's, the juggler, and long tables.

use std::fmt::Write;
use std::hint::black_box;

use inbetween::import::{TableOptions, load};
use inbetween::timing::{Clip, Curve, Juggler, Key, Keyed, Signal, Start, Track};
use keyframe::functions::{BezierCurve, EaseInCubic};
use keyframe::{AnimationSequence, EasingFunction, Keyframe};

use crate::measure::{median, timed};

const EVALUATIONS: usize = 200_000;
const ROUNDS: usize = 11;

pub fn run() {
    beziers();
    tracks();
    juggler();
    tables();
}

/// Nanoseconds a call for each of the two, taking turns so that both meet the same load.
fn compare(label: &str, inputs: &[f64], mut ours: impl FnMut(f64) -> f64, mut theirs: impl FnMut(f64) -> f64) {
    fn each(inputs: &[f64], function: &mut impl FnMut(f64) -> f64) -> f64 {
        timed(|| inputs.iter().map(|&input| function(black_box(input))).sum::<f64>()).1 * 1e6 / inputs.len() as f64
    }
    let apart = inputs.iter().map(|&input| (ours(input) - theirs(input)).abs()).fold(0.0, f64::max);
    let (ours, theirs): (Vec<_>, Vec<_>) =
        (0..ROUNDS).map(|_| (each(inputs, &mut ours), each(inputs, &mut theirs))).unzip();
    let ours = median(ours);
    let theirs = median(theirs);
    println!("{label}: {ours:.1} ns, keyframe {theirs:.1} ns, {:.1}× (values differ by {apart:.0e})", theirs / ours);
}

/// From 0 to `end`: as in play, and as in scrubbing.
fn orders(end: f64) -> [(&'static str, Vec<f64>); 2] {
    let rising: Vec<_> = (0..EVALUATIONS).map(|index| end * index as f64 / EVALUATIONS as f64).collect();
    let mut shuffled = rising.clone();
    fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
    [("in order", rising), ("shuffled", shuffled)]
}

fn beziers() {
    for handles @ [x1, y1, x2, y2] in [[0.25, 0.1, 0.25, 1.0], [0.0, 0.0, 0.58, 1.0], [0.68, -0.6, 0.32, 1.6]] {
        let ours = Curve::cubic_bezier(handles).expect("valid handles");
        let theirs = BezierCurve::from([x1, y1].into(), [x2, y2].into());
        for (order, inputs) in orders(1.0) {
            compare(&format!("{ours}, {order}"), &inputs, |t| ours.at(t), |t| theirs.y(t));
        }
    }
}

fn tracks() {
    for count in [4, 30, 1000] {
        let mut random = fastrand::Rng::with_seed(2);
        let key = |index: u32| Key::new(f64::from(index) + random.f64() * f64::from(index.min(1)) / 2.0, random.f64());
        let keys: Vec<_> = (0..count).map(key).collect();
        let frames = keys.iter().map(|key| Keyframe::new(key.value, key.at, EaseInCubic));
        let mut theirs = AnimationSequence::from(frames.collect::<Vec<_>>());
        let ours = Track::new(keys).expect("valid keys").with_ease("cubic_in".parse().expect("a curve"));
        let mut sample = |key| {
            theirs.advance_to(key);
            theirs.now()
        };
        let [(_, rising), (_, shuffled)] = orders(ours.to());
        let mut cursor = ours.cursor();
        compare(&format!("track of {count} keys, in order, by cursor"), &rising, |key| cursor.at(key), &mut sample);
        compare(&format!("track of {count} keys, in order"), &rising, |key| ours.at(key), &mut sample);
        compare(&format!("track of {count} keys, shuffled"), &shuffled, |key| ours.at(key), &mut sample);
    }
}

fn juggler() {
    const CLIPS: usize = 100_000;
    for (ease, shortest) in
        [("linear", 10.0), ("cubic_out", 10.0), ("ease", 10.0), ("smooth", 10.0), ("cubic_out", 0.0)]
    {
        let curve: Curve = ease.parse().expect("a curve");
        let (mut juggler, mut values) = (Juggler::new(), vec![0.0; CLIPS]);
        let mut random = fastrand::Rng::with_seed(3);
        for index in 0..CLIPS {
            let signal = curve.clone().with_range(0.0, 100.0).with_domain([0.0, shortest + 10.0 * random.f64()]);
            juggler.schedule(Clip::new(signal.drive(move |values: &mut Vec<f64>, x| values[index] = x)), Start::Now);
        }
        let frames: Vec<_> = (0..60).map(|_| timed(|| juggler.advance(1.0 / 60.0, &mut values)).1).collect();
        let first = frames[0];
        let usual = median(frames);
        let ended = CLIPS - juggler.len();
        println!(
            "juggler, {CLIPS} clips, {ease}, {ended} ending: {usual:.2} ms an advance, {first:.1} ms to start all"
        );
    }
}

fn tables() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let mut text = String::from("time,x,y,z\n");
    for t in (0..1_000_000).map(|row| f64::from(row) / 1000.0) {
        writeln!(text, "{t},{:.6},{:.6},{:.3}", t.sin(), t.cos(), t * 3.7).expect("a string takes any text");
    }
    for (label, text) in [("decimal commas", text.replace(',', ";").replace('.', ",")), ("decimal points", text)] {
        // A file that has been read is cached, so each round has its own.
        let loads = (0..5).map(|round| {
            let path = folder.path().join(format!("{label} {round}.csv"));
            std::fs::write(&path, &text).expect("room for the table");
            timed(|| load(&path, &TableOptions::default()).expect("a valid table")).1
        });
        println!("CSV, a million rows of 4 columns, {label}: {:.0} ms", median(loads));
    }
}

use std::sync::Arc;

use glam::{DQuat, DVec2, DVec3};

use super::thin::distance;
use super::*;
use crate::import::{Format, parse};
use crate::timing::{Color, Interpolation, Key, Track, Value};

const OUTPUTS: [Option<u8>; 3] = [None, Some(b','), Some(b'\t')];

fn read_back(converted: &Converted, delimiter: Option<u8>) -> Tracks {
    let format = if delimiter.is_some() { Format::Table } else { Format::Xml };
    parse(format, "out".as_ref(), converted.text.as_bytes(), &TableOptions::default())
        .unwrap_or_else(|error| panic!("{error}\n{}", converted.text))
}

fn random_track(random: &mut fastrand::Rng) -> Track<Value> {
    let kind = random.usize(..7);
    let mut at = random.f64() - 0.5;
    let mut walk = DVec3::ZERO;
    let mut drift = DVec3::ZERO;
    let mut keys = Vec::new();
    for _ in 0..random.usize(1..25) {
        at += [0.0, 0.25, 0.25, random.f64()][random.usize(..4)];
        drift = [drift, drift, DVec3::ZERO, DVec3::from_array([(); 3].map(|()| random.f64() - 0.5)) * 0.3]
            [random.usize(..4)];
        walk += drift;
        let [r, g, a] = walk.to_array().map(|part| part.sin().abs() as f32);
        let values: [Value; 7] = [
            walk.x.into(),
            DVec2::new(walk.x, walk.y).into(),
            walk.into(),
            Color::new(r, g, 0.5, 1.0 - a / 2.0).into(),
            DQuat::from_scaled_axis(walk).into(),
            Value::Text(format!("state {}", walk.x.round()).into()),
            (walk.x > 0.0).into(),
        ];
        keys.push(Key::new(at, values[kind].clone()));
    }
    if random.usize(..5) == 0 {
        keys.last_mut().unwrap().ease = Some("back_out".parse().unwrap());
    }
    let track = Track::new(keys).unwrap();
    match random.usize(..9) {
        0 => track.with_interpolation(Interpolation::Gated),
        1 => track.with_interpolation(Interpolation::Spline),
        2 => track.with_interpolation(Interpolation::Slerp),
        3 => track.with_ease(["bounce_out", "steps(3)", "ease"][random.usize(..3)].parse().unwrap()),
        _ => track,
    }
}

#[test]
fn output_loads_back_within_the_tolerance() {
    let mut random = fastrand::Rng::with_seed(10);
    let mut dropped = 0;
    for round in 0..150 {
        let tracks: Tracks =
            (0..3).map(|index| (format!("thing.{index}"), Arc::new(random_track(&mut random)))).collect();
        let delimiter = OUTPUTS[round % 3];
        let tolerance = [0.002, 0.02, 0.3][random.usize(..3)];
        let converted = rewrite(&tracks, delimiter, tolerance).unwrap();
        let loaded = read_back(&converted, delimiter);
        assert_eq!(loaded.iter().map(|(_, track)| track.len()).sum::<usize>(), converted.kept);
        dropped += converted.dropped;
        for ((name, before), (new_name, after)) in tracks.iter().zip(&loaded) {
            assert_eq!((name, before.from(), before.to()), (new_name, after.from(), after.to()));
            let anywhere = std::iter::repeat_with(|| random.f64() * (before.to() + 2.0) - 1.0).take(200);
            for key in anywhere.chain(before.places().iter().copied()) {
                let error = distance(&before.at(key), &after.at(key));
                assert!(error <= tolerance + 1e-6, "round {round}: {name} is off by {error} at {key}: {before:?}");
            }
        }
    }
    assert!(dropped > 1000, "{dropped}");
}

#[test]
fn with_no_tolerance_only_keys_that_change_nothing_go() {
    let table = "t,x\n0,0\n0.1,0.3\n0.2,0.6\n0.3,0.9\n0.4,0.9\n0.5,0.9000001\n0.6,0.9\n";
    let tracks = parse(Format::Table, "in".as_ref(), table.as_bytes(), &TableOptions::default()).unwrap();
    let expected =
        Converted { text: "time,x\n0,0\n0.3,0.9\n0.4,0.9\n0.5,0.9000001\n0.6,0.9\n".into(), kept: 5, dropped: 2 };
    assert_eq!(rewrite(&tracks, Some(b','), 0.0).unwrap(), expected);
}

#[test]
fn text_stays_text() {
    let texts =
        ["=1+1", "@a", "-2", "1,5", "true", "NaN", "", " padded ", "'tis", "'=x", "a,b;\"c\"\td\r\ne", "<&>]]>", "#1"];
    let tracks: Tracks = (texts.iter().enumerate().filter(|(_, name)| !name.is_empty()))
        .map(|(first, name)| {
            let values = texts.iter().cycle().skip(first).take(texts.len()).map(|&text| Value::Text(text.into()));
            (name.to_string(), Arc::new(Track::evenly(values.collect(), 12.0).unwrap()))
        })
        .collect();
    for delimiter in OUTPUTS {
        let converted = rewrite(&tracks, delimiter, 0.0).unwrap();
        assert_eq!(read_back(&converted, delimiter), tracks);
        assert!(!converted.text.contains(",=") && !converted.text.contains("\t@"));
    }
}

#[test]
fn bad_requests_are_refused_before_reading() {
    assert!(convert("a.csv".as_ref(), "json", None).unwrap_err().message.contains("`.json`"));
    assert!(convert("a.csv".as_ref(), "xml", Some(-1.0)).unwrap_err().message.contains("tolerance"));
}

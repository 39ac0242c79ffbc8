//! Loads scenes through the library, for the tests of the language.

use std::collections::HashMap;
use std::path::Path;

use inbetween::diagnostic::{Diagnostic, Severity};
use inbetween::scene::Timeline;
use inbetween::script::{self, LoadOptions, Loaded};
use serde_json::Value;

/// Runs `source` as if it were the file at `path`.
pub fn load_as(path: &Path, source: &str) -> Loaded {
    let sources = HashMap::from([(path.to_owned(), source.to_owned())]);
    let run = || script::load(path, LoadOptions { sources, on_print: Some(Box::new(|_| {})), ..Default::default() });
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(script::STACK_BYTES).spawn_scoped(scope, run).unwrap().join().unwrap()
    })
}

pub fn load(source: &str) -> Loaded {
    load_as(Path::new("scene.luau"), source)
}

/// A scene that loads with nothing to report.
#[track_caller]
pub fn timeline(source: &str) -> Timeline {
    let loaded = load(source);
    assert!(loaded.diagnostics.is_empty(), "{}\nin {source}", loaded.diagnostics[0]);
    loaded.timeline.unwrap()
}

/// The last thing that a scene reports, which must be this severe and hold these words.
#[track_caller]
pub fn reported(source: &str, severity: Severity, words: &str) -> Diagnostic {
    let diagnostic = load(source).diagnostics.pop().unwrap_or_else(|| panic!("nothing is reported for {source}"));
    let said = format!("{} {}", diagnostic.message, diagnostic.hint.as_deref().unwrap_or(""));
    assert!(diagnostic.severity == severity && said.contains(words), "{diagnostic}\nlacks `{words}`, for {source}");
    diagnostic
}

/// What `sample` has at a path such as `sq.at` or `camera.zoom`.
#[track_caller]
pub fn sampled(timeline: &Timeline, time: f64, path: &str) -> Value {
    let report = timeline.report(time);
    let top = if path.starts_with("camera") { &report } else { &report["objects"] };
    top.pointer(&format!("/{}", path.replace('.', "/"))).unwrap_or_else(|| panic!("no {path} in {report}")).clone()
}

#[track_caller]
pub fn numbers(timeline: &Timeline, time: f64, path: &str) -> Vec<f64> {
    match sampled(timeline, time, path) {
        Value::Array(numbers) => numbers.iter().map(|number| number.as_f64().unwrap()).collect(),
        number => vec![number.as_f64().unwrap()],
    }
}

#[track_caller]
pub fn assert_near(timeline: &Timeline, time: f64, path: &str, expected: &[f64]) {
    let found = numbers(timeline, time, path);
    let is_near = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4);
    assert!(is_near, "{path} at {time} is {found:?}, not {expected:?}");
}

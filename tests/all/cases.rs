//! The scenes in `tests/cases`, whose `--?` comments state what must hold:
//!
//! ```text
//! --? duration SECONDS
//! --? at TIME PATH JSON [~TOLERANCE]          PATH goes into `sample`'s objects, or `camera`; `#` counts
//! --? mute LAYERS at TIME PATH JSON
//! --? pixel TIME [X,Y] [R,G,B,A] [~TOLERANCE] in scene units
//! --? frames COUNT [FLAGS]
//! --? error WORD | --? warning WORD           reported on this line, with WORD in its message or hint
//! ```

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use inbetween::diagnostic::Diagnostic;
use inbetween::frame::FRAME_HEIGHT;
use inbetween::render::{self, Gpu};
use inbetween::scene::Timeline;
use inbetween::script::{self, LoadOptions, Loaded};
use inbetween::timing::{Layer, Mute};
use serde_json::{Value, json};

use crate::common::{Folder, repository};

type Checked<T = ()> = Result<T, Box<dyn std::error::Error>>;

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

fn load(scene: &Path, mute: Mute) -> Loaded {
    std::thread::scope(|scope| {
        let deep = std::thread::Builder::new().stack_size(script::STACK_BYTES);
        let loading = deep.spawn_scoped(scope, || script::load(scene, LoadOptions { mute, ..Default::default() }));
        loading.unwrap().join().unwrap()
    })
}

fn color_bytes(value: &Value) -> Option<Value> {
    let digits = value.as_str()?.strip_prefix('#').filter(|digits| digits.len() == 8)?;
    Some(json!(u32::from_str_radix(digits, 16).ok()?.to_be_bytes()))
}

fn close(got: &Value, want: &Value, tolerance: f64) -> bool {
    if let (Some(got), Some(want)) = (color_bytes(got), color_bytes(want)) {
        return close(&got, &want, 1.0);
    }
    match (got, want) {
        (Value::Array(got), Value::Array(want)) => {
            got.len() == want.len() && got.iter().zip(want).all(|(got, want)| close(got, want, tolerance))
        }
        _ => got.as_f64().zip(want.as_f64()).map_or(got == want, |(got, want)| (got - want).abs() <= tolerance),
    }
}

fn expect(got: Value, words: &[&str], tolerance: f64) -> Checked {
    let text = words.join(" ");
    let (want, tolerance) = match text.split_once(" ~") {
        Some((want, given)) => (want, given.parse()?),
        None => (text.as_str(), tolerance),
    };
    if close(&got, &serde_json::from_str(want)?, tolerance) { Ok(()) } else { Err(format!("got {got}").into()) }
}

fn sampled(timeline: &Timeline, time: &str, path: &str) -> Checked<Value> {
    let mut report = timeline.report(timeline.time_of(time)?);
    let mut node = report["objects"].take();
    node["camera"] = report["camera"].take();
    for step in path.split('.') {
        node = match &node {
            Value::Array(entries) if step == "#" => Some(json!(entries.len())),
            Value::Array(entries) => entries.get(step.parse::<usize>()?).cloned(),
            _ => node.get(step).cloned(),
        }
        .ok_or_else(|| format!("no `{step}` in {node}"))?;
    }
    Ok(node)
}

fn pixel(timeline: &Timeline, time: &str, point: &str) -> Checked<Value> {
    let size = timeline.settings().size;
    let picture = render::still(&GPU, &timeline.frame(timeline.time_of(time)?), size)?;
    let ([width, height], [x, y]) = (size.map(f64::from), serde_json::from_str::<[f64; 2]>(point)?);
    let unit = height / FRAME_HEIGHT;
    Ok(json!(picture.get_pixel((width / 2.0 + x * unit) as u32, (height / 2.0 - y * unit) as u32).0))
}

fn check(scene: &Path, loaded: &Loaded, line: usize, claim: &str) -> Checked {
    let timeline = || loaded.timeline.as_ref().ok_or("the scene did not load");
    match claim.split(' ').collect::<Vec<_>>()[..] {
        ["duration", ref want @ ..] => expect(json!(timeline()?.duration()), want, 1e-6),
        ["at", time, path, ref want @ ..] => expect(sampled(timeline()?, time, path)?, want, 1e-3),
        ["mute", layers, "at", time, path, ref want @ ..] => {
            let mute = layers.split(',').map(str::parse::<Layer>).collect::<Result<_, _>>()?;
            let muted = load(scene, mute).timeline.ok_or("the muted scene did not load")?;
            expect(sampled(&muted, time, path)?, want, 1e-3)
        }
        ["pixel", time, point, ref want @ ..] => expect(pixel(timeline()?, time, point)?, want, 3.0),
        ["frames", count, ref flags @ ..] => {
            let arguments = [&["render", scene.to_str().unwrap(), "--size", "32x18", "-o", "-"], flags].concat();
            let bytes = Folder::empty().run(&arguments).ok().stdout.len();
            expect(json!(bytes as f64 / (32.0 * 18.0 * 4.0)), &[count], 0.0)
        }
        [severity @ ("error" | "warning"), word] => {
            let fits = |found: &Diagnostic| {
                let said = format!("{} {}", found.message, found.hint.as_deref().unwrap_or_default());
                found.severity.to_string() == severity
                    && found.place.as_ref().is_some_and(|place| place.line == line)
                    && said.to_lowercase().contains(&word.to_lowercase())
            };
            if loaded.diagnostics.iter().any(fits) {
                Ok(())
            } else {
                Err(format!("got {:?}", loaded.diagnostics).into())
            }
        }
        _ => Err("not a known claim".into()),
    }
}

fn faults(scene: &Path) -> Vec<String> {
    let text = fs::read_to_string(scene).unwrap();
    let claims: Vec<_> =
        (1..).zip(text.lines()).filter_map(|(line, text)| Some((line, text.split_once("--? ")?.1.trim()))).collect();
    assert!(!claims.is_empty(), "{} states nothing", scene.display());
    let loaded = load(scene, Mute::NONE);
    if loaded.timeline.is_none() != claims.iter().any(|(_, claim)| claim.starts_with("error ")) {
        return vec![format!("{}: loading gave {:?}", scene.display(), loaded.diagnostics)];
    }
    let fault = |&(line, claim): &(usize, &str)| {
        check(scene, &loaded, line, claim).err().map(|why| format!("{}:{line}: {claim}: {why}", scene.display()))
    };
    claims.iter().filter_map(fault).collect()
}

fn all_hold_in(folder: &str) {
    let files = fs::read_dir(repository("tests/cases").join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let scenes: Vec<_> = files.filter(|file| file.extension().is_some_and(|extension| extension == "luau")).collect();
    assert!(!scenes.is_empty());
    let faults: Vec<_> = scenes.iter().flat_map(|scene| faults(scene)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn basics() {
    all_hold_in("basics");
}

#[test]
fn timing() {
    all_hold_in("timing");
}

#[test]
fn objects() {
    all_hold_in("objects");
}

#[test]
fn keyframes() {
    all_hold_in("keyframes");
}

#[test]
fn motion() {
    all_hold_in("motion");
}

#[test]
fn laws() {
    all_hold_in("laws");
}

#[test]
fn inputs() {
    all_hold_in("inputs");
}

#[test]
fn space() {
    all_hold_in("space");
}

#[test]
fn explainer() {
    all_hold_in("explainer");
}

#[test]
fn films() {
    all_hold_in("films");
}

#[test]
fn bad_input() {
    all_hold_in("bad-input");
}

#[test]
fn false_claims_are_caught() {
    let false_claims = ["duration 2", "at 0 a.at [1,0.01]", "at 0 a.fill \"#fd0000ff\"", "at 0 b.at null", "warning a"];
    let claims: String = false_claims.iter().map(|claim| format!("--? {claim}\n")).collect();
    let folder =
        Folder::with_scene(&format!("add(square{{ name = 'a', fill = 'red', at = {{1, 0}} }}) wait(1)\n{claims}"));
    assert_eq!(faults(&folder.path("scene.luau")).len(), false_claims.len());
}

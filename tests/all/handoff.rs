//! What `check --json` tells developers of each clip.

use serde_json::{Value, json};

use crate::browser::Browser;
use crate::common::Folder;
use crate::scenes::{numbers, timeline};

fn report(scene: &str) -> Value {
    Folder::with_scene(scene).run(&["check", "scene.luau", "--json"]).ok().json()
}

#[test]
fn each_clip_has_its_targets_by_the_scripts_own_names_with_their_values() {
    let report = report(
        "local knob, word = circle{ fill = 'red' }, text{ 'ab' }
         add(knob) wait(1)
         play(shift{ knob, name = 'toggle', by = {1, 0}, slot = {0.5, 1} }, tween{ knob, word, fill = 'blue', interval = 0.25 })
         knob.x = 7",
    );
    let target = &report["clips"][0]["targets"][0];
    let seen = json!([target["target"], target["start"], target["duration"], target["properties"]]);
    assert_eq!(seen, json!(["knob", 1.5, 0.5, { "at": { "from": [0.0, 0.0], "to": [1.0, 0.0] } }]));
    let [tween] = &report["unnamed_clips"].as_array().unwrap()[..] else { panic!("{report}") };
    let targets = tween["targets"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["target"], it["start"], it["properties"]["fill"]["to"]]));
    assert_eq!(targets.collect::<Value>(), json!([["knob", 1.0, "#0000ffff"], ["word", 1.25, "#0000ffff"]]));
}

#[test]
fn a_springs_numbers_move_as_the_clip_does_however_it_is_stretched() {
    let shift =
        |keys: &str| format!("shift{{ s, name = 'it', by = {{1, 0}}, ease = 'spring(260, 12, 2, 3)', {keys} }}");
    let plays = [
        shift(""),
        shift("duration = 0.5"),
        shift("duration = 2, slot = {0, 0.5}, times = 2"),
        format!("sequence{{ {}, duration = 3 }}", shift("")),
    ];
    for play in plays {
        let scene = format!("local s = square{{ name = 's' }} play({play})");
        let spring = &report(&scene)["clips"][0]["spring"];
        let [stiffness, damping, mass, mut speed] =
            ["stiffness", "damping", "mass", "velocity"].map(|name| spring[name].as_f64().unwrap());
        let (timeline, mut x) = (timeline(&scene), 0.0);
        for step in 1..=40_000 {
            speed += (stiffness * (1.0 - x) - damping * speed) / mass * 1e-5;
            x += speed * 1e-5;
            if step % 2000 == 0 {
                assert!((numbers(&timeline, f64::from(step) * 1e-5, "s.at")[0] - x).abs() < 0.003, "{play}: {spring}");
            }
        }
    }
    let bent = format!("local s = square{{}} play(together{{ {}, ease = 'quad_in' }})", shift(""));
    assert_eq!(report(&bent)["clips"][0]["spring"], Value::Null);
}

#[test]
fn the_css_of_a_clip_moves_an_element_as_the_scene_does() {
    let (mut browser, folder) = (Browser::new([100, 100]), Folder::empty());
    browser.open(&folder.write("a.html", "<style id='sheet'></style><div id='it' class='my-box-1'></div>"), "");
    for play in [
        "shift{ s, by = {2, 1}, ease = 'spring(260, 12)', duration = 0.9",
        "shift{ s, by = {2, 1}, slot = {0.2, 0.8}, effects = { jump = 1 }",
        "shift{ s, by = {2, 0}, times = 3, alternate = true, ease = 'back_out'",
        "keys{ s, at = { {0, {0, 0}}, {0.5, {1, 2}, ease = 'hold'}, {0.7, {3, 0}}, {1, {-1, 0}} }",
        "tween{ s, at = {1, 1}, rotation = 2, opacity = 0.2, behavior = 'back_and_forth'",
        "tween{ s, at = {1, 1}, rotation = 2, opacity = 0.2",
    ] {
        let scene = format!("local s = square{{ name = 'my box}} 1' }} add(s) play({play}, name = '*/ {{a' }})");
        let css = report(&scene)["clips"][0]["targets"][0]["keyframes"].take();
        let timeline = timeline(&scene);
        for time in [0.11, 0.37, 0.58, 0.83] {
            let seen = browser.evaluate(&format!(
                "sheet.textContent = {css}; it.getAnimations().forEach(own => {{ own.pause(); own.currentTime = {time} * 1000 }});
                 style = getComputedStyle(it); [x, y] = style.translate.split(' ');
                 [x, y, style.rotate, style.opacity].map(own => parseFloat(own) || 0)"
            ));
            let own = |name: &str| numbers(&timeline, time, &format!("my box}} 1.{name}"));
            let wanted = [
                (own("at")[0] * 120.0, 1.5),
                (own("at")[1] * -120.0, 1.5),
                (-own("rotation")[0].to_degrees(), 0.5),
                (own("opacity")[0], 0.01),
            ];
            let is_near = (0..4).all(|index| (seen[index].as_f64().unwrap() - wanted[index].0).abs() < wanted[index].1);
            assert!(is_near, "{play} at {time}: {seen}, not {wanted:?}, from {}", css.as_str().unwrap());
        }
    }
}

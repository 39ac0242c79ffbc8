//! The exported page, used in a real browser.

use serde_json::json;

use crate::browser::Browser;
use crate::common::{Folder, repository};
use crate::web::{frame, share_off};

const TALK: &str = "local s = square{ size = 2, fill = 'red', at = {-4, 0} }
play(appear{ s, duration = 0.3 }) mark('one') caption('It moves.', 0.4)
play(shift{ s, by = {8, 0}, duration = 0.4 }) mark('two')
play(rotate{ s, by = 1, duration = 30 })";

fn open(scene: &str, flags: &[&str]) -> (Folder, Browser) {
    let folder = Folder::with_scene(scene);
    std::fs::copy(repository("tests/manual/music.wav"), folder.path("music.wav")).unwrap();
    folder.run(&[&["render", "scene.luau", "-o", "a.html"], flags].concat()).ok();
    let mut browser = Browser::new([640, 360]);
    browser.open(&folder.path("a.html"), "");
    (folder, browser)
}

fn rests_at(browser: &mut Browser) -> f64 {
    browser.wait_until("inbetween.paused");
    browser.evaluate("inbetween.time").as_f64().unwrap()
}

#[test]
fn marks_are_slides_and_the_keys_and_the_scrubber_move_the_playhead() {
    let (folder, mut browser) = open(TALK, &[]);
    assert_eq!(rests_at(&mut browser), 0.3);
    assert_eq!(browser.evaluate("[caption.textContent, slide.textContent]"), json!(["It moves.", "1 / 2 · one"]));
    browser.press("c");
    assert_eq!(browser.evaluate("caption.textContent"), "");
    for (key, time) in
        [("ArrowRight", 0.7), ("PageUp", 0.3), ("End", 30.7), ("j", 25.7), ("Home", 0.0), (".", 1.0 / 60.0)]
    {
        browser.press(key);
        assert!((rests_at(&mut browser) - time).abs() < 1e-9, "{key}");
    }
    browser.click("picture");
    assert_eq!(rests_at(&mut browser), 0.3);
    browser.press(" ");
    browser.wait_until("inbetween.time > 0.8");
    browser.click("play");
    assert!(rests_at(&mut browser) < 30.0);
    browser.drag("scrubber", [0.1, 0.5]);
    assert!((rests_at(&mut browser) - 15.35).abs() < 0.2);
    browser.drag("picture", [0.3, 0.7]);
    assert_eq!(rests_at(&mut browser), 0.7);
    browser.click("full");
    browser.wait_until("document.fullscreenElement !== null");

    browser.open(&folder.path("a.html"), "#bare");
    browser.evaluate("inbetween.seek(0.5)");
    assert!(share_off(&browser.picture(), &frame(&folder.path("scene.luau"), 0.5)) < 0.01);
    assert_eq!(browser.errors, [""; 0]);
    assert!(
        browser.requests.iter().all(|url| url.contains("/a.html") || url.starts_with("data:")),
        "{:?}",
        browser.requests
    );
}

#[test]
fn a_page_with_sound_waits_for_a_click_and_then_keeps_to_its_sound() {
    let (_folder, mut browser) = open(&format!("audio{{ 'music.wav', loop = true }} add(captions{{}}) {TALK}"), &[]);
    browser.wait_until("(sound_ = document.querySelector('audio')).duration > 30");
    assert_eq!((rests_at(&mut browser), browser.evaluate("start.hidden")), (0.0, json!(false)));
    browser.click("start");
    browser.wait_until("!sound_.paused && inbetween.time > 0.8");
    browser.evaluate("sound_.currentTime = 20");
    browser.wait_until("inbetween.time >= 20 && Math.abs(inbetween.time - sound_.currentTime) < 0.2");
    browser.press("m");
    // The scene draws its own captions.
    assert_eq!(
        browser.evaluate("inbetween.seek(0.5); [sound_.muted, sound_.paused, caption.textContent]"),
        json!([true, true, ""])
    );
}

#[test]
fn nothing_moves_by_itself_for_those_who_want_less_motion() {
    let (folder, mut browser) = open(TALK, &[]);
    browser.call(
        "Emulation.setEmulatedMedia",
        json!({ "features": [{ "name": "prefers-reduced-motion", "value": "reduce" }] }),
    );
    for (fragment, time) in [("#bare", 30.7), ("", 0.3)] {
        browser.open(&folder.path("a.html"), fragment);
        assert_eq!(browser.evaluate("[inbetween.paused, inbetween.time]"), json!([true, time]));
    }
    browser.press("ArrowRight");
    assert_eq!(browser.evaluate("[inbetween.paused, inbetween.time]"), json!([true, 0.7]));
}

#[test]
fn it_loops_if_asked_and_its_controls_fit_a_phone() {
    let (folder, mut browser) = open("mark('a') caption('b') play(appear{ square{}, duration = 0.3 })", &["--loop"]);
    browser.evaluate(
        "turns = 0; last = 0; setInterval(() => { turns += inbetween.time < last; last = inbetween.time }, 5)",
    );
    browser.wait_until("turns > 1");
    browser.resize([320, 640], true);
    browser.open(&folder.path("a.html"), "");
    let fits = "[...document.querySelectorAll('nav button:not([hidden])')].map(it => it.getBoundingClientRect())
        .map(it => it.right <= 320 && it.bottom <= 640 && it.top > 570 && it.width >= 40)";
    assert_eq!(browser.evaluate(fits), json!([true, true, true, true, true]));
}

#[test]
fn only_what_is_about_to_show_is_in_the_document_and_it_comes_back_in_step() {
    let (folder, mut browser) = open(
        "for i = 1, 40 do
           local s = square{ size = 2, fill = 'red', at = {i / 5 - 6, 0} }
           play(shift{ s, by = {3, 2}, duration = 0.5 }) remove(s)
         end
         play(shift{ square{ size = 3, fill = 'blue' }, by = {3, 0}, duration = 0.3 })",
        &[],
    );
    browser.open(&folder.path("a.html"), "#bare");
    for time in [15.25, 0.25, 0.75, 7.2, 6.9] {
        assert!(
            browser.evaluate(&format!("inbetween.seek({time}); picture.querySelectorAll('path').length")).as_u64()
                < Some(6)
        );
        assert!(share_off(&browser.picture(), &frame(&folder.path("scene.luau"), time)) < 0.01, "{time}");
    }
    browser.evaluate("inbetween.seek(18.9); inbetween.play()");
    browser.wait_until(
        "inbetween.time > 20.1 && picture.querySelector('[fill=\"#0000ff\"]').getBoundingClientRect().x > 261",
    );
}

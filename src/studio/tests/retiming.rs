//! What dragging in the timeline writes.

use super::*;
use crate::studio::timeline::{Grip, Retimer};

const HEAD: &str = "local a, b = square{ name = 'a' }, dot{ name = 'b' }\nlocal function go(name) return rotate{ a, by = 1, name = name } end\n";

/// The script after a grip of the clip `x`, or of the step of that number, has moved by `seconds`.
fn retimed(body: &str, grip: fn(usize) -> Grip, seconds: f64, keeps_rest: bool) -> String {
    let mut rig =
        Rig::launch(&[("scene.luau", format!("{HEAD}{body}").as_bytes()), ("a.wav", &steady_wav())], Launch::default());
    let clip = rig.scene().timeline.clips().iter().rposition(|clip| clip.name.as_deref() == Some("x"));
    let grip = grip(clip.unwrap_or(0));
    rig.harness.state_mut().session.tune(|tuner, view| {
        let requests = grip.requests(Retimer { script: view.script(), keeps_rest }, tuner, seconds);
        tuner.propose(view.script(), requests, false);
        tuner.commit();
    });
    rig.settle();
    assert_eq!(rig.session().document.error(), None, "{}", rig.source());
    rig.source().replace(HEAD, "")
}

#[track_caller]
fn assert_writes(grip: fn(usize) -> Grip, keeps_rest: bool, cases: &[(&str, f64, &str)]) {
    let written: Vec<_> =
        cases.iter().map(|(before, seconds, _)| retimed(before, grip, *seconds, keeps_rest)).collect();
    assert_eq!(written, cases.iter().map(|case| case.2).collect::<Vec<_>>());
}

#[test]
fn a_bar_is_moved_by_the_wait_before_it_or_a_new_one() {
    let cases = [
        ("wait(1)\nplay(go('x'))\n", 0.5, "wait(1.5)\nplay(go('x'))\n"),
        ("wait(1)\nplay(go('x'))\n", -3.0, "play(go('x'))\n"),
        ("wait_until(2) mark('m') play(go('x'))", -0.5, "wait_until(1.5) mark('m') play(go('x'))"),
        ("play(go('w'))\n  play(go('x')) -- hi\n", 0.25, "play(go('w'))\n  wait(0.25)\n  play(go('x')) -- hi\n"),
        ("play(go('w')) play(go('x'))", -1.0, "play(go('w')) play(go('x'))"),
        (
            "local BEAT = 0.5 wait(BEAT) wait(BEAT * 2) play(go('x'))",
            0.5,
            "local BEAT = 0.5 wait(BEAT) wait(BEAT * 3) play(go('x'))",
        ),
        ("wait(1) start(go('w')) play(go('x'))", 0.5, "wait(1) start(go('w')) wait(0.5) play(go('x'))"),
        (
            "local function f(n) play(go(n)) wait(1) end f('w') f('x')",
            0.5,
            "local function f(n) play(go(n)) wait(1) end f('w') wait(0.5) f('x')",
        ),
        ("for i = 1, 2 do wait(1) play(go('x')) end", 0.5, "for i = 1, 2 do wait(1.25) play(go('x')) end"),
        ("start(go('x')) wait(3)", 0.5, "start(go('x'), { offset = 0.5 }) wait(3)"),
        ("start{ go('x') } wait(3)", 0.5, "start({ go('x') }, { offset = 0.5 }) wait(3)"),
        (
            "local all = { go('w'), go('x') } start(table.unpack(all))",
            0.5,
            "local all = { go('w'), go('x') } start({ table.unpack(all) }, { offset = 0.5 })",
        ),
        ("local when = { at = 1 } start(go('x'), when)", 0.5, "local when = { at = 1.5 } start(go('x'), when)"),
        ("local wait = 1 play(go('x'))", 0.5, "local wait = 1 play(go('x'))"),
        ("start(go('x'), { at = 1 }) wait(3)", -0.5, "start(go('x'), { at = 0.5 }) wait(3)"),
        ("play(go('w'), go('x'))", 0.5, "play(go('w'), sequence{ pause(0.5), go('x') })"),
        ("wait(1) play(go('w'), go('x'))", -0.5, "wait(0.5) play(go('w'), go('x'))"),
        ("wait(1) play(sequence{ go('x'), go('w') })", 0.5, "wait(1.5) play(sequence{ go('x'), go('w') })"),
        (
            "local all = { go('w'), go('x') } wait(1) play(all)",
            0.5,
            "local all = { go('w'), go('x') } wait(1.5) play(all)",
        ),
        ("play(sequence{ go('w'), go('x') })", 0.5, "play(sequence{ go('w'), pause(0.5), go('x') })"),
        ("play(sequence{ go('w'), pause(1), go('x') })", -0.25, "play(sequence{ go('w'), pause(0.75), go('x') })"),
    ];
    assert_writes(Grip::Bar, false, &cases);
}

#[test]
fn the_rest_is_kept_in_place_by_a_wait_or_by_overlapping_it() {
    let moves = [
        ("wait(1) play(go('x')) wait(1) play(go('y'))", 0.25, "wait(1.25) play(go('x')) wait(0.75) play(go('y'))"),
        ("wait(1) play(go('x')) play(go('y'))", -0.25, "wait(0.75) play(go('x')) wait(0.25) play(go('y'))"),
        ("play(go('x')) wait_until(3) play(go('y'))", 0.5, "wait(0.5)\nplay(go('x')) wait_until(3) play(go('y'))"),
        ("play(go('x')) play(go('y'))", 0.5, "start(go('x'), { offset = 0.5 }) wait(1) play(go('y'))"),
    ];
    assert_writes(Grip::Bar, true, &moves);
    let stretches = [
        (
            "play(rotate{ b, by = 1, name = 'x' }) wait(1) play(go('y'))",
            0.5,
            "play(rotate{ b, by = 1, name = 'x', duration = 1.5 }) wait(0.5) play(go('y'))",
        ),
        (
            "play(rotate{ b, by = 1, name = 'x' }) play(go('y'))",
            0.5,
            "start(rotate{ b, by = 1, name = 'x', duration = 1.5 }) wait(1) play(go('y'))",
        ),
        (
            "play(rotate{ b, by = 1, name = 'x' }, go('w')) play(go('y'))",
            -0.5,
            "play(rotate{ b, by = 1, name = 'x', duration = 0.5 }, go('w')) play(go('y'))",
        ),
    ];
    assert_writes(Grip::End, true, &stretches);
    let shared = |calls: &str| {
        format!("local function f(n, s) play(scale{{ b, by = 2, name = n, duration = s }}) end {calls} f('y', 3)")
    };
    let [before, shorter, longer] = ["f('x', 1)", "f('x', 0.5) wait(0.5)", "f('x', 1.5)"].map(shared);
    assert_writes(Grip::End, true, &[(&before, -0.5, &shorter), (&before, 0.5, &longer)]);
}

#[test]
fn waits_marks_sounds_slots_and_keys_are_dragged() {
    assert_writes(
        |_| Grip::WaitEnd(0),
        false,
        &[("wait(1) wait(1)", 0.5, "wait(1.5) wait(1)"), ("wait_until(2)", -0.5, "wait_until(1.5)")],
    );
    assert_writes(|_| Grip::Step(1), false, &[("wait(1) mark('m') wait(1)", 0.5, "wait(1.5) mark('m') wait(1)")]);
    assert_writes(
        |_| Grip::Step(1),
        true,
        &[("wait(1) mark('m') wait(1) wait(2)", 0.5, "wait(1.5) mark('m') wait(0.5) wait(2)")],
    );
    assert_writes(
        |_| Grip::Step(0),
        false,
        &[
            ("audio{ 'a.wav' }", 0.5, "audio{ 'a.wav', offset = 0.5 }"),
            ("audio{ 'a.wav', offset = 0.5 }", -1.0, "audio{ 'a.wav' }"),
        ],
    );
    assert_writes(
        |clip| Grip::Slot(clip, 0),
        false,
        &[
            ("play(rotate{ b, by = 1 })", 0.25, "play(rotate{ b, by = 1, slot = {0.25, 1} })"),
            ("play(rotate{ b, by = 1 })", -0.25, "play(rotate{ b, by = 1 })"),
        ],
    );
    let keys = |at: f64| {
        format!("play(keys{{ b, x = {{ {{0, 0}}, {{{at}, 2}}, {{2, 1}} }}, y = {{ {{{at}, 1}}, {{2, 0}} }} }})")
    };
    assert_writes(|clip| Grip::Key(clip, 1.0), false, &[(&keys(1.0), 0.5, &keys(1.5)), (&keys(1.0), 5.0, &keys(1.99))]);
}

#[test]
fn a_drag_says_what_it_writes_and_what_it_pushes_and_shift_keeps_the_rest() {
    let body = "play(go('x'))\nwait(1)\nplay(go('y'))\nplay(go('z'))\n";
    let mut rig = Rig::new(&format!("{HEAD}{body}"));
    let end = rig.drag(PointerButton::Primary, rig.bar("x").center(), rig.second() * 0.4);
    assert!(rig.shows("Writes scene.luau:3") && rig.shows("Moves 2 other clips too"));
    rig.hold(Modifiers::SHIFT);
    rig.settle();
    rig.settle();
    assert!(rig.shows("The rest stays in place"));
    rig.button(PointerButton::Primary, end, false);
    assert_eq!(rig.source(), format!("{HEAD}wait(0.4)\nplay(go('x'))\nwait(0.6)\nplay(go('y'))\nplay(go('z'))\n"));
    rig.hold(Modifiers::NONE);
    rig.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(rig.source(), format!("{HEAD}{body}"));
}

#[test]
fn a_bar_snaps_to_a_sounds_onset_unless_ctrl_is_held() {
    let scene = format!("{HEAD}audio{{ 'a.wav', offset = 1.234 }}\nplay(go('x'))\nwait(3)\n");
    for (held, wait) in [(Modifiers::NONE, "wait(1.23)"), (Modifiers::COMMAND, "wait(1.25)")] {
        let mut rig = Rig::launch(
            &[("scene.luau", scene.as_bytes()), ("a.wav", &steady_wav())],
            Launch { at: Some("0".into()), ..Launch::default() },
        );
        rig.hold(held);
        rig.drag_and_drop(rig.bar("x").center(), rig.second() * 1.245);
        assert!(rig.source().contains(wait), "{}", rig.source());
    }
}

#[test]
fn several_clips_take_one_ease_and_duration_in_one_undo_step() {
    let scene = |keys: &str| {
        format!(
            "{HEAD}play(scale{{ b, by = 2, name = 'x'{keys} }})\nplay(go('w'))\nplay(disappear{{ b, name = 'y'{keys} }})\n"
        )
    };
    let mut rig = Rig::sized(&scene(""), [1400.0, 1100.0]);
    rig.click_at(rig.bar("x").center());
    rig.hold(Modifiers::SHIFT);
    rig.click_at(rig.bar("y").center());
    rig.hold(Modifiers::NONE);
    rig.enter("duration", "2");
    rig.enter("Curve", "hold");
    assert_eq!(rig.source(), scene(", duration = 2, ease = 'hold'"));
    rig.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(rig.source(), scene(", duration = 2"));
}

#[test]
fn keys_are_added_and_deleted_in_the_large_plot() {
    let scene = |keys: &str| {
        format!(
            "{HEAD}play(keys{{ b, name = 'x', x = {{ {{0, 0}}, {keys}{{2, 4}} }}, y = {{ {{0, 0}}, {{2, 1}} }} }})\n"
        )
    };
    let mut rig = Rig::sized(&scene(""), [1400.0, 1100.0]);
    rig.click_at(rig.bar("x").center());
    rig.key(Key::Num3);
    assert!(rig.rect("Plot of y").height() > 150.0);
    rig.click("Add a key");
    assert_eq!(rig.source(), scene("{1, 2}, "));
    rig.click("Delete this key");
    assert_eq!(rig.source(), scene(""));
}

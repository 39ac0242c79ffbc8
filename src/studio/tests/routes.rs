//! Edits that follow a value back through names.

use super::*;

const LIB: &str = "local lib = { SOFT = 'sine_in' }
function lib.pop(it, seconds, options)
    options = options or {}
    return scale{ it, by = 2, name = 'x', duration = seconds, ease = options.ease or lib.SOFT }
end
return lib
";

/// Opens a scene with the clip `x` selected.
fn tuning(scene: &str) -> Rig {
    let mut rig = Rig::launch(
        &[("scene.luau", scene.as_bytes()), ("lib.luau", LIB.as_bytes())],
        Launch { at: Some("0".into()), ..Launch::default() },
    );
    rig.harness.set_size([1400.0, 1100.0].into());
    let clip = rig.scene().timeline.clips().iter().position(|clip| clip.name.as_deref() == Some("x"));
    rig.command(Command::SelectClip(clip.unwrap()));
    rig
}

#[test]
fn a_duration_is_followed_through_constants_fields_arithmetic_and_arguments() {
    let turn = |duration: &str| format!(" play(rotate{{ dot{{}}, by = 1, name = 'x', duration = {duration} }})");
    let cases = [
        (format!("local D = 1{}", turn("D")), format!("local D = 3{}", turn("D"))),
        (format!("local T = {{ slow = 1 }}{}", turn("T.slow")), format!("local T = {{ slow = 3 }}{}", turn("T.slow"))),
        (
            format!("local BEAT = 0.5 wait(BEAT){}", turn("BEAT * 2")),
            format!("local BEAT = 0.5 wait(BEAT){}", turn("BEAT * 6")),
        ),
        (
            format!("local BEAT = 0.5 wait(BEAT){}", turn("BEAT")),
            format!("local BEAT = 0.5 wait(BEAT){}", turn("BEAT * 6")),
        ),
        (format!("local D = 2 wait(D){}", turn("D + 0.5")), format!("local D = 2 wait(D){}", turn("D + 1"))),
        ("play(require('./lib').pop(dot{}, 0.4))".into(), "play(require('./lib').pop(dot{}, 3))".into()),
        (
            "local lib = require('./lib') play(lib.pop(dot{}, 0.4)) play(lib.pop(dot{}, 0.4))".into(),
            "local lib = require('./lib') play(lib.pop(dot{}, 3)) play(lib.pop(dot{}, 0.4))".into(),
        ),
        (
            "local lib = require('./lib') play(lib.pop(dot{}))".into(),
            "local lib = require('./lib') play(lib.pop(dot{}, 3))".into(),
        ),
    ];
    let written = cases.clone().map(|(before, _)| {
        let mut rig = tuning(&before);
        rig.enter("duration", "3");
        rig.source()
    });
    assert_eq!(written, cases.map(|case| case.1));
}

#[test]
fn a_shared_constant_is_changed_only_when_that_is_chosen() {
    let scene = |snap: &str, ease: &str| {
        format!(
            "local SNAP = '{snap}'\nplay(rotate{{ dot{{}}, by = 1, name = 'x', ease = {ease} }})\nfor i = 1, 6 do play(scale{{ dot{{}}, by = 2, ease = SNAP }}) end"
        )
    };
    let mut rig = tuning(&scene("back_out", "SNAP"));
    rig.enter("Curve", "hold");
    assert_eq!(rig.source(), scene("back_out", "'hold'"));
    rig.press(Modifiers::COMMAND, Key::Z);
    rig.harness.get_by_label_contains("change SNAP (7 clips)").click();
    rig.enter("Curve", "hold");
    assert_eq!(rig.source(), scene("hold", "SNAP"));
}

#[test]
fn a_helpers_default_is_overridden_at_its_caller_or_changed_in_its_module() {
    let scene = |options: &str| {
        format!("local lib = require('./lib')\nplay(lib.pop(dot{{}}, 1{options}))\nplay(lib.pop(dot{{}}, 1))")
    };
    let mut rig = tuning(&scene(", {}"));
    rig.enter("Curve", "hold");
    assert_eq!(rig.source(), scene(", { ease = 'hold' }"));
    rig.press(Modifiers::COMMAND, Key::Z);
    rig.harness.get_by_label_contains("SOFT (2 clips)").click();
    rig.enter("Curve", "hold");
    assert_eq!(
        (rig.source(), std::fs::read_to_string(rig.path("lib.luau")).unwrap()),
        (scene(", {}"), LIB.replace("sine_in", "hold"))
    );
}

#[test]
fn a_name_that_is_assigned_again_is_never_taken_for_a_constant() {
    let scene = "local D = 1\nD = 2\nplay(rotate{ dot{}, by = 1, name = 'x', duration = D })";
    let mut rig = tuning(scene);
    assert!(!rig.shows("change D"));
    rig.enter("duration", "3");
    assert!(rig.source().starts_with("local D = 1\nD = 2\n"));
    assert_eq!(rig.scene().timeline.duration(), 3.0);
}

#[test]
fn what_cannot_be_saved_is_said_before_any_gesture() {
    let rig = tuning("play(rotate{ dot{}, by = 1, name = 'x', duration = math.sqrt(2) })");
    assert!(rig.shows("preview only: the script computes it"));
}

#[test]
fn a_named_table_keeps_its_other_entries() {
    let cases = [
        "local K = { dot{}, by = 1, name = 'x', duration = 1 } play(rotate(K))",
        "local K = { duration = 1 } local function f(k) return rotate{ dot{}, by = 1, name = 'x', duration = k.duration } end play(f(K))",
    ];
    for scene in cases {
        let mut rig = tuning(scene);
        rig.enter("duration", "3");
        assert_eq!(rig.source(), scene.replace("duration = 1", "duration = 3"));
    }
}

#[test]
fn a_constant_that_counts_a_loop_is_not_changed_by_default() {
    let scene = |duration: &str| {
        format!(
            "local N = 2 for i = 1, N do add(dot{{}}) end play(rotate{{ dot{{}}, by = 1, name = 'x', duration = {duration} }})"
        )
    };
    let mut rig = tuning(&scene("N"));
    assert!(rig.shows("change N (used elsewhere too)"));
    rig.enter("duration", "3");
    assert_eq!(rig.source(), scene("N * 1.5"));
}

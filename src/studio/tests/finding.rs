//! Names, rows, search, the source view, and what the studio remembers.

use super::*;
use crate::studio::panels::side::Tab;

const CARDS: &str = "local function card(words)
    local back = square{ size = 0.2 }
    return group{ back, text{ words } }
end
local function pop(it, seconds)
    return sequence{ appear{ it, duration = 0.1, style = 'fade' }, scale{ it, by = 1.2, duration = seconds } }
end
";

#[test]
fn clips_are_named_by_the_scripts_variables_and_words() {
    let rig = Rig::new(&format!(
        "{CARDS}local UP = {{0, 1}} local title, ring = text{{ 'Hello' }}, circle{{}}
        local dots = {{}} for i = 1, 4 do dots[i] = dot{{}} end
        local badge = card('New')
        play(appear{{ title }}) play(shift{{ dots, by = UP }}) play(shift{{ dots[2], by = UP }}) play(shift{{ title, ring, by = UP }})
        play(shift{{ title, ring, dots, by = UP }}) play(rotate{{ text{{ 'Bye' }}, by = 1 }}) play(pop(badge, 1)) play(rotate{{ badge[1], by = 1 }})"
    ));
    let labels: Vec<&str> =
        rig.scene().written.iter().map(|&index| &*rig.scene().timeline.clips()[index].label).collect();
    let expected = [
        "appear title",
        "shift dots ×4",
        "shift dots 2",
        "shift title, ring",
        "shift title, ring and 4 more",
        "rotate text “Bye”",
        "pop badge",
        "appear badge",
        "scale badge",
        "rotate badge.back",
    ];
    assert_eq!(labels, expected);
}

#[test]
fn one_of_two_thousand_clips_that_helpers_made_is_found_and_tuned_in_five_gestures() {
    let scene: String = (1..=700).map(|number| format!("play(pop(card('Fact {number}'), 0.3))\n")).collect();
    let mut rig = Rig::sized(&format!("{CARDS}{scene}"), [1400.0, 1100.0]);
    assert!(rig.scene().written.len() >= 2000);
    rig.press(Modifiers::COMMAND, Key::K);
    rig.harness.event(Event::Text("scale fact 41".into()));
    rig.settle();
    rig.key(Key::Enter);
    assert!((16.1..16.4).contains(&rig.time()), "{}", rig.time());
    assert!(rig.rect("Bar scale group “Fact 41”").width() > 60.0);
    rig.enter("duration", "0.8");
    assert_eq!(rig.source(), format!("{CARDS}{}", scene.replace("'Fact 41'), 0.3", "'Fact 41'), 0.8")));
}

#[test]
fn search_finds_marks_objects_commands_and_times() {
    let mut rig = Rig::new(PLAIN);
    let mut search = |text: &str| {
        rig.press(Modifiers::COMMAND, Key::K);
        rig.harness.event(Event::Text(text.into()));
        rig.settle();
        rig.key(Key::Enter);
        (rig.time(), rig.studio().picture.aids.grid, rig.studio().panes.tab)
    };
    assert_eq!(search("ther").0, 2.0);
    assert_eq!(search("35f").0, 3.5);
    assert!(search("grid").1);
    assert_eq!(search("sq").2, Tab::Object);
}

#[test]
fn each_object_gets_a_row_with_its_own_bars() {
    let mut rig = Rig::new(
        "local a, b = dot{}, square{} play(shift{ a, by = {0, 1} }) play(shift{ b, by = {0, 1} }) play(scale{ a, by = 2 })",
    );
    rig.key(Key::Num2);
    let y = |label| rig.rect(label).center().y;
    assert_eq!([y("Bar shift a"), y("Bar scale a"), y("Bar shift b")], [y("Row a"), y("Row a"), y("Row b")]);
    assert!(y("Row a") < y("Row b"));
}

#[test]
fn the_source_marks_the_running_lines_and_a_click_selects_what_a_line_made() {
    let mut rig = Rig::new(&format!("{CARDS}local badge = card('New')\nwait(1)\nplay(pop(badge, 1))"));
    rig.click("Source");
    assert!(rig.shows("Line 9, running") && !rig.shows("Line 6, running"));
    rig.click_at(rig.rect("Line 10: play(pop(badge, 1))").left_center() + Vec2::X * 60.0);
    assert!(rig.shows("Line 6, running") && rig.shows("Line 10, running") && !rig.shows("Line 9, running"));
    assert!(rig.shows("scene.luau:6") && rig.shows("scene.luau:10"));
    rig.click_at(rig.rect("Line 8: local badge = card('New')").left_center() + Vec2::X * 60.0);
    assert_eq!(rig.scene().name_of(rig.session().selection.object().unwrap()), "badge");
}

#[test]
fn selecting_a_clip_while_paused_shows_its_effect() {
    let mut rig = Rig::new(PLAIN);
    rig.click_at(rig.bar("turn").center());
    assert_eq!(rig.time(), 3.0);
    rig.command(Command::Seek(2.5));
    rig.click_at(rig.bar("turn").center());
    assert_eq!(rig.time(), 2.5);
}

#[test]
fn the_playhead_the_rows_and_the_recent_scenes_are_remembered() {
    let state = tempfile::tempdir().unwrap();
    let launch = Launch { memory_file: Some(state.path().join("studio.json")), ..Launch::default() };
    let mut rig = Rig::launch(&[("scene.luau", PLAIN.as_bytes())], launch.clone());
    rig.command(Command::Seek(2.5));
    rig.key(Key::Num2);
    let Rig { harness, folder, .. } = rig;
    drop(harness);
    let mut rig = Rig::launch(&[], launch);
    let file = folder.path().join("scene.luau").canonicalize().unwrap();
    assert_eq!(rig.studio().memory.recent[0].file, file);
    rig.command(Command::Open(file));
    assert_eq!((rig.time(), rig.session().transport.rate()), (2.5, None));
    assert!(rig.shows("Row sq"));
}

#[test]
fn a_copy_takes_its_modules_along_and_nothing_is_overwritten() {
    let mut rig =
        Rig::launch(&[("scene.luau", b"wait(require('./beat'))"), ("beat.luau", b"return 2")], Launch::default());
    rig.command(Command::SaveCopy(rig.path("other/copy")));
    assert_eq!((rig.session().document.path(), rig.scene().timeline.duration()), (&*rig.path("other/copy.luau"), 2.0));
    rig.save("beat.luau", "return 3");
    for command in [
        Command::SaveCopy(rig.path("back.luau")),
        Command::SaveCopy(rig.path("scene.luau")),
        Command::New(rig.path("scene.luau")),
    ] {
        rig.command(command);
        assert!(rig.shows("nothing is overwritten") && rig.session().document.path().ends_with("copy.luau"));
    }
    assert_eq!((rig.source().as_str(), rig.path("back.luau").exists()), ("wait(require('./beat'))", false));
    rig.command(Command::New(rig.path("fresh")));
    assert!(rig.session().document.path().ends_with("fresh.luau") && rig.scene().timeline.duration() > 0.0);
}

//! Loading, errors, the console, other files, and export.

use super::*;
use crate::studio::gallery;

#[test]
fn a_save_keeps_the_playhead_and_the_selection() {
    let mut rig = Rig::new(PLAIN);
    [Key::Period, Key::Period, Key::ArrowUp].into_iter().for_each(|key| rig.key(key));
    rig.save("scene.luau", &format!("-- A new first line.\n{PLAIN}wait(1)"));
    rig.until(|rig| rig.session().transport.duration() == 5.0);
    assert_eq!((rig.time(), rig.selected()), (2.0, Some("turn")));
    assert!(rig.shows("Loaded in"));
}

#[test]
fn a_broken_save_keeps_the_scene_and_shows_the_error_until_it_is_mended() {
    let mut rig = Rig::new(PLAIN);
    rig.save("scene.luau", &PLAIN.replace("rotate", "rotaet"));
    rig.until(|rig| rig.shows("did you mean `rotate`?"));
    assert!(rig.shows("scene.luau:5") && rig.scene().timeline.duration() == 4.0);
    rig.save("scene.luau", PLAIN);
    rig.until(|rig| !rig.shows("rotaet"));
}

#[test]
fn a_scene_that_opens_broken_waits_for_its_missing_module() {
    let launch = Launch { at: Some("end".into()), ..Launch::default() };
    let mut rig = Rig::launch(&[("scene.luau", b"wait(require('./length'))")], launch);
    assert!(rig.shows("Waiting for a save"));
    for seconds in [2.0, 3.0] {
        rig.save("length.luau", &format!("return {seconds}"));
        rig.until(|rig| rig.time() == seconds);
    }
}

#[test]
fn a_newer_save_cancels_a_script_that_never_ends() {
    let mut rig = Rig::new(PLAIN);
    rig.save("scene.luau", "while true do end");
    rig.until(|rig| rig.session().document.loading_for().is_some());
    rig.harness.key_press(Key::End);
    rig.harness.step();
    assert_eq!(rig.time(), 4.0);
    rig.save("scene.luau", "wait(1)");
    rig.until(|rig| {
        assert_eq!(rig.session().document.error(), None, "the endless script ran to its limit");
        rig.time() == 1.0
    });
}

#[test]
fn a_slow_simulation_shows_its_progress_and_its_timeline_before_it_is_done() {
    let mut rig = Rig::new(PLAIN);
    rig.save("scene.luau", &flock_then(100, ""));
    rig.until(|rig| rig.shows("Simulating"));
    assert!(
        rig.session().transport.duration() == 100.0 && rig.session().document.simulated.unwrap().ready_until < 100.0
    );
    rig.save("scene.luau", PLAIN);
    rig.until(|rig| rig.session().transport.duration() == 4.0 && rig.shows("Loaded in"));
}

/// A thousand boids for this many seconds, and then the rest of a scene.
fn flock_then(seconds: u32, rest: &str) -> String {
    let birds = "local birds = {} for i = 1, 1000 do birds[i] = dot{ at = {i % 40 / 4 - 5, i // 40 / 4 - 3} } end";
    format!("{birds} play(flock{{ birds, duration = {seconds} }}) {rest}")
}

#[test]
fn an_error_after_a_slow_simulation_brings_the_last_whole_scene_back() {
    let mut rig = Rig::new(PLAIN);
    rig.save("scene.luau", &flock_then(3, "wiat(1)"));
    rig.until(|rig| rig.shows("wiat"));
    assert_eq!(rig.session().transport.duration(), 4.0);
}

#[test]
fn it_opens_at_a_mark_that_comes_after_a_slow_simulation() {
    let launch = Launch { at: Some("late".into()), ..Launch::default() };
    let rig = Rig::launch(&[("scene.luau", flock_then(2, "wait(1) mark('late') wait(1)").as_bytes())], launch);
    assert_eq!(rig.time(), 3.0);
}

#[test]
fn an_unknown_opening_time_is_told_and_can_be_dismissed() {
    let mut rig =
        Rig::launch(&[("scene.luau", PLAIN.as_bytes())], Launch { at: Some("thre".into()), ..Launch::default() });
    assert!(rig.shows("did you mean `there`?"));
    rig.key(Key::Escape);
    assert!(!rig.shows("thre"));
}

#[test]
fn the_console_has_the_latest_runs_prints_and_warnings() {
    let mut rig = Rig::new("print('first run') local unplayed = shift{ square{}, by = {1, 0} }");
    rig.click("Console · 1 warning");
    assert!(rig.shows("first run") && rig.shows("scene.luau:1"));
    rig.save("scene.luau", "for i = 1, 3 do print('line', i) end");
    rig.until(|rig| rig.shows("Console · 3 lines"));
    assert!(!rig.shows("first run"));
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &std::path::Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn a_dropped_scene_is_opened_and_anything_else_is_refused() {
    let mut rig = Rig::new(PLAIN);
    for (name, duration) in [("notes.txt", 4.0), ("other.luau", 7.0)] {
        rig.save(name, "wait(7)");
        let file = Arc::new(Dropped(rig.path(name)));
        rig.harness.input_mut().dropped_files.push(file);
        rig.settle();
        assert_eq!((rig.session().transport.duration(), rig.shows("is not a scene")), (duration, duration == 4.0));
    }
}

#[test]
fn with_no_file_the_tour_plays_and_every_example_opens_from_the_list() {
    let mut rig = Rig::launch(&[], Launch::default());
    assert!(rig.shows(gallery::FIRST) && rig.session().transport.rate().is_some());
    for example in gallery::examples() {
        rig.harness.get_by_role_and_label(egui::Role::ListItem, &example.title).click_accesskit();
        rig.settle();
        assert!(rig.session().document.path().ends_with(example.file));
        assert_eq!(rig.session().document.diagnostics, []);
    }
}

#[test]
fn the_list_of_shortcuts_opens_and_closes_by_key() {
    let mut rig = Rig::new(PLAIN);
    for closing in [Key::Escape, Key::Questionmark] {
        rig.press(Modifiers::SHIFT, Key::Questionmark);
        assert!(rig.shows("One second on") && rig.shows("Shift+Right"));
        rig.key(closing);
        assert!(!rig.shows("One second on"));
    }
}

#[test]
fn the_dialog_exports_beside_the_scene_and_warns_before_replacing() {
    let mut rig = Rig::new(PLAIN);
    rig.click("Export…");
    rig.click("SVG");
    rig.click("720p");
    rig.harness.get_by_role_and_label(egui::Role::Button, "Export").click();
    rig.until(|rig| rig.shows("Exported"));
    assert!(std::fs::read_to_string(rig.path("scene.svg")).unwrap().contains(r#"width="1280""#));
    rig.press(Modifiers::COMMAND, Key::E);
    assert!(rig.shows("Replace"));
}

#[test]
fn the_studio_works_on_during_an_export_and_cancelling_leaves_no_file() {
    let mut rig = Rig::new(&PLAIN.replace("duration = 2", "duration = 3600"));
    rig.click("Export…");
    rig.click("GIF");
    rig.harness.get_by_role_and_label(egui::Role::Button, "Export").click();
    rig.settle();
    rig.click("Keep working");
    rig.key(Key::ArrowRight);
    assert!(rig.time() == 0.1 && rig.shows("Exporting"));
    rig.click("Export…");
    rig.click("Cancel the export");
    rig.until(|rig| rig.shows("The export was cancelled"));
    assert_eq!(std::fs::read_dir(rig.folder.path()).unwrap().count(), 1);
}

use super::*;
use crate::timing::{Curve, Layer};

const SHIFT: &str = "shift{ sq, by = {4, 0}, ease = 'cubic-bezier(0.3, 0.1, 0.7, 0.9)' }";

#[test]
fn a_handle_previews_while_dragged_and_saves_one_undo_step_on_release() {
    let mut user = User::playing(SHIFT);
    let end = user.pull("First handle", [20.0, -40.0]);
    let previewed = user.clip().timing.ease.clone();
    let [x1, y1, x2, y2] = previewed.bezier().unwrap();
    assert!(x1 > 0.35 && y1 > 0.2 && [x2, y2] == [0.7, 0.9], "{previewed}");
    assert!(user.sees("Release to save"));
    assert_eq!(user.saved(), SHIFT);

    user.release(end);
    let edited = format!("shift{{ sq, by = {{4, 0}}, ease = '{previewed}' }}");
    assert_eq!(user.saved(), edited);
    assert!(user.sees("Saved") && user.desk().tuner.overrides().is_empty());
    user.act(|desk| desk.tuner.undo());
    assert_eq!(user.saved(), SHIFT);
    assert!(!user.desk().tuner.can_undo());
    user.act(|desk| desk.tuner.redo());
    assert_eq!((user.saved(), user.ease()), (edited, previewed.to_string()));
}

#[test]
fn a_handle_follows_the_pointer_and_stays_there_while_the_scene_is_still_loading() {
    let mut user = User::playing(SHIFT);
    user.desk().is_busy = true;
    let end = user.pull("Second handle", [-30.0, 30.0]);
    assert!(user.place("Second handle").distance(end) < 2.0);
    user.release(end);
    assert!(user.place("Second handle").distance(end) < 2.0);
    user.drag("First handle", [-500.0, 0.0]);
    user.act(|desk| desk.is_busy = false);
    let [x1, y1, x2, _] = user.clip().timing.ease.bezier().unwrap();
    assert!([x1, y1] == [0.0, 0.1] && x2 < 0.6);
}

#[test]
fn a_movement_that_arrives_with_the_release_counts() {
    let mut user = User::playing(SHIFT);
    let pos = user.pull("First handle", [0.0, 0.0]) - Vec2::new(500.0, 0.0);
    let release = egui::Event::PointerButton {
        pos,
        button: egui::PointerButton::Primary,
        pressed: false,
        modifiers: Modifiers::NONE,
    };
    user.0.input_mut().events.extend([egui::Event::PointerMoved(pos), release]);
    user.wait();
    assert!(user.saved().contains("cubic-bezier(0, 0.1, 0.7, 0.9)"));
}

#[test]
fn escape_restores_and_a_mere_click_changes_nothing() {
    let mut user = User::playing("shift{ sq, by = {4, 0}, ease = 'back_out' }");
    let before = user.file();
    user.drag("First handle", [0.0, 0.0]);
    for control in ["First handle", "s slider", "duration"] {
        let end = user.pull(control, [30.0, 0.0]);
        assert!(user.desk().tuner.is_editing(), "{control}");
        user.press(Key::Escape);
        user.hover(end + Vec2::X);
        user.release(end);
        assert_eq!((user.file(), user.ease()), (before.clone(), "back_out".into()), "{control}");
    }
    user.click("duration");
    user.click("Ease");
    assert!(!user.desk().tuner.can_undo());
}

#[test]
fn presets_are_searched_previewed_on_hover_and_saved_by_a_click() {
    let mut user = User::playing("shift{ sq, by = {4, 0} }");
    user.fill("Search presets", "elastic out");
    assert!(!user.sees("quad_in"));
    user.hover(user.place("Preset elastic_out"));
    assert_eq!((user.ease(), user.saved()), ("elastic_out".into(), "shift{ sq, by = {4, 0} }".into()));
    user.hover(Pos2::ZERO);
    assert_eq!(user.ease(), "smooth");

    user.click("Preset elastic_out");
    assert_eq!(user.saved(), "shift{ sq, by = {4, 0}, ease = \"elastic_out\" }");
    user.act(|desk| desk.tuner.undo());
    assert_eq!(user.ease(), "smooth");
    user.enter("Search presets", "circ");
    assert!(user.saved().contains("circ_in"));
}

#[test]
fn a_spring_has_sliders_and_can_be_given_handles() {
    let mut user = User::playing("shift{ sq, by = {4, 0}, ease = 'spring' }");
    user.enter("damping", "4");
    user.drag("stiffness slider", [10.0, 0.0]);
    let numbers = user.clip().timing.ease.parameters();
    assert!(numbers[0].value != 100.0 && numbers[1].value == 4.0);
    user.enter("damping", "-1");
    assert!(user.sees("must be"));

    assert!(!user.sees("First handle"));
    user.click("Fit handles");
    user.enter("y2", "1.25");
    assert_eq!(user.clip().timing.ease.bezier().unwrap()[3], 1.25);
}

#[test]
fn curves_are_typed_pasted_and_copied_as_css() {
    let mut user = User::playing(SHIFT);
    user.enter("Curve", "bounce_ot");
    assert!(user.sees("did you mean `bounce_out`?") && user.saved() == SHIFT);
    user.enter("Curve", "bounce_out");
    user.click("Copy CSS");
    assert_eq!(user.desk().copied, "bounce_out".parse::<Curve>().unwrap().to_css());

    user.hover(user.place("Fit handles") - Vec2::splat(50.0));
    user.0.event(egui::Event::Paste("animation-timing-function: cubic-bezier(.2, 0, 0, 1);".into()));
    user.wait();
    user.0.event(egui::Event::Copy);
    user.wait();
    assert_eq!(user.desk().copied, "cubic-bezier(0.2, 0, 0, 1)");
    assert!(user.saved().contains("'cubic-bezier(0.2, 0, 0, 1)'"));
}

#[test]
fn a_spring_that_is_copied_to_another_clip_stays_a_spring() {
    for by_button in [false, true] {
        let mut user = User::playing("shift{ sq, by = {4, 0}, ease = 'spring(170, 12)' }, rotate{ sq, by = 1 }");
        let spring = user.ease();
        let graph = user.place("Fit handles") - Vec2::splat(50.0);
        if by_button {
            user.click("Copy CSS");
        }
        user.hover(graph);
        if !by_button {
            user.0.event(egui::Event::Copy);
            user.wait();
        }
        user.act(|desk| desk.selected = Some(1));
        let copied = user.desk().copied.clone();
        user.0.event(egui::Event::Paste(copied));
        user.wait();
        assert!(user.saved().ends_with(&format!("by = 1, ease = \"{spring}\" }}")), "{}", user.saved());
    }
}

#[test]
fn number_fields_take_units_commas_and_arithmetic_and_show_what_they_refuse() {
    let mut user = User::playing("shift{ sq, by = {4, 0} }");
    for (text, seconds) in [("30f", 0.5), ("0,4", 0.4), ("500ms", 0.5), ("0.6*2", 1.2), ("2", 2.0)] {
        user.enter("duration", text);
        assert_eq!(user.saved(), format!("shift{{ sq, by = {{4, 0}}, duration = {seconds} }}"));
    }
    user.enter("slot start", "500ms");
    let saved = user.saved();
    assert!(saved.contains("slot = {0.25, 1}"));
    for (field, text, reason) in
        [("duration", "soon", "type a number"), ("slot end", "1.5", "at most 1"), ("times", "30f", "not a time")]
    {
        user.enter(field, text);
        assert!(user.sees(reason) && user.messages().contains(text), "{text}");
        assert_eq!(user.saved(), saved);
    }
    user.fill("duration", "7");
    user.press(Key::Escape);
    assert_eq!((user.saved(), user.messages()), (saved, String::new()));
    user.fill("duration", "3");
    user.press(Key::ArrowUp);
    assert_eq!(user.clip().duration, 3.01);
}

#[test]
fn holding_a_key_compares_with_the_saved_curve_or_with_the_one_before() {
    let mut user = User::playing(SHIFT);
    let original = user.ease();
    let compare = |user: &mut User| {
        let tuned = user.ease();
        user.0.key_down(Key::C);
        user.wait();
        assert!(tuned != original && user.ease() == original);
        user.0.key_up(Key::C);
        user.wait();
        assert_eq!(user.ease(), tuned);
    };
    let end = user.pull("First handle", [20.0, -40.0]);
    compare(&mut user);
    user.release(end);
    compare(&mut user);
    user.pull("Compare", [0.0, 0.0]);
    assert_eq!(user.ease(), original);
}

#[test]
fn every_timing_key_and_effect_is_edited() {
    let mut user = User::playing("shift{ { sq, dot{} }, by = {4, 0}, stagger = 0.5 }");
    for (control, text) in [
        ("duration", "2"),
        ("stagger", "0.25"),
        ("slot end", "0.8"),
        ("slot start", "0.1"),
        ("times", "3"),
        ("jump", "1.5"),
        ("turns", "1"),
    ] {
        user.enter(control, text);
    }
    user.click("reverse");
    user.click("alternate");
    user.click("Edit the behavior");
    user.enter("Curve", "back_and_forth");
    user.click("Effect ease");
    user.enter("Curve", "linear");
    assert_eq!(
        user.saved(),
        "shift{ { sq, dot{} }, by = {4, 0}, stagger = 0.25, duration = 2, slot = {0.1, 0.8}, times = 3, \
         effects = { jump = 1.5, turns = 1 }, reverse = true, alternate = true, behavior = \"back_and_forth\", \
         effect_ease = \"linear\" }"
    );
}

#[test]
fn a_duration_is_previewed_from_outside_and_a_pause_has_one_too() {
    let mut user = User::playing("sequence{ shift{ sq, by = {4, 0} }, pause(1), duration = 4 }");
    for (clip, seconds) in [(1, 3.0), (1, 2.0)] {
        user.desk().with_view(|tuner, view| {
            let retimer = crate::studio::timeline::Retimer { script: view.script(), keeps_rest: false };
            tuner.propose(view.script(), retimer.set_duration(clip, seconds), false);
        });
        user.wait();
    }
    user.act(|desk| desk.tuner.commit());
    assert_eq!(user.saved(), "sequence{ shift{ sq, by = {4, 0}, duration = 2 }, pause(1), duration = 4 }");
    user.act(|desk| desk.selected = Some(2));
    user.enter("duration", "0.5");
    assert!(user.saved().contains("pause(0.5)"));
}

#[test]
fn layers_show_their_numbers_and_their_switches_save_nothing() {
    let animation = "together{ shift{ sq, by = {4, 0}, slot = {0, 0.5}, reverse = true, times = 2, ease = 'quad_in' }, ease = 'quad_in' }";
    let mut user = User::playing(animation);
    user.act(|desk| (desk.selected, desk.time) = (Some(1), 0.4));
    for row in [
        "Container: 0.40 → 0.16",
        "Allocation: 0.16 → 0.32",
        "Direction: 0.32 → 0.68",
        "Repeat: 0.68 → 0.36",
        "Behavior changes nothing",
        "Easing: 0.36 → 0.13",
        "Effects changes nothing",
        "progress 0.13, speed -2.30",
    ] {
        assert!(user.sees(row), "{row}");
    }
    user.click("direction for this clip");
    user.click("easing for the scene");
    assert!(user.sees("Direction: 0.32 → 0.32") && user.sees("Easing: 0.64 → 0.64"));
    let key = user.clip().key;
    assert_eq!(user.desk().clip_mutes[&key], Mute::NONE.with(Layer::Direction));
    user.click("Select the container together");
    assert_eq!(user.desk().selected, Some(0));

    user.act(|desk| desk.selected = None);
    assert!(user.sees("Click a bar") && user.desk().mute.contains(Layer::Easing));
    user.click("easing for the scene");
    assert_eq!((user.desk().mute, user.saved()), (Mute::NONE, animation.into()));
}

#[test]
fn a_share_of_a_staggered_clip_shows_its_own_clock_and_edits_the_whole() {
    let mut user = User::playing("shift{ { sq, dot{} }, by = {4, 0}, slot = {0.2, 1}, ease = 'quad_in' }");
    user.enter("stagger", "0.5");
    user.act(|desk| (desk.selected, desk.time) = (Some(2), 0.8));
    for row in ["Allocation: 0.80 → 0.75", "Stagger: 0.75 → 0.50", "Easing: 0.50 → 0.25", "progress 0.25"] {
        assert!(user.sees(row), "{row}");
    }
    user.enter("slot end", "0.9");
    assert_eq!(user.saved(), "shift{ { sq, dot{} }, by = {4, 0}, slot = {0.2, 0.9}, ease = 'quad_in', stagger = 0.5 }");

    let mut user = User::playing("shift{ { sq, dot{} }, by = {4, 0}, interval = 0.5 }");
    user.enter("interval", "2");
    assert_eq!(user.clip().end, 3.0);
}

#[test]
fn a_clip_away_from_the_playhead_says_so_and_can_be_looped() {
    let mut user = User::playing(SHIFT);
    user.act(|desk| desk.time = 1.5);
    assert!(user.sees("Not at the playhead"));
    user.click("Loop");
    assert!(!user.sees("Not at the playhead"));
}

#[test]
fn a_value_with_a_range_is_a_slider() {
    let mut user = User::with_files(&[("scene.luau", "value{ 2, name = 'size', range = {0, 10} } wait(1)")]);
    user.drag("size slider", [400.0, 0.0]);
    assert_eq!(user.file(), "value{ 10, name = 'size', range = {0, 10} } wait(1)");
    user.enter("size", "2.5");
    assert_eq!(user.desk().scene.timeline.sliders()[0].value, 2.5);
}

#[test]
fn a_written_key_is_dragged_and_eased() {
    let mut user = User::playing("keys{ sq, rotation = { {2, 3}, {0, 0}, {1, 1} } }");
    user.drag("Key 3 x", [500.0, 0.0]);
    user.enter("key value x", "-2");
    user.enter("Curve", "quad_in");
    assert_eq!(user.saved(), "keys{ sq, rotation = { {2, 3}, {0, 0}, {1.99, -2, ease = \"quad_in\"} } }");

    let mut user = User::playing("keys{ sq, at = track{ {1, vec(1, 2)}, {2, {3, -4}} } }");
    user.drag("Key 1 y", [0.0, -20.0]);
    user.drag("Key 2 y", [0.0, 0.0]);
    user.enter("key value x", "5");
    let saved = user.saved();
    assert!(saved.contains("{1, vec(1, ") && !saved.contains("vec(1, 2)") && saved.contains("{2, {5, -4}}"), "{saved}");
}

#[test]
fn tracks_that_are_not_written_out_are_only_shown() {
    let scene = "play(keys{ square{}, tracks = load_tracks('keys.csv') })";
    let user = User::with_files(&[("scene.luau", scene), ("keys.csv", "time,rotation,opacity\n0,0,1\n1,2,0\n")]);
    assert!(user.sees("not written out") && user.sees("Track") && !user.sees("Key 1"));
}

#[test]
fn a_clip_is_copied_as_css_keyframes_as_a_stretched_spring_and_as_json() {
    let mut user =
        User::playing("shift{ square{ name = 'knob' }, by = {1, 0}, ease = 'spring(100, 20)', duration = 0.5 }");
    let haste = user.clip().timing.ease.natural_duration().unwrap() / 0.5;
    let damping = format!("damping: {}", (20.0 * haste * 100.0).floor() / 100.0);
    for (choice, text) in [
        ("CSS keyframes", "to { translate: 120px 0px; }"),
        ("Spring, at this duration", &damping),
        ("JSON", "\"knob\""),
    ] {
        user.click("Copy as");
        user.click(choice);
        assert!(user.desk().copied.contains(text), "{}", user.desk().copied);
    }
}

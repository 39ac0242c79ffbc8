//! The transport and the timeline.

use egui::{Shape, pos2, vec2};

use super::*;

impl Rig {
    fn on_ruler(&self, x: f32) -> Pos2 {
        pos2(x, self.rect("Ruler").center().y)
    }
}

#[test]
fn keys_and_buttons_move_the_playhead() {
    let mut rig = Rig::new(PLAIN);
    let keys = [Key::ArrowRight, Key::ArrowDown, Key::ArrowLeft, Key::End, Key::ArrowUp, Key::Home];
    let times = keys.map(|key| (rig.key(key), rig.time()).1);
    assert_eq!(times, [0.1, 2.0, 1.9, 4.0, 2.0, 0.0]);
    rig.press(Modifiers::SHIFT, Key::ArrowRight);
    rig.click("Next frame");
    assert!(rig.shows("1.10") && rig.shows("frame 11"));
    rig.click("Mark there");
    assert_eq!(rig.time(), 2.0);
}

#[test]
fn it_plays_in_real_time_at_the_chosen_speed_and_asks_for_nothing_at_rest() {
    let mut rig = Rig::new(PLAIN);
    rig.click("Speed");
    rig.click("2×");
    rig.click("Play or pause");
    let before = rig.session().transport.position();
    rig.harness.run_steps(10);
    assert!((rig.session().transport.position() - before - 1.0).abs() < 1e-6);
    rig.key(Key::J);
    assert!(rig.shows("Speed") && rig.session().transport.rate() == Some(-2.0));
    rig.key(Key::K);
    rig.harness.remove_cursor();
    rig.harness.run_steps(20);
    assert_eq!(rig.harness.output().viewport_output[&egui::ViewportId::ROOT].repaint_delay, Duration::MAX);
}

#[test]
fn scrubbing_snaps_to_frames_and_to_boundaries() {
    let mut rig = Rig::new(&PLAIN.replacen("duration = 2", "duration = 2.03", 1));
    let bar = rig.bar("cross");
    let there = rig.drag(PointerButton::Primary, rig.on_ruler(bar.left()), vec2(bar.width() * 0.51, 0.0));
    assert_eq!(rig.time(), 1.0);
    rig.button(PointerButton::Primary, there, false);
    rig.click_at(rig.on_ruler(bar.right() + 3.0));
    assert_eq!(rig.time(), 2.03);
    rig.key(Key::S);
    rig.click_at(rig.on_ruler(bar.right() + 3.0));
    assert_eq!(rig.time(), 2.0);
}

#[test]
fn a_loop_range_is_set_by_keys_by_a_drag_or_from_a_bar() {
    let mut rig = Rig::new(PLAIN);
    [Key::ArrowRight, Key::I, Key::ArrowDown, Key::O].into_iter().for_each(|key| rig.key(key));
    assert!(rig.shows("0.1 s to 2 s"));
    rig.click("Clear loop in and out");
    assert_eq!(rig.session().transport.loop_range(), None);

    let bar = rig.bar("cross");
    rig.harness.event(Event::ModifiersChanged(Modifiers::SHIFT));
    let there = rig.drag(PointerButton::Primary, rig.on_ruler(bar.center().x), vec2(bar.width(), 0.0));
    rig.harness.event(Event::ModifiersChanged(Modifiers::NONE));
    rig.button(PointerButton::Primary, there, false);
    assert_eq!(rig.session().transport.loop_range(), Some([1.0, 3.0]));

    rig.click_at(rig.bar("turn").center());
    rig.key(Key::X);
    assert_eq!((rig.session().transport.loop_range(), rig.session().transport.rate()), (Some([2.0, 4.0]), Some(1.0)));
}

#[test]
fn a_clip_in_a_reversed_container_is_looped_with_that_container() {
    let mut rig =
        Rig::new("wait(1) play(sequence{ rotate{ square{}, name = 'first', by = 1 }, pause(1), reverse = true })");
    rig.click_at(rig.bar("first").center());
    rig.key(Key::X);
    assert_eq!(rig.session().transport.loop_range(), Some([1.0, 3.0]));
}

#[test]
fn the_list_of_animations_follows_the_playhead() {
    let mut rig = Rig::new("local a = square{} for i = 1, 200 do play(rotate{ a, name = `turn {i}`, by = 1 }) end");
    let is_listed = |rig: &Rig, name: &str| rig.harness.query_by_role_and_label(egui::Role::ListItem, name).is_some();
    assert!(is_listed(&rig, "turn 1") && !is_listed(&rig, "turn 200"));
    rig.key(Key::End);
    assert!(is_listed(&rig, "turn 200") && !is_listed(&rig, "turn 1"));
}

#[test]
fn it_zooms_about_the_pointer_pans_and_keeps_its_view_over_a_reload() {
    let mut rig = Rig::new(PLAIN);
    let fitted = rig.bar("turn");
    rig.pinch(fitted.left_center(), 4.0);
    assert!((rig.bar("turn").left() - fitted.left()).abs() < 2.0 && rig.shows("Part in view"));
    let there = rig.drag(PointerButton::Middle, fitted.center(), vec2(-100.0, 0.0));
    rig.button(PointerButton::Middle, there, false);
    rig.save("scene.luau", &format!("{PLAIN}wait(1)"));
    rig.until(|rig| rig.session().transport.duration() == 5.0);
    assert!((rig.bar("turn").left() - (fitted.left() - 100.0)).abs() < 2.0);
    rig.press(Modifiers::SHIFT, Key::Z);
    assert!((rig.bar("turn").width() - fitted.width() * 0.8).abs() < 2.0);
}

#[test]
fn children_lie_under_their_container_and_a_stagger_is_folded_until_it_is_opened() {
    let mut rig = Rig::new(
        r#"local a, b, c = square{}, square{}, square{}
        local steps = sequence{ name = "steps", shift{ a, name = "one", by = {1, 0} }, scale{ a, name = "two", by = 2 } }
        play(steps)
        play(rotate{ {a, b, c}, name = "wave", by = 1, stagger = 0.5 })"#,
    );
    assert_eq!(rig.bar("one").top(), rig.bar("steps").top() + theme::ROW);
    assert_eq!((rig.bar("two").top(), rig.bar("wave").top()), (rig.bar("one").top(), rig.bar("steps").top()));
    let bars = |rig: &Rig| rig.harness.query_all_by_label_contains("Bar ").count();
    assert_eq!(bars(&rig), 4);
    rig.click(&format!("Unfold {}", rig.label("wave")));
    assert_eq!(bars(&rig), 7);
    rig.click(&format!("Fold {}", rig.label("steps")));
    rig.press(Modifiers::COMMAND, Key::R);
    assert_eq!(bars(&rig), 5);
}

#[test]
fn a_bar_shows_its_slot_its_passes_and_its_keys() {
    let rig = Rig::new(
        r#"local a = square{}
        play(shift{ a, name = "late", by = {1, 0}, slot = {0.5, 1}, times = 2 })
        play(keys{ a, name = "keyed", rotation = { {0, 0}, {0.25, 1}, {1, 2} } })"#,
    );
    let late = rig.bar("late");
    let keyed = rig.bar("keyed");
    let is_at = |x: f32, bar: Rect, share: f32| (x - bar.lerp_inside(vec2(share, 0.0)).x).abs() < 2.0;
    assert!(rig.shapes().any(|shape| matches!(shape, Shape::Rect(fill) if is_at(fill.rect.left(), late, 0.5))));
    assert!(rig.shapes().any(|shape| {
        matches!(shape, Shape::LineSegment { points, stroke } if stroke.color == theme::PANEL && is_at(points[0].x, late, 0.75))
    }));
    assert!(rig.shapes().any(|shape| {
        matches!(shape, Shape::Path(key) if key.points.len() == 4 && is_at(key.points[0].x, keyed, 0.25))
    }));
}

#[test]
fn dragging_a_bars_end_previews_then_saves_and_escape_restores() {
    let mut rig = Rig::new(PLAIN);
    let grip = rig.rect(&format!("End of {}", rig.label("cross"))).center();
    let bar = rig.bar("cross");
    let second = vec2((bar.width() + 1.0) / 2.0, 0.0);
    let there = rig.drag(PointerButton::Primary, grip, second);
    assert_eq!((rig.session().transport.duration(), rig.source().as_str()), (5.0, PLAIN));
    rig.key(Key::Escape);
    rig.button(PointerButton::Primary, there, false);
    assert_eq!((rig.session().transport.duration(), rig.source().as_str()), (4.0, PLAIN));

    let there = rig.drag(PointerButton::Primary, grip, -second / 2.0);
    rig.button(PointerButton::Primary, there, false);
    assert_eq!(rig.source(), PLAIN.replacen("duration = 2", "duration = 1.5", 1));
    rig.click("Undo");
    assert_eq!((rig.session().transport.duration(), rig.source().as_str()), (4.0, PLAIN));
}

#[test]
fn a_hundred_thousand_clips_paint_no_more_than_fills_the_panel() {
    let mut rig = Rig::new(
        r#"local a = square{}
        for i = 1, 50000 do play(shift{ a, by = {0, 0}, duration = 0.1 }) end
        for i = 1, 50000 do start(pause(1000)) end"#,
    );
    assert!(rig.scene().timeline.clips().len() >= 100_000);
    assert!(rig.shapes().count() < 1000, "{}", rig.shapes().count());
    (0..8).for_each(|_| rig.key(Key::Equals));
    assert!(rig.shapes().count() < 1000, "{}", rig.shapes().count());
}

#[test]
fn a_sound_shows_as_a_waveform_where_it_plays() {
    let scene = br#"play(pause(1)) audio{ "tone.wav" } play(pause(1):with{ name = "during" }) wait(2)"#;
    let rig = Rig::launch(&[("scene.luau", scene), ("tone.wav", &steady_wav())], Launch::default());
    let timeline = rig.rect("Timeline");
    let during = rig.bar("during");
    let bounds = rig.shapes().filter(|shape| matches!(shape, Shape::Mesh(_))).map(Shape::visual_bounding_rect);
    let wave = bounds.into_iter().find(|bounds| timeline.contains_rect(*bounds)).unwrap();
    assert!((wave.left() - during.left()).abs() < 4.0 && (wave.right() - during.right()).abs() < 4.0);
    assert!((10.0..20.0).contains(&wave.height()), "{wave:?}");
}

#[test]
fn a_presentation_waits_at_each_mark() {
    let mut rig = Rig::launch(&[("scene.luau", PLAIN.as_bytes())], Launch { present: true, ..Launch::default() });
    rig.harness.run_steps(60);
    assert_eq!((rig.time(), rig.shows("Timeline")), (2.0, false));
    rig.key(Key::Space);
    assert!(rig.session().transport.rate().is_some());
    rig.key(Key::Space);
    assert_eq!(rig.time(), 4.0);
    rig.key(Key::ArrowLeft);
    assert_eq!(rig.time(), 2.0);
}

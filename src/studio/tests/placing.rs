//! What dragging on the picture, and the Object page, write.

use super::*;

/// The script after the object at `from` has been dragged to `to`, with the playhead at `time`.
fn moved(scene: &str, time: f64, from: [f64; 2], to: [f64; 2]) -> String {
    let mut rig = Rig::new(scene);
    rig.command(Command::Seek(time));
    let [from, to] = [from, to].map(|[x, y]| rig.on_picture(x, y));
    rig.drag_and_drop(from, to - from);
    rig.source()
}

#[test]
fn a_move_goes_to_the_call_that_decides_the_place_at_the_playhead() {
    let head = "scene{ ease = 'linear' } local LEFT = vec(-1, 0) local a = square{ fill = 'red'";
    let cases = [
        (" }", 0.0, [0.0, 0.0], ", at = {2, 1} }"),
        (
            ", at = {1, 1} } wait(1) play(shift{ a, by = {2, 0} })",
            0.5,
            [1.0, 1.0],
            ", at = {3, 2} } wait(1) play(shift{ a, by = {2, 0} })",
        ),
        (" } play(shift{ a, by = {-2, 0} }) wait(1)", 1.5, [-2.0, 0.0], " } play(shift{ a, by = {0, 1} }) wait(1)"),
        (" } play(move{ a, to = {-2, 0} })", 0.5, [-1.0, 0.0], " } play(move{ a, to = {2, 2} })"),
        (", at = LEFT * 3 }", 0.0, [-3.0, 0.0], ", at = LEFT * 3 + vec(2, 1) }"),
        (
            " } play(shift{ a, by = {-2, 0} }) play(tween{ a, y = 1 })",
            2.0,
            [-2.0, 1.0],
            " } play(shift{ a, by = {0, 0} }) play(tween{ a, y = 2 })",
        ),
        (" } a.x = 1 wait(1) a.y = 2 wait(1)", 1.5, [1.0, 2.0], " } a.x = 3 wait(1) a.y = 3 wait(1)"),
        (" } a.x = 1 a.y = 2 wait(1)", 0.5, [1.0, 2.0], " } a.x = 3 a.y = 3 wait(1)"),
        (" } wait(1) a.at = {1, 1} wait(1)", 1.5, [1.0, 1.0], " } wait(1) a.at = {3, 2} wait(1)"),
        (
            " } play(keys{ a, at = { {0, {0, 0}}, {2, {2, 0}} } })",
            1.0,
            [1.0, 0.0],
            " } play(keys{ a, at = { {0, {0, 0}}, {1, {3, 1}}, {2, {2, 0}} } })",
        ),
    ];
    let written = cases.map(|(rest, time, [x, y], _)| {
        moved(&format!("{head}{}", rest.replacen(" }", " } add(a)", 1)), time, [x, y], [x + 2.0, y + 1.0])
            .replace(head, "")
            .replace(" add(a)", "")
    });
    assert_eq!(written, cases.map(|case| case.3));
}

#[test]
fn an_object_ends_under_the_pointer_in_a_turned_group_and_under_a_moved_camera() {
    for rest in [
        "local g = group{ a, dot{ at = {-3, 0} } } play(rotate{ g, by = 1 }, scale{ g, by = 1.5 })",
        "play(tween{ camera, zoom = 2, rotation = 0.5 })",
        "play(shift{ a, by = {1, 0} }) local g = group{ a } play(rotate{ g, by = 2 })",
    ] {
        let mut rig = Rig::new(&format!("local a = square{{ name = 'a', fill = 'red', at = {{1, 0}} }} add(a) {rest}"));
        rig.command(Command::GoToEnd);
        rig.command(Command::ToggleSnap);
        let at = |rig: &Rig| {
            serde_json::from_value::<[f64; 2]>(rig.scene().timeline.report(99.0)["objects"]["a"]["at"].clone()).unwrap()
        };
        let [x, y] = at(&rig);
        let from = rig.on_picture(x, y);
        rig.drag_and_drop(from, rig.on_picture(x + 0.6, y - 0.4) - from);
        let [new_x, new_y] = at(&rig);
        assert!((new_x - x - 0.6).hypot(new_y - y + 0.4) < 0.05, "{new_x} {new_y} from {x} {y} in {}", rig.source());
    }
}

#[test]
fn handles_turn_and_size_it_and_move_the_end_of_its_path() {
    let scene = |keys: &str, by: &str| {
        format!("local a = square{{ fill = 'red', {keys} }} add(a) wait(1) play(shift{{ a, by = {by} }})")
    };
    let mut rig = Rig::new(&scene("size = 2", "{4, 0}"));
    let center = rig.on_picture(0.0, 0.0);
    rig.click_at(center);
    let corner = rig.rect("Corner 3").center();
    rig.drag_and_drop(corner, (corner - center) * 0.5);
    let knob = rig.rect("Turn").center();
    rig.drag_and_drop(knob, center + Vec2::new(-50.0, -87.0) - knob);
    rig.drag_and_drop(rig.rect("End of the path").center(), rig.on_picture(1.0, 1.5) - center);
    assert_eq!(rig.source(), scene("size = 3, rotation = 30 * DEG", "{5, 1.5}"));
}

#[test]
fn a_move_snaps_to_another_objects_edge_and_says_where_it_writes() {
    let mut rig = Rig::new("add(square{ size = 1, at = {3.123, 3} })\nadd(square{ size = 2, fill = 'red' })");
    let from = rig.on_picture(0.0, 0.0);
    let end = rig.drag(PointerButton::Primary, from, rig.on_picture(1.6, 0.0) - from);
    assert!(rig.shows("`at` of its `square`") && rig.shows("Writes scene.luau:2"));
    rig.button(PointerButton::Primary, end, false);
    assert!(rig.source().contains("fill = 'red', at = {1.62, 0}"), "{}", rig.source());
}

#[test]
fn what_something_else_places_says_so_and_is_left_alone() {
    let scene = "local a, b = square{ fill = 'red' }, dot{ at = {3, 0} } add(a, b) follow{ a, to = b } wait(1)";
    let mut rig = Rig::new(scene);
    let end = rig.drag(PointerButton::Primary, rig.on_picture(3.0, 0.7), Vec2::splat(40.0));
    assert!(rig.shows("Cannot be dragged: it follows another object"));
    rig.button(PointerButton::Primary, end, false);
    assert_eq!(rig.source(), scene);
}

#[test]
fn the_object_page_edits_numbers_colours_and_text_which_stays_text() {
    let mut rig = Rig::sized("local INK = 'white'\nadd(text{ 'Hi', size = 3, fill = INK })", [1400.0, 1100.0]);
    rig.command(Command::SelectObject(Some(crate::scene::ObjectId(1))));
    rig.enter("text", "it's \"x\" \\ ]]");
    rig.enter("fill", "#ff8800");
    rig.enter("opacity", "0.5");
    rig.enter("at y", "2");
    assert_eq!(
        rig.source(),
        "local INK = '#ff8800'\nadd(text{ 'it\\'s \"x\" \\\\ ]]', size = 3, fill = INK, opacity = 0.5, at = {0, 2} })"
    );
}

#[test]
fn values_that_are_colours_or_points_get_controls() {
    let mut rig = Rig::new("local tint, spot = value{ 'red' }, value{ {1, 2} } wait(1)");
    rig.enter("tint", "#00ff00");
    rig.enter("spot x", "3");
    assert_eq!(rig.source(), "local tint, spot = value{ '#00ff00' }, value{ {3, 2} } wait(1)");
}

#[test]
fn solo_and_hide_change_the_picture_and_not_the_file() {
    let scene = "add(square{ fill = 'red', stroke = 'none' }, dot{ at = {3, 0} }, dot{ at = {-3, 0} })";
    let mut rig = Rig::new(scene);
    let drawn = |rig: &mut Rig| {
        let Studio { picture, session, .. } = rig.harness.state_mut();
        picture.redraw();
        picture.next_request(session).unwrap().with_frame(Clone::clone).0.items.len()
    };
    rig.click_at(rig.on_picture(0.0, 0.0));
    rig.click("Solo");
    assert_eq!(drawn(&mut rig), 1);
    rig.click("Objects are hidden");
    assert_eq!(drawn(&mut rig), 3);
    rig.key(Key::H);
    rig.edit(&format!("local unseen = dot{{}} {scene}"));
    assert_eq!(drawn(&mut rig), 2);
}

#[test]
fn what_a_helper_made_is_moved_whole_by_its_argument() {
    let scene = |at: &str| {
        let helper = "local function badge(at) return group{ square{ fill = 'red' }, text{ 'Hi' }, at = at } end";
        format!("{helper} add(badge({at}), badge({{-4, 3}}))")
    };
    assert_eq!(moved(&scene("{1, 1}"), 0.0, [1.0, 1.4], [3.0, -0.6]), scene("{3, -1}"));
}

#[test]
fn a_move_is_written_soundly_into_arithmetic_and_into_what_is_shared() {
    let head = "local W, P = 2, { x = 1, y = 1 } local function pair(n) return {n, n} end local function put(p) add(square{ fill = 'red', at = {p.x, p.y} }) end ";
    let placed = |at: &str| format!("add(square{{ fill = 'red', at = {at} }})");
    let cases = [
        (placed("{W-1, 1}"), placed("{W+1, 3}")),
        (placed("{W - 1, W + -1}"), placed("{W + 1, W + 1}")),
        (placed("rel(0.5, 0.5) + vec(1, 1)"), placed("rel(0.5, 0.5) + vec(3, 3)")),
        (placed("dot{ at = {1, 1} }.at"), placed("dot{ at = {1, 1} }.at + vec(2, 2)")),
        (placed("pair(1)"), placed("pair(1)")),
    ];
    let written = cases
        .clone()
        .map(|(before, _)| moved(&format!("{head}{before}"), 0.0, [1.0, 1.0], [3.0, 3.0]).replace(head, ""));
    assert_eq!(written, cases.map(|case| case.1));
    let whole = moved(&format!("{head}put(P)"), 0.0, [1.0, 1.0], [3.0, 1.0]);
    assert!(whole.ends_with("put(P)"), "{whole}");
}

#[test]
fn both_sides_that_come_from_one_argument_are_written_once() {
    let scene = |side: f64| {
        format!("local function box(s) return rect{{ size = {{s, s}}, fill = 'red' }} end add(box({side}))")
    };
    let mut rig = Rig::new(&scene(2.0));
    let center = rig.on_picture(0.0, 0.0);
    rig.click_at(center);
    let corner = rig.rect("Corner 3").center();
    rig.drag_and_drop(corner, (corner - center) * 0.2);
    assert_eq!(rig.source(), scene(2.4));
}

#[test]
fn a_drag_whose_preview_fails_is_not_written() {
    let scene = "local a = square{ fill = 'red' } add(a) assert(a.x < 1, 'too far')";
    let mut rig = Rig::new(scene);
    let from = rig.on_picture(0.0, 0.0);
    let end = rig.drag(PointerButton::Primary, from, rig.on_picture(3.0, 0.0) - from);
    rig.button(PointerButton::Primary, end, false);
    assert!(rig.source() == scene && rig.studio().notices.mention("too far"), "{}", rig.source());
}

#[test]
fn a_move_changes_no_other_objects_place_but_by_the_same_amount() {
    let cases = [
        (
            "for y = 1, 2 do add(line{ from = {0, y}, to = {2, y} }) end",
            "for y = 1, 2 do add(line{ from = {2, y - 3}, to = {4, y - 3} }) end",
        ),
        (
            "local C = vec(1, 1) add(dot{ at = C }, circle{ at = C })",
            "local C = vec(1, 1) add(dot{ at = C + vec(2, -3) }, circle{ at = C })",
        ),
        (
            "local a, b = dot{ at = {0, 1} }, dot{} play(shift{ a, b, by = {1, 0} }) wait(1)",
            "local a, b = dot{ at = {2, -2} }, dot{} play(shift{ a, b, by = {1, 0} }) wait(1)",
        ),
    ];
    assert_eq!(cases.map(|(before, _)| moved(before, 1.5, [1.0, 1.0], [3.0, -2.0])), cases.map(|case| case.1));
    for fixed in [
        "for i = 1, 2 do add(group{ dot{ at = {i, i} } }:copy{}) end",
        "local a, b = dot{ at = {-1, 1} }, dot{ at = {3, 1} } add(a, b, line{ from = a, to = b })",
        "play(morph{ square{ fill = 'red', at = {0, 1} }, to = square{ fill = 'red', at = {2, 1} }, duration = 3 })",
    ] {
        assert_eq!(moved(fixed, 1.5, [1.0, 1.0], [3.0, -2.0]), fixed);
    }
}

#[test]
fn a_text_is_taken_by_the_gaps_between_its_letters() {
    let scene = |at: &str| format!("add(text{{ 'I  I', size = 2, at = {at} }}, dot{{ at = {{1, 1.5}} }})");
    assert_eq!(moved(&scene("{1, 1}"), 0.0, [1.0, 1.0], [3.0, -2.0]), scene("{3, -2}"));
}

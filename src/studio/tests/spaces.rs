//! Looking round a space, and picking and editing its members.

use super::*;
use crate::scene::ObjectId;

fn drawn(rig: &mut Rig) -> crate::frame::Frame {
    let Studio { picture, session, .. } = rig.harness.state_mut();
    picture.redraw();
    picture.next_request(session).unwrap().with_frame(Clone::clone).0
}

#[test]
fn a_drag_looks_round_a_space_and_one_command_writes_that_view() {
    let scene = |keys: &str| format!("add(space{{ cuboid{{ size = 3 }}{keys} }})");
    let mut rig = Rig::new(&scene(""));
    let before = drawn(&mut rig);
    rig.drag_and_drop(rig.on_picture(0.0, 0.0), Vec2::new(-50.0, -100.0));
    assert!(drawn(&mut rig) != before && rig.source() == scene("") && rig.shows("Tilt 40°, turn 20°"));
    // An export is of the scene as it is written.
    assert_eq!(rig.scene().timeline.frame(0.0).items, before.items);
    rig.key(Key::Escape);
    assert!(drawn(&mut rig) == before);
    rig.drag_and_drop(rig.on_picture(6.0, 3.0), Vec2::new(-50.0, -100.0));
    rig.key(Key::V);
    assert_eq!(rig.source(), scene(", tilt = 40 * DEG, turn = 20 * DEG"));
    assert!(!rig.shows("Write view") && drawn(&mut rig).items == rig.scene().timeline.frame(0.0).items);
    rig.command(Command::Undo);
    assert_eq!(rig.source(), scene(""));
}

#[test]
fn a_view_is_written_to_the_tween_that_leads_to_it() {
    let scene =
        |turn: u32| format!("local s = space{{ cuboid{{}}, tilt = 1 }} play(tween{{ s, turn = {turn} * DEG }})");
    let mut rig = Rig::new(&scene(30));
    rig.command(Command::GoToEnd);
    rig.drag_and_drop(rig.on_picture(0.0, 0.0), Vec2::new(-50.0, 0.0));
    rig.click("Write view");
    assert_eq!(rig.source(), scene(50));
}

#[test]
fn a_click_picks_the_nearest_member() {
    let scene = "add(space{ sphere{ at = {0, -2, 0} }, line{ from = {-4, 0, 0}, to = {4, 0, 0.01} }, cuboid{ size = 3, at = {0, 3, 0} }, tilt = PI / 2 })";
    let mut rig = Rig::new(scene);
    let picked = [[0.0, 0.0], [3.0, 0.0], [1.2, 1.2]].map(|[x, y]| {
        rig.click_at(rig.on_picture(x, y));
        rig.studio().session.selection.object()
    });
    assert_eq!(picked, [1, 2, 3].map(|index| Some(ObjectId(index))));
}

#[test]
fn a_selected_member_moves_on_its_level_and_keeps_its_third_number() {
    let scene = |members: &str| {
        format!("local P = {{0, 0, 1}} add(space{{ {members}, tilt = PI / 3, turn = PI / 2, perspective = false }})")
    };
    for (before, after) in [
        ("sphere{ at = {0, 0, 1} }", "sphere{ at = {-2, 2, 1} }"),
        ("sphere{ at = P }, dot{ at = P }", "sphere{ at = {-2, 2, 1} }, dot{ at = P }"),
    ] {
        let mut rig = Rig::new(&scene(before));
        rig.command(Command::SelectObject(Some(ObjectId(1))));
        let from = rig.on_picture(0.3, 0.8);
        rig.drag_and_drop(from, rig.on_picture(2.3, 1.8) - from);
        assert_eq!(rig.source(), scene(after));
    }
}

#[test]
fn the_object_page_edits_elevations_sizes_and_the_eye() {
    let mut rig =
        Rig::sized("add(space{ cuboid{ size = {1, 2, 3}, at = {1, 1, 1} }, dot{}, tilt = 1 })", [1400.0, 1100.0]);
    for (id, field, typed) in
        [(1, "elevation", "2"), (1, "at x", "3"), (1, "size z", "4"), (2, "elevation", "-1"), (3, "turn", "30")]
    {
        rig.command(Command::SelectObject(Some(ObjectId(id))));
        rig.enter(field, typed);
    }
    assert_eq!(
        rig.source(),
        "add(space{ cuboid{ size = {1, 2, 4}, at = {3, 1, 2} }, dot{ elevation = -1 }, tilt = 1, turn = 30 * DEG })"
    );
}

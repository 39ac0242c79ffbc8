//! Tuning with a real pointer, all the way to the bytes of the file.

use image::RgbImage;

use crate::common::{Folder, wait};
use crate::desktop::{Window, area_of, upper_handle};

const EASE: &str = "cubic-bezier(0.4, 0, 0.6, 1)";
const SCENE: &str = "\u{feff}-- Un carré: ease = 'linear'\r\nlocal sq = square{ fill = '#ff0000', at = {-4, 0} }\r\n\
                     play(shift{ sq, by = {8, 0}, --[[ a, b ]] ease = 'cubic-bezier(0.4, 0, 0.6, 1)' })\r\n";

#[test]
fn dragging_a_handle_changes_one_literal_and_undo_restores_every_byte() {
    let folder = Folder::with_scene(SCENE);
    let window = Window::open(&folder, &["scene.luau", "--at", "0.5"]);
    let square = |screen: &RgbImage| area_of(screen, [255, 0, 0]).map(|[left, ..]| left);
    window.wait_for("the square", square);
    window.xdotool("key period");
    let [x, y] = window.wait_for("a handle", upper_handle);
    let before = window.wait_for("the square", square);

    window.drag([x, y], [x - 60, y]);
    window.wait_for("the square further on", |screen| square(screen).filter(|&left| left > before + 20));
    assert_eq!(folder.read("scene.luau"), SCENE, "saved before the release");
    window.release();
    let saved = wait("the save", || Some(folder.read("scene.luau")).filter(|text| text != SCENE));
    let (head, tail) = SCENE.split_once(EASE).unwrap();
    let literal =
        saved.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail)).expect("more than the literal changed");
    let [x1, y1, x2, y2] = literal.parse::<inbetween::timing::Curve>().unwrap().bezier().unwrap();
    assert!([x1, y1, y2] == [0.4, 0.0, 1.0] && x2 < 0.4, "{literal}");

    window.xdotool("key ctrl+z");
    wait("the undo", || (folder.read("scene.luau") == SCENE).then_some(()));
    window.wait_for("the square back", |screen| square(screen).filter(|&left| left == before));
    window.xdotool("key ctrl+shift+z");
    wait("the redo", || (folder.read("scene.luau") == saved).then_some(()));
}

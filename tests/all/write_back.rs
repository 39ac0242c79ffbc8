//! Tuning with a real pointer, all the way to the bytes of the file.

use image::{Rgb, RgbImage};

use crate::common::Folder;
use crate::desktop::{SCREEN, Window, area_of, wait};

const EASE: &str = "cubic-bezier(0.4, 0, 0.6, 1)";
const SCENE: &str = "\u{feff}-- Un carré: ease = 'linear'\r\nlocal sq = square{ fill = '#ff0000', at = {-4, 0} }\r\n\
                     play(shift{ sq, by = {8, 0}, --[[ a, b ]] ease = 'cubic-bezier(0.4, 0, 0.6, 1)' })\r\n";

/// The upper Bézier handle: the first solid spot of the text colour in the inspector.
fn upper_handle(screen: &RgbImage) -> Option<[u32; 2]> {
    let is_solid = |&[x, y]: &[u32; 2]| {
        (x - 2..=x + 2).all(|x| (y - 2..=y + 2).all(|y| screen[(x, y)] == Rgb([0xE4, 0xE6, 0xEA])))
    };
    (100..400).flat_map(|y| (SCREEN[0] - 360..SCREEN[0] - 8).map(move |x| [x, y])).find(is_solid)
}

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

//! The studio and the presentation in a real window.

use std::fs;

use image::RgbImage;

use crate::common::{Folder, Ran, wait};
use crate::desktop::{SCREEN, Window, area_of};

const BACKGROUND: [u8; 3] = [0x10, 0x20, 0x30];
const RED: [u8; 3] = [0xfe, 0x01, 0x02];
const BLUE: [u8; 3] = [0x02, 0x01, 0xfe];
const ERROR: [u8; 3] = [0xff, 0x8f, 0x87];
const PLAYHEAD: [u8; 3] = [0xff, 0xc2, 0x66];

/// A square that crosses the frame evenly, from x = −6 to 6, by way of a mark at 0.
fn scene([red, green, blue]: [u8; 3]) -> String {
    format!(
        r##"scene{{ background = "#102030", ease = "linear" }}
local sq = square{{ fill = "#{red:02x}{green:02x}{blue:02x}", at = {{-6, 0}} }}
play(shift{{ sq, by = {{6, 0}}, duration = 1 }})
mark("middle")
play(shift{{ sq, by = {{6, 0}}, duration = 1 }})
"##
    )
}

/// Waits until the square of this colour is at this x of the scene.
#[track_caller]
fn see_square(window: &Window, color: [u8; 3], x: f64) {
    window.wait_for(&format!("a square at {x}"), |screen| {
        let [left, _, width, _] = area_of(screen, BACKGROUND)?;
        let [square, _, side, _] = area_of(screen, color)?;
        let seen = (f64::from(square) + f64::from(side) / 2.0 - f64::from(left)) / f64::from(width) * 16.0 - 8.0;
        ((seen - x).abs() < 0.15).then_some(())
    });
}

/// The head of the playhead, which is the topmost thing of its colour with a line under it.
fn playhead(screen: &RgbImage) -> Option<[u32; 2]> {
    let is_line = |x, y| (y..y + 30).all(|y| screen.get_pixel_checked(x, y).is_some_and(|pixel| pixel.0 == PLAYHEAD));
    screen.enumerate_pixels().find(|&(x, y, _)| is_line(x, y)).map(|(x, y, _)| [x, y + 8])
}

/// The ruler's two ends, found by sending the playhead to each. Leaves it at the start.
fn ruler(window: &Window) -> [[u32; 2]; 2] {
    window.xdotool("key End");
    let end = window.wait_for("the playhead at the end", |screen| playhead(screen).filter(|at| at[0] > SCREEN[0] / 2));
    window.xdotool("key Home");
    [window.wait_for("the playhead at the start", |screen| playhead(screen).filter(|at| at[0] < 100)), end]
}

#[test]
fn it_opens_scrubs_follows_saves_and_keeps_the_picture_over_a_broken_one() {
    let folder = Folder::with_scene(&scene(RED));
    let mut window = Window::open(&folder, &["scene.luau", "--at", "middle"]);
    see_square(&window, RED, 0.0);

    let [start, end] = ruler(&window);
    window.drag(start, [(start[0] + 3 * end[0]) / 4, start[1]]);
    see_square(&window, RED, 3.0);
    window.release();

    folder.write("scene.luau", scene(BLUE));
    see_square(&window, BLUE, 3.0);

    folder.write("scene.luau", scene(RED) + "play(((");
    window.wait_for("the error", |screen| area_of(screen, ERROR));
    see_square(&window, BLUE, 3.0);

    fs::rename(folder.write("new", scene(RED)), folder.path("scene.luau")).unwrap();
    see_square(&window, RED, 3.0);
    window.wait_for("the error go", |screen| area_of(screen, ERROR).is_none().then_some(()));

    window.xdotool("key ctrl+q");
    assert!(wait("the program end", || window.exit_status()).success());
}

#[test]
fn it_survives_being_resized_to_nothing_and_follows_saves_while_minimised() {
    let folder = Folder::with_scene(&scene(RED));
    let window = Window::open(&folder, &["scene.luau", "--at", "end"]);
    see_square(&window, RED, 6.0);
    window.xdotool("getactivewindow windowsize --sync 1 1 sleep 0.3 windowsize --sync 900 40 sleep 0.3");
    window.xdotool("getactivewindow windowsize --sync 1000 700");
    see_square(&window, RED, 6.0);

    window.xdotool("getactivewindow windowminimize --sync");
    folder.write("scene.luau", scene(BLUE) + "play(shift{ sq, by = {-2, 0} }) print('loaded unseen')");
    wait("the load", || window.stderr().contains("loaded unseen").then_some(()));
    window.xdotool("search --name inbetween windowactivate");
    see_square(&window, BLUE, 4.0);
}

#[test]
fn the_picture_is_the_exported_frame() {
    let extras = r#"play(appear{ text{ "Sphinx of black quartz", at = {0, 2} } }, rotate{ sq, by = 1 })"#;
    let folder = Folder::with_scene(&(scene(RED) + extras));
    let window = Window::open(&folder, &["scene.luau", "--at", "2.7"]);
    let [left, top, width, height] = window.wait_for("the picture", |screen| {
        area_of(screen, BACKGROUND).filter(|[_, _, width, height]| (width * 9).abs_diff(height * 16) < 16)
    });
    folder
        .run(&["render", "scene.luau", "--at", "2.7", "--size", &format!("{width}x{height}"), "-o", "still.png"])
        .ok();
    let exported = image::DynamicImage::from(folder.picture("still.png")).into_rgb8();
    window.wait_for("the exported frame", |screen| {
        exported.enumerate_pixels().all(|(x, y, pixel)| screen.get_pixel(left + x, top + y) == pixel).then_some(())
    });
}

#[test]
fn a_presentation_holds_at_each_mark_and_steps_both_ways() {
    let folder = Folder::with_scene(&scene(RED));
    let mut window = Window::open(&folder, &["present", "scene.luau"]);
    see_square(&window, RED, 0.0);
    assert_eq!(area_of(&window.screen(), BACKGROUND), Some([0, 40, 1280, 720]));
    window.xdotool("sleep 0.5");
    see_square(&window, RED, 0.0);
    for (key, x) in [("space", 6.0), ("Left", 0.0), ("Left", -6.0), ("Next", 0.0)] {
        window.xdotool(&format!("key {key}"));
        see_square(&window, RED, x);
    }
    window.xdotool("key Escape");
    assert!(wait("the program end", || window.exit_status()).success());
}

#[test]
fn with_no_file_or_no_display_it_says_what_to_do() {
    let folder = Folder::with_scene(&scene(RED));
    folder.run(&["scnee.luau"]).fails(1, "inbetween new");
    let mut command = folder.command(&["scene.luau"]);
    Ran::of(command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET"))
        .fails(1, "no display");
}

/// `INBETWEEN_SOAK=1000` makes it a long one.
#[test]
fn random_saves_scrubs_and_drags_leave_it_answering_with_flat_memory_and_the_file_whole() {
    let rounds = std::env::var("INBETWEEN_SOAK").map_or(40, |rounds| rounds.parse().unwrap());
    let folder = Folder::with_scene(&scene(RED));
    let window = Window::open(&folder, &["scene.luau", "--at", "0"]);
    let [start, end] = ruler(&window);
    // Under the ruler and the marks, at the end of the last bar.
    let grip = [end[0] - 4, end[1] + 50];
    let without_numbers =
        |text: &str| text.replace(|character: char| character.is_ascii_digit() || character == '.', "");
    let mut random = fastrand::Rng::with_seed(10);
    let mut saved = scene(RED);
    let mut warm = 0;
    let mut write_backs = 0;
    for round in 0..rounds {
        let somewhere = [random.u32(start[0]..end[0]), start[1]];
        match random.u8(..8) {
            way @ 0..=2 => {
                saved = scene([random.u8(..), 0, 0]) + &format!("add(text{{ 'save {round}', at = {{0, 3}} }})");
                saved.truncate(if way == 2 { random.usize(..saved.len()) } else { saved.len() });
                let written = folder.write(if way == 0 { "new" } else { "scene.luau" }, &saved);
                fs::rename(written, folder.path("scene.luau")).unwrap();
            }
            3 | 4 => window.drag([random.u32(start[0]..end[0]), start[1]], somewhere),
            5 | 6 => window.drag(grip, [somewhere[0].max(grip[0] - 200), grip[1]]),
            _ => window
                .xdotool(&format!("key {}", random.choice(["space", "j", "l", "g", "n", "period", "ctrl+z"]).unwrap())),
        }
        window.release();
        let now = folder.read("scene.luau");
        assert_eq!(without_numbers(&now), without_numbers(&saved), "in round {round}");
        write_backs += usize::from(now != saved);
        warm = if round <= rounds / 4 { window.resident_megabytes() } else { warm };
    }
    window.xdotool("key Escape key End");
    folder.write("scene.luau", scene(BLUE));
    see_square(&window, BLUE, 6.0);
    let last = window.resident_megabytes();
    println!("{warm} MB when warm, {last} MB after {rounds} rounds");
    assert!(write_backs > 0, "no drag was saved");
    assert!(last < warm + 40, "memory grew from {warm} to {last} MB");
    assert_eq!(folder.names(""), ["scene.luau"]);
}

#[test]
fn a_scene_too_heavy_for_the_windows_own_pass_still_plays_seeks_and_follows_saves() {
    let heavy = |color| {
        format!(
            "scene{{ background = '#102030' }} add(particles{{ count = 300000, area = {{6, 1}}, at = {{0, 3}}, size = 0.02, velocity = {{1, 0}}, wrap = true }})\n{}",
            scene(color).split_once('\n').unwrap().1
        )
    };
    let folder = Folder::with_scene(&heavy(RED));
    let window = Window::open(&folder, &["scene.luau"]);
    let threads = || fs::read_dir(format!("/proc/{}/task", window.process_id())).unwrap().flatten();
    let is_painter =
        |thread: fs::DirEntry| fs::read_to_string(thread.path().join("comm")).is_ok_and(|name| name == "picture\n");
    wait("pictures in the background", || threads().any(is_painter).then_some(()));
    window.xdotool("mousemove 460 300 key space End");
    see_square(&window, RED, 6.0);
    window.xdotool("key Home End Home");
    see_square(&window, RED, -6.0);
    folder.write("scene.luau", heavy(BLUE));
    see_square(&window, BLUE, -6.0);
    window.xdotool("key End getactivewindow windowsize --sync 1000 700");
    see_square(&window, BLUE, 6.0);
}

#[test]
fn the_desktop_knows_it_by_its_class_and_its_icon() {
    let properties = Window::open(&Folder::with_scene(&scene(RED)), &["scene.luau"]).properties();
    assert!(properties.contains(r#"WM_CLASS(STRING) = "inbetween", "inbetween""#), "{properties}");
    assert!(properties.contains("Icon (128 x 128)"), "{properties}");
}

#[test]
fn under_wayland_it_takes_keys_and_drags_follows_saves_and_quits() {
    let folder = Folder::with_scene(&scene(RED));
    let mut window = Window::open_on_wayland(&folder, &["scene.luau", "--at", "middle"]);
    see_square(&window, RED, 0.0);
    assert!(window.stderr().contains(r#"set_app_id("inbetween")"#));
    window.align_pointers();

    let [start, end] = ruler(&window);
    window.drag(start, [(start[0] + 3 * end[0]) / 4, start[1]]);
    see_square(&window, RED, 3.0);
    window.release();

    folder.write("scene.luau", scene(BLUE));
    see_square(&window, BLUE, 3.0);
    window.xdotool("key ctrl+q");
    assert!(wait("the end", || window.exit_status()).success());
}

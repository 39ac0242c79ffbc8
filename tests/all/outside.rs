//! The studio in a real window, and what is around it: signals, folders that move, and the desktop's other programs.
#![cfg(target_os = "linux")]

use std::fs;

use crate::common::{Folder, Ran, wait};
use crate::desktop::{Window, area_of};
use crate::export_failures::{STALLED_FFMPEGS, write_program};

const ERROR: [u8; 3] = [0xff, 0x8f, 0x87];
const ACCENT: [u8; 3] = [0x7d, 0xb4, 0xff];
const RED: [u8; 3] = [0xfe, 0x01, 0x02];
const SQUARE: &str = "add(square{ fill = '#fe0102' }) wait(1)";

fn send(signal: &str, window: &Window) {
    Ran::of(&mut Folder::empty().program("sh", &["-c", &format!("kill -{signal} {}", window.process_id())])).ok();
}

/// The middle of the export dialog's Export button, which is the lowest wide patch of the accent colour.
fn export_button(screen: &image::RgbImage) -> Option<[u32; 2]> {
    let is_solid = |&[x, y]: &[u32; 2]| (x..x + 40).all(|x| (y - 2..=y).all(|y| screen[(x, y)].0 == ACCENT));
    (200..500).rev().flat_map(|y| (700..900).map(move |x| [x, y])).find(is_solid).map(|[x, y]| [x + 20, y - 8])
}

#[test]
fn every_way_to_quit_ends_an_export_whose_ffmpeg_has_stalled_and_cleans_up() {
    let ways: [fn(&Window); 4] = [
        |window| send("INT", window),
        |window| send("TERM", window),
        |window| send("HUP", window),
        |window| window.xdotool("key Escape sleep 0.3 key ctrl+q"),
    ];
    for (quit, ffmpeg) in ways.into_iter().zip(STALLED_FFMPEGS.into_iter().cycle()) {
        let folder = Folder::with_scene(&format!("scene{{ size = {{640, 360}}, fps = 10 }} {SQUARE}"));
        let programs = Folder::empty();
        let path = write_program(&programs, "ffmpeg", ffmpeg);
        let mut window = Window::open_command(folder.command(&["scene.luau"]).env("PATH", path));
        window.wait_for("the square", |screen| area_of(screen, RED));
        window.xdotool("key ctrl+e");
        wait("ffmpeg stall", || {
            if let Some([x, y]) = export_button(&window.screen()).filter(|_| folder.names("").len() == 1) {
                window.xdotool(&format!("mousemove {x} {y} click 1 sleep 0.5"));
            }
            programs.path("stalled").exists().then_some(())
        });
        quit(&window);
        let status = wait("the program end", || window.exit_status());
        assert!(status.success(), "{status}: {}", window.stderr());
        assert_eq!(folder.names(""), ["scene.luau"]);
    }
}

#[test]
fn a_signal_removes_the_copies_of_the_examples() {
    let folder = Folder::empty();
    let mut window = Window::open_command(folder.command(&[]).env("TMPDIR", folder.path("")));
    assert_eq!(folder.names("").len(), 1);
    send("TERM", &window);
    wait("the program end", || window.exit_status());
    assert_eq!(folder.names(""), [""; 0]);
}

#[test]
fn a_request_to_close_the_window_is_obeyed_even_while_it_is_minimised() {
    let folder = Folder::with_scene(SQUARE);
    let mut window = Window::open(&folder, &["scene.luau"]);
    window.xdotool("getactivewindow windowminimize --sync");
    window.xdotool("key alt+F4");
    assert!(wait("the program end", || window.exit_status()).success());
}

#[test]
fn saves_are_followed_after_the_working_folder_is_renamed_and_made_again() {
    let folder = Folder::empty();
    folder.write("talk/scene.luau", "print('first')");
    let window = Window::open_command(folder.command(&["scene.luau"]).current_dir(folder.path("talk")));
    fs::rename(folder.path("talk"), folder.path("old")).unwrap();
    for word in ["second", "third"] {
        folder.write("talk/scene.luau", format!("print('{word}')"));
        wait(word, || window.stderr().contains(word).then_some(()));
    }
}

#[test]
fn a_missing_file_dialog_is_reported() {
    let folder = Folder::with_scene(SQUARE);
    let no_bus = format!("unix:path={}", folder.path("no-bus").display());
    let mut command = folder.command(&["scene.luau"]);
    let window = Window::open_command(command.env("PATH", folder.path("")).env("DBUS_SESSION_BUS_ADDRESS", no_bus));
    window.wait_for("the square", |screen| area_of(screen, RED));
    assert_eq!(area_of(&window.screen(), ERROR), None);
    window.xdotool("key ctrl+o");
    window.wait_for("the error", |screen| area_of(screen, ERROR));
}

#[test]
fn an_editor_is_started_from_a_path_with_spaces() {
    let folder = Folder::with_scene(SQUARE);
    write_program(&folder, "Sublime Text/subl", r#"echo "$1" > opened"#);
    let mut command = folder.command(&["scene.luau"]);
    let window =
        Window::open_command(command.env_remove("INBETWEEN_EDITOR").env("VISUAL", folder.path("Sublime Text/subl")));
    window.wait_for("the square", |screen| area_of(screen, RED));
    window.xdotool("key e");
    wait("the editor", || {
        fs::read_to_string(folder.path("opened")).ok().filter(|said| said.ends_with("scene.luau:1:1\n"))
    });
}

#[test]
fn the_studio_and_a_presentation_take_allowed_folders() {
    let folder = Folder::empty();
    folder.write("src/a.txt", "text");
    folder.write("talk/scene.luau", "code{ file = '../src/a.txt' } print('listed')");
    for command in [&[][..], &["present"]] {
        let window = Window::open(&folder, &[command, &["talk/scene.luau", "--allow", "src"]].concat());
        wait("the listing", || window.stderr().contains("listed").then_some(()));
    }
}

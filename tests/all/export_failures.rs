//! Awkward names, and exports that fail or are interrupted: what was there stays, and nothing is left lying about.
#![cfg(unix)]

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use inbetween::export::{self, Job};
use inbetween::script;

use crate::common::{Folder, Ran, wait};

const SHORT: &str = "scene{ size = {64, 36}, fps = 10 } play(appear{ square{ size = 4 } })";
/// An hour in which every frame differs.
const ENDLESS: &str = "scene{ size = {320, 180} }
    play(rotate{ square{ size = 6, fill = gradient{ 'red', 'blue' } }, by = 9000, duration = 3600, ease = 'linear' })";
const OLD_FILES: [&str; 5] = ["0.png", "a.gif", "a.mov", "a.mp4", "a.webm"];
const OUTPUTS: [&str; 6] = ["%d.png", "new/folder/%d.png", "a.gif", "a.mov", "a.mp4", "a.webm"];

/// Stand-ins for ffmpeg that make the file `stalled` beside themselves and then hang: before the first frame, with a
/// child that keeps the pipes open, after the last frame, and after closing the pipes.
pub const STALLED_FFMPEGS: [&str; 4] = [
    r#"head -c 1 >/dev/null; touch "${0%/*}/stalled"; exec sleep 100"#,
    r#"head -c 1 >/dev/null; touch "${0%/*}/stalled"; (while [ -e "$0" ]; do sleep 0.1; done); exit"#,
    r#"cat >/dev/null; touch "${0%/*}/stalled"; exec sleep 100"#,
    r#"cat >/dev/null; exec 2>&-; touch "${0%/*}/stalled"; exec sleep 100"#,
];

/// Writes a shell script as a program, and gives a `PATH` in which its folder comes first.
pub fn write_program(folder: &Folder, name: &str, script: &str) -> OsString {
    let program = folder.write(name, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    let usual = std::env::var_os("PATH").unwrap();
    std::env::join_paths([program.with_file_name("")].into_iter().chain(std::env::split_paths(&usual))).unwrap()
}

fn folder_with_old_files(scene: &str) -> Folder {
    let folder = Folder::with_scene(scene);
    for name in OLD_FILES {
        folder.write(name, "old");
    }
    folder
}

#[track_caller]
fn assert_untouched(folder: &Folder) {
    assert_eq!(folder.names(""), [&OLD_FILES[..], &["scene.luau"]].concat());
    assert_eq!(OLD_FILES.map(|name| folder.read(name)), ["old"; 5]);
}

/// Starts an export, and waits until it has written something.
fn under_way(folder: &Folder, output: &str) -> Child {
    let mut child = folder.command(&["render", "scene.luau", "-o", output]).stderr(Stdio::piped()).spawn().unwrap();
    let has_output = |name: &String| fs::metadata(folder.path(name).join("0")).is_ok();
    while !folder.names("").iter().any(has_output) {
        assert!(child.try_wait().unwrap().is_none(), "it ended too soon");
        std::thread::sleep(Duration::from_millis(5));
    }
    child
}

fn shell(folder: &Folder, script: &str) -> Ran {
    Ran::of(&mut folder.program("sh", &["-c", script, env!("CARGO_BIN_EXE_inbetween")]))
}

#[test]
fn a_file_name_is_just_a_name() {
    let folder = Folder::with_scene(SHORT);
    for name in ["two words.mp4", "it's \"so\" $HOME.webm", "pipe:1.mp4", "-y.mp4", "é 100%d.MOV", "-a:b.gif"] {
        folder.run(&["render", "scene.luau", "-o", name]).ok();
        assert!(fs::metadata(folder.path(name)).unwrap().len() > 200, "{name}");
    }
    assert_eq!(folder.names("").len(), 7);
}

#[test]
fn a_link_is_written_through_and_permissions_are_kept() {
    let folder = Folder::with_scene(SHORT);
    let target = folder.write("site/a.gif", "old");
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&target, folder.path("a.gif")).unwrap();
    folder.run(&["render", "scene.luau", "-o", "a.gif"]).ok();
    assert!(folder.path("a.gif").is_symlink() && fs::read(&target).unwrap().starts_with(b"GIF89a"));
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_place_that_cannot_take_the_file_is_named() {
    let folder = Folder::with_scene(SHORT);
    folder.write("3.png/inside", "old");
    folder.run(&["render", "scene.luau", "-o", "%d.png"]).fails(1, "`3.png`: it is not an ordinary file");
    folder.run(&["render", "scene.luau", "-o", "scene.luau/a.mp4"]).fails(1, "cannot write `scene.luau/a.mp4`");
    assert_eq!(folder.names(""), ["3.png", "scene.luau"]);
}

#[test]
fn only_video_needs_ffmpeg_and_its_absence_is_named_before_any_frame() {
    let folder = folder_with_old_files(ENDLESS);
    let without_ffmpeg = |flags: &str| shell(&folder, &format!("PATH=/nowhere \"$0\" render scene.luau {flags}"));
    for file in ["a.mp4", "a.webm", "a.mov"] {
        without_ffmpeg(&format!("-o {file}")).fails(1, "install ffmpeg");
    }
    assert_untouched(&folder);
    for flags in ["-o a.gif --to 0.1", "-o a.png --at 0", "-o a.svg --at 0"] {
        without_ffmpeg(flags).ok();
    }
}

#[test]
fn an_encoder_that_ffmpeg_lacks_is_named() {
    let folder = Folder::with_scene("wait(0.1)");
    let listing = "Encoders:\n V....D libopenh264 OpenH264\n V....D libx264rgb libx264 RGB\n A....D aac AAC";
    let path =
        write_program(&folder, "bin/ffmpeg", &format!("case $* in *-encoders) echo '{listing}';; *) exit 8;; esac"));
    Ran::of(folder.command(&["render", "scene.luau", "-o", "a.mp4"]).env("PATH", path)).fails(1, "encoder `libx264`");
}

#[test]
fn ctrl_c_and_termination_leave_everything_as_it_was() {
    let folder = folder_with_old_files(ENDLESS);
    for (output, signal) in OUTPUTS.into_iter().zip(["INT", "TERM"].into_iter().cycle()) {
        let child = under_way(&folder, output);
        shell(&folder, &format!("kill -{signal} {}", child.id())).ok();
        Ran::from(child.wait_with_output().unwrap()).fails(1, "cancelled");
        assert_untouched(&folder);
    }
}

#[test]
fn a_signal_ends_an_export_whose_ffmpeg_has_stalled() {
    let folder = folder_with_old_files(SHORT);
    for (ffmpeg, signal) in STALLED_FFMPEGS.into_iter().zip(["INT", "TERM", "HUP", "INT"]) {
        let programs = Folder::empty();
        let mut command = folder.command(&["render", "scene.luau", "-o", "a.mp4", "--size", "640x360"]);
        let mut child =
            command.env("PATH", write_program(&programs, "ffmpeg", ffmpeg)).stderr(Stdio::piped()).spawn().unwrap();
        wait("ffmpeg stall", || programs.path("stalled").exists().then_some(()));
        shell(&folder, &format!("kill -{signal} {}", child.id())).ok();
        wait("the export end", || child.try_wait().unwrap());
        Ran::from(child.wait_with_output().unwrap()).fails(1, "cancelled");
        assert_untouched(&folder);
    }
}

#[test]
fn an_export_under_nohup_outlives_its_terminal() {
    let folder = Folder::with_scene(SHORT);
    let path = write_program(&folder, "bin/ffmpeg", "kill -HUP $PPID; sleep 0.2; cat > 0");
    let arguments = [env!("CARGO_BIN_EXE_inbetween"), "render", "scene.luau", "-o", "a.mp4"];
    Ran::of(folder.program("nohup", &arguments).env("PATH", path)).ok();
}

#[test]
fn a_file_that_the_scene_read_is_never_replaced_under_any_name() {
    let folder = Folder::with_scene(
        "require('./lib') add(image{ 'frames/3.png' }, svg{ 'logo.svg' }, code{ file = 'listing.svg', language = 'xml' })
         load_tracks('keys.csv') wait(1)",
    );
    folder.write("lib.luau", "return 1");
    folder.write("keys.csv", "t,x\n0,1\n");
    folder.write("listing.svg", "<!-- text -->");
    folder.write("logo.svg", "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 9'/>");
    image::RgbaImage::new(2, 2).save(folder.write("frames/3.png", "")).unwrap();
    symlink("scene.luau", folder.path("scene.png")).unwrap();
    symlink("frames", folder.path("shortcut")).unwrap();
    fs::hard_link(folder.path("lib.luau"), folder.path("lib.png")).unwrap();
    fs::hard_link(folder.path("keys.csv"), folder.path("keys.mp4")).unwrap();
    let before = (folder.names(""), fs::read(folder.path("frames/3.png")).unwrap());

    let stills = ["logo.svg", "./listing.svg", "scene.png", "lib.png", "shortcut/3.png", "new/../frames/3.png"];
    for output in stills {
        folder.run(&["render", "scene.luau", "--at", "0", "-o", output]).fails(1, "would replace the input");
    }
    for output in ["keys.mp4", "frames/%d.png", "new/../shortcut/%d.png"] {
        folder.run(&["render", "scene.luau", "-o", output]).fails(1, "would replace the input");
    }
    assert_eq!((folder.names(""), fs::read(folder.path("frames/3.png")).unwrap()), before);
    folder.run(&["render", "scene.luau", "-o", "frames/%d.png", "--fps", "2", "--size", "16x9"]).ok();
}

#[test]
fn convert_never_replaces_its_input() {
    let folder = Folder::empty();
    let table = "notes\nt,x\n0,1\n1,2\n2,3\n";
    symlink(folder.write("a.csv", table), folder.path("link.xml")).unwrap();
    for output in ["a.csv", "./a.csv", "link.xml", "new/../a.csv"] {
        folder.run(&["convert", "a.csv", output]).fails(1, "would replace the input `a.csv`");
    }
    assert_eq!(folder.read("a.csv"), table);
}

#[test]
fn a_read_only_file_is_never_replaced() {
    let folder = Folder::with_scene(SHORT);
    folder.write("in.csv", "t,x\n0,1\n");
    for (file, command) in [
        ("a.mp4", "render scene.luau -o a.mp4"),
        ("a.svg", "render scene.luau -o a.svg --at 0"),
        ("7.png", "render scene.luau -o %d.png"),
        ("a.xml", "convert in.csv a.xml"),
    ] {
        fs::set_permissions(folder.write(file, "old"), fs::Permissions::from_mode(0o444)).unwrap();
        folder.run(&command.split(' ').collect::<Vec<_>>()).fails(1, &format!("`{file}`: it is read-only"));
        assert_eq!(folder.read(file), "old");
    }
    assert_eq!(folder.names("").len(), 6);
}

#[test]
fn a_finished_export_that_cannot_take_its_place_is_kept_under_another_name() {
    let folder = Folder::with_scene(SHORT);
    let timeline = script::load(&folder.path("scene.luau"), Default::default()).timeline.unwrap();
    let export_blocked = |output: &str, obstacle: &str| {
        let job = Job::new(&timeline, folder.path(output));
        let ended =
            export::run(&timeline, &job, &AtomicBool::new(false), &mut |_, _| _ = folder.write(obstacle, "theirs"));
        let message = ended.unwrap_err().message;
        std::path::PathBuf::from(message.split_once("is kept in `").expect(&message).1.trim_end_matches('`'))
    };
    let kept = export_blocked("a.gif", "a.gif/inside");
    assert!(kept.extension().unwrap() == "gif" && fs::read(&kept).unwrap().starts_with(b"GIF89a"));

    folder.write("0.png", "old");
    let kept = export_blocked("%d.png", "7.png/inside");
    assert_eq!(fs::read_dir(&kept).unwrap().count(), 11);
    assert_eq!(image::image_dimensions(kept.join("10.png")).unwrap(), (64, 36));
    assert_eq!(folder.read("0.png"), "old");
    assert!(folder.names("").iter().all(|name| !name.starts_with('.') && name != "1.png"));
}

#[test]
fn cancelling_at_the_last_frame_still_leaves_everything_as_it_was() {
    let folder = folder_with_old_files(SHORT);
    let timeline = script::load(&folder.path("scene.luau"), Default::default()).timeline.unwrap();
    for output in OUTPUTS {
        let job = Job::new(&timeline, folder.path(output));
        let cancel = AtomicBool::new(false);
        let ended =
            export::run(&timeline, &job, &cancel, &mut |done, total| cancel.store(done == total, Ordering::Relaxed));
        assert!(ended.unwrap_err().message.contains("cancelled"));
        assert_untouched(&folder);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_killed_ffmpeg_is_reported() {
    let folder = folder_with_old_files(ENDLESS);
    for signal in ["KILL", "TERM"] {
        let child = under_way(&folder, "a.mp4");
        shell(&folder, &format!("kill -{signal} $(cat /proc/{}/task/*/children)", child.id())).ok();
        Ran::from(child.wait_with_output().unwrap()).fails(1, "`a.mp4`: ffmpeg stopped");
        assert_untouched(&folder);
    }
}

/// A limit on the size of files makes writes fail as a full disk does, in mid-file or while the file is closed.
#[test]
fn a_full_disk_is_reported() {
    let folder = folder_with_old_files(ENDLESS);
    for output in OUTPUTS {
        for span in ["--to 0.05", "--to end"] {
            let script = format!("trap '' XFSZ; ulimit -f 2; \"$0\" render scene.luau -o {output} {span}");
            shell(&folder, &script).fails(1, "cannot write").fails(1, "File too large");
            assert_untouched(&folder);
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn memory_does_not_grow_with_length() {
    const FRAME_BYTES: usize = 320 * 180 * 4;
    let folder = Folder::with_scene(ENDLESS);
    let mut child = folder.command(&["render", "scene.luau", "-o", "-"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut frames = child.stdout.take().unwrap();
    let mut peak_after = |count: usize| {
        let mut frame = vec![0; FRAME_BYTES];
        (0..count).for_each(|_| std::io::Read::read_exact(&mut frames, &mut frame).unwrap());
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        1024 * peak.trim_end_matches("kB").trim().parse::<usize>().unwrap()
    };
    let early = peak_after(200);
    let late = peak_after(1000);
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(late < early + 100 * FRAME_BYTES, "{early} bytes grew to {late}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_shows_the_time_left_and_is_spared_raw_frames() {
    let folder = Folder::with_scene(SHORT);
    let on_terminal = |output: &str| {
        let script = format!("TERM=xterm script -qec \"'$0' render scene.luau -o {output}\" /dev/null");
        shell(&folder, &script)
    };
    let shown = on_terminal("a.gif").ok();
    assert!(["/11 frames", "left", "wrote a.gif"].iter().all(|words| shown.text().contains(words)), "{}", shown.text());
    assert!(on_terminal("-").fails(2, "").text().contains("terminal"));
}

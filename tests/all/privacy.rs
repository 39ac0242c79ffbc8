//! A scene from a stranger cannot put the user's other files into its picture.
#![cfg(unix)]

use std::os::unix::fs::symlink;

use crate::common::{Folder, Ran};

const SECRET: &str = "hunter2";

/// A folder with these files, each of which holds the secret.
fn folder_with(files: &[&str]) -> Folder {
    let folder = Folder::empty();
    files.iter().for_each(|file| _ = folder.write(file, SECRET));
    folder
}

/// Checks a scene at `scene` that lists `file`, with `home/` as the user's home folder.
fn list(folder: &Folder, scene: &str, file: &str, flags: &[&str]) -> Ran {
    folder.write(scene, format!("add(code{{ file = '{file}', language = 'text' }})"));
    Ran::of(folder.command(&["check", scene]).args(flags).env("HOME", folder.path("home")))
}

#[test]
fn without_git_the_project_is_the_scenes_folder() {
    let folder = folder_with(&["private.txt", "talk-notes/a.txt", "talk/a.txt", "talk/src/a.txt"]);
    symlink("../private.txt", folder.path("talk/out.txt")).unwrap();
    symlink("..", folder.path("talk/up")).unwrap();
    symlink("src/a.txt", folder.path("talk/in.txt")).unwrap();
    symlink("talk", folder.path("shortcut")).unwrap();
    let absolute = |file| folder.path(file).display().to_string();
    for file in ["a.txt", "src/a.txt", "in.txt", "../talk/a.txt", &absolute("talk/a.txt")] {
        list(&folder, "talk/scene.luau", file, &[]).ok();
        list(&folder, "shortcut/scene.luau", file, &[]).ok();
    }
    let outside = ["../private.txt", "../talk-notes/a.txt", "out.txt", "up/private.txt", "src/../../private.txt"];
    for file in [&outside[..], &[&absolute("private.txt"), "../missing.txt"]].concat() {
        list(&folder, "talk/scene.luau", file, &[]).fails(1, "outside the scene's project").fails(1, "--allow FOLDER");
    }
    list(&folder, "talk/scene.luau", "missing.txt", &[]).fails(1, "cannot read");
}

#[test]
fn with_git_the_project_is_the_nearest_work_tree() {
    let folder =
        folder_with(&["private.txt", "repo/.git/config", "repo/src/a.txt", "repo/module/.git", "repo/module/a.txt"]);
    list(&folder, "repo/docs/scene.luau", "../src/a.txt", &[]).ok();
    list(&folder, "repo/docs/scene.luau", "../../private.txt", &[]).fails(1, "outside");
    list(&folder, "repo/docs/scene.luau", "../.git/config", &[]).fails(1, "hidden");
    list(&folder, "repo/module/docs/scene.luau", "../a.txt", &[]).ok();
    list(&folder, "repo/module/docs/scene.luau", "../../src/a.txt", &[]).fails(1, "outside");
}

#[test]
fn hidden_files_are_refused_below_the_root_and_not_above_it() {
    let folder = folder_with(&[".cache/talk/a.txt", ".cache/talk/.env", ".cache/talk/.keys/a.txt"]);
    symlink(".env", folder.path(".cache/talk/plain.txt")).unwrap();
    let list = |file, flags| list(&folder, ".cache/talk/scene.luau", file, flags);
    list("a.txt", &[]).ok();
    for file in [".env", ".keys/a.txt", "plain.txt"] {
        list(file, &["--allow", ".cache/talk"]).fails(1, "hidden").fails(1, "--allow");
    }
    list(".keys/a.txt", &["--allow", ".cache/talk/.keys"]).ok();
    list(".env", &["--allow", ".cache/talk/.env"]).ok();
}

#[test]
fn the_home_folder_is_not_a_project_even_in_git() {
    let folder = folder_with(&["home/.git/config", "home/a.txt", "home/Documents/taxes.txt"]);
    list(&folder, "home/Downloads/scene.luau", "../Documents/taxes.txt", &[]).fails(1, "outside");
    list(&folder, "home/scene.luau", "Documents/taxes.txt", &[]).fails(1, "outside");
    list(&folder, "home/scene.luau", "a.txt", &[]).ok();
}

#[test]
fn a_module_outside_the_project_has_only_the_scenes_rights() {
    let folder = folder_with(&["lib/a.txt"]);
    folder.write("lib/show.luau", "add(code{ file = 'a.txt' })");
    folder.write("talk/scene.luau", "require('../lib/show')");
    folder.run(&["check", "talk/scene.luau"]).fails(1, "outside");
    folder.run(&["check", "talk/scene.luau", "--allow", "lib"]).ok();
}

#[test]
fn every_command_that_loads_a_scene_takes_allowed_folders() {
    let folder = folder_with(&["one/a.txt", "two/a.txt"]);
    folder.write("talk/scene.luau", "add(code{ file = '../one/a.txt' }, code{ file = '../two/a.txt' })");
    for command in ["check", "check --json", "sample --at 0", "render --at 0 -o a.svg"] {
        let run =
            |flags: &str| folder.run(&format!("{command} talk/scene.luau {flags}").split(' ').collect::<Vec<_>>());
        run("--allow one").fails(1, "");
        run("--allow one --allow two").ok();
        run("--allow three").fails(2, "three");
    }
}

#[test]
fn other_readers_take_nothing_from_a_file_that_is_not_of_their_format() {
    let folder = Folder::empty();
    folder.write("table", format!("time,password\n0,{SECRET}\n"));
    folder.write("words", format!("{SECRET} {SECRET}\n{SECRET} {SECRET}\n"));
    let readers = [
        ("luau", "require(FILE)"),
        ("svg", "svg{ FILE }"),
        ("png", "image{ FILE }"),
        ("ttf", "text{ 'a', font = FILE }"),
        ("wav", "audio{ FILE }"),
        ("csv", "load_tracks(FILE)"),
        ("tsv", "load_tracks(FILE)"),
        ("txt", "load_tracks(FILE)"),
        ("xml", "load_tracks(FILE)"),
        ("zip", "load_tracks(FILE)"),
    ];
    for private in ["table", "words"] {
        for (extension, call) in readers {
            let link = format!("talk/{private}.{extension}");
            folder.write("talk/scene.luau", call.replace("FILE", &format!("'./{private}.{extension}'")));
            symlink(folder.path(private), folder.path(&link)).unwrap();
            let ran = folder.run(&["check", "talk/scene.luau"]).fails(1, private);
            assert!(!ran.stderr.contains(SECRET), "{}", ran.stderr);
        }
    }
}

#[test]
fn a_script_cannot_catch_the_words_of_a_file_that_does_not_parse() {
    let folder = Folder::empty();
    folder.write("passwords.csv", format!("site,password\nbank,{SECRET}\n"));
    folder.write("settings.xml", format!("<password>a&{SECRET};</password>"));
    let table = "load_tracks('../passwords.csv', { key = 'password' })";
    for call in [table, "load_tracks('../settings.xml')", "svg{ '../settings.xml' }"] {
        folder.write("talk/scene.luau", format!("print(pcall(function() {call} end))"));
        let caught = folder.run(&["check", "talk/scene.luau"]).fails(0, "line").stderr;
        assert!(!caught.contains(SECRET), "{caught}");
        // An error that is not caught goes to the user, who needs the words.
        folder.write("talk/scene.luau", call);
        folder.run(&["check", "talk/scene.luau"]).fails(1, SECRET);
    }
}

#[test]
fn an_svg_reads_no_other_file() {
    let folder = folder_with(&["private.txt"]);
    let private = folder.path("private.txt").display().to_string();
    let drawing = |head: &str, body: &str| {
        let root =
            "svg xmlns='http://www.w3.org/2000/svg' xmlns:xi='http://www.w3.org/2001/XInclude' viewBox='0 0 99 99'";
        format!("{head}<{root}>{body}</svg>")
    };
    let picture = folder.write("private.svg", drawing("", "<rect id='a' width='9' height='9'/>")).display().to_string();
    folder.write("talk/scene.luau", "local ok, drawn = pcall(svg, { 'a.svg' }) print(if ok then #drawn else 0)");
    let count_shapes = |svg: String| {
        folder.write("talk/a.svg", svg);
        folder.run(&["check", "talk/scene.luau"]).ok().stderr.lines().next().unwrap().to_owned()
    };
    assert_eq!(count_shapes(drawing("", "<text y='50'>ab</text>")), "1");
    for svg in [
        drawing(&format!("<!DOCTYPE svg [<!ENTITY x SYSTEM '{private}'>]>"), "<text y='50'>&x;</text>"),
        drawing("", &format!("<text y='50'><xi:include href='{private}' parse='text'/></text>")),
        drawing("", &format!("<image href='{picture}' width='9' height='9'/><use href='{picture}#a'/>")),
    ] {
        assert_eq!(count_shapes(svg), "0");
    }
}

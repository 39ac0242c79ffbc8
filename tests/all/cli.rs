//! Each command, run as a user would. What `render` writes is in `export`.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::common::{Folder, Ran};

const SCENE: &str = r#"
scene{ fps = 30, size = {640, 360} }
local box = square{ name = "box", fill = "red" }
wait(1)
mark("go")
play(shift{ box, by = {4, 0}, duration = 2, ease = "quad_in", name = "slide" })
"#;

fn lines_of_json(ran: &Ran) -> Vec<Value> {
    ran.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn check_summarises_a_good_scene() {
    let ran = Folder::with_scene(SCENE).run(&["check", "scene.luau"]).ok();
    assert_eq!((ran.text(), ran.stderr.as_str()), ("scene.luau: 3 s, 640x360 at 30 fps\n", ""));
}

#[test]
fn check_reports_marks_and_named_clips_as_json() {
    let mut report = Folder::with_scene(SCENE).run(&["check", "scene.luau", "--json"]).ok().json();
    let css: inbetween::timing::Curve = report["clips"][0]["css"].take().as_str().unwrap().parse().unwrap();
    assert!((css.at(0.5) - 0.25).abs() < 0.002);
    assert_eq!(report["clips"][0]["targets"].take()[0]["target"], "box");
    let clip = json!({
        "name": "slide", "verb": "shift", "start": 1.0, "duration": 2.0, "css": null, "spring": null, "targets": null, "target_count": 1,
    });
    let want = json!({
        "duration": 3.0, "fps": 30, "size": [640, 360], "marks": { "go": 1.0 }, "clips": [clip], "unnamed_clips": [],
        "diagnostics": [],
    });
    assert_eq!(report, want);
}

#[test]
fn check_places_an_error_in_words_and_in_json() {
    let folder = Folder::with_scene("wait(1)\nsquare{ sise = 2 }");
    assert_eq!(folder.run(&["check", "scene.luau"]).fails(1, "scene.luau:2:9").text(), "");
    let report = folder.run(&["check", "scene.luau", "--json"]).fails(1, "").json();
    let error = &report["diagnostics"][0];
    let place = json!([error["severity"], error["file"], error["line"], error["column"]]);
    assert_eq!(place, json!(["error", "scene.luau", 2, 9]));
    assert!(error["message"].as_str().unwrap().contains("sise") && error["hint"].as_str().unwrap().contains("size"));
    assert_eq!((&report["duration"], &report["clips"]), (&Value::Null, &json!([])));
}

#[test]
fn a_missing_scene_is_named_by_every_command() {
    let folder = Folder::empty();
    folder.run(&["check", "gone.luau"]).fails(1, "gone.luau");
    folder.run(&["sample", "gone.luau", "--at", "0"]).fails(1, "gone.luau");
    folder.run(&["render", "gone.luau", "-o", "a.gif"]).fails(1, "gone.luau");
    let report = folder.run(&["check", "gone.luau", "--json"]).fails(1, "").json();
    assert!(report["diagnostics"][0]["message"].as_str().unwrap().contains("gone.luau"));
}

#[test]
fn prints_and_warnings_stay_off_standard_output() {
    let folder = Folder::with_scene("print('hello')\nshift{ square{}, by = {1, 0} }");
    let ran = folder.run(&["sample", "scene.luau", "--at", "0"]).fails(0, "hello").fails(0, "warning");
    assert_eq!(ran.json()["time"], 0.0);
}

#[test]
fn sample_takes_seconds_marks_and_the_end() {
    let folder = Folder::with_scene(SCENE);
    let places = |flags: &[&str]| {
        let ran = folder.run(&[&["sample", "scene.luau", "--at", "2,go,end"], flags].concat()).ok();
        let place = |line: &Value| [&line["time"], &line["objects"]["box"]["at"][0]].map(|it| it.as_f64().unwrap());
        lines_of_json(&ran).iter().map(place).collect::<Vec<_>>()
    };
    assert_eq!(places(&[]), [[2.0, 1.0], [1.0, 0.0], [3.0, 4.0]]);
    assert_eq!(places(&["--mute", "easing,effects"])[0], [2.0, 2.0]);
    assert_eq!(folder.run(&["sample", "scene.luau", "--at", "0,goo"]).fails(1, "`go`").text(), "");
}

#[test]
fn ease_prints_values_or_css() {
    let folder = Folder::empty();
    assert_eq!(folder.run(&["ease", "quad_in", "--at", "-0.5,0.5,1"]).ok().text(), "-0.5\n0.25\n1\n");
    let css = folder.run(&["ease", "bounce_out", "--css"]).ok();
    let value = folder.run(&["ease", css.text().trim(), "--at", "0.5"]).ok().json();
    assert!((value.as_f64().unwrap() - 0.765625).abs() < 0.002);
    folder.run(&["ease", "smoth", "--at", "0"]).fails(1, "`smooth`");
}

#[test]
fn convert_drops_redundant_keys_and_says_how_many() {
    let folder = Folder::with_scene("value{ load_tracks('out/a.xml').x(2.5), name = 'v' }");
    folder.write("a.csv", "t,x\n0,0\n1,1.01\n2,2\n3,0\n");
    folder.run(&["convert", "a.csv", "out/a.xml", "--tolerance", "0.1"]).fails(0, "3 keys written, 1 dropped");
    assert_eq!(folder.run(&["sample", "scene.luau", "--at", "0"]).ok().json()["objects"]["v"]["value"], 1.0);

    let before = folder.read("out/a.xml");
    folder.run(&["convert", "gone.csv", "out/a.xml"]).fails(1, "gone.csv");
    assert_eq!(folder.read("out/a.xml"), before);
}

#[test]
fn new_writes_a_scene_that_loads_with_its_editor_files() {
    let folder = Folder::empty();
    folder.run(&["new", "talk/intro"]).ok();
    assert_eq!(folder.names("talk"), [".vscode", "AGENTS.md", "inbetween.d.luau", "intro.luau"]);
    assert_eq!(folder.run(&["check", "talk/intro.luau", "--json"]).ok().json()["diagnostics"], json!([]));
    let settings: Value = serde_json::from_str(&folder.read("talk/.vscode/settings.json")).unwrap();
    let definitions = settings["luau-lsp.types.definitionFiles"]["@inbetween"].as_str().unwrap();
    assert_eq!(folder.read(&format!("talk/{definitions}")).trim(), folder.run(&["definitions"]).ok().text().trim());
    assert!(!folder.run(&["new", "talk/outro.luau"]).ok().stderr.contains("kept"));
}

#[test]
fn new_overwrites_nothing() {
    let folder = Folder::with_scene("mine");
    folder.run(&["new", "scene.luau"]).fails(1, "exists");
    assert_eq!(folder.names(""), ["scene.luau"]);
    folder.write("inbetween.d.luau", "mine");
    folder.write(".vscode/settings.json", "mine");
    folder.write("AGENTS.md", "mine");
    folder.run(&["new", "other.luau"]).fails(0, "luau-lsp.types.definitionFiles");
    for name in ["scene.luau", "inbetween.d.luau", ".vscode/settings.json", "AGENTS.md"] {
        assert_eq!(folder.read(name), "mine");
    }
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_and_layers() {
    let folder = Folder::empty();
    folder.write("complete.bash", folder.run(&["completions", "bash"]).ok().stdout);
    let complete = |words: &str| {
        let script = format!(
            "source complete.bash; COMP_WORDS=(inbetween {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _inbetween inbetween ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD - 1]}}; echo ${{COMPREPLY[@]}}"
        );
        Ran::of(&mut folder.program("bash", &["-c", &script])).ok().text().trim().to_owned()
    };
    assert_eq!(complete("ren"), "render");
    assert_eq!(complete("sample --mute beh"), "behavior");
}

#[test]
fn wrong_usage_has_status_2_and_names_the_cause() {
    let folder = Folder::with_scene(SCENE);
    for (arguments, words) in [
        ("--wat", "--wat"),
        ("check", "FILE"),
        ("sample scene.luau", "--at"),
        ("sample scene.luau --at 0 --mute easng", "easing"),
        ("ease linear", "--at"),
        ("ease linear --at nan", "finite"),
        ("convert a.csv b.csv --tolerance -1", "0 or more"),
        ("render scene.luau", "--output"),
        ("render scene.luau -o a.avi", ".mp4"),
        ("render scene.luau -o a.png", "%04d"),
        ("render scene.luau -o a.mp4 --at 1", "still"),
        ("render scene.luau -o a.mp4 --transparent", ".webm"),
        ("render scene.luau -o a.png --at 1 --from 0", "--from"),
        ("render scene.luau -o a.mp4 --size 0x9", "1280x720"),
        ("render scene.luau -o a.mp4 --fps -1", "above 0"),
    ] {
        assert_eq!(folder.run(&arguments.split(' ').collect::<Vec<_>>()).fails(2, words).text(), "");
    }
    assert_eq!(folder.names(""), ["scene.luau"]);
}

#[test]
fn only_render_needs_a_gpu() {
    let folder = Folder::with_scene(SCENE);
    let without_gpu = |arguments: &[&str]| {
        let no_drivers =
            ["VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"].map(|name| (name, "none"));
        Ran::of(folder.command(arguments).envs(no_drivers).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"))
    };
    without_gpu(&["check", "scene.luau"]).ok();
    without_gpu(&["sample", "scene.luau", "--at", "1"]).ok();
    without_gpu(&["render", "scene.luau", "--at", "1", "-o", "a.svg"]).ok();
    if cfg!(target_os = "linux") {
        without_gpu(&["render", "scene.luau", "-o", "a.mp4"]).fails(1, "mesa-vulkan-drivers");
    }
    assert_eq!(folder.names(""), ["a.svg", "scene.luau"]);
}

#[test]
fn a_closed_pipe_is_a_message_and_no_panic() {
    let folder = Folder::with_scene(SCENE);
    for arguments in ["render scene.luau -o -", "sample scene.luau --at 0", "completions zsh"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = folder.command(&arguments.split(' ').collect::<Vec<_>>());
        Ran::of(command.stdout(Stdio::from(writer))).fails(1, "closed the pipe");
    }
}

//! What lets a coding assistant see its result: the contact sheet, `check --layout` and `manual`.

use image::RgbaImage;

use crate::common::{Folder, repository};

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const FULL: &str = "local s = square{ size = 40, fill = 'red' } add(s)\n";

/// A sheet of pictures that are 160 by 90.
fn sheet(folder: &Folder, options: &[&str]) -> RgbaImage {
    folder.run(&[&["render", "scene.luau", "-o", "a.png", "--size", "160x90"], options].concat()).ok();
    folder.picture("a.png")
}

/// The corners of a sheet's cells, in reading order.
fn corners(sheet: &RgbaImage) -> impl Iterator<Item = [u32; 2]> {
    (8..sheet.height()).step_by(126).flat_map(|y| (8..sheet.width()).step_by(168).map(move |x| [x, y]))
}

/// The colour in the middle of each picture.
fn colors(sheet: &RgbaImage) -> Vec<[u8; 4]> {
    corners(sheet).map(|[x, y]| sheet[(x + 80, y + 73)].0).filter(|&color| color != sheet[(0, 0)].0).collect()
}

fn label(sheet: &RgbaImage, index: usize) -> RgbaImage {
    let [x, y] = corners(sheet).nth(index).unwrap();
    image::imageops::crop_imm(sheet, x, y, 160, 28).to_image()
}

#[test]
fn a_sheet_shows_the_given_times_in_their_order() {
    let folder = Folder::with_scene(&format!("{FULL}wait(1) mark('a, b') s.fill = 'blue' wait(1) s.fill = 'lime'"));
    assert_eq!(colors(&sheet(&folder, &["--at", "1.5,0, end"])), [BLUE, RED, GREEN]);
    assert_eq!(sheet(&folder, &["--at", "a, b"]).dimensions(), (160, 90));
    folder.run(&["render", "scene.luau", "--at", "0,nope", "-o", "a.png"]).fails(1, "no mark called `nope`");
    folder.run(&["render", "scene.luau", "--at", "0,1", "-o", "a.svg"]).fails(2, "is a .png");
    folder.run(&["render", "scene.luau", "--sheet", "-o", "a.mp4"]).fails(2, "is a .png");
}

#[test]
fn a_sheet_shows_what_each_play_leaves_before_it_is_cleared_or_cut() {
    let to = |color| format!("play(tween{{ s, fill = '{color}', ease = 'steps(1)' }})\n");
    let folder = Folder::with_scene(&format!("{FULL}{}wait(1) play(tween{{ s, fill = 'blue' }}) clear()", to("lime")));
    assert_eq!(colors(&sheet(&folder, &["--sheet"])), [GREEN, BLUE]);
    assert_eq!(colors(&sheet(&folder, &["--sheet", "--from", "1.5"])), [BLUE]);

    folder.write("one.luau", format!("{FULL}{}play(tween{{ s, fill = 'blue' }})", to("lime")));
    folder.write("two.luau", format!("{FULL}play(shift{{ s, by = {{1, 0}} }})"));
    folder.write("scene.luau", "film{ 'one.luau', 'two.luau' }");
    assert_eq!(colors(&sheet(&folder, &["--sheet"])), [GREEN, BLUE, RED]);
}

#[test]
fn a_label_has_the_time_and_the_line_of_the_running_call() {
    let label_of = |source: &str, options: &[&str]| label(&sheet(&Folder::with_scene(source), options), 0);
    let first = label_of("play(pause(1))\nwait(1)", &["--sheet"]);
    assert!(first.pixels().filter(|pixel| pixel[0] > 200).count() > 50, "nothing is written");
    assert!(first == label_of("wait(1)\nwait(1)", &["--at", "1,2"]));
    assert!(first != label_of("\nwait(1)", &["--at", "1,2"]));
    assert!(first != label_of("wait(2)", &["--at", "2,1"]));
}

#[test]
fn a_sheet_of_very_many_plays_thins_out_its_loops() {
    let folder = Folder::with_scene(&format!(
        "{FULL}play(pause(1)) play(tween{{ s, fill = 'lime' }})
         for i = 1, 98 do play(tween{{ s, fill = 'blue' }}) end"
    ));
    folder.run(&["render", "scene.luau", "--sheet", "-o", "a.png", "--size", "160x90"]).fails(0, "48 of 100");
    assert_eq!(colors(&folder.picture("a.png")), [vec![RED, GREEN], vec![BLUE; 46]].concat());
}

/// Each warning of `check --layout`, with its file and line.
fn layout(folder: &Folder) -> Vec<String> {
    let report = folder.run(&["check", "scene.luau", "--json", "--layout"]).ok().json();
    let told = |found: &serde_json::Value| format!("{}:{} {}", found["file"], found["line"], found["message"]);
    report["diagnostics"].as_array().unwrap().iter().map(|found| told(found).replace('"', "")).collect()
}

#[test]
fn layout_finds_text_that_is_cut_overlaps_or_is_too_small() {
    for (source, expected) in [
        ("add(text{ 'edge', at = {7.8, 0} }) wait(1) wait(1)", "1 at 1 s, “edge” is cut by the frame"),
        ("add(text{ 'one' },\ntex{ 'x^2' })", "2 at 0 s, “x^2” overlaps “one”"),
        ("add(text{ 'tiny', size = 0.1, name = 'note' })", "1 at 0 s, `note` is too small to read"),
        ("add(text{ 'far' })\nplay(tween{ camera, zoom = 0.1 })", "1 at 1 s, “far” is too small to read"),
        ("add(text{ 'near' })\nplay(tween{ camera, zoom = 20 })", "1 at 1 s, “near” is cut by the frame"),
        ("play(appear{ text{ 'a' }, text{ 'b' } }) clear() wait(1)", "1 at 1 s, “b” overlaps “a”"),
        ("add(space{ text{ 'deep', size = 0.05 } })", "1 at 0 s, “deep” is too small to read"),
        (
            "\nadd(arrow{ from = {7, 0}, to = {7.9, 0}, label = 'a long label' })",
            "2 at 0 s, “a long label” is cut by the frame",
        ),
    ] {
        assert_eq!(layout(&Folder::with_scene(source)), [format!("scene.luau:{expected}")], "{source}");
    }
    let folder = Folder::with_scene("add(text{ 'edge', at = {7.8, 0} })");
    folder.run(&["check", "scene.luau", "--layout"]).fails(0, "cut by the frame");
    assert_eq!(folder.run(&["check", "scene.luau"]).ok().stderr, "");
}

#[test]
fn layout_passes_what_reads_well_or_is_not_meant_to_be_read() {
    for source in [
        "add(text{ 'one', at = {0, 0.35} }, text{ 'two', at = {0, -0.35} }, text{ '.', at = {4, 0} })",
        "add(text{ 'offstage', at = {12, 0} })",
        "add(text{ 'watermark', opacity = 0.1 }, text{ 'over it' })",
        "add(text{ 'under' }, rect{ size = {4, 2}, fill = 'navy' }, text{ 'a dialog' })",
        "add(text{ 'a long line that scrolls', at = {7, 0}, clip = rect{ size = {2, 1}, at = {6, 0} } })",
        "local a, b = text{ 'a', at = {-1, 0} }, text{ 'b', at = {1, 0} } play(move{ a, to = b.at }, move{ b, to = a.at })",
        "play(morph{ tex{ 'a + b' }, to = tex{ 'b + a' } }) wait(1)",
        "local t = text{ 'parts', halo = true } play(tween{ t[2], fill = 'red' }, tween{ t:part('ts'), fill = 'red' })",
        "add(axes{ x = {-5, 5}, y = {-3, 3} })",
    ] {
        assert_eq!(layout(&Folder::with_scene(source)), [""; 0], "{source}");
    }
}

#[test]
fn layout_looks_into_the_parts_of_a_film() {
    let folder = Folder::with_scene("wait(2) add(text{ 'logo', z = 1 }) film{ 'part.luau' }");
    folder.write(
        "part.luau",
        "local t = text{ 'title' } play(appear{ t })\nplay(shift{ t, by = {8, 0} }) clear() wait(1)",
    );
    let expected = ["scene.luau:1 at 3 s, “logo” overlaps “title”", "part.luau:1 at 4 s, “title” is cut by the frame"];
    assert_eq!(layout(&folder), expected);
}

fn manual(topic: &[&str]) -> String {
    Folder::empty().run(&[&["manual"], topic].concat()).ok().text().to_owned()
}

#[test]
fn the_manual_has_every_page_for_users() {
    let (whole, contents) = (manual(&[]), manual(&["contents"]));
    assert!(whole.starts_with(&contents) && !whole.contains("\n!["));
    for file in std::fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path()) {
        let name = file.file_stem().unwrap().to_str().unwrap();
        if file.is_file() && !["architecture", "performance", "rendering"].contains(&name) {
            let page = std::fs::read_to_string(&file).unwrap();
            let last_line = page.lines().rfind(|line| !line.starts_with("![")).unwrap();
            assert!(contents.contains(&format!("- `{name}`")), "{name}");
            assert!(whole.contains(last_line) && manual(&[name]).contains(last_line), "{name}");
        }
    }
}

#[test]
fn the_manual_finds_functions_methods_keys_and_headings() {
    let shift = manual(&["shift"]);
    assert!(shift.starts_with("### `shift{") && shift.matches("###").count() == 1, "{shift}");
    assert!(shift.contains("`inbetween manual keys-of-every-animation`"));
    assert!(manual(&["keys-of-every-animation"]).contains("| `duration` |"));
    assert_eq!(manual(&["Keys", "of", "every", "animation"]), manual(&["reference.md#keys-of-every-animation"]));
    assert!(manual(&["star"]).contains("It also takes") && !manual(&["value"]).contains("It also takes"));
    assert_eq!(manual(&["part"]), manual(&["obj:part"]));
    assert!(manual(&["radius"]).contains("| `circle` | `radius` |"));
    assert!(["### `scale{", "# The key `scale`"].iter().all(|part| manual(&["scale"]).contains(part)));
    for table in manual(&["x"]).split("\n\n").filter(|block| block.starts_with("| Topic")) {
        let columns: Vec<usize> = table.lines().map(|row| row.replace("\\|", "").matches('|').count()).collect();
        assert!(columns.iter().all(|&count| count == columns[0]), "{table}");
    }
    assert_eq!(manual(&["timing.md"]), manual(&["timing"]));
    // A function and a page have this name.
    assert!(["### `space{", "\n# "].iter().all(|part| manual(&["space"]).contains(part)));
    Folder::empty().run(&["manual", "shfit"]).fails(1, "did you mean `shift`");
    Folder::empty().run(&["manual", "FadeIn"]).fails(1, "appear");
    Folder::empty().run(&["manual", "zzzz"]).fails(1, "manual contents");
}

#[test]
fn each_command_in_the_notes_for_assistants_works() {
    let folder = Folder::empty();
    folder.run(&["new", "scene"]).ok();
    let notes = folder.read("AGENTS.md");
    let commands = notes.lines().filter(|line| line.starts_with('|')).flat_map(|line| line.split('`'));
    let commands: Vec<&str> = commands.filter_map(|code| code.strip_prefix("inbetween ")).collect();
    assert!(commands.len() > 5);
    for command in commands {
        let small = if command.starts_with("render") { " --size 64x36" } else { "" };
        assert_eq!(
            folder.run(&format!("{command}{small}").split(' ').collect::<Vec<_>>()).ok().stderr,
            "",
            "{command}"
        );
    }
}

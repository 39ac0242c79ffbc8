//! Scenes within scenes: `embed`, `run` and `film`; arguments, photos and motion blur.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use image::RgbaImage;
use inbetween::render::{self, Gpu};
use inbetween::scene::Timeline;
use inbetween::script::{self, LoadOptions, Loaded};

use crate::common::Folder;

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const BLACK: [u8; 3] = [0; 3];
const WHITE: [u8; 3] = [255; 3];

/// A folder with two parts of two seconds each.
fn project() -> Folder {
    let folder = Folder::empty();
    folder.write("red.luau", "scene{ background = 'red' } wait(0.5) mark('early') wait(1.5)");
    folder.write(
        "blue.luau",
        "scene{ background = 'blue' } play(shift{ square{ fill = 'white', at = {-4, 3} }, by = {8, 0}, duration = 2, ease = 'linear' })",
    );
    folder
}

fn try_load(folder: &Folder, source: &str, options: LoadOptions) -> Loaded {
    script::load(
        &folder.write("scene.luau", format!("scene{{ size = {{320, 180}}, background = 'black' }}\n{source}")),
        options,
    )
}

#[track_caller]
pub fn load(folder: &Folder, source: &str) -> Timeline {
    let loaded = try_load(folder, source, LoadOptions::default());
    assert_eq!(loaded.diagnostics, []);
    loaded.timeline.unwrap()
}

/// The file, the line and the words of the last thing that is wrong with a scene.
#[track_caller]
pub fn fault(folder: &Folder, source: &str) -> String {
    let told = try_load(folder, source, LoadOptions::default()).diagnostics.pop().expect(source);
    let place = told.place.unwrap();
    let file = place.file.file_name().unwrap().display();
    format!("{} {file}:{}: {} ({})", told.severity, place.line, told.message, told.hint.unwrap_or_default())
}

fn picture(timeline: &Timeline, time: f64) -> RgbaImage {
    render::still(&GPU, &timeline.frame(time), [320, 180]).unwrap()
}

fn colors<const N: usize>(timeline: &Timeline, time: f64, points: [[f64; 2]; N]) -> [[u8; 3]; N] {
    let picture = picture(timeline, time);
    points.map(|[x, y]| *picture[((160.0 + 20.0 * x) as u32, (90.0 - 20.0 * y) as u32)].0.first_chunk().unwrap())
}

/// How many pixels differ by more than rounding.
fn differing(a: &RgbaImage, b: &RgbaImage) -> usize {
    a.pixels().zip(b.pixels()).filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 3)).count()
}

fn marks(timeline: &Timeline) -> String {
    timeline.marks().iter().map(|(name, time)| format!("{name}={time:.3}")).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_part_of_a_film_looks_as_it_does_alone() {
    let rich =
        "add(text{ 'Pinned', fixed = true, at = {-5, 4} }, circle{ radius = 9, stroke_width = 30, dash = {0.5, 0.2} })
        add(square{ size = 3, fill = 'gold', shadow = true }, circle{ at = {1, 1}, fill = 'cyan', blend = 'multiply' })
        add(particles{ count = 30, area = {6, 4} }, view{ of = square{}, at = {5, -2} })
        add(space{ cuboid{ size = 2, fill = 'teal' }, tilt = 1, turn = 0.4, at = {-4, -2} })
        play(tween{ camera, zoom = 1.4, rotation = 0.3, at = {1, 0} })";
    let folder = project();
    folder.write("rich.luau", format!("scene{{ background = 'black' }} {rich}"));
    folder.write("inner.luau", "film{ 'rich.luau' }");
    let alone = load(&folder, rich);
    let [film, nested] = ["rich", "inner"].map(|part| load(&folder, &format!("film{{ 'red.luau', '{part}.luau' }}")));
    for time in [0.0, 0.6, 1.0] {
        assert_eq!(differing(&picture(&film, 2.0 + time), &picture(&alone, time)), 0, "at {time}");
        assert_eq!(differing(&picture(&nested, 2.0 + time), &picture(&alone, time)), 0, "at {time}");
    }
    // A copy, a warp that does nothing and the start of a morph all take it as plain outlines.
    let plain = picture(&load(&folder, "add(embed{ 'blue.luau', time = 1, scale = 0.5 })"), 0.0);
    for change in [
        "add(e:copy())",
        "play(warp{ e, by = function(p) return p end })",
        "play(morph{ e, to = circle{} })",
        "add(space{ e })",
    ] {
        let changed = load(&folder, &format!("local e = embed{{ 'blue.luau', time = 1, scale = 0.5 }} {change}"));
        assert_eq!(differing(&picture(&changed, 1e-4), &plain), 0, "{change}");
    }
    load(&folder, "play(warp{ embed{ 'rich.luau' }, matrix = { {1, 0.5}, {0, 1} } })").frame(0.5);
}

#[test]
fn a_part_takes_our_size_or_fits_inside_and_is_cut_off_at_its_frame() {
    let folder = project();
    folder.write("tall.luau", "scene{ size = {90, 180}, background = 'red' } add(circle{ radius = 3, fill = 'blue' })");
    folder.write(
        "wide.luau",
        "scene{ size = {640, 180}, fps = 7, background = 'red' } assert(scene.fps == 7 and scene.right == 16)",
    );
    folder.write(
        "same.luau",
        "assert(scene.size.x == 320) scene{ seed = 1 } assert(scene.size.y == 180 and scene.left == -8)",
    );
    let tall = load(&folder, "add(embed{ 'tall.luau' }) assert(embed{ 'same.luau' }.width == 16)");
    assert_eq!(colors(&tall, 0.0, [[2.1, 0.0], [2.5, 0.0], [0.0, 4.0]]), [BLUE, BLACK, RED]);
    let wide = load(&folder, "add(embed{ 'wide.luau' })");
    assert_eq!(colors(&wide, 0.0, [[7.9, 2.1], [0.0, 2.4]]), [RED, BLACK]);
}

#[test]
fn transitions_overlap_their_neighbours_and_never_pop() {
    let folder = project();
    folder.write("clear.luau", "scene{ background = 'transparent' } add(circle{ fill = 'white' }) wait(2)");
    let film = |kind: &str, parts: &str| {
        load(&folder, &format!("film{{ {parts}, transition = '{kind}', overlap = 1 }} wait(1)"))
    };
    let probes = [[-4.0, 0.0], [-0.1, -2.0], [0.1, -2.0], [4.0, 0.0]];
    let half_way = |kind| colors(&film(kind, "'red.luau', 'blue.luau'"), 1.5, probes);
    assert_eq!(half_way("cut"), [RED; 4]);
    assert_eq!(half_way("slide"), [RED, RED, BLUE, BLUE]);
    assert_eq!(half_way("wipe"), [BLUE, BLUE, RED, RED]);
    assert!(half_way("fade").iter().all(|color| color[0].abs_diff(128) <= 1 && color[2].abs_diff(128) <= 1));
    for kind in ["fade", "slide", "wipe"] {
        let film = film(kind, "'red.luau', 'blue.luau', 'clear.luau', 'red.luau'");
        assert_eq!(film.duration(), 6.0);
        for time in [1.0, 2.0, 3.0, 4.0, 5.0] {
            assert_eq!(differing(&picture(&film, time - 1e-6), &picture(&film, time + 1e-6)), 0, "{kind} at {time}");
        }
        // Nothing shows between two parts that fill the frame.
        assert!(picture(&film, 1.37).pixels().all(|pixel| u32::from(pixel[0]) + u32::from(pixel[2]) > 250), "{kind}");
    }
    assert_eq!(
        load(&folder, "film{ { 'red.luau', 'red.luau', 'red.luau' }, transition = 'wipe', overlap = 1.5 }").duration(),
        3.0
    );
    assert!(
        fault(&folder, "film{ 'red.luau', 'blue.luau', transition = 'fade', overlap = 3 }")
            .contains("less than the `overlap`")
    );
}

#[test]
fn runs_bring_their_marks_however_they_are_timed() {
    let folder = project();
    folder.write("act.luau", "wait(1) film{ 'red.luau' }");
    let film = load(&folder, "mark('blue') film{ 'red.luau', 'blue.luau', 'red.luau', 'act.luau' }");
    assert_eq!(
        marks(&film),
        "blue=0.000 red=0.000 red/early=0.500 blue-2=2.000 red-2=4.000 red-2/early=4.500 act=6.000 act/red=7.000 act/red/early=7.500"
    );
    let timed = |keys: &str| marks(&load(&folder, &format!("local e = embed{{ 'red.luau' }} wait(1) {keys}")));
    assert_eq!(timed("play(run{ e, duration = 1 })"), "red=1.000 red/early=1.250");
    assert_eq!(timed("play(run{ e, reverse = true })"), "red=1.000 red/early=2.500");
    assert_eq!(timed("play(run{ e, ease = 'quad_in' })"), "red=1.000 red/early=2.000");
    assert_eq!(timed("play(sequence{ pause(1), run{ e } })"), "red=2.000 red/early=2.500");
    assert_eq!(timed("local c = start(run{ e }) wait(0.2) c:stop() wait(3)"), "red=1.000");
    assert_eq!(timed("start(run{ e }) skip(function() wait(0.25) end)"), "red=1.000 red/early=1.250");
}

#[test]
fn arguments_are_copied_into_a_part() {
    let folder = project();
    folder.write(
        "card.luau",
        "local a = scene.args assert(a.list[2].deep == true and a.at == vec(1, 2) and a.tint.r == 1 and a.name == 'A \"b\"') wait(a.seconds)",
    );
    folder.write("none.luau", "assert(next(scene.args) == nil)");
    let args = "{ list = { 1, { deep = true } }, at = vec(1, 2), tint = color('red'), name = 'A \"b\"', seconds = 3 }";
    assert_eq!(load(&folder, &format!("embed{{ 'none.luau' }} film{{ 'card.luau', args = {args} }}")).duration(), 3.0);

    folder.write(
        "scene.luau",
        "local a = scene.args assert(a.text == 'x=1' and a.odd == 'inf' and a.none == '') wait(a.n)",
    );
    let set = "--set n=1 --set n=2.5e0 --set text=x=1 --set odd=inf --set none=";
    let run = |command: &str| folder.run(&format!("{command} {set}").split(' ').collect::<Vec<_>>()).ok();
    assert_eq!(run("check scene.luau --json").json()["duration"], 2.5);
    assert_eq!(run("sample scene.luau --at end").json()["time"], 2.5);
    run("render scene.luau --at 0 --size 8x8 -o a.png");
    folder.run(&["check", "scene.luau", "--set", "n"]).fails(2, "NAME=VALUE");
}

#[test]
fn mistakes_are_told_where_they_are() {
    let folder = project();
    folder.write("bad.luau", "wait(1)\n\nsquare{ colour = 1 }");
    folder.write("late.luau", "wait(2)\nwait_until(1)");
    folder.write("round.luau", "\n\n\nfilm{ './sub/../scene.luau' }");
    folder.write("sub/notes.txt", "wait(1)");
    folder.write("many.luau", "local e = embed{ 'red.luau' } for i = 1, 99 do e:copy() end");
    for (source, want) in [
        ("film{ 'red.luau', 'bad.luau' }", "error bad.luau:3: there is no key"),
        ("film{ 'late.luau' }", "warning late.luau:2: 1 s has passed"),
        ("embed{ 'round.luau' }", "error round.luau:4"),
        ("embed{ 'round.luau' }", "embeds itself"),
        ("embed{ 'gone.luau' }", "error scene.luau:2: cannot read"),
        ("embed{ 'sub/notes.txt' }", "is not a scene"),
        ("embed{ 'red.luau', args = { square{} } }", "objects and functions cannot go in"),
        ("local t = {} t[1] = t embed{ 'red.luau', args = t }", "nesting limit"),
        ("for i = 1, 30 do embed{ 'many.luau' } end", "limit of 2000 scenes"),
        ("play(run{ square{} })", "must be an `embed`"),
        ("film{ square{} }", "must be an `embed`"),
        ("film{ 'red.luau', overlap = 1 }", "does nothing"),
        ("embed{ 'red.luau' }.duration = 1", "read but not assigned"),
    ] {
        assert!(fault(&folder, source).contains(want), "{source}: {}", fault(&folder, source));
    }
    let trace = try_load(&folder, "film{ 'bad.luau' }", LoadOptions::default()).diagnostics.remove(0).trace;
    assert_eq!(trace.iter().map(|place| place.line).collect::<Vec<_>>(), [2]);
    // A file that is only named is neither told of nor waited for.
    folder.write("endless.luau", "while true do end");
    let named = load(&folder, "embed{ 'red.luau' } local unused = { 'endless.luau', 'bad.luau' } embed{ 'blue.luau' }");
    assert_eq!(named.inputs().len(), 3);
}

#[test]
fn a_part_lists_only_what_the_scene_that_embeds_it_may() {
    let folder = Folder::empty();
    folder.write("private/secret.txt", "token");
    folder.write("private/show.luau", "add(code{ file = 'secret.txt' })");
    folder.write("project/scene.luau", "film{ '../private/show.luau' }");
    folder.run(&["check", "private/show.luau"]).ok();
    folder.run(&["check", "project/scene.luau"]).fails(1, "outside the scene's project");
}

#[test]
fn a_load_runs_only_the_parts_for_which_something_has_changed() {
    let folder = Folder::empty();
    folder.write("a.luau", "print('a') wait(require('./lib'))");
    folder.write("lib.luau", "return 1");
    folder.write("b.luau", "print('b') wait(load_table('b.csv')[1].n) film{ 'c.luau' }");
    folder.write("b.csv", "n\n1\n");
    folder.write("c.luau", "print('c') wait(1)");
    let mut parts = Vec::new();
    let mut reload = |top: &str| {
        let ran = Rc::new(RefCell::new(String::new()));
        let noted = ran.clone();
        let on_print = Some(Box::new(move |line: &str| noted.borrow_mut().push_str(line)) as _);
        let options =
            LoadOptions { parts: Vec::clone(&parts), keeps_broken_parts: true, on_print, ..Default::default() };
        let loaded = try_load(&folder, top, options);
        parts = loaded.parts.iter().map(Arc::clone).collect();
        (ran.take(), loaded.timeline.unwrap().duration(), loaded.diagnostics.len())
    };
    let top = "film{ 'a.luau', 'b.luau', 'a.luau' }";
    assert_eq!(reload(top), ("abc".into(), 4.0, 0));
    assert_eq!(reload(&format!("wait(1) {top}")), (String::new(), 5.0, 0));
    for (file, text, want) in [
        ("lib.luau", "return 2", ("a", 6.0, 0)),
        ("b.csv", "n\n10\n", ("b", 15.0, 0)),
        ("c.luau", "print('c') wait(2)", ("bc", 16.0, 0)),
        ("c.luau", "print('c') oops(", ("b", 16.0, 1)),
        ("lib.luau", "return 1", ("a", 14.0, 1)),
        ("c.luau", "print('c') wait(3)", ("bc", 15.0, 0)),
    ] {
        folder.write(file, text);
        assert_eq!(reload(top), (want.0.into(), want.1, want.2), "{file}: {text}");
    }
    assert_eq!(reload("film{ 'a.luau', args = { 1 } }").0, "a");
}

#[test]
fn a_large_photo_looks_the_same_at_the_size_that_it_is_seen_and_under_others() {
    let folder = Folder::empty();
    let save = |name: &str, side: u32, blue: u8| {
        let checker =
            |x: u32, y: u32| image::Rgb([255 * u8::from((x * 4 / side + y * 4 / side).is_multiple_of(2)), 0, blue]);
        image::RgbImage::from_fn(side, side, checker).save(folder.path(name)).unwrap();
    };
    save("large.png", 1280, 0);
    save("small.png", 640, 0);
    save("under.png", 1280, 255);
    let shown = |source: &str| picture(&load(&folder, source), 0.0);
    assert_eq!(shown("add(image{ 'large.png' })"), shown("add(image{ 'small.png' })"));
    assert_eq!(shown("add(image{ 'under.png' }, image{ 'large.png' })"), shown("add(image{ 'large.png' })"));
    for (keys, want) in [("at = {0.1, 0}", 255), ("rotation = 0.8", 255), ("opacity = 0.5", 128), ("at = {-0.1, 0}", 0)]
    {
        let [corner] = colors(
            &load(&folder, &format!("add(image{{ 'under.png' }}, image{{ 'large.png', {keys} }})")),
            0.0,
            [[-1.98, 1.9]],
        );
        assert!(corner[2].abs_diff(want) <= 1, "{keys}: {corner:?}");
    }
    let bytes = std::fs::read(folder.path("large.png")).unwrap();
    folder.write("cut.png", &bytes[..bytes.len() / 2]);
    assert!(fault(&folder, "image{ 'cut.png' }").contains("damaged"));
}

#[test]
fn motion_blur_averages_the_open_shutter_and_leaves_still_frames_alone() {
    let folder = Folder::empty();
    let frames = |blur: f64| {
        let moving = "local s = square{ size = 4, at = {-4, 0}, fill = 'white' } add(s) wait(0.3)
            play(shift{ s, by = {8, 0}, duration = 0.4, ease = 'linear' }) wait(0.3)";
        folder.write(
            "scene.luau",
            format!("scene{{ size = {{320, 180}}, fps = 10, background = 'black', motion_blur = {blur} }} {moving}"),
        );
        let raw = folder.run(&["render", "scene.luau", "-o", "-"]).ok().stdout;
        raw.chunks(320 * 180 * 4).map(|frame| RgbaImage::from_raw(320, 180, frame.into()).unwrap()).collect::<Vec<_>>()
    };
    let [sharp, blurred] = [0.0, 0.5].map(frames);
    let same: Vec<bool> = sharp.iter().zip(&blurred).map(|(sharp, blurred)| sharp == blurred).collect();
    assert_eq!(same, [true, true, true, false, false, false, false, false, true, true, true]);
    // The right edge sweeps from pixel 190 to pixel 210.
    for x in 186..214 {
        let want = ((210.0 - (f64::from(x) + 0.5)) / 20.0).clamp(0.0, 1.0) * 255.0;
        assert!((f64::from(blurred[5][(x, 90)][0]) - want).abs() < 7.0, "at {x}: {:?}", blurred[5][(x, 90)]);
    }
    folder.run(&["render", "scene.luau", "--at", "0.5", "-o", "a.png"]).ok();
    assert_eq!(folder.picture("a.png"), blurred[5]);
    assert_eq!(blurred[5][(160, 90)].0[..3], WHITE);
}

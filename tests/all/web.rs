//! Lottie and animated SVG, played in a real browser beside our own frames.

use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use image::RgbaImage;
use inbetween::render::{self, Gpu};
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::common::{Folder, Ran, repository};
use crate::scenes::load_as;

const SIZE: [u32; 2] = [640, 360];
static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

/// The share of the inked pixels that are clearly off.
pub fn share_off(got: &RgbaImage, want: &RgbaImage) -> f64 {
    let gap = |a: &image::Rgba<u8>, b: &image::Rgba<u8>| (0..3).map(|part| a[part].abs_diff(b[part])).max().unwrap();
    let inked = want.pixels().filter(|pixel| gap(pixel, &want[(0, 0)]) >= 16).count();
    got.pixels().zip(want.pixels()).filter(|(got, want)| gap(got, want) >= 48).count() as f64 / inked.max(1000) as f64
}

pub fn frame(scene: &Path, time: f64) -> RgbaImage {
    let timeline = load_as(scene, &std::fs::read_to_string(scene).unwrap()).timeline.unwrap();
    render::still(&GPU, &timeline.frame(time), SIZE).unwrap()
}

fn export(folder: &Folder, scene: &Path, name: &str, flags: &[&str]) -> Ran {
    folder.run(&[&["render", scene.to_str().unwrap(), "--size", "640x360", "-o", name], flags].concat()).ok()
}

fn seek_svg(browser: &mut Browser, time: f64) {
    browser.evaluate(&format!(
        "document.documentElement.pauseAnimations(); document.documentElement.setCurrentTime({time})"
    ));
}

/// Asserts that both formats show a scene as we do, at these frames in this order.
fn assert_plays(browser: &mut Browser, scene: &Path, frames: &[u32], most_off: f64) {
    let folder = Folder::empty();
    let wanted: Vec<RgbaImage> = frames.iter().map(|&index| frame(scene, f64::from(index) / 60.0)).collect();
    for name in ["a.svg", "a.json"] {
        export(&folder, scene, name, &[]);
        if name == "a.svg" {
            browser.open(&folder.path(name), "");
        } else {
            let player = repository("target/players/node_modules/lottie-web/build/player/lottie_svg.js");
            let page = format!(
                "<body style='margin: 0'><div id='stage'></div><script src='file://{}'></script>",
                player.display()
            );
            browser.open(&folder.write("player.html", page), "");
            let start = format!(
                "player = lottie.loadAnimation({{ container: stage, autoplay: false, animationData: {} }}); 0",
                folder.read(name)
            );
            browser.evaluate(&start);
            browser.wait_until("player.isLoaded && player.imagePreloader.loadedImages()");
        }
        for (&index, wanted) in frames.iter().zip(&wanted) {
            match name {
                "a.svg" => seek_svg(browser, f64::from(index) / 60.0),
                _ => {
                    _ = browser
                        .evaluate(&format!("player.goToAndStop(Math.min({index}, player.totalFrames - 1), true)"))
                }
            }
            let off = share_off(&browser.picture(), wanted);
            assert!(
                off <= most_off,
                "{name} is {off} off at frame {index} of {}",
                std::fs::read_to_string(scene).unwrap()
            );
        }
    }
    assert_eq!(browser.errors, [""; 0]);
}

fn scenes() -> Vec<std::path::PathBuf> {
    let own = std::fs::read_dir(repository("tests/web")).unwrap().map(|entry| entry.unwrap().path());
    own.chain(["checkout", "logo-sting"].map(|name| repository(&format!("examples/{name}.luau")))).collect()
}

fn lottie(scene: &str) -> Value {
    let folder = Folder::with_scene(scene);
    folder.run(&["render", "scene.luau", "-o", "a.json"]).ok();
    serde_json::from_str(&folder.read("a.json")).unwrap()
}

#[test]
fn a_browser_plays_both_formats_as_we_draw_them() {
    let mut browser = Browser::new(SIZE);
    scenes().iter().for_each(|scene| assert_plays(&mut browser, scene, &[100, 12, 40, 26, 77, 400], 0.04));
}

#[test]
fn groups_that_fade_regroup_and_pass_one_another_in_any_order_keep_their_picture() {
    let (mut browser, folder) = (Browser::new(SIZE), Folder::empty());
    for seed in 1..=6 {
        let scene = format!(
            "math.randomseed({seed})
             local all, things = {{}}, {{}}
             for i = 1, 8 do
               all[i] = square{{ size = 3, fill = hsl(i * 45, 1, 0.5), at = {{i - 4.5, i % 3 - 1}} }}
             end
             local a, b = group{{ all[1], all[2], all[3] }}, group{{ all[4], all[5] }}
             things = {{ a, b, group{{ a, b, all[6] }}, group{{ all[7], all[8] }}, table.unpack(all) }}
             all[2].blend = if {seed} % 3 == 0 then 'difference' else 'normal'
             add(things)
             for step = 1, 12 do
               for change = 1, 3 do
                 local it, choice = things[math.random(if change == 1 then 4 else #things)], math.random(6)
                 if choice <= 2 then it.opacity = 0.5 elseif choice == 3 then it.opacity = 1
                 elseif choice == 4 then it.z = math.random(-1, 1) elseif choice == 5 then remove(it) else add(it) end
               end
               wait(if step == 6 then 6 else 0.1)
             end"
        );
        let frames: Vec<u32> = (0..12).map(|step| 6 * step + if step > 5 { 354 } else { 0 }).collect();
        assert_plays(&mut browser, &folder.write("scene.luau", scene), &frames, 0.01);
    }
}

#[test]
fn lottie_files_follow_the_published_schema() {
    let folder = Folder::empty();
    let validator = repository("target/players/node_modules/@lottie-animation-community/lottie-specs/bin/validate.js");
    for scene in scenes() {
        export(&folder, &scene, "a.json", &[]);
        let ran = Ran::of(&mut folder.program("node", &[validator.to_str().unwrap(), "--no-warnings", "a.json"]));
        assert_eq!((ran.status, ran.text().trim()), (Some(0), "[]"), "{}: {}", scene.display(), ran.stderr);
    }
}

#[test]
fn an_outline_is_written_once_and_an_eased_move_is_two_keys() {
    let file = lottie(
        "local word = text{ 'Hi', name = 'greeting' }
         play(appear{ word, style = 'fade' })
         mark('go')
         play(shift{ word, by = {4, 0}, ease = 'cubic-bezier(0.2, 0, 0, 1)' })
         mark('gone')
         play(disappear{ word, style = 'fade' })",
    );
    let [layer, _background] = &file["layers"].as_array().unwrap()[..] else { panic!("{file}") };
    assert_eq!((&layer["nm"], layer["shapes"].as_array().unwrap().len()), (&json!("greeting"), 2));
    let [from, to] = &layer["ks"]["p"]["x"]["k"].as_array().unwrap()[..] else { panic!("{layer}") };
    assert_eq!(
        json!([from["t"], to["t"], from["o"], from["i"]]),
        json!([60, 120, { "x": 0.2, "y": 0 }, { "x": 0, "y": 1 }])
    );
    assert!((to["s"][0].as_f64().unwrap() - from["s"][0].as_f64().unwrap() - 480.0).abs() < 0.11);
    assert_eq!(
        file["markers"],
        json!([{ "cm": "go", "tm": 60.0, "dr": 60.0 }, { "cm": "gone", "tm": 120.0, "dr": 61.0 }])
    );
}

#[test]
fn a_camera_a_trace_and_a_morph_add_few_keys() {
    let length = |scene: &str| lottie(scene).to_string().len();
    let crowd = "for i = 1, 50 do play(appear{ dot{ at = {i / 5, 0} }, style = 'grow', duration = 0.1 }) end";
    assert!(length(&format!("{crowd} play(tween{{ camera, zoom = 0.5, rotation = 1 }})")) < length(crowd) + 2500);
    let orbit = "local d = dot{ at = {2, 0} } add(trace{ d, dash = 0.1 }) play(orbit{ d, around = {0, 0}, by = 5, duration = 5 })";
    assert!(length(orbit) < 60_000, "{}", length(orbit));
    assert!(length("play(morph{ square{}, to = star{}, duration = 10 })") < 12_000);
}

#[test]
fn an_archive_holds_the_same_animation() {
    let folder = Folder::with_scene("play(appear{ square{} })");
    ["a.json", "a.lottie"].iter().for_each(|name| _ = folder.run(&["render", "scene.luau", "-o", name]).ok());
    let mut zip = zip::ZipArchive::new(std::fs::File::open(folder.path("a.lottie")).unwrap()).unwrap();
    let manifest: Value = serde_json::from_reader(zip.by_name("manifest.json").unwrap()).unwrap();
    let mut animation = String::new();
    let name = format!("a/{}.json", manifest["animations"][0]["id"].as_str().unwrap());
    zip.by_name(&name).unwrap().read_to_string(&mut animation).unwrap();
    assert_eq!(animation, folder.read("a.json"));
}

#[test]
fn an_svg_plays_in_an_image_element_and_holds_its_end_unless_it_loops() {
    let folder = Folder::with_scene(
        "local s = square{ size = 2, fill = 'red' } add(s) wait(0.1) s.y = 2 wait(0.1) play(shift{ s, by = {4, 0}, duration = 0.3 })
         add(dot{ radius = 1, at = {-3, 0} }) wait(0.5)",
    );
    let (scene, mut browser) = (folder.path("scene.luau"), Browser::new(SIZE));
    export(&folder, &scene, "a.svg", &[]);
    assert!(!folder.read("a.svg").contains("<script"));
    browser.open(&folder.write("a.html", "<body style='margin: 0'><img src='a.svg' style='display: block'>"), "");
    let end = frame(&scene, 1.0);
    assert!((0..1000).any(|_| share_off(&browser.picture(), &end) < 0.01));

    export(&folder, &scene, "loop.svg", &["--loop"]);
    export(&folder, &scene, "span.svg", &["--from", "0.3", "--to", "0.4", "--fps", "20"]);
    let plays = [
        ("a.svg", 7.3, 1.0),
        ("loop.svg", 7.3, 0.3),
        ("loop.svg", 2.05, 0.05),
        ("loop.svg", 3.1, 0.1),
        ("span.svg", 0.05, 0.35),
    ];
    for (name, time, own) in plays {
        browser.open(&folder.path(name), "");
        seek_svg(&mut browser, time);
        assert!(share_off(&browser.picture(), &frame(&scene, own)) < 0.01, "{name} at {time}");
    }
}

#[test]
fn what_becomes_pictures_is_told_by_its_line_even_in_a_part() {
    let folder = Folder::with_scene("wait(0.1)\nfilm{ 'part.luau' }");
    folder.write("part.luau", std::fs::read(repository("tests/web/pictures.luau")).unwrap());
    let warnings = |name| export(&folder, Path::new("scene.luau"), name, &["--fps", "10"]).stderr;
    let (lottie, svg) = (warnings("a.json"), warnings("a.svg"));
    assert!(lottie.contains("a space as vectors") && lottie.contains("part.luau:2:"), "{lottie}");
    assert!(lottie.contains("a filter as vectors") && lottie.contains("part.luau:3:"), "{lottie}");
    assert_eq!((lottie.matches("warning:").count(), svg.matches("warning:").count()), (2, 1), "{svg}");

    // A space that stands still is one picture.
    folder.write("scene.luau", "add(space{ sphere{} }) play(shift{ dot{}, by = {3, 0} })");
    warnings("a.json");
    assert_eq!(folder.read("a.json").matches("data:image/png").count(), 1);
}

#[test]
fn a_scene_that_is_too_much_for_the_web_is_refused_and_nothing_is_written() {
    let folder = Folder::with_scene("for i = 1, 2100 do add(text{ string.rep('x', 100) }) end");
    folder.run(&["render", "scene.luau", "-o", "a.json"]).fails(1, "as video");
    folder.run(&["render", "scene.luau", "-o", "a.html", "--at", "0"]).fails(2, "not a still");
    assert_eq!(folder.names(""), ["scene.luau"]);
}

#[test]
fn names_marks_and_captions_stay_text_and_no_path_goes_in() {
    const TEXT: &str = r#"</script><!--<img src=x onerror="window.ran = 1"> & ]]> \ '"#;
    let folder = Folder::empty();
    std::fs::copy(repository("tests/manual/photo.jpg"), folder.path("private.jpg")).unwrap();
    let scene = format!(
        "local it = [==[{TEXT}]==] mark(it) caption(it, 1) add(image{{ 'private.jpg', name = it .. '\\0' }}) wait(1)"
    );
    let (scene, mut browser) = (folder.write("private.luau", scene), Browser::new(SIZE));
    for name in ["a.json", "a.svg", "<b>.html"] {
        export(&folder, &scene, folder.path(name).to_str().unwrap(), &[]);
        assert!(
            !folder.read(name).contains("private") && !folder.read(name).contains(folder.path("").to_str().unwrap()),
            "{name}"
        );
    }
    let file: Value = serde_json::from_str(&folder.read("a.json")).unwrap();
    assert_eq!(json!([file["markers"][0]["cm"], file["layers"][0]["nm"]]), json!([TEXT, format!("{TEXT}\0")]));
    browser.open(&folder.path("a.svg"), "");
    assert_eq!(browser.evaluate("document.querySelector('[data-name]').dataset.name.trim()"), TEXT);
    std::fs::rename(folder.path("<b>.html"), folder.path("a.html")).unwrap();
    browser.open(&folder.path("a.html"), "");
    let seen = browser
        .evaluate("inbetween.seek(0.5); [document.title, caption.textContent, slide.textContent, window.ran ?? 0]");
    assert_eq!(seen, json!(["<b>", TEXT, format!("1 / 1 · {TEXT}"), 0]));
}

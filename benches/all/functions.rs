//! Every kind and verb of the reference, and the scenes of `benches/sizes.txt`, at a usual size and at ten times that.

use image::RgbImage;
use inbetween::render::{Gpu, Renderer};
use inbetween::script::{self, ExampleCall};

use crate::common::Folder;
use crate::desktop::Window;
use crate::measure::{median, timed};
use crate::scenes::{self, SIZE};
use crate::studio::{COLORS, covered, delay};

/// A scene whose size is its `N`.
struct Case {
    name: String,
    usual: usize,
    source: String,
}

/// The call in an example of the reference: made many times, or played on many objects.
fn of_example(ExampleCall { name, call, makes_object }: ExampleCall) -> Case {
    let (usual, source) = if makes_object {
        let make = format!("local all = list(function() local other = square{{ at = spot() }} return {call} end)");
        let place = "for _, o in all do now(scale{ o, by = 0.2 }, shift{ o, by = spot() }) end";
        let is_solid = ["surface", "sphere", "cuboid", "cylinder", "cone", "torus", "mesh"].contains(&name);
        let show = if is_solid { "play(tween{ space{ all, tilt = 1 }, turn = 1 })" } else { "play(appear{ all })" };
        (30, if name == "value" { format!("{make} wait()") } else { format!("{make} {place} {show}") })
    } else {
        let play = match name {
            "animate" | "pause" => format!("for _, obj in obj do start({call}) end wait()"),
            _ => format!("play({})", call.replace("{ obj }, gravity", "obj, gravity")),
        };
        (200, format!("local other, obj = circle{{ radius = 2 }}, squares() add(obj) {play}"))
    };
    Case { name: format!("many of `{name}`"), usual, source }
}

pub fn run() {
    let of_line = |line: &str| {
        let [name, usual, source] = line.splitn(3, " | ").collect::<Vec<_>>().try_into().ok()?;
        Some(Case { name: name.into(), usual: usual.parse().ok()?, source: source.into() })
    };
    let examples = script::example_calls().map(of_example);
    let mut cases: Vec<Case> = include_str!("../sizes.txt").lines().filter_map(of_line).chain(examples).collect();
    let prelude = cases.remove(0).source;
    let folder = Folder::empty();
    folder.write("part.luau", "play(rotate{ square{}, by = 1 })");
    folder.write(
        "logo.svg",
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1"/></svg>"#,
    );
    RgbImage::from_fn(256, 256, |x, y| [x as u8, y as u8, 0].into()).save(folder.path("photo.png")).unwrap();
    let gpu = Gpu::headless().unwrap();
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue);
    let target = renderer.target(SIZE).unwrap();

    println!("Milliseconds at the usual size and at ten times that. The studio opens the larger.\n");
    println!("| Scene | N | `check` | A frame through the library | The studio opens |\n|---|---|---|---|---|");
    for Case { name, usual, source } in cases {
        let text = |size: usize| format!("local N = {size}\n{prelude}\n{source}\n");
        let [[check, frame], [larger_check, larger_frame]] = [usual, 10 * usual].map(|size| {
            let path = folder.write("scene.luau", text(size));
            let check = timed(|| folder.run(&["check", "scene.luau"]).ok()).1;
            let timeline = scenes::load_file(path);
            let show = |frame: u32| {
                let time = (timeline.duration() - 0.6).max(0.0) + f64::from(frame) / 60.0;
                timed(|| renderer.draw(&timeline.frame(time), &target).and_then(|_| gpu.finish()).unwrap()).1
            };
            [check, median((0..3).map(show))]
        });
        folder.write("scene.luau", covered(&text(10 * usual), COLORS[0]));
        let opened = delay(&Window::start(&folder, &["scene.luau", "--at", "end"]), COLORS[0], || {});
        println!("| {name} | {usual} | {check:.0}; {larger_check:.0} | {frame:.1}; {larger_frame:.1} | {opened:.0} |");
    }
}

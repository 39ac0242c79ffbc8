//! The catalog's examples as small scenes, and comparing their pictures.

use std::collections::HashMap;
use std::sync::LazyLock;

use image::RgbaImage;

use crate::frame::Item;
use crate::render::{Gpu, Readback, Renderer};
use crate::scene::Timeline;
use crate::script::catalog::functions;
use crate::script::runtime::function::{Body, Function};
use crate::script::{LoadOptions, load};

const SIZE: [u32; 2] = [192, 108];
/// The difference of a channel that rounding and antialiasing can make.
const NOISE: u8 = 40;

/// The files that the examples name.
static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 12 8">
        <clipPath id="c"><rect width="7" height="5"/></clipPath>
        <circle cx="4" cy="4" r="4" fill="tomato" clip-path="url(#c)"/>
        <g opacity="0.7"><rect x="6" y="2" width="5" height="5" fill="teal" stroke="white" stroke-width="0.6"/></g></svg>"#;
    std::fs::write(folder.path().join("logo.svg"), svg).unwrap();
    let photo = RgbaImage::from_fn(6, 4, |x, y| [40 * x as u8, 250 - 60 * y as u8, 200, 255].into());
    photo.save(folder.path().join("photo.png")).unwrap();
    let part =
        "scene{ background = 'navy' } local s = circle{ radius = 4, at = {-5, 0}, fill = 'orange', stroke = 'white' }
                play(shift{ s, by = {10, 0}, ease = 'linear' })";
    std::fs::write(folder.path().join("part.luau"), part).unwrap();
    folder
});

/// What every scene starts with. `other` has moved, so that a trace of it has something to show.
const PRELUDE: &str = "scene{ size = {192, 108}, background = 'black' }
local other = circle{ at = {-3, 2}, radius = 0.6, fill = 'slateblue' }
add(other) caption('Hi', 99)\n";
const SETTLE: &str = "play(orbit{ other, around = {-2, 1}, by = -3, duration = 0.5 })\n";

/// When [`scene`] has come to its `body`.
pub const START: f64 = 1.0;

pub type Example = (&'static str, &'static str);

fn example_of(function: &Function) -> Example {
    (function.name, function.example_call().unwrap())
}

/// The example of each kind that has a picture, and those forms of a kind that its example does not show.
pub fn kinds() -> Vec<Example> {
    let examples = functions().filter_map(|function| match function.body {
        // The laws compare pictures of different times, and this never stands still.
        Body::Kind { .. } if function.name == "flow" => None,
        // These differ from `union` only in their outline.
        Body::Kind { .. } if ["intersection", "difference", "exclusion"].contains(&function.name) => None,
        Body::Kind { .. } if SOLIDS.contains(&function.name) => None,
        Body::Kind { .. } if function.name != "value" => Some(example_of(function)),
        _ => None,
    });
    let forms = [
        ("regular polygon", "polygon{ sides = 5, radius = 1.2 }"),
        ("rider", "dot{ on = plot{ function(x) return x / 2 end }, x = 1, radius = 0.4 }"),
        ("plot on axes", "plot{ math.sin, axes = axes{ x = {-3, 3}, size = {4, 5}, rotation = 0.2 } }"),
        ("attached arrow", "arrow{ from = {1, -2}, to = other }"),
    ];
    examples.chain(forms).collect()
}

/// The kinds that can be drawn only in a space.
const SOLIDS: [&str; 7] = ["surface", "sphere", "cuboid", "cylinder", "cone", "torus", "mesh"];

/// Those, and one of each other sort of thing that a space draws.
pub fn members() -> Vec<Example> {
    let solids = functions().filter_map(|function| match function.body {
        Body::Kind { .. } if SOLIDS.contains(&function.name) => Some(example_of(function)),
        _ => None,
    });
    let flat = kinds().into_iter().filter(|kind| ["square", "tex", "svg", "dot", "group", "area"].contains(&kind.0));
    let raised = [
        ("raised arrow", "arrow{ from = {-1, 0, -1}, to = {2, 1, 2} }"),
        ("raised polygon", "polygon{ points = { {-1, -1, 0}, {2, 0, 1}, {0, 1, 2} } }"),
        ("helix", "plot{ function(t) return math.cos(3 * t), math.sin(3 * t), t end, x = {-2, 2} }"),
        ("three axes", "axes{ x = {-2, 2, 1}, y = {-1, 1, 1}, z = {0, 2, 1}, size = {4, 3, 3} }"),
        ("sign", "text{ 'Hi', size = 2, face_eye = true, elevation = 1 }"),
        ("cloud", "particles{ count = 12, area = {3, 2, 2}, size = 0.4 }"),
    ];
    solids.chain(flat).chain(raised).collect()
}

pub const IN_A_SPACE: Example = ("in a space", "local world = space{ obj, tilt = 1, turn = 0.4 }");

/// The example of each verb, and the other styles of some.
pub fn verbs() -> Vec<Example> {
    let examples = functions().filter_map(|function| match function.body {
        // There must be something to undo.
        Body::Verb { .. } if function.name == "restore" => {
            Some(("restore", "sequence{ shift{ obj, by = {1, 1} }, restore{ obj, to = 1 } }"))
        }
        // `run` takes only an embed.
        Body::Verb { .. } if !["pause", "run"].contains(&function.name) => Some(example_of(function)),
        _ => None,
    });
    let styles = [
        ("morph", "morph{ obj, to = text{ 'ab', opacity = 0.7, blur = 0.05 }, style = 'flip' }"),
        ("morph", "morph{ obj, to = group{ square{ opacity = 0.5 }, circle{ at = {2, 0} } }, keep = true }"),
        ("morph", "morph{ obj, to = arrow{ from = {0, 0}, to = {0, 3}, clip = square{ size = 4 } } }"),
        ("highlight", "highlight{ obj, style = 'box' }"),
        ("morph", "morph{ obj, to = star{ at = {2, 0}, fill = 'red' }, style = 'fade' }"),
        ("warp", "warp{ obj, by = function(p) return vec(p.x + math.sin(p.y), p.y + p.x / 4) end }"),
        ("disappear", "disappear{ obj }"),
        ("disappear", "disappear{ obj, style = 'grow' }"),
    ];
    examples.chain(styles).collect()
}

/// What is done around `obj` before the body. `world` is then the outermost object that holds it.
pub const SETTINGS: [Example; 3] = [
    ("alone", "local world = obj"),
    ("in a turned and stretched group", "local world = group{ obj } world.scale = {1.3, 0.7} world.rotation = 0.5"),
    ("under a moved camera", "local world = obj camera.at = {0.5, -0.3} camera.zoom = 0.9 camera.rotation = 0.3"),
];

/// A scene in which `obj` is made by `kind`, is styled, is put in its `setting` and is on screen at [`START`].
pub fn scene(kind: &str, style: &str, setting: &str, body: &str) -> String {
    format!(
        "{PRELUDE}local obj = {kind}\nobj.style = {{ {style} }}\n{SETTLE}{setting}\nadd(world) wait(0.5)\n{body}\nwait(0.5)"
    )
}

/// The scene, or its error.
pub fn try_load(source: &str) -> Result<Timeline, String> {
    let path = FOLDER.path().join("scene.luau");
    let sources = HashMap::from([(path.clone(), source.to_owned())]);
    let loaded = load(&path, LoadOptions { sources, ..Default::default() });
    loaded.timeline.ok_or_else(|| loaded.diagnostics.last().unwrap().to_string())
}

#[track_caller]
pub fn timeline(source: &str) -> Timeline {
    try_load(source).unwrap_or_else(|error| panic!("{error}\nin {source}"))
}

/// Draws scenes, and collects the ways in which they break a law.
pub struct Judge {
    renderer: Renderer,
    target: wgpu::Texture,
    readback: Readback,
    faults: Vec<String>,
    checks: usize,
}

impl Judge {
    pub fn new() -> Self {
        static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());
        let renderer = Renderer::new(&GPU.device, &GPU.queue);
        let target = renderer.target(SIZE).unwrap();
        Self { renderer, target, readback: Readback::new(&GPU, SIZE).unwrap(), faults: Vec::new(), checks: 0 }
    }

    pub fn picture(&mut self, timeline: &Timeline, time: f64) -> RgbaImage {
        self.renderer.draw(&timeline.frame(time), &self.target).unwrap();
        self.readback.request(&self.target).unwrap();
        self.readback.take_image().unwrap()
    }

    /// How many pixels differ between two moments.
    pub fn difference(&mut self, (a, a_time): (&Timeline, f64), (b, b_time): (&Timeline, f64)) -> usize {
        if a.frame(a_time) == b.frame(b_time) {
            return 0;
        }
        differing(&self.picture(a, a_time), &self.picture(b, b_time))
    }

    pub fn expect(&mut self, holds: bool, fault: impl FnOnce() -> String) {
        self.checks += 1;
        self.faults.extend((!holds).then(fault));
    }

    pub fn expect_same(&mut self, a: (&Timeline, f64), b: (&Timeline, f64), what: &str) {
        let count = self.difference(a, b);
        self.expect(count == 0, || format!("{what}: {count} pixels differ"));
    }

    /// An outline that changes is rasterized in another way than one that rests, so a few edge pixels may differ a little. In a
    /// space a morph cuts a mesh or a curve anew, and the soft edges of single pixels may differ much.
    pub fn expect_continuous(&mut self, timeline: &Timeline, time: f64, what: &str) {
        /// Less than any motion needs to show.
        const MOMENT: f64 = 2e-5;
        let in_space = timeline.frame(time).items.iter().any(|item| matches!(item, Item::Space(_)));
        let [few, single] = if in_space { [16, 3] } else { [12, 0] };
        let [before, after] = [time - MOMENT, time + MOMENT].map(|time| self.picture(timeline, time));
        let [slightly, clearly] = [NOISE, 3 * NOISE].map(|noise| differing_by(&before, &after, noise));
        self.expect(slightly <= few && clearly <= single, || {
            format!("{what} at {time}: {slightly} pixels differ, {clearly} clearly")
        });
    }

    #[track_caller]
    pub fn conclude(self) {
        assert_ne!(self.checks, 0);
        assert!(self.faults.is_empty(), "{} of {}:\n{}", self.faults.len(), self.checks, self.faults.join("\n"));
    }
}

pub fn differing(a: &RgbaImage, b: &RgbaImage) -> usize {
    differing_by(a, b, NOISE)
}

fn differing_by(a: &RgbaImage, b: &RgbaImage, noise: u8) -> usize {
    a.pixels().zip(b.pixels()).filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > noise)).count()
}

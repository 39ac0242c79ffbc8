//! The reference page and its pictures are what the catalog makes. `UPDATE=1 scripts/test documents` writes them anew.

use std::fs;

use inbetween::render::{self, Gpu};
use inbetween::script;

use crate::common::repository;
use crate::manual::files_in;
use crate::references::assert_matches;
use crate::scenes::load_as;

/// The scene of each entry in the reference, and the path of its picture if it has one.
pub fn examples(reference: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    fn between<'t>(text: &'t str, opening: &str, closing: &str) -> Option<&'t str> {
        Some(text.split_once(opening)?.1.split_once(closing)?.0)
    }
    reference.split("\n### `").skip(1).map(|entry| {
        let picture = entry.split_once("\n![").and_then(|(_, rest)| between(rest, "](", ")"));
        (between(entry, "```luau\n", "```").unwrap(), picture)
    })
}

#[test]
fn the_reference_is_current() {
    let page = repository("docs/reference.md");
    if std::env::var_os("UPDATE").is_some() {
        fs::write(&page, script::reference()).unwrap();
    }
    assert!(fs::read_to_string(page).unwrap() == script::reference(), "run `UPDATE=1 scripts/test documents`");
}

#[test]
fn the_picture_of_every_kind_is_what_its_example_draws() {
    const SIZE: [u32; 2] = [320, 180];
    const CLOSE_UP: &str = "now(fit{ margin = 0.3 })";
    /// A picture with fewer pixels than this on its background shows next to nothing.
    const LEAST_DRAWN: usize = 300;
    let gpu = Gpu::headless().unwrap();
    let reference = script::reference();
    let mut shown = Vec::new();
    for (scene, path) in examples(&reference).filter_map(|(scene, picture)| Some((scene, picture?))) {
        let loaded = load_as(&repository("tests/manual/scene.luau"), &format!("{scene}{CLOSE_UP}"));
        let timeline = loaded.timeline.unwrap_or_else(|| panic!("{}", loaded.diagnostics[0]));
        let picture = render::still(&gpu, &timeline.frame(timeline.duration()), SIZE).unwrap();
        let drawn = picture.pixels().filter(|&pixel| pixel != picture.get_pixel(0, 0)).count();
        assert!(drawn >= LEAST_DRAWN, "{path} shows only {drawn} pixels");
        let path = repository("docs").join(path);
        assert_matches(&picture, &path);
        shown.push(path);
    }
    assert_eq!(shown.len(), script::example_calls().filter(|example| example.makes_object).count());
    for file in files_in("docs/pictures/reference", "png") {
        assert!(shown.contains(&file), "{} is the picture of no kind", file.display());
    }
}

//! The type definitions, under Luau's own type checker in strict mode. Editors use either of its two solvers, so both are asked.

use std::path::PathBuf;

use inbetween::script;

use crate::common::{Folder, Ran, repository};
use crate::documents;
use crate::manual::{assert_none, files_in};

const SOLVERS: [&str; 2] = ["old", "new"];

/// The type errors in these scenes, each as `path:line: message`.
fn type_errors(solver: &str, scenes: &[PathBuf]) -> Vec<String> {
    assert!(!scenes.is_empty());
    let folder = Folder::empty();
    folder.write("inbetween.d.luau", folder.run(&["definitions"]).ok().stdout);
    let checker = repository("target/checker/check");
    let checked = Ran::of(folder.program(checker.to_str().unwrap(), &[solver, "inbetween.d.luau"]).args(scenes)).ok();
    checked.text().lines().map(|error| format!("{error} ({solver} solver)")).collect()
}

fn write_scenes<'s>(folder: &Folder, scenes: impl Iterator<Item = &'s str>) -> Vec<PathBuf> {
    scenes.enumerate().map(|(index, scene)| folder.write(&format!("{index}.luau"), scene)).collect()
}

#[test]
fn every_scene_in_examples_is_well_typed() {
    assert_none(&SOLVERS.map(|solver| type_errors(solver, &files_in("examples", "luau"))).concat());
}

#[test]
fn every_example_in_the_reference_is_well_typed() {
    let (folder, reference) = (Folder::empty(), script::reference());
    // The checker is given one file at a time, and finds no modules.
    let scenes = documents::examples(&reference).map(|(scene, _)| scene).filter(|scene| !scene.contains("require("));
    let scenes = write_scenes(&folder, scenes);
    assert_none(&SOLVERS.map(|solver| type_errors(solver, &scenes)).concat());
}

/// A Luau table may have more keys than its type, so an optional key that is misspelt is left for a load to report.
#[test]
fn misspellings_and_wrong_types_are_caught() {
    // Each scene is right with the first word in place of `?`, and wrong with the second.
    let cases = [
        ("add(?{})", "circle", "circel"),
        ("play(shift{ circle{}, ? = {1, 0} })", "by", "bye"),
        ("print(circle{}.?)", "radius", "radus"),
        ("circle{}.? = 0.5", "opacity", "opacty"),
        ("add(circle{}:?())", "copy", "cpy"),
        ("play(appear{ circle{}, style = '?' })", "fade", "fad"),
        ("add(circle{ radius = ? })", "2", "'big'"),
        ("add(polygon{ points = { {0, 0}, {1, 0}, ? } })", "{0, 1}", "true"),
        ("play(shift{ circle{}, by = {1, 0}, effects = { jump = ? } })", "1", "'high'"),
        ("start(forever(?))", "appear{ circle{} }", "circle{}"),
        ("add(trace{ ? })", "circle{}", "appear{ circle{} }"),
        ("wait(?)", "1", "'long'"),
    ];
    let [right, wrong] = [Folder::empty(), Folder::empty()];
    let right = write_scenes(&right, cases.map(|(scene, word, _)| scene.replace('?', word)).iter().map(String::as_str));
    let wrong = write_scenes(&wrong, cases.map(|(scene, _, word)| scene.replace('?', word)).iter().map(String::as_str));
    for solver in SOLVERS {
        assert_none(&type_errors(solver, &right));
        let errors = type_errors(solver, &wrong);
        for (path, (scene, _, word)) in wrong.iter().zip(cases) {
            let is_caught = errors.iter().any(|error| error.starts_with(&format!("{}:1: ", path.display())));
            assert!(is_caught, "the {solver} solver accepts {word} in {scene}");
        }
    }
}

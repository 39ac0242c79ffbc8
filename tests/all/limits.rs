//! Scripts that ask for too much, or for what a scene may not do, are refused with their line.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use inbetween::diagnostic::Severity::Error;
use inbetween::script::{self, LoadOptions};

use crate::common::Folder;
use crate::scenes::{load_as, reported, timeline};

#[track_caller]
fn refused_on_line_two(second_line: &str, words: &str) {
    let diagnostic = reported(&format!("local a, b = square{{}}, square{{}}\n{second_line}\nwait(1)"), Error, words);
    assert_eq!(diagnostic.place.as_ref().map(|place| place.line), Some(2), "{diagnostic}");
}

#[test]
fn nesting_has_a_limit() {
    for source in [
        "for i = 1, 1000 do a = group{ a } end",
        "local tree = pause(1) for i = 1, 1000 do tree = together{ tree } end",
        "local list = { a } for i = 1, 1000 do list = { list } end add(list)",
        "local list = {} list[1] = list add(list)",
        "local function f() return 1 + f() end f()",
        "local function f() skip(f) end f()",
        "for i = 1, 1000 do local next = dot{} follow{ next, to = a } a = next end",
        "local clip = play(pause(1)) for i = 1, 1000 do clip = play(rewind(clip)) end",
        &format!("local x = {}1{}", "(".repeat(5000), ")".repeat(5000)),
    ] {
        refused_on_line_two(source, "limit");
    }
}

#[test]
fn what_is_just_within_the_nesting_limit_loads_and_draws() {
    let scene = timeline(
        "local a = square{} local tree = shift{ a, by = {1, 0} }
         for i = 1, 200 do a = group{ a } tree = sequence{ tree } end play(tree) add(a)",
    );
    assert_eq!(scene.frame(0.5).items.len(), 1);
}

#[test]
fn size_has_a_limit() {
    for source in [
        "wait(1e300)",
        "start(shift{ a, by = {1, 0} }, { at = 14400 })",
        "play(shift{ a, by = {1, 0}, duration = 1e9 })",
        "local tree = pause(1) for i = 1, 100 do tree = together{ tree, tree } end",
        "local list = { a } for i = 1, 100 do list = { list, list } end add(list)",
        "text{ string.rep('x', 1e6) }",
        "string.rep('x', 2e9)",
        "polygon{ sides = 1e9 }",
        "particles{ count = 1e9 }",
        "play(physics{ dynamic = { a }, duration = 1e9 })",
    ] {
        refused_on_line_two(source, "limit");
    }
}

#[test]
fn memory_has_a_limit_that_pcall_cannot_swallow() {
    refused_on_line_two(
        "local all = {} while true do pcall(function() table.insert(all, buffer.create(2e8)) end) wait(1) end",
        "memory limit",
    );
}

#[test]
fn objects_have_a_limit() {
    refused_on_line_two(
        "local page = text{ string.rep('x', 1e4) } while true do local _ = page:copy{}.parts wait(1) end",
        "limit of a million objects",
    );
}

#[test]
fn cycles_are_refused() {
    for source in [
        "follow{ a, to = a }",
        "follow{ a, to = b } follow{ b, to = a }",
        "follow{ a, to = group{ a, b } }",
        "local l = line{ from = a, to = b } l.to = l",
        "local v = value{ 0 } drive{ v, by = v, value = { {0, 1}, {1, 2} } }",
    ] {
        refused_on_line_two(source, "cycle");
    }
    refused_on_line_two("group{ a, a }", "one parent");
    refused_on_line_two("local g = group{ a } group{ g, a }", "one parent");

    let folder = Folder::empty();
    folder.write("one.luau", "return require('./two')");
    folder.write("two.luau", "return require('./one')");
    assert!(load_as(&folder.path("scene.luau"), "require('./one')").diagnostics[0].message.contains("cycle"));
}

#[test]
fn a_scene_cannot_reach_outside() {
    for name in ["io", "os", "debug", "loadstring", "getfenv", "dofile", "package"] {
        refused_on_line_two(&format!("local _ = {name}"), name);
    }
    refused_on_line_two("math.random = nil", "readonly");

    let folder = Folder::empty();
    folder.write("secret.txt", "return 42");
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder.path("secret.txt"), folder.path("link.luau")).unwrap();
    for name in ["./secret.txt", "./secret", "./link"] {
        let loaded = load_as(&folder.path("scene.luau"), &format!("require('{name}')"));
        assert!(loaded.diagnostics[0].message.contains("no Luau file"), "{name}");
    }
}

#[test]
fn cancelling_stops_a_running_script_even_under_pcall() {
    let folder = Folder::with_scene("print('running') while true do pcall(function() while true do end end) end");
    let cancel = Arc::new(AtomicBool::new(false));
    let flag = cancel.clone();
    let on_print = Some(Box::new(move |_: &str| flag.store(true, Ordering::Relaxed)) as _);
    let loaded = script::load(&folder.path("scene.luau"), LoadOptions { cancel, on_print, ..Default::default() });
    assert!(loaded.timeline.is_none() && loaded.diagnostics[0].message.contains("cancelled"));
}

//! A key that is accepted has an effect.

use super::pictures::{IN_A_SPACE, Judge, SETTINGS, START, kinds, members, scene, timeline, try_load};
use crate::scene::property::{COMMON_KEYS, SIZE_KEYS};
use crate::scene::schema::{Key, ValueType};
use crate::script::kinds::KINDS;

/// A look in which every property can show.
const STYLE: &str = "fill = 'teal', stroke = 'gold', stroke_width = 10, z = -1, anchor = 'left'";

/// A value in Luau that differs from any default, and from the examples' own.
fn new_value(key: &Key, kind: &str) -> String {
    match key.takes {
        ValueType::Number if key.name == "z" => "5",
        ValueType::Number | ValueType::Size | ValueType::BoxHeight | ValueType::Positive | ValueType::Pair => "0.35",
        ValueType::Count(..) => "9",
        ValueType::Triple => "{0.5, 1, 2}",
        ValueType::Flag if key.default == "true" => "false",
        ValueType::Flag => "true",
        ValueType::Values => "{2.5, -0.5}",
        ValueType::Text if key.name == "language" => "'txt'",
        ValueType::Text | ValueType::Formula => "'M0 0 L2 2'",
        ValueType::Point | ValueType::End => "{1.5, -2.5}",
        ValueType::Range => "{0.3, 0.6}",
        ValueType::Numbers => "{0.1, 0.5}",
        ValueType::Points if kind == "mesh" => "{ {0, 0}, {3, 0}, {0, -3}, {0, 0, 3} }",
        ValueType::Points => "{ {0, 0}, {3, 0}, {0, -3} }",
        ValueType::Color | ValueType::Paint | ValueType::Halo => "'magenta'",
        ValueType::Object => "square{ at = {9, 9} }",
        ValueType::Quat => "quat(0.5, 0.3, 0, 1)",
        ValueType::Shadow => "{ color = 'red', offset = {1, 1} }",
        ValueType::Filter => "'invert(0.7)'",
        ValueType::Font => "'monospace'",
        ValueType::Weight => "900",
        ValueType::Side | ValueType::Anchor => "'down_right'",
        ValueType::Choice(_) if key.name == "blend" => "'difference'",
        ValueType::Choice(choices) => return format!("'{}'", choices().last().unwrap()),
        ValueType::Any | ValueType::Each(_) | ValueType::Other(_) => panic!("no value is known for `{}`", key.name),
    }
    .to_owned()
}

/// What a property needs around it before it can show, as Luau that runs first and Luau that runs with it.
fn needs(key: &str) -> [&'static str; 2] {
    match key {
        "z" => ["add(square{ size = 9, fill = 'black' })", ""],
        "blend" => ["add(square{ size = 30, fill = 'olive', z = -2 })", ""],
        "anchor" => ["", "obj.rotation += 1"],
        "cap" => ["obj.style = { dash = {0.3, 1}, stroke_width = 40 }", ""],
        "align" => ["caption('Hello  \\nI', 9) pcall(function() obj.text = 'Hello  \\nI' end)", ""],
        "tabular" => ["caption('1111', 9) pcall(function() obj.text = '1111' end)", ""],
        "fixed" => ["camera.zoom = 0.5", ""],
        "length" => ["obj.length = 9", ""],
        _ => ["", ""],
    }
}

#[test]
fn every_property_that_is_accepted_changes_the_picture_by_assignment_and_by_tween() {
    let mut judge = Judge::new();
    let solids = members()
        .into_iter()
        .filter(|solid| try_load(&format!("add({})", solid.1)).is_err_and(|error| error.contains("space")));
    for ((name, example), setting) in
        kinds().into_iter().map(|kind| (kind, SETTINGS[0])).chain(solids.map(|solid| (solid, IN_A_SPACE)))
    {
        let own = KINDS
            .iter()
            .find(|kind| example.starts_with(&format!("{}{{", kind.name)))
            .unwrap()
            .signature()
            .unwrap()
            .keys;
        // `join` shows only on corners, which depend on the other keys, `live` only with a function that reads something,
        // and `volume` never.
        for key in COMMON_KEYS
            .iter()
            .chain(&SIZE_KEYS)
            .chain(own)
            .filter(|key| key.is_property() && !["join", "live", "volume"].contains(&key.name))
            // `face_eye` counts only in a space, where `z` orders only what lies in one plane.
            .filter(|key| key.name != if setting == IN_A_SPACE { "z" } else { "face_eye" })
        {
            let [before, with] = needs(key.name);
            let source = |change: &str| {
                scene(
                    example,
                    if key.name == "language" { "" } else { STYLE },
                    setting.1,
                    &format!("{before} {change} {with}"),
                )
            };
            let unchanged = timeline(&source(""));
            let entry = format!("{} = {}", key.name, new_value(key, name));
            for change in [format!("obj.{entry}"), format!("now(tween{{ obj, {entry} }})")] {
                match try_load(&source(&change)) {
                    Ok(changed) => {
                        let shows = judge.picture(&unchanged, START + 0.4) != judge.picture(&changed, START + 0.4);
                        judge.expect(shows, || format!("{name}: {change}"));
                    }
                    Err(error) => {
                        judge.expect(error.contains(&format!("`{}`", key.name)), || format!("{name}: {error}"))
                    }
                }
            }
        }
    }
    judge.conclude();
}

#[test]
fn keys_and_targets_that_could_do_nothing_are_errors() {
    let dead = [
        ("polygon{ points = { {0, 0}, {1, 0}, {0, 1} }, sides = 4 }", "not both"),
        ("image{ 'photo.png', fit = 'frame', height = 2 }", "not both"),
        ("image{ 'photo.png', fill = 'red' }", "does nothing"),
        ("code{ 'x', file = 'logo.svg' }", "does nothing"),
        ("plot{ math.sin, points = { {0, 0}, {1, 1} } }", "does nothing"),
        ("brace{ from = {0, 0}, to = {1, 0}, dash = 1 }", "does nothing"),
        ("line{ from = {0, 0}, to = {1, 0}, fill = 'red', stroke = 'blue' }", "one colour"),
        ("dot{ on = plot{ math.sin } }.y = 1", "does nothing"),
        ("track{ {0, 1}, {1, 2}, duration = 3 }", "does nothing"),
        ("gradient{ 'red', 'blue', radius = 1, to = {1, 0} }", "not both"),
        ("play(morph{ square{}, to = circle{}, map = { a = 'b' } })", "does nothing"),
        ("morph{ text{ 'a' }, to = text{ 'b' }, style = 'flip', map = { a = 'b' } }", "does nothing"),
        ("highlight{ square{}, style = 'dim_others', color = 'red' }", "does nothing"),
        ("shift{ square{}, by = {1, 0}, effects = { path = 'sine' } }", "does nothing"),
        ("shift{ camera, by = {1, 0}, effects = { alpha = 0 } }", "does nothing"),
        ("scale{ camera, by = {1, 2} }", "one factor"),
        ("plot{ points = { {0, 0}, {1, 1} }, live = false }", "does nothing"),
        ("path{ 'M0 0 L1 1', smooth = true }", "does nothing"),
        ("brace{ square{}, to = {1, 0} }", "does nothing"),
        ("axes{ y = false, grid = true }", "does nothing"),
        ("axes{ x = {1, 100, 10, log = true} }", "does nothing"),
        ("highlight{ square{}, style = 'wiggle', color = 'red' }", "does nothing"),
        ("add(camera)", "no picture"),
        ("remove(value{ 1 })", "no picture"),
        ("move{ square{}, to = value{ 1 } }", "must have a place"),
        ("follow{ value{ 1 }, to = square{} }", "must have a place"),
        ("physics{ dynamic = { value{ 1 } } }", "cannot act"),
        ("keys{ square{} }", "needs a track"),
        ("drive{ square{}, by = value{ 1 } }", "needs a property"),
        ("appear(scene)", "`scene`"),
    ];
    for (source, words) in dead {
        let error = try_load(source).expect_err(source);
        assert!(error.lines().next().unwrap().contains(words), "{source}: {error}");
    }
}

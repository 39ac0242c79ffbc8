//! Functions and keys whose results no scene of tests/cases checks.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use inbetween::frame::{DrawPath, Item};
use inbetween::shape::to_affine;
use kurbo::Shape;

use crate::scenes::{assert_near, numbers, sampled, timeline};

/// The width and height of the object that `constructor` makes.
fn size_of(constructor: &str) -> [f64; 2] {
    let bounds = numbers(&timeline(&format!("local it = {constructor} it.name = 'it'")), 0.0, "it.bounds");
    [bounds[2] - bounds[0], bounds[3] - bounds[1]]
}

fn paths_of(constructor: &str) -> Vec<DrawPath> {
    let path = |item| if let Item::Path(path) = item { path } else { panic!("{item:?}") };
    timeline(&format!("add({constructor})")).frame(0.0).items.into_iter().map(path).collect()
}

fn value_of(expression: &str) -> serde_json::Value {
    sampled(&timeline(&format!("scene{{ size = {{1280, 720}} }} value{{ {expression}, name = 'v' }}")), 0.0, "v.value")
}

#[test]
fn along_goes_at_even_speed_and_turns_with_the_way() {
    let scene = timeline("play(along{ dot{ name = 'd' }, path = path{ 'M0 0 H3 V1' }, turn = true, ease = 'linear' })");
    assert_near(&scene, 0.5, "d.at", &[2.0, 0.0]);
    assert_near(&scene, 0.875, "d.at", &[3.0, 0.5]);
    assert_near(&scene, 0.875, "d.rotation", &[FRAC_PI_2]);
}

#[test]
fn a_brace_bulges_to_the_right_and_an_ellipse_has_its_radii() {
    let scene = timeline(
        "brace{ from = {0, 0}, to = {3, 0}, name = 'b' } ellipse{ radius = {2, 0.5}, at = {1, 1}, name = 'e' }",
    );
    assert_near(&scene, 0.0, "b.bounds", &[-0.007, -0.28, 3.007, 0.0]);
    assert_near(&scene, 0.0, "e.bounds", &[-1.0, 0.5, 3.0, 1.5]);
}

#[test]
fn clear_takes_everything_off_and_advance_moves_one_frame() {
    let scene = timeline(
        "scene{ fps = 25 } local t = text{ 'ab' } local g = group{ square{}, t } add(g, dot{})
         advance() clear() advance() advance() play(shift{ g, by = {1, 0}, duration = 0 })",
    );
    assert_eq!(scene.duration(), 0.12);
    assert_eq!([0.039, 0.04, 0.12].map(|time| scene.frame(time).items.len()), [4, 0, 3]);
}

#[test]
fn helpers_give_their_values() {
    assert_eq!(value_of("px(80)"), 1.0);
    assert_eq!(value_of("rel(1, 0.25)"), serde_json::json!([8.0, -2.25]));
    assert_eq!(value_of("mix(2, 4, 0.25)"), 2.5);
    assert_eq!(value_of("mix('red', 'blue', 0.5)"), "#800080ff");
    assert_eq!(value_of("mix('red', 'blue', 0.5, 'oklab')"), "#8c53a2ff");
    assert_eq!(value_of("curve('quad_in')(0.5)"), 0.25);
}

#[test]
fn color_space_reaches_tweens_keys_and_the_children_of_a_container() {
    for animation in [
        "tween{ a, fill = 'blue', ease = 'linear', color_space = 'oklab' }",
        "keys{ a, fill = { {0, 'red'}, {1, 'blue'} }, color_space = 'oklab' }",
        "sequence{ tween{ a, fill = 'blue', ease = 'linear' }, color_space = 'oklab' }",
    ] {
        let scene = timeline(&format!("local a = square{{ name = 'a', fill = 'red' }} play({animation})"));
        assert_eq!(sampled(&scene, 0.5, "a.fill"), "#8c53a2ff", "{animation}");
    }
}

#[test]
fn orientation_trim_and_fill_opacity_reach_the_picture() {
    // A sixth of a turn about the y axis halves the width.
    let [width, height] = size_of("square{ size = 2, orientation = quat(0, math.sin(PI / 6), 0, math.cos(PI / 6)) }");
    assert!((width - 1.0).abs() < 1e-9 && height == 2.0);
    let trimmed = paths_of("line{ from = {0, 0}, to = {4, 0}, trim = {0.25, 0.5} }").remove(0);
    let span = (to_affine(trimmed.transform) * trimmed.outline.path()).bounding_box();
    assert!((span.x0 - 1.0).abs() < 1e-6 && (span.x1 - 2.0).abs() < 1e-6, "{span:?}");
    let opacities: Vec<f32> = paths_of("square{ fill = 'red', stroke = 'blue', fill_opacity = 0.25 }")
        .iter()
        .map(|path| path.opacity)
        .collect();
    assert_eq!(opacities, [0.25, 1.0]);
}

#[test]
fn keep_leaves_the_source_where_it_is() {
    let scene = timeline(
        "play(morph{ square{ name = 'a' }, to = circle{ name = 'b', at = {4, 0} }, keep = true, effects = { jump = 1 } })",
    );
    assert_near(&scene, 0.5, "a.bounds", &[-0.5, -0.5, 0.5, 0.5]);
    assert_eq!(scene.frame(0.5).items.len(), 2);
    assert_eq!(["a.visible", "b.visible"].map(|path| sampled(&scene, 1.0, path)), [true, true]);
}

#[test]
fn the_keys_of_text_change_its_setting() {
    let size = |keys: &str| size_of(&format!("text{{ 'Hill Hill', size = 1, {keys} }}"));
    let [width, height] = size("");
    // JetBrains Mono gives each character 0.6 em.
    let mono = |text: &str| size_of(&format!("text{{ '{text}', size = 1, font = 'monospace' }}"))[0];
    assert!((mono("HiiH") - mono("HH") - 1.2).abs() < 1e-4);
    assert!((size("letter_spacing = 0.25")[0] - width - 8.0 * 0.25).abs() < 1e-4);
    assert!((size("wrap = 2")[1] - height - 1.3).abs() < 1e-4, "one more line");
    let ones = |keys: &str| size_of(&format!("text{{ '1111', {keys} }}"))[0];
    assert!(ones("tabular = false") < 0.9 * ones(""));
    let stem = |keys: &str| size_of(&format!("text{{ 'l', size = 1, {keys} }}"))[0];
    assert!(stem("weight = 'bold'") > 1.5 * stem("") && stem("weight = 100") < 0.5 * stem(""));
    assert!(stem("italic = true") > 2.0 * stem(""), "a slanted stem has a wider box");
}

#[test]
fn a_spline_flattens_at_a_peak_and_slerp_turns() {
    assert_eq!(value_of("track{ {0, 0}, {1, 1}, {2, 0}, spline = true }(0.5)"), 0.625);
    let scene = timeline("value{ track{ {0, {1, 0}}, {1, {0, 1}}, slerp = true }(0.5), name = 'v' }");
    assert_near(&scene, 0.0, "v.value", &[FRAC_1_SQRT_2; 2]);
}

#[test]
fn gravity_bounce_and_friction_shape_a_motion() {
    // It lands after a second at 2 units a second, and leaves at 1.
    let scene = timeline(
        "play(drop{ square{ name = 's', at = {0, 1.5} }, floor = 0, gravity = 2, bounce = 0.5, duration = 2 })",
    );
    assert_near(&scene, 0.5, "s.at", &[0.0, 1.25]);
    assert_near(&scene, 1.5, "s.at", &[0.0, 0.75]);
    let scene = timeline("play(flick{ dot{ name = 'd' }, velocity = {6, 0}, friction = 2, duration = 1 })");
    assert_near(&scene, 1.0, "d.at", &[3.0 * (1.0 - (-2f64).exp()), 0.0]);
}

#[test]
fn a_body_has_its_velocity_and_a_pin_holds_it() {
    let simulate = |keys: &str| {
        timeline(&format!("local b = circle{{ name = 'b', at = {{2, 0}}, radius = 0.2 }} play(physics{{ {keys} }})"))
    };
    let free = numbers(&simulate("dynamic = { body{ b, velocity = {1, 0} } }, gravity = {0, -2}"), 1.0, "b.at");
    assert!((free[0] - 3.0).abs() < 0.01 && (free[1] + 1.0).abs() < 0.02, "{free:?}");
    let pinned = numbers(&simulate("dynamic = { b }, joints = { pin{ b, at = {0, 0} } }"), 0.5, "b.at");
    assert!((pinned[0].hypot(pinned[1]) - 2.0).abs() < 0.02 && pinned[1] < -1.0, "{pinned:?}");
}

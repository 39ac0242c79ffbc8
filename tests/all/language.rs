//! What the scene language does, beyond the scenes in tests/cases.

use inbetween::diagnostic::Severity::{Error, Warning};
use inbetween::frame::Item;
use inbetween::scene::Timeline;
use inbetween::shape::Paint;

use crate::common::Folder;
use crate::scenes::{assert_near, load_as, numbers, reported, sampled, timeline};

const ABC: &str = "local a, b, c = square{ name = 'a' }, square{ name = 'b' }, square{ name = 'c' }\n";

fn abc(rest: &str) -> Timeline {
    timeline(&format!("{ABC}{rest}"))
}

/// The colours that are drawn, bottom first.
fn colors(timeline: &Timeline, time: f64) -> Vec<String> {
    let color = |item: &Item| match item {
        Item::Path(path) if let Paint::Solid(color) = path.paint => color.to_string()[..7].to_owned(),
        _ => "layer".to_owned(),
    };
    timeline.frame(time).items.iter().map(color).collect()
}

#[test]
fn a_member_moves_in_scene_coordinates_inside_a_turned_group() {
    let scene = abc("b.at = {2, 0} local g = group{ a, b } now(rotate{ g, by = PI / 2 }, scale{ g, by = 2 })
         play(shift{ b, by = {1, 0} }) play(move{ a, to = {5, 5} }) c.at = b.at");
    assert_near(&scene, 0.0, "b.at", &[1.0, 2.0]);
    assert_near(&scene, 2.0, "c.at", &[2.0, 2.0]);
    assert_near(&scene, 2.0, "a.bounds", &[4.0, 4.0, 6.0, 6.0]);
}

#[test]
fn a_group_leaves_what_came_before_it_alone() {
    let scene = abc("add(a, b) wait(1) group{ a, b, at = {3, 0}, fill = 'red' } wait(1)");
    assert_near(&scene, 0.5, "a.at", &[0.0, 0.0]);
    assert!(sampled(&scene, 0.5, "a.fill").is_null());
    assert_near(&scene, 1.5, "a.at", &[3.0, 0.0]);
    assert_eq!(sampled(&scene, 1.5, "a.fill"), "#ff0000ff");
}

#[test]
fn drawing_order_is_z_and_then_coming_on_screen() {
    let scene = abc("a.style = { fill = '#aa0000', stroke = 'none' } b.style = { fill = '#00bb00', stroke = 'none' }
         c.style = { fill = '#0000cc', stroke = 'none' }
         add(c, a, b) wait(1) group{ a, c } play(shift{ c, by = {1, 0} }) a.z = 1 wait(1) remove(c) add(c) wait(1)");
    assert_eq!(colors(&scene, 1.5), ["#0000cc", "#aa0000", "#00bb00"]);
    assert_eq!(colors(&scene, 2.5), ["#0000cc", "#00bb00", "#aa0000"]);
    assert_eq!(colors(&scene, 3.5), ["#00bb00", "#0000cc", "#aa0000"]);
}

#[test]
fn a_new_anchor_leaves_the_picture_where_it_is() {
    let scene = abc("a.scale = 2 a.anchor = 'left' wait(1) a.size = 2");
    assert_near(&scene, 0.0, "a.at", &[-1.0, 0.0]);
    assert_near(&scene, 0.0, "a.bounds", &[-1.0, -1.0, 1.0, 1.0]);
    assert_near(&scene, 1.0, "a.bounds", &[-1.0, -2.0, 3.0, 2.0]);
}

#[test]
fn shapes_given_by_points_lie_where_they_say() {
    let scene = timeline(
        "local l = line{ name = 'l', from = {1, 1}, to = {3, 1} } play(tween{ l, to = {5, 3} })
         polygon{ name = 'p', points = { {0, 0}, {2, 0}, {2, 2} }, at = {10, 10} } arc{ name = 'arc', radius = 2, at = {1, 0} }",
    );
    assert_near(&scene, 0.0, "l.at", &[2.0, 1.0]);
    assert_near(&scene, 1.0, "l.bounds", &[1.0, 1.0, 5.0, 3.0]);
    assert_near(&scene, 1.0, "p.bounds", &[9.0, 9.0, 11.0, 11.0]);
    assert_near(&scene, 1.0, "arc.bounds", &[1.0, 0.0, 3.0, 2.0]);
}

#[test]
fn lines_follow_objects_also_in_their_group() {
    let scene =
        abc("b.at = {4, 0} local l = line{ name = 'l', from = a, to = b } arrow{ name = 'arrow', from = a, to = b }
         play(shift{ b, by = {2, 0} }) play(shift{ group{ a, b, l }, by = {0, 1} })");
    assert_near(&scene, 2.0, "l.bounds", &[0.0, 1.0, 6.0, 1.0]);
    let arrow = numbers(&scene, 2.0, "arrow.bounds");
    assert!((arrow[0] - 0.5).abs() < 1e-6 && (arrow[2] - 5.5).abs() < 1e-6, "{arrow:?}");
}

#[test]
fn what_is_started_ahead_measures_at_its_own_start() {
    let scene = abc("start(stack{ b, to = a, side = 'up', gap = 0 }, { at = 2 }) play(shift{ a, by = {3, 0} })");
    assert_near(&scene, 3.0, "b.at", &[3.0, 1.0]);
}

#[test]
fn what_is_started_ahead_keeps_its_order_and_can_be_stopped_or_rewound() {
    let scene = abc(
        "local late = start(shift{ a, by = {2, 0}, ease = 'linear' }, { at = 2 }) start(move{ a, to = {0, 5} }, { at = 1 })
         start(appear{ b }, { at = 1 }):stop() play(sequence{ pause(4), rewind(late) })",
    );
    assert_near(&scene, 3.5, "a.at", &[2.0, 5.0]);
    assert_near(&scene, 4.5, "a.at", &[1.0, 5.0]);
    assert_eq!(sampled(&scene, 3.0, "b.visible"), false);
}

#[test]
fn an_even_scale_can_be_stretched_afterwards() {
    let scene = abc("a.scale = 2 play(tween{ b, scale = 2 }) play(scale{ {a, b}, by = {1, 3} }) wait(1)");
    assert_near(&scene, 2.5, "a.scale", &[2.0, 6.0]);
    assert_near(&scene, 2.5, "b.scale", &[2.0, 6.0]);
}

#[test]
fn what_is_removed_before_its_slot_opens_stays_off() {
    let scene = abc("start(shift{ {a, b}, by = {1, 0}, stagger = 0.5 }) wait(0.25) remove(b)");
    assert_eq!([0.1, 0.3, 0.9].map(|time| sampled(&scene, time, "b.visible") == true), [true, false, false]);
}

#[test]
fn a_scene_in_another_encoding_is_refused_with_its_place() {
    let folder = Folder::empty();
    let path = folder.write("scene.luau", b"wait(1)\ntext{ 'caf\xe9' }");
    let error = inbetween::script::load(&path, Default::default()).diagnostics.remove(0);
    assert!(error.message.contains("UTF-8"), "{error}");
    assert_eq!(error.place.map(|place| (place.line, place.column)), Some((2, 11)));
}

#[test]
fn measuring_runs_containers_plainly_forwards() {
    let scene =
        abc("play(sequence{ shift{ a, by = {2, 0} }, stack{ b, to = a, side = 'up', gap = 0 }, reverse = true })");
    assert_near(&scene, 0.0, "b.at", &[2.0, 1.0]);
    assert_near(&scene, 2.0, "b.at", &[0.0, 0.0]);
}

#[test]
fn a_stopped_clip_freezes_and_can_be_rewound() {
    let scene = abc(
        "local spin = start(forever(rotate{ a, by = 1, ease = 'linear' })) local go = start(shift{ b, by = {8, 0}, duration = 8, ease = 'linear' })
         wait(2.5) spin:stop() go:stop() wait(1) assert(go.finish == 2.5) play(rewind(go, { duration = 1 }))",
    );
    assert_eq!(scene.duration(), 4.5);
    assert_near(&scene, 3.2, "a.rotation", &[0.5]);
    assert_near(&scene, 3.2, "b.at", &[2.5, 0.0]);
    assert_near(&scene, 4.0, "b.at", &[1.25, 0.0]);
}

#[test]
fn steps_on_top_of_an_endless_clip_add_up() {
    let scene = abc(
        "start(forever(shift{ a, by = {0, 1}, ease = 'linear' }))
         for i = 1, 300 do play(shift{ a, by = {1, 0}, duration = 0.25, ease = 'linear' }) end play(move{ a, to = {1, 2} }) wait(1)",
    );
    assert_near(&scene, 50.125, "a.at", &[200.5, 0.125]);
    assert_near(&scene, 76.5, "a.at", &[1.0, 2.0]);
}

#[test]
fn a_stopped_tie_leaves_its_value() {
    let scene = abc(
        "local tie = follow{ b, to = a, side = 'up', gap = 0 } play(shift{ a, by = {2, 0} }) tie:stop() play(shift{ a, by = {2, 0} })",
    );
    assert_near(&scene, 0.5, "b.at", &[1.0, 1.0]);
    assert_near(&scene, 2.0, "b.at", &[2.0, 1.0]);
}

#[test]
fn parts_take_paint_from_their_whole_and_keep_their_own() {
    let scene = timeline(
        "local f = tex{ 'x + y^2 + x', name = 'f' } add(f) assert(f[1] == f:part('x', 1) and #f:part('x') == 2)
         f:part('x').fill = 'red' wait(1) play(tween{ f, fill = 'blue', ease = 'linear' })",
    );
    assert_eq!(colors(&scene, 0.5), ["#ff0000", "#ffffff", "#ffffff", "#ffffff", "#ffffff", "#ff0000"]);
    assert_eq!(colors(&scene, 1.5)[..2], ["#800080", "#8080ff"]);
}

#[test]
fn overlapping_parts_both_move_their_glyphs() {
    let scene = timeline(
        "local t = text{ 'abc', name = 't' } add(t) wait(1) now(shift{ t:part('ab'), by = {0, 1} }, shift{ t:part('bc'), by = {0, 2} })",
    );
    for (glyph, rise) in [1.0, 3.0, 2.0].into_iter().enumerate() {
        let path = format!("t.parts.{glyph}.at");
        let before = numbers(&scene, 0.0, &path);
        assert_near(&scene, 1.0, &path, &[before[0], before[1] + rise]);
    }
}

#[test]
fn text_that_grows_after_it_appeared_shows_in_full() {
    let scene =
        timeline("local t = text{ 'ab', name = 't' } play(appear{ t }) t.text = 'abcd' wait(1) play(disappear{ t })");
    assert_eq!(colors(&scene, 1.5).len(), 4);
    assert!(colors(&scene, 3.0).is_empty());
}

#[test]
fn a_highlight_leaves_everything_as_it_was() {
    for style in ["color", "box", "underline", "dim_others"] {
        let scene = timeline(&format!(
            "local c = code{{ 'let x = 1;\\nlet y = 2;', language = 'rust' }} add(c, circle{{}}) wait(1) play(highlight{{ c:lines(2), style = '{style}' }}) wait(1)"
        ));
        assert_ne!(scene.frame(0.5), scene.frame(1.5), "{style}");
        assert_eq!(scene.frame(0.5), scene.frame(2.5), "{style}");
    }
}

#[test]
fn a_copy_is_its_original_as_it_stands() {
    let scene = abc(
        "b.at = {2, 0} local g = group{ a, b, name = 'g' } now(rotate{ g, by = 1 }, scale{ g, by = 2 })
         b:copy{ name = 'member' } g:copy{ name = 'whole' }
         local f = tex{ 'a + b', name = 'f', at = {1, 2} } now(shift{ f:part('+ b'), by = {0, 1} }) f:copy{ name = 'formula' } f[3]:copy{ name = 'glyph' }",
    );
    for (copy, original) in [("member", "b"), ("whole", "g"), ("formula", "f"), ("glyph", "f.parts.2")] {
        assert_near(&scene, 0.0, &format!("{copy}.bounds"), &numbers(&scene, 0.0, &format!("{original}.bounds")));
    }
}

#[test]
fn morphing_there_and_back_returns_to_the_first_picture() {
    let scene = abc(
        "b.at = {4, 0} add(a) wait(1) play(morph{ a, to = b, effects = { jump = 1 }, ease = 'linear' }) play(morph{ b, to = a }) wait(1)",
    );
    assert_near(&scene, 1.5, "a.bounds", &[1.5, 0.5, 2.5, 1.5]);
    assert_eq!(scene.frame(0.5), scene.frame(3.5));
    reported(&format!("{ABC}play(morph{{ a, to = b }}) play(shift{{ a, by = {{1, 0}} }})"), Warning, "morphed");
}

#[test]
fn what_moved_out_moves_in_to_where_it_was() {
    let scene = abc("a.at = {1, 2} play(move_out{ a, to = 'up' }) wait(1) play(move_in{ a, from = 'left' })");
    assert_eq!(sampled(&scene, 1.5, "a.visible"), false);
    assert!(numbers(&scene, 2.0, "a.bounds")[2] <= -8.0);
    assert_near(&scene, 3.0, "a.at", &[1.0, 2.0]);
}

#[test]
fn a_grid_fills_the_way_that_its_side_says() {
    let across = abc("now(layout{ {a, b, c}, columns = 2, side = 'right_down', gap = {0.5, 1} })");
    assert_near(&across, 0.0, "b.at", &[1.5, 0.0]);
    assert_near(&across, 0.0, "c.at", &[0.0, -2.0]);
    assert_near(&abc("now(layout{ {a, b, c}, columns = 2, side = 'down_right', gap = 0 })"), 0.0, "b.at", &[0.0, -1.0]);
}

#[test]
fn plots_and_their_riders_move_with_their_axes() {
    let scene = timeline(
        "local ax = axes{ x = {0, 4}, y = {0, 4}, size = {8, 4} } local g = plot{ function(x) return x end, axes = ax }
         local d = dot{ name = 'd', on = g, x = 1 } area{ g, name = 'area', x = {0, 2} } assert(math.abs(g:slope(1) - 1) < 1e-6)
         play(shift{ ax, by = {1, 1} }) play(shift{ d, by = {2, 0} }) assert(d.x == 2) play(shift{ group{ ax, g }, by = {0, 1} })",
    );
    assert_near(&scene, 1.0, "d.at", &[-1.0, 0.0]);
    assert_near(&scene, 3.0, "d.at", &[1.0, 2.0]);
    assert_near(&scene, 3.0, "area.bounds", &[-3.0, 0.0, 1.0, 2.0]);
}

#[test]
fn a_trace_shows_only_the_way_so_far() {
    let scene = abc(
        "add(trace{ a, name = 'all' }, trace{ a, name = 'tail', length = 1 }) play(shift{ a, by = {4, 0}, duration = 4, ease = 'linear' })",
    );
    assert_near(&scene, 3.0, "all.bounds", &[0.0, 0.0, 3.0, 0.0]);
    assert_near(&scene, 3.0, "tail.bounds", &[2.0, 0.0, 3.0, 0.0]);
}

#[test]
fn always_runs_once_a_frame_and_after_a_frame_loop_assigns() {
    let scene = timeline(&format!(
        "scene{{ fps = 10 }} {ABC} local calls = 0 always(function() calls += 1 b.at = a.at end)
         wait(1) play(pause(1)) assert(calls == 21, calls) each_frame{{ function(t) a.at = {{1 + t, 0}} end }}"
    ));
    assert_near(&scene, 2.5, "b.at", &[1.5, 0.0]);
    reported("each_frame{ function() wait(1) end }", Error, "may not move the cursor");
}

#[test]
fn skip_cuts_time_from_running_clips_and_marks() {
    let scene = abc("start(shift{ a, by = {10, 0}, duration = 10, ease = 'linear' }) wait(1)
         skip(function() wait(2) mark('inside') wait(2) end) assert(scene.time == 5) wait_until(6) mark('after')");
    assert_eq!(scene.duration(), 6.0);
    assert_near(&scene, 1.5, "a.at", &[5.5, 0.0]);
    assert_eq!(scene.marks(), [("inside".to_owned(), 1.0), ("after".to_owned(), 2.0)]);
}

#[test]
fn with_makes_a_copy_with_other_keys() {
    let scene = abc(
        "local step = shift{ a, by = {1, 0}, ease = 'linear' } play(step:with{ duration = 2, by = {0, 4} }) play(step) play(step:with{ b })",
    );
    assert_near(&scene, 1.0, "a.at", &[0.0, 2.0]);
    assert_near(&scene, 4.0, "a.at", &[1.0, 4.0]);
    assert_near(&scene, 4.0, "b.at", &[1.0, 0.0]);
}

#[test]
fn tracks_bind_by_path_and_drive_text() {
    let scene = abc(
        "local speed, label = value{ 0, name = 'speed' }, text{ '', name = 'label' } group{ a, b, name = 'g' }
         drive{ label, by = speed, text = '%.0f km/h', fill = { {0, 'black'}, {100, 'red'} } }
         play(keys{ tracks = { ['g.b.y'] = track{ {0, 0}, {2, 4} }, speed = track{ track{ values = {0, 100}, duration = 2 }.keys } } })",
    );
    assert_near(&scene, 1.0, "b.at", &[0.0, 2.0]);
    assert_eq!(sampled(&scene, 1.0, "label.text"), "50 km/h");
    assert_eq!(sampled(&scene, 1.0, "label.fill"), "#800000ff");
}

#[test]
fn after_effects_tracks_map_onto_the_frame() {
    let scene = abc(
        "play(keys{ a, after_effects = { Position = track{ {0, {960, 540, 0}}, {1, {1920, 0, 0}} }, Rotation = track{ {0, 0}, {1, 90} },
           Scale = track{ {0, {100, 100, 100}}, {1, {50, 200, 100}} }, Opacity = track{ {0, 100}, {1, 25} } } })",
    );
    assert_near(&scene, 1.0, "a.at", &[8.0, 4.5]);
    assert_near(&scene, 1.0, "a.rotation", &[-std::f64::consts::FRAC_PI_2]);
    assert_near(&scene, 1.0, "a.scale", &[0.5, 2.0]);
    assert_near(&scene, 1.0, "a.opacity", &[0.25]);
}

#[test]
fn a_file_gives_the_same_picture_at_every_load_and_a_simulation_at_every_rate() {
    let source = |fps: u32| {
        format!(
            "scene{{ fps = {fps}, seed = 7 }} local boids, set = {{}}, {{}}
             for i = 1, 20 do boids[i] = dot{{ at = {{math.random(), math.random()}}, fill = 'random' }} set[boids[i]] = i end
             for boid in set do add(boid) end add(particles{{ count = 10, spread = 1 }}) play(flock{{ boids }})"
        )
    };
    assert_eq!(timeline(&source(60)).frame(0.7), timeline(&source(24)).frame(0.7));
}

#[test]
fn modules_and_assets_are_found_from_the_file_that_names_them() {
    let folder = Folder::empty();
    std::fs::create_dir(folder.path("lib")).unwrap();
    folder.write("lib/data.csv", "t,v\n0,3\n1,5\n");
    folder.write(
        "lib/util.luau",
        "return { speed = function() return load_tracks('data.csv').v end, broken = function()\n  return squar{} end }",
    );
    let scene = folder.path("scene.luau");
    let loaded = load_as(
        &scene,
        "assert(require('./lib/util') == require('./lib/util.luau')) value{ require('./lib/util').speed()(0.5), name = 'v' }",
    );
    assert_near(&loaded.timeline.unwrap(), 0.0, "v.value", &[4.0]);
    assert!(
        loaded.files.contains(&folder.path("lib/data.csv")) && loaded.files.contains(&folder.path("lib/util.luau"))
    );
    let place = load_as(&scene, "require('./lib/util').broken()").diagnostics.remove(0).place.unwrap();
    assert_eq!((place.file, place.line, place.column), (folder.path("lib/util.luau"), 2, 10));
}

#[test]
fn errors_name_the_place_and_the_nearest_name() {
    for (source, words, line, column) in [
        ("local sq = square{}\nplay(shift{ sq, by = {1, 0} }, shift{ sq, bye = {1, 0} })", "`by`", 2, 43),
        ("local x = 1\nlocal y = = 2", "Expected identifier", 2, 7),
        ("add(text{ 'é' }, squar{})", "`square`", 1, 18),
        ("local hero = square{}\nadd(heor)", "`hero`", 2, 5),
        ("square{ fill = 'seagren' }", "`seagreen`", 1, 9),
        ("local sq = square{}\nsq.opacty = 1", "`opacity`", 2, 1),
        ("play(tween{ square{},\n  fil = 'red' })", "`fill`", 2, 3),
        ("play(shift{ square{}, by = {1, 0}, effects = {\n jumb = 1 } })", "`jump`", 2, 2),
        ("play(stack{ square{}, to = 'screen', side = 'top' })", "`up`", 1, 38),
        ("square{ color = 'red' }", "`fill`", 1, 9),
        ("local y = sin(1)", "math.sin", 1, 11),
        ("play(sequence{ pause(1), wait(1), pause(1) })", "pause(1)", 1, 6),
        ("local p = vec(1, 2)\np.x = 3", "obj.x", 2, 1),
        ("square{ at = vec(0 / 0, 1) }", "finite", 1, 9),
        ("vec(1, 'up')", "`y`", 1, 1),
        ("square{ size = 1 / 0 }", "finite", 1, 9),
        ("\u{feff}local a = nil\r\nlocal b = a.x\r\n", "attempt to index nil", 2, 13),
        ("play(\n  pause(1)\n\nwait(1)", "at line 1", 4, 1),
        ("tex{ [[x + \\frca{1}{2}]] }", "frca", 1, 12),
        ("local function f()\n  error('mine')\nend f()", "mine", 2, 3),
    ] {
        let diagnostic = reported(source, Error, words);
        let place = diagnostic.place.as_ref().unwrap();
        assert_eq!((place.line, place.column), (line, column), "{diagnostic}");
    }
}

#[test]
fn writing_keeps_its_baseline_as_it_changes() {
    let scene = timeline(
        "local t = text{ 'xx', name = 't', anchor = 'baseline_left', at = {1, 2} } wait(1) t.text = 'xTy'
         tex{ [[\\mathrm{H} \\frac{1}{2}]], name = 'f', anchor = 'baseline', at = {0, -1} } assert(t.anchor == 'baseline_left')",
    );
    for (time, path, baseline) in [(0.0, "t", 2.0), (1.0, "t", 2.0), (1.0, "f", -1.0)] {
        assert_near(&scene, time, &format!("{path}.parts.0.bounds.1"), &[baseline]);
    }
    assert_near(&scene, 1.0, "t.bounds.0", &[1.0]);
}

#[test]
fn one_coordinate_can_be_read_assigned_and_tweened() {
    let scene =
        abc("a.y = 2 play(shift{ a, by = {4, 0} }, tween{ a, y = 4 }) b.x = a.x + a.y follow{ camera, to = b }");
    assert_near(&scene, 0.5, "a.at", &[2.0, 3.0]);
    assert_near(&scene, 1.0, "camera.at", &[8.0, 0.0]);
}

#[test]
fn moving_a_clip_does_not_show_it() {
    let scene = abc("b.clip = a play(shift{ {a, b}, by = {1, 0} })");
    assert_eq!(colors(&scene, 0.5), ["layer"]);
}

#[test]
fn a_matching_morph_keeps_the_longest_phrase_together_and_in_line() {
    let scene = timeline("play(morph{ text{ 'x2+2xh+h2-x2' }, to = text{ '2xh+h2', at = {3, 0} } })");
    let opaque = |time| -> Vec<_> {
        let paths = scene
            .frame(time)
            .items
            .into_iter()
            .filter_map(|item| if let Item::Path(path) = item { Some(path) } else { None });
        paths.filter(|path| path.opacity == 1.0).map(|path| path.transform.translation).collect()
    };
    let half_way = opaque(0.5);
    let end = opaque(1.0);
    assert_eq!(half_way.len(), 6);
    let offset = half_way[0] - end[0];
    assert!(
        offset.y.abs() < 0.01 && half_way.iter().zip(&end).all(|(a, b)| (a - b).distance(offset) < 0.02),
        "{half_way:?} {end:?}"
    );
}

#[test]
fn nested_members_and_parts_keep_their_drawing_order() {
    let scene = timeline(
        "local function tile(fill) return square{ fill = fill } end
         local t = text{ 'abc' } t[1].fill = '#111111' add(group{ group{ tile('#aa0000'), tile('#00bb00') }, tile('#0000cc') }, t)",
    );
    assert_eq!(colors(&scene, 0.0), ["#aa0000", "#00bb00", "#0000cc", "#111111", "#ffffff", "#ffffff"]);
}

#[test]
fn a_value_that_holds_a_colour_tweens_to_a_colour_s_name() {
    let scene = timeline("play(tween{ value{ color('black'), name = 'v' }, value = 'red' })");
    assert_eq!(sampled(&scene, 0.5, "v.value"), "#800000ff");
}

#[test]
fn a_mistake_in_an_asset_names_both_places() {
    let folder = Folder::empty();
    folder.write("data.csv", "t,v\n0,1\nsoon,2\n2,3\n");
    let error = load_as(&folder.path("scene.luau"), "\nload_tracks('data.csv')").diagnostics.remove(0);
    assert!(error.message.contains("data.csv, line 3"), "{error}");
    assert_eq!(error.place.unwrap().line, 2);
}

#[test]
fn exponents_travel_with_their_bases() {
    let scene = timeline("play(morph{ tex{ 'a^2 + b^2 = c^2' }, to = tex{ 'a^2 = c^2 - b^2' } })");
    let places = |time| -> Vec<_> {
        let paths = scene
            .frame(time)
            .items
            .into_iter()
            .filter_map(|item| if let Item::Path(path) = item { Some(path) } else { None });
        paths.map(|path| path.transform.translation).collect()
    };
    let start = places(0.0);
    let half_way = places(0.5);
    let exponent = start[1] - start[0];
    let powers = half_way.iter().filter(|&&base| half_way.iter().any(|&other| (other - base).distance(exponent) < 0.1));
    assert_eq!(powers.count(), 3, "{half_way:?}");
}

#[test]
fn a_point_is_assigned_alike_however_it_is_written() {
    let scene = abc("a.at = {0.1, 2} a.scale = {2, 3} b.at = {1, 2, 0, note = 'x'} b.scale = 2
         coroutine.wrap(function() c.at = setmetatable({3, 4}, {}) end)()
         getmetatable(c).__newindex(c, 'scale', {5, 6}, 'more')");
    assert_eq!(numbers(&scene, 0.0, "a.at"), [0.1, 2.0]);
    for (path, expected) in
        [("a.scale", [2.0, 3.0]), ("b.at", [1.0, 2.0]), ("c.at", [3.0, 4.0]), ("c.scale", [5.0, 6.0])]
    {
        assert_near(&scene, 0.0, path, &expected);
    }
}

#[test]
fn a_wrong_assignment_names_its_cause() {
    for (statement, words) in [
        ("a.at = {1, '2'}", "finite number"),
        ("a.at = {1, 0 / 0}", "finite number"),
        ("a.scale = {1, 2, 3, 4}", "a table of 4 entries"),
        ("camera.scale = {1, 2}", "no property of `camera` called `scale`"),
        ("value{ 1 }.at = {1, 2}", "called `at`"),
        ("a[true] = 1", "a property's name"),
        ("a[1] = b", "a property's name"),
        ("a['\\xff'] = 1", "no property"),
        ("a.a_name_that_is_longer_than_any_key = 1", "no property"),
        ("getmetatable(a).__newindex()", "a property's name"),
    ] {
        let report = Folder::with_scene(&format!("{ABC}{statement}")).run(&["check", "scene.luau"]).fails(1, words);
        assert!(report.stderr.contains("scene.luau:2:"), "{statement}: {}", report.stderr);
    }
}

#[test]
fn an_optional_table_of_keys_may_be_nil() {
    let scene = abc("add(a:copy(nil)) play(rewind(play(shift{ b, by = {1, 0} }), nil))");
    assert_near(&scene, 2.0, "b.at", &[0.0, 0.0]);
    assert_eq!(scene.frame(0.0).items.len(), 2);
}

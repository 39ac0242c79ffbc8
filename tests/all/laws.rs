//! The laws in scenes that the catalog cannot make: diagrams, clocks, and errors in helpers.
//!
//! `src/script/tests` checks them for every kind under every verb.

use inbetween::diagnostic::Severity::Error;

use crate::scenes::{assert_near, load, numbers, reported, sampled, timeline};

#[test]
fn inside_a_copied_group_everything_attaches_to_the_copies() {
    let scene = timeline(
        "local a, label, window = square{}, dot{}, square{ size = 3 }
         local tied = follow{ label, to = a, gap = 0.42 }
         local g = group{ a, label, arrow{ from = {-3, 0}, to = a }, window, circle{ clip = window }, trace{ a } }
         local c = g:copy{ name = 'c', at = g.at + vec(0, 2) } add(c)
         play(shift{ c[1], by = {1, 0} }) tied:stop() play(shift{ c[1], by = {1, 0} })
         assert(c[5].clip == c[4] and not c[4].visible)",
    );
    assert_near(&scene, 1.0, "c.parts.1.at", &[1.0, 3.0]);
    assert_near(&scene, 2.0, "c.parts.1.at", &[1.0, 3.0]);
    assert!((numbers(&scene, 2.0, "c.parts.2.bounds")[2] - 1.5).abs() < 1e-9);
    assert_near(&scene, 2.0, "c.parts.5.bounds", &[0.0, 2.0, 2.0, 2.0]);
}

#[test]
fn what_another_target_carries_moves_once() {
    let scene = timeline(
        "local ax = axes{} local graph = plot{ function(x) return x / 2 end, axes = ax }
         local rider, label = dot{ on = graph, x = 2, name = 'rider' }, dot{ name = 'label' }
         follow{ label, to = rider, side = 'center' }
         local pointer = line{ from = {0, 3}, to = rider, name = 'pointer' }
         play(shift{ { ax, graph, rider, label, pointer, trace{ rider, name = 'trail' }, ax }, by = {1, 0} })",
    );
    assert_near(&scene, 1.0, "rider.at", &[3.0, 1.0]);
    assert_near(&scene, 1.0, "label.at", &[3.0, 1.0]);
    assert_near(&scene, 1.0, "pointer.bounds", &[1.0, 1.0, 3.0, 3.0]);
    assert_near(&scene, 1.0, "trail.bounds", &[2.0, 1.0, 3.0, 1.0]);
}

#[test]
fn followers_arrows_and_riders_go_on_to_what_their_object_became() {
    let scene = timeline(
        "local a, label = square{}, dot{ name = 'label' } follow{ label, to = a, side = 'center' }
         local pointer = line{ from = {0, 3}, to = a, name = 'pointer' }
         local flat = plot{ function() return 0 end } local rider = dot{ on = flat, x = 1, name = 'rider' }
         local b = circle{ at = {4, 0} }
         play(morph{ a, to = b }, morph{ flat, to = plot{ function() return 2 end } }) play(shift{ b, by = {1, 0} })",
    );
    assert_near(&scene, 0.5, "rider.at", &[1.0, 1.0]);
    assert_near(&scene, 2.0, "rider.at", &[1.0, 2.0]);
    assert_near(&scene, 2.0, "label.at", &[5.0, 0.0]);
    assert_near(&scene, 2.0, "pointer.bounds", &[0.0, 0.0, 5.0, 3.0]);
}

#[test]
fn like_objects_morph_by_their_keys() {
    let scene =
        timeline("play(morph{ arc{ radius = 2, to = PI / 2, name = 'a' }, to = arc{ radius = 2, to = 3 * PI / 2 } })");
    assert_near(&scene, 0.5, "a.bounds", &[-2.0, 0.0, 2.0, 2.0]);
}

#[test]
fn an_end_moves_to_its_scene_point_on_a_turned_line_and_glides_to_an_object() {
    let scene = timeline(
        "local l = line{ from = {-1, 0}, to = {1, 0}, rotation = PI / 2, name = 'l' } l.to = {3, 2}
         play(tween{ line{ from = {0, 0}, to = {2, 0}, name = 'm' }, to = dot{ at = {2, 4} } })",
    );
    assert_near(&scene, 0.0, "l.bounds", &[0.0, -1.0, 3.0, 2.0]);
    assert_near(&scene, 0.5, "m.bounds", &[0.0, 0.0, 2.0, 2.0]);
}

#[test]
fn a_clip_shape_comes_on_only_by_name() {
    let scene = timeline(
        "local window = circle{ name = 'w' } local g = group{ window, square{ clip = window } }
         play(appear{ g }) play(shift{ window, by = {1, 0} }) play(move_in{ g }) add(g) wait(1) add(window)",
    );
    assert_eq!([0.9, 1.5, 3.5, 4.0].map(|time| sampled(&scene, time, "w.visible")), [false, false, false, true]);
}

#[test]
fn the_script_clock_counts_skipped_spans() {
    let scene = timeline(
        "local total, last = 0, 0 always(function(t, dt) total += dt last = t end)
         local clip skip(function() clip = play(pause(2)) end)
         start(shift{ dot{ name = 'd' }, by = {1, 0}, ease = 'linear' }, { at = 3 }) wait_until(4)
         assert(clip.finish == 2 and scene.time == 4 and last == 4 and math.abs(total - 4) < 1e-9)",
    );
    assert_eq!(scene.duration(), 2.0);
    assert_near(&scene, 1.5, "d.at", &[0.5, 0.0]);
}

#[test]
fn a_mistake_in_a_helpers_argument_points_at_its_caller() {
    let helpers = "local function pop(obj, size) return scale{ obj, by = size } end
local lib = { twice = function(obj, keys) return pop(obj, keys.size) end }
local function wrong(obj) return scale{ obj, bye = obj } end\n";
    let places = |call: &str, words: &str| {
        let error = reported(&format!("{helpers}{call}"), Error, words);
        let place = error.place.unwrap();
        ((place.line, place.column), error.trace.iter().map(|call| call.line).collect::<Vec<_>>())
    };
    assert_eq!(places("pop(square{}, 'big')", "`by` must be"), ((4, 15), vec![1]));
    assert_eq!(places("pop('badge', 2)", "must be an object"), ((4, 5), vec![1]));
    assert_eq!(places("lib.twice(dot{}, { size = 'big' })", "`by` must be"), ((4, 18), vec![1, 2]));
    assert_eq!(places("wrong(dot{})", "no key"), ((3, 46), vec![4]));

    let thrown = load("local function fail()\n error('no') end\nfail()").diagnostics.remove(0);
    assert_eq!((thrown.place.unwrap().line, thrown.trace[0].line), (2, 3));
}

#[test]
fn several_constraints_share_a_property_and_a_copy_takes_them_all() {
    let scene = timeline(
        "local a, v = square{ name = 'a' }, value{ 0 }
         drive{ a, by = v, x = { {0, 0}, {1, 3} }, y = { {0, 0}, {1, 2} } } a:copy{ name = 'c' }
         local b = dot{ name = 'b' } follow{ b, to = dot{ at = {-5, 0} }, side = 'center' }
         play(tween{ v, value = 1 }) follow{ b, to = a, side = 'center' } wait(1)",
    );
    for path in ["a.at", "c.at", "b.at"] {
        assert_near(&scene, 2.0, path, &[3.0, 2.0]);
    }
}

#[test]
fn a_tween_goes_back_to_a_value_that_was_read_and_a_round_trip_spares_members() {
    let scene = timeline(
        "local a = square{ name = 'a', fill = 'blue', dash = {1, 2} } local g = group{ a }
         play(sequence{ tween{ a, fill = 'red' }, tween{ a, fill = a.fill } })
         g.dash = {3, 4} a.dash = {1, 2} g.dash = g.dash assert(a.dash[1] == 1)
         local edited = g.dash edited[1] = 5 g.dash = edited assert(a.dash[1] == 5)
         start(morph{ a, to = circle{ at = {4, 0} } }) wait(0.5) a.at = a.at",
    );
    assert_eq!(sampled(&scene, 2.0, "a.fill"), "#0000ffff");
    assert_near(&scene, 2.5, "a.at", &[2.0, 0.0]);
}

#[test]
fn a_morph_brings_back_a_whole_whose_members_have_all_left() {
    let scene = timeline(
        "local a, b, s = square{ name = 'a' }, circle{}, star{}
         play(morph{ { a, b }, to = s }) play(morph{ s, to = group{ a, b } })",
    );
    assert_eq!([1.5, 2.0].map(|time| scene.frame(time).items.len()), [2, 2]);
}

#[test]
fn move_out_and_move_in_take_all_of_a_list_out_of_sight_and_back() {
    let diagram = "local a, t = square{}, text{ 'a long label', name = 't' } follow{ t, to = a, side = 'left' }
                   local r = arrow{ from = {-3, -3}, to = a, name = 'r' } add(a, t, r) wait(1)";
    for rest in [
        "play(move_out{ { a, t, r } }) play(move_in{ { a, t, r }, from = 'right' })",
        "play(move_out{ a }, move_out{ t }, move_out{ r }) play(move_in{ a, from = 'right' }, move_in{ t, from = 'right' }, move_in{ r, from = 'right' })",
    ] {
        let scene = timeline(&format!("{diagram} {rest}"));
        for path in ["t.bounds", "r.bounds"] {
            assert!([1.99999, 2.00001].iter().all(|&time| numbers(&scene, time, path)[0] > 8.0), "{path} in {rest}");
            assert_near(&scene, 3.0, path, &numbers(&scene, 0.0, path));
        }
    }
}

#[test]
fn what_is_carried_still_ends_where_its_own_keys_say() {
    let scene = timeline(
        "local ax = axes{} local p = plot{ function() return 0 end, axes = ax, name = 'p' }
         play(shift{ { ax, p }, by = function(i) return {0, if i == 1 then -1 else 2} end })
         play(shift{ { ax, group{ p, area{ p } } }, by = {3, 0} })
         local a = dot{ at = {1, 0} } local l = line{ from = {-1, 0}, to = a, name = 'l' }
         play(rotate{ { a, l }, by = PI / 2, around = {0, 1} })",
    );
    assert_near(&scene, 1.0, "p.at", &[0.0, 2.0]);
    assert_near(&scene, 2.0, "p.at", &[3.0, 2.0]);
    assert_near(&scene, 3.0, "l.bounds", &[1.0, 0.0, 1.0, 2.0]);
}

#[test]
fn a_rider_is_placed_in_the_units_of_the_plot_that_its_own_became() {
    let scene = timeline(
        "local function diagonal(size) return plot{ function(x) return x end, axes = axes{ x = {-4, 4}, y = {-4, 4}, size = size } } end
         local p = diagonal{4, 4} local d = dot{ on = p, name = 'd' }
         play(morph{ p, to = diagonal{8, 8} }) play(move{ d, to = {2, 2} })",
    );
    assert_near(&scene, 2.0, "d.at", &[2.0, 2.0]);
}

#[test]
fn one_part_can_follow_another_and_a_refused_cycle_leaves_nothing_behind() {
    let scene = timeline(
        "local t = text{ 'abcd' } follow{ t:part('ab'), to = t:part('cd') }
         local a, b = dot{ name = 'a' }, dot{} follow{ b, to = a }
         assert(not pcall(follow, { a, to = b })) a.at = {1, 0} play(shift{ b, by = {0, 1} })",
    );
    assert_near(&scene, 1.0, "a.at", &[1.0, 0.0]);
}

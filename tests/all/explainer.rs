//! Warps, live charts, annotations and components, alone and together. Most scenes here check themselves.

use inbetween::frame::{Frame, Item};
use inbetween::scene::Timeline;

use crate::common::Folder;
use crate::scenes::load_as;

const PRELUDE: &str = "scene{ ease = 'linear' }
local function near(found, wanted, tolerance)
  local miss = if type(found) == 'number' then math.abs(found - wanted) else vector.magnitude(found - vec(wanted[1], wanted[2]))
  if not (miss <= (tolerance or 2e-3)) then error(`found {found}`, 2) end
end\n";

fn load(source: &str) -> Result<Timeline, String> {
    let folder = Folder::empty();
    folder.write("sales.csv", "Sales\n\nName;Total\nA;1,5\nB;\n");
    let loaded = load_as(&folder.path("scene.luau"), &format!("{PRELUDE}{source}"));
    loaded.timeline.ok_or_else(|| loaded.diagnostics.last().unwrap().to_string())
}

#[track_caller]
fn holds(source: &str) -> Timeline {
    load(source).unwrap_or_else(|error| panic!("{error}"))
}

fn numbers(timeline: &Timeline, time: f64, object: &str, key: &str) -> Vec<f64> {
    serde_json::from_value(timeline.report(time)["objects"][object][key].clone()).unwrap()
}

#[track_caller]
fn assert_near(found: &[f64], wanted: &[f64]) {
    assert!(found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 2e-3), "{found:?}, not {wanted:?}");
}

fn owners(frame: &Frame) -> Vec<u32> {
    frame.items.iter().filter_map(|item| if let Item::Path(path) = item { Some(path.owner) } else { None }).collect()
}

#[test]
fn a_size_scales_evenly_and_two_fit_inside() {
    holds(
        "local t = text{ 'wide', width = 4, scale = 2 } near(t.width, 8) near(t.scale, {2, 2})
        local r, s = rect{ width = 3, height = 5 }, square{ width = 3, height = 5 } near(r.height, 5) near(s.height, 3)
        play(tween{ r, s, width = 4, height = 2 }) near(r.width, 4) near(r.height, 2) near(s.width, 2)
        local g = group{ circle{}, circle{ at = {3, 0} }, width = 2, rotation = PI / 2 } near(g.height, 2)
        play(tween{ s, width = 3, size = 5, rotation = 1 }) near(s.width, 3) s.rotation = 0
        s.width = 0 s.width = 6 near(s.height, 6)
        camera.width = 4 near(camera.zoom, 4)",
    );
}

#[test]
fn what_is_on_warped_axes_goes_with_them_once() {
    holds(
        "local ax = axes{ x = {0, 4}, y = {0, 4}, size = 4, at = {1, 1} }
        local f = plot{ function(x) return x end, axes = ax }
        local d, fill = dot{ on = f, x = 1 }, area{ f, x = {0, 2} }
        local c = play(warp{ ax, f, d, axes = ax, by = function(p) return vec(p.x, p.y * p.y / 4) end })
        near(ax:point(2, 2), {1, 0}) near(d.at, {0, -0.75}) near(fill.top, 0) near(d.width, 0.16)
        near(ax:coordinates({1, 0}), {2, 2})
        local later = plot{ function() return 2 end, axes = ax } near(later.top, 0)
        play(warp{ ax, axes = ax, matrix = { {2, 0}, {0, 1} } }) near(ax:point(2, 2), {3, 0}) near(later.right, 7)
        play(restore{ ax, to = c }) near(ax:point(2, 2), {1, 1}) near(d.at, {0, 0})",
    );
}

#[test]
fn a_warp_is_in_scene_coordinates_and_later_animations_act_on_its_result() {
    holds(
        "local s, d = square{ at = {1, 1} }, dot{ at = {3, 0} }
        local a = arrow{ from = {0, 0}, to = d }
        local g = group{ s, d, a, rotation = PI / 2 }
        local s0, d0 = s.at, d.at
        play(warp{ g, matrix = { {2, 0}, {0, 1} } })
        near(s.at, {2 * s0.x, s0.y}) near(d.at, {2 * d0.x, d0.y}) near(s.width, 2)
        play(rotate{ s, by = PI / 2 }) near(s.height, 2) near(s:copy{}.height, 2)
        local l = line{ from = {1, 0}, to = {2, 0} }
        play(warp{ l, by = function(p) return vec(p.x * p.x, p.x) end }) near(l.to, {4, 2})
        play(tween{ l, to = {9, 3} }) near(l.right, 9)
        local t = text{ 'ab', size = 2 } t[1].rotation = 1 local left = t[1].left
        play(warp{ t, matrix = { {3, 0}, {0, 1} } }) near(t[1].left, 3 * left)",
    );
}

#[test]
fn a_live_plot_follows_assignments_copies_and_sequences() {
    let timeline = holds(
        "local k = value{ 1 }
        local f = plot{ function(x) return k.value * x end, x = {0, 1}, name = 'f' }
        local twin, ghost, fill = f:copy{}, f:copy{ live = false }, area{ f }
        add(f) wait(1) k.value = 2
        near(f:point(1), {1, 2}) near(twin.top, 2) near(ghost.top, 1) near(fill.top, 2)
        local d = dot{}
        f.points = f.points
        play(animate{ function(p) k.value = 2 + p d.at = f:point(1) end }) near(d.y, 3)
        play(sequence{ tween{ k, value = 5, duration = 0.505 }, along{ d, path = f } }) near(d.y, 5)
        local clock = plot{ function() return scene.time end, x = {0, 1} } wait_until(5) near(clock.top, 5)",
    );
    assert_near(&numbers(&timeline, 0.999, "f", "bounds"), &[0.0, 0.0, 1.0, 1.0]);
    assert_near(&numbers(&timeline, 1.0, "f", "bounds"), &[0.0, 0.0, 1.0, 2.0]);
}

#[test]
fn a_function_is_called_only_while_what_it_reads_changes_and_someone_sees_it() {
    holds(
        "local k, calls = value{ 1 }, 0
        local f = plot{ function(x) calls += 1 return k.value end, axes = axes{} }
        add(f) local once = calls
        play(shift{ square{}, by = {1, 0} }) wait(5) assert(calls == once)
        play(tween{ k, value = 2 }) assert(calls == 61 * once, calls / once)
        remove(f) play(tween{ k, value = 3 }) assert(calls <= 62 * once)",
    );
}

#[test]
fn plots_keep_to_the_units_of_ranges_that_change() {
    holds("local ax = axes{ x = {0, 2}, y = {0, 10}, size = {8, 5} }
        local f, short = plot{ function(x) return x end, axes = ax }, plot{ math.sqrt, axes = ax, x = {0, 2} }
        local chart = bars{ values = {5}, axes = ax }
        play(tween{ ax, x_range = {0, 8} }) near(f.right, 4) near(f.top, 1.5) near(short.right, -2) near(chart.center.x, -3)
        play(tween{ ax, x_range = {0, 1}, y_range = {0, 2} }) near(short.right, 4) near(chart.top, 2.5) near(f:point(2).x, 12)
        local log = axes{ x = {1, 100, log = true}, y = {1, 1e4, log = true}, size = 4 }
        local power = plot{ function(x) return x * x end, axes = log }
        near(power:point(10), {0, 0}) near(power:slope(10), 20, 0.01) near(power.length, math.sqrt(32))");
}

#[test]
fn a_member_that_is_added_stays_where_it_is_and_was_free_before() {
    let timeline = holds(
        "local g, d = group{ square{} }, dot{ at = {2, 0}, name = 'd', id = 'pip' }
        add(g, d) play(rotate{ g, by = PI / 2 }) g:add(d) near(d.at, {2, 0})
        play(rotate{ g, by = PI / 2 }) near(d.at, {0, 2})
        g.data.n = 1 local twin = group{ g }:copy{} near(twin:part('pip').at, {0, 2})
        twin[1].data.n += 1 assert(g.data.n == 1)",
    );
    assert_near(&numbers(&timeline, 0.5, "d", "at"), &[2.0, 0.0]);
    assert_eq!([0.5, 1.0, 1.5].map(|time| owners(&timeline.frame(time)).len()), [2; 3]);
}

#[test]
fn rows_and_columns_move_as_one_and_share_their_cells() {
    holds(
        "local t = cells{ load_table('sales.csv') }
        assert(t:cell(1, 2).text == 'Total' and t:cell(2, 2).text == '1.5' and load_table('sales.csv')[1].total == 1.5)
        local from, other = t:cell(2, 2).at, t:cell(1, 1).at
        play(shift{ t:row(2), by = {1, 0} }, shift{ t:column(2), by = {0, 2} })
        near(t:cell(2, 2).at - from, {1, 2}) near(t:cell(1, 1).at - other, {0, 0})
        t:column(1).fill = 'red' assert(t:cell(2, 1).fill == color('red') and t:cell(2, 2).fill == color('white'))",
    );
}

#[test]
fn an_own_animation_starts_from_the_state_at_each_of_its_starts() {
    let timeline = holds(
        "local d = dot{ name = 'd' }
        local step = animate{ function(p) d.x += 2 * p d.y = if p < 0.5 then 0 else 1 end }
        local c = play(sequence{ step, shift{ d, by = {1, 0} }, step }) near(d.x, 5) assert(d.visible)
        play(rewind(c)) near(d.at, {0, 0})",
    );
    assert_near(&numbers(&timeline, 0.499, "d", "at"), &[0.998, 0.0]);
}

#[test]
fn the_screen_is_what_is_on_it_when_the_animation_is_played() {
    holds(
        "local away = disappear{ 'screen', style = 'fade' }
        local a, b, gone, never = square{}, circle{}, star{}, dot{}
        add(a, gone) remove(gone)
        play(sequence{ appear{ b }, away, shift{ 'screen', by = {1, 0} } })
        assert(not (a.visible or b.visible or gone.visible or never.visible)) near(gone.x, 0)",
    );
}

#[test]
fn no_other_string_is_a_target_beside_the_screen() {
    let error = load("add(square{}) play(shift{ 'screen', 'typo', by = {1, 0} })").unwrap_err();
    assert!(error.contains("must be an object"), "{error}");
}

#[test]
fn a_move_out_that_is_played_again_clears_a_new_follower() {
    holds(
        "local a, b = square{}, square{}
        local away = move_out{ a, b, to = 'left' }
        add(a, b) play(away) play(move_in{ a, b })
        follow{ b, to = a, side = 'right', gap = 5 }
        play(away) assert(b.x < -8.5)",
    );
}

#[test]
fn a_plot_that_catches_an_error_of_a_surface_still_follows_its_value() {
    holds(
        "local v, gap = value{ 1 }, surface{ function() return nil end, steps = 2 }
        local p = plot{ function(x) pcall(gap.point, gap, 0, 0) return v.value end }
        add(p) v.value = 2 near(p:point(0).y, 2)",
    );
}

#[test]
fn nil_stands_for_the_optional_argument_of_a_value() {
    holds("near(vec(1, 2, nil), {1, 2}) near(mix(1, 2, 0.5, nil), 1.5) near(rgb(1, 0, 0, nil).a, 1)");
}

#[test]
fn what_is_fixed_is_on_top_and_a_filled_box_lies_behind() {
    let timeline = holds(
        "local hud, under, word = square{ fixed = true }, circle{}, star{}
        add(hud, under, word, box{ word, fill = 'red' })
        camera.at, camera.zoom = {5, 5}, 2
        now(stack{ hud, to = 'screen', side = 'up', gap = 0 }) near(hud.top, 4.5)
        near(line{ from = {0, 0}, to = hud }:along(1), {5, 7}) wait(1)",
    );
    assert_eq!(owners(&timeline.frame(0.5)), [2, 4, 3, 1]);
}

#[test]
fn annotations_and_their_labels_keep_up() {
    holds("local s = square{ size = 2 }
        local b = brace{ s, side = 'right', label = 'side $a$' }
        play(shift{ s, by = {1, 2} }) near(b.tip, {2.38, 2}) near(b:part('label').center.y, 2) assert(b:part('label').left > b.tip.x)
        local ab, bc = line{ from = {0, 0}, to = {2, 0} }, line{ from = {2, 0}, to = {0, 2} }
        near(angle{ bc, ab }.value, PI / 4)
        local twin = group{ s, box{ s } }:copy{ at = {-4, 0} } near(twin[2].center, {-4, 0})");
}

#[test]
fn matrix_entries_keep_to_their_cells_and_code_to_its_lines() {
    let heights = |source: &str, time: f64| {
        let frame = holds(source).frame(time);
        let paths = frame.items.iter().filter_map(|item| if let Item::Path(path) = item { Some(path) } else { None });
        let mut heights: Vec<i64> = paths.map(|path| (path.transform.translation.y * 100.0).round() as i64).collect();
        heights.sort_unstable();
        heights.dedup();
        heights
    };
    for source in [
        r"play(morph{ tex{ [[\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}]] }, to = tex{ [[\begin{pmatrix} 4 & 3 \\ 2 & 1 \end{pmatrix}]] } })",
        r"play(morph{ code{ 'let a = left + b\nprint(other, k)' }, to = code{ 'let a = k + left\nprint(other, b)' } })",
    ] {
        assert_eq!(heights(source, 0.5), heights(source, 0.0), "{source}");
    }
}

#[test]
fn bad_input_is_refused_at_its_line() {
    for (source, words) in [
        ("axes{ x = {0, 10, log = true} }", "log axis"),
        ("local ax = axes{} ax.x_range = {3, 1}", "rise"),
        ("cells{ {} }", "1 cell"),
        ("network{ nodes = {'ab'}, edges = { {'ab', 'ac'} } }", "no node called `ac`"),
        ("bars{ values = {1, 2} }.values = {1}", "each of the 2 bars"),
        ("field{ function() return 1 end }", "a point"),
        ("field{ vec, step = 1e-4 }", "limit"),
        ("pixels{ { {1, 2}, {3} } }", "row 2"),
        ("line{ from = {0, 0}, to = {1, 0}, height = 2 }", "is 0"),
        (
            "local k = value{ 1 } add(contour{ function(x) assert(k.value < 2, 'too far') return x end }) play(tween{ k, value = 3 })",
            "too far",
        ),
        ("play(warp{ square{}, by = function(p) error('no map') end })", "no map"),
        ("play(warp{ square{}, matrix = { {1, 0} } })", "two rows"),
        ("local s = square{} play(animate{ function() add(s) end })", "only read and assign"),
        ("local s = square{} play(animate{ function() now(shift{ s, by = {1, 0} }) end })", "nothing can be played"),
        ("local s = square{} plot{ function(x) s.x = x return x end }", "not change"),
        ("local g = group{} g:add(g)", "itself"),
        ("play(restore{ square{}, to = 5 })", "yet to come"),
    ] {
        let error = load(source).expect_err(source);
        assert!(error.contains(words) && error.contains("scene.luau:6"), "{source}: {error}");
    }
    holds(
        "local function void() return 0 / 0, 0 / 0 end
        add(field{ void }, flow{ void }, contour{ function() end }, pixels{ function() return 0 / 0 end, steps = 4 })
        play(warp{ text{ 'a' }, arrow{ from = {0, 0}, to = {1, 1} }, by = void })",
    )
    .frame(0.5);
}

#[test]
fn a_view_keeps_its_drawing_order_when_it_begins_to_morph() {
    let folder = Folder::with_scene(
        "local a = circle{ fill = 'red', at = {-4, 0}, z = 1 } add(a, circle{ fill = 'blue', at = {-4, 0} })
         local v = view{ of = a, at = {4, 0} } add(v) wait(1) play(morph{ v, to = rect{ at = {4, 0}, fill = 'white' } })",
    );
    for time in ["0.5", "1.02"] {
        folder.run(&["render", "scene.luau", "--at", time, "--size", "160x90", "-o", "a.png"]).ok();
        let [red, _, blue, _] = folder.picture("a.png")[(120, 45)].0;
        assert!(red > 200 && blue < 50, "at {time}: red {red}, blue {blue}");
    }
}

#[test]
fn the_rays_of_a_flash_reach_as_far_as_their_length_says() {
    let reach = |keys: &str| {
        let timeline = load(&format!("play(highlight{{ circle{{}}, style = 'flash', {keys} }})")).unwrap();
        let right_edge = |item: Item| match item {
            Item::Path(path) => path.outline.bounds_under(path.transform).map_or(0.0, |bounds| bounds.x1),
            _ => 0.0,
        };
        (1..20).flat_map(|step| timeline.frame(f64::from(step) / 20.0).items).map(right_edge).fold(0.0, f64::max)
    };
    assert!((reach("") - reach("length = 0.1") - 0.3).abs() < 1e-3);
    assert!(load("play(highlight{ circle{}, length = 1 })").unwrap_err().contains("does nothing"));
}

#[test]
fn a_hue_in_degrees_gets_a_warning() {
    let said = |hue: &str| Folder::with_scene(&format!("hsl({hue}, 1, 0.5)")).run(&["check", "scene.luau"]).ok().stderr;
    assert!(said("200").contains("`DEG`"));
    assert_eq!([said("200 * DEG"), said("3"), said("7 * TAU")], ["", "", ""]);
}

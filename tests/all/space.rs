//! Spaces and their members, alone and together with the rest. Most scenes here check themselves.

use std::sync::LazyLock;

use image::RgbaImage;
use inbetween::render::{self, Gpu, Readback, Renderer};
use inbetween::scene::Timeline;

use crate::common::Folder;
use crate::scenes::load_as;

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

/// Forty pixels to a unit.
const SIZE: [u32; 2] = [640, 360];

const PRELUDE: &str = "scene{ ease = 'linear', background = 'black' }
local function near(found, wanted)
  if type(wanted) == 'table' then wanted = vec(wanted[1], wanted[2], wanted[3] or 0) end
  local miss = if type(found) == 'number' then math.abs(found - wanted) else vector.magnitude(found - wanted)
  if not (miss <= 3e-3) then error(`found {found}`, 2) end
end\n";

fn load(source: &str) -> Result<Timeline, String> {
    let loaded = load_as("scene.luau".as_ref(), &format!("{PRELUDE}{source}"));
    loaded.timeline.ok_or_else(|| loaded.diagnostics.last().unwrap().to_string())
}

#[track_caller]
fn holds(source: &str) -> Timeline {
    load(source).unwrap_or_else(|error| panic!("{error}"))
}

fn picture(timeline: &Timeline, time: f64) -> RgbaImage {
    render::still(&GPU, &timeline.frame(time), SIZE).unwrap()
}

fn color_at(picture: &RgbaImage, [x, y]: [f64; 2]) -> [u8; 3] {
    let [red, green, blue, _] = picture.get_pixel((320.0 + 40.0 * x) as u32, (180.0 - 40.0 * y) as u32).0;
    [red, green, blue]
}

/// How many pixels differ by more than `noise` in some channel.
fn differing(a: &RgbaImage, b: &RgbaImage, noise: u8) -> usize {
    a.pixels().zip(b.pixels()).filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > noise)).count()
}

#[test]
fn points_have_a_third_number() {
    holds(
        "local b, d = cuboid{ size = {2, 1, 4}, elevation = 3 }, dot{ at = {1, 2, 3} }
        local l = line{ from = {0, 0, 1}, to = {0, 0, 5} }
        local s = space{ b, d, l, at = {3, 0}, scale = 2, tilt = 1 }
        near(b.at, {0, 0, 3}) near(d.elevation, 3) near(l.at, {0, 0, 3}) near(l.length, 4) near(l:along(0.25), {0, 0, 2})
        d.x = 4 near(d.at, {4, 2, 3}) d.at = {1, 1} near(d.elevation, 0)
        play(tween{ d, elevation = 2 }, shift{ d, by = {1, 0, 0} }) near(d.at, {2, 1, 2})
        play(move{ d, to = b }) near(d.at, {0, 0, 3})
        play(keys{ d, at = { {1, {1, 1, 1}} } }) near(d.at, {1, 1, 1})
        play(orbit{ d, by = PI / 2, axis = {0, 1, 0} }) near(d.at, {1, 1, -1})
        play(scale{ d, by = 2, around = {0, 0, 0} }) near(d.at, {2, 2, -2})
        play(scale{ d, by = {1, 1, 0.5}, around = {0, 0, 0} }) near(d.at, {2, 2, -1}) near(d.scale, {2, 2, 1})
        play(animate{ function(p) d.elevation = 5 * p end }) near(d.at, {2, 2, 5})
        play(along{ d, path = path{ points = { {0, 0, 0}, {1, 0, 0}, {1, 1, 1}, {0, 0, 4} } } }) near(d.at, {0, 0, 4})
        play(rotate{ b, by = PI / 2, axis = {0, 1, 0} }) near(b.width, 4) near(b.height, 1)
        play(tween{ l, to = {1, 1, 1} }) near(l.to, {1, 1, 1})",
    );
}

#[test]
fn turns_are_about_the_axes_of_the_space_in_any_group() {
    holds(
        "local tip = dot{ at = {0, 1, 0} }
        local inner = group{ tip, dot{ at = {0, -1, 0} } }
        local outer = group{ inner }
        add(space{ outer })
        now(rotate{ inner, by = PI / 2, axis = {1, 0, 0} }) near(tip.at, {0, 0, 1})
        now(rotate{ outer, by = PI / 2, axis = {0, 1, 0} }) near(tip.at, {1, 0, 0})
        local turn = play(rotate{ inner, by = PI / 2 }) near(tip.at, {0, 1, 0})
        near(tip:copy{}.at, {0, 1, 0})
        play(rewind(turn)) near(tip.at, {1, 0, 0})",
    );
}

#[test]
fn many_steps_in_depth_add_up_under_an_endless_animation() {
    holds(
        "local d = dot{} add(space{ d })
        start(forever(shift{ d, by = {0, 0, 1}, duration = 1000 }))
        for i = 1, 100 do play(rotate{ d, by = 0, around = {1, 0} }, shift{ d, by = {0.5, 0, if i > 64 then 1 else 0} }) end
        near(d.at, {50, 0, 36.1})
        for i = 1, 64 do play(move{ d, to = {1, 1} }) end
        near(d.at, {1, 1, 0})",
    );
}

#[test]
fn a_matrix_takes_members_where_it_says() {
    holds(
        "local ax = axes{ x = {-2, 2}, y = {-2, 2}, z = {-2, 2}, size = {8, 8, 4} }
        local v, d = arrow{ from = {0, 0, 0}, to = ax:point(0, 0, 1) }, dot{ at = ax:point(1, 1, 1) }
        local goal = ax:point(2, 1, 3)
        local s = space{ ax, v, d }
        play(warp{ s, axes = ax, matrix = { {1, 0, 1}, {0, 1, 0}, {1, 0, 2} } })
        near(d.at, goal) near(ax:point(1, 1, 1), goal) near(v.to, {2, 0, 2}) near(d.width, 0.16)
        near(ax:coordinates(goal), {1, 1, 1})
        play(restore{ s, to = 0 }) near(d.at, {2, 2, 1}) near(v.to, {0, 0, 1})",
    );
}

#[test]
fn what_is_on_three_axes_is_in_their_units() {
    holds(
        "local ax = axes{ x = {0, 4}, y = {0, 4}, z = {0, 10}, size = {4, 8, 5} }
        local k = value{ 1 }
        local f = surface{ function(x, y) return k.value * x * y end, axes = ax, steps = 3 }
        local c = plot{ function(t) return vec(t, 1, t * t) end, axes = ax, x = {0, 3} }
        local d = dot{ on = c, x = 2 }
        add(space{ ax }, f, c, d)
        near(ax:point(4, 4, 10), {2, 4, 2.5}) near(ax:point(0, 0), {-2, -4, -2.5})
        near(f:point(1.5, 3), ax:point(1.5, 3, 4.5)) near(d.at, ax:point(2, 1, 4))
        play(tween{ k, value = 0.5 }) near(f:point(2, 2), ax:point(2, 2, 2))
        near(axes{ z = 3 }.z, 3)",
    );
}

#[test]
fn what_is_outside_keeps_to_where_a_member_is_seen() {
    holds(
        "local d = dot{ at = {1, 2, 3}, radius = 0.2 }
        local s = space{ d, tilt = 1, turn = 0.5, at = {-2, 1}, scale = 0.5, look_at = {0, 0, 1} }
        local tag, frame, pointer = dot{}, box{ d }, line{ from = {5, 0}, to = d }
        follow{ tag, to = d, side = 'center' }
        add(s, tag, frame, pointer)
        for _ = 1, 2 do
          local seen = s:project(d.at)
          near(tag.at, seen) near(frame.center, seen) near(pointer:along(1), seen) near(s.center, seen)
          play(tween{ s, turn = 2, distance = 8 }, shift{ d, by = {0, 1, -1} })
        end
        play(fit{ d }) near(camera.at, s:project(d))",
    );
}

#[test]
fn with_no_tilt_a_space_changes_no_flat_picture() {
    let things = "text{ 'Sharp', size = 1.5, at = {-4, 3} }, tex{ [[\\int_0^1 x]], at = {3, 3} },
        square{ size = 3, fill = gradient{ 'red', 'blue' }, stroke = 'white', opacity = 0.6 }, dot{ radius = 0.4, fill = 'lime' },
        circle{ radius = 1, at = {1, 0}, fill = '#ffff0080', z = -1 }, arrow{ from = {-6, -3}, to = {0, 0} },
        axes{ size = {4, 2}, at = {5, -2}, grid = true }, circle{ at = {-5, 0}, radius = 1, dash = 0.1 }";
    let [flat, in_space] = ["group", "space"].map(|whole| picture(&holds(&format!("add({whole}{{ {things} }})")), 0.0));
    assert_eq!(differing(&flat, &in_space, 48), 0);
}

#[test]
fn forty_panes_of_glass_are_in_order() {
    let panes = "local panes = {}
        for i = 1, 40 do
          local level = i * 17 % 41
          panes[i] = square{ size = 4, elevation = level / 20, fill = rgb(level % 2, level / 40, 1 - level / 40, 0.1) }
        end
        add(space{ panes, perspective = false })";
    let wanted = (1..=40).fold([0.0; 3], |under: [f64; 3], level| {
        let own = [level % 2 * 40, level, 40 - level].map(|share| f64::from(share) * 255.0 / 40.0);
        [0, 1, 2].map(|channel| under[channel] * 0.9 + own[channel] * 0.1)
    });
    let found = color_at(&picture(&holds(panes), 0.0), [0.0; 2]);
    assert!(
        found.iter().zip(wanted).all(|(&found, wanted)| (f64::from(found) - wanted).abs() < 4.0),
        "{found:?}, not {wanted:?}"
    );
    let too_many = holds(
        "local s = space{} for i = 1, 300 do s:add(square{ elevation = i / 100, fill = '#ffffff10' }) end add(s)",
    );
    assert!(render::still(&GPU, &too_many.frame(0.0), [160, 90]).unwrap_err().message.contains("limit"));
}

#[test]
fn a_curve_on_a_surface_shows_whole() {
    let scene = |surface: &str| {
        let source = format!(
            "local function h(x, y) return math.sin(x) * math.cos(y) / 2 end
            local ring = plot{{ function(t) local x, y = 2 * math.cos(t), 2 * math.sin(t) return x, y, h(x, y) end, x = {{0, TAU}}, stroke = 'red', stroke_width = 12 }}
            add(space{{ ring, {surface} tilt = 0.8, turn = 0.3 }})"
        );
        picture(&holds(&source), 0.0)
    };
    let (alone, lying) = (scene(""), scene("surface{ h, steps = 24, fill = 'black', lit = false, grid = false },"));
    assert!(alone.pixels().filter(|pixel| pixel[0] == 255).count() > 800);
    assert_eq!(differing(&alone, &lying, 48), 0);
}

#[test]
fn outlines_and_crossings_are_antialiased() {
    let ball = picture(&holds("add(space{ sphere{ radius = 3, fill = 'white', lit = false }, tilt = 1 })"), 0.0);
    assert!(ball.pixels().filter(|pixel| (40..215).contains(&pixel[0])).count() > 400);
    let crossing = "local a, b = square{ size = 20, fill = 'red' }, square{ size = 20, fill = 'blue' }
        add(space{ a, b }) now(rotate{ b, by = 0.5, axis = {0.3, 1, 0} })";
    assert!(picture(&holds(crossing), 0.0).pixels().filter(|pixel| pixel[0] > 40 && pixel[2] > 40).count() > 200);
}

#[test]
fn a_seek_gives_the_picture_that_play_does() {
    let timeline = holds(
        "local sheet, d = surface{ function(x, y) return x * y / 5 end, fill_opacity = 0.6, steps = 8 }, dot{ at = {2, 0, 1} }
        local s = space{ sheet, d, text{ 'in it', elevation = 1 }, tilt = 1 } add(s, trace{ d })
        play(appear{ sheet }, orbit{ d, axis = {0, 1, 1} })
        play(morph{ sheet, to = sphere{ radius = 2, fill = '#ff000080' } }, tween{ s, turn = 1 })",
    );
    let (mut renderer, mut readback) = (Renderer::new(&GPU.device, &GPU.queue), Readback::new(&GPU, SIZE).unwrap());
    let target = renderer.target(SIZE).unwrap();
    for time in [0.3, 0.6, 1.5, 2.0, 1.5, 0.0, 0.6] {
        renderer.draw(&timeline.frame(time), &target).unwrap();
        readback.request(&target).unwrap();
        assert!(readback.take_image().unwrap() == picture(&timeline, time), "at {time}");
    }
}

#[test]
fn a_surface_is_drawn_on_and_has_gaps_where_it_has_no_height() {
    let timeline = holds(
        "local f = surface{ function(x, y) return if y > 2 then nil elseif y < -2 then 1 / 0 else math.sqrt(x * x + y * y - 1) * 0 end,
          fill = 'red', lit = false, grid = false }
        add(space{ f }) play(appear{ f })",
    );
    let [half, whole] = [0.5, 1.0].map(|time| picture(&timeline, time));
    let shows = |picture: &RgbaImage, point| color_at(picture, point) == [255, 0, 0];
    assert_eq!([[-2.0, 0.0], [2.0, 0.0]].map(|point| shows(&half, point)), [true, false]);
    assert_eq!(
        [[2.0, 0.0], [0.0, 0.0], [2.0, 2.5], [2.0, -2.5]].map(|point| shows(&whole, point)),
        [true, false, false, false]
    );
}

#[test]
fn plots_traces_and_copies_share_the_space_of_their_source_and_leave_with_it() {
    let timeline = holds(
        "local ax, d = plane{ opacity = 0 }, dot{ at = {-3, 0, 0} }
        local s = space{ ax, d, tilt = PI / 2, perspective = false }
        add(s, trace{ d, stroke_width = 20 }, plot{ function(x) return x, 0, -2 end, axes = ax, stroke_width = 20 })
        add(d:copy{ at = {3, 0, 2}, radius = 0.3 })
        play(shift{ d, by = {0, 0, 3} }) wait(1) remove(s) wait(1)",
    );
    let colors = |time| [[-3.0, 1.5], [0.0, -2.0], [3.0, 2.0]].map(|point| color_at(&picture(&timeline, time), point));
    assert_eq!([1.5, 2.5].map(colors), [[[255; 3]; 3], [[0; 3]; 3]]);
}

#[test]
fn degenerate_things_draw_nothing_or_little() {
    let timeline = holds(
        "add(space{ sphere{ radius = 0 }, cuboid{ size = {1, 1, 0} }, torus{ radius = 0, tube = 0 }, cone{ length = 0 },
          mesh{ points = { {0, 0, 0}, {0, 0, 0}, {1, 1, 1}, {2, 2, 2} }, faces = { {1, 2, 3}, {1, 3, 4}, {1, 1, 1, 1} } },
          mesh{ points = {}, faces = {} }, surface{ function() return 0 / 0 end }, surface{ function() return vec(0, 0, 1) end },
          polygon{ points = { {0, 0, 1}, {0, 0, 1}, {0, 0, 1} }, fill = 'red' }, arrow{ from = {0, 0, 1}, to = {0, 0, 1} },
          sphere{ at = {0, 0, 1e9} }, particles{ points = {} }, tilt = 1 })",
    );
    let picture = picture(&timeline, 0.0);
    assert!(
        picture.enumerate_pixels().all(|(x, y, pixel)| pixel[2] == 0 || (x.abs_diff(320) < 45 && y.abs_diff(180) < 45))
    );
}

#[test]
fn mistakes_are_named_with_their_line() {
    let mistakes = [
        ("local b = torus{}\nplay(appear{ b })", "only in a space", 7),
        ("add(space{ square{ blur = 1 } })", "`blur`", 7),
        ("local a = square{} add(space{ group{ a } })\na.shadow = true", "`shadow`", 8),
        ("local a = square{} add(space{ a })\nplay(tween{ a, filter = 'invert(1)' })", "`filter`", 8),
        ("local a = square{} add(space{ a }) play(keys{ a, blur = { {1, 1} } })", "`blur`", 7),
        ("local s = space{}\ns:add(square{ clip = dot{} })", "`clip`", 8),
        ("space{ space{} }", "cannot be in a space", 7),
        ("surface{ math.max, steps = 5000 }", "limit", 7),
        ("surface{ function() return 'high' end }", "a height or a point", 7),
        ("mesh{ points = { {0, 0, 0} }, faces = { {1, 1, 2} } }", "face 1 has the point 2", 7),
        ("cuboid{ size = {1, 2} }", "three", 7),
        ("rotate{ dot{}, by = 1, axis = {0, 0, 0} }", "direction", 7),
        ("local b = sphere{} add(space{ b }) play(warp{ b, by = function(p) return p end })", "3×3", 7),
        ("axes{ z = {2, 1} }", "rising", 7),
    ];
    for (source, words, line) in mistakes {
        let error = load(source).expect_err(source);
        assert!(error.contains(words) && error.contains(&format!("scene.luau:{line}:")), "{source}: {error}");
    }
}

#[test]
fn an_svg_has_a_space_as_a_picture_and_the_rest_as_paths() {
    let folder = Folder::with_scene(
        "scene{ size = {320, 180} } add(space{ sphere{ radius = 2, at = {3, 0, 1} }, tilt = 1 }, square{ size = 3 }) camera.rotation = 0.3",
    );
    for output in ["a.svg", "a.png"] {
        folder.run(&["render", "scene.luau", "--at", "0", "-o", output]).ok();
    }
    let svg = std::fs::read_to_string(folder.path("a.svg")).unwrap();
    assert_eq!((svg.matches("<image").count(), svg.contains("stroke-width")), (1, true));
    folder.write("again.luau", "scene{ size = {320, 180} } add(svg{ 'a.svg', height = 9 })");
    folder.run(&["render", "again.luau", "--at", "0", "-o", "b.png"]).ok();
    let [direct, through] = ["a.png", "b.png"].map(|name| image::open(folder.path(name)).unwrap().into_rgba8());
    assert_eq!(differing(&direct, &through, 100), 0);
}

//! The laws of docs/objects.md, for every kind under every verb.

use glam::DVec2;

use super::pictures::{Example, IN_A_SPACE, Judge, SETTINGS, START, differing, kinds, members, scene, timeline, verbs};
use crate::scene::Timeline;
use crate::scene::property::COMMON_KEYS;
use crate::script::kinds::KINDS;
use crate::script::runtime::function::Function;

/// The point of a mitred corner is there only once the outline is closed, so these have round ones.
const PLAIN: &str = "stroke_width = 20, join = 'round'";
/// All that a morph or a copy could lose.
const RICH: &str = "fill = 'teal', stroke = 'gold', stroke_width = 30, opacity = 0.7, rotation = 0.4, trim = {0, 0.8}, \
                    shadow = { color = 'red', blur = 0, offset = {0.2, -0.2} }, clip = circle{ radius = 1.7 }";

/// A kind under a verb.
struct Case {
    kind: Example,
    verb: Example,
    setting: Example,
    style: &'static str,
}

impl Case {
    /// Every kind under every verb in every setting. Half of the cases are richly styled.
    fn all() -> impl Iterator<Item = Self> {
        let pairs = kinds().into_iter().enumerate().flat_map(|(row, kind)| {
            verbs().into_iter().enumerate().map(move |(column, verb)| (row + column, kind, verb))
        });
        // A function cannot warp what has depth.
        let pairs = pairs.filter(|(_, kind, verb)| !(kind.0 == "space" && verb.1.contains("by = function")));
        pairs.flat_map(|(number, kind, verb)| {
            let case = move |(index, setting)| Self { kind, verb, setting, style: [PLAIN, RICH][(number + index) % 2] };
            SETTINGS.into_iter().enumerate().map(case)
        })
    }

    /// Every sort of member of a space under every verb, but for those that give a member what only a picture can have, or bend it.
    fn in_a_space() -> impl Iterator<Item = Self> {
        let mut verbs = verbs();
        verbs.retain(|verb| !["blur =", "clip =", "by = function"].iter().any(|key| verb.1.contains(key)));
        verbs.extend([
            ("rotate", "rotate{ obj, by = 2, axis = {1, 1, 0}, around = {1, 0, 0.5} }"),
            ("warp", "warp{ obj, matrix = { {1, 0, 0.5}, {0, 1.2, 0}, {0.4, 0, 1} } }"),
            ("morph", "morph{ obj, to = torus{ at = {1, 0, 1} } }"),
            ("morph", "morph{ obj, to = line{ from = {0, 0, 0}, to = {1, 1, 3} } }"),
        ]);
        let cases = move |kind| {
            verbs.clone().into_iter().map(move |verb| Self {
                kind,
                verb,
                setting: IN_A_SPACE,
                style: "stroke_width = 12",
            })
        };
        members().into_iter().flat_map(cases)
    }

    fn with(&self, body: &str) -> Timeline {
        timeline(&scene(self.kind.1, self.style, self.setting.1, &body.replace("VERB", self.verb.1)))
    }

    fn is(&self, verbs: &[&str]) -> bool {
        verbs.contains(&self.verb.0)
    }

    fn name(&self) -> String {
        format!(
            "{} {} {}, {}",
            if self.style == RICH { "rich" } else { "plain" },
            self.kind.0,
            self.setting.0,
            self.verb.1
        )
    }
}

/// When the verb of a scene ends.
fn end_of(timeline: &Timeline) -> f64 {
    timeline.duration() - 0.5
}

fn numbers(timeline: &Timeline, time: f64, object: &str, key: &str) -> Vec<f64> {
    serde_json::from_value(timeline.report(time)["objects"][object][key].clone()).unwrap()
}

fn are_near(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-4)
}

#[test]
fn no_verb_pops_at_its_start_or_its_end() {
    expect_no_pops(Case::all());
}

#[test]
fn no_verb_pops_in_a_space() {
    expect_no_pops(Case::in_a_space());
}

fn expect_no_pops(cases: impl Iterator<Item = Case>) {
    let mut judge = Judge::new();
    for case in cases {
        let scene = case.with("play(VERB)");
        // These bring an object on, or are told where to start.
        let edges = [(!case.is(&["appear", "move_in", "along"])).then_some(START), Some(end_of(&scene))];
        for edge in edges.into_iter().flatten() {
            judge.expect_continuous(&scene, edge, &case.name());
        }
    }
    judge.conclude();
}

#[test]
fn animations_that_run_at_once_do_not_pop() {
    let mut judge = Judge::new();
    let label = "local t, u = text{ 'one' }, text{ 'two' } follow{ t, to = obj } follow{ u, to = obj } add(t)";
    let arrow = "local r = arrow{ from = obj, to = other } add(r)";
    let cases = [
        ("square{}", label, "morph{ t, to = u }, shift{ obj, by = {5, 0} }"),
        ("square{}", "", "morph{ obj, to = star{}, effects = { jump = 1 } }, shift{ obj, by = {0, 3} }"),
        ("square{}", arrow, "morph{ r, to = arrow{ from = obj, to = {3, -3} } }, shift{ obj, by = {-5, -2} }"),
        ("square{}", "", "morph{ obj, to = star{ at = {3, 0} } }, morph{ obj, to = circle{ at = {0, -3} } }"),
        ("svg{ 'logo.svg' }", "", "morph{ obj[2], to = star{ at = {6, 0} } }"),
        ("text{ 'Hello', size = 3 }", "obj.fill = gradient{ 'red', 'cyan' }", "highlight{ obj }"),
        (
            "square{ size = 4 }",
            "obj.fill = gradient{ 'red', 'blue' }",
            "tween{ obj, fill = gradient{ 'lime', 'white', radius = 1 } }",
        ),
    ];
    for (kind, before, verbs) in cases {
        let scene = timeline(&scene(kind, "", SETTINGS[0].1, &format!("{before} wait(1) play({verbs})")));
        for edge in [START + 1.0, end_of(&scene)] {
            judge.expect_continuous(&scene, edge, verbs);
        }
    }
    judge.conclude();
}

#[test]
fn every_verb_has_an_effect_on_every_kind() {
    let mut judge = Judge::new();
    for case in Case::all().filter(|case| case.style == PLAIN).chain(Case::in_a_space()) {
        let scene = case.with("play(VERB)");
        let times = [0.3, 0.5, 1.0].map(|fraction| START + (end_of(&scene) - START) * fraction);
        let shows = times.into_iter().any(|time| judge.difference((&scene, START - 0.1), (&scene, time)) > 0);
        judge.expect(shows, || case.name());
    }
    judge.conclude();
}

#[test]
fn a_copy_behaves_as_its_original_would() {
    let mut judge = Judge::new();
    for case in Case::all().chain(Case::in_a_space()) {
        let original = case.with("play(VERB)");
        let copy = case.with(
            "local twin = world:copy{} remove(world) add(twin) obj = if obj == world then twin else twin[1] play(VERB)",
        );
        let time = START.midpoint(end_of(&original));
        judge.expect_same((&original, time), (&copy, time), &case.name());
    }
    judge.conclude();
}

#[test]
fn a_copy_of_a_member_or_a_part_looks_as_that_does() {
    let mut judge = Judge::new();
    for (kind, setting) in kinds().into_iter().flat_map(|kind| SETTINGS.map(|setting| (kind, setting))) {
        let body =
            "local one = obj[1] or obj local twin = one:copy{} remove(world) add(one) wait(1) remove(one) add(twin)";
        let scene = timeline(&scene(kind.1, "stroke_width = 20, rotation = 0.3", setting.1, body));
        judge.expect_same((&scene, START + 0.5), (&scene, START + 1.2), &format!("{} {}", kind.0, setting.0));
    }
    judge.conclude();
}

#[test]
fn what_is_gone_stays_gone() {
    let mut judge = Judge::new();
    let is_visible = |scene: &Timeline| scene.report(scene.duration())["objects"]["it"]["visible"] == true;
    for case in Case::all().filter(|case| case.setting == SETTINGS[0]) {
        for leaving in ["remove(it)", "play(morph{ it, to = square{} })", "play(move_out{ it })"] {
            let of_group = case.with(&format!(
                "local it = obj it.name = 'it' obj = group{{ it, dot{{}} }} add(obj) {leaving} play(VERB)"
            ));
            let comes_back = case.is(&["appear", "move_in"]);
            judge.expect(is_visible(&of_group) == comes_back, || {
                format!("{} of its group after {leaving}", case.name())
            });
        }
        let running = case.with("obj.name = 'it' start(sequence{ pause(1), VERB }) wait(0.5) remove(obj) wait(3)");
        judge.expect(!is_visible(&running), || format!("{} in a running sequence", case.name()));
    }
    judge.conclude();
}

#[test]
fn move_in_returns_what_move_out_took() {
    let mut judge = Judge::new();
    for (kind, setting) in kinds().into_iter().flat_map(|kind| SETTINGS.map(|setting| (kind, setting))) {
        for (out, back) in [("obj", "obj"), ("obj", "world"), ("world", "obj")] {
            let body = format!(
                "play(move_out{{ {out} }}) local at = camera.at camera.x += 30 play(move_in{{ {back}, from = 'up' }}) camera.at = at"
            );
            let scene = timeline(&scene(kind.1, RICH, setting.1, &body));
            judge.expect_same(
                (&scene, START - 0.1),
                (&scene, scene.duration()),
                &format!("{} {}: {body}", kind.0, setting.0),
            );
        }
    }
    judge.conclude();
}

#[test]
fn a_verb_moves_an_object_once_though_the_list_holds_its_group_too() {
    let mut judge = Judge::new();
    for case in Case::all().filter(|case| !case.is(&["morph", "animate"])) {
        // The two members lie alike, and only one of them is in the list.
        let scene = case.with(
            "local twin = world:copy{ name = 'twin' } world.name = 'it' local whole = group{ world, twin }
             obj = { world, whole } play(VERB)",
        );
        let time = START.midpoint(end_of(&scene));
        let [listed, twin] = ["it", "twin"].map(|name| numbers(&scene, time, name, "bounds"));
        judge.expect(are_near(&listed, &twin), || format!("{}: {listed:?}, not {twin:?}", case.name()));
    }
    judge.conclude();
}

#[test]
fn places_mean_the_same_in_any_group_and_by_any_camera() {
    let mut judge = Judge::new();
    let free = kinds().into_iter().filter(|kind| kind.0 != "rider");
    for (kind, setting) in free.flat_map(|kind| SETTINGS.map(|setting| (kind, setting))) {
        let after = |verb: &str| timeline(&scene(kind.1, PLAIN, setting.1, &format!("obj.name = 'it' play({verb})")));
        let anchor = |scene: &Timeline, time| DVec2::from_slice(&numbers(scene, time, "it", "at"));
        let center = DVec2::new(2.0, -1.0);
        let goals: [(&str, &dyn Fn(DVec2) -> DVec2); 5] = [
            ("move{ obj, to = {2, -1} }", &|_| center),
            ("shift{ obj, by = {2, -1} }", &|from| from + center),
            ("rotate{ obj, by = PI / 2, around = {2, -1} }", &|from| center + (from - center).perp()),
            ("orbit{ obj, by = PI / 2, around = {2, -1} }", &|from| center + (from - center).perp()),
            ("scale{ obj, by = {2, 3}, around = {2, -1} }", &|from| center + (from - center) * DVec2::new(2.0, 3.0)),
        ];
        for (verb, goal) in goals {
            let scene = after(verb);
            let found = anchor(&scene, scene.duration());
            let expected = goal(anchor(&scene, START));
            judge.expect(found.distance(expected) < 1e-6, || {
                format!("{} {}, {verb}: {found}, not {expected}", kind.0, setting.0)
            });
        }
        // The box of the ink ends a unit, 12 rows, below the top. A picture's, a caption's or a crowd's ink may lie further in.
        let scene = after("together{ stack{ obj, to = 'screen', side = 'up', gap = 1 }, tween{ other, opacity = 0 } }");
        let top =
            judge.picture(&scene, scene.duration()).rows().position(|mut row| row.any(|pixel| pixel.0[..3] != [0; 3]));
        let lowest = if ["svg", "particles", "captions"].contains(&kind.0) { 24 } else { 12 };
        judge.expect(top.is_some_and(|top| (8..=lowest).contains(&top)), || {
            format!("{} {} starts in row {top:?}", kind.0, setting.0)
        });
    }
    judge.conclude();
}

#[test]
fn opacity_fades_an_object_as_one_picture() {
    let mut judge = Judge::new();
    for (kind, setting) in kinds().into_iter().flat_map(|kind| SETTINGS.map(|setting| (kind, setting))) {
        let style = "fill = 'white', stroke = 'red', stroke_width = 60";
        let scene = timeline(&scene(kind.1, style, setting.1, "remove(other) wait(1) obj.opacity = 0.5"));
        let mut expected = judge.picture(&scene, START + 0.5);
        expected.pixels_mut().for_each(|pixel| pixel.0[..3].iter_mut().for_each(|channel| *channel /= 2));
        let count = differing(&judge.picture(&scene, START + 1.2), &expected);
        judge.expect(count == 0, || format!("{} {}: {count} pixels differ", kind.0, setting.0));
    }
    judge.conclude();
}

#[test]
fn assigning_what_was_read_changes_no_pixel() {
    let mut judge = Judge::new();
    let own = KINDS.iter().filter_map(Function::signature).flat_map(|signature| signature.keys);
    let names: Vec<String> =
        COMMON_KEYS.iter().chain(own).filter(|key| key.is_property()).map(|key| format!("'{}'", key.name)).collect();
    // The first part differs from the rest. Reading fails only for the keys of other kinds.
    let body = format!(
        "if obj[1] then obj[1].stroke = 'red' obj[1].stroke_width = 9 end wait(1)
         for _, key in {{ 'name', 'y', 'width', 'height', {} }} do
           local has, value = pcall(function() return obj[key] end)
           if has and key ~= 'value' and (key ~= 'length' and key ~= 'text' or pcall(function() obj[key] = value end)) then obj[key] = obj[key] end
         end",
        names.join(", ")
    );
    for (kind, setting) in kinds().into_iter().flat_map(|kind| SETTINGS.map(|setting| (kind, setting))) {
        for style in [PLAIN, RICH, "scale = {1.5, 0.8}, anchor = 'up_left', dash = {0.4, 0.2}"] {
            let scene = timeline(&scene(kind.1, style, setting.1, &body));
            judge.expect_same(
                (&scene, START + 0.5),
                (&scene, START + 1.2),
                &format!("{} {} with {style}", kind.0, setting.0),
            );
        }
    }
    judge.conclude();
}

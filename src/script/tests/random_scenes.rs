//! Scenes made at random from the catalog must give a picture or a diagnostic with a place, and never a panic.

use std::collections::HashMap;

use fastrand::Rng;

use super::pictures::{Judge, try_load};
use crate::scene::property::COMMON_KEYS;
use crate::scene::schema::{Key, REQUIRED, ValueType};
use crate::script::catalog::functions;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::signature::Signature;
use crate::script::{LoadOptions, load};

const USUAL_NUMBERS: [&str; 6] = ["0", "1", "0.5", "2", "3", "0.25"];
const ODD_NUMBERS: [&str; 7] = ["-1", "1e-300", "1e300", "-1e300", "1e-9", "1e30", "-0.5"];
const JUNK: [&str; 9] = ["nil", "true", "'x'", "{}", "{{}}", "0 / 0", "camera", "print", "pause(1)"];
const OBJECTS: [&str; 4] = ["o[1]", "o[#o]", "o[math.random(#o)]", "o[math.random(#o)][1]"];

const PRELUDE: &str = "local SOLIDS = { 'surface', 'sphere', 'cuboid', 'cylinder', 'cone', 'torus', 'mesh' }
scene{ fps = 10 } local c = { play(pause(0.1)) } local ax = axes{ labels = false }
local o = { square{}, plot{ math.tan, axes = ax }, ax, text{ 'a bc' }, tex{ 'x^2 + x' }, value{ 1 } }
o[7] = o[5]:part('x') o[8] = group{ circle{}, dot{ on = o[2] } }
o[9] = sphere{} o[10] = surface{ math.max, steps = 4 } o[11] = text{ 'in' } o[12] = axes{ z = {0, 2}, labels = false }
local s = space{ o[9], o[10], o[11], o[12], tilt = 1 } o[13] = s\n";

struct Writer(Rng);

impl Writer {
    fn one_of(&mut self, choices: &[&str]) -> String {
        choices[self.0.usize(..choices.len())].to_owned()
    }

    fn number(&mut self) -> String {
        if self.0.u8(..12) == 0 { self.one_of(&ODD_NUMBERS) } else { self.one_of(&USUAL_NUMBERS) }
    }

    fn point(&mut self) -> String {
        let third = if self.0.u8(..4) == 0 { format!(", {}", self.number()) } else { String::new() };
        format!("{{{}, {}{third}}}", self.number(), self.number())
    }

    fn value(&mut self, kind: ValueType, depth: u32) -> String {
        match kind {
            _ if self.0.u8(..40) == 0 => self.one_of(&JUNK),
            ValueType::Number
            | ValueType::Size
            | ValueType::BoxHeight
            | ValueType::Positive
            | ValueType::Any
            | ValueType::Weight => self.number(),
            ValueType::Count(least, _) => (least + self.0.u32(..4)).to_string(),
            ValueType::Flag => self.one_of(&["true", "false"]),
            ValueType::Text | ValueType::Formula | ValueType::Font => {
                self.one_of(&["''", "'x'", "'M0 0 L1 1 Z'", "'é\\n👍'", "'rust'"])
            }
            ValueType::Range => self.one_of(&["{0, 1}", "{0.2, 0.7}", "{0.5, 0.5}", "{1, 0}", "{-1e300, 1e300}"]),
            ValueType::Point
            | ValueType::Pair
            | ValueType::Triple
            | ValueType::Numbers
            | ValueType::Values
            | ValueType::Anchor => self.point(),
            ValueType::Points => format!("{{ {}, {}, {} }}", self.point(), self.point(), self.point()),
            ValueType::Color | ValueType::Paint | ValueType::Halo => {
                self.one_of(&["'red'", "'none'", "'random'", "gradient{ 'red', 'blue' }"])
            }
            ValueType::End if self.0.bool() => self.point(),
            ValueType::Object | ValueType::End => self.one_of(&OBJECTS),
            ValueType::Side => self.one_of(&["'left'", "'center'", "'down_right'"]),
            ValueType::Quat => format!("quat({}, {}, 0, 1)", self.number(), self.number()),
            ValueType::Filter => self.one_of(&["'none'", "'grayscale(1)'", "'hue-rotate(90deg) opacity(0.5)'"]),
            ValueType::Shadow => format!("{{ blur = {}, offset = {} }}", self.number(), self.point()),
            ValueType::Choice(choices) => format!("'{}'", self.one_of(&choices())),
            ValueType::Each(kind) => self.value(*kind, depth),
            ValueType::Other(luau) => self.of_luau_type(luau, depth),
        }
    }

    fn of_luau_type(&mut self, luau: &str, depth: u32) -> String {
        match luau {
            "Curve" => self.one_of(&["'linear'", "'back_in_out'", "'spring'", "'steps(2)'", "'reverse'"]),
            "Effects" => {
                format!("{{ jump = {}, scale = {}, turns = 1, path = 'semicircle' }}", self.number(), self.number())
            }
            "Animations" => self.animation(depth + 1),
            _ if luau.starts_with("Track") => format!("{{ {}, {} }}", self.point(), self.point()),
            _ if luau.contains("->") => {
                format!("function(x) o[1].at = {} return x * {} end", self.point(), self.number())
            }
            _ if luau.contains("Objects") => {
                format!("{{ {}, {} }}", self.one_of(&OBJECTS), self.one_of(&["", OBJECTS[2]]))
            }
            _ if luau.contains("Object") => self.one_of(&OBJECTS),
            _ if luau.starts_with("string") => self.value(ValueType::Text, depth),
            _ if luau.starts_with('{') => "{}".to_owned(),
            _ => self.number(),
        }
    }

    fn property(&mut self) -> &'static Key {
        &COMMON_KEYS[self.0.usize(..COMMON_KEYS.len())]
    }

    fn call(&mut self, name: &str, signature: &Signature, depth: u32) -> String {
        let count = signature.most_entries.min(if self.0.bool() { 1 } else { 2 });
        let mut fields: Vec<String> = (0..count).map(|_| self.of_luau_type(signature.entry_type, depth)).collect();
        for key in signature.all_keys().filter(|key| key.name != "name") {
            if key.default == REQUIRED || self.0.u8(..7) == 0 {
                fields.push(format!("{} = {}", key.name, self.value(key.takes, depth)));
            }
        }
        if let Some(kind) = signature.open_type {
            let key = self.property();
            let value = if kind == "any" { self.value(key.takes, depth) } else { self.of_luau_type(kind, depth) };
            fields.push(format!("{} = {value}", key.name));
        }
        format!("{name}{{ {} }}", fields.join(", "))
    }

    fn any(&mut self, depth: u32, is_wanted: impl Fn(&Function) -> bool) -> String {
        let wanted = functions().filter(|function| is_wanted(function));
        let wanted: Vec<_> = wanted.filter_map(|function| Some((function.name, function.signature()?))).collect();
        let (name, signature) = wanted[self.0.usize(..wanted.len())];
        self.call(name, signature, depth)
    }

    fn animation(&mut self, depth: u32) -> String {
        let may_nest = |signature: Signature| depth < 2 || signature.entry_type != "Animations";
        self.any(depth, |function| matches!(function.body, Body::Verb { signature, .. } if may_nest(signature)))
    }

    fn statement(&mut self) -> String {
        match self.0.u8(..16) {
            0..3 => format!(
                "local new = {} if {} or table.find(SOLIDS, tostring(new)) then s:add(new) end table.insert(o, new) add(new)",
                self.any(0, |function| matches!(function.body, Body::Kind { .. })),
                self.0.bool()
            ),
            3..6 => format!("table.insert(c, play({}))", self.animation(0)),
            6 => format!("table.insert(c, start({}, {{ offset = {} }}))", self.animation(0), self.number()),
            7 => format!("table.insert(c, start(forever({})))", self.animation(0)),
            8 => format!("now({})", self.animation(0)),
            9 => format!("skip(function() play({}) end)", self.animation(0)),
            10 => self.any(0, |function| matches!(function.body, Body::Table { .. })),
            11 | 12 => {
                let key = self.property();
                format!("{0}.{1} = {2} local _ = {0}.{1}", self.one_of(&OBJECTS), key.name, self.value(key.takes, 0))
            }
            13 => format!("table.insert(o, {}:copy{{}})", self.one_of(&OBJECTS)),
            _ => self.one_of(&[
                "c[math.random(#c)]:stop()",
                "table.insert(c, play(rewind(c[math.random(#c)])))",
                "o[4].text = string.rep('z', math.random(0, 6))",
                "remove(o[math.random(#o)])",
                "clear()",
                "wait(0.3)",
                "local _ = o[math.random(#o)].width",
            ]),
        }
    }
}

#[test]
fn random_scenes_give_a_picture_or_a_diagnostic() {
    let mut judge = Judge::new();
    let path = std::path::Path::new("random.luau");
    let count = std::env::var("RANDOM_SCENES").map_or(60, |count| count.parse().unwrap());
    let mut clips = 0;
    for seed in 0..count {
        let mut writer = Writer(Rng::with_seed(seed));
        // Under `pcall` a scene goes on past its mistakes, and so gets further than a user's would.
        let statements: Vec<String> =
            (0..25).map(|_| format!("pcall(function() {} end)\n", writer.statement())).collect();
        let source = format!("{PRELUDE}{}{}", statements.concat(), writer.statement());
        println!("seed {seed}:\n{source}");
        let loaded =
            load(path, LoadOptions { sources: HashMap::from([(path.to_owned(), source)]), ..Default::default() });
        assert!(loaded.diagnostics.iter().all(|diagnostic| diagnostic.place.is_some()), "{:?}", loaded.diagnostics);
        let Some(timeline) = loaded.timeline else { continue };
        clips += timeline.clips().len() as u64;
        // What lies before the cursor is final, so the first half of the script gives the same start.
        let half = try_load(&format!("{PRELUDE}{}mark('cut')", statements[..12].concat())).unwrap();
        let cut = half.time_of("cut").unwrap();
        for time in (0..4).map(|step| cut * (f64::from(step) + 0.43) / 4.0).filter(|_| cut > 1e-3) {
            judge.expect_same((&half, time), (&timeline, time), &format!("seed {seed} at {time}"));
        }
        judge.picture(&timeline, timeline.duration() * writer.0.f64());
    }
    judge.conclude();
    assert!(clips > 2 * count, "too few of the scenes load: {clips} clips");
}

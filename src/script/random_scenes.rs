//! Scenes made at random from the catalog must give a picture or a diagnostic with a place, and never a panic.

use std::collections::HashMap;

use fastrand::Rng;

use super::catalog::{Body, Function, Key, REQUIRED, Shape, Type, functions};
use super::functions::objects::COMMON;
use super::{LoadOptions, load};
use crate::render::{Gpu, still};

const USUAL_NUMBERS: [&str; 6] = ["0", "1", "0.5", "2", "3", "0.25"];
const ODD_NUMBERS: [&str; 7] = ["-1", "1e-300", "1e300", "-1e300", "1e-9", "1e30", "-0.5"];
const JUNK: [&str; 9] = ["nil", "true", "'x'", "{}", "{{}}", "0 / 0", "camera", "print", "pause(1)"];
const OBJECTS: [&str; 4] = ["o[1]", "o[#o]", "o[math.random(#o)]", "o[math.random(#o)][1]"];

const PRELUDE: &str = "scene{ fps = 10 } local c = { play(pause(0.1)) } local ax = axes{ labels = false }
local o = { square{}, plot{ math.tan, axes = ax }, ax, text{ 'a bc' }, tex{ 'x^2 + x' }, value{ 1 } }
o[7] = o[5]:part('x') o[8] = group{ circle{}, dot{ on = o[2] } }\n";

struct Writer(Rng);

impl Writer {
    fn one_of(&mut self, choices: &[&str]) -> String {
        choices[self.0.usize(..choices.len())].to_owned()
    }

    fn number(&mut self) -> String {
        if self.0.u8(..12) == 0 { self.one_of(&ODD_NUMBERS) } else { self.one_of(&USUAL_NUMBERS) }
    }

    fn point(&mut self) -> String {
        format!("{{{}, {}}}", self.number(), self.number())
    }

    fn value(&mut self, kind: Type, depth: u32) -> String {
        match kind {
            _ if self.0.u8(..40) == 0 => self.one_of(&JUNK),
            Type::Number | Type::Size | Type::Positive | Type::Any | Type::Weight => self.number(),
            Type::Count(least, _) => (least + self.0.u32(..4)).to_string(),
            Type::Flag => self.one_of(&["true", "false"]),
            Type::Text | Type::Font => self.one_of(&["''", "'x'", "'M0 0 L1 1 Z'", "'é\\n👍'", "'rust'"]),
            Type::Range => self.one_of(&["{0, 1}", "{0.2, 0.7}", "{0.5, 0.5}", "{1, 0}", "{-1e300, 1e300}"]),
            Type::Point | Type::Pair | Type::Numbers | Type::Anchor => self.point(),
            Type::Points => format!("{{ {}, {}, {} }}", self.point(), self.point(), self.point()),
            Type::Color | Type::Paint => self.one_of(&["'red'", "'none'", "'random'", "gradient{ 'red', 'blue' }"]),
            Type::End if self.0.bool() => self.point(),
            Type::Object | Type::End => self.one_of(&OBJECTS),
            Type::Side => self.one_of(&["'left'", "'center'", "'down_right'"]),
            Type::Quat => format!("quat({}, {}, 0, 1)", self.number(), self.number()),
            Type::Shadow => format!("{{ blur = {}, offset = {} }}", self.number(), self.point()),
            Type::Choice(choices) => format!("'{}'", self.one_of(&choices())),
            Type::Each(kind) => self.value(*kind, depth),
            Type::Other(luau) => self.of_luau_type(luau, depth),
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
            _ if luau.starts_with("string") => self.value(Type::Text, depth),
            _ if luau.starts_with('{') => "{}".to_owned(),
            _ => self.number(),
        }
    }

    fn property(&mut self) -> &'static Key {
        &COMMON[self.0.usize(..COMMON.len() - 2)]
    }

    fn call(&mut self, name: &str, shape: &Shape, depth: u32) -> String {
        let count = shape.entries.1.min(if self.0.bool() { 1 } else { 2 });
        let mut fields: Vec<String> = (0..count).map(|_| self.of_luau_type(shape.entries.0, depth)).collect();
        for key in shape.all_keys().filter(|key| key.name != "name") {
            if key.default == REQUIRED || self.0.u8(..7) == 0 {
                fields.push(format!("{} = {}", key.name, self.value(key.kind, depth)));
            }
        }
        if let Some(kind) = shape.properties {
            let key = self.property();
            let value = if kind == "any" { self.value(key.kind, depth) } else { self.of_luau_type(kind, depth) };
            fields.push(format!("{} = {value}", key.name));
        }
        format!("{name}{{ {} }}", fields.join(", "))
    }

    fn any(&mut self, depth: u32, is_wanted: impl Fn(&Function) -> bool) -> String {
        let wanted = functions().filter(|function| is_wanted(function));
        let wanted: Vec<_> = wanted.filter_map(|function| Some((function.name, function.shape()?))).collect();
        let (name, shape) = wanted[self.0.usize(..wanted.len())];
        self.call(name, shape, depth)
    }

    fn animation(&mut self, depth: u32) -> String {
        let may_nest = |shape: Shape| depth < 2 || shape.entries.0 != "Animations";
        self.any(depth, |function| matches!(function.body, Body::Animation(shape, _) if may_nest(shape)))
    }

    fn statement(&mut self) -> String {
        match self.0.u8(..16) {
            0..3 => format!(
                "table.insert(o, {}) add(o[#o])",
                self.any(0, |function| matches!(function.body, Body::Object(..)))
            ),
            3..6 => format!("table.insert(c, play({}))", self.animation(0)),
            6 => format!("table.insert(c, start({}, {{ offset = {} }}))", self.animation(0), self.number()),
            7 => format!("table.insert(c, start(forever({})))", self.animation(0)),
            8 => format!("now({})", self.animation(0)),
            9 => format!("skip(function() play({}) end)", self.animation(0)),
            10 => self.any(0, |function| matches!(function.body, Body::Table(..))),
            11 | 12 => {
                let key = self.property();
                format!("{0}.{1} = {2} local _ = {0}.{1}", self.one_of(&OBJECTS), key.name, self.value(key.kind, 0))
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
    let gpu = Gpu::headless().unwrap();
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
        for time in (0..=8).map(|step| timeline.duration() * f64::from(step) / 8.0) {
            // Compared as text, since overflow leaves numbers that equal nothing.
            assert_eq!(format!("{:?}", timeline.frame(time)), format!("{:?}", timeline.clone().frame(time)));
        }
        still(&gpu, &timeline.frame(timeline.duration() * writer.0.f64()), [96, 54]).unwrap();
    }
    assert!(clips > 2 * count, "too few of the scenes load: {clips} clips");
}

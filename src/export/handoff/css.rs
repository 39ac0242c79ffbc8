//! Changes as CSS animations. Lengths are pixels of the scene's own size.

use std::cell::RefCell;
use std::fmt::Write;

use serde_json::Value as Json;

use super::{Handoff, INSTANT};
use crate::export::bake::{Ease, Key, Series, Track};
use crate::export::numbers::{Number, WriteValue, joined};
use crate::frame::FRAME_HEIGHT;
use crate::scene::Timeline;
use crate::scene::changes::Change;
use crate::scene::presence::Reveal;
use crate::scene::property::Property;
use crate::timing::{Color, Mute, Timing};

/// The shares of a clip at which it is compared with its easing.
pub const PROBES: [f64; 7] = [0.03, 0.17, 0.31, 0.47, 0.62, 0.79, 0.96];
/// What does not go by the easing alone is sampled at so many steps, which are then percentages with one decimal.
const STEPS: u32 = 200;

/// The easings that have been written. Fitting one takes long, and a scene has few.
#[derive(Default)]
pub struct Easings(RefCell<Vec<((Timing, Mute), String)>>);

impl Easings {
    fn get(&self, key: (Timing, Mute), write: impl FnOnce() -> String) -> String {
        const MOST: usize = 64;
        let mut known = self.0.borrow_mut();
        let found = known.iter().rev().take(MOST).find(|own| own.0 == key).map(|own| own.1.clone());
        found.unwrap_or_else(|| known.push_mut((key, write())).1.clone())
    }

    /// All of a clip's layers.
    pub fn of_clip(&self, timeline: &Timeline, clip: usize) -> String {
        let own = &timeline.clips()[clip];
        self.get((Timing::clone(&own.timing), own.mute), || timeline.css(clip))
    }

    fn of_ease(&self, timing: &Timing) -> String {
        self.get((Timing { ease: timing.ease.clone(), ..Timing::default() }, Mute::NONE), || timing.ease.to_css())
    }
}

/// How one property is written.
struct Declaration {
    property: Property,
    /// In the units of the property.
    tolerance: f64,
    write: Box<WriteValue>,
}

/// A name of letters, digits and dashes.
fn identifier(name: &str) -> String {
    let words = joined(name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()), "-");
    if words.starts_with(char::is_alphabetic) { words } else { format!("_{words}") }
}

fn numbers(value: &Json) -> Option<Vec<f64>> {
    match value {
        Json::Array(list) => list.iter().map(Json::as_f64).collect(),
        Json::String(text) => {
            let color = u32::from_str_radix(text.strip_prefix('#').filter(|digits| digits.len() == 8)?, 16).ok()?;
            Some(color.to_be_bytes().map(f64::from).into())
        }
        other => Some(vec![other.as_f64()?]),
    }
}

impl Handoff<'_> {
    /// A rule for each target, and its keyframes. Delays count from `origin`.
    pub(super) fn sheet<'c>(&self, changes: impl Iterator<Item = &'c Change>, origin: f64) -> String {
        let (mut rules, mut keyframes): (Vec<(String, Vec<String>)>, String) = Default::default();
        for change in changes {
            let class = identifier(&(self.name_of)(change.object));
            let [start, end] = self.span(change.clip);
            let clip = &self.timeline.clips()[change.clip];
            let written = &self.timeline.clips()[self.timeline.written_clip(change.clip)];
            let count = if written.forever { " infinite" } else { "" };
            for (body, easing) in self.keyframes(change) {
                let index = rules.iter().position(|rule| rule.0 == class).unwrap_or_else(|| {
                    rules.push((class.clone(), Vec::new()));
                    rules.len() - 1
                });
                let animations = &mut rules[index].1;
                let again = if animations.is_empty() { String::new() } else { format!("-{}", animations.len() + 1) };
                let name = format!("{class}-{}{again}", identifier(written.name.as_deref().unwrap_or(clip.maker)));
                _ = write!(keyframes, "@keyframes {name} {{\n{body}}}\n");
                // One that waits must not show its first values over those of an earlier one.
                let fill = if animations.is_empty() { "both" } else { "forwards" };
                let [duration, delay] = [end - start, start - origin].map(|seconds| Number::rounded(seconds, 4));
                animations.push(format!("{name} {duration}s {easing} {delay}s{count} {fill}"));
            }
        }
        let rule = |(class, animations): &(String, Vec<String>)| {
            format!(".{class} {{\n  animation: {};\n}}\n", animations.join(",\n    "))
        };
        rules.iter().map(rule).chain([keyframes]).collect()
    }

    /// The keyframes of each animation, and its easing. The properties that go by the clip's easing share one.
    fn keyframes(&self, change: &Change) -> Vec<(String, String)> {
        let ([start, end], timing) = (self.span(change.clip), &self.timeline.clips()[change.clip].timing);
        let only_eases = self.only_eases(change.clip, 1.0);
        let (mut ends, mut others) = ([String::new(), String::new()], Vec::new());
        for Declaration { property, tolerance, write } in
            self.moving(change).filter_map(|named| self.declaration(change, named))
        {
            let at = |share: f64| {
                numbers(&self.timeline.value_of(
                    change.object,
                    property,
                    (start + share * (end - start)).min(end - INSTANT),
                ))
            };
            let Some((from, to)) = at(0.0).zip(at(1.0)).filter(|(from, to)| from.len() == to.len()) else { continue };
            let is_on_the_way = |share: f64| {
                let wanted = from.iter().zip(&to).map(|(from, to)| from + (to - from) * timing.ease.at(share));
                at(share)
                    .is_some_and(|own| own.iter().zip(wanted).all(|(own, wanted)| (own - wanted).abs() <= tolerance))
            };
            // Colours mix in another space than a browser's, which is no reason for more keyframes.
            let is_color = matches!(property, Property::Fill | Property::Stroke);
            if only_eases
                && ((is_color && from != to && self.timeline.clips()[change.clip].tracks.is_empty())
                    || PROBES.into_iter().all(is_on_the_way))
            {
                ends.iter_mut().zip([from, to]).for_each(|(text, value)| _ = write!(text, " {};", write(&value)));
                continue;
            }
            let sample =
                |step: u32| Some((step, at(f64::from(step) / f64::from(STEPS)).filter(|own| own.len() == from.len())?));
            let mut keys = Track::fit(&(0..=STEPS).filter_map(sample).collect::<Series>(), tolerance).keys;
            let [first, last] = [keys[0].clone(), keys[keys.len() - 1].clone()];
            keys.splice(..0, (first.frame > 0).then_some(Key { frame: 0, ease: Ease::Linear, ..first }));
            keys.extend((last.frame < STEPS).then_some(Key { frame: STEPS, ..last }));
            let lines = keys.iter().map(|key| {
                let easing = match key.ease {
                    Ease::Hold if key.frame < STEPS => " animation-timing-function: step-end;".into(),
                    Ease::Bezier(handles) => {
                        format!(" animation-timing-function: cubic-bezier({});", joined(handles, ", "))
                    }
                    _ => String::new(),
                };
                format!(
                    "  {}% {{ {};{easing} }}\n",
                    Number(f64::from(100 * key.frame) / f64::from(STEPS)),
                    write(&key.value)
                )
            });
            others.push((lines.collect(), "linear".into()));
        }
        let [from, to] = ends;
        let shared =
            (!from.is_empty()).then(|| (format!("  from {{{from} }}\n  to {{{to} }}\n"), self.easings.of_ease(timing)));
        shared.into_iter().chain(others).collect()
    }

    /// `None` for a property that has no numbers.
    fn declaration(&self, change: &Change, (name, property): (&'static str, Property)) -> Option<Declaration> {
        let (timeline, [start, end]) = (self.timeline, self.span(change.clip));
        let object = &timeline.objects()[change.object.index()];
        let unit = f64::from(timeline.settings().size[1]) / FRAME_HEIGHT;
        let pixels = move |units: f64| Number::rounded(units * unit, 2);
        let plain = |value: &[f64]| joined(value.iter().map(|&number| Number::rounded(number, 4)), " ");
        let (length, share) = (0.25 / unit, 0.002);
        let declare = |tolerance: f64, write: Box<WriteValue>| Some(Declaration { property, tolerance, write });
        let simple = |css: &'static str| declare(share, Box::new(move |value| format!("{css}: {}", plain(value))));
        let color = |css: &'static str| {
            declare(
                2.0,
                Box::new(move |value| {
                    format!("{css}: {}", Color::from_bytes(std::array::from_fn(|part| value[part].round() as u8)))
                }),
            )
        };
        let is_text = [change.object]
            .into_iter()
            .chain(object.owner())
            .any(|id| timeline.objects()[id.index()].spec.own("text").is_some());
        match (name, object.maker) {
            ("at", _) => {
                // An element is laid out where it starts, or where it ends if it moves in.
                let rests = if timeline.clips()[change.clip].maker == "move_in" { end - INSTANT } else { start };
                let rest = numbers(&timeline.value_of(change.object, property, rests))?;
                declare(
                    length,
                    Box::new(move |at| {
                        format!("translate: {}px {}px", pixels(at[0] - rest[0]), pixels(rest[1] - at[1]))
                    }),
                )
            }
            ("rotation", _) => {
                declare(share, Box::new(|angle| format!("rotate: {}deg", Number::rounded(-angle[0].to_degrees(), 2))))
            }
            ("scale", _) => simple("scale"),
            ("opacity", _) => simple("opacity"),
            ("shown", _) => match timeline.reveal_of(change.object, start.midpoint(end)) {
                Some(Reveal::Grow) => simple("scale"),
                Some(Reveal::Draw) => {
                    declare(share, Box::new(move |shown| format!("stroke-dasharray: {} 1", plain(shown))))
                }
                _ => simple("opacity"),
            },
            ("trim", _) => declare(
                share,
                Box::new(move |it| {
                    format!("stroke-dasharray: {} 1; stroke-dashoffset: {}", plain(&[it[1] - it[0]]), plain(&[-it[0]]))
                }),
            ),
            ("fill", _) => color(if is_text { "color" } else { "background-color" }),
            ("stroke", _) => color("border-color"),
            ("stroke_width", _) => declare(
                0.1,
                Box::new(move |width| format!("border-width: {}px", pixels(width[0] * FRAME_HEIGHT / 1080.0))),
            ),
            ("blur", _) => declare(length, Box::new(move |blur| format!("filter: blur({}px)", pixels(blur[0])))),
            ("width", _) => declare(length, Box::new(move |width| format!("width: {}px", pixels(width[0])))),
            ("size", _) if is_text => {
                declare(length, Box::new(move |size| format!("font-size: {}px", pixels(size[0]))))
            }
            ("radius", "rect" | "square") => {
                declare(length, Box::new(move |radius| format!("border-radius: {}px", pixels(radius[0]))))
            }
            ("size", _) | ("radius", "circle" | "dot") => {
                let factor = if name == "radius" { 2.0 } else { 1.0 };
                declare(
                    length,
                    Box::new(move |size| {
                        format!(
                            "width: {}px; height: {}px",
                            pixels(factor * size[0]),
                            pixels(factor * size[size.len() - 1])
                        )
                    }),
                )
            }
            _ => declare(share, Box::new(move |value| format!("--{}: {}", identifier(name), plain(value)))),
        }
    }
}

//! SVG elements whose attributes follow tracks.

use std::fmt::{self, Display, Write};
use std::ops::Range;

use super::bake::{Ease, Key, Track};
use super::numbers::{Number, joined};

/// A jump comes so many seconds before its frame, so that rounding in a browser cannot put it after.
const EARLY: f64 = 0.001;

#[derive(Clone, Copy)]
pub struct Clock {
    pub fps: f64,
    /// The frames after which everything repeats, if it does.
    pub period: Option<u32>,
}

#[derive(Clone)]
pub struct Element {
    tag: &'static str,
    clock: Clock,
    attributes: String,
    content: String,
}

impl Element {
    pub fn new(tag: &'static str, clock: Clock) -> Self {
        Self { tag, clock, attributes: String::new(), content: String::new() }
    }

    /// The length of its attributes' text.
    pub fn size(&self) -> usize {
        self.attributes.len()
    }

    pub fn with(mut self, name: &str, value: impl Display) -> Self {
        _ = write!(self.attributes, " {name}=\"{value}\"");
        self
    }

    pub fn holding(mut self, content: impl Display) -> Self {
        _ = write!(self.content, "{content}");
        self
    }

    /// `write` gives the attribute at a value of the track.
    pub fn animated(self, name: &str, track: &Track, write: impl Fn(&[f64]) -> String) -> Self {
        let values: Vec<String> = track.keys.iter().map(|key| write(&key.value)).collect();
        self.with(name, &values[0]).with_animation(
            format_args!("animate attributeName=\"{name}\""),
            &track.keys,
            &values,
        )
    }

    pub fn number(self, name: &str, track: &Track, column: usize) -> Self {
        self.animated(name, track, |value| Number(value[column]).to_string())
    }

    /// An opacity, unless that is always 1.
    pub fn faded(self, name: &str, track: &Track) -> Self {
        if track.is_still() && track.first() == [1.0] { self } else { self.number(name, track, 0) }
    }

    pub fn transformed(self, kind: &str, track: &Track, write: impl Fn(&[f64]) -> String) -> Self {
        let values: Vec<String> = track.keys.iter().map(|key| write(&key.value)).collect();
        let start = format_args!("animateTransform attributeName=\"transform\" type=\"{kind}\"");
        self.with("transform", format_args!("{kind}({})", values[0])).with_animation(start, &track.keys, &values)
    }

    /// Displays it only during `life`. `outer` is the life of its parent.
    pub fn shown(self, life: Range<u32>, outer: &Range<u32>) -> Self {
        let (comes, goes) = (outer.start < life.start, life.end < outer.end);
        let steps = [comes.then(|| (life.start - 1, 0.0)), Some((life.start, 1.0)), goes.then_some((life.end, 0.0))];
        let keys =
            steps.into_iter().flatten().map(|(frame, value)| Key { frame, value: [value].into(), ease: Ease::Hold });
        let display = |value: &[f64]| if value[0] > 0.0 { "inline" } else { "none" }.into();
        if comes || goes { self.animated("display", &Track { keys: keys.collect() }, display) } else { self }
    }

    fn with_animation(self, start: impl Display, keys: &[Key], values: &[String]) -> Self {
        if values.iter().all(|value| *value == values[0]) {
            return self;
        }
        let Clock { fps, period } = self.clock;
        let is_discrete = (1..keys.len()).all(|at| keys[at - 1].ease == Ease::Hold || values[at - 1] == values[at]);
        // Each a time, a value and the way on from there.
        let mut stops: Vec<(f64, &str, Ease)> = Vec::new();
        for (at, (key, value)) in keys.iter().zip(values).enumerate() {
            let time = f64::from(key.frame) / fps;
            let is_jump = at > 0 && keys[at - 1].ease == Ease::Hold && values[at - 1] != *value;
            let early = time - EARLY.min(0.25 / fps);
            if is_jump {
                stops.extend((!is_discrete).then_some((early, &*values[at - 1], Ease::Linear)));
                stops.push((early, value, Ease::Linear));
            }
            if at == 0 || (!is_discrete && (!is_jump || key.ease != Ease::Hold)) {
                stops.push((time, value, key.ease));
            }
        }
        if let Some(period) = period.map(|frames| f64::from(frames) / fps) {
            stops.retain(|stop| stop.0 <= period);
            stops.splice(..0, (stops[0].0 > 0.0).then_some((0.0, stops[0].1, Ease::Linear)));
            stops.push((period, stops[stops.len() - 1].1, Ease::Linear));
        } else if is_discrete {
            stops.push((stops[stops.len() - 1].0 + EARLY, stops[stops.len() - 1].1, Ease::Linear));
        }

        let [begin, end] = [stops[0].0, stops[stops.len() - 1].0].map(|time| Number::rounded(time, 5).0);
        let decimals = (end - begin).log10().ceil().max(-1.0) as i32 + 5;
        let times = stops.iter().map(|stop| {
            Number::rounded(((stop.0 - stops[0].0) / (stops[stops.len() - 1].0 - stops[0].0)).min(1.0), decimals).0
        });
        let mut text = format!("<{start} values=\"{}\"", joined(stops.iter().map(|stop| stop.1), ";"));
        if stops.len() > 2 || is_discrete || matches!(stops[0].2, Ease::Bezier(_)) {
            _ = write!(text, " keyTimes=\"{}\"", joined(times, ";"));
        }
        let eases =
            stops[..stops.len() - 1].iter().map(|stop| if let Ease::Bezier(own) = stop.2 { Some(own) } else { None });
        if is_discrete {
            text += " calcMode=\"discrete\"";
        } else if eases.clone().any(|ease| ease.is_some()) {
            let splines = eases.map(|ease| joined(ease.unwrap_or([0.0, 0.0, 1.0, 1.0]), " "));
            _ = write!(text, " calcMode=\"spline\" keySplines=\"{}\"", joined(splines, ";"));
        }
        let ending = if period.is_some() { "repeatCount=\"indefinite\"" } else { "fill=\"freeze\"" };
        self.holding(format_args!("{text} begin=\"{begin}\" dur=\"{}\" {ending}/>", Number::rounded(end - begin, 5).0))
    }
}

impl Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tag, attributes, content, .. } = self;
        if content.is_empty() {
            write!(f, "<{tag}{attributes}/>")
        } else {
            write!(f, "<{tag}{attributes}>{content}</{tag}>")
        }
    }
}

//! Clips for developers who build the motion again in their own code: targets, values and timing, as JSON and as CSS.

mod css;

use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json, json};

use crate::scene::changes::Change;
use crate::scene::property::Property;
use crate::scene::{ObjectId, Timeline};

/// A clip lists at most this many targets, and only counts the rest.
const MOST_TARGETS: usize = 50;
/// A clip's last value is read this long before its end, since something else may happen just then.
const INSTANT: f64 = 1e-7;

pub struct Handoff<'a> {
    timeline: &'a Timeline,
    name_of: &'a dyn Fn(ObjectId) -> String,
    changes: FxHashMap<usize, Vec<Change>>,
    easings: css::Easings,
}

/// The numbers of a spring that moves just as a clip does, in real seconds.
pub struct Spring {
    pub stiffness: f64,
    pub damping: f64,
    pub mass: f64,
    /// The starting speed, where 1 is the whole distance in a second.
    pub velocity: f64,
}

fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4 + 0.0
}

fn tidied(value: Json) -> Json {
    match value {
        Json::Number(number) => json!(number.as_f64().map(rounded)),
        Json::Array(list) => list.into_iter().map(tidied).collect(),
        other => other,
    }
}

impl<'a> Handoff<'a> {
    pub fn new(timeline: &'a Timeline, name_of: &'a dyn Fn(ObjectId) -> String) -> Self {
        Self { timeline, name_of, changes: timeline.changes(), easings: css::Easings::default() }
    }

    fn changes_of(&self, clip: usize) -> &[Change] {
        self.changes.get(&clip).map_or(&[], Vec::as_slice)
    }

    /// The properties of a change, without those that it leaves as they are.
    fn moving<'c>(&'c self, change: &'c Change) -> impl Iterator<Item = (&'static str, Property)> + 'c {
        let [start, end] = self.span(change.clip);
        change.properties.iter().copied().filter(move |&(_, property)| {
            let at =
                |share: f64| self.timeline.value_of(change.object, property, start + share * (end - start - INSTANT));
            let first = at(0.0);
            first.is_null() || start == end || [1.0].into_iter().chain(css::PROBES).any(|share| at(share) != first)
        })
    }

    /// A clip and those inside it.
    pub fn family(&self, clip: usize) -> impl Iterator<Item = usize> {
        let clips = self.timeline.clips();
        let inside = (clip + 1..clips.len()).take_while(move |&other| clips[other].depth > clips[clip].depth);
        [clip].into_iter().chain(inside.filter(|&other| !clips[other].is_stagger_child))
    }

    /// When a clip really moves: its slot, in its first pass if it goes on for ever.
    fn span(&self, clip: usize) -> [f64; 2] {
        let own = &self.timeline.clips()[clip];
        let length = if own.forever { own.duration } else { own.end - own.start };
        own.timing.slot.map(|share| own.start + share * length)
    }

    /// Whether all that is around a clip leaves its progress to its own easing, in the first of so many passes.
    fn only_eases(&self, clip: usize, passes: f64) -> bool {
        let ([start, end], ease) = (self.span(clip), &self.timeline.clips()[clip].timing.ease);
        let progress = |share: f64| self.timeline.trace(clip, start + share * (end - start) / passes).easing;
        css::PROBES.into_iter().all(|share| (progress(share) - ease.at(share)).abs() < 1e-4)
    }

    /// `None` unless its easing is a spring and nothing bends its time. A `duration`, a slot or a container stretches a spring.
    pub fn spring(&self, clip: usize) -> Option<Spring> {
        let mover = self.changes_of(clip).first().map_or(clip, |change| change.clip);
        let ([start, end], timing) = (self.span(mover), &self.timeline.clips()[mover].timing);
        let [stiffness, damping, mass, velocity] =
            timing.ease.spring().filter(|_| start < end && self.only_eases(mover, timing.times))?;
        let haste = timing.ease.natural_duration()? * timing.times / (end - start);
        let [stiffness, damping, velocity] =
            [stiffness * haste * haste, damping * haste, velocity * haste].map(rounded);
        Some(Spring { stiffness, damping, mass, velocity })
    }

    pub fn json(&self, clip: usize) -> Json {
        let own = &self.timeline.clips()[clip];
        let target = |change: &Change| {
            let [start, end] = self.span(change.clip);
            let ends = |property| {
                [start, end - INSTANT].map(|time| tidied(self.timeline.value_of(change.object, property, time)))
            };
            let properties = self.moving(change).map(|(name, property)| {
                let [from, to] = ends(property);
                (name.to_owned(), json!({ "from": from, "to": to }))
            });
            json!({
                "target": (self.name_of)(change.object),
                "start": rounded(start),
                "duration": rounded(end - start),
                "properties": properties.collect::<Map<_, _>>(),
                "keyframes": self.sheet([change].into_iter(), own.start),
            })
        };
        let spring = self.spring(clip).map(|Spring { stiffness, damping, mass, velocity }| {
            json!({
                "stiffness": stiffness, "damping": damping, "mass": mass, "velocity": velocity,
                "response": rounded(std::f64::consts::TAU * (mass / stiffness).sqrt()),
                "damping_ratio": rounded(damping / (2.0 * (stiffness * mass).sqrt())),
            })
        });
        let changes = self.changes_of(clip);
        json!({
            "name": own.name.as_deref(),
            "verb": own.maker,
            "start": own.start,
            "duration": own.end - own.start,
            "css": self.easings.of_clip(self.timeline, clip),
            "spring": spring,
            "targets": changes.iter().take(MOST_TARGETS).map(target).collect::<Vec<_>>(),
            "target_count": changes.len(),
        })
    }

    /// The CSS of a clip and of those inside it, timed from its start.
    pub fn css(&self, clip: usize) -> String {
        let changes = self.family(clip).flat_map(|clip| self.changes_of(clip)).take(MOST_TARGETS);
        self.sheet(changes, self.timeline.clips()[clip].start)
    }
}

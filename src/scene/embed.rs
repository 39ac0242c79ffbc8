//! Scenes within a scene: when each runs at its own speed, its marks, and its picture.

use std::path::PathBuf;
use std::sync::Arc;

use glam::DAffine2;

use super::action::Action;
use super::channel::When;
use super::property::Property;
use super::time::snap;
use super::{ObjectId, Sampler, Timeline};
use crate::frame::{DrawPath, Frame, Item, Layer};
use crate::shape::{DrawStyle, LayerEffects, Mask, Paint, primitive};
use crate::timing::Color;

/// The first two keys of a kind that [embeds](super::kind::Kind::embedded) a scene.
pub const TIME: Property = Property::Own(0);
pub const VOLUME: Property = Property::Own(1);

/// A scene that an object shows.
#[derive(Debug)]
pub struct Embedded {
    pub timeline: Arc<Timeline>,
    pub path: PathBuf,
}

impl Embedded {
    /// Its file's name, without the ending.
    pub fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    /// Its picture at a time, cut off at its frame, under `scene_from_frame`. All of it is picked as `owner`, unless
    /// the `outer` scene tells origins.
    ///
    /// A picture that `is_flat` has no depth: its spaces are the plain paths that their members are seen as.
    pub(super) fn picture(
        &self,
        outer: &Sampler<'_>,
        time: f64,
        is_flat: bool,
        scene_from_frame: DAffine2,
        owner: ObjectId,
        opacity: f64,
    ) -> Item {
        let Frame { background, camera, mut items } =
            self.timeline.at(time).telling_origins(outer.tells_origins).draw(is_flat);
        let first = outer.tells_origins.then(|| outer.timeline.first_owner_in(owner));
        let transform = scene_from_frame * camera;
        for item in &mut items {
            if transform != DAffine2::IDENTITY {
                item.magnify(transform);
            }
            item.map_owners(&|own| first.map_or(owner.0, |first| first.saturating_add(own)));
        }
        let frame = primitive::rect(self.timeline.settings.frame_size(), 0.0).pieces.remove(0);
        let filled = |color: Color| {
            let (outline, transform) = (frame.outline.clone(), scene_from_frame * frame.transform);
            let (style, paint) = (DrawStyle::Fill(frame.rule), Paint::Solid(color));
            Item::Path(DrawPath { outline, transform, style, paint, opacity: 1.0, owner: owner.0 })
        };
        items.splice(0..0, (background.a > 0.0).then(|| filled(background)));
        let mask = Some(Mask { content: vec![filled(Color::WHITE)], luminance: false });
        Item::Layer(Box::new(Layer { items, effects: LayerEffects { mask, ..LayerEffects::faded(opacity as f32) } }))
    }
}

/// A span in which an embedded scene runs forwards at its own speed. Its times are on the script's clock.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    pub embed: ObjectId,
    pub span: [f64; 2],
    /// When the scene's own time is, or would be, 0.
    pub origin: f64,
}

/// Gives every object of a scene and of the scenes in it a number of its own. The scene's own objects come first.
#[derive(Clone, Debug)]
pub(super) struct Numbering {
    /// Each embed, with the number of the first object of its scene.
    pub embeds: Vec<(ObjectId, u32)>,
    /// How many numbers are taken.
    count: u32,
}

impl Timeline {
    pub(super) fn numbering(&self) -> &Numbering {
        self.numbering.get_or_init(|| {
            let mut count = self.objects.len() as u32;
            let mut take = |more: u32| {
                let first = count;
                count = count.saturating_add(more);
                first
            };
            let embeds = self.embeds().map(|(id, embedded)| (id, take(embedded.timeline.numbering().count))).collect();
            Numbering { embeds, count }
        })
    }

    /// The number of the first object of the scene that an object embeds.
    fn first_owner_in(&self, embed: ObjectId) -> u32 {
        let embeds = &self.numbering().embeds;
        embeds[embeds.partition_point(|own| own.0 < embed)].1
    }

    /// The scene that an object embeds.
    pub(crate) fn embedded(&self, id: ObjectId) -> Option<&Embedded> {
        self.objects[id.index()].spec.kind.embedded()
    }

    /// From the frame of the scene that an object embeds to this scene's frame, at a time.
    #[cfg(feature = "studio")]
    pub(crate) fn frame_from_embedded(&self, id: ObjectId, time: f64) -> DAffine2 {
        let scene = self.at(time);
        let camera = if scene.is_fixed(id) { DAffine2::IDENTITY } else { scene.camera() };
        camera * scene.scene_from_object(id) * scene.object(id).geometry.object_from_art()
    }

    pub(super) fn embeds(&self) -> impl Iterator<Item = (ObjectId, &Embedded)> {
        let objects = self.objects_with_ids().filter(|(_, object)| object.spec.traits.is_embed);
        objects.filter_map(|(id, object)| Some((id, object.spec.kind.embedded()?)))
    }

    /// Each `run` that takes time, in order: its object, its place, and the seconds that progress 1 stands for.
    pub(crate) fn runs_of_embeds(&self) -> Vec<(ObjectId, When, f64)> {
        let mut runs = Vec::new();
        for (id, _) in self.embeds() {
            for operation in self.objects[id.index()].operations(TIME) {
                let is_timed = operation.when.clip.is_some_and(|clip| !self.clips.list[clip.index()].is_instant);
                if let (Action::Run { seconds, .. }, true) = (&operation.action, is_timed) {
                    runs.push((id, operation.when, *seconds));
                }
            }
        }
        runs.sort_by(|a, b| a.1.opens.total_cmp(&b.1.opens).then(a.1.script_order.cmp(&b.1.script_order)));
        runs
    }

    /// The script's own marks, and those that its runs bring, in order. The times are on the script's clock.
    pub(super) fn all_marks(&self) -> Vec<(String, f64)> {
        let mut marks = self.marks.clone();
        let mut taken: rustc_hash::FxHashSet<String> =
            marks.iter().map(|mark| mark.0.clone()).chain(["end".into()]).collect();
        for (id, when, seconds) in self.runs_of_embeds() {
            let embedded = self.embedded(id).expect("only an embed is run");
            let stem = embedded.stem();
            let mut names = (1..).map(|count| if count == 1 { stem.clone() } else { format!("{stem}-{count}") });
            let name = names.find(|name| !taken.contains(name)).expect("there are names without end");
            let own = embedded.timeline.marks().iter();
            let own = own.filter_map(|(mark, time)| {
                Some((format!("{name}/{mark}"), self.time_of_reaching(when, *time, seconds)?))
            });
            marks.extend(
                [(name.clone(), when.opens)].into_iter().chain(own).filter(|mark| taken.insert(mark.0.clone())),
            );
        }
        marks.sort_by(|a, b| a.1.total_cmp(&b.1));
        marks
    }

    /// When the `run` at `when` first brings an embedded scene to its own `time`. Progress 1 stands for `seconds`.
    fn time_of_reaching(&self, when: When, time: f64, seconds: f64) -> Option<f64> {
        const PROBES: u32 = 512;
        let clip = when.clip?;
        let beyond = |at: f64| Some(self.clips.progress(clip, at, None)?.eased * seconds - time);
        let is_there = |at: f64| beyond(at).is_some_and(|beyond| beyond.abs() < 1e-7);
        let end = when.settles.min(self.clips.run(self.clips.list[clip.index()].clock.run).end);
        if let Some(at) = [when.opens + time, when.opens].into_iter().find(|&at| at <= end + 1e-7 && is_there(at)) {
            return Some(snap(at));
        }
        let probes = (0..=PROBES).map(|index| when.begins + (end - when.begins) * f64::from(index) / f64::from(PROBES));
        let mut probes = probes.filter_map(|at| Some((at, beyond(at)?)));
        let (first, side) = probes.next()?;
        let is_short = |at: f64| beyond(at).is_some_and(|beyond| beyond * side.signum() > 1e-12);
        let (passed, _) = probes.find(|probe| !is_short(probe.0))?;
        Some(snap(bisect(first.max(passed - (end - when.begins) / f64::from(PROBES)), passed, is_short)))
    }

    /// The passes of every embed, in a scene that ends at `end`.
    ///
    /// They are read off each one's `time`, so containers, repeats, stops and tweens need no rules of their own.
    pub(super) fn find_passes(&self, end: f64) -> Vec<Pass> {
        /// The fewest probes for one operation, and the most.
        const PROBES: [f64; 2] = [16.0, 200_000.0];
        let mut passes: Vec<Pass> = Vec::new();
        for (embed, embedded) in self.embeds() {
            let (duration, first) = (embedded.timeline.duration(), passes.len());
            let own_time = |time: f64| Sampler::new(self, time, None).value(embed, TIME).number();
            for operation in self.objects[embed.index()].operations(TIME) {
                let [from, to] = [operation.when.begins, operation.when.settles.min(end)];
                let step = (duration.min(to - from) / PROBES[0]).max((to - from) / PROBES[1]);
                let mut time = from + step / 2.0;
                while time < to && step > 1e-5 {
                    let origin = time - own_time(time);
                    let holds = |at: f64| (own_time(at) - (at - origin)).abs() < 1e-7;
                    let known = passes[first..].iter().rfind(|pass| (pass.span[0]..=pass.span[1]).contains(&time));
                    if let Some(known) = known {
                        time = known.span[1];
                    } else if (0.0..duration).contains(&(time - origin))
                        && (holds(time + step / 4.0) || holds(time - step / 4.0))
                    {
                        let span = [origin.max(0.0), (origin + duration).min(end)]
                            .map(|limit| snap(holds_until(time, limit, holds)));
                        passes.push(Pass { embed, span, origin: snap(origin) });
                        time = span[1].max(time);
                    }
                    time += step;
                }
            }
        }
        passes
    }

    /// The stretches of a pass that are not skipped. Each is on the embedded scene's clock, and comes with the seconds
    /// to add for the viewer's clock.
    pub(crate) fn shown_of(&self, pass: Pass) -> impl Iterator<Item = ([f64; 2], f64)> {
        let stretches = self.cuts.shown(pass.span);
        stretches.map(move |(span, cut)| (span.map(|time| time - pass.origin), pass.origin - cut))
    }
}

/// How far from `from` towards `limit` something `holds` without a break.
fn holds_until(from: f64, limit: f64, holds: impl Fn(f64) -> bool) -> f64 {
    const PROBES: u32 = 16;
    // At the very end of one pass, the next may have begun.
    let last = limit + (from - limit).signum() * 1e-6;
    let probes = (0..=PROBES).map(|index| from + (last - from) * f64::from(index) / f64::from(PROBES));
    let broken = probes.clone().zip(probes.skip(1)).find(|pair| !holds(pair.1));
    broken.map_or(limit, |(inside, outside)| bisect(inside, outside, holds))
}

/// Where something that `holds` at `inside` and not at `outside` stops holding.
fn bisect(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..48 {
        let middle = inside.midpoint(outside);
        *if holds(middle) { &mut inside } else { &mut outside } = middle;
    }
    outside
}

//! A loaded scene.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::clip::Clips;
use super::embed::{Numbering, Pass};
use super::object::Object;
use super::property::Property;
use super::soundtrack::PlacedSound;
use super::steps::{Assignment, Step};
use super::time::Cuts;
use super::value::PropertyValue;
use super::{Clip, ObjectId, Sampler, Site};
use crate::diagnostic::{Diagnostic, Result};
use crate::frame::{FRAME_HEIGHT, Frame};
use crate::shape::space::inverted;
use crate::shape::{Outline, primitive};
use crate::timing::Color;
use crate::transcript::Transcript;

/// What `scene{}` sets.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// Frames a second.
    pub fps: f64,
    /// The colour under everything.
    pub background: Color,
    /// The share of a frame, centred on its time, over which the picture is averaged: see [`Timeline::shutter`].
    pub motion_blur: f64,
}

impl Settings {
    /// The frame's width and height in scene units.
    pub fn frame_size(&self) -> DVec2 {
        let [width, height] = self.size.map(f64::from);
        DVec2::new(FRAME_HEIGHT * width / height, FRAME_HEIGHT)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            size: [1920, 1080],
            fps: 60.0,
            background: Color::from_bytes([0x14, 0x16, 0x1c, 0xff]),
            motion_blur: 0.0,
        }
    }
}

/// A `value` with a `range`.
#[derive(Clone, Debug, PartialEq)]
pub struct Slider {
    /// Its name, if it has one.
    pub label: String,
    /// The call whose first entry is the number.
    pub site: Site,
    /// The number that the script gives.
    pub value: f64,
    /// The least and the most that the slider offers.
    pub range: [f64; 2],
}

/// The places that an object has been, at an even rate, in the space of [`Self::scene_from_trail`].
#[derive(Clone, Debug)]
pub(crate) struct Trail {
    pub trace: ObjectId,
    pub of: ObjectId,
    pub start: f64,
    pub points: Vec<DVec3>,
    /// The outline of all the points as seen from above, and the length along it to each point. It is asked for only
    /// once the trail is complete.
    pub whole: OnceLock<(Outline, Vec<f64>)>,
}

impl Trail {
    /// Points a second.
    const RATE: f64 = 120.0;

    /// The moment of the next point to record.
    pub fn next_time(&self) -> f64 {
        self.start + self.points.len() as f64 / Self::RATE
    }

    /// Where the traced object is at the sampler's moment.
    pub fn head(&self, scene: &Sampler<'_>) -> DVec3 {
        let point = scene.location(scene.successor(self.of));
        inverted(self.scene_from_trail(scene)).transform_point3(point)
    }

    /// The space of the innermost group that holds both the trace and the traced object, or else the scene's. That
    /// group moves the trail already, so its movement must not be recorded too.
    pub fn scene_from_trail(&self, scene: &Sampler<'_>) -> DAffine3 {
        let shared = scene.ancestors(self.trace).find(|&group| scene.is_within(self.of, group));
        shared.map_or(DAffine3::IDENTITY, |group| scene.space_from_members(group))
    }

    /// Forgets the points after `time`, which are then recorded again.
    pub fn truncate(&mut self, time: f64) {
        self.points.truncate((((time - self.start) * Self::RATE).floor() + 1.0) as usize);
    }

    fn indices(&self, span: [f64; 2]) -> [usize; 2] {
        span.map(|time| (((time - self.start) * Self::RATE).ceil() as usize).min(self.points.len()))
    }

    pub fn between(&self, from: f64, to: f64) -> impl Iterator<Item = DVec3> {
        let [first, end] = self.indices([from, to]);
        self.points.iter().take(end).skip(first).copied()
    }

    /// Marks the outline of the points [`between`](Self::between) two times and a `head` as a trim of the whole trail, if
    /// the head lies on that.
    pub fn as_trim(&self, outline: Outline, span: [f64; 2], head: DVec3) -> Outline {
        const NEAR: f64 = 1e-3;
        let flat = |index: usize| self.points[index.min(self.points.len() - 1)].truncate();
        let [first, end] = self.indices(span);
        if first >= end {
            return outline;
        }
        let (whole, lengths) = self.whole.get_or_init(|| {
            let mut points: Vec<DVec2> = self.points.iter().map(|point| point.truncate()).collect();
            let steps = (0..points.len()).map(|index| points[index].distance(points[index.saturating_sub(1)]));
            let lengths = steps
                .scan(0.0, |sum, step| {
                    *sum += step;
                    Some(*sum)
                })
                .collect();
            points.dedup();
            (Outline::new(primitive::polyline(points)), lengths)
        });
        let (last, way, total) = (flat(end - 1), flat(end) - flat(end - 1), lengths[lengths.len() - 1]);
        let along = (head.truncate() - last).dot(way.normalize_or_zero()).clamp(0.0, way.length());
        let is_on = total > 0.0 && head.truncate().distance(last + way.normalize_or_zero() * along) < NEAR;
        if is_on {
            outline.as_trim_of(whole.clone(), [lengths[first] / total, (lengths[end - 1] + along) / total])
        } else {
            outline
        }
    }
}

/// An object with no parent, and a span that covers every time at which any of it is on screen.
#[derive(Clone, Debug)]
pub(super) struct Root {
    pub id: ObjectId,
    pub span: RangeInclusive<f64>,
}

/// All that a script recorded. The picture is a pure function of it and the time, so any seek costs one frame.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    pub(super) settings: Settings,
    pub(super) duration: f64,
    pub(super) objects: Vec<Object>,
    pub(super) roots: Vec<Root>,
    /// For each space, the objects with no parent that are drawn in it. They are no roots meanwhile.
    pub(super) guests: FxHashMap<ObjectId, Vec<Root>>,
    pub(super) has_warps: bool,
    pub(super) has_dims: bool,
    pub(super) has_spaces: bool,
    /// Offsets to the properties of a space's eye, while the studio looks round that space.
    pub(super) look: Vec<(ObjectId, Property, f64)>,
    /// While the body of an `animate` is rehearsed: what it has assigned, which outranks the channels.
    pub(super) rehearsed: FxHashMap<ObjectId, Vec<(Property, PropertyValue)>>,
    pub(super) clips: Clips,
    pub(super) cuts: Cuts,
    /// In the order of their traces' ids.
    pub(super) trails: Vec<Trail>,
    pub(super) marks: Vec<(String, f64)>,
    pub(super) sounds: Vec<PlacedSound>,
    /// On the script's clock.
    pub(super) script_transcript: Transcript,
    /// The same lines on the viewer's clock. It is empty until the timeline is sealed.
    pub(super) transcript: Transcript,
    /// Known once the timeline is sealed.
    pub(crate) passes: Vec<Pass>,
    /// How many embeds it has, with those inside them.
    pub(super) embed_count: usize,
    pub(super) numbering: OnceLock<Numbering>,
    pub(super) sliders: Vec<Slider>,
    pub(super) inputs: Vec<PathBuf>,
    /// The path and the text of each Luau file, which its sites index.
    #[cfg_attr(not(feature = "studio"), expect(dead_code))]
    pub(super) scripts: Vec<(PathBuf, Arc<str>)>,
    /// In the order in which they were called.
    pub(super) steps: Vec<Step>,
    pub(super) assignments: Vec<Assignment>,
}

impl Timeline {
    /// A scene of this length in which nothing happens.
    pub(crate) fn blank(settings: Settings, duration: f64) -> Self {
        Self { settings, duration, ..super::build::Recorder::default().timeline }
    }

    /// Its size, frame rate and background.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Its length in seconds.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// Its named times, in order.
    pub fn marks(&self) -> &[(String, f64)] {
        &self.marks
    }

    /// Its values that have a range.
    pub fn sliders(&self) -> &[Slider] {
        &self.sliders
    }

    /// Every file that the script read or looked for: itself, its modules and its assets.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// Its animations, each container before its children.
    pub fn clips(&self) -> &[Clip] {
        &self.clips.list
    }

    /// The calls that played, started, waited and marked, in order.
    pub(crate) fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub(crate) fn assignments(&self) -> &[Assignment] {
        &self.assignments
    }

    /// Its objects, in the order of their ids.
    pub(crate) fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// Each object with its id, in the order of making.
    pub(super) fn objects_with_ids(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        (0..).map(ObjectId).zip(&self.objects)
    }

    /// Lets the studio name the clips by the script's own words.
    pub(crate) fn set_clip_label(&mut self, clip: usize, label: String) {
        self.clips.list[clip].label = label;
    }

    /// Adds to the numbers that decide how spaces are seen, and changes nothing else.
    #[cfg(feature = "studio")]
    pub(crate) fn set_look(&mut self, offsets: Vec<(ObjectId, Property, f64)>) {
        self.look = offsets;
    }

    /// The time that `text` names: seconds, a mark or `end`.
    pub fn time_of(&self, text: &str) -> Result<f64> {
        match (self.marks.iter().find(|mark| mark.0 == text), text.trim().parse::<f64>()) {
            (_, Ok(seconds)) if seconds.is_finite() && seconds >= 0.0 => Ok(seconds),
            (Some(mark), _) => Ok(mark.1),
            (None, Ok(_)) => Err(Diagnostic::error(format!("the time {text} is not a number of seconds from 0 up"))),
            _ if text == "end" => Ok(self.duration),
            _ => Err(Diagnostic::unknown("mark", text, self.marks.iter().map(|mark| mark.0.as_str()).chain(["end"]))),
        }
    }

    /// The times in a list with commas. The name of a mark may have commas of its own, if it stands alone.
    pub(crate) fn times_of(&self, list: &str) -> Result<Vec<f64>> {
        match self.time_of(list) {
            Ok(time) => Ok(vec![time]),
            Err(_) => list.split(',').map(|time| self.time_of(time.trim())).collect(),
        }
    }

    /// The picture at `time`; outside the scene, that of its nearer end.
    pub fn frame(&self, time: f64) -> Frame {
        self.at(time).draw(false)
    }

    pub(super) fn at(&self, time: f64) -> Sampler<'_> {
        Sampler::new(self, self.cuts.to_script_time(time.min(self.duration).max(0.0)), None)
    }

    pub(super) fn trail(&self, trace: ObjectId) -> Option<&Trail> {
        self.trails.binary_search_by_key(&trace, |trail| trail.trace).ok().map(|index| &self.trails[index])
    }

    /// Its parent, that one's parent, and so on.
    pub(crate) fn ancestors(&self, id: ObjectId) -> impl Iterator<Item = ObjectId> {
        std::iter::successors(self.objects[id.index()].parent, |parent| self.objects[parent.index()].parent)
    }

    /// The object itself, and then its ancestors.
    pub(super) fn lineage(&self, id: ObjectId) -> impl Iterator<Item = ObjectId> {
        std::iter::once(id).chain(self.ancestors(id))
    }

    /// Its outermost ancestor, or itself if it has no parent.
    pub(super) fn root_of(&self, id: ObjectId) -> ObjectId {
        self.ancestors(id).last().unwrap_or(id)
    }
}

//! The timeline so far and the cursor: the writing of objects and operations, within the limits.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use glam::DVec3;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::measure_cache::MeasureCache;
use crate::diagnostic::Diagnostic;
use crate::scene::action::Action;
use crate::scene::channel::{Channel, Operation, When};
use crate::scene::clip::Run;
use crate::scene::kind::builtin;
use crate::scene::object::{Guest, Object};
use crate::scene::property::{Flag, Property};
use crate::scene::recorded::Take;
use crate::scene::steps::{Assignment, Step, StepKind};
use crate::scene::time::snap;
use crate::scene::timeline::Trail;
use crate::scene::value::PropertyValue;
use crate::scene::{
    CallStack, Fault, ObjectId, ObjectKey, Outcome, RunId, Sampler, Settings, Slider, Timeline, limits,
};
use crate::shape::plot::Samples;
use crate::transcript::{Line, Transcript};

/// Equal for two readings of the scene between which nothing has changed.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Moment {
    revision: u64,
    cursor: f64,
}

pub struct Recorder {
    pub(in crate::scene) timeline: Timeline,
    /// On the script's clock, which counts skipped spans.
    pub(super) cursor: f64,
    /// What rounding the cursor to the grid has left over, so that short steps do not drift.
    remainder: f64,
    /// Counts the calls and clips that write, which gives each its [`When::script_order`].
    script_order: u32,
    /// Counts changes to operations.
    revision: u64,
    bytes: usize,
    pub warnings: Vec<Fault>,
    /// How many keys have been made from each identity.
    key_counts: FxHashMap<u64, u64>,
    /// The objects that the animation being bound has written to.
    pub(super) touched: Vec<ObjectId>,
    /// While a function of the script is called for a clip that is being bound: the run of that clip.
    pub(super) rehearsing: Option<RunId>,
    /// The object whose glyphs were counted last, when, and how many it had.
    pub(super) last_glyph_count: Cell<Option<(ObjectId, Moment, usize)>>,
    pub(super) measure_cache: MeasureCache,
}

impl Default for Recorder {
    fn default() -> Self {
        let camera = Object { key: Some(ObjectKey(0)), ..Object::plain("camera", builtin::camera()) };
        Self {
            timeline: Timeline { objects: vec![camera], ..Timeline::default() },
            cursor: 0.0,
            remainder: 0.0,
            script_order: 0,
            revision: 0,
            bytes: 0,
            warnings: Vec::new(),
            key_counts: FxHashMap::default(),
            touched: Vec::new(),
            rehearsing: None,
            last_glyph_count: Cell::new(None),
            measure_cache: MeasureCache::default(),
        }
    }
}

impl Recorder {
    pub fn settings(&mut self) -> &mut Settings {
        &mut self.timeline.settings
    }

    /// Whether nothing has been made or played yet.
    pub fn is_blank(&self) -> bool {
        self.timeline.objects.len() == 1 && self.cursor == 0.0 && self.timeline.clips.runs.is_empty()
    }

    /// Reads the scene at the cursor.
    pub fn sampler(&self) -> Sampler<'_> {
        Sampler::new(&self.timeline, self.cursor, self.rehearsing)
    }

    pub fn cursor(&self) -> f64 {
        self.cursor
    }

    pub fn moment(&self) -> Moment {
        Moment { revision: self.revision, cursor: self.cursor }
    }

    /// A number that changes whenever an operation does.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// A time of the script's clock on the viewer's, which leaves out skipped spans.
    pub fn to_viewer_time(&self, time: f64) -> f64 {
        self.timeline.cuts.to_viewer_time(time)
    }

    /// The time `seconds` after the cursor, which must then be moved there.
    pub fn step(&mut self, seconds: f64) -> Outcome<f64> {
        let wanted = seconds + self.remainder;
        let step = if seconds > 0.0 { snap(wanted).max(0.0) } else { 0.0 };
        self.remainder = wanted - step;
        limits::within_length(snap(self.cursor + step))
    }

    /// The latest end of a run that is not endless, or the cursor if that is later.
    pub fn end(&self) -> f64 {
        let finishes = self.timeline.clips.runs.iter().map(Run::finish);
        finishes.filter(|finish| finish.is_finite()).fold(self.cursor, f64::max)
    }

    pub fn run(&self, id: RunId) -> &Run {
        self.timeline.clips.run(id)
    }

    pub fn mark(&mut self, name: &str) -> Outcome<()> {
        if name == "end" || self.timeline.marks.iter().any(|mark| mark.0 == name) {
            return Err(Fault::new(format!("there is already a mark called `{name}`")));
        }
        self.timeline.marks.push((name.to_owned(), self.cursor));
        self.spend(name.len())
    }

    /// What has been said so far, and what is known to come.
    pub fn script_transcript(&self) -> &Transcript {
        &self.timeline.script_transcript
    }

    /// Adds lines that do not start before the cursor to the transcript.
    pub fn say(&mut self, lines: impl IntoIterator<Item = Line>) -> Outcome<()> {
        let before = self.script_transcript().lines().len();
        self.timeline.script_transcript.extend(lines);
        self.revision += 1;
        self.spend(4 * size_of::<Line>() * (self.script_transcript().lines().len() - before))
    }

    /// The object that holds the volume of a run, if that is a sound's.
    pub fn fader_of(&self, run: RunId) -> Option<ObjectId> {
        let sounds = &self.timeline.sounds;
        sounds.binary_search_by_key(&run, |placed| placed.run).ok().map(|index| sounds[index].playback.fader)
    }

    /// Notes a call that took the cursor, or a run, from `start` to `end`.
    pub fn note_step(&mut self, kind: StepKind, stack: CallStack, [start, end]: [f64; 2]) -> Outcome<()> {
        let bytes = size_of::<Step>() + size_of_val(&*stack.callers);
        self.timeline.steps.push(Step { kind, stack, cursor: self.cursor.min(start), start, end, script_end: end });
        self.spend(bytes)
    }

    /// Notes the line that assigns a property at the cursor, unless very many have been noted already.
    pub fn note_assignment(&mut self, object: ObjectId, key: &'static str, stack: impl FnOnce() -> CallStack) {
        const MOST_NOTED: usize = 4096;
        if self.timeline.assignments.len() < MOST_NOTED {
            self.timeline.assignments.push(Assignment { object, key, time: self.cursor, stack: stack() });
        }
    }

    pub fn add_slider(&mut self, slider: Slider) {
        self.timeline.sliders.push(slider);
    }

    /// Records where `of` goes from the cursor on, for `trace` to draw, which is the newest object.
    pub fn add_trail(&mut self, trace: ObjectId, of: ObjectId) {
        self.timeline.trails.push(Trail {
            trace,
            of,
            start: self.cursor,
            points: Vec::new(),
            whole: Default::default(),
        });
        self.make_guest(trace, of, 0.0);
    }

    /// Lets an object share, from a time on, the space that another is in.
    pub fn make_guest(&mut self, id: ObjectId, of: ObjectId, since: f64) {
        self.object_mut(id).guest = Some(Box::new(Guest { of, since }));
    }

    /// Records each trail's points that lie before `time`.
    pub(super) fn extend_trails(&mut self, time: f64) -> Outcome<()> {
        for index in 0..self.timeline.trails.len() {
            while self.timeline.trails[index].next_time() < time {
                let trail = &self.timeline.trails[index];
                let point = trail.head(&Sampler::new(&self.timeline, snap(trail.next_time()), None));
                self.timeline.trails[index].points.push(point);
                self.spend(2 * size_of::<DVec3>())?;
            }
        }
        Ok(())
    }

    /// The memory that the timeline takes, roughly.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Counts memory towards the limit.
    pub fn spend(&mut self, bytes: usize) -> Outcome<()> {
        self.bytes += bytes;
        if self.bytes > limits::MEMORY { Err(limits::too_much_memory()) } else { Ok(()) }
    }

    pub fn object(&self, id: ObjectId) -> &Object {
        &self.timeline.objects[id.index()]
    }

    pub(super) fn object_mut(&mut self, id: ObjectId) -> &mut Object {
        self.measure_cache.note_change(id);
        &mut self.timeline.objects[id.index()]
    }

    /// Every named object.
    pub fn named(&self) -> impl Iterator<Item = (&str, ObjectId)> {
        self.timeline.objects_with_ids().filter_map(|(id, object)| Some((object.name.as_deref()?, id)))
    }

    pub fn push(&mut self, object: Object) -> Outcome<ObjectId> {
        if self.timeline.objects.len() > limits::OBJECTS {
            return Err(Fault::new("the scene has more than the limit of a million objects"));
        }
        if let Some(embedded) = object.spec.traits.is_embed.then(|| object.spec.kind.embedded()).flatten() {
            self.timeline.embed_count += 1 + embedded.timeline.embed_count;
            if self.timeline.embed_count > limits::PARTS {
                return Err(limits::too_many_parts());
            }
        }
        self.spend(2 * size_of::<Object>())?;
        self.timeline.objects.push(object);
        Ok(ObjectId(self.timeline.objects.len() as u32 - 1))
    }

    /// Notes that a shape clips something, so that moving it does not put it on screen.
    pub fn mark_clip_shape(&mut self, id: ObjectId) {
        self.object_mut(id).is_clip_shape = true;
    }

    /// A key for the next of the things that share an `identity`, such as those that a loop makes.
    pub(super) fn next_key(&mut self, identity: impl Hash) -> u64 {
        let identity = FxBuildHasher.hash_one(identity);
        let earlier = *self.key_counts.entry(identity).and_modify(|count| *count += 1).or_default();
        FxBuildHasher.hash_one((identity, earlier))
    }

    /// Gives an object its key and its site, as one that the call at `stack` has made.
    pub fn identify(&mut self, id: ObjectId, stack: &CallStack) {
        self.identify_as(id, stack, ());
    }

    /// The same for one of several that a call makes, which `name` tells apart however they are ordered.
    pub fn identify_as(&mut self, id: ObjectId, stack: &CallStack, name: impl Hash) {
        self.object_mut(id).site = Some(stack.site);
        self.object_mut(id).callers = stack.callers.clone();
        self.object_mut(id).made_at = self.cursor;
        self.object_mut(id).key = Some(ObjectKey(self.next_key((stack.identity, name))));
    }

    pub(super) fn next_script_order(&mut self) -> u32 {
        self.script_order += 1;
        self.script_order
    }

    /// The place of a new operation of no length at the cursor.
    pub(super) fn instant(&mut self) -> When {
        When::instant(self.cursor, self.next_script_order())
    }

    /// Adds an operation to one object.
    pub fn write(&mut self, id: ObjectId, property: Property, when: When, action: Action) -> Outcome<()> {
        if self.is_rehearsing() {
            return Err(Fault::new("the function of an `animate` or a `warp` may only read and assign properties")
                .hint("put objects on screen before it is played, and assign `opacity` to hide them"));
        }
        self.timeline.has_warps |= property == Property::Warp;
        self.timeline.has_dims |= property == Property::Dims;
        self.change(id, property, when.opens, |channel| channel.insert(when, action));
        if when.clip.is_some() && self.touched.last() != Some(&id) {
            self.touched.push(id);
        }
        self.spend(2 * size_of::<Operation>())
    }

    /// Adds an operation to an object, and to all that is in it if the property is inherited.
    pub fn write_through(&mut self, id: ObjectId, property: Property, when: When, action: &Action) -> Outcome<()> {
        let inheritors = self.inheritors(id, property);
        inheritors.into_iter().try_for_each(|inheritor| self.write(inheritor, property, when, action.clone()))
    }

    pub fn is_rehearsing(&self) -> bool {
        self.rehearsing.is_some()
    }

    /// Assigns a property for as long as the rehearsal lasts.
    pub(super) fn rehearse(&mut self, id: ObjectId, property: Property, value: PropertyValue) {
        let assigned = self.timeline.rehearsed.entry(id).or_default();
        assigned.retain(|earlier| earlier.0 != property);
        assigned.push((property, value));
        self.revision += 1;
    }

    /// Takes back what has been assigned in a rehearsal, and gives it. What live functions gave is no part of that.
    pub fn take_rehearsed(&mut self) -> impl Iterator<Item = (ObjectId, Property, PropertyValue)> {
        self.revision += 1;
        self.timeline
            .rehearsed
            .drain()
            .flat_map(|(id, all)| all.into_iter().map(move |(property, value)| (id, property, value)))
            .filter(|assigned| !matches!(assigned.2, PropertyValue::Samples(_)))
    }

    /// Keeps what a live function gave at the cursor. What it gave before held until `since`.
    pub fn record(&mut self, id: ObjectId, property: Property, since: f64, samples: Arc<Samples>) -> Outcome<()> {
        if self.is_rehearsing() {
            self.rehearse(id, property, PropertyValue::Samples(samples));
            return Ok(());
        }
        let take = Take { since, time: self.cursor, samples };
        self.spend(size_of::<Take>() + take.samples.bytes())?;
        self.object_mut(id).channel_mut(property).record(take);
        self.revision += 1;
        // A trail of something that rides it was recorded before this was known.
        self.timeline.trails.iter_mut().for_each(|trail| trail.truncate(since));
        self.extend_trails(self.cursor)
    }

    /// The time of a mark.
    pub fn time_of_mark(&self, name: &str) -> Outcome<f64> {
        let marks = self.timeline.all_marks();
        let unknown = || Diagnostic::unknown("mark", name, marks.iter().map(|mark| mark.0.as_str())).into();
        marks.iter().find(|mark| mark.0 == name).map(|mark| mark.1).ok_or_else(unknown)
    }

    /// Reads the scene at any time.
    pub fn sampler_at(&self, time: f64) -> Sampler<'_> {
        Sampler::new(&self.timeline, time, None)
    }

    /// Every object, in the order of making.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = ObjectId> + use<> {
        (0..self.timeline.objects.len() as u32).map(ObjectId)
    }

    pub fn set_tag(&mut self, id: ObjectId, tag: Option<Arc<str>>) {
        self.object_mut(id).tag = tag;
    }

    /// Keeps an object from taking these properties from its whole.
    pub fn set_independent(&mut self, id: ObjectId, properties: &'static [Property]) {
        self.object_mut(id).independent = properties;
    }

    /// Appends a value to the channel's last operation, if that is an assignment. Gives false otherwise.
    pub(super) fn extend_assignments(
        &mut self,
        id: ObjectId,
        property: Property,
        value: &PropertyValue,
    ) -> Outcome<bool> {
        let cursor = self.cursor;
        let Some(bytes) = self.object_mut(id).channel_mut(property).extend_assignments(cursor, value) else {
            return Ok(false);
        };
        self.revision += 1;
        self.spend(bytes).map(|()| true)
    }

    /// Changes a channel, and folds it again up to `time`.
    fn change(&mut self, id: ObjectId, property: Property, time: f64, change: impl FnOnce(&mut Channel)) {
        self.measure_cache.note_change(id);
        let object = &mut self.timeline.objects[id.index()];
        let first = object.first_state().get(property);
        let channel = object.channel_mut(property);
        change(channel);
        channel.fold(time, &first, &self.timeline.clips);
        self.revision += 1;
    }

    /// The object, and all that is in it if `property` is inherited, in drawing order.
    pub fn inheritors(&self, id: ObjectId, property: Property) -> Vec<ObjectId> {
        if property.is(Flag::Inherited) {
            self.tree(id, &|child| !child.independent.contains(&property))
        } else {
            vec![id]
        }
    }

    /// The object and all that is in it, in drawing order. A child that fails `is_wanted` is left out with all in it.
    pub fn tree(&self, id: ObjectId, is_wanted: &dyn Fn(&Object) -> bool) -> Vec<ObjectId> {
        let mut found = vec![id];
        self.gather(id, is_wanted, &mut found);
        found
    }

    fn gather(&self, id: ObjectId, is_wanted: &dyn Fn(&Object) -> bool, found: &mut Vec<ObjectId>) {
        for child in self.object(id).children().filter(|&child| is_wanted(self.object(child))) {
            found.push(child);
            self.gather(child, is_wanted, found);
        }
    }

    /// Lets `change` revise these objects' operations that open within `from..=to`. It says whether it did.
    pub(super) fn revise(
        &mut self,
        objects: &[ObjectId],
        [from, to]: [f64; 2],
        mut change: impl FnMut(&mut Operation) -> bool,
    ) {
        for &object in objects {
            // Glyphs made since then have copies of the operations.
            let glyphs: Vec<ObjectId> = self.object(object).family().glyphs.iter().flatten().copied().collect();
            for id in glyphs.into_iter().chain([object]) {
                for index in 0..self.object(id).channels.len() {
                    let property = self.object(id).channels[index].property;
                    self.change(id, property, self.cursor, |channel| channel.revise(from, to, &mut change));
                }
            }
        }
    }
}

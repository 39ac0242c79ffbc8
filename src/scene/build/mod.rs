//! Records a timeline. It only grows at the cursor, so every reading is right when it is made.

mod bind;
mod expand;
mod looks;
mod motion;
mod objects;
mod parts;
mod placing;
mod schedule;
mod seal;
mod ties;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use glam::DVec2;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::bind::Leaf;
pub use self::objects::Blueprint;
pub use self::schedule::Scheduling;
pub use self::ties::Knot;
use super::action::Action;
use super::channel::{Channel, Op, When};
use super::clip::Run;
use super::datum::PropertyValue;
use super::form::{Form, Geometry, Kind};
use super::object::Object;
use super::property::Property;
use super::state::Look;
use super::time::snap;
use super::{CallStack, ClipKey, Fault, ObjectId, ObjectKey, Sampler, Settings, Slider, Timeline, limits};
use crate::diagnostic::Diagnostic;
use crate::shape::Art;
use crate::sound::Sound;
use crate::timing::Mute;

/// Told of a simulation's share done and the time up to which it is ready; with the first report of a slow one, also
/// given the scene so far. It says whether to go on.
pub type Onlooker = Box<dyn FnMut(f64, f64, Option<Timeline>) -> bool>;

/// What a run touched, so that stopping or rewinding it can find its operations.
#[derive(Default)]
struct Reach {
    objects: Vec<ObjectId>,
    /// The runs that it rewinds.
    runs: Vec<usize>,
    /// How long rewinds keep its operations running; 0 with none.
    rewound_until: f64,
}

enum Pending {
    /// A run that starts later. Binding runs in the order of time keeps every write near the end of its channel.
    Run(Vec<Leaf>),
    /// An animation in a run that has started, which measures again at its own start.
    Leaf(Leaf),
}

pub struct Builder {
    timeline: Timeline,
    /// On the script's clock, which runs on through cuts.
    cursor: f64,
    /// What rounding the cursor to the grid has left over, so that short steps do not drift.
    carry: f64,
    /// Counts what is written, in order.
    written: u32,
    /// Counts operations, so that a change to the timeline can be noticed.
    writes: u64,
    bytes: usize,
    pub seed: u64,
    pub warnings: Vec<Fault>,
    mute: Mute,
    clip_mutes: HashMap<ClipKey, Mute>,
    onlooker: Onlooker,
    names: FxHashSet<Arc<str>>,
    recent_looks: VecDeque<Arc<Look>>,
    /// With the stroke width that each was built for.
    recent_forms: VecDeque<(Arc<Form>, f64, Geometry)>,
    /// How many keys have been made from each identity.
    key_counts: FxHashMap<u64, u64>,
    reaches: Vec<Reach>,
    /// What waits for the cursor, by time and then as written.
    pending: BTreeMap<(u64, u32), Pending>,
    /// The objects that the animation being bound has written to.
    touched: Vec<ObjectId>,
    /// The objects that may be on screen.
    staged: FxHashSet<ObjectId>,
    /// The objects that have morphed into others.
    departed: FxHashSet<ObjectId>,
    /// The shapes that clip others, which moving does not put on screen.
    stencils: FxHashSet<ObjectId>,
    /// How far `move_out` took an object.
    exits: FxHashMap<ObjectId, DVec2>,
    /// How many groups deep each group is.
    heights: FxHashMap<ObjectId, usize>,
    sounds: Vec<(usize, Arc<Sound>, f64)>,
    /// Where the outermost `skip` began, and how many are open.
    skipping: Option<(f64, usize)>,
}

impl Builder {
    pub fn new(mute: Mute, clip_mutes: HashMap<ClipKey, Mute>, onlooker: Onlooker) -> Self {
        let form = Form { kind: Kind::Camera, keys: vec![(Property::Zoom, PropertyValue::Number(1.0))] };
        let camera = Object::new("camera", Arc::new(Look::BARE), Arc::new(form), Art::default().into());
        Self {
            timeline: Timeline { objects: vec![Object { key: Some(ObjectKey(0)), ..camera }], ..Timeline::default() },
            cursor: 0.0,
            carry: 0.0,
            written: 0,
            writes: 0,
            bytes: 0,
            seed: 0,
            warnings: Vec::new(),
            mute,
            clip_mutes,
            onlooker,
            names: FxHashSet::default(),
            recent_looks: VecDeque::new(),
            recent_forms: VecDeque::new(),
            key_counts: FxHashMap::default(),
            reaches: Vec::new(),
            pending: BTreeMap::new(),
            touched: Vec::new(),
            staged: FxHashSet::default(),
            departed: FxHashSet::default(),
            stencils: FxHashSet::default(),
            exits: FxHashMap::default(),
            heights: FxHashMap::default(),
            sounds: Vec::new(),
            skipping: None,
        }
    }

    pub fn settings(&mut self) -> &mut Settings {
        &mut self.timeline.settings
    }

    /// Whether nothing has been made or played yet.
    pub fn is_blank(&self) -> bool {
        self.timeline.objects.len() == 1 && self.cursor == 0.0 && self.timeline.clips.runs.is_empty()
    }

    /// Reads the scene at the cursor.
    pub fn sampler(&self) -> Sampler<'_> {
        Sampler::new(&self.timeline, self.cursor, None)
    }

    /// The cursor, on the script's clock.
    pub fn cursor(&self) -> f64 {
        self.cursor
    }

    /// A time of the script's clock on the viewer's, which is the one that scripts read and write.
    pub fn to_shown(&self, time: f64) -> f64 {
        self.timeline.cuts.to_shown(time)
    }

    pub fn to_script(&self, time: f64) -> f64 {
        self.timeline.cuts.to_script(time)
    }

    /// The time `seconds` after the cursor, which must then be moved there.
    pub fn step(&mut self, seconds: f64) -> Result<f64, Fault> {
        let wanted = seconds + self.carry;
        let step = if seconds > 0.0 { snap(wanted).max(0.0) } else { 0.0 };
        self.carry = wanted - step;
        within_limit(snap(self.cursor + step))
    }

    /// Moves the cursor forwards to `time`, after which what lies before it is final.
    pub fn advance_to(&mut self, time: f64) -> Result<(), Fault> {
        let time = within_limit(snap(time))?.max(self.cursor);
        while let Some(next) = self.pending.first_entry().filter(|next| next.key().0 <= time.to_bits()) {
            self.cursor = f64::from_bits(next.key().0);
            match next.remove() {
                Pending::Run(leaves) => self.bind_run(leaves, false)?,
                Pending::Leaf(leaf) => self.measure_again(leaf)?,
            }
        }
        for index in 0..self.timeline.trails.len() {
            while self.timeline.trails[index].next_time() < time {
                let trail = &self.timeline.trails[index];
                let point = Sampler::new(&self.timeline, snap(trail.next_time()), None).position(trail.of);
                self.timeline.trails[index].points.push(point);
                self.spend(2 * size_of::<DVec2>())?;
            }
        }
        self.cursor = time;
        Ok(())
    }

    /// Where the last clip that ends does so, or the cursor if that is later.
    pub fn end(&self) -> f64 {
        let finishes = self.timeline.clips.runs.iter().map(Run::finish);
        finishes.filter(|finish| finish.is_finite()).fold(self.cursor, f64::max)
    }

    pub fn mark(&mut self, name: &str) -> Result<(), Fault> {
        if name == "end" || self.timeline.marks.iter().any(|mark| mark.0 == name) {
            return Err(Fault::new(format!("there is already a mark called `{name}`")));
        }
        self.timeline.marks.push((name.to_owned(), self.cursor));
        self.spend(name.len())
    }

    pub fn add_slider(&mut self, slider: Slider) {
        self.timeline.sliders.push(slider);
    }

    /// Starts a sound at the cursor and gives its run; inside a `skip` it is dropped.
    pub fn audio(&mut self, sound: Arc<Sound>, volume: f64) -> Result<usize, Fault> {
        let length = if self.skipping.is_some() { 0.0 } else { sound.duration() };
        let run = self.add_run(self.cursor, within_limit(snap(self.cursor + length))?, false);
        self.sounds.push((run, sound, volume));
        Ok(run)
    }

    pub fn begin_skip(&mut self) {
        self.skipping.get_or_insert((self.cursor, 0)).1 += 1;
    }

    pub fn end_skip(&mut self) {
        match self.skipping.take() {
            Some((from, 1)) => self.timeline.cuts.add(from, self.cursor),
            open => self.skipping = open.map(|(from, count)| (from, count - 1)),
        }
    }

    /// The memory that the timeline takes, roughly.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn spend(&mut self, bytes: usize) -> Result<(), Fault> {
        self.bytes += bytes;
        if self.bytes > limits::MEMORY { Err(limits::too_much_memory()) } else { Ok(()) }
    }

    fn warn(&mut self, warning: Diagnostic) -> &mut Fault {
        self.warnings.push_mut(warning.into())
    }

    fn object(&self, id: ObjectId) -> &Object {
        &self.timeline.objects[id.index()]
    }

    fn object_mut(&mut self, id: ObjectId) -> &mut Object {
        &mut self.timeline.objects[id.index()]
    }

    /// A key for the next of the things that share an `identity`, such as those that a loop makes.
    fn next_key(&mut self, identity: impl Hash) -> u64 {
        let identity = FxBuildHasher.hash_one(identity);
        let earlier = *self.key_counts.entry(identity).and_modify(|count| *count += 1).or_default();
        FxBuildHasher.hash_one((identity, earlier))
    }

    /// Gives an object its key, as one that the call at `stack` has made.
    pub fn identify(&mut self, id: ObjectId, stack: &CallStack) {
        self.object_mut(id).key = Some(ObjectKey(self.next_key(stack.identity)));
    }

    fn next_written(&mut self) -> u32 {
        self.written += 1;
        self.written
    }

    /// An operation of no length at the cursor.
    fn instant(&mut self) -> When {
        When::instant(self.cursor, self.next_written())
    }

    /// Adds an operation to one object.
    fn write(&mut self, id: ObjectId, prop: Property, when: When, action: Action) -> Result<(), Fault> {
        self.change(id, prop, when.order, |channel| channel.insert(when, action));
        if when.clip.is_some() && self.touched.last() != Some(&id) {
            self.touched.push(id);
        }
        self.spend(2 * size_of::<Op>())
    }

    /// Changes a channel, and folds it again up to `time`.
    fn change<T>(&mut self, id: ObjectId, prop: Property, time: f64, change: impl FnOnce(&mut Channel) -> T) -> T {
        let object = &mut self.timeline.objects[id.index()];
        let first = object.first_state().get(prop);
        let channel = object.channel_mut(prop);
        let result = change(channel);
        channel.fold(time, &first, &self.timeline.clips);
        self.writes += 1;
        result
    }

    /// The objects that a change to `prop` on this one is written to, in drawing order.
    fn heirs(&self, id: ObjectId, prop: Property) -> Vec<ObjectId> {
        fn gather(builder: &Builder, id: ObjectId, heirs: &mut Vec<ObjectId>) {
            for heir in builder.object(id).heirs() {
                heirs.push(heir);
                gather(builder, heir, heirs);
            }
        }
        let mut heirs = vec![id];
        if prop.reaches_parts() {
            gather(self, id, &mut heirs);
        }
        heirs
    }

    /// Adds an operation to an object, and to its parts if the property reaches them.
    fn write_through(&mut self, id: ObjectId, prop: Property, when: When, action: &Action) -> Result<(), Fault> {
        self.heirs(id, prop).into_iter().try_for_each(|heir| self.write(heir, prop, when, action.clone()))
    }

    /// Lets `change` revise these objects' operations that open within `from..=to`.
    fn revise(&mut self, objects: &[ObjectId], [from, to]: [f64; 2], mut change: impl FnMut(&mut Op) -> bool) {
        for &object in objects {
            // Glyphs made since then have copies of the operations.
            let glyphs: Vec<ObjectId> = self.object(object).family().glyphs.iter().flatten().copied().collect();
            for id in glyphs.into_iter().chain([object]) {
                for index in 0..self.object(id).channels.len() {
                    let prop = self.object(id).channels[index].prop;
                    self.change(id, prop, self.cursor, |channel| channel.revise(from, to, &mut change));
                }
            }
        }
    }
}

fn within_limit(time: f64) -> Result<f64, Fault> {
    if time <= limits::SECONDS { Ok(time) } else { Err(limits::too_long()) }
}

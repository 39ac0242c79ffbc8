//! Live functions, such as a plot's: they are called again wherever the cursor finds that what they read has changed.

use std::rc::Rc;
use std::sync::Arc;

use mlua::Table;

use super::batch::{self, Batch};
use super::hooks::Read;
use super::host::Context;
use crate::scene::build::{Blueprint, Moment, Recorder};
use crate::scene::kind::{Role, ShapeSpec};
use crate::scene::presence::Presence;
use crate::scene::property::{Flag, Property};
use crate::scene::schema::{Key, Usage, ValueType, key, property};
use crate::scene::value::{PropertyValue, Stored};
use crate::scene::{CallStack, ObjectId, Outcome, Sampler};
use crate::shape::plot::{Chart, Samples};

/// The key under which an object keeps what its function gave.
pub const SAMPLES: Key = key("samples", ValueType::Other(""), "", "").used_as(Usage::Internal);
pub const LIVE: Key = property(
    "live",
    ValueType::Flag,
    "true",
    "whether it is drawn anew when a value or property that its function reads has changed",
);

/// Calls an object's function, given its keys and the chart of its axes.
pub type Sampling = Rc<dyn Fn(Batch<'_>, &ShapeSpec, Option<Chart>) -> Outcome<Samples>>;

/// An object that is drawn from a function.
#[derive(Clone)]
pub struct Live {
    id: ObjectId,
    sampling: Sampling,
    /// The script's own function, if a method calls that too.
    function: Option<mlua::Function>,
    stack: CallStack,
    /// What it read at its last call, and the values that Luau was given.
    reads: Vec<Read>,
    cache: Table,
    /// Whether its `live` key was on at that call. While that stays off, it is given the values in `cache` again.
    was_following: bool,
    /// All that its last call depended on, and when that was last found to hold.
    inputs: Vec<PropertyValue>,
    checked_at: f64,
    /// The objects that are attached to it, lie on it, or read its shape.
    dependents: Vec<ObjectId>,
}

#[derive(Default)]
pub struct LiveObjects {
    /// Sorted by id.
    list: Vec<Live>,
    /// When all of them were last brought up to date.
    fresh_at: Option<Moment>,
    /// How many objects have been searched for dependents.
    searched: usize,
}

/// Makes an object whose [`SAMPLES`] come from a function. `finish` may complete its spec from the first of those.
pub fn create(
    context: Context<'_>,
    mut blueprint: Blueprint,
    chart: Option<Chart>,
    sampling: Sampling,
    finish: impl FnOnce(ShapeSpec) -> ShapeSpec,
) -> Outcome<ObjectId> {
    let cache = context.lua.create_table()?;
    let (samples, reads) = batch::run(context, &cache, |batch| sampling(batch, &blueprint.spec, chart))?;
    context.recorder().spend(samples.bytes())?;
    blueprint.spec = finish(blueprint.spec.with(&SAMPLES, PropertyValue::Samples(Arc::new(samples))));
    let id = context.model().create(blueprint)?;
    let stack = context.call_stack();
    let recorder = context.recorder();
    let mut live = Live {
        id,
        sampling,
        function: None,
        stack,
        reads,
        cache,
        was_following: true,
        inputs: Vec::new(),
        checked_at: recorder.cursor(),
        dependents: Vec::new(),
    };
    live.was_following = is_following(&recorder.object(id).spec);
    live.inputs = live.inputs(&recorder.sampler(), chart);
    context.host.lives.borrow_mut().list.push(live);
    Ok(id)
}

/// Keeps the function of the newest live object, for [`call_again`].
pub fn keep_function(context: Context<'_>, function: mlua::Function) {
    context.host.lives.borrow_mut().list.last_mut().expect("an object has just been made").function = Some(function);
}

/// What `call` makes of an object's function, which reads what it read when the object was last drawn; `None` if that was not kept.
pub fn call_again<T>(
    context: Context<'_>,
    id: ObjectId,
    call: impl FnOnce(Batch<'_>, &mlua::Function) -> Outcome<T>,
) -> Option<Outcome<T>> {
    let lives = context.host.lives.borrow();
    let live = &lives.list[lives.index_of(id)?];
    let (function, cache) = (live.function.clone()?, live.cache.clone());
    drop(lives);
    Some(batch::run(context, &cache, |batch| call(batch, &function)).map(|(made, _)| made))
}

/// Gives each copy the function of its original.
pub fn copy(context: Context<'_>, copies: &[[ObjectId; 2]]) {
    let mut lives = context.host.lives.borrow_mut();
    for &[original, id] in copies {
        if let Some(index) = lives.index_of(original) {
            let copy = Live { id, dependents: Vec::new(), ..lives.list[index].clone() };
            lives.list.push(copy);
        }
    }
}

fn is_following(spec: &ShapeSpec) -> bool {
    spec.own(LIVE.name).is_none() || spec.get(&LIVE).flag()
}

fn own_properties(spec: &ShapeSpec) -> impl Iterator<Item = Property> + use<> {
    spec.properties().map(|(property, _)| property)
}

impl Live {
    fn inputs(&self, scene: &Sampler<'_>, chart: Option<Chart>) -> Vec<PropertyValue> {
        let mut inputs: Vec<PropertyValue> =
            own_properties(&scene.object(self.id).spec).map(|property| scene.value(self.id, property)).collect();
        inputs.extend(chart.into_iter().flat_map(|chart| chart.ranges).map(PropertyValue::from));
        for &read in self.reads.iter().filter(|_| self.was_following) {
            match read {
                Read::Time => inputs.push(scene.time().into()),
                Read::Property(id, property) => inputs.push(scene.read_named(id, property)),
                // Its own shape cannot be an input, or it would never rest.
                Read::Shape(id) if id == self.id => {}
                Read::Shape(id) => {
                    let (state, frame) = (scene.state(id), scene.bounds(id));
                    let measures =
                        [frame.x0, frame.y0, frame.x1, frame.y1, scene.shown(id), scene.is_visible(id).into()];
                    inputs.push(PropertyValue::Numbers(
                        scene.space_from_object(id).to_cols_array().into_iter().chain(measures).collect(),
                    ));
                    inputs.push(scene.warps(id, &state).to_value());
                    inputs.extend(state.spec.values.iter().cloned());
                }
            }
        }
        inputs
    }

    /// Whether nothing that has been scheduled can change its inputs after `time`.
    fn rests_from(&self, recorder: &Recorder, time: f64) -> bool {
        let rests = |id: ObjectId, property| {
            recorder.object(id).channel(property).is_none_or(|channel| channel.rests_from(time))
        };
        let keys_rest = |id: ObjectId| own_properties(&recorder.object(id).spec).all(|property| rests(id, property));
        let is_still = |read: &Read| matches!(*read, Read::Property(id, property) if stands_alone(recorder, id, property) && rests(id, property));
        keys_rest(self.id)
            && recorder.sampler().axes_of(self.id).is_none_or(keys_rest)
            && (!self.was_following || self.reads.iter().all(is_still))
    }

    /// Whether it has left the screen or been hidden, and so have all its dependents.
    fn is_retired(&self, scene: &Sampler<'_>) -> bool {
        let is_retired = |id: ObjectId| scene.presence(id) != Presence::Never && !scene.is_visible(id);
        is_retired(self.id) && self.dependents.iter().all(|&id| is_retired(id))
    }
}

/// Whether a property depends on no other, and so on no live function.
pub fn stands_alone(recorder: &Recorder, id: ObjectId, property: Property) -> bool {
    property.is(Flag::Plain) || recorder.object(id).role() == Role::Value
}

impl LiveObjects {
    fn index_of(&self, id: ObjectId) -> Option<usize> {
        self.list.binary_search_by_key(&id, |live| live.id).ok()
    }

    fn find_dependents(&mut self, recorder: &Recorder) {
        for id in recorder.ids().skip(std::mem::replace(&mut self.searched, recorder.ids().len())) {
            let object = recorder.object(id);
            let own = self.index_of(id).map(|index| self.list[index].reads.clone());
            let read =
                own.into_iter().flatten().filter_map(|read| if let Read::Shape(id) = read { Some(id) } else { None });
            for source in object.spec.attachments().chain(object.coordinate_parent).chain(read) {
                if let Some(index) = self.index_of(source) {
                    self.list[index].dependents.push(id);
                }
            }
        }
    }
}

pub fn are_any(context: Context<'_>) -> bool {
    !context.host.lives.borrow().list.is_empty()
}

/// Whether no live function need be looked at until more is scheduled or assigned.
pub fn all_rest(context: Context<'_>) -> bool {
    let recorder = context.recorder();
    context.host.lives.borrow().list.iter().all(|live| live.rests_from(&recorder, recorder.cursor()))
}

/// Brings every live object up to date at the cursor, before the script reads or measures something.
#[inline]
pub fn refresh(context: Context<'_>) -> Outcome<()> {
    if are_any(context) { update(context, false) } else { Ok(()) }
}

/// Like [`refresh`], as the cursor passes. What nobody sees any more is left out.
pub fn pass(context: Context<'_>) -> Outcome<()> {
    update(context, true)
}

/// Notes that the inputs of every function have held up to the cursor.
pub fn note_rest(context: Context<'_>) {
    let cursor = context.recorder().cursor();
    context.host.lives.borrow_mut().list.iter_mut().for_each(|live| live.checked_at = cursor);
}

fn update(context: Context<'_>, skips_retired: bool) -> Outcome<()> {
    let lives = &context.host.lives;
    let is_busy = context.host.hooks.borrow().reads.is_some();
    if is_busy || lives.borrow().fresh_at == Some(context.recorder().moment()) {
        return Ok(());
    }
    lives.borrow_mut().find_dependents(&context.recorder());
    // What a function gives in a rehearsal is taken back, so nothing is noted of it.
    let is_rehearsing = context.recorder().is_rehearsing();
    let count = lives.borrow().list.len();
    let mut is_complete = true;
    for index in 0..count {
        let recorder = context.recorder();
        let scene = recorder.sampler();
        let mut all = lives.borrow_mut();
        let live = &mut all.list[index];
        let since = live.checked_at;
        live.checked_at = if is_rehearsing { since } else { recorder.cursor() };
        // The settings and ranges of most plots never change, and their functions read nothing.
        let is_inert = live.reads.is_empty() && live.rests_from(&recorder, f64::NEG_INFINITY);
        if is_inert {
            continue;
        }
        let chart = scene.chart(live.id);
        if live.inputs(&scene, chart) == live.inputs {
            continue;
        }
        if skips_retired && live.is_retired(&scene) {
            is_complete = false;
            continue;
        }
        let spec = scene.state(live.id).spec.into_owned();
        let cache =
            if live.was_following || is_following(&spec) { context.lua.create_table()? } else { live.cache.clone() };
        let (id, sampling, stack) = (live.id, live.sampling.clone(), live.stack.clone());
        drop((all, scene));
        drop(recorder);

        let (samples, reads) = batch::run(context, &cache, |batch| sampling(batch, &spec, chart))
            .map_err(|fault| fault.at_call(&stack))?;
        let mut recorder = context.recorder();
        recorder
            .record(id, spec.property_of(&SAMPLES), since, Arc::new(samples))
            .map_err(|fault| fault.at_call(&stack))?;
        if !is_rehearsing {
            let live = &mut lives.borrow_mut().list[index];
            (live.reads, live.cache, live.was_following) = (reads, cache, is_following(&spec));
            live.inputs = live.inputs(&recorder.sampler(), chart);
        }
    }
    lives.borrow_mut().fresh_at = is_complete.then(|| context.recorder().moment());
    Ok(())
}

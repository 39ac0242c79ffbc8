//! What a verb measures the scene with, and writes its operations with.
//!
//! Take `shift{ a, by = {2, 0} }`. Its verb calls [`Binder::travel`] for `a`. That reads the space that `a` lies in at
//! the animation's start, turns the scene vector into a change of `at`, and writes `Action::Add` of that change to the
//! channel of `a.at`, timed by the animation's clip.

use std::f64::consts::TAU;
use std::rc::Rc;
use std::time::{Duration, Instant};

use glam::{DMat3, DVec2, DVec3};

use super::carry::{Carried, Carrying};
use super::stage::{EntranceRequest, Stage};
use super::{Model, assign, parts, seal};
use crate::scene::action::{Action, Tween};
use crate::scene::animation::Animation;
use crate::scene::channel::When;
use crate::scene::effects::{Effect, JumpPath};
use crate::scene::kind::builtin::ZOOM;
use crate::scene::kind::{PaintMode, Traits};
use crate::scene::motion::{Displacement, Movement, Turning};
use crate::scene::presence::{Cause, Departure};
use crate::scene::property::{Flag, Property};
use crate::scene::space::{Conversion, Destination};
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome, RunId, Sampler, Timeline};
use crate::shape::Piece;
use crate::shape::space::inverted;
use crate::simulate::SimulationRun;
use crate::timing::{ColorSpace, Layer, Mix, Mute};

/// A simulation that takes longer than this reports its progress.
const SLOW: Duration = Duration::from_millis(150);

/// Hears how a slow simulation is going, and says whether to go on. It is given the fraction that is done, the time up
/// to which the scene can be shown and, the first time only, the scene so far.
pub type ProgressCallback = Box<dyn FnMut(f64, f64, Option<Timeline>) -> bool>;

/// One object that a clip acts on.
#[derive(Clone, Copy)]
pub struct Target {
    pub id: ObjectId,
    /// Its index among the animation's targets. A part has the index of its whole.
    pub index: usize,
    pub when: When,
    /// When it comes on screen: where its clip starts in a sequence, and otherwise where its run does.
    pub(super) enters: f64,
    /// Whether it is in a sequence, so that it may not have begun.
    pub(super) is_in_sequence: bool,
    /// Whether its parts are targets of their own, as when text is drawn glyph by glyph.
    pub has_staggered_parts: bool,
}

/// A clip that is no container, with the targets that are measured together.
pub(super) struct LeafClip {
    pub animation: Rc<Animation>,
    pub run: RunId,
    pub mute: Mute,
    pub color_space: ColorSpace,
    pub when: When,
    /// Where its slot closes.
    pub end: f64,
    pub targets: Vec<Target>,
    /// The objects that it has written to.
    pub touched: Vec<ObjectId>,
    /// The recorder's revision when it was measured.
    pub revision_seen: u64,
}

pub struct Binder<'b> {
    pub model: &'b mut Model,
    pub(super) leaf: &'b LeafClip,
    pub(super) on_progress: &'b mut ProgressCallback,
}

impl<'b> Binder<'b> {
    pub fn targets(&self) -> &'b [Target] {
        &self.leaf.targets
    }

    /// Calls `bind` for each target.
    pub fn each(&mut self, mut bind: impl FnMut(&mut Self, &Target) -> Outcome<()>) -> Outcome<()> {
        self.targets().iter().try_for_each(|target| bind(self, target))
    }

    /// Reads the scene at the animation's start.
    pub fn scene(&self) -> Sampler<'_> {
        Sampler::new(&self.model.recorder.timeline, self.leaf.when.opens, Some(self.leaf.run))
    }

    pub fn animation(&self) -> &'b Animation {
        &self.leaf.animation
    }

    /// The timing of the whole clip, for what is done once for all targets.
    pub fn when(&self) -> When {
        self.leaf.when
    }

    /// The timing of what happens to a target when the animation ends.
    pub fn at_end(&self, target: &Target) -> When {
        When { opens: self.leaf.end, ..target.when }
    }

    pub fn run_start(&self) -> f64 {
        self.model.recorder.run(self.leaf.run).start
    }

    /// The seconds of motion that its progress runs through.
    pub fn seconds(&self) -> f64 {
        self.leaf.animation.duration.expect("only a container has no duration")
    }

    pub fn color_space(&self) -> ColorSpace {
        self.leaf.color_space
    }

    /// Turns scene vectors into changes of an object's `at`.
    pub fn parent_from_scene(&self, id: ObjectId) -> DMat3 {
        if self.model.recorder.object(id).is_free() {
            DMat3::IDENTITY
        } else {
            inverted(self.scene().space_from_parent(id)).matrix3
        }
    }

    /// Calls `body` with the model as it is at the animation's start. Nothing can be written to it meanwhile, and what
    /// is assigned is [taken back](super::Recorder::take_rehearsed).
    pub fn rehearse<T>(&mut self, body: impl FnOnce(&mut Model) -> Outcome<T>) -> Outcome<T> {
        let cursor = std::mem::replace(&mut self.model.recorder.cursor, self.leaf.when.opens);
        self.model.recorder.rehearsing = Some(self.leaf.run);
        let outcome = body(self.model);
        let recorder = &mut self.model.recorder;
        recorder.take_rehearsed().for_each(drop);
        (recorder.cursor, recorder.rehearsing) = (cursor, None);
        outcome
    }

    /// Puts an object that the animation does not name on screen, as if it did. Under `now` it does nothing.
    pub fn bring_on(&mut self, id: ObjectId) -> Outcome<()> {
        let Model { recorder, stage, .. } = &mut *self.model;
        let request =
            EntranceRequest { named: id, when: self.leaf.when, run: Some(self.leaf.run), is_deliberate: false };
        let is_instant = recorder.run(self.leaf.run).length() == 0.0;
        let entering = Stage::entering(recorder, id, id, false).into_iter().filter(|_| !is_instant);
        entering.into_iter().try_for_each(|id| stage.enter(recorder, id, request))
    }

    /// Adds an operation to any one object.
    pub fn write_at(&mut self, id: ObjectId, property: Property, when: When, action: Action) -> Outcome<()> {
        self.model.recorder.write(id, property, when, action)
    }

    /// Adds an operation to a target. It is left out if it would move what another target moves already.
    pub fn write(&mut self, target: &Target, property: Property, action: Action) -> Outcome<()> {
        if !self.moves_twice(target.id, property) {
            self.write_at(target.id, property, target.when, action)
        } else if property == Property::At && self.is_stretched(target.id) {
            self.move_loose_ends(target, action)
        } else {
            Ok(())
        }
    }

    /// Asks what the objects that `is_mover` picks take along.
    pub fn carrying<'c>(&'c self, is_mover: &'c dyn Fn(ObjectId) -> bool) -> Carrying<'c> {
        Carrying { model: self.model, scene: self.scene(), is_mover }
    }

    /// How another target of the animation moves this object.
    pub fn carried(&self, id: ObjectId) -> Option<Carried> {
        let object = self.model.recorder.object(id);
        // Most objects of a crowd stand alone, so that is tested first.
        let stands_alone = object.is_free() && !self.model.constraints.has_had_any(id);
        if stands_alone || self.leaf.animation.targets.len() < 2 {
            return None;
        }
        self.carrying(&|other| self.leaf.animation.index_of(other).is_some()).of(id)
    }

    /// Whether an object follows or rides another at the animation's start.
    pub fn is_following(&self, id: ObjectId) -> bool {
        self.leader_of(id).is_some()
    }

    /// The object that it follows or rides then.
    pub fn leader_of(&self, id: ObjectId) -> Option<ObjectId> {
        self.model.constraints.leader_of(&self.model.recorder, id, self.leaf.when.opens)
    }

    /// See [`Carrying::is_stretched`].
    pub fn is_stretched(&self, id: ObjectId) -> bool {
        self.carrying(&|other| self.leaf.animation.index_of(other).is_some()).is_stretched(id)
    }

    /// Whether changing this property would move an object that another target of the animation carries along.
    pub fn moves_twice(&self, id: ObjectId, property: Property) -> bool {
        let ride = self.model.recorder.object(id).spec.ride();
        let is_position = property.is(Flag::Position) || ride.is_some_and(|ride| ride.x == property);
        (is_position || property.is(Flag::Transform))
            && self.carried(id).is_some_and(|carried| carried.is_whole || is_position)
    }

    /// A line moves with the targets that it is drawn to. Its ends that are points take the `action` that was for its `at`.
    fn move_loose_ends(&mut self, target: &Target, mut action: Action) -> Outcome<()> {
        let scene = self.scene();
        let state = scene.state(target.id);
        if let Action::Move(movement) = &mut action
            && let Movement::Around { center, .. } = &mut **movement
        {
            *center += scene.placement(target.id, &state).home;
        }
        let ends: Vec<_> = state.spec.loose_ends().filter(|_| action.is_relative()).collect();
        ends.into_iter().try_for_each(|(end, _)| self.write_at(target.id, end, target.when, action.clone()))
    }

    /// Moves a target by a scene vector, with the animation's effects. A dot that rides a plot moves along that.
    pub fn travel(&mut self, target: &Target, by: DVec3) -> Outcome<()> {
        if let Some(ride) = self.model.recorder.object(target.id).spec.ride() {
            let scene = self.scene();
            let (conversion, from) = (scene.ride_conversion(ride), scene.position(target.id));
            let x_at = |point: DVec2| conversion.apply(point.into(), &PropertyValue::Nothing).number();
            let along = x_at(from + by.truncate()) - x_at(from);
            self.write(target, ride.x, Action::add(along))?;
        } else {
            self.write(target, Property::At, Action::Add(self.parent_from_scene(target.id) * by))?;
        }
        self.add_effects(target, by)
    }

    /// 1, or −1 in a mirrored group, where an object's own turn goes the other way on screen.
    pub fn turn_sense(&self, id: ObjectId) -> f64 {
        glam::DMat2::from_mat3(self.parent_from_scene(id)).determinant().signum()
    }

    /// Moves a target by a scene vector that changes with the progress.
    pub fn displace(&mut self, target: &Target, way: Displacement) -> Outcome<()> {
        let movement = Movement::Displace { way, parent_from_scene: self.parent_from_scene(target.id) };
        self.write(target, Property::At, Action::Move(Box::new(movement)))
    }

    /// Adds the animation's effects to a target that goes the way `travel`.
    pub fn add_effects(&mut self, target: &Target, travel: DVec3) -> Outcome<()> {
        let actions = self.effect_actions(target.id, target.index, travel.truncate(), JumpPath::Parabola);
        actions.into_iter().try_for_each(|(property, action)| self.write(target, property, action))
    }

    /// What the effects of the target at `index` do to the object `id`. A jump takes the `usual_path` unless the script names one.
    pub fn effect_actions(
        &self,
        id: ObjectId,
        index: usize,
        travel: DVec2,
        usual_path: JumpPath,
    ) -> Vec<(Property, Action)> {
        let Some(effects) = self.leaf.animation.effects.as_ref().filter(|_| !self.leaf.mute.contains(Layer::Effects))
        else {
            return Vec::new();
        };
        let action = |effect: Effect, amount: f64| {
            let parent_from_scene = self.parent_from_scene(id);
            let spin = |angle: f64| Action::Turn(Box::new(Turning::Spin(angle * self.turn_sense(id))));
            match effect {
                Effect::Scale if id == ObjectId::CAMERA => (ZOOM, Action::Swell(amount)),
                Effect::Scale => (Property::Scale, Action::Swell(amount)),
                Effect::Alpha => (Property::Opacity, Action::Swell(amount)),
                Effect::Turns => (Property::Rotation, spin(TAU * amount)),
                Effect::Angle => (Property::Rotation, spin(amount)),
                Effect::Jump => {
                    let way = Displacement::Jump { path: effects.path.unwrap_or(usual_path), height: amount, travel };
                    (Property::At, Action::Move(Box::new(Movement::Displace { way, parent_from_scene })))
                }
            }
        };
        effects.amounts.iter().map(|given| action(given.effect, given.amount.of(index))).collect()
    }

    /// Mixes a property of a target to a value as a script gives it.
    pub fn tween(&mut self, target: &Target, property: Property, to: PropertyValue) -> Outcome<()> {
        let recorder = &mut self.model.recorder;
        assign::prepare(recorder, target.id, property, &to)
            .map_err(|fault| fault.at_key(assign::name_of(recorder, target.id, property)))?;
        let Destination { property: kept, mut conversion } = self.scene().destination(target.id, property);
        if self.moves_twice(target.id, kept) {
            return Ok(());
        }
        // Only one coordinate needs the value so far. All else is converted once, here.
        let mut to = to;
        if !matches!(conversion, Conversion::Coordinate(..)) {
            to = std::mem::replace(&mut conversion, Conversion::None).apply(to, &PropertyValue::Nothing);
            to = assign::unwarped_end(&self.scene(), target.id, kept, to);
        }
        if let Some(correction) = assign::pivot_correction(&self.scene(), target.id, kept, &to) {
            self.write(target, Property::At, Action::Add(correction))?;
        }
        let space = self.leaf.color_space;
        self.write_mix(target.id, kept, target.when, |fallback| match (fallback, conversion) {
            (None, Conversion::None) => Action::Mix { to: to.clone(), space },
            (fallback, _) => {
                Action::Tween(Box::new(Tween { to: to.clone(), conversion, fallback, space, pulses: false }))
            }
        })
    }

    /// Writes an action that mixes a property to an object and its inheritors. `action` makes it for each, from the
    /// value that shows there while the property is unset.
    pub fn write_mix(
        &mut self,
        id: ObjectId,
        property: Property,
        when: When,
        action: impl Fn(Option<PropertyValue>) -> Action,
    ) -> Outcome<()> {
        if property.is(Flag::Plain) || property.is(Flag::Position) {
            return self.write_at(id, property, when, action(None));
        }
        for inheritor in self.inheritors_with_own_paints(id, property)? {
            let fallback = self.scene().start_of_tween(inheritor, property);
            self.write_at(inheritor, property, when, action(fallback))?;
        }
        Ok(())
    }

    /// An object's inheritors, after each piece that has paints of its own has become a part that can mix from those.
    pub fn inheritors_with_own_paints(&mut self, id: ObjectId, property: Property) -> Outcome<Vec<ObjectId>> {
        let may_be_own = matches!(property, Property::Fill | Property::Stroke | Property::StrokeWidth);
        for inheritor in if may_be_own { self.model.recorder.inheritors(id, property) } else { Vec::new() } {
            let scene = self.scene();
            let Traits { has_parts, paint_mode, .. } = scene.object(inheritor).spec.traits;
            let paints_fill =
                property == Property::Fill || (property == Property::Stroke && paint_mode == PaintMode::Solid);
            let has_own = |piece: &Piece| piece.stroke.is_some() || (paints_fill && piece.fill.is_some());
            if has_parts && scene.geometry(inheritor, &scene.state(inheritor)).art.pieces.iter().any(has_own) {
                parts::all(&mut self.model.recorder, inheritor)?;
            }
        }
        Ok(self.model.recorder.inheritors(id, property))
    }

    /// Puts an object that the animation has made for itself on screen, while the target's clip runs.
    pub fn accompany(&mut self, id: ObjectId, target: &Target) -> Outcome<()> {
        let arrival = self.model.stage.arrival(&self.model.recorder, id, target.when, target.when.opens);
        self.write_at(id, Property::Presence, target.when, Action::Accompany(arrival))
    }

    /// This animation as the cause of an object's coming or going.
    pub fn cause(&self, target: &Target, named: ObjectId) -> Cause {
        let level = self.model.recorder.object(named).level();
        Cause { level, script_order: target.when.script_order, run: Some(self.leaf.run) }
    }

    /// Takes a target off the screen when the animation has ended. `successor` is what it has become, if anything.
    pub fn leave_when_done(&mut self, target: &Target, successor: Option<ObjectId>) -> Outcome<()> {
        let when = self.at_end(target);
        let cause = self.cause(target, target.id);
        for id in self.model.recorder.inheritors(target.id, Property::Presence) {
            let departure = Departure { time: when.opens, cause, successor: successor.filter(|_| id == target.id) };
            self.write_at(id, Property::Presence, when, Action::Leave(departure).when_done())?;
        }
        Ok(())
    }

    /// Runs a simulation whose recording the operations written so far refer to.
    pub fn simulate(&mut self, run: SimulationRun) -> Outcome<()> {
        let recorder = &mut self.model.recorder;
        recorder.spend(run.recording().bytes())?;
        let LeafClip { when, end, .. } = *self.leaf;
        let began = Instant::now();
        let mut has_reported = false;
        let is_finished = run.finish(&mut |fraction| {
            if began.elapsed() <= SLOW {
                return true;
            }
            let is_first = !std::mem::replace(&mut has_reported, true);
            let so_far = is_first.then(|| seal::seal(recorder.timeline.clone(), recorder.end()));
            (self.on_progress)(fraction, recorder.to_viewer_time(when.opens.mix(&end, fraction)), so_far)
        });
        // The operations were folded while the recording was still empty.
        recorder.revise(&recorder.touched.clone(), [when.opens, end], |_| true);
        if is_finished { Ok(()) } else { Err(Fault::new("the simulation was cancelled")) }
    }
}

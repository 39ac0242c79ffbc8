//! What a verb measures the scene with, and writes its operations with.
//!
//! Take `shift{ a, by = {2, 0} }`. Its verb calls [`Binder::travel`] for `a`. That reads the space that `a` lies in at
//! the animation's start, turns the scene vector into a change of `at`, and writes `Action::Add` of that change to the
//! channel of `a.at`, timed by the animation's clip.

use std::f64::consts::TAU;
use std::rc::Rc;
use std::time::{Duration, Instant};

use glam::{DMat2, DVec2};

use super::{Model, assign, parts, seal};
use crate::scene::action::{Action, Tween};
use crate::scene::animation::Animation;
use crate::scene::channel::When;
use crate::scene::effects::{Effect, JumpPath};
use crate::scene::kind::builtin::ZOOM;
use crate::scene::motion::{Displacement, Movement, Turning};
use crate::scene::presence::{Cause, Departure};
use crate::scene::property::{Flag, Property};
use crate::scene::space::{Conversion, Destination, inverse};
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome, RunId, Sampler, Timeline, limits};
use crate::shape::Piece;
use crate::simulate::SimulationRun;
use crate::timing::{ColorSpace, Layer, Mix, Mute};

/// A simulation that takes longer than this reports its progress.
const SLOW: Duration = Duration::from_millis(150);

/// Is given the fraction of a slow simulation that is done, the time up to which the scene can be shown, and with the
/// first report the scene so far. It says whether to go on.
pub type ProgressCallback = Box<dyn FnMut(f64, f64, Option<Timeline>) -> bool>;

/// One object that a clip acts on.
#[derive(Clone, Copy)]
pub struct Target {
    pub id: ObjectId,
    /// Among the animation's targets: of the one that this is, or is a part of.
    pub index: usize,
    pub when: When,
    /// When it comes on screen: where its clip starts in a sequence, and otherwise where its run does.
    pub(super) enters: f64,
    /// Whether it is in a sequence, so that it may not have begun.
    pub(super) is_in_sequence: bool,
    /// Whether its parts are targets of their own, as when text is drawn glyph by glyph.
    pub has_staggered_parts: bool,
}

impl Target {
    /// Another object with the same timing.
    pub fn with_id(&self, id: ObjectId) -> Self {
        Self { id, ..*self }
    }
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

/// How much of an object's movement another target of the same animation gives it already.
#[derive(PartialEq)]
enum Carried {
    No,
    /// It follows that target, or rides it.
    Position,
    /// It lies in that target's space, or is drawn to it.
    Wholly,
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
    pub fn parent_from_scene(&self, id: ObjectId) -> DMat2 {
        inverse(self.scene().scene_from_parent(id)).matrix2
    }

    /// Adds an operation to any one object.
    pub fn write_at(&mut self, id: ObjectId, property: Property, when: When, action: Action) -> Outcome<()> {
        self.model.recorder.write(id, property, when, action)
    }

    /// Adds an operation to a target. It is left out if it would move what another target moves already.
    pub fn write(&mut self, target: &Target, property: Property, action: Action) -> Outcome<()> {
        if self.moves_twice(target.id, property) {
            return Ok(());
        }
        self.write_at(target.id, property, target.when, action)
    }

    /// Whether changing this property would move an object that another target of the animation carries along.
    pub fn moves_twice(&self, id: ObjectId, property: Property) -> bool {
        if self.leaf.animation.targets.len() < 2 {
            return false;
        }
        let ride = self.model.recorder.object(id).spec.ride();
        let is_position = property.is(Flag::Position) || ride.is_some_and(|ride| ride.x == property);
        (is_position || property.is(Flag::Transform))
            && match self.carried(id, &|other| self.leaf.animation.has_target(other), 0) {
                Carried::No => false,
                Carried::Position => is_position,
                Carried::Wholly => true,
            }
    }

    /// Whether an object moves along with those that `is_mover` picks.
    pub fn is_carried(&self, id: ObjectId, is_mover: &dyn Fn(ObjectId) -> bool) -> bool {
        self.carried(id, is_mover, 0) != Carried::No
    }

    fn carried(&self, id: ObjectId, is_mover: &dyn Fn(ObjectId) -> bool, depth: usize) -> Carried {
        let Model { recorder, constraints, .. } = &*self.model;
        let object = recorder.object(id);
        let moves = |other: ObjectId| {
            is_mover(other) || (depth < limits::NESTING && self.carried(other, is_mover, depth + 1) != Carried::No)
        };
        let is_moved_end = || object.spec.traits.is_live && self.scene().state(id).spec.attachments().any(moves);
        let traced = || recorder.timeline.trail(id).map(|trail| trail.of);
        if object.parent.into_iter().chain(object.coordinate_parent).any(moves) || is_moved_end() {
            Carried::Wholly
        } else if constraints.leader_of(recorder, id, self.leaf.when.opens).or_else(traced).is_some_and(moves) {
            Carried::Position
        } else {
            Carried::No
        }
    }

    /// Moves a target by a scene vector, with the animation's effects. A dot that rides a plot moves along that.
    pub fn travel(&mut self, target: &Target, by: DVec2) -> Outcome<()> {
        let scene = self.scene();
        let object = scene.object(target.id);
        if let Some(ride) = object.spec.ride() {
            let along = inverse(scene.scene_from_units(ride.plot)).transform_vector2(by).x;
            self.write(target, ride.x, Action::Add(DVec2::splat(along)))?;
        } else if object.spec.traits.is_live && self.moves_twice(target.id, Property::At) {
            self.move_loose_ends(target, by)?;
        } else {
            self.write(target, Property::At, Action::Add(self.parent_from_scene(target.id) * by))?;
        }
        self.add_effects(target, by)
    }

    /// A line that is drawn to another target moves with that one. An end that is a point must be moved by itself.
    fn move_loose_ends(&mut self, target: &Target, by: DVec2) -> Outcome<()> {
        let scene = self.scene();
        let is_in_moved_group = scene.ancestors(target.id).any(|group| self.leaf.animation.has_target(group));
        let ends: Vec<_> = scene.state(target.id).spec.loose_ends().filter(|_| !is_in_moved_group).collect();
        let by = self.parent_from_scene(target.id) * by;
        ends.into_iter().try_for_each(|(end, _)| self.write_at(target.id, end, target.when, Action::Add(by)))
    }

    /// Moves a target by a scene vector that changes with the progress.
    pub fn displace(&mut self, target: &Target, way: Displacement) -> Outcome<()> {
        let movement = Movement::Displace { way, parent_from_scene: self.parent_from_scene(target.id) };
        self.write(target, Property::At, Action::Move(Box::new(movement)))
    }

    /// Adds the animation's effects to a target that goes the way `travel`.
    pub fn add_effects(&mut self, target: &Target, travel: DVec2) -> Outcome<()> {
        let actions = self.effect_actions(target, travel, JumpPath::Parabola);
        actions.into_iter().try_for_each(|(property, action)| self.write(target, property, action))
    }

    /// What those effects do. A jump takes the `usual_path` unless the script names one.
    pub fn effect_actions(&self, target: &Target, travel: DVec2, usual_path: JumpPath) -> Vec<(Property, Action)> {
        let Some(effects) = self.leaf.animation.effects.as_ref().filter(|_| !self.leaf.mute.contains(Layer::Effects))
        else {
            return Vec::new();
        };
        let action = |effect: Effect, amount: f64| {
            let parent_from_scene = self.parent_from_scene(target.id);
            // In a mirrored group, a turn of its own goes the other way on screen.
            let spin =
                |angle: f64| Action::Turn(Box::new(Turning::Spin(angle * parent_from_scene.determinant().signum())));
            match effect {
                Effect::Scale if target.id == ObjectId::CAMERA => (ZOOM, Action::Swell(amount)),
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
        effects.amounts.iter().map(|given| action(given.effect, given.amount.of(target.index))).collect()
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

    /// Writes to an object and its inheritors an action that mixes from what shows. `action` is given that, for one on
    /// which the property may be unset.
    pub fn write_mix(
        &mut self,
        id: ObjectId,
        property: Property,
        when: When,
        action: impl Fn(Option<PropertyValue>) -> Action,
    ) -> Outcome<()> {
        if property.is(Flag::Summable) {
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
        let has_own = |piece: &Piece| match property {
            Property::Fill => piece.fill.is_some() || piece.stroke.is_some(),
            _ => piece.stroke.is_some(),
        };
        let may_be_own = matches!(property, Property::Fill | Property::Stroke | Property::StrokeWidth);
        for inheritor in if may_be_own { self.model.recorder.inheritors(id, property) } else { Vec::new() } {
            let scene = self.scene();
            let has_parts = scene.object(inheritor).spec.traits.has_parts;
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
        Cause { level, written: target.when.written, run: Some(self.leaf.run) }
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
            (self.on_progress)(fraction, recorder.to_shown(when.opens.mix(&end, fraction)), so_far)
        });
        // The operations were folded while the recording was still empty.
        recorder.revise(&recorder.touched.clone(), [when.opens, end], |_| true);
        if is_finished { Ok(()) } else { Err(Fault::new("the simulation was cancelled")) }
    }
}

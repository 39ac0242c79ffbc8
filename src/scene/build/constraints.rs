//! Making properties depend on other objects, and releasing them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Recorder;
use crate::scene::action::{Action, Constrained};
use crate::scene::channel::{Operation, When};
use crate::scene::constraint::Constraint;
use crate::scene::property::Property;
use crate::scene::sampler::DependencyError;
use crate::scene::{Fault, ObjectId, Outcome, limits};

/// Names a constraint: the [`When::script_order`] of its operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConstraintId(u32);

/// A constraint that has not been released.
struct Active {
    object: ObjectId,
    property: Property,
    when: When,
    constraint: Constraint,
    /// Its counterparts on copies of its object, which are released with it.
    copies: Vec<ConstraintId>,
}

/// A constraint that decides a property at the cursor.
pub struct InForce {
    pub id: ConstraintId,
    pub property: Property,
    pub constraint: Constraint,
}

#[derive(Default)]
pub struct Constraints {
    active: FxHashMap<ConstraintId, Active>,
    /// The objects that have ever had one.
    constrained: FxHashSet<ObjectId>,
    /// For each leader, the active constraints that follow it.
    followers: FxHashMap<ObjectId, FxHashSet<ConstraintId>>,
}

impl Constraints {
    /// Constrains a property from the cursor on.
    pub fn add(
        &mut self,
        recorder: &mut Recorder,
        object: ObjectId,
        property: Property,
        constraint: Constraint,
    ) -> Outcome<ConstraintId> {
        let when = When { settles: f64::INFINITY, ..recorder.instant() };
        let id = ConstraintId(when.script_order);
        let action = Action::Constrain(Box::new(Constrained { constraint: constraint.clone(), held: None }));
        recorder.write_through(object, property, when, &action)?;
        self.constrained.extend(recorder.inheritors(object, property));
        if let Some(leader) = constraint.leader() {
            self.followers.entry(leader).or_default().insert(id);
        }
        self.active.insert(id, Active { object, property, when, constraint, copies: Vec::new() });
        let is_too_deep = self.chain_behind(object) + self.chain_ahead(recorder, object) > limits::NESTING;
        let checked = check_dependencies(recorder, object).and(if is_too_deep { Err(too_deep()) } else { Ok(()) });
        if checked.is_err() {
            // The script may catch the error and go on.
            self.release(recorder, id);
        }
        checked.map(|()| id)
    }

    /// Notes that `copy` is released with `original`.
    pub(super) fn link(&mut self, original: ConstraintId, copy: ConstraintId) {
        self.active.entry(original).and_modify(|original| original.copies.push(copy));
    }

    /// Ends a constraint. The property keeps the value that it had from it.
    pub fn release(&mut self, recorder: &mut Recorder, id: ConstraintId) {
        let mut waiting = vec![id];
        while let Some(id) = waiting.pop() {
            let Some(Active { object, property, when, constraint, copies }) = self.active.remove(&id) else { continue };
            waiting.extend(copies);
            if let Some(followers) = constraint.leader().and_then(|leader| self.followers.get_mut(&leader)) {
                followers.remove(&id);
            }
            let scene = recorder.sampler();
            // Sampling the state has worked the constraint out, from the operations that come before it.
            let held = constraint.value(&scene, object, property, when, &scene.state(object));
            let cursor = recorder.cursor;
            recorder.revise(&recorder.inheritors(object, property), [when.opens; 2], |operation| {
                let is_own = operation.when == when;
                if let (Action::Constrain(constrained), true) = (&mut operation.action, is_own) {
                    constrained.held = Some(held.clone());
                    operation.when.settles = cursor;
                }
                is_own
            });
        }
    }

    /// The constraints of an object that nothing has released or overridden by `time`, oldest first.
    pub fn in_force(&self, recorder: &Recorder, id: ObjectId, time: f64) -> Vec<InForce> {
        let channels = if self.has_had_any(id) { &recorder.object(id).channels[..] } else { &[] };
        let mut in_force = Vec::new();
        for channel in channels {
            let opened = channel.operations().iter().rev().skip_while(|operation| operation.when.opens > time);
            for Operation { when, action, .. } in opened.filter(|operation| !operation.action.is_relative()) {
                let Action::Constrain(constrained) = action else { break };
                let constraint = &constrained.constraint;
                if when.settles > time {
                    let id = ConstraintId(when.script_order);
                    in_force.push(InForce { id, property: channel.property, constraint: constraint.clone() });
                }
                if when.settles <= time || !constraint.is_partial() {
                    break;
                }
            }
        }
        in_force.reverse();
        in_force
    }

    pub fn has_had_any(&self, id: ObjectId) -> bool {
        self.constrained.contains(&id)
    }

    /// The object that this one follows or rides at `time`.
    pub fn leader_of(&self, recorder: &Recorder, id: ObjectId, time: f64) -> Option<ObjectId> {
        self.in_force(recorder, id, time).iter().find_map(|in_force| in_force.constraint.leader())
    }

    /// The length of the chain of leaders that starts at this object.
    fn chain_ahead(&self, recorder: &Recorder, id: ObjectId) -> usize {
        let leader = |&id: &ObjectId| self.leader_of(recorder, id, recorder.cursor);
        std::iter::successors(leader(&id), leader).take(limits::NESTING + 1).count()
    }

    /// The length of the longest chain of followers that ends at this object.
    fn chain_behind(&self, id: ObjectId) -> usize {
        let next = |leaders: &FxHashSet<ObjectId>| {
            let constraints = leaders.iter().filter_map(|leader| self.followers.get(leader)).flatten();
            let followers: FxHashSet<ObjectId> = constraints.map(|id| self.active[id].object).collect();
            (!followers.is_empty()).then_some(followers)
        };
        let mut seen = FxHashSet::default();
        let is_new = |followers: &FxHashSet<ObjectId>| followers.iter().filter(|&&id| seen.insert(id)).count() > 0;
        std::iter::successors(next(&[id].into_iter().collect()), next).take_while(is_new).count()
    }
}

fn too_deep() -> Fault {
    limits::too_deep("objects that follow one another")
}

/// Refuses an object whose place depends on itself, or on too long a chain of others.
pub fn check_dependencies(recorder: &Recorder, id: ObjectId) -> Outcome<()> {
    let scene = recorder.sampler();
    scene.bounds(id);
    match scene.dependency_error.get() {
        None => Ok(()),
        Some(DependencyError::TooDeep) => Err(too_deep()),
        Some(DependencyError::Cycle) => {
            Err(Fault::new(format!("this makes a cycle: `{}` would depend on itself", recorder.object(id).label()))
                .hint("nothing can follow, point at or be driven by itself, its own group, or what follows it"))
        }
    }
}

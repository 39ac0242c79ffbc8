//! The objects of a scene while it is recorded: all that a constructor, an assignment or a verb can change.

use std::sync::Arc;

use super::constraints::{ConstraintId, Constraints, check_dependencies};
use super::stage::Stage;
use super::store::{Blueprint, ObjectStore};
use super::{Recorder, assign, parts};
use crate::scene::constraint::Constraint;
use crate::scene::presence::Presence;
use crate::scene::property::{Pose, Property};
use crate::scene::value::PropertyValue;
use crate::scene::{ObjectId, Outcome};

#[derive(Default)]
pub struct Model {
    pub recorder: Recorder,
    pub stage: Stage,
    pub(super) constraints: Constraints,
    store: ObjectStore,
    /// The scene's, for simulations.
    pub seed: u64,
}

impl Model {
    pub fn create(&mut self, mut blueprint: Blueprint) -> Outcome<ObjectId> {
        let sizes = blueprint.take_sizes();
        let elevation = blueprint.given.extract_if(.., |given| given.0 == Property::Coordinate(2)).last();
        let at = blueprint.given.iter().find(|given| given.0 == Property::At).map(|given| given.1.clone());
        let id = self.store.create(&mut self.recorder, blueprint)?;
        if !sizes.is_empty() {
            self.give_size(id, sizes)?;
        }
        match (self.recorder.object(id).spec.ride(), at) {
            (Some(ride), at) => {
                self.constrain(id, Property::At, Constraint::Ride(ride))?;
                at.into_iter().try_for_each(|at| assign::assign(&mut self.recorder, id, Property::At, at))?;
            }
            (None, Some(at)) if !self.recorder.object(id).is_free() => {
                let scene = self.recorder.sampler();
                self.recorder.object_mut(id).pose.at = scene.placement(id, &scene.state(id)).at_of(at.triple());
            }
            (None, _) => {}
        }
        if let Some((property, elevation)) = elevation {
            let scene = self.recorder.sampler();
            let at = scene.destination(id, property).conversion.apply(elevation, &scene.state(id).get(Property::At));
            self.recorder.object_mut(id).pose.at = at.triple();
        }
        Ok(id)
    }

    /// Gives a new object the `width` or `height` of its constructor, which measure it before it is turned and scaled.
    fn give_size(&mut self, id: ObjectId, sizes: Vec<(Property, PropertyValue)>) -> Outcome<()> {
        let recorder = &mut self.recorder;
        let pose = std::mem::replace(&mut recorder.object_mut(id).pose, Pose::DEFAULT);
        let sizes = assign::with_one_size(&recorder.sampler(), id, sizes);
        for (property, size) in sizes {
            assign::prepare(recorder, id, property, &size)
                .map_err(|fault| fault.at_key(assign::name_of(recorder, id, property)))?;
            let factor = recorder.sampler().destination(id, property).conversion.apply(size, &PropertyValue::Nothing);
            Arc::make_mut(&mut recorder.object_mut(id).style).size_factor = factor.number();
        }
        recorder.object_mut(id).pose = pose;
        Ok(())
    }

    /// Makes objects members of a whole from the cursor on, where they are. They come on screen if it is.
    pub fn add_members(&mut self, whole: ObjectId, members: &[ObjectId]) -> Outcome<()> {
        parts::check_members(&self.recorder, members)?;
        for &member in members {
            super::spaces::check_members(&self.recorder, whole, &[member])?;
            parts::join(&mut self.recorder, whole, member)?;
            check_dependencies(&self.recorder, member)?;
            let scene = self.recorder.sampler();
            if scene.presence(whole).is_on() && scene.is_visible(whole) && scene.presence(member) == Presence::Never {
                self.add(member)?;
            }
        }
        Ok(())
    }

    /// A group's keys take effect at the cursor, because its members may have been on screen before.
    pub fn create_group(&mut self, mut blueprint: Blueprint, members: Vec<ObjectId>) -> Outcome<ObjectId> {
        parts::check_members(&self.recorder, &members)?;
        let sizes = blueprint.take_sizes();
        let given = std::mem::take(&mut blueprint.given);
        let id = self.create(blueprint)?;
        super::spaces::check_members(&self.recorder, id, &members)?;
        parts::adopt(&mut self.recorder, id, members);
        check_dependencies(&self.recorder, id)?;
        assign::assign_all(&mut self.recorder, id, sizes)?;
        assign::assign_all(&mut self.recorder, id, given)?;
        Ok(id)
    }

    pub fn set_name(&mut self, id: ObjectId, name: Option<Arc<str>>) -> Outcome<()> {
        self.store.set_name(&mut self.recorder, id, name)
    }

    pub fn add(&mut self, id: ObjectId) -> Outcome<()> {
        self.stage.add(&mut self.recorder, id)
    }

    pub fn remove(&mut self, id: ObjectId) -> Outcome<()> {
        Stage::remove(&mut self.recorder, id)
    }

    pub fn clear(&mut self) -> Outcome<()> {
        self.stage.clear(&mut self.recorder)
    }

    pub fn constrain(&mut self, id: ObjectId, property: Property, constraint: Constraint) -> Outcome<ConstraintId> {
        self.constraints.add(&mut self.recorder, id, property, constraint)
    }

    pub fn release(&mut self, constraint: ConstraintId) {
        self.constraints.release(&mut self.recorder, constraint);
    }
}

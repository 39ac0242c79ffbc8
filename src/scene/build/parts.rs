//! Families: groups, the parts of text and pictures, and copies.

use std::sync::Arc;

use glam::DAffine2;

use super::{Blueprint, Builder};

use crate::scene::datum::{PropertyValue, Shown};
use crate::scene::form::{Form, Geometry, Kind, center_and_half};
use crate::scene::object::{Family, Object};
use crate::scene::property::Property;
use crate::scene::state::{Look, Pose};
use crate::scene::{Fault, ObjectId, Site, limits};
use crate::shape::Art;

impl Builder {
    /// Its keys take effect at the cursor, because its members may have been on screen before.
    pub fn group(&mut self, members: Vec<ObjectId>, mut blueprint: Blueprint) -> Result<ObjectId, Fault> {
        let height = 1 + members.iter().filter_map(|member| self.heights.get(member)).max().unwrap_or(&0);
        if height > limits::NESTING {
            return Err(limits::too_deep("groups within groups"));
        }
        let bounds = self.sampler().bounds_through(&members, DAffine2::IDENTITY);
        let given = std::mem::take(&mut blueprint.given);
        let id = self.create(Blueprint { form: Form::new(Kind::Group(bounds.unwrap_or_default())), ..blueprint })?;
        self.heights.insert(id, height);
        for member in members {
            let object = self.object(member);
            if let Some(parent) = object.parent {
                let member = object.label();
                let parent = self.object(parent).label();
                return Err(Fault::new(format!(
                    "`{member}` belongs to `{parent}` already, and an object has one parent"
                ))
                .hint("animations take a plain list, such as { a, b }, and `:copy{}` makes a new object"));
            }
            if !object.form.kind.has_picture() {
                return Err(Fault::new(format!("`{}` has no picture, so it cannot be in a group", object.label())));
            }
            self.object_mut(member).parent = Some(id);
            self.object_mut(id).family_mut().members.push(member);
        }
        self.check_untangled(id)?;
        self.assign_all(id, given)?;
        Ok(id)
    }

    /// Assigns in the order of sampling, so that `at` places the new anchor.
    pub fn assign_all(&mut self, id: ObjectId, mut given: Vec<(Property, PropertyValue)>) -> Result<(), Fault> {
        given.sort_by_key(|given| given.0);
        given
            .into_iter()
            .try_for_each(|(prop, datum)| self.assign(id, prop, datum).map_err(|fault| fault.at_key(prop.name())))
    }

    /// An object's parts at the cursor.
    pub fn parts(&mut self, id: ObjectId) -> Result<Vec<ObjectId>, Fault> {
        let parts = self.sampler().parts(id);
        parts.into_iter().map(|part| part.or_else(|piece| self.glyph(id, piece))).collect()
    }

    pub fn part_count(&self, id: ObjectId) -> usize {
        let sampler = self.sampler();
        let object = self.object(id);
        let pieces = || sampler.geometry(id, &sampler.state(id)).art.pieces.len();
        if object.form.kind.has_glyphs() { pieces() } else { object.family().members.len() }
    }

    /// Its part at `index`, from 0.
    pub fn part(&mut self, id: ObjectId, index: usize) -> Result<Option<ObjectId>, Fault> {
        match self.object(id).family().members.get(index) {
            Some(&member) => Ok(Some(member)),
            None if index < self.part_count(id) => self.glyph(id, index).map(Some),
            None => Ok(None),
        }
    }

    /// The object whose pieces these are and, if this is a part of it, which of them it has.
    pub fn whole_of(&self, id: ObjectId) -> (ObjectId, Option<&[usize]>) {
        let object = self.object(id);
        object.owner().map_or((id, None), |owner| (owner, Some(&object.family().pieces)))
    }

    /// The part for one piece. It starts with its whole's history of paint and presence, and then has its own.
    fn glyph(&mut self, owner: ObjectId, piece: usize) -> Result<ObjectId, Fault> {
        if let Some(&Some(glyph)) = self.object(owner).family().glyphs.get(piece) {
            return Ok(glyph);
        }
        let channels: Vec<_> =
            self.object(owner).channels.iter().filter(|channel| channel.prop.reaches_parts()).cloned().collect();
        self.spend(channels.iter().map(|channel| size_of_val(channel.ops())).sum())?;
        let id = self
            .push(Object { channels, ..self.new_part(owner, Family { pieces: vec![piece], ..Family::default() }) })?;
        let glyphs = &mut self.object_mut(owner).family_mut().glyphs;
        glyphs.resize(glyphs.len().max(piece + 1), None);
        glyphs[piece] = Some(id);
        Ok(id)
    }

    fn new_part(&self, owner: ObjectId, family: Family) -> Object {
        let whole = self.object(owner);
        let Look { anchor, orientation, blur, shadow, clip, .. } = Look::BARE;
        let look = Look { anchor, orientation, blur, shadow, clip, ..(*whole.look).clone() };
        let look = if look == *whole.look { whole.look.clone() } else { Arc::new(look) };
        let part =
            Object::new("part", look, Arc::new(Form::new(Kind::Part)), self.object(ObjectId::CAMERA).geometry.clone());
        Object { parent: Some(owner), family: Some(Box::new(family)), ..part }
    }

    /// The part for these pieces; the same one each time.
    pub fn select(&mut self, owner: ObjectId, mut pieces: Vec<usize>) -> Result<ObjectId, Fault> {
        pieces.sort_unstable();
        pieces.dedup();
        if let [piece] = pieces[..] {
            return self.glyph(owner, piece);
        }
        let selections = &self.object(owner).family().selections;
        if let Some(&known) = selections.iter().find(|&&known| self.object(known).family().pieces == pieces) {
            return Ok(known);
        }
        let place = selections.partition_point(|&other| self.object(other).family().pieces.len() >= pieces.len());
        let members = pieces.iter().map(|&piece| self.glyph(owner, piece)).collect::<Result<_, _>>()?;
        let id = self.push(self.new_part(owner, Family { members, pieces, ..Family::default() }))?;
        self.object_mut(owner).family_mut().selections.insert(place, id);
        Ok(id)
    }

    /// A new object that looks as this one does at the cursor, and is not on screen.
    pub fn copy(&mut self, id: ObjectId, site: Site) -> Result<ObjectId, Fault> {
        let sampler = self.sampler();
        let object = self.object(id);
        if object.form.kind == Kind::Camera {
            return Err(Fault::new("the camera cannot be copied"));
        }
        if matches!(object.form.kind, Kind::Part | Kind::Trace(_)) {
            let art = Arc::new(Art { painted: true, ..Art::new(sampler.pieces(id)) });
            let pose = Pose { at: center_and_half(art.frame).0, ..Pose::default() };
            let form =
                Form { kind: Kind::Picture(art.clone()), keys: vec![(Property::Height, PropertyValue::Number(1.0))] };
            let picture = Object::new("copy", Arc::new(Look::BARE), Arc::new(form), Geometry { art, unit: 1.0 });
            return self.push(Object { pose, site: Some(site), ..picture });
        }
        let outer = object.parent.filter(|_| object.carrier.is_none()).map(|parent| sampler.world(parent));
        let position = sampler.position(id);
        let copy = self.duplicate(id, None, site)?;
        if let Some(outer) = outer.filter(|outer| outer.matrix2.determinant().is_normal()) {
            let pose = &mut self.object_mut(copy).pose;
            let own = DAffine2::from_scale_angle_translation(pose.scale, pose.rotation, pose.at);
            (pose.scale, pose.rotation, _) = (outer * own).to_scale_angle_translation();
        }
        let sampler = self.sampler();
        self.object_mut(copy).pose.at = sampler.placing(copy, &sampler.state(copy)).to_at(position);
        Ok(copy)
    }

    fn duplicate(&mut self, id: ObjectId, parent: Option<ObjectId>, site: Site) -> Result<ObjectId, Fault> {
        let sampler = self.sampler();
        let object = self.object(id);
        let state = sampler.state(id);
        let geometry = sampler.geometry(id, &state).into_owned();
        let pose = Pose { presence: None, shown: Shown::FULL, ..state.pose };
        let mut form = state.form.into_owned();
        if matches!(form.kind, Kind::Rider(_)) {
            form.kind = Kind::Ellipse;
        }
        let twin = Object::new(object.maker, Arc::new(state.look.into_owned()), Arc::new(form), geometry);
        let carrier = object.carrier;
        let family = object.family.clone();
        let copy = self.push(Object { pose, parent, carrier, site: Some(site), ..twin })?;
        if let Some(&height) = self.heights.get(&id) {
            self.heights.insert(copy, height);
        }
        let Some(mut family) = family else { return Ok(copy) };
        if let (Some(owner), false) = (parent, family.pieces.is_empty()) {
            let glyphs = &self.object(owner).family().glyphs;
            family.members =
                family.members.iter().zip(&family.pieces).filter_map(|(_, &piece)| glyphs[piece]).collect();
        } else {
            for child in family.members.iter_mut().chain(family.glyphs.iter_mut().flatten()) {
                *child = self.duplicate(*child, Some(copy), site)?;
            }
        }
        // Selections find the new glyphs through their whole, so they come last.
        let selections = std::mem::take(&mut family.selections);
        self.object_mut(copy).family = Some(family);
        for selection in selections {
            let twin = self.duplicate(selection, Some(copy), site)?;
            self.object_mut(copy).family_mut().selections.push(twin);
        }
        Ok(copy)
    }
}

//! Making objects, assigning to them, and putting them on and off the screen.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;

use glam::DVec2;

use super::Builder;
use crate::diagnostic::Diagnostic;
use crate::scene::action::Action;
use crate::scene::channel::{Step, When};
use crate::scene::datum::{PaintSlot, Presence, PropertyValue, Shown};
use crate::scene::form::{Form, Geometry, Kind};
use crate::scene::object::Object;
use crate::scene::property::Property;
use crate::scene::sampler::{inverse, local};
use crate::scene::state::{Look, Pose, State};
use crate::scene::time::TICK;
use crate::scene::timeline::Trail;
use crate::scene::{Fault, Link, ObjectId, Sampler, Site, limits};
use crate::shape::{Art, Piece};
use crate::timing::Color;

/// What a constructor was given.
pub struct Blueprint {
    pub maker: &'static str,
    pub site: Option<Site>,
    pub name: Option<Arc<str>>,
    pub form: Form,
    /// The properties that every object has.
    pub given: Vec<(Property, PropertyValue)>,
    pub carrier: Option<ObjectId>,
}

/// The paints of an object that was given neither fill nor stroke.
fn default_look(maker: &str, kind: &Kind) -> Look {
    let white = PaintSlot::solid(Color::WHITE);
    let filled = |fill| Look { fill: PaintSlot { yields: true, ..fill }, ..Look::BARE };
    match kind {
        Kind::Picture(_) | Kind::Group(_) | Kind::Value => Look::BARE,
        Kind::Text | Kind::Tex | Kind::Code | Kind::Brace | Kind::Axes(_) | Kind::Particles(_) => filled(white),
        Kind::Area(_) => filled(PaintSlot::solid(Color::from_bytes([0x7d, 0xb4, 0xff, 0x66]))),
        _ if maker == "dot" => filled(white),
        _ => Look { stroke: white, ..Look::BARE },
    }
}

/// Keeps a value among the last few, for the next objects of a crowd to share: fewer bytes make a faster frame.
fn remember<T: Clone>(recent: &mut VecDeque<T>, value: T) -> T {
    recent.truncate(15);
    recent.push_front(value.clone());
    value
}

impl Builder {
    pub fn create(&mut self, mut blueprint: Blueprint) -> Result<ObjectId, Fault> {
        let Blueprint { maker, form, given, .. } = &mut blueprint;
        let is_painted = given.iter().any(|(prop, _)| matches!(prop, Property::Fill | Property::Stroke));
        let look = if is_painted { Look::BARE } else { default_look(maker, &form.kind) };
        let mut state = State { pose: Pose::default(), look: Cow::Owned(look), form: Cow::Borrowed(form), morph: None };
        given.iter().for_each(|(prop, datum)| state.set(*prop, datum.clone()));
        let State { pose, look, .. } = state;
        let mut look = look.into_owned();
        // A listing's keywords and a formula's \color show through the fill that it starts with.
        look.fill.yields |= matches!(form.kind, Kind::Text | Kind::Tex | Kind::Code);

        let look = match self.recent_looks.iter().find(|known| ***known == look) {
            Some(known) => known.clone(),
            None => remember(&mut self.recent_looks, Arc::new(look)),
        };
        let width = look.stroke_width;
        let (form, _, geometry) =
            match self.recent_forms.iter().find(|known| *known.0 == blueprint.form && known.1 == width) {
                Some(known) => known.clone(),
                None => {
                    let geometry = self.build(&blueprint.form, width)?;
                    remember(&mut self.recent_forms, (Arc::new(blueprint.form), width, geometry))
                }
            };
        let site = blueprint.site;
        let carrier = blueprint.carrier;
        let id = self.push(Object { pose, site, carrier, ..Object::new(blueprint.maker, look, form, geometry) })?;
        self.set_name(id, blueprint.name)?;
        self.stencils.extend(self.object(id).look.clip);
        if let Kind::Rider(plot) = self.object(id).form.kind {
            self.tie(id, Property::At, Link::Ride(plot))?;
        } else if let Some((_, at)) = blueprint.given.iter().find(|given| given.0 == Property::At) {
            self.object_mut(id).pose.at = self.stored(&self.sampler(), id, Property::At, at.clone()).1.pair();
        }
        Ok(id)
    }

    /// Makes a form's art, to report now whatever is wrong with it.
    fn build(&mut self, form: &Form, stroke_width: f64) -> Result<Geometry, Fault> {
        let ends = [Property::From, Property::To].map(|end| form.get(end).pair());
        let (geometry, warnings) = form.build(stroke_width, ends)?;
        self.warnings.extend(warnings.into_iter().map(Fault::from));
        let pieces = &geometry.art.pieces;
        let outline = pieces.first().map_or(0, |piece| size_of_val(piece.outline.path().elements()));
        self.spend(size_of::<Art>() + pieces.len() * size_of::<Piece>() + outline)?;
        Ok(geometry)
    }

    pub(super) fn push(&mut self, object: Object) -> Result<ObjectId, Fault> {
        if self.timeline.objects.len() > limits::OBJECTS {
            return Err(Fault::new("the scene has more than the limit of a million objects"));
        }
        self.timeline.objects.push(object);
        self.spend(2 * size_of::<Object>())?;
        Ok(ObjectId(self.timeline.objects.len() as u32 - 1))
    }

    /// A kind that draws where `of` goes from the cursor on.
    pub fn new_trail(&mut self, of: ObjectId) -> Kind {
        self.timeline.trails.push(Trail { of, start: self.cursor, points: Vec::new() });
        Kind::Trace(self.timeline.trails.len() - 1)
    }

    pub fn form(&self, id: ObjectId) -> &Form {
        &self.object(id).form
    }

    pub fn maker(&self, id: ObjectId) -> &'static str {
        self.object(id).maker
    }

    pub fn name(&self, id: ObjectId) -> Option<&str> {
        self.object(id).name.as_deref()
    }

    pub fn label(&self, id: ObjectId) -> &str {
        self.object(id).label()
    }

    /// Every named object.
    pub fn named(&self) -> impl Iterator<Item = (&str, ObjectId)> {
        self.timeline
            .objects
            .iter()
            .zip(0..)
            .filter_map(|(object, index)| Some((object.name.as_deref()?, ObjectId(index))))
    }

    pub fn set_name(&mut self, id: ObjectId, name: Option<Arc<str>>) -> Result<(), Fault> {
        if self.object(id).name == name {
            return Ok(());
        }
        if let Some(name) = name.as_ref().filter(|&name| !self.names.insert(name.clone())) {
            return Err(Fault::new(format!("there is already an object called `{name}`")).at_key("name"));
        }
        if let Some(old) = std::mem::replace(&mut self.object_mut(id).name, name) {
            self.names.remove(&old);
        }
        Ok(())
    }

    /// A value that the script gives in scene coordinates, as the object keeps it, and the property that it goes to.
    pub(super) fn stored(
        &self,
        sampler: &Sampler<'_>,
        id: ObjectId,
        prop: Property,
        datum: PropertyValue,
    ) -> (Property, PropertyValue) {
        let object = self.object(id);

        match (prop, &datum, &object.form.kind) {
            (Property::X | Property::Y, ..) if let Some(axis) = object.form.axis(prop) => {
                let mut point = sampler.position(id);
                point[axis] = datum.number();
                self.stored(sampler, id, Property::At, PropertyValue::Vec2(point))
            }
            (Property::At, _, Kind::Rider(plot)) => {
                (Property::X, PropertyValue::Number(sampler.to_plot(*plot).transform_point2(datum.pair()).x))
            }
            (Property::At, ..) if !object.is_free() => {
                (prop, PropertyValue::Vec2(sampler.placing(id, &sampler.state(id)).to_at(datum.pair())))
            }
            (Property::From | Property::To, PropertyValue::Vec2(end), _) => {
                (prop, PropertyValue::Vec2(inverse(sampler.world(id)).transform_point2(*end)))
            }
            _ => (prop, datum),
        }
    }

    /// Reports what is wrong with the art that this value of an own key would make.
    pub(super) fn check_own(&mut self, id: ObjectId, prop: Property, datum: &PropertyValue) -> Result<(), Fault> {
        let can_fail = match (prop, &self.object(id).form.kind) {
            // A counting label is assigned at every frame, and the bundled fonts have all of ASCII.
            (Property::Text, Kind::Text) => !datum.text().is_ascii(),
            (prop, _) => matches!(prop, Property::Text | Property::Font | Property::Language),
        };
        if can_fail {
            let mut form = self.sampler().state(id).form.into_owned();
            form.set(prop, datum.clone());
            self.warnings.extend(form.build(0.0, [DVec2::ZERO; 2])?.1.into_iter().map(Fault::from));
        }
        Ok(())
    }

    /// Changes a property from the cursor on.
    pub fn assign(&mut self, id: ObjectId, prop: Property, datum: PropertyValue) -> Result<(), Fault> {
        // What frame loops assign most needs no conversion.
        if prop > Property::Anchor && (prop != Property::At || self.object(id).is_free()) {
            return self.assign_one(id, prop, datum);
        }
        self.check_own(id, prop, &datum)?;
        let (prop, datum) = self.stored(&self.sampler(), id, prop, datum);
        if prop == Property::Anchor {
            return self.move_anchor(id, datum);
        }
        if let (Property::Clip, PropertyValue::Object(stencil)) = (prop, &datum) {
            self.stencils.insert(*stencil);
        }
        let follows = matches!((prop, &datum), (Property::From | Property::To, PropertyValue::Object(_)));
        if prop.reaches_parts() && self.object(id).family.is_some() {
            self.heirs(id, prop).into_iter().try_for_each(|heir| self.assign_one(heir, prop, datum.clone()))?;
        } else {
            self.assign_one(id, prop, datum)?;
        }
        if follows { self.check_untangled(id) } else { Ok(()) }
    }

    fn assign_one(&mut self, id: ObjectId, prop: Property, datum: PropertyValue) -> Result<(), Fault> {
        let cursor = self.cursor;
        if let Some(bytes) = self.object_mut(id).channel_mut(prop).extend_assignments(cursor, &datum) {
            self.writes += 1;
            return self.spend(bytes);
        }
        let is_overriding = self.object(id).channel(prop).is_some_and(|channel| {
            let running = |when: &When| when.order <= cursor && when.settle > cursor + 3.0 * TICK;
            channel
                .split_at(cursor)
                .1
                .any(|step| matches!(step, Step::Op(op) if running(&op.when) && !matches!(op.action, Action::Nothing)))
        });
        if is_overriding && prop > Property::Morph {
            let message =
                format!("this overrides an animation, `follow` or `drive` of `{}` that is still running", prop.name());
            self.warn(
                Diagnostic::warning(message)
                    .with_hint("`now(shift{…})` adds to it instead, and `:stop()` ends it first"),
            );
        }
        let when = self.instant();
        self.spend(datum.heap_bytes())?;
        self.write(id, prop, when, Action::Set(datum))
    }

    /// A new anchor leaves the picture where it is, so `at` goes to the anchor.
    fn move_anchor(&mut self, id: ObjectId, anchor: PropertyValue) -> Result<(), Fault> {
        let sampler = self.sampler();
        let mut state = sampler.state(id);
        let origin = |state: &State<'_>| local(state, sampler.frame(id, state), 1.0).translation;
        let before = origin(&state);
        state.set(Property::Anchor, anchor.clone());
        let correction = before - origin(&state);
        self.assign_one(id, Property::Anchor, anchor)?;
        let when = self.instant();
        self.write(id, Property::At, when, Action::Add(correction))
    }

    /// Puts an object on screen, shown in full.
    pub fn add(&mut self, id: ObjectId) -> Result<(), Fault> {
        let when = self.instant();
        for heir in self.heirs(id, Property::Presence) {
            self.departed.remove(&heir);
            self.come_on(heir, when)?;
            if self.object(heir).channel(Property::Shown).is_some() {
                self.assign_one(heir, Property::Shown, PropertyValue::Shown(Shown::FULL))?;
            }
        }
        Ok(())
    }

    /// Puts one object on screen, unless it is certain to be there.
    pub(super) fn come_on(&mut self, id: ObjectId, when: When) -> Result<(), Fault> {
        let last = self.object(id).channel(Property::Presence).and_then(|channel| channel.ops().last());
        let is_there = last.is_some_and(|op| op.when.clip.is_none() && matches!(op.action, Action::ComeOn(_)));
        if (is_there && when.order <= self.cursor) || !self.object(id).form.kind.has_picture() {
            return Ok(());
        }
        let presence = self.arrival(id, when, when.order);
        self.write(id, Property::Presence, when, Action::ComeOn(presence))
    }

    /// An object's place in the drawing order, if it comes on screen by this operation.
    pub(super) fn arrival(&mut self, id: ObjectId, when: When, since: f64) -> Presence {
        let object = self.object(id);
        self.staged.insert(object.owner().unwrap_or(id));
        Presence { since, rank: u64::from(when.written) << 32 | (self.writes & u64::from(u32::MAX)) }
    }

    pub fn remove(&mut self, id: ObjectId) -> Result<(), Fault> {
        self.heirs(id, Property::Presence)
            .into_iter()
            .try_for_each(|heir| self.assign_one(heir, Property::Presence, PropertyValue::Nothing))
    }

    /// Takes everything off the screen.
    pub fn clear(&mut self) -> Result<(), Fault> {
        for id in std::mem::take(&mut self.staged) {
            self.remove(id)?;
            let is_due = |heir: ObjectId| {
                let last = self.object(heir).channel(Property::Presence).and_then(|channel| channel.ops().last());
                last.is_some_and(|op| op.when.order > self.cursor)
            };
            if self.heirs(id, Property::Presence).into_iter().any(is_due) {
                self.staged.insert(id);
            }
        }
        Ok(())
    }
}

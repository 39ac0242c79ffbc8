//! Copies. A copy looks and behaves as its original would, and is not on screen.
//!
//! Whatever a copied object refers to, such as an arrow's ends, a plot's axes, a clip shape or a leader, is replaced by
//! its copy if that was copied along with it.

use std::sync::Arc;

use glam::{DAffine2, DMat2, DMat3, DQuat, DVec3};
use rustc_hash::FxHashMap;

use super::constraints::InForce;
use super::{Model, Recorder};
use crate::scene::action::Action;
use crate::scene::constraint::Constraint;
use crate::scene::kind::builtin::{HEIGHT, Picture};
use crate::scene::kind::{Role, ShapeSpec};
use crate::scene::object::{Guest, Joining, Object};
use crate::scene::presence::{Departure, Presence, Shown};
use crate::scene::property::{Pose, Property, Style};
use crate::scene::space::Extent;
use crate::scene::timeline::Trail;
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome, Sampler, Site};
use crate::shape::space::inverted;

/// A new object in the state that this one has at the cursor. The `overridden` properties, which the caller is about
/// to assign, do not take over the original's `follow` or `drive`.
///
/// It gives each object that was copied with its copy, this one first.
pub fn copy(model: &mut Model, id: ObjectId, site: Site, overridden: &[Property]) -> Outcome<Vec<[ObjectId; 2]>> {
    let recorder = &mut model.recorder;
    match recorder.object(id).role() {
        Role::Camera => return Err(Fault::new("the camera cannot be copied")),
        Role::Part => {
            return Ok(vec![[
                id,
                recorder.push(Object { site: Some(site), ..picture_of_part(&recorder.sampler(), id) })?,
            ]]);
        }
        Role::Shape | Role::Group | Role::Value => {}
    }

    let originals = family_of(recorder, id);
    let first = recorder.timeline.objects.len() as u32;
    let copies: FxHashMap<ObjectId, ObjectId> = originals.iter().copied().zip((first..).map(ObjectId)).collect();
    let replace = |id: ObjectId| copies.get(&id).copied().unwrap_or(id);
    let scene = recorder.sampler();
    let is_visible = scene.is_visible(id);
    let duplicates: Vec<Object> =
        originals.iter().map(|&one| duplicate(&scene, one, id, is_visible, &replace)).collect();
    for (&original, duplicate) in originals.iter().zip(duplicates) {
        let copy = recorder.push(Object { site: Some(site), ..duplicate })?;
        if let Some(trail) = recorder.timeline.trail(original).cloned() {
            recorder.spend(size_of_val(&*trail.points))?;
            recorder.timeline.trails.push(Trail { trace: copy, of: replace(trail.of), ..trail });
        }
    }
    leave_group(recorder, id, replace(id));
    for &original in &originals {
        let overridden = if original == id { overridden } else { &[] };
        copy_constraints(model, original, overridden, &replace)?;
    }
    Ok(originals.into_iter().map(|original| [original, replace(original)]).collect())
}

/// The object, and everything in it, selections included. Each comes once, and after its parent.
fn family_of(recorder: &Recorder, id: ObjectId) -> Vec<ObjectId> {
    let tree = recorder.tree(id, &|_| true);
    let selections = tree.iter().flat_map(|&id| &recorder.object(id).family().selections);
    tree.iter().chain(selections).copied().collect()
}

/// A part cannot live apart from its shape, so its copy is a picture of it.
fn picture_of_part(scene: &Sampler<'_>, id: ObjectId) -> Object {
    let state = scene.state(id);
    let space = scene.space_of(id);
    let sheet = space.and_then(|_| scene.sheet(id, None));
    let (place, face_eye) =
        sheet.as_ref().map_or((glam::DAffine3::IDENTITY, false), |sheet| (sheet.place, sheet.faces_eye));
    let art = sheet.map_or_else(|| scene.snapshot(id), |sheet| sheet.snapshot).art;
    let at = place.transform_point3(Extent::from(art.frame).center.extend(0.0));
    let orientation = if face_eye { DQuat::IDENTITY } else { DQuat::from_mat3(&place.matrix3) };
    let height = Some(art.frame.height()).filter(|height| height.is_normal()).unwrap_or(1.0);
    let spec = ShapeSpec::new(Picture { art: Arc::new(art), height }, &[HEIGHT]).with(&HEIGHT, height);
    let Style { blur, shadow, filter, blend, clip, halo, .. } = Style::clone(&state.style);
    let fixed = space.is_none() && scene.is_fixed(id);
    let style = Style { blur, shadow, filter, blend, clip, halo, fixed, orientation, face_eye, ..Style::DEFAULT };
    let pose = Pose { at, opacity: state.pose.opacity, z: state.pose.z, ..Pose::DEFAULT };
    let guest = space.map(|_| Box::new(Guest { of: id, since: 0.0 }));
    Object { pose, style: Arc::new(style), guest, ..Object::plain("copy", spec) }
}

/// The copy of one object in the family of `top`. `is_visible` says whether any of that family shows.
fn duplicate(
    scene: &Sampler<'_>,
    id: ObjectId,
    top: ObjectId,
    is_visible: bool,
    replace: &impl Fn(ObjectId) -> ObjectId,
) -> Object {
    let object = scene.object(id);
    let state = scene.state(id);
    // What is on axes keeps the art that it has on their first chart, since it follows them from there.
    let stays_hosted = object.coordinate_parent.is_some() || (id != top && object.host().is_some());
    let geometry = match object.role() {
        Role::Part => object.geometry.clone(),
        _ if stays_hosted => state.spec.geometry(state.style.stroke_units()),
        _ => scene.unwarped_geometry(id, &state).into_owned(),
    };
    // What was removed from the whole, or hidden in it, is so in the copy.
    let presence = match state.pose.presence {
        Presence::Gone(gone) if gone.cause.level < scene.object(top).level() => {
            Presence::Gone(Departure { successor: None, ..gone })
        }
        _ => Presence::Never,
    };
    let is_hidden = is_visible && state.pose.shown.fraction <= 0.0;
    let shown = if is_hidden { Shown { fraction: 0.0, ..Shown::FULL } } else { Shown::FULL };

    let style = Style {
        clip: state.style.clip.map(replace),
        fixed: if id == top && scene.space_of(id).is_none() { scene.is_fixed(id) } else { state.style.fixed },
        morph: None,
        swing: DVec3::ZERO,
        exit: None,
        dims: None,
        ..state.style.into_owned()
    };
    let mut spec = state.spec.into_owned();
    for value in &mut spec.values {
        match value {
            PropertyValue::Object(named) => *named = replace(*named),
            PropertyValue::Objects(named) => *named = named.iter().map(|&one| replace(one)).collect(),
            _ => {}
        }
    }
    let mut family = object.family.clone();
    if let Some(family) = &mut family {
        let children = family.members.iter_mut().chain(family.glyphs.iter_mut().flatten());
        children.chain(&mut family.selections).for_each(|child| *child = replace(*child));
    }
    Object {
        pose: Pose { presence, shown, ..state.pose },
        family,
        parent: object.parent.filter(|_| id != top).map(replace),
        coordinate_parent: object.coordinate_parent.map(replace),
        is_clip_shape: object.is_clip_shape && id != top,
        joining: object
            .joining
            .as_deref()
            .filter(|_| id != top || object.parent.is_none())
            .map(|joining| Box::new(Joining { time: 0.0, ..*joining })),
        guest: match scene.space_of(id).filter(|_| id == top) {
            Some(_) => Some(Box::new(Guest { of: id, since: 0.0 })),
            None => object.guest.as_ref().map(|guest| Box::new(Guest { of: replace(guest.of), since: 0.0 })),
        },
        independent: if id == top { &[] } else { object.independent },
        tag: object.tag.clone(),
        ..Object::new(object.maker, Arc::new(style), Arc::new(spec), geometry)
    }
}

/// The copy has no group, so the transforms of the original's groups are baked into it.
fn leave_group(recorder: &mut Recorder, original: ObjectId, copy: ObjectId) {
    let scene = recorder.sampler();
    let change = inverted(scene.space_from_parent(copy)) * scene.space_from_parent(original);
    let is_in_space = scene.space_of(original).is_some();
    if recorder.object(original).parent.is_none() || !change.matrix3.determinant().is_normal() {
        return;
    }
    let position = scene.location(original);
    let is_attached = recorder.object(copy).spec.attachments().next().is_some();
    if let Some(scene_from_trail) = scene.trail(original).map(|trail| trail.scene_from_trail(&scene)) {
        let trail = recorder.timeline.trails.last_mut().expect("the copy has a trail too");
        trail.points.iter_mut().for_each(|point| *point = scene_from_trail.transform_point3(*point));
        absorb(recorder.object_mut(copy), (change * inverted(scene_from_trail)).matrix3, is_in_space);
    } else if is_attached && recorder.object(copy).spec.traits.is_live {
        // Its shape is worked out in its parent's space, so it keeps that space.
        recorder.object_mut(copy).joining = Some(Box::new(Joining { time: 0.0, whole_from_parent: change }));
    } else if change.matrix3 != DMat3::IDENTITY {
        absorb(recorder.object_mut(copy), change.matrix3, is_in_space);
    }
    let scene = recorder.sampler();
    recorder.object_mut(copy).pose.at = scene.placement(copy, &scene.state(copy)).at_of(position);
}

/// Applies a matrix to an object: as its scale and rotation if those can express the result, or else as its skew.
fn absorb(object: &mut Object, outer: DMat3, is_in_space: bool) {
    let whole = DMat2::from_mat3(outer) * object.first_state().matrix() / object.style.size_factor;
    let is_square = whole.x_axis.normalize_or_zero().dot(whole.y_axis.normalize_or_zero()).abs() < 1e-9;
    let is_plain = !is_in_space && object.style.orientation == DQuat::IDENTITY && object.style.skew.is_none();
    if is_square && is_plain && whole.determinant().is_normal() {
        let (scale, rotation, _) = DAffine2::from_mat2(whole).to_scale_angle_translation();
        (object.pose.scale, object.pose.rotation) = (scale.extend(object.pose.scale.z), rotation);
    } else {
        let turn = DMat3::from_rotation_z(object.pose.rotation);
        let style = Arc::make_mut(&mut object.style);
        let earlier = style.skew.as_deref().copied().unwrap_or(DMat3::IDENTITY);
        style.skew = Some(Arc::new(turn.transpose() * outer * turn * earlier));
    }
}

/// Gives the copy of `original` the constraints that are in force on the original, and keeps it in the same place.
fn copy_constraints(
    model: &mut Model,
    original: ObjectId,
    overridden: &[Property],
    replace: &impl Fn(ObjectId) -> ObjectId,
) -> Outcome<()> {
    let Model { recorder, constraints, .. } = model;
    let copy = replace(original);
    for InForce { id, property, mut constraint } in constraints.in_force(recorder, original, recorder.cursor) {
        let has_left = matches!(constraint, Constraint::Label(of) if replace(of) == of);
        if has_left || (overridden.contains(&property) && !matches!(constraint, Constraint::Ride(_))) {
            continue;
        }
        let source = constraint.source_mut();
        *source = replace(*source);
        let new = constraints.add(recorder, copy, property, constraint)?;
        constraints.link(id, new);
    }
    // The original may have been shifted away from where its constraints put it.
    if recorder.object(copy).channel(Property::At).is_some() {
        let offset = recorder.object(copy).pose.at - recorder.sampler().state(copy).pose.at;
        let when = recorder.instant();
        recorder.write(copy, Property::At, when, Action::Add(offset))?;
    }
    Ok(())
}

//! Families: the members of groups, and the parts of text and pictures, which are made when they are first needed.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashSet;

use super::Recorder;
use crate::scene::kind::builtin::Empty;
use crate::scene::kind::{Role, ShapeSpec};
use crate::scene::object::{Family, Joining, Object};
use crate::scene::property::Flag;
use crate::scene::read::Part;
use crate::scene::space::inverse;
use crate::scene::{Fault, ObjectId, Outcome, limits};
use crate::shape::Art;
use crate::shape::space::{inverted, lifted};

/// Fails unless these can be the members of a new group.
pub fn check_members(recorder: &Recorder, members: &[ObjectId]) -> Outcome<()> {
    let mut seen = FxHashSet::default();
    for &member in members {
        let object = recorder.object(member);
        let label = object.label();
        if !seen.insert(member) {
            return Err(Fault::new(format!("`{label}` is in this group twice, and an object has one parent")));
        }
        if let Some(parent) = object.parent.map(|parent| recorder.object(parent).label()) {
            return Err(Fault::new(format!("`{label}` belongs to `{parent}` already, and an object has one parent"))
                .hint("animations take a plain list, such as { a, b }, and `:copy{}` makes a new object"));
        }
        if !object.spec.traits.has_picture() {
            return Err(Fault::new(format!("`{label}` has no picture, so it cannot be in a group")));
        }
        if usize::from(object.family().group_depth) >= limits::NESTING {
            return Err(limits::too_deep("groups within groups"));
        }
    }
    Ok(())
}

/// Gives a new group its members.
pub fn adopt(recorder: &mut Recorder, group: ObjectId, members: Vec<ObjectId>) {
    let deepest = members.iter().map(|&member| recorder.object(member).family().group_depth).max();
    members.iter().for_each(|&member| recorder.object_mut(member).parent = Some(group));
    // A group of guests is a guest too.
    let is_outside = |id: ObjectId| recorder.timeline.ancestors(id).all(|whole| whole != group);
    let mut guests = members.iter().filter_map(|&member| recorder.object(member).guest.clone());
    let guest = guests.find(|guest| is_outside(guest.of)).filter(|_| !recorder.object(group).spec.traits.is_space);
    let own = &mut recorder.object_mut(group).guest;
    *own = own.take().or(guest);
    *recorder.object_mut(group).family_mut() =
        Family { members, group_depth: deepest.unwrap_or(0) + 1, ..Family::default() };
}

/// Adds a member to a whole at the cursor, where it is.
pub fn join(recorder: &mut Recorder, whole: ObjectId, member: ObjectId) -> Outcome<()> {
    let wholes: Vec<ObjectId> = recorder.timeline.lineage(whole).collect();
    if wholes.contains(&member) {
        return Err(Fault::new(format!("`{}` cannot be a member of itself", recorder.object(member).label())));
    }
    let depth = usize::from(recorder.object(member).family().group_depth);
    if depth + wholes.len() > limits::NESTING {
        return Err(limits::too_deep("groups within groups"));
    }
    if recorder.is_rehearsing() || !recorder.sampler().space_from_members(whole).matrix3.determinant().is_normal() {
        return Err(Fault::new(
            "a group cannot take a member while it is scaled to nothing, or in the body of `animate`",
        ));
    }
    let scene = recorder.sampler();
    let is_in_space = scene.object(whole).spec.traits.is_space || scene.space_of(whole).is_some();
    let seen =
        if scene.is_fixed(whole) && !is_in_space { scene.seen_by(whole, member) } else { glam::DAffine2::IDENTITY };
    let before = lifted(seen) * scene.space_from_parent(member);
    recorder.object_mut(member).parent = Some(whole);
    let whole_from_parent = inverted(recorder.sampler().space_from_parent(member)) * before;
    recorder.object_mut(member).joining = Some(Box::new(Joining { time: recorder.cursor, whole_from_parent }));
    recorder.object_mut(whole).family_mut().members.push(member);
    for (whole, depth) in wholes.into_iter().zip(depth as u16 + 1..) {
        let own = &mut recorder.object_mut(whole).family_mut().group_depth;
        *own = depth.max(*own);
    }
    Ok(())
}

/// An object's parts at the cursor.
pub fn all(recorder: &mut Recorder, id: ObjectId) -> Outcome<Vec<ObjectId>> {
    let parts = recorder.sampler().parts(id);
    let object_for = |part| match part {
        Part::Object(part) => Ok(part),
        Part::Piece(piece) => glyph(recorder, id, piece),
    };
    parts.into_iter().map(object_for).collect()
}

/// Makes an object of each part that is not one yet.
pub fn make_all(recorder: &mut Recorder, id: ObjectId) -> Outcome<()> {
    let glyphs = &recorder.object(id).family().glyphs;
    let has_all = glyphs.len() >= recorder.sampler().glyph_count(id) && !glyphs.contains(&None);
    if has_all { Ok(()) } else { all(recorder, id).map(drop) }
}

pub fn count(recorder: &Recorder, id: ObjectId) -> usize {
    // A loop over the parts asks at every index, and counting may have to build the object's art.
    let moment = recorder.moment();
    let known = recorder.last_glyph_count.get().filter(|known| (known.0, known.1) == (id, moment));
    let glyphs = known.map_or_else(|| recorder.sampler().glyph_count(id), |known| known.2);
    recorder.last_glyph_count.set(Some((id, moment, glyphs)));
    recorder.object(id).family().members.len() + glyphs
}

/// Its part at `index`, from 0.
pub fn nth(recorder: &mut Recorder, id: ObjectId, index: usize) -> Outcome<Option<ObjectId>> {
    match recorder.object(id).family().members.get(index) {
        Some(&member) => Ok(Some(member)),
        None if index < count(recorder, id) => glyph(recorder, id, index).map(Some),
        None => Ok(None),
    }
}

/// The part for these pieces of a shape, or these members of a group; the same one each time.
pub fn select(recorder: &mut Recorder, owner: ObjectId, mut pieces: Vec<usize>) -> Outcome<ObjectId> {
    pieces.sort_unstable();
    pieces.dedup();
    if let [piece] = pieces[..] {
        return glyph(recorder, owner, piece);
    }
    let selections = &recorder.object(owner).family().selections;
    let pieces_of = |selection: ObjectId| &recorder.object(selection).family().pieces;
    if let Some(&known) = selections.iter().find(|&&known| *pieces_of(known) == pieces) {
        return Ok(known);
    }
    let place = selections.partition_point(|&other| pieces_of(other).len() >= pieces.len());
    let members: Vec<ObjectId> = pieces.iter().map(|&piece| glyph(recorder, owner, piece)).collect::<Outcome<_>>()?;
    // A selection of a group's members turns about the centre that they have now, as a group does.
    let scene = recorder.sampler();
    let frame = (scene.object(owner).role() == Role::Group).then(|| {
        scene.bounds_through(&members, inverse(crate::shape::space::flattened(scene.space_from_members(owner))))
    });
    let mut part = new_part(recorder, owner, Family { members, pieces, ..Family::default() });
    if let Some(frame) = frame {
        part.geometry = Art { frame: frame.unwrap_or_default(), ..Art::default() }.into();
    }
    let id = recorder.push(part)?;
    recorder.object_mut(owner).family_mut().selections.insert(place, id);
    Ok(id)
}

/// The part for one piece. It starts with its whole's history of the inherited properties, and then has its own.
fn glyph(recorder: &mut Recorder, owner: ObjectId, piece: usize) -> Outcome<ObjectId> {
    let whole = recorder.object(owner);
    if whole.role() == Role::Group {
        return Ok(whole.family().members[piece]);
    }
    if let Some(&Some(glyph)) = whole.family().glyphs.get(piece) {
        return Ok(glyph);
    }
    let channels: Vec<_> =
        whole.channels.iter().filter(|channel| channel.property.is(Flag::Inherited)).cloned().collect();
    recorder.spend(channels.iter().map(|channel| size_of_val(channel.operations())).sum())?;
    let part = new_part(recorder, owner, Family { pieces: vec![piece], ..Family::default() });
    let id = recorder.push(Object { channels, ..part })?;
    let glyphs = &mut recorder.object_mut(owner).family_mut().glyphs;
    glyphs.resize(glyphs.len().max(piece + 1), None);
    glyphs[piece] = Some(id);
    Ok(id)
}

fn new_part(recorder: &Recorder, owner: ObjectId, family: Family) -> Object {
    static BLANK: LazyLock<Object> = LazyLock::new(|| Object::plain("part", ShapeSpec::new(Empty(Role::Part), &[])));
    let whole = recorder.object(owner);
    let style = whole.style.inherited();
    let style = if style == *whole.style { whole.style.clone() } else { Arc::new(style) };
    Object { style, pose: whole.pose.inherited(), parent: Some(owner), family: Some(Box::new(family)), ..BLANK.clone() }
}

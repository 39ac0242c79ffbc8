//! What a script, or the inspector, sees of an object: its parts, and its properties as they show.

use std::sync::Arc;

use super::kind::builtin::ZOOM;
use super::kind::{PaintMode, Role};
use super::presence::Shown;
use super::property::{Flag, Property, STROKE_WIDTH};
use super::scaling;
use super::space::Extent;
use super::state::PIXEL;
use super::value::{PaintSlot, PropertyValue, Stored};
use super::{ObjectId, Sampler};
use crate::shape::{Cap, Piece};

/// One part of an object.
#[derive(Clone, Copy)]
pub enum Part {
    Object(ObjectId),
    /// The piece with this index, which no object stands for yet.
    Piece(usize),
}

impl Sampler<'_> {
    /// Its parts in reading order.
    pub fn parts(&self, id: ObjectId) -> Vec<Part> {
        let family = self.object(id).family();
        let glyph = |index| family.glyphs.get(index).copied().flatten().map_or(Part::Piece(index), Part::Object);
        let members = family.members.iter().copied().filter(|&member| self.parent(member).is_some());
        members.map(Part::Object).chain((0..self.glyph_count(id)).map(glyph)).collect()
    }

    /// How many of its pieces are parts.
    pub fn glyph_count(&self, id: ObjectId) -> usize {
        if self.object(id).spec.traits.has_parts {
            self.unwarped_geometry(id, &self.state(id)).art.pieces.len()
        } else {
            0
        }
    }

    /// Its parts, if any of them can differ from it.
    fn distinct_parts(&self, id: ObjectId) -> Vec<Part> {
        if self.object(id).family.is_some() { self.parts(id) } else { Vec::new() }
    }

    /// How much of it is shown; for a whole, the mean of its parts'.
    pub fn shown(&self, id: ObjectId) -> f64 {
        let own = Shown::from_value(self.value(id, Property::Shown)).fraction;
        let parts = self.distinct_parts(id);
        let of_part = |part: &Part| if let Part::Object(part) = part { self.shown(*part) } else { own };
        if parts.is_empty() { own } else { parts.iter().map(of_part).sum::<f64>() / parts.len() as f64 }
    }

    /// Whether it, or any part of it, is on screen and shown.
    pub fn is_visible(&self, id: ObjectId) -> bool {
        let own = Shown::from_value(self.value(id, Property::Shown)).fraction > 0.0 && self.presence(id).is_on();
        let parts = self.distinct_parts(id);
        let of_part = |part: &Part| if let Part::Object(part) = part { self.is_visible(*part) } else { own };
        if parts.is_empty() { own } else { parts.iter().any(of_part) }
    }

    /// The source text of a part's pieces, if they have any.
    pub fn text_of_part(&self, id: ObjectId) -> PropertyValue {
        let text: String = self.outlines(id).iter().filter_map(|piece| piece.token.as_deref()).collect();
        if text.is_empty() { PropertyValue::Nothing } else { Arc::<str>::from(text).into() }
    }

    /// A property as a script sees it: points in scene coordinates, and what really shows where it is unset.
    pub fn read(&self, id: ObjectId, property: Property) -> PropertyValue {
        let object = self.object(id);
        let first_glyph = object.family().members.first().filter(|_| object.role() == Role::Part);
        match property {
            Property::At => PropertyValue::point(self.location(id)),
            Property::Scale => match self.value(id, property) {
                kept if kept.triple().z == 0.0 => kept,
                kept => scaling::factors(kept.triple()).into(),
            },
            Property::Coordinate(axis) => self.location(id)[usize::from(axis)].into(),
            Property::Size(axis) if id == ObjectId::CAMERA => {
                (self.frame_size()[usize::from(axis)] / self.value(id, ZOOM).number()).into()
            }
            Property::Size(axis) => (2.0 * Extent::from(self.bounds(id)).half[usize::from(axis)]).into(),
            Property::Shown => self.shown(id).into(),
            // A selection has no paint of its own.
            _ if let Some(&glyph) = first_glyph.filter(|_| property.is(Flag::Inherited)) => self.read(glyph, property),
            _ => match self.value(id, property) {
                value if value.is_unset() => self.fallback(id, property).unwrap_or(value),
                value if let Some(end) = value.as_triple().filter(|_| object.spec.is_end(property)) => {
                    PropertyValue::point(self.space_point(id, end))
                }
                value => value,
            },
        }
    }

    /// Like [`Self::read`], where `fill` and `stroke` both mean the colour of an object that has only one.
    pub fn read_named(&self, id: ObjectId, property: Property) -> PropertyValue {
        let is_paint = matches!(property, Property::Fill | Property::Stroke);
        self.read(id, if is_paint { self.paint_slot(id, property) } else { property })
    }

    /// What shows while a property is unset: a piece's own paint or stroke, or a default.
    pub fn fallback(&self, id: ObjectId, property: Property) -> Option<PropertyValue> {
        let spec = &self.object(id).spec;
        let paint = |paint| PropertyValue::Paint(PaintSlot::of(Some(paint)));
        let own_stroke = || self.own_piece(id)?.stroke;
        match property {
            Property::Own(index) => spec.kind.implied(self, id, &spec.keys[usize::from(index)]),
            Property::Fill if spec.traits.paint_mode == PaintMode::Label => Some(self.value(id, Property::Stroke)),
            Property::Fill => self.own_piece(id)?.fill.map(paint),
            Property::Stroke => own_stroke().map(|(own, _)| paint(own)),
            Property::StrokeWidth => Some(own_stroke().map_or(STROKE_WIDTH, |(_, own)| own.width / PIXEL).into()),
            Property::Cap => Some(own_stroke().map_or(Cap::Round, |(_, own)| own.cap).to_value()),
            Property::Join => {
                Some(own_stroke().map_or(spec.traits.paint_mode.usual_join(), |(_, own)| own.join).to_value())
            }
            _ => None,
        }
    }

    /// What a tween of an unset property starts from. The stroke of a one-colour object starts from its fill.
    pub fn start_of_tween(&self, id: ObjectId, property: Property) -> Option<PropertyValue> {
        let shape = self.object(self.object(id).owner().unwrap_or(id));
        let is_one_color = matches!(shape.spec.traits.paint_mode, PaintMode::Line | PaintMode::Solid);
        match self.fallback(id, property) {
            None if is_one_color && property == Property::Stroke => Some(self.read(id, Property::Fill)),
            None if is_one_color && property == Property::Fill => self.fallback(id, Property::Stroke),
            own => own,
        }
    }

    /// The piece that a glyph stands for, with its stroke in scene units.
    fn own_piece(&self, id: ObjectId) -> Option<Piece> {
        let object = self.object(id);
        let (owner, &[index]) = (object.owner()?, &object.family().pieces[..]) else { return None };
        let geometry = self.geometry(owner, &self.state(owner));
        let mut piece = geometry.art.pieces.get(index)?.clone();
        if let Some((_, stroke)) = &mut piece.stroke {
            *stroke = stroke.in_scene(self.scene_from_object(id) * geometry.object_from_art() * piece.transform);
        }
        Some(piece)
    }
}

//! Objects' bounds, outlines and parts, whether or not they are on screen.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use kurbo::Rect;

use super::datum::PropertyValue;
use super::form::Kind;
use super::property::Property;
use super::state::State;
use super::walk::{Sink, Stamp, Walk};
use super::{ObjectId, Sampler};
use crate::frame::FRAME_HEIGHT;
use crate::shape::{Gradient, Paint, Piece, to_affine};

/// The box around all that it is given, as seen through `view`.
struct Bounds {
    view: DAffine2,
    bounds: Option<Rect>,
}

impl Bounds {
    fn add(&mut self, rect: Option<Rect>) {
        self.bounds = [self.bounds, rect].into_iter().flatten().reduce(|a, b| a.union(b));
    }
}

impl Sink for Bounds {
    const ON_SCREEN: bool = false;

    fn stamp(&mut self, stamp: Stamp<'_>) {
        self.add(stamp.piece.outline.bounds_under(self.view * stamp.transform));
    }

    fn viewport(&mut self, frame: Rect, world: DAffine2) -> bool {
        self.add(Some(to_affine(self.view * world).transform_rect_bbox(frame)));
        false
    }
}

/// Pieces in scene coordinates, with complete paints.
impl Sink for Vec<Piece> {
    const ON_SCREEN: bool = false;

    fn stamp(&mut self, stamp: Stamp<'_>) {
        let (fill, stroke) = stamp.paints();
        self.push(Piece {
            transform: stamp.transform,
            fill: fill.map(|paint| faded(paint, stamp.opacity * stamp.look.fill_opacity)),
            stroke: stroke.map(|(paint, stroke_style)| (faded(paint, stamp.opacity), stroke_style)),
            ..stamp.piece.clone()
        });
    }
}

fn faded(paint: Paint, opacity: f64) -> Paint {
    match paint {
        Paint::Solid(color) => Paint::Solid(color.faded(opacity as f32)),
        Paint::Gradient(gradient) if opacity < 1.0 => {
            let stops = gradient.stops.iter().map(|&(offset, color)| (offset, color.faded(opacity as f32))).collect();
            Paint::Gradient(Arc::new(Gradient { stops, ..*gradient }))
        }
        other => other,
    }
}

impl Sampler<'_> {
    /// Its box in the scene, strokes excluded.
    pub fn bounds(&self, id: ObjectId) -> Rect {
        self.bounds_in_state(id, &self.state(id))
    }

    pub(super) fn bounds_in_state(&self, id: ObjectId, state: &State<'_>) -> Rect {
        if id == ObjectId::CAMERA {
            return self.view();
        }
        let sink = Bounds { view: DAffine2::IDENTITY, bounds: None };
        Walk::new(self, sink, Some((id, state))).from(id).bounds.unwrap_or_else(|| self.empty_bounds(id, state))
    }

    /// The box around all of these as seen through `view`; `None` if they have nothing to draw.
    pub fn bounds_through(&self, ids: &[ObjectId], view: DAffine2) -> Option<Rect> {
        ids.iter().fold(Bounds { view, bounds: None }, |sink, &id| Walk::new(self, sink, None).from(id)).bounds
    }

    /// Its pieces in scene coordinates, with complete paints.
    pub fn pieces(&self, id: ObjectId) -> Vec<Piece> {
        Walk::new(self, Vec::new(), None).from(id)
    }

    /// The width and height of the frame at zoom 1.
    pub fn frame_size(&self) -> DVec2 {
        let [width, height] = self.timeline.settings.size.map(f64::from);
        DVec2::new(FRAME_HEIGHT * width / height, FRAME_HEIGHT)
    }

    /// The box around what the camera sees.
    pub fn view(&self) -> Rect {
        let half = self.frame_size() / 2.0;
        to_affine(self.camera().inverse()).transform_rect_bbox(Rect::new(-half.x, -half.y, half.x, half.y))
    }

    /// Its parts in reading order: an object, or the index of a piece that has none yet.
    pub fn parts(&self, id: ObjectId) -> Vec<Result<ObjectId, usize>> {
        let object = self.object(id);
        let family = self.object(id).family();
        let count = if object.form.kind.has_glyphs() { self.geometry(id, &self.state(id)).art.pieces.len() } else { 0 };
        let glyphs = (0..count).map(|index| family.glyphs.get(index).copied().flatten().ok_or(index));
        family.members.iter().copied().map(Ok).chain(glyphs).collect()
    }

    /// How much of it is shown; for a whole, the mean of its parts'.
    pub fn shown(&self, id: ObjectId) -> f64 {
        let own = if let PropertyValue::Shown(shown) = self.value(id, Property::Shown) { shown.share } else { 1.0 };
        if self.object(id).family.is_none() {
            return own;
        }
        let parts = self.parts(id);
        let total: f64 = parts.iter().map(|part| part.map_or(own, |part| self.shown(part))).sum();
        if parts.is_empty() { own } else { total / parts.len() as f64 }
    }

    /// Whether it, or any part of it, is on screen and shown.
    pub fn is_visible(&self, id: ObjectId) -> bool {
        let pose = self.state(id).pose;
        let own = pose.presence.is_some() && pose.shown.share > 0.0;
        let parts = if self.object(id).family.is_some() { self.parts(id) } else { Vec::new() };
        if parts.is_empty() { own } else { parts.iter().any(|part| part.map_or(own, |part| self.is_visible(part))) }
    }

    /// A property as a script sees it: `at` in scene coordinates, and the paint that a piece really shows.
    pub fn read(&self, id: ObjectId, prop: Property) -> PropertyValue {
        let object = self.object(id);
        let is_paint_of_a_selection = object.owner().is_some() && prop.reaches_parts() && prop != Property::Shown;
        if let Some(&first) = object.family().members.first().filter(|_| is_paint_of_a_selection) {
            return self.read(first, prop);
        }
        match (prop, self.value_or_position(id, prop)) {
            (_, PropertyValue::Shown(_)) => PropertyValue::Number(self.shown(id)),
            (_, PropertyValue::PaintSlot(coat)) if coat.yields => {
                let own = self.own_paint(id, prop);
                PropertyValue::PaintSlot(super::datum::PaintSlot { paint: own.or(coat.paint), yields: false, ..coat })
            }
            (Property::From | Property::To, PropertyValue::Vec2(end)) => {
                PropertyValue::Vec2(self.world(id).transform_point2(end))
            }
            (Property::Text, PropertyValue::Nothing) if object.form.kind == Kind::Part => {
                let tokens: String = self.pieces(id).iter().filter_map(|piece| piece.token.as_deref()).collect();
                if tokens.is_empty() { PropertyValue::Nothing } else { PropertyValue::Text(tokens.into()) }
            }
            (_, datum) => datum,
        }
    }

    fn value_or_position(&self, id: ObjectId, prop: Property) -> PropertyValue {
        match self.object(id).form.axis(prop) {
            Some(axis) => PropertyValue::Number(self.position(id)[axis]),
            None if prop == Property::At => PropertyValue::Vec2(self.position(id)),
            None => self.value(id, prop),
        }
    }

    /// The fill or stroke that a glyph has from its art.
    pub(super) fn own_paint(&self, id: ObjectId, prop: Property) -> Option<Paint> {
        let object = self.object(id);
        let (owner, &[index]) = (object.owner()?, &object.family().pieces[..]) else { return None };
        let geometry = self.geometry(owner, &self.state(owner));
        let piece = geometry.art.pieces.get(index)?;
        if prop == Property::Fill { piece.fill.clone() } else { piece.stroke.clone().map(|stroke| stroke.0) }
    }
}

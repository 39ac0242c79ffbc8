//! Answers about a timeline, for `sample` and for the studio's inspector.

use std::hash::BuildHasher;

use glam::DVec2;
use kurbo::Rect;
use rustc_hash::FxBuildHasher;
use serde_json::{Map, Value as Json, json};

use super::kind::Role;
use super::kind::builtin::{HELD_VALUE, ZOOM};
use super::property::Property;
use super::read::Part;
use super::value::{PaintSlot, PropertyValue};
use super::{ClipKey, ObjectId, ObjectKey, Sampler, Site, Timeline};
use crate::shape::{Paint, to_vector};
use crate::timing::{Curve, Trace, Value};

/// An object at one moment, for people to read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Description {
    /// Its name, or its kind.
    pub label: String,
    /// The call that made it.
    pub site: Option<Site>,
    /// Its box in the scene, while it is visible.
    pub bounds: Option<Rect>,
    /// Its properties by name.
    pub properties: Vec<(&'static str, String)>,
}

impl Timeline {
    /// The camera and every named object at `time`, as `inbetween sample` prints them.
    pub fn report(&self, time: f64) -> Json {
        let sampler = self.at(time);
        let named = self
            .objects_with_ids()
            .filter_map(|(id, object)| Some((object.name.as_deref()?.to_owned(), sampler.report(id))));
        let camera = [("at", Property::At), ("zoom", ZOOM), ("rotation", Property::Rotation)];
        let camera = sampler.fields(ObjectId::CAMERA, &camera);
        json!({ "time": time, "camera": camera, "objects": named.collect::<Map<_, _>>() })
    }

    /// The number that comes out of each layer of a clip at `time`.
    ///
    /// This and the other methods that take the index of a clip panic if there is no such clip.
    pub fn trace(&self, clip: usize, time: f64) -> Trace {
        let trace = self.clips.trace(clip, self.at(time).time, None);
        trace.unwrap_or_else(|| self.clips.list[clip].timing.trace(0.0, self.clips.list[clip].mute))
    }

    /// A clip's progress when its own clock is at `share`.
    pub fn progress_at(&self, clip: usize, share: f64) -> f64 {
        let clip = &self.clips.list[clip];
        clip.timing.trace(share, clip.mute).easing
    }

    /// All of a clip's layers as one CSS easing.
    pub fn css(&self, clip: usize) -> String {
        let timing = &self.clips.list[clip].timing;
        if timing.slot == [0.0, 1.0] && timing.only_eases() {
            return timing.ease.to_css();
        }
        let combined: crate::diagnostic::Result<Curve> = Curve::sampled(|share| Ok(self.progress_at(clip, share)));
        combined.as_ref().unwrap_or(&timing.ease).to_css()
    }

    /// The clips that act on an object or on a whole that it is in, in order.
    pub fn clips_of(&self, id: ObjectId) -> Vec<usize> {
        if id.index() >= self.objects.len() {
            return Vec::new();
        }
        let channels = self.ancestors(id).chain([id]).flat_map(|id| &self.objects[id.index()].channels);
        let mut clips: Vec<usize> = channels
            .flat_map(|channel| channel.operations())
            .filter_map(|operation| operation.when.clip)
            .map(|clip| self.written_clip(clip.index()))
            .collect();
        clips.sort_unstable();
        clips.dedup();
        clips
    }

    /// The clip that the script wrote for this one: itself, or the one whose stagger made it.
    pub fn written_clip(&self, mut clip: usize) -> usize {
        while let Some(parent) = self.clips.list[clip].parent.filter(|_| self.clips.list[clip].is_stagger_child) {
            clip = parent;
        }
        clip
    }

    /// The objects that a clip, or one inside it, animates.
    pub fn targets_of(&self, clip: usize) -> Vec<ObjectId> {
        let depth = self.clips.list[clip].depth;
        let inside = self.clips.list[clip + 1..].iter().take_while(|other| other.depth > depth);
        let mut targets: Vec<ObjectId> = [&self.clips.list[clip]]
            .into_iter()
            .chain(inside.filter(|other| !other.is_stagger_child))
            .flat_map(|clip| clip.targets.iter().copied())
            .collect();
        targets.sort_unstable();
        targets.dedup();
        targets
    }

    /// What finds an object again after a reload. A part, or a member of a copied group, is known by its whole.
    pub fn key_of(&self, id: ObjectId) -> Option<ObjectKey> {
        let object = self.objects.get(id.index())?;
        object.key.or_else(|| {
            let whole = object.parent?;
            let pieces = &object.family().pieces;
            // A copy's members are made straight after it, so the distance between their numbers names one.
            let distance = pieces.is_empty().then(|| id.0.abs_diff(whole.0));
            Some(ObjectKey(FxBuildHasher.hash_one((self.key_of(whole)?, pieces, distance))))
        })
    }

    /// The object that has this key.
    pub fn object_with(&self, key: ObjectKey) -> Option<ObjectId> {
        (0..self.objects.len() as u32).map(ObjectId).find(|&id| self.key_of(id) == Some(key))
    }

    /// The index of the clip that has this key.
    pub fn clip_with(&self, key: ClipKey) -> Option<usize> {
        self.clips.list.iter().position(|clip| clip.key == key)
    }

    /// How many objects the call at `site` made.
    pub(crate) fn count_made_at(&self, site: Site) -> usize {
        self.objects.iter().filter(|object| object.site == Some(site)).count()
    }

    /// For an object that has no call of its own, such as a glyph or the grid of some axes: the nearest whole that has.
    pub fn whole_of(&self, id: ObjectId) -> Option<ObjectId> {
        let object = self.objects.get(id.index()).filter(|object| object.key.is_none())?;
        self.ancestors(id).find(|whole| self.objects[whole.index()].key.is_some()).or(object.owner())
    }

    /// The object itself, if it has a call of its own, and otherwise [its whole](Self::whole_of).
    pub(crate) fn written_object(&self, id: ObjectId) -> ObjectId {
        self.whole_of(id).unwrap_or(id)
    }

    /// Where an object's anchor is at `time`; the origin, for one that the scene does not have.
    pub fn position(&self, id: ObjectId, time: f64) -> DVec2 {
        if id.index() < self.objects.len() {
            let scene = self.at(time);
            scene.seen_by(ObjectId::CAMERA, id).transform_point2(scene.position(id))
        } else {
            DVec2::ZERO
        }
    }

    /// An object at `time`; empty, for one that the scene does not have.
    pub fn describe(&self, id: ObjectId, time: f64) -> Description {
        let Some(object) = self.objects.get(id.index()) else { return Description::default() };
        let sampler = self.at(time);
        let own = object.spec.properties().map(|(property, key)| (key.name, property));
        let properties = REPORTED.into_iter().chain(own);
        let properties =
            properties.filter_map(|(name, property)| Some((name, in_words(&to_json(&sampler.read(id, property)))?)));
        let whole = object.owner().map(|owner| &self.objects[owner.index()]);
        Description {
            label: match whole.filter(|_| object.name.is_none()) {
                Some(whole) => format!("{}[{}]", whole.label(), object.family().pieces[0] + 1),
                None => object.label().to_owned(),
            },
            site: self.objects[self.written_object(id).index()].site,
            bounds: sampler
                .is_visible(id)
                .then(|| sampler.bounds_seen_by(ObjectId::CAMERA, id, glam::DAffine2::IDENTITY)),
            properties: properties.collect(),
        }
    }
}

/// The properties that are reported for every object.
const REPORTED: [(&str, Property); 7] = [
    ("at", Property::At),
    ("rotation", Property::Rotation),
    ("scale", Property::Scale),
    ("opacity", Property::Opacity),
    ("shown", Property::Shown),
    ("fill", Property::Fill),
    ("stroke", Property::Stroke),
];

impl Sampler<'_> {
    fn fields(&self, id: ObjectId, properties: &[(&str, Property)]) -> Map<String, Json> {
        properties.iter().map(|&(name, property)| (name.to_owned(), to_json(&self.read(id, property)))).collect()
    }

    /// A point with three numbers if the object is in a space, and otherwise with two.
    pub(super) fn point_json(&self, id: ObjectId, point: glam::DVec3) -> Json {
        json!(point.to_array()[..2 + usize::from(self.space_of(id).is_some())])
    }

    fn report(&self, id: ObjectId) -> Json {
        let object = self.object(id);
        if object.role() == Role::Value {
            return self.fields(id, &[("value", HELD_VALUE)]).into();
        }
        let mut fields = self.fields(id, &REPORTED);
        fields.insert("at".into(), self.point_json(id, self.location(id)));
        let text = match object.spec.own("text") {
            Some((text, _)) if object.spec.traits.has_parts => self.value(id, text),
            None if object.role() == Role::Part => self.text_of_part(id),
            _ => object.spec.kind.measure(self, id, "text").unwrap_or_default(),
        };
        fields.extend(text.as_text().map(|text| ("text".to_owned(), text.into())));
        fields.extend(
            object.spec.traits.is_embed.then(|| self.fields(id, &[("time", super::embed::TIME)])).into_iter().flatten(),
        );
        fields.insert("visible".into(), self.is_visible(id).into());
        fields.insert("bounds".into(), box_json(self.bounds(id)));
        let report = |part| match part {
            Part::Object(part) => self.report(part),
            Part::Piece(piece) => self.report_piece(id, piece),
        };
        fields.insert("parts".into(), self.parts(id).into_iter().map(report).collect());
        fields.into()
    }

    /// A piece that the script never made a part of, in the form that the part would have.
    fn report_piece(&self, id: ObjectId, index: usize) -> Json {
        let state = self.state(id);
        let scene_from_object = self.scene_from_object(id);
        let geometry = self.geometry(id, &state);
        let piece = &geometry.art.pieces[index];
        let paint =
            |slot: &PaintSlot, own: Option<&Paint>| paint_json(own.filter(|_| slot.yields).or(slot.paint.as_ref()));
        let center = to_vector(geometry.bounds_of_pieces(&[index]).center()).extend(geometry.middle());
        let center = self.point_json(id, self.space_from_object(id).transform_point3(center));
        let mut report = json!({
            "visible": state.pose.is_showing(),
            "shown": state.pose.shown.fraction,
            "at": center, "rotation": 0.0, "scale": [1.0, 1.0], "opacity": 1.0,
            "fill": paint(&state.style.fill, piece.fill.as_ref()),
            "stroke": paint(&state.style.stroke, piece.stroke.as_ref().map(|stroke| &stroke.0)),
            "bounds": box_json(piece.bounds_under(scene_from_object * geometry.object_from_art()).unwrap_or_default()),
            "parts": [],
        });
        if let Some(token) = &piece.token {
            report["text"] = json!(**token);
        }
        report
    }
}

fn box_json(rect: Rect) -> Json {
    json!([rect.x0, rect.y0, rect.x1, rect.y1])
}

fn paint_json(paint: Option<&Paint>) -> Json {
    paint.map_or(Json::Null, |paint| match paint {
        Paint::Solid(color) => color.to_string().into(),
        Paint::Gradient(_) => "gradient".into(),
        Paint::Image(_) => "image".into(),
    })
}

pub(super) fn to_json(value: &PropertyValue) -> Json {
    match value {
        PropertyValue::Plain(Value::Number(number)) => json!(number),
        PropertyValue::Plain(Value::Vec2(pair)) => json!(pair.to_array()),
        PropertyValue::Plain(Value::Vec3(triple)) => json!(triple.to_array()),
        PropertyValue::Plain(Value::Quat(turn)) => json!(turn.to_array()),
        PropertyValue::Plain(Value::Color(color)) => color.to_string().into(),
        PropertyValue::Plain(Value::Text(text)) => json!(**text),
        PropertyValue::Plain(Value::Bool(flag)) => json!(flag),
        PropertyValue::Paint(slot) => paint_json(slot.paint.as_ref()),
        _ => Json::Null,
    }
}

fn in_words(json: &Json) -> Option<String> {
    match json {
        Json::Null => None,
        Json::Number(number) => number.as_f64().map(|number| format!("{number:.3}")),
        Json::Array(numbers) => Some(numbers.iter().filter_map(in_words).collect::<Vec<_>>().join(", ")),
        Json::String(text) => Some(text.chars().take(60).map(|c| if c.is_control() { ' ' } else { c }).collect()),
        other => Some(other.to_string()),
    }
}

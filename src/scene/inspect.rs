//! Answers about a timeline, for `sample` and for the studio's inspector.

use std::hash::BuildHasher;

use glam::DVec2;
use kurbo::Rect;
use rustc_hash::FxBuildHasher;
use serde_json::{Map, Value as Json, json};

use super::datum::{PaintSlot, PropertyValue};
use super::form::Kind;
use super::property::Property;
use super::sampler::frame_of_pieces;
use super::{ClipKey, ObjectId, ObjectKey, Sampler, Site, Timeline};
use crate::shape::{Paint, to_vector};
use crate::timing::{Curve, Trace};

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
        let named = (self.objects.iter().zip(0..))
            .filter_map(|(object, index)| Some((object.name.as_deref()?.to_owned(), sampler.report(ObjectId(index)))));
        let camera = sampler.fields(ObjectId::CAMERA, &[Property::At, Property::Zoom, Property::Rotation]);
        json!({ "time": time, "camera": camera, "objects": named.collect::<Map<_, _>>() })
    }

    /// The number that comes out of each layer of a clip at `time`.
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
        if timing.slot == [0.0, 1.0] && !timing.reverse && timing.times == 1.0 && timing.behavior.is_linear() {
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
        let mut clips: Vec<usize> =
            channels.flat_map(|channel| channel.ops()).filter_map(|op| Some(op.when.clip? as usize)).collect();
        for clip in &mut clips {
            while let Some(parent) = self.clips.list[*clip].parent.filter(|_| self.clips.list[*clip].is_share) {
                *clip = parent;
            }
        }
        clips.sort_unstable();
        clips.dedup();
        clips
    }

    /// The objects that a clip, or one inside it, animates.
    pub fn targets_of(&self, clip: usize) -> Vec<ObjectId> {
        let depth = self.clips.list[clip].depth;
        let inside = self.clips.list[clip + 1..].iter().take_while(|other| other.depth > depth);
        let mut targets: Vec<ObjectId> = [&self.clips.list[clip]]
            .into_iter()
            .chain(inside.filter(|other| !other.is_share))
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

    /// For a part of a text, formula or picture, that whole.
    pub fn whole_of(&self, id: ObjectId) -> Option<ObjectId> {
        self.objects.get(id.index())?.owner()
    }

    /// Where an object's anchor is at `time`; the origin, for one that the scene does not have.
    pub fn position(&self, id: ObjectId, time: f64) -> DVec2 {
        if id.index() < self.objects.len() { self.at(time).position(id) } else { DVec2::ZERO }
    }

    /// An object at `time`; empty, for one that the scene does not have.
    pub fn describe(&self, id: ObjectId, time: f64) -> Description {
        let Some(object) = self.objects.get(id.index()) else { return Description::default() };
        let sampler = self.at(time);
        let common = [
            Property::At,
            Property::Rotation,
            Property::Scale,
            Property::Opacity,
            Property::Shown,
            Property::Fill,
            Property::Stroke,
        ];
        let properties = (common.into_iter().chain(object.form.keys.iter().map(|key| key.0)))
            .filter_map(|prop| Some((prop.name(), in_words(&to_json(&sampler.read(id, prop)))?)));
        let whole = object.owner().map(|owner| &self.objects[owner.index()]);
        Description {
            label: match whole.filter(|_| object.name.is_none()) {
                Some(whole) => format!("{}[{}]", whole.label(), object.family().pieces[0] + 1),
                None => object.label().to_owned(),
            },
            site: whole.unwrap_or(object).site,
            bounds: sampler.is_visible(id).then(|| sampler.bounds(id)),
            properties: properties.collect(),
        }
    }
}

impl Sampler<'_> {
    fn fields(&self, id: ObjectId, props: &[Property]) -> Map<String, Json> {
        props.iter().map(|&prop| (prop.name().to_owned(), to_json(&self.read(id, prop)))).collect()
    }

    fn report(&self, id: ObjectId) -> Json {
        if !self.object(id).form.kind.has_picture() {
            return self.fields(id, &[Property::Value]).into();
        }
        let props = [
            Property::Shown,
            Property::At,
            Property::Rotation,
            Property::Scale,
            Property::Opacity,
            Property::Fill,
            Property::Stroke,
            Property::Text,
        ];
        let mut fields = self.fields(id, &props);
        let is_path = self.object(id).form.kind == Kind::Path;
        fields.retain(|name, value| name != Property::Text.name() || !(value.is_null() || is_path));
        fields.insert("visible".into(), self.is_visible(id).into());
        fields.insert("bounds".into(), box_json(self.bounds(id)));
        let parts = self
            .parts(id)
            .into_iter()
            .map(|part| part.map_or_else(|piece| self.report_piece(id, piece), |part| self.report(part)));
        fields.insert("parts".into(), parts.collect());
        fields.into()
    }

    /// A piece that the script never made a part of, in the form that the part would have.
    fn report_piece(&self, id: ObjectId, index: usize) -> Json {
        let state = self.state(id);
        let world = self.world(id);
        let geometry = self.geometry(id, &state);
        let piece = &geometry.art.pieces[index];
        let paint =
            |coat: &PaintSlot, own: Option<&Paint>| paint_json(own.filter(|_| coat.yields).or(coat.paint.as_ref()));
        let center = world.transform_point2(to_vector(frame_of_pieces(&geometry, &[index]).center()));
        let mut report = json!({
            "visible": state.pose.presence.is_some() && state.pose.shown.share > 0.0,
            "shown": state.pose.shown.share,
            "at": center.to_array(), "rotation": 0.0, "scale": [1.0, 1.0], "opacity": 1.0,
            "fill": paint(&state.look.fill, piece.fill.as_ref()),
            "stroke": paint(&state.look.stroke, piece.stroke.as_ref().map(|stroke| &stroke.0)),
            "bounds": box_json(piece.bounds_under(world * geometry.to_local()).unwrap_or_default()),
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

fn to_json(datum: &PropertyValue) -> Json {
    match datum {
        PropertyValue::Number(number) => json!(number),
        PropertyValue::Vec2(pair) => json!(pair.to_array()),
        PropertyValue::Vec3(triple) => json!(triple.to_array()),
        PropertyValue::Quat(turn) => json!(turn.to_array()),
        PropertyValue::Color(color) => color.to_string().into(),
        PropertyValue::Text(text) => json!(**text),
        PropertyValue::Bool(flag) => json!(flag),
        PropertyValue::PaintSlot(coat) => paint_json(coat.paint.as_ref()),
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

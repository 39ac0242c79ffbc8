//! Making objects and naming them.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Recorder;
use crate::scene::kind::{Built, DefaultPaint, Geometry, ShapeSpec};
use crate::scene::object::{Guest, Object};
use crate::scene::property::{Pose, Property, Style};
use crate::scene::space::Conversion;
use crate::scene::state::State;
use crate::scene::value::{PaintSlot, PropertyValue};
use crate::scene::{Fault, ObjectId, Outcome, Site};
use crate::shape::{Art, Piece};
use crate::timing::Color;

/// How many recent styles and specs are remembered, so that the objects of a crowd can share them.
const REMEMBERED: usize = 16;

/// What a constructor was given.
pub struct Blueprint {
    pub maker: &'static str,
    /// `None` for an object that a script makes, which gets it from [`Recorder::identify`].
    pub site: Option<Site>,
    pub name: Option<Arc<str>>,
    pub spec: ShapeSpec,
    /// Values for properties of the common table.
    pub given: Vec<(Property, PropertyValue)>,
    pub coordinate_parent: Option<ObjectId>,
}

impl Blueprint {
    /// An object that another makes for itself.
    pub fn plain(maker: &'static str, spec: ShapeSpec, given: Vec<(Property, PropertyValue)>) -> Self {
        Self { maker, site: None, name: None, spec, given, coordinate_parent: None }
    }

    /// Takes its `width` and `height`. Given both, a kind that stretches has them as its size already.
    pub(super) fn take_sizes(&mut self) -> Vec<(Property, PropertyValue)> {
        let mut sizes: Vec<_> = self.given.extract_if(.., |given| matches!(given.0, Property::Size(_))).collect();
        sizes.sort_by_key(|size| size.0 == Property::Size(1));
        if let [(_, width), (_, height)] = &sizes[..]
            && let Some((key, size)) = self.spec.kind.stretched(glam::DVec2::new(width.number(), height.number()))
        {
            self.spec = self.spec.clone().with(key, size);
            sizes.clear();
        }
        sizes
    }
}

#[derive(Clone)]
struct BuiltSpec {
    spec: Arc<ShapeSpec>,
    stroke_width: f64,
    geometry: Geometry,
}

#[derive(Default)]
pub struct ObjectStore {
    names: FxHashSet<Arc<str>>,
    recent_styles: VecDeque<Arc<Style>>,
    recent_specs: VecDeque<BuiltSpec>,
}

fn remember<T: Clone>(recent: &mut VecDeque<T>, value: T) -> T {
    recent.truncate(REMEMBERED - 1);
    recent.push_front(value.clone());
    value
}

/// The pose and the style that a blueprint gives. Its `at` is still a scene point.
fn first_look(blueprint: &Blueprint) -> (Pose, Style) {
    let Blueprint { spec, given, .. } = blueprint;
    let is_painted = given.iter().any(|(property, _)| matches!(property, Property::Fill | Property::Stroke));
    let mut style = Style::DEFAULT;
    match spec.traits.default_paint {
        DefaultPaint::Outline if !is_painted => style.stroke = PaintSlot::solid(Color::WHITE),
        DefaultPaint::Fill(color) if !is_painted => style.fill = PaintSlot { yields: true, ..PaintSlot::solid(color) },
        _ => {}
    }
    let mut state = State { pose: Pose::DEFAULT, style: Cow::Owned(style), spec: Cow::Borrowed(spec) };
    for (property, value) in given {
        let conversion = if *property == Property::Scale { Conversion::Scale } else { Conversion::None };
        state.set(*property, conversion.apply(value.clone(), &PropertyValue::Nothing));
    }
    let mut style = state.style.into_owned();
    style.fill.yields |= spec.traits.keeps_own_colors;
    (state.pose, style)
}

impl ObjectStore {
    /// Adds the object. Its `at` is not converted to its parent's space.
    pub(super) fn create(&mut self, recorder: &mut Recorder, blueprint: Blueprint) -> Outcome<ObjectId> {
        let (pose, style) = first_look(&blueprint);
        let Blueprint { maker, site, name, spec, coordinate_parent, .. } = blueprint;
        let style = match self.recent_styles.iter().find(|known| ***known == style) {
            Some(known) => known.clone(),
            None => remember(&mut self.recent_styles, Arc::new(style)),
        };
        let BuiltSpec { spec, geometry, .. } = self.build(recorder, spec, style.stroke_units())?;
        style.clip.into_iter().for_each(|shape| recorder.mark_clip_shape(shape));
        let host = coordinate_parent.or_else(|| Some(spec.ride()?.plot));
        let guest = host.map(|of| Box::new(Guest { of, since: 0.0 }));
        recorder.timeline.has_spaces |= spec.traits.is_space;
        let id = recorder.push(Object {
            pose,
            site,
            coordinate_parent,
            guest,
            ..Object::new(maker, style, spec, geometry)
        })?;
        self.set_name(recorder, id, name)?;
        Ok(id)
    }

    /// Makes a spec's art, and so reports at once whatever is wrong with it.
    fn build(&mut self, recorder: &mut Recorder, spec: ShapeSpec, stroke_width: f64) -> Outcome<BuiltSpec> {
        let is_same = |known: &&BuiltSpec| known.stroke_width == stroke_width && known.spec.is_equal(&spec);
        if let Some(known) = self.recent_specs.iter().find(is_same) {
            return Ok(known.clone());
        }
        let Built { geometry, warnings } = spec.build(stroke_width)?;
        recorder.warnings.extend(warnings.into_iter().map(Fault::from));
        let pieces = &geometry.art.pieces;
        let outline = pieces.first().map_or(0, |piece| size_of_val(piece.outline.path().elements()));
        recorder.spend(size_of::<Art>() + pieces.len() * size_of::<Piece>() + outline)?;
        Ok(remember(&mut self.recent_specs, BuiltSpec { spec: Arc::new(spec), stroke_width, geometry }))
    }

    pub(super) fn set_name(&mut self, recorder: &mut Recorder, id: ObjectId, name: Option<Arc<str>>) -> Outcome<()> {
        if recorder.object(id).name == name {
            return Ok(());
        }
        if let Some(name) = name.as_ref().filter(|&name| !self.names.insert(name.clone())) {
            return Err(Fault::new(format!("there is already an object called `{name}`")).at_key("name"));
        }
        if let Some(old) = std::mem::replace(&mut recorder.object_mut(id).name, name) {
            self.names.remove(&old);
        }
        Ok(())
    }
}

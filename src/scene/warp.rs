//! The warps of an object: maps of the scene that have been done to its art, one after another.
//!
//! A warp moves `at` by an ordinary operation. What is kept here is the rest, in the object's own space, so that later
//! animations act on the warped shape.

use std::sync::{Arc, Mutex};

use glam::{DAffine2, DMat2, DVec2, DVec3};
use kurbo::{Rect, Shape};
use rustc_hash::FxHashMap;

use super::kind::Geometry;
use super::space::inverse;
use super::state::State;
use super::{ObjectId, Sampler};
use crate::shape::warp::{self, MapTable, Mapping};
use crate::shape::{Art, axis_scales, to_affine};
use crate::timing::Mix;

/// A map of the scene.
#[derive(Debug)]
pub enum SceneMap {
    Affine(DAffine2),
    Table(MapTable),
}

impl SceneMap {
    pub fn at(&self, point: DVec2) -> DVec2 {
        match self {
            Self::Affine(transform) => transform.transform_point2(point),
            Self::Table(table) => table.at(point),
        }
    }
}

/// One animation's warp of one object.
#[derive(Debug)]
pub struct Warp {
    /// Equal for the objects that one clip warps.
    pub script_order: u32,
    pub map: Arc<SceneMap>,
    /// As it was at the start; `None` if only some pieces are warped.
    pub scene_from_object: Option<DAffine2>,
    /// The same for each piece that has a part of its own.
    pub scene_from_parts: FxHashMap<usize, DAffine2>,
    /// The scene vector by which the object moves as a whole.
    pub travel: DVec2,
}

/// A warp and its progress.
type Step = (Arc<Warp>, f64);

/// An object's warps, earliest first.
#[derive(Debug, Default)]
pub struct Warps {
    steps: Vec<Step>,
    /// The art that they were last done to, and what came of it. Warps that have settled are asked again at every frame.
    last: Mutex<Option<(Geometry, f64, Geometry)>>,
}

impl PartialEq for Warps {
    fn eq(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&Step, &Step)| Arc::ptr_eq(&a.0, &b.0) && a.1 == b.1;
        self.steps.len() == other.steps.len() && self.steps.iter().zip(&other.steps).all(is_same)
    }
}

impl Warps {
    /// `None` if no step does anything.
    fn of(steps: impl Iterator<Item = Step>) -> Option<Arc<Self>> {
        let steps: Vec<_> = steps.filter(|step| step.1 != 0.0).collect();
        (!steps.is_empty()).then(|| Arc::new(Self { steps, last: Mutex::default() }))
    }

    fn steps(warps: Option<&Self>) -> impl Iterator<Item = Step> + Clone + use<'_> {
        warps.into_iter().flat_map(|warps| warps.steps.iter().cloned())
    }

    /// These, and then another.
    pub fn then(earlier: Option<&Self>, warp: &Arc<Warp>, p: f64) -> Option<Arc<Self>> {
        Self::of(Self::steps(earlier).chain([(warp.clone(), p)]))
    }

    /// The warps of either, each at a progress between those that it has in them.
    pub fn mix(from: Option<&Self>, to: Option<&Self>, fraction: f64) -> Option<Arc<Self>> {
        let progress =
            |warps, warp: &Arc<Warp>| Self::steps(warps).find(|step| Arc::ptr_eq(&step.0, warp)).map(|step| step.1);
        let all = Self::steps(from).chain(Self::steps(to).filter(|step| progress(from, &step.0).is_none()));
        Self::of(all.map(|(warp, _)| {
            let [from, to] = [from, to].map(|warps| progress(warps, &warp).unwrap_or(0.0));
            (warp, from.mix(&to, fraction))
        }))
    }

    /// What they do to a piece of art whose unit is so long in the object's space; with no piece, to that space.
    fn mapping(&self, piece: Option<usize>, unit: f64) -> Mapping<'_> {
        let steps = self.steps.iter().filter_map(|(warp, p)| {
            let own = piece.and_then(|piece| warp.scene_from_parts.get(&piece)).or(warp.scene_from_object.as_ref())?;
            let scene_from_art = *own * DAffine2::from_scale(DVec2::splat(unit));
            Some((&**warp, scene_from_art, inverse(scene_from_art).matrix2 * *p))
        });
        let steps: Vec<(&Warp, DAffine2, DMat2)> = steps.collect();
        let is_affine = steps.iter().all(|step| matches!(*step.0.map, SceneMap::Affine(_)));
        let unit = steps.last().map_or(1.0, |step| axis_scales(step.1.matrix2).max_element());
        let map = move |point: DVec2| {
            steps.iter().fold(point, |point, (warp, scene_from_art, share)| {
                let seen = scene_from_art.transform_point2(point);
                point + *share * (warp.map.at(seen) - seen - warp.travel)
            })
        };
        if !is_affine {
            return Mapping::Bent { map: Box::new(map), unit };
        }
        let origin = map(DVec2::ZERO);
        Mapping::Affine(DAffine2::from_cols(map(DVec2::X) - origin, map(DVec2::Y) - origin, origin))
    }

    /// What they do to the object's space.
    pub fn of_space(&self) -> Mapping<'_> {
        self.mapping(None, 1.0)
    }

    /// The point of the object's space that they take to `goal`, as nearly as Newton's method finds it from `start`.
    pub fn source_of(&self, goal: DVec2, start: DVec2) -> DVec2 {
        const STEP: f64 = 1e-4;
        let mapping = self.of_space();
        let step = |&point: &DVec2| {
            let found = mapping.point(point);
            let [x, y] = DVec2::AXES.map(|axis| (mapping.point(point + axis * STEP) - found) / STEP);
            // Least squares, a little damped, which also serves where the map flattens the plane.
            let slopes = DMat2::from_cols(x, y);
            let normal = slopes.transpose() * slopes + DMat2::IDENTITY * 1e-6;
            Some(point + (normal.inverse() * slopes.transpose() * (goal - found)).clamp_length_max(2.0))
                .filter(|next| next.is_finite())
        };
        let miss = |point: &DVec2| mapping.point(*point).distance(goal).min(f64::MAX);
        std::iter::successors(Some(start), step).take(32).min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(start)
    }

    /// The box around a box of the object's space.
    pub fn bounds(&self, frame: Rect, scene_from_object: DAffine2) -> Rect {
        (to_affine(scene_from_object) * self.of_space().path(&frame.to_path(0.0), true)).bounding_box()
    }

    /// How far each has moved the object, in its own space.
    fn travel(&self) -> impl Iterator<Item = DVec2> {
        self.steps.iter().filter_map(|(warp, p)| Some(inverse(warp.scene_from_object?).matrix2 * warp.travel * *p))
    }

    /// Art under them. Its frame stays, so that its anchor does.
    pub fn apply(&self, geometry: &Geometry, stroke_width: f64) -> Geometry {
        let mut last = self.last.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        last.take_if(|(known, width, _)| {
            !Arc::ptr_eq(&known.art, &geometry.art) || known.unit != geometry.unit || *width != stroke_width
        });
        let warped = || {
            let art: Art = warp::art(&geometry.art, stroke_width, &|piece| self.mapping(Some(piece), geometry.unit));
            (geometry.clone(), stroke_width, Geometry { art: Arc::new(art), unit: geometry.unit })
        };
        last.get_or_insert_with(warped).2.clone()
    }
}

impl Sampler<'_> {
    /// An object's warps. What is put on axes that are warped already has theirs first.
    #[inline]
    pub fn warps(&self, id: ObjectId, state: &State<'_>) -> Option<Arc<Warps>> {
        let own = state.style.warp.as_ref();
        let Some(host) = self.object(id).host().filter(|_| self.timeline.has_warps && !state.spec.traits.keeps_shape)
        else {
            return own.cloned();
        };
        let inherited = self.warps(host, &self.state(host));
        let Some(own) = own else { return inherited };
        let is_new = |(warp, _): &Step| own.steps.iter().all(|step| step.0.script_order != warp.script_order);
        let mut earlier = Warps::steps(inherited.as_deref()).filter(is_new).peekable();
        if earlier.peek().is_none() { Some(own.clone()) } else { Warps::of(earlier.chain(Warps::steps(Some(own)))) }
    }

    /// The scene point of a point of an object's own space, which goes with its warps.
    pub fn scene_point(&self, id: ObjectId, point: DVec2) -> DVec2 {
        self.space_point(id, point.extend(0.0)).truncate()
    }

    /// The same with three dimensions.
    pub fn space_point(&self, id: ObjectId, point: DVec3) -> DVec3 {
        let warps = self.warps(id, &self.state(id));
        let point = warps.map_or(point, |warps| warps.of_space().point(point.truncate()).extend(point.z));
        self.space_from_object(id).transform_point3(point)
    }

    /// The inverse of [`Self::space_point`]. Where a warp takes several points there, it is a near one.
    pub fn own_point(&self, id: ObjectId, point: DVec3) -> DVec3 {
        let point = crate::shape::space::inverted(self.space_from_object(id)).transform_point3(point);
        let flat = point.truncate();
        self.warps(id, &self.state(id)).map_or(point, |warps| warps.source_of(flat, flat).extend(point.z))
    }

    /// From an object's space to the scene, as if no warp had moved it.
    pub fn unwarped_scene_from_object(&self, id: ObjectId) -> DAffine2 {
        let travel: DVec2 = self.state(id).style.warp.iter().flat_map(|warps| warps.travel()).sum();
        self.scene_from_object(id) * DAffine2::from_translation(-travel)
    }
}

//! A morph between two objects, as it was planned at its start.
//!
//! `shape::morph` pairs the pieces of two pictures. This adds what belongs to the objects: their opacity, their places
//! in the drawing order, and the movements that other animations give them meanwhile.

use std::sync::Arc;

use glam::{DAffine2, DMat2, DVec2, DVec3};

use super::kind::ShapeSpec;
use super::motion::shortest_turn;
use super::presence::Depth;
use super::schema::ValueType;
use super::space::inverse;
use super::spatial::SpaceMorph;
use super::{ObjectId, Sampler};
use crate::shape::Piece;
use crate::shape::morph::{MorphEvent, MorphPlan, PieceOrigin};
use crate::timing::{ColorSpace, Mix};

/// Where an array has two entries, the first is the source's and the second the target's.
#[derive(Debug)]
pub struct Morph {
    /// In scene coordinates as they were at the start.
    pub plan: MorphPlan,
    /// For two objects of one kind that morph by mixing their keys, such as two arrows: those keys.
    pub like: Option<[LikeShape; 2]>,
    pub source: ObjectId,
    pub target: ObjectId,
    /// Of each piece of the plan's two ends.
    pub depths: [Vec<Depth>; 2],
    pub opacities: [f64; 2],
    /// The opacity that the object which draws it had at the start, so that later changes to that can be told.
    pub drawer_opacity: f64,
    /// Whether it fades in. It does if its source is still drawn, because that is kept or has another morph.
    pub fades_in: bool,
    /// Whether some parts of the source show, although the source itself is hidden.
    pub is_partly_hidden: bool,
    /// A shape that clips both ends, and so goes on clipping as it moves.
    pub shared_clip: Option<ObjectId>,
    /// The way from the source's anchor to the target's, as a change of the source's `at`.
    pub travel: DVec3,
    /// What is drawn in place of `plan`, if its ends are in a space.
    pub in_space: Option<SpaceMorph>,
    pub start: MorphStart,
    pub color_space: ColorSpace,
}

/// Where things were at the start of a morph. What has changed since was done by other animations.
#[derive(Debug)]
pub struct MorphStart {
    /// Of the source and the target.
    pub anchors: [DVec2; 2],
    pub transforms: MorphTransforms,
}

/// The transforms into the scene that a morph depends on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MorphTransforms {
    pub source: DAffine2,
    pub target: DAffine2,
    /// Of the object that draws the morph: the source, or a stand-in.
    pub drawer: DAffine2,
    /// Of the space that the drawer lies in.
    pub drawer_parent: DAffine2,
}

/// One end of a morph between like objects.
#[derive(Debug)]
pub struct LikeShape {
    pub spec: ShapeSpec,
    pub scene_from_object: DAffine2,
    /// In scene units.
    pub stroke_width: f64,
}

/// A morph at some progress.
#[derive(Clone, Debug)]
pub struct MorphStep {
    pub morph: Arc<Morph>,
    pub p: f64,
    /// False on a source whose morph is drawn by a stand-in. The morph is then only measured there.
    pub is_drawn: bool,
}

impl PartialEq for MorphStep {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.morph, &other.morph) && self.p == other.p && self.is_drawn == other.is_drawn
    }
}

impl Morph {
    /// Gives `visit` the picture at progress `p`. If `like` is given, it is used in place of [`Self::like`].
    pub fn at(&self, p: f64, like: Option<&[LikeShape; 2]>, visit: &mut dyn FnMut(MorphEvent<'_>)) {
        let shapes = like.or(self.like.as_ref()).map(|[from, to]| from.pieces_towards(to, p));
        self.plan.at(p, self.color_space, shapes.as_deref(), visit);
    }

    pub fn depth(&self, origin: PieceOrigin) -> Depth {
        self.depths[origin.end][origin.index]
    }

    /// The opacity of the whole picture, when the object that draws it has the opacity `now`.
    pub fn opacity(&self, p: f64, now: f64) -> f64 {
        /// A morph that leaves its source behind has faded in by this progress.
        const FADED_IN: f64 = 0.25;
        let [from, to] = self.opacities;
        let change = if self.drawer_opacity > 0.0 { now / self.drawer_opacity } else { 1.0 };
        let fade = if self.fades_in { (p / FADED_IN).clamp(0.0, 1.0) } else { 1.0 };
        (from.mix(&to, p) * change * fade).clamp(0.0, 1.0)
    }

    /// Moves the picture as other animations have moved its ends since the start.
    ///
    /// Its anchor stays at `p` of the way between theirs. About that, it turns and scales as the drawer does, and more and
    /// more as the target does.
    pub fn scene_from_art(&self, p: f64, now: &MorphTransforms) -> DAffine2 {
        let MorphStart { anchors: [from, to], transforms: then } = self.start;
        if *now == then {
            return self.plan.turn(p);
        }
        let [source, target] = [now.source * inverse(then.source), now.target * inverse(then.target)];
        let anchor = source.transform_point2(from).lerp(target.transform_point2(to), p);
        // A group that holds both has turned the drawer already.
        let shared = now.drawer_parent * inverse(then.drawer_parent);
        let towards_target = mix_transforms(DAffine2::IDENTITY, inverse(shared) * target, p).matrix2;
        let matrix = (now.drawer * inverse(then.drawer)).matrix2 * towards_target;
        DAffine2::from_mat2_translation(matrix, anchor - matrix * from.lerp(to, p)) * self.plan.turn(p)
    }
}

impl LikeShape {
    /// An object as it is now, if its kind mixes its keys.
    pub fn of(scene: &Sampler<'_>, id: ObjectId) -> Option<Self> {
        let state = scene.state(id);
        let spec = state.spec.kind.keys_to_mix(scene, id, &state)?;
        Some(Self { spec, scene_from_object: scene.scene_from_object(id), stroke_width: state.style.stroke_units() })
    }

    /// The pieces of the shape whose keys are at `p` of the way to those of `to`.
    fn pieces_towards(&self, to: &Self, p: f64) -> Vec<Piece> {
        let scene_from_object = mix_transforms(self.scene_from_object, to.scene_from_object, p);
        let mut spec = self.spec.clone();
        for ((value, goal), key) in spec.values.iter_mut().zip(&to.spec.values).zip(spec.keys) {
            *value = if matches!(key.takes, ValueType::End) {
                // Ends go straight through the scene, however the two objects are turned.
                let from = self.scene_from_object.transform_point2(value.pair());
                let goal = to.scene_from_object.transform_point2(goal.pair());
                inverse(scene_from_object).transform_point2(from.lerp(goal, p)).into()
            } else {
                value.mix(goal, p, ColorSpace::Srgb)
            };
        }
        let geometry = spec.geometry(self.stroke_width.mix(&to.stroke_width, p)).volatile();
        let scene_from_art = scene_from_object * geometry.object_from_art();
        geometry.art.pieces.iter().map(|piece| piece.transformed(scene_from_art)).collect()
    }
}

/// Mixes two transforms by turning the shorter way, since mixing their numbers would shrink whatever turns.
pub(super) fn mix_transforms(from: DAffine2, to: DAffine2, p: f64) -> DAffine2 {
    let translation = from.translation.lerp(to.translation, p);
    if from.matrix2 == to.matrix2 {
        return DAffine2::from_mat2_translation(from.matrix2, translation);
    }
    let [first, last] = [from, to].map(|transform| transform.matrix2.x_axis.to_angle());
    let angle = first + shortest_turn(last - first) * p;
    let unturned = DMat2::from_angle(-first) * from.matrix2 * (1.0 - p) + DMat2::from_angle(-last) * to.matrix2 * p;
    DAffine2::from_mat2_translation(DMat2::from_angle(angle) * unturned, translation)
}

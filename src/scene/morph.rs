//! A morph between two objects, as it was planned at its start.
//!
//! `shape::morph` pairs the pieces of two pictures. This adds what belongs to the objects: their opacity, their places
//! in the drawing order, and the movements that other animations give them meanwhile.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DAffine2, DMat2, DVec2};

use super::ObjectId;
use super::kind::ShapeSpec;
use super::presence::Depth;
use super::schema::ValueType;
use super::space::inverse;
use crate::shape::Piece;
use crate::shape::morph::{MorphEvent, MorphPlan, PieceOrigin};
use crate::timing::{ColorSpace, Mix};

/// Where an array has two entries, the first is the source's and the second the target's.
#[derive(Debug)]
pub struct Morph {
    /// In scene coordinates as they were at the start.
    pub plan: MorphPlan,
    /// For like objects, such as two arrows: what their shapes are built from at each moment.
    pub like: Option<[LikeShape; 2]>,
    pub target: ObjectId,
    /// Of each piece of the plan's two ends.
    pub depths: [Vec<Depth>; 2],
    pub opacities: [f64; 2],
    /// The opacity that the object which draws it had at the start, so that later changes to that can be told.
    pub drawer_opacity: f64,
    /// Whether it fades in, because it leaves from a source that stays.
    pub fades_in: bool,
    /// Whether some parts of the source show, though the source as a whole is hidden.
    pub is_partly_hidden: bool,
    /// A shape that clips both ends, and so goes on clipping as it moves.
    pub shared_clip: Option<ObjectId>,
    /// The way from the source's anchor to the target's, as a change of the source's `at`.
    pub travel: DVec2,
    pub start: StartTransforms,
    pub space: ColorSpace,
}

/// Where things were at the start of a morph. What has changed since was done by other animations.
#[derive(Debug)]
pub struct StartTransforms {
    /// Of the object that draws the morph, and of the space that it lies in.
    pub scene_from_drawer: DAffine2,
    pub scene_from_parent: DAffine2,
    pub scene_from_target: DAffine2,
    /// The way from the source's anchor to the target's.
    pub scene_travel: DVec2,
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
    /// Gives `visit` the picture at progress `p`.
    pub fn at(&self, p: f64, visit: &mut dyn FnMut(MorphEvent<'_>)) {
        let shapes = self.like.as_ref().map(|[from, to]| from.pieces_towards(to, p));
        self.plan.at(p, self.space, shapes.as_deref(), visit);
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

    /// Moves the picture as other animations have moved its ends since the start, given where those are now.
    ///
    /// The source's own animations act about its travelling anchor. The target's count for more as the morph goes on,
    /// so that it ends on the target.
    pub fn scene_from_art(
        &self,
        p: f64,
        scene_from_parent: DAffine2,
        scene_from_drawer: DAffine2,
        scene_from_target: Option<DAffine2>,
    ) -> DAffine2 {
        let start = &self.start;
        let change = |now: DAffine2, then: DAffine2| if now == then { DAffine2::IDENTITY } else { now * inverse(then) };
        let parent_change = change(scene_from_parent, start.scene_from_parent);
        let travelled = start.scene_travel * p;
        let source_change = DAffine2::from_translation(parent_change.matrix2 * travelled)
            * change(scene_from_drawer, start.scene_from_drawer)
            * DAffine2::from_translation(-travelled);
        let target_change = scene_from_target.map_or(DAffine2::IDENTITY, |now| {
            mix_transforms(DAffine2::IDENTITY, inverse(parent_change) * change(now, start.scene_from_target), p)
        });
        source_change * target_change * self.plan.turn(p)
    }
}

impl LikeShape {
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
        let place = |piece: &Piece| Piece { transform: scene_from_art * piece.transform, ..piece.clone() };
        geometry.art.pieces.iter().map(place).collect()
    }
}

/// Mixes two transforms by turning the shorter way, since mixing their numbers would shrink whatever turns.
fn mix_transforms(from: DAffine2, to: DAffine2, p: f64) -> DAffine2 {
    let translation = from.translation.lerp(to.translation, p);
    if from.matrix2 == to.matrix2 {
        return DAffine2::from_mat2_translation(from.matrix2, translation);
    }
    let [first, last] = [from, to].map(|transform| transform.matrix2.x_axis.to_angle());
    let angle = first + ((last - first + PI).rem_euclid(TAU) - PI) * p;
    let unturned = DMat2::from_angle(-first) * from.matrix2 * (1.0 - p) + DMat2::from_angle(-last) * to.matrix2 * p;
    DAffine2::from_mat2_translation(DMat2::from_angle(angle) * unturned, translation)
}

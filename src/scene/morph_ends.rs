//! Measures the two ends of a morph, and plans it from them.

use glam::{DAffine2, DVec2};

use super::kind::ShapeSpec;
use super::morph::{LikeShape, Morph, MorphStart, MorphTransforms};
use super::presence::{Depth, DrawOrder};
use super::snapshot::{MOST_PARTICLES, Snapshot};
use super::{Fault, ObjectId, Outcome, Sampler};
use crate::shape::morph::MorphPlan;
use crate::shape::space::inverted;
use crate::shape::{LayerEffects, MorphStyle};
use crate::timing::ColorSpace;

/// The source and the target, as they look at the morph's start.
pub struct MorphEnds {
    ids: [ObjectId; 2],
    /// Each is wrapped in the effects that the object which draws the morph does not give it.
    snapshots: [Snapshot; 2],
    shared_clip: Option<ObjectId>,
    /// Whether an object in no group draws the morph. Otherwise the source does.
    has_stand_in: bool,
    /// The [`Cause::level`](super::presence::Cause::level) with which the target comes on.
    pub target_level: u16,
}

fn effects_of(scene: &Sampler<'_>, id: ObjectId) -> LayerEffects<ObjectId> {
    let state = scene.state(id);
    state.style.effects(state.pose.opacity)
}

/// The wholes that `id` is in and `other` is not, innermost first.
fn unshared_wholes(scene: &Sampler<'_>, id: ObjectId, other: ObjectId) -> Vec<ObjectId> {
    scene.ancestors(id).take_while(|&whole| !scene.is_within(other, whole)).collect()
}

impl MorphEnds {
    /// Whether the source is in a group, or a layer of an SVG, that fades, blurs, shadows or clips it and not the target.
    pub fn leaves_effects(scene: &Sampler<'_>, source: ObjectId, target: ObjectId) -> bool {
        let owner = scene.object(source).owner();
        owner.is_some_and(|owner| !scene.geometry(owner, &scene.state(owner)).art.layers.is_empty())
            || unshared_wholes(scene, source, target)
                .into_iter()
                .any(|whole| effects_of(scene, whole) != LayerEffects::default())
    }

    pub fn measure(scene: &Sampler<'_>, ids: [ObjectId; 2], has_stand_in: bool) -> Outcome<Self> {
        let clips = ids.map(|id| scene.state(id).style.clip);
        let shared_clip = clips[0].filter(|_| clips[0] == clips[1]);
        // A target of which every member is gone would show nothing, so then the morph brings them all back.
        let own_level = scene.object(ids[1]).level();
        let has_members = scene.object(ids[1]).family.is_some();
        let target_level = if has_members && scene.snapshot(ids[1]).art.pieces.is_empty() { 0 } else { own_level };
        let snapshots = [0, 1].map(|end| {
            let id = ids[end];
            let mut snapshot =
                scene.snapshot_at_level(id, if end == 1 { target_level } else { scene.object(id).level() }, None);
            let own = effects_of(scene, id);
            let own = LayerEffects { opacity: 1.0, mask: own.mask.filter(|_| shared_clip.is_none()), ..own };
            let wholes =
                if has_stand_in { scene.ancestors(id).collect() } else { unshared_wholes(scene, id, ids[1 - end]) };
            for effects in [own].into_iter().chain(wholes.into_iter().map(|whole| effects_of(scene, whole))) {
                snapshot.art.wrap(scene.frozen_effects(&effects));
            }
            let outer_z: f64 =
                scene.ancestors(scene.object(id).owner().unwrap_or(id)).map(|whole| scene.state(whole).pose.z).sum();
            snapshot.depths.iter_mut().for_each(|depth| depth.z += outer_z);
            snapshot
        });
        if snapshots.iter().any(|snapshot| snapshot.is_cut_short) {
            return Err(Fault::new(format!("a morph takes particles up to the limit of {MOST_PARTICLES}")));
        }
        Ok(Self { ids, snapshots, shared_clip, has_stand_in, target_level })
    }

    /// Whether both have text, maths or code.
    pub fn are_text(&self) -> bool {
        self.snapshots.iter().all(|snapshot| snapshot.art.pieces.iter().any(|piece| piece.token.is_some()))
    }

    /// The place in the drawing order that the target takes over.
    pub fn source_order(&self) -> DrawOrder {
        let orders = self.snapshots[0].depths.iter().map(|depth| Depth { z: 0.0, ..*depth });
        orders.min_by(Depth::compare).unwrap_or_default().order
    }

    /// Roughly the memory that its plan takes.
    pub fn bytes(&self) -> usize {
        let pieces = self.snapshots.iter().flat_map(|snapshot| &snapshot.art.pieces);
        pieces.map(|piece| 4 * size_of_val(piece.outline.path().elements())).sum()
    }

    pub fn plan(
        self,
        scene: &Sampler<'_>,
        style: MorphStyle,
        map: &[(String, String)],
        color_space: ColorSpace,
    ) -> Morph {
        let [source, target] = self.ids;
        let like = self.like_shapes(scene).filter(|_| style == MorphStyle::Auto);
        let order = self.source_order();
        let [from, mut to] = self.snapshots;
        if !scene.presence(target).is_on() {
            to.depths.iter_mut().for_each(|depth| depth.order = order);
        }
        let opacities = self.ids.map(|id| scene.state(id).pose.opacity);
        let anchors = self.ids.map(|id| scene.position(id));
        let [drawer_parent, drawer] = if self.has_stand_in {
            [DAffine2::IDENTITY, DAffine2::from_translation(anchors[0])]
        } else {
            [scene.scene_from_parent(source), scene.scene_from_object(source)]
        };
        let transforms = MorphTransforms {
            source: scene.scene_from_object(source),
            target: scene.scene_from_object(target),
            drawer,
            drawer_parent,
        };
        Morph {
            plan: if like.is_some() {
                MorphPlan::paired(from.art, to.art)
            } else {
                MorphPlan::new(from.art, to.art, style, map)
            },
            like,
            source,
            target,
            depths: [from.depths, to.depths],
            opacities,
            drawer_opacity: if self.has_stand_in { 1.0 } else { opacities[0] },
            fades_in: false,
            is_partly_hidden: from.is_partly_hidden,
            shared_clip: self.shared_clip,
            travel: inverted(scene.space_from_parent(source)).matrix3
                * (scene.location(target) - scene.location(source)),
            in_space: None,
            start: MorphStart { anchors, transforms },
            color_space,
        }
    }

    /// What both are built from, if they are of one kind that mixes its keys, and each shows just that shape.
    fn like_shapes(&self, scene: &Sampler<'_>) -> Option<[LikeShape; 2]> {
        let [from, to] = [0, 1].map(|end| {
            let id = self.ids[end];
            let state = scene.state(id);
            let is_whole = state.style.trim == DVec2::Y
                && state.style.morph.is_none()
                && scene.warps(id, &state).is_none()
                && self.snapshots[end].art.pieces.len() == scene.geometry(id, &state).art.pieces.len();
            LikeShape::of(scene, id).filter(|_| is_whole)
        });
        // Words, such as an arrow's `heads`, do not mix.
        let are_alike = |from: &ShapeSpec, to: &ShapeSpec| {
            from.is_same_kind(to) && from.values.iter().zip(&to.values).all(|(a, b)| a.as_text() == b.as_text())
        };
        from.zip(to).filter(|(from, to)| are_alike(&from.spec, &to.spec)).map(<[LikeShape; 2]>::from)
    }
}

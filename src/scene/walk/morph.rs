//! The walk through a morph, whose pieces belong to neither of its ends.

use glam::DAffine2;

use super::{Inherited, Sink, Walk};
use crate::scene::ObjectId;
use crate::scene::morph::{LikeShape, MorphStep, MorphTransforms};
use crate::scene::paint::PlacedPiece;
use crate::scene::presence::Shown;
use crate::scene::property::Pose;
use crate::scene::space::inverse;
use crate::scene::state::State;
use crate::shape::morph::MorphEvent;
use crate::shape::{LayerEffects, Mask};

impl<S: Sink> Walk<'_, '_, S> {
    /// Walks the morph that stands in an object's place. `outer` is the space of its parent, and `inner` its own.
    pub(super) fn morph(
        &mut self,
        id: ObjectId,
        state: &State<'_>,
        step: &MorphStep,
        [outer, inner]: [Inherited; 2],
        opacity: f64,
    ) {
        let MorphStep { morph, p, is_drawn } = step;
        let pose = Pose { shown: if morph.is_partly_hidden { Shown::FULL } else { state.pose.shown }, ..state.pose };
        if (S::IS_PICTURE && !is_drawn) || !self.sink.wants(self.sampler.object(id), &pose) {
            return;
        }
        let sampler = self.sampler;
        let [drawer_parent, drawer] = [outer.scene_from_object, inner.scene_from_object];
        let source = if id == morph.source { drawer } else { sampler.scene_from_object(morph.source) };
        // What the target follows may be measuring this very morph, so only the picture asks where the target is now.
        let target = if S::IS_PICTURE {
            sampler.scene_from_object(morph.target)
        } else {
            drawer_parent * inverse(morph.start.transforms.drawer_parent) * morph.start.transforms.target
        };
        // Lines keep to the objects that they are drawn to, wherever those go.
        let ends = [morph.source, morph.target];
        let is_attached = || ends.iter().any(|&end| sampler.state(end).spec.attachments().next().is_some());
        let like = (S::IS_PICTURE && morph.like.is_some() && is_attached())
            .then(|| Some([LikeShape::of(sampler, ends[0])?, LikeShape::of(sampler, ends[1])?]))
            .flatten();
        let moved = match like {
            Some(_) => DAffine2::IDENTITY,
            None => morph.scene_from_art(*p, &MorphTransforms { source, target, drawer, drawer_parent }),
        };
        let scene_from_art = DAffine2::from_translation(state.style.swing.truncate()) * moved;
        let start = self.sink.item_count();
        let mut open = Vec::new();
        let styles = ends.map(|end| sampler.state(end).style);
        let halo = morph.color_space.mix(styles[0].halo, styles[1].halo, *p);
        // An end's halo lies within its own effects, which are the outermost layers here.
        let is_halo_within = styles.iter().any(|style| style.halo.a > 0.0 && style.has_effects());
        let mut last_halo = None;
        morph.at(*p, like.as_ref(), &mut |event| match event {
            MorphEvent::Piece { piece, opacity, origin } => self.sink.piece(PlacedPiece {
                shown: pose.shown,
                opacity: opacity.into(),
                depth: morph.depth(origin),
                ..PlacedPiece::painted(piece, scene_from_art, id)
            }),
            MorphEvent::OpenLayer => open.push(self.sink.item_count()),
            MorphEvent::CloseLayer(effects) => {
                let start = open.pop().expect("a layer was opened");
                // A cross-fade puts one more layer around each end.
                let is_own = open.is_empty() || (open.len() == 1 && !effects.only_fades());
                if S::IS_PICTURE && is_halo_within && is_own && last_halo.is_none_or(|last| last < start) {
                    self.sink.halo(start, halo);
                    last_halo = Some(start);
                }
                self.sink.art_layer(start, effects, scene_from_art);
            }
        });
        if S::IS_PICTURE && halo.a > 0.0 && last_halo.is_none() {
            self.sink.halo(start, halo);
        }
        let mask = morph.shared_clip.map(|content| Mask { content, luminance: false });
        self.sink.composite(start, LayerEffects { mask, ..LayerEffects::faded(morph.opacity(*p, opacity) as f32) });
        let [from, to] = ends.map(|end| f64::from(sampler.is_fixed(end)));
        if from + to > 0.0 && !outer.is_fixed {
            self.sink.fix(start, from + (to - from) * p);
        }
    }
}

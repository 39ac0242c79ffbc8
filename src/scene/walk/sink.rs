//! What a walk hands its pieces to.

use std::sync::Arc;

use glam::DAffine2;
use kurbo::Rect;

use crate::frame::Item;
use crate::scene::object::Object;
use crate::scene::paint::PlacedPiece;
use crate::scene::property::Pose;
use crate::scene::warp::Warps;
use crate::scene::{ObjectId, Sampler};
use crate::shape::space::Eye;
use crate::shape::{Art, LayerEffects};
use crate::simulate::ParticleField;
use crate::timing::Color;

/// Takes what a walk finds.
pub trait Sink {
    /// Whether it wants the picture as the viewer sees it, with objects grown or faded as far as they are shown.
    const IS_PICTURE: bool = false;

    /// Whether the pieces of an object in this pose are wanted.
    fn wants(&self, _object: &Object, _pose: &Pose) -> bool {
        true
    }

    fn piece(&mut self, piece: PlacedPiece<'_>);

    /// Takes the box of an object that is boxed by its frame, and says whether its pieces are wanted too.
    fn frame(&mut self, _frame: Rect, _scene_from_object: DAffine2, _warps: Option<&Warps>) -> bool {
        true
    }

    /// Whether it wants only as much of an outline as `trim` leaves.
    fn trims(&self) -> bool {
        Self::IS_PICTURE
    }

    /// Puts an outline of this colour behind the pieces since `start`.
    fn halo(&mut self, _start: usize, _color: Color) {}

    /// Fixes the pieces since `start` to the screen. In a morph the `amount` may be less than 1.
    fn fix(&mut self, _start: usize, _amount: f64) {}

    /// Shows the rest of the scene under `transform`, within the outline of `frame`.
    fn inset(&mut self, _frame: &PlacedPiece<'_>, _transform: DAffine2) {}

    /// Takes the picture of an embedded scene, flat or not, as one item. If it does not, it is given the pieces.
    fn embed(&mut self, _frame: &PlacedPiece<'_>, _picture: &dyn Fn(bool) -> Item) -> bool {
        false
    }

    /// How many items it has, which is the `start` of the run of pieces that comes next.
    fn item_count(&self) -> usize {
        0
    }

    /// Makes the pieces since `start` one picture with an object's effects.
    fn composite(&mut self, _start: usize, _effects: LayerEffects<ObjectId>) {}

    /// Makes the pieces since `start` one of the layers of some art.
    fn art_layer(&mut self, _start: usize, _effects: &LayerEffects<Arc<Art>>, _scene_from_art: DAffine2) {}

    /// Takes the members of a space, as this eye sees them. `z` is the space's own.
    fn space(&mut self, sampler: &Sampler<'_>, id: ObjectId, eye: &Eye, _z: f64)
    where
        Self: Sized,
    {
        sampler.project_members(id, eye, self);
    }

    /// Repeats the pieces since `start` as particles that are `age` seconds old.
    fn particles(
        &mut self,
        _start: usize,
        _field: &ParticleField,
        _age: f64,
        _scene_from_object: DAffine2,
        _warps: Option<&Warps>,
    ) {
    }
}

/// Calls `visit` for each of the art's pieces, and closes each of its layers in the walker's sink after their last.
#[inline]
pub fn through_layers<W, S: Sink>(
    art: &Art,
    scene_from_art: DAffine2,
    walker: &mut W,
    sink: impl Fn(&mut W) -> &mut S,
    visit: impl Fn(&mut W, usize),
) {
    let mut layers = art.layers.iter().peekable();
    let mut open = Vec::new();
    for index in 0..art.pieces.len() {
        while let Some(layer) = layers.next_if(|layer| layer.pieces.start == index) {
            open.push((layer, sink(walker).item_count()));
        }
        visit(walker, index);
        while let Some((layer, start)) = open.pop_if(|(layer, _)| layer.pieces.end == index + 1) {
            sink(walker).art_layer(start, &layer.effects, scene_from_art);
        }
    }
}

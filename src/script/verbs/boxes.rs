//! The boxes by which `stack`, `align`, `layout`, `move_in` and `move_out` place objects.

use glam::{DAffine2, DVec2};

use crate::scene::animation::Spot;
use crate::scene::build::Binder;
use crate::scene::property::Style;
use crate::scene::space::Extent;
use crate::scene::state::PIXEL;
use crate::scene::{ObjectId, Sampler};

/// The least distance past the view's edge at which an object is out of sight.
const OFFSTAGE_MARGIN: f64 = 0.15;
/// How many standard deviations a blur reaches.
const BLUR_REACH: f64 = 3.0;

/// Measures boxes along the scene's axes, or along the screen's.
pub struct Ruler<'r, 'a> {
    scene: &'r Sampler<'a>,
    ruler_from_scene: DAffine2,
}

impl<'r, 'a> Ruler<'r, 'a> {
    /// The ruler for placing objects by `spot`. The sides of `"screen"` turn with the camera.
    pub fn by(scene: &'r Sampler<'a>, spot: Spot) -> Self {
        Self {
            scene,
            ruler_from_scene: if spot == Spot::Screen { scene.upright_from_scene() } else { DAffine2::IDENTITY },
        }
    }

    pub fn extent(&self, spot: Spot) -> Extent {
        let Self { scene, ruler_from_scene } = *self;
        match spot {
            Spot::Screen | Spot::Object(ObjectId::CAMERA) => scene.view_through(ruler_from_scene).into(),
            Spot::Object(id) if let Some(bounds) = scene.bounds_through(&[id], ruler_from_scene) => bounds.into(),
            _ => Extent::point(ruler_from_scene.transform_point2(spot.point(scene))),
        }
    }

    /// A vector between two extents, as a scene vector.
    pub fn to_scene(&self, vector: DVec2) -> DVec2 {
        self.ruler_from_scene.matrix2.transpose() * vector
    }
}

/// The scene vector that takes an object just beyond a side of the view.
pub fn way_out(binder: &Binder<'_>, id: ObjectId, side: DVec2) -> DVec2 {
    let scene = binder.scene();
    let ruler = Ruler::by(&scene, Spot::Screen);
    let own = ruler.extent(Spot::Object(id));
    let view = ruler.extent(Spot::Screen);
    let inside = binder.model.recorder.tree(id, &|_| true).into_iter().map(|one| overhang(&scene.state(one).style));
    let margin = inside.fold(OFFSTAGE_MARGIN, f64::max);
    ruler.to_scene(side * ((view.center - own.center) * side + view.half + own.half + margin).max(DVec2::ZERO))
}

/// How far an object's stroke, blur and shadow can show outside its box.
fn overhang(style: &Style) -> f64 {
    let shadow = style.shadow.as_ref().map_or(0.0, |shadow| shadow.offset.length() + BLUR_REACH * shadow.blur);
    // The point of a corner reaches up to two widths.
    2.0 * style.stroke_pixels() * PIXEL + BLUR_REACH * style.blur + shadow
}

//! Where objects are: the spaces that they lie in, and the conversions from what a script says to what is kept.
//!
//! Scripts speak in scene coordinates. An object keeps `at` in its parent's space, and its art in its own. A transform
//! called `a_from_b` takes points of the space `b` to the space `a`.

use glam::{DAffine2, DMat2, DVec2};
use kurbo::Rect;

use super::kind::builtin::ZOOM;
use super::kind::{Origin, PaintMode, Role};
use super::property::Property;
use super::schema::ValueType;
use super::state::State;
use super::value::{PaintSlot, PropertyValue};
use super::{ObjectId, Sampler};
use crate::shape::to_vector;
use crate::timing::Value;

/// A box as its centre and half its size.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub center: DVec2,
    pub half: DVec2,
}

impl Extent {
    pub fn point(center: DVec2) -> Self {
        Self { center, half: DVec2::ZERO }
    }
}

impl From<Rect> for Extent {
    #[inline]
    fn from(rect: Rect) -> Self {
        Self { center: to_vector(rect.center()), half: DVec2::new(rect.width(), rect.height()) / 2.0 }
    }
}

/// How an object's `at` relates to the scene point of its anchor.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub scene_from_parent: DAffine2,
    /// Where its anchor is in its parent's space when `at` is zero.
    pub home: DVec2,
}

impl Placement {
    pub fn point_of(self, at: DVec2) -> DVec2 {
        self.scene_from_parent.transform_point2(at + self.home)
    }

    pub fn at_of(self, point: DVec2) -> DVec2 {
        self.parent_from_scene() * (point - self.scene_from_parent.translation) - self.home
    }

    /// Turns a scene vector into a change of `at`.
    pub fn parent_from_scene(self) -> DMat2 {
        inverse(self.scene_from_parent).matrix2
    }
}

/// How a value that a script gives becomes the value that is kept.
#[derive(Clone, Copy, Debug)]
pub enum Conversion {
    None,
    /// A colour, as a track has it, becomes a fill or a stroke.
    Paint,
    /// A scene point becomes `at`.
    Position(Placement),
    /// One scene coordinate replaces that coordinate of `at`.
    Coordinate(Placement, usize),
    /// A scene point is taken into the object's own space. An object stays as it is.
    Point(DAffine2),
    /// A scene point becomes an x on a plot, by the transform into that plot's scaled units.
    PlotX {
        scaled_from_scene: DAffine2,
        is_log: bool,
    },
    Factor(f64),
    /// This, divided by the number.
    Reciprocal(f64),
    /// This, whatever the number.
    Constant(f64),
}

impl Conversion {
    /// The value to keep for `given`, where the property has the value `current` so far.
    pub fn apply(&self, given: PropertyValue, current: &PropertyValue) -> PropertyValue {
        match (*self, &given) {
            (Self::Paint, PropertyValue::Plain(Value::Color(color))) => PropertyValue::Paint(PaintSlot::solid(*color)),
            (Self::None | Self::Paint, _) | (Self::Point(_), PropertyValue::Object(_)) => given,
            (Self::Position(placement), _) => placement.at_of(given.pair()).into(),
            (Self::Coordinate(placement, axis), _) => {
                let mut point = placement.point_of(current.pair());
                point[axis] = given.number();
                placement.at_of(point).into()
            }
            (Self::Point(object_from_scene), _) => object_from_scene.transform_point2(given.pair()).into(),
            (Self::PlotX { scaled_from_scene, is_log }, _) => {
                let x = scaled_from_scene.transform_point2(given.pair()).x;
                if is_log { 10f64.powf(x) } else { x }.into()
            }
            (Self::Reciprocal(dividend), _) => (dividend / given.number().max(1e-9)).into(),
            (Self::Constant(number), _) => number.into(),
            (Self::Factor(factor), _) => (given.number() * factor).into(),
        }
    }
}

/// Where what a script does to a property is written.
#[derive(Clone, Copy, Debug)]
pub struct Destination {
    pub property: Property,
    pub conversion: Conversion,
}

/// The inverse; for a transform that flattens everything, the inverse of its translation.
pub fn inverse(transform: DAffine2) -> DAffine2 {
    if transform.matrix2.determinant().is_normal() {
        transform.inverse()
    } else {
        DAffine2::from_translation(-transform.translation)
    }
}

/// The anchor of an object whose box is `frame`, in its own space.
#[inline]
pub fn pivot(state: &State<'_>, frame: Rect) -> DVec2 {
    let Extent { center, half } = frame.into();
    let anchor = &state.style.anchor;
    let from_center = anchor.offset + anchor.side * half;
    from_center + if state.spec.traits.origin == Origin::ArtZero { center * anchor.side.abs() } else { center }
}

/// The transform of an object whose box is `frame`, with its size multiplied by `growth`.
#[inline(always)]
pub fn parent_from_object(state: &State<'_>, frame: Rect, growth: f64) -> DAffine2 {
    let pivot = pivot(state, frame);
    let matrix = state.matrix() * growth;
    let home = if state.spec.traits.origin == Origin::Points { pivot } else { DVec2::ZERO };
    DAffine2::from_mat2_translation(matrix, state.pose.at + (home - matrix * pivot))
}

impl Sampler<'_> {
    /// The box that its anchor refers to, in its own space.
    pub fn local_bounds(&self, id: ObjectId, state: &State<'_>) -> Rect {
        let object = self.object(id);
        match object.owner() {
            Some(owner) if self.object(owner).role() == Role::Group => object.geometry.bounds(),
            Some(owner) => self.geometry(owner, &self.state(owner)).bounds_of_pieces(&object.family().pieces),
            None => self.unwarped_geometry(id, state).bounds_for(&state.style.anchor),
        }
    }

    /// From the space that its `at` is in to the scene's.
    pub fn scene_from_parent(&self, id: ObjectId) -> DAffine2 {
        self.with_coordinate_parent(id, self.scene_from_whole(id))
    }

    /// The transform that it has from its whole, and from the selections that it is in.
    pub(super) fn scene_from_whole(&self, id: ObjectId) -> DAffine2 {
        let mut transform = self.parent(id).map_or(DAffine2::IDENTITY, |parent| self.scene_from_object(parent));
        for selection in self.selections_around(id) {
            let state = self.state(selection);
            transform *= parent_from_object(&state, self.local_bounds(selection, &state), 1.0);
        }
        transform
    }

    /// The larger selections that have all the pieces of this part, outermost first. The part lies in their spaces.
    pub fn selections_around(&self, id: ObjectId) -> impl Iterator<Item = ObjectId> {
        let object = self.object(id);
        let selections = object.parent.map_or(&[][..], |whole| &self.object(whole).family().selections);
        selections.iter().copied().take_while(move |&selection| selection != id).filter(move |&selection| {
            let selected = self.object(selection).family();
            match &object.family().pieces[..] {
                [] => selected.members.contains(&id),
                pieces => pieces.iter().all(|piece| selected.pieces.binary_search(piece).is_ok()),
            }
        })
    }

    /// [`Self::scene_from_parent`], given the transform of the object's group.
    #[inline]
    pub(super) fn with_coordinate_parent(&self, id: ObjectId, scene_from_group: DAffine2) -> DAffine2 {
        let object = self.object(id);
        let transform =
            object.coordinate_parent.map_or(scene_from_group, |parent| self.through(id, parent, scene_from_group));
        match &object.joining {
            Some(joining) if joining.time <= self.time => transform * joining.whole_from_parent,
            _ => transform,
        }
    }

    fn through(&self, id: ObjectId, coordinate_parent: ObjectId, scene_from_group: DAffine2) -> DAffine2 {
        // A group that also holds its coordinate parent, or that one's, moves it through them already.
        let chain = || std::iter::successors(Some(coordinate_parent), |&next| self.object(next).coordinate_parent);
        let holds_one = |group: &ObjectId| chain().any(|next| self.ancestors(next).any(|other| other == *group));
        let shared = self.ancestors(id).find(holds_one);
        let shared_from_scene = shared.map_or(DAffine2::IDENTITY, |group| inverse(self.scene_from_object(group)));
        scene_from_group * shared_from_scene * self.scene_from_object(coordinate_parent)
    }

    pub fn scene_from_object(&self, id: ObjectId) -> DAffine2 {
        let state = self.state(id);
        self.scene_from_parent(id) * parent_from_object(&state, self.local_bounds(id, &state), 1.0)
    }

    pub fn placement(&self, id: ObjectId, state: &State<'_>) -> Placement {
        let lies_at_points = state.spec.traits.origin == Origin::Points;
        let home = if lies_at_points { pivot(state, self.local_bounds(id, state)) } else { DVec2::ZERO };
        Placement { scene_from_parent: self.scene_from_parent(id), home }
    }

    /// Where its anchor is in the scene. During a morph that is on its way to the target's.
    pub fn position(&self, id: ObjectId) -> DVec2 {
        let state = self.state(id);
        let at = state.style.morph.as_ref().map_or(state.pose.at, |step| state.pose.at + step.morph.travel * step.p);
        state.style.swing + if self.object(id).is_free() { at } else { self.placement(id, &state).point_of(at) }
    }

    /// From the scene to the frame.
    pub fn camera(&self) -> DAffine2 {
        const LEAST_ZOOM: f64 = 1e-9;
        let state = self.state(ObjectId::CAMERA);
        let zoom = DVec2::splat(state.get(ZOOM).number().max(LEAST_ZOOM));
        DAffine2::from_scale_angle_translation(zoom, -state.pose.rotation, DVec2::ZERO)
            * DAffine2::from_translation(-state.pose.at)
    }

    /// Whether it, or a whole that it is in, is fixed to the screen.
    pub fn is_fixed(&self, id: ObjectId) -> bool {
        let is_fixed = |id: ObjectId| {
            let object = self.object(id);
            if object.channel(Property::Fixed).is_some() {
                self.value(id, Property::Fixed).flag()
            } else {
                object.style.fixed
            }
        };
        is_fixed(id) || self.ancestors(id).any(is_fixed)
    }

    /// From the scene as one object has it to the scene as the `viewer` has it. They differ if only one is fixed.
    pub fn seen_by(&self, viewer: ObjectId, id: ObjectId) -> DAffine2 {
        match [viewer, id].map(|id| self.is_fixed(id)) {
            [false, true] => self.camera().inverse(),
            [true, false] => self.camera(),
            _ => DAffine2::IDENTITY,
        }
    }

    /// Turns the scene so that the camera is upright. Sides of the screen are sides in that space.
    pub fn upright_from_scene(&self) -> DAffine2 {
        DAffine2::from_angle(-self.value(ObjectId::CAMERA, Property::Rotation).number())
    }

    /// Where, and in what form, a value that a script gives for `property` is kept.
    pub fn destination(&self, id: ObjectId, property: Property) -> Destination {
        let object = self.object(id);
        let placement = || self.placement(id, &self.state(id));
        let kept = |conversion| Destination { property, conversion };
        match property {
            Property::At => match object.spec.ride() {
                Some(ride) => Destination { property: ride.x, conversion: self.ride_conversion(ride) },
                None if object.is_free() => kept(Conversion::None),
                None => kept(Conversion::Position(placement())),
            },
            Property::Coordinate(axis) => {
                Destination { property: Property::At, conversion: Conversion::Coordinate(placement(), axis.into()) }
            }
            Property::Size(axis) if id == ObjectId::CAMERA => {
                Destination { property: ZOOM, conversion: Conversion::Reciprocal(self.frame_size()[usize::from(axis)]) }
            }
            Property::Size(axis) => {
                let conversion = match self.natural_size(id)[usize::from(axis)] {
                    0.0 => Conversion::Constant(self.value(id, Property::SizeFactor).number()),
                    size => Conversion::Factor(size.recip()),
                };
                Destination { property: Property::SizeFactor, conversion }
            }
            Property::Fill | Property::Stroke => {
                Destination { property: self.paint_slot(id, property), conversion: Conversion::Paint }
            }
            Property::Own(index) => match object.spec.keys[usize::from(index)].takes {
                ValueType::End => kept(Conversion::Point(inverse(self.scene_from_object(id)))),
                ValueType::BoxHeight => {
                    let factor = self.value(id, property).number() / self.bounds(id).height();
                    kept(if factor.is_normal() { Conversion::Factor(factor) } else { Conversion::None })
                }
                _ => kept(Conversion::None),
            },
            _ => kept(Conversion::None),
        }
    }

    /// The paint that `fill` or `stroke` means on this object. One that has one colour shows whichever it was given.
    pub(super) fn paint_slot(&self, id: ObjectId, named: Property) -> Property {
        let is_painted = |slot| matches!(self.value(id, slot), PropertyValue::Paint(PaintSlot { paint: Some(_), .. }));
        let traits = &self.object(id).spec.traits;
        if matches!(traits.paint_mode, PaintMode::FillAndStroke | PaintMode::Label) {
            return named;
        }
        [Property::Stroke, Property::Fill].into_iter().find(|&slot| is_painted(slot)).unwrap_or(named)
    }

    /// The change of `at` that keeps the rest of an object where it is, when a new value moves its anchor within it.
    pub fn anchor_correction(&self, id: ObjectId, property: Property, value: PropertyValue) -> DVec2 {
        let origin = |state: &State<'_>| parent_from_object(state, self.local_bounds(id, state), 1.0).translation;
        let mut state = self.state(id);
        let before = origin(&state);
        state.set(property, value);
        before - origin(&state)
    }
}

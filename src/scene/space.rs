//! Where objects are: the spaces that they lie in, and the conversions from what a script says to what is kept.
//!
//! Scripts speak in scene coordinates. An object keeps `at` in its parent's space, and its art in its own. A transform
//! called `a_from_b` takes points of the space `b` to the space `a`.
//!
//! For the members of a `space{}`, the coordinates of that space take the place of the scene's. `space_from_object`
//! works for any object, and is `scene_from_object` with the third dimension kept. `spatial/` tells where a member is seen.

use glam::{DAffine2, DAffine3, DMat3, DVec2, DVec3};
use kurbo::Rect;

use super::kind::builtin::ZOOM;
use super::kind::{Origin, PaintMode, Role};
use super::property::Property;
use super::scaling;
use super::schema::ValueType;
use super::state::State;
use super::value::{PaintSlot, PropertyValue};
use super::{ObjectId, Sampler};
use crate::shape::space::{flattened, inverted, lifted};
use crate::shape::{rect_size, to_vector};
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
        Self { center: to_vector(rect.center()), half: rect_size(rect) / 2.0 }
    }
}

/// How an object's `at` relates to the scene point of its anchor.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub space_from_parent: DAffine3,
    /// Where its anchor is in its parent's space when `at` is zero.
    pub home: DVec3,
}

impl Placement {
    pub fn point_of(self, at: DVec3) -> DVec3 {
        self.space_from_parent.transform_point3(at + self.home)
    }

    pub fn at_of(self, point: DVec3) -> DVec3 {
        self.parent_from_scene() * (point - self.space_from_parent.translation) - self.home
    }

    /// Turns a scene vector into a change of `at`.
    pub fn parent_from_scene(self) -> DMat3 {
        inverted(self.space_from_parent).matrix3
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
    Point(DAffine3),
    /// Three factors become a scale as it is kept.
    Scale,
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
            (Self::Scale, PropertyValue::Plain(Value::Vec3(factors))) => PropertyValue::point(scaling::kept(*factors)),
            (Self::None | Self::Paint | Self::Scale, _) | (Self::Point(_), PropertyValue::Object(_)) => given,
            (Self::Position(placement), _) => PropertyValue::point(placement.at_of(given.triple())),
            (Self::Coordinate(placement, axis), _) => {
                let mut point = placement.point_of(current.triple());
                point[axis] = given.number();
                PropertyValue::point(placement.at_of(point))
            }
            (Self::Point(object_from_space), _) => {
                PropertyValue::point(object_from_space.transform_point3(given.triple()))
            }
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
    DAffine2::from_mat2_translation(matrix, state.pose.at.truncate() + (home - matrix * pivot))
}

/// Like [`parent_from_object`], with three dimensions, for an object that has this `pivot` and this `matrix`.
pub fn parent_from_solid(state: &State<'_>, pivot: DVec3, matrix: DMat3) -> DAffine3 {
    let home = if state.spec.traits.origin == Origin::Points { pivot } else { DVec3::ZERO };
    DAffine3::from_mat3_translation(matrix, state.pose.at + (home - matrix * pivot))
}

/// Like [`pivot`], for an object whose box has its `middle` at this elevation.
pub fn solid_pivot(state: &State<'_>, frame: Rect, middle: f64) -> DVec3 {
    pivot(state, frame).extend(if state.spec.traits.origin == Origin::ArtZero { 0.0 } else { middle })
}

impl Sampler<'_> {
    /// Its anchor, in its own space.
    pub fn pivot(&self, id: ObjectId, state: &State<'_>) -> DVec3 {
        let object = self.object(id);
        let (frame, middle) = match object.owner() {
            Some(owner) if self.object(owner).role() == Role::Group => {
                (object.geometry.bounds(), object.geometry.middle())
            }
            Some(owner) => {
                let geometry = self.geometry(owner, &self.state(owner));
                (geometry.bounds_of_pieces(&object.family().pieces), geometry.middle())
            }
            None => {
                let geometry = self.unwarped_geometry(id, state);
                (geometry.bounds_for(&state.style.anchor), geometry.middle())
            }
        };
        solid_pivot(state, frame, middle)
    }

    /// Its scale, tilt, skew and rotation. Outside a space each object is flattened by itself.
    pub fn matrix(&self, id: ObjectId, state: &State<'_>) -> DMat3 {
        if self.space_of(id).is_some() {
            return state.solid_matrix();
        }
        DMat3 { z_axis: DVec3::Z * state.factors().z, ..DMat3::from_mat2(state.matrix()) }
    }

    /// From its own space to that which its `at` is in.
    pub fn own_transform(&self, id: ObjectId, state: &State<'_>) -> DAffine3 {
        parent_from_solid(state, self.pivot(id, state), self.matrix(id, state))
    }

    /// From the space that its `at` is in to the scene's.
    pub fn space_from_parent(&self, id: ObjectId) -> DAffine3 {
        self.with_coordinate_parent(id, self.space_from_whole(id))
    }

    pub fn scene_from_parent(&self, id: ObjectId) -> DAffine2 {
        flattened(self.space_from_parent(id))
    }

    /// From the space of a whole's members to the scene's.
    pub fn space_from_members(&self, whole: ObjectId) -> DAffine3 {
        if self.object(whole).spec.traits.is_space { DAffine3::IDENTITY } else { self.space_from_object(whole) }
    }

    /// The transform that it has from its whole, and from the selections that it is in.
    pub(super) fn space_from_whole(&self, id: ObjectId) -> DAffine3 {
        let whole = self.parent(id).map_or(DAffine3::IDENTITY, |parent| self.space_from_members(parent));
        self.selections_around(id)
            .fold(whole, |outer, selection| outer * self.own_transform(selection, &self.state(selection)))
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

    /// [`Self::space_from_parent`], given the transform of the object's group.
    pub(super) fn with_coordinate_parent(&self, id: ObjectId, space_from_group: DAffine3) -> DAffine3 {
        let object = self.object(id);
        let transform = object
            .coordinate_parent
            .map_or(space_from_group, |parent| self.through_coordinate_parent(id, parent, space_from_group));
        match &object.joining {
            Some(joining) if joining.time <= self.time => transform * joining.whole_from_parent,
            _ => transform,
        }
    }

    /// The same in two dimensions.
    #[inline]
    pub(super) fn with_flat_coordinate_parent(&self, id: ObjectId, scene_from_group: DAffine2) -> DAffine2 {
        let object = self.object(id);
        if object.coordinate_parent.is_none() && object.joining.is_none() {
            return scene_from_group;
        }
        flattened(self.with_coordinate_parent(id, lifted(scene_from_group)))
    }

    fn through_coordinate_parent(
        &self,
        id: ObjectId,
        coordinate_parent: ObjectId,
        space_from_group: DAffine3,
    ) -> DAffine3 {
        // A group that also holds its coordinate parent, or that one's, moves it through them already.
        let chain = || std::iter::successors(Some(coordinate_parent), |&next| self.object(next).coordinate_parent);
        let holds_one = |group: &ObjectId| chain().any(|next| self.is_within(next, *group));
        let shared = self.ancestors(id).find(holds_one);
        let shared_from_space = shared.map_or(DAffine3::IDENTITY, |group| inverted(self.space_from_members(group)));
        space_from_group * shared_from_space * self.space_from_object(coordinate_parent)
    }

    pub fn space_from_object(&self, id: ObjectId) -> DAffine3 {
        self.space_from_parent(id) * self.own_transform(id, &self.state(id))
    }

    pub fn scene_from_object(&self, id: ObjectId) -> DAffine2 {
        flattened(self.space_from_object(id))
    }

    pub fn placement(&self, id: ObjectId, state: &State<'_>) -> Placement {
        let lies_at_points = state.spec.traits.origin == Origin::Points;
        let home = if lies_at_points { self.pivot(id, state) } else { DVec3::ZERO };
        Placement { space_from_parent: self.space_from_parent(id), home }
    }

    /// Where its anchor is. During a morph, it is part of the way to the target's anchor.
    pub fn location(&self, id: ObjectId) -> DVec3 {
        let state = self.state(id);
        let at = state.style.morph.as_ref().map_or(state.pose.at, |step| state.pose.at + step.morph.travel * step.p);
        state.style.swing + if self.object(id).is_free() { at } else { self.placement(id, &state).point_of(at) }
    }

    /// The x and y of [`Self::location`].
    pub fn position(&self, id: ObjectId) -> DVec2 {
        self.location(id).truncate()
    }

    /// From the scene to the frame.
    pub fn camera(&self) -> DAffine2 {
        const LEAST_ZOOM: f64 = 1e-9;
        let state = self.state(ObjectId::CAMERA);
        let zoom = DVec2::splat(state.get(ZOOM).number().max(LEAST_ZOOM));
        DAffine2::from_scale_angle_translation(zoom, -state.pose.rotation, DVec2::ZERO)
            * DAffine2::from_translation(-state.pose.at.truncate())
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

    /// From an object's scene coordinates to those of the `viewer`. They differ if only one of the two is fixed, or if
    /// the object is in a space and the viewer is not. In that last case, this is exact only at the object's anchor.
    pub fn seen_by(&self, viewer: ObjectId, id: ObjectId) -> DAffine2 {
        match self.eye_between(viewer, id) {
            Some(eye) => eye.around(self.location(id)),
            None if self.space_of(id).is_some() => DAffine2::IDENTITY,
            None => self.flat_seen_by(viewer, id),
        }
    }

    fn flat_seen_by(&self, viewer: ObjectId, id: ObjectId) -> DAffine2 {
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
            Property::Scale => kept(Conversion::Scale),
            Property::Fill | Property::Stroke => {
                Destination { property: self.paint_slot(id, property), conversion: Conversion::Paint }
            }
            Property::Own(index) => match object.spec.keys[usize::from(index)].takes {
                ValueType::End => kept(Conversion::Point(inverted(self.space_from_object(id)))),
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
    pub fn anchor_correction(&self, id: ObjectId, property: Property, value: PropertyValue) -> DVec3 {
        let origin = |state: &State<'_>| self.own_transform(id, state).translation;
        let mut state = self.state(id);
        let before = origin(&state);
        state.set(property, value);
        before - origin(&state)
    }
}

//! The walk from a member of a space down to its shapes, each of which it puts in its place.

use std::sync::Arc;

use glam::{DAffine2, DAffine3, DMat3, DQuat, DVec2, DVec3};

use crate::scene::kind::{Geometry, Role};
use crate::scene::presence::Reveal;
use crate::scene::space::{parent_from_object, parent_from_solid, pivot, solid_pivot};
use crate::scene::state::State;
use crate::scene::walk::{Shape, revealed};
use crate::scene::{ObjectId, Sampler};
use crate::shape::arrow::Arrow;
use crate::shape::primitive::polyline;
use crate::shape::space::{Body, Eye, arrange, frame_along, inverted, lifted};
use crate::shape::{Art, to_vector};
use crate::timing::Color;

/// More members of one whole than this are a crowd.
const CROWD: usize = 200;

/// The transform, opacity and so on that a shape has from itself and from all its wholes.
#[derive(Clone, Copy)]
pub struct LeafContext {
    pub space_from_object: DAffine3,
    /// The scale of what keeps its shape.
    pub size: f64,
    pub opacity: f64,
    pub z: f64,
    pub halo: Color,
    pub faces_eye: bool,
    pub is_in_crowd: bool,
}

impl LeafContext {
    pub const NONE: Self = Self {
        space_from_object: DAffine3::IDENTITY,
        size: 1.0,
        opacity: 1.0,
        z: 0.0,
        halo: Color::TRANSPARENT,
        faces_eye: false,
        is_in_crowd: false,
    };
}

/// A shape in its place. Its art is flat, or its body is a curve or a solid.
#[derive(Clone, Copy)]
pub struct Leaf<'l> {
    pub shape: Shape<'l>,
    /// The pieces that are meant, if not all.
    pub only: Option<&'l [usize]>,
    pub context: LeafContext,
    /// How far its ink may lie from the point or the line that it stands for.
    pub reach: f64,
}

impl Leaf<'_> {
    pub fn space_from_art(&self) -> DAffine3 {
        self.context.space_from_object * DAffine3::from_scale(DVec3::splat(self.shape.geometry.unit))
    }

    /// The plane that it lies in, whose unit is about the space's, and the way there from its own space.
    pub fn plane(&self) -> (DAffine3, DAffine2) {
        let place = self.context.space_from_object;
        let size = place.matrix3.x_axis.cross(place.matrix3.y_axis).length().sqrt();
        let size = if size.is_normal() { size } else { 1.0 };
        (place * DAffine3::from_scale(DVec3::splat(size.recip())), DAffine2::from_scale(DVec2::splat(size)))
    }

    /// The same with other art, which lies under `place`.
    fn with<'o>(self, geometry: &'o Geometry, place: DAffine3) -> Leaf<'o>
    where
        Self: 'o,
    {
        Leaf {
            shape: Shape { geometry, ..self.shape },
            context: LeafContext { space_from_object: place, ..self.context },
            ..self
        }
    }
}

pub struct Leaves<'w, 'a> {
    pub scene: &'w Sampler<'a>,
    pub eye: &'w Eye,
    /// Whether only what is on screen counts, grown or faded as far as it is shown.
    pub is_picture: bool,
    pub visit: &'w mut dyn FnMut(Leaf<'_>),
}

impl Sampler<'_> {
    /// Gives `visit` the shapes of any object, on screen or not. Its own opacity, and that of its wholes, is left out.
    pub(super) fn leaves(&self, id: ObjectId, eye: &Eye, visit: &mut dyn FnMut(Leaf<'_>)) {
        let object = self.object(id);
        let top = object.owner().unwrap_or(id);
        let mut walk = Leaves { scene: self, eye, is_picture: false, visit };
        let wholes: Vec<ObjectId> =
            self.ancestors(top).take_while(|&whole| !self.object(whole).spec.traits.is_space).collect();
        let outer = wholes.into_iter().rev().fold(LeafContext::NONE, |outer, whole| {
            let state = self.state(whole);
            walk.enter(Shape { id: whole, state: &state, geometry: &self.geometry(whole, &state) }, outer)
        });
        walk.object(top, outer, true, object.owner().map(|_| &object.family().pieces[..]));
    }
}

impl Leaves<'_, '_> {
    pub fn member(&mut self, id: ObjectId, outer: LeafContext) {
        self.object(id, outer, false, None);
    }

    /// Places an object in its whole.
    fn enter(&self, Shape { id, state, geometry }: Shape<'_>, outer: LeafContext) -> LeafContext {
        let scene = self.scene;
        let mut outer = outer;
        for selection in scene.selections_around(id) {
            let own = scene.state(selection);
            outer = self.within(selection, &own, scene.pivot(selection, &own), outer, false);
        }
        outer.space_from_object = scene.with_coordinate_parent(id, outer.space_from_object);
        let pivot = solid_pivot(state, geometry.bounds_for(&state.style.anchor), geometry.middle());
        self.within(id, state, pivot, outer, geometry.art.is_arrow())
    }

    fn within(&self, id: ObjectId, state: &State<'_>, pivot: DVec3, outer: LeafContext, is_arrow: bool) -> LeafContext {
        let [growth, fade] = if self.is_picture { revealed(id, state.pose.shown, is_arrow) } else { [1.0; 2] };
        let matrix = self.scene.matrix(id, state) * growth;
        let mut place = outer.space_from_object * parent_from_solid(state, pivot, matrix);
        let is_dot = state.spec.traits.keeps_shape;
        let faces_eye = state.style.face_eye || is_dot;
        if faces_eye && !outer.faces_eye {
            let own = DMat3::from_rotation_z(state.pose.rotation) * DMat3::from_diagonal(state.factors());
            let matrix = self.eye.axes() * own * (growth * outer.size);
            place = DAffine3::from_mat3_translation(matrix, place.transform_point3(pivot) - matrix * pivot);
        }
        LeafContext {
            space_from_object: place,
            size: outer.size * state.size() * growth,
            opacity: outer.opacity * state.pose.opacity * fade,
            z: outer.z + state.pose.z,
            halo: if state.style.halo.a > 0.0 { state.style.halo } else { outer.halo },
            faces_eye: faces_eye || outer.faces_eye,
            ..outer
        }
    }

    /// The subject is the object that was asked for, whose own opacity is left out. `only` limits it to one of its parts.
    fn object(&mut self, id: ObjectId, outer: LeafContext, is_subject: bool, only: Option<&[usize]>) {
        let scene = self.scene;
        let object = scene.object(id);
        let state = scene.state(id);
        if self.is_picture && object.family.is_none() && !state.pose.is_showing() {
            return;
        }
        let geometry = scene.geometry(id, &state);
        let shape = Shape { id, state: &state, geometry: &geometry };
        let mut context = self.enter(shape, outer);
        if is_subject {
            context.opacity = 1.0;
        }
        if state.style.morph.is_some() && only.is_none() {
            // A morph has its own opacity, into which that of the object goes.
            return (self.visit)(Leaf {
                shape,
                only,
                context: LeafContext { opacity: outer.opacity, ..context },
                reach: 0.0,
            });
        }
        if self.is_picture && context.opacity <= 0.0 {
            return;
        }
        let is_group = object.role() == Role::Group;
        if !is_group {
            self.shape(Leaf { shape, only, context, reach: 0.0 });
        }
        // An arrow does not swell as it grows, so its label fades.
        let shown = state.pose.shown;
        if self.is_picture && geometry.art.is_arrow() && (shown.reveal, shown.by) == (Reveal::Grow, Some(id)) {
            context.opacity *= shown.fraction.min(1.0);
        }
        self.members(id, context, only);
    }

    pub fn members(&mut self, whole: ObjectId, context: LeafContext, only: Option<&[usize]>) {
        let object = self.scene.object(whole);
        let members = &object.family().members;
        let context = LeafContext { is_in_crowd: context.is_in_crowd || members.len() > CROWD, ..context };
        for (index, &member) in members.iter().enumerate() {
            let is_meant = only.is_none_or(|only| object.role() == Role::Group && only.binary_search(&index).is_ok());
            if is_meant && self.scene.parent(member).is_some() {
                self.member(member, context);
            }
        }
    }

    fn shape(&mut self, leaf: Leaf<'_>) {
        let Geometry { art, unit } = leaf.shape.geometry;
        match art.body.as_deref() {
            Some(Body::Plane(own, frame)) => {
                let frame = DAffine3 { translation: frame.translation * *unit, ..*frame };
                self.flat(
                    leaf.with(&Geometry { art: own.clone(), unit: *unit }, leaf.context.space_from_object * frame),
                );
            }
            Some(Body::Labels(labels)) => {
                let (place, size) = (leaf.space_from_art(), leaf.context.size);
                for (label, (offset, opacity)) in labels.iter().zip(arrange(labels, self.eye, place, size)) {
                    let facing =
                        DAffine3::from_mat3_translation(self.eye.axes() * size, place.transform_point3(label.at));
                    let geometry = Geometry { art: label.art.clone(), unit: 1.0 };
                    let mut own = leaf.with(&geometry, facing * DAffine3::from_translation(offset.extend(0.0)));
                    own.context.opacity *= opacity;
                    own.context.faces_eye = true;
                    own.reach = size * (offset.length() + label.art.frame.height() / 2.0);
                    if opacity > 0.0 {
                        (self.visit)(own);
                    }
                }
            }
            Some(Body::Curve(..) | Body::Solid(_)) => (self.visit)(leaf),
            None => self.flat(leaf),
        }
    }

    fn flat(&mut self, leaf: Leaf<'_>) {
        let art = &leaf.shape.geometry.art;
        if art.is_arrow() && art.pieces[0].outline.path().elements().len() == 2 {
            return self.arrow(leaf);
        }
        let family = self.scene.object(leaf.shape.id).family();
        let is_raised = |&part: &ObjectId| {
            let state = self.scene.state(part);
            state.pose.at.z != 0.0 || state.style.orientation != DQuat::IDENTITY || state.style.skew.is_some()
        };
        if family.glyphs.iter().flatten().chain(&family.selections).any(is_raised) {
            return self.piece_by_piece(leaf);
        }
        // A shape that faces the eye gets a reach, so that a surface under its anchor does not cut it.
        let around = leaf.shape.geometry.bounds().size().min_side() / 2.0 * leaf.context.size;
        (self.visit)(Leaf { reach: if leaf.context.faces_eye { around } else { 0.0 }, ..leaf });
    }

    /// A straight arrow keeps the shape of its head, which it turns to the eye.
    fn arrow(&mut self, leaf: Leaf<'_>) {
        let own = Arrow::of(&leaf.shape.geometry.art.pieces);
        let ends = [own.spine.elements().first(), own.spine.elements().last()];
        let [from, to] = ends.map(|end| to_vector(end.and_then(kurbo::PathEl::end_point).unwrap_or_default()));
        let [from, to] = [from, to].map(|end| leaf.space_from_art().transform_point3(end.extend(0.0)));
        let heads = own.heads.map(|head| Some(head? * leaf.context.size));
        let arrow = Arrow { spine: polyline([DVec2::ZERO, DVec2::X * from.distance(to)]), heads, ..own };
        let art: Art = arrow.art(leaf.shape.state.style.stroke_units());
        let reach = art.frame.height() / 2.0;
        let geometry = Geometry { art: Arc::new(art), unit: 1.0 };
        (self.visit)(Leaf { reach, ..leaf.with(&geometry, frame_along(from, to - from, self.eye.axes().z_axis)) });
    }

    /// Gives each piece a plane of its own, for a shape whose parts have left its plane. The flat walk applies the parts'
    /// transforms in two dimensions, so each plane undoes that and applies them in three.
    fn piece_by_piece(&mut self, leaf: Leaf<'_>) {
        let scene = self.scene;
        let Shape { id, geometry, .. } = leaf.shape;
        for index in (0..geometry.art.pieces.len()).filter(|index| leaf.only.is_none_or(|only| only.contains(index))) {
            let glyph = scene.object(id).family().glyphs.get(index).copied().flatten();
            let (mut solid, mut flat) = (DAffine3::IDENTITY, DAffine2::IDENTITY);
            for part in glyph.into_iter().flat_map(|glyph| scene.selections_around(glyph).chain([glyph])) {
                let (state, frame) =
                    (scene.state(part), geometry.bounds_of_pieces(&scene.object(part).family().pieces));
                solid *= parent_from_solid(&state, pivot(&state, frame).extend(0.0), state.solid_matrix());
                flat *= parent_from_object(&state, frame, 1.0);
            }
            let place = leaf.context.space_from_object * solid * inverted(lifted(flat));
            (self.visit)(Leaf { only: Some(&[index]), ..leaf.with(geometry, place) });
        }
    }
}

//! From the members of a space to its entry in the display list.

use std::sync::Arc;

use glam::{DAffine2, DAffine3, DVec2, DVec3, Vec2};
use kurbo::Rect;

use super::leaves::{Leaf, LeafContext, Leaves};
use crate::frame::{Bead, Beads, DrawPath, Flat, Item, Member, Space, Surface};
use crate::scene::draw::{Canvas, drawn_so_far, flatten, swelling};
use crate::scene::paint::{Paints, PieceSource, PlacedPiece};
use crate::scene::presence::{Depth, DrawOrder, Presence, Reveal, Shown};
use crate::scene::walk::{Sink, Walk};
use crate::scene::{ObjectId, Sampler};
use crate::shape::space::{Body, Eye, Mesh, NEAREST, Polyline, SeenPlane, Solid, lifted};
use crate::shape::{DrawStyle, LayerEffects, Paint, Piece, StrokeStyle, primitive};
use crate::simulate::ParticleField;
use crate::timing::Color;

/// A stroke whose plane is seen at a smaller cosine than this is drawn as a line with depth.
const EDGE_ON: f64 = 0.08;
/// The share of a surface over which it fades in as it is drawn on.
const SLIVER: f64 = 0.004;
/// The grid of a surface that has no stroke: its colour, and its width in scene units.
const FAINT_GRID: (Color, f32) = (Color::new(0.02, 0.05, 0.12, 0.42), 0.0135);

/// The members of a space as they are drawn, each with its place in the drawing order.
pub struct SpaceCanvas<'w, 'a> {
    pub scene: &'w Sampler<'a>,
    pub eye: Eye,
    members: Vec<(Member, Depth)>,
}

/// A piece that stands for the body of a leaf, and takes its paints.
pub fn placed<'p>(leaf: &Leaf<'p>, piece: &'p Piece) -> PlacedPiece<'p> {
    let (state, geometry) = (leaf.shape.state, leaf.shape.geometry);
    let order = state.pose.presence.arrival().unwrap_or_default().order;
    PlacedPiece {
        piece,
        scene_from_outline: DAffine2::IDENTITY,
        style: &state.style,
        shown: state.pose.shown,
        opacity: leaf.context.opacity,
        depth: Depth { is_fixed: false, z: leaf.context.z, order },
        owner: leaf.shape.id,
        source: Some(PieceSource { geometry, paint_mode: state.spec.traits.paint_mode }),
    }
}

/// The solid of a leaf. Its `eye_from_mesh` leads only to the space, until [`SpaceCanvas::surface`] adds the eye.
pub fn surface(leaf: &Leaf<'_>, solid: &Solid) -> Surface {
    let placed = placed(leaf, &leaf.shape.geometry.art.pieces[0]);
    let Paints { fill, stroke } = placed.paints();
    // One that is hidden is asked for only as the end of a morph, which shows it whole.
    let shown = if placed.shown.fraction > 0.0 { placed.shown } else { Shown::FULL };
    let (span, _) = drawn_so_far(&PlacedPiece { shown, ..placed }, None);
    let mut mesh = if span == DVec2::Y { solid.mesh.clone() } else { Arc::new(solid.mesh.trimmed(span.to_array())) };
    let color = match &fill {
        Some(gradient @ Paint::Gradient(_)) => {
            mesh = Arc::new(mesh.colored(|point| gradient.color_at((point * solid.scale).truncate())));
            Color::WHITE
        }
        fill => fill.as_ref().map_or(Color::TRANSPARENT, |fill| fill.color_at(DVec2::ZERO)),
    };
    // The first sliver of a surface that is drawn on would show as a line.
    let begun = ((span.y - span.x) / SLIVER).min(1.0) as f32;
    let color = color.faded(placed.fill_opacity() as f32 * begun);
    let faint = (FAINT_GRID.0.faded(solid.faint_grid * color.a), FAINT_GRID.1);
    let lines =
        stroke.as_ref().map_or(faint, |(paint, style)| (paint.color_at(DVec2::ZERO).faded(begun), style.width as f32));
    Surface {
        mesh,
        eye_from_mesh: leaf.space_from_art() * DAffine3::from_scale(solid.scale),
        color,
        lit: solid.lit,
        cells: if lines.0.a > 0.0 { solid.cells } else { Vec2::ZERO },
        lines,
        has_edges: stroke.is_some(),
        owner: leaf.shape.id.0,
    }
}

impl Sampler<'_> {
    /// A space as this eye sees it, and its place in the drawing order; `None` if nothing in it shows.
    pub(in crate::scene) fn draw_space(&self, id: ObjectId, eye: &Eye) -> Option<(Space, DrawOrder)> {
        let mut space = SpaceCanvas { scene: self, eye: *eye, members: Vec::new() };
        let state = self.state(id);
        let halos = self.ancestors(id).map(|whole| self.state(whole).style.halo);
        let halo = [state.style.halo].into_iter().chain(halos).find(|halo| halo.a > 0.0);
        let context = LeafContext { halo: halo.unwrap_or(Color::TRANSPARENT), ..LeafContext::NONE };
        let mut walk = Leaves { scene: self, eye, is_picture: true, visit: &mut |leaf| space.leaf(leaf) };
        walk.members(id, context, None);
        // Guests inherit nothing from the space, so they are faded as it comes and goes.
        let shown = state.pose.shown;
        let opacity = match state.pose.presence {
            Presence::Gone(_) => 0.0,
            _ if shown.by == Some(id) && shown.reveal != Reveal::Draw => shown.fraction.ceil().min(1.0),
            _ => shown.fraction.min(1.0),
        };
        let guests =
            self.timeline.guests.get(&id).into_iter().flatten().filter(|guest| guest.span.contains(&self.time));
        for guest in guests {
            // One that comes on after the space has left shows, as a member would.
            let is_late = || matches!(self.at_time(*guest.span.start()).presence(id), Presence::Gone(_));
            let is_alone = matches!(state.pose.presence, Presence::Gone(_)) && is_late();
            walk.member(guest.id, LeafContext { opacity: if is_alone { 1.0 } else { opacity }, ..context });
        }

        let mut members = space.members;
        let first = members.iter().map(|member| Depth { z: 0.0, ..member.1 }).min_by(Depth::compare)?;
        members.sort_by(|a, b| a.1.compare(&b.1));
        let members = members.into_iter().map(|member| member.0).collect();
        let order = state.pose.presence.arrival().map_or(first.order, |arrival| arrival.order);
        Some((Space { eye: *eye, transform: DAffine2::IDENTITY, members }, order))
    }
}

impl SpaceCanvas<'_, '_> {
    fn leaf(&mut self, leaf: Leaf<'_>) {
        let (state, art) = (leaf.shape.state, &leaf.shape.geometry.art);
        if let Some(step) = &state.style.morph {
            return step.morph.in_space.iter().for_each(|morph| morph.draw(self, &leaf, step));
        }
        let is_shown = state.pose.is_showing();
        let depth = || placed(&leaf, &art.pieces[0]).depth;
        match art.body.as_deref() {
            Some(Body::Curve(line, skin)) if is_shown => self.curve(&leaf, line, skin.as_ref()),
            Some(Body::Solid(solid)) if is_shown => self.surface(surface(&leaf, solid), leaf.context.opacity, depth()),
            Some(_) => {}
            None if let Some(field) = state.spec.kind.particles() => self.particles(&leaf, field),
            None => {
                let (plane, plane_from_object) = leaf.plane();
                let items = self.items(&leaf, plane_from_object);
                match &items[..] {
                    [(Item::Path(dot), depth)]
                        if leaf.context.is_in_crowd
                            && let Some(color) = disc_color(dot) =>
                    {
                        let center = plane.transform_point3(dot.transform.translation.extend(0.0));
                        let beads = Vec::from_iter(self.bead(center, radius_of(dot), color));
                        self.members.push((Member::Beads(Beads { beads, is_line: false, owner: dot.owner }), *depth));
                    }
                    _ => items.into_iter().for_each(|(item, depth)| self.lift(item, depth, plane, leaf.reach)),
                }
            }
        }
    }

    /// What the flat walk draws of a leaf.
    fn items(&self, leaf: &Leaf<'_>, plane_from_object: DAffine2) -> Vec<(Item, Depth)> {
        let walk = Walk::new(self.scene, Canvas::new(self.scene, 2), None);
        let mut canvas = walk.pieces_of(leaf.shape, plane_from_object, leaf.context.z, leaf.only);
        Self::finish(&mut canvas, &leaf.context);
        canvas.into_items().collect()
    }

    /// Gives what is on a canvas its halo and its opacity.
    pub fn finish(canvas: &mut Canvas<'_, '_>, context: &LeafContext) {
        if context.halo.a > 0.0 {
            canvas.halo(0, context.halo);
        }
        canvas.composite(0, LayerEffects::faded(context.opacity as f32));
    }

    /// Adds an item that lies in a plane.
    pub fn lift(&mut self, item: Item, depth: Depth, plane: DAffine3, reach: f64) {
        let reach = reach * self.eye.scale();
        match item {
            Item::Path(path) => {
                let place = plane * lifted(path.transform);
                let Some(seen) = SeenPlane::new(&self.eye, place, path.outline.bounds()) else { return };
                let stroke = stroke_in_scene(&path);
                if let Some(stroke) = stroke.as_ref().filter(|_| seen.facing < EDGE_ON) {
                    let line = Polyline::of_path(path.outline.path(), place);
                    let line = if let Some(dash) = &stroke.dash { line.dashed(dash) } else { line };
                    let color = path.paint.color_at(DVec2::ZERO).faded(path.opacity);
                    return self.line(&line, stroke.width, &|_| color, path.owner, depth);
                }
                let reach = reach.max(stroke.map_or(0.0, |stroke| stroke.width / 2.0));
                let item =
                    Item::Path(DrawPath { outline: seen.bent(&path.outline), transform: seen.scene_from_bent, ..path });
                self.members.push((Member::Flat(Flat { item, depths: seen.depths, reach }), depth));
            }
            Item::Layer(_) => {
                let mut paths = Vec::new();
                flatten(vec![item.clone()], 1.0, &mut paths);
                let boxes = paths.iter().filter_map(|path| path.outline.bounds_under(path.transform));
                let Some(seen) =
                    boxes.reduce(|a, b| a.union(b)).and_then(|area| SeenPlane::new(&self.eye, plane, area))
                else {
                    return;
                };
                if seen.facing < EDGE_ON {
                    return paths.into_iter().for_each(|path| self.lift(Item::Path(path), depth, plane, 0.0));
                }
                let widths = paths.iter().map(|path| stroke_in_scene(path).map_or(0.0, |stroke| stroke.width));
                let reach = widths.fold(2.0 * reach, f64::max) / 2.0;
                let flat = self.projected(item, plane, &seen).map(|item| Flat { item, depths: seen.depths, reach });
                self.members.extend(flat.map(|flat| (Member::Flat(flat), depth)));
            }
            Item::Instances(_) | Item::Space(_) => unreachable!("the pieces of a shape are paths and layers"),
        }
    }

    /// An item of a layer as it is seen. `whole` is the view of that layer.
    fn projected(&self, item: Item, plane: DAffine3, whole: &SeenPlane) -> Option<Item> {
        let all = |items: &mut Vec<Item>| {
            *items = items.drain(..).filter_map(|item| self.projected(item, plane, whole)).collect()
        };
        match item {
            Item::Path(path) => {
                let seen = SeenPlane::new(&self.eye, plane * lifted(path.transform), path.outline.bounds())?;
                Some(Item::Path(DrawPath {
                    outline: seen.bent(&path.outline),
                    transform: seen.scene_from_bent,
                    ..path
                }))
            }
            Item::Layer(mut layer) => {
                layer.effects = std::mem::take(&mut layer.effects).transformed(whole.scene_from_bent.matrix2);
                layer.effects.mask.iter_mut().for_each(|mask| all(&mut mask.content));
                all(&mut layer.items);
                Some(Item::Layer(layer))
            }
            Item::Instances(_) | Item::Space(_) => None,
        }
    }

    /// A disc of this radius in the space; `None` if it is behind the eye.
    #[inline]
    fn bead(&self, center: DVec3, radius: f64, color: Color) -> Option<Bead> {
        let seen = self.eye.eye_from_space.transform_point3(center);
        let (divisor, scale) = (self.eye.divisor(seen.z), self.eye.scale());
        let at = self.eye.show(seen).extend(seen.z * scale).as_vec3();
        (divisor > NEAREST).then_some(Bead { at, radius: (radius * scale / divisor) as f32, color })
    }

    /// Adds a line of the space, which is `width` scene units wide wherever it is. It is cut off at the eye.
    pub fn line(&mut self, line: &Polyline, width: f64, color: &dyn Fn(DVec3) -> Color, owner: u32, depth: Depth) {
        let room = |point: DVec3| self.eye.divisor(self.eye.eye_from_space.transform_point3(point).z) - 2.0 * NEAREST;
        let line = line.where_positive(room);
        for run in line.runs().filter(|_| width > 0.0) {
            let beads = run.iter().filter_map(|&point| self.bead(point, 0.0, color(point)));
            let beads = beads.map(|bead| Bead { radius: width as f32 / 2.0, ..bead }).collect();
            self.members.push((Member::Beads(Beads { beads, is_line: true, owner }), depth));
        }
    }

    /// Adds a surface whose `eye_from_mesh` leads to the space.
    pub fn surface(&mut self, surface: Surface, opacity: f64, depth: Depth) {
        let eye_from_mesh = self.eye.eye_from_space * surface.eye_from_mesh;
        let mut member = Member::Surface(Box::new(Surface { eye_from_mesh, ..surface }));
        member.fade(opacity as f32);
        self.members.push((member, depth));
    }

    fn curve(&mut self, leaf: &Leaf<'_>, line: &Polyline, skin: Option<&Arc<Mesh>>) {
        let placed = placed(leaf, &leaf.shape.geometry.art.pieces[0]);
        let (Paints { fill, stroke }, place) = (placed.paints(), leaf.space_from_art());
        let (span, filled) = drawn_so_far(&placed, fill.as_ref());
        if let Some((fill, mesh)) = fill.zip(skin.cloned()) {
            let (color, lines) = (fill.color_at(DVec2::ZERO), (Color::TRANSPARENT, 0.0));
            let skin = Surface {
                mesh,
                eye_from_mesh: place,
                color,
                lit: 0.0,
                cells: Vec2::ZERO,
                lines,
                has_edges: false,
                owner: placed.owner.0,
            };
            self.surface(skin, placed.opacity * filled * placed.fill_opacity(), placed.depth);
        }
        let Some((paint, stroke)) = stroke else { return };
        let line = line.transformed(place).trimmed(span.to_array());
        let line = if let Some(dash) = &stroke.dash { line.dashed(dash) } else { line };
        let to_art = crate::shape::space::inverted(place);
        let color =
            |point: DVec3| paint.color_at(to_art.transform_point3(point).truncate()).faded(placed.opacity as f32);
        self.line(&line, stroke.width * swelling(placed.shown), &color, placed.owner.0, placed.depth);
    }

    /// Each particle faces the eye.
    fn particles(&mut self, leaf: &Leaf<'_>, field: &ParticleField) {
        let items = self.items(leaf, DAffine2::IDENTITY);
        let warps = self.scene.warps(leaf.shape.id, leaf.shape.state);
        let mapping = warps.as_ref().map(|warps| warps.of_space());
        let LeafContext { space_from_object, size, .. } = leaf.context;
        let disc = if let [(Item::Path(only), _)] = &items[..] {
            disc_color(only).map(|color| (color, radius_of(only)))
        } else {
            None
        };
        let mut beads = Vec::with_capacity(if disc.is_some() { field.len() } else { 0 });
        field.each_in_space(self.scene.age(leaf.shape.state), |at, scale, opacity| {
            let at = mapping.as_ref().map_or(at, |mapping| mapping.point(at.truncate()).extend(at.z));
            let (center, scale) = (space_from_object.transform_point3(at), f64::from(scale) * size);
            if let Some((color, radius)) = disc {
                return beads.extend(self.bead(center, radius * scale, color.faded(opacity)));
            }
            let start = self.members.len();
            for (mut item, depth) in items.iter().cloned() {
                item.magnify(DAffine2::from_scale(DVec2::splat(scale)));
                self.lift(item, depth, DAffine3::from_mat3_translation(self.eye.axes(), center), scale / 2.0);
            }
            self.members[start..].iter_mut().for_each(|member| member.0.fade(opacity));
        });
        if let Some((_, depth)) = items.first().filter(|_| !beads.is_empty()) {
            self.members.push((Member::Beads(Beads { beads, is_line: false, owner: leaf.shape.id.0 }), *depth));
        }
    }
}

fn stroke_in_scene(path: &DrawPath) -> Option<StrokeStyle> {
    if let DrawStyle::Stroke(stroke) = &path.style { Some(stroke.in_scene(path.transform)) } else { None }
}

fn radius_of(disc: &DrawPath) -> f64 {
    disc.outline.bounds_under(disc.transform).unwrap_or(Rect::ZERO).width() / 2.0
}

/// The colour of a path, if it is a plain, filled circle.
fn disc_color(path: &DrawPath) -> Option<Color> {
    let matrix = path.transform.matrix2;
    let is_disc =
        path.outline == *primitive::unit_circle() && (matrix.x_axis.length() - matrix.y_axis.length()).abs() < 1e-9;
    match (&path.style, &path.paint) {
        (DrawStyle::Fill(_), Paint::Solid(color)) if is_disc => Some(color.faded(path.opacity)),
        _ => None,
    }
}

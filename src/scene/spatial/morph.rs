//! A morph between members of a space.
//!
//! Flat pictures morph as they do anywhere, while their plane turns into the other's. Lines and meshes go point by point.

use std::sync::Arc;

use glam::{DAffine2, DAffine3, DQuat, DVec2, DVec3, Vec2};
use kurbo::Rect;

use super::draw::{SpaceCanvas, placed, surface};
use super::leaves::{Leaf, LeafContext};
use crate::frame::Surface;
use crate::scene::draw::Canvas;
use crate::scene::morph::MorphStep;
use crate::scene::paint::{PlacedPiece, ramp};
use crate::scene::presence::{Depth, Presence, Shown};
use crate::scene::snapshot::Snapshot;
use crate::scene::walk::Sink;
use crate::scene::{ObjectId, Sampler};
use crate::shape::morph::{MorphEvent, MorphPlan};
use crate::shape::space::{Body, Eye, Polyline, Way, frame_on, inverted, solids};
use crate::shape::{Art, MorphStyle, Piece};
use crate::timing::{Color, ColorSpace, Mix};

/// The points at which two lines are mixed.
const LINE_STEPS: u32 = 720;
/// The share of a morph in which a flat picture gives way to the sheet that then bends.
const HANDOVER: f64 = 0.1;

/// An object's picture in the one plane that all of it lies in.
pub struct Sheet {
    /// It only turns and moves.
    pub place: DAffine3,
    pub faces_eye: bool,
    pub snapshot: Snapshot,
}

/// A line of the space.
#[derive(Debug)]
struct Stroke {
    line: Polyline,
    color: Color,
    width: f64,
}

/// A flat picture that morphs to or from a solid.
#[derive(Debug)]
struct FlatEnd {
    /// 0 for the source, and 1 for the target.
    end: usize,
    place: DAffine3,
    art: Art,
}

/// A shape in the form in which it morphs.
enum PairEnd {
    Sheet(Sheet),
    Line(Stroke),
    Solid(Surface),
}

/// Where an array has two entries, the first is the source's and the second the target's.
#[derive(Debug)]
enum Pair {
    Sheets {
        places: [DAffine3; 2],
        face_eye: [bool; 2],
        plan: Box<MorphPlan>,
    },
    /// Both have as many points.
    Lines([Stroke; 2]),
    /// Both meshes are in the space, and have as many points. One may stand for a flat picture.
    Solids(Box<[Surface; 2]>, Option<Box<FlatEnd>>),
}

/// The two ends of a morph as they were at its start.
#[derive(Debug)]
pub struct SpaceMorph {
    pairs: Vec<Pair>,
    places: [DAffine3; 2],
    /// The corners of their boxes.
    boxes: [[DVec3; 2]; 2],
}

impl Sampler<'_> {
    /// The picture of a member of a space, if that is flat. Its front is the side that faces the direction `towards`.
    pub fn sheet(&self, id: ObjectId, towards: Option<DVec3>) -> Option<Sheet> {
        let eye = self.space_of(id).map_or(Eye::ABOVE, |space| self.eye(space));
        let mut planes = Vec::new();
        let (mut faces_eye, mut is_flat) = (true, true);
        self.leaves(id, &eye, &mut |leaf| {
            let state = leaf.shape.state;
            let has_body = matches!(leaf.shape.geometry.art.body.as_deref(), Some(Body::Curve(..) | Body::Solid(_)));
            is_flat &= !has_body && state.style.morph.is_none() && state.spec.kind.particles().is_none();
            faces_eye &= leaf.context.faces_eye;
            planes.push(leaf.context.space_from_object);
        });
        let normal_of = |plane: &DAffine3| plane.matrix3.x_axis.cross(plane.matrix3.y_axis).normalize_or(DVec3::Z);
        let (first, normal) = planes.first().map(|first| (first.translation, normal_of(first)))?;
        let is_in_it = |plane: &DAffine3| {
            normal_of(plane).cross(normal).length() + normal.dot(plane.translation - first).abs() < 1e-6
        };
        if !is_flat || !planes.iter().all(is_in_it) {
            return None;
        }
        let anchor = self.location(id);
        let origin = anchor - normal * normal.dot(anchor - first);
        let place = match faces_eye {
            true => DAffine3::from_mat3_translation(eye.axes(), origin),
            false => frame_on(origin, normal * (normal.dot(towards.unwrap_or(DVec3::Z)) + 1e-9).signum()),
        };
        let seen = Eye::facing(place);
        Some(Sheet { place, faces_eye, snapshot: self.snapshot_at_level(id, self.object(id).level(), Some(&seen)) })
    }

    /// An object as one sheet, if `is_whole` and it is flat. Otherwise an end for each of its shapes, or `None` if one
    /// of those cannot morph.
    fn pair_ends(&self, id: ObjectId, towards: Option<DVec3>, is_whole: bool) -> Option<Vec<PairEnd>> {
        if is_whole && let Some(sheet) = self.sheet(id, towards) {
            return Some(vec![PairEnd::Sheet(sheet)]);
        }
        let mut pair_ends = Vec::new();
        self.leaves(id, &Eye::ABOVE, &mut |leaf| {
            let (state, art) = (leaf.shape.state, &leaf.shape.geometry.art);
            if leaf.shape.id != id && matches!(state.pose.presence, Presence::Gone(_)) {
                return;
            }
            pair_ends.push(match art.body.as_deref() {
                _ if state.style.morph.is_some() => None,
                Some(Body::Solid(solid)) => {
                    let own = surface(&leaf, solid);
                    Some(PairEnd::Solid(Surface { color: own.color.faded(leaf.context.opacity as f32), ..own }))
                }
                Some(Body::Curve(line, _)) => {
                    let paints = placed(&leaf, &art.pieces[0]).paints();
                    paints.stroke.filter(|_| paints.fill.is_none()).map(|(paint, stroke)| {
                        let line = line.transformed(leaf.space_from_art()).trimmed(state.style.trim.to_array());
                        let color = paint.color_at(DVec2::ZERO).faded(leaf.context.opacity as f32);
                        PairEnd::Line(Stroke { line, color, width: stroke.width })
                    })
                }
                _ => self.sheet(leaf.shape.id, None).map(PairEnd::Sheet),
            });
        });
        pair_ends.into_iter().collect()
    }
}

impl PairEnd {
    /// As a line with evenly spaced points, if it is one stroke.
    fn into_line(self) -> Option<Stroke> {
        let Stroke { line, color, width } = match self {
            Self::Line(stroke) => stroke,
            Self::Sheet(Sheet { place, snapshot, .. }) => {
                let [only @ Piece { fill: None, stroke: Some((paint, stroke)), .. }] = &snapshot.art.pieces[..] else {
                    return None;
                };
                Stroke {
                    line: Polyline::of_path(&only.path(), place),
                    color: paint.color_at(DVec2::ZERO),
                    width: stroke.in_scene(only.transform).width,
                }
            }
            Self::Solid(_) => return None,
        };
        if line.runs().count() != 1 {
            return None;
        }
        let way = Way::raised(Polyline(line.runs().flatten().copied().collect()));
        let points = (0..=LINE_STEPS).map(|step| way.at(f64::from(step) / f64::from(LINE_STEPS)).0);
        Some(Stroke { line: Polyline(points.collect()), color, width })
    }

    /// As a surface, and with the flat picture that this stands for.
    fn into_solid(self) -> Option<(Surface, Option<(DAffine3, Art)>)> {
        match self {
            Self::Solid(surface) => Some((surface, None)),
            Self::Line(_) => None,
            Self::Sheet(Sheet { place, snapshot: Snapshot { art, .. }, .. }) => {
                let fill = art.pieces.iter().find_map(|piece| piece.fill.as_ref());
                let stroke = art.pieces.iter().find_map(|piece| piece.stroke.as_ref());
                // Writing and outlines are mostly holes, so their sheet starts clear.
                let color = fill
                    .filter(|_| art.pieces.len() == 1)
                    .map_or(Color::TRANSPARENT, |fill| fill.color_at(DVec2::ZERO));
                let line = stroke.map(|stroke| &stroke.0).or(fill.filter(|_| color.a == 0.0));
                let lines = (line.map_or(Color::TRANSPARENT, |paint| paint.color_at(DVec2::ZERO)), 0.02);
                let mesh = Arc::new(solids::web(&art));
                let cells = if color.a == 0.0 { Vec2::new(24.0, 12.0) } else { Vec2::ZERO };
                let sheet =
                    Surface { mesh, eye_from_mesh: place, color, lit: 0.0, cells, lines, has_edges: false, owner: 0 };
                Some((sheet, Some((place, art))))
            }
        }
    }
}

impl Pair {
    fn of(from: PairEnd, to: PairEnd, style: MorphStyle, map: &[(String, String)]) -> Option<Self> {
        Some(match (from, to) {
            (PairEnd::Sheet(from), PairEnd::Sheet(to)) => Self::Sheets {
                places: [from.place, to.place],
                face_eye: [from.faces_eye, to.faces_eye],
                plan: Box::new(MorphPlan::new(from.snapshot.art, to.snapshot.art, style, map)),
            },
            _ if style != MorphStyle::Auto => return None,
            (from @ PairEnd::Solid(_), to) | (from, to @ PairEnd::Solid(_)) => {
                let ((from, first), (to, last)) = (from.into_solid()?, to.into_solid()?);
                let meshes = from.mesh.paired(&to.mesh)?;
                let mut ends = [from, to];
                for (end, mesh) in ends.iter_mut().zip(meshes) {
                    end.mesh = Arc::new(mesh.transformed(std::mem::take(&mut end.eye_from_mesh)));
                }
                let flat = [first, last]
                    .into_iter()
                    .enumerate()
                    .find_map(|(end, flat)| flat.map(|(place, art)| Box::new(FlatEnd { end, place, art })));
                Self::Solids(Box::new(ends), flat)
            }
            (from, to) => Self::Lines([from.into_line()?, to.into_line()?]),
        })
    }
}

/// A colour between two, of which one that is clear takes the hue of the other.
fn mix_colors([from, to]: [Color; 2], p: f64, space: ColorSpace) -> Color {
    let [from, to] = [(from, to), (to, from)].map(|(own, other)| if own.a > 0.0 { own } else { other.faded(0.0) });
    space.mix(from, to, p.clamp(0.0, 1.0))
}

impl SpaceMorph {
    /// `None` if the shapes of the two do not pair up.
    pub fn new(scene: &Sampler<'_>, ids: [ObjectId; 2], style: MorphStyle, map: &[(String, String)]) -> Option<Self> {
        let both = |is_whole: bool| {
            let from = scene.pair_ends(ids[0], None, is_whole)?;
            let normal = if let [PairEnd::Sheet(sheet)] = &from[..] { Some(sheet.place.matrix3.z_axis) } else { None };
            let to = scene.pair_ends(ids[1], normal, is_whole).filter(|to| to.len() == from.len())?;
            from.into_iter().zip(to).map(|(from, to)| Pair::of(from, to, style, map)).collect::<Option<Vec<_>>>()
        };
        let boxes = ids.map(|id| {
            let (Rect { x0, y0, x1, y1 }, elevations) = (scene.bounds(id), scene.elevations(&[id]));
            [DVec3::new(x0, y0, elevations.x), DVec3::new(x1, y1, elevations.y)]
        });
        Some(Self {
            pairs: both(true).or_else(|| both(false))?,
            places: ids.map(|id| scene.space_from_object(id)),
            boxes,
        })
    }

    /// The box in which an eye sees it at `p`, roughly.
    pub(super) fn bounds(&self, p: f64, eye: &Eye) -> Rect {
        eye.bounds([0, 1].map(|corner| self.boxes[0][corner].lerp(self.boxes[1][corner], p)), DAffine3::IDENTITY)
    }

    pub(super) fn draw(
        &self,
        space: &mut SpaceCanvas<'_, '_>,
        leaf: &Leaf<'_>,
        MorphStep { morph, p, is_drawn }: &MorphStep,
    ) {
        let (scene, state, p) = (space.scene, leaf.shape.state, *p);
        if !is_drawn || !state.pose.presence.is_on() || (state.pose.shown.fraction <= 0.0 && !morph.is_partly_hidden) {
            return;
        }
        // Each end goes as other animations have moved it since the start.
        let swing = DAffine3::from_translation(state.style.swing);
        let ends = [morph.source, morph.target];
        let moved = [0, 1].map(|end| swing * scene.space_from_object(ends[end]) * inverted(self.places[end]));
        let context =
            LeafContext { opacity: leaf.context.opacity * morph.opacity(p, state.pose.opacity), ..leaf.context };
        let order = scene.presence(morph.source).arrival().or(state.pose.presence.arrival()).unwrap_or_default().order;
        let (owner, depth) = (leaf.shape.id, Depth { is_fixed: false, z: context.z, order });
        let lay =
            |space: &mut SpaceCanvas<'_, '_>, plane: DAffine3, opacity: f64, draw: &dyn Fn(&mut Canvas<'_, '_>)| {
                let mut canvas = Canvas::new(scene, 0);
                draw(&mut canvas);
                SpaceCanvas::finish(&mut canvas, &LeafContext { opacity: context.opacity * opacity, ..context });
                canvas.into_items().for_each(|(item, _)| space.lift(item, depth, plane, 0.0));
            };
        for pair in &self.pairs {
            match pair {
                Pair::Sheets { places, face_eye, plan } => {
                    let [from, to] = [0, 1].map(|end| {
                        let (scale, turn, origin) = (moved[end] * places[end]).to_scale_rotation_translation();
                        (scale, if face_eye[end] { DQuat::from_mat3(&space.eye.axes()) } else { turn }, origin)
                    });
                    let plane = DAffine3::from_scale_rotation_translation(
                        from.0.lerp(to.0, p),
                        from.1.slerp(to.1, p),
                        from.2.lerp(to.2, p),
                    );
                    lay(space, plane, 1.0, &|canvas| {
                        let mut open = Vec::new();
                        plan.at(p, morph.color_space, None, &mut |event| match event {
                            MorphEvent::Piece { piece, opacity, .. } => canvas.piece(PlacedPiece {
                                opacity: opacity.into(),
                                shown: if morph.is_partly_hidden { Shown::FULL } else { state.pose.shown },
                                ..PlacedPiece::painted(piece, plan.turn(p), owner)
                            }),
                            MorphEvent::OpenLayer => open.push(canvas.item_count()),
                            MorphEvent::CloseLayer(effects) => {
                                canvas.art_layer(open.pop().expect("a layer was opened"), effects, plan.turn(p))
                            }
                        });
                    });
                }
                Pair::Lines([from, to]) => {
                    let points = std::iter::zip(&from.line.0, &to.line.0)
                        .map(|(a, b)| moved[0].transform_point3(*a).lerp(moved[1].transform_point3(*b), p));
                    let color = mix_colors([from.color, to.color], p, morph.color_space).faded(context.opacity as f32);
                    space.line(&Polyline(points.collect()), from.width.mix(&to.width, p), &|_| color, owner.0, depth);
                }
                Pair::Solids(ends, flat) => {
                    let (mut p, mut opacity) = (p, 1.0);
                    if let Some(FlatEnd { end, place, art }) = flat.as_deref() {
                        let away = [p, 1.0 - p][*end];
                        opacity = ramp(away, [0.0, HANDOVER / 2.0]);
                        let bent = ((away - HANDOVER) / (1.0 - HANDOVER)).max(0.0);
                        p = [bent, 1.0 - bent][*end];
                        lay(space, moved[*end] * *place, 1.0 - ramp(away, [HANDOVER / 2.0, HANDOVER]), &|canvas| {
                            canvas.art(art, DAffine2::IDENTITY, owner);
                        });
                    }
                    space.surface(
                        mix_surfaces(ends, moved, p, morph.color_space, owner),
                        context.opacity * opacity,
                        depth,
                    );
                }
            }
        }
    }
}

fn mix_surfaces(
    [from, to]: &[Surface; 2],
    moved: [DAffine3; 2],
    p: f64,
    space: ColorSpace,
    owner: ObjectId,
) -> Surface {
    let share = p.clamp(0.0, 1.0) as f32;
    // A grid that only one has fades where it is.
    let [first, last] =
        [(from, to), (to, from)].map(|(own, other)| if own.cells == Vec2::ZERO { other.cells } else { own.cells });
    let [old, new] = [from, to]
        .map(|end| if end.cells == Vec2::ZERO && first != Vec2::ZERO { Color::TRANSPARENT } else { end.lines.0 });
    Surface {
        mesh: Arc::new(from.mesh.transformed(moved[0]).mix(&to.mesh.transformed(moved[1]), p)),
        eye_from_mesh: DAffine3::IDENTITY,
        color: mix_colors([from.color, to.color], p, space),
        lit: from.lit + (to.lit - from.lit) * share,
        cells: first.lerp(last, share),
        lines: (mix_colors([old, new], p, space), from.lines.1 + (to.lines.1 - from.lines.1) * share),
        has_edges: if share < 0.5 { from.has_edges } else { to.has_edges },
        owner: owner.0,
    }
}

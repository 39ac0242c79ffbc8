//! Bends objects by a map of the plane. `shear.rs` does the rest, for what has depth.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine2, DMat2, DMat3, DVec2, DVec3};
use mlua::{Value, WeakLua};

use super::shear;
use crate::scene::action::Action;
use crate::scene::animation::Verb;
use crate::scene::build::Binder;
use crate::scene::channel::When;
use crate::scene::kind::{PaintMode, Role};
use crate::scene::property::Property;
use crate::scene::schema::{Key, ValueType, key};
use crate::scene::space::inverse;
use crate::scene::warp::{SceneMap, Warp, Warps};
use crate::scene::{Fault, ObjectId, Outcome, Sampler};
use crate::script::kinds::chart::axes_of;
use crate::script::runtime::animation::{Draft, animation, on_targets};
use crate::script::runtime::batch::{self, Answer, Arguments};
use crate::script::runtime::call::Call;
use crate::script::runtime::convert;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::host::lend;
use crate::shape::plot::Chart;
use crate::shape::warp::MapTable;
use crate::shape::{Piece, to_vector};

const MATRIX: Key =
    key("matrix", ValueType::Points, "", "a 2×2 matrix by rows, such as `{ {1, 1}, {0, 1} }`, or in a space a 3×3 one")
        .or("`by` gives the map");
const BY: Key = key(
    "by",
    ValueType::Other("(vector) -> Point"),
    "",
    "a function from a point to where that point goes, in place of `matrix`",
)
.or("`matrix` gives the map");
const AXES: Key =
    key("axes", ValueType::Object, "", "the axes whose units the map is in, as they were before any warp")
        .or("the map is in scene units");

pub const WARP: Function = Function {
    name: "warp",
    help: "Deforms objects by a matrix or a function: each point goes straight to where that sends it. \
           Strokes keep their width, and dots, arrowheads and tick labels their shape.",
    example: &["local obj = plane{}", "play(warp{ obj, matrix = { {1, 0.5}, {0, 1.2} } })"],
    body: Body::Verb { signature: animation(&[MATRIX, BY, AXES]), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    call.either(&MATRIX, &BY)?;
    let function = call.optional(&BY, |by| convert::function(BY.name, by))?;
    let map = match (function, call.given(&MATRIX)) {
        (Some(function), _) => Map::Function(call.context.lua.weak(), function),
        (None, Some(_)) => Map::Matrix(call.read(&MATRIX, matrix)?),
        (None, None) => {
            return Err(
                Fault::new("`warp` needs `matrix` or `by`").hint("as in warp{ obj, matrix = { {1, 1}, {0, 1} } }")
            );
        }
    };
    let (axes, _) = axes_of(call)?;
    on_targets(call, |_| Ok(Warping { map, axes }))
}

fn matrix(value: &Value) -> Outcome<DMat3> {
    const WANTED: &str = "two rows of two numbers, or three of three";
    let rows = convert::list(MATRIX.name, WANTED, value)?;
    let is_short = |row: &Value| row.as_table().is_some_and(|row| row.raw_len() < 3);
    match rows.iter().map(|row| convert::vector(MATRIX.name, WANTED, row)).collect::<Outcome<Vec<_>>>()?[..] {
        [(first, false), (second, false)] => Ok(DMat3::from_cols(first, second, DVec3::Z).transpose()),
        [(first, _), (second, _), (third, _)] if !rows.iter().any(is_short) => {
            Ok(DMat3::from_cols(first, second, third).transpose())
        }
        _ => Err(convert::mismatch(MATRIX.name, WANTED, value)),
    }
}

enum Map {
    Matrix(DMat3),
    Function(WeakLua, mlua::Function),
}

struct Warping {
    map: Map,
    axes: Option<ObjectId>,
}

impl std::fmt::Debug for Warping {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("warp")
    }
}

/// The objects that a clip warps, each with its timing.
type Warped = BTreeMap<ObjectId, When>;

/// The targets, with their members and all that is on them. A target that another one holds is left to that.
fn gather(binder: &Binder<'_>) -> Warped {
    fn add(scene: &Sampler<'_>, id: ObjectId, when: When, warped: &mut Warped) {
        let object = scene.object(id);
        let is_of_group = scene.object(object.owner().unwrap_or(id)).role() == Role::Group;
        if object.owner().is_none() || !is_of_group {
            warped.entry(id).or_insert(when);
        }
        object.family().members.iter().filter(|_| is_of_group).for_each(|&member| add(scene, member, when, warped));
    }
    let scene = binder.scene();
    let is_held = |id: ObjectId| {
        let hosts = scene.hosts(id);
        let mut holders = hosts
            .clone()
            .chain(hosts.chain([id]).flat_map(|id| scene.ancestors(id)))
            .chain(scene.selections_around(id));
        holders.any(|holder| binder.animation().index_of(holder).is_some())
    };
    let mut warped = Warped::new();
    binder
        .targets()
        .iter()
        .filter(|target| !is_held(target.id))
        .for_each(|target| add(&scene, target.id, target.when, &mut warped));
    if warped.keys().any(|&id| scene.object(id).spec.traits.has_chart || scene.object(id).spec.traits.is_plot) {
        for id in binder.model.recorder.ids() {
            if let Some(&when) = scene.object(id).coordinate_parent.and_then(|host| warped.get(&host)) {
                add(&scene, id, when, &mut warped);
            }
        }
    }
    warped
}

impl Warping {
    /// The map of the scene, and where it takes these anchors.
    fn sample(&self, binder: &mut Binder<'_>, warped: &Warped, anchors: &[DVec2]) -> Outcome<(SceneMap, Vec<DVec2>)> {
        let scene = binder.scene();
        let chart = self.axes.and_then(|axes| scene.chart(axes)).unwrap_or(Chart::PLAIN);
        let scene_from_scaled = self
            .axes
            .map_or(DAffine2::IDENTITY, |axes| scene.unwarped_scene_from_object(axes) * chart.art_from_scaled());
        let scaled_from_scene = inverse(scene_from_scaled);
        if let (Map::Matrix(matrix), [false, false]) = (&self.map, chart.is_log) {
            let transform = scene_from_scaled * DAffine2::from_mat2(DMat2::from_mat3(*matrix)) * scaled_from_scene;
            return Ok((
                SceneMap::Affine(transform),
                anchors.iter().map(|&anchor| transform.transform_point2(anchor)).collect(),
            ));
        }
        let shapes = warped.keys().filter(|&&id| scene.object(id).role() != Role::Group);
        let outlines: Vec<_> = shapes.flat_map(|&id| scene.outlines(id)).map(|piece| Piece::path(&piece)).collect();
        let view = scene.view();
        let is_in_space = warped.keys().any(|&id| scene.space_of(id).is_some());
        let tabulate = |map: &dyn Fn(Vec<DVec2>) -> Outcome<Vec<DVec2>>| {
            let in_scene = |points: &[DVec2]| -> Outcome<Vec<DVec2>> {
                let images = map(points
                    .iter()
                    .map(|&point| chart.unscaled(scaled_from_scene.transform_point2(point)))
                    .collect())?;
                Ok(images.into_iter().map(|image| scene_from_scaled.transform_point2(chart.scaled(image))).collect())
            };
            Ok((
                SceneMap::Table(MapTable::sample(view, outlines.iter().flat_map(|path| path.segments()), in_scene)?),
                in_scene(anchors)?,
            ))
        };
        match &self.map {
            Map::Matrix(matrix) => {
                tabulate(&|points| Ok(points.into_iter().map(|point| DMat2::from_mat3(*matrix) * point).collect()))
            }
            Map::Function(lua, function) => binder.rehearse(|model| {
                lend(lua, model, |context| {
                    let sampled = batch::run(context, &context.lua.create_table()?, |batch| {
                        tabulate(&|points| {
                            batch.each(function, Arguments::Vector, points.into_iter(), |_, answer| match answer {
                                Answer::Point(point) if is_in_space && point.z.abs() > 0.0 => {
                                    Err(shear::needs_a_matrix())
                                }
                                answer => answer.point("what `by` gives"),
                            })
                        })
                    });
                    sampled.map(|(sampled, _)| sampled)
                })
            }),
        }
    }
}

impl Verb for Warping {
    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        let warped = gather(binder);
        let scene = binder.scene();
        let has_depth = warped.keys().any(|&id| shear::has_depth(&scene, id));
        match self.map {
            Map::Matrix(matrix) if has_depth || matrix != DMat3::from_mat2(DMat2::from_mat3(matrix)) => {
                return shear::bind(binder, matrix, self.axes);
            }
            Map::Function(..) if has_depth => return Err(shear::needs_a_matrix().at_key(BY.name)),
            _ => {}
        }
        let anchors: Vec<DVec2> = warped.keys().map(|&id| binder.scene().position(id)).collect();
        let (map, goals) = self.sample(binder, &warped, &anchors)?;
        if let SceneMap::Table(table) = &map {
            binder.model.recorder.spend(table.bytes())?;
        }
        // An anchor at a pole stays.
        let travels = goals
            .into_iter()
            .zip(anchors)
            .map(|(goal, anchor)| Some(goal - anchor).filter(|way| way.length() < 1e4).unwrap_or_default());
        let plan = Plan { binder, map: Arc::new(map), travels: warped.keys().copied().zip(travels).collect() };
        let writes: Vec<_> = warped
            .iter()
            .flat_map(|(&id, &when)| plan.actions(id).into_iter().map(move |write| (write, when)))
            .collect();
        writes.into_iter().try_for_each(|((id, property, action), when)| binder.write_at(id, property, when, action))
    }
}

struct Plan<'p, 'b> {
    binder: &'p Binder<'b>,
    map: Arc<SceneMap>,
    /// The scene vector by which the anchor of each warped object moves.
    travels: BTreeMap<ObjectId, DVec2>,
}

impl Plan<'_, '_> {
    /// Whether an object is warped, or goes with one that is.
    fn moves(&self, id: ObjectId) -> bool {
        let scene = self.binder.scene();
        let leaders =
            std::iter::successors(Some(id), |&id| self.binder.leader_of(id)).take(crate::scene::limits::NESTING);
        leaders.flat_map(|id| scene.ancestors(id).chain([id])).any(|id| self.travels.contains_key(&id))
    }

    /// How far an object moves with its group and its axes.
    fn carried(&self, id: ObjectId) -> DVec2 {
        let scene = self.binder.scene();
        let travel = |id: Option<ObjectId>| id.and_then(|id| self.travels.get(&id).copied());
        let host = scene.object(id).coordinate_parent;
        let hosts = std::iter::successors(host, |&host| scene.object(host).coordinate_parent);
        let shared = scene.ancestors(id).find(|&whole| hosts.clone().any(|host| scene.is_within(host, whole)));
        travel(scene.parent(id)).unwrap_or_default() - travel(shared).unwrap_or_default()
            + travel(host).unwrap_or_default()
    }

    fn actions(&self, id: ObjectId) -> Vec<(ObjectId, Property, Action)> {
        let scene = self.binder.scene();
        let state = scene.state(id);
        let spec = &state.spec;
        if let Some(owner) = scene.object(id).owner() {
            return self.bend(owner, Some(&scene.object(id).family().pieces), DVec2::ZERO);
        }
        let is_attached = spec.attachments().next().is_some()
            && scene.object(id).host().is_none()
            && !spec.traits.is_inset
            && spec.ride().is_none();
        let is_straight = spec.traits.paint_mode == PaintMode::Line
            && spec.own("bend").is_some_and(|(bend, _)| state.get(bend).number() == 0.0);
        let stays_straight = is_straight
            && !is_attached
            && matches!(*self.map, SceneMap::Affine(_))
            && state.matrix() == DMat2::IDENTITY
            && state.style.warp.is_none();
        if stays_straight || (is_attached && spec.attachments().any(|other| self.moves(other))) {
            // Only the ends that are points need to move.
            let scene_from_object = scene.scene_from_object(id);
            let moved = |(end, point): (Property, DVec3)| {
                let seen = scene_from_object.transform_point2(point.truncate());
                let way =
                    Some(self.map.at(seen) - seen - self.carried(id)).filter(|way| way.is_finite()).unwrap_or_default();
                (id, end, Action::Add((inverse(scene_from_object).matrix2 * way).extend(0.0)))
            };
            return spec.loose_ends().map(moved).collect();
        }
        let travel = self.travels[&id];
        let leader = self.binder.leader_of(id);
        let mut actions = Vec::new();
        if !leader.is_some_and(|leader| self.moves(leader)) {
            let own = if leader.is_some() || is_attached { travel } else { travel - self.carried(id) };
            actions.push((id, Property::At, Action::Add(self.binder.parent_from_scene(id) * own.extend(0.0))));
        }
        if !spec.traits.keeps_shape {
            actions.extend(self.bend(id, None, travel));
        }
        actions
    }

    /// Bends the art of a shape, or `only` some of its pieces.
    fn bend(&self, id: ObjectId, only: Option<&[usize]>, travel: DVec2) -> Vec<(ObjectId, Property, Action)> {
        let scene = self.binder.scene();
        let family = scene.object(id).family();
        let glyphs = family.glyphs.iter().enumerate().filter_map(|(piece, glyph)| Some((piece, (*glyph)?)));
        let glyphs = glyphs.filter(|(piece, _)| only.is_none_or(|only| only.contains(piece)));
        let warp = Arc::new(Warp {
            script_order: self.binder.when().script_order,
            map: self.map.clone(),
            scene_from_object: only.is_none().then(|| scene.scene_from_object(id)),
            scene_from_parts: glyphs.map(|(piece, glyph)| (piece, scene.scene_from_object(glyph))).collect(),
            travel,
        });
        let mut actions = vec![(id, Property::Warp, Action::Warp(warp.clone()))];

        // A part turns about its centre, which the warp moves. This change of its `at` undoes that.
        let parts =
            family.glyphs.iter().flatten().chain(&family.selections).filter(|_| scene.object(id).role() == Role::Shape);
        let mut turned =
            parts.map(|&part| (part, scene.state(part).matrix())).filter(|part| part.1 != DMat2::IDENTITY).peekable();
        if let Some(warps) = turned.peek().and_then(|_| Warps::then(None, &warp, 1.0)) {
            let before = scene.geometry(id, &scene.state(id));
            let after = warps.apply(&before, 0.0);
            actions.extend(turned.map(|(part, matrix)| {
                let [from, to] = [&*before, &after]
                    .map(|geometry| to_vector(geometry.bounds_of_pieces(&scene.object(part).family().pieces).center()));
                (part, Property::At, Action::Add(((matrix - DMat2::IDENTITY) * (to - from)).extend(0.0)))
            }));
        }
        actions
    }
}

//! Rigid bodies: `physics`, and the `body` and `pin` that describe its world.

use std::sync::Arc;

use glam::DVec2;
use kurbo::{BezPath, PathEl};
use mlua::{IntoLua, UserData, UserDataFields, Value};
use rustc_hash::FxHashSet;

use crate::scene::action::Action;
use crate::scene::animation::{Verb, VerbTraits};
use crate::scene::build::Binder;
use crate::scene::motion::{Displacement, Movement, RecordedBody, Turning};
use crate::scene::property::Property;
use crate::scene::schema::{Key, REQUIRED, ValueType, key};
use crate::scene::{Fault, ObjectId, Outcome, Sampler};
use crate::script::runtime::animation::{Draft, animation};
use crate::script::runtime::call::Call;
use crate::script::runtime::convert;
use crate::script::runtime::convert::with_userdata;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::host::Context;
use crate::script::runtime::signature::Signature;
use crate::script::runtime::values::declare;
use crate::shape::{Piece, to_affine};
use crate::simulate;
use crate::simulate::{Pin, Simulation, World};

const BODIES: ValueType = ValueType::Other("{ Objects | Body }");
const DYNAMIC: Key = key("dynamic", BODIES, REQUIRED, "a list of the objects or bodies that move");
const STATIC: Key =
    key("static", BODIES, "{}", "a list of the objects or bodies that stand still, such as floors and walls");
const JOINTS: Key = key("joints", ValueType::Other("{ Pin }"), "{}", "a list of the hinges, each made by `pin`");
const GRAVITY: Key =
    key("gravity", ValueType::Point, "{0, -9.8}", "the acceleration of every moving body, in units a second squared");

pub const PHYSICS: Function = Function {
    name: "physics",
    help: "Simulates objects as rigid bodies, which have the shapes of their outlines.",
    example: &[r#"local obj = square{ fill = "teal" }"#, "play(physics{ dynamic = { obj }, gravity = {0, -2} })"],
    body: Body::Verb { signature: animation(&[DYNAMIC, STATIC, JOINTS, GRAVITY]).with_entries("", 0), draft },
};

const DENSITY: Key = key("density", ValueType::Positive, "1", "its mass for each square unit of its area");
const FRICTION: Key =
    key("friction", ValueType::Size, "0.5", "its coefficient of friction against other bodies; 0 is slippery");
const BOUNCE: Key = key("bounce", ValueType::Size, "0", "the fraction of its speed that it keeps in a collision");
const VELOCITY: Key =
    key("velocity", ValueType::Point, "{0, 0}", "the velocity that it starts with, in units a second");
const FIGURE: Key =
    key("figure", ValueType::Text, "", "a name or number; bodies that have the same one pass through each other")
        .or("it collides with every body");
const BODY_KEYS: Signature = Signature::of(&[DENSITY, FRICTION, BOUNCE, VELOCITY, FIGURE]).with_entries("Object", 1);

pub const BODY: Function = Function {
    name: "body",
    help: "An object with a density, friction, bounce or velocity of its own, for `physics`.",
    example: &[
        "local ball, floor = circle{}, line{ from = {-8, -3}, to = {8, -3} }",
        "local bouncy = body{ ball, bounce = 0.8, velocity = {1, 0} }",
        "play(physics{ dynamic = { bouncy }, static = { floor }, duration = 4 })",
    ],
    body: Body::Table { signature: BODY_KEYS, result: "Body", run: |call| Ok(body(call)?.into_lua(call.context.lua)?) },
};

const FIRST: Key =
    key("a", ValueType::Other("Object | Body"), "", "the first body that the hinge holds, in place of the first entry")
        .or("the first entry");
const SECOND: Key = key(
    "b",
    ValueType::Other("Object | Body"),
    "",
    "the second body that the hinge holds, in place of the second entry",
)
.or("the second entry, or else the scene itself");
const HINGE: Key = key("at", ValueType::Point, REQUIRED, "the place of the hinge, in scene coordinates");
const LIMITS: Key = key(
    "limits",
    ValueType::Range,
    "",
    "how far the second body may turn against the first, as `{least, most}` in radians",
)
.or("it turns freely");

pub const PIN: Function = Function {
    name: "pin",
    help: "A hinge between two bodies, or between one body and the scene, for the `joints` of `physics`.",
    example: &[
        "local arm = rect{ size = {4, 0.3} }",
        "play(physics{ dynamic = { arm }, joints = { pin{ arm, at = {-2, 0} } }, duration = 4 })",
    ],
    body: Body::Table {
        signature: Signature::of(&[FIRST, SECOND, HINGE, LIMITS]).with_entries("Object | Body", 2),
        result: "Pin",
        run: |call| Ok(pin(call)?.into_lua(call.context.lua)?),
    },
};

#[derive(Clone, Debug)]
struct BodySpec {
    object: ObjectId,
    density: f64,
    friction: f64,
    bounce: f64,
    velocity: DVec2,
    figure: Option<Arc<str>>,
}

impl UserData for BodySpec {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        declare(fields, "body", &[]);
    }
}

#[derive(Clone, Debug)]
struct PinSpec {
    a: ObjectId,
    /// `None` is the world.
    b: Option<ObjectId>,
    at: DVec2,
    limits: Option<[f64; 2]>,
}

impl UserData for PinSpec {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        declare(fields, "pin", &[]);
    }
}

fn body(call: &Call<'_>) -> Outcome<BodySpec> {
    Ok(BodySpec {
        object: convert::object("a body", call.first("an object")?)?,
        density: call.number(&DENSITY)?,
        friction: call.number(&FRICTION)?,
        bounce: call.number(&BOUNCE)?,
        velocity: call.pair(&VELOCITY)?,
        figure: call.maybe(&FIGURE, |figure| figure.text().into())?,
    })
}

fn pin(call: &Call<'_>) -> Outcome<PinSpec> {
    call.refuse(&FIRST, !call.entries.is_empty(), "when the first entry is given too")?;
    call.refuse(&SECOND, call.entries.len() > 1, "when the second entry is given too")?;
    let pinned = |value: &Value| {
        with_userdata(value, |body: &BodySpec| body.object)
            .map_or_else(|| convert::object("what a pin holds", value), Ok)
    };
    Ok(PinSpec {
        a: pinned(call.given(&FIRST).map_or_else(|| call.first("a body"), Ok)?)?,
        b: call.given(&SECOND).or(call.entries.get(1)).map(pinned).transpose()?,
        at: call.pair(&HINGE)?,
        limits: call.maybe(&LIMITS, |limits| limits.pair().to_array())?,
    })
}

/// The bodies in a list. A plain object is a body with the default keys.
fn bodies(context: Context<'_>, list: &Value) -> Outcome<Vec<BodySpec>> {
    convert::flattened(std::slice::from_ref(list), &|value| {
        let plain = || body(&Call { entries: vec![value.clone()], ..Call::empty(context, BODY.name, &BODY_KEYS) });
        with_userdata(value, BodySpec::clone).map_or_else(plain, Ok)
    })
}

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    let mut all = call.read(&DYNAMIC, |list| bodies(call.context, list))?;
    let dynamic_count = all.len();
    all.extend(call.read(&STATIC, |list| bodies(call.context, list))?);
    let joint = |value: &Value| {
        with_userdata(value, PinSpec::clone).ok_or_else(|| convert::mismatch("each joint", "a `pin{}`", value))
    };
    let pins = call.read(&JOINTS, |joints| convert::flattened(std::slice::from_ref(joints), &joint))?;
    let targets: Vec<ObjectId> = all.iter().map(|body| body.object).collect();
    let mut seen = FxHashSet::default();
    if let Some(&twice) = targets.iter().find(|&&object| !seen.insert(object)) {
        return Err(Fault::new(format!("`{}` is a body twice over", call.context.label(twice))));
    }
    Ok(Draft::new(Physics { bodies: all, dynamic_count, pins, gravity: call.pair(&GRAVITY)? }, targets).linear())
}

#[derive(Debug)]
struct Physics {
    /// Those that move come first.
    bodies: Vec<BodySpec>,
    dynamic_count: usize,
    pins: Vec<PinSpec>,
    gravity: DVec2,
}

impl Verb for Physics {
    fn traits(&self) -> VerbTraits {
        VerbTraits { is_joint: true, ..VerbTraits::PLAIN }
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        let run = Simulation::Physics(self.world(&binder.scene())?).prepare(binder.seconds())?;
        let dynamic: FxHashSet<ObjectId> = self.bodies[..self.dynamic_count].iter().map(|body| body.object).collect();
        for target in &binder.targets()[..self.dynamic_count] {
            if binder.carrying(&|other| dynamic.contains(&other)).of(target.id).is_some() {
                continue;
            }
            let body = RecordedBody { recording: run.recording(), index: target.index, seconds: binder.seconds() };
            let parent_from_scene = binder.parent_from_scene(target.id);
            let movement = Movement::Displace { way: Displacement::Recorded(body.clone()), parent_from_scene };
            binder.write_at(target.id, Property::At, target.when, Action::Move(Box::new(movement)))?;
            let turning = Turning::WithBody { body, sense: binder.turn_sense(target.id) };
            binder.write_at(target.id, Property::Rotation, target.when, Action::Turn(Box::new(turning)))?;
        }
        binder.simulate(run)
    }
}

impl Physics {
    fn world(&self, scene: &Sampler<'_>) -> Outcome<World> {
        let mut figures: Vec<&str> = self.bodies.iter().filter_map(|spec| spec.figure.as_deref()).collect();
        figures.sort_unstable();
        let bodies = self.bodies.iter().enumerate().map(|(index, spec)| simulate::Body {
            outlines: scene.outlines(spec.object).iter().map(|piece| (body_outline(piece), piece.rule)).collect(),
            pivot: scene.position(spec.object),
            dynamic: index < self.dynamic_count,
            density: spec.density,
            friction: spec.friction,
            bounce: spec.bounce,
            velocity: spec.velocity,
            figure: spec.figure.as_deref().map(|figure| figures.partition_point(|other| *other < figure) as u32),
        });
        let index_of = |object: ObjectId| {
            self.bodies.iter().position(|spec| spec.object == object).ok_or_else(|| {
                let label = scene.object(object).label();
                Fault::new(format!("a pin holds `{label}`, which is neither in `dynamic` nor in `static`"))
                    .at_key(JOINTS.name)
            })
        };
        let joint = |pin: &PinSpec| {
            Ok(Pin { a: index_of(pin.a)?, b: pin.b.map(index_of).transpose()?, at: pin.at, limits: pin.limits })
        };
        Ok(World {
            bodies: bodies.collect(),
            pins: self.pins.iter().map(joint).collect::<Outcome<_>>()?,
            gravity: self.gravity,
        })
    }
}

/// A piece's path in the scene. A fill closes its contours; without one, an open contour is a wire.
fn body_outline(piece: &Piece) -> BezPath {
    let mut path = BezPath::new();
    let close = |path: &mut BezPath| {
        if piece.fill.is_some() && path.elements().last().is_some_and(|last| *last != PathEl::ClosePath) {
            path.close_path();
        }
    };
    for element in piece.outline.path().iter() {
        if matches!(element, PathEl::MoveTo(_)) {
            close(&mut path);
        }
        path.push(to_affine(piece.transform) * element);
    }
    close(&mut path);
    path
}

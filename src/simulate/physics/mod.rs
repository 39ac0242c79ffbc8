//! Rigid bodies and pins, on rapier.

#[cfg(test)]
mod tests;

use glam::DVec2;
use kurbo::{BezPath, Point, Rect, Shape};
use rapier2d::parry::shape::{Compound, CompoundFlags};
use rapier2d::prelude::*;

use super::recording::{STEP, Sample};
use super::run::{Inputs, Stepper};
use super::solid::{Flat, WIRE_RADIUS};
use crate::diagnostic::{Diagnostic, Result};
use crate::shape::FillRule;

const MOST_PARTS: usize = 200_000;
/// Pairs of bodies that start on top of each other. Each is a contact that every step must solve.
const MOST_OVERLAPS: usize = 100_000;

/// A rigid body at the start.
#[derive(Clone, Debug)]
pub struct Body {
    /// Its shape, in scene coordinates. A closed subpath is solid and an open one is an edge.
    /// A static outline that encloses a dynamic body is a hollow container.
    pub outlines: Vec<(BezPath, FillRule)>,
    /// The point whose displacement is recorded, in scene coordinates.
    pub pivot: DVec2,
    /// Whether it moves.
    pub dynamic: bool,
    /// Mass for each square unit.
    pub density: f64,
    /// Two bodies rub with the geometric mean of theirs.
    pub friction: f64,
    /// The share of its speed that it keeps; two bodies bounce with the larger of theirs.
    pub bounce: f64,
    /// Units a second.
    pub velocity: DVec2,
    /// Bodies of one figure pass through each other.
    pub figure: Option<u32>,
}

/// A hinge. The two bodies that it joins pass through each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pin {
    /// An index in [`World::bodies`].
    pub a: usize,
    /// Another, or `None` for the world itself.
    pub b: Option<usize>,
    /// Where it is, in scene coordinates.
    pub at: DVec2,
    /// How far `b` may turn against `a`, or `a` against the world, in radians from how they start.
    pub limits: Option<[f64; 2]>,
}

/// Bodies, pins and gravity.
#[derive(Clone, Debug)]
pub struct World {
    /// Static and dynamic alike; a recording numbers them in this order.
    pub bodies: Vec<Body>,
    /// The hinges.
    pub pins: Vec<Pin>,
    /// Units a second, each second.
    pub gravity: DVec2,
}

impl World {
    pub(super) fn describe(&self, inputs: &mut Inputs) -> Result<()> {
        inputs.exact((self.bodies.len(), self.pins.len()));
        inputs.numbers("`gravity`", &self.gravity.to_array())?;
        self.bodies.iter().try_for_each(|body| body.describe(inputs))?;
        self.pins.iter().try_for_each(|&Pin { a, b, at, limits }| {
            if b == Some(a) || a.max(b.unwrap_or(0)) >= self.bodies.len() {
                return Err(Diagnostic::error("a pin must join two different bodies of its simulation"));
            }
            if limits.is_some_and(|[least, most]| least > most) {
                return Err(Diagnostic::error("a pin's `limits` must give the smaller angle first"));
            }
            inputs.exact((a, b, limits.is_some()));
            inputs.numbers("a pin's limit", limits.as_slice().as_flattened())?;
            inputs.numbers("a pin's position", &at.to_array())
        })
    }

    /// Whether an outline of static body `index` has inside it a dynamic body that it would collide with.
    fn is_container(&self, index: usize, (path, rule): &(BezPath, FillRule), dynamic: &[(usize, Rect)]) -> bool {
        let bounds = path.bounding_box();
        dynamic.iter().any(|&(other, inner)| {
            let is_inside = |winding: i32| if *rule == FillRule::EvenOdd { winding % 2 != 0 } else { winding != 0 };
            let joins = |pin: &Pin| [(index, Some(other)), (other, Some(index))].contains(&(pin.a, pin.b));
            let figure = self.bodies[index].figure;
            bounds.contains_rect(inner)
                && is_inside(path.winding(inner.center()))
                && (figure.is_none() || figure != self.bodies[other].figure)
                && !self.pins.iter().any(joins)
        })
    }
}

impl Body {
    fn describe(&self, inputs: &mut Inputs) -> Result<()> {
        let Self { outlines, pivot, dynamic, density, friction, bounce, velocity, figure } = self;
        if *dynamic && *density < 1e-6 {
            return Err(Diagnostic::error(format!("`density` must be at least 0.000001, but is {density}")));
        }
        inputs.exact((dynamic, figure, outlines.len()));
        inputs.not_negative("`density`", *density)?;
        inputs.not_negative("`friction`", *friction)?;
        inputs.not_negative("`bounce`", *bounce)?;
        inputs.numbers("`velocity`", &velocity.to_array())?;
        inputs.numbers("a body's position", &pivot.to_array())?;
        outlines.iter().try_for_each(|(path, rule)| {
            let Rect { x0, y0, x1, y1 } =
                if path.is_finite() { path.control_box() } else { Rect::ZERO.inset(f64::MAX) };
            inputs.exact((rule, crate::shape::Outline::new(path.clone()).key()));
            inputs.numbers("an edge of a body", &[x0, y0, x1, y1])
        })
    }

    fn bounds(&self) -> Option<Rect> {
        self.outlines.iter().map(|(path, _)| path.bounding_box()).reduce(|all, one| all.union(one))
    }

    /// One shape for its solid parts and one for its edges, where it has them; and how many parts they hold.
    fn shapes(&self, is_hollow: impl Fn(&(BezPath, FillRule)) -> bool) -> Result<(Vec<ColliderBuilder>, usize)> {
        let mut parts = Vec::new();
        let mut edges = Vec::new();
        for outline in &self.outlines {
            let flat = Flat::new(&outline.0, outline.1, Point::new(self.pivot.x, self.pivot.y));
            let filled = if is_hollow(outline) { Vec::new() } else { flat.filled()? };
            edges.extend(flat.open_edges());
            if filled.is_empty() {
                edges.extend(flat.closed_edges());
            }
            parts.extend(filled);
        }
        if self.dynamic {
            parts.extend(edges.drain(..).map(|[a, b]| (Pose::IDENTITY, SharedShape::capsule(a, b, WIRE_RADIUS))));
            if parts.is_empty() {
                parts.push((Pose::IDENTITY, SharedShape::ball(WIRE_RADIUS)));
            }
        }
        let count = parts.len() + edges.len();
        let solid = if parts.len() > 1 {
            Some(ColliderBuilder::new(SharedShape::new(Compound::with_flags(
                parts,
                CompoundFlags::FIX_INTERNAL_EDGES,
                None,
            ))))
        } else {
            parts.pop().map(|(pose, shape)| ColliderBuilder::new(shape).position(pose))
        };
        let wire = (!edges.is_empty()).then(|| {
            let pairs = (0..edges.len() as u32).map(|edge| [2 * edge, 2 * edge + 1]).collect();
            ColliderBuilder::polyline(edges.into_flattened(), Some(pairs))
        });
        Ok((solid.into_iter().chain(wire).collect(), count))
    }
}

struct Mover {
    handle: RigidBodyHandle,
    start: Vector,
    /// Rapier keeps no count of whole turns.
    angle: f64,
}

pub(super) struct Colliding {
    world: PhysicsWorld,
    movers: Vec<Mover>,
}

impl Colliding {
    pub fn new(setup: &World) -> Result<Self> {
        let mut world = PhysicsWorld::new();
        world.gravity = vector(setup.gravity);
        world.integration_parameters.dt = STEP as f32;
        // The default would let a resting body sink by half a pixel.
        world.integration_parameters.normalized_allowed_linear_error = 0.001;
        let dynamic = setup.bodies.iter().enumerate().filter(|(_, body)| body.dynamic);
        let dynamic: Vec<_> = dynamic.filter_map(|(index, body)| Some((index, body.bounds()?))).collect();
        check_spread(&dynamic)?;
        let mut handles = Vec::new();
        let mut movers = Vec::new();
        let mut parts = 0;
        for (index, body) in setup.bodies.iter().enumerate() {
            let start = vector(body.pivot);
            let builder = if body.dynamic {
                // With no gravity, a slow drift is no sign of rest.
                RigidBodyBuilder::dynamic().linvel(vector(body.velocity)).can_sleep(setup.gravity != DVec2::ZERO)
            } else {
                RigidBodyBuilder::fixed()
            };
            let handle = world.insert_body(builder.translation(start));
            let (shapes, count) =
                body.shapes(|outline| !body.dynamic && setup.is_container(index, outline, &dynamic))?;
            parts += count;
            if parts > MOST_PARTS {
                let message = format!("the bodies' outlines have more parts than the limit of {MOST_PARTS}");
                return Err(Diagnostic::error(message).with_hint("use fewer bodies, or simpler shapes"));
            }
            for shape in shapes {
                world.insert_collider(with_material(shape, body), Some(handle));
            }
            handles.push(handle);
            movers.extend(body.dynamic.then_some(Mover { handle, start, angle: 0.0 }));
        }
        let ground = world.insert_body(RigidBodyBuilder::fixed());
        for pin in &setup.pins {
            let side = |index: usize| (handles[index], vector(pin.at - setup.bodies[index].pivot));
            let [base, arm] = pin.b.map_or([(ground, vector(pin.at)), side(pin.a)], |b| [side(pin.a), side(b)]);
            let mut hinge =
                RevoluteJointBuilder::new().local_anchor1(base.1).local_anchor2(arm.1).contacts_enabled(false);
            if let Some(limits) = pin.limits {
                hinge = hinge.limits(limits.map(|angle| angle as f32));
            }
            world.insert_impulse_joint(base.0, arm.0, hinge);
        }
        Ok(Self { world, movers })
    }
}

/// Refuses a crowd of bodies that were never given places of their own.
fn check_spread(bodies: &[(usize, Rect)]) -> Result<()> {
    // Bodies of about one size whose centres share a cell half as wide as they are.
    let cell = |(_, bounds): &(usize, Rect)| {
        let octave = bounds.size().max_side().max(f64::from(WIRE_RADIUS)).log2().floor();
        let at = bounds.center().to_vec2() / (octave - 1.0).exp2();
        [octave, at.x, at.y].map(|number| number.floor() as i64)
    };
    let mut cells: Vec<_> = bodies.iter().map(cell).collect();
    cells.sort_unstable();
    let pairs: usize = cells.chunk_by(|a, b| a == b).map(|crowd| crowd.len() * (crowd.len() - 1) / 2).sum();
    if pairs <= MOST_OVERLAPS {
        return Ok(());
    }
    let message = format!("more pairs of bodies start on top of each other than the limit of {MOST_OVERLAPS}");
    Err(Diagnostic::error(message).with_hint("give each body room of its own"))
}

fn vector(wide: DVec2) -> Vector {
    Vector::new(wide.x as f32, wide.y as f32)
}

fn with_material(shape: ColliderBuilder, body: &Body) -> ColliderBuilder {
    let shape = shape
        .density(body.density as f32)
        .friction(body.friction as f32)
        .friction_combine_rule(CoefficientCombineRule::GeometricMean)
        .restitution(body.bounce as f32)
        .restitution_combine_rule(CoefficientCombineRule::Max);
    match body.figure {
        Some(figure) => shape.user_data(u128::from(figure) + 1).active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS),
        None => shape,
    }
}

/// Keeps the parts of a figure from colliding. Rapier's own groups would allow only 32 figures.
struct Figures;

impl PhysicsHooks for Figures {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        let [first, second] = [pair.collider1, pair.collider2].map(|handle| pair.colliders[handle].user_data);
        (first != second).then_some(SolverFlags::COMPUTE_RIGID_IMPULSES)
    }
}

impl Stepper for Colliding {
    fn record(&self, row: &mut Vec<Sample>) {
        row.extend(self.movers.iter().map(|mover| {
            let moved = self.world.bodies[mover.handle].translation() - mover.start;
            [moved.x, moved.y, mover.angle as f32]
        }));
    }

    fn step(&mut self) {
        use std::f64::consts::TAU;
        self.world.step_with_events(&Figures, &());
        for mover in &mut self.movers {
            let wrapped = f64::from(self.world.bodies[mover.handle].rotation().angle());
            mover.angle = wrapped + ((mover.angle - wrapped) / TAU).round() * TAU;
        }
    }
}

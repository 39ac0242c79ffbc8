//! The animations whose progress picks a moment: tracks, closed-form motion and recorded simulations.

use std::time::{Duration, Instant};

use glam::DVec2;
use kurbo::{BezPath, PathEl};

use super::Builder;
use super::bind::{Leaf, Share};
use crate::scene::action::Action;
use crate::scene::animation::{Binding, BodySpec, PinSpec, Spot, Verb};
use crate::scene::datum::PropertyValue;
use crate::scene::property::Property;
use crate::scene::{Fault, ObjectId, Sampler};
use crate::shape::{Piece, to_affine};
use crate::simulate::{Body, Boid, Fall, Flock, Pin, Simulation, World, flick_travel};
use crate::timing::Mix;

/// A simulation that takes longer than this shows its progress.
const PATIENCE: Duration = Duration::from_millis(150);

impl Leaf {
    /// The seconds of motion that its progress runs through.
    fn seconds(&self) -> f64 {
        self.animation.duration.unwrap_or(0.0)
    }
}

impl Builder {
    pub(super) fn play_track(
        &mut self,
        leaf: &Leaf,
        share: &Share,
        binding: &Binding,
        seconds: f64,
    ) -> Result<(), Fault> {
        let Binding { object, prop, axis, .. } = *binding;
        let track = binding.track.track.clone();
        let placing = self.placing(leaf, object);
        let oklab = leaf.animation.oklab;
        if prop == Property::Text {
            track.values().iter().try_for_each(|text| self.check_own(object, prop, &text.clone().into()))?;
        }
        let lead_in = track.keys().next().and_then(|first| first.ease).unwrap_or_else(|| track.ease().clone());
        let action = Action::formula(move |value, progress| {
            let key = progress.p * seconds;
            let keyed = PropertyValue::of(prop, track.at(key));
            let keyed = if prop == Property::At { placing.with_scene_at(value.pair(), &keyed, axis) } else { keyed };
            if key < track.from() && track.from() > 0.0 {
                value.mix(&keyed, lead_in.at(key.max(0.0) / track.from()), oklab)
            } else {
                keyed
            }
        });
        self.write_through(object, prop, share.when, &action)
    }

    /// Moves it by the scene vector that `offset` gives for a progress.
    fn displace(
        &mut self,
        leaf: &Leaf,
        share: &Share,
        offset: impl Fn(f64) -> DVec2 + Send + Sync + 'static,
    ) -> Result<(), Fault> {
        let to_offset = self.to_offset(leaf, share.target);
        self.write(
            share.target,
            Property::At,
            share.when,
            Action::adding(move |progress| to_offset * offset(progress.p)),
        )
    }

    pub(super) fn flick(&mut self, leaf: &Leaf, share: &Share, velocity: DVec2, friction: f64) -> Result<(), Fault> {
        let seconds = leaf.seconds();
        self.displace(leaf, share, move |p| velocity * flick_travel(friction, p * seconds))
    }

    pub(super) fn orbit(
        &mut self,
        leaf: &Leaf,
        share: &Share,
        around: Spot,
        by: f64,
        radius: Option<f64>,
    ) -> Result<(), Fault> {
        let sampler = self.at_start(leaf);
        let arm = sampler.position(share.target) - sampler.point_of(around);
        let reached = radius.map_or(arm, |radius| arm.normalize_or(DVec2::X) * radius);
        self.displace(leaf, share, move |p| DVec2::from_angle(by * p).rotate(Mix::mix(&arm, &reached, p)) - arm)
    }

    pub(super) fn fall(
        &mut self,
        leaf: &Leaf,
        share: &Share,
        velocity: DVec2,
        [gravity, bounce, drag]: [f64; 3],
        floor: Option<f64>,
    ) -> Result<(), Fault> {
        let sampler = self.at_start(leaf);
        let seconds = leaf.seconds();
        let height = sampler.bounds(share.target).y0 - floor.unwrap_or_else(|| sampler.view().y0);
        let fall = Fall::new(velocity, gravity, bounce, drag, height);
        self.displace(leaf, share, move |p| fall.offset((p * seconds).max(0.0)))
    }

    pub(super) fn simulate(&mut self, leaf: &Leaf) -> Result<(), Fault> {
        let sampler = self.at_start(leaf);
        let seconds = leaf.seconds();
        let (simulation, moving) = match &leaf.animation.verb {
            Verb::Physics { bodies, dynamic, pins, gravity } => {
                (Simulation::Physics(world(&sampler, bodies, *dynamic, pins, *gravity)?), *dynamic)
            }
            &Verb::Flock { separation, alignment, cohesion, speed } => {
                let boid = |share: &Share| {
                    let heading = sampler.value(share.target, Property::Rotation).number();
                    Boid { at: sampler.position(share.target), heading: (heading != 0.0).then_some(heading) }
                };
                let boids = leaf.shares.iter().map(boid).collect();
                let area = sampler.view();
                let seed = self.seed;
                (
                    Simulation::Flock(Flock { boids, separation, alignment, cohesion, speed, area, seed }),
                    leaf.shares.len(),
                )
            }
            _ => return Ok(()),
        };
        let is_flock = matches!(simulation, Simulation::Flock(_));
        let run = simulation.prepare(seconds)?;
        for share in &leaf.shares[..moving] {
            let body = share.index;
            let for_place = run.recording();
            let for_turn = run.recording();
            self.displace(leaf, share, move |p| for_place.pose(body, p * seconds).at)?;
            // A boid points where it flies; a body turns from how it stood.
            let turn = Action::formula(move |rotation, progress| {
                PropertyValue::Number(
                    for_turn.pose(body, progress.p * seconds).angle + if is_flock { 0.0 } else { rotation.number() },
                )
            });
            self.write(share.target, Property::Rotation, share.when, turn)?;
        }
        self.spend(run.recording().bytes())?;

        let began = Instant::now();
        let mut is_shown = false;
        let finished = run.finish(&mut |share| {
            let is_slow = began.elapsed() > PATIENCE;
            let so_far = (is_slow && !std::mem::replace(&mut is_shown, true)).then(|| self.snapshot());
            let ready_until = self.to_shown(leaf.when.order.mix(&leaf.end, share));
            !is_slow || (self.onlooker)(share, ready_until, so_far)
        });
        // The operations were folded while the recording was still empty.
        let targets: Vec<ObjectId> = leaf.shares[..moving].iter().map(|share| share.target).collect();
        self.revise(&targets, [leaf.when.order, leaf.end], |_| true);
        if finished { Ok(()) } else { Err(Fault::new("the simulation was cancelled")) }
    }
}

fn world(
    sampler: &Sampler<'_>,
    specs: &[BodySpec],
    dynamic: usize,
    pins: &[PinSpec],
    gravity: DVec2,
) -> Result<World, Fault> {
    let mut figures: Vec<&str> = specs.iter().filter_map(|spec| spec.figure.as_deref()).collect();
    figures.sort_unstable();
    let bodies = specs.iter().enumerate().map(|(index, spec)| Body {
        outlines: sampler.pieces(spec.object).iter().map(|piece| (body_outline(piece), piece.rule)).collect(),
        pivot: sampler.position(spec.object),
        dynamic: index < dynamic,
        density: spec.density,
        friction: spec.friction,
        bounce: spec.bounce,
        velocity: spec.velocity,
        figure: spec.figure.as_deref().map(|figure| figures.partition_point(|other| *other < figure) as u32),
    });
    let body = |object: ObjectId| {
        specs.iter().position(|spec| spec.object == object).ok_or_else(|| {
            Fault::new(format!(
                "a pin holds `{}`, which is neither in `dynamic` nor in `static`",
                sampler.object(object).label()
            ))
            .at_key("joints")
        })
    };
    let pin =
        |pin: &PinSpec| Ok(Pin { a: body(pin.a)?, b: pin.b.map(body).transpose()?, at: pin.at, limits: pin.limits });
    Ok(World { bodies: bodies.collect(), pins: pins.iter().map(pin).collect::<Result<_, Fault>>()?, gravity })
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

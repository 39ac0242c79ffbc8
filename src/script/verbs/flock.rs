//! Flies objects as boids.

use crate::scene::Outcome;
use crate::scene::action::Action;
use crate::scene::animation::{Verb, VerbTraits};
use crate::scene::build::{Binder, Target};
use crate::scene::motion::{Displacement, RecordedBody, Turning};
use crate::scene::property::Property;
use crate::scene::schema::{Key, ValueType, key};
use crate::script::runtime::animation::{Draft, animation};
use crate::script::runtime::call::Call;
use crate::script::runtime::function::{Body, Function};
use crate::simulate::{Boid, Flock, Simulation};

const SEPARATION: Key =
    key("separation", ValueType::Size, "1", "the weight of each boid's urge to keep clear of its neighbours");
const ALIGNMENT: Key =
    key("alignment", ValueType::Size, "1", "the weight of each boid's urge to fly the same way as its neighbours");
const COHESION: Key =
    key("cohesion", ValueType::Size, "1", "the weight of each boid's urge to stay near its neighbours");
const SPEED: Key = key("speed", ValueType::Positive, "2", "the speed at which the boids fly, in units a second");

pub const FLOCK: Function = Function {
    name: "flock",
    help: "Flies objects, or a group's members, as a flock of boids within the view. Each is turned so that \
           its right side leads.",
    example: &[
        "local obj = {}",
        "for i = 1, 30 do",
        "  obj[i] = polygon{ radius = 0.2, at = rel(math.random(), math.random()) }",
        "end",
        "play(flock{ obj, speed = 1 })",
    ],
    body: Body::Verb { signature: animation(&[SEPARATION, ALIGNMENT, COHESION, SPEED]), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    let flocking = Flocking {
        separation: call.number(&SEPARATION)?,
        alignment: call.number(&ALIGNMENT)?,
        cohesion: call.number(&COHESION)?,
        speed: call.number(&SPEED)?,
    };
    Draft::new(flocking, call.targets()?).linear().on_parts(call.context)
}

#[derive(Debug)]
struct Flocking {
    separation: f64,
    alignment: f64,
    cohesion: f64,
    speed: f64,
}

impl Verb for Flocking {
    fn traits(&self) -> VerbTraits {
        VerbTraits { is_joint: true, ..VerbTraits::PLAIN }
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        let scene = binder.scene();
        let rotations: Vec<f64> =
            binder.targets().iter().map(|target| scene.value(target.id, Property::Rotation).number()).collect();
        // A boid that has not been turned sets off in a random direction.
        let boid = |(target, &rotation): (&Target, &f64)| Boid {
            at: scene.position(target.id),
            heading: (rotation != 0.0).then_some(rotation),
        };
        let boids = binder.targets().iter().zip(&rotations).map(boid).collect();
        let Self { separation, alignment, cohesion, speed } = *self;
        let flock =
            Flock { boids, separation, alignment, cohesion, speed, area: scene.view(), seed: binder.model.seed };
        let run = Simulation::Flock(flock).prepare(binder.seconds())?;
        for (target, first) in binder.targets().iter().zip(rotations) {
            let body = RecordedBody { recording: run.recording(), index: target.index, seconds: binder.seconds() };
            binder.displace(target, Displacement::Recorded(body.clone()))?;
            let turning = Turning::WithBoid { body, first, parent_from_scene: binder.parent_from_scene(target.id) };
            binder.write(target, Property::Rotation, Action::Turn(Box::new(turning)))?;
        }
        binder.simulate(run)
    }
}

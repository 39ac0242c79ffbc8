//! Motion that follows from rules. What has a closed form is computed at any time directly; the rest is stepped
//! once, at a fixed rate, into a [`Recording`] that then seeks, reverses and eases like any animation.

mod fall;
mod flock;
mod particles;
mod physics;
mod recording;
mod run;
mod solid;

pub use fall::{Fall, flick_rest_time, flick_travel};
pub use flock::{Boid, Flock};
pub use particles::{ParticleField, Particles, Rise};
pub use physics::{Body, Pin, World};
pub use recording::{BodyPose, Recording, STEP};
pub use run::{Simulation, SimulationRun};

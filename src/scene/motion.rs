//! The ways of moving and turning that are more than a straight line: the data of `Action::Move` and `Action::Turn`.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DMat3, DQuat, DVec2, DVec3};

use super::action::factor_at;
use super::clip::Progress;
use super::effects::JumpPath;
use super::space::Placement;
use crate::shape::space::Way;
use crate::simulate::{Fall, Recording, flick_travel};
use crate::timing::Mix;

/// The seconds in which a boid turns from how it stood to where it flies.
const TURNING_SECONDS: f64 = 0.25;

/// The angle from −π to π that ends in the same direction.
pub fn shortest_turn(angle: f64) -> f64 {
    (angle + PI).rem_euclid(TAU) - PI
}

/// What an animation does to an object's `at`.
#[derive(Clone, Debug)]
pub enum Movement {
    /// Adds a scene vector that changes with the progress.
    Displace { way: Displacement, parent_from_scene: DMat3 },
    /// Changes the scene vector from a fixed point to the anchor. `center` is that point as a value of `at`.
    Around { center: DVec3, change: ArmChange, scene_from_parent: DMat3, parent_from_scene: DMat3 },
    /// Puts the anchor on a path of the scene.
    Along { path: Arc<Way>, placement: Placement },
}

/// A scene vector as a function of progress. `seconds` is the time that progress 1 stands for.
#[derive(Clone, Debug)]
pub enum Displacement {
    Flick {
        velocity: DVec3,
        friction: f64,
        seconds: f64,
    },
    /// Turns the `arm` from a centre about the axis `turn` by its length, while it becomes `final_arm`.
    Orbit {
        arm: DVec3,
        final_arm: DVec3,
        turn: DVec3,
    },
    Fall {
        fall: Fall,
        seconds: f64,
    },
    Recorded(RecordedBody),
    /// A swing to the left of a straight way, by the effects' progress.
    Jump {
        path: JumpPath,
        height: f64,
        travel: DVec2,
    },
    /// From this offset to none.
    Entry(DVec3),
}

/// One body of a simulation.
#[derive(Clone, Debug)]
pub struct RecordedBody {
    pub recording: Arc<Recording>,
    pub index: usize,
    pub seconds: f64,
}

#[derive(Clone, Copy, Debug)]
pub enum ArmChange {
    /// About this axis, by its length.
    Rotate(DVec3),
    Scale(DVec3),
    /// For the camera, which must come closer to a point as it zooms in on it.
    Zoom(f64),
}

impl Movement {
    pub fn apply(&self, at: DVec3, progress: Progress) -> DVec3 {
        let p = progress.eased;
        match self {
            Self::Displace { way, parent_from_scene } => at + *parent_from_scene * way.at(progress),
            Self::Around { .. } if p == 0.0 => at,
            Self::Around { center, change, scene_from_parent, parent_from_scene } => {
                let arm = *scene_from_parent * (at - *center);
                let arm = match *change {
                    ArmChange::Rotate(turn) => DQuat::from_scaled_axis(turn * p) * arm,
                    ArmChange::Scale(by) => arm * factor_at(by, p),
                    ArmChange::Zoom(by) => arm / factor_at(DVec3::splat(by), p).max(DVec3::splat(1e-9)),
                };
                *center + *parent_from_scene * arm
            }
            Self::Along { path, placement } => placement.at_of(path.at(p).0),
        }
    }

    pub fn is_relative(&self) -> bool {
        !matches!(self, Self::Along { .. })
    }
}

impl Displacement {
    fn at(&self, progress: Progress) -> DVec3 {
        let p = progress.eased;
        match self {
            Self::Flick { velocity, friction, seconds } => *velocity * flick_travel(*friction, p * seconds),
            Self::Orbit { arm, final_arm, turn } => {
                DQuat::from_scaled_axis(turn * p) * Mix::mix(arm, final_arm, p) - *arm
            }
            Self::Fall { fall, seconds } => fall.offset((p * seconds).max(0.0)).extend(0.0),
            Self::Recorded(body) => body.recording.pose(body.index, p * body.seconds).at.extend(0.0),
            Self::Jump { path, height, travel } => {
                let length = travel.length();
                let heading = if length > 1e-9 { *travel / length } else { DVec2::X };
                heading.rotate(path.offset(progress.effects, length, *height)).extend(0.0)
            }
            Self::Entry(outside) => *outside * (1.0 - p),
        }
    }
}

/// What an animation does to an object's `rotation`.
#[derive(Clone, Debug)]
pub enum Turning {
    /// Adds this angle by the effects' progress.
    Spin(f64),
    /// Adds the direction of a path of the scene.
    WithPath { path: Arc<Way>, parent_from_scene: DMat3 },
    /// Adds the angle that a rigid body has turned by. `sense` is −1 in a mirrored group.
    WithBody { body: RecordedBody, sense: f64 },
    /// Points a boid where it flies, after a short turn from its `first` rotation.
    WithBoid { body: RecordedBody, first: f64, parent_from_scene: DMat3 },
}

impl Turning {
    pub fn apply(&self, rotation: f64, progress: Progress) -> f64 {
        let p = progress.eased;
        match self {
            Self::Spin(angle) => rotation + angle * progress.effects,
            Self::WithPath { path, parent_from_scene } => {
                rotation + (*parent_from_scene * path.at(p).1).truncate().to_angle()
            }
            Self::WithBody { body, sense } => rotation + sense * body.angle(p * body.seconds),
            Self::WithBoid { body, first, parent_from_scene } => {
                let heading = |seconds: f64| {
                    let angle = body.angle(seconds);
                    let direction = DVec2::from_angle(angle);
                    angle + direction.angle_to((*parent_from_scene * direction.extend(0.0)).truncate())
                };
                let seconds = p * body.seconds;
                let left_to_turn = (1.0 - seconds / TURNING_SECONDS.min(body.seconds)).max(0.0);
                let turn = if left_to_turn > 0.0 { shortest_turn(first - heading(0.0)) } else { 0.0 };
                heading(seconds) + turn * left_to_turn
            }
        }
    }

    pub fn is_relative(&self) -> bool {
        !matches!(self, Self::WithBoid { .. })
    }
}

impl RecordedBody {
    fn angle(&self, seconds: f64) -> f64 {
        self.recording.pose(self.index, seconds).angle
    }
}

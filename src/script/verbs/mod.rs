//! The animations that act on objects, one to a file. To add one, write its file and name it in a list here.

mod align;
mod along;
mod animate;
pub mod appear;
mod around;
mod boxes;
mod drop;
mod fit;
mod flick;
mod flock;
mod highlight;
mod keys;
mod layout;
mod morph;
mod move_in;
mod move_out;
mod move_to;
mod offstage;
mod orbit;
mod physics;
mod restore;
mod rotate;
pub mod run;
mod scale;
mod shear;
pub mod shift;
mod stack;
mod tween;
mod warp;

use super::runtime::function::Function;

/// In the order of the reference.
pub const VERBS: &[Function] = &[
    shift::SHIFT,
    rotate::ROTATE,
    scale::SCALE,
    move_to::MOVE,
    tween::TWEEN,
    warp::WARP,
    restore::RESTORE,
    stack::STACK,
    align::ALIGN,
    layout::LAYOUT,
    appear::APPEAR,
    appear::DISAPPEAR,
    highlight::HIGHLIGHT,
    move_in::MOVE_IN,
    move_out::MOVE_OUT,
    morph::MORPH,
    along::ALONG,
    fit::FIT,
    keys::KEYS,
    animate::ANIMATE,
    run::RUN,
];

/// Those that the reference lists as motion and simulation, with their helpers.
pub const MOTION: &[Function] =
    &[flick::FLICK, orbit::ORBIT, drop::DROP, flock::FLOCK, physics::PHYSICS, physics::BODY, physics::PIN];

//! What the scene functions are built on. Each file builds on those above it, except that `host` also holds the
//! state of later ones, and `read` checks a formula through `formulas`:
//!
//! | File | Job |
//! |---|---|
//! | `hints`, `sources`, `diagnose` | The files that run, and the way from a mistake to its place in them |
//! | `hooks`, `parts`, `time_limit`, `host`, `interrupt` | What the functions share while a script runs |
//! | `stack`, `convert`, `values` | Luau's values as ours, and ours as Luau's |
//! | `signature`, `call`, `read`, `args` | What a call's table may hold, and reading it |
//! | `batch`, `live` | Calling a script's function at many points, and again whenever what it read has changed |
//! | `modules`, `cursor`, `formulas` | Running files, moving the cursor, and what a scene's formulas share |
//! | `properties`, `construct`, `animation`, `screen`, `tracks` | What all kinds share, and what all verbs do |
//! | `function` | The description of one function, and calling it |

pub mod animation;
pub mod args;
pub mod batch;
pub mod call;
pub mod construct;
pub mod convert;
pub mod cursor;
mod diagnose;
pub mod formulas;
pub mod function;
pub mod hints;
pub mod hooks;
pub mod host;
pub mod interrupt;
pub mod live;
pub mod modules;
pub mod parts;
pub mod properties;
pub mod read;
pub mod screen;
pub mod signature;
mod sources;
pub mod stack;
mod time_limit;
pub mod tracks;
pub mod values;

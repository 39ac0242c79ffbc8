//! Turns what a gesture means into the smallest change of a script's text, leaving every other byte as it was.
//!
//! | File | Job |
//! |---|---|
//! | `literal`, `change` | Values, and a new value for an entry |
//! | `program`, `files` | Parsed files |
//! | `splice`, `add_key`, `structure` | Changes of text, in the layout that the text has |
//! | `follow`, `routes` | Where a value comes from, and the ways to change it |
//! | `plan` | From an [`Edit`] to its splices |

mod add_key;
mod change;
mod files;
mod follow;
mod literal;
mod plan;
mod program;
mod routes;
mod splice;
mod structure;
#[cfg(test)]
mod tests;

pub use change::{Change, Relation, Unit};
pub use files::{CallSite, Files, Programs};
pub use literal::Literal;
pub use plan::{Action, Edit, Plan, Planner, constants_used, is_affected};
pub use routes::Route;
pub use splice::{Rewrite, Splice, apply, merge};

pub(crate) use super::syntax::lexer::{TokenKind, Tokens, word_at};
pub use super::syntax::locate::locate;
pub use super::syntax::table::PathStep;

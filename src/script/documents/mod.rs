//! What is written from the catalog: the type definitions for editors, and the reference page.

mod definitions;
mod keys;
mod reference;

pub use definitions::definitions;
pub use reference::{ExampleCall, example_calls, reference};
